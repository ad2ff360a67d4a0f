//! The Dynamo-level graphs of compiled autograd.

use super::dialect;
use crate::support::check;

#[test]
fn every_node_of_a_real_backward_pass_is_verified() {
    for name in [
        "dynamo_compiled_autograd.py",
        "dynamo_compiled_autograd_aot.py",
    ] {
        assert_eq!(check(&dialect(name)).counts().unverified(), 0, "{name}");
    }
}

#[test]
fn gradients_are_worked_out_and_held_to_their_tensors() {
    let text = r#"
def forward(self, L_inputs_ : list):
    l_inputs_ = L_inputs_
    g: "f32[4, 8][8, 1]cpu" = l_inputs_[0]
    x: "f32[4, 6][6, 1]cpu" = l_inputs_[1]
    w: "f32[8, 6][6, 1]cpu" = l_inputs_[2]
    a = OPS_AddmmBackward0([g], [True, False, True], 1, 1, x, 0, [4, 6], [], None, 0, [6, 8], [1, 6])  # infers: (f32[4, 8][8, 1]cpu, None, f32[6, 8][1, 6]cpu)
    b = OPS_validate_outputs([g, None], [((None, None, device(type='cpu'), 15, 0, None), [8], False, 15), None])  # infers: (bf16[8][1]cpu, None)
    c = OPS_validate_outputs([g], [((None, None, device(type='cpu'), 6, 0, None), [4, 7], False, 6)])  # error: [shape-mismatch]
    d = OPS_ReluBackward0([g], [True], x)  # error: [shape-mismatch]
    e = OPS_AccumulateGrad([x], w, w, False)  # error: [shape-mismatch]
    f = OPS_LgammaBackward0([g], [True], g)  # warning: [no-rule]
    return []
"#;
    check(&text.replace("OPS", "torch__dynamo_compiled_autograd_ops"));
}
