//! The comments in which FX names the model's source.

use crate::diag::Origin;

/// The comment lines above a run of nodes, as written, from the first `#` to the end of the last line.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Comment(Box<str>);

impl Comment {
    /// `None` for comments that FX did not write: they do not end the run above them.
    pub(crate) fn new(block: &str) -> Option<Comment> {
        let from_fx = ["File: ", "No stacktrace found", "# Annotation: "].iter().any(|mark| block.contains(mark));
        from_fx.then(|| match block.contains('\n') {
            false => Comment(block.trim_end().into()),
            true => Comment(lines(block).collect::<Vec<_>>().join("\n").into()),
        })
    }

    pub(crate) fn lines(&self) -> impl Iterator<Item = &str> {
        lines(&self.0)
    }

    /// Reads `File: model.py:9 in forward, code: y = x @ w`.
    pub(crate) fn origin(&self) -> Option<Origin> {
        let rest = self.lines().filter_map(|line| Some(line.split_once("File: ")?.1)).last()?;
        let (place, code) = rest.split_once(", code:").map_or((rest, None), |(place, code)| (place, Some(code.trim())));
        // A path may itself hold " in ", so the line number decides where it ends.
        let (file, tail) = place.rsplit_once(':')?;
        let (line, function) = tail.split_once(" in ").map_or((tail, None), |(line, function)| (line, Some(function)));
        Some(Origin {
            file: file.into(),
            line: line.trim().parse().ok()?,
            function: function.map(Into::into),
            code: code.filter(|code| !code.is_empty()).map(Into::into),
        })
    }
}

fn lines(block: &str) -> impl Iterator<Item = &str> {
    block.split('\n').map(str::trim).filter(|line| !line.is_empty())
}
