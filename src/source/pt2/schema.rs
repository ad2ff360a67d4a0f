//! The parts of an exported program's JSON that fxi reads. A union is an object with one field.

use indexmap::IndexMap;
use serde::de::{Error, IgnoredAny};
use serde::{Deserialize, Deserializer};
use serde_json::Value as Json;

use crate::base::wording::clip;

#[derive(Deserialize)]
pub(super) struct Program {
    pub(super) graph_module: GraphModule,
    pub(super) range_constraints: IndexMap<String, Range>,
    pub(super) schema_version: Version,
}

#[derive(Clone, Copy, Deserialize)]
pub(super) struct Version {
    pub(super) major: u32,
    pub(super) minor: u32,
}

#[derive(Deserialize)]
pub(super) struct Range {
    pub(super) min_val: Option<i128>,
    pub(super) max_val: Option<i128>,
}

#[derive(Deserialize)]
pub(super) struct GraphModule {
    pub(super) graph: Graph,
    pub(super) signature: Signature,
}

/// Each spec has one entry, whose key is its kind.
#[derive(Deserialize)]
pub(super) struct Signature {
    pub(super) input_specs: Vec<IndexMap<String, Spec>>,
    pub(super) output_specs: Vec<IndexMap<String, Spec>>,
}

#[derive(Deserialize)]
pub(super) struct Spec {
    /// Of an input that is a Python constant.
    pub(super) name: Option<String>,
    #[serde(
        alias = "parameter_name",
        alias = "buffer_name",
        alias = "tensor_constant_name",
        alias = "custom_obj_name",
        alias = "user_input_name"
    )]
    pub(super) target: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Graph {
    pub(super) inputs: Vec<Argument>,
    pub(super) outputs: Vec<Argument>,
    pub(super) nodes: Vec<Node>,
    pub(super) tensor_values: IndexMap<String, TensorMeta>,
    pub(super) sym_int_values: IndexMap<String, Scalar>,
    pub(super) sym_bool_values: IndexMap<String, Scalar>,
    #[serde(default)]
    pub(super) sym_float_values: IndexMap<String, Scalar>,
    #[serde(default)]
    pub(super) is_single_tensor_return: bool,
}

#[derive(Deserialize)]
pub(super) struct Node {
    pub(super) target: String,
    pub(super) inputs: Vec<NamedArgument>,
    pub(super) outputs: Vec<Argument>,
    pub(super) metadata: Metadata,
    pub(super) is_hop_single_tensor_return: Option<bool>,
    /// The first schemas have none.
    pub(super) name: Option<Identifier>,
}

#[derive(Deserialize)]
pub(super) struct Metadata {
    pub(super) stack_trace: Option<String>,
    pub(super) nn_module_stack: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct NamedArgument {
    pub(super) name: String,
    pub(super) arg: Argument,
    kind: Option<u8>,
}

impl NamedArgument {
    pub(super) fn is_positional(&self) -> bool {
        self.kind == Some(1) || self.name.is_empty()
    }
}

/// The unions for one argument, one size and one optional tensor have no field in conflict, so this reads them all.
#[derive(Deserialize)]
pub(super) enum Argument {
    #[serde(rename = "as_none")]
    None(IgnoredAny),
    #[serde(rename = "as_tensor", alias = "as_custom_obj")]
    Tensor(Named),
    #[serde(rename = "as_tensors")]
    Tensors(Vec<Named>),
    #[serde(rename = "as_nested_tensors")]
    NestedTensors(Vec<Vec<Named>>),
    #[serde(rename = "as_name")]
    Name(Identifier),
    /// A float that is not finite is a string.
    #[serde(
        rename = "as_int",
        alias = "as_ints",
        alias = "as_int_lists",
        alias = "as_float",
        alias = "as_floats",
        alias = "as_float_lists",
        alias = "as_bool",
        alias = "as_bools"
    )]
    Numbers(Json),
    #[serde(rename = "as_complex")]
    Complex { real: Json, imag: Json },
    #[serde(rename = "as_string")]
    String(String),
    #[serde(rename = "as_strings")]
    Strings(Vec<String>),
    #[serde(
        rename = "as_sym_int",
        alias = "as_sym_bool",
        alias = "as_sym_float",
        alias = "as_optional_tensor"
    )]
    Either(Box<Argument>),
    #[serde(
        rename = "as_sym_ints",
        alias = "as_sym_bools",
        alias = "as_sym_floats",
        alias = "as_optional_tensors"
    )]
    List(Vec<Argument>),
    #[serde(rename = "as_string_to_argument")]
    Dict(IndexMap<String, Argument>),
    #[serde(rename = "as_scalar_type")]
    DType(DType),
    #[serde(rename = "as_memory_format")]
    MemoryFormat(usize),
    #[serde(rename = "as_layout")]
    Layout(usize),
    #[serde(rename = "as_device")]
    Device(Device),
    #[serde(rename = "as_graph")]
    Graph { name: Identifier, graph: Box<Graph> },
    #[serde(rename = "as_operator")]
    Operator(String),
}

impl Argument {
    /// The value that it stands for, if it is no literal and no list.
    pub(super) fn name(&self) -> Option<&str> {
        match self {
            Argument::Tensor(Named { name }) | Argument::Name(name) => Some(&name.0),
            Argument::Either(inner) => inner.name(),
            _ => None,
        }
    }
}

#[derive(Deserialize)]
pub(super) struct Named {
    pub(super) name: Identifier,
}

/// A name that can be printed as it is.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Identifier(pub(super) String);

impl TryFrom<String> for Identifier {
    type Error = String;

    fn try_from(text: String) -> Result<Identifier, String> {
        match !text.is_empty() && text.chars().all(is_of_a_name) {
            true => Ok(Identifier(text)),
            false => Err(format!("`{}` is no name", clip(&text, 60))),
        }
    }
}

pub(super) fn is_of_a_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

#[derive(Deserialize)]
pub(super) struct TensorMeta {
    pub(super) dtype: DType,
    pub(super) sizes: Vec<Scalar>,
    pub(super) strides: Vec<Scalar>,
    pub(super) storage_offset: Scalar,
    pub(super) device: Device,
    layout: usize,
}

impl TensorMeta {
    pub(super) fn is_strided(&self) -> bool {
        self.layout == 7
    }
}

#[derive(Deserialize)]
pub(super) enum Scalar {
    #[serde(rename = "as_int")]
    Int(i64),
    #[serde(rename = "as_bool", alias = "as_float")]
    Other(Json),
    #[serde(rename = "as_expr")]
    Expression {
        expr_str: String,
        hint: Option<Box<Scalar>>,
    },
}

#[derive(Deserialize)]
pub(super) struct Device {
    #[serde(rename = "type")]
    pub(super) kind: Identifier,
    pub(super) index: Option<u16>,
}

pub(super) struct DType {
    pub(super) short_name: &'static str,
    pub(super) torch_name: &'static str,
    pub(super) bytes: usize,
}

impl<'de> Deserialize<'de> for DType {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<DType, D::Error> {
        let number = u8::deserialize(deserializer)?;
        let (short_name, torch_name, bytes) = match number {
            1 => ("u8", "uint8", 1),
            2 => ("i8", "int8", 1),
            3 => ("i16", "int16", 2),
            4 => ("i32", "int32", 4),
            5 => ("i64", "int64", 8),
            6 => ("f16", "float16", 2),
            7 => ("f32", "float32", 4),
            8 => ("f64", "float64", 8),
            9 => ("c32", "complex32", 4),
            10 => ("c64", "complex64", 8),
            11 => ("c128", "complex128", 16),
            12 => ("b8", "bool", 1),
            13 => ("bf16", "bfloat16", 2),
            28 => ("u16", "uint16", 2),
            29 => ("f8e4m3fn", "float8_e4m3fn", 1),
            30 => ("f8e5m2", "float8_e5m2", 1),
            31 => ("f8e4m3fnuz", "float8_e4m3fnuz", 1),
            32 => ("f8e5m2fnuz", "float8_e5m2fnuz", 1),
            33 => ("f8e8m0fnu", "float8_e8m0fnu", 1),
            34 => ("u32", "uint32", 4),
            35 => ("u64", "uint64", 8),
            _ => {
                return Err(D::Error::custom(format!(
                    "no dtype has the number {number}"
                )));
            }
        };
        Ok(DType {
            short_name,
            torch_name,
            bytes,
        })
    }
}

/// The list of a program's weights, or of its constants, by their places in the model.
#[derive(Deserialize)]
pub(super) struct Payloads {
    pub(super) config: IndexMap<String, PayloadMeta>,
}

#[derive(Deserialize)]
pub(super) struct PayloadMeta {
    pub(super) path_name: String,
    pub(super) use_pickle: bool,
    pub(super) tensor_meta: Option<TensorMeta>,
}
