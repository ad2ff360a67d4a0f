//! Building and rewriting graphs from Rust.

use fxi::{Code, DType, GraphBuilder, PythonOperator, Status, call};

use crate::support::{CLEAN, graph, read, source};

#[test]
fn a_built_graph_prints_as_pytorch_would() {
    let mut g = GraphBuilder::new();
    let x = g.input("x", "f32[s0, 6][6, 1]cpu").unwrap();
    let max = call!(g, aten.max.dim(x, -1, keepdim = true)).unwrap();
    let positions = g.item(max, 1).unwrap();
    let rows = g.input("the rows); import os #", "Sym(s0)").unwrap();
    let half = g.binary(rows, PythonOperator::FloorDiv, 2).unwrap();
    let picked = call!(g, aten.index.Tensor(x, [None, positions])).unwrap();
    let first = call!(g, aten.slice.Tensor(picked, 0, None, half)).unwrap();
    g.output([x]).unwrap();
    let second = call!(g, aten.slice.Tensor(picked, 0, half)).unwrap();
    g.output([first, second]).unwrap();

    let built = g.finish().unwrap();
    insta::assert_snapshot!(built);
    assert_eq!(graph(&built.to_string()), built);
    assert_eq!(fxi::check(&source(&built.to_string())).diagnostics(), []);
}

#[test]
fn a_step_that_fails_leaves_the_graph_as_it_was() {
    let mut g = GraphBuilder::new();
    let x = g.input("x", "f32[4][1]cpu").unwrap();
    let neg = call!(g, aten.neg.default(x)).unwrap();
    let gone = call!(g, aten.relu.default(x)).unwrap();
    g.erase(gone).unwrap();
    let before = g.graph().clone();

    let failures = [
        (g.input("y", "tensor").err(), Code::InvalidAnnotation),
        (call!(g, aten.mm.default(x, x)).err(), Code::RankMismatch),
        (call!(g, aten.rellu.default(x)).err(), Code::UnknownOperator),
        (call!(g, aten.rellu.default(x)).err(), Code::UnknownOperator),
        (
            g.call("aten.relu.default(x); f", [], []).err(),
            Code::UnknownOperator,
        ),
        (call!(g, aten.neg.default(gone)).err(), Code::UndefinedName),
        (g.erase(x).err(), Code::UndefinedName),
        (g.annotate(neg, "i64[4]").err(), Code::AnnotationMismatch),
    ];
    for (failure, code) in failures {
        assert_eq!(failure.map(|finding| finding.code()), Some(code));
    }
    assert_eq!(g.graph(), &before);
    assert_eq!(g.finish().unwrap_err().code(), Code::IncompleteGraph);
}

#[test]
fn an_operator_without_a_rule_can_be_given_its_type() {
    let mut g = GraphBuilder::new();
    let x = g.input("x", "f32[4][1]cpu").unwrap();
    let magic = call!(g, mylib.magic.default(x)).unwrap();
    assert_eq!(g.status(magic), Status::NoRule);
    g.annotate(magic, "i32[2][1]cpu").unwrap();
    let total = call!(g, aten.sum.default(magic)).unwrap();
    assert_eq!(g.infer().value(total).to_string(), "i64[][]cpu");
}

#[test]
fn a_rewrite_is_inferred_again_and_its_faults_are_found() {
    let loaded = graph(&read(CLEAN));
    let (relu, addmm) = (loaded.find("relu").unwrap(), loaded.find("addmm").unwrap());

    let mut g = GraphBuilder::edit(loaded.clone());
    let narrow = call!(g, prims.convert_element_type.default(addmm, DType::BF16)).unwrap();
    g.replace_uses(addmm, narrow).unwrap();
    assert_eq!(g.users(addmm), [narrow]);
    assert_eq!(g.users(narrow), [loaded.output().unwrap()]);
    assert!(g.finish().unwrap().to_string().contains(
        r#""bf16[5, 10][10, 1]cpu" = torch.ops.prims.convert_element_type.default(addmm"#
    ));

    let rewritten = |dtype, in_time: bool| {
        let mut g = GraphBuilder::edit(loaded.clone());
        if in_time {
            g.insert_before(g.users(relu)[0]).unwrap();
        }
        let cast = call!(g, prims.convert_element_type.default(relu, dtype)).unwrap();
        g.replace_uses(relu, cast).unwrap();
        g.finish()
            .map(|graph| graph.len())
            .map_err(|finding| finding.code())
    };
    assert_eq!(rewritten(DType::F32, true), Ok(loaded.len() + 1));
    assert_eq!(rewritten(DType::F16, true), Err(Code::DtypeMismatch));
    assert_eq!(rewritten(DType::F32, false), Err(Code::UndefinedName));
}
