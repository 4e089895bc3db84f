//! The `regatta` command, run as a process.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

pub const KERNEL: &str = "\
kernel scale(%data: i32*, %factor: i32)
  %at = v_lshlrev_b32 2, %tid
  %old = global_load_dword %at, %data
  %new = v_mul_lo_u32 %old, %factor
  global_store_dword %at, %new, %data
";

pub const LAUNCH: &str = r#"{"kernel": "scale", "groups": [1, 1, 1], "block": [3, 1, 1],
    "args": [{"type": "i32", "data": [1, -2, 3]}, {"type": "i32", "value": 7}]}"#;

/// Keeps twelve loaded values live at once.
fn crowded_kernel() -> String {
    let loads = (0..12).map(|n| format!("%x{n} = global_load_dword %tid, %data offset:{n} !ordered\n"));
    let stores = (0..12).map(|n| format!("global_store_dword %tid, %x{n}, %data !ordered\n"));
    format!("kernel crowded(%data: i32*)\n.lds 32768\n.workgroup 64\n{}", loads.chain(stores).collect::<String>())
}

pub struct Folder(pub TempDir);

#[derive(Debug)]
pub struct Finished {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn new() -> Self {
        let folder = Folder(TempDir::new().unwrap());
        folder.write("k.rir", KERNEL);
        folder.write("k.json", LAUNCH);
        folder
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_regatta"));
        command.args(line.split_whitespace()).current_dir(&self.0).env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, line: &str) -> Finished {
        finish(&mut self.command(line), "")
    }

    #[track_caller]
    pub fn output(&self, line: &str) -> String {
        let finished = self.run(line);
        assert_eq!((finished.status, &*finished.stderr), (0, ""), "{line}");
        finished.stdout
    }

    #[track_caller]
    pub fn assert_fails(&self, line: &str, status: i32, phrases: &[&str]) {
        let finished = self.run(line);
        assert_eq!((finished.status, &*finished.stdout), (status, ""), "{line}: {finished:?}");
        assert!(
            phrases.iter().all(|phrase| finished.stderr.contains(phrase)),
            "{}\nlacks {phrases:?}",
            finished.stderr
        );
    }
}

pub fn finish(command: &mut Command, input: &str) -> Finished {
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Finished { status: output.status.code().unwrap(), stdout, stderr }
}

#[test]
fn a_kernel_compiles_and_runs_from_ir_or_from_its_assembly() {
    let folder = Folder::new();
    assert_eq!(folder.output("compile k.rir -o é.s"), "");
    assert_eq!(folder.output("compile k.rir"), folder.read("é.s"));
    assert_eq!(finish(&mut folder.command("compile -"), KERNEL).stdout, folder.read("é.s"));
    let printed = folder.output("run é.s --launch k.json");
    assert_eq!(folder.output("run k.rir --launch k.json"), printed);
    let outcome: Value = serde_json::from_str(&printed).unwrap();
    assert_eq!(outcome["buffers"], json!([[7, -14, 21], null]));
    assert!(outcome["executed"]["cycles"].as_u64() > outcome["executed"]["total"].as_u64());
}

#[test]
fn what_is_printed_after_a_pass_compiles_again() {
    let folder = Folder::new();
    folder.write("again.rir", &folder.output("compile k.rir --print-after dpp -o k.s"));
    assert!(folder.read("k.s").contains("s_endpgm"));
    assert!(folder.output("run again.rir --launch k.json").starts_with(r#"{"buffers":[[7,-14,21],null]"#));
}

#[test]
fn explanations_go_to_their_files() {
    let folder = Folder::new();
    folder.output("compile k.rir --allocator color --trace t.jsonl --report r.json --dot g.dot");
    folder.output("compile k.rir --allocator color --trace t.txt");
    let events: Vec<Value> = folder.read("t.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(!events.is_empty());
    assert!(events.iter().all(|event| folder.read("t.txt").contains(event["kind"].as_str().unwrap())));
    assert_eq!(serde_json::from_str::<Value>(&folder.read("r.json")).unwrap()["functions"][0]["name"], "scale");
    assert!(folder.read("g.dot").contains("graph") && folder.read("g.dot").contains(" -- "));
    let summary = folder.run("compile k.rir --summary").stderr;
    assert!(["kernel scale", "VGPRs", "occupancy", "spills"].iter().all(|word| summary.contains(word)), "{summary}");
}

#[test]
fn thresholds_fail_a_build() {
    let folder = Folder::new();
    folder.write("c.rir", &crowded_kernel());
    folder.output("compile c.rir --max-spills 0 --max-scratch 0 --min-occupancy 1");
    folder.assert_fails("compile c.rir --max-vgprs 8 --max-spills 0", 1, &["c.rir:1:", "--max-spills allows 0"]);
    folder.assert_fails("compile c.rir --max-vgprs 8 --max-scratch 4", 1, &["--max-scratch allows 4"]);
    folder.assert_fails("compile c.rir --min-occupancy 2", 1, &["occupancy of 1", "LDS"]);
}

#[test]
fn a_fault_shows_its_place_its_line_and_a_remedy() {
    let folder = Folder::new();
    let faulty = KERNEL.replace("%old, %factor", "%old, %nothing");
    for text in [faulty.replace('\n', "\r\n"), format!("\u{feff}{faulty}"), faulty] {
        folder.write("bad.rir", &text);
        folder.assert_fails("compile bad.rir", 1, &["bad.rir:4:29", "%new = v_mul_lo_u32 %old, %nothing", "help: "]);
    }
    folder.write("bad.json", &LAUNCH.replace("-2", "x"));
    folder.assert_fails("run k.rir --launch bad.json", 1, &["bad.json:2:", "help: "]);
    folder.write("wide.json", &LAUNCH.replace("[3, 1, 1]", "[4, 1, 1]"));
    folder.assert_fails("run k.rir --launch wide.json", 1, &["k.rir:3:", "lane 3", "global_load_dword v"]);
    folder.assert_fails("run k.rir --launch k.json --max-steps 2", 1, &["step limit"]);
    folder.assert_fails("compile missing.ll", 1, &["cannot read missing.ll"]);
}

#[test]
fn wrong_usage_is_status_2() {
    let folder = Folder::new();
    for line in ["", "compile", "run k.rir", "compile k.rir --allocator best", "compile k.rir --anti-dep-bisect 0:0"] {
        folder.assert_fails(line, 2, &["help"]);
    }
}

#[test]
fn an_option_that_would_do_nothing_is_wrong_usage() {
    let folder = Folder::new();
    folder.output("compile k.rir -o k.s");
    for option in ["--max-spills 0", "--min-occupancy 8", "--allocator ssa", "--summary", "--trace t", "--no-anti-dep"]
    {
        let name = option.split(' ').next().unwrap();
        folder.assert_fails(&format!("run k.s --launch k.json {option}"), 2, &[name, "k.s is assembly"]);
    }
    folder.output("run k.s --launch k.json --max-steps 99 -o copy.s");
    folder.assert_fails("compile k.rir --no-anti-dep --anti-dep-bisect 2:0", 2, &["cannot be used with"]);
    folder.assert_fails("compile k.rir --trace-level step", 2, &["--trace"]);
    folder.assert_fails("run - --launch -", 2, &["both be standard input"]);
}

#[test]
fn a_number_out_of_range_gets_the_range() {
    let folder = Folder::new();
    for (option, range) in [
        ("--max-vgprs 0", "from 1 to 512"),
        ("--max-vgprs 99999", "from 1 to 512"),
        ("--max-sgprs 128", "from 1 to 108"),
        ("--waves-per-simd -1", "from 1 to 16"),
        ("--workgroup-size 2048", "from 1 to 1024"),
        ("--min-occupancy 2.5", "from 1 to 16"),
        ("--max-spills -1", "from 0 to"),
        ("--max-steps 0", "from 1 to"),
    ] {
        folder.assert_fails(&format!("run k.rir --launch k.json {option}"), 2, &[range]);
    }
}

#[test]
fn a_warning_of_the_simulator_is_shown_and_is_in_the_outcome() {
    let folder = Folder::new();
    folder.write("lds.rir", &KERNEL.replace("global_load_dword %at, %data", "ds_read_b32 %at"));
    let finished = folder.run("run lds.rir --launch k.json");
    assert!(finished.status == 0 && finished.stderr.starts_with("warning: a read of 4 bytes"), "{finished:?}");
    assert!(finished.stderr.contains("lds.rir:3:"), "{finished:?}");
    let outcome: Value = serde_json::from_str(&finished.stdout).unwrap();
    assert_eq!((&outcome["buffers"][0], outcome["warnings"].as_array().unwrap().len()), (&json!([0, 0, 0]), 1));
}

#[test]
fn a_failed_run_leaves_every_file_as_it_was() {
    let folder = Folder::new();
    folder.write("out.s", "old");
    folder.write("bad.rir", "kernel k(");
    folder.assert_fails("compile bad.rir -o out.s", 1, &["bad.rir:1:"]);
    folder.assert_fails("compile k.rir --report out.s -o missing/k.s", 1, &["cannot write missing/k.s", "folder"]);
    folder.assert_fails("compile k.rir -o ./k.rir", 1, &["is also the input"]);
    assert_eq!((folder.read("out.s"), folder.read("k.rir")), ("old".into(), KERNEL.into()));
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 4);
}

#[cfg(unix)]
#[test]
fn an_output_keeps_its_link_and_its_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::new();
    let path = |name| folder.0.path().join(name);
    folder.write("real.s", "old");
    fs::set_permissions(path("real.s"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real.s", path("link.s")).unwrap();
    folder.output("compile k.rir -o link.s");
    assert!(folder.read("real.s").contains("s_endpgm") && path("link.s").is_symlink());
    assert_eq!(fs::metadata(path("real.s")).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_closed_pipe_ends_the_command_in_silence() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let folder = Folder::new();
    let finished = finish(folder.command("compile k.rir --report r.json").stdout(writer), "");
    assert_eq!((finished.status, &*finished.stderr), (0, ""));
    assert!(folder.read("r.json").contains("scale"));
}

#[test]
fn colour_yields_to_no_color() {
    let folder = Folder::new();
    let is_coloured = |variables: &[&str]| {
        let mut command = folder.command("compile missing.ll");
        finish(command.envs(variables.iter().map(|name| (name, "1"))), "").stderr.contains('\x1b')
    };
    assert_eq!([&[][..], &["CLICOLOR_FORCE"], &["CLICOLOR_FORCE", "NO_COLOR"]].map(is_coloured), [false, true, false]);
}

#[test]
fn completions_and_the_manual_know_every_option() {
    let (folder, manual) = (Folder::new(), include_str!("../../../docs/cli.md"));
    let (script, help) = (folder.output("completions bash"), folder.output("run --help"));
    let options: Vec<&str> =
        help.split_whitespace().filter(|word| word.starts_with("--") && *word != "--help").collect();
    assert!(options.len() > 15);
    for option in options {
        assert!(script.contains(option) && manual.contains(option), "{option}");
    }
}
