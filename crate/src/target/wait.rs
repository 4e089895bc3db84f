//! The counters of outstanding memory accesses, and the instructions that wait for them.

use super::{Features, Flags, Format, Instruction, Op, Target};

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
            // So are the answers of the unit that keeps the barriers.
            Format::Sop1 if op.returns_message() || op.asks_barrier() => Accesses::SCALAR,
            Format::Ds => Accesses::LDS,
            Format::Flat => vector | Accesses::LDS,
            Format::Global if op == Op::global_inv => Accesses::VECTOR_LOADS,
            Format::Buffer if op == Op::buffer_inv || op.invalidates_after_loads() => Accesses::empty(),
            Format::Global | Format::Scratch | Format::Buffer => vector,
            _ => Accesses::empty(),
        }
    }
}

impl Op {
    /// Whether it waits for counters of memory accesses.
    pub fn is_wait(self) -> bool {
        use Op::*;
        matches!(self, s_waitcnt | s_waitcnt_vmcnt | s_waitcnt_vscnt | s_waitcnt_lgkmcnt | s_waitcnt_expcnt)
            || matches!(self, s_wait_loadcnt | s_wait_storecnt | s_wait_dscnt | s_wait_kmcnt | s_wait_idle)
            || matches!(self, s_wait_loadcnt_dscnt | s_wait_storecnt_dscnt)
            || matches!(self, s_wait_expcnt | s_wait_samplecnt | s_wait_bvhcnt)
    }

    /// Whether it sends a message and gets an answer.
    pub fn returns_message(self) -> bool {
        matches!(self, Op::s_sendmsg_rtn_b32 | Op::s_sendmsg_rtn_b64)
    }

    fn asks_barrier(self) -> bool {
        matches!(self, Op::s_barrier_signal_isfirst | Op::s_get_barrier_state)
    }

    /// Whether it invalidates a cache, with no count of its own, and must not pass a load that is on its way.
    pub fn invalidates_after_loads(self) -> bool {
        matches!(self, Op::buffer_gl0_inv | Op::buffer_gl1_inv)
    }
}

impl Target {
    /// The message that gives up a wave's VGPRs before its stores are complete.
    pub fn deallocation(&self) -> Option<Instruction> {
        const MSG_DEALLOC_VGPRS: i64 = 3;
        self.supports(Features::EARLY_DEALLOCATION).then(|| Instruction::with_operand(Op::s_sendmsg, MSG_DEALLOC_VGPRS))
    }
}

/// No GPU has more counters that compute code uses.
pub const MAX_COUNTERS: usize = 4;

#[derive(Clone, Copy, Debug)]
pub struct Counter {
    /// In assembly.
    pub name: &'static str,
    pub counts: Accesses,
    /// The most that it counts. To wait for this is to wait for nothing.
    pub max: u8,
}

impl Counter {
    /// Whether the instruction adds one to it.
    pub fn counts(&self, op: Op) -> bool {
        self.counts.intersects(Accesses::of(op))
    }

    /// By the calling convention, a callee waits for the other counters on entry and before it returns.
    pub fn crosses_calls(&self) -> bool {
        self.counts == Accesses::VECTOR_STORES
    }
}

#[derive(Clone, Copy, Debug)]
pub struct BitField {
    pub shift: u8,
    pub width: u8,
}

/// One count in the operand of a wait.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// Compute code leaves a field at its maximum unless [`Counters::all`] has a counter of this name.
    pub name: &'static str,
    /// The place of that counter.
    counter: Option<usize>,
    /// Lowest first.
    bits: &'static [BitField],
}

impl Field {
    pub fn max(&self) -> u8 {
        self.decode(-1)
    }

    /// Its part of the operand.
    pub fn encode(&self, count: u8) -> i64 {
        let (mut rest, mut bits) = (i64::from(count.min(self.max())), 0);
        for part in self.bits {
            bits |= (rest & ((1 << part.width) - 1)) << part.shift;
            rest >>= part.width;
        }
        bits
    }

    pub fn decode(&self, bits: i64) -> u8 {
        let append = |count: i64, part: &BitField| count << part.width | (bits >> part.shift & ((1 << part.width) - 1));
        self.bits.iter().rev().fold(0, append) as u8
    }
}

/// An instruction that waits, with the layout of its operand.
#[derive(Clone, Copy, Debug)]
struct Form {
    op: Op,
    fields: &'static [Field],
    /// It is chosen only if all of its counters are waited for, since each has an instruction of its own too.
    is_combined: bool,
}

/// For each of [`Counters::all`], how many accesses may still be outstanding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Waitcnt(pub [u8; MAX_COUNTERS]);

impl Waitcnt {
    /// The count of a counter that is not waited for.
    pub const ANY: u8 = u8::MAX;
    pub const NONE: Waitcnt = Waitcnt([Self::ANY; MAX_COUNTERS]);

    pub fn of_one(counter: usize, count: u8) -> Self {
        let mut wait = Self::NONE;
        wait.0[counter] = count;
        wait
    }

    /// The counters that it waits for, each with its count.
    pub fn counts(self) -> impl Iterator<Item = (usize, u8)> {
        self.0.into_iter().enumerate().filter(|&(_, count)| count != Self::ANY)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Counters {
    /// Those that compute code uses. The first counts vector loads.
    pub all: &'static [Counter],
    /// The operand of `s_waitcnt`, in the order in which assembly names its counts.
    pub packed: &'static [Field],
    /// In the order of preference.
    forms: &'static [Form],
    /// What opens a function that is not a kernel, with operands.
    pub on_entry: &'static [(Op, i64)],
    /// A flat access keeps its place among the others on each of its two counters.
    flat_is_ordered: bool,
    /// Vector loads write their registers in order, and do not just count down in order.
    loads_write_in_order: bool,
}

impl Counters {
    /// The place of the counter of one kind of access.
    pub fn of(&self, kind: Accesses) -> usize {
        self.all.iter().position(|counter| counter.counts.contains(kind)).expect("each kind is counted")
    }

    /// The places of the counters that the instruction adds one to.
    pub fn counting(&self, op: Op) -> impl Iterator<Item = usize> + use<> {
        let (all, kinds) = (self.all, Accesses::of(op));
        (0..all.len()).filter(move |&counter| all[counter].counts.intersects(kinds))
    }

    /// Whether it completes after the earlier accesses on its counters that do so too. If not, only a count of 0 shows
    /// that it is complete.
    pub fn completes_in_order(&self, op: Op) -> bool {
        (self.flat_is_ordered || op.format() != Format::Flat) && Accesses::of(op) != Accesses::SCALAR
    }

    /// Whether it may overwrite, with no wait, the result of an access that completes in order on the same counter.
    pub fn overwrites_in_order(&self, op: Op) -> bool {
        let kinds = Accesses::of(op);
        kinds == Accesses::LDS || (kinds == Accesses::VECTOR_LOADS && self.loads_write_in_order)
    }

    /// The wait until all accesses of these kinds are complete.
    pub fn wait_for(&self, kinds: Accesses) -> Waitcnt {
        let is_awaited = |counter: usize| self.all.get(counter).is_some_and(|own| own.counts.intersects(kinds));
        Waitcnt(std::array::from_fn(|counter| if is_awaited(counter) { 0 } else { Waitcnt::ANY }))
    }

    /// The fewest instructions that make the wait, each with its one operand.
    pub fn instructions(&self, mut wait: Waitcnt) -> impl Iterator<Item = (Op, i64)> + use<> {
        self.forms.iter().filter_map(move |form| {
            let count = |field: &Field| field.counter.map_or(Waitcnt::ANY, |counter| wait.0[counter]);
            let awaited = form.fields.iter().filter(|field| count(field) < field.max()).count();
            if awaited == 0 || (form.is_combined && awaited < form.fields.len()) {
                return None;
            }
            let operand = form.fields.iter().fold(0, |bits, field| bits | field.encode(count(field)));
            for counter in form.fields.iter().filter_map(|field| field.counter) {
                wait.0[counter] = Waitcnt::ANY;
            }
            Some((form.op, operand))
        })
    }

    /// What an instruction with this operand waits for, if it [is a wait](Op::is_wait).
    pub fn decode(&self, op: Op, operand: i64) -> Waitcnt {
        let Some(form) = self.forms.iter().find(|form| form.op == op) else {
            // Without a layout, these two wait for everything. The others are for counters of graphics.
            let is_total = matches!(op, Op::s_wait_idle | Op::s_waitcnt);
            return if is_total { self.wait_for(Accesses::all()) } else { Waitcnt::NONE };
        };
        let mut wait = Waitcnt::NONE;
        for field in form.fields {
            if let Some(counter) = field.counter
                && field.decode(operand) < field.max()
            {
                wait.0[counter] = field.decode(operand);
            }
        }
        wait
    }
}

const fn bits(shift: u8, width: u8) -> BitField {
    BitField { shift, width }
}

const GFX9_PACKED: &[Field] = &[
    Field { name: "vmcnt", counter: Some(0), bits: &[bits(0, 4), bits(14, 2)] },
    Field { name: "expcnt", counter: None, bits: &[bits(4, 3)] },
    Field { name: "lgkmcnt", counter: Some(1), bits: &[bits(8, 4)] },
];

pub(super) const GFX9: Counters = Counters {
    all: &[
        Counter { name: "vmcnt", counts: Accesses::VECTOR_LOADS.union(Accesses::VECTOR_STORES), max: 63 },
        Counter { name: "lgkmcnt", counts: Accesses::SCALAR.union(Accesses::LDS), max: 15 },
    ],
    packed: GFX9_PACKED,
    forms: &[Form { op: Op::s_waitcnt, fields: GFX9_PACKED, is_combined: false }],
    on_entry: &[(Op::s_waitcnt, 0x70)],
    flat_is_ordered: false,
    loads_write_in_order: true,
};

const GFX11_PACKED: &[Field] = &[
    Field { name: "vmcnt", counter: Some(0), bits: &[bits(10, 6)] },
    Field { name: "expcnt", counter: None, bits: &[bits(0, 3)] },
    Field { name: "lgkmcnt", counter: Some(1), bits: &[bits(4, 6)] },
];

/// The form whose operand is one count.
macro_rules! single {
    ($op:ident, $name:literal, $counter:literal, $width:literal) => {
        Form {
            op: Op::$op,
            fields: &[Field { name: $name, counter: Some($counter), bits: &[bits(0, $width)] }],
            is_combined: false,
        }
    };
}

pub(super) const GFX11: Counters = Counters {
    all: &[
        Counter { name: "vmcnt", counts: Accesses::VECTOR_LOADS, max: 63 },
        Counter { name: "lgkmcnt", counts: Accesses::SCALAR.union(Accesses::LDS), max: 63 },
        Counter { name: "vscnt", counts: Accesses::VECTOR_STORES, max: 63 },
    ],
    packed: GFX11_PACKED,
    forms: &[
        Form { op: Op::s_waitcnt, fields: GFX11_PACKED, is_combined: false },
        single!(s_waitcnt_vscnt, "vscnt", 2, 6),
        single!(s_waitcnt_vmcnt, "vmcnt", 0, 6),
        single!(s_waitcnt_lgkmcnt, "lgkmcnt", 1, 6),
    ],
    on_entry: &[(Op::s_waitcnt, 0)],
    flat_is_ordered: true,
    loads_write_in_order: true,
};

const DSCNT: Field = Field { name: "dscnt", counter: Some(1), bits: &[bits(0, 6)] };

pub(super) const GFX12: Counters = Counters {
    all: &[
        Counter { name: "loadcnt", counts: Accesses::VECTOR_LOADS, max: 63 },
        Counter { name: "dscnt", counts: Accesses::LDS, max: 63 },
        Counter { name: "storecnt", counts: Accesses::VECTOR_STORES, max: 63 },
        Counter { name: "kmcnt", counts: Accesses::SCALAR, max: 31 },
    ],
    // The assembler still takes these, and the hardware ignores them.
    packed: GFX11_PACKED,
    forms: &[
        Form {
            op: Op::s_wait_loadcnt_dscnt,
            fields: &[Field { name: "loadcnt", counter: Some(0), bits: &[bits(8, 6)] }, DSCNT],
            is_combined: true,
        },
        Form {
            op: Op::s_wait_storecnt_dscnt,
            fields: &[Field { name: "storecnt", counter: Some(2), bits: &[bits(8, 6)] }, DSCNT],
            is_combined: true,
        },
        single!(s_wait_loadcnt, "loadcnt", 0, 6),
        single!(s_wait_dscnt, "dscnt", 1, 6),
        single!(s_wait_storecnt, "storecnt", 2, 6),
        single!(s_wait_kmcnt, "kmcnt", 3, 5),
    ],
    on_entry: &[
        (Op::s_wait_loadcnt_dscnt, 0),
        (Op::s_wait_expcnt, 0),
        (Op::s_wait_samplecnt, 0),
        (Op::s_wait_bvhcnt, 0),
        (Op::s_wait_kmcnt, 0),
    ],
    flat_is_ordered: true,
    loads_write_in_order: false,
};
