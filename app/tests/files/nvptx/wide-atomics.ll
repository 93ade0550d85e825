; RUN: llc -mtriple=nvptx64 -mcpu=sm_90 -mattr=+ptx84

; HAS: atom.acquire.gpu.global.exch.b128
define i128 @exchange(ptr addrspace(1) %p, i128 %x) {
  %old = atomicrmw xchg ptr addrspace(1) %p, i128 %x syncscope("device") acquire, align 16
  ret i128 %old
}

; HAS: atom.release.sys.cas.b128
define i1 @compare(ptr %p, i128 %x) {
  %r = cmpxchg ptr %p, i128 0, i128 %x release monotonic, align 16
  %ok = extractvalue { i128, i1 } %r, 1
  ret i1 %ok
}

; HAS: addc
; HAS: cas.b128
define void @count(ptr addrspace(1) %p, i128 %x) {
  %old = atomicrmw add ptr addrspace(1) %p, i128 %x monotonic, align 16
  ret void
}
