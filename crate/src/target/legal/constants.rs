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
        Type::Int16 | Type::F16 | Type::Bf16 => (bits as i16).into(),
        Type::Int64 | Type::F64 => bits,
        _ => (bits as i32).into(),
    }
}

/// The spelling of an inline float constant.
pub fn inline_float(bits: i64, ty: Type) -> Option<&'static str> {
    inline_float_index(bits, ty).map(|index| INLINE_FLOATS[index].0)
}

fn inline_float_index(bits: i64, ty: Type) -> Option<usize> {
    INLINE_FLOATS.iter().position(|&(_, half, single, double)| match ty {
        // It reads the low half of the f32. All but one are 0 there, and count as that integer.
        Type::Int16 => bits as u32 == single && single as u16 != 0,
        Type::F16 => bits as u16 == half,
        Type::PackedF16 => bits as u32 == u32::from(half),
        Type::Bf16 => u32::from(bits as u16) == single >> 16,
        Type::PackedBf16 => bits as u32 == single >> 16,
        Type::Int64 | Type::F64 => bits as u64 == double,
        _ => bits as u32 == single,
    })
}

/// The operand codes of 0, of -1 and of the first float. The others follow each.
const ZERO_CODE: i64 = 128;
const MINUS_ONE_CODE: i64 = 193;
const FLOAT_CODE: usize = 240;

/// What an operand field holds for an inline constant.
pub fn inline_code(bits: i64, ty: Type) -> Option<u32> {
    match sign_extend(bits, ty) {
        value @ 0..=64 => Some((ZERO_CODE + value) as u32),
        value @ -16..0 => Some((MINUS_ONE_CODE - 1 - value) as u32),
        _ => inline_float_index(bits, ty).map(|index| (FLOAT_CODE + index) as u32),
    }
}

/// The inverse of [`inline_code`].
pub fn inline_value(code: u32, ty: Type) -> Option<i64> {
    match i64::from(code) {
        code @ ZERO_CODE..MINUS_ONE_CODE => Some(code - ZERO_CODE),
        code if (MINUS_ONE_CODE..MINUS_ONE_CODE + 16).contains(&code) => Some(MINUS_ONE_CODE - 1 - code),
        _ => {
            let &(_, half, single, double) = INLINE_FLOATS.get((code as usize).checked_sub(FLOAT_CODE)?)?;
            Some(match ty {
                Type::F16 | Type::PackedF16 => half.into(),
                Type::Bf16 | Type::PackedBf16 => (single >> 16).into(),
                Type::Int64 | Type::F64 => double as i64,
                _ => (single as i32).into(),
            })
        }
    }
}

/// Whether the constant fits in the operand field itself, which uses neither a literal nor the constant bus.
pub fn is_inline(bits: i64, ty: Type) -> bool {
    (-16..=64).contains(&sign_extend(bits, ty)) || inline_float(bits, ty).is_some()
}

/// What the word after an instruction holds for a constant.
pub fn literal_word(bits: i64, ty: Type) -> u32 {
    match ty {
        Type::F64 => (bits >> 32) as u32,
        Type::Int16 | Type::F16 | Type::Bf16 => (bits as u16).into(),
        _ => bits as u32,
    }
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
