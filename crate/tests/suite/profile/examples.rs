//! The profiler's examples do what their tours say. They are source, so these tests need clang.

use std::path::Path;
use std::process::Command;

use regatta::Options;
use regatta::profile::{Counts, Profile};
use regatta::report::Explanation;
use serde_json::Value;

struct Example {
    profile: Profile,
    outcome: Value,
    /// The counts at the line of each step of its tour.
    steps: Vec<Counts>,
}

fn example(name: &str) -> Example {
    let (path, folder) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples").join(name), tempfile::tempdir().unwrap());
    let mut command = Command::new(env!("CARGO_BIN_EXE_regatta"));
    command
        .current_dir(&folder)
        .arg("run")
        .arg(path.with_extension("hip"))
        .arg("--launch")
        .arg(path.with_extension("launch.json"));
    let output = command.args(["--profile", "profile.json", "-o", "k.s"]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let read = |path: &Path| std::fs::read_to_string(path).unwrap();
    let profile = Profile::parse(&read(&folder.path().join("profile.json"))).unwrap();
    let build = Explanation::of_text(&read(&folder.path().join("k.s")), &Options::default()).unwrap();
    let counts = |place| profile.lines.iter().find(|line| line.position.source == place).unwrap().counts;
    let steps = build.tour_of_source(&read(&path.with_extension("hip"))).into_iter();
    let steps = steps.map(|step| counts(Some(step.place.expect("each step has its line")))).collect();
    Example { profile, outcome: serde_json::from_slice(&output.stdout).unwrap(), steps }
}

#[test]
#[ignore = "needs clang"]
fn the_transposes_lose_what_their_tours_say() {
    const WAVES: u64 = 64;
    let [naive, tiled, padded] = ["transpose-naive", "transpose-tiled", "transpose-padded"].map(example);
    let by_wave = |example: &Example| -> Vec<_> {
        example.steps.iter().map(|counts| (counts.cache_lines / WAVES, counts.bank_conflicts / WAVES)).collect()
    };
    assert_eq!(by_wave(&naive), [(2, 0), (32, 0)]);
    assert_eq!(by_wave(&tiled), [(2, 0), (0, 62), (2, 0)]);
    assert_eq!(by_wave(&padded), [(2, 0), (0, 0), (2, 0)]);
    assert!(tiled.profile.losses[0].advice.as_ref().unwrap().contains("33 words"));
    let expected: Value = (0..4096).map(|at| f64::from(at % 64 * 64 + at / 64)).collect();
    for each in [naive, tiled, padded] {
        assert!(each.outcome["buffers"][1] == expected && each.profile.races.is_empty());
    }
}

#[test]
#[ignore = "needs clang"]
fn the_sums_differ_in_idle_lanes_and_the_missing_barrier_is_a_race() {
    let [divergent, convergent, racy] = ["sum-divergent", "sum-convergent", "missing-barrier"].map(example);
    for each in [&divergent, &convergent] {
        assert!(each.outcome["buffers"][1] == Value::from(vec![2304.0; 4]) && each.profile.races.is_empty());
    }
    assert!(convergent.steps[1].executed * 4 <= divergent.steps[1].executed);
    assert!(convergent.profile.totals.idle_lanes * 4 < divergent.profile.totals.idle_lanes);
    let [race] = &racy.profile.races[..] else { panic!("{}", racy.profile) };
    assert_eq!(race.positions.clone().map(|position| position.source.unwrap().line), [10, 8]);
}
