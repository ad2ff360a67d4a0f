use fxi::testing::with_scalar_loss;

use super::graph;

#[test]
fn the_rewrite_names_the_output_that_has_no_loss() {
    let cases = [
        ("return (x, None)", "`[1]` is None"),
        ("return (x, [x, 3])", "`[1][1]` is 3"),
        ("return ({'a': []},)", "`[0]['a']` is empty"),
        ("return (x, n)", "`[1]` is Sym(s0)"),
        ("return ()", "the result is empty"),
    ];
    for (body, problem) in cases {
        let error =
            with_scalar_loss(graph("x: 'f32[2]', n: 'Sym(s0)'", body), |_| true).unwrap_err();
        assert_eq!(error.message(), format!("{problem}, and so has no loss"));
    }
    assert!(
        with_scalar_loss(graph("x: 'f32[2]'", "return (x, None)"), |output| output
            == 0)
        .is_ok()
    );
}

#[cfg(feature = "eval")]
mod values {
    use fxi::DType;
    use fxi::eval::{NamedData, Runner, Tensor};
    use fxi::testing::{Tree, scalar_loss, with_scalar_loss};

    use super::graph;

    fn vector(values: &[i64]) -> Tensor {
        Tensor::from_i64(DType::I64, &[values.len()], values)
    }

    #[test]
    fn values_and_the_rewrite_give_the_plain_mean_of_means() {
        let (x, a, b) = (vector(&[1, 2, 3]), vector(&[4]), vector(&[10, 20]));
        let map = Tree::map([("a", a.clone()), ("b", b.clone())]);
        assert_eq!(scalar_loss(vec![x.clone().into(), map]).unwrap(), 5.75);

        let inputs = NamedData::from_iter([("x", x), ("a", a), ("b", b)]);
        let loss = |body| {
            let rewritten =
                with_scalar_loss(graph("x: 'i64[3]', a: 'i64[1]', b: 'i64[2]'", body), |_| {
                    true
                })
                .unwrap();
            Runner::new().run(&rewritten, &inputs).unwrap().outputs()[0]
                .as_tensor()
                .unwrap()
                .to_f64()
        };
        assert_eq!(loss("return [x, {'a': a, 'b': b}]"), [5.75]);
        assert_eq!(loss("return x"), [2.0]);
        assert_eq!(
            loss("parts = aten.split.Tensor(x, 2); return parts"),
            [2.25]
        );
    }

    #[test]
    fn an_empty_tensor_gives_nan_and_anything_but_a_tensor_is_named() {
        assert!(scalar_loss(vector(&[])).unwrap().is_nan());
        for (member, problem) in [
            (Tree::None, "None"),
            (Tree::from(1.5), "1.5"),
            (Tree::List(vec![]), "empty"),
        ] {
            let error =
                scalar_loss(vec![vector(&[1]).into(), Tree::map([("b", member)])]).unwrap_err();
            assert_eq!(
                error.message(),
                format!("`[1].b` is {problem}, and so has no loss")
            );
        }
    }
}
