//! The values of the symbols at which memory is drawn.

use crate::engines::binding::{Symbols, symbols_in};
use crate::ir::sym::Dim;
use crate::load::check::Checked;
use crate::load::sidecar::Sidecar;
use crate::load::sidecar::agreement::Bindings;

#[derive(Debug, thiserror::Error)]
#[error("the graph has no symbol called `{0}`")]
pub(super) struct UnknownSymbol(String);

/// The `given` values, and an example for each other symbol. A size that depends on data gets no example.
pub(super) fn sizes(
    checked: &Checked,
    sidecar: Option<&Sidecar>,
    given: &[(String, i64)],
) -> Result<Symbols, UnknownSymbol> {
    let (mut sizes, mut known) = (Symbols::new(), Vec::new());
    for (graph, inference) in checked.graphs() {
        let (bindings, symbols) = (Bindings::new(graph, sidecar), symbols_in(graph, inference));
        let example = |name: &&str| {
            Some((
                name.to_string(),
                bindings.example(Dim::symbol(name)).as_int()?,
            ))
        };
        sizes.extend(
            symbols
                .iter()
                .filter(|name| Dim::is_backed(name))
                .filter_map(example),
        );
        known.extend(symbols);
    }
    match given.iter().find(|(name, _)| !known.contains(&&**name)) {
        Some((name, _)) => Err(UnknownSymbol(name.clone())),
        None => Ok(sizes.into_iter().chain(given.iter().cloned()).collect()),
    }
}
