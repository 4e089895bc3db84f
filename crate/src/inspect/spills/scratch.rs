//! Spills to scratch, told from the program's own objects on the stack.
//!
//! A spill moves whole dwords at a fixed address. An object whose every access is like that would have been kept in
//! registers. So where nothing else touches scratch, every such access is a spill.
//!
//! Otherwise there are objects: arrays with a variable index, or variables whose address is taken. Some of their
//! accesses may have fixed addresses too. A dword is surely an object's if it is accessed in part or as volatile, if it is
//! stored and never loaded or the reverse, or if a variable index is added to its address. Compilers lay out objects
//! first and spill slots after them, so all below the last such dword is taken for objects, and all above it for spills.
//! That is a guess, since the last object may reach further than the code shows.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::pairing::{CellAccess, Pairer, Pairing};
use super::{Slot, Spills, Transfer};
use crate::inspect::{Code, Inspection, Values};
use crate::target::{Arg, Class, Flags, Format, Instruction, Op, Reg, RegRange};

const DWORD: i32 = 4;

/// Offsets from different bases are taken not to overlap.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Address {
    base: Option<Reg>,
    offset: i32,
}

/// An access of whole dwords at a fixed address.
struct Fixed {
    statement: usize,
    is_store: bool,
    address: Address,
    regs: RegRange,
    /// Counted as in [`Instruction::args`].
    data_arg: usize,
}

impl Fixed {
    fn cells(&self) -> impl Iterator<Item = Address> + use<> {
        let Address { base, offset } = self.address;
        (0..i32::from(self.regs.size)).map(move |unit| Address { base, offset: offset.wrapping_add(DWORD * unit) })
    }
}

/// What a function does with scratch.
struct Frame<'a> {
    code: Code<'a>,
    values: &'a Values,
    /// The stack and frame pointers are what their names say.
    has_stack: bool,
    fixed: Vec<Fixed>,
    /// Something other than `fixed` may touch scratch.
    has_objects: bool,
    /// By base: the highest offset that is surely an object's.
    last_object: FxHashMap<Option<Reg>, i32>,
}

pub fn find(code: Code, inspection: &Inspection, values: &Values) -> Spills {
    let frame = Frame::new(code, inspection, values);
    let mut cells: BTreeMap<Address, Vec<usize>> = BTreeMap::new();
    for (number, access) in frame.fixed.iter().enumerate() {
        for cell in access.cells() {
            cells.entry(cell).or_default().push(number);
        }
    }
    frame.classify(&cells, &mut Pairer::new(&inspection.liveness.graph, false))
}

impl<'a> Frame<'a> {
    fn new(code: Code<'a>, inspection: &Inspection, values: &'a Values) -> Self {
        let makes_calls = code.insts().any(|(_, inst)| inst.op == Op::s_swappc_b64);
        let mut frame = Self {
            code,
            values,
            has_stack: makes_calls || inspection.resources.kernel.is_none(),
            fixed: Vec::new(),
            // A callee may be given arguments on the stack, or an object's address.
            has_objects: makes_calls,
            last_object: FxHashMap::default(),
        };
        for (statement, inst) in code.insts() {
            if inst.op.format() == Format::Scratch {
                frame.add_access(statement, inst);
            }
            // A flat pointer into scratch is made from this.
            frame.has_objects |= inst.read().any(|regs| regs.overlaps(Reg::PRIVATE_BASE.range(2)));
        }
        frame
    }

    fn add_access(&mut self, statement: usize, inst: &Instruction) {
        let arg_of = |class| inst.slots().position(|slot| slot.class == class);
        let present = |class| arg_of(class).filter(|&arg| inst.args[arg] != Arg::Off);
        let start = match present(Class::ScalarAddress) {
            Some(arg) => self.address_in(statement, arg),
            None => Some(Address { base: None, offset: 0 }),
        };
        let address = start.map(|start| Address { offset: start.offset.wrapping_add(inst.modifiers.offset), ..start });
        let data = arg_of(Class::Data).and_then(|arg| Some((arg, inst.args[arg].regs()?)));
        let is_whole = inst.op.access().is_some_and(|access| i32::from(access.bytes) >= DWORD);
        if let (Some(address), Some((data_arg, regs)), None) = (address, data, present(Class::VectorAddress))
            && is_whole
            && address.offset % DWORD == 0
            && inst.modifiers.cache.is_empty()
        {
            self.fixed.push(Fixed { statement, is_store: inst.op.has(Flags::STORES), address, regs, data_arg });
            return;
        }
        self.has_objects = true;
        if let Some(address) = address {
            self.note_object(address);
        }
    }

    fn note_object(&mut self, address: Address) {
        let last = self.last_object.entry(address.base).or_insert(address.offset);
        *last = address.offset.max(*last);
    }

    /// What a scalar operand holds, if that is fixed. An offset that is too large for the instruction is put in one.
    fn address_in(&self, statement: usize, arg: usize) -> Option<Address> {
        let pointer = |arg: Arg| {
            let reg = arg.regs()?.first;
            (self.has_stack && self.code.target.abi.points_into_stack(reg)).then_some(reg)
        };
        if let Some(base) = pointer(self.code.inst(statement)?.args[arg]) {
            return Some(Address { base: Some(base), offset: 0 });
        }
        let value = &self.values.list[self.values.in_operand(statement, arg).next()?];
        let (&[write], false) = (&value.writes[..], value.is_input) else { return None };
        let inst = self.code.inst(write as usize)?;
        match (inst.op, inst.uses()) {
            (Op::s_mov_b32, &[Arg::Imm(offset)]) => Some(Address { base: None, offset: offset as i32 }),
            (Op::s_movk_i32, &[Arg::Imm(offset)]) => Some(Address { base: None, offset: (offset as i16).into() }),
            (Op::s_add_i32 | Op::s_add_u32, &[base, Arg::Imm(offset)] | &[Arg::Imm(offset), base]) => {
                Some(Address { base: Some(pointer(base)?), offset: offset as i32 })
            }
            _ => None,
        }
    }

    /// `cells` has the numbers of the fixed accesses of each dword.
    fn classify(mut self, cells: &BTreeMap<Address, Vec<usize>>, pairer: &mut Pairer) -> Spills {
        let mut partners = vec![SmallVec::<[u32; 2]>::new(); self.fixed.len()];
        let mut live_ranges = Vec::new();
        for (&cell, numbers) in cells {
            let access = |&number: &usize| {
                let Fixed { statement, is_store, .. } = self.fixed[number];
                CellAccess { statement, is_store }
            };
            let accesses: Vec<CellAccess> = numbers.iter().map(access).collect();
            let Pairing { partners: found, live } = pairer.pair(&accesses);
            // Arguments on the stack are loaded and never stored, in a function that may have no other object.
            let is_never_stored = accesses.iter().all(|access| !access.is_store);
            if is_never_stored || (self.has_objects && found.iter().all(SmallVec::is_empty)) {
                self.note_object(cell);
            }
            for (&number, found) in numbers.iter().zip(found) {
                partners[number].extend(found);
            }
            live_ranges.push(live);
        }

        let mut transfers = Vec::new();
        let mut slots = Vec::new();
        for (access, mut partners) in self.fixed.iter().zip(partners) {
            let Address { base, offset } = access.address;
            partners.sort_unstable();
            partners.dedup();
            let is_save = self.is_save(access, &partners);
            if !is_save && self.last_object.get(&base).is_some_and(|&last| offset <= last) {
                continue;
            }
            slots.extend(access.cells());
            transfers.push(Transfer {
                statement: access.statement,
                is_store: access.is_store,
                slot: Slot::Scratch { base, offset },
                regs: access.regs,
                value: self.values.in_operand(access.statement, access.data_arg).next(),
                is_guess: self.has_objects && !is_save,
                partners,
            });
        }
        slots.sort_unstable();
        slots.dedup();
        let is_slot = |(cell, _): &(&Address, _)| slots.binary_search(cell).is_ok();
        let reach = cells.keys().map(|cell| cell.offset.saturating_add(DWORD)).max().unwrap_or(0);
        Spills {
            transfers,
            scratch_bytes: slots.len() as u32 * DWORD as u32,
            frame_bytes: reach.max(self.stack_growth()).max(0) as u32,
            has_objects: self.has_objects || !self.last_object.is_empty(),
            occupied: cells.keys().zip(live_ranges).filter(is_slot).flat_map(|(_, live)| live).collect(),
        }
    }

    /// How far the function moves the stack pointer to make room for itself.
    fn stack_growth(&self) -> i32 {
        let pointer = self.code.target.abi.stack_pointer.range(1);
        let moves = self.code.insts().filter(|(_, inst)| self.has_stack && inst.writes(pointer));
        let amounts = moves.filter_map(|(_, inst)| {
            let amount = inst.uses().iter().find_map(|arg| arg.imm())?;
            Some(if inst.op.format() == Format::Sopk { (amount as i16).into() } else { amount as i32 })
        });
        amounts.max().unwrap_or(0)
    }

    /// Whether it saves or restores a register of the caller's. Those slots may lie anywhere in the frame.
    fn is_save(&self, access: &Fixed, partners: &[u32]) -> bool {
        let &[partner] = partners else { return false };
        let other = &self.fixed[self.fixed.partition_point(|other| other.statement < partner as usize)];
        let (store, load) = if access.is_store { (access, other) } else { (other, access) };
        let value = |access: &Fixed| self.values.in_operand(access.statement, access.data_arg).next();
        let is_callers = value(store).is_none_or(|stored| self.values.list[stored].is_input);
        let is_unread = value(load).is_some_and(|loaded| self.values.list[loaded].reads.is_empty());
        access.address.base.is_some() && store.regs == load.regs && is_callers && is_unread
    }
}
