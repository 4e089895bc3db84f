//! The ways in which a program can pass an address on, each with its effect on the model.

use super::objects::{Pointer, Space};
use super::program::{LANES, Tracked, Writer};

/// A way moves a pointer by at most three words, so that a route of this length stays within its object.
pub const LONGEST_ROUTE: usize = 4;

macro_rules! ways {
    ($($(#[$doc:meta])* $way:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Way { $($(#[$doc])* $way),* }

        impl Way {
            pub const ALL: [Way; [$(Way::$way),*].len()] = [$(Way::$way),*];
        }
    };
}

ways! {
    UniformPhi,
    DivergentPhi,
    UniformSelect,
    DivergentSelect,
    /// A loop exchanges the pointer and its partner in each iteration.
    UniformSwaps,
    DivergentSwaps,
    /// Lanes enter a cycle of such exchanges at two places.
    IrreducibleSwaps,
    /// A loop steps the pointer until it is no longer below an end pointer.
    UniformWalk,
    DivergentWalk,
    /// The pointer leaves its object downwards, perhaps past address 0, and a constant offset brings it back.
    OutAndBack,
    /// A cast to flat and back, or to the pointer's own space and back.
    SpaceCast,
    /// A comparison with the partner decides between the two.
    Compare,
    Integer,
    /// As an integer of 64 bits, taken apart into halves.
    Halves,
    StackMemory,
    GlobalMemory,
    LocalMemory,
    AtomicExchange,
    /// Within a `byval` argument.
    ByValue,
    IndirectCall,
    Argument,
    ScalarArgument,
    StackArgument,
    Vector,
    Struct,
    Freeze,
    VectorAssembly,
    ScalarAssembly,
    FirstLane,
    /// Each lane takes the pointer of its neighbour, by DPP.
    NeighbourLane,
}

/// A condition or a count: its text, and its value in each lane.
struct Control<T> {
    text: String,
    lanes: [T; LANES],
}

impl Writer {
    /// Some ways do not apply to all pointers, and then leave them as they are.
    pub fn pass(&mut self, way: Way, pointer: &Tracked, partner: &Tracked) -> Tracked {
        use Way::*;
        let (ty, p, q) = (self.space.pointer(), pointer.name.as_str(), partner.name.as_str());
        let is_divergent = matches!(way, DivergentPhi | DivergentSelect | DivergentSwaps | DivergentWalk);
        let is_uniform = pointer.lanes.iter().all(|&lane| lane == pointer.lanes[0]);
        let same = |name: String| Tracked { name, lanes: pointer.lanes };
        let either = |name: String, keeps: [bool; LANES]| Tracked {
            name,
            lanes: std::array::from_fn(|lane| if keeps[lane] { pointer.lanes[lane] } else { partner.lanes[lane] }),
        };
        let moved = |name: String, words: [u32; LANES]| Tracked {
            name,
            lanes: std::array::from_fn(|lane| Pointer {
                word: pointer.lanes[lane].word + words[lane],
                ..pointer.lanes[lane]
            }),
        };
        match way {
            UniformPhi | DivergentPhi => {
                let condition = self.condition(is_divergent);
                either(self.phi(&ty, &condition.text, p, q), condition.lanes)
            }
            UniformSelect | DivergentSelect => {
                let condition = self.condition(is_divergent);
                either(self.value(format!("select i1 {}, {ty} {p}, {ty} {q}", condition.text)), condition.lanes)
            }
            UniformSwaps | DivergentSwaps => {
                let count = self.count(is_divergent);
                either(self.swaps(&count.text, p, q), count.lanes.map(|count| count % 2 == 1))
            }
            IrreducibleSwaps => either(self.irreducible_swaps(p, q), std::array::from_fn(|lane| lane % 2 == 0)),
            UniformWalk | DivergentWalk | OutAndBack if !self.case.kind.is_data() => pointer.clone(),
            UniformWalk | DivergentWalk => {
                let count = self.count(is_divergent);
                moved(self.walk(&count.text, p), count.lanes)
            }
            OutAndBack => {
                let is_divergent = self.rng.bool();
                let words = if is_divergent {
                    self.value("lshr i32 %lane, 6".into())
                } else {
                    self.value("sub i32 %one, 1".into())
                };
                let words = self.value(format!("sub i32 {words}, 100"));
                let outside = self.value(format!("getelementptr i32, {ty} {p}, i32 {words}"));
                let outside = if self.rng.bool() { self.phi(&ty, "%yes", &outside, q) } else { outside };
                same(self.value(format!("getelementptr i32, {ty} {outside}, i32 100")))
            }
            SpaceCast => {
                let own = pointer.lanes[0].object.kind.space();
                if own == Space::Flat || pointer.lanes.iter().any(|lane| lane.object.kind.space() != own) {
                    return pointer.clone();
                }
                let other = if self.space == Space::Flat { own } else { Space::Flat }.pointer();
                let cast = self.value(format!("addrspacecast {ty} {p} to {other}"));
                let cast = self.carry(&format!("cast{}", own as u8), &other, &cast);
                same(self.value(format!("addrspacecast {other} {cast} to {ty}")))
            }
            Compare => {
                let differs = self.value(format!("icmp ne {ty} {q}, {p}"));
                same(self.phi(&ty, &differs, p, q))
            }
            Integer => {
                let words = u32::from(self.case.kind.is_data());
                moved(self.integer_arithmetic(p, words), [words; LANES])
            }
            Halves => same(self.halves(p)),
            StackMemory | GlobalMemory | LocalMemory => same(self.store_and_reload(way, p)),
            AtomicExchange => {
                let exchange = |new| format!("atomicrmw xchg ptr addrspace(1) %spare, {ty} {new} monotonic");
                self.value(exchange(p));
                same(self.value(exchange(q)))
            }
            ByValue => same(self.by_value(p)),
            IndirectCall => same(self.indirect_call(p)),
            ScalarArgument | ScalarAssembly if !is_uniform => pointer.clone(),
            Argument => same(self.call_identity("argument", &ty, "", p)),
            ScalarArgument => same(self.call_identity("scalar", &ty, "inreg", p)),
            StackArgument => same(self.stack_argument(p)),
            Vector => {
                let is_divergent = self.rng.bool();
                let condition = self.condition(is_divergent);
                either(self.vector(&condition.text, p, q), condition.lanes)
            }
            Struct => {
                let record = format!("{{ i32, {ty} }}");
                let whole = self.value(format!("insertvalue {record} zeroinitializer, {ty} {p}, 1"));
                let whole = self.carry("struct", &record, &whole);
                same(self.value(format!("extractvalue {record} {whole}, 1")))
            }
            Freeze => same(self.value(format!("freeze {ty} {p}"))),
            VectorAssembly => same(self.assembly('v', p)),
            ScalarAssembly => same(self.assembly('s', p)),
            FirstLane => {
                let intrinsic = format!("@llvm.amdgcn.readfirstlane.p{}", self.space as u8);
                self.module_items.insert(format!("declare {ty} {intrinsic}({ty})\n"));
                let name = self.value(format!("call {ty} {intrinsic}({ty} {p})"));
                Tracked { name, lanes: [pointer.lanes[0]; LANES] }
            }
            NeighbourLane => {
                /// `quad_perm:[1,0,3,2]`.
                const SWAP_NEIGHBOURS: u32 = 0xb1;
                let int = format!("i{}", self.space.bits());
                let intrinsic = format!("{int} @llvm.amdgcn.update.dpp.{int}");
                self.module_items.insert(format!("declare {intrinsic}({int}, {int}, i32, i32, i32, i1)\n"));
                let bits = self.value(format!("ptrtoint {ty} {p} to {int}"));
                let control = format!("i32 {SWAP_NEIGHBOURS}, i32 15, i32 15, i1 false");
                let bits = self.value(format!("call {intrinsic}({int} {bits}, {int} {bits}, {control})"));
                let name = self.value(format!("inttoptr {int} {bits} to {ty}"));
                Tracked { name, lanes: std::array::from_fn(|lane| pointer.lanes[lane ^ 1]) }
            }
        }
    }

    fn condition(&mut self, is_divergent: bool) -> Control<bool> {
        if is_divergent {
            return Control { text: "%odd".into(), lanes: std::array::from_fn(|lane| lane % 2 == 1) };
        }
        // The matrix tries each way once, and must see the subject.
        let holds = !self.case.may_be_promoted || self.rng.bool();
        Control { text: if holds { "%yes" } else { "%no" }.into(), lanes: [holds; LANES] }
    }

    /// From 1 to 3.
    fn count(&mut self, is_divergent: bool) -> Control<u32> {
        if !is_divergent {
            return Control { text: self.value("add i32 %one, 2".into()), lanes: [3; LANES] };
        }
        let rest = self.value("urem i32 %lane, 3".into());
        Control {
            text: self.value(format!("add i32 {rest}, 1")),
            lanes: std::array::from_fn(|lane| lane as u32 % 3 + 1),
        }
    }

    fn phi(&mut self, ty: &str, condition: &str, if_true: &str, if_false: &str) -> String {
        let n = self.unique();
        self.lines(&format!(
            "br label %test{n}
             test{n}:
             br i1 {condition}, label %join{n}, label %else{n}
             else{n}:
             store volatile i32 0, ptr addrspace(1) %spare
             br label %join{n}
             join{n}:"
        ));
        self.value(format!("phi {ty} [ {if_true}, %test{n} ], [ {if_false}, %else{n} ]"))
    }

    /// What was first in the last of `count` iterations.
    fn swaps(&mut self, count: &str, first: &str, second: &str) -> String {
        let (n, ty) = (self.unique(), self.space.pointer());
        self.lines(&format!(
            "br label %before{n}
             before{n}:
             br label %loop{n}
             loop{n}:
             %first{n} = phi {ty} [ {first}, %before{n} ], [ %second{n}, %loop{n} ]
             %second{n} = phi {ty} [ {second}, %before{n} ], [ %first{n}, %loop{n} ]
             %i{n} = phi i32 [ 0, %before{n} ], [ %next{n}, %loop{n} ]
             %next{n} = add i32 %i{n}, 1
             %again{n} = icmp ult i32 %next{n}, {count}
             br i1 %again{n}, label %loop{n}, label %after{n}
             after{n}:"
        ));
        format!("%first{n}")
    }

    /// Each visit to `swap` exchanges the two. Even lanes make two visits, and odd ones, which start at `test`, one.
    fn irreducible_swaps(&mut self, first: &str, second: &str) -> String {
        let (n, ty) = (self.unique(), self.space.pointer());
        self.lines(&format!(
            "br label %before{n}
             before{n}:
             br i1 %odd, label %test{n}, label %swap{n}
             swap{n}:
             %a{n} = phi {ty} [ {first}, %before{n} ], [ %first{n}, %test{n} ]
             %b{n} = phi {ty} [ {second}, %before{n} ], [ %second{n}, %test{n} ]
             %i{n} = phi i32 [ 0, %before{n} ], [ %next{n}, %test{n} ]
             br label %test{n}
             test{n}:
             %first{n} = phi {ty} [ {first}, %before{n} ], [ %b{n}, %swap{n} ]
             %second{n} = phi {ty} [ {second}, %before{n} ], [ %a{n}, %swap{n} ]
             %j{n} = phi i32 [ 0, %before{n} ], [ %i{n}, %swap{n} ]
             %next{n} = add i32 %j{n}, 1
             %again{n} = icmp ule i32 %next{n}, %one
             br i1 %again{n}, label %swap{n}, label %after{n}
             after{n}:"
        ));
        format!("%first{n}")
    }

    fn walk(&mut self, words: &str, start: &str) -> String {
        let (n, ty) = (self.unique(), self.space.pointer());
        self.lines(&format!(
            "%end{n} = getelementptr inbounds i32, {ty} {start}, i32 {words}
             br label %before{n}
             before{n}:
             br label %loop{n}
             loop{n}:
             %at{n} = phi {ty} [ {start}, %before{n} ], [ %next{n}, %loop{n} ]
             %next{n} = getelementptr inbounds i32, {ty} %at{n}, i32 1
             %again{n} = icmp ult {ty} %next{n}, %end{n}
             br i1 %again{n}, label %loop{n}, label %after{n}
             after{n}:"
        ));
        format!("%next{n}")
    }

    /// Adds so many words, by operations that the compiler cannot fold.
    fn integer_arithmetic(&mut self, pointer: &str, words: u32) -> String {
        let (ty, int) = (self.space.pointer(), format!("i{}", self.space.bits()));
        let bits = self.value(format!("ptrtoint {ty} {pointer} to {int}"));
        let one = if self.space.bits() == 64 { self.value("zext i32 %one to i64".into()) } else { "%one".into() };
        let bits = match self.rng.usize(..4) {
            0 => self.value(format!("mul {int} {bits}, {one}")),
            1 => {
                let negated = self.value(format!("sub {int} {one}, {bits}"));
                self.value(format!("sub {int} {one}, {negated}"))
            }
            2 => {
                let ones = self.value(format!("sub {int} 0, {one}"));
                self.value(format!("and {int} {bits}, {ones}"))
            }
            _ => {
                let zero = self.value(format!("xor {int} {one}, 1"));
                self.value(format!("lshr {int} {bits}, {zero}"))
            }
        };
        let bits = self.value(format!("add {int} {bits}, {}", 4 * words));
        self.value(format!("inttoptr {int} {bits} to {ty}"))
    }

    fn halves(&mut self, pointer: &str) -> String {
        let ty = self.space.pointer();
        let bits = self.value(format!("ptrtoint {ty} {pointer} to i64"));
        let halves = self.value(format!("bitcast i64 {bits} to <2 x i32>"));
        let reverse = |halves| format!("shufflevector <2 x i32> {halves}, <2 x i32> poison, <2 x i32> <i32 1, i32 0>");
        let reversed = self.value(reverse(halves));
        let reversed = self.value(format!("bitcast <2 x i32> {reversed} to i64"));
        let reversed = self.carry("halves", "i64", &reversed);
        let reversed = self.value(format!("bitcast i64 {reversed} to <2 x i32>"));
        let halves = self.value(reverse(reversed));
        let bits = self.value(format!("bitcast <2 x i32> {halves} to i64"));
        self.value(format!("inttoptr i64 {bits} to {ty}"))
    }

    fn store_and_reload(&mut self, way: Way, pointer: &str) -> String {
        let ty = self.space.pointer();
        let place = match way {
            Way::StackMemory => {
                let cell = format!("%cell{}", self.unique());
                self.allocas += &format!("  {cell} = alloca {ty}, addrspace(5)\n");
                format!("ptr addrspace(5) {cell}")
            }
            Way::LocalMemory => {
                self.module_items.insert(format!("@cells = internal addrspace(3) global [{LANES} x i64] poison\n"));
                format!(
                    "ptr addrspace(3) {}",
                    self.value("getelementptr i64, ptr addrspace(3) @cells, i32 %lane".into())
                )
            }
            _ => "ptr addrspace(1) %spare".into(),
        };
        let volatile = if self.case.may_be_promoted { "" } else { "volatile" };
        self.lines(&format!("store {volatile} {ty} {pointer}, {place}"));
        self.value(format!("load {volatile} {ty}, {place}"))
    }

    fn define_identity(&mut self, name: &str, ty: &str, attribute: &str) {
        let function = format!("define internal {ty} @{name}({ty} {attribute} %x) noinline {{\n  ret {ty} %x\n}}\n");
        self.module_items.insert(function);
    }

    /// Passes a value to a function, which returns it.
    fn call_identity(&mut self, name: &str, ty: &str, attribute: &str, value: &str) -> String {
        self.define_identity(name, ty, attribute);
        self.value(format!("call {ty} @{name}({ty} {attribute} {value})"))
    }

    fn by_value(&mut self, pointer: &str) -> String {
        let (ty, cell) = (self.space.pointer(), format!("%cell{}", self.unique()));
        let parameter = format!("ptr addrspace(5) byval({ty})");
        self.module_items.insert(format!(
            "define internal {ty} @unbox({parameter} %box) noinline {{\n  \
             %x = load {ty}, ptr addrspace(5) %box\n  ret {ty} %x\n}}\n"
        ));
        self.allocas += &format!("  {cell} = alloca {ty}, addrspace(5)\n");
        self.lines(&format!("store {ty} {pointer}, ptr addrspace(5) {cell}"));
        self.value(format!("call {ty} @unbox({parameter} {cell})"))
    }

    /// Odd and even lanes call different functions, which each return their argument.
    fn indirect_call(&mut self, pointer: &str) -> String {
        let ty = self.space.pointer();
        for name in ["odd", "even"] {
            self.define_identity(name, &ty, "");
        }
        let callee = self.value("select i1 %odd, ptr @odd, ptr @even".into());
        self.value(format!("call {ty} {callee}({ty} {pointer})"))
    }

    /// Behind 30 other words, a 64-bit pointer is half in a register; behind 31, any pointer is on the stack.
    fn stack_argument(&mut self, pointer: &str) -> String {
        let (ty, words) = (self.space.pointer(), self.rng.u32(30..32));
        let (name, padding) = (format!("@behind{words}"), format!("[{words} x i32]"));
        let function =
            format!("define internal {ty} {name}({padding} %padding, {ty} %x) noinline {{\n  ret {ty} %x\n}}\n");
        self.module_items.insert(function);
        self.value(format!("call {ty} {name}({padding} poison, {ty} {pointer})"))
    }

    /// Takes a value that holds pointers through a phi, a select, memory or a call.
    fn carry(&mut self, name: &str, ty: &str, value: &str) -> String {
        match self.rng.usize(..4) {
            0 => self.phi(ty, "%yes", value, "zeroinitializer"),
            1 => self.value(format!("select i1 %yes, {ty} {value}, {ty} zeroinitializer")),
            2 => {
                self.lines(&format!("store volatile {ty} {value}, ptr addrspace(1) %spare"));
                self.value(format!("load volatile {ty}, ptr addrspace(1) %spare"))
            }
            _ => self.call_identity(name, ty, "", value),
        }
    }

    fn vector(&mut self, condition: &str, if_true: &str, if_false: &str) -> String {
        let ty = self.space.pointer();
        let vector = format!("<2 x {ty}>");
        let both = self.value(format!("insertelement {vector} poison, {ty} {if_false}, i32 0"));
        let both = self.value(format!("insertelement {vector} {both}, {ty} {if_true}, i32 1"));
        let both = self.carry("vector", &vector, &both);
        let index = self.value(format!("zext i1 {condition} to i32"));
        self.value(format!("extractelement {vector} {both}, i32 {index}"))
    }

    /// A move, or an empty statement whose output is tied to its input.
    fn assembly(&mut self, file: char, pointer: &str) -> String {
        let (ty, bits) = (self.space.pointer(), self.space.bits());
        let has_move = file == 's' || bits == 32 || crate::support::gpu().has(regatta::target::Op::v_mov_b64);
        let statement = match self.rng.bool() && has_move {
            true => format!(r#""{file}_mov_b{bits} $0, $1", "={file},{file}""#),
            false => format!(r#""", "={file},0""#),
        };
        self.value(format!("call {ty} asm {statement}({ty} {pointer})"))
    }
}
