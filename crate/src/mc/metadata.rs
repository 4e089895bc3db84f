//! What the runtime is told about each kernel and its arguments: a tree, which assembly spells in YAML.

use std::borrow::Cow;

pub type Text = Cow<'static, str>;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Metadata {
    #[default]
    Missing,
    Boolean(bool),
    Integer(i64),
    /// A string that YAML reads as one without quotes.
    Word(Text),
    /// Any other string.
    Quoted(Text),
    List(Vec<Metadata>),
    /// In the order of the text.
    Map(Vec<(Text, Metadata)>),
}

impl Metadata {
    /// Of lists and maps within each other.
    pub const MAX_DEPTH: u32 = 16;

    /// Any string, such as a name that the user chose.
    pub fn string(text: &str) -> Self {
        const KEYWORDS: [&str; 12] =
            ["y", "n", "yes", "no", "on", "off", "true", "false", "null", "nan", "inf", "infinity"];
        let is_word = text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
            && text.chars().all(|letter| is_plain(letter) || letter == '-')
            && !KEYWORDS.iter().any(|keyword| text.eq_ignore_ascii_case(keyword));
        if is_word { Self::Word(text.to_owned().into()) } else { Self::Quoted(text.to_owned().into()) }
    }

    pub fn get(&self, key: &str) -> &Metadata {
        let Self::Map(entries) = self else { return &Self::Missing };
        entries.iter().find(|(known, _)| known == key).map_or(&Self::Missing, |(_, value)| value)
    }

    /// Empty unless it is a list.
    pub fn items(&self) -> &[Metadata] {
        if let Self::List(items) = self { items } else { &[] }
    }

    /// Empty unless it is a string.
    pub fn text(&self) -> &str {
        if let Self::Word(text) | Self::Quoted(text) = self { text } else { "" }
    }

    pub fn number(&self) -> Option<u32> {
        if let Self::Integer(number) = *self { number.try_into().ok() } else { None }
    }
}

impl From<u32> for Metadata {
    fn from(number: u32) -> Self {
        Self::Integer(number.into())
    }
}

impl<T: Into<Metadata>> FromIterator<T> for Metadata {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

/// Whether the character passes through both the assembler's lexer and its YAML reader unchanged.
pub(super) fn is_plain(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_' || character == '.'
}
