//! A large module is compiled in parts, and gives what it would in one piece.

use regatta::llvm::{Input, PART_BYTES};
use regatta::report::Explanation;
use regatta::trace::Level;
use regatta::views::library::Library;
use regatta::{Options, Pass};

use crate::support::{assembly, compile};

/// With a comment that makes it half of a part.
fn kernel(name: &str, attachments: &str, body: &str) -> String {
    let padding = format!("  ; {}\n", "}\" @helper ".repeat(8)).repeat(PART_BYTES / 2 / 90);
    format!(
        "define amdgpu_kernel void @{name}(ptr addrspace(1) %out, ptr %f) #0 {attachments}{{\n{padding}{body}\n  ret void\n}}\n"
    )
}

fn library(last_body: &str) -> String {
    let mut text = String::from(
        "target triple = \"amdgcn-amd-amdhsa\"
@table = addrspace(4) constant [4 x i32] [i32 1, i32 2, i32 3, i32 4]
@tile = internal addrspace(3) global [64 x i32] poison
@shared = internal addrspace(3) global [16 x i32] poison
@elsewhere = extern_weak addrspace(1) global i32
@llvm.used = appending global [1 x ptr] [ptr @k3]
$k5 = comdat any
",
    );
    let id = "  %id = call i32 @llvm.amdgcn.workitem.id.x()\n";
    for index in 0..12 {
        let (attachments, body) = match index % 6 {
            0 => (
                String::new(),
                "  %at = getelementptr i32, ptr addrspace(4) @table, i32 %id\n  %x = load i32, ptr addrspace(4) %at",
            ),
            1 => (
                String::new(),
                "  store volatile i32 %id, ptr addrspace(3) @tile\n  %x = load volatile i32, ptr addrspace(3) @tile",
            ),
            2 => (String::new(), "  %x = call i32 @helper(i32 %id)"),
            3 => (String::new(), "  %x = load i32, ptr addrspace(1) @elsewhere /* } */"),
            4 => (
                String::new(),
                "  %pair = insertvalue { i32, i32 } poison, i32 %id, 0\n  %x = extractvalue { i32, i32 } %pair, 0",
            ),
            _ => (
                if index == 5 { "comdat " } else { "" }.into(),
                "  %x = call i32 asm \"v_mov_b32 $0, $1 ; }\", \"=v,v\"(i32 %id)",
            ),
        };
        text +=
            &kernel(&format!("k{index}"), &attachments, &format!("{id}{body}\n  store i32 %x, ptr addrspace(1) %out"));
        if index == 7 {
            text += "define i32 @helper(i32 %x) {\n  %y = atomicrmw add ptr addrspace(3) @shared, i32 %x monotonic\n  ret i32 %y\n}\n";
            text += "define void @__clang_ocl_kern_imp_k7() {\n  ret void\n}\n";
        }
    }
    text += &kernel("last", "", last_body);
    text + "declare i32 @llvm.amdgcn.workitem.id.x()\nattributes #0 = { \"amdgpu-flat-work-group-size\"=\"1,128\" }\n"
}

/// Only text that reads as it stands is split. The fence takes the place of a comment, so every offset is kept.
fn in_one_piece(source: &str) -> (String, String) {
    (format!("; a\n{source}; b\n"), format!("```\n{source}```\n"))
}

fn parts(source: &str) -> usize {
    Input::new(source, None).unwrap().outline().split().len()
}

#[test]
fn parts_give_the_text_the_trace_and_the_report_of_one_piece() {
    for last_body in ["", "  call void %f()"] {
        let (split, whole) = in_one_piece(&library(last_body));
        assert!(parts(&split) > 3);
        let options = Options { trace: Level::Step, snapshots: vec![Pass::Exec], ..Options::default() };
        let [split_outputs, whole_outputs] = [&split, &whole].map(|source| {
            let explanation = Explanation::new(source, &options).unwrap();
            let compilation = explanation.compilation().unwrap();
            [
                compilation.assembly.text.clone(),
                regatta::ir::text::print(&compilation.program),
                regatta::ir::text::print(&compilation.snapshots[1].1),
                compilation.trace.events.iter().map(|event| format!("{event:?}\n")).collect(),
                serde_json::to_string_pretty(&explanation.report()).unwrap(),
            ]
        });
        for (split, whole) in split_outputs.iter().zip(&whole_outputs) {
            assert_eq!(split.lines().zip(whole.lines()).find(|(a, b)| a != b), None);
            assert_eq!(split.len(), whole.len());
        }
        assert!(!split_outputs[0].contains("kern_imp"));
    }
}

#[test]
fn any_number_of_threads_gives_the_same_text_and_counts_every_function() {
    let source = library("");
    let expected = assembly(&source, &Options::default());
    for threads in [1, 2, 5] {
        let (pool, mut counts) = (rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap(), Vec::new());
        let mut note = |progress: regatta::Progress| counts.push((progress.done, progress.functions));
        let text = pool.install(|| regatta::compile_to_text(&source, &Options::default(), &mut note)).unwrap();
        assert_eq!(text.assembly, expected);
        assert!(counts.len() > 3 && counts.is_sorted() && counts.last() == Some(&(14, 14)), "{counts:?}");
    }
    assert_eq!(assembly(&source.replace('\n', "\r\n"), &Options::default()), expected);
}

#[test]
fn the_faults_of_all_parts_are_listed() {
    let source = library("  fence syncscope(\"nowhere\") acquire").replace("@elsewhere /* } */", "@missing");
    let (split, whole) = in_one_piece(&source);
    let [split, whole] = [split, whole].map(|source| regatta::compile(&source, &Options::default()).unwrap_err());
    assert_eq!(split, whole);
    let twice = library("").replace("@k10(", "@k0(");
    assert_eq!(regatta::compile(&twice, &Options::default()).unwrap_err()[0].message, "this name is defined twice");
}

#[test]
fn each_kernel_keeps_its_source_file() {
    let (mut text, mut metadata) = (String::new(), String::new());
    for index in 0..8 {
        let [file, program, place] = [0, 1, 2].map(|node| 3 * index + node);
        let store = "  store i32 0, ptr addrspace(1) %out";
        // One part in the middle has no debug information.
        text += &match index {
            2..=5 => kernel(&format!("k{index}"), "", store),
            _ => kernel(&format!("k{index}"), &format!("!dbg !{program} "), &format!("{store}, !dbg !{place}")),
        };
        metadata += &format!(
            "!{file} = !DIFile(filename: \"f{}.hip\", directory: \"\")
!{program} = distinct !DISubprogram(name: \"k\", file: !{file}, line: 1)
!{place} = !DILocation(line: {}, scope: !{program})\n",
            index % 3,
            10 + index
        );
    }
    let source = text + &metadata;
    assert!(parts(&source) > 2);
    let compilation = compile(&source, &Options::default());
    let text = regatta::compile_to_text(&source, &Options::default(), &mut |_| {}).unwrap().assembly;
    assert_eq!(text, compilation.assembly.text);
    let report = Explanation::of_build(&text, &Default::default()).unwrap();
    let store_of = |index: usize| {
        let from_label = &text[text.find(&format!("k{index}:")).unwrap()..];
        let before = &text[..text.len() - from_label.len() + from_label.find("global_store").unwrap()];
        let loc: Vec<&str> = before[before.rfind(".loc").unwrap()..].split_whitespace().collect();
        let file = text.lines().find(|line| line.contains(&format!(".file {}", loc[1]))).unwrap();
        (loc[2] != "0").then(|| format!("{}:{}", file.rsplit('"').nth(1).unwrap(), loc[2]))
    };
    let expected = |index: usize| (!(2..=5).contains(&index)).then(|| format!("f{}.hip:{}", index % 3, 10 + index));
    assert_eq!(report.functions().count(), 8);
    (0..8).for_each(|index| assert_eq!(store_of(index), expected(index)));
}

#[test]
fn an_excerpt_gets_the_code_and_the_lines_that_its_kernel_has_in_the_library() {
    let source =
        library("  store i32 1, ptr addrspace(1) %out, !nontemporal !1\n  %q = fdiv float 1.0, 3.0, !fpmath !2")
            + "!1 = !{!3}\n!2 = !{float 2.5}\n!3 = !{i32 1}\n!4 = !{}\n";
    let library = Library::new(source.clone()).unwrap();
    assert_eq!(library.kernel_with("helper"), Some(2));
    for (index, entry) in library.kernels().into_iter().enumerate() {
        let chosen = Options { kernel: Some(entry.name.clone()), ..Options::default() };
        let excerpt = library.excerpt(index);
        let [alone, within] = [(&excerpt, &Options::default()), (&source, &chosen)].map(|(text, options)| {
            let explanation = Explanation::new(text, options).unwrap();
            (explanation.text().to_owned(), serde_json::to_string(&explanation.report()).unwrap())
        });
        assert!(alone == within, "{}", entry.name);
        assert_eq!(excerpt.contains("!3 ="), entry.name == "last");
        assert!(!excerpt.contains("!4 =") && excerpt.lines().nth(entry.last_line as usize - 1) == Some("}"));
    }
    assert!(Library::new(kernel("alone", "", &"  ; a long one\n".repeat(20_000))).is_none());
}

#[test]
fn one_kernel_of_a_library_needs_only_what_it_names() {
    let source = library("  this is not IR {");
    let names = |kernel: &str| {
        let program = compile(&source, &Options { kernel: Some(kernel.into()), ..Options::default() }).program;
        let functions = program.functions.into_iter().map(|function| function.name);
        functions.chain(program.globals.into_iter().map(|global| global.name)).collect::<Vec<_>>()
    };
    assert_eq!(names("k0"), ["k0", "table"]);
    assert_eq!(names("k8"), ["helper", "k8"]);
    assert_eq!(names("k11"), ["k11"]);
}
