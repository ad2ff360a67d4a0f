//! The plan of a dry run, read and validated.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use globset::{GlobBuilder, GlobMatcher};
use rustc_hash::FxHashMap;

use super::document::{self, Notation};
use super::field::{Content, Field, PlanError};
use super::handlers::{Handler, Handlers};
use super::step::WholeStep;
use crate::base::limits;
use crate::base::wording::cause;
use crate::engines::cost::Phase;
use crate::engines::distributed::groups::Groups;
use crate::ir::sym::Dim;
use crate::ir::units;
use crate::source::Source;

const VERSION: i64 = 1;
const FIELDS: [&str; 13] = [
    "version",
    "world_size",
    "graphs",
    "backward",
    "step",
    "groups",
    "mesh",
    "symbols",
    "scopes",
    "memory_limit",
    "expandable_segments",
    "optimizer",
    "value_dependencies",
];

/// What a dry run is told: its ranks, its symbols' values, and rules for the values that depend on data.
#[derive(Default)]
pub struct Plan {
    pub(crate) notation: Notation,
    pub(crate) world_size: Option<(usize, Field)>,
    /// By phase: the files, as they are written.
    graphs: [Vec<String>; 2],
    folder: PathBuf,
    /// In place of `graphs` and `optimizer_bytes`.
    pub(crate) step: Option<WholeStep>,
    pub(crate) has_expandable_segments: bool,
    pub(crate) groups: Groups,
    pub(crate) mesh: Option<Vec<i64>>,
    pub(crate) memory_limit: Option<i64>,
    pub(crate) optimizer_bytes: Option<i64>,
    /// The names of the gradients that get no optimizer state.
    pub(super) untrained: Vec<Field>,
    pub(super) symbols: Vec<(String, Field)>,
    /// Each scope with the names of its first and last node.
    pub(super) scopes: Vec<(String, [String; 2], Field)>,
    pub(super) rules: Vec<Rule>,
    /// The rules by their patterns, and those of them that are globs. A pasted plan has a plain rule for each scope.
    pub(super) by_pattern: FxHashMap<String, Vec<usize>>,
    pub(super) globs: Vec<usize>,
}

pub(super) struct Rule {
    pub(super) field: Field,
    pub(super) pattern: String,
    /// `None` if the pattern is a plain name.
    glob: Option<GlobMatcher>,
    /// The handler's place among the handlers, and its name.
    pub(super) kind: (usize, String),
    pub(super) path: Option<&'static str>,
    pub(super) handler: Box<dyn Handler>,
    pub(super) phase: Option<Phase>,
    pub(super) optional: bool,
}

impl Plan {
    /// Reads a plan: TOML or JSON if its name says so, and otherwise YAML.
    ///
    /// # Errors
    /// If the file cannot be read or is not valid. The message gives the line, the column and the way to the value.
    pub fn read(path: impl AsRef<Path>, handlers: &Handlers) -> io::Result<Plan> {
        let path = path.as_ref();
        let source = Source::read_pasted(path)?;
        if source
            .text()
            .lines()
            .any(|line| line.trim_start().starts_with("def forward("))
        {
            return Err(io::Error::other(format!(
                "{} is a graph, where a plan in YAML, TOML or JSON is expected",
                path.display()
            )));
        }
        Plan::new(
            &source,
            Notation::of(path),
            path.parent().unwrap_or(Path::new("")),
            handlers,
        )
        .map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error.in_file(path)))
    }

    /// Reads a plan from a text in YAML or JSON.
    ///
    /// # Errors
    /// If it is not valid.
    pub fn from_yaml(text: &str, handlers: &Handlers) -> Result<Plan, PlanError> {
        let source =
            Source::from_text(text).map_err(|error| document::broken((1, 1), cause(&error)))?;
        Plan::new(&source, Notation::Yaml, Path::new(""), handlers)
    }

    /// The number of ranks: `world_size`, or else 1.
    pub fn world_size(&self) -> usize {
        self.world_size.as_ref().map_or(1, |(size, _)| *size)
    }

    fn new(
        source: &Source,
        notation: Notation,
        folder: &Path,
        handlers: &Handlers,
    ) -> Result<Plan, PlanError> {
        let root = document::read(source, notation)?;
        if let Ok(version) = root.required("version")
            && version.int()? != VERSION
        {
            return Err(version.error(format!("this fxi reads version {VERSION}")));
        }
        root.fields(FIELDS)?;
        let get = |key| root.required(key).ok();
        let mut plan = Plan {
            notation,
            folder: folder.into(),
            has_expandable_segments: get("expandable_segments").map_or(Ok(false), Field::bool)?,
            ..Plan::default()
        };
        if let Some(field) = get("world_size") {
            plan.world_size = Some((
                field.int_in(1..=limits::WORLD_SIZE as i64)? as usize,
                field.clone(),
            ));
        }
        if let Some(step) = get("step") {
            if let Some(other) = ["graphs", "backward", "optimizer"]
                .into_iter()
                .find_map(get)
            {
                return Err(
                    other.error("a plan with a `step` has its graphs and its optimizer there")
                );
            }
            plan.set_step(step)?;
        }
        for (paths, field) in plan.graphs.iter_mut().zip(["graphs", "backward"].map(get)) {
            let items = field.map_or(&[][..], |field| {
                field.list().unwrap_or(std::slice::from_ref(field))
            });
            *paths = items
                .iter()
                .map(|item| item.text().map(Into::into))
                .collect::<Result<_, _>>()?;
        }
        for (name, field) in entries(get("groups"))? {
            plan.add_groups(name, field)?;
        }
        if let Some(mesh) = get("mesh") {
            plan.set_mesh(mesh)?;
        }
        for (name, field) in entries(get("symbols"))? {
            field.int_in(if Dim::is_backed(name) { 0 } else { i64::MIN }..=i64::MAX)?;
            plan.symbols.push((name.clone(), field.clone()));
        }
        for (path, field) in entries(get("scopes"))? {
            plan.add_scope(path, field)?;
        }
        plan.memory_limit = get("memory_limit").map(amount_of_memory).transpose()?;
        if let Some(optimizer) = get("optimizer") {
            plan.set_optimizer(optimizer)?;
        }
        if let Some(dependencies) = get("value_dependencies") {
            plan.set_rules(dependencies, handlers)?;
        }
        Ok(plan)
    }

    fn set_step(&mut self, field: &Field) -> Result<(), PlanError> {
        let mut step = WholeStep::read(field, &self.folder)?;
        let ranks = step.settle_world(self.world_size.as_ref())?;
        self.world_size
            .get_or_insert((ranks, Field::outside("world_size", ranks as i64)));
        self.step = Some(step);
        Ok(())
    }

    fn set_mesh(&mut self, mesh: &Field) -> Result<(), PlanError> {
        let sizes: Vec<i64> = mesh
            .list()?
            .iter()
            .map(|size| size.int_in(1..=limits::WORLD_SIZE as i64))
            .collect::<Result<_, _>>()?;
        let devices = sizes
            .iter()
            .fold(1_i64, |devices, &size| devices.saturating_mul(size));
        if self.world_size.is_some() && devices > self.world_size() as i64 {
            return Err(mesh.error(format!(
                "this has {devices} devices, but `world_size` is {}",
                self.world_size()
            )));
        }
        self.mesh = Some(sizes);
        Ok(())
    }

    fn add_scope(&mut self, path: &str, field: &Field) -> Result<(), PlanError> {
        let [first, last] = field.list()? else {
            return Err(field.error("expected the names of a first and a last node"));
        };
        self.scopes.push((
            path.into(),
            [first.text()?.into(), last.text()?.into()],
            field.clone(),
        ));
        Ok(())
    }

    fn set_optimizer(&mut self, optimizer: &Field) -> Result<(), PlanError> {
        let [_, except] = optimizer.fields(["bytes_per_parameter", "except"])?;
        self.untrained = except.map_or(Ok(&[][..]), Field::list)?.into();
        self.optimizer_bytes = Some(
            optimizer
                .required("bytes_per_parameter")?
                .int_in(0..=1024)?,
        );
        Ok(())
    }

    fn set_rules(&mut self, dependencies: &Field, handlers: &Handlers) -> Result<(), PlanError> {
        let [Some(rules)] = dependencies.fields(["rules"])? else {
            return Ok(());
        };
        let rules = if matches!(rules.content, Content::Null) {
            &[]
        } else {
            rules.list()?
        };
        self.rules = rules
            .iter()
            .map(|rule| Rule::new(rule, handlers))
            .collect::<Result<_, _>>()?;
        for (number, rule) in self.rules.iter().enumerate() {
            self.by_pattern
                .entry(rule.pattern.clone())
                .or_default()
                .push(number);
            self.globs.extend(rule.glob.as_ref().map(|_| number));
        }
        Ok(())
    }

    fn add_groups(&mut self, name: &str, field: &Field) -> Result<(), PlanError> {
        let highest = self
            .world_size
            .as_ref()
            .map_or(limits::WORLD_SIZE, |(size, _)| *size) as i64
            - 1;
        let is_nested = field
            .list()?
            .first()
            .is_some_and(|first| first.list().is_ok());
        for group in if is_nested {
            field.list()?
        } else {
            std::slice::from_ref(field)
        } {
            let members: Vec<usize> = group
                .list()?
                .iter()
                .map(|rank| Ok(rank.int_in(0..=highest)? as usize))
                .collect::<Result<_, _>>()?;
            if members.is_empty() {
                return Err(group.error("a group needs a member"));
            }
            self.groups
                .add(name, members)
                .map_err(|rank| group.error(format!("rank {rank} is listed twice")))?;
        }
        Ok(())
    }

    /// The graphs of a phase that the plan names. `{rank}` in a name stands for each rank.
    pub(crate) fn graphs(&self, phase: Phase) -> Vec<PathBuf> {
        let each = |name: &String| {
            let ranks = if name.contains("{rank}") {
                self.world_size()
            } else {
                1
            };
            (0..ranks)
                .map(|rank| self.folder.join(name.replace("{rank}", &rank.to_string())))
                .collect::<Vec<_>>()
        };
        self.graphs[phase as usize].iter().flat_map(each).collect()
    }

    pub(crate) fn require_rank(&self, rank: usize) -> Result<(), PlanError> {
        let missing = || {
            Field::outside("", 0).error(format!(
                "there is no rank {rank}: the last is {}",
                self.world_size() - 1
            ))
        };
        (rank < self.world_size()).then_some(()).ok_or_else(missing)
    }

    /// Whether ranks that share their graphs all come to the same.
    pub(crate) fn is_alike_on_all_ranks(&self) -> bool {
        self.rules.is_empty() && self.mesh.is_none()
    }

    /// A value from the command line, which replaces the plan's.
    pub(crate) fn bind(&mut self, name: &str, value: i64) {
        self.symbols.retain(|(own, _)| own != name);
        self.symbols.push((
            name.into(),
            Field::outside(&format!("--bind {name}"), value),
        ));
    }

    /// Settles the number of ranks, given how many there are graphs for. One graph serves any number.
    pub(crate) fn settle_world(&mut self, graphs: usize) -> Result<(), PlanError> {
        let given = Field::outside("world_size", graphs as i64);
        let (size, field) = self.world_size.get_or_insert((graphs, given));
        match self.groups.highest() {
            _ if graphs != 1 && graphs != *size => {
                Err(field.error(format!("there are {size} ranks, but {graphs} graphs: give one for all ranks, or one each, and backward graphs after --backward")))
            }
            Some((rank, name)) if rank >= *size => Err(field.error(format!("group '{name}' lists rank {rank}, but the last rank is {}", *size - 1))),
            _ => Ok(()),
        }
    }
}

pub(super) fn amount_of_memory(field: &Field) -> Result<i64, PlanError> {
    match &field.content {
        Content::Text(text) => {
            units::memory(text).map_err(|problem| field.error(problem.to_string()))
        }
        Content::Int(_) => field.int_in(1..=i64::MAX),
        _ => Err(field.expected("an amount such as 80GiB")),
    }
}

fn entries(field: Option<&Field>) -> Result<&[(String, Field)], PlanError> {
    field.map_or(Ok(&[]), Field::entries)
}

impl Rule {
    fn new(field: &Field, handlers: &Handlers) -> Result<Rule, PlanError> {
        let [_, _, path, inputs, phase, optional] =
            field.fields(["match", "handler", "path", "inputs", "phase", "optional"])?;
        let (matched, name) = (field.required("match")?, field.required("handler")?);
        let (number, known) = handlers.find(name)?;
        let path = match (path, known.paths) {
            (None, []) => None,
            (None, &[only]) => Some(only),
            (None, several) => {
                return Err(field.error(format!(
                    "`path` is missing: it is {}",
                    crate::base::wording::either(several)
                )));
            }
            (Some(path), paths) => Some(path.one_of("path", paths.iter().copied())?),
        };
        let no_inputs = Field {
            place: format!("{}.inputs", field.place),
            position: field.position,
            content: Content::Null,
        };
        let phase = phase
            .map(|phase| phase.one_of("phase", ["forward", "backward"]))
            .transpose()?;
        Ok(Rule {
            pattern: matched.text()?.into(),
            glob: glob(matched)?,
            kind: (number, known.name.clone()),
            path,
            handler: (known.make)(path, inputs.unwrap_or(&no_inputs))?,
            phase: phase.map(|phase| {
                if phase == "forward" {
                    Phase::Forward
                } else {
                    Phase::Backward
                }
            }),
            optional: optional.map_or(Ok(false), Field::bool)?,
            field: Field {
                place: field.place.clone(),
                ..no_inputs
            },
        })
    }

    pub(super) fn matches(&self, scope: &str) -> bool {
        self.pattern == scope || self.glob.as_ref().is_some_and(|glob| glob.is_match(scope))
    }

    /// `rules[2]`
    pub(super) fn name(&self) -> &str {
        self.field.place.trim_start_matches("value_dependencies.")
    }
}

fn glob(field: &Field) -> Result<Option<GlobMatcher>, PlanError> {
    let pattern = field.text()?;
    if !pattern.contains(['*', '?', '[']) {
        return Ok(None);
    }
    if pattern.len() > limits::GLOB_LENGTH {
        return Err(field.error(format!(
            "a glob may have at most {} bytes",
            limits::GLOB_LENGTH
        )));
    }
    // Braces are no part of this language, but are of the library's.
    let mut plain = pattern.replace('{', "[{]").replace('}', "[}]");
    while plain.contains("**") {
        plain = plain.replace("**", "*");
    }
    let glob = GlobBuilder::new(&plain).backslash_escape(false).build();
    glob.map(|glob| Some(glob.compile_matcher()))
        .map_err(|error| field.error(format!("this is no glob: {}", error.kind())))
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let patterns: Vec<&str> = self.rules.iter().map(|rule| &*rule.pattern).collect();
        f.debug_struct("Plan")
            .field("world_size", &self.world_size())
            .field("rules", &patterns)
            .finish_non_exhaustive()
    }
}

impl PlanError {
    /// "plan.yaml:7:5: value_dependencies.rules[2].inputs: …"
    pub(crate) fn in_file(&self, path: &Path) -> String {
        if self.line == 0 {
            self.to_string()
        } else {
            format!("{}:{}:{}: {self}", path.display(), self.line, self.column)
        }
    }
}
