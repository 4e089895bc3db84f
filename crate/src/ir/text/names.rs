//! How values and blocks are spelled. What follows an apostrophe only tells apart things that share a name.

use std::fmt::Write;

use rustc_hash::FxHashSet;

use crate::ir::{BlockId, Function, Value, ValueGroup};

/// How the values and blocks of one function are spelled.
pub trait Names {
    fn write_values(&self, out: &mut String, values: &[Value]);
    fn write_block(&self, out: &mut String, block: BlockId);
    /// The source variable that the values hold, as in `acc[3]`.
    fn variable(&self, _values: &[Value]) -> Option<String> {
        None
    }
}

pub(super) fn is_name_char(c: char) -> bool {
    if c.is_ascii() { c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '$' | '\'') } else { !c.is_whitespace() }
}

fn write_name(out: &mut String, name: &str) {
    // A search of the trace spells millions of names, nearly all of this kind.
    if name.bytes().all(|byte| byte.is_ascii() && is_name_char(byte.into())) {
        out.push_str(name);
    } else {
        out.extend(name.chars().map(|c| if is_name_char(c) { c } else { '_' }));
    }
}

pub(super) fn is_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(is_name_char)
}

/// Spells the values and blocks of one function, so that no two read alike.
pub struct Namer<'a> {
    function: &'a Function,
    /// The first values of the groups, and the blocks, whose own names will not do. Both ascend.
    numbered_values: Vec<Value>,
    numbered_blocks: Vec<BlockId>,
}

impl<'a> Namer<'a> {
    pub fn new(function: &'a Function) -> Self {
        let mut seen = FxHashSet::with_capacity_and_hasher(function.groups().len(), Default::default());
        let mut numbered_values = Vec::new();
        for group in function.groups() {
            if let Some(name) = group.name.as_deref()
                && !(is_name(name) && seen.insert(name))
            {
                numbered_values.push(group.first);
            }
        }

        seen.clear();
        // A block without a name prints as `bbN`, so no other may be called that.
        let is_reserved = |name: &str| {
            let index: Option<usize> = name.strip_prefix("bb").and_then(|number| number.parse().ok());
            index.and_then(|index| function.blocks.get(index)).is_some_and(|block| block.name.is_none())
        };
        let mut numbered_blocks = Vec::new();
        for (index, block) in function.blocks.iter().enumerate() {
            if let Some(name) = block.name.as_deref()
                && !(is_name(name) && !is_reserved(name) && seen.insert(name))
            {
                numbered_blocks.push(BlockId::new(index));
            }
        }
        Self { function, numbered_values, numbered_blocks }
    }

    /// Costs nothing to make, but tells names apart only after [`settle_names`].
    pub(super) fn trusting(function: &'a Function) -> Self {
        Self { function, numbered_values: Vec::new(), numbered_blocks: Vec::new() }
    }

    pub(super) fn function(&self) -> &'a Function {
        self.function
    }

    fn write_group(&self, out: &mut String, group: &ValueGroup) {
        let own = group.name.as_deref();
        if let Some(name) = own.filter(|_| self.numbered_values.binary_search(&group.first).is_err()) {
            write_name(out, name);
            return;
        }
        let name = own.or_else(|| self.function.group(group.origin?).label()).or(group.label()).unwrap_or("t");
        write_name(out, without_number(name));
        _ = write!(out, "'{}", group.first.0);
    }

    /// Calls `after` behind each run of consecutive units of one group.
    pub(super) fn write_runs(&self, out: &mut String, values: &[Value], after: &dyn Fn(&mut String, &[Value])) {
        let follows = |a: &Value, b: &Value| b.0 == a.0 + 1 && self.function.group(*b).first != *b;
        let is_list = values.chunk_by(follows).count() != 1;
        if is_list {
            out.push('{');
        }
        for (index, run) in values.chunk_by(follows).enumerate() {
            if index > 0 {
                out.push_str(", ");
            }
            if run[0].is_undef() {
                out.push_str("undef");
                continue;
            }
            let group = self.function.group(run[0]);
            out.push('%');
            self.write_group(out, group);
            let first = (run[0].0 - group.first.0) as usize;
            _ = match run.len() {
                size if size == usize::from(group.size) => Ok(()),
                1 => write!(out, "[{first}]"),
                size => write!(out, "[{first}:{}]", first + size - 1),
            };
            after(out, run);
        }
        if is_list {
            out.push('}');
        }
    }
}

impl Names for Namer<'_> {
    fn write_values(&self, out: &mut String, values: &[Value]) {
        self.write_runs(out, values, &|_, _| {});
    }

    fn variable(&self, values: &[Value]) -> Option<String> {
        let held = |value: &Value| self.function.variable(*value).filter(|_| !value.is_undef());
        let (first, last) = (held(values.first()?)?, held(values.last()?)?);
        let is_one = values.iter().all(|value| held(value).is_some_and(|each| each.whole() == first.whole()));
        match () {
            _ if first.name == last.name => Some(first.name.clone()),
            _ if is_one => Some(format!("{} to {}", first.name, last.name)),
            _ => Some(format!("{} and {}", first.name, last.name)).filter(|_| values.len() == 2),
        }
    }

    fn write_block(&self, out: &mut String, block: BlockId) {
        let Some(name) = &self.function[block].name else {
            _ = write!(out, "{block:?}");
            return;
        };
        write_name(out, name);
        if self.numbered_blocks.binary_search(&block).is_ok() {
            _ = write!(out, "'{}", block.0);
        }
    }
}

pub(super) fn without_number(name: &str) -> &str {
    name.split_once('\'').map_or(name, |(stem, _)| stem)
}

/// Gives each value that shares its name the spelling that a [`Namer`] would choose, so that [`super::inst`] agrees.
pub fn settle_names(function: &mut Function) {
    let namer = Namer::new(function);
    let spell = |&first: &Value| {
        let mut name = String::new();
        namer.write_group(&mut name, function.group(first));
        (first, name)
    };
    let settled: Vec<_> = namer.numbered_values.iter().map(spell).collect();
    for (first, name) in settled {
        function.group_mut(first).name = Some(name.into());
    }
}
