//! Inline constants and literals.

use crate::target::Type;

/// The floats that cost nothing: their spelling and their bits as f16, f32 and f64.
const INLINE_FLOATS: [(&str, u16, u32, u64); 9] = [
    ("0.5", 0x3800, 0x3f00_0000, 0x3fe0 << 48),
    ("-0.5", 0xb800, 0xbf00_0000, 0xbfe0 << 48),
    ("1.0", 0x3c00, 0x3f80_0000, 0x3ff0 << 48),
    ("-1.0", 0xbc00, 0xbf80_0000, 0xbff0 << 48),
    ("2.0", 0x4000, 0x4000_0000, 0x4000 << 48),
    ("-2.0", 0xc000, 0xc000_0000, 0xc000 << 48),
    ("4.0", 0x4400, 0x4080_0000, 0x4010 << 48),
    ("-4.0", 0xc400, 0xc080_0000, 0xc010 << 48),
    ("0.15915494309189532", 0x3118, 0x3e22_f983, 0x3fc4_5f30_6dc9_c882),
];

/// The constant as a signed integer of the operand's width. A packed operand's constant is one 32-bit word.
pub fn sign_extend(bits: i64, ty: Type) -> i64 {
    match ty {
        Type::Int16 | Type::F16 => (bits as i16).into(),
        Type::Int64 | Type::F64 => bits,
        _ => (bits as i32).into(),
    }
}

/// The spelling of an inline float constant.
pub fn inline_float(bits: i64, ty: Type) -> Option<&'static str> {
    let found = INLINE_FLOATS.iter().find(|&&(_, half, single, double)| match ty {
        // It reads the low half of the f32. All but one are 0 there, and count as that integer.
        Type::Int16 => bits as u32 == single && single as u16 != 0,
        Type::F16 => bits as u16 == half,
        Type::PackedF16 => bits as u32 == u32::from(half),
        Type::Int64 | Type::F64 => bits as u64 == double,
        _ => bits as u32 == single,
    });
    found.map(|entry| entry.0)
}

/// Whether the constant fits in the operand field itself, which uses neither a literal nor the constant bus.
pub fn is_inline(bits: i64, ty: Type) -> bool {
    (-16..=64).contains(&sign_extend(bits, ty)) || inline_float(bits, ty).is_some()
}

/// Whether a 32-bit literal gives this constant, however the instruction widens it.
pub fn is_literal(bits: i64, ty: Type) -> bool {
    match ty {
        Type::Int64 => (0..=i64::from(i32::MAX)).contains(&bits),
        // The assembler would take such a high word for an inline integer.
        Type::F64 => bits as u32 == 0 && !(1..=64).contains(&(bits >> 32)),
        _ => true,
    }
}
