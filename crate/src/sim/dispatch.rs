//! Runs a launch: workgroups one after another, and the waves of each in turns.

use super::execute::{Barrier, Machine};
use super::kernarg::{self, Prepared, launch_error};
use super::launch::Launch;
use super::load::{Kernel, Program};
use super::memory::{Garbage, Memory};
use super::recorder::{Recorder, Recording};
use super::wave::{State, Wave, lanes_of};
use super::{Fault, Observer, Outcome, Progress, Warning, printf, scratch_base};
use crate::diagnostic::Diagnostic;
use crate::target::abi::Input;
use crate::target::{Features, Reg, Target};

const MAX_WAVES: u128 = 1 << 20;
const PROGRESS_INTERVAL: u64 = 100_000;

pub fn run(
    mut program: Program,
    launch: &Launch,
    mut observer: Observer,
) -> Result<(Outcome, Option<Recording>), Diagnostic> {
    let mut memory = Memory { regions: std::mem::take(&mut program.regions) };
    let program = &program;
    let kernel = find_kernel(program, &launch.kernel)?;
    let wave_count = check_grid(program.target, kernel, launch)?;
    let prepared = kernarg::prepare(program.target, kernel, launch, &mut memory)?;
    let mut machine = Machine::new(program, kernel, memory, launch.max_steps);
    if observer.records {
        let recorder = Recorder::new(program, wave_count, prepared.lds_bytes, launch.zero_lds, &machine.memory);
        machine.recorder = Some(Box::new(recorder));
    }
    let mut waves: Vec<Wave> = (0..wave_count).map(|_| Wave::new(program.target, kernel)).collect();
    let mut garbage = Garbage(launch.seed.wrapping_mul(0x85eb_ca6b));
    let mut warnings = Vec::new();
    let printed = |memory: &mut Memory| {
        prepared.printf_buffer.map(|buffer| program.formats.text(memory, buffer)).unwrap_or_default()
    };
    let (groups, mut reported) = (launch.groups.iter().product(), 0);
    for index in 0..groups {
        let group = coordinates(index, launch.groups);
        machine.lds.clear();
        machine.lds.resize(if launch.zero_lds { prepared.lds_bytes } else { 0 }, 0);
        garbage.extend(&mut machine.lds, prepared.lds_bytes);
        for (number, wave) in waves.iter_mut().enumerate() {
            wave.reset(kernel, Garbage(garbage.word()));
            set_inputs(wave, kernel, &prepared, group, number);
            scratch_base::set_inputs(wave, kernel, number);
            set_work_items(wave, kernel, launch.block, number);
        }
        machine.recorder.iter_mut().for_each(|recorder| recorder.start_group());
        let mut after_turn = |instructions| {
            if let Some(progress) = observer.progress.as_mut().filter(|_| instructions - reported >= PROGRESS_INTERVAL)
            {
                reported = instructions;
                progress(Progress { finished_groups: index, groups, instructions });
            }
        };
        run_group(&mut machine, &mut waves, group, &mut warnings, &mut after_turn)
            .map_err(|fault| printf::with_last_words(fault, &printed(&mut machine.memory)))?;
    }
    let (buffers, nested) = prepared.allocations.read_back(launch.args.len(), &machine.memory);
    let printed = printed(&mut machine.memory);
    let recording = machine.recorder.map(|recorder| recorder.finish(kernel.name.to_string()));
    Ok((Outcome { buffers, nested, executed: machine.executed, printed, warnings }, recording))
}

fn find_kernel<'a>(program: &'a Program, name: &str) -> Result<&'a Kernel, Diagnostic> {
    let is_only = name.is_empty() && program.kernels.len() == 1;
    program.kernels.iter().find(|kernel| is_only || kernel.name == name).ok_or_else(|| {
        let names: Vec<&str> = program.kernels.iter().map(|kernel| &*kernel.name).take(20).collect();
        let message = match name {
            _ if names.is_empty() => {
                return launch_error("there is no kernel to run".into(), "give a file that defines a kernel");
            }
            "" => "the launch names no kernel".into(),
            _ => format!("there is no kernel `{name}`"),
        };
        launch_error(message, format!("set `kernel` to one of: {}", names.join(", ")))
    })
}

/// Returns the number of waves in a workgroup.
fn check_grid(target: &Target, kernel: &Kernel, launch: &Launch) -> Result<usize, Diagnostic> {
    let volume = |sizes: [u32; 3]| sizes.into_iter().map(u128::from).product::<u128>();
    let (work_items, groups) = (volume(launch.block), volume(launch.groups));
    let (waves, most) = (
        work_items.div_ceil(target.wave_size() as u128),
        kernel.max_workgroup_size.min(target.unit.max_workgroup_size),
    );
    let (message, remedy) = match &kernel.required_workgroup_size {
        _ if work_items == 0 || groups == 0 => {
            ("the grid is empty".into(), "make all of `groups` and `block` at least 1")
        }
        Some(required) if *required != launch.block => {
            (format!("`{}` was compiled for workgroups of {required:?}", kernel.name), "set `block` to that")
        }
        _ if work_items > u128::from(most) => (
            format!("`block` has {work_items} work-items, and `{}` allows at most {most}", kernel.name),
            "make `block` smaller, or compile the kernel for larger workgroups",
        ),
        _ if groups * waves > MAX_WAVES => (
            format!("the launch has {} waves, and the simulator runs at most {MAX_WAVES}", groups * waves),
            "make `groups` smaller",
        ),
        _ => return Ok(waves as usize),
    };
    Err(launch_error(message, remedy))
}

/// x varies fastest.
fn coordinates(index: u32, sizes: [u32; 3]) -> [u32; 3] {
    [index % sizes[0], index / sizes[0] % sizes[1], index / sizes[0] / sizes[1]]
}

fn set_inputs(wave: &mut Wave, kernel: &Kernel, prepared: &Prepared, group: [u32; 3], number: usize) {
    if let Some(reg) = kernel.scratch_size_sgpr {
        wave.set_word(reg, kernel.scratch_bytes.next_multiple_of(4));
    }
    for (index, &word) in prepared.preloaded.iter().enumerate() {
        wave.set_word(kernel.preload.first_sgpr.offset(index), word);
    }
    let is_architected = wave.target.supports(Features::ARCHITECTED_SGPRS);
    if is_architected {
        set_architected_ids(wave, kernel, group, number);
    }
    let mut next_id = Reg::sgpr(kernel.user_sgprs);
    for input in Input::ALL.into_iter().filter(|&input| kernel.inputs.has(input)) {
        let regs = kernel.inputs.regs(input);
        match input {
            Input::DispatchPtr => wave.set_scalar(regs, prepared.packet_address),
            Input::KernargPtr => wave.set_scalar(regs, prepared.kernarg_address),
            Input::QueuePtr | Input::DispatchId => wave.set_scalar(regs, 0),
            Input::GroupIdX | Input::GroupIdY | Input::GroupIdZ if is_architected => {}
            Input::GroupIdX | Input::GroupIdY | Input::GroupIdZ => {
                wave.set_scalar(next_id.range(1), group[input as usize - Input::GroupIdX as usize].into());
                next_id = next_id.offset(1);
            }
        }
    }
}

/// ttmp7 is set up only if the kernel asks for y or z, and has z only if it asks for that.
fn set_architected_ids(wave: &mut Wave, kernel: &Kernel, [x, y, z]: [u32; 3], number: usize) {
    const WAVE_ID_SHIFT: u32 = 25;
    wave.set_word(Reg::TTMP9, x);
    wave.set_word(Reg::TTMP8, (number as u32) << WAVE_ID_SHIFT);
    if kernel.inputs.has(Input::GroupIdZ) {
        wave.set_word(Reg::TTMP7, y & 0xffff | z << 16);
    } else if kernel.inputs.has(Input::GroupIdY) {
        wave.set_word(Reg::TTMP7, y & 0xffff);
    }
}

fn set_work_items(wave: &mut Wave, kernel: &Kernel, block: [u32; 3], number: usize) {
    let lanes = wave.target.wave_size() as u32;
    let first = number as u32 * lanes;
    let count = (block.iter().product::<u32>() - first).min(lanes);
    let enabled_ids = (1 << (10 * (kernel.inputs.last_workitem_id + 1))) - 1;
    for (index, ids) in (first..first + count).zip(wave.vector_mut(Reg::vgpr(0))) {
        let [x, y, z] = coordinates(index, block);
        *ids = (x | y << 10 | z << 20) & enabled_ids;
    }
    wave.set_exec(wave.target.all_lanes() >> (lanes - count));
}

fn run_group(
    machine: &mut Machine,
    waves: &mut [Wave],
    group: [u32; 3],
    warnings: &mut Vec<Warning>,
    after_turn: &mut dyn FnMut(u64),
) -> Result<(), Diagnostic> {
    machine.barrier = Barrier::new(waves.len());
    while waves.iter().any(|wave| wave.state != State::Ended) {
        if waves.iter().all(|wave| wave.state != State::Running) {
            waves.iter_mut().filter(|wave| wave.state == State::AtBarrier).for_each(|wave| wave.state = State::Running);
            machine.barrier = Barrier::new(waves.len());
            machine.recorder.iter_mut().for_each(|recorder| recorder.pass_barrier());
        }
        for (number, wave) in waves.iter_mut().enumerate().filter(|(_, wave)| wave.state == State::Running) {
            machine.recorder.iter_mut().for_each(|recorder| recorder.wave = number);
            machine.take_turn(wave).map_err(|fault| locate(machine.program, wave, wave.pc, number, group, *fault))?;
            after_turn(machine.executed.total);
            for (pc, fault) in machine.warnings.drain(..) {
                let Diagnostic { span, message, remedy, .. } = locate(machine.program, wave, pc, number, group, fault);
                warnings.push(Warning { span, line: 0, message, remedy });
            }
        }
    }
    Ok(())
}

fn locate(program: &Program, wave: &Wave, pc: usize, number: usize, [x, y, z]: [u32; 3], fault: Fault) -> Diagnostic {
    let lane = fault.lane.unwrap_or(lanes_of(wave.exec()).next().unwrap_or(0));
    let span = program.code.get(pc).or(program.code.last()).map(|statement| statement.span).unwrap_or_default();
    let message = format!("{} (lane {lane} of wave {number} in workgroup {x}, {y}, {z})", fault.message);
    Diagnostic::error(span, message, fault.remedy)
}
