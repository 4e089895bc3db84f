//! Joins neighbouring vector instructions into pairs that issue as one (VOPD).
//!
//! The scheduler has brought likely partners together, and the allocator has tried to keep them in different banks. What
//! is left is to ask the target of each two neighbours, from the top, which finds as many pairs as that order allows.
//! LLVM divides the work in the same way, between a mutation of its last scheduler and `GCNCreateVOPD`, but only learns
//! of the banks when the registers have been given out.
//!
//! A pair becomes one instruction, so that waits, hazards and delays see what the hardware does. The function keeps the
//! halves, for explanations.

use crate::analysis::pairs::{Half, RESULT_BANKS};
use crate::analysis::registers::machine_form;
use crate::ir::{Function, Inst, Operand, text};
use crate::target::{Arg, Features, Instruction, Op, Reg, Target};
use crate::trace::pairs::{self as event, Obstacle};
use crate::trace::{Field, Trace};

pub fn run(function: &mut Function, trace: &mut Trace) {
    let target = function.target;
    if !target.supports(Features::DUAL_ISSUE) {
        return;
    }
    for block in function.layout.clone() {
        let insts = std::mem::take(&mut function[block].insts);
        let mut out = Vec::with_capacity(insts.len());
        // Where in `out` the last machine instruction is, if it still looks for a partner.
        let mut single: Option<usize> = None;
        let (mut pairs, mut candidates) = (0, 0);
        for second in insts {
            if Half::of(function, &second).is_none() {
                single = single.filter(|_| second.op == Op::debug_value);
                out.push(second);
                continue;
            }
            candidates += 1;
            if let Some(index) = single.take() {
                let first: &Inst = &out[index];
                let quote = |inst: &Inst| Field::Inst(inst.id, text::inst(function, inst).into());
                match join(target, first, &second) {
                    Ok(pair) => {
                        trace.record(|| event::Joined { first: quote(first), second: quote(&second) });
                        let first = std::mem::replace(&mut out[index], pair);
                        function.pairs.insert(first.id, [first, second]);
                        pairs += 1;
                        continue;
                    }
                    Err(reason) => trace.record(|| event::Refused {
                        first: quote(first),
                        second: quote(&second),
                        reason,
                        why: reason.meaning(),
                    }),
                }
            }
            single = Some(out.len());
            out.push(second);
        }
        function[block].insts = out;
        if pairs > 0 {
            trace.record(|| event::Done { block, pairs, candidates });
        }
    }
}

fn join(target: &Target, first: &Inst, second: &Inst) -> Result<Inst, Obstacle> {
    let [early, late] = [first, second].map(|half| machine_form(target, half).expect("a half makes code"));
    let result = |half: &Inst| half.defs()[0].reg.expect("it has been allocated");
    if late.read().chain(late.written()).any(|regs| regs.contains(result(first))) {
        return Err(Obstacle::Dependent);
    }
    if !first.op.dual_slots().x && !second.op.dual_slots().x {
        return Err(Obstacle::NoLeader);
    }
    let parity = |half: &Inst| u32::from(result(half).index()) % RESULT_BANKS;
    if parity(first) == parity(second) {
        return Err(Obstacle::Parity);
    }
    let pair = target.pair(&early, &late).ok_or(Obstacle::Operands)?;
    Ok(as_inst(&pair, first, second))
}

/// The pair's operands are those of its halves, with their values. The sources that it does not name come last.
fn as_inst(pair: &Instruction, first: &Inst, second: &Inst) -> Inst {
    let operand = |arg: &Arg, own: fn(&Inst) -> &[Operand]| match *arg {
        Arg::Regs(regs) => {
            let found = own(first).iter().chain(own(second)).find(|operand| operand.regs() == Some(regs));
            Operand { tied: None, ..found.expect("a half has the operand").clone() }
        }
        Arg::Imm(bits) => Operand::imm(bits),
        Arg::Off | Arg::Symbol => Operand::off(),
    };
    let results = pair.defs().iter().map(|arg| operand(arg, Inst::defs));
    let named = pair.uses().iter().map(|arg| operand(arg, Inst::uses));
    let is_implied = |source: &&Operand| source.tied.is_some() || source.reg == Some(Reg::VCC);
    let implied = first.uses().iter().chain(second.uses()).filter(is_implied);
    let sources = named.chain(implied.map(|source| Operand { tied: None, ..source.clone() }));
    // The input's own work says more about a line than a move that shares it.
    let main = if first.cause.is_from_allocation() && !second.cause.is_from_allocation() { second } else { first };
    Inst { modifiers: pair.modifiers, ..Inst::new(first.id, pair.op, results, sources).because(main.cause, main.span) }
}
