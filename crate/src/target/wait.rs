//! The counters of outstanding memory accesses, and the operand of `s_waitcnt`.

use super::{Flags, Format, Op};

bitflags::bitflags! {
    /// The kinds of access that some GPU counts apart.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Accesses: u8 {
        /// Vector memory accesses that return something.
        const VECTOR_LOADS = 1;
        /// Those that return nothing, write-backs of a cache among them.
        const VECTOR_STORES = 1 << 1;
        const SCALAR = 1 << 2;
        const LDS = 1 << 3;
    }
}

impl Accesses {
    /// What an instruction counts as. A flat access counts twice, since its address may be in LDS.
    pub fn of(op: Op) -> Accesses {
        let is_load = op.has(Flags::LOADS) && (op.has(Flags::TO_LDS) || !op.info().defs.is_empty());
        let vector = if is_load { Accesses::VECTOR_LOADS } else { Accesses::VECTOR_STORES };
        match op.format() {
            Format::Smem => Accesses::SCALAR,
            // A message is counted as a scalar access is, in no order.
            Format::Sopp if matches!(op, Op::s_sendmsg | Op::s_sendmsghalt) => Accesses::SCALAR,
            Format::Ds => Accesses::LDS,
            Format::Flat => vector | Accesses::LDS,
            Format::Global | Format::Scratch | Format::Buffer if op != Op::buffer_inv => vector,
            _ => Accesses::empty(),
        }
    }

    /// Whether it completes after the earlier accesses on its counter that do so too. If not, only a count of 0 shows
    /// that it is complete.
    pub fn completes_in_order(op: Op) -> bool {
        op.format() != Format::Flat && Accesses::of(op) != Accesses::SCALAR
    }
}

#[derive(Clone, Copy, Debug)]
pub struct BitField {
    pub shift: u8,
    pub width: u8,
}

#[derive(Clone, Copy, Debug)]
pub struct Counter {
    /// In assembly.
    pub name: &'static str,
    pub counts: Accesses,
    /// Where its bits lie in the operand of `s_waitcnt`, lowest first.
    pub fields: &'static [BitField],
}

impl Counter {
    /// The most that it counts. To wait for this is to wait for nothing.
    pub const fn max(&self) -> u8 {
        self.decode(-1)
    }

    /// Whether the instruction adds one to it.
    pub fn counts(&self, op: Op) -> bool {
        self.counts.intersects(Accesses::of(op))
    }

    /// Its part of the operand.
    pub fn encode(&self, count: u8) -> i64 {
        let (mut rest, mut bits) = (i64::from(count.min(self.max())), 0);
        for field in self.fields {
            bits |= (rest & ((1 << field.width) - 1)) << field.shift;
            rest >>= field.width;
        }
        bits
    }

    pub const fn decode(&self, bits: i64) -> u8 {
        let (mut count, mut index) = (0, self.fields.len());
        while index > 0 {
            index -= 1;
            let BitField { shift, width } = self.fields[index];
            count = count << width | (bits >> shift & ((1 << width) - 1));
        }
        count as u8
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Counters {
    pub vm: Counter,
    pub lgkm: Counter,
    /// Compute code leaves it at its maximum.
    pub export: Counter,
}

impl Counters {
    /// In the order in which assembly names them.
    pub fn all(&self) -> [&Counter; 3] {
        [&self.vm, &self.export, &self.lgkm]
    }

    /// The wait for nothing.
    pub const fn none(&self) -> Waitcnt {
        Waitcnt { vm: self.vm.max(), lgkm: self.lgkm.max() }
    }

    /// The operand of `s_waitcnt`.
    pub fn encode(&self, wait: Waitcnt) -> i64 {
        self.vm.encode(wait.vm) | self.lgkm.encode(wait.lgkm) | self.export.encode(u8::MAX)
    }

    pub fn decode(&self, bits: i64) -> Waitcnt {
        Waitcnt { vm: self.vm.decode(bits), lgkm: self.lgkm.decode(bits) }
    }
}

/// How many accesses of each kind may still be outstanding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Waitcnt {
    pub vm: u8,
    pub lgkm: u8,
}

impl Waitcnt {
    pub const ALL: Waitcnt = Waitcnt { vm: 0, lgkm: 0 };
}
