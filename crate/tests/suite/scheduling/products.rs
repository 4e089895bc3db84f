//! Blocks with matrix products: what fills their shadows, and the hints that ask for another order.

use std::fmt::Write;

use regatta::Options;
use regatta::sim::Launch;

use crate::support::{ALLOCATORS, assembly, buffer, options, simulate, words};

/// Four products of what LDS holds, then `after`, which may use `%x` and defines `%extra`. The lanes' words are 1.0.
fn kernel(after: &str) -> String {
    let mut body = String::new();
    for n in 0..4 {
        writeln!(
            body,
            "%p{n} = getelementptr float, ptr addrspace(3) %own, i32 {}\n%a{n} = load float, ptr addrspace(3) %p{n}",
            5000 * n + n * n
        )
        .unwrap();
    }
    for n in 0..4 {
        let sum = if n == 0 { "zeroinitializer".into() } else { format!("%c{}", n - 1) };
        writeln!(
            body,
            "%c{n} = call <4 x float> {PRODUCT}(float %a{n}, float %x, <4 x float> {sum}, i32 0, i32 0, i32 0)"
        )
        .unwrap();
    }
    let stores = (0..4).map(|n| {
        let at = 5000 * n + n * n;
        format!(
            "%q{n} = getelementptr float, ptr addrspace(3) %own, i32 {at}\nstore float %x, ptr addrspace(3) %q{n}\n"
        )
    });
    format!(
        "@tile = addrspace(3) global [16000 x float] poison
        define amdgpu_kernel void @k(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in) {{
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %from = getelementptr float, ptr addrspace(1) %in, i32 %id\n%x = load float, ptr addrspace(1) %from
          %own = getelementptr float, ptr addrspace(3) @tile, i32 %id
          {}call void @llvm.amdgcn.sched.barrier(i32 0)
          {body}{after}
          %first = extractelement <4 x float> %c3, i32 0\n%r = fadd float %first, %extra
          %to = getelementptr float, ptr addrspace(1) %out, i32 %id\nstore float %r, ptr addrspace(1) %to
          ret void
        }}
        declare i32 @llvm.amdgcn.workitem.id.x()\ndeclare float @llvm.amdgcn.exp2.f32(float)
        declare <4 x float> {PRODUCT}(float, float, <4 x float>, i32, i32, i32)
        declare void @llvm.amdgcn.sched.barrier(i32)\ndeclare void @llvm.amdgcn.iglp.opt(i32)
        declare void @llvm.amdgcn.sched.group.barrier(i32, i32, i32)",
        stores.collect::<String>()
    )
}

const PRODUCT: &str = "@llvm.amdgcn.mfma.f32.16x16x4f32";
const NOTHING_EXTRA: &str = "%extra = fsub float %x, %x\n";

fn launch() -> Launch {
    Launch::new("k", 1, 64, vec![buffer([0; 64]), buffer([1f32.to_bits(); 128])])
}

/// A letter for each read of LDS, product, exponential and global load after the first, once the result is checked.
#[track_caller]
fn sequence(source: &str, options: &Options, extra: f32) -> String {
    let text = assembly(source, options);
    assert_eq!(words(&simulate(&text, &launch()), 0), [(16.0 + extra).to_bits(); 64], "{text}");
    let letters = [("ds_read", 'R'), ("v_mfma", 'M'), ("v_exp", 'E'), ("global_load", 'G')];
    let letter = |line: &str| letters.iter().find(|(start, _)| line.trim().starts_with(start)).map(|kind| kind.1);
    text.lines().filter_map(letter).skip(1).collect()
}

fn groups(groups: &[(u32, u32)]) -> String {
    let hint = |(mask, size): &(u32, u32)| {
        format!("call void @llvm.amdgcn.sched.group.barrier(i32 {mask}, i32 {size}, i32 0)\n")
    };
    groups.iter().map(hint).collect()
}

#[test]
fn groups_issue_in_the_order_of_their_hints() {
    const READ: u32 = 0x100;
    const MFMA: u32 = 8;
    for allocator in ALLOCATORS {
        let order = |hints: &str| sequence(&kernel(&format!("{NOTHING_EXTRA}{hints}")), &options(allocator, None), 0.0);
        assert_eq!(order(&groups(&[(READ, 1), (MFMA, 1)].repeat(4))), "RMRMRMRM");
        assert_eq!(order(&groups(&[(READ, 3), (MFMA, 2), (READ, 1), (MFMA, 2)])), "RRRMMRMM");
        // A product cannot come before its operand, and a group may be larger than what there is.
        assert_eq!(order(&groups(&[(MFMA, 1), (READ, 99), (MFMA, 99)])), "RMRRRMMM");
        assert_eq!(order("call void @llvm.amdgcn.iglp.opt(i32 0)"), "RRMRRMMM");
    }
}

const POWERS: &str =
    "%e0 = call float @llvm.amdgcn.exp2.f32(float %x)\n%e1 = call float @llvm.amdgcn.exp2.f32(float %e0)
    %extra = call float @llvm.amdgcn.exp2.f32(float %e1)\n";

#[test]
fn a_strategy_alternates_exponentials_and_products() {
    let source = kernel(&format!("{POWERS}call void @llvm.amdgcn.iglp.opt(i32 3)"));
    assert_eq!(sequence(&source, &Options::default(), 16.0).replace('R', ""), "EMEMEMM");
}

#[test]
fn other_work_is_done_while_the_matrix_pipe_is_busy() {
    let cycles = |after: &str| simulate(&assembly(&kernel(after), &Options::default()), &launch()).executed.cycles;
    let mut chain = "%y0 = fmul float %x, %x\n".to_string();
    for n in 0..16 {
        writeln!(chain, "%y{} = fmul float %y{n}, %x", n + 1).unwrap();
    }
    assert!(cycles(&(chain + "%extra = fsub float %y16, %x")) <= cycles(NOTHING_EXTRA) + 2);
}

#[test]
fn a_load_for_later_is_issued_before_the_products() {
    let after =
        "%later = getelementptr float, ptr addrspace(1) %from, i32 64\n%extra = load float, ptr addrspace(1) %later";
    let order = sequence(&kernel(after), &Options::default(), 1.0);
    assert!(order.find('G') < order.find('M'), "{order}");
}
