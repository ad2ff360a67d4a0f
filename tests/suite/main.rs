//! The integration tests, in one binary so that they link once.

mod analysis;
mod bad_input;
mod builder;
mod commands;
mod conformance;
mod corpus;
mod cuda;
mod docs;
mod dumps;
mod explore;
mod fuzzing;
mod inference;
mod ingest;
mod layers;
#[cfg(feature = "eval")]
mod numeric;
mod partitions;
mod properties;
mod rules;
mod scratch;
mod spec;
mod support;
mod sweep;
mod syntax;
mod testing;
