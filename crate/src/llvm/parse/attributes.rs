//! The headings of functions, and the attributes that are honoured. The rest go to [`super::ignored`].

use rustc_hash::FxHashMap;

use super::lexer::{Kind, Token};
use super::linkage::Prefix;
use super::symbols::Meaning;
use super::{Parsed, Parser, foreign};
use crate::diagnostic::Span;
use crate::ir::{PropertyKey, PropertyValue};
use crate::llvm::{
    Attributes, Binding, Denormals, Function, FunctionId, Inst, Op, Param, ParamFlags, Space, Symbol, Type, Unread,
};

#[derive(Default)]
pub struct Groups<'a> {
    /// Where the attributes of each group start.
    starts: FxHashMap<&'a str, u32>,
    /// Which function names which group.
    uses: Vec<(usize, &'a str)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum CallingConvention {
    Kernel,
    Function,
}

/// Below this, `amdgpu-num-sgpr` leaves no room for a kernel's inputs.
const MIN_SGPR_LIMIT: u32 = 16;

const SHADERS: [&str; 11] =
    ["vs", "ps", "gs", "hs", "es", "ls", "cs", "gfx", "cs_chain", "cs_chain_preserve", "gfx_whole_wave"];

/// A number with one of LLVM's prefixes, or none.
fn any_radix(text: &str) -> Option<u32> {
    let text = text.to_ascii_lowercase();
    let prefixed = |(prefix, radix)| Some((text.strip_prefix(prefix).filter(|digits| !digits.is_empty())?, radix));
    let (digits, radix) = [("0x", 16), ("0b", 2), ("0o", 8), ("0", 8), ("", 10)].into_iter().find_map(prefixed)?;
    u32::from_str_radix(digits, radix).ok()
}

impl<'a> Parser<'a> {
    /// Calls say all that is needed about the arguments, so a declaration gives only a name.
    pub(super) fn declaration(&mut self) -> Parsed<()> {
        let mut prefix = Prefix::default();
        while !matches!(self.token.kind, Kind::Global | Kind::End | Kind::Invalid) {
            prefix.take(self.word());
            self.advance();
        }
        self.function = Function { symbol: prefix.symbol, ..Function::default() };
        let name = self.take(Kind::Global, "the name of a function")?;
        self.skip_group()?;
        self.finish_line();
        if name.text.starts_with("llvm.") { Ok(()) } else { self.add_function(name).map(drop) }
    }

    pub(super) fn add_function(&mut self, name: Token<'a>) -> Parsed<Symbol> {
        let id = FunctionId(self.module.functions.len() as u32);
        let function = std::mem::take(&mut self.function);
        self.module.functions.push(Function {
            name: name.symbol(),
            span: name.span,
            target: self.module.target,
            ..function
        });
        self.define_symbol(name, Meaning::Defined(Symbol::Function(id))).map(|()| Symbol::Function(id))
    }

    /// Everything from `define` up to the brace. Gives the function's name.
    pub(super) fn heading(&mut self) -> Parsed<Token<'a>> {
        self.advance();
        let (mut result, mut prefix) = (Param::default(), Prefix::default());
        while !self.at_type() {
            if prefix.take(self.word()) {
                self.advance();
            } else if let Some(convention) = self.calling_convention()? {
                self.function.is_kernel = convention == CallingConvention::Kernel;
            } else {
                self.parameter_attribute(&mut result)?;
            }
        }
        self.require(prefix.symbol.binding != Binding::Common, self.token.span, "a function cannot be `common`")?;
        let span = self.token.span;
        self.function.result = Param { ty: self.result_type()?, ..result };
        let returns = self.module.types.parts(self.function.result.ty) > 0;
        self.require(!(self.function.is_kernel && returns), span, "a kernel must return `void`")?;
        let name = self.take(Kind::Global, "the name of the function")?;
        self.expect(b'(')?;
        while self.next_item(self.function.params.is_empty(), b')')? {
            if self.eat_word("...") {
                self.require(!self.function.is_kernel, self.token.span, "a kernel cannot have variable arguments")?;
                let (ty, number) = (Type::Ptr(Space::Flat), self.function.params.len() as u32);
                self.function.params.push(Param { ty, flags: ParamFlags::VARIADIC, ..Param::default() });
                self.function.add(Inst::new(Op::Argument(number), ty, &[]));
                self.expect(b')')?;
                break;
            }
            let start = self.token.span.start;
            let mut param = Param { ty: self.value_type()?, ..Param::default() };
            while matches!(self.token.kind, Kind::Word | Kind::String) {
                self.parameter_attribute(&mut param)?;
            }
            let name = (self.token.kind == Kind::Local).then(|| self.advance());
            self.check_hidden_parameter(&param, self.since(start))?;
            self.define_argument(param, name, self.since(start))?;
        }
        let index = self.module.functions.len();
        while !self.at(b'{') {
            let kind = self.token.kind;
            match kind {
                Kind::Hash => {
                    let group = self.advance().text;
                    self.groups.uses.push((index, group));
                }
                Kind::Metadata => self.function_attachment(index)?,
                Kind::String => self.string_attribute(None)?,
                Kind::Word if self.token.text == "denormal_fpenv" => self.denormal_environment(None)?,
                Kind::Word if matches!(self.token.text, "prefix" | "prologue") => {
                    let remedy = "keep the data in a global, and the code in inline assembly";
                    return self.unsupported(self.token.span, "prefix and prologue data are not supported", remedy);
                }
                Kind::Word if self.eat_word("align") => prefix.symbol.align = Some(self.alignment()? as u32),
                // Without `invoke`, nothing is ever unwound or collected.
                Kind::Word if self.eat_word("gc") => _ = self.take(Kind::String, "a string")?,
                Kind::Word if self.eat_word("personality") => {
                    self.value_type()?;
                    self.skip_keyword()?;
                }
                Kind::Word if self.placement(&name.symbol(), &mut prefix.symbol)? => {}
                Kind::Word if self.token.text == "naked" => return self.refuse_naked(),
                Kind::Word => self.ignore_keyword()?,
                _ => return self.expected("`{`"),
            }
        }
        (self.function.symbol, self.function.attributes.is_interposable) = (prefix.symbol, prefix.is_interposable);
        Ok(name)
    }

    /// Reads one, if it is there. Any but LLVM's usual ones would pass arguments and keep registers in other ways.
    pub(super) fn calling_convention(&mut self) -> Parsed<Option<CallingConvention>> {
        let (word, span) = (self.word(), self.token.span);
        let is_numbered = word.strip_prefix("cc").is_some_and(|rest| rest.bytes().all(|byte| byte.is_ascii_digit()));
        if word == "cc" {
            self.advance();
        }
        let name = if is_numbered { self.token.text.trim_start_matches("cc") } else { word };
        let convention = match name {
            "amdgpu_kernel" | "spir_kernel" | "91" | "76" => CallingConvention::Kernel,
            "ccc" | "fastcc" | "coldcc" | "spir_func" | "0" | "8" | "9" | "75" => CallingConvention::Function,
            "ptx_kernel" | "ptx_device" => {
                return self.malformed(span, "this IR is for an NVIDIA GPU", &foreign::from_hip(self.module.target));
            }
            _ if name.strip_prefix("amdgpu_").is_some_and(|stage| SHADERS.contains(&stage)) => {
                let remedy = "Regatta compiles compute kernels, from HIP, OpenCL or Triton";
                return self.unsupported(span, "graphics shaders are not supported", remedy);
            }
            _ if is_numbered || name.ends_with("cc") => {
                let message = format!("the calling convention `{}` is not supported", name.escape_debug());
                return self.unsupported(span, &message, "remove it from the function and from its calls");
            }
            _ => return Ok(None),
        };
        self.advance();
        Ok(Some(convention))
    }

    fn refuse_naked<T>(&mut self) -> Parsed<T> {
        let remedy = "write the function in an assembly file, or remove the attribute";
        self.unsupported(self.token.span, "`naked` functions are not supported", remedy)
    }

    /// LLVM's pass for preloading appends the hidden arguments to a kernel's own, from the first on.
    fn check_hidden_parameter(&mut self, param: &Param, span: Span) -> Parsed<()> {
        /// Three counts of workgroups, three sizes and three remainders.
        const WIDTHS: [u32; 9] = [32, 32, 32, 16, 16, 16, 16, 16, 16];
        let is_hidden = |param: &Param| param.flags.contains(ParamFlags::HIDDEN);
        let earlier = self.function.params.iter().rev().take_while(|param| is_hidden(param)).count();
        let fits = self.function.is_kernel && param.ty.is_int() && WIDTHS.get(earlier) == Some(&param.ty.bits());
        if (is_hidden(param) && fits) || (!is_hidden(param) && earlier == 0) {
            return Ok(());
        }
        let message =
            "parameters with `amdgpu-hidden-argument` must end a kernel's, with the types of its hidden arguments";
        self.unsupported(span, message, "take the IR from before the pass amdgpu-preload-kernel-arguments")
    }

    pub(super) fn parameter_attribute(&mut self, param: &mut Param) -> Parsed<()> {
        if self.token.kind == Kind::String {
            if self.key_and_value()?.0 == "amdgpu-hidden-argument" {
                param.flags |= ParamFlags::HIDDEN;
            }
            return Ok(());
        }
        match self.word() {
            "inreg" => param.flags |= ParamFlags::INREG,
            "noalias" => param.flags |= ParamFlags::NO_ALIAS,
            "readonly" | "readnone" => param.flags |= ParamFlags::READ_ONLY,
            "writeonly" => param.flags |= ParamFlags::WRITE_ONLY,
            "signext" => param.flags |= ParamFlags::SIGN_EXTEND,
            "zeroext" => param.flags |= ParamFlags::ZERO_EXTEND,
            word @ ("inalloca" | "preallocated" | "swifterror") => {
                return self.unsupported(
                    self.token.span,
                    &format!("`{word}` is not supported"),
                    "pass a plain pointer",
                );
            }
            "align" if matches!(self.peek().kind, Kind::Number | Kind::Mark(b'(')) => {
                self.advance();
                let has_brackets = self.eat(b'(');
                param.pointee_align = self.promised_alignment()? as u32;
                if has_brackets {
                    self.expect(b')')?;
                }
                param.flags |= ParamFlags::ALIGNED;
                param.stack_align.get_or_insert(param.pointee_align);
                return Ok(());
            }
            "alignstack" => {
                self.advance();
                self.expect(b'(')?;
                param.stack_align = Some(self.alignment()? as u32);
                return self.expect(b')');
            }
            word @ ("byref" | "byval") => {
                let span = self.advance().span;
                self.require(param.ty.space().is_some(), span, "only a pointer can be `byref` or `byval`")?;
                param.flags.set(ParamFlags::BY_VALUE, word == "byval");
                self.expect(b'(')?;
                param.pointee = Some(self.sized_type()?);
                return self.expect(b')');
            }
            _ => return self.ignore_keyword(),
        }
        self.skip_keyword()
    }

    pub(super) fn attribute_group(&mut self) -> Parsed<()> {
        self.advance();
        let name = self.take(Kind::Hash, "the number of an attribute group")?;
        self.expect(b'=')?;
        self.groups.starts.insert(name.text, self.token.span.end);
        self.expect(b'{')?;
        // Whether a function, a call or a variable will name the group makes no difference to what is ignored.
        while !self.eat(b'}') {
            match self.token.kind {
                Kind::String => _ = self.reviewed_attribute()?,
                Kind::End | Kind::Invalid => return self.expected("`}`"),
                _ if matches!(self.word(), "denormal_fpenv" | "naked" | "align") => self.skip_keyword()?,
                _ => self.ignore_keyword()?,
            }
        }
        Ok(())
    }

    /// Applies the groups to the functions that name them. A missing group has been stripped, and says nothing.
    pub(super) fn resolve_attributes(&mut self) -> Parsed<()> {
        for (index, group) in std::mem::take(&mut self.groups.uses) {
            let Some(&start) = self.groups.starts.get(group).filter(|_| index < self.module.functions.len()) else {
                continue;
            };
            self.seek(start as usize);
            while !matches!(self.token.kind, Kind::Mark(b'}') | Kind::End) {
                let kind = self.token.kind;
                match kind {
                    Kind::String => self.string_attribute(Some(index))?,
                    Kind::Word if self.token.text == "denormal_fpenv" => self.denormal_environment(Some(index))?,
                    Kind::Word if self.token.text == "naked" => return self.refuse_naked(),
                    Kind::Word if self.eat_word("align") => {
                        self.eat(b'=');
                        self.module.functions[index].symbol.align = Some(self.alignment()? as u32);
                    }
                    _ => self.skip_keyword()?,
                }
            }
        }
        self.check_waves();
        Ok(())
    }

    /// `denormal_fpenv(ieee, float: preservesign)`, the newer spelling.
    fn denormal_environment(&mut self, index: Option<usize>) -> Parsed<()> {
        let start = self.token.span.end;
        self.skip_keyword()?;
        let text = self.module.text(self.since(start));
        let mode = &mut self.attributes(index).mode;
        for entry in text.trim().trim_matches(['(', ')']).split(',') {
            match entry.split_once(':') {
                Some((_, single)) => mode.f32_denormals = Some(Denormals::named(single)),
                None => mode.denormals = Denormals::named(entry),
            }
        }
        Ok(())
    }

    /// Those of a finished function, or of the current one.
    fn attributes(&mut self, index: Option<usize>) -> &mut Attributes {
        &mut index.map_or(&mut self.function, |index| &mut self.module.functions[index]).attributes
    }

    pub(super) fn key_and_value(&mut self) -> Parsed<(&'a str, &'a str)> {
        let key = self.advance().text;
        Ok((key, if self.eat(b'=') { self.take(Kind::String, "a string")?.text } else { "" }))
    }

    pub(super) fn reviewed_attribute(&mut self) -> Parsed<(&'a str, &'a str)> {
        let start = self.token.span.start;
        let (key, value) = self.key_and_value()?;
        self.review_attribute(key, value, self.since(start));
        Ok((key, value))
    }

    /// Applies an attribute that holds a list of numbers. Gives the numbers that it takes, if they are not those.
    fn numeric_attribute(&mut self, index: Option<usize>, key: &str, value: &str, span: Span) -> Option<String> {
        let target = self.module.target;
        let (largest, most_waves) = (target.unit.max_workgroup_size, target.unit.max_waves);
        let (vgprs, sgprs) = (u32::from(target.registers.vgprs), MIN_SGPR_LIMIT);
        let numbers: Option<Vec<u32>> = value.split(',').map(|number| any_radix(number.trim())).collect();
        let attributes = self.attributes(index);
        match (key, numbers.as_deref().unwrap_or_default()) {
            ("flat-work-group-size", &[least, most]) if least <= most && (1..=largest).contains(&most) => {
                attributes.flat_workgroup_size = Some((least, most));
            }
            ("flat-work-group-size", _) => return Some(format!("the least and the most work-items, up to {largest}")),
            ("waves-per-eu", &[least, ref most @ ..]) if least <= most_waves && most.len() <= 1 => {
                attributes.waves_per_eu = Some((least, most.first().copied()));
                if most.first().is_some_and(|most| (1..most_waves).contains(most)) {
                    let remedy = "llc would claim unused registers to keep further waves out; to the same end, launch with more dynamic LDS";
                    let message =
                        "the upper limit of `amdgpu-waves-per-eu` sets the register target, but is not enforced";
                    self.notice(span, message.into(), remedy);
                }
            }
            ("waves-per-eu", _) => return Some(format!("the least waves and perhaps the most, up to {most_waves}")),
            ("num-vgpr", &[count]) if count <= 2 * vgprs => attributes.vgprs = Some(count),
            ("num-vgpr", _) => return Some(format!("a number up to {vgprs}")),
            ("num-sgpr", &[count]) if count == 0 || count >= sgprs => attributes.sgprs = Some(count),
            ("num-sgpr", _) => return Some(format!("a number from {sgprs} on")),
            ("max-num-workgroups", &[x, y, z]) => {
                let keys = [PropertyKey::MaxWorkgroupsX, PropertyKey::MaxWorkgroupsY, PropertyKey::MaxWorkgroupsZ];
                // 0 and the largest number both stand for no limit.
                for (key, count) in
                    keys.into_iter().zip([x, y, z]).filter(|&(_, count)| count != 0 && count != u32::MAX)
                {
                    attributes.properties.set(key, PropertyValue::Number(count));
                }
            }
            ("max-num-workgroups", _) => return Some("three numbers".into()),
            ("32bit-address-high-bits", &[bits]) => attributes.high_address_bits = bits,
            ("lds-size", &[bytes, ..]) => attributes.reserved_lds = bytes.into(),
            ("32bit-address-high-bits" | "lds-size", _) => return Some("a number".into()),
            ("agpr-alloc", &[least, ..]) => attributes.agprs = Some(least),
            _ => {}
        }
        None
    }

    /// Applies `"key"="value"` to a finished function, or to the current one.
    fn string_attribute(&mut self, index: Option<usize>) -> Parsed<()> {
        let start = self.token.span.start;
        // A group was reviewed where it stands.
        let (key, value) = if index.is_some() { self.key_and_value()? } else { self.reviewed_attribute()? };
        if let Some(name) = key.strip_prefix("amdgpu-").filter(|name| !name.starts_with("no-"))
            && let Some(wanted) = self.numeric_attribute(index, name, value, self.since(start))
        {
            let message = format!("`{key}` cannot be \"{}\", so it is ignored", value.escape_debug());
            self.notice(self.since(start), message, &format!("give it {wanted}"));
        }
        let attributes = self.attributes(index);
        match key {
            "amdgpu-no-implicitarg-ptr" => attributes.unread |= Unread::ANY,
            "amdgpu-no-hostcall-ptr" => attributes.unread |= Unread::HOSTCALL_BUFFER,
            "amdgpu-no-multigrid-sync-arg" => attributes.unread |= Unread::MULTIGRID_SYNC,
            "amdgpu-no-heap-ptr" => attributes.unread |= Unread::HEAP,
            "amdgpu-no-default-queue" => attributes.unread |= Unread::DEFAULT_QUEUE,
            "amdgpu-no-completion-action" => attributes.unread |= Unread::COMPLETION_ACTION,
            "amdgpu-no-queue-ptr" => attributes.unread |= Unread::QUEUE,
            "device-init" => attributes.properties.set_text(PropertyKey::Kind, "init"),
            "device-fini" => attributes.properties.set_text(PropertyKey::Kind, "fini"),
            "amdgpu-no-agpr" => attributes.agprs = Some(0),
            "uniform-work-group-size" => attributes.uniform_workgroup_size = value != "false",
            "denormal-fp-math" => attributes.mode.denormals = Denormals::named(value),
            "denormal-fp-math-f32" => attributes.mode.f32_denormals = Some(Denormals::named(value)),
            "amdgpu-dx10-clamp" => attributes.mode.clamp_keeps_nans = value != "true",
            "amdgpu-ieee" => attributes.mode.is_not_ieee = value != "true",
            "amdgpu-unsafe-fp-atomics" => attributes.unsafe_fp_atomics = value == "true",
            "target-cpu" => self.check_processor(value, self.since(start))?,
            "target-features" => {
                if value.split(',').rfind(|feature| feature.ends_with("cumode")) == Some("+cumode") {
                    attributes.properties.set(PropertyKey::WorkgroupProcessorMode, PropertyValue::Number(0));
                }
                self.attributes(index).needs_newer_gpu = self.check_features(value, self.since(start));
            }
            _ => {}
        }
        Ok(())
    }
}
