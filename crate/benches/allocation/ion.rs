//! A function of Regatta's as regalloc2 sees it: the same blocks, instructions and operands, with phis as parameters.

use regalloc2::{Block, Inst, InstRange, MachineEnv, Operand, PReg, PRegSet, RegClass, VReg};
use regatta::analysis::Cfg;
use regatta::ir::{self, File, Value};

#[derive(Default)]
pub struct Function {
    blocks: Vec<BlockData>,
    /// By instruction. Each block ends in one more, for its branch or return.
    operands: Vec<Vec<Operand>>,
    /// By instruction: for the last of a block, whether it returns.
    returns: Vec<Option<bool>>,
    values: usize,
}

struct BlockData {
    insts: InstRange,
    preds: Vec<Block>,
    succs: Vec<Block>,
    params: Vec<VReg>,
    /// By successor.
    arguments: Vec<Vec<VReg>>,
}

fn class(file: File) -> RegClass {
    if file == File::Scalar { RegClass::Int } else { RegClass::Float }
}

pub fn machine(registers: u16) -> MachineEnv {
    let set = |file| (0..registers.into()).fold(PRegSet::empty(), |set, at| set.with(PReg::new(at, class(file))));
    MachineEnv {
        preferred_regs_by_class: [set(File::Scalar), set(File::Vector), PRegSet::empty()],
        non_preferred_regs_by_class: [PRegSet::empty(); 3],
        scratch_by_class: [None; 3],
        fixed_stack_slots: Vec::new(),
    }
}

impl Function {
    pub fn new(function: &ir::Function) -> Self {
        let cfg = Cfg::linear(function);
        let numbered = |blocks: &[ir::BlockId]| blocks.iter().map(|&block| Block::new(cfg.rank(block))).collect();
        let vreg = |value: Value| VReg::new(value.index(), class(function.file(value)));
        let mut this = Self { values: function.value_count(), ..Self::default() };
        for &id in cfg.order() {
            let first = Inst::new(this.operands.len());
            for inst in &function[id].insts {
                let results = inst.defined().map(vreg).map(Operand::reg_def);
                this.operands.push(results.chain(inst.used().map(vreg).map(Operand::reg_use)).collect());
                this.returns.push(None);
            }
            this.operands.push(Vec::new());
            this.returns.push(Some(cfg.succs(id).is_empty()));
            let input = |phi: &ir::Phi| vreg(phi.input_from(id).expect("a phi has every input")[0]);
            this.blocks.push(BlockData {
                insts: InstRange::new(first, Inst::new(this.operands.len())),
                preds: numbered(cfg.preds(id)),
                succs: numbered(cfg.succs(id)),
                params: function[id].phis.iter().map(|phi| vreg(phi.def[0])).collect(),
                arguments: cfg.succs(id).iter().map(|&to| function[to].phis.iter().map(input).collect()).collect(),
            });
        }
        this
    }
}

impl regalloc2::Function for Function {
    fn num_insts(&self) -> usize {
        self.operands.len()
    }

    fn num_blocks(&self) -> usize {
        self.blocks.len()
    }

    fn entry_block(&self) -> Block {
        Block::new(0)
    }

    fn block_insns(&self, block: Block) -> InstRange {
        self.blocks[block.index()].insts
    }

    fn block_succs(&self, block: Block) -> &[Block] {
        &self.blocks[block.index()].succs
    }

    fn block_preds(&self, block: Block) -> &[Block] {
        &self.blocks[block.index()].preds
    }

    fn block_params(&self, block: Block) -> &[VReg] {
        &self.blocks[block.index()].params
    }

    fn is_ret(&self, inst: Inst) -> bool {
        self.returns[inst.index()] == Some(true)
    }

    fn is_branch(&self, inst: Inst) -> bool {
        self.returns[inst.index()] == Some(false)
    }

    fn branch_blockparams(&self, block: Block, _: Inst, successor: usize) -> &[VReg] {
        &self.blocks[block.index()].arguments[successor]
    }

    fn inst_operands(&self, inst: Inst) -> &[Operand] {
        &self.operands[inst.index()]
    }

    fn inst_clobbers(&self, _: Inst) -> PRegSet {
        PRegSet::empty()
    }

    fn num_vregs(&self) -> usize {
        self.values
    }

    fn spillslot_size(&self, _: RegClass) -> usize {
        1
    }
}
