//! The values that follow from those that are supplied, and from the graph's constants. Nothing is guessed.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Supply, is_cond, predicate, symbols_of};
use crate::infer::typed::site::results;
use crate::infer::{Inference, Site};
use crate::ir::meta::{DType, Value};
use crate::ir::sym::{Condition, Dim, Facts};
use crate::ir::{Arg, ArgKind, Graph, NodeId, Target};
use crate::ops::Operator;
use crate::ops::facts::cost::Folding;

/// An assertion can settle a value that an earlier line needed, so the graph is read again, at most this often.
const PASSES: usize = 4;

impl Supply {
    /// Adds the elements of constant tensors, the sizes that a known branch returns, and what assertions leave no choice about.
    pub(crate) fn complete(&mut self, graph: &Graph, inference: &Inference) {
        for _ in 0..PASSES {
            let before = (self.symbols.len(), self.decisions.len());
            self.fold(graph, inference, &mut FxHashSet::default());
            if before == (self.symbols.len(), self.decisions.len()) {
                break;
            }
        }
    }

    /// The symbol and its value that make `value` be `number`, if `value` is no more than that symbol.
    pub(crate) fn solution(value: &Value, number: i64) -> Option<(&'static str, i64)> {
        let symbols = symbols_of(value);
        let name = *symbols
            .first()
            .filter(|first| symbols.iter().all(|name| name == *first))?;
        let with = |size: Dim, guess: i64| size.substitute(&|_| Some(guess.into()));
        let solved = match value {
            Value::Int(size) => size.as_symbol().map(|_| number),
            // PyTorch stands for a boolean item by `Eq(u0, 1)`.
            Value::Condition(condition) => [0, 1].into_iter().find(|&guess| {
                condition.map(|size| with(size, guess)).truth().known() == Some(number != 0)
            }),
            _ => None,
        };
        solved.map(|solved| (name, solved))
    }

    fn settle(&mut self, value: &Value, number: i64) {
        if let Some((name, number)) = Supply::solution(value, number) {
            self.symbols.entry(name.into()).or_insert(number);
        }
    }

    /// `read` has the graphs of this pass. Reading a subgraph for each of its calls would take exponential time.
    fn fold(&mut self, graph: &Graph, inference: &Inference, read: &mut FxHashSet<*const Graph>) {
        if !read.insert(graph) {
            return;
        }
        // The one value that all elements of a tensor have.
        let mut uniform: FxHashMap<NodeId, i64> = FxHashMap::default();
        let mut facts = Facts::default();
        for site in Site::all(graph, inference) {
            let first = site
                .at(0)
                .and_then(|arg| uniform.get(&arg.as_node()?))
                .copied();
            if is_cond(site) {
                let known = first
                    .map(|number| number != 0)
                    .or_else(|| predicate(site, |size| self.size(size)));
                known
                    .into_iter()
                    .for_each(|truth| _ = self.decisions.entry(site.key()).or_insert(truth));
            }
            for (index, (body, values)) in site
                .node()
                .args
                .iter()
                .enumerate()
                .filter_map(|(index, arg)| Some((index, site.subgraph(arg)?)))
            {
                // What a branch asserts holds only if it is taken.
                if !is_cond(site) || self.decisions.get(&site.key()) == Some(&(index == 1)) {
                    self.fold(body, values, read);
                }
            }
            match (
                site.operator.and_then(Operator::folding),
                first,
                site.value(),
            ) {
                (Some(Folding::ReadsScalar), Some(number), value) => self.settle(value, number),
                (Some(Folding::CountsNonzero), Some(number), Value::Tensor(result)) => {
                    let count = site.tensor_at(0).and_then(|input| {
                        self.size(input.numel() * i64::from(number != 0)).as_int()
                    });
                    count
                        .into_iter()
                        .zip(result.shape.first())
                        .for_each(|(count, &size)| self.settle(&Value::Int(size), count));
                }
                _ if site.node().target == Target::GetItem => _ = self.take_from_branch(site),
                _ => {}
            }
            if let Some(condition) = asserted(site) {
                let open = condition.map(|size| self.size(size));
                facts.learn(open);
                for name in open.symbols() {
                    let value = facts.resolve(Dim::symbol(name));
                    self.size(value)
                        .as_int()
                        .into_iter()
                        .for_each(|value| _ = self.symbols.insert(name.into(), value));
                }
            }
            // A write may reach any constant through a view.
            if (site.operator.is_none() || site.writes())
                && site.node().target.is_call()
                && !site.value().is_scalar()
                && site
                    .node()
                    .operands()
                    .iter()
                    .any(|id| uniform.contains_key(id))
            {
                uniform.clear();
            }
            uniform.extend(self.element(site, &uniform).map(|number| (site.id, number)));
        }
    }

    /// Gives the sizes of a result of `cond` the values that they have in the branch that is taken.
    fn take_from_branch(&mut self, item: Site<'_>) -> Option<()> {
        let cond = item.operand(item.at(0)?)?;
        let (branch, values) = cond.subgraph(cond.at(if *self.decisions.get(&cond.key())? {
            1
        } else {
            2
        })?)?;
        let returned = results(branch).get(usize::try_from(item.at(1)?.as_int()?).ok()?)?;
        let sizes = returned
            .as_node()
            .map_or_else(|| vec![item.size(returned)], |id| values.value(id).dims());
        let rank = item.value().as_tensor().map_or(1, |tensor| tensor.rank());
        for (own, size) in item.value().dims().into_iter().zip(sizes).take(rank) {
            self.size(size)
                .as_int()
                .into_iter()
                .for_each(|size| self.settle(&Value::Int(own), size));
        }
        Some(())
    }

    /// The whole number that every element of a call's result is.
    fn element(&self, site: Site<'_>, uniform: &FxHashMap<NodeId, i64>) -> Option<i64> {
        let dtype = site.value().as_tensor()?.dtype;
        let number = |arg: &Arg| match arg.kind {
            ArgKind::Bool(truth) => Some(i64::from(truth)),
            ArgKind::Float(value) => Some(value as i64).filter(|&whole| whole as f64 == value),
            ArgKind::Node(id) if uniform.contains_key(&id) => Some(uniform[&id]),
            _ => self.size(site.size(arg)).as_int(),
        };
        let operand = |index| number(site.at(index)?);
        let scaled = || operand(1)?.checked_mul(site.arg("alpha").map_or(Some(1), number)?);
        let operator = site.operator?;
        let element = match operator.folding()? {
            Folding::Fills(number) => number,
            Folding::FillsWithArgument => number(site.arg("fill_value")?)?,
            // A view in another dtype has the same bits, and not the same numbers.
            Folding::KeepsElements
                if !operator.converts()
                    && site.tensor_at(0).is_some_and(|own| own.dtype != dtype) =>
            {
                return None;
            }
            Folding::KeepsElements => operand(0)?,
            Folding::Sums => operand(0)?.checked_mul(
                self.size(site.tensor_at(0)?.numel())
                    .as_int()?
                    .checked_div(self.size(site.value().as_tensor()?.numel()).as_int()?)?,
            )?,
            Folding::Adds => operand(0)?.checked_add(scaled()?)?,
            Folding::Subtracts => operand(0)?.checked_sub(scaled()?)?,
            Folding::Multiplies => operand(0)?.checked_mul(operand(1)?)?,
            Folding::Negates => i64::from(operand(0)? == 0),
            Folding::Compares(holds) => i64::from(holds(operand(0)?.cmp(&operand(1)?))),
            Folding::ReadsScalar
            | Folding::CountsNonzero
            | Folding::Asserts
            | Folding::ConstrainsRange => return None,
        };
        // Past these, a dtype may round or wrap.
        let exact = match dtype {
            DType::Bool => return Some(i64::from(element != 0)),
            DType::I64 => i64::MIN..=i64::MAX,
            DType::I32 | DType::F32 | DType::F64 => -(1 << 24)..=1 << 24,
            _ => 0..=8,
        };
        Some(element).filter(|element| exact.contains(element))
    }
}

/// The condition that a call requires.
pub(crate) fn asserted(site: Site<'_>) -> Option<Condition> {
    let is_check =
        matches!(&site.node().target, Target::Function(name) if &**name == "torch._check");
    let asserts = is_check
        || matches!(
            site.operator.and_then(Operator::folding),
            Some(Folding::Asserts)
        );
    match site.at(0).filter(|_| asserts).map(|arg| site.value_of(arg)) {
        Some(&Value::Condition(condition)) => Some(condition),
        _ => None,
    }
}
