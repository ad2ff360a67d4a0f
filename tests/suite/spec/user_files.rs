//! A user's file of cases and skips.

use fxi::spec::{Catalog, Platform};
use proptest::prelude::*;

use super::{assert_fails, each, spec};
use crate::scratch::Scratch;
use crate::support::{Run, seeded};

const CASES: &str = r#"version = 1

[cases]
"aten.mm.default" = ["bf16[8, 4], bf16[4, 2][1, 4]", "x = f64[3, 3], self = x, mat2 = x"]
"aten._coalesce.default" = "f32[4]"
"cudnn_batch_norm" = "f32[2, 3, 4], f32[3]"

[[skips]]
overloads = "relu"
category = "known-crash"
reason = "our driver faults"
on = ["cpu"]
"#;

fn with_file(contents: impl AsRef<[u8]>, arguments: &[&str]) -> Run {
    let scratch = Scratch::empty();
    scratch.write("cases.toml", contents);
    spec(
        &[
            &[
                "build",
                "--format",
                "json",
                "--cases",
                scratch.path("cases.toml").to_str().unwrap(),
            ],
            arguments,
        ]
        .concat(),
    )
}

#[test]
fn a_file_overrides_builders_and_skips_and_forms_follow_it() {
    let selection = [
        "_coalesce.default",
        "cudnn_batch_norm.default",
        "mm.default",
        "mm.out",
        "relu.default",
    ];
    let report = with_file(CASES, &selection).json();
    assert_eq!(
        each(&report, "source"),
        ["user", "user", "user", "user", "sibling", "sibling"]
    );
    assert_eq!(each(&report, "verified")[0], "false");
    assert_eq!(
        each(&report, "call")[5],
        "aten.mm.out(x0, x0, out = f64[3, 3]) where x0 = f64[3, 3]"
    );
    assert_eq!(report["skips"][0]["category"], "known-crash");
    assert_eq!(report["skips"][0]["reason"], "on cpu, our driver faults");
    assert_eq!(
        each(
            &with_file(CASES, &["relu.default", "--device", "cuda"]).json(),
            "source"
        ),
        ["schema"]
    );

    let text = format!(
        "\u{feff}{}",
        CASES.replace('\n', "\r\n").replace(" = ", "\u{a0}= ")
    );
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(
        with_file(utf16, &selection).json()["cases"],
        report["cases"]
    );
}

#[test]
fn a_mistake_in_a_file_is_named_with_its_line() {
    let deep = format!("\"relu\" = \"{}\"", "[".repeat(100_000));
    for (entry, message) in [
        (
            r#""mm.default" = "f32[2, 3], f32[4, 5]""#,
            "no valid call of `aten.mm.default`: cannot multiply",
        ),
        (
            r#""gather" = "f32[2, 3], 1, i64[2, 1] ~ [0, 3]""#,
            "`index` must be below 3",
        ),
        (
            r#""gather" = "f32[2, 3], 1, i64[2, 1] ~ [0]""#,
            "has 2 elements, but gets 1 value",
        ),
        (
            r#""sum.dim_IntList" = "keepdims = True""#,
            "no parameter called `keepdims`: did you mean `keepdim`?",
        ),
        (r#""reluu" = "f32[2]""#, "did you mean `relu`"),
        (r#""relu" = "f33[2]""#, "`f33` is not a dtype"),
        (
            r#""relu" = "f32[2] ~ noise""#,
            "`noise` is not a way to make values",
        ),
        (r#""relu" = "f32[2][1, 1]""#, "1 size but 2 strides"),
        (r#""relu" = "f32[4611686018427387904, 4]""#, "too large"),
        (
            r#""relu" = "f32[2] f32[3]""#,
            "cannot be read from `f32[3]` on",
        ),
        (r#""relu" = "self = x, x = self""#, "is defined by itself"),
        (
            r#""relu" = "exec('x')""#,
            "there is no overload called `exec`",
        ),
        (
            r#""relu" = "torch.load""#,
            "a case cannot hold `torch.load`",
        ),
        (r#""relu" = 3"#, "a builder is a string"),
        (&deep, "more than 256 brackets"),
    ] {
        let run = with_file(format!("[cases]\n{entry}\n"), &["mm"]);
        assert_fails(&run, message);
        assert_fails(&run, "cases.toml:2: ");
    }
    assert_fails(
        &with_file("version = 2", &["mm"]),
        "fxi reads version 1, not 2",
    );
    assert_fails(
        &with_file(CASES.replace("known-crash", "crash"), &["mm"]),
        "cases.toml:10: there is no category called `crash`",
    );
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn any_builder_gives_an_error_or_a_case_whose_graph_checks_clean(
        overload in prop::sample::select(vec!["gather.default", "as_strided.default", "cat.default", "index_put.default"]),
        arguments in prop::collection::vec(prop::sample::select(vec![
            "f32[2, 3]", "f32[0]", "i64[2]", "i64[2, 2] ~ distinct(9, 7)", "[f32[2, 3]]", "[i64[2], None]", "1", "-1", "[]",
            "[2, 9223372036854775807]", "relu(f32[2, 3])", "like(1)", "sort(f32[2, 3])[5]", "forward()", "None", "device",
        ]), 0..4),
    ) {
        let scratch = Scratch::empty();
        scratch.write("cases.toml", format!("[cases]\n\"aten.{overload}\" = \"{}\"", arguments.join(", ")));
        let mut catalog = Catalog::new(Platform::Cpu);
        if catalog.read(scratch.path("cases.toml")).is_ok() {
            let graph = catalog.cases(&format!("aten.{overload}")).unwrap()[0].graph();
            prop_assert_eq!(fxi::check(&crate::support::source(&graph.to_string())).counts().errors, 0);
        }
    }
}

#[test]
fn the_manuals_example_is_valid_and_without_its_weight_says_why_not() {
    let page = crate::support::read("docs/guide/op-specs.md");
    let example = page
        .split("```")
        .find_map(|block| block.strip_prefix("toml\n"))
        .unwrap();
    assert_eq!(
        each(
            &with_file(example, &["native_layer_norm_backward.default"]).json(),
            "source"
        ),
        ["user"]
    );
    let broken = with_file(
        example.replace("weight = f16[768], bias = f16[768],", ""),
        &["mm"],
    );
    assert_fails(
        &broken,
        "no valid call of `aten.native_layer_norm_backward.default`",
    );
}
