//! Random instructions, over the values that are available in a block.

use std::ops::Range;

use fastrand::Rng;
use regatta::target::{Features, Op};

use crate::support::gpu;

/// Each lane has this many words of the output to itself.
pub const LANE_WORDS: usize = 16;
pub const TABLE_WORDS: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Vector,
    Pair,
    Scalar,
    Mask,
    /// The accumulators of the two MFMAs, and that of the WMMA.
    Quad,
    Tile,
    Octet,
}

impl Kind {
    pub fn shape(self) -> &'static str {
        ["v", "v2", "s", "mask", "v4", "v16", "v8"][self as usize]
    }

    /// In VGPRs.
    fn size(self) -> usize {
        [1, 2, 0, 0, 4, 16, 8][self as usize]
    }

    pub fn narrowest_accumulator() -> Kind {
        Kind::Quad.or_wmma()
    }

    fn or_wmma(self) -> Kind {
        if gpu().supports(Features::WMMA) { Kind::Octet } else { self }
    }
}

#[derive(Clone, Default)]
pub struct Pool {
    vectors: Vec<String>,
    /// Each with the block that defines it.
    scalars: Vec<(String, usize)>,
    masks: Vec<String>,
    accumulators: Vec<(String, Kind)>,
}

impl Pool {
    pub fn forget_scalars(&mut self, is_stale: impl Fn(usize) -> bool) {
        self.scalars.retain(|(_, home)| !is_stale(*home));
    }
}

/// What sets one function apart from the next.
pub struct Style {
    is_kernel: bool,
    callees: Range<usize>,
    block_length: usize,
    /// How many values the entry defines for the end to read.
    held_vectors: usize,
    held_scalars: usize,
    /// Sources come from this many of the newest values.
    reach: usize,
    pub phis: usize,
    pub matrices: Option<Matrices>,
}

/// For a kernel with matrix products and AGPRs.
#[derive(Clone, Copy)]
pub struct Matrices {
    /// Of ten vector values, so many ask for AGPRs.
    agpr_odds: u8,
    /// The widest accumulator.
    pub widest: Kind,
    /// How many products the entry makes for the end to read.
    held_products: usize,
}

impl Matrices {
    pub fn random(rng: &mut Rng) -> Self {
        match rng.u8(..16) {
            // More than the VGPRs hold, so that the compiler turns to AGPRs unasked.
            0 => Self { agpr_odds: 0, widest: Kind::Tile.or_wmma(), held_products: rng.usize(15..22) },
            _ => Self {
                agpr_odds: [0, 2, 5, 9][rng.usize(..4)],
                widest: if rng.bool() { Kind::Quad } else { Kind::Tile }.or_wmma(),
                held_products: rng.usize(..3),
            },
        }
    }
}

impl Style {
    pub fn random(rng: &mut Rng, is_kernel: bool, callees: Range<usize>) -> Self {
        let mut one_of = |choices: &[usize]| choices[rng.usize(..choices.len())];
        Self {
            is_kernel,
            callees,
            block_length: one_of(&[1, 3, 5, 10]),
            held_vectors: one_of(&[0, 0, 0, 3, 3, 6, 10, 24]),
            held_scalars: one_of(&[0, 0, 0, 0, 0, 0, 0, 0, 0, 3, 3, 6, 6, 12, 24, 110]),
            reach: one_of(&[3, 8, 1000]),
            phis: one_of(&[2, 4, 7]),
            matrices: None,
        }
    }
}

pub struct Coder {
    pub rng: Rng,
    pub style: Style,
    pub text: String,
    pub pool: Pool,
    pub may_cross_lanes: bool,
    /// A matrix product reads and writes every lane.
    pub has_all_lanes: bool,
    block: usize,
    names: usize,
    held: Vec<String>,
}

const VECTOR_OPS: [&str; 9] = [
    "v_add_u32",
    "v_sub_u32",
    "v_subrev_u32",
    "v_xor_b32",
    "v_xor_b32",
    "v_or_b32",
    "v_and_b32",
    "v_max_u32",
    "v_mul_u32_u24",
];
const DPP_CONTROLS: [&str; 7] =
    ["row_shr:1", "row_shl:3", "row_ror:5", "quad_perm:[1,0,3,2]", "row_mirror", "row_bcast:15", "wave_shr:1"];
/// RDNA's, in the place of those that cross rows.
const ROW_CONTROLS: [&str; 3] = ["row_share:3", "row_xmask:5", "dpp8:[1,0,7,7,2,5,4,3]"];
/// How many values are the same in both halves of the wave, for the factors of RDNA3's products.
const MIRRORED_VALUES: usize = 8;

impl Coder {
    pub fn new(rng: Rng, style: Style) -> Self {
        let (text, pool, held) = Default::default();
        Self { rng, style, text, pool, may_cross_lanes: true, has_all_lanes: true, block: 0, names: 0, held }
    }

    pub fn line(&mut self, line: String) {
        self.text.extend(["  ", &line, "\n"]);
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("%{prefix}{}", self.names)
    }

    /// A new name, whose units later code may use.
    pub fn define(&mut self, kind: Kind) -> String {
        let name = self.name(&kind.shape()[..1]);
        match kind {
            Kind::Vector => self.pool.vectors.push(name.clone()),
            Kind::Pair | Kind::Quad | Kind::Tile | Kind::Octet => {
                self.pool.vectors.extend((0..kind.size()).map(|unit| format!("{name}[{unit}]")));
                if kind != Kind::Pair {
                    self.pool.accumulators.push((name.clone(), kind));
                }
            }
            Kind::Scalar => self.pool.scalars.push((name.clone(), self.block)),
            Kind::Mask => self.pool.masks.push(name.clone()),
        }
        name
    }

    pub fn emit(&mut self, kind: Kind, operation: String) -> String {
        let name = self.define(kind);
        let shape = if kind == Kind::Mask { ":mask".into() } else { self.agpr_wish(kind.size()).unwrap_or_default() };
        self.line(format!("{name}{shape} = {operation}"));
        name
    }

    /// Now and then, the shape that asks for so many AGPRs.
    pub fn agpr_wish(&mut self, size: usize) -> Option<String> {
        let odds = self.style.matrices?.agpr_odds;
        (size > 0 && self.rng.u8(..10) < odds).then(|| format!(":a{size}"))
    }

    /// A new phi, with its shape.
    pub fn define_phi(&mut self, kind: Kind) -> String {
        self.define(kind) + &self.agpr_wish(kind.size()).unwrap_or(format!(":{}", kind.shape()))
    }

    /// A value that stays out of the pool.
    pub fn compute(&mut self, operation: &str) -> String {
        let name = self.name("t");
        self.line(format!("{name} = {operation}"));
        name
    }

    fn one_of<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.rng.usize(..choices.len())]
    }

    fn recent(&mut self, count: usize) -> usize {
        self.rng.usize(count.saturating_sub(self.style.reach)..count)
    }

    fn vector(&mut self) -> String {
        let index = self.recent(self.pool.vectors.len());
        self.pool.vectors[index].clone()
    }

    fn scalar(&mut self) -> String {
        let index = self.recent(self.pool.scalars.len());
        self.pool.scalars[index].0.clone()
    }

    fn mask(&mut self) -> String {
        let index = self.recent(self.pool.masks.len());
        self.pool.masks[index].clone()
    }

    fn any(&mut self) -> String {
        match self.rng.u8(..6) {
            0 => self.scalar(),
            1 => self.rng.u32(..[64, u32::MAX][self.names % 2]).to_string(),
            _ => self.vector(),
        }
    }

    /// Neighbours in the pool, which often were defined together, or any values at all.
    fn tuple(&mut self, size: usize) -> String {
        let (start, is_run) = (self.recent(self.pool.vectors.len()), self.rng.bool());
        let unit = |index: usize| match self.pool.vectors.get(start + index).filter(|_| is_run) {
            Some(next) => next.clone(),
            None => self.vector(),
        };
        format!("{{{}}}", (0..size).map(unit).collect::<Vec<_>>().join(", "))
    }

    /// The number of one that a value can be fixed to.
    fn low_sgpr(&mut self) -> usize {
        gpu().abi.scratch_resource_regs().count() + usize::from(self.rng.u8(..6))
    }

    /// Mostly a whole one from earlier, as in real code.
    fn accumulator(&mut self, kind: Kind) -> String {
        let earlier = self.pool.accumulators.iter().rev().filter(|(_, other)| *other == kind).nth(self.rng.usize(..2));
        match earlier {
            Some((name, _)) if self.rng.u8(..4) > 0 => name.clone(),
            _ => self.tuple(kind.size()),
        }
    }

    fn product(&mut self, kind: Kind) -> String {
        let addend = match self.rng.u8(..6) {
            0 => "0".into(),
            1 => self.accumulator(kind),
            _ => self.accumulator(kind) + "^0",
        };
        let (op, size) = match kind {
            Kind::Quad if gpu().has(Op::v_mfma_i32_16x16x16_i8) => (Op::v_mfma_i32_16x16x16_i8, 1),
            Kind::Tile if gpu().has(Op::v_mfma_i32_32x32x8_i8) => (Op::v_mfma_i32_32x32x8_i8, 1),
            Kind::Quad => (Op::v_mfma_i32_16x16x32_i8, 2),
            Kind::Tile => (Op::v_mfma_i32_32x32x16_i8, 2),
            _ if gpu().has(Op::v_wmma_i32_16x16x16_iu8) => (Op::v_wmma_i32_16x16x16_iu8, 2),
            _ => (Op::v_wmma_i32_16x16x16_iu8_wide, 4),
        };
        let [a, b] = [(); 2].map(|()| if size == 4 { self.mirrored_tuple() } else { self.tuple(size) });
        let signs = if kind == Kind::Octet { " neg_lo:[1,1,0]" } else { "" };
        self.emit(kind, format!("{} {a}, {b}, {addend}{signs}", op.name()))
    }

    fn mirrored_tuple(&mut self) -> String {
        let (start, is_run) = (self.rng.usize(..MIRRORED_VALUES), self.rng.bool());
        let units = [0, 1, 2, 3].map(|step| {
            let index = if is_run { (start + step) % MIRRORED_VALUES } else { self.rng.usize(..MIRRORED_VALUES) };
            format!("%mirrored{}[{}]", index / 4, index % 4)
        });
        format!("{{{}}}", units.join(", "))
    }

    fn matrix_instruction(&mut self, matrices: Matrices) {
        if self.has_all_lanes && self.rng.u8(..4) > 0 {
            let kind = if self.rng.bool() { matrices.widest } else { Kind::narrowest_accumulator() };
            self.product(kind);
        } else {
            // The low half of the result does not depend on the undefined unit.
            let (sum, sources) = (self.name("v"), [self.vector(), self.vector(), self.vector()]);
            self.line(format!("{sum}, _ = v_mad_u64_u32 {}, {}, {{{}, undef}}", sources[0], sources[1], sources[2]));
            self.pool.vectors.push(format!("{sum}[0]"));
        }
    }

    pub fn phi_input(&mut self, kind: Kind) -> String {
        match (kind, self.rng.u8(..5)) {
            (Kind::Mask, 0 | 1) => self.one_of(&["0", "-1"]).into(),
            (Kind::Mask, _) => self.mask(),
            (Kind::Quad | Kind::Tile | Kind::Octet, _) => self.accumulator(kind),
            (_, 0) => self.rng.u8(..60).to_string(),
            (Kind::Vector, _) => self.vector(),
            (Kind::Pair, _) => self.tuple(2),
            (Kind::Scalar, _) => self.scalar(),
        }
    }

    /// `inherited` is the pool of the block's dominator.
    pub fn start_block(&mut self, block: usize, inherited: Option<Pool>) {
        self.block = block;
        match inherited {
            Some(pool) => self.pool = pool,
            None => self.start_function(),
        }
    }

    fn start_function(&mut self) {
        if self.style.is_kernel {
            self.line(format!("%at = v_lshlrev_b32 {}, %tid", (4 * LANE_WORDS).ilog2()));
            self.emit(Kind::Scalar, "s_mov_b32 %seed".into());
            self.load_vectors(2, "%tid");
        } else {
            self.pool.vectors = ["%a", "%b[0]", "%b[1]"].map(String::from).into();
            self.emit(Kind::Scalar, "s_mov_b32 77".into());
        }
        self.compare();
        for _ in 0..self.style.held_vectors {
            let operation = format!("v_add_u32 {}, {}", self.rng.u32(..), self.vector());
            let value = self.emit(Kind::Vector, operation);
            self.held.push(value);
        }
        if let Some(Matrices { widest, held_products, .. }) = self.style.matrices {
            if gpu().has(Op::v_wmma_i32_16x16x16_iu8_wide) {
                let row = self.compute("v_and_b32 15, %tid");
                let offset = self.compute(&format!("v_lshlrev_b32 5, {row}"));
                for part in 0..MIRRORED_VALUES / 4 {
                    self.line(format!("%mirrored{part} = global_load_dwordx4 {offset}, %table offset:{}", 16 * part));
                }
            }
            for _ in 0..held_products {
                let product = self.product(widest);
                self.held.extend((0..widest.size()).map(|unit| format!("{product}[{unit}]")));
            }
        }
        for _ in 0..self.style.held_scalars {
            let operation = format!("s_add_u32 {}, {}", self.rng.u32(..), self.scalar());
            let value = self.emit(Kind::Scalar, operation);
            self.held.push(value);
        }
    }

    pub fn fill_block(&mut self) {
        if self.rng.u8(..5) == 0 {
            return;
        }
        (0..self.rng.usize(..=self.style.block_length)).for_each(|_| self.instruction());
        if self.style.is_kernel && self.rng.bool() {
            let line = format!("global_atomic_add %at, {}, %out", self.vector());
            self.line(line);
        }
    }

    fn compare(&mut self) -> String {
        let operation = match self.rng.u8(..4) {
            // Few lanes, or none.
            0 => format!("v_cmp_eq_u32 0, {}", self.low_bits(63)),
            1 => format!("v_cmp_ne_u32 0, {}", self.low_bits(3)),
            _ => format!("v_cmp_lt_u32 {}, {}", self.vector(), self.vector()),
        };
        self.emit(Kind::Mask, operation)
    }

    fn low_bits(&mut self, bits: u32) -> String {
        let operation = format!("v_and_b32 {bits}, {}", self.vector());
        self.compute(&operation)
    }

    fn load_vectors(&mut self, size: usize, index: &str) {
        let wrapped = self.compute(&format!("v_and_b32 127, {index}"));
        let (offset, name) = (self.compute(&format!("v_lshlrev_b32 2, {wrapped}")), self.name("v"));
        let suffix = ["", "x2", "x3", "x4"][size - 1];
        let shape = self.agpr_wish(size).unwrap_or_default();
        self.line(format!("{name}{shape} = global_load_dword{suffix} {offset}, %table"));
        self.pool.vectors.extend((0..size).map(|unit| format!("{name}[{unit}]")));
    }

    fn instruction(&mut self) {
        if let Some(matrices) = self.style.matrices
            && self.rng.u8(..4) == 0
        {
            return self.matrix_instruction(matrices);
        }
        if gpu().supports(Features::DUAL_ISSUE) && self.rng.u8(..10) == 0 {
            return self.floats();
        }
        let (kind, operation) = match self.rng.u8(..30) {
            0..5 => (Kind::Vector, format!("{} {}, {}", self.one_of(&VECTOR_OPS), self.any(), self.vector())),
            5 => (Kind::Vector, format!("v_mov_b32 {}", self.any())),
            6 => (Kind::Vector, format!("v_add3_u32 {}, {}, {}", self.vector(), self.scalar(), self.vector())),
            7 | 8 => (Kind::Vector, format!("v_cndmask_b32 {}, {}, {}", self.vector(), self.vector(), self.mask())),
            9 if !gpu().has(Op::v_dot4c_i32_i8) => {
                (Kind::Vector, format!("v_add3_u32 {}, {}, {}^0", self.any(), self.vector(), self.vector()))
            }
            10 if !gpu().has(Op::v_lshl_add_u64) => (Kind::Pair, format!("v_lshlrev_b64 1, {}", self.tuple(2))),
            9 => (Kind::Vector, format!("v_dot4c_i32_i8 {}, {}, {}", self.vector(), self.vector(), self.vector())),
            10 => (Kind::Pair, format!("v_lshl_add_u64 {}, 1, {}", self.tuple(2), self.tuple(2))),
            11 => (Kind::Pair, format!("copy {}", self.tuple(2))),
            12 => return drop(self.compare()),
            13 => {
                let op = self.one_of(&["s_and_b64", "s_or_b64", "s_xor_b64", "s_andn2_b64", "s_orn2_b64"]);
                (Kind::Mask, format!("{op} {}, {}", self.mask(), self.mask()))
            }
            14 => (Kind::Mask, format!("s_not_b64 {}", self.mask())),
            15 | 16 => {
                let op = self.one_of(&["s_add_u32", "s_xor_b32", "s_mul_i32", "s_bitset1_b32"]);
                (Kind::Scalar, format!("{op} {}, {}", self.scalar(), self.scalar()))
            }
            17 => (Kind::Scalar, format!("s_mov_b32 {}", self.rng.u32(..))),
            18 => return self.carry_chain(),
            19 => return self.scalar_select(),
            20 => return self.constrained(),
            21 => {
                let line = format!("debug_value x{}, {}", self.rng.u8(..3), self.vector());
                return self.line(line);
            }
            22..26 if self.style.is_kernel => return self.memory(),
            26..29 if self.may_cross_lanes => return self.cross_lanes(),
            _ if self.may_cross_lanes && !self.style.callees.is_empty() => {
                let callee = self.rng.usize(self.style.callees.clone());
                let call = format!("call @f{callee}, {}, {}", self.any(), self.tuple(2));
                let name = self.define(Kind::Pair);
                return self.line(format!("{name}:v2 = {call}"));
            }
            _ => return,
        };
        self.emit(kind, operation);
    }

    /// Arithmetic that may issue in pairs. It starts from bytes, and is too short to reach an infinity or a NaN.
    fn floats(&mut self) {
        let mut floats = Vec::new();
        for _ in 0..3 {
            let operation = format!("v_cvt_f32_ubyte0 {}", self.vector());
            floats.push(self.compute(&operation));
        }
        for _ in 0..3 {
            let earlier = floats.clone();
            for _ in 0..self.rng.u8(1..4) {
                let [a, b, c] = [(); 3].map(|()| &earlier[self.rng.usize(..earlier.len())]);
                let literal = self.one_of(&["0x40400000", "0x3fa00000"]);
                let op = self.one_of(&["v_add_f32", "v_sub_f32", "v_subrev_f32", "v_mul_f32", "v_max_f32"]);
                let operation = match self.rng.u8(..8) {
                    0 | 1 => format!("v_fmac_f32 {a}, {b}, {c}"),
                    2 => format!("v_fmaak_f32 {a}, {b}, {literal}"),
                    3 => format!("v_fmamk_f32 {a}, {literal}, {b}"),
                    4 => format!("{op} {literal}, {b}"),
                    _ => format!("{op} {a}, {b}"),
                };
                floats.push(self.emit(Kind::Vector, operation));
            }
        }
    }

    /// Code that leaves scc and vcc alone, to stand between their writers and their readers.
    fn filler(&mut self) {
        for _ in 0..self.rng.u8(..3) {
            let (kind, operation) = match self.rng.u8(..4) {
                0 => (Kind::Scalar, format!("s_mul_i32 {}, {}", self.scalar(), self.scalar())),
                1 => (Kind::Mask, format!("v_cmp_lt_u32 {}, {}", self.vector(), self.vector())),
                _ => (Kind::Vector, format!("v_xor_b32 {}, {}", self.scalar(), self.vector())),
            };
            self.emit(kind, operation);
        }
    }

    fn carry_chain(&mut self) {
        let (low, high) = (self.tuple(1), self.tuple(1));
        let operation = format!("v_add_co_u32 {low}, {}", self.vector());
        let carry = if self.rng.bool() { "vcc".into() } else { self.define(Kind::Mask) };
        let sum = self.define(Kind::Vector);
        self.line(format!("{sum}, {carry} = {operation}"));
        self.filler();
        let operation = format!("v_addc_co_u32 {high}, {}, {carry}", self.vector());
        let sum = self.define(Kind::Vector);
        self.line(format!("{sum}, _ = {operation}"));
    }

    fn scalar_compare(&mut self) {
        let line = format!("s_bitcmp1_b32 {}, {}", self.scalar(), self.rng.u8(..32));
        self.line(line);
        self.filler();
    }

    fn scalar_select(&mut self) {
        self.scalar_compare();
        let (kind, operation) = match self.rng.bool() {
            true => (Kind::Scalar, format!("s_cselect_b32 {}, {}", self.scalar(), self.scalar())),
            false => (Kind::Mask, format!("s_cselect_b64 {}, 0", self.mask())),
        };
        self.emit(kind, operation);
    }

    /// A wide tied operand, a fixed one, or an early clobber.
    fn constrained(&mut self) {
        let (size, name) = ([1, 2, 3, 4, 8][self.rng.usize(..5)], self.name("k"));
        let line = match self.rng.u8(..3) {
            0 => format!("{name} = keep {}^0, {}@v{}", self.tuple(size), self.vector(), self.rng.u8(..4)),
            1 => format!("{name}, {name}c:v2! = keep {}^0, {}", self.tuple(size), self.vector()),
            _ => format!("{name} = keep {}^0, {}@s{}", self.tuple(size), self.scalar(), self.low_sgpr()),
        };
        self.line(line);
        self.pool.vectors.extend((0..size).map(|unit| format!("{name}[{unit}]")));
    }

    fn memory(&mut self) {
        let size = self.rng.usize(1..=4);
        let suffix = ["", "x2", "x3", "x4"][size - 1];
        let offset = 4 * self.rng.usize(1..=LANE_WORDS - size);
        let line = match self.rng.u8(..6) {
            0 => {
                let index = self.vector();
                return self.load_vectors(size, &index);
            }
            1 => {
                let (size, name) = ([2, 4, 8, 16][size - 1], self.name("s"));
                let used =
                    (0..size).filter(|_| self.rng.u8(..3) == 0).map(|unit| (format!("{name}[{unit}]"), self.block));
                self.pool.scalars.extend(used);
                format!("{name} = s_load_dwordx{size} %table, {}{}", 4 * offset, self.one_of(&["", " !invariant"]))
            }
            2 => {
                let address = self.compute("v_lshlrev_b32 2, %tid");
                let store = format!("ds_write_b32 {address}, {}", self.vector());
                self.line(store);
                self.filler();
                format!("{} = ds_read_b32 {address}", self.define(Kind::Vector))
            }
            3 => format!("{} = global_load_dword %at, %out offset:{offset}", self.define(Kind::Vector)),
            _ => format!("global_store_dword{suffix} %at, {}, %out offset:{offset}", self.tuple(size)),
        };
        self.line(line);
    }

    fn cross_lanes(&mut self) {
        let (kind, operation) = match self.rng.u8(..5) {
            0 => (Kind::Scalar, format!("v_readfirstlane_b32 {}", self.vector())),
            1 => {
                let ballot = format!("s_and_b64 {}, exec", self.mask());
                (Kind::Scalar, format!("s_bcnt1_i32_b64 {}", self.compute(&ballot)))
            }
            _ => {
                let constant = format!("v_mov_b32 {}", self.one_of(&["0", "0", "-1", "1"]));
                let old = if self.rng.u8(..4) == 0 { self.vector() } else { self.compute(&constant) };
                let is_rdna = gpu().supports(Features::DPP8);
                let controls = if is_rdna { [&DPP_CONTROLS[..5], &ROW_CONTROLS].concat() } else { DPP_CONTROLS.into() };
                let (source, control) = (self.vector(), self.one_of(&controls));
                let masks = self.one_of(&["", "", " row_mask:0xa", " bank_mask:0x7"]);
                let limits = masks.to_owned() + self.one_of(&["", " bound_ctrl:1"]);
                let limits = if control.starts_with("dpp8") { "" } else { &limits };
                let shuffle = format!("v_mov_b32 {source}, {old} {control}{limits}");
                let moved =
                    if self.rng.u8(..4) == 0 { self.emit(Kind::Vector, shuffle) } else { self.compute(&shuffle) };
                let mut sources = [moved, self.vector()];
                self.rng.shuffle(&mut sources);
                let sources = sources.join(", ");
                match if is_rdna { self.rng.u8(..6) } else { u8::MAX } {
                    0 => (Kind::Vector, format!("v_add3_u32 {sources}, {}", self.any())),
                    1 => (Kind::Mask, format!("v_cmp_lt_u32 {sources}")),
                    2 => (Kind::Vector, format!("v_cndmask_b32 {sources}, {}", self.mask())),
                    _ => (Kind::Vector, format!("{} {sources}", self.one_of(&VECTOR_OPS))),
                }
            }
        };
        self.emit(kind, operation);
    }

    /// Goes to `yes` only while the count, if there is one, is small.
    pub fn branch(&mut self, is_divergent: bool, count: Option<(String, Kind)>, yes: usize, no: usize) {
        let most = self.rng.u8(2..5);
        let mut condition = match (is_divergent, count) {
            (true, None) if self.rng.bool() => self.mask(),
            (true, None) => self.compare(),
            (true, Some((count, _))) => {
                let limit = self.low_bits(3);
                self.emit(Kind::Mask, format!("v_cmp_le_i32 {count}, {limit}"))
            }
            (false, None) => {
                self.scalar_compare();
                "scc".into()
            }
            (false, Some((count, kind))) => {
                let (flag, compare) =
                    if kind == Kind::Scalar { ("scc", "s_cmp_gt_i32") } else { ("vcc", "vcc = v_cmp_gt_i32") };
                self.line(format!("{compare} {most}, {count}"));
                self.filler();
                flag.into()
            }
        };
        let mut targets = [yes, no];
        if is_divergent && self.rng.u8(..3) == 0 {
            condition = self.compute(&format!("s_xor_b64 {condition}, -1"));
            targets.reverse();
        }
        self.line(format!("br {condition}, b{}, b{}", targets[0], targets[1]));
    }

    /// Stores or returns a digest of the held values and of some others.
    pub fn finish(&mut self) {
        if self.style.is_kernel && self.rng.u8(..4) == 0 {
            return self.line("ret".into());
        }
        let mut inputs = self.held.clone();
        inputs.extend([self.scalar(), self.vector(), self.vector()]);
        let select = format!("v_cndmask_b32 {}, {}, {}", self.vector(), self.vector(), self.mask());
        let mut digest = self.compute(&select);
        for input in inputs {
            digest = self.compute(&format!("v_lshl_add_u32 {digest}, 1, {input}"));
            digest = self.compute(&format!("v_alignbit_b32 {digest}, {digest}, 7"));
        }
        if self.style.is_kernel {
            self.line(format!("global_atomic_add %at, {digest}, %out"));
            return self.line("ret".into());
        }
        let line = format!("ret {digest}, {}", self.any());
        self.line(line);
    }
}
