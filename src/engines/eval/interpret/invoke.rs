//! One call of an operator: its rule gives the types, its kernel the values, and this joins the two.

use std::cell::Cell;

use super::operands::{Operands, shaped};
use super::{Datum, widened};
use crate::base::diag::Code;
use crate::engines::eval::Runner;
use crate::engines::eval::array::{Array, item_size, row_major, sizes};
use crate::engines::eval::error::in_units;
use crate::engines::eval::kernels::{self, Call, Method};
use crate::engines::eval::random::Key;
use crate::infer::typed::site::each_tensor;
use crate::ir::meta::{DType, TensorType, Value};
use crate::ir::sym::Dim;
use crate::ops::facts::values::Flow;
use crate::ops::{self, Base, Form, Operator, Stop};

/// Why a call gives no result, as the end of a sentence about its node.
#[derive(Debug)]
pub(crate) struct Fault {
    pub(super) code: Code,
    pub(super) problem: String,
}

pub(crate) type Fallible<T> = Result<T, Fault>;

impl Fault {
    /// PyTorch would raise.
    pub(crate) fn raise<T>(problem: impl Into<String>) -> Fallible<T> {
        Err(Fault {
            code: Code::RuntimeFault,
            problem: problem.into(),
        })
    }

    /// fxi cannot do it.
    pub(crate) fn unsupported<T>(problem: impl Into<String>) -> Fallible<T> {
        Err(Fault {
            code: Code::CannotRun,
            problem: problem.into(),
        })
    }
}

/// What all calls of one run share.
pub(crate) struct Context {
    seed: u64,
    draws: Cell<u64>,
    memory_limit: u64,
    widened: bool,
}

/// For each parameter, what was given for it by position or keyword, or else its default.
pub(super) fn arguments<T>(
    operator: &Operator,
    positional: impl Fn(usize) -> Option<T>,
    keyword: impl Fn(&str) -> Option<T>,
    datum: impl Fn(T) -> Datum,
) -> Vec<Datum> {
    let parameters = operator.schema.parameters.iter().enumerate();
    let argument = |(index, parameter): (usize, &ops::Parameter)| {
        let given = keyword(parameter.name)
            .or_else(|| positional(index).filter(|_| !parameter.keyword_only));
        match (given.map(&datum), &parameter.default) {
            // Python converts a tensor with one element to a plain number.
            (Some(Datum::Tensor(array)), _) if parameter.ty.base != Base::Tensor => {
                Datum::item_of(&array)
            }
            (Some(given), _) => given,
            (None, default) => default
                .as_ref()
                .map_or(Datum::None, |default| Datum::of(default, &|_| Datum::None)),
        }
    };
    parameters.map(argument).collect()
}

impl Context {
    pub(super) fn new(runner: &Runner) -> Context {
        Context {
            seed: runner.seed,
            draws: Cell::new(0),
            memory_limit: runner.memory_limit,
            widened: runner.widened,
        }
    }

    /// A key that no earlier call of this run has had.
    pub(crate) fn next_key(&self) -> Key {
        Key::new(
            self.seed,
            &format!(
                "draw {}",
                self.draws.replace(self.draws.get().wrapping_add(1))
            ),
        )
    }

    /// How many keys have been given out, which is all the state that the random operators have.
    pub(super) fn draws(&self) -> &Cell<u64> {
        &self.draws
    }

    pub(crate) fn room_for(&self, dtype: DType, elements: usize) -> Fallible<()> {
        let bytes = elements as u128 * item_size(dtype) as u128;
        if bytes > self.memory_limit.into() {
            let limit = in_units(self.memory_limit.into());
            return Fault::unsupported(format!(
                "it would take {}, and the memory limit is {limit}",
                in_units(bytes)
            ));
        }
        Ok(())
    }

    /// Calls an overload by name, on its first arguments.
    pub(crate) fn call(&self, overload: &str, given: &[Datum]) -> Fallible<Datum> {
        let Some(operator) = Operator::find(overload) else {
            return Fault::unsupported(format!("`{overload}` is unknown"));
        };
        self.invoke(
            operator,
            arguments(operator, |index| given.get(index), |_| None, Datum::clone),
        )
    }

    pub(crate) fn invoke(
        &self,
        operator: &'static Operator,
        arguments: Vec<Datum>,
    ) -> Fallible<Datum> {
        let Some(method) = kernels::find(operator) else {
            return Fault::unsupported(format!("fxi has no kernel for `{}`", operator.name));
        };
        let operands = Operands::new(&arguments);
        let mut result = self.infer(operator, &arguments, &operands)?;
        let mut room = Ok(());
        result.for_each_tensor(&mut |ty| {
            let elements = [ty.numel(), ty.extent()]
                .into_iter()
                .filter_map(Dim::as_int)
                .max();
            // Without a tensor to read, only an overflow leaves a size unknown.
            let overflows = ty.overflows() || (operands.is_empty() && sizes(ty.shape()).is_none());
            let elements = if overflows {
                usize::MAX
            } else {
                elements.unwrap_or(0) as usize
            };
            room = std::mem::replace(&mut room, Ok(())).and(self.room_for(ty.dtype, elements));
        });
        room?;
        let call = Call {
            operator,
            arguments: &arguments,
            result: &result,
            context: self,
        };
        match method {
            Method::Rule => by_rule(&call, &operands),
            Method::SignedView(kernel) => match kernel(&call)? {
                Datum::None => by_rule(&call, &operands),
                view => Ok(view),
            },
            // Its other sizes may be of any length, and nothing is to be built along them.
            Method::Kernel(_) if makes_no_element(operator, &result) => {
                kernels::check_empty_call(&call)?;
                operands.conform(Datum::None, &result)
            }
            Method::Kernel(kernel) => {
                let values = kernels::run(kernel, &call)?;
                match operator
                    .schema
                    .parameters
                    .first()
                    .filter(|first| first.ty.written)
                {
                    Some(_)
                        if operator
                            .schema
                            .results
                            .first()
                            .is_some_and(|result| result.written)
                            && !operator.has_tag("inplace_view") =>
                    {
                        write(&arguments[0], &values, &result)
                    }
                    _ => operands.conform(values, &result),
                }
            }
            Method::Derived(form, base) => self.invoke_as(form, base, &call, &operands),
        }
    }

    /// Calls `base`, and does what the form adds.
    fn invoke_as(
        &self,
        form: Form,
        base: &'static Operator,
        call: &Call<'_>,
        operands: &Operands<'_>,
    ) -> Fallible<Datum> {
        let &Call {
            operator,
            arguments,
            result,
            ..
        } = call;
        match form {
            Form::Earlier => self.invoke(base, call.arguments_for(base, None)),
            Form::InPlace => write(
                &arguments[0],
                &self.invoke(base, call.arguments_for(base, None))?,
                result,
            ),
            Form::Out => {
                let (values, outs) = (
                    self.invoke(base, call.arguments_for(base, None))?,
                    operator.schema.outs(),
                );
                match Vec::from_iter(outs.map(|(index, _)| arguments[index].clone())) {
                    outs if outs.len() == 1 => write(&outs[0], &values, result),
                    outs => write(&Datum::List(outs), &values, result),
                }
            }
            Form::ForEach => {
                let lists = arguments
                    .iter()
                    .filter(|argument| matches!(argument, Datum::List(_)));
                let items = 0..lists.map(|list| list.items().len()).min().unwrap_or(0);
                Ok(Datum::List(
                    items
                        .map(|item| self.invoke(base, call.arguments_for(base, Some(item))))
                        .collect::<Fallible<_>>()?,
                ))
            }
            Form::ViewCopy => {
                let mut arguments = call.arguments_for(base, None);
                arguments[0] = arguments[0].mapped(&mut Array::resolved);
                operands.conform(self.invoke(base, arguments)?, result)
            }
            Form::OnCopy => {
                let mut arguments = call.arguments_for(base, None);
                arguments[0] =
                    arguments[0].mapped(&mut |array| array.laid_out(&row_major(&array.shape), 0));
                operands.conform(self.invoke(base, arguments)?, result)
            }
        }
    }

    /// The rule's answer for these very operands.
    fn infer(
        &self,
        operator: &'static Operator,
        arguments: &[Datum],
        operands: &Operands<'_>,
    ) -> Fallible<Value> {
        let mut outcome = operands.apply_rule(operator, arguments, &|dtype| dtype);
        if self.widened {
            // Some kernels have no `f64` form in PyTorch, and others take operands in a mix of floats.
            for stand_in in [DType::F32, DType::BF16] {
                if outcome.is_err() {
                    outcome = operands.apply_rule(operator, arguments, &|dtype| {
                        if dtype.is_float() { stand_in } else { dtype }
                    });
                }
            }
            let widen = &mut |ty: &mut TensorType| {
                ty.dtype = if ty.storage().is_some() && operator.flow() == Some(Flow::Reinterprets)
                {
                    ty.dtype
                } else {
                    widened(ty.dtype)
                }
            };
            outcome
                .iter_mut()
                .for_each(|value| value.for_each_tensor(widen));
        }
        match outcome {
            Ok(value) => Ok(value),
            Err(Stop::Rejected(finding)) => Fault::raise(finding.message()),
            Err(Stop::Unknown) if !operator.has_rule() => Ok(Value::Unknown),
            Err(Stop::Unknown) => Fault::unsupported("fxi cannot work out the type of its result"),
        }
    }
}

fn by_rule(call: &Call<'_>, operands: &Operands<'_>) -> Fallible<Datum> {
    if call.operator.returns_view() && !is_placed(call.result) {
        return Fault::unsupported("fxi cannot work out where its view lies");
    }
    operands.conform(Datum::None, call.result)
}

/// Whether each tensor has a known place in a known storage, or no elements.
fn is_placed(result: &Value) -> bool {
    let mut is_placed = result.is_known();
    each_tensor(result, &mut |ty| {
        let has_layout = ty.strides().and_then(sizes).is_some() && ty.offset.as_int().is_some();
        is_placed &= ty.is_empty().is_yes() || (ty.storage().is_some() && has_layout);
    });
    is_placed
}

fn makes_no_element(operator: &Operator, result: &Value) -> bool {
    result
        .as_tensor()
        .and_then(|ty| sizes(ty.shape()))
        .is_some_and(|shape| shape.contains(&0))
        && !operator
            .schema
            .parameters
            .iter()
            .any(|parameter| parameter.ty.written)
}

/// Writes values to the tensors that an in-place or `out=` call names, which `result` describes as they will be.
fn write(target: &Datum, values: &Datum, result: &Value) -> Fallible<Datum> {
    match (target, values.to_array()) {
        (Datum::Tensor(target), Some(values)) => {
            let ty = result.as_tensor();
            let shape = ty
                .map_or(Some(target.shape.clone()), |ty| sizes(ty.shape()))
                .unwrap_or(values.shape.clone());
            let target = match ty.and_then(|ty| sizes(ty.strides()?)) {
                _ if shape == target.shape => target.clone(),
                strides => target.resized(&shape, &strides.unwrap_or_else(|| row_major(&shape))),
            };
            target.write(&shaped(&values, &shape)?);
            Ok(target.into())
        }
        (Datum::List(targets), _) => {
            let ty = |index: usize| {
                if let Value::Tuple(items) = result {
                    &items[index]
                } else {
                    &Value::Unknown
                }
            };
            let pairs = targets.iter().zip(values.items()).enumerate();
            Ok(Datum::List(
                pairs
                    .map(|(index, (target, values))| write(target, values, ty(index)))
                    .collect::<Fallible<_>>()?,
            ))
        }
        _ => Ok(target.clone()),
    }
}
