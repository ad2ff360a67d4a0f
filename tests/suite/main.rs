//! The integration tests, in one binary so that they link once.

mod bad_input;
mod builder;
mod commands;
mod conformance;
mod corpus;
mod cuda;
mod docs;
mod inference;
mod ingest;
mod partitions;
mod properties;
mod scratch;
mod support;
mod sweep;
mod syntax;
