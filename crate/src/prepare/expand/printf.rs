//! The buffered `printf`: a kernel appends records to a buffer of the runtime's, which prints them once it has ended.
//!
//! Clang writes HIP's records itself, and LLVM's back end OpenCL's; both ask `__printf_alloc` for the room. Here that
//! function is built in, and so is OpenCL's `printf`, for IR that has not been through the back end's passes. Such a record
//! has the number of its format and then the arguments, and the metadata has each format with the arguments' sizes.

use super::Expander;
use crate::llvm::{
    Access, AtomicOp, Function, Global, Inst, IntPredicate, Module, Op, Operands, Ordering, Query, Scope, SourceOp,
    Space, Type, Types, Value,
};

const GLOBAL: Type = Type::Ptr(Space::Global);
const CONSTANT: Type = Type::Ptr(Space::Constant);
/// Of `hidden_printf_buffer`, in the hidden arguments.
const BUFFER_OFFSET: u64 = 72;
/// The buffer starts with two words: the bytes that are used, and those that there is room for.
const HEADER_BYTES: u64 = 8;

/// Turns the calls of the two functions into operations, where the module only declares them.
pub fn bind(module: &mut Module) {
    let declared = |name| module.functions.iter().position(|each| each.name == name && each.is_declaration());
    let (alloc, printf) = (declared("__printf_alloc"), declared("printf"));
    if alloc.is_none() && printf.is_none() {
        return;
    }
    for function in &mut module.functions {
        for call in function.insts().collect::<Vec<_>>() {
            let Inst { op: Op::Source(SourceOp::Call(_)), args, ty, .. } = function[call].clone() else { continue };
            let Some((&callee, args)) = args.split_last() else { continue };
            let Op::FunctionAddress(callee) = function[callee].op else { continue };
            let bound = if Some(callee.index()) == alloc && ty == GLOBAL {
                matches!(args, &[size] if function[size].ty == Type::I32)
                    .then(|| (SourceOp::ReserveRecord, args.into()))
            } else if Some(callee.index()) == printf && ty == Type::I32 {
                let fields = record(function, args, &module.globals, &module.types, &mut module.printf_formats);
                fields.map(|fields| (SourceOp::PrintRecord, fields))
            } else {
                None
            };
            if let Some((op, args)) = bound {
                (function[call].op, function[call].args) = (Op::Source(op), args);
            }
        }
    }
}

/// The fields of a call's record, if its format and its strings are literals, as OpenCL demands. Adds the format.
fn record(
    function: &mut Function,
    args: &[Value],
    globals: &[Global],
    types: &Types,
    formats: &mut Vec<String>,
) -> Option<Operands> {
    let literal = |function: &Function, value: Value| {
        let Inst { op: Op::GlobalAddress(id), ty: CONSTANT, .. } = function[value] else { return None };
        let global = Some(&globals[id.index()]).filter(|global| global.is_constant && global.is_defined)?;
        global.bytes.split(|&byte| byte == 0).next().map(<[u8]>::to_vec)
    };
    let word = |function: &mut Function, bits: u32| function.add(Inst::new(Op::Const(bits.into()), Type::I32, &[]));
    let (&format, args) = args.split_first()?;
    let format = String::from_utf8_lossy(&literal(function, format)?).into_owned();
    let without_percents = format.replace("%%", "");
    let mut conversions = without_percents
        .split('%')
        .skip(1)
        .map(|rest| rest.chars().find(|&letter| "cdieEfFgGaAosuxXp".contains(letter)));

    let number = formats.len() + 1;
    let mut fields = Operands::from_slice(&[word(function, number as u32)]);
    let mut entry = format!("{number}:{}:", args.len());
    for &arg in args {
        let size = if conversions.next().flatten() == Some('s') {
            let mut text = literal(function, arg)?;
            text.resize((text.len() + 1).next_multiple_of(4), 0);
            fields.extend(text.as_chunks().0.iter().map(|&bytes| word(function, u32::from_le_bytes(bytes))));
            text.len() as u64
        } else {
            fields.push(arg);
            field_size(types, function[arg].ty)
        };
        entry += &format!("{size}:");
    }
    for letter in format.chars() {
        match "\x07\x08\x0c\n\r\x0b:".find(letter) {
            Some(at) => entry += ["\\a", "\\b", "\\f", "\\n", "\\r", "\\v", "\\72"][at],
            None => entry.push(letter),
        }
    }
    formats.push(entry);
    Some(fields)
}

fn field_size(types: &Types, ty: Type) -> u64 {
    types.size(widened(types, ty)).next_multiple_of(4)
}

/// The runtime finds the size of a vector's elements by division, so two bytes cannot just be padded.
fn widened(types: &Types, ty: Type) -> Type {
    if types.lanes(ty) == Some(2) && types.size(ty) == 2 { Type::I32 } else { ty }
}

impl Expander<'_> {
    /// The address of so many bytes of the buffer, or null if it is full.
    ///
    /// The first addition that does not fit is undone by a minimum, and none fits in between, so no lane has to retry.
    pub(super) fn reserve_record(&mut self, bytes: Value) -> Value {
        let hidden = self.op(Op::Query(Query::ImplicitArgPtr), CONSTANT, &[]);
        let place = self.offset_by(hidden, BUFFER_OFFSET);
        let buffer = self.load(place, GLOBAL, 8);
        let place = self.offset_by(buffer, 4);
        let room = self.load(place, Type::I32, 4);

        let counter = Access { ordering: Ordering::Monotonic, scope: Scope::Agent, ..Access::plain(Space::Global, 4) };
        let used = self.apply(Op::Atomic(AtomicOp::Add, counter), &[buffer, bytes]);
        let start = self.with(Op::Add, used, HEADER_BYTES);
        let end = self.apply(Op::Add, &[start, bytes]);
        let is_full = self.compare(IntPredicate::Ugt, end, room);
        self.when(is_full, &[], &mut |this| vec![this.apply(Op::Atomic(AtomicOp::UMin, counter), &[buffer, used])]);

        let start = self.resize(start, Type::I64);
        let (record, null) = (self.offset(buffer, start), self.constant(GLOBAL, 0));
        self.apply(Op::Select, &[is_full, null, record])
    }

    /// Gives what OpenCL's `printf` does: 0, or -1 if the buffer is full.
    pub(super) fn print_record(&mut self, fields: &[Value]) -> Value {
        let sizes: Vec<u64> = fields.iter().map(|&field| field_size(self.types, self.ty(field))).collect();
        let bytes = self.constant(Type::I32, sizes.iter().sum());
        let record = self.reserve_record(bytes);
        let (has_room, failure) = (self.compare_with(IntPredicate::Ne, record, 0), self.constant(Type::I32, u64::MAX));
        self.when(has_room, &[failure], &mut |this| {
            let mut place = record;
            for (&field, &size) in fields.iter().zip(&sizes) {
                if widened(this.types, this.ty(field)) == this.ty(field) {
                    this.store(place, field, 4);
                } else {
                    for (index, lane) in (0..).zip(this.lanes(field)) {
                        let (at, wide) = (this.offset_by(place, 2 * index), this.resize(lane, Type::Int(16)));
                        this.store(at, wide, 2);
                    }
                }
                place = this.offset_by(place, size);
            }
            vec![this.constant(Type::I32, 0)]
        })[0]
    }

    fn offset_by(&mut self, pointer: Value, bytes: u64) -> Value {
        let bytes = self.constant(Type::I64, bytes);
        self.offset(pointer, bytes)
    }
}
