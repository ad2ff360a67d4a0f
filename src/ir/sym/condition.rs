//! Comparisons of sizes, as values.

use std::fmt;

use super::{Dim, Truth};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relation {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

const SYMBOLS: [(&str, Relation); 6] = [
    ("==", Relation::Eq),
    ("!=", Relation::Ne),
    ("<", Relation::Lt),
    ("<=", Relation::Le),
    (">", Relation::Gt),
    (">=", Relation::Ge),
];

impl Relation {
    pub(crate) fn from_symbol(symbol: &str) -> Option<Relation> {
        SYMBOLS
            .iter()
            .find(|pair| pair.0 == symbol)
            .map(|pair| pair.1)
    }
}

/// A comparison of two symbolic integers. It is displayed as PyTorch does: `u0 >= 0`, `Eq(s0, 4)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Condition {
    left: Dim,
    relation: Relation,
    right: Dim,
}

/// A condition as a statement about one expression.
#[derive(Clone, Copy)]
pub(super) enum Claim {
    Zero(Dim),
    NotZero(Dim),
    NotNegative(Dim),
}

impl Condition {
    pub(crate) fn new(left: Dim, relation: Relation, right: Dim) -> Condition {
        Condition {
            left,
            relation,
            right,
        }
    }

    pub(crate) fn constant(truth: bool) -> Condition {
        Condition::new(
            Dim::ZERO,
            if truth { Relation::Eq } else { Relation::Ne },
            Dim::ZERO,
        )
    }

    pub(crate) fn map(self, map: impl Fn(Dim) -> Dim) -> Condition {
        Condition {
            left: map(self.left),
            right: map(self.right),
            ..self
        }
    }

    pub(crate) fn symbols(self) -> Vec<&'static str> {
        [self.left.symbols(), self.right.symbols()].concat()
    }

    pub(super) fn claim(self) -> Claim {
        let difference = self.left - self.right;
        match self.relation {
            Relation::Eq => Claim::Zero(difference),
            Relation::Ne => Claim::NotZero(difference),
            Relation::Ge => Claim::NotNegative(difference),
            Relation::Gt => Claim::NotNegative(difference - 1),
            Relation::Le => Claim::NotNegative(-difference),
            Relation::Lt => Claim::NotNegative(-difference - 1),
        }
    }

    pub(crate) fn truth(self) -> Truth {
        match self.claim() {
            Claim::Zero(value) => value.equals(0),
            Claim::NotZero(value) => !value.equals(0),
            Claim::NotNegative(value) => value.at_least(0),
        }
    }

    /// Whether one is true exactly when the other is false.
    pub(crate) fn contradicts(&self, other: &Condition) -> bool {
        let opposed = match (self.claim(), other.claim()) {
            (Claim::Zero(a), Claim::NotZero(b)) | (Claim::NotZero(a), Claim::Zero(b)) => {
                a.equals(b) | a.equals(-b)
            }
            (Claim::NotNegative(a), Claim::NotNegative(b)) => (a + b).equals(-1),
            _ => Truth::No,
        };
        opposed.is_yes()
            || self
                .truth()
                .known()
                .zip(other.truth().known())
                .is_some_and(|(a, b)| a != b)
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Condition {
            left,
            relation,
            right,
        } = *self;
        match (left.as_int().and(right.as_int()), relation) {
            (Some(_), _) => f.write_str(if self.truth().is_no() {
                "False"
            } else {
                "True"
            }),
            (_, Relation::Eq | Relation::Ne) => write!(f, "{relation:?}({left}, {right})"),
            _ => write!(f, "{left} {} {right}", SYMBOLS[relation as usize].0),
        }
    }
}
