//! LLVM IR as compilers write it and as people bring it.

mod attributes;
mod calls;
mod constrained;
mod ending;
mod generic;
mod language;
mod pastes;
mod preloading;
mod prepared;
mod rare;
mod refusals;
mod results;
mod spellings;
mod stack;
mod to_lds;
mod variadic;
mod whole_wave;
mod wide;

use regatta::Options;
use regatta::sim::Launch;

use crate::support::{ALLOCATORS, assembly, buffer, compile, options, run, words};

const KERNEL: &str = r#"; ModuleID = 'scale.hip'
source_filename = "scale.hip"
target triple = "amdgcn-amd-amdhsa"

%struct.Outer = type { i32, %struct.Inner }
%struct.Inner = type <{ i8, [2 x i16] }>
$scale = comdat any
@llvm.compiler.used = appending addrspace(1) global [1 x ptr] [ptr @scale], section "llvm.metadata"

; Function Attrs: nounwind
define protected amdgpu_kernel void @scale(ptr addrspace(1) noundef captures(none) %"dätä") #0 comdat !dbg !3 {
  %1 = tail call range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1, !dbg !5
  %2 = getelementptr inbounds nuw [4 x i8], ptr addrspace(1) %"dätä", i32 %1
  %3 = load i32, ptr addrspace(1) %2, align 4, !tbaa !{!"int"}, !dbg !5
  %4 = mul nsw i32 %3, 77, !dbg !6
    #dbg_value(i32 %4, !4, !DIExpression(), !6)
  store i32 %4, ptr addrspace(1) %2, align 4, !dbg !5
  notail call void (...) @llvm.fake.use(i32 %3)
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x() #1

attributes #0 = { nounwind memory(argmem: readwrite) "target-cpu"="gfx942" "target-features"="+wavefrontsize64" }
attributes #1 = { nounwind speculatable }

!1 = !DIFile(filename: "scale.hip", directory: "/src (old)")
!2 = !DIFile(filename: "header.h", directory: "")
!3 = distinct !DISubprogram(name: "scale", file: !1, line: 3, flags: DIFlagPrototyped | DIFlagAllCallsDescribed)
!4 = !DILocalVariable(name: "product", scope: !3, file: !1, line: 5)
!5 = !DILocation(line: 4, column: 9, scope: !3)
!6 = !DILocation(line: 200, column: 1, scope: !7, inlinedAt: !8)
!7 = distinct !DISubprogram(name: "times", file: !2)
!8 = distinct !DILocation(line: 5, column: 17, scope: !3)
"#;

/// Runs `@k(data)` on one workgroup under every allocator, and gives what they all leave in `data`.
#[track_caller]
fn run_everywhere(source: &str, lanes: u32, data: &[u32]) -> Vec<u32> {
    let launch = Launch::new("k", 1, lanes, vec![buffer(data.iter().copied())]);
    let [first, others @ ..] = ALLOCATORS.map(|allocator| words(&run(source, &options(allocator, None), &launch), 0));
    assert!(others.iter().all(|other| *other == first), "the allocators disagree on\n{source}");
    first
}

fn scaled(source: &str) -> Vec<u32> {
    words(&run(source, &Options::default(), &Launch::new("scale", 1, 2, vec![buffer([2, 3])])), 0)
}

#[test]
fn files_as_people_save_them_give_the_same_assembly() {
    let clean = assembly(KERNEL, &Options::default());
    assert_eq!(scaled(KERNEL), [154, 231]);
    let saved = [
        KERNEL.replace('\n', "\r\n"),
        KERNEL.replace('\n', "\r"),
        KERNEL.replace("  ", "\t"),
        KERNEL.replace("  ", "\u{a0}"),
        format!("\u{feff}{KERNEL}"),
    ];
    for source in saved {
        assert_eq!(assembly(&source, &Options::default()), clean, "{source:?}");
    }
}

#[test]
fn stripped_metadata_attributes_and_declarations_do_no_harm() {
    let kept = |line: &&str| !["!", "attributes", "declare", "target", ";"].iter().any(|start| line.starts_with(start));
    assert_eq!(scaled(&KERNEL.lines().filter(kept).collect::<Vec<_>>().join("\n")), [154, 231]);
}

#[test]
fn an_offload_bundle_gives_its_module_for_gfx942() {
    let part = |target: &str, text: &str| {
        format!("\n; __CLANG_OFFLOAD_BUNDLE____START__ {target}\n{text}\n; __CLANG_OFFLOAD_BUNDLE____END__ {target}\n")
    };
    let host =
        part("host-x86_64-unknown-linux-gnu-", "target triple = \"x86_64-pc-linux-gnu\"\ndefine x86_fp80 @f() {}");
    let other = part("hip-amdgcn-amd-amdhsa--gfx90a", &KERNEL.replace("77", "1"));
    assert_eq!(scaled(&[host, other, part("hip-amdgcn-amd-amdhsa--gfx942", KERNEL)].concat()), [154, 231]);
}

#[test]
fn another_gpu_than_the_input_names_gets_a_notice() {
    let options = Options { target: Some(Default::default()), ..Options::default() };
    assert!(compile(KERNEL, &options).notices.is_empty());
    let notices = compile(&KERNEL.replace("gfx942", "gfx90a"), &options).notices;
    assert!(notices.len() == 1 && notices[0].message.contains("gfx90a"), "{notices:?}");
}

#[test]
fn debug_information_gives_variables_and_the_lines_of_the_kernel() {
    let older = "call void @llvm.dbg.value(metadata i32 %4, metadata !4, metadata !DIExpression()), !dbg !6";
    for source in [KERNEL.to_owned(), KERNEL.replace("#dbg_value(i32 %4, !4, !DIExpression(), !6)", older)] {
        let module = regatta::llvm::parse(&source, |_| true).unwrap();
        let origin = module.origins.iter().find(|origin| module.text(origin.span).contains("mul nsw")).unwrap();
        assert_eq!(
            (&*module.variables[origin.variable.unwrap().index()].name, origin.place.line, origin.place.column),
            ("product", 5, 17)
        );
        assert_eq!(module.files[usize::from(origin.place.file)].name, "scale.hip");
    }
}

#[test]
fn clangs_spare_copy_of_an_opencl_kernel_stays_only_if_it_is_called() {
    let body = "define void @__clang_ocl_kern_imp_scale(ptr addrspace(1) %out) {
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          store i32 %id, ptr addrspace(1) %out
          ret void
        }";
    let tight = Options { max_vgprs: Some(8), ..Options::default() };
    assert_eq!(assembly(&format!("{KERNEL}{body}"), &tight), assembly(KERNEL, &tight));
    let caller = "\ndefine amdgpu_kernel void @outer(ptr addrspace(1) %out) {
          call void @__clang_ocl_kern_imp_scale(ptr addrspace(1) %out)
          ret void
        }";
    let launch = Launch::new("outer", 1, 1, vec![buffer([7])]);
    assert_eq!(words(&run(&format!("{KERNEL}{body}{caller}"), &Options::default(), &launch), 0), [0]);
}

#[test]
fn a_stack_object_is_never_less_aligned_than_it_asks() {
    let source = "declare void @use(ptr addrspace(5))
        define void @f() {
          %object = alloca i32, align 64, addrspace(5)
          call void @use(ptr addrspace(5) %object)
          ret void
        }";
    assert!(regatta::compile(source, &Options::default()).unwrap_err()[0].message.contains("aligned to 64 bytes"));
    compile(&source.replace("define void", "define amdgpu_kernel void"), &Options::default());
}
