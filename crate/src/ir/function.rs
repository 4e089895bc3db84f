//! A function: its blocks, and the tables of its values.

use std::ops::{Index, IndexMut};

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::FxHashMap;

use super::{Block, BlockId, Budget, Inst, InstId, Kernel, Operand, SymbolInfo, Value, Values, Variable, VariableId};
use crate::diagnostic::Span;
use crate::target::{Op, Reg, RegRange, Target};

/// The register file of a value, which decides the CFG that it follows. The vector file has VGPRs and AGPRs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum File {
    Scalar,
    Vector,
}

impl File {
    pub const BOTH: [File; 2] = [File::Scalar, File::Vector];

    pub fn of(reg: Reg) -> File {
        if reg.is_vector() { File::Vector } else { File::Scalar }
    }

    pub fn reg(self, index: usize) -> Reg {
        match self {
            File::Scalar => Reg::sgpr(index as u16),
            File::Vector => Reg::vgpr(index as u16),
        }
    }

    /// `SGPR` or `VGPR`.
    pub fn name(self) -> &'static str {
        match self {
            File::Scalar => "SGPR",
            File::Vector => "VGPR",
        }
    }
}

/// The registers among which an allocator chooses for a value.
///
/// Until allocation, `Agpr` is only a wish that Regatta IR may state: any instruction may use such a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RegClass {
    Sgpr,
    Vgpr,
    Agpr,
}

impl RegClass {
    pub const ALL: [RegClass; 3] = [RegClass::Sgpr, RegClass::Vgpr, RegClass::Agpr];

    pub fn file(self) -> File {
        if self == RegClass::Sgpr { File::Scalar } else { File::Vector }
    }

    pub fn reg(self, index: usize) -> Reg {
        if self == RegClass::Agpr { Reg::agpr(index as u16) } else { self.file().reg(index) }
    }

    /// `SGPR`, `VGPR` or `AGPR`.
    pub fn name(self) -> &'static str {
        if self == RegClass::Agpr { "AGPR" } else { self.file().name() }
    }
}

impl From<File> for RegClass {
    fn from(file: File) -> Self {
        if file == File::Scalar { RegClass::Sgpr } else { RegClass::Vgpr }
    }
}

/// Values that were created together under one name, such as the four results of a wide load.
/// They have consecutive numbers, and print as `%name[0]`, `%name[1]` and so on.
#[derive(Clone, Debug)]
pub struct ValueGroup {
    pub first: Value,
    pub size: u8,
    /// Scalar values with a bit per lane.
    pub is_mask: bool,
    /// The name in the input, without its `%`. Several groups may share one; the printer tells them apart.
    pub name: Option<Box<str>>,
    pub purpose: Purpose,
    /// For a copy, reload or phi that a pass made: the input's value that `first` stands for.
    pub origin: Option<Value>,
    /// The same, but going back only as far as the start of allocation. A phi that structurization made has an
    /// origin, yet is a value of its own to an allocator.
    given: Option<Value>,
}

/// What values are, which stands in for a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Unknown,
    ResultOf(Op),
    /// `phi`, `kernarg`, `carry`.
    Role(&'static str),
}

impl ValueGroup {
    /// Its name, or else a word for its purpose.
    pub fn label(&self) -> Option<&str> {
        self.name.as_deref().or_else(|| match self.purpose {
            Purpose::Unknown => None,
            Purpose::ResultOf(op) => Some(op.noun()),
            Purpose::Role(role) => Some(role),
        })
    }

    pub fn values(&self) -> Values {
        self.first.run(self.size.into())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct GroupId(u32);
entity_impl!(GroupId);

/// How far down the pipeline a function is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// One CFG, with branches on lane masks.
    Selected,
    /// Two CFGs, with explicit exec masks.
    Lowered,
    Allocated,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub target: &'static Target,
    pub name: String,
    pub span: Span,
    /// `None` for a function that others call.
    pub kernel: Option<Kernel>,
    pub symbol: SymbolInfo,
    pub stage: Stage,
    pub budget: Budget,
    /// By [`BlockId`]; those that are not in `layout` are gone.
    pub blocks: Vec<Block>,
    /// The order of the blocks in the assembly, entry first. The entry has no predecessor.
    pub layout: Vec<BlockId>,
    /// Bytes per lane of the input's stack objects (and, first, of incoming stack arguments). They lie from 0 in a
    /// kernel's scratch and from the frame pointer in other functions.
    pub object_bytes: u32,
    /// Bytes per lane of the whole frame, spills included; set by allocation.
    pub frame_bytes: u32,
    /// It has objects of a variable size. They lie beyond its frame, and it may raise the stack pointer past them.
    pub dynamic_stack: bool,
    /// VGPRs of which every lane is kept from the allocator. The size is set before allocation, which places them.
    pub reserved_vgprs: RegRange,
    pub variables: Vec<Variable>,
    /// The variable that each of the input's values holds.
    pub held: SecondaryMap<Value, Option<VariableId>>,
    /// By the id of each instruction that is a pair: its halves, in the order that they had. The first has that id too.
    pub pairs: FxHashMap<InstId, [Inst; 2]>,
    classes: PrimaryMap<Value, RegClass>,
    group_of: PrimaryMap<Value, GroupId>,
    /// The first is that of [`Value::UNDEF`].
    groups: PrimaryMap<GroupId, ValueGroup>,
    inst_count: u32,
}

impl Function {
    pub fn new(target: &'static Target, name: String, span: Span) -> Self {
        let mut function = Self {
            target,
            name,
            span,
            kernel: None,
            symbol: SymbolInfo::default(),
            stage: Stage::Selected,
            budget: Budget::whole(target),
            blocks: Vec::new(),
            layout: Vec::new(),
            object_bytes: 0,
            frame_bytes: 0,
            dynamic_stack: false,
            reserved_vgprs: Reg::vgpr(0).range(0),
            variables: Vec::new(),
            held: SecondaryMap::new(),
            pairs: FxHashMap::default(),
            classes: PrimaryMap::new(),
            group_of: PrimaryMap::new(),
            groups: PrimaryMap::new(),
            inst_count: 0,
        };
        let undef = function.new_value(File::Vector);
        debug_assert_eq!(undef, Value::UNDEF);
        function
    }

    /// All that is said of it outside its code.
    pub fn into_heading(self) -> Self {
        let Self { target, name, span, kernel, symbol, stage, budget, .. } = self;
        Self { kernel, symbol, stage, budget, ..Self::new(target, name, span) }
    }

    pub fn entry(&self) -> BlockId {
        self.layout[0]
    }

    /// The caller puts the block in the layout.
    pub fn new_block(&mut self) -> BlockId {
        self.blocks.push(Block::default());
        BlockId::new(self.blocks.len() - 1)
    }

    pub fn new_value(&mut self, file: File) -> Value {
        self.new_group(file, 1).first
    }

    pub fn new_values(&mut self, file: File, size: usize) -> Values {
        self.new_group(file, size).values()
    }

    pub fn new_group(&mut self, file: File, size: usize) -> &mut ValueGroup {
        debug_assert!(size <= u8::MAX.into());
        let first = self.classes.next_key();
        let (size_in_units, purpose) = (size as u8, Purpose::Unknown);
        let group =
            ValueGroup { first, size: size_in_units, is_mask: false, name: None, purpose, origin: None, given: None };
        let group = self.groups.push(group);
        for _ in 0..size {
            self.classes.push(file.into());
            self.group_of.push(group);
        }
        &mut self.groups[group]
    }

    /// Makes room for so many more groups, of two units on average.
    pub fn reserve_values(&mut self, count: usize) {
        self.classes.reserve(2 * count);
        self.group_of.reserve(2 * count);
        self.groups.reserve(count);
    }

    pub fn new_mask(&mut self) -> Values {
        let values = self.new_values(File::Scalar, self.target.mask_size());
        let group = self.group_mut(values[0]);
        (group.is_mask, group.purpose) = (true, Purpose::Role("mask"));
        values
    }

    /// Fresh values that stand for `like`, which starts with a defined value.
    pub fn new_values_like(&mut self, like: &[Value]) -> Values {
        let values = self.new_values(self.file(like[0]), like.len());
        for &value in &values {
            self.classes[value] = self.classes[like[0]];
        }
        let (is_mask, origin, given) = (self.is_whole_mask(like), self.origin(like[0]), self.given(like[0]));
        let group = self.group_mut(values[0]);
        (group.is_mask, group.origin, group.given) = (is_mask, Some(origin), Some(given));
        values
    }

    /// One more than the largest value number.
    pub fn value_count(&self) -> usize {
        self.classes.len()
    }

    /// Meaningless for [`Value::UNDEF`].
    pub fn file(&self, value: Value) -> File {
        self.classes[value].file()
    }

    pub fn class(&self, value: Value) -> RegClass {
        self.classes[value]
    }

    /// Moves a vector value between the VGPRs and the AGPRs.
    pub fn set_class(&mut self, value: Value, class: RegClass) {
        debug_assert_eq!(self.file(value), class.file());
        self.classes[value] = class;
    }

    pub fn is_mask(&self, value: Value) -> bool {
        self.group(value).is_mask
    }

    pub fn is_whole_mask(&self, values: &[Value]) -> bool {
        values.len() == self.target.mask_size() && self.is_mask(values[0])
    }

    pub fn group(&self, value: Value) -> &ValueGroup {
        &self.groups[self.group_of[value]]
    }

    pub fn group_mut(&mut self, value: Value) -> &mut ValueGroup {
        &mut self.groups[self.group_of[value]]
    }

    pub fn groups(&self) -> &[ValueGroup] {
        &self.groups.as_values_slice()[1..]
    }

    /// The input's value that this one stands for: itself, unless a pass made it.
    pub fn origin(&self, value: Value) -> Value {
        self.unit_of(value, self.group(value).origin)
    }

    /// The value that allocation was given for which this one stands: itself, unless allocation made it.
    pub fn given(&self, value: Value) -> Value {
        self.unit_of(value, self.group(value).given)
    }

    /// From here on, each value that exists is its own [`Self::given`].
    pub fn begin_allocation(&mut self) {
        for group in self.groups.values_mut() {
            group.given = None;
        }
    }

    /// The unit that corresponds to `value`, where the first of its group stands for `origin`.
    fn unit_of(&self, value: Value, origin: Option<Value>) -> Value {
        let Some(origin) = origin else { return value };
        let unit = Value(origin.0 + value.0 - self.group(value).first.0);
        // A tuple that gathers values of several groups only knows the origin of its first.
        if self.group_of.get(unit) == Some(&self.group_of[origin]) { unit } else { origin }
    }

    /// The source variable that it holds, or that the value holds which it stands for.
    pub fn variable(&self, value: Value) -> Option<&Variable> {
        self.held[value].or(self.held[self.origin(value)]).map(|id| &self.variables[id.index()])
    }

    pub fn new_inst_id(&mut self) -> InstId {
        self.inst_count += 1;
        InstId(self.inst_count - 1)
    }

    /// One more than the largest instruction id.
    pub fn inst_id_count(&self) -> usize {
        self.inst_count as usize
    }

    /// The caller puts the instruction in a block.
    pub fn new_inst(
        &mut self,
        op: Op,
        defs: impl IntoIterator<Item = Operand>,
        uses: impl IntoIterator<Item = Operand>,
    ) -> Inst {
        Inst::new(self.new_inst_id(), op, defs, uses)
    }

    /// Every instruction, in layout order.
    pub fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.layout.iter().flat_map(|&block| &self[block].insts)
    }

    /// The two instructions that a pair stands for, or else the instruction itself.
    pub fn halves<'a>(&'a self, inst: &'a Inst) -> &'a [Inst] {
        if inst.op == Op::v_dual { &self.pairs[&inst.id] } else { std::slice::from_ref(inst) }
    }

    pub fn makes_calls(&self) -> bool {
        self.insts().any(|inst| inst.op == Op::call)
    }
}

impl Index<BlockId> for Function {
    type Output = Block;

    fn index(&self, block: BlockId) -> &Block {
        &self.blocks[block.index()]
    }
}

impl IndexMut<BlockId> for Function {
    fn index_mut(&mut self, block: BlockId) -> &mut Block {
        &mut self.blocks[block.index()]
    }
}
