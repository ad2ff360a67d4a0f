//! Tools for the tests of other crates.
