; Reduction in LDS: a tree of sums between barriers, with half as many lanes at work in each round.
target triple = "amdgcn-amd-amdhsa"

@reduce.partial = internal addrspace(3) global [256 x float] undef, align 4

define amdgpu_kernel void @reduce(ptr addrspace(1) readonly %input, ptr addrspace(1) writeonly %sums, i32 %count) #0 !reqd_work_group_size !9 {
entry:
  %call.i = call i64 @_Z12get_local_idj(i32 0)
  %conv.i = trunc i64 %call.i to i32
  %call1.i = call i64 @_Z12get_group_idj(i32 0)
  %conv2.i = trunc i64 %call1.i to i32
  %mul.i = shl i32 %conv2.i, 8
  %add.i = add i32 %mul.i, %conv.i
  %cmp.i = icmp ult i32 %add.i, %count
  br i1 %cmp.i, label %cond.true.i, label %cond.end.i

cond.true.i:
  %idxprom.i = zext i32 %add.i to i64
  %arrayidx.i = getelementptr inbounds nuw float, ptr addrspace(1) %input, i64 %idxprom.i
  %0 = load float, ptr addrspace(1) %arrayidx.i, align 4
  br label %cond.end.i

cond.end.i:
  %cond.i = phi float [ %0, %cond.true.i ], [ 0.000000e+00, %entry ]
  %arrayidx5.i = getelementptr float, ptr addrspace(3) @reduce.partial, i32 %conv.i
  store float %cond.i, ptr addrspace(3) %arrayidx5.i, align 4
  br label %for.body.i

for.cond.cleanup.i:
  %cmp16.i = icmp eq i32 %conv.i, 0
  br i1 %cmp16.i, label %if.then18.i, label %__clang_ocl_kern_imp_reduce.exit

for.body.i:
  %stride.0.i1 = phi i32 [ 128, %cond.end.i ], [ %div32.i, %for.inc.i ]
  call void @_Z7barrierj(i32 1)
  %cmp8.i = icmp ugt i32 %stride.0.i1, %conv.i
  br i1 %cmp8.i, label %if.then.i, label %for.inc.i

if.then.i:
  %gep = getelementptr float, ptr addrspace(3) %arrayidx5.i, i32 %stride.0.i1
  %1 = load float, ptr addrspace(3) %gep, align 4
  %2 = load float, ptr addrspace(3) %arrayidx5.i, align 4
  %add15.i = fadd float %1, %2
  store float %add15.i, ptr addrspace(3) %arrayidx5.i, align 4
  br label %for.inc.i

for.inc.i:
  %div32.i = lshr i32 %stride.0.i1, 1
  %cmp6.not.i = icmp eq i32 %div32.i, 0
  br i1 %cmp6.not.i, label %for.cond.cleanup.i, label %for.body.i

if.then18.i:
  %idxprom19.i = and i64 %call1.i, 4294967295
  %arrayidx20.i = getelementptr inbounds nuw float, ptr addrspace(1) %sums, i64 %idxprom19.i
  %3 = load float, ptr addrspace(3) @reduce.partial, align 4
  store float %3, ptr addrspace(1) %arrayidx20.i, align 4
  br label %__clang_ocl_kern_imp_reduce.exit

__clang_ocl_kern_imp_reduce.exit:
  ret void
}

declare hidden i64 @_Z12get_local_idj(i32)

declare hidden i64 @_Z12get_group_idj(i32)

declare hidden void @_Z7barrierj(i32)

attributes #0 = { convergent norecurse nounwind "amdgpu-flat-work-group-size"="256,256" "target-cpu"="gfx942" "uniform-work-group-size"="true" }

!9 = !{i32 256, i32 1, i32 1}
