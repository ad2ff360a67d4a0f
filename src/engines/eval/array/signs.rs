//! Views that show their storage conjugated or negated, as PyTorch's do. Reads and writes both pass through the sign.

use super::{Array, fastest_first, packed};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Signs {
    /// Only a complex array has this.
    pub(crate) conjugated: bool,
    pub(crate) negated: bool,
}

impl Signs {
    pub(crate) fn any(self) -> bool {
        self.conjugated || self.negated
    }
}

impl Array {
    /// This view with each of `signs` turned over.
    pub(super) fn toggled(&self, signs: Signs) -> Array {
        let mut view = self.clone();
        view.signs.conjugated ^= signs.conjugated && self.dtype.is_complex();
        view.signs.negated ^= signs.negated;
        view
    }

    pub(crate) fn conjugate_view(&self) -> Array {
        self.toggled(Signs {
            conjugated: true,
            negated: false,
        })
    }

    pub(crate) fn negative_view(&self) -> Array {
        self.toggled(Signs {
            conjugated: false,
            negated: true,
        })
    }

    /// The same view, of the elements as they are stored.
    pub(super) fn as_stored(&self) -> Array {
        self.toggled(self.signs)
    }

    /// This array if it has no sign, and else a copy that stores what it shows.
    pub(crate) fn resolved(&self) -> Array {
        if self.signs.any() {
            self.laid_out(&packed(&self.shape, fastest_first(&self.strides)), 0)
                .labelled(self.label)
        } else {
            self.clone()
        }
    }
}
