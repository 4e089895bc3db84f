//! Words for what an instruction makes or a kernel is handed, for values that the input gave no name.

use super::abi::{Input, Inputs};
use super::{Format, Op, Reg};

impl Inputs {
    /// What a kernel finds in a register when it starts.
    pub fn noun_for(self, reg: Reg) -> &'static str {
        match Input::ALL.into_iter().find(|&input| self.has_in_sgprs(input) && self.regs(input).first == reg) {
            _ if reg.is_vector() => "thread_ids",
            Some(Input::DispatchPtr) => "dispatch",
            Some(Input::QueuePtr) => "queue",
            Some(Input::KernargPtr) => "kernarg",
            Some(Input::DispatchId) => "dispatch_id",
            Some(Input::GroupIdX) => "group_id.x",
            Some(Input::GroupIdY) => "group_id.y",
            Some(Input::GroupIdZ) => "group_id.z",
            None => "argument",
        }
    }
}

impl Op {
    /// `add` for `v_add_co_u32`, `cmp` for any comparison, `load` for any load.
    pub fn noun(self) -> &'static str {
        if self.is_atomic() {
            return "atomic";
        }
        let is_type = |part: &str| {
            let digits = part.trim_start_matches(['b', 'f', 'i', 'u', 'p']);
            digits.len() < part.len() && !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
        };
        let name = self.name().split_once('_').map_or(self.name(), |(_, rest)| rest).trim_start_matches("pk_");
        let parts = name.split('_').take_while(|&part| !is_type(part) && part != "co");
        let length = parts.map(|part| part.len() + 1).sum::<usize>().saturating_sub(1);
        match &name[..length] {
            _ if self.access().is_some() => "load",
            _ if self.format() == Format::Vopc => "cmp",
            "cndmask" | "cselect" => "select",
            "readfirstlane" => "uniform",
            "" => name,
            noun => noun,
        }
    }
}
