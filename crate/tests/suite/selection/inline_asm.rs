//! Inline assembly.

use super::{N, check, input};

#[test]
fn inline_assembly_becomes_ordinary_instructions() {
    check(r#"%r = call i32 asm "v_sub_u32 $0, $1, $2", "=v,s,v"(i32 %n, i32 %x)"#, "v_sub_u32", |_, x| {
        N.wrapping_sub(x)
    });
    check(r#"%r = call i32 asm sideeffect "", "=v,0,~{memory}"(i32 %x)"#, "", |_, x| x);
    let body = r#"%r = call i32 asm "v_cmp_lt_u32 vcc, $1, $2\0Av_mov_b32 v9, 5 ; five\0Av_cndmask_b32 $0, $1, v9, vcc", "=v,v,v,~{vcc},~{v9}"(i32 %x, i32 %n)"#;
    check(body, "v_cndmask_b32", |_, x| if x < N { 5 } else { x });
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
        check(&format!(r#"%r = call i32 asm "{add}", "=v,v,{class}"(i32 0, i32 u0x40003c00)"#), "", |_, _| 0x4000);
    }
    check(r#"%r = call i32 asm "v_add_u32 $0, $2, $1", "=v,v,n"(i32 %x, i16 -1)"#, "", |_, x| x.wrapping_sub(1));
}
