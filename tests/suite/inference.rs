//! The interpreter: partial knowledge, symbols, storages, and going on after a fault.

use fxi::Dim;

use crate::support::{check, check_calls, graph};

#[test]
fn a_bad_product_is_reported_once_and_checking_goes_on() {
    let checked = check(
        r#"
def forward(self, x: "f32[s0, 64]", w: "f32[10, 64]"):
    bad = torch.ops.aten.mm.default(x, w)  # error: [shape-mismatch]
    relu = torch.ops.aten.relu.default(bad)  # infers: unknown
    trusted: "f32[s0, 10]" = torch.ops.aten.mm.default(x, w)  # error: [shape-mismatch]
    wrong = torch.ops.aten.add.Tensor(trusted, x)  # error: [shape-mismatch]
    t = torch.ops.aten.t.default(w)
    good = torch.ops.aten.mm.default(x, t)  # infers: f32[s0, 10][10, 1]
    return (relu, good)
"#,
    );
    assert_eq!(
        (checked.counts().no_rule, checked.counts().unknown_operands),
        (0, 1)
    );
    let labels: Vec<&str> = checked.diagnostics()[0]
        .labels()
        .iter()
        .map(|label| &*label.message)
        .collect();
    assert_eq!(
        labels,
        [
            "`w` has 10 rows",
            "`w` is f32[10, 64]",
            "`x` has 64 columns",
            "`x` is f32[s0, 64]"
        ]
    );
}

#[test]
fn a_wrong_annotation_does_not_change_what_follows() {
    check(
        r#"
def forward(self, x: "f32[4, 6][6, 1]cpu"):
    a: "f64[4, 6][6, 1]cpu" = torch.ops.aten.relu.default(x)  # error: [annotation-mismatch]
    b: "f32[4, 6][6, 1]cpu" = torch.ops.aten.relu.default(a)  # infers: f32[4, 6][6, 1]cpu
    c: "f64[4, 6][6, 1]cpu" = torch.ops.aten.relu.default(b)  # error: [annotation-mismatch]
    d: "f32[4, 6][6, 1]cuda:0" = torch.ops.aten.relu.default(x)  # error: [annotation-mismatch]
    e: "Sym(4)" = torch.ops.aten.relu.default(x)  # error: [annotation-mismatch]
    f: "f32[4][1]cpu" = torch.ops.aten.max.dim(x, 1)  # error: [annotation-mismatch]
    return (c, d, e, f)
"#,
    );
}

#[test]
fn a_wrong_call_is_reported_once_though_every_later_annotation_follows_the_old_one() {
    check(
        r#"
def forward(self, x: "f32[4, 6]", w: "f32[4, 2]"):
    total: "f32[4]" = torch.ops.aten.sum.dim_IntList(x, [0])  # error: [annotation-mismatch]
    row: "f32[1, 4]" = torch.ops.aten.unsqueeze.default(total, 0)
    mm: "f32[1, 2]" = torch.ops.aten.mm.default(row, w)
    neither: "f32[5]" = torch.ops.aten.relu.default(total)  # error: [annotation-mismatch]
    return (mm, neither)
"#,
    );
}

#[test]
fn after_a_stride_warning_a_call_must_fail_under_both_layouts() {
    check(
        r#"
def forward(self, x: "f32[2, 3, 4][1, 2, 6]cpu"):
    a: "f32[2, 3, 4][12, 4, 1]cpu" = torch.ops.aten.relu.default(x)  # warning: [stride-mismatch]
    b: "f32[2, 3, 4][12, 4, 1]cpu" = torch.ops.aten.neg.default(a)
    flat: "f32[24][1]cpu" = torch.ops.aten.view.default(b, [24])
    mixed = torch.ops.aten.permute.default(b, [1, 0, 2])
    never = torch.ops.aten.view.default(mixed, [24])  # error: [layout-mismatch]
    return (flat, never)
"#,
    );
}

#[test]
fn strides_that_cannot_matter_are_not_compared() {
    check(
        r#"
def forward(self, x: "f32[1, 6][6, 1]cpu", empty: "f32[0, 6][6, 1]cpu"):
    a: "f32[1, 6][99, 1]cpu" = torch.ops.aten.relu.default(x)
    b: "f32[0, 6][1, 7]cpu" = torch.ops.aten.relu.default(empty)
    return (a, b)
"#,
    );
}

#[test]
fn unknown_strides_are_never_guessed() {
    check(
        r#"
def forward(self, x: "f32[4, 6]"):
    t: "f32[6, 4][1, 6]" = torch.ops.aten.t.default(x)  # infers: f32[6, 4]
    view = torch.ops.aten.view.default(t, [24])  # infers: f32[24]
    relu = torch.ops.aten.relu.default(x)  # infers: f32[4, 6]
    total = torch.ops.aten.sum.dim_IntList(x, [0])  # infers: f32[6][1]
    return (view, relu, total)
"#,
    );
}

#[test]
fn an_operator_without_a_rule_is_trusted_counted_and_reported_once_in_a_file() {
    let checked = check(
        r#"
def forward(self, x: "f32[4][1]cpu"):
    a: "i64[7][1]cpu" = torch.ops.mylib.magic.default(x)  # warning: [no-rule]
    b = torch.ops.mylib.magic.default(x)
    c = torch.ops.aten.neg.default(a)  # infers: i64[7][1]cpu
    d = torch.ops.aten.neg.default(b)  # infers: unknown
    e = torch.ops.aten.permutex.default(x, [0])  # warning: [unknown-operator]
    f = torch.ops.aten._cudnn_rnn.default(x)  # error: [argument-mismatch]
    return (c, d, e, f)

def forward(self, x: "f32[4][1]cpu"):
    a = torch.ops.mylib.magic.default(x)
    return (a,)
"#,
    );
    assert_eq!(
        (checked.counts().no_rule, checked.counts().unknown_operands),
        (4, 1)
    );
    assert_eq!(
        checked.diagnostics()[1].help(),
        "did you mean `aten.permute.default`?"
    );
}

#[test]
fn symbolic_sizes_are_wrong_only_if_they_can_never_be_right() {
    check(
        r#"
def forward(self, n: "Sym(s0)", x: "f32[s0, 6][6, 1]cpu", y: "f32[s1, 6][6, 1]cpu"):
    maybe: "f32[s1, 6][6, 1]cpu" = torch.ops.aten.add.Tensor(x, y)
    odd: "f32[(((s0 - 1)//2)) + 1, 6][12, 1]cpu" = torch.ops.aten.slice.Tensor(x, 0, 0, 9223372036854775807, 2)
    typo: "f32[(s0 + 1//2), 6][12, 1]cpu" = torch.ops.aten.slice.Tensor(x, 0, 0, None, 2)  # error: [annotation-mismatch]
    twice: "Sym(2*s0)" = n * 2
    thrice: "Sym(2*s0)" = n * 3  # error: [annotation-mismatch]
    view = torch.ops.aten.view.default(x, [twice, -1])  # infers: f32[2*s0, 3][3, 1]cpu
    short = torch.ops.aten.view.default(x, [twice, 2])  # error: [shape-mismatch]
    both = torch.ops.aten.cat.default([x, y])  # infers: f32[s0 + s1, 6][6, 1]cpu
    never = torch.ops.aten.add.Tensor(both, x)  # error: [shape-mismatch]
    t = torch.ops.aten.t.default(x)
    flat = torch.ops.aten.view.default(t, [-1])  # error: [layout-mismatch]
    head = torch.ops.aten.slice.Tensor(x, 0, 0, 16)  # infers: f32[Min(16, s0), 6][6, 1]cpu
    tail = torch.ops.aten.slice.Tensor(x, 0, 1)  # infers: f32[s0 - 1, 6][6, 1]cpu
    zero = n // 0  # error: [invalid-value]
    return (maybe,)
"#,
    );
}

#[test]
fn a_size_that_depends_on_data_takes_the_dumps_name_for_it() {
    check(
        r#"
def forward(self, x: "f32[5, 3][3, 1]cpu", mask: "b8[5][1]cpu", bytes: "u8[u4][1]cpu"):
    a: "f32[u1, 3][3, 1]cpu" = torch.ops.aten.index.Tensor(x, [mask])  # infers: f32[u1, 3][3, 1]cpu
    b = torch.ops.aten.index.Tensor(x, [mask])  # infers: f32[u6, 3][3, 1]cpu
    c: "f32[u2, 4][4, 1]cpu" = torch.ops.aten.index.Tensor(x, [mask])  # error: [annotation-mismatch]
    return (a, b, c)
"#,
    );
}

#[test]
fn arguments_bind_as_they_do_in_torch_ops() {
    check_calls(
        "aten.slice.Tensor(<f32[4, 3][3, 1]>, step = 2, dim = 0) -> f32[2, 3][6, 1]
         aten.sum.dim_IntList(dim = 1, self = <f32[4, 3][3, 1]>) -> f32[4][1]
         aten.add.Tensor(<i64[4][1]>, 0.5) -> f32[4][1]
         aten.mul.Tensor(<f32[4][1]>, 9223372036854775808) -> f32[4][1]
         aten.mul.Tensor(<f32[4][1]>, 18446744073709551616) -> argument-mismatch
         aten.maximum.default(<f32[4]>, 0) -> argument-mismatch
         aten.mul.Scalar(<f32[4]>, <f32[]>) -> argument-mismatch
         aten.add.Tensor(<f32[4]>, 1, 2) -> argument-mismatch
         aten.add.Tensor(<f32[4]>, 1, other = 2) -> argument-mismatch
         aten.add.Tensor(<f32[4]>) -> argument-mismatch
         aten.relu.default(None) -> argument-mismatch
         aten.view.default(<f32[4]>, 4) -> argument-mismatch
         aten.view.default(<f32[4]>, [4.0]) -> argument-mismatch
         aten.cat.default([<f32[4]>, None]) -> argument-mismatch",
    );
}

#[test]
fn a_literal_must_fit_the_dtype_that_it_fills() {
    check_calls(
        "aten.full.default([2], -3.4028234663852886e+38, dtype = torch.float16) -> invalid-value
         aten.full.default([2], -inf, dtype = torch.float16) -> f16[2][1]cpu
         aten.full.default([2], 256, dtype = torch.uint8) -> invalid-value
         aten.full.default([2], -1, dtype = torch.uint8) -> u8[2][1]cpu",
    );
}

#[test]
fn views_share_a_storage_and_know_their_offset() {
    let graph = graph(
        r#"
def forward(self, x: "f32[4, 6][6, 1]cpu", vague: "f32[4, 6]"):
    relu = torch.ops.aten.relu.default(x)
    row = torch.ops.aten.select.int(relu, 0, -1)
    split = torch.ops.aten.split.Tensor(row, 4)
    tail = split[1]
    flat = torch.ops.aten.reshape.default(relu, [24])
    t = torch.ops.aten.t.default(relu)
    copied = torch.ops.aten.reshape.default(t, [24])
    written = torch.ops.aten.copy_.default(x, relu)
    either = torch.ops.aten.reshape.default(vague, [24])
    return (tail,)
"#,
    );
    let inference = fxi::infer(&graph);
    let tensor = |name| {
        inference
            .value(graph.find(name).unwrap())
            .as_tensor()
            .unwrap()
    };
    assert_eq!(
        [tensor("row").offset(), tensor("tail").offset()],
        [18, 22].map(Dim::from)
    );
    assert_eq!(
        ["row", "tail", "flat", "t"].map(|name| tensor(name).storage()),
        [tensor("relu").storage(); 4]
    );
    assert_eq!(tensor("written").storage(), tensor("x").storage());
    let distinct = std::collections::BTreeSet::from(
        ["x", "relu", "copied"].map(|name| tensor(name).storage().unwrap()),
    );
    assert_eq!(distinct.len(), 3);
    assert_eq!(tensor("either").storage(), None);
}

#[test]
fn a_view_may_reach_past_an_input_but_not_past_a_known_storage() {
    check(
        r#"
def forward(self, x: "f32[4][1]cpu"):
    fine = torch.ops.aten.as_strided.default(x, [5], [1])
    relu = torch.ops.aten.relu.default(x)
    past = torch.ops.aten.as_strided.default(relu, [4], [1], 1)  # error: [index-out-of-range]
    parts = torch.ops.aten.split.Tensor(x, 2)
    third = parts[2]  # error: [index-out-of-range]
    return (fine,)
"#,
    );
}
