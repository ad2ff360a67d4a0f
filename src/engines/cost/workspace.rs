//! What a kernel may take for itself while it runs. The libraries choose that at run time, so these are bounds.

use super::flops::formula;
use super::{Cost, Role, Storage};
use crate::infer::Site;
use crate::infer::typed::site::{each_tensor, payload};
use crate::ir::ArgKind;
use crate::ir::meta::{DType, TensorType};
use crate::ir::sym::Dim;
use crate::ops::facts::cost::Flops;

/// The libraries' own layouts hold channels in blocks of up to this many.
const CHANNEL_BLOCK: i64 = 16;
/// On the CPU, a number becomes a tensor, which is then converted.
const WRAPPED_NUMBER: i64 = 16;
/// The tiles of scores that attention works on.
const ATTENTION_TILES: i64 = 2 << 20;

impl<'a> Cost<'a> {
    /// A storage for each step that may have a workspace. Unless `may_be_host`, the CPU in a graph stands for an accelerator.
    pub(super) fn workspaces(&self, may_be_host: bool) -> Vec<Storage<'a>> {
        let steps = self.steps.iter().enumerate();
        let storages = steps
            .filter(|(_, step)| !step.bytes_moved.is(0))
            .filter_map(|(index, step)| {
                let is_host = may_be_host && operands(step.site).all(TensorType::is_on_cpu);
                let bytes = workspace(step.site, is_host)
                    .filter(|bytes| bytes.is_known() && !bytes.is(0))?;
                Some(Storage {
                    bytes,
                    maker: step.site,
                    tensor: None,
                    role: Role::Temporary,
                    live: index..index + 1,
                    last_reader: Some(index),
                    phase: step.phase,
                    device: operands(step.site).next()?.device,
                })
            });
        storages.collect()
    }
}

fn operands<'a>(site: Site<'a>) -> impl Iterator<Item = &'a TensorType> {
    site.operands()
        .filter_map(|operand| operand.value().as_tensor())
}

fn workspace(site: Site<'_>, is_host: bool) -> Option<Dim> {
    match formula(site) {
        Some(Flops::Convolution { .. }) => convolution(site, 0, is_host),
        Some(Flops::ConvolutionBackward) => convolution(site, 1, is_host),
        Some(Flops::Attention { is_backward, .. }) => attention(site, is_backward),
        Some(Flops::Product { .. }) => Some(
            operands(site)
                .filter(|own| !suits_blas(own))
                .map(payload)
                .sum(),
        ),
        Some(_) => None,
        None => is_host.then(|| conversions(site)),
    }
}

/// A copy of every operand and result in the library's layout. `first` is the place of the input.
fn convolution(site: Site<'_>, first: usize, is_host: bool) -> Option<Dim> {
    let (input, weight) = (site.tensor_at(first)?, site.tensor_at(first + 1)?);
    let blocked = |tensor: &TensorType| {
        let channels = if tensor.shape() == weight.shape() {
            0..2
        } else {
            1..2
        };
        let size = |(axis, &size): (usize, &Dim)| match channels.contains(&axis) {
            true => size.ceil_div(CHANNEL_BLOCK) * CHANNEL_BLOCK,
            false => size,
        };
        tensor.shape().iter().enumerate().map(size).product::<Dim>() * tensor.dtype.item_size()
    };
    let mut copies: Dim = operands(site).map(blocked).sum();
    each_tensor(site.value(), &mut |result| {
        copies = copies + blocked(result)
    });
    // The CPU's own kernel, which takes these cases, writes out every window.
    let unfolds = is_host && (input.dtype != DType::F32 || input.shape().first()?.is(1));
    let window: Dim = weight.shape().iter().skip(2).copied().product();
    Some(if unfolds {
        copies + payload(input) * window
    } else {
        copies
    })
}

/// Packed keys and values. A backward adds up the query's gradient in `f32`, and the others' for each head of the query.
fn attention(site: Site<'_>, is_backward: bool) -> Option<Dim> {
    let first = site.operator?.schema.position("query")?;
    let (query, key) = (site.tensor_at(first)?, site.tensor_at(first + 1)?);
    let bytes = match is_backward {
        true => query.numel() * 4 + payload(query) * 3 + payload(key) * 2,
        false => payload(key) * 2,
    };
    Some(bytes + ATTENTION_TILES)
}

/// Whether its rows or its columns are dense. BLAS gets a copy of any other matrix.
fn suits_blas(tensor: &TensorType) -> bool {
    let matrix = |strides: &[Dim]| strides.iter().rev().take(2).any(|stride| stride.is(1));
    tensor.rank() < 2 || tensor.strides().is_none_or(matrix)
}

/// The CPU converts the operands of a pointwise call or a reduction to one dtype before it starts.
fn conversions(site: Site<'_>) -> Dim {
    let Some(operator) = site
        .operator
        .filter(|own| !own.converts() && (own.has_tag("pointwise") || own.has_tag("reduction")))
    else {
        return Dim::ZERO;
    };
    let tensors = || operands(site).chain(site.value().as_tensor());
    let widest = tensors()
        .map(|own| own.dtype.item_size())
        .max()
        .unwrap_or(0);
    let is_condition = |own: &TensorType| {
        own.dtype == DType::Bool && operator.schema.position("condition").is_some()
    };
    let narrower =
        operands(site).filter(|own| own.dtype.item_size() < widest && !is_condition(own));
    let is_number = |kind: &ArgKind| matches!(kind, ArgKind::Int(_) | ArgKind::Float(_));
    let numbers = site
        .node()
        .args
        .iter()
        .filter(|arg| is_number(&arg.kind))
        .count();
    narrower.map(|own| own.numel() * widest).sum::<Dim>() + numbers as i64 * WRAPPED_NUMBER
}
