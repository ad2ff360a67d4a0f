//! The commands that run graphs and compare their values.
