//! What a call does besides giving its result, and which memory that result shares.

use super::Fact;
use crate::ops::Operator;

#[derive(Clone, Copy, Debug)]
pub(crate) enum EffectFact {
    /// It updates `running_mean` and `running_var`, though its schema marks no write. The name is
    /// that of the flag that turns this off, if there is one.
    UpdatesStatistics(Option<&'static str>),
    /// It writes to a stream, so its order among such calls shows.
    Prints,
}

facts! {
    "aten.batch_norm" | "aten.native_batch_norm" | "aten._batch_norm_impl_index" | "aten.cudnn_batch_norm"
        | "aten.miopen_batch_norm" => Fact::Effect(EffectFact::UpdatesStatistics(Some("training"))),
    "aten.instance_norm" => Fact::Effect(EffectFact::UpdatesStatistics(Some("use_input_stats"))),
    "aten.batch_norm_update_stats" | "aten.batch_norm_gather_stats" | "aten.batch_norm_gather_stats_with_counts"
        => Fact::Effect(EffectFact::UpdatesStatistics(None)),
    "aten._print" => Fact::Effect(EffectFact::Prints),
}

impl Operator {
    /// The parameters that a call writes to. `is_off` says whether the argument of a name is `False` or 0.
    pub(crate) fn written(&self, is_off: impl Fn(&str) -> bool) -> impl Iterator<Item = usize> {
        let updates = self.own_facts().iter().any(
            |fact| matches!(*fact, Fact::Effect(EffectFact::UpdatesStatistics(flag)) if !flag.is_some_and(&is_off)),
        );
        let parameters = self.schema.parameters.iter().enumerate();
        parameters
            .filter(move |(_, own)| own.ty.written || (updates && matches!(own.name, "running_mean" | "running_var")))
            .map(|(index, _)| index)
    }

    /// Whether a call advances the process's random generator. One that is handed its seed does not.
    pub(crate) fn draws(&self, is_off: impl Fn(&str) -> bool) -> bool {
        self.has_tag("nondeterministic_seeded")
            && self.schema.position("seed").is_none()
            && !["train", "training", "dropout_p", "dropout"].into_iter().any(is_off)
    }

    /// Whether a call acts on something outside the graph. A custom operator that neither returns
    /// nor writes anything can be there for no other reason.
    pub(crate) fn acts_outside(&self) -> bool {
        let is_idle = self.schema.results.is_empty() && !self.schema.parameters.iter().any(|own| own.ty.written);
        (is_idle && !Operator::covers_namespace_of(self.name))
            || self.own_facts().iter().any(|fact| matches!(fact, Fact::Effect(EffectFact::Prints)))
            || (self.name.starts_with("_c10d_functional") && !self.name.contains("wait_tensor"))
    }

    /// The parameters whose memory a result may share, by the schema's alias sets.
    pub(crate) fn aliased(&self) -> impl Iterator<Item = usize> {
        // These return their operand when they have nothing to do, and their schemas do not say so.
        let may_return_operand = self.has_tag("maybe_aliasing_or_mutating");
        let is_returned = |set: u8| self.schema.results.iter().any(|result| result.alias == Some(set));
        let parameters = self.schema.parameters.iter().enumerate();
        parameters
            .filter(move |&(index, own)| own.ty.alias.is_some_and(is_returned) || (may_return_operand && index == 0))
            .map(|(index, _)| index)
    }
}
