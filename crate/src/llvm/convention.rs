//! Where the calling convention puts the arguments and the result of a function that is not a kernel.

use super::{Param, ParamFlags, Space, Type, Types};
use crate::limits;
use crate::target::{Reg, Target};

#[derive(Clone, Copy, Debug)]
pub enum Passed {
    In(Reg),
    /// At this offset from the caller's stack pointer.
    OnStack(u32),
}

#[derive(Clone, Debug, Default)]
pub struct Convention {
    /// For each unit of the arguments that are not `byval`. The address for a result in memory comes first.
    pub units: Vec<Passed>,
    /// For each `byval` argument, the offset of its copy from the caller's stack pointer.
    pub copies: Vec<u32>,
    /// It stops growing once it is more than a lane has.
    pub stack_bytes: u32,
}

impl Convention {
    pub fn new(target: &Target, types: &Types, params: &[Param], result: Type) -> Self {
        let mut convention = Self::default();
        let mut sgprs = target.abi.argument_sgprs.iter().cloned().flatten().map(Reg::sgpr);
        let mut vgprs = (0..).take(target.abi.argument_vgprs).map(Reg::vgpr);
        let hidden = types
            .is_returned_in_memory(result, target)
            .then(|| Param { ty: Type::Ptr(Space::Private), ..Param::default() });
        for param in hidden.iter().chain(params) {
            if let Some((size, align)) = param.copy(types) {
                let offset = convention.reserve(size, align);
                convention.copies.push(offset);
                continue;
            }
            for _ in 0..types.passed_count(param.ty) {
                let sgpr = if param.flags.contains(ParamFlags::INREG) { sgprs.next() } else { None };
                let place = match sgpr.or_else(|| vgprs.next()) {
                    Some(reg) => Passed::In(reg),
                    None => Passed::OnStack(convention.reserve(4, 4)),
                };
                convention.units.push(place);
            }
        }
        convention
    }

    /// Even an empty struct takes a dword.
    fn reserve(&mut self, size: u64, align: u64) -> u32 {
        let offset = u64::from(self.stack_bytes).next_multiple_of(align.max(4)).min(limits::SCRATCH_BYTES);
        self.stack_bytes = (offset + size.max(4).next_multiple_of(4)) as u32;
        offset as u32
    }
}

impl Param {
    /// The size and the alignment on the stack of a `byval` argument, cut off at just more than a lane has.
    pub fn copy(&self, types: &Types) -> Option<(u64, u64)> {
        let ty = self.pointee.filter(|_| self.flags.contains(ParamFlags::BY_VALUE))?;
        let align = self.stack_align.map_or(types.align(ty), u64::from);
        Some((types.size(ty).min(limits::SCRATCH_BYTES + 1), align.min(limits::SCRATCH_BYTES.next_power_of_two())))
    }
}

impl Types {
    /// What is passed each in units of its own: vectors of 16-bit elements whole, others by lane.
    pub fn passed_pieces(&self, ty: Type) -> Vec<Type> {
        let pieces = |ty: Type| match self.element(ty) {
            element if element.bits() == 16 => std::iter::repeat_n(ty, 1),
            element => std::iter::repeat_n(element, self.lanes(ty).unwrap_or(1) as usize),
        };
        self.leaves(ty).into_iter().flat_map(|leaf| pieces(leaf.ty)).collect()
    }

    /// Whether the callee stores a result at a private address that the caller passes, laid out as in any memory.
    pub fn is_returned_in_memory(&self, ty: Type, target: &Target) -> bool {
        self.passed_count(ty) as usize > target.abi.result_vgprs
    }

    pub fn passed_count(&self, ty: Type) -> u32 {
        self.passed_pieces(ty).into_iter().map(|piece| self.bits(piece).div_ceil(32)).sum()
    }
}
