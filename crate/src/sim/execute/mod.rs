//! Runs instructions. Each is decoded the first time that a wave reaches it.

mod access;
mod arrivals;
mod atomic;
mod barrier;
mod control;
mod elements;
mod indexing;
mod lanes;
mod matrix;
mod quad_sums;
mod record;
mod support;
mod transfer;
mod vector;
mod wmma;

use self::access::Access;
use self::arrivals::Arrivals;
pub use self::arrivals::LdsLoads;
pub use self::barrier::Barrier;
use self::indexing::{moves_relative, with_index};
use self::vector::VectorUnit;
use super::alu::{self, Float, Operation};
use super::load::{Kernel, Program};
use super::memory::Memory;
use super::recorder::{Moment, Recorder};
use super::watch::Footprint;
use super::wave::{State, Wave};
use super::{Executed, Fallible, Fault};
use crate::target::{
    Arg, Bank, Conversion, Features, Flags, Instruction, Matrix, Meaning, Op, Reg, Target, Type, legal,
};

/// After this many instructions a wave lets the others of its workgroup run, in case it is waiting for one.
const TURN: u64 = 100_000;
/// What a wave may touch before its scratch counts against the step limit.
const FREE_SCRATCH_BYTES: usize = 64 << 10;

enum Action {
    Scalar,
    Control,
    SplitBarrier,
    Vector(Operation),
    /// Float arithmetic on scalar registers.
    ScalarFloat(Operation),
    /// X and Y of VOPD.
    Pair(Box<[(Instruction, Operation); 2]>),
    CrossLane,
    QuadSums,
    /// `ds_append` or `ds_consume`.
    Counter,
    Matrix(Matrix),
    Convert(Conversion),
    Memory(Access),
    Nothing,
}

impl Action {
    fn needs_rounding_to_nearest(&self) -> bool {
        match self {
            Action::Vector(operation) => operation.needs_rounding_to_nearest(),
            Action::Pair(parts) => parts.iter().any(|(_, operation)| operation.needs_rounding_to_nearest()),
            _ => false,
        }
    }
}

struct Step {
    inst: Instruction,
    action: Action,
    footprint: Footprint,
    has_warned: bool,
}

/// Where a wave goes after an instruction.
enum Next {
    Follow,
    Jump(usize),
    /// It follows, once the other waves have had a turn.
    Yield,
}

pub struct Machine<'a> {
    pub memory: Memory,
    pub lds: Vec<u8>,
    arrivals: Arrivals,
    pub barrier: Barrier,
    pub executed: Executed,
    /// Each with the index of its statement. The dispatcher takes them after each turn.
    pub warnings: Vec<(usize, Fault)>,
    pub program: &'a Program,
    pub recorder: Option<Box<Recorder>>,
    kernel: &'a Kernel,
    steps: Vec<Option<Box<Step>>>,
    vector_unit: Box<VectorUnit>,
    max_steps: u64,
    steps_left: u64,
}

impl<'a> Machine<'a> {
    pub fn new(program: &'a Program, kernel: &'a Kernel, memory: Memory, max_steps: u64) -> Self {
        let (steps, vector_unit) = (program.code.iter().map(|_| None).collect(), Box::default());
        let (lds, executed, warnings, recorder) = Default::default();
        Self {
            memory,
            lds,
            arrivals: Arrivals::default(),
            barrier: Barrier::default(),
            executed,
            warnings,
            program,
            recorder,
            kernel,
            steps,
            vector_unit,
            max_steps,
            steps_left: max_steps,
        }
    }

    /// Runs a wave until it ends, reaches a barrier or has had its share.
    pub fn take_turn(&mut self, wave: &mut Wave) -> Fallible {
        if self.steps_left == 0 {
            let message = format!("the launch has not ended after the step limit of {}", self.max_steps);
            return Err(Fault::new(message, "look for an endless loop here, or raise `max_steps` in the launch"));
        }
        control::check_mode(wave.mode)?;
        let (mut steps, before) = (std::mem::take(&mut self.steps), self.executed.total);
        for _ in 0..TURN.min(self.steps_left) {
            let before = Moment { pc: wave.pc, exec: wave.exec(), cycle: wave.watch.cycle };
            let next = self.step(wave, &mut steps)?;
            if let Some(recorder) = &mut self.recorder {
                recorder.step(before, wave.watch.cycle, &self.memory);
            }
            match next {
                Next::Follow => wave.pc += 1,
                Next::Jump(target) => wave.pc = target,
                Next::Yield => {
                    wave.pc += 1;
                    break;
                }
            }
        }
        self.steps = steps;
        self.steps_left -= self.executed.total - before;
        if wave.state == State::Ended {
            self.executed.cycles += wave.watch.cycle;
            // Making garbage takes time too, and one store can ask for megabytes of it.
            let garbage_bytes = wave.scratch.touched_bytes().saturating_sub(FREE_SCRATCH_BYTES);
            self.steps_left = self.steps_left.saturating_sub((garbage_bytes / size_of::<alu::Lanes>()) as u64);
        }
        Ok(())
    }

    #[inline]
    fn step(&mut self, wave: &mut Wave, steps: &mut [Option<Box<Step>>]) -> Fallible<Next> {
        let Some(slot) = steps.get_mut(wave.pc) else {
            return Err(Fault::new("the wave ran past the end of the code", "end the kernel with s_endpgm"));
        };
        let mut step: &mut Step = match slot {
            Some(step) => step,
            None => slot.insert(decode(self.program.code[wave.pc].inst, self.program.target, self.kernel)?.into()),
        };
        if let Some(setter) = wave.skips_vectors_since.filter(|_| step.inst.op.is_vector()) {
            wave.watch.pass_over(setter);
            self.executed.total += 1;
            return Ok(Next::Follow);
        }
        let mut indexed;
        if (wave.is_indexing && step.inst.op.format().is_valu()) || moves_relative(step.inst.op) {
            indexed = decode(
                with_index(step.inst, wave.word(Reg::M0), wave.target, self.kernel),
                self.program.target,
                self.kernel,
            )?;
            step = &mut indexed;
        }
        wave.watch.issue(self.program, wave.pc, &mut step.footprint)?;
        self.executed.total += 1;
        let inst = &step.inst;
        match &step.action {
            Action::Scalar => scalar(inst, wave),
            Action::Control => {
                let next = control::run(inst, wave, self.program);
                let last = if wave.state == State::Ended { u64::MAX } else { wave.watch.vector_accesses().complete };
                self.arrivals.complete(&mut wave.lds_loads, last);
                return next;
            }
            Action::SplitBarrier => {
                self.barrier.run(inst, wave)?;
                return Ok(if wave.state == State::Running { Next::Follow } else { Next::Yield });
            }
            Action::QuadSums => quad_sums::run(inst, wave),
            Action::Counter => transfer::move_counter(inst, wave, &mut self.lds)?,
            action if !wave.mode.rounds_to_nearest() && action.needs_rounding_to_nearest() => {
                return Err(Fault::unsupported("rounding other than to nearest in this instruction"));
            }
            Action::Vector(operation) => self.vector_unit.run(inst, operation, wave),
            Action::ScalarFloat(operation) => self.vector_unit.run_scalar(inst, operation, wave),
            Action::Pair(parts) => self.vector_unit.run_pair(parts, wave),
            Action::CrossLane => lanes::run(inst, wave),
            Action::Matrix(shape) if inst.op.has(Flags::WMMA) => wmma::run(inst, *shape, wave)?,
            Action::Matrix(shape) => matrix::run(inst, *shape, wave),
            Action::Convert(conversion) => elements::convert(inst, *conversion, wave),
            Action::Memory(access) => {
                self.executed.scratch_dwords += access.scratch_dwords(wave);
                let touches = self.recorder.as_mut().map(|recorder| &mut recorder.touches);
                let (memory, lds, arrivals) = (&mut self.memory, &mut self.lds, &mut self.arrivals);
                let kept = access.merged.map(|reg| *wave.vector(reg));
                let doubt = transfer::run(inst, access, wave, memory, lds, arrivals, touches)?;
                elements::rearrange(inst, kept.as_ref(), wave)?;
                if let Some(doubt) = doubt.filter(|_| !step.has_warned) {
                    step.has_warned = true;
                    self.warnings.push((wave.pc, doubt.warning(self.lds.len())));
                }
            }
            Action::Nothing => {}
        }
        Ok(Next::Follow)
    }
}

fn scalar(inst: &Instruction, wave: &mut Wave) {
    let (info, exec) = (inst.op.info(), wave.pair(Reg::EXEC));
    let saves_exec = info.flags.contains(Flags::WRITES_EXEC);
    let (a, b) = (wave.scalar(inst.args[info.defs.len()]), wave.scalar(inst.args[info.defs.len() + 1]));
    let (mut result, scc) = alu::scalar(inst.op, a, if saves_exec { exec } else { b }, wave.scc());
    if saves_exec {
        use Op::{s_andn1_wrexec_b32, s_andn1_wrexec_b64, s_andn2_wrexec_b32, s_andn2_wrexec_b64};
        wave.set_scalar(Reg::EXEC.range(info.uses[0].size.into()), result);
        if !matches!(inst.op, s_andn1_wrexec_b32 | s_andn2_wrexec_b32 | s_andn1_wrexec_b64 | s_andn2_wrexec_b64) {
            result = exec;
        }
    }
    if let [Arg::Regs(regs)] = *inst.defs() {
        wave.set_scalar(regs, result);
    }
    if let Some(scc) = scc {
        wave.set_scc(scc);
    }
}

#[cold]
fn decode(mut inst: Instruction, target: &Target, kernel: &Kernel) -> Fallible<Step> {
    support::check(&inst, target)?;
    check_registers(&inst, kernel)?;
    let op = inst.op;
    if op.has(Flags::SIGNED_LITERAL) {
        // Signed operations extend a literal's sign.
        for arg in &mut inst.args {
            *arg =
                arg.imm().and_then(|bits| u32::try_from(bits).ok()).map_or(*arg, |word| Arg::Imm((word as i32).into()));
        }
    }
    if op.is_mix() {
        narrow_inline_floats(&mut inst);
    }
    if op == Op::v_pk_fmac_f16 && target.supports(Features::HALVES) {
        // RDNA gives both halves an inline float here.
        if let Arg::Imm(bits) = &mut inst.args[1]
            && legal::inline_float(*bits, Type::F16).is_some()
        {
            *bits |= *bits << 16;
        }
    }
    let operation = |inst: &Instruction| {
        Operation::new(inst, target).ok_or_else(|| Fault::unsupported(&format!("{} in this form", inst.op.name())))
    };
    let action = match op.format() {
        _ if let Some([x, y]) = inst.parts() => Action::Pair(Box::new([(x, operation(&x)?), (y, operation(&y)?)])),
        _ if is_scalar_float(op) => Action::ScalarFloat(operation(&inst)?),
        _ if barrier::is_split(op) => Action::SplitBarrier,
        _ if matches!(op, Op::s_getpc_b64 | Op::s_memtime | Op::s_memrealtime) => Action::Control,
        format if format.is_salu() && op.has(Flags::SIDE_EFFECT) && !moves_relative(op) => Action::Control,
        format if format.is_salu() => Action::Scalar,
        _ if let Some(shape) = inst.matrix() => Action::Matrix(shape),
        _ if let Meaning::Conversion(conversion) = op.info().meaning => Action::Convert(conversion),
        _ if let Some(facts) = op.access() => Action::Memory(Access::of(&inst, facts, target)),
        _ if quad_sums::is_one(op) => Action::QuadSums,
        _ if matches!(op, Op::ds_append | Op::ds_consume) => Action::Counter,
        _ if op.has(Flags::CROSS_LANE) || matches!(op, Op::v_swap_b32 | Op::v_swap_b16 | Op::v_swaprel_b32) => {
            Action::CrossLane
        }
        _ if op.has(Flags::SIDE_EFFECT) && !moves_relative(op) => Action::Nothing,
        _ => Action::Vector(operation(&inst)?),
    };
    Ok(Step { footprint: Footprint::of(&inst, target), inst, action, has_warned: false })
}

/// The scalar unit's, and the transcendentals that the vector unit works out for a scalar.
fn is_scalar_float(op: Op) -> bool {
    op.info().needs.contains(Features::SCALAR_FLOAT) || (op.has(Flags::TRANSCENDENTAL) && op.has(Flags::IGNORES_EXEC))
}

/// An inline float comes in the format that its source is read in. In a mixed-precision instruction, op_sel_hi says
/// which sources are f16; the constant is then in the low half, with zeros above.
fn narrow_inline_floats(inst: &mut Instruction) {
    let (halves, results) = (inst.op_sel_hi(), inst.defs().len());
    for (source, arg) in inst.args[results..].iter_mut().enumerate() {
        if let Arg::Imm(bits) = arg
            && halves >> source & 1 != 0
            && legal::inline_float(*bits, Type::F32).is_some()
        {
            *bits = Float::<16>::round(f32::from_bits(*bits as u32).into()).0 as i64;
        }
    }
}

fn check_registers(inst: &Instruction, kernel: &Kernel) -> Fallible {
    for regs in inst.args.iter().filter_map(|arg| arg.regs()) {
        let (count, file) = match regs.first.bank() {
            Bank::Sgpr => (kernel.sgprs, "SGPRs"),
            Bank::Vgpr => (kernel.vgprs, "VGPRs"),
            Bank::Agpr => (kernel.agprs, "AGPRs"),
            Bank::Special => continue,
        };
        if regs.first.index() + u16::from(regs.size) > count {
            let message = format!("{regs} is beyond the {count} {file} that the kernel's descriptor asks for");
            return Err(Fault::new(
                message,
                "raise `.amdhsa_next_free_sgpr`, `.amdhsa_next_free_vgpr` or `.amdhsa_accum_offset`",
            ));
        }
    }
    Ok(())
}
