//! A file of rules as it is written, with each name resolved.

use std::sync::Arc;

use crate::base::diag::Span;
use crate::ir::{Annotation, ArgKind, Name, OrderedMap, PythonOperator};

#[derive(Debug, Default)]
pub(crate) struct RuleFile {
    pub(crate) classes: Vec<Class>,
    /// The functions at the top of the file. A constant there is a function with no parameters.
    pub(crate) helpers: OrderedMap<Name, Function>,
}

#[derive(Debug)]
pub(crate) struct Class {
    pub(crate) name: Name,
    #[cfg_attr(
        not(feature = "eval"),
        allow(dead_code, reason = "only a refused rewrite points at its class")
    )]
    pub(crate) span: Span,
    pub(crate) pattern: Function,
    pub(crate) replacement: Option<Function>,
}

#[derive(Debug)]
pub(crate) struct Function {
    pub(crate) parameters: Vec<Variable>,
    pub(crate) statements: Vec<Statement>,
    pub(crate) result: Expression,
}

/// A name where it is given a value.
#[derive(Clone, Debug)]
pub(crate) struct Variable {
    pub(crate) name: Name,
    pub(crate) span: Span,
    pub(crate) annotation: Option<(Arc<Annotation>, Span)>,
}

/// What stands to the left of `=`, or after `for`.
#[derive(Debug)]
pub(crate) enum Variables {
    One(Variable),
    Unpacked(Vec<Variable>),
}

#[derive(Debug)]
pub(crate) enum Statement {
    Assign(Variables, Expression),
    Assert(Expression),
}

#[derive(Clone, Debug)]
pub(crate) struct Expression {
    pub(crate) operation: Arc<Operation>,
    pub(crate) span: Span,
    /// How many levels it has. A limit on that bounds every recursion over it.
    pub(super) depth: usize,
}

#[derive(Debug)]
pub(crate) enum Operation {
    /// It holds no other arguments. A function or a class is a `Global`, by its full name.
    Literal(ArgKind),
    Local(Name),
    List(Vec<Expression>),
    Tuple(Vec<Expression>),
    /// `*items`, in a list, a tuple or a call.
    Starred(Expression),
    Comprehension {
        item: Expression,
        variables: Variables,
        source: Expression,
        filter: Option<Expression>,
    },
    Call {
        callee: Callee,
        args: Vec<Expression>,
        keywords: Vec<(Name, Span, Expression)>,
    },
    Attribute(Expression, Name),
    Subscript(Expression, Expression),
    Operator(PythonOperator, Vec<Expression>),
    Not(Expression),
    And(Expression, Expression),
    Or(Expression, Expression),
    Is(Expression, Expression),
    In(Expression, Expression),
    /// The condition, and the values if it is true and if it is false.
    Conditional([Expression; 3]),
}

#[derive(Debug)]
pub(crate) enum Callee {
    /// By its full name: `torch.ops.aten.mm.default`, `len`.
    Function(Name),
    /// Of the first argument.
    Method(Name),
    Helper(Name),
}

impl Variables {
    pub(crate) fn all(&self) -> &[Variable] {
        match self {
            Variables::One(variable) => std::slice::from_ref(variable),
            Variables::Unpacked(variables) => variables,
        }
    }
}

impl Function {
    /// Its parameters, and then what its lines define.
    pub(crate) fn variables(&self) -> impl Iterator<Item = &Variable> {
        let assigned = self.statements.iter().flat_map(|line| match line {
            Statement::Assign(variables, _) => variables.all(),
            Statement::Assert(_) => &[],
        });
        self.parameters.iter().chain(assigned)
    }
}

impl Variable {
    /// The names of the sizes in its annotation: the `m` and `k` of `f32[m, k]`.
    pub(crate) fn symbols(&self) -> Vec<&'static str> {
        let claims = self.annotation.iter().map(|(written, _)| written.claim());
        let sizes = claims.flat_map(|claim| claim.dims());
        sizes.flat_map(|size| size.symbols()).collect()
    }
}

impl Expression {
    pub(crate) fn new(operation: Operation, span: Span) -> Expression {
        let deepest = operation.operands().iter().map(|own| own.depth).max();
        Expression {
            operation: operation.into(),
            span,
            depth: 1 + deepest.unwrap_or(0),
        }
    }
}

impl Operation {
    pub(crate) fn operands(&self) -> Vec<&Expression> {
        use Operation::*;
        match self {
            Literal(_) | Local(_) => Vec::new(),
            List(items) | Tuple(items) | Operator(_, items) => items.iter().collect(),
            Conditional(parts) => parts.iter().collect(),
            Starred(only) | Attribute(only, _) | Not(only) => vec![only],
            Subscript(a, b) | And(a, b) | Or(a, b) | Is(a, b) | In(a, b) => vec![a, b],
            Comprehension {
                item,
                source,
                filter,
                ..
            } => [item, source].into_iter().chain(filter).collect(),
            Call { args, keywords, .. } => {
                let named = keywords.iter().map(|(_, _, value)| value);
                args.iter().chain(named).collect()
            }
        }
    }
}
