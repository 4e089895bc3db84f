//! What the page draws: windows on long lists, the layout of graphs, the selection, and the form of a launch.
//!
//! A view adds methods to the [`Explanation`](crate::report::Explanation) and the [`Subject`](crate::report::Subject)
//! of `report`. It arranges what they know, and works out no figure of its own.

/// Declares data that comes from the page.
macro_rules! inputs {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Deserialize)]
        #[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
        #[serde(rename_all = "camelCase")]
        $item
    )*};
}

#[cfg(target_arch = "wasm32")]
pub(crate) use inputs;

mod build;
mod element_types;
pub mod flow;
pub mod graph;
pub mod launch;
pub mod library;
pub mod listing;
mod operands;
mod places;
pub mod ranges;
pub mod replay;
pub mod scope;
pub mod selection;
mod signature;
pub mod tour;
pub mod trace;

use crate::ir::File;
use crate::report::{NodeId, outputs};

outputs! {
    /// A window on a long list.
    pub struct Rows<T> {
        pub total: usize,
        pub rows: Vec<T>,
    }

    /// A row of the table that stands in for a picture. The first holds the headings.
    pub struct TableRow {
        pub cells: Vec<String>,
        pub value: Option<NodeId>,
    }
}

inputs! {
    #[derive(Copy)]
    pub enum FileName {
        Vgprs,
        Sgprs,
    }
}

impl From<FileName> for File {
    fn from(name: FileName) -> File {
        if name == FileName::Vgprs { File::Vector } else { File::Scalar }
    }
}

impl<T> Rows<T> {
    fn window(total: usize, start: usize, count: usize, row: impl FnMut(usize) -> T) -> Self {
        Self { total, rows: (start..start.saturating_add(count).min(total)).map(row).collect() }
    }
}

impl<T> From<Vec<T>> for Rows<T> {
    fn from(rows: Vec<T>) -> Self {
        Self { total: rows.len(), rows }
    }
}

impl TableRow {
    fn headings(names: &[&str]) -> Self {
        Self { cells: names.iter().map(|&name| name.into()).collect(), value: None }
    }
}
