//! `regatta inspect` and `regatta diff`, run as processes.

use serde_json::{Value, json};

use crate::cli::Folder;
use crate::gallery::example;

/// With `k.s` and `k.hsaco`, which spill.
fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("spill.rir", &example("color-spill").source);
    for name in ["k.s", "k.hsaco"] {
        assert_eq!(folder.run(&format!("compile spill.rir --max-vgprs 4 -o {name}")).status, 0);
    }
    folder
}

fn json_of(folder: &Folder, line: &str) -> Value {
    let finished = folder.run(line);
    serde_json::from_str(&finished.stdout).unwrap_or_else(|_| panic!("{finished:?}"))
}

#[test]
fn a_compile_its_assembly_and_its_code_object_give_one_form_and_the_same_figures() {
    let folder = folder();
    let compiled = json_of(&folder, "compile spill.rir --max-vgprs 4 -o k.s --report -");
    let keys = |value: &Value| value.as_object().unwrap().keys().cloned().collect::<Vec<_>>();
    for name in ["k.s", "k.hsaco"] {
        let report = json_of(&folder, &format!("inspect {name} --report -"));
        assert_eq!(
            (&report["version"], &report["target"], &report["allocator"]),
            (&json!(1), &json!("gfx942"), &Value::Null)
        );
        let (function, own) = (&report["functions"][0], &compiled["functions"][0]);
        assert_eq!((keys(&report), keys(function)), (keys(&compiled), keys(own)));
        for path in ["/displayName", "/instructions", "/vgprs/used", "/spills/stores", "/occupancy/waves", "/findings"]
        {
            assert_eq!(function.pointer(path).unwrap(), own.pointer(path).unwrap(), "{path} of {name}");
        }
    }
}

#[test]
fn the_listing_keeps_every_line_and_is_still_assembly() {
    let folder = folder();
    let summary = folder.run("inspect k.s --listing notes.s").stdout;
    let (text, listing) = (folder.read("k.s"), folder.read("notes.s"));
    assert_eq!(text.lines().count(), listing.lines().count());
    assert!(text.lines().zip(listing.lines()).all(|(line, noted)| noted.starts_with(line)));
    assert!(listing.contains("VGPRs") && listing.contains("reload: v"), "{listing}");
    assert_eq!(folder.run("inspect notes.s").stdout, summary);
    assert_eq!(folder.run("inspect k.s --listing k.s").status, 1);
}

#[test]
fn thresholds_fail_a_build_after_its_summary() {
    let folder = folder();
    let failed = folder.run("inspect k.hsaco --max-spills 0 --report r.json");
    assert!(
        failed.status == 1 && failed.stdout.contains("to scratch") && failed.stderr.contains("--max-spills allows 0")
    );
    assert!(!folder.0.path().join("r.json").exists());
    assert_eq!(folder.run("inspect k.hsaco --max-scratch 0").status, 1);
    assert_eq!(folder.run("inspect k.hsaco --max-spills 99 --max-findings 0 --min-occupancy 8").status, 0);
    assert_eq!(folder.run("inspect k.hsaco --min-occupancy 8 --dynamic-lds 65536").status, 1);

    folder.write("bad.s", &folder.read("k.s").replacen("s_waitcnt", "; s_waitcnt", 1));
    assert_eq!(folder.run("inspect bad.s").status, 0);
    let failed = folder.run("inspect bad.s --max-findings 0");
    assert!(failed.status == 1 && failed.stderr.contains("may still be filling it"), "{failed:?}");
}

#[test]
fn a_kernel_is_chosen_by_its_demangled_name_and_brings_its_callees() {
    let folder = Folder::new();
    folder.write("calls.ll", &example("calls").source);
    assert_eq!(folder.run("compile calls.ll -o calls.hsaco").status, 0);
    let whole = json_of(&folder, "inspect calls.hsaco --report -");
    let kernel = whole["functions"].as_array().unwrap().iter().find(|it| it["isKernel"] == true).unwrap();
    let name = kernel["displayName"].as_str().unwrap().split('(').next().unwrap();
    let chosen = json_of(&folder, &format!("inspect calls.hsaco --kernel {name} --report -"));
    assert!(
        chosen["functions"].as_array().unwrap().len() > 1 && chosen["functions"].as_array().unwrap().contains(kernel)
    );
    assert!(folder.run("inspect calls.hsaco --kernel other").stderr.contains(name));
}

#[test]
fn each_command_sends_the_other_what_is_the_others() {
    let folder = folder();
    for name in ["k.s", "k.hsaco"] {
        let refused = folder.run(&format!("compile {name}"));
        assert!(refused.status == 1 && refused.stderr.contains("regatta inspect"), "{refused:?}");
    }
    assert!(folder.run("inspect spill.rir").stderr.contains("regatta compile"));
    assert_eq!(folder.run("inspect k.s --target gfx1").status, 2);
}

#[test]
fn diff_compiles_what_is_not_a_build() {
    let folder = folder();
    let function = |line: &str| json_of(&folder, line)["functions"][0].clone();
    assert_eq!(function("diff k.s k.hsaco --report -")["verdict"], "same");
    assert_eq!(function("diff k.hsaco spill.rir --max-vgprs 4 --report -")["verdict"], "same");
    let freed = function("diff k.hsaco spill.rir --report -");
    let spills = freed["figures"].as_array().unwrap().iter().find(|figure| figure["name"] == "spills").unwrap();
    assert_eq!((&spills["new"], &spills["isWorse"]), (&json!(0), &json!(false)));
    assert!(folder.run("diff k.s spill.rir").stdout.contains("\n- scratch_store"));
    assert!(!folder.run("diff k.s spill.rir --brief").stdout.contains("scratch_store"));
    assert_eq!(folder.run("diff k.s k.hsaco --max-vgprs 4").status, 2);
}

#[test]
fn the_manual_knows_every_option_of_both() {
    let (folder, manual) = (Folder::new(), include_str!("../../../../docs/cli.md"));
    let help = folder.run("inspect --help").stdout + &folder.run("diff --help").stdout;
    for option in help.split_whitespace().filter(|word| word.starts_with("--") && *word != "--help") {
        assert!(manual.contains(option), "{option}");
    }
}
