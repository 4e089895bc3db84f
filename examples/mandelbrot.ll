; Mandelbrot: lanes leave the loop at different times, so a mask collects them until none is left.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @mandelbrot(ptr addrspace(1) writeonly %picture.coerce, float %left, float %top, float %pitch, i32 %width, i32 %limit) #0 {
entry:
  %0 = call i32 @llvm.amdgcn.workgroup.id.x()
  %1 = call align 8 dereferenceable(256) ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %2 = getelementptr inbounds nuw i8, ptr addrspace(4) %1, i64 12
  %3 = load i16, ptr addrspace(4) %2, align 4, !range !5, !invariant.load !6, !noundef !6
  %conv.i = zext nneg i16 %3 to i32
  %mul = mul i32 %0, %conv.i
  %4 = call range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x()
  %add = add i32 %mul, %4
  %5 = call i32 @llvm.amdgcn.workgroup.id.y()
  %6 = getelementptr inbounds nuw i8, ptr addrspace(4) %1, i64 14
  %7 = load i16, ptr addrspace(4) %6, align 2, !range !5, !invariant.load !6, !noundef !6
  %conv.i46 = zext nneg i16 %7 to i32
  %mul6 = mul i32 %5, %conv.i46
  %8 = call range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.y()
  %add8 = add i32 %mul6, %8
  %cmp.not = icmp ult i32 %add, %width
  br i1 %cmp.not, label %if.end, label %cleanup

if.end:
  %conv = uitofp i32 %add to float
  %mul9 = fmul contract float %pitch, %conv
  %add10 = fadd contract float %left, %mul9
  %conv11 = uitofp i32 %add8 to float
  %mul12 = fmul contract float %pitch, %conv11
  %sub = fsub contract float %top, %mul12
  %cmp1347.not = icmp eq i32 %limit, 0
  br i1 %cmp1347.not, label %while.end, label %land.rhs.preheader

land.rhs.preheader:
  %9 = insertelement <2 x float> poison, float %sub, i64 0
  %10 = insertelement <2 x float> %9, float %add10, i64 1
  br label %land.rhs

land.rhs:
  %steps.050 = phi i32 [ %inc, %while.body ], [ 0, %land.rhs.preheader ]
  %11 = phi <2 x float> [ %16, %while.body ], [ zeroinitializer, %land.rhs.preheader ]
  %12 = fmul contract <2 x float> %11, %11
  %shift = shufflevector <2 x float> %12, <2 x float> poison, <2 x i32> <i32 1, i32 poison>
  %foldExtExtBinop = fadd contract <2 x float> %shift, %12
  %add16 = extractelement <2 x float> %foldExtExtBinop, i64 0
  %cmp17 = fcmp contract ugt float %add16, 4.000000e+00
  br i1 %cmp17, label %while.end, label %while.body

while.body:
  %shift53 = shufflevector <2 x float> %12, <2 x float> poison, <2 x i32> <i32 poison, i32 0>
  %foldExtExtBinop54 = fsub contract <2 x float> %12, %shift53
  %13 = extractelement <2 x float> %11, i64 1
  %mul22 = fmul contract float %13, 2.000000e+00
  %14 = extractelement <2 x float> %11, i64 0
  %mul23 = fmul contract float %mul22, %14
  %15 = insertelement <2 x float> %foldExtExtBinop54, float %mul23, i64 0
  %16 = fadd contract <2 x float> %10, %15
  %inc = add nuw i32 %steps.050, 1
  %exitcond.not = icmp eq i32 %inc, %limit
  br i1 %exitcond.not, label %while.end, label %land.rhs

while.end:
  %steps.0.lcssa = phi i32 [ 0, %if.end ], [ %steps.050, %land.rhs ], [ %limit, %while.body ]
  %cmp25 = icmp eq i32 %steps.0.lcssa, %limit
  %cond = select i1 %cmp25, i32 0, i32 %steps.0.lcssa
  %mul26 = mul i32 %add8, %width
  %add27 = add i32 %mul26, %add
  %idxprom = zext i32 %add27 to i64
  %arrayidx = getelementptr inbounds nuw i32, ptr addrspace(1) %picture.coerce, i64 %idxprom
  store i32 %cond, ptr addrspace(1) %arrayidx, align 4
  br label %cleanup

cleanup:
  ret void
}

declare i32 @llvm.amdgcn.workgroup.id.x()

declare align 4 ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()

declare range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x()

declare i32 @llvm.amdgcn.workgroup.id.y()

declare range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.y()

attributes #0 = { mustprogress nofree norecurse nosync nounwind memory(argmem: write) "amdgpu-agpr-alloc"="0" "amdgpu-flat-work-group-size"="1,256" "target-cpu"="gfx942" "uniform-work-group-size"="true" }

!5 = !{i16 1, i16 1025}
!6 = !{}
