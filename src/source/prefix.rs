//! The header that PyTorch's logger gives each line. Whatever stands before it is a [label](super::label).

use logos::Logos;

/// A header begins within so many bytes of its line's start, and is no longer.
const REACH: usize = 1024;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(utf8 = false)]
enum Header {
    /// `V0516 11:47:27.920000 812 torch/fx/x.py:12] `
    #[regex(br"[VDIWECF][0-9]{4} [0-9:.]+ +[0-9]+ [^\]]+:[0-9]+\] ?")]
    Current,
    /// Up to PyTorch 2.2: `[2023-10-12 14:41:29,485] [0/10] torch._inductor.scheduler: [ERROR] `
    #[regex(
        br"\[[0-9]{4}-[0-9]{2}-[0-9]{2} [0-9:,.]+\] (\[[0-9/_]+\] )?[A-Za-z0-9_.]+: \[[A-Z]+\] ?"
    )]
    Early,
}

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(utf8 = false)]
enum Tag {
    #[regex(br"\[!?[0-9-]+(/[0-9-]+)*(_[0-9]+)?\] ?")]
    CompileId,
    #[regex(br"\[__[a-z_]+\] ?")]
    Artifact,
}

/// A line, taken apart.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Record<'a> {
    /// What stands before the header. Of a line without one, the `[rank0]:` that PyTorch puts before a traceback.
    pub(super) label: &'a str,
    /// Empty if there is none. It is the same on every line of one message.
    pub(super) header: &'a str,
    /// The process or thread that the header names.
    pub(super) process: &'a str,
    pub(super) compile_id: Option<&'a str>,
    /// The name under which `TORCH_LOGS` asks for it.
    pub(super) artifact: Option<&'a str>,
    pub(super) content: &'a str,
}

pub(super) fn split(line: &str) -> Record<'_> {
    let Some((kind, start, header)) = innermost_header(line) else {
        let rank = line
            .strip_prefix("[rank")
            .map(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()));
        let content = rank
            .and_then(|rest| rest.strip_prefix("]:"))
            .unwrap_or(line);
        return Record {
            label: &line[..line.len() - content.len()],
            content,
            ..Record::default()
        };
    };
    let mut record = Record {
        label: &line[..start],
        header,
        content: &line[start + header.len()..],
        ..Record::default()
    };
    let mut words = header.split_ascii_whitespace().skip(2);
    match kind {
        Header::Current => {
            record.process = words.next().unwrap_or_default();
            record.take_tags();
        }
        Header::Early => {
            record.compile_id = words
                .clone()
                .next()
                .filter(|word| word.contains('/'))
                .and_then(bracketed);
            record.artifact = words
                .find_map(|word| word.strip_suffix(':')?.rsplit_once(".__"))
                .map(|pair| pair.1);
        }
    }
    record
}

/// A header is found by the first colon of its time. A launcher may log in the same style, around PyTorch's.
fn innermost_header(line: &str) -> Option<(Header, usize, &str)> {
    let bytes = &line.as_bytes()[..line.len().min(REACH)];
    let begins_a_time = |&colon: &usize| {
        colon >= 3 && bytes[colon - 3] == b' ' && bytes[colon - 1].is_ascii_digit()
    };
    memchr::memrchr_iter(b':', bytes)
        .filter(begins_a_time)
        .find_map(|colon| {
            ["V0516 11".len(), "[2023-10-12 14".len()]
                .into_iter()
                .find_map(|before| {
                    let start = colon.checked_sub(before)?;
                    let (kind, header) =
                        take(&mut line.get(start..line.floor_char_boundary(start + REACH))?)?;
                    Some((kind, start, header))
                })
        })
}

impl Record<'_> {
    pub(super) fn is_logged(&self) -> bool {
        !self.header.is_empty()
    }

    fn take_tags(&mut self) {
        while let Some((tag, text)) = take::<Tag>(&mut self.content) {
            match tag {
                Tag::CompileId => self.compile_id = bracketed(text),
                Tag::Artifact => {
                    self.artifact = bracketed(text).map(|name| name.trim_start_matches('_'))
                }
            }
        }
    }
}

fn bracketed(text: &str) -> Option<&str> {
    text.trim_end().strip_prefix('[')?.strip_suffix(']')
}

/// Takes a token off the front of `text`.
fn take<'a, T: Logos<'a, Source = [u8], Extras = ()>>(text: &mut &'a str) -> Option<(T, &'a str)> {
    let mut lexer = T::lexer(text.as_bytes());
    let kind = lexer.next()?.ok()?;
    let (taken, rest) = text.split_at_checked(lexer.span().end)?;
    *text = rest;
    Some((kind, taken))
}
