//! `fxi check --fix` and `--diff`

use super::forward;
use crate::scratch::Scratch;
use crate::support::{Run, corpus_graphs, fxi, fxi_with_input, read};

fn fix_bytes(bytes: &[u8], flag: &str) -> (Vec<u8>, Run) {
    let scratch = Scratch::empty();
    scratch.write("g.py", bytes);
    let run = fxi(&["check", flag, scratch.path("g.py").to_str().unwrap()]);
    (std::fs::read(scratch.path("g.py")).unwrap(), run)
}

fn fix(text: &str) -> (String, Run) {
    let (bytes, run) = fix_bytes(text.as_bytes(), "--fix");
    (String::from_utf8(bytes).unwrap(), run)
}

fn chain(dtype: &str, overload: &str) -> String {
    let first = format!("gt: \"{dtype}[4, 6]\" = aten.gt.Scalar(x, 0)");
    let second = format!("t: \"{dtype}[6, 4]\" = aten.permute.{overload}(gt, [1, 0])");
    forward(
        "x: \"f32[4, 6][6, 1]cpu\"",
        &["# 𝛼é", &first, &second, "return (t,)"],
    )
}

#[test]
fn an_annotation_and_those_that_repeat_it_are_corrected_in_their_own_form() {
    let (fixed, run) = fix(&chain("f32", "default"));
    assert_eq!(fixed, chain("b8", "default"));
    let said = "g.py:4: changed \"f32[4, 6]\" to \"b8[4, 6]\", and 1 line that followed from it\nFixed 1 finding in 1 file.\n";
    assert!(
        run.status == 0 && run.stderr.contains(said),
        "{}",
        run.stderr
    );
}

#[test]
fn only_the_parts_that_are_wrong_are_rewritten() {
    let graph = |ty: &str| {
        forward(
            "x: \"f32[s0, 6][6, 1]cuda:0\"",
            &[&format!("t: {ty} = aten.t.default(x)"), "return (t,)"],
        )
    };
    for (wrong, right) in [
        ("'f16[6, (s0)][1,6]cuda'", "'f32[6, (s0)][1,6]cuda'"),
        ("'f32[7, s0][1, 7]cpu'", "'f32[6, s0][1, 6]cuda:0'"),
        ("'f32[6, s0][s0, 1]'", "'f32[6, s0][1, 6]'"),
        ("f32[]", "f32[6, s0]"),
        ("'Sym(s0)'", "'f32[6, s0][1, 6]cuda:0'"),
    ] {
        assert_eq!(fix(&graph(wrong)).0, graph(right));
    }
}

#[test]
fn a_fix_brings_the_next_to_light() {
    let (fixed, run) = fix(&chain("f32", "defualt"));
    assert_eq!((fixed, run.status), (chain("b8", "default"), 0));
}

#[test]
fn a_long_cascade_takes_one_round() {
    let graph = |dtype: &str| {
        let lines: Vec<String> = (0..3000)
            .map(|n| format!("v{}: \"{dtype}[4]\" = aten.neg.default(v{n})", n + 1))
            .collect();
        forward(
            "v0: \"f16[4]\"",
            &[
                &lines.iter().map(String::as_str).collect::<Vec<_>>()[..],
                &["return (v3000,)"],
            ]
            .concat(),
        )
    };
    assert!(fix(&graph("f32")).0 == graph("f16"));
}

#[test]
fn an_annotation_that_a_later_call_needs_is_left_and_the_others_are_fixed() {
    let graph = |dtype: &str| {
        forward(
            "x: \"f32[4, 6]\", w: \"f32[4, 2]\"",
            &[
                "t: \"f32[6, 4]\" = aten.relu.default(x)",
                "mm: \"f32[6, 2]\" = aten.mm.default(t, w)",
                &format!("neg: \"{dtype}[4, 2]\" = aten.neg.default(w)"),
                "return (mm, neg)",
            ],
        )
    };
    let (fixed, run) = fix(&graph("i64"));
    assert_eq!((fixed, run.status), (graph("f32"), 1));
    assert!(
        run.stderr
            .contains("Fixed 1 finding in 1 file. Left 1 finding alone"),
        "{}",
        run.stderr
    );
}

#[test]
fn an_overload_is_respelt_in_every_call_and_an_operator_never() {
    let graph = |name: &str| {
        let [first, second] =
            [("a", "x"), ("b", "a")].map(|(out, from)| format!("{out} = aten.{name}({from})"));
        forward("x: \"f32[4]\"", &[&first, &second, "return (b,)"])
    };
    for (written, meant) in [
        ("rellu.default", "rellu.default"),
        ("sqr.default", "sqr.default"),
        ("relu.defualt", "relu.default"),
        ("xelu.default", "xelu.default"),
        ("relu.Tensor", "relu.Tensor"),
        ("addm.default", "addm.default"),
    ] {
        assert_eq!(fix(&graph(written)).0, graph(meant));
    }
}

#[test]
fn a_silenced_finding_is_not_fixed() {
    let silenced = chain("f32", "default").replace("(x, 0)", "(x, 0)  # fxi: ignore");
    assert_eq!(fix(&silenced).0, silenced);
}

#[test]
fn more_wrong_annotations_than_are_listed_are_all_corrected() {
    let graph = |dtype: &str| {
        let lines = Vec::from_iter(
            (0..1100).map(|n| format!("y{n}: \"{dtype}[4]\" = aten.neg.default(x)")),
        );
        // These fixes are withheld, and their findings fill the list.
        let kept = (0..1000).map(|n| {
            format!("a{n}: \"f32[4]\" = aten.gt.Scalar(x, 0); b{n} = aten.neg.default(a{n})")
        });
        let lines = Vec::from_iter(
            kept.flat_map(|pair| Vec::from_iter(pair.split("; ").map(String::from)))
                .chain(lines),
        );
        forward(
            "x: \"f32[4]\"",
            &Vec::from_iter(lines.iter().map(String::as_str).chain(["return (x,)"])),
        )
    };
    assert!(fix(&graph("f16")).0 == graph("f32"));
}

#[test]
fn every_other_byte_of_the_file_is_kept() {
    let wide = |text: &str, unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect();
    type Saver<'a> = &'a dyn Fn(&str) -> Vec<u8>;
    let savers: [Saver; 6] = [
        &|text| text.replace('\n', "\r\n").into(),
        &|text| text.replace('\n', "\r").into(),
        &|text| format!("\u{feff}{}", text.replace("    ", "\t")).into(),
        &|text| text.replace("𝛼", "").chars().map(|c| c as u8).collect(),
        &|text| {
            wide(
                &format!("\u{feff}{}", text.replace('\n', "\r\n")),
                u16::to_le_bytes,
            )
        },
        &|text| wide(&format!("\u{feff}{text}"), u16::to_be_bytes),
    ];
    let with_text_before = |text: String| text.replace("gt: ", "c = str('𝛼é'); gt: ");
    for save in savers {
        let [wrong, right] = [chain("f32", "defualt"), chain("b8", "default")]
            .map(|text| save(&with_text_before(text)));
        assert_eq!(fix_bytes(&wrong, "--fix").0, right);
    }
}

#[test]
fn a_preview_is_a_patch_and_changes_nothing() {
    let wrong = chain("f32", "default");
    let (bytes, run) = fix_bytes(wrong.as_bytes(), "--diff");
    assert_eq!(
        (bytes, run.status, &*run.stderr),
        (wrong.clone().into(), 1, "Would fix 1 finding in 1 file.\n")
    );
    let side = |sign: char| -> String {
        run.stdout
            .lines()
            .skip(3)
            .filter_map(|line| line.strip_prefix([' ', sign]))
            .flat_map(|line| [line, "\n"])
            .collect()
    };
    assert_eq!(run.stdout.lines().nth(2), Some("@@ -2,5 +2,5 @@"));
    assert!(
        wrong.ends_with(&side('-')) && chain("b8", "default").ends_with(&side('+')),
        "{}",
        run.stdout
    );

    let (_, clean) = fix_bytes(chain("b8", "default").as_bytes(), "--diff");
    assert_eq!((clean.status, &*clean.stdout), (0, ""));
    assert_eq!(fxi(&["check", "--diff", "missing.py"]).status, 2);
}

#[test]
fn standard_input_is_fixed_onto_standard_output() {
    let run = fxi_with_input(&["check", "--fix", "-"], chain("f32", "defualt"));
    assert_eq!((run.status, run.stdout), (0, chain("b8", "default")));
    assert_eq!(
        fxi_with_input(&["check", "--fix", "-", "--format", "json"], "").json()["ok"],
        false
    );
    let hint = fxi_with_input(&["check", "-"], chain("f32", "default")).stderr;
    assert!(
        hint.ends_with("--fix has a fix for 1 finding, and --diff previews it.\n"),
        "{hint}"
    );
}

#[test]
fn fixing_undoes_faults_planted_in_real_graphs() {
    for path in corpus_graphs() {
        let original = read(&path);
        let plant = |(number, line): (usize, &str)| match number % 13 {
            0 if line.contains("= torch.ops.") => line.replacen(": \"f32[", ": \"f16[", 1),
            _ => line.replace("aten.rsqrt.default", "aten.rsqrt.defualt"),
        };
        let planted: String = original
            .split_inclusive('\n')
            .enumerate()
            .map(plant)
            .collect();
        assert!(
            planted != original && fix(&planted).0 == original,
            "{}",
            path.display()
        );
    }
}

#[test]
fn a_type_that_is_given_for_one_run_never_enters_the_file() {
    let graph = |ty: &str| {
        forward(
            "x: \"f32[s0, 6]\"",
            &[&format!("s: \"{ty}\" = aten.sin.default(x)"), "return (s,)"],
        )
    };
    for (flag, written, fixes) in [
        ("--input=s0=8", "f32[s0, 7]", 1),
        ("--input=x=f16[s0, 6]", "f32[s0, 6]", 0),
    ] {
        let scratch = Scratch::empty();
        scratch.write("g.py", graph(written));
        let run = fxi(&[
            "check",
            "--fix",
            flag,
            scratch.path("g.py").to_str().unwrap(),
        ]);
        assert_eq!(read(scratch.path("g.py")), graph("f32[s0, 6]"));
        let claims =
            ["Fixed 1 finding", "Fixed", "changed"].map(|claim| run.stderr.matches(claim).count());
        assert_eq!(claims, [fixes; 3], "{}", run.stderr);
    }
}

#[test]
fn only_a_python_file_is_rewritten() {
    let (scratch, wrong) = (Scratch::empty(), chain("f32", "default"));
    let prefixed: String = wrong
        .lines()
        .map(|line| format!("[rank0]:{line}\n"))
        .collect();
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut packed, wrong.as_bytes()).unwrap();
    // A job that prints its graph has written nothing yet by which its log could be known.
    let kept: [(&str, Vec<u8>); 4] = [
        ("nohup.out", wrong.clone().into()),
        ("output", format!("step 1\n{wrong}step 2\n").into()),
        ("log.py", prefixed.into()),
        ("packed.py", packed.finish().unwrap()),
    ];
    for (name, bytes) in &kept {
        scratch.write(name, bytes);
        let run = fxi(&["check", "--fix", scratch.path(name).to_str().unwrap()]);
        assert!(
            run.status == 2 && !run.stderr.contains("Fixed"),
            "{name}: {}",
            run.stderr
        );
    }
    assert!(
        !fxi(&["check", scratch.path("nohup.out").to_str().unwrap()])
            .stderr
            .contains("--fix")
    );

    std::fs::remove_file(scratch.path("packed.py")).unwrap();
    scratch.write("g.py", &wrong);
    assert_eq!(fxi(&["check", "--fix", scratch.root()]).status, 1);
    assert_eq!(read(scratch.path("g.py")), chain("b8", "default"));
    kept[..3]
        .iter()
        .for_each(|(name, bytes)| assert_eq!(&std::fs::read(scratch.path(name)).unwrap(), bytes));
}
