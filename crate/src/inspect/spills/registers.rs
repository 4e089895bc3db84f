//! Spills that stay in registers: a VGPR in an AGPR, and an SGPR in one lane of a VGPR.

use std::collections::BTreeMap;

use cranelift_entity::EntityRef;

use super::pairing::{CellAccess, Pairer, nearest};
use super::{Slot, Spills, Transfer};
use crate::inspect::partition::Partition;
use crate::inspect::{Code, Inspection, ValueId, Values, first_source};
use crate::target::{Arg, Bank, Format, Instruction, Op};

/// What the code does with some AGPR values that are copies of one another.
#[derive(Clone, Default)]
struct AgprUse {
    writes: Vec<u32>,
    reads: Vec<u32>,
    has_product: bool,
    /// A load or a store names one of them.
    has_other: bool,
}

/// A value is spilled to an AGPR if it is copied there from a VGPR and later back, and no matrix product has it in
/// between. If memory accesses use the AGPR too, it may as well be the value's home, so the spill is a guess.
/// A fragment of a function may have only one half of a pair, which is a guess too.
pub fn in_agprs(code: Code, values: &Values, is_fragment: bool) -> Vec<Transfer> {
    let mut copies = Partition::new(values.list.len());
    for (statement, _) in code.insts().filter(|(_, inst)| inst.op == Op::v_accvgpr_mov_b32) {
        unite_operands(&mut copies, values, statement, 0, 1);
    }
    let mut uses: BTreeMap<usize, AgprUse> = BTreeMap::new();
    for (id, value) in values.list.iter().filter(|(_, value)| value.regs.first.bank() == Bank::Agpr) {
        let found = uses.entry(copies.root(id.index())).or_default();
        for &statement in value.writes.iter().chain(&value.reads) {
            let Some(inst) = code.inst(statement as usize) else { continue };
            match inst.op {
                Op::v_accvgpr_write_b32 if inst.args[1].is_vector() => found.writes.push(statement),
                Op::v_accvgpr_read_b32 => found.reads.push(statement),
                Op::v_accvgpr_write_b32 | Op::v_accvgpr_mov_b32 => {}
                op if op.format() == Format::Mfma => found.has_product = true,
                _ => found.has_other = true,
            }
        }
    }

    let mut transfers = Vec::new();
    for mut found in uses.into_values() {
        let is_unpaired = found.writes.is_empty() || found.reads.is_empty();
        if found.has_product || (is_unpaired && (!is_fragment || found.has_other)) {
            continue;
        }
        found.writes.sort_unstable();
        found.reads.sort_unstable();
        for (own, others, is_store) in [(&found.writes, &found.reads, true), (&found.reads, &found.writes, false)] {
            let (agpr_arg, vgpr_arg) = if is_store { (0, 1) } else { (1, 0) };
            for statement in own.iter().map(|&statement| statement as usize) {
                let regs = |arg: usize| code.inst(statement)?.args[arg].regs();
                let (Some(agpr), Some(regs)) = (regs(agpr_arg), regs(vgpr_arg)) else { continue };
                transfers.push(Transfer {
                    statement,
                    is_store,
                    slot: Slot::Agpr(agpr.first),
                    regs,
                    value: values.in_operand(statement, vgpr_arg).next(),
                    is_guess: found.has_other || is_unpaired,
                    partners: nearest(others, statement),
                });
            }
        }
    }
    transfers
}

fn unite_operands(partition: &mut Partition, values: &Values, statement: usize, result: usize, source: usize) {
    for (result, source) in values.in_operand(statement, result).zip(values.in_operand(statement, source)) {
        partition.unite(result.index(), source.index());
    }
}

/// The move of an SGPR to or from a lane whose number is a constant.
fn lane_transfer(statement: usize, inst: &Instruction, values: &Values) -> Option<(Transfer, ValueId)> {
    let (is_store, vgpr_arg, sgpr_arg) = match inst.op {
        Op::v_writelane_b32 => (true, 0, 1),
        Op::v_readlane_b32 => (false, 1, 0),
        _ => return None,
    };
    let Arg::Imm(lane) = inst.args[2] else { return None };
    let transfer = Transfer {
        statement,
        is_store,
        slot: Slot::Lane(inst.args[vgpr_arg].regs()?.first, lane as u8),
        regs: inst.args[sgpr_arg].regs()?,
        value: values.in_operand(statement, sgpr_arg).next(),
        is_guess: false,
        partners: Default::default(),
    };
    Some((transfer, values.in_operand(statement, vgpr_arg).next()?))
}

/// An SGPR is spilled if it is written to a lane and read back from it. The VGPR, its *carrier*, may be copied or
/// spilled in between. If anything else reads the carrier, the program may be building a vector, so the spill is a guess.
pub fn in_lanes(code: Code, inspection: &Inspection, values: &Values, vector_spills: &Spills) -> Vec<Transfer> {
    let mut found: Vec<_> =
        code.insts().filter_map(|(statement, inst)| lane_transfer(statement, inst, values)).collect();
    let is_fragment = inspection.resources.is_fragment;
    if !is_fragment && !found.iter().any(|(transfer, _)| transfer.is_store) {
        return Vec::new();
    }
    let copies = |inst: &Instruction| match inst.modifiers.pair {
        Some(ops) => ops.map(|op| op == Op::v_mov_b32),
        None => [inst.op == Op::v_mov_b32 && inst.modifiers.is_empty(), false],
    };
    let mut carriers = Partition::new(values.list.len());
    for (statement, inst) in code.insts() {
        for result in (0..2).filter(|&result| copies(inst)[result]) {
            unite_operands(&mut carriers, values, statement, result, first_source(inst, result));
        }
    }
    for reload in vector_spills.transfers.iter().filter(|transfer| !transfer.is_store) {
        let stored = reload.partners.iter().filter_map(|&store| vector_spills.at(store as usize)?.value);
        for (stored, reloaded) in stored.zip(std::iter::repeat(reload.value).map_while(|value| value)) {
            carriers.unite(stored.index(), reloaded.index());
        }
    }
    let mut has_other_use = vec![false; values.list.len()];
    for (id, value) in values.list.iter() {
        let only_carries = |&statement: &u32| {
            let is_harmless = |inst: &Instruction| {
                let is_source =
                    |result| values.in_operand(statement as usize, first_source(inst, result)).any(|it| it == id);
                (0..2).any(|result| copies(inst)[result] && is_source(result))
                    || matches!(inst.op, Op::v_writelane_b32 | Op::v_readlane_b32)
            };
            code.inst(statement as usize).is_some_and(is_harmless) || vector_spills.at(statement as usize).is_some()
        };
        has_other_use[carriers.root(id.index())] |= !value.reads.iter().all(only_carries);
    }

    let mut cells: BTreeMap<(usize, u8), Vec<usize>> = BTreeMap::new();
    for (number, (transfer, carrier)) in found.iter().enumerate() {
        if let Slot::Lane(_, lane) = transfer.slot {
            cells.entry((carriers.root(carrier.index()), lane)).or_default().push(number);
        }
    }
    let (mut pairer, mut is_reloaded) = (Pairer::new(&inspection.liveness.graph, true), vec![false; values.list.len()]);
    for ((carrier, _), numbers) in cells {
        let access =
            |&number: &usize| CellAccess { statement: found[number].0.statement, is_store: found[number].0.is_store };
        let pairing = pairer.pair(&numbers.iter().map(access).collect::<Vec<_>>());
        for (number, partners) in numbers.into_iter().zip(pairing.partners) {
            is_reloaded[carrier] |= !partners.is_empty();
            found[number].0.partners = partners;
        }
    }

    let mut transfers = Vec::new();
    for (transfer, carrier) in found {
        let (is_input, carrier) = (values.list[carrier].is_input, carriers.root(carrier.index()));
        // Of a tuple that is spilled whole, only a part may be needed again.
        let is_spare = transfer.is_store && is_reloaded[carrier] && !has_other_use[carrier];
        if !transfer.partners.is_empty() || is_spare {
            transfers.push(Transfer { is_guess: has_other_use[carrier], ..transfer });
        } else if is_fragment && is_input && !has_other_use[carrier] {
            transfers.push(Transfer { is_guess: true, ..transfer });
        }
    }
    transfers
}
