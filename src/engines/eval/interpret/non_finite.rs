//! Finds where the NaNs and infinities of a run's results began.
//!
//! Each storage that holds one has a [`Trail`], which the calls that read it hand on. Only the trails of
//! results and of written inputs count, so an infinity that the graph discards is no fault. Neither is one that
//! it is given or writes as a constant, like the `-inf` of an attention mask, for as long as it keeps its sign
//! and is not reduced.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Datum;
use crate::base::diag::{Code, Diagnostic};
use crate::base::wording::{count, list};
use crate::engines::eval::array::{Array, Fold, KeyGuard, broadcast, item_size};
use crate::engines::eval::error::finding_on;
use crate::engines::eval::{Error, Tensor, unravel};
use crate::infer::Site;
use crate::ir::meta::DType;
use crate::ir::{Arg, Graph};

/// The NaNs and infinities of a run that were no fault.
#[derive(Clone, Debug, Default, serde::Serialize)]
pub(crate) struct Harmless {
    /// The first node to make one that no result holds.
    pub(crate) discarded: Option<String>,
    pub(crate) constants: Vec<ConstantInfinity>,
}

/// A result that holds infinities which were given, or written as a constant.
#[derive(Clone, Debug, serde::Serialize)]
pub(crate) struct ConstantInfinity {
    pub(crate) result: String,
    pub(crate) node: String,
}

#[derive(Clone, Default)]
struct Trail {
    /// The first node to make what is not finite here, after how many others that made some.
    fault: Option<Rc<(usize, Diagnostic)>>,
    first_nan: Option<String>,
    /// The node that brought in a constant infinity.
    constant: Option<String>,
}

/// An operand that may not be finite, as it was before the call.
#[derive(Clone)]
struct Suspect {
    values: Array,
    trail: Trail,
}

/// What a node is about to read.
#[derive(Default)]
pub(super) struct Reads {
    suspects: Vec<Suspect>,
    /// Each tensor, and how often it has been written to.
    tensors: Vec<(Array, u64)>,
}

#[derive(Default)]
pub(super) struct Tracker {
    /// By storage.
    trails: FxHashMap<usize, (KeyGuard, Trail)>,
    /// That of the latest Python float that was not finite.
    number: Trail,
    /// What the subgraphs of the current call have returned, which it may copy.
    returned: Vec<Suspect>,
    faults: usize,
    first_fault: Option<String>,
}

fn either_part(array: &Array, test: impl Fn(Array) -> Array) -> Array {
    let [real, imaginary] = array.compute().parts().map(|part| test(part.wide()));
    real | imaginary
}

fn nans(array: &Array) -> Array {
    either_part(array, |part| part.is_nan())
}

fn non_finite(array: &Array) -> Array {
    either_part(array, |part| part.abs().lt(f64::INFINITY).not())
}

fn has_non_finite(array: &Array) -> bool {
    !array.dtype.is_integral() && non_finite(array).any()
}

fn non_finite_number(datum: &Datum) -> Option<Array> {
    if let &Datum::Float(value) = datum {
        (!value.is_finite()).then(|| Array::number(value, DType::F64))
    } else {
        None
    }
}

impl Tracker {
    pub(super) fn reads(&self, site: Site<'_>, datum: &dyn Fn(&Arg) -> Datum) -> Reads {
        let mut reads = Reads::default();
        site.node().for_each_leaf(|arg| {
            let datum = datum(arg);
            if let Some(values) = non_finite_number(&datum) {
                let literal = || Trail {
                    constant: Some(site.node().name().into()),
                    ..Trail::default()
                };
                reads.suspects.push(Suspect {
                    values,
                    trail: arg.as_node().map_or_else(literal, |_| self.number.clone()),
                });
            }
            datum.for_each_array(&mut |array| {
                reads.tensors.push((array.clone(), array.writes()));
                reads
                    .suspects
                    .extend(self.trail(array).map(|trail| Suspect {
                        values: array.copy(),
                        trail,
                    }));
            });
        });
        reads
    }

    fn trail(&self, array: &Array) -> Option<Trail> {
        self.trails
            .get(&array.storage_key())
            .map(|(_, trail)| trail.clone())
    }

    /// Takes note of what a subgraph returns.
    pub(super) fn leave(&mut self, reads: Reads) {
        /// A long loop is not to keep the results of all of its rounds.
        const KEPT: usize = 64;
        self.returned.extend(
            reads
                .suspects
                .into_iter()
                .filter(|suspect| has_non_finite(&suspect.values)),
        );
        self.returned.truncate(KEPT);
    }

    /// Gives a trail to what the node has made or written, if that is not finite.
    pub(super) fn follow(
        &mut self,
        site: Site<'_>,
        mut reads: Reads,
        value: &Datum,
        datum: &dyn Fn(&Arg) -> Datum,
    ) {
        if site
            .node()
            .args
            .iter()
            .any(|arg| site.subgraph(arg).is_some())
        {
            reads.suspects.append(&mut self.returned);
        }
        let read: FxHashMap<_, _> = reads
            .tensors
            .iter()
            .map(|(array, writes)| (array.storage_key(), (array.dtype, *writes)))
            .collect();
        let mut fresh = Vec::from_iter(
            reads
                .tensors
                .iter()
                .filter(|(x, writes)| x.writes() > *writes)
                .map(|(x, _)| x),
        );
        value.for_each_array(&mut |array| match read.get(&array.storage_key()) {
            Some(&(dtype, _)) if dtype == array.dtype => {}
            None if self.trails.contains_key(&array.storage_key()) => {}
            _ => fresh.push(array),
        });
        for array in fresh.into_iter().filter(|array| has_non_finite(array)) {
            let mut trail = self.blame(site, &reads.suspects, array, datum);
            // A write to a part leaves the rest as it was.
            if array.numel() * item_size(array.dtype) < array.storage_bytes() {
                trail.fault = trail
                    .fault
                    .or(self.trail(array).and_then(|earlier| earlier.fault));
            }
            self.trails
                .insert(array.storage_key(), (array.key_guard(), trail));
        }
        if let Some(number) = non_finite_number(value) {
            self.number = self.blame(site, &reads.suspects, &number, datum);
        }
    }

    fn blame(
        &mut self,
        site: Site<'_>,
        suspects: &[Suspect],
        array: &Array,
        datum: &dyn Fn(&Arg) -> Datum,
    ) -> Trail {
        let (node, is_pointwise) = (
            site.node(),
            site.operator
                .is_some_and(|operator| operator.has_tag("pointwise")),
        );
        // The elements of the result that the marked ones of an operand can have reached.
        let reach = |marked: Array| match is_pointwise
            && broadcast([&array.shape, &marked.shape]) == array.shape
        {
            true => marked,
            false => Array::number(marked.any().into(), DType::Bool),
        };
        let is_involved =
            |suspect: &&Suspect| (reach(non_finite(&suspect.values)) & non_finite(array)).any();
        let involved = Vec::from_iter(suspects.iter().filter(is_involved));
        let trails = || involved.iter().map(|suspect| &suspect.trail);
        let (own, has_nan) = (|| node.name().to_owned(), nans(array).any());
        let mut trail = Trail {
            fault: trails()
                .filter_map(|trail| trail.fault.clone())
                .min_by_key(|fault| fault.0),
            first_nan: has_nan.then(|| {
                trails()
                    .find_map(|trail| trail.first_nan.clone())
                    .unwrap_or_else(own)
            }),
            constant: Some(
                trails()
                    .find_map(|trail| trail.constant.clone())
                    .unwrap_or_else(own),
            ),
        };
        // A total of a mask's infinities, such as a loss, is no longer a mask.
        let reduces = site
            .operator
            .is_some_and(|operator| operator.has_tag("reduction"));
        let new_infinities = |infinity: f64| {
            let at = |values: &Array| either_part(values, |part| part.eq(infinity));
            involved
                .iter()
                .filter(|_| !reduces)
                .fold(at(array), |new, suspect| {
                    new & reach(at(&suspect.values)).not()
                })
        };
        let made = if has_nan {
            nans(array)
        } else {
            new_infinities(f64::INFINITY) | new_infinities(f64::NEG_INFINITY)
        };
        if trail.fault.is_none() && (has_nan || node.target.is_call()) && made.any() {
            let finding = finding(
                site,
                &made,
                if has_nan { "NaN" } else { "infinite value" },
                datum,
            );
            trail.fault = Some(Rc::new((self.faults, finding)));
            self.faults += 1;
            self.first_fault.get_or_insert_with(own);
        }
        trail
    }

    /// Fails on the node where it began, if one of these named values is not finite by a fault.
    pub(super) fn judge(&self, results: &[(String, &Datum)]) -> Result<Harmless, Error> {
        let mut trails = Vec::new();
        for (name, datum) in results {
            let of_tensor = datum.as_array().filter(|array| has_non_finite(array));
            let of_tensor = of_tensor.map(|array| self.trail(array).unwrap_or_default());
            trails.extend(
                of_tensor
                    .or(non_finite_number(datum).map(|_| self.number.clone()))
                    .map(|trail| (name, trail)),
            );
        }
        let faults = trails
            .iter()
            .filter_map(|(name, trail)| Some((name, trail, trail.fault.as_deref()?)));
        if let Some((name, trail, (_, finding))) = faults.min_by_key(|fault| fault.2.0) {
            let later = trail
                .first_nan
                .as_deref()
                .filter(|&node| Some(node) != finding.node());
            let later = later.map_or(String::new(), |node| {
                format!(" turns into NaN at `{node}` and")
            });
            return Err(finding
                .clone()
                .with_help(format!("this{later} reaches `{name}`"))
                .into());
        }
        let constant = |(name, trail): (&String, Trail)| match trail.constant {
            Some(node) => Ok(ConstantInfinity {
                result: name.clone(),
                node,
            }),
            None => Err(
                Diagnostic::new(Code::NonFiniteValue, format!("`{name}` is not finite"))
                    .with_help("it reads memory that is outside of every node's elements"),
            ),
        };
        let constants = trails.into_iter().map(constant).collect::<Result<_, _>>()?;
        Ok(Harmless {
            discarded: self.first_fault.clone(),
            constants,
        })
    }
}

/// Says that the node makes the elements that `made` marks.
fn finding(site: Site<'_>, made: &Array, noun: &str, datum: &dyn Fn(&Arg) -> Datum) -> Diagnostic {
    let (node, many) = (site.node(), made.total(Fold::Sum).item::<i64>());
    let index = unravel(
        made.bytes()
            .iter()
            .position(|&found| found != 0)
            .unwrap_or(0),
        &made.shape,
    );
    let verb = if node.target.is_call() {
        "makes"
    } else {
        "holds"
    };
    let message = format!(
        "`{}` {verb} {} among {}",
        node.name(),
        count(many, noun),
        count(made.numel(), "element")
    );
    let mut finding = finding_on(
        node,
        Code::NonFiniteValue,
        message,
        &format!("the first is at {}", list(&index)),
    );
    node.for_each_leaf(|arg| finding = with_range(finding.clone(), site.graph, arg, &datum(arg)));
    finding
}

fn with_range(finding: Diagnostic, graph: &Graph, arg: &Arg, value: &Datum) -> Diagnostic {
    const MOST_LABELS: usize = 5;
    let array = value
        .as_array()
        .filter(|_| finding.labels().len() < MOST_LABELS);
    let range = array
        .map(|array| Tensor(array.clone()).statistics())
        .and_then(|values| values.min.zip(values.max));
    match (arg.as_node(), range) {
        (Some(id), Some((min, max))) => finding.label(
            arg.span,
            format!(
                "`{}` runs from {:?} to {:?}",
                graph[id].name(),
                min as f32,
                max as f32
            ),
        ),
        _ => finding,
    }
}
