//! What Dynamo's graph of a compilation says of the later ones: which input is which, and the placements of DTensors.

use anyhow::Context;
use rustc_hash::FxHashMap;

use super::command::stating::Stated;
use super::graphs::RankGraphs;
use crate::engines::distributed::dtensor;
use crate::engines::equivalence::sharding::Placements;
use crate::infer::typed::site::results;
use crate::infer::{Site, Typed};
use crate::ir::sym::Dim;
use crate::source::Provenance;

/// What holds where the user says nothing.
#[derive(Default)]
pub(crate) struct Settled {
    pub(super) placements: FxHashMap<String, Placements>,
    /// By rank, and by input of the single graph.
    pub(super) pairs: Vec<FxHashMap<String, String>>,
}

/// Without tangents.
pub(crate) fn tensor_inputs(typed: Typed<'_>) -> Vec<Site<'_>> {
    let inputs = typed.graph.inputs().into_iter().map(|id| typed.site(id));
    inputs
        .filter(|it| it.value().as_tensor().is_some() && !it.node().is_tangent())
        .collect()
}

pub(crate) fn shape(site: Site<'_>) -> &[Dim] {
    site.value().as_tensor().map_or(&[], |ty| ty.shape())
}

/// Dynamo's graph of the compilation that a rank's graph is of, if its file has that.
fn traced(graphs: &RankGraphs, rank: usize) -> Option<Typed<'_>> {
    let own = graphs.typed(rank);
    let mut all = graphs.file(rank).checked.graphs().filter(|(graph, _)| {
        (graph.stage(), graph.rank(), graph.compile_id())
            == (
                Some(Provenance::DYNAMO),
                own.graph.rank(),
                own.graph.compile_id(),
            )
    });
    let only = Typed::from(all.next().filter(|_| all.next().is_none())?);
    (tensor_inputs(only).len() == tensor_inputs(own).len()).then_some(only)
}

/// Each tensor input of a rank's graph by its name, as Dynamo has it.
fn inputs(graphs: &RankGraphs, rank: usize) -> Option<Vec<(&str, Site<'_>)>> {
    let names = tensor_inputs(graphs.typed(rank))
        .into_iter()
        .map(|it| it.node().name());
    Some(names.zip(tensor_inputs(traced(graphs, rank)?)).collect())
}

/// The placements of a DTensor, or those of the one that a plain input is made into.
fn written(input: Site<'_>) -> Option<&str> {
    let wraps = |it: &Site<'_>| it.callee().to_string().ends_with("from_local");
    let aliases = input
        .users()
        .filter(|&it| dtensor::annotated(it).id == input.id);
    let wrapped = aliases.chain([input]).find_map(|it| it.users().find(wraps));
    dtensor::written(input.node()).or_else(|| dtensor::written(wrapped?.node()))
}

impl Settled {
    /// By the names of the first rank's inputs.
    pub(crate) fn of_ranks(ranks: &RankGraphs, stated: &Stated) -> anyhow::Result<Settled> {
        let mut settled = Settled::default();
        for (name, site) in inputs(ranks, 0).unwrap_or_default() {
            settled.place(name, written(site), stated)?;
        }
        Ok(settled)
    }

    /// By the names of the single graph's inputs, results and tangents.
    pub(crate) fn of(
        single: &RankGraphs,
        ranks: &RankGraphs,
        stated: &Stated,
    ) -> anyhow::Result<Settled> {
        // Dynamo numbers inputs as it first meets them, and the hooks of a parallel style meet some earlier.
        let ours = inputs(single, 0).unwrap_or_default();
        let wholes =
            FxHashMap::from_iter(ours.iter().map(|(name, site)| (site.node().name(), *name)));
        let pair = |(name, site): (&str, Site<'_>)| {
            Some((wholes.get(site.node().name())?.to_string(), name.into()))
        };
        let paired = |rank: usize| {
            inputs(ranks, rank)?
                .into_iter()
                .map(pair)
                .collect::<Option<_>>()
        };
        let mut settled = Settled {
            pairs: (0..ranks.len())
                .map(|rank| paired(rank).unwrap_or_default())
                .collect(),
            ..Settled::default()
        };
        let (whole, theirs) = (
            tensor_inputs(single.typed(0)),
            inputs(ranks, 0).unwrap_or_default(),
        );
        let parts = FxHashMap::from_iter(theirs.iter().copied());
        for (place, own) in whole.iter().enumerate() {
            let name = own.node().name();
            let part = match stated.pair(&settled, 0, name) {
                Some(names) => parts.get(&*names[0]).copied(),
                None => theirs
                    .get(place)
                    .filter(|_| theirs.len() == whole.len())
                    .map(|it| it.1),
            };
            let annotated = ours.get(place).map_or(*own, |it| it.1);
            settled.place(name, part.and_then(written).or(written(annotated)), stated)?;
        }
        let Some(traced) = traced(ranks, 0).or(traced(single, 0)) else {
            return Ok(settled);
        };
        // Each term of a sum gets the whole of its tangent.
        if let [only] = results(traced.graph)
            && let Some(own) = only
                .as_node()
                .and_then(|id| dtensor::written(&traced.graph[id]))
            && let Ok(own) = own.replace("P(sum)", "R").parse()
        {
            settled.placements.insert("tangents_1".into(), own);
        }
        let returned = results(traced.graph)
            .iter()
            .zip(results(single.typed(0).graph));
        for (place, (own, whole)) in returned.enumerate() {
            let both = own.as_node().zip(whole.as_node());
            let both = both.map(|(own, whole)| (traced.site(own), single.typed(0).site(whole)));
            if let Some((own, _)) = both.filter(|&(own, whole)| shape(own) == shape(whole)) {
                settled.place(
                    &format!("output_{place}"),
                    dtensor::written(own.node()),
                    stated,
                )?;
            }
        }
        Ok(settled)
    }

    fn place(&mut self, name: &str, written: Option<&str>, stated: &Stated) -> anyhow::Result<()> {
        if let Some(text) = written.filter(|_| !stated.places(name)) {
            let why = || {
                format!(
                    "`{name}` is a DTensor with the placements {text}, which fxi cannot follow; give others with --placement"
                )
            };
            self.placements
                .insert(name.into(), text.parse().ok().with_context(why)?);
        }
        Ok(())
    }
}
