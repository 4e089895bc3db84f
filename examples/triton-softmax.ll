; Softmax from Triton: two reductions across the wave with DPP, and buffer loads that mask lanes by their offsets.
source_filename = "LLVMDialectModule"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgpu9.42-amd-amdhsa"

@global_smem = external local_unnamed_addr addrspace(3) global [0 x i8], align 16

define amdgpu_kernel void @softmax(ptr addrspace(1) inreg nofree writeonly captures(none) %0, ptr addrspace(1) inreg nofree readonly captures(none) %1, i32 inreg %2, ptr addrspace(1) inreg nofree readnone captures(none) %3, ptr addrspace(1) inreg nofree readnone captures(none) %4) local_unnamed_addr #0 !dbg !4 {
  %6 = tail call i32 @llvm.amdgcn.workitem.id.x(), !dbg !12
  %7 = tail call i32 @llvm.amdgcn.readfirstlane.i32(i32 %6), !dbg !13
  %8 = and i32 %7, 192, !dbg !12
  %9 = tail call i32 @llvm.amdgcn.workgroup.id.x(), !dbg !18
  %10 = mul i32 %2, %9, !dbg !18
  %11 = and i32 %6, 63, !dbg !19
  %12 = or disjoint i32 %8, %11, !dbg !19
  %13 = shl nuw nsw i32 %12, 2, !dbg !19
  %14 = or disjoint i32 %13, 1024, !dbg !19
  %15 = or disjoint i32 %13, 2048, !dbg !19
  %16 = or disjoint i32 %13, 3072, !dbg !19
  %17 = icmp slt i32 %13, %2, !dbg !20
  %18 = icmp slt i32 %14, %2, !dbg !20
  %19 = icmp slt i32 %15, %2, !dbg !20
  %20 = icmp slt i32 %16, %2, !dbg !20
  %21 = add i32 %13, %10, !dbg !21
  %22 = add i32 %14, %10, !dbg !21
  %23 = add i32 %15, %10, !dbg !21
  %24 = add i32 %16, %10, !dbg !21
  %25 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %1, i16 0, i64 2147483646, i32 159744), !dbg !22
  %26 = shl i32 %21, 2, !dbg !22
  %27 = select i1 %17, i32 %26, i32 -2147483648, !dbg !22
  %28 = tail call <4 x float> @llvm.amdgcn.raw.ptr.buffer.load.v4f32(ptr addrspace(8) %25, i32 %27, i32 0, i32 0), !dbg !22
  %29 = select i1 %17, <4 x float> %28, <4 x float> splat (float -inf), !dbg !22
  %30 = extractelement <4 x float> %29, i64 0, !dbg !22
  %31 = extractelement <4 x float> %29, i64 1, !dbg !22
  %32 = extractelement <4 x float> %29, i64 2, !dbg !22
  %33 = extractelement <4 x float> %29, i64 3, !dbg !22
  %34 = shl i32 %22, 2, !dbg !22
  %35 = select i1 %18, i32 %34, i32 -2147483648, !dbg !22
  %36 = tail call <4 x float> @llvm.amdgcn.raw.ptr.buffer.load.v4f32(ptr addrspace(8) %25, i32 %35, i32 0, i32 0), !dbg !22
  %37 = select i1 %18, <4 x float> %36, <4 x float> splat (float -inf), !dbg !22
  %38 = extractelement <4 x float> %37, i64 0, !dbg !22
  %39 = extractelement <4 x float> %37, i64 1, !dbg !22
  %40 = extractelement <4 x float> %37, i64 2, !dbg !22
  %41 = extractelement <4 x float> %37, i64 3, !dbg !22
  %42 = shl i32 %23, 2, !dbg !22
  %43 = select i1 %19, i32 %42, i32 -2147483648, !dbg !22
  %44 = tail call <4 x float> @llvm.amdgcn.raw.ptr.buffer.load.v4f32(ptr addrspace(8) %25, i32 %43, i32 0, i32 0), !dbg !22
  %45 = select i1 %19, <4 x float> %44, <4 x float> splat (float -inf), !dbg !22
  %46 = extractelement <4 x float> %45, i64 0, !dbg !22
  %47 = extractelement <4 x float> %45, i64 1, !dbg !22
  %48 = extractelement <4 x float> %45, i64 2, !dbg !22
  %49 = extractelement <4 x float> %45, i64 3, !dbg !22
  %50 = shl i32 %24, 2, !dbg !22
  %51 = select i1 %20, i32 %50, i32 -2147483648, !dbg !22
  %52 = tail call <4 x float> @llvm.amdgcn.raw.ptr.buffer.load.v4f32(ptr addrspace(8) %25, i32 %51, i32 0, i32 0), !dbg !22
  %53 = select i1 %20, <4 x float> %52, <4 x float> splat (float -inf), !dbg !22
  %54 = extractelement <4 x float> %53, i64 0, !dbg !22
  %55 = extractelement <4 x float> %53, i64 1, !dbg !22
  %56 = extractelement <4 x float> %53, i64 2, !dbg !22
  %57 = extractelement <4 x float> %53, i64 3, !dbg !22
  %58 = tail call float @llvm.maxnum.f32(float %30, float %31), !dbg !23
  %59 = tail call float @llvm.maxnum.f32(float %58, float %32), !dbg !23
  %60 = tail call float @llvm.maxnum.f32(float %33, float %38), !dbg !23
  %61 = tail call float @llvm.maxnum.f32(float %60, float %39), !dbg !23
  %62 = tail call float @llvm.maxnum.f32(float %40, float %41), !dbg !23
  %63 = tail call float @llvm.maxnum.f32(float %62, float %46), !dbg !23
  %64 = tail call float @llvm.maxnum.f32(float %47, float %48), !dbg !23
  %65 = tail call float @llvm.maxnum.f32(float %64, float %49), !dbg !23
  %66 = tail call float @llvm.maxnum.f32(float %54, float %55), !dbg !23
  %67 = tail call float @llvm.maxnum.f32(float %66, float %56), !dbg !23
  %68 = tail call float @llvm.maxnum.f32(float %59, float %61), !dbg !23
  %69 = tail call float @llvm.maxnum.f32(float %68, float %63), !dbg !23
  %70 = tail call float @llvm.maxnum.f32(float %65, float %67), !dbg !23
  %71 = tail call float @llvm.maxnum.f32(float %70, float %57), !dbg !23
  %72 = tail call float @llvm.maxnum.f32(float %69, float %71), !dbg !23
  %73 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %72, i32 280, i32 15, i32 15, i1 true), !dbg !24
  %74 = tail call float @llvm.maxnum.f32(float %72, float %73), !dbg !23
  %75 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %74, i32 276, i32 15, i32 15, i1 true), !dbg !24
  %76 = tail call float @llvm.maxnum.f32(float %74, float %75), !dbg !23
  %77 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %76, i32 274, i32 15, i32 15, i1 true), !dbg !24
  %78 = tail call float @llvm.maxnum.f32(float %76, float %77), !dbg !23
  %79 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %78, i32 273, i32 15, i32 15, i1 true), !dbg !24
  %80 = tail call float @llvm.maxnum.f32(float %78, float %79), !dbg !23
  %81 = tail call float @llvm.amdgcn.update.dpp.f32(float %80, float %80, i32 322, i32 10, i32 15, i1 true), !dbg !24
  %82 = tail call float @llvm.maxnum.f32(float %80, float %81), !dbg !23
  %83 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %82, i32 323, i32 15, i32 15, i1 true), !dbg !24
  %84 = tail call float @llvm.maxnum.f32(float %82, float %83), !dbg !23
  %85 = tail call float @llvm.amdgcn.readlane.f32(float %84, i32 63), !dbg !24
  %86 = lshr exact i32 %8, 4, !dbg !24
  %87 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %86, !dbg !24
  %88 = insertelement <1 x float> poison, float %85, i64 0, !dbg !24
  store <1 x float> %88, ptr addrspace(3) %87, align 4, !dbg !24
  fence syncscope("workgroup") release, !dbg !24, !mmra !26
  tail call void @llvm.amdgcn.s.barrier(), !dbg !24
  fence syncscope("workgroup") acquire, !dbg !24, !mmra !26
  %89 = shl nuw nsw i32 %6, 2, !dbg !24
  %90 = and i32 %89, 12, !dbg !24
  %91 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %90, !dbg !24
  %92 = load <1 x float>, ptr addrspace(3) %91, align 4, !dbg !24
  %93 = extractelement <1 x float> %92, i64 0, !dbg !24
  %94 = bitcast float %93 to i32, !dbg !24
  %95 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %94, i32 78, i32 15, i32 15, i1 true), !dbg !24
  %96 = bitcast i32 %95 to float, !dbg !24
  %97 = tail call float @llvm.maxnum.f32(float %93, float %96), !dbg !23
  %98 = bitcast float %97 to i32, !dbg !24
  %99 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %98, i32 177, i32 15, i32 15, i1 true), !dbg !24
  %100 = bitcast i32 %99 to float, !dbg !24
  %101 = tail call float @llvm.maxnum.f32(float %97, float %100), !dbg !23
  %102 = shufflevector <4 x float> %29, <4 x float> poison, <2 x i32> <i32 0, i32 1>, !dbg !27
  %103 = insertelement <2 x float> poison, float %101, i64 0, !dbg !27
  %104 = shufflevector <2 x float> %103, <2 x float> poison, <2 x i32> zeroinitializer, !dbg !27
  %105 = fsub <2 x float> %102, %104, !dbg !27
  %106 = fmul <2 x float> %105, splat (float f0x3FB8AA3B), !dbg !28
  %107 = tail call <2 x float> @llvm.exp2.v2f32(<2 x float> %106), !dbg !28
  %108 = shufflevector <4 x float> %29, <4 x float> poison, <2 x i32> <i32 2, i32 3>, !dbg !27
  %109 = fsub <2 x float> %108, %104, !dbg !27
  %110 = fmul <2 x float> %109, splat (float f0x3FB8AA3B), !dbg !28
  %111 = tail call <2 x float> @llvm.exp2.v2f32(<2 x float> %110), !dbg !28
  %112 = shufflevector <4 x float> %37, <4 x float> poison, <2 x i32> <i32 0, i32 1>, !dbg !27
  %113 = fsub <2 x float> %112, %104, !dbg !27
  %114 = fmul <2 x float> %113, splat (float f0x3FB8AA3B), !dbg !28
  %115 = tail call <2 x float> @llvm.exp2.v2f32(<2 x float> %114), !dbg !28
  %116 = shufflevector <4 x float> %37, <4 x float> poison, <2 x i32> <i32 2, i32 3>, !dbg !27
  %117 = fsub <2 x float> %116, %104, !dbg !27
  %118 = fmul <2 x float> %117, splat (float f0x3FB8AA3B), !dbg !28
  %119 = tail call <2 x float> @llvm.exp2.v2f32(<2 x float> %118), !dbg !28
  %120 = shufflevector <4 x float> %45, <4 x float> poison, <2 x i32> <i32 0, i32 1>, !dbg !27
  %121 = fsub <2 x float> %120, %104, !dbg !27
  %122 = fmul <2 x float> %121, splat (float f0x3FB8AA3B), !dbg !28
  %123 = tail call <2 x float> @llvm.exp2.v2f32(<2 x float> %122), !dbg !28
  %124 = shufflevector <4 x float> %45, <4 x float> poison, <2 x i32> <i32 2, i32 3>, !dbg !27
  %125 = fsub <2 x float> %124, %104, !dbg !27
  %126 = fmul <2 x float> %125, splat (float f0x3FB8AA3B), !dbg !28
  %127 = tail call <2 x float> @llvm.exp2.v2f32(<2 x float> %126), !dbg !28
  %128 = shufflevector <4 x float> %53, <4 x float> poison, <2 x i32> <i32 0, i32 1>, !dbg !27
  %129 = fsub <2 x float> %128, %104, !dbg !27
  %130 = fmul <2 x float> %129, splat (float f0x3FB8AA3B), !dbg !28
  %131 = tail call <2 x float> @llvm.exp2.v2f32(<2 x float> %130), !dbg !28
  %132 = shufflevector <4 x float> %53, <4 x float> poison, <2 x i32> <i32 2, i32 3>, !dbg !27
  %133 = fsub <2 x float> %132, %104, !dbg !27
  %134 = fmul <2 x float> %133, splat (float f0x3FB8AA3B), !dbg !28
  %135 = tail call <2 x float> @llvm.exp2.v2f32(<2 x float> %134), !dbg !28
  fence syncscope("workgroup") release, !dbg !13, !mmra !26
  tail call void @llvm.amdgcn.s.barrier(), !dbg !13
  fence syncscope("workgroup") acquire, !dbg !13, !mmra !26
  %136 = fadd <2 x float> %107, %111, !dbg !13
  %137 = fadd <2 x float> %115, %119, !dbg !13
  %138 = fadd <2 x float> %123, %127, !dbg !13
  %139 = fadd <2 x float> %131, %135, !dbg !13
  %140 = fadd <2 x float> %136, %137, !dbg !13
  %141 = fadd <2 x float> %138, %139, !dbg !13
  %142 = fadd <2 x float> %140, %141, !dbg !13
  %143 = extractelement <2 x float> %142, i64 0, !dbg !13
  %144 = extractelement <2 x float> %142, i64 1, !dbg !13
  %145 = fadd float %143, %144, !dbg !29
  %146 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %145, i32 280, i32 15, i32 15, i1 true), !dbg !13
  %147 = fadd float %146, %145, !dbg !29
  %148 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %147, i32 276, i32 15, i32 15, i1 true), !dbg !13
  %149 = fadd float %148, %147, !dbg !29
  %150 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %149, i32 274, i32 15, i32 15, i1 true), !dbg !13
  %151 = fadd float %150, %149, !dbg !29
  %152 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %151, i32 273, i32 15, i32 15, i1 true), !dbg !13
  %153 = fadd float %152, %151, !dbg !29
  %154 = tail call float @llvm.amdgcn.update.dpp.f32(float %153, float %153, i32 322, i32 10, i32 15, i1 true), !dbg !13
  %155 = fadd float %154, %153, !dbg !29
  %156 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %155, i32 323, i32 15, i32 15, i1 true), !dbg !13
  %157 = fadd float %156, %155, !dbg !29
  %158 = tail call float @llvm.amdgcn.readlane.f32(float %157, i32 63), !dbg !13
  %159 = insertelement <1 x float> poison, float %158, i64 0, !dbg !13
  store <1 x float> %159, ptr addrspace(3) %87, align 4, !dbg !13
  fence syncscope("workgroup") release, !dbg !13, !mmra !26
  tail call void @llvm.amdgcn.s.barrier(), !dbg !13
  fence syncscope("workgroup") acquire, !dbg !13, !mmra !26
  %160 = load <1 x float>, ptr addrspace(3) %91, align 4, !dbg !13
  %161 = extractelement <1 x float> %160, i64 0, !dbg !13
  %162 = bitcast float %161 to i32, !dbg !13
  %163 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %162, i32 78, i32 15, i32 15, i1 true), !dbg !13
  %164 = bitcast i32 %163 to float, !dbg !13
  %165 = fadd float %161, %164, !dbg !29
  %166 = bitcast float %165 to i32, !dbg !13
  %167 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %166, i32 177, i32 15, i32 15, i1 true), !dbg !13
  %168 = bitcast i32 %167 to float, !dbg !13
  %169 = fadd float %165, %168, !dbg !29
  %170 = extractelement <2 x float> %107, i64 0, !dbg !30
  %171 = fdiv float %170, %169, !dbg !30
  %172 = extractelement <2 x float> %107, i64 1, !dbg !30
  %173 = fdiv float %172, %169, !dbg !30
  %174 = extractelement <2 x float> %111, i64 0, !dbg !30
  %175 = fdiv float %174, %169, !dbg !30
  %176 = extractelement <2 x float> %111, i64 1, !dbg !30
  %177 = fdiv float %176, %169, !dbg !30
  %178 = extractelement <2 x float> %115, i64 0, !dbg !30
  %179 = fdiv float %178, %169, !dbg !30
  %180 = extractelement <2 x float> %115, i64 1, !dbg !30
  %181 = fdiv float %180, %169, !dbg !30
  %182 = extractelement <2 x float> %119, i64 0, !dbg !30
  %183 = fdiv float %182, %169, !dbg !30
  %184 = extractelement <2 x float> %119, i64 1, !dbg !30
  %185 = fdiv float %184, %169, !dbg !30
  %186 = extractelement <2 x float> %123, i64 0, !dbg !30
  %187 = fdiv float %186, %169, !dbg !30
  %188 = extractelement <2 x float> %123, i64 1, !dbg !30
  %189 = fdiv float %188, %169, !dbg !30
  %190 = extractelement <2 x float> %127, i64 0, !dbg !30
  %191 = fdiv float %190, %169, !dbg !30
  %192 = extractelement <2 x float> %127, i64 1, !dbg !30
  %193 = fdiv float %192, %169, !dbg !30
  %194 = extractelement <2 x float> %131, i64 0, !dbg !30
  %195 = fdiv float %194, %169, !dbg !30
  %196 = extractelement <2 x float> %131, i64 1, !dbg !30
  %197 = fdiv float %196, %169, !dbg !30
  %198 = extractelement <2 x float> %135, i64 0, !dbg !30
  %199 = fdiv float %198, %169, !dbg !30
  %200 = extractelement <2 x float> %135, i64 1, !dbg !30
  %201 = fdiv float %200, %169, !dbg !30
  %202 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %0, i16 0, i64 2147483646, i32 159744), !dbg !12
  %203 = insertelement <4 x float> poison, float %171, i64 0, !dbg !12
  %204 = insertelement <4 x float> %203, float %173, i64 1, !dbg !12
  %205 = insertelement <4 x float> %204, float %175, i64 2, !dbg !12
  %206 = insertelement <4 x float> %205, float %177, i64 3, !dbg !12
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.v4f32(<4 x float> %206, ptr addrspace(8) %202, i32 %27, i32 0, i32 0), !dbg !12
  %207 = insertelement <4 x float> poison, float %179, i64 0, !dbg !12
  %208 = insertelement <4 x float> %207, float %181, i64 1, !dbg !12
  %209 = insertelement <4 x float> %208, float %183, i64 2, !dbg !12
  %210 = insertelement <4 x float> %209, float %185, i64 3, !dbg !12
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.v4f32(<4 x float> %210, ptr addrspace(8) %202, i32 %35, i32 0, i32 0), !dbg !12
  %211 = insertelement <4 x float> poison, float %187, i64 0, !dbg !12
  %212 = insertelement <4 x float> %211, float %189, i64 1, !dbg !12
  %213 = insertelement <4 x float> %212, float %191, i64 2, !dbg !12
  %214 = insertelement <4 x float> %213, float %193, i64 3, !dbg !12
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.v4f32(<4 x float> %214, ptr addrspace(8) %202, i32 %43, i32 0, i32 0), !dbg !12
  %215 = insertelement <4 x float> poison, float %195, i64 0, !dbg !12
  %216 = insertelement <4 x float> %215, float %197, i64 1, !dbg !12
  %217 = insertelement <4 x float> %216, float %199, i64 2, !dbg !12
  %218 = insertelement <4 x float> %217, float %201, i64 3, !dbg !12
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.v4f32(<4 x float> %218, ptr addrspace(8) %202, i32 %51, i32 0, i32 0), !dbg !12
  ret void, !dbg !31
}

declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

declare i32 @llvm.amdgcn.readfirstlane.i32(i32) #2

declare noundef i32 @llvm.amdgcn.workgroup.id.x() #1

declare ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) readnone, i16, i64, i32) #3

declare <4 x float> @llvm.amdgcn.raw.ptr.buffer.load.v4f32(ptr addrspace(8) readonly captures(none), i32, i32, i32 immarg) #4

declare float @llvm.maxnum.f32(float, float) #3

declare float @llvm.amdgcn.update.dpp.f32(float, float, i32 immarg, i32 immarg, i32 immarg, i1 immarg) #5

declare void @llvm.amdgcn.s.barrier() #6

declare i32 @llvm.amdgcn.update.dpp.i32(i32, i32, i32 immarg, i32 immarg, i32 immarg, i1 immarg) #5

declare void @llvm.amdgcn.raw.ptr.buffer.store.v4f32(<4 x float>, ptr addrspace(8) writeonly captures(none), i32, i32, i32 immarg) #7

declare float @llvm.amdgcn.readlane.f32(float, i32) #8

declare <2 x float> @llvm.exp2.v2f32(<2 x float>) #9

attributes #0 = { mustprogress norecurse nounwind willreturn "amdgpu-agpr-alloc"="0" "amdgpu-cluster-dims"="1,1,1" "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "amdgpu-no-wwm" "denormal-fp-math-f32"="ieee" "uniform-work-group-size" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { convergent mustprogress nocallback nocreateundeforpoison nofree nounwind willreturn memory(none) }
attributes #3 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #4 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #5 = { convergent mustprogress nocallback nofree nounwind willreturn memory(none) }
attributes #6 = { convergent mustprogress nocallback nofree nounwind willreturn }
attributes #7 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: write) }
attributes #8 = { convergent nocallback nofree nounwind willreturn memory(none) }
attributes #9 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}

!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, producer: "triton", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "triton-softmax.py", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!4 = distinct !DISubprogram(name: "softmax", linkageName: "softmax", scope: !1, file: !1, line: 8, type: !5, scopeLine: 8, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!5 = !DISubroutineType(cc: DW_CC_normal, types: !6)
!6 = !{null, !7, !7, !9, !10, !10}
!7 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !8, size: 64, dwarfAddressSpace: 1)
!8 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!9 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!10 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !11, size: 64, dwarfAddressSpace: 1)
!11 = !DIBasicType(name: "unknown_type", encoding: DW_ATE_signed)
!12 = !DILocation(line: 13, column: 5, scope: !4)
!13 = !DILocation(line: 314, column: 12, scope: !14, inlinedAt: !16)
!14 = distinct !DILexicalBlockFile(scope: !4, file: !15, discriminator: 0)
!15 = !DIFile(filename: "standard.py", directory: ".")
!16 = !DILocation(line: 13, column: 28, scope: !17)
!17 = distinct !DILexicalBlockFile(scope: !4, file: !1, discriminator: 0)
!18 = !DILocation(line: 9, column: 10, scope: !4)
!19 = !DILocation(line: 9, column: 33, scope: !4)
!20 = !DILocation(line: 10, column: 14, scope: !4)
!21 = !DILocation(line: 11, column: 19, scope: !4)
!22 = !DILocation(line: 11, column: 11, scope: !4)
!23 = !DILocation(line: 196, column: 12, scope: !14, inlinedAt: !24)
!24 = !DILocation(line: 216, column: 16, scope: !14, inlinedAt: !25)
!25 = !DILocation(line: 12, column: 22, scope: !17)
!26 = !{!"amdgpu-synchronize-as", !"local"}
!27 = !DILocation(line: 12, column: 16, scope: !4)
!28 = !DILocation(line: 12, column: 9, scope: !4)
!29 = !DILocation(line: 287, column: 12, scope: !14, inlinedAt: !13)
!30 = !DILocation(line: 13, column: 24, scope: !4)
!31 = !DILocation(line: 8, column: 1, scope: !4)
