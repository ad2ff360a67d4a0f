//! Finds the mistakes in a file of builders when it is read, so that none is passed over in silence.

use rustc_hash::FxHashSet;

use super::Catalog;
use super::builder::no_parameter;
use super::file::{File, Key, Problem};
use super::syntax::Arguments;
use crate::features::spec::case::Source;
use crate::features::spec::select;
use crate::ops::Operator;

impl Catalog {
    /// Each glob must match, each builder must give a valid call, and each binding must be used.
    pub(super) fn verify(&self, file: &File) -> Result<(), Problem> {
        let all = select::overloads(&self.config);
        let select = |key: &Key| match select::select(&key.globs, &all) {
            _ if key.globs.is_empty() => Err((key.offset, "no operator is named".to_owned())),
            selected => selected.map_err(|problem| (key.offset, problem.to_string())),
        };
        file.skips.iter().try_for_each(|(key, ..)| select(key).map(drop))?;
        for (key, builders) in &file.builders {
            let mut operators = select(key)?;
            operators.retain(|operator| self.serves(key, operator));
            for builder in builders {
                self.verify_builder(key, builder, &operators).map_err(|problem| (key.offset, problem))?;
            }
        }
        Ok(())
    }

    fn verify_builder(&self, key: &Key, builder: &Arguments, operators: &[&'static Operator]) -> Result<(), String> {
        let (mut used, mut objection, mut applies) = (FxHashSet::default(), None, false);
        for &operator in operators {
            match self.apply(builder, operator, Source::User) {
                Ok((_, names)) => (applies, _) = (true, used.extend(names)),
                Err(problem) => {
                    let problem = format!("the builder gives no valid call of `{}`: {problem}", operator.name);
                    if key.names(operator.name) {
                        return Err(problem);
                    }
                    objection.get_or_insert(problem);
                }
            }
        }
        if !applies {
            return Err(
                objection.unwrap_or("only forms of other overloads match, and those must be named in full".into())
            );
        }
        let unused = builder.named.iter().find(|(name, _)| !used.contains(&**name));
        // A name may be unused only because the overload that takes it was refused.
        let cause = objection.map_or(String::new(), |objection| format!(", or else {objection}"));
        unused.map_or(Ok(()), |(name, _)| Err(no_parameter(name, operators) + &cause))
    }
}
