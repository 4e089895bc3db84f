//! The headings of functions, and attributes. Those that mean nothing to a back end are skipped, known or not.

use rustc_hash::FxHashMap;

use super::globals::note_linkage;
use super::lexer::{Kind, Token};
use super::symbols::Meaning;
use super::{Parsed, Parser, foreign};
use crate::diagnostic::{Diagnostic, Span};
use crate::llvm::{Attributes, Denormals, Function, FunctionId, Param, ParamFlags, Symbol};

#[derive(Default)]
pub struct Groups<'a> {
    /// Where the attributes of each group start.
    starts: FxHashMap<&'a str, u32>,
    /// Which function names which group.
    uses: Vec<(usize, &'a str)>,
}

/// What the module says about the size of its waves. Newer GPUs have 32 lanes unless asked for 64.
#[derive(Clone, Copy)]
pub enum Waves {
    Unstated,
    Of64,
    Of32ByDefault(Span),
    Of32(Span),
}

const SHADERS: [&str; 11] =
    ["vs", "ps", "gs", "hs", "es", "ls", "cs", "gfx", "cs_chain", "cs_chain_preserve", "gfx_whole_wave"];

/// A number with one of LLVM's prefixes, or none.
fn any_radix(text: &str) -> Option<u32> {
    let text = text.to_ascii_lowercase();
    let prefixed = |(prefix, radix)| text.strip_prefix(prefix).map(|digits| (digits, radix));
    let (digits, radix) = [("0x", 16), ("0b", 2), ("0o", 8), ("0", 8), ("", 10)].into_iter().find_map(prefixed)?;
    u32::from_str_radix(digits, radix).ok()
}

impl<'a> Parser<'a> {
    /// Calls say all that is needed about the arguments, so a declaration gives only a name.
    pub(super) fn declaration(&mut self) -> Parsed<()> {
        self.function = Function::default();
        while !matches!(self.token.kind, Kind::Global | Kind::End | Kind::Invalid) {
            note_linkage(self.word(), &mut self.function.binding);
            self.advance();
        }
        let name = self.take(Kind::Global, "the name of a function")?;
        self.skip_group()?;
        self.finish_line();
        if name.text.starts_with("llvm.") { Ok(()) } else { self.add_function(name) }
    }

    pub(super) fn add_function(&mut self, name: Token<'a>) -> Parsed<()> {
        let id = FunctionId(self.module.functions.len() as u32);
        let function = std::mem::take(&mut self.function);
        self.module.functions.push(Function { name: name.symbol(), span: name.span, ..function });
        self.define_symbol(name, Meaning::Defined(Symbol::Function(id)))
    }

    /// Everything from `define` up to the brace. Gives the function's name.
    pub(super) fn heading(&mut self) -> Parsed<Token<'a>> {
        self.advance();
        let mut result = Param::default();
        while !self.at_type() {
            let word = self.word();
            self.refuse_shader()?;
            if word == "ptx_kernel" {
                return self.malformed(self.token.span, "this IR is for an NVIDIA GPU", foreign::FROM_HIP);
            }
            self.function.is_kernel |= matches!(word, "amdgpu_kernel" | "spir_kernel");
            note_linkage(word, &mut self.function.binding);
            self.parameter_attribute(&mut result)?;
        }
        let span = self.token.span;
        self.function.result = Param { ty: self.result_type()?, ..result };
        let returns = self.module.types.parts(self.function.result.ty) > 0;
        self.require(!(self.function.is_kernel && returns), span, "a kernel must return `void`")?;
        let name = self.take(Kind::Global, "the name of the function")?;
        self.expect(b'(')?;
        while self.next_item(self.function.params.is_empty(), b')')? {
            if self.word() == "..." {
                return self.refuse_variadic(self.token.span);
            }
            let start = self.token.span.start;
            let mut param = Param { ty: self.value_type()?, ..Param::default() };
            while matches!(self.token.kind, Kind::Word | Kind::String) {
                self.parameter_attribute(&mut param)?;
            }
            let name = (self.token.kind == Kind::Local).then(|| self.advance());
            self.define_argument(param, name, self.since(start))?;
        }
        let index = self.module.functions.len();
        while !self.at(b'{') {
            match self.token.kind {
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
                Kind::Word | Kind::Number | Kind::Global => self.skip_keyword()?,
                _ => return self.expected("`{`"),
            }
        }
        Ok(name)
    }

    /// The calling conventions of shaders pass arguments and keep registers in other ways.
    pub(super) fn refuse_shader(&mut self) -> Parsed<()> {
        if self.word().strip_prefix("amdgpu_").is_some_and(|stage| SHADERS.contains(&stage)) {
            let remedy = "Regatta compiles compute kernels, from HIP, OpenCL or Triton";
            return self.unsupported(self.token.span, "graphics shaders are not supported", remedy);
        }
        Ok(())
    }

    pub(super) fn refuse_variadic<T>(&mut self, span: Span) -> Parsed<T> {
        let remedy = "remove the calls to printf and its like, or give the function fixed arguments";
        self.unsupported(span, "functions with variable arguments are not supported", remedy)
    }

    pub(super) fn parameter_attribute(&mut self, param: &mut Param) -> Parsed<()> {
        if self.token.kind == Kind::String {
            return self.key_and_value().map(drop);
        }
        match self.word() {
            "inreg" => param.flags |= ParamFlags::INREG,
            "noalias" => param.flags |= ParamFlags::NO_ALIAS,
            "readonly" => param.flags |= ParamFlags::READ_ONLY,
            "writeonly" => param.flags |= ParamFlags::WRITE_ONLY,
            "signext" => param.flags |= ParamFlags::SIGN_EXTEND,
            "zeroext" => param.flags |= ParamFlags::ZERO_EXTEND,
            "cc" => drop(self.advance()),
            "align" if self.peek().kind == Kind::Number => {
                self.advance();
                param.pointee_align = self.alignment()? as u32;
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
            _ => {}
        }
        self.skip_keyword()
    }

    pub(super) fn attribute_group(&mut self) -> Parsed<()> {
        self.advance();
        let name = self.take(Kind::Hash, "the number of an attribute group")?;
        self.expect(b'=')?;
        self.groups.starts.insert(name.text, self.token.span.end);
        self.skip_group()
    }

    /// Applies the groups to the functions that name them. A missing group has been stripped, and says nothing.
    pub(super) fn resolve_attributes(&mut self) -> Parsed<()> {
        for (index, group) in std::mem::take(&mut self.groups.uses) {
            let Some(&start) = self.groups.starts.get(group).filter(|_| index < self.module.functions.len()) else {
                continue;
            };
            self.seek(start as usize);
            while !matches!(self.token.kind, Kind::Mark(b'}') | Kind::End) {
                match self.token.kind {
                    Kind::String => self.string_attribute(Some(index))?,
                    Kind::Word if self.token.text == "denormal_fpenv" => self.denormal_environment(Some(index))?,
                    _ => self.skip_keyword()?,
                }
            }
        }
        if let Waves::Of32(span) | Waves::Of32ByDefault(span) = self.waves {
            let remedy = "compile with `--offload-arch=gfx942` or `-mcpu=gfx942`";
            self.report(span, "this IR is for waves of 32 lanes, and gfx942 has 64", remedy);
        }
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

    /// Applies `"key"="value"` to a finished function, or to the current one.
    fn string_attribute(&mut self, index: Option<usize>) -> Parsed<()> {
        let start = self.token.span.start;
        let (key, value) = self.key_and_value()?;
        let mut numbers = value.split(',').map(|number| number.trim().parse::<u32>().ok());
        let mut number = || numbers.next().flatten();
        let attributes = self.attributes(index);
        match key {
            "amdgpu-flat-work-group-size" => {
                let range = number().zip(number());
                attributes.flat_workgroup_size =
                    range.filter(|&(least, most)| least <= most && (1..=1024).contains(&most));
            }
            "amdgpu-waves-per-eu" => attributes.waves_per_eu = number().map(|least| (least, number())),
            "amdgpu-num-vgpr" => attributes.vgprs = number(),
            "amdgpu-num-sgpr" => attributes.sgprs = number(),
            "amdgpu-agpr-alloc" => attributes.agprs = number(),
            "amdgpu-no-agpr" => attributes.agprs = Some(0),
            "uniform-work-group-size" => attributes.uniform_workgroup_size = value != "false",
            "denormal-fp-math" => attributes.mode.denormals = Denormals::named(value),
            "denormal-fp-math-f32" => attributes.mode.f32_denormals = Some(Denormals::named(value)),
            "amdgpu-dx10-clamp" => attributes.mode.clamp_keeps_nans = value != "true",
            "amdgpu-ieee" => attributes.mode.is_not_ieee = value != "true",
            "amdgpu-32bit-address-high-bits" => attributes.high_address_bits = any_radix(value).unwrap_or(0),
            "amdgpu-lds-size" => attributes.reserved_lds = number().unwrap_or(0).into(),
            "amdgpu-unsafe-fp-atomics" => attributes.unsafe_fp_atomics = value == "true",
            "target-cpu" => self.check_processor(value, self.since(start))?,
            "target-features" => {
                attributes.needs_newer_gpu = value.contains("+gfx1");
                if value.contains("+wavefrontsize32") {
                    self.waves = Waves::Of32(self.since(start));
                } else if value.contains("+wavefrontsize64") && !matches!(self.waves, Waves::Of32(_)) {
                    self.waves = Waves::Of64;
                }
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn check_processor(&mut self, name: &str, span: Span) -> Parsed<()> {
        if name.starts_with("sm_") || name.starts_with("x86") {
            return self.malformed(span, &format!("this IR is for {name}, not for an AMD GPU"), foreign::FROM_HIP);
        }
        self.is_for_newer_gpu |= name.starts_with("gfx1");
        if name.starts_with("gfx1") && matches!(self.waves, Waves::Unstated) {
            self.waves = Waves::Of32ByDefault(span);
        }
        if name != "gfx942" && self.module.notices.is_empty() {
            let message = format!("this IR was made for {name}, and is compiled for gfx942");
            let remedy = "compile with `--offload-arch=gfx942` or `-mcpu=gfx942` to see what an MI300 would run";
            self.module.notices.push(Diagnostic::notice(span, message, remedy));
        }
        Ok(())
    }
}
