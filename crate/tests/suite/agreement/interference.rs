//! The interference graph: its replay follows the trace, and its scopes hold what is live there.

use regatta::Options;
use regatta::report::{Explanation, NodeId, Subject};
use regatta::trace::{Level, antidep, color};
use regatta::views::FileName;
use regatta::views::replay::NodeState;
use regatta::views::scope::{GraphFilter, Scope};

use super::for_each_compile;
use crate::gallery::example;

fn explain(name: &str) -> (String, Explanation) {
    let sample = example(name);
    let explanation = Explanation::new(&sample.source, &Options { trace: Level::Step, ..sample.options }).unwrap();
    (sample.source, explanation)
}

fn all(subject: &Subject) -> Vec<NodeId> {
    (0..subject.nodes().len()).collect()
}

fn vgprs(scope: Scope, line: Option<u32>) -> GraphFilter {
    GraphFilter { file: Some(FileName::Vgprs), scope, line, ..GraphFilter::default() }
}

#[test]
fn each_step_follows_the_trace_and_no_neighbours_share_a_register() {
    for_each_compile(|explanation, name| {
        for subject in explanation.functions() {
            let (steps, mut edges) = (subject.steps(&all(&subject)), Vec::new());
            subject.visit_edges(&all(&subject), &mut |a, b| edges.push((a, b)));
            // Each look plays the trace from its start, so a long one is sampled.
            for &step in steps.iter().rev().step_by(steps.len() / 16 + 1) {
                let (before, after) = (subject.lots(Some(step - 1)), subject.lots(Some(step)));
                for &(a, b) in &edges {
                    let shared = after[a].regs.iter().find(|reg| reg.is_some() && after[b].regs.contains(reg));
                    assert_eq!(shared, None, "{name}, event {step}: {} and {}", subject.name(a), subject.name(b));
                }
                let event = &explanation.compilation().unwrap().trace.events[step];
                let mut said = Vec::new();
                for field in &event.fields {
                    if let regatta::trace::Field::Regs(regs) = field {
                        said.extend(regs.iter().map(Some));
                    }
                }
                for (old, new) in before.iter().zip(&after) {
                    let mut gained = new.regs.iter().filter(|reg| reg.is_some() && !old.regs.contains(reg));
                    assert!(gained.all(|reg| said.contains(reg)), "{name}, event {step}");
                    assert!(old.state != NodeState::Spilled || new == old, "{name}, event {step}");
                }
                let rows = subject.graph_rows(&GraphFilter::default(), Some(step), 1, 4).rows;
                for (row, lot) in rows.iter().zip(&after) {
                    assert_eq!(row.cells[1], lot.text(), "{name}, event {step}");
                    assert_eq!(row.cells[2] == "yes", lot.state == NodeState::Spilled, "{name}, event {step}");
                }
            }
        }
    });
}

#[test]
fn the_last_step_is_the_result_but_for_the_renames_that_are_announced() {
    for_each_compile(|explanation, name| {
        let events = &explanation.compilation().unwrap().trace.events;
        let mut faults = Vec::new();
        for subject in explanation.functions() {
            let (lots, renamed) = (subject.lots(Some(usize::MAX)), subject.renamed());
            assert!(renamed.is_empty() || events.iter().any(|event| event.is::<antidep::Break>()), "{name}");
            for (id, (node, lot)) in subject.nodes().iter().zip(&lots).enumerate() {
                let is_ringed = !node.is_spilled || lot.state == NodeState::Spilled;
                // A value that arrives in a fixed register is copied to the allocator's, and an idle copy has no code.
                let is_copied_to =
                    |reg| subject.segments().iter().any(|range| range.node == Some(id) && range.reg == reg);
                let is_at_home = lot.regs[0]
                    .zip(node.home)
                    .is_none_or(|(given, home)| given == home || renamed.contains_key(&id) || is_copied_to(given));
                if !is_ringed || !is_at_home || lot.state == NodeState::Pushed {
                    faults.push(format!(
                        "{}: {lot:?}, but {:?}, spilled: {}",
                        subject.name(id),
                        node.home,
                        node.is_spilled
                    ));
                }
            }
        }
        assert!(faults.is_empty(), "{name}: {faults:#?}");
    });
}

#[test]
fn no_neighbours_share_a_register_in_the_result() {
    for_each_compile(|explanation, name| {
        for subject in explanation.functions() {
            let lots = subject.lots(None);
            subject.visit_edges(&all(&subject), &mut |a, b| {
                let shared = lots[a].regs.iter().find(|reg| reg.is_some() && lots[b].regs.contains(reg));
                assert_eq!(shared, None, "{name}: {} and {}", subject.name(a), subject.name(b));
            });
            for (node, lot) in subject.nodes().iter().zip(&lots) {
                assert!(lot.regs[0].is_none() || lot.regs[0] == node.home, "{name}");
            }
        }
    });
}

#[test]
fn the_spill_of_a_phi_that_structurization_made_is_its_own() {
    let options = Options { allocator: regatta::Allocator::Fast, ..Options::default() };
    let report = Explanation::new(&example("structurize-search").source, &options).unwrap().report();
    // The comparison dies in its block. What leaves the loop is the phi that gathers its bits.
    let spilled: Vec<&str> = report.functions[0].spills.list.iter().map(|spill| &*spill.value).collect();
    assert!(spilled.iter().any(|name| name.starts_with("%smaller'")) && !spilled.contains(&"%smaller"), "{spilled:?}");
}

#[test]
fn colouring_leaves_each_value_in_a_register_or_spilled() {
    let (_, explanation) = explain("color-spill");
    let subject = explanation.function(0).unwrap();
    let done = explanation.compilation().unwrap().trace.events.iter().rposition(|event| event.is::<color::Done>());
    for row in subject.graph_rows(&vgprs(Scope::All, None), done, 1, usize::MAX).rows {
        let is_spilled = subject.nodes()[row.value.unwrap()].is_spilled;
        assert_eq!((row.cells[1] == "-", row.cells[2] == "yes"), (is_spilled, is_spilled), "{row:?}");
        assert!(is_spilled || row.cells[0] != "%cold");
    }
}

#[test]
fn the_table_says_what_antidep_renamed() {
    let (_, explanation) = explain("antidep-latency");
    let subject = explanation.function(0).unwrap();
    let table = |event| subject.graph_rows(&vgprs(Scope::All, None), event, 1, usize::MAX).rows;
    assert!(!subject.renamed().is_empty());
    for (given, result) in table(Some(usize::MAX)).iter().zip(table(None)) {
        let expected = if given.cells[1] == result.cells[1] { "no".into() } else { format!("was {}", given.cells[1]) };
        assert_eq!(result.cells[5], expected);
    }
}

#[test]
fn a_scope_holds_what_is_live_there() {
    let (source, explanation) = explain("color-spill");
    let subject = explanation.function(0).unwrap();
    let line = source.lines().position(|line| line.contains("v_add3_u32")).map(|at| at as u32 + 1);
    let names = |scope| {
        let mut names: Vec<_> = subject.excerpt(&vgprs(scope, line)).nodes.iter().map(|&id| subject.name(id)).collect();
        names.sort();
        names.join(" ")
    };
    assert_eq!(names(Scope::Cursor), "%at %cold %colder %next %r");
    assert_eq!(names(Scope::Loop), "%acc %at %cold %colder %mixed %next %step");
    assert_eq!(names(Scope::Peak), "%acc %at %cold %colder %mixed %step");
    assert_eq!(names(Scope::Auto), names(Scope::All));
}

#[test]
fn the_picture_and_the_table_have_the_same_nodes_and_edges_in_every_scope() {
    let (_, explanation) = explain("mandelbrot");
    let subject = explanation.function(0).unwrap();
    for scope in [Scope::Peak, Scope::Cursor, Scope::Loop, Scope::All] {
        let [unfolded, folded] = [false, true].map(|is_folded| {
            let filter = GraphFilter { is_folded, ..vgprs(scope, Some(60)) };
            let rows = subject.graph_rows(&filter, None, 1, usize::MAX).rows;
            let layout = subject.lay_out(filter);
            assert_eq!(rows.len(), layout.nodes.len());
            assert_eq!(
                rows.iter().map(|row| row.cells[3].parse::<usize>().unwrap()).sum::<usize>(),
                2 * layout.edge_count
            );
            rows.len()
        });
        assert!(folded > 0 && (folded < unfolded || scope != Scope::All), "{scope:?}");
    }
}
