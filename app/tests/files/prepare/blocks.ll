; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; Passes that change the shape of a function.

define internal i32 @next(i32 %x) alwaysinline {
  %r = add i32 %x, 1
  ret i32 %r
}

define internal i32 @first(i32 %count, ...) {
  ret i32 %count
}

; FIRES: remove-unreachable
; LACKS: mul
define i32 @remove_unreachable(i32 %x) {
  ret i32 %x
orphan:
  %y = mul i32 %x, %x
  ret i32 %y
}

; FIRES: merge-blocks
; HAS sm_80: mad.lo.s32
define i32 @merge_blocks(i32 %x, i32 %y) {
  %p = mul i32 %x, %y
  br label %rest
rest:
  %r = add i32 %p, %x
  ret i32 %r
}

; FIRES: sink-addresses
; HAS sm_80: +20]
; HAS gfx900: offset:20
define i32 @sink_addresses(ptr addrspace(1) %p, i32 %x) {
  %at = getelementptr i32, ptr addrspace(1) %p, i64 5
  %c = icmp sgt i32 %x, 0
  br i1 %c, label %read, label %done
read:
  %v = load i32, ptr addrspace(1) %at
  br label %done
done:
  %r = phi i32 [ %v, %read ], [ 0, %0 ]
  ret i32 %r
}

; FIRES: lower-switches
define i32 @lower_switches(i32 %x) {
  %n = and i32 %x, 7
  switch i32 %n, label %done [ i32 1, label %one i32 2, label %two i32 5, label %one ]
one:
  br label %done
two:
  br label %done
done:
  %r = phi i32 [ 10, %one ], [ 20, %two ], [ 30, %0 ]
  ret i32 %r
}

; FIRES gfx900: always-inline
; LACKS gfx900: s_swappc
define i32 @always_inline(i32 %x) {
  %r = call i32 @next(i32 %x)
  ret i32 %r
}

; FIRES: expand-variadics
define i32 @expand_variadics(i32 %x) {
  %r = call i32 (i32, ...) @first(i32 %x, double 1.0, i32 %x)
  ret i32 %r
}
