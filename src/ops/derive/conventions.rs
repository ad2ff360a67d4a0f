//! How kernels treat a tensor that they write to. No schema says so: these lists come from comparing with PyTorch.
//!
//! A list names operators or overloads without their namespace, and `*` at either end stands for any text.

use crate::base::diag::Code;
use crate::ir::meta::{DType, TensorType};
use crate::ops::Operator;
use crate::ops::require::Dtypes;
use crate::ops::rules::is_elementwise;

/// Which dtypes `out` may have.
pub(super) enum OutDtype {
    /// That of the result.
    Same,
    /// Any that the result can be cast to.
    Castable,
    /// Any of these: the kernel computes in it, or converts to it whatever it is.
    Among(Dtypes),
}

const MASK: Dtypes =
    Dtypes { contains: |dtype| matches!(dtype, DType::Bool | DType::U8), description: "boolean or u8" };

const COMPUTED_IN_OUT: [(&str, Dtypes); 6] = [
    ("*_window", Dtypes::FLOAT),
    ("rand randn rand_like randn_like normal fft_fftfreq fft_rfftfreq mean nanmean special_logsumexp", Dtypes::INEXACT),
    ("arange randperm tril_indices triu_indices", Dtypes::REAL_NUMERIC),
    ("randint randint_like bernoulli", Dtypes::REAL),
    ("any all", MASK),
    (
        "*_like new_* empty* zeros ones full eye scalar_tensor _efficientzerotensor linspace logspace _to_copy sum \
        nansum prod cumsum cumprod _logcumsumexp logsumexp _fft_* _scaled_mm col2im im2col split_copy \
        _batch_norm_with_update",
        Dtypes::ANY,
    ),
];

/// Pointwise kernels cast their result, except these.
const POINTWISE_WITHOUT_CAST: &str = "bitwise_not ceil clamp.out clamp_max.out clamp_min.out clip.out complex \
    conj_physical elu fix float_power floor frac frexp gelu hardshrink hardsigmoid hardswish hardtanh heaviside isneginf \
    isposinf leaky_relu lerp.Tensor_out mish nan_to_num neg negative polar round sgn sign signbit silu softplus \
    softshrink special_round trunc where";

/// The others do not, except these.
const OTHERS_WITH_CAST: &str = "*cat concatenate *stack addr cholesky_inverse cholesky_solve diff fft_* geqrf ger \
    huber_loss inner kron linalg_cond linalg_eig linalg_eigvals linalg_householder_product linalg_lstsq \
    linalg_matrix_rank linalg_pinv linalg_tensorinv linalg_tensorsolve *matrix_power max.unary_out min.unary_out \
    mse_loss* orgqr outer *_pad2d_backward smooth_l1_loss* soft_margin_loss_backward std var";

pub(super) fn out_dtype(form: &Operator, base: &Operator, result: &TensorType) -> OutDtype {
    // A generated form can hand the dtype of `out` only to a `dtype` parameter that it lacks itself.
    let can_compute =
        !is_generated(form) || (base.schema.position("dtype").is_some() && form.schema.position("dtype").is_none());
    if let Some(&(_, allowed)) = COMPUTED_IN_OUT.iter().find(|(names, _)| can_compute && is_among(form, names)) {
        // A window of one element is just filled.
        let is_filled = is_among(form, "*_window") && !result.numel().greater_than(1).is_yes();
        return OutDtype::Among(if is_filled { Dtypes::INEXACT } else { allowed });
    }
    let casts =
        if is_elementwise(base) { !is_among(form, POINTWISE_WITHOUT_CAST) } else { is_among(form, OTHERS_WITH_CAST) };
    if casts && !is_generated(form) { OutDtype::Castable } else { OutDtype::Same }
}

/// Whether the `out` form may take what the plain operator refuses with `code`, since it works in the dtype of `out`.
pub(super) fn may_excuse(base: &Operator, code: Code) -> bool {
    let converting = "addbmm bernoulli huber_loss mse_loss_backward normal rand_like randint_like randn_like \
        reflection_pad2d_backward replication_pad2d_backward smooth_l1_loss_backward soft_margin_loss_backward";
    match code {
        Code::DtypeMismatch => is_among(base, converting),
        Code::InvalidValue => is_among(base, "randint_like"),
        _ => false,
    }
}

/// A form that PyTorch generates calls the plain operator, and copies the result into `out`.
pub(super) fn is_generated(form: &Operator) -> bool {
    form.has_tag("generated")
}

/// Whether the in-place form refuses to cast its result. A running total does so only if it is told a `dtype`.
pub(super) fn keeps_dtype_in_place(base: &Operator, is_told_dtype: bool) -> bool {
    is_told_dtype || matches!(base.packet(), "aten.abs" | "aten.absolute" | "aten.float_power")
}

/// Whether the in-place form may write to a tensor that overlaps itself, with at most a warning.
pub(super) fn may_overlap_in_place(base: &Operator) -> bool {
    is_among(base, "_index_put_impl addmv baddbmm fill index_fill index_put masked_fill nan_to_num threshold tril triu")
}

/// Whether any `out` with the right number of elements keeps its shape.
pub(super) fn fills_any_shape(base: &Operator) -> bool {
    is_among(base, "arange linspace logspace fft_fftfreq fft_rfftfreq")
}

/// Whether `out` may get the layout of the result even if it has the right shape.
pub(super) fn restrides(base: &Operator) -> bool {
    let names = "_slow_conv2d_forward thnn_conv2d adaptive_avg_pool2d max_pool3d_with_indices* max_unpool2d reflection_pad2d* \
        reflection_pad3d* replication_pad2d* replication_pad3d*";
    is_among(base, names)
}

/// Whether an `out` that is resized is contiguous, whatever the layout of the plain operator's result.
pub(super) fn resizes_to_contiguous(form: &Operator) -> bool {
    is_generated(form) || is_among(form, "stack _stack")
}

/// Whether an `out` that is resized may be laid out otherwise than the plain operator's result.
pub(super) fn resizes_its_own_way(base: &Operator) -> bool {
    let names = "fft_* _fft_* *_loss_backward *quantile cholesky_inverse cholesky_solve conj_physical geqrf kron linalg_eig linalg_lstsq linalg_tensorinv linalg_householder_product \
        log_sigmoid_backward *batch_norm* orgqr ormqr";
    is_among(base, names)
}

fn is_among(operator: &Operator, names: &str) -> bool {
    let own = operator.packet().trim_start_matches("aten.");
    names.split_ascii_whitespace().any(|name| match (name.strip_prefix('*'), name.strip_suffix('*')) {
        (Some(_), Some(_)) => own.contains(name.trim_matches('*')),
        (Some(end), None) => own.ends_with(end),
        (None, Some(start)) => own.starts_with(start),
        (None, None) => own == name || operator.name.strip_prefix("aten.") == Some(name),
    })
}
