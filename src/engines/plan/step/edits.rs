//! What a piece's fields change in its graphs: recomputation, gathering again, and narrower logits.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Body, Piece};
use crate::base::arrange::Arrange;
use crate::base::wording::nearest;
use crate::engines::cost::Role;
use crate::engines::cost::outline::{Call, Input, Kind, Outline, Port, Tensor};
use crate::engines::plan::PlanError;
use crate::engines::scope::outward;
use crate::ir::meta::DType;

/// Among the scopes to recompute, it stands for the whole piece.
pub(super) const ALL: &str = "all";
/// The name of the one parameter of a piece that has no graph.
pub(super) const STATED_WEIGHT: &str = "weight";

impl Piece {
    /// The outline of a piece that has no graph.
    pub(crate) fn stated_outline(&self, trains: bool) -> Option<Outline> {
        let Body::Stated {
            parameters,
            dtype,
            saved,
            working,
        } = self.body
        else {
            return None;
        };
        let kind = Kind {
            dtype,
            elements: parameters,
        };
        let sizes = [
            (kind.bytes(), Role::Input),
            (saved, Role::Activation),
            (working, Role::Temporary),
            (working, Role::Temporary),
            (kind.bytes(), Role::Gradient),
        ];
        let port = |tensor| Port {
            name: STATED_WEIGHT.into(),
            tensor,
            kind,
        };
        let call = |makes: &[usize]| Call {
            name: self.name.as_str().into(),
            makes: makes.into(),
            holds: vec![0, 1],
            ..Call::default()
        };
        let input = Input {
            port: port(0),
            rows: parameters,
            gradient: trains.then(|| port(4)),
        };
        let mut outline = Outline {
            tensors: sizes
                .map(|(bytes, role)| Tensor {
                    bytes,
                    role,
                    kind: None,
                    is_sure: true,
                })
                .into(),
            calls: [vec![call(&[1, 2])], vec![call(&[3, 4])]],
            inputs: Vec::from_iter((parameters > 0).then_some(input)),
            has_backward: trains,
            ..Outline::default()
        };
        outline.prediction.untimed = 1;
        Some(outline)
    }

    /// The outline of a repetition that does not recompute, and of one that does.
    pub(super) fn edited(&self, outline: &Outline) -> Result<[Outline; 2], PlanError> {
        let error = |key: &str, message: String| {
            self.field
                .required(key)
                .unwrap_or(&self.field)
                .error(message)
        };
        let hinted = |message: String, near: Option<&str>| {
            near.into_iter().fold(message, |message, near| {
                format!("{message}: did you mean `{near}`?")
            })
        };
        let inputs = FxHashSet::from_iter(outline.inputs.iter().map(|own| &*own.port.name));
        if let Some(name) = self
            .parameters
            .iter()
            .find(|name| !inputs.contains(name.as_str()))
        {
            let message = format!("the graph takes no tensor called `{name}`");
            return Err(error("parameters", hinted(message, nearest(name, inputs))));
        }
        let mut plain = outline.clone();
        if self.has_narrow_logits && !narrow_logits(&mut plain) {
            return Err(error(
                "narrow_logits",
                "the graph does not convert the result of its last product to f32".into(),
            ));
        }
        if self.regathers {
            let gathers = plain.calls[0]
                .iter()
                .enumerate()
                .filter(|(_, call)| call.gather_seconds.is_some());
            let runs = gathers.map(|(index, _)| index..index + 1).collect();
            if !recompute(&mut plain, runs) {
                return Err(error(
                    "regather",
                    "the graph saves no result of an all-gather".into(),
                ));
            }
        }
        let (mut recomputing, mut runs) = (plain.clone(), Vec::new());
        for pattern in &self.recomputed {
            let own = runs_of(&plain.calls[0], pattern);
            if own.is_empty() {
                let scopes = plain.calls[0].iter().flat_map(|call| outward(&call.scope));
                let message = format!("the graph has no scope called `{pattern}`");
                return Err(error(
                    "recompute",
                    hinted(message, nearest(pattern, scopes)),
                ));
            }
            runs.extend(own);
        }
        recompute(&mut recomputing, runs);
        Ok([plain, recomputing])
    }
}

/// The scope that `pattern` names, if `path` lies within one. A `*` stands for one part of a path.
fn matched<'p>(pattern: &str, path: &'p str) -> Option<&'p str> {
    let fits = |scope: &&str| {
        let (parts, wanted) = (scope.split('.'), pattern.split('.'));
        parts.clone().count() == wanted.clone().count()
            && parts
                .zip(wanted)
                .all(|(part, own)| own == "*" || own == part)
    };
    if pattern == ALL {
        Some("")
    } else {
        outward(path).filter(|scope| !scope.is_empty()).find(fits)
    }
}

/// The stretches of calls that are each one use of a matching module. A view does not end one.
fn runs_of(calls: &[Call], pattern: &str) -> Vec<Range<usize>> {
    let (mut runs, mut current): (Vec<Range<usize>>, _) = (Vec::new(), None);
    for (index, call) in calls
        .iter()
        .enumerate()
        .filter(|(_, call)| !call.makes.is_empty())
    {
        let scope = matched(pattern, &call.scope);
        match runs.last_mut() {
            Some(run) if scope.is_some() && scope == current => run.end = index + 1,
            _ => runs.extend(scope.map(|_| index..index + 1)),
        }
        current = scope;
    }
    runs
}

/// Treats each run as `torch.utils.checkpoint` does: it saves only its inputs, and runs again when the backward first
/// needs what it made, as far as the last such call. Gives whether anything is no longer saved.
fn recompute(outline: &mut Outline, mut runs: Vec<Range<usize>>) -> bool {
    let [forward, backward] = &mut outline.calls;
    let mut first_readers: FxHashMap<usize, usize> = FxHashMap::default();
    for (index, call) in backward.iter().enumerate().rev() {
        first_readers.extend(call.holds.iter().map(|&tensor| (tensor, index)));
    }
    outline
        .outputs
        .iter()
        .for_each(|output| _ = first_readers.remove(&output.tensor));
    runs.arrange_by(|run| (run.start, usize::MAX - run.end));
    runs.dedup_by(|inner, outer| inner.start < outer.end);

    let (mut replays, mut copies) = (vec![Vec::new(); backward.len()], FxHashMap::default());
    for run in runs {
        let needed_at = |call: &Call| {
            call.makes
                .iter()
                .filter_map(|made| first_readers.get(made))
                .min()
                .copied()
        };
        let calls = &forward[run.clone()];
        let Some((at, last)) = calls
            .iter()
            .filter_map(needed_at)
            .min()
            .zip(calls.iter().rposition(|call| needed_at(call).is_some()))
        else {
            continue;
        };
        let mut own = FxHashMap::default();
        for mut call in calls[..=last].iter().cloned() {
            for made in &mut call.makes {
                outline.tensors.push(outline.tensors[*made]);
                own.insert(
                    std::mem::replace(made, outline.tensors.len() - 1),
                    outline.tensors.len() - 1,
                );
            }
            rename(&mut call.holds, &own);
            // Its wait is not replayed with it.
            call.seconds += call
                .gather_seconds
                .filter(|_| run.len() == 1)
                .unwrap_or(0.0);
            replays[at].push(call);
        }
        copies.extend(
            own.into_iter()
                .filter(|(original, _)| first_readers.contains_key(original)),
        );
    }
    backward
        .iter_mut()
        .for_each(|call| rename(&mut call.holds, &copies));
    let merged = replays
        .into_iter()
        .zip(backward.drain(..))
        .flat_map(|(replay, call)| replay.into_iter().chain([call]));
    *backward = merged.collect();
    !copies.is_empty()
}

fn rename(tensors: &mut [usize], names: &FxHashMap<usize, usize>) {
    tensors
        .iter_mut()
        .for_each(|tensor| *tensor = *names.get(tensor).unwrap_or(tensor));
}

/// The logits are the largest tensor that the forward converts from 16 bits to `f32` after its last product.
/// Halves every `f32` tensor of their size, and drops the conversions. Gives whether there are any.
fn narrow_logits(outline: &mut Outline) -> bool {
    let tensors = &mut outline.tensors;
    let widened = |call: &Call| {
        let [from, to] = call.conversion?.map(|tensor| tensors[tensor].kind);
        to.filter(|to| {
            to.dtype == DType::F32 && from.is_some_and(|from| from.dtype.item_size() == 2)
        })
    };
    let after_products = outline.calls[0]
        .iter()
        .rev()
        .take_while(|call| !call.multiplies);
    let Some(logits) = after_products
        .filter_map(widened)
        .max_by_key(|kind| kind.elements)
    else {
        return false;
    };
    let mut aliases = FxHashMap::default();
    let is_logits = |tensor: &usize| tensors[*tensor].kind == Some(logits);
    for call in outline.calls.iter_mut().flatten() {
        rename(&mut call.holds, &aliases);
        match call.conversion.filter(|pair| pair.iter().any(is_logits)) {
            Some([from, to]) if outline.outputs.iter().all(|output| output.tensor != to) => {
                aliases.insert(to, *aliases.get(&from).unwrap_or(&from));
                (call.makes, call.seconds) = (Vec::new(), 0.0);
            }
            _ if call.holds.iter().any(is_logits) && !call.multiplies => call.seconds /= 2.0,
            _ => {}
        }
    }
    let made = tensors
        .iter_mut()
        .filter(|own| own.kind == Some(logits) && own.role != Role::Input);
    made.for_each(|tensor| tensor.bytes /= 2);
    true
}
