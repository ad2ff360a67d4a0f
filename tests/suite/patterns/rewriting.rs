use fxi::testing::{
    CleanUp, EdgeKind, Grade, RewriteError, Rewriter, Rewritten, assert_equivalent, rewrite,
};
use fxi::{Code, Graph, Rules};
use proptest::prelude::*;

use super::{graph_text, rule_text, rules, run};
use crate::support::{graph, seeded, source};

/// The lines as the tables have them. The printed graph must also read back with no finding.
fn body(graph: &Graph) -> String {
    let text = graph.to_string();
    assert_eq!(fxi::check(&source(&text)).diagnostics(), [], "{text}");
    let bare = |line: &str| {
        let code = line
            .trim()
            .split(";  ")
            .next()
            .unwrap()
            .replace("torch.ops.", "");
        code.split_once(": \"")
            .map_or(code.clone(), |(name, rest)| {
                [name, rest.split_once('"').unwrap().1].concat()
            })
    };
    Vec::from_iter(
        text.lines()
            .skip(2)
            .filter(|line| !line.trim().is_empty())
            .map(bare),
    )
    .join("; ")
}

fn applied(rule: &str, before: &str) -> Result<Rewritten, RewriteError> {
    rewrite(&graph(&graph_text(before)), &rules(rule))
}

#[test]
fn a_sound_rule_is_applied_until_it_no_longer_matches() {
    let table = "
a | return a.neg().neg() | return a => p = aten.neg.default(x); q = aten.neg.default(p); r = aten.neg.default(q); s = aten.neg.default(r); t = aten.exp.default(s); return t => t = aten.exp.default(x); return t
a | return a ** 2 | return a * a => p = aten.pow.Tensor_Scalar(x, 2); q = aten.pow.Tensor_Scalar(p, 2); return q => mul = aten.mul.Tensor(x, x); q = aten.mul.Tensor(mul, mul); return q
a | return a ** 2 | return a * a => p = x.pow(2); q = p.exp(); return q => mul = x * x; q = mul.exp(); return q
a, b | return a.type_as(b) | return a => p = aten.exp.default(y); q = aten.type_as.default(x, p); r = aten.exp.default(q); return r => r = aten.exp.default(x); return r
a, d | return aten.max.dim(a, d) | return a.amax([d]), None => m = aten.max.dim(x, 1); v = m[0]; e = aten.exp.default(v); return e => amax = aten.amax.default(x, [1]); e = aten.exp.default(amax); return e
a, b | return a.relu(), b.relu() | return a.clamp_min(0), b.clamp_min(0) => p = aten.relu.default(x); e = aten.exp.default(p); n = aten.neg.default(y); q = aten.relu.default(n); s = aten.add.Tensor(e, q); return s => n = aten.neg.default(y); clamp_min = aten.clamp_min.default(n, 0); clamp_min_1 = aten.clamp_min.default(x, 0); e = aten.exp.default(clamp_min_1); s = aten.add.Tensor(e, clamp_min); return s";
    for line in table.trim().lines() {
        let parts = Vec::from_iter(line.split(" => "));
        let done = applied(parts[0], parts[1]).unwrap_or_else(|error| panic!("{line}: {error}"));
        assert_eq!(body(&done.graph), parts[2]);
        assert_equivalent(&graph(&graph_text(parts[1])), &done.graph);
    }
}

#[test]
fn only_the_nodes_whose_types_change_are_retyped() {
    let before = "def forward(self, x: 'f32[4, 6][6, 1]', w: 'f32[6, 5][5, 1]'):
    kept: 'f32[4, 6]' = torch.ops.aten.exp.default(x)
    mm = torch.ops.aten.mm.default(kept, w)
    t = torch.ops.aten.t.default(mm)
    moved: 'f32[5, 4][1, 5]' = torch.ops.aten.exp.default(t)
    total = torch.ops.aten.sum.default(moved)
    return total";
    let rule = rules("a, b | return (a @ b).t() | return b.t() @ a.t()");
    let text = rewrite(&graph(before), &rule).unwrap().graph.to_string();
    assert!(
        text.contains("kept: 'f32[4, 6]' =") && text.contains("moved: \"f32[5, 4][4, 1]\" ="),
        "{text}"
    );

    let seen = graph(&before.replace("return total", "return moved"));
    let Err(RewriteError::Refused(refusal)) = rewrite(&seen, &rule) else {
        panic!()
    };
    assert_eq!(
        (refusal.application.is_none(), refusal.found.edges[0].kind),
        (true, EdgeKind::Layout)
    );
    assert!(
        Rewriter::new()
            .ignore(EdgeKind::Layout)
            .apply(&seen, &rule)
            .is_ok()
    );
}

#[test]
fn an_unsound_rule_is_refused_with_its_witness() {
    let rule = rule_text("a | return (a * a).sqrt() | return a.clone()");
    // The rule is wrong, although this graph only feeds it positive numbers.
    let refused = run(
        "rewrite GRAPH --rules RULES",
        &graph_text("e = x.exp(); p = e * e; s = p.sqrt(); return s"),
        &rule,
    );
    assert_eq!((refused.status, &*refused.stdout), (1, ""));
    for part in [
        "GRAPH:4: error: `R`, as it is applied at `s`, is unsound",
        "With ",
        "2.0 against -2.0",
        "RULES:5",
    ] {
        assert!(refused.stderr.contains(part), "{part}: {}", refused.stderr);
    }
}

#[test]
fn a_replacement_that_shares_what_is_written_later_is_refused() {
    let refused = applied(
        "a | return a.clone() | return a",
        "c = x.clone(); z = c.zero_(); s = x + c; return s",
    );
    assert!(
        matches!(refused, Err(RewriteError::Refused(own)) if own.found.verdict == Grade::Differs)
    );
}

#[test]
fn a_change_of_sharing_or_of_strides_is_refused_wherever_something_sees_it() {
    let (shares, turns) = (
        "a | return a.clone() | return a",
        "a | return a.clone() | return a.t().contiguous().t()",
    );
    let table = [
        (shares, "c = x.clone(); s = c.exp(); return s", true),
        (shares, "c = x.clone(); v = c.t(); return v", false),
        (
            shares,
            "c = x.clone(); z = x.zero_(); s = c.exp(); return s",
            false,
        ),
        (shares, "e = x.exp(); c = e.clone(); return (e, c)", false),
        (turns, "c = x.clone(); s = c.sum(); return s", true),
        (
            turns,
            "c = aten.clone.default(x); v = aten.as_strided.default(c, [3], [1]); s = aten.sum.default(v); return s",
            false,
        ),
        (
            turns,
            "c = x.clone(); v = c.as_strided([3], [1]); s = v.sum(); return s",
            false,
        ),
        (
            turns,
            "c = x.clone(); v = c.reshape(24); z = v.zero_(); s = c.sum(); return s",
            false,
        ),
    ];
    for (rule, lines, is_applied) in table {
        let done = rewrite(
            &graph(&graph_text(lines).replace("6]cpu", "6][6, 1]cpu")),
            &rules(rule),
        );
        assert_eq!(
            !matches!(done, Err(RewriteError::Refused(_))),
            is_applied,
            "{lines}"
        );
        assert_eq!(done.is_ok(), is_applied, "{lines}");
    }
}

#[test]
fn what_cannot_be_judged_is_applied_only_on_request() {
    let (graph, rule) = (
        graph_text("s = x.relu(); return s"),
        rule_text("a | return a.relu() | return torch.ops.my.relu.default(a)"),
    );
    assert_eq!(run("rewrite GRAPH --rules RULES", &graph, &rule).status, 2);
    let accepted = run(
        "rewrite GRAPH --rules RULES --accept-unknown --format json",
        &graph,
        &rule,
    )
    .json();
    assert_eq!(
        [
            &accepted["verdict"],
            &accepted["applications"][0]["verdict"]
        ],
        ["unknown"; 2]
    );
}

#[test]
fn a_replacement_that_does_not_fit_or_never_ends_is_a_fault_of_the_rule() {
    let table = [
        (
            "a | return a.relu() | return a.sum()",
            Code::ShapeMismatch,
            "a.sum()",
        ),
        (
            "a | return a.relu() | return a.double()",
            Code::DtypeMismatch,
            "a.double()",
        ),
        (
            "a | return a.relu() | return a, a",
            Code::ArgumentMismatch,
            "a, a",
        ),
        ("a | return a.relu() | return 0", Code::InvalidValue, "0"),
        (
            "a | return a.relu() | return a @ a",
            Code::ShapeMismatch,
            "a",
        ),
        ("a | return a.relu()", Code::InvalidValue, "R"),
        (
            "a | return a.relu() | return a.relu()",
            Code::LimitExceeded,
            "a.relu()",
        ),
        (
            "a | return a.relu() | return a.relu().relu()",
            Code::LimitExceeded,
            "a.relu().relu()",
        ),
    ];
    for (rule, code, place) in table {
        let Err(RewriteError::Rule(fault)) = applied(rule, "s = aten.relu.default(x); return s")
        else {
            panic!("{rule}")
        };
        assert_eq!(
            (fault.code(), &rule_text(rule)[fault.span().range()]),
            (code, place),
            "{fault}"
        );
    }
}

#[test]
fn subgraphs_are_rewritten() {
    let graph = graph(&crate::support::read(
        "corpus/dialects/hop_checkpoint_dynamo.py",
    ));
    let done = rewrite(
        &graph,
        &rules("a | return a.sigmoid() | return torch.special.expit(a)"),
    )
    .unwrap();
    assert!(
        done.graph
            .subgraphs()
            .any(|own| own.to_string().contains("expit"))
    );
}

/// The result is also compared as a whole, which the rewriter does not need to do.
fn cleaned(before: &str) -> Rewritten {
    let graph = graph(&graph_text(before).replace("6]cpu", "6][6, 1]cpu"));
    let done = Rewriter::new()
        .clean(CleanUp::ALL)
        .apply(&graph, &Rules::default());
    let done = done.unwrap_or_else(|error| panic!("{before}: {error}"));
    assert_equivalent(&graph, &done.graph);
    done
}

#[test]
fn each_built_in_rule_is_applied_and_proved() {
    let table = "
IdleReshape v = aten.view.default(x, [4, -1])
IdleExpand v = aten.expand.default(x, [-1, 6])
IdleSlice v = aten.slice.Tensor(x, 1, 0, 9)
IdlePermute v = aten.permute.default(x, [0, -1])
IdleAlias v = aten.alias.default(x)
ReshapeTwice u = aten.view.default(x, [24]); v = aten.view.default(u, [2, -1])
ReshapeAfterUnsqueeze u = aten.unsqueeze.default(x, 1); v = aten.view.default(u, [24])
ReshapeAfterSqueeze t = aten.sum.dim_IntList(x, [1], True); u = aten.squeeze.dim(t, 1); v = aten.view.default(u, [2, 2])
PermuteTwice t = aten.view.default(x, [4, 2, 3]); u = aten.permute.default(t, [1, 2, 0]); v = aten.permute.default(u, [0, -1, 1])
TransposeBack u = aten.transpose.int(x, 0, 1); v = aten.transpose.int(u, 0, 1)
TransposeMatrixBack u = aten.t.default(x); v = aten.t.default(u)
IdleCast v = prims.convert_element_type.default(x, torch.float32)
CastThroughWider u = prims.convert_element_type.default(x, torch.float64); v = prims.convert_element_type.default(u, torch.float16)";
    let files = ["views", "casts"]
        .map(|name| crate::support::read(format!("src/engines/rules/rewrite/{name}.py")));
    assert_eq!(
        files.concat().matches("\nclass ").count(),
        table.trim().lines().count()
    );
    files
        .iter()
        .for_each(|text| _ = Rules::parse(text).unwrap());
    for (rule, lines) in table
        .trim()
        .lines()
        .map(|line| line.split_once(' ').unwrap())
    {
        let done = cleaned(&format!("{lines}; e = aten.exp.default(v); return e"));
        let made = Vec::from_iter(
            done.applications
                .iter()
                .map(|own| (&*own.rule, own.verdict)),
        );
        assert_eq!(
            (made, done.verdict),
            (vec![(rule, Grade::Proved)], Grade::Proved)
        );
    }
}

#[test]
fn clean_ups_remove_what_nothing_can_see() {
    let done = cleaned(
        "d = aten.exp.default(y); a = aten.sum.dim_IntList(x, [1]); b = aten.sum.dim_IntList(x, dim=[1], keepdim=False); s = aten.mul.Tensor(a, b); return s",
    );
    assert_eq!(
        (&*body(&done.graph), done.removed),
        (
            "a = aten.sum.dim_IntList(x, [1]); s = aten.mul.Tensor(a, a); return s",
            2
        )
    );
    let kept = "
a = aten.exp.default(x); b = aten.exp.default(x); return (a, b)
a = aten.exp.default(x); z = aten.zero_.default(x); b = aten.exp.default(x); s = aten.add.Tensor(a, b); return s
a = aten.exp.default(x); b = aten.exp.default(x); z = aten.zero_.default(b); s = aten.add.Tensor(a, b); return s
a = aten.rand_like.default(x); b = aten.rand_like.default(x); c = aten.rand_like.default(x); s = aten.add.Tensor(a, c); return s
m = aten.max.dim(x, 1); a = m[0]; n = aten.max.dim(x, 1); b = n[0]; return (a, b)
c = aten._to_copy.default(x, dtype = torch.float32); z = aten.zero_.default(x); s = aten.exp.default(c); return s
u = prims.convert_element_type.default(x, torch.float16); v = prims.convert_element_type.default(u, torch.float32); return v";
    kept.trim()
        .lines()
        .for_each(|lines| assert_eq!(body(&cleaned(lines).graph), lines));
}

proptest! {
    #![proptest_config(seeded(40))]


    #[test]
    fn clean_ups_keep_what_any_graph_computes(steps in prop::collection::vec((0..10usize, any::<prop::sample::Index>()), 1..10)) {
        let calls = [
            "aten.exp.default(@)", "aten.reshape.default(@, [6, 6])", "aten.permute.default(@, [1, 0])", "aten.t.default(@)",
            "aten.alias.default(@)", "aten._to_copy.default(@, dtype=torch.float32)", "aten._to_copy.default(@, dtype=torch.float64)",
            "aten.add.Tensor(@, v0)", "aten.neg_.default(@)", "aten.expand.default(@, [6, 6])",
        ];
        let line = |(place, (call, operand)): (usize, &(usize, prop::sample::Index))| {
            format!("v{} = {}; ", place + 1, calls[*call].replace('@', &format!("v{}", operand.index(place + 1))))
        };
        let lines = String::from_iter(steps.iter().enumerate().map(line));
        let done = cleaned(&format!("v0 = w; {lines}return (v{}, v{})", steps.len(), steps.len() / 2));
        let again = Rewriter::new().clean(CleanUp::ALL).apply(&done.graph, &Rules::default()).unwrap();
        prop_assert!(done.verdict <= Grade::Tested && again.graph == done.graph);
    }
}
