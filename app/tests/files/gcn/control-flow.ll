; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100

; HAS gfx900: s_andn2_saveexec_b64
; HAS gfx1100: s_and_not1_saveexec_b32
define void @two_arms(ptr addrspace(1) %p, ptr addrspace(3) %l, i32 %x) {
  %small = icmp slt i32 %x, 5
  br i1 %small, label %near, label %far
near:
  store i32 %x, ptr addrspace(3) %l
  br label %done
far:
  store i32 %x, ptr addrspace(1) %p
  br label %done
done:
  ret void
}

; The second arm ends with an `if` of its own, whose lanes the outer mask does not bring back.
define i32 @arms_with_inner_ifs(ptr addrspace(1) %p, i32 %x, i32 %y) {
  %odd = trunc i32 %x to i1
  br i1 %odd, label %first, label %second
first:
  %large = icmp ugt i32 %y, 100
  br i1 %large, label %write, label %done
write:
  store i32 %y, ptr addrspace(1) %p
  br label %done
second:
  %zero = icmp ult i32 %y, 7
  br i1 %zero, label %clear, label %done
clear:
  store i32 0, ptr addrspace(1) %p
  br label %done
done:
  %r = add i32 %x, %y
  ret i32 %r
}

; Nothing reads the lanes that the inner `if` would save.
; FIRES: share-joins
; HAS gfx900: s_and_b64 exec, exec,
define void @nested(ptr addrspace(1) %p, i32 %x, i32 %y) {
  %outer = icmp ugt i32 %x, 3
  br i1 %outer, label %test, label %done
test:
  store volatile i32 %y, ptr addrspace(1) %p
  %inner = icmp ugt i32 %y, 4
  br i1 %inner, label %write, label %done
write:
  store i32 %x, ptr addrspace(1) %p
  br label %done
done:
  ret void
}

; FIRES: drop-short-skips
; LACKS: s_cbranch_execz
define i32 @short_body(i32 %x, i32 %y) {
entry:
  %large = icmp ugt i32 %x, 3
  br i1 %large, label %mix, label %done
mix:
  %mixed = xor i32 %x, %y
  br label %done
done:
  %r = phi i32 [ %x, %entry ], [ %mixed, %mix ]
  ret i32 %r
}

; HAS: s_cbranch_scc0
; LACKS: s_branch
define amdgpu_kernel void @exit_written_before_the_loop(ptr addrspace(1) %p, i32 %n) {
entry:
  br label %loop
done:
  ret void
loop:
  %i = phi i32 [ 1, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr addrspace(1) %p
  %next = shl i32 %i, 1
  %last = icmp ugt i32 %next, 200
  br i1 %last, label %done, label %loop
}

; Both blocks shift the same index into an offset.
; FIRES: machine-cse
define void @one_index_in_two_blocks(ptr addrspace(1) %p, ptr addrspace(1) %q, i64 %i, i32 %x) {
  %from = getelementptr i32, ptr addrspace(1) %p, i64 %i
  %v = load i32, ptr addrspace(1) %from
  %differs = icmp ne i32 %v, %x
  br i1 %differs, label %write, label %done
write:
  %to = getelementptr i32, ptr addrspace(1) %q, i64 %i
  store i32 %v, ptr addrspace(1) %to
  br label %done
done:
  ret void
}

; The reciprocal that the division needs is made by lowering, and is the same in every round.
; FIRES: machine-licm
define i32 @divided_in_a_loop(i32 %x, i32 %y) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %value = phi i32 [ %x, %entry ], [ %quotient, %loop ]
  %divisor = or i32 %y, 1
  %quotient = udiv i32 %value, %divisor
  %next = add i32 %i, 1
  %last = icmp eq i32 %next, 3
  br i1 %last, label %done, label %loop
done:
  ret i32 %quotient
}
