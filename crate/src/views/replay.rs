//! An allocation played back on the interference graph, from the events that change a value's lot.
//!
//! A node stands for a value's whole life, so it shows a register only while the trace lets the value keep it. The
//! copies and reloads that an allocator makes of a value colour nothing, and a spilled value stays spilled. When one
//! register goes to two neighbours, one of them has it for only part of its life, and ceases to show it.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::ir::{File, RegClass, Value};
use crate::report::{BEFORE_ALLOCATION, Compiled, Node, NodeId, Subject};
use crate::target::{Reg, RegRange};
use crate::trace::{Event, Field, FromField, antidep, color, fast, pairs, ssa};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeState {
    /// In the graph, with no register yet.
    Waiting,
    /// Taken out of the graph by simplification.
    Pushed,
    Assigned,
    Spilled,
}

/// What has become of a node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lot {
    pub state: NodeState,
    /// By unit.
    pub regs: SmallVec<[Option<Reg>; 4]>,
}

impl Lot {
    fn waiting(node: &Node) -> Self {
        Self { state: NodeState::Waiting, regs: smallvec![None; node.size.into()] }
    }

    /// The registers in which it is defined. A spilled value has some too.
    fn result(node: &Node) -> Self {
        let regs = (0..node.size.into()).map(|unit: u16| node.home.map(|home| Reg(home.0 + unit))).collect();
        Self { state: if node.is_spilled { NodeState::Spilled } else { NodeState::Assigned }, regs }
    }

    /// Its registers as a table shows them, or why it has none.
    pub fn text(&self) -> String {
        let held: Vec<Reg> = self.regs.iter().flatten().copied().collect();
        let is_whole = held.len() == self.regs.len() && held.windows(2).all(|pair| pair[0].0 + 1 == pair[1].0);
        match held.first() {
            Some(first) if is_whole => first.range(held.len()).to_string(),
            Some(_) => held.iter().map(Reg::to_string).collect::<Vec<_>>().join(" "),
            None if self.state == NodeState::Pushed => "pushed".into(),
            None if self.state == NodeState::Assigned => "moved".into(),
            None => "-".into(),
        }
    }
}

/// Each node shows the registers in which it is defined, but for those that it leaves to a neighbour. Of two neighbours
/// in one register, the one that leaves is the spilled one, or a tuple that has outlived that unit, or the earlier.
fn final_lots(nodes: &[Node]) -> Vec<Lot> {
    let mut lots: Vec<Lot> = nodes.iter().map(Lot::result).collect();
    let mut order: Vec<NodeId> = (0..nodes.len()).collect();
    order.sort_by_key(|&node| nodes[node].hull().start);
    let mut holders: Vec<Vec<Unit>> = vec![Vec::new(); Reg::COUNT];
    for id in order {
        let node = &nodes[id];
        for index in 0..node.size.into() {
            let Some(reg) = lots[id].regs[index] else { continue };
            let holders = &mut holders[usize::from(reg.0)];
            holders.retain(|held| {
                lots[held.node].regs[held.index].is_some() && nodes[held.node].hull().end > node.hull().start
            });
            let earlier = || holders.iter().filter(|held| nodes[held.node].interferes_with(node));
            let readiness = |node: &Node| (node.is_spilled, node.size);
            if earlier().any(|held| readiness(&nodes[held.node]) < readiness(node)) {
                lots[id].regs[index] = None;
                continue;
            }
            for held in earlier() {
                lots[held.node].regs[held.index] = None;
            }
            holders.push(Unit { node: id, index });
        }
    }
    lots
}

pub(super) fn is_from_an_allocator(event: &Event) -> bool {
    [ssa::KINDS, color::KINDS, fast::KINDS].into_iter().flatten().any(|kind| kind.name == event.kind.name)
}

/// A unit of a node.
#[derive(Clone, Copy)]
struct Unit {
    node: NodeId,
    index: usize,
}

struct Player<'s, 'a> {
    subject: &'s Compiled<'a>,
    /// Values from this number on were made by the allocator.
    first_made: usize,
    lots: Vec<Lot>,
    /// The units that have been given each register.
    holders: FxHashMap<Reg, Vec<Unit>>,
    /// The nodes of `color`'s round, by the member that the trace calls them by.
    groups: FxHashMap<Value, color::Node>,
    /// The file that `fast` is allocating.
    fast_file: Option<File>,
    /// The nodes that the latest event changed.
    changed: Vec<NodeId>,
}

impl<'s, 'a> Player<'s, 'a> {
    fn new(subject: &'s Compiled<'a>) -> Self {
        Self {
            subject,
            first_made: subject.compile.after(BEFORE_ALLOCATION, subject.index).value_count(),
            lots: subject.nodes().iter().map(Lot::waiting).collect(),
            holders: FxHashMap::default(),
            groups: FxHashMap::default(),
            fast_file: None,
            changed: Vec::new(),
        }
    }

    fn play(&mut self, event: &Event) {
        self.changed.clear();
        if let Some(group) = event.read::<color::Node>() {
            self.groups.insert(group.value, group);
        } else if let Some(color::Push { value, .. }) = event.read() {
            for (member, _) in self.members(value) {
                self.unit(member).into_iter().for_each(|unit| self.reset(unit.node, NodeState::Pushed));
            }
        } else if let Some(color::Assign { value, reg, .. }) = event.read() {
            for (member, offset) in self.members(value) {
                self.assign(member, Reg(reg.first.0 + offset as u16));
            }
        } else if let Some(color::MustSpill { value, .. }) = event.read() {
            self.members(value).into_iter().for_each(|(member, _)| self.spill(member));
        } else if event.is::<color::Retry>() {
            for member in std::mem::take(&mut self.groups).into_values().flat_map(|group| group.members) {
                self.unit(member).into_iter().for_each(|unit| self.reset(unit.node, NodeState::Waiting));
            }
        } else if event.is::<fast::Begin>() {
            self.fast_file = event.fields.iter().find_map(RegClass::from_field).map(RegClass::file);
        } else if event.is::<color::Done>() {
            self.groups.clear();
        } else if let (true, [Field::Block(block)]) = (event.is::<fast::Block>(), &event.fields[..]) {
            // `fast` passes a block's phis in memory, and has no event for that.
            let subject = self.subject;
            let results = subject.allocated()[*block].phis.iter().flat_map(|phi| &phi.def);
            for node in results.filter_map(|&value| subject.facts.values.node(value)) {
                if subject.nodes()[node].is_spilled && Some(subject.nodes()[node].file) == self.fast_file {
                    self.reset(node, NodeState::Spilled);
                }
            }
        } else if let Some(fast::Assign { value, reg, .. }) = event.read() {
            value.iter().zip(reg.iter()).for_each(|(&value, reg)| self.assign(value, reg));
        } else if let Some(fast::Spill { value, .. }) = event.read() {
            self.spill(value);
        } else if let Some(ssa::Assign { value, reg, .. }) = event.read() {
            value.iter().zip(reg.iter()).for_each(|(&value, reg)| self.assign(value, reg));
        } else if let Some(ssa::Split { value, .. }) = event.read() {
            self.unit(value).into_iter().for_each(|unit| self.give_up(unit));
        } else if event.is::<ssa::Evict>() || event.is::<ssa::MemoryPhi>() || event.is::<ssa::Store>() {
            for field in &event.fields {
                if let Field::Value(value) = *field {
                    self.spill(value);
                }
            }
        }
    }

    /// Each with its offset in the group.
    fn members(&self, leader: Value) -> Vec<(Value, usize)> {
        match self.groups.get(&leader) {
            Some(group) => group.members.iter().copied().zip(group.offsets.iter().copied()).collect(),
            None => vec![(leader, 0)],
        }
    }

    /// `None` for a value that the allocator made.
    fn unit(&self, value: Value) -> Option<Unit> {
        let node = self.subject.facts.values.node(value).filter(|_| value.index() < self.first_made)?;
        Some(Unit { node, index: value.index() - self.subject.nodes()[node].first.index() })
    }

    /// Takes away a node's registers.
    fn reset(&mut self, node: NodeId, state: NodeState) {
        let lot = &mut self.lots[node];
        if lot.state != NodeState::Spilled && lot.state != state {
            lot.state = state;
            lot.regs.fill(None);
            self.changed.push(node);
        }
    }

    fn spill(&mut self, value: Value) {
        let Some(node) = self.subject.facts.values.node(value) else { return };
        // A temporary copy may be in a spilled group without going to memory itself.
        if self.unit(value).is_some() || self.subject.nodes()[node].is_spilled {
            self.reset(node, NodeState::Spilled);
        }
    }

    fn give_up(&mut self, unit: Unit) {
        if self.lots[unit.node].regs[unit.index].take().is_some() {
            self.changed.push(unit.node);
        }
    }

    fn assign(&mut self, value: Value, reg: Reg) {
        let Some(unit) = self.unit(value).filter(|unit| self.lots[unit.node].state != NodeState::Spilled) else {
            return;
        };
        let nodes = self.subject.nodes();
        let holders = self.holders.entry(reg).or_default();
        holders.retain(|holder| self.lots[holder.node].regs[holder.index] == Some(reg));
        let is_rival = |holder: &Unit| nodes[holder.node].interferes_with(&nodes[unit.node]);
        let rivals: Vec<Unit> = holders.iter().copied().filter(is_rival).collect();
        holders.push(unit);

        self.lots[unit.node].state = NodeState::Assigned;
        self.changed.push(unit.node);
        // A tuple outlives some of its units, and their registers are free for narrower values.
        if rivals.iter().all(|rival| nodes[rival.node].size >= nodes[unit.node].size) {
            rivals.into_iter().for_each(|rival| self.give_up(rival));
            self.lots[unit.node].regs[unit.index] = Some(reg);
        }
    }
}

/// A build has no events, so nothing to play back.
impl Subject<'_> {
    /// The numbers of the events that change the lot of one of these nodes.
    pub fn steps(&self, nodes: &[NodeId]) -> Vec<usize> {
        self.compiled().map(|compiled| compiled.steps(nodes)).unwrap_or_default()
    }

    /// The lot of each node after the event with this number, or without one in the final code.
    pub fn lots(&self, last: Option<usize>) -> Vec<Lot> {
        self.compiled().map_or_else(|| self.nodes().iter().map(Lot::result).collect(), |compiled| compiled.lots(last))
    }

    /// The nodes that `antidep` or `vcc` moved after the last step, each with the register that the allocator had given it.
    pub fn renamed(&self) -> FxHashMap<NodeId, Reg> {
        self.compiled().map(Compiled::renamed).unwrap_or_default()
    }
}

impl Compiled<'_> {
    fn steps(&self, nodes: &[NodeId]) -> Vec<usize> {
        let mut is_wanted = vec![false; self.nodes().len()];
        nodes.iter().for_each(|&node| is_wanted[node] = true);
        let (mut player, mut steps) = (Player::new(self), Vec::new());
        for (number, event) in self.events() {
            player.play(event);
            if player.changed.iter().any(|&node| is_wanted[node]) {
                steps.push(number);
            }
        }
        steps
    }

    pub(super) fn lots(&self, last: Option<usize>) -> Vec<Lot> {
        let Some(last) = last else { return final_lots(self.nodes()) };
        let mut player = Player::new(self);
        self.events().take_while(|&(number, _)| number <= last).for_each(|(_, event)| player.play(event));
        player.lots
    }

    fn renamed(&self) -> FxHashMap<NodeId, Reg> {
        let mut named: Vec<RegRange> = Vec::new();
        for (_, event) in self.events().filter(|(_, event)| event.is::<antidep::Break>()) {
            for field in &event.fields {
                field.walk(&mut |field| {
                    if let Field::Regs(regs) = *field {
                        named.push(regs);
                    }
                });
            }
        }
        for event in self.events().filter_map(|(_, event)| event.read::<pairs::Vcc>()) {
            named.extend([event.reg, Reg::VCC.range(1)]);
        }
        if named.is_empty() {
            return FxHashMap::default();
        }
        let is_named = |reg: Reg| named.iter().any(|regs| regs.iter().any(|other| other == reg));
        let moved = |(id, (node, lot)): (NodeId, (&Node, Lot))| {
            let (given, home) = (lot.regs[0]?, node.home?);
            (given != home && is_named(given) && is_named(home)).then_some((id, given))
        };
        self.nodes().iter().zip(self.lots(Some(usize::MAX))).enumerate().filter_map(moved).collect()
    }
}
