//! Compares the structure of two graphs.
