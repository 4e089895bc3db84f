//! Random chains of integer operations in a loop, so that what is known and what is demanded of bits comes into play.

use std::fmt::Write;

use super::{Case, Ty, integers, rounds, run_wide};

const WIDTHS: [u32; 7] = [1, 8, 16, 32, 64, 32, 64];
const LANES: usize = 16;
const ITERATIONS: usize = 3;

/// An earlier value by its number, or a constant.
#[derive(Clone, Copy)]
enum Operand {
    Value(usize),
    Constant(u128),
}

struct Chain {
    /// The first values are phis, one for each width.
    types: Vec<Ty>,
    steps: Vec<(usize, usize, [Operand; 3])>,
    next: Vec<usize>,
}

fn generate(random: &mut fastrand::Rng, tables: &[Vec<Case>]) -> Chain {
    let (mut types, mut steps) = (WIDTHS.map(Ty::Int).to_vec(), Vec::new());
    let recent = |types: &[Ty], ty: Ty, random: &mut fastrand::Rng| {
        let candidates: Vec<_> = (0..types.len()).rev().filter(|&value| types[value] == ty).take(3).collect();
        candidates[random.usize(..candidates.len())]
    };
    while steps.len() < 30 {
        let table = random.usize(..WIDTHS.len());
        let (ty, case) = (Ty::Int(WIDTHS[table]), random.usize(..tables[table].len()));
        let code = &tables[table][case].code;
        let operands = [0, 1, 2].map(|slot| match random.u32(..6) {
            _ if slot == 1 && (code.contains("sh") && !code.contains("fsh")) => {
                Operand::Constant(random.u32(..ty.bits()).into())
            }
            0 | 1 if slot > 0 => Operand::Constant(ty.mask() >> random.u32(..ty.bits()) << random.u32(..3) & ty.mask()),
            2 if slot > 0 => Operand::Constant(1 << random.u32(..ty.bits())),
            _ => Operand::Value(recent(&types, ty, random)),
        });
        steps.push((table, case, operands));
        types.push(tables[table][case].result);
    }
    let next = WIDTHS.iter().map(|&width| recent(&types, Ty::Int(width), random)).collect();
    Chain { types, steps, next }
}

impl Chain {
    fn source(&self, tables: &[Vec<Case>], id: &str) -> String {
        let mut text = format!(
            "define amdgpu_kernel void @k(ptr addrspace(4) %in, ptr addrspace(1) %out) {{\nentry:\n%id = call i32 @llvm.amdgcn.{id}.id.x()\n"
        );
        let mut phis = String::new();
        for (slot, (ty, next)) in self.types.iter().zip(&self.next).enumerate() {
            writeln!(text, "%in{slot} = getelementptr [7 x i128], ptr addrspace(4) %in, i32 %id, i32 {slot}").unwrap();
            writeln!(text, "%first{slot} = load {ty}, ptr addrspace(4) %in{slot}, align 16").unwrap();
            writeln!(phis, "%v{slot}_ = phi {ty} [%first{slot}, %entry], [%v{next}_, %loop]").unwrap();
        }
        write!(text, "br label %loop\nloop:\n{phis}%n = phi i32 [1, %entry], [%more, %loop]\n").unwrap();
        for (index, &(table, case, operands)) in self.steps.iter().enumerate() {
            let ty = Ty::Int(WIDTHS[table]);
            let mut code = tables[table][case]
                .spelled(ty, &|ty| ty.to_string())
                .replace("%r", &format!("%v{}_", index + WIDTHS.len()));
            for (name, operand) in ["%a", "%b", "%c"].into_iter().zip(operands) {
                code = code.replace(
                    name,
                    &match operand {
                        Operand::Value(value) => format!("%v{value}_"),
                        Operand::Constant(bits) => ty.literal(bits),
                    },
                );
            }
            writeln!(text, "{code}").unwrap();
        }
        writeln!(
            text,
            "%more = add i32 %n, 1\n%done = icmp eq i32 %n, {ITERATIONS}\nbr i1 %done, label %exit, label %loop\nexit:"
        )
        .unwrap();
        for (slot, (ty, next)) in self.types.iter().zip(&self.next).enumerate() {
            writeln!(text, "%out{slot} = getelementptr [7 x i128], ptr addrspace(1) %out, i32 %id, i32 {slot}")
                .unwrap();
            writeln!(text, "store {ty} %v{next}_, ptr addrspace(1) %out{slot}").unwrap();
        }
        text + "ret void\n}\n"
    }

    /// `None` is poison.
    fn evaluate(&self, tables: &[Vec<Case>], inputs: &[u128]) -> Vec<Option<u128>> {
        let first = inputs.iter().zip(&self.types).map(|(bits, ty)| Some(bits & ty.mask())).collect();
        (0..ITERATIONS).fold(first, |mut values: Vec<_>, _| {
            for &(table, case, operands) in &self.steps {
                let [a, b, c] = operands.map(|operand| match operand {
                    Operand::Value(value) => values[value],
                    Operand::Constant(bits) => Some(bits),
                });
                let case = &tables[table][case];
                values.push(a.zip(b).zip(c).and_then(|((a, b), c)| Some((case.oracle)(a, b, c)? & case.result.mask())));
            }
            self.next.iter().map(|&next| values[next]).collect()
        })
    }
}

#[test]
fn random_chains_give_the_results_of_their_steps() {
    let table = |ty| {
        let resizes = || integers::resizes(ty, &WIDTHS);
        let mut cases: Vec<_> =
            [integers::instructions(ty), integers::instructions(ty), resizes(), resizes(), integers::intrinsics(ty)]
                .into_iter()
                .flatten()
                .collect();
        // Most promises would be broken, and poison would be all that is left to compare.
        cases.retain(|case| {
            !["mul nuw", "mul nsw", "sub nuw", "disjoint", "i1 true"].iter().any(|promise| case.code.contains(promise))
        });
        cases
    };
    let (tables, mut compared) = (WIDTHS.map(|width| table(Ty::Int(width))), 0);
    for seed in 0..40 * rounds() {
        let mut random = fastrand::Rng::with_seed(seed);
        let chain = generate(&mut random, &tables);
        let input = |index: usize| {
            let ty = Ty::Int(WIDTHS[index % WIDTHS.len()]);
            (ty.signed(random.u128(..)) >> random.u32(..ty.bits())) as u128 & ty.mask()
        };
        let inputs: Vec<_> = (0..LANES * WIDTHS.len()).map(input).collect();
        let (id, groups) = if seed % 4 == 0 { ("workgroup", LANES) } else { ("workitem", 1) };
        let source = chain.source(&tables, id);
        let found = run_wide(&source, groups, LANES / groups, &inputs, inputs.len());
        for (inputs, found) in inputs.chunks(WIDTHS.len()).zip(found.chunks(WIDTHS.len())) {
            for (slot, wanted) in chain.evaluate(&tables, inputs).into_iter().enumerate() {
                let found = wanted.map(|_| found[slot] & chain.types[slot].mask());
                assert_eq!(found, wanted, "seed {seed}, result {slot} from {inputs:x?}:\n{source}");
                compared += usize::from(wanted.is_some());
            }
        }
    }
    assert!(compared > 40 * LANES * WIDTHS.len() / 4, "nearly all results were poison");
}
