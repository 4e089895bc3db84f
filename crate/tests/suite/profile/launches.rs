//! Launches for real sizes: generated buffers, the small floats, `.npy` files and progress.

use std::fs;
use std::process::{Command, Output};

use regatta::sim::{self, Launch, Observer};
use regatta::{Options, mc};
use serde_json::{Value, json};

use crate::support;

const IDLE: &str = "define amdgpu_kernel void @k(ptr addrspace(1) %a, ptr addrspace(1) %b) { ret void }";

fn launch(a: &Value, b: &Value) -> String {
    json!({"groups": [1, 1, 1], "block": [1, 1, 1], "args": [a, b]}).to_string()
}

/// What two such arguments hold.
fn contents(argument: Value) -> Result<[Value; 2], String> {
    let launch = Launch::parse(&launch(&argument, &argument)).map_err(|fault| fault.message)?;
    let outcome = sim::run(&support::assembly(IDLE, &Options::default()), &launch).map_err(|fault| fault.message)?;
    Ok([0, 1].map(|index| json!(outcome.buffers[index])))
}

#[test]
fn generated_buffers_keep_their_content() {
    let first = |argument| contents(argument).unwrap()[0].clone();
    assert_eq!(first(json!({"type": "f16", "count": 2, "fill": "zeros"})), json!([0.0, 0.0]));
    assert_eq!(first(json!({"type": "i8", "count": 5, "fill": "ramp", "min": -1, "max": 1})), json!([-1, 0, 1, -1, 0]));
    assert_eq!(first(json!({"type": "bf8", "count": 10, "fill": "ramp"}))[9], json!(0.0));
    // The published start of SplitMix64 for this seed.
    let random = json!({"type": "u64", "count": 2, "fill": "random", "seed": 1234567});
    assert_eq!(first(random), json!([6457827717110365317u64, 3203168211198807973u64]));

    let [a, b] = contents(json!({"type": "f32", "count": 500, "fill": "random", "min": 2, "max": 3})).unwrap();
    assert_ne!(a, b, "without a seed each buffer has its own");
    let numbers: Vec<f64> = serde_json::from_value(a).unwrap();
    assert!(numbers.iter().all(|number| (2.0..=3.0).contains(number)));
    assert!((numbers.iter().sum::<f64>() / 500.0 - 2.5).abs() < 0.05);
}

#[test]
fn small_floats_round_to_nearest_even() {
    let first = |ty, data| contents(json!({"type": ty, "data": data})).unwrap()[0].clone();
    assert_eq!(first("bf16", json!([1.00390625, 1.01171875, "inf"])), json!([1.0, 1.015625, "inf"]));
    assert_eq!(
        first("fp8", json!([17, 19, -240, 0.0009765625, "nan"])),
        json!([16.0, 20.0, -240.0, 0.0009765625, "nan"])
    );
    assert_eq!(first("bf8", json!([9, 11, 57344])), json!([8.0, 12.0, 57344.0]));
}

#[test]
fn a_wrong_recipe_names_its_cause() {
    for (argument, cause) in [
        (json!({"type": "f32", "count": 4}), "needs a `fill`"),
        (json!({"type": "f32", "data": [1], "fill": "ramp"}), "need a `count`"),
        (json!({"type": "u8", "count": 4, "fill": "random", "max": 256}), "`max` is not one finite value of type u8"),
        (json!({"type": "f32", "count": 4, "fill": "random", "min": 2}), "is above `max`"),
        (json!({"type": "f32", "count": 1u64 << 40, "fill": "zeros"}), "at most"),
        (json!({"type": "fp8", "data": [1000]}), "is not a value of type fp8"),
        (json!({"npy": "a.npy"}), "only `regatta run` reads files"),
    ] {
        let message = contents(argument).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}

/// As NumPy writes one.
fn npy(descr: &str, order: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{:<117}\n", format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': {shape}, }}"));
    [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), data].concat()
}

fn run_with(file: &[u8], argument: Value, options: &[&str]) -> (Output, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("data")).unwrap();
    for (name, content) in
        [("k.ll", IDLE.as_bytes()), ("data/a.npy", file), ("data/launch.json", launch(&argument, &argument).as_bytes())]
    {
        fs::write(folder.path().join(name), content).unwrap();
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_regatta"));
    (
        command
            .current_dir(&folder)
            .args(["run", "k.ll", "--launch", "data/launch.json"])
            .args(options)
            .output()
            .unwrap(),
        folder,
    )
}

#[test]
fn npy_files_go_in_and_come_out() {
    let first = |file: &[u8], argument| {
        serde_json::from_slice::<Value>(&run_with(file, argument, &[]).0.stdout).unwrap()["buffers"][0].clone()
    };
    let matrix = npy(">i2", "False", "(2, 1)", &[0, 1, 255, 254]);
    assert_eq!(first(&matrix, json!({"npy": "a.npy"})), json!([1, -2]));
    assert_eq!(
        first(&npy("<V2", "False", "(1,)", &[0xc0, 0x3f]), json!({"npy": "a.npy", "type": "bf16"})),
        json!([1.5])
    );

    let (output, folder) = run_with(&matrix, json!({"npy": "a.npy"}), &["--save", "1=out.npy"]);
    assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap()["buffers"], json!([null, null]));
    let saved = fs::read(folder.path().join("out.npy")).unwrap();
    let header = String::from_utf8_lossy(&saved);
    assert!(saved.ends_with(&[1, 0, 254, 255]) && header.contains("'<i2'") && header.contains("(2, 1"), "{header}");
}

#[test]
fn a_wrong_npy_file_is_refused_and_none_is_overwritten() {
    let (plain, good) = (json!({"npy": "a.npy"}), npy("<f4", "False", "(1,)", &[0; 4]));
    for (file, argument, options, cause) in [
        (&b"1, 2, 3"[..], plain.clone(), &[][..], "is not a .npy file"),
        (&good[..good.len() - 1], plain.clone(), &[], "does not fit its shape"),
        (&npy("|u1", "True", "(2, 2)", &[0; 4]), plain.clone(), &[], "Fortran order"),
        (&good, json!({"npy": "a.npy", "type": "f16"}), &[], "asks for f16"),
        (&good, plain.clone(), &["--save", "2=out.npy"], "is no buffer"),
        (&good, plain, &["--save", "0=data/a.npy"], "is also a buffer of the launch"),
    ] {
        let (output, folder) = run_with(file, argument, options);
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && said.contains(cause), "{said}");
        assert_eq!(fs::read(folder.path().join("data/a.npy")).unwrap(), file);
    }
}

#[test]
fn a_long_run_tells_how_far_it_is() {
    let assembly = support::assembly(
        "define amdgpu_kernel void @k() {\nbr label %l\nl:\ncall void @llvm.amdgcn.s.setprio(i16 1)\nbr label %l\n}",
        &Options::default(),
    );
    let launch = Launch { max_steps: 250_000, ..Launch::new("k", 3, 64, Vec::new()) };
    let mut told = Vec::new();
    let observer = Observer { records: false, progress: Some(&mut |progress| told.push(progress.to_string())) };
    assert!(sim::observe(&mc::parse(&assembly).unwrap(), &assembly, &launch, observer).is_err());
    assert_eq!(told, ["workgroup 1 of 3, 0.1 million instructions", "workgroup 1 of 3, 0.2 million instructions"]);
}
