//! Generated inputs, and their files.

use fxi::DType;
use fxi::eval::{Data, Generator, NamedData, Runner, Tensor};

use super::{numbers, text};
use crate::scratch::Scratch;
use crate::support::graph;

fn tensor<'a>(inputs: &'a NamedData, name: &str) -> &'a Tensor {
    inputs.get(name).unwrap().as_tensor().unwrap()
}

#[test]
fn a_buffer_is_as_large_as_its_strides_need() {
    let elements = |shape: &[i64], strides: &[i64], extra| {
        Generator::new()
            .rand_strided("x", DType::F32, shape, strides, extra)
            .map(|tensor| tensor.buffer_bytes() / 4)
            .map_err(|error| error.to_string())
    };
    assert_eq!(elements(&[2, 3], &[10, 2], 0), Ok(15));
    assert_eq!(elements(&[4, 3], &[0, 1], 2), Ok(5));
    assert_eq!(elements(&[0, 3], &[3, 1], 7), Ok(7));
    for (shape, strides, problem) in [
        (&[-1][..], &[1][..], "negative"),
        (&[2, 2], &[1], "2 sizes but 1 stride"),
        (&[1 << 40, 1 << 40], &[0, 0], "overflows"),
        (&[3, 3], &[i64::MAX, i64::MAX], "memory limit"),
    ] {
        assert!(
            elements(shape, strides, 0).unwrap_err().contains(problem),
            "{problem}"
        );
    }
}

#[test]
fn values_depend_on_the_seed_and_the_name_and_not_on_the_order() {
    let draw = |parameters: &str, seed| {
        Generator::new()
            .seed(seed)
            .inputs(&graph(&text(parameters, &["return ()"])))
            .unwrap()
    };
    let (first, second) = (
        draw("a: 'f32[3]', b: 'f32[3]'", 1337),
        draw("c: 'i64[2]', b: 'f32[3]'", 1337),
    );
    assert_eq!(tensor(&first, "b"), tensor(&second, "b"));
    assert_ne!(tensor(&first, "a"), tensor(&first, "b"));
    assert_ne!(tensor(&first, "a"), tensor(&draw("a: 'f32[3]'", 1), "a"));
}

#[test]
fn integers_stay_within_what_they_index_and_are_zero_on_request() {
    let graph = graph(&text(
        "w: 'f32[5, 2]', rows: 'i64[100]', free: 'i32[50]'",
        &["e = aten.embedding.default(w, rows)", "return e"],
    ));
    let largest =
        |inputs: &NamedData, name| tensor(inputs, name).to_i64().into_iter().max().unwrap();
    let inputs = Generator::new().inputs(&graph).unwrap();
    assert!(largest(&inputs, "rows") == 4 && (40..50).contains(&largest(&inputs, "free")));
    assert_eq!(
        largest(
            &Generator::new().zeros(true).inputs(&graph).unwrap(),
            "free"
        ),
        0
    );
}

#[test]
fn a_sidecar_gives_generators_data_offsets_and_shared_buffers_and_a_copy_keeps_them() {
    let scratch = Scratch::empty();
    let sidecar = r#"{"schema_version": 2, "storage_groups": [["a", "b"]], "tensor_attrs": {"c": [[2], "f32", {"data": [1.5, -Infinity]}]},
        "inputs": [[[4], "f32", {"n": "a"}], [[2], "f32", {"n": "b", "off": 1, "st": [2]}], [[5], "i64", {"gen": ["perm", 5]}], ["sc", 0.25]]}"#;
    scratch.write(
        "g.meta.json",
        format!("\u{feff}{}", sidecar.replace('\n', "\r\n")),
    );
    let graph = graph(&text(
        "a: 'f32[4]', b, order, scale",
        &[
            "c = self.c",
            "fill = aten.fill_.Scalar(b, scale)",
            "return (a, c)",
        ],
    ));
    let inputs = Generator::new()
        .beside(scratch.path("g.py"))
        .unwrap()
        .inputs(&graph)
        .unwrap();
    let copy = inputs.copy();
    assert!(
        tensor(&copy, "a").shares_buffer(tensor(&copy, "b"))
            && !tensor(&copy, "a").shares_buffer(tensor(&inputs, "a"))
    );
    assert_eq!(
        (tensor(&copy, "b").offset(), tensor(&copy, "b").strides()),
        (1, &[2][..])
    );
    let mut order = tensor(&inputs, "order").to_i64();
    order.sort_unstable();
    assert_eq!(order, [0, 1, 2, 3, 4]);
    let results = numbers(&Runner::new().run(&graph, &inputs).unwrap());
    assert_eq!(
        [results[0][1], results[0][3], results[1][0], results[1][1]],
        [0.25, 0.25, 1.5, f64::NEG_INFINITY]
    );
}

#[test]
fn every_dtype_and_number_survives_a_file() {
    use DType::*;
    let dtypes = [
        Bool, U8, U16, U32, U64, I8, I16, I32, I64, F16, BF16, F32, F64, C64, F8E4M3Fn, F8E5M2,
        F8E4M3Fnuz, F8E8M0Fnu,
    ];
    let strided = |dtype: DType| {
        (
            dtype.to_string(),
            Generator::new()
                .rand_strided("x", dtype, &[2, 3], &[1, 4], 0)
                .unwrap(),
        )
    };
    let mut inputs = NamedData::from_iter(dtypes.map(strided));
    inputs.insert("n", 7);
    inputs.insert("shape", Data::List(vec![2.into(), (-1).into()]));
    let scratch = Scratch::empty();
    inputs.save(scratch.path("in.safetensors")).unwrap();
    assert_eq!(
        NamedData::load(scratch.path("in.safetensors")).unwrap(),
        inputs
    );
}
