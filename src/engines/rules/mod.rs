//! Rules: a pattern of calls, and what may stand in its place. Start at [`Rules`], or at [`definition`].
//!
//! A pattern is a graph, which `matcher` lays over another. Its annotations and `assert`s are then held by
//! `conditions`, and `border` asks whether the calls can be taken out as one. A replacement is a program: `evaluate` runs
//! it on what was matched, which folds its arithmetic and leaves its calls as a small typed graph, an [`Instance`].
//!
//! Invariants:
//! - A condition holds only if it does for every size that the symbols allow.
//! - Nothing here says that a rule is sound. The built-in ones are tested, and a user's are held to `equiv`.

mod border;
mod builtins;
mod checks;
mod compare;
mod conditions;
#[cfg(feature = "eval")]
mod definitions;
mod evaluate;
#[cfg(feature = "eval")]
mod instance;
mod macros;
mod matcher;
mod obstacle;
mod pattern;
#[cfg(feature = "eval")]
pub(crate) mod rewrite;
mod search;
mod sieve;
mod sketch;
mod spelling;

use std::sync::Arc;

pub(crate) use self::border::Subject;
#[cfg(feature = "eval")]
pub(crate) use self::definitions::{Definition, definition};
#[cfg(feature = "eval")]
use self::instance::Instance;
use self::pattern::Pattern;
pub use self::search::Match;
pub(crate) use self::search::Miss;
use crate::base::diag::Diagnostic;
use crate::ir::{Name, OrderedMap};
use crate::syntax::rules::parse_rules;
use crate::syntax::rules::tree::{Class, Function};

type Helpers = OrderedMap<Name, Function>;

/// Patterns of calls, each with what may replace it, in the order in which they are written.
///
/// They come from a file with [`Rules::parse`], or from [`rules!`](crate::rules).
#[derive(Debug, Default)]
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
        let rules = Rules::read(text)?;
        rules.rules.iter().try_for_each(Rule::check)?;
        Ok(rules)
    }

    /// Without the checks, which the built-in rules have had in the tests.
    fn read(text: &str) -> Result<Rules, Diagnostic> {
        let file = parse_rules(text)?;
        let (helpers, text) = (Arc::new(file.helpers), Arc::<str>::from(text));
        let rule = |class: Class| {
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
