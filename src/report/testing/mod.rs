//! The output of the commands that compare, count and shrink graphs in tests.
