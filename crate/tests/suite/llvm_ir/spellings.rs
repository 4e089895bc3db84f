//! IR as front ends on older versions of LLVM, or on none, write it.

use regatta::Options;

use super::run_everywhere;
use crate::support::assembly;

#[test]
fn a_quoted_number_is_a_name_and_not_a_number() {
    let source = r#"%0 = type { i32 }
        %"0" = type { i32, i32 }
        @0 = addrspace(1) global i32 1000
        @"0" = addrspace(1) global i32 20000
        define i32 @1(i32 %"1", i32) {
          %r = sub i32 %"1", %0
          ret i32 %r
        }
        define i32 @"1"() {
          ret i32 300000
        }
        define amdgpu_kernel void @k(ptr addrspace(1) %"5") {
          %"0" = load i32, ptr addrspace(1) @0
          %1 = load i32, ptr addrspace(1) @"0"
          br label %"2"
        "2":
          %"1" = call i32 @1(i32 %1, i32 %"0")
          br label %2
        2:
          %3 = phi i32 [ %"1", %"2" ]
          call i32 @"1"()
          %"sum" = add i32 %3, %4
          %first = getelementptr %0, ptr addrspace(1) %"5", i32 1
          %second = getelementptr %"0", ptr addrspace(1) %"5", i32 1
          store i32 %"0", ptr addrspace(1) %first
          store i32 %sum, ptr addrspace(1) %second
          ret void
        }"#;
    assert_eq!(run_everywhere(source, 1, &[0; 3]), [0, 1000, 319_000]);
}

#[test]
fn typed_pointers_of_every_shape_are_pointers() {
    let source = r#"%node = type { i32, %node*, [2 x %list]*, <{ %node }> addrspace(1)*, void (%node)* }
        %list = type { %node }
        %hidden = type opaque
        %"struct.a.b" = type { i32 }
        @table = addrspace(4) constant [1 x i8*] [i8* bitcast (i32 (i32)* @twice to i8*)]
        @numbers = addrspace(1) global [2 x i32] [i32 3, i32 4]
        @second = addrspace(1) global i32* addrspacecast (i32 addrspace(1)* getelementptr inbounds ([2 x i32], [2 x i32] addrspace(1)* @numbers, i64 0, i64 1) to i32*)
        @shared = addrspace(3) global [4 x float] undef
        @llvm.used = appending global [1 x i8*] [i8* bitcast (i32 (i32)* @twice to i8*)], section "llvm.metadata"
        declare void @llvm.memcpy.p1s_struct.a.bs.p3i8.i64(%"struct.a.b" addrspace(1)* nocapture, i8 addrspace(3)*, i64, i1)
        define i32 @twice(i32 %x) {
          %r = shl i32 %x, 1
          ret i32 %r
        }
        define internal fastcc nonnull i32 (i32)* @pick({} addrspace(10)* %0, %hidden* %1, fp128* %2, <2 x i8*>* %3) {
          %raw = load i8*, i8* addrspace(4)* getelementptr ([1 x i8*], [1 x i8*] addrspace(4)* @table, i32 0, i32 0)
          %f = bitcast i8* %raw to i32 (i32)*
          ret i32 (i32)* %f
        }
        define amdgpu_kernel void @k(i32 addrspace(1)* noalias %out) {
          %slot = alloca %list, addrspace(5)
          %bytes = bitcast %list addrspace(5)* %slot to i8 addrspace(5)*
          call void @llvm.lifetime.start.p5i8(i64 40, i8 addrspace(5)* %bytes)
          %p = load i32*, i32* addrspace(1)* @second
          %four = load i32, i32* %p
          %f = call fastcc i32 (i32)* @pick({} addrspace(10)* null, %hidden* null, fp128* null, <2 x i8*>* null)
          %eight = call i32 %f(i32 %four)
          %sixteen = call i32 bitcast (i32 (i32)* @twice to i32 (i32) addrspace(0)*)(i32 %eight)
          store i32 %sixteen, i32 addrspace(3)* bitcast ([4 x float] addrspace(3)* @shared to i32 addrspace(3)*)
          %to = bitcast i32 addrspace(1)* %out to %"struct.a.b" addrspace(1)*
          call void @llvm.memcpy.p1s_struct.a.bs.p3i8.i64(%"struct.a.b" addrspace(1)* align 4 %to, i8 addrspace(3)* bitcast ([4 x float] addrspace(3)* @shared to i8 addrspace(3)*), i64 4, i1 false)
          %size = getelementptr i32, i32 addrspace(1)* %out, i32 1
          store i32 ptrtoint (%list* getelementptr (%list, %list* null, i32 1) to i32), i32 addrspace(1)* %size
          ret void
        }
        !0 = !{void (i32 addrspace(1)*)* @k, !"kernel", i32 1}"#;
    assert_eq!(run_everywhere(source, 1, &[0; 2]), [16, 40]);
}

#[test]
fn a_stack_slot_without_an_address_space_is_private_memory() {
    let body = "define amdgpu_kernel void @k(float* %out) {
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %slot = alloca [40 x float], align 16
          %mine = getelementptr inbounds [40 x float], [40 x float]* %slot, i32 0, i32 INDEX
          %at = getelementptr float, float* %out, i32 %id
          %x = load float, float* %at
          store float %x, float* %mine
          CALL
          %y = load float, float* %mine
          %root = call float @llvm.sqrt.float(float %y)
          store float %root, float* %at
          ret void
        }";
    let data = [4f32, 9.0].map(f32::to_bits);
    let promoted = body.replace("INDEX", "3").replace("CALL", "");
    assert_eq!(run_everywhere(&promoted, 2, &data), [2f32, 3.0].map(f32::to_bits));
    assert!(!assembly(&promoted, &Options::default()).contains("scratch_"));
    let square = "define void @square(float* %p) {
          %x = load float, float* %p\n%y = fmul float %x, %x\nstore float %y, float* %p\nret void\n}\n";
    let escaping = body.replace("INDEX", "%id").replace("CALL", "call void @square(float* %mine)");
    assert_eq!(run_everywhere(&format!("{square}{escaping}"), 2, &data), data);
}
