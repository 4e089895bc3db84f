//! Writing outputs so that no file is lost: not an input, not another output, and not the old content on a failure.
//!
//! Nothing is written until all outputs are ready. Streams go first, since they can block or fail. Then each file is
//! written beside its place and all are renamed, with signals held back so that no temporary file stays behind.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::failure::Failure;
use crate::files::is_standard_stream;
use crate::platform::{self, FileId, HeldSignals};

/// Linux gives up after as many.
const MAX_LINKS: usize = 40;

#[derive(PartialEq)]
enum Destination {
    Stdout,
    Stderr,
    /// A device, a pipe, or a file that the caller opened for us. It is added to, never replaced.
    Stream(PathBuf),
    /// A file to create or to replace. No link is left in the path.
    File(PathBuf),
}

struct Output {
    /// As messages show it.
    name: String,
    destination: Destination,
    /// Of what is there now.
    id: Option<FileId>,
    content: Vec<u8>,
}

pub struct Outputs {
    /// Those that are regular files, each with what messages call it.
    inputs: Vec<(FileId, &'static str)>,
    outputs: Vec<Output>,
}

impl Outputs {
    /// Each input comes with what messages call it.
    pub fn new(inputs: &[(&Path, &'static str)]) -> Self {
        let mut outputs = Self { inputs: Vec::new(), outputs: Vec::new() };
        inputs.iter().for_each(|&(path, role)| outputs.protect(path, role));
        outputs
    }

    /// Adds an input, which no later output may replace.
    pub fn protect(&mut self, path: &Path, role: &'static str) {
        let id = if is_standard_stream(path) { FileId::of_stream(io::stdin()) } else { FileId::of_path(path) };
        self.inputs.extend(id.filter(|id| id.is_regular).map(|id| (id, role)));
    }

    pub fn add(&mut self, path: &Path, content: impl Into<Vec<u8>>) -> Result<(), Failure> {
        let content = content.into();
        let name = if is_standard_stream(path) { "standard output".into() } else { path.display().to_string() };
        let destination = destination(path).map_err(|error| write_failure(&name, error))?;
        let id = match &destination {
            Destination::Stdout => FileId::of_stream(io::stdout()),
            Destination::Stderr => FileId::of_stream(io::stderr()),
            Destination::Stream(path) | Destination::File(path) => FileId::of_path(path),
        };
        let clash = |role: &str| Err(Failure::plain(&format!("{name} is also {role}"), "choose another path"));
        if let Some((_, role)) = self.inputs.iter().find(|(input, _)| Some(input) == id.as_ref()) {
            return clash(role);
        }
        let replaces = destination.is_replaced();
        if replaces && id.is_some() && id == FileId::of_stream(io::stderr()) {
            return clash("where standard error goes");
        }
        let is_same = |other: &&mut Output| other.destination == destination || (id.is_some() && other.id == id);
        match self.outputs.iter_mut().find(is_same) {
            Some(other) if replaces || other.destination.is_replaced() => {
                return clash(&format!("another output, {}", other.name));
            }
            // One stream is opened once, or the reader of a pipe would see it end early.
            Some(other) => other.content.extend(content),
            None => self.outputs.push(Output { name, destination, id, content }),
        }
        Ok(())
    }

    pub fn commit(self) -> Result<(), Failure> {
        for output in &self.outputs {
            let written = match &output.destination {
                Destination::Stdout => write_all(io::stdout(), &output.content),
                Destination::Stderr => write_all(io::stderr(), &output.content),
                Destination::Stream(path) => {
                    OpenOptions::new().append(true).open(path).and_then(|stream| write_all(stream, &output.content))
                }
                Destination::File(_) => Ok(()),
            };
            written.map_err(|error| write_failure(&output.name, error))?;
        }
        // Declared first, so that it outlives the temporary files.
        let _held = HeldSignals::new();
        let mut staged = Vec::new();
        for output in &self.outputs {
            if let Destination::File(path) = &output.destination {
                let file = stage(path, &output.content).map_err(|error| write_failure(&output.name, error))?;
                staged.push((file, path, &output.name));
            }
        }
        for (file, path, name) in staged {
            file.persist(path).map_err(|error| write_failure(name, error.error))?;
        }
        Ok(())
    }
}

impl Destination {
    fn is_replaced(&self) -> bool {
        matches!(self, Destination::File(_))
    }
}

/// Follows links one at a time, because the last may dangle, and because one may stand for an open descriptor.
fn destination(given: &Path) -> io::Result<Destination> {
    if is_standard_stream(given) {
        return Ok(Destination::Stdout);
    }
    let mut path = given.to_path_buf();
    for _ in 0..MAX_LINKS {
        // `file_name` overlooks the `/` or `/.` that ends the name of a folder.
        let is_at_end =
            |name: &&std::ffi::OsStr| path.as_os_str().as_encoded_bytes().ends_with(name.as_encoded_bytes());
        let name = path.file_name().filter(is_at_end).ok_or(ErrorKind::IsADirectory)?;
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let folder = fs::canonicalize(folder)?;
        path = folder.join(name);
        if platform::holds_descriptors(&folder) {
            return Ok(descriptor(path));
        }
        match fs::symlink_metadata(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Destination::File(path)),
            Err(error) => return Err(error),
            Ok(found) if found.is_symlink() => path = folder.join(fs::read_link(&path)?),
            Ok(found) if found.is_dir() => return Err(ErrorKind::IsADirectory.into()),
            Ok(found) if found.is_file() => return check_writable(&path, &found).map(|()| Destination::File(path)),
            Ok(_) => return Ok(Destination::Stream(path)),
        }
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

/// Opening `/dev/stdout` anew would give a second position in the same file, and the two would overwrite each other.
fn descriptor(path: PathBuf) -> Destination {
    match FileId::of_path(&path) {
        id @ Some(_) if id == FileId::of_stream(io::stdout()) => Destination::Stdout,
        id @ Some(_) if id == FileId::of_stream(io::stderr()) => Destination::Stderr,
        _ => Destination::Stream(path),
    }
}

/// A rename asks only the folder, so the file has to be asked here.
fn check_writable(path: &Path, found: &Metadata) -> io::Result<()> {
    if found.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    OpenOptions::new().write(true).open(path).map(drop)
}

/// A reader that went away early, as `head` does, has all that it wants.
fn write_all(mut stream: impl Write, bytes: &[u8]) -> io::Result<()> {
    match stream.write_all(bytes).and_then(|()| stream.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

fn stage(path: &Path, content: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path.parent().expect("a destination's path is absolute");
    // `create_new` gives the permissions of any new file, where `tempfile` would make it private.
    let mut file = tempfile::Builder::new().prefix(".regatta-").make_in(folder, |path| File::create_new(path))?;
    if let Ok(old) = fs::metadata(path) {
        platform::keep_owner(file.as_file(), &old);
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(content)?;
    Ok(file)
}

fn write_failure(name: &str, error: io::Error) -> Failure {
    let remedy = match error.kind() {
        ErrorKind::NotFound => "create its folder first",
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => "free some space",
        ErrorKind::PermissionDenied => "make it and its folder writable, or choose another path",
        _ => "choose another path",
    };
    // The error of a temporary file names that file, which would only confuse.
    let cause = if error.kind() == ErrorKind::Other { error.to_string() } else { error.kind().to_string() };
    Failure::plain(&format!("cannot write {name}: {cause}"), remedy)
}
