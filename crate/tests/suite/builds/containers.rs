//! The files that hold code objects, whole, foreign and damaged.
//!
//! For a long run of the mutation test, set the variables that `fuzz` names; `FUZZ_BINARIES` is a folder of further samples.

use fastrand::Rng;
use object::write::{Object, StandardSegment};
use object::{Architecture, BinaryFormat, Endianness, SectionKind};
use regatta::mc;
use regatta::mc::binary::{self, Linking};
use regatta::report::Explanation;

use super::objects::{LINKED, LINKINGS, assembled};

/// Where an ELF header has the version of a code object, and its GPU.
const VERSION: usize = 8;
const GPU: usize = 48;
const GFX906: u8 = 0x2f;

fn named(kernel: &str) -> Vec<u8> {
    let descriptor = ".amdhsa_next_free_vgpr 1\n.amdhsa_next_free_sgpr 1\n.amdhsa_accum_offset 4";
    let text = format!(
        ".globl {kernel}\n{kernel}: s_endpgm\n.rodata\n.amdhsa_kernel {kernel}\n{descriptor}\n.end_amdhsa_kernel"
    );
    assembled(&text, Linking::Loadable)
}

fn patched(mut bytes: Vec<u8>, at: usize, byte: u8) -> Vec<u8> {
    bytes[at] = byte;
    bytes
}

fn bundle(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let entries = [&[("host-x86_64-unknown-linux-gnu-", &[][..])], entries].concat();
    let mut bytes = [&b"__CLANG_OFFLOAD_BUNDLE__"[..], &(entries.len() as u64).to_le_bytes()].concat();
    let mut offset = bytes.len() + entries.iter().map(|(id, _)| 24 + id.len()).sum::<usize>();
    for (id, content) in &entries {
        bytes.extend([offset, content.len(), id.len()].map(|number| (number as u64).to_le_bytes()).concat());
        bytes.extend(id.bytes());
        offset += content.len();
    }
    bytes.extend(entries.iter().flat_map(|(_, content)| *content));
    bytes
}

fn for_two_gpus(kernel: &str) -> Vec<u8> {
    let other = patched(named("other"), GPU, GFX906);
    bundle(&[("hipv4-amdgcn-amd-amdhsa--gfx906", &other), ("hipv4-amdgcn-amd-amdhsa--gfx942", &named(kernel))])
}

fn compressed(plain: &[u8], version: u16, is_zstd: bool) -> Vec<u8> {
    let packed = match is_zstd {
        true => ruzstd::encoding::compress_to_vec(plain, ruzstd::encoding::CompressionLevel::Fastest),
        false => miniz_oxide::deflate::compress_to_vec_zlib(plain, 1),
    };
    let mut bytes = [&b"CCOB"[..], &version.to_le_bytes(), &u16::from(is_zstd).to_le_bytes()].concat();
    let width = if version == 3 { 8 } else { 4 };
    if version > 1 {
        bytes.extend(&(16 + 2 * width + packed.len()).to_le_bytes()[..width]);
    }
    [&bytes, &plain.len().to_le_bytes()[..width], &[0; 8], &packed].concat()
}

fn host(section: &str, parts: &[Vec<u8>]) -> Vec<u8> {
    let mut object = Object::new(BinaryFormat::Elf, Architecture::X86_64, Endianness::Little);
    let id = object.add_section(
        object.segment_name(StandardSegment::Data).into(),
        section.into(),
        SectionKind::ReadOnlyData,
    );
    for part in parts {
        object.append_section_data(id, part, 64);
    }
    let mut bytes = Vec::new();
    object.emit(&mut bytes).unwrap();
    bytes
}

fn archive(members: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut bytes = b"!<arch>\n".to_vec();
    for (name, content) in members {
        bytes.extend(
            format!("{:<16}{:<12}{:<6}{:<6}{:<8}{:<10}`\n", format!("{name}/"), 0, 0, 0, 644, content.len()).bytes(),
        );
        bytes.extend(content);
        bytes.resize(bytes.len().next_multiple_of(2), b'\n');
    }
    bytes
}

fn contents(bytes: &[u8]) -> String {
    assert!(mc::is_binary(bytes));
    match binary::read(bytes, None) {
        Ok(objects) => objects
            .iter()
            .map(|object| format!("[{}] {}", object.origin, object.kernels().join(" ")))
            .collect::<Vec<_>>()
            .join(" "),
        Err(fault) => fault.message,
    }
}

#[test]
fn code_objects_are_found_wherever_builds_keep_them() {
    let (a, b) = (for_two_gpus("a"), for_two_gpus("b"));
    assert_eq!(contents(&a), "[] a");
    for version in 1..=3 {
        for is_zstd in [false, true] {
            let library = host(".hip_fatbin", &[compressed(&a, version, is_zstd), b.clone()]);
            assert_eq!(contents(&library), "[bundle 1] a [bundle 2] b");
        }
    }
    let members = [("a.o", host(".hip_fatbin", &[a])), ("notes", b"text".to_vec()), ("b.o", host(".hip_fatbin", &[b]))];
    assert_eq!(contents(&archive(&members)), "[a.o] a [b.o] b");
    assert_eq!(contents(&host(".rodata", &[b"CCOB is a name".to_vec(), named("c")])), "[offset 0x80] c");
}

#[test]
fn a_file_that_will_not_do_says_what_it_is_and_holds() {
    let (whole, for_other) = (for_two_gpus("a"), patched(named("a"), GPU, GFX906));
    let only_other = bundle(&[("hip-amdgcn-amd-amdhsa--gfx906", &for_other)]);
    let cases = [
        (for_other.clone(), "is a code object for gfx906"),
        (patched(named("a"), VERSION, 1), "gfx942 in a code object of version 3"),
        (
            host(".hip_fatbin", &[only_other.clone(), only_other]),
            "for the host that holds code for gfx906 (2 code objects)",
        ),
        (host(".text", &[vec![0xc3]]), "an object for the host, and holds no code for an AMD GPU"),
        (
            host("__CLANG_OFFLOAD_BUNDLE__hip-amdgcn", &[b"BC\xc0\xde".to_vec()]),
            "LLVM bitcode, and not yet machine code",
        ),
        (named("a")[..500].to_vec(), "is a code object, but is cut short or damaged: it needs"),
        (whole[..whole.len() - 1].to_vec(), "is an offload bundle, but is cut short"),
        (patched(whole.clone(), 30, 1), "past the limit of 4096"),
        (patched(compressed(&whole, 3, true), 21, 1), "claims to inflate to"),
        (patched(compressed(&whole, 2, false), 12, 1), "does not inflate to"),
        (patched(compressed(&whole, 2, false), 4, 9), "with version 9"),
        ((0..9).fold(whole, |inner, _| compressed(&inner, 2, false)), "more than 8 deep"),
        (b"PK\x03\x04\0".to_vec(), "a zip file"),
        (b"\xff\xfes\0".to_vec(), "UTF-16 text"),
    ];
    for (bytes, expected) in cases {
        assert!(contents(&bytes).contains(expected), "{expected}: {}", contents(&bytes));
    }
}

#[test]
#[ignore = "takes 2 GB"]
fn too_many_instructions_are_refused_before_they_are_inspected() {
    let object = assembled(".globl k\n.type k,@function\nk: .fill 16000000, 4, 0x7e000301", Linking::Relocatable);
    let fault = binary::read(&object, None).unwrap()[0].disassemble().err().unwrap();
    assert_eq!(fault.message, "this file has more than the limit of 8000000 instructions");
}

fn mutate(bytes: &mut Vec<u8>, random: &mut Rng) {
    const EDGES: [u64; 9] = [0, 1, 3, 64, 0xff, 0xffff, 0x7fff_ffff, 1 << 47, u64::MAX];
    // Tables are at the two ends of a file.
    let reach = [128, 1024, bytes.len()][random.usize(..3)].min(bytes.len());
    let at = if random.bool() { random.usize(..reach) } else { bytes.len() - 1 - random.usize(..reach) };
    let (aligned, donor) = (at & !3, random.usize(..bytes.len()) & !3);
    let new = match random.u8(..16) {
        0 => return bytes.truncate(at + 1),
        1..6 => return bytes[at] ^= 1 << random.u8(..8),
        6..9 => return bytes[at] = random.u8(..),
        9..13 => EDGES[random.usize(..EDGES.len())].to_le_bytes()[..[2, 4, 8][random.usize(..3)]].to_vec(),
        _ => bytes[donor..].iter().copied().take(8).collect(),
    };
    for (old, new) in bytes[aligned..].iter_mut().zip(new) {
        *old = new;
    }
}

/// Whatever is read must print as assembly that can be read, and nothing that takes a module may panic on it.
fn digest(bytes: &[u8], is_deep: bool) -> Result<bool, String> {
    let disassembly = binary::read(bytes, None).and_then(|objects| objects[0].disassemble());
    let Ok(disassembly) = disassembly else { return Ok(false) };
    if !is_deep {
        return Ok(true);
    }
    let module = mc::parse(&disassembly.text).map_err(|fault| crate::support::describe(&disassembly.text, &fault))?;
    let is_small = disassembly.module.kinds().all(|kind| match *kind {
        mc::Kind::Align { power, .. } => power < 20,
        mc::Kind::Fill { count, .. } => count < 1 << 20,
        _ => true,
    });
    if is_small {
        _ = LINKINGS.map(|linking| binary::write(&module, linking));
    }
    _ = Explanation::of_module(disassembly.text, disassembly.module, &Default::default()).map(|done| done.report());
    Ok(true)
}

#[test]
fn mutated_files_give_assembly_or_a_message() {
    let [relocatable, loadable] = LINKINGS.map(|linking| assembled(LINKED, linking));
    let plain = bundle(&[("hip-amdgcn-amd-amdhsa--gfx942", &named("a"))]);
    let packed = [compressed(&plain, 1, false), compressed(&plain, 3, true), plain];
    let mut samples = vec![relocatable.clone(), relocatable, loadable.clone(), loadable];
    samples.push(archive(&[("a.o", host(".hip_fatbin", &packed))]));
    samples.extend(packed);
    for folder in std::env::var_os("FUZZ_BINARIES").iter() {
        samples.extend(std::fs::read_dir(folder).unwrap().map(|entry| std::fs::read(entry.unwrap().path()).unwrap()));
    }
    let (mut accepted, mut finds) = (0, Vec::new());
    for case in crate::fuzz::cases() {
        let mut random = Rng::with_seed(case);
        let mut bytes = samples[random.usize(..samples.len())].clone();
        for _ in 0..random.u8(1..5) {
            mutate(&mut bytes, &mut random);
        }
        match std::panic::catch_unwind(|| digest(&bytes, crate::fuzz::is_deep(case))).unwrap_or(Err("a panic".into())) {
            Ok(is_accepted) => accepted += u64::from(is_accepted),
            Err(problem) => finds.push(format!("case {case}: {problem}")),
        }
    }
    println!("{accepted} of the cases {:?} were accepted", crate::fuzz::cases());
    assert!(finds.is_empty(), "{} finds:\n{}", finds.len(), finds[..finds.len().min(40)].join("\n"));
    assert!(accepted > 0 || crate::fuzz::cases().count() < 100, "every file was refused, so little was tested");
}
