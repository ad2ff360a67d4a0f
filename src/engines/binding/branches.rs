//! Which calls run subgraphs, and which branch a `cond` takes.

use crate::infer::Site;
use crate::infer::higher_order::{Calls, HigherOrder};
use crate::ir::ArgKind;
use crate::ir::meta::Value;
use crate::ir::sym::Dim;

/// How a call runs what it is handed, if it is a higher-order operator that fxi knows.
pub(crate) fn calls_of(site: Site<'_>) -> Option<Calls> {
    HigherOrder::of(&site.node().target).map(HigherOrder::calls)
}

pub(crate) fn is_cond(site: Site<'_>) -> bool {
    matches!(calls_of(site), Some(Calls::Branch { .. }))
}

/// Which branch a `cond` takes, if that does not depend on data.
pub(crate) fn predicate(cond: Site<'_>, map: impl Fn(Dim) -> Dim) -> Option<bool> {
    let arg = cond.at(0)?;
    match (&arg.kind, cond.value_of(arg)) {
        (&ArgKind::Bool(truth), _) => Some(truth),
        (_, Value::Condition(condition)) => condition.map(map).truth().known(),
        _ => (!map(cond.size(arg)).equals(0)).known(),
    }
}
