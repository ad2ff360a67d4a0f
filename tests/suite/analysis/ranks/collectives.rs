//! Whether the collectives of the ranks agree.

use serde_json::json;

use super::{INPUTS, SUM, compare, compare_texts, found, rank_text};
use crate::analysis::{assert_fails, graph_text, run_with, subgraph};

#[test]
fn the_first_difference_is_reported_on_the_rank_in_the_minority() {
    for odd in [
        "all_gather_into_tensor.default(x, 3, '0')",
        "all_reduce.default(x, 'max', '0')",
        "all_reduce.default(y, 'sum', '0')",
        "all_reduce.default(h, 'sum', '0')",
        "all_reduce_coalesced.default([x], 'sum', '0')",
    ] {
        assert_eq!(
            found(&[&[SUM, odd, odd], &[SUM, SUM, SUM], &[SUM, SUM, SUM]], ""),
            ["0:4 collective-mismatch"],
            "{odd}"
        );
    }
    assert_eq!(
        found(
            &[
                &["broadcast.default(x, 0, '0')"],
                &["broadcast.default(x, 1, '0')"]
            ],
            ""
        ),
        ["1:3 collective-mismatch"]
    );
}

#[test]
fn both_calls_are_shown() {
    let ranks: [&[&str]; 2] = [&[SUM], &["all_reduce.default(y, 'sum', '0')"]];
    let run = compare(&ranks, "");
    assert_fails(
        &run,
        1,
        "differs in its input shape: all_reduce (sum) of f32[2, 6] on rank 1, but all_reduce (sum) of f32[4, 6] on rank 0",
    );
    assert!(
        run.stdout.contains("r1.py:3:14")
            && run.stdout.contains("r0.py:3:14")
            && run.stdout.matches("Help").count() == 1
    );
    let file = &compare(&ranks, "--format json").json()["files"][1];
    assert_eq!(
        json!([
            file["graphs"],
            file["nodes"],
            file["diagnostics"][0]["related"][0]["path"]
        ]),
        json!([1, 6, "r0.py"])
    );
}

#[test]
fn a_missing_or_extra_collective_is_the_odd_ranks() {
    assert_eq!(
        found(&[&[SUM, SUM], &[SUM], &[SUM, SUM]], ""),
        ["1:4 collective-mismatch"]
    );
    assert_eq!(
        found(&[&[SUM, SUM], &[SUM], &[SUM]], ""),
        ["0:4 collective-mismatch"]
    );
    assert_eq!(found(&[&[SUM], &[]], ""), ["1:3 collective-mismatch"]);
}

#[test]
fn forms_in_place_agree_and_unbound_sizes_are_not_judged() {
    let (open, fixed) = (
        "all_reduce.default(d, 'sum', '0')",
        "all_reduce.default(y, 'sum', '0')",
    );
    assert_eq!(
        found(
            &[&[SUM, open], &["all_reduce_.default(x, 'sum', '0')", open]],
            ""
        ),
        [""; 0]
    );
    let unlike = found(&[&[open], &[fixed]], "");
    assert!(
        matches!(&unlike[..], [only] if only.ends_with("unjudged-call")),
        "{unlike:?}"
    );
}

#[test]
fn a_group_has_as_many_members_as_its_calls_say() {
    let gather = ["all_gather_into_tensor.default(x, 2, '7')"];
    assert_eq!(found(&[&gather, &gather, &[]], ""), [""; 0]);
    assert_eq!(
        found(&[&gather, &gather, &gather, &gather], ""),
        ["0:3 group-mismatch"]
    );
    assert_eq!(
        found(
            &[&gather, &gather, &gather, &gather],
            "--group 7=0,2 --group 7=1,3"
        ),
        [""; 0]
    );
    assert_eq!(
        found(&[&gather, &gather, &gather], "--group 7=0,1"),
        ["2:3 group-mismatch"]
    );
    assert_eq!(
        found(&[&gather, &[], &[]], "--group 7=0,2"),
        ["2:3 collective-mismatch"]
    );
    assert_eq!(
        found(&[&["all_reduce.default(x, 'sum', '7')"], &[]], ""),
        ["0:3 lone-group"]
    );
    assert_fails(
        &compare(&[&gather, &gather], "--group 7=0,5"),
        2,
        "lists rank 5",
    );
}

#[test]
fn each_rank_expects_what_the_others_send() {
    let first = ["all_to_all_single.default(x, [1, 2], [1, 3], '0')"];
    assert_eq!(
        found(
            &[
                &first,
                &["all_to_all_single.default(y, [3, 0], [2, 0], '0')"]
            ],
            ""
        ),
        [""; 0]
    );
    assert_fails(
        &compare(
            &[
                &first,
                &["all_to_all_single.default(y, [4, 0], [2, 0], '0')"],
            ],
            "",
        ),
        1,
        "rank 0 sends 3 rows to rank 1, which expects 4",
    );
    assert_eq!(found(&[&first, &first, &first], ""), ["0:3 group-mismatch"]);
}

#[test]
fn each_send_needs_its_receive() {
    let send = ["isend.default(x, 1, 5, '0')"];
    assert_eq!(
        found(&[&send, &["irecv.default(x, 0, 5, '0')"]], ""),
        [""; 0]
    );
    assert_eq!(
        found(
            &[
                &send,
                &["batch_p2p_ops.default(['irecv'], [0], [5], [x], '0')"]
            ],
            ""
        ),
        [""; 0]
    );
    for (other, message) in [
        ("irecv.default(x, 0, 6, '0')", "rank 1 uses tag 6"),
        (
            "irecv.default(y, 0, 5, '0')",
            "but rank 1 receives f32[2, 6]",
        ),
        (
            "irecv.default(h, 0, 5, '0')",
            "but rank 1 receives f16[4, 6]",
        ),
        ("isend.default(x, 0, 5, '0')", "which rank 1 never receives"),
        ("isend.default(x, 2, 5, '0')", "names member 2"),
    ] {
        assert_fails(&compare(&[&send, &[other]], ""), 1, message);
    }
    // A peer is counted within its group.
    assert_eq!(
        found(
            &[
                &[],
                &["isend.default(x, 1, 0, 'p')"],
                &["irecv.default(x, 0, 0, 'p')"]
            ],
            ""
        ),
        [""; 0]
    );
}

#[test]
fn ranks_that_use_two_groups_in_opposite_orders_wait_for_each_other() {
    let other = "all_reduce.default(x, 'sum', '1')";
    assert_eq!(found(&[&[SUM, other], &[SUM, other]], ""), [""; 0]);
    let run = compare(&[&[SUM, SUM, other], &[SUM, other, SUM]], "");
    assert_fails(
        &run,
        1,
        "rank 0 waits for rank 1 on group '0', rank 1 waits for rank 0 on group '1'",
    );
    assert!(run.stdout.contains("r0.py:4:") && run.stdout.contains("r1.py:4:"));
}

#[test]
fn reading_a_result_before_its_wait_is_a_warning() {
    let text = |reader: &str| {
        let body = format!(
            "sum = c10d.{SUM}\nt = aten.t.default(sum)\nearly = aten.neg.default({reader})\nwaited = c10d.wait_tensor.default(sum)\nlate = aten.neg.default(t)\nreturn (late,)"
        );
        graph_text(INPUTS, &body)
    };
    let run = compare_texts(&[text("x"), text("t")], "--format short");
    assert_eq!(
        (run.status, run.stdout.trim()),
        (
            0,
            "r1.py:5:44: warning[unwaited-result]: `early` reads the result of `sum` before it is waited for"
        )
    );
}

#[test]
fn a_collective_in_one_branch_ends_the_comparison() {
    let branching = |other: &str| {
        graph_text(
            r#"p: "b8[]", x: "f32[4, 6]""#,
            "yes = self.yes\nno = self.no\ncond = hop.cond(p, yes, no, (x,))\nreturn (x,)",
        ) + &subgraph(
            "yes",
            r#"x: "f32[4, 6]""#,
            &format!("out = c10d.{SUM}\nreturn (out,)"),
        ) + &subgraph(
            "no",
            r#"x: "f32[4, 6]""#,
            &format!("out = {other}\nreturn (out,)"),
        )
    };
    assert_fails(
        &compare_texts(
            &[branching("aten.neg.default(x)"), rank_text(&[SUM, SUM])],
            "",
        ),
        0,
        "some were left out",
    );
    assert_eq!(
        compare_texts(&[branching(&format!("c10d.{SUM}")), rank_text(&[SUM])], "").status,
        0
    );
    assert_eq!(
        compare_texts(
            &[branching(&format!("c10d.{SUM}")), rank_text(&[SUM, SUM])],
            ""
        )
        .status,
        1
    );
}

#[test]
fn findings_past_the_limit_are_still_counted() {
    let body: String = (0..1003)
        .map(|n| format!("m{n} = aten.mm.default(x, y)\n"))
        .collect();
    let texts = [graph_text(INPUTS, &(body + "return (x,)")), rank_text(&[])];
    let run = compare_texts(&texts, "--format json");
    assert_eq!(run.json()["files"][0]["omitted_diagnostics"], 3);
    assert_fails(&run, 1, "1,003 errors");
}

fn calling(call: &str) -> String {
    graph_text(
        &format!("{INPUTS}, group, op"),
        &format!("c = torch.ops.{call}\nreturn (x,)"),
    )
}

#[test]
fn the_collectives_of_other_namespaces_are_compared() {
    for call in [
        "c10d.allreduce_.default([x], group, op, None, False)",
        "c10d.broadcast_.default([x], group, 0, 0, False)",
        "c10d.allgather_.default([[x, x]], [x], group, False)",
        "c10d_functional.all_reduce.default(x, 'sum', '', [0, 1], 2)",
        "_dtensor.shard_dim_alltoall.default(x, 0, 1, '0')",
        "vllm.all_reduce.default(x, 'tp:0')",
        "vllm.all_gather(x, 0, 2, group_name = 'tp:0')",
    ] {
        assert_fails(
            &compare_texts(&[calling(call), calling(call)], ""),
            0,
            "2 collectives: 0 errors, 0 warnings",
        );
        assert_fails(
            &compare_texts(&[calling(call), calling(&call.replace('x', "y"))], ""),
            1,
            "in its input shape",
        );
    }
}

#[test]
fn groups_without_a_name_are_all_ranks_unless_the_ranks_form_camps() {
    let [sum, none] = [
        calling("c10d.allreduce_.default([x], group, op, None, False)"),
        rank_text(&[]),
    ];
    assert_fails(
        &compare_texts(&[sum.clone(), none.clone()], ""),
        1,
        "rank 1 lacks collective 1",
    );
    assert_fails(
        &compare_texts(&[sum.clone(), sum.clone(), none.clone(), sum.clone()], ""),
        1,
        "rank 2 lacks",
    );
    assert_fails(
        &compare_texts(&[sum.clone(), sum, none.clone(), none], ""),
        0,
        "unjudged-call",
    );
}

#[test]
fn an_unknown_call_is_a_warning_until_it_is_declared() {
    let [first, second] =
        ["x", "y"].map(|operand| calling(&format!("mylib.sum.default({operand}, 'tp')")));
    let run = |declaration: &str| {
        run_with(
            &[
                ("a.py", &first),
                ("b.py", &second),
                ("fxi.toml", declaration),
            ],
            "ranks a.py b.py --format short",
        )
    };
    assert_fails(&run(""), 0, "mylib.sum.default` may communicate");
    assert_fails(&run(""), 0, "0 errors, 1 warning");
    let declared = "[operators.'mylib.sum']\nschema = '(Tensor x, str team) -> Tensor'\n";
    assert_fails(&run(declared), 0, "0 errors, 0 warnings");
    assert_fails(
        &run(&format!(
            "{declared}collective = {{ kind = 'all_reduce', group = 'team' }}"
        )),
        1,
        "on group 'tp'",
    );
    assert_fails(
        &run(&format!(
            "{declared}collective = {{ kind = 'all_reduce', group = 'x2' }}"
        )),
        2,
        "no parameter called `x2`",
    );
}

#[test]
fn the_collectives_of_a_printed_submodule_are_compared() {
    let split = graph_text(INPUTS, "part = self.submod_0(x)\nreturn (part,)")
        + &subgraph(
            "submod_0",
            r#"x: "f32[4, 6][6, 1]cpu""#,
            &format!("out = c10d.{SUM}\nreturn out"),
        );
    assert_fails(
        &compare_texts(&[split.clone(), rank_text(&[SUM])], ""),
        0,
        "2 collectives: 0 errors, 0 warnings",
    );
    assert_fails(
        &compare_texts(&[split, rank_text(&[])], ""),
        1,
        "rank 1 lacks collective 1",
    );
}
