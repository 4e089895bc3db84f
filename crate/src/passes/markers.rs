//! Keeps the markers of source variables out of the passes that shape the code.
//!
//! Asking for debug information must not change the code, and every heuristic that counts instructions or looks at a
//! neighbour would have to know that. So the markers that selection wrote are lifted out, and each is put back behind
//! the definition of its value for the checker, which finds the value's register. Then they sit out the passes that
//! follow, too.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use crate::analysis::tables::side_table;
use crate::ir::{BlockId, Function, Inst, InstId, OperandKind, Value};
use crate::target::Op;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Anchor {
    Phis(BlockId),
    Before(InstId),
    After(InstId),
}

#[derive(Default)]
pub struct Lifted(Vec<Inst>);

#[derive(Default)]
pub struct Anchored(FxHashMap<Anchor, Vec<Inst>>);

pub fn lift(function: &mut Function) -> Lifted {
    let mut markers = Vec::new();
    if !function.variables.is_empty() {
        for block in &mut function.blocks {
            markers.extend(block.insts.extract_if(.., |inst| inst.op == Op::debug_value));
        }
    }
    Lifted(markers)
}

impl Lifted {
    /// `function` is about to be allocated. A marker whose value a pass has done away with is dropped.
    pub fn anchor(self, function: &Function) -> Anchored {
        let mut anchored = Anchored::default();
        if self.0.is_empty() {
            return anchored;
        }
        let (mut anchors, mut definitions) = (Vec::new(), SecondaryMap::<Value, Option<usize>>::new());
        for &id in &function.layout {
            anchors.push(Anchor::Phis(id));
            for &value in function[id].phis.iter().flat_map(|phi| &phi.def) {
                definitions[value] = Some(anchors.len() - 1);
            }
            for inst in &function[id].insts {
                anchors.push(Anchor::After(inst.id));
                inst.defined().for_each(|value| definitions[value] = Some(anchors.len() - 1));
            }
        }
        for marker in self.0 {
            let values = marker.uses().iter().flat_map(|source| source.defined_values());
            let places: Option<Vec<usize>> = values.map(|value| definitions[value]).collect();
            if let Some(last) = places.and_then(|places| places.into_iter().max()) {
                anchored.0.entry(anchors[last]).or_default().push(marker);
            }
        }
        anchored
    }
}

impl Anchored {
    pub fn restore(mut self, function: &mut Function) {
        for id in function.layout.clone() {
            // Without debug information the markers are few, and come early.
            if self.0.is_empty() {
                return;
            }
            let mut insts = self.0.remove(&Anchor::Phis(id)).unwrap_or_default();
            let mut rest = std::mem::take(&mut function[id].insts).into_iter();
            insts.reserve(rest.len() + rest.len().min(self.0.len()));
            while !self.0.is_empty()
                && let Some(inst) = rest.next()
            {
                insts.extend(self.0.remove(&Anchor::Before(inst.id)).into_iter().flatten());
                let mut markers = self.0.remove(&Anchor::After(inst.id)).unwrap_or_default();
                if inst.is_vector() && inst.writes_exec() {
                    // It was a comparison, whose result is no longer anywhere.
                    markers.clear();
                }
                for second in &function.halves(&inst)[1..] {
                    for anchor in [Anchor::Before(second.id), Anchor::After(second.id)] {
                        markers.extend(self.0.remove(&anchor).into_iter().flatten());
                    }
                }
                insts.push(inst);
                insts.extend(markers);
            }
            insts.extend(rest);
            function[id].insts = insts;
        }
    }
}

/// Lifts the markers that the checker has placed, each anchored to its neighbour. Those that say where a value is
/// overwritten are dropped: after most instructions of a loop, they would be noise.
pub fn lift_placed(function: &mut Function) -> Anchored {
    let mut anchored = Anchored::default();
    for block in function.blocks.iter_mut().take_while(|_| !function.variables.is_empty()) {
        let mut anchor = block.insts.iter().find(|inst| inst.op != Op::debug_value).map(|inst| Anchor::Before(inst.id));
        block.insts.retain(|inst| {
            if inst.op != Op::debug_value {
                anchor = Some(Anchor::After(inst.id));
            } else if let Some(anchor) = anchor
                && inst.uses()[1..].iter().any(|place| place.kind != OperandKind::Off)
            {
                anchored.0.entry(anchor).or_default().push(inst.clone());
            }
            inst.op != Op::debug_value
        });
    }
    anchored
}

/// Runs `work` without the markers, and puts each back behind the instruction that it followed. If that is gone, the next
/// one stands in. `work` must leave instructions in their blocks.
pub fn without<R>(function: &mut Function, work: impl FnOnce(&mut Function) -> R) -> R {
    if function.variables.is_empty() {
        return work(function);
    }
    // Each marker, with the number of instructions before it in its block; and that number, for those after each.
    let mut lifted: Vec<Vec<(usize, Inst)>> = Vec::new();
    let mut counts = side_table(function.inst_id_count(), 0);
    for block in &mut function.blocks {
        let (mut markers, mut count) = (Vec::new(), 0);
        block.insts.retain(|inst| {
            if inst.op == Op::debug_value {
                markers.push((count, inst.clone()));
            } else {
                count += 1;
                counts[inst.id] = count;
            }
            inst.op != Op::debug_value
        });
        lifted.push(markers);
    }
    let result = work(function);
    for (block, markers) in function.blocks.iter_mut().zip(lifted).filter(|(_, markers)| !markers.is_empty()) {
        let (mut markers, mut passed) = (markers.into_iter().peekable(), 0);
        for inst in std::mem::take(&mut block.insts) {
            while let Some((_, marker)) = markers.next_if(|&(before, _)| before <= passed) {
                block.insts.push(marker);
            }
            passed = passed.max(counts[inst.id]);
            block.insts.push(inst);
        }
        block.insts.extend(markers.map(|(_, marker)| marker));
    }
    result
}
