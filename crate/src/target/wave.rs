//! The width of a wave, and the scalar instructions for lane masks of that width.

use super::Op;

#[derive(Clone, Copy, Debug)]
pub struct Wave {
    pub lanes: usize,
    pub mask_ops: &'static MaskOps,
}

impl Wave {
    pub const LANES_32: Wave = Wave { lanes: 32, mask_ops: &MASK_OPS_32 };
    pub const LANES_64: Wave = Wave { lanes: 64, mask_ops: &MASK_OPS_64 };

    /// The lanes of the widest wave, for the length of arrays.
    pub const MAX_LANES: usize = Self::LANES_64.lanes;
    /// The registers of the widest lane mask, likewise.
    pub const MAX_MASK_SIZE: usize = Self::LANES_64.mask_size();

    /// How many scalar registers a lane mask takes.
    pub const fn mask_size(self) -> usize {
        self.lanes / u32::BITS as usize
    }
}

/// Each field is named for its instruction, without `s_` and the width. `n1` and `n2` invert that source.
#[derive(Debug)]
pub struct MaskOps {
    pub mov: Op,
    pub not: Op,
    pub and: Op,
    pub or: Op,
    pub xor: Op,
    pub andn2: Op,
    pub orn2: Op,
    pub nand: Op,
    pub nor: Op,
    pub xnor: Op,
    pub cselect: Op,
    pub cmp_eq: Op,
    pub cmp_lg: Op,
    /// Counts the lanes.
    pub bcnt1: Op,
    /// The lowest lane, or -1.
    pub ff1: Op,
    /// Fills each group of four lanes that has any.
    pub wqm: Op,
    pub and_saveexec: Op,
    pub or_saveexec: Op,
    pub xor_saveexec: Op,
    pub andn1_saveexec: Op,
    pub andn2_saveexec: Op,
}

const MASK_OPS_64: MaskOps = MaskOps {
    mov: Op::s_mov_b64,
    not: Op::s_not_b64,
    and: Op::s_and_b64,
    or: Op::s_or_b64,
    xor: Op::s_xor_b64,
    andn2: Op::s_andn2_b64,
    orn2: Op::s_orn2_b64,
    nand: Op::s_nand_b64,
    nor: Op::s_nor_b64,
    xnor: Op::s_xnor_b64,
    cselect: Op::s_cselect_b64,
    cmp_eq: Op::s_cmp_eq_u64,
    cmp_lg: Op::s_cmp_lg_u64,
    bcnt1: Op::s_bcnt1_i32_b64,
    ff1: Op::s_ff1_i32_b64,
    wqm: Op::s_wqm_b64,
    and_saveexec: Op::s_and_saveexec_b64,
    or_saveexec: Op::s_or_saveexec_b64,
    xor_saveexec: Op::s_xor_saveexec_b64,
    andn1_saveexec: Op::s_andn1_saveexec_b64,
    andn2_saveexec: Op::s_andn2_saveexec_b64,
};

const MASK_OPS_32: MaskOps = MaskOps {
    mov: Op::s_mov_b32,
    not: Op::s_not_b32,
    and: Op::s_and_b32,
    or: Op::s_or_b32,
    xor: Op::s_xor_b32,
    andn2: Op::s_andn2_b32,
    orn2: Op::s_orn2_b32,
    nand: Op::s_nand_b32,
    nor: Op::s_nor_b32,
    xnor: Op::s_xnor_b32,
    cselect: Op::s_cselect_b32,
    cmp_eq: Op::s_cmp_eq_u32,
    cmp_lg: Op::s_cmp_lg_u32,
    bcnt1: Op::s_bcnt1_i32_b32,
    ff1: Op::s_ff1_i32_b32,
    wqm: Op::s_wqm_b32,
    and_saveexec: Op::s_and_saveexec_b32,
    or_saveexec: Op::s_or_saveexec_b32,
    xor_saveexec: Op::s_xor_saveexec_b32,
    andn1_saveexec: Op::s_andn1_saveexec_b32,
    andn2_saveexec: Op::s_andn2_saveexec_b32,
};
