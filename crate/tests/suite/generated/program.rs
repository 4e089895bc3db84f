//! Random programs in Regatta IR: the functions, their phis and their branches. `code` fills the blocks.

use std::fmt::Write;

use fastrand::Rng;
use regatta::analysis::Cfg;
use regatta::analysis::cycles::Cycles;
use regatta::analysis::divergence::Divergence;
use regatta::analysis::dominators::Dominators;
use regatta::ir::BlockId;

use super::code::{Coder, Kind, Matrices, Pool, Style};
use super::graph::{Node, random_graph};

/// The kernel `main(out, table, seed)`, and the functions that it calls.
pub fn random_program(seed: u64) -> String {
    let rng = &mut Rng::with_seed(seed);
    // A kernel that makes calls gets no AGPRs.
    let functions = if has_matrices(seed) { 0 } else { [0, 0, 0, 1, 2][rng.usize(..5)] };
    let mut text = String::new();
    for index in 0..=functions {
        let mut style = Style::random(rng, index == 0, index + 1..functions + 1);
        style.matrices = has_matrices(seed).then(|| Matrices::random(rng));
        let most = [3, 6, 12, 20][rng.usize(..if index == 0 { 4 } else { 2 })];
        let statements = rng.usize(..most);
        let nodes = random_graph(rng, statements);
        _ = match index {
            0 => writeln!(text, "kernel main(%out: u32*, %table: u32*, %seed: u32)\n  .max_workgroup 256\n  .lds 512"),
            _ => writeln!(text, "function f{index}(%a, %b:v2)"),
        };
        write_function(&mut text, &nodes, Coder::new(rng.fork(), style));
    }
    crate::support::with_masks_of_gpu(&text)
}

/// Whether the program has matrix products and AGPRs.
pub fn has_matrices(seed: u64) -> bool {
    seed % 4 == 3
}

/// A phi whose inputs are chosen once every block has its values.
enum Merge {
    Any(Kind),
    Counter,
    Fuel,
}

#[derive(Default)]
struct Written {
    phis: Vec<(String, Merge)>,
    code: String,
    pool: Pool,
    /// The header's count of iterations, this one included.
    counter: Option<(String, Kind)>,
    /// Bounds the cycles that no header dominates.
    fuel: String,
}

fn write_function(text: &mut String, nodes: &[Node], mut coder: Coder) {
    let id = BlockId::new;
    let cfg = Cfg::new(nodes.len(), id(0), |block| nodes[block.index()].targets.iter().copied().map(id).collect());
    let (dominators, cycles) = (Dominators::new(&cfg), Cycles::new(&cfg));
    let mut divergence = Divergence::new(&cfg, &cycles);
    let mut is_divergent = vec![false; nodes.len()];
    let branches = || cfg.order().iter().copied().filter(|&block| cfg.succs(block).len() > 1);
    let is_uniform = coder.style.matrices.is_some() && coder.rng.bool();
    let odds = if is_uniform { 0 } else { [0, 3, 6, 10][coder.rng.usize(..4)] };
    let mut chosen: Vec<BlockId> = branches().filter(|_| coder.rng.u8(..10) < odds).collect();
    while !chosen.is_empty() {
        for &block in chosen.iter().rev() {
            is_divergent[block.index()] = true;
            divergence.diverge_at(block);
        }
        // A uniform test of the fuel asks other lanes, and which lanes are together in a tangle is not defined.
        let goes_back = |block: BlockId| nodes[block.index()].counts || cfg.succs(block).iter().any(|&to| to <= block);
        chosen = branches()
            .filter(|&b| divergence.is_in_divergent_irreducible_cycle(b) && !is_divergent[b.index()] && goes_back(b))
            .collect();
    }
    let needs_fuel =
        branches().any(|from| cfg.succs(from).iter().any(|&to| to <= from && !dominators.dominates(to, from)));

    let has_left = |home: usize, now| {
        divergence.is_in_divergent_irreducible_cycle(id(home))
            || cycles.around(id(home)).any(|c| divergence.has_divergent_exit(c) && !cycles.contains(c, now))
    };
    let mut blocks: Vec<Written> = nodes.iter().map(|_| Written::default()).collect();
    for &block in cfg.order() {
        let (index, preds) = (block.index(), cfg.preds(block));
        let mut written = Written::default();
        coder.start_block(index, dominators.idom(block).map(|idom| blocks[idom.index()].pool.clone()));
        coder.pool.forget_scalars(|home| has_left(home, block));
        coder.may_cross_lanes = !divergence.is_in_divergent_irreducible_cycle(id(index));
        coder.has_all_lanes = preds.is_empty() || !is_divergent.contains(&true);
        let scalar_fits = !divergence.is_join(id(index));
        if preds.len() > 1 || (preds.len() == 1 && coder.rng.u8(..8) == 0) {
            for _ in 0..coder.rng.usize(..coder.style.phis) {
                let kinds = [Kind::Vector, Kind::Vector, Kind::Pair, Kind::Mask, Kind::Scalar];
                let mut kind = kinds[coder.rng.usize(..4 + usize::from(scalar_fits))];
                if let Some(matrices) = coder.style.matrices.filter(|_| kind == Kind::Pair) {
                    kind = [kind, Kind::narrowest_accumulator(), matrices.widest][coder.rng.usize(..3)];
                }
                written.phis.push((coder.define_phi(kind), Merge::Any(kind)));
            }
        }
        if needs_fuel {
            written.fuel = match preds {
                [] => coder.compute("v_mov_b32 5"),
                [only] => blocks[only.index()].fuel.clone(),
                _ => {
                    written.phis.push((format!("%fuel{index}:v"), Merge::Fuel));
                    format!("%fuel{index}")
                }
            };
        }
        if nodes[index].counts || preds.iter().any(|&pred| dominators.dominates(block, pred)) {
            let kind = if scalar_fits && coder.rng.u8(..4) > 0 { Kind::Scalar } else { Kind::Vector };
            written.phis.push((format!("%count{index}:{}", kind.shape()), Merge::Counter));
            let add = if kind == Kind::Scalar { "s_add_u32" } else { "v_add_u32" };
            written.counter = Some((coder.emit(kind, format!("{add} 1, %count{index}")), kind));
        }
        coder.fill_block();
        match nodes[index].targets[..] {
            [] => coder.finish(),
            [target] => coder.line(format!("br b{target}")),
            [first, second] => {
                let (repeat, leave) = if second <= index { (second, first) } else { (first, second) };
                let limit = if nodes[index].counts {
                    written.counter.clone()
                } else if repeat > index {
                    None
                } else if dominators.dominates(id(repeat), block) {
                    if repeat == index { written.counter.clone() } else { blocks[repeat].counter.clone() }
                } else {
                    written.fuel = coder.compute(&format!("v_add_u32 -1, {}", written.fuel));
                    Some((coder.compute(&format!("v_sub_u32 3, {}", written.fuel)), Kind::Vector))
                };
                coder.branch(is_divergent[index], limit, repeat, leave);
            }
            _ => unreachable!("a block has at most two targets"),
        }
        (written.code, written.pool) = (std::mem::take(&mut coder.text), coder.pool.clone());
        blocks[index] = written;
    }

    for (index, written) in blocks.iter().enumerate() {
        _ = writeln!(text, "b{index}:");
        for (result, merge) in &written.phis {
            let input = |&pred: &BlockId| {
                let value = match (merge, &written.counter) {
                    (Merge::Any(kind), _) => {
                        coder.pool = blocks[pred.index()].pool.clone();
                        coder.pool.forget_scalars(|home| has_left(home, id(index)));
                        coder.phi_input(*kind)
                    }
                    (Merge::Fuel, _) => blocks[pred.index()].fuel.clone(),
                    (Merge::Counter, Some((next, _))) if dominators.dominates(id(index), pred) => next.clone(),
                    (Merge::Counter, _) => "0".into(),
                };
                format!("[{value}, b{}]", pred.index())
            };
            let inputs: Vec<String> = cfg.preds(id(index)).iter().map(input).collect();
            _ = writeln!(text, "  {result} = phi {}", inputs.join(", "));
        }
        text.push_str(&written.code);
    }
}
