//! Finding a compiler, and what the command says of source.

use std::fs;
use std::path::Path;

use crate::cli::Folder;

const KERNEL: &str = "extern \"C\" __global__ void k(int* p) { p[threadIdx.x] = VALUE; }\n";

/// Runs the command with nothing but the folder to find a compiler in, and gives its status and its standard error.
fn run_alone(folder: &Folder, line: &str) -> (i32, String) {
    let mut command = folder.command(line);
    command.env("PATH", folder.0.path()).env("ROCM_PATH", folder.0.path()).env_remove("REGATTA_CLANG");
    let output = command.output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn without_a_compiler_the_message_says_what_to_install() {
    let folder = Folder::new();
    let texts = [
        ("k.hip", "", "HIP"),
        ("k.cu", "", "CUDA"),
        ("hip.cu", "#include <hip/hip_runtime.h>", "HIP"),
        ("k.cl", "", "OpenCL"),
        ("pasted", "__global__ void k() { __shfl_sync(0xFFFFFFFF, 1, 0); }", "CUDA"),
        ("wide", "extern \"C\" __global__ void k() { __shfl_sync(0xffffffffffffffff, 1, 0); }", "HIP"),
        ("k.txt", "// A comment\n__kernel void k() {}", "OpenCL"),
    ];
    for (name, text, language) in texts {
        folder.write(name, text);
        let (status, message) = run_alone(&folder, &format!("compile {name}"));
        assert_eq!(status, 1);
        assert!(
            message.contains(&format!("compiling {language} needs clang")) && message.contains("apt install"),
            "{message}"
        );
    }
    folder.write("ir", "; from __global__ void k()\ndefine amdgpu_kernel void @k() {\n  ret void\n}");
    assert_eq!(run_alone(&folder, "compile ir").0, 0);
    assert_eq!(run_alone(&folder, "compile ir -- -DX").0, 2);
}

/// Each stand-in tells its name and its arguments, and fails.
#[cfg(unix)]
#[test]
fn rocm_comes_first_and_then_the_newest_clang_that_knows_the_gpu() {
    use std::os::unix::fs::PermissionsExt;
    let folder = Folder::new();
    let install = |name: &str, dry_runs: &str| {
        folder.write(
            name,
            &format!(
                "#!/bin/sh\ncase \"$*\" in {dry_runs}) exit 0;; *-###*) exit 1;; esac\necho {name} \"$@\"; exit 1"
            ),
        );
        fs::set_permissions(folder.0.path().join(name), fs::Permissions::from_mode(0o755)).unwrap();
    };
    let first_line = |line: &str| run_alone(&folder, line).1.lines().next().unwrap().to_owned();
    for name in ["k.hip", "k.cu"] {
        folder.write(name, KERNEL);
    }
    install("clang", "never");
    assert!(first_line("compile k.hip").contains("clang cannot compile HIP for gfx942"));
    for name in ["clang-9", "clang-22", "clang-format"] {
        install(name, "*-nogpulib*-###*");
    }
    let line = first_line("compile k.hip -- -DVALUE=1");
    assert!(
        line.starts_with("clang-22 -O3 -g") && line.contains("regatta/hip.h") && line.contains("-DVALUE=1 k.hip"),
        "{line}"
    );
    install("hipcc", "*-###*");
    let line = first_line("compile k.hip");
    assert!(line.starts_with("hipcc") && !line.contains("-nogpu") && !line.contains("regatta/hip.h"), "{line}");
    assert!(first_line("compile k.cu").starts_with("clang-22"));
}

#[test]
#[ignore = "needs clang"]
fn faults_are_shown_in_the_source() {
    let folder = Folder::new();
    let faults = [
        ("k.hip", KERNEL, "k.hip:1:57: error: use of undeclared identifier 'VALUE'"),
        ("k.cu", "#include <cublas_v2.h>", "'cublas_v2.h' file not found"),
        ("k.cl", "kernel void k(global int* p) { *p = work_group_reduce_add(1); }", "'work_group_reduce_add'"),
        ("k.hip", "template <class T> __global__ void k(T) {}", "k.hip has no kernel"),
        ("k.hip", "__global__ void k(int* p) {\n  asm volatile(\"v_nonsense\");\n}", "--> k.hip:2:3"),
    ];
    for (name, source, message) in faults {
        folder.write(name, source);
        let finished = folder.run(&format!("compile {name} -- -nogpuinc"));
        assert!(finished.status == 1 && finished.stderr.contains(message), "{finished:?}");
    }
}

#[test]
#[ignore = "needs clang"]
fn debug_information_changes_no_instruction() {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples");
    let folder = Folder::new();
    for name in ["calls.hip", "mandelbrot.hip", "nbody.hip", "reduce.cl", "spill-at-128.hip"] {
        folder.write(name, &fs::read_to_string(examples.join(name)).unwrap());
        let [with, without] = ["", "-g0"].map(|option| {
            let assembly = folder.run(&format!("compile {name} -- {option}")).stdout;
            assert_eq!(assembly.contains(".loc"), option.is_empty());
            let code = assembly.lines().filter_map(|line| line.split(';').next()).map(str::trim);
            code.filter(|line| !line.starts_with('.') && line.contains('_')).map(String::from).collect::<Vec<_>>()
        });
        assert!(with.len() > 20 && with == without, "{name}");
    }
}
