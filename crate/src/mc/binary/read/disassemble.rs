//! The statements that would assemble to a code object.
//!
//! Every byte of a loaded section keeps its offset, so a distance within a section holds even where it is not known to
//! be one. References are found first, since they add labels, and then each section is written out in order.

use std::mem::take;

use super::code::{self, Item};
use super::image::{Home, Image};
use super::kernels::{self, Kernel};
use super::names::Names;
use super::output::{Datum, Output};
use super::{CodeObject, Fallible, Fault, lines, printable};
use crate::limits;
use crate::mc::binary::descriptor::ENTRY_OFFSET;
use crate::mc::binary::relocation;
use crate::mc::{Descriptor, Expr, Kind, Metadata, Module, Operator, Statement};

/// With `only`, all other kernels are left out.
pub fn module(image: &Image, object: &CodeObject, only: Option<&str>) -> Fallible<Module> {
    let (target, mut metadata) = (object.target, image.metadata()?);
    let is_kept = |kernel: &Kernel| only.is_none_or(|only| printable(kernel.entry.name) == only);
    let (kernels, left_out): (Vec<_>, Vec<_>) = kernels::find(image)?.into_iter().partition(is_kept);
    let mut skipped = Vec::new();
    if only.is_some() {
        skipped = kernels::extents(image, &left_out, &kernels, target);
        kernels::describe_only(&mut metadata, &kernels);
    }
    check_sizes(image, skipped.iter().map(|range| range.end - range.start).sum())?;
    let mut names = Names::new(image, &kernels.iter().map(|kernel| kernel.entry).collect::<Vec<_>>(), &skipped);
    let mut items: Vec<Vec<Item>> = image.sections.iter().map(|_| Vec::new()).collect();
    let mut count = 0;
    for &index in image.loaded.iter().filter(|&&index| image.sections[index].is_code()) {
        items[index] = code::decode(image, index, &skipped, target, &mut names, count)?;
        count += items[index].len();
    }
    let mut data = kernels::descriptors(image, &kernels, &items, &metadata, &names, object)?;
    for Kernel { descriptor, .. } in left_out {
        let (Home::Section(index), size) = (descriptor.home, Descriptor::BYTES) else { continue };
        data[index].push(Datum {
            address: descriptor.value,
            size,
            statement: Kind::Fill { count: size, width: 1, value: 0 }.into(),
        });
    }
    add_addresses(image, &mut names, &mut data)?;
    if names.spelled_bytes > limits::NAME_BYTES {
        return Err(Fault::too_large("names", limits::NAME_BYTES));
    }

    let table = lines::read(image);
    let length = count + table.as_ref().map_or(0, |table| table.rows.len());
    let mut statements: Vec<Statement> = Vec::with_capacity(length + length / 16 + 64);
    statements.push(Kind::TargetId(format!("{}--{}", target.triple, object.target_id).into()).into());
    statements.push(Kind::CodeObjectVersion(image.version).into());
    if table.is_none() {
        let comment = "The line table of this code object cannot be read, so no instruction has a source line.";
        statements.push(Statement { comment: Some(comment.into()), ..Kind::Blank.into() });
    }
    let table = table.unwrap_or_default();
    statements.extend(table.files.into_iter().map(|file| Kind::File(Box::new(file)).into()));
    statements.extend(names.declarations.drain(..).map(Statement::from));

    let mut out = Output::new(target, statements, kernels.iter().map(|kernel| kernel.entry.value).collect());
    let mut order = image.loaded.clone();
    order.sort_by_key(|&index| !image.sections[index].is_code());
    for index in order {
        let (section, labels) = (&image.sections[index], take(&mut names.labels[index]));
        if section.size == 0 && labels.is_empty() {
            continue;
        }
        out.enter(section, labels);
        if section.is_code() {
            let rows = &table.rows[table.rows.partition_point(|&(address, _)| address < section.address)..];
            out.code(section, take(&mut items[index]), rows);
        } else {
            out.data(section, take(&mut data[index]))?;
        }
    }
    if metadata != Metadata::Missing {
        out.push(Kind::Blank);
        out.push(Kind::Metadata(metadata));
    }
    Ok(Module { target, statements: out.statements })
}

fn check_sizes(image: &Image, skipped_code: u64) -> Fallible {
    for (is_code, what, limit) in [(true, "code", limits::CODE_BYTES), (false, "data", limits::INITIALISED_BYTES)] {
        let sections = image.loaded.iter().map(|&index| &image.sections[index]);
        let sizes = sections.filter(|section| section.is_code() == is_code).map(|section| section.bytes.len() as u64);
        if sizes.sum::<u64>() > limit + if is_code { skipped_code } else { 0 } {
            return Err(Fault::too_large(what, limit));
        }
    }
    Ok(())
}

/// Adds the addresses that data holds.
fn add_addresses<'a>(image: &Image<'a>, names: &mut Names<'_, 'a>, data: &mut [Vec<Datum>]) -> Fallible {
    for &index in image.loaded.iter().filter(|&&index| !image.sections[index].is_code()) {
        let (section, data) = (&image.sections[index], &mut data[index]);
        let entries: rustc_hash::FxHashSet<u64> = data.iter().map(|datum| datum.address + ENTRY_OFFSET).collect();
        for fixup in
            image.fixups_in(section.address..section.end()).iter().filter(|fixup| !entries.contains(&fixup.address))
        {
            let (symbol, addend) = names.of_fixup(fixup, 0).ok_or_else(|| code::unsupported(fixup))?;
            let value = match (fixup.kind, relocation::spelling(fixup.kind)) {
                (relocation::ABS64 | relocation::ABS32 | relocation::RELATIVE64, _) => {
                    Expr::symbol(symbol).plus(addend)
                }
                (relocation::REL64 | relocation::REL32, _) => {
                    let here = Expr::symbol(names.label_at(index, fixup.address));
                    Expr::binary(Expr::symbol(symbol).plus(addend), Operator::Subtract, here)
                }
                (_, Some(spelling)) => Expr::Symbol(symbol, Some(spelling)).plus(addend),
                _ => return Err(code::unsupported(fixup)),
            };
            let width = relocation::width(fixup.kind) as u8;
            data.push(Datum {
                address: fixup.address,
                size: width.into(),
                statement: Kind::Value { width, value }.into(),
            });
        }
        data.sort_by_key(|datum| datum.address);
    }
    Ok(())
}
