//! For the command: the list of the headers that it carries, and its link options.

use std::path::{Path, PathBuf};
use std::{fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed=headers");
    shorten_start_up();
    let mut entries = Vec::new();
    list_headers(&std::env::current_dir()?.join("headers"), "", &mut entries)?;
    entries.sort();
    let out = PathBuf::from(std::env::var_os("OUT_DIR").expect("Cargo sets it"));
    fs::write(out.join("headers.rs"), format!("[{}]", entries.join(",\n")))
}

/// Each file as an expression for its name and its text.
fn list_headers(folder: &Path, prefix: &str, entries: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (path, name) = (entry.path(), format!("{prefix}{}", entry.file_name().display()));
        if path.is_dir() {
            list_headers(&path, &format!("{name}/"), entries)?;
        } else {
            entries.push(format!("({name:?}, include_str!({path:?}))"));
        }
    }
    Ok(())
}

/// Start-up is much of a small kernel's compile.
fn shorten_start_up() {
    let variable = |name| std::env::var(name).unwrap_or_default();
    let is_dynamic = !variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    if variable("TARGET") == "x86_64-unknown-linux-gnu" && is_dynamic {
        // At a fixed address, the tables' 8,000 pointers need no relocation: 6% of the time over `corpus`.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // With the unwinder linked in, there is one library less to load: another 4%.
        println!("cargo::rustc-link-arg-bins=-Wl,--whole-archive,-lgcc_eh,--no-whole-archive");
    }
}
