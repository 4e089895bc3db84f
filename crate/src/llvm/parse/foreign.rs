//! Input that is not a module for the target: what it is, and how to get the right thing.

use std::ops::Range;

use crate::diagnostic::{Diagnostic, Span};
use crate::target::Target;

const DISASSEMBLE: &str = "run `llvm-dis` on it, or add `-S` to the command that made it";
const INSPECT: &str = "`regatta inspect` explains a build as it is";

pub fn from_hip(target: &Target) -> String {
    format!("run `hipcc --offload-arch={target} --cuda-device-only -O3 -S -emit-llvm kernel.hip`")
}

fn from_opencl(target: &Target) -> String {
    format!(
        "run `clang -target {} -mcpu={target} -nogpulib -O3 -S -emit-llvm kernel.cl` and use kernel.ll",
        target.triple
    )
}

fn from_triton(target: &Target) -> String {
    format!("compile the kernel for {target} and use its `asm[\"llir\"]`, or the .llir file in ~/.triton/cache")
}

/// The whole text, or the part of an offload bundle that is meant for an AMD GPU, the target if there is a choice.
pub fn device_module(source: &str, target: &Target) -> Result<Range<usize>, Diagnostic> {
    const START: &str = "; __CLANG_OFFLOAD_BUNDLE____START__";
    const END: &str = "; __CLANG_OFFLOAD_BUNDLE____END__";
    if !source[..source.floor_char_boundary(1024)].contains(START) {
        return Ok(0..source.len());
    }
    let heading = |start: usize| &source[start..super::lexer::line_end(source, start)];
    let find = |wanted: &str| source.match_indices(START).map(|found| found.0).find(|&at| heading(at).contains(wanted));
    let known = || Target::all().iter().find_map(|target| find(target.name));
    let start = find(target.name).or_else(known).or_else(|| find("amdgcn")).or_else(|| find("amdgpu"));
    let missing =
        || Diagnostic::error(Span::default(), "this offload bundle has no module for an AMD GPU", from_hip(target));
    let start = start.ok_or_else(missing)?;
    Ok(start..source[start..].find(END).map_or(source.len(), |length| start + length))
}

pub fn check_triple(triple: &str, span: Span, target: &Target) -> Result<(), Diagnostic> {
    let is_amd = triple.starts_with("amdgcn") || triple.starts_with("amdgpu");
    let (what, remedy) = match triple {
        "" => return Ok(()),
        _ if is_amd && (triple.contains("amdpal") || triple.contains("mesa3d")) => {
            ("a graphics driver", from_opencl(target))
        }
        _ if is_amd => return Ok(()),
        _ if triple.starts_with("nvptx") => ("an NVIDIA GPU", from_hip(target)),
        _ if triple.starts_with("spir") => ("SPIR", from_opencl(target)),
        _ => ("another processor", from_hip(target)),
    };
    Err(Diagnostic::error(span, format!("this IR is for {what} ({triple}), not for an AMD GPU under HSA"), remedy))
}

/// Names text that could not be read as LLVM IR at all.
pub fn recognise(source: &str, target: &Target) -> Option<Diagnostic> {
    let text = source.trim_start_matches('\u{feff}');
    let has_line =
        |starts: &[&str]| text.lines().any(|line| starts.iter().any(|start| line.trim_start().starts_with(start)));
    let has = |words: &[&str]| words.iter().any(|word| text.contains(word));
    let is_binary = text.contains('\0');
    let (what, remedy) = if is_binary && text.starts_with("BC") {
        ("LLVM bitcode", DISASSEMBLE.into())
    } else if is_binary && ["__CLANG_OFFLOAD_BUNDLE__", "CCOB"].iter().any(|magic| text.starts_with(magic)) {
        ("an offload bundle", format!("{INSPECT}; if it holds bitcode, add `-S` to the command that made it"))
    } else if is_binary && ["\x7fELF", "!<arch>"].iter().any(|magic| text.starts_with(magic)) {
        ("an object file", format!("{INSPECT}; for IR, {}", from_hip(target)))
    } else if is_binary {
        ("binary data or UTF-16 text", "give LLVM IR as UTF-8 text".into())
    } else if has(&["\x1b["]) {
        ("a terminal's output with colour codes", "save the file itself, or turn the colours off".into())
    } else if has_line(&["define ", "target triple", "; ModuleID"]) {
        return None;
    } else if text.lines().any(|line| line.split_once("define ").is_some_and(|(_, rest)| rest.contains(" @"))) {
        let message = "this is LLVM IR with something else in front of its lines, as in a diff or a log";
        return Some(Diagnostic::error(Span::default(), message, "copy the IR alone"));
    } else if has_line(&["tt.func", "func.func", "llvm.func", "gpu.module", "module {", "module attributes"]) {
        ("MLIR", from_triton(target))
    } else if has_line(&["import ", "from ", "def ", "@triton"]) {
        ("Python source", from_triton(target))
    } else if has_line(&[".amdgcn_target", "s_endpgm", "s_waitcnt", "s_cbranch_"]) {
        (
            "assembly",
            format!("{INSPECT}, and `regatta run` simulates it; for IR, add `-emit-llvm` to the command that made it"),
        )
    } else if has_line(&[".version", ".visible"]) {
        ("PTX", from_hip(target))
    } else if has(&["__kernel", "kernel void", "get_global_id"]) {
        ("OpenCL source", from_opencl(target))
    } else if has(&["__global__", "__device__"]) || has_line(&["#include", "template", "void ", "int ", "float "]) {
        ("C++ source", from_hip(target))
    } else {
        return None;
    };
    Some(Diagnostic::error(Span::default(), format!("this is {what}, not LLVM IR as text"), remedy))
}
