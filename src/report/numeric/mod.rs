//! The output of the commands that run graphs and compare their values.
