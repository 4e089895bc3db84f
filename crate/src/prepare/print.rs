//! A plain listing of a function, for those who work on the compiler.

use std::fmt;

use crate::llvm::{BlockId, Function, Op, Type};

impl fmt::Display for Function {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{}:", self.name)?;
        for (index, block) in self.blocks.iter().enumerate() {
            writeln!(out, "block {index}, from {:?}, to {:?}:", block.preds, block.succs)?;
            for &value in &block.insts {
                let inst = &self[value];
                match inst.ty {
                    Type::Void => write!(out, "  {:?}", inst.op)?,
                    ty => write!(out, "  %{}: {ty} = {:?}", value.0, inst.op)?,
                }
                for &arg in &inst.args {
                    match self[arg].op {
                        Op::Const(bits) => write!(out, " {bits:#x}")?,
                        op if self[arg].block == BlockId::NONE => write!(out, " {op:?}")?,
                        _ => write!(out, " %{}", arg.0)?,
                    }
                }
                inst.flags.iter_names().try_for_each(|(name, _)| write!(out, " {name}"))?;
                writeln!(out)?;
            }
        }
        Ok(())
    }
}
