//! The checker, proved by mutation: each test spoils a correct allocation in one way, and the checker must object.

use regatta::check::Reference;
use regatta::ir::{BlockId, Cause, Function, Inst, Operand};
use regatta::target::{Op, Reg, RegRange};
use regatta::{Allocator, Options, Pass};

use crate::gallery::example;
use crate::support::{ALLOCATORS, compile, gpu, options};

struct Allocation {
    reference: Reference,
    function: Function,
}

fn allocate(source: &str, function: usize, options: Options) -> Allocation {
    let mut snapshots =
        compile(source, &Options { snapshots: vec![Pass::Schedule, Pass::Allocate], ..options }).snapshots;
    let reference = Reference::capture(&snapshots[0].1.functions[function]);
    let allocation = Allocation { reference, function: snapshots[1].1.functions.swap_remove(function) };
    assert_eq!(allocation.objection(|_| {}), None);
    allocation
}

impl Allocation {
    fn objection(&self, mutate: impl FnOnce(&mut Function)) -> Option<String> {
        let mut function = self.function.clone();
        mutate(&mut function);
        self.reference.check(&mut function).err().map(|fault| fault.message)
    }

    /// Every instruction of a kind; there is at least one.
    #[track_caller]
    fn find(&self, wanted: impl Fn(&Inst) -> bool) -> Vec<(BlockId, usize)> {
        let function = &self.function;
        let all =
            function.layout.iter().flat_map(|&block| (0..function[block].insts.len()).map(move |index| (block, index)));
        let found: Vec<_> = all.filter(|&(block, index)| wanted(&function[block].insts[index])).collect();
        assert!(!found.is_empty(), "there is nothing to spoil");
        found
    }

    #[track_caller]
    fn refuses_each(
        &self,
        wanted: impl Fn(&Inst) -> bool,
        mutate: impl Fn(&mut Function, BlockId, usize),
        because: &str,
    ) {
        for (block, index) in self.find(wanted) {
            let objection = self.objection(|function| mutate(function, block, index));
            let inst = &self.function[block].insts[index];
            assert!(objection.as_ref().is_some_and(|message| message.contains(because)), "{objection:?} for {inst:?}");
        }
    }
}

/// Three values cross a divergent branch that needs all four registers for itself.
const BRANCH: &str = "
    kernel k(%data: u32*)
      %at = v_lshlrev_b32 4, %tid
      %q = global_load_dwordx3 %at, %data
      %some = v_cmp_lt_u32 7, %q[0]
      br %some, inside, done
    inside:
      %r = global_load_dwordx3 %at, %data offset:1024
      %sum = v_add3_u32 %r[0], %r[1], %r[2]
      global_store_dword %at, %sum, %data
    done:
      %p = phi [%q[0], entry], [%sum, inside]
      %all = v_add3_u32 %p, %q[1], %q[2]
      global_store_dword %at, %all, %data offset:4";

fn crowded(allocator: Allocator) -> Allocation {
    allocate(BRANCH, 0, options(allocator, 5))
}

fn is_vector_spill(inst: &Inst) -> bool {
    matches!(inst.cause, Cause::Spill(..)) && inst.op != Op::v_writelane_b32
}

fn remove(function: &mut Function, block: BlockId, index: usize) {
    function[block].insts.remove(index);
}

fn insert(function: &mut Function, block: BlockId, index: usize, op: Op, result: Operand, sources: Vec<Operand>) {
    let mut inst = function.new_inst(op, [result], sources);
    inst.cause = Cause::PhiCopy;
    function[block].insts.insert(index, inst);
}

#[test]
fn a_corrupted_register_is_refused() {
    for allocator in ALLOCATORS {
        let allocation = crowded(allocator);
        for operand in 0..4 {
            let corrupt = |function: &mut Function, block: BlockId, index: usize| {
                // Any other register might happen to hold a copy of the right value.
                let operands = &mut function[block].insts[index].operands;
                let wrong = operands[1..].iter().map(|source| source.reg).find(|&reg| reg != operands[operand].reg);
                operands[operand].reg = wrong.unwrap();
            };
            allocation.refuses_each(|inst| inst.op == Op::v_add3_u32, corrupt, "the checker refused");
        }
    }
}

#[test]
fn a_dropped_reload_or_spill_is_refused() {
    // The other two allocators also reload what a register happens to hold still.
    crowded(Allocator::Ssa).refuses_each(|inst| matches!(inst.cause, Cause::Reload(..)), remove, "needs");
    for allocator in ALLOCATORS {
        crowded(allocator).refuses_each(is_vector_spill, remove, "needs");
    }
}

#[test]
fn a_spill_moved_across_a_change_of_mask_is_refused() {
    for allocator in ALLOCATORS {
        let allocation = crowded(allocator);
        let (narrowing, _) = allocation.find(Inst::writes_exec)[0];
        let sink = |function: &mut Function, block: BlockId, index: usize| {
            let spill = function[block].insts.remove(index);
            function[narrowing].insts.push(spill);
        };
        allocation.refuses_each(is_vector_spill, sink, "mask block");
    }
}

#[test]
fn a_spill_that_only_one_side_of_a_branch_makes_is_refused() {
    let allocation = crowded(Allocator::Fast);
    let (inside, _) = allocation.find(|inst| inst.modifiers.offset == 1024)[0];
    let (entry, index) = allocation.find(is_vector_spill)[0];
    let objection = allocation.objection(|function| {
        let spill = function[entry].insts.remove(index);
        function[inside].insts.insert(0, spill);
    });
    assert!(objection.is_some_and(|message| message.contains("needs")));
}

#[test]
fn a_missing_or_altered_instruction_is_refused() {
    let allocation = crowded(Allocator::Ssa);
    let is_store = |inst: &Inst| inst.op == Op::global_store_dword;
    allocation.refuses_each(is_store, remove, "is missing");
    allocation.refuses_each(
        is_store,
        |function, block, index| function[block].insts[index].modifiers.offset += 4,
        "not the instruction",
    );
}

#[test]
fn broken_operand_rules_are_refused() {
    let allocation = allocate(&example("fast-operands").source, 0, Options::default());
    let set = |operand: usize, to: fn(&Inst) -> Reg| {
        move |function: &mut Function, block: BlockId, index: usize| {
            let inst = &mut function[block].insts[index];
            inst.operands[operand].reg = Some(to(inst));
        }
    };
    allocation.refuses_each(|inst| inst.op == Op::v_fmac_f32, set(0, |_| Reg::vgpr(9)), "tied");
    allocation.refuses_each(
        |inst| inst.op == Op::v_mul_f32,
        set(0, |inst| inst.uses()[0].reg.unwrap()),
        "before it has read",
    );
    allocation.refuses_each(|inst| inst.op == Op::s_load_dwordx2, set(0, |_| Reg::sgpr(9)), "aligned");
    if !gpu().is_aligned(Reg::vgpr(9).range(2)) {
        allocation.refuses_each(|inst| inst.op == Op::global_load_dwordx2, set(0, |_| Reg::vgpr(9)), "aligned");
    }
    allocation.refuses_each(|inst| inst.op == Op::entry, set(1, |_| Reg::vgpr(9)), "fixed");
    allocation.refuses_each(|inst| inst.op == Op::v_add_f32, set(0, |_| Reg::vgpr(200)), "budget");
}

#[test]
fn a_copy_that_overwrites_scc_before_its_branch_is_refused() {
    let allocation = allocate(&example("ssa-swap").source, 0, Options::default());
    let clobber = |function: &mut Function, block: BlockId, index: usize| {
        let spare = Operand::from(Reg::sgpr(50));
        insert(function, block, index + 1, Op::s_add_i32, spare.clone(), vec![spare.clone(), spare]);
    };
    allocation.refuses_each(|inst| inst.op == Op::s_cmp_lg_u32, clobber, "condition was overwritten");
    allocation.refuses_each(|inst| inst.op == Op::v_swap_b32, remove, "needs");
}

#[test]
fn a_masked_write_to_the_register_of_spilled_scalars_is_refused() {
    let allocation = crowded(Allocator::Fast);
    let (block, index) = allocation.find(|inst| inst.op == Op::v_writelane_b32)[0];
    let lanes: RegRange = allocation.function[block].insts[index].defs()[0].regs().unwrap();
    let objection = allocation
        .objection(|function| insert(function, block, index, Op::v_mov_b32, lanes.into(), vec![Operand::imm(0)]));
    assert!(objection.is_some_and(|message| message.contains("both spilled scalars")));
}

#[test]
fn every_step_of_the_calling_convention_is_needed() {
    let source = "
        function outer(%v)
          %r = call @elsewhere, %v
          %sum = v_add_u32 %r, %v
          ret %sum";
    for allocator in ALLOCATORS {
        let allocation = allocate(source, 0, options(allocator, None));
        allocation.refuses_each(|inst| inst.cause == Cause::Frame, remove, "the checker refused");
    }
}
