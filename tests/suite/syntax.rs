//! Parsing, recovery from broken lines, and printing.

use fxi::Source;

use crate::support::{BROKEN, check, graph, read, source};

#[test]
fn a_broken_line_gives_one_finding_and_the_rest_is_still_checked() {
    for broken in [
        "torch.ops.aten.relu.default(x;  x = None",
        "torch.ops.aten.relu.default(x",
        "torch.ops.aten.relu.default(x))",
        "torch.ops.aten.view.default(x, [4)",
        "torch.ops.aten.relu.default(x x)",
        "torch.ops.aten.relu.default(nowhere, a = 1, 2)",
        "torch.ops.aten.relu.default(x, a = 1, a = 1)",
        "torch.ops.aten.relu.default(torch.ops.aten.neg.default(x))",
        "torch.ops.aten.div.Tensor_mode(x, 2, rounding_mode = 'floor)",
        "x +",
        "é§",
    ] {
        check(&format!(
            r#"
def forward(self, x: "f32[4]", y: "f32[5]"):
    a: "f32[4]" = {broken}  # error: [syntax-error]
    b = torch.ops.aten.neg.default(a)  # infers: f32[4][1]
    c = torch.ops.aten.add.Tensor(b, y)  # error: [shape-mismatch]
    return (c,)
"#
        ));
    }
}

#[test]
fn a_broken_header_keeps_the_inputs_that_can_be_made_out() {
    check(
        r#"
def forward(self, x: "f32[4]" y: "f32[5]", z:  # error: [syntax-error]
    a = torch.ops.aten.neg.default(z)
    b = torch.ops.aten.add.Tensor(x, y)  # error: [shape-mismatch]
    return (a, b  # error: [syntax-error]
"#,
    );
}

#[test]
fn misused_names_are_reported_once_each() {
    let checked = check(
        r#"
def forward(self, weight: "f32[4]", x: "f32[4]"):
    a = torch.ops.aten.add.Tensor(wieght, late);  x = None  # error: [undefined-name]  # error: [undefined-name]
    late = torch.ops.aten.neg.default(wieght)
    b: "f32[4]" = torch.ops.aten.neg.default(x)  # error: [use-after-release]
    c = torch.ops.aten.add.Tensor(b, x)
    return (c,)
"#,
    );
    let [misspelt, early, released] = checked.diagnostics() else {
        unreachable!()
    };
    assert_eq!(misspelt.help(), "did you mean `weight`?");
    assert_eq!(early.message(), "`late` is read before it is defined");
    assert_eq!(released.node(), Some("b"));
}

#[test]
fn a_subgraph_has_its_own_names() {
    let checked = check(
        r#"
class <lambda>(torch.nn.Module):
    def forward(self, x: "f32[4]", outer: "f32[4]"):
        return (x,)

    class true_graph_0(torch.nn.Module):
        def forward(self, x: "i64[2]"):
            neg = torch.ops.aten.neg.default(x)  # infers: i64[2][1]
            add = torch.ops.aten.add.Tensor(neg, outer)  # error: [undefined-name]
            return (add,)
"#,
    );
    assert_eq!((checked.counts().graphs, checked.counts().nodes), (1, 7));
}

#[test]
fn a_graph_is_straight_code_that_ends_at_its_return() {
    check(
        r#"
def forward(self, x: "f32[4]"):
      a = torch.ops.aten.neg.default(x)  # error: [syntax-error]
    b = torch.ops.aten.neg.default(a)
    assert b  # error: [syntax-error]
    c, d = torch.ops.aten.max.dim(b, 0)  # error: [syntax-error]
    return (c, d)
    e = torch.ops.aten.neg.default(a)  # error: [syntax-error]
"#,
    );
}

#[test]
fn annotations_that_begin_like_a_type_must_be_one() {
    check(
        r#"
def forward(
    self,
    a: "f32[4,, 6]",  # error: [invalid-annotation]
    b: "float32[4]",  # error: [invalid-annotation]
    c: "f32[4, 6][1]cpu",  # error: [invalid-annotation]
    d: "f32[-4]",  # error: [invalid-annotation]
    e: "f32[99999999999999999999]",  # error: [size-overflow]
    f: "f32[4294967296, 4294967296]",  # error: [size-overflow]
    g: "DTensor(f32[8][1]cpu, R)",  # infers: f32[8]cpu
    h : torch.Tensor,  # infers: unknown
    i: f32[s0, 3],  # infers: f32[s0, 3]
    j: "Sym(u0 >= 0)",  # infers: Sym(u0 >= 0)
    k: "Sym(-s0//2 - s1**2 % 4)",  # infers: Sym(-s0 + (s0//2) - Mod(s1**2, 4))
):
    return (a,)
"#,
    );
}

#[test]
fn joint_graphs_take_their_inputs_from_the_flattened_parameters() {
    let graph = graph(
        r#"
class inner_f(torch.nn.Module):
    def forward(self, primals, tangents):
        primals_1: "f32[4][1]cpu"; tangents_1: "f32[4][1]cpu";

        primals_1, tangents_1, = fx_pytree.tree_flatten_spec([primals, tangents], self._in_spec)
        mul = torch.ops.aten.mul.Tensor(primals_1, tangents_1);  primals_1 = tangents_1 = None
        return pytree.tree_unflatten([mul], self._out_spec)
"#,
    );
    assert_eq!(
        graph
            .nodes()
            .map(|(_, node)| node.name())
            .collect::<Vec<_>>(),
        ["primals_1", "tangents_1", "mul", "output"]
    );
}

#[test]
fn every_form_of_line_prints_as_it_was_written() {
    let text = r#"class <lambda>(torch.nn.Module):
    def forward(self, L_x_: "f32[3]", scale : float = 0.5, *rest, **options):
        x = L_x_

        # File: C:\my model.py:3 in forward, code: y = x.f(1)  # not the end
        a = x.clamp(-inf, max = 1e-05, other = {'k': (1,), 2: ()})
        b = a[(Ellipsis, slice(None, -1, 2))];  a = None
        b[0] = 1e+16;  c = b;  b = None
        c += (1.5-2j);  d = c;  c = None
        e = (-2) ** d;  d = None
        f = ~e;  e = None
        g = f.real;  f = None

        # No stacktrace found for following nodes
        w = self.layer.weight
        h = self.layer(g, w, "it's", 'a\n"\'\\');  g = w = None
        i = getattr(self.blocks, "0")(h, complex(0.0, 1.0), nan);  h = None
        unused = torch.full((2,), -0.0, dtype = torch.bfloat16, device = device(type='cuda', index=1));  unused = None
        return (i, x, None)

    class body(torch.nn.Module):
        def forward(self):
            return []
"#;
    assert_eq!(graph(text).to_string(), text);
    let graph = graph(text);
    let origin = graph[graph.find("g").unwrap()].origin().unwrap();
    assert_eq!(
        (&*origin.file, origin.line, origin.function.as_deref()),
        ("C:\\my model.py", 3, Some("forward"))
    );
    assert_eq!(graph[graph.find("w").unwrap()].origin(), None);
}

#[test]
fn a_formatter_does_not_change_the_graph() {
    let formatted = r#"
import torch

class GraphModule(torch.nn.Module):
    """Not a graph: def forward(self, ("""

    def forward(
        self, x: 'f32[8, 64][64, 1]cuda:0', weight: "f32[10, 64][64, 1]cuda:0"
    ):
        # File: model.py:12 in forward, code: return self.head(x.relu())
        relu: "f32[8, 64][64, 1]cuda:0" = (
            torch.ops.aten.relu.default(x)
        )
        x = None
        mm: "f32[8, 10][10, 1]cuda:0" = torch.ops.aten.mm.default(
            relu,  # a comment (
            weight,
        )
        relu = \
            weight = (None)
        return mm,
"#;
    assert_eq!(graph(formatted), graph(&read(BROKEN)));
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = read(BROKEN);
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>()
    };
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let variants = [
        windows.clone().into(),
        utf16(&windows, u16::to_le_bytes),
        utf16(&windows, u16::to_be_bytes),
        clean.replace('\n', "\r").into(),
        clean.replace("    ", "\t").replace(";  ", ";\t").into(),
        clean.replace('\n', "  \n").into(),
        clean.trim_end().into(),
        format!("  {}", clean.replace('\n', "\n  ")).into(),
        [clean.as_bytes(), b"# caf\xe9\n"].concat(),
    ];
    let findings = |source: &Source| -> Vec<_> {
        let line = |d: &fxi::Diagnostic| source.position(d.span().range().start).line;
        fxi::check(source)
            .diagnostics()
            .iter()
            .map(|d| (line(d), d.to_string(), d.origin().cloned()))
            .collect()
    };
    for bytes in variants {
        let saved = Source::from_reader(&bytes[..]).unwrap();
        assert_eq!(fxi::parse(&saved).graphs, [graph(&clean)]);
        assert_eq!(findings(&saved), findings(&source(&clean)));
    }
}
