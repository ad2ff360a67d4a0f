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
mod every_command;
mod explore;
mod fuzzing;
mod inference;
mod ingest;
mod layers;
#[allow(dead_code, reason = "the tests use only some")]
#[path = "../../src/base/limits.rs"]
mod limits;
#[cfg(feature = "eval")]
mod numeric;
mod partitions;
mod patterns;
mod properties;
mod rules;
mod sarif;
mod scratch;
mod spec;
mod stored;
mod support;
mod sweep;
mod syntax;
mod testing;
