//! Holds every fact and every rule of lifting to the evaluator, on seeded random programs.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::lift::Lifter;
use super::{Mesh, Placements, Sharding, facts, joined};
use crate::base::diag::Severity;
use crate::config::Config;
use crate::engines::distributed::groups::Groups;
use crate::engines::eval::{Generator, NamedData, Runner};
use crate::infer::{Typed, infer};
use crate::ir::meta::DType;
use crate::ir::{Graph, NodeId};
use crate::ops::Operator;
use crate::source::Source;

/// What may follow a call. `R` is the rank, `S` the next one, and `N` their number.
const FOLLOWING: [&str; 34] = [
    "r = c10d.all_to_all_single.default(r, [], [], '0')",
    "r = c10d.all_to_all_single.default(r, [], [], '0'); r = aten.reshape.default(r, [1, -1, 2])",
    "r = aten.constant_pad_nd.default(r, [0, 1]); r = aten.slice.Tensor(r, 0, 0, 1)",
    "t = aten.chunk.default(r, 2, -1); u = t[0]; v = t[1]; v = aten.constant_pad_nd.default(v, [0, 1]); r = aten.cat.default([u, v]); \
     r = c10d.reduce_scatter_tensor.default(r, 'sum', N, '0')",
    "t = aten.arange.start( R, S); r = aten.mul.Tensor(r, t)",
    "t = aten.linalg_vector_norm.default(r); r = aten.pow.Tensor_Scalar(t, 2)",
    "r = aten.max.default(r)",
    "t = aten.ones.default([]); t = aten.div.Tensor(t, 3); r = aten.mul.Tensor(t, r)",
    "r = c10d.all_reduce.default(r, 'sum', '0')",
    "r = c10d.all_reduce.default(r, 'avg', '0')",
    "r = c10d.all_reduce.default(r, 'max', '0')",
    "r = c10d.all_reduce.default(r, 'sum', 'pair')",
    "r = c10d.all_gather_into_tensor.default(r, N, '0')",
    "r = c10d.reduce_scatter_tensor.default(r, 'sum', N, '0')",
    "r = c10d.broadcast.default(r, 1, '0')",
    "r = aten.transpose.int(r, 0, -1)",
    "r = aten.reshape.default(r, [-1])",
    "r = aten.reshape.default(r, [2, 1, -1])",
    "r = aten.reshape.default(r, [-1, 2])",
    "r = aten.unsqueeze.default(r, 0); r = aten.repeat_interleave.self_int(r, 2, 0)",
    "r = aten.slice.Tensor(r, 0, R, S)",
    "r = aten.slice.Tensor(r, -1, 1, 3)",
    "r = aten.cat.default([r, r], -1)",
    "t = aten.neg.default(r); r = aten.cat.default([t, r])",
    "t = aten.chunk.default(r, 2, -1); u = t[0]; v = t[1]; r = aten.mul.Tensor(u, v)",
    "t = aten.chunk.default(r, 2, -1); u = t[0]; v = t[1]; r = aten.cat.default([u, v])",
    "t = aten.mul.Tensor(r, 0.5); r = aten.add.Tensor(r, t)",
    "r = aten.add.Tensor(r, 1.5)",
    "r = aten.mul.Tensor(r, r)",
    "r = aten.mul.Tensor(r, S)",
    "r = aten.sin.default(r)",
    "r = aten.sum.dim_IntList(r, [0])",
    "r = aten.mean.dim(r, [-1], True)",
    "t = aten.ones_like.default(r); r = aten.add.Tensor(t, r)",
];

/// One program for all the ranks.
struct Drawn {
    mesh: Mesh,
    /// The name, the dtype, the whole shape and the placements of each input.
    inputs: Vec<(String, &'static str, Vec<i64>, Placements)>,
    lines: Vec<String>,
}

fn draw(case: &str, random: &mut ChaCha8Rng) -> Drawn {
    let (shapes, call) = case.split_once(" | ").unwrap();
    let mesh = Mesh(
        [&[2][..], &[2], &[3], &[2, 2]]
            .choose(random)
            .unwrap()
            .to_vec(),
    );
    let (mut inputs, mut lines, usual) = (Vec::new(), Vec::new(), random.random_range(0..3));
    for (operand, name) in shapes.split(' ').zip(["a", "b", "c", "d", "e"]) {
        let dtype = [("i", "i64"), ("m", "b8"), ("", "f32")]
            .iter()
            .find(|it| operand.starts_with(it.0))
            .unwrap()
            .1;
        let mut shape = Vec::from_iter(
            operand
                .trim_start_matches(['i', 'm'])
                .split(',')
                .map(|it| it.parse().unwrap()),
        );
        let mut placement = |_| match [usual, usual, usual, random.random_range(0..4), 9]
            [random.random_range(0..5)]
        {
            dim if dim >= shape.len() => "R".into(),
            dim if shape[dim] == 4 && random.random_ratio(1, 6) => format!("S({dim}, segments=2)"),
            dim => format!("S({dim})"),
        };
        let (mut placements, mut input) = (
            String::from_iter(mesh.0.iter().map(&mut placement)),
            name.to_string(),
        );
        // A sum over a sharded dimension makes the operand partial.
        if dtype == "f32" && random.random_ratio(1, 5) {
            shape.insert(0, 6);
            (placements, input) = (
                ["S(0)", "RS(0)"][mesh.0.len() - 1].into(),
                format!("{name}_terms"),
            );
            lines.push(format!("{name} = aten.sum.dim_IntList({input}, [0])"));
        }
        inputs.push((input, dtype, shape, placements.parse().unwrap()));
    }
    lines.push("zero = aten.zeros.default([]); zeros = aten.zeros.default([5, 4])".into());
    lines.push(
        call.strip_suffix(']')
            .and_then(|it| it.rsplit_once('['))
            .map_or(format!("r = {call}"), |(call, item)| {
                format!("t = {call}; r = t[{item}]")
            }),
    );
    lines.extend(
        (0..random.random_range(0..4)).map(|_| FOLLOWING.choose(random).unwrap().to_string()),
    );
    Drawn {
        mesh,
        inputs,
        lines,
    }
}

impl Drawn {
    /// `None` unless the rank's shapes fit its calls.
    fn graph(&self, rank: usize, ending: &str) -> Option<Graph> {
        let input = |(name, dtype, shape, placements): &(String, &str, Vec<i64>, Placements)| {
            let local = Vec::from_iter(
                self.mesh
                    .runs(placements, shape, rank)?
                    .iter()
                    .map(|runs| super::placement::length(runs)),
            );
            Some(format!("{name}: '{dtype}{local:?}'"))
        };
        let inputs: Vec<String> = self.inputs.iter().map(input).collect::<Option<_>>()?;
        let mut body = format!("{}; {ending}", self.lines.join("; ")).replace("; ", "\n    ");
        for (word, number) in [(" R,", rank), (" S)", rank + 1), (" N,", self.mesh.ranks())] {
            body = body.replace(word, &format!(" {number}{}", &word[2..]));
        }
        let body = body
            .replace("aten.", "torch.ops.aten.")
            .replace("c10d.", "torch.ops._c10d_functional.");
        let source = Source::from_text(&format!(
            "def forward(self, {}):\n    {body}\n",
            inputs.join(", ")
        ))
        .unwrap();
        let graph = crate::syntax::parse(&source).graphs.pop().unwrap();
        let is_valid = infer(&graph)
            .diagnostics()
            .iter()
            .all(|it| it.severity() != Severity::Error);
        is_valid.then_some(graph)
    }
}

fn values(graph: &Graph, inputs: &NamedData) -> Result<Vec<Vec<f64>>, String> {
    let outcome = Runner::new()
        .widened(true)
        .run(graph, inputs)
        .map_err(|it| it.to_string())?;
    Ok(outcome
        .outputs()
        .iter()
        .map(|it| it.to_tensor().unwrap().to_dtype(DType::F64).to_f64())
        .collect())
}

#[track_caller]
fn assert_close(ours: &[Vec<f64>], theirs: &[Vec<f64>], what: &str) {
    let is_close = |(a, b): (&f64, &f64)| {
        a == b || (a - b).abs() <= 1e-6 * (1.0 + a.abs()) || (a.is_nan() && b.is_nan())
    };
    let agree = ours.len() == theirs.len()
        && ours
            .iter()
            .zip(theirs)
            .all(|(a, b)| a.len() == b.len() && a.iter().zip(b).all(is_close));
    assert!(agree, "{what}\n{ours:?}\n{theirs:?}");
}

/// Whether the ranks stayed related throughout. `None` if the program is not valid.
fn lifts_exactly(drawn: &Drawn) -> Option<bool> {
    let ending = "total = c10d.all_reduce.default(r, 'sum', '0'); return (r, total)";
    let ranks = 0..drawn.mesh.ranks();
    let graphs: Vec<Graph> = (ranks
        .clone()
        .map(|rank| drawn.graph(rank, ending))
        .collect::<Option<_>>())?;
    let (inferences, mut groups) = (Vec::from_iter(graphs.iter().map(infer)), Groups::default());
    Vec::from_iter(ranks)
        .chunks(2)
        .for_each(|pair| groups.add("pair", pair.into()).unwrap());
    let sharding = Sharding {
        mesh: Some(&drawn.mesh),
        groups: &groups,
        placements: &|name| Some(drawn.inputs.iter().find(|it| it.0 == name)?.3.clone()),
        pairs: &|_, _| None,
        constants: &|_| None,
        results: &[],
    };
    let versions = Vec::from_iter(
        graphs
            .iter()
            .zip(&inferences)
            .map(|it| Typed::from(it).into()),
    );
    let (mut joined, results) = sharding.joined(&versions, &Config::default()).ok()?;
    let results = Vec::from_iter(results.into_iter().map(|it| it.1));
    let (plain, needed) = joined.tape.extract(&[], &results);
    let inputs = Generator::new().inputs(&plain).ok()?;
    let expected = values(&plain, &inputs).ok()?;

    let mut order = needed;
    order.sort_unstable();
    let mut lifter = Lifter::of(&mut joined, &order)?;
    let wholes: Vec<NodeId> = results.iter().map(|&id| lifter.result_of(id)).collect();
    let whole = lifter.whole.extract(&[], &wholes).0;
    let what = format!(
        "{:?} {:?}\n{}\n{whole}",
        drawn.mesh, drawn.inputs, graphs[1]
    );
    match values(&whole, &inputs) {
        Ok(found) => assert_close(&expected, &found, &what),
        Err(error) => panic!("{error}\n{what}"),
    }
    let is_sharded = drawn
        .inputs
        .iter()
        .any(|it| it.0.len() == 1 && it.3.to_string().contains("Shard"));
    Some(is_sharded && lifter.unrelated.is_empty())
}

fn cases() -> impl Iterator<Item = &'static str> {
    include_str!("cases.txt")
        .lines()
        .filter(|line| !line.starts_with('#'))
}

#[test]
fn the_whole_graph_gives_what_the_ranks_give_in_lockstep() {
    let rounds = std::env::var("PROPTEST_CASES").map_or(24, |it| it.parse().unwrap());
    let mut idle = Vec::new();
    for (number, case) in cases().enumerate() {
        let (mut random, mut related) = (ChaCha8Rng::seed_from_u64(number as u64), 0);
        // A fact that no program uses would go untested, so a case is drawn until one does.
        for round in 0..rounds.max(600) {
            if round >= rounds && related > 0 {
                break;
            }
            related += usize::from(lifts_exactly(&draw(case, &mut random)) == Some(true));
        }
        idle.extend((related == 0).then_some(case));
    }
    assert_eq!(idle, [""; 0]);
}

#[test]
fn one_rank_alone_gives_what_its_graph_gives() {
    let mut compared = 0;
    for (number, case) in cases().enumerate() {
        let mut random = ChaCha8Rng::seed_from_u64(number as u64);
        for _ in 0..4 {
            let mut drawn = draw(case, &mut random);
            drawn.lines.retain(|line| !line.contains("c10d"));
            let Some(graph) = drawn.graph(1, "return (r,)") else {
                continue;
            };
            let (inference, groups) = (infer(&graph), Groups::default());
            let sharding = Sharding {
                mesh: None,
                groups: &groups,
                placements: &|_| None,
                pairs: &|_, _| None,
                constants: &|_| None,
                results: &[],
            };
            let joined = sharding
                .lockstep(&[Typed::new(&graph, &inference).into()], &Config::default())
                .unwrap();
            let inputs = Generator::new().inputs(&graph).ok();
            if let Some((expected, inputs)) =
                inputs.and_then(|it| Some((values(&graph, &it).ok()?, it)))
            {
                let found = values(
                    &joined.graph,
                    &inputs.renamed(|name| format!("rank0_{name}")),
                );
                assert_close(&expected, &found.unwrap(), &graph.to_string());
                compared += 1;
            }
        }
    }
    assert!(compared > 100, "{compared}");
}

#[test]
fn every_operator_that_is_named_exists() {
    let mapped = facts::MAPPINGS.iter().flat_map(|it| it.0);
    for packet in mapped.chain(&joined::COPIES).chain(&joined::SPELT_OUT) {
        assert!(
            Operator::names(&format!("{packet}.")).next().is_some(),
            "{packet}"
        );
    }
}
