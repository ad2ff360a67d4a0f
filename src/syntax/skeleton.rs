//! A line without what the grammar does not look at: which name, which digits, and what a string says.

/// The words that `grammar/statement.pest` spells out.
const KEYWORDS: [&[u8]; 5] = [b"None", b"return", b"inf", b"infj", b"nanj"];

/// A longer line is unlikely to come again.
const LONGEST_LINE: usize = 2048;

/// `a: "" = a.a(a, [0, 0]);  a = None`
#[derive(Default)]
pub(super) struct Skeleton {
    text: Vec<u8>,
    /// For each byte of `text` and for its end, the offset in the line.
    sources: Vec<u32>,
}

impl Skeleton {
    /// Becomes the skeleton of `code`. `None` if that is long or has escapes.
    pub(super) fn of(&mut self, code: &str) -> Option<&[u8]> {
        let (code, mut at) = (Some(code.as_bytes()).filter(|code| code.len() <= LONGEST_LINE)?, 0);
        self.text.clear();
        self.sources.clear();
        while let Some(&first) = code.get(at) {
            if first == b'"' || first == b'\'' {
                let close = at
                    + 1
                    + memchr::memchr2(first, b'\\', &code[at + 1..]).filter(|&end| code[at + 1 + end] == first)?;
                self.push(first, at);
                self.push(first, close);
                at = close + 1;
                continue;
            }
            let length = code[at..].iter().take_while(|&&byte| is_word_byte(byte)).count().max(1);
            let word = &code[at..at + length];
            if word.iter().all(u8::is_ascii_digit) {
                self.push(b'0', at);
            } else if !is_word_byte(first)
                || first.is_ascii_digit()
                || KEYWORDS.contains(&word)
                || self.text.ends_with(b"0.")
            {
                // An exponent or a `j` is part of its number.
                word.iter().zip(at..).for_each(|(&byte, at)| self.push(byte, at));
            } else {
                self.push(b'a', at);
            }
            at += length;
        }
        self.sources.push(at as u32);
        Some(&self.text)
    }

    /// The offset in the line for one in the skeleton.
    pub(super) fn source(&self, offset: u32) -> u32 {
        self.sources[offset as usize]
    }

    fn push(&mut self, byte: u8, source: usize) {
        self.text.push(byte);
        self.sources.push(source as u32);
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}
