//! Input that is not a module for gfx942: what it is, and how to get the right thing.

use std::ops::Range;

use crate::diagnostic::{Diagnostic, Span};

pub const FROM_HIP: &str = "run `hipcc --offload-arch=gfx942 --cuda-device-only -O3 -S -emit-llvm kernel.hip`";
const FROM_OPENCL: &str =
    "run `clang -target amdgcn-amd-amdhsa -mcpu=gfx942 -nogpulib -O3 -S -emit-llvm kernel.cl` and use kernel.ll";
const FROM_TRITON: &str =
    "compile the kernel for gfx942 and use its `asm[\"llir\"]`, or the .llir file in ~/.triton/cache";
const DISASSEMBLE: &str = "run `llvm-dis` on it, or add `-S` to the command that made it";

/// The whole text, or the part of an offload bundle that is meant for an AMD GPU, gfx942 if there is a choice.
pub fn device_module(source: &str) -> Result<Range<usize>, Diagnostic> {
    const START: &str = "; __CLANG_OFFLOAD_BUNDLE____START__";
    const END: &str = "; __CLANG_OFFLOAD_BUNDLE____END__";
    if !source[..source.floor_char_boundary(1024)].contains(START) {
        return Ok(0..source.len());
    }
    let heading = |start: usize| &source[start..super::lexer::line_end(source, start)];
    let find = |target: &str| source.match_indices(START).map(|found| found.0).find(|&at| heading(at).contains(target));
    let start = find("gfx942").or_else(|| find("amdgcn")).or_else(|| find("amdgpu"));
    let missing = || Diagnostic::error(Span::default(), "this offload bundle has no module for an AMD GPU", FROM_HIP);
    let start = start.ok_or_else(missing)?;
    Ok(start..source[start..].find(END).map_or(source.len(), |length| start + length))
}

pub fn check_triple(triple: &str, span: Span) -> Result<(), Diagnostic> {
    let is_amd = triple.starts_with("amdgcn") || triple.starts_with("amdgpu");
    let (what, remedy) = match triple {
        "" => return Ok(()),
        _ if is_amd && (triple.contains("amdpal") || triple.contains("mesa3d")) => ("a graphics driver", FROM_OPENCL),
        _ if is_amd => return Ok(()),
        _ if triple.starts_with("nvptx") => ("an NVIDIA GPU", FROM_HIP),
        _ if triple.starts_with("spir") => ("SPIR", FROM_OPENCL),
        _ => ("another processor", FROM_HIP),
    };
    Err(Diagnostic::error(span, format!("this IR is for {what} ({triple}), not for an AMD GPU under HSA"), remedy))
}

/// Names text that could not be read as LLVM IR at all.
pub fn recognise(source: &str) -> Option<Diagnostic> {
    let text = source.trim_start_matches('\u{feff}');
    let has_line =
        |starts: &[&str]| text.lines().any(|line| starts.iter().any(|start| line.trim_start().starts_with(start)));
    let has = |words: &[&str]| words.iter().any(|word| text.contains(word));
    let is_binary = text.contains('\0');
    let (what, remedy) = if is_binary && (text.starts_with("BC") || text.starts_with("__CLANG_OFFLOAD_BUNDLE__")) {
        ("LLVM bitcode", DISASSEMBLE)
    } else if is_binary && text.starts_with("\x7fELF") {
        ("an object file", FROM_HIP)
    } else if is_binary {
        ("binary data or UTF-16 text", "give LLVM IR as UTF-8 text")
    } else if has(&["\x1b["]) {
        ("a terminal's output with colour codes", "save the file itself, or turn the colours off")
    } else if has_line(&["define ", "target triple", "; ModuleID"]) {
        return None;
    } else if has_line(&["tt.func", "func.func", "llvm.func", "gpu.module", "module {", "module attributes"]) {
        ("MLIR", FROM_TRITON)
    } else if has_line(&["import ", "from ", "def ", "@triton"]) {
        ("Python source", FROM_TRITON)
    } else if has_line(&[".amdgcn_target", "s_endpgm"]) {
        ("assembly", "`regatta run` simulates assembly; to compile, add `-emit-llvm` to the command that made it")
    } else if has_line(&[".version", ".visible"]) {
        ("PTX", FROM_HIP)
    } else if has(&["__kernel", "kernel void", "get_global_id"]) {
        ("OpenCL source", FROM_OPENCL)
    } else if has(&["__global__", "__device__"]) || has_line(&["#include", "template", "void ", "int ", "float "]) {
        ("C++ source", FROM_HIP)
    } else {
        return None;
    };
    Some(Diagnostic::error(Span::default(), format!("this is {what}, not LLVM IR as text"), remedy))
}
