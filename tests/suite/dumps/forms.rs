use fxi::Code;
use proptest::prelude::*;

use super::{dialect, inferred};
use crate::support::{check, graph, seeded, source};

fn samples() -> Vec<(String, usize)> {
    let expected: serde_json::Map<_, _> = serde_json::from_str(&dialect("expected.json")).unwrap();
    assert!(expected.len() > 100);
    expected
        .into_iter()
        .map(|(name, about)| (name, about["graphs"].as_u64().unwrap() as usize))
        .collect()
}

#[test]
fn every_graph_that_pytorch_printed_is_found_and_sound_and_prints_as_it_reads() {
    for (name, count) in samples() {
        let printed = inferred(dialect(&name));
        assert_eq!(printed.len(), count, "{name}");
        for text in printed {
            assert_eq!(inferred(&text).len(), 1, "{name}");
            assert_eq!(graph(&graph(&text).to_string()), graph(&text), "{name}");
        }
    }
}

#[test]
fn dynamo_graphs_with_typed_inputs_are_verified_in_full() {
    let typed = |name: &str| name.starts_with("dynamo_") && name != "dynamo_code.py";
    for (name, _) in samples()
        .into_iter()
        .filter(|(name, _)| typed(name) || name.contains("runnable"))
    {
        assert_eq!(
            fxi::check(&source(&dialect(&name))).counts().unverified(),
            0,
            "{name}"
        );
    }
}

#[test]
fn a_listing_is_read_as_the_same_graph_as_its_code() {
    let listing = r"graph():
    %x : [num_users=2] = placeholder[target=x]
    %scale : float [#users=1] = placeholder[target=scale](default=0.5)
    %w : [num_users=1] = get_attr[target=blocks.0.weight]
    %n : [num_users=1] = call_method[target=size](args = (%x, -1), kwargs = {})
    %part : [num_users=1] = call_function[target=operator.getitem](args = (%x, (Ellipsis, slice(None, n, 2))), kwargs = {})
    %sum : [num_users=1] = call_function[target=torch.functional.einsum](args = (ij,kj->ik, [%part, %w]), kwargs = {})
    %a : [num_users=1] = call_function[target=torch.ops._c10d_functional.all_reduce.default](args = (%sum, sum, 0), kwargs = {})
    %b : [num_users=1] = call_function[target=torch.full](args = ((2,), (1+2j)), kwargs = {dtype: torch.complex64, device: cuda:0})
    %c : [num_users=0] = call_function[target=torch._assert](args = (%n, it's over, (or under) the limit), kwargs = {})
    %d : [num_users=1] = call_function[target=operator.imul](args = (%a, %scale), kwargs = {})
    return {out: d}
";
    let code = r#"class GraphModule(torch.nn.Module):
    def forward(self, x, scale = 0.5):
        w = getattr(self.blocks, "0").weight
        n = x.size(-1)
        part = x[(Ellipsis, slice(None, n, 2))]
        sum = torch.functional.einsum('ij,kj->ik', [part, w])
        a = torch.ops._c10d_functional.all_reduce.default(sum, 'sum', '0')
        b = torch.full((2,), (1+2j), dtype = torch.complex64, device = 'cuda:0')
        c = torch._assert(n, "it's over, (or under) the limit")
        a *= scale;  d = a
        return {'out': d}
"#;
    assert_eq!(graph(listing).to_string(), graph(code).to_string());
}

#[test]
fn a_listing_with_types_is_checked() {
    let text = r#"graph():
    %x : Tensor "f32[4, 6][6, 1]cpu"[num_users=1] = placeholder[target=x]
    %t : Tensor "f32[4, 6][1, 6]cpu"[num_users=1] = call_function[target=torch.ops.aten.t.default](args = (%x,), kwargs = {})
    %broken : [num_users=1] = call_function[target=f](args = (%t,
    %neg : [num_users=1] = call_function[target=operator.neg](args = (%nowhere,), kwargs = {})
    return (neg, broken)
"#;
    let source = source(text);
    let found: Vec<_> = (fxi::check(&source).diagnostics().iter())
        .map(|finding| {
            (
                source.position(finding.span().range().start).line,
                finding.code(),
            )
        })
        .collect();
    assert_eq!(
        found,
        [
            (3, Code::AnnotationMismatch),
            (4, Code::SyntaxError),
            (5, Code::UndefinedName)
        ]
    );
}

#[test]
fn a_table_is_read_as_the_same_graph_as_its_code() {
    let table = "\
opcode         name        target                                                      args              kwargs
-------------  ----------  ----------------------------------------------------------  ----------------  ------------------
placeholder    x           x                                                           ()                {}
call_module    fc          fc                                                          (x,)              {}
call_function  add         <built-in function add>                                     (fc, 1)           {}
call_function  relu        <function relu at 0x7f>                                     (add,)            {'inplace': False}
call_function  max_pool2d  <function boolean_dispatch.<locals>.fn at 0x7f>             (relu, 2)         {}
call_function  cat         <built-in method cat of type object at 0x7f>                ([x, relu], 1)    {}
call_function  t           aten.t.default                                              (cat,)            {}
call_method    to          to                                                          (t, 'cpu')        {}
output         output      output                                                      ((to, x),)        {}
step 1: loss 0.3
";
    let code = "class GraphModule(torch.nn.Module):
    def forward(self, x):
        fc = self.fc(x)
        add = fc + 1
        relu = torch.nn.functional.relu(add, inplace = False)
        max_pool2d = torch.nn.functional.max_pool2d(relu, 2)
        cat = torch.cat([x, relu], 1)
        t = torch.ops.aten.t.default(cat)
        to = t.to('cpu')
        return (to, x)
";
    assert_eq!(graph(table).to_string(), graph(code).to_string());
}

#[test]
fn a_shortened_graph_is_checked_as_far_as_it_goes() {
    for gap in [
        "    ...",
        "...",
        "    [... 200 lines ...]",
        "    # ... more of the same",
        "    z = torch.cat([a, ...])",
    ] {
        check(&format!(
            r#"
def forward(self, x: "f32[4]"):
    a: "f32[5]" = torch.ops.aten.neg.default(x)  # error: [annotation-mismatch]
{gap}  # error: [incomplete-graph]
    b: "f32[2, 3]" = torch.ops.aten.neg.default(left_out);  left_out = None
    c = torch.ops.aten.mm.default(b, b)  # error: [shape-mismatch]
    return (c, also_left_out)
"#
        ));
    }
}

#[test]
fn an_early_joint_graph_annotates_its_inputs_where_it_unpacks_them() {
    check(
        "
def forward(self, primals, tangents):
    primals_1: f32[3, 7], tangents_1: f32[7], = fx_pytree.tree_flatten_spec([primals, tangents], self._in_spec)
    mul = torch.ops.aten.mul.Tensor(primals_1, tangents_1);  primals_1 = tangents_1 = None  # infers: f32[3, 7]
    return pytree.tree_unflatten([mul], self._out_spec)
",
    );
}

#[test]
fn a_size_may_be_defined_piecewise() {
    check(
        r#"
def forward(self, n: "Sym(u0 + 5*Piecewise((1, Eq(u0, -2) & (u0 < 0)), (0, True)))", x: "f32[Piecewise((1, u0 < 0), (4, True)), 3]"):
    a: "f32[3]" = torch.ops.aten.sum.dim_IntList(x, [0])
    b: "f32[4]" = torch.ops.aten.sum.dim_IntList(x, [0])  # error: [annotation-mismatch]
    return (n, a, b)
"#,
    );
}

#[test]
fn executorch_spells_the_same_operators_in_its_own_ways() {
    check(
        r#"
def forward(self, x: "f32[3, 7]"):
    a = executorch_exir_dialects_edge__ops_aten__softmax_default(x, 1, False)  # infers: f32[3, 7][7, 1]
    b = executorch_exir_dialects_edge__ops_aten_sum_dim_IntList(x, [0])  # infers: f32[7][1]
    c = executorch.exir.dialects.edge._ops.aten.permute_copy.default(x, [1, 0])
    d = exir_ops.edge.aten.mm.default(c, c)  # error: [shape-mismatch]
    return (a, b, d)
"#,
    );
}

#[test]
fn a_graph_in_a_report_is_found() {
    let text = dialect("dynamo_mlp.py");
    let each_line = |prefix: &str| {
        text.lines()
            .map(|line| format!("{prefix}{line}\n"))
            .collect::<String>()
    };
    let reports = [
        format!("It's broken (see below\n\n```python\n{text}```\n\nAny ideas?\n"),
        format!("1. Run it:\n\n   ```\n{}   ```\n", each_line("   ")),
        format!("You wrote:\n\n{}", each_line("> ")),
        format!("INFO:root:got {text}Traceback (most recent call last):\n"),
        each_line("E       "),
        text.replace(' ', "\u{a0}"),
    ];
    for report in reports {
        assert_eq!(inferred(&report), inferred(&text), "{report}");
    }
}

#[test]
fn a_formatter_may_put_released_names_in_parentheses() {
    check(
        r#"
def forward(self, x: "f32[4]", y: "f32[4]"):
    add = x + y
    x = (
        y
    ) = None
    neg = -y  # error: [use-after-release]
    return add
"#,
    );
}

#[test]
fn an_exported_programs_ranges_are_facts() {
    check(
        r#"ExportedProgram:
    class GraphModule(torch.nn.Module):
        def forward(self, x: "f32[s0, 4]"):
            head = torch.ops.aten.slice.Tensor(x, 0, 0, 100)  # infers: f32[s0, 4]
            row = torch.ops.aten.select.int(x, 0, 100)  # error: [index-out-of-range]
            return (head, row)

Graph signature:
    x: USER_INPUT
Range constraints: {s0: VR[2, 100]}
"#,
    );
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_damaged_dump_never_panics(
        name in prop::sample::select(&["graph_str_symbolic_trace.txt", "graph_str_aot_literals.txt", "color_dynamo.txt", "log_cond.log",
            "debug_dynamic_fx_graph_runnable.py", "export_derived_dims.txt", "dynamo_indexing.py", "dynamo_convnet.py", "dynamo_methods.py",
            "dynamo_vmap.py", "dynamic_dynamo_min_max.py", "literals_dynamo.py"][..]),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..12usize, "[-\\[\\](){}%,:=.#'\"é0-9 \t\r\n\x1b]{0,3}|None|\\.\\.\\.|9{19}"), 1..6),
    ) {
        let mut text = dialect(name);
        for (at, length, insertion) in edits {
            let start = text.floor_char_boundary(at.index(text.len()));
            text.replace_range(start..text.floor_char_boundary(start + length), &insertion);
        }
        let source = source(&text);
        let checked = fxi::check(&source);
        for (graph, inference) in checked.graphs() {
            prop_assert!(!inference.lowered(graph).as_ref().unwrap_or(graph).to_string().is_empty());
        }
        for finding in checked.diagnostics() {
            prop_assert!(source.position(finding.span().range().start).line <= text.matches(['\n', '\r']).count() + 1);
        }
    }
}
