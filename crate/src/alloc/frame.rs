//! The registers that are set aside, and where slots and saved registers end up.

use super::reg_mask::RegMask;
use super::slots;
use crate::analysis::Cfg;
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{File, Function, Inst, Limit, Operand, Place, SlotId};
use crate::limits;
use crate::target::{Op, Reg, RegRange, RegSet, abi};

const LANES: u32 = 64;

pub struct Frame {
    pub makes_calls: bool,
    /// Whether the stack and frame pointers are in use.
    has_stack: bool,
    /// By instruction of the input: a bit for each file in which it has no operand.
    absences: Vec<u8>,
    /// For each slot, its position among the lanes or among the vector spills.
    positions: Vec<u32>,
    scalar_slots: u32,
    vector_slots: u32,
    /// The caller's SGPRs that this function overwrites. They are kept in the lanes after the slots.
    saved_sgprs: Vec<Reg>,
}

/// The finished frame. From its base lie the stack objects, the vector spills and then the saved VGPRs.
pub struct Layout<'a> {
    frame: &'a Frame,
    first_lane_vgpr: u16,
    /// This many vector slots are AGPRs.
    agprs: u32,
    spill_offset: u32,
    pub makes_calls: bool,
    pub saved_sgprs: Vec<(Reg, Place)>,
    pub saved_vgprs: Vec<(Reg, u32)>,
    /// The VGPRs whose lanes hold scalars, and where the caller's content of all their lanes is kept.
    pub saved_whole: Vec<(Reg, u32)>,
    /// Those of them that a call would overwrite, and where they are kept meanwhile.
    pub parked_whole: Vec<(Reg, u32)>,
    /// An SGPR that nothing uses.
    pub spare_sgpr: Option<Reg>,
    pub bytes: u32,
}

impl Frame {
    pub fn new(function: &Function) -> Self {
        let (mut makes_calls, mut absences) = (false, vec![0; function.inst_id_count()]);
        function.insts().for_each(|inst| {
            makes_calls |= inst.op == Op::call;
            let values = inst.operands.iter().filter_map(|operand| operand.values.first());
            absences[inst.id.index()] = values.fold(!0, |absent, &value| absent & !(1 << function.file(value) as u8));
        });
        let has_stack = makes_calls || function.kernel.is_none();
        Self {
            makes_calls,
            has_stack,
            absences,
            positions: Vec::new(),
            scalar_slots: 0,
            vector_slots: 0,
            saved_sgprs: Vec::new(),
        }
    }

    /// A quick test, by which an allocator passes over the other file's instructions.
    #[inline]
    pub fn may_touch(&self, inst: &Inst, file: File) -> bool {
        self.absences.get(inst.id.index()).is_none_or(|absent| absent >> file as u8 & 1 == 0)
    }

    pub fn new_slot(&mut self) -> SlotId {
        self.positions.push(0);
        SlotId::new(self.positions.len() - 1)
    }

    pub fn slot_count(&self) -> usize {
        self.positions.len()
    }

    /// An estimate, which stands until the scalars have been allocated.
    pub fn expect_scalar_slots(&mut self, count: usize) {
        self.scalar_slots = count as u32;
    }

    pub fn lane_vgprs(&self) -> usize {
        (self.scalar_slots as usize + self.saved_sgprs.len()).div_ceil(LANES as usize)
    }

    pub fn usable(&self, function: &Function, file: File) -> RegMask {
        match file {
            File::Vector => RegMask::below(
                usize::from(function.budget.vgprs.count.min(Reg::VGPRS)).saturating_sub(self.lane_vgprs()),
            ),
            File::Scalar => {
                let stack = RegMask::window(abi::STACK_POINTER.index().into(), if self.has_stack { 2 } else { 0 });
                RegMask::below(function.budget.sgprs.count.min(Reg::SGPRS).into()) & !stack
            }
        }
    }

    /// The error for something that needs more usable registers than there are.
    pub fn shortage(&self, function: &Function, file: File, span: Span, what: &str, needed: usize) -> Diagnostic {
        let (limit, option, directive, aside) = match file {
            File::Scalar => (&function.budget.sgprs, "--max-sgprs", ".max_sgprs", 0),
            File::Vector => (&function.budget.vgprs, "--max-vgprs", ".max_vgprs", self.lane_vgprs()),
        };
        let (name, total) = (file.name(), needed + aside);
        let beside = if aside > 0 { format!(" and {aside} more must hold spilled SGPRs") } else { String::new() };
        let message =
            format!("{what} {needed} {name}s{beside}, but the budget is {}, set by {}", limit.count, limit.set_by);
        let setting = match limit {
            Limit { is_directive: true, .. } => directive,
            Limit { set_by, .. } if set_by.contains(option) => option,
            _ => "that budget",
        };
        Diagnostic::error(span, message, format!("raise {setting} to at least {total}"))
    }

    /// Packs the file's slots, once it has been allocated.
    pub fn finish_file(&mut self, function: &Function, cfg: &Cfg, file: File) {
        let count = if self.positions.is_empty() { 0 } else { slots::pack(function, cfg, file, &mut self.positions) };
        match file {
            File::Vector => self.vector_slots = count,
            File::Scalar => {
                self.scalar_slots = count;
                if function.kernel.is_none() {
                    self.saved_sgprs = callers_registers(function, File::Scalar);
                    self.saved_sgprs.extend(self.makes_calls.then_some(abi::FRAME_POINTER));
                }
            }
        }
    }

    pub fn layout(&self, function: &Function) -> Result<Layout<'_>, Diagnostic> {
        let mut ends = [0; 2];
        for regs in function.insts().flat_map(|inst| &inst.operands).filter_map(Operand::regs) {
            if regs.first.is_vector() || regs.first.0 < Reg::SGPRS {
                let end = &mut ends[File::of(regs.first) as usize];
                *end = (regs.first.index() + u16::from(regs.size)).max(*end);
            }
        }
        let [sgpr_end, vgpr_end] = ends;
        // v0 is written at launch, and may be written by no instruction.
        let (budget, first_lane_vgpr) = (function.budget.vgprs.count, vgpr_end.max(1));
        if usize::from(first_lane_vgpr) + self.lane_vgprs() > budget.into() {
            return Err(self.shortage(
                function,
                File::Vector,
                function.span,
                "the function needs",
                first_lane_vgpr.into(),
            ));
        }
        if self.has_stack && function.budget.sgprs.count <= abi::FRAME_POINTER.index() {
            let needed = usize::from(abi::FRAME_POINTER.index()) + 1;
            return Err(self.shortage(function, File::Scalar, function.span, "the calling convention needs", needed));
        }

        // The AGPRs start after all the VGPRs. Calls would need them saved in turn, so they gain nothing there.
        let agprs =
            if self.has_stack { 0 } else { u32::from(budget.saturating_sub(Reg::VGPRS)).min(self.vector_slots) };
        let spill_offset = function.object_bytes.next_multiple_of(4);
        let mut end = spill_offset + 4 * (self.vector_slots - agprs);
        let mut keep = |regs: Vec<Reg>| -> Vec<(Reg, u32)> {
            let kept = regs.into_iter().zip((end..).step_by(4)).collect::<Vec<_>>();
            end += 4 * kept.len() as u32;
            kept
        };
        let whole = || (0..self.lane_vgprs()).map(|index| Reg::vgpr(first_lane_vgpr).offset(index));
        let is_callee = function.kernel.is_none();
        let saved_vgprs = keep(if is_callee { callers_registers(function, File::Vector) } else { Vec::new() });
        let saved_whole = keep(whole().filter(|_| is_callee).collect());
        let parked_whole = keep(whole().filter(|&reg| self.makes_calls && !abi::survives_call(reg)).collect());
        let mut layout = Layout {
            frame: self,
            first_lane_vgpr,
            agprs,
            spill_offset,
            makes_calls: self.makes_calls,
            saved_sgprs: Vec::new(),
            saved_vgprs,
            saved_whole,
            parked_whole,
            spare_sgpr: (!self.has_stack && sgpr_end < function.budget.sgprs.count).then_some(Reg::sgpr(sgpr_end)),
            bytes: if self.has_stack { end.next_multiple_of(abi::FRAME_ALIGNMENT) } else { end },
        };
        limits::check_scratch(layout.bytes, function.span)?;
        if u64::from(self.scalar_slots + self.vector_slots) * function.layout.len() as u64 > limits::SPILLS_BY_BLOCKS {
            return Err(limits::too_much_live(function.span));
        }
        layout.saved_sgprs =
            self.saved_sgprs.iter().zip(self.scalar_slots..).map(|(&reg, at)| (reg, layout.lane(at))).collect();
        Ok(layout)
    }
}

impl Layout<'_> {
    fn lane(&self, position: u32) -> Place {
        Place::Lane(Reg::vgpr(self.first_lane_vgpr + (position / LANES) as u16), (position % LANES) as u8)
    }

    pub fn place(&self, slot: SlotId, file: File) -> Place {
        let position = self.frame.positions[slot.index()];
        match file {
            File::Scalar => self.lane(position),
            File::Vector if position < self.agprs => Place::Reg(Reg::agpr(position as u16)),
            File::Vector => Place::Stack(self.spill_offset + 4 * (position - self.agprs)),
        }
    }
}

/// The registers of a file that the function writes although its caller counts on them.
fn callers_registers(function: &Function, file: File) -> Vec<Reg> {
    let results = function.insts().flat_map(|inst| inst.defs()).filter(|def| !def.values.is_empty());
    let written: RegSet = results.filter_map(Operand::regs).flat_map(RegRange::iter).collect();
    written.iter().filter(|&reg| File::of(reg) == file && abi::survives_call(reg)).collect()
}
