//! The FLOPs of one call: those of products, convolutions and attention, with no bias and no discount for masks.

use std::collections::BTreeMap;

use crate::engines::distributed::dtensor::is_method;
use crate::infer::Site;
use crate::infer::typed::site::stem_of;
use crate::ir::meta::{TensorType, Value};
use crate::ir::sym::Dim;
use crate::ir::{ArgKind, PythonOperator, Target};
use crate::ops::Operator;

/// `None` if sizes are missing.
type Formula = fn(Site<'_>) -> Option<Dim>;

/// How the calls of one operator are counted.
#[derive(Clone, Copy)]
pub(super) enum Counting {
    By(Formula),
    /// Its work is in step with the bytes that it moves.
    Cheap,
    Unlisted,
}

/// Words in the names of those operators of the table whose work can outgrow their operands.
const DEAR_WORDS: &str = "addbmm addmm addmv attention bilinear cdist cholesky compute conv conv1d conv2d conv3d \
    convolution corrcoef cov ctc det dist dot einsum euclidean fft geqrf gru hspmm inner inverse istft linalg linear \
    logdet lstm lu matmul matrix mm mv nuclear orgqr ormqr pdist pinverse qr rnn slogdet smm solve sspaddmm stft svd \
    transformer trilinear vdot";
/// Names that hold such a word in another sense.
const CHEAP_STARTS: [&str; 9] = [
    "matrix_H",
    "matrix_transpose",
    "upsample_",
    "_upsample_",
    "linalg_vector_norm",
    "linalg_cross",
    "linalg_diagonal",
    "fft_fftshift",
    "fft_ifftshift",
];

impl Counting {
    pub(super) fn of(operator: &Operator, stem: &str) -> Counting {
        Counting::By(match stem {
            "mm" | "bmm" | "_scaled_mm" | "_scaled_mm_v2" | "matmul" | "linalg_matmul" => |site| product(site, 0),
            "addmm" | "baddbmm" | "_addmm_activation" => |site| product(site, 1),
            "linear" => |site| Some(site.tensor_at(0)?.numel() * *site.tensor_at(1)?.shape.first()? * 2),
            "_grouped_mm" | "_scaled_grouped_mm" | "_scaled_grouped_mm_v2" => grouped,
            "einsum" => einsum,
            "tensordot" => tensordot,
            "convolution"
            | "_convolution"
            | "convolution_overrideable"
            | "_convolution_mode"
            | "cudnn_convolution"
            | "_slow_conv2d_forward"
            | "conv1d"
            | "conv2d"
            | "conv3d"
            | "conv_transpose1d"
            | "conv_transpose2d"
            | "conv_transpose3d" => |site| convolution(site, 0, site.value().as_tensor()?),
            "convolution_backward" | "convolution_backward_overrideable" => convolution_backward,
            _ if is_attention(stem) => attention,
            _ => {
                let is_dear = stem.split('_').any(|word| DEAR_WORDS.split_whitespace().any(|dear| dear == word))
                    && !CHEAP_STARTS.iter().any(|start| stem.starts_with(start))
                    && !operator.has_tag("pointwise");
                return if is_dear { Counting::Unlisted } else { Counting::Cheap };
            }
        })
    }

    /// For a call that is not of the table.
    pub(super) fn of_other(site: Site<'_>) -> Counting {
        match (&site.node().target, site.value()) {
            (Target::Operator(PythonOperator::MatMul), _) => Counting::By(|site| product(site, 0)),
            _ if site.higher_order().is_some_and(|name| name.starts_with("flex_attention")) => Counting::By(attention),
            (Target::Operator(_) | Target::InPlaceOperator(_), _) => Counting::Cheap,
            (Target::GetItem | Target::SetItem | Target::GetAttr(_), _) => Counting::Cheap,
            _ if ["redistribute", "full_tensor", "to_local", "from_local"]
                .iter()
                .any(|name| is_method(site.node(), name)) =>
            {
                Counting::Cheap
            }
            (Target::Method(name), _) if matches!(&**name, "size" | "stride") => Counting::Cheap,
            (Target::Function(name), _)
                if &**name == "torch.tensor" || name.starts_with("math.") || name.ends_with("_exit_autocast") =>
            {
                Counting::Cheap
            }
            (_, value) if value.is_scalar() => Counting::Cheap,
            // Switches such as `torch._C._set_grad_enabled` and assertions get no tensor to work on.
            (Target::Function(_), Value::Unknown | Value::None)
                if site.node().operands().iter().all(|&id| site.inference.value(id).is_scalar()) =>
            {
                Counting::Cheap
            }
            _ => Counting::Unlisted,
        }
    }

    /// `None` if the call has no formula and is not known to be cheap.
    pub(super) fn flops(self, site: Site<'_>) -> Option<Dim> {
        match self {
            Counting::By(_) if multiplies_by_vector(site) => None,
            Counting::By(formula) => Some(formula(site).unwrap_or(Dim::UNKNOWN)),
            Counting::Cheap => Some(Dim::ZERO),
            Counting::Unlisted => None,
        }
    }
}

/// Whether the FLOPs of an overload, such as `aten.mm.default`, have a formula.
pub(crate) fn has_formula(overload: &str) -> bool {
    let is_counted = |operator| matches!(Counting::of(operator, stem_of(operator)), Counting::By(_));
    overload.starts_with("higher_order.flex_attention") || Operator::find(overload).is_some_and(is_counted)
}

/// Such a call lowers to `mv` or `dot`, which have no formula.
fn multiplies_by_vector(site: Site<'_>) -> bool {
    matches!(site.stem(), "matmul" | "linalg_matmul" | "linear" | "")
        && site.tensor_at(1).is_some_and(|right| right.rank() == 1)
}

fn is_attention(stem: &str) -> bool {
    let kernels = ["_flash_attention_", "_efficient_attention_", "_cudnn_attention_"];
    stem.trim_start_matches('_').starts_with("scaled_dot_product_") || kernels.iter().any(|name| stem.starts_with(name))
}

/// The operands are at `first` and after it. Their batch dimensions broadcast.
fn product(site: Site<'_>, first: usize) -> Option<Dim> {
    let (left, right) = (site.tensor_at(first)?.shape(), site.tensor_at(first + 1)?.shape());
    let ((left_batch, rows), (right_batch, columns)) =
        (left.split_at(left.len().saturating_sub(2)), right.split_at(right.len().checked_sub(2)?));
    let from_end = |batch: &[Dim], index: usize| batch.iter().rev().nth(index).copied().filter(|size| !size.is(1));
    let batch = (0..left_batch.len().max(right_batch.len()))
        .filter_map(|index| from_end(left_batch, index).or(from_end(right_batch, index)));
    Some(batch.chain(rows.iter().copied()).product::<Dim>() * columns[1] * 2)
}

/// The groups of a 2-D operand share out its rows or columns, so they multiply the work only if both are 3-D.
fn grouped(site: Site<'_>) -> Option<Dim> {
    let (left, right) = (site.tensor_at(0)?, site.tensor_at(1)?);
    let groups = if left.rank() == 3 && right.rank() == 3 { left.shape[0] } else { Dim::ONE };
    let [rows, inner] = *left.shape.last_chunk()?;
    Some(groups * rows * inner * *right.shape.last()? * 2)
}

/// The input is at `first`, and the weight after it.
fn convolution(site: Site<'_>, first: usize, output: &TensorType) -> Option<Dim> {
    let (input, weight) = (site.tensor_at(first)?, site.tensor_at(first + 1)?);
    let transposed = site.stem().starts_with("conv_transpose")
        || site.arg("transposed").is_some_and(|flag| flag.kind == ArgKind::Bool(true));
    let swept = if transposed { input } else { output };
    let channels = swept.rank().checked_sub(weight.rank().checked_sub(1)?)?;
    let positions = swept.shape.iter().enumerate().filter(|&(axis, _)| axis != channels).map(|(_, &size)| size);
    Some(positions.product::<Dim>() * weight.numel() * 2)
}

fn convolution_backward(site: Site<'_>) -> Option<Dim> {
    let asked = site.arg("output_mask")?.items()?.iter().take(2).filter(|flag| flag.kind == ArgKind::Bool(true));
    Some(convolution(site, 1, site.tensor_at(0)?)? * asked.count() as i64)
}

fn attention(site: Site<'_>) -> Option<Dim> {
    let first = site.operator.map_or(Some(0), |operator| operator.schema.position("query"))?;
    let (query, key, value) = (site.tensor_at(first)?, site.tensor_at(first + 1)?, site.tensor_at(first + 2)?);
    // The kernels' own entry points put the positions before the heads, and pack sequences into 3 dimensions.
    let positions = match site.stem().starts_with("_flash") || site.stem().starts_with("_efficient") {
        true if key.rank() == 4 => 1,
        true => return None,
        false => key.rank().checked_sub(2)?,
    };
    let ((&key_features, queries), &value_features) = (query.shape.split_last()?, value.shape.last()?);
    let pairs = queries.iter().copied().product::<Dim>() * key.shape[positions] * 2;
    Some(match site.higher_order().filter(|_| site.operator.is_none()).unwrap_or(site.stem()).ends_with("_backward") {
        true => pairs * (key_features * 3 + value_features * 2),
        false => pairs * (key_features + value_features),
    })
}

fn tensordot(site: Site<'_>) -> Option<Dim> {
    let (left, result) = (site.tensor_at(0)?, site.value().as_tensor()?);
    let summed = site
        .sizes("dims_self")?
        .into_iter()
        .map(|axis| left.shape.get(axis.as_int()?.checked_rem_euclid(left.rank() as i64)? as usize).copied());
    Some(summed.product::<Option<Dim>>()? * result.numel() * 2)
}

/// Operands are multiplied from left to right, and a pair is a `bmm` if it shares a dimension that is summed.
fn einsum(site: Site<'_>) -> Option<Dim> {
    let equation = site.text("equation")?.replace(' ', "").replace("...", ".");
    let (inputs, output) =
        equation.split_once("->").map_or((&*equation, None), |(inputs, output)| (inputs, Some(output)));
    // A dimension's label is its letter, or else its distance from the end of the ellipsis.
    let labelled = |(term, arg): (&str, _)| {
        let shape = site.value_of(arg).as_tensor()?.shape();
        let hidden = (shape.len() + 1).checked_sub(term.chars().count())?;
        let labels =
            term.chars().flat_map(|letter| (0..if letter == '.' { hidden } else { 1 }).rev().map(move |n| (letter, n)));
        Some(labels.zip(shape.iter().copied()).filter(|(_, size)| !size.is(1)).collect::<BTreeMap<_, _>>())
    };
    let tensors = site.at(1)?.items().unwrap_or(site.node().args.get(1..)?);
    let operands: Vec<_> = inputs.split(',').zip(tensors).map(labelled).collect::<Option<_>>()?;
    let last_use: BTreeMap<_, _> =
        operands.iter().enumerate().flat_map(|(index, sizes)| sizes.keys().map(move |&label| (label, index))).collect();
    let in_result = |letter: char| {
        output.map_or(letter == '.' || inputs.matches(letter).count() == 1, |output| output.contains(letter))
    };
    let (mut held, mut total) = (operands.first()?.clone(), Dim::ZERO);
    for (index, next) in operands.iter().enumerate().skip(1) {
        let is_kept = |label: &(char, usize)| in_result(label.0) || last_use[label] > index;
        let summed: Vec<Dim> = next
            .iter()
            .filter(|(label, _)| held.contains_key(label) && !is_kept(label))
            .map(|(_, &size)| size)
            .collect();
        held.extend(next);
        held.retain(|label, _| is_kept(label));
        if !summed.is_empty() {
            total = total + held.values().copied().chain(summed).product::<Dim>() * 2;
        }
    }
    Some(total)
}
