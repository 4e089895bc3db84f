//! From one machine instruction to nodes of the graph.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use crate::ir::LdsSets;
use crate::mc;
use crate::select::graph::node::{Node, Role};
use crate::select::graph::source::{Src, Unit, imm, imm64};
use crate::select::lower::Selector;
use crate::target::{
    Arg, Bank, Cache, Class, Features, Flags, Format, Instruction, Op, Reg, RegRange, Sdwa, Slot, Target,
};

/// Stands for `null` as a result. No text can read it.
const DISCARDED: Reg = Reg::TTMP;

/// What each register holds at a point of the statement.
#[derive(Clone, Default)]
pub struct Variables {
    values: BTreeMap<Reg, Unit>,
    scc: Option<Src>,
}

impl Variables {
    pub fn read(&self, reg: Reg) -> Unit {
        match self.values.get(&reg) {
            Some(&unit) => unit,
            None if is_read_only(reg) => Unit::Physical(reg),
            None => Unit::Undef,
        }
    }

    pub fn write(&mut self, regs: RegRange, units: impl IntoIterator<Item = Unit>) {
        self.values.extend(regs.iter().zip(units));
    }
}

/// The special registers other than vcc and m0 stand for themselves, not for variables.
fn is_read_only(reg: Reg) -> bool {
    reg.bank() == Bank::Special && reg >= Reg::TTMP && reg != Reg::M0
}

/// Why the instruction cannot become ordinary nodes, if it cannot.
fn obstacle(target: &Target, inst: &mc::Inst) -> Option<&'static str> {
    let (instruction, op) = (&inst.instruction, inst.instruction.op);
    if op.changes_flow() || op == Op::s_setvskip {
        Some("the instruction changes control flow")
    } else if instruction.writes_exec() {
        Some("the instruction writes exec")
    } else if op.has(Flags::INDEXES) {
        Some("the instruction reaches registers that are not its operands")
    } else if instruction.args.iter().any(|arg| arg.regs().is_some_and(|regs| target.reserves(regs))) {
        Some("the register belongs to the hardware or the trap handler")
    } else if op == Op::v_swap_b16 {
        Some("the instruction exchanges halves of registers")
    } else if inst.symbolic.is_some() {
        Some("an operand is a symbol that has no value here")
    } else if instruction.written().any(|regs| is_read_only(regs.first)) {
        Some("the result cannot be written there")
    } else {
        None
    }
}

/// The bits of its first result that it writes, if it keeps the others.
fn written_bits(target: &Target, inst: &Instruction) -> Option<u32> {
    let uses = inst.op.info().uses;
    match inst.modifiers.sdwa {
        Some(sdwa) if sdwa.preserves() && inst.op.format() != Format::Vopc => Some(match sdwa.dst_sel {
            byte @ ..Sdwa::WORD_0 => 0xff << (8 * byte),
            word => 0xffff << (16 * (word - Sdwa::WORD_0)),
        }),
        // One with a tied source has the old value as an operand already.
        _ if target.keeps_half(inst.op) && !uses.iter().any(|slot| slot.tied) => {
            Some(if inst.modifiers.op_sel >> uses.len() == 0 { 0xffff } else { 0xffff_0000 })
        }
        _ => None,
    }
}

impl Selector<'_, '_> {
    pub(super) fn lift(&mut self, inst: &mc::Inst, is_volatile: bool, variables: &mut Variables) -> Result<(), String> {
        if let Some(cause) = obstacle(self.target, inst) {
            return Err(cause.into());
        }
        match inst.instruction.parts() {
            // Both parts of a pair read what was there before it.
            Some([x, y]) => {
                let mut for_y = variables.clone();
                self.lift_single(x, is_volatile, variables)?;
                self.lift_single(y, is_volatile, &mut for_y)?;
                for regs in y.written() {
                    variables.write(regs, [for_y.read(regs.first)]);
                }
                Ok(())
            }
            // They speak of neighbours that scheduling may change, and are made anew afterwards.
            None if matches!(inst.instruction.op, Op::s_clause | Op::s_delay_alu) => Ok(()),
            None => self.lift_single(inst.instruction, is_volatile, variables),
        }
    }

    fn lift_single(
        &mut self,
        mut inst: Instruction,
        is_volatile: bool,
        variables: &mut Variables,
    ) -> Result<(), String> {
        // Operands are kept in VGPRs, whatever their constraint.
        if inst.slots().any(|slot| slot.class == Class::Agpr) {
            inst.op = Op::v_mov_b32;
        }
        let mut results = SmallVec::<[RegRange; 2]>::new();
        for (index, (slot, def)) in inst.slots().zip(inst.defs()).enumerate() {
            let size = self.target.slot_size(slot);
            let is_null = *def == Arg::Off && matches!(slot.class, Class::Sgpr | Class::Mask);
            let regs =
                def.regs().or(is_null.then(|| DISCARDED.range(size))).filter(|regs| usize::from(regs.size) == size);
            results.push(regs.ok_or_else(|| format!("operand {} cannot hold the result", index + 1))?);
        }
        let mut sources = SmallVec::<[Src; 4]>::new();
        for (index, &slot) in inst.op.info().uses.iter().enumerate() {
            let source = self.lift_source(&inst, inst.uses()[index], slot, variables).ok_or_else(|| {
                format!("operand {} is not of the kind that the instruction takes", results.len() + index + 1)
            })?;
            sources.push(Src { modifiers: inst.use_modifiers()[index], ..source });
        }

        match (inst.op, &results[..]) {
            (Op::v_swap_b32, &[a, b]) => {
                let (in_a, in_b) = (variables.read(a.first), variables.read(b.first));
                variables.write(a, [in_b]);
                variables.write(b, [in_a]);
            }
            (Op::v_writelane_b32, &[result]) => {
                let merged = self.write_lane(sources[0], sources[1], sources[2]);
                variables.write(result, [merged.units[0]]);
            }
            _ => return self.lift_plain(&inst, &results, &sources, is_volatile, variables),
        }
        Ok(())
    }

    fn lift_plain(
        &mut self,
        inst: &Instruction,
        results: &[RegRange],
        sources: &[Src],
        is_volatile: bool,
        variables: &mut Variables,
    ) -> Result<(), String> {
        let op = inst.op;
        let old = results.first().map(|&regs| self.read_registers(regs, variables));
        let mut node = Node::new(op, sources).with_modifiers(inst.modifiers);
        if op.returns_by_cache_bit() {
            node.modifiers.cache.remove(Cache::SC0);
        }
        if inst.modifiers.dpp.is_some() && !op.info().uses.iter().any(|slot| slot.tied) {
            node.srcs.extend(old);
        }
        // A node writes all of its result, so what the instruction keeps is merged in afterwards.
        let written = written_bits(self.target, inst);
        if let Some(sdwa) = node.modifiers.sdwa.as_mut().filter(|_| written.is_some()) {
            sdwa.dst_unused = Sdwa::UNUSED_PAD;
        }
        if op.has(Flags::READS_SCC) {
            node.srcs.push(variables.scc.ok_or("scc is read before it is written")?);
        }
        if op.has(Flags::READS_VCC) {
            let mask = self.read_registers(self.target.vcc(), variables);
            node.srcs.push(self.graph.copy_to_vcc(mask));
        }
        if op.has(Flags::READS_M0) {
            let m0 = Some(Src::one(variables.read(Reg::M0))).filter(|&m0| m0 != Src::UNDEF);
            node.srcs.push(m0.ok_or("m0 is read before this statement writes it")?);
        }
        // LLVM cannot see such a load, so the code around it has waits of its own.
        if op.has(Flags::TO_LDS) {
            node.lds_sets = LdsSets::ASYNC;
        }
        node.ordered = is_volatile && op.format().is_memory();
        node.role = if node.ordered || node.role == Role::Effect { Role::Effect } else { Role::Pinned };
        // A mask in assembly is plain data: the bits of inactive lanes are zero, not garbage.
        if std::mem::take(&mut node.is_mask) {
            node.width = self.target.mask_size() as u8;
        }

        let id = self.graph.push(node);
        if op.has(Flags::WRITES_SCC) {
            variables.scc = Some(Src::one(Unit::Scc(id)));
        }
        let mut units = (0..).map(|index| Unit::Of(id, index));
        for &regs in results {
            variables.write(regs, &mut units);
        }
        if let (Some(written), Some(old)) = (written, old.filter(|&old| old != Src::UNDEF)) {
            let merged = self.graph.blend(written, Src::one(Unit::Of(id, 0)), old);
            variables.write(results[0], [merged.units[0]]);
        }
        Ok(())
    }

    fn read_registers(&mut self, regs: RegRange, variables: &Variables) -> Src {
        self.graph.tuple(&regs.iter().map(|reg| variables.read(reg)).collect::<SmallVec<[_; 8]>>())
    }

    /// `None` if the operand does not suit its slot. Those that only do not suit an encoding are moved later.
    fn lift_source(&mut self, inst: &Instruction, arg: Arg, slot: Slot, variables: &Variables) -> Option<Src> {
        let is_address = matches!(slot.class, Class::VectorAddress | Class::ScalarAddress);
        let size = self.target.slot_size(slot);
        let source = match arg {
            Arg::Off if is_address => Src::OFF,
            Arg::Off if self.target.supports(Features::NULL_REGISTER) && size == 2 => imm64(0),
            Arg::Off if self.target.supports(Features::NULL_REGISTER) => Src::ZERO,
            Arg::Regs(regs) => self.read_registers(regs, variables),
            Arg::Imm(bits) if size == 2 => imm64(bits as u64),
            Arg::Imm(bits) => imm(bits as u32),
            Arg::Off | Arg::Symbol => return None,
        };
        let wants_scalar = matches!(slot.class, Class::Sgpr | Class::Mask | Class::ScalarSource | Class::ScalarAddress);
        let is_splat = inst.op.format() == Format::Mfma && slot.class == Class::Source && source.imm().is_some();
        let fits = (usize::from(source.len) == size || (is_address && source.len <= 2) || is_splat)
            && !(wants_scalar && self.graph.is_vector(source))
            && (slot.class != Class::Immediate || source.imm().is_some());
        Some(source).filter(|_| fits)
    }
}
