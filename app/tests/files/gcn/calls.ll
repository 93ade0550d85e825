; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100

define internal i32 @twice(i32 %x) noinline {
  %r = add i32 %x, %x
  ret i32 %r
}

; LACKS: s_swappc_b64
; HAS: s_setpc_b64 s[40:41]
define i32 @jumps(i32 %x) {
  %y = xor i32 %x, 9
  %r = tail call i32 @twice(i32 %y)
  ret i32 %r
}

; HAS: s_setpc_b64 s[40:41]
define i32 @calls_then_jumps(i32 %x) {
  %y = call i32 @twice(i32 %x)
  %z = sub i32 %y, %x
  %r = musttail call i32 @twice(i32 %z)
  ret i32 %r
}

; HAS: s_swappc_b64
define i32 @comes_back(i32 %x) {
  %y = tail call i32 @twice(i32 %x)
  %r = add i32 %y, 1
  ret i32 %r
}

; HAS: s4, v0
define amdgpu_gfx i32 @graphics(i32 inreg %u, i32 %v) noinline {
  %r = xor i32 %u, %v
  ret i32 %r
}

; A graphics callee may overwrite s34, which this function's caller relies on.
; HAS: s34
define i32 @calls_graphics(i32 %v) {
  %r = call amdgpu_gfx i32 @graphics(i32 inreg 5, i32 %v)
  ret i32 %r
}

; A result in memory has the data layout, in which the last byte is at 129.
; HAS: offset:129
define internal { [32 x i32], i8, i8 } @large(i8 %x) noinline {
  %r = insertvalue { [32 x i32], i8, i8 } poison, i8 %x, 2
  ret { [32 x i32], i8, i8 } %r
}

define i8 @reads_large(i8 %x) {
  %r = call { [32 x i32], i8, i8 } @large(i8 %x)
  %last = extractvalue { [32 x i32], i8, i8 } %r, 2
  ret i8 %last
}

; FIRES: share-alloca-sizes reduce-lane-by-lane move-stack-pointer
define i32 @variable_array(i32 %n) {
  %small = and i32 %n, 7
  %count = add i32 %small, 1
  %array = alloca i32, i32 %count, addrspace(5)
  %last = getelementptr i32, ptr addrspace(5) %array, i32 %small
  store volatile i32 %n, ptr addrspace(5) %last
  %doubled = call i32 @twice(i32 %n)
  %kept = load volatile i32, ptr addrspace(5) %last
  %r = add i32 %kept, %doubled
  ret i32 %r
}

; HAS: 0xffffff80
define i32 @over_aligned(i32 %x) {
  %slot = alloca i32, align 128, addrspace(5)
  store volatile i32 %x, ptr addrspace(5) %slot
  %r = load volatile i32, ptr addrspace(5) %slot
  ret i32 %r
}
