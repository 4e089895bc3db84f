//! Calls of `llvm.amdgcn.*` intrinsics. Those that look at other lanes or at buffers have files of their own.

use super::Selector;
use super::float::sized;
use crate::llvm::{self, FunctionId, Inst, Type, Value};
use crate::select::graph::integer::Binary;
use crate::select::graph::node::Node;
use crate::select::graph::source::{Src, double, imm, single};
use crate::select::intrinsic::Kind;
use crate::target::{Class, Format, Modifiers, Op, Op::*, Sdwa};

impl Selector<'_, '_> {
    pub fn intrinsic(&mut self, value: Value, inst: &Inst, id: FunctionId) -> Src {
        let name = self.module.functions.get(id.index()).map_or("", |declaration| &declaration.name);
        let Some(kind) = self.intrinsics.kind(id) else {
            let message = format!("`{name}` is not an intrinsic that Regatta can compile for gfx942");
            return self.refuse(
                inst,
                message,
                "the manual lists those that it can; compile the source with -mcpu=gfx942 for a compute target",
            );
        };
        let args: Vec<_> = inst.args.iter().map(|&arg| self.as_data(arg)).collect();
        let ty = inst.args.first().map_or(Type::Void, |&arg| self.source[arg].ty);
        let result = match kind {
            Kind::Direct(op) | Kind::Control(op) => self.direct(inst, op),
            Kind::Sized(forms) if ty.is_float() => self.direct(inst, sized(ty, forms)),
            Kind::Sized(_) => None,
            Kind::SchedulingFence => Some(self.graph.op(sched_barrier, &[])),
            Kind::Hint => Some(Src::UNDEF),
            Kind::ClampedRoot => self.clamped_root(inst, ty),
            Kind::Lanes(lanes) => self.across_lanes(inst, name, lanes, &args),
            Kind::Matrix(op) => self.matrix(op, &args),
            Kind::Buffer(action, indexed) => self.buffer(value, name, action, indexed, &args),
            Kind::ScalarBufferLoad => self.scalar_buffer_load(value, inst, &args),
            Kind::DivideScale => self.divide_scale(ty, &args),
            Kind::DivideFma => self.divide_fma(ty, &args),
            Kind::FromFloat8(op) => self.widen_float8(op, &args),
            Kind::ToFloat8(op) => self.narrow_to_float8(op, &args),
        };
        let fits = |result: &Src| match inst.ty {
            _ if self.facts.users.of(value).is_empty() => true,
            Type::I1 => result.len == 2 && !self.graph.is_vector(*result),
            ty => u32::from(result.len) == ty.units(),
        };
        result.filter(fits).unwrap_or_else(|| {
            let message = format!("`{name}` does not take these operands on gfx942");
            self.refuse(
                inst,
                message,
                "check the types, and that its control operands are constants in range, against LLVM's AMDGPU guide",
            )
        })
    }

    /// A boolean comes as a mask, so that its width gives it away where it does not belong.
    pub fn as_data(&mut self, value: Value) -> Src {
        let src = self.get(value);
        if self.source[value].ty == Type::I1 { self.graph.mask(src) } else { src }
    }

    fn direct(&mut self, inst: &Inst, op: Op) -> Option<Src> {
        let slots = op.info().uses;
        let mut node = Node::new(op, &[]);
        for (&arg, slot) in inst.args.get(..slots.len())?.iter().zip(slots) {
            let src = if slot.ty.is_float() && !slot.ty.is_packed() && op.format() != Format::Vop3p {
                self.float(arg)
            } else {
                self.as_data(arg)
            };
            if src.len != slot.size {
                return None;
            }
            // The hardware reads five bits of a field's offset and width, and the patterns take them at face value.
            let is_field_bound = matches!(op, v_bfe_u32 | v_bfe_i32) && !node.srcs.is_empty();
            node.srcs.push(match slot.class {
                Class::Immediate => imm(src.imm()? & 0xffff),
                _ if is_field_bound => self.graph.shift_amount(src, 31),
                _ => src,
            });
        }
        node.modifiers.clamp = inst.args.get(slots.len()).is_some_and(|&arg| self.source[arg].op == llvm::Op::Const(1));
        let low = self.graph.value(node.clone());
        // The 24-bit multiplications also come with a 64-bit result.
        Some(match (op, inst.ty) {
            (v_mul_u32_u24, Type::I64) => Src::pair(low, self.graph.op(v_mul_hi_u32_u24, &node.srcs)),
            (v_mul_i32_i24, Type::I64) => Src::pair(low, self.graph.op(v_mul_hi_i32_i24, &node.srcs)),
            _ => low,
        })
    }

    /// A reciprocal square root that is the largest finite number in place of infinity.
    fn clamped_root(&mut self, inst: &Inst, ty: Type) -> Option<Src> {
        let ([root, min, max], largest) = match ty {
            Type::F32 => ([v_rsq_f32, v_min_f32, v_max_f32], single(f32::MAX)),
            Type::F64 => ([v_rsq_f64, v_min_f64, v_max_f64], double(f64::MAX)),
            _ => return None,
        };
        let root = self.direct(inst, root)?;
        let bounded = self.graph.op(min, &[largest, root]);
        Some(self.graph.op(max, &[largest.neg(), bounded]))
    }

    fn matrix(&mut self, op: Op, args: &[Src]) -> Option<Src> {
        let &[a, b, mut c, cbsz, abid, blgp] = args else { return None };
        if [a, b, c].iter().zip(op.info().uses).any(|(src, slot)| src.len != slot.size) {
            return None;
        }
        if self.graph.units(&c).iter().all(|&unit| Src::one(unit) == Src::ZERO) {
            c = Src::ZERO;
        } else if c.constant().is_some() {
            c = self.graph.put_in_vgprs(c);
        }
        let mut node = Node::new(op, &[a, b, c]);
        let field = |src: Src, limit| src.imm().filter(|&bits| bits < limit).map(|bits| bits as u8);
        (node.modifiers.cbsz, node.modifiers.abid, node.modifiers.blgp) =
            (field(cbsz, 8)?, field(abid, 16)?, field(blgp, 8)?);
        Some(self.graph.value(node))
    }

    /// The result is the scaled operand, and then whether the quotient must be scaled back, as 0 or 1.
    fn divide_scale(&mut self, ty: Type, args: &[Src]) -> Option<Src> {
        let &[numerator, denominator, which] = args else { return None };
        let op = [(Type::F32, v_div_scale_f32), (Type::F64, v_div_scale_f64)].iter().find(|form| form.0 == ty)?.1;
        let scaled = if which.constant()? == 0 { denominator } else { numerator };
        let node = self.graph.push(Node::new(op, &[scaled, denominator, numerator]));
        let parts = [self.graph.result(node), self.graph.select(self.graph.carry(node), imm(1), Src::ZERO)];
        Some(self.graph.join(&parts))
    }

    fn divide_fma(&mut self, ty: Type, args: &[Src]) -> Option<Src> {
        let &[a, b, c, scales] = args else { return None };
        let op = [(Type::F32, v_div_fmas_f32), (Type::F64, v_div_fmas_f64)].iter().find(|form| form.0 == ty)?.1;
        let mask = self.graph.mask(scales);
        let vcc = self.graph.copy_to_vcc(mask);
        Some(self.graph.op(op, &[a, b, c, vcc]))
    }

    fn widen_float8(&mut self, op: Op, args: &[Src]) -> Option<Src> {
        let &[packed, part] = args else { return None };
        let shift = if op.info().defs[0].size == 2 {
            16 * u32::from(part.constant()? != 0)
        } else {
            8 * part.imm().filter(|&byte| byte < 4)?
        };
        if self.module.target.needs_sdwa(op) {
            // SDWA has no room for a literal.
            let packed = if packed.constant().is_some() { self.graph.op(v_mov_b32, &[packed]) } else { packed };
            let modifiers = Modifiers { sdwa: Some(Sdwa::of_byte(shift as u8 / 8)), ..Modifiers::default() };
            return Some(self.graph.value(Node::new(op, &[packed]).with_modifiers(modifiers)));
        }
        let part = self.graph.binary(Binary::LShr, packed, imm(shift));
        Some(self.graph.op(op, &[part]))
    }

    fn narrow_to_float8(&mut self, op: Op, args: &[Src]) -> Option<Src> {
        let &[a, b, old, high_half] = args else { return None };
        let mut node = Node::new(op, &[a, b, old]);
        node.modifiers.op_sel = if high_half.constant()? == 0 { 0 } else { 1 << 2 };
        Some(self.graph.value(node))
    }
}
