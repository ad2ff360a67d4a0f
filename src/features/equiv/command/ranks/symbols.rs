//! Values for the symbols of the ranks and of the single graph that fit together.

use std::collections::BTreeMap;

use anyhow::ensure;

use crate::features::ranks::command::stating::Stated;
use crate::features::ranks::graphs::Graphs;
use crate::features::ranks::traced::{Settled, shape, tensor_inputs};

/// Gives each symbol of the ranks' inputs a value, and each of the single graph's the one that follows. Returns the former.
pub(super) fn bind(
    graphs: &mut Graphs,
    given: &[(String, i64)],
    stated: &Stated,
    settled: &Settled,
) -> anyhow::Result<BTreeMap<String, i64>> {
    let theirs = graphs.ranks[0].symbols(given)?;
    let (count, mut ours) = (graphs.ranks[0].len(), BTreeMap::new());
    let [whole, parts] =
        [&graphs.single[0], &graphs.ranks[0]].map(|own| tensor_inputs(own.typed(0)));
    let by_name = rustc_hash::FxHashMap::from_iter(parts.iter().map(|&it| (it.node().name(), it)));
    for (place, &site) in whole.iter().enumerate() {
        let pieces = match stated.pair(settled, 0, site.node().name()) {
            Some(names) => Vec::from_iter(names.iter().filter_map(|it| by_name.get(&**it))),
            None => Vec::from_iter(parts.get(place)),
        };
        let Some(&&part) = pieces.first() else {
            continue;
        };
        let (shape, part) = (shape(site), shape(part));
        for (dim, (size, own)) in shape.iter().zip(part).enumerate() {
            let own = own
                .substitute(&|name| theirs.get(name).map(|&value| value.into()))
                .as_int();
            let own =
                own.map(|it| it.saturating_mul(if dim == 0 { pieces.len() as i64 } else { 1 }));
            if let Some((name, own)) = size.as_symbol().zip(own) {
                let shards = stated.with(settled, |sharding| {
                    sharding.shards(site.node().name(), (dim, shape.len()), count)
                });
                ensure!(
                    shards.is_some(),
                    "`{}` has a symbolic size and a placement for each dimension of a mesh; give the mesh with --mesh",
                    site.node().name()
                );
                let value = ours.entry(name.to_string()).or_insert(0);
                *value = own.saturating_mul(shards.unwrap_or(1) as i64).max(*value);
            }
        }
    }
    for (stages, symbols) in [(&mut graphs.single, &ours), (&mut graphs.ranks, &theirs)] {
        stages
            .iter_mut()
            .filter(|_| !symbols.is_empty())
            .try_for_each(|own| own.bind(symbols))?;
    }
    Ok(if theirs.is_empty() { ours } else { theirs })
}
