//! Lines of the program that the input was compiled from.

use std::fmt::{self, Display, Formatter};

use crate::mc::SourcePosition;

outputs! {
    /// From debug information.
    #[derive(Eq, Hash, PartialOrd, Ord, serde::Deserialize)]
    pub struct Source {
        pub file: String,
        pub line: u32,
    }
}

impl From<SourcePosition<'_>> for Source {
    fn from(position: SourcePosition) -> Self {
        Self { file: position.file.name.clone(), line: position.line }
    }
}

/// `kernel.hip:17`, without the folders.
impl Display for Source {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let name = self.file.rsplit(['/', '\\']).next().unwrap_or_default();
        write!(f, "{}:{}", name.replace(char::is_control, " "), self.line)
    }
}
