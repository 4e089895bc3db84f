//! Where RDNA3 and RDNA4 keep each part of an instruction, as far as that is not where GCN has it.

use super::fields::Field::*;
use super::fields::Modifier::{self, *};
use super::gfx9::{
    self, ADDRESS, CARRY_IN, CARRY_OUT, CONSTANT, DATA, DPP_MODIFIERS, DPP_SRC0, LOADED, LONG_OPERANDS, LONG_SOURCES,
    Operand, SDATA, SDST, SOFFSET, SRC0, SSRC0, SSRC1, VADDR, VDST, VSRC1, e32,
};
use super::layout::Role::{Address, Base, Data, Immediate, Result, ScalarOffset, Source};
use super::layout::{Bits, Layout, Role, bit, bits};
use crate::target::legal::Encoding;
use crate::target::{Cache, Dpp, Flags, Format, Op};

/// What the two have in common. Where two layouts match a word and both have its opcode, the first counts.
#[rustfmt::skip]
pub const BOTH: &[&[Layout]] = &[
    &[SOP1, gfx9::SOPC, gfx9::SOPP, gfx9::END_PROGRAM, SOPK_OF_NULL, SOPK, SOP2],
    &short_forms(gfx9::VOP1, DPP_OPERANDS),
    &short_forms(gfx9::VOPC, &[(Result, Vcc), DPP_SRC0, VSRC1]),
    &short_forms(gfx9::VOP2, DPP_OPERANDS),
    &long_forms(PACKED), &long_forms(MIXED), &[WMMA],
    &long_forms(VOP3),
    &long_forms(e64(Format::Vopc, 0)), &long_forms(e64(Format::Vop2, 0x100)), &long_forms(e64(Format::Vop1, 0x180)),
    &long_forms(OF_BYTE),
    &[DS, DS_TWICE, GWS, GDS],
];

#[rustfmt::skip]
pub const GFX11: &[Layout] = &[
    SMEM_ALONE, SMEM_NUMBER, SMEM_BOTH,
    FLAT, SCRATCH, GLOBAL,
    BUFFER, TYPED_BUFFER,
];

#[rustfmt::skip]
pub const GFX12: &[Layout] = &[
    WIDE_SMEM_ALONE, WIDE_SMEM_NUMBER, WIDE_SMEM_BOTH, PREFETCH,
    VFLAT, VSCRATCH, VGLOBAL, CACHE_CONTROL,
    VBUFFER, TYPED_VBUFFER,
];

type Modifiers = &'static [(Modifier, Bits)];

const NULL: u32 = super::fields::NULL_CODE;
const GLC: Modifier = CacheBit(Cache::GLC);
const SLC: Modifier = CacheBit(Cache::SLC);
const DLC: Modifier = CacheBit(Cache::DLC);
/// RDNA4 reads those three as the number of a temporal hint, and has two more for the scope.
const SCOPE: [Modifier; 2] = [CacheBit(Cache::SCOPE_SE), CacheBit(Cache::SCOPE_DEV)];

// Scalar arithmetic.

const SOP1: Layout = gfx9::SOP1.operands(&[SDST, SSRC0, (Immediate, Number(bits(7, 0)))]);
const SOP2: Layout = gfx9::SOP2.operands(&[SDST, SSRC0, SSRC1, CONSTANT]);
const SOPK: Layout = gfx9::SOPK.holding(|op| !op.has(Flags::NAMES_NULL));
const SOPK_OF_NULL: Layout = SOPK.when(bits(22, 16), NULL).holding(|op| op.has(Flags::NAMES_NULL));

// Scalar memory always has both offsets. With `null` for the register, the number is the operand.

const SOFFSET_BITS: Bits = bits(63, 57);
const SMEM_OFFSET: Bits = bits(52, 32);
const WIDE_SMEM_OFFSET: Bits = bits(55, 32);
const SBASE: Operand = (Base, Aligned(bits(5, 0), 2));

macro_rules! smem_operands {
    ($offset:expr) => {
        &[(Result, Operand(SDATA)), (Immediate, Number(SDATA)), SBASE, (ScalarOffset, $offset)]
    };
}

const SMEM_ALONE: Layout =
    Layout::new(Format::Smem, 2, bits(25, 18)).when(bits(31, 26), 0x3d).holding(|op| op.written_sources() == 0);
const SMEM_CACHE: Modifiers = &[(SignedOffset, SMEM_OFFSET), (DLC, bit(13)), (GLC, bit(14))];
const SMEM_BOTH: Layout = SMEM_ALONE
    .holding(|op| op.written_sources() > 0 && !op.has(Flags::PREFETCHES))
    .operands(smem_operands!(SOFFSET))
    .modifiers(SMEM_CACHE);
const SMEM_NUMBER: Layout = SMEM_BOTH
    .when(SOFFSET_BITS, NULL)
    .operands(smem_operands!(SignedNumber(SMEM_OFFSET)))
    .modifiers(SMEM_CACHE.split_at(1).1);

const WIDE_SMEM_ALONE: Layout = Layout { opcode: bits(18, 13), ..SMEM_ALONE };
const WIDE_SMEM_CACHE: Modifiers =
    &[(SignedOffset, WIDE_SMEM_OFFSET), (SCOPE[0], bit(21)), (SCOPE[1], bit(22)), (GLC, bit(23)), (SLC, bit(24))];
const WIDE_SMEM_BOTH: Layout = Layout { opcode: WIDE_SMEM_ALONE.opcode, ..SMEM_BOTH }.modifiers(WIDE_SMEM_CACHE);
const WIDE_SMEM_NUMBER: Layout = WIDE_SMEM_BOTH
    .when(SOFFSET_BITS, NULL)
    .operands(smem_operands!(SignedNumber(WIDE_SMEM_OFFSET)))
    .modifiers(WIDE_SMEM_CACHE.split_at(1).1);
const PREFETCH: Layout = WIDE_SMEM_ALONE.holding(|op| op.has(Flags::PREFETCHES)).operands(&[
    SBASE,
    (Role::Literal, SignedNumber(WIDE_SMEM_OFFSET)),
    (ScalarOffset, SOFFSET),
    (Immediate, Number(bits(10, 6))),
]);

// Vector arithmetic. Three codes of the first source say that a word follows with that source and its lanes: one for
// DPP16, and two for DPP8, of which the second may read inactive lanes.

const DPP_OPERANDS: &[Operand] = &[VDST, CARRY_OUT, DPP_SRC0, VSRC1, CARRY_IN];
const LONG_DPP_OPERANDS: &[Operand] =
    &[LONG_OPERANDS[0], LONG_OPERANDS[1], (Source(0), Operand(bits(71, 64))), LONG_OPERANDS[3], LONG_OPERANDS[4]];
const LONG_DPP_MODIFIERS: Modifiers = &[
    (DppControl, bits(80, 72)),
    (FetchInactive, bit(82)),
    (BoundCtrl, bit(83)),
    (BankMask, bits(91, 88)),
    (RowMask, bits(95, 92)),
];

/// `base` has the operands and the other modifiers of its DPP forms.
const fn dpp_forms(base: Layout, source: Bits, of_sixteen: Modifiers, of_eight: Modifiers) -> [Layout; 3] {
    let (base, eight) = (Layout { words: base.words + 1, ..base }, Dpp::new(Dpp::EIGHT));
    let fetching = Dpp { fetch_inactive: true, ..eight };
    [
        Layout { dpp: Some(gfx9::BLANK_DPP), dpp_modifiers: of_sixteen, ..base }.when(source, 0xfa),
        Layout { dpp: Some(eight), dpp_modifiers: of_eight, ..base }.when(source, 0xe9),
        Layout { dpp: Some(fetching), dpp_modifiers: of_eight, ..base }.when(source, 0xea),
    ]
}

const fn short_forms(short: Layout, dpp_operands: &'static [Operand]) -> [Layout; 5] {
    let base = Layout { encoding: Encoding::Dpp, ..short }.operands(dpp_operands);
    let [sixteen, eight, fetching] = dpp_forms(base, SRC0, DPP_MODIFIERS, const { &[(EightLanes, bits(63, 40))] });
    [sixteen.modifiers(const { &[(FetchInactive, bit(50))] }), eight, fetching, e32(short), short]
}

const fn long_forms(long: Layout) -> [Layout; 4] {
    let base = Layout { encoding: Encoding::E64Dpp, ..long }.operands(LONG_DPP_OPERANDS);
    let of_eight: Modifiers = const { &[(EightLanes, bits(95, 72))] };
    let [sixteen, eight, fetching] = dpp_forms(base, LONG_SOURCES[0], LONG_DPP_MODIFIERS, of_eight);
    [sixteen, eight, fetching, long]
}

/// From version 23, LLVM puts the constant 0 in the sources that an opcode lacks, in place of s0.
const fn ignoring_unused_sources(long: Layout) -> Layout {
    long.ignoring(bit(39)).ignoring(bit(48)).ignoring(bit(57))
}

fn picks_a_byte(op: Op) -> bool {
    op.widens_float8() && op.info().defs[0].size == 1
}

const VOP3: Layout = ignoring_unused_sources(gfx9::VOP3.when(bits(31, 26), 0x35)).holding(|op| !picks_a_byte(op));

const fn e64(format: Format, first_opcode: u16) -> Layout {
    Layout { format, encoding: Encoding::E64, first_opcode, ..VOP3 }
}

/// The number of the byte has its two bits the other way round.
const OF_BYTE: Layout = e64(Format::Vop1, 0x180).holding(picks_a_byte).modifiers(&[
    (SelectBit(1), bit(11)),
    (SelectBit(0), bit(12)),
    (Clamp, bit(15)),
    (Omod, bits(60, 59)),
]);

const fn vop3p(layout: Layout) -> Layout {
    ignoring_unused_sources(layout.when(bits(31, 23), 0x198))
}

const PACKED: Layout = vop3p(gfx9::PACKED);
const MIXED: Layout = vop3p(gfx9::MIXED);
/// All of `op_sel_hi` is set.
const WMMA: Layout =
    Layout { format: Format::Mfma, ..PACKED }.holding(|_| true).when(bit(14), 1).when(bits(60, 59), 3).modifiers(&[
        (NegHi(0), bit(8)),
        (NegHi(1), bit(9)),
        (NegHi(2), bit(10)),
        (SelectBit(0), bit(11)),
        (SelectBit(1), bit(12)),
        (SelectBit(2), bit(13)),
        (Clamp, bit(15)),
        (NegLo(0), bit(61)),
        (NegLo(1), bit(62)),
        (NegLo(2), bit(63)),
    ]);

// LDS.

const LOADED_RESULT: Operand = (Result, Operand(LOADED));
const VDATA: Operand = (Data(0), Operand(DATA));

const DS: Layout = Layout { opcode: bits(25, 18), ..gfx9::DS }.operands(&[
    LOADED_RESULT,
    VADDR,
    VDATA,
    (Data(1), Operand(bits(55, 48))),
]);
const DS_TWICE: Layout = DS.holding(Op::has_two_offsets).modifiers(gfx9::DS_TWICE.modifiers);
const GDS: Layout = DS.when(bit(17), 1).holding(|op| op.has(Flags::GWS) && !op.info().defs.is_empty());
const GWS: Layout =
    GDS.holding(|op| op.has(Flags::GWS) && op.info().defs.is_empty()).operands(&[(Data(0), Operand(ADDRESS))]);

// RDNA3's vector memory.

const SEGMENT: Bits = bits(17, 16);
const SADDR_BITS: Bits = bits(54, 48);
const SADDR: Operand = (Base, Operand(SADDR_BITS));

const GLOBAL: Layout = Layout { returns: bit(14), ..Layout::new(Format::Global, 2, bits(24, 18)) }
    .when(bits(31, 26), 0x37)
    .when(SEGMENT, 2)
    .operands(&[LOADED_RESULT, VADDR, VDATA, SADDR])
    .modifiers(&[(SignedOffset, bits(12, 0)), (DLC, bit(13)), (GLC, bit(14)), (SLC, bit(15))]);
const FLAT: Layout = Layout { format: Format::Flat, ..GLOBAL }.when(SEGMENT, 0).when(SADDR_BITS, NULL);
const SCRATCH: Layout = Layout { format: Format::Scratch, ..GLOBAL }.when(SEGMENT, 1).operands(&[
    LOADED_RESULT,
    (Address, VectorIf(ADDRESS, bit(55))),
    VDATA,
    SADDR,
]);

/// The first is only a typed access's.
const BUFFER_MODIFIERS: Modifiers = &[
    (BufferFormat, bits(25, 19)),
    (Offset, bits(11, 0)),
    (SLC, bit(12)),
    (DLC, bit(13)),
    (GLC, bit(14)),
    (Offen, bit(54)),
    (Idxen, bit(55)),
];
const ANY_BUFFER: Layout = Layout { returns: bit(14), ..Layout::new(Format::Buffer, 2, bits(25, 18)) }.operands(&[
    (Result, VDATA.1),
    VDATA,
    VADDR,
    (Base, Aligned(bits(52, 48), 4)),
    (ScalarOffset, Scalar(bits(63, 56))),
]);
const BUFFER: Layout =
    ANY_BUFFER.when(bits(31, 26), 0x38).holding(|op| !op.has(Flags::TYPED)).modifiers(BUFFER_MODIFIERS.split_at(1).1);
const TYPED_BUFFER: Layout = Layout { opcode: bits(18, 15), ..ANY_BUFFER }
    .when(bits(31, 26), 0x3a)
    .holding(|op| op.has(Flags::TYPED))
    .modifiers(BUFFER_MODIFIERS);

// RDNA4's vector memory, of three words.

const WIDE_SEGMENT: Bits = bits(25, 24);
const SCALAR_BITS: Bits = bits(6, 0);
const THIRD_ADDRESS: Bits = bits(71, 64);
const FORMAT: Bits = bits(61, 55);
const WIDE_RESULT: Operand = (Result, Operand(bits(39, 32)));
const WIDE_VADDR: Operand = (Address, Operand(THIRD_ADDRESS));
const WIDE_VDATA: Operand = (Data(0), Operand(bits(62, 55)));
const WIDE_SADDR: Operand = (Base, Operand(SCALAR_BITS));
/// The first is only a typed access's, and the next two are only a buffer's.
const WIDE_MODIFIERS: Modifiers = &[
    (BufferFormat, FORMAT),
    (Offen, bit(62)),
    (Idxen, bit(63)),
    (SCOPE[0], bit(50)),
    (SCOPE[1], bit(51)),
    (GLC, bit(52)),
    (SLC, bit(53)),
    (DLC, bit(54)),
    (SignedOffset, bits(95, 72)),
];

const VGLOBAL: Layout = Layout { returns: bit(52), ..Layout::new(Format::Global, 3, bits(21, 14)) }
    .when(bits(31, 26), 0x3b)
    .when(WIDE_SEGMENT, 2)
    .holding(|op| op.written_sources() > 0)
    .operands(&[WIDE_RESULT, WIDE_VADDR, WIDE_VDATA, WIDE_SADDR])
    .modifiers(WIDE_MODIFIERS.split_at(3).1);
const CACHE_CONTROL: Layout = VGLOBAL.when(SCALAR_BITS, NULL).holding(|op| op.written_sources() == 0);
const VFLAT: Layout = Layout { format: Format::Flat, ..VGLOBAL }.when(WIDE_SEGMENT, 0).when(SCALAR_BITS, NULL);
const VSCRATCH: Layout = Layout { format: Format::Scratch, ..VGLOBAL }.when(WIDE_SEGMENT, 1).operands(&[
    WIDE_RESULT,
    (Address, VectorIf(THIRD_ADDRESS, bit(49))),
    WIDE_VDATA,
    WIDE_SADDR,
]);

const ANY_VBUFFER: Layout = Layout { returns: bit(52), ..Layout::new(Format::Buffer, 3, bits(21, 14)) }
    .when(bits(31, 26), 0x31)
    .holding(|op| op.has(Flags::TYPED))
    .operands(&[
        WIDE_RESULT,
        (Data(0), WIDE_RESULT.1),
        WIDE_VADDR,
        (Base, Operand(bits(47, 41))),
        (ScalarOffset, Scalar(SCALAR_BITS)),
    ])
    .modifiers(WIDE_MODIFIERS);
const TYPED_VBUFFER: Layout = Layout { first_opcode: 0x80, ..ANY_VBUFFER };
/// LLVM gives it the default format.
const VBUFFER: Layout =
    ANY_VBUFFER.when(FORMAT, 1).holding(|op| !op.has(Flags::TYPED)).modifiers(WIDE_MODIFIERS.split_at(1).1);
