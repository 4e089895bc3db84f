//! Clocks, barriers by number, prefetches, and the other services of the scalar unit.

use super::Selector;
use crate::llvm::{Inst, IntPredicate, Space, Type};
use crate::select::facts::Extension;
use crate::select::facts::intrinsics::Service;
use crate::select::graph::integer::Binary;
use crate::select::graph::legalize::DESCRIPTOR_UNITS;
use crate::select::graph::node::{Node, Role};
use crate::select::graph::source::{Src, Unit, imm};
use crate::target::{Features, Op, Op::*, Reg};

/// The hardware registers that count cycles. Where there is only the low one, it has 20 bits.
const SHADER_CYCLES: u32 = 29;
const SHADER_CYCLES_HIGH: u32 = 30;
const LONE_COUNTER_BITS: u32 = 20;
/// The message that returns the time.
const GET_REALTIME: u32 = 0x83;
/// Where ttmp8 has the wave's number.
const WAVE_ID_FIRST_BIT: u32 = 25;
const WAVE_ID_BITS: u32 = 5;
/// A named barrier is 16 bytes of a pretended part of LDS. Its number, and its count of members, have six bits.
const NAMED_BARRIER_SHIFT: u32 = 4;
const BARRIER_FIELD: u32 = 63;
/// The numbers of the workgroup's own barriers, and of the named ones.
const BARRIER_NUMBERS: std::ops::RangeInclusive<i32> = -2..=16;

impl Selector<'_, '_> {
    /// `None` if the operands are not what the intrinsic takes.
    pub(super) fn service(&mut self, inst: &Inst, service: Service, args: &[Src]) -> Option<Src> {
        Some(match (service, args) {
            (Service::CycleCounter, []) => self.cycle_counter(),
            (Service::SteadyCounter, []) if self.target.has(s_memrealtime) => self.graph.op(s_memrealtime, &[]),
            (Service::SteadyCounter, []) => self.graph.op(s_sendmsg_rtn_b64, &[imm(GET_REALTIME)]),
            (Service::ProgramCounter, []) => {
                let address = self.graph.op(s_getpc_b64, &[]);
                if !self.target.supports(Features::ZERO_EXTENDED_PC) {
                    return Some(address);
                }
                Src::pair(address.low(), self.graph.op(s_sext_i32_i16, &[address.high()]))
            }
            (Service::WaveId, []) => {
                let field = imm(WAVE_ID_BITS << 16 | WAVE_ID_FIRST_BIT);
                self.graph.op(s_bfe_u32, &[Src::one(Unit::Physical(Reg::TTMP8)), field])
            }
            (Service::WaitForExports, []) => self.graph.op(s_wait_event, &[imm(self.target.export_ready_event())]),
            (Service::Barrier { op, is_named }, _) => self.numbered_barrier(inst, op, is_named, args)?,
            (Service::LeaveBarrier, [_]) => self.graph.op(s_barrier_leave, &[]),
            (Service::Prefetch, &[pointer, length]) => match self.operand_type(inst, 0).space()? {
                Space::Flat | Space::Global | Space::Constant => self.prefetch(s_prefetch_data, pointer, 0, length)?,
                _ => Src::NONE,
            },
            (Service::PrefetchBuffer, &[resource @ Src { len: DESCRIPTOR_UNITS, .. }, offset, length]) => {
                self.prefetch(s_buffer_prefetch_data, resource, offset.imm()? as i32, length)?
            }
            _ => return None,
        })
    }

    fn hardware_register(&mut self, number: u32, bits: u32) -> Src {
        self.graph.op(s_getreg_b32, &[imm((bits - 1) << 11 | number)])
    }

    fn cycle_counter(&mut self) -> Src {
        if self.target.has(s_memtime) {
            return self.graph.op(s_memtime, &[]);
        }
        if !self.target.supports(Features::WIDE_CYCLE_COUNTER) {
            let cycles = self.hardware_register(SHADER_CYCLES, LONE_COUNTER_BITS);
            return self.graph.extend(cycles, Extension::Zero);
        }
        // If the low half wrapped between the reads, then at some time among them it was zero.
        let [before, low, high] =
            [SHADER_CYCLES_HIGH, SHADER_CYCLES, SHADER_CYCLES_HIGH].map(|number| self.hardware_register(number, 32));
        let is_steady = self.graph.compare(IntPredicate::Eq, before, high);
        Src::pair(self.graph.select(is_steady, low, Src::ZERO), high)
    }

    fn numbered_barrier(&mut self, inst: &Inst, op: Op, is_named: bool, args: &[Src]) -> Option<Src> {
        let has_count = is_named && matches!(op, s_barrier_signal | s_barrier_init);
        if args.len() != 1 + usize::from(has_count) || args.iter().any(|arg| arg.len != 1) {
            return None;
        }
        let mut operand = self.first_lane(args[0]);
        if is_named {
            operand = self.graph.binary(Binary::LShr, operand, imm(NAMED_BARRIER_SHIFT));
            operand = self.graph.binary(Binary::And, operand, imm(BARRIER_FIELD));
        }
        if has_count {
            let count = self.first_lane(args[1]);
            let count = self.graph.binary(Binary::Shl, count, imm(16));
            operand = self.graph.binary(Binary::Or, operand, count);
        }
        // The operand of a wait has 16 bits.
        let number = operand.imm().map(|bits| if op == s_barrier_wait { i32::from(bits as i16) } else { bits as i32 });
        let mut node = match number.filter(|number| BARRIER_NUMBERS.contains(number) && !has_count) {
            Some(number) => Node::new(op, &[imm(number as u32)]),
            None if is_named || op == s_get_barrier_state => Node::new(op, &[Src::physical(Reg::M0.range(1)), operand]),
            None => return None,
        };
        if op != s_barrier_signal_isfirst {
            return Some(self.graph.value(node));
        }
        if inst.ty != Type::I1 {
            return None;
        }
        if self.is_one_wave() {
            return Some(self.graph.boolean(true));
        }
        // In a workgroup that turns out to be one wave, the instruction leaves scc alone.
        node.srcs.push(self.graph.scc(s_cmp_eq_u32, &[Src::ZERO, Src::ZERO]));
        // A later reader of its scc would run it again, so that is copied at once.
        let scc = Src::one(Unit::Scc(self.graph.push(node)));
        let is_first = self.graph.value(Node::new(s_cselect_b32, &[imm(1), Src::ZERO, scc]).with_role(Role::Pinned));
        Some(self.graph.compare(IntPredicate::Ne, is_first, Src::ZERO))
    }

    /// `length` is one less than the number of cache lines.
    fn prefetch(&mut self, op: Op, base: Src, offset: i32, length: Src) -> Option<Src> {
        const LONGEST: u32 = 31;
        if length.len != 1 || !self.target.offset_range(op).contains(&offset) {
            return None;
        }
        let base = self.first_lane(base);
        let (in_register, constant) = match length.imm() {
            Some(lines) => (Src::OFF, lines & LONGEST),
            None => (self.first_lane(length), 0),
        };
        Some(self.graph.op(op, &[base, imm(offset as u32), in_register, imm(constant)]))
    }
}
