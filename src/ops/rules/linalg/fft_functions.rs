//! The functions of `torch.fft`: they convert, trim or pad the signal, and then call a kernel.

use super::fft::{complex_to_complex, complex_to_real, half, real_to_complex};
use crate::ops::rules::prelude::*;

rules! {
    "aten.fft_fft.default" | "aten.fft_ifft.default" => fft,
    "aten.fft_fft2.default" | "aten.fft_ifft2.default" | "aten.fft_fftn.default" | "aten.fft_ifftn.default" => fftn,
    "aten.fft_rfft.default" | "aten.fft_rfft2.default" | "aten.fft_rfftn.default" | "aten.fft_ihfft.default" => rfft,
    "aten.fft_ihfft2.default" | "aten.fft_ihfftn.default" => ihfftn,
    "aten.fft_irfft.default" | "aten.fft_irfft2.default" | "aten.fft_irfftn.default"  => irfft,
    "aten.fft_hfft.default" | "aten.fft_hfft2.default" | "aten.fft_hfftn.default" => hfftn,
    "aten.fft_fftshift.default" | "aten.fft_ifftshift.default" => shift,
    "aten.fft_fftfreq.default" => |call| frequencies(call, call.size("n")?.no_less_than(0)?),
    "aten.fft_rfftfreq.default" => |call| frequencies(call, half(call.size("n")?.no_less_than(0)?)),

    facts {
        "aten.fft_fft" | "aten.fft_fft2" | "aten.fft_fftn" | "aten.fft_hfft" | "aten.fft_hfft2"
            | "aten.fft_hfftn" | "aten.fft_ifft" | "aten.fft_ifft2" | "aten.fft_ifftn"
            | "aten.fft_ihfft" | "aten.fft_ihfft2" | "aten.fft_ihfftn" | "aten.fft_irfft"
            | "aten.fft_irfft2" | "aten.fft_irfftn" | "aten.fft_rfft" | "aten.fft_rfft2"
            | "aten.fft_rfftn" => Fact::Cost(CostFact::Flops(Flops::Uncounted)),
        "aten.fft_fftshift" | "aten.fft_ifftshift"
            => Fact::Cost(CostFact::Holds(Intermediates::Nothing)),
        "aten.fft_fftfreq" | "aten.fft_rfftfreq"
            => Fact::Kernel(KernelFact::OutMayBe(OutKind::Inexact)),
        "aten.fft_fft" | "aten.fft_fft2" | "aten.fft_fftfreq" | "aten.fft_fftn" | "aten.fft_hfft"
            | "aten.fft_hfft2" | "aten.fft_hfftn" | "aten.fft_ifft" | "aten.fft_ifft2"
            | "aten.fft_ifftn" | "aten.fft_ihfft" | "aten.fft_ihfft2" | "aten.fft_ihfftn"
            | "aten.fft_irfft" | "aten.fft_irfft2" | "aten.fft_irfftn" | "aten.fft_rfft"
            | "aten.fft_rfft2" | "aten.fft_rfftfreq" | "aten.fft_rfftn"
            => Fact::Kernel(KernelFact::CastsToOut),
        "aten.fft_fftfreq" | "aten.fft_rfftfreq" => Fact::Kernel(KernelFact::FillsAnyShape),
        "aten.fft_fft" | "aten.fft_fft2" | "aten.fft_fftfreq" | "aten.fft_fftn" | "aten.fft_hfft"
            | "aten.fft_hfft2" | "aten.fft_hfftn" | "aten.fft_ifft" | "aten.fft_ifft2"
            | "aten.fft_ifftn" | "aten.fft_ihfft" | "aten.fft_ihfft2" | "aten.fft_ihfftn"
            | "aten.fft_irfft" | "aten.fft_irfft2" | "aten.fft_irfftn" | "aten.fft_rfft"
            | "aten.fft_rfft2" | "aten.fft_rfftfreq" | "aten.fft_rfftn"
            => Fact::Kernel(KernelFact::ResizesItsOwnWay),
        "aten.fft_fft" | "aten.fft_fft2" | "aten.fft_fftfreq" | "aten.fft_fftn"
            | "aten.fft_fftshift" | "aten.fft_hfft" | "aten.fft_hfft2" | "aten.fft_hfftn"
            | "aten.fft_ifft" | "aten.fft_ifft2" | "aten.fft_ifftn" | "aten.fft_ifftshift"
            | "aten.fft_ihfft" | "aten.fft_ihfft2" | "aten.fft_ihfftn" | "aten.fft_irfft"
            | "aten.fft_irfft2" | "aten.fft_irfftn" | "aten.fft_rfft" | "aten.fft_rfft2"
            | "aten.fft_rfftfreq" | "aten.fft_rfftn" => Fact::Kernel(KernelFact::NeedsElements),
    }
}

/// The input as the kernel gets it.
struct Signal {
    data: TensorType,
    axes: Axes,
    /// The length of the real signal along the last of `axes`.
    length: Dim,
}

#[derive(Clone, Copy, PartialEq)]
enum Domain {
    AsGiven,
    Complex,
    /// Complex, and only half as long as the real signal.
    HalfSpectrum,
}

fn signal(call: &Call<'_>, domain: Domain) -> Outcome<Signal> {
    let input = call.tensor("self")?;
    call.optional::<&str>("norm")?
        .map(|norm| norm.one_of(&["forward", "backward", "ortho"]))
        .transpose()?;
    let mut dtype = input.leads_to(
        input.dtype.floating(),
        if input.is_on_cpu() {
            Dtypes::LAPACK
        } else {
            Dtypes::ANY
        },
    )?;
    if dtype == DType::BF16 {
        return Err(Stop::Unknown);
    }
    if domain != Domain::AsGiven {
        dtype = dtype.complex().ok_or(Stop::Unknown)?;
    }
    let (axes, lengths) = transformed(call, input)?;
    let (mut shape, mut length) = (input.shape.clone(), Dim::ONE);
    for (index, &axis) in axes.iter().enumerate() {
        let is_half = domain == Domain::HalfSpectrum && index + 1 == axes.len();
        let implied = if is_half {
            (shape[axis] - 1) * 2
        } else {
            shape[axis]
        };
        length = lengths.get(index).copied().flatten().unwrap_or(implied);
        if length.less_than(1).is_yes() {
            let message = format!("cannot transform {} of {input}", count(length, "point"));
            return input.reject(
                Code::ShapeMismatch,
                message,
                format!("the length in dimension {axis} is {length}"),
            );
        }
        if length != implied || !length.is_known() {
            shape[axis] = if is_half { half(length) } else { length };
        }
    }
    let converted = if dtype == input.dtype {
        input.value.clone()
    } else {
        input.new_like().with_dtype(dtype)
    };
    Ok(Signal {
        data: resized(&converted, shape),
        axes,
        length,
    })
}

/// The dimensions to transform, and the lengths that are asked of them.
fn transformed(call: &Call<'_>, input: Tensor<'_>) -> Outcome<(Axes, List<Option<Dim>>)> {
    let (sizes, dims) = (
        call.optional::<Dims>("s")?,
        call.optional::<List<i64>>("dim")?,
    );
    let axes: Axes = match (dims, &sizes) {
        (Some(dims), _) if dims.is_empty() => Axes::new(),
        (Some(dims), _) => input.ranked(1..)?.axes(&dims)?,
        (None, Some(sizes)) => {
            (input.ranked(sizes.len()..)?.rank() - sizes.len()..input.rank()).collect()
        }
        (None, None) => (0..input.rank()).collect(),
    };
    let lengths = match sizes {
        Some(sizes) => sizes
            .with_length(axes.len())?
            .iter()
            .map(|&size| (!size.is(-1)).then_some(size))
            .collect(),
        None => [call.option("n")?].into_iter().collect(),
    };
    Ok((axes, lengths))
}

/// Trimming is a view, and padding makes a copy.
fn resized(data: &TensorType, shape: Dims) -> TensorType {
    let grows = || {
        shape
            .iter()
            .zip(data.shape())
            .map(|(new, &old)| new.greater_than(old))
    };
    if grows().all(|grows| grows.is_no()) {
        return data.viewed(shape, data.strides.clone());
    }
    let is_padded = grows().any(|grows| grows.is_yes());
    let kept = data.viewed(
        shape
            .iter()
            .zip(data.shape())
            .map(|(&new, &old)| new.min(old))
            .collect(),
        data.strides.clone(),
    );
    data.new_in(
        &shape,
        kept.suggested_format()
            .filter(|_| is_padded || data.is_contiguous().is_yes()),
    )
}

/// A real transform needs a dimension to halve.
fn halved(call: &Call<'_>, domain: Domain) -> Outcome<Signal> {
    if domain == Domain::AsGiven {
        call.tensor("self")?.typed(Dtypes::REAL)?;
    }
    let signal = signal(call, domain)?;
    if signal.axes.is_empty() {
        return call.reject(
            Code::InvalidDimension,
            "a real transform needs a dimension".into(),
            "none is transformed",
        );
    }
    Ok(signal)
}

fn fft(call: &Call<'_>) -> Outcome<TensorType> {
    let Signal { data, axes, .. } = signal(call, Domain::AsGiven)?;
    if data.dtype.is_complex() {
        Ok(complex_to_complex(&data, &axes))
    } else {
        real_to_complex(&data, &axes, false)
    }
}

fn fftn(call: &Call<'_>) -> Outcome<TensorType> {
    signal(call, Domain::Complex).map(|signal| complex_to_complex(&signal.data, &signal.axes))
}

fn rfft(call: &Call<'_>) -> Outcome<TensorType> {
    halved(call, Domain::AsGiven)
        .and_then(|signal| real_to_complex(&signal.data, &signal.axes, true))
}

fn ihfftn(call: &Call<'_>) -> Outcome<TensorType> {
    let Signal { data, axes, .. } = halved(call, Domain::AsGiven)?;
    let (others, last) = axes.split_at(axes.len() - 1);
    Ok(complex_to_complex(
        &real_to_complex(&data, last, true)?,
        others,
    ))
}

fn irfft(call: &Call<'_>) -> Outcome<TensorType> {
    halved(call, Domain::HalfSpectrum)
        .and_then(|signal| complex_to_real(&signal.data, &signal.axes, signal.length))
}

fn hfftn(call: &Call<'_>) -> Outcome<TensorType> {
    let Signal { data, axes, length } = halved(call, Domain::HalfSpectrum)?;
    let (others, last) = axes.split_at(axes.len() - 1);
    complex_to_real(&complex_to_complex(&data, others), last, length)
}

fn shift(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?.ranked(1..)?;
    if let Some(dims) = call.optional::<List<i64>>("dim")? {
        if dims.is_empty() {
            return dims.invalid("name a dimension", "[]");
        }
        dims.iter()
            .try_for_each(|&dim| input.axis(dims.with(dim)).map(drop))?;
    }
    Ok(input.new_in(
        input.shape(),
        input
            .suggested_format()
            .filter(|&format| format == MemoryFormat::Contiguous),
    ))
}

fn frequencies(call: &Call<'_>, length: Dim) -> Outcome<TensorType> {
    let dtype = call
        .optional::<DType>("dtype")?
        .map_or(Ok(DType::F32), |dtype| {
            dtype.leads_to(*dtype, Dtypes::INEXACT)
        })?;
    Ok(TensorType::contiguous(
        dtype,
        &[length],
        call.option("device")?.or(Some(Device::CPU)),
    ))
}
