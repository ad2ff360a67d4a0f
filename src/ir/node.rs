//! One line of a graph.

use std::fmt;
use std::sync::Arc;

use super::meta::Value;
use super::{Annotation, Arg, Args, Comment, Keywords, Name, PythonOperator};
use crate::base::diag::{Origin, Span};

/// Names a node within its graph. It stays valid while the graph is edited, until that node is erased.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub(super) u32);

impl NodeId {
    /// The node's place in side tables.
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// What a node does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Target {
    /// A parameter of `forward`. Its default, if it has one, is its argument.
    Input,
    /// The parameter `*name`.
    InputArgs,
    /// The parameter `**name`.
    InputKwargs,
    /// Reads a constant or a submodule: `self._tensor_constant0`.
    Attribute(Arc<str>),
    /// Calls a function, by its full name: `torch.ops.aten.mm.default`.
    Function(Arc<str>),
    /// Calls a method of the first argument.
    Method(Arc<str>),
    /// Calls a submodule: `self.layer`.
    Module(Arc<str>),
    /// `a + b`, `-a` and their like.
    Operator(PythonOperator),
    /// `a += b` and its like.
    InPlaceOperator(PythonOperator),
    /// `a[b]`
    GetItem,
    /// `a[b] = c`
    SetItem,
    /// `a.name`
    GetAttr(Arc<str>),
    /// Another name for its argument, as in Dynamo's `l_x_ = L_x_`.
    Alias,
    /// `return`
    Output,
    /// A line that could not be parsed, as it was written.
    Broken(Arc<str>),
}

impl Target {
    /// Whether the node is a parameter of `forward`.
    pub fn is_input(&self) -> bool {
        matches!(
            self,
            Target::Input | Target::InputArgs | Target::InputKwargs
        )
    }

    /// Whether the node calls a function, a method or a submodule. Python's operators count.
    pub fn is_call(&self) -> bool {
        !self.is_input()
            && !matches!(
                self,
                Target::Attribute(_) | Target::Alias | Target::Output | Target::Broken(_)
            )
    }

    /// The path from `self` of the attribute that is read, or of the submodule that is called.
    pub(crate) fn member(&self) -> Option<&str> {
        match self {
            Target::Attribute(path) | Target::Module(path) => {
                Some(path.strip_prefix("self.").unwrap_or(path))
            }
            _ => None,
        }
    }

    /// The overload that is called, such as `aten.mm.default`, if it is one of `torch.ops`.
    pub fn overload(&self) -> Option<&str> {
        match self {
            Target::Function(name) => name.strip_prefix("torch.ops."),
            _ => None,
        }
    }
}

impl fmt::Display for Target {
    /// The target's short name: `aten.mm.default`, `Tensor.relu`, `operator.getitem`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Target::Input | Target::InputArgs | Target::InputKwargs => f.write_str("input"),
            Target::Function(name) => f.write_str(self.overload().unwrap_or(name)),
            Target::Attribute(path) | Target::Module(path) => f.write_str(path),
            Target::Method(name) | Target::GetAttr(name) => write!(f, "Tensor.{name}"),
            Target::Operator(operator) => write!(f, "operator.{}", operator.name()),
            Target::InPlaceOperator(operator) => {
                write!(f, "operator.i{}", operator.name().trim_end_matches('_'))
            }
            Target::GetItem => f.write_str("operator.getitem"),
            Target::SetItem => f.write_str("operator.setitem"),
            Target::Alias => f.write_str("alias"),
            Target::Output => f.write_str("output"),
            Target::Broken(_) => f.write_str("broken line"),
        }
    }
}

/// An input, a call or the output of a graph.
#[derive(Clone, Debug)]
pub struct Node {
    pub(crate) name: Name,
    pub(crate) target: Target,
    pub(crate) args: Args,
    pub(crate) keywords: Keywords,
    pub(crate) annotation: Option<Arc<Annotation>>,
    pub(crate) comment: Option<Arc<Comment>>,
    pub(crate) name_span: Span,
    pub(crate) annotation_span: Span,
    /// The function's name, or else the whole operation.
    pub(crate) target_span: Span,
}

impl Node {
    pub(crate) fn new(name: impl Into<Name>, target: Target, args: impl Into<Args>) -> Node {
        Node {
            name: name.into(),
            target,
            args: args.into(),
            keywords: Keywords::default(),
            annotation: None,
            comment: None,
            name_span: Span::NONE,
            annotation_span: Span::NONE,
            target_span: Span::NONE,
        }
    }

    /// The name that the line defines. The output's is `output`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether this input of a backward graph is a tangent, as AOTAutograd names them.
    pub(crate) fn is_tangent(&self) -> bool {
        self.name().starts_with("tangents_")
    }

    /// What the node does.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// The positional arguments.
    pub fn args(&self) -> &[Arg] {
        &self.args
    }

    /// The keyword arguments, in the order in which they are written.
    pub fn keywords(&self) -> impl Iterator<Item = (&str, &Arg)> {
        self.keywords
            .iter()
            .map(|(name, keyword)| (&**name, &keyword.value))
    }

    /// The argument that is given under this keyword.
    pub fn keyword(&self, name: &str) -> Option<&Arg> {
        self.keywords.get(name).map(|keyword| &keyword.value)
    }

    /// The type that the line claims.
    pub fn annotation(&self) -> Option<&Annotation> {
        self.annotation.as_deref()
    }

    /// What the annotation says, which is nothing if there is none.
    pub(crate) fn claim(&self) -> &Value {
        self.annotation().map_or(&Value::Unknown, Annotation::claim)
    }

    /// Gives a node that has no type in the dump the one that another source has for it.
    pub(crate) fn complete_claim(&mut self, value: Value) {
        if !self.claim().is_known() && value.is_known() {
            self.set_claim(value);
        }
    }

    pub(crate) fn set_claim(&mut self, claim: Value) {
        self.annotation = Some(Arc::new(Annotation::of(&claim).unwrap_or(Annotation {
            source: "".into(),
            claim,
        })));
    }

    /// The line of the model that the node was traced from, if the dump says.
    pub fn origin(&self) -> Option<Origin> {
        self.comment.as_ref()?.origin()
    }

    /// Where the node's name is written.
    pub fn span(&self) -> Span {
        self.name_span
    }

    /// The nodes that this one reads, in the order in which they are written, with repeats.
    pub fn operands(&self) -> Vec<NodeId> {
        let mut operands = Vec::new();
        self.for_each_leaf(|arg| operands.extend(arg.as_node()));
        operands
    }

    pub(crate) fn for_each_leaf<'a>(&'a self, mut visit: impl FnMut(&'a Arg)) {
        for arg in self
            .args
            .iter()
            .chain(self.keywords.values().map(|keyword| &keyword.value))
        {
            arg.for_each_leaf(&mut visit);
        }
    }

    pub(crate) fn map_operands(&mut self, mut map: impl FnMut(NodeId) -> NodeId) {
        for arg in self
            .args
            .iter_mut()
            .chain(self.keywords.values_mut().map(|keyword| &mut keyword.value))
        {
            arg.map_nodes(&mut map);
        }
    }
}
