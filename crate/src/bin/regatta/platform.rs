//! What writing outputs needs of the operating system.

#[cfg(not(unix))]
pub use other::*;
#[cfg(unix)]
pub use unix::*;

#[cfg(unix)]
mod unix {
    use std::fs::{self, File, Metadata};
    use std::os::fd::AsFd;
    use std::os::unix::fs::{MetadataExt, fchown};
    use std::path::Path;

    use nix::sys::signal::{SigSet, SigmaskHow};

    /// The same for every path, link and descriptor that leads to one file.
    #[derive(PartialEq)]
    pub struct FileId {
        device: u64,
        inode: u64,
        pub is_regular: bool,
    }

    impl FileId {
        pub fn of_path(path: &Path) -> Option<Self> {
            fs::metadata(path).ok().map(Self::of)
        }

        pub fn of_stream(stream: impl AsFd) -> Option<Self> {
            File::from(stream.as_fd().try_clone_to_owned().ok()?).metadata().ok().map(Self::of)
        }

        fn of(metadata: Metadata) -> Self {
            Self { device: metadata.dev(), inode: metadata.ino(), is_regular: metadata.is_file() }
        }
    }

    /// Whether the entries of a folder, given by its canonical path, stand for open descriptors.
    pub fn holds_descriptors(folder: &Path) -> bool {
        folder == Path::new("/dev/fd") || (folder.starts_with("/proc") && folder.ends_with("fd"))
    }

    /// Only root may give a file away; for anyone else a replaced file becomes their own.
    pub fn keep_owner(file: &File, old: &Metadata) {
        _ = fchown(file, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(file, None, Some(old.gid())));
    }

    /// Signals wait until this is dropped. It covers the calling thread, so no other may be running.
    pub struct HeldSignals {
        before: Option<SigSet>,
    }

    impl HeldSignals {
        pub fn new() -> Self {
            Self { before: SigSet::all().thread_swap_mask(SigmaskHow::SIG_BLOCK).ok() }
        }
    }

    impl Drop for HeldSignals {
        fn drop(&mut self) {
            if let Some(before) = self.before {
                _ = before.thread_set_mask();
            }
        }
    }
}

/// Here a file is known by its canonical path, and there are no signals to hold.
#[cfg(not(unix))]
mod other {
    use std::fs::{File, Metadata};
    use std::path::{Path, PathBuf};

    #[derive(PartialEq)]
    pub struct FileId {
        path: PathBuf,
        pub is_regular: bool,
    }

    impl FileId {
        pub fn of_path(path: &Path) -> Option<Self> {
            Some(Self { path: path.canonicalize().ok()?, is_regular: path.is_file() })
        }

        pub fn of_stream<Stream>(_: Stream) -> Option<Self> {
            None
        }
    }

    pub fn holds_descriptors(_: &Path) -> bool {
        false
    }

    pub fn keep_owner(_: &File, _: &Metadata) {}

    pub struct HeldSignals;

    impl HeldSignals {
        pub fn new() -> Self {
            Self
        }
    }
}
