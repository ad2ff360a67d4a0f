//! The graphs that PyTorch printed, in `corpus/`.

use crate::support::{corpus_graphs, graph, read, source};

#[test]
fn every_graph_is_clean_and_fully_verified() {
    for path in corpus_graphs() {
        let checked = fxi::check(&source(&read(&path)));
        assert_eq!(
            (checked.diagnostics(), checked.counts().unverified()),
            (&[][..], 0),
            "{path:?}"
        );
    }
}

#[test]
fn printing_gives_back_pytorchs_very_text() {
    for text in corpus_graphs().iter().map(read) {
        assert_eq!(graph(&text).to_string(), text);
    }
}

#[test]
fn every_annotation_is_recovered_from_the_inputs_alone() {
    let strip = |line: &str| match line.split_once(": \"").zip(line.split_once("\" = ")) {
        Some(((name, _), (_, call))) if !line.trim_start().starts_with('#') => {
            format!("{name} = {call}\n")
        }
        _ => format!("{line}\n"),
    };
    for text in corpus_graphs().iter().map(read) {
        let (annotated, bare) = (
            graph(&text),
            graph(&text.lines().map(strip).collect::<String>()),
        );
        let inference = fxi::infer(&bare);
        for ((_, node), (id, stripped)) in annotated.nodes().zip(bare.nodes()) {
            assert_eq!(
                stripped.annotation().is_some(),
                stripped.target().is_input()
            );
            if let Some(annotation) = node.annotation() {
                assert_eq!(
                    inference.value(id).to_string(),
                    annotation.claim().to_string(),
                    "{}",
                    node.name()
                );
            }
        }
    }
}
