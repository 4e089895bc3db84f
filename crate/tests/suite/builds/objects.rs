//! Code objects, written and read back. `llc::code_objects` holds them to LLVM's.

use regatta::mc::binary::{self, Disassembly, Linking};
use regatta::mc::{self, Field, Kind};
use regatta::sim::Launch;

use crate::gallery::samples;
use crate::support::{buffer, compile, describe, simulate, words};

pub const LINKED: &str = include_str!("linked.s");
pub const LINKINGS: [Linking; 2] = [Linking::Relocatable, Linking::Loadable];

#[track_caller]
pub fn assembled(text: &str, linking: Linking) -> Vec<u8> {
    let written = mc::parse(text).and_then(|module| binary::write(&module, linking));
    written.unwrap_or_else(|fault| panic!("{}", describe(text, &fault)))
}

#[track_caller]
pub fn disassembled(bytes: &[u8]) -> Disassembly {
    binary::read(bytes, None).and_then(|objects| objects[0].disassemble()).unwrap()
}

#[test]
fn the_examples_run_alike_from_their_code_objects() {
    for (index, sample) in samples("examples").iter().enumerate() {
        let Some(launch) = sample.launch.as_ref().filter(|_| sample.source.len() < 6000) else { continue };
        let assembly = compile(&sample.source, &sample.options).assembly;
        let text = disassembled(&binary::write(&assembly.code, LINKINGS[index % 2]).unwrap()).text;
        assert_eq!(simulate(&text, launch), simulate(&assembly.text, launch), "{}", sample.name);
    }
}

#[test]
fn every_kind_of_reference_survives_each_trip() {
    let launch = Launch::new("k", 1, 4, vec![buffer([0; 4])]);
    assert_eq!(words(&simulate(LINKED, &launch), 0), [142, 144, 146, 148]);
    for first in LINKINGS {
        let once = disassembled(&assembled(LINKED, first)).text;
        assert_eq!(words(&simulate(&once, &launch), 0), [142, 144, 146, 148], "{once}");
        for second in LINKINGS {
            let twice = disassembled(&assembled(&once, second)).text;
            assert_eq!(words(&simulate(&twice, &launch), 0), [142, 144, 146, 148], "{twice}");
        }
    }
}

#[test]
fn a_disassembly_has_the_lines_counts_and_settings_of_its_source() {
    let places = |module: &mc::Module| {
        let map = module.source_map();
        let code = module.statements.iter().enumerate().filter(|(_, statement)| statement.inst().is_some());
        code.map(|(index, _)| map.at(index).map(|at| (at.file.path(), at.line, at.column))).collect::<Vec<_>>()
    };
    let original = mc::parse(LINKED).unwrap();
    for linking in LINKINGS {
        let Disassembly { text, module } = disassembled(&assembled(LINKED, linking));
        assert_eq!(places(&module), places(&original));
        assert!(!module.allows_xnack() && module.kinds().any(|kind| *kind == Kind::CodeObjectVersion(5)));
        assert_eq!(module.functions().iter().map(|function| function.name.name()).collect::<Vec<_>>(), ["twice", "k"]);
        let descriptor = module.descriptors().next().unwrap();
        for (field, spelled) in [(Field::NextFreeVgpr, "vgpr 2"), (Field::NextFreeSgpr, "sgpr 32")] {
            let span = descriptor.get(field).unwrap().span;
            assert_eq!(text[span.start as usize..span.end as usize], format!(".amdhsa_next_free_{spelled}"));
        }
    }
}

#[test]
fn an_unknown_word_spoils_nothing_around_it() {
    // A word of no format; an unknown opcode whose second word would be `s_endpgm`; and a branch out of the section.
    let words = ".long 0xffffffff\ns_nop 1\n.long 0xdd7c8000, 0xbf810000\ns_nop 2\n.long 0xbf827000\ns_nop 3";
    let text = format!(".type f,@function\nf:\n{words}\ns_setpc_b64 s[30:31]");
    let module = disassembled(&assembled(&text, Linking::Loadable)).module;
    let code = |module: &mc::Module| {
        module.kinds().filter(|kind| matches!(kind, Kind::Inst(_) | Kind::Word(_))).cloned().collect::<Vec<_>>()
    };
    assert_eq!(code(&module), code(&mc::parse(&text).unwrap()));
}

fn rdna_kernel(gpu: &str, code: &str, directives: &str) -> String {
    let descriptor = format!(".amdhsa_kernel k\n.amdhsa_next_free_vgpr 9\n.amdhsa_next_free_sgpr 4\n{directives}");
    format!(".amdgcn_target \"{gpu}\"\nk:\n{code}\ns_endpgm\nend:\n.rodata\n{descriptor}\n.end_amdhsa_kernel")
}

#[test]
fn an_unknown_instruction_of_three_words_is_passed_over_whole() {
    // An image load, whose other words would be `s_nop 1` and `s_endpgm`.
    let text = rdna_kernel("gfx1201", ".long 0xd0000000, 0xbf800001, 0xbfb00000", "");
    let module = disassembled(&assembled(&text, Linking::Loadable)).module;
    assert_eq!(module.kinds().filter(|kind| matches!(kind, Kind::Word(_))).count(), 3);
}

#[test]
fn the_lines_to_prefetch_follow_from_the_size_of_the_code() {
    let prefetch = ".amdhsa_inst_pref_size ((instprefsize(end-k)<<4)&4080)>>4";
    for (gpu, words, lines) in [("gfx1100", 31, 1), ("gfx1100", 32, 2), ("gfx1100", 3200, 63), ("gfx1201", 3200, 101)] {
        let text = rdna_kernel(gpu, &"s_nop 0\n".repeat(words), prefetch);
        let text = disassembled(&assembled(&text, Linking::Loadable)).text;
        assert!(text.contains(&format!(".amdhsa_inst_pref_size {lines}\n")), "{gpu}, {words} words");
    }
}

#[test]
fn wave64_code_for_rdna_is_refused_by_name() {
    let is_named = |message: String| message.ends_with("is wave64 code, and for gfx1100 Regatta has only wave32");
    for code in ["", "v_cmp_eq_u32 vcc, v0, v1"] {
        let text = rdna_kernel("gfx1100", code, ".amdhsa_wavefront_size32 0");
        assert!(is_named(mc::read(&text, None).unwrap_err().message), "{code}");
    }
    // The bit lies 57 bytes after the size of LDS, which starts the descriptor.
    let mut bytes =
        assembled(&rdna_kernel("gfx1100", "", ".amdhsa_group_segment_fixed_size 0x4c4453"), Linking::Loadable);
    let start = bytes.windows(4).position(|word| word == b"SDL\0").unwrap();
    bytes[start + 57] ^= 4;
    assert!(is_named(binary::read(&bytes, None).unwrap()[0].disassemble().err().unwrap().message));
}

#[test]
fn what_cannot_be_linked_is_named_and_placed() {
    let cases = [
        ("s_add_u32 s0, s0, other@rel32@lo+4", "`other` is not defined, and a loadable"),
        ("here: s_mov_b32 s0, here@abs32@lo", "not known until the code object is loaded"),
        ("s_branch .Lnowhere", "no label of its own section"),
        (".bss\n.long 1", "only zeros"),
        (".loc 7 1", "no `.file`"),
        (".amdhsa_code_object_version 3", "versions 4 to 6"),
    ];
    for (text, message) in cases {
        let fault = binary::write(&mc::parse(text).unwrap(), Linking::Loadable).unwrap_err();
        assert!(fault.message.contains(message) && !fault.span.is_empty(), "{text}: {fault:?}");
    }
}

#[test]
fn a_function_whose_symbol_was_stripped_is_still_one() {
    let stripped = LINKED.replace("twice,@function", "twice,@notype").replace("twice", ".Ltwice");
    let module = disassembled(&assembled(&stripped, Linking::Loadable)).module;
    let names: Vec<_> = module.functions().iter().map(|function| function.name.name().to_owned()).collect();
    assert!(matches!(&names[..], [first, second] if first.starts_with("function_") && second == "k"), "{names:?}");
}

#[test]
fn a_large_code_object_is_cut_down_to_the_kernel_that_is_asked_for() {
    let descriptor = ".amdhsa_next_free_vgpr 1\n.amdhsa_next_free_sgpr 1\n.amdhsa_accum_offset 4\n.end_amdhsa_kernel";
    let other = |name: &str| {
        let code = format!(".text\n.p2align 8\n.type {name},@function\n{name}:\n.fill 150000, 4, 0xbf810000");
        format!("{code}\n.rodata\n.p2align 6\n.amdhsa_kernel {name}\n{descriptor}\n")
    };
    for linking in LINKINGS {
        let objects = binary::read(&assembled(&[LINKED, &other("a"), &other("b")].concat(), linking), None).unwrap();
        let Disassembly { text, module } = objects[0].disassemble_for(Some("k")).unwrap();
        assert_eq!(module.functions().iter().map(|function| function.name.name()).collect::<Vec<_>>(), ["twice", "k"]);
        assert_eq!(words(&simulate(&text, &Launch::new("k", 1, 2, vec![buffer([0; 2])])), 0), [142, 144]);
    }
}

#[test]
fn a_relocation_where_no_literal_may_stand_is_refused() {
    const MOVE: [u8; 4] = 0x7e00_02ff_u32.to_le_bytes();
    /// `v_cndmask_b32`, which reads vcc already.
    const SELECTION: [u8; 4] = 0x0000_00ff_u32.to_le_bytes();
    let mut bytes = assembled(".text\nf: v_mov_b32 v0, far@abs32@lo\ns_endpgm", Linking::Relocatable);
    assert!(disassembled(&bytes).text.contains("far@abs32@lo"));
    let at = bytes.windows(4).position(|word| word == MOVE).unwrap();
    bytes[at..at + 4].copy_from_slice(&SELECTION);
    let fault = binary::read(&bytes, None).and_then(|objects| objects[0].disassemble()).err().unwrap();
    assert!(format!("{fault:?}").contains("a relocation that Regatta cannot place"));
}
