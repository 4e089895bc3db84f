//! Turns the allocators' copies, spills and reloads into machine instructions, now that the frame is laid out.
//!
//! Allocators move one unit at a time. Where neighbouring instructions move neighbouring registers, they become one
//! wide move or one wide scratch access here. [`spill_code`] has the instructions for each kind of place, and
//! [`convention`] adds the code around calls, at the entry and at the return. [`constants`] pairs the moves of constants.

mod constants;
mod convention;
mod spill_code;

use super::frame::{Layout, UNIT_BYTES};
use super::slots::{SlotAccess, WIDEST_ACCESS};
use crate::diagnostic::Span;
use crate::ir::{BlockId, Cause, File, Function, Inst, Operand, Place};
use crate::target::{Bank, Format, Modifiers, Op, Reg, Target};

pub fn run(function: &mut Function, layout: &Layout) {
    function.frame_bytes = layout.bytes;
    function.reserved_vgprs = layout.reserved_vgprs();
    let target = function.target;
    let frame_base = if function.kernel.is_some() {
        None
    } else if layout.makes_calls {
        Some(target.abi.frame_pointer)
    } else {
        // A leaf function leaves the stack pointer where it is, and so needs no frame pointer.
        Some(target.abi.stack_pointer)
    };
    let blocks = function.layout.clone();
    let mut lowering =
        Lowering { target, function, layout, frame_base, out: Vec::new(), cause: Cause::Frame, span: Span::default() };
    for block in blocks {
        lowering.place_memory_phis(block);
        lowering.lower_block(block);
        lowering.pair_constants(block);
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Store,
    Load,
}

struct Lowering<'a> {
    target: &'static Target,
    function: &'a mut Function,
    layout: &'a Layout<'a>,
    /// The register that points at the frame. A kernel has none: its frame is at 0.
    frame_base: Option<Reg>,
    /// The lowered code of the current block.
    out: Vec<Inst>,
    /// New instructions get this cause and span, which are those of the instruction being lowered.
    cause: Cause,
    span: Span,
}

impl Lowering<'_> {
    fn place_memory_phis(&mut self, block: BlockId) {
        let mut phis = std::mem::take(&mut self.function[block].phis);
        for phi in &mut phis {
            let file = self.function.file(phi.def[0]);
            for place in phi.places.iter_mut().flatten() {
                if let Place::Slot(slot) = *place {
                    *place = self.layout.place(slot, file);
                }
            }
        }
        self.function[block].phis = phis;
    }

    fn lower_block(&mut self, block: BlockId) {
        let is_entry = block == self.function.entry();
        let has_pseudo = self.function[block].insts.iter().any(|inst| inst.op.format() == Format::Pseudo);
        if !is_entry && !has_pseudo && !self.omits_frame_pointer() {
            return;
        }

        let mut rest = std::mem::take(&mut self.function[block].insts).into_iter();
        self.out.reserve(rest.len());
        if is_entry {
            // `entry` stands for the state in which the function starts, so even the prologue comes after it.
            if rest.as_slice().first().is_some_and(|inst| inst.op == Op::entry) {
                self.out.extend(rest.next());
            }
            self.prologue();
        }
        while let Some(inst) = rest.next() {
            self.cause = inst.cause;
            self.span = inst.span;
            let mut merged = 0;
            match inst.op {
                Op::copy => merged = self.lower_copy(&inst, rest.as_slice()),
                Op::spill | Op::reload => merged = self.lower_slot_access(&inst, rest.as_slice()),
                // A placeholder from normalisation, which has done its work.
                Op::keep if inst.cause.is_from_allocation() => {}
                _ => self.pass_through(inst),
            }
            for _ in 0..merged {
                rest.next();
            }
        }
        self.function[block].insts = std::mem::take(&mut self.out);
    }

    fn omits_frame_pointer(&self) -> bool {
        self.frame_base == Some(self.target.abi.stack_pointer)
    }

    /// Keeps one of the input's instructions, with whatever the calling convention needs around it.
    fn pass_through(&mut self, mut inst: Inst) {
        if self.omits_frame_pointer() {
            for source in inst.uses_mut() {
                if source.reg == Some(self.target.abi.frame_pointer) {
                    source.reg = Some(self.target.abi.stack_pointer);
                }
            }
        }
        match inst.op {
            Op::call => self.call(inst),
            Op::ret => {
                self.epilogue();
                self.out.push(inst);
            }
            _ => self.out.push(inst),
        }
    }

    /// Returns how many of the following instructions were merged with it.
    fn lower_copy(&mut self, copy: &Inst, following: &[Inst]) -> usize {
        let regs_of = |copy: &Inst| (assigned(&copy.defs()[0]), assigned(&copy.uses()[0]));
        let (to, from) = regs_of(copy);
        if to == from {
            return 0;
        }
        let mut result = copy.defs()[0].clone();
        let mut source = copy.uses()[0].clone();
        if to.bank() == Bank::Agpr {
            self.push(Op::v_accvgpr_mov_b32, [result], [source]);
            return 0;
        }
        if let Some(upper) = following.first()
            && upper.op == Op::copy
            && regs_of(upper) == (to.offset(1), from.offset(1))
            && self.can_start_tuple(to)
            && self.can_start_tuple(from)
            && (!to.is_vector() || self.target.has(Op::v_mov_b64) || self.target.has(Op::v_pk_mov_b32))
        {
            append_unit(&mut result, &upper.defs()[0]);
            append_unit(&mut source, &upper.uses()[0]);
            if !to.is_vector() || self.target.has(Op::v_mov_b64) {
                self.push(if to.is_vector() { Op::v_mov_b64 } else { Op::s_mov_b64 }, [result], [source]);
            } else {
                self.push(Op::v_pk_mov_b32, [result], [source.clone(), source]).modifiers.op_sel = Modifiers::PAIR_MOVE;
            }
            return 1;
        }
        self.push(if to.is_vector() { Op::v_mov_b32 } else { Op::s_mov_b32 }, [result], [source]);
        0
    }

    /// Returns how many of the following instructions were merged with it.
    fn lower_slot_access(&mut self, inst: &Inst, following: &[Inst]) -> usize {
        let access = SlotAccess::of(inst).expect("it is a spill or a reload");
        let reg = assigned(access.data);
        let place = self.place_of(access);
        let mut data = access.data.clone();
        let mut merged = 0;
        if let Place::Stack(offset) = place
            && self.can_start_tuple(reg)
            && self.target.abi.scratch_resource.is_none()
        {
            for (unit, next) in (1..WIDEST_ACCESS).zip(following.iter().map_while(SlotAccess::of)) {
                let continues = next.is_store == access.is_store
                    && assigned(next.data) == reg.offset(unit)
                    && self.place_of(next) == Place::Stack(offset + UNIT_BYTES * unit as u32);
                if !continues {
                    break;
                }
                append_unit(&mut data, next.data);
                merged += 1;
            }
        }
        self.transfer(if access.is_store { Direction::Store } else { Direction::Load }, data, place);
        merged
    }

    /// Whether the register is aligned for a pair, and so also for any wider tuple of VGPRs.
    fn can_start_tuple(&self, reg: Reg) -> bool {
        self.target.is_aligned(reg.range(2))
    }

    fn place_of(&self, access: SlotAccess) -> Place {
        self.layout.place(access.slot, File::of(assigned(access.data)))
    }

    fn push<const D: usize, const U: usize>(&mut self, op: Op, defs: [Operand; D], uses: [Operand; U]) -> &mut Inst {
        let inst = self.function.new_inst(op, defs, uses).because(self.cause, self.span);
        self.out.push_mut(inst)
    }

    /// Pushes an instruction that serves the frame, whichever instruction is being lowered.
    fn push_frame_code<const D: usize, const U: usize>(&mut self, op: Op, defs: [Operand; D], uses: [Operand; U]) {
        self.push(op, defs, uses).cause = Cause::Frame;
    }
}

fn assigned(operand: &Operand) -> Reg {
    operand.reg.expect("every operand has a register by now")
}

/// Widens an operand by the unit in the next register.
fn append_unit(operand: &mut Operand, unit: &Operand) {
    debug_assert_eq!(assigned(operand).offset(operand.size()), assigned(unit));
    operand.values.extend_from_slice(&unit.values);
}
