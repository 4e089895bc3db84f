//! Inputs whose work would grow with a square, or which no GPU could load, are refused with their cause.

use regatta::{Allocator, Options};

use crate::support::{assembly, options};

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

#[track_caller]
fn refusal(source: &str, options: &Options) -> String {
    let Err(faults) = regatta::compile(source, options) else { panic!("it compiled") };
    format!("{}; {}", faults[0].message, faults[0].remedy)
}

/// Holds so many values while it does something else.
fn holding(count: usize, meanwhile: &str) -> String {
    let (make, spend) = (lines(count, |at| format!("%v{at} = keep")), lines(count, |at| format!("keep %v{at}")));
    format!("kernel k(%n: u32)\n{make}{meanwhile}{spend}")
}

#[test]
fn a_lane_has_no_more_scratch_than_the_hardware_can_give() {
    let with_stack = |bytes: u32| holding(8, "").replacen('\n', &format!("\n.stack {bytes}\n"), 1);
    assert!(assembly(&with_stack(131_056), &Options::default()).contains("private_segment_fixed_size 131056"));
    assert!(refusal(&with_stack(131_056), &options(Allocator::Ssa, 4)).contains("a lane can have 131056"));
    let chain = "kernel k\n.stack 70000\ncall @f\nfunction f\n.stack 70000\nret";
    assert!(refusal(chain, &Options::default()).contains("140000 bytes of scratch"));
}

#[test]
fn loops_nest_only_so_deep() {
    let heads = lines(4100, |level| format!("head{level}:\ns_sleep 1"));
    let tails =
        lines(4100, |level| format!("s_cmp_eq_u32 %n, 0\nbr scc, head{}, out{level}\nout{level}:", 4099 - level));
    let source = format!("kernel k(%n: u32)\ns_sleep 1\n{heads}{tails}s_sleep 1");
    assert!(refusal(&source, &Options::default()).contains("nested more than 4096 deep"));

    let heads = lines(4100, |level| format!("br label %head{level}\nhead{level}:"));
    let tails = lines(4100, |level| format!("br i1 %c, label %head{}, label %out{level}\nout{level}:", 4099 - level));
    let source = format!("define void @f(i1 %c) {{\n{heads}{tails}ret void\n}}");
    assert!(refusal(&source, &Options::default()).contains("nested more than 4096 deep"));
}

#[test]
fn many_values_cannot_live_across_many_blocks() {
    let source = holding(6000, &lines(6000, |at| format!("block{at}:\ns_sleep 1")));
    assert!(refusal(&source, &Options::default()).contains("too many values live across too many blocks"));
}

#[test]
fn a_graph_too_large_for_color_is_left_to_ssa() {
    let source = holding(6000, "");
    assert!(refusal(&source, &options(Allocator::Color, None)).contains("use the `ssa` allocator"));
    assembly(&source, &Options::default());
}

#[test]
fn a_variable_that_is_no_longer_followed_says_so() {
    let source = format!("kernel k\n{}keep %tid", lines(513, |at| format!("debug_value x{at}, %tid")));
    let text = assembly(&source, &Options::default());
    assert!(text.contains("; x0 = (unavailable)") && !text.contains("; x1 = (unavailable)"), "{text}");
}
