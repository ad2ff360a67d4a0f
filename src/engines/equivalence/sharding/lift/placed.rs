//! A form in the words of a placement.

use super::{Form, Lifter};
use crate::engines::equivalence::sharding::facts::Reduction;
use crate::ir::NodeId;

impl Lifter<'_> {
    /// How two ranks' values lie to each other. `None` unless they are parts of one tensor, in one way.
    pub(in crate::engines::equivalence::sharding) fn placement(
        &self,
        [ours, theirs]: [NodeId; 2],
    ) -> Option<String> {
        let (Form::Sum(ours), Form::Sum(theirs)) = (self.known(ours)?, self.known(theirs)?) else {
            return None;
        };
        (ours.len() == theirs.len()).then_some(())?;
        let mut ways = Vec::new();
        for (a, b) in ours.iter().zip(theirs) {
            ((a.part.node, a.times) == (b.part.node, b.times)).then_some(())?;
            if let Some(share) = a.share.as_ref().filter(|_| a.share != b.share) {
                ways.push(match share.reduction {
                    Reduction::Sum => "Partial".to_string(),
                    Reduction::Max => "Partial(max)".into(),
                    Reduction::Min => "Partial(min)".into(),
                });
            }
            let axes = a.part.axes.iter().zip(&b.part.axes).enumerate();
            for (dim, (own, _)) in axes.filter(|(_, (a, b))| !a.is_like(b)) {
                ways.push(match own.span() {
                    Some(_) => format!("Shard({dim})"),
                    None => format!("Shard({dim}, interleaved)"),
                });
            }
        }
        ways.dedup();
        (ways.len() < 2).then(|| ways.pop().unwrap_or("Replicate".into()))
    }
}
