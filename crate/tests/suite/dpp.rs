//! DPP combine: what folds, what is refused and why, and that a folded program computes what the unfolded one does.

use std::fmt::Write;

use regatta::sim::Launch;
use regatta::target::Features;
use regatta::trace::dpp::{Refusal, Unshrinkable};
use regatta::trace::{Field, Level};
use regatta::{Allocator, Compilation, Options, compile};

use crate::support::{ALLOCATORS, assembly, buffer, gpu, options, run, simulate, words};

/// `body` runs in a ragged set of lanes, with `%a`, `%b` and `%n` to work on, and stores rows of 64 words from `%at`.
fn kernel(body: &str) -> String {
    format!(
        "kernel k(%in: u32*, %out: u32*)
           %at = v_lshlrev_b32 2, %tid
           %a = global_load_dword %at, %in
           %b = global_load_dword %at, %in offset:256
           %n = s_mov_b32 0x12345
           %bits = v_and_b32 0x300, %a
           %some = v_cmp_ne_u32 0, %bits
           br %some, work, done
         work:
           {body}
         done:
           end"
    )
}

fn launch(rows: usize) -> Launch {
    let mut random = fastrand::Rng::with_seed(7);
    let args = vec![buffer((0..128).map(|_| random.u32(..))), buffer(vec![0; 64 * rows])];
    Launch::new("k", 1, 64, args)
}

fn traced(source: &str) -> Compilation {
    compile(source, &Options { trace: Level::Detail, ..Options::default() }).unwrap()
}

fn reasons(compilation: &Compilation, kind: &str) -> Vec<&'static str> {
    let events = compilation.trace.events.iter().filter(|event| event.kind.name == kind);
    events.filter_map(|event| if let Field::Word(word) = event.field("reason")? { Some(*word) } else { None }).collect()
}

/// Runs `body`, which defines `%r`, with and without the pass under every allocator, and returns its compilation.
fn check(body: &str) -> Compilation {
    let source = kernel(&format!("{body}\nglobal_store_dword %at, %r, %out"));
    let plain = run(&source, &Options { dpp_combine: false, ..Options::default() }, &launch(1));
    for allocator in ALLOCATORS {
        // The tightest cap that the allocator can meet.
        let text = (4..16).find_map(|cap| compile(&source, &options(allocator, cap)).ok()).unwrap().assembly.text;
        assert_eq!(words(&simulate(&text, &launch(1)), 1), words(&plain, 1), "{body}");
    }
    traced(&source)
}

fn assert_folds(body: &str, fused: &str) {
    let text = check(body).assembly.text;
    assert!(text.contains(fused) && !text.contains("v_mov_b32_dpp"), "{text}");
}

fn assert_refused(body: &str, reason: Refusal) -> Compilation {
    let compilation = check(body);
    assert_eq!(reasons(&compilation, "dpp.failed").first(), Some(&reason.word()), "{body}");
    assert!(compilation.assembly.text.contains("v_mov_b32_dpp"), "{body}");
    compilation
}

/// One of each family, and the ends of those with an amount.
const CONTROLS: [&str; 17] = [
    "quad_perm:[1,0,3,2]",
    "quad_perm:[3,3,0,1]",
    "row_shl:1",
    "row_shl:15",
    "row_shr:1",
    "row_shr:15",
    "row_ror:5",
    "wave_shl:1",
    "wave_rol:1",
    "wave_shr:1",
    "wave_ror:1",
    "row_mirror",
    "row_half_mirror",
    "row_bcast:15",
    "row_bcast:31",
    "row_newbcast:0",
    "row_newbcast:9",
];

/// RDNA has these in the place of those that cross rows.
const ROW_CONTROLS: [&str; 4] = ["row_share:0", "row_share:9", "row_xmask:1", "row_xmask:14"];

fn controls() -> Vec<&'static str> {
    let is_cdna_only = |control: &&str| control.starts_with("wave") || control.contains("bcast");
    if is_cdna() {
        CONTROLS.into()
    } else {
        CONTROLS.into_iter().filter(|it| !is_cdna_only(it)).chain(ROW_CONTROLS).collect()
    }
}

/// What only RDNA folds is tested in `pairs` and in `generated`.
fn is_cdna() -> bool {
    gpu().supports(Features::DPP_ACROSS_ROWS)
}

/// Every combination of masks, `bound_ctrl`, old value and side for one operation, with the controls that `controls` gives.
/// Returns how many moves were folded.
fn check_table(op: &str, olds: &[&str], controls: &mut dyn FnMut() -> Vec<&'static str>) -> usize {
    // A product is canonical, which the float identities need.
    let mut body = String::from(if op.ends_with("f32") { "%c = v_mul_f32 0.5, %b\n" } else { "%c = v_not_b32 %b\n" });
    let mut rows = 0;
    for masks in ["", "row_mask:0xa", "bank_mask:0x6"] {
        for bound in ["", "bound_ctrl:1"] {
            for old in olds {
                for swapped in [false, true] {
                    for control in controls() {
                        let kept = if old.starts_with('%') { old.to_string() } else { format!("%o{rows}") };
                        let sources = if swapped { format!("%c, %m{rows}") } else { format!("%m{rows}, %c") };
                        _ = writeln!(
                            body,
                            "%o{rows} = v_mov_b32 {old}
                             %m{rows} = v_mov_b32_dpp %a, {kept} {control} {masks} {bound}
                             %r{rows} = {op} {sources}
                             %p{rows} = v_add_u32 {}, %at
                             global_store_dword %p{rows}, %r{rows}, %out",
                            256 * rows
                        );
                        rows += 1;
                    }
                }
            }
        }
    }
    let source = kernel(&body);
    let quick = Options { anti_dep: false, ..options(Allocator::Fast, None) };
    let text = assembly(&source, &quick);
    let folded = simulate(&text, &launch(rows));
    let plain = run(&source, &Options { dpp_combine: false, ..quick.clone() }, &launch(rows));
    assert!(words(&folded, 1) == words(&plain, 1), "{op}");
    rows - text.matches("v_mov_b32_dpp").count()
}

#[test]
fn the_table_holds_for_every_operation() {
    let olds = ["0", "-1", "1", "0x7fffffff", "0x80000000", "1.0", "%b", "%c"];
    let mut controls = controls().into_iter().cycle();
    let mut folds = |op| check_table(op, &olds, &mut || controls.next().into_iter().collect());
    // The zero form takes eight olds with bound_ctrl and 0 without, on either side.
    // On RDNA the high half of a 16-bit result is whatever its register held.
    for op in ["v_mul_u32_u24", "v_mul_i32_i24", "v_add_u16"].into_iter().filter(|op| is_cdna() || *op != "v_add_u16") {
        assert_eq!(folds(op), 18, "{op}");
    }
    for op in ["v_sub_u32", "v_subrev_u32", "v_sub_f32"] {
        assert_eq!(folds(op), 9, "{op}");
    }
    assert_eq!(folds("v_lshlrev_b32"), 0);
    let with_identity = "v_add_u32 v_or_b32 v_xor_b32 v_xnor_b32 v_and_b32 v_max_u32 v_min_u32 v_max_i32 v_min_i32 \
        v_add_f32 v_mul_f32 v_max_f32 v_min_f32";
    for op in with_identity.split_whitespace() {
        assert!(folds(op) > 18, "{op}");
    }
}

#[test]
fn the_table_holds_for_every_control() {
    assert_eq!(check_table("v_add_u32", &["0"], &mut controls), 12 * controls().len());
}

#[test]
fn every_refusal_has_its_case() {
    if !is_cdna() {
        return;
    }
    let zero_form = |user: &str| format!("%m = v_mov_b32_dpp %a row_shr:1 bound_ctrl:1\n{user}");
    let partial = |old: &str, rest: &str| {
        format!("%o = v_mov_b32 {old}\n%m = v_mov_b32_dpp %a, %o row_mask:0x5 row_shr:1 {rest}")
    };
    let cases = [
        (Refusal::WritesPhysreg, "%m@v5 = v_mov_b32_dpp %a row_shr:1 bound_ctrl:1\n%r = v_add_u32 %m, %b".into()),
        (Refusal::ReadsPhysreg, "%m = v_mov_b32_dpp %a@v5 row_shr:1 bound_ctrl:1\n%r = v_add_u32 %m, %b".into()),
        (
            Refusal::ExecChanges,
            zero_form("%odd = v_cmp_lt_u32 %a, %b\nbr %odd, next, done\nnext:\n%r = v_add_u32 %m, %b"),
        ),
        (Refusal::Dpp64Control, zero_form("%w = v_cvt_f64_i32 %m\n%r = v_xor_b32 %w[0], %w[1]")),
        (Refusal::MovNotCombinable, "%m = v_mov_b32_dpp %a, %tid row_shr:1\n%r = v_add_u32 %m, %b".into()),
        (Refusal::OldNonzeroBoundCtrl, partial("-1", "bound_ctrl:1\n%r = v_and_b32 %m, %b")),
        (Refusal::NotVop, zero_form("%r = ds_bpermute_b32 %at, %m")),
        (Refusal::NoSuitableOperand, zero_form("%r = v_fmac_f32 %a, %b, %m")),
        (Refusal::UsedTwice, zero_form("%r = v_add_u32 %m, %m")),
        (Refusal::CannotCommute, zero_form("%r = v_lshlrev_b32 %b, %m")),
        (Refusal::NoDppOpcode, zero_form("%less = v_cmp_lt_u32 %m, %b\n%r = v_cndmask_b32 %a, %b, %less")),
        (Refusal::NoOldOperand, partial("0", "\n%r = v_fmac_f32 %m, %b, %a")),
        (Refusal::Src0Illegal, "%m = v_mov_b32_dpp %a row_newbcast:1 bound_ctrl:1\n%r = v_cvt_i32_f64 {%b, %m}".into()),
        (Refusal::Src1Illegal, zero_form("%r = v_add_u32 %m, %n")),
        (Refusal::Src2Illegal, zero_form("%less = v_cmp_lt_u32 %a, %b\n%r = v_cndmask_b32 %m, %b, %less")),
        (Refusal::NoSrc1, partial("0", "\n%r = v_not_b32 %m")),
        (Refusal::OldNotIdentity, partial("1", "\n%r = v_mul_u32_u24 %m, %b")),
        (Refusal::Src1WrongClass, partial("0", "\n%r = v_add_u16 %m, %b")),
        (Refusal::ReversedOpcode, zero_form("%r = v_sub_u32 %b, %m")),
    ];
    // `events` shows these two.
    let only_on_rdna = [Refusal::Modifiers, Refusal::MaskResult];
    assert!(Refusal::ALL.iter().all(|it| only_on_rdna.contains(it) || cases.iter().any(|case| case.0 == *it)));
    for (reason, body) in cases {
        assert_refused(&body, reason);
    }
    for (reason, user) in [
        (Unshrinkable::NoE32, "%r = v_mul_lo_u32 %m, %b"),
        (Unshrinkable::Modifiers, "%r = v_add_u32 %m, %b clamp"),
        (Unshrinkable::CarryUsed, "%s, %carry = v_add_co_u32 %m, %b\n%r = v_cndmask_b32 %s, %b, %carry"),
    ] {
        let compilation = assert_refused(&zero_form(user), Refusal::NotVop);
        assert_eq!(reasons(&compilation, "dpp.not-shrinkable"), [reason.word()]);
    }
}

#[test]
fn accumulators_selects_carries_and_modifiers_fold_in_the_zero_form() {
    let mov = "%m = v_mov_b32_dpp %a row_shl:3 bound_ctrl:1";
    assert_folds(&format!("{mov}\n%r = v_fmac_f32 %b, %m, %tid"), "v_fmac_f32_dpp");
    assert_folds(&format!("{mov}\nvcc = v_cmp_lt_u32 %a, %b\n%r = v_cndmask_b32 %m, %b, vcc"), "v_cndmask_b32_dpp");
    assert_folds(&format!("{mov}\n%r, _ = v_add_co_u32 %m, %b"), "v_add_co_u32_dpp");
    assert_folds(&format!("{mov}\n%r = v_max_f32 -%b, |%m|"), "v_max_f32_dpp");
    assert_folds(&format!("{mov}\n%r = v_not_b32 %m\ndebug_value shuffled, %m"), "v_not_b32_dpp");
}

#[test]
fn an_unused_carry_does_not_overwrite_a_live_vcc() {
    let body = "vcc = v_cmp_lt_u32 %a, %b
        %m = v_mov_b32_dpp %a row_shl:3 bound_ctrl:1
        %s, _ = v_add_co_u32 %m, %b
        %r = v_cndmask_b32 %s, %b, vcc";
    assert_refused(body, Refusal::NotVop);
}

#[test]
fn an_undefined_old_is_taken_as_the_identity() {
    let body = |old| {
        format!(
            "%o = v_mov_b32 -1\n%m = v_mov_b32_dpp %a, {old} row_shr:1 row_mask:0x3\n%r = v_and_b32 %m, %b\nglobal_store_dword %at, %r, %out"
        )
    };
    let result = |old, dpp_combine| {
        words(&run(&kernel(&body(old)), &Options { dpp_combine, ..Options::default() }, &launch(1)), 1)
    };
    assert_eq!(result("undef", true), result("%o", false));
}

#[test]
fn an_old_value_is_followed_through_its_own_part_of_a_copy() {
    let body = |old: &str| {
        format!(
            "%zero = v_mov_b32 0
             %seven = v_mov_b32 7
             %first, %second = copy %zero, %seven
             %m = v_mov_b32 %a, {old} row_shr:1
             %r = v_add_u32 %m, %b"
        )
    };
    assert_folds(&body("%first"), "v_add_u32_dpp");
    assert_refused(&body("%second"), Refusal::OldNotIdentity);
}

#[test]
fn reversed_opcodes_are_never_made() {
    let mov = "%m = v_mov_b32_dpp %a row_shr:1 bound_ctrl:1";
    for user in ["v_sub_u32 %b, %m", "v_subrev_u32 %m, %b", "v_lshlrev_b32 %m, %b", "v_ashrrev_i32 %m, %b"] {
        assert_refused(&format!("{mov}\n%r = {user}"), Refusal::ReversedOpcode);
    }
    assert_folds(&format!("{mov}\n%r = v_subrev_u32 %b, %m"), "v_sub_u32_dpp");
}

#[test]
fn a_fused_instruction_is_not_commuted_again() {
    assert_folds(
        "%k = v_mov_b32 77\n%m = v_mov_b32_dpp %a row_shr:1 bound_ctrl:1\n%r = v_add_u32 %k, %m",
        "v_add_u32_dpp",
    );
    let both = "%m = v_mov_b32_dpp %a row_shr:1 bound_ctrl:1
        %l = v_mov_b32_dpp %b row_shl:1 bound_ctrl:1
        %r = v_add_u32 %m, %l";
    assert!(assert_refused(both, Refusal::NotVop).assembly.text.contains("v_add_u32_dpp"));
}

#[test]
fn a_move_that_fills_a_tuple_stays() {
    let body = "%m = v_mov_b32_dpp %a row_shr:1 bound_ctrl:1
        %half = v_add_u32 %m, %b
        %w = v_lshrrev_b64 7, {%m, %m}
        %r = v_xor_b32 %w[0], %half";
    assert!(!assert_refused(body, Refusal::NotVop).assembly.text.contains("v_add_u32_dpp"));
}

#[test]
fn a_wide_user_folds_only_with_a_broadcast() {
    if !is_cdna() {
        return;
    }
    let user = "%w = v_cvt_f64_i32 %m\n%r = v_xor_b32 %w[0], %w[1]";
    assert_folds(&format!("%m = v_mov_b32_dpp %a row_newbcast:3 bound_ctrl:1\n{user}"), "v_cvt_f64_i32_dpp");
    assert_refused(&format!("%m = v_mov_b32_dpp %a row_ror:3 bound_ctrl:1\n{user}"), Refusal::Dpp64Control);
    let shift =
        "%m = v_mov_b32_dpp %a row_ror:3 bound_ctrl:1\n%w = v_lshlrev_b64 %m, {%a, %b}\n%r = v_xor_b32 %w[0], %w[1]";
    assert_refused(shift, Refusal::NotVop);
}

#[test]
fn an_add_folds_under_a_partial_row_mask_unless_its_other_source_is_scalar() {
    if !is_cdna() {
        return;
    }
    let mov = "%o = v_mov_b32 0\n%m = v_mov_b32_dpp %a, %o row_bcast:15 row_mask:0xa";
    assert_folds(&format!("{mov}\n%r = v_add_u32_e64 %b, %m"), "v_add_u32_dpp");
    assert_refused(&format!("{mov}\n%r = v_add_u32 %n, %m"), Refusal::Src1WrongClass);
}

#[test]
fn a_fresh_result_is_shuffled_after_two_wait_states() {
    let text = check("%x = v_add_u32 %a, %b\n%m = v_mov_b32_dpp %x row_shr:1 bound_ctrl:1\n%r = v_or_b32 %m, %x")
        .assembly
        .text;
    let lines: Vec<&str> = text.lines().map(str::trim).collect();
    let fused = lines.iter().position(|line| line.starts_with("v_or_b32_dpp")).unwrap();
    assert_eq!(lines[fused - 1], "s_nop 1");
}

#[test]
fn a_shuffle_does_not_sink_into_a_divergent_branch() {
    let body = "%m = v_mov_b32_dpp %a row_shr:1 bound_ctrl:1
        %less = v_cmp_lt_u32 %a, %b
        br %less, inner, join
        inner:
        %sum = v_add_u32 %m, %b
        join:
        %r = phi [%sum, inner], [%b, work]";
    assert_refused(body, Refusal::ExecChanges);
}

#[test]
fn the_reduction_example_sums_the_wave_in_fewer_instructions() {
    if !is_cdna() {
        return;
    }
    let source = include_str!("../../../examples/dpp-reduction.rir");
    let launch = Launch::parse(include_str!("../../../examples/dpp-reduction.launch.json")).unwrap();
    let [plain, folded] =
        [false, true].map(|dpp_combine| run(source, &Options { dpp_combine, ..Options::default() }, &launch));
    assert_eq!(words(&folded, 1), (1..=64).map(|n| n * (n + 1) / 2).collect::<Vec<u32>>());
    assert!(folded.executed.total + 6 <= plain.executed.total);
}
