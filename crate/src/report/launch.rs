//! A launch as a form to fill in, and its outcome as text to read. Numbers stay text, so that none loses a digit.

use super::{Explanation, Subject};
use crate::diagnostic::{Diagnostic, LineIndex};
use crate::ir::{ArgumentKind, Kernel, KernelArgument};
use crate::sim::{self, Argument, Launch, Values};

outputs! {
    /// Lists are numbers with commas between.
    pub struct LaunchForm {
        pub kernel: String,
        pub groups: String,
        pub block: String,
        pub dynamic_lds: String,
        pub args: Vec<ArgumentForm>,
    }

    pub struct ArgumentForm {
        pub name: String,
        /// The key that holds the text in a launch: `data`, `value` or `lds`.
        pub kind: &'static str,
        #[serde(rename = "type")]
        pub ty: &'static str,
        pub text: String,
    }

    pub struct RunResult {
        pub buffers: Vec<BufferView>,
        pub instructions: f64,
        pub scratch_dwords: f64,
        pub cycles: f64,
    }

    pub struct BufferView {
        pub name: String,
        pub length: usize,
        /// The first few thousand.
        pub elements: Vec<String>,
        /// For each of those, whether the kernel changed it.
        pub changed: Vec<bool>,
    }
}

const ELEMENTS_SHOWN: usize = 4096;
const SUGGESTED_WORK_ITEMS: u32 = 64;
/// Suggested buffers hold this many elements for each work-item, since many kernels read more than one.
const ELEMENTS_PER_WORK_ITEM: u32 = 4;
const SUGGESTED_LDS_BYTES: u32 = 4096;

fn visible(kernel: &Kernel) -> impl Iterator<Item = &KernelArgument> {
    kernel.arguments.iter().filter(|argument| !matches!(argument.kind, ArgumentKind::Hidden(_)))
}

fn argument_name(kernel: Option<&Kernel>, index: usize) -> String {
    let name = kernel.and_then(|kernel| visible(kernel).nth(index)).map(|argument| &argument.name);
    name.filter(|name| !name.is_empty()).cloned().unwrap_or_else(|| format!("argument {index}"))
}

fn list(numbers: impl IntoIterator<Item = u32>) -> String {
    numbers.into_iter().map(|number| number.to_string()).collect::<Vec<_>>().join(", ")
}

/// The elements as a launch spells them.
fn elements(values: &Values) -> Vec<String> {
    let json = serde_json::to_string(values).unwrap_or_default();
    json.split(['[', ']', ',', '"']).filter(|text| !text.is_empty()).map(String::from).collect()
}

fn describe(Diagnostic { message, remedy, .. }: &Diagnostic) -> String {
    format!("{message}; {remedy}")
}

impl Subject<'_> {
    /// The form of a launch. If there is none, or it is for another kernel, one is made up from the signature.
    pub fn launch_form(&self, launch: Option<&str>) -> Result<LaunchForm, String> {
        let kernel = self.function.kernel.as_ref().ok_or("only a kernel can be launched")?;
        let name = &self.function.name;
        let launch = launch.map(Launch::parse).transpose().map_err(|fault| describe(&fault))?;
        let fits = |launch: &Launch| {
            (launch.kernel.is_empty() || launch.kernel == *name) && launch.args.len() == visible(kernel).count()
        };
        let Some(launch) = launch.filter(fits) else { return Ok(suggest(name, kernel)) };
        let argument = |(index, argument): (usize, &Argument)| {
            let (kind, ty, text) = match argument {
                Argument::Buffer(values) => ("data", values.ty.name(), elements(values).join(", ")),
                Argument::Value(values) => ("value", values.ty.name(), elements(values).join(", ")),
                Argument::Lds(bytes) => ("lds", "", bytes.to_string()),
            };
            ArgumentForm { name: argument_name(Some(kernel), index), kind, ty, text }
        };
        Ok(LaunchForm {
            kernel: name.clone(),
            groups: list(launch.groups),
            block: list(launch.block),
            dynamic_lds: launch.dynamic_lds.to_string(),
            args: launch.args.iter().enumerate().map(argument).collect(),
        })
    }
}

/// One small workgroup, on buffers that count upwards.
fn suggest(name: &str, kernel: &Kernel) -> LaunchForm {
    let block = kernel.required_workgroup_size.unwrap_or([SUGGESTED_WORK_ITEMS.min(kernel.max_workgroup_size), 1, 1]);
    let work_items: u32 = block.iter().product();
    let argument = |(index, argument): (usize, &KernelArgument)| {
        let (kind, ty, text) = match argument.kind {
            ArgumentKind::DynamicLds(_) => ("lds", "", SUGGESTED_LDS_BYTES.to_string()),
            ArgumentKind::Buffer(_) => {
                // They wrap so as to fit the narrowest type.
                let numbers = (0..work_items * ELEMENTS_PER_WORK_ITEM).map(|number| number % 128);
                ("data", argument.element_type.unwrap_or("i32"), list(numbers))
            }
            _ => {
                let ty = argument.element_type.unwrap_or(if argument.size.is_multiple_of(4) { "i32" } else { "u8" });
                let bytes = ty[1..].parse().map_or(4, |bits: u32| bits / 8);
                // An integer is most often a count of elements.
                let number = if ty.starts_with('f') { 2 } else { work_items.min(SUGGESTED_WORK_ITEMS) };
                ("value", ty, list((0..argument.size / bytes).map(|_| number)))
            }
        };
        ArgumentForm { name: argument_name(Some(kernel), index), kind, ty, text }
    };
    let args = visible(kernel).enumerate().map(argument).collect();
    LaunchForm { kernel: name.into(), groups: list([1; 3]), block: list(block), dynamic_lds: "0".into(), args }
}

impl Explanation {
    /// Runs a launch, given as JSON, in the simulator. The error is a sentence for the user.
    pub fn run(&self, launch: &str) -> Result<RunResult, String> {
        let launch = Launch::parse(launch).map_err(|fault| describe(&fault))?;
        let assembly = &self.compilation.assembly.text;
        let outcome = sim::run(assembly, &launch).map_err(|fault| match fault.span.is_empty() {
            true => describe(&fault),
            false => format!("Assembly line {}: {}", LineIndex::new(assembly).line(fault.span.start), describe(&fault)),
        })?;

        let functions = &self.compilation.program.functions;
        let mut named = functions.iter().filter(|function| launch.kernel.is_empty() || function.name == launch.kernel);
        let kernel = named.find_map(|function| function.kernel.as_ref());
        let mut buffers = Vec::new();
        for (index, pair) in launch.args.iter().zip(outcome.buffers).enumerate() {
            let (Argument::Buffer(before), Some(mut after)) = pair else { continue };
            let length = after.bits().len();
            after.bytes.truncate(ELEMENTS_SHOWN * after.ty.size());
            let changed = after.bits().zip(before.bits()).map(|(after, before)| after != before).collect();
            buffers.push(BufferView {
                name: argument_name(kernel, index),
                length,
                elements: elements(&after),
                changed,
            });
        }
        let sim::Executed { total, scratch_dwords, cycles } = outcome.executed;
        Ok(RunResult {
            buffers,
            instructions: total as f64,
            scratch_dwords: scratch_dwords as f64,
            cycles: cycles as f64,
        })
    }
}
