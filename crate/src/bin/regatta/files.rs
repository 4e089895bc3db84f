//! Reading inputs, and writing outputs so that a failure never leaves half a file.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::failure::Failure;

const MAX_INPUT_BYTES: u64 = regatta::limits::TEXT_BYTES as u64;

pub struct Source {
    /// As messages show it.
    pub name: String,
    pub text: String,
}

pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn read(path: &Path) -> Result<Source, Failure> {
    let name = if is_standard_stream(path) { "<stdin>".into() } else { path.display().to_string() };
    let bytes =
        read_bytes(path).map_err(|error| Failure::plain(&format!("cannot read {name}: {error}"), "check the path"))?;
    if bytes.len() as u64 > MAX_INPUT_BYTES {
        let message = format!("{name} is larger than the limit of {} MiB", MAX_INPUT_BYTES >> 20);
        return Err(Failure::plain(&message, "split it, for instance with llvm-extract"));
    }
    // Binary files get through, so that the parser can say what they are.
    let text = String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into());
    Ok(Source { name, text })
}

fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let (input, size): (Box<dyn Read>, u64) = if is_standard_stream(path) {
        (Box::new(io::stdin()), 0)
    } else {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        (Box::new(file), size)
    };
    let mut bytes = Vec::with_capacity(size.min(MAX_INPUT_BYTES) as usize + 1);
    input.take(MAX_INPUT_BYTES + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn print(bytes: &[u8]) -> Result<(), Failure> {
    let mut stdout = io::stdout().lock();
    stdout
        .write_all(bytes)
        .and_then(|()| stdout.flush())
        .map_err(|error| write_failure(Path::new("standard output"), error))
}

fn write_failure(path: &Path, error: io::Error) -> Failure {
    let remedy = match error.kind() {
        ErrorKind::BrokenPipe => return Failure::ClosedPipe,
        ErrorKind::NotFound => "create its folder first",
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => "free some space",
        _ => "choose another path",
    };
    // The error of a temporary file names that file, which would only confuse.
    Failure::plain(&format!("cannot write {}: {}", path.display(), error.kind()), remedy)
}

/// Files that are written beside their places, and then all moved there. Dropping this leaves the old ones untouched.
pub struct Outputs<'a> {
    input: &'a Path,
    staged: Vec<(NamedTempFile, PathBuf)>,
    printed: Vec<u8>,
}

impl<'a> Outputs<'a> {
    pub fn new(input: &'a Path) -> Self {
        Self { input, staged: Vec::new(), printed: Vec::new() }
    }

    pub fn add(&mut self, path: &Path, content: &str) -> Result<(), Failure> {
        if is_standard_stream(path) {
            self.printed.extend(content.as_bytes());
            return Ok(());
        }
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            // A device or a pipe cannot be replaced, and has no content to keep.
            return fs::write(path, content).map_err(|error| write_failure(path, error));
        }
        // Write through a symbolic link, not over it.
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        let is_input = existing.is_some() && fs::canonicalize(self.input).is_ok_and(|input| input == target);
        if is_input || self.staged.iter().any(|(_, other)| *other == target) {
            let role = if is_input { "the input" } else { "another output" };
            return Err(Failure::plain(&format!("{} is also {role}", path.display()), "choose another path"));
        }
        let file = stage(&target, content, existing).map_err(|error| write_failure(path, error))?;
        self.staged.push((file, target));
        Ok(())
    }

    pub fn commit(self) -> Result<(), Failure> {
        let printed = print(&self.printed);
        if matches!(printed, Err(Failure::Fault(_))) {
            return printed;
        }
        for (file, target) in self.staged {
            file.persist(&target).map_err(|error| write_failure(&target, error.error))?;
        }
        printed
    }
}

fn stage(target: &Path, content: &str, existing: Option<fs::Metadata>) -> io::Result<NamedTempFile> {
    let folder = target.parent().unwrap_or(Path::new("."));
    // `create_new` gives the permissions of any new file, where `tempfile` would make it private.
    let mut file = tempfile::Builder::new().prefix(".regatta-").make_in(folder, |path| File::create_new(path))?;
    file.write_all(content.as_bytes())?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    Ok(file)
}
