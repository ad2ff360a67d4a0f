//! What holds for every graph, and for every order of collectives.

use fxi::analysis::{bind, cost};
use proptest::prelude::*;

use super::{graph_text, run_with};
use crate::support::{graph, seeded};

/// A graph of square matrices, in which each call reads two earlier values.
fn random_graph(size: &str, calls: &[(usize, usize, usize)]) -> String {
    let forms = [
        "mm.default(@, #)",
        "add.Tensor(@, #)",
        "t.default(@)",
        "clone.default(@)",
        "relu_.default(@)",
        "contiguous.default(@)",
    ];
    let line = |(index, &(form, a, b)): (usize, &(usize, usize, usize))| {
        let call = forms[form % forms.len()]
            .replace('@', &format!("v{}", a % (index + 1)))
            .replace('#', &format!("v{}", b % (index + 1)));
        format!("v{} = aten.{call}\n", index + 1)
    };
    let body: String = calls.iter().enumerate().map(line).collect();
    graph_text(
        &format!(r#"v0: "f32[{size}, {size}][{size}, 1]cpu""#),
        &format!("{body}return (v{},)", calls.len()),
    )
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn binding_a_symbol_costs_the_same_as_writing_its_value(size in 2..50_i64, calls in prop::collection::vec(any::<(usize, usize, usize)>(), 1..20)) {
        let (open, written) = (graph(&random_graph("s0", &calls)), graph(&random_graph(&size.to_string(), &calls)));
        let (bound, values) = (bind(&open, &fxi::infer(&open), [("s0", size)], &fxi::Config::default()), fxi::infer(&written));
        let (bound, written) = (cost(bound.graph(), bound.inference()), cost(&written, &values));
        prop_assert_eq!((bound.flops(), bound.bytes_moved(), bound.timeline()), (written.flops(), written.bytes_moved(), written.timeline()));

        let live: Vec<i64> = (0..calls.len()).map(|step| written.live_at(step).iter().map(|storage| storage.bytes.as_int().unwrap()).sum()).collect();
        let most = live.iter().copied().max();
        prop_assert_eq!((written.peak().bytes.as_int(), written.peak().step), (most, live.iter().position(|&bytes| Some(bytes) == most)));
    }

    /// Three ranks, with a group for each pair. They hang exactly if no one order of the groups suits all three.
    #[test]
    fn a_cycle_is_found_exactly_when_there_is_one(swapped in any::<[bool; 3]>()) {
        let texts: Vec<String> = (0..3).map(|rank| {
            let mut groups = [rank + 1, (rank + 1) % 3 + 1];
            groups.rotate_left(usize::from(swapped[rank]));
            let body: String = groups.iter().map(|group| format!("on_{group} = c10d.all_reduce.default(x, 'sum', '{group}')\n")).collect();
            graph_text(r#"x: "f32[4]""#, &format!("{body}return (x,)"))
        }).collect();
        let run = run_with(&[("a", &texts[0]), ("b", &texts[1]), ("c", &texts[2])], "ranks a b c");
        prop_assert_eq!(run.stdout.contains("3 ranks wait for each other"), swapped == [true; 3] || swapped == [false; 3]);
    }
}

/// Each level calls the next twice, so there are 2⁴⁰ ways down. Every subgraph must be read just once.
#[test]
fn binding_reads_a_subgraph_once_however_often_it_is_called() {
    let inputs = r#"x: "f32[s0][1]cpu""#;
    let twice = "inner = self.inner\na = hop.invoke_subgraph(inner, 'a', x)\nb = hop.invoke_subgraph(inner, 'b', x)\nreturn (x,)";
    let nest = |inner: String, _| {
        let indented = inner
            .replacen("GraphModule", "inner", 1)
            .lines()
            .map(|line| format!("    {line}\n"))
            .collect::<String>();
        graph_text(inputs, twice) + &indented
    };
    let open = graph(&(0..40).fold(graph_text(inputs, "return (x,)"), nest));
    let bound = bind(
        &open,
        &fxi::infer(&open),
        [("s0", 4)],
        &fxi::Config::default(),
    );
    assert_eq!(
        bound.inference().value(open.find("x").unwrap()).to_string(),
        "f32[4][1]cpu"
    );
}
