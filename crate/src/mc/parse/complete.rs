//! What a listing or a pasted piece of code leaves unsaid: where its branches lead, and where its functions start.
//!
//! Each step adds statements, which have no text and so an empty span at the place where they belong.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Parsed;
use super::listing::{self, Bytes};
use crate::diagnostic::{Diagnostic, Span};
use crate::mc::addresses::{PcRelative, WORD_BYTES, ends_path};
use crate::mc::{Attribute, Expr, Inst, Kind, Layout, Module, RelocationKind, SourceFile, Statement, Symbol};
use crate::target::{Arg, Op};

/// The name of a piece of code that has none.
pub const FRAGMENT: &str = "fragment";

/// Statements, each with the index of the one that it goes before.
#[derive(Default)]
struct Additions(Vec<(usize, Kind)>);

impl Additions {
    fn apply(mut self, module: &mut Module) {
        if self.0.is_empty() {
            return;
        }
        self.0.sort_by_key(|&(index, _)| index);
        let mut added = self.0.into_iter().peekable();
        let end = module.statements.last().map_or(0, |last| last.span.end);
        let new = |kind, at| Statement { kind, comment: None, span: Span { start: at, end: at } };
        for (index, statement) in std::mem::take(&mut module.statements).into_iter().enumerate() {
            while let Some((_, kind)) = added.next_if(|&(before, _)| before == index) {
                module.statements.push(new(kind, statement.span.start));
            }
            module.statements.push(statement);
        }
        module.statements.extend(added.map(|(_, kind)| new(kind, end)));
    }
}

/// A stretch of a listing in which addresses count from one start, and an address in it.
type Address = (u32, u64);

/// Finds and makes the labels for addresses.
struct Labeller {
    /// By statement, for those that are code.
    addresses: Vec<Option<Address>>,
    statements: FxHashMap<Address, usize>,
    /// By the statement of code that each stands before.
    labels: FxHashMap<usize, Symbol>,
    additions: Additions,
}

impl Labeller {
    fn new(module: &Module, addresses: Vec<Option<Address>>) -> Self {
        let (mut statements, mut labels, mut latest) = (FxHashMap::default(), FxHashMap::default(), None);
        for (index, (kind, address)) in module.kinds().zip(&addresses).enumerate() {
            match (kind, address) {
                (Kind::Label(label), _) => latest = Some(label.clone()),
                (_, &Some(address)) => {
                    statements.insert(address, index);
                    labels.extend(latest.take().map(|label| (index, label)));
                }
                (Kind::Blank | Kind::Loc(_) | Kind::File(_), None) => {}
                _ => latest = None,
            }
        }
        Self { addresses, statements, labels, additions: Additions::default() }
    }

    /// The statement that lies so far from another.
    fn statement_from(&self, statement: usize, distance: i64) -> Option<usize> {
        let (stretch, address) = self.addresses[statement]?;
        self.statements.get(&(stretch, address.wrapping_add_signed(distance))).copied()
    }

    fn label(&mut self, statement: usize) -> Symbol {
        let new = || {
            let (stretch, address) = self.addresses[statement].expect("it is code");
            let label = Symbol::from(&*format!(
                ".L{address:x}{}",
                if stretch > 0 { format!("_{stretch}") } else { "_".into() }
            ));
            self.additions.0.push((statement, Kind::Label(label.clone())));
            label
        };
        self.labels.entry(statement).or_insert_with(new).clone()
    }

    /// Gives the statement that the branch leads to. If there is none, it gets a label that is not defined.
    fn aim(&mut self, branch: &mut Inst, statement: usize, distance: i64) -> Option<usize> {
        let destination = self.statement_from(statement, distance);
        let label = destination.map_or_else(|| Symbol::from(".Lelsewhere"), |destination| self.label(destination));
        branch.instruction.args[branch.instruction.slots().count() - 1] = Arg::Symbol;
        branch.symbolic = Some(Box::new(Expr::symbol(label)));
        destination
    }
}

fn is_code(kind: &Kind) -> bool {
    matches!(kind, Kind::Inst(_) | Kind::Word(_))
}

/// Gives a label to each branch that has a number of words. One that leads to no instruction is an error if the module
/// `is_whole`.
pub fn label_branches(module: &mut Module, is_whole: bool) -> Parsed {
    if !module.statements.iter().filter_map(Statement::inst).any(|inst| inst.branch_distance().is_some()) {
        return Ok(());
    }
    let layout = Layout::new(module, |_| 0)?;
    let addresses =
        module.kinds().enumerate().map(|(index, kind)| is_code(kind).then(|| (0, layout.place(index).address)));
    let mut labeller = Labeller::new(module, addresses.collect());
    for (index, statement) in module.statements.iter_mut().enumerate() {
        if let Kind::Inst(inst) = &mut statement.kind
            && let Some(distance) = inst.branch_distance()
            && labeller.aim(inst, index, distance.into()).is_none()
            && is_whole
        {
            return Err(Diagnostic::error(statement.span, "this branch leads to no instruction", "branch to a label"));
        }
    }
    labeller.additions.apply(module);
    Ok(())
}

pub fn complete_listing(module: &mut Module) {
    let mut labeller = Labeller::new(module, listed_addresses(module));
    // By statement: how many more branches pass over its start than over that of the one before.
    let mut crossings = vec![0_i32; module.statements.len() + 1];
    let headings = labeller.labels.clone();
    for (index, statement) in module.statements.iter_mut().enumerate() {
        let Kind::Inst(inst) = &mut statement.kind else { continue };
        // Labels may repeat from function to function, so the bytes are the better guide.
        let in_bytes = |bytes: Bytes| (i64::from(bytes.first_word as i16) + 1) * WORD_BYTES as i64;
        let distance = inst.branch_distance().map(i64::from);
        let distance = distance.or_else(|| inst.target().and(Bytes::of(statement.comment.as_deref())).map(in_bytes));
        if let Some(destination) = distance.and_then(|distance| labeller.aim(inst, index, distance))
            && inst.instruction.op != Op::s_call_b64
        {
            crossings[index.min(destination) + 1] += 1;
            crossings[index.max(destination) + 1] -= 1;
        }
    }

    // A listing does not say which symbols are functions. Those are, that no branch passes and no code runs into.
    let (mut functions, mut passing, mut is_reached) = (FxHashSet::default(), 0, false);
    let nop = module.target.nop_word();
    for (index, statement) in module.statements.iter_mut().enumerate() {
        passing += crossings[index];
        let listed = Bytes::of(statement.comment.as_deref()).map(|bytes| bytes.first_word);
        let is_padding = |kind: &Kind| match kind {
            Kind::Inst(inst) if inst.instruction.op == Op::s_nop && inst.instruction.args[0] == Arg::Imm(0) => {
                Some(nop)
            }
            Kind::Word(0) => Some(0),
            _ => listed.filter(|&word| word != nop && module.target.is_padding(word)),
        };
        if matches!(statement.kind, Kind::Section(_)) {
            is_reached = false;
        } else if is_code(&statement.kind) {
            let is_local = |label: &Symbol| {
                label
                    .name()
                    .strip_prefix('L')
                    .is_some_and(|rest| rest.starts_with(|first: char| first.is_ascii_digit()))
            };
            if let Some(label) = headings.get(&index).filter(|label| !is_reached && passing == 0 && !is_local(label)) {
                functions.insert(index);
                labeller.additions.0.push((0, Kind::Attribute(label.clone(), Attribute::Function)));
            }
            match is_padding(&statement.kind)
                .filter(|_| !is_reached && !functions.is_empty() && !labeller.labels.contains_key(&index))
            {
                Some(word) => statement.kind = Kind::Fill { count: 1, width: 4, value: word.into() },
                None => is_reached = !statement.inst().is_some_and(|inst| ends_path(inst.instruction.op)),
            }
        }
    }
    name_pc_relative(module, &mut labeller, &functions);
    labeller.additions.apply(module);
}

/// Addresses start again in each section of a relocatable object, and in each file.
fn listed_addresses(module: &Module) -> Vec<Option<Address>> {
    let (mut stretch, mut next) = (0, 0_u64);
    let address = |statement: &Statement| {
        if !is_code(&statement.kind) {
            return None;
        }
        let own = Bytes::of(statement.comment.as_deref()).map_or(next, |bytes| bytes.address);
        stretch += u32::from(own < next);
        next = own.saturating_add(statement.inst().map_or(WORD_BYTES, |inst| inst.size(module.target).into()));
        Some((stretch, own))
    };
    module.statements.iter().map(address).collect()
}

/// Gives calls and long branches their destinations.
fn name_pc_relative(module: &mut Module, labeller: &mut Labeller, functions: &FxHashSet<usize>) {
    let code: Vec<usize> =
        (0..module.statements.len()).filter(|&index| is_code(&module.statements[index].kind)).collect();
    for (position, &first) in code.iter().enumerate() {
        let Some(found) = PcRelative::at(code[position..].iter().map(|&index| module.statements[index].inst())) else {
            continue;
        };
        // In a relocatable object a distance is zero until it is linked.
        let destination = labeller.statement_from(first, found.distance.wrapping_add(WORD_BYTES as i64));
        let Some(destination) = destination.filter(|_| found.distance != 0) else { continue };
        let (pc, label) = (code[position + 1], labeller.label(destination));
        for (is_high, addition) in [false, true].into_iter().zip(found.additions.map(|later| code[position + later])) {
            let [from, to] = [pc, addition].map(|index| labeller.addresses[index].map_or(0, |(_, address)| address));
            let expr = if functions.contains(&destination) {
                let bias = to.wrapping_sub(from).wrapping_add(WORD_BYTES) as i64;
                PcRelative::relocated(label.clone(), RelocationKind::Relative, is_high, bias)
            } else {
                PcRelative::between(labeller.label(pc), label.clone(), is_high)
            };
            if let Kind::Inst(inst) = &mut module.statements[addition].kind {
                inst.relocate_literal(expr);
            }
        }
    }
}

/// Makes a function of the instructions that are in none. Where it was cut out of something larger, its branches to
/// missing labels lead past its end, and the files of its `.loc`s get the names that their comments give.
pub fn complete_fragment(module: &mut Module) {
    let functions = module.functions();
    let end = functions.first().map_or(module.statements.len(), |function| function.statements.start);
    let first = module.statements[..end].iter().position(|statement| statement.inst().is_some());
    // A file with descriptors can be run, so what its functions lack must stay missing.
    let cut_end = if module.descriptors().next().is_some() { end } else { module.statements.len() };
    let cut = &module.statements[..cut_end];
    let Some(last) = cut.iter().rposition(|statement| is_code(&statement.kind)) else { return };

    let mut additions = Additions::default();
    let mut defined = FxHashSet::default();
    for kind in module.kinds() {
        if let Kind::Label(symbol) | Kind::Set(symbol, _) = kind {
            defined.insert(symbol);
        }
    }
    let mut targets = FxHashSet::default();
    for target in cut.iter().filter_map(|statement| statement.inst()?.target()) {
        if targets.insert(target) && !defined.contains(target) {
            additions.0.push((last + 1, Kind::Label(target.clone())));
        }
    }
    if let Some(first) = first {
        let is_label = |statement: &Statement| matches!(statement.kind, Kind::Label(_) | Kind::Loc(_));
        let section = cut[..first]
            .iter()
            .rposition(|statement| matches!(statement.kind, Kind::Section(_)))
            .map_or(0, |at| at + 1);
        let start = section + cut[section..first].iter().position(is_label).unwrap_or(first - section);
        let name = match &cut[start].kind {
            Kind::Label(label) if !label.name().starts_with(".L") && !targets.contains(label) => label.clone(),
            _ => {
                let mut name = String::from(FRAGMENT);
                while defined.contains(&Symbol::from(&*name)) {
                    name.push('_');
                }
                additions.0.push((start, Kind::Label(name.as_str().into())));
                name.as_str().into()
            }
        };
        additions.0.insert(0, (start, Kind::Attribute(name, Attribute::Function)));
    }

    let mut files: FxHashSet<u32> = module.source_files().map(|file| file.number).collect();
    for statement in cut {
        if let Kind::Loc(loc) = statement.kind
            && let Some((path, _)) = statement.comment.as_deref().and_then(listing::source_position)
            && files.insert(loc.file)
        {
            additions.0.push((0, Kind::File(Box::new(SourceFile::new(loc.file, "", path)))));
        }
    }
    additions.apply(module);
}
