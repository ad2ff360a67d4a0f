//! The time of a matrix product.

use super::terms::{Kernel, Terms, is_misaligned, number, padded, sizes, when};
use crate::engines::cost::Hardware;
use crate::ir::meta::{DType, TensorType};
use crate::ops::facts::cost::Flops;

/// With fewer tiles than this, some of a large device's multiprocessors have none.
const BUSY_TILES: f64 = 148.0;
/// The libraries share out a longer sum among several tiles.
const LONGEST_SUM: f64 = 4096.0;

/// `batch` products of `[rows, inner]` and `[inner, columns]`.
#[derive(Clone, Copy)]
pub(super) struct Product {
    pub(super) batch: f64,
    pub(super) rows: f64,
    pub(super) inner: f64,
    pub(super) columns: f64,
}

impl Product {
    /// With the unused parts of the tiles at its edges.
    pub(super) fn tiled_flops(self) -> f64 {
        2.0 * self.batch
            * padded(self.rows, 128.0)
            * padded(self.columns, 64.0)
            * padded(self.inner, 64.0)
    }

    /// In thousands, the terms that one tile adds up in turn.
    fn depth(self) -> f64 {
        self.inner.min(LONGEST_SUM) / 1000.0
    }

    /// The depth, if there are too few tiles for the others to hide it.
    pub(super) fn exposed_depth(self) -> f64 {
        let tiles = self.batch * (self.rows / 128.0).ceil() * (self.columns / 128.0).ceil();
        self.depth() * when(tiles < BUSY_TILES)
    }
}

pub(super) fn terms<'h>(kernel: Kernel<'_>, formula: Flops, hardware: &'h Hardware) -> Terms<'h> {
    let (site, mut terms) = (kernel.site, Terms::new(hardware, "product"));
    // The first operand may be a bias, but the second is always multiplied.
    let dtype = site.tensor_at(1).map_or(DType::F32, TensorType::dtype);
    let rate = terms.rate(dtype, false);
    terms.events("launch", 1.0).bytes("bytes", kernel.bytes);
    let Some((product, operands)) = shape(kernel, formula).filter(|_| dtype.item_size() < 4) else {
        let term = if dtype.item_size() < 4 {
            "tiles"
        } else {
            "wide_flops"
        };
        terms.flops(term, kernel.flops, rate);
        return terms;
    };
    let has_misaligned_rows = |operand: &TensorType| {
        // Without strides, the rows are taken to be dense.
        let last = &operand.shape()[operand.rank().saturating_sub(1)..];
        let strides = operand.strides().unwrap_or(last).iter().rev();
        let longest = strides.take(2).filter_map(|stride| stride.as_int()).max();
        longest.is_some_and(|stride| is_misaligned(stride as f64, dtype))
    };
    let misaligned = when(
        operands.into_iter().any(has_misaligned_rows) || is_misaligned(product.columns, dtype),
    );
    terms
        .flops("tiles", product.tiled_flops(), rate)
        .events("depth", product.exposed_depth())
        .flops("misaligned_flops", misaligned * kernel.flops, rate)
        .bytes("misaligned_bytes", misaligned * kernel.bytes)
        .events("misaligned_depth", misaligned * product.depth());
    terms
}

/// `None` for a call that is several products, such as `einsum`.
fn shape(kernel: Kernel<'_>, formula: Flops) -> Option<(Product, [&TensorType; 2])> {
    let first = match formula {
        Flops::Product { left } => left,
        Flops::Linear | Flops::GroupedProduct => 0,
        _ => return None,
    };
    let site = kernel.site;
    let (left, right) = (site.tensor_at(first)?, site.tensor_at(first + 1)?);
    let [rows, inner] = *sizes(left)?.last_chunk()?;
    let columns = match right.rank() {
        1 => 1.0,
        _ => number(*site.value().as_tensor()?.shape.last()?)?,
    };
    let all_rows = kernel.flops / (2.0 * inner * columns);
    // With one matrix on the right, the batch on the left is only more rows.
    let rows = if right.rank() > 2 { rows } else { all_rows };
    let product = Product {
        batch: all_rows / rows,
        rows,
        inner,
        columns,
    };
    Some((product, [left, right]))
}
