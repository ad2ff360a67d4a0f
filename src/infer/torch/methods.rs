//! The methods and attributes of a tensor. Most methods are the ATen operator of the same name.

use super::expansion::{Expanded, Expansion, Miss, UNKNOWN, named};
use super::overloads::{forward, positional, resolve};
use super::parameters::Parameters;
use super::{adapters, builtin_dtype, literals, operators, transforms};
use crate::ir::meta::{DType, Device, MemoryFormat, Storage, TensorType, Value};
use crate::ir::sym::{Condition, Dim};
use crate::ir::{Arg, ArgKind};

/// The methods that convert, and the classes that `Tensor.type` takes, by dtype.
const CASTS: [(&str, &str, DType); 13] = [
    ("float", "Float", DType::F32),
    ("double", "Double", DType::F64),
    ("half", "Half", DType::F16),
    ("bfloat16", "BFloat16", DType::BF16),
    ("long", "Long", DType::I64),
    ("int", "Int", DType::I32),
    ("short", "Short", DType::I16),
    ("char", "Char", DType::I8),
    ("byte", "Byte", DType::U8),
    ("bool", "Bool", DType::Bool),
    ("chalf", "ComplexHalf", DType::C32),
    ("cfloat", "ComplexFloat", DType::C64),
    ("cdouble", "ComplexDouble", DType::C128),
];

/// The fields of PyTorch's named tuples that have the same place in every one.
const FIELDS: [(&str, usize); 14] = [
    ("values", 0),
    ("indices", 1),
    ("min", 0),
    ("max", 1),
    ("Q", 0),
    ("R", 1),
    ("S", 1),
    ("V", 2),
    ("Vh", 2),
    ("eigenvalues", 0),
    ("eigenvectors", 1),
    ("sign", 0),
    ("logabsdet", 1),
    ("solution", 0),
];

fn truth(truth: bool) -> Value {
    Value::Condition(Condition::constant(truth))
}

pub(super) fn call(call: &mut Expansion<'_>, name: &str) -> Expanded {
    if let Some(result) = name
        .strip_prefix("__")
        .and_then(|name| operators::by_name(call, name.strip_suffix("__")?))
    {
        return result;
    }
    let (receiver, tensor) = call.tensor_at(0)?;
    if let Some(conversion) = implied_conversion(call, name, &tensor)? {
        return convert(call, receiver, conversion);
    }
    match name {
        "to" | "type" => to(call, receiver),
        "size" | "stride" => {
            let dim = Parameters::bind(call, "self, dim=None")?.get("dim");
            match (dim.kind == ArgKind::None, name) {
                (true, "size") => call.as_itself(integers(tensor.shape())),
                (true, _) => call.as_itself(integers(tensor.strides().ok_or(UNKNOWN)?)),
                (false, _) => call.step(&format!("aten.sym_{name}.int"), [receiver, dim]),
            }
        }
        "numel" | "nelement" => call.step("aten.sym_numel.default", [receiver]),
        "dim" | "ndimension" => Ok((tensor.rank() as i64).into()),
        "element_size" => Ok(tensor.dtype.item_size().into()),
        "is_floating_point" => call.as_itself(truth(tensor.dtype.is_float())),
        "is_contiguous" if call.args.len() == 1 && call.keywords.is_empty() => {
            let answer = tensor.is_contiguous();
            if answer.is_yes() || answer.is_no() {
                call.as_itself(truth(answer.is_yes()))
            } else {
                Err(UNKNOWN)
            }
        }
        "is_complex" => call.as_itself(truth(tensor.dtype.is_complex())),
        "requires_grad_" | "share_memory_" | "as_subclass" => Ok(receiver),
        "retain_grad" | "record_stream" => Ok(ArgKind::None.into()),
        "new_tensor" => literals::new_tensor(call, &tensor),
        "split" => adapters::split(call),
        "norm" => adapters::norm(call),
        "nonzero" => adapters::nonzero(call),
        "unique" | "unique_consecutive" => adapters::unique(call, name),
        "where" | "polygamma" if call.args.len() > 1 => {
            call.args.swap(0, 1);
            forward(call, name)
        }
        "redistribute" | "full_tensor" | "to_local" => transforms::of_dtensor(call, name, tensor),
        "stft" => adapters::stft(call),
        "where" | "lu" | "resize" | "values" | "indices" => Err(Miss::NoRule),
        _ => forward(call, name),
    }
}

/// What a method such as `float` or `cuda` converts to, or `None` if it is another.
fn implied_conversion(
    call: &mut Expansion<'_>,
    name: &str,
    tensor: &TensorType,
) -> Result<Option<Conversion>, Miss> {
    if let Some(&(.., dtype)) = CASTS.iter().find(|cast| cast.0 == name) {
        let format = Parameters::bind(call, "self, memory_format=None")?.get("memory_format");
        return Ok(Some(Conversion {
            dtype: Some(dtype),
            format: Some(format),
            ..Conversion::default()
        }));
    }
    let device = match name {
        "cpu" => Some(Device::CPU),
        "cuda"
            if call.args.len() == 1
                && call
                    .keywords
                    .keys()
                    .all(|keyword| &**keyword == "non_blocking") =>
        {
            tensor
                .device
                .filter(|device| device.is_cuda())
                .or(Device::new("cuda", None))
        }
        _ => return Ok(None),
    };
    Ok(Some(Conversion {
        device,
        ..Conversion::default()
    }))
}

pub(super) fn attribute(call: &mut Expansion<'_>, name: &str) -> Expanded {
    let receiver = call.args.first().ok_or(Miss::NoRule)?.clone();
    if let (Value::Tuple(_), Some(&(_, index))) = (
        call.value(&receiver),
        FIELDS.iter().find(|field| field.0 == name),
    ) {
        return call.item(&receiver, index);
    }
    let tensor = call.tensor(&receiver)?;
    match name {
        "shape" => call.as_itself(integers(tensor.shape())),
        "ndim" => Ok((tensor.rank() as i64).into()),
        "itemsize" => Ok(tensor.dtype.item_size().into()),
        // Those who read these get the literal from the expansion.
        "dtype" => call.as_itself(Value::Opaque(
            format!("torch.{}", tensor.dtype.torch_name()).into(),
        )),
        "device" => call.as_itself(Value::Opaque(
            tensor.device.ok_or(UNKNOWN)?.to_string().into(),
        )),
        "nbytes" => call.as_itself(Value::Int(tensor.numel() * tensor.dtype.item_size())),
        "is_cpu" | "is_cuda" | "is_meta" | "is_mps" | "is_xpu" => call.as_itself(truth(
            name.strip_prefix("is_") == Some(tensor.device.ok_or(UNKNOWN)?.kind()),
        )),
        // A gradient has its tensor's type, but may be laid out in any way.
        "grad" => call.as_itself(transforms::without_layout(tensor)),
        // A dump does not show how autograd sees a tensor.
        "requires_grad" | "is_leaf" | "grad_fn" | "_base" | "_version" => Err(UNKNOWN),
        "T" => positional(call, "numpy_T", [receiver]),
        "H" => positional(call, "matrix_H", [receiver]),
        "data" => positional(call, "detach", [receiver]),
        "mT" | "mH" | "real" | "imag" => positional(call, name, [receiver]),
        _ => Err(Miss::NoRule),
    }
}

/// What `torch.cuda.HalfTensor` and its like hold.
pub(super) fn tensor_class(path: &str) -> Option<(DType, Device)> {
    let class = path.strip_prefix("torch.")?.strip_suffix("Tensor")?;
    let (device, element) = class.split_once('.').unwrap_or(("cpu", class));
    CASTS
        .iter()
        .find(|cast| cast.1 == element)
        .map(|cast| cast.2)
        .zip(Device::parse(device))
}

fn integers(dims: &[Dim]) -> Value {
    Value::tuple(dims.iter().copied().map(Value::Int))
}

#[derive(Default)]
pub(super) struct Conversion {
    pub(super) dtype: Option<DType>,
    pub(super) device: Option<Device>,
    pub(super) copy: bool,
    pub(super) format: Option<Arg>,
}

/// `to` takes a dtype, a device, both or another tensor, and then two flags.
fn to(call: &mut Expansion<'_>, receiver: Arg) -> Expanded {
    let (mut conversion, mut flags) = (Conversion::default(), 0);
    let by_position = call.args[1..].iter().map(|arg| ("", arg));
    for (name, arg) in by_position.chain(
        call.keywords
            .iter()
            .map(|(name, keyword)| (&**name, &keyword.value)),
    ) {
        match (name, &arg.kind) {
            ("non_blocking", _) | (_, ArgKind::None) => {}
            ("copy", &ArgKind::Bool(copy)) => conversion.copy = copy,
            ("", &ArgKind::Bool(flag)) => {
                (conversion.copy, flags) = (flag && flags == 1, flags + 1)
            }
            (_, &ArgKind::DType(dtype)) => conversion.dtype = Some(dtype),
            (_, &ArgKind::Device(device)) => conversion.device = Some(device),
            (_, &ArgKind::Int(index)) => {
                conversion.device = Some(Device::new("cuda", index.try_into().ok()).ok_or(UNKNOWN)?)
            }
            (_, ArgKind::MemoryFormat(_)) => conversion.format = Some(arg.clone()),
            (_, ArgKind::Str(text) | ArgKind::Global(text)) => {
                if let Some((dtype, device)) = tensor_class(text) {
                    (conversion.dtype, conversion.device) = (Some(dtype), Some(device));
                } else if let Some(dtype) = builtin_dtype(text) {
                    conversion.dtype = Some(dtype);
                } else {
                    conversion.device = Some(Device::parse(text).ok_or(Miss::NoRule)?);
                }
            }
            _ if call.as_tensor(arg).is_some() => return forward(call, "to"),
            _ => {
                return Err(if call.is_unknown(arg) {
                    UNKNOWN
                } else {
                    Miss::NoRule
                });
            }
        }
    }
    if call.args.len() == 1 && call.keywords.is_empty() {
        return Err(Miss::NoRule);
    }
    convert(call, receiver, conversion)
}

/// The tensor itself, if it is already what is asked for.
pub(super) fn convert(call: &mut Expansion<'_>, input: Arg, conversion: Conversion) -> Expanded {
    let (
        tensor,
        Conversion {
            dtype,
            device,
            copy,
            format,
        },
    ) = (call.tensor(&input)?, conversion);
    let format = format.filter(|format| {
        ![ArgKind::None, ArgKind::MemoryFormat(MemoryFormat::Preserve)].contains(&format.kind)
    });
    let dtype = dtype.unwrap_or(tensor.dtype);
    let options = named([
        ("copy", copy.into()),
        ("memory_format", format.clone().into()),
    ]);
    match (device, tensor.device) {
        (Some(wanted), None) if dtype == tensor.dtype && !copy && format.is_none() => {
            // Whether this copies is not known, but either way a dense layout is kept.
            let strides = tensor
                .strides
                .clone()
                .filter(|_| tensor.is_dense().is_yes());
            call.as_itself(TensorType {
                device: Some(wanted),
                strides,
                storage: Storage::Unknown,
                offset: Dim::UNKNOWN,
                ..tensor
            })
        }
        (Some(wanted), own) if own.and_then(|own| own.unify(wanted)).is_none() => resolve(
            call,
            "to",
            vec![input, wanted.into(), dtype.into()],
            options,
        ),
        _ if dtype == tensor.dtype && !copy && format.is_none() => Ok(input),
        _ => resolve(call, "to", vec![input, dtype.into()], options),
    }
}
