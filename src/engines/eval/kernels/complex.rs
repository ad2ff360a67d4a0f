//! Complex numbers. Arithmetic is done on their two parts, and whatever only moves or adds elements
//! runs once for each part.

use super::prelude::*;
use super::{Kernel, Method, find, names};
use crate::ir::meta::Value;
use crate::ops::{Base, Operator};

/// Their kernels take complex arrays as they are.
const DIRECT: &str = "_fft_c2c _fft_r2c _fft_c2r prims.fft_c2c prims.fft_r2c prims.fft_c2r fft_fft fft_ifft fft_fft2
    fft_ifft2 fft_fftn fft_ifftn fft_rfft fft_rfft2 fft_rfftn fft_irfft fft_irfft2 fft_irfftn complex polar
    clone prims.clone _to_copy to type_as contiguous reshape prims.reshape flatten lift_fresh_copy copy copy_
    view_copy prims.copy_to
    prims.convert_element_type prims.device_put cat prims.cat stack repeat slice_scatter
    select_scatter as_strided_scatter slice_backward select_backward empty empty_like empty_strided new_empty
    new_empty_strided zeros zeros_like new_zeros zero zero_ ones ones_like new_ones full full_like new_full fill fill_
    scalar_tensor item _local_scalar_dense prims.item _assert_tensor_metadata randn randn_like";

/// These are linear in their tensors and numbers of the result's dtype.
const LINEAR: &str =
    "neg prims.neg prims.add prims.sub sum prims.sum mean cumsum where prims.where masked_fill flip
    prims.rev roll index _unsafe_index index_select gather index_put scatter_add constant_pad_nd tril triu diag_embed
    fft_fftshift fft_ifftshift";

type Parts = [Array; 2];

fn product([a, b]: &Parts, [c, d]: &Parts, times: fn(&Array, &Array) -> Array) -> Parts {
    [times(a, c) - times(b, d), times(a, d) + times(b, c)]
}

fn times(a: &Parts, b: &Parts) -> Parts {
    product(a, b, |a, b| a * b)
}

fn quotient(dividend: &Parts, [c, d]: &Parts) -> Parts {
    // Scaled first, so that the squares stay in range.
    let scale = c.abs().maximum(d.abs());
    let (c, d) = (c / &scale, d / &scale);
    let norm = (c.square() + d.square()) * scale;
    times(dividend, &[c, d.negated()]).map(|part| part / &norm)
}

fn polar(radius: Array, angle: Array) -> Parts {
    [&radius * angle.cos(), radius * angle.sin()]
}

/// From the first operand, and a way to get the others: the two parts of the result, or the result
/// and anything if it is not complex.
type Formula = fn(&Call<'_>, Parts, &dyn Fn(usize) -> Parts) -> Parts;

fn plus(call: &Call<'_>, [a, b]: Parts, other: Parts, sign: f64) -> Parts {
    let [c, d] = times(
        &other,
        &call
            .tensor("alpha")
            .parts()
            .map(|part| part.to(a.dtype) * sign),
    );
    [a + c, b + d]
}

const FORMULAS: &[(&[&str], Formula)] = &[
    (&["add"], |call, x, operand| plus(call, x, operand(1), 1.0)),
    (&["sub"], |call, x, operand| plus(call, x, operand(1), -1.0)),
    (&["mul", "prims.mul"], |_, x, operand| {
        times(&x, &operand(1))
    }),
    (&["div", "prims.div"], |_, x, operand| {
        quotient(&x, &operand(1))
    }),
    (&["mm", "bmm"], |_, x, operand| {
        product(&x, &operand(1), Array::matmul)
    }),
    (&["reciprocal", "prims.reciprocal"], |_, x, _| {
        quotient(&Array::number(1.0, x[0].dtype).parts(), &x)
    }),
    (
        &["conj_physical", "_conj_physical", "prims.conj_physical"],
        |_, [a, b], _| [a, b.negated()],
    ),
    (&["abs", "prims.abs"], |_, [a, b], _| {
        [a.zip(&b, f64::hypot), b]
    }),
    (&["angle"], |_, [a, b], _| [b.zip(&a, f64::atan2), b]),
    (&["exp", "prims.exp"], |_, [a, b], _| polar(a.exp(), b)),
    (&["log", "prims.log"], |_, [a, b], _| {
        [a.zip(&b, f64::hypot).log(), b.zip(&a, f64::atan2)]
    }),
    (&["sqrt", "prims.sqrt"], |_, [a, b], _| {
        polar(a.zip(&b, f64::hypot).sqrt(), b.zip(&a, f64::atan2) * 0.5)
    }),
    (&["eq", "prims.eq"], |_, [a, b], operand| {
        [a.eq(&operand(1)[0]) & b.eq(&operand(1)[1]), b]
    }),
    (&["ne", "prims.ne"], |_, [a, b], operand| {
        [a.ne(&operand(1)[0]) | b.ne(&operand(1)[1]), b]
    }),
    (&["isnan"], |_, [a, b], _| [a.is_nan() | b.is_nan(), b]),
];

fn formula(operator: &Operator) -> Option<Formula> {
    FORMULAS
        .iter()
        .find(|(packets, _)| packets.contains(&names(operator)[1]))
        .map(|&(_, formula)| formula)
}

fn lists(list: &str, operator: &Operator) -> bool {
    list.split_whitespace()
        .any(|name| name == names(operator)[1])
}

pub(crate) fn takes_complex(operator: &Operator) -> bool {
    match find(operator) {
        Some(Method::Kernel(_)) => {
            lists(DIRECT, operator) || lists(LINEAR, operator) || formula(operator).is_some()
        }
        Some(Method::Derived(_, base)) => takes_complex(base),
        _ => true,
    }
}

/// Runs a kernel, or what stands in for it if complex numbers are involved.
pub(super) fn run(kernel: Kernel, call: &Call<'_>) -> Fallible<Datum> {
    let mut complex = Some(call.dtype()).filter(|dtype| dtype.is_complex());
    for argument in call.arguments {
        argument.for_each_array(&mut |array| {
            complex = complex.or(array.dtype.is_complex().then_some(array.dtype))
        });
    }
    let Some(dtype) = complex.filter(|_| !lists(DIRECT, call.operator)) else {
        return kernel(call);
    };
    let parts = if lists(LINEAR, call.operator) {
        let [real, imaginary] = [0, 1].map(|part| on_part(kernel, call, part));
        [real?, imaginary?]
    } else if let Some(formula) = formula(call.operator) {
        let operand = |index: usize| {
            call.tensor(index)
                .parts()
                .map(|part| part.to(dtype.real().wide()))
        };
        formula(call, operand(0), &operand)
    } else {
        return Fault::unsupported(format!(
            "fxi has no kernel for `{}` on complex numbers",
            call.operator.name
        ));
    };
    Ok(if call.dtype().is_complex() {
        Array::complex(dtype, parts)
    } else {
        parts[0].clone()
    }
    .into())
}

fn on_part(kernel: Kernel, call: &Call<'_>, part: usize) -> Fallible<Array> {
    let parameters = call.operator.schema.parameters.iter().zip(call.arguments);
    let arguments = parameters.map(|(parameter, argument)| match argument.to_array() {
        Some(array)
            if matches!(parameter.ty.base, Base::Tensor | Base::Scalar)
                && !["condition", "pred", "mask", "index"].contains(&parameter.name) =>
        {
            array.parts()[part].clone().into()
        }
        _ => argument.clone(),
    });
    let mut result: Value = call.result.clone();
    result.for_each_tensor(&mut |ty| ty.dtype = ty.dtype.real());
    let values = kernel(&Call {
        arguments: &Vec::from_iter(arguments),
        result: &result,
        ..*call
    })?;
    values
        .to_array()
        .map_or_else(|| Fault::unsupported("its result is no tensor"), Ok)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_is_that_of_an_operator() {
        let formulas = FORMULAS
            .iter()
            .flat_map(|(packets, _)| packets.iter().copied());
        for name in DIRECT
            .split_whitespace()
            .chain(LINEAR.split_whitespace())
            .chain(formulas)
        {
            assert!(super::super::tests::is_known(name), "{name} has no rule");
        }
    }
}
