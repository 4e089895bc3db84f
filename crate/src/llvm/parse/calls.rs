//! Calls: of functions, of intrinsics and of inline assembly.

use super::intrinsics::{self, Intrinsic};
use super::lexer::{self, Kind, Token};
use super::signature::Signature;
use super::{Parsed, Parser};
use crate::diagnostic::Span;
use crate::llvm::{Access, AtomicOp, Flags, Function, FunctionId, InlineAsm, Inst, Op, Operands, Ordering};
use crate::llvm::{Binding, Module, Param, ParamFlags, Scope, SourceOp, Space, Type, Value, low_bits};
use crate::target::abi;

const NOTHING: Op = Op::Source(SourceOp::Nothing);

impl<'a> Parser<'a> {
    pub(super) fn call(&mut self) -> Parsed<Inst> {
        let mut space = Space::Flat;
        while !self.at_type() {
            if self.calling_convention()?.is_some() {
                continue;
            }
            match self.address_space()? {
                Some(given) => space = given,
                None => self.parameter_attribute(&mut Param::default())?,
            }
        }
        let mut inst = Inst::new(NOTHING, self.result_type()?, &[]);
        let start = self.token.span.start;
        if self.at(b'(') {
            self.skip_group()?;
        }
        let signature = self.since(start);
        if self.token.kind == Kind::Global && self.token.text.starts_with("llvm.") {
            let name = self.advance();
            self.intrinsic_call(name, &mut inst)?;
        } else if self.eat_word("asm") {
            inst.op = self.inline_asm()?;
            self.arguments(&mut inst.args)?;
        } else {
            self.require(space.pointer_bits() == 64, self.token.span, "the address of a function has 64 bits")?;
            let callee = self.value(Type::Ptr(space))?;
            let mut params = self.arguments(&mut inst.args)?;
            if self.module.text(signature).contains("...")
                && let Some(fixed) = self.visit(signature.start, Self::count_fixed_parameters)?
            {
                for param in params.iter_mut().skip(fixed) {
                    param.flags |= ParamFlags::VARIADIC;
                }
            }
            let matter = ParamFlags::PLACING | ParamFlags::SIGN_EXTEND | ParamFlags::ZERO_EXTEND | ParamFlags::VARIADIC;
            let mut site = 0;
            if params.iter().any(|param| param.flags.intersects(matter)) {
                site = self.module.call_sites.len() as u32;
                self.module.call_sites.push(params.into_vec());
            }
            inst.op = Op::Source(SourceOp::Call(site));
            inst.args.push(callee);
        }
        self.skip_call_attributes(!matches!(inst.op, Op::Source(SourceOp::Call(_))))?;
        Ok(inst)
    }

    /// Reads the parameters of a function type, and gives how many come before `...`, if that is among them.
    fn count_fixed_parameters(&mut self) -> Parsed<Option<usize>> {
        self.expect(b'(')?;
        let mut count = 0;
        while self.next_item(count == 0, b')')? {
            if self.word() == "..." {
                return Ok(Some(count));
            }
            self.value_type()?;
            count += 1;
        }
        Ok(None)
    }

    /// As in LLVM, a direct call may leave `inreg` and `byval` to the definition of its callee.
    pub(super) fn inherit_placing(&mut self) {
        let Module { functions, call_sites, .. } = &mut self.module;
        let is_placed = |param: &Param| param.flags.intersects(ParamFlags::PLACING);
        let places = |function: &Function| !function.is_kernel && function.params.iter().any(is_placed);
        if !functions.iter().any(places) {
            return;
        }
        for caller in 0..functions.len() {
            for index in 0..functions[caller].values.len() {
                let (function, inst) = (&functions[caller], &functions[caller].values[index]);
                let (Op::Source(SourceOp::Call(site)), [args @ .., callee]) = (inst.op, &inst.args[..]) else {
                    continue;
                };
                let Op::FunctionAddress(callee) = function[*callee].op else { continue };
                let declared = &functions[callee.index()].params;
                let fits = args.iter().map(|&arg| function[arg].ty).eq(declared.iter().map(|param| param.ty));
                if fits && declared.iter().any(is_placed) {
                    let given = |slot: usize| call_sites[site as usize].get(slot).copied();
                    let merge = |(slot, &param): (usize, &Param)| {
                        if is_placed(&param) { param } else { given(slot).unwrap_or(param) }
                    };
                    let params = declared.iter().enumerate().map(merge).collect();
                    functions[caller].values[index].op = Op::Source(SourceOp::Call(call_sites.len() as u32));
                    call_sites.push(params);
                }
            }
        }
    }

    /// They end with the line, since the next instruction may begin with a keyword too.
    fn skip_call_attributes(&mut self, is_intrinsic: bool) -> Parsed<()> {
        while !self.source[self.previous_end as usize..self.token.span.start as usize].contains(['\n', '\r']) {
            match self.token.kind {
                Kind::Hash => drop(self.advance()),
                Kind::String => drop(self.reviewed_attribute()?),
                Kind::Word if !matches!(self.word(), "ret" | "br" | "call" | "store" | "unreachable") => {
                    self.ignore_keyword()?
                }
                Kind::Mark(b'[') => self.ignore_bundles(is_intrinsic)?,
                _ => break,
            }
        }
        Ok(())
    }

    fn arguments(&mut self, args: &mut Operands) -> Parsed<smallvec::SmallVec<[Param; 6]>> {
        let mut params = smallvec::SmallVec::new();
        self.expect(b'(')?;
        while self.next_item(args.is_empty(), b')')? {
            let mut param = Param { ty: self.value_type()?, ..Param::default() };
            while !self.at_constant() || self.token.kind == Kind::String {
                self.parameter_attribute(&mut param)?;
            }
            args.push(self.value(param.ty)?);
            params.push(param);
        }
        Ok(params)
    }

    fn inline_asm(&mut self) -> Parsed<Op> {
        let has_side_effects = self.eat_word("sideeffect");
        while self.token.kind == Kind::Word {
            self.advance();
        }
        let text = lexer::unescape_text(self.take(Kind::String, "the assembly as a string")?.text);
        self.expect(b',')?;
        let constraints = lexer::unescape_text(self.take(Kind::String, "the constraints as a string")?.text);
        self.module.inline_asm.push(InlineAsm { text, constraints, has_side_effects, output_units: Vec::new() });
        Ok(Op::InlineAsm(self.module.inline_asm.len() as u32 - 1))
    }

    /// An intrinsic needs no declaration, and is looked up once.
    fn intrinsic(&mut self, name: Token<'a>) -> Parsed<Intrinsic> {
        let number = self.symbols.number(name) as usize;
        if let Some(known) = self.symbols.entries[number].intrinsic {
            return Ok(known);
        }
        let found = match intrinsics::lookup(name.text, self.module.target) {
            Ok(found) => found,
            Err(remedy) => return self.unsupported(name.span, &format!("`{}` is not supported", name.text), &remedy),
        };
        self.symbols.entries[number].intrinsic = Some(found);
        Ok(found)
    }

    fn intrinsic_call(&mut self, name: Token<'a>, inst: &mut Inst) -> Parsed<()> {
        let Intrinsic { op, signature } = self.intrinsic(name)?;
        if matches!(op, Op::Target(FunctionId::NONE, _)) && !(self.is_selectable)(name.text) {
            self.unknown_calls.push((self.module.functions.len(), name));
            inst.op = Op::Trap(abi::Trap::Abort);
            return self.skip_group();
        }
        inst.op = op;
        if op == NOTHING {
            return if name.text.starts_with("llvm.dbg.") { self.debug_record(name.text) } else { self.skip_group() };
        }
        if let Op::Source(SourceOp::ActiveLanes(_)) = op {
            self.register_name()?;
            return self.check_signature(inst, signature, name.span);
        }
        if let Op::Const(_) = op {
            // Its operands, which may be metadata, do not matter.
            self.skip_group()?;
            return self.check_signature(inst, signature, name.span);
        }
        if name.text.starts_with(super::constrained::PREFIX) {
            return self.constrained_call(name, inst, signature);
        }
        let params = self.arguments(&mut inst.args)?;
        let span = self.since(name.span.start);
        let is_masked = matches!(op, Op::Source(SourceOp::MaskedLoad(_) | SourceOp::MaskedStore(_)));
        let mut align = params.iter().map(|param| u64::from(param.pointee_align)).max().unwrap_or(1);
        if is_masked && inst.args.len() == 4 {
            // Before LLVM 22 the alignment was an operand.
            let operand = inst.args.remove(if inst.ty == Type::Void { 2 } else { 1 });
            align = self.function.constant(operand).unwrap_or(1).max(1);
        }
        self.check_signature(inst, signature, span)?;
        self.refuse_library_function(name, inst)?;
        let align_log2 = align.trailing_zeros() as u8;
        match op {
            Op::Source(SourceOp::MaskedLoad(_)) => inst.op = Op::Source(SourceOp::MaskedLoad(align_log2)),
            Op::Source(SourceOp::MaskedStore(_)) => inst.op = Op::Source(SourceOp::MaskedStore(align_log2)),
            Op::Source(SourceOp::ExpandingLoad(_)) => inst.op = Op::Source(SourceOp::ExpandingLoad(align_log2)),
            Op::Source(SourceOp::CompressingStore(_)) => inst.op = Op::Source(SourceOp::CompressingStore(align_log2)),
            Op::Source(SourceOp::FillPattern(_)) => {
                inst.op = Op::Source(SourceOp::FillPattern(params[0].pointee_align.trailing_zeros() as u8));
                inst.flags.set(Flags::VOLATILE, self.function.constant(inst.args[3]) == Some(1));
            }
            Op::Store(_) => self.start_argument_list(inst, span)?,
            // `va_copy`, whose size and alignments go without saying.
            Op::Source(SourceOp::MemCopy) if inst.args.len() == 2 => {
                inst.args.extend([8, 4, 4].map(|number| self.integer_constant(Type::I32, number)));
            }
            Op::Source(SourceOp::SetRounding) => self.sets_rounding = true,
            Op::Source(SourceOp::MemCopy | SourceOp::MemMove | SourceOp::MemSet) => {
                // The alignments of destination and source take the place of the operand for `volatile`.
                inst.flags
                    .set(Flags::VOLATILE, inst.args.pop().and_then(|flag| self.function.constant(flag)) == Some(1));
                inst.args.extend(
                    params[..2].iter().map(|param| self.integer_constant(Type::I32, param.pointee_align.into())),
                );
            }
            Op::IsClass(_) => {
                inst.op = Op::IsClass(
                    inst.args.pop().and_then(|mask| self.function.constant(mask)).unwrap_or(0) as u16 & 0x3ff,
                )
            }
            Op::Atomic(atomic, _) => self.older_atomic(inst, atomic),
            Op::Target(..)
                if let Some(part) = intrinsics::barrier_part(name.text, self.module.target)
                    && self.names_workgroup_barrier(inst) =>
            {
                inst.op = Op::Barrier(part);
                inst.args.clear();
            }
            Op::Target(FunctionId::NONE, effect) => {
                inst.op = Op::Target(self.declare_target(name), effect);
                let number = self.symbols.number(name) as usize;
                self.symbols.entries[number].intrinsic = Some(Intrinsic { op: inst.op, signature });
            }
            _ => {}
        }
        Ok(())
    }

    /// Its number is -1.
    fn names_workgroup_barrier(&self, call: &Inst) -> bool {
        let is_all_ones =
            |number: Value| self.function.constant(number) == Some(low_bits(self.function[number].ty.bits()));
        call.ty == Type::Void && matches!(call.args[..], [number] if is_all_ones(number))
    }

    fn constrained_call(&mut self, name: Token<'a>, inst: &mut Inst, signature: Signature) -> Parsed<()> {
        let rounding = self.constrained_operands(inst)?;
        let span = self.since(name.span.start);
        self.check_signature(inst, signature, span)?;
        match rounding.filter(|_| !self.follows_rounding_mode(inst)) {
            None | Some("tonearest") => {}
            Some("dynamic") => _ = self.needs_nearest.get_or_insert(span),
            Some(_) => self.report_needs_nearest(span),
        }
        self.refuse_library_function(name, inst)
    }

    fn refuse_library_function(&mut self, name: Token<'a>, inst: &Inst) -> Parsed<()> {
        let is_library = matches!(inst.op, Op::Math(_) | Op::Source(SourceOp::Pow | SourceOp::SinCos));
        if !is_library || self.module.types.element(self.function[inst.args[0]].ty) != Type::F64 {
            return Ok(());
        }
        let remedy = &format!(
            "{} has no such instruction for doubles: call the device library, such as `__ocml_exp_f64`",
            self.module.target
        );
        self.unsupported(name.span, &format!("`{}` is not supported", name.text), remedy)
    }

    /// A `va_list` is a flat pointer to the next argument, and the function's last parameter points to the first.
    fn start_argument_list(&mut self, inst: &mut Inst, span: Span) -> Parsed<()> {
        let is_variadic = self.function.params.last().is_some_and(|last| last.flags.contains(ParamFlags::VARIADIC));
        self.require(is_variadic, span, "this function has no variable arguments")?;
        inst.op = Op::Store(Access::plain(self.function[inst.args[0]].ty.space().unwrap_or(Space::Flat), 4));
        inst.args.push(Value(self.function.params.len() as u32 - 1));
        Ok(())
    }

    /// Unoptimised code from the device library keeps functions for newer GPUs, behind tests that fail on this one.
    /// Their unknown intrinsics stay traps; all others are errors.
    pub(super) fn report_unknown_calls(&mut self) {
        for function in &mut self.module.functions {
            let is_library = !function.is_kernel && function.symbol.binding != Binding::Global;
            function.attributes.needs_newer_gpu &= is_library && !self.is_for_newer_gpu;
        }
        for (function, name) in std::mem::take(&mut self.unknown_calls) {
            if !self.module.functions.get(function).is_some_and(|function| function.attributes.needs_newer_gpu) {
                let remedy =
                    "it is for another GPU, or Regatta lacks it: the manual's page on selection lists those it has";
                self.report(name.span, &format!("`{}` is not supported", name.text), remedy);
            }
        }
        self.errors.sort_by_key(|error| error.span.start);
    }

    /// Target intrinsics are counted apart until the module is complete, since the current function has no number yet.
    fn declare_target(&mut self, name: Token) -> FunctionId {
        self.targets.push(Function { name: name.text.to_owned(), span: name.span, ..Function::default() });
        FunctionId(self.targets.len() as u32 - 1)
    }

    /// Intrinsics that have since become `atomicrmw`, with the ordering and scope that LLVM gives them on upgrading.
    fn older_atomic(&mut self, inst: &mut Inst, op: AtomicOp) {
        let space = self.function[inst.args[0]].ty.space().unwrap_or(Space::Flat);
        let access = Access::plain(space, self.module.types.align(inst.ty));
        inst.op = Op::Atomic(op, Access { ordering: Ordering::SequentiallyConsistent, scope: Scope::Agent, ..access });
        inst.flags |= Flags::NEAR_MEMORY | Flags::MAY_FLUSH;
        inst.args.truncate(2);
    }

    fn check_signature(&mut self, inst: &Inst, signature: Signature, span: Span) -> Parsed<()> {
        let is_valid = signature.admits(inst, &self.function, &self.module.types);
        self.require(is_valid, span, "these are not the types that this intrinsic takes and gives")
    }
}
