//! Random modules whose interest lies outside their code: in arguments, attributes, metadata and symbols.

use std::fmt::Write;

use fastrand::Rng;

use crate::support::gpu;

const VALUE_TYPES: [&str; 30] = [
    "i1",
    "i8",
    "i16",
    "i24",
    "i32",
    "i48",
    "i64",
    "i96",
    "i128",
    "half",
    "bfloat",
    "float",
    "double",
    "<2 x i8>",
    "<3 x i8>",
    "<3 x i16>",
    "<3 x float>",
    "<3 x double>",
    "<5 x i32>",
    "<16 x float>",
    "<8 x i1>",
    "{ i8, i64 }",
    "<{ i8, i32 }>",
    "{ i16, <3 x float>, i8 }",
    "[3 x i16]",
    "[2 x { i32, i8 }]",
    "{}",
    "[0 x i64]",
    "{ ptr addrspace(1), i32 }",
    "<2 x ptr addrspace(1)>",
];
const POINTER_TYPES: [&str; 5] =
    ["ptr", "ptr addrspace(5)", "ptr addrspace(1)", "ptr addrspace(3)", "ptr addrspace(4)"];

/// The hidden arguments that are listed only on demand, with their offsets and the attributes that rule them out.
const SERVICES: [(&str, u32, &str); 7] = [
    ("hidden_hostcall_buffer", 80, "hostcall-ptr"),
    ("hidden_multigrid_sync_arg", 88, "multigrid-sync-arg"),
    ("hidden_heap_v1", 96, "heap-ptr"),
    ("hidden_default_queue", 104, "default-queue"),
    ("hidden_completion_action", 112, "completion-action"),
    ("hidden_dynamic_lds_size", 120, ""),
    ("hidden_queue_ptr", 200, "queue-ptr"),
];

#[derive(Default)]
pub struct Module {
    pub source: String,
    /// Kernels, each with a hidden argument that it reads.
    pub reads: Vec<(String, &'static str)>,
}

struct Generator {
    random: Rng,
    module: Module,
    /// Statements that take the address of a symbol.
    uses: Vec<String>,
    has_printf: bool,
}

pub fn generate(seed: u64) -> Module {
    let mut random = Rng::with_seed(seed);
    let mut generator =
        Generator { has_printf: random.u8(..4) == 0, random, module: Module::default(), uses: Vec::new() };
    generator.line(
        "target triple = \"amdgcn-amd-amdhsa\"
         target datalayout = \"e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-\
           p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-\
           v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9\"
         $shared = comdat any
         @sink = protected addrspace(1) global i64 0
         define hidden i32 @read(ptr addrspace(4) %p) noinline norecurse { %x = load i32, ptr addrspace(4) %p\n ret i32 %x }",
    );
    for index in 0..4 {
        generator.variable(index);
        generator.function(index);
    }
    for index in 0..4 {
        generator.kernel(&format!("k{index}"));
    }
    generator.module_metadata();
    generator.module
}

impl Generator {
    fn line(&mut self, text: &str) {
        writeln!(self.module.source, "{text}").unwrap();
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }

    /// One of the choices one time in three, and otherwise nothing.
    fn maybe(&mut self, choices: &[&'static str]) -> &'static str {
        if self.random.u8(..3) == 0 { self.pick(choices) } else { "" }
    }

    fn linkage(&mut self) -> String {
        match self.pick(&["", "", "", "weak", "weak_odr", "linkonce", "linkonce_odr", "internal"]) {
            "internal" => "internal".into(),
            linkage => format!("{linkage} {}", self.pick(&["", "hidden", "protected"])),
        }
    }

    fn name_in_use(&mut self, pointer: &str, name: &str) {
        self.uses.push(format!("store volatile {pointer} @{name}, ptr addrspace(1) @sink"));
    }

    fn variable(&mut self, index: usize) {
        let (name, space) = (format!("v{index}"), self.pick(&["addrspace(1)", "addrspace(4)"]));
        let pointer = format!("ptr {space}");
        self.name_in_use(&pointer, &name);
        let visibility = self.pick(&["", "hidden", "protected"]);
        match self.random.u8(..8) {
            0 => return self.line(&format!("@{name} = external {space} global i32")),
            1 => return self.line(&format!("@{name} = extern_weak {visibility} {space} global i32")),
            2 => {
                return self
                    .line(&format!("@{name} = common {visibility} {space} global [5 x i32] zeroinitializer, align 8"));
            }
            _ => {}
        }
        let content = self.pick(&[
            "i32 7",
            "i64 0",
            "[2 x i32] [i32 0, i32 0]",
            "[9 x i16] zeroinitializer",
            "[5 x i8] c\"text\\00\"",
            "[40 x i8] undef",
            "<3 x float> <float 1.0, float 2.0, float 3.0>",
            "{ i8, i64 } { i8 1, i64 2 }",
            "{ i16 } { i16 1 }",
            "ptr addrspace(1) @sink",
            "[2 x ptr] [ptr null, ptr @read]",
        ]);
        let (linkage, kind) = (self.linkage(), self.pick(&["global", "constant"]));
        let section = if self.random.u8(..3) == 0 { format!(", section \"table{index}\"") } else { String::new() };
        let options = [self.maybe(&[", comdat($shared)"]), self.maybe(&[", align 1", ", align 8", ", align 256"])];
        self.line(&format!("@{name} = {linkage} {space} {kind} {content}{section}{}", options.concat()));
        if self.random.bool() {
            let (linkage, offset) = (self.linkage(), self.random.u8(..3));
            let target = match offset {
                0 => format!("{pointer} @{name}"),
                _ => format!("getelementptr (i8, {pointer} @{name}, i64 {offset})"),
            };
            self.line(&format!("@{name}.alias = {linkage} alias i8, {target}"));
            self.name_in_use(&pointer, &format!("{name}.alias"));
        }
    }

    fn function(&mut self, index: usize) {
        let name = format!("f{index}");
        self.name_in_use("ptr", &name);
        if self.random.u8(..4) == 0 {
            let prefix = self.pick(&["", "extern_weak", "hidden", "extern_weak hidden"]);
            return self.line(&format!("declare {prefix} void @{name}()"));
        }
        let (linkage, convention) = (self.linkage(), self.maybe(&["fastcc", "coldcc", "ccc"]));
        let section = self.maybe(&["section \".text.hot\"", "section \"code\""]);
        let options = [section, self.maybe(&["comdat($shared)"]), self.maybe(&["align 2", "align 64", "align 1024"])];
        self.line(&format!("define {linkage} {convention} void @{name}() {} {{ ret void }}", options.join(" ")));
        if self.random.bool() {
            let linkage = self.linkage();
            self.line(&format!("@{name}.alias = {linkage} alias void (), ptr @{name}"));
            self.name_in_use("ptr", &format!("{name}.alias"));
        }
    }

    fn parameter(&mut self, index: usize, is_preloaded: bool) -> String {
        let name = if self.random.bool() { format!("%a{index}") } else { String::new() };
        let in_register = if is_preloaded { "inreg" } else { "" };
        match self.random.u8(..4) {
            0 => {
                let ty = if self.random.u8(..8) == 0 { "ptr addrspace(1)" } else { self.pick(&VALUE_TYPES) };
                let align = self.pick(&["", "align 1", "align 2", "align(8)", "align 64"]);
                format!("ptr addrspace(4) byref({ty}) {align} {name}")
            }
            1 => {
                let (ty, alias) = (self.pick(&POINTER_TYPES), self.pick(&["", "noalias"]));
                let (access, align) =
                    (self.pick(&["", "readonly", "writeonly", "readnone"]), self.maybe(&["align 16"]));
                format!("{ty} {in_register} {alias} {access} {align} {name}")
            }
            _ => format!("{} {in_register} {name}", self.pick(&VALUE_TYPES)),
        }
    }

    /// Code that reads the dword at `offset` of the hidden arguments as `%x`. `%n` is 0 or 1.
    fn hidden_read(&mut self, offset: u32) -> String {
        let at = |name: &str, base: &str, offset: &str| {
            format!("%{name} = getelementptr i8, ptr addrspace(4) %{base}, i32 {offset}\n")
        };
        let direct = at("p", "hidden", &offset.to_string());
        let load = |pointer: &str| format!("%x = load i32, {pointer}");
        match self.random.u8(..10) {
            0 => direct + &load("ptr addrspace(4) %p"),
            1 => direct + &at("q", "p", "%n") + &load("ptr addrspace(4) %q"),
            2 => {
                direct
                    + "%c = trunc i32 %n to i1\n%q = select i1 %c, ptr addrspace(4) %hidden, ptr addrspace(4) %p\n"
                    + &load("ptr addrspace(4) %q")
            }
            3 => direct + "%q = addrspacecast ptr addrspace(4) %p to ptr\n" + &load("ptr %q"),
            4 => direct + "%q = addrspacecast ptr addrspace(4) %p to ptr addrspace(1)\n" + &load("ptr addrspace(1) %q"),
            5 => {
                format!(
                    "%i = ptrtoint ptr addrspace(4) %hidden to i64\n%j = add i64 %i, {offset}\n%q = inttoptr i64 %j to ptr addrspace(4)\n"
                ) + &load("ptr addrspace(4) %q")
            }
            6 => direct + "%x = call i32 @read(ptr addrspace(4) %p)",
            7 => {
                at("p", "hidden", &(offset + 4).to_string())
                    + "%h = load i16, ptr addrspace(4) %p\n%x = zext i16 %h to i32"
            }
            8 => {
                at("p", "hidden", &(offset - 8).to_string())
                    + "%v = load <4 x i32>, ptr addrspace(4) %p, align 4\n%x = extractelement <4 x i32> %v, i32 2"
            }
            _ => {
                direct
                    + "store volatile ptr addrspace(4) %p, ptr addrspace(1) @sink\n%q = load volatile ptr addrspace(4), ptr addrspace(1) @sink\n"
                    + &load("ptr addrspace(4) %q")
            }
        }
    }

    fn kernel(&mut self, name: &str) {
        let count = self.random.usize(..7);
        let preloaded = if self.random.u8(..3) == 0 { self.random.usize(..=count) } else { 0 };
        let mut parameters: Vec<_> = (0..count).map(|index| self.parameter(index, index < preloaded)).collect();
        let (mut body, mut attributes) = (std::mem::take(&mut self.uses).join("\n"), String::new());
        match self.random.u8(..6) {
            0 => attributes += "\"amdgpu-no-implicitarg-ptr\"",
            // llc refuses hidden arguments that it has no room to preload.
            1 if count == 0 && gpu().abi.preload_limit > 0 && gpu().abi.scratch_resource.is_none() => {
                let types = ["i32", "i32", "i32", "i16", "i16"];
                parameters.push("i32 inreg %first".into());
                for (index, ty) in types[..self.random.usize(1..=5)].iter().enumerate() {
                    parameters.push(format!("{ty} inreg \"amdgpu-hidden-argument\" %h{index}"));
                }
                body += "\nstore i32 %h0, ptr addrspace(1) @sink";
                self.module.reads.push((name.into(), "hidden_block_count_x"));
            }
            1 => {}
            _ => {
                let (mut kind, mut offset, _) = SERVICES[self.random.usize(..SERVICES.len())];
                if self.has_printf && self.random.bool() {
                    (kind, offset) = ("hidden_printf_buffer", 72);
                }
                for (_, _, attribute) in
                    SERVICES.into_iter().filter(|service| service.0 != kind && !service.2.is_empty())
                {
                    if self.random.bool() {
                        write!(attributes, " \"amdgpu-no-{attribute}\"").unwrap();
                    }
                }
                let read = self.hidden_read(offset);
                write!(
                    body,
                    "\n%hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
                     %n = call i32 @llvm.amdgcn.workgroup.id.x()\n{read}\nstore i32 %x, ptr addrspace(1) @sink"
                )
                .unwrap();
                // The size of dynamic LDS has no second dword.
                if !(kind == "hidden_dynamic_lds_size" && read.contains("load i16")) {
                    self.module.reads.push((name.into(), kind));
                }
            }
        }
        for choices in [
            &[r#""uniform-work-group-size"="true""#, r#""uniform-work-group-size"="false""#][..],
            &[r#""amdgpu-flat-work-group-size"="1,256""#, r#""amdgpu-flat-work-group-size"="64,0x80""#],
            &[r#""amdgpu-max-num-workgroups"="8,1,4294967295""#, r#""amdgpu-max-num-workgroups"="3,4,5""#],
            &[r#""denormal-fp-math"="preserve-sign,ieee""#, r#""denormal-fp-math"="preserve-sign""#],
            &[r#""denormal-fp-math-f32"="ieee,preserve-sign""#, r#""denormal-fp-math-f32"="dynamic""#],
            &[r#""amdgpu-ieee"="false""#, r#""amdgpu-dx10-clamp"="false""#, r#""target-features"="+cumode""#],
            &[r#""device-init""#, r#""device-fini""#],
        ] {
            write!(attributes, " {}", self.maybe(choices)).unwrap();
        }
        let metadata = self.kernel_metadata(&parameters[..count]);
        let prefix = self.pick(&["", "protected", "hidden", "weak_odr protected", "weak"]);
        let convention = self.pick(&["amdgpu_kernel", "amdgpu_kernel", "spir_kernel", "cc 91"]);
        let (parameters, comdat) = (parameters.join(", "), self.maybe(&["comdat($shared)", "align 512"]));
        self.line(&format!("define {prefix} {convention} void @{name}({parameters}) {attributes} {comdat} {metadata} {{\n{body}\nret void\n}}"));
    }

    fn kernel_metadata(&mut self, parameters: &[String]) -> String {
        let mut text = String::new();
        for (kind, choices) in [
            ("name", &["x", "n", "true", "a b", "12x"][..]),
            ("type", &["float*", "unsigned int", "struct s*", "", "float __attribute__((ext_vector_type(4)))*"]),
            ("base_type", &["int", "int", "int", "sampler_t", "queue_t"]),
            ("access_qual", &["none", "read_only", "write_only", "read_write"]),
            ("type_qual", &["", "", "const", "restrict const", "volatile", "pipe"]),
        ] {
            if self.random.u8(..3) == 0 {
                // No handle lies in LDS, and each list starts with something else.
                let entry = |parameter: &String| {
                    format!("!\"{}\"", if parameter.contains("(3)") { choices[0] } else { self.pick(choices) })
                };
                let entries: Vec<_> = parameters.iter().map(entry).collect();
                write!(text, " !kernel_arg_{kind} !{{{}}}", entries.join(", ")).unwrap();
            }
        }
        text += self.maybe(&[" !reqd_work_group_size !{i32 8, i32 4, i32 2}"]);
        text += self.maybe(&[" !work_group_size_hint !{i32 64, i32 1, i32 1}"]);
        text + self.maybe(&[
            " !vec_type_hint !{<4 x i32> poison, i32 1}",
            " !vec_type_hint !{i8 poison, i32 0}",
            " !vec_type_hint !{<3 x half> poison, i32 0}",
        ])
    }

    fn module_metadata(&mut self) {
        let version = self.pick(&["500", "600"]);
        self.line(&format!(
            "!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, !\"amdhsa_code_object_version\", i32 {version}}}"
        ));
        if self.has_printf {
            self.line("!llvm.printf.fmts = !{!1, !2}\n!1 = !{!\"1:1:4:%d\\5Cn\"}\n!2 = !{!\"2:0:it's \\22so\\22\"}");
        }
        if self.random.bool() {
            self.line("!opencl.ocl.version = !{!3, !4}\n!3 = !{i32 1, i32 2}\n!4 = !{i32 2, i32 0}");
        }
        if self.random.u8(..3) == 0 {
            self.line("@llvm.used = appending addrspace(1) global [1 x ptr] [ptr @read], section \"llvm.metadata\"");
        }
    }
}
