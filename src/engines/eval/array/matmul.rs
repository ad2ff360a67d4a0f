//! Matrix products, by candle.

use candle_core::Layout;
use candle_core::backend::BackendStorage;

use super::buffer::Buffer;
use super::memory::reserve;
use super::{Array, Sizes, broadcast, item_size};

/// candle reads `/proc/cpuinfo` for each product, which takes longer than this many multiplications.
const FEW_MULTIPLICATIONS: usize = 1 << 13;

impl Array {
    /// `[…, m, k]` times `[…, k, n]`, where the leading axes broadcast. Narrow floats give `f32`.
    pub(crate) fn matmul(&self, other: &Array) -> Array {
        let (left, right) = (self.wide(), other.wide());
        let split = |x: &Array| {
            (
                Sizes::from_slice(&x.shape[..x.rank() - 2]),
                x.shape[x.rank() - 2],
                x.shape[x.rank() - 1],
            )
        };
        let ((left_batch, m, k), (right_batch, _, n)) = (split(&left), split(&right));
        let batch = broadcast([&left_batch, &right_batch]);
        let count: usize = batch.iter().product();
        let stacked = |x: &Array, sizes: [usize; 2]| {
            x.expand(&[&batch[..], &sizes].concat())
                .reshape(&[count, sizes[0], sizes[1]])
        };
        let (left, right) = (stacked(&left, [m, k]), stacked(&right, [k, n]));
        let by_candle =
            (left.dtype.is_float() && count * m * n * k > 0).then(|| left.batched_product(&right));
        let product = by_candle
            .flatten()
            .unwrap_or_else(|| (left.unsqueeze(3) * right.unsqueeze(1)).sum(&[2]));
        product.reshape(&[&batch[..], &[m, n]].concat())
    }

    /// `None` if the product is small, or if candle refuses, as it does for memory that was made as another dtype.
    fn batched_product(&self, right: &Array) -> Option<Array> {
        let accelerator = self.accelerator().or_else(|| right.accelerator());
        if let Some(product) = accelerator.and_then(|device| device.matmul(self, right)) {
            return Some(product);
        }
        let [count, m, k, n] = [self.shape[0], self.shape[1], self.shape[2], right.shape[2]];
        if count * m * k * n <= FEW_MULTIPLICATIONS {
            return None;
        }
        // If all share one right matrix, candle stacks the left ones, and takes their rows to be packed.
        let left = if count > 1 && right.strides[0] == 0 {
            self.contiguous()
        } else {
            self.clone()
        };
        let layout = |x: &Array| Layout::new(x.shape.to_vec().into(), x.strides.to_vec(), x.offset);
        let (a, b) = (left.buffer(), right.buffer());
        let is_native = |buffer: &Buffer| buffer.host().dtype().as_str() == self.dtype.short_name();
        if !is_native(&a) || !is_native(&b) {
            return None;
        }
        drop(reserve::<u8>(
            [count, m, n]
                .into_iter()
                .fold(item_size(self.dtype), usize::saturating_mul),
        ));
        let product = a
            .host()
            .matmul(b.host(), (count, m, n, k), &layout(&left), &layout(right))
            .ok()?;
        Some(Array::stored(
            Buffer::on_host(product),
            self.dtype,
            &[count, m, n],
        ))
    }
}
