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
    /// The host must read its operand's values, though no tag says so.
    WaitsForData,
    /// Its result's size depends on values only with some operands, as that of `index` does with a mask.
    SeldomWaitsForData,
    Copies(Copying),
}

/// What a call that only copies a tensor may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Copying {
    Layout,
    /// The dtype or the device.
    Conversion,
    /// It puts its second operand into its first.
    Into,
}

// These operators have no rule to stand beside.
facts! {
    "aten._batch_norm_impl_index" | "aten.miopen_batch_norm"
        => Fact::Effect(EffectFact::UpdatesStatistics(Some("training"))),
    "aten.is_nonzero" => Fact::Effect(EffectFact::WaitsForData),
}

impl Operator {
    /// The parameters that a call writes to. `is_off` says whether the argument of a name is `False` or 0.
    pub(crate) fn written(&self, is_off: impl Fn(&str) -> bool) -> impl Iterator<Item = usize> {
        let updates = self.own_facts().iter().any(
            |fact| matches!(*fact, Fact::Effect(EffectFact::UpdatesStatistics(flag)) if !flag.is_some_and(&is_off)),
        );
        let parameters = self.schema.parameters.iter().enumerate();
        parameters
            .filter(move |(_, own)| {
                own.ty.written || (updates && matches!(own.name, "running_mean" | "running_var"))
            })
            .map(|(index, _)| index)
    }

    /// Whether a call advances the process's random generator. One that is handed its seed does not.
    pub(crate) fn draws(&self, is_off: impl Fn(&str) -> bool) -> bool {
        // With a rate of 0 these give back their operand, while `native_dropout` still makes a mask.
        let is_idle =
            || self.name.contains("dropout") && self.schema.results.len() == 1 && is_off("p");
        self.has_tag("nondeterministic_seeded")
            && self.schema.position("seed").is_none()
            && !is_idle()
            && !["train", "training", "dropout_p", "dropout"]
                .into_iter()
                .any(is_off)
    }

    /// Whether the schema cannot be trusted to mark what a call writes and aliases, as none of `c10d` does.
    pub(crate) fn hides_effects(&self) -> bool {
        matches!(
            self.namespace(),
            "c10d" | "symm_mem" | "inductor" | "fsdp" | "export"
        )
    }

    /// Whether a call decides on which stream the later ones run, or what they wait for.
    pub(crate) fn switches_mode(&self) -> bool {
        self.namespace() == "streams"
    }

    /// Whether a call acts on something outside the graph. A custom operator that neither returns
    /// nor writes anything can be there for no other reason.
    pub(crate) fn acts_outside(&self) -> bool {
        let is_idle = self.schema.results.is_empty()
            && !self.schema.parameters.iter().any(|own| own.ty.written);
        (is_idle && !Operator::covers_namespace_of(self.name))
            || self
                .own_facts()
                .iter()
                .any(|fact| matches!(fact, Fact::Effect(EffectFact::Prints)))
            || self.communicates()
    }

    /// Whether the host must wait for the device, because the result or its size depends on values.
    pub(crate) fn waits_for_data(&self) -> bool {
        let stated = self.own_facts().iter().find_map(|fact| match fact {
            Fact::Effect(EffectFact::WaitsForData) => Some(true),
            Fact::Effect(EffectFact::SeldomWaitsForData) => Some(false),
            _ => None,
        });
        stated.unwrap_or_else(|| {
            self.has_tag("data_dependent_output") || self.has_tag("dynamic_output_shape")
        })
    }

    pub(crate) fn copies(&self) -> Option<Copying> {
        self.own_facts().iter().find_map(|fact| match *fact {
            Fact::Effect(EffectFact::Copies(copying)) => Some(copying),
            _ => None,
        })
    }

    /// Whether a call addresses its operand's storage, as `as_strided` does, so that the layout decides its values.
    #[cfg(feature = "eval")]
    pub(crate) fn reads_memory_order(&self) -> bool {
        self.schema.position("storage_offset").is_some() && self.schema.position("stride").is_some()
    }

    /// The parameters whose memory a result may share, by the schema's alias sets.
    pub(crate) fn aliased(&self) -> impl Iterator<Item = usize> {
        // These return their operand when they have nothing to do, and their schemas do not say so.
        let may_return_operand = self.has_tag("maybe_aliasing_or_mutating");
        let is_returned = |set: u8| {
            self.schema
                .results
                .iter()
                .any(|result| result.alias == Some(set))
        };
        let parameters = self.schema.parameters.iter().enumerate();
        parameters
            .filter(move |&(index, own)| {
                own.ty.alias.is_some_and(is_returned) || (may_return_operand && index == 0)
            })
            .map(|(index, _)| index)
    }
}
