//! Which texts are machine code, and which part of a text is.

use std::ops::Range;

use super::Parsed;
use super::listing;
use crate::diagnostic::{Diagnostic, Span};
use crate::target::{Target, syntax};

/// `hipcc -S` writes the host's assembly and each GPU's into one file, between comments.
const BUNDLE_START: &str = "# __CLANG_OFFLOAD_BUNDLE____START__";
const BUNDLE_END: &str = "# __CLANG_OFFLOAD_BUNDLE____END__";

/// Whether a text is assembly, a listing or a piece of either, as opposed to IR or source. The first line that is
/// plainly one or the other decides.
pub fn is_assembly(text: &str) -> bool {
    is_bundle(text) || text.split(['\n', '\r']).find_map(verdict).unwrap_or(false)
}

/// Whether a line is plainly machine code, whatever a paste has put in front of it.
pub fn is_code(line: &str) -> bool {
    verdict(line) == Some(true)
}

/// A text with as many spaces in the place of a terminal's colour codes and a web page's no-break spaces, if it has any.
pub fn without_decoration(text: &str) -> Option<String> {
    if !text.contains(['\x1b', '\u{a0}']) {
        return None;
    }
    let mut pieces = text.split("\x1b[");
    let mut plain = String::from(pieces.next()?);
    for piece in pieces {
        let after_numbers = piece.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == ';');
        let rest = after_numbers.strip_prefix(['m', 'K']).unwrap_or(after_numbers);
        plain.extend([&" ".repeat(2 + piece.len() - rest.len()), rest]);
    }
    Some(plain.replace('\u{a0}', "  "))
}

fn verdict(line: &str) -> Option<bool> {
    let plain = without_decoration(line);
    let line = plain.as_deref().unwrap_or(line);
    let is_prefix =
        |letter: char| letter.is_whitespace() || letter.is_ascii_digit() || ":|)>`│→\u{feff}".contains(letter);
    let line = line.trim_start_matches(is_prefix);
    let line = line.strip_prefix(". ").map_or(line, str::trim_start);
    let code = line[..line.find(';').unwrap_or(line.len())].split("//").next()?.trim_end();
    if listing::is_heading(code) {
        return Some(true);
    }
    let mut words = code.split_whitespace().skip_while(|word| word.ends_with(':'));
    let first = words.next()?;
    let is_ir = first.starts_with(['%', '@', '!'])
        || first == "#include"
        || (matches!(first, "define" | "declare" | "kernel" | "function")
            && code.contains('(')
            && !code.ends_with(['.', ':', '?']));
    if is_ir || (code.contains('{') && !first.starts_with(['#', '/', '*'])) {
        return Some(false);
    }
    let is_directive = [".amdgcn_target", ".amdhsa_", ".amdgpu_metadata"].iter().any(|start| first.starts_with(start));
    // Plain words such as `off` are never instructions, and Regatta IR has values where assembly has registers.
    let is_mnemonic =
        || first.contains('_') && Target::all().iter().any(|gpu| syntax::parse_mnemonic(gpu, first).is_some());
    if is_directive {
        Some(true)
    } else {
        is_mnemonic().then(|| !words.any(|word| word.len() > 1 && word.starts_with('%')))
    }
}

fn is_bundle(text: &str) -> bool {
    text[..text.floor_char_boundary(1024)].contains(BUNDLE_START)
}

/// All of a text, or the part of an offload bundle that is for the wanted GPU, or else for one that Regatta knows.
pub fn device_part(text: &str, wanted: Option<&Target>) -> Parsed<Range<usize>> {
    if !is_bundle(text) {
        return Ok(0..text.len());
    }
    let id_at = |start: usize| text[start + BUNDLE_START.len()..].split_whitespace().next().unwrap_or("");
    let starts: Vec<usize> = text.match_indices(BUNDLE_START).map(|(start, _)| start).collect();
    let known = wanted.map_or_else(|| [&[Target::DEFAULT], Target::all()].concat(), |wanted| vec![wanted]);
    let part_for = |&target: &&Target| starts.iter().find(|&&start| Target::by_id(id_at(start)) == Some(target));
    let Some(&start) = known.iter().find_map(part_for) else {
        let is_for_gpu = |id: &&str| !id.starts_with("host-");
        let held: Vec<&str> =
            starts.iter().map(|&start| id_at(start)).filter(is_for_gpu).map(Target::name_in_id).collect();
        let held = if held.is_empty() { "the host alone".into() } else { held.join(", ") };
        let message = format!("this is an offload bundle that holds assembly for {held}");
        return Err(Diagnostic::error(
            Span::default(),
            message,
            format!("build it with `--offload-arch={}`", known[0]),
        ));
    };
    Ok(start..text[start..].find(BUNDLE_END).map_or(text.len(), |length| start + length))
}
