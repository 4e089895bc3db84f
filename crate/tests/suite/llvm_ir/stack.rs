//! Stack objects whose size or number is known only at run time.

use regatta::Options;

use super::language::kernel;
use super::run_everywhere;
use crate::support::assembly;

/// Fills `%n` words with `%first` and up, or adds them. Each has a frame of its own, which must lie above the objects.
const HELPERS: &str = "define void @fill(ptr addrspace(5) %p, i32 %n, i32 %first) noinline {
    entry:
      %own = alloca [8 x i32], addrspace(5)
      store volatile <8 x i32> splat (i32 -1), ptr addrspace(5) %own, align 4
      br label %loop
    loop:
      %i = phi i32 [0, %entry], [%next, %loop]
      %at = getelementptr i32, ptr addrspace(5) %p, i32 %i
      %x = add i32 %first, %i
      store i32 %x, ptr addrspace(5) %at
      %next = add i32 %i, 1
      %more = icmp ult i32 %next, %n
      br i1 %more, label %loop, label %done
    done:
      ret void
    }
    define i32 @sum(ptr addrspace(5) %p, i32 %n) noinline {
    entry:
      br label %loop
    loop:
      %i = phi i32 [0, %entry], [%next, %loop]
      %sum = phi i32 [0, %entry], [%new, %loop]
      %at = getelementptr i32, ptr addrspace(5) %p, i32 %i
      %x = load i32, ptr addrspace(5) %at
      %new = add i32 %sum, %x
      %next = add i32 %i, 1
      %more = icmp ult i32 %next, %n
      br i1 %more, label %loop, label %done
    done:
      ret i32 %new
    }";

fn sum(count: u32, first: u32) -> u32 {
    (first..first + count).sum()
}

#[track_caller]
fn check(functions: &str, body: &str, expected: impl Fn(u32) -> u32) {
    let source = kernel(&format!("{HELPERS}\n{functions}"), body);
    assert_eq!(run_everywhere(&source, 9, &[0; 9]), (0..9).map(expected).collect::<Vec<_>>());
    assert!(assembly(&source, &Options::default()).contains(".amdhsa_uses_dynamic_stack 1"));
}

#[test]
fn each_lane_has_objects_of_its_own_size() {
    let body = "%n = add i32 %id, 1
        %a = alloca i32, i32 %n, addrspace(5)
        %b = alloca i32, i32 %n, align 64, addrspace(5)
        call void @fill(ptr addrspace(5) %a, i32 %n, i32 100)
        call void @fill(ptr addrspace(5) %b, i32 %n, i32 1000)
        %x = call i32 @sum(ptr addrspace(5) %a, i32 %n)
        %y = call i32 @sum(ptr addrspace(5) %b, i32 %n)
        %address = ptrtoint ptr addrspace(5) %b to i32
        %misaligned = and i32 %address, 63
        %both = add i32 %x, %y
        %r = add i32 %both, %misaligned";
    check("", body, |id| sum(id + 1, 100) + sum(id + 1, 1000));
}

#[test]
fn a_function_gives_its_objects_back_and_keeps_them_across_recursion() {
    let function = "define i32 @f(i32 %n) {
        entry:
          %fixed = alloca i32, addrspace(5)
          store volatile i32 %n, ptr addrspace(5) %fixed
          %is_last = icmp eq i32 %n, 0
          br i1 %is_last, label %last, label %deeper
        last:
          ret i32 0
        deeper:
          %p = alloca i32, i32 %n, addrspace(5)
          call void @fill(ptr addrspace(5) %p, i32 %n, i32 %n)
          %less = lshr i32 %n, 1
          %inner = call i32 @f(i32 %less)
          %count = load volatile i32, ptr addrspace(5) %fixed
          %own = call i32 @sum(ptr addrspace(5) %p, i32 %count)
          %r = add i32 %own, %inner
          ret i32 %r
        }";
    fn f(n: u32) -> u32 {
        if n == 0 { 0 } else { sum(n, n) + f(n / 2) }
    }
    check(function, "%a = call i32 @f(i32 %id)\n%b = call i32 @f(i32 3)\n%r = add i32 %a, %b", |id| f(id) + f(3));
}

/// Without the restore, the rounds would need 180 kB, which no lane has.
#[test]
fn a_restored_stack_is_used_again() {
    let body = "%rounds = add i32 %id, 900
        br label %loop
        loop:
        %i = phi i32 [0, %entry], [%next, %loop]
        %total = phi i32 [0, %entry], [%r, %loop]
        %saved = call ptr addrspace(5) @llvm.stacksave.p5()
        %n = add i32 %id, 50
        %p = alloca i32, i32 %n, addrspace(5)
        store volatile i32 %i, ptr addrspace(5) %p
        %x = load volatile i32, ptr addrspace(5) %p
        call void @llvm.stackrestore.p5(ptr addrspace(5) %saved)
        %r = add i32 %total, %x
        %next = add i32 %i, 1
        %more = icmp ult i32 %next, %rounds
        br i1 %more, label %loop, label %done
        done:";
    check("", body, |id| sum(id + 900, 0));
}

#[test]
fn an_object_in_a_loop_is_new_in_each_round() {
    let body = "br label %loop
        loop:
        %i = phi i32 [0, %entry], [%next, %loop]
        %before = phi ptr addrspace(5) [poison, %entry], [%p, %loop]
        %p = alloca i32, addrspace(5)
        store i32 %i, ptr addrspace(5) %p
        %next = add i32 %i, 1
        %more = icmp ule i32 %i, %id
        br i1 %more, label %loop, label %done
        done:
        %r = call i32 @sum(ptr addrspace(5) %before, i32 1)";
    check("", body, |id| id);
}
