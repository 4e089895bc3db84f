//! The work-item queries and barriers of OpenCL and of HIP's device library, for modules that only declare them.

use super::Lower;
use super::scalar::Scalar;
use crate::llvm::{
    Access, BarrierPart, BlockId, Flags, Function, Inst, IntPredicate, Op, Ordering, Query, Scope, Space, Type, Value,
};
use crate::prepare::builder::Values;

/// Offsets in the hidden arguments.
const GROUP_COUNTS: u64 = 0;
const GROUP_SIZES: u64 = 12;
const REMAINDERS: u64 = 18;
const GLOBAL_OFFSETS: u64 = 40;
const DIMENSIONS: u64 = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum PerAxis {
    LocalId,
    GroupId,
    GlobalId,
    /// Without the offset.
    GridId,
    GlobalOffset,
    LocalSize,
    EnqueuedSize,
    GlobalSize,
    GroupCount,
}

#[derive(Clone, Copy)]
pub enum Builtin {
    Axis(PerAxis),
    Dimensions,
    /// An id counted through all axes, by sizes of this kind.
    Linear(PerAxis, PerAxis),
    Lane,
    Wave,
    Barrier,
    Fence(Ordering),
}

impl Builtin {
    pub fn of(function: &Function) -> Option<Self> {
        use PerAxis::*;
        let name = match function.name.strip_prefix("_Z").filter(|_| function.is_declaration()) {
            Some(mangled) => {
                let digits = mangled.find(|letter: char| !letter.is_ascii_digit())?;
                mangled[digits..].get(..mangled[..digits].parse().ok()?)?
            }
            None => function.name.strip_prefix("__ockl_").filter(|_| function.is_declaration())?,
        };
        Some(match name {
            "get_local_id" => Self::Axis(LocalId),
            "get_group_id" => Self::Axis(GroupId),
            "get_global_id" => Self::Axis(GlobalId),
            "get_global_offset" => Self::Axis(GlobalOffset),
            "get_local_size" => Self::Axis(LocalSize),
            "get_enqueued_local_size" => Self::Axis(EnqueuedSize),
            "get_global_size" => Self::Axis(GlobalSize),
            "get_num_groups" => Self::Axis(GroupCount),
            "get_work_dim" => Self::Dimensions,
            "get_local_linear_id" => Self::Linear(LocalId, LocalSize),
            "get_global_linear_id" => Self::Linear(GridId, GlobalSize),
            "lane_u32" | "get_sub_group_local_id" => Self::Lane,
            "get_sub_group_id" => Self::Wave,
            "barrier" | "work_group_barrier" | "__syncthreads" => Self::Barrier,
            "mem_fence" => Self::Fence(Ordering::AcquireRelease),
            "read_mem_fence" => Self::Fence(Ordering::Acquire),
            "write_mem_fence" => Self::Fence(Ordering::Release),
            _ => return None,
        })
    }
}

impl Lower<'_, '_> {
    pub(super) fn query(&mut self, query: Query) -> Value {
        let (builder, constant) = (&mut self.builder, Type::Ptr(Space::Constant));
        builder.function.reads_implicit_args |= query == Query::ImplicitArgPtr;
        match (query, builder.function.is_kernel) {
            (Query::ImplicitArgPtr, true) => {
                let segment = builder.query(Query::KernargPtr, constant);
                builder.with(Op::PtrAdd, segment, builder.function.implicit_offset().into())
            }
            (Query::KernargPtr, false) => builder.constant(constant, 0),
            (Query::KernargPtr | Query::ImplicitArgPtr | Query::DispatchPtr | Query::QueuePtr, _) => {
                builder.query(query, constant)
            }
            (Query::DispatchId, _) => builder.query(query, Type::I64),
            _ => builder.query(query, Type::I32),
        }
    }

    /// `None` if the call does not have the types of the function that the name stands for.
    pub(super) fn builtin(&mut self, builtin: Builtin, inst: &Inst, operands: &[Value]) -> Option<Values> {
        let gives_number = !matches!(builtin, Builtin::Barrier | Builtin::Fence(_));
        if (if gives_number { !inst.ty.is_int() } else { inst.ty != Type::Void })
            || operands.iter().any(|&arg| self.old[arg].ty != Type::I32)
        {
            return None;
        }
        let number = match builtin {
            Builtin::Axis(kind) => {
                let axis = self.part(*operands.first()?);
                let is_size = matches!(
                    kind,
                    PerAxis::LocalSize | PerAxis::EnqueuedSize | PerAxis::GlobalSize | PerAxis::GroupCount
                );
                // Beyond the three axes, sizes are 1 and the rest is 0.
                let mut result = self.builder.constant(Type::I64, is_size.into());
                for candidate in 0..3 {
                    let is_asked = self.builder.compare_with(IntPredicate::Eq, axis, candidate.into());
                    if self.builder.bits(is_asked) != Some(0) {
                        let answer = self.along(kind, candidate);
                        result = self.builder.select(is_asked, answer, result);
                    }
                }
                result
            }
            Builtin::Dimensions => self.hidden(DIMENSIONS, 2),
            Builtin::Linear(id, size) => self.linear(id, size),
            Builtin::Lane | Builtin::Wave => {
                let id = self.linear(PerAxis::LocalId, PerAxis::LocalSize);
                let op = if matches!(builtin, Builtin::Lane) { Op::URem } else { Op::UDiv };
                self.builder.with(op, id, self.module.target.wave_size() as u64)
            }
            Builtin::Barrier | Builtin::Fence(_) => {
                // The second operand, if there is one, numbers the scopes as OpenCL does.
                let scope = match operands.get(1).map(|&scope| self.old.constant(scope)) {
                    None | Some(Some(1)) => Scope::Workgroup,
                    _ => Scope::System,
                };
                let ops = match builtin {
                    Builtin::Fence(ordering) => &[Op::Fence(ordering, scope)][..],
                    _ => &[
                        Op::Fence(Ordering::Release, scope),
                        Op::Barrier(BarrierPart::Whole),
                        Op::Fence(Ordering::Acquire, scope),
                    ],
                };
                for &op in ops {
                    self.builder.op(op, Type::Void, &[]);
                }
                return Some(Values::new());
            }
        };
        let result = self.builder.truncate(Scalar::new(Type::I64, number), inst.ty);
        Some(self.builder.split(result))
    }

    /// A hidden argument, as an `I64` like all that follows.
    fn hidden(&mut self, offset: u64, bytes: u32) -> Value {
        let (base, ty) = (self.query(Query::ImplicitArgPtr), if bytes == 8 { Type::I64 } else { Type::I32 });
        let load = Op::Load(Access::plain(Space::Constant, 8).part(offset, bytes));
        let value = self.builder.in_block(BlockId(0), |builder| {
            let address = builder.with(Op::PtrAdd, base, offset);
            builder.emit(load, ty, &[address], Flags::INVARIANT)
        });
        self.builder.resize(value, Type::I64, Op::ZExt)
    }

    fn multiply_add(&mut self, factors: [Value; 2], addend: Value) -> Value {
        let product = self.builder.apply(Op::Mul, &factors);
        self.builder.apply(Op::Add, &[product, addend])
    }

    fn linear(&mut self, id: PerAxis, size: PerAxis) -> Value {
        let mut linear = self.along(id, 2);
        for axis in [1, 0] {
            let (size, id) = (self.along(size, axis), self.along(id, axis));
            linear = self.multiply_add([linear, size], id);
        }
        linear
    }

    /// The last group of an axis may be partial, unless the function's attributes rule that out.
    fn along(&mut self, kind: PerAxis, axis: u8) -> Value {
        use PerAxis::*;
        let (attributes, place) = (&self.builder.function.attributes, u64::from(axis));
        let (required, is_uniform) = (attributes.required_workgroup_size, attributes.uniform_workgroup_size);
        let counts = |this: &mut Self| {
            let rest =
                if is_uniform { this.builder.constant(Type::I64, 0) } else { this.hidden(REMAINDERS + 2 * place, 2) };
            (this.hidden(GROUP_COUNTS + 4 * place, 4), rest)
        };
        match kind {
            LocalId | GroupId => {
                let id = self.query(if kind == LocalId { Query::WorkitemId(axis) } else { Query::WorkgroupId(axis) });
                self.builder.op(Op::ZExt, Type::I64, &[id])
            }
            GlobalOffset => self.hidden(GLOBAL_OFFSETS + 8 * place, 8),
            EnqueuedSize => match required {
                Some(sizes) => self.builder.constant(Type::I64, sizes[usize::from(axis)].into()),
                None => self.hidden(GROUP_SIZES + 2 * place, 2),
            },
            LocalSize if is_uniform => self.along(EnqueuedSize, axis),
            LocalSize => {
                let ((whole, rest), group, size) =
                    (counts(self), self.along(GroupId, axis), self.along(EnqueuedSize, axis));
                let is_whole = self.builder.compare(IntPredicate::Ult, group, whole);
                self.builder.select(is_whole, size, rest)
            }
            GroupCount => {
                let (whole, rest) = counts(self);
                let is_partial = self.builder.compare_with(IntPredicate::Ne, rest, 0);
                let extra = self.builder.op(Op::ZExt, Type::I64, &[is_partial]);
                self.builder.apply(Op::Add, &[whole, extra])
            }
            GlobalSize | GridId => {
                let (groups, rest) =
                    if kind == GridId { (self.along(GroupId, axis), self.along(LocalId, axis)) } else { counts(self) };
                let size = self.along(EnqueuedSize, axis);
                // A grid has fewer than 2^32 work-items along an axis.
                let total = self.multiply_add([groups, size], rest);
                self.builder.with(Op::And, total, u32::MAX.into())
            }
            GlobalId => {
                let terms = [self.along(GridId, axis), self.along(GlobalOffset, axis)];
                self.builder.apply(Op::Add, &terms)
            }
        }
    }
}
