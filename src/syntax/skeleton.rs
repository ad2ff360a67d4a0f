//! A line without what the grammar does not look at: which name, which digits, and what a string says.

/// A longer line is unlikely to come again.
const LONGEST_LINE: usize = 2048;

/// Whether each byte may be part of a name or a number.
const IN_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

/// `a: "" = a.a(a, [0, 0]);  a = None`
pub(super) struct Skeleton {
    text: [u8; LONGEST_LINE],
    /// For each byte of `text` and for its end, the offset in the line.
    sources: [u16; LONGEST_LINE + 1],
}

impl Default for Skeleton {
    fn default() -> Self {
        Skeleton {
            text: [0; _],
            sources: [0; _],
        }
    }
}

impl Skeleton {
    /// Becomes the skeleton of `code`. `None` if that is long or has escapes.
    pub(super) fn of(&mut self, code: &str) -> Option<&[u8]> {
        let code = Some(code.as_bytes()).filter(|code| code.len() <= LONGEST_LINE)?;
        let (mut at, mut length) = (0, 0);
        while let Some(&first) = code.get(at) {
            let mut end = at + 1;
            if IN_WORD[usize::from(first)] {
                while code
                    .get(end)
                    .is_some_and(|&byte| IN_WORD[usize::from(byte)])
                {
                    end += 1;
                }
                match stand_in(&code[at..end], &self.text[..length]) {
                    Some(byte) => self.put(&mut length, byte, at),
                    None => (at..end).for_each(|at| self.put(&mut length, code[at], at)),
                }
            } else {
                self.put(&mut length, first, at);
                if first == b'"' || first == b'\'' {
                    end += memchr::memchr2(first, b'\\', &code[end..])
                        .filter(|&close| code[end + close] == first)?;
                    self.put(&mut length, first, end);
                    end += 1;
                }
            }
            at = end;
        }
        self.sources[length] = at as u16;
        Some(&self.text[..length])
    }

    /// The offset in the line for one in the skeleton.
    pub(super) fn source(&self, offset: u32) -> u32 {
        self.sources[offset as usize].into()
    }

    fn put(&mut self, length: &mut usize, byte: u8, source: usize) {
        (self.text[*length], self.sources[*length]) = (byte, source as u16);
        *length += 1;
    }
}

/// The one byte that serves for a word, unless the grammar must see all of it.
fn stand_in(word: &[u8], before: &[u8]) -> Option<u8> {
    match word {
        [b'0'..=b'9', rest @ ..] => rest.iter().all(u8::is_ascii_digit).then_some(b'0'),
        // The words that `grammar/statement.pest` spells out.
        b"None" | b"return" | b"inf" | b"infj" | b"nanj" => None,
        // An exponent or a `j` is part of its number.
        _ if matches!(before, [.., b'0', b'.']) => None,
        _ => Some(b'a'),
    }
}
