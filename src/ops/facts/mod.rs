//! What is true of an operator besides its result's type. Start at [`Operator::facts`].
//!
//! Most of it follows from the schema and the tags. The rest is stated in a `facts` block beside the
//! operator's rule, or with `facts!` here if it has none. Each file here defines one kind of fact, and the methods of [`Operator`] that answer for it.

/// Declares facts: names, then what is true of them. `aten.mm` stands for all of its overloads.
macro_rules! facts {
    ($($($name:literal)|+ => $fact:expr,)*) => {
        pub(in crate::ops) const FACTS: crate::ops::facts::Table = &[$((&[$($name),+], $fact)),*];
    };
}

pub(crate) mod algebra;
pub(crate) mod autocast;
pub(crate) mod collectives;
pub(crate) mod cost;
pub(crate) mod effects;
pub(crate) mod kernel;
pub(crate) mod values;
pub(crate) mod work;

/// What a `facts` block among the rules may name.
pub(super) mod vocabulary {
    pub(in crate::ops) use super::Fact;
    pub(in crate::ops) use super::autocast::{AutocastFact, AutocastList, Precision};
    pub(in crate::ops) use super::collectives::{CollectiveFact, CollectiveKind};
    pub(in crate::ops) use super::cost::{
        CostFact, Flops, Folding, Intermediates, Selection, Touch,
    };
    pub(in crate::ops) use super::effects::{Copying, EffectFact};
    pub(in crate::ops) use super::kernel::{KernelFact, NumberDtype, OutKind};
    pub(in crate::ops) use super::values::{
        Contraction, Domain, Extent, Flow, Masking, ValuesFact,
    };
}

use super::Operator;

/// One thing that a schema does not say.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Fact {
    Algebra(algebra::AlgebraFact),
    Autocast(autocast::AutocastFact),
    Collective(collectives::CollectiveFact),
    Cost(cost::CostFact),
    Effect(effects::EffectFact),
    Kernel(kernel::KernelFact),
    Values(values::ValuesFact),
    Work(work::Work),
}

pub(super) type Table = &'static [(&'static [&'static str], Fact)];

const TABLES: &[Table] = &[
    algebra::FACTS,
    autocast::FACTS,
    collectives::FACTS,
    cost::FACTS,
    effects::FACTS,
    values::FACTS,
    work::FACTS,
];

fn stated() -> impl Iterator<Item = &'static (&'static [&'static str], Fact)> {
    super::rules::facts()
        .chain(TABLES.iter().copied())
        .flatten()
}

impl Operator {
    /// The facts that are stated for this overload or for its packet.
    pub(crate) fn own_facts(&self) -> &[Fact] {
        self.facts.get_or_init(|| {
            let spellings = [self.name, self.packet()];
            let applies = |name: &&str| spellings.contains(name);
            stated()
                .filter(|(names, _)| names.iter().any(applies))
                .map(|&(_, fact)| fact)
                .collect()
        })
    }

    /// Its own facts, and then those of the overload that it is a form of: `add_` has those of `add`.
    pub(crate) fn facts(&self) -> impl Iterator<Item = Fact> {
        std::iter::successors(Some(self), |form| form.base())
            .flat_map(Operator::own_facts)
            .copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_fact_is_about_an_operator_that_has_a_schema() {
        for name in stated().flat_map(|(names, _)| names.iter()) {
            let is_packet = Operator::names(&format!("{name}.")).next().is_some();
            assert!(
                is_packet || Operator::find(name).is_some(),
                "{name} has a fact but no schema"
            );
        }
    }
}
