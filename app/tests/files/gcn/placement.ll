; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100

; A uniform `else` is a second `if` too. Each arm gets its own copy of the test between them.
; FIRES: structurize split-edges place-blocks fold-known-masks
; HAS gfx900: s_cbranch_execnz
; LACKS gfx900: s_cbranch_vccnz
; HAS gfx1100: s_cbranch_vccnz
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

; The first arm may overwrite %y and %z, which only the other lanes still need.
; FIRES: share-vgprs-between-arms
define i32 @arms_share_registers(i32 %x, i32 %y, i32 %z) {
entry:
  %small = icmp slt i32 %x, 5
  br i1 %small, label %second, label %first
first:
  %square = mul i32 %x, %x
  %cube = mul i32 %square, %x
  %mixed = xor i32 %square, %cube
  br label %done
second:
  %product = mul i32 %y, %z
  br label %done
done:
  %r = phi i32 [ %mixed, %first ], [ %product, %second ]
  ret i32 %r
}

; Lanes change arms from round to round, so %y has to survive the first arm.
define i32 @arms_in_a_loop(i32 %x, i32 %y) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %v = phi i32 [ %x, %entry ], [ %r, %latch ]
  %odd = trunc i32 %v to i1
  br i1 %odd, label %second, label %first
first:
  %half = lshr i32 %v, 1
  %mixed = xor i32 %half, %i
  br label %latch
second:
  %product = mul i32 %y, %v
  br label %latch
latch:
  %r = phi i32 [ %mixed, %first ], [ %product, %second ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 6
  br i1 %more, label %loop, label %done
done:
  ret i32 %r
}

; %late is laid after %shared, outside the nest of %inner, whose %sum it reads.
define i32 @laid_after_its_dominator(i32 %x, i32 %y) {
entry:
  %a = icmp ult i32 %x, 7
  br i1 %a, label %inner, label %shared
inner:
  %sum = add i32 %x, %y
  %b = icmp slt i32 %sum, 0
  br i1 %b, label %late, label %shared
shared:
  %twice = shl i32 %y, 1
  br label %done
late:
  %product = mul i32 %sum, %x
  br label %done
done:
  %r = phi i32 [ %twice, %shared ], [ %product, %late ]
  ret i32 %r
}

; FIRES: sink-signs
; LACKS: 0x7fffffff
define float @magnitude_in_two_blocks(float %x, float %y) {
entry:
  %size = call float @llvm.fabs.f32(float %x)
  %large = fcmp ogt float %size, %y
  br i1 %large, label %scale, label %done
scale:
  %scaled = fmul float %size, %y
  br label %done
done:
  %r = phi float [ %y, %entry ], [ %scaled, %scale ]
  ret float %r
}

; FIRES: split-vector-phis
define <2 x float> @running_bounds(ptr addrspace(1) %p, float %first) {
entry:
  %one = insertelement <2 x float> poison, float %first, i32 0
  %start = insertelement <2 x float> %one, float 0.0, i32 1
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sums = phi <2 x float> [ %start, %entry ], [ %both, %loop ]
  %place = getelementptr float, ptr addrspace(1) %p, i32 %i
  %v = load float, ptr addrspace(1) %place
  %older = extractelement <2 x float> %sums, i32 0
  %shifted = insertelement <2 x float> poison, float %older, i32 1
  %both = insertelement <2 x float> %shifted, float %v, i32 0
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret <2 x float> %both
}

; FIRES: relay-far-branches
define void @far_apart(ptr addrspace(1) %out, i32 %rounds) {
entry:
  %none = icmp eq i32 %rounds, 0
  br i1 %none, label %done, label %loop
loop:
  %left = phi i32 [ %rounds, %entry ], [ %next, %loop ]
  call void asm sideeffect ".space 50000", ""()
  call void asm sideeffect ".space 50000", ""()
  call void asm sideeffect ".space 50000", ""()
  %next = add i32 %left, -1
  %again = icmp ne i32 %next, 0
  br i1 %again, label %loop, label %done
done:
  store i32 %rounds, ptr addrspace(1) %out
  ret void
}

; A variable keeps one register through both arms.
; FIRES: share-vgprs-between-arms
; LACKS: v_mov_b32
define i32 @carried_through_arms(ptr addrspace(1) %out, i32 %a, i32 %b, i32 inreg %rounds) {
entry:
  br label %loop
loop:
  %x = phi i32 [ %a, %entry ], [ %x.next, %join ]
  %y = phi i32 [ %b, %entry ], [ %y.next, %join ]
  %round = phi i32 [ 0, %entry ], [ %round.next, %join ]
  %small = icmp ult i32 %x, 50
  br i1 %small, label %store, label %add
add:
  %x.added = add i32 %x, %y
  %y.added = add i32 %y, 3
  br label %join
store:
  store i32 %y, ptr addrspace(1) %out
  %x.flipped = xor i32 %x, 7
  br label %join
join:
  %x.next = phi i32 [ %x.added, %add ], [ %x.flipped, %store ]
  %y.next = phi i32 [ %y.added, %add ], [ %y, %store ]
  %round.next = add i32 %round, 1
  %again = icmp ult i32 %round.next, %rounds
  br i1 %again, label %loop, label %done
done:
  %sum = add i32 %x.next, %y.next
  ret i32 %sum
}
