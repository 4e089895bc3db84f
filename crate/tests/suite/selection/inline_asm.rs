//! Inline assembly.

use super::{N, check, check_gfx942, check_on, input, kernel, lane};
use crate::support::{gpu, on};

#[test]
fn inline_assembly_becomes_ordinary_instructions() {
    check(r#"%r = call i32 asm "v_sub_u32 $0, $1, $2", "=v,s,v"(i32 %n, i32 %x)"#, "v_sub_u32", |_, x| {
        N.wrapping_sub(x)
    });
    check(r#"%r = call i32 asm sideeffect "", "=v,0,~{memory}"(i32 %x)"#, "", |_, x| x);
    let body = r#"%r = call i32 asm "v_cmp_lt_u32 MASK, $1, $2\0Av_mov_b32 v9, 5 ; five\0Av_cndmask_b32 $0, $1, v9, MASK", "=v,v,v,~{vcc},~{v9}"(i32 %x, i32 %n)"#;
    check(&body.replace("MASK", &gpu().vcc().to_string()), "v_cndmask_b32", |_, x| if x < N { 5 } else { x });
    let body = r#"%r = call i32 asm sideeffect "global_load_dword $0, $1, off offset:$2\0As_waitcnt vmcnt(0)", "=v,v,n"(ptr addrspace(1) %from, i32 8)"#;
    check(body, "offset:8", |id, _| input(id + 2));
    let body = r#"%r = call i32 asm "v_add_u32_dpp $0, $1, $1 row_shr:1 bound_ctrl:1", "=v,v"(i32 %id)"#;
    check(body, "row_shr:1", |id, _| if id % 16 == 0 { id } else { 2 * id - 1 });
}

#[test]
fn inline_assembly_gets_its_operands_in_the_registers_that_it_asks_for() {
    let shifted = |addend: &str| {
        format!(
            r#"%r = call i32 asm "v_add_u32_dpp $0, $1, $2 row_shr:1 bound_ctrl:1", "=v,v,v"(i32 %id, i32 {addend})"#
        )
    };
    let before = |id: u32| if id.is_multiple_of(16) { 0 } else { id - 1 };
    check(&shifted("%n"), "", |id, _| before(id) + N);
    check(&shifted("5"), "", |id, _| before(id) + 5);
}

#[test]
fn a_constant_for_inline_assembly_keeps_all_its_bits() {
    // As an immediate of a 16-bit instruction, the constant would lose its high half, which is 2.0.
    for class in ["v", "s"] {
        let add = "v_add_f16_sdwa $0, $1, $2 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:WORD_0 src1_sel:WORD_1";
        check_gfx942(&format!(r#"%r = call i32 asm "{add}", "=v,v,{class}"(i32 0, i32 u0x40003c00)"#), "", |_, _| {
            0x4000
        });
    }
    check(r#"%r = call i32 asm "v_add_u32 $0, $2, $1", "=v,v,n"(i32 %x, i16 -1)"#, "", |_, x| x.wrapping_sub(1));
}

#[test]
fn inline_assembly_is_spelled_as_for_the_assembler() {
    let swap = |text: &str| format!(r#"%r = call i32 asm sideeffect "{text}\0As_waitcnt 0", "=v,v,n"(i32 %id, i32 4)"#);
    for text in [
        "ds_swizzle_b32 $0, $1, offset:0x41f",
        "DS_SWIZZLE_B32 ${0} ${1} offset : ${2:c} * 256 + 037 /* and */ // so on",
        ".set pattern, (1 << 10) | 31\\0A.if $2 > 3\\0Ads_swizzle_b32 $0, $1 offset:pattern\\0A.endif",
        "here${:uid}: ds_swizzle_b32 $0, $1 offset:swizzle(SWAP, $2 / 4) ${:comment} neighbours",
    ] {
        check(&swap(text), "ds_swizzle_b32", |id, _| id ^ 1);
    }
    let body = r#"%r = call i32 asm ".rept 3\0Av_add_u32 $0, ${2:n}, $0\0A.endr", "=v,0,n"(i32 %x, i32 2)"#;
    check(body, "", |_, x| x.wrapping_sub(6));
    let body = r#"%r = call i32 asm "v_cmp_lt_u32 $1, $2\0Av_cndmask_b32 $0, 1, $1", "=v,v,v,~{vcc}"(i32 %x, i32 %n)"#;
    check(body, "", |_, x| if x < N { x } else { 1 });
}

#[test]
fn an_operand_is_never_taken_for_a_register_that_the_text_names() {
    let body = r#"%r = call i32 asm "v_mov_b32 v0, 1\0Av_accvgpr_write a[0], 2\0Av_accvgpr_write a[1], 4\0Av_accvgpr_read v1, a1\0Av_add3_u32 $0, $1, v0, v1", "=v,v"(i32 %x)"#;
    check_gfx942(body, "", |_, x| x.wrapping_add(5));
    let body = r#"%r = call i32 asm "v_mov_b32 v0, 1\0Av_mov_b32 v1, 4\0Av_add3_u32 $0, $1, v0, v1", "=v,v"(i32 %x)"#;
    check(body, "", |_, x| x.wrapping_add(5));
}

#[test]
fn inline_assembly_may_write_lanes_and_parts_of_registers() {
    let tied = |text: &str| format!(r#"%r = call i32 asm "{text}", "=v,0,v,s"(i32 %x, i32 %id, i32 %n)"#);
    check(&tied("v_writelane_b32 $0, $3, 7"), "", |id, x| if lane(id) == 7 { N } else { x });
    check(&tied("v_swap_b32 $0, $2\\0Av_sub_u32 $0, $0, $2"), "", |id, x| id.wrapping_sub(x));
    let sdwa = "v_mov_b32_sdwa $0, $2 dst_sel:BYTE_2 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_0";
    check_gfx942(&tied(sdwa), "", |id, x| x & 0xff00_ffff | id << 16);
    check(&tied("v_mad_u16 $0, $2, 2, 1"), "", |id, x| x & 0xffff_0000 | (2 * id + 1));
    check(&tied("v_mad_u16 $0, $2, 2, 1 op_sel:[0,0,0,1]"), "", |id, x| x & 0xffff | (2 * id + 1) << 16);
}

#[test]
fn inline_assembly_for_rdna_keeps_halves_and_takes_pairs_and_masks() {
    let tied = |text: &str| kernel(&format!(r#"%r = call i32 asm "{text}", "=v,0,v,s"(i32 %x, i32 %id, i32 %n)"#), "");
    for gpu in ["gfx1100", "gfx1201"] {
        let check = |text, expected: fn(u32, u32) -> u32| check_on(&on(gpu), &tied(text), "", expected);
        check("v_cvt_f16_f32 $0, 1.0", |_, x| x & 0xffff_0000 | 0x3c00);
        check("v_add_co_u32 $0, null, $0, $3", |_, x| x.wrapping_add(N));
        check("v_cmp_lt_u32 s9, $2, 5\\0Av_cndmask_b32 $0, $0, 0x1234, s9", |id, x| if id < 5 { 0x1234 } else { x });
        check("v_dual_mov_b32 $0, $2 :: v_dual_add_nc_u32 v9, 1, $0\\0Av_xor_b32 $0, $0, v9", |id, x| id ^ (x + 1));
        check("s_delay_alu instid0(VALU_DEP_1)\\0As_clause 1\\0Av_mov_b32 $0, $2 dpp8:[1,0,3,2,5,4,7,6]", |id, _| {
            id ^ 1
        });
    }
    check_on(&on("gfx1100"), &tied("v_mov_b16 $0.h, $2.l"), "", |id, x| x & 0xffff | id << 16);
}

#[test]
fn what_inline_assembly_cannot_hold_is_refused_with_its_line() {
    for (text, cause) in [
        ("s_nop 0\\0As_branch 1f\\0A1:", "in `s_branch 1f`, the instruction changes control flow"),
        ("s_mov_b64 exec, 1", "in `s_mov_b64 exec, 1`, the instruction writes exec"),
        ("v_add_u32 $0, $0", "in `v_add_u32 $0, $0`, v_add_u32 takes 3 operands, not 2"),
        ("v_mov_b32 $0, $1", "`$1` is not one of its operands"),
        (".long 0xbf800000", "the directive makes data"),
    ] {
        let source = kernel(&format!(r#"%r = call i32 asm "{text}", "=v"()"#), "");
        let fault = regatta::compile(&source, &Default::default()).unwrap_err().swap_remove(0);
        assert!(fault.message.contains(cause), "{}", fault.message);
    }
}

#[test]
fn an_output_in_exec_is_the_mask_at_the_statement() {
    let body = r#"%mask = call i64 asm sideeffect "", "={exec}"()
        %few = icmp ult i32 %id, 3
        br i1 %few, label %inside, label %join
        inside:
        %lanes = trunc i64 %mask to i32
        %mixed = xor i32 %lanes, %id
        store volatile i32 %x, ptr addrspace(1) %from
        br label %join
        join:
        %r = phi i32 [%mixed, %inside], [0, %start]"#;
    check(body, "", |id, _| if id < 3 { !id } else { 0 });
}
