; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; What no target can honour is an error, and is not skipped.

@own = thread_local addrspace(1) global i32 0
declare void @other()

; ERROR: `@own` is `thread_local`
define i32 @per_thread() {
  %v = load i32, ptr addrspace(1) @own
  ret i32 %v
}

; ERROR: `prologue` puts raw bytes
define void @with_prologue() prologue i32 0 {
  ret void
}

; ERROR: the operand bundle "deopt"
define void @with_bundle() {
  call void @other() [ "deopt"() ]
  ret void
}

; ERROR: no GPU's calling convention has `swifterror`
define void @with_error(ptr swifterror %e) {
  ret void
}
