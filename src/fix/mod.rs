//! Safe fixes for findings.
