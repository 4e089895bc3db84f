//! The operand slots that the opcode table is written in.

use super::opcode::{Class, Slot, Type};

macro_rules! slots {
    ($($class:ident: $($name:ident $ty:ident $size:literal),+;)*) => {
        $($(pub const $name: Slot = Slot { class: Class::$class, ty: Type::$ty, size: $size, tied: false };)+)*
    };
}

slots! {
    Vgpr: V Int32 1, V2 Int64 2, V4 Bits 4, V6 Bits 6, V16X Bits 16, V32X Bits 32, V16 Int16 1, VF16 F16 1, VF32 F32 1, VF64 F64 2;
    Vgpr: VP16 PackedInt16 1, VPF16 PackedF16 1, VPF32 PackedF32 2;
    Vgpr: VBF16 Bf16 1, V8 Bits 8, V8F32 F32 8, V8I32 Int32 8, V8F16 F16 8, V8BF16 Bf16 8, V4F16 F16 4, V4BF16 Bf16 4;
    Agpr: A Int32 1;
    Data: D Bits 1, D2 Bits 2, D3 Bits 3, D4 Bits 4, D8 Bits 8, D16 Bits 16, D32 Bits 32;
    Sgpr: S Int32 1, S2 Int64 2, S3 Bits 3, S4 Bits 4, S8 Bits 8, S16 Bits 16, SF16 F16 1, SF32 F32 1;
    Mask: MASK Int64 2;
    ScalarSource: SS Int32 1, SS2 Int64 2, SSF16 F16 1, SSF32 F32 1;
    Source: I16 Int16 1, I32 Int32 1, I64 Int64 2, F16 F16 1, F32 F32 1, F64 F64 2;
    Source: BF16 Bf16 1, PBF16 PackedBf16 1, P16 PackedInt16 1, PF16 PackedF16 1, PF32 PackedF32 2;
    // An MFMA's accumulator: vector registers, or an inline constant for every element.
    Source: C4 F32 4, C16 F32 16, C32 F32 32, C2F64 F64 2, C8F64 F64 8;
    Source: C8F32 F32 8, C8I32 Int32 8, C8F16 F16 8, C8BF16 Bf16 8, C4F16 F16 4, C4BF16 Bf16 4;
    VectorAddress: VADDR Bits 1, VADDR2 Bits 2;
    ScalarAddress: SADDR Bits 1, SADDR2 Bits 2;
    Immediate: IMM Bits 1, K32 Int32 1, KF16 F16 1, KF32 F32 1;
    Label: LABEL Bits 1;
}

const fn tied(slot: Slot) -> Slot {
    Slot { tied: true, ..slot }
}

pub const OLD: Slot = tied(V);
pub const OLDF16: Slot = tied(VF16);
pub const OLDF32: Slot = tied(VF32);
pub const OLDF64: Slot = tied(VF64);
pub const OLDPF16: Slot = tied(VPF16);
pub const OLDD: Slot = tied(D);
pub const OLDD2: Slot = tied(D2);
pub const OLDD4: Slot = tied(D4);
pub const OLDD16: Slot = tied(D16);
pub const SOLD: Slot = tied(S);
pub const SOLD2: Slot = tied(S2);
pub const SOLD4: Slot = tied(S4);
pub const SOLDF16: Slot = tied(SF16);
pub const SOLDF32: Slot = tied(SF32);
pub const OLD8F32: Slot = tied(V8F32);
pub const OLD8I32: Slot = tied(V8I32);
pub const OLD4F16: Slot = tied(V4F16);
pub const OLD4BF16: Slot = tied(V4BF16);
