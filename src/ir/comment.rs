//! The comments in which FX names the model's source.

use crate::base::diag::Origin;
use crate::base::redact::Redaction;

const ANNOTATION: &str = "# Annotation: ";
const MODULE_STACK: &str = "nn_module_stack: {";

/// The comment lines above a run of nodes, as written, from the first `#` to the end of the last line.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Comment(Box<str>);

impl Comment {
    /// `None` for comments that FX did not write: they do not end the run above them.
    pub(crate) fn new(block: &str) -> Option<Comment> {
        let from_fx = ["File: ", "No stacktrace found", ANNOTATION, MODULE_STACK]
            .iter()
            .any(|mark| block.contains(mark));
        from_fx.then(|| match block.contains('\n') {
            false => Comment(block.trim_end().into()),
            true => Comment(lines(block).collect::<Vec<_>>().join("\n").into()),
        })
    }

    pub(crate) fn lines(&self) -> impl Iterator<Item = &str> {
        lines(&self.0)
    }

    /// The comment as it may be shared. `None` if nothing is left of it.
    pub(crate) fn redacted(&self, redaction: &Redaction) -> Option<Comment> {
        let shared = |line: &str| {
            let (notes, frame) = line
                .split_once("File: ")
                .map_or((line, None), |(notes, rest)| (notes, Some(rest)));
            match frame {
                _ if !redaction.keeps_source() => (notes.starts_with(ANNOTATION)
                    || notes.contains(MODULE_STACK))
                .then(|| redaction.text(notes)),
                Some(frame) => {
                    let place = frame
                        .split_once(", code:")
                        .map_or(frame, |(place, _)| place);
                    let (file, rest) = frame.split_at(place.rfind(':').unwrap_or(place.len()));
                    Some(format!(
                        "{}File: {}{}",
                        redaction.text(notes),
                        redaction.path(file),
                        redaction.text(rest)
                    ))
                }
                None => Some(redaction.text(line)),
            }
        };
        Comment::new(&Vec::from_iter(self.lines().filter_map(shared)).join("\n"))
    }

    /// Reads `File: model.py:9 in forward, code: y = x @ w`.
    pub(crate) fn origin(&self) -> Option<Origin> {
        let (file, line, function, code) = self.frame()?;
        Some(Origin {
            file: file.into(),
            line,
            function: function.map(Into::into),
            code: code.map(Into::into),
        })
    }

    /// The file and the line of [`Comment::origin`].
    pub(crate) fn place(&self) -> Option<(&str, u32)> {
        self.frame().map(|(file, line, ..)| (file, line))
    }

    /// The function of [`Comment::origin`].
    pub(crate) fn function(&self) -> Option<&str> {
        self.frame()?.2
    }

    fn frame(&self) -> Option<(&str, u32, Option<&str>, Option<&str>)> {
        let rest = self
            .lines()
            .filter_map(|line| Some(line.split_once("File: ")?.1))
            .last()?;
        let (place, code) = rest
            .split_once(", code:")
            .map_or((rest, None), |(place, code)| (place, Some(code.trim())));
        // A path may itself hold " in ", so the line number decides where it ends.
        let (file, tail) = place.rsplit_once(':')?;
        let (line, function) = tail
            .split_once(" in ")
            .map_or((tail, None), |(line, function)| (line, Some(function)));
        Some((
            file,
            line.trim().parse().ok()?,
            function,
            code.filter(|code| !code.is_empty()),
        ))
    }

    /// The innermost path of `nn_module_stack: {'key': ('layers.0', …), …}`, or else an annotation's `module_fqn`.
    pub(crate) fn module(&self) -> Option<String> {
        // The model's own line may say anything.
        let notes = || {
            self.lines()
                .map(|line| line.split_once("File: ").map_or(line, |(notes, _)| notes))
        };
        let stacked = notes()
            .filter_map(|line| quoted(line.split_once(MODULE_STACK)?.1.rsplit_once(": (")?.1))
            .last();
        let annotated = || {
            notes()
                .filter_map(|line| quoted(line.split_once("'module_fqn': ")?.1))
                .last()
        };
        stacked.or_else(annotated).map(module_path)
    }
}

/// The contents of the Python string at the start of `text`.
fn quoted(text: &str) -> Option<&str> {
    let quote = text.chars().next().filter(|c| matches!(c, '\'' | '"'))?;
    Some(text[1..].split_once(quote)?.0)
}

/// Dynamo writes the expression that reached a module: `L['self']._modules['layers'][0]` is `layers.0`.
fn module_path(written: &str) -> String {
    let from_root = ["L[", "G["].iter().any(|start| written.starts_with(start));
    let words = written
        .split(['.', '[', ']', '\'', '"'])
        .filter(|word| !matches!(*word, "" | "_modules"));
    words
        .skip(if from_root { 2 } else { 0 })
        .collect::<Vec<_>>()
        .join(".")
}

fn lines(block: &str) -> impl Iterator<Item = &str> {
    block
        .split('\n')
        .map(str::trim)
        .filter(|line| !line.is_empty())
}
