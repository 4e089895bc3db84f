//! Writes a program, and works out beside it what each lane must observe.

use std::collections::BTreeSet;

use fastrand::Rng;
use regatta::sim::{Argument, DataType, Launch, Values};

use super::objects::{Kind, OBJECT, Object, Pointer, Role, Space, WORDS};
use super::ways::Way;
use crate::support::{buffer, value};

pub const LANES: usize = 6;
/// The offset of an address that has one, in words.
const OFFSET: u32 = 3;
const MARK: u32 = 77;

#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub kind: Kind,
    pub is_flat: bool,
    pub has_offset: bool,
    pub in_callee: bool,
    /// Stack objects are filled by plain stores, not volatile ones, so they may end up in registers.
    pub may_be_promoted: bool,
}

impl Case {
    pub fn all() -> impl Iterator<Item = Case> {
        let variants = |kind| {
            (0..8).map(move |bits| Case {
                kind,
                is_flat: bits & 1 != 0,
                has_offset: bits & 2 != 0,
                in_callee: bits & 4 != 0,
                may_be_promoted: false,
            })
        };
        Kind::ALL.into_iter().flat_map(variants).filter(|case| {
            (case.in_callee || case.kind.exists_in_kernels())
                && (!case.has_offset || case.kind.is_data())
                && (case.is_flat || case.kind.space() != Space::Flat)
        })
    }
}

pub struct Observation {
    pub what: String,
    /// By lane.
    pub expected: [u32; LANES],
}

pub struct Program {
    pub case: Case,
    pub source: String,
    pub launch: Launch,
    /// The first argument gets a row for each.
    pub observations: Vec<Observation>,
}

/// A pointer in the program, with the model of what it holds in each lane.
#[derive(Clone)]
pub struct Tracked {
    pub name: String,
    pub lanes: [Pointer; LANES],
}

/// Code may use `%lane`, the uniform `%one` (which the compiler cannot know), the conditions `%yes`, `%no` and `%odd`,
/// and `%spare`, 16 bytes of global memory for each lane.
pub struct Writer {
    pub case: Case,
    /// The space of the pointers that are passed on.
    pub space: Space,
    pub rng: Rng,
    /// Stack objects, which follow those under test.
    pub allocas: String,
    pub module_items: BTreeSet<String>,
    code: String,
    names: u32,
    observations: Vec<Observation>,
}

impl Writer {
    /// A number for the names of values and blocks that nothing else has.
    pub fn unique(&mut self) -> u32 {
        self.names += 1;
        self.names
    }

    pub fn lines(&mut self, text: &str) {
        for line in text.lines().map(str::trim) {
            self.code += &format!("{}{line}\n", if line.ends_with(':') { "" } else { "  " });
        }
    }

    pub fn value(&mut self, operation: String) -> String {
        let name = format!("%v{}", self.unique());
        self.lines(&format!("{name} = {operation}"));
        name
    }

    fn observe(&mut self, what: String, word: &str, expected: [u32; LANES]) {
        let row = self.observations.len() * LANES;
        let at = self.value(format!("getelementptr i32, ptr addrspace(1) %results, i32 {row}"));
        self.lines(&format!("store i32 {word}, ptr addrspace(1) {at}"));
        self.observations.push(Observation { what, expected });
    }

    fn fill(&mut self, object: Object, address: &str) {
        let space = object.kind.space();
        let volatile = if self.case.may_be_promoted { "" } else { "volatile" };
        for first in (0..WORDS).step_by(4) {
            let words: Vec<_> = (first..first + 4).map(|word| format!("i32 {}", object.content(word))).collect();
            let mut words = format!("<{}>", words.join(", "));
            if space == Space::Private {
                words = self.value(format!("add <4 x i32> %lanes, {words}"));
            }
            let at = self.value(format!("getelementptr i32, {} {address}, i32 {first}", space.pointer()));
            self.lines(&format!("store {volatile} <4 x i32> {words}, {} {at}, align 4", space.pointer()));
        }
    }

    /// An instruction, or sometimes a constant expression if the operand allows one.
    fn cast(&mut self, address: String, from: Space) -> String {
        let operands = format!("{} {address} to {}", from.pointer(), self.space.pointer());
        if from == self.space {
            address
        } else if !address.starts_with('%') && self.rng.bool() {
            format!("addrspacecast ({operands})")
        } else {
            self.value(format!("addrspacecast {operands}"))
        }
    }

    fn offset(&mut self, address: String, space: Space, words: u32) -> String {
        let operands = format!("i32, {} {address}, i32 {words}", space.pointer());
        let promise = if self.rng.bool() { "inbounds" } else { "" };
        if words == 0 {
            address
        } else if !address.starts_with('%') && self.rng.bool() {
            format!("getelementptr {promise} ({operands})")
        } else {
            self.value(format!("getelementptr {promise} {operands}"))
        }
    }

    fn take_address(&mut self, pointer: Pointer) -> Tracked {
        let (address, own) = (pointer.object.address(), pointer.object.kind.space());
        let name = if self.rng.bool() {
            let address = self.offset(address, own, pointer.word);
            self.cast(address, own)
        } else {
            let address = self.cast(address, own);
            self.offset(address, self.space, pointer.word)
        };
        Tracked { name, lanes: [pointer; LANES] }
    }

    /// Compares a pointer that has come along a route, and reads and writes through it.
    fn examine(&mut self, route: &[Way], pointer: &Tracked, subject: &Tracked, partner: &Tracked) {
        let (ty, name) = (self.space.pointer(), &pointer.name);
        let is_null = |pointer: Pointer| matches!(pointer.object.kind, Kind::Null(_));
        let first = self.take_address(pointer.lanes[0]);
        let same = self.value(format!("icmp eq {ty} {name}, {}", first.name));
        let null = self.value(format!("icmp eq {ty} {name}, {}", self.space.null()));
        let same = self.value(format!("zext i1 {same} to i32"));
        let both = self.value(format!("select i1 {null}, i32 2, i32 0"));
        let both = self.value(format!("or i32 {both}, {same}"));
        let expected = pointer.lanes.map(|lane| u32::from(lane == first.lanes[0]) + 2 * u32::from(is_null(lane)));
        self.observe(format!("comparisons after {route:?}"), &both, expected);

        let mut valid = pointer.clone();
        if is_null(subject.lanes[0]) {
            valid = Tracked {
                name: self.value(format!("select i1 {null}, {ty} {}, {ty} {name}", partner.name)),
                lanes: partner.lanes,
            };
        }
        let is_private = |pointer: Pointer| pointer.object.kind.space() == Space::Private;
        let content = |pointer: Pointer, lane: usize| {
            pointer.object.content(pointer.word) + if is_private(pointer) { lane as u32 } else { 0 }
        };
        let old = match self.case.kind {
            Kind::Function => self.value(format!("call i32 {}()", valid.name)),
            _ => self.value(format!("load i32, {ty} {}", valid.name)),
        };
        let expected = std::array::from_fn(|lane| content(valid.lanes[lane], lane));
        self.observe(format!("the content after {route:?}"), &old, expected);

        // In other memory the lanes would race.
        if valid.lanes.into_iter().all(is_private) {
            let witness = valid.lanes[0];
            let at = self.offset(witness.object.address(), Space::Private, witness.word);
            self.lines(&format!("store i32 {MARK}, {ty} {}", valid.name));
            let seen = self.value(format!("load i32, ptr addrspace(5) {at}"));
            self.lines(&format!("store i32 {old}, {ty} {}", valid.name));
            let expected =
                std::array::from_fn(|lane| if valid.lanes[lane] == witness { MARK } else { content(witness, lane) });
            self.observe(format!("a store after {route:?}"), &seen, expected);
        }
    }

    /// The code of the function under test, after its stack objects.
    fn body(&mut self, subject: Object, partner: Object, routes: &[Vec<Way>]) -> Tracked {
        for object in [subject, partner] {
            if matches!(object.kind, Kind::FirstSlot | Kind::LaterSlot | Kind::FarSlot | Kind::Sret) {
                self.fill(object, &object.address());
            }
        }
        let word = if self.case.has_offset { OFFSET } else { 0 };
        let subject = self.take_address(Pointer { object: subject, word });
        let partner = self.take_address(Pointer { object: partner, word: 0 });
        for route in routes {
            let mut pointer = subject.clone();
            for &way in route {
                pointer = self.pass(way, &pointer, &partner);
            }
            self.examine(route, &pointer, &subject, &partner);
        }
        subject
    }

    /// Fills what the function under test does not own.
    fn kernel_prologue(&mut self, objects: [Object; 2]) {
        for object in objects {
            if matches!(object.kind, Kind::FirstByVal | Kind::LaterByVal)
                || object.kind.space() == Space::Local && object.kind.is_data()
            {
                self.fill(object, &object.address());
            }
        }
        self.lines("store volatile i32 0, ptr addrspace(3) @earlier");
    }
}

const COMMON_VALUES: &str = "  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %single = insertelement <4 x i32> poison, i32 %lane, i32 0
  %lanes = shufflevector <4 x i32> %single, <4 x i32> poison, <4 x i32> zeroinitializer
  %results = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  %spare = getelementptr <4 x i32>, ptr addrspace(1) %spares, i32 %lane
  %yes = icmp eq i32 %one, 1
  %no = icmp ugt i32 %one, 1
  %odd = trunc i32 %lane to i1
";

fn alloca(name: &str, ty: &str) -> String {
    format!("  {name} = alloca {ty}, align 4, addrspace(5)\n")
}

/// The stack objects of the function under test, in the order that gives each kind its place.
fn frame(subject: Object, partner: Object) -> String {
    let own = alloca("%subject", OBJECT);
    let other = if partner.kind == Kind::LaterSlot { alloca("%partner", OBJECT) } else { String::new() };
    let padding = |ty| alloca("%padding", ty) + "  store volatile i32 0, ptr addrspace(5) %padding\n";
    match subject.kind {
        Kind::FirstSlot => own + &other,
        Kind::LaterSlot => padding("i32") + &other + &own,
        Kind::FarSlot => padding("[1500 x i32]") + &other + &own,
        _ => other,
    }
}

/// How the subject reaches the kernel, if it is an argument.
fn kernel_parameter(subject: Object) -> Option<(String, Argument)> {
    let content = || (0..WORDS).map(|word| subject.content(word));
    match subject.kind {
        Kind::ByRef => {
            let bytes = Values::from_bits(DataType::U32, content().map(u64::from));
            Some((format!("ptr addrspace(4) byref({OBJECT}) align 4 %subject"), Argument::Value(bytes)))
        }
        Kind::LdsArgument => Some(("ptr addrspace(3) %subject".into(), Argument::Lds(4 * WORDS))),
        Kind::Buffer => Some(("ptr addrspace(1) %subject".into(), buffer(content()))),
        _ => None,
    }
}

/// How the subject reaches the callee, if it is an argument. The text serves the call as well as the definition.
fn callee_parameters(kind: Kind, in_sgprs: bool) -> String {
    let by_value = format!("ptr addrspace(5) byval({OBJECT}) align 4");
    match kind {
        Kind::FirstByVal => format!("{by_value} %subject, "),
        Kind::LaterByVal => format!("{by_value} %other, {by_value} %subject, "),
        Kind::Sret => format!("ptr addrspace(5) sret({OBJECT}) %subject, "),
        Kind::ByRef | Kind::LdsArgument | Kind::Buffer => {
            format!("{} {} %subject, ", kind.space().pointer(), if in_sgprs { "inreg" } else { "" })
        }
        _ => String::new(),
    }
}

impl Program {
    /// Sends the address along each route in turn.
    pub fn new(case: Case, routes: &[Vec<Way>], mut rng: Rng) -> Program {
        let subject = Object { kind: case.kind, role: Role::Subject };
        // With a partner in another space, a flat pointer has to stay flat.
        let mut partner_space = case.kind.space();
        if case.is_flat && case.kind != Kind::Function && rng.bool() {
            partner_space = [Space::Global, Space::Local, Space::Constant, Space::Private][rng.usize(..4)];
        }
        let partner = Object { kind: Kind::partner_in(partner_space), role: Role::Partner };
        let space = if case.is_flat { Space::Flat } else { case.kind.space() };
        let mut writer = Writer {
            case,
            space,
            rng,
            allocas: frame(subject, partner),
            module_items: BTreeSet::from([
                subject.definition(),
                partner.definition(),
                "@earlier = internal addrspace(3) global i32 poison, align 64\n".into(),
                "declare i32 @llvm.amdgcn.workitem.id.x()\n".into(),
            ]),
            code: String::new(),
            names: 0,
            observations: Vec::new(),
        };

        let mut functions = String::new();
        let kernel_allocas;
        if case.in_callee {
            let address = writer.body(subject, partner, routes).name;
            // The callee hands its address back in two ways. The object may be gone by then, but the bits must agree.
            let ty = space.pointer();
            let (result, returned) =
                if case.kind == Kind::Sret { ("void", "") } else { (ty.as_str(), address.as_str()) };
            writer.lines(&format!("store {ty} {address}, ptr addrspace(1) %spare\nret {result} {returned}"));
            let parameters = callee_parameters(case.kind, writer.rng.bool());
            let signature = format!(
                "{result} @callee({parameters}ptr addrspace(1) %out, ptr addrspace(1) %spares, i32 inreg %one)"
            );
            let (allocas, code) = (std::mem::take(&mut writer.allocas), std::mem::take(&mut writer.code));
            functions = format!("define internal {signature} noinline {{\n{allocas}{COMMON_VALUES}{code}}}\n");

            writer.kernel_prologue([subject, partner]);
            if case.kind == Kind::Sret {
                writer.lines(&format!("call {signature}"));
            } else {
                let returned = writer.value(format!("call {signature}"));
                let stored = writer.value(format!("load {ty}, ptr addrspace(1) %spare"));
                let same = writer.value(format!("icmp eq {ty} {returned}, {stored}"));
                let same = writer.value(format!("zext i1 {same} to i32"));
                writer.observe("the returned address".into(), &same, [1; LANES]);
            }
            kernel_allocas = match case.kind.exists_in_kernels() {
                true => String::new(),
                false => alloca("%other", OBJECT) + &alloca("%subject", OBJECT),
            };
        } else {
            writer.kernel_prologue([subject, partner]);
            writer.body(subject, partner, routes);
            kernel_allocas = writer.allocas;
        }

        let mut parameters = String::from("ptr addrspace(1) %out, ptr addrspace(1) %spares, i32 %one");
        let mut arguments =
            vec![buffer(vec![u32::MAX; writer.observations.len() * LANES]), buffer([0; 4 * LANES]), value(1)];
        if let Some((parameter, argument)) = kernel_parameter(subject) {
            parameters += &format!(", {parameter}");
            arguments.push(argument);
        }
        let (items, code) = (writer.module_items.into_iter().collect::<String>(), writer.code);
        let source = format!(
            "{items}{functions}define amdgpu_kernel void @k({parameters}) {{\n\
             {kernel_allocas}{COMMON_VALUES}{code}  ret void\n}}\n"
        );
        let dynamic_lds = if case.kind == Kind::DynamicLds { 4 * WORDS } else { 0 };
        let launch = Launch { dynamic_lds, max_steps: 100_000, ..Launch::new("k", 1, LANES as u32, arguments) };
        Program { case, source, launch, observations: writer.observations }
    }
}
