//! Calls whose arguments are subgraphs or other operators.

use crate::support::check;

/// Checks `lines`, which may use these inputs and subgraphs.
#[track_caller]
fn check_lines(lines: &str) {
    let subgraphs = [
        ("keep", "a", "torch.ops.aten.relu.default(a)", "r,"),
        ("shorten", "a", "torch.ops.aten.slice.Tensor(a, 0, 1)", "r,"),
        (
            "widen",
            "a",
            "torch.ops.prims.convert_element_type.default(a, torch.float64)",
            "r,",
        ),
        ("test", "a", "torch.ops.aten.any.default(a)", "r"),
        ("step", "a, b", "torch.ops.aten.add.Tensor(a, b)", "r, b"),
        ("combine", "a, b", "torch.ops.aten.add.Tensor(a, b)", "r,"),
        (
            "typed",
            "a: \"f32[s7, 3][3, 1]cpu\"",
            "torch.ops.aten.cat.default([a, a])",
            "r,",
        ),
    ];
    let inputs = r#"p: "b8[][]cpu", x: "f32[4, 3][3, 1]cpu", v: "f32[3][1]cpu", q: "f32[2, 4, 8, 16][512, 16, 64, 1]cpu""#;
    let mut text =
        format!("class GraphModule(torch.nn.Module):\n    def forward(self, {inputs}):\n");
    text.extend(subgraphs.map(|(name, ..)| format!("        {name} = self.{name}\n")));
    let qualified = |line: &str| {
        line.trim()
            .replace("ops.", "torch.ops.higher_order.")
            .replace("aten.", "torch.ops.aten.")
    };
    text.extend(
        lines
            .trim()
            .lines()
            .map(|line| format!("        {}\n", qualified(line))),
    );
    text += "        return (x,)\n";
    text.extend(subgraphs.map(|(name, inputs, call, results)| {
        let body = format!("            r = {call}\n            return ({results})\n");
        format!(
            "\n    class {name}(torch.nn.Module):\n        def forward(self, {inputs}):\n{body}"
        )
    }));
    check(&text);
}

#[test]
fn branches_may_differ_in_sizes_and_in_nothing_else() {
    check_lines(
        "same = ops.cond(p, keep, keep, (x,))  # infers: (f32[4, 3][3, 1]cpu,)
         sizes = ops.cond(p, keep, shorten, (x,))  # infers: (f32[u0, 3][3, 1]cpu,)
         dtypes = ops.cond(p, keep, widen, (x,))  # error: [subgraph-mismatch]
         predicate = ops.cond(v, keep, keep, (x,))  # error: [subgraph-mismatch]
         operands = ops.cond(p, keep, keep, (x, x))  # error: [subgraph-mismatch]",
    );
}

#[test]
fn a_loop_must_hand_on_the_types_that_it_began_with() {
    check_lines(
        "kept = ops.while_loop(test, keep, (x,), ())  # infers: (f32[4, 3][3, 1]cpu,)
         shrinks = ops.while_loop(test, shorten, (x,), ())  # error: [subgraph-mismatch]
         widens = ops.while_loop(test, widen, (x,), ())  # error: [subgraph-mismatch]
         no_test = ops.while_loop(keep, keep, (x,), ())  # error: [subgraph-mismatch]",
    );
}

#[test]
fn maps_and_scans_stack_what_their_body_gives_for_each_slice() {
    check_lines(
        "mapped = ops.map_impl(shorten, [x], [])  # infers: (f32[4, 2][2, 1]cpu,)
         scanned = ops.scan(step, [v], [x], ())  # infers: (f32[3][1]cpu, f32[4, 3][3, 1]cpu)
         prefix = ops.associative_scan(combine, [x], ())  # infers: (f32[4, 3][3, 1]cpu,)
         uneven = ops.map_impl(combine, [x, v], [])  # error: [subgraph-mismatch]",
    );
}

#[test]
fn a_slice_of_a_sequence_must_be_able_to_exist() {
    check(
        r#"
class GraphModule(torch.nn.Module):
    def forward(self, x: "f32[u0, 12, 1152921504606846975]"):
        body = self.body
        mapped = torch.ops.higher_order.map_impl(body, [x], [])  # error: [size-overflow]
        return (x,)

    class body(torch.nn.Module):
        def forward(self, a):
            return (a,)
"#,
    );
}

#[test]
fn each_caller_of_a_subgraph_binds_its_symbols_anew() {
    check_lines(
        "first = ops.invoke_subgraph(typed, 'subgraph_0', x)  # infers: (f32[8, 3][3, 1]cpu,)
         item = first[0]
         second = ops.invoke_subgraph(typed, 'subgraph_0', item)  # infers: (f32[16, 3][3, 1]cpu,)
         wrong = ops.invoke_subgraph(typed, 'subgraph_0', v)  # error: [subgraph-mismatch]",
    );
}

#[test]
fn wrappers_return_what_their_subgraph_does() {
    check_lines(
        "a = ops.tag_activation_checkpoint(widen, x, use_reentrant = False)  # infers: (f64[4, 3][3, 1]cpu,)
         b = ops.wrap_with_set_grad_enabled(False, widen, x)  # infers: (f64[4, 3][3, 1]cpu,)
         c = ops.hints_wrapper(widen, (x,), {}, hints = {})  # infers: (f64[4, 3][3, 1]cpu,)
         d = ops.wrap(widen, x, x)  # error: [subgraph-mismatch]",
    );
}

#[test]
fn a_wrapped_operator_is_checked_by_its_own_rule() {
    check_lines(
        "a = ops.run_and_save_rng_state(aten.rand_like.default, x)  # infers: (u8[5056][1]cpu, f32[4, 3][3, 1]cpu)
         b = ops.with_effects(v, aten._print.default, 'hello')  # infers: (f32[3][1]cpu, None)
         c = ops.auto_functionalized(aten._foreach_zero_.default, self = [v])
         d = ops.run_with_rng_state(v, aten.mm.default, x, x)  # error: [shape-mismatch]",
    );
}

#[test]
fn the_wrappers_of_random_operators_keep_their_own_arguments() {
    check_lines(
        "a = ops.graphsafe_run_with_rng_state(aten.rand_like.default, x, rng_state = p)  # infers: f32[4, 3][3, 1]cpu
         b = ops.run_dtensor_rng_op(0, 12, aten.rand_like.default, v)  # infers: f32[3][1]cpu
         c = ops.run_with_rng_state(v, aten.rand_like.default, x, rng_state = p)  # error: [argument-mismatch]",
    );
}

#[test]
fn a_loop_that_keeps_every_round_stacks_them() {
    check_lines(
        "a = ops.while_loop_stack_output(test, keep, (x,), ())  # infers: (f32[u0, 4, 3][12, 3, 1]cpu,)
         b = ops.while_loop_stack_output(test, widen, (x,), ())  # error: [subgraph-mismatch]",
    );
}

#[test]
fn a_write_to_a_whole_base_is_checked_by_the_operators_rule() {
    check_lines(
        "a = ops.auto_functionalized_v2(aten.add_.Tensor, other = v, _self_base_index = 0, _all_bases = [x])  # infers: (f32[4, 3][3, 1]cpu, f32[4, 3][3, 1]cpu)
         b = ops.auto_functionalized_v2(aten.add_.Tensor, other = q, _self_base_index = 0, _all_bases = [x])  # error: [shape-mismatch]
         c = ops.auto_functionalized_v2(aten.add_.Tensor, other = q, _self_base_index = 0, _self_alias = True, _all_bases = [v])  # infers: (unknown, f32[3][1]cpu)",
    );
}

#[test]
fn flex_attention_keeps_the_layout_of_its_query() {
    check_lines(
        "all = ops.flex_attention(q, q, q, keep, (), 0.25, {}, (), ())
         out = all[0]  # infers: f32[2, 4, 8, 16][512, 16, 64, 1]cpu
         sums = all[1]  # infers: f32[2, 4, 8][32, 8, 1]cpu
         k = aten.slice.Tensor(q, 3, 0, 8)
         features = ops.flex_attention(q, k, q, keep, (), 0.25, {}, (), ())  # error: [shape-mismatch]
         ranks = ops.flex_attention(q, x, q, keep, (), 0.25, {}, (), ())  # error: [rank-mismatch]",
    );
}

#[test]
fn a_call_that_is_not_understood_is_unknown() {
    check_lines(
        "a = ops.cond(p)  # infers: unknown
         b = ops.cond(p, x, x, (x,))  # infers: unknown
         c = ops.scan(step, v, x, ())  # infers: unknown
         d = ops.map_impl(keep, [], [])  # infers: unknown
         e = ops.with_effects(v)  # infers: unknown",
    );
}

#[test]
fn a_loop_whose_body_is_not_understood_is_not_reported() {
    check(
        r#"
class GraphModule(torch.nn.Module):
    def forward(self, x: "f32[3]", y: "f32[3]"):
        body = self.body
        looped = torch.ops.higher_order.while_loop(body, body, (x, y), ())  # infers: unknown
        return looped

    class body(torch.nn.Module):
        def forward(self, a: "f32[3]", b: "f32[3]"):
            both = torch.ops.mylib.both.default(a, b)  # warning: [no-rule]
            return both
"#,
    );
}
