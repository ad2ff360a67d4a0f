//! Pooling with fixed and adaptive windows.

use rayon::prelude::*;

use super::resample::{Taps, resampled, resampled_back};
use super::window::{Window, named_axes};
use crate::engines::eval::array::vectorised;
use crate::engines::eval::kernels::prelude::*;
use crate::engines::eval::kernels::tensor::checked;

kernels! {
    "avg_pool1d" | "avg_pool2d" | "avg_pool3d" | "adaptive_avg_pool1d" | "adaptive_avg_pool2d" | "adaptive_avg_pool3d"
        | "_adaptive_avg_pool2d" | "_adaptive_avg_pool3d" => |call| {
        let x = call.operand(0);
        let (maps, divisor) = averages(call, &x.shape, &call.shape());
        resampled(x, &maps) / divisor
    },
    "avg_pool2d_backward" | "avg_pool3d_backward" | "_adaptive_avg_pool2d_backward" | "_adaptive_avg_pool3d_backward" => |call| {
        let gradient = call.operand(0);
        let (maps, divisor) = averages(call, &call.shape(), &gradient.shape);
        resampled_back(gradient / divisor, &maps, &call.shape())
    },
    "max_pool1d" | "max_pool2d" | "max_pool3d" => |call| max_pool(call)[0].clone(),
    "max_pool1d_with_indices" | "max_pool2d_with_indices" | "max_pool3d_with_indices" | "adaptive_max_pool1d"
        | "adaptive_max_pool2d" | "adaptive_max_pool3d" | "prims._low_memory_max_pool_with_offsets" => max_pool,
    "fractional_max_pool2d" | "fractional_max_pool3d" => fractional,
    "prims._low_memory_max_pool_offsets_to_indices" => offsets_to_indices,
    "max_pool2d_with_indices_backward" | "max_pool3d_with_indices_backward" | "adaptive_max_pool2d_backward"
        | "adaptive_max_pool3d_backward" | "fractional_max_pool2d_backward" | "fractional_max_pool3d_backward" =>
        |call| unpool(call, Some(Fold::Sum)),
    "max_unpool2d" | "max_unpool3d" => |call| unpool(call, None),
}

/// For each place along one axis, the taps of its window that are not padding: their numbers and positions.
type Windows = Vec<Vec<(usize, usize)>>;

fn pooled_axes(call: &Call<'_>) -> usize {
    if call.operator.namespace() == "prims" {
        call.ints("kernel_size").len()
    } else {
        named_axes(call)
    }
}

fn windows(call: &Call<'_>, input: &[usize], output: &[usize]) -> Vec<Windows> {
    let axes = pooled_axes(call);
    let (window, first) = (Window::new(call, axes), input.len() - axes);
    let is_adaptive = !call.has("kernel_size");
    let taps = |axis: usize, place: usize| -> Vec<(usize, usize)> {
        let (size, places) = (input[first + axis], output[first + axis]);
        if is_adaptive {
            (place * size / places..((place + 1) * size).div_ceil(places))
                .enumerate()
                .collect()
        } else {
            (0..window.size[axis])
                .filter_map(|tap| Some((tap, window.position(axis, place, tap, size)?)))
                .collect()
        }
    };
    (0..axes)
        .map(|axis| {
            (0..output[first + axis])
                .map(|place| taps(axis, place))
                .collect()
        })
        .collect()
}

/// The sums along each axis, and what to divide them by.
fn averages(call: &Call<'_>, input: &[usize], output: &[usize]) -> (Vec<Taps>, Array) {
    let windows = windows(call, input, output);
    let (axes, dtype) = (windows.len(), call.dtype().wide());
    let window = Window::new(call, axes);
    let counts = windows.iter().enumerate().map(|(axis, places)| {
        let padded = input[input.len() - axes + axis] + 2 * window.padding[axis];
        let count = |(place, taps): (usize, &Vec<_>)| match call.flag("count_include_pad") {
            true => {
                window.size[axis].min(padded.saturating_sub(place * window.stride[axis])) as i64
            }
            false => taps.len() as i64,
        };
        Array::vector(places.iter().enumerate().map(count)).along(axis, axes)
    });
    let divisor = call.maybe("divisor_override").unwrap_or_else(|| {
        counts
            .fold(Array::integer(1), |all, count| all * count)
            .maximum(1.0)
    });
    let sums = |places: &Windows| {
        Taps(
            places
                .iter()
                .map(|taps| taps.iter().map(|tap| (tap.1, 1.0)).collect())
                .collect(),
        )
    };
    (windows.iter().map(sums).collect(), divisor.to(dtype))
}

/// The values, and where each is: in its plane, or for the `prims` form in its window.
fn max_pool(call: &Call<'_>) -> [Array; 2] {
    let (x, shape) = (call.tensor(0), call.shape());
    let windows = windows(call, &x.shape, &shape);
    let (first, kernel) = (
        x.rank() - windows.len(),
        call.per_axis("kernel_size", windows.len(), 1),
    );
    let taps = windows
        .iter()
        .map(|along| along.iter().map(Vec::len).sum::<usize>());
    let _places = memory::reserve::<(usize, usize)>(taps.fold(1, usize::saturating_mul));
    let mut places: Windows = vec![vec![(0, 0)]];
    for (axis, along) in windows.iter().enumerate() {
        let extend = |outer: &Vec<(usize, usize)>, inner: &Vec<(usize, usize)>| {
            let pairs = outer.iter().flat_map(|a| inner.iter().map(move |b| (a, b)));
            Vec::from_iter(
                pairs.map(|(a, b)| (a.0 * kernel[axis] + b.0, a.1 * x.shape[first + axis] + b.1)),
            )
        };
        places = places
            .iter()
            .flat_map(|outer| along.iter().map(move |inner| extend(outer, inner)))
            .collect();
    }
    if call.operator.namespace() != "prims" {
        places.iter_mut().flatten().for_each(|tap| tap.0 = tap.1);
    }
    if x.is_on_device() && places.iter().all(|taps| !taps.is_empty()) {
        return largest_gathered(&x.around(first..x.rank()).select(2, 0), &places);
    }
    // With the channels last, each tap is compared for all of them at once.
    let planes = x.around(first.max(1) - 1..first).transposed();
    let [batch, size, channels] = [0, 1, 2].map(|axis| planes.shape[axis]);
    let count = batch * places.len() * channels;
    let mut labels = memory::zeros::<i64>(count);
    let values = by_lane!(x.dtype, T => {
        let (values, mut best) = (planes.values::<T>(), memory::collected(std::iter::repeat_n(Fold::Max.identity::<T>(), count)));
        let rows = best.par_chunks_mut(channels.max(1)).zip(labels.par_chunks_mut(channels.max(1))).enumerate();
        rows.with_min_len(4096 / channels.max(1)).for_each(|(row, (best, labels))| {
            largest(&values[row / places.len() * size * channels..], &places[row % places.len()], best, labels);
        });
        Array::owning(best)
    });
    [values, Array::owning(labels)]
        .map(|flat| flat.reshape(&[batch, places.len(), channels]).transposed())
}

/// By array operations, for `[planes, positions]`. A window with few taps repeats its last.
fn largest_gathered(planes: &Array, places: &Windows) -> [Array; 2] {
    let most = places.iter().map(Vec::len).max().unwrap_or(1);
    let taps = || {
        places
            .iter()
            .flat_map(|taps| (0..most).map(|tap| taps[tap.min(taps.len() - 1)]))
    };
    let positions = Array::vector(taps().map(|tap| tap.1 as i64));
    let labels = Array::vector(taps().map(|tap| tap.0 as i64)).reshape(&[places.len(), most]);
    let values = planes
        .take(1, &positions)
        .split_axis(1, places.len(), most)
        .shared();
    let best = values.reduce(Fold::Max, &[2]);
    // Labels rise within a window. The first of the largest values wins, and the last NaN wins over that.
    let candidates = values
        .eq(&best)
        .choose(&labels, Array::integer(i64::MAX))
        .unless(values.is_nan(), labels.negated());
    [best, candidates.reduce(Fold::Min, &[2]).abs()]
}

fn largest<T: Native>(plane: &[T], taps: &[(usize, usize)], best: &mut [T], labels: &mut [i64]) {
    let channels = best.len();
    labels.fill(taps.first().map_or(0, |tap| tap.0 as i64));
    vectorised!(for &(label, position) in taps {
        let (values, best, labels) = (
            &plane[position * channels..][..channels],
            &mut best[..channels],
            &mut labels[..channels],
        );
        for channel in 0..channels {
            let wins = (values[channel] > best[channel]) | values[channel].is_nan();
            best[channel] = if wins { values[channel] } else { best[channel] };
            labels[channel] = if wins { label as i64 } else { labels[channel] };
        }
    })
}

/// Each plane has windows of its own: evenly spread, and shifted by its random sample.
fn fractional(call: &Call<'_>) -> Fallible<[Array; 2]> {
    let (x, shape, axes) = (call.tensor(0), call.shape(), named_axes(call));
    let (first, kernel) = (x.rank() - axes, call.per_axis("kernel_size", axes, 1));
    let planes = x.around(first..x.rank()).select(2, 0).contiguous();
    let samples =
        call.tensor("random_samples")
            .narrow(0, 0, if first == 2 { x.shape[0] } else { 1 });
    let (mut starts, mut taps) = (Array::integer(0), Array::integer(0));
    for axis in 0..axes {
        let (size, places) = (x.shape[first + axis], shape[first + axis]);
        // In two dimensions the sample of the width comes first.
        let sample = samples
            .select(2, if axes == 2 { 1 - axis } else { axis })
            .wide()
            .along(0, axes + 1);
        let (last, place) = (
            size.saturating_sub(kernel[axis]) as f64,
            Array::iota(places).along(axis, axes),
        );
        let step = Array::number(last, sample.dtype) / (places.max(2) - 1) as f64;
        let start = ((place.to(sample.dtype) + &sample) * &step).to(DType::I64)
            - (sample * step).to(DType::I64);
        starts = starts * size as f64 + start.unless(place.eq(places as f64 - 1.0), last);
        taps = taps * size as f64 + Array::iota(kernel[axis]).along(axis, axes);
    }
    let positions = checked(
        &(starts.around(1..axes + 1) + taps.flat()),
        planes.shape[1],
        false,
    )?;
    let rows = planes.view(&positions.shape, &[planes.strides[0], 1, 0], planes.offset);
    let values = planes
        .fetch(&rows.addresses_along(1, &positions, &positions.shape))
        .shared();
    let best = values.reduce(Fold::Max, &[2]);
    let candidates = (values.eq(&best) | values.is_nan()).choose(positions, planes.shape[1] as f64);
    Ok([best, candidates.reduce(Fold::Min, &[2])])
}

fn offsets_to_indices(call: &Call<'_>) -> Array {
    let (offsets, sizes) = (call.tensor(0).to(DType::I64), call.sizes("input_size"));
    let (window, first) = (Window::new(call, sizes.len()), offsets.rank() - sizes.len());
    let (mut rest, mut index, mut stride) = (offsets.clone(), Array::integer(0), 1.0);
    for axis in (0..window.axes()).rev() {
        let outer = rest.to(DType::F32) / window.size[axis] as f64;
        let outer = outer.floor().to(DType::I64);
        let tap = std::mem::replace(&mut rest, outer.clone()) - outer * window.size[axis] as f64;
        let start = Array::iota(offsets.shape[first + axis]).along(axis, window.axes())
            * window.stride[axis] as f64
            - window.padding[axis] as f64;
        index = index + (tap * window.dilation[axis] as f64 + start) * stride;
        stride *= sizes[axis] as f64;
    }
    index
}

/// Puts each value at its index within its plane.
fn unpool(call: &Call<'_>, combine: Option<Fold>) -> Fallible<Array> {
    let (values, shape) = (call.operand(0), call.shape());
    let first = shape.len() - named_axes(call);
    let planes = |x: Array| x.around(first..shape.len()).select(2, 0);
    let zeros = planes(Array::blank(
        values.dtype,
        &shape,
        &crate::engines::eval::array::row_major(&shape),
        0,
    ));
    let indices = planes(checked(&call.tensor("indices"), zeros.shape[1], false)?);
    Ok(zeros.scattered(
        &zeros.addresses_along(1, &indices, &indices.shape),
        &planes(values),
        combine,
    ))
}
