; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942

; Ten waves leave room for 24 VGPRs, and the frame is too large for an instruction's offset.
; HAS gfx900: s_addc_u32 s47
; LACKS gfx900: v24
define i32 @spills_far(ptr addrspace(1) %p, i32 %x) "amdgpu-waves-per-eu"="10" {
  %large = alloca [1100 x i32], addrspace(5)
  store volatile i32 %x, ptr addrspace(5) %large
  %v0 = load volatile <4 x i32>, ptr addrspace(1) %p
  %v1 = load volatile <4 x i32>, ptr addrspace(1) %p
  %v2 = load volatile <4 x i32>, ptr addrspace(1) %p
  %v3 = load volatile <4 x i32>, ptr addrspace(1) %p
  %v4 = load volatile <4 x i32>, ptr addrspace(1) %p
  %v5 = load volatile <4 x i32>, ptr addrspace(1) %p
  %v6 = load volatile <4 x i32>, ptr addrspace(1) %p
  store volatile <4 x i32> %v0, ptr addrspace(1) %p
  store volatile <4 x i32> %v1, ptr addrspace(1) %p
  store volatile <4 x i32> %v2, ptr addrspace(1) %p
  store volatile <4 x i32> %v3, ptr addrspace(1) %p
  store volatile <4 x i32> %v4, ptr addrspace(1) %p
  store volatile <4 x i32> %v5, ptr addrspace(1) %p
  store volatile <4 x i32> %v6, ptr addrspace(1) %p
  %r = load volatile i32, ptr addrspace(5) %large
  ret i32 %r
}

; Only one lane of the vector is ever read.
; LACKS: v8
define i32 @one_lane(i32 %x, i32 %y) {
entry:
  %start = insertelement <16 x i32> zeroinitializer, i32 %x, i32 0
  %is_less = icmp ult i32 %x, %y
  br i1 %is_less, label %other, label %done
other:
  %changed = insertelement <16 x i32> splat (i32 1), i32 %y, i32 0
  br label %done
done:
  %all = phi <16 x i32> [ %start, %entry ], [ %changed, %other ]
  %r = extractelement <16 x i32> %all, i32 0
  ret i32 %r
}

; FIRES: merge-loop-exits
define i32 @many_exits(i32 %x) {
entry:
  br label %test0
test0:
  %v0 = phi i32 [ %x, %entry ], [ %next, %again ]
  %v1 = add i32 %v0, 3
  %low0 = and i32 %v1, 31
  %hit0 = icmp eq i32 %low0, 0
  br i1 %hit0, label %exit0, label %test1
exit0:
  %r0 = xor i32 %v0, 40
  br label %done
test1:
  %v2 = add i32 %v1, 3
  %low1 = and i32 %v2, 31
  %hit1 = icmp eq i32 %low1, 2
  br i1 %hit1, label %exit1, label %test2
exit1:
  %r1 = xor i32 %v1, 41
  br label %done
test2:
  %v3 = add i32 %v2, 3
  %low2 = and i32 %v3, 31
  %hit2 = icmp eq i32 %low2, 4
  br i1 %hit2, label %exit2, label %test3
exit2:
  %r2 = xor i32 %v2, 42
  br label %done
test3:
  %v4 = add i32 %v3, 3
  %low3 = and i32 %v4, 31
  %hit3 = icmp eq i32 %low3, 6
  br i1 %hit3, label %exit3, label %test4
exit3:
  %r3 = xor i32 %v3, 43
  br label %done
test4:
  %v5 = add i32 %v4, 3
  %low4 = and i32 %v5, 31
  %hit4 = icmp eq i32 %low4, 8
  br i1 %hit4, label %exit4, label %test5
exit4:
  %r4 = xor i32 %v4, 44
  br label %done
test5:
  %v6 = add i32 %v5, 3
  %low5 = and i32 %v6, 31
  %hit5 = icmp eq i32 %low5, 10
  br i1 %hit5, label %exit5, label %test6
exit5:
  %r5 = xor i32 %v5, 45
  br label %done
test6:
  %v7 = add i32 %v6, 3
  %low6 = and i32 %v7, 31
  %hit6 = icmp eq i32 %low6, 12
  br i1 %hit6, label %exit6, label %test7
exit6:
  %r6 = xor i32 %v6, 46
  br label %done
test7:
  %v8 = add i32 %v7, 3
  %low7 = and i32 %v8, 31
  %hit7 = icmp eq i32 %low7, 14
  br i1 %hit7, label %exit7, label %again
exit7:
  %r7 = xor i32 %v7, 47
  br label %done
again:
  %next = add i32 %v8, 1
  br label %test0
done:
  %r = phi i32 [ %r0, %exit0 ], [ %r1, %exit1 ], [ %r2, %exit2 ], [ %r3, %exit3 ], [ %r4, %exit4 ], [ %r5, %exit5 ], [ %r6, %exit6 ], [ %r7, %exit7 ]
  ret i32 %r
}
