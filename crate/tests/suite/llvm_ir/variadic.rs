//! Functions with variable arguments.

use super::language::kernel;
use super::run_everywhere;

/// Takes its arguments as clang does: by stepping through the buffer itself.
pub const CALLEE: &str = "define i32 @f(i32 %x, ...) {
      %list = alloca ptr, addrspace(5)
      %generic = addrspacecast ptr addrspace(5) %list to ptr
      call void @llvm.va_start.p0(ptr %generic)
      %first = load ptr, ptr %generic
      %a = load i32, ptr %first, align 4
      %second = getelementptr i8, ptr %first, i64 4
      %wide = load double, ptr %second, align 4
      %third = getelementptr i8, ptr %first, i64 12
      %pair = load { i16, i32 }, ptr %third, align 4
      call void @llvm.va_end.p0(ptr %generic)
      %b = fptoui double %wide to i32
      %c = extractvalue { i16, i32 } %pair, 1
      %xa = add i32 %x, %a
      %bc = mul i32 %b, %c
      %r = add i32 %xa, %bc
      ret i32 %r
    }";
pub const CALL: &str = "%wide = uitofp i32 %id to double
    %r = call i32 (i32, ...) @f(i32 %id, i32 100, double %wide, { i16, i32 } { i16 1, i32 7 })";
pub const RESULTS: [u32; 3] = [100, 108, 116];

#[test]
fn arguments_lie_in_slots_of_four_bytes() {
    assert_eq!(run_everywhere(&kernel(CALLEE, CALL), 3, &[0; 3]), RESULTS);
}

#[test]
fn a_list_is_read_copied_and_passed_on() {
    let functions = "define i64 @next(ptr %list) noinline {
          %x = va_arg ptr %list, i64
          ret i64 %x
        }
        define i32 @f(...) {
          %lists = alloca [2 x ptr], addrspace(5)
          %list = addrspacecast ptr addrspace(5) %lists to ptr
          %copy = getelementptr ptr, ptr %list, i32 1
          call void @llvm.va_start.p0(ptr %list)
          %a = va_arg ptr %list, i32
          call void @llvm.va_copy.p0(ptr %copy, ptr %list)
          %b = call i64 @next(ptr %list)
          %c = va_arg ptr %list, i32
          %again = va_arg ptr %copy, i64
          %sum = add i64 %b, %again
          %high = lshr i64 %sum, 32
          %d = trunc i64 %high to i32
          %ac = add i32 %a, %c
          %r = add i32 %ac, %d
          ret i32 %r
        }";
    let body = "%is_never = icmp eq i32 %id, 99\n%target = select i1 %is_never, ptr null, ptr @f
        %r = call i32 (...) %target(i32 %id, i64 u0x500000000, i32 100)";
    assert_eq!(run_everywhere(&kernel(functions, body), 2, &[0; 2]), [110, 111]);
}
