//! Work and inputs that nothing needs.

use rustc_hash::FxHashMap;

use super::{Remark, Stake, Subject};
use crate::infer::Site;
use crate::infer::typed::site::payload;
use crate::ir::meta::Value;
use crate::ir::sym::Dim;
use crate::ir::{NodeId, Target};

/// Whether a call is there for its result alone.
fn is_pure(site: Site<'_>) -> bool {
    let has_result = matches!(site.value(), Value::Tensor(_) | Value::Tuple(_));
    has_result && site.effects().is_none()
}

/// The last call of each chain that leads nowhere, with the bytes that the whole chain moves.
pub(super) fn dead_nodes<'a>(subject: &Subject<'a>) -> Vec<Remark<'a>> {
    let mut ends: Vec<(Site<'a>, Dim)> = Vec::new();
    let mut dead: FxHashMap<NodeId, usize> = FxHashMap::default();
    for step in subject.steps.iter().rev().filter(|step| is_pure(step.site)) {
        let users = &step.site.typed().users()[step.site.id.index()];
        if users.iter().all(|user| dead.contains_key(user)) {
            let end = users.first().map_or(ends.len(), |user| dead[user]);
            ends.extend(users.is_empty().then_some((step.site, Dim::ZERO)));
            ends[end].1 = ends[end].1 + step.bytes_moved;
            dead.insert(step.site.id, end);
        }
    }
    let remark = |(site, bytes): (Site<'a>, Dim)| Remark {
        site,
        stake: Stake::Bytes(bytes),
        message: format!("`{}` is computed, but never read", site.node().name()),
        label: "nothing reads this".into(),
    };
    ends.into_iter()
        .rev()
        .filter(|(_, bytes)| !bytes.is(0))
        .map(remark)
        .collect()
}

/// A subgraph takes whatever its caller hands over, so only a top-level graph's inputs count.
pub(super) fn inputs<'a>(subject: &Subject<'a>) -> Vec<Remark<'a>> {
    let is_unread = |site: Site<'a>| site.users().len() == 0;
    let remark = |site: Site<'a>| {
        let tensor = site
            .value()
            .as_tensor()
            .filter(|_| site.node().target == Target::Input)?;
        site.users()
            .all(|user| user.node().target == Target::Alias && is_unread(user))
            .then(|| Remark {
                site,
                stake: Stake::Bytes(payload(tensor)),
                message: format!("the input `{}` is never read", site.node().name()),
                label: "it is kept alive for nothing".into(),
            })
    };
    Site::all(subject.graph, subject.inference)
        .filter(|_| subject.is_top_level)
        .filter_map(remark)
        .collect()
}
