//! Rules: a pattern of calls, and what may stand in its place. Start at [`Rules`], or at [`definition`].
//!
//! A pattern is a graph, which `matcher` lays over another. Its annotations and `assert`s are then
//! held by `conditions`. A replacement is a program: `evaluate` runs it on what was matched, which
//! folds its arithmetic and leaves its calls as a small typed graph, an [`Instance`].
//!
//! Invariants:
//! - A condition holds only if it does for every size that the symbols allow.
//! - Nothing here says that a rule is sound. The built-in ones are tested, and a user's are held to `equiv`.

mod builtins;
mod compare;
mod conditions;
mod definitions;
mod evaluate;
mod matcher;
mod obstacle;
mod pattern;
mod sketch;

use std::sync::Arc;

#[cfg(feature = "eval")]
pub(crate) use self::definitions::{Definition, definition};
use self::pattern::Pattern;
pub(crate) use self::sketch::Instance;
use crate::base::diag::{Code, Diagnostic};
use crate::ir::{Name, OrderedMap};
use crate::syntax::rules::parse_rules;
use crate::syntax::rules::tree::{Class, Function};

type Helpers = OrderedMap<Name, Function>;

/// The rules of one file, in its order.
#[derive(Debug)]
pub struct Rules {
    pub(crate) rules: Vec<Rule>,
}

#[derive(Debug)]
pub(crate) struct Rule {
    pub(crate) class: Class,
    pattern: Pattern,
    helpers: Arc<Helpers>,
    /// The whole file, which the spans are within.
    text: Arc<str>,
}

impl Rules {
    /// Reads the classes of a file of rules. Nothing in it is executed.
    ///
    /// # Errors
    /// The first fault in it, with its span in `text`.
    pub fn parse(text: &str) -> Result<Rules, Diagnostic> {
        let file = parse_rules(text)?;
        let (helpers, text) = (Arc::new(file.helpers), Arc::<str>::from(text));
        let rule = |class: Class| {
            require_same_parameters(&class)?;
            Ok(Rule {
                pattern: Pattern::new(&class.pattern)?,
                class,
                helpers: helpers.clone(),
                text: text.clone(),
            })
        };
        let rules = file.classes.into_iter().map(rule);
        let rules = rules.collect::<Result<_, Diagnostic>>()?;
        Ok(Rules { rules })
    }
}

fn require_same_parameters(class: &Class) -> Result<(), Diagnostic> {
    let parameters = class.replacement.iter().flat_map(|own| &own.parameters);
    let bound =
        rustc_hash::FxHashSet::from_iter(class.pattern.parameters.iter().map(|own| &own.name));
    match parameters
        .into_iter()
        .find(|own| !bound.contains(&own.name))
    {
        Some(unbound) => {
            let message = format!("the pattern does not bind `{}`", unbound.name);
            Err(Diagnostic::new(Code::UndefinedName, message)
                .label(unbound.span, "the replacement takes it")
                .label(class.pattern.span, "but this has no such parameter")
                .with_help("give both the same parameters"))
        }
        None => Ok(()),
    }
}
