//! DWARF's line tables, as `.file` and `.loc`. The rest of the debug information is not needed to read them.

use gimli::{AttributeValue, ColumnType, DebugLine, DebugLineOffset, DebugLineStr, DebugStr, EndianSlice};
use gimli::{LineProgramHeader, LineRow, LittleEndian};
use rustc_hash::FxHashMap;

use super::image::Image;
use crate::limits;
use crate::mc::{Loc, LocFlags, SourceFile};

type Slice<'a> = EndianSlice<'a, LittleEndian>;

const ADDRESS_BYTES: u8 = 8;

#[derive(Default)]
pub struct LineTable {
    /// Those that rows name, numbered from 1.
    pub files: Vec<SourceFile>,
    /// By address. Each has one of the two flags that say whether it is a statement.
    pub rows: Vec<(u64, Loc)>,
}

/// `None` if the tables cannot be read.
pub fn read(image: &Image) -> Option<LineTable> {
    let lines = image.debug_section(".debug_line").ok()?;
    if lines.is_empty() {
        return Some(LineTable::default());
    }
    let [strings, line_strings] = [".debug_str", ".debug_line_str"].map(|name| image.debug_section(name).ok());
    let (strings, line_strings) = (strings?, line_strings?);
    let mut reader = Reader {
        strings: DebugStr::new(&strings, LittleEndian),
        line_strings: DebugLineStr::new(&line_strings, LittleEndian),
        numbers: FxHashMap::default(),
        string_bytes: 0,
        table: LineTable::default(),
    };
    let mut offset = 0;
    while offset < lines.len() {
        let program =
            DebugLine::new(&lines, LittleEndian).program(DebugLineOffset(offset), ADDRESS_BYTES, None, None).ok()?;
        offset += program.header().unit_length() + usize::from(program.header().format().initial_length_size());
        let (mut rows, mut own_numbers) = (program.rows(), FxHashMap::default());
        // Whether the sequence under way is for code that is there. Those of functions that a linker dropped are not.
        let mut is_live = None;
        while let Some((header, row)) = rows.next_row().ok()? {
            if row.end_sequence() {
                is_live = None;
            } else if *is_live.get_or_insert_with(|| is_in_code(image, row.address())) {
                let number = own_numbers.entry(row.file_index()).or_insert_with(|| reader.file(header, row));
                reader.table.rows.push((row.address(), loc((*number)?, row)));
            }
            if reader.table.rows.len() > limits::LINE_ROWS {
                return None;
            }
        }
    }
    reader.table.rows.sort_by_key(|&(address, _)| address);
    Some(reader.table)
}

fn is_in_code(image: &Image, address: u64) -> bool {
    let section = image.section_near(address).map(|index| &image.sections[index]);
    section.is_some_and(|section| section.is_code() && (section.address..section.end()).contains(&address))
}

fn loc(file: u32, row: &LineRow) -> Loc {
    let narrow = |number: u64| u32::try_from(number).unwrap_or(0);
    let column = if let ColumnType::Column(column) = row.column() { narrow(column.get()) } else { 0 };
    let mut flags = if row.is_stmt() { LocFlags::IS_STATEMENT } else { LocFlags::IS_NO_STATEMENT };
    flags.set(LocFlags::BASIC_BLOCK, row.basic_block());
    flags.set(LocFlags::PROLOGUE_END, row.prologue_end());
    flags.set(LocFlags::EPILOGUE_BEGIN, row.epilogue_begin());
    let line = row.line().map_or(0, |line| narrow(line.get()));
    Loc { file, line, column, flags, discriminator: narrow(row.discriminator()) }
}

struct Reader<'a> {
    strings: DebugStr<Slice<'a>>,
    line_strings: DebugLineStr<Slice<'a>>,
    /// By path.
    numbers: FxHashMap<String, u32>,
    string_bytes: u64,
    table: LineTable,
}

impl<'a> Reader<'a> {
    /// The number of a row's file.
    fn file(&mut self, header: &LineProgramHeader<Slice<'a>>, row: &LineRow) -> Option<u32> {
        let entry = row.file(header)?;
        let directory = entry.directory(header).map_or(Some(String::new()), |value| self.string(value))?;
        let mut file = SourceFile::new(self.table.files.len() as u32 + 1, directory, self.string(entry.path_name())?);
        let number = *self.numbers.entry(file.path()).or_insert(file.number);
        if number == file.number {
            file.checksum = header.file_has_md5().then(|| *entry.md5());
            file.text = entry.source().and_then(|value| self.string(value)).filter(|text| !text.is_empty());
            self.table.files.push(file);
        }
        Some(number)
    }

    fn string(&mut self, value: AttributeValue<Slice<'a>>) -> Option<String> {
        let bytes = match value {
            AttributeValue::String(bytes) => bytes,
            AttributeValue::DebugStrRef(offset) => self.strings.get_str(offset).ok()?,
            AttributeValue::DebugLineStrRef(offset) => self.line_strings.get_str(offset).ok()?,
            _ => return None,
        };
        self.string_bytes += bytes.len() as u64;
        (self.string_bytes <= limits::NAME_BYTES).then(|| bytes.to_string_lossy().into_owned())
    }
}
