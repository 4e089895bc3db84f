//! The short way to get a function's inputs: parameters in the heading, and names such as `%tid` that need no
//! definition. Both become the `entry` instruction and the loads that the long form spells out.

use super::directives::ELEMENT_TYPES;
use super::shapes::{Scope, Shape};
use super::statement::{Source, Statement, Written, split_list};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{ArgumentKind, Cause, File, Function, Inst, Kernel, KernelArgument, Operand, Value, Values};
use crate::target::abi::{ARGUMENT_VGPRS, Input, RETURN_ADDRESS};
use crate::target::{Op, Reg};

const WORKITEM_IDS: [&str; 3] = ["tid", "tid.y", "tid.z"];
const INPUTS: [&str; 7] = ["dispatch", "queue", "kernarg", "dispatch_id", "group", "group.y", "group.z"];

#[derive(Default)]
pub struct Signature<'a> {
    /// Each with its text and, in a kernel, its offset.
    parameters: Vec<(&'a str, &'a str, u32)>,
    workitem_ids: [bool; 3],
    inputs: [bool; 7],
    pub return_address: Values,
}

impl<'a> Signature<'a> {
    /// Declares the parameters, and the built-in names that the statements use without defining them.
    pub fn declare(
        source: Source<'a>,
        list: &'a str,
        statements: &[Statement<'a>],
        function: &mut Function,
        scope: &mut Scope<'a>,
    ) -> Result<Self, Diagnostic> {
        let (mut signature, mut units) = (Self::default(), 0);
        let inside = list.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).or(list.is_empty().then_some(list));
        let unclosed =
            || source.error(list, "the heading does not end with `)`", "close the list; bodies take no braces");
        for text in split_list(inside.ok_or_else(unclosed)?) {
            let (value, ty) = match function.kernel {
                Some(_) => text.split_once(':').unwrap_or((text, "")),
                None => (text, ""),
            };
            let piece = source.piece(value.trim_end())?;
            let name = piece.name.filter(|name| piece.units.is_none() && scope.values(name).is_none());
            let name = name.ok_or_else(|| source.error(text, "a parameter needs a name of its own", "rename it"))?;
            let (shape, offset) = match &mut function.kernel {
                Some(kernel) => add_argument(kernel, name, ty.trim()).ok_or_else(|| {
                    let remedy = "write `%x: f32*` for a buffer, or `%x: i32` (or u32, f32, i64, u64, f64) for a value";
                    source.error(text, "a kernel's parameter needs a type", remedy)
                })?,
                None => (piece.shape.unwrap_or(Shape::Vector(1)), 0),
            };
            if function.kernel.is_none() && shape.file() == File::Scalar {
                return Err(source.error(text, "parameters arrive in VGPRs", "write `%x` or `%x:v2`, or use `entry`"));
            }
            units += shape.size();
            if function.kernel.is_none() && units > ARGUMENT_VGPRS {
                return Err(too_many_arguments(source.span(text)));
            }
            scope.declare(name, Some(shape), &[]);
            signature.parameters.push((name, text, offset));
        }
        let Some(kernel) = &mut function.kernel else { return Ok(signature) };
        let sources = statements.iter().flat_map(|statement| &statement.uses).flat_map(Written::pieces);
        for name in sources.filter_map(|piece| piece.name) {
            if scope.values(name).is_some() {
                continue;
            }
            if let Some(axis) = WORKITEM_IDS.iter().position(|&known| known == name) {
                signature.workitem_ids[axis] = true;
                kernel.inputs.last_workitem_id = kernel.inputs.last_workitem_id.max(axis as u8);
                scope.declare(name, Some(Shape::Vector(1)), &[]);
            } else if let Some(index) = INPUTS.iter().position(|&known| known == name) {
                signature.inputs[index] = true;
                kernel.inputs.enable(Input::ALL[index]);
                scope.declare(name, Some(Shape::Scalar(Input::ALL[index].size() as u8)), &[]);
            }
        }
        Ok(signature)
    }

    /// The first instructions of the function.
    pub fn prologue(&mut self, source: Source, function: &mut Function, scope: &Scope) -> Vec<Inst> {
        let named = |name: &str| scope.values(name).cloned().unwrap_or_default();
        let Some(inputs) = function.kernel.as_ref().map(|kernel| kernel.inputs) else {
            self.return_address = function.new_values(File::Scalar, 2);
            function.group_mut(self.return_address[0]).name = Some("return".into());
            let address = Operand::from(self.return_address.clone()).at(RETURN_ADDRESS.first);
            let arguments = in_vgprs(self.parameters.iter().flat_map(|parameter| named(parameter.0)));
            return vec![function.new_inst(Op::entry, [address].into_iter().chain(arguments), [])];
        };
        let (mut defs, mut insts) = (Vec::new(), Vec::new());
        let mut kernarg = Values::new();
        for input in Input::ALL {
            let mut values = if self.inputs[input as usize] { named(INPUTS[input as usize]) } else { Values::new() };
            if input == Input::KernargPtr {
                if values.is_empty() && !self.parameters.is_empty() {
                    values = function.new_values(File::Scalar, 2);
                    function.group_mut(values[0]).name = Some("kernarg".into());
                }
                kernarg = values.clone();
            }
            if !values.is_empty() {
                defs.push(Operand::from(values).at(inputs.regs(input).first));
            }
        }
        for &(name, text, offset) in &self.parameters {
            let op = if named(name).len() == 1 { Op::s_load_dword } else { Op::s_load_dwordx2 };
            let load =
                function.new_inst(op, [named(name).into()], [kernarg.clone().into(), Operand::imm(offset.into())]);
            insts.push(Inst { invariant: true, ..load.because(Cause::Source, source.span(text)) });
        }
        if inputs.last_workitem_id > 0 {
            let packed = function.new_value(File::Vector);
            defs.extend(in_vgprs([packed]));
            for axis in (0..3).filter(|&axis| self.workitem_ids[axis]) {
                let field = [packed.into(), Operand::imm(10 * axis as i64), Operand::imm(10)];
                insts.push(function.new_inst(Op::v_bfe_u32, [named(WORKITEM_IDS[axis]).into()], field));
            }
        } else if self.workitem_ids[0] {
            defs.extend(in_vgprs(named(WORKITEM_IDS[0])));
        }
        insts.insert(0, function.new_inst(Op::entry, defs, []));
        insts
    }
}

pub fn too_many_arguments(span: Span) -> Diagnostic {
    let message = format!("at most {ARGUMENT_VGPRS} arguments or results travel in registers");
    Diagnostic::error(span, message, "pass the others through memory")
}

/// One operand for each value, fixed to v0 and up.
pub fn in_vgprs(values: impl IntoIterator<Item = Value>) -> impl Iterator<Item = Operand> {
    values.into_iter().enumerate().map(|(index, value)| Operand::from(value).at(Reg::vgpr(index as u16)))
}

/// Returns the shape and the offset of the new argument.
fn add_argument(kernel: &mut Kernel, name: &str, ty: &str) -> Option<(Shape, u32)> {
    let pointee = ty.strip_suffix('*').map(str::trim_end);
    let element = ELEMENT_TYPES.into_iter().find(|&known| known == pointee.unwrap_or(ty))?;
    let (kind, size) = match (pointee, &element[1..]) {
        (Some(_), _) => (ArgumentKind::Buffer(1), 8),
        (None, "64") => (ArgumentKind::ByValue, 8),
        (None, "32") => (ArgumentKind::ByValue, 4),
        _ => return None,
    };
    let offset = kernel.kernarg_bytes.next_multiple_of(size);
    let (element_type, properties) = (Some(element), Default::default());
    kernel.arguments.push(KernelArgument { name: name.into(), offset, size, kind, element_type, properties });
    (kernel.kernarg_bytes, kernel.kernarg_align) = (offset + size, kernel.kernarg_align.max(size));
    kernel.inputs.enable(Input::KernargPtr);
    Some((Shape::Scalar(size as u8 / 4), offset))
}
