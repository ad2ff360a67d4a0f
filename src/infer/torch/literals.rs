//! Tensors that are made of Python's numbers and lists: `torch.tensor([[1, 2]])`.

use super::builtin_dtype;
use super::expansion::{Expanded, Expansion, Miss, UNKNOWN};
use super::methods::{Conversion, convert};
use super::parameters::Parameters;
use crate::ir::meta::promote::promote;
use crate::ir::meta::{DType, Device, Dims, TensorType, Value};
use crate::ir::{Arg, ArgKind};

const SIGNATURE: &str =
    "data, dtype=None, device=None, requires_grad=False, pin_memory=False, copy=None";

/// `None` if the function of `torch` with this name is none of these.
pub(super) fn of_torch(call: &mut Expansion<'_>, name: &str) -> Option<Expanded> {
    let made = |call: &mut Expansion<'_>| {
        make(
            call,
            &Parameters::bind(call, SIGNATURE)?,
            None,
            name == "tensor",
        )
    };
    matches!(name, "tensor" | "as_tensor" | "asarray").then(|| made(call))
}

pub(super) fn new_tensor(call: &mut Expansion<'_>, like: &TensorType) -> Expanded {
    make(
        call,
        &Parameters::bind(
            call,
            "self, data, dtype=None, device=None, requires_grad=False",
        )?,
        Some(like),
        true,
    )
}

/// `torch.LongTensor([1, 2])`. Given integers or a `torch.Size` it would take them as sizes, and a tuple may be either.
pub(super) fn of_class(call: &mut Expansion<'_>, dtype: DType, device: Device) -> Expanded {
    let [
        data @ Arg {
            kind: ArgKind::List(_),
            ..
        },
    ] = &call.args.clone()[..]
    else {
        return Err(Miss::NoRule);
    };
    let shape = measure(call, data)?.0;
    Ok(call.constant(data, TensorType::contiguous(dtype, &shape, Some(device))))
}

/// The tensor for a list that is used as an index. It goes wherever the indexed tensor is.
pub(super) fn indices(call: &mut Expansion<'_>, list: &Arg) -> Expanded {
    let (shape, dtype) = measure(call, list)?;
    let ty = TensorType::contiguous(
        dtype.unwrap_or(DType::I64),
        &shape,
        call.tensor_at(0)?.1.device,
    );
    Ok(call.constant(list, ty))
}

fn make(
    call: &mut Expansion<'_>,
    given: &Parameters,
    like: Option<&TensorType>,
    copy: bool,
) -> Expanded {
    let dtype = match given.get("dtype").kind {
        ArgKind::None => like.map(TensorType::dtype),
        ArgKind::DType(dtype) => Some(dtype),
        ArgKind::Global(name) => Some(builtin_dtype(&name).ok_or(UNKNOWN)?),
        _ => return Err(UNKNOWN),
    };
    let device = match given.get("device").kind {
        ArgKind::None => like.and_then(TensorType::device),
        ArgKind::Device(device) => Some(device),
        ArgKind::Str(name) => Some(Device::parse(&name).ok_or(UNKNOWN)?),
        _ => return Err(UNKNOWN),
    };
    let data = given.get("data");
    if call.as_tensor(&data).is_some() {
        return convert(
            call,
            data,
            Conversion {
                dtype,
                device,
                copy: copy || given.flag("copy")?,
                format: None,
            },
        );
    }
    let (shape, element) = measure(call, &data)?;
    let (element, plain_device) = (
        element.unwrap_or(DType::F32),
        like.map_or(Some(Device::CPU), |_| None),
    );
    // The process's default dtype and device show only in the annotation.
    let claimed = call.node.claim().as_tensor().filter(|_| like.is_none());
    let default_dtype = claimed
        .map(TensorType::dtype)
        .filter(|own| dtype.is_none() && element == DType::F32 && own.is_float());
    let default_device = claimed
        .and_then(TensorType::device)
        .filter(|_| device.is_none());
    call.is_trusted |= default_dtype.is_some_and(|own| own != element)
        || default_device.is_some_and(|own| !own.is_cpu());
    let ty = TensorType::contiguous(
        dtype.or(default_dtype).unwrap_or(element),
        &shape,
        device.or(default_device).or(plain_device),
    );
    Ok(call.constant(&data, ty))
}

/// The shape of nested lists, and the dtype of their numbers if they hold any.
fn measure(call: &Expansion<'_>, data: &Arg) -> Result<(Dims, Option<DType>), Miss> {
    let Some(items) = data.items() else {
        let dtype = match (&data.kind, call.value(data)) {
            (ArgKind::Bool(_), _) | (_, Value::Condition(_)) => DType::Bool,
            (ArgKind::Complex(..), _) => DType::C64,
            (_, Value::Int(_)) => DType::I64,
            (ArgKind::Float(_), _) | (_, Value::Float(_)) => DType::F32,
            (_, Value::Tensor(tensor)) if tensor.rank() == 0 => tensor.dtype,
            (_, Value::Tuple(sizes))
                if sizes.iter().all(|size| matches!(size, Value::Int(_))) && !sizes.is_empty() =>
            {
                return Ok((
                    Dims::from_elem((sizes.len() as i64).into(), 1),
                    Some(DType::I64),
                ));
            }
            _ => return Err(UNKNOWN),
        };
        return Ok((Dims::new(), Some(dtype)));
    };
    let (mut inner, mut dtype) = (None::<Dims>, None);
    for item in items {
        let (shape, own) = measure(call, item)?;
        if inner
            .replace(shape.clone())
            .is_some_and(|earlier| earlier != shape)
        {
            return Err(Miss::NoRule);
        }
        dtype = dtype.zip(own).and_then(|(a, b)| promote(a, b)).or(own);
    }
    Ok((
        std::iter::once((items.len() as i64).into())
            .chain(inner.unwrap_or_default())
            .collect(),
        dtype,
    ))
}
