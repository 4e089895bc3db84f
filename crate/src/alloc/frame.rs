//! The registers that are set aside, and where slots and saved registers end up.
//!
//! A spilled scalar goes to one lane of a *lane VGPR*. Writing a lane ignores exec, so it would trample the value of
//! any inactive lane that shared the register. Lane VGPRs are therefore kept from the allocator for the whole function,
//! and lie just above the highest VGPR that it used. A spilled vector value goes to an AGPR if the budget has any above
//! those of the AGPR class, and otherwise to scratch. From its base, the frame in scratch holds:
//!
//! 1. the input's stack objects;
//! 2. the vector spills;
//! 3. the callee-saved VGPRs that the function overwrites;
//! 4. the caller's content of the lane VGPRs;
//! 5. the lane VGPRs that a call would overwrite, for the length of the call.

use cranelift_entity::PrimaryMap;

use super::reg_mask::RegMask;
use super::slots;
use super::task::index_in_file;
use crate::analysis::Cfg;
use crate::analysis::registers::RegisterCounts;
use crate::diagnostic::{Diagnostic, OptionName, Span};
use crate::ir::{File, Function, LimitOrigin, Operand, Place, RegClass, SlotId};
use crate::limits;
use crate::target::{Bank, Reg, RegRange, RegSet, Target};

/// What one register takes in scratch, for each lane.
pub const UNIT_BYTES: u32 = 4;

/// The frame while allocation runs.
pub struct Frame {
    target: &'static Target,
    /// Or has objects beyond its frame. Either way the stack pointer must be at the frame's end.
    pub makes_calls: bool,
    /// Whether the stack and frame pointers are in use.
    has_stack: bool,
    /// Each slot's cell among those of its file, once the file is finished.
    cells: PrimaryMap<SlotId, u32>,
    scalar_cells: u32,
    vector_cells: u32,
    /// How many AGPRs their class may use until it has been allocated, and how many it uses from then on.
    class_agprs: u16,
    /// The callee-saved SGPRs that the function overwrites. They are kept in the lanes after the scalar cells.
    saved_sgprs: Vec<Reg>,
    /// The last so many lane VGPRs hold no scalars, but are the function's reserved ones.
    reserved_vgprs: usize,
}

/// The finished frame.
pub struct Layout<'a> {
    frame: &'a Frame,
    first_lane_vgpr: Reg,
    /// The first so many vector cells are AGPRs, above those of the class.
    agpr_cells: u32,
    /// Where the other vector cells start in scratch.
    spill_offset: u32,
    pub makes_calls: bool,
    /// Callee-saved registers, kept from the prologue to the epilogue.
    pub saved_sgprs: Vec<SavedReg>,
    pub saved_vgprs: Vec<SavedReg>,
    /// Likewise the lane VGPRs. Even a caller-saved one is here, since the caller saves only its active lanes.
    pub saved_lane_vgprs: Vec<SavedReg>,
    /// The lane VGPRs that must be kept across each call.
    pub call_clobbered_lane_vgprs: Vec<SavedReg>,
    /// An SGPR that nothing uses.
    pub spare_sgpr: Option<Reg>,
    /// The size of the frame in scratch, for each lane.
    pub bytes: u32,
}

#[derive(Clone, Copy)]
pub struct SavedReg {
    pub reg: Reg,
    pub place: Place,
}

impl Frame {
    pub fn new(function: &Function) -> Self {
        let makes_calls = function.makes_calls() || function.dynamic_stack;
        Self {
            target: function.target,
            makes_calls,
            has_stack: makes_calls || function.kernel.is_none(),
            cells: PrimaryMap::new(),
            scalar_cells: 0,
            vector_cells: 0,
            class_agprs: 0,
            saved_sgprs: Vec::new(),
            reserved_vgprs: function.reserved_vgprs.size.into(),
        }
    }

    pub fn new_slot(&mut self) -> SlotId {
        self.cells.push(0)
    }

    pub fn slot_count(&self) -> usize {
        self.cells.len()
    }

    /// Sets lanes aside for this many spilled scalars. The estimate stands until the scalars have been allocated.
    pub fn expect_scalar_spills(&mut self, count: usize) {
        self.scalar_cells = count as u32;
    }

    pub fn lane_vgpr_count(&self) -> usize {
        (self.scalar_cells as usize + self.saved_sgprs.len()).div_ceil(self.target.wave_size()) + self.reserved_vgprs
    }

    /// Whether AGPRs can be used at all. Around calls they would have to be saved in their turn.
    pub fn allows_agprs(&self) -> bool {
        !self.has_stack && self.target.registers.agprs > 0
    }

    /// The AGPRs that the budget has beyond all the VGPRs.
    pub fn spare_agprs(&self, function: &Function) -> u16 {
        if self.allows_agprs() { function.budget.vgprs.count.saturating_sub(self.target.registers.vgprs) } else { 0 }
    }

    /// Gives the AGPR class so many registers, which the VGPRs must leave in the budget.
    pub fn set_class_agprs(&mut self, count: u16) {
        self.class_agprs = count;
    }

    pub fn class_agprs(&self) -> u16 {
        self.class_agprs
    }

    /// Takes back the AGPRs that their class, which has just been allocated, left unused.
    pub fn finish_agprs(&mut self, function: &Function) {
        self.class_agprs = RegisterCounts::of(function).agprs;
    }

    /// The VGPRs, lane VGPRs included, that fit below the class's AGPRs in `total` registers.
    pub fn vgprs_within(&self, total: u16) -> u16 {
        let files = &self.target.registers;
        let granule = if self.class_agprs == 0 { 1 } else { files.accum_granule };
        (total.saturating_sub(self.class_agprs) / granule * granule).min(files.vgprs)
    }

    /// The registers that an allocator may hand out.
    pub fn usable(&self, function: &Function, class: RegClass) -> RegMask {
        match class {
            RegClass::Agpr => RegMask::below(self.class_agprs.into()),
            RegClass::Vgpr => {
                let vgprs = usize::from(self.vgprs_within(function.budget.vgprs.count));
                RegMask::below(vgprs.saturating_sub(self.lane_vgpr_count()))
            }
            RegClass::Sgpr => {
                let mut usable = RegMask::below(function.budget.sgprs.count.min(self.target.registers.sgprs).into());
                for reg in self.target.abi.scratch_resource_regs() {
                    usable.remove(index_in_file(reg));
                }
                if self.has_stack {
                    usable.remove(index_in_file(self.target.abi.stack_pointer));
                    usable.remove(index_in_file(self.target.abi.frame_pointer));
                }
                usable
            }
        }
    }

    /// The error for something that needs more usable registers than there are. `subject` ends in its verb, as in
    /// "the return needs".
    pub fn shortage(
        &self,
        function: &Function,
        class: RegClass,
        span: Span,
        subject: &str,
        needed: usize,
    ) -> Diagnostic {
        let (file, resource_sgprs) = (class.file(), self.target.abi.scratch_resource_regs().count());
        let (limit, option, directive, set_aside) = match file {
            File::Scalar => (&function.budget.sgprs, OptionName::MaxSgprs, ".max_sgprs", resource_sgprs),
            File::Vector => (&function.budget.vgprs, OptionName::MaxVgprs, ".max_vgprs", self.lane_vgpr_count()),
        };
        let mut message = format!("{subject} {needed} {}s", class.name());
        if set_aside > 0 {
            let content = match file {
                File::Scalar => "the buffer resource for scratch",
                File::Vector if self.reserved_vgprs > 0 => "values of the whole wave",
                File::Vector => "spilled SGPRs",
            };
            message += &format!(" and {set_aside} more must hold {content}");
        }
        message += &format!(", but the budget of `{}` is {}, set by {}", function.name, limit.count, limit.set_by);
        let least = needed + set_aside;
        let raise = |setting: &str| Diagnostic::error(span, &message, format!("raise {setting} to at least {least}"));
        match limit.origin {
            LimitOrigin::Directive => raise(directive),
            LimitOrigin::Cap => raise(&format!("the {} cap", file.name())).with_setting(option, Some(least as u16)),
            LimitOrigin::Other => raise("that budget"),
        }
    }

    /// Packs the slots of a file that has just been allocated. For the scalars, that settles the number of lane VGPRs.
    pub fn finish_file(&mut self, function: &Function, cfg: &Cfg, file: File) {
        let cell_count = if self.cells.is_empty() { 0 } else { slots::pack(function, cfg, file, &mut self.cells) };
        match file {
            File::Vector => self.vector_cells = cell_count,
            File::Scalar => {
                self.scalar_cells = cell_count;
                if function.kernel.is_none() {
                    self.saved_sgprs = overwritten_callee_saved(function, File::Scalar);
                    if self.makes_calls {
                        self.saved_sgprs.push(self.target.abi.frame_pointer);
                    }
                }
            }
        }
    }

    /// Lays the frame out, once both files are finished.
    pub fn layout(&self, function: &Function) -> Result<Layout<'_>, Diagnostic> {
        let used = UsedRegisters::of(function);
        self.check_budget(function, used.vgprs.into())?;
        let first_lane_vgpr = Reg::vgpr(used.vgprs);
        let lane_vgprs = (0..self.lane_vgpr_count()).map(|index| first_lane_vgpr.offset(index));

        let agpr_budget = self.spare_agprs(function).saturating_sub(self.class_agprs);
        let agpr_cells = self.vector_cells.min(agpr_budget.into());
        let spill_offset = function.object_bytes.next_multiple_of(UNIT_BYTES);
        let has_spare_sgpr = !self.has_stack && used.sgprs < function.budget.sgprs.count;
        let mut layout = Layout {
            frame: self,
            first_lane_vgpr,
            agpr_cells,
            spill_offset,
            makes_calls: self.makes_calls,
            saved_sgprs: Vec::new(),
            saved_vgprs: Vec::new(),
            saved_lane_vgprs: Vec::new(),
            call_clobbered_lane_vgprs: Vec::new(),
            spare_sgpr: has_spare_sgpr.then_some(Reg::sgpr(used.sgprs)),
            bytes: spill_offset + UNIT_BYTES * (self.vector_cells - agpr_cells),
        };

        for (&reg, cell) in self.saved_sgprs.iter().zip(self.scalar_cells..) {
            layout.saved_sgprs.push(SavedReg { reg, place: layout.lane(cell) });
        }
        if function.kernel.is_none() {
            layout.saved_vgprs = layout.save_in_scratch(overwritten_callee_saved(function, File::Vector));
            layout.saved_lane_vgprs = layout.save_in_scratch(lane_vgprs.clone());
        }
        if self.makes_calls {
            layout.call_clobbered_lane_vgprs =
                layout.save_in_scratch(lane_vgprs.filter(|&reg| !self.target.abi.survives_call(reg)));
        }
        if self.has_stack {
            layout.bytes = layout.bytes.next_multiple_of(self.target.abi.frame_alignment);
        }

        limits::check_scratch(layout.bytes, function.span)?;
        if u64::from(self.scalar_cells + self.vector_cells) * function.layout.len() as u64 > limits::SPILLS_BY_BLOCKS {
            return Err(limits::too_much_live(function.span));
        }
        Ok(layout)
    }

    /// Checks that the budget also holds the registers that no allocator handed out.
    fn check_budget(&self, function: &Function, used_vgprs: usize) -> Result<(), Diagnostic> {
        if used_vgprs + self.lane_vgpr_count() > self.vgprs_within(function.budget.vgprs.count).into() {
            return Err(self.shortage(function, RegClass::Vgpr, function.span, "the function needs", used_vgprs));
        }
        if let Some(inputs) = function.kernel.as_ref().map(|kernel| kernel.inputs).filter(|it| it.scratch_buffer)
            && inputs.scratch_wave_offset().index() >= function.budget.sgprs.count
        {
            let needed = usize::from(inputs.filled_sgprs().size) - self.target.abi.scratch_resource_regs().count();
            return Err(self.shortage(function, RegClass::Sgpr, function.span, "the kernel's inputs need", needed));
        }
        let stack_sgprs = index_in_file(self.target.abi.frame_pointer) + 1;
        if self.has_stack && stack_sgprs > function.budget.sgprs.count.into() {
            let needed = stack_sgprs - self.target.abi.scratch_resource_regs().count();
            return Err(self.shortage(function, RegClass::Sgpr, function.span, "the calling convention needs", needed));
        }
        Ok(())
    }
}

impl Layout<'_> {
    /// Where a slot has ended up.
    pub fn place(&self, slot: SlotId, file: File) -> Place {
        let cell = self.frame.cells[slot];
        match file {
            File::Scalar => self.lane(cell),
            File::Vector if cell < self.agpr_cells => Place::Reg(Reg::agpr(self.frame.class_agprs + cell as u16)),
            File::Vector => Place::Stack(self.spill_offset + UNIT_BYTES * (cell - self.agpr_cells)),
        }
    }

    pub fn reserved_vgprs(&self) -> RegRange {
        let count = self.frame.reserved_vgprs;
        self.first_lane_vgpr.offset(self.frame.lane_vgpr_count() - count).range(count)
    }

    fn lane(&self, cell: u32) -> Place {
        let (cell, lanes) = (cell as usize, self.frame.target.wave_size());
        Place::Lane(self.first_lane_vgpr.offset(cell / lanes), (cell % lanes) as u8)
    }

    /// Grows the frame by a place for each register.
    fn save_in_scratch(&mut self, regs: impl IntoIterator<Item = Reg>) -> Vec<SavedReg> {
        let mut saved = Vec::new();
        for reg in regs {
            saved.push(SavedReg { reg, place: Place::Stack(self.bytes) });
            self.bytes += UNIT_BYTES;
        }
        saved
    }
}

/// For each file, one more than the highest register that an operand names.
struct UsedRegisters {
    sgprs: u16,
    vgprs: u16,
}

impl UsedRegisters {
    fn of(function: &Function) -> Self {
        // The hardware writes v0 at launch, even if no instruction names it.
        let mut used = Self { sgprs: function.target.abi.scratch_resource_regs().count() as u16, vgprs: 1 };
        for inst in function.insts() {
            for regs in inst.operands.iter().filter_map(Operand::regs) {
                let end = regs.first.index() + u16::from(regs.size);
                if regs.first.bank() == Bank::Vgpr {
                    used.vgprs = used.vgprs.max(end);
                } else if regs.first.bank() == Bank::Sgpr {
                    used.sgprs = used.sgprs.max(end);
                }
            }
        }
        used
    }
}

/// The registers of a file that the function writes although its caller counts on them.
fn overwritten_callee_saved(function: &Function, file: File) -> Vec<Reg> {
    let results = function.insts().flat_map(|inst| inst.defs()).filter(|result| !result.values.is_empty());
    let written: RegSet = results.filter_map(Operand::regs).flat_map(RegRange::iter).collect();
    written.iter().filter(|&reg| File::of(reg) == file && function.target.abi.survives_call(reg)).collect()
}
