//! The file and the width of each named value: written, implied by the opcode, or inherited from sources.

use std::fmt;

use rustc_hash::FxHashMap;

use super::names::without_number;
use super::statement::{Action, Form, Piece, Source, Statement, Written};
use crate::diagnostic::Diagnostic;
use crate::ir::{File, Function, Value, Values};
use crate::target::{Class, Op, Slot};

pub const MAX_WIDTH: usize = 32;

/// In the order in which a phi gives way to its inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    Scalar(u8),
    Mask,
    Vector(u8),
}

impl Shape {
    pub fn parse(text: &str) -> Option<Shape> {
        let (letter, digits) = text.split_at_checked(1)?;
        let size = if digits.is_empty() { Some(1) } else { digits.parse().ok() };
        match (letter, size.filter(|size| (1..=MAX_WIDTH as u8).contains(size))) {
            ("s", Some(size)) => Some(Shape::Scalar(size)),
            ("v", Some(size)) => Some(Shape::Vector(size)),
            _ => (text == "mask").then_some(Shape::Mask),
        }
    }

    pub fn of(function: &Function, value: Value) -> Shape {
        let group = function.group(value);
        if group.is_mask { Shape::Mask } else { Shape::new(function.file(value), group.size.into()) }
    }

    fn new(file: File, size: usize) -> Shape {
        let size = size.clamp(1, MAX_WIDTH) as u8;
        if file == File::Vector { Shape::Vector(size) } else { Shape::Scalar(size) }
    }

    pub fn file(self) -> File {
        if matches!(self, Shape::Vector(_)) { File::Vector } else { File::Scalar }
    }

    pub fn size(self) -> usize {
        match self {
            Shape::Scalar(size) | Shape::Vector(size) => size.into(),
            Shape::Mask => 2,
        }
    }

    pub fn new_values(self, function: &mut Function) -> Values {
        if self == Shape::Mask { function.new_mask() } else { function.new_values(self.file(), self.size()) }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Shape::Mask => f.write_str("mask"),
            Shape::Scalar(1) => f.write_str("s"),
            Shape::Vector(1) => f.write_str("v"),
            Shape::Scalar(size) => write!(f, "s{size}"),
            Shape::Vector(size) => write!(f, "v{size}"),
        }
    }
}

/// The shape of a result in this slot.
pub fn slot_shape(slot: Slot) -> Shape {
    match slot.class {
        Class::Mask => Shape::Mask,
        Class::Sgpr => Shape::Scalar(slot.size),
        _ => Shape::Vector(slot.size),
    }
}

/// Whether the result is a lane mask when a source is one and none is exec.
pub fn is_mask_logic(op: Op) -> bool {
    use Op::*;
    matches!(op, s_mov_b64 | s_not_b64 | s_cselect_b64 | s_and_b64 | s_or_b64 | s_xor_b64)
        || matches!(op, s_nand_b64 | s_nor_b64 | s_xnor_b64 | s_andn2_b64 | s_orn2_b64)
}

struct Entry<'a> {
    name: &'a str,
    shape: Option<Shape>,
    /// The operands that it inherits its shape from.
    parents: &'a [Written<'a>],
    heirs: Vec<usize>,
    values: Values,
}

/// The named values of one function.
#[derive(Default)]
pub struct Scope<'a> {
    index: FxHashMap<&'a str, usize>,
    entries: Vec<Entry<'a>>,
}

impl<'a> Scope<'a> {
    pub fn values(&self, name: &str) -> Option<&Values> {
        self.index.get(name).map(|&index| &self.entries[index].values)
    }

    /// The first declaration of a name counts; the verifier objects to a unit that is defined twice.
    pub fn declare(&mut self, name: &'a str, shape: Option<Shape>, parents: &'a [Written<'a>]) {
        self.index.entry(name).or_insert_with(|| {
            self.entries.push(Entry { name, shape, parents, heirs: Vec::new(), values: Values::new() });
            self.entries.len() - 1
        });
    }

    pub fn declare_results(&mut self, source: Source, statement: &'a Statement<'a>) -> Result<(), Diagnostic> {
        let op = statement.op();
        let reads_physical = statement.uses.iter().any(|source| matches!(source.form, Form::Physical(_)));
        let inherits = matches!(statement.action, Action::Phi(_))
            || op.is_some_and(|op| op == Op::copy || (is_mask_logic(op) && !reads_physical));
        for (index, def) in statement.defs.iter().enumerate() {
            let fixed = def.fixed.map(|regs| Shape::new(File::of(regs.first), regs.size.into()));
            let implied = op.and_then(|op| op.info().defs.get(index)).map(|&slot| slot_shape(slot)).or(fixed);
            let tie = statement.uses.iter().find(|source| source.tied == Some(index as u8));
            for piece in def.pieces() {
                let Some(name) = piece.name else { continue };
                match (piece.shape, &piece.units, tie) {
                    (Some(_), ..) => self.declare(name, piece.shape, &[]),
                    (None, Some(_), _) if self.index.contains_key(name) => {}
                    (None, Some(_), _) => {
                        let message = format!("nothing says how wide the whole of `%{name}` is");
                        return Err(source.error(piece.text, message, format!("add its shape: `{}:v2`", piece.text)));
                    }
                    _ if def.pieces().len() > 1 => {
                        self.declare(name, implied.map(|all| Shape::new(all.file(), 1)), &[])
                    }
                    _ if inherits && statement.defs.len() == 1 => self.declare(name, implied, &statement.uses),
                    (.., Some(tie)) if implied.is_none() => self.declare(name, None, std::slice::from_ref(tie)),
                    _ => self.declare(name, implied, &[]),
                }
            }
        }
        Ok(())
    }

    /// Settles every shape, and makes the values. What nothing decides is one VGPR.
    pub fn create_values(&mut self, function: &mut Function) {
        for heir in 0..self.entries.len() {
            let names = self.entries[heir].parents.iter().flat_map(Written::pieces).filter_map(|piece| piece.name);
            for &parent in names.filter_map(|name| self.index.get(name)) {
                self.entries[parent].heirs.push(heir);
            }
        }
        self.propagate();
        for entry in self.entries.iter_mut().filter(|entry| entry.shape.is_none()) {
            entry.shape = Some(Shape::Vector(1));
        }
        self.propagate();
        for entry in &mut self.entries {
            entry.values = entry.shape.unwrap_or(Shape::Vector(1)).new_values(function);
            let name = Some(without_number(entry.name)).filter(|&stem| stem != "t" || stem == entry.name);
            function.group_mut(entry.values[0]).name = name.map(Box::from);
        }
    }

    fn propagate(&mut self) {
        let mut work: Vec<usize> = (0..self.entries.len()).rev().collect();
        let mut is_queued = vec![true; work.len()];
        let mut next = Vec::new();
        while let Some(index) = work.pop() {
            is_queued[index] = false;
            let inherited = self.entries[index].parents.iter().filter_map(|parent| self.shape_of(parent)).max();
            let entry = &mut self.entries[index];
            if inherited > entry.shape {
                entry.shape = inherited;
                next.extend(entry.heirs.iter().filter(|&&heir| !std::mem::replace(&mut is_queued[heir], true)));
            }
            if work.is_empty() {
                std::mem::swap(&mut work, &mut next);
            }
        }
    }

    fn shape_of(&self, operand: &Written) -> Option<Shape> {
        let whole = |piece: &Piece| self.entries[*self.index.get(piece.name?)?].shape;
        let size = |piece: &Piece| piece.units.clone().map(|units| units.len()).or(whole(piece).map(Shape::size));
        match operand.pieces() {
            [piece @ Piece { units: None, .. }] => whole(piece),
            pieces => {
                let file = pieces.iter().filter_map(whole).max()?.file();
                Some(Shape::new(file, pieces.iter().map(|piece| size(piece).unwrap_or(1)).sum()))
            }
        }
    }
}
