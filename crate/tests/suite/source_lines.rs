//! Lines and variables from debug information.

use regatta::report::{Explanation, Source, Wording};
use regatta::trace::{Event, Level};
use regatta::views::selection::Target;
use regatta::{Allocator, Options};

use crate::support::{self, ALLOCATORS};

/// The loop is on line 7, and keeps `acc`, of which no record is left. `pair.y` has one.
const KERNEL: &str = r#"
define amdgpu_kernel void @k(ptr addrspace(1) %0, i32 %1) !dbg !3 {
  %3 = call i32 @llvm.amdgcn.workitem.id.x(), !dbg !20
    #dbg_value(i32 %3, !10, !DIExpression(DW_OP_constu, 1, DW_OP_swap, DW_OP_xderef), !20)
  %4 = getelementptr <8 x float>, ptr addrspace(1) %0, i32 %3, !dbg !21
    #dbg_value(ptr addrspace(1) %4, !13, !DIExpression(DW_OP_plus_uconst, 4, DW_OP_stack_value), !21)
  %5 = load <8 x float>, ptr addrspace(1) %4, !dbg !21
  %6 = uitofp i32 %3 to float, !dbg !24
    #dbg_value(float %6, !12, !DIExpression(DW_OP_LLVM_fragment, 32, 32), !20)
  br label %7
7:
  %8 = phi <8 x float> [ %5, %2 ], [ %12, %7 ]
  %9 = phi i32 [ 0, %2 ], [ %13, %7 ]
  %10 = insertelement <8 x float> poison, float %6, i32 0, !dbg !22
  %11 = shufflevector <8 x float> %10, <8 x float> poison, <8 x i32> zeroinitializer, !dbg !22
  %12 = fadd <8 x float> %8, %11, !dbg !22
  %13 = add i32 %9, 1, !dbg !22
  %14 = icmp ult i32 %13, %1, !dbg !22
  br i1 %14, label %7, label %15, !dbg !22
15:
  store <8 x float> %12, ptr addrspace(1) %4, !dbg !23
  store i32 %3, ptr addrspace(1) %0, !dbg !23
  ret void, !dbg !23
}
!1 = !DIFile(filename: "k \22one\22.hip", directory: "/src")
!2 = !DIFile(filename: "header.h", directory: "/src")
!3 = distinct !DISubprogram(name: "k", file: !1, line: 3, spFlags: DISPFlagDefinition, retainedNodes: !5)
!4 = distinct !DISubprogram(name: "convert", file: !2, line: 90, spFlags: DISPFlagDefinition)
!5 = !{!10, !11, !12, !13}
!10 = !DILocalVariable(name: "t", scope: !3, file: !1, line: 4, type: !30)
!11 = !DILocalVariable(name: "acc", scope: !3, file: !1, line: 5, type: !32)
!12 = !DILocalVariable(name: "pair", scope: !3, file: !1, line: 5, type: !35)
!13 = !DILocalVariable(name: "next", scope: !3, file: !1, line: 5, type: !30)
!20 = !DILocation(line: 4, column: 3, scope: !3)
!21 = !DILocation(line: 5, column: 3, scope: !3)
!22 = !DILocation(line: 7, column: 3, scope: !3)
!23 = !DILocation(line: 9, column: 3, scope: !3)
!24 = !DILocation(line: 91, column: 3, scope: !4, inlinedAt: !25)
!25 = !DILocation(line: 6, column: 3, scope: !3)
!30 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!31 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!32 = !DICompositeType(tag: DW_TAG_array_type, baseType: !31, size: 256, elements: !33)
!33 = !{!34, !39}
!34 = !DISubrange(count: 2)
!39 = !DISubrange(count: 4)
!35 = !DICompositeType(tag: DW_TAG_structure_type, name: "P", size: 64, elements: !36)
!36 = !{!37, !38}
!37 = !DIDerivedType(tag: DW_TAG_member, name: "x", baseType: !31, size: 32)
!38 = !DIDerivedType(tag: DW_TAG_member, name: "y", baseType: !31, size: 32, offset: 32)
"#;

fn variables_at_peak(source: &str) -> Vec<String> {
    let report = Explanation::new(source, &Options::default()).unwrap().report();
    report.functions[0].vgprs.peak.values.iter().filter_map(|value| value.variable.clone()).collect()
}

/// The source line of each instruction with this mnemonic.
fn lines_of(assembly: &str, mnemonic: &str) -> Vec<u32> {
    let (mut current, mut lines) = (0, Vec::new());
    for line in assembly.lines().map(str::trim) {
        if let Some(loc) = line.strip_prefix(".loc") {
            current = loc.split_whitespace().nth(1).unwrap().parse().unwrap();
        } else if line.starts_with(mnemonic) && !lines.contains(&current) {
            lines.push(current);
        }
    }
    lines
}

#[test]
fn assembly_gives_each_instruction_its_line() {
    let assembly = support::assembly(KERNEL, &Options::default());
    assert_eq!(lines_of(&assembly, "global_load"), [5]);
    assert_eq!(lines_of(&assembly, "v_cvt_f32_u32"), [6], "inlined code stands at its call");
    assert_eq!(lines_of(&assembly, "global_store"), [9]);
    let module = regatta::mc::parse(&assembly).unwrap();
    assert_eq!(module.source_files().next().unwrap().path(), "/src/k \"one\".hip");
}

#[test]
fn values_are_named_after_the_parts_of_variables_that_they_hold() {
    let variables = variables_at_peak(KERNEL);
    for name in ["t", "pair.y"] {
        assert!(variables.iter().any(|variable| variable == name), "{name} in {variables:?}");
    }
    for name in ["acc[0][0]", "acc[1][3]"] {
        assert!(variables.iter().any(|variable| variable.contains(name)), "{name} in {variables:?}");
    }
    assert!(!variables.iter().any(|variable| variable == "next"), "it is computed from the value, not held by it");
}

#[test]
fn a_merged_load_is_not_taken_for_its_first_member() {
    let source = r#"
define amdgpu_kernel void @k(ptr addrspace(1) %0, ptr addrspace(1) %1, i32 %2) !kernel_arg_name !0 {
  %first = icmp sgt i32 %2, 0
  br i1 %first, label %copy, label %end
copy:
  %x = load volatile i32, ptr addrspace(1) %0
  store i32 %x, ptr addrspace(1) %1
  br label %end
end:
  ret void
}
!0 = !{!"input", !"output", !"count"}
"#;
    let assembly = support::compile(source, &Options::default()).assembly.text;
    let places: Vec<&str> = assembly.lines().filter_map(|line| line.trim().strip_prefix("; input = ")).collect();
    assert!(matches!(places[..], [place] if place.split(' ').count() == 2), "{assembly}");
}

#[test]
fn a_lost_variable_is_not_guessed_among_two() {
    let twin = KERNEL.replace(
        r#"name: "next", scope: !3, file: !1, line: 5, type: !30"#,
        r#"name: "twin", scope: !3, file: !1, line: 5, type: !32"#,
    );
    let variables = variables_at_peak(&twin);
    assert!(variables.iter().all(|variable| variable == "t" || variable == "pair.y"), "{variables:?}");
}

#[test]
fn debug_information_changes_no_instruction() {
    let kept = KERNEL.lines().filter(|line| !line.starts_with('!') && !line.contains("#dbg"));
    let stripped: Vec<&str> = kept.map(|line| line.split(", !dbg").next().unwrap()).collect();
    let stripped = stripped.join("\n").replace(" !dbg !3", "");
    let instructions = |assembly: String| -> Vec<String> {
        let code = assembly.lines().map(|line| line.split(';').next().unwrap().trim());
        code.filter(|line| !line.is_empty() && !line.starts_with(".loc") && !line.starts_with(".file"))
            .map(String::from)
            .collect()
    };
    for allocator in ALLOCATORS {
        for budget in [None, Some(10)] {
            let options = support::options(allocator, budget);
            assert_eq!(
                instructions(support::assembly(KERNEL, &options)),
                instructions(support::assembly(&stripped, &options))
            );
        }
    }
}

#[test]
fn values_without_a_name_say_what_they_are() {
    let source = include_str!("../../../examples/mandelbrot.ll");
    let explanation = Explanation::new(source, &Options::default()).unwrap();
    let subject = explanation.function(0).unwrap();
    let names: Vec<String> = (0..subject.nodes().len()).map(|node| subject.name(node)).collect();
    assert!(!names.iter().any(|name| name.starts_with("%t'")), "{names:?}");
    assert!(names.iter().any(|name| name.starts_with("%kernarg'")), "{names:?}");
}

#[test]
fn the_report_speaks_of_variables_and_lines() {
    let roomy = Explanation::new(KERNEL, &Options::default()).unwrap().report().to_string();
    assert!(
        roomy.contains("  8 hold `acc`\n") && roomy.contains("1 holds what is computed on k \"one\".hip:5"),
        "{roomy}"
    );

    let report = Explanation::new(KERNEL, &support::options(Allocator::Ssa, 8)).unwrap().report();
    let function = &report.functions[0];
    let peak = &function.vgprs.peak;
    assert_eq!(peak.groups.iter().map(|group| group.registers).sum::<u32>(), peak.registers);
    assert!(
        function.spills.list.iter().any(|spill| spill.variable.as_ref().is_some_and(|name| name.starts_with("acc[")))
    );
    let placed = function.spills.list.iter().filter(|spill| spill.source.is_some()).count();
    assert_eq!(function.source_lines.iter().map(|line| line.spills + line.reloads).sum::<usize>(), placed);
    let lines: Vec<u32> = function.source_lines.iter().map(|line| line.source.line).collect();
    assert!([5, 7, 9].iter().all(|line| lines.contains(line)), "{lines:?}");
    assert_eq!(function.source_lines.iter().map(|line| line.peak).max(), Some(function.vgprs.final_peak));
}

#[test]
fn the_trace_speaks_of_variables_and_lines() {
    let compilation = support::compile(KERNEL, &Options { trace: Level::Step, ..Options::default() });
    let wording = Wording::new(&compilation.program, &compilation.program.functions[0]);
    let is_about_pair = |event: &&Event| {
        let mut sentence = String::new();
        wording.write_sentence(&mut sentence, event);
        sentence.contains("%6 (pair.y)") && sentence.ends_with(".hip:6]")
    };
    let mut json = String::new();
    wording.write_json(&mut json, compilation.trace.events.iter().find(is_about_pair).unwrap());
    assert_eq!(serde_json::from_str::<serde_json::Value>(&json).unwrap()["sourceLine"]["line"], 6);
}

#[test]
fn a_source_line_and_its_instructions_lead_to_each_other() {
    let compiled = Explanation::new(KERNEL, &Options::default()).unwrap();
    let built = Explanation::of_text(compiled.text(), &Options::default()).unwrap();
    let place = |line, name: Option<&str>| Target::Place {
        function: 0,
        source: Source { file: "k \"one\".hip".into(), line },
        name: name.map(String::from),
    };
    for explanation in [&compiled, &built] {
        let selection = explanation.select(&place(6, Some("float"))).unwrap();
        let [line] = selection.assembly_lines[..] else { panic!("{selection:?}") };
        assert!(explanation.text().lines().nth(line as usize - 1).unwrap().contains("v_cvt_f32_u32"));
        let back = explanation.select(&Target::Assembly { line, name: None, occurrence: 0 }).unwrap();
        assert_eq!(back.places, selection.places);
        assert!(explanation.select(&place(8, None)).is_none());
    }
    let variable = compiled.select(&place(7, Some("acc"))).unwrap();
    assert_eq!((&*variable.title, &*variable.details[1]), ("acc", "It has 8 VGPRs at the peak."));
}
