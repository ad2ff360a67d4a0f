//! A case before it is known to be valid: inputs, and calls with an operand for each parameter.

use super::Values;
use crate::base::diag::{Code, Diagnostic};
use crate::config::Config;
use crate::infer::{Inference, Status, infer_with};
use crate::ir::meta::{DType, Device, Dims, MemoryFormat, TensorType, Value};
use crate::ir::names::Names;
use crate::ir::{Arg, ArgKind, Graph, Node, NodeId};
use crate::ops::{Operator, Parameter};

/// The only globals that a case may name.
const LAYOUTS: [&str; 7] = [
    "strided",
    "sparse_coo",
    "sparse_csr",
    "sparse_csc",
    "sparse_bsr",
    "sparse_bsc",
    "jagged",
];

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Operand {
    /// Never a container or a node.
    Literal(Arg),
    Input(usize),
    /// What a set-up call returns, or one item of that.
    Result(usize, Option<usize>),
    List(Vec<Operand>),
}

/// A tensor that is made before the calls run.
#[derive(Clone, Debug)]
pub(crate) struct Input {
    pub(crate) dtype: DType,
    pub(crate) shape: Vec<i64>,
    pub(crate) strides: Vec<i64>,
    pub(crate) device: Device,
    pub(crate) values: Option<Values>,
    /// The buffer that it shares with other inputs, and its offset there.
    pub(crate) alias: Option<(usize, i64)>,
}

#[derive(Clone, Debug)]
pub(crate) struct DraftCall {
    pub(crate) operator: &'static Operator,
    /// By parameter. `None` leaves the default.
    pub(crate) args: Vec<Option<Operand>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Draft {
    pub(crate) device: Device,
    pub(crate) inputs: Vec<Input>,
    /// The last is the call under test.
    pub(crate) steps: Vec<DraftCall>,
}

/// What the rules make of a draft that they do not reject.
pub(crate) struct CheckedDraft {
    /// By step.
    pub(crate) results: Vec<Value>,
    /// Whether every result was inferred.
    pub(crate) verified: bool,
    pub(super) graph: Graph,
    pub(super) inference: Inference,
}

impl Operand {
    pub(crate) fn literal(value: impl Into<Arg>) -> Operand {
        Operand::from_arg(&value.into(), &mut |_| None).expect("a value that fxi wrote itself")
    }

    pub(crate) fn none() -> Operand {
        Operand::Literal(ArgKind::None.into())
    }

    /// `None` if the argument holds something that a workload cannot rebuild from data.
    pub(crate) fn from_arg(
        arg: &Arg,
        node: &mut impl FnMut(NodeId) -> Option<Operand>,
    ) -> Option<Operand> {
        match &arg.kind {
            &ArgKind::Node(id) => node(id),
            ArgKind::List(items) | ArgKind::Tuple(items) => items
                .iter()
                .map(|item| Operand::from_arg(item, node))
                .collect::<Option<_>>()
                .map(Operand::List),
            ArgKind::Global(name)
                if !name
                    .strip_prefix("torch.")
                    .is_some_and(|name| LAYOUTS.contains(&name)) =>
            {
                None
            }
            ArgKind::BigInt(digits) if digits.parse::<u64>().is_err() => None,
            ArgKind::Unresolved(_) | ArgKind::Dict(_) | ArgKind::Object(_) => None,
            literal => Some(Operand::Literal(literal.clone().into())),
        }
    }

    /// The items of a list, or else the operand itself.
    pub(crate) fn items(&self) -> &[Operand] {
        if let Operand::List(items) = self {
            items
        } else {
            std::slice::from_ref(self)
        }
    }

    pub(crate) fn as_int(&self) -> Option<i64> {
        if let Operand::Literal(literal) = self {
            literal.as_int()
        } else {
            None
        }
    }

    pub(crate) fn for_each_leaf(&mut self, visit: &mut impl FnMut(&mut Operand)) {
        match self {
            Operand::List(items) => items.iter_mut().for_each(|item| item.for_each_leaf(visit)),
            leaf => visit(leaf),
        }
    }
}

fn dims(sizes: &[i64]) -> Dims {
    sizes.iter().map(|&size| size.into()).collect()
}

/// The strides of a new tensor in a format that suits its rank.
pub(crate) fn strides_in(format: MemoryFormat, shape: &[i64]) -> Option<Vec<i64>> {
    format
        .strides(&dims(shape))?
        .iter()
        .map(|stride| stride.as_int())
        .collect()
}

impl Input {
    pub(crate) fn new(dtype: DType, shape: &[i64], device: Device) -> Input {
        // Strides that overflow belong to a tensor that `is_too_large`.
        let strides = strides_in(MemoryFormat::Contiguous, shape)
            .unwrap_or_else(|| vec![i64::MAX; shape.len()]);
        Input {
            dtype,
            shape: shape.into(),
            strides,
            device,
            values: None,
            alias: None,
        }
    }

    /// `None` unless every size is a number. Strides that are not known are taken to be contiguous.
    pub(crate) fn of(tensor: &TensorType, device: Device) -> Option<Input> {
        let numbers = |dims: &[crate::Dim]| {
            dims.iter()
                .map(|dim| dim.as_int().filter(|&number| number >= 0))
                .collect::<Option<Vec<i64>>>()
        };
        let input = Input::new(
            tensor.dtype,
            &numbers(tensor.shape())?,
            tensor.device.unwrap_or(device),
        );
        Some(Input {
            strides: tensor.strides().and_then(numbers).unwrap_or(input.strides),
            ..input
        })
    }

    pub(crate) fn reshaped(&self, shape: &[i64]) -> Input {
        Input {
            values: self.values.clone(),
            ..Input::new(self.dtype, shape, self.device)
        }
    }

    pub(crate) fn is_contiguous(&self) -> bool {
        strides_in(MemoryFormat::Contiguous, &self.shape).as_ref() == Some(&self.strides)
    }

    pub(crate) fn ty(&self) -> TensorType {
        TensorType::new(
            self.dtype,
            dims(&self.shape),
            Some(dims(&self.strides)),
            Some(self.device),
        )
    }

    /// How far into its buffer the input reaches. `None` if that is past 64 bits.
    pub(crate) fn bytes(&self) -> Option<i64> {
        let ty = self.ty();
        let offset = self.alias.map_or(0, |(_, offset)| offset);
        ((ty.extent() + offset) * self.dtype.item_size())
            .as_int()
            .filter(|_| !ty.overflows())
    }
}

impl DraftCall {
    pub(crate) fn new(operator: &'static Operator) -> DraftCall {
        DraftCall {
            operator,
            args: vec![None; operator.schema.parameters.len()],
        }
    }

    /// The call that a node makes. `None` if an argument fits no parameter, or cannot be rebuilt.
    pub(crate) fn of_node(
        operator: &'static Operator,
        node: &Node,
        operand: &mut impl FnMut(NodeId) -> Option<Operand>,
    ) -> Option<DraftCall> {
        let mut step = DraftCall::new(operator);
        let keywords = node
            .keywords()
            .map(|(name, arg)| (operator.schema.position(name), arg));
        for (position, arg) in node
            .args
            .iter()
            .enumerate()
            .map(|(index, arg)| (Some(index), arg))
            .chain(keywords)
        {
            *step.args.get_mut(position?)? = Some(Operand::from_arg(arg, operand)?);
        }
        Some(step)
    }

    pub(crate) fn arg(&self, name: &str) -> Option<&Operand> {
        self.args[self.operator.schema.position(name)?].as_ref()
    }

    pub(crate) fn given(&self) -> impl Iterator<Item = (&'static Parameter, &Operand)> {
        let parameters = self.operator.schema.parameters.iter();
        parameters
            .zip(&self.args)
            .filter_map(|(parameter, operand)| Some((parameter, operand.as_ref()?)))
    }

    /// The operands as a call writes them: by position up to the first gap, and then each with its keyword.
    pub(crate) fn written(&self) -> impl Iterator<Item = (Option<&'static str>, &Operand)> {
        let positional = self
            .args
            .iter()
            .take_while(|operand| operand.is_some())
            .count();
        self.given()
            .enumerate()
            .map(move |(index, (parameter, operand))| {
                (
                    (index >= positional || parameter.keyword_only).then_some(parameter.name),
                    operand,
                )
            })
    }

    pub(crate) fn for_each_leaf(
        &mut self,
        mut visit: impl FnMut(&'static Parameter, &mut Operand),
    ) {
        for (parameter, operand) in self.operator.schema.parameters.iter().zip(&mut self.args) {
            operand
                .iter_mut()
                .for_each(|operand| operand.for_each_leaf(&mut |leaf| visit(parameter, leaf)));
        }
    }
}

impl Draft {
    pub(crate) fn new(device: Device) -> Draft {
        Draft {
            device,
            inputs: Vec::new(),
            steps: Vec::new(),
        }
    }

    pub(crate) fn add(&mut self, input: Input) -> Operand {
        self.inputs.push(input);
        Operand::Input(self.inputs.len() - 1)
    }

    /// The call under test.
    pub(crate) fn call(&self) -> &DraftCall {
        self.steps
            .last()
            .expect("a draft has a call before it is read")
    }

    pub(crate) fn call_mut(&mut self) -> &mut DraftCall {
        self.steps
            .last_mut()
            .expect("a draft has a call before it is read")
    }

    /// Moves what is on the draft's own device to another.
    pub(crate) fn move_to(&mut self, device: Device) {
        let old = std::mem::replace(&mut self.device, device);
        self.inputs
            .iter_mut()
            .filter(|input| input.device == old)
            .for_each(|input| input.device = device);
        for step in &mut self.steps {
            step.for_each_leaf(|_, leaf| {
                if *leaf == Operand::literal(old) {
                    *leaf = Operand::literal(device);
                }
            });
        }
    }

    /// Gives equal calls one form: no argument that repeats its default, and only the inputs that are read, in order.
    pub(crate) fn normalize(&mut self) {
        let (mut kept, mut numbers) = (Vec::new(), vec![None; self.inputs.len()]);
        for step in &mut self.steps {
            for (parameter, operand) in step.operator.schema.parameters.iter().zip(&mut step.args) {
                let default = || Operand::from_arg(parameter.default.as_ref()?, &mut |_| None);
                operand.take_if(|operand| {
                    !matches!(operand, Operand::Input(_)) && default().as_ref() == Some(operand)
                });
            }
            step.for_each_leaf(|_, leaf| {
                if let Operand::Input(index) = leaf {
                    *index = *numbers[*index].get_or_insert_with(|| {
                        kept.push(self.inputs[*index].clone());
                        kept.len() - 1
                    });
                }
            });
        }
        self.inputs = kept;
    }

    /// Applies the rules. Any finding but the want of a rule rejects the draft.
    pub(crate) fn check(&self, config: &Config) -> Result<CheckedDraft, Diagnostic> {
        let (graph, steps) = self.lower(&mut Names::default());
        let inference = infer_with(&graph, config);
        if let Some(finding) = inference
            .diagnostics()
            .iter()
            .find(|finding| finding.code() != Code::NoRule)
        {
            return Err(finding.clone());
        }
        Ok(CheckedDraft {
            results: steps
                .iter()
                .map(|&id| inference.value(id).clone())
                .collect(),
            verified: steps
                .iter()
                .all(|&id| inference.status(id) == Status::Inferred),
            graph,
            inference,
        })
    }

    /// The type of a tensor operand. `results` are those of the steps.
    pub(crate) fn tensor(&self, operand: &Operand, results: &[Value]) -> Option<TensorType> {
        match *operand {
            Operand::Input(index) => Some(self.inputs[index].ty()),
            Operand::Result(step, item) => match &results[step] {
                Value::Tuple(items) => items.get(item.unwrap_or(0))?.as_tensor().cloned(),
                value => value.as_tensor().cloned(),
            },
            _ => None,
        }
    }
}
