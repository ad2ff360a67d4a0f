//! A custom operator that is declared with a body, as the calls that the body makes.

use rustc_hash::FxHashMap;

use super::{Evaluated, Steps};
use crate::base::diag::{Diagnostic, Severity, Span};
use crate::infer::higher_order::{HigherOrder, on_whole_bases};
use crate::infer::{Setting, infer_with};
use crate::ir::meta::{Storage, Value};
use crate::ir::{Arg, ArgKind, Graph, Name, Node, NodeId, OrderedMap, Target};
use crate::ops::{Call, Context, Operator, Outcome, Stop};

/// `None` unless the node calls such an operator, outright or through `auto_functionalized`.
pub(in crate::infer) fn evaluate(
    node: &Node,
    context: Context<'_>,
    setting: &Setting,
) -> Option<Outcome<Evaluated>> {
    let wrapper = setting
        .config
        .has_bodies()
        .then(|| HigherOrder::of(&node.target))?;
    let name = match wrapper {
        Some(HigherOrder::AutoFunctionalized | HigherOrder::AutoFunctionalizedV2) => {
            HigherOrder::wrapped_by(node)?.0
        }
        _ => node.target.overload()?,
    };
    let operator = setting.config.operator(name)?;
    let body = setting.config.body(operator)?;
    let bases = node
        .keyword("_all_bases")
        .and_then(Arg::items)
        .filter(|_| wrapper.is_some());
    let call = match (wrapper, bases) {
        (None, _) => node.clone(),
        (_, Some(bases)) => on_whole_bases(node, operator, bases)?,
        _ => Node {
            args: node.args[1..].into(),
            ..node.clone()
        },
    };
    let inlining = Inlining {
        graph: Graph::with_capacity("", body.len()),
        inputs: OrderedMap::default(),
        span: node.target_span,
    };
    let bound = Call::bind(operator, &call, context).map(drop);
    Some(match bound {
        Ok(()) => inlining.run(
            Invoked {
                operator,
                body,
                call,
                bases,
                is_wrapped: wrapper.is_some(),
            },
            context,
            setting,
        ),
        Err(finding) => Err(finding.into()),
    })
}

struct Invoked<'a> {
    operator: &'static Operator,
    body: &'a Graph,
    call: Node,
    /// What `auto_functionalized_v2` returns after the results.
    bases: Option<&'a [Arg]>,
    /// Whether it writes to copies, which it returns.
    is_wrapped: bool,
}

struct Inlining {
    graph: Graph,
    /// By the caller's node.
    inputs: OrderedMap<NodeId, NodeId>,
    /// The body's text is in no dump, so everything in it points here.
    span: Span,
}

impl Inlining {
    fn run(
        mut self,
        invoked: Invoked<'_>,
        context: Context<'_>,
        setting: &Setting,
    ) -> Outcome<Evaluated> {
        let Invoked {
            operator,
            body,
            mut call,
            ..
        } = invoked;
        call.map_operands(|id| {
            let (graph, mut input) = (
                &mut self.graph,
                Node::new(context.graph[id].name.clone(), Target::Input, []),
            );
            input.set_claim(context.value(id).clone());
            *self
                .inputs
                .entry(id)
                .or_insert_with(|| graph.insert(input, None))
        });
        if self.inputs.keys().any(|&id| !context.value(id).is_known()) {
            return Err(Stop::Unknown);
        }
        let (mut meant, mut copies, mut written) = (
            FxHashMap::<NodeId, Arg>::default(),
            FxHashMap::default(),
            Vec::new(),
        );
        for (place, (parameter, input)) in operator
            .schema
            .parameters
            .iter()
            .zip(body.inputs())
            .enumerate()
        {
            let given = call
                .args
                .get(place)
                .or(call.keyword(parameter.name))
                .or(parameter.default.as_ref());
            let mut arg = given.ok_or(Stop::Unknown)?.clone();
            if invoked.is_wrapped && parameter.ty.written {
                arg.map_nodes(&mut |id| *copies.entry(id).or_insert_with(|| self.copy(id)));
                written.push(arg.clone());
            }
            meant.insert(input, arg);
        }
        let mut result = self.add(body, meant);
        if invoked.is_wrapped {
            let base = |arg: &Arg| Some(Arg::from(*copies.get(self.inputs.get(&arg.as_node()?)?)?));
            let written = invoked
                .bases
                .map_or(Some(written), |bases| bases.iter().map(base).collect())
                .ok_or(Stop::Unknown)?;
            let results = result
                .items()
                .filter(|_| operator.schema.results.len() > 1)
                .map_or(vec![result.clone()], <[Arg]>::to_vec);
            result = ArgKind::Tuple([results, written].concat().into()).into();
        }
        self.finish(operator, result, setting)
    }

    fn copy(&mut self, id: NodeId) -> NodeId {
        let target = Target::Function("torch.ops.aten.clone.default".into());
        self.graph
            .insert(Node::new("copy", target, [id.into()]), None)
    }

    /// Gives what the body returns.
    fn add(&mut self, body: &Graph, mut meant: FxHashMap<NodeId, Arg>) -> Arg {
        for (id, node) in body
            .nodes()
            .filter(|(_, node)| node.target != Target::Input)
        {
            let (name, span): (Name, _) = (node.name.clone(), self.span);
            let mut own = Node {
                keywords: node.keywords.clone(),
                name_span: span,
                target_span: span,
                ..Node::new(name, node.target.clone(), node.args.clone())
            };
            own.keywords
                .values_mut()
                .for_each(|keyword| keyword.name_span = span);
            for arg in
                (own.args.iter_mut()).chain(own.keywords.values_mut().map(|it| &mut it.value))
            {
                substitute(arg, &meant, span);
            }
            if own.target == Target::Output {
                return own.args.first().cloned().unwrap_or(Arg::NONE);
            }
            meant.insert(id, self.graph.insert(own, None).into());
        }
        Arg::NONE
    }

    fn finish(mut self, operator: &Operator, result: Arg, setting: &Setting) -> Outcome<Evaluated> {
        let output = self
            .graph
            .insert(Node::new("output", Target::Output, [result.clone()]), None);
        // A body cannot call another, and so not itself.
        let inference = infer_with(&self.graph, &setting.config.without_bodies());
        if let Some(fault) = inference
            .diagnostics()
            .iter()
            .find(|it| it.severity() == Severity::Error)
        {
            let message = format!(
                "the body of `{}` fails on these operands: {}",
                operator.packet(),
                fault.message()
            );
            return Err(Diagnostic::new(fault.code(), message)
                .label(self.span, "its body is under `[operators]`")
                .into());
        }
        let mut value: Value = result.value(&|id| inference.value(id).clone());
        value.for_each_tensor(&mut |tensor| tensor.storage = Storage::New { tight: false });
        let mut graph = inference.lowered(&self.graph).unwrap_or(self.graph);
        graph.erase(output);
        let steps = Steps {
            graph,
            operands: self.inputs.into_keys().collect(),
            result,
            has_outer_casts: false,
        };
        Ok(Evaluated {
            value,
            steps,
            is_trusted: false,
        })
    }
}

fn substitute(arg: &mut Arg, meant: &FxHashMap<NodeId, Arg>, span: Span) {
    match arg.as_node() {
        Some(id) => *arg = meant[&id].clone(),
        None => {
            arg.span = span;
            arg.parts_mut()
                .into_iter()
                .for_each(|part| substitute(part, meant, span));
        }
    }
}
