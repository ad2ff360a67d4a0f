//! A sidecar's `node_accounting`: what partitioning made of each call.

use std::collections::BTreeMap;

use serde::Serialize;

/// The number of calls of each target.
type Calls = BTreeMap<String, usize>;

#[derive(Serialize)]
pub(crate) struct NodeAccounting<'a> {
    total_call_functions: usize,
    counts: ByClass<usize>,
    ops: ByClass<&'a Calls>,
}

#[derive(Serialize)]
struct ByClass<T> {
    fusible_in_partition: T,
    fusible_unpartitioned: T,
    non_fusible: T,
}

impl<T> ByClass<T> {
    fn new([fusible_in_partition, fusible_unpartitioned, non_fusible]: [T; 3]) -> Self {
        ByClass {
            fusible_in_partition,
            fusible_unpartitioned,
            non_fusible,
        }
    }
}

impl<'a> NodeAccounting<'a> {
    pub(crate) fn new(
        in_partition: &'a Calls,
        unpartitioned: &'a Calls,
        non_fusible: &'a Calls,
    ) -> Self {
        let classes = [in_partition, unpartitioned, non_fusible];
        let counts = classes.map(|calls| calls.values().sum::<usize>());
        let total_call_functions = counts.iter().sum();
        NodeAccounting {
            total_call_functions,
            counts: ByClass::new(counts),
            ops: ByClass::new(classes),
        }
    }
}
