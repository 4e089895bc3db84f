//! Tidying the control flow.

use crate::llvm::{BlockId, Function, Inst, Op, SourceOp, Type};

const UNREACHABLE: Op = Op::Source(SourceOp::Unreachable);

fn make_jump(function: &mut Function, block: BlockId, target: BlockId) {
    let last = function.terminator(block);
    (function[last].op, function[last].args) = (Op::Jump, Default::default());
    function[block].succs = smallvec::smallvec![target];
    function.dominators = None;
}

/// Leaves at most one `Return` and no `unreachable`, in a function that has not been lowered.
pub fn unify_exits(function: &mut Function) {
    let ends_with = |function: &Function, block, op| function[function.terminator(block)].op == op;
    // A branch to `unreachable` is never taken.
    for block in function.block_ids() {
        let is_dead_end = |&succ: &BlockId| function[function[succ].insts[0]].op == UNREACHABLE;
        if let &[first, second] = &function[block].succs[..]
            && let Some(dead) = [first, second].iter().position(is_dead_end)
        {
            make_jump(function, block, [second, first][dead]);
        }
    }
    // Whatever changed the edges, here or in expansion, has dropped the dominators.
    if function.dominators.is_none() {
        function.sort_blocks();
    }
    let exits: Vec<_> = function.block_ids().filter(|&block| function[block].succs.is_empty()).collect();
    if exits.len() <= 1 && exits.iter().all(|&exit| ends_with(function, exit, Op::Return)) {
        return;
    }
    let (exit, ty) = (function.add_block(Default::default()), function.result.ty);
    let undefined = function.add(Inst::new(Op::Undef, ty, &[]));
    let (mut result, mut ret) = (Inst::new(Op::Phi, ty, &[]), Inst::new(Op::Return, Type::Void, &[]));
    for block in exits {
        let last = &function[function.terminator(block)];
        result.args.push(last.args.first().copied().unwrap_or(undefined));
        ret.origin = last.origin;
        make_jump(function, block, exit);
        function[exit].preds.push(block);
    }
    if ty != Type::Void {
        ret.args.push(function.append(exit, result));
    }
    function.append(exit, ret);
    function.sort_blocks();
}

/// Takes constant branches, and joins blocks that always run one after the other.
pub fn simplify(function: &mut Function) {
    if fold_branches(function) {
        function.sort_blocks();
    }
    if join_blocks(function) {
        function.sort_blocks();
    }
}

/// Gives whether any edge has changed.
fn fold_branches(function: &mut Function) -> bool {
    let mut changed = false;
    for block in function.block_ids() {
        let last = function.terminator(block);
        let (Op::Branch, &[condition]) = (function[last].op, &function[last].args[..]) else { continue };
        match function[condition].op {
            op @ (Op::Const(_) | Op::Undef) => {
                make_jump(function, block, function[block].succs[usize::from(op != Op::Const(1))]);
                changed = true;
            }
            // The constant is true, or the builder would have folded it.
            Op::Xor if function.constant(function[condition].args[1]).is_some() => {
                function[last].args[0] = function[condition].args[0];
                function[block].succs.swap(0, 1);
                changed = true;
            }
            _ => {}
        }
    }
    changed
}

/// Gives whether any were joined.
fn join_blocks(function: &mut Function) -> bool {
    let mut changed = false;
    for block in function.block_ids() {
        while let &[next] = &function[block].succs[..]
            && function[next].preds.len() == 1
        {
            let moved = std::mem::take(&mut function[next].insts);
            for &value in &moved {
                let inst = &mut function[value];
                inst.block = block;
                // With its one operand it is a copy.
                if inst.is_phi() {
                    inst.op = Op::Bitcast;
                }
            }
            function[block].insts.pop();
            function[block].insts.extend(moved);
            function.move_successors(next, block);
            changed = true;
        }
    }
    changed
}
