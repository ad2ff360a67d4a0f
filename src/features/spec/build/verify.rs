//! Finds the mistakes in a file of builders when it is read, so that none is passed over in silence.

use rustc_hash::FxHashSet;

use super::Catalog;
use super::file::{File, Key, Mistake, Problem};
use super::objection::Objection;
use super::syntax::Arguments;
use crate::features::spec::case::Source;
use crate::features::spec::select;
use crate::ops::Operator;

impl Catalog {
    /// Each glob must match, each builder must give a valid call, and each binding must be used.
    pub(super) fn verify(&self, file: &File) -> Result<(), Problem> {
        let all = select::overloads(&self.config);
        let select = |key: &Key| match select::select(&key.globs, &all) {
            _ if key.globs.is_empty() => Err((key.offset, Mistake::NoOperator)),
            selected => selected.map_err(|problem| (key.offset, problem.into())),
        };
        file.skips
            .iter()
            .try_for_each(|(key, ..)| select(key).map(drop))?;
        for (key, builders) in &file.builders {
            let mut operators = select(key)?;
            operators.retain(|operator| self.serves(key, operator));
            for builder in builders {
                self.verify_builder(key, builder, &operators)
                    .map_err(|problem| (key.offset, problem.into()))?;
            }
        }
        Ok(())
    }

    fn verify_builder(
        &self,
        key: &Key,
        builder: &Arguments,
        operators: &[&'static Operator],
    ) -> Result<(), Objection> {
        let (mut used, mut objection, mut applies) = (FxHashSet::default(), None, false);
        for &operator in operators {
            match self.apply(builder, operator, Source::User) {
                Ok((_, names)) => (applies, _) = (true, used.extend(names)),
                Err(problem) => {
                    let problem = Objection::NoCall {
                        overload: operator.name,
                        cause: problem.into(),
                    };
                    if key.names(operator.name) {
                        return Err(problem);
                    }
                    objection.get_or_insert(problem);
                }
            }
        }
        if !applies {
            return Err(objection.unwrap_or(Objection::OnlyForms));
        }
        let Some((name, _)) = builder
            .named
            .iter()
            .find(|(name, _)| !used.contains(&**name))
        else {
            return Ok(());
        };
        let unused = Objection::no_parameter(name, operators);
        // A name may be unused only because the overload that takes it was refused.
        Err(match objection {
            Some(objection) => Objection::Either(unused.into(), objection.into()),
            None => unused,
        })
    }
}
