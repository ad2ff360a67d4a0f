//! The shape hash: the MD5 of the inputs' layouts, sorted.

use super::{Canonical, digest};
use crate::base::wording::list;
use crate::ir::meta::{TensorType, Value};

pub(super) fn hash(canonical: &Canonical) -> String {
    let describe = |input: &TensorType| {
        let strides = input
            .strides()
            .filter(|_| !input.is_contiguous().is_yes())
            .unwrap_or_default();
        format!(
            "\"{}:{}:torch.{}\"",
            list(input.shape()),
            list(strides),
            input.dtype.torch_name()
        )
    };
    let mut layouts: Vec<String> = canonical
        .inputs()
        .filter_map(Value::as_tensor)
        .map(describe)
        .collect();
    layouts.sort();
    digest(&list(&layouts).to_string(), 8)
}
