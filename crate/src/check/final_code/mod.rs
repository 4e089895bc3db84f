//! The check of final code: a proof that the emitted instructions do what the allocated function did.
//!
//! After the allocation has been checked, the `branches` pass deletes skips, jumps and mask code, fuses mask
//! instructions and reorders blocks; `pairs` joins instructions; waits and nops are added; and emission chooses branches and relays. This is
//! translation validation for all of that (Pnueli, Siegel and Singerman, 1998). It shares no code with those passes.
//!
//! - `walk` goes through the allocated function and the machine code in step, and gives each block the one place in
//!   the code at which it starts. Every instruction must be there, unchanged and in order, and every branch must lead
//!   to the same blocks. The exceptions follow.
//! - A scalar instruction may be missing, and a bitwise one may have become another. `bits` says which registers then
//!   differ, and `drift` follows those along the CFG to prove that nothing reads them.
//! - A comparison may narrow exec itself, which `bits` proves in the same way.
//! - Two instructions may have become the halves of a pair, if `halves` finds that their order makes no difference.
//! - A skip round a region may be missing if `skips` has proved that running the region without lanes is the same.
//! - Vector instructions may have moved above a test of exec, since they do nothing when it fails.
//!
//! It passes over waits and nops, and so says nothing about whether there are enough.

mod bits;
mod drift;
mod halves;
mod skips;
mod walk;

pub use skips::Skips;

use crate::diagnostic::Diagnostic;
use crate::emit::FunctionCode;
use crate::ir::{Block, BlockId, Function};

/// A function as the checker passed it.
pub struct Checked {
    blocks: Vec<Block>,
    skips: Skips,
}

impl Checked {
    pub fn capture(function: &Function, skips: Skips) -> Self {
        Self { blocks: function.blocks.clone(), skips }
    }

    /// Whether the check will let this guard's skip be missing. A skip that it cannot vouch for had better stay.
    pub fn may_drop_skip(&self, guard: BlockId) -> bool {
        self.skips.may_drop(guard)
    }

    /// `function` is the final one, from which `code` was emitted, and `symbols` are its program's.
    pub fn check(&self, function: &Function, symbols: &[String], code: &FunctionCode) -> Result<(), Diagnostic> {
        let proof = walk::walk(self, function, symbols, code).and_then(|stretches| drift::check(&stretches));
        proof.map_err(|objection| objection.diagnostic("final code", function))
    }
}
