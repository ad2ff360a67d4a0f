//! The rules on well-formed calls of wild arguments. `PROPTEST_CASES=1000000` makes this a fuzzer.
//!
//! Each call starts out valid, and most changes keep it to its schema, so that it gets as far as its rule.

use std::collections::BTreeMap;
use std::panic::catch_unwind;

use fxi::{Checked, Code, Status};
use proptest::prelude::Rng;
use proptest::test_runner::{TestRng, TestRunner};

use super::term::{Tensor, Term, items};
use super::uncompared;
use crate::conformance::{all_operators, recorded};
use crate::support::{check, check_calls, seeded, source};

// Each is a list of choices, with a space between them.
const SIZES: &str = "0 0 1 1 2 3 7 s0 s1 u0 s0*s1 (s0+1)//2 u0-1 Mod(s0,3) ? 65537 2147483648 3037000500 \
    1152921504606846975 9223372036854775807";
const INTEGERS: &str = "0 0 1 -1 -1 2 -2 3 -5 64 65 65536 2147483648 -2147483649 3037000500 4611686018427387904 \
    9223372036854775806 9223372036854775807 -9223372036854775807 -9223372036854775808 <Sym(s0)> <Sym(u0)> <Sym(-s0)> \
    <Sym(s0*s1)> <Sym(4611686018427387904*s0)> True";
const FLOATS: &str = "0.0 -0.0 0.5 1.0 -1.0 2.5 1e-300 1e18 1e19 -1e19 1e308 inf -inf nan";
const SCALARS: &str = "1j (1+2j) 18446744073709551615 False";
const DTYPES: &str = "b8 u8 u16 u32 u64 i8 i16 i32 i64 f16 bf16 f32 f64 c32 bc32 c64 c128 f8e4m3fn f8e4m3fnuz f8e5m2 \
    f8e5m2fnuz f8e8m0fnu f4e2m1fnx2 b1x8 b2x4 b4x2 b8x1 b16x1";
const TORCH_DTYPES: &str = "bool uint8 uint16 uint64 int8 int32 int64 float16 bfloat16 float32 float64 complex32 \
    complex64 complex128 float8_e5m2 float4_e2m1fn_x2 bits16";
const FORMATS: &str = "contiguous_format preserve_format channels_last channels_last_3d";
const DEVICES: &str = "cpu cuda:0 cuda:0 cuda:1 meta ";
const STRINGS: &str = r"'' 'é' 'same' 'valid' 'sum' 'mean' 'none' 'floor' 'fro' 'nuc' 'reflect' 'circular' 'bicubic' 'area' 'r' 'complete' 'ii' '...' '...a,...a-\x3e...' 'a,,b' 'aA-\x3eAaa' '-\x3e' '..'";
const ANYTHING: &str = "None None [] [[]] [None] () [1] 'x' 1 0.5 <f32[]> <i64[1]> <b8[0]> <Tensor> <Sym(u0)> Ellipsis";

const SUBGRAPHS: [(&str, &str, &str, &str); 5] = [
    ("keep", "a", "relu.default(a)", "r,"),
    ("shorten", "a", "slice.Tensor(a, 0, 1)", "r,"),
    ("test", "a", "any.default(a)", "r"),
    ("step", "a, b", "add.Tensor(a, b)", "r, b"),
    ("typed", "a: \"f32[s7, s8]\"", "cat.default([a, a])", "r,"),
];

struct Dice(TestRng);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0.next_u32() as usize % bound
    }

    fn pick(&mut self, choices: &str) -> String {
        choices
            .split(' ')
            .nth(self.below(choices.split(' ').count()))
            .unwrap()
            .into()
    }

    fn word(&mut self, choices: &str) -> Term {
        Term::parse(&self.pick(choices))
    }

    /// An argument for a parameter of this type, such as `SymInt[2]?`.
    fn argument(&mut self, ty: &str) -> Term {
        let ty = ty.trim_end_matches('?');
        if let Some((item, length)) = ty.strip_suffix(']').and_then(|ty| ty.split_once('[')) {
            let length = length
                .parse()
                .ok()
                .filter(|_| self.below(4) > 0)
                .unwrap_or_else(|| self.below(5));
            return Term::Group {
                opening: "[".into(),
                items: (0..length).map(|_| self.argument(item)).collect(),
            };
        }
        match ty {
            "int" | "SymInt" => self.word(INTEGERS),
            "float" => self.word(FLOATS),
            "Scalar" => {
                let kind = [INTEGERS, FLOATS, SCALARS][self.below(3)];
                self.word(kind)
            }
            "bool" => self.word("True False"),
            "str" => self.word(STRINGS),
            "ScalarType" => Term::Word(format!("torch.{}", self.pick(TORCH_DTYPES))),
            "MemoryFormat" => Term::Word(format!("torch.{}", self.pick(FORMATS))),
            "Device" => Term::Word(format!("'{}'", self.pick(DEVICES))),
            _ if ty.starts_with("Tensor") => {
                let shape = (0..self.below(4))
                    .map(|_| self.pick("1 2 3 3 4 5 0 s0 ?"))
                    .collect();
                Term::Tensor(Tensor {
                    dtype: self.pick("f32 f32 i64 b8"),
                    shape,
                    strides: None,
                    device: String::new(),
                })
            }
            _ => Term::Word("None".into()),
        }
    }

    /// Drops, repeats or swaps items.
    fn rearrange<T: Clone>(&mut self, list: &mut Vec<T>, filler: T) {
        let (place, other) = (self.below(list.len().max(1)), self.below(list.len().max(1)));
        match self.below(12) {
            0 => list.resize(63 + self.below(3), filler),
            1 | 2 => list.clear(),
            3..=5 if !list.is_empty() => _ = list.remove(place),
            6 | 7 if !list.is_empty() => list.swap(place, other),
            8 | 9 if !list.is_empty() => list.insert(other, list[place].clone()),
            _ => list.insert(place, filler),
        }
    }

    fn lay_out(&mut self, tensor: &mut Tensor) {
        if self.below(2) == 0 {
            tensor.pack()
        } else {
            tensor.strides = None
        }
    }

    fn change_tensor(&mut self, tensor: &mut Tensor) {
        let axis = self.below(tensor.shape.len().max(1));
        match (self.below(8), &mut tensor.strides) {
            (0, _) => tensor.dtype = self.pick(DTYPES),
            (1, _) => tensor.device = self.pick(DEVICES),
            (2, Some(strides)) if axis < strides.len() => strides[axis] = self.pick(SIZES),
            (2..=5, _) if axis < tensor.shape.len() => {
                tensor.shape[axis] = self.pick(SIZES);
                self.lay_out(tensor);
            }
            _ => {
                self.rearrange(&mut tensor.shape, "1".into());
                self.lay_out(tensor);
            }
        }
    }

    /// Changes a term to another of its type, or once in a while to anything.
    fn change_term(&mut self, term: &mut Term) {
        match term {
            _ if self.below(12) == 0 => *term = self.word(ANYTHING),
            Term::Tensor(tensor) => self.change_tensor(tensor),
            Term::Group { items, .. } => {
                let filler = items.first().cloned().unwrap_or(Term::Word("1".into()));
                self.rearrange(items, filler);
            }
            Term::Word(word) => {
                *term = self.argument(match &**word {
                    "True" | "False" => "bool",
                    _ if word.parse::<i64>().is_ok() => "int",
                    _ if word.parse::<f64>().is_ok() => "float",
                    _ if word.starts_with('\'') => "str",
                    _ if word.starts_with("device") => "Device",
                    _ if word.contains("_format") || word.contains("channels_last") => {
                        "MemoryFormat"
                    }
                    _ if word.starts_with("torch.") && word != "torch.strided" => "ScalarType",
                    _ => return,
                })
            }
            Term::Keyword(..) => {}
        }
    }

    /// Gives one parameter an argument of its type, whether the call had one for it or not.
    fn change_parameter(&mut self, given: &mut Vec<Term>, parameters: &[(&str, &str)]) {
        let index = self.below(parameters.len());
        let (name, value) = (parameters[index].1, self.argument(parameters[index].0));
        given.retain(|term| !matches!(term, Term::Keyword(own, _) if own == name));
        match given
            .get_mut(index)
            .filter(|term| !matches!(term, Term::Keyword(..)))
        {
            Some(term) => *term = value,
            None => given.push(Term::Keyword(name.into(), value.into())),
        }
    }

    /// Changes a size wherever it stands, so that operands which agreed still do.
    fn change_size(&mut self, call: &mut Term) {
        let mut sizes = vec!["1".to_owned()];
        call.for_each_tensor(|tensor| sizes.extend(tensor.shape.clone()));
        let (old, new) = (sizes.swap_remove(self.below(sizes.len())), self.pick(SIZES));
        let literal = if new.parse::<i64>().is_ok() {
            new.clone()
        } else {
            format!("<Sym({new})>")
        };
        call.for_each(&mut |term| match term {
            Term::Tensor(tensor) if tensor.shape.contains(&old) => {
                tensor
                    .shape
                    .iter_mut()
                    .filter(|size| **size == old)
                    .for_each(|size| size.clone_from(&new));
                self.lay_out(tensor);
            }
            Term::Word(word) if *word == old && new != "?" && self.below(3) > 0 => {
                word.clone_from(&literal)
            }
            _ => {}
        });
    }

    fn change(&mut self, call: &mut Term, parameters: &[(&str, &str)]) {
        match (self.below(16), &mut *call) {
            (0..=2, Term::Group { items, .. }) if !parameters.is_empty() => {
                self.change_parameter(items, parameters)
            }
            (3..=5, _) => self.change_size(call),
            (6, _) => {
                let (mut old, new) = (None, self.pick(DTYPES));
                call.for_each_tensor(|tensor| {
                    if *old.get_or_insert_with(|| tensor.dtype.clone()) == tensor.dtype {
                        tensor.dtype.clone_from(&new);
                    }
                });
            }
            (7, _) => {
                let device = self.pick(DEVICES);
                call.for_each_tensor(|tensor| tensor.device.clone_from(&device));
            }
            // A copy of the dice falls alike for each operand.
            (8, _) => call.for_each_tensor(|tensor| Dice(self.0.clone()).change_tensor(tensor)),
            _ => {
                let mut terms = 0;
                call.for_each(&mut |_| terms += 1);
                let (chosen, mut places) = (self.below(terms.max(1)), 0..);
                call.for_each(&mut |term| {
                    if places.next() == Some(chosen) {
                        self.change_term(term);
                    }
                });
            }
        }
    }
}

/// A graph of calls. Each but the first takes the result before it in place of its first tensor.
fn graph_of(calls: Vec<Term>, shares_inputs: bool) -> String {
    let (mut inputs, mut body) = (Vec::<String>::new(), String::new());
    for (line, mut call) in calls.into_iter().enumerate() {
        let mut earlier = line.checked_sub(1);
        call.for_each(&mut |term| {
            let Some(ty) = term
                .to_string()
                .strip_prefix('<')
                .map(|ty| ty.replace('>', ""))
            else {
                return;
            };
            let shared = inputs
                .iter()
                .position(|other| shares_inputs && *other == ty);
            *term = Term::Word(match (earlier.take(), shared) {
                (Some(earlier), _) => format!("y{earlier}"),
                (_, Some(shared)) => format!("x{shared}"),
                _ => {
                    inputs.push(ty);
                    format!("x{}", inputs.len() - 1)
                }
            });
        });
        body += &format!("        y{line} = {call}\n");
    }
    let inputs: String = inputs
        .iter()
        .enumerate()
        .map(|(index, ty)| format!(", x{index}: \"{ty}\""))
        .collect();
    let subgraphs = if body.contains("higher_order") {
        &SUBGRAPHS[..]
    } else {
        &[]
    };
    let mut text = format!("class GraphModule(torch.nn.Module):\n    def forward(self{inputs}):\n");
    text.extend(
        subgraphs
            .iter()
            .map(|(name, ..)| format!("        {name} = self.{name}\n")),
    );
    text += &(body + "        return (y0,)\n");
    text.extend(subgraphs.iter().map(|(name, inputs, call, results)| {
        let body =
            format!("            r = torch.ops.aten.{call}\n            return ({results})\n");
        format!("    class {name}(torch.nn.Module):\n        def forward(self, {inputs}):\n{body}")
    }));
    text
}

/// The status of the first call, unless its arguments fit no schema. Panics if a law is broken.
fn hold_to_the_laws(text: &str) -> Option<Status> {
    let checked = fxi::check(&source(text));
    let codes = |checked: &Checked| {
        checked
            .diagnostics()
            .iter()
            .map(fxi::Diagnostic::code)
            .collect::<Vec<_>>()
    };
    let (graph, inference) = checked.graphs().next().unwrap();
    if checked.counts().errors == 0 {
        let again = fxi::check(&source(&inference.annotate(graph).to_string()));
        // Once its inputs are annotated, a subgraph binds its later callers too.
        let found = Vec::from_iter(
            codes(&again)
                .into_iter()
                .filter(|&code| code != Code::SubgraphMismatch),
        );
        assert_eq!(
            found,
            codes(&checked),
            "the inferred types do not read back"
        );
        if let Some(lowered) = inference.lowered(graph) {
            let errors = fxi::check(&source(&lowered.to_string())).counts().errors;
            assert_eq!(
                errors, 0,
                "the ATen calls are rejected, and the Python call is not"
            );
        }
    }
    let status = inference.status(graph.find("y0").unwrap());
    let is_unbound = |code: &Code| matches!(code, Code::ArgumentMismatch | Code::SyntaxError);
    (status != Status::Rejected || !codes(&checked).iter().any(is_unbound)).then_some(status)
}

/// The type and the name of each parameter.
fn parameters(schema: &str) -> Vec<(&str, &str)> {
    let list = schema[schema.find('(').unwrap() + 1..]
        .rsplit_once(") -> ")
        .unwrap()
        .0;
    items(list)
        .filter_map(|parameter| parameter.split('=').next()?.rsplit_once(' '))
        .collect()
}

/// Makes wild calls from each of `seeds` in turn: an overload and a valid call. Returns the shares that were
/// inferred, and that fit a schema.
fn fuzz(seeds: &[(&str, String)], cases: u32) -> [f64; 2] {
    let listed = all_operators()["ops"].as_array().unwrap().iter();
    let schemas: BTreeMap<&str, &str> = listed
        .filter_map(|op| op["name"].as_str().zip(op["schema"].as_str()))
        .collect();
    let parsed: Vec<_> = seeds
        .iter()
        .map(|(overload, call)| {
            (
                Term::parse(call),
                schemas
                    .get(overload)
                    .map_or(Vec::new(), |it| parameters(it)),
            )
        })
        .collect();
    let mut runner = TestRunner::new(seeded(cases));
    let (cases, mut dice) = (runner.config().cases as usize, Dice(runner.new_rng()));
    let (mut statuses, mut failures) = (Vec::new(), 0);
    for case in 0..cases {
        let chain = [case % seeds.len(), dice.below(seeds.len())];
        let calls = chain[..if dice.below(6) == 0 { 2 } else { 1 }]
            .iter()
            .map(|&seed| {
                let (mut call, parameters) = (parsed[seed].0.clone(), &parsed[seed].1);
                (0..[1, 1, 1, 2, 2, 3, 4, 6][dice.below(8)])
                    .for_each(|_| dice.change(&mut call, parameters));
                call
            });
        let text = graph_of(calls.collect(), dice.below(4) == 0);
        match catch_unwind(|| hold_to_the_laws(&text)) {
            Ok(status) => statuses.extend(status),
            Err(_) => {
                println!("{text}");
                failures += 1;
            }
        }
    }
    assert_eq!(failures, 0, "each is printed above, after its panic");
    let share = |wanted: &[Status]| {
        statuses.iter().filter(|it| wanted.contains(it)).count() as f64 / cases as f64
    };
    let shares = [
        share(&[Status::Inferred]),
        share(&[Status::Inferred, Status::Rejected, Status::UnknownOperands]),
    ];
    println!("of {cases} calls, these shares were inferred and fit a schema: {shares:.2?}");
    shares
}

/// `conformance` holds these to cover every overload that has a rule.
fn valid_calls() -> impl Iterator<Item = (&'static str, &'static str)> {
    let calls = recorded().chain(
        uncompared::VALID
            .lines()
            .map(|line| line.trim().split_once(" -> ").unwrap()),
    );
    calls
        .filter(|&(_, answer)| answer != "error")
        .map(|(call, _)| call.split_once('(').unwrap())
}

#[test]
fn a_wild_call_of_an_overload_is_rejected_or_has_a_type_that_reads_back() {
    let seeds = Vec::from_iter(
        valid_calls().map(|(name, rest)| (name, format!("torch.ops.{name}({rest}"))),
    );
    let [inferred, bound] = fuzz(&seeds, seeds.len() as u32);
    assert!(inferred > 0.25 && bound > 0.8, "{inferred} and {bound}");
}

#[test]
fn a_wild_call_of_the_python_api_is_rejected_or_has_a_type_that_reads_back() {
    let abbreviations = [
        ("F.", "torch.nn.functional."),
        ("H.", "torch.ops.higher_order."),
        ("X", "<f32[2, 3, 4, 6][72, 24, 6, 1]cpu>"),
        ("M", "<f32[4, 6][6, 1]cpu>"),
        ("I", "<i64[5][1]cpu>"),
    ];
    let written = include_str!("wild_calls.txt").lines().map(|line| {
        (
            "",
            abbreviations
                .iter()
                .fold(line.to_owned(), |line, (short, long)| {
                    line.replace(short, long)
                }),
        )
    });
    let modules = ["torch", "torch.Tensor", "torch.ops.aten"]
        .into_iter()
        .cycle();
    let respelt = valid_calls()
        .zip(modules)
        .filter_map(|((overload, rest), module)| {
            let name = overload.strip_prefix("aten.")?.split('.').next()?;
            Some((overload, format!("{module}.{name}({rest}")))
        });
    let seeds = Vec::from_iter(written.cycle().zip(respelt).flat_map(<[_; 2]>::from));
    let [inferred, bound] = fuzz(&seeds, 3000);
    assert!(inferred > 0.25 && bound > 0.7, "{inferred} and {bound}");
}

#[test]
fn no_step_of_a_call_makes_a_tensor_that_cannot_exist() {
    check_calls(
        "aten.ravel.default(<c128[9223372036854775807]>) -> size-overflow
         aten.set_.source_Tensor(<i64[0]>, <b8[4611686018427387904][1]>) -> size-overflow
         aten.select.int(<f32[u0, 4611686018427387904][4611686018427387904, 1]>, 0, 0) -> size-overflow
         aten.empty_strided.default([9223372036854775807, 4, 0], [1, 1, 1]) -> size-overflow",
    );
    let new_axes = ["None"; 100].join(", ");
    check(&format!(
        r#"
def forward(self, x: "f32[4, 6]", i: "i64[9223372036854775807]cpu", offsets: "i64[2]"):
    a = torch.nn.functional.embedding_bag(i, x, offsets, mode = 'max')  # error: [size-overflow]
    b = x[({new_axes})]  # error: [limit-exceeded]
    c = torch._C._functorch._remove_batch_dim(x, 1, -5, 0)  # infers: unknown
    return x
"#
    ));
}

#[test]
fn a_packed_sequence_must_have_its_data() {
    check_calls(
        "aten.gru.data(None, <i64[5]>, <f32[1, 2, 4]>, [], False, 1, 0.0, True, False) -> argument-mismatch",
    );
}

#[test]
fn an_einsum_of_very_many_operands_is_unknown() {
    let einsum = |count| {
        format!(
            "aten.einsum.default('{}', [{}])",
            vec!["i"; count].join(","),
            "<f32[2]>, ".repeat(count)
        )
    };
    check_calls(&format!(
        "{} -> f32[][]\n{} -> unknown",
        einsum(1000),
        einsum(1001)
    ));
}

#[test]
fn the_last_operand_of_trilinear_with_a_dimension_sets_its_size() {
    check_calls(
        "aten._trilinear.default(<f32[6, 3]>, <f32[7, 3, 4]>, <f32[6, 5]>, [1, 3], [0], [2, 3], [1, 2]) -> f32[6, 4][4, 1]
         aten._trilinear.default(<f32[6, 3]>, <f32[1, 3, 4]>, <f32[6, 5]>, [1, 3], [0], [2, 3], [1, 2]) -> shape-mismatch
         aten._trilinear.default(<f32[1, 5]>, <f32[5, 3, 4]>, <f32[1, 4]>, [2, 3], [-1], [1, 2], [1, 3]) -> shape-mismatch",
    );
}
