//! Metadata for the runtime: what OpenCL says of kernels and their arguments, `printf` formats, and the module's flags.

use super::Parser;
use super::lexer::{self, Kind, Token};
use super::metadata::Node;
use crate::ir::{PropertyKey, PropertyValue};
use crate::llvm::{ArgumentInfo, Extent, Op, Query, Symbol, VariablePart};

/// An attachment of a kernel.
#[derive(Clone, Copy)]
pub enum KernelFact {
    ArgumentNames,
    ArgumentTypes,
    ArgumentBaseTypes,
    ArgumentAccess,
    ArgumentQualifiers,
    WorkgroupSizeHint,
    VectorTypeHint,
    /// The handle by which another kernel can enqueue it.
    Associated,
}

impl KernelFact {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "kernel_arg_name" => Self::ArgumentNames,
            "kernel_arg_type" => Self::ArgumentTypes,
            "kernel_arg_base_type" => Self::ArgumentBaseTypes,
            "kernel_arg_access_qual" => Self::ArgumentAccess,
            "kernel_arg_type_qual" => Self::ArgumentQualifiers,
            "work_group_size_hint" => Self::WorkgroupSizeHint,
            "vec_type_hint" => Self::VectorTypeHint,
            "associated" => Self::Associated,
            _ => return None,
        })
    }
}

const HANDLE_SECTION: &str = ".amdgpu.kernel.runtime.handle";

impl Parser<'_> {
    fn numbers_of(&self, node: Node) -> Vec<u32> {
        self.operands_of(node, Kind::Number).iter().filter_map(|token| token.text.parse().ok()).collect()
    }

    pub(super) fn resolve_kernel_fact(&mut self, function: usize, fact: KernelFact, node: Node) {
        let property = match fact {
            KernelFact::WorkgroupSizeHint => {
                let sizes = Some(self.numbers_of(node)).filter(|sizes| sizes.len() == 3);
                sizes.map(|sizes| (PropertyKey::WorkgroupSizeHint, PropertyValue::Numbers(sizes)))
            }
            KernelFact::VectorTypeHint => {
                self.opencl_type(node).map(|name| (PropertyKey::VectorTypeHint, PropertyValue::Text(name)))
            }
            KernelFact::Associated => {
                self.enqueue_handle(node).map(|name| (PropertyKey::DeviceEnqueueSymbol, PropertyValue::Text(name)))
            }
            _ => return self.describe_arguments(function, fact, node),
        };
        if let Some((key, value)) = property {
            self.module.functions[function].attributes.properties.set(key, value);
        }
    }

    /// The node has a string for each argument.
    fn describe_arguments(&mut self, function: usize, fact: KernelFact, node: Node) {
        let count = self.module.functions[function].params.len();
        for (index, token) in self.operands_of(node, Kind::String).into_iter().enumerate().take(count) {
            if matches!(fact, KernelFact::ArgumentNames) {
                // OpenCL keeps these names even without debug information.
                let parameter = &self.module.functions[function].values[index];
                let (origin, bits) = (parameter.origin, 8 * self.module.types.size(parameter.ty));
                let extent = u32::try_from(bits.max(1)).map_or(Extent::Whole, |bits| Extent::Bits(0..bits));
                let name = lexer::unescape_text(token.text);
                self.name_value(origin, VariablePart { name, ty: None, extent });
            }
            let is_image = token.text.starts_with("image") && token.text.contains("d_") && token.text.ends_with("_t");
            if matches!(fact, KernelFact::ArgumentBaseTypes) && is_image {
                let remedy = format!("{} has no image instructions: use a buffer", self.module.target);
                self.report(token.span, "images are not supported", &remedy);
            }
            let arguments = &mut self.module.functions[function].attributes.arguments;
            arguments.resize_with(count, ArgumentInfo::default);
            describe_argument(&mut arguments[index], fact, token.text);
        }
    }

    /// `!{<4 x i32> undef, i32 1}` is `int4`: a type, and whether it is signed.
    fn opencl_type(&self, node: Node) -> Option<String> {
        let numbers = self.operands_of(node, Kind::Number);
        let (is_signed, lanes) = (numbers.last()?.text != "0", if numbers.len() > 1 { numbers[0].text } else { "" });
        let element = self.operands_of(node, Kind::Word).into_iter().find(|word| word.text != "x")?.text;
        let name = match element {
            "i8" => "char",
            "i16" => "short",
            "i32" => "int",
            "i64" => "long",
            "half" | "float" | "double" => element,
            _ if element.starts_with('i') => element,
            _ => return Some("unknown".into()),
        };
        Some(format!("{}{name}{lanes}", if element.starts_with('i') && !is_signed { "u" } else { "" }))
    }

    fn enqueue_handle(&mut self, node: Node) -> Option<String> {
        let number = self.symbols.number(*self.operands_of(node, Kind::Global).first()?);
        let Symbol::Global(id) = self.symbols.resolve(number)? else { return None };
        let handle = &self.module.globals[id.index()];
        (handle.symbol.section.as_deref() == Some(HANDLE_SECTION)).then(|| handle.name.clone())
    }

    /// The first entry of `opencl.ocl.version`.
    pub(super) fn resolve_language(&mut self, node: Node) {
        let [major, minor, ..] = self.numbers_of(node)[..] else { return };
        for kernel in self.module.functions.iter_mut().filter(|function| function.is_kernel) {
            kernel.attributes.properties.set_text(PropertyKey::Language, "OpenCL C");
            kernel.attributes.properties.set(PropertyKey::LanguageVersion, PropertyValue::Numbers(vec![major, minor]));
        }
    }

    pub(super) fn resolve_printf_format(&mut self, node: Node) {
        if let Some(format) = self.operands_of(node, Kind::String).first() {
            self.module.printf_formats.push(lexer::unescape_text(format.text));
        }
    }

    /// `flags` are the entries of `llvm.module.flags`, and `producers` those of `llvm.ident`.
    pub(super) fn resolve_module_flags(&mut self, flags: &[Node], producers: &[Node]) {
        let mut version = None;
        for &flag in flags {
            let Some(&name) = self.operands_of(flag, Kind::String).first() else { continue };
            // The first number says how to merge the flag.
            let value = self.operands_of(flag, Kind::Number).get(1).copied();
            let number = value.and_then(|value| value.text.parse::<u32>().ok());
            if name.text.ends_with("_code_object_version") {
                version = value.zip(number.map(|number| number / 100));
            } else {
                self.review_module_flag(name.text, number, name.span);
            }
        }
        // Clang 15 names the version only if it is not 4.
        let mut producers = producers.iter().flat_map(|&node| self.operands_of(node, Kind::String));
        let implied = producers.find(|name| name.text.contains("clang version 15.")).map(|name| (name, 4));
        if let Some((token, version)) = version.or(implied) {
            self.set_code_object_version(token, version);
        }
    }

    fn set_code_object_version(&mut self, token: Token, version: u32) {
        const REMEDY: &str = "compile with `-mcode-object-version=5`";
        let mut values = self.module.functions.iter().flat_map(|function| &function.values);
        match version {
            5 | 6 => self.module.code_object_version = Some(version as u8),
            // The hidden arguments moved in version 5.
            ..5 if values.any(|inst| matches!(inst.op, Op::Query(Query::ImplicitArgPtr))) => {
                let message = "this IR reads hidden arguments as code objects before version 5 lay them out";
                self.report(token.span, message, REMEDY);
            }
            ..5 => {
                let message = format!("this IR is for code object version {version}, and is compiled for version 5");
                self.notice(token.span, message, REMEDY);
            }
            _ => self.report(token.span, &format!("code object version {version} is not supported"), REMEDY),
        }
    }
}

fn describe_argument(info: &mut ArgumentInfo, fact: KernelFact, text: &str) {
    match (fact, text) {
        (KernelFact::ArgumentNames, _) => info.name = Some(lexer::unescape_text(text)),
        (KernelFact::ArgumentTypes, _) if !text.is_empty() => {
            info.properties.set_text(PropertyKey::TypeName, lexer::unescape_text(text));
        }
        (KernelFact::ArgumentBaseTypes, "sampler_t") => info.handle = info.handle.or(Some("sampler")),
        (KernelFact::ArgumentBaseTypes, "queue_t") => info.handle = info.handle.or(Some("queue")),
        (KernelFact::ArgumentAccess, "read_only" | "write_only" | "read_write") => {
            info.properties.set_text(PropertyKey::Access, text);
        }
        (KernelFact::ArgumentQualifiers, _) => {
            for qualifier in text.split(' ') {
                let key = match qualifier {
                    "const" => PropertyKey::IsConst,
                    "restrict" => PropertyKey::IsRestrict,
                    "volatile" => PropertyKey::IsVolatile,
                    "pipe" => PropertyKey::IsPipe,
                    _ => continue,
                };
                info.properties.set(key, PropertyValue::True);
                if key == PropertyKey::IsPipe {
                    info.handle = Some("pipe");
                }
            }
        }
        _ => {}
    }
}
