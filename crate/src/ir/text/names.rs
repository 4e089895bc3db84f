//! How values and blocks are spelled. What follows an apostrophe only tells apart things that share a name.

use std::fmt::Write;

use rustc_hash::FxHashSet;

use crate::ir::{BlockId, Function, Value, ValueGroup};
use crate::trace::Names;

pub(super) fn is_name_char(c: char) -> bool {
    if c.is_ascii() { c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '$' | '\'') } else { !c.is_whitespace() }
}

fn write_name(out: &mut String, name: &str) {
    // A search of the trace spells millions of names, nearly all of this kind.
    if name.bytes().all(|byte| byte.is_ascii() && is_name_char(byte.into())) {
        return out.push_str(name);
    }
    out.extend(name.chars().map(|c| if is_name_char(c) { c } else { '_' }));
}

fn is_plain(name: &str) -> bool {
    !name.is_empty() && name.chars().all(is_name_char)
}

pub struct Namer<'a> {
    function: &'a Function,
    /// The first values of the groups, and the blocks, whose own names will not do. Both ascend.
    numbered_values: Vec<Value>,
    numbered_blocks: Vec<BlockId>,
}

impl<'a> Namer<'a> {
    pub fn new(function: &'a Function) -> Self {
        let mut seen = FxHashSet::with_capacity_and_hasher(function.groups().len(), Default::default());
        let mut is_unfit =
            |name: &'a Option<Box<str>>| name.as_deref().is_some_and(|n| !is_plain(n) || !seen.insert(n));
        let numbered_values = function.groups().iter().filter(|g| is_unfit(&g.name)).map(|g| g.first).collect();
        seen.clear();
        let unnamed = |name: &str| {
            let index: Option<usize> = name.strip_prefix("bb").and_then(|number| number.parse().ok());
            index.and_then(|index| function.blocks.get(index)).is_some_and(|block| block.name.is_none())
        };
        let blocks = (0..function.blocks.len()).map(BlockId::new).filter(|&block| {
            function[block].name.as_deref().is_some_and(|name| !is_plain(name) || unnamed(name) || !seen.insert(name))
        });
        Self { function, numbered_values, numbered_blocks: blocks.collect() }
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
            return write_name(out, name);
        }
        let name = own.or_else(|| self.function.group(group.origin?).name.as_deref()).unwrap_or("t");
        write_name(out, without_number(name));
        _ = write!(out, "'{}", group.first.0);
    }

    /// Calls `after` behind each run of consecutive units of one group.
    pub(super) fn write_runs(&self, out: &mut String, values: &[Value], after: &dyn Fn(&mut String, &[Value])) {
        let follows = |a: &Value, b: &Value| b.0 == a.0 + 1 && self.function.group(*b).first != *b;
        let is_list = values.chunk_by(follows).count() != 1;
        out.extend(is_list.then_some('{'));
        for (index, run) in values.chunk_by(follows).enumerate() {
            out.push_str(if index == 0 { "" } else { ", " });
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
        out.extend(is_list.then_some('}'));
    }
}

impl Names for Namer<'_> {
    fn write_values(&self, out: &mut String, values: &[Value]) {
        self.write_runs(out, values, &|_, _| {});
    }

    fn write_block(&self, out: &mut String, block: BlockId) {
        let Some(name) = &self.function[block].name else { return write!(out, "bb{}", block.0).unwrap_or(()) };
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
