//! Four sums of absolute differences at once. One of these has a wider result than any other arithmetic.

use crate::sim::wave::{Wave, lanes_of};
use crate::target::{Arg, Instruction, Op};

pub fn is_one(op: Op) -> bool {
    matches!(op, Op::v_qsad_pk_u16_u8 | Op::v_mqsad_pk_u16_u8 | Op::v_mqsad_u32_u8)
}

pub fn run(inst: &Instruction, wave: &mut Wave) {
    let Arg::Regs(result) = inst.args[0] else { return };
    let (width, skips_zeros) = (8 * u32::from(result.size), inst.op != Op::v_qsad_pk_u16_u8);
    for lane in lanes_of(wave.exec()) {
        let [bytes, reference, start] = [1, 2, 3].map(|index| match inst.args[index] {
            Arg::Regs(regs) if regs.first.is_vector() => {
                regs.iter().zip(0..).map(|(reg, word)| u128::from(wave.vector(reg)[lane]) << (32 * word)).sum()
            }
            scalar => u128::from(wave.scalar(scalar)),
        });
        let mut sums = 0;
        for shift in 0..4 {
            let pairs = ((bytes >> (8 * shift)) as u32).to_le_bytes().into_iter().zip((reference as u32).to_le_bytes());
            let sum: u128 =
                pairs.filter(|&(_, b)| b != 0 || !skips_zeros).map(|(a, b)| u128::from(a.abs_diff(b))).sum();
            sums |= ((start >> (width * shift)).wrapping_add(sum) % (1 << width)) << (width * shift);
        }
        for (reg, word) in result.iter().zip(0..) {
            wave.vector_mut(reg)[lane] = (sums >> (32 * word)) as u32;
        }
    }
}
