//! Csmith's programs, changed so that every lane runs one of its own.
//!
//! Csmith writes a closed program that hashes its global variables. Here those become the fields of a struct, which each
//! lane has on its stack, in global memory or in LDS, and which every function takes a pointer to. Bits of the lane's
//! input go into the initial values of integers, so that lanes branch apart. No value can make such a program undefined:
//! its arithmetic is checked, and its pointers are valid on every path.

use std::fmt::Write;
use std::process::Command;

use fastrand::Rng;

use super::program::{LEVELS, Language, Program, Source, inputs, output};

const CSMITH_OPTIONS: &str =
    "--no-argc --concise --max-funcs 5 --max-block-depth 3 --max-array-dim 2 --max-array-len-per-dim 4";
/// Shorter programs do next to nothing, and longer ones take the time of many.
const SOURCE_BYTES: std::ops::Range<usize> = 3_000..30_000;
/// Raise it with any change here that changes a program.
const REVISION: u32 = 1;

/// `None` if the program is too short, too long or too slow.
pub fn program(seed: u64) -> Option<Program> {
    adapted("csmith", seed, inputs(seed), |original| for_each_lane(original, &mut Rng::with_seed(seed)))
}

/// The program with its global variables as they are, for a single lane.
pub fn program_with_globals(seed: u64) -> Option<Program> {
    adapted("globals", seed, vec![1], |original| {
        // Csmith points plain pointers at packed fields. That is undefined, and a scalar load does need its alignment.
        let unpacked = original.replace("#pragma pack(1)", "");
        let callable = unpacked.replace("int main (void)", "static uint64_t run(void)");
        callable + "static uint64_t lane(uint64_t input, void *global, void *shared) { return run(); }\n"
    })
}

fn adapted(kind: &str, seed: u64, inputs: Vec<u64>, adapt: impl FnOnce(&str) -> String) -> Option<Program> {
    let level = [LEVELS[seed as usize % LEVELS.len()]];
    Program::cached(&format!("{kind}-{seed}"), Language::C, &format!("{CSMITH_OPTIONS} {REVISION}"), &level, || {
        // Csmith leaves a file in its working directory.
        let work = tempfile::tempdir().unwrap();
        let mut csmith = Command::new("csmith");
        csmith.current_dir(&work).args(CSMITH_OPTIONS.split(' ')).args(["--seed", &seed.to_string()]);
        let original = output(&mut csmith, "");
        SOURCE_BYTES.contains(&original.len()).then(|| Source { text: adapt(&original), inputs })
    })
}

/// A line that declares a variable and gives it a value.
struct Declaration<'a> {
    /// All before the `=`.
    declarator: &'a str,
    name: &'a str,
    value: &'a str,
}

impl<'a> Declaration<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let (declarator, value) = line.trim().trim_start_matches("static ").split_once(" = ")?;
        let types = ["const ", "volatile ", "struct ", "union ", "int", "uint"];
        let name = declarator.split('[').next()?.rsplit([' ', '*']).next()?;
        let value = value.split(';').next()?;
        types.iter().any(|start| declarator.starts_with(start)).then_some(Self { declarator, name, value })
    }

    /// Its value, in which some bits may now come from the lane's input.
    fn varied_value(&self, rng: &mut Rng) -> String {
        let is_integer = self.declarator.contains("_t ") && !self.declarator.contains(['*', '[']);
        if !is_integer || rng.bool() {
            return self.value.to_owned();
        }
        let (shift, value) = (rng.u32(..48), self.value);
        match rng.u32(..4) {
            0 => format!("{value} ^ input >> {shift}"),
            1 => format!("input >> {shift} & 3"),
            _ => format!("input >> {shift} & 1 ? {value} : 0"),
        }
    }
}

fn for_each_lane(original: &str, rng: &mut Rng) -> String {
    let [mut types, mut fields, mut names, mut values, mut code] = [const { String::new() }; 5];
    let inlines = rng.u32(..3) == 0;
    for line in original.lines() {
        let is_function = line.starts_with("static ") && line.contains("func_");
        match Declaration::parse(line) {
            Some(global) if line.starts_with("static ") => {
                writeln!(fields, "    {};", global.declarator).unwrap();
                writeln!(names, "#define {0} (state->{0})", global.name).unwrap();
                writeln!(values, "        {},", global.varied_value(rng)).unwrap();
            }
            Some(local) if local.name.starts_with("l_") => {
                writeln!(code, "{} = {};", local.declarator, local.varied_value(rng)).unwrap();
            }
            _ if is_function => {
                let attribute = if inlines { "" } else { "NOINLINE " };
                writeln!(code, "{attribute}{}", with_argument(line, "struct State *state")).unwrap();
            }
            _ if line.starts_with("int main") => code.push_str("static uint64_t run(struct State *state)\n"),
            _ if code.is_empty() => writeln!(types, "{line}").unwrap(),
            _ => writeln!(code, "{}", with_argument(line, "state")).unwrap(),
        }
    }
    let home = ["&own", "&own", "global", "shared", "lane_input & 1 ? global : lane_input & 2 ? shared : &own"];
    let home = home[rng.usize(..home.len())];
    format!(
        "{types}
struct State {{
    uint64_t input;
{fields}}};
#define input (state->input)
{names}{code}
static uint64_t lane(uint64_t lane_input, void *global, void *shared) {{
    union {{ char bytes[sizeof(struct State)]; uint64_t alignment; }} own;
    struct State *state = sizeof own <= SHARED_BYTES ? (void *)({home}) : &own;
    input = lane_input;
    struct State initial = {{
        lane_input,
{values}    }};
    __builtin_memcpy(state, &initial, sizeof initial);
    return run(state);
}}
"
    )
}

/// Puts one more argument first in every list that follows the name of one of the program's functions.
fn with_argument(line: &str, argument: &str) -> String {
    let mut pieces = line.split("func_");
    let mut changed = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        changed.push_str("func_");
        match piece.split_once('(').filter(|(number, _)| number.parse::<u32>().is_ok()) {
            Some((number, rest)) => {
                let rest = rest.strip_prefix("void").filter(|rest| rest.starts_with(')')).unwrap_or(rest);
                let comma = if rest.starts_with(')') { "" } else { ", " };
                write!(changed, "{number}({argument}{comma}{rest}").unwrap();
            }
            None => changed.push_str(piece),
        }
    }
    changed
}
