//! One run, or one training step.

use std::time::Duration;

use serde::Serialize;

use super::values::{Row, rows, values_table};
use crate::base::wording::{clip, commas, grouped, inert, many};
use crate::engines::eval::{Harmless, NamedData, Outcome, Step, Timing, returned_names};
use crate::ir::units::seconds;
use crate::ir::{Graph, OrderedMap};
use crate::output::table::table;

#[derive(Default)]
pub(crate) struct Ran {
    /// The outputs, and then any gradients.
    pub(crate) results: NamedData,
    pub(crate) nodes: Vec<Option<String>>,
    mutated: NamedData,
    calls: usize,
    through_cpu: OrderedMap<String, usize>,
    harmless: Option<Harmless>,
    pub(crate) times: Times,
}

#[derive(Serialize)]
struct Report<'a> {
    results: Vec<Row>,
    mutated: Vec<Row>,
    seconds: f64,
    operators: Vec<OperatorTime<'a>>,
    through_cpu: &'a OrderedMap<String, usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    non_finite: Option<&'a Harmless>,
}

#[derive(Serialize)]
struct OperatorTime<'a> {
    name: &'a str,
    calls: usize,
    seconds: f64,
}

#[derive(Default)]
pub(crate) struct Times {
    pub(crate) elapsed: Duration,
    operators: OrderedMap<String, (usize, Duration)>,
}

impl Ran {
    pub(crate) fn of(graph: &Graph, outcome: Outcome) -> Ran {
        let nodes = returned_names(graph)
            .into_iter()
            .map(|name| name.map(String::from));
        // A node that is a tuple stands for several outputs, and then the names would not line up.
        let nodes = Some(Vec::from_iter(nodes))
            .filter(|nodes| nodes.len() == outcome.outputs().len())
            .unwrap_or_default();
        let mut ran = Ran {
            results: outcome.named_outputs(),
            nodes,
            ..Ran::default()
        };
        ran.add(graph, outcome);
        ran
    }

    pub(crate) fn of_step(forward: &Graph, backward: &Graph, mut step: Step) -> Ran {
        let names = step.backward.named_outputs();
        let places = names
            .iter()
            .zip(step.gradients.iter())
            .map(|((output, _), (input, _))| (output, input));
        let inputs: OrderedMap<&str, &str> = places.collect();
        for infinity in step
            .backward
            .harmless
            .iter_mut()
            .flat_map(|harmless| &mut harmless.constants)
        {
            inputs
                .get(&*infinity.result)
                .into_iter()
                .for_each(|input| infinity.result = format!("grad_{input}"));
        }
        let mut ran = Ran::of(forward, step.forward);
        step.gradients.iter().for_each(|(name, gradient)| {
            ran.results.insert(format!("grad_{name}"), gradient.clone())
        });
        ran.add(backward, step.backward);
        ran
    }

    fn add(&mut self, graph: &Graph, outcome: Outcome) {
        self.calls += graph
            .nodes()
            .filter(|(_, node)| node.target.is_call())
            .count();
        self.times.elapsed += outcome.elapsed;
        self.mutated.merge(&outcome.mutated);
        if let Some(Harmless {
            discarded,
            constants,
        }) = outcome.harmless
        {
            let all = self.harmless.get_or_insert_default();
            all.discarded = all.discarded.take().or(discarded);
            all.constants.extend(constants);
        }
        outcome
            .through_cpu
            .into_iter()
            .for_each(|(operator, calls)| *self.through_cpu.entry(operator).or_default() += calls);
        for Timing {
            operator,
            calls,
            time,
        } in outcome.timings
        {
            let total = self.times.operators.entry(operator).or_default();
            *total = (total.0 + calls, total.1 + time);
        }
        self.times.operators.sort_by(|_, a, _, b| b.1.cmp(&a.1));
    }

    pub(crate) fn text(&self, with_values: bool) -> String {
        let total: f64 = self
            .times
            .operators
            .values()
            .map(|(_, time)| time.as_secs_f64())
            .sum();
        let times = self
            .times
            .operators
            .iter()
            .map(|(operator, (calls, time))| {
                let share = format!(
                    "{:.1}%",
                    100.0 * time.as_secs_f64() / total.max(f64::MIN_POSITIVE)
                );
                [
                    operator.clone(),
                    grouped(*calls),
                    seconds(time.as_secs_f64()),
                    share,
                ]
            });
        let tables = [
            with_values.then(|| values_table("result", &rows(&self.results, &self.nodes))),
            (with_values && self.mutated.iter().len() > 0)
                .then(|| values_table("mutated input", &rows(&self.mutated, &[]))),
            (times.len() > 0).then(|| table(["operator", ">calls", ">time", ">share"], times)),
        ];
        Vec::from_iter(tables.into_iter().flatten()).join("\n")
    }

    pub(crate) fn report(&self) -> impl Serialize {
        let operators = self.times.operators.iter();
        let operators = operators.map(|(name, &(calls, time))| OperatorTime {
            name,
            calls,
            seconds: time.as_secs_f64(),
        });
        Report {
            results: rows(&self.results, &self.nodes),
            mutated: rows(&self.mutated, &[]),
            seconds: self.times.elapsed.as_secs_f64(),
            operators: operators.collect(),
            through_cpu: &self.through_cpu,
            non_finite: self.harmless.as_ref(),
        }
    }

    /// What a file of the results lacks.
    pub(crate) fn unsaved(&self) -> Option<String> {
        let names = Vec::from_iter(self.mutated.iter().map(|(name, _)| inert(name)));
        (!names.is_empty()).then(|| {
            format!(
                "The graph also wrote to {}, which the file does not hold: {}. `fxi equiv` compares those too.",
                many(names.len(), "input"),
                clip(&commas(&names).to_string(), 200)
            )
        })
    }

    pub(crate) fn summary(&self, timed: bool, partitioned: bool, find_nan: bool) -> String {
        let time = if timed {
            format!(" in {}", seconds(self.times.elapsed.as_secs_f64()))
        } else {
            String::new()
        };
        let mut text = format!("Ran {}{time}.", many(self.calls, "call"));
        text += if partitioned {
            " The regions give the same results as the whole graph."
        } else {
            ""
        };
        text.extend(self.harmless.as_ref().filter(|_| find_nan).map(finiteness));
        if !self.through_cpu.is_empty() {
            let each = self
                .through_cpu
                .iter()
                .map(|(operator, calls)| format!("{} ({calls})", inert(operator)));
            text += &format!(
                " {} went through the CPU: {}.",
                many(self.through_cpu.values().sum(), "call"),
                commas(each)
            );
        }
        text
    }
}

/// What `--find-nan` says of a run that it passes.
fn finiteness(harmless: &Harmless) -> String {
    let verdict = match &harmless.constants[..] {
        [] => " Every result is finite.".into(),
        [first, others @ ..] => {
            let others = if others.is_empty() {
                String::new()
            } else {
                format!(", like {}", many(others.len(), "other result"))
            };
            let (result, node) = (inert(&first.result), inert(&first.node));
            format!(
                " `{result}` is not finite{others}: it holds the infinity that `{node}` has as a constant."
            )
        }
    };
    let discarded = harmless.discarded.as_deref().map(inert);
    verdict
        + &discarded.map_or(String::new(), |node| {
            format!(" `{node}` makes a NaN or an infinity that no result holds.")
        })
}
