//! Random control flow: nested statements, with some edges then sent anywhere.

use fastrand::Rng;

#[derive(Clone, Default)]
pub struct Node {
    /// None for a return. Blocks are numbered in the order of the text.
    pub targets: Vec<usize>,
    /// The head of a `while`: it goes to its first target only as long as its counter allows.
    pub counts: bool,
}

struct Grower<'a> {
    rng: &'a mut Rng,
    nodes: Vec<Node>,
    /// For each open loop, its header and the blocks that break out of it.
    loops: Vec<(usize, Vec<usize>)>,
    budget: usize,
}

pub fn random_graph(rng: &mut Rng, statements: usize) -> Vec<Node> {
    let mut grower = Grower { rng, nodes: vec![Node::default()], loops: Vec::new(), budget: statements };
    while grower.budget > 0 {
        grower.statement(0);
    }
    let Grower { mut nodes, .. } = grower;
    let count = nodes.len();
    for _ in 0..[0, 0, 1, count / 4, count][rng.usize(..5)] {
        let (from, to) = (rng.usize(..count), rng.usize(..count));
        let node = &mut nodes[from];
        if to > 0 && node.targets.first().is_some_and(|&first| first != to && (first > from || to > from)) {
            node.targets.truncate(1);
            node.targets.push(to);
        }
    }
    nodes
}

impl Grower<'_> {
    fn last(&self) -> usize {
        self.nodes.len() - 1
    }

    fn join(&mut self, from: &[usize]) -> usize {
        self.nodes.push(Node::default());
        let block = self.last();
        from.iter().for_each(|&from| self.nodes[from].targets.push(block));
        block
    }

    /// Returns the block in which it ends.
    fn body(&mut self, from: usize, depth: usize) -> usize {
        self.join(&[from]);
        while self.budget > 0 && depth < 6 && self.rng.u8(..5) < 3 {
            self.statement(depth + 1);
        }
        self.last()
    }

    fn statement(&mut self, depth: usize) {
        self.budget -= 1;
        let start = self.last();
        match self.rng.u8(..12) {
            0..3 => {
                let end = self.body(start, depth);
                self.join(&[start, end]);
            }
            3..5 => {
                let ends = [self.body(start, depth), self.body(start, depth)];
                self.join(&ends);
            }
            5..8 if self.loops.len() < 3 => self.repeat(start, depth),
            8..11 if !self.loops.is_empty() => {
                let from = if self.rng.bool() { self.body(start, depth) } else { start };
                let chosen = self.rng.usize(..self.loops.len());
                match self.rng.u8(..3) {
                    0 if from == start && self.loops[chosen].0 != start => {
                        self.nodes[from].targets.push(self.loops[chosen].0)
                    }
                    _ => self.loops[chosen].1.push(from),
                }
                self.join(&[start]);
            }
            11 => {
                self.body(start, depth);
                self.join(&[start]);
            }
            _ => _ = self.join(&[start]),
        }
    }

    fn repeat(&mut self, start: usize, depth: usize) {
        let (header, tests_first) = (self.join(&[start]), self.rng.u8(..3) == 0);
        self.loops.push((header, Vec::new()));
        let latch = if tests_first || self.rng.u8(..4) > 0 { self.body(header, depth) } else { header };
        let (_, mut exits) = self.loops.pop().expect("the loop is open");
        self.nodes[latch].targets.push(header);
        self.nodes[header].counts = tests_first;
        exits.push(if tests_first { header } else { latch });
        self.join(&exits);
    }
}
