//! Pairs the inputs of two subjects, and draws the same values for both.

use rustc_hash::FxHashMap;

use super::Subject;
use crate::base::wording::count;
use crate::engines::equivalence::bare;
use crate::engines::equivalence::pairing::Unpaired;
use crate::engines::eval::{Generator, NamedData};
use crate::features::same::{Rule, Verdict};
use crate::ir::Node;
use crate::ir::meta::Value;
use crate::ir::names::uncompiled;

/// Parameters and tangents pair by position, and attributes by name.
pub(super) struct Signature<'a> {
    pairs: Vec<[&'a Node; 2]>,
    /// For each name of A, that of B.
    pub(super) names: FxHashMap<&'a str, &'a str>,
    pub(super) mismatches: Vec<Verdict>,
}

impl<'a> Signature<'a> {
    pub(super) fn new(a: &Subject<'a>, b: &Subject<'a>) -> Signature<'a> {
        let (mut pairs, mut mismatches) = (Vec::new(), Vec::new());
        let inputs = |own: &Subject<'a>, other| {
            Vec::from_iter(
                own.paired_inputs(other)
                    .into_iter()
                    .map(|id| &own.forward[id]),
            )
        };
        let lists = [
            ("input", inputs(a, b), inputs(b, a)),
            ("tangent", a.tangents(), b.tangents()),
        ];
        for (noun, ours, theirs) in lists {
            if ours.len() == theirs.len() {
                pairs.extend(ours.into_iter().zip(theirs).map(<[&Node; 2]>::from));
            } else {
                let counts = [ours.len(), theirs.len()];
                mismatches.push(of_counts(&Unpaired { noun, counts }));
            }
        }
        mismatches.extend(pairs.iter().filter_map(|&[ours, theirs]| {
            let (path, types) = (
                format!("input {}", ours.name()),
                [ours, theirs].map(|node| bare(node.claim())),
            );
            Some(Verdict::new(
                &path,
                mismatch(ours.claim(), theirs.claim())?,
                false,
                types,
            ))
        }));

        let mut names: FxHashMap<&str, &str> = pairs
            .iter()
            .map(|[ours, theirs]| (ours.name(), theirs.name()))
            .collect();
        let [ours, theirs] = [a, b].map(|side| {
            let by_bare_name = side
                .attributes()
                .into_iter()
                .map(|name| (uncompiled(name), name));
            by_bare_name.collect::<FxHashMap<&str, &str>>()
        });
        names.extend(
            ours.iter()
                .filter_map(|(bare, &name)| Some((name, *theirs.get(bare)?))),
        );
        Signature {
            pairs,
            names,
            mismatches,
        }
    }

    /// Where A has a symbol and B a number, the two can only be compared at that number.
    pub(super) fn specialize(&self, generator: Generator) -> Generator {
        let sizes = |node: &Node| {
            node.claim()
                .as_tensor()
                .map_or_else(|| node.claim().dims(), |ty| ty.shape().into())
        };
        let pairs = self
            .pairs
            .iter()
            .flat_map(|&[ours, theirs]| sizes(ours).into_iter().zip(sizes(theirs)));
        let known = pairs.filter_map(|(ours, theirs)| ours.as_symbol().zip(theirs.as_int()));
        known.fold(generator, |generator, (symbol, size)| {
            generator.symbol(symbol, size)
        })
    }

    pub(super) fn for_b(&self, inputs: &NamedData) -> NamedData {
        // The paired values come last, so that they win where a name of B is another input's in A.
        let (paired, others): (Vec<_>, Vec<_>) = inputs
            .iter()
            .partition(|(name, _)| self.names.contains_key(name));
        let paired = paired
            .into_iter()
            .map(|(name, data)| (self.names[name], data));
        others
            .into_iter()
            .chain(paired)
            .map(|(name, data)| (name, data.clone()))
            .collect()
    }
}

pub(super) fn of_counts(Unpaired { noun, counts }: &Unpaired) -> Verdict {
    let path = if matches!(*noun, "input" | "tangent") {
        "the signature"
    } else {
        "the result"
    };
    Verdict::new(
        path,
        Rule::Structure,
        false,
        counts.map(|length| count(length, noun)),
    )
}

/// Each graph names its symbols as it likes, so only numbers can be held against each other.
pub(crate) fn mismatch(ours: &Value, theirs: &Value) -> Option<Rule> {
    let differ = |(a, b): (&crate::Dim, &crate::Dim)| {
        a.as_int().zip(b.as_int()).is_some_and(|(a, b)| a != b)
    };
    match (ours, theirs) {
        (Value::Tensor(a), Value::Tensor(b))
            if a.rank() != b.rank() || a.shape().iter().zip(b.shape()).any(differ) =>
        {
            Some(Rule::Shape)
        }
        (Value::Tensor(a), Value::Tensor(b)) => (a.dtype != b.dtype).then_some(Rule::Dtype),
        (Value::Int(a), Value::Int(b)) => differ((a, b)).then_some(Rule::Equal),
        (Value::Tensor(_), other) | (other, Value::Tensor(_)) => {
            other.is_known().then_some(Rule::Structure)
        }
        _ => None,
    }
}
