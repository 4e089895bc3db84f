//! Instructions that address or touch memory.

use super::instructions::is_pointer;
use super::lexer::Kind;
use super::{Parsed, Parser};
use crate::limits;
use crate::llvm::{Access, AtomicOp, Flags, Inst, Op, Ordering, OriginId, Scope, Slot, SourceOp, Space, Type, Value};

const ORDERINGS: [(&str, Ordering); 6] = [
    ("unordered", Ordering::Monotonic),
    ("monotonic", Ordering::Monotonic),
    ("acquire", Ordering::Acquire),
    ("release", Ordering::Release),
    ("acq_rel", Ordering::AcquireRelease),
    ("seq_cst", Ordering::SequentiallyConsistent),
];

const ATOMIC_OPS: [(&str, AtomicOp); 23] = {
    use AtomicOp::*;
    [
        ("xchg", Exchange),
        ("add", Add),
        ("sub", Sub),
        ("and", And),
        ("nand", Nand),
        ("or", Or),
        ("xor", Xor),
        ("max", SMax),
        ("min", SMin),
        ("umax", UMax),
        ("umin", UMin),
        ("fadd", FAdd),
        ("fsub", FSub),
        ("fmax", FMax),
        ("fmin", FMin),
        ("fmaximum", FMaximum),
        ("fminimum", FMinimum),
        ("fmaximumnum", FMax),
        ("fminimumnum", FMin),
        ("uinc_wrap", IncrementWrap),
        ("udec_wrap", DecrementWrap),
        ("usub_cond", SubIfNoWrap),
        ("usub_sat", SubSaturating),
    ]
};

impl Parser<'_> {
    pub(super) fn element_pointer(&mut self) -> Parsed<Inst> {
        let mut indexed = self.sized_type()?;
        self.expect(b',')?;
        let (ty, base) = self.operand_with(|ty| is_pointer(ty) && ty != Type::Ptr(Space::BufferResource))?;
        let mut inst = Inst::new(Op::Source(SourceOp::ElementPointer(indexed)), ty, &[base]);
        while self.eat_operand_comma() {
            self.eat_word("inrange");
            let (start, (index_type, index)) = (self.token.span.start, self.operand_with(Type::is_int)?);
            if self.module.types.lanes(inst.ty).is_none() {
                inst.ty = self.with_lanes_of(index_type, ty)?;
            }
            let types = &self.module.types;
            let lanes_agree = types.lanes(index_type).is_none_or(|lanes| types.lanes(inst.ty) == Some(lanes));
            let scalar = match self.function[index].op {
                Op::Source(SourceOp::Splat) => self.function[index].args[0],
                _ => index,
            };
            let step = types.step(indexed, inst.args.len() == 1, self.constant_bits(scalar).map(|bits| bits as u64));
            let Some((inner, _)) = step.filter(|_| lanes_agree) else {
                return self.invalid(self.since(start), "this index does not fit the type that it indexes");
            };
            indexed = inner;
            inst.args.push(index);
        }
        Ok(inst)
    }

    pub(super) fn alloca(&mut self) -> Parsed<Inst> {
        let (start, ty) = (self.token.span.start, self.sized_type()?);
        let (mut count, mut align, mut space) = (None, self.module.types.align(ty), Space::Flat);
        while self.eat_operand_comma() {
            if self.eat_word("align") {
                align = self.alignment()?;
            } else if let Some(given) = self.address_space()? {
                space = given;
            } else {
                let (start, (ty, value)) = (self.token.span.start, self.operand()?);
                self.check_fit(ty.is_int(), ty, start)?;
                count = Some(value);
            }
        }
        let span = self.since(start);
        if !matches!(space, Space::Private | Space::Flat) {
            let message = format!("a stack slot cannot be in address space {}", space.number());
            return self.unsupported(span, &message, "write `addrspace(5)`, or make it a global of that address space");
        }
        let fixed_count = count.map_or(Some(1), |count| self.function.constant(count));
        let size = fixed_count.unwrap_or(1).saturating_mul(self.module.types.size(ty));
        if size.max(align) > limits::SCRATCH_BYTES {
            let message = format!("a lane has only {} bytes of private memory", limits::SCRATCH_BYTES);
            return self.unsupported(span, &message, "keep the array in global memory");
        }
        let last_of_entry = self.function.blocks.first().and_then(|entry| entry.insts.last());
        if fixed_count.is_none() || last_of_entry.is_some_and(|&last| self.function[last].op.is_terminator()) {
            let count = count.unwrap_or_else(|| self.integer_constant(Type::I32, 1));
            let op = SourceOp::Allocate(ty, align.trailing_zeros() as u8);
            return Ok(Inst::new(Op::Source(op), Type::Ptr(space), &[count]));
        }
        let origin = OriginId(self.module.origins.len() as u32 - 1);
        self.function.slots.push(Slot { size: size as u32, align: align as u32, origin });
        let slot = Inst::new(Op::SlotAddress(self.function.slots.len() as u32 - 1), Type::Ptr(Space::Private), &[]);
        if space == Space::Private {
            return Ok(slot);
        }
        // Front ends that know nothing of address spaces, such as tinygrad, ask for a flat pointer to their slot.
        Ok(Inst::new(Op::Source(SourceOp::SpaceCast), Type::Ptr(space), &[self.function.add(slot)]))
    }

    /// `va_arg`.
    pub(super) fn next_argument(&mut self) -> Parsed<Inst> {
        let (_, list) = self.pointer()?;
        self.expect(b',')?;
        Ok(Inst::new(Op::Source(SourceOp::NextArgument), self.sized_type()?, &[list]))
    }

    fn pointer(&mut self) -> Parsed<(Space, Value)> {
        let (start, (ty, value)) = (self.token.span.start, self.operand()?);
        let space = ty.space().filter(|&space| space != Space::BufferResource);
        self.check_fit(space.is_some(), ty, start).map(|()| (space.unwrap_or(Space::Flat), value))
    }

    /// Reads `atomic` and `volatile`.
    fn qualifiers(&mut self) -> (bool, Flags) {
        (self.eat_word("atomic"), if self.eat_word("volatile") { Flags::VOLATILE } else { Flags::empty() })
    }

    pub(super) fn load(&mut self) -> Parsed<Inst> {
        let ((is_atomic, mut flags), ty) = (self.qualifiers(), self.value_type()?);
        self.expect(b',')?;
        let (space, pointer) = self.pointer()?;
        let access = self.access(space, ty, usize::from(is_atomic), &mut flags)?;
        Ok(Inst { flags, ..Inst::new(Op::Load(access), ty, &[pointer]) })
    }

    pub(super) fn store(&mut self) -> Parsed<Inst> {
        let ((is_atomic, mut flags), (ty, value)) = (self.qualifiers(), self.operand()?);
        self.expect(b',')?;
        let (space, pointer) = self.pointer()?;
        let access = self.access(space, ty, usize::from(is_atomic), &mut flags)?;
        Ok(Inst { flags, ..Inst::new(Op::Store(access), Type::Void, &[pointer, value]) })
    }

    pub(super) fn read_modify_write(&mut self) -> Parsed<Inst> {
        let op = self.keyword(&ATOMIC_OPS, "an atomic operation")?;
        let (space, pointer) = self.pointer()?;
        self.expect(b',')?;
        let (start, (ty, value)) = (self.token.span.start, self.operand()?);
        let fits = match op {
            AtomicOp::Exchange => ty.bits() > 0,
            _ if op.is_float() => self.module.types.element(ty).is_float(),
            _ => ty.is_int(),
        };
        self.check_fit(fits, ty, start)?;
        let mut flags = Flags::empty();
        let access = self.access(space, ty, 1, &mut flags)?;
        Ok(Inst { flags, ..Inst::new(Op::Atomic(op, access), ty, &[pointer, value]) })
    }

    pub(super) fn compare_exchange(&mut self) -> Parsed<Inst> {
        let (space, pointer) = self.pointer()?;
        self.expect(b',')?;
        let (start, (ty, expected)) = (self.token.span.start, self.operand()?);
        self.check_fit(ty.is_int() || is_pointer(ty), ty, start)?;
        self.expect(b',')?;
        let (new, mut flags) = (self.operand_of(ty)?, Flags::empty());
        let access = self.access(space, ty, 2, &mut flags)?;
        let result = self.struct_of(&[ty, Type::I1])?;
        Ok(Inst { flags, ..Inst::new(Op::CompareSwap(access), result, &[pointer, expected, new]) })
    }

    pub(super) fn fence(&mut self) -> Parsed<Inst> {
        let mut flags = Flags::empty();
        let scope = self.scope(&mut flags)?;
        let ordering = self.keyword(&ORDERINGS[2..], "an ordering such as `acquire`")?;
        Ok(Inst { flags, ..Inst::new(Op::Fence(ordering, scope), Type::Void, &[]) })
    }

    /// The scope, so many orderings, and the alignment.
    fn access(&mut self, space: Space, ty: Type, orderings: usize, flags: &mut Flags) -> Parsed<Access> {
        let start = self.token.span.start;
        let mut access = Access::plain(space, self.module.types.align(ty));
        if orderings > 0 {
            access.scope = self.scope(flags)?;
        }
        for _ in 0..orderings {
            access.ordering = match (access.ordering, self.keyword(&ORDERINGS, "an ordering such as `monotonic`")?) {
                (Ordering::Release, Ordering::Acquire) => Ordering::AcquireRelease,
                (earlier, later) => std::cmp::max_by_key(earlier, later, |&ordering| ordering as u8),
            };
        }
        if self.eat_operand_comma() {
            self.expect_word("align")?;
            access.align_log2 = self.promised_alignment()?.trailing_zeros() as u8;
        }
        let bits = self.module.types.bits(ty);
        if orderings > 0 && (!matches!(bits, 8 | 16 | 32 | 64) || access.align() * 8 < u64::from(bits)) {
            let message = "an atomic access must be of 1, 2, 4 or 8 bytes, and aligned to its size";
            return self.unsupported(self.since(start), message, "align the variable, or guard it with a lock");
        }
        Ok(access)
    }

    fn scope(&mut self, flags: &mut Flags) -> Parsed<Scope> {
        if !self.eat_word("syncscope") {
            return Ok(Scope::System);
        }
        self.expect(b'(')?;
        let name = self.take(Kind::String, "the name of a scope")?;
        self.expect(b')')?;
        flags.set(Flags::ONE_SPACE, name.text.ends_with("one-as"));
        Ok(match name.text.trim_end_matches("one-as").trim_end_matches('-') {
            "" => Scope::System,
            "agent" | "cluster" => Scope::Agent,
            "workgroup" => Scope::Workgroup,
            "wavefront" => Scope::Wavefront,
            "singlethread" => Scope::SingleThread,
            other => {
                let remedy = "use agent, workgroup, wavefront or singlethread";
                return self.unsupported(name.span, &format!("AMD GPUs have no scope `{other}`"), remedy);
            }
        })
    }
}
