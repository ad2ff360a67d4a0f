//! Which calls are other spellings of one another.

use super::Fact;
use crate::ops::Operator;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AlgebraFact {
    /// Its first two operands may change places, unless an `alpha` scales the second.
    Commutes,
    /// It gives the values of the overload with this name, where the arguments that only one of them has are off.
    Spells(&'static str),
    /// It takes only tensors of this rank, with the same sizes before the last two.
    MatricesOfRank(usize),
}

// Each of these relates several operators, which have their rules in different files.
facts! {
    "aten.add.Tensor" | "aten.mul.Tensor" | "aten.maximum.default" | "aten.minimum.default" | "aten.eq.Tensor"
        | "aten.ne.Tensor" | "aten.logical_and.default" | "aten.logical_or.default" | "aten.logical_xor.default"
        | "aten.bitwise_and.Tensor" | "aten.bitwise_or.Tensor" | "aten.bitwise_xor.Tensor" | "aten.add.Scalar"
        | "aten.mul.Scalar"
        => Fact::Algebra(AlgebraFact::Commutes),
    "aten.reshape.default" | "aten._unsafe_view.default" => Fact::Algebra(AlgebraFact::Spells("aten.view.default")),
    "aten.add.Scalar" => Fact::Algebra(AlgebraFact::Spells("aten.add.Tensor")),
    "aten.sub.Scalar" => Fact::Algebra(AlgebraFact::Spells("aten.sub.Tensor")),
    "aten.mul.Scalar" => Fact::Algebra(AlgebraFact::Spells("aten.mul.Tensor")),
    "aten.div.Scalar" => Fact::Algebra(AlgebraFact::Spells("aten.div.Tensor")),
    "aten.softmax.int" => Fact::Algebra(AlgebraFact::Spells("aten._softmax.default")),
    "aten.log_softmax.int" => Fact::Algebra(AlgebraFact::Spells("aten._log_softmax.default")),
    "aten.to.dtype" | "prims.convert_element_type.default"
        => Fact::Algebra(AlgebraFact::Spells("aten._to_copy.default")),
    "aten.mm.default" | "aten.bmm.default" => Fact::Algebra(AlgebraFact::Spells("aten.matmul.default")),
    "aten.mm.default" => Fact::Algebra(AlgebraFact::MatricesOfRank(2)),
    "aten.bmm.default" => Fact::Algebra(AlgebraFact::MatricesOfRank(3)),
}

impl Operator {
    fn algebra(&self) -> impl Iterator<Item = AlgebraFact> {
        self.own_facts().iter().filter_map(|fact| match *fact {
            Fact::Algebra(fact) => Some(fact),
            _ => None,
        })
    }

    pub(crate) fn commutes(&self) -> bool {
        self.algebra().any(|fact| fact == AlgebraFact::Commutes)
    }

    /// The name that all spellings of this call share.
    pub(crate) fn common_name(&self) -> &'static str {
        let spelt = self.algebra().find_map(|fact| match fact {
            AlgebraFact::Spells(name) => Some(name),
            _ => None,
        });
        spelt.unwrap_or(self.name)
    }

    pub(crate) fn rank_of_matrices(&self) -> Option<usize> {
        self.algebra().find_map(|fact| match fact {
            AlgebraFact::MatricesOfRank(rank) => Some(rank),
            _ => None,
        })
    }
}
