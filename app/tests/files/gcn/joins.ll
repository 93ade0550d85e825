; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900

; A few joins that merge values each keep their mask.
; LACKS: s_and_b64 exec, exec,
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

; FIRES: share-joins
; HAS: s_and_b64 exec, exec,
define i32 @first_of_many(ptr addrspace(1) %p, i32 %x) {
test0:
  %v0 = load volatile i32, ptr addrspace(1) %p
  %is0 = icmp eq i32 %v0, %x
  br i1 %is0, label %out, label %test1
test1:
  %v1 = load volatile i32, ptr addrspace(1) %p
  %is1 = icmp eq i32 %v1, %x
  br i1 %is1, label %out, label %test2
test2:
  %v2 = load volatile i32, ptr addrspace(1) %p
  %is2 = icmp eq i32 %v2, %x
  br i1 %is2, label %out, label %test3
test3:
  %v3 = load volatile i32, ptr addrspace(1) %p
  %is3 = icmp eq i32 %v3, %x
  br i1 %is3, label %out, label %test4
test4:
  %v4 = load volatile i32, ptr addrspace(1) %p
  %is4 = icmp eq i32 %v4, %x
  br i1 %is4, label %out, label %test5
test5:
  %v5 = load volatile i32, ptr addrspace(1) %p
  %is5 = icmp eq i32 %v5, %x
  br i1 %is5, label %out, label %test6
test6:
  %v6 = load volatile i32, ptr addrspace(1) %p
  %is6 = icmp eq i32 %v6, %x
  br i1 %is6, label %out, label %test7
test7:
  %v7 = load volatile i32, ptr addrspace(1) %p
  %is7 = icmp eq i32 %v7, %x
  br i1 %is7, label %out, label %test8
test8:
  %v8 = load volatile i32, ptr addrspace(1) %p
  %is8 = icmp eq i32 %v8, %x
  br i1 %is8, label %out, label %test9
test9:
  %v9 = load volatile i32, ptr addrspace(1) %p
  %is9 = icmp eq i32 %v9, %x
  br i1 %is9, label %out, label %test10
test10:
  %v10 = load volatile i32, ptr addrspace(1) %p
  %is10 = icmp eq i32 %v10, %x
  br i1 %is10, label %out, label %test11
test11:
  br label %out
out:
  %found = phi i32 [ 0, %test0 ], [ 1, %test1 ], [ 2, %test2 ], [ 3, %test3 ], [ 4, %test4 ], [ 5, %test5 ], [ 6, %test6 ], [ 7, %test7 ], [ 8, %test8 ], [ 9, %test9 ], [ 10, %test10 ], [ -1, %test11 ]
  ret i32 %found
}
