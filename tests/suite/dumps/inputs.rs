use serde_json::{Value, json};

use crate::scratch::Scratch;
use crate::support::{check, files_below, fxi, fxi_with_input};

const UNTYPED: &str = "def forward(self, L_x_ : torch.Tensor):\n    l_x_ = L_x_\n    y = l_x_.t();  l_x_ = None\n    return y\n";

fn values(arguments: &[&str], text: &str) -> Value {
    let report = fxi_with_input(&[&["infer", "--format", "json"], arguments].concat(), text).json();
    assert_eq!(report["files"][0]["diagnostics"], json!([]));
    report["files"][0]["graphs"][0]["values"].clone()
}

#[test]
fn a_runnable_file_gives_the_types_of_its_inputs_and_buffers() {
    check(
        r#"
class Repro(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer('scale', torch.randn([6], dtype=torch.bfloat16).cuda())

    def forward(self, n, x, mask, other):
        scale = self.scale  # infers: bf16[6]
        a = torch.ops.aten.t.default(x)  # infers: f16[2*s0, 6][6, 1]cuda:1
        b = torch.ops.aten.expand.default(mask, [n, 3])  # infers: b8[s0, 3][0, 1]cpu
        return (a, b)

mod = Repro()

def load_args(reader):
    reader.symint(4, expr='s0')  # n
    buf0 = reader.storage('ab12', 24*s0, device=device(type='cuda', index=1), dtype_hint=torch.float16)
    reader.tensor(buf0, (6, 2*s0), (1, 6), dtype=torch.float16, storage_offset=2, is_leaf=True)  # x
    buf1 = reader.storage(None, 3, dtype_hint=torch.bool)
    reader.tensor(buf1, (3,), dtype=torch.bool)  # mask
    reader.unsupported('other')
"#,
    );
    check(
        "
class Repro(torch.nn.Module):
    def forward(self, x):
        y = x  # infers: f32[2, 3][1, 2]cuda
        return (x,)

args = [((2, 3), (1, 2), torch.float32, 'cuda')]
",
    );
}

#[test]
fn small_constants_are_written_out() {
    let cases = [
        ("tensor(12.)", "f32[]cpu"),
        (
            "tensor([[1, 2],\n        [3, -4]], device='cuda:1').to(\"cuda:1\")",
            "i64[2, 2]cuda:1",
        ),
        (
            "tensor([-inf, 1.0000e+05], dtype=torch.float16)",
            "f16[2]cpu",
        ),
        ("tensor([ True, False])", "b8[2]cpu"),
        ("tensor([1.-2.j, 0.5000+1.j])", "c64[2]cpu"),
        ("tensor([], size=(0, 3))", "f32[0, 3]cpu"),
        (
            "torch.nn.Parameter(torch.randn([4, 2], dtype=torch.float64, device=\"cuda:0\"))",
            "f64[4, 2]",
        ),
        (
            "torch.randint(1, size=[9], dtype=torch.int32).cuda()",
            "i32[9]",
        ),
        ("torch.zeros(2, 3)", "f32[2, 3]"),
        ("torch.zeros(2, 3).half()", "unknown"),
        ("tensor([[1], [2, 3]])", "unknown"),
    ];
    for (made, ty) in cases {
        check(&format!(
            "class Repro(torch.nn.Module):\n    def __init__(self):\n        self.register_buffer('c', {made})\n    \
             def forward(self):\n        c = self.c  # infers: {ty}\n        return (c,)\n"
        ));
    }
}

#[test]
fn the_files_beside_a_graph_give_the_types_of_its_inputs() {
    let weights = "class Program_weight_tensor_meta_L_x_:\n    name = (\n        'L_x_'\n    )\n    shape = [\n        2,\n        3,\n    ]\n    \
        dtype = \"torch.float16\"\n    device = \"cuda:0\"\n    data = None\n";
    let sidecar = r#"{"schema_version": 2, "inputs": [[[2, 3], "f16", {"dev": "cuda:0"}]]}"#;
    for (name, text) in [
        ("weight_meta.py", weights),
        ("input_meta.py", weights),
        ("model.meta.json", sidecar),
    ] {
        let scratch = Scratch::empty();
        scratch.write("model.py", UNTYPED);
        scratch.write(name, text.replace('\n', "\r\n"));
        assert!(
            values(&[scratch.root()], "")["y"]
                .as_str()
                .unwrap()
                .starts_with("f16[3, 2]"),
            "{name}"
        );
    }
}

#[test]
fn stored_repros_are_verified_with_the_sizes_of_their_points() {
    let repros = files_below("corpus/canonical".as_ref())
        .into_iter()
        .filter(|path| path.ends_with("repro.py"))
        .count();
    let run = fxi(&["check", "corpus/canonical"]);
    assert!(
        run.stderr.starts_with(&format!("Checked {repros} files")),
        "{}",
        run.stderr
    );
    assert!(
        run.stderr.contains("0 errors, 0 warnings, 0 unverified"),
        "{}",
        run.stderr
    );
}

#[test]
fn an_input_is_named_as_in_the_model_or_as_in_the_dump() {
    for name in ["x", "L_x_", "l_x_"] {
        assert_eq!(
            values(&["-", "--input", &format!("{name}=bf16[2, 3]")], UNTYPED)["y"],
            "bf16[3, 2]"
        );
    }
    let run = fxi_with_input(&["check", "-", "--input", "L_y_=f32[2]"], UNTYPED);
    assert!(
        run.status == 2 && run.stdout.contains("did you mean `L_x_`?"),
        "{}",
        run.stdout
    );
    let run = fxi_with_input(&["check", "-", "--input", "x=float32[2]"], UNTYPED);
    assert!(
        run.status == 2 && run.stderr.contains("did you mean `f32`?"),
        "{}",
        run.stderr
    );
}

#[test]
fn another_size_keeps_the_inputs_layout_and_outdates_the_annotations() {
    let graph = |batch: &str| {
        format!(
            "def forward(self, x: 'f32[{batch}, 3, 4][12, 1, 3]cuda:0'):\n    y: 'f32[{batch}, 3, 4]' = x.relu()\n    \
             z: 'f32[{batch}, 7]' = torch.ops.mylib.f.default(y)  # fxi: ignore\n    return z\n"
        )
    };
    let fixed = values(&["-", "--input", "x=f32[64, 3, 4]"], &graph("8"));
    assert_eq!(
        (&fixed["y"], &fixed["z"]),
        (&json!("f32[64, 3, 4][12, 1, 3]cuda:0"), &json!(null))
    );
    // A symbol says how each annotation changes.
    for given in ["x=f32[64, 3, 4]", "s0=64"] {
        assert_eq!(
            values(&["-", "--input", given], &graph("s0"))["z"],
            "f32[64, 7]"
        );
    }
}
