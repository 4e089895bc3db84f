//! Small changes to a text, most of which leave it close enough to valid to get past the lexer.

use fastrand::Rng;

const NUMBERS: &str = "0 1 -1 2 3 4 7 8 15 16 31 32 33 63 64 65 127 128 255 256 4095 4096 65535 65536 2147483647 \
    -2147483648 4294967295 4294967296 9223372036854775807 18446744073709551615 99999999999999999999999 0x 1.5 1e999";
const ODDITIES: [&str; 20] =
    ["\"", "(", ")", "[", "]", "{", "}", "<", ",", ":", "\\", "%", "@", "!", "-", "\r", "\n", "\0", "é", "\u{feff}"];

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || "_.%@".contains(character)
}

/// A text cut into words and single other characters.
pub struct Sample {
    pub text: String,
    tokens: Vec<(usize, usize)>,
}

impl Sample {
    pub fn new(text: String) -> Self {
        let mut tokens: Vec<(usize, usize)> = Vec::new();
        for (at, character) in text.char_indices().filter(|(_, character)| !character.is_whitespace()) {
            match tokens.last_mut() {
                Some((start, end)) if *end == at && is_word(character) && text[*start..].starts_with(is_word) => {
                    *end += character.len_utf8();
                }
                _ => tokens.push((at, at + character.len_utf8())),
            }
        }
        Self { text, tokens }
    }

    fn token(&self, random: &mut Rng) -> (usize, usize) {
        self.tokens[random.usize(..self.tokens.len())]
    }

    fn line(&self, (at, _): (usize, usize)) -> (usize, usize) {
        let end = self.text[at..].find('\n').map_or(self.text.len(), |length| at + length + 1);
        (self.text[..at].rfind('\n').map_or(0, |before| before + 1), end)
    }

    fn slice(&self, (start, end): (usize, usize)) -> &str {
        &self.text[start..end]
    }

    /// A token that starts as `like` does, such as another register or another type, if one turns up.
    fn similar(&self, like: &str, random: &mut Rng) -> &str {
        let mut candidates = (0..50).map(|_| self.slice(self.token(random)));
        candidates.find(|token| token.chars().next() == like.chars().next() && *token != like).unwrap_or("")
    }

    /// The text with a few changes, some of which take their material from `donor`.
    pub fn mutated(&self, donor: &Sample, random: &mut Rng) -> String {
        let count = [1, 1, 1, 2, 2, 4][random.usize(..6)];
        let mut edits: Vec<_> = (0..count).map(|_| self.edit(donor, random)).collect();
        edits.sort();
        let (mut text, mut done) = (String::with_capacity(self.text.len() + 100), 0);
        for ((start, end), new) in edits {
            if start >= done {
                text.extend([&self.text[done..start], &new]);
                done = end;
            }
        }
        text + &self.text[done..]
    }

    fn edit(&self, donor: &Sample, random: &mut Rng) -> ((usize, usize), String) {
        let place = self.token(random);
        let (old, line) = (self.slice(place), self.line(place));
        let numbers: Vec<&str> = NUMBERS.split(' ').collect();
        match random.u8(..20) {
            0..4 => (place, self.similar(old, random).into()),
            4..7 => (place, donor.similar(old, random).into()),
            7..11 => {
                let stem = old.trim_end_matches(|last: char| last.is_ascii_digit());
                (place, format!("{stem}{}", numbers[random.usize(..numbers.len())]))
            }
            11 => (place, donor.slice(donor.token(random)).into()),
            12 => (place, String::new()),
            13 => ((place.0, place.0), ODDITIES[random.usize(..ODDITIES.len())].into()),
            14 | 15 => (line, String::new()),
            16 => ((line.0, line.0), self.slice(self.line(self.token(random))).into()),
            17 => ((line.0, line.0), donor.slice(donor.line(donor.token(random))).into()),
            18 => (place, format!("{old} ").repeat([2, 3, 40, 3000][random.usize(..4)])),
            _ => ((place.0, if random.bool() { line.1 } else { self.text.len() }), "\n".into()),
        }
    }
}
