//! Laws that hold for any input. `PROPTEST_CASES=1000000` makes these a fuzzer.

use fxi::{Arg, ArgKind, DType, Device, GraphBuilder, MemoryFormat, NodeId};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::support::{CLEAN, graph, read, seeded, source};

fn literals() -> impl Strategy<Value = Arg> {
    let floats = || {
        prop_oneof![
            any::<f64>(),
            select(
                &[
                    f64::INFINITY,
                    f64::NEG_INFINITY,
                    f64::NAN,
                    -0.0,
                    1e16,
                    1e-5,
                    100.0
                ][..]
            )
        ]
    };
    let leaf = prop_oneof![
        any::<Option<bool>>().prop_map(Arg::from),
        any::<i64>().prop_map(Arg::from),
        floats().prop_map(Arg::from),
        (floats(), floats()).prop_map(|(real, imaginary)| ArgKind::Complex(real, imaginary).into()),
        prop::collection::vec(any::<char>(), 0..8)
            .prop_map(|text| Arg::from(&*String::from_iter(text))),
        select(vec![
            DType::BF16.into(),
            MemoryFormat::ChannelsLast.into(),
            Arg::from(Device::parse("cuda:3"))
        ]),
    ];
    leaf.prop_recursive(3, 12, 3, |inner| {
        (prop::collection::vec(inner, 0..3), 0..3).prop_map(|(items, kind)| match kind {
            0 => ArgKind::List(items.into()).into(),
            1 => ArgKind::Tuple(items.into()).into(),
            _ => ArgKind::Dict(items.into_iter().map(|item| [item.clone(), item]).collect()).into(),
        })
    })
}

const WILD_TEXT: &[&str] = &[
    "(", ")", "[", "]", "\"", "'", "'''", "\\", "\n", "\t", ";", ",", "=", ":", "#", ".", "é", "-",
    " ", "return ", "class ", "None", "\0",
];

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn printing_then_parsing_gives_the_same_graph(
        calls in prop::collection::vec((any::<Index>(), any::<Index>(), literals(), literals()), 1..8),
        name in ".{0,6}",
    ) {
        let mut g = GraphBuilder::new();
        let mut nodes: Vec<NodeId> = vec![g.input(&name, "f32[s0, 2][2, 1]cpu").unwrap()];
        for (a, b, positional, keyword) in calls {
            let (a, b) = (*a.get(&nodes), *b.get(&nodes));
            nodes.push(g.call("mylib.op.default", [[a, b].into(), positional], [("key", keyword)]).unwrap());
            nodes.push(fxi::call!(g, aten.add.Tensor(a, b)).unwrap());
        }
        g.output(nodes.pop()).unwrap();
        let built = g.finish().unwrap();
        prop_assert_eq!(graph(&built.to_string()), built);
    }

    #[test]
    fn damaged_text_gives_findings_that_point_into_it(
        edits in prop::collection::vec((any::<Index>(), 0..4usize, select(WILD_TEXT)), 1..6),
    ) {
        let mut text = read(CLEAN).lines().take(14).collect::<Vec<_>>().join("\n") + "\n        return (add,)\n";
        for (place, length, new) in edits {
            let start = text.floor_char_boundary(place.index(text.len()));
            text.replace_range(start..text.floor_char_boundary(start + length), new);
        }
        let checked = fxi::check(&source(&text));
        for label in checked.diagnostics().iter().flat_map(|finding| finding.labels()) {
            prop_assert!(text.get(label.span.range()).is_some(), "{label:?}");
        }
        for (graph, inference) in checked.graphs() {
            prop_assert!(inference.annotate(graph).to_string().starts_with("class "));
        }
    }
}
