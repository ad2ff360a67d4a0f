//! One graph against the graphs of several ranks.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use serde_json::Value;

use super::{file, text};
use crate::scratch::Scratch;
use crate::support::{Run, files_below, fxi, read};

const MLP: &str = "corpus/sharded/mlp";
const LLAMA: &str = "corpus/sharded/llama";
const CAPTURED: &str = "tests/fixtures/sharded";
const SUM: &str = "r = c10d.all_reduce.default(r, 'sum', '0')";

/// `inputs | lines`, which leave the result in `r`. `RANK` is the rank's number, and `LOW` and `HIGH` are `step` times it and the next.
fn program(case: &str, rank: usize, step: usize) -> String {
    let (inputs, body) = case.split_once(" | ").unwrap();
    let body = body
        .replace("SUM", SUM)
        .replace("c10d.", "torch.ops._c10d_functional.");
    let numbers = [
        ("RANK", rank),
        ("LOW", rank * step),
        ("HIGH", (rank + 1) * step),
    ];
    numbers.iter().fold(
        text(inputs, &format!("{body}; return (r,)")),
        |text, (word, number)| text.replace(word, &number.to_string()),
    )
}

/// `command`, then a file for each of the ranks, whose programs repeat.
fn on_ranks(scratch: &Scratch, command: &[&str], programs: &[&str], ranks: usize) -> Run {
    let path = |rank: usize| {
        file(
            scratch,
            &format!("rank{rank}.py"),
            program(programs[rank % programs.len()], rank, 3),
        )
    };
    let paths = Vec::from_iter((0..ranks).map(path));
    fxi(&[command, &Vec::from_iter(paths.iter().map(String::as_str))].concat())
}

fn compare(single: &str, programs: &[&str], ranks: usize, flags: &[&str]) -> Run {
    let scratch = Scratch::empty();
    let single = file(&scratch, "single.py", program(single, 0, 0));
    on_ranks(
        &scratch,
        &[&["equiv", &single, "--format=json"], flags, &["--ranks"]].concat(),
        programs,
        ranks,
    )
}

#[track_caller]
fn assert_verdict(run: &Run, wanted: &str) -> Value {
    assert_eq!(
        run.json()["verdict"],
        wanted,
        "{}{}",
        run.stdout,
        run.stderr
    );
    run.json()
}

const PRODUCT: &str = "x: 'f32[6, 6]', w: 'f32[6, 5]' | r = aten.mm.default(x, w)";

#[test]
fn the_usual_ways_to_shard_are_proved_with_no_flags() {
    for (single, rank, count) in [
        (
            PRODUCT,
            "x: 'f32[6, 3]', w: 'f32[3, 5]' | r = aten.mm.default(x, w); SUM",
            2,
        ),
        (
            PRODUCT,
            "x: 'f32[2, 6]', w: 'f32[2, 5]' | g = c10d.all_gather_into_tensor.default(w, 3, '0'); r = aten.mm.default(x, g)",
            3,
        ),
        (
            PRODUCT,
            "x: 'f32[6, 3]', w: 'f32[3, 5]' | r = aten.mm.default(x, w); r = c10d.reduce_scatter_tensor.default(r, 'sum', 2, '0')",
            2,
        ),
        (
            "x: 'f32[6, 6]', w: 'f32[6, 5]', b: 'f32[5]' | r = aten.addmm.default(b, x, w)",
            "x: 'f32[6, 3]', w: 'f32[3, 5]', b: 'f32[5]' | h = aten.div.Tensor(b, 2); r = aten.addmm.default(h, x, w); SUM",
            2,
        ),
        (
            "x: 'f32[6, 4]' | r = aten.mean.default(x)",
            "x: 'f32[3, 4]' | r = aten.mean.default(x); r = c10d.all_reduce.default(r, 'avg', '0')",
            2,
        ),
        (
            "x: 'f32[4, 6]' | r = aten._softmax.default(x, 1, False)",
            "x: 'f32[4, 3]' | m = aten.amax.default(x, [1], True); m = c10d.all_reduce.default(m, 'max', '0'); d = aten.sub.Tensor(x, m); \
             e = aten.exp.default(d); r = aten.sum.dim_IntList(e, [1], True); SUM; r = aten.div.Tensor(e, r)",
            2,
        ),
        (
            "x: 'f32[6, 4]', p: 'f32[9, 4]' | s = aten.slice.Tensor(p, 0, 0, 6); c = aten.cos.default(s); r = aten.mul.Tensor(x, c)",
            "x: 'f32[3, 4]', p: 'f32[9, 4]' | s = aten.slice.Tensor(p, 0, LOW, HIGH); c = aten.cos.default(s); r = aten.mul.Tensor(x, c)",
            2,
        ),
        (
            "i: 'i64[7]', t: 'f32[9, 4]' | r = aten.embedding.default(t, i)",
            "i: 'i64[7]', t: 'f32[3, 4]' | a = aten.ge.Scalar(i, LOW); b = aten.lt.Scalar(i, HIGH); m = aten.bitwise_and.Tensor(a, b); \
             j = aten.sub.Tensor(i, LOW); j = aten.mul.Tensor(j, m); e = aten.embedding.default(t, j); u = aten.unsqueeze.default(m, 1); \
             r = aten.mul.Tensor(e, u); SUM",
            3,
        ),
    ] {
        assert_verdict(&compare(single, &[rank], count, &[]), "proved");
    }
}

#[test]
fn tokens_that_are_sent_to_their_experts_are_proved() {
    let single = "x: 'f32[2, 6, 4]', w: 'f32[2, 4, 5]' | r = aten.bmm.default(x, w)";
    let rank = "x: 'f32[2, 3, 4]', w: 'f32[1, 4, 5]' | s = c10d.all_to_all_single.default(x, [1, 1], [1, 1], '0'); v = aten.view.default(s, [1, 6, 4]); \
             y = aten.bmm.default(v, w); z = aten.view.default(y, [2, 3, 5]); r = c10d.all_to_all_single.default(z, [1, 1], [1, 1], '0')";
    assert_verdict(&compare(single, &[rank], 2, &[]), "proved");
    let unreturned = rank.rsplit_once("r = ").unwrap().0.to_string() + "r = aten.clone.default(z)";
    assert_verdict(&compare(single, &[&unreturned], 2, &[]), "differs");
}

#[test]
fn an_exchange_trades_positions_for_heads() {
    let single = "x: 'f32[6, 4, 5]' | r = aten._softmax.default(x, 0, False)";
    let rank = "x: 'f32[3, 4, 5]' | v = aten.view.default(x, [3, 2, 2, 5]); v = aten.transpose.int(v, 0, 1); v = aten.contiguous.default(v); \
             s = c10d.all_to_all_single.default(v, [1, 1], [1, 1], '0'); s = aten.view.default(s, [6, 2, 5]); y = aten._softmax.default(s, 0, False); \
             y = aten.view.default(y, [2, 3, 2, 5]); z = c10d.all_to_all_single.default(y, [1, 1], [1, 1], '0'); z = aten.transpose.int(z, 0, 1); \
             r = aten.reshape.default(z, [3, 4, 5])";
    assert_verdict(&compare(single, &[rank], 2, &[]), "proved");
    let unmoved = rank.replace("z = aten.transpose.int(z, 0, 1); ", "");
    assert_verdict(&compare(single, &[&unmoved], 2, &[]), "differs");
}

/// The right program is proved, and each replacement in it makes one that differs.
#[track_caller]
fn assert_just_so(single: &str, rank: &str, changes: &[(&str, &str)]) {
    assert_verdict(&compare(single, &[rank], 2, &[]), "proved");
    for (from, to) in changes {
        assert!(rank.contains(from), "{from}");
        assert_verdict(
            &compare(single, &[&rank.replace(from, to)], 2, &[]),
            "differs",
        );
    }
}

#[test]
fn ranks_count_on_from_each_other() {
    assert_just_so(
        "x: 'f32[6]' | p = aten.arange.default(6); r = aten.mul.Tensor(x, p)",
        "x: 'f32[3]' | p = aten.arange.start(LOW, HIGH); r = aten.mul.Tensor(x, p)",
        &[("LOW, HIGH", "0, 3")],
    );
}

#[test]
fn the_gradients_of_a_sharded_vocabulary_are_proved() {
    let own = "a = aten.lt.Scalar(i, LOW); b = aten.ge.Scalar(i, HIGH); m = aten.bitwise_or.Tensor(a, b); j = aten.sub.Tensor(i, LOW); \
             j = aten.masked_fill.Scalar(j, m, 0)";
    assert_just_so(
        "i: 'i64[9]', g: 'f32[9, 4]' | r = aten.embedding_dense_backward.default(g, i, 6, -1, False)",
        &format!(
            "i: 'i64[9]', g: 'f32[9, 4]' | {own}; u = aten.unsqueeze.default(m, 1); h = aten.masked_fill.Scalar(g, u, 0); \
             r = aten.embedding_dense_backward.default(h, j, 3, -1, False)"
        ),
        &[
            ("(h, j", "(g, j"),
            ("3, -1", "3, 0"),
            ("ge.Scalar(i, HIGH)", "ge.Scalar(i, 2)"),
        ],
    );
    let less_one = "n = aten.arange.default(9); f = aten._to_copy.default(m, dtype=torch.float32); d = aten.rsub.Scalar(f, 1.0); \
             o = aten.index.Tensor(p, [n, j]); v = aten.sub.Tensor(o, d); r = aten.index_put.default(p, [n, j], v)";
    assert_just_so(
        &format!("i: 'i64[9]', p: 'f32[9, 6]' | {own}; {less_one}").replace("HIGH", "6"),
        &format!("i: 'i64[9]', p: 'f32[9, 3]' | {own}; {less_one}"),
        &[
            ("(o, d)", "(o, f)"),
            ("v = aten.sub", "v = aten.add"),
            ("(f, 1.0)", "(f, 2.0)"),
            ("j], v)", "j], v, True)"),
        ],
    );
}

#[test]
fn a_mask_that_is_off_by_one_never_passes() {
    let single = "i: 'i64[2]', t: 'f32[4000, 2]' | r = aten.embedding.default(t, i)";
    let rank = |low: usize, high: usize| {
        format!(
            "i: 'i64[2]', t: 'f32[2000, 2]' | a = aten.ge.Scalar(i, {low}); b = aten.lt.Scalar(i, {high}); m = aten.bitwise_and.Tensor(a, b); \
             j = aten.sub.Tensor(i, {low}); j = aten.mul.Tensor(j, m); e = aten.embedding.default(t, j); u = aten.unsqueeze.default(m, 1); \
             r = aten.mul.Tensor(e, u); SUM"
        )
    };
    for (high, verdict) in [(2000, "proved"), (1999, "differs"), (2001, "unknown")] {
        let run = compare(single, &[&rank(0, high), &rank(2000, 4000)], 2, &[]);
        let is_named = assert_verdict(&run, verdict)["fault"]
            .to_string()
            .contains("a bound of its mask");
        assert_eq!(is_named, high != 2000, "{}", run.stdout);
    }
}

#[test]
fn inputs_are_paired_where_their_names_and_places_do_not_say() {
    let single = "arg0_1: 'f32[8]', arg1_1: 'f32[]' | y = aten.mul.Tensor(arg0_1, arg1_1); r = aten.mean.default(y)";
    let steps = "arg0_1: 'f32[4]', arg1_1: 'f32[]', arg2_1: 'f32[4]' | y = aten.mul.Tensor(arg0_1, arg1_1); a = aten.mean.default(y); \
             z = aten.mul.Tensor(arg2_1, arg1_1); b = aten.mean.default(z); r = aten.add.Tensor(a, b)";
    let (averaged, pair) = (
        format!("{steps}; r = aten.div.Tensor(r, 2)"),
        "--pair=arg0_1=arg0_1,arg2_1",
    );
    assert_verdict(&compare(single, &[&averaged], 1, &[pair]), "proved");
    let report = assert_verdict(&compare(single, &[steps], 1, &[pair]), "differs");
    assert!(
        report["fault"]["message"]
            .to_string()
            .contains("0.25 times"),
        "{report}"
    );
    for (flag, words) in [
        ("--quiet", "add --pair"),
        ("--pair=arg0_1=arg0_1,arg0_1", "paired already"),
        ("--pair=arg0_1=arg0_1,arg1_1", "not its next micro-batch"),
    ] {
        let run = compare(single, &[steps], 1, &[flag]);
        assert!(
            run.status == 2 && run.stderr.contains(words),
            "{flag}: {}",
            run.stderr
        );
    }
}

#[test]
fn a_fault_at_sizes_that_cannot_run_has_a_smaller_witness() {
    // Several sizes are equal by chance, so they cannot be shrunk by their values.
    let program = |heads: usize, ending: &str| {
        let (width, rows) = (heads * 32, heads * 32);
        format!(
            "x: 'f32[32, 1024, 1024]', w: 'f32[1024, {width}]', o: 'f32[{width}, 1024]' | f = aten.view.default(x, [32768, 1024]); \
             q = aten.mm.default(f, w); q = aten.view.default(q, [32, 1024, {heads}, 32]); q = aten.transpose.int(q, 1, 2); \
             q = aten.reshape.default(q, [{rows}, 1024, 32]); k = aten.transpose.int(q, 1, 2); s = aten.bmm.default(q, k); \
             s = aten._softmax.default(s, 2, False); y = aten.bmm.default(s, q); y = aten.view.default(y, [32, {heads}, 1024, 32]); \
             y = aten.transpose.int(y, 1, 2); y = aten.reshape.default(y, [32768, {width}]); r = aten.mm.default(y, o); {ending}"
        )
    };
    let single = program(32, "r = aten.tanh.default(r)");
    let compared = |ending: &str| compare(&single, &[&program(16, ending)], 2, &[]);
    assert_verdict(&compared("SUM; r = aten.tanh.default(r)"), "proved");
    let report = assert_verdict(&compared("r = aten.tanh.default(r); SUM"), "differs");
    assert!(
        report["witness"]
            .as_str()
            .unwrap()
            .contains("at smaller sizes"),
        "{report}"
    );
}

#[test]
fn an_offset_does_not_make_a_difference_by_shrinking() {
    let program = |rows: usize, offset: usize| {
        format!(
            "x: 'f32[{rows}, 4096]' | p = aten.arange.default({rows}); p = aten.add.Tensor(p, {offset}); p = aten.unsqueeze.default(p, 1); \
             r = aten.mul.Tensor(x, p)"
        )
    };
    let run = compare(
        &program(65536, 0),
        &[&program(32768, 0), &program(32768, 32768)],
        2,
        &[],
    );
    assert_verdict(&run, "unknown");
}

#[test]
fn what_a_proof_leaves_unsaid_is_noted() {
    let parts = "x: 'f32[6, 3]', w: 'f32[3, 5]' | r = aten.mm.default(x, w)";
    let narrow = "r = aten._to_copy.default(r, dtype=torch.bfloat16); SUM; r = aten._to_copy.default(r, dtype=torch.float32)";
    for (rest, verdict, words) in [
        (narrow, "proved", "round to bf16"),
        (
            "SUM; r = c10d.all_reduce.default(r, 'sum', 'gRANK')",
            "proved",
            "no other: 'g0', 'g1'",
        ),
        (
            "r = aten.clone.default(r)",
            "differs",
            "--placement 'output_0=Partial'",
        ),
    ] {
        let report = assert_verdict(
            &compare(PRODUCT, &[&format!("{parts}; {rest}")], 2, &[]),
            verdict,
        );
        assert!(report["notes"].to_string().contains(words), "{report}");
    }
}

fn captured(single: &str, ranks: &str, flags: &[&str]) -> Run {
    let single = format!("{CAPTURED}/{single}");
    fxi(&[
        &["equiv", &single, "--format=json", "--ranks", ranks],
        flags,
    ]
    .concat())
}

#[test]
fn what_dtensor_makes_of_uneven_shards_losses_and_norms_is_proved() {
    let zeros = ["--constant=_tensor_constant*=0"];
    for (name, from, to) in [
        ("uneven", "'sum'", "'max'"),
        (
            "classes",
            "lt.Scalar(squeeze_1, 6)",
            "lt.Scalar(squeeze_1, 10)",
        ),
        ("rows", "None, 1, -100)", "None, 2, -100)"),
        ("norm", "'max'", "'min'"),
    ] {
        let (single, folder, scratch) = (
            format!("{name}.py"),
            format!("{CAPTURED}/{name}"),
            Scratch::empty(),
        );
        assert_verdict(&captured(&single, &folder, &zeros), "proved");
        for path in files_below(folder.as_ref()) {
            scratch.write(
                path.file_name().unwrap().to_str().unwrap(),
                read(&path).replace(from, to),
            );
        }
        assert_verdict(&captured(&single, scratch.root(), &zeros), "differs");
    }
}

#[test]
fn logs_give_the_pairs_the_placements_and_the_backwards() {
    let ranks = format!("{CAPTURED}/sequence");
    let asked = captured("sequence.log", &ranks, &[]);
    assert!(
        asked.status == 2
            && asked
                .stderr
                .contains("--placement 'grad_primals_1=Partial'"),
        "{}",
        asked.stderr
    );
    let report = assert_verdict(
        &captured(
            "sequence.log",
            &ranks,
            &["--placement=grad_primals_[12]=Partial"],
        ),
        "proved",
    );
    assert_eq!(
        report["placements"]["grad_primals_5"], "Shard(1)",
        "{report}"
    );
    let report = assert_verdict(
        &captured(
            "sequence.log",
            &ranks,
            &["--placement=grad_primals_[12]=Replicate"],
        ),
        "differs",
    );
    assert!(
        report["fault"]["message"]
            .as_str()
            .unwrap()
            .contains("partial result"),
        "{report}"
    );
}

#[test]
fn annotations_settle_a_mesh_and_a_partial_result() {
    let report = assert_verdict(
        &captured("grid.log", &format!("{CAPTURED}/grid"), &["--results=0"]),
        "proved",
    );
    let placements =
        ["primals_1", "primals_2", "output_0"].map(|it| report["placements"][it].clone());
    assert_eq!(
        placements,
        [
            "Replicate, Shard(0)",
            "Shard(0), Replicate",
            "Shard(0), Partial"
        ]
    );
    let scratch = Scratch::empty();
    for rank in 0..4 {
        let text = read(format!("{CAPTURED}/grid/rank{rank}.log"));
        scratch.write(&format!("rank{rank}.log"), text.replace("P(sum)", "P(max)"));
    }
    let run = captured("grid.log", scratch.root(), &["--results=0"]);
    assert!(
        run.status == 2 && run.stderr.contains("S(0)P(max)"),
        "{}",
        run.stderr
    );
}

#[test]
fn backward_graphs_are_given_beside_their_forwards() {
    let [single, first, second] =
        ["", "/rank0", "/rank1"].map(|it| format!("{CAPTURED}/sequence{it}.log"));
    let compared = |backwards: [&str; 2]| {
        let command = format!(
            "equiv {single}#2 --backward {single}#3 --ranks {first}#2 {second}#2 --backward-ranks {}#3 {}#3 --format=json \
             --pair=primals_3=primals_1 --placement=grad_primals_[12]=Partial",
            backwards[0], backwards[1]
        );
        fxi(&Vec::from_iter(command.split_whitespace()))
    };
    assert_verdict(&compared([&first, &second]), "proved");
    let scratch = Scratch::empty();
    let [ours, theirs] = [0, 1].map(|rank| {
        let text = read([&first, &second][rank]).replace("'sum'", "'avg'");
        file(&scratch, &format!("rank{rank}.log"), text)
    });
    let report = assert_verdict(&compared([&ours, &theirs]), "differs");
    let differing = report["differing"].to_string();
    assert!(
        differing.contains("grad_") && !differing.contains("output_0"),
        "{report}"
    );
}

#[test]
fn a_log_of_several_ranks_runs_and_one_of_dtensors_is_refused() {
    let (scratch, logs) = (
        Scratch::empty(),
        [0, 1].map(|rank| format!("{CAPTURED}/sequence/rank{rank}.log")),
    );
    let both = file(&scratch, "run.log", logs.each_ref().map(read).concat());
    let run = fxi(&["run", "--ranks", &both]);
    assert!(
        run.status == 0 && run.stdout.contains("rank1_output_0"),
        "{}",
        run.stderr
    );
    let run = fxi(&["run", &format!("{}#1", logs[0]), &format!("{}#1", logs[1])]);
    assert!(
        run.status == 2 && run.stderr.contains("has DTensors"),
        "{}",
        run.stderr
    );
}

#[test]
fn infer_shows_the_placements_that_follow() {
    let shown = |arguments: &[&str], graph: usize, names: [&str; 4]| {
        let report = fxi(&[&["infer", "--ranks", "--format=json"], arguments].concat()).json();
        names.map(|name| report["files"][1]["graphs"][graph]["placements"][name].clone())
    };
    let mlp = [
        &format!("{MLP}/right"),
        "--placement=[wb]1=Shard(0)",
        "--placement=w2=Shard(1)",
    ];
    assert_eq!(
        shown(&mlp, 0, ["w2", "gelu", "mm", "add"]),
        ["Shard(1)", "Shard(1)", "Partial", "Replicate"]
    );
    assert_eq!(
        shown(
            &[&format!("{CAPTURED}/sequence")],
            1,
            ["getitem", "wait_tensor", "mm_1", "view_3"]
        ),
        ["Shard(0)", "Replicate", "Partial", "Shard(0)"]
    );
}

#[test]
fn uneven_shards_add_up_but_their_means_do_not() {
    let ranks = |body: &str| [3, 2].map(|rows| format!("x: 'f32[{rows}, 4]' | {body}"));
    let [first, last] = ranks("r = aten.sum.default(x); SUM");
    assert_verdict(
        &compare(
            "x: 'f32[5, 4]' | r = aten.sum.default(x)",
            &[&first, &last],
            2,
            &[],
        ),
        "proved",
    );
    let [first, last] =
        ranks("r = aten.mean.default(x); r = c10d.all_reduce.default(r, 'avg', '0')");
    assert_verdict(
        &compare(
            "x: 'f32[5, 4]' | r = aten.mean.default(x)",
            &[&first, &last],
            2,
            &[],
        ),
        "differs",
    );
}

#[test]
fn a_fused_weight_has_to_be_declared() {
    let body = "y = aten.mm.default(x, w); h = aten.chunk.default(y, 2, 1); g = h[0]; u = h[1]; s = aten.silu.default(g); r = aten.mul.Tensor(s, u)";
    let [single, rank] =
        [12, 6].map(|columns| format!("x: 'f32[5, 4]', w: 'f32[4, {columns}]' | {body}"));
    assert_verdict(
        &compare(
            &single,
            &[&rank],
            2,
            &["--placement=w=Shard(1, segments=[6, 6])"],
        ),
        "proved",
    );
    assert_verdict(&compare(&single, &[&rank], 2, &[]), "differs");
}

#[test]
fn a_mesh_asks_for_the_placements_that_the_shapes_leave_open() {
    let rank = |group: &str| {
        format!(
            "x: 'f32[3, 3]', w: 'f32[3, 5]' | r = aten.mm.default(x, w); r = c10d.all_reduce.default(r, 'sum', '{group}')"
        )
    };
    let ranks = ["1", "1", "2", "2"].map(rank);
    let ranks = Vec::from_iter(ranks.iter().map(String::as_str));
    let asked = compare(PRODUCT, &ranks, 4, &[]);
    assert_eq!(asked.status, 2);
    assert!(
        asked
            .stderr
            .contains("--placement 'x=Shard(0), Shard(1)' or --placement 'x=Shard(1), Shard(0)'"),
        "{}",
        asked.stderr
    );
    let flags = |weight| {
        [
            "--placement=x=S(0)S(1)",
            "--placement=output_0=S(0)R",
            weight,
        ]
    };
    assert_verdict(
        &compare(
            PRODUCT,
            &ranks,
            4,
            &flags("--placement=w=(Replicate(), Shard(dim=0))"),
        ),
        "proved",
    );
    assert_verdict(
        &compare(PRODUCT, &ranks, 4, &flags("--placement=w=S(0)R")),
        "differs",
    );
}

#[test]
fn each_fault_is_named_at_its_node() {
    let parts = "x: 'f32[6, 3]', w: 'f32[3, 5]' | m = aten.mm.default(x, w)";
    let single = format!("{PRODUCT}; r = aten.relu.default(r)");
    for (rest, node, words) in [
        (
            "r = aten.relu.default(m)",
            "r",
            "is an `all_reduce` missing after `m`?",
        ),
        (
            "s = c10d.all_reduce.default(m, 'max', '0'); r = aten.relu.default(s)",
            "s",
            "the wrong reduction",
        ),
        (
            "s = c10d.all_reduce.default(m, 'avg', '0'); r = aten.relu.default(s)",
            "s",
            "should it sum?",
        ),
        (
            "s = c10d.all_reduce.default(m, 'sum', '0'); t = c10d.all_reduce.default(s, 'sum', '0'); r = aten.relu.default(t)",
            "t",
            "one too many",
        ),
    ] {
        let report = assert_verdict(
            &compare(&single, &[&format!("{parts}; {rest}")], 2, &[]),
            "differs",
        );
        assert_eq!(report["parting"]["b"]["node"], node, "{report}");
        assert!(
            report["fault"]["message"].as_str().unwrap().contains(words),
            "{report}"
        );
    }
}

#[test]
fn a_replica_has_to_be_whole_on_every_rank() {
    let whole = "x: 'f32[4]' | r = aten.neg.default(x)";
    let report = assert_verdict(
        &compare(
            whole,
            &[whole, whole, "x: 'f32[4]' | r = aten.abs.default(x)"],
            3,
            &[],
        ),
        "differs",
    );
    assert!(
        report["witness"]
            .as_str()
            .unwrap()
            .contains("output_0 on rank 2"),
        "{report}"
    );
    assert_verdict(
        &compare(
            whole,
            &[whole],
            2,
            &["--placement=x=Partial", "--placement=output_0=Partial"],
        ),
        "proved",
    );
    assert_verdict(
        &compare(whole, &[whole], 2, &["--placement=x=Partial"]),
        "differs",
    );
}

#[test]
fn a_pipeline_sends_and_receives() {
    let single = "x: 'f32[4]', a: 'f32[4]', b: 'f32[4]' | y = aten.mul.Tensor(x, a); r = aten.add.Tensor(y, b)";
    let first = "x: 'f32[4]', a: 'f32[4]' | y = aten.mul.Tensor(x, a); r = c10d.isend.default(y, 1, 0, '0')";
    let second = "b: 'f32[4]' | e = aten.empty_like.default(b); y = c10d.irecv.default(e, 0, 0, '0'); y = c10d.wait_tensor.default(y); r = aten.add.Tensor(y, b)";
    assert_verdict(
        &compare(single, &[first, second], 2, &["--placement=output_0=On(1)"]),
        "proved",
    );
}

#[test]
fn symbols_are_compared_at_one_size_and_never_proved() {
    let report = assert_verdict(
        &compare(
            "x: 'f32[s0, 6]' | r = aten.sum.dim_IntList(x, [1])",
            &["x: 'f32[s0, 3]' | r = aten.sum.dim_IntList(x, [1]); SUM"],
            2,
            &[],
        ),
        "tested",
    );
    assert!(report["notes"].to_string().contains("s0 = 6"), "{report}");
}

#[test]
fn what_does_not_fit_is_reported_before_any_verdict() {
    let right = "x: 'f32[6, 3]', w: 'f32[3, 5]' | r = aten.mm.default(x, w); SUM";
    let of_four =
        "x: 'f32[6, 3]', w: 'f32[3, 5]' | r = c10d.all_gather_into_tensor.default(w, 4, 'tp')";
    for (programs, flag, words) in [
        (
            &[right][..],
            "--placement=x=Shard(0)",
            "`x` cannot be Shard(0)",
        ),
        (&[right], "--placement=x=Shard(7)", "`x` cannot be Shard(7)"),
        (&[right], "--placement=x=S(1)R", "the mesh is [2]"),
        (
            &[right],
            "--placement=output_0=Shard(0)",
            "the shapes fit Replicate",
        ),
        (&[right], "--pair=y=x", "a pair for `y`"),
        (&[right], "--placement=y=Shard(0)", "a placement for `y`"),
        (&[right], "--mesh=2,2", "does not have 2 ranks"),
        (&[right], "--results=3", "names result 3"),
        (&[right], "--group=0=0,5", "lists rank 5"),
        (&[of_four], "--quiet", "'tp'"),
        (
            &[
                right,
                "x: 'f32[6, 3]', w: 'f32[3, 5]' | r = aten.mm.default(x, w)",
            ],
            "--quiet",
            "do not fit together",
        ),
    ] {
        let run = compare(PRODUCT, programs, 2, &[flag]);
        let said = format!("{}{}", run.stdout, run.stderr);
        assert!(
            run.status != 0 && said.contains(words) && !run.stdout.contains("verdict"),
            "{flag}: {said}"
        );
    }
}

#[test]
fn a_body_serves_inference_running_and_proof() {
    let scratch = Scratch::empty();
    let body = "[operators.\"my.double\"]\nschema = \"(Tensor(a!) out, Tensor x) -> ()\"\nbody = '''\ny = x + x\nc = out.copy_(y)\n'''\n";
    scratch.write("fxi.toml", body);
    let call = |rows: usize| {
        format!(
            "x: 'f32[{rows}]' | e = aten.empty_like.default(x); f = torch.ops.higher_order.auto_functionalized(torch.ops.my.double.default, out = e, x = x); r = f[1]"
        )
    };
    let custom = file(&scratch, "custom.py", program(&call(6), 0, 0));
    assert_eq!(
        fxi(&["infer", &custom, "--format=json"]).json()["files"][0]["graphs"][0]["values"]["r"],
        "f32[6][1]"
    );
    let plain = file(
        &scratch,
        "plain.py",
        program("x: 'f32[6]' | r = aten.mul.Tensor(x, 2)", 0, 0),
    );
    let [ours, theirs] = [&custom, &plain]
        .map(|path| fxi(&["run", path, "--format=json"]).json()["results"][0]["mean"].clone());
    assert!(ours.is_number() && ours == theirs, "{ours} {theirs}");
    assert_verdict(
        &on_ranks(
            &scratch,
            &["equiv", &plain, "--format=json", "--ranks"],
            &[&call(3)],
            2,
        ),
        "proved",
    );
    scratch.write("fxi.toml", "");
    assert_verdict(
        &on_ranks(
            &scratch,
            &["equiv", &plain, "--format=json", "--ranks"],
            &[&call(3)],
            2,
        ),
        "unknown",
    );
}

#[test]
fn ranks_run_in_lockstep() {
    let start = "x: 'f32[1]' | n = aten.arange.start(LOW, HIGH); r = aten.add.Tensor(n, 1)";
    // The ranks hold 1 to 3, 4 to 6 and 7 to 9. Each gives the least, the mean and the greatest of what rank 1 gets.
    for (call, expected) in [
        ("all_reduce.default(r, 'sum', '0')", [12.0, 15.0, 18.0]),
        ("all_reduce.default(r, 'product', '0')", [28.0, 90.0, 162.0]),
        ("all_reduce.default(r, 'min', '0')", [1.0, 2.0, 3.0]),
        ("all_gather_into_tensor.default(r, 3, '0')", [1.0, 5.0, 9.0]),
        (
            "reduce_scatter_tensor.default(r, 'max', 3, '0')",
            [8.0, 8.0, 8.0],
        ),
        (
            "all_to_all_single.default(r, [1, 1, 1], [1, 1, 1], '0')",
            [2.0, 5.0, 8.0],
        ),
        ("broadcast.default(r, 2, '0')", [7.0, 8.0, 9.0]),
    ] {
        let run = on_ranks(
            &Scratch::empty(),
            &["run", "--format=json"],
            &[&format!("{start}; r = c10d.{call}")],
            3,
        );
        let result = &run.json()["results"][1];
        assert_eq!(result["name"], "rank1_output_0", "{}", run.stderr);
        assert_eq!(
            ["min", "mean", "max"].map(|it| result[it].as_f64().unwrap()),
            expected,
            "{call}"
        );
    }
}

#[test]
fn ranks_warns_of_misused_sums_without_a_single_graph() {
    let codes = |run: Run| {
        Vec::from_iter(
            ["partial-sum", "repeated-sum"]
                .into_iter()
                .filter(|code| run.stdout.contains(code)),
        )
    };
    let flags = [
        "--placement=w1=Shard(0)",
        "--placement=b1=Shard(0)",
        "--placement=w2=Shard(1)",
    ];
    for (folder, expected) in [
        ("right", &[][..]),
        ("no_sum", &["partial-sum"]),
        ("early_bias", &["repeated-sum"]),
    ] {
        assert_eq!(
            codes(fxi(
                &[&["ranks", &format!("{MLP}/{folder}")], &flags[..]].concat()
            )),
            expected,
            "{folder}"
        );
    }
    assert_eq!(
        codes(on_ranks(
            &Scratch::empty(),
            &["ranks"],
            &["r: 'f32[4]' | SUM; SUM"],
            2
        )),
        ["repeated-sum"]
    );
}

fn llama(ranks: &str) -> Run {
    fxi(&[
        "equiv",
        &format!("{LLAMA}/single.py"),
        "--constant=_tensor_constant*=0",
        "--format=json",
        "--ranks",
        ranks,
    ])
}

/// The call without its exchange, twice, and with other reductions. Each keeps the result's shape.
fn spoilt(call: &str, rank: usize) -> Vec<String> {
    let (name, arguments) = call.split_once('(').unwrap();
    let input = arguments.split(',').next().unwrap();
    let twice = format!(
        "torch.ops._c10d_functional.all_reduce.default({input}, 'sum', '0')\n{name}({}",
        arguments.replacen(input, "early", 1)
    );
    let reductions = [("'sum'", "'avg'"), ("'sum'", "'max'"), ("'avg'", "'sum'")]
        .map(|(from, to)| call.replace(from, to));
    let removed = match name {
        _ if name.contains("all_gather") => {
            format!("torch.ops.aten.cat.default([{input}, {input}])")
        }
        _ if name.contains("reduce_scatter") => {
            format!("torch.ops.aten.chunk.default({input}, 2)\nearly[{rank}]")
        }
        _ => format!("torch.ops.aten.clone.default({input})"),
    };
    [removed, twice]
        .into_iter()
        .chain(reductions.into_iter().filter(|it| it != call))
        .collect()
}

#[test]
fn a_llama_under_pytorchs_parallelisms_is_proved_with_its_gradients() {
    for kind in ["tp", "sp", "fsdp"] {
        assert_verdict(&llama(&format!("{LLAMA}/{kind}")), "proved");
    }
}

/// A seeded sample of the changes. `PROPTEST_CASES=1000` takes them all.
#[test]
fn no_collective_of_the_llama_can_change() {
    let mut all = Vec::new();
    for kind in ["tp", "sp", "fsdp"] {
        let variants = [0, 1].map(|rank| {
            let text = read(format!("{LLAMA}/{kind}/rank{rank}.py"));
            let exchanges = text.lines().filter(|line| {
                line.contains("_c10d_functional") && !line.contains("wait_tensor.default")
            });
            let each = exchanges.flat_map(|line| {
                let (target, call) = line.split(';').next().unwrap().split_once(" = ").unwrap();
                let written = move |call: String| match call.split_once('\n') {
                    Some((first, second)) => {
                        format!("        early = {first}\n{target} = {second}")
                    }
                    None => format!("{target} = {call}"),
                };
                let lines = spoilt(call, rank).into_iter().map(written);
                Vec::from_iter(lines.map(|new| (text.replacen(line, &new, 1), new)))
            });
            Vec::from_iter(each)
        });
        let [first, second] = variants;
        all.extend(first.into_iter().zip(second).map(|both| (kind, both)));
    }
    assert_eq!(all.len(), 148);
    all.shuffle(&mut rand_chacha::ChaCha8Rng::seed_from_u64(0));
    all.truncate(std::env::var("PROPTEST_CASES").map_or(12, |it| it.parse().unwrap()));
    for (kind, (first, second)) in all {
        let scratch = Scratch::empty();
        scratch.write("rank0.py", &first.0);
        scratch.write("rank1.py", &second.0);
        let run = llama(scratch.root());
        assert_eq!(
            run.json()["verdict"],
            "differs",
            "{kind}: {}\n{}",
            first.1,
            run.stderr
        );
    }
}
