//! Regions in which some operators convert their operands.

use crate::scratch::Scratch;
use crate::support::{check, fxi};

#[test]
fn products_run_in_the_low_precision_until_the_region_ends() {
    check(
        r#"
def forward(self, x: "f32[2, 3][3, 1]cuda:0", w: "bf16[3, 3][3, 1]cuda:0", d: "f64[3, 3][3, 1]cuda:0", c: "f32[3, 3][3, 1]cpu"):
    outer = torch.amp.autocast_mode._enter_autocast('cuda', torch.bfloat16, True, None)
    low = torch.ops.aten.mm.default(x, w)  # infers: bf16[2, 3][3, 1]cuda:0
    pointwise = torch.ops.aten.relu.default(x)  # infers: f32[2, 3][3, 1]cuda:0
    double = torch.ops.aten.mm.default(d, d)  # infers: f64[3, 3][3, 1]cuda:0
    elsewhere = torch.ops.aten.mm.default(c, c)  # infers: f32[3, 3][3, 1]cpu
    inner = torch.amp.autocast_mode._enter_autocast('cuda', torch.bfloat16, False, None)
    off = torch.ops.aten.mm.default(x, w)  # error: [dtype-mismatch]
    _exit_autocast = torch.amp.autocast_mode._exit_autocast(inner)
    again = torch.ops.aten.mm.default(x, w)  # infers: bf16[2, 3][3, 1]cuda:0
    _exit_autocast_1 = torch.amp.autocast_mode._exit_autocast(outer)
    after = torch.ops.aten.mm.default(x, w)  # error: [dtype-mismatch]
    return (low, pointwise, double, elsewhere, again)
"#,
    );
}

#[test]
fn a_wrapper_applies_the_devices_default_precision_to_its_subgraph() {
    check(
        r#"
class GraphModule(torch.nn.Module):
    def forward(self, x: "f32[3, 3][3, 1]cuda:0"):
        submod_1 = self.submod_1
        wrapped = torch.ops.higher_order.wrap_with_autocast('cuda', None, True, False, submod_1, x)
        mm = wrapped[0]  # infers: f16[3, 3][3, 1]cuda:0
        after = torch.ops.aten.mm.default(x, x)  # infers: f32[3, 3][3, 1]cuda:0
        return (mm, after)

    class submod_1(torch.nn.Module):
        def forward(self, x: "f32[3, 3][3, 1]cuda:0"):
            mm = torch.ops.aten.mm.default(x, x)
            return (mm,)
"#,
    );
}

#[test]
fn each_device_widens_its_own_operators() {
    let checked = check(
        r#"
def forward(self, x: "f16[2, 3][3, 1]cuda:0", y: "f32[3][1]cuda:0", c: "bf16[1, 2, 3][6, 3, 1]cpu"):
    gpu = torch.amp.autocast_mode._enter_autocast('cuda', torch.float16, True, None)
    cpu = torch.amp.autocast_mode._enter_autocast('cpu', torch.bfloat16, True, None)
    softmax: "f32[2, 3][3, 1]cuda:0" = torch.ops.aten.softmax.int(x, 1)
    given = x.softmax(1, dtype = torch.float16)  # infers: f16[2, 3][3, 1]cuda:0
    power = x ** 2  # infers: f32[2, 3][3, 1]cuda:0
    row = x[0]
    narrow = torch.dot(row, row)  # infers: f16[][]cuda:0
    widest = torch.dot(row, y)  # infers: f32[][]cuda:0
    kept = c.softmax(1)  # infers: bf16[1, 2, 3][6, 3, 1]cpu
    padded = torch._C._nn.pad(c, (1, 1), 'reflect', None)  # infers: f32[1, 2, 5][10, 5, 1]cpu
    wrong: "f16[2, 3][3, 1]cuda:0" = x.exp()  # error: [annotation-mismatch]
    return (softmax,)
"#,
    );
    assert_eq!(checked.counts().unverified(), 0);
}

#[test]
fn a_cast_that_only_some_versions_make_may_be_absent_and_is_then_unverified() {
    let checked = check(
        r#"
def forward(self, x: "f16[2, 3][3, 1]cuda:0"):
    region = torch.amp.autocast_mode._enter_autocast('cuda', torch.float16, True, None)
    newer: "f32[2, 3][3, 1]cuda:0" = torch.rms_norm(x, (3,))
    older: "f16[2, 3][3, 1]cuda:0" = torch.rms_norm(x, (3,))
    never: "bf16[2, 3][3, 1]cuda:0" = torch.rms_norm(x, (3,))  # error: [annotation-mismatch]
    return (newer,)
"#,
    );
    assert_eq!(checked.counts().unverified(), 1);
}

#[test]
fn a_setter_holds_until_the_region_around_it_ends() {
    check(
        r#"
def forward(self, x: "f32[3, 3][3, 1]cpu"):
    region = torch.amp.autocast_mode._enter_autocast('cpu', torch.float16, False, None)
    enabled = torch.set_autocast_enabled('cpu', True)
    half = x @ x  # infers: f16[3, 3][3, 1]cpu
    retyped = torch.set_autocast_dtype('cpu', torch.bfloat16)
    other = x @ x  # infers: bf16[3, 3][3, 1]cpu
    within = torch.cov(x)  # infers: unknown
    end = torch.amp.autocast_mode._exit_autocast(region)
    full = x @ x  # infers: f32[3, 3][3, 1]cpu
    return (full,)
"#,
    );
}

/// Dynamo's graph of a model that was called within `torch.autocast("cuda", torch.bfloat16)`.
const CALLED_UNDER_AUTOCAST: &str = r#"
def forward(self, x: "f32[4, 6][6, 1]cuda:0", w: "f32[6, 6][6, 1]cuda:0"):
    a: "bf16[4, 6][6, 1]cuda:0" = torch._C._nn.linear(x, w)
    b: "f32[4, 6][6, 1]cuda:0" = torch.nn.functional.layer_norm(a, (6,))
    c: "bf16[4, 6][6, 1]cuda:0" = b @ w
    d: "bf16[4, 6][6, 1]cuda:0" = c.relu()
    e: "bf16[4, 6][6, 1]cuda:0" = torch.matmul(d, w)
    f: "f32[4, 6][6, 1]cuda:0" = e.softmax(-1)
    return (f,)
"#;

#[test]
fn one_region_around_the_graph_verifies_every_line() {
    assert_eq!(check(CALLED_UNDER_AUTOCAST).counts().unverified(), 0);
}

#[test]
fn any_other_dtype_on_one_line_of_such_a_graph_is_an_error_on_that_line() {
    for line in CALLED_UNDER_AUTOCAST
        .lines()
        .filter(|line| line.contains("\" = "))
    {
        let own = line.split(['"', '[']).nth(1).unwrap();
        for other in ["f32", "bf16", "f16"]
            .into_iter()
            .filter(|&other| other != own)
        {
            let wrong = format!(
                "{}  # error: [annotation-mismatch]",
                line.replacen(own, other, 1)
            );
            check(&CALLED_UNDER_AUTOCAST.replace(line, &wrong));
        }
    }
}

#[test]
fn no_region_is_assumed_for_aten_calls_or_without_an_annotation_that_shows_it() {
    check(
        r#"
def forward(self, x: "f32[4, 6][6, 1]cuda:0", w: "f32[6, 6][6, 1]cuda:0"):
    mm: "bf16[4, 6][6, 1]cuda:0" = torch.ops.aten.mm.default(x, w)  # error: [annotation-mismatch]
    return (mm,)
"#,
    );
    check(
        r#"
def forward(self, x: "bf16[4, 6][6, 1]cuda:0", w: "f32[6, 6][6, 1]cuda:0"):
    unrelated: "bf16[4, 6][6, 1]cuda:0" = x.relu()
    mixed = x @ w  # error: [dtype-mismatch]
    return (mixed,)
"#,
    );
}

#[test]
fn the_region_outlasts_the_annotations_when_an_input_is_retyped() {
    let scratch = Scratch::empty();
    scratch.write("graph.py", CALLED_UNDER_AUTOCAST);
    let path = format!("{}/graph.py", scratch.root());
    let report = fxi(&["infer", &path, "--input", "x=f32[9, 6]", "--format", "json"]).json();
    assert_eq!(
        report["files"][0]["graphs"][0]["values"]["e"],
        "bf16[9, 6][6, 1]cuda:0"
    );
}
