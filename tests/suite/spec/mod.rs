//! The commands that build and judge op specs.
