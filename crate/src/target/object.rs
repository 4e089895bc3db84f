//! How a code object names its GPU: a number and two settings in the flags of its ELF header.

use super::{Family, Target};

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

/// Code for a generic name runs on several GPUs, and is read as code for this one.
const GENERICS: [(&str, &str); 3] =
    [("gfx9-4-generic", "gfx942"), ("gfx11-generic", "gfx1100"), ("gfx12-generic", "gfx1201")];
const FIRST_GENERIC_VERSION: u32 = 1 << 24;

/// Each setting's name and the place of its two bits, in the order of an id.
const SETTINGS: [(&str, u32); 2] = [("sramecc", 10), ("xnack", 8)];
const EITHER: u32 = 1;
const OFF: u32 = 2;
const ON: u32 = 3;

impl Target {
    /// The name in an id such as `amdgcn-amd-amdhsa--gfx942:xnack-`.
    pub fn name_in_id(id: &str) -> &str {
        let without_settings = id.split(':').next().unwrap_or(id);
        &without_settings[without_settings.rfind("gfx").unwrap_or(0)..]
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
        let has_settings = self.supports(super::Features::XNACK);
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

    /// Whether the format that a word starts has a second word, whatever its opcode. That word is then no instruction.
    pub fn has_second_word(&self, word: u32) -> bool {
        const LITERAL: u32 = 0xff;
        match self.family {
            // VOP1, VOP2 and VOPC, with SDWA, DPP or a literal.
            Family::Gfx9 if word >> 31 == 0 => matches!(word & 0x1ff, 0xf9 | 0xfa | LITERAL),
            // SMEM, EXP, VOP3, DS, FLAT, MUBUF, MTBUF and MIMG.
            Family::Gfx9 => matches!(word >> 26, 0x30 | 0x31 | 0x34 | 0x36 | 0x37 | 0x38 | 0x3a | 0x3c),
        }
    }

    /// A descriptor counts SGPRs in multiples of this.
    pub fn descriptor_sgpr_granule(&self) -> u32 {
        match self.family {
            Family::Gfx9 => 8,
        }
    }
}
