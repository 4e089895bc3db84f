//! Whether an input is source, and in which language.

use std::fmt;
use std::path::Path;

use memchr::memmem;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Hip,
    Cuda,
    OpenCl,
}

impl Language {
    /// By the name's ending, or else by a kernel's keyword outside comments. HIP is often kept in `.cu` files, so between
    /// those two the text decides.
    pub fn of(path: &Path, text: &str) -> Option<Self> {
        let ending = path.extension().and_then(|ending| ending.to_str()).unwrap_or("");
        let code = || text.lines().filter_map(|line| line.split(';').next()?.split("//").next());
        let outside_strings = || code().flat_map(|line| line.split('"').step_by(2));
        let words =
            || outside_strings().flat_map(|part| part.split(|letter: char| !letter.is_alphanumeric() && letter != '_'));
        let may_open_kernel = |keyword: &str| {
            let is_llvms = |at: usize| text[..at].ends_with("amdgpu_");
            memmem::find_iter(text.as_bytes(), keyword).any(|at| !is_llvms(at))
        };
        match ending {
            "cl" => return Some(Self::OpenCl),
            "hip" | "cu" | "cpp" | "cc" | "cxx" => {}
            "ll" | "llir" | "rir" | "s" | "amdgcn" => return None,
            // Reading a library of IR line by line would add a tenth to its compile.
            _ if !["__global__", "__kernel ", "kernel void "].into_iter().any(may_open_kernel) => return None,
            _ if words().any(|word| word == "__global__") => {}
            _ if code().any(|line| line.trim_start().starts_with("__kernel ") || line.starts_with("kernel void ")) => {
                return Some(Self::OpenCl);
            }
            _ => return None,
        }
        let mentions = |prefix: &str| {
            let follows = |rest: &str| rest.starts_with(|next: char| next.is_uppercase() || "/_.".contains(next));
            let starts_word =
                |at: usize| !text[..at].ends_with(|letter: char| letter.is_alphanumeric() || letter == '_');
            text.match_indices(prefix).any(|(at, _)| starts_word(at) && follows(&text[at + prefix.len()..]))
        };
        let has_cuda_mask = text.to_lowercase().split("_sync(0xffffffff").skip(1).any(|rest| !rest.starts_with('f'));
        let is_cuda = ending == "cu" || (ending != "hip" && (mentions("cuda") || has_cuda_mask));
        Some(if is_cuda && !mentions("hip") { Self::Cuda } else { Self::Hip })
    }
}

impl fmt::Display for Language {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Hip => "HIP",
            Self::Cuda => "CUDA",
            Self::OpenCl => "OpenCL",
        })
    }
}
