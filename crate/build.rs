//! Link options that shorten the command's start-up, which is much of a small kernel's compile.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let variable = |name| std::env::var(name).unwrap_or_default();
    let is_dynamic = !variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    if variable("TARGET") == "x86_64-unknown-linux-gnu" && is_dynamic {
        // At a fixed address, the tables' 8,000 pointers need no relocation: 6% of the time over `corpus`.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // With the unwinder linked in, there is one library less to load: another 4%.
        println!("cargo::rustc-link-arg-bins=-Wl,--whole-archive,-lgcc_eh,--no-whole-archive");
    }
}
