//! Which module each node is drawn in.

use super::nodes::Nodes;
use crate::engines::scope::{Basis, Scope, outward};

impl Nodes<'_> {
    fn scope(&self, place: usize) -> &Scope {
        self.scopes.of(self.sites[place].id)
    }

    /// The module that the dump names for a node, or for a parameter that it reads.
    pub(super) fn named_module(&self, place: usize) -> Option<&str> {
        let scope = self.scope(place);
        (scope.basis >= Basis::Parameter).then(|| scope.path())
    }

    pub(super) fn has_modules(&self) -> bool {
        (0..self.sites.len()).any(|place| {
            let is_stated = !self.scope(place).is_derived();
            self.named_module(place)
                .is_some_and(|path| path.contains('.') || (is_stated && !path.is_empty()))
        })
    }

    /// By place. Where only parameters have names, a call that reads none is in the module that holds both the
    /// nearest named call before it and the nearest after it.
    pub(super) fn modules(&self) -> Vec<&str> {
        let places = 0..self.sites.len();
        let anchor = |place: usize| {
            let is_derived = self.scope(place).is_derived() && !self.is_given(place);
            self.named_module(place).filter(|_| is_derived)
        };
        let mut following = vec![None; places.len() + 1];
        for place in places.clone().rev() {
            following[place] = anchor(place).or(following[place + 1]);
        }
        let mut previous = None;
        let module = |place: usize| {
            previous = anchor(place).or(previous);
            let around = || Some(common_module(previous?, following[place]?));
            // Every module's function is called `forward`, so that name tells none apart.
            let function = Some(self.scope(place).path()).filter(|&name| name != "forward");
            let module = self.named_module(place).or_else(around).or(function);
            module.unwrap_or_default()
        };
        places.map(module).collect()
    }
}

/// The innermost module that holds both.
pub(super) fn common_module<'a>(a: &'a str, b: &str) -> &'a str {
    let holds_b = |outer: &&str| {
        b.strip_prefix(*outer)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    outward(a).find(holds_b).unwrap_or_default()
}
