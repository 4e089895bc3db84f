//! A code object's kernels: their descriptors, and where their code lies.

use std::ops::Range;

use object::elf;
use rustc_hash::FxHashMap;

use super::code::{self, Item};
use super::image::{self, Home, Image, damaged};
use super::names::{Label, Names};
use super::output::Datum;
use super::{CodeObject, Fallible, Fault, printable};
use crate::mc::addresses::WORD_BYTES;
use crate::mc::binary::descriptor::{self, Counts, ENTRY_OFFSET, OwnCode};
use crate::mc::descriptor::{WAVE64_REMEDY, wave64_predicate};
use crate::mc::{Descriptor, Field, Kind, Metadata, Statement};
use crate::target::{Features, Target};

/// The symbols of a kernel's descriptor and of its first instruction.
#[derive(Clone, Copy)]
pub struct Kernel<'a> {
    pub descriptor: image::Symbol<'a>,
    pub entry: image::Symbol<'a>,
}

fn descriptor_bytes<'a>(image: &Image<'a>, symbol: image::Symbol) -> Option<&'a descriptor::Bytes> {
    let Home::Section(index) = symbol.home else { return None };
    let section = Some(&image.sections[index]).filter(|section| section.is_the_programs() && !section.is_code())?;
    section.bytes.get(usize::try_from(symbol.value.checked_sub(section.address)?).ok()?..)?.first_chunk()
}

pub fn find<'a>(image: &Image<'a>) -> Fallible<Vec<Kernel<'a>>> {
    let by_place: FxHashMap<_, _> = image.symbols.iter().map(|symbol| ((symbol.name, symbol.value), symbol)).collect();
    let mut kernels = Vec::new();
    for &descriptor in &image.symbols {
        let Some(name) = descriptor.described_kernel() else { continue };
        let fault = |cause: &str| damaged(format_args!("the descriptor of `{}` {cause}", printable(name)));
        let bytes = descriptor_bytes(image, descriptor).ok_or_else(|| fault("lies outside its data"))?;
        let field = descriptor.value + ENTRY_OFFSET;
        let distance = match image.fixups_in(field..field + 1) {
            [fixup, ..] => {
                fixup.symbol.map_or(0, |symbol| symbol.value).wrapping_add_signed(fixup.addend).wrapping_sub(field)
            }
            [] => u64::from_le_bytes(*bytes[ENTRY_OFFSET as usize..].first_chunk().expect("it has the field")),
        };
        let value = descriptor.value.wrapping_add(distance);
        let holds_entry = |&index: &usize| {
            let section = &image.sections[index];
            section.is_code() && (section.address..section.end()).contains(&value)
        };
        let home =
            Home::Section(image.section_near(value).filter(holds_entry).ok_or_else(|| fault("leads to no code"))?);
        let listed =
            by_place.get(&(name, value)).map_or(image::Symbol { name, value, size: 0, ..descriptor }, |&&own| own);
        // The assembler gives a descriptor the visibility that the kernel had, and then protects the kernel.
        let (binding, visibility) = (descriptor.binding, descriptor.visibility);
        kernels.push(Kernel {
            descriptor,
            entry: image::Symbol { home, kind: elf::STT_FUNC, binding, visibility, ..listed },
        });
    }
    Ok(kernels)
}

/// By section.
pub fn descriptors<'a>(
    image: &Image<'a>,
    kernels: &[Kernel<'a>],
    items: &[Vec<Item>],
    metadata: &Metadata,
    names: &Names<'_, 'a>,
    object: &CodeObject,
) -> Fallible<Vec<Vec<Datum>>> {
    let target = object.target;
    let allows_xnack = target.supports(Features::XNACK) && !object.target_id.contains(":xnack-");
    let described = metadata.get("amdhsa.kernels").items().iter();
    let described: FxHashMap<_, _> =
        described.map(|kernel| (kernel.get(".symbol").text().as_bytes(), kernel)).collect();
    let mut own_code: FxHashMap<u64, OwnCode> = FxHashMap::default();
    let mut data: Vec<Vec<Datum>> = image.sections.iter().map(|_| Vec::new()).collect();
    for &Kernel { descriptor: symbol, entry } in kernels {
        let (Home::Section(code), Home::Section(home)) = (entry.home, symbol.home) else { continue };
        let code = *own_code.entry(entry.value).or_insert_with(|| {
            let mut later = names.labels[code].range(entry.value + 1..);
            let end = later.find(|(_, labels)| labels.iter().any(Label::is_function)).map_or(u64::MAX, |(&at, _)| at);
            let own = &items[code][items[code].partition_point(|item| item.address < entry.value)..];
            let mut code = OwnCode::default();
            for inst in own.iter().take_while(|item| item.address < end).filter_map(Item::inst) {
                code.add(&inst.instruction);
            }
            code
        });
        let count = |key: &str| described.get(symbol.name).and_then(|kernel| kernel.get(key).number());
        let counts = Counts { vgprs: count(".vgpr_count"), sgprs: count(".sgpr_count"), code, allows_xnack };
        let bytes = descriptor_bytes(image, symbol).expect("it has been read");
        let decoded = descriptor::decode(bytes, names.of(entry), counts, target);
        if decoded.descriptor.get(Field::Wave32).is_some() {
            return Err(Fault::new(wave64_predicate(target), WAVE64_REMEDY));
        }
        let stray: Vec<_> =
            decoded.stray_bits.iter().map(|(offset, bits)| format!("{bits:#x} at byte {offset}")).collect();
        let comment = (!stray.is_empty()).then(|| format!("bits that no directive sets: {}", stray.join(", ")).into());
        let statement = Statement { comment, ..Kind::Descriptor(decoded.descriptor).into() };
        data[home].push(Datum { address: symbol.value, size: Descriptor::BYTES, statement });
    }
    Ok(data)
}

/// The addresses of some kernels' code and of the padding after it, in order and joined. Nothing calls a kernel, so the
/// others do not miss it.
pub fn extents(image: &Image, left_out: &[Kernel], kept: &[Kernel], target: &Target) -> Vec<Range<u64>> {
    let functions = image.symbols.iter().filter(|symbol| symbol.kind == elf::STT_FUNC);
    let mut starts: Vec<u64> =
        functions.chain(left_out.iter().chain(kept).map(|kernel| &kernel.entry)).map(|symbol| symbol.value).collect();
    starts.sort_unstable();
    let mut entries: Vec<_> = left_out.iter().map(|kernel| kernel.entry).collect();
    entries.retain(|entry| kept.iter().all(|kernel| kernel.entry.value != entry.value));
    entries.sort_by_key(|entry| entry.value);
    entries.dedup_by_key(|entry| entry.value);
    let mut extents: Vec<Range<u64>> = Vec::new();
    for entry in entries {
        let Home::Section(index) = entry.home else { continue };
        let section = &image.sections[index];
        let next = starts.get(starts.partition_point(|&start| start <= entry.value)).map_or(u64::MAX, |&next| next);
        let limit = next.min(section.end());
        // In a stripped file, functions without symbols may follow it.
        let mut end = if entry.size > 0 { limit.min(entry.value + entry.size) } else { limit };
        while end + WORD_BYTES <= limit && code::word_at(section, end).is_some_and(|word| target.is_padding(word)) {
            end += WORD_BYTES;
        }
        match extents.last_mut() {
            Some(last) if last.end == entry.value && entry.value > section.address => last.end = end,
            _ => extents.push(entry.value..end),
        }
    }
    extents
}

/// Takes the kernels that are left out from the metadata's list.
pub fn describe_only(metadata: &mut Metadata, kept: &[Kernel]) {
    let Metadata::Map(entries) = metadata else { return };
    if let Some((_, Metadata::List(list))) = entries.iter_mut().find(|(key, _)| key == "amdhsa.kernels") {
        list.retain(|item| kept.iter().any(|kernel| kernel.descriptor.name == item.get(".symbol").text().as_bytes()));
    }
}
