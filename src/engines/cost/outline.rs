//! A timeline as plain numbers, which a whole step repeats and changes. Start at [`Cost::outline`].

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::exchanges::Exchange;
use super::footprint::Libraries;
use super::{Cost, Doubt, Hardware, Phase, Prediction, Role, Step, Storage};
use crate::infer::Site;
use crate::infer::typed::site::results;
use crate::ir::Graph;
use crate::ir::meta::{DType, TensorType};
use crate::ops::facts::collectives::CollectiveKind;

#[derive(Clone, Default)]
pub(crate) struct Outline {
    pub(crate) tensors: Vec<Tensor>,
    /// By phase.
    pub(crate) calls: [Vec<Call>; 2],
    /// The forward's inputs and constants, and those of its results that are not only saved.
    pub(crate) inputs: Vec<Input>,
    pub(crate) outputs: Vec<Port>,
    /// The inputs of the backward that the forward does not give.
    pub(crate) tangents: Vec<Port>,
    pub(crate) has_backward: bool,
    pub(crate) is_on_host: bool,
    pub(crate) libraries: Libraries,
    /// Its `seconds` are spread over the calls.
    pub(crate) prediction: Prediction,
    pub(crate) least_seconds: f64,
    pub(crate) doubt: Option<Doubt>,
}

/// What tells whether two graphs speak of one tensor. Code between them may have reshaped it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Kind {
    pub(crate) dtype: DType,
    pub(crate) elements: i64,
}

/// A storage.
#[derive(Clone, Copy)]
pub(crate) struct Tensor {
    pub(crate) bytes: i64,
    pub(crate) role: Role,
    pub(crate) kind: Option<Kind>,
    /// Otherwise it is a workspace or a copy that PyTorch may make.
    pub(crate) is_sure: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Call {
    pub(crate) name: Arc<str>,
    pub(crate) scope: Arc<str>,
    /// The tensors that it allocates, and those that must still be there.
    pub(crate) makes: Vec<usize>,
    pub(crate) holds: Vec<usize>,
    pub(crate) seconds: f64,
    pub(crate) multiplies: bool,
    /// If it is an all-gather, its time on the links.
    pub(crate) gather_seconds: Option<f64>,
    /// If it only changes a dtype, the tensor that it reads and the one that it makes.
    pub(crate) conversion: Option<[usize; 2]>,
}

/// A tensor that enters or leaves a graph.
#[derive(Clone)]
pub(crate) struct Port {
    pub(crate) name: Arc<str>,
    pub(crate) tensor: usize,
    pub(crate) kind: Kind,
}

#[derive(Clone)]
pub(crate) struct Input {
    pub(crate) port: Port,
    /// Its first size, along which it is sharded.
    pub(crate) rows: i64,
    pub(crate) gradient: Option<Port>,
}

impl Kind {
    fn of(tensor: &TensorType) -> Option<Kind> {
        Some(Kind {
            dtype: tensor.dtype,
            elements: tensor.numel().as_int()?,
        })
    }

    pub(crate) fn bytes(self) -> i64 {
        self.elements.saturating_mul(self.dtype.item_size())
    }
}

fn port(site: Site<'_>, tensor: usize) -> Option<Port> {
    Some(Port {
        name: site.node().name().into(),
        tensor,
        kind: Kind::of(site.value().as_tensor()?)?,
    })
}

impl Cost<'_> {
    /// `None` unless every size is a number. With `is_fused`, the times are those of fused regions.
    pub(crate) fn outline(
        &self,
        hardware: &Hardware,
        exchanges: &[Exchange],
        is_fused: bool,
        may_be_host: bool,
    ) -> Option<Outline> {
        let is_all_host = self.storages.iter().all(Storage::is_on_host);
        let (workspaces, fused) = (self.workspaces(may_be_host), is_fused.then(|| self.fused()));
        let timed = fused.as_ref().unwrap_or(self);
        let prediction = timed.predict(hardware, exchanges)?;
        let mut calls = self.calls(&prediction, hardware, exchanges);
        let mut outline = Outline {
            has_backward: self.has_backward,
            is_on_host: is_all_host && may_be_host,
            libraries: self.libraries(),
            least_seconds: timed.roofline(hardware)?.seconds(),
            prediction,
            doubt: self.doubt(),
            ..Outline::default()
        };
        let mut is_returned = vec![false; self.storages.len()];
        self.returned
            .iter()
            .flatten()
            .for_each(|&(_, storage)| is_returned[storage] = true);
        for (index, storage) in self
            .storages
            .iter()
            .chain(&self.possible)
            .chain(&workspaces)
            .enumerate()
        {
            let is_counted = is_all_host || !storage.is_on_host();
            outline.tensors.push(Tensor {
                bytes: if is_counted {
                    storage.bytes.as_int()?
                } else {
                    0
                },
                role: storage.role,
                kind: storage.tensor.and_then(Kind::of),
                is_sure: index < self.storages.len(),
            });
            if storage.role == Role::Input
                || (storage.role == Role::Gradient && storage.maker.node().is_tangent())
            {
                outline.take_in(storage, index);
            } else if storage.role != Role::OptimizerState && !storage.live.is_empty() {
                calls[storage.live.start].makes.push(index);
                // Whoever gets a result decides how long it lives.
                calls[storage.live.end - 1]
                    .holds
                    .extend((is_returned.get(index) != Some(&true)).then_some(index));
            }
        }
        let backward = calls.split_off(
            self.steps
                .partition_point(|step| step.phase == Phase::Forward),
        );
        outline.calls = [calls, backward];
        outline.outputs = self.returned[0]
            .iter()
            .filter_map(|&(site, storage)| port(site, storage))
            .collect();
        self.attach_gradients(&mut outline.inputs);
        Some(outline)
    }

    fn calls(
        &self,
        prediction: &Prediction,
        hardware: &Hardware,
        exchanges: &[Exchange],
    ) -> Vec<Call> {
        let mut calls = Vec::from_iter(
            self.steps
                .iter()
                .zip(&prediction.elapsed)
                .map(|(step, &seconds)| self.call(step, seconds)),
        );
        if let Some(first) = calls.first_mut() {
            first.seconds += prediction.seconds - prediction.elapsed.iter().sum::<f64>();
        }
        for exchange in exchanges
            .iter()
            .filter(|own| own.collective.kind == CollectiveKind::AllGather)
        {
            calls[exchange.step].gather_seconds =
                Some(hardware.links.exchange(exchange).unwrap_or(0.0));
        }
        calls
    }

    fn call(&self, step: &Step<'_>, seconds: f64) -> Call {
        let accesses = &self.accesses[step.accesses.clone()];
        let converts = step.site.operator.is_some_and(|own| own.converts());
        Call {
            name: step.site.node().name().into(),
            scope: step.scope.path().into(),
            makes: Vec::new(),
            holds: accesses.iter().map(|access| access.storage).collect(),
            seconds,
            multiplies: step.flops.is_some_and(|flops| !flops.is(0)),
            gather_seconds: None,
            conversion: match accesses {
                [from, to] if converts && to.writes => Some([from.storage, to.storage]),
                _ => None,
            },
        }
    }

    /// A backward returns a gradient or `None` for each input of its forward. Failing that, the types tell.
    fn attach_gradients(&self, inputs: &mut [Input]) {
        let Some(((first, _), input)) = self.returned[1].first().zip(inputs.first()) else {
            return;
        };
        let forward: &Graph = self.storages[input.port.tensor].maker.graph;
        let placeholders =
            Vec::from_iter(forward.nodes().filter(|(_, node)| node.target.is_input()));
        let gradients = self.returned[1]
            .iter()
            .filter_map(|&(site, storage)| Some((site.id, port(site, storage)?)));
        let (gradients, results) = (FxHashMap::from_iter(gradients), results(first.graph));
        let by_name = FxHashMap::from_iter(
            inputs
                .iter()
                .enumerate()
                .map(|(index, own)| (own.port.name.clone(), index)),
        );
        let mut unplaced: FxHashMap<Kind, Vec<Port>> = FxHashMap::default();
        for (place, result) in results.iter().enumerate().rev() {
            let Some(gradient) = result.as_node().and_then(|id| gradients.get(&id)).cloned() else {
                continue;
            };
            let namesake = placeholders
                .get(place)
                .and_then(|(_, node)| by_name.get(node.name()));
            match namesake.filter(|&&index| {
                results.len() == placeholders.len() && inputs[index].port.kind == gradient.kind
            }) {
                Some(&index) => inputs[index].gradient = Some(gradient),
                None => unplaced.entry(gradient.kind).or_default().push(gradient),
            }
        }
        for input in inputs.iter_mut().filter(|input| input.gradient.is_none()) {
            input.gradient = unplaced.get_mut(&input.port.kind).and_then(Vec::pop);
        }
    }
}

impl Outline {
    fn take_in(&mut self, storage: &Storage<'_>, index: usize) {
        let Tensor { bytes, kind, .. } = self.tensors[index];
        let kind = kind.unwrap_or(Kind {
            dtype: DType::U8,
            elements: bytes,
        });
        let port = Port {
            name: storage.maker.node().name().into(),
            tensor: index,
            kind,
        };
        let rows = storage.tensor.and_then(|own| own.shape().first()?.as_int());
        match storage.phase {
            Phase::Forward => self.inputs.push(Input {
                port,
                rows: rows.unwrap_or(1).max(1),
                gradient: None,
            }),
            Phase::Backward => self.tangents.push(port),
        }
    }
}
