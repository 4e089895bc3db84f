//! What a code object owes to its GPU: its name in the ELF header, the form of its descriptors, and the end of its code.

use super::{Features, Target};

/// By LLVM's `EF_AMDGPU_MACH`. Messages name the GPUs that Regatta lacks, so they are here too.
#[rustfmt::skip]
const MACHINES: &[(u8, &str)] = &[
    (0x20, "gfx600"), (0x21, "gfx601"), (0x3a, "gfx602"), (0x22, "gfx700"), (0x23, "gfx701"), (0x24, "gfx702"),
    (0x25, "gfx703"), (0x26, "gfx704"), (0x3b, "gfx705"), (0x28, "gfx801"), (0x29, "gfx802"), (0x2a, "gfx803"),
    (0x3c, "gfx805"), (0x2b, "gfx810"), (0x2c, "gfx900"), (0x2d, "gfx902"), (0x2e, "gfx904"), (0x2f, "gfx906"),
    (0x30, "gfx908"), (0x31, "gfx909"), (0x3f, "gfx90a"), (0x32, "gfx90c"), (0x40, "gfx940"), (0x4b, "gfx941"),
    (0x4c, "gfx942"), (0x4f, "gfx950"), (0x33, "gfx1010"), (0x34, "gfx1011"), (0x35, "gfx1012"), (0x42, "gfx1013"),
    (0x36, "gfx1030"), (0x37, "gfx1031"), (0x38, "gfx1032"), (0x39, "gfx1033"), (0x3e, "gfx1034"), (0x3d, "gfx1035"),
    (0x45, "gfx1036"), (0x41, "gfx1100"), (0x46, "gfx1101"), (0x47, "gfx1102"), (0x44, "gfx1103"), (0x43, "gfx1150"),
    (0x4a, "gfx1151"), (0x55, "gfx1152"), (0x58, "gfx1153"), (0x48, "gfx1200"), (0x4e, "gfx1201"), (0x49, "gfx1250"),
    (0x5a, "gfx1251"), (0x51, "gfx9-generic"), (0x5f, "gfx9-4-generic"), (0x52, "gfx10-1-generic"),
    (0x53, "gfx10-3-generic"), (0x54, "gfx11-generic"), (0x59, "gfx12-generic"),
];

/// Code for a generic name that has no `Target` of its own is read as code for this GPU.
const GENERICS: [(&str, &str); 1] = [("gfx9-4-generic", "gfx942")];
const FIRST_GENERIC_VERSION: u32 = 1 << 24;

/// Each setting's name and the place of its two bits, in the order of an id.
const SETTINGS: [(&str, u32); 2] = [("sramecc", 10), ("xnack", 8)];
const EITHER: u32 = 1;
const OFF: u32 = 2;
const ON: u32 = 3;

/// What the descriptors and the padding of a generation's code objects are like.
#[derive(Clone, Copy, Debug)]
pub struct ObjectFormat {
    /// A descriptor counts VGPRs in multiples of this. The hardware may hand them out in larger ones.
    pub vgpr_granule: u32,
    /// The same for SGPRs. `None` where every wave gets them all.
    pub sgpr_granule: Option<u32>,
    /// A kernel chooses its wave size, and whether a workgroup may spread over a pair of compute units.
    pub has_workgroup_processors: bool,
    /// A kernel chooses how `clamp`, minima and maxima treat NaNs.
    pub has_nan_modes: bool,
    pub has_shared_vgprs: bool,
    pub has_round_robin: bool,
    /// The width of the field that says how many cache lines of a kernel to fetch before it starts.
    pub prefetch_bits: u32,
    /// Of the instruction cache.
    pub line_bytes: u32,
    /// The prefetcher reads past the last instruction: to the end of its cache line, and this many words on.
    pub end_words: u64,
    /// What they hold: `s_nop 0` or `s_code_end`.
    pub end_word: u32,
}

const GFX9: ObjectFormat = ObjectFormat {
    vgpr_granule: 8,
    sgpr_granule: Some(8),
    has_workgroup_processors: false,
    has_nan_modes: true,
    has_shared_vgprs: false,
    has_round_robin: false,
    prefetch_bits: 0,
    line_bytes: 64,
    end_words: 256,
    end_word: 0xbf80_0000,
};

const GFX11: ObjectFormat = ObjectFormat {
    sgpr_granule: None,
    has_workgroup_processors: true,
    has_shared_vgprs: true,
    prefetch_bits: 6,
    line_bytes: 128,
    end_words: 96,
    end_word: 0xbf9f_0000,
    ..GFX9
};

const GFX12: ObjectFormat =
    ObjectFormat { has_nan_modes: false, has_shared_vgprs: false, has_round_robin: true, prefetch_bits: 8, ..GFX11 };

impl ObjectFormat {
    /// The cache lines to prefetch for a kernel of this size.
    pub fn prefetched_lines(&self, code_bytes: u64) -> u32 {
        code_bytes.div_ceil(self.line_bytes.into()).min((1 << self.prefetch_bits) - 1) as u32
    }
}

/// Which of the pairs of SGPRs that follow the numbered ones a kernel needs.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReservedSgprs {
    pub vcc: bool,
    pub xnack_mask: bool,
    pub flat_scratch: bool,
}

impl Target {
    pub const fn object_format(&self) -> &'static ObjectFormat {
        match self.isa_version / 1000 {
            ..11 => &GFX9,
            11 => &GFX11,
            12.. => &GFX12,
        }
    }

    /// How many SGPRs they add to a kernel's count. Each pair lies above the one before, so it takes those along.
    pub fn count_reserved(&self, reserved: ReservedSgprs) -> u16 {
        let count = match reserved {
            _ if self.object_format().sgpr_granule.is_none() => 2 * u16::from(reserved.vcc),
            _ if reserved.flat_scratch || self.supports(Features::ARCHITECTED_SCRATCH) => 6,
            _ if reserved.xnack_mask => 4,
            _ => 2 * u16::from(reserved.vcc),
        };
        count.min(self.registers.reserved_sgprs)
    }

    /// Whether assemblers and linkers fill the room between functions with this word.
    pub fn is_padding(&self, word: u32) -> bool {
        word == 0 || word == self.nop_word() || word == self.object_format().end_word
    }

    /// The name in an id such as `amdgcn-amd-amdhsa--gfx942:xnack-`.
    pub fn name_in_id(id: &str) -> &str {
        let without_settings = id.split(':').next().unwrap_or(id);
        &without_settings[without_settings.rfind("gfx").unwrap_or(0)..]
    }

    /// The oldest version of code objects that can name it.
    pub fn first_object_version(&self) -> u8 {
        if self.name.ends_with("-generic") { 6 } else { 4 }
    }

    /// The GPU that stands for a generic name.
    pub(super) fn by_generic_name(name: &str) -> Option<&'static Target> {
        Self::by_name(GENERICS.iter().find(|(generic, _)| *generic == name)?.1)
    }

    /// Such as `gfx942:xnack-`, from the flags of a code object of version 4 or later.
    pub fn id_in_elf_flags(flags: u32) -> String {
        let Some((_, name)) = MACHINES.iter().find(|(machine, _)| *machine == flags as u8) else {
            return format!("GPU number {:#x}", flags as u8);
        };
        let mut id = String::from(*name);
        for (setting, shift) in SETTINGS {
            match flags >> shift & 3 {
                OFF => id.extend([":", setting, "-"]),
                ON => id.extend([":", setting, "+"]),
                _ => {}
            }
        }
        id
    }

    /// The flags of a code object with this id, which is one of this GPU's.
    pub fn elf_flags(&self, id: &str) -> u32 {
        let name = Self::name_in_id(id);
        let mut flags = MACHINES.iter().find(|(_, known)| *known == name).map_or(0, |(machine, _)| (*machine).into());
        if name.ends_with("-generic") {
            flags |= FIRST_GENERIC_VERSION;
        }
        let has_settings = self.supports(Features::XNACK);
        for (setting, shift) in SETTINGS.into_iter().filter(|_| has_settings) {
            let state = match id.split(':').find_map(|given| given.strip_prefix(setting)) {
                Some("+") => ON,
                Some("-") => OFF,
                _ => EITHER,
            };
            flags |= state << shift;
        }
        flags
    }

    /// How many more words the format that a word starts has, whatever its opcode. Those are then no instructions.
    pub fn further_words(&self, word: u32) -> usize {
        const LITERAL: u32 = 0xff;
        let (is_short_vector, source, format) = (word >> 31 == 0, word & 0x1ff, word >> 26);
        match self.isa_version / 1000 {
            // VOP1, VOP2 and VOPC, with SDWA, DPP or a literal.
            ..11 if is_short_vector => matches!(source, 0xf9 | 0xfa | LITERAL).into(),
            _ if is_short_vector => matches!(source, 0xe9 | 0xea | 0xfa | LITERAL).into(),
            // SMEM, EXP, VOP3, DS, FLAT, MUBUF, MTBUF and MIMG.
            ..11 => matches!(format, 0x30 | 0x31 | 0x34 | 0x36 | 0x37 | 0x38 | 0x3a | 0x3c).into(),
            // An image access with its addresses in a third word.
            11 if format == 0x3c => 1 + (word & 1) as usize,
            // VBUFFER, VIMAGE, VSAMPLE and VFLAT.
            12.. if matches!(format, 0x31 | 0x34 | 0x39 | 0x3b) => 2,
            // The loads of parameters from LDS, among VOP3P and VINTERP.
            _ if word >> 24 == 0xce => 0,
            _ => matches!(format, 0x32 | 0x33 | 0x35..=0x38 | 0x3a | 0x3d | 0x3e).into(),
        }
    }
}
