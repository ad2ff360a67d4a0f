//! Takes what is private out of an output that is made to be shared. Start at [`Redaction`].
//!
//! A dump may come from any machine, and a cluster keeps its users' folders anywhere. So an absolute path keeps only
//! what is known to name nobody: its part below `site-packages`, its part below a home, or else its file's name.

use std::borrow::Cow;

const SEPARATORS: [char; 2] = ['/', '\\'];

/// What stands for folders that are left out.
const ELIDED: &str = "...";

/// What an output may say of where its graph came from. By default, paths are cut and source lines stay.
#[derive(Clone, Debug)]
pub(crate) struct Redaction {
    /// The folders of this user's home, which need not look like one.
    home: Vec<String>,
    keeps_source: bool,
}

impl Default for Redaction {
    fn default() -> Redaction {
        Redaction::for_home(&std::env::home_dir().unwrap_or_default().to_string_lossy())
    }
}

impl Redaction {
    fn for_home(home: &str) -> Redaction {
        Redaction {
            home: parts(home).into_iter().map(String::from).collect(),
            keeps_source: true,
        }
    }

    /// Also leaves out the lines of the model that nodes were traced from, with their places.
    pub(crate) fn without_source(self) -> Redaction {
        Redaction {
            keeps_source: false,
            ..self
        }
    }

    pub(crate) fn keeps_source(&self) -> bool {
        self.keeps_source
    }

    /// One whole path, of any system.
    pub(crate) fn path<'a>(&self, path: &'a str) -> Cow<'a, str> {
        self.shortened(path, is_rooted(path))
            .map_or(path.into(), Cow::Owned)
    }

    /// Text that may hold paths or a traceback, such as an assertion's message or a command line.
    pub(crate) fn text(&self, text: &str) -> String {
        let text = if self.keeps_source {
            text.into()
        } else {
            Cow::Owned(without_code(text))
        };
        let (mut redacted, mut rest) = (String::new(), &*text);
        while let Some(separator) = rest.find(SEPARATORS) {
            let (before, from_path) = rest.split_at(path_start(&rest[..separator]));
            // In `(a + b)/c/d` and in `https://host/page`, the slash is no root.
            let is_url = before.ends_with(':')
                && from_path.starts_with("//")
                && !from_path.starts_with("///");
            let is_rooted = is_rooted(from_path) && !is_url && !before.ends_with([')', ']']);
            let (path, after) = from_path.split_at(path_length(from_path, is_rooted));
            redacted.extend([
                before,
                self.shortened(path, is_rooted).as_deref().unwrap_or(path),
            ]);
            rest = after;
        }
        redacted + rest
    }

    /// `None` if all of the path may stay.
    fn shortened(&self, path: &str, is_rooted: bool) -> Option<String> {
        let parts = parts(path);
        let joined = |start: &str, kept: &[&str]| [&[start], kept].concat().join("/");
        let home = self.home_in(&parts, is_rooted);
        if let Some(library) = (0..parts.len()).rfind(|&at| at > 0 && is_library(parts[at])) {
            Some(joined(ELIDED, &parts[library..]))
        } else if let Some((user, below)) = home {
            let user = user.to_lowercase();
            let is_private = |at: &usize| {
                let is_folder = at + 1 < below.len() || !below[*at].contains('.');
                let names_user =
                    is_folder && user.len() > 1 && below[*at].to_lowercase().contains(&user);
                names_user
                    || matches!(
                        below[..=*at],
                        [.., "venv" | ".venv"] | [.., "envs" | ".virtualenvs", _]
                    )
            };
            Some(
                (0..below.len())
                    .rfind(is_private)
                    .map_or(joined("~", below), |at| joined(ELIDED, &below[at + 1..])),
            )
        } else if is_rooted && parts.len() > 1 {
            // A last part with no extension may be a user's folder.
            let file = parts.last().copied().filter(|name| name.contains('.'));
            Some(joined(ELIDED, file.as_slice()))
        } else {
            None
        }
    }

    /// The user's name and what is below the home, if the path leads through one.
    fn home_in<'a>(
        &self,
        parts: &'a [&'a str],
        is_rooted: bool,
    ) -> Option<(&'a str, &'a [&'a str])> {
        let holds_homes =
            |part: &&str| matches!(*part, "home" | "Users") || (is_rooted && *part == "users");
        let user = match parts {
            _ if is_rooted
                && !self.home.is_empty()
                && parts
                    .get(..self.home.len())
                    .is_some_and(|own| own == self.home) =>
            {
                self.home.len() - 1
            }
            ["root", ..] if is_rooted => 0,
            [tilde, _, ..] if tilde.starts_with('~') && is_rooted => 0,
            _ => {
                // Large sites sort homes into folders such as `/home/users/a/`.
                let first = parts.iter().position(holds_homes)?;
                (first..parts.len()).find(|&at| !holds_homes(&parts[at]) && parts[at].len() > 1)?
            }
        };
        Some((parts[user].trim_start_matches('~'), &parts[user + 1..]))
    }
}

fn parts(path: &str) -> Vec<&str> {
    path.split(SEPARATORS)
        .filter(|part| !part.is_empty())
        .collect()
}

/// Whether a path starts outside of the current folder.
fn is_rooted(path: &str) -> bool {
    has_drive(path)
        || ["/", "\\\\", "~/", "~\\", "../", "..\\"]
            .iter()
            .any(|root| path.starts_with(root))
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

/// Whether a folder holds installed Python code. What is above it is the user's environment.
fn is_library(folder: &str) -> bool {
    let is_version = |version: &str| version.starts_with(|c: char| c.is_ascii_digit());
    matches!(folder, "site-packages" | "dist-packages")
        || folder.strip_prefix("python3.").is_some_and(is_version)
}

fn ends_path(c: char) -> bool {
    c.is_whitespace() || "\"'`()[]{}<>,;:=|".contains(c)
}

/// Where a path starts in the text before its first separator.
fn path_start(before: &str) -> usize {
    let word_start = |text: &str| text.trim_end_matches(|c| !ends_path(c)).len();
    let drive = before
        .strip_suffix(':')
        .map(word_start)
        .filter(|&start| start + "C:".len() == before.len());
    drive
        .filter(|&start| before.as_bytes()[start].is_ascii_alphabetic())
        .unwrap_or_else(|| word_start(before))
}

/// How much of `text` is the path that it starts with.
fn path_length(text: &str, is_rooted: bool) -> usize {
    let mut end = if has_drive(text) { "C:".len() } else { 0 };
    loop {
        end += text[end..].find(ends_path).unwrap_or(text.len() - end);
        match rest_of_folder(&text[end..]) {
            Some(length) if is_rooted => end += length,
            _ => return end,
        }
    }
}

/// How much of `text` finishes a folder's name such as `Mary Ann` or `O'Neil`, which a separator must follow.
fn rest_of_folder(text: &str) -> Option<usize> {
    const MOST_WORDS: usize = 3;
    let mut rest = text;
    for _ in 0..MOST_WORDS {
        let word = rest
            .strip_prefix([' ', '\''])
            .filter(|word| word.starts_with(char::is_alphanumeric))?;
        rest = word.trim_start_matches(|c| !ends_path(c) && !SEPARATORS.contains(&c));
        if rest.starts_with(SEPARATORS) {
            return Some(text.len() - rest.len());
        }
    }
    None
}

/// Leaves out what FX and Python's tracebacks quote of a source file.
fn without_code(text: &str) -> String {
    let mut is_quoted = false;
    let kept = text.split('\n').filter_map(|line| {
        let is_frame = line.trim_start().starts_with("File \"") && line.contains("\", line ");
        is_quoted = is_frame || (is_quoted && line.starts_with(' '));
        (is_frame || !is_quoted)
            .then(|| line.split_once(", code: ").map_or(line, |(place, _)| place))
    });
    Vec::from_iter(kept).join("\n")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn redaction() -> Redaction {
        Redaction::for_home("/home/lab/carol")
    }

    #[test]
    fn a_path_keeps_only_what_names_nobody() {
        for (path, kept) in [
            ("/home/alice/net/model.py", "~/net/model.py"),
            ("/home/users/a/alice/model.py", "~/model.py"),
            ("/home/lab/carol/net/model.py", "~/net/model.py"),
            ("/Users/alice", "~"),
            ("/root/net/model.py", "~/net/model.py"),
            (r"C:\Users\Mary Ann O'Neil\net\model.py", "~/net/model.py"),
            ("/mnt/c/Users/alice/model.py", "~/model.py"),
            (
                r"C:\Users\alice\AppData\Local\Temp\torchinductor_Alice\ab\c.py",
                ".../ab/c.py",
            ),
            (
                "/home/alice/.venv/lib/python3.12/site-packages/torch/nn/linear.py",
                ".../site-packages/torch/nn/linear.py",
            ),
            (
                "/opt/conda/envs/secret/lib/python3.12/contextlib.py",
                ".../python3.12/contextlib.py",
            ),
            (
                "/home/alice/miniconda3/envs/secret/src/model.py",
                ".../src/model.py",
            ),
            ("/scratch/alice/model.py", ".../model.py"),
            ("/tmp/pytest-of-alice", "..."),
            ("../alice/model.py", ".../model.py"),
            ("unpacked/home/alice/model.py", "~/model.py"),
            ("net/model.py", "net/model.py"),
            ("<eval_with_key>.3", "<eval_with_key>.3"),
        ] {
            assert_eq!(
                (&*redaction().path(path), &*redaction().path(kept)),
                (kept, kept)
            );
            assert_eq!(
                redaction().text(&format!("é at \"{path}\", {path}:3")),
                format!("é at \"{kept}\", {kept}:3")
            );
        }
    }

    #[test]
    fn text_that_is_no_path_stays() {
        for text in [
            "a / b / c",
            "(a + b)/c/d",
            "s0//2//3",
            "https://pytorch.org/docs/stable",
            r"'\n\t'",
            "and/or",
        ] {
            assert_eq!(redaction().text(text), text);
        }
    }

    #[test]
    fn quoted_code_goes_with_the_source() {
        let message = "failed\n  File \"m.py\", line 3, in f\n    y = secret(x)\n    ^^^\nm.py:3 in f, code: secret(x)";
        assert_eq!(
            redaction().without_source().text(message),
            "failed\n  File \"m.py\", line 3, in f\nm.py:3 in f"
        );
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn a_user_is_lost_from_any_text(
            before in r"[a-cé/\\:' ~.]{0,12}",
            folder in r"(/home|/Users|/tmp|/scratch/x|C:\\Users)",
            after in r"[a-cé/\\:' ~]{0,12}",
        ) {
            let text = redaction().text(&format!("{before}\n{folder}/alice/m.py{after}"));
            prop_assert!(!text.contains("alice"), "{}", text);
        }
    }
}
