//! An output that is made to be shared names no user, and with `--no-source` quotes no model.

use super::{errors, fxi_in};
use crate::scratch::Scratch;
use crate::support::read;

/// The user is `alice`, and the model's text is `secret`. The product has an error.
const GRAPH: &str = r#"class GraphModule(torch.nn.Module):
    def forward(self, x: "f32[4, 6][6, 1]cpu", ok: "b8[][]cpu"):
        # File: /home/alice/net/secret.py:9 in forward, code: y = secret(x, "/scratch/alice/weights.pt")
        relu: "f32[4, 6][6, 1]cpu" = torch.ops.aten.relu.default(x)
        neg: "f32[4, 6][6, 1]cpu" = torch.ops.aten.neg.default(relu)

        # Annotation: {'from': '/Users/alice/a.yaml'} File: C:\Users\Dr alice\secret.py:3 in f, code: secret(y)
        _assert_async = torch.ops.aten._assert_async.msg(ok, 'see\n/tmp/alice/m.py:3, code: secret()\nC:\\Users\\alice')

        # Backward of forward node: File: /opt/alice/env/lib/python3.12/site-packages/secret.py:1 in g, code: secret
        exp: "f32[4, 6][6, 1]cpu" = torch.ops.aten.exp.default(neg)
        gelu: "f32[4, 6][6, 1]cpu" = torch.ops.aten.gelu.default(exp, approximate = 'none')
        return (gelu,)
"#;

/// Each writes the file `out`. It has the model's source if the flag is true.
const SHARED: [(&str, bool); 12] = [
    ("view GOOD --out out", true),
    ("view BAD --out out", true),
    ("view GOOD --format dot --out out", true),
    ("diff GOOD BAD --html out", true),
    ("extract GOOD --out out", true),
    ("reduce BAD --out out", true),
    (
        "reduce GOOD --repro --out out -- grep -q _assert_async",
        true,
    ),
    ("cost GOOD --csv out", true),
    ("cost GOOD --trace out", true),
    ("cost GOOD --svg out", false),
    ("cost GOOD --storages out", false),
    ("dry-run plan.yaml GOOD --trace out", true),
];

#[test]
fn no_shared_output_names_the_user() {
    for ((command, has_source), flag) in SHARED
        .iter()
        .flat_map(|own| [(own, ""), (own, " --no-source")])
    {
        let scratch = Scratch::empty();
        scratch.write("plan.yaml", "world_size: 1\n");
        scratch.write("alice/good.py", GRAPH);
        scratch.write("alice/bad.py", GRAPH.replace("'none'", "'/home/alice/x'"));
        let path = |name: &str| scratch.path(name).display().to_string();
        let words = command
            .replace("GOOD", &path("alice/good.py"))
            .replace("BAD", &path("alice/bad.py"));
        let output = fxi_in(&scratch, &words.replacen(" --", &format!("{flag} --"), 1))
            .output()
            .unwrap();
        assert!(
            matches!(output.status.code(), Some(0 | 1)),
            "{command}: {}",
            errors(&output)
        );
        let shared = read(scratch.path("out"));
        assert!(!shared.contains("alice"), "{command}{flag}: {shared}");
        assert_eq!(
            shared.contains("secret"),
            *has_source && flag.is_empty(),
            "{command}{flag}: {shared}"
        );
    }
}
