//! `printf` and `assert`.

use std::process::Command;

use regatta::{Options, mc};

use super::{compiled, launch};
use crate::cli::Folder;
use crate::support;

fn printed(ir: &str, groups: u32, block: u32) -> String {
    let module = mc::parse(&support::assembly(ir, &Options::default())).unwrap();
    launch(&module, "k", groups, block, Vec::new()).printed
}

#[test]
fn opencl_printf_needs_no_pass_of_llvms() {
    let ir = r#"
@format = constant [36 x i8] c"%d: %-4s|%5.2f %v2hhx %v3hlg 100%%\0A\00"
@word = addrspace(4) constant [3 x i8] c"ab\00"
declare i32 @printf(ptr addrspace(4), ...)
define amdgpu_kernel void @k() {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %result = call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) @format, i32 %id, ptr addrspace(4) @word, double 2.5,
      <2 x i8> <i8 1, i8 -1>, <3 x float> <float 1.0, float 0.5, float -8.0>)
  ret void
}"#
    .replace("= constant", "= addrspace(4) constant");
    assert_eq!(printed(&ir, 1, 2), "0: ab  | 2.50 1,ff 1,0.5,-8 100%\n1: ab  | 2.50 1,ff 1,0.5,-8 100%\n");
}

/// As clang writes it, but with records so large that the buffer fills.
#[test]
fn a_full_buffer_keeps_whole_records_and_says_so() {
    let ir = r#"
declare ptr addrspace(1) @__printf_alloc(i32)
define amdgpu_kernel void @k() {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %record = call ptr addrspace(1) @__printf_alloc(i32 1000000)
  %is_full = icmp eq ptr addrspace(1) %record, null
  br i1 %is_full, label %done, label %write
write:
  store <3 x i32> <i32 4000002, i32 171, i32 0>, ptr addrspace(1) %record, align 4
  %argument = getelementptr i8, ptr addrspace(1) %record, i64 12
  store i32 %id, ptr addrspace(1) %argument
  br label %done
done:
  ret void
}
!llvm.printf.fmts = !{!0}
!0 = !{!"0:0:ab,lane %u,\0A"}"#;
    assert_eq!(printed(ir, 2, 3), "lane 0,\nlane 1,\nlane 2,\nlane 0,\n");
    let small = ir.replace("1000000", "1000").replace("4000002", "4002");
    let text = printed(&small, 70, 64);
    assert_eq!(text.matches("lane").count(), 4194);
    assert!(text.ends_with("later calls are lost]\n"));
}

#[test]
#[ignore = "needs clang"]
fn printf_writes_what_the_hosts_does() {
    let body = r#"{
  const double reals[] = {0, -0.0, 1, 0.5, 2.5, -1234.5678, 1e-5, 99999.95, 1e100, 5e-324, __builtin_inf(), __builtin_nan("")};
  for (double x : reals) printf("%f|%.0f|%+12.3e|%-9g|%G|%#.3g|% 010.2f|%a|%.2A|%#.0e\n", x, x, x, x, x, x, x, x, x, x);
  const long wholes[] = {0, 7, -300, 1l << 40};
  for (long n : wholes) {
    int i = n;
    printf("%d|%+5i|%-5u|%05d|%.3d|%.0d|%#x|%#o|%hhd|%hX|%*d|%-*.*d|", i, i, i, i, i, i, i, i, i, i, -6, i, 7, 4, i);
    printf("%ld|%llx|%zu|%p\n", n, (long long)n, (size_t)n, (void*)n);
  }
  char made[] = "a%dc\n";
  for (int i = 0; i < 2; i++) printf("%c|%5s|%-5.2s|%s|%%|é: \"\\\t\n", 'a' + i, "one", "four", i ? "exactly8" : "");
  printf(made, 3);
}"#;
    let folder = Folder::new();
    folder.write("host.cpp", &format!("#include <stdio.h>\nint main() {body}"));
    let (source, program) = (folder.0.path().join("host.cpp"), folder.0.path().join("host"));
    assert!(Command::new("c++").args(["-w", "-o"]).args([&program, &source]).status().unwrap().success());
    let expected = String::from_utf8(Command::new(program).output().unwrap().stdout).unwrap();
    let module = compiled("k.hip", &format!("extern \"C\" __global__ void k() {body}"), "-w");
    assert_eq!(launch(&module, "k", 1, 1, Vec::new()).printed, expected);

    let source = r#"kernel void k() { printf("a: %s %f %v2hd %ld\n", "text", 1.5f, (short2)(-1, 2), 1l << 40); }"#;
    assert_eq!(
        launch(&compiled("k.cl", source, ""), "k", 1, 1, Vec::new()).printed,
        "a: text 1.500000 -1,2 1099511627776\n"
    );
}

#[test]
#[ignore = "needs clang"]
fn a_failed_assertion_names_its_line() {
    let folder = Folder::new();
    folder.write(
        "k.hip",
        "#include <cassert>\n__global__ void k(int n) {\n  printf(\"n is %d\\n\", n);\n  assert(n % 2 == 0);\n}",
    );
    let run = |n: u32, options: &str| {
        folder.write(
            "k.json",
            &format!(r#"{{"groups": [1, 1, 1], "block": [2, 1, 1], "args": [{{"type": "i32", "value": {n}}}]}}"#),
        );
        folder.run(&format!("run k.hip --launch k.json {options}"))
    };
    let (passed, failed) = (run(4, ""), run(3, ""));
    assert_eq!((passed.status, &*passed.stderr), (0, "n is 4\nn is 4\n"));
    assert!(passed.stdout.contains(r#""printed":"n is 4\nn is 4\n""#));
    assert_eq!(failed.status, 1);
    for part in ["n is 3", "k.hip:4: assertion `n % 2 == 0` failed", "--> k.hip:4:3"] {
        assert_eq!(failed.stderr.matches(part).count(), 1, "{}", failed.stderr);
    }
    assert_eq!(run(3, "-- -DNDEBUG").status, 0);
}
