//! Parts of the language that are more than one operation, and what preparation makes of them.

use regatta::Options;
use regatta::sim::Launch;
use regatta::target::Op;

use crate::support::{assembly, buffer, gpu, run, simulate, words};

const LANES: u32 = 24;

/// The body computes `%r` from `%id`; `%at` is the lane's word of the output.
pub fn kernel(declarations: &str, body: &str) -> String {
    format!(
        "{declarations}
         define amdgpu_kernel void @k(ptr addrspace(1) %out) {{
         entry:
           %id = call i32 @llvm.amdgcn.workitem.id.x()
           %at = getelementptr i32, ptr addrspace(1) %out, i32 %id
           {body}
           store i32 %r, ptr addrspace(1) %at
           ret void
         }}"
    )
}

/// Gives the assembly.
#[track_caller]
pub fn check(declarations: &str, body: &str, expected: impl Fn(u32) -> u32) -> String {
    let text = assembly(&kernel(declarations, body), &Options::default());
    let outcome = simulate(&text, &Launch::new("k", 1, LANES, vec![buffer(100..100 + LANES)]));
    assert_eq!(words(&outcome, 0), (0..LANES).map(expected).collect::<Vec<_>>(), "{text}");
    text
}

#[test]
fn a_switch_reaches_each_case() {
    let body = "%key = sub i32 %id, 2
        switch i32 %key, label %other [ i32 -2, label %a  i32 0, label %b  i32 1, label %b  i32 2, label %b
          i32 4, label %join  i32 5, label %a  i32 7, label %join  i32 9, label %other  i32 11, label %b  i32 99, label %never ]
        a: br label %join
        b: br label %join
        never: unreachable
        other: br label %join
        join: %r = phi i32 [1, %a], [2, %b], [3, %entry], [3, %entry], [4, %other]";
    check("", body, |id| match id as i32 - 2 {
        -2 | 5 => 1,
        0..=2 | 11 => 2,
        4 | 7 => 3,
        _ => 4,
    });
}

#[test]
fn initialisers_are_laid_out_with_padding_strings_and_addresses() {
    let globals = r#"%row = type { i8, <2 x half>, [3 x i8], ptr addrspace(4) }
        @rows = addrspace(4) constant [2 x %row] [%row zeroinitializer,
          %row { i8 -1, <2 x half> splat (half 1.0), [3 x i8] c"a\0A\\", ptr addrspace(4) getelementptr (i16, ptr addrspace(4) @later, i64 1) }]
        @later = addrspace(4) constant [3 x i16] [i16 1, i16 2, i16 3], align 4"#;
    let body = "%word = urem i32 %id, 3
        %row = getelementptr %row, ptr addrspace(4) @rows, i32 1
        %field = getelementptr i32, ptr addrspace(4) %row, i32 %word
        %target = load ptr addrspace(4), ptr addrspace(4) getelementptr ([2 x %row], ptr addrspace(4) @rows, i32 0, i32 1, i32 3)
        %first = icmp eq i32 %id, 0
        %from = select i1 %first, ptr addrspace(4) %target, ptr addrspace(4) %field
        %r = load i32, ptr addrspace(4) %from, align 2";
    check(globals, body, |id| if id == 0 { 0x3_0002 } else { [0xff, 0x3c00_3c00, 0x5c_0a61][id as usize % 3] });
}

#[test]
fn unoptimised_code_needs_neither_scratch_nor_flat_accesses() {
    let body = "%p.slot = alloca ptr, addrspace(5)
        %n.slot = alloca i32, addrspace(5)
        %array.slot = alloca [4 x i32], addrspace(5)
        %p = addrspacecast ptr addrspace(5) %p.slot to ptr
        %n = addrspacecast ptr addrspace(5) %n.slot to ptr
        %array = addrspacecast ptr addrspace(5) %array.slot to ptr
        store ptr %array, ptr %p
        store i32 0, ptr %n
        br label %fill
        fill:
        %count = load i32, ptr %n
        %base = load ptr, ptr %p
        %element = getelementptr i32, ptr %base, i32 %count
        %product = mul i32 %count, %id
        store i32 %product, ptr %element
        %next = add i32 %count, 1
        store i32 %next, ptr %n
        %more = icmp ult i32 %next, 4
        br i1 %more, label %fill, label %done
        done:
        %index = and i32 %id, 3
        %chosen = getelementptr i32, ptr %array, i32 %index
        %r = load i32, ptr %chosen";
    let text = check("", body, |id| id % 4 * id);
    assert!(!text.contains("\tscratch_") && !text.contains("\tflat_"), "{text}");
}

#[test]
fn a_flat_pointer_keeps_its_space_round_a_loop_and_null_stays_null() {
    let body = "%start = addrspacecast ptr addrspace(1) %out to ptr
        br label %sum
        sum:
        %p = phi ptr [%start, %entry], [%next, %sum]
        %total = phi i32 [0, %entry], [%more, %sum]
        %word = load i32, ptr %p
        %more = add i32 %total, %word
        %next = getelementptr i32, ptr %p, i32 1
        %again = icmp ult i32 %more, 300
        br i1 %again, label %sum, label %done
        done:
        %offset = sub i32 %id, 1
        %local = inttoptr i32 %offset to ptr addrspace(3)
        %flat = addrspacecast ptr addrspace(3) %local to ptr
        %shared = call i1 @llvm.amdgcn.is.shared(ptr %flat)
        %r = select i1 %shared, i32 %more, i32 0";
    let text = check("", body, |id| if id == 0 { 0 } else { 303 });
    assert!(!text.contains("\tflat_"), "{text}");
}

#[test]
fn vectors_can_be_indexed_shuffled_and_reduced() {
    for ty in ["i8", "i16", "i32", "i64", "i128"] {
        let body = "%index = urem i32 %id, 5
            %put = insertelement <5 x T> <T 1, T 2, T 3, T 4, T 5>, T 9, i32 %index
            %mixed = shufflevector <5 x T> %put, <5 x T> splat (T 20), <6 x i32> <i32 4, i32 3, i32 7, i32 1, i32 0, i32 0>
            %other = urem i32 %id, 6
            %got = extractelement <6 x T> %mixed, i32 %other
            %sum = call T @llvm.vector.reduce.add(<6 x T> %mixed)
            %least = call T @llvm.vector.reduce.umin(<6 x T> %mixed)
            %both = insertelement <4 x T> poison, T %got, i32 0
            %three = insertelement <4 x T> %both, T %sum, i32 1
            %all = shufflevector <4 x T> %three, <4 x T> zeroinitializer, <4 x i32> <i32 0, i32 1, i32 4, i32 4>
            %full = insertelement <4 x T> %all, T %least, i32 2
            %floats = uitofp <4 x T> %full to <4 x float>
            %bytes = fptoui <4 x float> %floats to <4 x i8>
            %r = bitcast <4 x i8> %bytes to i32";
        check("", &body.replace('T', ty), |id| {
            let mut put = [1, 2, 3, 4, 5];
            put[id as usize % 5] = 9;
            let mixed = [put[4], put[3], 20, put[1], put[0], put[0]];
            u32::from_le_bytes([mixed[id as usize % 6], mixed.iter().sum(), *mixed.iter().min().unwrap(), 0])
        });
    }
}

#[test]
fn structs_and_odd_types_pass_through_calls() {
    let function = "define {i1, <3 x half>, i100} @f(i8 signext %small, [2 x i16] %pair, ptr addrspace(5) byval(i32) %copy) {
          %was = load i32, ptr addrspace(5) %copy
          store i32 0, ptr addrspace(5) %copy
          %second = extractvalue [2 x i16] %pair, 1
          %a = sext i8 %small to i100
          %b = zext i16 %second to i100
          %c = zext i32 %was to i100
          %ab = mul i100 %a, %b
          %abc = add i100 %ab, %c
          %high = shl i100 %abc, 60
          %result = insertvalue {i1, <3 x half>, i100} {i1 true, <3 x half> splat (half 2.0), i100 poison}, i100 %high, 2
          ret {i1, <3 x half>, i100} %result
        }";
    let body = "%slot = alloca i32, addrspace(5)
        store i32 1000, ptr addrspace(5) %slot
        %short = trunc i32 %id to i16
        %pair = insertvalue [2 x i16] zeroinitializer, i16 %short, 1
        %result = call {i1, <3 x half>, i100} @f(i8 signext -3, [2 x i16] %pair, ptr addrspace(5) byval(i32) %slot)
        %high = extractvalue {i1, <3 x half>, i100} %result, 2
        %low = lshr i100 %high, 60
        %word = trunc i100 %low to i32
        %kept = load i32, ptr addrspace(5) %slot
        %r = add i32 %word, %kept";
    check(function, body, |id| 2000 - 3 * id);
}

#[test]
fn masked_accesses_and_buffer_pointers_touch_only_their_elements() {
    let body = "%odd = trunc i32 %id to i1
        %mask = insertelement <2 x i1> zeroinitializer, i1 %odd, i32 0
        %pair = call <2 x i32> @llvm.masked.load(ptr addrspace(1) align 4 %at, <2 x i1> %mask, <2 x i32> <i32 7, i32 1>)
        %twice = add <2 x i32> %pair, %pair
        call void @llvm.masked.store(<2 x i32> %twice, ptr addrspace(1) %at, i32 4, <2 x i1> %mask)
        %resource = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %out, i16 0, i64 80, i32 822243328)
        %buffer = addrspacecast ptr addrspace(8) %resource to ptr addrspace(7)
        %element = getelementptr i32, ptr addrspace(7) %buffer, i32 %id
        %r = load i32, ptr addrspace(7) %element";
    check("", body, |id| if id < 20 { (100 + id) << (id % 2) } else { 0 });
}

#[test]
fn work_item_queries_are_built_in() {
    let names = [
        "_Z13get_global_idj",
        "__ockl_get_local_id",
        "_Z12get_group_idj",
        "__ockl_get_local_size",
        "_Z15get_global_sizej",
        "_Z14get_num_groupsj",
    ];
    let (groups, block) = ([2, 3, 1], [4, 2, 1]);
    for (index, name) in names.into_iter().enumerate() {
        let source = format!(
            "declare i64 @{name}(i32)
             declare i64 @_Z20get_global_linear_idv()
             declare void @_Z7barrierj(i32)
             define amdgpu_kernel void @k(ptr addrspace(1) %out) {{
               %linear = call i64 @_Z20get_global_linear_idv()
               %at = getelementptr i32, ptr addrspace(1) %out, i64 %linear
               %axis = load i32, ptr addrspace(1) %at
               call void @_Z7barrierj(i32 1)
               %answer = call i64 @{name}(i32 %axis)
               %word = trunc i64 %answer to i32
               store i32 %word, ptr addrspace(1) %at
               ret void
             }}"
        );
        let launch = Launch { groups, block, ..Launch::new("k", 1, 1, vec![buffer((0..48).map(|item| item % 5))]) };
        let expected = (0..48).map(|item| {
            let axis = item as usize % 5;
            let (id, count, size) = ([item % 8, item / 8, 0, 0, 0][axis], groups[axis.min(2)], block[axis.min(2)]);
            [id, id % size, id / size, size, count * size, count][index]
        });
        assert_eq!(words(&run(&source, &Options::default(), &launch), 0), expected.collect::<Vec<_>>(), "{name}");
    }
}

#[test]
fn the_device_library_need_not_say_which_abi_it_is_for() {
    let body = "%r = load i32, ptr addrspace(4) @__oclc_ABI_version";
    check("@__oclc_ABI_version = external addrspace(4) constant i32", body, |_| 500);
}

#[test]
fn library_code_may_read_exec_and_keep_functions_for_newer_gpus() {
    let library = r#"define internal i32 @newer(i32 %x) #0 {
          %y = call i32 @llvm.amdgcn.permlane64.i32(i32 %x)
          ret i32 %y
        }
        attributes #0 = { "target-features"="+gfx10-insts" }
        !0 = !{!"exec"}
        !1 = !{!"exec_hi"}"#;
    let body = "%all = call i64 @llvm.read_register.i64(metadata !0)
        %high = call i32 @llvm.read_register.i32(metadata !1)
        %low = trunc i64 %all to i32
        %r = xor i32 %low, %high";
    check(library, body, |_| (1 << LANES) - 1);
}

#[test]
fn neighbours_share_an_address_and_one_access() {
    let mut body = "%row = and i32 %id, 8\n%sum0 = add i32 0, 0\n".to_owned();
    for step in 0..4 {
        body += &format!(
            "%i{step} = add nsw i32 %row, {step}\n%wide{step} = sext i32 %i{step} to i64
             %p{step} = getelementptr inbounds i32, ptr addrspace(1) %out, i64 %wide{step}
             %v{step} = load i32, ptr addrspace(1) %p{step}\n%sum{} = add i32 %sum{step}, %v{step}\n",
            step + 1
        );
    }
    let text = check("", &(body + "%r = add i32 %sum4, 0"), |id| 406 + 4 * (id & 8));
    assert!(
        text.matches("global_load").count() == 1 && text.contains(gpu().mnemonic(Op::global_load_dwordx4)),
        "{text}"
    );
}

#[test]
fn a_uniform_load_uses_the_scalar_cache_only_before_any_store() {
    let load = "%first = load i32, ptr addrspace(1) %out\n%r = add i32 %first, %id";
    assert!(!check("", load, |id| 100 + id).contains("global_load"));
    assert!(check("", &format!("store i32 5, ptr addrspace(1) %at\n{load}"), |id| 5 + id).contains("global_load"));
}

#[test]
fn only_contractable_products_are_fused() {
    let body = |flags: &str| {
        format!(
            "%bits = add i32 %id, 1065353217\n%x = bitcast i32 %bits to float\n%square = fmul {flags} float %x, %x
             %rest = fsub {flags} float 1.0, %square\n%r = bitcast float %rest to i32"
        )
    };
    let x = |id| f32::from_bits(1065353217 + id);
    check("", &body(""), |id| (1.0 - x(id) * x(id)).to_bits());
    check("", &body("contract"), |id| (-x(id)).mul_add(x(id), 1.0).to_bits());
}

#[test]
fn the_denormal_mode_is_obeyed_in_both_spellings() {
    let source = kernel("", "%x = bitcast i32 %id to float\n%sum = fadd float %x, %x\n%r = bitcast float %sum to i32");
    let modes = [
        ("", 2),
        (r#""denormal-fp-math-f32"="preserve-sign,preserve-sign""#, 0),
        ("denormal_fpenv(float: preservesign)", 0),
    ];
    for (attribute, expected) in modes {
        let source = format!("{}\nattributes #0 = {{ {attribute} }}", source.replacen("%out) {", "%out) #0 {", 1));
        let outcome = run(&source, &Options::default(), &Launch::new("k", 1, 2, vec![buffer([9, 9])]));
        assert_eq!(words(&outcome, 0), [0, expected], "{attribute}");
    }
}

#[test]
fn a_buffer_pointer_is_its_resource_above_its_offset() {
    let pointer = "%wide = zext i32 %id to i128\n%bits = or i128 %wide, u0x400000003000000020000000000
        %p = inttoptr i128 %bits to ptr addrspace(7)\n%q = getelementptr i8, ptr addrspace(7) %p, i32 8";
    let body = "%i = ptrtoint ptr addrspace(7) %q to i64\n%v = bitcast i64 %i to <2 x i32>
        %r = call i32 @llvm.vector.reduce.add(<2 x i32> %v)";
    check("", &format!("{pointer}\n{body}"), |id| id + 8 + 0x200);
    let body = "%slot = alloca ptr addrspace(7), addrspace(5)\nstore ptr addrspace(7) %q, ptr addrspace(5) %slot
        %k = urem i32 %id, 5\n%word = getelementptr i32, ptr addrspace(5) %slot, i32 %k\n%r = load i32, ptr addrspace(5) %word";
    check("", &format!("{pointer}\n{body}"), |id| [id + 8, 0x200, 0x300, 0x400, 0][id as usize % 5]);
    let body = "%slot = alloca ptr addrspace(7), addrspace(5)\nstore <5 x i32> <i32 9, i32 1, i32 2, i32 3, i32 4>, ptr addrspace(5) %slot
        %p = load ptr addrspace(7), ptr addrspace(5) %slot\n%r = ptrtoint ptr addrspace(7) %p to i32";
    check("", body, |_| 9);
}

#[test]
fn buffer_pointers_keep_their_resources_in_masks_and_comparisons() {
    let start =
        "%b = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %out, i16 0, i64 96, i32 822243328)
        %p = addrspacecast ptr addrspace(8) %b to ptr addrspace(7)";
    let body = "%q = getelementptr i8, ptr addrspace(7) %p, i32 %id
        %m = call ptr addrspace(7) @llvm.ptrmask(ptr addrspace(7) %q, i32 -4)\n%r = load i32, ptr addrspace(7) %m";
    check("", &format!("{start}\n{body}"), |id| 100 + id / 4);
    let body =
        "%c = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %at, i16 0, i64 96, i32 822243328)
        %q = addrspacecast ptr addrspace(8) %c to ptr addrspace(7)
        %same = icmp eq ptr addrspace(7) %p, %q\n%none = icmp eq ptr addrspace(7) %p, null
        %one = xor i1 %same, %none\n%r = zext i1 %one to i32";
    check("", &format!("{start}\n{body}"), |id| u32::from(id == 0));
}

/// The second wave adds what it reads after the first has written 10 to the 1 that it read before.
#[test]
fn a_load_sees_what_another_wave_wrote_on_another_path() {
    let barrier = "call void @llvm.amdgcn.s.barrier()";
    let [release, acquire] =
        ["release", "acquire"].map(|ordering| format!("fence syncscope(\"workgroup\") {ordering}"));
    let signal = "store atomic i32 1, ptr addrspace(3) @flag syncscope(\"workgroup\") release, align 4";
    let wait = |ordering: &str| {
        format!(
            "br label %wait\nwait: %seen = load atomic i32, ptr addrspace(3) @flag syncscope(\"workgroup\") {ordering}, align 4
            %ready = icmp eq i32 %seen, 1\nbr i1 %ready, label %go, label %wait\ngo:"
        )
    };
    let handovers = [
        (signal.to_owned(), wait("acquire")),
        (signal.to_owned(), format!("{} {acquire}", wait("monotonic"))),
        (format!("{release}\n{barrier}"), format!("{barrier}\n{acquire}")),
    ];
    for (send, receive) in handovers {
        let source = format!(
            "@flag = addrspace(3) global i32 poison
            define amdgpu_kernel void @k(ptr addrspace(1) %out) {{
              %id = call i32 @llvm.amdgcn.workitem.id.x()\n%lane = and i32 %id, 63
              %at = getelementptr i32, ptr addrspace(1) %out, i32 %lane\n%old = load i32, ptr addrspace(1) %at
              store i32 0, ptr addrspace(3) @flag\n{release}\n{barrier}\n{acquire}
              %first = icmp ult i32 %id, 64\nbr i1 %first, label %send, label %receive
            send: store i32 10, ptr addrspace(1) %at\n{send}\nret void
            receive: {receive}
              %now = load i32, ptr addrspace(1) %at\n%sum = add i32 %now, %old\nstore i32 %sum, ptr addrspace(1) %at
              ret void
            }}"
        );
        let outcome = run(&source, &Options::default(), &Launch::new("k", 1, 128, vec![buffer([1; 64])]));
        assert_eq!(words(&outcome, 0), [11; 64], "{receive}");
    }
}

#[test]
fn a_global_pointer_stays_global_through_an_integer_and_can_still_be_stored_as_a_flat_one() {
    let through = "%bits = ptrtoint ptr addrspace(1) %at to i64\n%flat = inttoptr i64 %bits to ptr";
    let text = check("", &format!("{through}\n%r = load i32, ptr %flat"), |id| 100 + id);
    assert!(!text.contains("flat_load"), "{text}");
    let body = "%slot = alloca ptr, addrspace(5)\nstore volatile ptr %flat, ptr addrspace(5) %slot
        %again = load volatile ptr, ptr addrspace(5) %slot\n%r = load i32, ptr %again";
    check("", &format!("{through}\n{body}"), |id| 100 + id);
}
