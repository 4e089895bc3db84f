//! Inputs, stack objects, symbols, calls and returns.

use super::Selector;
use super::memory::access_node;
use crate::diagnostic::Diagnostic;
use crate::ir::{BlockId, Relocation};
use crate::llvm::{self, FunctionId, GlobalId, Inst, Passed, Query, Space, Symbol};
use crate::select::graph::integer::Binary;
use crate::select::graph::node::{Node, Role};
use crate::select::graph::source::{Src, Unit, imm, imm64};
use crate::select::linkage::{self, Needs};
use crate::target::abi::{FRAME_ALIGNMENT, FRAME_POINTER, Input, RETURN_ADDRESS, STACK_POINTER};
use crate::target::{Op, Reg};

const RESULT_VGPRS: usize = 32;
/// Outside kernels, the packed work-item ids.
const WORKITEM_IDS: Reg = Reg::vgpr(31);

/// The scalar implicit inputs: how a kernel gets each, and the SGPR in which other functions do.
const IMPLICIT_INPUTS: [(Query, Input, u16); 7] = [
    (Query::DispatchPtr, Input::DispatchPtr, 4),
    (Query::QueuePtr, Input::QueuePtr, 6),
    (Query::ImplicitArgPtr, Input::KernargPtr, 8),
    (Query::DispatchId, Input::DispatchId, 10),
    (Query::WorkgroupId(0), Input::GroupIdX, 12),
    (Query::WorkgroupId(1), Input::GroupIdY, 13),
    (Query::WorkgroupId(2), Input::GroupIdZ, 14),
];

pub fn arrives_in_sgpr(function: &llvm::Function, unit: u32) -> bool {
    matches!(function.convention.units[unit as usize], Passed::In(reg) if !reg.is_vector())
}

impl Selector<'_, '_> {
    pub fn lay_out_frame(&mut self) {
        let mut end = u64::from(self.source.convention.stack_bytes);
        for slot in &self.source.slots {
            if slot.align > FRAME_ALIGNMENT && !self.source.is_kernel {
                let message = format!("a stack object is aligned to {} bytes outside a kernel", slot.align);
                let remedy = "a function's frame is aligned to 16 bytes: lower the alignment, or inline the function";
                self.errors.push(Diagnostic::error(self.source.span, message, remedy));
            }
            let offset = end.next_multiple_of(slot.align.max(4).into());
            self.slot_offsets.push(offset as u32);
            end = offset + u64::from(slot.size);
        }
        self.function.object_bytes = end.next_multiple_of(4).min(1 << 30) as u32;
    }

    pub fn frame_address(&mut self, offset: u32) -> Src {
        let base = if self.source.is_kernel { Src::ZERO } else { Src::one(Unit::Physical(FRAME_POINTER)) };
        self.graph.binary(Binary::Add, base, imm(offset))
    }

    pub fn outgoing_address(&mut self, offset: u32) -> Src {
        self.graph.binary(Binary::Add, Src::one(Unit::Physical(STACK_POINTER)), imm(offset))
    }

    fn input(&mut self, reg: Reg, width: usize) -> Src {
        if let Some(&(_, known)) = self.inputs.iter().find(|input| input.0 == reg) {
            return known;
        }
        let block = std::mem::replace(&mut self.graph.block, BlockId(0));
        let node =
            Node { width: width as u8, vector: reg.is_vector(), role: Role::Input(reg), ..Node::new(Op::entry, &[]) };
        let input = self.graph.value(node);
        self.graph.block = block;
        self.inputs.push((reg, input));
        input
    }

    pub fn argument(&mut self, unit: u32) -> Src {
        match self.source.convention.units[unit as usize] {
            Passed::In(reg) => self.input(reg, 1),
            Passed::OnStack(offset) => {
                let address = self.frame_access(Src::one(Unit::Physical(FRAME_POINTER)), Src::ZERO, offset);
                self.graph.value(access_node(Op::scratch_load_dword, address, &[]))
            }
        }
    }

    fn packed_workitem_ids(&mut self) -> Src {
        self.input(if self.source.is_kernel { Reg::vgpr(0) } else { WORKITEM_IDS }, 1)
    }

    pub fn query(&mut self, query: Query) -> Src {
        let inputs = self.function.kernel.as_ref().map(|kernel| kernel.inputs);
        match (query, inputs) {
            (Query::WorkitemId(axis), _) => {
                let (packed, axis) = (self.packed_workitem_ids(), u32::from(axis));
                let is_alone = inputs.is_some_and(|inputs| inputs.last_workitem_id == 0);
                if is_alone { packed } else { self.graph.bit_field(packed, 10 * axis, 10, false) }
            }
            (Query::StaticLdsSize, _) => imm(self.linkage.usage(self.id).lds_bytes as u32),
            (Query::Aperture(space), _) => {
                let base = if space == Space::Local { Reg::SHARED_BASE } else { Reg::PRIVATE_BASE };
                self.graph.op(Op::s_mov_b64, &[Src::physical_pair(base)]).high()
            }
            (Query::KernargPtr, None) => imm64(0),
            (Query::KernargPtr, Some(inputs)) => self.input(inputs.regs(Input::KernargPtr).first, 2),
            (Query::ImplicitArgPtr, Some(_)) => {
                let arguments = self.query(Query::KernargPtr);
                self.graph.add64(arguments, imm64(self.source.implicit_offset().into()))
            }
            _ => {
                let &(_, input, sgpr) =
                    IMPLICIT_INPUTS.iter().find(|entry| entry.0 == query).expect("the rest are listed");
                self.input(inputs.map_or(Reg::sgpr(sgpr), |inputs| inputs.regs(input).first), input.size())
            }
        }
    }

    pub fn global_address(&mut self, id: GlobalId) -> Src {
        let global = &self.module.globals[id.index()];
        if global.space == Space::Local {
            return imm(self.linkage.lds_offset(self.id, id));
        }
        self.symbol_address(Symbol::Global(id), global.is_defined)
    }

    pub fn function_address(&mut self, id: FunctionId) -> Src {
        self.symbol_address(Symbol::Function(id), !self.module.functions[id.index()].is_declaration())
    }

    fn symbol_address(&mut self, symbol: Symbol, is_defined: bool) -> Src {
        let relocation = if is_defined { Relocation::Address } else { Relocation::GotEntry };
        let address =
            self.graph.op(Op::s_mov_b64, &[Src::one(Unit::Symbol(linkage::symbol(self.module, symbol), relocation))]);
        if is_defined {
            return address;
        }
        self.graph.value(Node {
            invariant: true,
            role: Role::Pure,
            ..Node::new(Op::s_load_dwordx2, &[address, Src::ZERO])
        })
    }

    pub fn call(&mut self, inst: &Inst) -> Src {
        let (target, needs, site, args) = match (inst.op, inst.args.as_slice()) {
            (llvm::Op::Call(callee, site), args) => {
                (self.function_address(callee), self.linkage.usage(callee).needs, site, args)
            }
            (llvm::Op::CallIndirect(site), [args @ .., target]) => (self.get(*target), Needs::all(), site, args),
            _ => return self.unprepared(inst),
        };
        if inst.ty.units() as usize > RESULT_VGPRS {
            return self.refuse_result(inst);
        }
        let mut srcs = vec![target];
        for (&place, &arg) in self.module.conventions[site as usize].units.iter().zip(args) {
            let value = self.get(arg);
            match place {
                _ if value == Src::UNDEF => {}
                Passed::In(reg) => srcs.push(value.at(reg)),
                Passed::OnStack(offset) => {
                    let address = self.frame_access(Src::one(Unit::Physical(STACK_POINTER)), Src::ZERO, offset);
                    self.graph.push(access_node(Op::scratch_store_dword, address, &[value]));
                }
            }
        }
        for (query, _, sgpr) in IMPLICIT_INPUTS.into_iter().filter(|entry| needs.contains(Needs::of(entry.0))) {
            srcs.push(self.query(query).at(Reg::sgpr(sgpr)));
        }
        if needs.intersects(Needs::ITEMS) {
            srcs.push(self.packed_workitem_ids().at(WORKITEM_IDS));
        }
        self.graph.value(Node { width: inst.ty.units() as u8, vector: true, ..Node::new(Op::call, &srcs) })
    }

    fn refuse_result(&mut self, inst: &Inst) -> Src {
        let message = format!("a function cannot return more than {} bytes in registers", 4 * RESULT_VGPRS);
        self.refuse(inst, message, "return the value through a pointer argument, as clang does with `sret`")
    }

    pub fn leave(&mut self, inst: &Inst) -> Src {
        if self.source.is_kernel {
            return Src::UNDEF;
        }
        if inst.args.len() > RESULT_VGPRS {
            return self.refuse_result(inst);
        }
        let mut srcs = vec![self.input(RETURN_ADDRESS.first, 2).at(RETURN_ADDRESS.first)];
        for (index, &unit) in (0..).zip(&inst.args) {
            srcs.extend(
                Some(self.get(unit)).filter(|&value| value != Src::UNDEF).map(|value| value.at(Reg::vgpr(index))),
            );
        }
        self.graph.op(Op::ret, &srcs)
    }
}
