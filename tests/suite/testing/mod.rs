//! The commands that compare, count and shrink graphs in tests.
