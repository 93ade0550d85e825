; Four kinds of memory
; RUN: llc -mtriple=r600 -mcpu=redwood
; RUN: llc -mtriple=r600 -mcpu=cayman
;
; Arguments are read from the constant cache as
; KC0[n], with no load at all. Global memory is
; written in words, so @brighten stores its byte
; with MSKOR: a value and a mask, both shifted
; into place. @swap_pairs goes through local
; memory, whose results come out of the queue
; OQAP. The array of @look_up lives in
; registers, and MOVA_INT chooses among them.

@tile = internal addrspace(3) global [1024 x i32] poison

define amdgpu_kernel void @brighten(ptr addrspace(1) %pixels) {
  %thread = call i32 @llvm.r600.read.tidig.x()
  %address = getelementptr i8, ptr addrspace(1) %pixels, i32 %thread
  %pixel = load i8, ptr addrspace(1) %address
  %brighter = or i8 %pixel, 64
  store i8 %brighter, ptr addrspace(1) %address
  ret void
}

define amdgpu_kernel void @swap_pairs(ptr addrspace(1) %data) {
  %thread = call i32 @llvm.r600.read.tidig.x()
  %address = getelementptr i32, ptr addrspace(1) %data, i32 %thread
  %mine = load i32, ptr addrspace(1) %address
  %my_slot = getelementptr i32, ptr addrspace(3) @tile, i32 %thread
  store i32 %mine, ptr addrspace(3) %my_slot
  call void @llvm.r600.group.barrier()
  %partner = xor i32 %thread, 1
  %their_slot = getelementptr i32, ptr addrspace(3) @tile, i32 %partner
  %theirs = load i32, ptr addrspace(3) %their_slot
  store i32 %theirs, ptr addrspace(1) %address
  ret void
}

define amdgpu_kernel void @look_up(ptr addrspace(1) %out, <4 x i32> %entries, i32 %key) {
  %table = alloca [4 x i32], align 16, addrspace(5)
  store <4 x i32> %entries, ptr addrspace(5) %table
  %index = and i32 %key, 3
  %slot = getelementptr i32, ptr addrspace(5) %table, i32 %index
  %entry = load volatile i32, ptr addrspace(5) %slot
  store i32 %entry, ptr addrspace(1) %out
  ret void
}

declare i32 @llvm.r600.read.tidig.x()
declare void @llvm.r600.group.barrier()
