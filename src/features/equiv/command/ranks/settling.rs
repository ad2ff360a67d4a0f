//! What the dumps settle without the user: placements that DTensors are annotated with, and values for symbols.

use std::collections::BTreeMap;

use anyhow::ensure;

use crate::engines::distributed::dtensor;
use crate::engines::equivalence::sharding::Placements;
use crate::features::ranks::command::stating::Stated;
use crate::features::ranks::graphs::Graphs;
use crate::infer::{Site, Typed};
use crate::ir::sym::Dim;

fn tensor_inputs(typed: Typed<'_>) -> Vec<(Site<'_>, &[Dim])> {
    let inputs = typed.graph.inputs().into_iter().map(|id| typed.site(id));
    inputs
        .filter_map(|site| Some((site, site.value().as_tensor()?.shape())))
        .collect()
}

/// By the single graph's names. They come from any graph in the files that takes its tensors in its order, some as DTensors.
pub(super) fn annotated(graphs: &Graphs) -> Vec<(String, Placements)> {
    let ours = tensor_inputs(graphs.single[0].typed(0));
    let files = [graphs.single[0].file(0), graphs.ranks[0].file(0)];
    let placements = |theirs: Vec<(Site<'_>, &[Dim])>| {
        theirs
            .iter()
            .map(|it| it.1)
            .eq(ours.iter().map(|it| it.1))
            .then_some(())?;
        let own = ours.iter().zip(theirs).filter_map(|(ours, (site, _))| {
            Some((
                ours.0.node().name().into(),
                dtensor::written(site.node())?.parse().ok()?,
            ))
        });
        Some(Vec::from_iter(own)).filter(|all| !all.is_empty())
    };
    let all = files.into_iter().flat_map(|file| file.checked.graphs());
    all.map(|graph| tensor_inputs(graph.into()))
        .find_map(placements)
        .unwrap_or_default()
}

/// Gives each symbol of the ranks' inputs a value, and each of the single graph's the one that follows. Returns the former.
pub(super) fn bind(
    graphs: &mut Graphs,
    given: &[(String, i64)],
    stated: &Stated,
    annotated: &[(String, Placements)],
) -> anyhow::Result<BTreeMap<String, i64>> {
    let theirs = graphs.ranks[0].symbols(given)?;
    let (count, mut ours) = (graphs.ranks[0].len(), BTreeMap::new());
    let [whole, parts] =
        [&graphs.single[0], &graphs.ranks[0]].map(|own| tensor_inputs(own.typed(0)));
    for ((site, shape), (_, part)) in whole.iter().zip(&parts) {
        for (dim, (size, own)) in shape.iter().zip(*part).enumerate() {
            let own = own
                .substitute(&|name| theirs.get(name).map(|&value| value.into()))
                .as_int();
            if let Some((name, own)) = size.as_symbol().zip(own) {
                let shards = stated.with(annotated, |sharding| {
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
