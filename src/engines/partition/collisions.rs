//! Finds where one pattern and shape hash stands for different computations.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{Partitioning, Region};
use crate::base::wording::list;
use crate::ir::{Graph, OrderedMap};

/// The regions seen so far.
#[derive(Default)]
pub(crate) struct Points {
    pub(crate) regions: usize,
    pub(crate) unhashed: usize,
    /// By pattern and shape hash, and then by strict hash.
    computations: BTreeMap<(String, String), OrderedMap<String, Computation>>,
}

#[derive(Serialize)]
pub(crate) struct Computation {
    pub(crate) strict_hash: String,
    pub(crate) occurrences: usize,
    /// The file and the first node of its first occurrence.
    pub(crate) path: String,
    pub(crate) node: String,
    /// The first line of its canonical form that another computation of the point lacks.
    pub(crate) differs_in: String,
    #[serde(skip)]
    lines: Vec<String>,
}

#[derive(Serialize)]
pub(crate) struct Collision {
    pub(crate) pattern_hash: String,
    pub(crate) shape_hash: String,
    pub(crate) computations: Vec<Computation>,
}

impl Points {
    /// With `explain`, keeps what is needed to say how computations differ.
    pub(crate) fn add(
        &mut self,
        path: &str,
        graph: &Graph,
        partitioning: &Partitioning,
        explain: bool,
    ) {
        self.regions += partitioning.regions().len();
        self.unhashed += partitioning
            .regions()
            .iter()
            .filter(|region| region.form.hashes.is_err())
            .count();
        for region in partitioning.regions() {
            let Ok(point) = region.form.hashes.clone() else {
                continue;
            };
            let first_seen = || Computation {
                strict_hash: region.strict_hash().into(),
                occurrences: 0,
                path: path.into(),
                node: graph[region.nodes[0]].name().into(),
                differs_in: String::new(),
                lines: if explain { lines(region) } else { Vec::new() },
            };
            self.computations
                .entry(point)
                .or_default()
                .entry(region.strict_hash().into())
                .or_insert_with(first_seen)
                .occurrences += 1;
        }
    }

    pub(crate) fn merge(&mut self, later: Points) {
        self.regions += later.regions;
        self.unhashed += later.unhashed;
        for (point, computations) in later.computations {
            let known = self.computations.entry(point).or_default();
            for (hash, computation) in computations {
                let occurrences = computation.occurrences;
                known
                    .entry(hash)
                    .or_insert(Computation {
                        occurrences: 0,
                        ..computation
                    })
                    .occurrences += occurrences;
            }
        }
    }

    pub(crate) fn patterns(&self) -> usize {
        self.computations
            .keys()
            .map(|(pattern, _)| pattern)
            .collect::<BTreeSet<_>>()
            .len()
    }

    pub(crate) fn len(&self) -> usize {
        self.computations.len()
    }

    pub(crate) fn collisions(self) -> Vec<Collision> {
        let shared = self
            .computations
            .into_iter()
            .filter(|(_, computations)| computations.len() > 1);
        let collision = |((pattern_hash, shape_hash), computations): (
            (String, String),
            OrderedMap<String, Computation>,
        )| {
            let mut computations: Vec<Computation> = computations.into_values().collect();
            for index in 0..computations.len() {
                let (own, other) = (
                    &computations[index].lines,
                    &computations[usize::from(index == 0)].lines,
                );
                let parting = own.iter().zip(other).find(|(own, other)| own != other);
                computations[index].differs_in =
                    parting.map(|(own, _)| own.clone()).unwrap_or_default();
            }
            Collision {
                pattern_hash,
                shape_hash,
                computations,
            }
        };
        shared.map(collision).collect()
    }
}

/// Each input with its value, then each call.
fn lines(region: &Region) -> Vec<String> {
    let graph = region.canonical_form();
    let inputs = graph
        .nodes()
        .zip(region.canonical().inputs())
        .filter(|(_, value)| value.as_tensor().is_some());
    let inputs = inputs.map(|((_, node), value)| format!("{}: {value}", node.name()));
    let text = graph.to_string();
    let calls = text.lines().skip(3).map(|line| {
        line.split(";  ")
            .next()
            .unwrap_or_default()
            .trim()
            .to_owned()
    });
    let shapes = region
        .canonical()
        .inputs()
        .filter(|value| value.as_tensor().is_none())
        .map(|shape| format!("the shape {}", list(&shape.dims())));
    inputs.chain(calls).chain(shapes).collect()
}
