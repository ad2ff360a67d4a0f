//! What `str(ExportedProgram)` prints after its graph.

use super::parse_size;
use crate::ir::Lifted;
use crate::ir::sym::{Condition, Relation};

/// The parameters, buffers and constants of a signature, in either of its layouts.
pub(super) fn signature(text: &str) -> Vec<Lifted> {
    fn quoted<'a>(text: &'a str, keyword: &str) -> Option<&'a str> {
        text.split_once(keyword)?.1.split('\'').next()
    }
    let lifted = |input: &str, kind: &str, rest: &str| {
        let is_input = ["PARAMETER", "BUFFER", "CONSTANT_TENSOR"].contains(&kind);
        let path = quoted(rest, "target='").filter(|_| is_input)?.into();
        Some(Lifted {
            input: input.into(),
            path,
            is_parameter: kind == "PARAMETER",
        })
    };
    let on_lines = text.lines().filter_map(|line| {
        let (input, rest) = line.trim().split_once(": ")?;
        lifted(input, rest.split(' ').next()?, rest)
    });
    let in_objects = (text.split("InputSpec(kind=<InputKind.").skip(1))
        .filter_map(|spec| lifted(quoted(spec, "name='")?, spec.split(':').next()?, spec));
    on_lines.chain(in_objects).collect()
}

/// The finite bounds of `Range constraints: {s0: VR[2, 100], u0: VR[0, int_oo]}`.
pub(super) fn ranges(line: &str) -> Vec<Condition> {
    let entries = line
        .split_once('{')
        .map_or("", |(_, entries)| entries)
        .split("], ");
    let bounds = entries.filter_map(|entry| {
        let (size, range) = entry.split_once(": VR[")?;
        let (size, (low, high)) = (
            parse_size(size)?,
            range.trim_end_matches([']', '}']).split_once(", ")?,
        );
        let bound = move |(relation, number): (Relation, &str)| {
            Some(Condition::new(
                size,
                relation,
                number.parse::<i64>().ok()?.into(),
            ))
        };
        Some([(Relation::Ge, low), (Relation::Le, high)].map(bound))
    });
    bounds.flatten().flatten().collect()
}
