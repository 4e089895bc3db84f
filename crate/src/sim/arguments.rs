//! Lays a launch's arguments out as bytes, makes the buffers that they point to, and reads those back after the run.

use std::ops::Range;

use super::kernarg::launch_error;
use super::launch::{Argument, Field};
use super::memory::{MAX_REGIONS, Memory};
use super::{DataType, Nested, Values};
use crate::diagnostic::Diagnostic;

const POINTER_BYTES: usize = 8;
const LDS_POINTER_BYTES: usize = 4;
/// The least alignment of a block of LDS that an argument asks for.
pub const LDS_ALIGNMENT: u32 = 16;
/// The other regions are left for the program's own.
const MAX_BUFFERS: usize = MAX_REGIONS / 2;
/// Offsets cost nothing to write, so the padding that they ask for needs a limit.
const MAX_PADDING_BYTES: usize = 256 << 20;
/// The same holds for generated buffers.
const MAX_GENERATED_BYTES: usize = 512 << 20;

/// What an argument or a field takes in the struct that holds it.
#[derive(Clone, Copy)]
pub struct Shape {
    /// Without the padding at the end of a struct.
    pub used: usize,
    pub alignment: usize,
}

impl Shape {
    pub fn of(argument: &Argument) -> Shape {
        match argument {
            Argument::Buffer(_) | Argument::Generated(_) | Argument::File { .. } | Argument::StructBuffer(_) => {
                Shape { used: POINTER_BYTES, alignment: POINTER_BYTES }
            }
            Argument::Lds(_) => Shape { used: LDS_POINTER_BYTES, alignment: LDS_POINTER_BYTES },
            Argument::Value(values) => Shape { used: values.bytes.len(), alignment: values.ty.size() },
            Argument::Struct(fields) => Shape::of_struct(fields),
        }
    }

    fn of_struct(fields: &[Field]) -> Shape {
        let mut whole = Shape::EMPTY;
        for field in fields {
            whole.append(Shape::of(&field.content), field.offset);
        }
        whole
    }

    pub const EMPTY: Shape = Shape { used: 0, alignment: 1 };

    /// Adds a field as C does, unless it has an offset of its own. Returns where it starts.
    pub fn append(&mut self, field: Shape, offset: Option<u32>) -> usize {
        let start = offset.map_or(align(self.used, field.alignment), |offset| offset as usize);
        self.used = start.saturating_add(field.size());
        // A field off its alignment marks a packed struct.
        if start.is_multiple_of(field.alignment) {
            self.alignment = self.alignment.max(field.alignment);
        }
        start
    }

    pub fn size(self) -> usize {
        align(self.used, self.alignment)
    }
}

fn align(offset: usize, alignment: usize) -> usize {
    offset.checked_next_multiple_of(alignment).unwrap_or(usize::MAX)
}

/// Numbers in global memory that the outcome shows.
struct Place {
    /// The index of an argument, and then of a field at each level.
    path: Vec<usize>,
    ty: DataType,
    region: usize,
    bytes: Range<usize>,
}

/// The bytes of a struct under construction.
struct Image {
    bytes: Vec<u8>,
    /// The value fields in it, which the outcome shows if it becomes a buffer.
    values: Vec<(Vec<usize>, DataType, Range<usize>)>,
}

#[derive(Default)]
pub struct Allocations {
    /// The end of the LDS that is taken so far.
    pub lds_bytes: u64,
    places: Vec<Place>,
    buffer_count: usize,
    padding_bytes: usize,
    generated_bytes: usize,
}

/// Which argument or field is being laid out.
#[derive(Clone)]
pub struct Origin {
    /// As messages show it.
    pub name: String,
    pub path: Vec<usize>,
    pub lds_alignment: u32,
}

impl Origin {
    fn field(&self, index: usize) -> Origin {
        let path = self.path.iter().copied().chain([index]).collect();
        Origin { name: format!("field {index} of {}", self.name), path, lds_alignment: LDS_ALIGNMENT }
    }
}

impl Allocations {
    pub fn after_lds(lds_bytes: u64) -> Self {
        Self { lds_bytes, ..Self::default() }
    }

    /// What the kernel gets for an argument.
    pub fn bytes(&mut self, argument: &Argument, origin: &Origin, memory: &mut Memory) -> Result<Vec<u8>, Diagnostic> {
        let mut image = Image { bytes: Vec::new(), values: Vec::new() };
        self.append(argument, origin, &mut image, memory)?;
        Ok(image.bytes)
    }

    fn append(
        &mut self,
        argument: &Argument,
        origin: &Origin,
        image: &mut Image,
        memory: &mut Memory,
    ) -> Result<(), Diagnostic> {
        match argument {
            Argument::Value(values) => {
                let start = image.bytes.len();
                image.bytes.extend(&values.bytes);
                image.values.push((origin.path.clone(), values.ty, start..image.bytes.len()));
            }
            Argument::Lds(bytes) => {
                let address = self.lds_bytes.next_multiple_of(origin.lds_alignment.into());
                image.bytes.extend(&address.to_le_bytes()[..LDS_POINTER_BYTES]);
                self.lds_bytes = address + u64::from(*bytes);
            }
            Argument::Struct(fields) => self.append_fields(fields, origin, image, memory)?,
            Argument::Buffer(values) => self.append_buffer(values.clone(), origin, image, memory)?,
            Argument::Generated(generated) => {
                self.generated_bytes += generated.count * generated.ty.size();
                if self.generated_bytes > MAX_GENERATED_BYTES {
                    let message = format!("the launch generates more than {} MiB", MAX_GENERATED_BYTES >> 20);
                    return Err(launch_error(message, format!("lower the `count` of {}", origin.name)));
                }
                self.append_buffer(generated.values(&origin.path), origin, image, memory)?;
            }
            Argument::File { name, .. } => {
                let message = format!("{} is the file {name:?}, and only `regatta run` reads files", origin.name);
                return Err(launch_error(message, "give its elements as `data`, or a `count` and a `fill`"));
            }
            Argument::StructBuffer(fields) => {
                let mut content = Image { bytes: Vec::new(), values: Vec::new() };
                self.append_fields(fields, origin, &mut content, memory)?;
                image.bytes.extend(self.allocate(content, origin, memory)?.to_le_bytes());
            }
        }
        Ok(())
    }

    fn append_buffer(
        &mut self,
        values: Values,
        origin: &Origin,
        image: &mut Image,
        memory: &mut Memory,
    ) -> Result<(), Diagnostic> {
        let whole = (origin.path.clone(), values.ty, 0..values.bytes.len());
        let content = Image { bytes: values.bytes, values: vec![whole] };
        image.bytes.extend(self.allocate(content, origin, memory)?.to_le_bytes());
        Ok(())
    }

    fn append_fields(
        &mut self,
        fields: &[Field],
        origin: &Origin,
        image: &mut Image,
        memory: &mut Memory,
    ) -> Result<(), Diagnostic> {
        let (base, mut whole) = (image.bytes.len(), Shape::EMPTY);
        for (index, field) in fields.iter().enumerate() {
            let origin = origin.field(index);
            let start = whole.append(Shape::of(&field.content), field.offset);
            self.pad(image, base.saturating_add(start), &origin)?;
            self.append(&field.content, &origin, image, memory)?;
        }
        self.pad(image, base + whole.size(), origin)
    }

    fn pad(&mut self, image: &mut Image, length: usize, origin: &Origin) -> Result<(), Diagnostic> {
        let Some(padding) = length.checked_sub(image.bytes.len()) else {
            let message = format!("{} overlaps the field before it", origin.name);
            return Err(launch_error(message, "raise its `offset`, and list the fields in their order"));
        };
        self.padding_bytes = self.padding_bytes.saturating_add(padding);
        if self.padding_bytes > MAX_PADDING_BYTES {
            let message = format!("the launch's structs have more than {} MiB of padding", MAX_PADDING_BYTES >> 20);
            return Err(launch_error(message, format!("check the `offset` of {}", origin.name)));
        }
        image.bytes.resize(length, 0);
        Ok(())
    }

    /// Returns the new buffer's address.
    fn allocate(&mut self, content: Image, origin: &Origin, memory: &mut Memory) -> Result<u64, Diagnostic> {
        let region = memory.regions.len();
        if self.buffer_count == MAX_BUFFERS {
            return Err(launch_error(format!("the launch has more than {MAX_BUFFERS} buffers"), "merge some of them"));
        }
        self.buffer_count += 1;
        self.places.extend(content.values.into_iter().map(|(path, ty, bytes)| Place { path, ty, region, bytes }));
        Ok(memory.add(origin.name.clone(), content.bytes, true))
    }

    /// What is now in each argument that is a plain buffer, and in every other list of numbers in global memory.
    pub fn read_back(self, arguments: usize, memory: &Memory) -> (Vec<Option<Values>>, Vec<Nested>) {
        let (mut buffers, mut nested) = (vec![None; arguments], Vec::new());
        for Place { path, ty, region, bytes } in self.places {
            let data = Values { ty, bytes: memory.regions[region].bytes[bytes].to_vec() };
            match path[..] {
                [argument] => buffers[argument] = Some(data),
                _ => nested.push(Nested { path, data }),
            }
        }
        nested.sort_by(|a, b| a.path.cmp(&b.path));
        (buffers, nested)
    }
}
