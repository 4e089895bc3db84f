//! A register that stands for `undef` is read but never written, so it would seem live all the way up to some other
//! value's write. A stand-in definition ends that range where it truly starts.

use std::borrow::Cow;

use crate::ir::{BlockId, Function, Inst, InstId, Operand, Place};
use crate::target::{Op, Reg};

/// The allocated function with a `keep` that writes each such register. Values from `first_made` on are allocation's.
pub fn defined(function: &Function, first_made: usize) -> Cow<'_, Function> {
    // A block, the index of an instruction in it, and a register that is undefined there.
    let mut missing: Vec<(BlockId, usize, Reg)> = Vec::new();
    let mut is_defined = vec![false; function.value_count()];
    for &id in &function.layout {
        for phi in &function[id].phis {
            phi.def.iter().for_each(|value| is_defined[value.index()] = true);
            for (pred, inputs) in &phi.inputs {
                for (_, place) in inputs.iter().zip(&phi.places).filter(|(input, _)| input.is_undef()) {
                    if let Some(Place::Reg(reg)) = *place {
                        missing.push((*pred, function[*pred].insts.len(), reg));
                    }
                }
            }
        }
        for (index, inst) in function[id].insts.iter().enumerate() {
            for source in inst.real_uses() {
                for (value, reg) in source.values.iter().zip(source.regs().into_iter().flat_map(|regs| regs.iter())) {
                    // The result of a copy that needed no move has no definition either, but it has an origin.
                    let stands_for_nothing = function.origin(*value).index() >= first_made;
                    if stands_for_nothing && !std::mem::replace(&mut is_defined[value.index()], true) {
                        missing.push((id, index, reg));
                    }
                }
            }
            inst.defined().for_each(|value| is_defined[value.index()] = true);
        }
    }

    let mut function = Cow::Borrowed(function);
    crate::sort::by_key(&mut missing, |&(_, index, _)| !index);
    for (block, index, reg) in missing {
        // Later passes have taken the ids that follow this function's.
        let keep = Inst::new(InstId(u32::MAX), Op::keep, [Operand::from(reg)], []);
        function.to_mut()[block].insts.insert(index, keep);
    }
    function
}
