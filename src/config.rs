//! A project's settings: its custom operators, and which findings it wants. Start at [`Config`].

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use toml::Spanned;

use crate::base::diag::{Code, Severity};
use crate::base::wording;
use crate::ir::{Graph, OrderedMap, Target};
use crate::ops::{DeclaredOperator, Operator, built_in_declaration, declare};
use crate::source::Source;

/// In the order in which they are tried within one folder.
const FILE_NAMES: [&str; 3] = [".fxi.toml", "fxi.toml", "pyproject.toml"];

/// The contents of an `fxi.toml`. The default declares nothing and silences nothing.
#[derive(Clone, Debug, Default)]
pub struct Config {
    operators: Arc<FxHashMap<String, &'static Operator>>,
    /// By overload.
    bodies: Arc<FxHashMap<&'static str, Graph>>,
    /// `None` selects every code but those of advice.
    pub(crate) select: Option<Vec<Code>>,
    pub(crate) ignore: Vec<Code>,
    /// Whether all advice is wanted, besides what is selected.
    pub(crate) advice: bool,
    /// Types that the user gives for inputs, by name.
    pub(crate) input_types: Vec<(String, crate::ir::meta::Value)>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    select: Option<Vec<Spanned<String>>>,
    ignore: Vec<Spanned<String>>,
    advice: bool,
    operators: OrderedMap<Spanned<String>, DeclaredOperator>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Pyproject {
    tool: Tools,
}

#[derive(Default, Deserialize)]
struct Tools {
    fxi: Option<Written>,
}

impl Config {
    /// Reads an `fxi.toml`, or the `[tool.fxi]` of a `pyproject.toml`.
    ///
    /// # Errors
    /// If the file cannot be read or is not valid. The message gives the line and the column.
    pub fn read(path: impl AsRef<Path>) -> io::Result<Config> {
        let path = path.as_ref();
        let source = Source::read_pasted(path)?;
        let invalid = |offset: usize, problem: &str| {
            let at = source.position(offset);
            io::Error::new(
                io::ErrorKind::InvalidData,
                format!("{}:{}:{}: {problem}", path.display(), at.line, at.column),
            )
        };
        let parsed = match is_pyproject(path) {
            true => toml::from_str::<Pyproject>(source.text())
                .map(|project| project.tool.fxi.unwrap_or_default()),
            false => toml::from_str(source.text()),
        };
        let written = parsed
            .map_err(|error| invalid(error.span().map_or(0, |span| span.start), error.message()))?;

        let code = |name: &Spanned<String>| {
            code_named(name.get_ref())
                .map_err(|problem| invalid(name.span().start, &problem.to_string()))
        };
        let mut bodies = FxHashMap::default();
        let operator = |(name, declared): (&Spanned<String>, &DeclaredOperator)| {
            let fail = |problem: &str| {
                invalid(
                    name.span().start,
                    &format!("`{}`: {problem}", name.get_ref()),
                )
            };
            let given = name
                .get_ref()
                .trim_start_matches("torch.ops.")
                .replace("::", ".");
            let overload = match given.matches('.').count() {
                1 => format!("{given}.default"),
                2 => given,
                _ => {
                    return Err(fail(
                        "an operator is named like \"mylib.kernel\" or \"mylib.kernel.out\", in quotes",
                    ));
                }
            };
            let operator =
                declare(&overload, declared).map_err(|problem| fail(&problem.to_string()))?;
            if let Some(text) = &declared.body {
                bodies.insert(operator.name, body(operator, text).map_err(|it| fail(&it))?);
            }
            Ok((overload, operator))
        };
        Ok(Config {
            operators: Arc::new(
                written
                    .operators
                    .iter()
                    .map(operator)
                    .collect::<io::Result<_>>()?,
            ),
            bodies: bodies.into(),
            select: written
                .select
                .map(|names| names.iter().map(code).collect())
                .transpose()?,
            ignore: written.ignore.iter().map(code).collect::<io::Result<_>>()?,
            advice: written.advice,
            ..Config::default()
        })
    }

    /// The file that governs `folder`: the nearest one in it or above it.
    pub fn find(folder: impl AsRef<Path>) -> Option<PathBuf> {
        let folder = folder.as_ref();
        let folder = if folder.as_os_str().is_empty() {
            Path::new(".")
        } else {
            folder
        }
        .canonicalize()
        .ok()?;
        // Another tool's `pyproject.toml` is none of fxi's business, even if it is broken.
        let is_ours = |path: &PathBuf| {
            !is_pyproject(path)
                || Source::read_document(path)
                    .is_ok_and(|source| source.text().contains("tool.fxi"))
        };
        folder
            .ancestors()
            .flat_map(|folder| FILE_NAMES.map(|name| folder.join(name)))
            .find(|path| path.is_file() && is_ours(path))
    }

    /// A declaration goes before what fxi knows itself. A call may leave out `.default`.
    pub(crate) fn operator(&self, name: &str) -> Option<&'static Operator> {
        let declared = || {
            self.operators
                .get(name)
                .or_else(|| self.operators.get(&format!("{name}.default")))
                .copied()
        };
        (!self.operators.is_empty())
            .then(declared)
            .flatten()
            .or_else(|| Operator::find(name))
            .or_else(|| built_in_declaration(name))
    }

    pub(crate) fn has_bodies(&self) -> bool {
        !self.bodies.is_empty()
    }

    pub(crate) fn body(&self, operator: &Operator) -> Option<&Graph> {
        self.bodies.get(operator.name)
    }

    pub(crate) fn without_bodies(&self) -> Config {
        Config {
            bodies: Arc::default(),
            input_types: Vec::new(),
            ..self.clone()
        }
    }

    pub(crate) fn declared(&self) -> impl Iterator<Item = &'static Operator> {
        self.operators.values().copied()
    }

    pub(crate) fn reports(&self, code: Code) -> bool {
        let is_selected = self
            .select
            .as_ref()
            .map_or(!code.is_advice(), |selected| selected.contains(&code));
        (is_selected || (self.advice && code.is_advice())) && !self.ignore.contains(&code)
    }
}

/// The graph that has these lines, and takes the operator's parameters.
fn body(operator: &Operator, text: &str) -> Result<Graph, String> {
    let names = operator
        .schema
        .parameters
        .iter()
        .map(|it| if it.name == "self" { "self_" } else { it.name });
    let mut lines = Vec::from_iter(text.lines().map(str::trim).filter(|line| !line.is_empty()));
    if !lines.last().is_some_and(|last| last.starts_with("return ")) {
        if !operator.schema.results.is_empty() {
            return Err("the last line of `body` must return the results".into());
        }
        lines.push("return None");
    }
    let text = format!(
        "class GraphModule(torch.nn.Module):\n    def forward(self, {}):\n        {}\n",
        Vec::from_iter(names).join(", "),
        lines.join("\n        ")
    );
    let source = Source::from_text(&text).map_err(|error| error.to_string())?;
    let mut parsed = crate::syntax::parse(&source);
    if let Some(fault) = parsed
        .diagnostics
        .iter()
        .find(|it| it.severity() == Severity::Error)
    {
        let line = source
            .position(fault.span().range().start)
            .line
            .saturating_sub(3);
        return Err(format!(
            "`body` has one call on each line, as a dump does: {} in `{}`",
            fault.message(),
            lines.get(line).unwrap_or(&"")
        ));
    }
    let is_plain = |graph: &Graph| {
        graph.output().is_some()
            && graph
                .nodes()
                .all(|(_, node)| !matches!(node.target, Target::Attribute(_) | Target::Module(_)))
    };
    parsed
        .graphs
        .pop()
        .filter(is_plain)
        .ok_or_else(|| "`body` is no graph of calls on the parameters".into())
}

fn is_pyproject(path: &Path) -> bool {
    path.ends_with("pyproject.toml")
}

#[derive(Debug, thiserror::Error)]
#[error("there is no code called `{name}`: {hint}")]
pub(crate) struct UnknownCode {
    name: String,
    hint: String,
}

pub(crate) fn code_named(name: &str) -> Result<Code, UnknownCode> {
    Code::from_name(name).ok_or_else(|| {
        let names = || Code::ALL.iter().map(|code| code.name());
        let near = wording::nearest(name, names())
            .or_else(|| names().find(|known| known.starts_with(name)));
        let hint = near.map_or("`fxi explain` lists them".into(), |near| {
            format!("did you mean `{near}`?")
        });
        UnknownCode {
            name: name.into(),
            hint,
        }
    })
}
