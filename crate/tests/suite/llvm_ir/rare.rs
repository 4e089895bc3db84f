//! Intrinsics that few kernels use, against the pseudo-code in AMD's guide to the instruction set.

use regatta::Options;
use regatta::sim::{self, Launch};

use super::language::kernel;
use super::run_everywhere;
use crate::support::{assembly, buffer};

#[test]
fn a_direction_meets_a_face_of_the_cube() {
    // The direction, then the face, s, t and twice the major axis.
    let cases = [
        ([4.0, 1.0, 2.0], [0.0, -2.0, -1.0, 8.0]),
        ([-4.0, 1.0, 2.0], [1.0, 2.0, -1.0, -8.0]),
        ([1.0, 4.0, 2.0], [2.0, 1.0, 2.0, 8.0]),
        ([4.0, -4.0, 2.0], [3.0, 4.0, -2.0, -8.0]),
        ([1.0, 2.0, 2.0], [4.0, 1.0, -2.0, 4.0]),
        ([1.0, 2.0, -4.0], [5.0, -1.0, -2.0, -8.0]),
    ];
    for ([x, y, z], expected) in cases {
        let mut body = "%v0 = freeze <4 x float> poison\n".to_owned();
        for (index, name) in ["id", "sc", "tc", "ma"].iter().enumerate() {
            body += &format!(
                "%{name}.f = call float @llvm.amdgcn.cube{name}(float {x:?}, float {y:?}, float {z:?})
                %v{} = insertelement <4 x float> %v{index}, float %{name}.f, i32 {index}\n",
                index + 1
            );
        }
        body += "%f = extractelement <4 x float> %v4, i32 %id\n%r = bitcast float %f to i32";
        assert_eq!(run_everywhere(&kernel("", &body), 4, &[0; 4]), expected.map(f32::to_bits));
    }
}

#[test]
fn four_sums_of_differences_lie_a_byte_apart() {
    // The bytes 10, 20 and so on, against 11, 0, 33 and 44.
    let operands = "i64 u0x50463C32281E140A, i32 u0x2C21000B";
    for (name, ty, element, expected) in [
        ("qsad.pk.u16.u8", "i64", "i16", [27, 53, 94, 135]),
        ("mqsad.pk.u16.u8", "i64", "i16", [7, 23, 54, 85]),
        ("mqsad.u32.u8", "<4 x i32>", "i32", [7, 23, 54, 85]),
    ] {
        let body = format!(
            "%start = bitcast <4 x {element}> <{element} -1, {element} 1, {element} 2, {element} 3> to {ty}
            %sums = call {ty} @llvm.amdgcn.{name}({operands}, {ty} %start)
            %all = bitcast {ty} %sums to <4 x {element}>
            %own = extractelement <4 x {element}> %all, i32 %id
            %wide = zext {element} %own to i64\n%r = trunc i64 %wide to i32"
        );
        assert_eq!(run_everywhere(&kernel("", &body), 4, &[0; 4]), expected, "{name}");
    }
}

#[test]
fn a_counter_moves_by_the_active_lanes() {
    let body = "store i32 100, ptr addrspace(3) @counter
        %a = call i32 @llvm.amdgcn.ds.append.p3(ptr addrspace(3) @counter, i1 false)
        %b = call i32 @llvm.amdgcn.ds.append.p3(ptr addrspace(3) @counter, i1 false)
        %c = call i32 @llvm.amdgcn.ds.consume.p3(ptr addrspace(3) @counter, i1 false)
        %d = load i32, ptr addrspace(3) @counter
        %ab = mul i32 %a, %b\n%cd = mul i32 %c, %d\n%r = add i32 %ab, %cd";
    let source = kernel("@counter = internal addrspace(3) global i32 poison", body);
    assert_eq!(run_everywhere(&source, 3, &[0; 3]), [100 * 103 + 106 * 103; 3]);
}

#[test]
fn masks_are_widened_and_narrowed() {
    let body = "%x = load i32, ptr addrspace(1) %out
        %double = call i64 @llvm.amdgcn.s.bitreplicate(i32 %x)
        %quads = call i64 @llvm.amdgcn.s.quadmask.i64(i64 %double)
        %low = trunc i64 %quads to i32
        %r = call i32 @llvm.amdgcn.s.wqm.i32(i32 %low)";
    assert_eq!(run_everywhere(&kernel("", body), 1, &[0x8000_0100]), [0xf0f0]);
}

/// A message completes in no order with the accesses of LDS, so no count but 0 shows that one of those is done.
#[test]
fn a_message_has_its_data_in_m0() {
    let body = "%a = load volatile i32, ptr addrspace(3) @word
        call void @llvm.amdgcn.s.sendmsg(i32 1, i32 77)
        %r = add i32 %a, 1";
    let source = kernel(
        "@word = internal addrspace(3) global i32 poison",
        &format!("store i32 4, ptr addrspace(3) @word\n{body}"),
    );
    let text = assembly(&source, &Options::default());
    assert!(text.contains("s_mov_b32 m0, 0x4d") && !text.contains("lgkmcnt(1)"), "{text}");
    assert_eq!(run_everywhere(&source, 1, &[0]), [5]);
}

#[test]
fn a_call_to_the_host_stops_the_simulator_by_name() {
    let body = "%hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
        %field = getelementptr i8, ptr addrspace(4) %hidden, i32 80
        %buffer = load ptr addrspace(1), ptr addrspace(4) %field
        %free = getelementptr i8, ptr addrspace(1) %buffer, i32 24
        %r = load atomic i32, ptr addrspace(1) %free acquire, align 4";
    let text = assembly(&kernel("", body), &Options::default());
    let fault = sim::run(&text, &Launch::new("k", 1, 1, vec![buffer([0])])).unwrap_err();
    assert!(fault.message.contains("calls the host"), "{fault:?}");
}
