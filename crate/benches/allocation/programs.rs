//! Seeded programs whose values each take one register, and whose branches are all uniform.

use std::fmt::Write;

use fastrand::Rng;

#[derive(Clone, Copy)]
pub struct Shape {
    pub instructions: usize,
    /// How many values are live throughout.
    pub live: usize,
    /// The most instructions between two branches.
    pub block_length: usize,
}

pub fn generate(shape: Shape, seed: u64) -> String {
    let text = "kernel k\n%n = v_readfirstlane_b32 %tid\n".into();
    let mut writer =
        Writer { shape, rng: Rng::with_seed(seed), text, live: Vec::new(), block: "entry".into(), names: 0 };
    for index in 0..shape.live {
        let value = writer.define(&format!("v_add_u32 {index}, %tid"));
        writer.live.push(value);
    }
    while writer.names < shape.instructions {
        writer.statement(0);
    }
    writer.live.iter().fold(writer.text, |text, value| text + "keep " + value + "\n")
}

struct Writer {
    shape: Shape,
    rng: Rng,
    text: String,
    /// The current value of each variable.
    live: Vec<String>,
    block: String,
    names: usize,
}

impl Writer {
    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn define(&mut self, operation: &str) -> String {
        let value = self.name("%v");
        _ = writeln!(self.text, "{value} = {operation}");
        value
    }

    fn label(&mut self, label: &str) {
        _ = writeln!(self.text, "{label}:");
        self.block = label.into();
    }

    fn statement(&mut self, depth: usize) {
        for _ in 0..self.rng.usize(1..=self.shape.block_length.div_ceil(2)) {
            let [target, first, second] = [(); 3].map(|()| self.rng.usize(..self.live.len()));
            let product = self.define(&format!("v_mul_u32_u24 {}, {}", self.live[first], self.live[second]));
            self.live[target] = self.define(&format!("v_xor_b32 {product}, {}", self.live[target]));
        }
        match self.rng.usize(..3 + depth) {
            0 => self.repeat(depth),
            1 => self.choose(depth),
            _ => {}
        }
    }

    fn choose(&mut self, depth: usize) {
        let ([then, join], before, from) =
            (["then", "join"].map(|name| self.name(name)), self.live.clone(), self.block.clone());
        _ = writeln!(self.text, "s_cmp_lg_u32 %n, {depth}\nbr scc, {then}, {join}");
        self.label(&then);
        self.statement(depth + 1);
        let end = self.block.clone();
        self.label(&join);
        for (index, old) in before.iter().enumerate() {
            if *old != self.live[index] {
                self.live[index] = self.define(&format!("phi [{old}, {from}], [{}, {end}]", self.live[index]));
            }
        }
    }

    /// The body is written first, from names that then become phis, or else the old values again.
    fn repeat(&mut self, depth: usize) {
        let ([head, exit], before, from) =
            (["head", "exit"].map(|name| self.name(name)), self.live.clone(), self.block.clone());
        self.label(&head);
        let start = self.text.len();
        let carried: Vec<String> = (0..before.len()).map(|index| format!("%{head}_{index}_")).collect();
        self.live = carried.clone();
        self.statement(depth + 1);
        let mut body = self.text.split_off(start);
        for ((old, phi), new) in before.into_iter().zip(carried).zip(&mut self.live) {
            if *new == phi {
                body = body.replace(&phi, &old);
                *new = old;
            } else {
                _ = writeln!(self.text, "{phi} = phi [{old}, {from}], [{new}, {}]", self.block);
            }
        }
        _ = writeln!(self.text, "{body}s_cmp_lg_u32 %n, {depth}\nbr scc, {head}, {exit}");
        self.label(&exit);
    }
}
