//! The rules that go beyond single calls: mutation, symbols, subgraphs and declared operators.

mod autocast;
mod configuration;
mod declared;
mod higher_order;
mod listing;
mod mutation;
mod symbols;
mod term;
pub mod uncompared;
mod variants;
mod wild;
