//! Calls whose arguments are subgraphs or other operators: branches, loops and wrappers.

use super::{Datum, Fault, Interpreter, Scope, flex_attention, invoke};
use crate::base::limits;
use crate::base::wording::count;
use crate::engines::eval::Error;
use crate::engines::eval::array::Array;
use crate::infer::higher_order::{Calls, HigherOrder};
use crate::infer::{Site, Typed};
use crate::ir::meta::{DType, Value};
use crate::ops::Operator;

/// One call of a higher-order operator.
pub(super) struct NestedCall<'a, 'r> {
    pub(super) interpreter: &'a mut Interpreter<'r>,
    pub(super) scope: Scope<'a>,
    pub(super) site: Site<'a>,
    pub(super) operands: Vec<Datum>,
    pub(super) keywords: Vec<(&'a str, Datum)>,
}

type Done = Result<Datum, Error>;

/// Whether [`NestedCall::run`] can run it.
pub(super) fn can_run(operator: HigherOrder) -> bool {
    use HigherOrder::*;
    match operator.calls() {
        Calls::Operator { .. } => {
            matches!(
                operator,
                AutoFunctionalized | WithEffects | RunAndSaveRngState | RunWithRngState
            )
        }
        _ => true,
    }
}

impl<'a> NestedCall<'a, '_> {
    pub(super) fn run(&mut self, operator: HigherOrder) -> Done {
        match (operator, operator.calls()) {
            (HigherOrder::AutogradFunctionApply, Calls::Once { body, operands }) => Ok(self
                .call(body, self.operands_from(operands))?
                .items()
                .first()
                .cloned()
                .unwrap_or_default()),
            (_, Calls::Once { body, operands }) => self.call(body, self.operands_from(operands)),
            (
                _,
                Calls::Branch {
                    predicate,
                    branches: [first, second],
                    operands,
                },
            ) => {
                let holds = self.operands.get(predicate).is_some_and(Datum::is_true);
                self.call(if holds { first } else { second }, self.items(operands))
            }
            (
                _,
                Calls::While {
                    condition,
                    body,
                    carried,
                    extra,
                },
            ) => {
                let stacks = operator == HigherOrder::WhileLoopStackOutput;
                while_loop(
                    self,
                    [condition, body],
                    [self.items(carried), self.items(extra)],
                    stacks,
                )
            }
            (
                HigherOrder::AssociativeScan,
                Calls::EachSlice {
                    body,
                    sequences,
                    extra,
                    ..
                },
            ) => associative_scan(self, body, sequences, &self.items(extra)),
            (
                _,
                Calls::EachSlice {
                    body,
                    carried,
                    sequences,
                    extra,
                },
            ) => scan(
                self,
                body,
                carried.map_or(Vec::new(), |carried| self.items(carried)),
                sequences,
                &self.items(extra),
            ),
            (HigherOrder::AutoFunctionalized, Calls::Operator { operator }) => {
                auto_functionalized(self, operator)
            }
            (HigherOrder::WithEffects, Calls::Operator { operator }) => Ok(Datum::List(
                [self.items(0), self.call_operator(operator)?].concat(),
            )),
            (HigherOrder::RunAndSaveRngState, Calls::Operator { operator }) => {
                save_rng_state(self, operator)
            }
            (HigherOrder::RunWithRngState, Calls::Operator { operator }) => {
                with_rng_state(self, operator)
            }
            (HigherOrder::FlexAttention, _) => flex_attention::forward(self),
            (HigherOrder::FlexAttentionBackward, _) => flex_attention::backward(self),
            _ => self.fail(Fault::unsupported("fxi has no kernel for it")),
        }
    }

    pub(super) fn items(&self, index: usize) -> Vec<Datum> {
        self.operands
            .get(index)
            .map_or(Vec::new(), |list| list.items().into())
    }

    /// Older versions of PyTorch pass these as one tuple.
    fn operands_from(&self, index: usize) -> Vec<Datum> {
        if self.operands.len() == index + 1 {
            self.items(index)
        } else {
            self.operands.get(index..).unwrap_or_default().into()
        }
    }

    pub(super) fn fail<T>(&self, fault: Result<T, Fault>) -> Result<T, Error> {
        fault.map_err(|fault| fault.on(self.site.node()).into())
    }

    /// The subgraph that a value names.
    pub(super) fn subgraph(&self, body: Option<&Datum>) -> Result<Typed<'a>, Error> {
        let graph = match body {
            Some(Datum::Subgraph(name)) => self.scope.graph.subgraphs.get(name),
            _ => None,
        };
        let Some(graph) = graph else {
            return self.fail(Fault::unsupported("its subgraph is not printed"));
        };
        let inference = self
            .scope
            .inference
            .subgraph(graph.name())
            .unwrap_or(self.scope.inference);
        Ok(Typed { graph, inference })
    }

    /// Runs the subgraph that the operand at `index` names.
    fn call(&mut self, index: usize, inputs: Vec<Datum>) -> Done {
        self.run_subgraph(self.subgraph(self.operands.get(index))?, inputs)
    }

    pub(super) fn run_subgraph(
        &mut self,
        Typed { graph, inference }: Typed<'_>,
        inputs: Vec<Datum>,
    ) -> Done {
        let takes = graph
            .nodes()
            .take_while(|(_, node)| node.target.is_input())
            .count();
        if takes != inputs.len() {
            return self.fail(Fault::raise(format!(
                "`{}` takes {}, but gets {}",
                graph.name(),
                count(takes, "input"),
                inputs.len()
            )));
        }
        self.interpreter.run_scope(
            Scope {
                graph,
                inference,
                prefix: &format!("{}{}.", self.scope.prefix, graph.name()),
            },
            inputs,
        )
    }

    /// Calls the operator at `index` on the operands after it and the keywords. Each result has a place of its own.
    fn call_operator(&self, index: usize) -> Result<Vec<Datum>, Error> {
        let operator = self.operator()?;
        let keyword = |name: &str| {
            self.keywords
                .iter()
                .find(|keyword| keyword.0 == name)
                .map(|keyword| &keyword.1)
        };
        let arguments = invoke::arguments(
            operator,
            |place| self.operands.get(index + 1 + place),
            keyword,
            Datum::clone,
        );
        let result = self.fail(self.interpreter.context.invoke(operator, arguments))?;
        Ok(if operator.schema.results.len() > 1 {
            result.items().into()
        } else {
            vec![result]
        })
    }

    /// The operator that the call wraps.
    fn operator(&self) -> Result<&'static Operator, Error> {
        let lacking = || {
            self.fail(Fault::unsupported(format!(
                "fxi has no kernel for `{}`",
                self.site.callee()
            )))
        };
        self.site.operator.map_or_else(lacking, Ok)
    }

    /// The slices of the sequences at `index`, one list for each step.
    fn slices(&self, index: usize) -> Result<Vec<Vec<Datum>>, Error> {
        let sequences = self.items(index);
        let lengths = sequences.iter().map(|sequence| {
            sequence
                .as_array()
                .and_then(|array| array.shape.first().copied())
        });
        match lengths.min().flatten() {
            Some(length @ 1..) => Ok((0..length)
                .map(|step| {
                    sequences
                        .iter()
                        .map(|all| all.mapped(&mut |array| array.select(0, step)))
                        .collect()
                })
                .collect()),
            _ => self.fail(Fault::unsupported("its sequences are empty")),
        }
    }

    /// For each result of a loop's body, those of all rounds in one tensor.
    fn stacked(&self, rounds: &[Vec<Datum>]) -> Result<Vec<Datum>, Error> {
        let stack = |index: usize| match rounds[0][index] {
            Datum::Tensor(_) => {
                let items = Datum::list(rounds.iter().map(|round| round.get(index).cloned()));
                self.fail(
                    self.interpreter
                        .context
                        .call("aten.stack.default", &[items]),
                )
            }
            _ => Ok(Datum::None),
        };
        (0..rounds[0].len()).map(stack).collect()
    }
}

/// With `stacks`, it gives the carried values after each round, or as they came if there is none.
fn while_loop(
    nested: &mut NestedCall<'_, '_>,
    [condition, body]: [usize; 2],
    [mut carried, extra]: [Vec<Datum>; 2],
    stacks: bool,
) -> Done {
    let mut rounds = Vec::new();
    for _ in 0..=limits::LOOP_ROUNDS {
        let inputs = [&carried[..], &extra].concat();
        if !nested
            .call(condition, inputs.clone())?
            .items()
            .first()
            .is_some_and(Datum::is_true)
        {
            if !stacks {
                return Ok(Datum::List(carried).mapped(&mut Array::copy));
            }
            rounds.extend(rounds.is_empty().then_some(carried));
            return nested.stacked(&rounds).map(Datum::List);
        }
        carried = nested
            .call(body, inputs)?
            .mapped(&mut |array| array.compute().clone())
            .items()
            .into();
        rounds.extend(stacks.then(|| carried.clone()));
    }
    let problem = format!(
        "the loop has not ended after {} rounds, which is the limit",
        limits::LOOP_ROUNDS
    );
    nested.fail(Fault::unsupported(problem))
}

/// The body takes the carried values and a slice of each sequence, and returns the carried values and its results.
fn scan(
    nested: &mut NestedCall<'_, '_>,
    body: usize,
    mut carried: Vec<Datum>,
    sequences: usize,
    extra: &[Datum],
) -> Done {
    let mut rounds = Vec::new();
    for slices in nested.slices(sequences)? {
        let kept = carried.len();
        carried = nested
            .call(body, [&carried[..], &slices, extra].concat())?
            .items()
            .into();
        rounds.push(carried.split_off(kept.min(carried.len())));
    }
    Ok(Datum::List([carried, nested.stacked(&rounds)?].concat()))
}

fn associative_scan(
    nested: &mut NestedCall<'_, '_>,
    body: usize,
    sequences: usize,
    extra: &[Datum],
) -> Done {
    let mut rounds = nested.slices(sequences)?;
    for step in 1..rounds.len() {
        rounds[step] = nested
            .call(body, [&rounds[step - 1][..], &rounds[step], extra].concat())?
            .items()
            .into();
    }
    nested.stacked(&rounds).map(Datum::List)
}

/// The operator's results, then a copy of each argument that it writes to, as it is afterwards.
fn auto_functionalized(nested: &mut NestedCall<'_, '_>, operator: usize) -> Done {
    let mut copies = Vec::new();
    for parameter in nested
        .operator()?
        .schema
        .parameters
        .iter()
        .filter(|parameter| parameter.ty.written)
    {
        let given = nested
            .keywords
            .iter_mut()
            .find(|keyword| keyword.0 == parameter.name);
        copies.push(given.map_or(Datum::None, |(_, datum)| {
            *datum = datum.mapped(&mut Array::copy);
            datum.clone()
        }));
    }
    Ok(Datum::List(
        [nested.call_operator(operator)?, copies].concat(),
    ))
}

/// The generator's state before the call, and then the call's result. A state starts with the number of draws so far.
fn save_rng_state(nested: &NestedCall<'_, '_>, operator: usize) -> Done {
    let ty = if let Value::Tuple(items) = nested.site.value() {
        items.first().and_then(Value::as_tensor)
    } else {
        None
    };
    let length = ty.and_then(|ty| ty.numel().as_int()).unwrap_or(16) as usize;
    let bytes = nested
        .interpreter
        .context
        .draws()
        .get()
        .to_le_bytes()
        .into_iter()
        .map(i64::from);
    let state = Array::vector(bytes.chain(std::iter::repeat(0)).take(length)).to(DType::U8);
    Ok(Datum::List(vec![
        state.labelled(ty.and_then(|ty| ty.device)).into(),
        joined(nested.call_operator(operator)?),
    ]))
}

/// Draws what a call drew from the state that it saved, and leaves the generator as it is.
fn with_rng_state(nested: &NestedCall<'_, '_>, operator: usize) -> Done {
    let state = nested
        .operands
        .first()
        .and_then(Datum::as_array)
        .and_then(|state| state.bytes().first_chunk().copied());
    let Some(saved) = state.map(u64::from_le_bytes) else {
        return nested.fail(Fault::raise("it gets no generator's state"));
    };
    let draws = nested.interpreter.context.draws();
    let current = draws.replace(saved);
    let results = nested.call_operator(operator);
    draws.set(current);
    results.map(joined)
}

fn joined(mut results: Vec<Datum>) -> Datum {
    if results.len() == 1 {
        results.remove(0)
    } else {
        Datum::List(results)
    }
}
