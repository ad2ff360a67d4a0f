//! Calls that write to a tensor, or change what it is.

use crate::support::{check, check_calls};

#[test]
fn an_in_place_call_keeps_the_shape_and_dtype_of_its_operand() {
    check_calls(
        "aten.add_.Tensor(<f16[2, 3][1, 2]cpu>, <f32[3][1]cpu>) -> f16[2, 3][1, 2]cpu
         aten.add_.Tensor(<f32[3]>, <f32[2, 3]>) -> shape-mismatch
         aten.mul_.Tensor(<i64[3]>, 0.5) -> dtype-mismatch
         aten.lt_.Scalar(<f32[3]>, 1) -> f32[3]
         aten.abs_.default(<c64[3]>) -> dtype-mismatch
         aten.cumsum_.default(<f32[3]>, 0, dtype = torch.int64) -> dtype-mismatch
         aten.neg_.default(<f32[3][0]cpu>) -> overlapping-write
         aten.fill_.Scalar(<f32[3][0]cpu>, 1) -> f32[3][0]cpu
         aten.dropout_.default(<f32[3][0]cpu>, 0.5, False) -> f32[3][0]cpu
         aten.addbmm_.default(<f32[]>, <f32[2, 3, 4]>, <f32[2, 4, 5]>) -> resized-output",
    );
}

#[test]
fn some_kernels_go_by_out_and_not_by_the_plain_result() {
    check_calls(
        "aten.bartlett_window.periodic_out(1, False, out = <c64[1][1]cpu>) -> c64[1][1]cpu
         aten.bartlett_window.periodic_out(3, False, out = <c64[3][1]cpu>) -> dtype-mismatch
         aten.special_logsumexp.out(<c64[3][1]cpu>, [0], out = <f32[0][1]cpu>) -> f32[][]cpu
         aten.randint_like.low_dtype_out(<b8[][]cpu>, 2, 10, out = <i8[][]cpu>) -> unknown
         aten._stack.out([<f32[2, 3, 4, 5][60, 1, 15, 3]cpu>], 1, out = <f32[0][1]cpu>) -> f32[2, 1, 3, 4, 5][60, 60, 20, 5, 1]cpu
         aten._trilinear.out(<f32[8, 8]>, <f32[8, 8, 8]>, <f32[8, 8]>, [2, 3], [2], [1, 2], [1, 3], out = <f32[0]>) -> f32[8, 0][1, 1]
         aten._trilinear.default(<f32[6, 3]>, <f32[6, 5]>, <f32[6, 4]>, [1, 3], [2, 1], [1, 2], [0]) -> f32[0, 3, 4][12, 4, 1]
         aten.set_.source_Tensor_storage_offset(<i64[2, 3][1, 2]cpu>, <i64[6][1]cpu>, 0, [2, 3]) -> i64[2, 3][1, 2]cpu",
    );
}

#[test]
fn each_kernel_has_its_own_demands_on_out() {
    check_calls(
        "aten.add.out(<f32[3]>, <f32[3]>, out = <f16[3][2]cpu>) -> f16[3][2]cpu
         aten.add.out(<f32[3]>, <f32[3]>, out = <i64[3]>) -> dtype-mismatch
         aten.mm.out(<f32[2, 3]>, <f32[3, 4]>, out = <f64[2, 4]>) -> dtype-mismatch
         aten.zeros_like.out(<f32[3]>, out = <i64[3][1]cpu>) -> i64[3][1]cpu
         aten.randn.out([3], out = <i64[3]>) -> dtype-mismatch
         aten.any.out(<u8[2, 3]>, 0, out = <b8[3]>) -> b8[3]
         aten.exp.out(<f32[2, 3][1, 2]cpu>, out = <f32[0][1]cpu>) -> f32[2, 3][1, 2]cpu
         aten.exp.out(<f32[2, 3]>, out = <f32[5]>) -> resized-output
         aten.exp.out(<f32[3]cpu>, out = <f32[3]cuda:0>) -> device-mismatch
         aten.arange.out(6, out = <i64[2, 3][3, 1]cpu>) -> i64[2, 3][3, 1]cpu
         aten.masked_select.out(<f32[4]cpu>, <b8[4]cpu>, out = <f32[0][1]cpu>) -> f32[u0][1]cpu",
    );
}

#[test]
fn a_foreach_call_applies_its_operator_to_each_item() {
    check_calls(
        "aten._foreach_add.List([<f32[2]>, <i64[3]>], [<f64[1]>, <i64[3]>]) -> (f64[2][1], i64[3][1])
         aten._foreach_neg_.default([<f32[2][2]cpu>]) -> (f32[2][2]cpu,)
         aten._foreach_add.List([<f32[2]>, <f32[3]>], [<f32[2]>]) -> invalid-value
         aten._foreach_add.List([<f32[2]>, <f32[3]>], [<f32[2]>, <f32[2]>]) -> shape-mismatch
         aten._foreach_mul_.Tensor([<f32[2]>], <f32[2]>) -> rank-mismatch",
    );
}

#[test]
fn a_write_must_not_partly_overlap_what_it_reads() {
    check(
        r#"
def forward(self, x: "f32[4, 4][4, 1]cpu"):
    top = torch.ops.aten.slice.Tensor(x, 0, 0, 2)
    middle = torch.ops.aten.slice.Tensor(x, 0, 1, 3)
    bottom = torch.ops.aten.slice.Tensor(x, 0, 2, 4)
    t = torch.ops.aten.t.default(x)
    apart = torch.ops.aten.add_.Tensor(top, bottom)
    same = torch.ops.aten.add_.Tensor(x, x)
    shifted = torch.ops.aten.add_.Tensor(top, middle)  # error: [overlapping-write]
    turned = torch.ops.aten.add.out(t, t, out = x)  # error: [overlapping-write]
    return (apart, same, shifted, turned)
"#,
    );
}

#[test]
fn every_name_of_a_tensor_sees_a_change_of_its_metadata_and_its_views_do_not() {
    check(
        r#"
def forward(self, x: "f32[2, 3][3, 1]cpu", y: "f32[5][2]cpu"):
    view = torch.ops.aten.alias.default(x)
    relu_ = torch.ops.aten.relu_.default(x)
    unsqueeze_ = torch.ops.aten.unsqueeze_.default(relu_, 0)
    a = torch.ops.aten.alias.default(x)  # infers: f32[1, 2, 3][6, 3, 1]cpu
    b = torch.ops.aten.alias.default(view)  # infers: f32[2, 3][3, 1]cpu
    resize_ = torch.ops.aten.resize_.default(x, [4, 4])
    c = torch.ops.aten.alias.default(unsqueeze_)  # infers: f32[4, 4][4, 1]cpu
    set_ = torch.ops.aten.set_.source_Tensor(x, y)
    d = torch.ops.aten.alias.default(relu_)  # infers: f32[5][2]cpu
    empty = torch.ops.aten.empty.memory_format([0])
    mm = torch.ops.aten.mm.out(view, c, out = empty)  # error: [shape-mismatch]
    neg = torch.ops.aten.neg.out(view, out = empty)
    e = torch.ops.aten.alias.default(empty)  # infers: f32[2, 3][3, 1]cpu
    return (a, b, d, e)
"#,
    );
}

#[test]
fn an_offset_is_known_only_in_a_storage_that_the_graph_made() {
    check(
        r#"
def forward(self, x: "f32[4, 3][3, 1]cpu"):
    clone = torch.ops.aten.clone.default(x)
    row = torch.ops.aten.select.int(clone, 0, 2)
    own = torch.ops.aten.sym_storage_offset.default(row)  # infers: Sym(6)
    given: "Sym(8)" = torch.ops.aten.sym_storage_offset.default(x)
    return (own, given)
"#,
    );
}
