//! Builds valid calls of operators.
