//! Values, recovered from the writes and reads of registers.
//!
//! A *web* is the writes of one register that reach a common read, with all the reads that they reach. Each register of
//! each operand starts as a web of its own. A walk of the lane graph carries, for each register in use, the web that it
//! holds, and unites that with each read. Where paths meet, it unites what they bring. Each node is walked once.
//!
//! Since the walk is a lane's, a write under a mask starts a new value only for the lanes that are active, and the two
//! sides of a branch that write one register make one value. A result that keeps a part of its register, or that
//! accumulates onto it, continues the value that was there.
//!
//! A *value* is the webs that one operand writes together, such as the four registers of a load.

use std::ops::Range;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use smallvec::SmallVec;

use super::lanes::{NodeId, RunId};
use super::liveness::Liveness;
use super::partition::Partition;
use super::reads::{keeps_lanes, runs_for};
use super::{Code, Inspection, ranges};
use crate::target::{Bank, Format, Instruction, Op, Reg, RegRange, RegSet, Target};

/// Overlapping tuples could otherwise chain into one value. No operand is wider.
const WIDEST_VALUE: u16 = 32;

/// Values are numbered in the order of their first mention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ValueId(pub u32);
entity_impl!(ValueId);

#[derive(Clone, Debug)]
pub struct Value {
    pub regs: RegRange,
    /// On some path it is there when the function starts.
    pub is_input: bool,
    /// Statements, ascending.
    pub writes: SmallVec<[u32; 2]>,
    pub reads: SmallVec<[u32; 4]>,
}

/// A register holds a value after each of these statements.
#[derive(Clone, Debug)]
pub struct Stretch {
    pub reg: Reg,
    pub statements: Range<usize>,
    pub value: Option<ValueId>,
}

pub struct Values {
    pub list: PrimaryMap<ValueId, Value>,
    units: Units,
    /// By web, of which the units are the first. A read of a register that nothing wrote has no value.
    of_web: Vec<PackedOption<ValueId>>,
    /// What the registers in use hold when a lane comes to a node.
    arrivals: SecondaryMap<NodeId, Option<Box<[Holding]>>>,
}

/// One register of one operand.
#[derive(Clone, Copy)]
struct Unit {
    reg: Reg,
    /// Its operand, counted as in [`Instruction::args`].
    arg: u8,
    is_write: bool,
}

/// The operand of a call that stands for its results.
const CALL_RESULT: u8 = u8::MAX;

struct Units {
    all: Vec<Unit>,
    /// By statement, and one more.
    starts: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Holding {
    reg: Reg,
    web: u32,
}

impl Units {
    /// A statement's reads come before its writes.
    fn new(code: Code, liveness: &Liveness) -> Self {
        let (mut all, mut starts) = (Vec::new(), Vec::with_capacity(code.statements.len() + 1));
        // A compiler that knows the callee may keep spilled scalars in a register that could carry a result.
        let mut returned = code.target.abi.argument_registers();
        for (_, inst) in code.insts().filter(|(_, inst)| inst.op == Op::v_writelane_b32) {
            inst.written().for_each(|carrier| returned.remove_range(carrier));
        }
        for index in 0..code.statements.len() {
            starts.push(all.len() as u32);
            let Some(inst) = code.inst(index) else { continue };
            let results = inst.defs().len();
            let mut add = |arg: usize, is_write| {
                let regs = inst.args[arg].regs().filter(|regs| regs.first.bank() != Bank::Special);
                all.extend(regs.into_iter().flat_map(RegRange::iter).map(|reg| Unit { reg, arg: arg as u8, is_write }));
            };
            let is_read = |&result: &usize| match inst.modifiers.pair {
                Some(ops) => has_tied_source(ops[result]),
                None => matches!(inst.op, Op::v_swap_b32 | Op::v_swap_b16),
            };
            (0..results).filter(is_read).chain(results..results + inst.uses().len()).for_each(|arg| add(arg, false));
            (0..results).for_each(|arg| add(arg, true));
            if inst.op == Op::s_swappc_b64 {
                let mut received = returned;
                received.intersect_with(&liveness.in_use[index]);
                all.extend(received.iter().map(|reg| Unit { reg, arg: CALL_RESULT, is_write: true }));
            }
        }
        starts.push(all.len() as u32);
        Self { all, starts }
    }

    /// Each with its number, which is also that of its web.
    fn of(&self, statement: usize) -> impl Iterator<Item = (usize, Unit)> {
        (self.starts[statement] as usize..self.starts[statement + 1] as usize).map(|number| (number, self.all[number]))
    }
}

/// By result: whether it is the next state of what its registers held.
fn continues_its_value(target: &Target, inst: &Instruction) -> [bool; 2] {
    if let Some(ops) = inst.modifiers.pair {
        return ops.map(has_tied_source);
    }
    let accumulates = inst.op.format() == Format::Mfma && inst.accumulator() == inst.args[0];
    let merges = inst.modifiers.sdwa.is_some_and(|sdwa| sdwa.preserves()) || target.is_half(inst.op, 0);
    [accumulates || merges || has_tied_source(inst.op) || keeps_lanes(target, inst), inst.op == Op::v_swap_b16]
}

fn has_tied_source(op: Op) -> bool {
    op.info().uses.iter().any(|slot| slot.tied)
}

/// The walk that finds the webs.
struct Walk<'a> {
    code: Code<'a>,
    liveness: &'a Liveness,
    units: &'a Units,
    webs: Partition,
    /// The register of each web that is not a unit's. Those of the entry come first.
    arrived: Vec<Reg>,
    arrivals: SecondaryMap<NodeId, Option<Box<[Holding]>>>,
    /// By register: the web that it holds at the point that the walk has reached.
    held: Vec<Option<u32>>,
}

impl Walk<'_> {
    fn run(&mut self) {
        let graph = &self.liveness.graph;
        let mut open: Vec<NodeId> = graph.nodes.keys().take(1).collect();
        self.arrive(open[0]);
        while let Some(id) = open.pop() {
            let node = &graph.nodes[id];
            self.held.fill(None);
            for holding in self.arrivals[id].iter().flatten() {
                self.held[usize::from(holding.reg.0)] = Some(holding.web);
            }
            let statements = graph.runs[node.run].statements.clone();
            for (index, inst) in self.code.insts_in(statements.clone()) {
                let before = if index > statements.start { Some(&self.liveness.in_use[index - 1]) } else { None };
                self.step(index, inst, runs_for(inst, node.is_active), before);
            }
            for &succ in &node.succs {
                if self.arrive(succ) {
                    open.push(succ);
                }
            }
        }
    }

    /// `in_use` says which of the registers that were written earlier in the run still matter.
    fn step(&mut self, index: usize, inst: &Instruction, runs: bool, in_use: Option<&RegSet>) {
        let continues = continues_its_value(self.code.target, inst);
        for (number, unit) in self.units.of(index) {
            // The other lanes still read and write the scalars.
            if !runs && (unit.reg.is_vector() || !unit.is_write) {
                continue;
            }
            let held = &mut self.held[usize::from(unit.reg.0)];
            if let Some(web) = *held
                && (!unit.is_write || continues.get(usize::from(unit.arg)) == Some(&true))
                && in_use.is_none_or(|in_use| in_use.contains(unit.reg))
            {
                self.webs.unite(number, web as usize);
            }
            if unit.is_write {
                *held = Some(number as u32);
            }
        }
    }

    /// Brings what is held to a node, and says whether it is the first to come there.
    fn arrive(&mut self, node: NodeId) -> bool {
        if let Some(holdings) = &self.arrivals[node] {
            for holding in holdings {
                if let Some(web) = self.held[usize::from(holding.reg.0)] {
                    self.webs.unite(holding.web as usize, web as usize);
                }
            }
            return false;
        }
        let in_use = self.liveness.in_use_before(node);
        let hold = |reg: Reg| {
            // What this path does not bring, another will.
            let web = self.held[usize::from(reg.0)].unwrap_or_else(|| {
                self.arrived.push(reg);
                self.webs.add() as u32
            });
            Holding { reg, web }
        };
        self.arrivals[node] = Some(in_use.iter().filter(|reg| reg.bank() != Bank::Special).map(hold).collect());
        true
    }
}

impl Values {
    pub(super) fn new(code: Code, liveness: &Liveness) -> Self {
        let units = Units::new(code, liveness);
        let mut walk = Walk {
            code,
            liveness,
            units: &units,
            webs: Partition::new(units.all.len()),
            arrived: Vec::new(),
            arrivals: SecondaryMap::new(),
            held: vec![None; Reg::COUNT],
        };
        walk.run();
        let Walk { mut webs, arrived, arrivals, .. } = walk;
        let regs = units.all.iter().map(|unit| unit.reg).chain(arrived);
        let spans = join_tuples(&units, &mut webs, regs.map(|reg| reg.0..reg.0 + 1).collect());

        let (mut list, mut of_web) =
            (PrimaryMap::<ValueId, Value>::new(), vec![PackedOption::<ValueId>::default(); webs.count()]);
        let inputs = arrivals.values().next().into_iter().flatten().flatten().map(|holding| holding.web as usize);
        let writes = (0..units.all.len()).filter(|&number| units.all[number].is_write);
        for (web, is_input) in inputs.map(|web| (web, true)).chain(writes.map(|web| (web, false))) {
            let root = webs.root(web);
            if of_web[root].is_none() {
                let regs = Reg(spans[root].start).range(spans[root].len());
                of_web[root] =
                    list.push(Value { regs, is_input, writes: SmallVec::new(), reads: SmallVec::new() }).into();
            }
        }
        for web in 0..webs.count() {
            of_web[web] = of_web[webs.root(web)];
        }
        for statement in 0..code.statements.len() {
            for (number, unit) in units.of(statement) {
                let Some(Value { writes, reads, .. }) = of_web[number].expand().map(|id| &mut list[id]) else {
                    continue;
                };
                let statement = statement as u32;
                if unit.is_write && writes.last() != Some(&statement) {
                    writes.push(statement);
                } else if !unit.is_write && reads.last() != Some(&statement) {
                    reads.push(statement);
                }
            }
        }
        Self { list, units, of_web, arrivals }
    }

    /// The values in an operand, which is counted as in [`Instruction::args`]. One may come more than once.
    pub fn in_operand(&self, statement: usize, arg: usize) -> impl Iterator<Item = ValueId> {
        let units = self.units.of(statement).filter(move |(_, unit)| usize::from(unit.arg) == arg);
        units.filter_map(|(number, _)| self.of_web[number].expand())
    }

    /// Those that a statement writes. One may come more than once.
    pub fn written_by(&self, statement: usize) -> impl Iterator<Item = ValueId> {
        let units = self.units.of(statement).filter(|(_, unit)| unit.is_write);
        units.filter_map(|(number, _)| self.of_web[number].expand())
    }

    /// Those that a statement reads. One may come more than once.
    pub fn read_by(&self, statement: usize) -> impl Iterator<Item = ValueId> {
        let units = self.units.of(statement).filter(|(_, unit)| !unit.is_write);
        units.filter_map(|(number, _)| self.of_web[number].expand())
    }

    /// The value in each register that is in use after a statement.
    pub fn held_after(&self, inspection: &Inspection, statement: usize) -> Vec<(Reg, ValueId)> {
        let liveness = &inspection.liveness;
        let run = liveness.graph.run_of(statement);
        let mut held = Held::new(self, liveness);
        held.enter(run);
        for index in liveness.graph.runs[run].statements.start..=statement {
            held.step(index);
        }
        liveness.in_use[statement].iter().filter_map(|reg| Some((reg, held.get(reg)?))).collect()
    }

    /// By first statement. A stretch ends where its register falls out of use or comes to hold another value.
    pub fn stretches(&self, inspection: &Inspection) -> Vec<Stretch> {
        let liveness = &inspection.liveness;
        let mut held = Held::new(self, liveness);
        let ranges = ranges::cut(liveness, |index| held.advance(index));
        let (mut held, mut passed) = (Held::new(self, liveness), 0);
        let mut stretches = Vec::with_capacity(ranges.len());
        for range in ranges {
            for index in passed..=range.statements.start {
                held.advance(index);
            }
            passed = range.statements.start + 1;
            stretches.push(Stretch { reg: range.reg, value: held.get(range.reg), statements: range.statements });
        }
        stretches
    }
}

/// Unites the webs that an operand writes together. `spans` has the numbers of each web's registers, and is kept true
/// for the roots.
fn join_tuples(units: &Units, webs: &mut Partition, mut spans: Vec<Range<u16>>) -> Vec<Range<u16>> {
    for statement in 0..units.starts.len() - 1 {
        for (number, unit) in units.of(statement).skip(1) {
            let previous = units.all[number - 1];
            if !(unit.is_write && previous.is_write && previous.arg == unit.arg) || unit.arg == CALL_RESULT {
                continue;
            }
            let (a, b) = (webs.root(number - 1), webs.root(number));
            let joint = spans[a].start.min(spans[b].start)..spans[a].end.max(spans[b].end);
            if joint.end - joint.start <= WIDEST_VALUE {
                webs.unite(a, b);
                spans[a.min(b)] = joint;
            }
        }
    }
    spans
}

/// What each register holds, on the way down the code.
struct Held<'a> {
    values: &'a Values,
    liveness: &'a Liveness,
    /// By register.
    now: Vec<Option<ValueId>>,
    next_run: RunId,
    /// The registers that have changed their value in the latest `advance`.
    changed: RegSet,
}

impl<'a> Held<'a> {
    fn new(values: &'a Values, liveness: &'a Liveness) -> Self {
        Self { values, liveness, now: vec![None; Reg::COUNT], next_run: RunId::from_u32(0), changed: RegSet::default() }
    }

    fn get(&self, reg: Reg) -> Option<ValueId> {
        self.now[usize::from(reg.0)]
    }

    /// Goes past the next statement, and gives the registers that hold another value after it.
    fn advance(&mut self, statement: usize) -> RegSet {
        self.changed = RegSet::default();
        while self.liveness.graph.runs.get(self.next_run).is_some_and(|run| run.statements.start == statement) {
            self.enter(self.next_run);
            self.next_run = RunId::from_u32(self.next_run.as_u32() + 1);
        }
        self.step(statement);
        self.changed
    }

    /// Where lanes differ, those that are active count.
    fn enter(&mut self, run: RunId) {
        let graph = &self.liveness.graph;
        let mut nodes = graph.runs[run].nodes.clone();
        nodes.sort_by_key(|&node| !graph.nodes[node].is_active);
        let mut settled = RegSet::default();
        for holding in nodes.into_iter().filter_map(|node| self.values.arrivals[node].as_deref()).flatten() {
            if !settled.contains(holding.reg) {
                settled.insert(holding.reg);
                self.set(holding.reg, holding.web as usize);
            }
        }
    }

    fn step(&mut self, statement: usize) {
        for (number, unit) in self.values.units.of(statement).filter(|(_, unit)| unit.is_write) {
            self.set(unit.reg, number);
        }
    }

    fn set(&mut self, reg: Reg, web: usize) {
        let value = self.values.of_web[web].expand();
        if std::mem::replace(&mut self.now[usize::from(reg.0)], value) != value {
            self.changed.insert(reg);
        }
    }
}
