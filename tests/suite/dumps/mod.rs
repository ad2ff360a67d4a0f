//! The forms and containers that graphs come in, and the commands that look into them.

mod archives;
mod backward;
mod compilations;
mod compiled_autograd;
mod finding;
mod forms;
mod inputs;
mod logs;
mod python_api;
mod wrapped;

use crate::support::read;

const TRAIN_LOG: &str = "corpus/dialects/log_train.log";

fn dialect(name: &str) -> String {
    read(format!("corpus/dialects/{name}"))
}

/// Each graph of a text, printed with its inferred types.
fn inferred(bytes: impl AsRef<[u8]>) -> Vec<String> {
    let checked = fxi::check(&fxi::Source::from_reader(bytes.as_ref()).unwrap());
    assert_eq!(checked.counts().errors, 0, "{:#?}", checked.diagnostics());
    checked
        .graphs()
        .map(|(graph, inference)| inference.annotate(graph).to_string())
        .collect()
}
