//! NumPy's `.npy` files as buffers.

use std::io;
use std::path::{Path, PathBuf};

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, WriterBuilder};
use regatta::sim::{Argument, DataType, Launch, Outcome, Values};

use crate::arguments::Run;
use crate::failure::Failure;
use crate::files;
use crate::outputs::Outputs;

/// The shapes of the arguments that came from files, so that they are saved as they came.
pub struct Arrays(Vec<(usize, Vec<u64>)>);

impl Arrays {
    /// Puts into a launch the files that it names. They are found from the folder of the launch's own file.
    pub fn read(launch: &mut Launch, launch_path: &Path, outputs: &mut Outputs) -> Result<Self, Failure> {
        let (folder, mut shapes) = (launch_path.parent().unwrap_or(Path::new("")), Vec::new());
        launch.read_files(|argument, name, ty| {
            let path = folder.join(name);
            let file = files::read_binary(&path)?;
            outputs.protect(&path, "a buffer of the launch");
            let Array { values, shape } = read(&file.name, &file.bytes, ty)?;
            if let &[index] = argument {
                shapes.push((index, shape));
            }
            Ok::<_, Failure>(values)
        })?;
        Ok(Self(shapes))
    }

    /// Before the run, which may be long.
    pub fn check_saves(saves: &[(usize, PathBuf)], launch: &Launch) -> Result<(), Failure> {
        let is_buffer = |index| matches!(launch.args.get(index), Some(Argument::Buffer(_) | Argument::Generated(_)));
        match saves.iter().find(|(index, _)| !is_buffer(*index)) {
            Some((index, _)) => {
                Err(Run::wrong_usage(&format!("--save: the launch's argument {index}, counted from 0, is no buffer")))
            }
            None => Ok(()),
        }
    }

    /// Buffers that are worth a file are too long to print, so the outcome loses them all.
    pub fn save(
        &self,
        saves: &[(usize, PathBuf)],
        outcome: &mut Outcome,
        outputs: &mut Outputs,
    ) -> Result<(), Failure> {
        for (index, path) in saves {
            let values = outcome.buffers[*index].as_ref().expect("it was checked to be a buffer");
            let shape = self.0.iter().find(|(argument, _)| argument == index).map(|(_, shape)| &shape[..]);
            outputs.add(path, write(values, shape))?;
        }
        if !saves.is_empty() {
            outcome.buffers.fill(None);
        }
        Ok(())
    }
}

struct Array {
    values: Values,
    shape: Vec<u64>,
}

/// `wanted` is the type that the launch gives it, if any. NumPy has no bf16 or fp8, so those come as raw bits.
fn read(name: &str, mut bytes: &[u8], wanted: Option<DataType>) -> Result<Array, Failure> {
    let fault = |cause: &str, remedy: &str| Failure::plain(&format!("{name} {cause}"), remedy);
    let header = NpyHeader::from_reader(&mut bytes).map_err(|error| {
        fault(&format!("is not a .npy file: {error}"), "write it with numpy.save, one array to a file")
    })?;
    let DType::Plain(stored) = header.dtype() else {
        return Err(fault("holds records", "save each field as an array of its own"));
    };
    if header.order() == Order::Fortran && header.shape().iter().filter(|&&length| length > 1).count() > 1 {
        return Err(fault("is in Fortran order", "save numpy.ascontiguousarray of it, or of its transpose"));
    }
    let (kind, size) = (stored.type_char(), stored.size_field() as usize);
    let own = DataType::ALL.into_iter().find(|&ty| (type_char(ty), ty.size()) == (kind, size) && !is_raw(ty));
    let own = own.or((kind == TypeChar::Bool).then_some(DataType::U8));
    let holds_bits = matches!(kind, TypeChar::RawData | TypeChar::Uint | TypeChar::Int);
    let Some(ty) = wanted.or(own).filter(|&ty| Some(ty) == own || (is_raw(ty) && holds_bits && ty.size() == size))
    else {
        let what = wanted.map_or("names no type for them".into(), |ty| format!("asks for {}", ty.name()));
        let remedy = "convert it with `astype`; for bf16 or fp8, save the bits and give the argument that `type`";
        return Err(fault(&format!("holds elements of NumPy's type {stored}, and the launch {what}"), remedy));
    };
    let length = header.shape().iter().try_fold(size as u64, |product, &length| product.checked_mul(length));
    if length != Some(bytes.len() as u64) {
        return Err(fault(
            &format!("has {} bytes of data, which does not fit its shape", bytes.len()),
            "save it again",
        ));
    }
    let mut bytes = bytes.to_vec();
    if stored.endianness() == Endianness::Big {
        bytes.chunks_exact_mut(size).for_each(<[u8]>::reverse);
    }
    Ok(Array { values: Values { ty, bytes }, shape: header.shape().to_vec() })
}

fn write(values: &Values, shape: Option<&[u64]>) -> Vec<u8> {
    fn file<T: npyz::AutoSerialize>(values: &Values, shape: &[u64], from: fn(u64) -> T) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut writer = npyz::WriteOptions::new().default_dtype().shape(shape).writer(&mut bytes).begin_nd()?;
        writer.extend(values.bits().map(from))?;
        writer.finish().map(|()| bytes)
    }
    let flat = [values.bits().len() as u64];
    let shape = shape.unwrap_or(&flat);
    let written = match values.ty {
        DataType::I8 => file(values, shape, |bits| bits as i8),
        DataType::I16 => file(values, shape, |bits| bits as i16),
        DataType::I32 => file(values, shape, |bits| bits as i32),
        DataType::I64 => file(values, shape, |bits| bits as i64),
        DataType::U8 | DataType::Fp8 | DataType::Bf8 | DataType::E4m3 | DataType::E5m2 => {
            file(values, shape, |bits| bits as u8)
        }
        DataType::U16 | DataType::Bf16 => file(values, shape, |bits| bits as u16),
        DataType::U32 => file(values, shape, |bits| bits as u32),
        DataType::U64 => file(values, shape, |bits| bits),
        DataType::F16 => file(values, shape, |bits| half::f16::from_bits(bits as u16)),
        DataType::F32 => file(values, shape, |bits| f32::from_bits(bits as u32)),
        DataType::F64 => file(values, shape, f64::from_bits),
    };
    written.expect("the shape is that of the values, and memory takes any write")
}

fn is_raw(ty: DataType) -> bool {
    ty.is_float() && !matches!(ty, DataType::F16 | DataType::F32 | DataType::F64)
}

fn type_char(ty: DataType) -> TypeChar {
    match () {
        _ if ty.is_float() => TypeChar::Float,
        _ if ty.is_signed() => TypeChar::Int,
        _ => TypeChar::Uint,
    }
}
