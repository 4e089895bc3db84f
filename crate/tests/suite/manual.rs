//! The manual says what is so: its examples compile, its links lead somewhere and its list of events is complete.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use regatta::report::Explanation;
use regatta::sim::Launch;
use regatta::trace::{self, Kind};
use regatta::{Allocator, Options};

use crate::support::{assembly, describe, run, run_in_view};

const PANES: [&str; 11] =
    ["loops", "cards", "assembly", "trace", "graph", "ranges", "flow", "passes", "run", "compare", "sweep"];

fn path(page: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs").join(page)
}

fn read(page: &str) -> String {
    fs::read_to_string(path(page)).unwrap().replace("\r\n", "\n")
}

fn pages() -> Vec<String> {
    let names = fs::read_dir(path("")).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.filter(|name| name.ends_with(".md")).collect()
}

/// The words after the fence, and the text, of each fenced block. A longer fence may quote a shorter one.
fn blocks(page: &str) -> Vec<(Vec<&str>, String)> {
    let mut lines = page.lines();
    let mut blocks = Vec::new();
    while let Some(opening) = lines.find(|line| line.starts_with("```")) {
        let (fence, words) = opening.split_at(opening.bytes().take_while(|&byte| byte == b'`').count());
        let text: Vec<_> = lines.by_ref().take_while(|&line| line != fence).collect();
        blocks.push((words.split(',').collect(), text.join("\n")));
    }
    blocks
}

/// What the widget makes of the words that follow `regatta`.
fn options(words: &[&str]) -> Options {
    let mut options = Options::default();
    for word in words {
        match word.split_once('=').unwrap_or((word, "")) {
            ("allocator", name) => options.allocator = Allocator::from_str(name, false).unwrap(),
            ("max-vgprs", count) => options.max_vgprs = Some(count.parse().unwrap()),
            ("max-sgprs", count) => options.max_sgprs = Some(count.parse().unwrap()),
            ("waves-per-simd", count) => options.waves_per_simd = Some(count.parse().unwrap()),
            ("workgroup-size", count) => options.workgroup_size = Some(count.parse().unwrap()),
            ("dynamic-lds", bytes) => options.dynamic_lds = Some(bytes.parse().unwrap()),
            ("fp-contract", name) => options.fp_contract = ValueEnum::from_str(name, false).unwrap(),
            ("no-dpp-combine", "") => options.dpp_combine = false,
            ("no-anti-dep", "") => options.anti_dep = false,
            ("panes", names) => assert!(names.split(['+', '/']).all(|name| PANES.contains(&name)), "{word}"),
            ("readonly", "") | ("theme", "light" | "dark") => {}
            _ => panic!("the widget has no setting {word}"),
        }
    }
    options
}

#[test]
fn every_live_example_compiles() {
    let mut count = 0;
    for page in pages() {
        for (words, source) in blocks(&read(&page)) {
            let Some(marker) = words.iter().position(|&word| word == "regatta") else { continue };
            if let Err(faults) = Explanation::of_text(&source, &options(&words[marker + 1..])) {
                panic!("in an example of {page}, {}", describe(&source, &faults[0]));
            }
            count += 1;
        }
    }
    assert!(count >= 4, "found only {count} examples");
}

#[test]
fn the_first_kernel_gives_the_buffer_that_its_page_shows() {
    let page = read("first-kernel.md");
    let blocks = blocks(&page);
    let block = |language| &blocks.iter().find(|(words, _)| words[0] == language).unwrap().1;
    let outcome = run(block("llvm"), &Options::default(), &Launch::parse(block("json")).unwrap());
    let buffer = serde_json::to_string(&outcome.buffers[0]).unwrap();
    assert!(page.contains(&format!("`{buffer}`")), "{buffer}");
}

fn live_example(page: &str) -> String {
    blocks(&read(page)).into_iter().find(|(words, _)| words.contains(&"regatta")).unwrap().1
}

#[test]
fn the_walks_go_as_they_say() {
    let report = |source: &str, words: &[&str]| {
        Explanation::of_text(source, &options(words)).unwrap().report().functions.remove(0)
    };
    let mix = live_example("watch-a-pass.md");
    assert_eq!(report(&mix, &["allocator=color"]).vgprs.used, 4);
    assert!(assembly(&mix, &options(&["allocator=color", "max-vgprs=3"])).contains("; spill %at"));

    let sums = live_example("spills.md");
    assert!(assembly(&sums, &options(&["max-vgprs=4"])).contains("; spill %early"));
    assert_eq!(report(&sums, &["max-vgprs=4"]).spills.in_loops, 0);
    let early = sums.lines().find(|line| line.contains("%early =")).unwrap();
    let moved = sums.replace(early, "").replace("done:", &format!("done:\n{early}"));
    assert_eq!(report(&moved, &["max-vgprs=4"]).spills.stores, 0);
    assert!(report(&live_example("comparing.md"), &["allocator=fast"]).spills.in_loops > 0);

    let column = live_example("profile-a-kernel.md");
    let conflicts = |source: &str| {
        let explanation = Explanation::new(source, &Options::default()).unwrap();
        let launch = source.lines().next().unwrap().strip_prefix("; Launch:").unwrap();
        run_in_view(&explanation.function(0).unwrap(), launch).unwrap().profile.totals.bank_conflicts
    };
    assert_eq!([conflicts(&column), conflicts(&column.replace("128,", "132,"))], [124, 0]);

    let code = live_example("ci.md");
    assert_eq!([&code, &code.replace("vmcnt(1)", "vmcnt(0)")].map(|code| report(code, &[]).findings.len()), [1, 0]);
}

#[test]
fn every_page_is_in_the_contents() {
    let contents = read("SUMMARY.md");
    for page in pages().iter().filter(|page| *page != "SUMMARY.md") {
        assert!(contents.contains(&format!("]({page})")), "SUMMARY.md lacks {page}");
    }
}

/// The book is published without the rest of the repository, so a relative link must stay inside it.
#[test]
fn every_link_leads_to_a_page() {
    let pages = pages();
    for page in &pages {
        let outside_code: String = read(page).split('`').step_by(2).collect();
        for link in outside_code.split("](").skip(1) {
            let target = link.split([')', '#']).next().unwrap();
            let is_known = target.is_empty() || target.starts_with("https://") || pages.iter().any(|it| it == target);
            assert!(is_known, "{page} links to {target}");
        }
    }
}

fn event_tables() -> String {
    let kinds: Vec<&Kind> = trace::kinds().collect();
    let mut tables = String::new();
    for pass in kinds.chunk_by(|a, b| a.pass() == b.pass()) {
        write!(tables, "\n## {}\n\n| Kind | Level | Fields | Sentence |\n|---|---|---|---|\n", pass[0].pass()).unwrap();
        for Kind { name, level, fields, sentence } in pass {
            let level = format!("{level:?}").to_lowercase();
            let fields: Vec<_> = fields.iter().map(|field| format!("`{field}`")).collect();
            let sentence = sentence.replace('|', "\\|").replace('<', "&lt;");
            writeln!(tables, "| `{name}` | {level} | {} | {sentence} |", fields.join(", ")).unwrap();
        }
    }
    tables
}

#[test]
fn the_list_of_events_is_the_compilers_own() {
    let page = read("events.md");
    let (introduction, _) = page.split_once("-->\n").expect("a comment marks where the tables start");
    let wanted = format!("{introduction}-->\n{}", event_tables());
    if std::env::var_os("BLESS").is_some() {
        fs::write(path("events.md"), wanted).unwrap();
    } else {
        assert!(page == wanted, "docs/events.md is out of date; run `BLESS=1 cargo test --test suite manual`");
    }
}
