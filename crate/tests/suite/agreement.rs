//! The views of one compile agree with the code and with each other, for the examples and for random programs.
//! `REGATTA_SUITES` may name a folder, whose kernels of up to 20 kB are then checked too.

mod interference;

use regatta::Options;
use regatta::report::{Explanation, Subject};
use regatta::target::syntax::parse_register;
use regatta::trace::Level;
use regatta::views::selection::{Selection, Target};

use crate::gallery::{example, examples_for_gpu, samples};
use crate::generated::{Amount, random_program};
use crate::support::{ALLOCATORS, options};

/// Calls `check` with a name for the case, under each allocator.
fn for_each_compile(check: impl Fn(&Explanation, &str)) {
    let examples = examples_for_gpu().into_iter().filter(|sample| sample.source.len() < 8000);
    let suites = std::env::var("REGATTA_SUITES").map(|folder| samples(&folder));
    assert!(!suites.as_ref().is_ok_and(Vec::is_empty), "REGATTA_SUITES holds no kernel");
    let examples = examples.chain(suites.into_iter().flatten().filter(|sample| sample.source.len() < 20_000));
    let examples = examples.map(|sample| (sample.name, sample.source, sample.options));
    let random = Amount::wanted("4").seeds.take(10_000);
    let random = random.map(|seed| (format!("seed {seed}"), random_program(seed), Options::default()));
    for (name, source, own) in examples.chain(random) {
        for allocator in ALLOCATORS {
            let explanation = Explanation::new(&source, &Options { allocator, trace: Level::Step, ..own.clone() });
            // A cap that suits one allocator may be too tight for another.
            let explanation = explanation
                .or_else(|_| Explanation::new(&source, &Options { trace: Level::Step, ..options(allocator, None) }))
                .unwrap();
            check(&explanation, &format!("{name} under {allocator:?}"));
        }
    }
}

fn explain(name: &str) -> (String, Explanation) {
    let sample = example(name);
    let explanation = Explanation::new(&sample.source, &sample.options).unwrap();
    (sample.source, explanation)
}

fn line_of(text: &str, part: &str) -> u32 {
    text.lines().position(|line| line.contains(part)).unwrap_or_else(|| panic!("no {part} in\n{text}")) as u32 + 1
}

fn at_operand(explanation: &Explanation, line: u32, name: &str, occurrence: usize) -> Selection {
    explanation.select(&Target::Assembly { line, name: Some(name.into()), occurrence }).unwrap()
}

fn block_name(subject: &Subject, selection: &Selection) -> String {
    subject.flow().blocks.into_iter().find(|block| Some(block.id) == selection.block).unwrap().name
}

#[test]
fn the_longest_bar_is_the_final_peak_and_within_the_registers_used() {
    for_each_compile(|explanation, name| {
        let rows = explanation.assembly_rows(0, usize::MAX).rows;
        for (index, report) in explanation.report().functions.iter().enumerate() {
            let own = || rows.iter().filter(|row| row.function == Some(index));
            let bars = [own().filter_map(|row| row.vgprs).max(), own().filter_map(|row| row.sgprs).max()];
            assert_eq!(bars, [Some(report.vgprs.final_peak), Some(report.sgprs.final_peak)], "{name}");
            assert!(
                report.vgprs.final_peak <= report.vgprs.used && report.sgprs.final_peak <= report.sgprs.used,
                "{name}"
            );
        }
    });
}

#[test]
fn the_ranges_at_a_line_are_as_many_as_its_bar_says() {
    for_each_compile(|explanation, name| {
        let rows = explanation.assembly_rows(0, usize::MAX).rows;
        for subject in explanation.functions() {
            let first = subject.report().assembly_line as usize - 1;
            for index in 0..subject.columns().len() {
                let here = subject.segments().iter().filter(|segment| segment.lines.contains(&index));
                let regs: std::collections::BTreeSet<_> = here.map(|segment| segment.reg).collect();
                let vgprs = regs.iter().filter(|reg| reg.is_vector()).count() as u16;
                assert!(rows[first + index].vgprs.is_none_or(|bar| bar == vgprs), "{name}, line {}", first + index + 1);
            }
        }
    });
}

#[test]
fn a_register_at_an_operand_leads_to_a_value_whose_range_is_there() {
    for_each_compile(|explanation, name| {
        let lines: Vec<&str> = explanation.text().lines().collect();
        for subject in explanation.functions() {
            let first = subject.report().assembly_line as usize - 1;
            for index in 1..subject.columns().len() {
                let code = lines[first + index].split(';').next().unwrap();
                let words: Vec<&str> = code.split([' ', ',', '-', '|', '(', ')']).collect();
                for (position, word) in words.iter().enumerate().filter(|(_, word)| word.starts_with('v')) {
                    let Some(regs) = parse_register(word).filter(|regs| regs.size == 1 && regs.first.is_vector())
                    else {
                        continue;
                    };
                    let occurrence = words[..position].iter().filter(|earlier| *earlier == word).count();
                    let selection = at_operand(explanation, (first + index + 1) as u32, word, occurrence);
                    let is_result = position == 1 || words[position - 1].starts_with("v_dual_");
                    // Swaps aside, only the first operand of an opcode can be a vector result; a source is held from the line before.
                    let is_there = |lines: &std::ops::Range<usize>| {
                        lines.contains(&(index - 1))
                            || ((is_result || code.contains("v_swap")) && lines.contains(&index))
                    };
                    let touching = subject
                        .segments()
                        .iter()
                        .filter(|segment| segment.reg == regs.first && is_there(&segment.lines));
                    let held: Vec<_> = touching.filter_map(|segment| segment.node).collect();
                    // An `undef` leads to its instruction, and code that no lane can reach reads nothing.
                    if selection.title.starts_with('%') && !held.is_empty() {
                        assert!(
                            held.contains(&selection.values[0]),
                            "{name}: {word} in `{code}` is {}, not {:?}",
                            selection.title,
                            held.iter().map(|&node| subject.name(node)).collect::<Vec<_>>()
                        );
                    }
                }
            }
        }
    });
}

#[test]
fn a_line_of_assembly_leads_to_a_block_that_is_shown_and_to_its_source() {
    for_each_compile(|explanation, name| {
        for subject in explanation.functions() {
            let shown: Vec<u32> = subject.flow().blocks.iter().map(|block| block.id).collect();
            for column in subject.columns() {
                let target = Target::Assembly { line: column.number, name: None, occurrence: 0 };
                let selection = explanation.select(&target).unwrap();
                assert!(shown.contains(&selection.block.unwrap()), "{name}, line {}", column.number);
                if let ([line], [_], false) =
                    (&selection.source_lines[..], &selection.assembly_lines[..], selection.values.is_empty())
                    && column.mark.is_none()
                {
                    let back = explanation.select(&Target::Source { line: *line, name: None }).unwrap();
                    assert!(
                        back.source_lines.contains(line) && shown.contains(&back.block.unwrap()),
                        "{name}, line {line}"
                    );
                }
            }
        }
    });
}

#[test]
fn the_same_register_twice_in_a_line_leads_to_two_values() {
    let source = "kernel k(%out: u32*)\n%at = v_lshlrev_b32 2, %tid\nglobal_store_dword %at, %at, %out";
    let explanation = Explanation::new(source, &Options::default()).unwrap();
    let line = line_of(explanation.text(), "v_lshlrev_b32_e32 v0, 2, v0");
    assert_eq!([0, 1].map(|occurrence| at_operand(&explanation, line, "v0", occurrence).title), ["%at", "%tid"]);
}

#[test]
fn a_folded_value_says_that_it_has_no_code() {
    let (source, explanation) = explain("brighten");
    let says_so = |name: &str| {
        let target = Target::Source { line: line_of(&source, &format!("{name} =")), name: Some(name.into()) };
        explanation.select(&target).unwrap().details.concat().contains("has no instruction of its own")
    };
    assert_eq!(["%green", "%warm"].map(says_so), [true, false]);
}

#[test]
fn a_phi_has_a_range_under_its_own_name() {
    let (source, explanation) = explain("mandelbrot");
    let name = Some("%steps.0.lcssa".into());
    let phi =
        explanation.select(&Target::Source { line: line_of(&source, "%steps.0.lcssa ="), name }).unwrap().values[0];
    let subject = explanation.function(0).unwrap();
    let range = subject.segments().iter().find(|segment| segment.node == Some(phi)).unwrap();
    assert_eq!(Some(range.reg), subject.nodes()[phi].home);
}

#[test]
fn a_line_of_the_input_leads_to_its_own_block_though_that_was_merged() {
    let (source, explanation) = explain("structurize-if-else");
    let label = line_of(&source, "triple:");
    for line in [label, label + 1] {
        let selection = explanation.select(&Target::Source { line, name: None }).unwrap();
        assert_eq!(block_name(&explanation.function(0).unwrap(), &selection), "triple");
    }
    let (source, explanation) = explain("mandelbrot");
    let subject = explanation.function(0).unwrap();
    for (line, _) in (1..).zip(source.lines()).filter(|(_, text)| text.contains(" br i1 ")) {
        let block = explanation.select(&Target::Source { line, name: None }).unwrap().block;
        assert!(subject.flow().blocks.iter().any(|shown| Some(shown.id) == block && !shown.is_mask), "line {line}");
    }
}

#[test]
fn a_dpp_refusal_names_and_lights_its_culprit() {
    let (source, explanation) = explain("dpp-refused");
    let selection = explanation.select(&Target::Source { line: line_of(&source, "%d = v_mov"), name: None }).unwrap();
    let culprit = line_of(&source, "v_add3_u32");
    assert!(
        selection.details[1].contains(&format!("v_add3_u32 %d, %r3, %r4 on line {culprit}. To fuse it,")),
        "{selection:?}"
    );
    assert!(selection.source_lines.contains(&culprit));
    assert!(selection.assembly_lines.contains(&line_of(explanation.text(), "v_add3_u32")));

    let off = Explanation::new(&source, &Options { dpp_combine: false, ..Options::default() }).unwrap();
    let reasons: Vec<_> =
        off.report().functions.remove(0).dpp.into_iter().map(|outcome| outcome.reason.unwrap()).collect();
    assert_eq!(reasons, ["DPP combine is off"; 4]);
}
