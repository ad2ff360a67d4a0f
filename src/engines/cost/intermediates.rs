//! The tensors that a composite operator holds while it runs, besides its operands and results.

use super::contraction::Einsum;
use super::flops::split_batch;
use crate::engines::binding::broadcast;
use crate::infer::Site;
use crate::infer::typed::site::{each_tensor, payload};
use crate::ir::ArgKind;
use crate::ir::meta::{DType, TensorType};
use crate::ir::sym::Dim;
use crate::ops::facts::cost::Intermediates;

const INDEX_BYTES: i64 = 8;

/// Bytes, from what a call is sure to hold to what it may hold with some version, device or layout.
#[derive(Clone, Copy)]
pub(super) struct WorkingMemory {
    pub(super) least: Dim,
    pub(super) most: Dim,
}

fn exactly(bytes: Dim) -> WorkingMemory {
    WorkingMemory {
        least: bytes,
        most: bytes,
    }
}

fn at_most(bytes: Dim) -> WorkingMemory {
    WorkingMemory {
        least: Dim::ZERO,
        most: bytes,
    }
}

/// `None` if it is not known.
pub(super) fn working_memory(held: Intermediates, site: Site<'_>) -> Option<WorkingMemory> {
    let (input, result) = (|| site.tensor_at(0), || first_result(site));
    Some(match held {
        Intermediates::Nothing => exactly(Dim::ZERO),
        Intermediates::Unknown => return None,
        Intermediates::AtMostBytes(bytes) => at_most(bytes.into()),
        Intermediates::Attention => Attention::of(site)?.working_memory(),
        Intermediates::UnfusedAttention => exactly(Attention::of(site)?.unfused()),
        Intermediates::CrossEntropy => cross_entropy(site)?,
        Intermediates::BatchedOperands => matmul(input()?, site.tensor_at(1)?, result()?),
        // A product that cannot take in the bias is followed by a sum.
        Intermediates::FlattenedInput
            if input()?.rank() <= 2 || input()?.is_contiguous().is_yes() =>
        {
            exactly(Dim::ZERO)
        }
        Intermediates::FlattenedInput => at_most(payload(input()?).max(payload(result()?))),
        Intermediates::Einsum => einsum(site, result()?)?,
        Intermediates::OperandCopies => at_most(operands(site).into_iter().map(payload).sum()),
        Intermediates::ContiguousInput => at_most(copy_unless_dense(input()?)),
        Intermediates::DropoutMask if !drops(site, "p") || !is_set(site, "train") => {
            exactly(Dim::ZERO)
        }
        Intermediates::DropoutMask => {
            dropout_mask(input()?, input()?.numel(), input()?.dtype.item_size())
        }
        Intermediates::ConvertedOperand => converted(input()?, result()?),
        Intermediates::DroppedIndices => exactly(result()?.numel() * INDEX_BYTES),
        Intermediates::DroppedValues => exactly(payload(input()?)),
        Intermediates::WindowIndices => {
            let axes = site
                .sizes("kernel_size")
                .map_or(3, |sizes| sizes.len())
                .max(2);
            at_most(result()?.numel() * INDEX_BYTES * (3 * axes as i64 + 2))
        }
        Intermediates::RowStatistics => {
            let rows = input()?.shape.iter().rev().skip(
                site.sizes("normalized_shape")
                    .map_or(1, |shape| shape.len()),
            );
            exactly(rows.copied().product::<Dim>() * 2 * accumulated(input()?))
        }
        Intermediates::ChannelStatistics => at_most(
            *input()?.shape.get(1)? * 2 * accumulated(input()?) + copy_unless_dense(input()?),
        ),
        Intermediates::SampleStatistics => {
            // A mean, a deviation, and a weight, a bias and two running statistics that are repeated for each sample.
            let numbers = input()?.shape.iter().take(2).copied().product::<Dim>() * 6;
            let copy = if input()?.is_contiguous().is_yes() {
                Dim::ZERO
            } else {
                payload(input()?)
            };
            at_most(numbers * accumulated(input()?) + copy)
        }
        Intermediates::MaskedIndexing => {
            // The clamped indices, the inverted mask, and the values before or after they are masked.
            let others: Dim = operands(site).into_iter().skip(1).map(payload).sum();
            let picked = site
                .at(3)
                .and_then(|values| site.value_of(values).as_tensor())
                .unwrap_or(result()?);
            at_most(others + payload(picked))
        }
        Intermediates::AtMostCopies(copies) => {
            let tensors: Vec<&TensorType> = operands(site).into_iter().chain(result()).collect();
            let elements: Dim = broadcast(tensors.iter().map(|tensor| tensor.shape()))
                .into_iter()
                .product();
            at_most(elements * tensors.iter().copied().map(accumulated).max()? * copies)
        }
    })
}

fn einsum(site: Site<'_>, result: &TensorType) -> Option<WorkingMemory> {
    let pairs = Einsum::of(site)?.pairs();
    let partial: Dim = pairs.iter().rev().skip(1).map(|pair| pair.elements).sum();
    let partial = partial * result.dtype.item_size();
    // With a `path`, the products are others than those from left to right.
    let is_in_order = pairs.len() < 2
        || site
            .arg("path")
            .is_none_or(|path| path.kind == ArgKind::None);
    is_in_order.then(|| at_most(operands(site).into_iter().map(payload).sum::<Dim>() + partial * 2))
}

fn first_result<'a>(site: Site<'a>) -> Option<&'a TensorType> {
    let mut first = None;
    each_tensor(site.value(), &mut |tensor| _ = first.get_or_insert(tensor));
    first
}

fn operands<'a>(site: Site<'a>) -> Vec<&'a TensorType> {
    let mut tensors = Vec::new();
    site.node()
        .for_each_leaf(|arg| tensors.extend(site.value_of(arg).as_tensor()));
    tensors
}

/// The item size in which a tensor is summed: narrow floats are widened.
fn accumulated(tensor: &TensorType) -> i64 {
    tensor.dtype.item_size().max(DType::F32.item_size())
}

fn copy_unless_dense(tensor: &TensorType) -> Dim {
    if tensor.is_dense().is_yes() {
        Dim::ZERO
    } else {
        payload(tensor)
    }
}

/// Whether an argument is anything but a literal that stands for none.
fn is_set(site: Site<'_>, name: &str) -> bool {
    site.arg(name).is_some_and(|arg| {
        !matches!(
            arg.kind,
            ArgKind::None | ArgKind::Bool(false) | ArgKind::Int(0)
        )
    })
}

/// Whether a probability may be above 0.
fn drops(site: Site<'_>, name: &str) -> bool {
    is_set(site, name)
        && site
            .arg(name)
            .is_some_and(|arg| arg.kind != ArgKind::Float(0.0))
}

/// CUDA draws a mask of booleans, and the CPU one of floats.
fn dropout_mask(like: &TensorType, elements: Dim, item_size: i64) -> WorkingMemory {
    let floats = elements * item_size;
    WorkingMemory {
        least: if like.is_on_cpu() { floats } else { elements },
        most: if like.is_on_cuda() { elements } else { floats },
    }
}

fn converted(input: &TensorType, result: &TensorType) -> WorkingMemory {
    match (input.dtype, result.dtype) {
        (from, to) if from == to => exactly(Dim::ZERO),
        // CUDA has a kernel for this one conversion.
        (DType::F16, DType::F32) if input.is_on_cuda() => exactly(Dim::ZERO),
        (DType::F16, DType::F32) if !input.is_on_cpu() => at_most(payload(result)),
        _ => exactly(payload(result)),
    }
}

/// The log-probabilities, and each product that is taken of them.
fn cross_entropy(site: Site<'_>) -> Option<WorkingMemory> {
    let (logits, target) = (site.tensor_at(0)?, site.tensor_at(1)?);
    let (is_weighted, is_smoothed) = (is_set(site, "weight"), drops(site, "label_smoothing"));
    let (copies, losses) = match target.dtype.is_float() {
        true => (
            2 + i64::from(is_weighted) + i64::from(is_smoothed),
            Dim::ZERO,
        ),
        false => (
            1 + i64::from(is_weighted && is_smoothed),
            target.numel() * i64::from(is_smoothed),
        ),
    };
    let least = payload(logits) * copies;
    Some(WorkingMemory {
        least,
        most: least + losses * 4 * accumulated(logits),
    })
}

/// Whether the first `count` dimensions can be viewed as one. `None` without strides.
fn flattens(tensor: &TensorType, count: usize) -> Option<bool> {
    let strides = tensor
        .strides()
        .map(|strides| tensor.shape.iter().zip(strides).take(count));
    let axes: Vec<_> = if count < 2 {
        Vec::new()
    } else {
        strides?.filter(|(size, _)| !size.is(1)).collect()
    };
    axes.windows(2).try_fold(true, |all, pair| {
        Some(all && pair[0].1.equals(*pair[1].0 * *pair[1].1).known()?)
    })
}

fn matmul(left: &TensorType, right: &TensorType, result: &TensorType) -> WorkingMemory {
    // Whether a batch is folded into the rows of one matrix depends on `requires_grad`, which no dump shows.
    match (left.rank(), right.rank()) {
        (..=2, ..=2) => return exactly(Dim::ZERO),
        (rank, ..=2) if flattens(left, rank - 1) == Some(true) => return exactly(Dim::ZERO),
        (_, ..=2) => return at_most(payload(left)),
        (..=2, _) => return at_most(payload(right).max(payload(result))),
        _ => {}
    }
    let batch: Dim = broadcast([left, right].map(|operand| split_batch(operand.shape()).0))
        .into_iter()
        .product();
    let [left, right] = [left, right].map(|operand| {
        let (own, matrix) = split_batch(operand.shape());
        let copy = batch * matrix.iter().copied().product::<Dim>() * operand.dtype.item_size();
        let matrices: Dim = own.iter().copied().product();
        match (matrices.equals(batch).known(), flattens(operand, own.len())) {
            _ if matrices.is(1) => exactly(Dim::ZERO),
            (Some(true), Some(true)) => exactly(Dim::ZERO),
            (Some(false), _) | (_, Some(false)) => exactly(copy),
            _ => at_most(copy),
        }
    });
    WorkingMemory {
        least: left.least + right.least,
        most: left.most + right.most,
    }
}

/// A call of `scaled_dot_product_attention`.
struct Attention<'a> {
    site: Site<'a>,
    query: &'a TensorType,
    key: &'a TensorType,
    value: &'a TensorType,
    mask: Option<&'a TensorType>,
    /// The queries of all heads and samples.
    rows: Dim,
    /// The positions of the queries, and those of the keys.
    lengths: [Dim; 2],
    results: Dim,
}

impl<'a> Attention<'a> {
    fn of(site: Site<'a>) -> Option<Attention<'a>> {
        let (query, key, value) = (site.tensor_at(0)?, site.tensor_at(1)?, site.tensor_at(2)?);
        let mask = if is_set(site, "attn_mask") {
            Some(site.tensor_at(3)?)
        } else {
            None
        };
        let length = |tensor: &TensorType| Some(tensor.shape.last_chunk::<2>()?[0]);
        let rows = first_result(site)?
            .shape
            .iter()
            .rev()
            .skip(1)
            .copied()
            .product();
        let mut results = Dim::ZERO;
        each_tensor(site.value(), &mut |tensor| {
            results = results + payload(tensor)
        });
        Some(Attention {
            site,
            query,
            key,
            value,
            mask,
            rows,
            lengths: [length(query)?, length(key)?],
            results,
        })
    }

    fn working_memory(&self) -> WorkingMemory {
        let fused = self.rows * accumulated(self.query) + self.mask_as_floats();
        match self.has_fused_kernel() {
            Some(true) => WorkingMemory {
                least: fused,
                most: fused + self.padding(),
            },
            Some(false) => exactly(self.unfused()),
            None => WorkingMemory {
                least: fused,
                most: self.unfused().max(fused),
            },
        }
    }

    /// `None` if that depends on the version of PyTorch, on the device, or on a size that is not known.
    fn has_fused_kernel(&self) -> Option<bool> {
        let (query, operands) = (self.query, [self.query, self.key, self.value]);
        let is_strided = |tensor: &&TensorType| {
            let last = tensor.strides().and_then(|strides| strides.last());
            last.is_some_and(|stride| stride.differs(1))
                && tensor.shape.last().is_some_and(|size| size.differs(1))
        };
        let (features, value_features) = (*query.shape.last()?, *self.value.shape.last()?);
        let is_refused = match (query.is_on_cpu(), query.is_on_cuda()) {
            (true, _) => drops(self.site, "dropout_p") || features.differs(value_features),
            (_, true) => query.dtype == DType::F64,
            _ => return None,
        };
        if is_refused || operands.iter().any(is_strided) {
            return Some(false);
        }
        let agree = |axis: usize| {
            operands
                .iter()
                .all(|own| own.shape[axis].equals(query.shape[axis]).is_yes())
        };
        if operands.iter().any(|operand| operand.rank() != 4) || !agree(0) {
            return None;
        }
        let is_grouped = is_set(self.site, "enable_gqa");
        let is_taken = if query.is_on_cpu() {
            agree(3)
                && (agree(1) || is_grouped)
                && self.mask.is_none_or(|mask| matches!(mask.rank(), 2 | 4))
        } else {
            let is_aligned = |size: Dim| (size * query.dtype.item_size()).modulo(16).is(0);
            let is_efficient = agree(1) && is_aligned(features) && is_aligned(value_features);
            let is_small = agree(3) && Dim::from(256).at_least(features).is_yes();
            is_efficient
                || (query.dtype.item_size() == 2
                    && self.mask.is_none()
                    && is_small
                    && (agree(1) || is_grouped))
        };
        is_taken.then_some(true)
    }

    fn mask_as_floats(&self) -> Dim {
        let booleans = self.mask.filter(|mask| mask.dtype == DType::Bool);
        booleans.map_or(Dim::ZERO, |mask| {
            mask.numel() * self.query.dtype.item_size()
        })
    }

    /// CUDA's kernels get aligned copies of a mask, or of heads whose size is no multiple of 8.
    fn padding(&self) -> Dim {
        let padded = |tensor: &TensorType| match tensor.shape.split_last() {
            Some((last, rows)) if self.query.is_on_cuda() && !last.modulo(8).is(0) => {
                rows.iter().copied().product::<Dim>() * (*last + 8) * self.query.dtype.item_size()
            }
            _ => Dim::ZERO,
        };
        [self.query, self.query, self.key, self.value]
            .into_iter()
            .chain(self.mask)
            .map(padded)
            .sum()
    }

    /// The scores, their softmax, and a mask of either the infinite or the dropped ones, beside copies of the operands.
    fn unfused(&self) -> Dim {
        let (item_size, scores) = (accumulated(self.query), self.rows * self.lengths[1]);
        let mask = match drops(self.site, "dropout_p") {
            true => dropout_mask(self.query, scores, item_size).most,
            false => scores + self.rows,
        };
        let causal = self.lengths[0]
            * self.lengths[1]
            * item_size
            * i64::from(is_set(self.site, "is_causal"));
        let widened = [self.query, self.key, self.value]
            .into_iter()
            .filter(|own| own.dtype.item_size() < item_size);
        let mut copies = self.query.numel() + widened.map(TensorType::numel).sum::<Dim>();
        if is_set(self.site, "enable_gqa") {
            let features = [self.key, self.value]
                .into_iter()
                .filter_map(|own| own.shape.last().copied())
                .sum::<Dim>();
            let heads: Dim = split_batch(self.query.shape()).0.iter().copied().product();
            copies = copies + heads * self.lengths[1] * features;
        }
        // The results are made only once most of this has been freed.
        ((scores * 2 + copies) * item_size + mask + causal + self.mask_as_floats() - self.results)
            .max(0)
    }
}
