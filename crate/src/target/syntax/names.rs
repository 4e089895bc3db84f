//! What each GPU calls the rows of the opcode table.
//!
//! RDNA renamed about half of GFX9's instructions, most of them by a few rules. A name is worked out when it is first
//! asked for, so neither the download nor the start of a compile pays for the names.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::mnemonic::older_matrix_name;
use crate::target::{
    Arithmetic, Atomic, Element, Family, Features, Flags, Format, Matrix, Meaning, Number, Op, Target, Transfer,
};

/// Each entry is `old>new`, and replaces a part of a mnemonic. They apply in order.
const RDNA3_RULES: &str = "s_ff1_>s_ctz_,s_flbit_i32_b>s_clz_i32_u,s_flbit_>s_cls_,ffbh_u32>clz_i32_u32,ffbh_>cls_,\
    ffbl_>ctz_i32_,ndn1>nd_not0,ndn2>nd_not1,orn1>or_not0,orn2>or_not1,_tru_>_t_,v_addc_co>v_add_co_ci,\
    v_subb_co>v_sub_co_ci,v_subbrev_co>v_subrev_co_ci,v_add_u>v_add_nc_u,v_add_i>v_add_nc_i,v_sub_u>v_sub_nc_u,\
    v_sub_i>v_sub_nc_i,v_subrev_u>v_subrev_nc_u,_legacy_>_dx9_zero_,_flr_>_floor_,_rpi_>_nearest_,pkrtz>pk_rtz,\
    pknorm>pk_norm,dot2c>dot2acc";
/// These go only for memory instructions.
const MEMORY_RULES: &str = "ds_read>ds_load,ds_write>ds_store,wrxchg>storexchg,2st64_>_2addr_stride64_,\
    load2_>load_2addr_,store2_>store_2addr_,xchg2_>xchg_2addr_,dwordx16>b512,dwordx2>b64,dwordx3>b96,dwordx4>b128,\
    dwordx8>b256,dword>b32,ubyte_d16_hi>d16_hi_u8,sbyte_d16_hi>d16_hi_i8,byte_d16_hi>d16_hi_b8,\
    short_d16_hi>d16_hi_b16,ubyte_d16>d16_u8,sbyte_d16>d16_i8,short_d16>d16_b16,ubyte>u8,sbyte>i8,byte>b8,ushort>u16,\
    sshort>i16,short>b16,format_d16_hi>d16_hi_format,format_d16>d16_format,_x2>,smin>min,umin>min,fmin>min,smax>max,\
    umax>max,fmax>max,fcmpswap>cmpswap";
const RDNA4_RULES: &str = "s_add_u32>s_add_co_u32,s_sub_u32>s_sub_co_u32,s_add_i32>s_add_co_i32,s_sub_i32>s_sub_co_i32,\
    s_addc_>s_add_co_ci_,s_subb_>s_sub_co_ci_,s_addk_>s_addk_co_,s_add_u64>s_add_nc_u64,s_sub_u64>s_sub_nc_u64,\
    s_waitcnt_depctr>s_wait_alu,v_mad_u64>v_mad_co_u64,v_mad_i64>v_mad_co_i64";
const RDNA4_MEMORY_RULES: &str = "csub>sub_clamp,bvh_stack_rtn>bvh_stack_push4_pop1_rtn";

const ROWS: usize = Op::ALL.len();

struct Names {
    by_row: Box<[OnceLock<String>]>,
    /// The rows whose names differ from GFX9's.
    renamed: OnceLock<FxHashMap<&'static str, Op>>,
}

fn names(family: Family) -> &'static Names {
    static NAMES: [OnceLock<Names>; 3] = [const { OnceLock::new() }; 3];
    let blank = || Names { by_row: (0..ROWS).map(|_| OnceLock::new()).collect(), renamed: OnceLock::new() };
    NAMES[family as usize].get_or_init(blank)
}

fn apply(rules: &str, name: &mut String) {
    for (old, new) in rules.split(',').filter_map(|rule| rule.split_once('>')) {
        if let Some(start) = name.find(old) {
            name.replace_range(start..start + old.len(), new);
        }
    }
}

/// The type that RDNA adds to the name of an atomic outside LDS.
fn atomic_suffix(operation: Atomic, number: Number) -> &'static str {
    let is_bitwise = matches!(operation, Atomic::Swap | Atomic::CompareSwap | Atomic::And | Atomic::Or | Atomic::Xor);
    match number {
        _ if operation == Atomic::OrderedAdd => "",
        Number::U32 if is_bitwise => "_b32",
        Number::U64 if is_bitwise => "_b64",
        Number::U32 => "_u32",
        Number::U64 => "_u64",
        Number::I32 => "_i32",
        Number::I64 => "_i64",
        Number::F32 if operation != Atomic::Add => "_f32",
        _ => "",
    }
}

/// Whether it orders floats so that a NaN loses, which RDNA4 marks with `_num`.
fn prefers_numbers(op: Op) -> bool {
    use Arithmetic::{Max, Max3, MaxMin, Med3, Min, Min3, MinMax};
    let number = match op.info().meaning {
        Meaning::Packed(element) => return prefers_numbers(element),
        Meaning::Arithmetic(Min | Max | Min3 | Max3 | Med3 | MinMax | MaxMin, number) => number,
        Meaning::Access(access) if let Transfer::Atomic(Atomic::Min | Atomic::Max, number) = access.transfer => number,
        _ => return false,
    };
    matches!(number, Number::F16 | Number::F32 | Number::F64)
}

/// CDNA2 runs an MFMA's shape and type together, and spells a load into LDS as the plain load with `lds`.
fn cdna2_name(op: Op) -> String {
    let Some(matrix) = Matrix::of(op) else { return op.mnemonic().replace("_lds_", "_") };
    let has_four_bf16 = matrix.a == Element::Bf16 && op.info().uses[0].size == 2;
    older_matrix_name(op.mnemonic()) + if has_four_bf16 { "_1k" } else { "" }
}

fn rename(family: Family, op: Op) -> String {
    let mut name = String::from(op.mnemonic());
    apply(if op.format().is_memory() { MEMORY_RULES } else { RDNA3_RULES }, &mut name);
    if let Some(Transfer::Atomic(operation, number)) = op.access().map(|access| access.transfer)
        && op.format() != Format::Ds
    {
        name.push_str(atomic_suffix(operation, number));
    }
    if family == Family::Gfx12 {
        apply(if op.format().is_memory() { RDNA4_MEMORY_RULES } else { RDNA4_RULES }, &mut name);
        if prefers_numbers(op) {
            let before_type = name.find("_rtn").or(name.rfind('_'));
            name.insert_str(before_type.unwrap_or(name.len()), "_num");
        }
    }
    if op.returns_by_cache_bit() {
        name.push_str("_rtn");
    }
    name
}

impl Target {
    /// Its assembler's name for the instruction, without an encoding suffix.
    pub fn mnemonic(&self, op: Op) -> &'static str {
        match self.family {
            Family::Gfx9 if self.has_cdna2_name(op) => {
                names(Family::Gfx9).by_row[op as usize].get_or_init(|| cdna2_name(op))
            }
            Family::Gfx9 => op.mnemonic(),
            _ if op.returns_by_cache_bit() => self.name_of(op).trim_end_matches("_rtn"),
            _ => self.name_of(op),
        }
    }

    fn has_cdna2_name(&self, op: Op) -> bool {
        let is_load_to_lds = || op.has(Flags::TO_LDS) && op.format() != Format::Buffer;
        self.supports(Features::CDNA2) && (op.format() == Format::Mfma || is_load_to_lds())
    }

    /// Whether assembly marks the row with `lds`.
    pub fn spells_lds(&self, op: Op) -> bool {
        op.has(Flags::TO_LDS) && (op.format() == Format::Buffer || self.supports(Features::CDNA2))
    }

    /// The row that a load's mnemonic stands for with `lds`.
    pub fn with_lds(&self, op: Op) -> Option<Op> {
        let by_infix = || Op::from_name(&op.name().replacen("_load_", "_load_lds_", 1)).filter(|&lds| lds != op);
        op.into_lds().or_else(by_infix).filter(|&lds| self.spells_lds(lds))
    }

    /// Whether assembly writes the `blgp` of a product on f64 as the signs of its sources.
    pub fn negates_by_blgp(&self, op: Op) -> bool {
        op.negates_by_blgp() && !self.supports(Features::CDNA2)
    }

    /// Its name for the row in Regatta IR and in messages, which tells apart the rows that share a mnemonic.
    pub fn name_of(&self, op: Op) -> &'static str {
        match self.family {
            Family::Gfx9 if op.format() == Format::Mfma => self.mnemonic(op),
            Family::Gfx9 => op.name(),
            family => names(family).by_row[op as usize].get_or_init(|| rename(family, op)),
        }
    }

    /// The inverse of [`Self::name_of`].
    pub fn op_with_name(&self, name: &str) -> Option<Op> {
        self.op(name).or_else(|| self.op(name.strip_suffix("_rtn")?)?.returning())
    }

    /// The machine instruction that its assembler knows by this name. Of an atomic's two rows, it is the one that
    /// returns nothing.
    pub fn op(&self, mnemonic: &str) -> Option<Op> {
        let is_it = |&op: &Op| !op.is_pseudo() && op != Op::v_dual && self.has(op) && self.mnemonic(op) == mnemonic;
        Op::from_name(mnemonic).filter(is_it).or_else(|| renamed(self.family, mnemonic).filter(is_it))
    }

    /// RDNA's assembler also takes the names of earlier GPUs.
    pub(super) fn op_by_older_name(&self, mnemonic: &str) -> Option<Op> {
        let by_gfx9 = Op::from_name(mnemonic).filter(|op| op.mnemonic() == mnemonic);
        let is_here = |&op: &Op| !op.is_pseudo() && op != Op::v_dual && self.has(op);
        by_gfx9.filter(is_here).or_else(|| renamed(Family::Gfx11, mnemonic).filter(is_here))
    }
}

/// The row that some GPU of a family gives this name, which is not its own.
fn renamed(family: Family, mnemonic: &str) -> Option<Op> {
    let index = || {
        let mut index = FxHashMap::default();
        for &op in Op::ALL.iter().filter(|op| !op.returns_by_cache_bit()) {
            let owners = Target::all().iter().filter(|target| target.family == family && target.has(op));
            index.extend(owners.map(|target| (target.mnemonic(op), op)).find(|&(name, _)| name != op.name()));
        }
        index
    };
    names(family).renamed.get_or_init(index).get(mnemonic).copied()
}
