//! Data that is moved for nothing, or that the host must wait for.

use rustc_hash::FxHashSet;

use super::{Remark, Stake, Subject};
use crate::engines::cost::Step;
use crate::infer::Site;
use crate::infer::typed::site::{payload, results};
use crate::ir::meta::StorageId;
use crate::ir::sym::Dim;
use crate::ops::Operator;
use crate::ops::facts::effects::Copying;

pub(super) fn between_devices<'a>(subject: &Subject<'a>) -> Vec<Remark<'a>> {
    let remark = |step: &&Step<'a>| {
        let source = match step.site.operator?.copies()? {
            Copying::Into => step.site.tensor_at(1)?,
            _ => step.site.tensor_at(0)?,
        };
        let (from, to) = (source.device?, step.site.value().as_tensor()?.device?);
        from.unify(to).is_none().then(|| Remark {
            site: step.site,
            stake: Stake::Bytes(payload(source)),
            message: format!("`{}` copies from {from} to {to}", step.site.node().name()),
            label: format!("its operand is {source}"),
        })
    };
    subject.steps.iter().filter_map(remark).collect()
}

/// Calls whose result or its size the host must read. At stake is the work that is queued by then.
pub(super) fn synchronisations<'a>(subject: &Subject<'a>) -> Vec<Remark<'a>> {
    let (mut remarks, mut queued) = (Vec::new(), Dim::ZERO);
    for step in &subject.steps {
        queued = queued + step.bytes_moved;
        let reads_back = step.site.operator.is_some_and(Operator::waits_for_data);
        if let Some(device) = step
            .site
            .tensor_at(0)
            .and_then(|input| input.device)
            .filter(|device| reads_back && !device.is_cpu())
        {
            remarks.push(Remark {
                site: step.site,
                stake: Stake::Bytes(std::mem::replace(&mut queued, Dim::ZERO)),
                message: format!(
                    "`{}` makes the host wait for {device}",
                    step.site.node().name()
                ),
                label: "this needs the data, so all that is queued must finish".into(),
            });
        }
    }
    remarks
}

/// Copies into another layout that only calls read which take any layout.
pub(super) fn needless<'a>(subject: &Subject<'a>) -> Vec<Remark<'a>> {
    let storage = |site: Site<'_>| site.value().as_tensor()?.storage();
    // A copy has a purpose if it or its source is written to, or if it is handed out.
    let mut kept: FxHashSet<StorageId> = FxHashSet::default();
    for site in subject.steps.iter().map(|step| step.site) {
        kept.extend(
            site.effects()
                .writes
                .into_iter()
                .filter_map(|id| storage(site.with(id))),
        );
    }
    let returned: FxHashSet<StorageId> = results(subject.graph)
        .iter()
        .filter_map(|arg| {
            subject
                .inference
                .value(arg.as_node()?)
                .as_tensor()?
                .storage()
        })
        .collect();
    let takes_any_layout = |user: Site<'_>| {
        user.operator.is_some_and(|operator| {
            operator.has_tag("reduction") || (operator.has_tag("pointwise") && !is_copy(user))
        })
    };
    let remark = |step: &&Step<'a>| {
        let site = Some(step.site).filter(|&site| is_copy(site))?;
        let (source, copy) = (site.tensor_at(0)?, site.value().as_tensor()?);
        let (own, theirs, name) = (copy.storage()?, source.storage()?, site.node().name());
        if own == theirs || kept.contains(&own) || kept.contains(&theirs) || returned.contains(&own)
        {
            return None;
        }
        let mut strides = copy
            .strides()?
            .iter()
            .zip(source.strides()?)
            .zip(copy.shape());
        let changes_layout =
            strides.any(|((own, &theirs), size)| own.differs(theirs) && size.differs(1));
        let mut users = site.users().peekable();
        (changes_layout && users.peek().is_some() && users.all(takes_any_layout)).then(|| Remark {
            site,
            stake: Stake::Bytes(step.bytes_moved),
            message: format!("`{name}` copies into another layout, though its readers take any"),
            label: format!("its operand is {source}"),
        })
    };
    subject.steps.iter().filter_map(remark).collect()
}

fn is_copy(site: Site<'_>) -> bool {
    site.operator.and_then(Operator::copies) == Some(Copying::Layout)
}
