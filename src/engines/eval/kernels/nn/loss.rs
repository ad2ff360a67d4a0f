//! Losses, and their gradients.

use super::softmax::log_softmax;
use crate::engines::eval::kernels::elementwise::{log_sigmoid, sigmoid, sign};
use crate::engines::eval::kernels::prelude::*;
use crate::engines::eval::kernels::tensor::{checked, norm};

kernels! {
    "mse_loss" => |call| reduced(call, error(call).square()),
    "l1_loss" => |call| reduced(call, error(call).abs()),
    "smooth_l1_loss" => |call| {
        let (size, beta) = (error(call).abs(), call.float("beta"));
        reduced(call, size.lt(beta).choose(size.square() * 0.5 / beta, &size - 0.5 * beta))
    },
    "huber_loss" => |call| {
        let (size, delta) = (error(call).abs(), call.float("delta"));
        reduced(call, size.lt(delta).choose(size.square() * 0.5, (&size - 0.5 * delta) * delta))
    },
    "soft_margin_loss" => |call| reduced(call, log_sigmoid(&(call.operand(0) * target(call))).negated()),
    "binary_cross_entropy" => binary_cross_entropy,
    "binary_cross_entropy_with_logits" => |call| {
        let (x, target) = (call.operand(0), target(call));
        let positive = call.optional("pos_weight").map_or(log_sigmoid(&x), |weight| log_sigmoid(&x) * ((weight - 1.0) * &target + 1.0));
        reduced(call, weighted(call, target.taken_from(1.0) * x - positive))
    },
    "kl_div" => |call| {
        let (x, target) = (call.operand(0), target(call));
        let own = || (&target * target.log()).unless(target.eq(0.0), 0.0);
        reduced(call, if call.flag("log_target") { target.exp() * (&target - x) } else { own() - &target * x })
    },
    "hinge_embedding_loss" => |call| {
        let (x, target) = (call.operand(0), call.tensor("target"));
        reduced(call, target.ne(1.0).choose(x.taken_from(call.float("margin")).maximum(0.0), 0.0) + target.ne(-1.0).choose(x, 0.0))
    },
    "margin_ranking_loss" =>
        |call| reduced(call, ((call.operand(1) - call.operand(0)) * target(call) + call.float("margin")).maximum(0.0)),
    "triplet_margin_loss" => triplet_margin,

    "mse_loss_backward" => |call| chained(call, error(call) * 2.0),
    "smooth_l1_loss_backward" =>
        |call| chained(call, error(call).abs().lt(call.float("beta")).choose(error(call) / call.float("beta"), sign(&error(call)))),
    "huber_loss_backward" => |call| chained(call, error(call).maximum(-call.float("delta")).minimum(call.float("delta"))),
    "soft_margin_loss_backward" => |call| chained(call, sigmoid(&(call.operand(1) * target(call)).negated()) * target(call).negated()),
    "binary_cross_entropy_backward" => binary_cross_entropy_backward,

    "nll_loss_forward" | "nll_loss2d_forward" => |call| negative_likelihood(call, &call.operand(0)),
    "nll_loss" | "nll_loss2d" | "nll_loss_nd" => |call| Ok(negative_likelihood(call, &call.operand(0))?[0].clone()),
    "nll_loss_backward" | "nll_loss2d_backward" => negative_likelihood_backward,
    "cross_entropy_loss" => cross_entropy,
    "multi_margin_loss" => multi_margin,
    "multilabel_margin_loss_forward" => multilabel_margin,
    "multilabel_margin_loss" => |call| Ok(multilabel_margin(call)?[0].clone()),
}

/// PyTorch's numbers for the reductions.
const NONE: i64 = 0;
const MEAN: i64 = 1;

fn target(call: &Call<'_>) -> Array {
    call.operand("target")
}

fn error(call: &Call<'_>) -> Array {
    call.operand("self") - target(call)
}

fn weighted(call: &Call<'_>, losses: Array) -> Array {
    call.optional("weight")
        .into_iter()
        .fold(losses, |losses, weight| losses * weight)
}

fn reduced(call: &Call<'_>, losses: Array) -> Array {
    match call.int("reduction") {
        NONE => losses,
        MEAN => losses.mean(&losses.axes()),
        _ => losses.total(Fold::Sum),
    }
}

fn chained(call: &Call<'_>, slope: Array) -> Array {
    slope * call.operand(0)
        / if call.int("reduction") == MEAN {
            call.tensor("self").numel() as f64
        } else {
            1.0
        }
}

/// PyTorch drops the axes of size 1 from both before it broadcasts.
fn squeezed_target(call: &Call<'_>, x: &Array) -> Array {
    let squeezed =
        |own: &Array| Sizes::from_iter(own.shape.iter().copied().filter(|&size| size != 1));
    let target = target(call);
    target
        .reshape(&squeezed(&target))
        .expand(&squeezed(x))
        .reshape(&x.shape)
}

fn binary_cross_entropy(call: &Call<'_>) -> Fallible<Array> {
    let x = call.operand(0);
    let target = squeezed_target(call, &x);
    if [&x, &target]
        .iter()
        .any(|values| (values.ge(0.0) & values.le(1.0)).not().any())
    {
        return Fault::raise("the probabilities and targets must be between 0 and 1");
    }
    let losses = (&target - 1.0) * x.negated().map(f64::ln_1p).maximum(-100.0)
        - target * x.log().maximum(-100.0);
    Ok(reduced(call, weighted(call, losses)))
}

fn binary_cross_entropy_backward(call: &Call<'_>) -> Array {
    let x = call.operand("self");
    let target = squeezed_target(call, &x);
    let slope = (&x - target) / (x.taken_from(1.0) * &x).maximum(1e-12);
    chained(call, weighted(call, slope))
}

fn triplet_margin(call: &Call<'_>) -> Array {
    let distance = |a: usize, b: usize| {
        let difference = (call.operand(a) - call.operand(b) + call.float("eps")).at_least_1d();
        norm(&difference, call.float("p"), &[difference.rank() - 1])
    };
    let negative = if call.flag("swap") {
        distance(0, 2).minimum(distance(1, 2))
    } else {
        distance(0, 2)
    };
    reduced(
        call,
        (distance(0, 1) - negative + call.float("margin")).maximum(0.0),
    )
}

/// The targets of a classification, each with an axis of size 1 where the scores have their classes.
struct Classes {
    axis: usize,
    index: Array,
    counts: Array,
    /// Zero where the target is ignored.
    weight: Array,
}

impl Classes {
    fn new(call: &Call<'_>, scores: &Array) -> Fallible<Classes> {
        let axis = usize::from(scores.rank() > 1);
        let target = call
            .tensor("target")
            .to(DType::I64)
            .reshape(&scores.shape_with(axis, 1));
        let counts = target.ne(Array::integer(call.int_or("ignore_index", i64::MIN)));
        let index = checked(&counts.choose(target, 0.0), scores.shape[axis], false)?;
        let weight = call
            .optional("weight")
            .map(|weight| weight.flat().take(0, &index).reshape(&index.shape));
        Ok(Classes {
            axis,
            weight: counts.choose(weight.unwrap_or(Array::number(1.0, scores.dtype)), 0.0),
            index,
            counts,
        })
    }

    fn pick(&self, scores: &Array) -> Array {
        scores.fetch(&scores.addresses_along(self.axis, &self.index, &self.index.shape))
    }

    fn is_target(&self, scores: &Array) -> Array {
        Array::iota(scores.shape[self.axis])
            .along(self.axis, scores.rank())
            .eq(&self.index)
            & &self.counts
    }

    fn reduced(&self, call: &Call<'_>, losses: Array) -> Array {
        let losses = self.counts.choose(losses, 0.0);
        if call.int("reduction") == MEAN {
            losses.total(Fold::Sum) / self.weight.total(Fold::Sum)
        } else {
            reduced(call, losses)
        }
    }
}

/// The loss, and the total weight.
fn negative_likelihood(call: &Call<'_>, scores: &Array) -> Fallible<[Array; 2]> {
    let classes = Classes::new(call, scores)?;
    let has_total = call.int("reduction") != NONE || scores.rank() == 1;
    let total = if has_total {
        classes.weight.total(Fold::Sum)
    } else {
        Array::integer(0)
    };
    Ok([
        classes.reduced(call, classes.pick(scores).negated() * &classes.weight),
        total,
    ])
}

fn negative_likelihood_backward(call: &Call<'_>) -> Fallible<Array> {
    let (scores, gradient) = (call.operand("self"), call.operand(0));
    let classes = Classes::new(call, &scores)?;
    let gradient = gradient.reshape(if gradient.numel() == 1 {
        &[]
    } else {
        &classes.index.shape
    });
    let gradient = if call.int("reduction") == MEAN {
        gradient / call.operand("total_weight")
    } else {
        gradient
    };
    Ok(classes
        .is_target(&scores)
        .choose(gradient.negated() * &classes.weight, 0.0))
}

fn cross_entropy(call: &Call<'_>) -> Fallible<Array> {
    let (axis, smoothing) = (
        usize::from(call.tensor(0).rank() > 1),
        call.float("label_smoothing"),
    );
    let scores = log_softmax(&call.operand(0), axis);
    let share = smoothing / scores.shape[axis] as f64;
    let weighted = call
        .optional("weight")
        .into_iter()
        .fold(scores.negated(), |all, weight| {
            all * weight.along(axis, scores.rank())
        });
    if call.tensor("target").dtype.is_float() {
        return Ok(reduced(
            call,
            (weighted * (target(call) * (1.0 - smoothing) + share)).sum(&[axis]),
        ));
    }
    let classes = Classes::new(call, &scores)?;
    let own = classes.pick(&weighted);
    Ok(classes.reduced(
        call,
        if smoothing > 0.0 {
            own * (1.0 - smoothing) + weighted.sum(&[axis]) * share
        } else {
            own
        },
    ))
}

fn multi_margin(call: &Call<'_>) -> Fallible<Array> {
    let scores = call.operand(0).at_least_1d();
    let classes = Classes::new(call, &scores)?;
    let excess = (&scores - classes.pick(&scores) + call.float("margin")).maximum(0.0);
    let excess = if call.int("p") == 1 {
        excess
    } else {
        excess.square()
    };
    Ok(reduced(
        call,
        excess
            .unless(classes.is_target(&scores), 0.0)
            .mean(&[classes.axis])
            * &classes.weight,
    ))
}

/// The loss, and which classes are targets. A row's targets end at the first negative one.
fn multilabel_margin(call: &Call<'_>) -> Fallible<[Array; 2]> {
    let rows = |x: Array| {
        x.at_least_1d()
            .around(x.rank().max(1) - 1..x.rank().max(1))
            .select(2, 0)
    };
    let (scores, targets) = (rows(call.operand(0)), rows(call.tensor("target")));
    let place = Array::iota(scores.shape[1]);
    let counts = place.lt(targets
        .lt(0.0)
        .choose(&place, scores.shape[1] as f64)
        .reduce(Fold::Min, &[1]));
    let index = checked(&counts.choose(targets, 0.0), scores.shape[1], false)?;
    let is_target = (index.unsqueeze(2).eq(place) & counts.unsqueeze(2)).reduce(Fold::Max, &[1]);
    let own = scores.fetch(&scores.addresses_along(1, &index, &index.shape));
    let excess = (scores.unsqueeze(1) - own.unsqueeze(2) + 1.0).maximum(0.0);
    let losses = (counts.unsqueeze(2) & is_target.not())
        .choose(excess, 0.0)
        .sum(&[1, 2])
        / scores.shape[1] as f64;
    Ok([reduced(call, losses), is_target])
}
