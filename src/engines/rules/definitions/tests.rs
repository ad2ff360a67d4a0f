//! Holds each definition to the evaluator, which has a kernel of its own for the same operator.

use std::sync::Mutex;

use rayon::prelude::*;

use super::*;
use crate::engines::eval::{Data, NamedData, Runner, Tensor};
use crate::infer::infer;
use crate::{Source, parse};

const ORDINARY: &[f64] = &[
    0.37, -1.21, 2.83, -0.09, 0.74, -3.6, 1.49, 6.7, -0.58, 4.1, 0.16,
];
/// Zeros, ties, and the corners of the activations.
const CORNERS: &[f64] = &[0.0, 0.0, 0.5, -0.5, 1.0, -1.0, 1.5, 2.0, 3.0, -3.0, 6.0];
const SCALES: &[f64] = &[1e-9, -3e-5, 0.002, 27.0, -45.0, 19.0];
const MASKED: &[f64] = &[f64::NEG_INFINITY, f64::NEG_INFINITY, 0.37, -1.21];
const NON_FINITE: &[f64] = &[
    f64::NAN,
    f64::INFINITY,
    f64::NEG_INFINITY,
    0.0,
    0.37,
    -1.21,
    2.83,
    0.74,
    -3.6,
];

#[derive(Clone)]
struct Operand {
    /// As `cases.txt` has it.
    kind: String,
    dtype: DType,
    shape: Vec<usize>,
}

#[derive(Clone)]
struct Case {
    call: String,
    operands: Vec<Operand>,
    is_symbolic: bool,
}

impl Operand {
    fn draw(&self, pool: &[f64], state: &mut u64) -> Tensor {
        let mut next = || {
            *state = state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1);
            let bits = (*state >> 33) as usize;
            let value = pool[bits % pool.len()];
            match self.kind.split_at(1) {
                ("i", bound) => (bits % bound.parse::<usize>().unwrap()) as f64,
                ("b", _) => (bits % 2) as f64,
                ("p", _) if value.is_finite() => value.abs() / (1.0 + value.abs()),
                ("p", _) => 1.0,
                _ if self.dtype == DType::U8 => value.abs() * 30.0,
                _ => value,
            }
        };
        let values = Vec::from_iter((0..self.shape.iter().product()).map(|_| next()));
        Tensor::from_f64(self.dtype, &self.shape, &values)
    }
}

impl Case {
    fn new(line: &str) -> Case {
        let (mut call, mut operands, mut rest) = (String::new(), Vec::new(), line);
        while let Some((before, after)) = rest.split_once('[') {
            let (head, kind) =
                before.split_at(before.rfind(['(', ' ', '=']).map_or(0, |at| at + 1));
            let dtype = match kind.get(..1) {
                Some("b") => DType::Bool,
                Some("h") => DType::BF16,
                Some("i") => DType::I64,
                Some(_) => DType::F64,
                None => {
                    call.extend([before, "["]);
                    rest = after;
                    continue;
                }
            };
            let (sizes, after) = after.split_once(']').unwrap();
            let shape = sizes.split(", ").flat_map(str::parse).collect();
            call += &format!("{head}x{}", operands.len());
            operands.push(Operand {
                kind: kind.into(),
                dtype,
                shape,
            });
            rest = after;
        }
        let namespace = if line.starts_with("prims.") {
            ""
        } else {
            "aten."
        };
        Case {
            call: format!("torch.ops.{namespace}{call}{rest}"),
            operands,
            is_symbolic: false,
        }
    }

    /// Those operands get `dtype` that have the first one's, or else only the one at `place`.
    fn with(&self, dtype: DType, place: Option<usize>) -> Case {
        let mut other = self.clone();
        for (own, operand) in other.operands.iter_mut().enumerate() {
            if place.map_or(operand.dtype == self.operands[0].dtype, |place| {
                place == own
            }) {
                operand.dtype = dtype;
            }
        }
        other
    }

    fn text(&self) -> String {
        let inputs = self.operands.iter().enumerate().map(|(place, operand)| {
            let size = |size: &usize| {
                if self.is_symbolic && *size > 1 {
                    format!("s{size}")
                } else {
                    size.to_string()
                }
            };
            let sizes = Vec::from_iter(operand.shape.iter().map(size)).join(", ");
            format!("x{place}: '{}[{sizes}]cpu'", operand.dtype)
        });
        let inputs = Vec::from_iter(inputs).join(", ");
        format!(
            "def forward(self, {inputs}):\n    y = {}\n    return y\n",
            self.call
        )
    }

    /// The rule that agreed with the evaluator, or why none applied. A disagreement goes into `faults`.
    fn hold(&self, pools: &[&[f64]], faults: &Mutex<Vec<String>>) -> Result<&'static str, String> {
        let source = Source::from_text(&self.text()).unwrap();
        let graph = &parse(&source).graphs[0];
        let inference = infer(graph);
        let site = Site::new(graph, &inference, graph.find("y").unwrap());
        if !site.value().is_known() {
            return Err(format!("invalid: {:?}", inference.diagnostics()));
        }
        let defined = apply(rule_for(site.operator.unwrap()).unwrap(), site)
            .map_err(|halt| format!("{halt:?}"))?;
        // A definition rounds at each step, where a kernel may round once.
        let is_narrow = |operand: &Operand| matches!(operand.dtype, DType::BF16 | DType::F16);
        let runner = Runner::new().widened(self.operands.iter().any(is_narrow));
        let is_double = self
            .operands
            .iter()
            .all(|own| own.dtype == DType::F64 || !own.dtype.is_float());
        for (seed, pool) in pools.iter().enumerate() {
            let mut state = (seed * 977 + self.call.len()) as u64;
            let values = self
                .operands
                .iter()
                .map(|operand| operand.draw(pool, &mut state));
            let inputs = NamedData::from_iter(
                values
                    .enumerate()
                    .map(|(place, own)| (format!("x{place}"), own)),
            );
            let wanted = runner
                .run(graph, &inputs)
                .map_err(|error| format!("it cannot run: {error}"))?;
            let fault = match runner.run(&defined.graph, &inputs) {
                Ok(found) => (found.outputs().into_iter().zip(wanted.outputs()))
                    .find_map(|(found, wanted)| difference(found, wanted, is_double)),
                Err(error) => Some(error.to_string()),
            };
            let told = fault.map(|fault| format!("{}on {pool:?}: {fault}", self.text()));
            faults.lock().unwrap().extend(told);
        }
        Ok(defined.rule)
    }
}

fn difference(found: &Data, wanted: &Data, is_double: bool) -> Option<String> {
    let (found, wanted) = (found.as_tensor()?, wanted.as_tensor()?);
    let (ours, theirs) = (found.to_f64(), wanted.to_f64());
    let scale = theirs
        .iter()
        .filter(|own| own.is_finite())
        .fold(1.0, |most, own| own.abs().max(most));
    let tolerance = scale
        * if is_double && wanted.dtype() == DType::F64 {
            1e-11
        } else {
            2e-5
        };
    let differs = |(a, b): &(&f64, &f64)| {
        !(a == b || (a.is_nan() && b.is_nan()) || (*a - *b).abs() <= tolerance)
    };
    match ours.iter().zip(&theirs).find(differs) {
        _ if found.shape() != wanted.shape() => Some(format!("the shape is {:?}", found.shape())),
        pair => pair.map(|(a, b)| format!("{a} for {b}")),
    }
}

#[test]
fn every_definition_agrees_with_the_evaluator() {
    let lines = include_str!("cases.txt").lines();
    let lines = Vec::from_iter(lines.filter(|line| !line.is_empty() && !line.starts_with('#')));
    let faults = Mutex::new(Vec::new());
    let hold = |line: &&str| {
        let case = Case::new(line.trim_start_matches("! "));
        let held = case.hold(&[ORDINARY, CORNERS, SCALES, MASKED, NON_FINITE], &faults);
        let is_refused = held.as_ref().is_err_and(|why| why.starts_with("Unmet"));
        if !(if line.starts_with('!') {
            is_refused
        } else {
            held.is_ok()
        }) {
            faults.lock().unwrap().push(format!("{line}: {held:?}"));
        }
        let dtypes = [DType::F32, DType::BF16, DType::I64, DType::U8, DType::Bool];
        let mut variants = Vec::from_iter(dtypes.map(|dtype| case.with(dtype, None)));
        for place in (0..case.operands.len()).filter(|_| case.operands.len() > 1) {
            variants.extend([DType::F32, DType::U8].map(|dtype| case.with(dtype, Some(place))));
        }
        variants.push(Case {
            is_symbolic: true,
            ..case
        });
        variants
            .iter()
            .for_each(|variant| _ = variant.hold(&[ORDINARY], &faults));
        held.ok()
    };
    let held: Vec<&str> = lines.par_iter().filter_map(hold).collect();
    let mut faults = faults.into_inner().unwrap();
    let untested = (0..FILES.len())
        .flat_map(file)
        .filter(|rule| !held.contains(&&*rule.class.name));
    faults.extend(untested.map(|rule| format!("{} has no case", rule.class.name)));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn each_rule_is_well_typed_and_found_by_the_operator_of_its_pattern() {
    for rule in (0..FILES.len()).flat_map(file) {
        rule.check().unwrap();
        let called = rule.pattern.graph[rule.pattern.root].target.overload();
        let found = called.and_then(Operator::find).and_then(rule_for);
        assert!(
            found.is_some_and(|found| std::ptr::eq(found, rule)),
            "{}",
            rule.class.name
        );
    }
}
