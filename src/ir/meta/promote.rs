//! Type promotion. `None` means that PyTorch has no common dtype for the operands.

use super::{Category, DType};

/// How much say an operand has. A weaker one counts only if its category is higher.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Strength {
    Number,
    ZeroDimensional,
    Dimensioned,
}

/// The dtype in which operands are combined, as `torch.result_type` gives it.
pub(crate) fn result_type(operands: impl IntoIterator<Item = (DType, Strength)>) -> Option<DType> {
    let mut classes: [Option<DType>; 3] = [None; 3];
    for (dtype, strength) in operands {
        let class = &mut classes[strength as usize];
        *class = Some(class.map_or(Some(dtype), |so_far| promote(so_far, dtype))?);
    }
    let mut weakest_first = classes.into_iter().flatten();
    let first = weakest_first.next()?;
    weakest_first.try_fold(first, |weak, strong| {
        match (weak.category(), strong.category()) {
            (theirs, ours) if theirs <= ours => Some(strong),
            (Category::Complex, Category::Float) => strong.complex(),
            _ => Some(weak),
        }
    })
}

/// The smallest dtype that holds both, as `torch.promote_types` gives it.
pub(crate) fn promote(a: DType, b: DType) -> Option<DType> {
    use DType::*;
    if a == b {
        return Some(a);
    }
    let (low, high) = if (a.category(), a.item_size()) <= (b.category(), b.item_size()) {
        (a, b)
    } else {
        (b, a)
    };
    let arithmetic = |dtype| {
        matches!(
            dtype,
            Bool | U8 | I8 | I16 | I32 | I64 | F16 | BF16 | F32 | F64 | C32 | BC32 | C64 | C128
        )
    };
    match (low, high) {
        (U16 | U32 | U64, F16 | BF16 | F32 | F64) => Some(high),
        _ if !arithmetic(low) || !arithmetic(high) => None,
        (U8, I8) | (I8, U8) => Some(I16),
        (F16, BF16) | (BF16, F16) => Some(F32),
        _ if high.is_complex() => promote(low.real(), high.real())?.complex(),
        _ => Some(high),
    }
}

/// Whether a result of one dtype may be written into a tensor of another.
pub(crate) fn can_cast(from: DType, to: DType) -> bool {
    from.category() <= to.category()
}
