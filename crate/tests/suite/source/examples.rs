//! The gallery's sources mean the same on every GPU, or say which they are for.

use std::fs;

use regatta::target::Target;
use serde_json::Value;

use crate::cli::Folder;
use crate::gallery::files_with_extensions;
use crate::support::gpu;

/// The buffers after an example's launch, or what the command complains of.
fn outcome(name: &str, gpu: &Target) -> Result<Value, String> {
    let (folder, examples) = (Folder::new(), std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples"));
    let path = examples.join(name);
    folder.write(name, &fs::read_to_string(&path).unwrap());
    folder.write("launch.json", &fs::read_to_string(path.with_extension("launch.json")).unwrap());
    let run = folder.run(&format!("run {name} --launch launch.json --target {gpu}"));
    serde_json::from_str::<Value>(&run.stdout).map(|printed| printed["buffers"].clone()).map_err(|_| run.stderr)
}

#[test]
#[ignore = "needs clang"]
fn sources_give_the_same_results_as_on_the_default_gpu() {
    if gpu() == Target::DEFAULT {
        return;
    }
    for path in files_with_extensions("examples", &["hip", "cl"]) {
        let name = path.file_name().unwrap().to_str().unwrap();
        // One has a race, and the other needs RDNA.
        if !["missing-barrier.hip", "wmma.hip"].contains(&name) {
            assert!(outcome(name, gpu()).unwrap() == outcome(name, Target::DEFAULT).unwrap(), "{name}");
        }
    }
}

#[test]
#[ignore = "needs clang"]
fn the_wmma_example_multiplies_on_both_generations_and_refuses_others() {
    let element = |at: usize| (0..16).map(|k| (at / 16 * 16 + k) % 7 * ((at % 16 * 16 + k) % 5)).sum::<usize>();
    let expected: Value = (0..256).map(|at| element(at) as f64 / 2.0).collect();
    for name in ["gfx1100", "gfx1201"] {
        assert_eq!(outcome("wmma.hip", Target::by_name(name).unwrap()).unwrap()[2], expected, "{name}");
    }
    assert!(outcome("wmma.hip", Target::DEFAULT).unwrap_err().contains("choose gfx1100 or gfx1201"));
}
