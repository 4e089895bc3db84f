//! Turns stack slots whose addresses do not escape into values.
//!
//! A slot is cut into cells wherever an access begins or ends, and each cell becomes an SSA variable, with phis on the
//! iterated dominance frontier of its stores (Cytron and others, 1991). A small array that is indexed by a variable
//! becomes one cell for each dword, read and written through selects.
//!
//! Renaming happens during the copy, which walks the dominator tree: each cell has a current value, and a log undoes the
//! stores of a subtree when the walk leaves it. A cell that no block reads before it writes it gets no phi (semi-pruned
//! form); other needless phis go with the dead code of the next copy.

use std::ops::Range;

use super::addresses::base_and_offset;
use super::builder::{Builder, Values};
use super::rebuild::{Rebuilder, Rewrite, live_values, rebuild};
use crate::analysis::dominators::Dominators;
use crate::llvm::{Access, BlockId, Function, Inst, KnownBits, Op, Origin, OriginId, Type, Value};

/// Beyond this, the selects for one indexed access cost more than going to memory.
const INDEXED_BYTES: u32 = 64;
/// A slot of more cells than this would only be spilled again.
const MOST_CELLS: usize = 1024;

#[derive(Clone, Copy)]
struct Cell {
    offset: u32,
    bytes: u32,
    /// An `I32` may hold fewer bytes, with the rest unspecified.
    ty: Type,
    origin: OriginId,
}

#[derive(Clone, Default)]
struct SlotUse {
    escapes: bool,
    is_indexed: bool,
    accesses: Vec<Value>,
    cells: Range<usize>,
}

#[derive(Clone)]
struct CellPhi {
    cell: usize,
    /// `Value::NONE` until the copy comes to its block.
    phi: Value,
    /// The operands that are known before then.
    early_args: Vec<Value>,
}

/// The value that a cell had before a block stored to it.
struct Overwritten {
    /// Of that block, in the dominator tree.
    depth: u32,
    cell: usize,
    value: Value,
}

struct Promote<'a> {
    origins: &'a mut [Origin],
    /// By value: the slot that it is an address in.
    slot_of: Vec<Option<u32>>,
    slots: Vec<SlotUse>,
    cells: Vec<Cell>,
    /// By block.
    phis: Vec<Vec<CellPhi>>,
    /// By cell; `Value::NONE` before any store.
    current: Vec<Value>,
    undo: Vec<Overwritten>,
}

/// Also gives whether anything was promoted.
pub fn run(mut function: Function, origins: &mut [Origin]) -> (Function, bool) {
    if function.slots.is_empty() {
        return (function, false);
    }
    let (slot_of, mut slots) = find_uses(&function);
    let mut cells = Vec::new();
    for (index, slot) in slots.iter_mut().enumerate() {
        let first = cells.len();
        cells.extend(cut(&function, index, slot).into_iter().flatten());
        slot.cells = first..cells.len();
    }
    if cells.is_empty() {
        return (function, false);
    }
    let (phis, current) = (vec![Vec::new(); function.blocks.len()], vec![Value::NONE; cells.len()]);
    let mut pass = Promote { origins, slot_of, slots, cells, phis, current, undo: Vec::new() };
    let dominators = function.take_dominators();
    pass.place_phis(&function, &dominators);
    function.dominators = Some(dominators);
    (rebuild(function, &mut pass), true)
}

/// By value the slot that it is an address in, and by slot how it is used.
fn find_uses(function: &Function) -> (Vec<Option<u32>>, Vec<SlotUse>) {
    let slot_address = |inst: &Inst| if let Op::SlotAddress(slot) = inst.op { Some(slot) } else { None };
    let mut slot_of: Vec<_> = function.values.iter().map(slot_address).collect();
    for value in function.insts().filter(|&value| function[value].op == Op::PtrAdd) {
        slot_of[value.index()] = slot_of[function[value].args[0].index()];
    }
    let (mut slots, is_live) = (vec![SlotUse::default(); function.slots.len()], live_values(function));
    for value in function.insts().filter(|value| is_live[value.index()]) {
        let inst = &function[value];
        for (position, arg) in inst.args.iter().enumerate() {
            let Some(slot) = slot_of[arg.index()].map(|slot| &mut slots[slot as usize]) else { continue };
            match (position, inst.op) {
                (0, Op::PtrAdd) => slot.is_indexed |= function.constant(inst.args[1]).is_none(),
                (0, _) if inst.plain_access().is_some() => slot.accesses.push(value),
                _ => slot.escapes = true,
            }
        }
    }
    (slot_of, slots)
}

/// What an access at a constant offset moves.
struct Extent {
    bytes: Range<i64>,
    ty: Type,
}

fn extent(function: &Function, access: Value) -> Extent {
    let inst = &function[access];
    let (_, offset) = base_and_offset(function, inst.args[0]);
    let size = inst.op.access().map_or(0, |access| access.bytes);
    let moved = inst.args.get(1).copied().unwrap_or(access);
    Extent { bytes: offset..offset + i64::from(size), ty: function[moved].ty }
}

/// The cells of a slot, or `None` if it must stay in memory. A cell that some access moves whole takes that one's type.
fn cut(function: &Function, index: usize, slot: &SlotUse) -> Option<Vec<Cell>> {
    let (size, origin) = (function.slots[index].size, function.slots[index].origin);
    if slot.escapes || slot.accesses.is_empty() {
        return None;
    }
    if slot.is_indexed {
        let cell = |unit| Cell { offset: 4 * unit, bytes: 4, ty: Type::I32, origin };
        return (size <= INDEXED_BYTES).then(|| (0..size.div_ceil(4)).map(cell).collect());
    }
    let extents: Vec<_> = slot.accesses.iter().map(|&access| extent(function, access)).collect();
    if extents.iter().any(|extent| extent.bytes.start < 0 || extent.bytes.end > i64::from(size)) {
        return None;
    }
    let mut cuts = Vec::new();
    for Extent { bytes, ty } in &extents {
        let step = if ty.bits() == 64 && !matches!(ty, Type::Units(_)) { 8 } else { 4 };
        cuts.extend(bytes.clone().step_by(step).chain([bytes.end]).map(|offset| offset as u32));
    }
    cuts.sort_unstable();
    cuts.dedup();
    let mut types = vec![None; cuts.len()];
    let place = |offset: i64| cuts.partition_point(|&cut| i64::from(cut) < offset);
    for Extent { bytes, ty } in extents {
        let (first, end) = (place(bytes.start), place(bytes.end));
        for cell_type in &mut types[first..end] {
            cell_type.get_or_insert(Type::I32);
        }
        if end == first + 1 {
            types[first] = Some(ty);
        }
    }
    let mut cells = Vec::new();
    for (bounds, ty) in cuts.windows(2).zip(types) {
        let (Some(ty), bytes) = (ty, bounds[1] - bounds[0]) else { continue };
        let step = 4 * ty.units();
        cells.extend((0..bytes).step_by(step as usize).map(|skip| Cell {
            offset: bounds[0] + skip,
            bytes: step.min(bytes - skip),
            ty,
            origin,
        }));
    }
    (cells.len() <= MOST_CELLS).then_some(cells)
}

/// By block, after Cooper, Harvey and Kennedy: a join is in the frontier of the blocks from each of its predecessors up
/// to its immediate dominator.
fn dominance_frontiers(function: &Function, dominators: &Dominators) -> Vec<Vec<BlockId>> {
    let mut frontiers = vec![Vec::new(); function.blocks.len()];
    for block in function.block_ids() {
        for mut runner in function[block].preds.iter().copied() {
            while Some(runner) != dominators.idom(block) && frontiers[runner.index()].last() != Some(&block) {
                frontiers[runner.index()].push(block);
                runner = dominators.idom(runner).unwrap_or(runner);
            }
        }
    }
    frontiers
}

impl Promote<'_> {
    /// The cells that an access may touch.
    fn cells_of(&self, function: &Function, access: Value) -> Option<Range<usize>> {
        let slot = &self.slots[self.slot_of[function[access].args[0].index()]? as usize];
        if slot.is_indexed || slot.cells.is_empty() {
            return Some(slot.cells.clone()).filter(|cells| !cells.is_empty());
        }
        let (bytes, cells) = (extent(function, access).bytes, &self.cells[slot.cells.clone()]);
        let place = |offset| slot.cells.start + cells.partition_point(|cell| i64::from(cell.offset) < offset);
        Some(place(bytes.start)..place(bytes.end))
    }

    fn place_phis(&mut self, function: &Function, dominators: &Dominators) {
        // By cell: the blocks that store to it, and whether any block reads it before it does so.
        let mut stores = vec![Vec::new(); self.cells.len()];
        let mut is_live_in = vec![false; self.cells.len()];
        for slot in &self.slots {
            for &access in &slot.accesses {
                let (block, is_store) = (function[access].block, matches!(function[access].op, Op::Store(_)));
                for cell in self.cells_of(function, access).unwrap_or_default() {
                    if stores[cell].last() == Some(&block) {
                        continue;
                    }
                    // An indexed store may keep the old value.
                    is_live_in[cell] |= !is_store || slot.is_indexed;
                    if is_store {
                        stores[cell].push(block);
                    }
                }
            }
        }
        let frontiers = dominance_frontiers(function, dominators);
        for (cell, mut work) in stores.into_iter().enumerate().filter(|&(cell, _)| is_live_in[cell]) {
            while let Some(block) = work.pop() {
                for &join in &frontiers[block.index()] {
                    let phis = &mut self.phis[join.index()];
                    if phis.last().is_none_or(|phi| phi.cell != cell) {
                        let early_args = vec![Value::NONE; function[join].preds.len()];
                        phis.push(CellPhi { cell, phi: Value::NONE, early_args });
                        work.push(join);
                    }
                }
            }
        }
    }

    fn get(&self, builder: &mut Builder, cell: usize) -> Value {
        match self.current[cell] {
            Value::NONE => builder.undef(self.cells[cell].ty),
            value => value,
        }
    }

    fn set(&mut self, builder: &mut Builder, cell: usize, value: Value) {
        let value = builder.cast(value, self.cells[cell].ty);
        let earlier = std::mem::replace(&mut self.current[cell], value);
        self.undo.push(Overwritten { depth: builder.dominators.depth(builder.block), cell, value: earlier });
    }

    fn load(&self, builder: &mut Builder, cells: Range<usize>, bytes: u32, ty: Type) -> Value {
        if cells.len() == 1 && bytes >= 4 {
            let value = self.get(builder, cells.start);
            return builder.cast(value, ty);
        }
        let (start, mut units) = (self.cells[cells.start].offset, vec![builder.word(0); ty.units() as usize]);
        for cell in cells {
            let (Cell { offset, bytes, .. }, value) = (self.cells[cell], self.get(builder, cell));
            for (index, unit) in builder.units(value).into_iter().enumerate() {
                builder.insert_bits(&mut units, 8 * (offset - start) + 32 * index as u32, unit, 8 * bytes.min(4));
            }
        }
        builder.op(Op::Build, ty, &units)
    }

    fn store(&mut self, builder: &mut Builder, cells: Range<usize>, value: Value) {
        if cells.len() == 1 {
            return self.set(builder, cells.start, value);
        }
        let (start, units) = (self.cells[cells.start].offset, builder.units(value));
        for cell in cells {
            let Cell { offset, bytes, ty, .. } = self.cells[cell];
            let piece = |index| builder.extract_bits(&units, 8 * (offset - start) + 32 * index, 8 * bytes.min(4));
            let pieces: Values = (0..ty.units()).map(piece).collect();
            let piece = builder.op(Op::Build, ty, &pieces);
            self.set(builder, cell, piece);
        }
    }

    /// A load from any byte offset: each unit is cut out of the two cells that it may straddle.
    fn load_straddling(&self, builder: &mut Builder, cells: Range<usize>, start: Value, bytes: u32, ty: Type) -> Value {
        let all: Vec<_> = cells.map(|cell| self.get(builder, cell)).collect();
        let (index, shift) = (builder.with(Op::LShr, start, 2), builder.with(Op::Shl, start, 3));
        let from = |skipped: u32| &all[(skipped as usize).min(all.len() - 1)..];
        let chosen: Values = (0..=ty.units()).map(|skipped| builder.choose(index, from(skipped))).collect();
        let mut units = vec![builder.word(0); ty.units() as usize];
        for (pair, unit) in chosen.windows(2).zip(0..) {
            let piece = builder.apply(Op::FunnelRight, &[pair[1], pair[0], shift]);
            builder.insert_bits(&mut units, 32 * unit, piece, 8 * bytes.min(4));
        }
        builder.op(Op::Build, ty, &units)
    }

    /// Works in pieces that cannot straddle two cells.
    fn access_indexed(&mut self, builder: &mut Builder, cells: Range<usize>, inst: &Inst, access: Access) -> Value {
        let (mut address, mut start) = (inst.args[0], builder.word(0));
        while let Inst { op: Op::PtrAdd, args, .. } = builder.inst(address) {
            let (base, term) = (args[0], args[1]);
            (address, start) = (base, builder.apply(Op::Add, &[start, term]));
        }
        let Op::SlotAddress(slot) = builder.inst(address).op else { return builder.undef(inst.ty) };
        let promised = builder.function.slots[slot as usize].align.ilog2().min(access.align_log2.into());
        let step = u32::from(access.bytes).min(1 << promised.max(builder.known(start).trailing_zeros()).min(2));
        let stored = inst.args.get(1).map(|&value| builder.units(value));
        if stored.is_none() && step < u32::from(access.bytes).min(4) {
            return self.load_straddling(builder, cells, start, access.bytes.into(), inst.ty);
        }
        let mut loaded = vec![builder.word(0); inst.ty.units() as usize];
        for skipped in (0..access.bytes.into()).step_by(step as usize) {
            let offset = builder.with(Op::Add, start, skipped.into());
            let (index, within) = (builder.with(Op::LShr, offset, 2), builder.with(Op::And, offset, (4 - step).into()));
            let earlier: Vec<_> = cells.clone().map(|cell| self.get(builder, cell)).collect();
            let (old, shift) = (builder.choose(index, &earlier), builder.with(Op::Shl, within, 3));
            let Some(stored) = &stored else {
                let piece = builder.apply(Op::LShr, &[old, shift]);
                builder.insert_bits(&mut loaded, 8 * skipped, piece, 8 * step);
                continue;
            };
            let piece = builder.extract_bits(stored, 8 * skipped, 8 * step);
            let (updated, mut units) = (builder.replace_bits(old, shift, piece, 8 * step), earlier);
            builder.replace_at(&mut units, index, &[updated]);
            for (cell, unit) in cells.clone().zip(units) {
                self.set(builder, cell, unit);
            }
        }
        if stored.is_some() { start } else { builder.op(Op::Build, inst.ty, &loaded) }
    }
}

impl Rewrite for Promote<'_> {
    fn enter(&mut self, new: &mut Rebuilder) {
        let builder = &mut new.builder;
        let (block, depth) = (builder.block, builder.dominators.depth(builder.block));
        while let Some(earlier) = self.undo.pop_if(|earlier| earlier.depth >= depth) {
            self.current[earlier.cell] = earlier.value;
        }
        for index in 0..self.phis[block.index()].len() {
            let CellPhi { cell, phi, early_args } = &mut self.phis[block.index()][index];
            let Cell { ty, origin, .. } = self.cells[*cell];
            builder.origin = origin;
            *phi = builder.phi(ty, KnownBits::unknown(ty.bits()));
            builder.function[*phi].args = std::mem::take(early_args).into();
            let (cell, phi) = (*cell, *phi);
            self.set(builder, cell, phi);
        }
    }

    fn rewrite(&mut self, new: &mut Rebuilder, old: Value, inst: &mut Inst) -> Option<Value> {
        let (access, builder) = (inst.op.access()?, &mut new.builder);
        let cells = self.cells_of(new.old, old)?;
        if self.slots[self.slot_of[new.old[old].args[0].index()]? as usize].is_indexed {
            return Some(self.access_indexed(builder, cells, inst, access));
        }
        let Some(&value) = inst.args.get(1) else {
            return Some(self.load(builder, cells, access.bytes.into(), inst.ty));
        };
        // The stored value inherits the name of the source variable.
        let (slot, stored) = (self.origins[self.cells[cells.start].origin.index()], builder.inst(value));
        if stored.block != BlockId::NONE && self.origins[stored.origin.index()].variable.is_none() {
            self.origins[stored.origin.index()].variable = slot.variable;
        }
        self.store(builder, cells, value);
        Some(value)
    }

    fn leave(&mut self, new: &mut Rebuilder) {
        let block = new.builder.block;
        for (&succ, slot) in new.old[block].succs.iter().zip(new.edge_slots[block.index()]) {
            for index in 0..self.phis[succ.index()].len() {
                let value = self.get(&mut new.builder, self.phis[succ.index()][index].cell);
                match &mut self.phis[succ.index()][index] {
                    CellPhi { phi: Value::NONE, early_args, .. } => early_args[slot] = value,
                    CellPhi { phi, .. } => new.builder.function[*phi].args[slot] = value,
                }
            }
        }
    }
}
