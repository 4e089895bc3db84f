//! The lines that start with a dot, read and written: what a function or a piece of data has besides code.

use std::fmt::Write;
use std::ops::RangeInclusive;

use super::file::Symbols;
use super::linking::{write_properties, write_symbol_info};
use super::print::write_list;
use super::statement::{Source, split_list, split_word};
use crate::diagnostic::Diagnostic;
use crate::ir::{
    ArgumentKind, Binding, Budget, Function, Global, InitialMode, Kernel, KernelArgument, Limit, LimitOrigin, Stage,
};
use crate::limits;
use crate::target::abi::Input;
use crate::target::syntax::{parse_integer, parse_register};

const INPUTS: [&str; 7] =
    ["dispatch_ptr", "queue_ptr", "kernarg_ptr", "dispatch_id", "group_id_x", "group_id_y", "group_id_z"];
const FLAT_SCRATCH: &str = "flat_scratch_init";
const WORKITEM_IDS: [&str; 3] = ["workitem_id_x", "workitem_id_y", "workitem_id_z"];
pub const ELEMENT_TYPES: [&str; 11] = ["i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f16", "f32", "f64"];
const HIDDEN_KINDS: &str = "hidden_block_count_x hidden_block_count_y hidden_block_count_z hidden_group_size_x \
    hidden_group_size_y hidden_group_size_z hidden_remainder_x hidden_remainder_y hidden_remainder_z \
    hidden_global_offset_x hidden_global_offset_y hidden_global_offset_z hidden_grid_dims hidden_printf_buffer \
    hidden_hostcall_buffer hidden_multigrid_sync_arg hidden_heap_v1 hidden_default_queue hidden_completion_action \
    hidden_dynamic_lds_size hidden_private_base hidden_shared_base hidden_queue_ptr hidden_none";
const MAX_KERNARG_BYTES: i64 = limits::KERNARG_BYTES as i64;
const MAX_ALIGNMENT: i64 = 1 << 30;
/// Per lane.
const MAX_STACK_BYTES: i64 = 1 << 17;
const MAX_DATA_BYTES: i64 = 1 << 40;
const ADDRESS_BYTES: u64 = 8;
/// LLVM's last for these GPUs: the strided buffer pointer.
const MAX_ADDRESS_SPACE: u32 = 9;

fn is_plain_symbol(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$')) && !name.is_empty()
}

pub fn write_quoted(out: &mut String, text: &str) {
    out.push_str(&serde_json::to_string(text).expect("a string is valid JSON"));
}

pub fn write_symbol(out: &mut String, name: &str) {
    let reads_as_operand = matches!(name, "off" | "undef" | "_") || parse_register(name).is_some();
    if is_plain_symbol(name) && !reads_as_operand { out.push_str(name) } else { write_quoted(out, name) }
}

pub fn parse_symbol(source: Source, text: &str) -> Result<String, Diagnostic> {
    let name = if is_plain_symbol(text) { Some(text.to_owned()) } else { serde_json::from_str(text).ok() };
    name.ok_or_else(|| {
        source.error(text, format!("`{text}` is not a name"), "use ASCII letters, digits and `_`, or double quotes")
    })
}

pub fn write_directives(out: &mut String, function: &Function) {
    match function.stage {
        Stage::Selected => {}
        Stage::Lowered => out.push_str("  .lowered\n"),
        Stage::Allocated => out.push_str("  .allocated\n"),
    }
    write_symbol_info(out, &function.symbol);
    let (budget, usual) = (&function.budget, usual_budget(function));
    for (name, limit, usual) in [("vgprs", &budget.vgprs, usual.vgprs), ("sgprs", &budget.sgprs, usual.sgprs)] {
        if limit.count != usual.count {
            _ = write!(out, "  .max_{name} {}, ", limit.count);
            write_quoted(out, &limit.set_by);
            out.push('\n');
        }
    }
    let lds_bytes = function.kernel.as_ref().map_or(0, |kernel| kernel.lds_bytes);
    for (name, bytes) in [("stack", function.object_bytes), ("frame", function.frame_bytes), ("lds", lds_bytes)] {
        if bytes > 0 {
            _ = writeln!(out, "  .{name} {bytes}");
        }
    }
    if function.dynamic_stack {
        out.push_str("  .dynamic_stack\n");
    }
    if let Some(kernel) = &function.kernel {
        write_kernel(out, kernel);
    }
}

fn write_kernel(out: &mut String, kernel: &Kernel) {
    _ = writeln!(out, "  .max_workgroup {}", kernel.max_workgroup_size);
    if let Some([x, y, z]) = kernel.required_workgroup_size {
        _ = writeln!(out, "  .workgroup {x}, {y}, {z}");
    }
    match kernel.dynamic_lds_bytes {
        Some(bytes) => _ = writeln!(out, "  .dynamic_lds {bytes}"),
        None if kernel.uses_dynamic_lds => out.push_str("  .dynamic_lds\n"),
        None => {}
    }
    if let Some(waves) = kernel.max_waves {
        _ = writeln!(out, "  .max_waves {waves}");
    }
    write_mode(out, kernel.mode);
    write_properties(out, &kernel.properties);
    out.push_str("  .inputs ");
    let enabled = Input::ALL.into_iter().filter(|&input| kernel.inputs.has(input)).map(|input| INPUTS[input as usize]);
    let enabled = enabled.chain(Some(FLAT_SCRATCH).filter(|_| kernel.inputs.flat_scratch));
    write_list(out, enabled.chain([WORKITEM_IDS[usize::from(kernel.inputs.last_workitem_id)]]), String::push_str);
    _ = writeln!(out, "\n  .kernarg {}, {}", kernel.kernarg_bytes, kernel.kernarg_align);
    if kernel.inputs.preloaded > 0 {
        _ = writeln!(out, "  .preload {}", kernel.inputs.preloaded);
    }
    for argument in &kernel.arguments {
        out.push_str("  .argument ");
        write_quoted(out, &argument.name);
        _ = write!(out, ", {}, {}, ", argument.offset, argument.size);
        _ = match argument.kind {
            ArgumentKind::ByValue => write!(out, "value"),
            ArgumentKind::Buffer(space) => write!(out, "buffer({space})"),
            ArgumentKind::DynamicLds(align) => write!(out, "lds({align})"),
            ArgumentKind::Handle(kind) | ArgumentKind::Hidden(kind) => write!(out, "{kind}"),
        };
        if let Some(name) = argument.element_type {
            _ = write!(out, ", {name}");
        }
        out.push('\n');
        write_properties(out, &argument.properties);
    }
}

fn write_mode(out: &mut String, mode: InitialMode) {
    let InitialMode { f32_denormals, f16_f64_denormals, dx10_clamp, ieee } = mode;
    let denormals = [("f32", f32_denormals), ("f16_f64", f16_f64_denormals)];
    let is_usual = |bits| matches!(bits, InitialMode::FLUSH_DENORMALS | InitialMode::KEEP_DENORMALS);
    if dx10_clamp && ieee && is_usual(f32_denormals) && is_usual(f16_f64_denormals) {
        for (types, bits) in denormals {
            if bits == InitialMode::FLUSH_DENORMALS {
                _ = writeln!(out, "  .flush_{types}");
            }
        }
    } else {
        let (dx10_clamp, ieee) = (u8::from(dx10_clamp), u8::from(ieee));
        _ = writeln!(out, "  .float_mode {f32_denormals}, {f16_f64_denormals}, {dx10_clamp}, {ieee}");
    }
}

pub fn write_data(out: &mut String, global: &Global, symbols: &[String]) {
    out.push_str("\ndata ");
    write_symbol(out, &global.name);
    _ = writeln!(out, "\n  .size {}\n  .align {}", global.size, global.align.max(1));
    write_symbol_info(out, &global.symbol);
    if global.read_only {
        out.push_str("  .constant\n");
    }
    for row in global.bytes.chunks(16) {
        out.push_str("  .bytes ");
        write_list(out, row, |out, byte| _ = write!(out, "{byte}"));
        out.push('\n');
    }
    for (offset, symbol, addend) in &global.relocations {
        _ = write!(out, "  .address {offset}, ");
        write_symbol(out, &symbols[symbol.index()]);
        _ = writeln!(out, ", {addend}");
    }
}

/// The budget of a function that sets no limit of its own.
fn usual_budget(function: &Function) -> Budget {
    let mut budget = Budget::whole(function.target);
    let largest = function.target.unit.max_workgroup_size;
    if let Some(kernel) = &function.kernel {
        budget.note_cu_mode(&kernel.properties);
    }
    budget.fit_workgroup(function.kernel.as_ref().map_or(largest, |kernel| kernel.max_workgroup_size));
    budget
}

pub struct Directive<'a> {
    pub source: Source<'a>,
    pub line: &'a str,
    pub name: &'a str,
    items: Vec<&'a str>,
}

impl<'a> Directive<'a> {
    pub fn new(source: Source<'a>, line: &'a str) -> Result<Self, Diagnostic> {
        let (name, rest) = split_word(line);
        let most = match name {
            ".local" | ".lowered" | ".constant" | ".flush_f32" | ".flush_f16_f64" => 0,
            ".weak" | ".common" | ".hidden" | ".preemptible" | ".dynamic_stack" => 0,
            ".section" | ".comdat" | ".version" | ".printf" | ".preload" => 1,
            ".lds" | ".dynamic_lds" | ".max_waves" | ".stack" | ".max_workgroup" | ".size" | ".align" => 1,
            ".max_vgprs" | ".max_sgprs" | ".kernarg" | ".target" => 2,
            ".workgroup" | ".address" => 3,
            ".float_mode" => 4,
            ".argument" => 5,
            _ => usize::MAX,
        };
        let directive = Self { source, line, name, items: split_list(rest) };
        directive.check_count(most)?;
        Ok(directive)
    }

    pub fn check_count(&self, most: usize) -> Result<(), Diagnostic> {
        let Some(surplus) = self.items.get(most) else { return Ok(()) };
        let remedy = "remove the rest; numbers have no commas in them";
        Err(self.source.error(surplus, format!("`{}` takes at most {most} argument(s)", self.name), remedy))
    }

    pub fn item(&self, index: usize) -> Result<&'a str, Diagnostic> {
        let missing = || format!("`{}` needs at least {} argument(s)", self.name, index + 1);
        let remedy = "add them, with commas between; the manual's page on Regatta IR lists them";
        self.items.get(index).copied().ok_or_else(|| self.source.error(self.line, missing(), remedy))
    }

    pub fn number(&self, index: usize, range: RangeInclusive<i64>) -> Result<i64, Diagnostic> {
        let text = self.item(index)?;
        parse_integer(text).filter(|number| range.contains(number)).ok_or_else(|| {
            let remedy = format!("write a whole number from {} to {}", range.start(), range.end());
            self.source.error(text, format!("`{}` cannot take `{text}` here", self.name), remedy)
        })
    }

    fn alignment(&self, index: usize) -> Result<u32, Diagnostic> {
        let align = Some(self.number(index, 1..=MAX_ALIGNMENT)? as u32).filter(|align| align.is_power_of_two());
        align.ok_or_else(|| self.source.error(self.line, "an alignment is a power of two", "write 4, 8 or 16, say"))
    }

    fn limit(&self, most: u16) -> Result<Limit, Diagnostic> {
        let set_by = self.items.get(1).map_or(Ok(self.name.to_owned()), |text| parse_symbol(self.source, text))?;
        Ok(Limit { count: self.number(0, 0..=most.into())? as u16, set_by, origin: LimitOrigin::Directive })
    }

    pub fn unknown(&self, text: &str, known: &str) -> Diagnostic {
        self.source.error(text, format!("`{text}` means nothing here"), format!("write one of: {known}"))
    }

    fn argument(&self) -> Result<KernelArgument, Diagnostic> {
        let text = self.item(3)?;
        let number = |name| text.strip_prefix(name)?.strip_suffix(')')?.parse::<u32>().ok();
        let kind = (text == "value").then_some(ArgumentKind::ByValue);
        let kind = kind
            .or(number("buffer(").filter(|&space| space <= MAX_ADDRESS_SPACE).map(ArgumentKind::Buffer))
            .or(number("lds(").filter(|align| align.is_power_of_two()).map(ArgumentKind::DynamicLds))
            .or(["pipe", "queue", "sampler"].into_iter().find(|&kind| kind == text).map(ArgumentKind::Handle))
            .or(HIDDEN_KINDS.split(' ').find(|&kind| kind == text).map(ArgumentKind::Hidden))
            .ok_or_else(|| self.unknown(text, "value, buffer(ADDRESS_SPACE), lds(ALIGNMENT), or a hidden_ kind"))?;
        let element = |&text: &&str| {
            let known = ELEMENT_TYPES.into_iter().find(|&name| name == text);
            known.ok_or_else(|| self.unknown(text, &ELEMENT_TYPES.join(", ")))
        };
        Ok(KernelArgument {
            name: parse_symbol(self.source, self.item(0)?)?,
            offset: self.number(1, 0..=MAX_KERNARG_BYTES)? as u32,
            size: self.number(2, 0..=MAX_KERNARG_BYTES)? as u32,
            kind,
            element_type: self.items.get(4).map(element).transpose()?,
            properties: Default::default(),
        })
    }

    fn apply_to_kernel(&self, kernel: &mut Kernel) -> Result<(), Diagnostic> {
        let unit = &self.source.target.unit;
        match self.name {
            ".lds" => kernel.lds_bytes = self.number(0, 0..=unit.max_workgroup_lds_bytes.into())? as u32,
            ".dynamic_lds" => {
                kernel.uses_dynamic_lds = true;
                if !self.items.is_empty() {
                    kernel.dynamic_lds_bytes = Some(self.number(0, 0..=unit.max_workgroup_lds_bytes.into())? as u32);
                }
            }
            ".max_waves" => kernel.max_waves = Some(self.number(0, 1..=unit.max_waves.into())? as u32),
            ".max_workgroup" => {
                let least: u32 = kernel.required_workgroup_size.iter().flatten().product();
                kernel.max_workgroup_size = self.number(0, least.into()..=unit.max_workgroup_size.into())? as u32;
            }
            ".workgroup" => {
                let (mut sizes, mut total) = ([1; 3], 1);
                for (axis, size) in sizes.iter_mut().enumerate().take(self.items.len().max(1)) {
                    *size = self.number(axis, 1..=(unit.max_workgroup_size / total).into())? as u32;
                    total *= *size;
                }
                (kernel.required_workgroup_size, kernel.max_workgroup_size) = (Some(sizes), total);
            }
            ".flush_f32" => kernel.mode.f32_denormals = InitialMode::FLUSH_DENORMALS,
            ".flush_f16_f64" => kernel.mode.f16_f64_denormals = InitialMode::FLUSH_DENORMALS,
            ".float_mode" => {
                kernel.mode = InitialMode {
                    f32_denormals: self.number(0, 0..=3)? as u32,
                    f16_f64_denormals: self.number(1, 0..=3)? as u32,
                    dx10_clamp: self.number(2, 0..=1)? == 1,
                    ieee: self.number(3, 0..=1)? == 1,
                }
            }
            ".preload" => {
                kernel.inputs.enable(Input::KernargPtr);
                kernel.inputs.preloaded = self.number(0, 0..=self.source.target.abi.preload_limit.into())? as u8;
            }
            ".property" => self.apply_property(kernel)?,
            ".kernarg" => {
                kernel.kernarg_bytes = kernel.kernarg_bytes.max(self.number(0, 0..=MAX_KERNARG_BYTES)? as u32);
                kernel.kernarg_align = self.alignment(1)?;
            }
            ".argument" => {
                let argument = self.argument()?;
                kernel.kernarg_bytes = kernel.kernarg_bytes.max(argument.offset + argument.size);
                kernel.uses_dynamic_lds |= matches!(argument.kind, ArgumentKind::DynamicLds(_));
                kernel.arguments.push(argument);
            }
            ".inputs" => {
                for item in &self.items {
                    match INPUTS.iter().chain(&WORKITEM_IDS).position(|name| name == item) {
                        Some(index) if index < INPUTS.len() => kernel.inputs.enable(Input::ALL[index]),
                        Some(index) => {
                            let axis = (index - INPUTS.len()) as u8;
                            kernel.inputs.last_workitem_id = kernel.inputs.last_workitem_id.max(axis);
                        }
                        // Other GPUs have no need of it.
                        None if *item == FLAT_SCRATCH => kernel.inputs.flat_scratch = kernel.inputs.scratch_buffer,
                        None => {
                            return Err(self.unknown(item, &[INPUTS.join(", "), WORKITEM_IDS.join(", ")].join(", ")));
                        }
                    }
                }
            }
            _ => {
                return Err(self.unknown(self.name, ".max_vgprs, .max_sgprs, .workgroup, .max_workgroup, .lds, .stack"));
            }
        }
        Ok(())
    }
}

pub fn apply_directives(source: Source, lines: &[&str], function: &mut Function) -> Result<(), Diagnostic> {
    let (whole, mut vgprs, mut sgprs) = (Budget::whole(function.target), None, None);
    for line in lines {
        let directive = Directive::new(source, line)?;
        if directive.apply_to_definition(&mut function.symbol)? {
            continue;
        }
        match (directive.name, &mut function.kernel) {
            (".align", _) => function.symbol.align = Some(directive.alignment(0)?),
            (".lowered", _) => function.stage = Stage::Lowered,
            (".allocated" | ".frame", _) => {
                let remedy = "print the program after an earlier pass, such as `exec` or `schedule`";
                return Err(source.error(line, "Regatta IR from after allocation cannot be compiled again", remedy));
            }
            (".max_vgprs", _) => vgprs = Some(directive.limit(whole.vgprs.count)?),
            (".max_sgprs", _) => sgprs = Some(directive.limit(whole.sgprs.count)?),
            (".dynamic_stack", _) => function.dynamic_stack = true,
            (".stack", _) => function.object_bytes = directive.number(0, 0..=MAX_STACK_BYTES)? as u32,
            (_, Some(kernel)) => directive.apply_to_kernel(kernel)?,
            (name, None) => {
                return Err(directive.unknown(name, ".max_vgprs, .max_sgprs, .stack, .local, .weak, .lowered"));
            }
        }
    }
    // A function that states its registers is not assumed to run in the largest workgroup.
    let work_items = function.kernel.as_ref().map(|kernel| kernel.max_workgroup_size);
    let work_items = work_items.or(vgprs.is_none().then_some(whole.work_items));
    function.budget.vgprs = vgprs.unwrap_or(whole.vgprs);
    function.budget.sgprs = sgprs.unwrap_or(whole.sgprs);
    if let Some(kernel) = &function.kernel {
        function.budget.note_cu_mode(&kernel.properties);
    }
    if let Some(work_items) = work_items {
        function.budget.fit_workgroup(work_items);
    }
    Ok(())
}

/// `item` starts with the heading.
pub fn parse_data(source: Source, name: String, item: &[&str], symbols: &mut Symbols) -> Result<Global, Diagnostic> {
    let mut global = Global { name, align: 4, ..Global::default() };
    for line in &item[1..] {
        let directive = Directive::new(source, line)?;
        if directive.apply_to_definition(&mut global.symbol)? {
            continue;
        }
        match directive.name {
            ".common" => global.symbol.binding = Binding::Common,
            ".constant" => global.read_only = true,
            ".size" => global.size = global.size.max(directive.number(0, 0..=MAX_DATA_BYTES)? as u64),
            ".align" => global.align = directive.alignment(0)?,
            ".bytes" | ".words" => {
                let bits = if directive.name == ".bytes" { 8 } else { 32 };
                for index in 0..directive.items.len() {
                    let number = directive.number(index, -(1 << (bits - 1))..=(1 << bits) - 1)?;
                    global.bytes.extend(&number.to_le_bytes()[..bits / 8]);
                }
            }
            ".address" => {
                let earliest = global.relocations.last().map_or(0, |&(last, ..)| (last + ADDRESS_BYTES) as i64);
                let offset = directive.number(0, earliest..=MAX_DATA_BYTES)? as u64;
                let symbol = symbols.intern(&parse_symbol(source, directive.item(1)?)?);
                global.relocations.push((offset, symbol, directive.number(2, i64::MIN..=i64::MAX)?));
                global.size = global.size.max(offset + ADDRESS_BYTES);
            }
            name => {
                return Err(
                    directive.unknown(name, ".words, .bytes, .address, .size, .align, .constant, .local, .weak")
                );
            }
        }
    }
    global.size = global.size.max(global.bytes.len() as u64);
    if global.symbol.binding == Binding::Common && !global.is_zeroed() {
        return Err(source.error(item[0], "common data must be all zeros", "write `.weak` instead of `.common`"));
    }
    Ok(global)
}
