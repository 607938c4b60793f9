//! Streamed real-world terrain for any engine, with no GPU dependency.
