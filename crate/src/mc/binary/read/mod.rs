//! From a file's bytes to assembly.
//!
//! `search` walks archives, host files and the formats of `bundle`, and keeps the code objects for one GPU. `image`
//! reads the ELF of one. `disassemble` makes statements of it, with `kernels` for its descriptors, `code` for its instructions, `names` for the symbol
//! that stands for each address, `lines` for its line table, and `output` to put them in order.

mod bundle;
mod code;
mod disassemble;
mod image;
mod kernels;
mod lines;
mod names;
mod output;
mod search;

use self::image::Image;
use crate::diagnostic::{Diagnostic, Span};
use crate::limits;
use crate::mc::{self, Kind, Module};
use crate::target::Target;

/// One GPU's code, as the runtime loads it or the linker takes it.
pub struct CodeObject {
    /// Where it lies in the file, such as `a.o, bundle 3`. It is empty if it is the whole file.
    pub origin: String,
    /// The GPU and its settings, such as `gfx942:xnack-`.
    pub target_id: String,
    pub target: &'static Target,
    pub bytes: Vec<u8>,
    functions: Vec<String>,
    kernels: Vec<String>,
}

/// A code object as assembly. The module's spans are in the text.
pub struct Disassembly {
    pub text: String,
    pub module: Module,
}

/// The code objects of a file: at least one, and all for one GPU. That is `target`, or else one that Regatta knows.
pub fn read(bytes: &[u8], target: Option<&'static Target>) -> Result<Vec<CodeObject>, Diagnostic> {
    search::search(bytes, target)
}

impl CodeObject {
    /// The symbols of its kernels and functions.
    pub fn functions(&self) -> Vec<String> {
        self.functions.clone()
    }

    /// The symbols of its kernels.
    pub fn kernels(&self) -> &[String] {
        &self.kernels
    }

    /// Libraries of matrix products put thousands of kernels into one.
    pub fn is_large(&self) -> bool {
        self.bytes.len() > limits::WHOLE_OBJECT_BYTES && self.kernels.len() > 1
    }

    pub fn disassemble(&self) -> Result<Disassembly, Diagnostic> {
        self.disassemble_for(None)
    }

    /// If it [is large](Self::is_large) and has a kernel with this symbol, zeros take the place of the other kernels.
    pub fn disassemble_for(&self, kernel: Option<&str>) -> Result<Disassembly, Diagnostic> {
        let only = kernel.filter(|&kernel| self.is_large() && self.kernels.iter().any(|own| own == kernel));
        let module = Image::parse(&self.bytes).and_then(|image| disassemble::module(&image, self, only));
        let mut module = module.map_err(|fault| fault.at(&self.origin))?;
        let listing = mc::print(&module);
        let mut ends = memchr::memchr_iter(b'\n', listing.text.as_bytes());
        let (mut next_line, mut start) = (0, 0);
        // Lines are asked for in order.
        let mut span_of = |line: u32| {
            let mut span = Span::default();
            for end in ends.by_ref().take((line + 1 - next_line) as usize) {
                let indent = listing.text.as_bytes()[start..end].iter().take_while(|&&byte| byte == b'\t').count();
                (span, start) = (Span::new(start + indent, end), end + 1);
            }
            next_line = line + 1;
            span
        };
        for (statement, &line) in module.statements.iter_mut().zip(&listing.lines) {
            statement.span = span_of(line);
            if let Kind::Descriptor(descriptor) = &mut statement.kind {
                for (setting, line) in descriptor.settings.iter_mut().zip(line + 1..) {
                    setting.span = span_of(line);
                }
            }
        }
        Ok(Disassembly { text: listing.text, module })
    }
}

/// What is wrong with a file or a part of it.
struct Fault {
    /// To follow "this" or the part's name.
    predicate: String,
    remedy: &'static str,
}

type Fallible<T = ()> = Result<T, Fault>;

impl Fault {
    fn new(predicate: impl Into<String>, remedy: &'static str) -> Self {
        Self { predicate: predicate.into(), remedy }
    }

    fn damaged(what: &str, cause: impl std::fmt::Display) -> Self {
        Self::new(format!("is {what}, but is cut short or damaged: {cause}"), "copy or build it again")
    }

    fn too_large(what: &str, limit: u64) -> Self {
        Self::too_much(format_args!("{} MiB of {what}", limit >> 20))
    }

    fn too_much(limit: impl std::fmt::Display) -> Self {
        Self::new(format!("has more than the limit of {limit}"), "ask for one kernel, or build fewer into it")
    }

    fn at(self, origin: &str) -> Diagnostic {
        let subject = if origin.is_empty() { "this file".into() } else { format!("a part of this file ({origin})") };
        Diagnostic::error(Span::default(), format!("{subject} {}", self.predicate), self.remedy)
    }
}

/// A name from a file, fit for a message and for assembly.
fn printable(name: &[u8]) -> String {
    String::from_utf8_lossy(name).replace(|letter: char| letter.is_control() || matches!(letter, '"' | '\\'), "_")
}
