//! Turns copies, spills and reloads into machine instructions, and adds the code that keeps the calling convention.

use super::frame::Layout;
use super::slots::register_of;
use super::task::slot_of;
use crate::diagnostic::Span;
use crate::ir::{Cause, File, Function, Inst, Operand, Place};
use crate::target::abi::{FRAME_POINTER, STACK_POINTER};
use crate::target::{Op, Reg, RegRange, legal};

const LOADS: [Op; 4] =
    [Op::scratch_load_dword, Op::scratch_load_dwordx2, Op::scratch_load_dwordx3, Op::scratch_load_dwordx4];
const STORES: [Op; 4] =
    [Op::scratch_store_dword, Op::scratch_store_dwordx2, Op::scratch_store_dwordx3, Op::scratch_store_dwordx4];

pub fn run(function: &mut Function, layout: &Layout) {
    function.frame_bytes = layout.bytes;
    // A function that calls nothing leaves the stack pointer alone, and so needs no frame pointer.
    let base = function.kernel.is_none().then_some(if layout.makes_calls { FRAME_POINTER } else { STACK_POINTER });
    let mut lowering = Lowering { function, layout, base, out: Vec::new(), cause: Cause::Frame, span: Span::default() };
    for position in 0..lowering.function.layout.len() {
        let block = lowering.function.layout[position];
        let mut phis = std::mem::take(&mut lowering.function[block].phis);
        for phi in &mut phis {
            let file = lowering.function.file(phi.def[0]);
            for place in phi.places.iter_mut().flatten() {
                if let Place::Slot(slot) = *place {
                    *place = layout.place(slot, file);
                }
            }
        }
        let insts = std::mem::take(&mut lowering.function[block].insts);
        lowering.block(insts, position == 0);
        (lowering.function[block].phis, lowering.function[block].insts) = (phis, std::mem::take(&mut lowering.out));
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Store,
    Load,
}

struct Lowering<'a> {
    function: &'a mut Function,
    layout: &'a Layout<'a>,
    /// The register that points at the frame. A kernel's frame is at 0.
    base: Option<Reg>,
    out: Vec<Inst>,
    cause: Cause,
    span: Span,
}

impl Lowering<'_> {
    fn block(&mut self, insts: Vec<Inst>, is_entry: bool) {
        let is_plain = |inst: &Inst| inst.op.format() != crate::target::Format::Pseudo;
        if !is_entry && self.base != Some(STACK_POINTER) && insts.iter().all(is_plain) {
            self.out = insts;
            return;
        }
        self.out.reserve(insts.len());
        let mut rest = insts.into_iter();
        if is_entry {
            if rest.as_slice().first().is_some_and(|inst| inst.op == Op::entry) {
                self.out.extend(rest.next());
            }
            self.prologue();
        }
        while let Some(mut inst) = rest.next() {
            (self.cause, self.span) = (inst.cause, inst.span);
            let followers = match inst.op {
                Op::copy => self.copy(&inst, rest.as_slice().first()),
                Op::spill | Op::reload => self.spill_or_reload(&inst, rest.as_slice()),
                Op::keep if inst.cause.is_from_allocation() => 0,
                op => {
                    if self.base == Some(STACK_POINTER) {
                        let frame_pointers =
                            inst.uses_mut().iter_mut().filter(|source| source.reg == Some(FRAME_POINTER));
                        frame_pointers.for_each(|source| source.reg = Some(STACK_POINTER));
                    }
                    match op {
                        Op::call => self.whole_wave(Direction::Store, &self.layout.parked_whole),
                        Op::ret => self.epilogue(),
                        _ => {}
                    }
                    self.out.push(inst);
                    if op == Op::call {
                        self.whole_wave(Direction::Load, &self.layout.parked_whole);
                    }
                    0
                }
            };
            rest.by_ref().take(followers).for_each(drop);
        }
    }

    fn push<const D: usize, const U: usize>(&mut self, op: Op, defs: [Operand; D], uses: [Operand; U]) -> &mut Inst {
        let inst = self.function.new_inst(op, defs, uses).because(self.cause, self.span);
        self.out.push_mut(inst)
    }

    /// Returns how many of the following instructions it has taken care of too.
    fn copy(&mut self, copy: &Inst, next: Option<&Inst>) -> usize {
        let regs = |inst: &Inst| [0, 1].map(|side| inst.operands[side].reg.expect("it is allocated"));
        let [to, from] = regs(copy);
        if to == from {
            return 0;
        }
        let continues = |next: &&Inst| next.op == Op::copy && regs(next) == [to.offset(1), from.offset(1)];
        let upper = next.filter(continues).filter(|_| to.index() % 2 == 0 && from.index() % 2 == 0);
        let [result, source] =
            [0, 1].map(|side| widened(&copy.operands[side], upper.map(|upper| &upper.operands[side])));
        let ops = if to.is_vector() { [Op::v_mov_b32, Op::v_mov_b64] } else { [Op::s_mov_b32, Op::s_mov_b64] };
        self.push(ops[usize::from(upper.is_some())], [result], [source]);
        usize::from(upper.is_some())
    }

    /// Returns how many of the following instructions it has taken care of too.
    fn spill_or_reload(&mut self, inst: &Inst, following: &[Inst]) -> usize {
        let place_of = |inst: &Inst| {
            let (slot, reg) = (slot_of(inst)?, register_of(inst)?);
            Some((self.layout.place(slot, File::of(reg)), reg))
        };
        let (place, reg) = place_of(inst).expect("it is allocated");
        let mut followers = 0;
        if let (Place::Stack(offset), 0) = (place, reg.index() % 2) {
            let continues = |&(next, unit): &(&Inst, usize)| {
                next.op == inst.op && place_of(next) == Some((Place::Stack(offset + 4 * unit as u32), reg.offset(unit)))
            };
            followers = following.iter().zip(1..LOADS.len()).take_while(continues).count();
        }
        let (direction, side) = if inst.op == Op::spill { (Direction::Store, 1) } else { (Direction::Load, 0) };
        let data = widened(&inst.operands[side], following[..followers].iter().map(|next| &next.operands[side]));
        self.transfer(direction, data, place);
        followers
    }

    fn transfer(&mut self, direction: Direction, data: Operand, place: Place) {
        match (direction, place) {
            (Direction::Store, Place::Lane(vgpr, lane)) => {
                self.push(Op::v_writelane_b32, [vgpr.into()], [data, Operand::imm(lane.into()), vgpr.into()]);
            }
            (Direction::Load, Place::Lane(vgpr, lane)) => {
                self.push(Op::v_readlane_b32, [data], [vgpr.into(), Operand::imm(lane.into())]);
            }
            (Direction::Store, Place::Reg(agpr)) => drop(self.push(Op::v_accvgpr_write_b32, [agpr.into()], [data])),
            (Direction::Load, Place::Reg(agpr)) => drop(self.push(Op::v_accvgpr_read_b32, [data], [agpr.into()])),
            (_, Place::Stack(offset)) => self.scratch(direction, data, offset),
            (_, Place::Slot(_)) => unreachable!("the layout has placed every slot"),
        }
    }

    fn scratch(&mut self, direction: Direction, data: Operand, offset: u32) {
        let reach = *legal::offset_range(STORES[0]).end() as u32 + 1;
        let (far, near) = (i64::from(offset / reach * reach), (offset % reach) as i32);
        let access = |this: &mut Self, base: Option<Reg>| {
            let (address, width) = (base.map_or(Operand::off(), Operand::from), data.size() - 1);
            let inst = match direction {
                Direction::Store => this.push(STORES[width], [], [Operand::off(), data, address]),
                Direction::Load => this.push(LOADS[width], [data], [Operand::off(), address]),
            };
            inst.modifiers.offset = near;
        };
        let m0 = || Operand::from(Reg::M0);
        match (self.base, self.layout.spare_sgpr) {
            (base, _) if far == 0 => access(self, base),
            (None, Some(spare)) => {
                self.frame_code(Op::s_mov_b32, [spare.into()], [Operand::imm(far)]);
                access(self, Some(spare));
            }
            (None, None) => {
                let borrowed = Reg::sgpr(0);
                self.frame_code(Op::s_mov_b32, [m0()], [borrowed.into()]);
                self.frame_code(Op::s_mov_b32, [borrowed.into()], [Operand::imm(far)]);
                access(self, Some(borrowed));
                self.frame_code(Op::s_mov_b32, [borrowed.into()], [m0()]);
            }
            (Some(base), _) => {
                // The adds overwrite scc, which may be between a compare and its reader.
                self.frame_code(Op::s_cselect_b32, [m0()], [Operand::imm(1), Operand::imm(0)]);
                self.frame_code(Op::s_add_i32, [base.into()], [base.into(), Operand::imm(far)]);
                access(self, Some(base));
                self.frame_code(Op::s_add_i32, [base.into()], [base.into(), Operand::imm(-far)]);
                self.frame_code(Op::s_cmp_lg_u32, [], [m0(), Operand::imm(0)]);
            }
        }
    }

    fn frame_code<const D: usize, const U: usize>(&mut self, op: Op, defs: [Operand; D], uses: [Operand; U]) {
        self.push(op, defs, uses).cause = Cause::Frame;
    }

    /// Moves all 64 lanes of each register. It is used only where vcc and scc are dead: at calls, entry and return.
    fn whole_wave(&mut self, direction: Direction, regs: &[(Reg, u32)]) {
        if !regs.is_empty() {
            self.frame_code(Op::s_or_saveexec_b64, [Operand::vcc()], [Operand::imm(-1)]);
            self.transfer_all(direction, regs.iter().map(|&(reg, offset)| (reg, Place::Stack(offset))));
            self.frame_code(Op::s_mov_b64, [Operand::exec()], [Operand::vcc()]);
        }
    }

    fn transfer_all(&mut self, direction: Direction, regs: impl Iterator<Item = (Reg, Place)>) {
        self.cause = Cause::Frame;
        regs.for_each(|(reg, place)| self.transfer(direction, reg.into(), place));
    }

    /// Saves or restores what the caller counts on. The stack pointer is at the frame's base meanwhile.
    fn callers_registers(&mut self, direction: Direction) {
        let (layout, base) = (self.layout, self.base.replace(STACK_POINTER));
        if direction == Direction::Store {
            self.whole_wave(direction, &layout.saved_whole);
        }
        self.transfer_all(direction, layout.saved_sgprs.iter().copied());
        self.transfer_all(direction, layout.saved_vgprs.iter().map(|&(reg, offset)| (reg, Place::Stack(offset))));
        if direction == Direction::Load {
            self.whole_wave(direction, &layout.saved_whole);
        }
        self.base = base;
    }

    fn prologue(&mut self) {
        self.span = Span::default();
        let bytes = Operand::imm(self.layout.bytes.into());
        let [stack, frame] = [STACK_POINTER, FRAME_POINTER].map(|reg| move || Operand::from(reg));
        if self.function.kernel.is_none() {
            self.callers_registers(Direction::Store);
            if self.layout.makes_calls {
                self.frame_code(Op::s_mov_b32, [frame()], [stack()]);
                self.frame_code(Op::s_add_i32, [stack()], [stack(), bytes]);
            }
        } else if self.layout.makes_calls {
            self.frame_code(Op::s_mov_b32, [stack()], [bytes]);
        }
    }

    fn epilogue(&mut self) {
        if self.layout.makes_calls {
            self.frame_code(Op::s_mov_b32, [STACK_POINTER.into()], [FRAME_POINTER.into()]);
        }
        self.callers_registers(Direction::Load);
    }
}

/// One operand for a unit and those in the registers after it.
fn widened<'a>(first: &Operand, later: impl IntoIterator<Item = &'a Operand>) -> Operand {
    let mut operand = first.clone();
    later.into_iter().for_each(|unit| operand.values.extend_from_slice(&unit.values));
    debug_assert!(operand.regs().is_some_and(RegRange::is_aligned));
    operand
}
