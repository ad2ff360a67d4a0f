//! `branch`: values for `cond`s, their predicates and scalars, by name.

use super::{Field, Handler, PlanError, Request};
use crate::base::arrange::Arrange;
use crate::engines::plan::field::Content;
use crate::infer::Site;
use crate::ir::OrderedMap;
use crate::ir::meta::Value;

pub(super) struct Branch(OrderedMap<String, Field>);

impl Handler for Branch {
    fn new(_: Option<&str>, inputs: &Field) -> Result<Branch, PlanError> {
        inputs.fields(["decisions"])?;
        let decisions = inputs.required("decisions")?;
        let entries = decisions.entries()?;
        if entries.is_empty() {
            return Err(decisions.error("at least one decision is needed"));
        }
        entries
            .iter()
            .try_for_each(|(_, value)| require_scalar(value))?;
        Ok(Branch(entries.iter().cloned().collect()))
    }

    fn resolve(&self, request: &mut Request<'_, '_>) -> Result<(), PlanError> {
        request.note_entries(
            self.0
                .iter()
                .map(|(name, value)| (value, Some(name.as_str()))),
        );
        // Subgraphs have names of their own, so one decision may be for several nodes.
        let mut decided: Vec<_> = request
            .nodes()
            .iter()
            .filter_map(|&site| Some((self.0.get_index_of(site.node().name())?, site)))
            .collect();
        decided.arrange_by(|&(decision, _)| decision);
        decided
            .into_iter()
            .try_for_each(|(decision, site)| give_scalar(request, site, &self.0[decision]))
    }
}

pub(super) fn require_scalar(value: &Field) -> Result<(), PlanError> {
    match value.content {
        Content::Bool(_) | Content::Int(_) | Content::Float(_) => Ok(()),
        _ => Err(value.expected("true, false or a number")),
    }
}

/// Gives a node that is a number, a boolean or a `cond` its value.
pub(super) fn give_scalar<'a>(
    request: &mut Request<'_, 'a>,
    site: Site<'a>,
    value: &Field,
) -> Result<(), PlanError> {
    let shown = match (site.value(), &value.content) {
        (&Value::Int(size), _) => request
            .bind(size, value.int()?, value)
            .and(value.int())?
            .to_string(),
        // No size can depend on a float that fxi could follow.
        (Value::Float(_), _) => value.number()?.to_string(),
        _ => request
            .decide(site, value.bool()?, value)
            .and(value.bool())?
            .to_string(),
    };
    request.record(site.node().name(), shown);
    Ok(())
}
