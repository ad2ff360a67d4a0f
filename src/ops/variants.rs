//! Results that have several valid types.
//!
//! A rule gives the type that today's real kernel makes. A dump shows that of a fake tensor, perhaps in another version
//! or on another device, so the rule names each further type that one of them prints. Inference takes the one that the
//! graph is annotated with.

use super::Call;
use crate::ir::meta::{DType, TensorType, Value};

/// A rule's result, and what else may be printed for it.
#[derive(Debug)]
pub(crate) struct Variants {
    pub(crate) usual: Value,
    pub(crate) others: Vec<Variant>,
}

#[derive(Debug)]
pub(crate) struct Variant {
    /// Which item of a tuple it stands for. `None` is the whole result.
    pub(crate) item: Option<usize>,
    pub(crate) value: Value,
}

impl Call<'_> {
    /// Says that the result may also be `value`.
    pub(super) fn may_also_give(&self, value: impl Into<Value>) {
        self.context.notes.borrow_mut().offered.push(Variant {
            item: None,
            value: value.into(),
        });
    }

    /// Says that each of these items of the result may also be `value`.
    pub(super) fn items_may_also_be(
        &self,
        items: impl IntoIterator<Item = usize>,
        value: impl Into<Value>,
    ) {
        let value = value.into();
        let variants = items.into_iter().map(|item| Variant {
            item: Some(item),
            value: value.clone(),
        });
        self.context.notes.borrow_mut().offered.extend(variants);
    }

    /// Says that each of these items, which are `usual`, may also have `dtype`.
    pub(super) fn items_may_also_have(
        &self,
        items: impl IntoIterator<Item = usize>,
        usual: &TensorType,
        dtype: DType,
    ) {
        if dtype != usual.dtype {
            self.items_may_also_be(items, usual.clone().with_dtype(dtype));
        }
    }

    /// Ties what a rule has offered to its result, by which it is found again inside the result of a wrapper.
    pub(super) fn close_variants(&self, result: Option<&Value>) {
        let mut notes = self.context.notes.borrow_mut();
        let others = std::mem::take(&mut notes.offered);
        if let Some(usual) = result.filter(|_| !others.is_empty()) {
            notes.variants.push(Variants {
                usual: usual.clone(),
                others,
            });
        }
    }
}
