//! The floating-point mode that a function expects, and that a kernel starts in.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Denormals {
    pub flush_inputs: bool,
    pub flush_outputs: bool,
    /// The caller decides, whatever the other two say.
    pub is_dynamic: bool,
}

impl Denormals {
    /// Reads the treatment of outputs and perhaps, after `,` or `|`, another of inputs. The hardware cannot flush to
    /// a positive zero, so that keeps denormals, as in LLVM.
    pub fn named(text: &str) -> Self {
        let (outputs, inputs) = text.split_once([',', '|']).unwrap_or((text, text));
        let flushes = |name: &str| matches!(name.trim(), "preserve-sign" | "preservesign");
        Self { flush_inputs: flushes(inputs), flush_outputs: flushes(outputs), is_dynamic: text.contains("dynamic") }
    }

    pub fn are_flushed(self) -> bool {
        self.flush_inputs && self.flush_outputs
    }

    pub fn are_kept(self) -> bool {
        self == Self::default()
    }

    /// Their two bits of the mode register.
    pub fn bits(self) -> u32 {
        u32::from(!self.flush_inputs) | u32::from(!self.flush_outputs) << 1
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct FloatMode {
    pub denormals: Denormals,
    /// If `F32` has a setting of its own.
    pub f32_denormals: Option<Denormals>,
    /// `amdgpu-dx10-clamp` is false: the `clamp` modifier lets a NaN through.
    pub clamp_keeps_nans: bool,
    /// `amdgpu-ieee` is false.
    pub is_not_ieee: bool,
}

impl FloatMode {
    pub fn single(self) -> Denormals {
        self.f32_denormals.unwrap_or(self.denormals)
    }

    /// Bits 4 to 9 of the mode register.
    pub fn bits(self) -> u32 {
        self.single().bits()
            | self.denormals.bits() << 2
            | u32::from(!self.clamp_keeps_nans) << 4
            | u32::from(!self.is_not_ieee) << 5
    }
}
