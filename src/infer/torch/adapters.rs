//! The functions of `torch` whose Python code chooses between ATen operators, or calls several.

use super::expansion::{Expanded, Expansion, Miss, named};
use super::methods;
use super::overloads::{forward, positional, resolve};
use super::parameters::Parameters;
use crate::ir::ArgKind;
use crate::ir::meta::Value;

/// `None` if the function of `torch` with this name is ATen's own.
pub(super) fn of_torch(call: &mut Expansion<'_>, name: &str) -> Option<Expanded> {
    Some(match name {
        "split" => split(call),
        "norm" => norm(call),
        "unique" | "unique_consecutive" => unique(call, name),
        "nonzero" => nonzero(call),
        "where" if call.args.len() == 1 && call.keywords.is_empty() => positions(call),
        "numel" | "is_floating_point" | "is_complex" => methods::call(call, name),
        "tensordot" => tensordot(call),
        "cdist" => Parameters::bind(call, "x1, x2, p=2.0, compute_mode=None").and_then(|given| {
            positional(call, name, ["x1", "x2", "p"].map(|name| given.get(name)))
        }),
        "einsum" => spread(call, name, 1),
        "meshgrid" | "broadcast_tensors" | "cartesian_prod" | "block_diag" | "chain_matmul" => {
            spread(call, name, 0)
        }
        "atleast_1d" | "atleast_2d" | "atleast_3d" if call.args.len() > 1 => spread(call, name, 0),
        "stft" => stft(call),
        // These take their arguments in another order than ATen does.
        "lu" | "quantize_per_tensor" => Err(Miss::NoRule),
        _ => return None,
    })
}

/// The tensors from position `start` on may be given one by one, or as a list.
fn spread(call: &mut Expansion<'_>, name: &str, start: usize) -> Expanded {
    let (first, tensors) = call.args.split_at_checked(start).ok_or(Miss::NoRule)?;
    let list = match tensors {
        [only] if call.as_tensor(only).is_none() => only.clone(),
        several => several.to_vec().into(),
    };
    let mut keywords = call.keywords.clone();
    keywords.retain(|_, keyword| keyword.value.kind != ArgKind::None);
    resolve(
        call,
        name,
        first.iter().cloned().chain([list]).collect(),
        keywords,
    )
}

pub(super) fn split(call: &mut Expansion<'_>) -> Expanded {
    let given = Parameters::bind(
        call,
        "tensor, split_size_or_sections=None, dim=0, split_size=None",
    )?;
    let sizes = given.or("split_size_or_sections", given.get("split_size"));
    let name = if matches!(call.value(&sizes), Value::Tuple(_)) {
        "split_with_sizes"
    } else {
        "split"
    };
    positional(call, name, [given.get("tensor"), sizes, given.get("dim")])
}

pub(super) fn norm(call: &mut Expansion<'_>) -> Expanded {
    let given = Parameters::bind(
        call,
        "input, p='fro', dim=None, keepdim=False, out=None, dtype=None",
    )?;
    let order = match given.get("p").kind {
        ArgKind::Str(text) if &*text != "fro" => return Err(Miss::NoRule),
        ArgKind::Str(_) | ArgKind::None => 2.into(),
        _ => given.get("p"),
    };
    // As a method it has no `out`, and takes the dtype in that place.
    let (out, dtype) = if let ArgKind::DType(_) = given.get("out").kind {
        ("", "out")
    } else {
        ("out", "dtype")
    };
    let args = vec![
        given.get("input"),
        order,
        given.get("dim"),
        given.get("keepdim"),
    ];
    resolve(
        call,
        "linalg_vector_norm",
        args,
        named([("dtype", given.get(dtype)), ("out", given.get(out))]),
    )
}

pub(super) fn unique(call: &mut Expansion<'_>, name: &str) -> Expanded {
    let given = match name {
        "unique" => Parameters::bind(
            call,
            "input, sorted=True, return_inverse=False, return_counts=False, dim=None",
        )?,
        _ => Parameters::bind(
            call,
            "input, return_inverse=False, return_counts=False, dim=None",
        )?,
    };
    let [input, sorted, inverse, counts, dim] =
        ["input", "sorted", "return_inverse", "return_counts", "dim"].map(|name| given.get(name));
    let results = match name {
        "unique" if given.is_none("dim") => {
            positional(call, "_unique2", [input, sorted, inverse, counts])?
        }
        "unique" => positional(call, "unique_dim", [input, dim, sorted, inverse, counts])?,
        _ => positional(call, name, [input, inverse, counts, dim])?,
    };
    let wanted = [
        true,
        given.flag("return_inverse")?,
        given.flag("return_counts")?,
    ];
    let mut items = (0..3)
        .filter(|&index| wanted[index])
        .map(|index| call.item(&results, index))
        .collect::<Result<Vec<_>, _>>()?;
    Ok(if items.len() == 1 {
        items.remove(0)
    } else {
        ArgKind::Tuple(items.into()).into()
    })
}

pub(super) fn nonzero(call: &mut Expansion<'_>) -> Expanded {
    let as_tuple = call
        .keywords
        .shift_remove("as_tuple")
        .is_some_and(|keyword| keyword.value.kind == ArgKind::Bool(true));
    if as_tuple {
        positions(call)
    } else {
        forward(call, "nonzero")
    }
}

/// Where a tensor is not zero, as one vector of indices for each dimension.
fn positions(call: &mut Expansion<'_>) -> Expanded {
    let given = Parameters::bind(call, "input")?;
    match call.tensor(&given.get("input"))?.rank() {
        0 => given.evaluate(call, "unbind(nonzero(unsqueeze(input, 0)), 1)"),
        _ => given.evaluate(call, "unbind(nonzero(input), 1)"),
    }
}

pub(super) fn stft(call: &mut Expansion<'_>) -> Expanded {
    let given = Parameters::bind(
        call,
        "input, n_fft, hop_length=None, win_length=None, window=None, center=True, pad_mode='reflect', normalized=False, \
         onesided=None, return_complex=None, align_to_window=None",
    )?;
    let formula = "stft(input, n_fft, hop_length, win_length, window, center, pad_mode, normalized, onesided, \
        return_complex, align_to_window)";
    given.evaluate(call, formula)
}

fn tensordot(call: &mut Expansion<'_>) -> Expanded {
    let given = Parameters::bind(call, "a, b, dims=2")?;
    let dims = given.get("dims");
    let [left, right] = match (dims.items(), dims.as_int()) {
        (Some([left, right]), _) if left.items().is_some() => [left.clone(), right.clone()],
        (_, Some(count @ 0..=64)) => [-count..0, 0..count].map(|axes| Vec::from_iter(axes).into()),
        _ => return Err(Miss::NoRule),
    };
    positional(
        call,
        "tensordot",
        [given.get("a"), given.get("b"), left, right],
    )
}
