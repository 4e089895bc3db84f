//! Source as input: finds an installed hipcc or clang, and has it write LLVM IR.
//!
//! Whether ROCm's headers and device library can be used is left to the compiler, which is asked for a dry run with them.
//! If that fails, Regatta's own headers stand in. CUDA always gets those, since ROCm's lack its names.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

use regatta::target::Target;

use crate::failure::Failure;
use crate::files::{self, Source};
use crate::language::Language;

/// The files of `headers/`, each with its path there.
const HEADERS: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/headers.rs"));

/// Names the compiler, in place of a search.
const CHOSEN_COMPILER: &str = "REGATTA_CLANG";

struct Toolchain {
    program: PathBuf,
    has_rocm: bool,
    gpu: &'static Target,
}

/// The IR of an input that is source, and any other as it is. It was read from `path`.
pub fn lowered(
    input: Source,
    path: &Path,
    target: Option<&'static Target>,
    options: &[OsString],
) -> Result<Source, Failure> {
    match Language::of(path, &input.text) {
        Some(language) => ir_of(input, path, language, target.unwrap_or_default(), options),
        None if options.is_empty() => Ok(input),
        None => {
            let message = format!("the options after `--` are for clang, and {} is not source\n", input.name);
            Err(Failure::Usage(clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, message)))
        }
    }
}

/// What clang has to say goes straight to standard error.
fn ir_of(
    source: Source,
    path: &Path,
    language: Language,
    gpu: &'static Target,
    options: &[OsString],
) -> Result<Source, Failure> {
    let cannot_write = |error: io::Error| {
        Failure::plain(
            &format!("cannot write clang's files: {error}"),
            "make room in the temporary folder, or set TMPDIR",
        )
    };
    let folder = tempfile::tempdir().map_err(cannot_write)?;
    let input = write_inputs(folder.path(), &source, path).map_err(cannot_write)?;
    let toolchain = find_toolchain(language, gpu, &input, options)?;

    let output = folder.path().join("output.ll");
    let mut command = toolchain.command(language, options);
    if language != Language::OpenCl {
        command.arg("-isystem").arg(folder.path().join("assert"));
    }
    if !toolchain.has_rocm {
        let prelude = if language == Language::OpenCl { "regatta/opencl.h" } else { "regatta/hip.h" };
        command.arg("-isystem").arg(folder.path().join("runtime")).args(["-include", prelude]);
    }
    // The same source gives the same code, whatever the folder is called this time.
    let mut prefix_map = OsString::from("-ffile-prefix-map=");
    prefix_map.extend([folder.path().as_os_str(), "/=".as_ref()]);
    command.arg(prefix_map).args(options).arg(&input).arg("-o").arg(&output).stdout(io::stderr());

    let program = toolchain.program.display();
    if !command.status().is_ok_and(|status| status.success()) || !output.exists() {
        let remedy = match toolchain.has_rocm {
            true => "see its messages above; options for it go after `--`",
            false => "see its messages above; the manual's page on source lists what Regatta's own headers have",
        };
        return Err(Failure::plain(&format!("{program} could not compile {}", source.name), remedy));
    }
    let text = files::read(&output)?.text;
    if !text.lines().any(|line| line.starts_with("define ")) {
        let remedy = "define one; a kernel that is a template must also be launched or instantiated";
        return Err(Failure::plain(&format!("{} has no kernel", source.name), remedy));
    }
    Ok(Source { name: format!("the IR of {}", source.name), text, compiled_from: Some(Box::new(source)) })
}

/// Returns the path to give clang: the file itself, so that it finds what it includes, or a copy of a stream.
fn write_inputs(folder: &Path, source: &Source, path: &Path) -> io::Result<PathBuf> {
    for (name, text) in HEADERS {
        let header = folder.join(name);
        fs::create_dir_all(header.parent().expect("it is in the folder"))?;
        fs::write(header, text)?;
    }
    if files::is_standard_stream(path) || !path.is_file() {
        let copy = folder.join("stdin");
        return fs::write(&copy, &source.text).map(|()| copy);
    }
    let looks_like_option = source.name.starts_with(['-', '@']);
    Ok(if looks_like_option { Path::new(".").join(path) } else { path.into() })
}

impl Toolchain {
    /// Without the files. The user's `options` are to follow, and so have the last word.
    fn command(&self, language: Language, options: &[OsString]) -> Command {
        let mut command = Command::new(&self.program);
        command.stdin(Stdio::null()).args(["-O3", "-g", "-S", "-emit-llvm"]);
        let gpu = self.gpu;
        if language == Language::OpenCl {
            command.args(["-x", "cl", "--target=amdgcn-amd-amdhsa", &format!("-mcpu={gpu}")]);
            // Regatta writes the records. LLVM 22 misplaces what follows a string of 4, 8 or 12 characters.
            command.arg("-fno-builtin-printf");
        } else {
            command.args(["-x", "hip", "--cuda-device-only", "-mprintf-kind=buffered"]);
            // The id of the unit would be a hash of the command line, which names a temporary folder.
            command.arg("-fuse-cuid=none");
            // These add up, where other options replace one another.
            if !options.iter().any(|option| option.to_string_lossy().starts_with("--offload-arch")) {
                command.arg(format!("--offload-arch={gpu}"));
            }
        }
        if !self.has_rocm {
            let no_headers = if language == Language::OpenCl { "-cl-no-stdinc" } else { "-nogpuinc" };
            command.args([no_headers, "-nogpulib", "-mcode-object-version=5"]);
        }
        if language == Language::Cuda {
            command.arg("-D__REGATTA_CUDA__");
        }
        command
    }

    /// A dry run. Only the options that say where ROCm is take part, so that a wrong one is not taken for a lack of it.
    fn works(&self, language: Language, input: &Path, options: &[OsString]) -> bool {
        let locates_rocm = |option: &&OsString| {
            ["--rocm-", "--hip-path", "--hip-device-lib"]
                .iter()
                .any(|start| option.to_string_lossy().starts_with(start))
        };
        let mut command = self.command(language, &[]);
        command.arg("-###").args(options.iter().filter(locates_rocm)).arg(input);
        // Before version 17, a dry run succeeds even after an error.
        command
            .output()
            .is_ok_and(|run| run.status.success() && !String::from_utf8_lossy(&run.stderr).contains("error: "))
    }
}

fn find_toolchain(
    language: Language,
    gpu: &'static Target,
    input: &Path,
    options: &[OsString],
) -> Result<Toolchain, Failure> {
    let chosen = env::var_os(CHOSEN_COMPILER).filter(|name| !name.is_empty()).map(PathBuf::from);
    let programs = chosen.clone().map_or_else(|| installed_compilers(language), |program| vec![program]);
    let may_use_rocm = language != Language::Cuda && !options.iter().any(|option| option == "-nogpuinc");
    for program in &programs {
        for has_rocm in [true, false].into_iter().filter(|&has_rocm| may_use_rocm || !has_rocm) {
            let toolchain = Toolchain { program: program.clone(), has_rocm, gpu };
            if toolchain.works(language, input, options) {
                return Ok(toolchain);
            }
        }
    }
    let message = match (chosen, programs.first()) {
        (Some(program), _) => format!("{CHOSEN_COMPILER} names {}, which is no clang for {gpu}", program.display()),
        (None, Some(program)) => format!("{} cannot compile {language} for {gpu}", program.display()),
        (None, None) => format!("compiling {language} needs clang or hipcc, and neither is on PATH"),
    };
    let remedy = format!("install ROCm, or a recent clang (`apt install clang-22`); {CHOSEN_COMPILER} can name it");
    Err(Failure::plain(&message, &remedy))
}

/// In the order of preference: ROCm's, the one that is simply called clang, and then the newest.
fn installed_compilers(language: Language) -> Vec<PathBuf> {
    let rocm = env::var_os("ROCM_PATH").map_or_else(|| "/opt/rocm".into(), PathBuf::from);
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = env::split_paths(&path).chain([rocm.join("bin"), rocm.join("llvm/bin")]);
    let rank = |file: &Path| match file.file_name()?.to_str()?.strip_suffix(env::consts::EXE_SUFFIX)? {
        "hipcc" if language == Language::Hip => Some(u32::MAX),
        "amdclang" => Some(u32::MAX - 1),
        "clang" => Some(u32::MAX - 2),
        name => name.strip_prefix("clang-")?.parse().ok(),
    };
    let entries = folders.filter_map(|folder| fs::read_dir(folder).ok()).flatten().flatten();
    let mut found: Vec<_> = entries.filter_map(|entry| Some((rank(&entry.path())?, entry.path()))).collect();
    found.sort_by_key(|&(rank, _)| std::cmp::Reverse(rank));
    found.into_iter().map(|(_, program)| program).collect()
}
