//! What bounds the size of a selection that data decides.

use crate::infer::Site;
use crate::ir::Target;
use crate::ir::meta::DType;
use crate::ir::sym::Dim;
use crate::ops::facts::cost::Selection;

/// How much a node has selected, and the most that there was to select.
pub(crate) fn selection(site: Site<'_>) -> Option<(Dim, Dim)> {
    let result = site.value().as_tensor()?;
    let maker = if site.node().target == Target::GetItem {
        site.operand(site.at(0)?)?
    } else {
        site
    };
    let (selection, input) = (maker.operator?.selection()?, maker.tensor_at(0)?);
    Some(match selection {
        Selection::Rows => (*result.shape.first()?, input.numel()),
        Selection::Elements => (result.numel(), input.numel()),
        Selection::Masked => (
            result.numel(),
            broadcast([input.shape(), maker.tensor_at(1)?.shape()])
                .into_iter()
                .product(),
        ),
        Selection::Indexed => {
            let mut indices = maker
                .at(1)?
                .items()?
                .iter()
                .filter_map(|index| maker.value_of(index).as_tensor());
            let mask = indices
                .next()
                .filter(|mask| mask.dtype == DType::Bool && indices.next().is_none())?;
            let is_new = |size: &&Dim| size.as_symbol().is_some() && !input.shape.contains(size);
            (*result.shape.iter().find(is_new)?, mask.numel())
        }
    })
}

/// The shape that some shapes broadcast to. Of sizes that do not agree, it has the larger.
pub(crate) fn broadcast<'a>(shapes: impl IntoIterator<Item = &'a [Dim]>) -> Vec<Dim> {
    let mut sizes: Vec<Dim> = Vec::new();
    for (axis, &size) in shapes
        .into_iter()
        .flat_map(|shape| shape.iter().rev().enumerate())
    {
        match sizes.get_mut(axis) {
            Some(own) if own.is(1) => *own = size,
            Some(own) if size.greater_than(*own).is_yes() && !size.is(1) => *own = size,
            Some(_) => {}
            None => sizes.push(size),
        }
    }
    sizes.reverse();
    sizes
}
