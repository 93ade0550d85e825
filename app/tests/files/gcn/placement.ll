; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100

; A uniform `else` is a second `if` too. Each arm gets its own copy of the test between them.
; FIRES: structurize split-edges place-blocks fold-known-masks
; HAS: s_cbranch_execnz
; LACKS: s_cbranch_vccnz
define amdgpu_kernel void @uniform_arms(ptr addrspace(1) %p, i32 %n, i32 %k) {
entry:
  %none = icmp eq i32 %n, 0
  br i1 %none, label %read, label %scale
read:
  %old = load i32, ptr addrspace(1) %p
  br label %done
scale:
  %scaled = mul i32 %n, %k
  br label %done
done:
  %r = phi i32 [ %old, %read ], [ %scaled, %scale ]
  store i32 %r, ptr addrspace(1) %p
  ret void
}

; The end of the loop goes before its start, so a round that skips the store takes one jump.
; FIRES: place-blocks
; LACKS: s_cbranch_execnz
define void @store_odd_ones(ptr addrspace(1) %p, i32 %x) {
entry:
  %count = and i32 %x, 15
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %place = getelementptr i32, ptr addrspace(1) %p, i32 %i
  %v = load i32, ptr addrspace(1) %place
  %odd = trunc i32 %v to i1
  br i1 %odd, label %write, label %latch
write:
  store i32 %i, ptr addrspace(1) %place
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}

; FIRES: flatten-conditions
define void @both_conditions(ptr addrspace(1) %p, i32 %x, i32 %y) {
  %first = icmp ugt i32 %x, 3
  br i1 %first, label %test, label %done
test:
  %sum = add nsw i32 %x, %y
  %second = icmp sgt i32 %sum, 4
  br i1 %second, label %write, label %done
write:
  store i32 %x, ptr addrspace(1) %p
  br label %done
done:
  ret void
}

; FIRES: flatten-conditions
define void @either_condition(ptr addrspace(1) %p, i32 %x, i32 %y) {
  %first = icmp ult i32 %x, 3
  br i1 %first, label %write, label %test
test:
  %second = icmp sgt i32 %y, 4
  br i1 %second, label %write, label %done
write:
  store i32 %x, ptr addrspace(1) %p
  br label %done
done:
  ret void
}

; Both arms need the product, so it is computed once, before the branch.
; FIRES: machine-cse
define void @product_in_both_arms(ptr addrspace(1) %p, ptr addrspace(3) %l, i32 %x, i32 %y) {
  %small = icmp slt i32 %x, 5
  br i1 %small, label %near, label %far
near:
  %one = mul i32 %x, %y
  store i32 %one, ptr addrspace(3) %l
  br label %done
far:
  %other = mul i32 %x, %y
  store i32 %other, ptr addrspace(1) %p
  br label %done
done:
  ret void
}

; The second load starts before the first one's result is waited for.
; FIRES: machine-scheduler
; HAS: vmcnt(1)
define float @two_loads_under_way(ptr addrspace(1) %p, ptr addrspace(1) %q, float %k) {
  %a = load float, ptr addrspace(1) %p
  %scaled = fmul float %a, %k
  %b = load float, ptr addrspace(1) %q
  %sum = fadd float %scaled, %b
  ret float %sum
}

; The load may read what the store writes, so it stays behind it.
define i32 @load_after_store(ptr addrspace(1) %p, i32 %x) {
  %square = mul i32 %x, %x
  store i32 %square, ptr addrspace(1) %p
  %index = and i32 %x, 1
  %q = getelementptr i32, ptr addrspace(1) %p, i32 %index
  %v = load i32, ptr addrspace(1) %q
  ret i32 %v
}
