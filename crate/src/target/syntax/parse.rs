//! Parsing. An error says what is wrong; the caller knows where.

use super::{OUTPUT_SCALES, SELECTORS, UNUSED_BITS, cache, dpp, immediates, selects};
use crate::target::reg::{SPECIAL_NAMES, SYSTEM_NAMES};
use crate::target::{
    Bank, Cache, Class, Dpp, Features, Flags, Modifiers, Op, Reg, RegRange, Sdwa, Slot, SourceModifiers, Target, Type,
    legal,
};

/// Decimal, `0x` hexadecimal or `0b` binary, with an optional minus sign. Values up to 2^64 wrap.
pub fn parse_integer(text: &str) -> Option<i64> {
    let (is_negative, digits) = text.strip_prefix('-').map_or((false, text), |rest| (true, rest));
    let (radix, digits) = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &digits[2..]),
        [b'0', b'b' | b'B', ..] => (2, &digits[2..]),
        _ => (10, digits),
    };
    let magnitude = u64::from_str_radix(digits, radix).ok()? as i64;
    Some(if is_negative { magnitude.wrapping_neg() } else { magnitude })
}

/// `v7`, `s[4:7]`, `a[2]`, `vcc` and the like. `None` also for a number beyond the register file.
pub fn parse_register(text: &str) -> Option<RegRange> {
    let Some((bank, numbers)) = split_register_file(text) else {
        return find_name(&SPECIAL_NAMES, text);
    };
    let (first, last) = match numbers.strip_prefix('[') {
        Some(rest) => {
            let inside = rest.strip_suffix(']')?;
            inside.split_once(':').unwrap_or((inside, inside))
        }
        None => (numbers, numbers),
    };
    register_range(bank, first.trim().parse().ok()?, last.trim().parse().ok()?)
}

/// `ttmp3`, `flat_scratch` and the like, which Regatta IR does not have.
pub fn parse_system_register(text: &str) -> Option<RegRange> {
    match text.strip_prefix("ttmp") {
        Some(number) => number.parse().ok().and_then(|number| register_range(Bank::Special, number, number)),
        None => find_name(&SYSTEM_NAMES, text),
    }
}

fn find_name(names: &[(&str, RegRange)], text: &str) -> Option<RegRange> {
    // The registers that can only be read have a name with `src_` and one without.
    let is_named = |name: &str| name.trim_start_matches("src_") == text.strip_prefix("src_").unwrap_or(text);
    names.iter().find(|entry| is_named(entry.0)).map(|entry| entry.1)
}

/// The file that a name such as `v7`, `acc[0:3]` or a lone `s` is in, and what follows its letters.
pub fn split_register_file(text: &str) -> Option<(Bank, &str)> {
    let (bank, rest) = match text.as_bytes() {
        [b's', ..] => (Bank::Sgpr, &text[1..]),
        [b'v', ..] => (Bank::Vgpr, &text[1..]),
        [b'a', b'c', b'c', ..] => (Bank::Agpr, &text[3..]),
        [b'a', ..] => (Bank::Agpr, &text[1..]),
        _ => return None,
    };
    Some((bank, rest)).filter(|_| matches!(rest.as_bytes(), [] | [b'0'..=b'9' | b'[', ..]))
}

/// The registers from `first` to `last` of a numbered file, if there are such. The special file is the trap handler's.
pub fn register_range(bank: Bank, first: i64, last: i64) -> Option<RegRange> {
    const MAX_TUPLE: i64 = 32;
    let (base, count) = match bank {
        Bank::Sgpr => (Reg::sgpr(0), Reg::SGPRS),
        Bank::Vgpr => (Reg::vgpr(0), Reg::VGPRS),
        Bank::Agpr => (Reg::agpr(0), Reg::VGPRS),
        Bank::Special => (Reg::TTMP, Reg::TTMPS),
    };
    if first < 0 || last < first || last >= i64::from(count) || last - first >= MAX_TUPLE {
        return None;
    }
    Some(base.offset(first as usize).range((last - first + 1) as usize))
}

/// A constant as the assembler encodes it, which is not always the number that was written.
pub fn assemble_constant(target: &Target, text: &str, op: Op, slot: Slot) -> Result<i64, String> {
    if op.is_mix() {
        // The assembler reads these as f16 operands. An inline float is kept as an f32, the type of the slot.
        let half = parse_constant(target, text, op, Slot { ty: Type::F16, ..slot })?;
        return match legal::inline_float(half, Type::F16) {
            Some(spelling) => parse_constant(target, spelling, op, slot),
            None if legal::is_inline(half, Type::F16) => Ok(legal::sign_extend(half, Type::F16)),
            None => Ok(half & 0xffff),
        };
    }
    // To the assembler, this instruction's power is an f16 too.
    let spelled = if op == Op::v_ldexp_f16 { Slot { ty: Type::F16, ..slot } } else { slot };
    let bits = parse_constant(target, text, op, spelled)?;
    let is_inline = legal::is_inline(bits, slot.ty);
    Ok(match slot.ty {
        // `0xffff` is the inline -1, which also fills the high half.
        Type::F16 | Type::Bf16 if is_inline && legal::inline_float(bits, slot.ty).is_none() => {
            legal::sign_extend(bits, slot.ty)
        }
        // A literal has 32 bits: the low ones of an integer, and the high ones of a float.
        Type::Int64 if !is_inline && i32::try_from(bits).is_ok() => bits & 0xffff_ffff,
        Type::F64 if !is_inline && parse_integer(text).is_none() => bits & !0xffff_ffff,
        _ => bits,
    })
}

/// A constant's bits as the slot reads them. As in the assembler, a short integer for an f64 is its high word.
pub fn parse_constant(target: &Target, text: &str, op: Op, slot: Slot) -> Result<i64, String> {
    let wrong = || format!("`{text}` is not a constant that {} can take here", target.name_of(op));
    if let Some(value) = parse_integer(text) {
        let is_short = text.len() < 18 && (-(1 << 31)..1 << 32).contains(&value);
        return match slot.ty {
            Type::F64 if is_short && !(-16..=64).contains(&value) => Ok(value << 32),
            Type::F64 | Type::Int64 => Ok(value),
            Type::Int16 | Type::F16 | Type::Bf16 if !(-(1 << 15)..1 << 16).contains(&i64::from(value as i32)) => {
                Err(wrong())
            }
            _ if (-(1 << 31)..1 << 32).contains(&value) => Ok((value as i32).into()),
            _ => Err(format!("`{text}` does not fit in 32 bits")),
        };
    }
    if slot.class == Class::Immediate && slot.ty == Type::Bits {
        let call = match op {
            Op::s_waitcnt => immediates::parse_waitcnt(&target.counters, text),
            Op::s_waitcnt_depctr => immediates::parse_dependency_wait(text),
            Op::s_delay_alu => immediates::parse_delay(text),
            _ if op.sends_message() => immediates::parse_sendmsg(target, text),
            _ if op.has(Flags::INDEXES) => immediates::parse_gpr_idx(text),
            _ => immediates::parse_hwreg(target, text),
        };
        return call.ok_or_else(wrong);
    }
    let is_number = text.trim_start_matches('-').starts_with(|first: char| first.is_ascii_digit());
    // Digits alone are an integer, however many there are.
    let value: f64 = text.parse().ok().filter(|_| is_number && text.contains(['.', 'e', 'E'])).ok_or_else(wrong)?;
    let (half, single) = (half::f16::from_f64(value), value as f32);
    let (bits, rounded) = match slot.ty {
        Type::F64 | Type::Int64 => (value.to_bits() as i64, value),
        Type::F16 | Type::PackedF16 => (half.to_bits().into(), half.to_f64()),
        // The inline 1 / 2π is cut off, where any other number is rounded.
        Type::Bf16 | Type::PackedBf16 if legal::inline_float(single.to_bits().into(), Type::F32).is_some() => {
            ((single.to_bits() >> 16).into(), value)
        }
        Type::Bf16 | Type::PackedBf16 => (half::bf16::from_f64(value).to_bits().into(), single.into()),
        _ => (legal::sign_extend(single.to_bits().into(), Type::F32), single.into()),
    };
    if rounded.is_infinite() || (rounded == 0.0 && value != 0.0) {
        return Err(format!("`{text}` is beyond the range of the floats that {} takes here", target.name_of(op)));
    }
    Ok(bits)
}

/// Takes `-x`, `|x|`, `neg(x)`, `abs(x)` and `sext(x)` off a source. A number keeps its own minus sign.
pub fn parse_source(text: &str) -> (&str, SourceModifiers) {
    fn between<'a>(text: &'a str, open: &str, close: char) -> Option<&'a str> {
        text.strip_prefix(open)?.strip_suffix(close).map(str::trim)
    }
    let (mut text, mut modifiers) = (text, SourceModifiers::empty());
    if !text.starts_with('-') && !text.ends_with([')', '|']) {
        return (text, modifiers);
    }
    let minus = text.strip_prefix('-').filter(|rest| !rest.starts_with(|first: char| first.is_ascii_digit()));
    if let Some(inner) = minus.or(between(text, "neg(", ')')) {
        (text, modifiers) = (inner, SourceModifiers::NEG);
    }
    if let Some(inner) = between(text, "|", '|').or(between(text, "abs(", ')')) {
        (text, modifiers) = (inner, modifiers | SourceModifiers::ABS);
    }
    between(text, "sext(", ')').map_or((text, modifiers), |inner| (inner, modifiers | SourceModifiers::SEXT))
}

/// The pieces between separators that are outside brackets and quotes, trimmed.
pub fn split_outside_brackets(text: &str, is_separator: impl Fn(u8) -> bool) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest?;
        let (mut depth, mut quoted, mut escaped) = (0usize, false, false);
        let end = text.bytes().position(|byte| {
            match byte {
                _ if escaped => escaped = false,
                b'0'..=b'9' | b'a'..=b'z' => {}
                b'\\' => escaped = quoted,
                b'"' => quoted = !quoted,
                b'(' | b'[' | b'{' if !quoted => depth += 1,
                b')' | b']' | b'}' if !quoted => depth = depth.saturating_sub(1),
                _ => return !quoted && depth == 0 && is_separator(byte),
            }
            false
        });
        rest = end.map(|end| &text[end + 1..]);
        Some(text[..end.unwrap_or(text.len())].trim())
    })
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    split_outside_brackets(text, |byte| byte.is_ascii_whitespace()).filter(|word| !word.is_empty())
}

const MODIFIER_NAMES: &str = "offset offset0 offset1 offen idxen sc0 sc1 nt glc clamp mul div op_sel op_sel_hi neg_lo \
    neg_hi dst_sel dst_unused src0_sel src1_sel quad_perm bank_mask bound_ctrl cbsz abid blgp lds gds neg format \
    bitop3 fi slc dlc scc th scope dpp8 index_key byte_sel";

/// The modifiers that have no value.
const FLAGS: [&str; 13] =
    ["offen", "idxen", "glc", "slc", "dlc", "sc0", "sc1", "nt", "clamp", "row_mirror", "row_half_mirror", "lds", "gds"];

/// Whether the word is a modifier by itself.
pub fn is_flag(word: &str) -> bool {
    FLAGS.contains(&word) || is_cleared_flag(word)
}

/// `nosc0` and its like, which say what is so anyway.
pub fn is_cleared_flag(word: &str) -> bool {
    word.strip_prefix("no").is_some_and(|flag| FLAGS.contains(&flag))
}

fn is_modifier(word: &str) -> bool {
    let name = word.split(':').next().unwrap_or(word);
    MODIFIER_NAMES.split(' ').any(|known| known == name) || name.starts_with("row_") || name.starts_with("wave_")
}

/// Splits what follows a mnemonic into its operands and the text of its modifiers. All are slices of `text`.
pub fn split_operands(text: &str) -> (Vec<&str>, &str) {
    let mut operands: Vec<&str> = split_outside_brackets(text, |byte| byte == b',').collect();
    let last = operands.pop().unwrap_or(text);
    // A symbol may be called `offset`; only a cache instruction starts with a modifier.
    let is_alone = operands.is_empty() && matches!(last.split([' ', '\t', ':']).next(), Some("sc0" | "sc1" | "scope"));
    let has_words = is_alone || last.bytes().any(|byte| byte.is_ascii_whitespace());
    let first_modifier =
        has_words.then(|| words(last).skip(usize::from(!is_alone)).find(|word| is_modifier(word))).flatten();
    let split = first_modifier.map_or(last.len(), |word| word.as_ptr() as usize - last.as_ptr() as usize);
    let (operand, modifiers) = last.split_at(split);
    if !operand.is_empty() || !operands.is_empty() {
        operands.push(operand.trim_end());
    }
    (operands, modifiers)
}

pub fn parse_modifiers(target: &Target, text: &str, op: Op) -> Result<Modifiers, String> {
    let mut modifiers = Modifiers::default();
    // `clamp` stands before the selects, and is one of the things that they allow.
    if text.contains("src0_sel") || text.contains("dst_sel") {
        modifiers.sdwa = Some(Sdwa::WHOLE).filter(|_| target.has_two_encodings(op));
    }
    for word in words(text) {
        parse_modifier(target, word, op, &mut modifiers)
            .filter(|()| legal::has_fields_for(target, op, &modifiers))
            .ok_or_else(|| format!("`{word}` is not a modifier that {} can take", target.name_of(op)))?;
    }
    if text.contains("_BYPASS") != (modifiers.cache == Cache::with_hint(3, 3) && text.contains("SCOPE_SYS"))
        && !op.is_atomic()
        && target.supports(Features::TEMPORAL_HINTS)
    {
        return Err("with `scope:SCOPE_SYS`, and only with that, the hints `LU` and `WB` are `BYPASS`".into());
    }
    if modifiers.dpp.is_some_and(|dpp| !dpp.is_valid()) {
        return Err("a DPP instruction needs a control, such as `row_shr:1` or `quad_perm:[1,0,3,2]`".into());
    }
    Ok(modifiers)
}

fn parse_bits(text: &str) -> Option<u8> {
    dpp::parse_list(text, 1, 4).map(|bits| bits as u8)
}

fn parse_modifier(target: &Target, word: &str, op: Op, modifiers: &mut Modifiers) -> Option<()> {
    let (name, value) = word.split_once(':').unwrap_or((word, ""));
    let small = |max: i64| parse_integer(value).filter(|number| (0..=max).contains(number)).map(|number| number as u8);
    let offset = || i32::try_from(parse_integer(value).or_else(|| immediates::parse_swizzle(value))?).ok();
    match name {
        "offset" if op.format().is_memory() && !op.has_two_offsets() => modifiers.offset = offset()?,
        "offset0" if op.has_two_offsets() => modifiers.offset = offset()?,
        "offset1" => modifiers.offset1 = small(255)?,
        "offen" | "idxen" | "clamp" if word != name => return None,
        "offen" => modifiers.offen = true,
        "idxen" => modifiers.idxen = true,
        "glc" | "slc" | "dlc" | "scc" | "sc0" | "sc1" | "nt" | "th" | "scope" => {
            modifiers.cache |= cache::parse(target, op, word)?
        }
        "cbsz" => modifiers.cbsz = small(7)?,
        "abid" => modifiers.abid = small(15)?,
        "blgp" if !target.negates_by_blgp(op) => modifiers.blgp = small(7)?,
        "neg" if target.negates_by_blgp(op) => modifiers.blgp = parse_bits(value).filter(|&signs| signs < 8)?,
        // These two are part of their rows.
        "lds" if word == name && target.spells_lds(op) => {}
        "gds" if word == name && op.has(Flags::GWS) => {}
        "dfmt" | "nfmt" if target.supports(Features::RDNA) => return None,
        "format" | "dfmt" | "nfmt" if op.has(Flags::TYPED) => {
            let before = modifiers.format.unwrap_or(Modifiers::DEFAULT_FORMAT);
            let format = match name {
                "dfmt" => before & !15 | small(15)?,
                "nfmt" => before & 15 | small(7)? << 4,
                _ => immediates::parse_buffer_format(target, value)?,
            };
            modifiers.format = Some(format).filter(|&format| format != Modifiers::DEFAULT_FORMAT);
        }
        "clamp" => modifiers.clamp = true,
        "mul" | "div" => modifiers.omod = OUTPUT_SCALES.iter().position(|&scale| scale == word)? as u8,
        "bitop3" => modifiers.truth_table = small(255)?,
        "fi" | "bound_ctrl" if op.has(Flags::SWAPS_LANES) => {
            modifiers.op_sel |= selects::parse(target, op, name, value)?
        }
        "op_sel" | "index_key" | "byte_sel" => modifiers.op_sel = selects::parse(target, op, name, value)?,
        "op_sel_hi" => modifiers.op_sel_hi = Some(parse_bits(value)?),
        "neg_lo" => modifiers.neg_lo = parse_bits(value)?,
        "neg_hi" => modifiers.neg_hi = parse_bits(value)?,
        "dst_sel" | "dst_unused" | "src0_sel" | "src1_sel" => {
            let sdwa = modifiers.sdwa.get_or_insert(Sdwa::WHOLE);
            let (field, names) = match name {
                "dst_sel" => (&mut sdwa.dst_sel, &SELECTORS[..]),
                "dst_unused" => (&mut sdwa.dst_unused, &UNUSED_BITS[..]),
                _ => (&mut sdwa.src_sel[usize::from(name == "src1_sel")], &SELECTORS[..]),
            };
            *field = names.iter().position(|&known| known == value)? as u8;
        }
        _ => dpp::parse(target, word, modifiers.dpp.get_or_insert(Dpp::new(u32::MAX)))?,
    }
    Some(())
}
