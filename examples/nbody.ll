; N-body forces: structs by value, a tile of bodies in LDS, and a divergent test for the cut-off inside the loop.
target triple = "amdgcn-amd-amdhsa"

%struct.Body = type { float, float, float, float }
%struct.Settings = type { i32, float, float }

@_ZZ5nbodyE4tile = internal addrspace(3) global [64 x %struct.Body] undef, align 16

define amdgpu_kernel void @nbody(ptr addrspace(1) readonly %bodies.coerce, ptr addrspace(1) writeonly %forces.coerce, ptr addrspace(4) readonly byref(%struct.Settings) %0) #0 {
entry:
  %coerce.sroa.0.0.copyload = load i32, ptr addrspace(4) %0, align 4
  %coerce.sroa.2.0..sroa_idx = getelementptr inbounds nuw i8, ptr addrspace(4) %0, i64 4
  %coerce.sroa.2.0.copyload = load float, ptr addrspace(4) %coerce.sroa.2.0..sroa_idx, align 4
  %coerce.sroa.3.0..sroa_idx = getelementptr inbounds nuw i8, ptr addrspace(4) %0, i64 8
  %coerce.sroa.3.0.copyload = load float, ptr addrspace(4) %coerce.sroa.3.0..sroa_idx, align 4
  %1 = call i32 @llvm.amdgcn.workgroup.id.x()
  %mul = shl i32 %1, 6
  %2 = call range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x()
  %add = add i32 %mul, %2
  %idxprom = zext i32 %add to i64
  %arrayidx = getelementptr inbounds nuw %struct.Body, ptr addrspace(1) %bodies.coerce, i64 %idxprom
  %me.sroa.0.0.copyload = load float, ptr addrspace(1) %arrayidx, align 4
  %me.sroa.4.0.arrayidx.sroa_idx = getelementptr inbounds nuw i8, ptr addrspace(1) %arrayidx, i64 4
  %3 = load <2 x float>, ptr addrspace(1) %me.sroa.4.0.arrayidx.sroa_idx, align 4
  %me.sroa.6.0.arrayidx.sroa_idx = getelementptr inbounds nuw i8, ptr addrspace(1) %arrayidx, i64 12
  %me.sroa.6.0.copyload = load float, ptr addrspace(1) %me.sroa.6.0.arrayidx.sroa_idx, align 4
  %cmp97.not = icmp eq i32 %coerce.sroa.0.0.copyload, 0
  br i1 %cmp97.not, label %for.cond.cleanup, label %for.body.lr.ph

for.body.lr.ph:
  %arrayidx10 = getelementptr inbounds nuw %struct.Body, ptr addrspace(3) @_ZZ5nbodyE4tile, i32 %2
  br label %for.body

for.cond.cleanup:
  %fx.0.lcssa = phi float [ 0.000000e+00, %entry ], [ %fx.2.1, %for.cond.cleanup13 ]
  %4 = phi <2 x float> [ zeroinitializer, %entry ], [ %35, %for.cond.cleanup13 ]
  %mul48 = fmul contract float %me.sroa.6.0.copyload, %fx.0.lcssa
  %mul49 = mul i32 %add, 3
  %idxprom50 = zext i32 %mul49 to i64
  %arrayidx51 = getelementptr inbounds nuw float, ptr addrspace(1) %forces.coerce, i64 %idxprom50
  store float %mul48, ptr addrspace(1) %arrayidx51, align 4
  %5 = extractelement <2 x float> %4, i64 0
  %mul53 = fmul contract float %me.sroa.6.0.copyload, %5
  %add55 = add i32 %mul49, 1
  %idxprom56 = zext i32 %add55 to i64
  %arrayidx57 = getelementptr inbounds nuw float, ptr addrspace(1) %forces.coerce, i64 %idxprom56
  store float %mul53, ptr addrspace(1) %arrayidx57, align 4
  %6 = extractelement <2 x float> %4, i64 1
  %mul59 = fmul contract float %me.sroa.6.0.copyload, %6
  %add61 = add i32 %mul49, 2
  %idxprom62 = zext i32 %add61 to i64
  %arrayidx63 = getelementptr inbounds nuw float, ptr addrspace(1) %forces.coerce, i64 %idxprom62
  store float %mul59, ptr addrspace(1) %arrayidx63, align 4
  ret void

for.body:
  %fx.0101 = phi float [ 0.000000e+00, %for.body.lr.ph ], [ %fx.2.1, %for.cond.cleanup13 ]
  %first.098 = phi i32 [ 0, %for.body.lr.ph ], [ %add45, %for.cond.cleanup13 ]
  %7 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %35, %for.cond.cleanup13 ]
  %add5 = add i32 %first.098, %2
  %idxprom6 = zext i32 %add5 to i64
  %arrayidx7 = getelementptr inbounds nuw %struct.Body, ptr addrspace(1) %bodies.coerce, i64 %idxprom6
  call void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) align 16 dereferenceable(16) %arrayidx10, ptr addrspace(1) align 4 dereferenceable(16) %arrayidx7, i64 16, i1 false)
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br label %for.body14

for.cond.cleanup13:
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %add45 = add i32 %first.098, 64
  %cmp = icmp ult i32 %add45, %coerce.sroa.0.0.copyload
  br i1 %cmp, label %for.body, label %for.cond.cleanup

for.body14:
  %fx.196 = phi float [ %fx.0101, %for.body ], [ %fx.2.1, %if.end.1 ]
  %other.093 = phi i32 [ 0, %for.body ], [ %inc.1, %if.end.1 ]
  %8 = phi <2 x float> [ %7, %for.body ], [ %35, %if.end.1 ]
  %arrayidx16 = getelementptr inbounds nuw %struct.Body, ptr addrspace(3) @_ZZ5nbodyE4tile, i32 %other.093
  %9 = load float, ptr addrspace(3) %arrayidx16, align 16
  %sub = fsub contract float %9, %me.sroa.0.0.copyload
  %y = getelementptr inbounds nuw i8, ptr addrspace(3) %arrayidx16, i32 4
  %10 = load <2 x float>, ptr addrspace(3) %y, align 4
  %11 = fsub contract <2 x float> %10, %3
  %mul26 = fmul contract float %sub, %sub
  %12 = fmul contract <2 x float> %11, %11
  %13 = extractelement <2 x float> %12, i64 0
  %add28 = fadd contract float %mul26, %13
  %14 = extractelement <2 x float> %12, i64 1
  %add30 = fadd contract float %add28, %14
  %cmp31 = fcmp contract olt float %add30, %coerce.sroa.3.0.copyload
  br i1 %cmp31, label %if.then, label %if.end

if.then:
  %add32 = fadd contract float %coerce.sroa.2.0.copyload, %add30
  %15 = call contract float @llvm.amdgcn.rsq.f32(float %add32)
  %mass = getelementptr inbounds nuw i8, ptr addrspace(3) %arrayidx16, i32 12
  %16 = load float, ptr addrspace(3) %mass, align 4
  %mul35 = fmul contract float %15, %16
  %mul36 = fmul contract float %15, %mul35
  %mul37 = fmul contract float %15, %mul36
  %mul38 = fmul contract float %sub, %mul37
  %add39 = fadd contract float %fx.196, %mul38
  %17 = insertelement <2 x float> poison, float %mul37, i64 0
  %18 = shufflevector <2 x float> %17, <2 x float> poison, <2 x i32> zeroinitializer
  %19 = fmul contract <2 x float> %11, %18
  %20 = fadd contract <2 x float> %8, %19
  br label %if.end

if.end:
  %fx.2 = phi float [ %add39, %if.then ], [ %fx.196, %for.body14 ]
  %21 = phi <2 x float> [ %20, %if.then ], [ %8, %for.body14 ]
  %22 = getelementptr inbounds nuw %struct.Body, ptr addrspace(3) @_ZZ5nbodyE4tile, i32 %other.093
  %arrayidx16.1 = getelementptr inbounds nuw i8, ptr addrspace(3) %22, i32 16
  %23 = load float, ptr addrspace(3) %arrayidx16.1, align 16
  %sub.1 = fsub contract float %23, %me.sroa.0.0.copyload
  %y.1 = getelementptr inbounds nuw i8, ptr addrspace(3) %22, i32 20
  %24 = load <2 x float>, ptr addrspace(3) %y.1, align 4
  %25 = fsub contract <2 x float> %24, %3
  %mul26.1 = fmul contract float %sub.1, %sub.1
  %26 = fmul contract <2 x float> %25, %25
  %27 = extractelement <2 x float> %26, i64 0
  %add28.1 = fadd contract float %mul26.1, %27
  %28 = extractelement <2 x float> %26, i64 1
  %add30.1 = fadd contract float %add28.1, %28
  %cmp31.1 = fcmp contract olt float %add30.1, %coerce.sroa.3.0.copyload
  br i1 %cmp31.1, label %if.then.1, label %if.end.1

if.then.1:
  %add32.1 = fadd contract float %coerce.sroa.2.0.copyload, %add30.1
  %29 = call contract float @llvm.amdgcn.rsq.f32(float %add32.1)
  %mass.1 = getelementptr inbounds nuw i8, ptr addrspace(3) %22, i32 28
  %30 = load float, ptr addrspace(3) %mass.1, align 4
  %mul35.1 = fmul contract float %29, %30
  %mul36.1 = fmul contract float %29, %mul35.1
  %mul37.1 = fmul contract float %29, %mul36.1
  %mul38.1 = fmul contract float %sub.1, %mul37.1
  %add39.1 = fadd contract float %fx.2, %mul38.1
  %31 = insertelement <2 x float> poison, float %mul37.1, i64 0
  %32 = shufflevector <2 x float> %31, <2 x float> poison, <2 x i32> zeroinitializer
  %33 = fmul contract <2 x float> %25, %32
  %34 = fadd contract <2 x float> %21, %33
  br label %if.end.1

if.end.1:
  %fx.2.1 = phi float [ %add39.1, %if.then.1 ], [ %fx.2, %if.end ]
  %35 = phi <2 x float> [ %34, %if.then.1 ], [ %21, %if.end ]
  %inc.1 = add nuw nsw i32 %other.093, 2
  %exitcond.not.1 = icmp eq i32 %inc.1, 64
  br i1 %exitcond.not.1, label %for.cond.cleanup13, label %for.body14
}

declare float @llvm.amdgcn.rsq.f32(float)

declare i32 @llvm.amdgcn.workgroup.id.x()

declare range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x()

declare void @llvm.amdgcn.s.barrier()

declare void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) noalias writeonly, ptr addrspace(1) noalias readonly, i64, i1 immarg)

attributes #0 = { convergent mustprogress nofree norecurse nounwind "amdgpu-agpr-alloc"="0" "amdgpu-flat-work-group-size"="1,64" "target-cpu"="gfx942" "uniform-work-group-size"="true" }

