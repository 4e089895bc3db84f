//! `.file` and `.loc`.

use super::cursor::Cursor;
use super::{Parsed, Parser};
use crate::mc::{Kind, Loc, LocFlags, SourceFile};

impl Parser<'_> {
    /// `.file NUMBER ["DIRECTORY"] "NAME" [md5 0xCHECKSUM] [source "TEXT"]`
    pub(super) fn source_file(&self, cursor: &mut Cursor) -> Parsed<Kind> {
        let mut file = SourceFile::new(self.field(cursor)?, "", string(cursor)?);
        if cursor.is_at("\"") {
            file.directory = std::mem::replace(&mut file.name, string(cursor)?);
        }
        if cursor.eat("md5") {
            let start = *cursor;
            let checksum = cursor.word().strip_prefix("0x").and_then(|digits| u128::from_str_radix(digits, 16).ok());
            let checksum = checksum.ok_or_else(|| start.error("this is not an MD5 checksum", "remove it"))?;
            file.checksum = Some(checksum.to_be_bytes());
        }
        if cursor.eat("source") {
            file.text = Some(string(cursor)?);
        }
        Ok(Kind::File(Box::new(file)))
    }

    /// `.loc FILE LINE [COLUMN] [OPTION...]`
    pub(super) fn loc(&self, cursor: &mut Cursor) -> Parsed<Kind> {
        let mut loc = Loc::new(self.field(cursor)?, self.field(cursor)?, 0);
        if cursor.rest().starts_with(|first: char| first.is_ascii_digit()) {
            loc.column = self.field(cursor)?;
        }
        while !cursor.is_at_end() {
            let start = *cursor;
            match cursor.word() {
                "is_stmt" if self.field(cursor)? == 0 => loc.flags |= LocFlags::IS_NO_STATEMENT,
                "is_stmt" => loc.flags |= LocFlags::IS_STATEMENT,
                "discriminator" => loc.discriminator = self.field(cursor)?,
                "isa" => _ = self.field(cursor)?,
                word => {
                    let flag = LocFlags::SPELLINGS.iter().find(|(_, spelling)| *spelling == word);
                    loc.flags |= flag.ok_or_else(|| start.error("`.loc` has no such option", "remove it"))?.0;
                }
            }
        }
        Ok(Kind::Loc(loc))
    }

    fn field(&self, cursor: &mut Cursor) -> Parsed<u32> {
        self.bounded(cursor, u32::MAX.into()).map(|number| number as u32)
    }
}

fn string(cursor: &mut Cursor) -> Parsed<String> {
    let bytes = cursor.string().ok_or_else(|| cursor.error("a string is missing", "put it in double quotes"))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
