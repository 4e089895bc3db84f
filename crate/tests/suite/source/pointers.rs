//! IR from a clang without the AMDGPU passes, in which nearly every pointer is flat.

use regatta::{Options, mc};

use super::launch;
use crate::support::{self, buffer, words};

#[test]
fn flat_pointers_get_their_spaces() {
    let ir = "
@tile = internal addrspace(3) global [64 x i32] undef
define amdgpu_kernel void @k(ptr addrspace(1) %in.coerce, ptr %out) {
entry:
  %bits = ptrtoint ptr addrspace(1) %in.coerce to i64
  %in = inttoptr i64 %bits to ptr
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %flat.hidden = addrspacecast ptr addrspace(4) %hidden to ptr
  %size.at = getelementptr inbounds i8, ptr %flat.hidden, i64 12
  %size.16 = load i16, ptr %size.at, align 4
  %size = zext i16 %size.16 to i64
  %id.32 = call i32 @llvm.amdgcn.workitem.id.x()
  %id = zext i32 %id.32 to i64
  %own = getelementptr inbounds i32, ptr addrspacecast (ptr addrspace(3) @tile to ptr), i64 %id
  %first = getelementptr inbounds i32, ptr %in, i64 %id
  br label %loop
loop:
  %at = phi ptr [ %first, %entry ], [ %next, %loop ]
  %x = load i32, ptr %at
  store i32 %x, ptr %own
  %next = getelementptr inbounds i32, ptr %at, i64 %size
  %again = icmp ult i32 %x, 4
  br i1 %again, label %loop, label %done
done:
  %kept = load i32, ptr addrspacecast (ptr addrspace(3) @tile to ptr)
  %to = getelementptr inbounds i32, ptr %out, i64 %id
  store i32 %kept, ptr %to
  ret void
}";
    let assembly = support::assembly(ir, &Options::default());
    for unwanted in ["flat_load", "flat_store", "hidden_hostcall_buffer", "hidden_heap_v1"] {
        assert!(!assembly.contains(unwanted), "{unwanted} in {assembly}");
    }
    let outcome = launch(&mc::parse(&assembly).unwrap(), "k", 1, 2, vec![buffer(0..6), buffer([0, 0])]);
    assert_eq!(words(&outcome, 1), [4, 4]);
}
