//! Floats in the scalar unit, on the GPUs that have them there.
//!
//! Lowering names the vector instruction, and gets its scalar twin if no source is in a VGPR. That keeps uniform floats
//! out of the vector file, and with them the integers and the conditions that are computed from them. A scalar
//! instruction has no modifiers, so one whose source is negated stays in the vector unit, where that is free.

use super::Graph;
use super::legalize::needs_literal;
use super::source::Src;
use crate::target::{Features, Op, Op::*, SourceModifiers, Type};

fn scalar_twin(op: Op) -> Option<Op> {
    Some(match op {
        v_add_f32 => s_add_f32,
        v_sub_f32 => s_sub_f32,
        v_mul_f32 => s_mul_f32,
        v_fma_f32 => s_fmac_f32,
        v_min_f32 => s_min_f32,
        v_max_f32 => s_max_f32,
        v_floor_f32 => s_floor_f32,
        v_ceil_f32 => s_ceil_f32,
        v_trunc_f32 => s_trunc_f32,
        v_rndne_f32 => s_rndne_f32,
        v_cvt_f32_i32 => s_cvt_f32_i32,
        v_cvt_f32_u32 | v_cvt_f32_ubyte0 => s_cvt_f32_u32,
        v_cvt_i32_f32 => s_cvt_i32_f32,
        v_cvt_u32_f32 => s_cvt_u32_f32,
        v_cvt_f32_f16 => s_cvt_f32_f16,
        v_cvt_f16_f32 => s_cvt_f16_f32,
        _ if op.info().uses[0].ty == Type::F32 => s_cmp_lt_f32.with_condition(op.condition()?)?,
        _ => return None,
    })
}

impl Graph<'_> {
    /// A vector instruction on floats, or its scalar twin. The source of `v_cvt_f32_ubyte0` must be a byte.
    pub fn float_op(&mut self, op: Op, srcs: &[Src]) -> Src {
        if !self.target.supports(Features::SCALAR_FLOAT) || self.any_vector(srcs) {
            return self.op(op, srcs);
        }
        match (scalar_twin(op), srcs) {
            (Some(s_add_f32), &[a, b] | &[b, a]) if a.modifiers.is_empty() && b.modifiers == SourceModifiers::NEG => {
                self.op(s_sub_f32, &[a, b.plain()])
            }
            (Some(_), _) if srcs.iter().any(|src| !src.modifiers.is_empty()) => self.op(op, srcs),
            (Some(s_fmac_f32), &[a, b, c])
                if c.imm().is_some() && ![a, b].iter().any(|&x| needs_literal(x, Type::F32)) =>
            {
                self.op(s_fmaak_f32, srcs)
            }
            (Some(twin), _) if twin.condition().is_some() => self.scc(twin, srcs),
            (twin, _) => self.op(twin.unwrap_or(op), srcs),
        }
    }
}
