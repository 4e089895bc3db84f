//! A launch as a form to fill in, and its outcome as text to read. Numbers stay text, so that none loses a digit.

use serde::Deserialize;
use serde_json::{Map, Value as Json};

use super::element_types;
use super::signature::{Parameter, ParameterKind, Signature};
use crate::diagnostic::{Diagnostic, LineIndex};
use crate::profile::{Code, Profile, Total};
use crate::report::{Subject, outputs};
use crate::sim::recorder::Recording;
use crate::sim::{self, Argument, DataType, Launch, Observer, Progress, Values};
use crate::{limits, llvm, mc, paste, select};

outputs! {
    /// Lists are numbers with commas between.
    pub struct LaunchForm {
        pub kernel: String,
        pub groups: String,
        pub block: String,
        pub dynamic_lds: String,
        pub args: Vec<ArgumentForm>,
        /// The launch's other keys, each with its value as JSON. They must go back into it.
        pub others: Vec<LaunchKey>,
    }

    pub struct LaunchKey {
        pub key: String,
        pub json: String,
    }

    pub struct ArgumentForm {
        pub name: String,
        /// The key that holds the text in a launch: `data`, `value` or `lds`. Any other argument is `json`, and
        /// its text is the whole of it.
        pub kind: &'static str,
        #[serde(rename = "type")]
        pub ty: String,
        pub text: String,
    }

    pub struct RunResult {
        pub buffers: Vec<BufferView>,
        pub instructions: f64,
        pub scratch_dwords: f64,
        pub cycles: f64,
        /// What `printf` wrote.
        pub printed: String,
        pub warnings: Vec<String>,
        pub profile: Profile,
        pub totals: Vec<Total>,
    }

    pub struct BufferView {
        pub name: String,
        /// How many elements it has. Only the first are listed.
        pub length: usize,
        pub elements: Vec<String>,
        /// For each element, whether the kernel changed it.
        pub changed: Vec<bool>,
    }
}

/// As many as a picture of 1,024 by 1,024 has.
const ELEMENTS_LISTED: usize = 1 << 20;
const SUGGESTED_WORK_ITEMS: u32 = 64;
/// Suggested buffers hold this many elements for each work-item, since many kernels read more than one.
const ELEMENTS_PER_WORK_ITEM: u32 = 4;
const SUGGESTED_LDS_BYTES: u32 = 4096;

fn list(numbers: impl IntoIterator<Item = u32>) -> String {
    numbers.into_iter().map(|number| number.to_string()).collect::<Vec<_>>().join(", ")
}

/// The items of a JSON list of numbers, or the one number.
fn items(json: &str) -> Vec<String> {
    json.split(['[', ']', ',', '"']).filter(|text| !text.is_empty()).map(String::from).collect()
}

fn elements(values: &Values) -> Vec<String> {
    items(&serde_json::to_string(values).unwrap_or_default())
}

fn field_text(json: &Json) -> String {
    items(&json.to_string()).join(", ")
}

fn describe(Diagnostic { message, remedy, .. }: &Diagnostic) -> String {
    format!("{message}; {remedy}")
}

fn members(launch: &str) -> Option<Map<String, Json>> {
    serde_json::from_str(launch.trim_start_matches('\u{feff}')).ok()
}

impl Subject<'_> {
    /// The form of a launch. The error is a sentence for the user.
    ///
    /// It is made from the JSON and not from the simulator's reading of it, so that it can leave nothing out.
    pub fn launch_form(&self, text: &str) -> Result<LaunchForm, String> {
        let signature = Signature::of(self)?;
        let launch = self.read_launch(text)?;
        if launch.kernel != self.symbol() || !signature.takes(launch.args.len()) {
            // The simulator refuses a launch that does not fit before its first step, in the command line's words.
            let tried = sim::run(self.explanation().text(), &Launch { max_steps: 0, ..launch });
            return Err(match tried {
                Err(fault) if fault.span.is_empty() => describe(&fault),
                _ => {
                    "This launch has a struct's fields among its arguments, so it has no form. It runs as it is.".into()
                }
            });
        }
        let mut members = members(text).ok_or("a launch is a JSON object, in braces")?;
        let args = members.remove("args").unwrap_or_default();
        let args = args.as_array().into_iter().flatten().enumerate();
        members.retain(|key, _| !["kernel", "groups", "block", "dynamic_lds"].contains(&key.as_str()));
        Ok(LaunchForm {
            kernel: launch.kernel,
            groups: list(launch.groups),
            block: list(launch.block),
            dynamic_lds: launch.dynamic_lds.to_string(),
            args: args.map(|(index, json)| argument_form(signature.name(index), json)).collect(),
            others: members.into_iter().map(|(key, json)| LaunchKey { key, json: json.to_string() }).collect(),
        })
    }

    /// One small workgroup, on buffers that count upwards. `source` is the text that was compiled.
    pub fn suggest_launch(&self, source: &str) -> Result<LaunchForm, String> {
        let (name, signature) = (self.symbol(), Signature::of(self)?);
        // Regatta IR does not parse as LLVM's, and has its types in its signatures.
        let infer = |text: &str| Ok(element_types::of_parameters(&llvm::parse(text, select::knows_intrinsic)?, name));
        let inferred = self.compiled().and_then(|_| paste::read(source, infer).ok()).unwrap_or_default();
        let block =
            signature.required_workgroup_size.unwrap_or([SUGGESTED_WORK_ITEMS.min(signature.max_workgroup_size), 1, 1]);
        let parameters = signature
            .parameters
            .as_ref()
            .ok_or("no metadata describes this kernel's arguments, so its launch has to be written as JSON")?;
        // A build's metadata may claim any size.
        let work_items = block.into_iter().fold(1, u32::saturating_mul).min(signature.max_workgroup_size);
        let mut args = Vec::new();
        for (index, argument) in parameters.iter().enumerate() {
            let ty = argument.element_type.or(inferred.get(index).copied().flatten().map(DataType::name));
            args.push(suggest_argument(signature.name(index), argument, ty, work_items));
        }
        let (groups, block) = (list([1; 3]), list(block));
        Ok(LaunchForm { kernel: name.into(), groups, block, dynamic_lds: "0".into(), args, others: Vec::new() })
    }

    /// Runs and profiles a launch, given as JSON. `source` is the text that was compiled. The error is a sentence for
    /// the user.
    pub fn run(
        &self,
        source: &str,
        launch: &str,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<(RunResult, Recording), String> {
        let signature = Signature::of(self)?;
        let launch = self.read_launch(launch)?;
        let (text, observer) = (self.explanation().text(), Observer { records: true, progress: Some(progress) });
        let module = mc::read(text, Some(self.explanation().module().target))
            .map_err(|fault| self.describe_in_assembly(&fault))?;
        let (outcome, recording) =
            sim::observe(&module, text, &launch, observer).map_err(|fault| self.describe_in_assembly(&fault))?;
        let recording = recording.expect("it was asked for");
        let compiled = self.explanation().compilation().map(|compilation| (&compilation.assembly, source));
        let profile = Profile::new(Code { module: &module, text, compiled }, &recording);
        let mut buffers = Vec::new();
        let plain = outcome.buffers.into_iter().enumerate().filter_map(|(index, data)| Some((vec![index], data?)));
        for (path, mut after) in plain.chain(outcome.nested.into_iter().map(|field| (field.path, field.data))) {
            let before = launch.numbers_at(&path).expect("an outcome's paths are its launch's");
            let length = after.bits().len();
            after.bytes.truncate(ELEMENTS_LISTED * after.ty.size());
            let changed = after.bits().zip(before.bits()).map(|(after, before)| after != before).collect();
            // Where a struct's fields stand in `args` by themselves, an index is not a parameter's.
            let is_parameter = signature.takes(launch.args.len());
            let mut name = if is_parameter { signature.name(path[0]) } else { format!("argument {}", path[0]) };
            name.extend(path[1..].iter().map(|field| format!(".{field}")));
            buffers.push(BufferView { name, length, elements: elements(&after), changed });
        }
        let sim::Executed { total, scratch_dwords, cycles } = outcome.executed;
        let result = RunResult {
            buffers,
            totals: profile.summary(),
            profile,
            instructions: total as f64,
            scratch_dwords: scratch_dwords as f64,
            cycles: cycles as f64,
            printed: outcome.printed.clone(),
            warnings: outcome.warnings.iter().map(|warning| self.describe_in_assembly(&warning.diagnostic())).collect(),
        };
        Ok((result, recording))
    }

    /// A launch that names no kernel is for this one. An error names the argument at fault, if one is.
    fn read_launch(&self, text: &str) -> Result<Launch, String> {
        let signature = Signature::of(self)?;
        let mut launch = Launch::parse(text).map_err(|fault| {
            let members = members(text).unwrap_or_default();
            let args = members.get("args").and_then(Json::as_array).into_iter().flatten();
            match args.enumerate().find_map(|(index, json)| Some((index, Argument::deserialize(json).err()?))) {
                Some((index, cause)) => format!("`{}`: {cause}", signature.name(index)),
                None => describe(&fault),
            }
        })?;
        if launch.kernel.is_empty() {
            launch.kernel = self.symbol().into();
        }
        let is_named = |other: Subject| other.index() != self.index() && other.symbol() == launch.kernel;
        if self.explanation().functions().any(is_named) {
            let (named, shown) = (&launch.kernel, self.symbol());
            return Err(format!("this launch is for `{named}`, and `{shown}` is on show; choose it under Kernel"));
        }
        Ok(launch)
    }

    fn describe_in_assembly(&self, fault: &Diagnostic) -> String {
        if fault.span.is_empty() {
            return describe(fault);
        }
        let line = LineIndex::new(self.explanation().text()).line(fault.span.start);
        format!("Assembly line {line}: {}", describe(fault))
    }
}

fn argument_form(name: String, json: &Json) -> ArgumentForm {
    let ty = json["type"].as_str().unwrap_or_default();
    let keys = json.as_object().map_or(0, Map::len);
    let is_plain = |content: &Json| !content.is_null() && !content.to_string().contains('{');
    let kind =
        [("data", 2), ("value", 2), ("lds", 1)].into_iter().find(|&(key, count)| keys == count && is_plain(&json[key]));
    match kind {
        Some((kind, _)) => ArgumentForm { name, kind, ty: ty.into(), text: field_text(&json[kind]) },
        None => ArgumentForm { name, kind: "json", ty: String::new(), text: json.to_string() },
    }
}

fn suggest_argument(name: String, argument: &Parameter, ty: Option<&str>, work_items: u32) -> ArgumentForm {
    let (kind, ty, text) = match argument.kind {
        ParameterKind::Lds => ("lds", "", SUGGESTED_LDS_BYTES.to_string()),
        ParameterKind::Buffer => {
            // They wrap so as to fit the narrowest type.
            let numbers = (0..work_items * ELEMENTS_PER_WORK_ITEM).map(|number| number % 128);
            ("data", ty.unwrap_or("i32"), list(numbers))
        }
        ParameterKind::Value => {
            let ty = ty.unwrap_or(if argument.size.is_multiple_of(4) { "i32" } else { "u8" });
            let bytes = ty[1..].parse().map_or(4, |bits: u32| bits / 8);
            // An integer is most often a count of elements.
            let number = if ty.starts_with('f') { 2 } else { work_items.min(SUGGESTED_WORK_ITEMS) };
            ("value", ty, list((0..argument.size.min(limits::KERNARG_BYTES as u32) / bytes).map(|_| number)))
        }
    };
    ArgumentForm { name, kind, ty: ty.into(), text }
}
