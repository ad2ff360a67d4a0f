//! Which values the operands of a call may hold, and what becomes of them.
//!
//! A fact names its parameters as the schema does, with `|` between several. `infer::domains` applies
//! the facts to a call, and follows them back to a graph's inputs.

use super::Fact;
use crate::ops::{Operator, counterpart};

type Names = &'static str;

#[derive(Clone, Copy, Debug)]
#[cfg_attr(
    not(feature = "eval"),
    expect(dead_code, reason = "only generated inputs need them all")
)]
pub(crate) enum ValuesFact {
    /// These operands must lie in this domain. Of several such facts, the first that applies counts.
    Needs(Names, Domain),
    Gives(Flow),
    /// The call sums products of its operands, as a layer does with its weights.
    Contracts(Contraction),
    /// This operand says which elements count.
    Masks(Names, Masking),
}

/// The values for which a call is valid, and has a finite result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Domain {
    /// Positions below this.
    Position(Extent),
    /// Positions below this that are written to, and so had better not repeat.
    WrittenPosition(Extent),
    /// Positions along `dim` that do not repeat: along that axis of the operand, or along its only one.
    DistinctAlong,
    /// A list with the positions along each axis of `self`.
    Indices,
    /// The same, where the call writes.
    WrittenIndices,
    /// Positions within a pooling window.
    WindowOffset,
    /// Integers from 1, below this.
    Label(Extent),
    /// Integers that rise from 0 to this.
    Offsets(Extent),
    /// The lengths of parts that make up this.
    Lengths(Extent),
    /// For each step of a packed sequence, how many items reach it.
    BatchSizes,
    /// The ends of the groups of a grouped product.
    GroupEnds,
    /// Integers that are all this.
    Length(Extent),
    /// How often each element is repeated.
    Repeats,
    /// Rows of a matrix, counted from 1.
    Pivots,
    /// Fewer than the dtype has bits.
    Shift,
    Divisor,
    Integer(i64),
    Constant(f64),
    /// Strictly between two bounds.
    Between(f64, f64),
    /// Positive, unless the exponent is whole.
    Base,
    /// Above the argument `p`.
    AboveOrder,
    /// A mask that takes no more elements than `source` has.
    SourceMask,
    /// 1 or -1.
    Sign,
    Sorted,
    PositiveDefinite,
    Invertible,
}

/// A number that follows from the other arguments of a call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Extent {
    Number(i64),
    /// An integer argument, if it is positive.
    Count(Names),
    /// The product of a list of integers.
    Product(Names),
    Elements(Names),
    Size(Names, i64),
    /// The size of an operand along the axis that another argument names.
    Along(Names, Names),
    /// The elements of this many last axes of `self`.
    Plane(i64),
    /// The first that the call has.
    First(&'static [Extent]),
}

/// How the elements of a result follow from those of the operands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Flow {
    /// They are the elements of these operands, moved or converted.
    Copies(Names),
    /// They are picked from these operands, or are sums or means of their elements.
    Blends(Names),
    Fills(f64),
    /// `self` and `alpha * other`, each with this sign.
    Adds(f64, f64),
    /// `other - alpha * self`
    SubtractsSelf,
    Negates,
    Multiplies,
    Divides,
    /// The first operand plus the product of the other two.
    MultipliesAndAdds([Names; 3]),
    Raises,
    /// The logical `not`.
    Inverts,
    /// The logical `and` or `or`.
    Joins,
    /// Whether `self` equals `other`, or with `false` whether it does not.
    Equals(bool),
    Exceeds,
    /// A view that reads the bits as other numbers.
    Reinterprets,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Contraction {
    /// The last axis of `left` with the one before the last of `right`.
    Matrices {
        left: Names,
        right: Names,
        bias: Names,
    },
    /// Every axis of `weight` but that of the outputs, with `input`.
    Layer,
    /// As `equation` says.
    Equation,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Masking {
    /// The elements where it is true count.
    Keeps,
    /// It chooses the first of these where it is true, and the second elsewhere.
    Chooses(Names, Names),
}

impl Domain {
    pub(crate) const POSITIVE: Domain = Domain::Between(0.0, f64::INFINITY);
    pub(in crate::ops) const PROBABILITY: Domain = Domain::Between(0.0, 1.0);
    pub(in crate::ops) const WITHIN_ONE: Domain = Domain::Between(-1.0, 1.0);

    /// What follows from a parameter's name, which means the same in every schema.
    fn of_parameter(name: &str) -> Option<Domain> {
        Some(match name {
            "index" => Domain::Position(Extent::Along("self", "dim")),
            "pivots" | "LU_pivots" => Domain::Pivots,
            "zero_point" => Domain::Integer(0),
            "boundaries" | "sorted_sequence" => Domain::Sorted,
            "prob" | "random_samples" | "dropout_p" | "momentum" => Domain::PROBABILITY,
            "running_var" | "save_var" | "save_invstd" | "rstd" | "scale" | "lr" => {
                Domain::POSITIVE
            }
            "eps" => Domain::Between(0.0, 1e-4),
            "grid" => Domain::WITHIN_ONE,
            _ => return None,
        })
    }
}

impl Operator {
    pub(crate) fn values_facts(&self) -> impl Iterator<Item = ValuesFact> {
        self.facts().filter_map(|fact| {
            if let Fact::Values(fact) = fact {
                Some(fact)
            } else {
                None
            }
        })
    }

    /// The places of the parameters that a fact names. A form may call them otherwise than its base does.
    pub(crate) fn places(&self, names: Names) -> impl Iterator<Item = usize> {
        names.split('|').filter_map(|name| self.place(name))
    }

    fn place(&self, name: &str) -> Option<usize> {
        self.schema
            .position(name)
            .or_else(|| counterpart(self, self.base()?, self.base()?.place(name)?))
    }

    /// The domains of the parameter at `place`, from the most specific.
    pub(crate) fn domains(&self, place: usize) -> impl Iterator<Item = Domain> {
        let stated = self.values_facts().filter_map(move |fact| match fact {
            ValuesFact::Needs(names, domain) => self
                .places(names)
                .any(|named| named == place)
                .then_some(domain),
            _ => None,
        });
        stated.chain(Domain::of_parameter(self.schema.parameters[place].name))
    }

    /// Whether the schema says that the result shares an operand's memory, and that nothing is written.
    pub(crate) fn returns_view(&self) -> bool {
        self.schema
            .results
            .iter()
            .any(|result| result.alias.is_some())
            && self.written(|_| false).next().is_none()
    }

    /// A view keeps the values of its first operand, unless another flow is stated.
    pub(crate) fn flow(&self) -> Option<Flow> {
        let stated = self.values_facts().find_map(|fact| {
            if let ValuesFact::Gives(flow) = fact {
                Some(flow)
            } else {
                None
            }
        });
        let mut forms = std::iter::successors(Some(self), |form| form.base());
        stated.or_else(|| {
            Some(Flow::Copies(
                forms
                    .find(|form| form.returns_view())?
                    .schema
                    .parameters
                    .first()?
                    .name,
            ))
        })
    }
}

// These operators have no rule to stand beside.
facts! {
    "aten.embedding_sparse_backward" | "aten._embedding_bag_sparse_backward"
        => Fact::Values(ValuesFact::Needs("indices",
            Domain::Position(Extent::First(&[Extent::Count("num_weights"),
            Extent::Size("weight|self", 0)])))),
    "aten._embedding_bag_sparse_backward"
        => Fact::Values(ValuesFact::Needs("offsets", Domain::Offsets(Extent::Elements("indices")))),
    "aten._cudnn_ctc_loss" | "aten._use_cudnn_ctc_loss" | "aten.miopen_ctc_loss"
        | "aten._use_miopen_ctc_loss"
        => Fact::Values(ValuesFact::Needs("targets", Domain::Label(Extent::Size("log_probs", -1)))),
    "aten._cudnn_ctc_loss" | "aten._use_cudnn_ctc_loss" | "aten.miopen_ctc_loss"
        | "aten._use_miopen_ctc_loss"
        => Fact::Values(ValuesFact::Needs("input_lengths", Domain::Length(Extent::Size("log_probs",
            0)))),
    "aten._cudnn_ctc_loss" | "aten._use_cudnn_ctc_loss" | "aten.miopen_ctc_loss"
        | "aten._use_miopen_ctc_loss"
        => Fact::Values(ValuesFact::Needs("target_lengths", Domain::Length(Extent::Number(1)))),
    "aten._scaled_dot_product_attention_math"
        => Fact::Values(ValuesFact::Masks("attn_mask", Masking::Keeps)),
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_fact_names_a_parameter_of_each_of_its_operators() {
        for (operators, fact) in super::super::stated() {
            let names = match *fact {
                Fact::Values(ValuesFact::Needs(names, _) | ValuesFact::Masks(names, _)) => names,
                Fact::Values(ValuesFact::Gives(Flow::Copies(names) | Flow::Blends(names))) => names,
                Fact::Values(ValuesFact::Contracts(Contraction::Matrices { right, .. })) => right,
                _ => continue,
            };
            for name in *operators {
                let mut overloads = Operator::names(name).filter_map(Operator::find);
                let has = |own: &Operator| {
                    [own.name, own.packet()].contains(name) && own.places(names).count() > 0
                };
                assert!(overloads.any(has), "{name} has no `{names}`");
            }
        }
    }
}
