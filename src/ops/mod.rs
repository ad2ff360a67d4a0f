//! What fxi knows of each operator: its schema, and the rule that gives its result. Start at [`Operator`].
//!
//! `schemas.tsv` is generated from PyTorch. [`Call`] binds a node's arguments to a schema and hands
//! them to a rule by name, typed, and with their places in the text. The rules are in `rules/`, a
//! file for each family.

mod bind;
mod call;
mod declared;
mod derive;
mod earlier;
#[macro_use]
pub(crate) mod facts;
mod number;
pub(crate) mod operand;
mod read;
mod registry;
mod require;
mod rules;
mod schema;
mod variants;

pub(crate) use call::{Call, CallNotes, Context, Values};
pub(crate) use declared::{DeclaredOperator, built_in_declaration, declare};
pub(crate) use derive::{Form, counterpart};
pub(crate) use operand::{Blame, Outcome, Stop};
pub(crate) use registry::{Operator, RuleSource};
pub(crate) use schema::{Base, Parameter, Type};
pub(crate) use variants::Variants;
