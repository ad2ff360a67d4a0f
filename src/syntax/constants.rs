//! The types of the tensors that a runnable file's `__init__` makes. They are read as text, and never built.

use super::companions::{Arguments, device, dtype, tensor};
use super::parse_literal;
use crate::ir::Arg;
use crate::ir::meta::{DType, Device, TensorType};

/// Reads `torch.randn([4], dtype=torch.float32).cuda()`, and the `tensor([1., 2.])` of a small buffer.
pub(super) fn made_by(code: &str) -> Option<TensorType> {
    let (function, _) = code.split_once('(')?;
    let arguments = Arguments::of(code);
    // Any other method may change the type.
    let mut methods = arguments
        .rest
        .split(')')
        .filter(|method| !method.is_empty());
    let moves = |method: &str| {
        [".cuda(", ".cpu(", ".to(\"", ".to('"]
            .iter()
            .any(|start| method.starts_with(start))
    };
    if !methods.all(moves) {
        return None;
    }
    let stated = match arguments.named("dtype") {
        Some(name) => Some(dtype(name)?),
        None => None,
    };
    match function.strip_prefix("torch.").unwrap_or(function) {
        "nn.Parameter" => made_by(
            arguments
                .at(0)
                .filter(|inner| !inner.contains("Parameter("))?,
        ),
        "tensor" => written_out(&arguments, stated),
        // These are stand-ins: only their dtypes and shapes are those of the real ones.
        "randn" | "rand" | "zeros" | "ones" | "empty" => tensor(
            stated.unwrap_or(DType::F32),
            &sizes(&arguments)?,
            None,
            None,
        ),
        "randint" => tensor(
            stated.unwrap_or(DType::I64),
            arguments.named("size")?,
            None,
            None,
        ),
        _ => None,
    }
}

/// As a list, however they are passed.
fn sizes(arguments: &Arguments<'_>) -> Option<String> {
    let first = arguments.named("size").or(arguments.at(0))?;
    if first.starts_with(['[', '(']) {
        return Some(first.into());
    }
    let all: Vec<&str> = (0..).map_while(|index| arguments.at(index)).collect();
    all.iter()
        .all(|size| size.parse::<u64>().is_ok())
        .then(|| format!("[{}]", all.join(", ")))
}

/// A `repr` leaves out the CPU and each kind of number's usual dtype, and gives a size where the data cannot show it.
fn written_out(arguments: &Arguments<'_>, stated: Option<DType>) -> Option<TensorType> {
    let data = arguments.at(0)?;
    let has = |words: &[&str]| words.iter().any(|word| data.contains(word));
    let usual = if has(&["True", "False"]) {
        DType::Bool
    } else if has(&["j"]) {
        DType::C64
    } else if has(&[".", "e", "inf", "nan"]) || !data.contains(|c: char| c.is_ascii_digit()) {
        DType::F32
    } else {
        DType::I64
    };
    let shape = match arguments.named("size") {
        Some(size) => size.into(),
        None => format!("{:?}", shape_of(&parse_literal(&with_zeros(data)?)?)?),
    };
    let place = arguments
        .named("device")
        .map_or(arguments.rest.is_empty().then_some(Device::CPU), device);
    tensor(stated.unwrap_or(usual), &shape, None, place)
}

/// The same lists, with `0` for each number however it is written. `None` if they hold anything else.
fn with_zeros(data: &str) -> Option<String> {
    let is_number = |text: &str| {
        let digits = text.trim_start_matches(['-', '.']);
        digits.starts_with(|c: char| c.is_ascii_digit())
            || ["True", "False", "inf", "nan"].contains(&digits)
    };
    let zeroed = |piece: &str| match piece.trim_end_matches(['[', ']', ',']) {
        blank if blank.trim().is_empty() => Some(piece.to_owned()),
        number => is_number(number.trim()).then(|| format!("0{}", &piece[number.len()..])),
    };
    data.split_inclusive(['[', ']', ',']).map(zeroed).collect()
}

/// `None` unless the lists nest evenly.
fn shape_of(data: &Arg) -> Option<Vec<usize>> {
    let Some(items) = data.items() else {
        return Some(Vec::new());
    };
    let shapes: Vec<Vec<usize>> = items.iter().map(shape_of).collect::<Option<_>>()?;
    let is_even = shapes.windows(2).all(|pair| pair[0] == pair[1]);
    is_even.then(|| {
        std::iter::once(items.len())
            .chain(shapes.into_iter().next().unwrap_or_default())
            .collect()
    })
}
