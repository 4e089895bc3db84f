//! What to run: a kernel, a grid and the arguments.

use std::borrow::Cow;

use serde::Deserialize;

use super::generate::{Fill, Generated, Recipe};
use super::values::{DataType, Numbers, Values};
use crate::diagnostic::{Diagnostic, Span};

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Launch {
    /// It may be empty if the file has only one kernel.
    #[serde(default)]
    pub kernel: String,
    /// How many workgroups there are along x, y and z.
    pub groups: [u32; 3],
    /// How many work-items each has along x, y and z.
    pub block: [u32; 3],
    /// Bytes of LDS after the kernel's own variables.
    #[serde(default)]
    pub dynamic_lds: u32,
    #[serde(default)]
    pub args: Vec<Argument>,
    /// The most instructions that all waves together may issue.
    #[serde(default = "default_max_steps")]
    pub max_steps: u64,
    /// Chooses the garbage in registers and memory that nothing wrote.
    #[serde(default)]
    pub seed: u32,
    /// Starts LDS as zeros. Hardware does not, but some other simulators do, and kernels come to rely on it.
    #[serde(default)]
    pub zero_lds: bool,
}

fn default_max_steps() -> u64 {
    100_000_000
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Keys")]
pub enum Argument {
    /// Global memory with this content; the kernel gets its address.
    Buffer(Values),
    /// Likewise, with content that is made when the launch runs.
    Generated(Generated),
    /// Likewise, with the content of a `.npy` file. Whoever has the files makes it a `Buffer` before the launch runs.
    File {
        name: String,
        ty: Option<DataType>,
    },
    Value(Values),
    /// This many bytes of LDS; the kernel gets their address.
    Lds(u32),
    /// A struct that is passed by value. Its fields may point to buffers.
    Struct(Vec<Field>),
    /// Global memory that holds these fields; the kernel gets its address.
    StructBuffer(Vec<Field>),
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Keys")]
pub struct Field {
    /// In bytes. Without it, the field goes to the next place that is aligned for it.
    pub offset: Option<u32>,
    pub content: Argument,
}

/// An argument or a field, as JSON spells it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an argument, such as {\"type\": \"i32\", \"value\": 1}")]
struct Keys {
    #[serde(rename = "type")]
    ty: Option<DataType>,
    data: Option<Numbers>,
    value: Option<Numbers>,
    lds: Option<u32>,
    #[serde(rename = "struct")]
    fields: Option<Vec<Field>>,
    buffer: Option<Vec<Field>>,
    offset: Option<u32>,
    count: Option<u64>,
    fill: Option<Fill>,
    seed: Option<u64>,
    min: Option<Numbers>,
    max: Option<Numbers>,
    npy: Option<String>,
}

impl TryFrom<Keys> for Field {
    type Error = String;

    fn try_from(keys: Keys) -> Result<Self, String> {
        const FORMS: &str = "an argument has `type` and `data`, or `type` and `value`, or `type` and `count`, or one of \
                             `npy`, `lds`, `struct` and `buffer`";
        let Keys { ty, data, value, lds, fields, buffer, count, npy, fill, seed, min, max, .. } = keys;
        let recipe = Recipe { fill, seed, min, max };
        let forms = [
            data.is_some(),
            value.is_some(),
            count.is_some(),
            npy.is_some(),
            lds.is_some(),
            fields.is_some(),
            buffer.is_some(),
        ];
        let content = match ty {
            _ if count.is_none() && !recipe.is_empty() => {
                return Err("`fill`, `seed`, `min` and `max` need a `count`".into());
            }
            _ if forms.into_iter().filter(|&is_given| is_given).count() != 1 => return Err(FORMS.into()),
            _ if let Some(name) = npy => Argument::File { name, ty },
            Some(ty) if let Some(data) = data => Argument::Buffer(Values::from_numbers(ty, &data.0)?),
            Some(ty) if let Some(value) = value => Argument::Value(Values::from_numbers(ty, &value.0)?),
            Some(ty) if let Some(count) = count => Argument::Generated(Generated::new(ty, count, recipe)?),
            None if let Some(bytes) = lds => Argument::Lds(bytes),
            None if let Some(fields) = fields => Argument::Struct(fields),
            None if let Some(fields) = buffer => Argument::StructBuffer(fields),
            _ => return Err(FORMS.into()),
        };
        Ok(Field { offset: keys.offset, content })
    }
}

impl TryFrom<Keys> for Argument {
    type Error = String;

    fn try_from(keys: Keys) -> Result<Self, String> {
        if keys.offset.is_some() {
            return Err("only a field of a `struct` or of a `buffer` has an `offset`".into());
        }
        Ok(Field::try_from(keys)?.content)
    }
}

impl Launch {
    /// A one-dimensional launch.
    pub fn new(kernel: &str, groups: u32, block: u32, args: Vec<Argument>) -> Self {
        let (groups, block) = ([groups, 1, 1], [block, 1, 1]);
        let max_steps = default_max_steps();
        Self { kernel: kernel.into(), groups, block, dynamic_lds: 0, args, max_steps, seed: 0, zero_lds: false }
    }

    /// The numbers of an argument or a field, by a path as in [`Nested`](super::Nested).
    pub fn numbers_at(&self, path: &[usize]) -> Option<Cow<'_, Values>> {
        let mut argument = self.args.get(*path.first()?)?;
        for &index in &path[1..] {
            let (Argument::Struct(fields) | Argument::StructBuffer(fields)) = argument else { return None };
            argument = &fields.get(index)?.content;
        }
        match argument {
            Argument::Buffer(values) | Argument::Value(values) => Some(Cow::Borrowed(values)),
            Argument::Generated(generated) => Some(Cow::Owned(generated.values(path))),
            _ => None,
        }
    }

    /// Makes a buffer of each argument and field that names a file. `read` gets its path, the name and the type.
    pub fn read_files<E>(
        &mut self,
        mut read: impl FnMut(&[usize], &str, Option<DataType>) -> Result<Values, E>,
    ) -> Result<(), E> {
        let mut pending: Vec<_> =
            self.args.iter_mut().enumerate().map(|(index, each)| (vec![index], each)).rev().collect();
        while let Some((path, argument)) = pending.pop() {
            match argument {
                Argument::File { name, ty } => *argument = Argument::Buffer(read(&path, name, *ty)?),
                Argument::Struct(fields) | Argument::StructBuffer(fields) => {
                    let fields = fields.iter_mut().enumerate().rev();
                    pending.extend(fields.map(|(index, field)| ([&path[..], &[index]].concat(), &mut field.content)));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// A diagnostic's span is in the JSON text.
    pub fn parse(text: &str) -> Result<Launch, Diagnostic> {
        let json = text.trim_start_matches('\u{feff}');
        serde_json::from_str(json).map_err(|error| {
            let line_start: usize = json.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
            let end = text.ceil_char_boundary(text.len() - json.len() + line_start + error.column().max(1));
            let message = error.to_string();
            let start = text.floor_char_boundary(end.saturating_sub(1));
            let is_at = |words: &[&str]| error.is_syntax() && words.iter().any(|word| text[start..].starts_with(word));
            let cause = match message.rsplit_once(" at line ").map_or(&*message, |parts| parts.0) {
                _ if is_at(&["NaN", "Infinity"]) => r#"JSON has no such number; write "nan", "inf" or "-inf", in quotes"#,
                _ if is_at(&["//", "/*", "#"]) => "JSON has no comments",
                cause => cause,
            };
            Diagnostic::error(
                Span::new(start, end),
                format!("bad launch: {cause}"),
                r#"a launch looks like {"kernel": "k", "groups": [1, 1, 1], "block": [64, 1, 1], "args": [{"type": "f32", "data": [1.5, "nan"]}]}"#,
            )
        })
    }
}
