; Each reason for which selection calls a value divergent, or keeps a load from the scalar unit.

define internal i32 @callee(i32 %argument, i32 inreg %shared) noinline {
  %sum = add i32 %argument, %shared
  ret i32 %sum
}

define amdgpu_kernel void @values(ptr addrspace(1) %out, ptr addrspace(5) %stack, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %private = load i32, ptr addrspace(5) %stack
  %flat = load ptr, ptr addrspace(1) %out
  %anywhere = load i32, ptr %flat
  %old = atomicrmw xchg ptr addrspace(1) %out, i32 %n monotonic
  %returned = call i32 @callee(i32 %n, i32 inreg %n)
  %assembled = call i32 asm "v_mov_b32 $0, 1", "=v"()
  %below = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %short = trunc i32 %id to i16
  %agreed = call i16 @llvm.amdgcn.readfirstlane.i16(i16 %short)
  %square = mul i16 %agreed, %agreed
  store volatile i32 %private, ptr addrspace(1) %out
  store volatile i32 %anywhere, ptr addrspace(1) %out
  store volatile i32 %old, ptr addrspace(1) %out
  store volatile i32 %returned, ptr addrspace(1) %out
  store volatile i32 %assembled, ptr addrspace(1) %out
  store volatile i32 %below, ptr addrspace(1) %out
  store volatile i16 %square, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @paths(ptr addrspace(1) %out, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %id
  br i1 %again, label %loop, label %after
after:
  %count = mul i32 %next, %n
  %first = icmp eq i32 %id, 0
  br i1 %first, label %then, label %join
then:
  store volatile i32 %count, ptr addrspace(1) %out
  br label %join
join:
  %chosen = phi i32 [ 1, %after ], [ %n, %then ]
  store volatile i32 %chosen, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @tangle(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %id to i1
  br i1 %odd, label %left, label %right
left:
  %clock = load volatile i32, ptr addrspace(1) %out
  %stop = icmp eq i32 %clock, 0
  br i1 %stop, label %end, label %middle
middle:
  %later = load volatile i32, ptr addrspace(1) %out
  %elapsed = sub i32 %later, %clock
  store volatile i32 %elapsed, ptr addrspace(1) %out
  br label %right
right:
  store volatile i32 1, ptr addrspace(1) %out
  br label %left
end:
  ret void
}

define amdgpu_kernel void @loads(ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(4) %table) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr ptr, ptr addrspace(1) %a, i32 %id
  %own = load ptr, ptr addrspace(1) %at
  %early = load i32, ptr addrspace(1) %a
  store i32 %early, ptr addrspace(1) %b
  %second = getelementptr i32, ptr addrspace(1) %a, i32 100
  %late = load i32, ptr addrspace(1) %second
  %byte = load i8, ptr addrspace(4) %table
  %skewed = getelementptr i8, ptr addrspace(4) %table, i32 101
  %unaligned = load i32, ptr addrspace(4) %skewed, align 1
  store volatile i32 %late, ptr addrspace(1) %b
  store volatile i8 %byte, ptr addrspace(1) %b
  store volatile i32 %unaligned, ptr addrspace(1) %b
  call void %own()
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i16 @llvm.amdgcn.readfirstlane.i16(i16)
declare i32 @llvm.amdgcn.mbcnt.lo(i32, i32)
