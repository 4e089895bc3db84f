//! Inputs whose work would grow with a square, or which no GPU could load, are mended or refused with their cause.

use regatta::report::Explanation;
use regatta::sim::Launch;
use regatta::{Allocator, Options};

use crate::support::{assembly, buffer, options, simulate, words};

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
    assert!(refusal(&with_stack(131_056), &options(Allocator::Ssa, 4)).contains("the limit is 131056"));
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
fn color_joins_every_link_of_a_long_chain_of_copies() {
    let update = |at| {
        format!("%t{at} = v_add_u32 {at}, %a\n%c{at} = copy %x{at}\n%x{} = v_dot4c_i32_i8 %a, %t{at}, %c{at}", at + 1)
    };
    let source = format!(
        "kernel k(%out: u32*)\n%at = v_lshlrev_b32 2, %tid\n%a = global_load_dword %at, %out\n%x0 = v_mov_b32 0\n{}
         global_store_dword %at, %x1500, %out",
        lines(1500, update)
    );
    let launch = Launch::new("k", 1, 1, vec![buffer([1])]);
    let text = assembly(&source, &options(Allocator::Color, None));
    assert_eq!(text.matches("v_mov_b32").count(), 1);
    let expected: i32 = (1..=1500).map(|term: i32| i32::from(term as i8)).sum();
    assert_eq!(words(&simulate(&text, &launch), 0), [expected as u32]);
}

#[test]
fn a_divergent_switch_whose_cases_fall_through_in_any_order_keeps_few_masks() {
    for cases in [200, 1500] {
        let arm = |at: usize| {
            let earlier =
                if at.is_multiple_of(5) { String::new() } else { format!(", [ %t{}, %case{} ]", at - 1, at - 1) };
            let next = if at % 5 == 4 { "join".into() } else { format!("case{}", at + 1) };
            format!(
                "case{at}:\n%u{at} = phi i32 [ %v, %entry ]{earlier}\n%t{at} = xor i32 %u{at}, {}\nbr label %{next}",
                at * at
            )
        };
        let source = format!(
            "define amdgpu_kernel void @k(ptr addrspace(1) %out) {{\nentry:\n%id = call i32 @llvm.amdgcn.workitem.id.x()
             %p = getelementptr i32, ptr addrspace(1) %out, i32 %id\n%v = load i32, ptr addrspace(1) %p
             switch i32 %v, label %join [\n{}]\n{}join:\n%r = phi i32 [ -1, %entry ]{}
             store i32 %r, ptr addrspace(1) %p\nret void\n}}",
            lines(cases + 50, |value| format!("i32 {value}, label %case{}", 37 * value % cases)),
            lines(cases, arm),
            lines(cases / 5, |group| format!(", [ %t{0}, %case{0} ]", 5 * group + 4)),
        );
        let text = assembly(&source, &Options::default());
        assert!(!text.contains("v_writelane"), "{cases} cases spill");
        let inputs = (0..64).map(|lane| lane * (cases as u32 + 100) / 64);
        let result = |value: u32| {
            let first = 37 * value % cases as u32;
            if value < cases as u32 + 50 { (first..=first / 5 * 5 + 4).fold(value, |t, at| t ^ (at * at)) } else { !0 }
        };
        let launch = Launch::new("k", 1, 64, vec![buffer(inputs.clone())]);
        assert_eq!(words(&simulate(&text, &launch), 0), Vec::from_iter(inputs.map(result)));
    }
}

#[test]
fn a_graph_too_large_to_draw_keeps_the_values_at_its_peak() {
    let passing = lines(12_000, |at| format!("%p{at} = keep\nkeep %p{at}"));
    let explanation =
        Explanation::new(&holding(200, &passing).replacen("\n", "\n.workgroup 64\n", 1), &Options::default()).unwrap();
    let dot = explanation.dot();
    assert!(explanation.dot_is_cut() && dot.contains("%v199"));
    assert_eq!(dot.matches(" -- ").count(), 201 * 200 / 2);
}

#[test]
fn a_variable_that_is_no_longer_followed_says_so() {
    let source = format!("kernel k\n{}keep %tid", lines(513, |at| format!("debug_value x{at}, %tid")));
    let text = assembly(&source, &Options::default());
    assert!(text.contains("; x0 = (unavailable)") && !text.contains("; x1 = (unavailable)"), "{text}");
}
