//! The commands that show and compare graphs.
