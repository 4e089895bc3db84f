//! Calls of `llvm.amdgcn.*` intrinsics. Lanes, buffers, matrices and the scalar unit's services have their own files.
//!
//! A module may declare an intrinsic with any signature. So each kind checks its operands, and gives `None` if they are
//! not what it takes.

use super::Selector;
use super::lanes::lane_switches;
use crate::llvm::{FunctionId, Inst, Type, Value};
use crate::select::facts::Extension;
use crate::select::facts::intrinsics::{Kind, Reduction, gpu_with_intrinsic};
use crate::select::graph::float::Precision;
use crate::select::graph::integer::{Binary, SHIFT_MASK};
use crate::select::graph::node::{Node, Role};
use crate::select::graph::source::{Src, double, imm, single};
use crate::target::abi::Trap;
use crate::target::{Class, Features, Flags, Format, Modifiers, Op, Op::*, Sdwa};

impl Selector<'_, '_> {
    pub(super) fn intrinsic(&mut self, value: Value, inst: &Inst, id: FunctionId) -> Src {
        let (name, target) = (self.module.functions.get(id.index()).map_or("", |callee| &callee.name), self.target);
        let Some(kind) = self.intrinsics.kind(id) else {
            if self.source.attributes.needs_newer_gpu {
                self.graph.op(s_trap, &[imm(Trap::Abort as u32)]);
                return self.undefined(inst.ty);
            }
            let message = format!("`{name}` is not an intrinsic that Regatta can compile for {target}");
            let remedy = match gpu_with_intrinsic(name) {
                Some(other) => format!("{other} has it: choose that GPU, or compile the source with -mcpu={target}"),
                None => format!(
                    "the manual lists those that it can; compile the source with -mcpu={target} for a compute target"
                ),
            };
            return self.refuse(inst, message, &remedy);
        };
        match self.intrinsic_of_kind(value, inst, kind) {
            Some(result) if self.has_type(result, inst.ty) => result,
            Some(_) if !self.facts.is_used(value) => self.undefined(inst.ty),
            _ => {
                let message = format!("`{name}` does not take these operands on {target}");
                let remedy = "check the types, and that its control operands are constants in range, \
                              against LLVM's AMDGPU guide";
                self.refuse(inst, message, remedy)
            }
        }
    }

    fn has_type(&self, result: Src, ty: Type) -> bool {
        match ty {
            Type::I1 => usize::from(result.len) == self.target.mask_size() && !self.graph.is_vector(result),
            _ => u32::from(result.len) == ty.units(),
        }
    }

    fn intrinsic_of_kind(&mut self, value: Value, inst: &Inst, kind: Kind) -> Option<Src> {
        let args: Vec<_> = inst.args.iter().map(|&arg| self.as_data(arg)).collect();
        let precision = inst.args.first().and_then(|&arg| Precision::of(self.source[arg].ty));
        match kind {
            Kind::Direct(op) | Kind::Control(op) => self.direct(inst, op),
            Kind::Sized(forms) => self.direct(inst, precision?.pick(forms)),
            Kind::Service(service) => self.service(inst, service, &args),
            Kind::SchedulingFence => Some(self.graph.op(sched_barrier, &[])),
            Kind::Pseudo(wait_async_mark) if args.len() != 1 => None,
            Kind::Pseudo(op) => args.iter().all(|arg| arg.imm().is_some()).then(|| self.graph.op(op, &args)),
            Kind::Hint => Some(Src::NONE),
            Kind::ClampedRoot => self.clamped_root(inst, precision?),
            Kind::Lanes(lanes) => self.across_lanes(inst, lanes, &args),
            Kind::Reduce(reduction) => {
                let is_float = matches!(reduction, Reduction::Floats(_));
                let &[operand, _strategy] = args.as_slice() else { return None };
                (is_float == precision.is_some() && inst.ty.bits() >= 32).then(|| self.reduce(reduction, operand))?
            }
            Kind::InMode(_) => args.first().copied().filter(|_| args.len() == 1),
            Kind::SetInactive => self.set_inactive(inst, &args),
            Kind::Matrix(op) => self.matrix(op, &args),
            Kind::WaveMatrix { op, keeps_half } => self.wave_matrix(op, keeps_half, &args),
            Kind::MixedDot { op, has_signs } => self.mixed_dot(op, has_signs, &args),
            Kind::Buffer(buffer) => self.buffer(value, buffer, &args),
            Kind::ToLds(load) => self.load_to_lds(inst, load, &args),
            Kind::Counter(op) => {
                let &[counter @ Src { len: 1, .. }, _is_volatile] = args.as_slice() else { return None };
                let m0 = self.first_lane(counter);
                Some(self.graph.value(Node { ordered: true, ..Node::new(op, &[m0]) }))
            }
            Kind::GeometryCounter(op) => {
                let &[amount @ Src { len: 1, .. }, offset] = args.as_slice() else { return None };
                let node = Node::new(op, &[amount]).with_offset(u16::try_from(offset.imm()?).ok()?.into());
                let old = self.graph.value(Node { ordered: true, role: Role::Effect, ..node });
                Some(if inst.ty == Type::I32 { old.low() } else { old })
            }
            Kind::OrderedAdd => self.ordered_add(inst),
            Kind::ScalarBufferLoad(bytes) => self.scalar_buffer_load(value, bytes, &args),
            Kind::DivideScale => self.divide_scale(precision?, &args),
            Kind::DivideFma => self.divide_fma(precision?, &args),
            Kind::FromFloat8(op) => self.widen_float8(op, &args),
            Kind::ToFloat8(op) => self.narrow_to_float8(op, &args),
            Kind::Convert(op) => self.conversion(op, &args),
            Kind::ScaledMatrix(forms) => self.scaled_matrix(forms, &args),
            Kind::TransposingRead(op) => self.transposing_read(inst, op),
            Kind::TruthTable => self.truth_table(&args),
            Kind::SwapLanes(op) => self.swap_lanes(op, &args),
        }
    }

    /// A boolean comes as a mask, since no operand can be scc or inverted.
    fn as_data(&mut self, value: Value) -> Src {
        let src = self.get(value);
        if self.source[value].ty == Type::I1 { self.graph.mask(src) } else { src }
    }

    fn direct(&mut self, inst: &Inst, op: Op) -> Option<Src> {
        let slots = op.info().uses;
        let (operands, extra) = inst.args.split_at_checked(slots.len())?;
        let mut node = Node::new(op, &[]);
        for (index, (&arg, slot)) in operands.iter().zip(slots).enumerate() {
            let takes_modifiers = slot.ty.is_float() && !slot.ty.is_packed() && op.format() != Format::Vop3p;
            let src = if takes_modifiers { self.float(arg) } else { self.as_data(arg) };
            if usize::from(src.len) != self.target.slot_size(*slot) {
                return None;
            }
            node.srcs.push(match op {
                _ if slot.class == Class::Immediate => imm(src.imm()? & u32::from(u16::MAX)),
                // The hardware reads five bits of a field's offset and width, and the patterns take them at face value.
                v_bfe_u32 | v_bfe_i32 if index > 0 => self.graph.shift_amount(src, SHIFT_MASK),
                _ => src,
            });
        }
        node.modifiers.clamp = match *extra {
            [] if !op.has(Flags::READS_M0) => false,
            [m0] if op.has(Flags::READS_M0) => {
                let m0 = self.as_data(m0);
                node.srcs.push(self.first_lane(Some(m0).filter(|m0| m0.len == 1)?));
                false
            }
            [clamp] => self.source.constant(clamp)? != 0,
            _ => return None,
        };
        let low = self.graph.value(node.clone());
        // The 24-bit multiplications also come with a 64-bit result.
        Some(match (op, inst.ty) {
            (v_mul_u32_u24, Type::I64) => Src::pair(low, self.graph.op(v_mul_hi_u32_u24, &node.srcs)),
            (v_mul_i32_i24, Type::I64) => Src::pair(low, self.graph.op(v_mul_hi_i32_i24, &node.srcs)),
            _ => low,
        })
    }

    /// A reciprocal square root that is the largest finite number in place of infinity.
    fn clamped_root(&mut self, inst: &Inst, precision: Precision) -> Option<Src> {
        let ([root, min, max], largest) = match precision {
            Precision::Half => return None,
            Precision::Single => ([v_rsq_f32, v_min_f32, v_max_f32], single(f32::MAX)),
            Precision::Double => ([v_rsq_f64, v_min_f64, v_max_f64], double(f64::MAX)),
        };
        let root = self.direct(inst, root)?;
        let bounded = self.graph.op(min, &[largest, root]);
        Some(self.graph.op(max, &[largest.neg(), bounded]))
    }

    /// The instruction for 32 bits also serves for 16.
    fn truth_table(&mut self, args: &[Src]) -> Option<Src> {
        let (table, sources) = args.split_last().filter(|_| args.len() == 4 && args.iter().all(|arg| arg.len == 1))?;
        let modifiers = Modifiers { truth_table: table.imm()? as u8, ..Modifiers::default() };
        Some(self.graph.value(Node::new(v_bitop3_b32, sources).with_modifiers(modifiers)))
    }

    /// Both results are the node's, one after the other.
    fn swap_lanes(&mut self, op: Op, args: &[Src]) -> Option<Src> {
        let &[first @ Src { len: 1, .. }, mut second @ Src { len: 1, .. }, fetches_inactive, bound_ctrl] = args else {
            return None;
        };
        // Each is overwritten in its own register.
        if first == second {
            second = self.graph.value(Node::new(v_mov_b32, &[second]).with_role(Role::Pinned));
        }
        let modifiers = lane_switches(fetches_inactive, bound_ctrl)?;
        Some(self.graph.value(Node { width: 2, modifiers, ..Node::new(op, &[first, second]) }))
    }

    /// The result is the scaled operand, and then whether the quotient must be scaled back, as 0 or 1.
    fn divide_scale(&mut self, precision: Precision, args: &[Src]) -> Option<Src> {
        let &[numerator, denominator, scales_numerator] = args else { return None };
        let op = match precision {
            Precision::Half => return None,
            Precision::Single => v_div_scale_f32,
            Precision::Double => v_div_scale_f64,
        };
        let scaled = if scales_numerator.constant()? == 0 { denominator } else { numerator };
        let node = self.graph.push(Node::new(op, &[scaled, denominator, numerator]));
        let parts = [self.graph.result(node), self.graph.extend_boolean(self.graph.carry(node), Extension::Zero)];
        Some(self.graph.join(&parts))
    }

    fn divide_fma(&mut self, precision: Precision, args: &[Src]) -> Option<Src> {
        let &[a, b, c, scales] = args else { return None };
        let op = match precision {
            Precision::Half => return None,
            Precision::Single => v_div_fmas_f32,
            Precision::Double => v_div_fmas_f64,
        };
        let vcc = self.graph.copy_to_vcc(scales);
        Some(self.graph.op(op, &[a, b, c, vcc]))
    }

    /// Converts one byte of a register, or the two in one of its halves.
    fn widen_float8(&mut self, op: Op, args: &[Src]) -> Option<Src> {
        let &[packed, part] = args else { return None };
        let shift = if op.info().defs[0].size == 2 {
            16 * u32::from(part.constant()? != 0)
        } else {
            8 * part.imm().filter(|&byte| byte < 4)?
        };
        if !self.target.supports(Features::SDWA) {
            let op_sel = (shift / (8 * u32::from(op.info().defs[0].size))) as u8;
            return Some(
                self.graph.value(Node::new(op, &[packed]).with_modifiers(Modifiers { op_sel, ..Modifiers::default() })),
            );
        }
        if self.target.needs_sdwa(op) {
            // SDWA has no room for a literal.
            let packed = if packed.constant().is_some() { self.graph.op(v_mov_b32, &[packed]) } else { packed };
            let modifiers = Modifiers { sdwa: Some(Sdwa::of_byte(shift as u8 / 8)), ..Modifiers::default() };
            return Some(self.graph.value(Node::new(op, &[packed]).with_modifiers(modifiers)));
        }
        let part = self.graph.binary(Binary::LShr, packed, imm(shift));
        Some(self.graph.op(op, &[part]))
    }

    /// Writes two bytes into one half of `old`, or one that is rounded stochastically into any of its bytes.
    fn narrow_to_float8(&mut self, op: Op, args: &[Src]) -> Option<Src> {
        let &[a, b, old, part] = args else { return None };
        let part = match op.has(Flags::FOUR_SELECTS) {
            true => part.imm().filter(|&byte| byte < 4)? as u8,
            false => u8::from(part.constant()? != 0),
        };
        let mut node = Node::new(op, &[a, b, old]);
        // The first two bits are those of the sources.
        node.modifiers.op_sel = part << 2;
        Some(self.graph.value(node))
    }
}
