//! Input specs: how sidecars and `shapes.json` describe a value.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Map, Value as Json};

use super::document::unmark_non_finite;
use crate::base::limits;
use crate::base::wording::{clip, count};
use crate::ir::Name;
use crate::ir::meta::{DType, Device, Dims, MemoryFormat, TensorType, Value};
use crate::ir::sym::Dim;
use crate::syntax::parse_size;

/// The device of a spec that names none.
const DEFAULT_DEVICE: &str = "cuda";

pub(crate) struct Spec {
    pub(super) name: Option<Name>,
    /// A lifted shape is a tuple of integers, and a Python scalar that is no integer is opaque.
    pub(crate) value: Value,
    /// For a symbolic integer, what it stands for.
    pub(super) expression: Option<Dim>,
}

/// Why an entry describes no value.
#[derive(Debug, thiserror::Error)]
pub(crate) enum BadSpec {
    #[error("`{found}` is not {wanted}")]
    Unexpected { found: String, wanted: &'static str },
    #[error("`{0}` is missing")]
    Missing(&'static str),
    #[error("a tensor has more than {} dimensions", limits::RANK)]
    Rank,
    #[error("there are {} but {}", count(.sizes, "size"), count(.strides, "stride"))]
    Strides { sizes: usize, strides: usize },
    #[error("{0} cannot be built: a size, stride or offset is negative or too large")]
    Impossible(Box<TensorType>),
    #[error("`data` has {}, but the tensor has {elements}", count(.values, "value"))]
    Data { values: i64, elements: Dim },
}

type Parsed<T> = Result<T, BadSpec>;

fn wrong<T>(wanted: &'static str, found: &Json) -> Parsed<T> {
    Err(BadSpec::Unexpected {
        found: clip(&unmark_non_finite(found.to_string()), 60).into(),
        wanted,
    })
}

impl Spec {
    /// Reads an entry of version 2, which is a list, or of version 1, which is an object.
    pub(crate) fn parse(entry: &Json) -> Parsed<Spec> {
        let plain = |value| {
            Ok(Spec {
                name: None,
                value,
                expression: None,
            })
        };
        match entry {
            Json::Object(fields) => Spec::parse_object(fields),
            Json::Array(parts) => match (
                parts.first().and_then(Json::as_str),
                parts.get(1..).unwrap_or_default(),
            ) {
                (None, [dtype]) => tensor(&parts[0], dtype, &Map::new()),
                (None, [dtype, Json::Object(options)]) => tensor(&parts[0], dtype, options),
                (Some("S"), [sizes]) => {
                    plain(Value::tuple(dims(sizes)?.into_iter().map(Value::Int)))
                }
                (Some("sym"), [example]) => plain(Value::Int(dim(example)?)),
                (Some("I"), [example, expression]) => Ok(Spec {
                    expression: Some(dim(expression)?),
                    ..plain(Value::Int(dim(example)?))?
                }),
                (Some("sc"), [value]) => plain(scalar(value)),
                _ => wrong("an input spec", entry),
            },
            _ => wrong("an input spec", entry),
        }
    }

    fn parse_object(fields: &Map<String, Json>) -> Parsed<Spec> {
        let field = |name: &'static str| fields.get(name).ok_or(BadSpec::Missing(name));
        let name = fields.get("name").and_then(Json::as_str).map(Name::from);
        let value = match fields.get("kind").and_then(Json::as_str) {
            Some("symint") => Value::Int(dim(field("value")?)?),
            Some("scalar") => scalar(field("value")?),
            Some("tensor") | None => {
                let renamed = [
                    ("stride", "st"),
                    ("storage_offset", "off"),
                    ("device", "dev"),
                    ("data", "data"),
                ];
                let options = renamed
                    .iter()
                    .filter_map(|&(old, new)| Some((new.to_owned(), fields.get(old)?.clone())));
                tensor(field("shape")?, field("dtype")?, &options.collect())?.value
            }
            Some(_) => return wrong("`tensor`, `symint` or `scalar`", field("kind")?),
        };
        Ok(Spec {
            name,
            value,
            expression: None,
        })
    }
}

fn scalar(value: &Json) -> Value {
    match value {
        Json::Null => Value::None,
        _ => value.as_i64().map_or_else(
            || Value::Opaque(value.to_string().into()),
            |value| Value::Int(value.into()),
        ),
    }
}

fn dim(size: &Json) -> Parsed<Dim> {
    let parsed = size
        .as_i64()
        .map(Dim::from)
        .or_else(|| parse_size(size.as_str()?));
    parsed.map_or_else(|| wrong("an integer or an expression", size), Ok)
}

fn dims(sizes: &Json) -> Parsed<Dims> {
    sizes.as_array().map_or_else(
        || wrong("a list of sizes", sizes),
        |sizes| sizes.iter().map(dim).collect(),
    )
}

fn tensor(shape: &Json, dtype: &Json, options: &Map<String, Json>) -> Parsed<Spec> {
    let option = |name: &str| options.get(name).filter(|value| !value.is_null());
    let named = dtype.as_str().and_then(dtype_named);
    let device = match option("dev") {
        Some(device) => device
            .as_str()
            .and_then(Device::parse)
            .map_or_else(|| wrong("a device", device), |device| Ok(Some(device)))?,
        None => Device::parse(DEFAULT_DEVICE),
    };
    let (shape, strides) = (dims(shape)?, option("st").map(dims).transpose()?);
    let offset = option("off").map_or(Ok(Dim::ZERO), dim)?;
    let dtype = named.map_or_else(|| wrong("a dtype", dtype), Ok)?;
    let tensor = buildable(TensorType {
        offset,
        ..TensorType::new(dtype, shape, strides, device)
    })?;
    if let Some(values) = option("data")
        .map(count_leaves)
        .filter(|&values| tensor.numel().differs(values))
    {
        return Err(BadSpec::Data {
            values,
            elements: tensor.numel(),
        });
    }
    Ok(Spec {
        name: option("n").and_then(Json::as_str).map(Name::from),
        value: tensor.into(),
        expression: None,
    })
}

fn dtype_named(name: &str) -> Option<DType> {
    DType::from_short_name(name)
        .or_else(|| DType::from_torch_name(name.trim_start_matches("torch.")))
}

/// With contiguous strides if it has none.
fn buildable(mut tensor: TensorType) -> Parsed<TensorType> {
    if tensor.rank() > limits::RANK {
        return Err(BadSpec::Rank);
    }
    if tensor.strides().is_none_or(<[Dim]>::is_empty) {
        tensor.strides = MemoryFormat::Contiguous.strides(&tensor.shape);
    }
    let strides = tensor.strides().unwrap_or_default();
    if strides.len() != tensor.rank() {
        return Err(BadSpec::Strides {
            sizes: tensor.rank(),
            strides: strides.len(),
        });
    }
    let is_negative = |dims: &[Dim]| dims.iter().any(|dim| dim.less_than(0).is_yes());
    if tensor.overflows()
        || [&tensor.shape, strides, &[tensor.offset]]
            .into_iter()
            .any(is_negative)
    {
        return Err(BadSpec::Impossible(tensor.into()));
    }
    Ok(tensor)
}

/// The entry that nearly every input has. A sidecar of these is read with no tree of JSON in between.
#[derive(Deserialize)]
pub(super) struct PlainTensor(Vec<i64>, Name, PlainOptions);

#[derive(Deserialize)]
struct PlainOptions {
    n: Option<Name>,
    st: Option<Vec<i64>>,
    off: Option<i64>,
    dev: Option<Name>,
    data: Option<IgnoredAny>,
}

impl PlainTensor {
    /// After an error, [`Spec::parse`] has the last word.
    pub(super) fn spec(self) -> Parsed<Spec> {
        let PlainTensor(shape, dtype, options) = self;
        let device = Device::parse(options.dev.as_deref().unwrap_or(DEFAULT_DEVICE));
        let (Some(dtype), Some(_), None) = (dtype_named(&dtype), device, options.data) else {
            return wrong("a plain tensor", &Json::Null);
        };
        let dims = |sizes: Vec<i64>| Dims::from_iter(sizes.into_iter().map(Dim::from));
        let tensor = TensorType {
            offset: options.off.unwrap_or(0).into(),
            ..TensorType::new(dtype, dims(shape), options.st.map(dims), device)
        };
        Ok(Spec {
            name: options.n,
            value: buildable(tensor)?.into(),
            expression: None,
        })
    }
}

fn count_leaves(data: &Json) -> i64 {
    data.as_array()
        .map_or(1, |items| items.iter().map(count_leaves).sum())
}

pub(crate) fn write_dim(dim: Dim) -> Json {
    dim.as_int()
        .map_or_else(|| dim.to_string().into(), Json::from)
}

/// The entry of version 2 for a value, if it has one. Options that equal their default are left out.
pub(crate) fn write(
    value: &Value,
    mut options: Map<String, Json>,
    example: impl Fn(Dim) -> Dim,
) -> Option<Json> {
    let list = |dims: &[Dim]| Json::from_iter(dims.iter().copied().map(write_dim));
    Some(match value {
        Value::Tensor(tensor) => {
            let name = options.shift_remove("n").map(|name| ("n", name));
            let strides = tensor
                .strides()
                .filter(|_| !tensor.is_contiguous().is_yes())
                .map(|strides| ("st", list(strides)));
            let device = tensor
                .device
                .map(Device::kind)
                .filter(|&kind| kind != DEFAULT_DEVICE)
                .map(|kind| ("dev", kind.into()));
            let own = [name, strides, device]
                .into_iter()
                .flatten()
                .map(|(name, value)| (name.to_owned(), value));
            let options = Some(own.chain(options).collect::<Map<_, _>>())
                .filter(|options| !options.is_empty());
            Json::from_iter(
                [list(tensor.shape()), tensor.dtype.short_name().into()]
                    .into_iter()
                    .chain(options.map(Json::from)),
            )
        }
        Value::Int(size) if size.as_int().is_some() => Json::from(["sym".into(), write_dim(*size)]),
        Value::Int(size) => Json::from([
            "I".into(),
            example(*size).as_int()?.into(),
            write_dim(*size),
        ]),
        Value::Tuple(items) if items.iter().all(|item| matches!(item, Value::Int(_))) => {
            Json::from(["S".into(), list(&value.dims())])
        }
        _ => return None,
    })
}
