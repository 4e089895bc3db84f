//! Metadata. Definitions are skipped and only their places noted; the few that matter are read at the end.
//! One that is missing has been stripped, and says nothing.

use rustc_hash::FxHashMap;

use super::lexer::{self, Kind, Token};
use super::runtime::KernelFact;
use super::scopes::Scopes;
use super::{Parsed, Parser};
use crate::llvm::{Flags, Inst, Op, OriginId, SourceOp, Space, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Node {
    Numbered(u32),
    /// Written where it is used, from this offset on.
    Inline(u32),
}

#[derive(Clone, Copy)]
enum Use {
    /// These name a function by its index, and a value in it.
    Accuracy(usize, Value),
    FencedSpaces(usize, Value),
    ExcludedSpaces(usize, Value),
    /// The origin of a call of `llvm.read_register`.
    Register(usize, OriginId),
    WorkgroupSize(usize),
    Kernel(usize, KernelFact),
    /// Of the global with this index.
    AbsoluteAddress(usize),
    /// These are entries of named metadata.
    ModuleFlag,
    Producer,
    Language,
    PrintfFormat,
}

#[derive(Default)]
pub struct Metadata {
    starts: FxHashMap<u32, u32>,
    uses: Vec<(Node, Use)>,
    pub scopes: FxHashMap<(usize, Value), Scopes>,
}

impl<'a> Parser<'a> {
    pub(super) fn metadata_definition(&mut self) -> Parsed<()> {
        let name = self.advance().text;
        self.expect(b'=')?;
        self.eat_word("distinct");
        let start = self.token.span.start;
        if let Ok(id) = name.parse() {
            self.metadata.starts.insert(id, start);
        } else {
            self.named_metadata(name, start);
        }
        self.metadata_operand().map(drop)
    }

    /// Other names are for front ends, optimisers and debuggers.
    fn named_metadata(&mut self, name: &str, start: u32) {
        let entries = self.tokens_of_node(start).filter_map(|token| token.text.parse().ok());
        let (usage, most) = match name {
            "llvm.module.flags" => (Use::ModuleFlag, usize::MAX),
            "llvm.ident" => (Use::Producer, usize::MAX),
            "llvm.printf.fmts" => (Use::PrintfFormat, usize::MAX),
            // Linked libraries add theirs after the program's own.
            "opencl.ocl.version" => (Use::Language, 1),
            "llvm.linker.options" | "llvm.dependent-libraries"
                if self.tokens_of_node(start).any(|token| token.kind == Kind::Metadata) =>
            {
                return self.notice_ignored(self.token.span, &format!("`!{name}`"));
            }
            _ => return,
        };
        self.metadata.uses.extend(entries.take(most).map(|id| (Node::Numbered(id), usage)));
    }

    /// Skips a node, a reference to one, or a string, which is no node.
    pub(super) fn metadata_operand(&mut self) -> Parsed<Option<Node>> {
        if self.token.kind != Kind::Metadata && !self.at(b'!') {
            return self.expected("metadata");
        }
        let first = self.advance();
        match first.text.parse() {
            Ok(id) => Ok(Some(Node::Numbered(id))),
            Err(_) if self.token.kind == Kind::String => {
                self.advance();
                Ok(None)
            }
            Err(_) => self.skip_group().map(|()| Some(Node::Inline(first.span.start))),
        }
    }

    /// Reads a `!kind !12` of the global that is added next.
    pub(super) fn global_attachment(&mut self) -> Parsed<()> {
        let kind = self.advance();
        if matches!(kind.text, "associated" | "exclude") {
            self.notice_ignored(kind.span, &format!("`!{}` on a variable", kind.text));
        }
        let usage = (kind.text == "absolute_symbol").then_some(Use::AbsoluteAddress(self.module.globals.len()));
        let id = self.metadata_operand()?;
        self.metadata.uses.extend(id.zip(usage));
        Ok(())
    }

    pub(super) fn function_attachment(&mut self, index: usize) -> Parsed<()> {
        let kind = self.advance().text;
        let usage = match kind {
            "reqd_work_group_size" => Some(Use::WorkgroupSize(index)),
            name => KernelFact::named(name).map(|fact| Use::Kernel(index, fact)),
        };
        let id = self.metadata_operand()?;
        self.debug.subprograms.extend(id.filter(|_| kind == "dbg").map(|id| (index, id)));
        self.metadata.uses.extend(id.zip(usage));
        Ok(())
    }

    /// Reads the `, !kind !12` after an instruction.
    pub(super) fn attachments(&mut self, value: Value) -> Parsed<()> {
        let function = self.module.functions.len();
        while self.eat(b',') {
            let kind = self.take(Kind::Metadata, "metadata")?.text;
            let id = self.metadata_operand()?;
            let has_fine_grained_atomics = self.module.target.coherence.has_fine_grained_atomics;
            let Inst { op, flags, origin, .. } = &mut self.function[value];
            match kind {
                "dbg" => self.debug.locations.extend(id.map(|id| (*origin, id))),
                "fpmath" => self.metadata.uses.extend(id.map(|id| (id, Use::Accuracy(function, value)))),
                "mmra" => self.metadata.uses.extend(id.map(|id| (id, Use::FencedSpaces(function, value)))),
                "noalias.addrspace" => {
                    self.metadata.uses.extend(id.map(|id| (id, Use::ExcludedSpaces(function, value))))
                }
                "alias.scope" => self.metadata.scopes.entry((function, value)).or_default().own = id,
                "noalias" => self.metadata.scopes.entry((function, value)).or_default().excluded = id,
                "nontemporal" => *flags |= Flags::NONTEMPORAL,
                // Not `amdgpu.noclobber`, which overlooks what other waves write before a barrier.
                "invariant.load" => *flags |= Flags::INVARIANT,
                "amdgpu.ignore.denormal.mode" if matches!(op, Op::Atomic(..)) => *flags |= Flags::MAY_FLUSH,
                // There, atomics on floats fail even on the GPU's own fine-grained memory.
                "amdgpu.no.remote.memory"
                    if !has_fine_grained_atomics && matches!(op, Op::Atomic(atomic, _) if atomic.is_float()) => {}
                "amdgpu.no.remote.memory" | "amdgpu.no.fine.grained.memory" => *flags |= Flags::NEAR_MEMORY,
                _ => {}
            }
        }
        Ok(())
    }

    /// Reads the argument of `llvm.read_register`.
    pub(super) fn register_name(&mut self) -> Parsed<()> {
        self.expect(b'(')?;
        self.expect_word("metadata")?;
        let usage = Use::Register(self.module.functions.len(), OriginId(self.module.origins.len() as u32 - 1));
        let id = self.metadata_operand()?.unwrap_or(Node::Inline(self.source.len() as u32));
        self.metadata.uses.push((id, usage));
        self.expect(b')')
    }

    fn resolve_register(&mut self, function: usize, origin: OriginId, id: Node) {
        match self.operands_of(id, Kind::String).first().map(|name| name.text) {
            Some("exec" | "exec_lo") => {}
            Some("exec_hi") => {
                let calls = self.module.functions[function].values.iter_mut().filter(|inst| inst.origin == origin);
                calls.for_each(|call| call.op = Op::Source(SourceOp::ActiveLanes(32)));
            }
            _ => {
                let remedy = "keep the metadata that names the register, or use inline assembly";
                self.report(self.module.origins[origin.index()].span, "only EXEC can be read by name", remedy);
            }
        }
    }

    /// The tokens from an offset to the end of the first brackets after it.
    pub(super) fn tokens_of_node(&self, start: u32) -> impl Iterator<Item = Token<'a>> + use<'a> {
        let (source, mut at, mut depth) = (self.source, Some(start), 0);
        std::iter::from_fn(move || {
            let token = lexer::token_at(source, at? as usize);
            at = Some(token.span.end);
            match token.kind {
                Kind::Mark(b'(' | b'{') => depth += 1,
                Kind::Mark(b')' | b'}') if depth > 1 => depth -= 1,
                Kind::Mark(b')' | b'}') | Kind::End => at = None,
                _ => {}
            }
            Some(token)
        })
    }

    fn node(&self, id: Node) -> impl Iterator<Item = Token<'a>> + use<'a> {
        self.tokens_of_node(match id {
            Node::Numbered(id) => {
                let start = self.metadata.starts.get(&id).or_else(|| self.part.metadata.get(&id));
                start.copied().unwrap_or(self.source.len() as u32)
            }
            Node::Inline(start) => start,
        })
    }

    /// The first token after each of these labels.
    pub(super) fn node_fields<const N: usize>(&self, id: Node, labels: [&str; N]) -> [Option<Token<'a>>; N] {
        let (mut found, mut tokens) = ([None; N], self.node(id));
        while let Some(token) = tokens.next() {
            if let Some(index) = labels.iter().position(|&label| token.kind == Kind::Label && label == token.text) {
                found[index] = tokens.next();
            }
        }
        found
    }

    pub(super) fn operands_of(&self, id: Node, kind: Kind) -> Vec<Token<'a>> {
        self.node(id).filter(|token| token.kind == kind).collect()
    }

    pub(super) fn resolve_metadata(&mut self) -> Parsed<()> {
        // After an error, the uses may name functions that were dropped.
        let uses = if self.errors.is_empty() { std::mem::take(&mut self.metadata.uses) } else { Vec::new() };
        if self.errors.is_empty() {
            self.resolve_debug_info();
        }
        let (mut flags, mut producers) = (Vec::new(), Vec::new());
        for (id, usage) in uses {
            match usage {
                Use::Accuracy(function, value) => {
                    let number = self.operands_of(id, Kind::Number).first().and_then(|token| token.text.parse().ok());
                    let steps = [(1.0, Flags::ULP_1), (2.0, Flags::ULP_2), (2.5, Flags::ULP_2_5)];
                    let allowed = steps.into_iter().filter(|step| number.is_some_and(|ulps: f32| ulps >= step.0));
                    self.module.functions[function][value].flags.extend(allowed.map(|step| step.1));
                }
                Use::FencedSpaces(function, value) => {
                    let texts: Vec<_> = self.operands_of(id, Kind::String).iter().map(|token| token.text).collect();
                    self.module.functions[function][value].flags |= match texts[..] {
                        ["amdgpu-synchronize-as" | "amdgpu-as", "local"] => Flags::FENCE_LOCAL,
                        ["amdgpu-synchronize-as" | "amdgpu-as", "global"] => Flags::FENCE_GLOBAL,
                        _ => Flags::empty(),
                    };
                }
                Use::ExcludedSpaces(function, value) => {
                    let has_private = |range: &[Token]| {
                        let [start, end] = [0, 1].map(|side| range[side].text.parse::<u64>().ok());
                        start.zip(end).is_some_and(|(start, end)| (start..end).contains(&Space::Private.number()))
                    };
                    let is_excluded = self.operands_of(id, Kind::Number).chunks_exact(2).any(has_private);
                    self.module.functions[function][value].flags.set(Flags::NOT_PRIVATE, is_excluded);
                }
                Use::WorkgroupSize(function) => self.require_workgroup_size(function, id),
                Use::AbsoluteAddress(global) => {
                    let range: Vec<u32> =
                        self.operands_of(id, Kind::Number).iter().filter_map(|token| token.text.parse().ok()).collect();
                    let global = &mut self.module.globals[global];
                    if let (Space::Local, &[start, end]) = (global.space, &range[..]) {
                        global.address = (end.checked_sub(start) == Some(1)).then_some(start);
                    }
                }
                Use::Kernel(function, fact) => self.resolve_kernel_fact(function, fact, id),
                Use::Register(function, origin) => self.resolve_register(function, origin, id),
                Use::ModuleFlag => flags.push(id),
                Use::Producer => producers.push(id),
                Use::Language => self.resolve_language(id),
                Use::PrintfFormat => self.resolve_printf_format(id),
            }
        }
        if self.errors.is_empty() {
            self.sort_lds_loads();
        }
        self.resolve_module_flags(&flags, &producers);
        self.settle_library_constants();
        Ok(())
    }

    fn require_workgroup_size(&mut self, function: usize, id: Node) {
        let numbers = self.operands_of(id, Kind::Number);
        let Some(first) = numbers.first() else { return };
        let sizes = numbers.iter().filter_map(|token| token.text.parse().ok());
        let largest = self.module.target.unit.max_workgroup_size;
        match <[u32; 3]>::try_from(sizes.collect::<Vec<_>>()) {
            Ok(sizes) if (1..=largest).contains(&sizes.into_iter().fold(1, u32::saturating_mul)) => {
                self.module.functions[function].attributes.required_workgroup_size = Some(sizes);
            }
            _ => {
                let message = "no workgroup can have the size that `reqd_work_group_size` asks for, so it is ignored";
                self.notice(first.span, message.into(), &format!("give three sizes whose product is 1 to {largest}"));
            }
        }
    }
}
