//! The parser that pest generates for statements, and the tokens that it yields.
//!
//! A dump says the same few things over and over, with other names and numbers. So the grammar is given
//! each line's [`Skeleton`], once, and the tokens that it finds there serve every line that has it.

use std::borrow::Cow;
use std::ops::Range;

use pest::Parser;
use pest::error::Error;
use pest::iterators::Pairs;
use rustc_hash::FxHashMap;

use super::skeleton::Skeleton;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/python.pest"]
#[grammar = "../grammar/statement.pest"]
#[grammar = "../grammar/listing.pest"]
struct Statements;

/// A token, followed in its list by the `inner` ones within it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Entry {
    rule: Rule,
    start: u32,
    end: u32,
    inner: u32,
}

fn entries(rule: Rule, code: &str) -> Result<Vec<Entry>, Box<Error<Rule>>> {
    fn flatten(pairs: Pairs<'_, Rule>, entries: &mut Vec<Entry>) {
        for pair in pairs {
            let (own, span) = (entries.len(), pair.as_span());
            entries.push(Entry {
                rule: pair.as_rule(),
                start: span.start() as u32,
                end: span.end() as u32,
                inner: 0,
            });
            flatten(pair.into_inner(), entries);
            entries[own].inner = (entries.len() - own - 1) as u32;
        }
    }
    let mut entries = Vec::new();
    flatten(Statements::parse(rule, code)?, &mut entries);
    Ok(entries)
}

/// The tokens of one piece of code.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Tree(Vec<Entry>);

impl Tree {
    pub(super) fn parse(rule: Rule, code: &str) -> Result<Tree, Box<Error<Rule>>> {
        entries(rule, code).map(Tree)
    }

    /// The tokens within the rule that was parsed.
    pub(super) fn tokens<'a>(&'a self, code: &'a str) -> Tokens<'a> {
        Tokens {
            entries: self.0.get(1..).unwrap_or_default(),
            code,
        }
    }
}

/// The tokens of a run of lines.
#[derive(Default)]
pub(super) struct Forest {
    entries: Vec<Entry>,
    /// By line: its entries, if it has any.
    lines: Vec<Option<Range<usize>>>,
}

impl Forest {
    /// `None` for a line that is best parsed as it is: a long one, or a broken one, whose error is to name its own words.
    pub(super) fn tokens<'a>(&'a self, line: usize, code: &'a str) -> Option<Tokens<'a>> {
        let entries = &self.entries[self.lines[line].clone()?];
        Some(Tokens { entries, code })
    }
}

/// Whether all of `code` is one token of this rule.
pub(super) fn is_whole(rule: Rule, code: &str) -> bool {
    Statements::parse(rule, code).is_ok_and(|parsed| parsed.as_str() == code)
}

/// Parses the lines of graphs, and remembers what it has seen.
#[derive(Default)]
pub(super) struct LineParser {
    skeleton: Skeleton,
    seen: FxHashMap<Box<[u8]>, Box<[Entry]>>,
}

impl LineParser {
    /// Past this many skeletons the text does not repeat itself, and they are forgotten.
    const REMEMBERED: usize = 4096;

    pub(super) fn lines<'a>(
        &mut self,
        lines: impl ExactSizeIterator<Item = Cow<'a, str>>,
    ) -> Forest {
        let mut entries = Vec::with_capacity(12 * lines.len());
        let lines = lines.map(|code| {
            let start = entries.len();
            self.add(Rule::line, &code, 0, &mut entries)?;
            Some(start + 1..entries.len())
        });
        let lines = lines.collect();
        Forest { entries, lines }
    }

    /// A header as FX prints it, whose thousands of parameters have one skeleton.
    pub(super) fn header(&mut self, code: &str) -> Forest {
        const OPENING: &str = "def forward(self, ";
        let mut entries = Vec::new();
        let mut read = || {
            let parameters = code.strip_prefix(OPENING)?.strip_suffix("):")?;
            let ends =
                memchr::memmem::find_iter(parameters.as_bytes(), "\", ").map(|quote| quote + 1);
            ends.chain([parameters.len()]).try_fold(0, |start, end| {
                self.add(
                    Rule::parameter,
                    &parameters[start..end],
                    OPENING.len() + start,
                    &mut entries,
                )?;
                Some(end + ", ".len())
            })
        };
        let lines = vec![read().map(|_| 0..entries.len())];
        Forest { entries, lines }
    }

    /// Adds the tokens of `code`, which starts at `offset`, if all of it is one `rule`.
    fn add(&mut self, rule: Rule, code: &str, offset: usize, found: &mut Vec<Entry>) -> Option<()> {
        let skeleton = self.skeleton.of(code)?;
        let known = match self.seen.get(skeleton) {
            Some(known) if known[0].rule == rule => known,
            _ => {
                if self.seen.len() == Self::REMEMBERED {
                    self.seen.clear();
                }
                let parsed = entries(rule, str::from_utf8(skeleton).ok()?).ok();
                let parsed = parsed.filter(|own| own[0].end as usize == skeleton.len())?;
                self.seen
                    .entry(skeleton.into())
                    .insert_entry(parsed.into())
                    .into_mut()
            }
        };
        found.extend(known.iter().map(|entry| Entry {
            start: self.skeleton.source(entry.start) + offset as u32,
            end: self.skeleton.source(entry.end) + offset as u32,
            ..*entry
        }));
        Some(())
    }
}

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    /// Its own entry, and then those within it.
    entries: &'a [Entry],
    code: &'a str,
}

impl<'a> Token<'a> {
    pub(super) fn as_rule(&self) -> Rule {
        self.entries[0].rule
    }

    pub(super) fn range(&self) -> Range<usize> {
        self.entries[0].start as usize..self.entries[0].end as usize
    }

    pub(super) fn as_str(&self) -> &'a str {
        &self.code[self.range()]
    }
}

/// The tokens at one level of a statement.
#[derive(Clone)]
pub(super) struct Tokens<'a> {
    entries: &'a [Entry],
    code: &'a str,
}

impl<'a> Tokens<'a> {
    pub(super) fn inside(token: Token<'a>) -> Self {
        Tokens {
            entries: &token.entries[1..],
            code: token.code,
        }
    }

    /// Takes the next token if it is one of `rules`.
    pub(super) fn accept(&mut self, rules: &[Rule]) -> Option<Token<'a>> {
        self.entries
            .first()
            .filter(|next| rules.contains(&next.rule))
            .and_then(|_| self.next())
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let entries;
        (entries, self.entries) = self
            .entries
            .split_at(1 + self.entries.first()?.inner as usize);
        Some(Token {
            entries,
            code: self.code,
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const PIECES: [&str; 34] = [
        "x_1",
        "None",
        "return",
        "inf",
        "infj",
        "nanj",
        "e",
        "e5",
        "j",
        "1",
        "25",
        "1e",
        "torch.ops.aten.",
        "é",
        "'a\"b'",
        "\"f32[4]\"",
        "'\\''",
        ".",
        " = ",
        ": ",
        ", ",
        ";  ",
        "-",
        "+",
        "(",
        ")",
        "[",
        "]",
        "f(",
        "=",
        " ",
        "<",
        ">",
        "Nonesuch",
    ];

    proptest! {
        #![proptest_config(ProptestConfig { cases: 5000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_line_has_the_tokens_of_its_skeleton(
            frame in prop::sample::select(&["@", "y = @", "y = f(@)", "y = f(1@, [@]);  @ = None", "y: @ = x", "y = (1.@)"][..]),
            pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 1..5),
        ) {
            let code = frame.replace('@', &pieces.concat());
            let forest = LineParser::default().lines([Cow::from(&code)].into_iter());
            let (quick, whole) = (forest.tokens(0, &code), Tree::parse(Rule::line, &code).ok());
            if quick.is_some() || !code.contains('\\') {
                prop_assert_eq!(quick.map(|own| own.entries), whole.as_ref().map(|own| own.tokens(&code).entries), "{}", code);
            }
        }

        #[test]
        fn a_header_has_the_tokens_of_its_parameters(
            frame in prop::sample::select(&["x: \"@\", y: \"f32[4]\"", "x: \"\", @: \"\"", "x: \"\", y = \"@\", z", "x: \"\", @"][..]),
            pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..3),
        ) {
            let code = format!("def forward(self, {}):", frame.replace('@', &pieces.concat()));
            if let Some(quick) = LineParser::default().header(&code).tokens(0, &code) {
                let whole = Tree::parse(Rule::header, &code).unwrap();
                let parameters = whole.tokens(&code).skip(1).filter(|own| own.as_rule() == Rule::parameter);
                prop_assert_eq!(quick.entries, Vec::from_iter(parameters.flat_map(|own| own.entries.to_vec())), "{}", code);
            }
        }
    }
}
