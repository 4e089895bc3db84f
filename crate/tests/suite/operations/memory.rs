//! Loads, stores, copies and atomics in each address space, against an array of bytes.

use std::fmt::Write;

use regatta::Options;
use regatta::sim::Launch;

use super::{Case, Ty, floats, rounds};
use crate::support::{assembly, buffer, run, words};

const BYTES: usize = 640;
const SPACES: [&str; 6] = ["global", "flat", "local", "private", "flat local", "flat private"];

/// A kernel in which `%m` points to a copy of the first buffer in some space. The copy ends up in the second buffer.
fn with_memory(space: &str, size: usize, body: &str) -> String {
    let mut before = String::new();
    let (make, ty) = match space {
        "global" => ("getelementptr i8, ptr addrspace(1) %out, i32 0".to_owned(), "ptr addrspace(1)"),
        "local" => ("getelementptr i8, ptr addrspace(3) @lds, i32 0".into(), "ptr addrspace(3)"),
        "private" => (format!("alloca [{size} x i8], align 16, addrspace(5)"), "ptr addrspace(5)"),
        // Through an integer, so that the space cannot be inferred.
        "flat" => ("inttoptr i64 %global to ptr".into(), "ptr"),
        "flat private" => {
            let cast = "addrspacecast ptr addrspace(5) %stack to ptr\n%number = ptrtoint ptr %flat to i64";
            before = format!("%stack = alloca [{size} x i8], align 16, addrspace(5)\n%flat = {cast}");
            ("inttoptr i64 %number to ptr".into(), "ptr")
        }
        _ => ("inttoptr i64 %local to ptr".into(), "ptr"),
    };
    let text = format!(
        "@lds = addrspace(3) global [{size} x i8] poison, align 16
         define amdgpu_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {{
           %zero = call i32 @llvm.amdgcn.workitem.id.x()
           %global = ptrtoint ptr addrspace(1) %out to i64
           %local = ptrtoint ptr addrspacecast (ptr addrspace(3) @lds to ptr) to i64
           {before}
           %m = {make}
           call void @llvm.memcpy($P align 16 %m, ptr addrspace(1) align 16 %in, i64 {size}, i1 false)
           {body}
           call void @llvm.memmove(ptr addrspace(1) align 16 %out, $P align 16 %m, i64 {size}, i1 false)
           ret void
         }}"
    );
    text.replace("$P", ty)
}

fn run_on_bytes(source: &str, bytes: &[u8]) -> Vec<u8> {
    let content = buffer(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)));
    let launch = Launch::new("k", 1, 1, vec![content, buffer(vec![0; bytes.len() / 4])]);
    words(&run(source, &Options::default(), &launch), 1).into_iter().flat_map(u32::to_le_bytes).collect()
}

/// Types without padding, and their sizes.
const TYPES: [(&str, usize); 16] = [
    ("i8", 1),
    ("i16", 2),
    ("half", 2),
    ("i24", 3),
    ("i32", 4),
    ("float", 4),
    ("i56", 7),
    ("double", 8),
    ("ptr", 8),
    ("i128", 16),
    ("<3 x i8>", 3),
    ("<5 x half>", 10),
    ("<3 x i32>", 12),
    ("<16 x i1>", 2),
    ("<{i8, [2 x i32], i16}>", 11),
    ("<5 x i64>", 40),
];

/// Small memories make accesses overlap, and let private ones become values.
#[test]
fn random_accesses_move_the_right_bytes() {
    for seed in 0..60 * rounds() {
        let mut random = fastrand::Rng::with_seed(seed);
        let (space, size) = (SPACES[seed as usize % SPACES.len()], [48, 64, BYTES][random.usize(..3)]);
        let (is_indexed, in_dwords) = (random.bool(), random.u32(..3) == 0);
        let initial: Vec<u8> = (0..size).map(|_| random.u8(..)).collect();
        let (mut model, mut body, mut loaded) = (initial.clone(), String::new(), Vec::<(usize, &str, Vec<u8>)>::new());
        for step in 0..24 {
            let mut place = |name: &str, length: usize, random: &mut fastrand::Rng| {
                let offset = random.usize(..=size - length) & !if in_dwords { 3 } else { (1 << random.u32(..4)) - 1 };
                let index = if is_indexed && random.bool() { "%zero" } else { "0" };
                writeln!(body, "%{name}{step} = getelementptr [4 x i8], $P %m, i32 {index}, i32 {offset}").unwrap();
                (offset, 1 << (offset | 16).trailing_zeros())
            };
            let line = match random.u32(..9) {
                kind @ 0..2 if !in_dwords => {
                    let length = random.usize(..size);
                    let ((to, to_align), (from, from_align)) =
                        (place("to", length, &mut random), place("from", length, &mut random));
                    let count = if is_indexed && random.bool() { format!("%n{step}") } else { length.to_string() };
                    let (name, source) = if kind == 0 {
                        model.copy_within(from..from + length, to);
                        ("memmove", format!("$P align {from_align} %from{step}"))
                    } else {
                        model[to..to + length].fill(step + 100);
                        ("memset", format!("i8 {}", step + 100))
                    };
                    format!(
                        "%n{step} = add i32 %zero, {length}\ncall void @llvm.{name}($P align {to_align} %to{step}, {source}, i32 {count}, i1 false)"
                    )
                }
                2..5 if !loaded.is_empty() => {
                    let (value, ty, bytes) = &loaded[random.usize(..loaded.len())];
                    let (offset, align) = place("to", bytes.len(), &mut random);
                    model[offset..offset + bytes.len()].copy_from_slice(bytes);
                    format!("store {ty} %v{value}, $P %to{step}, align {align}")
                }
                _ => {
                    let fitting: Vec<_> = TYPES.iter().filter(|ty| !in_dwords || ty.1 % 4 == 0).collect();
                    let &(ty, length) = fitting[random.usize(..fitting.len())];
                    let (offset, align) = place("from", length, &mut random);
                    loaded.push((step.into(), ty, model[offset..offset + length].to_vec()));
                    format!("%v{step} = load {ty}, $P %from{step}, align {align}")
                }
            };
            writeln!(body, "{line}").unwrap();
        }
        let source = with_memory(space, size, &body);
        assert!(run_on_bytes(&source, &initial) == model, "seed {seed}:\n{source}");
    }
}

fn atomic_updates(ty: Ty) -> Vec<Case> {
    let case =
        |name, op: fn(Ty, u128, u128) -> u128| Case::new(name, ty, move |old, operand, _| Some(op(ty, old, operand)));
    if !matches!(ty, Ty::Int(_)) {
        let case = |name, op: fn(f64, f64) -> f64| {
            Case::new(name, ty, move |old, operand, _| {
                Some(floats::rounded(ty, op(floats::number(ty, old), floats::number(ty, operand))))
            })
        };
        let sums = [case("fadd", |a, b| a + b), case("fsub", |a, b| a - b), case("xchg", |_, b| b)];
        return sums
            .into_iter()
            .chain(
                [
                    ("fmin", f64::min as fn(_, _) -> _),
                    ("fminimum", f64::min),
                    ("fmax", f64::max),
                    ("fmaximum", f64::max),
                ]
                .map(|(name, op)| case(name, op)),
            )
            .collect();
    }
    vec![
        case("xchg", |_, _, b| b),
        case("add", |_, a, b| a + b),
        case("sub", |_, a, b| a.wrapping_sub(b)),
        case("and", |_, a, b| a & b),
        case("nand", |_, a, b| !(a & b)),
        case("or", |_, a, b| a | b),
        case("xor", |_, a, b| a ^ b),
        case("min", |ty, a, b| ty.signed(a).min(ty.signed(b)) as u128),
        case("max", |ty, a, b| ty.signed(a).max(ty.signed(b)) as u128),
        case("umin", |_, a, b| a.min(b)),
        case("umax", |_, a, b| a.max(b)),
        case("uinc_wrap", |_, a, b| if a >= b { 0 } else { a + 1 }),
        case("udec_wrap", |_, a, b| if a == 0 || a > b { b } else { a - 1 }),
        case("usub_cond", |_, a, b| a.checked_sub(b).unwrap_or(a)),
        case("usub_sat", |_, a, b| a.saturating_sub(b)),
    ]
}

/// Each operation has a cell of its own, and one for the old value that it returns.
#[test]
fn atomics_update_memory_and_give_the_old_value() {
    let types = [Ty::Int(8), Ty::Int(16), Ty::Int(32), Ty::Int(64), Ty::Half, Ty::BFloat, Ty::Float, Ty::Double];
    for (index, (space, ty)) in SPACES.into_iter().flat_map(|space| types.map(|ty| (space, ty))).enumerate() {
        let (mut random, size) = (fastrand::Rng::with_seed(index as u64), ty.bits() as usize / 8);
        let scope = if random.bool() { "syncscope(\"agent\")" } else { "" };
        let mut any = || {
            if let Ty::Int(_) = ty {
                random.u128(..) & ty.mask()
            } else {
                floats::rounded(ty, f64::from(random.i8(..)) / 4.0 + 0.125)
            }
        };
        let initial: Vec<u128> = (0..48).map(|_| any()).collect();
        let (mut model, mut body) = (initial.clone(), String::new());
        let mut updates: Vec<_> = atomic_updates(ty).into_iter().map(Some).collect();
        updates.extend(matches!(ty, Ty::Int(_)).then_some([None, None]).into_iter().flatten());
        for (cell, update) in updates.iter().enumerate() {
            let (old, operand) = (model[cell], any());
            writeln!(
                body,
                "%p{cell} = getelementptr {ty}, $P %m, i32 {cell}\n%q{cell} = getelementptr {ty}, $P %p{cell}, i32 24"
            )
            .unwrap();
            if let Some(Case { code, oracle, .. }) = update {
                model[cell] = oracle(old, operand, 0).unwrap() & ty.mask();
                writeln!(
                    body,
                    "%old{cell} = atomicrmw {code} $P %p{cell}, {ty} {} {scope} monotonic",
                    ty.literal(operand)
                )
                .unwrap();
            } else {
                let (expected, new) = (ty.literal(old ^ (cell as u128 % 2)), ty.literal(operand));
                model[cell] = if cell % 2 == 0 { operand } else { old };
                writeln!(
                    body,
                    "%pair{cell} = cmpxchg $P %p{cell}, {ty} {expected}, {ty} {new} {scope} acq_rel acquire"
                )
                .unwrap();
                writeln!(body, "%old{cell} = extractvalue {{{ty}, i1}} %pair{cell}, 0").unwrap();
            }
            model[cell + 24] = old;
            writeln!(body, "store {ty} %old{cell}, $P %q{cell}").unwrap();
        }
        let bytes =
            |cells: &[u128]| cells.iter().flat_map(|cell| cell.to_le_bytes()[..size].to_vec()).collect::<Vec<_>>();
        let source = with_memory(space, 48 * size, &body);
        assert_eq!(run_on_bytes(&source, &bytes(&initial)), bytes(&model), "{source}");
    }
}

#[test]
fn a_wide_flat_atomic_asks_whether_it_is_private_only_if_it_could_be() {
    let asks = |pointer: &str, attachment: &str| {
        let source = format!(
            "define void @f(ptr %flat, ptr addrspace(1) %global) {{
               %cast = addrspacecast ptr addrspace(1) %global to ptr
               %old = atomicrmw add ptr {pointer}, i64 1 monotonic{attachment}
               ret void
             }}
             !0 = !{{i32 2, i32 4, i32 5, i32 6}}
             !1 = !{{i32 3, i32 5}}"
        );
        assembly(&source, &Options::default()).contains("src_private_base")
    };
    assert!(asks("%flat", "") && asks("%flat", ", !noalias.addrspace !1"));
    assert!(!asks("%cast", "") && !asks("%flat", ", !noalias.addrspace !0"));
}
