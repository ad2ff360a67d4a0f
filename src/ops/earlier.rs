//! The names and signatures that earlier versions of PyTorch have, and today's table does not cover.

/// Rows of overload, signature and the last version with it. An overload's latest signature comes first.
const TABLE: &str = include_str!("earlier_schemas.tsv");

/// Operators that changed their name and nothing else.
const RENAMED: [(&str, &str); 4] = [
    ("aten.cholesky.default", "aten.linalg_cholesky.default"),
    ("aten.cholesky.out", "aten.linalg_cholesky.out"),
    (
        "prims._low_memory_max_pool2d_with_offsets.default",
        "prims._low_memory_max_pool_with_offsets.default",
    ),
    ("prims.minium_value.default", "prims.minimum_value.default"),
];

#[derive(Clone, Copy)]
pub(super) struct Signature {
    pub(super) name: &'static str,
    pub(super) text: &'static str,
    pub(super) last_version: &'static str,
}

pub(super) fn all() -> impl Iterator<Item = Signature> {
    TABLE.lines().skip(1).filter_map(|row| {
        let mut columns = row.split('\t');
        Some(Signature {
            name: columns.next()?,
            text: columns.next()?,
            last_version: columns.next()?,
        })
    })
}

/// Those of one overload, the latest first.
pub(super) fn signatures(name: &str) -> impl Iterator<Item = Signature> {
    // Nodes of unknown operators ask again and again, so the text is read once.
    static SORTED: std::sync::LazyLock<Vec<Signature>> =
        std::sync::LazyLock::new(|| all().collect());
    let first = SORTED.partition_point(|signature| signature.name < name);
    SORTED[first..]
        .iter()
        .copied()
        .take_while(move |signature| signature.name == name)
}

pub(super) fn successor(name: &str) -> Option<&'static str> {
    RENAMED
        .iter()
        .find(|(earlier, _)| *earlier == name)
        .map(|&(_, now)| now)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ops::Operator;

    #[test]
    fn every_earlier_signature_parses_and_is_found() {
        assert_eq!(all().count(), TABLE.lines().count() - 1);
        for signature in all() {
            let latest = Operator::find(signature.name)
                .unwrap_or_else(|| panic!("{} is not found", signature.name));
            assert!(
                latest
                    .signatures()
                    .any(|operator| operator.schema.text == signature.text),
                "{}",
                signature.name
            );
        }
    }

    #[test]
    fn a_renamed_operator_borrows_the_rule_of_its_successor() {
        for (earlier, now) in RENAMED {
            assert_eq!(
                Operator::find(earlier)
                    .and_then(Operator::base)
                    .map(|base| base.name),
                Some(now)
            );
        }
    }
}
