//! Random LLVM IR against Rust's own arithmetic: any control flow, over values that are uniform and divergent.

use std::fmt::Write;

use fastrand::Rng;
use regatta::Options;
use regatta::sim::Launch;

use crate::support::{buffer, run, value, words};

const LANES: u32 = 64;
const TYPES: [&str; 4] = ["i1", "i32", "i64", "float"];
const BOOL: usize = 0;
const WORD: usize = 1;
const LONG: usize = 2;
const FLOAT: usize = 3;
/// Of each type. Those with an even number start uniform.
const VARIABLES: usize = 4;
const FUEL: u32 = 9;

/// A result type, operand types, the text with `A`, `B` and `C` for the operands, and the meaning.
struct Operation(usize, &'static [usize], &'static str, fn(u64, u64, u64) -> u64);

fn signed(bits: u64) -> i64 {
    (bits as i32).into()
}

fn float(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}

fn bits(value: f32) -> u64 {
    value.to_bits().into()
}

#[rustfmt::skip]
const OPERATIONS: &[Operation] = &[
    Operation(WORD, &[WORD, WORD], "add i32 A, B", |a, b, _| a + b),
    Operation(WORD, &[WORD, WORD], "add i32 A, B", |a, b, _| a + b),
    Operation(WORD, &[WORD, WORD], "sub i32 A, B", |a, b, _| a.wrapping_sub(b)),
    Operation(WORD, &[WORD, WORD], "mul i32 A, B", |a, b, _| a * b),
    Operation(WORD, &[WORD, WORD], "and i32 A, B", |a, b, _| a & b),
    Operation(WORD, &[WORD, WORD], "and i32 A, B", |a, b, _| a & b),
    Operation(WORD, &[WORD, WORD], "or i32 A, B", |a, b, _| a | b),
    Operation(WORD, &[WORD, WORD], "xor i32 A, B", |a, b, _| a ^ b),
    Operation(WORD, &[WORD, WORD], "and i32 B, 31; shl i32 A, T", |a, b, _| a << (b & 31)),
    Operation(WORD, &[WORD, WORD], "and i32 B, 31; lshr i32 A, T", |a, b, _| a >> (b & 31)),
    Operation(WORD, &[WORD, WORD], "and i32 B, 31; ashr i32 A, T", |a, b, _| (signed(a) >> (b & 31)) as u64),
    Operation(WORD, &[WORD, WORD], "or i32 B, 1; udiv i32 A, T", |a, b, _| a / (b | 1)),
    Operation(WORD, &[WORD, WORD], "and i32 B, -4; or i32 T, 2; srem i32 A, T", |a, b, _| (signed(a) % signed(b & !3 | 2)) as u64),
    Operation(WORD, &[WORD, WORD], "call i32 @llvm.smin.i32(i32 A, i32 B)", |a, b, _| signed(a).min(signed(b)) as u64),
    Operation(WORD, &[WORD, WORD], "call i32 @llvm.smax.i32(i32 A, i32 B)", |a, b, _| signed(a).max(signed(b)) as u64),
    Operation(WORD, &[WORD, WORD], "call i32 @llvm.umin.i32(i32 A, i32 B)", |a, b, _| a.min(b)),
    Operation(WORD, &[WORD, WORD], "call i32 @llvm.umax.i32(i32 A, i32 B)", |a, b, _| a.max(b)),
    Operation(WORD, &[WORD; 3], "call i32 @llvm.fshr.i32(i32 A, i32 B, i32 C)", |a, b, c| (a << 32 | b) >> (c & 31)),
    Operation(WORD, &[WORD], "trunc i32 A to i8; sext i8 T to i32", |a, _, _| a as i8 as u64),
    Operation(WORD, &[WORD], "trunc i32 A to i16; sext i16 T to i32", |a, _, _| a as i16 as u64),
    Operation(WORD, &[BOOL, WORD, WORD], "select i1 A, i32 B, i32 C", |a, b, c| if a != 0 { b } else { c }),
        Operation(WORD, &[WORD, WORD], "and i32 A, 2097151; or i32 B, 1; urem i32 N0, T", |a, b, _| (a & 0x1f_ffff) % (b | 1)),
    Operation(WORD, &[WORD, WORD], "lshr i32 A, 24; shl i32 B, 8; and i32 T, 16776960; or i32 N0, T", |a, b, _| a >> 24 | b << 8 & 0xff_ff00),
    Operation(WORD, &[WORD; 3], HALVES, |a, b, c| {
        let half = |shift: u32| {
            let [a, b, c] = [a, b, c].map(|word| (word >> shift) as i16);
            u64::from((a.wrapping_mul(b).saturating_sub(c) >> 3).min(b).wrapping_add(-300) as u16) << shift
        };
        half(0) | half(16)
    }),
    Operation(WORD, &[BOOL], "zext i1 A to i32", |a, _, _| a),
    Operation(WORD, &[BOOL], "sext i1 A to i32", |a, _, _| a.wrapping_neg()),
    Operation(WORD, &[LONG], "trunc i64 A to i32", |a, _, _| a),
    Operation(WORD, &[FLOAT], "call i32 @llvm.fptosi.sat.i32.f32(float A)", |a, _, _| float(a) as i32 as u64),
    Operation(LONG, &[WORD], "zext i32 A to i64", |a, _, _| a),
    Operation(LONG, &[WORD], "sext i32 A to i64", |a, _, _| signed(a) as u64),
    Operation(LONG, &[LONG, LONG], "add i64 A, B", |a, b, _| a.wrapping_add(b)),
    Operation(LONG, &[LONG, LONG], "sub i64 A, B", |a, b, _| a.wrapping_sub(b)),
    Operation(LONG, &[LONG, LONG], "mul i64 A, B", |a, b, _| a.wrapping_mul(b)),
    Operation(LONG, &[LONG, LONG], "and i64 A, B", |a, b, _| a & b),
    Operation(LONG, &[LONG, LONG], "or i64 A, B", |a, b, _| a | b),
    Operation(LONG, &[LONG, LONG], "and i64 B, 63; shl i64 A, T", |a, b, _| a << (b & 63)),
    Operation(LONG, &[LONG, LONG], "and i64 B, 63; lshr i64 A, T", |a, b, _| a >> (b & 63)),
    Operation(LONG, &[LONG, LONG], "and i64 B, 63; ashr i64 A, T", |a, b, _| (a as i64 >> (b & 63)) as u64),
    Operation(LONG, &[BOOL, LONG, LONG], "select i1 A, i64 B, i64 C", |a, b, c| if a != 0 { b } else { c }),
    Operation(BOOL, &[WORD, WORD], "icmp ult i32 A, B", |a, b, _| (a < b).into()),
    Operation(BOOL, &[WORD, WORD], "icmp sge i32 A, B", |a, b, _| (signed(a) >= signed(b)).into()),
    Operation(BOOL, &[WORD, WORD], "and i32 A, B; icmp eq i32 T, 0", |a, b, _| (a & b == 0).into()),
    Operation(BOOL, &[WORD, WORD], "and i32 A, B; icmp ne i32 T, 0", |a, b, _| (a & b != 0).into()),
    Operation(BOOL, &[LONG, LONG], "icmp ugt i64 A, B", |a, b, _| (a > b).into()),
    Operation(BOOL, &[LONG, LONG], "icmp slt i64 A, B", |a, b, _| ((a as i64) < b as i64).into()),
    Operation(BOOL, &[LONG, LONG], "icmp ne i64 A, B", |a, b, _| (a != b).into()),
    Operation(BOOL, &[FLOAT, FLOAT], "fcmp olt float A, B", |a, b, _| (float(a) < float(b)).into()),
    Operation(BOOL, &[BOOL], "xor i1 A, true", |a, _, _| !a),
    Operation(BOOL, &[BOOL, BOOL], "and i1 A, B", |a, b, _| a & b),
    Operation(BOOL, &[BOOL, BOOL], "or i1 A, B", |a, b, _| a | b),
    Operation(BOOL, &[BOOL, BOOL], "xor i1 A, B", |a, b, _| a ^ b),
    Operation(BOOL, &[BOOL; 3], "select i1 A, i1 B, i1 C", |a, b, c| if a != 0 { b } else { c }),
    Operation(FLOAT, &[WORD], "sitofp i32 A to float", |a, _, _| bits(a as i32 as f32)),
    Operation(FLOAT, &[FLOAT, FLOAT], "fadd float A, B", |a, b, _| bits(float(a) + float(b))),
    Operation(FLOAT, &[FLOAT, FLOAT], "fsub float A, B", |a, b, _| bits(float(a) - float(b))),
    Operation(FLOAT, &[FLOAT, FLOAT], "fmul float A, B", |a, b, _| bits(float(a) * float(b))),
    Operation(FLOAT, &[FLOAT; 3], "call float @llvm.fma.f32(float A, float B, float C)", |a, b, c| bits(float(a).mul_add(float(b), float(c)))),
    Operation(FLOAT, &[FLOAT, FLOAT], "call float @llvm.maxnum.f32(float A, float B)", |a, b, _| bits(float(a).max(float(b)))),
    Operation(FLOAT, &[FLOAT], "fneg float A", |a, _, _| bits(-float(a))),
    Operation(FLOAT, &[FLOAT], "call float @llvm.fabs.f32(float A)", |a, _, _| bits(float(a).abs())),
    Operation(FLOAT, &[BOOL, FLOAT, FLOAT], "select i1 A, float B, float C", |a, b, c| if a != 0 { b } else { c }),
    Operation(FLOAT, &[FLOAT; 3], PACKED, |a, b, c| bits((float(a) * float(c) - float(b)) + (float(b) * float(c) - float(a)) * 2.0)),
];

const PACKED: &str = "insertelement <2 x float> poison, float A, i32 0; insertelement <2 x float> T, float B, i32 1; \
    insertelement <2 x float> poison, float C, i32 0; shufflevector <2 x float> T, <2 x float> T, <2 x i32> zeroinitializer; \
    fmul <2 x float> N1, T; shufflevector <2 x float> N1, <2 x float> N1, <2 x i32> <i32 1, i32 0>; fsub <2 x float> N4, T; \
    extractelement <2 x float> T, i32 0; extractelement <2 x float> N6, i32 1; fmul float T, 2.0; fadd float N7, T";

const HALVES: &str = "bitcast i32 A to <2 x i16>; bitcast i32 B to <2 x i16>; bitcast i32 C to <2 x i16>; \
    mul <2 x i16> N0, N1; call <2 x i16> @llvm.ssub.sat.v2i16(<2 x i16> T, <2 x i16> N2); ashr <2 x i16> T, splat (i16 3); \
    call <2 x i16> @llvm.smin.v2i16(<2 x i16> T, <2 x i16> N1); add <2 x i16> T, splat (i16 -300); bitcast <2 x i16> T to i32";

const DECLARATIONS: &str = "declare <2 x i16> @llvm.ssub.sat.v2i16(<2 x i16>, <2 x i16>)\n\
    declare <2 x i16> @llvm.smin.v2i16(<2 x i16>, <2 x i16>)\n\
    declare i32 @llvm.amdgcn.workitem.id.x()\n\
    declare i32 @llvm.smin.i32(i32, i32)\ndeclare i32 @llvm.smax.i32(i32, i32)\n\
    declare i32 @llvm.umin.i32(i32, i32)\ndeclare i32 @llvm.umax.i32(i32, i32)\n\
    declare i32 @llvm.fshr.i32(i32, i32, i32)\ndeclare i32 @llvm.fptosi.sat.i32.f32(float)\n\
    declare float @llvm.fma.f32(float, float, float)\ndeclare float @llvm.maxnum.f32(float, float)\n\
    declare float @llvm.fabs.f32(float)\n";

enum Expression {
    Constant(u64),
    Variable(usize),
    Apply(&'static Operation, Vec<Expression>),
}

struct Block {
    /// A type, a variable and its new value.
    assignments: Vec<(usize, usize, Expression)>,
    condition: Expression,
    /// The second lies ahead; the first may lie behind, and is then taken only while there is fuel.
    targets: [usize; 2],
}

type State = [[u64; VARIABLES]; 4];

fn truncate(ty: usize, value: u64) -> u64 {
    value & [1, u32::MAX.into(), u64::MAX, u32::MAX.into()][ty]
}

/// With `uniform`, it reads only the variables that start so.
fn expression(rng: &mut Rng, ty: usize, depth: u32, uniform: bool) -> Expression {
    const SPECIAL: [i64; 16] = [0, 1, 2, 3, 6, 8, 16, 24, 32, 255, 0x3fc, 0xffff, -1, -256, 1 << 31, 1 << 32];
    match rng.u32(..8) {
        0..=5 if depth > 0 => {
            let fitting: Vec<_> = OPERATIONS.iter().filter(|operation| operation.0 == ty).collect();
            let operation = fitting[rng.usize(..fitting.len())];
            Expression::Apply(
                operation,
                operation.1.iter().map(|&ty| expression(rng, ty, depth - 1, uniform)).collect(),
            )
        }
        0 | 1 | 7 if ty == FLOAT => Expression::Constant(bits([0.5, 2.0, -1.0, 3.25, -100.0][rng.usize(..5)])),
        0 | 1 | 7 if ty != BOOL || rng.u32(..4) == 0 => Expression::Constant(truncate(
            ty,
            if rng.u32(..6) == 0 { rng.u64(..) } else { SPECIAL[rng.usize(..16)] as u64 },
        )),
        _ => Expression::Variable(rng.usize(..VARIABLES) & !usize::from(uniform)),
    }
}

fn program(rng: &mut Rng) -> Vec<Block> {
    let (count, is_mostly_uniform) = (rng.usize(1..8), rng.bool());
    let block = |index: usize| {
        let assignments = (0..rng.usize(1..6)).map(|_| {
            let (ty, variable) = ([BOOL, WORD, WORD, LONG, FLOAT][rng.usize(..5)], rng.usize(..VARIABLES));
            (ty, variable, expression(rng, ty, 3, variable % 2 == 0))
        });
        let assignments = assignments.collect();
        let uniform = rng.u32(..4) < if is_mostly_uniform { 3 } else { 1 };
        let targets = [rng.usize(..=count), rng.usize(index + 1..=count.min(index + 2))];
        Block { assignments, condition: expression(rng, BOOL, 2, uniform), targets }
    };
    (0..count).map(block).collect()
}

fn evaluate(expression: &Expression, ty: usize, state: &State) -> u64 {
    match expression {
        Expression::Constant(bits) => *bits,
        Expression::Variable(variable) => state[ty][*variable],
        Expression::Apply(Operation(_, types, _, meaning), operands) => {
            let [a, b, c] =
                std::array::from_fn(|at| operands.get(at).map_or(0, |operand| evaluate(operand, types[at], state)));
            truncate(ty, meaning(a, b, c))
        }
    }
}

/// The words that a lane stores.
fn interpret(blocks: &[Block], seeds: [u32; 2]) -> Vec<u32> {
    let mut state = State::default();
    for variable in 0..VARIABLES {
        let word = u64::from(seeds[variable % 2].wrapping_mul(2 * variable as u32 + 3));
        for (ty, value) in
            [word >> 9, word, word.wrapping_mul(word << 7), bits((word >> 24) as f32)].into_iter().enumerate()
        {
            state[ty][variable] = truncate(ty, value);
        }
    }
    let (mut at, mut fuel) = (0, FUEL);
    while let Some(block) = blocks.get(at) {
        for (ty, variable, expression) in &block.assignments {
            state[*ty][*variable] = evaluate(expression, *ty, &state);
        }
        let goes_back = block.targets[0] <= at;
        fuel = fuel.saturating_sub(goes_back.into());
        at = block.targets[usize::from(evaluate(&block.condition, BOOL, &state) == 0 || goes_back && fuel == 0)];
    }
    // Which NaN or which zero an operation gives is not specified.
    state[FLOAT] = state[FLOAT].map(|value| if float(value).is_nan() { 0 } else { bits(float(value) + 0.0) });
    state.iter().flatten().flat_map(|&value| [value as u32, (value >> 32) as u32]).collect()
}

#[derive(Default)]
struct Printer {
    text: String,
    names: usize,
}

impl Printer {
    /// Adds instructions in which `T` is the previous result and `N0`, `N1`... are the results so far.
    fn add(&mut self, instructions: &str) -> String {
        let first = self.names;
        for instruction in instructions.split(';') {
            let mut instruction = instruction.replace('T', &format!("%t{}", self.names.wrapping_sub(1)));
            for earlier in 0..(self.names - first).min(10) {
                instruction = instruction.replace(&format!("N{earlier}"), &format!("%t{}", first + earlier));
            }
            writeln!(self.text, "  %t{} = {}", self.names, instruction.trim()).unwrap();
            self.names += 1;
        }
        format!("%t{}", self.names - 1)
    }

    fn expression(&mut self, expression: &Expression, ty: usize) -> String {
        match expression {
            Expression::Constant(bits) => [
                (*bits != 0).to_string(),
                signed(*bits).to_string(),
                (*bits as i64).to_string(),
                format!("{:.2}", float(*bits)),
            ][ty]
                .clone(),
            Expression::Variable(variable) => {
                self.add(&format!("load {}, ptr addrspace(5) %v{ty}.{variable}", TYPES[ty]))
            }
            Expression::Apply(Operation(_, types, text, _), operands) => {
                let mut text = text.to_string();
                for ((operand, &ty), letter) in operands.iter().zip(*types).zip(["A", "B", "C"]) {
                    text = text.replace(letter, &self.expression(operand, ty));
                }
                self.add(&text)
            }
        }
    }

    fn assign(&mut self, ty: usize, variable: usize, value: &str) {
        writeln!(self.text, "  store {} {value}, ptr addrspace(5) %v{ty}.{variable}", TYPES[ty]).unwrap();
    }

    fn start(&mut self) {
        self.text += "define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %seed0) {\n";
        let own = self.add("call i32 @llvm.amdgcn.workitem.id.x(); getelementptr i32, ptr addrspace(1) %in, i32 T");
        writeln!(self.text, "  %seed1 = load i32, ptr addrspace(1) {own}\n  %fuel = alloca i32, addrspace(5)").unwrap();
        writeln!(self.text, "  store i32 {FUEL}, ptr addrspace(5) %fuel").unwrap();
        for variable in 0..VARIABLES {
            let word = self.add(&format!("mul i32 %seed{}, {}", variable % 2, 2 * variable + 3));
            let starts = [
                "lshr i32 W, 9; trunc i32 T to i1",
                "add i32 W, 0",
                "zext i32 W to i64; shl i64 T, 7; mul i64 N0, T",
                "lshr i32 W, 24; uitofp i32 T to float",
            ];
            for (ty, start) in starts.iter().enumerate() {
                writeln!(self.text, "  %v{ty}.{variable} = alloca {}, addrspace(5)", TYPES[ty]).unwrap();
                let value = self.add(&start.replace('W', &word));
                self.assign(ty, variable, &value);
            }
        }
        self.text += "  br label %b0\n";
    }

    fn block(&mut self, index: usize, block: &Block) {
        writeln!(self.text, "b{index}:").unwrap();
        for (ty, variable, expression) in &block.assignments {
            let value = self.expression(expression, *ty);
            self.assign(*ty, *variable, &value);
        }
        let mut condition = self.expression(&block.condition, BOOL);
        if block.targets[0] <= index {
            let fuel = self.add("load i32, ptr addrspace(5) %fuel; add i32 T, -1");
            writeln!(self.text, "  store i32 {fuel}, ptr addrspace(5) %fuel").unwrap();
            condition = self.add(&format!("icmp sgt i32 {fuel}, 0; and i1 T, {condition}"));
        }
        writeln!(self.text, "  br i1 {condition}, label %b{}, label %b{}", block.targets[0], block.targets[1]).unwrap();
    }

    fn end(&mut self, index: usize) {
        writeln!(self.text, "b{index}:").unwrap();
        let widen = [
            "zext i1 A to i64",
            "zext i32 A to i64",
            "add i64 A, 0",
            "fadd float A, 0.0; fcmp ord float T, 0.0; select i1 T, float N0, float 0.0; bitcast float T to i32; zext i32 T to i64",
        ];
        for (ty, variable) in (0..4).flat_map(|ty| (0..VARIABLES).map(move |variable| (ty, variable))) {
            let value = self.expression(&Expression::Variable(variable), ty);
            let wide = self.add(&widen[ty].replace('A', &value));
            let place = self.add(&format!(
                "getelementptr [{} x i64], ptr addrspace(1) %out, i32 %t0, i32 {}",
                4 * VARIABLES,
                ty * VARIABLES + variable
            ));
            writeln!(self.text, "  store i64 {wide}, ptr addrspace(1) {place}").unwrap();
        }
        self.text += "  ret void\n}\n";
    }
}

/// `REGATTA_SEEDS` asks for more programs than the usual few.
#[test]
fn random_programs_compute_what_rust_does() {
    for seed in 0..std::env::var("REGATTA_SEEDS").map_or(80, |count| count.parse().unwrap()) {
        let mut rng = Rng::with_seed(seed);
        let blocks = program(&mut rng);
        let mut printer = Printer { text: DECLARATIONS.into(), names: 0 };
        printer.start();
        blocks.iter().enumerate().for_each(|(index, block)| printer.block(index, block));
        printer.end(blocks.len());

        let (shared, own): (u32, Vec<_>) = (rng.u32(..), (0..LANES).map(|_| rng.u32(..) >> rng.u32(..20)).collect());
        let expected: Vec<_> = own.iter().flat_map(|&own| interpret(&blocks, [shared, own])).collect();
        let args = vec![buffer(expected.iter().map(|_| 0)), buffer(own), value(shared)];
        let outcome = run(&printer.text, &Options::default(), &Launch::new("k", 1, LANES, args));
        let wrong = words(&outcome, 0).iter().zip(&expected).position(|(got, expected)| got != expected);
        assert_eq!(wrong, None, "seed {seed}:\n{}", printer.text);
    }
}
