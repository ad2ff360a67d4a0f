//! Operators that an `fxi.toml` declares.

use fxi::Config;

use crate::scratch::Scratch;
use crate::support::{graph_of_call, read, source};

fn config(text: &str) -> std::io::Result<Config> {
    let scratch = Scratch::empty();
    scratch.write("fxi.toml", text);
    Config::read(scratch.path("fxi.toml"))
}

/// Holds each line of the form `call -> type` or `call -> code` to be true with these declarations.
#[track_caller]
fn check_calls(declarations: &str, table: &str) {
    let config = config(declarations).unwrap();
    for (call, expected) in table
        .lines()
        .map(|line| line.trim().split_once(" -> ").unwrap())
    {
        let checked = fxi::check_with(&source(&graph_of_call(call)), &config);
        let (graph, inference) = checked.graphs().next().unwrap();
        let value = inference.value(graph.find("out").unwrap()).to_string();
        assert_eq!(
            checked
                .diagnostics()
                .first()
                .map_or(value, |finding| finding.code().to_string()),
            expected,
            "{call}"
        );
    }
}

#[test]
fn the_declarations_in_the_docs_do_what_they_say() {
    let page = read("docs/reference/configuration.md");
    let blocks = page
        .split("```")
        .filter_map(|block| block.strip_prefix("toml\n[operators"));
    check_calls(
        &blocks.map(|block| format!("[operators{block}")).collect::<String>(),
        "vllm.unified_attention(<bf16[s0, 64][64, 1]cuda:0>, <bf16[s0, 8]>, <bf16[s0, 8]>, 'l') -> bf16[s0, 64][64, 1]cuda:0
         vllm.unified_attention.default(<bf16[4, 64]>) -> argument-mismatch
         mylib.gemm.default(<f16[s0, 3]cpu>, <f16[5, 3]cpu>, 2) -> (f16[s0, 10][10, 1]cpu, f32[s0][1]cpu)
         mylib.gemm.default(<f16[2, 3]>, <f16[5, 4]>, 2) -> shape-mismatch
         mylib.gemm.default(<f16[2, 3]>, <f32[5, 3]>, 2) -> dtype-mismatch
         mylib.gemm.default(<f16[3]>, <f16[5, 3]>, 2) -> rank-mismatch
         mylib.gemm.default(<f16[2, 3]>, <f16[5, 3]>, -1) -> invalid-value
         mylib.gemm.default(<Tensor>, <f16[5, 3]>, 2) -> unknown",
    );
}

#[test]
fn a_result_may_take_its_dtype_layout_and_device_from_the_declaration() {
    check_calls(
        r#"[operators]
        "a::cast" = { schema = "cast(Tensor x,ScalarType to) -> Tensor", inputs = { x = "T[m, n]" }, result = "to[m, n][1, m]cpu" }
        "a.scale.out" = { schema = "(Tensor x, *, Tensor(a!) out) -> Tensor(a!)", result = "out" }
        "a.store" = { schema = "(Tensor(a!) cache, Tensor? bias=None) -> ()", inputs = { bias = "f32[n]" } }
        "a.opaque" = { schema = "(Tensor x) -> Tensor" }
        "aten.relu" = { schema = "(Tensor self) -> Tensor", result = "self[1]" }"#,
        "a.cast.default(<f32[2, 3]cuda:0>, torch.int8) -> i8[2, 3][1, 2]cpu
         a.scale.out(<f32[2]>, out = <f16[4][2]cpu>) -> f16[4][2]cpu
         a.store.default(<f32[2]>) -> None
         a.store.default(<f32[2]>, <f16[2]>) -> dtype-mismatch
         a.opaque.default(<f32[2]>) -> no-rule
         a.opaque.default(1.5) -> argument-mismatch
         aten.relu.default(<f16[4]>) -> f16[1][1]
         higher_order.auto_functionalized(torch.ops.a.store.default, cache = <f32[2][1]cpu>) -> (None, f32[2][1]cpu)",
    );
}

#[test]
fn a_bad_declaration_says_what_is_wrong() {
    let unary = "schema = '(Tensor x, float eps, int[] sizes) -> Tensor'";
    for (name, fields, complaint) in [
        ("kernel", unary.into(), "an operator is named like"),
        ("a.b", "result = 'x'".into(), "missing field `schema`"),
        (
            "a.b",
            "schema = '(Tensor x'".into(),
            "`schema` is not a signature",
        ),
        (
            "a.b",
            format!("schema = '{}'", "(".repeat(5000)),
            "`schema` is not a signature",
        ),
        (
            "a.b",
            format!("schema = '(Tensor{} x) -> ()'", "(".repeat(100)),
            "`schema` is not a signature",
        ),
        (
            "a.b",
            format!("schema = '(int[] x={}) -> ()'", "[".repeat(50_000)),
            "`schema` is not a signature",
        ),
        (
            "a.b",
            "schema = '(int[4000000000] x) -> ()'".into(),
            "`x` has more than 64 items",
        ),
        (
            "a.b",
            format!("{unary}\nresult = 'y'"),
            "the schema has no tensor called `y`",
        ),
        (
            "a.b",
            format!("{unary}\ninputs.eps = 'f32[]'"),
            "the schema has no tensor called `eps`",
        ),
        (
            "a.b",
            format!("{unary}\nresult = ['x', 'x']"),
            "the schema has 1 result, but `result` has 2",
        ),
        (
            "a.b",
            "schema = '(Tensor x) -> Tensor[]'\nresult = 'x'".into(),
            "results are single tensors",
        ),
        (
            "a.b",
            format!("{unary}\nresult = 3"),
            "a type, or a list of types",
        ),
        (
            "a.b",
            format!("{unary}\nresult = 'f32[2'"),
            "`f32[2` is not a type",
        ),
        (
            "a.b",
            format!("{unary}\nresult = 'f32[n]'"),
            "`n` in `f32[n]` is neither",
        ),
        (
            "a.b",
            format!("{unary}\nresult = 'T[2]'"),
            "`T` in `T[2]` is neither",
        ),
        (
            "a.b",
            format!("{unary}\nresult = 'f32[eps]'"),
            "`eps` in `f32[eps]` is neither",
        ),
        (
            "a.b",
            format!("{unary}\nresult = 'sizes[2]'"),
            "`sizes` in `sizes[2]` is neither",
        ),
    ] {
        let error = config(&format!("[operators.'{name}']\n{fields}"))
            .unwrap_err()
            .to_string();
        assert!(
            error.contains("fxi.toml:") && error.contains(complaint),
            "{error}"
        );
    }
}
