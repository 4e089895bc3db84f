//! Where GCN 5 and CDNA keep each part of an instruction.

use super::fields::Field::{self, *};
use super::fields::Modifier::{self, *};
use super::layout::Role::{Address, Base, Carry, Data, Immediate, Result, ScalarOffset, Source};
use super::layout::{Bits, Layout, Role, bit, bits};
use crate::target::legal::Encoding;
use crate::target::{Cache, Dpp, Flags, Format, Op, SourceModifiers};

/// Where two match a word and both have its opcode, the first counts. The encoder takes the first that fits.
#[rustfmt::skip]
pub const LAYOUTS: &[Layout] = &[
    SOP1, SOPC, SOPP, END_PROGRAM, SOPK, SOP2,
    SMEM_REGISTER, SMEM_NUMBER, SMEM_BOTH, SMEM_SECOND_REGISTER,
    VOP1_DPP, VOP1_SDWA, e32(VOP1), VOP1,
    VOPC_SDWA_VCC, VOPC_SDWA, e32(VOPC),
    VOP2_DPP, VOP2_SDWA, e32(VOP2), VOP2,
    SCALED_MFMA, PACKED, MIXED, ACCUMULATOR_MOVE, MFMA,
    VOP3, BITOP3, e64(Format::Vopc, 0), e64(Format::Vop2, 0x100), e64(Format::Vop1, 0x140),
    DS, DS_TWICE, GWS,
    FLAT, SCRATCH, GLOBAL,
    BUFFER, BUFFER_TO_LDS, TYPED_BUFFER,
];

const NEG: SourceModifiers = SourceModifiers::NEG;
const ABS: SourceModifiers = SourceModifiers::ABS;
const SEXT: SourceModifiers = SourceModifiers::SEXT;
const SC0: Modifier = CacheBit(Cache::SC0);
const SC1: Modifier = CacheBit(Cache::SC1);
const NT: Modifier = CacheBit(Cache::NT);

pub type Operand = (Role, Field);

// Scalar arithmetic.

pub const SDST: Operand = (Result, Operand(bits(22, 16)));
pub const SSRC0: Operand = (Source(0), Operand(bits(7, 0)));
pub const SSRC1: Operand = (Source(1), Operand(bits(15, 8)));
const SIMM16: Operand = (Immediate, Number(bits(15, 0)));
pub const CONSTANT: Operand = (Role::Literal, Literal);

pub const SOP2: Layout =
    Layout::new(Format::Sop2, 1, bits(29, 23)).when(bits(31, 30), 2).operands(&[SDST, SSRC0, SSRC1]);
pub const SOPK: Layout = Layout::new(Format::Sopk, 1, bits(27, 23)).when(bits(31, 28), 0xb).operands(&[
    SDST,
    (Source(0), SDST.1),
    SIMM16,
    CONSTANT,
]);
pub const SOP1: Layout = Layout::new(Format::Sop1, 1, bits(15, 8)).when(bits(31, 23), 0x17d).operands(&[SDST, SSRC0]);
pub const SOPC: Layout = Layout::new(Format::Sopc, 1, bits(22, 16)).when(bits(31, 23), 0x17e).operands(&[
    SSRC0,
    SSRC1,
    (Immediate, Number(bits(15, 8))),
]);
pub const SOPP: Layout = Layout::new(Format::Sopp, 1, bits(22, 16))
    .when(bits(31, 23), 0x17f)
    .holding(|op| op != Op::s_endpgm)
    .operands(&[SIMM16]);
pub const END_PROGRAM: Layout = SOPP.holding(|op| op == Op::s_endpgm).modifiers(&[(Offset, bits(15, 0))]);

// Scalar memory. Two bits say whether the offset is a register, a number or both.

pub const SDATA: Bits = bits(12, 6);
const SMEM_OFFSET: Bits = bits(52, 32);
pub const SOFFSET: Field = Operand(bits(63, 57));

macro_rules! smem {
    ($has_number:literal, $has_soffset:literal, $offset:expr) => {
        Layout { returns: bit(16), ..Layout::new(Format::Smem, 2, bits(25, 18)) }
            .when(bits(31, 26), 0x30)
            .when(bit(17), $has_number)
            .when(bit(14), $has_soffset)
            .holding(|op| $has_number + $has_soffset == 0 || op.written_sources() > 0)
            .operands(&[
                (Result, Operand(SDATA)),
                (Data(0), Operand(SDATA)),
                (Immediate, Number(SDATA)),
                (Base, Aligned(bits(5, 0), 2)),
                (ScalarOffset, $offset),
            ])
            .modifiers(&[(SC0, bit(16))])
    };
}

const SMEM_REGISTER: Layout = smem!(0, 0, Operand(bits(38, 32)));
const SMEM_NUMBER: Layout = smem!(1, 0, SignedNumber(SMEM_OFFSET));
const SMEM_BOTH: Layout = smem!(1, 1, SOFFSET).modifiers(&[(SC0, bit(16)), (SignedOffset, SMEM_OFFSET)]);
const SMEM_SECOND_REGISTER: Layout = smem!(0, 1, SOFFSET).ignoring(SMEM_OFFSET);

// The short vector encodings. Two codes of the first source say that a word of DPP or SDWA follows.

pub const VDST: Operand = (Result, Operand(bits(24, 17)));
pub const SRC0: Bits = bits(8, 0);
pub const VSRC1: Operand = (Source(1), Operand(bits(16, 9)));
pub const CARRY_OUT: Operand = (Carry, Vcc);
pub const CARRY_IN: Operand = (Source(2), Vcc);

pub const VOP1: Layout =
    Layout::new(Format::Vop1, 1, bits(16, 9)).when(bits(31, 25), 0x3f).operands(&[VDST, (Source(0), Operand(SRC0))]);
pub const VOPC: Layout = Layout::new(Format::Vopc, 1, bits(24, 17)).when(bits(31, 25), 0x3e).operands(&[
    (Result, Vcc),
    (Source(0), Operand(SRC0)),
    VSRC1,
]);
pub const VOP2: Layout = Layout::new(Format::Vop2, 1, bits(30, 25)).when(bit(31), 0).operands(&[
    VDST,
    CARRY_OUT,
    (Source(0), Operand(SRC0)),
    VSRC1,
    CARRY_IN,
    CONSTANT,
]);

pub const fn e32(short: Layout) -> Layout {
    Layout { encoding: Encoding::E32, ..short }
}

pub const DPP_SRC0: Operand = (Source(0), Operand(bits(39, 32)));
pub const DPP_MODIFIERS: &[(Modifier, Bits)] = &[
    (DppControl, bits(48, 40)),
    (BoundCtrl, bit(51)),
    (Sign(0), bit(52)),
    (OnSource(ABS, 0), bit(53)),
    (Sign(1), bit(54)),
    (OnSource(ABS, 1), bit(55)),
    (BankMask, bits(59, 56)),
    (RowMask, bits(63, 60)),
];

pub const BLANK_DPP: Dpp = Dpp { row_mask: 0, bank_mask: 0, ..Dpp::new(0) };

const fn dpp(short: Layout) -> Layout {
    Layout { encoding: Encoding::Dpp, words: 2, dpp: Some(BLANK_DPP), ..short }
        .when(SRC0, 0xfa)
        .operands(&[VDST, CARRY_OUT, DPP_SRC0, VSRC1, CARRY_IN])
        .modifiers(DPP_MODIFIERS)
}

const VOP1_DPP: Layout = dpp(VOP1);
const VOP2_DPP: Layout = dpp(VOP2);

const SDWA_SRC0: Operand = (Source(0), VectorUnless(bits(39, 32), bit(55)));
const SDWA_SRC1: Operand = (Source(1), VectorUnless(bits(16, 9), bit(63)));
/// The first four are about the result. A comparison has its own result in their place.
const SDWA_MODIFIERS: &[(Modifier, Bits)] = &[
    (DstSel, bits(42, 40)),
    (DstUnused, bits(44, 43)),
    (Clamp, bit(45)),
    (Omod, bits(47, 46)),
    (SrcSel(0), bits(50, 48)),
    (OnSource(SEXT, 0), bit(51)),
    (OnSource(NEG, 0), bit(52)),
    (OnSource(ABS, 0), bit(53)),
    (SrcSel(1), bits(58, 56)),
    (OnSource(SEXT, 1), bit(59)),
    (OnSource(NEG, 1), bit(60)),
    (OnSource(ABS, 1), bit(61)),
];

const fn sdwa(short: Layout) -> Layout {
    Layout { encoding: Encoding::Sdwa, words: 2, ..short }
        .when(SRC0, 0xf9)
        .operands(&[VDST, CARRY_OUT, SDWA_SRC0, SDWA_SRC1, CARRY_IN])
        .modifiers(SDWA_MODIFIERS)
}

const VOP1_SDWA: Layout = sdwa(VOP1);
const VOP2_SDWA: Layout = sdwa(VOP2);
const VOPC_SDWA: Layout = sdwa(VOPC)
    .when(bit(47), 1)
    .operands(&[(Result, Operand(bits(46, 40))), SDWA_SRC0, SDWA_SRC1])
    .modifiers(SDWA_MODIFIERS.split_at(4).1);
const VOPC_SDWA_VCC: Layout =
    VOPC_SDWA.when(bit(47), 0).operands(&[(Result, Vcc), SDWA_SRC0, SDWA_SRC1]).ignoring(bits(46, 40));

// The long vector encodings. A carry takes the place of `abs` and `op_sel`.

const LONG_RESULT: Bits = bits(7, 0);
pub const LONG_SOURCES: [Bits; 3] = [bits(40, 32), bits(49, 41), bits(58, 50)];
pub const LONG_OPERANDS: &[Operand] = &[
    (Result, Operand(LONG_RESULT)),
    (Carry, Operand(bits(14, 8))),
    (Source(0), Operand(LONG_SOURCES[0])),
    (Source(1), Operand(LONG_SOURCES[1])),
    (Source(2), Operand(LONG_SOURCES[2])),
];

pub const VOP3: Layout = Layout::new(Format::Vop3, 2, bits(25, 16))
    .when(bits(31, 26), 0x34)
    .holding(|op| !op.has(Flags::TRUTH_TABLE))
    .operands(LONG_OPERANDS)
    .modifiers(&[
        (OnSource(ABS, 0), bit(8)),
        (OnSource(ABS, 1), bit(9)),
        (OnSource(ABS, 2), bit(10)),
        (OpSel(0), bit(11)),
        (OpSel(1), bit(12)),
        (OpSel(2), bit(13)),
        (OpSelOfResult, bit(14)),
        (Clamp, bit(15)),
        (Omod, bits(60, 59)),
        (Sign(0), bit(61)),
        (Sign(1), bit(62)),
        (Sign(2), bit(63)),
    ]);

const BITOP3: Layout = VOP3.holding(|op| op.has(Flags::TRUTH_TABLE)).modifiers(&[
    (TruthTable(0), bit(61)),
    (TruthTable(1), bit(62)),
    (TruthTable(2), bit(63)),
    (TruthTable(3), bit(8)),
    (TruthTable(4), bit(9)),
    (TruthTable(5), bit(10)),
    (TruthTable(6), bit(59)),
    (TruthTable(7), bit(60)),
    (OpSel(0), bit(11)),
    (OpSel(1), bit(12)),
    (OpSel(2), bit(13)),
    (OpSelOfResult, bit(14)),
]);

const fn e64(format: Format, first_opcode: u16) -> Layout {
    Layout { format, encoding: Encoding::E64, first_opcode, ..VOP3 }
}

const VOP3P: Layout = Layout::new(Format::Vop3p, 2, bits(22, 16)).when(bits(31, 23), 0x1a7).operands(LONG_OPERANDS);

macro_rules! vop3p {
    ($low_sign:expr, $high_sign:expr) => {
        VOP3P.modifiers(&[
            ($high_sign[0], bit(8)),
            ($high_sign[1], bit(9)),
            ($high_sign[2], bit(10)),
            (OpSel(0), bit(11)),
            (OpSel(1), bit(12)),
            (OpSel(2), bit(13)),
            (OpSelHi(2), bit(14)),
            (Clamp, bit(15)),
            (OpSelHi(0), bit(59)),
            (OpSelHi(1), bit(60)),
            ($low_sign[0], bit(61)),
            ($low_sign[1], bit(62)),
            ($low_sign[2], bit(63)),
        ])
    };
}

pub const PACKED: Layout = vop3p!([NegLo(0), NegLo(1), NegLo(2)], [NegHi(0), NegHi(1), NegHi(2)])
    .holding(|op| !op.is_mix() && op.written_sources() > 1);
pub const MIXED: Layout =
    vop3p!([Sign(0), Sign(1), Sign(2)], [OnSource(ABS, 0), OnSource(ABS, 1), OnSource(ABS, 2)]).holding(Op::is_mix);
/// The assembler sets all of `op_sel_hi`, which these do not have.
const ACCUMULATOR_MOVE: Layout = VOP3P.holding(|op| op.written_sources() == 1).modifiers(&[
    (OpSelHi(2), bit(14)),
    (OpSelHi(2), bit(59)),
    (OpSelHi(2), bit(60)),
]);

pub const MFMA: Layout = Layout { format: Format::Mfma, ..VOP3P }
    .holding(|op| !op.has(Flags::SCALED))
    .operands(&[
        (Result, EitherFile(LONG_RESULT, bit(15))),
        (Source(0), EitherFile(LONG_SOURCES[0], bit(59))),
        (Source(1), EitherFile(LONG_SOURCES[1], bit(60))),
        (Source(2), EitherFile(LONG_SOURCES[2], bit(15))),
    ])
    .modifiers(&[(Cbsz, bits(10, 8)), (Abid, bits(14, 11)), (Blgp, bits(63, 61))]);

/// `v_mfma_ld_scale_b32` with the scales, and then the product without them, which has a bit of `abid` set.
const SCALED_MFMA: Layout = Layout { format: Format::Mfma, words: 4, opcode: bits(86, 80), ..VOP3P }
    .when(bits(22, 16), 0x2c)
    .when(bits(95, 87), 0x1a7)
    .when(bit(75), 1)
    .ignoring(bits(14, 13))
    .holding(|op| op.has(Flags::SCALED))
    .operands(&[
        (Result, EitherFile(bits(71, 64), bit(79))),
        (Source(0), EitherFile(bits(104, 96), bit(123))),
        (Source(1), EitherFile(bits(113, 105), bit(124))),
        (Source(2), EitherFile(bits(122, 114), bit(79))),
        (Source(3), Operand(LONG_SOURCES[0])),
        (Source(4), Operand(LONG_SOURCES[1])),
    ])
    .modifiers(&[
        (OpSel(0), bit(11)),
        (OpSel(1), bit(12)),
        (OpSelHi(0), bit(59)),
        (OpSelHi(1), bit(60)),
        (Cbsz, bits(74, 72)),
        (Blgp, bits(127, 125)),
    ]);

// Vector memory. One bit puts all of an access's data in AGPRs.

pub const ADDRESS: Bits = bits(39, 32);
pub const DATA: Bits = bits(47, 40);
pub const LOADED: Bits = bits(63, 56);

const DS_AGPRS: Bits = bit(25);
pub const DS: Layout = Layout::new(Format::Ds, 2, bits(24, 17))
    .when(bits(31, 26), 0x36)
    .holding(|op| !op.has_two_offsets() && !op.has(Flags::GWS))
    .operands(&[
        (Result, EitherFile(LOADED, DS_AGPRS)),
        (Address, Operand(ADDRESS)),
        (Data(0), EitherFile(DATA, DS_AGPRS)),
        (Data(1), EitherFile(bits(55, 48), DS_AGPRS)),
    ])
    .modifiers(&[(Offset, bits(15, 0))]);
pub const DS_TWICE: Layout = DS.holding(Op::has_two_offsets).modifiers(&[(Offset, bits(7, 0)), (Offset1, bits(15, 8))]);
const GWS: Layout =
    DS.when(bit(16), 1).holding(|op| op.has(Flags::GWS)).operands(&[(Data(0), EitherFile(ADDRESS, DS_AGPRS))]);

const AGPRS: Bits = bit(55);
pub const FLAT_RESULT: Operand = (Result, EitherFile(LOADED, AGPRS));
pub const VDATA: Operand = (Data(0), EitherFile(DATA, AGPRS));
pub const VADDR: Operand = (Address, Operand(ADDRESS));
pub const SADDR: Operand = (Base, ScalarOrOff(bits(54, 48)));
const SEGMENT: Bits = bits(15, 14);

const FLAT: Layout = Layout { returns: bit(16), ..Layout::new(Format::Flat, 2, bits(24, 18)) }
    .when(bits(31, 26), 0x37)
    .when(SEGMENT, 0)
    .operands(&[FLAT_RESULT, VADDR, VDATA, SADDR])
    .modifiers(&[(SignedOffset, bits(12, 0)), (SC0, bit(16)), (NT, bit(17)), (SC1, bit(25))]);
pub const SCRATCH: Layout = Layout { format: Format::Scratch, ..FLAT }.when(SEGMENT, 1).operands(&[
    FLAT_RESULT,
    (Address, VectorIf(ADDRESS, bit(13))),
    VDATA,
    SADDR,
]);
pub const GLOBAL: Layout = Layout { format: Format::Global, ..FLAT }.when(SEGMENT, 2);

const TO_LDS: Bits = bit(16);
const ANY_BUFFER: Layout = Layout { returns: bit(14), ..Layout::new(Format::Buffer, 2, bits(24, 18)) }.operands(&[
    (Result, VDATA.1),
    VDATA,
    VADDR,
    (Base, Aligned(bits(52, 48), 4)),
    (ScalarOffset, Scalar(bits(63, 56))),
]);
const BUFFER: Layout = ANY_BUFFER
    .when(bits(31, 26), 0x38)
    .when(TO_LDS, 0)
    .holding(|op| !op.has(Flags::TO_LDS.union(Flags::TYPED)))
    .modifiers(&[
        (Offset, bits(11, 0)),
        (Offen, bit(12)),
        (Idxen, bit(13)),
        (SC0, bit(14)),
        (SC1, bit(15)),
        (NT, bit(17)),
    ]);
const BUFFER_TO_LDS: Layout = BUFFER.when(TO_LDS, 1).holding(|op| op.has(Flags::TO_LDS)).ignoring(DATA);
const TYPED_BUFFER: Layout = Layout { opcode: bits(18, 15), ..ANY_BUFFER }
    .when(bits(31, 26), 0x3a)
    .holding(|op| op.has(Flags::TYPED))
    .modifiers(&[
        (Offset, bits(11, 0)),
        (Offen, bit(12)),
        (Idxen, bit(13)),
        (SC0, bit(14)),
        (BufferFormat, bits(25, 19)),
        (SC1, bit(53)),
        (NT, bit(54)),
    ]);
