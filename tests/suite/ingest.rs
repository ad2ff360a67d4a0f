//! `fxi ingest`

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::scratch::{BARE, GRAPH, MANIFEST, SIDECAR, SMALL, Scratch, contents};
use crate::support::{BROKEN, corpus_graphs, files_below, fxi, read};

#[test]
fn ingesting_the_projects_corpus_reproduces_it_and_twice_changes_nothing() {
    let scratch = Scratch::empty();
    let of_folder = |folder: &'static str| {
        let files = contents(&Path::new("corpus").join(folder)).into_iter();
        files.map(move |(path, text)| (Path::new(folder).join(path), text))
    };
    let expected =
        std::collections::BTreeMap::from_iter(of_folder("models").chain(of_folder("canonical")));
    for _ in 0..2 {
        assert_eq!(
            fxi(&["ingest", "corpus/models", "--into", scratch.root()]).status,
            0
        );
        assert!(
            scratch.contents() == expected,
            "run `fxi ingest corpus/models --into corpus` on an empty corpus/canonical"
        );
    }
}

#[test]
fn a_graph_without_a_sidecar_gets_one_from_its_annotations() {
    let scratch = Scratch::small();
    insta::assert_snapshot!(
        read(scratch.path(SIDECAR))
            + &read(scratch.path(MANIFEST))
            + &read(scratch.path(&scratch.pattern("shapes.json")))
    );
    assert_eq!(read(scratch.path(GRAPH)), SMALL);
}

#[test]
fn occurrences_count_over_all_of_a_models_graphs() {
    let (scratch, other) = (
        Scratch::small(),
        SMALL
            .replace("relu:", "renamed:")
            .replace("(relu,", "(renamed,"),
    );
    for (graph, model) in [
        (&*other, "s/infer/m"),
        (SMALL, "s/infer/m"),
        (SMALL, "s/train/org/m"),
    ] {
        assert_eq!(scratch.ingest(graph, model).status, 0);
    }
    let points = scratch.json(&scratch.pattern("shapes.json"));
    assert_eq!(
        points["points"][0]["models"],
        json!({"s/infer/m": {"occurrences": 2}, "s/train/org/m": {"occurrences": 1}})
    );
    assert_eq!(
        scratch.json(MANIFEST)["graphs"],
        json!(["full_graph_000.py", "full_graph_001.py"])
    );
    assert_eq!(read(scratch.path(GRAPH)), SMALL);
}

#[test]
fn fields_that_fxi_does_not_know_are_kept() {
    let scratch = Scratch::small();
    let files = [
        SIDECAR.into(),
        MANIFEST.into(),
        scratch.pattern("shapes.json"),
        scratch.pattern("meta.json"),
    ];
    let field =
        r#""mine": [-Infinity, NaN, "NaN \" Infinity", 1.50, 123456789012345678901234567890],"#;
    for file in &files {
        let text = read(scratch.path(file))
            .replacen('{', &format!("{{{field}"), 1)
            .replace("\"ok\"", "\"stale\"");
        scratch.write(
            file,
            text.replace("\"occurrences\": 1", "\"occurrences\": 1, \"note\": 7"),
        );
    }
    scratch.ingest(&SMALL.replace("4, 6", "4, 7"), "s/infer/m");
    scratch.ingest(SMALL, "s/infer/other");
    let squeezed = |text: &str| text.replace([' ', '\n'], "");
    for text in files.iter().map(|file| read(scratch.path(file))) {
        assert!(
            squeezed(&text).contains(&squeezed(field)) && !text.contains(field),
            "{text}"
        );
    }
    assert!(read(scratch.path(&files[2])).contains("\"note\": 7"));
}

#[test]
fn a_failed_round_trip_is_loud_and_stamped_and_keeps_the_files() {
    let (from, into) = (Scratch::small(), Scratch::empty());
    from.edit(SIDECAR, |sidecar| sidecar["inputs"][1][1] = "f16".into());
    let run = fxi(&["ingest", from.root(), "--into", into.root()]);
    let reason = "`x` is f32 in the graph, but f16 in the sidecar";
    assert!(
        run.status == 1 && run.stderr.contains(reason),
        "{}",
        run.stderr
    );
    assert_eq!(
        into.json(SIDECAR)["roundtrip"],
        format!("failed: A: {reason}")
    );
    assert_eq!(read(into.path(GRAPH)), SMALL);
}

#[test]
fn nothing_is_written_for_a_bad_name_a_bad_graph_or_a_bad_manifest() {
    let scratch = Scratch::small();
    scratch.write(MANIFEST, "{\"patterns\": [");
    let before = scratch.contents();
    for model in ["../x", "/tmp/x", "a//b", "a/../../x", "a\\..\\b", ""] {
        assert_eq!(scratch.ingest(SMALL, model).status, 2, "{model}");
    }
    assert_eq!(scratch.ingest(&read(BROKEN), "s/infer/new").status, 1);
    let run = scratch.ingest(&SMALL.replace("4, 6", "4, 7"), "s/infer/m");
    assert!(
        run.status == 2
            && run
                .stderr
                .contains("manifest.json, at line 1, column 14: the file is cut off"),
        "{}",
        run.stderr
    );
    assert_eq!(scratch.contents(), before);
}

#[test]
fn files_and_fields_of_somebody_else_are_kept() {
    for foreign in [
        r#"{"name": "my app"}"#,
        r#"{"patterns": ["*.js"]}"#,
        r#"{"patterns": [], "graphs": ["a.svg"]}"#,
    ] {
        let scratch = Scratch::empty();
        scratch.write(MANIFEST, foreign);
        let run = scratch.ingest(SMALL, "s/infer/m");
        assert!(
            run.status == 2
                && run
                    .stderr
                    .contains("is not the manifest of a corpus's model"),
            "{}",
            run.stderr
        );
        assert_eq!(Vec::from_iter(scratch.contents().into_values()), [foreign]);
    }
    let scratch = Scratch::empty();
    scratch.write(SIDECAR, "{\"of\": \"a graph that is gone\"}");
    assert_eq!(scratch.ingest(SMALL, "s/infer/m").status, 0);
    assert_eq!(
        read(scratch.path(SIDECAR)),
        "{\"of\": \"a graph that is gone\"}"
    );
    assert_eq!(
        scratch.json(MANIFEST)["graphs"],
        json!(["full_graph_001.py"])
    );

    let scratch = Scratch::small();
    scratch.edit(SIDECAR, |sidecar| sidecar["source"] = json!("my notes"));
    scratch.edit(&scratch.pattern("meta.json"), |meta| {
        meta["models"] = json!([{"mine": 1}])
    });
    assert_eq!(scratch.ingest(SMALL, "s/infer/m").status, 2);
    assert_eq!(scratch.json(SIDECAR)["source"], "my notes");
    assert_eq!(
        scratch.json(&scratch.pattern("meta.json"))["models"],
        json!([{"mine": 1}])
    );
}

#[test]
fn a_graph_without_annotations_keeps_the_types_that_it_arrived_with() {
    let (from, into) = (Scratch::small(), Scratch::empty());
    from.write(GRAPH, BARE);
    let added = || {
        fxi(&[
            "ingest",
            from.root(),
            "--into",
            into.root(),
            "--format",
            "json",
        ])
        .json()["models"][0]
            .take()
    };
    assert_eq!([&added()["new_patterns"], &added()["present"]], [1, 1]);
    from.edit(SIDECAR, |sidecar| sidecar["inputs"][1][0][1] = json!(7));
    assert_eq!([&added()["new_points"], &added()["present"]], [1, 1]);
    assert_eq!(into.sweep(&[]).status, 0);

    from.write(
        "own/g.py",
        "def forward(self, x):\n    relu = torch.ops.aten.relu.default(x)\n    return (relu,)\n",
    );
    let own = format!("{}/own", from.root());
    let run = fxi(&[
        "ingest",
        &own,
        "--into",
        into.root(),
        "--model",
        "s/infer/own",
        "--input",
        "x=f16[3][1]cpu",
    ]);
    assert_eq!(run.status, 0, "{}", run.stderr);
    assert_eq!(
        into.json("models/s/infer/own/full_graph_000.meta.json")["inputs"][0][1],
        "f16"
    );
}

#[test]
fn a_stored_graph_loses_the_users_folders_and_is_still_known_when_it_comes_again() {
    let with =
        |comment: &str| SMALL.replace("        add:", &format!("         {comment}\n        add:"));
    let traced = with("# File: /home/alice/net/model.py:9 in forward, code: y = x + scale");
    let scratch = Scratch::empty();
    scratch.ingest(&traced, "s/infer/m");
    assert_eq!(
        read(scratch.path(GRAPH)),
        traced.replace("/home/alice", "~")
    );
    scratch.write(GRAPH, &traced);
    assert!(
        scratch
            .ingest(&traced, "s/infer/m")
            .stdout
            .contains("added 0 graphs (1 already there)")
    );

    let (from, into) = (Scratch::empty(), Scratch::empty());
    let assertion =
        "ok = torch.ops.aten._assert_async.msg(scale, 'see /home/alice/notes.txt')\n        add:";
    from.write("models/s/infer/m/full_graph_000.py", &traced);
    from.write(
        "models/s/infer/m/full_graph_001.py",
        traced.replace("add:", assertion),
    );
    assert_eq!(
        fxi(&["ingest", from.root(), "--into", into.root(), "--no-source"]).status,
        0
    );
    assert_eq!(read(into.path(GRAPH)), SMALL);
    assert!(
        into.contents()
            .values()
            .all(|text| !text.contains("alice") && !text.contains("x + scale"))
    );
    assert!(
        fxi(&["ingest", from.root(), "--into", into.root()])
            .stdout
            .contains("(2 already there)")
    );
}

#[test]
fn what_was_only_trusted_is_said() {
    let run = Scratch::empty().ingest(&SMALL.replace("aten.relu", "mylib.own"), "s/infer/m");
    assert!(
        run.stdout
            .contains("round trip ok (1 warning and 1 unverified node"),
        "{}",
        run.stdout
    );
    assert!(run.stderr.contains("mylib.own"), "{}", run.stderr);
}

#[test]
fn ingests_at_once_lose_nothing() {
    let scratch = Scratch::empty();
    std::thread::scope(|threads| {
        for number in 0..8 {
            let scratch = &scratch;
            threads.spawn(move || {
                scratch.ingest(
                    &SMALL.replace("4, 6", &format!("4, 1{number}")),
                    &format!("s/infer/m{}", number % 2),
                )
            });
        }
    });
    assert_eq!(
        scratch.json(&scratch.pattern("shapes.json"))["points"]
            .as_array()
            .unwrap()
            .len(),
        8
    );
    assert_eq!(
        scratch.json("models/s/infer/m1/manifest.json")["graphs"]
            .as_array()
            .unwrap()
            .len(),
        4
    );
    assert_eq!(scratch.sweep(&[]).status, 0);
}

#[test]
fn a_killed_ingest_leaves_whole_files_and_the_next_one_completes_it() {
    let (killed, whole) = (Scratch::empty(), Scratch::empty());
    fxi(&["ingest", "corpus/models", "--into", whole.root()]);
    let visible = |scratch: &Scratch| {
        Vec::from_iter(
            scratch
                .contents()
                .into_iter()
                .filter(|(path, _)| !path.to_string_lossy().contains("/.")),
        )
    };
    for files in [1, corpus_graphs().len() * 3, corpus_graphs().len() * 8] {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_fxi"));
        let mut child = command
            .args(["ingest", "corpus/models", "--into", killed.root()])
            .stdout(std::process::Stdio::null())
            .spawn()
            .unwrap();
        while files_below(&killed.path("")).len() < files && child.try_wait().unwrap().is_none() {}
        child.kill().and_then(|()| child.wait()).unwrap();
        for (path, text) in visible(&killed) {
            assert!(text.ends_with("}\n") || text.ends_with(")\n"), "{path:?}");
        }
    }
    fxi(&["ingest", "corpus/models", "--into", killed.root()]);
    assert!(visible(&killed) == visible(&whole));
}

#[cfg(unix)]
#[test]
fn a_rewritten_file_keeps_its_permissions_and_a_read_only_one_is_left_alone() {
    use std::os::unix::fs::PermissionsExt;
    let scratch = Scratch::small();
    let mode = |file| {
        fs::metadata(scratch.path(file))
            .unwrap()
            .permissions()
            .mode()
            & 0o777
    };
    scratch.write("plain", "");
    assert_eq!(mode(MANIFEST), mode("plain"));

    fs::set_permissions(scratch.path(MANIFEST), PermissionsExt::from_mode(0o640)).unwrap();
    assert_eq!(
        scratch
            .ingest(&SMALL.replace("4, 6", "4, 7"), "s/infer/m")
            .status,
        0
    );
    assert_eq!(mode(MANIFEST), 0o640);

    fs::set_permissions(scratch.path(MANIFEST), PermissionsExt::from_mode(0o440)).unwrap();
    assert!(
        scratch
            .ingest(&SMALL.replace("4, 6", "4, 8"), "s/infer/m")
            .stderr
            .contains("manifest.json: it is read-only")
    );
}

#[test]
fn models_that_arrive_together_give_what_they_give_one_by_one() {
    let (arriving, together, apart) = (Scratch::empty(), Scratch::small(), Scratch::small());
    let graphs = [
        SMALL.replace("4, 6", "4, 7"),
        SMALL.replace("aten.relu", "aten.tanh"),
        SMALL.into(),
    ];
    for (number, graph) in graphs.iter().enumerate() {
        arriving.write(
            &format!("models/s/infer/m{number}/full_graph_000.py"),
            graph,
        );
    }
    let one = |number| {
        fxi(&[
            "ingest",
            &format!("{}/models/s/infer/m{number}", arriving.root()),
            "--into",
            apart.root(),
        ])
    };
    let lines: String = (0..graphs.len()).map(|number| one(number).stdout).collect();
    assert_eq!(
        fxi(&["ingest", arriving.root(), "--into", together.root()]).stdout,
        lines
    );
    assert!(together.contents() == apart.contents());

    let damaged = Scratch::small();
    damaged.write(&damaged.pattern("shapes.json"), "{");
    let run = fxi(&["ingest", arriving.root(), "--into", damaged.root()]);
    assert_eq!(
        (
            run.status,
            run.stderr.matches("the file is cut off").count()
        ),
        (2, 2),
        "{}",
        run.stderr
    );
    assert!(
        run.stdout.starts_with("s/infer/m1: added 1 graph") && run.stdout.lines().count() == 1,
        "{}",
        run.stdout
    );
}
