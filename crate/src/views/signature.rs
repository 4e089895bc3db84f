//! What a launch has to give a kernel: from its IR if Regatta compiled it, and from its metadata if it is a build.

use crate::ir::{ArgumentKind, Kernel};
use crate::mc::Metadata;
use crate::report::Subject;

pub struct Signature {
    /// Without the hidden ones. `None` if a build's metadata does not describe the kernel.
    pub parameters: Option<Vec<Parameter>>,
    pub required_workgroup_size: Option<[u32; 3]>,
    pub max_workgroup_size: u32,
}

pub struct Parameter {
    /// May be empty.
    pub name: String,
    pub kind: ParameterKind,
    pub size: u32,
    /// As a launch spells it, of the value or of the buffer's elements.
    pub element_type: Option<&'static str>,
}

#[derive(Clone, Copy)]
pub enum ParameterKind {
    Value,
    Buffer,
    Lds,
}

const OPENCL_TYPES: [(&str, &str); 11] = [
    ("char", "i8"),
    ("uchar", "u8"),
    ("short", "i16"),
    ("ushort", "u16"),
    ("int", "i32"),
    ("uint", "u32"),
    ("long", "i64"),
    ("ulong", "u64"),
    ("half", "f16"),
    ("float", "f32"),
    ("double", "f64"),
];

impl Signature {
    pub fn of(subject: &Subject) -> Result<Self, &'static str> {
        const NOT_A_KERNEL: &str = "only a kernel can be launched";
        if let Some(compiled) = subject.compiled() {
            return compiled.function.kernel.as_ref().map(Self::of_ir).ok_or(NOT_A_KERNEL);
        }
        let kernel = subject.code().inspection.resources.kernel.as_ref().ok_or(NOT_A_KERNEL)?;
        if kernel.granted.is_none() {
            return Err(
                "this code has no kernel descriptor, so it cannot be launched; open the whole file of assembly, \
                        or the code object",
            );
        }
        let module = subject.explanation().module();
        let entries = module.metadata().map_or(&[][..], |metadata| metadata.get("amdhsa.kernels").items());
        let is_own = |entry: &&Metadata| entry.get(".symbol").text().strip_suffix(".kd") == Some(subject.symbol());
        let entry = entries.iter().find(is_own);
        let required = entry.map_or(&[][..], |entry| entry.get(".reqd_workgroup_size").items());
        Ok(Self {
            parameters: entry.map(|entry| entry.get(".args").items().iter().filter_map(Parameter::described).collect()),
            required_workgroup_size: Vec::from_iter(required.iter().filter_map(Metadata::number)).try_into().ok(),
            max_workgroup_size: kernel.max_workgroup_size.unwrap_or(module.target.unit.max_workgroup_size),
        })
    }

    fn of_ir(kernel: &Kernel) -> Self {
        let mut parameters = Vec::new();
        for argument in &kernel.arguments {
            let kind = match argument.kind {
                ArgumentKind::Hidden(_) => continue,
                ArgumentKind::ByValue => ParameterKind::Value,
                ArgumentKind::Buffer(_) | ArgumentKind::Handle(_) => ParameterKind::Buffer,
                ArgumentKind::DynamicLds(_) => ParameterKind::Lds,
            };
            let (name, size, element_type) = (argument.name.clone(), argument.size, argument.element_type);
            parameters.push(Parameter { name, kind, size, element_type });
        }
        Self {
            parameters: Some(parameters),
            required_workgroup_size: kernel.required_workgroup_size,
            max_workgroup_size: kernel.max_workgroup_size,
        }
    }

    /// Whether each of so many arguments can be one parameter.
    pub fn takes(&self, count: usize) -> bool {
        self.parameters.as_ref().is_none_or(|parameters| parameters.len() == count)
    }

    pub fn name(&self, index: usize) -> String {
        let name = self.parameters.iter().flatten().nth(index).map(|parameter| &parameter.name);
        // Clang adds that to the name of a pointer that it moves into global memory.
        let name = name.map(|name| name.strip_suffix(".coerce").unwrap_or(name));
        name.filter(|name| !name.is_empty()).map(String::from).unwrap_or_else(|| format!("argument {index}"))
    }
}

impl Parameter {
    /// `None` for a hidden one.
    fn described(argument: &Metadata) -> Option<Self> {
        let kind = match argument.get(".value_kind").text() {
            hidden if hidden.starts_with("hidden_") => return None,
            "by_value" => ParameterKind::Value,
            "dynamic_shared_pointer" => ParameterKind::Lds,
            _ => ParameterKind::Buffer,
        };
        // `float4*` is a buffer of floats.
        let scalar = argument.get(".type_name").text().trim_end_matches(|end: char| end == '*' || end.is_ascii_digit());
        Some(Self {
            name: argument.get(".name").text().into(),
            kind,
            size: argument.get(".size").number().unwrap_or(0),
            element_type: OPENCL_TYPES.iter().find(|(name, _)| *name == scalar).map(|&(_, ty)| ty),
        })
    }
}
