//! Symbols as their authors wrote them.

use cpp_demangle::{DemangleOptions, Symbol};

use crate::diagnostic::{Diagnostic, Span};

/// A library can have thousands of kernels.
const MOST_LISTED: usize = 8;

/// A C++ symbol as its name and parameters. Any other name stays as it is.
pub fn demangle(name: &str) -> String {
    demangle_with(name, DemangleOptions::new().no_return_type())
}

fn demangle_with(name: &str, options: DemangleOptions) -> String {
    // Without the prefix, a kernel called `f` would be read as the type `float`.
    let symbol = name.starts_with("_Z").then(|| Symbol::new(name).ok()).flatten();
    symbol.and_then(|symbol| symbol.demangle_with_options(&options).ok()).unwrap_or_else(|| name.into())
}

/// The position of the kernel that a user means: by its symbol, by its demangled name, or by that name without its
/// parameters and perhaps without its template arguments. The first of these that fits any kernel must fit just one.
pub fn choose_kernel(wanted: &str, symbols: &[&str]) -> Result<usize, Diagnostic> {
    if let Some(index) = symbols.iter().position(|&symbol| symbol == wanted) {
        return Ok(index);
    }
    // Demanglers disagree about spaces.
    let squeezed = |name: &str| name.split_whitespace().collect::<String>();
    let bare = |symbol: &str| demangle_with(symbol, DemangleOptions::new().no_return_type().no_params());
    let spellings: [&dyn Fn(&str) -> String; 4] =
        [&demangle, &|symbol| demangle_with(symbol, DemangleOptions::new()), &bare, &|symbol| {
            bare(symbol).split('<').next().unwrap_or_default().into()
        }];
    let (name, quoted) = (squeezed(wanted), wanted.escape_debug());
    for spelling in spellings {
        let found: Vec<usize> = (0..symbols.len()).filter(|&at| squeezed(&spelling(symbols[at])) == name).collect();
        match found[..] {
            [] => {}
            [index] => return Ok(index),
            _ => {
                let message = format!("`{quoted}` could mean {} kernels", found.len());
                let candidates: Vec<&str> = found.iter().map(|&at| symbols[at]).collect();
                return Err(Diagnostic::error(Span::default(), message, choices(&candidates)));
            }
        }
    }
    let remedy = if symbols.is_empty() { "the input has none: do not choose one".into() } else { choices(symbols) };
    Err(Diagnostic::error(Span::default(), format!("there is no kernel `{quoted}`"), remedy))
}

fn choices(symbols: &[&str]) -> String {
    let listed: Vec<String> = symbols.iter().take(MOST_LISTED).map(|name| format!("`{}`", demangle(name))).collect();
    let rest = match symbols.len() - listed.len() {
        0 => String::new(),
        more => format!(" and {more} more"),
    };
    format!("choose among {}{rest}", listed.join(", "))
}
