//! Says which values came with a graph, and which of an archive's could not be read.

use crate::base::wording::{inert, many};
use crate::command::{complain, summarize};
use crate::engines::eval::{NamedData, Stored};
use crate::ir::{Graph, OrderedMap, Store};

/// How many reasons get a line. Each pickled tensor subclass has an entry of its own.
const REASONS: usize = 5;

pub(crate) fn tell(graph: &Graph, stored: &Stored, given: &NamedData) {
    let is_open = |name: &str| given.get(name).is_none();
    let mut by_reason = OrderedMap::<&str, Vec<&str>>::default();
    for (name, reason) in stored.left_out.iter().filter(|(name, _)| is_open(name)) {
        by_reason.entry(reason).or_default().push(name);
    }
    for (reason, names) in by_reason.iter().take(REASONS) {
        let which = match names[..] {
            [only] => format!("value of `{only}` is"),
            _ => format!("values of `{}` and {} more are", names[0], names.len() - 1),
        };
        complain(&inert(&format!(
            "warning: the saved {which} left out, since {reason}"
        )));
    }
    if let more @ 1.. = by_reason.len().saturating_sub(REASONS) {
        complain(&format!(
            "warning: those of {} more entries are left out too",
            more
        ));
    }
    if !by_reason.is_empty() {
        complain(
            "help: for the model's own results, save `program.state_dict | program.constants` as safetensors, and give that to `fxi run --inputs`",
        );
    }
    let taken = stored
        .values
        .iter()
        .filter(|(name, _)| is_open(name))
        .count();
    match &graph.printing.store {
        Store::Archive(weights) => {
            let unread = weights
                .sample_inputs
                .as_ref()
                .filter(|_| given.iter().len() == 0);
            let unread = unread.map(|entry| {
                format!(" Its sample inputs are left out, since only pickle can read `{entry}`.")
            });
            let taken = many(taken, "weight");
            summarize(&inert(&format!(
                "Took {taken} from the archive.{}",
                unread.unwrap_or_default()
            )));
        }
        _ if taken > 0 => summarize(&format!(
            "Took {} from the file beside the graph.",
            many(taken, "constant")
        )),
        _ => {}
    }
}
