//! Views, writes, symbols, control flow and randomness behave as in PyTorch.

use fxi::DType;
use fxi::eval::{Data, Generator, NamedData, Runner, Tensor};

use super::{MODELS, assert_close, numbers, on_six, run, six, text};
use crate::support::{graph, read};

#[test]
fn a_write_through_a_view_reaches_every_alias_but_no_earlier_result() {
    let results = on_six(&[
        "base = aten.mul.Tensor(x, 1)",
        "before = aten.add.Tensor(base, 10)",
        "copy = aten.clone.default(base)",
        "matrix = aten.view.default(base, [2, 3])",
        "column = aten.select.int(matrix, 1, 1)",
        "neg = aten.neg_.default(column)",
        "return (base, before, copy, neg)",
    ]);
    assert_eq!(results[0], [0.0, -1.0, 2.0, 3.0, -4.0, 5.0]);
    assert_eq!(results[1], [10.0, 11.0, 12.0, 13.0, 14.0, 15.0]);
    assert_eq!(results[2], [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]);
    assert_eq!(results[3], [-1.0, -4.0]);
}

#[test]
fn mutated_inputs_are_reported_and_the_callers_stay_as_they_were() {
    let lines = [
        "tail = aten.slice.Tensor(x, 0, 4)",
        "zero = aten.zero_.default(tail)",
        "sum = aten.add.Tensor(x, y)",
        "return sum",
    ];
    let graph = graph(&text("x: 'f32[6]', y: 'f32[6]'", &lines));
    let inputs = Generator::new().given(six()).inputs(&graph).unwrap();
    let outcome = Runner::new().run(&graph, &inputs).unwrap();
    assert_eq!(
        outcome.mutated,
        NamedData::from_iter([("x", Tensor::from_i64(DType::F32, &[6], &[0, 1, 2, 3, 0, 0]))])
    );
    assert_eq!(inputs.get("x"), six().get("x"));
}

#[test]
fn derived_forms_write_where_their_schemas_say() {
    let results = on_six(&[
        "out = aten.zeros.default([0], dtype = torch.float64)",
        "written = aten.mul.out(x, x, out = out)",
        "other = aten.clone.default(x)",
        "each = aten._foreach_add_.Scalar([x, other], 1)",
        "grown = aten.unsqueeze_.default(other, 1)",
        "row = aten.sum.dim_IntList(other, [1])",
        "copied = aten.slice_copy.Tensor(x, 0, 0, 2)",
        "zero = aten.zero_.default(copied)",
        "return (out, x, row)",
    ]);
    assert_eq!(results[0], [0.0, 1.0, 4.0, 9.0, 16.0, 25.0]);
    assert_eq!(results[1], [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    assert_eq!(results[2], results[1]);
}

#[test]
fn narrow_floats_are_rounded_after_each_operator_but_summed_wide() {
    let results = on_six(&[
        "ones = aten.ones.default([4096], dtype = torch.bfloat16)",
        "sum = aten.sum.default(ones)",
        "up = aten.add.Tensor(sum, 1)",
        "down = aten.sub.Tensor(up, 4096)",
        "bytes = prims.convert_element_type.default(x, torch.int8)",
        "wrapped = aten.mul.Tensor(bytes, 50)",
        "return (sum, down, wrapped)",
    ]);
    assert_eq!(
        results,
        [
            vec![4096.0],
            vec![0.0],
            vec![0.0, 50.0, 100.0, -106.0, -56.0, -6.0]
        ]
    );
}

#[test]
fn symbols_come_from_the_inputs_and_sizes_may_depend_on_data() {
    let lines = [
        "half = n // 2",
        "rows = aten.view.default(x, [n, 2])",
        "big = aten.gt.Scalar(x, half)",
        "found = aten.nonzero.default(big)",
        "count = aten.sym_size.int(found, 0)",
        "ones = aten.ones.default([count])",
        "return (n, rows, ones)",
    ];
    let outcome = Runner::new()
        .run(
            &graph(&text("n: 'Sym(s0)', x: 'f32[2*s0]'", &lines)),
            &six(),
        )
        .unwrap();
    assert_eq!(outcome.outputs()[0], &Data::Int(3));
    assert_eq!(
        Vec::from_iter(
            outcome.outputs()[1..]
                .iter()
                .map(|data| data.as_tensor().unwrap().shape())
        ),
        [&[3, 2][..], &[4]]
    );
}

#[test]
fn a_branch_and_a_loop_follow_the_data() {
    let text = r#"
class GraphModule(torch.nn.Module):
    def forward(self, x: "f32[6]", flag: "b8[]"):
        test = self.test
        body = self.body
        other = self.other
        loop = torch.ops.higher_order.while_loop(test, body, (x,), ())
        grown = loop[0]
        cond = torch.ops.higher_order.cond(flag, body, other, (grown,))
        return cond

    class test(torch.nn.Module):
        def forward(self, x: "f32[6]"):
            sum = torch.ops.aten.sum.default(x)
            return_value = torch.ops.aten.lt.Scalar(sum, 100)
            return return_value

    class body(torch.nn.Module):
        def forward(self, x: "f32[6]"):
            mul = torch.ops.aten.mul.Tensor(x, 2)
            return (mul,)

    class other(torch.nn.Module):
        def forward(self, x: "f32[6]"):
            neg = torch.ops.aten.neg.default(x)
            return (neg,)
"#;
    for (flag, last) in [(1, 80.0), (0, -40.0)] {
        let mut inputs = six();
        inputs.insert("flag", Tensor::from_i64(DType::Bool, &[], &[flag]));
        assert_eq!(numbers(&run(text, inputs).unwrap())[0][5], last);
    }
}

#[test]
fn calls_of_dynamo_graphs_run_as_their_aten_forms() {
    let lines = [
        "m = x.view(2, 3)",
        "n = m.size(1)",
        "t = torch.tensor([1, 2, 3])",
        "row = m[1]",
        "y = row * t",
        "z = y + n",
        "return (z,)",
    ];
    assert_eq!(on_six(&lines), [[6.0, 11.0, 18.0]]);
}

#[test]
fn random_operators_follow_the_seed_and_their_distributions() {
    let lines = [
        "a = aten.randn.default([20000])",
        "b = aten.rand.default([20000])",
        "c = aten.rand.default([20000])",
        "return (a, b, c)",
    ];
    let graph = graph(&text("", &lines));
    let draw = |seed| {
        numbers(
            &Runner::new()
                .seed(seed)
                .run(&graph, &NamedData::new())
                .unwrap(),
        )
    };
    let values = draw(1);
    assert!(values == draw(1) && values != draw(2) && values[1] != values[2]);
    let moment = |values: &[f64], power| {
        values.iter().map(|value| value.powi(power)).sum::<f64>() / values.len() as f64
    };
    let moments = [
        moment(&values[0], 1),
        moment(&values[0], 2),
        moment(&values[1], 1),
        moment(&values[1], 2),
    ];
    assert_close(&moments, &[0.0, 1.0, 0.5, 1.0 / 3.0], 0.03);
}

#[test]
fn an_observer_sees_each_value_as_it_was() {
    let graph = graph(&text(
        "x: 'f32[6]'",
        &[
            "a = aten.neg.default(x)",
            "b = aten.abs_.default(a)",
            "return b",
        ],
    ));
    let mut seen = Vec::new();
    Runner::new()
        .observe(&graph, &six(), |id, data| {
            seen.push((graph[id].name(), data.to_tensor().unwrap()))
        })
        .unwrap();
    assert_eq!(
        Vec::from_iter(seen.iter().map(|(name, value)| (*name, value.to_f64()[5]))),
        [("x", 5.0), ("a", -5.0), ("b", 5.0)]
    );
}

/// The gradient says how the results change along a direction, and two more runs measure that.
#[test]
fn a_training_step_gives_the_derivative_of_its_forward() {
    let [forward, backward] = [0, 1].map(|number| {
        graph(&read(format!(
            "{MODELS}/train/transformer/full_graph_00{number}.py"
        )))
    });
    let (inputs, runner) = (
        Generator::new().step_inputs(&forward, &backward).unwrap(),
        Runner::new().widened(true),
    );
    let values =
        |inputs: &NamedData, name: &str| inputs.get(name).unwrap().as_tensor().unwrap().to_f64();
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let (name, step) = ("primals_4", 1.0 / 65536.0);
    let loss = |shift: f64| {
        let mut moved = inputs.clone();
        let weight = Vec::from_iter(values(&inputs, name).iter().map(|value| value + shift));
        moved.insert(name, Tensor::from_f64(DType::F32, &[48], &weight));
        dot(
            &numbers(&runner.run(&forward, &moved).unwrap())[0],
            &values(&inputs, "tangents_1"),
        )
    };
    let gradient = values(
        &runner
            .train(&forward, &backward, &inputs)
            .unwrap()
            .gradients,
        name,
    );
    assert_close(
        &[(loss(step) - loss(-step)) / (2.0 * step)],
        &[gradient.iter().sum()],
        1e-2,
    );
}

#[test]
fn python_functions_run_on_numbers_that_only_the_data_gives() {
    let result = |call: &str| {
        let lines = [
            "mean = aten.mean.default(x)",
            "f = aten.item.default(mean)",
            &format!("y = {call}"),
            "return y",
        ];
        run(&text("x: 'f32[6]'", &lines), six())
            .map(|outcome| outcome.result)
            .map_err(|error| error.code())
    };
    for (call, value) in [
        ("math_ceil(f)", Data::Int(3)),
        ("math.floor(f)", Data::Int(2)),
        ("builtins.round(f)", Data::Int(2)),
        ("round(f, 1)", Data::Float(2.5)),
        ("torch.sym_int(f)", Data::Int(2)),
        ("torch.sym_max(f, 1)", Data::Float(2.5)),
        ("torch.sym_sum(1, 2, 3, 4)", Data::Int(10)),
        ("torch._sym_cos(f)", Data::Float(2.5f64.cos())),
        ("math_exp(f)", Data::Float(2.5f64.exp())),
        ("math.log(f, f)", Data::Float(1.0)),
        ("f < nan", Data::Bool(false)),
    ] {
        assert_eq!(result(call), Ok(value), "{call}");
    }
    assert_eq!(result("math.log(f, 0)"), Err(fxi::Code::RuntimeFault));
}

#[test]
fn distances_past_two_dimensions_are_those_of_the_first_pairs_of_narrower_rows() {
    let lines = [
        "squares = aten.mul.Tensor(x, x)",
        "cube = aten.view.default(squares, [3, 1, 2])",
        "d = aten._pdist_forward.default(cube)",
        "return d",
    ];
    assert_eq!(on_six(&lines), [[1.0, 4.0, 9.0]]);
}
