//! Sections, data and symbols.

use super::expression::Symbol;
use super::{Fixup, Reader, Section, quoted_length, split_symbol};
use crate::diagnostic::Diagnostic;
use crate::target::syntax::{parse_integer, split_operands};

const MAX_SECTION_BYTES: u64 = 256 << 20;
/// The encoding of `s_nop 0`, with which compilers pad code.
const NOP: u64 = 0xbf80_0000;

/// Those that only lay out data, and so mean nothing in a section that is not loaded.
const DATA: &str = ".p2align .p2alignl .align .balign .zero .space .skip .fill .ascii .asciz .string .byte .short .hword \
    .2byte .long .int .4byte .quad .8byte .uleb128 .sleb128";

/// Those that matter only to the linker or to a debugger.
const IGNORED: &str = ".globl .global .local .weak .protected .hidden .internal .type .size .ident .file .loc .addrsig \
    .addrsig_sym .amdhsa_code_object_version .end_amdhsa_kernel";

impl<'a> Reader<'a> {
    pub(super) fn directive(&mut self, name: &'a str, rest: &'a str) -> Result<(), Diagnostic> {
        match name {
            ".text" | ".rodata" | ".data" | ".bss" => self.enter_section(name),
            ".section" => self.enter_section(self.symbol(rest)?.0),
            ".amdgcn_target" if rest.contains("gfx942") => self.xnack = !rest.contains("xnack-"),
            ".amdgcn_target" => {
                return Err(self.error(rest, "this is code for another GPU", "compile with -mcpu=gfx942"));
            }
            ".amdhsa_kernel" => self.descriptors.push((self.symbol(rest)?.0, Vec::new())),
            ".set" | ".equ" => {
                let (symbol, value) = self.symbol(rest)?;
                self.define(symbol, Symbol::Expression(value))?;
            }
            ".comm" | ".lcomm" => self.common_symbol(rest)?,
            _ if name.starts_with(".cfi_") || IGNORED.split(' ').any(|ignored| ignored == name) => {}
            _ if name.starts_with(".amdhsa_") => match self.descriptors.last_mut() {
                Some((_, fields)) => fields.push((&name[".amdhsa_".len()..], rest)),
                None => {
                    return Err(self.error(name, "a kernel's directive outside a kernel", "add `.amdhsa_kernel NAME`"));
                }
            },
            _ => match self.section {
                Some(section) => self.data_directive(section, name, rest)?,
                None if DATA.split(' ').any(|data| data == name) => {}
                None => return Err(self.unknown_directive(name)),
            },
        }
        Ok(())
    }

    fn unknown_directive(&self, name: &str) -> Diagnostic {
        let message = format!("unknown directive `{name}`: the simulator does not model it");
        self.error(name, message, "remove it, or let llvm-mc expand it")
    }

    fn data_in_code(&self, name: &str) -> Diagnostic {
        let message = "the simulator does not model data in the code section";
        self.error(name, message, "write the instruction, or move the data to `.rodata`")
    }

    /// A name, and what follows the comma after it.
    fn symbol(&self, text: &'a str) -> Result<(&'a str, &'a str), Diagnostic> {
        let (name, rest) = split_symbol(text).ok_or_else(|| self.error(text, "a name is missing", "add the name"))?;
        Ok((name, rest.trim_start_matches([',', ' ', '\t'])))
    }

    fn enter_section(&mut self, name: &str) {
        self.section = match name.split('.').nth(1) {
            Some("text") => Some(Section::Code),
            Some("rodata") => Some(Section::Constants),
            Some(kind) if ["debug", "note", "AMDGPU", "comment", "llvm"].iter().any(|&skip| kind.starts_with(skip)) => {
                None
            }
            _ => Some(Section::Data),
        };
    }

    fn common_symbol(&mut self, text: &'a str) -> Result<(), Diagnostic> {
        let (name, rest) = self.symbol(text)?;
        let outer = self.section.replace(Section::Data);
        let [size, alignment, _] = self.numbers(rest, [0, 16, 0])?;
        self.align(Section::Data, text, alignment)?;
        self.define_label(name)?;
        self.section = outer;
        self.repeat(Section::Data, text, size, &[0])
    }

    /// Up to three numbers; those left out keep their defaults.
    fn numbers(&mut self, text: &'a str, mut numbers: [u64; 3]) -> Result<[u64; 3], Diagnostic> {
        for (number, part) in numbers.iter_mut().zip(split_operands(text).0).filter(|(_, part)| !part.is_empty()) {
            *number = self.constant(part)? as u64;
        }
        Ok(numbers)
    }

    fn data_directive(&mut self, section: Section, name: &'a str, rest: &'a str) -> Result<(), Diagnostic> {
        let size = match name {
            ".p2align" | ".p2alignl" => {
                let [power, ..] = self.numbers(rest, [0; 3])?;
                return self.align(section, rest, 1 << power.min(63));
            }
            ".align" | ".balign" => {
                let [bytes, ..] = self.numbers(rest, [1; 3])?;
                return self.align(section, rest, bytes);
            }
            ".zero" | ".space" | ".skip" => {
                let [count, byte, _] = self.numbers(rest, [0; 3])?;
                return self.repeat(section, rest, count, &[byte as u8]);
            }
            ".fill" => {
                let [count, size, value] = self.numbers(rest, [0, 1, 0])?;
                if section == Section::Code && (size, value) != (4, NOP) && value != 0 {
                    return Err(self.data_in_code(name));
                }
                return self.repeat(section, rest, count, &value.to_le_bytes()[..size.min(8) as usize]);
            }
            ".ascii" | ".asciz" | ".string" => 0,
            ".byte" => 1,
            ".short" | ".hword" | ".2byte" => 2,
            ".long" | ".int" | ".4byte" => 4,
            ".quad" | ".8byte" => 8,
            _ => return Err(self.unknown_directive(name)),
        };
        if section == Section::Code {
            return Err(self.data_in_code(name));
        }
        for text in split_operands(rest).0 {
            if size == 0 {
                let inside = quoted_length(text).map(|length| &text[1..length - 1]);
                let inside =
                    inside.ok_or_else(|| self.error(text, "a string is missing", "put it in double quotes"))?;
                self.data[section as usize].extend(unescape(inside).into_iter().chain((name != ".ascii").then_some(0)));
                continue;
            }
            let (value, data) = (parse_integer(text), &mut self.data[section as usize]);
            if value.is_none() {
                self.fixups.push(Fixup::Data { section, offset: data.len(), size, text });
            }
            data.extend(&value.unwrap_or(0).to_le_bytes()[..size]);
        }
        Ok(())
    }

    fn align(&mut self, section: Section, text: &str, bytes: u64) -> Result<(), Diagnostic> {
        let padding = self.address(section).wrapping_neg() % bytes.max(1);
        self.repeat(section, text, padding, &[0])
    }

    /// In the code section it only moves the addresses on: it stands for padding.
    fn repeat(&mut self, section: Section, text: &str, count: u64, pattern: &[u8]) -> Result<(), Diagnostic> {
        let bytes = count.saturating_mul(pattern.len() as u64);
        if bytes.saturating_add(self.address(section) - section.base()) > MAX_SECTION_BYTES {
            let message = format!("the section grows past the simulator's limit of {} MiB", MAX_SECTION_BYTES >> 20);
            return Err(self.error(text, message, "make the data smaller"));
        }
        let data = &mut self.data[section as usize];
        match (section, pattern) {
            (Section::Code, _) => self.code_bytes += bytes,
            (_, &[byte]) => data.resize(data.len() + bytes as usize, byte),
            _ => data.extend(pattern.iter().cycle().take(bytes as usize)),
        }
        Ok(())
    }
}

/// The bytes that the inside of a quoted string stands for.
pub fn unescape(text: &str) -> Vec<u8> {
    let (mut bytes, mut rest) = (Vec::new(), text.bytes().peekable());
    while let Some(byte) = rest.next() {
        if byte != b'\\' {
            bytes.push(byte);
            continue;
        }
        let (radix, most_digits) = if rest.next_if_eq(&b'x').is_some() { (16, 2) } else { (8, 3) };
        let digits =
            std::iter::from_fn(|| char::from(rest.next_if(|&next| char::from(next).is_digit(radix))?).to_digit(radix));
        let number = digits.take(most_digits).reduce(|number, digit| number * radix + digit);
        bytes.push(number.map(|number| number as u8).unwrap_or_else(|| match rest.next().unwrap_or(byte) {
            b'b' => 8,
            b'f' => 12,
            b'n' => b'\n',
            b'r' => b'\r',
            b't' => b'\t',
            other => other,
        }));
    }
    bytes
}
