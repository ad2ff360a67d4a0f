//! Subgraphs. One that runs once is inlined, and so are both branches of a `cond`. Any other stays a body.

use std::sync::Arc;

use super::flatten::{Flattener, Followed, Frame, Held, Unfollowed};
use super::{Body, Kind, StepId, Token, spell_call};
use crate::infer::higher_order::{Calls, HigherOrder};
use crate::infer::{Site, Typed};
use crate::ir::meta::Value;
use crate::ir::{Arg, Graph, Node, Target};

impl<'l, 'a> Frame<'l, 'a> {
    /// The subgraph that `reader` names, as `call` runs it.
    fn within(&self, call: Site<'_>, reader: &Node) -> Option<Frame<'l, 'a>> {
        let name = self.lowered.graph.subgraph_of(reader)?.name.clone();
        let entered = (self.place(call.id).node, name.clone());
        Some(Frame {
            lowered: self.lowered.subgraph(&name)?,
            original: self.original.subgraph(&name)?,
            stage: self.stage,
            calls: self.calls.iter().cloned().chain([entered]).collect(),
        })
    }

    fn argument(&self, call: Site<'_>, place: usize) -> Option<Frame<'l, 'a>> {
        self.within(call, call.operand(call.node().args.get(place)?)?.node())
    }
}

/// All that a graph says but for its names. Equal spellings are one function.
fn spelling(typed: Typed<'_>, out: &mut Vec<Token>) {
    let mut places = vec![0; typed.graph.id_bound()];
    out.push(Token::List(typed.graph.len()));
    for (place, site) in typed.sites().enumerate() {
        places[site.id.index()] = place;
        let inner = typed
            .graph
            .subgraph_of(site.node())
            .and_then(|it| typed.subgraph(&it.name));
        inner.into_iter().for_each(|inner| spelling(inner, out));
        if inner.is_none() || site.node().target.is_call() {
            spell_call(site, out, &mut |id, out| {
                out.push(Token::Place(places[id.index()]))
            });
        }
        // Within a body, strides may matter.
        out.push(Token::Text(site.value().to_string().into()));
    }
}

impl<'a> Flattener<'_, 'a> {
    pub(super) fn body(&mut self, frame: &Frame<'_, 'a>, site: Site<'_>) -> Held {
        let Some(inner) = frame.within(site, site.node()) else {
            let step = self.step(site.node().clone(), None, Value::Unknown, Kind::Call);
            return Held::Literal(step.into());
        };
        let graph = inner.lowered.graph.clone();
        Held::Literal(
            self.add_body(graph, inner.lowered, Some(inner.original))
                .into(),
        )
    }

    fn add_body(&mut self, graph: Graph, typed: Typed<'_>, original: Option<Typed<'a>>) -> StepId {
        let mut tokens = Vec::new();
        spelling(typed, &mut tokens);
        let step = self.program.leaf(
            graph.name.clone(),
            Value::Unknown,
            Kind::Body,
            Some(self.place.clone()),
        );
        let (graph, spelling) = (Arc::new(graph), tokens.into());
        self.program.bodies.insert(
            step,
            Body {
                graph,
                spelling,
                original,
            },
        );
        step
    }

    fn run(&mut self, frame: &Frame<'_, 'a>, operands: Vec<Held>) -> Followed<Held> {
        let (place, name) = (self.place.clone(), self.name.clone());
        let mut held = self.graph(frame, operands)?;
        (self.place, self.name) = (place, name);
        Ok(held.swap_remove(frame.lowered.graph.output().ok_or(Unfollowed)?.index()))
    }

    fn operands(&mut self, args: &[Arg], held: &[Held]) -> Followed<Vec<Held>> {
        args.iter().map(|arg| self.held(arg, held)).collect()
    }

    /// The result, if the call runs subgraphs that can be written out in its place.
    pub(super) fn inlined(
        &mut self,
        frame: &Frame<'_, 'a>,
        site: Site<'_>,
        held: &[Held],
    ) -> Followed<Option<Held>> {
        let node = site.node();
        if let Some(inner) = frame
            .within(site, node)
            .filter(|_| node.keywords.is_empty())
        {
            let operands = self.operands(&node.args, held)?;
            return self.run(&inner, operands).map(Some);
        }
        let Some(operator) = HigherOrder::of(&node.target) else {
            return Ok(None);
        };
        match operator.calls() {
            Calls::Once { body, operands } if let Some(inner) = frame.argument(site, body) => {
                let args = match node.args.get(operands..).unwrap_or_default() {
                    [packed, ..] if operator == HigherOrder::HintsWrapper => {
                        packed.items().ok_or(Unfollowed)?
                    }
                    [packed] => packed.items().unwrap_or(std::slice::from_ref(packed)),
                    args => args,
                };
                let operands = self.operands(args, held)?;
                (operands.len() == inner.lowered.graph.inputs().len())
                    .then_some(())
                    .ok_or(Unfollowed)?;
                let result = self.run(&inner, operands)?;
                Ok(match operator {
                    HigherOrder::AutogradFunctionApply => {
                        result.items().and_then(|items| items.into_iter().next())
                    }
                    _ => Some(result),
                })
            }
            Calls::Branch {
                predicate,
                branches,
                operands,
            } if site.effects().is_none() => {
                let branches = branches.map(|place| frame.argument(site, place));
                let is_tensor = site.tensor_at(predicate).is_some();
                let is_plain = self
                    .program
                    .symbols
                    .is_plain(&self.program.symbols.value(self.side, site.value()));
                let ([Some(yes), Some(no)], Some(args), true) = (
                    branches,
                    node.args.get(operands).and_then(Arg::items),
                    is_tensor && is_plain,
                ) else {
                    return Ok(None);
                };
                let (condition, operands) = (
                    self.held(&node.args[predicate], held)?,
                    self.operands(args, held)?,
                );
                let results = [self.run(&yes, operands.clone())?, self.run(&no, operands)?];
                let condition = self.read(&condition)?.as_node().ok_or(Unfollowed)?;
                let condition = self.reshaped(condition, &[])?;
                let flag = self
                    .program
                    .value(condition)
                    .as_tensor()
                    .ok_or(Unfollowed)?
                    .clone();
                let condition = self.conformed(
                    &Held::Literal(condition.into()),
                    &flag.with_dtype(crate::ir::meta::DType::Bool),
                )?;
                self.chosen(condition, results).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn chosen(&mut self, condition: StepId, [yes, no]: [Held; 2]) -> Followed<Held> {
        if let Some((ours, theirs)) = yes.items().zip(no.items()) {
            let pairs = ours.into_iter().zip(theirs);
            return pairs
                .map(|pair| self.chosen(condition, pair.into()))
                .collect::<Followed<_>>()
                .map(Held::Tuple);
        }
        let [ours, theirs] = [self.read(&yes)?, self.read(&no)?];
        if ours == theirs {
            return Ok(yes);
        }
        let value = self
            .program
            .value(ours.as_node().ok_or(Unfollowed)?)
            .clone();
        value.as_tensor().ok_or(Unfollowed)?;
        let step = self.call(
            "aten.where.self",
            vec![condition.into(), ours, theirs],
            value,
        )?;
        Ok(self.results_of(step))
    }

    /// The whole graph as one call that returns its results, and then each input as it is afterwards.
    pub(super) fn unfollowed(
        &mut self,
        frame: &Frame<'_, 'a>,
        inputs: &[Held],
    ) -> Followed<Vec<Held>> {
        let typed = frame.lowered;
        let (mut graph, output) = (typed.graph.clone(), typed.graph.output().ok_or(Unfollowed)?);
        let mut returned = Vec::new();
        graph[output].for_each_leaf(|leaf| returned.push(leaf.clone()));
        let count = returned.len();
        returned.extend(graph.inputs().into_iter().map(Arg::from));
        let value = |arg: &Arg| {
            arg.value(&|id| {
                self.program
                    .symbols
                    .value(self.side, typed.inference.value(id))
            })
        };
        let value = Value::tuple(returned.iter().map(value));
        graph.node_mut(output).args = [Arg::from(returned)].into();
        graph.name = "whole".into();

        (self.place, self.name) = (frame.place(output), "whole".into());
        let mut args = vec![Arg::from(self.add_body(graph, typed, None))];
        for input in inputs {
            args.push(self.read(input)?);
        }
        let node = Node::new(
            "whole",
            Target::Function("torch.ops.higher_order.wrap".into()),
            args,
        );
        let call = self.step(node, None, value, Kind::Call);
        let mut results = self.results_of(call).items().unwrap_or_default();
        for (input, after) in inputs.iter().zip(results.split_off(count)) {
            if let Some((input, after)) = input.alias().zip(after.alias()) {
                self.write(input, self.memory.step(after))?;
            }
        }
        Ok(results)
    }
}
