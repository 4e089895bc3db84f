//! The walk over a function, which hands each operation to its family.
//!
//! Blocks come in reverse post-order, so every operand has been lowered before its user, except those of phis, which
//! are filled in at the end. Constants and addresses are in no block, and are made wherever they are asked for.
//!
//! A uniform value that is used where [its scalar register cannot be trusted](super::facts::control) is also copied,
//! where it is defined, to a VGPR or a lane mask. [`Selector::get`] hands each user the version that is right for it.

mod abi;
mod address;
mod amdgcn;
mod arguments;
mod arithmetic;
mod atomic;
mod bounds;
mod buffer;
mod control;
mod float;
mod inline_asm;
pub mod kernel;
mod lanes;
mod math;
mod matrix;
mod memory;
mod microscaling;
mod offset;
mod ordering;
pub mod symbols;
mod to_lds;
mod variables;
pub mod waterfall;
mod whole_wave;

use cranelift_entity::SecondaryMap;
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::facts::intrinsics::{Intrinsics, Update};
use super::facts::linkage::Linkage;
use super::facts::{Extension, Facts};
use super::graph::Graph;
use super::graph::float::{MAXIMUM, Precision};
use super::graph::integer::Binary;
use super::graph::node::{Node, Role};
use super::graph::source::{NodeId, Src, Unit, imm, imm64};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{self, ExecMode, VariableId};
use crate::limits;
use crate::llvm::{self, BlockId, FunctionId, Inst, Op, Type, Value};
use crate::target::{Op as Machine, Reg, Target};

/// What all the functions of a module share.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub module: &'a llvm::Module<'a>,
    pub linkage: &'a Linkage,
    pub intrinsics: &'a Intrinsics,
}

/// A phi whose node has no sources yet.
struct OpenPhi {
    value: Value,
    node: NodeId,
}

pub struct Selector<'a, 'o> {
    pub target: &'static Target,
    pub module: &'a llvm::Module<'a>,
    pub source: &'a llvm::Function,
    pub graph: Graph<'a>,
    linkage: &'a Linkage,
    intrinsics: &'a Intrinsics,
    facts: &'a Facts<'a>,
    id: FunctionId,
    function: &'o mut ir::Function,
    errors: &'o mut Vec<Diagnostic>,
    /// What arrives in registers, as far as it has been asked for.
    inputs: FxHashMap<Reg, Src>,
    /// Where each stack object lies in the frame.
    slot_offsets: Vec<u32>,
    lowered: SecondaryMap<Value, Option<Src>>,
    /// The copies, in VGPRs or lane masks, of values that are used after lanes have left their loop.
    per_lane: FxHashMap<Value, Src>,
    /// The versions of values that also hold in inactive lanes.
    in_all_lanes: FxHashMap<Value, Src>,
    open_phis: Vec<OpenPhi>,
    variables: FxHashMap<String, VariableId>,
    /// See [`variables::steps`].
    steps: FixedBitSet,
    counters: Vec<offset::Counter>,
    /// Counted when the first comparison asks.
    row_lengths: bounds::RowLengths,
}

impl<'a, 'o> Selector<'a, 'o> {
    pub fn new(
        Context { module, linkage, intrinsics }: Context<'a>,
        id: FunctionId,
        source: &'a llvm::Function,
        facts: &'a Facts<'a>,
        function: &'o mut ir::Function,
        errors: &'o mut Vec<Diagnostic>,
    ) -> Self {
        let inst_count: usize = source.blocks.iter().map(|block| block.insts.len()).sum();
        let mut lowered = SecondaryMap::new();
        lowered.resize(source.values.len());
        Self {
            target: module.target,
            module,
            source,
            graph: Graph::new(module.target, &facts.control, source.attributes.mode, inst_count * 3 / 2),
            linkage,
            intrinsics,
            facts,
            id,
            function,
            errors,
            inputs: FxHashMap::default(),
            slot_offsets: Vec::new(),
            lowered,
            per_lane: FxHashMap::default(),
            in_all_lanes: FxHashMap::default(),
            open_phis: Vec::new(),
            counters: Vec::new(),
            row_lengths: FxHashMap::default(),
            variables: FxHashMap::default(),
            steps: if module.variables.is_empty() { FixedBitSet::new() } else { variables::steps(source) },
        }
    }

    /// Gives up once there are more nodes than `allowance`. After other errors it goes on, to find more.
    pub fn lower(mut self, allowance: usize) -> Result<Graph<'a>, Diagnostic> {
        let source = self.source;
        self.lay_out_frame();
        for block in source.block_ids() {
            self.graph.block = block;
            for run in source[block].insts.chunk_by(|&a, &b| source[a].origin == source[b].origin) {
                for &value in run {
                    self.lower_value(value)?;
                }
                self.note_variables(run);
                if self.graph.node_count() > allowance {
                    return Err(limits::too_many_instructions(self.span(&source[run[0]])));
                }
            }
        }
        for phi in std::mem::take(&mut self.open_phis) {
            self.close_phi(phi);
        }
        self.close_counters();
        Ok(self.graph)
    }

    fn span(&self, inst: &Inst) -> Span {
        let span = self.module.origin(inst).span;
        if span.is_empty() { self.source.span } else { span }
    }

    /// Records that the current instruction cannot be selected, and gives a stand-in for its result. A function with an
    /// error is never finished, so the stand-in goes no further.
    pub fn refuse(&mut self, inst: &Inst, message: String, remedy: &str) -> Src {
        self.errors.push(Diagnostic::error(self.span(inst), message, remedy));
        self.undefined(inst.ty)
    }

    /// Likewise for what is not the input's fault.
    fn internal_error(&mut self, inst: &Inst, what: &str) -> Src {
        let message = format_args!("selection met {what}: {:?} on {}", inst.op, inst.ty);
        self.errors.push(Diagnostic::internal(self.span(inst), message));
        self.undefined(inst.ty)
    }

    fn undefined(&mut self, ty: Type) -> Src {
        if ty == Type::I1 {
            return self.graph.boolean(false);
        }
        self.graph.tuple(&vec![Unit::Undef; Src::MAX_UNITS.min(ty.units() as usize)])
    }

    /// A value as the current block may use it.
    pub fn get(&mut self, value: Value) -> Src {
        let inst = &self.source[value];
        let found = match inst.op {
            Op::Const(bits) => match inst.ty.units() {
                _ if inst.ty == Type::I1 => Some(self.graph.boolean(bits != 0)),
                1 => Some(imm(bits as u32)),
                2 => Some(imm64(bits)),
                _ => None,
            },
            Op::Undef => Some(self.undefined(inst.ty)),
            Op::GlobalAddress(id) => Some(self.global_address(id)),
            Op::FunctionAddress(id) => Some(self.function_address(id)),
            Op::SlotAddress(slot) => Some(self.frame_address(self.slot_offsets[slot as usize])),
            Op::IncomingAddress(offset) => Some(self.frame_address(offset)),
            Op::OutgoingAddress(offset) => Some(self.outgoing_address(offset)),
            _ if self.graph.exec_mode != ExecMode::Active
                && (self.can_see(inst) || self.facts.is_divergent(value))
                && let Some(&whole) = self.in_all_lanes.get(&value) =>
            {
                Some(whole)
            }
            _ if self.can_see(inst) => self.lowered[value],
            _ => self.per_lane.get(&value).copied(),
        };
        found.unwrap_or_else(|| self.internal_error(inst, "a use that its definition does not reach"))
    }

    fn args<const N: usize>(&mut self, inst: &Inst) -> [Src; N] {
        std::array::from_fn(|index| self.get(inst.args[index]))
    }

    fn operand_type(&self, inst: &Inst, index: usize) -> Type {
        self.source[inst.args[index]].ty
    }

    fn can_see(&self, inst: &Inst) -> bool {
        inst.block == BlockId::NONE || self.facts.control.keeps_scalars(inst.block, self.graph.block)
    }

    /// The definition of a value, if the current block may use its operands in its place.
    fn peek(&self, value: Value) -> Option<&'a Inst> {
        Some(&self.source[value]).filter(|inst| self.can_see(inst) && self.graph.exec_mode == ExecMode::Active)
    }

    fn lower_value(&mut self, value: Value) -> Result<(), Diagnostic> {
        let inst = &self.source[value];
        if inst.ty.units() as usize > Src::MAX_UNITS {
            let message = format!("this needs a tuple of more than {} registers", Src::MAX_UNITS);
            return Err(Diagnostic::error(self.span(inst), message, "split the value into shorter vectors"));
        }
        self.graph.origin = inst.origin;
        let first_new = self.graph.next_node();
        let lowered = self.in_mode(self.facts.whole_wave.running(value), |this| this.lower_operation(value, inst));
        let mut result = lowered.unwrap_or_else(|| self.internal_error(inst, "an unprepared operation"));
        if inst.ty == Type::Void {
            return Ok(());
        }
        if inst.ty == Type::I64 && self.facts.fits(value, 32, Extension::Zero) {
            result = Src::pair(result.low(), Src::ZERO);
        }
        result = self.part_versions(value, result);
        self.lowered[value] = Some(result);
        for index in 0..result.len.into() {
            if let Unit::Of(node, _) = self.graph.units(&result)[index]
                && node >= first_new
            {
                self.graph[node].named = true;
            }
        }
        if self.facts.outlives_scalars(value) {
            let copy = if inst.ty == Type::I1 { self.per_lane_mask(result) } else { self.per_lane_copy(result) };
            self.per_lane.insert(value, copy);
        }
        Ok(())
    }

    /// A boolean as a mask that exec lowering will keep for each lane.
    fn per_lane_mask(&mut self, boolean: Src) -> Src {
        let mask = self.graph.any_mask(boolean);
        match self.graph.producer(mask.plain()) {
            Some(node) if !self.graph[node].is_mask => {
                self.graph.mask_op(self.target.mask_ops().mov, &[mask.plain()]).neg_if(mask.is_neg())
            }
            _ => mask,
        }
    }

    /// Constants and the frame pointer hold everywhere, and need no copy.
    fn per_lane_copy(&mut self, value: Src) -> Src {
        let mut units = self.graph.units(&value).to_vec();
        for unit in &mut units {
            if let Unit::Of(..) = unit {
                *unit = self.graph.put_in_vgprs(Src::one(*unit)).units[0];
            }
        }
        self.graph.tuple(&units)
    }

    /// `None`, here and in the families, for an operation or a type that the prepared form does not have.
    fn lower_operation(&mut self, value: Value, inst: &'a Inst) -> Option<Src> {
        use Op::*;
        match inst.op {
            Add | Sub | Mul | UMulHigh | SMulHigh | And | Or | Xor | Shl | LShr | AShr | SMin | SMax | UMin | UMax => {
                self.binary(value, inst, Binary::of(inst.op)?)
            }
            PtrAdd => self.binary(value, inst, Binary::Add),
            UDiv | SDiv | URem | SRem => self.divide(inst),
            UAddSat | USubSat | SAddSat | SSubSat | FunnelRight | PackHalves | BitReverse | ByteSwap | CountOnes
            | LeadingZeros | TrailingZeros | SExtFrom(_) => self.word_operation(inst),
            ZExt | SExt => self.extend(inst),
            ICmp(predicate) => self.compare_integers(inst, predicate),
            Select => {
                let [condition, if_true, if_false] = self.args(inst);
                Some(match inst.ty {
                    Type::I1 => self.graph.select_boolean(condition, if_true, if_false),
                    _ => self.graph.select(condition, if_true, if_false),
                })
            }

            FAdd | FSub | FMul | FDiv | FNeg | FAbs | Fma | CopySign | FMin | FMax | Canonicalize | Sqrt | Floor
            | Ceil | FTrunc | RoundEven | Ldexp | FrexpMantissa | FrexpExponent | Rcp | Math(_) | IsClass(_)
            | FCmp(_) | FMinimum | FMaximum | RoundToBf16 => self.float_operation(inst),
            FpConvert | FpToSigned | FpToUnsigned | SignedToFp | UnsignedToFp => self.convert(inst),

            Bitcast => Some(self.get(inst.args[0])),
            Build => {
                let parts: SmallVec<[Src; 4]> = inst.args.iter().map(|&part| self.get(part)).collect();
                Some(self.graph.join(&parts))
            }
            Extract(first) => {
                let [whole] = self.args(inst);
                Some(self.graph.slice(whole, first as usize, inst.ty.units() as usize))
            }

            Load(access) => self.load(value, inst, access),
            Store(access) => self.store(inst, access),
            Atomic(op, access) => self.atomic(value, inst, Update::Apply(op), access),
            CompareSwap(access) => self.atomic(value, inst, Update::CompareSwap, access),
            Fence(ordering, scope) => Some(self.fence(inst.flags, ordering, scope)),
            Barrier(part) => Some(self.barrier(part)),
            EndWave => Some(self.graph.value(Node { ordered: true, ..Node::new(Machine::s_endpgm, &[]) })),
            RaiseStack => {
                let [top] = self.args(inst);
                self.raise_stack(top)
            }
            Pin => {
                let [operand] = self.args(inst);
                Some(self.pinned_copy(operand))
            }
            Trap(kind) => Some(self.trap(kind)),

            Argument(unit) => Some(self.argument(unit)),
            Query(query) => self.query(query),
            Target(id, _) => Some(self.intrinsic(value, inst, id)),
            Call(..) | CallIndirect(_) => self.call(inst),
            InlineAsm(index) => Some(self.inline_assembly(inst, &self.module.inline_asm[index as usize])),

            Phi => Some(self.open_phi(value, inst)),
            Jump => Some(Src::NONE),
            Branch => Some(self.branch(value, inst)),
            Return => Some(self.leave(inst)),

            // These are in no block, or gone.
            Const(_) | Undef | GlobalAddress(_) | FunctionAddress(_) | SlotAddress(_) | IncomingAddress(_)
            | OutgoingAddress(_) | Source(_) => None,
        }
    }

    fn open_phi(&mut self, value: Value, inst: &Inst) -> Src {
        // Only the low half of an extended integer goes round.
        let extension = if inst.ty == Type::I64 { self.facts.extension(value) } else { None };
        let phi = Node::new(Machine::copy, &[]).with_role(Role::Phi);
        let node = self.graph.push(if inst.ty == Type::I1 {
            Node { width: self.target.mask_size() as u8, is_mask: self.facts.is_divergent(value), ..phi }
        } else {
            let width = if extension.is_some() { 1 } else { inst.ty.units() as u8 };
            Node { width, vector: self.facts.is_in_vgpr(value), ..phi }
        });
        self.open_phis.push(OpenPhi { value, node });
        let result = self.graph.result(node);
        extension.map_or(result, |extension| self.graph.extend(result, extension))
    }

    fn close_phi(&mut self, OpenPhi { value, node }: OpenPhi) {
        let phi = &self.source[value];
        self.graph.origin = phi.origin;
        for (&input, &pred) in phi.args.iter().zip(&self.source[phi.block].preds) {
            self.graph.block = pred;
            let must_quiet = self.facts.may_signal(input) && !self.facts.may_signal(value);
            let input = self.get(input);
            let input = match Precision::of(phi.ty) {
                Some(precision) if must_quiet => self.graph.op(precision.pick(MAXIMUM), &[input, input]),
                _ if phi.ty == Type::I1 => self.graph.mask(input),
                _ => self.graph.slice(input, 0, self.graph[node].width.into()),
            };
            self.graph[node].srcs.push(input);
        }
    }

    fn branch(&mut self, value: Value, inst: &Inst) -> Src {
        let [condition] = self.args(inst);
        let is_scalar = condition.is_scc() || condition.constant().is_some() || !self.facts.is_divergent(value);
        let condition = if is_scalar { self.graph.test(condition) } else { condition };
        self.graph.blocks[self.graph.block].condition = Some(condition);
        Src::NONE
    }
}
