; Calls: a function that is not inlined makes its caller keep values in the registers that a callee must preserve.
target triple = "amdgcn-amd-amdhsa"

define internal fastcc i32 @_Z3gcdjj(i32 %a, i32 %b) #0 {
entry:
  %cmp.not4 = icmp eq i32 %b, 0
  br i1 %cmp.not4, label %while.end, label %while.body

while.body:
  %a.addr.06 = phi i32 [ %b.addr.05, %while.body ], [ %a, %entry ]
  %b.addr.05 = phi i32 [ %rem, %while.body ], [ %b, %entry ]
  %rem = urem i32 %a.addr.06, %b.addr.05
  %cmp.not = icmp eq i32 %rem, 0
  br i1 %cmp.not, label %while.end, label %while.body

while.end:
  %a.addr.0.lcssa = phi i32 [ %a, %entry ], [ %b.addr.05, %while.body ]
  ret i32 %a.addr.0.lcssa
}

define amdgpu_kernel void @calls(ptr addrspace(1) readonly %numbers.coerce, ptr addrspace(1) %coprime.coerce, i32 %modulus) #1 {
entry:
  %0 = call i32 @llvm.amdgcn.workgroup.id.x()
  %1 = call align 8 dereferenceable(256) ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %2 = getelementptr inbounds nuw i8, ptr addrspace(4) %1, i64 12
  %3 = load i16, ptr addrspace(4) %2, align 4, !range !7, !invariant.load !8, !noundef !8
  %conv.i = zext nneg i16 %3 to i32
  %mul = mul i32 %0, %conv.i
  %4 = call range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x()
  %add = add i32 %mul, %4
  %idxprom = zext i32 %add to i64
  %arrayidx = getelementptr inbounds nuw i32, ptr addrspace(1) %numbers.coerce, i64 %idxprom
  %5 = load i32, ptr addrspace(1) %arrayidx, align 4
  %call5 = call fastcc i32 @_Z3gcdjj(i32 %5, i32 %modulus)
  %cmp = icmp eq i32 %call5, 1
  %conv = zext i1 %cmp to i32
  %add6 = add i32 %5, 1
  %call7 = call fastcc i32 @_Z3gcdjj(i32 %add6, i32 %modulus)
  %cmp8 = icmp eq i32 %call7, 1
  %conv9 = zext i1 %cmp8 to i32
  %add10 = add nuw nsw i32 %conv9, %conv
  %6 = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %7 = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %6)
  %xor.i.i = shl i32 %7, 2
  %shl.i.i = xor i32 %xor.i.i, 128
  %8 = call i32 @llvm.amdgcn.ds.bpermute(i32 %shl.i.i, i32 range(i32 0, 3) %add10)
  %add.i = add nsw i32 %8, %add10
  %shl.i.1.i = xor i32 %xor.i.i, 64
  %9 = call i32 @llvm.amdgcn.ds.bpermute(i32 %shl.i.1.i, i32 %add.i)
  %add.1.i = add nsw i32 %9, %add.i
  %shl.i.2.i = xor i32 %xor.i.i, 32
  %10 = call i32 @llvm.amdgcn.ds.bpermute(i32 %shl.i.2.i, i32 %add.1.i)
  %add.2.i = add nsw i32 %10, %add.1.i
  %shl.i.3.i = xor i32 %xor.i.i, 16
  %11 = call i32 @llvm.amdgcn.ds.bpermute(i32 %shl.i.3.i, i32 %add.2.i)
  %add.3.i = add nsw i32 %11, %add.2.i
  %shl.i.4.i = xor i32 %xor.i.i, 8
  %12 = call i32 @llvm.amdgcn.ds.bpermute(i32 %shl.i.4.i, i32 %add.3.i)
  %add.4.i = add nsw i32 %12, %add.3.i
  %shl.i.5.i = xor i32 %xor.i.i, 4
  %13 = call i32 @llvm.amdgcn.ds.bpermute(i32 %shl.i.5.i, i32 %add.4.i)
  %rem = and i32 %4, 63
  %cmp13 = icmp eq i32 %rem, 0
  br i1 %cmp13, label %if.then, label %if.end

if.then:
  %add.5.i = add nsw i32 %13, %add.4.i
  %14 = atomicrmw add ptr addrspace(1) %coprime.coerce, i32 %add.5.i syncscope("agent") monotonic, align 4, !noalias.addrspace !9, !amdgpu.no.fine.grained.memory !8, !amdgpu.no.remote.memory !8
  br label %if.end

if.end:
  ret void
}

declare i32 @llvm.amdgcn.workgroup.id.x()

declare align 4 ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()

declare range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x()

declare i32 @llvm.amdgcn.mbcnt.hi(i32, i32)

declare i32 @llvm.amdgcn.mbcnt.lo(i32, i32)

declare i32 @llvm.amdgcn.ds.bpermute(i32, i32)

attributes #0 = { mustprogress nofree noinline norecurse nosync nounwind willreturn memory(none) "amdgpu-agpr-alloc"="0" "amdgpu-flat-work-group-size"="1,256" "target-cpu"="gfx942" "uniform-work-group-size"="true" }
attributes #1 = { convergent mustprogress nofree norecurse nounwind willreturn memory(argmem: readwrite) "amdgpu-agpr-alloc"="0" "amdgpu-flat-work-group-size"="1,256" "target-cpu"="gfx942" "uniform-work-group-size"="true" }

!7 = !{i16 1, i16 1025}
!8 = !{}
!9 = !{i32 5, i32 6}
