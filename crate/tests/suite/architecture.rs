//! The source keeps to ARCHITECTURE.md.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::gallery::files_under;

/// What `lib.rs` exports from its private modules, and from which.
const EXPORTS: [(&str, &[&str]); 2] = [
    ("options", &["Allocator", "Options", "Pass"]),
    ("pipeline", &["Compilation", "compile", "compile_to_text", "prepared", "read"]),
];

struct Row {
    module: String,
    is_for_all: bool,
    imports: Vec<String>,
}

struct SourceFile {
    /// From `src`.
    path: PathBuf,
    module: String,
    /// Without comments.
    code: String,
}

fn table() -> Vec<Row> {
    let text = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../ARCHITECTURE.md")).unwrap();
    let lines = text.lines().skip_while(|line| !line.ends_with("May import |")).skip(2);
    let names = |cell: &str| cell.split('`').skip(1).step_by(2).map(String::from).collect::<Vec<_>>();
    let row = |line: &str| {
        let cells: Vec<&str> = line.split('|').collect();
        Row {
            module: names(cells[1]).remove(0),
            is_for_all: cells[2].contains("Every module"),
            imports: names(cells[3]),
        }
    };
    lines.take_while(|line| line.starts_with('|')).map(row).collect()
}

fn sources() -> Vec<SourceFile> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let file = |full: PathBuf| {
        let path = full.strip_prefix(&root).unwrap().to_owned();
        let module = path.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs").to_owned();
        let text = fs::read_to_string(&full).unwrap();
        let code = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n");
        SourceFile { path, module, code }
    };
    files_under(&root).into_iter().map(file).collect()
}

fn is_word_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The first names of the paths that start with `prefix`, those in a `{...}` list included.
fn paths_from<'a>(code: &'a str, prefix: &str) -> BTreeSet<&'a str> {
    let mut names = BTreeSet::new();
    for rest in code.split(prefix).skip(1) {
        let list =
            rest.strip_prefix('{').map_or(rest.split(',').next().unwrap(), |list| list.split('}').next().unwrap());
        names.extend(list.split(',').filter_map(|path| path.trim().split(|next| !is_word_part(next)).next()));
    }
    names.remove("");
    names
}

#[test]
fn imports_follow_the_table_and_make_no_circle() {
    let table = table();
    for (index, row) in table.iter().enumerate() {
        for import in &row.imports {
            assert!(table[..index].iter().any(|above| above.module == *import), "{import} is not above {}", row.module);
        }
    }
    let mut faults = BTreeSet::new();
    for file in sources().iter().filter(|file| !["lib", "bin"].contains(&&*file.module)) {
        let index = table.iter().position(|row| row.module == file.module);
        let index = index.unwrap_or_else(|| panic!("{} has no row", file.module));
        // A path can also reach the crate's root by enough `super`s.
        let depth = file.path.iter().count() - usize::from(file.path.ends_with("mod.rs"));
        let by_super = paths_from(&file.code, &"super::".repeat(depth));
        let is_module = |name: &&str| table.iter().any(|row| row.module == *name);
        for name in paths_from(&file.code, "crate::").into_iter().chain(by_super.into_iter().filter(is_module)) {
            let import = EXPORTS.iter().find(|export| export.1.contains(&name)).map_or(name, |export| export.0);
            let is_for_all = table[..index].iter().any(|above| above.is_for_all && above.module == import);
            if import != file.module && !is_for_all && !table[index].imports.iter().any(|allowed| allowed == import) {
                faults.insert(format!("{} imports {import}", file.path.display()));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn no_pass_imports_another() {
    for file in sources().iter().filter(|file| file.module == "passes") {
        let own = file.path.iter().nth(1).unwrap().to_str().unwrap().trim_end_matches(".rs");
        let depth = file.path.iter().count() - 1 - usize::from(file.path.ends_with("mod.rs"));
        let mut named = paths_from(&file.code, "crate::passes::");
        if depth > 0 {
            named.extend(paths_from(&file.code, &format!("use {}", "super::".repeat(depth))));
        }
        assert!(named.iter().all(|&name| name == own), "{} imports {named:?}", file.path.display());
    }
}

#[test]
fn only_target_names_a_gpu_or_takes_a_mnemonic_apart() {
    let mut faults = Vec::new();
    for file in sources().iter().filter(|file| file.module != "target") {
        for line in file.code.lines() {
            let names_gpu = line.split("gfx").skip(1).any(|rest| rest.starts_with(|next: char| next.is_ascii_digit()));
            let searches = ["starts_with", "ends_with", "contains", "strip_", "split", "trim_", "find("];
            let is_searched =
                |name: &str| line.split(name).skip(1).any(|rest| searches.iter().any(|how| rest.starts_with(how)));
            let builds_name = line.contains("from_name(&format!");
            if names_gpu
                || line.contains("MI3")
                || builds_name
                || ["op.name().", "mnemonic().", "mnemonic(op)."].into_iter().any(is_searched)
            {
                faults.push(format!("{}: {}", file.path.display(), line.trim()));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
