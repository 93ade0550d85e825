; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900

; FIRES: share-joins
define i32 @first_match(ptr addrspace(1) %p, i32 %x) {
entry:
  %a = load i32, ptr addrspace(1) %p
  %is.a = icmp eq i32 %a, %x
  br i1 %is.a, label %out, label %second
second:
  %p1 = getelementptr i32, ptr addrspace(1) %p, i32 1
  %b = load i32, ptr addrspace(1) %p1
  %is.b = icmp slt i32 %b, %x
  br i1 %is.b, label %out, label %third
third:
  %p2 = getelementptr i32, ptr addrspace(1) %p, i32 2
  %c = load i32, ptr addrspace(1) %p2
  br label %out
out:
  %found = phi i32 [ 0, %entry ], [ %b, %second ], [ %c, %third ]
  ret i32 %found
}
