//! Rapier physics on ground that streams in and out.
