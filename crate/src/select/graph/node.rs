//! One instruction of the selection graph.

use smallvec::SmallVec;

use super::source::{Src, Unit};
use crate::ir::{BlockId, ExecMode, LdsSets, VariableId};
use crate::llvm::OriginId;
use crate::target::{Class, Flags, Modifiers, Op, Reg};

/// How freely a node may be shared, moved and dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It may be shared, moved and dropped.
    Pure,
    /// Like `Pure`, but cheaper to repeat in another block than to keep in a register.
    BlockLocal,
    /// It may leave loops, but has a single user.
    Unshared,
    /// It stays where it is, or is dropped.
    Pinned,
    /// A move for a phi of this successor, which only the path there needs.
    OnEdge(BlockId),
    /// It stays where it is, even if nothing uses its result.
    Effect,
    /// The sources are in the order of the block's predecessors.
    Phi,
    /// An input of the function, in this register.
    Input(Reg),
    /// It says that a source variable has the value of its source, without using it.
    Debug(VariableId),
}

#[derive(Clone, Debug)]
pub struct Node {
    pub op: Op,
    pub role: Role,
    pub srcs: SmallVec<[Src; 3]>,
    pub modifiers: Modifiers,
    /// The units of the first result, and whether they are VGPRs or a lane mask.
    pub width: u8,
    pub vector: bool,
    pub is_mask: bool,
    /// Its mask goes to vcc.
    pub to_vcc: bool,
    pub to_stack_pointer: bool,
    pub exec_mode: ExecMode,
    pub lds_sets: LdsSets,
    /// An atomic or volatile access, which no other access may pass.
    pub ordered: bool,
    /// A load of memory that nothing writes.
    pub invariant: bool,
    /// Tells apart copies of one value that must be in different registers, because they are in tuples.
    pub position: u32,
    pub block: BlockId,
    pub origin: OriginId,
    /// Its result is the value that `origin` names.
    pub named: bool,
    /// How many operands read its results, and how many its scc, once the graph has counted them.
    pub uses: u32,
    pub scc_uses: u32,
}

impl Node {
    pub fn new(op: Op, srcs: &[Src]) -> Self {
        let info = op.info();
        let result = info.defs.first();
        let role = if info.flags.intersects(Flags::STORES | Flags::TO_LDS | Flags::SIDE_EFFECT) {
            Role::Effect
        } else if info.flags.intersects(Flags::LOADS | Flags::CROSS_LANE | Flags::READS_VCC) {
            Role::Pinned
        } else {
            Role::Pure
        };
        Self {
            op,
            role,
            srcs: SmallVec::from_slice(srcs),
            modifiers: Modifiers::default(),
            width: result.map_or(0, |slot| slot.size),
            vector: result.is_some_and(|slot| !matches!(slot.class, Class::Sgpr | Class::Mask)),
            is_mask: result.is_some_and(|slot| slot.class == Class::Mask),
            to_vcc: false,
            to_stack_pointer: false,
            exec_mode: ExecMode::Active,
            lds_sets: LdsSets::default(),
            ordered: false,
            invariant: false,
            position: 0,
            block: BlockId(0),
            origin: OriginId(0),
            named: false,
            uses: 0,
            scc_uses: 0,
        }
    }

    pub fn with_role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    pub fn with_modifiers(self, modifiers: Modifiers) -> Self {
        Self { modifiers, ..self }
    }

    pub fn with_offset(self, offset: i32) -> Self {
        Self { modifiers: Modifiers { offset, ..self.modifiers }, ..self }
    }

    /// An integer result saturates, and a float is clamped to [0, 1].
    pub fn with_clamp(self) -> Self {
        Self { modifiers: Modifiers { clamp: true, ..self.modifiers }, ..self }
    }

    /// Its result is a boolean for each lane, whose bits exec lowering keeps apart where lanes go separate ways.
    pub fn giving_mask(self) -> Self {
        Self { is_mask: true, ..self }
    }

    /// Adds a source to a packed instruction. Each array has the low result's entry first.
    pub fn push_packed_source(&mut self, src: Src, reads_high: [bool; 2], is_negated: [bool; 2]) {
        let bit = |is_set: bool| u8::from(is_set) << self.srcs.len();
        // By default the high result reads the high half of every source.
        let default = |sources: usize| (1u8 << sources) - 1;
        let op_sel_hi = self.modifiers.op_sel_hi.unwrap_or(default(self.srcs.len())) | bit(reads_high[1]);
        self.modifiers.op_sel |= bit(reads_high[0]);
        self.modifiers.neg_lo |= bit(is_negated[0]);
        self.modifiers.neg_hi |= bit(is_negated[1]);
        self.srcs.push(src);
        self.modifiers.op_sel_hi = Some(op_sel_hi).filter(|&bits| bits != default(self.srcs.len()));
    }

    pub fn is_live(&self) -> bool {
        self.uses + self.scc_uses > 0 || matches!(self.role, Role::Effect | Role::Debug(_))
    }

    /// It has no modifier, on itself or on a source.
    pub fn is_plain(&self) -> bool {
        self.modifiers.is_empty() && self.srcs.iter().all(|src| src.modifiers.is_empty())
    }

    /// Nodes that compute the same have the same fingerprint.
    pub fn fingerprint(&self) -> u64 {
        let start = self.op as u64 | u64::from(self.position) << 16;
        self.srcs.iter().fold(start, |hash, src| {
            mix(hash ^ u64::from(src.modifiers.bits()) << 56, &src.units[..src.len.min(2).into()])
        })
    }
}

/// 2^64 over the golden ratio, the usual multiplier for spreading nearby numbers.
const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

/// Adds units to a hash. It is the same on every platform, so that the output is too.
pub fn mix(hash: u64, units: &[Unit]) -> u64 {
    units.iter().fold(hash, |hash, unit| {
        // The bits above the low 32 tell the kinds of unit apart.
        let word = match *unit {
            Unit::Imm(bits) | Unit::Pool(bits) => u64::from(bits),
            Unit::Of(node, index) => u64::from(node.as_u32()) | (u64::from(index) + 1) << 32,
            Unit::Scc(node) => u64::from(node.as_u32()) | 1 << 41,
            Unit::Physical(reg) => u64::from(reg.0) | 1 << 42,
            Unit::Symbol(symbol, _) => u64::from(symbol.0) | 1 << 43,
            Unit::Undef | Unit::Off => 1 << 44,
        };
        hash.wrapping_mul(GOLDEN_RATIO).rotate_left(29) ^ word
    })
}
