//! The types here are those that PyTorch 2.14.1 gives.

use super::dialect;
use crate::support::{check, source};

#[test]
fn calls_resolve_to_the_overload_that_python_picks() {
    check(
        r#"
def forward(self, x: "f32[4, 6][6, 1]cpu", i: "i64[4][1]cpu"):
    a = x.std(1)  # infers: f32[4][1]cpu
    b = x.std(True)  # infers: f32[][]cpu
    c = torch.max(x, 1)  # infers: (f32[4][1]cpu, i64[4][1]cpu)
    d = c.indices  # infers: i64[4][1]cpu
    e = torch.max(x, x)  # infers: f32[4, 6][6, 1]cpu
    f = torch.sum(input = x, axis = 0, keepdims = True, dtype = float)  # infers: f64[1, 6][6, 1]cpu
    g = x.view(torch.int16)  # infers: i16[4, 12][12, 1]cpu
    h = x.view(-1)  # infers: f32[24][1]cpu
    j = torch.zeros(2, 3, requires_grad = True, device = 'cuda:0')  # infers: f32[2, 3][3, 1]cuda:0
    z = torch.tensor(0, dtype = <class 'float'>)  # infers: f64[][]cpu
    k = 1 / i  # infers: f32[4][1]cpu
    l = x.type(torch.HalfTensor)  # infers: f16[4, 6][6, 1]cpu
    m = torch.tensor([[1, 2.5]])  # infers: f32[1, 2][2, 1]cpu
    n = torch.ops.aten.t(x)  # infers: f32[6, 4][1, 6]cpu
    o = n.view(24)  # error: [layout-mismatch]
    p = torch.ops.aten.t(x, 1)  # error: [argument-mismatch]
    q = x.no_such_method()  # warning: [no-rule]
    r = torch.add(x, 2, x)  # warning: [no-rule]
    return x
"#,
    );
}

#[test]
fn functions_written_in_python_come_to_their_operators() {
    check(
        r#"
def forward(self, x: "f32[2, 3, 8, 8][192, 64, 8, 1]cpu", t: "i64[2, 8, 8][64, 8, 1]cpu", w: "f32[10, 5][5, 1]cpu"):
    a = torch.nn.functional.interpolate(x, None, 1.5, 'bilinear', False)  # infers: f32[2, 3, 12, 12][432, 144, 12, 1]cpu
    b = torch.nn.functional.interpolate(x, scale_factor = 0.5, mode = 'area')  # infers: f32[2, 3, 4, 4][48, 16, 4, 1]cpu
    c = torch.nn.functional.adaptive_max_pool2d(x, (None, 2))  # infers: f32[2, 3, 8, 2][48, 16, 2, 1]cpu
    d = torch.nn.functional.adaptive_avg_pool2d(x, 1)  # infers: f32[2, 3, 1, 1][3, 1, 1, 1]cpu
    e = torch.nn.functional.cross_entropy(x, t, reduction = 'none')  # infers: f32[2, 8, 8][64, 8, 1]cpu
    f = torch.nn.functional.embedding(t, w)  # infers: f32[2, 8, 8, 5][320, 40, 5, 1]cpu
    g = torch.nn.functional.normalize(w)  # infers: f32[10, 5][5, 1]cpu
    h = torch.nn.functional.layer_norm(x, (3,))  # error: [shape-mismatch]
    return x
"#,
    );
}

#[test]
fn indexing_follows_pytorch() {
    check(
        r#"
def forward(self, x: "f32[2, 3, 4]", i: "i64[5]", mask: "b8[2, 3]"):
    a = x[(0, slice(None, None, None), i)]  # infers: f32[3, 5]
    b = x[(i, slice(None, None, None), i)]  # infers: f32[5, 3]
    c = x[(mask, slice(1, None, 2))]  # infers: f32[u0, 2]
    d = x[(None, 0, 3)]  # error: [index-out-of-range]
    e = x[(mask, 0, 0)]  # error: [rank-mismatch]
    x[0] = i;  f = x  # error: [shape-mismatch]
    return x
"#,
    );
}

#[test]
fn sizes_dtypes_and_devices_flow_through_python_values() {
    check(
        r#"
def forward(self, x: "f16[s0, 6, 8][48, 8, 1]cuda:0"):
    size = x.size()
    head = size[slice(None, -1, None)]
    shape = head + (2, 4)
    a = x.view(shape)  # infers: f16[s0, 6, 2, 4][48, 8, 4, 1]cuda:0
    last = size[-1]
    root = math_sqrt(last)
    whole = math_floor(root)  # infers: Sym(2)
    dtype = x.dtype
    place = x.device
    b = torch.ones(whole, dtype = dtype, device = place)  # infers: f16[2][1]cuda:0
    return x
"#,
    );
}

#[test]
fn what_only_the_annotation_shows_is_trusted_and_counted() {
    let checked = check(
        r#"
def forward(self, x: "f32[4, 6][6, 1]cuda:0", w: "f32[2, 6][6, 1]cuda:0"):
    default_dtype: "bf16[3][1]cpu" = torch.zeros(3)
    wrong_shape: "bf16[4, 3]" = torch._C._nn.linear(x, w)  # error: [annotation-mismatch]
    never_autocast: "bf16[4, 6]" = x.relu()  # error: [annotation-mismatch]
    return x
"#,
    );
    assert_eq!(checked.counts().unverified(), 1);
}

#[test]
fn the_lowered_graph_gives_every_node_the_same_type_by_aten_rules_alone() {
    for name in [
        "dynamo_convnet.py",
        "dynamo_indexing.py",
        "dynamo_methods.py",
        "dynamo_operators.py",
        "dynamo_autocast_grad.py",
    ] {
        let graph = &fxi::parse(&source(&dialect(name))).graphs[0];
        let inference = fxi::infer(graph);
        let lowered = inference.lowered(graph).unwrap();
        let again = fxi::infer(&lowered);
        assert_eq!(again.diagnostics(), [], "{name}");
        for (id, node) in graph
            .nodes()
            .filter(|(id, _)| inference.value(*id).as_tensor().is_some())
        {
            assert_eq!(
                again.value(id).to_string(),
                inference.value(id).to_string(),
                "{name}: {}",
                node.name()
            );
            assert!(
                !matches!(
                    lowered[id].target(),
                    fxi::Target::Method(_) | fxi::Target::Operator(_)
                ),
                "{name}: {}",
                node.name()
            );
        }
    }
}

#[test]
fn attributes_follow_from_the_tensors_type() {
    let checked = check(
        r#"
def forward(self, x: "f32[4, 6][1, 4]cuda:0"):
    a = x.data  # infers: f32[4, 6][1, 4]cuda:0
    b = torch._C._autograd._get_data_attr(x)  # infers: f32[4, 6][1, 4]cuda:0
    c = x.grad  # infers: f32[4, 6]cuda:0
    d = x.nbytes  # infers: Sym(96)
    e = x.is_cuda  # infers: Sym(True)
    f = torch.linalg.qr(x)
    g = f.Q
    h: "f32[6, 4]" = x.grad  # error: [annotation-mismatch]
    return x
"#,
    );
    assert_eq!(checked.counts().unverified(), 0);
}
