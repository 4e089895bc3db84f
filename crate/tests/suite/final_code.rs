//! The check of final code refuses code that has been spoiled after allocation.

use fastrand::Rng;
use regatta::check::{Checked, Skips};
use regatta::emit::{self, FunctionCode};
use regatta::mc::{self, Expr, Kind};
use regatta::sim;
use regatta::target::{Arg, Op};
use regatta::{Compilation, Options, Pass};

use crate::gallery::examples_for_gpu;
use crate::support::{compile, simulate};

struct Subject {
    compilation: Compilation,
}

impl Subject {
    fn new(source: &str, options: &Options) -> Self {
        Self {
            compilation: compile(
                source,
                &Options { snapshots: vec![Pass::Schedule, Pass::Antidep], ..options.clone() },
            ),
        }
    }

    fn code(&self) -> Vec<FunctionCode> {
        let program = &self.compilation.program;
        let code = |(index, function)| emit::function_code(function, index, &program.symbols).unwrap();
        program.functions.iter().enumerate().map(code).collect()
    }

    fn check(&self, index: usize, code: &FunctionCode) -> Result<(), String> {
        let [before, allocated] = [0, 1].map(|snapshot| &self.compilation.snapshots[snapshot].1.functions[index]);
        let program = &self.compilation.program;
        let checked = Checked::capture(allocated, Skips::prove(before));
        checked.check(&program.functions[index], &program.symbols, code).map_err(|fault| fault.message)
    }
}

/// Makes one change of a kind that a faulty pass could make, and says whether it found one to make.
fn spoil(code: &mut FunctionCode, at: usize, rng: &mut Rng) -> bool {
    const OPPOSITES: [[Op; 2]; 9] = [
        [Op::s_cbranch_execz, Op::s_cbranch_execnz],
        [Op::s_cbranch_scc0, Op::s_cbranch_scc1],
        [Op::s_cbranch_vccz, Op::s_cbranch_vccnz],
        [Op::s_and_saveexec_b64, Op::s_andn1_saveexec_b64],
        [Op::s_and_b64, Op::s_andn2_b64],
        [Op::s_or_b64, Op::s_xor_b64],
        [Op::s_and_saveexec_b32, Op::s_andn1_saveexec_b32],
        [Op::s_and_b32, Op::s_andn2_b32],
        [Op::s_or_b32, Op::s_xor_b32],
    ];
    let labels = code.statements.iter().filter_map(|statement| match &statement.kind {
        Kind::Label(label) => Some(label.clone()),
        _ => None,
    });
    let label = rng.choice(labels.collect::<Vec<_>>()).unwrap();
    let Kind::Inst(inst) = &mut code.statements[at].kind else { return false };
    let op = inst.instruction.op;
    if op.is_wait() || matches!(op, Op::s_nop | Op::s_delay_alu | Op::s_clause | Op::s_sendmsg) {
        return false;
    }
    let opposite = OPPOSITES.iter().find(|pair| pair.contains(&op)).map(|pair| pair[usize::from(pair[0] == op)]);
    match (rng.usize(..3), opposite, inst.instruction.args[0]) {
        (0, ..) => code.statements[at].kind = Kind::Blank,
        (1, Some(opposite), _) => inst.instruction.op = opposite,
        _ if op.is_branch() => inst.symbolic = Some(Box::new(Expr::symbol(label))),
        (_, _, Arg::Regs(regs)) if regs.first.index() >= 4 && regs.first.index() < 100 => {
            inst.instruction.args[0] = Arg::Regs(regatta::target::Reg(regs.first.0 - 4).range(regs.size.into()));
        }
        _ => return false,
    }
    true
}

/// A change that passes must be one that makes no difference, such as a jump to the next line.
#[test]
fn spoiled_code_is_refused_unless_it_does_the_same() {
    let mut rng = Rng::with_seed(1);
    let (mut refused, mut passed) = (0, 0);
    for sample in examples_for_gpu().into_iter().filter(|sample| sample.source.len() < 8000) {
        let subject = Subject::new(&sample.source, &sample.options);
        let launch = sample.launch.unwrap();
        for (index, own) in subject.code().iter().enumerate() {
            subject.check(index, own).unwrap();
            for at in (0..own.statements.len()).flat_map(|at| [at; 3]) {
                let mut code = FunctionCode { statements: own.statements.clone(), lines: own.lines.clone() };
                if !spoil(&mut code, at, &mut rng) || code.statements == own.statements {
                    continue;
                }
                if subject.check(index, &code).is_err() {
                    refused += 1;
                    continue;
                }
                passed += 1;
                let mut all = subject.code();
                all[index] = code;
                let program = &subject.compilation.program;
                let bodies = emit::bodies(program, all, &Vec::from_iter(0..program.functions.len())).unwrap();
                let spoiled = emit::assemble(program, bodies).unwrap().text;
                let expected = simulate(&subject.compilation.assembly.text, &launch).buffers;
                match sim::run(&spoiled, &launch) {
                    Ok(outcome) => assert_eq!(outcome.buffers, expected, "{}, statement {at}\n{spoiled}", sample.name),
                    // The check does not speak of waits and nops, which the new order of things may call for.
                    Err(fault) => {
                        assert!(fault.message.contains("wait"), "{}: {}\n{spoiled}", sample.name, fault.message)
                    }
                }
            }
        }
    }
    assert!(refused > 500 && passed * 20 < refused, "{refused} refused, {passed} passed");
}

#[test]
fn a_skip_stays_where_its_region_has_an_effect_without_lanes() {
    let source = "kernel k(%out: u32*)
        %low = v_cmp_lt_u32 %tid, 5
        br %low, then, done
      then:
        s_sleep 1
      done:
        end";
    let subject = Subject::new(source, &Options::default());
    let mut code = subject.code().swap_remove(0);
    let is_skip = |statement: &&mut mc::Statement| statement.inst().is_some_and(|inst| inst.instruction.op.is_branch());
    code.statements.iter_mut().find(is_skip).unwrap().kind = Kind::Blank;
    assert!(subject.check(0, &code).is_err());
}

#[test]
fn emitted_code_reads_back_as_it_was_printed() {
    for sample in examples_for_gpu() {
        let assembly = compile(&sample.source, &sample.options).assembly;
        let module = mc::parse(&assembly.text).unwrap();
        assert_eq!(mc::print(&module).text, assembly.text, "{}", sample.name);
        assert_eq!(module.metadata(), assembly.code.metadata(), "{}", sample.name);
    }
}
