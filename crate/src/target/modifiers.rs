//! What an instruction says beyond its opcode and operands.

bitflags::bitflags! {
    /// Applied to one source as it is read.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct SourceModifiers: u8 {
        const NEG = 1;
        const ABS = 2;
        /// Sign-extend the part that SDWA selects.
        const SEXT = 4;
    }

    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Cache: u8 {
        const SC0 = 1;
        const NT = 2;
        const SC1 = 16;
    }
}

/// A lane shuffle of the first source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dpp {
    /// The hardware's `dpp_ctrl` code.
    pub control: u16,
    pub row_mask: u8,
    pub bank_mask: u8,
    pub bound_ctrl: bool,
}

/// Sub-dword selection. The selectors have the hardware's codes: 0-3 a byte, 4-5 a word, 6 the dword.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sdwa {
    pub dst_sel: u8,
    /// 0 pads with zeros, 1 extends the sign, 2 preserves.
    pub dst_unused: u8,
    pub src_sel: [u8; 2],
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Modifiers {
    /// A memory instruction's immediate offset; `offset0` where there are two.
    pub offset: i32,
    pub offset1: u8,
    pub cache: Cache,
    /// The buffer address holds an offset, an index, or both.
    pub offen: bool,
    pub idxen: bool,
    pub clamp: bool,
    /// Output scale: 0 none, 1 `mul:2`, 2 `mul:4`, 3 `div:2`.
    pub omod: u8,
    /// A bit per source, then one for the destination.
    pub op_sel: u8,
    /// `None` is the opcode's default.
    pub op_sel_hi: Option<u8>,
    pub neg_lo: u8,
    pub neg_hi: u8,
    pub dpp: Option<Dpp>,
    pub sdwa: Option<Sdwa>,
    /// MFMA broadcasts.
    pub cbsz: u8,
    pub abid: u8,
    pub blgp: u8,
}
