use crate::support::{fxi_with_input, graph};

const GRAPH: &str = r#"def forward(self, x: "f32[s0, 6][6, 1]cpu", w: "f32[6, 2][2, 1]cpu"):
    # File: /src/net.py:7 in forward, code: h = x.relu()
    relu = x.relu()
    # File: /src/subnet.py:9 in forward, code: return (h @ w).double().sum()
    mm = torch.ops.aten.mm.default(relu, w)
    wide = torch.ops.prims.convert_element_type.default(mm, torch.float64)
    total = torch.ops.aten.sum.default(wide)
    return (total,)
"#;

/// The names, with `<` before an ancestor and `>` before a user.
fn found(flags: &[&str]) -> String {
    let report =
        fxi_with_input(&[&["find", "-", "--format", "json"], flags].concat(), GRAPH).json();
    let name = |node: &serde_json::Value| {
        let mark = if node["reason"] == "ancestor" {
            "<"
        } else if node["reason"] == "user" {
            ">"
        } else {
            ""
        };
        format!("{mark}{}", node["name"].as_str().unwrap())
    };
    report["files"][0]["nodes"]
        .as_array()
        .unwrap()
        .iter()
        .map(name)
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn nodes_are_found_by_each_property() {
    let cases: [(&[&str], &str); 11] = [
        (&["--name", "w*"], "w wide"),
        (&["--op", "relu", "--op", "aten.sum"], "relu total"),
        (&["--op", "prims.*"], "wide"),
        (&["--dtype", "f64", "--shape", "[]"], "total"),
        (&["--shape", "s0, *"], "x relu mm wide"),
        (&["--shape", "..., 2"], "w mm wide"),
        (&["--source", "net.py"], "relu"),
        (&["--source", "subnet.py:8-9"], "mm wide total"),
        (&["--source", "subnet.py:7"], ""),
        (
            &["--op", "mm", "--ancestors", "1", "--users", "1"],
            "<w <relu mm >wide",
        ),
        (
            &["--name", "total", "--ancestors", "all"],
            "<x <w <relu <mm <wide total",
        ),
    ];
    for (flags, names) in cases {
        assert_eq!(found(flags), names, "{flags:?}");
    }
}

#[test]
fn a_selection_must_be_given_and_make_sense() {
    for (flags, complaint) in [
        (&[][..], "say what to find"),
        (&["--shape", "4 x 6"], "is no size"),
        (&["--source", "a.py:x"], "model.py:12"),
    ] {
        let run = fxi_with_input(&[&["find", "-"], flags].concat(), GRAPH);
        assert!(
            run.status == 2 && run.stderr.contains(complaint),
            "{}",
            run.stderr
        );
    }
}

#[test]
fn extract_takes_the_same_selection() {
    let repro =
        graph(&fxi_with_input(&["extract", "-", "--op", "mm", "--users", "1"], GRAPH).stdout);
    assert_eq!(
        repro
            .nodes()
            .map(|(_, node)| node.name())
            .collect::<Vec<_>>(),
        ["relu", "w", "mm", "wide", "output"]
    );
}
