//! A case as JSON: for a workload to run, and for the sidecar of its graph.
//!
//! Nothing from a graph is ever written as code. A workload reads this data, and looks up what it names.

use serde::Serialize;
use serde_json::{Map, Value as Json};

use super::draft::{DraftCall, Input, Operand};
use super::{Case, Values};
use crate::ir::meta::Value;
use crate::ir::names::Names;
use crate::ir::{ArgKind, OrderedMap};

/// The most elements for which a sidecar lists values that no generator of a corpus can make.
const SPELLED_OUT: i64 = 1 << 16;

#[derive(Serialize)]
struct Program<'a> {
    id: &'a str,
    inputs: Vec<Json>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    alias_group_nbytes: Vec<i64>,
    calls: Vec<CallData<'a>>,
    #[serde(flatten)]
    ending: Ending,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Ending {
    Raises(&'static str),
    Results(Json),
}

/// The overload, its arguments and its keywords.
#[derive(Serialize)]
struct CallData<'a>(&'static str, Vec<Data<'a>>, OrderedMap<&'a str, Data<'a>>);

/// An argument. What JSON has no value for is an object with one field.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Data<'a> {
    Input(usize),
    /// A step, and an item of its result.
    Result(usize, Option<usize>),
    Float(String),
    Complex(String, String),
    Torch(&'a str),
    /// `None` is the case's own.
    Device(Option<&'a str>),
    #[serde(untagged)]
    List(Vec<Data<'a>>),
    #[serde(untagged)]
    Plain(Json),
}

#[derive(Serialize)]
struct Sidecar {
    schema_version: u32,
    inputs: Vec<Json>,
    storage_groups: Vec<Vec<String>>,
    alias_group_nbytes: Vec<i64>,
}

impl Case {
    /// The inputs and calls, and what the last call should give.
    pub(crate) fn program(&self) -> impl Serialize {
        let own = |input: &Input| (input.device != self.draft.device).then(|| input.device.kind());
        let (inputs, alias_group_nbytes) =
            self.specs(|_, input| options(own(input), input.values.as_ref()));
        Program {
            id: self.id(),
            inputs,
            alias_group_nbytes,
            calls: self
                .draft
                .steps
                .iter()
                .map(|step| self.call_data(step))
                .collect(),
            ending: match &self.rejection {
                Some(finding) => Ending::Raises(finding.code().name()),
                None => Ending::Results(self.expected()),
            },
        }
    }

    /// The results in order, each an input spec, `null` for `None`, or `"any"`. It is `null` if none is known.
    pub(crate) fn expected(&self) -> Json {
        fn flatten(value: &Value, flat: &mut Vec<Json>) {
            match value {
                Value::Tuple(items) => items.iter().for_each(|item| flatten(item, flat)),
                Value::Tensor(tensor) => {
                    let shape: Vec<Option<i64>> =
                        tensor.shape().iter().map(|size| size.as_int()).collect();
                    flat.push(Json::from([
                        Json::from(shape),
                        tensor.dtype.torch_name().into(),
                    ]));
                }
                Value::None => flat.push(Json::Null),
                Value::Int(number) => flat.push(number.as_int().map_or("any".into(), |number| {
                    Json::from([Json::from("sym"), number.into()])
                })),
                _ => flat.push("any".into()),
            }
        }
        let mut flat = Vec::new();
        flatten(&self.result, &mut flat);
        if self.result.is_known() {
            flat.into()
        } else {
            Json::Null
        }
    }

    /// What `fxi run` and the corpus's tools read to make the inputs of [`Case::graph`].
    pub(crate) fn sidecar(&self) -> impl Serialize {
        let names = self.draft.input_names(&mut Names::default());
        let (inputs, buffers) = self.specs(|index, input| {
            let is_small = input
                .ty()
                .numel()
                .as_int()
                .is_some_and(|elements| elements <= SPELLED_OUT);
            let exact = input
                .values
                .as_ref()
                .filter(|_| is_small)
                .and_then(|values| values.spelled_out(&input.shape, 0));
            let values = match input.values {
                Some(Values::Uniform(low, high)) if !is_small => {
                    Some(Values::Constant(low.midpoint(high)))
                }
                Some(Values::Distinct { size, .. }) if !is_small => Some(Values::Permutation(size)),
                _ => exact.map(Values::Data).or(input.values.clone()),
            };
            let name = ("n".to_owned(), Json::from(&*names[index]));
            std::iter::once(name)
                .chain(options(Some(input.device.kind()), values.as_ref()))
                .collect()
        });
        let mut groups: OrderedMap<usize, Vec<String>> = OrderedMap::default();
        for (input, name) in self.draft.inputs.iter().zip(&names) {
            input
                .alias
                .into_iter()
                .for_each(|(buffer, _)| groups.entry(buffer).or_default().push(name.to_string()));
        }
        Sidecar {
            schema_version: 2,
            inputs,
            storage_groups: groups.into_values().collect(),
            alias_group_nbytes: buffers,
        }
    }

    /// The input specs, and the size of each buffer that they name.
    fn specs(&self, options: impl Fn(usize, &Input) -> Map<String, Json>) -> (Vec<Json>, Vec<i64>) {
        let mut buffers = self.shared_buffers();
        let spec = |(index, input): (usize, &Input)| {
            let mut options = options(index, input);
            if !input.is_contiguous() {
                options.insert("st".into(), input.strides[..].into());
            }
            let reach = self.reach(index);
            let own = || {
                buffers.push(0);
                (buffers.len() - 1, 0)
            };
            if let Some((buffer, offset)) = input
                .alias
                .or_else(|| (Some(reach) > input.bytes()).then(own))
            {
                buffers[buffer] = buffers[buffer].max(reach);
                options.extend([
                    ("alias".into(), buffer.into()),
                    ("off".into(), offset.into()),
                ]);
            }
            let options = (!options.is_empty()).then_some(options.into());
            Json::from_iter(
                [
                    Json::from(&input.shape[..]),
                    input.dtype.torch_name().into(),
                ]
                .into_iter()
                .chain(options),
            )
        };
        (
            self.draft.inputs.iter().enumerate().map(spec).collect(),
            buffers,
        )
    }

    /// The bytes of each buffer that several inputs share.
    pub(super) fn shared_buffers(&self) -> Vec<i64> {
        let mut buffers = Vec::new();
        for (input, (buffer, _)) in self
            .draft
            .inputs
            .iter()
            .filter_map(|input| Some((input, input.alias?)))
        {
            buffers.resize(buffers.len().max(buffer + 1), 0);
            buffers[buffer] = input.bytes().unwrap_or(i64::MAX).max(buffers[buffer]);
        }
        buffers
    }

    /// How many bytes of an input's buffer an `as_strided` call reads, which may be more than the input holds.
    pub(super) fn reach(&self, index: usize) -> i64 {
        let (input, call) = (&self.draft.inputs[index], self.draft.call());
        let numbers = |name: &str| {
            call.arg(name)?
                .items()
                .iter()
                .map(Operand::as_int)
                .collect::<Option<Vec<i64>>>()
        };
        let reach = || {
            let own_offset = input.alias.map_or(0, |(_, offset)| offset);
            let offset = call
                .arg("storage_offset")
                .and_then(Operand::as_int)
                .unwrap_or(own_offset);
            Input {
                shape: numbers("size")?,
                strides: numbers("stride")?,
                alias: Some((0, offset)),
                ..input.clone()
            }
            .bytes()
        };
        let takes_layout = call.operator.schema.position("storage_offset").is_some();
        let is_first = call.operator.schema.position("source").is_none()
            && call.args.first() == Some(&Some(Operand::Input(index)));
        let applies = takes_layout && is_first;
        applies.then(reach).flatten().unwrap_or(0)
    }

    fn call_data<'a>(&self, step: &'a DraftCall) -> CallData<'a> {
        let (mut args, mut keywords) = (Vec::new(), OrderedMap::default());
        for (keyword, operand) in step.written() {
            match keyword {
                Some(name) => _ = keywords.insert(name, self.operand_data(operand)),
                None => args.push(self.operand_data(operand)),
            }
        }
        CallData(step.operator.name, args, keywords)
    }

    fn operand_data<'a>(&self, operand: &'a Operand) -> Data<'a> {
        let literal = match operand {
            &Operand::Input(index) => return Data::Input(index),
            &Operand::Result(step, item) => return Data::Result(step, item),
            Operand::List(items) => {
                return Data::List(items.iter().map(|item| self.operand_data(item)).collect());
            }
            Operand::Literal(literal) => &literal.kind,
        };
        match *literal {
            ArgKind::Bool(value) => Data::Plain(value.into()),
            ArgKind::Int(value) => Data::Plain(value.into()),
            ArgKind::BigInt(ref digits) => Data::Plain(digits.parse::<u64>().ok().into()),
            ArgKind::Float(value) if value.is_finite() => Data::Plain(value.into()),
            ArgKind::Float(value) => Data::Float(value.to_string()),
            ArgKind::Complex(real, imaginary) => {
                Data::Complex(real.to_string(), imaginary.to_string())
            }
            ArgKind::Str(ref text) => Data::Plain(text.as_ref().into()),
            ArgKind::DType(dtype) => Data::Torch(dtype.torch_name()),
            ArgKind::MemoryFormat(format) => Data::Torch(format.torch_name()),
            ArgKind::Global(ref layout) => Data::Torch(layout.trim_start_matches("torch.")),
            ArgKind::Device(device) => {
                Data::Device((device != self.draft.device).then(|| device.kind()))
            }
            _ => Data::Plain(Json::Null),
        }
    }
}

fn options(device: Option<&str>, values: Option<&Values>) -> Map<String, Json> {
    let values = values
        .map(Values::option)
        .map(|(name, parts)| (name, Json::from(parts)));
    let options = device
        .map(|kind| ("dev", Json::from(kind)))
        .into_iter()
        .chain(values);
    options
        .map(|(name, value)| (name.to_owned(), value))
        .collect()
}
