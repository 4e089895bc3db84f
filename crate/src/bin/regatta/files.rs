//! Reading inputs.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use regatta::limits;

use crate::failure::Failure;

/// Enough to tell what kind of file it is.
const FIRST_BYTES: u64 = 64;

pub struct Source {
    /// As messages show it.
    pub name: String,
    pub text: String,
    /// What clang made this text of. Messages point there.
    pub compiled_from: Option<Box<Source>>,
}

pub struct Binary {
    /// As messages show it.
    pub name: String,
    pub bytes: Vec<u8>,
}

pub enum Input {
    Text(Source),
    Binary(Binary),
}

pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// Binary files get through, so that the parser can say what they are.
pub fn read(path: &Path) -> Result<Source, Failure> {
    Ok(match read_input(path)? {
        Input::Text(source) => source,
        Input::Binary(Binary { name, bytes }) => Source::new(name, bytes),
    })
}

pub fn read_input(path: &Path) -> Result<Input, Failure> {
    let Binary { name, bytes } = read_binary(path)?;
    let is_binary = regatta::mc::is_binary(&bytes);
    Ok(if is_binary { Input::Binary(Binary { name, bytes }) } else { Input::Text(Source::new(name, bytes)) })
}

pub fn read_binary(path: &Path) -> Result<Binary, Failure> {
    let name = if is_standard_stream(path) { "<stdin>".into() } else { path.display().to_string() };
    let bytes =
        read_bytes(path).map_err(|error| Failure::plain(&format!("cannot read {name}: {error}"), "check the path"))?;
    if bytes.len() as u64 > limit(&bytes) {
        let message = format!("{name} is larger than the limit of {} MiB", limit(&bytes) >> 20);
        return Err(Failure::plain(&message, "split it, for instance with llvm-extract"));
    }
    Ok(Binary { name, bytes })
}

impl Source {
    /// The name of what the user gave.
    pub fn file_name(&self) -> &str {
        &self.compiled_from.as_deref().unwrap_or(self).name
    }

    pub fn new(name: String, bytes: Vec<u8>) -> Self {
        let text = String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into());
        Self { name, text, compiled_from: None }
    }
}

fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let (mut input, size): (Box<dyn Read>, u64) = if is_standard_stream(path) {
        (Box::new(io::stdin()), 0)
    } else {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        (Box::new(file), size)
    };
    let mut bytes = Vec::new();
    input.by_ref().take(FIRST_BYTES).read_to_end(&mut bytes)?;
    let limit = limit(&bytes);
    bytes.try_reserve(size.min(limit) as usize + 1)?;
    input.take(limit + 1 - bytes.len() as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// For a file that starts so. An endless stream of zeros is no library.
fn limit(bytes: &[u8]) -> u64 {
    let may_be_library = regatta::mc::is_binary(bytes) && bytes.first() != Some(&0);
    if may_be_library { limits::BINARY_BYTES } else { limits::TEXT_BYTES as u64 }
}
