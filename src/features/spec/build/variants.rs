//! More cases from a valid one: the same call on other kinds of tensor, and calls that must be rejected.

use crate::base::diag::{Code, Severity};
use crate::features::spec::case::Case;
use crate::features::spec::case::draft::{Draft, Input, Operand, strides_in};
use crate::ir::meta::{DType, MemoryFormat};
use crate::ops::Base;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Variant {
    Dtypes,
    Transposed,
    ChannelsLast,
    Broadcast,
    Rank0,
    Empty,
}

impl Variant {
    pub(crate) const ALL: [Variant; 6] = [
        Variant::Dtypes,
        Variant::Transposed,
        Variant::ChannelsLast,
        Variant::Broadcast,
        Variant::Rank0,
        Variant::Empty,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Variant::Dtypes => "dtypes",
            Variant::Transposed => "transposed",
            Variant::ChannelsLast => "channels-last",
            Variant::Broadcast => "broadcast",
            Variant::Rank0 => "rank-0",
            Variant::Empty => "empty",
        }
    }

    /// The drafts of this kind, not all of which need be valid.
    fn drafts(self, plain: &Draft) -> Vec<Draft> {
        let Some(first) = plain.inputs.first() else {
            return Vec::new();
        };
        let with = |change: &dyn Fn(usize, &Input) -> Option<Input>| {
            let changed = |(index, input): (usize, &Input)| {
                change(index, input).unwrap_or_else(|| input.clone())
            };
            Draft {
                inputs: plain.inputs.iter().enumerate().map(changed).collect(),
                ..plain.clone()
            }
        };
        let like_first = |input: &Input, shape: &[i64]| {
            (input.shape == first.shape).then(|| input.reshaped(shape))
        };
        let starting = |size: i64, input: &Input| {
            Some(input.reshaped(&[&[size], input.shape.get(1..)?].concat()))
        };
        match self {
            Variant::Dtypes => {
                let retyped = |dtype| {
                    with(&|_, input| {
                        (input.dtype == first.dtype).then(|| Input {
                            dtype,
                            ..input.clone()
                        })
                    })
                };
                [DType::F64, DType::F16, DType::BF16, DType::I64, DType::I32]
                    .map(retyped)
                    .into()
            }
            Variant::Transposed => vec![with(&|_, input| {
                let (mut shape, last) =
                    (input.shape.clone(), input.shape.len().checked_sub(2)? + 1);
                shape.swap(last - 1, last);
                let mut strides = strides_in(MemoryFormat::Contiguous, &shape)?;
                strides.swap(last - 1, last);
                Some(Input {
                    strides,
                    ..input.clone()
                })
            })],
            Variant::ChannelsLast => {
                let laid_out = |input: &Input| {
                    let strides = strides_in(
                        MemoryFormat::channels_last_for(input.shape.len())?,
                        &input.shape,
                    )?;
                    Some(Input {
                        strides,
                        ..input.clone()
                    })
                };
                let is_image = MemoryFormat::channels_last_for(first.shape.len()).is_some();
                let grown = |input: &Input| laid_out(&like_first(input, &[2, 3, 4, 5])?);
                vec![with(&|_, input| {
                    if is_image {
                        laid_out(input)
                    } else {
                        grown(input)
                    }
                })]
            }
            Variant::Broadcast => {
                vec![with(&|index, input| {
                    starting(1, input).filter(|_| index == 1 && input.shape == first.shape)
                })]
            }
            Variant::Rank0 => vec![with(&|_, input| like_first(input, &[]))],
            Variant::Empty => {
                vec![with(&|_, input| {
                    starting(0, input).filter(|_| input.shape.first() == first.shape.first())
                })]
            }
        }
    }
}

/// The variants of a plain draft, whose inputs do not yet have the values that suit their sizes.
pub(super) fn variants(plain: &Draft, kinds: &[Variant]) -> Vec<(Variant, Draft)> {
    let mut plain = plain.clone();
    plain.normalize();
    let is_fragile =
        plain.call().operator.trusts_operands() || plain.call().operator.needs_elements();
    let kinds = kinds
        .iter()
        .filter(|kind| !(is_fragile && matches!(kind, Variant::Empty | Variant::Rank0)));
    kinds
        .flat_map(|&kind| {
            kind.drafts(&plain)
                .into_iter()
                .map(move |draft| (kind, draft))
        })
        .collect()
}

/// Cases that each differ from `case` in one argument, and that the rule rejects: one for each kind of finding.
pub(super) fn rejected(case: &Case) -> Vec<Case> {
    let (call, mut found) = (case.draft.call(), Vec::<Case>::new());
    if !case.is_verified() || call.operator.trusts_operands() {
        return found;
    }
    // Many kernels compute in the dtype of `out`, whatever their operands have.
    let retypes = call.operator.schema.outs().next().is_none();
    for (index, parameter) in call.operator.schema.parameters.iter().enumerate() {
        let is_integer = matches!(parameter.ty.base, Base::Int | Base::SymInt);
        let mut draft = case.draft.clone();
        let operands = match call.args[index]
            .as_ref()
            .and_then(|operand| operand.items().last())
        {
            Some(&Operand::Input(input)) => broken(&case.draft.inputs[input], retypes)
                .map(|input| draft.add(input))
                .collect(),
            Some(Operand::Literal(_)) if is_integer => {
                vec![Operand::literal(-9), Operand::literal(9)]
            }
            _ => Vec::new(),
        };
        for operand in operands {
            let mut draft = draft.clone();
            match &mut draft.call_mut().args[index] {
                Some(Operand::List(items)) => _ = items.splice(items.len() - 1.., [operand]),
                whole => *whole = Some(operand),
            }
            let is_new = |code: Code| {
                !found
                    .iter()
                    .flat_map(|case| &case.rejection)
                    .any(|known| known.code() == code)
            };
            match draft.check(&case.config) {
                Err(finding) if finding.severity() == Severity::Error && is_new(finding.code()) => {
                    found.push(case.rejected(draft, finding));
                }
                _ => {}
            }
        }
    }
    found
}

/// An input with another size, another rank, or if it `retypes` another dtype.
fn broken(input: &Input, retypes: bool) -> impl Iterator<Item = Input> {
    let longer = input
        .shape
        .split_last()
        .map(|(last, rest)| [rest, &[last.saturating_add(4)]].concat());
    let shapes = longer
        .into_iter()
        .chain([[&[7], &input.shape[..]].concat()]);
    let dtype = if input.dtype.is_integral() {
        DType::F32
    } else {
        DType::I64
    };
    let others = shapes.map(|shape| Input::new(input.dtype, &shape, input.device));
    others.chain(retypes.then(|| Input::new(dtype, &input.shape, input.device)))
}
