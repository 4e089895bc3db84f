//! The short way to get a function's inputs: parameters in the heading, and names such as `%tid` that need no
//! definition. Both become the `entry` instruction and the loads that the long form spells out.

use super::directives::ELEMENT_TYPES;
use super::shapes::{Scope, Shape};
use super::statement::{Form, Piece, Source, Statement, Written, split_list};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{ArgumentKind, Cause, File, Function, Inst, Kernel, KernelArgument, Operand, Value, Values};
use crate::target::abi::{GroupId, Input, Inputs};
use crate::target::{Op, Reg, Target};

const WORKITEM_IDS: [&str; 3] = ["tid", "tid.y", "tid.z"];
const INPUTS: [&str; 7] = ["dispatch", "queue", "kernarg", "dispatch_id", "group", "group.y", "group.z"];
/// Each work-item id takes so many bits of v0.
const WORKITEM_ID_BITS: i64 = 10;
/// LLVM's number for it.
const GLOBAL_ADDRESS_SPACE: u32 = 1;

struct Parameter<'a> {
    name: &'a str,
    /// As it stands in the heading.
    text: &'a str,
    /// In a kernel's argument segment.
    offset: u32,
}

#[derive(Default)]
pub struct Signature<'a> {
    parameters: Vec<Parameter<'a>>,
    /// Which of the built-in names the code uses.
    uses_workitem_id: [bool; WORKITEM_IDS.len()],
    uses_input: [bool; INPUTS.len()],
    /// In a function that is not a kernel, once it has its prologue.
    pub return_address: Option<Values>,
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
        let inside = match list.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
            Some(inside) => inside,
            None if list.is_empty() => list,
            None => {
                let remedy = "close the list; bodies take no braces";
                return Err(source.error(list, "the heading does not end with `)`", remedy));
            }
        };
        let mut signature = Self::default();
        match &mut function.kernel {
            Some(kernel) => {
                signature.declare_kernel_parameters(source, inside, kernel, scope)?;
                signature.declare_built_ins(statements, kernel, scope);
            }
            None => signature.declare_function_parameters(source, inside, scope)?,
        }
        Ok(signature)
    }

    fn declare_kernel_parameters(
        &mut self,
        source: Source<'a>,
        list: &'a str,
        kernel: &mut Kernel,
        scope: &mut Scope<'a>,
    ) -> Result<(), Diagnostic> {
        for text in split_list(list) {
            let (value, ty) = text.split_once(':').unwrap_or((text, ""));
            let name = new_name(source, text, &source.piece(value.trim_end())?, scope)?;
            let Some(argument) = add_argument(kernel, name, ty.trim()) else {
                let remedy = "write `%x: f32*` for a buffer, or `%x: i32` (or u32, f32, i64, u64, f64) for a value";
                return Err(source.error(text, "a kernel's parameter needs a type", remedy));
            };
            scope.declare(name, Some(Shape::Scalar(argument.size as u8 / 4)), &[]);
            self.parameters.push(Parameter { name, text, offset: argument.offset });
        }
        Ok(())
    }

    fn declare_function_parameters(
        &mut self,
        source: Source<'a>,
        list: &'a str,
        scope: &mut Scope<'a>,
    ) -> Result<(), Diagnostic> {
        let mut vgprs = 0;
        for text in split_list(list) {
            let piece = source.piece(text.trim_end())?;
            let name = new_name(source, text, &piece, scope)?;
            let shape = piece.shape.unwrap_or(Shape::Vector(1));
            if shape.file() == File::Scalar {
                return Err(source.error(text, "parameters arrive in VGPRs", "write `%x` or `%x:v2`, or use `entry`"));
            }
            vgprs += shape.size(source.target);
            if vgprs > source.target.abi.argument_vgprs {
                return Err(too_many_arguments(source.target, source.span(text)));
            }
            scope.declare(name, Some(shape), &[]);
            self.parameters.push(Parameter { name, text, offset: 0 });
        }
        Ok(())
    }

    fn declare_built_ins(&mut self, statements: &[Statement<'a>], kernel: &mut Kernel, scope: &mut Scope<'a>) {
        let operands = statements.iter().flat_map(|statement| &statement.uses);
        // The stack may be reached by a flat pointer, here or in a callee.
        let may_leave = |operand: &Written| match operand.form {
            Form::Physical(regs) => regs.overlaps(Reg::PRIVATE_BASE.range(2)),
            _ => false,
        };
        let is_call = |statement: &Statement| statement.op() == Some(Op::call);
        kernel.inputs.flat_scratch |=
            kernel.inputs.scratch_buffer && (operands.clone().any(may_leave) || statements.iter().any(is_call));
        for name in operands.flat_map(Written::pieces).filter_map(|piece| piece.name) {
            if scope.values(name).is_some() {
                continue;
            }
            if let Some(axis) = WORKITEM_IDS.iter().position(|&known| known == name) {
                self.uses_workitem_id[axis] = true;
                kernel.inputs.last_workitem_id = kernel.inputs.last_workitem_id.max(axis as u8);
                scope.declare(name, Some(Shape::Vector(1)), &[]);
            } else if let Some(index) = INPUTS.iter().position(|&known| known == name) {
                self.uses_input[index] = true;
                kernel.inputs.enable(Input::ALL[index]);
                scope.declare(name, Some(Shape::Scalar(Input::ALL[index].size() as u8)), &[]);
            }
        }
    }

    /// The first instructions of the function.
    pub fn prologue(&mut self, source: Source, function: &mut Function, scope: &Scope) -> Vec<Inst> {
        match &function.kernel {
            Some(kernel) => self.kernel_prologue(source, kernel.inputs, function, scope),
            None => vec![self.function_entry(function, scope)],
        }
    }

    fn function_entry(&mut self, function: &mut Function, scope: &Scope) -> Inst {
        let address = named_pointer(function, "return");
        let link = Operand::from(address.clone()).at(function.target.abi.return_address.first);
        self.return_address = Some(address);
        let arguments = in_vgprs(self.parameters.iter().flat_map(|parameter| declared(scope, parameter.name)));
        function.new_inst(Op::entry, std::iter::once(link).chain(arguments), [])
    }

    /// `entry`, a load for each parameter, and the unpacking of the work-item ids.
    fn kernel_prologue(&self, source: Source, inputs: Inputs, function: &mut Function, scope: &Scope) -> Vec<Inst> {
        let (mut entry_defs, mut insts) = (Vec::new(), Vec::new());
        let mut kernarg = Values::new();
        for (index, input) in Input::ALL.into_iter().enumerate() {
            let values = if self.uses_input[index] {
                declared(scope, INPUTS[index])
            } else if input == Input::KernargPtr && !self.parameters.is_empty() {
                named_pointer(function, INPUTS[index])
            } else {
                continue;
            };
            if input == Input::KernargPtr {
                kernarg = values.clone();
            }
            if inputs.has_in_sgprs(input) {
                entry_defs.push(Operand::from(values).at(inputs.regs(input).first));
            } else {
                let GroupId { reg, offset, bits } = GroupId::architected(index - Input::GroupIdX as usize);
                let field = [reg.into(), Operand::imm((offset | bits << 16).into())];
                insts.push(function.new_inst(Op::s_bfe_u32, [values.into()], field));
            }
        }
        for &Parameter { name, text, offset } in &self.parameters {
            let values = declared(scope, name);
            let op = if values.len() == 1 { Op::s_load_dword } else { Op::s_load_dwordx2 };
            let load = function.new_inst(op, [values.into()], [kernarg.clone().into(), Operand::imm(offset.into())]);
            insts.push(Inst { invariant: true, ..load.because(Cause::Source, source.span(text)) });
        }
        if inputs.last_workitem_id > 0 {
            let packed = function.new_value(File::Vector);
            entry_defs.extend(in_vgprs([packed]));
            for (axis, name) in WORKITEM_IDS.into_iter().enumerate().filter(|&(axis, _)| self.uses_workitem_id[axis]) {
                let field =
                    [packed.into(), Operand::imm(WORKITEM_ID_BITS * axis as i64), Operand::imm(WORKITEM_ID_BITS)];
                insts.push(function.new_inst(Op::v_bfe_u32, [declared(scope, name).into()], field));
            }
        } else if self.uses_workitem_id[0] {
            // The other fields are zero.
            entry_defs.extend(in_vgprs(declared(scope, WORKITEM_IDS[0])));
        }
        insts.insert(0, function.new_inst(Op::entry, entry_defs, []));
        insts
    }
}

/// The name of the parameter `text`.
fn new_name<'a>(source: Source, text: &str, piece: &Piece<'a>, scope: &Scope) -> Result<&'a str, Diagnostic> {
    let name = piece.name.filter(|name| piece.units.is_none() && scope.values(name).is_none());
    name.ok_or_else(|| source.error(text, "a parameter needs a name of its own", "rename it"))
}

fn declared(scope: &Scope, name: &str) -> Values {
    scope.values(name).expect("the signature declared it").clone()
}

fn named_pointer(function: &mut Function, name: &str) -> Values {
    let group = function.new_group(File::Scalar, 2);
    group.name = Some(name.into());
    group.values()
}

pub fn too_many_arguments(target: &Target, span: Span) -> Diagnostic {
    let message = format!("at most {} arguments or results travel in registers", target.abi.argument_vgprs);
    Diagnostic::error(span, message, "pass the others through memory")
}

/// One operand for each value, fixed to v0 and up.
pub fn in_vgprs(values: impl IntoIterator<Item = Value>) -> impl Iterator<Item = Operand> {
    values.into_iter().enumerate().map(|(index, value)| Operand::from(value).at(Reg::vgpr(index as u16)))
}

/// `None` if the type is not one that a parameter can have.
fn add_argument<'a>(kernel: &'a mut Kernel, name: &str, ty: &str) -> Option<&'a KernelArgument> {
    let pointee = ty.strip_suffix('*').map(str::trim_end);
    let element = ELEMENT_TYPES.into_iter().find(|&known| known == pointee.unwrap_or(ty))?;
    let (kind, size) = match (pointee, &element[1..]) {
        (Some(_), _) => (ArgumentKind::Buffer(GLOBAL_ADDRESS_SPACE), 8),
        (None, "64") => (ArgumentKind::ByValue, 8),
        (None, "32") => (ArgumentKind::ByValue, 4),
        _ => return None,
    };
    let offset = kernel.kernarg_bytes.next_multiple_of(size);
    let (element_type, properties) = (Some(element), Default::default());
    kernel.arguments.push(KernelArgument { name: name.into(), offset, size, kind, element_type, properties });
    (kernel.kernarg_bytes, kernel.kernarg_align) = (offset + size, kernel.kernarg_align.max(size));
    kernel.inputs.enable(Input::KernargPtr);
    kernel.arguments.last()
}
