//! The assembly of each example, as it was last accepted. `BLESS=1` accepts what the compiler now gives.

use std::fs;
use std::path::Path;

use crate::gallery::samples;
use crate::support::assembly;

#[test]
fn the_examples_give_their_golden_assembly() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/golden");
    let samples = samples("examples");
    let mut changed = Vec::new();
    for sample in &samples {
        let path = folder.join(Path::new(&sample.name).file_name().unwrap()).with_extension("s");
        let text = assembly(&sample.source, &sample.options);
        if std::env::var_os("BLESS").is_some() {
            fs::write(&path, &text).unwrap();
        }
        let golden = fs::read_to_string(&path).unwrap_or_default();
        if !golden.lines().eq(text.lines()) {
            let same = golden.lines().zip(text.lines()).take_while(|(old, new)| old == new).count();
            let [old, new] = [&golden, &text].map(|text| text.lines().nth(same).unwrap_or("").trim());
            changed.push(format!("{}:{}: `{old}` is now `{new}`", path.display(), same + 1));
        }
    }
    assert!(changed.is_empty(), "{}\nto accept this: BLESS=1 cargo test --test suite golden", changed.join("\n"));
    assert_eq!(fs::read_dir(folder).unwrap().count(), samples.len(), "a golden file has no example");
}
