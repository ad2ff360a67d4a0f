//! The canonical form of a region: the graph that tracing it again in PyTorch would give.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Unhashed;
use super::border::Border;
use crate::base::diag::Span;
use crate::infer::Typed;
use crate::ir::meta::view::Reshaping;
use crate::ir::meta::{MemoryFormat, TensorType, Value};
use crate::ir::names::Names;
use crate::ir::sym::Dim;
use crate::ir::{Annotation, Arg, ArgKind, Comment, Graph, Keyword, Node, NodeId, Target};
use crate::ops::{Base, Call, Context, Operator, Parameter, Type};

/// Its nodes get their names and annotations only when it is printed.
#[derive(Clone, Debug)]
pub(crate) struct Canonical {
    pub(crate) graph: Graph,
    /// By node id. A lifted shape is a tuple of integers.
    pub(super) values: Vec<Value>,
    pub(super) unhashed: Option<Unhashed>,
    /// How many inputs come before the lifted shapes.
    operands: usize,
}

impl Canonical {
    pub(super) fn new(typed: &Typed<'_>, nodes: &[NodeId]) -> Canonical {
        let Border { inputs, outputs } = typed.border(nodes);
        let room = inputs.len() + nodes.len() * 3 / 2 + 1;
        let graph = Graph::with_capacity("Repro", room);
        let form = Canonical {
            graph,
            values: Vec::with_capacity(room),
            unhashed: None,
            operands: inputs.len(),
        };
        let mut tracer = Tracer {
            typed,
            form,
            first_call: None,
            blank: "".into(),
            copies: Default::default(),
            mutators: Default::default(),
            items: Default::default(),
        };
        for id in inputs {
            let value = typed.printed_value(id);
            if !matches!(&value, Value::Tensor(tensor) if tensor.strides().is_some()) {
                tracer.form.unhashed = Some(Unhashed::UnknownTypes);
            }
            let copy = tracer.add(Target::Input, Vec::new(), value);
            tracer.copies.insert(id, copy);
        }
        for &id in nodes {
            let copy = tracer.trace(id);
            tracer.copies.insert(id, copy);
        }
        let mut results: Vec<Arg> = outputs.iter().map(|&id| tracer.read(id).into()).collect();
        let result = if results.len() == 1 {
            results.remove(0)
        } else {
            ArgKind::Tuple(results.into()).into()
        };
        tracer.add(Target::Output, vec![result], Value::Unknown);

        let mut form = tracer.form;
        if form.values.iter().any(is_symbolic) {
            form.unhashed = Some(Unhashed::Symbolic);
        }
        form
    }

    /// The values of the inputs, lifted shapes last.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = &Value> {
        self.graph
            .nodes()
            .take_while(|(_, node)| node.target.is_input())
            .map(|(id, _)| &self.values[id.index()])
    }

    /// The graph as a corpus stores it: with FX's names, and annotations that hold for any layout and device.
    pub(super) fn annotated(&self) -> Graph {
        let (mut graph, mut names) = (self.graph.clone(), Names::default());
        let comment = Comment::new("# No stacktrace found for following nodes").map(Arc::new);
        for (position, (id, node)) in self
            .graph
            .nodes()
            .enumerate()
            .filter(|(_, (_, node))| node.target != Target::Output)
        {
            let wanted = match position.checked_sub(self.operands) {
                None => format!("arg{position}_1"),
                Some(lifted) if node.target.is_input() => format!("_shape_param_{lifted}"),
                Some(_) => node
                    .target
                    .to_string()
                    .split('.')
                    .nth(1)
                    .unwrap_or_default()
                    .into(),
            };
            let mut value = self.values[id.index()].clone();
            value.for_each_tensor(&mut |tensor| (tensor.strides, tensor.device) = (None, None));
            let copy = graph.node_mut(id);
            (copy.name, copy.annotation) =
                (names.unique(&wanted), Annotation::of(&value).map(Arc::new));
            copy.comment = comment.clone().filter(|_| !node.target.is_input());
        }
        graph
    }
}

fn is_symbolic(value: &Value) -> bool {
    let any = |dims: &[Dim]| {
        dims.iter()
            .any(|dim| dim.is_known() && dim.as_int().is_none())
    };
    match value {
        Value::Tensor(tensor) => any(tensor.shape()) || tensor.strides().is_some_and(any),
        Value::Int(value) => any(&[*value]),
        other => other.is_scalar(),
    }
}

struct Tracer<'a> {
    typed: &'a Typed<'a>,
    form: Canonical,
    /// Lifted shapes go before this node.
    first_call: Option<NodeId>,
    blank: Arc<str>,
    /// For each node of the original, its counterpart.
    copies: FxHashMap<NodeId, NodeId>,
    /// For each counterpart that has been written to, the node that wrote.
    mutators: FxHashMap<NodeId, NodeId>,
    /// For each counterpart with several results, a getitem for each.
    items: FxHashMap<NodeId, Vec<NodeId>>,
}

impl Tracer<'_> {
    fn add(&mut self, target: Target, args: Vec<Arg>, value: Value) -> NodeId {
        let is_input = target.is_input();
        let id = self.form.graph.insert(
            Node::new(self.blank.clone(), target, args),
            self.first_call.filter(|_| is_input),
        );
        self.first_call = self.first_call.or((!is_input).then_some(id));
        self.form.values.push(value);
        id
    }

    /// What reading an original node gives at this point.
    fn read(&mut self, original: NodeId) -> NodeId {
        let mut current = self.copies[&original];
        while let Some(&mutator) = self.mutators.get(&current) {
            current = mutator;
        }
        self.copies.insert(original, current);
        current
    }

    fn argument(&mut self, arg: &Arg) -> Arg {
        let mut arg = arg.clone();
        arg.map_nodes(&mut |operand| self.read(operand));
        arg
    }

    fn trace(&mut self, id: NodeId) -> NodeId {
        let Typed { graph, inference } = *self.typed;
        let (node, value) = (&graph[id], self.typed.printed_value(id));
        let context = Context {
            graph,
            values: inference,
            fresh_size: &|| Dim::UNKNOWN,
            notes: &Default::default(),
            most_results: crate::base::limits::RESULTS,
        };
        let operator = self
            .typed
            .site(id)
            .operator
            .filter(|operator| node.target.overload() == Some(operator.name));
        let Some((operator, call)) = operator
            .and_then(|operator| Some((operator, Call::bind(operator, node, context).ok()?)))
        else {
            return self.verbatim(node, value);
        };
        let arguments: Vec<_> = call
            .arguments()
            .map(|(parameter, arg)| (parameter, arg.map(|arg| self.argument(arg))))
            .collect();
        match operator.name {
            "aten.reshape.default" => self.reshape(arguments, value),
            _ => self.call(node.target.clone(), operator, arguments, value),
        }
    }

    /// A getitem, or a call that fits no schema.
    fn verbatim(&mut self, node: &Node, value: Value) -> NodeId {
        let args: Vec<Arg> = node.args.iter().map(|arg| self.argument(arg)).collect();
        if let [
            Arg {
                kind: ArgKind::Node(tuple),
                ..
            },
            Arg {
                kind: ArgKind::Int(index),
                ..
            },
        ] = args[..]
            && let Some(items) = self
                .items
                .get(&tuple)
                .filter(|_| node.target == Target::GetItem)
            && let Some(&item) = items.get(if index < 0 {
                items.len() as i64 + index
            } else {
                index
            } as usize)
        {
            self.form.values[item.index()] = value;
            return item;
        }
        self.form.unhashed = Some(Unhashed::UnknownTypes);
        self.add(node.target.clone(), args, value)
    }

    /// Tracing sees what `reshape` does: a view, or a copy and then a view of that.
    fn reshape(
        &mut self,
        mut arguments: Vec<(&'static Parameter, Option<Arg>)>,
        value: Value,
    ) -> NodeId {
        let operand = arguments[0].1.as_ref().and_then(Arg::as_node);
        let source = operand.and_then(|operand| self.form.values[operand.index()].as_tensor());
        let copy = |source: &TensorType| source.new_contiguous(source.shape());
        let name = match source
            .zip(value.as_tensor())
            .map(|(source, result)| (source.reshaping(result.shape()), source))
        {
            Some((Reshaping::View(_), _)) => "aten.view.default",
            Some((Reshaping::Blocked(_), source)) => {
                let copy = copy(source).into();
                let clone = self.add(
                    function("aten.clone.default"),
                    operand.into_iter().map(Arg::from).collect(),
                    copy,
                );
                let format = Keyword {
                    name_span: Span::NONE,
                    value: MemoryFormat::Contiguous.into(),
                };
                self.form
                    .graph
                    .node_mut(clone)
                    .keywords
                    .insert("memory_format".into(), format);
                arguments[0].1 = Some(clone.into());
                "aten._unsafe_view.default"
            }
            _ => {
                self.form.unhashed = Some(Unhashed::UnknownTypes);
                "aten.reshape.default"
            }
        };
        let args = self.positional(&arguments);
        self.add(function(name), args, value)
    }

    fn call(
        &mut self,
        target: Target,
        operator: &Operator,
        arguments: Vec<(&'static Parameter, Option<Arg>)>,
        value: Value,
    ) -> NodeId {
        let results = match &value {
            Value::Tuple(items) => items.to_vec(),
            _ if operator.schema.results.len() > 1 => {
                vec![Value::Unknown; operator.schema.results.len()]
            }
            _ => Vec::new(),
        };
        let args = self.positional(&arguments);
        let id = self.add(target, args, value);
        for (parameter, arg) in arguments {
            let Some(arg) = arg else { continue };
            if parameter.ty.written {
                self.mutators
                    .extend(arg.as_node().map(|written| (written, id)));
            }
            if let value = converted(parameter.ty, &arg)
                && parameter.keyword_only
                && !is_default(parameter, &value)
            {
                self.form.graph.node_mut(id).keywords.insert(
                    parameter.name.into(),
                    Keyword {
                        name_span: Span::NONE,
                        value,
                    },
                );
            }
        }
        if !results.is_empty() {
            let items = (0..)
                .zip(results)
                .map(|(index, item): (i64, _)| {
                    self.add(Target::GetItem, vec![id.into(), index.into()], item)
                })
                .collect();
            self.items.insert(id, items);
        }
        id
    }

    /// Whatever may be positional, up to the last that is not its default, with shapes lifted.
    fn positional(&mut self, arguments: &[(&'static Parameter, Option<Arg>)]) -> Vec<Arg> {
        let given = arguments
            .iter()
            .filter(|(parameter, _)| !parameter.keyword_only);
        let mut spelled: Vec<(&Parameter, Arg)> = given
            .filter_map(|(parameter, arg)| {
                Some((
                    *parameter,
                    converted(parameter.ty, arg.as_ref().or(parameter.default.as_ref())?),
                ))
            })
            .collect();
        while spelled
            .pop_if(|(parameter, arg)| is_default(parameter, arg))
            .is_some()
        {}
        spelled
            .into_iter()
            .map(|(parameter, arg)| self.lifted(parameter.ty, &arg).unwrap_or(arg))
            .collect()
    }

    /// A new input in place of a literal shape, so that regions that differ only in size share a pattern.
    fn lifted(&mut self, ty: Type, arg: &Arg) -> Option<Arg> {
        let items = arg
            .items()
            .filter(|_| (ty.base, ty.list, ty.optional) == (Base::SymInt, Some(0), false))?;
        let sizes: Vec<i64> = items.iter().map(Arg::as_int).collect::<Option<_>>()?;
        let shape = || Value::tuple(sizes.iter().map(|&size| Value::Int(size.into())));
        sizes
            .iter()
            .any(|size| !(-1..=1).contains(size))
            .then(|| self.add(Target::Input, Vec::new(), shape()).into())
    }
}

fn function(overload: &str) -> Target {
    Target::Function(format!("torch.ops.{overload}").into())
}

/// An argument as it comes back from the dispatcher, which converts it to its parameter's type.
fn converted(ty: Type, arg: &Arg) -> Arg {
    match (&arg.kind, ty.base, ty.list) {
        (ArgKind::Tuple(items), _, Some(_)) => ArgKind::List(items.clone()).into(),
        (ArgKind::Int(_), _, Some(length @ 1..)) => vec![arg.clone(); length].into(),
        (&ArgKind::Int(value), Base::Float, None) => (value as f64).into(),
        (&ArgKind::Int(value), Base::Bool, None) => (value != 0).into(),
        _ => arg.clone(),
    }
}

fn is_default(parameter: &Parameter, arg: &Arg) -> bool {
    parameter
        .default
        .as_ref()
        .is_some_and(|default| converted(parameter.ty, default) == *arg)
}
