; Start here: a pixel's colours must outlast a branch, and six VGPRs are one too few.
; Options: --max-vgprs 6
define amdgpu_kernel void @brighten(ptr addrspace(1) %pixels, float %gain) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %pixel = getelementptr <4 x float>, ptr addrspace(1) %pixels, i32 %lane
  %rgba = load <4 x float>, ptr addrspace(1) %pixel
  %red = extractelement <4 x float> %rgba, i32 0
  %green = extractelement <4 x float> %rgba, i32 1
  %blue = extractelement <4 x float> %rgba, i32 2
  %warm = fadd float %red, %green
  %light = fadd float %warm, %blue
  %dark = fcmp olt float %light, 1.5
  br i1 %dark, label %boost, label %done
boost:
  %room = fsub float 3.0, %light
  %root = call afn float @llvm.sqrt.f32(float %light)
  %curve = fmul float %room, %root
  %lift = fmul float %curve, %gain
  %lifted = fadd float %light, %lift
  br label %done
done:
  %glow = phi float [ %lifted, %boost ], [ %light, %entry ]
  %lit = insertelement <4 x float> %rgba, float %glow, i32 3
  store <4 x float> %lit, ptr addrspace(1) %pixel
  ret void
}

; Tour (%light, graph): A dot is a value. Values that are live at the same time are joined, and share no register unless one is spilled.
; Tour (%pixel, ranges): Inside the branch seven registers are needed, so the address, whose next use is furthest away, is spilled.
; Tour (boost:, flow): Only the dark pixels' lanes run this block. The others wait, masked off. Raise the VGPR cap to 7, and the spill goes.
