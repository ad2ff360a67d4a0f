//! A pattern as a graph, whose inputs are its parameters.

use rustc_hash::FxHashMap;

use super::compare::is_instance;
use super::evaluate::{too_many_steps, weight};
use super::sketch::name_for;
use super::spelling::spellings;
use crate::base::diag::{Code, Diagnostic, Span};
use crate::base::limits;
use crate::infer::Inference;
use crate::ir::names::Names;
use crate::ir::{Arg, ArgKind, Graph, Keyword, Keywords, Name, Node, NodeId, Object, Target};
use crate::ops::Operator;
use crate::syntax::rules::tree::{
    Callee, Expression, Function, Operation, Statement, Variable, Variables,
};

#[derive(Debug)]
pub(super) struct Pattern {
    /// An expression that is no call, such as `a if b else c`, is an attribute here.
    pub(super) graph: Graph,
    /// By node id. A parameter has none.
    pub(super) parts: Vec<Option<Part>>,
    pub(super) results: Vec<NodeId>,
    /// The last of the results, at which matching starts.
    pub(super) root: NodeId,
    /// The variables that are annotated, each with its node.
    pub(super) annotated: Vec<(Variable, NodeId)>,
}

/// An operation of the pattern. It matches a call, or else its value must be the argument's.
#[derive(Debug)]
pub(super) struct Part {
    pub(super) expression: Expression,
    /// The number of its line among the statements. The `return` comes after them all.
    pub(super) statement: usize,
    /// The calls of operators that it may stand for.
    pub(super) spellings: Vec<(&'static Operator, Node)>,
}

struct Tracer {
    graph: Graph,
    parts: Vec<Option<Part>>,
    annotated: Vec<(Variable, NodeId)>,
    locals: FxHashMap<Name, Arg>,
    statement: usize,
    steps: usize,
    names: Names,
}

fn unfit(span: Span, message: impl Into<String>, label: &str) -> Diagnostic {
    Diagnostic::new(Code::InvalidValue, message).label(span, label)
}

impl Pattern {
    pub(super) fn new(function: &Function) -> Result<Pattern, Diagnostic> {
        let (tracer, returned) = Tracer::run(function)?;
        let Tracer {
            graph,
            parts,
            annotated,
            ..
        } = tracer;
        let no_call = |span| {
            unfit(
                span,
                "a pattern must return calls, each once",
                "this matches no call",
            )
            .with_help("return the result of the last call that is to be matched")
        };
        let mut results = Vec::new();
        for result in returned.items().unwrap_or(std::slice::from_ref(&returned)) {
            let call = result
                .as_node()
                .filter(|id| graph[*id].target.is_call() && !results.contains(id));
            results.push(call.ok_or_else(|| no_call(result.span))?);
        }
        let root = *results.iter().max().ok_or_else(|| no_call(returned.span))?;
        Ok(Pattern {
            graph,
            parts,
            results,
            root,
            annotated,
        })
    }

    pub(super) fn part(&self, id: NodeId) -> Option<&Part> {
        self.parts[id.index()].as_ref()
    }
}

/// The calls of a function as a graph, as far as they do not depend on a match.
pub(super) fn traced(function: &Function) -> Result<Graph, Diagnostic> {
    Tracer::run(function).map(|(tracer, _)| tracer.graph)
}

impl Tracer {
    fn run(function: &Function) -> Result<(Tracer, Arg), Diagnostic> {
        let mut tracer = Tracer {
            graph: Graph::with_capacity("pattern", 8),
            parts: Vec::new(),
            annotated: Vec::new(),
            locals: FxHashMap::default(),
            statement: 0,
            steps: 0,
            names: Names::default(),
        };
        for parameter in &function.parameters {
            let input = Node::new(parameter.name.clone(), Target::Input, []);
            let id = tracer.graph.insert(
                Node {
                    name_span: parameter.span,
                    ..input
                },
                None,
            );
            tracer.parts.push(None);
            tracer.names.reserve(parameter.name.clone());
            tracer.bind(parameter, id.into())?;
        }
        for statement in &function.statements {
            if let Statement::Assign(variables, value) = statement {
                tracer.assign(variables, value)?;
            }
            tracer.statement += 1;
        }
        let returned = tracer.trace(&function.result)?;
        Ok((tracer, returned))
    }

    fn bind(&mut self, variable: &Variable, value: Arg) -> Result<(), Diagnostic> {
        if let Some((annotation, span)) = &variable.annotation {
            let is_class =
                is_instance(&0.into(), annotation.text(), &Inference::default()).is_some();
            if !annotation.claim().is_known() && !is_class {
                let message = format!("`{}` is not a type", annotation.text());
                return Err(Diagnostic::new(Code::InvalidAnnotation, message)
                    .label(*span, "nothing would match it")
                    .with_help("write a type such as \"f32[m, 64]\", or torch.Tensor, int, float, bool or list"));
            }
            if let Some(id) = value.as_node() {
                self.graph.node_mut(id).annotation = Some(annotation.clone());
                self.graph.node_mut(id).annotation_span = *span;
                self.annotated.push((variable.clone(), id));
            }
        }
        self.locals.insert(variable.name.clone(), value);
        Ok(())
    }

    fn assign(&mut self, variables: &Variables, value: &Expression) -> Result<(), Diagnostic> {
        let whole = self.trace(value)?;
        let names = match variables {
            Variables::One(variable) => return self.bind(variable, whole),
            Variables::Unpacked(names) => names,
        };
        for (index, variable) in names.iter().enumerate() {
            let item = match whole.items().and_then(|items| items.get(index)) {
                Some(item) => item.clone(),
                None => {
                    let (index, span) = (ArgKind::Int(index as i64), variable.span);
                    let node =
                        Node::new("", Target::GetItem, [whole.clone(), index.clone().into()]);
                    let index = Expression::new(Operation::Literal(index), Span::NONE);
                    let item = Expression::new(Operation::Subscript(value.clone(), index), span);
                    self.add(node, &item).into()
                }
            };
            self.bind(variable, item)?;
        }
        Ok(())
    }

    fn trace(&mut self, expression: &Expression) -> Result<Arg, Diagnostic> {
        let (operation, span) = (&*expression.operation, expression.span);
        let is_starred = |own: &&Expression| matches!(*own.operation, Operation::Starred(_));
        let target = match operation {
            _ if operation.operands().iter().any(is_starred) => None,
            Operation::Call {
                callee: Callee::Function(path),
                ..
            } => Some(Target::Function(path.clone().into())),
            Operation::Call {
                callee: Callee::Method(name),
                ..
            } => Some(Target::Method(name.clone().into())),
            Operation::Attribute(_, name) => Some(Target::GetAttr(name.clone().into())),
            Operation::Subscript(..) => Some(Target::GetItem),
            &Operation::Operator(operator, _) => Some(Target::Operator(operator)),
            _ => None,
        };
        let kind = match (operation, target) {
            (Operation::Literal(literal), _) => literal.clone(),
            (Operation::Local(name), _) if self.locals.contains_key(name) => {
                self.locals[name].kind.clone()
            }
            (Operation::List(items), _) if !items.iter().any(|own| is_starred(&own)) => {
                ArgKind::List(self.all(items)?)
            }
            (Operation::Tuple(items), _) if !items.iter().any(|own| is_starred(&own)) => {
                ArgKind::Tuple(self.all(items)?)
            }
            (Operation::Call { args, .. }, Some(Target::Function(path))) if &*path == "slice" => {
                ArgKind::Object(Box::new(Object {
                    constructor: path.into(),
                    args: self.all(args)?,
                    keywords: Keywords::default(),
                }))
            }
            (Operation::Call { args, keywords, .. }, Some(target)) => {
                let mut node = Node::new("", target, self.all(args)?);
                for &(ref name, name_span, ref value) in keywords {
                    let value = self.trace(value)?;
                    node.keywords
                        .insert(name.clone(), Keyword { name_span, value });
                }
                ArgKind::Node(self.add(node, expression))
            }
            (_, Some(target)) => {
                let node = Node::new("", target, self.all(operation.operands())?);
                ArgKind::Node(self.add(node, expression))
            }
            (_, None) => {
                ArgKind::Node(self.add(Node::new("", Target::Attribute("".into()), []), expression))
            }
        };
        let arg = Arg { kind, span };
        self.steps += weight(&arg);
        if self.steps > limits::RULE_STEPS {
            return Err(too_many_steps(span));
        }
        Ok(arg)
    }

    fn all<'e>(
        &mut self,
        items: impl IntoIterator<Item = &'e Expression>,
    ) -> Result<Box<[Arg]>, Diagnostic> {
        items.into_iter().map(|item| self.trace(item)).collect()
    }

    fn add(&mut self, mut node: Node, expression: &Expression) -> NodeId {
        node.name = self.names.unique(name_for(&node.target));
        (node.name_span, node.target_span) = (expression.span, expression.span);

        self.parts.push(Some(Part {
            expression: expression.clone(),
            statement: self.statement,
            spellings: spellings(&node),
        }));
        self.graph.insert(node, None)
    }
}
