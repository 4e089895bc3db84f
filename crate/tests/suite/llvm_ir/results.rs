//! Results and arguments that do not fit in registers.

use regatta::Options;
use regatta::sim::Launch;

use super::language::kernel;
use super::run_everywhere;
use crate::support::{assembly, buffer, simulate, words};

#[test]
fn large_results_come_back_through_direct_indirect_and_recursive_calls() {
    for (ty, element) in [("[33 x i8]", "i8"), ("[300 x i16]", "i16"), ("[17 x i64]", "i64")] {
        let callee = format!(
            "define {ty} @f({element} %x, {ty} %old) {{
              %is_last = icmp eq {element} %x, 0
              br i1 %is_last, label %last, label %deeper
            last:
              ret {ty} %old
            deeper:
              %less = sub {element} %x, 1
              %inner = call {ty} @f({element} %less, {ty} %old)
              %sum = extractvalue {ty} %inner, 16
              %more = add {element} %sum, %x
              %new = insertvalue {ty} %inner, {element} %more, 16
              ret {ty} %new
            }}"
        );
        let body = format!(
            "%wide = zext i32 %id to i128\n%x = trunc i128 %wide to {element}
            %first = call {ty} @f({element} %x, {ty} zeroinitializer)
            %is_never = icmp eq i32 %id, 99\n%target = select i1 %is_never, ptr null, ptr @f
            %second = call {ty} %target({element} 4, {ty} %first)
            %a = extractvalue {ty} %first, 16\n%b = extractvalue {ty} %second, 16
            %sum = add {element} %a, %b\n%all = zext {element} %sum to i128\n%r = trunc i128 %all to i32"
        );
        assert_eq!(run_everywhere(&kernel(&callee, &body), 4, &[0; 4]), [10, 12, 16, 22], "{ty}");
    }
}

#[test]
fn a_very_wide_integer_is_a_result_like_any_other() {
    let callee = "define i1100 @f(i32 %x) {\n%r = zext i32 %x to i1100\n%s = shl i1100 %r, 1090\nret i1100 %s\n}";
    let body = "%all = call i1100 @f(i32 %id)\n%top = lshr i1100 %all, 1088\n%r = trunc i1100 %top to i32";
    assert_eq!(run_everywhere(&kernel(callee, body), 3, &[0; 3]), [0, 4, 8]);
}

/// The places are those in llc's code for the same function.
#[test]
fn the_address_of_a_large_result_is_a_hidden_first_argument() {
    let callee = "define {[33 x i8], i32} @f(i32 inreg %a, i32 %b) {
          %r = insertvalue {[33 x i8], i32} poison, i32 %b, 1\nret {[33 x i8], i32} %r\n}";
    let body = "%all = call {[33 x i8], i32} @f(i32 inreg 5, i32 %id)\n%r = extractvalue {[33 x i8], i32} %all, 1";
    let code = "s_waitcnt vmcnt(0) lgkmcnt(0)\nv_add_u32 v1, s0, v1\nscratch_store_dword v0, v1, off offset:36
        s_waitcnt vmcnt(0)\ns_setpc_b64 s[30:31]";
    let text = assembly(&kernel(callee, body), &Options::default()).replace("\nf:\n", &format!("\nf:\n{code}\n"));
    assert_eq!(words(&simulate(&text, &Launch::new("k", 1, 3, vec![buffer([0; 3])])), 0), [5, 6, 7]);

    let by_hand = "%room = alloca [10 x i32], addrspace(5)\ncall void @f(ptr addrspace(5) %room, i32 inreg 5, i32 %id)
        %field = getelementptr i8, ptr addrspace(5) %room, i32 36\n%r = load i32, ptr addrspace(5) %field";
    assert_eq!(run_everywhere(&kernel(callee, by_hand), 3, &[9; 3]), [0, 1, 2]);
}

#[test]
fn a_function_may_have_variable_arguments_that_it_never_reads() {
    let callee = "define i32 @f(i32 %x, ...) {\n%r = add i32 %x, 5\nret i32 %r\n}";
    let body = "%r = call i32 (i32, ...) @f(i32 %id, double 1.0, [40 x i32] zeroinitializer)";
    assert_eq!(run_everywhere(&kernel(callee, body), 2, &[0; 2]), [5, 6]);
}
