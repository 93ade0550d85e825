; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
; NVPTX's IR passes and machine passes.

@count = internal global i32 3, align 4
@arch = private addrspace(1) constant [12 x i8] c"__CUDA_ARCH\00"
declare i32 @__nvvm_reflect(ptr)

; FIRES: auto-upgrade
; HAS: popc.b32
define i32 @auto_upgrade(i32 %x) {
  %r = call i32 @llvm.nvvm.popc.i(i32 %x)
  ret i32 %r
}

; FIRES: nvvm-reflect
; HAS: 800
define i32 @nvvm_reflect() {
  %r = call i32 @__nvvm_reflect(ptr addrspacecast (ptr addrspace(1) @arch to ptr))
  ret i32 %r
}

; FIRES: generic-to-nvvm
; HAS: ld.global
define i32 @generic_to_nvvm() {
  %r = load i32, ptr @count
  ret i32 %r
}

; FIRES: fence-around-loop
; HAS: fence.
define i8 @fence_around_loop(ptr addrspace(1) %p, i8 %old, i8 %new) {
  %pair = cmpxchg ptr addrspace(1) %p, i8 %old, i8 %new acq_rel acquire
  %r = extractvalue { i8, i1 } %pair, 0
  ret i8 %r
}

; FIRES: nvptx-lower-unreachable
; HAS: exit;
define i32 @nvptx_lower_unreachable(i32 %x) {
  %c = icmp eq i32 %x, 12345
  br i1 %c, label %never, label %done
never:
  unreachable
done:
  ret i32 %x
}

; FIRES: two-address
define i32 @two_address(i32 %x) {
  %n = call i32 asm "add.s32 $0, $0, 1;", "=r,0"(i32 %x)
  %r = xor i32 %n, %x
  ret i32 %r
}
