//! The command destroys no file, whatever paths, links and redirections it is given.
#![cfg(unix)]

use std::fs;
use std::process::{Command, Stdio};

use crate::cli::{Finished, Folder, KERNEL, LAUNCH};

/// Runs a line of shell in the folder, with the command as `$R`.
fn shell(folder: &Folder, line: &str) -> Finished {
    let mut command = Command::new("sh");
    command.args(["-c", line]).env("R", env!("CARGO_BIN_EXE_regatta")).current_dir(&folder.0).stdin(Stdio::null());
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Finished { status: output.status.code().unwrap(), stdout, stderr }
}

fn temporary_files(folder: &Folder) -> usize {
    let names = fs::read_dir(&folder.0).unwrap().map(|entry| entry.unwrap().file_name());
    names.filter(|name| name.as_encoded_bytes().starts_with(b".")).count()
}

#[test]
fn an_output_that_is_an_input_or_another_output_is_refused() {
    for (line, phrase) in [
        ("$R run k.rir --launch k.json -o k.json", "k.json is also the launch"),
        ("$R run k.rir --launch - --report k.json < k.json", "is also the launch"),
        ("$R run k.rir --launch k.json >> k.json", "standard output is also the launch"),
        ("$R compile - -o k.rir < k.rir", "is also the input"),
        ("$R compile /dev/stdin -o k.rir < k.rir", "is also the input"),
        ("$R compile k.rir -o /dev/fd/3 3>> k.rir", "is also the input"),
        ("ln k.rir hard && $R compile k.rir --trace hard", "hard is also the input"),
        ("ln -s k.rir soft && $R compile soft -o k.rir", "is also the input"),
        ("$R compile k.rir -o new --dot ./new", "is also another output"),
        ("ln -s . here && $R compile k.rir -o new --dot here/new", "is also another output"),
        ("ln -s new dangling && $R compile k.rir -o new --report dangling", "is also another output"),
        ("ln old hard && $R compile k.rir -o old --report hard", "is also another output"),
        ("$R compile k.rir --report old >> old", "is also another output"),
        ("$R compile k.rir --summary -o log 2> log; status=$?; cat log >&2; exit $status", "standard error"),
        ("chmod a-w old && $R compile k.rir --report new -o old", "old: it is read-only"),
        ("ln -s loop loop && $R compile k.rir -o loop", "form a loop"),
        ("ln -s missing/k.s dangling && $R compile k.rir -o dangling", "create its folder"),
        ("$R compile k.rir -o new/", "is a directory"),
        ("$R compile k.rir --report old -o .", "is a directory"),
    ] {
        let folder = Folder::new();
        folder.write("old", "old");
        let finished = shell(&folder, line);
        assert!(finished.status == 1 && finished.stderr.contains(phrase), "{line}: {finished:?}");
        assert_eq!(["k.rir", "k.json", "old"].map(|name| folder.read(name)), [KERNEL, LAUNCH, "old"], "{line}");
        assert!(!folder.0.path().join("new").exists() && temporary_files(&folder) == 0, "{line}");
    }
}

#[test]
fn an_open_descriptor_is_added_to() {
    let assembly = Folder::new().output("compile k.rir");
    for line in [
        "$R compile k.rir -o /dev/stdout >> log",
        "$R compile k.rir -o /dev/stderr 2>> log",
        "$R compile k.rir -o /dev/fd/3 3>> log",
        "ln -s /dev/stdout link && $R compile k.rir -o link >> log",
        "$R compile k.rir -o /dev/stdout | cat >> log",
    ] {
        let folder = Folder::new();
        let finished = shell(&folder, &format!("echo before > log; {line} && echo after >> log"));
        assert_eq!(folder.read("log"), format!("before\n{assembly}after\n"), "{line}: {finished:?}");
    }
    let folder = Folder::new();
    shell(&folder, "$R run k.rir --launch k.json -o /dev/stdout > both");
    assert_eq!(folder.read("both"), assembly + &folder.output("run k.rir --launch k.json"));
}

#[test]
fn pipes_and_devices_are_written_once_and_only_on_success() {
    let folder = Folder::new();
    let piped = shell(&folder, "mkfifo pipe; cat pipe & $R compile k.rir -o pipe --dot ./pipe; wait; test -p pipe");
    assert!(piped.status == 0 && piped.stdout.contains("graph") && piped.stdout.contains("s_endpgm"), "{piped:?}");
    assert_eq!(folder.output("compile k.rir -o /dev/null --report /dev/null"), "");
    folder.assert_fails("compile k.rir --report /dev/stdout -o missing/k.s", 1, &["cannot write"]);
}

#[test]
fn a_dangling_link_is_written_through() {
    let folder = Folder::new();
    let finished =
        shell(&folder, "mkdir d; ln -s k.s d/first; ln -s d/first link; $R compile k.rir -o link; test -L link");
    assert!(finished.status == 0 && folder.read("d/k.s").contains("s_endpgm"), "{finished:?}");
}

#[test]
fn a_signal_leaves_no_temporary_file() {
    // Opening the pipe's other end shows that the command has come to its outputs. The second pipe keeps it there.
    let blocked = "mkfifo first second; $R compile k.rir --report old --dot first -o second &
        cat first; kill $!; wait $!";
    // Passing the limit on file sizes raises a signal in the middle of a write.
    for line in [blocked, "ulimit -c 0; ulimit -f 1; $R compile k.rir -o old; exit $?"] {
        let folder = Folder::new();
        folder.write("old", "old");
        let finished = shell(&folder, line);
        assert!(finished.status > 128, "{finished:?}");
        assert_eq!((&*folder.read("old"), temporary_files(&folder)), ("old", 0), "{line}");
    }
}
