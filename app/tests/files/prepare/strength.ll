; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; Strength reduction of loops and of straight-line code, and motion across branches.

; FIRES: loop-simplify loop-reduce
; LACKS nvptx: mul.wide
define i32 @counts_down(ptr addrspace(1) %p, i32 %count) {
entry:
  %n = and i32 %count, 7
  %none = icmp eq i32 %n, 0
  br i1 %none, label %done, label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %wide = zext nneg i32 %i to i64
  %at = getelementptr inbounds i32, ptr addrspace(1) %p, i64 %wide
  %v = load i32, ptr addrspace(1) %at
  %more = add i32 %sum, %v
  %next = add nuw nsw i32 %i, 1
  %last = icmp eq i32 %next, %n
  br i1 %last, label %done, label %loop
done:
  %r = phi i32 [ 0, %entry ], [ %more, %loop ]
  ret i32 %r
}

; The inner start follows the outer counter, and so gets a counter of its own.
; FIRES: loop-reduce
define void @rows(ptr addrspace(1) %p, i32 %width) {
entry:
  %w = and i32 %width, 15
  br label %row
row:
  %y = phi i32 [ 0, %entry ], [ %y.next, %row.end ]
  %start = mul i32 %y, %w
  br label %column
column:
  %x = phi i32 [ 0, %row ], [ %x.next, %column ]
  %index = add i32 %start, %x
  %at = getelementptr i32, ptr addrspace(1) %p, i32 %index
  store i32 %y, ptr addrspace(1) %at
  %x.next = add i32 %x, 2
  %x.more = icmp ne i32 %x.next, 6
  br i1 %x.more, label %column, label %row.end
row.end:
  %y.next = add i32 %y, 1
  %y.more = icmp ult i32 %y.next, 3
  br i1 %y.more, label %row, label %done
done:
  ret void
}

; Without `nsw` the narrow counter wraps, so its extension is not linear.
define i64 @wrapping_counter(i16 %first) {
entry:
  %start = or i16 %first, 32760
  br label %loop
loop:
  %i = phi i16 [ %start, %entry ], [ %next, %loop ]
  %left = phi i32 [ 10, %entry ], [ %fewer, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %more, %loop ]
  %wide = sext i16 %i to i64
  %more = xor i64 %sum, %wide
  %next = add i16 %i, 1
  %fewer = add i32 %left, -1
  %again = icmp ne i32 %fewer, 0
  br i1 %again, label %loop, label %done
done:
  ret i64 %more
}

; FIRES: slsr
define i32 @next_row(i32 %y, i32 %width) {
  %here = mul i32 %y, %width
  %below = add i32 %y, 1
  %there = mul i32 %below, %width
  %r = xor i32 %here, %there
  ret i32 %r
}

; FIRES: slsr
define i32 @shared_part(i32 %a, i32 %b, i32 %c) {
  %known = add i32 %a, %c
  %inner = add i32 %a, %b
  %all = add i32 %inner, %c
  %r = xor i32 %known, %all
  ret i32 %r
}

; FIRES: slsr
define i32 @neighbour(ptr addrspace(1) %p, i8 %x, i8 %y) {
  %a = zext i8 %x to i32
  %b = zext i8 %y to i32
  %first = getelementptr i32, ptr addrspace(1) %p, i32 %a
  %u = load i32, ptr addrspace(1) %first
  %sum = add nsw i32 %a, %b
  %second = getelementptr i32, ptr addrspace(1) %p, i32 %sum
  %v = load i32, ptr addrspace(1) %second
  %r = add i32 %u, %v
  ret i32 %r
}

; FIRES nvptx: speculative-execution sink-compares
; FIRES amdgcn: sink
define i32 @across_a_branch(ptr addrspace(1) %p, i32 %x, i32 %y) {
entry:
  %positive = icmp sgt i32 %x, 0
  %early = xor i32 %x, %y
  br i1 %positive, label %then, label %done
then:
  %late = mul i32 %early, %y
  store i32 %late, ptr addrspace(1) %p
  br label %done
done:
  %r = select i1 %positive, i32 %x, i32 %y
  ret i32 %r
}

; FIRES amdgcn: licm
define i32 @invariant(i32 %x, i32 %y) {
entry:
  br label %loop
loop:
  %v = phi i32 [ 255, %entry ], [ %half, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %fixed = xor i32 %x, %y
  %masked = and i32 %v, %fixed
  %more = add i32 %sum, %masked
  %half = lshr i32 %v, 1
  %again = icmp ne i32 %half, 0
  br i1 %again, label %loop, label %done
done:
  ret i32 %more
}

; FIRES: place-extensions
; HAS nvptx: ld.global.s8
; FIRES nvptx: extend-load-and-compares
define void @extended_later(ptr addrspace(1) %p, ptr addrspace(1) %out) {
entry:
  %byte = load i8, ptr addrspace(1) %p
  %escape = icmp eq i8 %byte, -128
  br i1 %escape, label %other, label %plain
plain:
  %wide = sext i8 %byte to i32
  store i32 %wide, ptr addrspace(1) %out
  ret void
other:
  ret void
}

; FIRES: nary-reassociate
define i32 @shared_factor(i32 %a, i32 %b, i32 %c) {
  %known = mul i32 %a, %c
  %inner = mul i32 %a, %b
  %all = mul i32 %inner, %c
  %r = xor i32 %known, %all
  ret i32 %r
}

; Without `nsw` the second index may wrap, and then its element is not %n past the first.
; HAS nvptx: add.s32
define void @wrapping_index(ptr addrspace(1) %p, i32 %x) {
  %low = and i32 %x, 1
  %i = or i32 %low, 2147483646
  %n = shl nuw i32 2, %low
  %from = getelementptr i8, ptr addrspace(1) %p, i64 -2147483640
  %first = getelementptr i8, ptr addrspace(1) %from, i32 %i
  %second.index = add i32 %i, %n
  %second = getelementptr i8, ptr addrspace(1) %from, i32 %second.index
  %a = ptrtoint ptr addrspace(1) %first to i64
  %b = ptrtoint ptr addrspace(1) %second to i64
  %apart = sub i64 %b, %a
  store i64 %apart, ptr addrspace(1) %p
  ret void
}

; The first product may be poison where nobody uses it, so the second must not rest on its `nsw`.
; FIRES: slsr
define i32 @unused_promise(i32 %y, i32 %width, i1 %wanted) {
  %here = mul nsw i32 %y, %width
  %below = add i32 %y, 1
  %there = mul i32 %below, %width
  %r = select i1 %wanted, i32 %here, i32 %there
  ret i32 %r
}

; What is read after the loop comes from the stepped counter, so one counter does.
; FIRES: loop-reduce
define i32 @count_afterwards(ptr addrspace(1) %p, i32 %count) {
entry:
  %half = and i32 %count, 6
  %n = add i32 %half, 2
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %twin = phi i32 [ 0, %entry ], [ %twin.next, %loop ]
  %at = getelementptr i32, ptr addrspace(1) %p, i32 %i
  store i32 %count, ptr addrspace(1) %at
  %next = add nuw nsw i32 %i, 2
  %twin.next = add i32 %twin, 2
  %last = icmp eq i32 %twin.next, %n
  br i1 %last, label %done, label %loop
done:
  %r = add i32 %next, %count
  ret i32 %r
}

; FIRES: split-offsets
; HAS nvptx: +8]
define i32 @offset_in_base(ptr addrspace(1) %p, i8 %x) {
  %base = getelementptr i8, ptr addrspace(1) %p, i64 8
  %i = zext i8 %x to i64
  %at = getelementptr i32, ptr addrspace(1) %base, i64 %i
  %v = load i32, ptr addrspace(1) %at
  ret i32 %v
}
