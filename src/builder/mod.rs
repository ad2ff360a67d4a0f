//! The embedded language: builds and rewrites graphs from Rust. Start at [`GraphBuilder`].
//!
//! It makes the same IR as the parser and runs the same rules, one node at a time. A step that
//! fails leaves the graph as it was.

mod macros;
mod rewrite;

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::base::diag::{Code, Diagnostic, Severity, Span};
use crate::infer::{Inference, Interpreter, Status};
use crate::ir::meta::Value;
use crate::ir::names::{self, Names};
use crate::ir::{Annotation, Arg, ArgKind, Graph, Keyword, Node, NodeId, PythonOperator, Target};
use crate::syntax::parse_annotation;

/// Builds a graph a node at a time, and knows the type of each as soon as it is added.
///
/// ```
/// use fxi::{Code, GraphBuilder, call};
///
/// let mut g = GraphBuilder::new();
/// let x = g.input("x", "f32[s0, 64][64, 1]cpu")?;
/// let w = g.input("w", "f32[10, 64][64, 1]cpu")?;
///
/// let mistake = call!(g, aten.mm.default(x, w)).unwrap_err();
/// assert_eq!(mistake.code(), Code::ShapeMismatch);
///
/// let t = call!(g, aten.t.default(w))?;
/// let y = call!(g, aten.mm.default(x, t))?;
/// assert_eq!(g.value(y).to_string(), "f32[s0, 10][10, 1]cpu");
///
/// g.output([y])?;
/// let text = g.finish()?.to_string();
/// assert!(text.contains(r#"mm: "f32[s0, 10][10, 1]cpu" = torch.ops.aten.mm.default(x, t);  x = t = None"#));
/// # Ok::<(), fxi::Diagnostic>(())
/// ```
#[derive(Debug)]
pub struct GraphBuilder {
    graph: Graph,
    interpreter: Interpreter,
    names: Names,
    /// By node id: the nodes that read it.
    users: Vec<IndexSet<NodeId, FxBuildHasher>>,
    /// New calls go before this node, or else before the output.
    cursor: Option<NodeId>,
    last_input: Option<NodeId>,
}

impl Default for GraphBuilder {
    fn default() -> Self {
        GraphBuilder::new()
    }
}

impl GraphBuilder {
    /// Starts an empty graph.
    pub fn new() -> GraphBuilder {
        GraphBuilder::edit(Graph::with_capacity("GraphModule", 0))
    }

    /// The graph so far.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// What is known of a node's result. After a rewrite, [`GraphBuilder::infer`] brings it up to date.
    pub fn value(&self, node: NodeId) -> &Value {
        self.interpreter.inference.value(node)
    }

    /// Where that knowledge came from. A call of an operator with no rule succeeds, and shows here.
    pub fn status(&self, node: NodeId) -> Status {
        self.interpreter.inference.status(node)
    }

    /// Adds an input after the others. `ty` is an annotation, such as `f32[4, 6][6, 1]cpu` or `Sym(s0)`.
    /// A name that is taken or is no identifier is adjusted, as FX does.
    ///
    /// # Errors
    /// If `ty` is not a type.
    pub fn input(&mut self, name: &str, ty: &str) -> Result<NodeId, Diagnostic> {
        let node = Node {
            annotation: Some(annotation(ty)?),
            ..Node::new(name, Target::Input, [])
        };
        let next = self
            .last_input
            .map_or(self.graph.nodes().next().map(|(id, _)| id), |last| {
                self.graph.next(last)
            });
        let id = self.add(node, next)?;
        self.last_input = Some(id);
        Ok(id)
    }

    /// Adds a call of an overload, such as `aten.mm.default`. The [`call!`](crate::call) macro is shorter.
    ///
    /// # Errors
    /// If there is no such overload, or PyTorch would reject the call.
    pub fn call<'k>(
        &mut self,
        overload: &str,
        args: impl IntoIterator<Item = Arg>,
        keywords: impl IntoIterator<Item = (&'k str, Arg)>,
    ) -> Result<NodeId, Diagnostic> {
        let overload = overload.strip_prefix("torch.ops.").unwrap_or(overload);
        let parts: Vec<&str> = overload.split('.').collect();
        if parts.len() != 3 || !parts.iter().all(|part| names::is_identifier(part)) {
            let finding = Diagnostic::new(
                Code::UnknownOperator,
                format!("`{overload}` is not the name of an overload"),
            );
            return Err(finding.with_help("an overload is written like `aten.add.Tensor`"));
        }
        let mut node = Node::new(
            parts[1],
            Target::Function(format!("torch.ops.{overload}").into()),
            Vec::from_iter(args),
        );
        for (name, value) in keywords {
            if !names::is_identifier(name)
                || node
                    .keywords
                    .insert(
                        name.into(),
                        Keyword {
                            name_span: Span::NONE,
                            value,
                        },
                    )
                    .is_some()
            {
                return Err(Diagnostic::new(
                    Code::ArgumentMismatch,
                    format!("the keyword `{name}` is repeated, or is no identifier"),
                ));
            }
        }
        self.add_call(node)
    }

    /// Adds `tuple[index]`, to take one result of a call that has several.
    ///
    /// # Errors
    /// If there is no such result.
    pub fn item(&mut self, tuple: NodeId, index: usize) -> Result<NodeId, Diagnostic> {
        let index = i64::try_from(index).unwrap_or(i64::MAX);
        self.add_call(Node::new(
            "getitem",
            Target::GetItem,
            [tuple.into(), index.into()],
        ))
    }

    /// Adds arithmetic on symbolic integers, such as `size // 2`.
    ///
    /// # Errors
    /// If the operator takes only one operand, or the call divides by zero.
    pub fn binary(
        &mut self,
        left: impl Into<Arg>,
        operator: PythonOperator,
        right: impl Into<Arg>,
    ) -> Result<NodeId, Diagnostic> {
        if PythonOperator::from_symbol(operator.symbol(), 2) != Some(operator) {
            return Err(Diagnostic::new(
                Code::ArgumentMismatch,
                format!("`operator.{}` takes one operand", operator.name()),
            ));
        }
        self.add_call(Node::new(
            operator.name(),
            Target::Operator(operator),
            [left.into(), right.into()],
        ))
    }

    /// States the type of a node whose operator has no rule, so that its users can be inferred.
    ///
    /// # Errors
    /// If `ty` is not a type, or contradicts what was inferred.
    pub fn annotate(&mut self, node: NodeId, ty: &str) -> Result<(), Diagnostic> {
        self.require(node)?;
        let previous = self
            .graph
            .node_mut(node)
            .annotation
            .replace(annotation(ty)?);
        self.visit(node).inspect_err(|_| {
            self.graph.node_mut(node).annotation = previous;
            self.interpreter.step(&self.graph, node);
        })
    }

    /// Makes the graph return a tuple of these values, in place of what it returned before.
    ///
    /// # Errors
    /// If one of them is not in the graph.
    pub fn output(
        &mut self,
        values: impl IntoIterator<Item = impl Into<Arg>>,
    ) -> Result<NodeId, Diagnostic> {
        let tuple = ArgKind::Tuple(values.into_iter().map(Into::into).collect());
        let previous = self.graph.output();
        let id = self.add(Node::new("output", Target::Output, [tuple.into()]), None)?;
        previous
            .into_iter()
            .for_each(|previous| self.unlink(previous));
        Ok(id)
    }

    /// Infers the whole graph again, as is needed after a rewrite, and makes the annotations say what was inferred.
    pub fn infer(&mut self) -> &Inference {
        let ids: Vec<NodeId> = self.graph.nodes().map(|(id, _)| id).collect();
        // An annotation that a rule derived is stale, not a claim. One that was trusted is all there is.
        for &id in ids
            .iter()
            .filter(|&&id| self.interpreter.inference.status(id) == Status::Inferred)
        {
            self.graph.node_mut(id).annotation = None;
        }
        self.interpreter = Interpreter::run(&self.graph, Default::default(), &[]);
        ids.into_iter().for_each(|id| self.record_type(id));
        &self.interpreter.inference
    }

    /// The finished graph, annotated with its inferred types. Displaying it gives a file that PyTorch runs.
    ///
    /// # Errors
    /// The first error in the graph, which may be that it has no output.
    pub fn finish(mut self) -> Result<Graph, Diagnostic> {
        if let Some(error) = self
            .infer()
            .diagnostics()
            .iter()
            .find(|finding| finding.severity() == Severity::Error)
        {
            return Err(error.clone());
        }
        if let Some((_, node)) = self
            .graph
            .nodes()
            .find(|&(id, _)| self.status(id) == Status::Rejected)
        {
            return Err(Diagnostic::new(
                Code::SyntaxError,
                format!(
                    "the line of `{}` was broken when it was loaded",
                    node.name()
                ),
            ));
        }
        if self.graph.output().is_none() {
            return Err(
                Diagnostic::new(Code::IncompleteGraph, "the graph has no output")
                    .with_help("call `output` first"),
            );
        }
        Ok(self.graph)
    }

    fn add_call(&mut self, mut node: Node) -> Result<NodeId, Diagnostic> {
        // A node that is inserted among others comes from the same line of the model.
        node.comment = self
            .cursor
            .and_then(|cursor| self.graph[cursor].comment.clone());
        self.add(node, self.cursor.or(self.graph.output()))
    }

    fn add(&mut self, node: Node, next: Option<NodeId>) -> Result<NodeId, Diagnostic> {
        node.operands()
            .into_iter()
            .try_for_each(|operand| self.require(operand))?;
        let id = self.graph.insert(node, next);
        self.visit(id).inspect_err(|_| self.graph.erase(id))?;
        self.register(id);
        self.record_type(id);
        Ok(id)
    }

    /// Infers one node, and fails on an error or a misspelt operator.
    fn visit(&mut self, id: NodeId) -> Result<(), Diagnostic> {
        self.interpreter
            .step_alone(&self.graph, id)
            .into_iter()
            .find(|finding| {
                finding.severity() == Severity::Error || finding.code() == Code::UnknownOperator
            })
            .map_or(Ok(()), Err)
    }

    /// Gives a node a name of its own, and enters it among the users of its operands.
    fn register(&mut self, id: NodeId) {
        self.users
            .resize_with(self.graph.id_bound(), IndexSet::default);
        for operand in self.graph[id].operands() {
            self.users[operand.index()].insert(id);
        }
        let node = self.graph.node_mut(id);
        if node.target != Target::Output {
            node.name = self.names.unique(&node.name);
        }
    }

    fn record_type(&mut self, id: NodeId) {
        if self.status(id) == Status::Inferred && self.graph[id].target != Target::Alias {
            self.graph.node_mut(id).annotation =
                Annotation::of(self.interpreter.inference.value(id)).map(Arc::new);
        }
    }

    fn require(&self, node: NodeId) -> Result<(), Diagnostic> {
        if self.graph.contains(node) && self.graph[node].target != Target::Output {
            return Ok(());
        }
        Err(
            Diagnostic::new(Code::UndefinedName, "the node is not a value of this graph")
                .with_help("it was erased, or is the output"),
        )
    }
}

fn annotation(text: &str) -> Result<Arc<Annotation>, Diagnostic> {
    let written = parse_annotation(text, Span::NONE)?;
    let invalid = || Diagnostic::new(Code::InvalidAnnotation, format!("`{text}` is not a type"));
    Annotation::of(written.claim())
        .map(Arc::new)
        .ok_or_else(invalid)
}
