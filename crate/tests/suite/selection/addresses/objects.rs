//! The things that have addresses.

/// Each object has so many words: enough for the largest offset and the steps of the longest route.
pub const WORDS: u32 = 16;
pub const OBJECT: &str = "[16 x i32]";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Flat = 0,
    Global = 1,
    Local = 3,
    Constant = 4,
    Private = 5,
}

impl Space {
    pub fn pointer(self) -> String {
        format!("ptr addrspace({})", self as u8)
    }

    pub fn bits(self) -> u32 {
        if matches!(self, Space::Local | Space::Private) { 32 } else { 64 }
    }

    /// In LDS and private memory this is -1, and the constant `null` is a valid address.
    pub fn null(self) -> String {
        if self == Space::Flat { "null".into() } else { format!("addrspacecast (ptr null to {})", self.pointer()) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The stack object at the frame pointer itself.
    FirstSlot,
    LaterSlot,
    /// A stack object beyond the reach of an access's immediate offset.
    FarSlot,
    FirstByVal,
    LaterByVal,
    Sret,
    /// A kernel argument in the kernarg segment.
    ByRef,
    /// The LDS variable at address 0.
    FirstLds,
    LaterLds,
    DynamicLds,
    LdsArgument,
    Global,
    Buffer,
    Constant,
    Function,
    Null(Space),
}

impl Kind {
    pub const ALL: [Kind; 18] = [
        Kind::FirstSlot,
        Kind::LaterSlot,
        Kind::FarSlot,
        Kind::FirstByVal,
        Kind::LaterByVal,
        Kind::Sret,
        Kind::ByRef,
        Kind::FirstLds,
        Kind::LaterLds,
        Kind::DynamicLds,
        Kind::LdsArgument,
        Kind::Global,
        Kind::Buffer,
        Kind::Constant,
        Kind::Function,
        Kind::Null(Space::Private),
        Kind::Null(Space::Local),
        Kind::Null(Space::Global),
    ];

    pub fn space(self) -> Space {
        use Kind::*;
        match self {
            FirstSlot | LaterSlot | FarSlot | FirstByVal | LaterByVal | Sret => Space::Private,
            ByRef | Constant => Space::Constant,
            FirstLds | LaterLds | DynamicLds | LdsArgument => Space::Local,
            Global | Buffer => Space::Global,
            Function => Space::Flat,
            Null(space) => space,
        }
    }

    pub fn exists_in_kernels(self) -> bool {
        !matches!(self, Kind::FirstByVal | Kind::LaterByVal | Kind::Sret)
    }

    /// Whether there are words behind the address, so that it can have an offset.
    pub fn is_data(self) -> bool {
        !matches!(self, Kind::Function | Kind::Null(_))
    }

    /// The kind of a second object in a space, for a pointer to choose instead of the first.
    pub fn partner_in(space: Space) -> Kind {
        match space {
            Space::Flat => Kind::Function,
            Space::Global => Kind::Global,
            Space::Local => Kind::LaterLds,
            Space::Constant => Kind::Constant,
            Space::Private => Kind::LaterSlot,
        }
    }
}

/// The object under test, or the one that a pointer may choose instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Subject,
    Partner,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Object {
    pub kind: Kind,
    pub role: Role,
}

impl Object {
    /// Its address, in its own space.
    pub fn address(self) -> String {
        use Kind::*;
        let name = if self.role == Role::Subject { "subject" } else { "partner" };
        match self.kind {
            FirstLds | LaterLds | DynamicLds | Global | Constant | Function => format!("@{name}"),
            FirstSlot | LaterSlot | FarSlot | FirstByVal | LaterByVal | Sret => format!("%{name}"),
            ByRef | LdsArgument | Buffer => format!("%{name}"),
            Null(space) => space.null(),
        }
    }

    /// What a word holds, or what a function returns. In private memory each lane adds its number.
    pub fn content(self, word: u32) -> u32 {
        1000 * (1 + self.role as u32) + 100 * word
    }

    pub fn initializer(self) -> String {
        let words: Vec<_> = (0..WORDS).map(|word| format!("i32 {}", self.content(word))).collect();
        format!("[{}]", words.join(", "))
    }

    /// What the module must hold for it.
    pub fn definition(self) -> String {
        let (name, content) = (self.address(), self.initializer());
        match self.kind {
            // The most aligned LDS variable comes first.
            Kind::FirstLds => format!("{name} = internal addrspace(3) global {OBJECT} poison, align 128\n"),
            Kind::LaterLds => format!("{name} = internal addrspace(3) global {OBJECT} poison, align 4\n"),
            Kind::DynamicLds => format!("{name} = external addrspace(3) global [0 x i32], align 4\n"),
            Kind::Global => format!("{name} = internal addrspace(1) global {OBJECT} {content}, align 4\n"),
            Kind::Constant => format!("{name} = internal addrspace(4) constant {OBJECT} {content}, align 4\n"),
            Kind::Function => format!("define internal i32 {name}() noinline {{\n  ret i32 {}\n}}\n", self.content(0)),
            _ => String::new(),
        }
    }
}

/// The model of one lane's pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pointer {
    pub object: Object,
    pub word: u32,
}
