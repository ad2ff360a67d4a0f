//! `branch`: values for `cond`s, their predicates and scalars, by name.

use rustc_hash::FxHashMap;

use super::{Field, Handler, PlanError, Request};
use crate::analysis::Site;
use crate::analysis::dry_run::field::Content;
use crate::meta::Value;

pub(super) struct Branch(Vec<(String, Field)>);

impl Handler for Branch {
    fn new(_: Option<&str>, inputs: &Field) -> Result<Branch, PlanError> {
        inputs.fields(["decisions"])?;
        let decisions = inputs.required("decisions")?;
        match decisions.entries()? {
            [] => Err(decisions.error("at least one decision is needed")),
            entries => entries.iter().try_for_each(|(_, value)| require_scalar(value)).map(|()| Branch(entries.into())),
        }
    }

    fn resolve(&self, request: &mut Request<'_, '_>) -> Result<(), PlanError> {
        let named = by_name(request.nodes());
        for (name, value) in &self.0 {
            let sites = named.get(name.as_str()).map_or(&[][..], Vec::as_slice);
            request.note_name(value, name, !sites.is_empty());
            sites.iter().try_for_each(|&site| give_scalar(request, site, value))?;
        }
        Ok(())
    }
}

/// Subgraphs have names of their own, so one name may have several nodes.
pub(super) fn by_name<'a>(nodes: &[Site<'a>]) -> FxHashMap<&'a str, Vec<Site<'a>>> {
    let mut named: FxHashMap<&str, Vec<Site<'a>>> = FxHashMap::default();
    nodes.iter().for_each(|&site| named.entry(site.node().name()).or_default().push(site));
    named
}

pub(super) fn require_scalar(value: &Field) -> Result<(), PlanError> {
    match value.content {
        Content::Bool(_) | Content::Int(_) | Content::Float(_) => Ok(()),
        _ => Err(value.expected("true, false or a number")),
    }
}

/// Gives a node that is a number, a boolean or a `cond` its value.
pub(super) fn give_scalar<'a>(request: &mut Request<'_, 'a>, site: Site<'a>, value: &Field) -> Result<(), PlanError> {
    let shown = match (site.value(), &value.content) {
        (&Value::Int(size), _) => request.bind(size, value.int()?, value).and(value.int())?.to_string(),
        // No size can depend on a float that fxi could follow.
        (Value::Float(_), Content::Float(number)) => number.to_string(),
        (Value::Float(_), _) => value.int().map_err(|_| value.expected("a number"))?.to_string(),
        _ => request.decide(site, value.bool()?, value).and(value.bool())?.to_string(),
    };
    request.record(site.node().name(), shown);
    Ok(())
}
