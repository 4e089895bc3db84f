//! Where arguments go. One side of each call is written in assembly, with the places that LLVM uses.

use regatta::Options;
use regatta::sim::Launch;

use super::language::{check, kernel};
use crate::support::{assembly, buffer, simulate, words};

/// Calls a function whose instructions are `code`, and gives the `%r` of three lanes.
#[track_caller]
fn call_assembly(body: &str, code: &str) -> Vec<u32> {
    // The body that is replaced reserves the registers and the stack.
    let callee = "define i32 @f([128 x i32] %all) {\n%r = extractvalue [128 x i32] %all, 30\nret i32 %r\n}";
    let text = assembly(&kernel(callee, body), &Options::default());
    let text = text.replace("\nf:\n", &format!("\nf:\ns_waitcnt vmcnt(0) lgkmcnt(0)\n{code}\ns_setpc_b64 s[30:31]\n"));
    words(&simulate(&text, &Launch::new("k", 1, 3, vec![buffer([0; 3])])), 0)
}

fn stack_word(offset: u32) -> String {
    format!("scratch_load_dword v0, off, s32 offset:{offset}\ns_waitcnt vmcnt(0)")
}

const OBJECT: &str = "%object = alloca [80 x i32], addrspace(5)\nstore i32 %id, ptr addrspace(5) %object
    %last = getelementptr i32, ptr addrspace(5) %object, i32 79\nstore i32 7, ptr addrspace(5) %last";

#[test]
fn a_byval_argument_is_a_copy_on_the_stack() {
    let body = format!(
        "{OBJECT}\n%r = call i32 @f(ptr addrspace(5) byval(i8) %last, ptr addrspace(5) byval([80 x i32]) align 16 %object,
        i32 5, [30 x i32] poison, i32 6, ptr addrspace(5) byval({{}}) %last, ptr addrspace(5) byval(i32) %last)"
    );
    assert_eq!(call_assembly(&body, ""), [5; 3]);
    for (offset, expected) in [(16, [0, 1, 2]), (332, [7; 3]), (336, [6; 3]), (344, [7; 3])] {
        assert_eq!(call_assembly(&body, &stack_word(offset)), expected, "{offset}");
    }
    // The callee is called with plain numbers in the places of the copy and of `%x`.
    let callee = "define i32 @f(ptr addrspace(5) byval([2 x i32]) %p, i32 %x) {
        %q = getelementptr i32, ptr addrspace(5) %p, i32 1\n%y = load i32, ptr addrspace(5) %q\n%r = add i32 %x, %y\nret i32 %r\n}";
    check(callee, "%r = call i32 @f(i32 %id, [30 x i32] poison, i32 1, i32 50)", |id| id + 50);
}

#[test]
fn a_byval_argument_is_aligned_and_can_be_passed_on() {
    let callees = "define i32 @f(ptr addrspace(5) byval([80 x i32]) align 64 %p) {
          %bits = ptrtoint ptr addrspace(5) %p to i32\n%low = and i32 %bits, 63
          %x = call i32 @g(ptr addrspace(5) byval([80 x i32]) %p)\n%y = call i32 @g(ptr addrspace(5) %p)
          %sum = add i32 %x, %y\n%r = add i32 %sum, %low\nret i32 %r
        }
        define i32 @g(ptr addrspace(5) byval([80 x i32]) %p) {
          %x = load i32, ptr addrspace(5) %p\nstore i32 999, ptr addrspace(5) %p\nret i32 %x
        }";
    let body = format!(
        "{OBJECT}\nstore volatile i8 0, ptr addrspace(5) %other\n%r = call i32 @f(ptr addrspace(5) byval([80 x i32]) align 64 %object)"
    );
    let body = format!("%other = alloca i8, addrspace(5)\n{body}");
    check(callees, &body, |id| 2 * id);
    let external = kernel("declare i32 @f(ptr addrspace(5))", &body);
    assert!(regatta::compile(&external, &Options::default()).unwrap_err()[0].message.contains("more than 16 bytes"));
}

#[test]
fn inreg_holds_after_any_number_of_arguments() {
    assert_eq!(call_assembly("%r = call i32 @f([32 x i32] poison, i32 inreg 9)", "v_mov_b32 v0, s0"), [9; 3]);
    let callee = "define i32 @f([32 x i32] %a, i32 inreg %b) {\nret i32 %b\n}";
    check(callee, "%r = call i32 @f(i32 inreg 9)", |_| 9);
}

#[test]
fn wide_integers_are_extended_as_their_attribute_says() {
    let body = |extension| {
        format!(
            "%n = sub i32 0, %id\n%s = sext i32 %n to i64\n%t = trunc i64 %s to i40\n%r = call i32 @f(i40 {extension} %t)"
        )
    };
    assert_eq!(call_assembly(&body("zeroext"), "v_mov_b32 v0, v1"), [0, 0xff, 0xff]);
    assert_eq!(call_assembly("%r = call i32 @f(i40 signext -2)", "v_mov_b32 v0, v1"), [u32::MAX; 3]);
}

#[test]
fn buffer_pointers_pass_their_resources_before_their_offsets() {
    let body = "%p = inttoptr <2 x i64> <i64 u0x100000002, i64 u0x300000004> to <2 x ptr addrspace(7)>
        %r = call i32 @f(<2 x ptr addrspace(7)> %p)";
    for (register, expected) in [(0, 1), (4, 3), (8, 2), (9, 4)] {
        assert_eq!(call_assembly(body, &format!("v_mov_b32 v0, v{register}")), [expected; 3]);
    }
    let callee = "define i32 @f(ptr addrspace(7) %p) {\n%r = ptrtoint ptr addrspace(7) %p to i32\nret i32 %r\n}";
    check(callee, "%r = call i32 @f([4 x i32] zeroinitializer, i32 %id)", |id| id);
}
