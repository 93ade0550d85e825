; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900

; The offsets do not fit in eight bits, but their distance does.
; HAS: 0x1000
; HAS: offset0:1 offset1:9
define i32 @far_from_the_base(ptr addrspace(3) %p) {
  %first = getelementptr inbounds nuw i32, ptr addrspace(3) %p, i32 1025
  %second = getelementptr inbounds nuw i32, ptr addrspace(3) %p, i32 1033
  %x = load i32, ptr addrspace(3) %first
  %y = load i32, ptr addrspace(3) %second
  %r = add i32 %x, %y
  ret i32 %r
}

; HAS: ds_read2_b32
define i32 @past_a_store_elsewhere(ptr addrspace(3) %p) {
  %between = getelementptr inbounds nuw i32, ptr addrspace(3) %p, i32 3
  %second = getelementptr inbounds nuw i32, ptr addrspace(3) %p, i32 8
  %x = load i32, ptr addrspace(3) %p
  store i32 %x, ptr addrspace(3) %between
  %y = load i32, ptr addrspace(3) %second
  ret i32 %y
}

; LACKS: ds_read2_b32
define i32 @not_past_a_store_into_the_second(ptr addrspace(3) %p, i8 %byte) {
  %inside = getelementptr inbounds nuw i8, ptr addrspace(3) %p, i32 34
  %second = getelementptr inbounds nuw i32, ptr addrspace(3) %p, i32 8
  %x = load i32, ptr addrspace(3) %p
  store i8 %byte, ptr addrspace(3) %inside
  %y = load i32, ptr addrspace(3) %second
  %r = add i32 %x, %y
  ret i32 %r
}
