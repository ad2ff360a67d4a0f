//! Takes out of a dump what differs from one machine or run to the next.

pub(crate) mod command;
pub(crate) mod snapshot;

use std::io;
use std::sync::Arc;

use crate::base::diag::{Code, Diagnostic, Severity};
use crate::base::wording::cause;
use crate::base::wording::many;
use crate::ir::meta::Value;
use crate::ir::names::is_identifier;
use crate::ir::{Annotation, Graph, NodeId, Target};
use crate::load::{Dump, clean};
use crate::source::{Source, exact_bytes};
use crate::syntax::Parsed;

/// Deletes comment lines, trims the end of each line, and reduces each run of blank lines to one.
/// On any text, it gives what PyTorch's `normalize_gm` gives.
///
/// ```
/// assert_eq!(fxi::testing::normalize("a  \n  # c\n\n\n\tb # d\n"), "a\n\n\tb # d\n");
/// ```
pub fn normalize(text: &str) -> String {
    String::from_utf8_lossy(&tidy(text.as_bytes())).into()
}

/// Goes further than [`normalize`].
///
/// All but [`Normalizer::drop_empty_lines`] parse the text, and give only its graphs, printed afresh.
///
/// ```
/// let dump = r#"
/// def forward(self, x: "f32[4][1]cuda:0"):
///     relu: "f32[4][1]cuda:0" = torch.ops.aten.relu.default(x);  x = None
///     return (relu,)
/// "#;
/// let bare = fxi::testing::Normalizer::new().drop_strides(true).drop_devices(true).drop_releases(true).rename(true);
/// assert!(bare.apply(dump)?.contains("v0: \"f32[4]\" = torch.ops.aten.relu.default(arg0)\n"));
/// # Ok::<(), fxi::Diagnostic>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Normalizer {
    drops_empty_lines: bool,
    drops_strides: bool,
    drops_devices: bool,
    drops_releases: bool,
    renames: bool,
}

/// Why a dump has no normal form.
#[derive(Debug, thiserror::Error)]
pub(crate) enum NormalizeError {
    #[error("cannot read it: {}", cause(.0))]
    Unreadable(io::Error),
    #[error("no FX graph found: the text {appearance}")]
    NoGraph { appearance: &'static str },
    #[error("it holds {}, so there is no #{number}", many(*.total, "graph"))]
    NoSuchGraph { number: usize, total: usize },
    #[error("{finding}")]
    Unparsed { finding: Diagnostic, line: usize },
}

impl Normalizer {
    /// Does what [`normalize`] does.
    pub fn new() -> Normalizer {
        Normalizer::default()
    }

    /// Then replaces each run of CR and LF by one LF.
    pub fn drop_empty_lines(self, drops_empty_lines: bool) -> Normalizer {
        Normalizer {
            drops_empty_lines,
            ..self
        }
    }

    /// Leaves the strides out of annotations.
    pub fn drop_strides(self, drops_strides: bool) -> Normalizer {
        Normalizer {
            drops_strides,
            ..self
        }
    }

    /// Leaves the devices out of annotations. A device that is an argument stays.
    pub fn drop_devices(self, drops_devices: bool) -> Normalizer {
        Normalizer {
            drops_devices,
            ..self
        }
    }

    /// Leaves out the `name = None` clauses.
    pub fn drop_releases(self, drops_releases: bool) -> Normalizer {
        Normalizer {
            drops_releases,
            ..self
        }
    }

    /// Names the inputs `arg0`, `arg1` and so on, and the other nodes `v0`, `v1`.
    pub fn rename(self, renames: bool) -> Normalizer {
        Normalizer { renames, ..self }
    }

    /// The normal form of `text`.
    ///
    /// # Errors
    /// If the text has to be parsed, and has a syntax error or no graph.
    pub fn apply(&self, text: &str) -> Result<String, Diagnostic> {
        let normal = match self.parses() {
            true => self.apply_to_dump(Dump {
                reader: Box::new(text.as_bytes()),
                path: None,
                selected: None,
            }),
            false => Ok(self.tidied(text.as_bytes())),
        };
        normal
            .map(|bytes| String::from_utf8_lossy(&bytes).into())
            .map_err(|error| match error {
                NormalizeError::Unparsed { finding, .. } => finding,
                NormalizeError::Unreadable(_) => {
                    Diagnostic::new(Code::UnreadableFile, error.to_string())
                }
                _ => Diagnostic::new(Code::NoGraph, error.to_string()),
            })
    }

    /// Bytes that are not UTF-8 stay as they are, unless the text is parsed.
    pub(crate) fn apply_to_dump(&self, dump: Dump<'_>) -> Result<Vec<u8>, NormalizeError> {
        if !self.parses() && dump.selected.is_none() {
            return Ok(self.tidied(&exact_bytes(dump.reader).map_err(NormalizeError::Unreadable)?));
        }
        let (mut printed, mut refusal, selected) = (Vec::new(), None, dump.selected);
        // The files beside a graph would add types that its text does not have.
        let visited = Dump { path: None, ..dump }.for_each(|source, parsed, _| {
            match self.print(&source, parsed) {
                Ok(graphs) => printed.extend(graphs),
                Err(error) => _ = refusal.get_or_insert(error),
            }
        });
        let total = visited.map_err(NormalizeError::Unreadable)?;
        let missing = selected
            .filter(|_| printed.is_empty())
            .map(|number| NormalizeError::NoSuchGraph { number, total });
        refusal
            .or(missing)
            .map_or_else(|| Ok(self.tidied(printed.join("\n").as_bytes())), Err)
    }

    fn parses(&self) -> bool {
        self.drops_strides || self.drops_devices || self.drops_releases || self.renames
    }

    fn tidied(&self, text: &[u8]) -> Vec<u8> {
        let mut text = tidy(text);
        if self.drops_empty_lines {
            text.iter_mut()
                .filter(|byte| **byte == b'\r')
                .for_each(|byte| *byte = b'\n');
            text.dedup_by(|a, b| (*a, *b) == (b'\n', b'\n'));
        }
        text
    }

    /// The text of each graph in one piece of a dump.
    fn print(&self, source: &Source, parsed: Parsed) -> Result<Vec<String>, NormalizeError> {
        if !self.parses() && !parsed.graphs.is_empty() {
            return Ok(parsed
                .graphs
                .iter()
                .map(|graph| clean::text(source, graph))
                .collect());
        }
        if let Some(finding) = parsed
            .diagnostics
            .into_iter()
            .find(|finding| finding.severity() == Severity::Error)
        {
            return Err(NormalizeError::Unparsed {
                line: source.position(finding.span().range().start).line,
                finding,
            });
        }
        if parsed.graphs.is_empty() {
            return Err(NormalizeError::NoGraph {
                appearance: source.appearance(),
            });
        }
        Ok(parsed
            .graphs
            .into_iter()
            .map(|graph| self.reprint(graph))
            .collect())
    }

    fn reprint(&self, mut graph: Graph) -> String {
        self.rewrite(&mut graph);
        let printed = graph.to_string();
        printed
            .lines()
            .flat_map(|line| {
                [
                    if self.drops_releases {
                        unreleased(line)
                    } else {
                        line
                    },
                    "\n",
                ]
            })
            .collect()
    }

    fn rewrite(&self, graph: &mut Graph) {
        let (ids, inputs) = (
            graph.nodes().map(|(id, _)| id).collect::<Vec<NodeId>>(),
            graph.inputs().len(),
        );
        for (position, id) in ids.into_iter().enumerate() {
            let node = graph.node_mut(id);
            // The blank line before a comment would outlive it.
            node.comment = None;
            if let Some(annotation) = node
                .annotation()
                .and_then(|annotation| self.stripped(annotation))
            {
                node.annotation = Some(Arc::new(annotation));
            }
            if self.renames && node.target != Target::Output {
                let name = position
                    .checked_sub(inputs)
                    .map_or(format!("arg{position}"), |later| format!("v{later}"));
                node.name = name.into();
            }
        }
        graph
            .subgraphs
            .values_mut()
            .for_each(|subgraph| self.rewrite(subgraph));
    }

    /// `None` if it stays as it is.
    fn stripped(&self, annotation: &Annotation) -> Option<Annotation> {
        let mut tensor = annotation
            .claim()
            .as_tensor()
            .filter(|_| self.drops_strides || self.drops_devices)?
            .clone();
        tensor.strides.take_if(|_| self.drops_strides);
        tensor.device.take_if(|_| self.drops_devices);
        let source = match annotation.subclass() {
            Some((class, "")) => format!("\"{class}({tensor})\""),
            Some((class, details)) => format!("\"{class}({tensor}, {details})\""),
            None => format!("\"{tensor}\""),
        };
        Some(Annotation {
            source: source.into(),
            claim: Value::Tensor(tensor),
        })
    }
}

fn tidy(text: &[u8]) -> Vec<u8> {
    let (mut lines, mut kept) = (
        text.split(|&byte| byte == b'\n').peekable(),
        Vec::with_capacity(text.len() + 1),
    );
    let mut follows_blank = false;
    while let Some(line) = lines.next() {
        let is_comment = line.iter().find(|&&byte| byte != b' ') == Some(&b'#');
        // A last comment has no newline to take along, so the one before it stays.
        if is_comment && lines.peek().is_some() {
            continue;
        }
        let line = if is_comment { &[] } else { trim_end(line) };
        if !(line.is_empty() && follows_blank) {
            kept.extend_from_slice(line);
            kept.push(b'\n');
        }
        follows_blank = line.is_empty();
    }
    kept.pop();
    kept
}

/// Python's white space is Unicode's and the four separators.
fn trim_end(line: &[u8]) -> &[u8] {
    let last = line
        .utf8_chunks()
        .last()
        .filter(|chunk| chunk.invalid().is_empty())
        .map_or("", |chunk| chunk.valid());
    let trimmed =
        last.trim_end_matches(|c: char| c.is_whitespace() || ('\x1c'..='\x1f').contains(&c));
    &line[..line.len() - (last.len() - trimmed.len())]
}

/// A line of the printer's without its last clause, if that is `a = b = None`.
fn unreleased(line: &str) -> &str {
    let is_release = |clause: &str| {
        clause
            .strip_suffix(" = None")
            .is_some_and(|all| all.split(" = ").all(is_identifier))
    };
    line.rsplit_once(";  ")
        .filter(|(_, clause)| is_release(clause))
        .map_or(line, |(statement, _)| statement)
}
