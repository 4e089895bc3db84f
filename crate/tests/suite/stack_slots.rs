//! Stack slots share memory exactly when their lifetimes allow it.

use regatta::Options;
use regatta::sim::Launch;

use crate::support::{buffer, compile, simulate, value, words};

/// Three arrays of 256 bytes. In `script`, `+a` and `-a` start and end the life of `%a`, `a=7` stores to one of its
/// elements, `a?` loads that and gives it to the output, and anything else is IR. Returns the frame's size and the output.
fn run(script: &str) -> (u32, Vec<u32>) {
    let mut body = String::new();
    let mut outputs = 0;
    for (step, item) in script.split(';').map(str::trim).enumerate() {
        let element = |name: &str| format!("%p{step} = getelementptr i32, ptr addrspace(5) %{name}, i32 %n\n");
        body += &match item.as_bytes() {
            [b'+', _] => format!("call void @llvm.lifetime.start.p5(ptr addrspace(5) %{})", &item[1..]),
            [b'-', _] => format!("call void @llvm.lifetime.end.p5(ptr addrspace(5) %{})", &item[1..]),
            [_, b'=', ..] => element(&item[..1]) + &format!("store i32 {}, ptr addrspace(5) %p{step}", &item[2..]),
            [_, b'?'] => {
                outputs += 1;
                element(&item[..1])
                    + &format!(
                        "%v{step} = load i32, ptr addrspace(5) %p{step}
                        %o{step} = getelementptr i32, ptr addrspace(1) %out, i32 {}
                        store i32 %v{step}, ptr addrspace(1) %o{step}",
                        outputs - 1
                    )
            }
            _ => item.into(),
        };
        body += "\n";
    }
    let source = format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {{
        entry:
          %a = alloca [64 x i32], addrspace(5)
          %b = alloca [64 x i32], addrspace(5)
          %c = alloca [64 x i32], addrspace(5)
          %odd = trunc i32 %n to i1
          {body}
          ret void
        }}"
    );
    let compilation = compile(&source, &Options::default());
    let outcome =
        simulate(&compilation.assembly.text, &Launch::new("k", 1, 1, vec![buffer(vec![0; outputs]), value(5)]));
    (compilation.program.functions[0].object_bytes, words(&outcome, 0))
}

#[test]
fn slots_that_follow_each_other_share_memory() {
    assert_eq!(run("+a; a=1; a?; -a; +b; b=2; b?; -b; +c; c=3; c?; -c"), (256, vec![1, 2, 3]));
    assert_eq!(run("+a; a=1; +b; b=2; b?; -b; +c; c=3; c?; -c; a?; -a"), (512, vec![2, 3, 1]));
}

#[test]
fn a_slot_without_a_start_is_always_in_use() {
    assert_eq!(run("a=1; +b; b=2; b?; -b; +c; c=3; c?; -c; a?; -a"), (512, vec![2, 3, 1]));
}

#[test]
fn a_slot_that_ends_on_one_path_only_is_still_in_use() {
    let script = "+a; a=1; br i1 %odd, label %on, label %end; end:; -a; br label %on; on:; +b; b=2; b?; a?; -b";
    assert_eq!(run(script), (512, vec![2, 1]));
}

#[test]
fn a_slot_is_in_use_along_a_back_edge() {
    let script = "br label %loop; loop:; %again = phi i1 [true, %entry], [false, %first]; +b; b=2; b?; -b; \
                  br i1 %again, label %first, label %done; first:; +a; a=1; br label %loop; done:; a?";
    assert_eq!(run(script), (512, vec![2, 1]));
}

#[test]
fn a_marker_on_one_of_two_slots_rules_sharing_out() {
    let script = "+a; a=1; a?; -a; %e = select i1 %odd, ptr addrspace(5) %a, ptr addrspace(5) %c; +e; a=3; \
                  +b; b=2; b?; a?";
    assert_eq!(run(script), (512, vec![1, 2, 3]));
}
