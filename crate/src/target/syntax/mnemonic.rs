//! The names that the assembler takes for an opcode.

use crate::target::legal::Encoding;
use crate::target::{Features, Format, Op, Target};

const SUFFIXED: [Encoding; 5] = [Encoding::E64Dpp, Encoding::E32, Encoding::E64, Encoding::Dpp, Encoding::Sdwa];

/// The opcode, and the encoding that a suffix asks for. Case does not matter.
pub fn parse_mnemonic(target: &Target, text: &str) -> Option<(Op, Option<Encoding>)> {
    if text.bytes().any(|byte| byte.is_ascii_uppercase()) {
        return parse_mnemonic(target, &text.to_ascii_lowercase());
    }
    let asked = SUFFIXED.into_iter().find(|encoding| text.ends_with(encoding.suffix()));
    let name = &text[..text.len() - asked.map_or(0, |encoding| encoding.suffix().len())];
    Some((target.op(name).or_else(|| alias(target, name))?, asked))
}

/// One half of a dual instruction, by its name there or by itself.
pub fn parse_dual_part(target: &Target, text: &str) -> Option<Op> {
    let text = text.to_ascii_lowercase();
    let name = text.strip_prefix("v_dual").or(text.strip_prefix('v'))?.trim_end_matches("_e32");
    let is_it = |known: &str| known.strip_prefix('v') == Some(name);
    Op::DUAL_PARTS.into_iter().find(|&op| is_it(target.mnemonic(op)) || is_it(op.name()))
}

fn alias(target: &Target, name: &str) -> Option<Op> {
    match name {
        "v_accvgpr_read" => target.op("v_accvgpr_read_b32"),
        "v_accvgpr_write" => target.op("v_accvgpr_write_b32"),
        _ if name.starts_with("v_dual_") && target.has(Op::v_dual) => parse_dual_part(target, name).map(|_| Op::v_dual),
        _ if target.supports(Features::RDNA) => target.op_by_older_name(name),
        _ => {
            let is_meant = |&op: &Op| {
                op.format() == Format::Mfma
                    && target.has(op)
                    && older_matrix_name(target.mnemonic(op)).replace('_', "")
                        == name.trim_end_matches("_1k").replace('_', "")
            };
            Op::ALL.iter().copied().find(is_meant)
        }
    }
}

/// Earlier GPUs ran the shape and the sources' type together and left out the number of blocks, and libraries still
/// write that: `v_mfma_f32_32x32x1f32` for `v_mfma_f32_32x32x1_2b_f32`.
pub(super) fn older_matrix_name(mnemonic: &str) -> String {
    let is_block_count = |part: &str| part.strip_suffix('b').is_some_and(|count| count.parse::<u8>().is_ok());
    let parts: Vec<&str> = mnemonic.split('_').filter(|part| !is_block_count(part)).collect();
    let (up_to_shape, types) = parts.split_at(parts.len().min(4));
    up_to_shape.join("_") + &types.join("_")
}
