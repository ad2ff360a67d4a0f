//! Calls whose arguments are subgraphs or other operators: branches, loops and wrappers.

use super::{Datum, Fault, Interpreter, Scope, invoke};
use crate::base::limits;
use crate::base::wording::count;
use crate::engines::eval::Error;
use crate::engines::eval::array::Array;
use crate::ir::{ArgKind, Node, Target};
use crate::ops::Operator;

/// One call of a higher-order operator.
pub(super) struct Site<'a, 'r> {
    pub(super) interpreter: &'a mut Interpreter<'r>,
    pub(super) scope: Scope<'a>,
    pub(super) node: &'a Node,
    pub(super) operands: Vec<Datum>,
    pub(super) keywords: Vec<(&'a str, Datum)>,
}

type Done = Result<Datum, Error>;

pub(super) fn rule(target: &Target) -> Option<fn(&mut Site<'_, '_>) -> Done> {
    Some(match target.overload()?.strip_prefix("higher_order.")? {
        "cond" => {
            |site| site.call(if site.operands.first().is_some_and(Datum::is_true) { 1 } else { 2 }, site.items(3))
        }
        "while_loop" => while_loop,
        "map_impl" => |site| scan(site, Vec::new(), 1),
        "scan" => |site| scan(site, site.items(1), 2),
        "associative_scan" => associative_scan,
        "hints_wrapper" => |site| site.call(0, site.items(1)),
        "invoke_subgraph" => |site| site.call(0, site.operands_from(2)),
        "wrap" | "invoke_quant" | "tag_activation_checkpoint" | "wrap_activation_checkpoint" => {
            |site| site.call(0, site.operands_from(1))
        }
        "wrap_with_set_grad_enabled" => |site| site.call(1, site.operands_from(2)),
        "wrap_with_autocast" => |site| site.call(4, site.operands_from(5)),
        "autograd_function_apply" => {
            |site| Ok(site.call(0, site.operands_from(2))?.items().first().cloned().unwrap_or_default())
        }
        "auto_functionalized" => auto_functionalized,
        "with_effects" => |site| Ok(Datum::List([site.items(0), site.call_operator(1)?].concat())),
        _ => return None,
    })
}

impl Site<'_, '_> {
    fn items(&self, index: usize) -> Vec<Datum> {
        self.operands.get(index).map_or(Vec::new(), |list| list.items().into())
    }

    /// Older versions of PyTorch pass these as one tuple.
    fn operands_from(&self, index: usize) -> Vec<Datum> {
        if self.operands.len() == index + 1 {
            self.items(index)
        } else {
            self.operands.get(index..).unwrap_or_default().into()
        }
    }

    fn fail<T>(&self, fault: Result<T, Fault>) -> Result<T, Error> {
        fault.map_err(|fault| fault.on(self.node).into())
    }

    /// Runs the subgraph that the operand at `index` names.
    fn call(&mut self, index: usize, inputs: Vec<Datum>) -> Done {
        let Some(Some(graph)) = self.operands.get(index).map(|body| match body {
            Datum::Subgraph(name) => self.scope.graph.subgraphs.get(name),
            _ => None,
        }) else {
            return self.fail(Fault::unsupported("its subgraph is not printed"));
        };
        let inference = self.scope.inference.subgraph(graph.name()).unwrap_or(self.scope.inference);
        let takes = graph.nodes().take_while(|(_, node)| node.target.is_input()).count();
        if takes != inputs.len() {
            return self.fail(Fault::raise(format!(
                "`{}` takes {}, but gets {}",
                graph.name(),
                count(takes, "input"),
                inputs.len()
            )));
        }
        self.interpreter
            .run_scope(Scope { graph, inference, prefix: &format!("{}{}.", self.scope.prefix, graph.name()) }, inputs)
    }

    /// Calls the operator at `index` on the operands after it and the keywords. Each result has a place of its own.
    fn call_operator(&self, index: usize) -> Result<Vec<Datum>, Error> {
        let operator = self.operator(index)?;
        let keyword = |name: &str| self.keywords.iter().find(|keyword| keyword.0 == name).map(|keyword| &keyword.1);
        let arguments =
            invoke::arguments(operator, |place| self.operands.get(index + 1 + place), keyword, Datum::clone);
        let result = self.fail(self.interpreter.context.invoke(operator, arguments))?;
        Ok(if operator.schema.results.len() > 1 { result.items().into() } else { vec![result] })
    }

    fn operator(&self, index: usize) -> Result<&'static Operator, Error> {
        let Some(Datum::Literal(ArgKind::Global(name))) = self.operands.get(index) else {
            return self.fail(Fault::unsupported("it names no operator"));
        };
        let found = Operator::find(name.trim_start_matches("torch.ops."));
        found.map_or_else(|| self.fail(Fault::unsupported(format!("fxi has no kernel for `{name}`"))), Ok)
    }

    /// The slices of the sequences at `index`, one list for each step.
    fn slices(&self, index: usize) -> Result<Vec<Vec<Datum>>, Error> {
        let sequences = self.items(index);
        let lengths =
            sequences.iter().map(|sequence| sequence.as_array().and_then(|array| array.shape.first().copied()));
        match lengths.min().flatten() {
            Some(length @ 1..) => Ok((0..length)
                .map(|step| sequences.iter().map(|all| all.mapped(&mut |array| array.select(0, step))).collect())
                .collect()),
            _ => self.fail(Fault::unsupported("its sequences are empty")),
        }
    }

    /// For each result of a loop's body, those of all rounds in one tensor.
    fn stacked(&self, rounds: &[Vec<Datum>]) -> Result<Vec<Datum>, Error> {
        let stack = |index: usize| match rounds[0][index] {
            Datum::Tensor(_) => {
                let items = Datum::list(rounds.iter().map(|round| round.get(index).cloned()));
                self.fail(self.interpreter.context.call("aten.stack.default", &[items]))
            }
            _ => Ok(Datum::None),
        };
        (0..rounds[0].len()).map(stack).collect()
    }
}

fn while_loop(site: &mut Site<'_, '_>) -> Done {
    let (mut carried, extra) = (site.items(2), site.items(3));
    for _ in 0..=limits::LOOP_ROUNDS {
        let inputs = [&carried[..], &extra].concat();
        if !site.call(0, inputs.clone())?.items().first().is_some_and(Datum::is_true) {
            return Ok(Datum::List(carried).mapped(&mut Array::copy));
        }
        carried = site.call(1, inputs)?.mapped(&mut |array| array.compute().clone()).items().into();
    }
    site.fail(Fault::unsupported(format!(
        "the loop has not ended after {} rounds, which is the limit",
        limits::LOOP_ROUNDS
    )))
}

/// The body takes the carried values and a slice of each sequence, and returns the carried values and its results.
fn scan(site: &mut Site<'_, '_>, mut carried: Vec<Datum>, sequences: usize) -> Done {
    let mut rounds = Vec::new();
    for slices in site.slices(sequences)? {
        let kept = carried.len();
        carried = site.call(0, [carried, slices, site.items(sequences + 1)].concat())?.items().into();
        rounds.push(carried.split_off(kept.min(carried.len())));
    }
    Ok(Datum::List([carried, site.stacked(&rounds)?].concat()))
}

fn associative_scan(site: &mut Site<'_, '_>) -> Done {
    let mut rounds = site.slices(1)?;
    for step in 1..rounds.len() {
        rounds[step] = site.call(0, [&rounds[step - 1][..], &rounds[step], &site.items(2)].concat())?.items().into();
    }
    site.stacked(&rounds).map(Datum::List)
}

/// The operator's results, then a copy of each argument that it writes to, as it is afterwards.
fn auto_functionalized(site: &mut Site<'_, '_>) -> Done {
    let mut copies = Vec::new();
    for parameter in site.operator(0)?.schema.parameters.iter().filter(|parameter| parameter.ty.written) {
        let given = site.keywords.iter_mut().find(|keyword| keyword.0 == parameter.name);
        copies.push(given.map_or(Datum::None, |(_, datum)| {
            *datum = datum.mapped(&mut Array::copy);
            datum.clone()
        }));
    }
    Ok(Datum::List([site.call_operator(0)?, copies].concat()))
}
