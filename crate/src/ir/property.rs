//! Facts that the compiler passes from its input to the runtime, through the code object's metadata.

/// An entry in the metadata of a kernel or of one of its arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Property {
    pub key: PropertyKey,
    pub value: PropertyValue,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PropertyValue {
    True,
    Number(u32),
    Numbers(Vec<u32>),
    Text(String),
}

/// The values that a key takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PropertyType {
    True,
    Number,
    /// So many.
    Numbers(usize),
    Text,
    OneOf(&'static [&'static str]),
}

macro_rules! property_keys {
    (kernel { $($kernel:ident $kernel_name:literal $kernel_type:expr;)* }
     argument { $($argument:ident $argument_name:literal $argument_type:expr;)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum PropertyKey {
            $($kernel,)*
            $($argument,)*
        }

        impl PropertyKey {
            pub const ALL: &[Self] = &[$(Self::$kernel,)* $(Self::$argument,)*];

            /// As in the metadata, without the dot.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$kernel => $kernel_name,)*
                    $(Self::$argument => $argument_name,)*
                }
            }

            pub fn value_type(self) -> PropertyType {
                use PropertyType::*;
                match self {
                    $(Self::$kernel => $kernel_type,)*
                    $(Self::$argument => $argument_type,)*
                }
            }

            pub fn is_of_argument(self) -> bool {
                matches!(self, $(Self::$argument)|*)
            }
        }
    };
}

const ACCESSES: &[&str] = &["read_only", "write_only", "read_write"];

property_keys! {
    kernel {
        DeviceEnqueueSymbol "device_enqueue_symbol" Text;
        Kind "kind" OneOf(&["init", "fini"]);
        Language "language" OneOf(&["OpenCL C"]);
        LanguageVersion "language_version" Numbers(2);
        MaxWorkgroupsX "max_num_workgroups_x" Number;
        MaxWorkgroupsY "max_num_workgroups_y" Number;
        MaxWorkgroupsZ "max_num_workgroups_z" Number;
        UniformWorkgroupSize "uniform_work_group_size" Number;
        VectorTypeHint "vec_type_hint" Text;
        WorkgroupProcessorMode "workgroup_processor_mode" Number;
        WorkgroupSizeHint "workgroup_size_hint" Numbers(3);
    }
    argument {
        Access "access" OneOf(ACCESSES);
        ActualAccess "actual_access" OneOf(ACCESSES);
        IsConst "is_const" True;
        IsPipe "is_pipe" True;
        IsRestrict "is_restrict" True;
        IsVolatile "is_volatile" True;
        TypeName "type_name" Text;
    }
}

/// At most one for each key, in the order of the keys.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Properties(Vec<Property>);

impl Properties {
    pub fn set(&mut self, key: PropertyKey, value: PropertyValue) {
        match self.0.binary_search_by_key(&key, |property| property.key) {
            Ok(index) => self.0[index].value = value,
            Err(index) => self.0.insert(index, Property { key, value }),
        }
    }

    pub fn set_text(&mut self, key: PropertyKey, text: impl Into<String>) {
        self.set(key, PropertyValue::Text(text.into()));
    }

    /// Whether each workgroup is to stay on one of the two compute units of a workgroup processor.
    pub fn asks_for_cu_mode(&self) -> bool {
        self.iter().any(|it| it.key == PropertyKey::WorkgroupProcessorMode && it.value == PropertyValue::Number(0))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Property> {
        self.0.iter()
    }
}
