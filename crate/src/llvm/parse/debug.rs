//! Debug information: the source line of each instruction, and the variable that each value holds.
//!
//! Optimisers lose track of aggregates. On this target they drop every record of an array that they turn into
//! registers, and the accumulators of a loop are just that. Such a variable is found again by elimination: if the
//! nameless phis of one type in a block have together exactly the size and the kind of numbers of one lost variable
//! that was declared before that block, and of no other, they hold it.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::lexer::{self, Kind, Token};
use super::metadata::Node;
use super::{Parsed, Parser};
use crate::ir::{SourceFile, SourcePlace};
use crate::limits;
use crate::llvm::{Extent, Op, OriginId, SourceMember, SourceType, Type, Value, VariablePart, VariablePartId};

/// No register holds an element of a longer array, so its dimensions need not be told apart.
const MOST_DIMENSIONS: usize = 8;

#[derive(Default)]
pub struct DebugInfo {
    pub locations: Vec<(OriginId, Node)>,
    /// Functions by their index, with their `DISubprogram`.
    pub subprograms: Vec<(usize, Node)>,
    records: Vec<Record>,
    places: FxHashMap<Node, SourcePlace>,
    /// The file of each scope that has been asked for.
    files: FxHashMap<Node, u16>,
    types: FxHashMap<Node, Option<Rc<SourceType>>>,
}

/// A `#dbg_value` or one of its kin.
struct Record {
    function: usize,
    variable: Node,
    holder: Holder,
    extent: Extent,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Holder {
    Value(OriginId),
    /// The optimiser gave up on the variable here.
    Lost,
    /// A constant, or an expression of which the variable is only the result.
    Other,
}

/// A variable of which debug information does not say where it is.
struct LostVariable {
    part: VariablePart,
    ty: Rc<SourceType>,
    line: u32,
}

fn number(token: Option<Token>) -> Option<u32> {
    token?.text.parse().ok()
}

fn reference(token: Option<Token>) -> Option<Node> {
    number(token.filter(|token| token.kind == Kind::Metadata)).map(Node::Numbered)
}

/// The part of its variable that an expression describes. `None` if it computes something from its operand.
fn extent_of(expression: &[Token]) -> Option<Extent> {
    let words: Vec<&str> =
        expression.iter().filter(|token| !matches!(token.kind, Kind::Mark(_))).map(|token| token.text).collect();
    let (mut rest, mut extent) = (&words[..], Extent::Whole);
    loop {
        rest = match rest {
            [] => return Some(extent),
            // The first names an address space, and the second is how ROCm's compiler spells the plain operand.
            ["DW_OP_constu", _, "DW_OP_swap", "DW_OP_xderef", rest @ ..] | ["DIOpArg", "0", _, rest @ ..] => rest,
            ["DIOpDeref", _, rest @ ..] | ["addrspace", _, rest @ ..] => rest,
            ["DW_OP_LLVM_fragment" | "DIOpFragment", offset, size, rest @ ..] => {
                let (offset, size): (u32, u32) = (offset.parse().ok()?, size.parse().ok()?);
                extent = Extent::Bits(offset..offset.checked_add(size).filter(|_| size > 0)?);
                rest
            }
            _ => return None,
        };
    }
}

impl<'a> Parser<'a> {
    /// Reads the arguments of `#dbg_value` or `llvm.dbg.value` and their kin: a value, a variable and an expression.
    pub(super) fn debug_record(&mut self, name: &str) -> Parsed<()> {
        let start = self.token.span.start;
        self.skip_group()?;
        let tokens: Vec<Token> = self.tokens_of_node(start).collect();
        let Some(at) = tokens.iter().position(|&token| reference(Some(token)).is_some()) else { return Ok(()) };
        let (operand, variable) = (&tokens[..at], reference(Some(tokens[at])).expect("it was just found"));
        let opening = tokens[at..].iter().position(|token| token.text == "DIExpression");
        let expression: Vec<Token> =
            opening.map_or(Vec::new(), |opening| self.tokens_of_node(tokens[at + opening].span.end).collect());
        let extent = extent_of(&expression).filter(|_| operand.iter().all(|token| token.kind != Kind::Metadata));

        let local = operand.iter().rfind(|token| token.kind == Kind::Local);
        let holder = match local.and_then(|token| self.body.lookup(token.text)).map(|value| &self.function[value]) {
            // A declaration gives an address, and only a stack slot's content can become values.
            Some(inst) if extent.is_some() && name.ends_with("declare") == matches!(inst.op, Op::SlotAddress(_)) => {
                Holder::Value(inst.origin)
            }
            None if operand.iter().any(|token| matches!(token.text, "poison" | "undef")) => Holder::Lost,
            _ => Holder::Other,
        };
        let (function, extent) = (self.module.functions.len(), extent.unwrap_or(Extent::Unknown));
        self.debug.records.push(Record { function, variable, holder, extent });
        Ok(())
    }

    pub(super) fn resolve_debug_info(&mut self) {
        for (origin, location) in std::mem::take(&mut self.debug.locations) {
            self.module.origins[origin.index()].place = self.place(location, 0);
        }
        let subprograms: FxHashMap<usize, Node> = std::mem::take(&mut self.debug.subprograms).into_iter().collect();
        for index in 0..self.module.functions.len() {
            let Some(&subprogram) = subprograms.get(&index) else { continue };
            let place = self.declared_at(subprogram);
            let function = &mut self.module.functions[index];
            function.place = place;
            for argument in function.values.iter().take(function.params.len()) {
                self.module.origins[argument.origin.index()].place = place;
            }
        }
        for records in std::mem::take(&mut self.debug.records).chunk_by(|a, b| a.function == b.function) {
            records.iter().for_each(|record| self.resolve_record(record));
            let function = records[0].function;
            let lost = self.lost_variables(records, subprograms.get(&function).copied());
            if !lost.is_empty() {
                self.find_lost_variables(function, &lost);
            }
        }
    }

    /// The first variable that a value is given to names it. Those of code that was inlined from another file, such
    /// as a header's parameters, mean nothing to the kernel's author.
    fn resolve_record(&mut self, record: &Record) {
        let Holder::Value(origin) = record.holder else { return };
        let known = self.module.origins[origin.index()];
        if origin.0 == 0 || known.variable.is_some() {
            return;
        }
        let own = self.module.functions[record.function].place;
        if own.is_known() && self.file_of(record.variable).is_some_and(|file| file != own.file) {
            return;
        }
        if let Some(part) = self.variable_part(record.variable, record.extent.clone()) {
            self.name_value(origin, part);
        }
    }

    pub(super) fn name_value(&mut self, origin: OriginId, part: VariablePart) {
        self.module.origins[origin.index()].variable = Some(VariablePartId(self.module.variables.len() as u32));
        self.module.variables.push(part);
    }

    fn variable_part(&mut self, variable: Node, extent: Extent) -> Option<VariablePart> {
        let [name, ty] = self.node_fields(variable, ["name", "type"]);
        let name = lexer::unescape_text(name.filter(|name| name.kind == Kind::String)?.text);
        Some(VariablePart { name, ty: reference(ty).and_then(|ty| self.source_type(ty, 0)), extent })
    }

    /// The aggregates of a function, and of those that were inlined into it, that its records do not follow.
    fn lost_variables(&mut self, records: &[Record], own: Option<Node>) -> Vec<LostVariable> {
        let held_by = |wanted: fn(Holder) -> bool| -> FxHashSet<Node> {
            records.iter().filter(|record| wanted(record.holder)).map(|record| record.variable).collect()
        };
        let (held, dropped) =
            (held_by(|holder| matches!(holder, Holder::Value(_))), held_by(|holder| holder == Holder::Lost));
        let subprograms: FxHashSet<Node> =
            held_by(|_| true).into_iter().filter_map(|variable| self.subprogram_of(variable)).chain(own).collect();
        let mut lost = Vec::new();
        for subprogram in subprograms {
            let [list] = self.node_fields(subprogram, ["retainedNodes"]);
            for variable in self.references_in(reference(list)) {
                if (dropped.contains(&variable) || !held.contains(&variable))
                    && let Some(part) = self.variable_part(variable, Extent::Whole)
                    && let Some(ty) = part.ty.clone().filter(|ty| !matches!(**ty, SourceType::Scalar { .. }))
                {
                    lost.push(LostVariable { part, ty, line: self.declared_at(variable).line });
                }
            }
        }
        lost
    }

    fn find_lost_variables(&mut self, index: usize, lost: &[LostVariable]) {
        let (module, function) = (&self.module, &self.module.functions[index]);
        let mut found = Vec::new();
        for block in &function.blocks {
            let origin = |value: &Value| module.origin(&function[*value]);
            let lines = block.insts.iter().map(|value| origin(value).place.line).filter(|&line| line > 0);
            let Some(first_line) = lines.min() else { continue };
            let mut nameless: FxHashMap<Type, Vec<OriginId>> = FxHashMap::default();
            for phi in block.insts.iter().take_while(|&&value| function[value].is_phi()) {
                if origin(phi).variable.is_none() && !module.types.is_aggregate(function[*phi].ty) {
                    nameless.entry(function[*phi].ty).or_default().push(function[*phi].origin);
                }
            }
            for (ty, phis) in nameless {
                let bits = u64::from(module.types.bits(ty)) * phis.len() as u64;
                let has_floats = module.types.element(ty).is_float();
                // Integer phis are also the optimiser's own counters and offsets, which could add up by chance.
                let is_telling = has_floats || module.types.lanes(ty).is_some();
                let mut fitting = lost.iter().filter(|each| {
                    u64::from(each.ty.bits()) == bits && each.ty.has_floats() == has_floats && each.line <= first_line
                });
                if let (true, Some(only), None) = (is_telling, fitting.next(), fitting.next()) {
                    let extent = if phis.len() == 1 { Extent::Whole } else { Extent::Unknown };
                    found.extend(phis.into_iter().map(|phi| (phi, extent.clone(), only)));
                }
            }
        }
        for (phi, extent, variable) in found {
            self.name_value(phi, VariablePart { extent, ..variable.part.clone() });
        }
    }

    fn references_in(&self, list: Option<Node>) -> Vec<Node> {
        let entries = list.map_or(Vec::new(), |list| self.operands_of(list, Kind::Metadata));
        entries.into_iter().filter_map(|token| reference(Some(token))).collect()
    }

    fn subprogram_of(&self, mut node: Node) -> Option<Node> {
        for _ in 0..limits::NESTING {
            let [scope, flags] = self.node_fields(node, ["scope", "spFlags"]);
            if flags.is_some() {
                return Some(node);
            }
            node = reference(scope)?;
        }
        None
    }

    fn source_type(&mut self, id: Node, depth: usize) -> Option<Rc<SourceType>> {
        if let Some(known) = self.debug.types.get(&id) {
            return known.clone();
        }
        let ty = if depth < limits::NESTING { self.read_source_type(id, depth + 1) } else { None };
        let ty = ty.filter(|ty| ty.bits() > 0);
        self.debug.types.insert(id, ty.clone());
        ty
    }

    fn read_source_type(&mut self, id: Node, depth: usize) -> Option<Rc<SourceType>> {
        let [tag, base, size, elements, encoding] =
            self.node_fields(id, ["tag", "baseType", "size", "elements", "encoding"]);
        let elements = self.references_in(reference(elements));
        match tag.map_or("", |tag| tag.text) {
            "DW_TAG_array_type" => {
                let mut ty = self.source_type(reference(base)?, depth)?;
                for &subrange in elements.iter().take(MOST_DIMENSIONS).rev() {
                    let [count] = self.node_fields(subrange, ["count"]);
                    let count = number(count.filter(|count| count.kind == Kind::Number))?;
                    ty = Rc::new(SourceType::Array { element: ty, count });
                }
                Some(ty)
            }
            "DW_TAG_structure_type" | "DW_TAG_class_type" | "DW_TAG_union_type" => {
                let members = elements.into_iter().filter_map(|member| self.source_member(member, depth)).collect();
                Some(Rc::new(SourceType::Record { bits: number(size)?, members }))
            }
            // A typedef or a qualifier.
            _ if size.is_none() => self.source_type(reference(base)?, depth),
            _ => {
                let is_float = encoding.is_some_and(|encoding| encoding.text == "DW_ATE_float");
                Some(Rc::new(SourceType::Scalar { bits: number(size)?, is_float }))
            }
        }
    }

    fn source_member(&mut self, id: Node, depth: usize) -> Option<SourceMember> {
        let [tag, name, base, size, offset] = self.node_fields(id, ["tag", "name", "baseType", "size", "offset"]);
        // A static member has no size.
        let is_stored = tag?.text == "DW_TAG_inheritance" || (tag?.text == "DW_TAG_member" && size.is_some());
        let ty = self.source_type(reference(base).filter(|_| is_stored)?, depth)?;
        let name = name.map_or(String::new(), |name| lexer::unescape_text(name.text));
        Some(SourceMember { name, offset: number(offset).unwrap_or(0), ty })
    }

    /// Of a function or a variable.
    fn declared_at(&mut self, id: Node) -> SourcePlace {
        let [line] = self.node_fields(id, ["line"]);
        let place = |(line, file)| SourcePlace { file, line, column: 0 };
        number(line).zip(self.file_of(id)).map_or(SourcePlace::default(), place)
    }

    /// Code that was inlined from another file is put at its call, which is what the author of the kernel wrote.
    fn place(&mut self, id: Node, depth: usize) -> SourcePlace {
        if let Some(&place) = self.debug.places.get(&id) {
            return place;
        }
        let [line, column, scope, caller] = self.node_fields(id, ["line", "column", "scope", "inlinedAt"]);
        let mut place = SourcePlace::default();
        if let (Some(line), Some(file)) = (number(line), reference(scope).and_then(|scope| self.file_of(scope))) {
            place = SourcePlace { line, column: number(column).unwrap_or(0).min(0xffff) as u16, file };
        }
        if let Some(caller) = reference(caller).filter(|_| depth < limits::NESTING) {
            let caller = self.place(caller, depth + 1);
            place = if caller.file == place.file && place.is_known() { place } else { caller };
        }
        self.debug.places.insert(id, place);
        place
    }

    fn file_of(&mut self, scope: Node) -> Option<u16> {
        if let Some(&file) = self.debug.files.get(&scope) {
            return Some(file);
        }
        let [file] = self.node_fields(scope, ["file"]);
        let [name, directory] = self.node_fields(reference(file)?, ["filename", "directory"]);
        let name = lexer::unescape_text(name?.text);
        let is_absolute = name.starts_with('/');
        let directory = directory.filter(|_| !is_absolute).map_or(String::new(), |dir| lexer::unescape_text(dir.text));
        let (wanted, files) = (SourceFile { directory, name }, &mut self.module.files);
        let file = u16::try_from(files.iter().position(|known| *known == wanted).unwrap_or(files.len())).ok()?;
        if usize::from(file) == files.len() {
            files.push(wanted);
        }
        self.debug.files.insert(scope, file);
        Some(file)
    }
}
