//! What is certain about the bits of prepared values.

use super::{Flags, Function, Inst, Op, Query, Value};

/// Bits beyond the value's width are in neither mask.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KnownBits {
    pub zeros: u64,
    pub ones: u64,
    /// How many of the top bits are equal; at least one.
    pub sign_bits: u8,
    width: u8,
}

/// So many low bits.
pub fn low_bits(count: u32) -> u64 {
    !u64::MAX.unbounded_shl(count)
}

pub fn sign_extend(bits: u64, width: u32) -> i64 {
    (bits << (64 - width)) as i64 >> (64 - width)
}

impl KnownBits {
    pub fn unknown(width: u32) -> Self {
        Self { zeros: 0, ones: 0, sign_bits: 1, width: width.clamp(1, 64) as u8 }
    }

    /// Only that so many low bits are zero.
    pub fn multiple_of_power(width: u32, trailing_zeros: u32) -> Self {
        Self::unknown(width).bounded(None, trailing_zeros)
    }

    fn width(self) -> u32 {
        self.width.into()
    }

    fn with(self, zeros: u64, ones: u64) -> Self {
        let unused = 64 - self.width();
        let mask = u64::MAX >> unused;
        let sign_bits = (zeros << unused).max(ones << unused).leading_ones().max(1) as u8;
        Self { zeros: zeros & mask, ones: ones & mask, sign_bits, ..self }
    }

    fn with_sign_bits(self, count: u32) -> Self {
        Self { sign_bits: self.sign_bits.max(count.min(self.width()) as u8), ..self }
    }

    /// Not above a bound, and with so many low zeros. A bound that overflowed says nothing.
    fn bounded(self, bound: Option<u64>, trailing_zeros: u32) -> Self {
        let high = bound.map_or(0, |bound| !low_bits(64 - bound.leading_zeros()));
        self.with(high | low_bits(trailing_zeros), 0)
    }

    /// The largest value it can have, unsigned.
    pub fn max(self) -> u64 {
        !self.zeros & low_bits(self.width())
    }

    pub fn constant(self) -> Option<u64> {
        (self.max() == self.ones).then_some(self.ones)
    }

    pub fn is_non_negative(self) -> bool {
        self.zeros >> (self.width - 1) != 0
    }

    pub fn trailing_zeros(self) -> u32 {
        self.zeros.trailing_ones()
    }

    /// How many bits hold it as a signed number.
    pub fn signed_width(self) -> u32 {
        self.width() + 1 - u32::from(self.sign_bits)
    }

    /// What holds for both.
    pub fn meet(self, other: Self) -> Self {
        self.with(self.zeros & other.zeros, self.ones & other.ones)
            .with_sign_bits(self.sign_bits.min(other.sign_bits).into())
    }

    /// Forgets all but these bits, as those of a value of a width.
    pub fn restricted(self, mask: u64, width: u32) -> Self {
        if mask == low_bits(self.width()) && width == self.width() {
            return self;
        }
        Self::unknown(width).with(self.zeros & mask, self.ones & mask)
    }

    /// From what is known of the operands. A phi needs all of its operands to exist.
    pub fn of(function: &Function, inst: &Inst) -> Self {
        let width = inst.ty.bits();
        let none = Self::unknown(width);
        if !inst.ty.is_int() && inst.ty.space().is_none() {
            return none;
        }
        let arg = |index: usize| function.known[inst.args[index].index()];
        let amount = || function.constant(inst.args[1]).map(|amount| amount as u32 % width);
        let no_overflow = inst.flags.contains(Flags::NSW);
        let sign = 1 << (none.width - 1);
        match inst.op {
            Op::Const(bits) => none.with(!bits, bits),
            Op::Query(Query::WorkitemId(axis)) => none.bounded(Some((function.largest_workgroup(axis) - 1).into()), 0),
            Op::IncomingAddress(offset) | Op::OutgoingAddress(offset) => {
                none.bounded(Some(1 << 23), offset.trailing_zeros().min(4))
            }
            Op::SlotAddress(slot) => {
                none.bounded(Some(1 << 23), function.slots[slot as usize].align.min(16).trailing_zeros())
            }
            Op::GlobalAddress(_) if width == 32 => {
                // The dynamic LDS of a kernel that leaves no room for it starts at the very end, but is never accessed.
                none.bounded(Some(u64::from(function.target.unit.max_workgroup_lds_bytes) - 1), 0)
            }
            Op::And => {
                let (a, b) = (arg(0), arg(1));
                none.with(a.zeros | b.zeros, a.ones & b.ones).with_sign_bits(a.sign_bits.min(b.sign_bits).into())
            }
            Op::Or => {
                let (a, b) = (arg(0), arg(1));
                none.with(a.zeros & b.zeros, a.ones | b.ones).with_sign_bits(a.sign_bits.min(b.sign_bits).into())
            }
            Op::Xor => {
                let (a, b) = (arg(0), arg(1));
                let known = none.with(a.zeros & b.zeros | a.ones & b.ones, a.zeros & b.ones | a.ones & b.zeros);
                known.with_sign_bits(a.sign_bits.min(b.sign_bits).into())
            }
            Op::Add | Op::PtrAdd | Op::Sub => {
                let (a, b) = (arg(0), arg(1));
                let (b, carry) = if inst.op == Op::Sub { (b.with(b.ones, b.zeros), 1) } else { (b, 0) };
                let (most, least) = (
                    a.max().wrapping_add(b.max()).wrapping_add(carry),
                    a.ones.wrapping_add(b.ones).wrapping_add(carry),
                );
                let carries = !(most ^ a.max() ^ b.max()) | (least ^ a.ones ^ b.ones);
                let known = (a.zeros | a.ones) & (b.zeros | b.ones) & carries;
                let stays_positive = if no_overflow { a.zeros & b.zeros & sign & !(least & known) } else { 0 };
                let sign_bits = arg(0).sign_bits.min(arg(1).sign_bits) - 1;
                none.with(!least & known | stays_positive, least & known).with_sign_bits(sign_bits.into())
            }
            Op::Mul => {
                let (a, b) = (arg(0), arg(1));
                let known = none.bounded(a.max().checked_mul(b.max()), a.trailing_zeros() + b.trailing_zeros());
                let stays_positive = if no_overflow { a.zeros & b.zeros & sign } else { 0 };
                let sign_bits = (width + 1).saturating_sub(a.signed_width() + b.signed_width());
                none.with(known.zeros | stays_positive, 0).with_sign_bits(sign_bits)
            }
            Op::Shl => match (arg(0), amount()) {
                (a, Some(by)) => {
                    let stays_positive = if no_overflow { a.zeros & sign & !(a.ones << by) } else { 0 };
                    let known = none.with(a.zeros << by | low_bits(by) | stays_positive, a.ones << by);
                    known.with_sign_bits(u32::from(a.sign_bits).saturating_sub(by))
                }
                (a, None) => {
                    let furthest = 1 << (arg(1).max() & u64::from(width - 1));
                    none.bounded(a.max().checked_mul(furthest), a.trailing_zeros())
                }
            },
            Op::LShr => match (arg(0), amount()) {
                (a, Some(by)) => none.with(!(a.max() >> by), a.ones >> by),
                (a, None) => none.bounded(Some(a.max()), 0),
            },
            Op::AShr => {
                let (a, shifted) = (arg(0), |bits| (sign_extend(bits, width) >> amount().unwrap_or(width - 1)) as u64);
                let known = if amount().is_some() { none.with(shifted(a.zeros), shifted(a.ones)) } else { none };
                known.with_sign_bits(u32::from(a.sign_bits) + amount().unwrap_or(0))
            }
            Op::UDiv | Op::USubSat => none.bounded(Some(arg(0).max()), 0),
            Op::URem | Op::UMin => none.bounded(Some(arg(0).max().min(arg(1).max())), 0),
            Op::UMulHigh => none.bounded(Some((arg(0).max() * arg(1).max()) >> 32), 0),
            Op::SMax => {
                let known = arg(0).meet(arg(1));
                none.with(known.zeros | (arg(0).zeros | arg(1).zeros) & sign, known.ones)
                    .with_sign_bits(known.sign_bits.into())
            }
            Op::SMin if arg(0).is_non_negative() && arg(1).is_non_negative() => {
                none.bounded(Some(arg(0).max().min(arg(1).max())), 0)
            }
            Op::SMin | Op::UMax => arg(0).meet(arg(1)),
            Op::Select => arg(1).meet(arg(2)),
            Op::CountOnes => none.bounded(Some(32), 0),
            Op::ZExt => none.with(!arg(0).max(), arg(0).ones),
            Op::SExt => arg(0).extended(arg(0).width(), none),
            Op::SExtFrom(bits) => arg(0).extended(bits.into(), none),
            Op::Bitcast if arg(0).width == none.width => arg(0),
            Op::Extract(unit) if function[inst.args[0]].ty.bits() == 64 && width == 32 => {
                let (a, sign_bits) = (arg(0), u32::from(arg(0).sign_bits));
                let sign_bits = if unit == 0 { sign_bits.saturating_sub(32) } else { sign_bits };
                none.with(a.zeros >> (32 * unit), a.ones >> (32 * unit)).with_sign_bits(sign_bits)
            }
            Op::Build if inst.args.len() == 2 && width == 64 => {
                let (low, high) = (arg(0), arg(1));
                none.with(low.zeros | high.zeros << 32, low.ones | high.ones << 32)
                    .with_sign_bits(high.sign_bits.into())
            }
            Op::Load(access) if access.bytes < 4 && inst.flags.contains(Flags::SIGNED) => {
                none.with_sign_bits(33 - 8 * u32::from(access.bytes))
            }
            Op::Load(access) if access.bytes < 4 => none.with(!low_bits(8 * u32::from(access.bytes)), 0),
            _ => none,
        }
    }

    fn extended(self, from: u32, to: Self) -> Self {
        let known = to.with(sign_extend(self.zeros, from) as u64, sign_extend(self.ones, from) as u64);
        known.with_sign_bits(to.width() + 1 - from.min(self.signed_width()))
    }

    /// What holds for every operand of a phi. An operand that only adds a step to the phi keeps low zeros and the sign.
    pub fn of_phi(function: &Function, phi: Value) -> Self {
        let none = Self::unknown(function[phi].ty.bits());
        let operand = |&arg: &Value| match (function[arg].op, &function[arg].args[..]) {
            (Op::Add | Op::PtrAdd, &[first, second]) if first == phi || second == phi => {
                let step = function.known[if first == phi { second } else { first }.index()];
                let sign = if function[arg].flags.contains(Flags::NSW) { 1 << (none.width - 1) } else { 0 };
                none.with(low_bits(step.trailing_zeros()) | step.zeros & sign, 0)
            }
            _ => function.known[arg.index()],
        };
        function[phi].args.iter().map(operand).reduce(Self::meet).unwrap_or(none)
    }
}
