//! Finds a valid call of each overload. Start at [`Catalog`].

mod builder;
mod file;
mod objection;
mod search;
mod sibling;
mod syntax;
mod variants;
mod verify;

use std::io;
use std::path::Path;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use self::builder::Application;
use self::file::{File, Key};
use self::objection::Objection;
use self::syntax::Arguments;
pub(crate) use self::variants::Variant;
use super::case::draft::{Draft, DraftCall};
use super::case::{Case, Source};
use super::select::{self, Patterns};
use super::{Platform, Skip, SkipCategory};
use crate::config::Config;
use crate::ops::Operator;

const BUILT_IN_TEXT: &str = concat!(include_str!("builders.toml"), include_str!("skips.toml"));
static BUILT_IN: LazyLock<File> =
    LazyLock::new(|| File::parse(BUILT_IN_TEXT).expect("a test reads this file"));

/// The cases and skips for one platform: the built-in ones, and those that you add.
///
/// For each overload the first of these that applies wins: your skips, your cases, the built-in skips, the built-in
/// builders, the case of the overload that it is an in-place, `out=` or `_foreach_` form of, and a search over its schema.
#[derive(Clone, Debug)]
pub struct Catalog {
    pub(crate) platform: Platform,
    pub(crate) config: Config,
    skips: Vec<(Patterns, Skip)>,
    cases: Vec<Case>,
    files: Vec<File>,
}

/// The cases that are wanted beside the plain ones.
#[derive(Clone, Debug, Default)]
pub(crate) struct Extras {
    pub(crate) variants: Vec<Variant>,
    pub(crate) rejected: bool,
}

/// A valid case, and the draft that it was made from.
type Found = (Case, Draft);

/// Whether an overload has a built-in case on some platform.
pub(crate) fn has_case(overload: &str) -> bool {
    [Platform::Cpu, Platform::Cuda]
        .into_iter()
        .any(|platform| Catalog::new(platform).cases(overload).is_ok())
}

impl Catalog {
    /// The built-in cases and skips.
    pub fn new(platform: Platform) -> Catalog {
        Catalog::with_config(platform, &Config::default())
    }

    /// Like [`Catalog::new`], with the custom operators that `config` declares.
    pub fn with_config(platform: Platform, config: &Config) -> Catalog {
        Catalog {
            platform,
            config: config.clone(),
            skips: Vec::new(),
            cases: Vec::new(),
            files: Vec::new(),
        }
    }

    /// Adds a case, in place of its overload's built-in one. It is moved to the catalog's device, if it is valid there.
    pub fn add(&mut self, case: Case) {
        self.cases.push(case);
    }

    /// Skips the overloads that match `glob`, such as `aten.mm.default` or `*_backward`.
    ///
    /// # Errors
    /// If the glob matches nothing.
    pub fn skip(&mut self, glob: &str, skip: Skip) -> io::Result<()> {
        select::select(&[glob], &select::overloads(&self.config))?;
        self.skips.push((Patterns::new([(0, glob)])?, skip));
        Ok(())
    }

    /// Adds a TOML file of builders and skips. A later file overrides an earlier one.
    ///
    /// # Errors
    /// If the file cannot be read, or a builder in it gives no valid call. The message names the line.
    pub fn read(&mut self, path: impl AsRef<Path>) -> io::Result<()> {
        let path = path.as_ref();
        let source = crate::source::Source::read_pasted(path)?;
        let file = File::parse(source.text()).and_then(|file| self.verify(&file).map(|()| file));
        let file = file.map_err(|(offset, problem)| {
            let message = format!(
                "{}:{}: {problem}",
                path.display(),
                source.position(offset).line
            );
            io::Error::new(io::ErrorKind::InvalidData, message)
        })?;
        self.files.insert(0, file);
        Ok(())
    }

    /// The cases of one overload, such as `aten.add.Tensor`. There is at least one.
    ///
    /// # Errors
    /// The reason why there is none.
    pub fn cases(&self, overload: &str) -> Result<Vec<Case>, Skip> {
        let operator = self.config.operator(&select::plain(overload));
        let unknown = || {
            Skip::new(
                SkipCategory::NoBuilder,
                format!("there is no overload called `{overload}`"),
            )
        };
        self.build(operator.ok_or_else(unknown)?, &Extras::default())
    }

    pub(crate) fn build(
        &self,
        operator: &'static Operator,
        extras: &Extras,
    ) -> Result<Vec<Case>, Skip> {
        self.skip_of(operator).map_or(Ok(()), Err)?;
        let found = self
            .find(operator)
            .map_err(|reason| Skip::new(SkipCategory::NoBuilder, reason.to_string()))?;
        let variants = self
            .variants(operator, &found, &extras.variants)
            .into_iter()
            .map(|(case, _)| case);
        let rejected = found
            .iter()
            .filter(|_| extras.rejected)
            .flat_map(|(case, _)| variants::rejected(case));
        let mut cases: Vec<Case> = found
            .iter()
            .map(|(case, _)| case.clone())
            .chain(variants)
            .chain(rejected)
            .collect();
        let mut ids = FxHashSet::default();
        cases.retain(|case| ids.insert(case.id().to_owned()));
        Ok(cases)
    }

    pub(crate) fn skip_of(&self, operator: &'static Operator) -> Option<Skip> {
        let added = self
            .skips
            .iter()
            .find(|(patterns, _)| !patterns.matching(operator.name).is_empty());
        let of_user = added.map(|(_, skip)| skip.clone());
        let of_user = of_user.or_else(|| {
            self.files
                .iter()
                .find_map(|file| file.skip(operator.name, self.platform))
        });
        of_user.or_else(|| {
            BUILT_IN
                .skip(operator.name, self.platform)
                .filter(|_| self.of_user(operator).is_none())
        })
    }

    /// For a mined backward call, the same call on the state that its forward call saves.
    /// `None` if no builder knows of such state.
    pub(crate) fn with_forward_state(&self, draft: &Draft) -> Option<Result<Draft, Objection>> {
        let operator = draft.call().operator;
        let builders = self
            .files
            .iter()
            .chain([&*BUILT_IN])
            .flat_map(|file| file.builders_of(operator.name));
        let mut builders = builders
            .flat_map(|(_, builders)| builders)
            .filter(|_| operator.name.contains("_backward"));
        builders.find_map(|builder| {
            Application::new(builder, operator, draft.clone(), &self.config).restore_state()
        })
    }

    fn find(&self, operator: &'static Operator) -> Result<Vec<Found>, Objection> {
        let known = self
            .of_user(operator)
            .or_else(|| self.in_file(&BUILT_IN, operator, Source::Builder));
        match known.or_else(|| self.of_sibling(operator)) {
            Some(found) => Ok(found),
            None if !operator.has_rule() => Err(Objection::NoRule),
            None => {
                let draft = search::complete(&self.blank(), DraftCall::new(operator), &self.config);
                let found = draft.and_then(|draft| self.valid(draft, Source::Schema));
                found
                    .map(|found| vec![found])
                    .map_err(|objection| Objection::NoCandidate(objection.into()))
            }
        }
    }

    fn of_user(&self, operator: &'static Operator) -> Option<Vec<Found>> {
        let moved = |case: &Case| {
            let mut draft = case.draft.clone();
            draft.move_to(self.platform.device());
            self.valid(draft, Source::User)
                .unwrap_or_else(|_| (case.clone(), case.draft.clone()))
        };
        let added: Vec<Found> = self
            .cases
            .iter()
            .filter(|case| case.overload() == operator.name)
            .map(moved)
            .collect();
        let of_files = || {
            self.files
                .iter()
                .find_map(|file| self.in_file(file, operator, Source::User))
        };
        Some(added)
            .filter(|added| !added.is_empty())
            .or_else(of_files)
    }

    fn in_file(
        &self,
        file: &File,
        operator: &'static Operator,
        source: Source,
    ) -> Option<Vec<Found>> {
        file.builders_of(operator.name)
            .filter(|(key, _)| self.serves(key, operator))
            .find_map(|(_, builders)| {
                let found = builders
                    .iter()
                    .filter_map(|builder| self.apply(builder, operator, source).ok());
                Some(found.map(|(found, _)| found).collect::<Vec<_>>())
                    .filter(|found| !found.is_empty())
            })
    }

    /// A glob leaves the forms of an overload to follow it.
    fn serves(&self, key: &Key, operator: &Operator) -> bool {
        let is_form = sibling::base(operator, &self.config).is_some()
            || operator.schema.outs().next().is_some();
        !is_form || key.names(operator.name)
    }

    fn apply<'b>(
        &'b self,
        builder: &'b Arguments,
        operator: &'static Operator,
        source: Source,
    ) -> Result<(Found, FxHashSet<&'b str>), Objection> {
        let (draft, used) =
            Application::new(builder, operator, self.blank(), &self.config).build()?;
        Ok((self.valid(draft, source)?, used))
    }

    fn of_sibling(&self, operator: &'static Operator) -> Option<Vec<Found>> {
        let of_base = self.find(sibling::base(operator, &self.config)?).ok()?;
        Some(self.derived(operator, &of_base)).filter(|found| !found.is_empty())
    }

    fn derived(&self, operator: &'static Operator, of_base: &[Found]) -> Vec<Found> {
        let derived = |(base, draft): &Found| {
            let mut drafts = sibling::drafts(operator, draft, &self.config).into_iter();
            let (mut case, draft) =
                drafts.find_map(|draft| self.valid(draft, Source::Sibling).ok())?;
            case.variant = base.variant;
            Some((case, draft))
        };
        of_base.iter().filter_map(derived).collect()
    }

    /// A form's variants follow those of its base, so that its buffers and lists still fit.
    fn variants(
        &self,
        operator: &'static Operator,
        plain: &[Found],
        kinds: &[Variant],
    ) -> Vec<Found> {
        let is_derived =
            !kinds.is_empty() && plain.iter().any(|(case, _)| case.source == Source::Sibling);
        if let Some(base) = sibling::base(operator, &self.config).filter(|_| is_derived) {
            return self.derived(
                operator,
                &self.variants(base, &self.find(base).unwrap_or_default(), kinds),
            );
        }
        let of = |(original, draft): &Found| {
            let valid = |(kind, draft): (Variant, Draft)| {
                let (mut case, draft) = self.valid(draft, original.source).ok()?;
                case.variant = Some(kind.name());
                case.is_verified().then_some((case, draft))
            };
            variants::variants(draft, kinds)
                .into_iter()
                .filter_map(valid)
                .collect::<Vec<_>>()
        };
        plain.iter().flat_map(of).collect()
    }

    fn blank(&self) -> Draft {
        Draft::new(self.platform.device())
    }

    fn valid(&self, draft: Draft, source: Source) -> Result<Found, Objection> {
        let case = Case::valid(draft.clone(), source, &self.config)?;
        Ok((case, draft))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_builder_and_skip_applies() {
        let line = |offset: usize| BUILT_IN_TEXT[offset..].lines().next();
        let verified = Catalog::new(Platform::Cuda).verify(&BUILT_IN);
        assert_eq!(
            verified.map_err(|(offset, problem)| (line(offset), problem.to_string())),
            Ok(())
        );
    }

    #[test]
    fn an_overload_has_a_case_if_any_platform_has_one() {
        assert!(
            has_case("aten.mm.default")
                && has_case("aten._scaled_dot_product_flash_attention.default")
        );
        assert!(!has_case("aten._coalesce.default") && !has_case("aten.nothing.default"));
    }
}
