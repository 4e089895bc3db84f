//! The walk over a function, which hands each operation to its family.

pub mod abi;
pub mod address;
pub mod amdgcn;
pub mod arithmetic;
pub mod atomic;
pub mod buffer;
pub mod float;
pub mod lanes;
pub mod math;
pub mod memory;

use rustc_hash::FxHashMap;

use crate::diagnostic::Diagnostic;
use crate::ir;
use crate::limits;
use crate::llvm::{self, FunctionId, Inst, Op, Query, Type, Value};
use crate::select::facts::Facts;
use crate::select::facts::control::block_of;
use crate::select::graph::Graph;
use crate::select::graph::integer::Binary;
use crate::select::graph::node::{Node, Role};
use crate::select::graph::source::{NodeId, Src, Unit, imm, imm64};
use crate::select::intrinsic::Intrinsics;
use crate::select::linkage::Linkage;
use crate::target::{Op as Machine, Reg};
use float::{MAXIMUM, sized};

/// What all the functions of a module share.
pub struct Context<'a> {
    pub module: &'a llvm::Module<'a>,
    pub linkage: &'a Linkage,
    pub intrinsics: &'a Intrinsics,
}

pub struct Selector<'a, 'o> {
    pub module: &'a llvm::Module<'a>,
    pub linkage: &'a Linkage,
    pub intrinsics: &'a Intrinsics,
    pub facts: &'a Facts,
    pub id: FunctionId,
    pub source: &'a llvm::Function,
    pub function: &'o mut ir::Function,
    pub graph: Graph<'a>,
    /// The registers in which something arrives, as far as they have been asked for.
    pub inputs: Vec<(Reg, Src)>,
    /// Where each stack object lies in the frame.
    pub slot_offsets: Vec<u32>,
    pub errors: &'o mut Vec<Diagnostic>,
    /// By value.
    lowered: Vec<Src>,
    /// The copies, in VGPRs or lane masks, of values that are used after lanes have left their loop.
    per_lane: FxHashMap<Value, Src>,
    phis: Vec<(Value, NodeId)>,
    variables: FxHashMap<&'a str, u32>,
}

impl<'a, 'o> Selector<'a, 'o> {
    pub fn new(
        Context { module, linkage, intrinsics }: Context<'a>,
        id: FunctionId,
        source: &'a llvm::Function,
        facts: &'a Facts,
        function: &'o mut ir::Function,
        errors: &'o mut Vec<Diagnostic>,
    ) -> Self {
        let inst_count: usize = source.blocks.iter().map(|block| block.insts.len()).sum();
        Self {
            module,
            linkage,
            intrinsics,
            facts,
            id,
            source,
            function,
            graph: Graph::new(&facts.control, inst_count * 3 / 2),
            inputs: Vec::new(),
            slot_offsets: Vec::new(),
            errors,
            lowered: vec![Src::UNDEF; source.values.len()],
            per_lane: FxHashMap::default(),
            phis: Vec::new(),
            variables: FxHashMap::default(),
        }
    }

    /// Gives up once there are more nodes than `allowance`.
    pub fn lower(mut self, allowance: usize) -> Result<Graph<'a>, Diagnostic> {
        let source = self.source;
        self.graph.clamp_keeps_nans = source.attributes.mode.clamp_keeps_nans;
        self.lay_out_frame();
        for block in source.block_ids() {
            self.graph.block = block_of(block);
            // Of the values that one instruction of the input became, the last is its result.
            for run in source[block].insts.chunk_by(|&a, &b| source[a].origin == source[b].origin) {
                run.iter().for_each(|&value| self.lower_value(value));
                self.note_variable(run[run.len() - 1]);
                if self.graph.node_count() > allowance {
                    return Err(limits::too_many_instructions(self.module.origin(&source[run[0]]).span));
                }
            }
        }
        for (phi, node) in std::mem::take(&mut self.phis) {
            self.graph.origin = source[phi].origin;
            for (&input, &pred) in source[phi].args.iter().zip(&source[source[phi].block].preds) {
                self.graph.block = block_of(pred);
                let must_quiet = self.facts.may_signal(input) && !self.facts.may_signal(phi);
                let input = self.get(input);
                let input = match source[phi].ty {
                    ty if must_quiet => self.graph.op(sized(ty, MAXIMUM), &[input, input]),
                    Type::I1 => self.graph.mask(input),
                    _ => self.graph.slice(input, 0, self.graph[node].width.into()),
                };
                self.graph[node].srcs.push(input);
            }
        }
        Ok(self.graph)
    }

    /// Records that the current instruction cannot be selected, and gives a stand-in for its result.
    pub fn refuse(&mut self, inst: &Inst, message: String, remedy: &str) -> Src {
        let span = Some(self.module.origin(inst).span).filter(|span| !span.is_empty()).unwrap_or(self.source.span);
        self.errors.push(Diagnostic::error(span, message, remedy));
        self.undefined(inst.ty)
    }

    /// An operation that preparation should have removed.
    pub fn unprepared(&mut self, inst: &Inst) -> Src {
        let span = self.module.origin(inst).span;
        self.errors
            .push(Diagnostic::internal(span, format_args!("selection met an unprepared operation on {}", inst.ty)));
        self.undefined(inst.ty)
    }

    fn undefined(&mut self, ty: Type) -> Src {
        if ty == Type::I1 { Src::FALSE } else { self.graph.tuple(&vec![Unit::Undef; ty.units() as usize]) }
    }

    /// A value as the current block may use it.
    pub fn get(&mut self, value: Value) -> Src {
        let inst = &self.source[value];
        match inst.op {
            Op::Const(0) if inst.ty == Type::I1 => Src::FALSE,
            Op::Const(_) if inst.ty == Type::I1 => Src::TRUE,
            Op::Const(bits) if inst.ty.units() == 1 => imm(bits as u32),
            Op::Const(bits) => imm64(bits),
            Op::Undef => self.undefined(inst.ty),
            Op::GlobalAddress(id) => self.global_address(id),
            Op::FunctionAddress(id) => self.function_address(id),
            Op::SlotAddress(slot) => self.frame_address(self.slot_offsets[slot as usize]),
            Op::IncomingAddress(offset) => self.frame_address(offset),
            Op::OutgoingAddress(offset) => self.outgoing_address(offset),
            _ if self.can_see(inst) => self.lowered[value.index()],
            _ => self.per_lane.get(&value).copied().unwrap_or(self.lowered[value.index()]),
        }
    }

    pub fn args<const N: usize>(&mut self, inst: &Inst) -> [Src; N] {
        std::array::from_fn(|index| self.get(inst.args[index]))
    }

    fn can_see(&self, inst: &Inst) -> bool {
        inst.block == llvm::BlockId::NONE || self.facts.control.keeps_scalars(block_of(inst.block), self.graph.block)
    }

    /// The definition of a value, if the current block may use its operands in its place.
    pub fn peek(&self, value: Value) -> Option<&'a Inst> {
        Some(&self.source[value]).filter(|inst| self.can_see(inst))
    }

    fn lower_value(&mut self, value: Value) {
        let inst = &self.source[value];
        self.graph.origin = inst.origin;
        let first_new = NodeId(self.graph.node_count() as u32);
        let mut result = self.lower_operation(value, inst);
        if inst.ty == Type::I64 && self.facts.extension(value) == Some(false) {
            result = Src::pair(result.low(), Src::ZERO);
        }
        self.lowered[value.index()] = result;
        if inst.ty == Type::Void {
            return;
        }
        for index in 0..result.len.into() {
            if let Unit::Of(node, _) = self.graph.units(&result)[index]
                && node >= first_new
            {
                self.graph[node].named = true;
            }
        }

        if self.facts.outlives_scalars(self.source, value) {
            let copy = if inst.ty == Type::I1 { self.lane_mask(result) } else { self.lane_copy(result) };
            self.per_lane.insert(value, copy);
        }
    }

    /// A boolean as a mask that exec lowering will keep for each lane.
    fn lane_mask(&mut self, boolean: Src) -> Src {
        let mask = self.graph.any_mask(boolean);
        match self.graph.producer(mask.plain()) {
            Some(node) if !self.graph[node].is_mask => {
                self.graph.mask_op(Machine::s_mov_b64, &[mask.plain()]).neg_if(mask.is_neg())
            }
            _ => mask,
        }
    }

    fn lane_copy(&mut self, value: Src) -> Src {
        let mut units = self.graph.units(&value).to_vec();
        for unit in units.iter_mut().filter(|unit| matches!(unit, Unit::Of(..))) {
            *unit = self.graph.put_in_vgprs(Src::one(*unit)).units[0];
        }
        self.graph.tuple(&units)
    }

    fn note_variable(&mut self, value: Value) {
        let (inst, value) = (&self.source[value], self.lowered[value.index()]);
        let name = self.module.origin(inst).variable;
        if name.is_empty()
            || matches!(inst.op, Op::Query(Query::KernargPtr))
            || matches!(inst.ty, Type::Void | Type::I1)
        {
            return;
        }
        let (name, variables) = (self.module.text(name), &mut self.function.variables);
        let variable = *self.variables.entry(name).or_insert_with(|| {
            variables.push(ir::Variable { name: name.into() });
            variables.len() as u32 - 1
        });
        self.graph.push(Node::new(Machine::debug_value, &[value]).with_role(Role::Debug(variable)));
    }

    fn lower_operation(&mut self, value: Value, inst: &'a Inst) -> Src {
        use Op::*;
        if let Some(kind) = Binary::of(inst.op) {
            return self.binary(value, inst, kind);
        }
        match inst.op {
            PtrAdd => self.binary(value, inst, Binary::Add),
            UDiv | SDiv | URem | SRem => self.divide(inst),
            UAddSat | USubSat | SAddSat | SSubSat | FunnelRight | PackHalves => self.other_integer(inst),
            BitReverse | ByteSwap | CountOnes | LeadingZeros | TrailingZeros | SExtFrom(_) => self.other_integer(inst),
            ZExt | SExt => {
                let ([narrow], signed) = (self.args(inst), inst.op == SExt);
                if self.source[inst.args[0]].ty == Type::I1 {
                    return self.graph.select(narrow, imm(if signed { u32::MAX } else { 1 }), Src::ZERO);
                }
                self.graph.extend(narrow, signed && !self.facts.fits(inst.args[0], 32, 31, false))
            }
            ICmp(predicate) => {
                let [a, b] = self.stepped_operands(inst, predicate).unwrap_or_else(|| self.args(inst));
                self.graph.compare(predicate, a, b)
            }
            Select if inst.ty == Type::I1 => {
                let [condition, if_true, if_false] = self.args(inst);
                self.graph.select_boolean(condition, if_true, if_false)
            }
            Select => {
                let [condition, if_true, if_false] = self.args(inst);
                self.graph.select(condition, if_true, if_false)
            }
            Bitcast => self.get(inst.args[0]),
            Build => {
                let parts: smallvec::SmallVec<[Src; 4]> = inst.args.iter().map(|&part| self.get(part)).collect();
                self.graph.join(&parts)
            }
            Extract(first) => {
                let [whole] = self.args(inst);
                self.graph.slice(whole, first as usize, inst.ty.units() as usize)
            }
            Argument(unit) => self.argument(unit),
            Query(query) => self.query(query),
            Load(access) => self.load(value, inst, access),
            Store(access) => self.store(inst, access),
            Atomic(op, access) => self.atomic(value, inst, Some(op), access),
            CompareSwap(access) => self.atomic(value, inst, None, access),
            Fence(ordering, scope) => self.fence(inst.flags, ordering, scope),
            Barrier => self.barrier(),
            EndWave => self.graph.value(Node { ordered: true, ..Node::new(Machine::s_endpgm, &[]) }),
            Trap(kind) => self.graph.op(Machine::s_trap, &[imm(kind as u32)]),
            Target(id, _) => self.intrinsic(value, inst, id),
            Call(..) | CallIndirect(_) => self.call(inst),
            InlineAsm(index) => self.inline_assembly(inst, &self.module.inline_asm[index as usize]),
            Phi => self.phi(value, inst),
            Jump => Src::UNDEF,
            Branch => self.branch(value, inst),
            Return => self.leave(inst),
            _ => self.float_operation(inst),
        }
    }

    fn phi(&mut self, value: Value, inst: &Inst) -> Src {
        let extension = if inst.ty == Type::I64 { self.facts.extension(value) } else { None };
        let (width, vector, is_mask) = match inst.ty {
            Type::I1 => (2, false, self.facts.is_divergent(value)),
            _ => (if extension.is_some() { 1 } else { inst.ty.units() as u8 }, self.facts.is_in_vgpr(value), false),
        };
        let node = self.graph.push(Node { width, vector, is_mask, role: Role::Phi, ..Node::new(Machine::copy, &[]) });
        self.phis.push((value, node));
        let result = self.graph.result(node);
        extension.map_or(result, |signed| self.graph.extend(result, signed))
    }

    fn branch(&mut self, value: Value, inst: &Inst) -> Src {
        let [condition] = self.args(inst);
        let is_scalar = condition.is_scc() || condition.constant().is_some() || !self.facts.is_divergent(value);
        let condition = if is_scalar { self.graph.test(condition) } else { condition };
        self.graph.blocks[self.graph.block.index()].condition = Some(condition);
        Src::UNDEF
    }
}
