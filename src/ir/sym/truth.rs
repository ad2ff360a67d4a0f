//! Three-valued logic.

use std::ops::{BitAnd, BitOr, Not};

/// The answer to a question about sizes. The order makes `&` a minimum and `|` a maximum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Truth {
    No,
    Unknown,
    Yes,
}

impl Truth {
    pub(crate) fn is_yes(self) -> bool {
        self == Truth::Yes
    }

    pub(crate) fn is_no(self) -> bool {
        self == Truth::No
    }

    pub(crate) fn known(self) -> Option<bool> {
        (self != Truth::Unknown).then_some(self == Truth::Yes)
    }

    pub(crate) fn all(answers: impl IntoIterator<Item = Truth>) -> Truth {
        answers.into_iter().fold(Truth::Yes, Truth::min)
    }
}

impl From<bool> for Truth {
    fn from(answer: bool) -> Truth {
        if answer { Truth::Yes } else { Truth::No }
    }
}

impl Not for Truth {
    type Output = Truth;

    fn not(self) -> Truth {
        self.known()
            .map_or(Truth::Unknown, |answer| Truth::from(!answer))
    }
}

impl BitAnd for Truth {
    type Output = Truth;

    fn bitand(self, other: Truth) -> Truth {
        self.min(other)
    }
}

impl BitOr for Truth {
    type Output = Truth;

    fn bitor(self, other: Truth) -> Truth {
        self.max(other)
    }
}
