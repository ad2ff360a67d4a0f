//! Draws overloads by seed and budget, and gathers their cases.

use serde::{Deserialize, Serialize};

use super::enum_names::ByName;
use super::workload::structural;
use super::{Case, Catalog, Platform, Skip, SkipCategory};
use crate::base::arrange::Arrange;
use crate::engines::partition::digest;
use crate::ops::Operator;

/// An overload or a structural entry that has no case.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Skipped {
    pub(crate) overload: String,
    pub(crate) category: ByName<SkipCategory>,
    pub(crate) reason: String,
}

impl Skipped {
    fn new(overload: &str, skip: Skip) -> Skipped {
        Skipped {
            overload: overload.into(),
            category: ByName(skip.category),
            reason: skip.reason,
        }
    }

    pub(crate) fn skip(&self) -> Skip {
        Skip::new(self.category.0, &self.reason)
    }
}

/// How a sample is drawn, and from what. Every report states it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Draw {
    /// The command line that draws it again.
    pub(crate) command: Option<String>,
    pub(crate) device: Option<ByName<Platform>>,
    pub(crate) seed: u64,
    pub(crate) budget: Option<usize>,
    /// The selected overloads, less the excluded ones.
    pub(crate) population: usize,
    /// What the platform has no hardware for.
    pub(crate) excluded: Vec<Skipped>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Sample {
    pub(crate) draw: Draw,
    pub(crate) cases: Vec<Case>,
    pub(crate) skips: Vec<Skipped>,
    pub(crate) structural: Vec<&'static str>,
}

impl Sample {
    /// Draws from `selected`, and keeps their order. `cases` is asked only about overloads that are not skipped.
    pub(crate) fn draw(
        mut draw: Draw,
        catalog: &Catalog,
        selected: &[&'static Operator],
        mut cases: impl FnMut(&'static Operator) -> Result<Vec<Case>, Skip>,
    ) -> Sample {
        let mut population = Vec::new();
        for &operator in selected {
            match catalog.skip_of(operator) {
                Some(skip) if skip.category == SkipCategory::Hardware => {
                    draw.excluded.push(Skipped::new(operator.name, skip));
                }
                skip => population.push((population.len(), operator, skip)),
            }
        }
        (draw.device, draw.population) = (Some(ByName(catalog.platform)), population.len());
        if let Some(budget) = draw.budget {
            // The least lots win, so a larger budget keeps the earlier picks.
            population.arrange_by(|(_, operator, _)| {
                digest(&format!("{}:{}", draw.seed, operator.name), 32)
            });
            population.truncate(budget);
            population.arrange_by(|&(position, ..)| position);
        }
        let mut sample = Sample {
            draw,
            ..Sample::default()
        };
        for (_, operator, skip) in population {
            match skip.map_or_else(|| cases(operator), Err) {
                Ok(cases) => sample.cases.extend(cases),
                Err(skip) => sample.skips.push(Skipped::new(operator.name, skip)),
            }
        }
        sample
    }

    /// Adds every structural entry that the platform can run, beyond the budget.
    pub(crate) fn add_structural(&mut self) {
        for name in structural() {
            if name.starts_with("torch.cuda.") && self.draw.device == Some(ByName(Platform::Cpu)) {
                let skip = Skip::new(SkipCategory::Hardware, "it needs a GPU");
                self.draw.excluded.push(Skipped::new(name, skip));
            } else {
                self.structural.push(name);
            }
        }
    }
}
