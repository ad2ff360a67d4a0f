//! One call under test, with all that it takes to make it. Start at [`Case`].

mod constraints;
mod data;
pub(crate) mod draft;
mod lowering;
mod text;

use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::draft::{Draft, DraftCall, Input, Operand};
use self::lowering::add_item;
use crate::base::diag::{Code, Diagnostic};
use crate::config::Config;
use crate::engines::partition::digest;
pub use crate::infer::domains::Values;
use crate::infer::infer_with;
use crate::ir::meta::{Device, Value};
use crate::ir::names::Names;
use crate::ir::sym::Dim;
use crate::ir::{Annotation, Arg, ArgKind, Graph, Node, NodeId, Target};

/// Where a case's arguments came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Source {
    User,
    Builder,
    Sibling,
    Schema,
    Mined,
}

impl Source {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Source::User => "user",
            Source::Builder => "builder",
            Source::Sibling => "sibling",
            Source::Schema => "schema",
            Source::Mined => "mined",
        }
    }
}

/// A call of one overload, with its inputs and set-up calls. It is displayed on one line:
/// `aten.gather.default(f32[3, 5], 1, i64[3, 2] ~ index(0, 5))`.
#[derive(Clone, Debug)]
pub struct Case {
    id: String,
    pub(crate) draft: Draft,
    pub(crate) config: Config,
    pub(crate) source: Source,
    /// How it differs from the overload's plain case.
    pub(crate) variant: Option<&'static str>,
    /// For a case that must raise: what fxi finds wrong with it.
    pub(crate) rejection: Option<Diagnostic>,
    result: Value,
    verified: bool,
}

impl Case {
    /// Takes the last call of `graph` as the call under test, and the calls before it as its set-up.
    /// Inputs get the values that those calls need. An input without strides is contiguous.
    ///
    /// # Errors
    /// If the graph has an error, a size that is not a number, or a call of something other than an overload.
    pub fn new(graph: &Graph) -> Result<Case, Diagnostic> {
        Case::with_values(graph, [])
    }

    /// Like [`Case::new`], with the values of some inputs, by name.
    ///
    /// ```
    /// use fxi::spec::{Case, Values};
    /// use fxi::{GraphBuilder, call};
    ///
    /// let mut g = GraphBuilder::new();
    /// let (table, rows) = (g.input("table", "f32[10, 4]")?, g.input("rows", "i64[2]")?);
    /// call!(g, aten.embedding.default(table, rows))?;
    /// let case = Case::with_values(g.graph(), [("rows", Values::Data(vec![9.0, 0.0]))])?;
    /// assert_eq!(case.to_string(), "aten.embedding.default(f32[10, 4], i64[2] ~ [9, 0])");
    ///
    /// let error = Case::with_values(g.graph(), [("rows", Values::Constant(10.0))]).unwrap_err();
    /// assert_eq!(error.message(), "`indices` must be below 10, but is const(10)");
    /// # Ok::<(), fxi::Diagnostic>(())
    /// ```
    ///
    /// # Errors
    /// As for [`Case::new`], and if no input has such a name, or the values cannot serve the call.
    pub fn with_values<'n>(
        graph: &Graph,
        values: impl IntoIterator<Item = (&'n str, Values)>,
    ) -> Result<Case, Diagnostic> {
        let (mut draft, operands) = read(graph)?;
        for (name, values) in values {
            let Some(&Operand::Input(index)) = graph.find(name).and_then(|id| operands.get(&id))
            else {
                return Err(Diagnostic::new(
                    Code::UndefinedName,
                    format!("the graph has no input called `{name}`"),
                ));
            };
            draft.inputs[index].values = Some(values);
        }
        Case::valid(draft, Source::User, &Config::default())
    }

    /// The one way to a valid case.
    pub(crate) fn valid(
        mut draft: Draft,
        source: Source,
        config: &Config,
    ) -> Result<Case, Diagnostic> {
        draft.normalize();
        if draft.inputs.iter().any(|input| input.bytes().is_none()) {
            return Err(Diagnostic::new(
                Code::SizeOverflow,
                "an input is too large to exist",
            ));
        }
        let mut typed = draft.check(config)?;
        constraints::constrain(&mut draft, &typed)?;
        // The rules give the operands of an in-place `_foreach_` call as its results, but Python gets nothing.
        let returns = !draft.call().operator.schema.results.is_empty();
        let mut result = typed
            .results
            .pop()
            .filter(|_| returns)
            .unwrap_or(Value::None);
        if draft.call().operator.schema.outs().next().is_some() {
            // An empty buffer takes on whatever size the data give the result.
            result.for_each_tensor(&mut |tensor| {
                if tensor.shape[..] == [Dim::ZERO] {
                    tensor.shape[0] = Dim::UNKNOWN;
                }
            });
        }
        Ok(Case {
            result,
            verified: typed.verified,
            ..Case::unchecked(draft, source, config)
        })
    }

    /// A case made from this one by a change that the rules reject.
    pub(crate) fn rejected(&self, mut draft: Draft, finding: Diagnostic) -> Case {
        draft.normalize();
        Case {
            rejection: Some(finding),
            verified: true,
            ..Case::unchecked(draft, self.source, &self.config)
        }
    }

    fn unchecked(draft: Draft, source: Source, config: &Config) -> Case {
        let id = format!(
            "{}-{}",
            draft.call().operator.name,
            digest(&format!("{} {draft}", draft.device.kind()), 8)
        );
        let config = config.clone();
        Case {
            id,
            draft,
            config,
            source,
            variant: None,
            rejection: None,
            result: Value::Unknown,
            verified: false,
        }
    }

    /// The overload, and 8 hex digits of a hash of the arguments and the device: `aten.mm.default-1f0c2a9b`.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The overload under test.
    pub fn overload(&self) -> &str {
        self.draft.call().operator.name
    }

    /// What the call under test returns.
    pub fn result(&self) -> &Value {
        &self.result
    }

    /// Whether shape rules vouch for every call. If not, only the schema has been checked.
    pub fn is_verified(&self) -> bool {
        self.verified
    }

    /// The case as a graph that returns the results of the call under test.
    pub fn graph(&self) -> Graph {
        let names = &mut Names::default();
        let (mut graph, steps) = self.draft.lower(names);
        let call = steps[steps.len() - 1];
        let results: Box<[Arg]> = match &self.result {
            Value::Tuple(items) => (0..items.len())
                .map(|item| add_item(&mut graph, names, call, item).into())
                .collect(),
            Value::None => [].into(),
            _ => [call.into()].into(),
        };
        graph.insert(
            Node::new("output", Target::Output, [ArgKind::Tuple(results).into()]),
            None,
        );
        let inference = infer_with(&graph, &self.config);
        for id in graph
            .nodes()
            .filter(|(_, node)| node.target.is_call())
            .map(|(id, _)| id)
            .collect::<Vec<_>>()
        {
            graph.node_mut(id).annotation = Annotation::of(inference.value(id)).map(Arc::new);
        }
        graph
    }

    /// Whether the call only describes memory anew, and so needs no kernel.
    pub(crate) fn is_view(&self) -> bool {
        let operator = self.draft.call().operator;
        operator.has_tag("inplace_view") || operator.returns_view()
    }

    /// The memory that the inputs and the results take.
    pub(crate) fn bytes(&self) -> u64 {
        let own = self
            .draft
            .inputs
            .iter()
            .enumerate()
            .filter(|(_, input)| input.alias.is_none());
        let mut sizes: Vec<i64> = own
            .map(|(index, input)| input.bytes().unwrap_or(0).max(self.reach(index)))
            .collect();
        sizes.extend(self.shared_buffers());
        let writes = self
            .draft
            .call()
            .given()
            .any(|(parameter, _)| parameter.ty.written);
        if !writes && !self.is_view() {
            self.result.clone().for_each_tensor(&mut |tensor| {
                sizes.extend((tensor.numel() * tensor.dtype.item_size()).as_int());
            });
        }
        sizes.into_iter().fold(0, |total: u64, size| {
            total.saturating_add(size.unsigned_abs())
        })
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.draft.fmt(f)
    }
}

/// The draft that a graph spells out, and the operand that each of its nodes became.
fn read(graph: &Graph) -> Result<(Draft, FxHashMap<NodeId, Operand>), Diagnostic> {
    let mut devices = graph
        .nodes()
        .filter_map(|(_, node)| node.claim().as_tensor()?.device);
    let mut draft = Draft::new(
        devices
            .find(|device| !device.is_cpu())
            .unwrap_or(Device::CPU),
    );
    let (mut operands, config) = (FxHashMap::default(), Config::default());
    for (id, node) in graph
        .nodes()
        .filter(|(_, node)| node.target != Target::Output)
    {
        let mut operand = || match (&node.target, &node.args[..]) {
            (Target::Input, _) => {
                Some(draft.add(Input::of(node.claim().as_tensor()?, draft.device)?))
            }
            (Target::GetItem, [tuple, item]) => match operands.get(&tuple.as_node()?)? {
                &Operand::Result(step, None) => {
                    Some(Operand::Result(step, Some(item.as_int()?.try_into().ok()?)))
                }
                _ => None,
            },
            (target, _) => {
                let operator = config.operator(target.overload()?)?;
                draft
                    .steps
                    .push(DraftCall::of_node(operator, node, &mut |id| {
                        operands.get(&id).cloned()
                    })?);
                Some(Operand::Result(draft.steps.len() - 1, None))
            }
        };
        let operand = operand().ok_or_else(|| {
            Diagnostic::new(
                Code::ArgumentMismatch,
                format!("`{}` cannot be part of a case", node.name()),
            )
            .with_help(
                "a case has tensors of fixed sizes for inputs, and calls overloads of PyTorch",
            )
        })?;
        operands.insert(id, operand);
    }
    if draft.steps.is_empty() {
        return Err(Diagnostic::new(
            Code::IncompleteGraph,
            "the graph makes no call",
        ));
    }
    Ok((draft, operands))
}
