//! Removes the spill code that turned out to be useless: a load that is evicted again before any use, a store that
//! nothing loads, and a definition that is computed anew for each of its uses.
//!
//! It is mark and sweep, over values and slots alike. The instructions that must stay mark what they read. A marked
//! value then marks what its definition reads, and a marked slot marks all that is stored in it. Unlike counting uses,
//! this also removes a phi that only feeds itself round a loop.

use cranelift_entity::SecondaryMap;

use crate::alloc::remat::Recipes;
use crate::alloc::slots::SlotAccess;
use crate::alloc::task::Task;
use crate::analysis::tables::{Lists, side_table};
use crate::ir::{Function, Inst, InstId, SlotId, Value};

/// The first ids that were free before the spiller added anything. Ids only grow, so its own are those from here up.
#[derive(Clone, Copy)]
pub struct Watermark {
    value: Value,
    inst: InstId,
}

impl Watermark {
    pub fn of(function: &Function) -> Self {
        Self { value: Value::new(function.value_count()), inst: InstId::new(function.inst_id_count()) }
    }

    fn is_new_value(self, value: Value) -> bool {
        value >= self.value
    }

    pub fn is_new_inst(self, inst: &Inst) -> bool {
        inst.id >= self.inst
    }
}

/// Something that an instruction writes, and that another may need.
#[derive(Clone, Copy)]
enum Product {
    Value(Value),
    Slot(SlotId),
}

pub fn remove(task: &mut Task, recipes: &Recipes, watermark: Watermark) {
    let needed = mark(task, recipes, watermark);
    for block in &mut task.function.blocks {
        block
            .insts
            .retain(|inst| sole_product(inst, recipes, watermark).is_none_or(|product| needed.contains(product)));
        block.phis.retain(|phi| !watermark.is_new_value(phi.def[0]) || needed.values[phi.def[0]]);
        // A dead phi of the input stays, but must not keep its inputs alive: nothing has made them resident.
        for phi in &mut block.phis {
            phi.drop_inputs(|result| !needed.values[result]);
        }
    }
}

/// The one thing that a removable instruction is there for. `None` for an instruction that must stay.
fn sole_product(inst: &Inst, recipes: &Recipes, watermark: Watermark) -> Option<Product> {
    if watermark.is_new_inst(inst) {
        return Some(match SlotAccess::of(inst) {
            Some(access) if access.is_store => Product::Slot(access.slot),
            _ => Product::Value(inst.defs()[0].values[0]),
        });
    }
    if let [result] = inst.defs()
        && let [value] = result.values[..]
        && recipes.has(value)
    {
        return Some(Product::Value(value));
    }
    None
}

struct Needed {
    values: SecondaryMap<Value, bool>,
    slots: SecondaryMap<SlotId, bool>,
}

impl Needed {
    fn contains(&self, product: Product) -> bool {
        match product {
            Product::Value(value) => self.values[value],
            Product::Slot(slot) => self.slots[slot],
        }
    }
}

fn mark(task: &Task, recipes: &Recipes, watermark: Watermark) -> Needed {
    let (value_count, slot_count) = (task.function.value_count(), task.frame.slot_count());
    // What it takes to produce each value, and each slot's content.
    let mut value_inputs: Lists<Value, Product> = Lists::new(value_count);
    let mut slot_inputs: Lists<SlotId, Product> = Lists::new(slot_count);
    let mut worklist = Vec::new();
    for &block in &task.function.layout {
        for phi in &task.function[block].phis {
            for (_, inputs) in &phi.inputs {
                for (&result, &input) in phi.def.iter().zip(inputs) {
                    value_inputs.push(result, Product::Value(input));
                }
            }
        }
        for inst in &task.function[block].insts {
            let product = sole_product(inst, recipes, watermark);
            let mut add_input = |input: Product| match product {
                Some(Product::Value(value)) => value_inputs.push(value, input),
                Some(Product::Slot(slot)) => slot_inputs.push(slot, input),
                None => worklist.push(input),
            };
            for source in inst.real_uses() {
                for &value in &source.values {
                    add_input(Product::Value(value));
                }
            }
            if let Some(access) = SlotAccess::of(inst)
                && !access.is_store
            {
                add_input(Product::Slot(access.slot));
            }
        }
    }

    let mut needed = Needed { values: side_table(value_count, false), slots: side_table(slot_count, false) };
    while let Some(product) = worklist.pop() {
        if needed.contains(product) {
            continue;
        }
        match product {
            Product::Value(value) => {
                needed.values[value] = true;
                worklist.extend(value_inputs.of(value));
            }
            Product::Slot(slot) => {
                needed.slots[slot] = true;
                worklist.extend(slot_inputs.of(slot));
            }
        }
    }
    needed
}
