//! Regions in which some operators convert their operands.

use crate::support::check;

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
fn what_autocast_may_widen_is_never_reported() {
    check(
        r#"
def forward(self, x: "f16[2, 3][3, 1]cuda:0"):
    region = torch.amp.autocast_mode._enter_autocast('cuda', torch.float16, True, None)
    softmax: "f32[2, 3][3, 1]cuda:0" = torch.ops.aten.softmax.int(x, 1)
    return (softmax,)
"#,
    );
}
