//! The output of the commands that build and judge op specs.
