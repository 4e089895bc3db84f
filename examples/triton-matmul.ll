; Matrix multiply from Triton: the MFMA accumulator is a tuple of 16 registers that must stay in place in the loop.
source_filename = "LLVMDialectModule"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgpu9.42-amd-amdhsa"

@global_smem = external addrspace(3) global [0 x i8], align 16

define amdgpu_kernel void @mat_mul(ptr addrspace(1) inreg nofree writeonly captures(none) %0, ptr addrspace(1) inreg nofree readonly captures(none) %1, ptr addrspace(1) inreg nofree readonly captures(none) %2, i32 inreg %3, ptr addrspace(1) inreg nofree readnone captures(none) %4, ptr addrspace(1) inreg nofree readnone captures(none) %5) local_unnamed_addr #0 !dbg !4 {
  %7 = tail call i32 @llvm.amdgcn.workitem.id.x(), !dbg !14
  %8 = tail call i32 @llvm.amdgcn.readfirstlane.i32(i32 %7), !dbg !15
  %9 = and i32 %8, 192, !dbg !14
  %10 = and i32 %7, 63, !dbg !16
  %11 = or disjoint i32 %9, %10, !dbg !16
  %12 = lshr i32 %11, 2, !dbg !16
  %13 = shl nuw nsw i32 %7, 3, !dbg !17
  %14 = and i32 %13, 24, !dbg !17
  %15 = and i32 %13, 56, !dbg !18
  %16 = icmp sgt i32 %3, 0, !dbg !19
  %17 = mul i32 %12, %3, !dbg !20
  %18 = add i32 %17, %14, !dbg !20
  %19 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %1, i16 0, i64 2147483646, i32 159744), !dbg !21
  %20 = shl i32 %18, 1, !dbg !21
  %21 = select i1 %16, i32 %20, i32 -2147483648, !dbg !21
  %22 = tail call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %19, i32 %21, i32 0, i32 0), !dbg !21
  %23 = bitcast <4 x i32> %22 to <8 x half>, !dbg !21
  %24 = shl nuw nsw i32 %11, 3, !dbg !22
  %25 = and i32 %24, 1984, !dbg !22
  %26 = or disjoint i32 %25, %15, !dbg !22
  %27 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %2, i16 0, i64 2147483646, i32 159744), !dbg !23
  %28 = shl nuw nsw i32 %26, 1, !dbg !23
  %29 = select i1 %16, i32 %28, i32 -2147483648, !dbg !23
  %30 = tail call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %27, i32 %29, i32 0, i32 0), !dbg !23
  %31 = shl nuw nsw i32 %11, 4, !dbg !21
  %32 = and i32 %7, 56, !dbg !21
  %33 = xor i32 %31, %32, !dbg !21
  %34 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %33, !dbg !21
  %35 = shufflevector <8 x half> %23, <8 x half> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>, !dbg !21
  store <4 x half> %35, ptr addrspace(3) %34, align 8, !dbg !21
  %36 = xor i32 %33, 8, !dbg !21
  %37 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %36, !dbg !21
  %38 = shufflevector <8 x half> %23, <8 x half> poison, <4 x i32> <i32 4, i32 5, i32 6, i32 7>, !dbg !21
  store <4 x half> %38, ptr addrspace(3) %37, align 8, !dbg !21
  %39 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 4096), i32 %31, !dbg !23
  store <4 x i32> %30, ptr addrspace(3) %39, align 16, !dbg !23
  %40 = add i32 %3, -32, !dbg !19
  %41 = icmp sgt i32 %40, 0, !dbg !19
  %42 = and i32 %7, 31
  br i1 %41, label %.lr.ph, label %.._crit_edge_crit_edge, !dbg !19

.._crit_edge_crit_edge:                           ; preds = %6
  %.pre5 = and i32 %7, 32, !dbg !21
  %.pre7 = and i32 %8, 64, !dbg !23
  br label %._crit_edge, !dbg !19

.lr.ph:                                           ; preds = %6
  %43 = shl nuw nsw i32 %42, 6
  %44 = shl nuw nsw i32 %7, 2
  %45 = and i32 %44, 56
  %46 = and i32 %7, 32
  %47 = lshr exact i32 %46, 2
  %48 = shl i32 %8, 4
  %49 = and i32 %48, 2048
  %50 = or disjoint i32 %49, %43
  %51 = xor i32 %45, %47
  %52 = or disjoint i32 %50, %51
  %53 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %52
  %54 = xor i32 %52, 16
  %55 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %54
  %56 = xor i32 %52, 32
  %57 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %56
  %58 = xor i32 %52, 48
  %59 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %58
  %60 = shl nuw nsw i32 %42, 1
  %61 = shl nuw nsw i32 %46, 4
  %62 = and i32 %8, 64
  fence syncscope("workgroup") release, !dbg !21, !mmra !24
  tail call void @llvm.amdgcn.s.barrier(), !dbg !21
  fence syncscope("workgroup") acquire, !dbg !21, !mmra !24
  %63 = load <4 x half>, ptr addrspace(3) %53, align 8, !dbg !21
  %64 = load <4 x half>, ptr addrspace(3) %55, align 8, !dbg !21
  %65 = load <4 x half>, ptr addrspace(3) %57, align 8, !dbg !21
  %66 = load <4 x half>, ptr addrspace(3) %59, align 8, !dbg !21
  tail call void @llvm.amdgcn.s.setprio(i16 1), !dbg !19
  %67 = shl i32 %18, 1, !dbg !21
  %68 = add i32 %67, 64, !dbg !21
  %69 = tail call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %19, i32 %68, i32 0, i32 0), !dbg !21
  %70 = bitcast <4 x i32> %69 to <8 x half>, !dbg !21
  tail call void @llvm.amdgcn.sched.barrier(i32 0), !dbg !19
  %71 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 4096), i32 %61, !dbg !23
  %72 = getelementptr inbounds nuw i8, ptr addrspace(3) %71, i32 %62, !dbg !23
  %73 = getelementptr inbounds nuw i8, ptr addrspace(3) %72, i32 %60, !dbg !23
  %74 = load <1 x half>, ptr addrspace(3) %73, align 2, !dbg !23
  %75 = getelementptr inbounds nuw i8, ptr addrspace(3) %73, i32 128, !dbg !23
  %76 = load <1 x half>, ptr addrspace(3) %75, align 2, !dbg !23
  %77 = getelementptr inbounds nuw i8, ptr addrspace(3) %73, i32 256, !dbg !23
  %78 = load <1 x half>, ptr addrspace(3) %77, align 2, !dbg !23
  %79 = shufflevector <1 x half> %78, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !23
  %80 = getelementptr inbounds nuw i8, ptr addrspace(3) %73, i32 384, !dbg !23
  %81 = load <1 x half>, ptr addrspace(3) %80, align 2, !dbg !23
  %82 = shufflevector <1 x half> %81, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !23
  %83 = getelementptr inbounds nuw i8, ptr addrspace(3) %73, i32 1024, !dbg !23
  %84 = load <1 x half>, ptr addrspace(3) %83, align 2, !dbg !23
  %85 = getelementptr inbounds nuw i8, ptr addrspace(3) %73, i32 1152, !dbg !23
  %86 = load <1 x half>, ptr addrspace(3) %85, align 2, !dbg !23
  %87 = getelementptr inbounds nuw i8, ptr addrspace(3) %73, i32 1280, !dbg !23
  %88 = load <1 x half>, ptr addrspace(3) %87, align 2, !dbg !23
  %89 = shufflevector <1 x half> %88, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !23
  %90 = getelementptr inbounds nuw i8, ptr addrspace(3) %73, i32 1408, !dbg !23
  %91 = load <1 x half>, ptr addrspace(3) %90, align 2, !dbg !23
  %92 = shufflevector <1 x half> %91, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !23
  %93 = getelementptr inbounds nuw i8, ptr addrspace(3) %73, i32 2048, !dbg !23
  %94 = load <1 x half>, ptr addrspace(3) %93, align 2, !dbg !23
  %95 = getelementptr inbounds nuw i8, ptr addrspace(3) %73, i32 2176, !dbg !23
  %96 = load <1 x half>, ptr addrspace(3) %95, align 2, !dbg !23
  %97 = getelementptr inbounds nuw i8, ptr addrspace(3) %73, i32 2304, !dbg !23
  %98 = load <1 x half>, ptr addrspace(3) %97, align 2, !dbg !23
  %99 = shufflevector <1 x half> %98, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !23
  %100 = getelementptr inbounds nuw i8, ptr addrspace(3) %73, i32 2432, !dbg !23
  %101 = load <1 x half>, ptr addrspace(3) %100, align 2, !dbg !23
  %102 = shufflevector <1 x half> %101, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !23
  %103 = getelementptr inbounds nuw i8, ptr addrspace(3) %73, i32 3072, !dbg !23
  %104 = load <1 x half>, ptr addrspace(3) %103, align 2, !dbg !23
  %105 = getelementptr inbounds nuw i8, ptr addrspace(3) %73, i32 3200, !dbg !23
  %106 = load <1 x half>, ptr addrspace(3) %105, align 2, !dbg !23
  %107 = getelementptr inbounds nuw i8, ptr addrspace(3) %73, i32 3328, !dbg !23
  %108 = load <1 x half>, ptr addrspace(3) %107, align 2, !dbg !23
  %109 = shufflevector <1 x half> %108, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !23
  %110 = getelementptr inbounds nuw i8, ptr addrspace(3) %73, i32 3456, !dbg !23
  %111 = load <1 x half>, ptr addrspace(3) %110, align 2, !dbg !23
  %112 = shufflevector <1 x half> %111, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !23
  tail call void @llvm.amdgcn.s.setprio(i16 0), !dbg !19
  %113 = or disjoint i32 %28, 4096, !dbg !23
  %114 = tail call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %27, i32 %113, i32 0, i32 0), !dbg !23
  tail call void @llvm.amdgcn.sched.barrier(i32 1), !dbg !19
  %115 = shufflevector <1 x half> %74, <1 x half> %76, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>, !dbg !25
  %116 = shufflevector <4 x half> %115, <4 x half> %79, <4 x i32> <i32 0, i32 1, i32 4, i32 poison>, !dbg !25
  %117 = shufflevector <4 x half> %116, <4 x half> %82, <4 x i32> <i32 0, i32 1, i32 2, i32 4>, !dbg !25
  %118 = shufflevector <1 x half> %84, <1 x half> %86, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>, !dbg !25
  %119 = shufflevector <4 x half> %118, <4 x half> %89, <4 x i32> <i32 0, i32 1, i32 4, i32 poison>, !dbg !25
  %120 = shufflevector <4 x half> %119, <4 x half> %92, <4 x i32> <i32 0, i32 1, i32 2, i32 4>, !dbg !25
  %121 = shufflevector <1 x half> %94, <1 x half> %96, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>, !dbg !25
  %122 = shufflevector <4 x half> %121, <4 x half> %99, <4 x i32> <i32 0, i32 1, i32 4, i32 poison>, !dbg !25
  %123 = shufflevector <4 x half> %122, <4 x half> %102, <4 x i32> <i32 0, i32 1, i32 2, i32 4>, !dbg !25
  %124 = shufflevector <1 x half> %104, <1 x half> %106, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>, !dbg !25
  %125 = shufflevector <4 x half> %124, <4 x half> %109, <4 x i32> <i32 0, i32 1, i32 4, i32 poison>, !dbg !25
  %126 = shufflevector <4 x half> %125, <4 x half> %112, <4 x i32> <i32 0, i32 1, i32 2, i32 4>, !dbg !25
  %127 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %117, <4 x half> %63, <16 x float> zeroinitializer, i32 0, i32 0, i32 0), !dbg !25
  tail call void @llvm.amdgcn.s.setprio(i16 1), !dbg !19
  %128 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %120, <4 x half> %64, <16 x float> %127, i32 0, i32 0, i32 0), !dbg !25
  %129 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %123, <4 x half> %65, <16 x float> %128, i32 0, i32 0, i32 0), !dbg !25
  %130 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %126, <4 x half> %66, <16 x float> %129, i32 0, i32 0, i32 0), !dbg !25
  %131 = extractelement <16 x float> %130, i64 0, !dbg !25
  %132 = extractelement <16 x float> %130, i64 1, !dbg !25
  %133 = extractelement <16 x float> %130, i64 2, !dbg !25
  %134 = extractelement <16 x float> %130, i64 3, !dbg !25
  %135 = extractelement <16 x float> %130, i64 4, !dbg !25
  %136 = extractelement <16 x float> %130, i64 5, !dbg !25
  %137 = extractelement <16 x float> %130, i64 6, !dbg !25
  %138 = extractelement <16 x float> %130, i64 7, !dbg !25
  %139 = extractelement <16 x float> %130, i64 8, !dbg !25
  %140 = extractelement <16 x float> %130, i64 9, !dbg !25
  %141 = extractelement <16 x float> %130, i64 10, !dbg !25
  %142 = extractelement <16 x float> %130, i64 11, !dbg !25
  %143 = extractelement <16 x float> %130, i64 12, !dbg !25
  %144 = extractelement <16 x float> %130, i64 13, !dbg !25
  %145 = extractelement <16 x float> %130, i64 14, !dbg !25
  %146 = extractelement <16 x float> %130, i64 15, !dbg !25
  tail call void @llvm.amdgcn.s.setprio(i16 0), !dbg !19
  fence syncscope("workgroup") release, !dbg !21, !mmra !24
  tail call void @llvm.amdgcn.s.barrier(), !dbg !21
  fence syncscope("workgroup") acquire, !dbg !21, !mmra !24
  %147 = shufflevector <8 x half> %70, <8 x half> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>, !dbg !21
  store <4 x half> %147, ptr addrspace(3) %34, align 8, !dbg !21
  %148 = shufflevector <8 x half> %70, <8 x half> poison, <4 x i32> <i32 4, i32 5, i32 6, i32 7>, !dbg !21
  store <4 x half> %148, ptr addrspace(3) %37, align 8, !dbg !21
  store <4 x i32> %114, ptr addrspace(3) %39, align 16, !dbg !23
  %149 = icmp samesign ugt i32 %40, 32, !dbg !19
  br i1 %149, label %.peel.next, label %._crit_edge, !dbg !19

.peel.next:                                       ; preds = %.lr.ph
  %150 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 4096), i32 %61
  %151 = getelementptr inbounds nuw i8, ptr addrspace(3) %150, i32 %62
  %152 = getelementptr inbounds nuw i8, ptr addrspace(3) %151, i32 %60
  %153 = getelementptr inbounds nuw i8, ptr addrspace(3) %152, i32 128
  %154 = getelementptr inbounds nuw i8, ptr addrspace(3) %152, i32 256
  %155 = getelementptr inbounds nuw i8, ptr addrspace(3) %152, i32 384
  %156 = getelementptr inbounds nuw i8, ptr addrspace(3) %152, i32 1024
  %157 = getelementptr inbounds nuw i8, ptr addrspace(3) %152, i32 1152
  %158 = getelementptr inbounds nuw i8, ptr addrspace(3) %152, i32 1280
  %159 = getelementptr inbounds nuw i8, ptr addrspace(3) %152, i32 1408
  %160 = getelementptr inbounds nuw i8, ptr addrspace(3) %152, i32 2048
  %161 = getelementptr inbounds nuw i8, ptr addrspace(3) %152, i32 2176
  %162 = getelementptr inbounds nuw i8, ptr addrspace(3) %152, i32 2304
  %163 = getelementptr inbounds nuw i8, ptr addrspace(3) %152, i32 2432
  %164 = getelementptr inbounds nuw i8, ptr addrspace(3) %152, i32 3072
  %165 = getelementptr inbounds nuw i8, ptr addrspace(3) %152, i32 3200
  %166 = getelementptr inbounds nuw i8, ptr addrspace(3) %152, i32 3328
  %167 = getelementptr inbounds nuw i8, ptr addrspace(3) %152, i32 3456
  br label %168, !dbg !19

168:                                              ; preds = %.peel.next, %168
  %169 = phi float [ %131, %.peel.next ], [ %254, %168 ]
  %170 = phi float [ %132, %.peel.next ], [ %255, %168 ]
  %171 = phi float [ %133, %.peel.next ], [ %256, %168 ]
  %172 = phi float [ %134, %.peel.next ], [ %257, %168 ]
  %173 = phi float [ %135, %.peel.next ], [ %258, %168 ]
  %174 = phi float [ %136, %.peel.next ], [ %259, %168 ]
  %175 = phi float [ %137, %.peel.next ], [ %260, %168 ]
  %176 = phi float [ %138, %.peel.next ], [ %261, %168 ]
  %177 = phi float [ %139, %.peel.next ], [ %262, %168 ]
  %178 = phi float [ %140, %.peel.next ], [ %263, %168 ]
  %179 = phi float [ %141, %.peel.next ], [ %264, %168 ]
  %180 = phi float [ %142, %.peel.next ], [ %265, %168 ]
  %181 = phi float [ %143, %.peel.next ], [ %266, %168 ]
  %182 = phi float [ %144, %.peel.next ], [ %267, %168 ]
  %183 = phi float [ %145, %.peel.next ], [ %268, %168 ]
  %184 = phi float [ %146, %.peel.next ], [ %269, %168 ]
  %185 = phi i32 [ 32, %.peel.next ], [ %186, %168 ]
  %186 = add i32 %185, 32, !dbg !19
  %187 = add i32 %186, %18, !dbg !20
  fence syncscope("workgroup") release, !dbg !21, !mmra !24
  tail call void @llvm.amdgcn.s.barrier(), !dbg !21
  fence syncscope("workgroup") acquire, !dbg !21, !mmra !24
  %188 = load <4 x half>, ptr addrspace(3) %53, align 8, !dbg !21
  %189 = load <4 x half>, ptr addrspace(3) %55, align 8, !dbg !21
  %190 = load <4 x half>, ptr addrspace(3) %57, align 8, !dbg !21
  %191 = load <4 x half>, ptr addrspace(3) %59, align 8, !dbg !21
  tail call void @llvm.amdgcn.s.setprio(i16 1), !dbg !19
  %192 = shl i32 %187, 1, !dbg !21
  %193 = tail call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %19, i32 %192, i32 0, i32 0), !dbg !21
  %194 = bitcast <4 x i32> %193 to <8 x half>, !dbg !21
  tail call void @llvm.amdgcn.sched.barrier(i32 0), !dbg !19
  %195 = load <1 x half>, ptr addrspace(3) %152, align 2, !dbg !23
  %196 = load <1 x half>, ptr addrspace(3) %153, align 2, !dbg !23
  %197 = load <1 x half>, ptr addrspace(3) %154, align 2, !dbg !23
  %198 = shufflevector <1 x half> %197, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !23
  %199 = load <1 x half>, ptr addrspace(3) %155, align 2, !dbg !23
  %200 = shufflevector <1 x half> %199, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !23
  %201 = load <1 x half>, ptr addrspace(3) %156, align 2, !dbg !23
  %202 = load <1 x half>, ptr addrspace(3) %157, align 2, !dbg !23
  %203 = load <1 x half>, ptr addrspace(3) %158, align 2, !dbg !23
  %204 = shufflevector <1 x half> %203, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !23
  %205 = load <1 x half>, ptr addrspace(3) %159, align 2, !dbg !23
  %206 = shufflevector <1 x half> %205, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !23
  %207 = load <1 x half>, ptr addrspace(3) %160, align 2, !dbg !23
  %208 = load <1 x half>, ptr addrspace(3) %161, align 2, !dbg !23
  %209 = load <1 x half>, ptr addrspace(3) %162, align 2, !dbg !23
  %210 = shufflevector <1 x half> %209, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !23
  %211 = load <1 x half>, ptr addrspace(3) %163, align 2, !dbg !23
  %212 = shufflevector <1 x half> %211, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !23
  %213 = load <1 x half>, ptr addrspace(3) %164, align 2, !dbg !23
  %214 = load <1 x half>, ptr addrspace(3) %165, align 2, !dbg !23
  %215 = load <1 x half>, ptr addrspace(3) %166, align 2, !dbg !23
  %216 = shufflevector <1 x half> %215, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !23
  %217 = load <1 x half>, ptr addrspace(3) %167, align 2, !dbg !23
  %218 = shufflevector <1 x half> %217, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !23
  tail call void @llvm.amdgcn.s.setprio(i16 0), !dbg !19
  %219 = shl i32 %186, 7, !dbg !23
  %220 = or disjoint i32 %219, %28, !dbg !23
  %221 = tail call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %27, i32 %220, i32 0, i32 0), !dbg !23
  tail call void @llvm.amdgcn.sched.barrier(i32 1), !dbg !19
  %222 = shufflevector <1 x half> %195, <1 x half> %196, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>, !dbg !25
  %223 = shufflevector <4 x half> %222, <4 x half> %198, <4 x i32> <i32 0, i32 1, i32 4, i32 poison>, !dbg !25
  %224 = shufflevector <4 x half> %223, <4 x half> %200, <4 x i32> <i32 0, i32 1, i32 2, i32 4>, !dbg !25
  %225 = shufflevector <1 x half> %201, <1 x half> %202, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>, !dbg !25
  %226 = shufflevector <4 x half> %225, <4 x half> %204, <4 x i32> <i32 0, i32 1, i32 4, i32 poison>, !dbg !25
  %227 = shufflevector <4 x half> %226, <4 x half> %206, <4 x i32> <i32 0, i32 1, i32 2, i32 4>, !dbg !25
  %228 = shufflevector <1 x half> %207, <1 x half> %208, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>, !dbg !25
  %229 = shufflevector <4 x half> %228, <4 x half> %210, <4 x i32> <i32 0, i32 1, i32 4, i32 poison>, !dbg !25
  %230 = shufflevector <4 x half> %229, <4 x half> %212, <4 x i32> <i32 0, i32 1, i32 2, i32 4>, !dbg !25
  %231 = shufflevector <1 x half> %213, <1 x half> %214, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>, !dbg !25
  %232 = shufflevector <4 x half> %231, <4 x half> %216, <4 x i32> <i32 0, i32 1, i32 4, i32 poison>, !dbg !25
  %233 = shufflevector <4 x half> %232, <4 x half> %218, <4 x i32> <i32 0, i32 1, i32 2, i32 4>, !dbg !25
  %234 = insertelement <16 x float> <float poison, float poison, float poison, float poison, float poison, float poison, float poison, float poison, float poison, float poison, float undef, float undef, float undef, float undef, float undef, float undef>, float %169, i64 0, !dbg !25
  %235 = insertelement <16 x float> %234, float %170, i64 1, !dbg !25
  %236 = insertelement <16 x float> %235, float %171, i64 2, !dbg !25
  %237 = insertelement <16 x float> %236, float %172, i64 3, !dbg !25
  %238 = insertelement <16 x float> %237, float %173, i64 4, !dbg !25
  %239 = insertelement <16 x float> %238, float %174, i64 5, !dbg !25
  %240 = insertelement <16 x float> %239, float %175, i64 6, !dbg !25
  %241 = insertelement <16 x float> %240, float %176, i64 7, !dbg !25
  %242 = insertelement <16 x float> %241, float %177, i64 8, !dbg !25
  %243 = insertelement <16 x float> %242, float %178, i64 9, !dbg !25
  %244 = insertelement <16 x float> %243, float %179, i64 10, !dbg !25
  %245 = insertelement <16 x float> %244, float %180, i64 11, !dbg !25
  %246 = insertelement <16 x float> %245, float %181, i64 12, !dbg !25
  %247 = insertelement <16 x float> %246, float %182, i64 13, !dbg !25
  %248 = insertelement <16 x float> %247, float %183, i64 14, !dbg !25
  %249 = insertelement <16 x float> %248, float %184, i64 15, !dbg !25
  %250 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %224, <4 x half> %188, <16 x float> %249, i32 0, i32 0, i32 0), !dbg !25
  tail call void @llvm.amdgcn.s.setprio(i16 1), !dbg !19
  %251 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %227, <4 x half> %189, <16 x float> %250, i32 0, i32 0, i32 0), !dbg !25
  %252 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %230, <4 x half> %190, <16 x float> %251, i32 0, i32 0, i32 0), !dbg !25
  %253 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %233, <4 x half> %191, <16 x float> %252, i32 0, i32 0, i32 0), !dbg !25
  %254 = extractelement <16 x float> %253, i64 0, !dbg !25
  %255 = extractelement <16 x float> %253, i64 1, !dbg !25
  %256 = extractelement <16 x float> %253, i64 2, !dbg !25
  %257 = extractelement <16 x float> %253, i64 3, !dbg !25
  %258 = extractelement <16 x float> %253, i64 4, !dbg !25
  %259 = extractelement <16 x float> %253, i64 5, !dbg !25
  %260 = extractelement <16 x float> %253, i64 6, !dbg !25
  %261 = extractelement <16 x float> %253, i64 7, !dbg !25
  %262 = extractelement <16 x float> %253, i64 8, !dbg !25
  %263 = extractelement <16 x float> %253, i64 9, !dbg !25
  %264 = extractelement <16 x float> %253, i64 10, !dbg !25
  %265 = extractelement <16 x float> %253, i64 11, !dbg !25
  %266 = extractelement <16 x float> %253, i64 12, !dbg !25
  %267 = extractelement <16 x float> %253, i64 13, !dbg !25
  %268 = extractelement <16 x float> %253, i64 14, !dbg !25
  %269 = extractelement <16 x float> %253, i64 15, !dbg !25
  tail call void @llvm.amdgcn.s.setprio(i16 0), !dbg !19
  fence syncscope("workgroup") release, !dbg !21, !mmra !24
  tail call void @llvm.amdgcn.s.barrier(), !dbg !21
  fence syncscope("workgroup") acquire, !dbg !21, !mmra !24
  %270 = shufflevector <8 x half> %194, <8 x half> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>, !dbg !21
  store <4 x half> %270, ptr addrspace(3) %34, align 8, !dbg !21
  %271 = shufflevector <8 x half> %194, <8 x half> poison, <4 x i32> <i32 4, i32 5, i32 6, i32 7>, !dbg !21
  store <4 x half> %271, ptr addrspace(3) %37, align 8, !dbg !21
  store <4 x i32> %221, ptr addrspace(3) %39, align 16, !dbg !23
  %272 = icmp slt i32 %186, %40, !dbg !19
  br i1 %272, label %168, label %._crit_edge, !dbg !19, !llvm.loop !26

._crit_edge:                                      ; preds = %168, %.lr.ph, %.._crit_edge_crit_edge
  %.pre-phi8 = phi i32 [ %.pre7, %.._crit_edge_crit_edge ], [ %62, %.lr.ph ], [ %62, %168 ], !dbg !23
  %.pre-phi6 = phi i32 [ %.pre5, %.._crit_edge_crit_edge ], [ %46, %.lr.ph ], [ %46, %168 ], !dbg !21
  %273 = phi float [ 0.000000e+00, %.._crit_edge_crit_edge ], [ %131, %.lr.ph ], [ %254, %168 ], !dbg !28
  %274 = phi float [ 0.000000e+00, %.._crit_edge_crit_edge ], [ %132, %.lr.ph ], [ %255, %168 ], !dbg !28
  %275 = phi float [ 0.000000e+00, %.._crit_edge_crit_edge ], [ %133, %.lr.ph ], [ %256, %168 ], !dbg !28
  %276 = phi float [ 0.000000e+00, %.._crit_edge_crit_edge ], [ %134, %.lr.ph ], [ %257, %168 ], !dbg !28
  %277 = phi float [ 0.000000e+00, %.._crit_edge_crit_edge ], [ %135, %.lr.ph ], [ %258, %168 ], !dbg !28
  %278 = phi float [ 0.000000e+00, %.._crit_edge_crit_edge ], [ %136, %.lr.ph ], [ %259, %168 ], !dbg !28
  %279 = phi float [ 0.000000e+00, %.._crit_edge_crit_edge ], [ %137, %.lr.ph ], [ %260, %168 ], !dbg !28
  %280 = phi float [ 0.000000e+00, %.._crit_edge_crit_edge ], [ %138, %.lr.ph ], [ %261, %168 ], !dbg !28
  %281 = phi float [ 0.000000e+00, %.._crit_edge_crit_edge ], [ %139, %.lr.ph ], [ %262, %168 ], !dbg !28
  %282 = phi float [ 0.000000e+00, %.._crit_edge_crit_edge ], [ %140, %.lr.ph ], [ %263, %168 ], !dbg !28
  %283 = phi float [ 0.000000e+00, %.._crit_edge_crit_edge ], [ %141, %.lr.ph ], [ %264, %168 ], !dbg !28
  %284 = phi float [ 0.000000e+00, %.._crit_edge_crit_edge ], [ %142, %.lr.ph ], [ %265, %168 ], !dbg !28
  %285 = phi float [ 0.000000e+00, %.._crit_edge_crit_edge ], [ %143, %.lr.ph ], [ %266, %168 ], !dbg !28
  %286 = phi float [ 0.000000e+00, %.._crit_edge_crit_edge ], [ %144, %.lr.ph ], [ %267, %168 ], !dbg !28
  %287 = phi float [ 0.000000e+00, %.._crit_edge_crit_edge ], [ %145, %.lr.ph ], [ %268, %168 ], !dbg !28
  %288 = phi float [ 0.000000e+00, %.._crit_edge_crit_edge ], [ %146, %.lr.ph ], [ %269, %168 ], !dbg !28
  %289 = add i32 %3, 31, !dbg !19
  %290 = icmp sgt i32 %289, 31, !dbg !19
  fence syncscope("workgroup") release, !dbg !21, !mmra !24
  tail call void @llvm.amdgcn.s.barrier(), !dbg !21
  fence syncscope("workgroup") acquire, !dbg !21, !mmra !24
  %291 = and i32 %8, 128, !dbg !21
  br i1 %290, label %292, label %._crit_edge._crit_edge, !dbg !25

292:                                              ; preds = %._crit_edge
  %293 = shl nuw nsw i32 %.pre-phi6, 4, !dbg !23
  %294 = shl nuw nsw i32 %42, 1, !dbg !23
  %295 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 4096), i32 %293, !dbg !23
  %296 = getelementptr inbounds nuw i8, ptr addrspace(3) %295, i32 %294, !dbg !23
  %297 = getelementptr inbounds nuw i8, ptr addrspace(3) %296, i32 %.pre-phi8, !dbg !23
  %298 = getelementptr inbounds nuw i8, ptr addrspace(3) %297, i32 3456, !dbg !23
  %299 = load <1 x half>, ptr addrspace(3) %298, align 2, !dbg !23
  %300 = shufflevector <1 x half> %299, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !23
  %301 = getelementptr inbounds nuw i8, ptr addrspace(3) %297, i32 3328, !dbg !23
  %302 = load <1 x half>, ptr addrspace(3) %301, align 2, !dbg !23
  %303 = shufflevector <1 x half> %302, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !23
  %304 = getelementptr inbounds nuw i8, ptr addrspace(3) %297, i32 3200, !dbg !23
  %305 = load <1 x half>, ptr addrspace(3) %304, align 2, !dbg !23
  %306 = getelementptr inbounds nuw i8, ptr addrspace(3) %297, i32 3072, !dbg !23
  %307 = load <1 x half>, ptr addrspace(3) %306, align 2, !dbg !23
  %308 = getelementptr inbounds nuw i8, ptr addrspace(3) %297, i32 2432, !dbg !23
  %309 = load <1 x half>, ptr addrspace(3) %308, align 2, !dbg !23
  %310 = shufflevector <1 x half> %309, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !23
  %311 = getelementptr inbounds nuw i8, ptr addrspace(3) %297, i32 2304, !dbg !23
  %312 = load <1 x half>, ptr addrspace(3) %311, align 2, !dbg !23
  %313 = shufflevector <1 x half> %312, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !23
  %314 = getelementptr inbounds nuw i8, ptr addrspace(3) %297, i32 2176, !dbg !23
  %315 = load <1 x half>, ptr addrspace(3) %314, align 2, !dbg !23
  %316 = getelementptr inbounds nuw i8, ptr addrspace(3) %297, i32 2048, !dbg !23
  %317 = load <1 x half>, ptr addrspace(3) %316, align 2, !dbg !23
  %318 = getelementptr inbounds nuw i8, ptr addrspace(3) %297, i32 1408, !dbg !23
  %319 = load <1 x half>, ptr addrspace(3) %318, align 2, !dbg !23
  %320 = shufflevector <1 x half> %319, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !23
  %321 = getelementptr inbounds nuw i8, ptr addrspace(3) %297, i32 1280, !dbg !23
  %322 = load <1 x half>, ptr addrspace(3) %321, align 2, !dbg !23
  %323 = shufflevector <1 x half> %322, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !23
  %324 = getelementptr inbounds nuw i8, ptr addrspace(3) %297, i32 1152, !dbg !23
  %325 = load <1 x half>, ptr addrspace(3) %324, align 2, !dbg !23
  %326 = getelementptr inbounds nuw i8, ptr addrspace(3) %297, i32 1024, !dbg !23
  %327 = load <1 x half>, ptr addrspace(3) %326, align 2, !dbg !23
  %328 = getelementptr inbounds nuw i8, ptr addrspace(3) %297, i32 384, !dbg !23
  %329 = load <1 x half>, ptr addrspace(3) %328, align 2, !dbg !23
  %330 = shufflevector <1 x half> %329, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !23
  %331 = getelementptr inbounds nuw i8, ptr addrspace(3) %297, i32 256, !dbg !23
  %332 = load <1 x half>, ptr addrspace(3) %331, align 2, !dbg !23
  %333 = shufflevector <1 x half> %332, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !23
  %334 = getelementptr inbounds nuw i8, ptr addrspace(3) %297, i32 128, !dbg !23
  %335 = load <1 x half>, ptr addrspace(3) %334, align 2, !dbg !23
  %336 = load <1 x half>, ptr addrspace(3) %297, align 2, !dbg !23
  %337 = shl nuw nsw i32 %42, 6, !dbg !21
  %338 = shl nuw nsw i32 %291, 4, !dbg !21
  %339 = or disjoint i32 %338, %337, !dbg !21
  %340 = shl nuw nsw i32 %7, 2, !dbg !21
  %341 = and i32 %340, 56, !dbg !21
  %342 = lshr exact i32 %.pre-phi6, 2, !dbg !21
  %343 = xor i32 %341, %342, !dbg !21
  %344 = or disjoint i32 %339, %343, !dbg !21
  %345 = xor i32 %344, 48, !dbg !21
  %346 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %345, !dbg !21
  %347 = load <4 x half>, ptr addrspace(3) %346, align 8, !dbg !21
  %348 = xor i32 %344, 32, !dbg !21
  %349 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %348, !dbg !21
  %350 = load <4 x half>, ptr addrspace(3) %349, align 8, !dbg !21
  %351 = xor i32 %344, 16, !dbg !21
  %352 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %351, !dbg !21
  %353 = load <4 x half>, ptr addrspace(3) %352, align 8, !dbg !21
  %354 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %344, !dbg !21
  %355 = load <4 x half>, ptr addrspace(3) %354, align 8, !dbg !21
  %356 = shufflevector <1 x half> %336, <1 x half> %335, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>, !dbg !25
  %357 = shufflevector <4 x half> %356, <4 x half> %333, <4 x i32> <i32 0, i32 1, i32 4, i32 poison>, !dbg !25
  %358 = shufflevector <4 x half> %357, <4 x half> %330, <4 x i32> <i32 0, i32 1, i32 2, i32 4>, !dbg !25
  %359 = shufflevector <1 x half> %327, <1 x half> %325, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>, !dbg !25
  %360 = shufflevector <4 x half> %359, <4 x half> %323, <4 x i32> <i32 0, i32 1, i32 4, i32 poison>, !dbg !25
  %361 = shufflevector <4 x half> %360, <4 x half> %320, <4 x i32> <i32 0, i32 1, i32 2, i32 4>, !dbg !25
  %362 = shufflevector <1 x half> %317, <1 x half> %315, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>, !dbg !25
  %363 = shufflevector <4 x half> %362, <4 x half> %313, <4 x i32> <i32 0, i32 1, i32 4, i32 poison>, !dbg !25
  %364 = shufflevector <4 x half> %363, <4 x half> %310, <4 x i32> <i32 0, i32 1, i32 2, i32 4>, !dbg !25
  %365 = shufflevector <1 x half> %307, <1 x half> %305, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>, !dbg !25
  %366 = shufflevector <4 x half> %365, <4 x half> %303, <4 x i32> <i32 0, i32 1, i32 4, i32 poison>, !dbg !25
  %367 = shufflevector <4 x half> %366, <4 x half> %300, <4 x i32> <i32 0, i32 1, i32 2, i32 4>, !dbg !25
  %368 = insertelement <16 x float> <float poison, float poison, float poison, float poison, float poison, float poison, float poison, float poison, float poison, float poison, float undef, float undef, float undef, float undef, float undef, float undef>, float %273, i64 0, !dbg !25
  %369 = insertelement <16 x float> %368, float %274, i64 1, !dbg !25
  %370 = insertelement <16 x float> %369, float %275, i64 2, !dbg !25
  %371 = insertelement <16 x float> %370, float %276, i64 3, !dbg !25
  %372 = insertelement <16 x float> %371, float %277, i64 4, !dbg !25
  %373 = insertelement <16 x float> %372, float %278, i64 5, !dbg !25
  %374 = insertelement <16 x float> %373, float %279, i64 6, !dbg !25
  %375 = insertelement <16 x float> %374, float %280, i64 7, !dbg !25
  %376 = insertelement <16 x float> %375, float %281, i64 8, !dbg !25
  %377 = insertelement <16 x float> %376, float %282, i64 9, !dbg !25
  %378 = insertelement <16 x float> %377, float %283, i64 10, !dbg !25
  %379 = insertelement <16 x float> %378, float %284, i64 11, !dbg !25
  %380 = insertelement <16 x float> %379, float %285, i64 12, !dbg !25
  %381 = insertelement <16 x float> %380, float %286, i64 13, !dbg !25
  %382 = insertelement <16 x float> %381, float %287, i64 14, !dbg !25
  %383 = insertelement <16 x float> %382, float %288, i64 15, !dbg !25
  %384 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %358, <4 x half> %355, <16 x float> %383, i32 0, i32 0, i32 0), !dbg !25
  %385 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %361, <4 x half> %353, <16 x float> %384, i32 0, i32 0, i32 0), !dbg !25
  %386 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %364, <4 x half> %350, <16 x float> %385, i32 0, i32 0, i32 0), !dbg !25
  %387 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %367, <4 x half> %347, <16 x float> %386, i32 0, i32 0, i32 0), !dbg !25
  %388 = extractelement <16 x float> %387, i64 0, !dbg !25
  %389 = extractelement <16 x float> %387, i64 1, !dbg !25
  %390 = extractelement <16 x float> %387, i64 2, !dbg !25
  %391 = extractelement <16 x float> %387, i64 3, !dbg !25
  %392 = extractelement <16 x float> %387, i64 4, !dbg !25
  %393 = extractelement <16 x float> %387, i64 5, !dbg !25
  %394 = extractelement <16 x float> %387, i64 6, !dbg !25
  %395 = extractelement <16 x float> %387, i64 7, !dbg !25
  %396 = extractelement <16 x float> %387, i64 8, !dbg !25
  %397 = extractelement <16 x float> %387, i64 9, !dbg !25
  %398 = extractelement <16 x float> %387, i64 10, !dbg !25
  %399 = extractelement <16 x float> %387, i64 11, !dbg !25
  %400 = extractelement <16 x float> %387, i64 12, !dbg !25
  %401 = extractelement <16 x float> %387, i64 13, !dbg !25
  %402 = extractelement <16 x float> %387, i64 14, !dbg !25
  %403 = extractelement <16 x float> %387, i64 15, !dbg !25
  br label %._crit_edge._crit_edge, !dbg !25

._crit_edge._crit_edge:                           ; preds = %._crit_edge, %292
  %404 = phi float [ %403, %292 ], [ %288, %._crit_edge ], !dbg !19
  %405 = phi float [ %402, %292 ], [ %287, %._crit_edge ], !dbg !19
  %406 = phi float [ %401, %292 ], [ %286, %._crit_edge ], !dbg !19
  %407 = phi float [ %400, %292 ], [ %285, %._crit_edge ], !dbg !19
  %408 = phi float [ %399, %292 ], [ %284, %._crit_edge ], !dbg !19
  %409 = phi float [ %398, %292 ], [ %283, %._crit_edge ], !dbg !19
  %410 = phi float [ %397, %292 ], [ %282, %._crit_edge ], !dbg !19
  %411 = phi float [ %396, %292 ], [ %281, %._crit_edge ], !dbg !19
  %412 = phi float [ %395, %292 ], [ %280, %._crit_edge ], !dbg !19
  %413 = phi float [ %394, %292 ], [ %279, %._crit_edge ], !dbg !19
  %414 = phi float [ %393, %292 ], [ %278, %._crit_edge ], !dbg !19
  %415 = phi float [ %392, %292 ], [ %277, %._crit_edge ], !dbg !19
  %416 = phi float [ %391, %292 ], [ %276, %._crit_edge ], !dbg !19
  %417 = phi float [ %390, %292 ], [ %275, %._crit_edge ], !dbg !19
  %418 = phi float [ %389, %292 ], [ %274, %._crit_edge ], !dbg !19
  %419 = phi float [ %388, %292 ], [ %273, %._crit_edge ], !dbg !19
  %420 = lshr exact i32 %291, 2, !dbg !29
  %421 = or disjoint i32 %420, %42, !dbg !29
  %422 = lshr exact i32 %.pre-phi6, 3, !dbg !15
  %423 = lshr exact i32 %.pre-phi8, 1, !dbg !15
  %424 = or disjoint i32 %423, %422, !dbg !15
  %425 = or disjoint i32 %424, 8, !dbg !15
  %426 = or disjoint i32 %424, 16, !dbg !15
  %427 = or disjoint i32 %424, 24, !dbg !15
  %428 = shl nuw nsw i32 %421, 6, !dbg !30
  %429 = or disjoint i32 %428, %424, !dbg !30
  %430 = or disjoint i32 %428, %425, !dbg !30
  %431 = or disjoint i32 %428, %426, !dbg !30
  %432 = or disjoint i32 %428, %427, !dbg !30
  %433 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %0, i16 0, i64 2147483646, i32 159744), !dbg !14
  %434 = insertelement <4 x float> poison, float %419, i64 0, !dbg !14
  %435 = insertelement <4 x float> %434, float %418, i64 1, !dbg !14
  %436 = insertelement <4 x float> %435, float %417, i64 2, !dbg !14
  %437 = insertelement <4 x float> %436, float %416, i64 3, !dbg !14
  %438 = shl nuw nsw i32 %429, 2, !dbg !14
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.v4f32(<4 x float> %437, ptr addrspace(8) %433, i32 %438, i32 0, i32 0), !dbg !14
  %439 = insertelement <4 x float> poison, float %415, i64 0, !dbg !14
  %440 = insertelement <4 x float> %439, float %414, i64 1, !dbg !14
  %441 = insertelement <4 x float> %440, float %413, i64 2, !dbg !14
  %442 = insertelement <4 x float> %441, float %412, i64 3, !dbg !14
  %443 = shl nuw nsw i32 %430, 2, !dbg !14
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.v4f32(<4 x float> %442, ptr addrspace(8) %433, i32 %443, i32 0, i32 0), !dbg !14
  %444 = insertelement <4 x float> poison, float %411, i64 0, !dbg !14
  %445 = insertelement <4 x float> %444, float %410, i64 1, !dbg !14
  %446 = insertelement <4 x float> %445, float %409, i64 2, !dbg !14
  %447 = insertelement <4 x float> %446, float %408, i64 3, !dbg !14
  %448 = shl nuw nsw i32 %431, 2, !dbg !14
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.v4f32(<4 x float> %447, ptr addrspace(8) %433, i32 %448, i32 0, i32 0), !dbg !14
  %449 = insertelement <4 x float> poison, float %407, i64 0, !dbg !14
  %450 = insertelement <4 x float> %449, float %406, i64 1, !dbg !14
  %451 = insertelement <4 x float> %450, float %405, i64 2, !dbg !14
  %452 = insertelement <4 x float> %451, float %404, i64 3, !dbg !14
  %453 = shl nuw nsw i32 %432, 2, !dbg !14
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.v4f32(<4 x float> %452, ptr addrspace(8) %433, i32 %453, i32 0, i32 0), !dbg !14
  ret void, !dbg !31
}

declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

declare i32 @llvm.amdgcn.readfirstlane.i32(i32) #2

declare ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) readnone, i16, i64, i32) #3

declare <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) readonly captures(none), i32, i32, i32 immarg) #4

declare void @llvm.amdgcn.s.barrier() #5

declare <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half>, <4 x half>, <16 x float>, i32 immarg, i32 immarg, i32 immarg) #6

declare void @llvm.amdgcn.raw.ptr.buffer.store.v4f32(<4 x float>, ptr addrspace(8) writeonly captures(none), i32, i32, i32 immarg) #7

declare void @llvm.amdgcn.s.setprio(i16 immarg) #8

declare void @llvm.amdgcn.sched.barrier(i32 immarg) #5

attributes #0 = { norecurse nounwind "amdgpu-agpr-alloc"="0" "amdgpu-cluster-dims"="1,1,1" "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "amdgpu-no-wwm" "denormal-fp-math-f32"="ieee" "uniform-work-group-size" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { convergent mustprogress nocallback nocreateundeforpoison nofree nounwind willreturn memory(none) }
attributes #3 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #4 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #5 = { convergent mustprogress nocallback nofree nounwind willreturn }
attributes #6 = { convergent mustprogress nocallback nocreateundeforpoison nofree nosync nounwind willreturn memory(none) }
attributes #7 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: write) }
attributes #8 = { mustprogress nocallback nofree nosync nounwind willreturn }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}

!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, producer: "triton", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "triton-matmul.py", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!4 = distinct !DISubprogram(name: "mat_mul", linkageName: "mat_mul", scope: !1, file: !1, line: 8, type: !5, scopeLine: 8, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!5 = !DISubroutineType(cc: DW_CC_normal, types: !6)
!6 = !{null, !7, !9, !9, !11, !12, !12}
!7 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !8, size: 64, dwarfAddressSpace: 1)
!8 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!9 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !10, size: 64, dwarfAddressSpace: 1)
!10 = !DIBasicType(name: "half", size: 16, encoding: DW_ATE_float)
!11 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!12 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !13, size: 64, dwarfAddressSpace: 1)
!13 = !DIBasicType(name: "unknown_type", encoding: DW_ATE_signed)
!14 = !DILocation(line: 16, column: 5, scope: !4)
!15 = !DILocation(line: 16, column: 41, scope: !4)
!16 = !DILocation(line: 13, column: 28, scope: !4)
!17 = !DILocation(line: 13, column: 53, scope: !4)
!18 = !DILocation(line: 14, column: 60, scope: !4)
!19 = !DILocation(line: 12, column: 5, scope: !4)
!20 = !DILocation(line: 13, column: 24, scope: !4)
!21 = !DILocation(line: 13, column: 16, scope: !4)
!22 = !DILocation(line: 14, column: 25, scope: !4)
!23 = !DILocation(line: 14, column: 17, scope: !4)
!24 = !{!"amdgpu-synchronize-as", !"local"}
!25 = !DILocation(line: 15, column: 17, scope: !4)
!26 = distinct !{!26, !27}
!27 = !{!"llvm.loop.peeled.count", i32 1}
!28 = !DILocation(line: 11, column: 13, scope: !4)
!29 = !DILocation(line: 16, column: 20, scope: !4)
!30 = !DILocation(line: 16, column: 14, scope: !4)
!31 = !DILocation(line: 8, column: 1, scope: !4)
