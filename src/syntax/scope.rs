//! The names of one graph, as its lines define and release them.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::diag::{Code, Diagnostic, Span};
use crate::base::wording;
use crate::ir::NodeId;

/// How many undefined names get a suggestion. Each one costs a search through all names.
const SUGGESTIONS: usize = 20;

#[derive(Default)]
pub(super) struct Scope<'a> {
    bindings: FxHashMap<&'a str, Binding>,
    /// Names that have been reported, or that a broken line may have defined.
    excused: FxHashSet<&'a str>,
    /// The first use of each undefined name, and the node that it belongs to.
    undefined: Vec<Misuse<'a>>,
    released: Vec<(Misuse<'a>, Span)>,
}

#[derive(Clone, Copy)]
struct Binding {
    node: NodeId,
    definition: Span,
    release: Option<Span>,
}

struct Misuse<'a> {
    name: &'a str,
    span: Span,
    user: usize,
}

impl<'a> Scope<'a> {
    pub(super) fn with_capacity(names: usize) -> Self {
        Scope {
            bindings: FxHashMap::with_capacity_and_hasher(names, Default::default()),
            ..Scope::default()
        }
    }

    pub(super) fn define(&mut self, name: &'a str, node: NodeId, definition: Span) {
        self.bindings.insert(
            name,
            Binding {
                node,
                definition,
                release: None,
            },
        );
    }

    pub(super) fn release(&mut self, name: &str, span: Span) {
        if let Some(binding) = self.bindings.get_mut(name) {
            binding.release.get_or_insert(span);
        }
    }

    /// Stays silent about `name`, should it turn out to be undefined.
    pub(super) fn excuse(&mut self, name: &'a str) {
        if !self.knows(name) {
            self.excused.insert(name);
        }
    }

    pub(super) fn knows(&self, name: &str) -> bool {
        self.bindings.contains_key(name)
    }

    /// The node that has this name now.
    pub(super) fn get(&self, name: &str) -> Option<NodeId> {
        self.bindings
            .get(name)
            .filter(|binding| binding.release.is_none())
            .map(|binding| binding.node)
    }

    /// Notes that the node with index `user` reads a name that [`Scope::get`] does not have.
    pub(super) fn misused(&mut self, name: &'a str, span: Span, user: usize) {
        if self.excused.insert(name) {
            let misuse = Misuse { name, span, user };
            match self.bindings.get(name).and_then(|binding| binding.release) {
                Some(release) => self.released.push((misuse, release)),
                None => self.undefined.push(misuse),
            }
        }
    }

    /// Drops the misuses within a line that turned out to be broken.
    pub(super) fn forgive_from(&mut self, line_start: usize) {
        while self
            .undefined
            .pop_if(|misuse| misuse.span.range().start >= line_start)
            .is_some()
        {}
        while self
            .released
            .pop_if(|(misuse, _)| misuse.span.range().start >= line_start)
            .is_some()
        {}
    }

    /// The findings, each with the index of its node. They wait for the end of the graph, when it
    /// is known whether a name is defined too late or not at all.
    pub(super) fn findings(&self) -> impl Iterator<Item = (usize, Diagnostic)> {
        let released = self
            .released
            .iter()
            .map(|&(Misuse { name, span, user }, release)| {
                let finding = Diagnostic::new(
                    Code::UseAfterRelease,
                    format!("`{name}` is read after it was set to `None`"),
                )
                .label(span, "this is `None` by now")
                .label(release, format!("`{name}` is released here"));
                (user, finding)
            });
        released.chain(
            self.undefined
                .iter()
                .enumerate()
                .map(|(index, misuse)| (misuse.user, self.undefined(misuse, index))),
        )
    }

    fn undefined(&self, &Misuse { name, span, .. }: &Misuse<'a>, index: usize) -> Diagnostic {
        if let Some(later) = self.bindings.get(name) {
            return Diagnostic::new(
                Code::UndefinedName,
                format!("`{name}` is read before it is defined"),
            )
            .label(span, "read here")
            .label(later.definition, format!("`{name}` is defined here"))
            .with_help("move the definition above its first use");
        }
        let finding = Diagnostic::new(Code::UndefinedName, format!("`{name}` is not defined"))
            .label(span, "no line defines this");
        let live = self
            .bindings
            .iter()
            .filter(|(_, b)| b.definition < span && b.release.is_none_or(|release| release > span));
        match (index < SUGGESTIONS)
            .then(|| wording::nearest(name, live.map(|(&name, _)| name)))
            .flatten()
        {
            Some(similar) => finding.with_help(format!("did you mean `{similar}`?")),
            None => finding,
        }
    }
}
