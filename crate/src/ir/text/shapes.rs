//! The file and the width of each named value: written, implied by the opcode, or inherited from sources.
//!
//! A phi, a copy or mask logic takes the greatest shape among its sources, which may be defined further down or round a
//! loop. Shapes only grow, and there are finitely many, so handing each change on to the heirs comes to an end.

use std::fmt;

use cranelift_entity::{EntitySet, PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;

use super::names::without_number;
use super::statement::{Action, Form, Piece, Source, Statement, Written};
use crate::diagnostic::Diagnostic;
use crate::ir::{File, Function, RegClass, Value, Values};
use crate::target::{Class, Op, Slot, Target};

/// In registers: that of the largest MFMA result.
pub const MAX_WIDTH: usize = 32;

/// In the order in which a phi gives way to its inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    Scalar(u8),
    Mask,
    Vector(u8),
    /// Vector values that are to be kept in AGPRs.
    Accumulator(u8),
}

impl Shape {
    pub fn parse(text: &str) -> Option<Shape> {
        let (letter, digits) = text.split_at_checked(1)?;
        let size = if digits.is_empty() { Some(1) } else { digits.parse().ok() };
        match (letter, size.filter(|size| (1..=MAX_WIDTH as u8).contains(size))) {
            ("s", Some(size)) => Some(Shape::Scalar(size)),
            ("v", Some(size)) => Some(Shape::Vector(size)),
            ("a", Some(size)) => Some(Shape::Accumulator(size)),
            _ => (text == "mask").then_some(Shape::Mask),
        }
    }

    pub fn of(function: &Function, value: Value) -> Shape {
        let group = function.group(value);
        match function.class(value) {
            _ if group.is_mask => Shape::Mask,
            RegClass::Agpr => Shape::Accumulator(group.size),
            class => Shape::new(class.file(), group.size.into()),
        }
    }

    fn new(file: File, size: usize) -> Shape {
        let size = size.clamp(1, MAX_WIDTH) as u8;
        if file == File::Vector { Shape::Vector(size) } else { Shape::Scalar(size) }
    }

    pub fn file(self) -> File {
        if matches!(self, Shape::Vector(_) | Shape::Accumulator(_)) { File::Vector } else { File::Scalar }
    }

    pub fn size(self, target: &Target) -> usize {
        match self {
            Shape::Scalar(size) | Shape::Vector(size) | Shape::Accumulator(size) => size.into(),
            Shape::Mask => target.mask_size(),
        }
    }

    pub fn new_values(self, function: &mut Function) -> Values {
        if self == Shape::Mask {
            return function.new_mask();
        }
        let values = function.new_values(self.file(), self.size(function.target));
        if matches!(self, Shape::Accumulator(_)) {
            for &value in &values {
                function.set_class(value, RegClass::Agpr);
            }
        }
        values
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Shape::Mask => f.write_str("mask"),
            Shape::Scalar(1) => f.write_str("s"),
            Shape::Vector(1) => f.write_str("v"),
            Shape::Accumulator(1) => f.write_str("a"),
            Shape::Accumulator(size) => write!(f, "a{size}"),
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
pub fn is_mask_logic(target: &Target, op: Op) -> bool {
    let ops = target.mask_ops();
    [ops.mov, ops.not, ops.cselect, ops.and, ops.or, ops.xor, ops.nand, ops.nor, ops.xnor, ops.andn2, ops.orn2]
        .contains(&op)
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct EntryId(u32);
entity_impl!(EntryId);

struct Entry<'a> {
    name: &'a str,
    shape: Option<Shape>,
    /// The operands that it inherits its shape from.
    parents: &'a [Written<'a>],
    /// The entries that inherit from it.
    heirs: Vec<EntryId>,
    values: Values,
}

/// The named values of one function.
#[derive(Default)]
pub struct Scope<'a> {
    index: FxHashMap<&'a str, EntryId>,
    entries: PrimaryMap<EntryId, Entry<'a>>,
}

impl<'a> Scope<'a> {
    pub fn values(&self, name: &str) -> Option<&Values> {
        self.index.get(name).map(|&index| &self.entries[index].values)
    }

    /// The first declaration of a name counts; the verifier objects to a unit that is defined twice.
    pub fn declare(&mut self, name: &'a str, shape: Option<Shape>, parents: &'a [Written<'a>]) {
        self.index.entry(name).or_insert_with(|| {
            self.entries.push(Entry { name, shape, parents, heirs: Vec::new(), values: Values::new() })
        });
    }

    pub fn declare_results(&mut self, source: Source, statement: &'a Statement<'a>) -> Result<(), Diagnostic> {
        let op = statement.op();
        let reads_physical = statement.uses.iter().any(|source| matches!(source.form, Form::Physical(_)));
        let inherits = matches!(statement.action, Action::Phi(_))
            || op.is_some_and(|op| op == Op::copy || (is_mask_logic(source.target, op) && !reads_physical));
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
        for heir in self.entries.keys() {
            let names = self.entries[heir].parents.iter().flat_map(Written::pieces).filter_map(|piece| piece.name);
            for &parent in names.filter_map(|name| self.index.get(name)) {
                self.entries[parent].heirs.push(heir);
            }
        }
        self.propagate(function.target);
        for entry in self.entries.values_mut().filter(|entry| entry.shape.is_none()) {
            entry.shape = Some(Shape::Vector(1));
        }
        self.propagate(function.target);
        for entry in self.entries.values_mut() {
            entry.values = entry.shape.unwrap_or(Shape::Vector(1)).new_values(function);
            // `%t'7` is how a value without a name prints.
            let name = Some(without_number(entry.name)).filter(|&stem| stem != "t" || stem == entry.name);
            function.group_mut(entry.values[0]).name = name.map(Box::from);
        }
    }

    /// It goes in rounds, so that a phi with many inputs is looked at once in each, and not once for each input.
    fn propagate(&mut self, target: &Target) {
        let mut round: Vec<EntryId> = self.entries.keys().rev().collect();
        let mut queued: EntitySet<EntryId> = EntitySet::new();
        queued.extend(round.iter().copied());
        while !round.is_empty() {
            for id in std::mem::take(&mut round).into_iter().rev() {
                queued.remove(id);
                let inherited =
                    self.entries[id].parents.iter().filter_map(|parent| self.shape_of(target, parent)).max();
                let entry = &mut self.entries[id];
                if inherited > entry.shape {
                    entry.shape = inherited;
                    for &heir in &entry.heirs {
                        if queued.insert(heir) {
                            round.push(heir);
                        }
                    }
                }
            }
        }
    }

    fn shape_of(&self, target: &Target, operand: &Written) -> Option<Shape> {
        let whole = |piece: &Piece| self.entries[*self.index.get(piece.name?)?].shape;
        let size = |piece: &Piece| {
            piece.units.clone().map(|units| units.len()).or(whole(piece).map(|shape| shape.size(target)))
        };
        match operand.pieces() {
            [piece @ Piece { units: None, .. }] => whole(piece),
            pieces => {
                let file = pieces.iter().filter_map(whole).max()?.file();
                Some(Shape::new(file, pieces.iter().map(|piece| size(piece).unwrap_or(1)).sum()))
            }
        }
    }
}
