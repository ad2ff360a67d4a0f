//! Shows what fxi knows of operators.

pub(crate) mod command;
pub(crate) mod report;

use globset::{Glob, GlobSet};

use self::report::{Entry, Listing};
use crate::base::wording::nearest;
use crate::config::Config;
use crate::infer::higher_order_names;
use crate::ops::Operator;

#[derive(Debug, thiserror::Error)]
enum PatternError {
    #[error(transparent)]
    Invalid(#[from] globset::Error),
    #[error("no operator matches `{pattern}`{}", .near.as_ref().map_or(String::new(), |near| format!(": did you mean `{near}`?")))]
    NoMatch {
        pattern: String,
        near: Option<String>,
    },
}

/// The operators that match `glob`. `mm`, `mm.default`, `aten.mm` and `aten.mm.default` all find the same overload.
fn list(glob: &str, config: &Config) -> Result<Listing, PatternError> {
    let mut names: Vec<String> = (Operator::names("")
        .chain(config.declared().map(|operator| operator.name)))
    .map(String::from)
    .chain(higher_order_names().map(|name| format!("higher_order.{name}")))
    .collect();
    names.sort();
    names.dedup();
    let entry = |name: &String| match config.operator(name) {
        Some(operator) => (!operator.has_tag("script_only")).then(|| Entry::of(operator)),
        None => Some(Entry::higher_order(name)),
    };
    let pattern = glob.trim_start_matches("torch.ops.").replace("::", ".");
    let forms = [
        pattern.clone(),
        format!("{pattern}.*"),
        format!("*.{pattern}.*"),
        format!("*.{pattern}"),
    ];
    let matcher = GlobSet::new(
        forms
            .iter()
            .map(|form| Glob::new(form))
            .collect::<Result<Vec<_>, _>>()?,
    )?;
    let ops: Vec<Entry> = names
        .iter()
        .filter(|name| matcher.is_match(name))
        .filter_map(entry)
        .collect();
    if ops.is_empty() {
        let forms = names.iter().flat_map(|name| {
            [
                Some(&**name),
                name.rsplit_once('.').map(|split| split.0),
                name.split('.').nth(1),
            ]
        });
        let near =
            nearest(&pattern, forms.flatten().filter(|&form| form != pattern)).map(String::from);
        return Err(PatternError::NoMatch { pattern, near });
    }
    Ok(Listing { ops })
}
