//! Code objects as inputs and outputs.

use std::path::Path;

use regatta::diagnostic::Diagnostic;
use regatta::mc::Module;
use regatta::mc::binary::{self, Linking};
use regatta::target::Target;

use crate::failure::Failure;
use crate::files::{Binary, Source};

/// What the name of an output asks for, if not assembly.
pub fn linking(path: &Path) -> Option<Linking> {
    match path.extension()?.to_str()? {
        "hsaco" | "co" => Some(Linking::Loadable),
        "o" => Some(Linking::Relocatable),
        _ => None,
    }
}

/// What `-o` writes: a code object or the assembly, by its name. The spans of `code` are in the source.
pub fn output(path: &Path, source: &Source, assembly: &str, code: &Module) -> Result<Vec<u8>, Failure> {
    let Some(linking) = linking(path) else { return Ok(assembly.into()) };
    binary::write(code, linking).map_err(|fault| Failure::in_source(source, &[fault]))
}

/// The assembly of the first code object that has a kernel, or of the first of all.
pub fn assembly_of(file: &Binary, target: Option<&'static Target>, kernel: Option<&str>) -> Result<Source, Failure> {
    let refused = |fault: Diagnostic| Failure::in_source(&Source::new(file.name.clone(), Vec::new()), &[fault]);
    let objects = binary::read(&file.bytes, target).map_err(refused)?;
    let (mut chosen, mut only) = (&objects[0], None);
    if let Some(kernel) = kernel.filter(|_| objects.len() > 1 || chosen.is_large()) {
        let mut kernels: Vec<&str> = objects.iter().flat_map(|object| object.kernels()).map(String::as_str).collect();
        // A library may have a kernel once for each setting of its GPU.
        kernels.sort_unstable();
        kernels.dedup();
        let symbol = kernels[regatta::names::choose_kernel(kernel, &kernels).map_err(refused)?];
        chosen = objects.iter().find(|object| object.kernels().iter().any(|own| own == symbol)).expect("one has it");
        only = Some(symbol);
    }
    let text = chosen.disassemble_for(only).map_err(refused)?.text;
    Ok(Source::new(format!("the assembly of {}", file.name), text.into()))
}
