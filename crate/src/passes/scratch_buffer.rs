//! Turns `scratch_` accesses into buffer accesses, on a GPU whose calling convention reaches scratch through a buffer.
//!
//! Selection and Regatta IR see the same private memory on every GPU: addresses, the stack pointer among them, count the
//! bytes of one lane. The buffer interleaves the lanes dword by dword, which has three consequences.
//!
//! - The dwords of one lane are not adjacent, so an access moves at most one.
//! - The hardware interleaves the offsets in the VGPR and in the instruction, but adds the scalar offset as it is. So that
//!   counts the bytes of the whole wave, and can hold only whole dwords of a lane. Any other scalar goes to the VGPR.
//! - The stack and frame pointers are kept as scalar offsets. They are divided by the number of lanes where they are read as
//!   addresses, and multiplied where the stack pointer is set. Multiplications do that, since a shift would overwrite scc.
//!
//! What the pass makes passes through it unchanged, so its output can be printed and compiled again.

use rustc_hash::FxHashMap;

use crate::ir::{ExecMode, File, Function, Inst, Operand, OperandKind, Value};
use crate::target::{Access, Class, Format, Op, Reg, RegRange, Target};

const DWORD_BYTES: u8 = 4;

pub fn run(function: &mut Function) {
    let target = function.target;
    let Some(resource) = target.abi.scratch_resource else { return };
    let is_affected = |inst: &Inst| {
        inst.op.format() == Format::Scratch || inst.operands.iter().any(|operand| pointer(target, operand).is_some())
    };
    if !function.insts().any(is_affected) {
        return;
    }
    let moves = function.insts().filter(|inst| inst.op == Op::s_mov_b32);
    let constants = moves.filter_map(|inst| Some((inst.defined().next()?, inst.constant()? as i32))).collect();
    let blocks = function.layout.clone();
    let mut rewriter = Rewriter { target, function, resource, constants, made: FxHashMap::default(), out: Vec::new() };
    for block in blocks {
        rewriter.made.clear();
        for inst in std::mem::take(&mut rewriter.function[block].insts) {
            rewriter.rewrite(inst);
        }
        rewriter.function[block].insts = std::mem::take(&mut rewriter.out);
    }
}

/// The register, if the operand is the stack or frame pointer.
fn pointer(target: &Target, operand: &Operand) -> Option<Reg> {
    operand.reg.filter(|&reg| operand.kind != OperandKind::Values && target.abi.points_into_stack(reg))
}

struct Rewriter<'a> {
    target: &'static Target,
    function: &'a mut Function,
    resource: RegRange,
    /// The scalars that are constants.
    constants: FxHashMap<Value, i32>,
    /// The results of the arithmetic that was added to this block, since its last call or change of the stack pointer.
    made: FxHashMap<(Op, Vec<Operand>), Value>,
    /// The new code of the current block.
    out: Vec<Inst>,
}

/// The parts of a buffer access's address.
struct Address {
    vector: Operand,
    scalar: Operand,
    offset: i32,
}

impl Rewriter<'_> {
    fn rewrite(&mut self, inst: Inst) {
        let sets_pointer = inst.defs().iter().any(|def| pointer(self.target, def).is_some());
        let ends_sharing = sets_pointer || inst.op == Op::call || inst.writes_exec();
        match inst.op.access() {
            Some(access) if inst.op.format() == Format::Scratch => self.rewrite_access(inst, access),
            _ if inst.accesses_scratch() || self.is_scaling(&inst) => self.out.push(inst),
            _ => self.rewrite_pointers(inst),
        }
        if ends_sharing {
            self.made.clear();
        }
    }

    fn lanes(&self) -> Operand {
        Operand::imm(self.target.stack_scale().into())
    }

    /// The high half of a product with this is a quotient by the number of lanes.
    fn reciprocal(&self) -> Operand {
        Operand::imm((1 << 32) / i64::from(self.target.stack_scale()))
    }

    /// Whether it is one of the two multiplications that the pass itself makes of a pointer.
    fn is_scaling(&self, inst: &Inst) -> bool {
        match inst.op {
            Op::s_mul_hi_u32 => inst.uses()[1] == self.reciprocal(),
            Op::s_mul_i32 => inst.uses()[1] == self.lanes() && pointer(self.target, &inst.defs()[0]).is_some(),
            _ => false,
        }
    }

    /// Makes an instruction work on a lane's addresses where it names a pointer.
    fn rewrite_pointers(&mut self, mut inst: Inst) {
        if inst.op == Op::s_mov_b32
            && inst.defs()[0].kind == OperandKind::Values
            && pointer(self.target, &inst.uses()[0]).is_some()
        {
            inst.op = Op::s_mul_hi_u32;
            inst.operands.push(self.reciprocal());
        } else {
            for index in usize::from(inst.def_count)..inst.operands.len() {
                if let Some(reg) = pointer(self.target, &inst.operands[index]) {
                    let address = self.compute(&inst, Op::s_mul_hi_u32, vec![reg.into(), self.reciprocal()]);
                    let source = &mut inst.operands[index];
                    *source = Operand { modifiers: source.modifiers, tied: source.tied, ..address };
                }
            }
        }
        let Some(result) = inst.defs().iter().position(|def| pointer(self.target, def).is_some()) else {
            return self.out.push(inst);
        };
        let address = self.function.new_value(File::Scalar);
        let stack_pointer = std::mem::replace(&mut inst.operands[result], address.into());
        let scale = self.function.new_inst(Op::s_mul_i32, [stack_pointer], [address.into(), self.lanes()]);
        let scale = scale.because(inst.cause, inst.span);
        self.out.extend([inst, scale]);
    }

    fn rewrite_access(&mut self, inst: Inst, access: Access) {
        let dwords = access.bytes.div_ceil(DWORD_BYTES);
        let op = self.target.buffer_access(Access { bytes: access.bytes.min(DWORD_BYTES), ..access });
        let op = op.expect("every scratch access has its like for buffers");
        let Address { vector, scalar, offset } = self.address(&inst, dwords);
        let is_store = inst.uses().len() > 2 && inst.op.info().uses[1].class == Class::Data;
        let (stored, rest) = if is_store { (&inst.uses()[1..2], &[][..]) } else { (&[][..], &inst.uses()[2..]) };
        for dword in 0..usize::from(dwords) {
            let part =
                |whole: &Operand| Operand { values: [whole.values[dword]].into_iter().collect(), ..whole.clone() };
            let address = [vector.clone(), self.resource.into(), scalar.clone()];
            let sources = stored.iter().map(part).chain(address).chain(rest.iter().cloned());
            let mut operands: Vec<Operand> = inst.defs().iter().map(part).collect();
            operands.extend(sources);
            if let Some(data) = operands.first_mut().filter(|data| data.kind == OperandKind::Values) {
                data.reg = data.reg.map(|first| first.offset(dword));
            }
            let id = if dword == 0 { inst.id } else { self.function.new_inst_id() };
            let mut piece = Inst { op, id, operands, ..inst };
            piece.modifiers.offen = vector.kind != OperandKind::Off;
            piece.modifiers.offset = offset + i32::from(DWORD_BYTES) * dword as i32;
            self.out.push(piece);
        }
    }

    fn address(&mut self, inst: &Inst, dwords: u8) -> Address {
        let part = |class| {
            let index = inst.op.info().uses.iter().position(|slot| slot.class == class);
            inst.uses()[index.expect("a scratch access has both parts")].clone()
        };
        let (mut vector, base) = (part(Class::VectorAddress), part(Class::ScalarAddress));
        let constant = base.values.first().and_then(|value| self.constants.get(value)).copied();
        // The scalar offset is added after the interleaving, so the rest must not be negative by itself.
        let offset = inst.modifiers.offset;
        let scalar = match (pointer(self.target, &base), constant) {
            (Some(_), _) if offset >= 0 => base,
            (Some(reg), _) => {
                let address = self.compute(inst, Op::s_mul_hi_u32, vec![reg.into(), self.reciprocal()]);
                vector = self.add(inst, address, vector);
                Operand::imm(0)
            }
            (_, Some(bytes)) if offset >= 0 && bytes >= 0 && bytes % i32::from(DWORD_BYTES) == 0 => {
                let scaled = bytes.wrapping_mul(self.target.stack_scale() as i32);
                self.compute(inst, Op::s_mov_b32, vec![Operand::imm(scaled.into())])
            }
            _ => {
                if base.kind != OperandKind::Off {
                    vector = self.add(inst, base, vector);
                }
                Operand::imm(0)
            }
        };
        let reach = &self.target.operands.buffer_offsets;
        if reach.contains(&offset) && reach.contains(&(offset + i32::from(DWORD_BYTES * (dwords - 1)))) {
            return Address { vector, scalar, offset };
        }
        Address { vector: self.add(inst, Operand::imm(offset.into()), vector), scalar, offset: 0 }
    }

    /// A VGPR with the sum of a scalar or a constant, and a VGPR or `off`.
    fn add(&mut self, inst: &Inst, scalar: Operand, vector: Operand) -> Operand {
        if vector.kind == OperandKind::Off {
            self.compute(inst, Op::v_mov_b32, vec![scalar])
        } else {
            self.compute(inst, Op::v_add_u32, vec![scalar, vector])
        }
    }

    /// The result of an instruction that serves `inst`, which is added unless the block has it already.
    fn compute(&mut self, inst: &Inst, op: Op, sources: Vec<Operand>) -> Operand {
        let key = (op, sources);
        let is_shared = inst.exec_mode == ExecMode::Active;
        if let Some(&known) = self.made.get(&key).filter(|_| is_shared) {
            return known.into();
        }
        let result = self.function.new_value(if op.is_vector() { File::Vector } else { File::Scalar });
        let mut new = self.function.new_inst(op, [result.into()], key.1.clone()).because(inst.cause, inst.span);
        if op.is_vector() {
            new.exec_mode = inst.exec_mode;
        }
        self.out.push(new);
        if is_shared {
            self.made.insert(key, result);
        }
        result.into()
    }
}
