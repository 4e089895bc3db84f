//! Inline assembly, read into ordinary nodes so that allocation, waits and hazards cover it like any other code.
//!
//! `template` gives the text to the assembly reader, and `lift` makes nodes of what comes back. Each register in it is
//! a variable, and a write to it makes a new value. So a named register says where a value flows, not where it must be.

mod lift;
mod template;

use self::lift::Variables;
use self::template::{Operand, Template};
use super::Selector;
use crate::ir::File;
use crate::llvm::{InlineAsm, Inst, Type, Value};
use crate::mc::Kind;
use crate::select::graph::node::{Node, Role};
use crate::select::graph::source::{Src, Unit, imm};
use crate::target::Op;
use crate::target::syntax::parse_register;

/// One operand of the statement, as its constraint and its argument give it.
struct Constrained {
    operand: Operand,
    /// `None` where the constraint leaves it open.
    file: Option<File>,
    /// `None` for an output.
    input: Option<Src>,
}

impl Selector<'_, '_> {
    pub fn inline_assembly(&mut self, inst: &Inst, asm: &InlineAsm) -> Src {
        self.try_assembly(inst, asm).unwrap_or_else(|cause| {
            let remedy = format!(
                "inline assembly may hold straight-line {} instructions that leave exec alone, on operands with \
                 register or constant constraints; write anything else as ordinary code",
                self.target
            );
            self.refuse(inst, format!("cannot compile this inline assembly: {cause}"), &remedy)
        })
    }

    fn try_assembly(&mut self, inst: &Inst, asm: &InlineAsm) -> Result<Src, String> {
        let constrained = self.constrain(inst, asm)?;
        let operands: Vec<Operand> = constrained.iter().map(|each| each.operand).collect();
        let template = Template::read(&asm.text, &operands, self.target)?;
        let mut variables = Variables::default();
        for (each, regs) in constrained.iter().zip(&template.registers) {
            if let (Some(input), Some(regs)) = (&each.input, *regs) {
                variables.write(regs, self.graph.units(input).iter().copied());
            }
        }

        let is_fence = asm.constraints.contains("~{memory}");
        if is_fence {
            self.graph.op(Op::sched_barrier, &[]);
        }
        for statement in &template.code.statements {
            let lifted = match &statement.kind {
                Kind::Inst(inst) => self.lift(inst, asm.has_side_effects, &mut variables),
                // No branch can lead to a label, and alignment changes nothing that the code does.
                Kind::Blank | Kind::Label(_) | Kind::Set(..) | Kind::Note(_) | Kind::Align { .. } => Ok(()),
                Kind::File(_) | Kind::Loc(_) => Ok(()),
                _ => Err("the directive makes data or symbols".into()),
            };
            lifted.map_err(|cause| template.about(statement, &cause))?;
        }
        if is_fence && !asm.text.trim().is_empty() {
            self.graph.op(Op::sched_barrier, &[]);
        }

        let mut units = Vec::new();
        for (output, regs) in constrained.iter().zip(&template.registers).filter(|(each, _)| each.input.is_none()) {
            for reg in regs.iter().flat_map(|regs| regs.iter()) {
                let value = self.output_value(variables.read(reg));
                units.push(if output.file == Some(File::Scalar) { self.first_lane(value) } else { value }.units[0]);
            }
        }
        if inst.ty == Type::I1 || units.len() != inst.ty.units() as usize {
            return Err(
                "its outputs are not whole registers; use an integer with a bit for each lane for a lane mask".into()
            );
        }
        Ok(self.graph.tuple(&units))
    }

    /// An output in a register such as exec is copied here, since the register may have changed where it is used.
    fn output_value(&mut self, unit: Unit) -> Src {
        if !matches!(unit, Unit::Physical(_)) {
            return Src::one(unit);
        }
        let mut copy = Node::new(Op::s_mov_b32, &[Src::one(unit)]);
        copy.role = Role::Pinned;
        Src::one(Unit::Of(self.graph.push(copy), 0))
    }

    /// The operands in the order of their constraints, outputs first.
    fn constrain(&mut self, inst: &Inst, asm: &InlineAsm) -> Result<Vec<Constrained>, String> {
        let (mut outputs, mut args) = (asm.output_units.iter(), inst.args.iter());
        let mut all: Vec<Constrained> = Vec::new();
        for constraint in asm.constraints.split(',').filter(|text| !text.is_empty() && !text.starts_with('~')) {
            let class = constraint.trim_start_matches(['=', '&']);
            let mismatch = || format!("the constraint `{constraint}` does not fit its operands");
            let named = class.strip_prefix('{').and_then(|name| parse_register(name.trim_end_matches('}')));
            let tie = class.parse::<usize>().ok();
            let file = match (class, named, tie) {
                (_, _, Some(output)) => all.get(output).filter(|tied| tied.input.is_none()).ok_or_else(mismatch)?.file,
                (_, Some(regs), _) => Some(File::of(regs.first)),
                ("v" | "a", ..) => Some(File::Vector),
                ("s", ..) => Some(File::Scalar),
                _ if class.contains(['*', 'm', '{']) => {
                    return Err(format!("the constraint `{constraint}` is not supported"));
                }
                _ => None,
            };
            let (input, size) = if constraint.starts_with('=') {
                (None, *outputs.next().ok_or_else(mismatch)? as u8)
            } else {
                let input = self.assembly_input(*args.next().ok_or_else(mismatch)?, file);
                (Some(input), input.len)
            };
            let constant = input.filter(|_| file.is_none()).and_then(Src::constant);
            let operand = match (tie, named, constant) {
                (Some(output), ..) => Operand::Tied(output),
                (_, Some(regs), _) => Operand::Named(regs.first.range(size.into())),
                (.., Some(bits)) if size == 1 => Operand::Constant((bits as i32).into()),
                (.., Some(bits)) => Operand::Constant(bits as i64),
                _ => Operand::Free(size),
            };
            all.push(Constrained { operand, file, input });
        }
        Ok(all)
    }

    /// An input goes to the file that its constraint names even if it is constant: an immediate need not be allowed
    /// where the text has it, and a 16-bit or packed instruction would read other bits from one.
    fn assembly_input(&mut self, arg: Value, file: Option<File>) -> Src {
        let value = match (self.get(arg), self.source[arg].ty) {
            (boolean, Type::I1) if file == Some(File::Vector) => self.graph.select(boolean, imm(1), Src::ZERO),
            (boolean, Type::I1) => self.graph.mask(boolean),
            (value, _) => value,
        };
        match file {
            Some(File::Vector) => self.graph.put_in_vgprs(value),
            Some(File::Scalar) => {
                let scalars = self.first_lane(value);
                self.graph.put_in_sgprs(scalars)
            }
            None => value,
        }
    }
}
