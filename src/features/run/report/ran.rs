//! One run, or one training step.

use std::time::Duration;

use serde_json::json;

use super::values::{rows, values_table};
use crate::base::units::seconds;
use crate::base::wording::{commas, grouped, inert, many};
use crate::engines::eval::{NamedData, Outcome, Step, Timing, returned_names};
use crate::ir::{Graph, OrderedMap};
use crate::output::json::to_text;
use crate::output::table::table;

#[derive(Default)]
pub(crate) struct Ran {
    /// The outputs, and then any gradients.
    pub(crate) results: NamedData,
    nodes: Vec<Option<String>>,
    mutated: NamedData,
    calls: usize,
    through_cpu: OrderedMap<String, usize>,
    pub(crate) times: Times,
}

#[derive(Default)]
pub(crate) struct Times {
    pub(crate) elapsed: Duration,
    operators: OrderedMap<String, (usize, Duration)>,
}

impl Ran {
    pub(crate) fn of(graph: &Graph, outcome: Outcome) -> Ran {
        let nodes = returned_names(graph).into_iter().map(|name| name.map(String::from));
        // A node that is a tuple stands for several outputs, and then the names would not line up.
        let nodes =
            Some(Vec::from_iter(nodes)).filter(|nodes| nodes.len() == outcome.outputs().len()).unwrap_or_default();
        let mut ran = Ran { results: outcome.named_outputs(), nodes, ..Ran::default() };
        ran.add(graph, outcome);
        ran
    }

    pub(crate) fn of_step(forward: &Graph, backward: &Graph, step: Step) -> Ran {
        let mut ran = Ran::of(forward, step.forward);
        step.gradients.iter().for_each(|(name, gradient)| ran.results.insert(format!("grad_{name}"), gradient.clone()));
        ran.add(backward, step.backward);
        ran
    }

    fn add(&mut self, graph: &Graph, outcome: Outcome) {
        self.calls += graph.nodes().filter(|(_, node)| node.target.is_call()).count();
        self.times.elapsed += outcome.elapsed;
        self.mutated.merge(&outcome.mutated);
        outcome
            .through_cpu
            .into_iter()
            .for_each(|(operator, calls)| *self.through_cpu.entry(operator).or_default() += calls);
        for Timing { operator, calls, time } in outcome.timings {
            let total = self.times.operators.entry(operator).or_default();
            *total = (total.0 + calls, total.1 + time);
        }
        self.times.operators.sort_by(|_, a, _, b| b.1.cmp(&a.1));
    }

    pub(crate) fn text(&self, with_values: bool) -> String {
        let total: f64 = self.times.operators.values().map(|(_, time)| time.as_secs_f64()).sum();
        let times = self.times.operators.iter().map(|(operator, (calls, time))| {
            let share = format!("{:.1}%", 100.0 * time.as_secs_f64() / total.max(f64::MIN_POSITIVE));
            [operator.clone(), grouped(*calls), seconds(time.as_secs_f64()), share]
        });
        let tables = [
            with_values.then(|| values_table("result", &rows(&self.results, &self.nodes))),
            (with_values && self.mutated.iter().len() > 0)
                .then(|| values_table("mutated input", &rows(&self.mutated, &[]))),
            (times.len() > 0).then(|| table(["operator", ">calls", ">time", ">share"], times)),
        ];
        Vec::from_iter(tables.into_iter().flatten()).join("\n")
    }

    pub(crate) fn json(&self) -> String {
        let operators = self.times.operators.iter();
        let operators =
            operators.map(|(name, (calls, time))| json!({"name": name, "calls": calls, "seconds": time.as_secs_f64()}));
        to_text(&json!({
            "results": rows(&self.results, &self.nodes),
            "mutated": rows(&self.mutated, &[]),
            "seconds": self.times.elapsed.as_secs_f64(),
            "operators": Vec::from_iter(operators),
            "through_cpu": self.through_cpu,
        })) + "\n"
    }

    pub(crate) fn summary(&self, timed: bool, partitioned: bool, find_nan: bool) -> String {
        let time = if timed { format!(" in {}", seconds(self.times.elapsed.as_secs_f64())) } else { String::new() };
        let mut text = format!("Ran {}{time}.", many(self.calls, "call"));
        text += if partitioned { " The regions give the same results as the whole graph." } else { "" };
        text += if find_nan { " No node makes a NaN or an infinity." } else { "" };
        if !self.through_cpu.is_empty() {
            let each = self.through_cpu.iter().map(|(operator, calls)| format!("{} ({calls})", inert(operator)));
            text +=
                &format!(" {} went through the CPU: {}.", many(self.through_cpu.values().sum(), "call"), commas(each));
        }
        text
    }
}
