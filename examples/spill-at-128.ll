; Spilling at 128: with no launch bounds a workgroup may have 1024 work-items, which leaves 128 registers for 144 sums.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @spill_at_128(ptr addrspace(1) readonly %a.coerce, ptr addrspace(1) readonly %b.coerce, ptr addrspace(1) writeonly %c.coerce, i32 %depth) #0 {
entry:
  %cmp72.not = icmp eq i32 %depth, 0
  br i1 %cmp72.not, label %entry.for.cond.cleanup_crit_edge, label %for.body.lr.ph

entry.for.cond.cleanup_crit_edge:
  %.pre = call range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x()
  br label %for.cond.cleanup

for.body.lr.ph:
  %0 = call align 8 dereferenceable(256) ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %1 = getelementptr inbounds nuw i8, ptr addrspace(4) %0, i64 12
  %2 = load i16, ptr addrspace(4) %1, align 4, !range !5, !invariant.load !6, !noundef !6
  %conv.i67 = zext nneg i16 %2 to i32
  %3 = call range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x()
  br label %for.body

for.cond.cleanup:
  %.pre-phi = phi i32 [ %.pre, %entry.for.cond.cleanup_crit_edge ], [ %3, %for.body ]
  %4 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %153, %for.body ]
  %5 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %156, %for.body ]
  %6 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %159, %for.body ]
  %7 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %162, %for.body ]
  %8 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %165, %for.body ]
  %9 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %168, %for.body ]
  %10 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %173, %for.body ]
  %11 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %175, %for.body ]
  %12 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %177, %for.body ]
  %13 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %179, %for.body ]
  %14 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %181, %for.body ]
  %15 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %183, %for.body ]
  %16 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %188, %for.body ]
  %17 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %190, %for.body ]
  %18 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %192, %for.body ]
  %19 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %194, %for.body ]
  %20 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %196, %for.body ]
  %21 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %198, %for.body ]
  %22 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %204, %for.body ]
  %23 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %206, %for.body ]
  %24 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %208, %for.body ]
  %25 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %210, %for.body ]
  %26 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %212, %for.body ]
  %27 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %214, %for.body ]
  %28 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %219, %for.body ]
  %29 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %222, %for.body ]
  %30 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %225, %for.body ]
  %31 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %228, %for.body ]
  %32 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %231, %for.body ]
  %33 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %234, %for.body ]
  %34 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %239, %for.body ]
  %35 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %241, %for.body ]
  %36 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %243, %for.body ]
  %37 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %245, %for.body ]
  %38 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %247, %for.body ]
  %39 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %249, %for.body ]
  %40 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %254, %for.body ]
  %41 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %256, %for.body ]
  %42 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %258, %for.body ]
  %43 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %260, %for.body ]
  %44 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %262, %for.body ]
  %45 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %264, %for.body ]
  %46 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %270, %for.body ]
  %47 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %272, %for.body ]
  %48 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %274, %for.body ]
  %49 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %276, %for.body ]
  %50 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %278, %for.body ]
  %51 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %280, %for.body ]
  %52 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %285, %for.body ]
  %53 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %288, %for.body ]
  %54 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %291, %for.body ]
  %55 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %294, %for.body ]
  %56 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %297, %for.body ]
  %57 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %300, %for.body ]
  %58 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %305, %for.body ]
  %59 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %307, %for.body ]
  %60 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %309, %for.body ]
  %61 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %311, %for.body ]
  %62 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %313, %for.body ]
  %63 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %315, %for.body ]
  %64 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %320, %for.body ]
  %65 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %322, %for.body ]
  %66 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %324, %for.body ]
  %67 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %326, %for.body ]
  %68 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %328, %for.body ]
  %69 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %330, %for.body ]
  %70 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %336, %for.body ]
  %71 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %338, %for.body ]
  %72 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %340, %for.body ]
  %73 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %342, %for.body ]
  %74 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %344, %for.body ]
  %75 = phi <2 x float> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %346, %for.body ]
  %mul37 = mul nuw nsw i32 %.pre-phi, 144
  %idx.ext38 = zext nneg i32 %mul37 to i64
  %add.ptr39 = getelementptr inbounds nuw float, ptr addrspace(1) %c.coerce, i64 %idx.ext38
  store <2 x float> %4, ptr addrspace(1) %add.ptr39, align 4
  %arrayidx50.2 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 8
  store <2 x float> %5, ptr addrspace(1) %arrayidx50.2, align 4
  %arrayidx50.4 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 16
  store <2 x float> %6, ptr addrspace(1) %arrayidx50.4, align 4
  %arrayidx50.6 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 24
  store <2 x float> %7, ptr addrspace(1) %arrayidx50.6, align 4
  %arrayidx50.8 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 32
  store <2 x float> %8, ptr addrspace(1) %arrayidx50.8, align 4
  %arrayidx50.10 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 40
  store <2 x float> %9, ptr addrspace(1) %arrayidx50.10, align 4
  %arrayidx50.12 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 48
  store <2 x float> %10, ptr addrspace(1) %arrayidx50.12, align 4
  %arrayidx50.14 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 56
  store <2 x float> %11, ptr addrspace(1) %arrayidx50.14, align 4
  %arrayidx50.16 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 64
  store <2 x float> %12, ptr addrspace(1) %arrayidx50.16, align 4
  %arrayidx50.18 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 72
  store <2 x float> %13, ptr addrspace(1) %arrayidx50.18, align 4
  %arrayidx50.20 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 80
  store <2 x float> %14, ptr addrspace(1) %arrayidx50.20, align 4
  %arrayidx50.22 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 88
  store <2 x float> %15, ptr addrspace(1) %arrayidx50.22, align 4
  %arrayidx50.24 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 96
  store <2 x float> %16, ptr addrspace(1) %arrayidx50.24, align 4
  %arrayidx50.26 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 104
  store <2 x float> %17, ptr addrspace(1) %arrayidx50.26, align 4
  %arrayidx50.28 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 112
  store <2 x float> %18, ptr addrspace(1) %arrayidx50.28, align 4
  %arrayidx50.30 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 120
  store <2 x float> %19, ptr addrspace(1) %arrayidx50.30, align 4
  %arrayidx50.32 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 128
  store <2 x float> %20, ptr addrspace(1) %arrayidx50.32, align 4
  %arrayidx50.34 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 136
  store <2 x float> %21, ptr addrspace(1) %arrayidx50.34, align 4
  %arrayidx50.36 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 144
  store <2 x float> %22, ptr addrspace(1) %arrayidx50.36, align 4
  %arrayidx50.38 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 152
  store <2 x float> %23, ptr addrspace(1) %arrayidx50.38, align 4
  %arrayidx50.40 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 160
  store <2 x float> %24, ptr addrspace(1) %arrayidx50.40, align 4
  %arrayidx50.42 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 168
  store <2 x float> %25, ptr addrspace(1) %arrayidx50.42, align 4
  %arrayidx50.44 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 176
  store <2 x float> %26, ptr addrspace(1) %arrayidx50.44, align 4
  %arrayidx50.46 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 184
  store <2 x float> %27, ptr addrspace(1) %arrayidx50.46, align 4
  %arrayidx50.48 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 192
  store <2 x float> %28, ptr addrspace(1) %arrayidx50.48, align 4
  %arrayidx50.50 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 200
  store <2 x float> %29, ptr addrspace(1) %arrayidx50.50, align 4
  %arrayidx50.52 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 208
  store <2 x float> %30, ptr addrspace(1) %arrayidx50.52, align 4
  %arrayidx50.54 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 216
  store <2 x float> %31, ptr addrspace(1) %arrayidx50.54, align 4
  %arrayidx50.56 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 224
  store <2 x float> %32, ptr addrspace(1) %arrayidx50.56, align 4
  %arrayidx50.58 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 232
  store <2 x float> %33, ptr addrspace(1) %arrayidx50.58, align 4
  %arrayidx50.60 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 240
  store <2 x float> %34, ptr addrspace(1) %arrayidx50.60, align 4
  %arrayidx50.62 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 248
  store <2 x float> %35, ptr addrspace(1) %arrayidx50.62, align 4
  %arrayidx50.64 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 256
  store <2 x float> %36, ptr addrspace(1) %arrayidx50.64, align 4
  %arrayidx50.66 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 264
  store <2 x float> %37, ptr addrspace(1) %arrayidx50.66, align 4
  %arrayidx50.68 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 272
  store <2 x float> %38, ptr addrspace(1) %arrayidx50.68, align 4
  %arrayidx50.70 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 280
  store <2 x float> %39, ptr addrspace(1) %arrayidx50.70, align 4
  %arrayidx50.72 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 288
  store <2 x float> %40, ptr addrspace(1) %arrayidx50.72, align 4
  %arrayidx50.74 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 296
  store <2 x float> %41, ptr addrspace(1) %arrayidx50.74, align 4
  %arrayidx50.76 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 304
  store <2 x float> %42, ptr addrspace(1) %arrayidx50.76, align 4
  %arrayidx50.78 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 312
  store <2 x float> %43, ptr addrspace(1) %arrayidx50.78, align 4
  %arrayidx50.80 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 320
  store <2 x float> %44, ptr addrspace(1) %arrayidx50.80, align 4
  %arrayidx50.82 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 328
  store <2 x float> %45, ptr addrspace(1) %arrayidx50.82, align 4
  %arrayidx50.84 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 336
  store <2 x float> %46, ptr addrspace(1) %arrayidx50.84, align 4
  %arrayidx50.86 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 344
  store <2 x float> %47, ptr addrspace(1) %arrayidx50.86, align 4
  %arrayidx50.88 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 352
  store <2 x float> %48, ptr addrspace(1) %arrayidx50.88, align 4
  %arrayidx50.90 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 360
  store <2 x float> %49, ptr addrspace(1) %arrayidx50.90, align 4
  %arrayidx50.92 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 368
  store <2 x float> %50, ptr addrspace(1) %arrayidx50.92, align 4
  %arrayidx50.94 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 376
  store <2 x float> %51, ptr addrspace(1) %arrayidx50.94, align 4
  %arrayidx50.96 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 384
  store <2 x float> %52, ptr addrspace(1) %arrayidx50.96, align 4
  %arrayidx50.98 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 392
  store <2 x float> %53, ptr addrspace(1) %arrayidx50.98, align 4
  %arrayidx50.100 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 400
  store <2 x float> %54, ptr addrspace(1) %arrayidx50.100, align 4
  %arrayidx50.102 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 408
  store <2 x float> %55, ptr addrspace(1) %arrayidx50.102, align 4
  %arrayidx50.104 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 416
  store <2 x float> %56, ptr addrspace(1) %arrayidx50.104, align 4
  %arrayidx50.106 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 424
  store <2 x float> %57, ptr addrspace(1) %arrayidx50.106, align 4
  %arrayidx50.108 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 432
  store <2 x float> %58, ptr addrspace(1) %arrayidx50.108, align 4
  %arrayidx50.110 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 440
  store <2 x float> %59, ptr addrspace(1) %arrayidx50.110, align 4
  %arrayidx50.112 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 448
  store <2 x float> %60, ptr addrspace(1) %arrayidx50.112, align 4
  %arrayidx50.114 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 456
  store <2 x float> %61, ptr addrspace(1) %arrayidx50.114, align 4
  %arrayidx50.116 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 464
  store <2 x float> %62, ptr addrspace(1) %arrayidx50.116, align 4
  %arrayidx50.118 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 472
  store <2 x float> %63, ptr addrspace(1) %arrayidx50.118, align 4
  %arrayidx50.120 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 480
  store <2 x float> %64, ptr addrspace(1) %arrayidx50.120, align 4
  %arrayidx50.122 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 488
  store <2 x float> %65, ptr addrspace(1) %arrayidx50.122, align 4
  %arrayidx50.124 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 496
  store <2 x float> %66, ptr addrspace(1) %arrayidx50.124, align 4
  %arrayidx50.126 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 504
  store <2 x float> %67, ptr addrspace(1) %arrayidx50.126, align 4
  %arrayidx50.128 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 512
  store <2 x float> %68, ptr addrspace(1) %arrayidx50.128, align 4
  %arrayidx50.130 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 520
  store <2 x float> %69, ptr addrspace(1) %arrayidx50.130, align 4
  %arrayidx50.132 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 528
  store <2 x float> %70, ptr addrspace(1) %arrayidx50.132, align 4
  %arrayidx50.134 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 536
  store <2 x float> %71, ptr addrspace(1) %arrayidx50.134, align 4
  %arrayidx50.136 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 544
  store <2 x float> %72, ptr addrspace(1) %arrayidx50.136, align 4
  %arrayidx50.138 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 552
  store <2 x float> %73, ptr addrspace(1) %arrayidx50.138, align 4
  %arrayidx50.140 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 560
  store <2 x float> %74, ptr addrspace(1) %arrayidx50.140, align 4
  %arrayidx50.142 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr39, i64 568
  store <2 x float> %75, ptr addrspace(1) %arrayidx50.142, align 4
  ret void

for.body:
  %k.073 = phi i32 [ 0, %for.body.lr.ph ], [ %inc33, %for.body ]
  %76 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %153, %for.body ]
  %77 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %156, %for.body ]
  %78 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %159, %for.body ]
  %79 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %162, %for.body ]
  %80 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %165, %for.body ]
  %81 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %168, %for.body ]
  %82 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %173, %for.body ]
  %83 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %175, %for.body ]
  %84 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %177, %for.body ]
  %85 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %179, %for.body ]
  %86 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %181, %for.body ]
  %87 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %183, %for.body ]
  %88 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %188, %for.body ]
  %89 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %190, %for.body ]
  %90 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %192, %for.body ]
  %91 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %194, %for.body ]
  %92 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %196, %for.body ]
  %93 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %198, %for.body ]
  %94 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %204, %for.body ]
  %95 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %206, %for.body ]
  %96 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %208, %for.body ]
  %97 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %210, %for.body ]
  %98 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %212, %for.body ]
  %99 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %214, %for.body ]
  %100 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %219, %for.body ]
  %101 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %222, %for.body ]
  %102 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %225, %for.body ]
  %103 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %228, %for.body ]
  %104 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %231, %for.body ]
  %105 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %234, %for.body ]
  %106 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %239, %for.body ]
  %107 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %241, %for.body ]
  %108 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %243, %for.body ]
  %109 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %245, %for.body ]
  %110 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %247, %for.body ]
  %111 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %249, %for.body ]
  %112 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %254, %for.body ]
  %113 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %256, %for.body ]
  %114 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %258, %for.body ]
  %115 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %260, %for.body ]
  %116 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %262, %for.body ]
  %117 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %264, %for.body ]
  %118 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %270, %for.body ]
  %119 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %272, %for.body ]
  %120 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %274, %for.body ]
  %121 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %276, %for.body ]
  %122 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %278, %for.body ]
  %123 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %280, %for.body ]
  %124 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %285, %for.body ]
  %125 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %288, %for.body ]
  %126 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %291, %for.body ]
  %127 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %294, %for.body ]
  %128 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %297, %for.body ]
  %129 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %300, %for.body ]
  %130 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %305, %for.body ]
  %131 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %307, %for.body ]
  %132 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %309, %for.body ]
  %133 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %311, %for.body ]
  %134 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %313, %for.body ]
  %135 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %315, %for.body ]
  %136 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %320, %for.body ]
  %137 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %322, %for.body ]
  %138 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %324, %for.body ]
  %139 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %326, %for.body ]
  %140 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %328, %for.body ]
  %141 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %330, %for.body ]
  %142 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %336, %for.body ]
  %143 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %338, %for.body ]
  %144 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %340, %for.body ]
  %145 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %342, %for.body ]
  %146 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %344, %for.body ]
  %147 = phi <2 x float> [ zeroinitializer, %for.body.lr.ph ], [ %346, %for.body ]
  %mul = mul i32 %k.073, %conv.i67
  %add = add i32 %mul, %3
  %mul5 = mul i32 %add, 12
  %idx.ext = zext i32 %mul5 to i64
  %add.ptr = getelementptr inbounds nuw float, ptr addrspace(1) %a.coerce, i64 %idx.ext
  %add.ptr12 = getelementptr inbounds nuw float, ptr addrspace(1) %b.coerce, i64 %idx.ext
  %148 = load float, ptr addrspace(1) %add.ptr, align 4
  %149 = load <2 x float>, ptr addrspace(1) %add.ptr12, align 4
  %150 = insertelement <2 x float> poison, float %148, i64 0
  %151 = shufflevector <2 x float> %150, <2 x float> poison, <2 x i32> zeroinitializer
  %152 = fmul contract <2 x float> %151, %149
  %153 = fadd contract <2 x float> %76, %152
  %arrayidx22.2 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr12, i64 8
  %154 = load <2 x float>, ptr addrspace(1) %arrayidx22.2, align 4
  %155 = fmul contract <2 x float> %151, %154
  %156 = fadd contract <2 x float> %77, %155
  %arrayidx22.4 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr12, i64 16
  %157 = load <2 x float>, ptr addrspace(1) %arrayidx22.4, align 4
  %158 = fmul contract <2 x float> %151, %157
  %159 = fadd contract <2 x float> %78, %158
  %arrayidx22.6 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr12, i64 24
  %160 = load <2 x float>, ptr addrspace(1) %arrayidx22.6, align 4
  %161 = fmul contract <2 x float> %151, %160
  %162 = fadd contract <2 x float> %79, %161
  %arrayidx22.8 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr12, i64 32
  %163 = load <2 x float>, ptr addrspace(1) %arrayidx22.8, align 4
  %164 = fmul contract <2 x float> %151, %163
  %165 = fadd contract <2 x float> %80, %164
  %arrayidx22.10 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr12, i64 40
  %166 = load <2 x float>, ptr addrspace(1) %arrayidx22.10, align 4
  %167 = fmul contract <2 x float> %151, %166
  %168 = fadd contract <2 x float> %81, %167
  %arrayidx.1 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr, i64 4
  %169 = load float, ptr addrspace(1) %arrayidx.1, align 4
  %170 = insertelement <2 x float> poison, float %169, i64 0
  %171 = shufflevector <2 x float> %170, <2 x float> poison, <2 x i32> zeroinitializer
  %172 = fmul contract <2 x float> %171, %149
  %173 = fadd contract <2 x float> %82, %172
  %174 = fmul contract <2 x float> %171, %154
  %175 = fadd contract <2 x float> %83, %174
  %176 = fmul contract <2 x float> %171, %157
  %177 = fadd contract <2 x float> %84, %176
  %178 = fmul contract <2 x float> %171, %160
  %179 = fadd contract <2 x float> %85, %178
  %180 = fmul contract <2 x float> %171, %163
  %181 = fadd contract <2 x float> %86, %180
  %182 = fmul contract <2 x float> %171, %166
  %183 = fadd contract <2 x float> %87, %182
  %arrayidx.2 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr, i64 8
  %184 = load float, ptr addrspace(1) %arrayidx.2, align 4
  %185 = insertelement <2 x float> poison, float %184, i64 0
  %186 = shufflevector <2 x float> %185, <2 x float> poison, <2 x i32> zeroinitializer
  %187 = fmul contract <2 x float> %186, %149
  %188 = fadd contract <2 x float> %88, %187
  %189 = fmul contract <2 x float> %186, %154
  %190 = fadd contract <2 x float> %89, %189
  %191 = fmul contract <2 x float> %186, %157
  %192 = fadd contract <2 x float> %90, %191
  %193 = fmul contract <2 x float> %186, %160
  %194 = fadd contract <2 x float> %91, %193
  %195 = fmul contract <2 x float> %186, %163
  %196 = fadd contract <2 x float> %92, %195
  %197 = fmul contract <2 x float> %186, %166
  %198 = fadd contract <2 x float> %93, %197
  %arrayidx.3 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr, i64 12
  %199 = load float, ptr addrspace(1) %arrayidx.3, align 4
  %200 = load <2 x float>, ptr addrspace(1) %add.ptr12, align 4
  %201 = insertelement <2 x float> poison, float %199, i64 0
  %202 = shufflevector <2 x float> %201, <2 x float> poison, <2 x i32> zeroinitializer
  %203 = fmul contract <2 x float> %202, %200
  %204 = fadd contract <2 x float> %94, %203
  %205 = fmul contract <2 x float> %202, %154
  %206 = fadd contract <2 x float> %95, %205
  %207 = fmul contract <2 x float> %202, %157
  %208 = fadd contract <2 x float> %96, %207
  %209 = fmul contract <2 x float> %202, %160
  %210 = fadd contract <2 x float> %97, %209
  %211 = fmul contract <2 x float> %202, %163
  %212 = fadd contract <2 x float> %98, %211
  %213 = fmul contract <2 x float> %202, %166
  %214 = fadd contract <2 x float> %99, %213
  %arrayidx.4 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr, i64 16
  %215 = load float, ptr addrspace(1) %arrayidx.4, align 4
  %216 = insertelement <2 x float> poison, float %215, i64 0
  %217 = shufflevector <2 x float> %216, <2 x float> poison, <2 x i32> zeroinitializer
  %218 = fmul contract <2 x float> %217, %200
  %219 = fadd contract <2 x float> %100, %218
  %220 = load <2 x float>, ptr addrspace(1) %arrayidx22.2, align 4
  %221 = fmul contract <2 x float> %217, %220
  %222 = fadd contract <2 x float> %101, %221
  %223 = load <2 x float>, ptr addrspace(1) %arrayidx22.4, align 4
  %224 = fmul contract <2 x float> %217, %223
  %225 = fadd contract <2 x float> %102, %224
  %226 = load <2 x float>, ptr addrspace(1) %arrayidx22.6, align 4
  %227 = fmul contract <2 x float> %217, %226
  %228 = fadd contract <2 x float> %103, %227
  %229 = load <2 x float>, ptr addrspace(1) %arrayidx22.8, align 4
  %230 = fmul contract <2 x float> %217, %229
  %231 = fadd contract <2 x float> %104, %230
  %232 = load <2 x float>, ptr addrspace(1) %arrayidx22.10, align 4
  %233 = fmul contract <2 x float> %217, %232
  %234 = fadd contract <2 x float> %105, %233
  %arrayidx.5 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr, i64 20
  %235 = load float, ptr addrspace(1) %arrayidx.5, align 4
  %236 = insertelement <2 x float> poison, float %235, i64 0
  %237 = shufflevector <2 x float> %236, <2 x float> poison, <2 x i32> zeroinitializer
  %238 = fmul contract <2 x float> %237, %200
  %239 = fadd contract <2 x float> %106, %238
  %240 = fmul contract <2 x float> %237, %220
  %241 = fadd contract <2 x float> %107, %240
  %242 = fmul contract <2 x float> %237, %223
  %243 = fadd contract <2 x float> %108, %242
  %244 = fmul contract <2 x float> %237, %226
  %245 = fadd contract <2 x float> %109, %244
  %246 = fmul contract <2 x float> %237, %229
  %247 = fadd contract <2 x float> %110, %246
  %248 = fmul contract <2 x float> %237, %232
  %249 = fadd contract <2 x float> %111, %248
  %arrayidx.6 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr, i64 24
  %250 = load float, ptr addrspace(1) %arrayidx.6, align 4
  %251 = insertelement <2 x float> poison, float %250, i64 0
  %252 = shufflevector <2 x float> %251, <2 x float> poison, <2 x i32> zeroinitializer
  %253 = fmul contract <2 x float> %252, %200
  %254 = fadd contract <2 x float> %112, %253
  %255 = fmul contract <2 x float> %252, %220
  %256 = fadd contract <2 x float> %113, %255
  %257 = fmul contract <2 x float> %252, %223
  %258 = fadd contract <2 x float> %114, %257
  %259 = fmul contract <2 x float> %252, %226
  %260 = fadd contract <2 x float> %115, %259
  %261 = fmul contract <2 x float> %252, %229
  %262 = fadd contract <2 x float> %116, %261
  %263 = fmul contract <2 x float> %252, %232
  %264 = fadd contract <2 x float> %117, %263
  %arrayidx.7 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr, i64 28
  %265 = load float, ptr addrspace(1) %arrayidx.7, align 4
  %266 = load <2 x float>, ptr addrspace(1) %add.ptr12, align 4
  %267 = insertelement <2 x float> poison, float %265, i64 0
  %268 = shufflevector <2 x float> %267, <2 x float> poison, <2 x i32> zeroinitializer
  %269 = fmul contract <2 x float> %268, %266
  %270 = fadd contract <2 x float> %118, %269
  %271 = fmul contract <2 x float> %268, %220
  %272 = fadd contract <2 x float> %119, %271
  %273 = fmul contract <2 x float> %268, %223
  %274 = fadd contract <2 x float> %120, %273
  %275 = fmul contract <2 x float> %268, %226
  %276 = fadd contract <2 x float> %121, %275
  %277 = fmul contract <2 x float> %268, %229
  %278 = fadd contract <2 x float> %122, %277
  %279 = fmul contract <2 x float> %268, %232
  %280 = fadd contract <2 x float> %123, %279
  %arrayidx.8 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr, i64 32
  %281 = load float, ptr addrspace(1) %arrayidx.8, align 4
  %282 = insertelement <2 x float> poison, float %281, i64 0
  %283 = shufflevector <2 x float> %282, <2 x float> poison, <2 x i32> zeroinitializer
  %284 = fmul contract <2 x float> %283, %266
  %285 = fadd contract <2 x float> %124, %284
  %286 = load <2 x float>, ptr addrspace(1) %arrayidx22.2, align 4
  %287 = fmul contract <2 x float> %283, %286
  %288 = fadd contract <2 x float> %125, %287
  %289 = load <2 x float>, ptr addrspace(1) %arrayidx22.4, align 4
  %290 = fmul contract <2 x float> %283, %289
  %291 = fadd contract <2 x float> %126, %290
  %292 = load <2 x float>, ptr addrspace(1) %arrayidx22.6, align 4
  %293 = fmul contract <2 x float> %283, %292
  %294 = fadd contract <2 x float> %127, %293
  %295 = load <2 x float>, ptr addrspace(1) %arrayidx22.8, align 4
  %296 = fmul contract <2 x float> %283, %295
  %297 = fadd contract <2 x float> %128, %296
  %298 = load <2 x float>, ptr addrspace(1) %arrayidx22.10, align 4
  %299 = fmul contract <2 x float> %283, %298
  %300 = fadd contract <2 x float> %129, %299
  %arrayidx.9 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr, i64 36
  %301 = load float, ptr addrspace(1) %arrayidx.9, align 4
  %302 = insertelement <2 x float> poison, float %301, i64 0
  %303 = shufflevector <2 x float> %302, <2 x float> poison, <2 x i32> zeroinitializer
  %304 = fmul contract <2 x float> %303, %266
  %305 = fadd contract <2 x float> %130, %304
  %306 = fmul contract <2 x float> %303, %286
  %307 = fadd contract <2 x float> %131, %306
  %308 = fmul contract <2 x float> %303, %289
  %309 = fadd contract <2 x float> %132, %308
  %310 = fmul contract <2 x float> %303, %292
  %311 = fadd contract <2 x float> %133, %310
  %312 = fmul contract <2 x float> %303, %295
  %313 = fadd contract <2 x float> %134, %312
  %314 = fmul contract <2 x float> %303, %298
  %315 = fadd contract <2 x float> %135, %314
  %arrayidx.10 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr, i64 40
  %316 = load float, ptr addrspace(1) %arrayidx.10, align 4
  %317 = insertelement <2 x float> poison, float %316, i64 0
  %318 = shufflevector <2 x float> %317, <2 x float> poison, <2 x i32> zeroinitializer
  %319 = fmul contract <2 x float> %318, %266
  %320 = fadd contract <2 x float> %136, %319
  %321 = fmul contract <2 x float> %318, %286
  %322 = fadd contract <2 x float> %137, %321
  %323 = fmul contract <2 x float> %318, %289
  %324 = fadd contract <2 x float> %138, %323
  %325 = fmul contract <2 x float> %318, %292
  %326 = fadd contract <2 x float> %139, %325
  %327 = fmul contract <2 x float> %318, %295
  %328 = fadd contract <2 x float> %140, %327
  %329 = fmul contract <2 x float> %318, %298
  %330 = fadd contract <2 x float> %141, %329
  %arrayidx.11 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr, i64 44
  %331 = load float, ptr addrspace(1) %arrayidx.11, align 4
  %332 = load <2 x float>, ptr addrspace(1) %add.ptr12, align 4
  %333 = insertelement <2 x float> poison, float %331, i64 0
  %334 = shufflevector <2 x float> %333, <2 x float> poison, <2 x i32> zeroinitializer
  %335 = fmul contract <2 x float> %334, %332
  %336 = fadd contract <2 x float> %142, %335
  %337 = fmul contract <2 x float> %334, %286
  %338 = fadd contract <2 x float> %143, %337
  %339 = fmul contract <2 x float> %334, %289
  %340 = fadd contract <2 x float> %144, %339
  %341 = fmul contract <2 x float> %334, %292
  %342 = fadd contract <2 x float> %145, %341
  %343 = fmul contract <2 x float> %334, %295
  %344 = fadd contract <2 x float> %146, %343
  %345 = fmul contract <2 x float> %334, %298
  %346 = fadd contract <2 x float> %147, %345
  %inc33 = add nuw i32 %k.073, 1
  %exitcond.not = icmp eq i32 %inc33, %depth
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body
}

declare align 4 ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()

declare range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x()

attributes #0 = { mustprogress nofree norecurse nosync nounwind memory(argmem: readwrite) "amdgpu-agpr-alloc"="0" "amdgpu-flat-work-group-size"="1,1024" "target-cpu"="gfx942" "uniform-work-group-size"="true" }

!5 = !{i16 1, i16 1025}
!6 = !{}
