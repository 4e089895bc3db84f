//! The prepared form as text, for people to read. Nothing parses it.

use std::fmt::{self, Write};

use crate::diagnostic::LineIndex;
use crate::llvm::{
    Access, BlockId, FloatPredicate, Function, FunctionId, Inst, Module, Op, Ordering, Query, Type, Value, sign_extend,
};

/// Where the comments start.
const COMMENT_COLUMN: usize = 64;
/// Larger integers are mostly masks, and are printed in hexadecimal.
const LARGEST_DECIMAL: u64 = 4096;

/// The functions that it defines.
impl fmt::Display for Module<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (lines, mut text) = (LineIndex::new(self.source), String::new());
        for function in self.functions.iter().filter(|function| !function.is_declaration()) {
            if !text.is_empty() {
                text.push('\n');
            }
            Printer::new(self, function).function(&mut text, &lines)?;
        }
        out.write_str(&text)
    }
}

/// One instruction, for a message.
pub fn instruction(module: &Module, function: &Function, value: Value) -> String {
    let mut text = String::new();
    Printer::new(module, function).instruction(&mut text, value).expect("a string takes any text");
    text
}

struct Printer<'a> {
    module: &'a Module<'a>,
    function: &'a Function,
    /// By value: the results are numbered in the order of the text.
    numbers: Vec<Option<usize>>,
}

impl<'a> Printer<'a> {
    fn new(module: &'a Module<'a>, function: &'a Function) -> Self {
        let mut numbers = vec![None; function.values.len()];
        for (number, value) in function.insts().filter(|&value| function[value].ty != Type::Void).enumerate() {
            numbers[value.index()] = Some(number);
        }
        Self { module, function, numbers }
    }

    fn function(&self, out: &mut String, lines: &LineIndex) -> fmt::Result {
        let function = self.function;
        writeln!(out, "{} @{}", if function.is_kernel { "kernel" } else { "function" }, function.name.escape_debug())?;
        for (index, slot) in function.slots.iter().enumerate() {
            writeln!(out, "  slot{index}: {} bytes, align {}", slot.size, slot.align)?;
        }
        for block in function.block_ids() {
            let start = out.len();
            write!(out, "b{}:", block.index())?;
            comment(out, start, self.module.text(function[block].name))?;
            for &value in &function[block].insts {
                let start = out.len();
                out.push_str("  ");
                self.instruction(out, value)?;
                let origin = self.module.origin(&function[value]);
                let place = match self.module.text(origin.name) {
                    _ if origin.span.is_empty() => String::new(),
                    "" => format!("line {}", lines.line(origin.span.start)),
                    name => format!("line {}, %{name}", lines.line(origin.span.start)),
                };
                comment(out, start, &place)?;
            }
        }
        Ok(())
    }

    fn instruction(&self, out: &mut String, value: Value) -> fmt::Result {
        let inst = &self.function[value];
        if inst.ty != Type::Void {
            write!(out, "{}: {} = ", self.operand(value), inst.ty)?;
        }
        out.push_str(&self.operation(inst.op));
        for (slot, operand) in self.operands(inst).iter().enumerate() {
            write!(out, "{}{operand}", if slot == 0 { " " } else { ", " })?;
        }
        let mut notes = inst.op.access().map_or(Vec::new(), access_notes);
        notes.extend(inst.flags.iter_names().map(|(name, _)| name.to_lowercase()));
        if !notes.is_empty() {
            write!(out, " [{}]", notes.join(", "))?;
        }
        Ok(())
    }

    fn operands(&self, inst: &Inst) -> Vec<String> {
        let mut operands: Vec<_> = inst.args.iter().map(|&arg| self.operand(arg)).collect();
        let Some(block) = self.function.blocks.get(inst.block.index()) else { return operands };
        if inst.is_phi() {
            for (operand, pred) in operands.iter_mut().zip(&block.preds) {
                *operand = format!("b{}: {operand}", pred.index());
            }
        } else if inst.op.is_terminator() {
            operands.extend(block.succs.iter().map(|succ| format!("b{}", succ.index())));
        }
        operands
    }

    fn operand(&self, value: Value) -> String {
        match (self.function.values.get(value.index()), self.numbers.get(value.index())) {
            (_, Some(Some(number))) => format!("%{number}"),
            (Some(&Inst { op: Op::Const(bits), ty, .. }), _) => constant(bits, ty),
            (Some(inst), _) if inst.block == BlockId::NONE => self.operation(inst.op),
            _ => "%?".into(),
        }
    }

    fn operation(&self, op: Op) -> String {
        let function = |id: FunctionId| self.module.functions[id.index()].name.escape_debug();
        let axis = |axis: u8| ["x", "y", "z"][usize::from(axis)];
        match op {
            Op::GlobalAddress(id) => format!("@{}", self.module.globals[id.index()].name.escape_debug()),
            Op::FunctionAddress(id) => format!("@{}", function(id)),
            Op::SlotAddress(slot) => format!("slot{slot}"),
            Op::Query(Query::WorkitemId(index)) => format!("workitem_id.{}", axis(index)),
            Op::Query(Query::WorkgroupId(index)) => format!("workgroup_id.{}", axis(index)),
            Op::Query(query) => spelled(query),
            Op::Math(math) => spelled(math),
            Op::IsClass(classes) => format!("is_class({classes:#x})"),
            Op::ICmp(predicate) => format!("icmp.{}", spelled(predicate)),
            Op::FCmp(predicate) => format!("fcmp.{}", FloatPredicate::NAMES[usize::from(predicate.0)]),
            Op::Load(access) => format!("load.{}", spelled(access.space)),
            Op::Store(access) => format!("store.{}", spelled(access.space)),
            Op::Atomic(op, access) => format!("atomic_{}.{}", spelled(op), spelled(access.space)),
            Op::CompareSwap(access) => format!("compare_swap.{}", spelled(access.space)),
            Op::Target(id, _) => function(id).to_string(),
            Op::Call(id, _) => format!("call @{}", function(id)),
            Op::CallIndirect(_) => "call_indirect".into(),
            Op::InlineAsm(index) => format!("asm {:?}", self.module.inline_asm[index as usize].text),
            Op::Source(op) => spelled(op),
            _ => spelled(op),
        }
    }
}

/// Ends the line that starts at a place.
fn comment(out: &mut String, start: usize, text: &str) -> fmt::Result {
    if text.is_empty() {
        return writeln!(out);
    }
    let padding = COMMENT_COLUMN.saturating_sub(out.len() - start);
    writeln!(out, "{:padding$} ; {}", "", text.escape_debug())
}

/// A variant's name in the manner of LLVM's: `PtrAdd` is `ptr_add`, and `UMulHigh` is `umul_high`.
fn spelled(variant: impl fmt::Debug) -> String {
    let (mut name, mut follows_lowercase) = (String::new(), false);
    for letter in format!("{variant:?}").chars() {
        if letter.is_ascii_uppercase() && follows_lowercase {
            name.push('_');
        }
        follows_lowercase = letter.is_ascii_lowercase();
        name.push(letter.to_ascii_lowercase());
    }
    name
}

fn access_notes(access: Access) -> Vec<String> {
    let mut notes = vec![format!("size {}", access.bytes), format!("align {}", access.align())];
    if access.ordering != Ordering::NotAtomic {
        notes.extend([spelled(access.ordering), spelled(access.scope)]);
    }
    notes
}

fn constant(bits: u64, ty: Type) -> String {
    let (half, single, double) = (half::f16::from_bits(bits as u16), f32::from_bits(bits as u32), f64::from_bits(bits));
    let integer = sign_extend(bits, ty.bits().clamp(1, 64));
    match ty {
        Type::I1 => (bits != 0).to_string(),
        Type::F16 if half.is_finite() => format!("{:?}", half.to_f32()),
        Type::F32 if single.is_finite() => format!("{single:?}"),
        Type::F64 if double.is_finite() => format!("{double:?}"),
        _ if !ty.is_float() && integer.unsigned_abs() <= LARGEST_DECIMAL => integer.to_string(),
        _ => format!("{bits:#x}"),
    }
}
