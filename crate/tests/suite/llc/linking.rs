//! Functions of Regatta's and of llc's call each other, with arguments on the stack and pointers into it.

use regatta::Options;
use regatta::sim::Launch;

use super::tool;
use crate::support::{assembly, buffer, mcpu, simulate, words};

const KERNEL: &str = "
declare hidden i32 @middle(ptr addrspace(5), ptr, <40 x i32>, i32)
define amdgpu_kernel void @k(ptr addrspace(1) %out) \"amdgpu-flat-work-group-size\"=\"128,128\" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %pair = alloca [2 x i32], addrspace(5)
  %second = getelementptr i32, ptr addrspace(5) %pair, i32 1
  %flat = addrspacecast ptr addrspace(5) %second to ptr
  store i32 %id, ptr addrspace(5) %pair
  %many = insertelement <40 x i32> splat (i32 3), i32 %id, i32 39
  %got = call i32 @middle(ptr addrspace(5) %pair, ptr %flat, <40 x i32> %many, i32 1000)
  %left = load i32, ptr addrspace(5) %second
  %sum = add i32 %got, %left
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %sum, ptr addrspace(1) %at
  ret void
}";

const MIDDLE: &str = "
declare hidden void @leaf(ptr addrspace(5), i32)
define hidden i32 @middle(ptr addrspace(5) %in, ptr %out, <40 x i32> %many, i32 %more) {
  %own = alloca [1100 x i32], addrspace(5)
  %id = load i32, ptr addrspace(5) %in
  %at = getelementptr [8 x i32], ptr addrspace(5) %own, i32 %id
  call void @leaf(ptr addrspace(5) %at, i32 %id)
  %square = load i32, ptr addrspace(5) %at
  store i32 %more, ptr %out
  %last = extractelement <40 x i32> %many, i32 39
  %sum = add i32 %square, %last
  ret i32 %sum
}";

const LEAF: &str = "
define hidden void @leaf(ptr addrspace(5) %to, i32 %x) {
  %own = alloca [16 x i32], addrspace(5)
  %index = and i32 %x, 15
  %at = getelementptr i32, ptr addrspace(5) %own, i32 %index
  store volatile i32 %x, ptr addrspace(5) %at
  %again = load volatile i32, ptr addrspace(5) %at
  %square = mul i32 %again, %x
  store i32 %square, ptr addrspace(5) %to
  ret void
}";

#[test]
#[ignore = "needs llc-22"]
fn calls_go_between_our_code_and_llcs() {
    let folder = tempfile::tempdir().unwrap();
    let by_llc = |source: &str| {
        std::fs::write(folder.path().join("k.ll"), source).unwrap();
        let options = "-mtriple=amdgcn-amd-amdhsa --amdhsa-code-object-version=5";
        tool(folder.path(), &format!("llc-22 {options} {} k.ll -o -", mcpu())).unwrap()
    };
    let builds = [KERNEL, MIDDLE, LEAF].map(|source| [assembly(source, &Options::default()), by_llc(source)]);
    // A function's code alone, with labels of its own.
    let body = |text: &str, name: &str| {
        let code = &text[text.find(&format!("\n{name}:")).unwrap()..];
        let end = code.rfind("s_setpc_b64").unwrap();
        let end = end + code[end..].find('\n').unwrap();
        format!("\n.text\n.p2align 2{}\n", code[..end].replace(".LBB", &format!(".L{name}")))
    };
    for [kernel, middle, leaf] in [[0, 1, 0], [1, 0, 1], [0, 0, 1], [1, 1, 0]] {
        // llc counts only the registers that it sees, and the linker does not add those of the other file.
        let counted = builds[0][kernel].lines().map(|line| match line.split_whitespace().next() {
            Some(field @ (".amdhsa_next_free_vgpr" | ".amdhsa_accum_offset")) => format!("{field} 64\n"),
            Some(field @ ".amdhsa_next_free_sgpr") => format!("{field} 96\n"),
            _ => format!("{line}\n"),
        });
        let text = counted.collect::<String>() + &body(&builds[1][middle], "middle") + &body(&builds[2][leaf], "leaf");
        let outcome = simulate(&text, &Launch::new("k", 1, 128, vec![buffer(vec![0; 128])]));
        let expected: Vec<u32> = (0..128).map(|id| id * id + id + 1000).collect();
        assert_eq!(words(&outcome, 0), expected, "{kernel} {middle} {leaf}");
    }
}
