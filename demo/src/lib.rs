//! A fox, a ball and heavy rain on the edge of the Grand Canyon.
