//! Batch, layer, group and RMS normalisation.

use crate::engines::eval::kernels::prelude::*;
use crate::engines::eval::kernels::tensor::moments;

kernels! {
    "native_layer_norm" => layer_norm,
    "layer_norm" => |call| layer_norm(call)[0].clone(),
    "native_layer_norm_backward" => |call| {
        let x = input(call);
        let (axes, [mean, rstd]) = (trailing(call, &x), ["mean", "rstd"].map(|name| saved(call, name, &x, &trailing(call, &x))));
        gradients(call, &call.unrounded(0).reshape(&x.shape), &(&x - mean), &rstd, call.optional("weight"), &axes, &Vec::from_iter(0..axes[0]))
    },
    "_fused_rms_norm" => rms_norm,
    "rms_norm" => |call| rms_norm(call)[0].clone(),
    "_fused_rms_norm_backward" => rms_norm_backward,
    "native_group_norm" => group_norm,
    "group_norm" => |call| group_norm(call)[0].clone(),
    "native_group_norm_backward" => |call| {
        let (x, gradient) = (in_groups(call, &input(call)), in_groups(call, &call.unrounded(0)));
        let [mean, rstd] = ["mean", "rstd"].map(|name| saved(call, name, &x, &[2, 3]));
        gradients(call, &gradient, &(&x - mean), &rstd, per_group(call, "weight", &x), &[2, 3], &[0, 3])
    },
    "native_batch_norm" | "_native_batch_norm_legit" | "_native_batch_norm_legit_no_training" | "_batch_norm_with_update"
        | "_batch_norm_no_update" | "cudnn_batch_norm" =>
        |call| Datum::list(batch_norm(call, &mut |running, new| running.write(&new)).into_iter().chain([reserve()])),
    "batch_norm" => |call| batch_norm(call, &mut |running, new| running.write(&new))[0].clone(),
    "_native_batch_norm_legit_functional" | "_batch_norm_with_update_functional" => |call| {
        let mut updated = Vec::new();
        let results = batch_norm(call, &mut |_, new| updated.push(new));
        updated.extend([call.tensor("running_mean"), call.tensor("running_var")]);
        let reserve = always_trains(call).then(reserve);
        Datum::list(results.into_iter().chain(reserve).chain(updated.into_iter().take(2)))
    },
    "instance_norm" => instance_norm,
    "native_batch_norm_backward" | "batch_norm_backward" | "cudnn_batch_norm_backward" => batch_norm_backward,
    "_weight_norm" => |call| weight_norm(call)[0].clone(),
    "_weight_norm_interface" => weight_norm,
    "_weight_norm_interface_backward" => weight_norm_backward,
}

/// cuDNN's workspace, which some overloads return. Its size depends on the device, and on the CPU is 0.
fn reserve() -> Array {
    Array::full(0.0, DType::U8, &[0])
}

fn input(call: &Call<'_>) -> Array {
    call.tensor("input").shared().to(call.dtype().wide())
}

fn epsilon(call: &Call<'_>) -> f64 {
    call.float("eps|epsilon")
}

/// A saved statistic, in the shape that a reduction of `x` over `axes` has. Spare elements are not read.
fn saved(call: &Call<'_>, name: &str, x: &Array, axes: &[usize]) -> Array {
    let shape = Vec::from_iter((0..x.rank()).map(|axis| {
        if axes.contains(&axis) {
            1
        } else {
            x.shape[axis]
        }
    }));
    call.tensor(name)
        .to(x.dtype)
        .flat()
        .narrow(0, 0, shape.iter().product())
        .reshape(&shape)
}

fn affine(x: Array, weight: Option<Array>, bias: Option<Array>) -> Array {
    bias.into_iter().fold(
        weight.into_iter().fold(x, |x, weight| x * weight),
        |x, bias| x + bias,
    )
}

/// The normalised values, the mean, and the reciprocal of the standard deviation.
fn normalised(
    call: &Call<'_>,
    x: &Array,
    axes: &[usize],
    weight: Option<Array>,
    bias: Option<Array>,
) -> [Array; 3] {
    let [mean, squares] = moments(x, axes);
    let rstd = (squares / x.count(axes) as f64 + epsilon(call))
        .sqrt()
        .reciprocal();
    let mean = if x.count(axes) == 0 {
        Array::full(0.0, x.dtype, &mean.shape)
    } else {
        mean
    };
    [affine((x - &mean) * &rstd, weight, bias), mean, rstd]
}

/// Of the input, the weight and the bias. The statistics were over `axes`, and the parameters are shared along `shared`.
fn gradients(
    call: &Call<'_>,
    gradient: &Array,
    centred: &Array,
    rstd: &Array,
    weight: Option<Array>,
    axes: &[usize],
    shared: &[usize],
) -> [Option<Array>; 3] {
    let (unit, scaled) = (centred * rstd, affine(gradient.clone(), weight, None));
    [
        call.result_at(0)
            .map(|_| (&scaled - scaled.mean(axes) - &unit * (&scaled * &unit).mean(axes)) * rstd),
        call.result_at(1).map(|_| (gradient * &unit).sum(shared)),
        call.result_at(2).map(|_| gradient.sum(shared)),
    ]
}

fn trailing(call: &Call<'_>, x: &Array) -> Sizes {
    (x.rank() - call.ints("normalized_shape").len()..x.rank()).collect()
}

fn layer_norm(call: &Call<'_>) -> [Array; 3] {
    let x = input(call);
    normalised(
        call,
        &x,
        &trailing(call, &x),
        call.optional("weight"),
        call.optional("bias"),
    )
}

fn rms_norm(call: &Call<'_>) -> [Array; 2] {
    let x = input(call);
    let eps = call.float_or(
        "eps",
        if x.dtype == DType::F64 {
            f64::EPSILON
        } else {
            f32::EPSILON.into()
        },
    );
    let rstd = (x.square().mean(&trailing(call, &x)) + eps)
        .sqrt()
        .reciprocal();
    [affine(x * &rstd, call.optional("weight"), None), rstd]
}

fn rms_norm_backward(call: &Call<'_>) -> [Array; 2] {
    let x = input(call);
    let gradient = call.unrounded(0).reshape(&x.shape);
    let axes = trailing(call, &x);
    let rstd = saved(call, "rstd", &x, &axes);
    let (unit, scaled) = (
        x * &rstd,
        affine(gradient.clone(), call.optional("weight"), None),
    );
    [
        (&scaled - &unit * (&scaled * &unit).mean(&axes)) * rstd,
        (gradient * unit).sum(&Vec::from_iter(0..axes[0])),
    ]
}

/// As `[batch, groups, channels of one, positions]`.
fn in_groups(call: &Call<'_>, x: &Array) -> Array {
    let groups = call.size("group|num_groups");
    let (batch, channels) = (
        call.int_or("N", x.shape[0] as i64) as usize,
        call.maybe("C")
            .map_or_else(|| x.shape[1], |_| call.size("C")),
    );
    x.reshape(&[
        batch,
        groups,
        channels / groups,
        x.numel() / (batch * channels).max(1),
    ])
}

fn per_group(call: &Call<'_>, name: &str, x: &Array) -> Option<Array> {
    call.optional(name)
        .map(|parameter| parameter.reshape(&[x.shape[1], x.shape[2], 1]))
}

fn group_norm(call: &Call<'_>) -> [Array; 3] {
    let x = in_groups(call, &input(call));
    normalised(
        call,
        &x,
        &[2, 3],
        per_group(call, "weight", &x),
        per_group(call, "bias", &x),
    )
}

fn per_channel(call: &Call<'_>, name: &str, x: &Array) -> Option<Array> {
    call.optional(name)
        .filter(|parameter| parameter.numel() == x.shape[1])
        .map(|parameter| parameter.along(1, x.rank()))
}

fn all_but_channels(x: &Array) -> Sizes {
    (0..x.rank()).filter(|&axis| axis != 1).collect()
}

/// An overload that is given no mode trains if it updates the running statistics, in place or as further results.
fn always_trains(call: &Call<'_>) -> bool {
    let schema = &call.operator.schema;
    let updates = schema
        .parameters
        .iter()
        .any(|parameter| parameter.ty.written)
        || schema.results.len() > 4;
    updates && !call.has("training|use_input_stats")
}

/// `update` gets each running statistic with its new value.
fn batch_norm(call: &Call<'_>, update: &mut dyn FnMut(Array, Array)) -> [Array; 3] {
    let x = input(call);
    let axes = if call.has("use_input_stats") {
        (2..x.rank()).collect()
    } else {
        all_but_channels(&x)
    };
    let [weight, bias, mean, variance] =
        ["weight", "bias", "running_mean", "running_var"].map(|name| per_channel(call, name, &x));
    let trains = call.flag("training|use_input_stats") || always_trains(call);
    if let (false, Some(mean), Some(variance)) = (trains, &mean, &variance) {
        let rstd = (variance + epsilon(call)).sqrt().reciprocal();
        return [
            affine((x - mean) * affine(rstd.clone(), weight, None), None, bias),
            mean.clone(),
            rstd,
        ];
    }
    let ([own_mean, squares], count) = (moments(&x, &axes), x.count(&axes) as f64);
    let momentum = call.float("momentum|exponential_average_factor");
    for (name, old, new) in [
        ("running_mean", mean, own_mean.clone()),
        ("running_var", variance, &squares / (count - 1.0)),
    ] {
        old.into_iter().for_each(|old| {
            update(
                call.tensor(name),
                (old * (1.0 - momentum) + new.mean(&[0]) * momentum).flat(),
            )
        });
    }
    let rstd = (squares / count + epsilon(call)).sqrt().reciprocal();
    [
        affine(
            (x - &own_mean) * affine(rstd.clone(), weight, None),
            None,
            bias,
        ),
        own_mean,
        rstd,
    ]
}

fn instance_norm(call: &Call<'_>) -> Array {
    batch_norm(call, &mut |running, new| running.write(&new))[0].clone()
}

fn batch_norm_backward(call: &Call<'_>) -> Fallible<[Option<Array>; 3]> {
    let (x, gradient) = (input(call), call.unrounded("grad_out|grad_output"));
    let (axes, channel) = (all_but_channels(&x), |name| per_channel(call, name, &x));
    let trains = call.int_or("train|update", 1) != 0;
    let statistics = match trains {
        true => channel("save_mean").zip(channel("save_invstd|save_var")),
        false => channel("running_mean").zip(
            channel("running_var").map(|variance| (variance + epsilon(call)).sqrt().reciprocal()),
        ),
    };
    let Some((mean, rstd)) = statistics else {
        return Fault::raise("the statistics that it needs are not given");
    };
    let mut results = gradients(
        call,
        &gradient,
        &(&x - mean),
        &rstd,
        channel("weight"),
        &axes,
        &axes,
    );
    if !trains {
        results[0] = Some(affine(gradient * rstd, channel("weight"), None));
    }
    Ok(results)
}

fn weight_norm(call: &Call<'_>) -> [Array; 2] {
    let direction = call.operand(0);
    let others = (0..direction.rank())
        .filter(|&axis| call.int("dim") == -1 || axis != call.axis("dim", &direction));
    let norms = direction.square().sum(&Vec::from_iter(others)).sqrt();
    let lengths = call.operand(1);
    let lengths = if lengths.numel() == norms.numel() {
        lengths.reshape(&norms.shape)
    } else {
        lengths
    };
    [direction * (lengths / &norms), norms]
}

fn weight_norm_backward(call: &Call<'_>) -> Fallible<[Array; 2]> {
    let (gradient, direction) = (call.operand("grad_w"), call.operand("saved_v"));
    let others =
        Vec::from_iter((0..direction.rank()).filter(|&axis| axis != call.axis("dim", &direction)));
    let slices = direction
        .shape
        .get(call.axis("dim", &direction))
        .copied()
        .unwrap_or(1);
    if call.tensor("saved_g").numel() < slices || call.tensor("saved_norms").numel() < slices {
        return Fault::raise("it needs a length and a norm for each slice along `dim`");
    }
    let [lengths, norms] =
        ["saved_g", "saved_norms"].map(|name| saved(call, name, &direction, &others));
    let of_lengths = (&gradient * &direction).sum(&others) / &norms;
    Ok([
        (gradient - direction * &of_lengths / &norms) * lengths / norms,
        of_lengths,
    ])
}
