//! Spills to scratch, told from the program's own objects on the stack.
//!
//! A spill moves whole dwords at a fixed address. An object whose every access is like that would have been kept in
//! registers. So where nothing else touches scratch, every such access is a spill.
//!
//! Otherwise there are objects: arrays with a variable index, or variables whose address is taken. Some of their
//! accesses may have fixed addresses too. A dword is an object's if it is accessed in part or as volatile, if it is stored
//! and never loaded or the reverse, if an index is added to its address, or if a load and a store overlap there only in
//! part. Compilers lay out objects first and spill slots after them, so all below the last such dword is taken for
//! objects. The last object is followed upwards for as long as its neighbours are accessed as an array's elements are, and
//! all above that is taken for spills. That is a guess, since the object may reach further than the code shows.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::addresses::Reader;
use super::pairing::{CellAccess, Pairer, Pairing};
use super::{Slot, Spills, Transfer};
use crate::inspect::{Code, Flow, Inspection, ValueId, Values};
use crate::target::{Cache, Class, Features, Flags, Format, Instruction, Op, Reg, RegRange, Target};

const DWORD: i32 = 4;
/// No more bytes than this lie unused between two objects.
const MOST_PADDING: i32 = 16;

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
    fn bytes(&self) -> std::ops::Range<i32> {
        self.address.offset..self.address.offset.wrapping_add(DWORD * i32::from(self.regs.size))
    }

    fn cells(&self) -> impl Iterator<Item = Address> + use<> {
        let Address { base, offset } = self.address;
        (0..i32::from(self.regs.size)).map(move |unit| Address { base, offset: offset.wrapping_add(DWORD * unit) })
    }
}

/// What a function does with scratch.
struct Frame<'a> {
    code: Code<'a>,
    flow: &'a Flow,
    values: &'a Values,
    /// The stack and frame pointers are what their names say.
    has_stack: bool,
    /// The other half of a pair may lie outside it, and so may what shows an object.
    is_fragment: bool,
    fixed: Vec<Fixed>,
    /// Something other than `fixed` may touch scratch.
    has_objects: bool,
    /// By base: the highest offset that is surely an object's.
    last_object: FxHashMap<Option<Reg>, i32>,
    /// The statements that access scratch at an address that is not fixed.
    indexed: Vec<usize>,
}

/// Whether a load only tells the cache that the data will not be needed again, as llc does for a last reload.
fn is_last_use(target: &Target, inst: &Instruction) -> bool {
    const LAST_USE: Cache = Cache::with_hint(3, 0);
    target.supports(Features::TEMPORAL_HINTS) && inst.op.has(Flags::LOADS) && inst.modifiers.cache == LAST_USE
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
    fn new(code: Code<'a>, inspection: &'a Inspection, values: &'a Values) -> Self {
        let makes_calls = code.insts().any(|(_, inst)| inst.op == Op::s_swappc_b64);
        let is_fragment = inspection.resources.is_fragment;
        let mut frame = Self {
            code,
            flow: &inspection.flow,
            values,
            has_stack: makes_calls || !(is_fragment || inspection.resources.kernel.is_some()),
            is_fragment,
            fixed: Vec::new(),
            // A callee may be given arguments on the stack, or an object's address.
            has_objects: makes_calls,
            last_object: FxHashMap::default(),
            indexed: Vec::new(),
        };
        let reader = Reader::new(code, frame.flow, values, frame.has_stack, inspection.resources.scratch_resource);
        for (statement, inst) in code.insts() {
            if reader.accesses_scratch(inst) {
                frame.add_access(statement, inst, &reader);
            }
            // A flat pointer into scratch is made from this.
            frame.has_objects |= inst.read().any(|regs| regs.overlaps(Reg::PRIVATE_BASE.range(2)));
        }
        frame
    }

    fn add_access(&mut self, statement: usize, inst: &Instruction, reader: &Reader) {
        let arg_of = |class| inst.slots().position(|slot| slot.class == class);
        let estimate = reader.address(statement, inst);
        // A negative offset belongs to the index, as in `a[i - 1]`, and does not move the start of the array.
        let offset = if estimate.is_exact { inst.modifiers.offset } else { inst.modifiers.offset.max(0) };
        let address = Address { base: estimate.base, offset: (estimate.least as i32).wrapping_add(offset) };
        let data = arg_of(Class::Data).and_then(|arg| Some((arg, inst.args[arg].regs()?)));
        let is_whole = inst.op.access().is_some_and(|access| i32::from(access.bytes) >= DWORD);
        if let Some((data_arg, regs)) = data
            && estimate.is_exact
            && is_whole
            && address.offset % DWORD == 0
            && (inst.modifiers.cache.is_empty() || is_last_use(self.code.target, inst))
        {
            self.fixed.push(Fixed { statement, is_store: inst.op.has(Flags::STORES), address, regs, data_arg });
            return;
        }
        self.has_objects = true;
        self.note_object(address);
        if !estimate.is_exact {
            self.indexed.push(statement);
        }
    }

    fn note_object(&mut self, address: Address) {
        let last = self.last_object.entry(address.base).or_insert(address.offset);
        *last = address.offset.max(*last);
    }

    /// Goes up the frame, and takes into the objects each store that overlaps them or looks like more of the last.
    fn extend_objects(&mut self, partners: &[SmallVec<[u32; 2]>]) {
        // A load may be wider than its object, so only stores show where that ends.
        let mut order: Vec<usize> = (0..self.fixed.len()).filter(|&number| self.fixed[number].is_store).collect();
        order.sort_by_key(|&number| self.fixed[number].address);
        for number in order {
            let access = &self.fixed[number];
            let (own, base) = (access.bytes(), access.address.base);
            let straddles = |&load: &u32| {
                let loaded = self.access_at(load).bytes();
                own.start < loaded.start && own.end < loaded.end
            };
            let gap = self.last_object.get(&base).map_or(i32::MAX, |&last| own.start.saturating_sub(last));
            let is_element =
                || partners[number].iter().any(|&load| self.encloses_index(access.statement, load as usize));
            if gap <= 0
                || (gap <= MOST_PADDING && (is_element() || self.repeats_a_store(number)))
                || partners[number].iter().any(straddles)
            {
                self.note_object(Address { base, offset: own.end.wrapping_sub(1) });
            }
        }
    }

    /// Whether a load follows a store in one block, with an indexed access between them. To change an element of a
    /// vector by its index, compilers store the vector, then the element, and load the vector again.
    fn encloses_index(&self, store: usize, load: usize) -> bool {
        let next = self.indexed.get(self.indexed.partition_point(|&indexed| indexed < store));
        next.is_some_and(|&indexed| indexed < load) && self.flow.block_of(store) == self.flow.block_of(load)
    }

    /// Whether the access before or after it stores the same value just below, as when an array is cleared.
    fn repeats_a_store(&self, number: usize) -> bool {
        let access = &self.fixed[number];
        let neighbours = [number.wrapping_sub(1), number + 1].into_iter().filter_map(|other| self.fixed.get(other));
        let mut below = neighbours.filter(|other| other.is_store && other.bytes().end == access.address.offset);
        below.any(|other| self.value(other).is_some() && self.value(other) == self.value(access))
    }

    fn value(&self, access: &Fixed) -> Option<ValueId> {
        self.values.in_operand(access.statement, access.data_arg).next()
    }

    fn access_at(&self, statement: u32) -> &Fixed {
        &self.fixed[self.fixed.partition_point(|access| access.statement < statement as usize)]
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
            if !self.is_fragment && (is_never_stored || (self.has_objects && found.iter().all(SmallVec::is_empty))) {
                self.note_object(cell);
            }
            for (&number, found) in numbers.iter().zip(found) {
                partners[number].extend(found);
            }
            live_ranges.push(live);
        }

        if self.has_objects {
            self.extend_objects(&partners);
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
                value: self.value(access),
                is_guess: self.is_fragment || (self.has_objects && !is_save),
                partners,
            });
        }
        let statements: Vec<usize> = transfers.iter().map(|transfer| transfer.statement).collect();
        for transfer in &mut transfers {
            transfer.partners.retain(|&mut other| statements.binary_search(&(other as usize)).is_ok());
        }
        slots.sort_unstable();
        slots.dedup();
        let is_slot = |(cell, _): &(&Address, _)| slots.binary_search(cell).is_ok();
        // Beyond a stack pointer that has been moved lie the arguments of callees.
        let (growth, stack_pointer) = (self.stack_growth(), self.code.target.abi.stack_pointer);
        let own = cells.keys().filter(|cell| growth <= 0 || cell.base != Some(stack_pointer));
        let reach = own.map(|cell| cell.offset.saturating_add(DWORD)).max().unwrap_or(0);
        Spills {
            transfers,
            scratch_bytes: slots.len() as u32 * DWORD as u32,
            frame_bytes: reach.max(growth).max(0) as u32,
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
        amounts.max().unwrap_or(0) / self.code.target.stack_scale() as i32
    }

    /// Whether it saves or restores a register of the caller's. Those slots may lie anywhere in the frame.
    fn is_save(&self, access: &Fixed, partners: &[u32]) -> bool {
        let &[partner] = partners else { return false };
        let other = self.access_at(partner);
        let (store, load) = if access.is_store { (access, other) } else { (other, access) };
        let is_callers = self.value(store).is_none_or(|stored| self.values.list[stored].is_input);
        let is_unread = self.value(load).is_some_and(|loaded| self.values.list[loaded].reads.is_empty());
        access.address.base.is_some() && store.regs == load.regs && is_callers && is_unread
    }
}
