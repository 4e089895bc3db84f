//! Inline assembly, read into ordinary nodes so that allocation, waits and hazards cover it like any other code.
//!
//! Each `$N` and each register that the text names is a variable, and a write to it makes a new value. So a named
//! register says where a value flows, not where it must be.

use std::collections::BTreeMap;

use super::Selector;
use crate::ir::File;
use crate::llvm::{InlineAsm, Inst, Type, Value};
use crate::select::graph::node::{Node, Role};
use crate::select::graph::source::{Src, Unit, imm, imm64};
use crate::target::syntax::{parse_constant, parse_modifiers, parse_register, parse_source, split_operands};
use crate::target::{Bank, Cache, Class, Flags, Format, Op, Reg, RegRange, Slot};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Variable {
    /// One unit of `$N`.
    Operand(usize, u8),
    Register(Reg),
}

fn variables_of(regs: RegRange) -> Vec<Variable> {
    regs.iter().map(Variable::Register).collect()
}

/// The special registers other than vcc and m0 stand for themselves, not for variables.
fn is_read_only(reg: Reg) -> bool {
    reg.bank() == Bank::Special && reg.0 > Reg::M0.0
}

#[derive(Default)]
struct State {
    /// By `N`.
    operands: Vec<Vec<Variable>>,
    values: BTreeMap<Variable, Unit>,
    scc: Option<Src>,
}

impl State {
    fn variables(&self, text: &str) -> Option<Vec<Variable>> {
        match text.strip_prefix('$') {
            Some(reference) => {
                let number = reference.trim_matches(['{', '}']).split(':').next()?;
                self.operands.get(number.parse::<usize>().ok()?).cloned()
            }
            None => parse_register(text).map(variables_of),
        }
    }

    fn read(&self, variable: Variable) -> Unit {
        match variable {
            _ if let Some(&unit) = self.values.get(&variable) => unit,
            Variable::Register(reg) if is_read_only(reg) => Unit::Physical(reg),
            _ => Unit::Undef,
        }
    }
}

impl Selector<'_, '_> {
    pub fn inline_assembly(&mut self, inst: &Inst, asm: &InlineAsm) -> Src {
        self.try_assembly(inst, asm).unwrap_or_else(|cause| {
            let remedy = format!(
                "inline assembly may hold straight-line {} instructions, on operands with register or \
                     constant constraints; write anything else as ordinary code",
                self.target
            );
            self.refuse(inst, format!("cannot compile this inline assembly: {cause}"), &remedy)
        })
    }

    fn try_assembly(&mut self, inst: &Inst, asm: &InlineAsm) -> Result<Src, String> {
        let mut state = State::default();
        let (mut outputs, mut args) = (asm.output_units.iter(), inst.args.iter());
        let mut output_files: Vec<Option<File>> = Vec::new();
        for constraint in asm.constraints.split(',').filter(|text| !text.is_empty() && !text.starts_with('~')) {
            let (is_output, class) = (constraint.starts_with('='), constraint.trim_start_matches(['=', '&']));
            let mismatch = || format!("the constraint `{constraint}` does not fit its operands");
            let (named, tie) = (parse_register(class.trim_matches(['{', '}'])), class.parse::<usize>().ok());
            let file = match (class, named, tie) {
                (_, _, Some(output)) => *output_files.get(output).ok_or_else(mismatch)?,
                (_, Some(regs), _) => Some(if regs.first.is_vector() { File::Vector } else { File::Scalar }),
                ("v" | "a", ..) => Some(File::Vector),
                ("s", ..) => Some(File::Scalar),
                _ => None,
            };
            let value = match is_output {
                true => None,
                false => Some(args.next().map(|&arg| self.assembly_input(arg, file)).ok_or_else(mismatch)?),
            };
            let units = value
                .map(|value| value.len)
                .or_else(|| outputs.next().map(|&units| units as u8))
                .ok_or_else(mismatch)?;
            let variables = match (tie, named) {
                (Some(output), _) => state.operands.get(output).cloned().ok_or_else(mismatch)?,
                (_, Some(regs)) => variables_of(regs.first.range(units.into())),
                _ if class.contains(['*', 'm', '{']) => {
                    return Err(format!("the constraint `{constraint}` is not supported"));
                }
                _ => (0..units).map(|unit| Variable::Operand(state.operands.len(), unit)).collect(),
            };
            match value {
                Some(value) => {
                    state.values.extend(variables.iter().copied().zip(self.graph.units(&value).iter().copied()))
                }
                None => output_files.push(file),
            }
            state.operands.push(variables);
        }

        let is_fence = asm.constraints.contains("~{memory}");
        if is_fence {
            self.graph.op(Op::sched_barrier, &[]);
        }
        for line in asm.text.lines() {
            let code = line.split([';', '#']).next().and_then(|code| code.split("//").next()).unwrap_or("").trim();
            if !code.is_empty() {
                self.assembly_line(code, asm.has_side_effects, &mut state)
                    .map_err(|cause| format!("in `{code}`, {cause}"))?;
            }
        }
        if is_fence && !asm.text.trim().is_empty() {
            self.graph.op(Op::sched_barrier, &[]);
        }

        let mut units = Vec::new();
        for (variables, file) in state.operands.iter().zip(output_files) {
            let is_scalar = file == Some(File::Scalar);
            let values = variables.iter().map(|&variable| Src::one(state.read(variable)));
            units.extend(values.map(|value| if is_scalar { self.first_lane(value) } else { value }.units[0]));
        }
        if inst.ty == Type::I1 || units.len() != inst.ty.units() as usize {
            return Err("its outputs are not whole registers; use a 64-bit integer for a lane mask".into());
        }
        Ok(self.graph.tuple(&units))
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

    fn assembly_line(&mut self, code: &str, is_volatile: bool, state: &mut State) -> Result<(), String> {
        let code = substitute_constants(code, state);
        let (mnemonic, rest) = code.split_once(char::is_whitespace).unwrap_or((&code, ""));
        let name = ["_e32", "_e64", "_dpp", "_sdwa"]
            .iter()
            .find_map(|suffix| mnemonic.strip_suffix(suffix))
            .unwrap_or(mnemonic);
        let mut op =
            Op::from_name(name).filter(|op| op.format() != Format::Pseudo).ok_or("the instruction is unknown")?;
        let (operands, modifiers) = if op == Op::s_waitcnt { (vec![rest.trim()], "") } else { split_operands(rest) };
        let mut modifiers = parse_modifiers(modifiers, op)?;
        if op.is_atomic() && modifiers.cache.contains(Cache::SC0) {
            op = Op::from_name(&format!("{name}_rtn")).unwrap_or(op);
            modifiers.cache.remove(Cache::SC0);
        }
        let info = op.info();
        let jumps = info.uses.iter().any(|slot| slot.class == Class::Label)
            || matches!(op, Op::s_setpc_b64 | Op::s_swappc_b64 | Op::s_endpgm);
        let names_agpr = info.defs.iter().chain(info.uses).any(|slot| slot.class == Class::Agpr);
        let is_irregular = matches!(op, Op::v_writelane_b32 | Op::v_swap_b32 | Op::s_set_gpr_idx_on);
        if jumps || names_agpr || is_irregular || op.has(Flags::WRITES_EXEC | Flags::READS_M0) {
            return Err("the instruction changes control flow, or reaches registers that are not its operands".into());
        }
        if operands.len() != info.defs.len() + info.uses.iter().filter(|slot| !slot.tied).count() {
            return Err("the number of operands is wrong".into());
        }

        let (results, sources) = operands.split_at(info.defs.len());
        let mut node = Node::new(op, &[]).with_modifiers(modifiers);
        for (index, slot) in info.uses.iter().enumerate() {
            let text = if slot.tied { results[0] } else { sources[index] };
            node.srcs.push(self.assembly_source(text, op, *slot, state)?);
        }
        if modifiers.dpp.is_some() && !info.uses.iter().any(|slot| slot.tied) && !results.is_empty() {
            node.srcs.push(self.assembly_source(results[0], op, info.defs[0], state)?);
        } else if modifiers.sdwa.is_some_and(|sdwa| sdwa.dst_sel != 6 && sdwa.dst_unused == 2)
            || op.has(Flags::KEEPS_HALF) && op.format() == Format::Vop3 && modifiers.op_sel >> info.uses.len() != 0
        {
            return Err("the instruction keeps part of its destination".into());
        }
        if op.has(Flags::READS_SCC) {
            node.srcs.push(state.scc.ok_or("scc is read before it is written")?);
        }
        if op.has(Flags::READS_VCC) {
            let mask =
                Src::two(state.read(Variable::Register(Reg::VCC)), state.read(Variable::Register(Reg::VCC.offset(1))));
            node.srcs.push(self.graph.copy_to_vcc(mask));
        }
        node.ordered = is_volatile && op.format().is_memory();
        node.role = if node.ordered || node.role == Role::Effect { Role::Effect } else { Role::Pinned };
        // A mask in assembly is plain data: the bits of inactive lanes are zero, not garbage.
        node.is_mask = false;

        let id = self.graph.push(node);
        if op.has(Flags::WRITES_SCC) {
            state.scc = Some(Src::one(Unit::Scc(id)));
        }
        let mut index = 0..;
        for (&text, slot) in results.iter().zip(info.defs) {
            let variables = state.variables(text).filter(|variables| variables.len() == usize::from(slot.size));
            for variable in variables.ok_or_else(|| format!("`{text}` cannot hold the result"))? {
                if matches!(variable, Variable::Register(reg) if is_read_only(reg)) {
                    return Err(format!("`{text}` cannot be written"));
                }
                state.values.extend(index.next().map(|index| (variable, Unit::Of(id, index))));
            }
        }
        Ok(())
    }

    fn assembly_source(&mut self, text: &str, op: Op, slot: Slot, state: &State) -> Result<Src, String> {
        let is_address = matches!(slot.class, Class::VectorAddress | Class::ScalarAddress);
        let (bare, modifiers) = parse_source(text);
        let src = match state.variables(bare) {
            _ if bare == "off" && is_address => Src::OFF,
            Some(variables) => {
                self.graph.tuple(&variables.into_iter().map(|variable| state.read(variable)).collect::<Vec<_>>())
            }
            None if slot.size == 2 => imm64(parse_constant(bare, op, slot)? as u64),
            None => imm(parse_constant(bare, op, slot)? as u32),
        };
        let wants_scalar = matches!(slot.class, Class::Sgpr | Class::Mask | Class::ScalarSource | Class::ScalarAddress);
        let is_splat = op.format() == Format::Mfma && slot.class == Class::Source && src.imm().is_some();
        let fits = (src.len == slot.size || is_address && src.len <= 2 || is_splat)
            && !(wants_scalar && self.graph.is_vector(src))
            && (slot.class != Class::Immediate || src.imm().is_some());
        if fits {
            Ok(Src { modifiers, ..src })
        } else {
            Err(format!("`{text}` is not the kind of operand that the instruction takes"))
        }
    }
}

/// Spells out the constants that stand in modifiers, as in `offset:$2` and `vmcnt($0)`.
fn substitute_constants(code: &str, state: &State) -> String {
    let mut pieces = code.split('$');
    let mut text = String::from(pieces.next().unwrap_or(""));
    for piece in pieces {
        let end = if piece.starts_with('{') {
            piece.find('}').map(|at| at + 1)
        } else {
            piece.find(|c: char| !c.is_ascii_digit())
        };
        let (reference, rest) = piece.split_at(end.unwrap_or(piece.len()));
        let first = state.variables(&format!("${reference}")).and_then(|variables| variables.first().copied());
        match first.map(|variable| state.read(variable)) {
            Some(Unit::Imm(bits)) if text.ends_with(':') || text.ends_with("cnt(") => {
                text += &(bits as i32).to_string()
            }
            // A modifier letter such as the `c` of `${0:c}` would look like the start of the modifiers.
            _ => text += &format!("${}", reference.trim_matches(['{', '}']).split(':').next().unwrap_or("")),
        }
        text += rest;
    }
    text
}
