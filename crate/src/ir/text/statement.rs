//! The syntax of one line of a function's body. Every piece of text is a slice of the source, and so knows its place.

use std::ops::Range;

use super::directives::parse_symbol;
use super::names::{is_name, is_name_char};
use super::shapes::Shape;
use crate::diagnostic::{Diagnostic, Span, nearest_name};
use crate::ir::{ExecMode, LdsSets, Relocation};
use crate::target::syntax::{parse_modifiers, parse_register, parse_source, parse_system_register, split_operands};
use crate::target::{Modifiers, Op, RegRange, SourceModifiers, Target};

/// The whole input, and the GPU that it is read for.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub text: &'a str,
    pub target: &'static Target,
}

impl Source<'_> {
    /// Of a slice of the input. Other text has no place.
    pub fn span(self, text: &str) -> Span {
        let start = (text.as_ptr() as usize).wrapping_sub(self.text.as_ptr() as usize);
        if start <= self.text.len() { Span::new(start, start + text.len()) } else { Span::default() }
    }

    pub fn error(self, text: &str, message: impl Into<String>, remedy: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.span(text), message, remedy)
    }
}

/// `%name[1:2]:v4`, or `undef` or `_`.
pub struct Piece<'a> {
    pub text: &'a str,
    /// Without the `%`.
    pub name: Option<&'a str>,
    pub units: Option<Range<usize>>,
    pub shape: Option<Shape>,
}

pub enum Form<'a> {
    Values(Vec<Piece<'a>>),
    Physical(RegRange),
    Symbol(String, Relocation),
    Off,
    /// A constant or a variable's name; its place decides.
    Word(&'a str),
}

/// An operand as it was written.
pub struct Written<'a> {
    pub text: &'a str,
    pub form: Form<'a>,
    pub fixed: Option<RegRange>,
    pub modifiers: SourceModifiers,
    pub tied: Option<u8>,
    pub early_clobber: bool,
}

impl<'a> Written<'a> {
    pub fn pieces(&self) -> &[Piece<'a>] {
        if let Form::Values(pieces) = &self.form { pieces } else { &[] }
    }
}

/// What stands after an instruction, each behind a `!`.
#[derive(Clone, Copy, Default)]
pub struct Marks {
    pub ordered: bool,
    pub invariant: bool,
    pub mask: bool,
    pub exec_mode: ExecMode,
    pub lds_sets: LdsSets,
}

pub enum Action<'a> {
    Label(Label<'a>),
    Inst {
        op: Op,
        modifiers: Modifiers,
        marks: Marks,
    },
    /// A label for each source.
    Phi(Vec<&'a str>),
    /// The condition, if any, is the only source.
    Branch {
        targets: Vec<&'a str>,
        lanes: Option<Vec<&'a str>>,
    },
    End,
}

pub struct Statement<'a> {
    pub text: &'a str,
    pub defs: Vec<Written<'a>>,
    pub action: Action<'a>,
    pub uses: Vec<Written<'a>>,
}

impl Statement<'_> {
    pub fn op(&self) -> Option<Op> {
        if let Action::Inst { op, .. } = self.action { Some(op) } else { None }
    }
}

/// The first word, and the rest. The quick scan of ASCII nearly always finds the word's end.
pub fn split_word(text: &str) -> (&str, &str) {
    let plain = text.bytes().take_while(u8::is_ascii_graphic).count();
    let (word, rest) = text.split_at(text[plain..].find(char::is_whitespace).map_or(text.len(), |more| plain + more));
    (word, rest.trim_start())
}

/// The items of a list with commas.
pub fn split_list(text: &str) -> Vec<&str> {
    match split_operands(text) {
        (items, "") => items,
        (mut items, rest) => {
            let start = items.pop().unwrap_or(rest).as_ptr() as usize - text.as_ptr() as usize;
            items.push(text[start..].trim_end());
            items
        }
    }
}

#[derive(Clone, Copy)]
pub struct Label<'a> {
    pub name: &'a str,
    /// It starts a mask block.
    pub is_mask: bool,
}

/// The label that starts a line, and the rest of the line.
pub fn split_label(line: &str) -> Option<(Label<'_>, &str)> {
    if line.starts_with('%') {
        return None;
    }
    let (is_mask, line) = match split_word(line) {
        ("mask", rest) => (true, rest),
        _ => (false, line),
    };
    let (name, rest) = line.split_once(':')?;
    is_name(name).then_some((Label { name, is_mask }, rest.trim_start()))
}

/// The results, and the rest of the line.
pub fn split_results(line: &str) -> (Option<&str>, &str) {
    match line.split_once('=').filter(|(results, _)| !results.contains('"')) {
        Some((results, rest)) => (Some(results), rest.trim_start()),
        None => (None, line),
    }
}

/// By the GPU's own name, by the row's, or else by any other GPU's, so that one text serves them all. An encoding suffix,
/// as pasted assembly has it, is ignored.
pub fn find_op(target: &Target, name: &str) -> Option<Op> {
    let row = Op::from_name(name).filter(|&op| op != Op::v_dual);
    if row.is_some_and(|op| target.has(op)) {
        return row;
    }
    let bare =
        || ["_e64_dpp", "_e32", "_e64", "_dpp", "_sdwa"].into_iter().find_map(|suffix| name.strip_suffix(suffix));
    let elsewhere = || Target::all().iter().find_map(|other| other.op_with_name(name));
    target.op_with_name(name).or(row).or_else(|| find_op(target, bare()?)).or_else(elsewhere)
}

impl<'a> Source<'a> {
    /// Adds a line's label and its statement, if it has them.
    pub fn statements(self, mut line: &'a str, statements: &mut Vec<Statement<'a>>) -> Result<(), Diagnostic> {
        if let Some((label, rest)) = split_label(line) {
            statements.push(Statement { text: label.name, defs: vec![], action: Action::Label(label), uses: vec![] });
            line = rest;
        }
        if !line.is_empty() {
            statements.push(self.statement(line)?);
        }
        Ok(())
    }

    fn statement(self, text: &'a str) -> Result<Statement<'a>, Diagnostic> {
        let (results, rest) = split_results(text);
        let mut defs = self.operands(&results.map(split_list).unwrap_or_default())?;
        let (word, rest) = split_word(rest);
        let (action, mut uses) = match word {
            "br" | "end" | "s_endpgm" if results.is_some() => {
                return Err(self.error(text, format!("`{word}` has no result"), "remove what stands before it"));
            }
            "br" => self.branch(text, rest)?,
            "end" | "s_endpgm" if rest.is_empty() => (Action::End, vec![]),
            "phi" => self.phi(rest)?,
            _ => {
                let op = find_op(self.target, word).ok_or_else(|| {
                    let target = self.target;
                    let ops = Op::ALL.iter().filter(|&&op| target.has(op) && op != Op::v_dual);
                    let names = ops.map(|&op| target.name_of(op));
                    let remedy = match nearest_name(word, names.chain(["br", "phi", "end"])) {
                        Some(nearest) => format!("did you mean `{nearest}`?"),
                        None => {
                            format!("write a {target} mnemonic such as `v_add_f32`, or `phi`, `br`, `call` or `ret`")
                        }
                    };
                    self.error(if word.is_empty() { text } else { word }, format!("unknown opcode `{word}`"), remedy)
                })?;
                let (rest, marks) = split_marks(rest);
                let (operands, modifiers) = split_operands(rest);
                let modifiers = parse_modifiers(self.target, modifiers, op)
                    .map_err(|problem| self.error(modifiers, problem, "spell modifiers as the assembler does"))?;
                (Action::Inst { op, modifiers, marks }, self.operands(&operands)?)
            }
        };
        // As in assembly, the results may also follow the opcode.
        if let (None, Action::Inst { op, .. }) = (results, &action)
            && uses.len() >= op.info().defs.len() + op.info().uses.len()
        {
            defs = uses.drain(..op.info().defs.len()).collect();
        }
        Ok(Statement { text, defs, action, uses })
    }

    fn branch(self, line: &'a str, text: &'a str) -> Result<(Action<'a>, Vec<Written<'a>>), Diagnostic> {
        let (wave, lanes) = text.split_once("->").map_or((text, None), |(wave, lanes)| (wave, Some(split_list(lanes))));
        let mut targets = split_list(wave);
        if !(1..=3).contains(&targets.len()) || lanes.as_ref().is_some_and(|lanes| !(1..=2).contains(&lanes.len())) {
            let remedy = "write `br label`, `br %mask, yes, no` or `br scc, yes, no`";
            return Err(self.error(line, "a branch goes to one or two labels", remedy));
        }
        let condition = if targets.len() > 1 { vec![self.operand(targets.remove(0))?] } else { vec![] };
        Ok((Action::Branch { targets, lanes }, condition))
    }

    fn phi(self, text: &'a str) -> Result<(Action<'a>, Vec<Written<'a>>), Diagnostic> {
        let (mut labels, mut inputs) = (Vec::new(), Vec::new());
        for item in split_list(text) {
            let pair = item.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')?.rsplit_once(','));
            let (value, label) = pair
                .ok_or_else(|| self.error(item, "this is not a phi's input", "write `phi [%a, label], [%b, label]`"))?;
            inputs.push(self.operand(value.trim())?);
            labels.push(label.trim());
        }
        Ok((Action::Phi(labels), inputs))
    }

    fn operands(self, texts: &[&'a str]) -> Result<Vec<Written<'a>>, Diagnostic> {
        let mut operands = Vec::with_capacity(texts.len());
        for text in texts {
            operands.push(self.operand(text)?);
        }
        Ok(operands)
    }

    fn operand(self, text: &'a str) -> Result<Written<'a>, Diagnostic> {
        // Most are a bare name.
        if let Some(name) = text.strip_prefix('%').filter(|name| is_name(name)) {
            let form = Form::Values(vec![Piece { text, name: Some(name), units: None, shape: None }]);
            let modifiers = SourceModifiers::empty();
            return Ok(Written { text, form, fixed: None, modifiers, tied: None, early_clobber: false });
        }
        let (rest, early_clobber) = text.strip_suffix('!').map_or((text, false), |rest| (rest, true));
        let tie = rest.rsplit_once('^').and_then(|(rest, def)| Some((rest, def.parse().ok()?)));
        let (rest, tied) = tie.map_or((rest, None), |(rest, def)| (rest, Some(def)));
        let (rest, modifiers) = parse_source(rest);
        let (core, after) = rest.split_once('@').map_or((rest, None), |(core, after)| (core, Some(after)));
        let mut written = Written { text, form: Form::Word(rest), fixed: None, modifiers, tied, early_clobber };
        if core.starts_with(['%', '{']) || matches!(core, "undef" | "_") {
            written.form = Form::Values(match core.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) {
                Some(list) => list.split(',').map(|item| self.piece(item.trim())).collect::<Result<_, _>>()?,
                None => vec![self.piece(core)?],
            });
            let no_register =
                |name| self.error(text, format!("`{name}` is not a register"), "write `@v3` or `@s[4:5]`");
            written.fixed = after.map(|name| parse_register(name).ok_or_else(|| no_register(name))).transpose()?;
        } else if let ("" | "got", Some(name)) = (core, after) {
            let relocation = if core.is_empty() { Relocation::Address } else { Relocation::GotEntry };
            written.form = Form::Symbol(parse_symbol(self, name)?, relocation);
        } else if rest == "off" || rest == "null" {
            written.form = Form::Off;
        } else if rest == "vcc" || rest == "exec" {
            // As much of it as a lane mask takes, so that one text serves both sizes of wave.
            written.form = Form::Physical(if rest == "vcc" { self.target.vcc() } else { self.target.exec() });
        } else if let Some(regs) = parse_register(rest) {
            written.form = Form::Physical(regs);
        } else if let Some(regs) = parse_system_register(rest).filter(|&regs| !self.target.reserves(regs)) {
            written.form = Form::Physical(regs);
        }
        Ok(written)
    }

    pub fn piece(self, text: &'a str) -> Result<Piece<'a>, Diagnostic> {
        read_piece(text).ok_or_else(|| {
            let remedy = "write `%x`, `%x[1]`, `%x[0:1]`, `{%a, %b}` or `undef`, with commas between operands; \
                a result may add a shape, as in `%x:v2`, `%x:s` or `%x:mask`";
            self.error(text, format!("`{text}` is not a value"), remedy)
        })
    }
}

/// The line without its marks, and those.
fn split_marks(mut line: &str) -> (&str, Marks) {
    let mut marks = Marks::default();
    while let Some((before, mark)) = line.rsplit_once('!') {
        match mark {
            "ordered" => marks.ordered = true,
            "invariant" => marks.invariant = true,
            "mask" => marks.mask = true,
            "whole_quads" => marks.exec_mode = ExecMode::WholeQuads,
            "whole_wave" => marks.exec_mode = ExecMode::WholeWave,
            "async" => marks.lds_sets = LdsSets::ASYNC,
            _ if let Some(set) = mark.strip_prefix("lds_set").and_then(|set| set.parse::<u8>().ok())
                && set < LdsSets::COUNT =>
            {
                marks.lds_sets.0 |= 1 << set
            }
            _ => break,
        }
        line = before.trim_end();
    }
    (line, marks)
}

fn read_piece(text: &str) -> Option<Piece<'_>> {
    if matches!(text, "undef" | "_") {
        return Some(Piece { text, name: None, units: None, shape: None });
    }
    let rest = text.strip_prefix('%')?;
    let (name, mut rest) = rest.split_at(rest.find(|c| !is_name_char(c)).unwrap_or(rest.len()));
    let mut units = None;
    if let Some(inside) = rest.strip_prefix('[') {
        let (range, after) = inside.split_once(']')?;
        let (first, last) = range.split_once(':').unwrap_or((range, range));
        let (first, last): (u8, u8) = (first.trim().parse().ok()?, last.trim().parse().ok()?);
        if first > last {
            return None;
        }
        units = Some(first.into()..usize::from(last) + 1);
        rest = after;
    }
    let shape = if rest.is_empty() { None } else { Some(Shape::parse(rest.strip_prefix(':')?.trim_start())?) };
    (!name.is_empty()).then_some(Piece { text, name: Some(name), units, shape })
}
