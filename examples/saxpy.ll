; SAXPY: the smallest useful kernel; arguments live in scalar registers, and the bounds check becomes an EXEC mask.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @saxpy(float %a, ptr addrspace(1) readonly %x.coerce, ptr addrspace(1) %y.coerce, i32 %n) #0 {
entry:
  %0 = call i32 @llvm.amdgcn.workgroup.id.x()
  %1 = call align 8 dereferenceable(256) ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %2 = getelementptr inbounds nuw i8, ptr addrspace(4) %1, i64 12
  %3 = load i16, ptr addrspace(4) %2, align 4, !range !5, !invariant.load !6, !noundef !6
  %conv.i = zext nneg i16 %3 to i32
  %mul = mul i32 %0, %conv.i
  %4 = call range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x()
  %add = add i32 %mul, %4
  %cmp = icmp ult i32 %add, %n
  br i1 %cmp, label %if.then, label %if.end

if.then:
  %idxprom = zext i32 %add to i64
  %arrayidx = getelementptr inbounds nuw float, ptr addrspace(1) %x.coerce, i64 %idxprom
  %5 = load float, ptr addrspace(1) %arrayidx, align 4
  %mul5 = fmul contract float %a, %5
  %arrayidx7 = getelementptr inbounds nuw float, ptr addrspace(1) %y.coerce, i64 %idxprom
  %6 = load float, ptr addrspace(1) %arrayidx7, align 4
  %add8 = fadd contract float %mul5, %6
  store float %add8, ptr addrspace(1) %arrayidx7, align 4
  br label %if.end

if.end:
  ret void
}

declare i32 @llvm.amdgcn.workgroup.id.x()

declare align 4 ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()

declare range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x()

attributes #0 = { mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite) "amdgpu-agpr-alloc"="0" "amdgpu-flat-work-group-size"="1,1024" "target-cpu"="gfx942" "uniform-work-group-size"="true" }

!5 = !{i16 1, i16 1025}
!6 = !{}
