//! Gives symbols values, and infers the graph again with them. Start at [`bind`].
//!
//! Inferring again, and not just substituting, holds the values against every shape rule and
//! assertion, and settles what the symbols had left open, such as whether a `reshape` copies.

mod branches;
pub(crate) mod folding;
mod selection;

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use branches::{calls_of, is_cond, predicate};
pub(crate) use selection::{broadcast, selection};

use crate::base::diag::{Code, Diagnostic, Severity};
use crate::base::wording::commas;
use crate::config::Config;
use crate::infer::typed::lowering::Lowered;
use crate::infer::typed::site::{SiteKey, each_tensor};
use crate::infer::{Inference, Site, Status, infer_with};
use crate::ir::meta::Value;
use crate::ir::sym::Dim;
use crate::ir::{Annotation, ArgKind, Graph};

/// Values by the names of their symbols.
pub(crate) type Symbols = BTreeMap<String, i64>;

/// A graph whose symbols have been given values.
#[derive(Clone, Debug)]
pub struct Bound {
    graph: Graph,
    inference: Inference,
    pub(crate) faults: Vec<Fault>,
}

/// What the values break, and the symbols that are to blame.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub(crate) finding: Diagnostic,
    pub(crate) symbols: Vec<&'static str>,
}

#[derive(Default)]
struct Faults {
    all: Vec<Fault>,
    /// By symbol, the places in `all` of the faults that blame it.
    blaming: FxHashMap<&'static str, Vec<usize>>,
}

impl Faults {
    fn add(&mut self, fault: Fault) {
        fault
            .symbols
            .iter()
            .for_each(|name| self.blaming.entry(name).or_default().push(self.all.len()));
        self.all.push(fault);
    }

    /// Whether one of them blames all of `symbols`. What merely follows from a bad value is no second fault.
    fn explain(&self, symbols: &[&str]) -> bool {
        let blaming = symbols
            .iter()
            .map(|name| self.blaming.get(name).map_or(&[][..], Vec::as_slice));
        let blames_all = |&fault: &usize| {
            symbols
                .iter()
                .all(|name| self.all[fault].symbols.contains(name))
        };
        blaming
            .min_by_key(|faults| faults.len())
            .map_or(!self.all.is_empty(), |faults| faults.iter().any(blames_all))
    }
}

/// What is supplied for a graph.
#[derive(Clone, Debug, Default)]
pub(crate) struct Supply {
    pub(crate) symbols: Symbols,
    /// The branch that a `cond` takes.
    pub(crate) decisions: FxHashMap<SiteKey, bool>,
}

/// Gives some of the symbols of `graph`, whose values are `inference`, a value each. Node ids stay valid.
///
/// Calls of PyTorch's Python API become the ATen calls that they make, which [`cost`](crate::analysis::cost()) can count.
///
/// ```
/// let source = fxi::Source::from_text(r#"
/// def forward(self, x: "f32[s0, 8]", w: "f32[8, 6]"):
///     mm = torch.ops.aten.mm.default(x, w)
///     return (mm,)
/// "#)?;
/// let graph = &fxi::parse(&source).graphs[0];
/// let inference = fxi::infer(graph);
/// assert_eq!(fxi::analysis::cost(graph, &inference).flops().to_string(), "96*s0");
/// let bound = fxi::analysis::bind(graph, &inference, [("s0", 4)], &fxi::Config::default());
/// assert_eq!(fxi::analysis::cost(bound.graph(), bound.inference()).flops().as_int(), Some(384));
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn bind<'s>(
    graph: &Graph,
    inference: &Inference,
    symbols: impl IntoIterator<Item = (&'s str, i64)>,
    config: &Config,
) -> Bound {
    let symbols = symbols
        .into_iter()
        .map(|(name, value)| (name.into(), value))
        .collect();
    let lowered = Lowered::new(graph, inference, config);
    let (graph, inference) = lowered.get();
    let mut supply = Supply {
        symbols,
        ..Supply::default()
    };
    supply.complete(graph, inference);
    supply.apply(graph, inference, config)
}

impl Bound {
    /// The graph, with the values in place of the symbols in its annotations.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// The types of its nodes.
    pub fn inference(&self) -> &Inference {
        &self.inference
    }

    /// The assertions and shape rules that the values break.
    pub fn diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        self.faults.iter().map(|fault| &fault.finding)
    }
}

impl Supply {
    pub(crate) fn size(&self, size: Dim) -> Dim {
        size.substitute(&|name| self.symbols.get(name).map(|&value| value.into()))
    }

    pub(crate) fn apply(&self, graph: &Graph, inference: &Inference, config: &Config) -> Bound {
        let mut bound = graph.clone();
        self.rewrite(graph, inference, &mut bound);
        let values = infer_with(&bound, config);
        let mut faults = Faults::default();
        self.out_of_range(graph, inference)
            .into_iter()
            .for_each(|fault| faults.add(fault));
        self.find_faults((graph, inference), (&bound, &values), &mut faults);
        Bound {
            graph: bound,
            inference: values,
            faults: faults.all,
        }
    }

    /// Inference takes a size that depends on data from the annotation, so that is where the values go.
    fn rewrite(&self, graph: &Graph, inference: &Inference, bound: &mut Graph) {
        let mut rewritten: FxHashMap<*const Annotation, Arc<Annotation>> = FxHashMap::default();
        let filled = |mut annotation: Annotation| {
            annotation.claim.map_dims(&|size| self.size(size));
            Arc::new(annotation)
        };
        for site in Site::all(graph, inference) {
            let node = bound.node_mut(site.id);
            if let Some(annotation) = site
                .node()
                .annotation
                .as_ref()
                .filter(|annotation| annotation.claim.is_known())
            {
                let shared = rewritten
                    .entry(Arc::as_ptr(annotation))
                    .or_insert_with(|| filled((**annotation).clone()));
                node.annotation = Some(shared.clone());
            } else if symbols_of(site.value())
                .iter()
                .any(|name| !Dim::is_backed(name) || node.target.is_input())
            {
                node.annotation = Annotation::of(site.value()).map(filled);
            }
            if let (Some(&taken), Some(predicate)) =
                (self.decisions.get(&site.key()), node.args.first_mut())
            {
                predicate.kind = ArgKind::Bool(taken);
            }
        }
        for (subgraph, bound) in graph.subgraphs().zip(bound.subgraphs.values_mut()) {
            inference
                .subgraph(subgraph.name())
                .into_iter()
                .for_each(|values| self.rewrite(subgraph, values, bound));
        }
    }

    /// The range constraints of an exported program that the values break.
    fn out_of_range(&self, graph: &Graph, inference: &Inference) -> Vec<Fault> {
        let fault = |range: &crate::ir::sym::Condition| {
            let name = *range.symbols().first()?;
            let site = Site::all(graph, inference)
                .find(|site| symbols_of(site.value()).contains(&name))?;
            let message = format!(
                "with {name} = {}: the program was exported for {range}",
                self.symbols.get(name)?
            );
            let finding = Diagnostic::new(Code::FailedAssertion, message)
                .label(site.node().span(), format!("this is {}", site.value()));
            Some(Fault {
                finding: site.own(finding.with_help("export it again with a wider range")),
                symbols: vec![name],
            })
        };
        graph
            .printing
            .ranges
            .iter()
            .filter(|range| range.map(|size| self.size(size)).truth().is_no())
            .filter_map(fault)
            .collect()
    }

    fn find_faults(
        &self,
        before: (&Graph, &Inference),
        after: (&Graph, &Inference),
        faults: &mut Faults,
    ) {
        let mut new = new_errors(before.1, after.1);
        let mut skipped = FxHashSet::default();
        let mut taken = FxHashSet::default();
        for (old, site) in Site::all(before.0, before.1).zip(Site::all(after.0, after.1)) {
            if let Some(truth) = is_cond(site)
                .then(|| predicate(site, |size| size))
                .flatten()
            {
                let branch = |index| {
                    site.at(index)
                        .and_then(|arg| site.subgraph(arg))
                        .map(|(graph, _)| graph.name())
                };
                taken.extend(branch(if truth { 1 } else { 2 }));
                skipped.extend(branch(if truth { 2 } else { 1 }));
            }
            let Some(finding) = new
                .remove(site.node().name())
                .or_else(|| impossible_size(site))
            else {
                continue;
            };
            self.add_fault(old, site, finding, faults);
        }
        for (old, new) in before.0.subgraphs().zip(after.0.subgraphs()) {
            if let (Some(old_values), Some(values)) =
                (before.1.subgraph(old.name()), after.1.subgraph(new.name()))
                && (taken.contains(old.name()) || !skipped.contains(old.name()))
            {
                self.find_faults((old, old_values), (new, values), faults);
            }
        }
    }

    /// Blames a finding at `site` on the symbols that the node had as `old`, unless an earlier fault explains it.
    fn add_fault(&self, old: Site<'_>, site: Site<'_>, finding: Diagnostic, faults: &mut Faults) {
        let operands = old
            .node()
            .operands()
            .into_iter()
            .map(|id| old.inference.value(id));
        let mut symbols: Vec<&str> = operands.chain([old.value()]).flat_map(symbols_of).collect();
        symbols.retain(|name| self.symbols.contains_key(*name));
        symbols.sort_unstable();
        symbols.dedup();
        let values: Vec<String> = symbols
            .iter()
            .map(|&name| format!("{name} = {}", self.symbols[name]))
            .collect();
        let finding = match old.at(0).map(|arg| (arg, old.value_of(arg))) {
            Some((arg, Value::Condition(condition))) if finding.code() == Code::FailedAssertion => {
                site.own(
                    Diagnostic::new(
                        Code::FailedAssertion,
                        format!("`{}` asserts {condition}", site.node().name()),
                    )
                    .label(arg.span, "this is false")
                    .with_help("the graph was traced for other values"),
                )
            }
            _ => finding,
        };
        if !faults.explain(&symbols) {
            faults.add(Fault {
                finding: with_values(&finding, &values),
                symbols,
            });
        }
    }
}

/// The errors that only `after` has, by node.
fn new_errors(before: &Inference, after: &Inference) -> FxHashMap<String, Diagnostic> {
    let errors = |inference: &'_ Inference| -> Vec<Diagnostic> {
        inference
            .diagnostics()
            .iter()
            .filter(|finding| finding.severity() == Severity::Error)
            .cloned()
            .collect()
    };
    let known: FxHashSet<_> = errors(before).iter().map(Diagnostic::span).collect();
    errors(after)
        .into_iter()
        .filter(|finding| !known.contains(&finding.span()))
        .filter_map(|finding| Some((finding.node()?.to_owned(), finding)))
        .collect()
}

fn with_values(finding: &Diagnostic, values: &[String]) -> Diagnostic {
    if values.is_empty() {
        return finding.clone();
    }
    restated(
        finding,
        format!("with {}: {}", commas(values), finding.message()),
    )
}

/// The same finding in other words.
pub(crate) fn restated(finding: &Diagnostic, message: String) -> Diagnostic {
    let bare = Diagnostic::new(finding.code(), message);
    let labelled = finding
        .labels()
        .iter()
        .fold(bare, |own, label| own.label(label.span, &label.message));
    labelled
        .with_help(finding.help())
        .with_node(finding.node(), finding.origin().cloned())
}

/// A negative size, or more elements selected than there are.
fn impossible_size(site: Site<'_>) -> Option<Diagnostic> {
    let result = site
        .value()
        .as_tensor()
        .filter(|_| site.inference.status(site.id) != Status::Rejected)?;
    let name = site.node().name();
    let message = match selection(site) {
        _ if result.shape.iter().any(|size| size.less_than(0).is_yes()) => {
            format!("`{name}` has a negative size: {result}")
        }
        Some((selected, most)) if selected.greater_than(most).is_yes() => {
            format!("`{name}` selects {selected} elements out of {most}")
        }
        _ => return None,
    };
    let finding = Diagnostic::new(Code::InvalidValue, message)
        .label(site.node().span(), format!("this would be {result}"));
    Some(site.own(finding.with_help("no data could give this size")))
}

/// The symbols in a value, with repeats.
pub(crate) fn symbols_of(value: &Value) -> Vec<&'static str> {
    let mut symbols = Vec::new();
    match value {
        Value::Int(size) => symbols = size.symbols(),
        Value::Condition(condition) => symbols = condition.symbols(),
        _ => each_tensor(value, &mut |tensor| {
            let sizes = tensor
                .shape
                .iter()
                .chain(tensor.strides().unwrap_or_default());
            symbols.extend(
                sizes
                    .filter(|size| size.as_int().is_none())
                    .flat_map(|size| size.symbols()),
            );
        }),
    }
    symbols
}

/// The symbols of a graph and its subgraphs.
pub(crate) fn symbols_in(
    graph: &Graph,
    inference: &Inference,
) -> std::collections::BTreeSet<&'static str> {
    let own = graph
        .nodes()
        .flat_map(|(id, _)| symbols_of(inference.value(id)));
    let nested = graph
        .subgraphs()
        .filter_map(|subgraph| Some(symbols_in(subgraph, inference.subgraph(subgraph.name())?)));
    own.chain(nested.flatten()).collect()
}
