//! What each name in a file of rules stands for.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::tree::{Callee, Operation, Variable};
use super::{Rule, Token, global, next};
use crate::base::diag::{Code, Diagnostic, Span};
use crate::base::wording::nearest;
use crate::ir::{ArgKind, Name, OrderedMap};
use crate::syntax::literal;

/// The functions and classes of Python that a rule may name.
const BUILT_IN: [&str; 16] = [
    "abs",
    "all",
    "any",
    "device",
    "enumerate",
    "isinstance",
    "len",
    "list",
    "max",
    "min",
    "range",
    "slice",
    "sorted",
    "sum",
    "tuple",
    "zip",
];

/// The modules that need no `import`.
const MODULES: [(&str, &str); 6] = [
    ("torch", "torch"),
    ("math", "math"),
    ("operator", "operator"),
    ("aten", "torch.ops.aten"),
    ("prims", "torch.ops.prims"),
    ("F", "torch.nn.functional"),
];

enum Global {
    Alias(ArgKind),
    Constant,
    Helper,
}

pub(super) struct Scope {
    pub(super) locals: IndexSet<Name, FxBuildHasher>,
    globals: OrderedMap<Name, Global>,
}

impl Scope {
    /// `lines` are those at the top of the file. A function may be called above its definition.
    pub(super) fn new<'a>(lines: impl Iterator<Item = &'a str>) -> Scope {
        let aliases = MODULES.into_iter().chain(BUILT_IN.map(|name| (name, name)));
        let aliases = aliases.map(|(name, path)| (name.into(), Global::Alias(global(path))));
        let helpers = lines.filter_map(|line| line.strip_prefix("def ")?.split_once('('));
        let helpers = helpers.map(|(name, _)| (name.trim().into(), Global::Helper));
        Scope {
            locals: IndexSet::default(),
            globals: aliases.chain(helpers).collect(),
        }
    }

    pub(super) fn import(&mut self, statement: Token<'_>) {
        let mut tokens = statement.into_inner().peekable();
        let module = tokens.next_if(|token| token.as_rule() == Rule::path);
        for imported in tokens {
            let mut parts = imported.into_inner();
            let path = next(&mut parts).as_str();
            let root = path.split('.').next().unwrap_or(path);
            let (name, full) = match (&module, parts.next()) {
                (Some(module), name) => (
                    name.map_or(path, |name| name.as_str()),
                    format!("{}.{path}", module.as_str()),
                ),
                (None, Some(name)) => (name.as_str(), path.into()),
                (None, None) => (root, root.into()),
            };
            self.alias(name.into(), global(&full));
        }
    }

    pub(super) fn alias(&mut self, name: Name, value: ArgKind) {
        self.globals.insert(name, Global::Alias(value));
    }

    pub(super) fn constant(&mut self, name: Name) {
        self.globals.insert(name, Global::Constant);
    }

    pub(super) fn define(&mut self, variables: &[Variable]) {
        for variable in variables {
            self.locals.insert(variable.name.clone());
            let sizes = variable.symbols().into_iter();
            self.locals.extend(sizes.map(Name::from));
        }
    }

    pub(super) fn is_helper(&self, name: &str) -> bool {
        !self.locals.contains(name) && matches!(self.globals.get(name), Some(Global::Helper))
    }

    pub(super) fn resolve(&self, name: &str, span: Span) -> Result<Operation, Diagnostic> {
        if let Some(local) = self.locals.get(name) {
            return Ok(Operation::Local(local.clone()));
        }
        match (self.globals.get(name), literal::constant(name)) {
            (Some(Global::Alias(value)), _) => Ok(Operation::Literal(value.clone())),
            (Some(_), _) => Ok(Operation::Call {
                callee: Callee::Helper(name.into()),
                args: Vec::new(),
                keywords: Vec::new(),
            }),
            (None, Some(constant)) if name != "self" => Ok(Operation::Literal(constant)),
            (None, _) => {
                let finding =
                    Diagnostic::new(Code::UndefinedName, format!("`{name}` is not bound"))
                        .label(span, "no parameter or earlier line has this name");
                let known = self.locals.iter().chain(self.globals.keys());
                Err(
                    finding.with_help(match nearest(name, known.map(|own| &**own)) {
                        Some(near) => format!("did you mean `{near}`?"),
                        None => "make it a parameter of the pattern and of the replacement".into(),
                    }),
                )
            }
        }
    }
}
