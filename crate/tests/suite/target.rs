//! The description of each GPU, and the facts in the opcode table.

use regatta::target::wait::Waitcnt;
use regatta::target::{
    Atomic, Class, Condition, Element, Flags, Format, Matrix, Meaning, Number, Op, Reg, Target, Transfer,
};

fn gfx942() -> &'static Target {
    Target::by_name("gfx942").unwrap()
}

#[test]
fn a_gpu_is_found_by_its_name_or_its_id() {
    for &target in Target::all() {
        assert_eq!(Target::by_id(&target.id()), Some(target));
    }
    for id in ["gfx942", "amdgcn-amd-amdhsa--gfx942:sramecc+:xnack-", "hipv4-amdgcn-amd-amdhsa--gfx942"] {
        assert_eq!(Target::by_id(id), Some(gfx942()), "{id}");
    }
    for id in ["", "gfx9420", "amdgcn-amd-amdhsa--gfx803:xnack-"] {
        assert_eq!(Target::by_id(id), None, "{id}");
    }
}

#[test]
fn a_mnemonic_leads_back_to_its_row() {
    for &target in Target::all() {
        for &op in Op::ALL.iter().filter(|&&op| target.has(op) && !op.is_pseudo() && op != Op::v_dual) {
            let found = target.op(target.mnemonic(op)).unwrap();
            assert!([Some(found), found.returning(), target.with_lds(found)].contains(&Some(op)), "{op:?}");
        }
        assert_eq!((target.op("copy"), target.op("global_atomic_add_rtn")), (None, None));
    }
}

#[test]
fn wait_counts_have_the_assemblers_bits() {
    let counters = gfx942().counters;
    const ANY: u8 = Waitcnt::ANY;
    for (vm, lgkm, bits) in [(0, ANY, 0x0f70), (ANY, 0, 0xc07f), (17, 3, 0x4371)] {
        let wait = Waitcnt([vm, lgkm, ANY, ANY]);
        assert_eq!(counters.instructions(wait).collect::<Vec<_>>(), [(Op::s_waitcnt, bits)]);
        assert_eq!(counters.decode(Op::s_waitcnt, bits), wait);
    }
}

#[test]
fn callee_saved_registers_come_in_stripes() {
    let saved = |reg: fn(u16) -> Reg| (24..72).step_by(8).filter(move |&index| gfx942().abi.survives_call(reg(index)));
    assert!(saved(Reg::sgpr).eq([32, 48, 64]));
    assert!(saved(Reg::vgpr).eq([40, 56]));
}

#[test]
fn the_register_limit_for_some_waves_is_the_last_that_allows_them() {
    for &target in Target::all() {
        for waves in 2..=target.unit.max_waves {
            let most = target.vgprs_for_waves(waves);
            let is_last = most == u32::from(target.registers.vector_total()) || target.waves_by_vgprs(most + 1) < waves;
            assert!(target.waves_by_vgprs(most) >= waves && is_last, "{waves}");
        }
    }
}

#[test]
fn an_access_agrees_with_its_rows_flags_and_operands() {
    for &op in Op::ALL.iter().filter(|op| !op.is_pseudo()) {
        let info = op.info();
        let Some(access) = op.access() else { continue };
        let results: u8 = info.defs.iter().map(|slot| slot.size).sum();
        let data = match (op.format(), info.uses.last()) {
            (Format::Smem, Some(last)) => {
                if last.tied {
                    last.size
                } else {
                    info.uses[0].size
                }
            }
            _ => info.uses.iter().filter(|slot| slot.class == Class::Data).map(|slot| slot.size).sum(),
        };
        let (flags, registers, elements) = match access.transfer {
            Transfer::LoadToLds { .. } => (Flags::LOADS, results, 0),
            Transfer::Load { .. } | Transfer::LoadHalf { .. } | Transfer::LoadTransposed { .. } => {
                (Flags::LOADS, results, 1 + u8::from(op.has_two_offsets()))
            }
            Transfer::Store { .. } => (Flags::STORES, data, 1 + u8::from(op.has_two_offsets())),
            Transfer::Atomic(Atomic::CompareSwap, _) => (Flags::LOADS | Flags::STORES, data, 2),
            Transfer::Atomic(..) => (Flags::LOADS | Flags::STORES, data, 1 + u8::from(op.has_two_offsets())),
        };
        assert_eq!(info.flags & (Flags::LOADS | Flags::STORES), flags, "{op:?}");
        assert_eq!(registers, elements * access.bytes.div_ceil(4), "{op:?}");
    }
}

#[test]
fn a_row_is_found_by_what_it_does() {
    let target = gfx942();
    for &op in Op::ALL.iter().filter(|&&op| target.has(op)) {
        let found = match op.info().meaning {
            Meaning::Comparison(..) if ["_f_", "_t_", "_tru_"].iter().any(|part| op.name().contains(part)) => continue,
            _ if op.format() == Format::Smem || op.has_two_offsets() => continue,
            Meaning::Comparison(condition, _) => op.with_condition(condition),
            Meaning::Matrix(Matrix { size, depth, a, b, is_sparse, .. }) => {
                target.matrix_products(size, depth, a, b, is_sparse).next()
            }
            Meaning::Access(access) if let Transfer::Atomic(operation, number) = access.transfer => {
                target.atomic(op.format(), operation, number, !op.info().defs.is_empty())
            }
            _ => continue,
        };
        assert_eq!(found, Some(op));
    }
    assert_eq!(target.atomic(Format::Ds, Atomic::Swap, Number::U32, false), Some(Op::ds_wrxchg_rtn_b32));
    assert_eq!(target.atomic(Format::Global, Atomic::Min, Number::F32, true), None);
    assert_eq!(
        target.matrix_products(16, 16, Element::F16, Element::F16, false).next(),
        Some(Op::v_mfma_f32_16x16x16_f16)
    );
    assert_eq!(Op::v_cmpx_lt_f32.negated(), Some(Op::v_cmpx_nlt_f32));
    assert_eq!(Op::s_cmpk_lt_u32.with_condition(Condition::EQUAL), Some(Op::s_cmpk_eq_u32));
    assert_eq!(Op::v_cmp_lt_i32.with_condition(Condition::UNORDERED), None);
}
