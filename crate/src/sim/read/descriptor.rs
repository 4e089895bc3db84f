//! What the descriptor and the metadata say about each kernel.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Reader;
use super::directive::unescape;
use super::expression::Symbol;
use super::yaml::{self, Node};
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::sim::alu::Mode;
use crate::target::Reg;
use crate::target::abi::{Input, Inputs};
use crate::target::occupancy::{MAX_WORKGROUP_SIZE, VECTOR_REGISTERS};

/// The most scratch that the hardware gives a lane, which is also what a stack of unknown depth gets here.
const MAX_SCRATCH_BYTES: u32 = limits::SCRATCH_BYTES as u32;
const ENTRY_ALIGNMENT: i64 = 256;
/// Firmware that preloads arguments skips this much code, which is there for firmware that does not.
const PRELOAD_HEADER_BYTES: u64 = 256;
const MAX_USER_SGPRS: u32 = 16;

/// Directives that change nothing that the simulator shows: they reserve SGPRs, or place waves on compute units.
const WITHOUT_EFFECT: [&str; 3] = ["reserve_vcc", "reserve_xnack_mask", "tg_split"];
/// Directives for features that the simulator lacks, and which therefore have to be 0.
const ONLY_ZERO: [&str; 8] = [
    "system_sgpr_workgroup_info",
    "exception_fp_ieee_invalid_op",
    "exception_fp_denorm_src",
    "exception_fp_ieee_div_zero",
    "exception_fp_ieee_overflow",
    "exception_fp_ieee_underflow",
    "exception_fp_ieee_inexact",
    "exception_int_div_zero",
];

pub struct Parameter {
    pub name: String,
    /// The metadata's `.value_kind`.
    pub kind: String,
    pub offset: u32,
    pub size: u32,
    pub pointee_align: Option<u32>,
}

/// Arguments that a wave finds in SGPRs when it starts.
pub struct Preload {
    /// Which dwords of the arguments.
    pub dwords: Range<u32>,
    pub first_sgpr: Reg,
}

pub struct Kernel {
    pub name: String,
    /// The index of the statement at which its waves start.
    pub entry: usize,
    /// How many SGPRs, VGPRs and AGPRs it may use.
    pub sgprs: u16,
    pub vgprs: u16,
    pub agprs: u16,
    pub inputs: Inputs,
    /// The SGPR that gets the bytes of scratch per lane, if the kernel asks for that.
    pub scratch_size_sgpr: Option<Reg>,
    pub preload: Preload,
    /// The workgroup ids come after these.
    pub user_sgprs: u16,
    pub kernarg_bytes: u32,
    pub lds_bytes: u32,
    pub scratch_bytes: u32,
    pub mode: Mode,
    /// `None` if the metadata does not describe the kernel.
    pub parameters: Option<Vec<Parameter>>,
    pub max_workgroup_size: u32,
    pub required_workgroup_size: Option<Vec<u32>>,
}

const INPUT_DIRECTIVES: [(Input, &str); 7] = [
    (Input::DispatchPtr, "user_sgpr_dispatch_ptr"),
    (Input::QueuePtr, "user_sgpr_queue_ptr"),
    (Input::KernargPtr, "user_sgpr_kernarg_segment_ptr"),
    (Input::DispatchId, "user_sgpr_dispatch_id"),
    (Input::GroupIdX, "system_sgpr_workgroup_id_x"),
    (Input::GroupIdY, "system_sgpr_workgroup_id_y"),
    (Input::GroupIdZ, "system_sgpr_workgroup_id_z"),
];

impl<'a> Reader<'a> {
    pub(super) fn kernels(&mut self) -> Result<Vec<Kernel>, Diagnostic> {
        let metadata = yaml::parse(self.metadata.unwrap_or("")).map_err(|rest| {
            let line = &rest[..rest.find(['\n', '\r']).unwrap_or(rest.len())];
            self.error(line, "the metadata cannot be read from here on", "write it as plain YAML, as llc does")
        })?;
        let described = metadata.get("amdhsa.kernels").items().iter();
        let by_symbol: FxHashMap<_, _> = described.map(|entry| (entry.get(".symbol").text(), entry)).collect();
        let mut kernels = Vec::new();
        for (name, fields) in std::mem::take(&mut self.descriptors) {
            let mut kernel = self.descriptor(name, &fields)?;
            if let Some(entry) = by_symbol.get(&*format!("{}.kd", kernel.name)) {
                apply_metadata(&mut kernel, entry).ok_or_else(|| {
                    self.error(name, "an argument in the metadata lacks its place", "give it `.offset` and `.size`")
                })?;
            }
            kernels.push(kernel);
        }
        Ok(kernels)
    }

    fn descriptor(&mut self, name: &'a str, fields: &[(&'a str, &'a str)]) -> Result<Kernel, Diagnostic> {
        let address = if let Some(&Symbol::Value(address)) = self.symbols.table.get(name) { address } else { 0 };
        let mut entry = self.statement_of(name, address)?;
        if address % ENTRY_ALIGNMENT != 0 {
            let message = format!("the code of `{name}` does not start at a multiple of {ENTRY_ALIGNMENT} bytes");
            return Err(self.error(name, message, "put `.p2align 8` before its label"));
        }
        let mut modelled = WITHOUT_EFFECT.to_vec();
        let mut field = |key: &'static str, default: Option<u32>, max: u32| {
            modelled.push(key);
            let Some(&(_, text)) = fields.iter().find(|field| field.0 == key) else {
                return default.ok_or_else(|| self.error(name, format!("`.amdhsa_{key}` is missing"), "add it"));
            };
            let value = u32::try_from(self.constant(text)?).ok().filter(|&value| value <= max);
            value.ok_or_else(|| match max {
                0 => self.error(text, format!("the simulator does not model `.amdhsa_{key}`"), "set it to 0"),
                _ => self.error(text, format!("`.amdhsa_{key}` is not in 0 to {max}"), "correct it"),
            })
        };
        for key in ONLY_ZERO {
            field(key, Some(0), 0)?;
        }
        let (mut inputs, mut user_sgprs) = (Inputs::default(), 0);
        for (input, key) in INPUT_DIRECTIVES {
            if field(key, Some((input == Input::GroupIdX).into()), 1)? == 1 {
                inputs.enable(input);
                user_sgprs += if key.starts_with("user") { input.size() as u32 } else { 0 };
            }
        }
        inputs.last_workitem_id = field("system_vgpr_workitem_id", Some(0), 2)? as u8;
        let wants_scratch_size = field("user_sgpr_private_segment_size", Some(0), 1)? == 1;
        let scratch_size_sgpr = wants_scratch_size.then_some(Reg::sgpr(user_sgprs as u16));
        user_sgprs += u32::from(wants_scratch_size);
        let preloaded = field("user_sgpr_kernarg_preload_length", Some(0), MAX_USER_SGPRS)?;
        let skipped = field("user_sgpr_kernarg_preload_offset", Some(0), 511)?;
        let preload = Preload { dwords: skipped..skipped + preloaded, first_sgpr: Reg::sgpr(user_sgprs as u16) };
        user_sgprs += preloaded;
        let declared_user_sgprs = field("user_sgpr_count", Some(user_sgprs), 32)?;
        let total_vgprs = field("next_free_vgpr", None, VECTOR_REGISTERS)?;
        let vgprs = field("accum_offset", None, Reg::VGPRS.into())?.min(total_vgprs);
        let has_dynamic_stack = field("uses_dynamic_stack", Some(0), 1)? == 1;
        let scratch_bytes = match field("private_segment_fixed_size", Some(0), MAX_SCRATCH_BYTES)? {
            _ if field("enable_private_segment", Some(0), 1)? == 0 => 0,
            _ if has_dynamic_stack => MAX_SCRATCH_BYTES,
            bytes => bytes,
        };
        let mode = field("float_round_mode_32", Some(0), 3)?
            | field("float_round_mode_16_64", Some(0), 3)? << 2
            | field("float_denorm_mode_32", Some(0), 3)? << 4
            | field("float_denorm_mode_16_64", Some(3), 3)? << 6
            | field("dx10_clamp", Some(1), 1)? << 8
            | field("ieee_mode", Some(1), 1)? << 9
            | field("fp16_overflow", Some(0), 1)? << 23;
        let sgprs = field("next_free_sgpr", None, Reg::SGPRS.into())? as u16;
        let kernarg_bytes = field("kernarg_size", Some(0), limits::KERNARG_BYTES as u32)?;
        let lds_bytes = field("group_segment_fixed_size", Some(0), u32::MAX)?;
        self.check_keys(fields, &modelled)?;
        if declared_user_sgprs < user_sgprs {
            let message = format!("`{name}` asks for {user_sgprs} user SGPRs, and declares {declared_user_sgprs}");
            return Err(self.error(name, message, "raise `.amdhsa_user_sgpr_count`, or leave it out"));
        }
        if preloaded > 0 {
            entry = self.entry_after_preload(name, address as u64)?;
        }
        Ok(Kernel {
            name: String::from_utf8_lossy(&unescape(name)).into(),
            entry,
            sgprs,
            vgprs: vgprs as u16,
            agprs: ((total_vgprs - vgprs) as u16).min(Reg::VGPRS),
            inputs,
            scratch_size_sgpr,
            preload,
            user_sgprs: declared_user_sgprs as u16,
            kernarg_bytes,
            lds_bytes,
            scratch_bytes,
            mode: Mode(mode),
            parameters: None,
            max_workgroup_size: MAX_WORKGROUP_SIZE,
            required_workgroup_size: None,
        })
    }

    /// No directive of a descriptor may go unread.
    fn check_keys(&self, fields: &[(&str, &str)], modelled: &[&str]) -> Result<(), Diagnostic> {
        for (index, &(key, _)) in fields.iter().enumerate() {
            if !modelled.contains(&key) {
                let message = format!("the simulator does not model the directive `.amdhsa_{key}`");
                return Err(self.error(key, message, "check its spelling, and that it is meant for this GPU"));
            }
            if fields[..index].iter().any(|earlier| earlier.0 == key) {
                return Err(self.error(key, format!("`.amdhsa_{key}` is given twice"), "remove one of the two"));
            }
        }
        Ok(())
    }

    fn entry_after_preload(&self, name: &str, address: u64) -> Result<usize, Diagnostic> {
        self.code.binary_search_by_key(&(address + PRELOAD_HEADER_BYTES), |statement| statement.address).map_err(|_| {
            let message = format!(
                "`{name}` preloads arguments, so its waves start {PRELOAD_HEADER_BYTES} bytes after its label, \
                 and no instruction starts there"
            );
            self.error(name, message, "begin it with loads of those arguments, a branch and `.p2align 8`, as llc does")
        })
    }
}

fn apply_metadata(kernel: &mut Kernel, entry: &Node) -> Option<()> {
    let parameter = |node: &Node| {
        Some(Parameter {
            name: node.get(".name").text().into(),
            kind: node.get(".value_kind").text().into(),
            offset: node.get(".offset").number()?,
            size: node.get(".size").number()?,
            pointee_align: node.get(".pointee_align").number(),
        })
    };
    kernel.parameters = Some(entry.get(".args").items().iter().map(parameter).collect::<Option<_>>()?);
    kernel.kernarg_bytes = kernel.kernarg_bytes.max(entry.get(".kernarg_segment_size").number().unwrap_or(0));
    kernel.max_workgroup_size = entry.get(".max_flat_workgroup_size").number().unwrap_or(MAX_WORKGROUP_SIZE);
    let required: Vec<u32> = entry.get(".reqd_workgroup_size").items().iter().filter_map(Node::number).collect();
    kernel.required_workgroup_size = Some(required).filter(|sizes| !sizes.is_empty());
    Some(())
}
