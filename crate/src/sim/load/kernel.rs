//! What the simulator takes from each kernel's descriptor and metadata.

use rustc_hash::FxHashMap;

use super::Loader;
use crate::diagnostic::{Diagnostic, Span};
use crate::limits;
use crate::mc::{Descriptor, Field, KernelSetup, Kind, Metadata, Module, Preload};
use crate::sim::alu::Mode;
use crate::target::abi::{Inputs, PRELOAD_HEADER_BYTES};
use crate::target::{Features, Reg};

/// The most scratch that the hardware gives a lane, which is also what a stack of unknown depth gets here.
const MAX_SCRATCH_BYTES: u32 = limits::SCRATCH_BYTES as u32;
const ENTRY_ALIGNMENT: u64 = 256;

/// The simulator's own limits. Those of 0 are for features that it lacks.
const LIMITS: [(Field, u32); 10] = [
    (Field::ScratchBytes, MAX_SCRATCH_BYTES),
    (Field::KernargBytes, limits::KERNARG_BYTES as u32),
    (Field::GroupInfo, 0),
    (Field::TrapOnInvalid, 0),
    (Field::TrapOnDenormal, 0),
    (Field::TrapOnDivisionByZero, 0),
    (Field::TrapOnOverflow, 0),
    (Field::TrapOnUnderflow, 0),
    (Field::TrapOnInexact, 0),
    (Field::TrapOnIntegerDivisionByZero, 0),
];

/// The fields that set the MODE register, each with its first bit there.
const MODE_BITS: [(Field, u32); 7] = [
    (Field::RoundMode32, 0),
    (Field::RoundMode16And64, 2),
    (Field::DenormMode32, 4),
    (Field::DenormMode16And64, 6),
    (Field::Dx10Clamp, 8),
    (Field::IeeeMode, 9),
    (Field::Fp16Overflow, 23),
];

pub struct Parameter {
    pub name: String,
    /// The metadata's `.value_kind`.
    pub kind: String,
    pub offset: u32,
    pub size: u32,
    pub pointee_align: Option<u32>,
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
    pub scratch_wave_offset: Option<Reg>,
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

impl<'a> Loader<'a> {
    pub(super) fn kernels(&mut self, module: &'a Module) -> Result<Vec<Kernel>, Diagnostic> {
        let described = module.metadata().map_or(&[][..], |metadata| metadata.get("amdhsa.kernels").items());
        let by_symbol: FxHashMap<_, _> = described.iter().map(|entry| (entry.get(".symbol").text(), entry)).collect();
        let mut kernels = Vec::new();
        for statement in &module.statements {
            let Kind::Descriptor(descriptor) = &statement.kind else { continue };
            let mut kernel = self.kernel(descriptor, statement.span)?;
            if let Some(entry) = by_symbol.get(&*format!("{}.kd", kernel.name)) {
                apply_metadata(&mut kernel, entry).ok_or_else(|| {
                    let message = "an argument in the metadata lacks its place";
                    Diagnostic::error(statement.span, message, "give it `.offset` and `.size`")
                })?;
            }
            kernels.push(kernel);
        }
        Ok(kernels)
    }

    fn kernel(&mut self, descriptor: &'a Descriptor, span: Span) -> Result<Kernel, Diagnostic> {
        let setup = KernelSetup::new(descriptor, span, &mut self.layout)?;
        check_limits(descriptor, &setup)?;
        let target = self.layout.target();
        let total_vgprs = setup.get(Field::NextFreeVgpr) as u16;
        let vgprs = total_vgprs.min(setup.get(Field::AccumOffset) as u16);
        let scratch_bytes = match (setup.get(Field::EnableScratch), setup.get(Field::UsesDynamicStack)) {
            (0, _) => 0,
            (_, 0) => setup.get(Field::ScratchBytes),
            _ => MAX_SCRATCH_BYTES,
        };
        let mut mode = Mode(MODE_BITS.into_iter().map(|(field, shift)| setup.get(field) << shift).sum());
        if !target.supports(Features::IEEE_MODE) {
            // Output scales then work, as they do outside IEEE mode.
            mode = mode.with(0, Mode::IEEE);
        }
        Ok(Kernel {
            name: descriptor.kernel.name().into(),
            entry: self.entry(descriptor, &setup, span)?,
            sgprs: setup.get(Field::NextFreeSgpr) as u16,
            vgprs,
            agprs: (total_vgprs - vgprs).min(target.registers.agprs),
            inputs: setup.inputs,
            scratch_size_sgpr: setup.scratch_size_sgpr,
            scratch_wave_offset: setup.scratch_wave_offset(),
            user_sgprs: setup.get(Field::UserSgprCount) as u16,
            kernarg_bytes: setup.get(Field::KernargBytes),
            lds_bytes: setup.get(Field::LdsBytes),
            scratch_bytes,
            mode,
            parameters: None,
            max_workgroup_size: target.unit.max_workgroup_size,
            required_workgroup_size: None,
            preload: setup.preload,
        })
    }

    fn entry(&self, descriptor: &Descriptor, setup: &KernelSetup, span: Span) -> Result<usize, Diagnostic> {
        let name = descriptor.kernel.name();
        let address = self.layout.address(&descriptor.kernel).unwrap_or(0);
        let first = self.statement_from(address, span)?;
        if !address.is_multiple_of(ENTRY_ALIGNMENT) {
            let message = format!("the code of `{name}` does not start at a multiple of {ENTRY_ALIGNMENT} bytes");
            return Err(Diagnostic::error(span, message, "put `.p2align 8` before its label"));
        }
        if setup.preload.dwords.is_empty() {
            return Ok(first);
        }
        self.code
            .binary_search_by_key(&(address + u64::from(PRELOAD_HEADER_BYTES)), |statement| statement.address)
            .map_err(|_| {
                let message = format!(
                    "`{name}` preloads arguments, so its waves start {PRELOAD_HEADER_BYTES} bytes after its label, \
                 and no instruction starts there"
                );
                let remedy = "begin it with loads of those arguments, a branch and `.p2align 8`, as llc does";
                Diagnostic::error(span, message, remedy)
            })
    }
}

fn check_limits(descriptor: &Descriptor, setup: &KernelSetup) -> Result<(), Diagnostic> {
    for (field, max) in LIMITS {
        if let Some(setting) = descriptor.get(field).filter(|_| setup.get(field) > max) {
            let name = field.name();
            return Err(match max {
                0 => Diagnostic::error(
                    setting.span,
                    format!("the simulator does not model `.amdhsa_{name}`"),
                    "set it to 0",
                ),
                _ => Diagnostic::error(setting.span, format!("`.amdhsa_{name}` is not in 0 to {max}"), "correct it"),
            });
        }
    }
    Ok(())
}

fn apply_metadata(kernel: &mut Kernel, entry: &Metadata) -> Option<()> {
    let parameter = |node: &Metadata| {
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
    kernel.max_workgroup_size = entry.get(".max_flat_workgroup_size").number().unwrap_or(kernel.max_workgroup_size);
    let required: Vec<u32> = entry.get(".reqd_workgroup_size").items().iter().filter_map(Metadata::number).collect();
    kernel.required_workgroup_size = Some(required).filter(|sizes| !sizes.is_empty());
    Some(())
}
