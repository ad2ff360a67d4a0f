//! The ATen calls that one Python-level call makes, as a small graph of their own.

use rustc_hash::FxHashMap;

use super::Evaluated;
use crate::base::diag::{Diagnostic, Span};
use crate::infer::Setting;
use crate::infer::storage::Storages;
use crate::ir::meta::{TensorType, Value};
use crate::ir::{Arg, ArgKind, Graph, Keyword, Keywords, Node, NodeId, PythonOperator, Target};
use crate::ops::facts::autocast::Precision;
use crate::ops::{Call, Context, Operator, Stop, Values};

/// Why a call has no result.
pub(super) enum Miss {
    Stopped(Stop),
    NoRule,
}

pub(super) const UNKNOWN: Miss = Miss::Stopped(Stop::Unknown);

impl From<Diagnostic> for Miss {
    fn from(finding: Diagnostic) -> Miss {
        Miss::Stopped(finding.into())
    }
}

/// The argument that stands for a result in later steps.
pub(super) type Expanded = Result<Arg, Miss>;

/// A finished expansion.
#[derive(Clone, Debug)]
pub(in crate::infer) struct Steps {
    /// Its inputs come first, and stand for `operands`.
    pub(in crate::infer) graph: Graph,
    pub(in crate::infer) operands: Vec<NodeId>,
    pub(super) result: Arg,
    /// Whether some step is there because of autocast that was entered outside the graph.
    pub(in crate::infer) has_outer_casts: bool,
}

impl Steps {
    /// The last ATen call, in terms of the caller's nodes. `own` stands in for what earlier steps have made.
    pub(in crate::infer) fn last_call(&self, own: NodeId) -> Option<Node> {
        let mut node = self.graph[self.result.as_node()?].clone();
        node.map_operands(|id| self.operands.get(id.index()).copied().unwrap_or(own));
        node.target.overload().is_some().then_some(node)
    }

    /// Whether the call neither makes a step nor gives anything, as one that sets a mode.
    pub(in crate::infer) fn computes_nothing(&self) -> bool {
        self.graph.len() == self.operands.len() && self.result.kind == ArgKind::None
    }

    /// The operand that is returned as it is, as by `x.float()` of an `f32`.
    pub(in crate::infer) fn returned_operand(&self) -> Option<NodeId> {
        self.operands.get(self.result.as_node()?.index()).copied()
    }
}

pub(super) struct Expansion<'a> {
    pub(super) node: &'a Node,
    /// The node's arguments, in terms of this expansion's own graph.
    pub(super) args: Vec<Arg>,
    pub(super) keywords: Keywords,
    /// Whether autocast may or may not have acted on some step.
    pub(super) has_unsure_casts: bool,
    pub(super) is_trusted: bool,
    pub(super) setting: &'a Setting,
    outer: Context<'a>,
    graph: Graph,
    values: Vec<Value>,
    operands: Vec<NodeId>,
    skips_unsure_casts: bool,
    has_outer_casts: bool,
}

impl Values for Vec<Value> {
    fn value(&self, node: NodeId) -> &Value {
        &self[node.index()]
    }
}

impl<'a> Expansion<'a> {
    pub(super) fn new(node: &'a Node, outer: Context<'a>, setting: &'a Setting) -> Self {
        let (mut graph, mut values, mut operands) =
            (Graph::with_capacity("", 4), Vec::new(), Vec::new());
        let (mut own, mut copies) = (node.clone(), FxHashMap::default());
        for arg in own
            .args
            .iter_mut()
            .chain(own.keywords.values_mut().map(|keyword| &mut keyword.value))
        {
            fold_constants(arg, &outer);
        }
        own.map_operands(|id| {
            *copies.entry(id).or_insert_with(|| {
                let operand = &outer.graph[id];
                values.push(outer.value(id).clone());
                operands.push(id);
                graph.insert(
                    Node {
                        name_span: operand.name_span,
                        ..Node::new(operand.name.clone(), Target::Input, [])
                    },
                    None,
                )
            })
        });
        let (args, keywords) = (own.args.to_vec(), own.keywords);
        Expansion {
            node,
            args,
            keywords,
            has_unsure_casts: false,
            is_trusted: false,
            setting,
            outer,
            graph,
            values,
            operands,
            skips_unsure_casts: false,
            has_outer_casts: false,
        }
    }

    /// Leaves out the casts that autocast does not always make, on the word of the annotation.
    pub(super) fn without_unsure_casts(self) -> Self {
        Expansion {
            skips_unsure_casts: true,
            is_trusted: true,
            ..self
        }
    }

    pub(super) fn finish(self, result: Arg) -> Evaluated {
        let value = self.value(&result);
        Evaluated {
            value,
            is_trusted: self.is_trusted,
            steps: Steps {
                graph: self.graph,
                operands: self.operands,
                result,
                has_outer_casts: self.has_outer_casts,
            },
        }
    }

    pub(super) fn value(&self, arg: &Arg) -> Value {
        arg.value(&|id| self.values[id.index()].clone())
    }

    pub(super) fn as_tensor(&self, arg: &Arg) -> Option<&TensorType> {
        self.values[arg.as_node()?.index()].as_tensor()
    }

    /// The positional argument at `index`, which is to be a tensor.
    pub(super) fn tensor_at(&self, index: usize) -> Result<(Arg, TensorType), Miss> {
        let arg = self.args.get(index).ok_or(Miss::NoRule)?;
        Ok((arg.clone(), self.tensor(arg)?))
    }

    pub(super) fn tensor(&self, arg: &Arg) -> Result<TensorType, Miss> {
        self.as_tensor(arg).cloned().ok_or_else(|| {
            if self.is_unknown(arg) {
                UNKNOWN
            } else {
                Miss::NoRule
            }
        })
    }

    pub(super) fn is_unknown(&self, arg: &Arg) -> bool {
        arg.as_node()
            .is_some_and(|id| !self.values[id.index()].is_known())
    }

    pub(super) fn int(&self, arg: &Arg) -> Result<i64, Miss> {
        match self.value(arg) {
            Value::Int(value) => value.as_int().ok_or(UNKNOWN),
            _ => Err(UNKNOWN),
        }
    }

    pub(super) fn context(&self) -> Context<'_> {
        Context {
            graph: &self.graph,
            values: &self.values,
            ..self.outer
        }
    }

    /// A call that is not yet a step. Its findings point at the Python-level call.
    pub(super) fn draft(&self, operator: &Operator, args: Vec<Arg>, keywords: Keywords) -> Node {
        let target = Target::Function(format!("torch.ops.{}", operator.name).into());
        let Node {
            name_span,
            target_span,
            ..
        } = *self.node;
        Node {
            keywords,
            name_span,
            target_span,
            ..Node::new(self.node.name.clone(), target, args)
        }
    }

    /// Adds a call of an overload, such as `aten.select.int`.
    pub(super) fn step<const N: usize>(&mut self, overload: &str, args: [Arg; N]) -> Expanded {
        let operator = Operator::find(overload).ok_or(Miss::NoRule)?;
        self.run(
            operator,
            self.draft(operator, args.into(), Keywords::default()),
        )
    }

    pub(super) fn run(&mut self, operator: &'static Operator, mut node: Node) -> Expanded {
        if !operator.has_rule() {
            return Err(Miss::NoRule);
        }
        if !self.setting.autocast.is_off() {
            self.autocast(operator, &mut node)?;
        }
        let value = Call::bind(operator, &node, self.context())?
            .result()
            .map_err(Miss::Stopped)?;
        // A step is held to the limits on ranks and sizes, as a node is.
        Storages::default().allocate(&mut value.clone(), &node)?;
        Ok(self.push(node, value))
    }

    /// Adds the casts that autocast makes before `node`, and has it read their results.
    fn autocast(&mut self, operator: &Operator, node: &mut Node) -> Result<(), Miss> {
        let operands = node.operands();
        let tensors: Vec<_> = operands
            .iter()
            .filter_map(|id| self.values[id.index()].as_tensor())
            .collect();
        let Some(casts) = self.setting.autocast.casts(operator, &tensors) else {
            return Ok(());
        };
        if casts.precision == Precision::Mixed {
            return Err(UNKNOWN);
        }
        if !casts.is_sure {
            self.has_unsure_casts = true;
            if self.skips_unsure_casts {
                return Ok(());
            }
            self.is_trusted |= self.node.claim().as_tensor().is_none();
        }
        self.has_outer_casts |= casts.is_outer;
        if let Some(index) = operator
            .schema
            .position("dtype")
            .filter(|_| casts.precision == Precision::FullResult)
        {
            match node.args.get_mut(index).or(node
                .keywords
                .get_mut("dtype")
                .map(|keyword| &mut keyword.value))
            {
                Some(given) if given.kind != ArgKind::None => {}
                Some(given) => *given = casts.dtype.into(),
                None => node.keywords.extend(named([("dtype", casts.dtype.into())])),
            }
            return Ok(());
        }
        let mut converted = FxHashMap::default();
        for id in operands {
            if self.values[id.index()]
                .as_tensor()
                .is_some_and(|own| casts.change(own))
                && !converted.contains_key(&id)
            {
                converted.insert(
                    id,
                    self.step("aten.to.dtype", [id.into(), casts.dtype.into()])?
                        .as_node(),
                );
            }
        }
        node.map_operands(|id| converted.get(&id).copied().flatten().unwrap_or(id));
        Ok(())
    }

    /// The product of two integers, which is a step if one is symbolic.
    pub(super) fn product(&mut self, a: Arg, b: Arg) -> Expanded {
        let (Value::Int(left), Value::Int(right)) = (self.value(&a), self.value(&b)) else {
            return Err(UNKNOWN);
        };
        let product = left * right;
        let node = Node::new(
            self.node.name.clone(),
            Target::Operator(PythonOperator::Mul),
            [a, b],
        );
        Ok(product
            .as_int()
            .map_or_else(|| self.push(node, Value::Int(product)), Arg::from))
    }

    /// Adds the Python-level call itself, with a result that no ATen call gives.
    pub(super) fn as_itself(&mut self, value: impl Into<Value>) -> Expanded {
        let node = Node {
            args: self.args.clone().into(),
            keywords: self.keywords.clone(),
            annotation: None,
            ..self.node.clone()
        };
        Ok(self.push(node, value.into()))
    }

    /// Adds the tensor of a list of numbers.
    pub(super) fn constant(&mut self, items: &Arg, ty: TensorType) -> Arg {
        let keywords = [("dtype", ty.dtype.into())]
            .into_iter()
            .chain(ty.device.map(|device| ("device", device.into())));
        let node = Node::new(
            self.node.name.clone(),
            Target::Function("torch.tensor".into()),
            [items.clone()],
        );
        let made = self.push(
            Node {
                keywords: named(keywords),
                name_span: items.span,
                ..node
            },
            ty.into(),
        );
        Arg {
            span: items.span,
            ..made
        }
    }

    /// Adds `tuple[index]`.
    pub(super) fn item(&mut self, tuple: &Arg, index: usize) -> Expanded {
        let Value::Tuple(items) = self.value(tuple) else {
            return Err(UNKNOWN);
        };
        let node = Node::new(
            self.node.name.clone(),
            Target::GetItem,
            [tuple.clone(), (index as i64).into()],
        );
        Ok(self.push(node, items.get(index).ok_or(UNKNOWN)?.clone()))
    }

    fn push(&mut self, node: Node, value: Value) -> Arg {
        self.values.push(value);
        self.graph.insert(node, None).into()
    }
}

pub(super) fn named<'n>(pairs: impl IntoIterator<Item = (&'n str, Arg)>) -> Keywords {
    pairs
        .into_iter()
        .map(|(name, value)| {
            (
                name.into(),
                Keyword {
                    name_span: Span::NONE,
                    value,
                },
            )
        })
        .collect()
}

/// Puts a literal in place of each node that is known to be one, but whose value no rule could read: `x.dtype`.
fn fold_constants(arg: &mut Arg, context: &Context<'_>) {
    let constant = |id: NodeId| {
        let node = &context.graph[id];
        let owner = || context.value(node.args.first()?.as_node()?).as_tensor();
        match (&node.target, context.value(id)) {
            (Target::GetAttr(name), _) if &**name == "dtype" => {
                Some(ArgKind::DType(owner()?.dtype))
            }
            (Target::GetAttr(name), _) if &**name == "device" => {
                Some(ArgKind::Device(owner()?.device?))
            }
            (_, Value::Float(text)) => text.parse().ok().map(ArgKind::Float),
            _ => None,
        }
    };
    match &mut arg.kind {
        &mut ArgKind::Node(id) => arg.kind = constant(id).unwrap_or(ArgKind::Node(id)),
        ArgKind::List(items) | ArgKind::Tuple(items) => items
            .iter_mut()
            .for_each(|item| fold_constants(item, context)),
        _ => {}
    }
}
