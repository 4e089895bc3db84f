//! Inputs, stack objects, symbols, calls and returns.
//!
//! The stack grows upwards. From its frame pointer a function has its stack arguments, then its stack objects, then
//! whatever the allocator adds. The stack pointer is beyond all that, and is where a callee's stack arguments go. A
//! kernel's frame starts at 0, so its stack addresses are constants.

use super::memory::access_node;
use super::{Selector, symbols};
use crate::diagnostic::Diagnostic;
use crate::ir::{BlockId, Relocation};
use crate::llvm::{self, FunctionId, GlobalId, Inst, Passed, Query, Space, Symbol};
use crate::select::facts::Extension;
use crate::select::facts::intrinsics::Reduction;
use crate::select::facts::linkage::Needs;
use crate::select::graph::integer::Binary;
use crate::select::graph::node::{Node, Role};
use crate::select::graph::source::{Src, Unit, imm, imm64};
use crate::target::abi::{GroupId, Input, Trap};
use crate::target::{Errata, Features, Op, Reg};

/// The work-item ids arrive in one register, with so many bits each: in v0 in a kernel, and elsewhere in v31.
const WORKITEM_ID_BITS: u32 = 10;
const CALLEE_WORKITEM_IDS: Reg = Reg::vgpr(31);
/// Far more than a lane has, which is reported later, and small enough that spill slots can be added to it.
const LARGEST_FRAME: u64 = 1 << 30;

/// A scalar input that the hardware gives a kernel, and that a caller hands on.
struct ImplicitInput {
    query: Query,
    in_kernel: Input,
    in_callee: Reg,
}

const IMPLICIT_INPUTS: [ImplicitInput; 7] = [
    ImplicitInput { query: Query::DispatchPtr, in_kernel: Input::DispatchPtr, in_callee: Reg::sgpr(4) },
    ImplicitInput { query: Query::QueuePtr, in_kernel: Input::QueuePtr, in_callee: Reg::sgpr(6) },
    ImplicitInput { query: Query::ImplicitArgPtr, in_kernel: Input::KernargPtr, in_callee: Reg::sgpr(8) },
    ImplicitInput { query: Query::DispatchId, in_kernel: Input::DispatchId, in_callee: Reg::sgpr(10) },
    ImplicitInput { query: Query::WorkgroupId(0), in_kernel: Input::GroupIdX, in_callee: Reg::sgpr(12) },
    ImplicitInput { query: Query::WorkgroupId(1), in_kernel: Input::GroupIdY, in_callee: Reg::sgpr(13) },
    ImplicitInput { query: Query::WorkgroupId(2), in_kernel: Input::GroupIdZ, in_callee: Reg::sgpr(14) },
];

impl Selector<'_, '_> {
    pub(super) fn lay_out_frame(&mut self) {
        let frame_alignment = self.target.abi.frame_alignment;
        let mut end = u64::from(self.source.convention.stack_bytes);
        for slot in &self.source.slots {
            if slot.align > frame_alignment && !self.source.is_kernel {
                let message = format!("a stack object is aligned to {} bytes outside a kernel", slot.align);
                let remedy = format!(
                    "a function's frame is aligned to {frame_alignment} bytes: lower the alignment, \
                     or inline the function"
                );
                self.errors.push(Diagnostic::error(self.source.span, message, remedy));
            }
            let offset = end.next_multiple_of(slot.align.max(4).into());
            self.slot_offsets.push(offset as u32);
            end = offset + u64::from(slot.size);
        }
        self.function.object_bytes = end.next_multiple_of(4).min(LARGEST_FRAME) as u32;
    }

    fn frame_pointer(&self) -> Src {
        if self.source.is_kernel { Src::ZERO } else { Src::one(Unit::Physical(self.target.abi.frame_pointer)) }
    }

    /// Where it may move, each use gets a copy of its own, so that nothing made from it is shared or hoisted.
    fn stack_pointer(&mut self) -> Src {
        let pointer = Src::one(Unit::Physical(self.target.abi.stack_pointer));
        if !self.function.dynamic_stack {
            return pointer;
        }
        self.graph.value(Node::new(Op::s_mov_b32, &[pointer]).with_role(Role::Pinned))
    }

    /// Only a callee would use the stack beyond the pointer.
    pub(super) fn raise_stack(&mut self, top: Src) -> Option<Src> {
        self.function.dynamic_stack = true;
        if top != Src::ZERO && self.linkage.usage(self.id).makes_calls {
            let highest = self.reduce(Reduction::Integers(Binary::UMax), top)?;
            let raise = Node::new(Op::s_max_u32, &[Src::one(Unit::Physical(self.target.abi.stack_pointer)), highest]);
            self.graph.push(Node { width: 0, to_stack_pointer: true, role: Role::Effect, ..raise });
        }
        Some(self.stack_pointer())
    }

    pub(super) fn frame_address(&mut self, offset: u32) -> Src {
        self.graph.binary(Binary::Add, self.frame_pointer(), imm(offset))
    }

    pub(super) fn outgoing_address(&mut self, offset: u32) -> Src {
        let base = self.stack_pointer();
        self.graph.binary(Binary::Add, base, imm(offset))
    }

    /// What the registers from `reg` hold on entry.
    pub(super) fn input(&mut self, reg: Reg, width: usize) -> Src {
        if let Some(&known) = self.inputs.get(&reg) {
            return known;
        }
        let block = std::mem::replace(&mut self.graph.block, BlockId(0));
        let node =
            Node { width: width as u8, vector: reg.is_vector(), role: Role::Input(reg), ..Node::new(Op::entry, &[]) };
        let input = self.graph.value(node);
        self.graph.block = block;
        self.inputs.insert(reg, input);
        input
    }

    pub(super) fn argument(&mut self, unit: u32) -> Src {
        match self.source.convention.units[unit as usize] {
            Passed::In(reg) => self.input(reg, 1),
            Passed::OnStack(offset) => {
                let address = self.frame_access(self.frame_pointer(), Src::ZERO, offset);
                self.graph.value(access_node(Op::scratch_load_dword, address, &[]))
            }
        }
    }

    fn packed_workitem_ids(&mut self) -> Src {
        self.input(if self.source.is_kernel { Reg::vgpr(0) } else { CALLEE_WORKITEM_IDS }, 1)
    }

    pub(super) fn query(&mut self, query: Query) -> Option<Src> {
        let kernel_inputs = self.function.kernel.as_ref().map(|kernel| kernel.inputs);
        Some(match (query, kernel_inputs) {
            // The fields that the kernel does not ask for are zero.
            (Query::WorkitemId(0), Some(inputs)) if inputs.last_workitem_id == 0 => self.packed_workitem_ids(),
            (Query::WorkitemId(axis), _) => {
                let packed = self.packed_workitem_ids();
                self.graph.bit_field(packed, WORKITEM_ID_BITS * u32::from(axis), WORKITEM_ID_BITS, Extension::Zero)
            }
            (Query::StaticLdsSize, _) => imm(self.linkage.lds.static_bytes(self.id) as u32),
            (Query::Aperture(space), _) => {
                let base = match space {
                    Space::Local => Reg::SHARED_BASE,
                    Space::Private => Reg::PRIVATE_BASE,
                    _ => return None,
                };
                // Its high half can only be read together with the low one.
                self.graph.op(Op::s_mov_b64, &[Src::physical(base.range(2))]).high()
            }
            (Query::WorkgroupId(axis), _) if self.target.supports(Features::ARCHITECTED_SGPRS) => {
                let GroupId { reg, offset, bits } = GroupId::architected(axis.into());
                // The field of z is zero unless the kernel asks for it.
                let is_alone = axis == 1 && kernel_inputs.is_some_and(|inputs| !inputs.has(Input::GroupIdZ));
                self.graph.bit_field(
                    Src::physical(reg.range(1)),
                    offset,
                    if is_alone { 32 } else { bits },
                    Extension::Zero,
                )
            }
            // LLVM defines it as null outside kernels.
            (Query::KernargPtr, None) => imm64(0),
            (Query::KernargPtr, Some(inputs)) => {
                self.input(inputs.regs(Input::KernargPtr).first, Input::KernargPtr.size())
            }
            (Query::ImplicitArgPtr, Some(_)) => {
                let arguments = self.query(Query::KernargPtr)?;
                self.graph.add64(arguments, imm64(self.source.implicit_offset().into()))
            }
            _ => {
                let input = IMPLICIT_INPUTS.iter().find(|input| input.query == query)?;
                let reg = kernel_inputs.map_or(input.in_callee, |inputs| inputs.regs(input.in_kernel).first);
                self.input(reg, input.in_kernel.size())
            }
        })
    }

    pub(super) fn global_address(&mut self, id: GlobalId) -> Src {
        let global = &self.module.globals[id.index()];
        if global.space == Space::Local {
            return imm(self.linkage.lds.offset(self.module, self.id, id));
        }
        self.symbol_address(Symbol::Global(id), global.is_defined)
    }

    pub(super) fn function_address(&mut self, id: FunctionId) -> Src {
        self.symbol_address(Symbol::Function(id), !self.module.functions[id.index()].is_declaration())
    }

    /// The address of what another file defines is loaded from the global offset table.
    fn symbol_address(&mut self, symbol: Symbol, is_defined: bool) -> Src {
        let symbol = symbols::symbol(self.module, symbol);
        let relocation = if is_defined { Relocation::Address } else { Relocation::GotEntry };
        let address = self.graph.op(Op::s_mov_b64, &[Src::one(Unit::Symbol(symbol, relocation))]);
        if is_defined {
            return address;
        }
        let load = Node::new(Op::s_load_dwordx2, &[address, Src::ZERO]);
        self.graph.value(Node { invariant: true, role: Role::Pure, ..load })
    }

    pub(super) fn call(&mut self, inst: &Inst) -> Option<Src> {
        let (address, needs, site, args) = match (inst.op, inst.args.as_slice()) {
            (llvm::Op::Call(callee, site), args) => {
                (self.function_address(callee), self.linkage.usage(callee).needs, site, args)
            }
            (llvm::Op::CallIndirect(site), [args @ .., callee]) => (self.get(*callee), Needs::all(), site, args),
            _ => return None,
        };
        let mut srcs = vec![address];
        for (&place, &arg) in self.module.conventions[site as usize].units.iter().zip(args) {
            let value = self.get(arg);
            match place {
                _ if value == Src::UNDEF => {}
                Passed::In(reg) => srcs.push(value.at(reg)),
                Passed::OnStack(offset) => {
                    let base = self.stack_pointer();
                    let address = self.frame_access(base, Src::ZERO, offset);
                    self.graph.push(access_node(Op::scratch_store_dword, address, &[value]));
                }
            }
        }
        let has_own_ids = self.target.supports(Features::ARCHITECTED_SGPRS);
        let is_handed_on =
            |query| needs.contains(Needs::of(query)) && !(has_own_ids && matches!(query, Query::WorkgroupId(_)));
        for input in IMPLICIT_INPUTS.iter().filter(|input| is_handed_on(input.query)) {
            srcs.push(self.query(input.query)?.at(input.in_callee));
        }
        if needs.intersects(Needs::ITEMS) {
            srcs.push(self.packed_workitem_ids().at(CALLEE_WORKITEM_IDS));
        }
        Some(self.graph.value(Node { width: inst.ty.units() as u8, vector: true, ..Node::new(Op::call, &srcs) }))
    }

    /// Where the trap may do nothing, the wave does the handler's work: it tells the host to abort its queue, and halts.
    pub(super) fn trap(&mut self, kind: Trap) -> Src {
        const GET_DOORBELL: u32 = 128;
        const DOORBELL_ID: u32 = 0x3ff;
        const QUEUE_WAVE_ABORT: u32 = 0x400;
        const INTERRUPT: u32 = 1;
        const FATAL_HALT: u32 = 5;
        self.graph.op(Op::s_trap, &[imm(kind as u32)]);
        if kind == Trap::Abort && self.target.errata.contains(Errata::TRAP_IS_NOP) {
            let doorbell = self.graph.op(Op::s_sendmsg_rtn_b32, &[imm(GET_DOORBELL)]);
            let queue = self.graph.binary(Binary::And, doorbell, imm(DOORBELL_ID));
            let message = self.graph.binary(Binary::Or, queue, imm(QUEUE_WAVE_ABORT));
            self.graph.op(Op::s_sendmsg, &[imm(INTERRUPT), message]);
            self.graph.op(Op::s_sethalt, &[imm(FATAL_HALT)]);
        }
        Src::NONE
    }

    /// A kernel just ends. Any other function returns its result from v0 up.
    pub(super) fn leave(&mut self, inst: &Inst) -> Src {
        if self.source.is_kernel {
            return Src::NONE;
        }
        let return_address = self.target.abi.return_address;
        let mut srcs = vec![self.input(return_address.first, return_address.size.into()).at(return_address.first)];
        for (index, &unit) in (0..).zip(&inst.args) {
            let value = self.get(unit);
            if value != Src::UNDEF {
                srcs.push(value.at(Reg::vgpr(index)));
            }
        }
        self.graph.op(Op::ret, &srcs)
    }
}
