//! The rules that go beyond single calls: mutation, symbols, subgraphs and declared operators.
