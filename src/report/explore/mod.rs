//! The output of the commands that show and compare graphs.
