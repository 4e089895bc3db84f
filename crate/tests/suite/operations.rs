//! Every operation and generic intrinsic of LLVM IR, for each type that it takes, against Rust's own arithmetic.
//!
//! Each runs on edge values with operands that differ among lanes, that are uniform, that are constant, and that are
//! lanes of vectors.

mod chains;
mod floats;
mod integers;
mod memory;
mod promises;

use std::fmt::{self, Write};

use regatta::Options;
use regatta::sim::Launch;

use crate::support::{buffer, run, words};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ty {
    Int(u32),
    Half,
    BFloat,
    Float,
    Double,
}

impl Ty {
    pub fn bits(self) -> u32 {
        match self {
            Ty::Int(bits) => bits,
            Ty::Half | Ty::BFloat => 16,
            Ty::Float => 32,
            Ty::Double => 64,
        }
    }

    pub fn mask(self) -> u128 {
        u128::MAX >> (128 - self.bits())
    }

    pub fn signed(self, bits: u128) -> i128 {
        (bits << (128 - self.bits())) as i128 >> (128 - self.bits())
    }

    fn literal(self, bits: u128) -> String {
        if let Ty::Int(_) = self { self.signed(bits).to_string() } else { format!("f0x{bits:X}") }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Ty::Int(bits) => write!(out, "i{bits}"),
            _ => out.write_str(&format!("{self:?}").to_lowercase()),
        }
    }
}

/// `None` where the result is poison or unspecified.
type Oracle = Box<dyn Fn(u128, u128, u128) -> Option<u128>>;

pub struct Case {
    /// Defines `%r` from `%a`, `%b` and `%c`. `$T` is their type, `$R` the result's, and `$B` and `$W` are `i1` and `i32`
    /// in as many lanes. Other names start with `%r` too.
    pub code: String,
    pub result: Ty,
    pub oracle: Oracle,
    /// In units of the last place.
    pub tolerance: u128,
}

impl Case {
    pub fn new(code: &str, result: Ty, oracle: impl Fn(u128, u128, u128) -> Option<u128> + 'static) -> Self {
        Self { code: code.to_owned(), result, oracle: Box::new(oracle), tolerance: 0 }
    }

    pub fn spelled(&self, ty: Ty, shape: &dyn Fn(Ty) -> String) -> String {
        let types = [("$T", ty), ("$R", self.result), ("$B", Ty::Int(1)), ("$W", Ty::Int(32))];
        types.iter().fold(self.code.clone(), |code, &(name, ty)| code.replace(name, &shape(ty)))
    }

    fn accepts(&self, found: u128, wanted: u128) -> bool {
        let is_nan = |bits| !matches!(self.result, Ty::Int(_)) && floats::number(self.result, bits).is_nan();
        if is_nan(found) || is_nan(wanted) {
            is_nan(found) == is_nan(wanted)
        } else {
            found.abs_diff(wanted) <= self.tolerance
        }
    }
}

#[derive(Clone, Copy, Debug)]
enum Mode {
    Divergent,
    Uniform,
    Vector(usize),
    /// The operands from this one on are constants.
    Constant(usize),
}

/// Inputs and results have 16 bytes each. A lane takes one row of inputs, or one for each lane of its vectors.
fn kernel(ty: Ty, cases: &[Case], first_row: [u128; 3], mode: Mode) -> String {
    let lanes = if let Mode::Vector(lanes) = mode { lanes } else { 1 };
    let shape = |ty: Ty| if let Mode::Vector(_) = mode { format!("<{lanes} x {ty}>") } else { ty.to_string() };
    let mut text = String::from("define amdgpu_kernel void @k(ptr addrspace(4) %in, ptr addrspace(1) %out) {\n");
    let id = if let Mode::Uniform = mode { "workgroup" } else { "workitem" };
    writeln!(text, "%id = call i32 @llvm.amdgcn.{id}.id.x()").unwrap();
    for (slot, name) in ["a", "b", "c"].into_iter().enumerate() {
        let mut value = "poison".to_owned();
        for lane in 0..lanes {
            let at = format!("%{name}.{lane}");
            writeln!(
                text,
                "{at}.p = getelementptr [{lanes} x [3 x i128]], ptr addrspace(4) %in, i32 %id, i32 {lane}, i32 {slot}"
            )
            .unwrap();
            writeln!(text, "{at} = load {ty}, ptr addrspace(4) {at}.p, align 16").unwrap();
            value = match mode {
                Mode::Vector(_) => {
                    writeln!(text, "{at}.v = insertelement {} {value}, {ty} {at}, i32 {lane}", shape(ty)).unwrap();
                    format!("{at}.v")
                }
                Mode::Constant(first) if slot >= first => ty.literal(first_row[slot]),
                _ => at,
            };
        }
        writeln!(text, "%{name} = freeze {} {value}", shape(ty)).unwrap();
    }
    for (index, case) in cases.iter().enumerate() {
        let (name, result, count) = (format!("%r{index}_"), case.result, cases.len());
        writeln!(text, "{}", case.spelled(ty, &shape).replace("%r", &name)).unwrap();
        for lane in 0..lanes {
            let mut value = name.clone();
            if let Mode::Vector(_) = mode {
                value = format!("{name}{lane}.e");
                writeln!(text, "{value} = extractelement {} {name}, i32 {lane}", shape(result)).unwrap();
            }
            writeln!(text, "{name}{lane}.p = getelementptr [{lanes} x [{count} x i128]], ptr addrspace(1) %out, i32 %id, i32 {lane}, i32 {index}").unwrap();
            writeln!(text, "store {result} {value}, ptr addrspace(1) {name}{lane}.p, align 16").unwrap();
        }
    }
    text + "ret void\n}\n"
}

/// Runs `@k(in, out)` and gives `out`.
pub fn run_wide(source: &str, groups: usize, block: usize, inputs: &[u128], outputs: usize) -> Vec<u128> {
    let inputs = buffer(inputs.iter().flat_map(|number| [0, 32, 64, 96].map(|shift| (number >> shift) as u32)));
    let launch = Launch::new("k", groups as u32, block as u32, vec![inputs, buffer(vec![0; 4 * outputs])]);
    let join = |words: &[u32]| words.iter().rev().fold(0, |number, &word| number << 32 | u128::from(word));
    words(&run(source, &Options::default(), &launch), 1).chunks(4).map(join).collect()
}

fn check_mode(ty: Ty, cases: &[Case], rows: &[[u128; 3]], mode: Mode, faults: &mut Vec<String>) {
    let (groups, block) = match mode {
        Mode::Uniform => (rows.len(), 1),
        Mode::Vector(lanes) => (1, rows.len() / lanes),
        _ => (1, rows.len()),
    };
    let results =
        run_wide(&kernel(ty, cases, rows[0], mode), groups, block, rows.as_flattened(), rows.len() * cases.len());
    for (index, case) in cases.iter().enumerate() {
        faults.extend(rows.iter().zip(results.chunks(cases.len())).find_map(|(&[a, b, c], results)| {
            let (found, wanted) = (results[index] & case.result.mask(), (case.oracle)(a, b, c)? & case.result.mask());
            let code = || case.spelled(ty, &|ty| ty.to_string());
            (!case.accepts(found, wanted))
                .then(|| format!("{mode:?} `{}` on {a:#x}, {b:#x}, {c:#x}: {found:#x}, not {wanted:#x}", code()))
        }));
    }
}

/// `OPERATION_ROUNDS` asks for more choices of constant and uniform operands.
pub fn rounds() -> u64 {
    std::env::var("OPERATION_ROUNDS").map_or(1, |rounds| rounds.parse().expect("a number"))
}

pub fn check(ty: Ty, cases: &[Case], edges: &[u128]) {
    let mut faults = Vec::new();
    for round in 0..rounds() {
        let mut random = fastrand::Rng::with_seed(round << 8 | u64::from(ty.bits()));
        let mut any = || edges[random.usize(..edges.len())];
        let mut rows: Vec<_> =
            edges.iter().flat_map(|&a| edges.iter().map(move |&b| (a, b))).map(|(a, b)| [a, b, any()]).collect();
        let (few, constants): (Vec<_>, _) = ((0..12).map(|_| [any(), any(), any()]).collect(), [any(), any(), any()]);
        rows.truncate(1024);
        if round == 0 {
            check_mode(ty, cases, &rows, Mode::Divergent, &mut faults);
        }
        check_mode(ty, cases, &few, Mode::Uniform, &mut faults);
        check_mode(ty, cases, &few, Mode::Vector(2 + round as usize % 3), &mut faults);
        rows = edges.iter().map(|&a| [a, constants[1], constants[2]]).collect();
        check_mode(ty, cases, &rows, Mode::Constant(1), &mut faults);
        check_mode(ty, cases, &[constants], Mode::Constant(0), &mut faults);
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
