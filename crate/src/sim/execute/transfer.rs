//! Runs a memory instruction. It takes effect at once; the watch sees to it that nothing uses a result too early.

use super::access::{Access, Direction, Piece};
use super::arrivals::Arrivals;
use super::record;
use crate::sim::alu::{Lanes, MAX_LANES, ZEROS};
use crate::sim::memory::{self, Memory, PRIVATE_APERTURE, SHARED_APERTURE, little_endian};
use crate::sim::recorder::{Space, Touch, Verb};
use crate::sim::wave::{Scratch, Wave, lanes_of};
use crate::sim::{Fallible, Fault, scratch_base};
use crate::target::{Arg, Errata, Features, Format, Instruction, Op, Reg};

/// The bits of m0 that can be an address in LDS.
const M0_ADDRESS: u32 = 0x3_ffff;

/// All that an address can point into.
struct Spaces<'a> {
    format: Format,
    memory: &'a mut Memory,
    lds: &'a mut [u8],
    arrivals: &'a mut Arrivals,
    /// The instruction's first.
    doubt: Option<Doubt>,
    /// What the latest read past the end of LDS gives.
    padded: [u8; 16],
}

/// An access past the end of the workgroup's LDS, or of a part that a load is still to fill. Hardware allows both, and
/// libraries read there where they discard the result.
pub struct Doubt {
    lane: usize,
    address: u64,
    size: usize,
}

impl Doubt {
    pub fn warning(&self, lds_bytes: usize) -> Fault {
        let (size, offset) = (self.size, self.address as i32);
        if memory::fits(self.address, size, lds_bytes) {
            return Fault {
                message: format!("LDS is used at offset {offset} before a load into it was waited for with vmcnt"),
                remedy: "it has the new data here and may not on hardware; the wave that loads must wait, before the \
                         barrier if another wave reads",
                lane: Some(self.lane),
            };
        }
        Fault {
            message: format!(
                "a read of {size} bytes at offset {offset} is outside the workgroup's LDS, which has {lds_bytes} bytes"
            ),
            remedy: "it gives 0 here and may give anything on hardware; unless the kernel discards it, check the \
                     index and the launch's `dynamic_lds`",
            lane: Some(self.lane),
        }
    }
}

impl Spaces<'_> {
    #[cold]
    fn read_past_lds(&mut self, lane: usize, address: u64, size: usize) -> &mut [u8] {
        self.doubt.get_or_insert(Doubt { lane, address, size });
        let inside = self.lds.get(address as usize..).unwrap_or_default();
        self.padded.fill(0);
        self.padded[..inside.len()].copy_from_slice(inside);
        &mut self.padded[..size]
    }

    #[inline(always)]
    fn bytes<'a>(
        &'a mut self,
        scratch: &'a mut Scratch,
        lane: usize,
        address: u64,
        size: usize,
        is_write: bool,
    ) -> Fallible<&'a mut [u8]> {
        let (format, address) = match (self.format, (address >> 32) as u32) {
            (Format::Flat, SHARED_APERTURE) => (Format::Ds, address & 0xffff_ffff),
            (Format::Flat, PRIVATE_APERTURE) => (Format::Scratch, address & 0xffff_ffff),
            (Format::Ds, _) => (Format::Ds, address & 0xffff_ffff),
            (format, _) => (format, address),
        };
        let found = match format {
            Format::Ds if memory::fits(address, size, self.lds.len()) => {
                if self.arrivals.is_expected(address as usize, size) {
                    self.doubt.get_or_insert(Doubt { lane, address, size });
                }
                Ok(&mut self.lds[address as usize..][..size])
            }
            Format::Ds if !is_write => Ok(self.read_past_lds(lane, address, size)),
            Format::Ds => lds_bytes(self.lds, address, size),
            Format::Scratch => scratch.bytes(lane, address, size),
            _ => self.memory.bytes(address, size, is_write),
        };
        found.map_err(|fault| fault.in_lane(lane))
    }
}

/// A buffer resource.
struct Resource {
    base: u64,
    stride: u64,
    records: u64,
    /// `OOB_SELECT`, where the GPU has it.
    range_mode: Option<u32>,
}

impl Resource {
    fn read(wave: &Wave, access: &Access) -> Option<Resource> {
        let regs = access.base.regs().filter(|regs| regs.size == 4)?;
        let low = wave.pair(regs.first);
        Some(Resource {
            base: low % (1 << 48),
            stride: low >> 48 & 0x3fff,
            records: wave.word(regs.first.offset(2)).into(),
            range_mode: wave
                .target
                .supports(Features::BUFFER_CHECK_MODES)
                .then(|| wave.word(regs.first.offset(3)) >> 28 & 3),
        })
    }

    /// Whether an access lies outside the buffer. `end` is where it ends in its record, without the scalar offset.
    #[inline]
    fn excludes(&self, index: Option<u32>, end: u64, scalar_offset: u64) -> bool {
        let is_past_records = u64::from(index.unwrap_or(0)) >= self.records;
        match self.range_mode {
            Some(0) => is_past_records || end > self.stride,
            Some(1) => is_past_records,
            Some(2) => self.records == 0,
            None if index.is_some() && self.stride != 0 => is_past_records,
            _ => end + scalar_offset > self.records,
        }
    }
}

pub fn run(
    inst: &Instruction,
    access: &Access,
    wave: &mut Wave,
    memory: &mut Memory,
    lds: &mut [u8],
    arrivals: &mut Arrivals,
    mut touches: Option<&mut Vec<Touch>>,
) -> Fallible<Option<Doubt>> {
    let resource = Resource::read(wave, access);
    let scalar_offset = if access.scalar_offset.imm().is_some() && access.format == Format::Smem {
        wave.scalar(access.scalar_offset)
    } else {
        wave.scalar(access.scalar_offset) & 0xffff_ffff
    };
    let in_scratch = match access.swizzled_resource(wave) {
        Some(_) if access.format == Format::Smem || access.pieces.len() > 1 || inst.modifiers.idxen => {
            return Err(Fault::unsupported("a scalar, indexed or wide access of a swizzled buffer"));
        }
        Some(resource) => Some(scratch_base::in_lane(wave, resource, scalar_offset)?),
        None => None,
    };
    let format = if in_scratch.is_some() { Format::Scratch } else { access.format };
    if access.format == Format::Scratch && wave.exec() != 0 {
        scratch_base::check_flat(wave)?;
    }
    if access.format == Format::Smem {
        let run = if matches!(access.direction, Direction::Load { .. }) { scalar_load } else { scalar_update };
        return run(access, resource, scalar_offset, wave, memory, touches).map(|()| None);
    }
    // A load may overwrite its own address.
    let word = |index: u8| {
        access
            .vector
            .filter(|regs| index < regs.size)
            .map_or(ZEROS, |regs| *wave.vector(regs.first.offset(index.into())))
    };
    let (mut low, high, base) = (word(0), word(1), wave.scalar(access.base));
    if access.is_by_lane {
        let first = if access.format == Format::Ds { wave.word(Reg::M0) & 0xffff } else { 0 };
        low = std::array::from_fn(|lane| first + 4 * lane as u32);
    }
    let last_complete = wave.watch.vector_accesses().complete;
    arrivals.complete(&mut wave.lds_loads, last_complete);
    let mut spaces = Spaces { format, memory, lds, arrivals, doubt: None, padded: [0; 16] };
    for piece in &access.pieces {
        let mut in_range = wave.exec();
        let start = base.wrapping_add_signed(piece.offset.into());
        let addresses: [u64; MAX_LANES] = match &resource {
            None if format == Format::Scratch && wave.target.supports(Features::SIGNED_SCRATCH_ADDRESSES) => {
                low.map(|offset| (start as u32).wrapping_add(offset).into())
            }
            None => std::array::from_fn(|lane| start.wrapping_add(u64::from(low[lane]) | u64::from(high[lane]) << 32)),
            Some(_) if let Some(start) = in_scratch => {
                std::array::from_fn(|lane| start + u64::from(low[lane].wrapping_add_signed(piece.offset)))
            }
            Some(resource) => std::array::from_fn(|lane| {
                let (index, offset) = if inst.modifiers.idxen { (low[lane], high[lane]) } else { (0, low[lane]) };
                let offset = u64::from(offset.wrapping_add_signed(piece.offset));
                let (given, end) = (inst.modifiers.idxen.then_some(index), offset + piece.bytes as u64);
                in_range &= !(u64::from(resource.excludes(given, end, scalar_offset)) << lane);
                resource.base + u64::from(index) * resource.stride + offset + scalar_offset
            }),
        };
        if access.format == Format::Scratch && access.base != Arg::Off {
            check_swizzle(wave, &low, start)?;
        }
        if access.format == Format::Flat {
            for lane in lanes_of(in_range) {
                check_aperture(wave, access, high[lane], addresses[lane]).map_err(|fault| fault.in_lane(lane))?;
            }
        }
        if let Some(touches) = &mut touches {
            let (verb, unchanged) = match access.direction {
                Direction::Load { .. } | Direction::ToLds { .. } => (Verb::Read, 0),
                Direction::Store { skip } => {
                    (Verb::Write, unchanged_lanes(piece, skip, &addresses, in_range, wave, &mut spaces))
                }
                Direction::Atomic { result, .. } => (Verb::Update { returns: result.is_some() }, 0),
            };
            let (space, lanes, bytes) = (Space::Global, in_range, piece.bytes as u32);
            record::add(touches, format, Touch { space, verb, lanes, bytes, addresses, unchanged });
            if let Direction::ToLds { stride, .. } = access.direction {
                let addresses = std::array::from_fn(|lane| place_in_lds(piece, stride, lane, wave));
                let (verb, lanes, bytes) = (Verb::Write, wave.exec(), bytes.max(4));
                record::add(touches, Format::Ds, Touch { space, verb, lanes, bytes, addresses, unchanged });
            }
        }
        move_piece(access.direction, piece, &addresses, in_range, wave, &mut spaces)?;
    }
    Ok(spaces.doubt)
}

/// The lanes of a store that would leave memory as it is.
fn unchanged_lanes(
    piece: &Piece,
    skip: usize,
    addresses: &[u64; MAX_LANES],
    lanes: u64,
    wave: &mut Wave,
    spaces: &mut Spaces,
) -> u64 {
    if spaces.format == Format::Scratch {
        return 0;
    }
    let (registers, scratch) = wave.tuple_and_scratch(piece.regs);
    let mut is_unchanged = |lane: usize| {
        let stored = registers.iter().flat_map(|lanes| lanes[lane].to_le_bytes()).skip(skip);
        let old = spaces.bytes(scratch, lane, addresses[lane], piece.bytes, true);
        old.is_ok_and(|old| old.iter().zip(stored).all(|(old, new)| *old == new))
    };
    lanes_of(lanes).filter(|&lane| is_unchanged(lane)).fold(0, |mask, lane| mask | 1 << lane)
}

/// `start` is the sum of a scratch access's SGPR and its constant.
fn check_swizzle(wave: &Wave, offsets: &Lanes, start: u64) -> Fallible {
    if wave.target.errata.contains(Errata::SCRATCH_SWIZZLE)
        && let Some(lane) = lanes_of(wave.exec()).find(|&lane| u64::from(offsets[lane] % 4) + start % 4 >= 4)
    {
        let message = "the sum of this scratch address carries out of its two lowest bits, which this GPU gets wrong";
        return Err(Fault::new(message, "add the SGPR to the VGPR first").in_lane(lane));
    }
    Ok(())
}

/// A flat access picks its memory by the high word in its register, before the offset is added.
fn check_aperture(wave: &Wave, access: &Access, high: u32, address: u64) -> Fallible {
    let aperture = |high: u32| matches!(high, SHARED_APERTURE | PRIVATE_APERTURE).then_some(high);
    if aperture(high) != aperture((address >> 32) as u32) {
        let message = "the offset of a flat access leads into another memory than its register points to";
        return Err(Fault::new(message, "add the offset to the register first"));
    }
    if high == PRIVATE_APERTURE && matches!(access.direction, Direction::Atomic { .. }) && access.pieces[0].bytes == 8 {
        let message = "a 64-bit flat atomic on scratch, which the hardware drops";
        return Err(Fault::new(message, "use a load and a store where the pointer is private"));
    }
    if high == PRIVATE_APERTURE { scratch_base::check_flat(wave) } else { Ok(()) }
}

/// Active lanes that are not `in_range` of their buffer load 0 and store nothing.
fn move_piece(
    direction: Direction,
    piece: &Piece,
    addresses: &[u64; MAX_LANES],
    in_range: u64,
    wave: &mut Wave,
    spaces: &mut Spaces,
) -> Fallible {
    let (size, dropped) = (piece.bytes, wave.exec() & !in_range);
    match direction {
        Direction::Load { is_signed } => {
            let (registers, scratch) = wave.tuple_and_scratch(piece.regs);
            lanes_of(dropped).for_each(|lane| registers.iter_mut().for_each(|lanes| lanes[lane] = 0));
            for lane in lanes_of(in_range) {
                match *spaces.bytes(scratch, lane, addresses[lane], size, false)? {
                    [a] => registers[0][lane] = if is_signed { a as i8 as u32 } else { a.into() },
                    [a, b] if is_signed => registers[0][lane] = i16::from_le_bytes([a, b]) as u32,
                    [a, b] => registers[0][lane] = u16::from_le_bytes([a, b]).into(),
                    [a, b, c, d] => registers[0][lane] = u32::from_le_bytes([a, b, c, d]),
                    ref bytes => {
                        let words = registers.iter_mut().zip(bytes.as_chunks().0);
                        words.for_each(|(lanes, word)| lanes[lane] = u32::from_le_bytes(*word));
                    }
                }
            }
        }
        Direction::ToLds { is_signed, stride } => {
            for lane in lanes_of(wave.exec()) {
                let mut data = [0; 16];
                if in_range >> lane & 1 != 0 {
                    data[..size].copy_from_slice(spaces.bytes(
                        &mut wave.scratch,
                        lane,
                        addresses[lane],
                        size,
                        false,
                    )?);
                }
                if is_signed && data[size - 1] >= 0x80 {
                    data[size..].fill(0xff);
                }
                let (to, size) = (place_in_lds(piece, stride, lane, wave), size.max(4));
                lds_bytes(spaces.lds, to, size).map_err(|fault| fault.in_lane(lane))?.copy_from_slice(&data[..size]);
                let number = wave.watch.vector_accesses().issued;
                spaces.arrivals.expect(&mut wave.lds_loads, number, to as usize, size);
            }
        }
        Direction::Store { skip } => {
            let (registers, scratch) = wave.tuple_and_scratch(piece.regs);
            for lane in lanes_of(in_range) {
                let (words, rest) = spaces.bytes(scratch, lane, addresses[lane], size, true)?.as_chunks_mut();
                words.iter_mut().zip(&*registers).for_each(|(word, lanes)| *word = lanes[lane].to_le_bytes());
                rest.iter_mut().zip(&registers[0][lane].to_le_bytes()[skip..]).for_each(|(byte, value)| *byte = *value);
            }
        }
        Direction::Atomic { update, expected, result } => {
            for lane in lanes_of(wave.exec()) {
                let value = |first: Reg| {
                    first
                        .range(size / 4)
                        .iter()
                        .zip([0, 32])
                        .map(|(reg, shift)| u64::from(wave.vector(reg)[lane]) << shift)
                        .sum()
                };
                let (data, expected, mut old) = (value(piece.regs.first), expected.map_or(0, value), 0);
                if in_range >> lane & 1 != 0 {
                    check_alignment(addresses[lane], size).map_err(|fault| fault.in_lane(lane))?;
                    let bytes = spaces.bytes(&mut wave.scratch, lane, addresses[lane], size, true)?;
                    old = little_endian(bytes);
                    bytes.copy_from_slice(&update(old, data, expected).to_le_bytes()[..size]);
                }
                let registers: &mut [Lanes] =
                    result.map_or(&mut [], |first| wave.tuple_and_scratch(first.range(size / 4)).0);
                registers.iter_mut().zip([old, old >> 32]).for_each(|(lanes, word)| lanes[lane] = word as u32);
            }
        }
    }
    Ok(())
}

fn place_in_lds(piece: &Piece, stride: usize, lane: usize, wave: &Wave) -> u64 {
    u64::from((wave.word(Reg::M0) & M0_ADDRESS).wrapping_add_signed(piece.offset)) + (stride * lane) as u64
}

fn lds_bytes(lds: &mut [u8], address: u64, size: usize) -> Fallible<&mut [u8]> {
    if !memory::fits(address, size, lds.len()) {
        return Err(memory::out_of_bounds("the workgroup's LDS", (address as i32).into(), size, lds.len()));
    }
    Ok(&mut lds[address as usize..][..size])
}

/// Moves a word of LDS by the number of active lanes. They all get its old value.
pub fn move_counter(inst: &Instruction, wave: &mut Wave, lds: &mut [u8]) -> Fallible {
    let (exec, address) = (wave.exec(), (wave.word(Reg::M0) & M0_ADDRESS).wrapping_add_signed(inst.modifiers.offset));
    let Some(result) = inst.written().next().filter(|_| exec != 0) else { return Ok(()) };
    let word = lds_bytes(lds, address.into(), 4)?;
    let (old, lanes) = (little_endian(word) as u32, exec.count_ones());
    let new = if inst.op == Op::ds_append { old.wrapping_add(lanes) } else { old.wrapping_sub(lanes) };
    word.copy_from_slice(&new.to_le_bytes());
    lanes_of(exec).for_each(|lane| wave.vector_mut(result.first)[lane] = old);
    Ok(())
}

fn check_alignment(address: u64, size: usize) -> Fallible {
    if address.is_multiple_of(size as u64) {
        return Ok(());
    }
    let message = format!("address {address:#x} is not a multiple of {size}");
    Err(Fault::new(message, "scalar loads and atomics need aligned addresses"))
}

fn scalar_load(
    access: &Access,
    resource: Option<Resource>,
    offset: u64,
    wave: &mut Wave,
    memory: &mut Memory,
    touches: Option<&mut Vec<Touch>>,
) -> Fallible {
    let piece = access.pieces[0];
    let offset = offset.wrapping_add_signed(piece.offset.into());
    let address = resource.as_ref().map_or(wave.scalar(access.base), |resource| resource.base).wrapping_add(offset);
    let unit = piece.bytes.min(4);
    check_alignment(address, unit)?;
    let wanted = resource.map_or(piece.bytes, |resource| {
        (resource.records.saturating_sub(offset) & !(unit as u64 - 1)).min(piece.bytes as u64) as usize
    });
    // Compilers widen a scalar load as far as its alignment allows, so it may run past the end of a buffer.
    let room = memory.room(address);
    let dword_room = room.next_multiple_of(unit);
    // They also widen a last byte to its dword, and then merge that with the loads before it.
    let is_widened = dword_room >= wanted || (address.is_multiple_of(wanted as u64) && dword_room > wanted / 2);
    let (mut bytes, size) = ([0; 64], if is_widened { wanted.min(room) } else { wanted });
    if size > 0 {
        bytes[..size].copy_from_slice(memory.bytes(address, size, false)?);
        touches.into_iter().for_each(|touches| record::add_scalar_load(touches, address, size));
    }
    if matches!(access.direction, Direction::Load { is_signed: true }) && bytes[unit - 1] >= 0x80 {
        bytes[unit..].fill(0xff);
    }
    piece.regs.iter().zip(bytes.as_chunks().0).for_each(|(reg, word)| wave.set_word(reg, u32::from_le_bytes(*word)));
    Ok(())
}

/// A scalar store or atomic. It reaches memory at once, as if the scalar cache were written back.
fn scalar_update(
    access: &Access,
    resource: Option<Resource>,
    offset: u64,
    wave: &mut Wave,
    memory: &mut Memory,
    _: Option<&mut Vec<Touch>>,
) -> Fallible {
    let piece = access.pieces[0];
    let offset = offset.wrapping_add_signed(piece.offset.into());
    if resource.as_ref().is_some_and(|resource| offset.saturating_add(piece.bytes as u64) > resource.records) {
        return Err(Fault::unsupported("a scalar store past the end of a buffer"));
    }
    let address = resource.map_or(wave.scalar(access.base), |resource| resource.base).wrapping_add(offset);
    check_alignment(address, 4)?;
    let bytes = memory.bytes(address, piece.bytes, true)?;
    if let Direction::Atomic { update, expected, result } = access.direction {
        let value = |first: Reg| wave.scalar(Arg::Regs(first.range(piece.bytes / 4)));
        let old = little_endian(bytes);
        let new = update(old, value(piece.regs.first), expected.map_or(0, value));
        bytes.copy_from_slice(&new.to_le_bytes()[..piece.bytes]);
        result.into_iter().for_each(|first| wave.set_scalar(first.range(piece.bytes / 4), old));
    } else {
        for (word, reg) in bytes.as_chunks_mut().0.iter_mut().zip(piece.regs.iter()) {
            *word = wave.word(reg).to_le_bytes();
        }
    }
    Ok(())
}
