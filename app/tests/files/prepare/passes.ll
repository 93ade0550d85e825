; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
; One function for each IR-level pass, and for what each must leave alone.

%mixed = type { i8, i32, [2 x i16], double }
@shared = internal addrspace(3) global [64 x i32] undef, align 4

; LACKS: .local
define i32 @counts_in_a_slot(i32 %n) {
  %sum = alloca i32
  %address = alloca ptr
  store ptr %sum, ptr %address
  store i32 0, ptr %sum
  %rounds = and i32 %n, 7
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %join ]
  %odd = trunc i32 %i to i1
  br i1 %odd, label %add, label %join
add:
  %p = load ptr, ptr %address
  %old = load i32, ptr %p
  %new = add i32 %old, %n
  store i32 %new, ptr %sum
  br label %join
join:
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, %rounds
  br i1 %more, label %loop, label %done
done:
  %result = load i32, ptr %sum
  ret i32 %result
}

; LACKS: .local
define i64 @overlapping_slots(i64 %x, i8 %byte, float %f) {
  %a = alloca [2 x i64]
  store i64 %x, ptr %a
  %third = getelementptr i8, ptr %a, i64 2
  store i8 %byte, ptr %third
  %second = getelementptr i64, ptr %a, i64 1
  store <2 x i32> <i32 1, i32 2>, ptr %second
  store float %f, ptr %second
  %low = load i64, ptr %a
  %high = load i64, ptr %second
  %middle = load i16, ptr %third
  %wide = zext i16 %middle to i64
  %mixed = xor i64 %low, %high
  %result = add i64 %mixed, %wide
  ret i64 %result
}

; LACKS: .local
define i32 @copied_struct(i32 %x, i8 %fill) {
  %a = alloca %mixed
  %b = alloca %mixed
  call void @llvm.memset.p0.i64(ptr %a, i8 %fill, i64 24, i1 false)
  %field = getelementptr %mixed, ptr %a, i32 0, i32 1
  store i32 %x, ptr %field
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 24, i1 false)
  %whole = load %mixed, ptr %b
  %first = extractvalue %mixed %whole, 1
  %second = extractvalue %mixed %whole, 2, 1
  %wide = zext i16 %second to i32
  %result = sub i32 %first, %wide
  ret i32 %result
}

; HAS: st.local
define i32 @indexed_slot(i32 %x, i32 %i) {
  %a = alloca [4 x i32], align 16
  store <4 x i32> <i32 1, i32 2, i32 3, i32 4>, ptr %a
  store i32 %x, ptr %a
  %index = and i32 %i, 3
  %p = getelementptr i32, ptr %a, i32 %index
  %result = load i32, ptr %p
  ret i32 %result
}

; HAS: st.shared
; HAS: ld.global
define ptx_kernel void @spaces_through_a_loop(ptr %data) {
entry:
  %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %first = icmp eq i32 %tid, 0
  br i1 %first, label %loop, label %done
loop:
  %to = phi ptr [ addrspacecast (ptr addrspace(3) @shared to ptr), %entry ], [ %next, %loop ]
  %old = load i32, ptr %data
  store i32 %old, ptr %to
  %next = getelementptr i32, ptr %to, i64 1
  %end = icmp eq ptr %next, getelementptr (i32, ptr addrspacecast (ptr addrspace(3) @shared to ptr), i64 4)
  br i1 %end, label %copy, label %loop
copy:
  %last = load i32, ptr %to
  %sum = add i32 %last, 1
  store i32 %sum, ptr %data
  br label %done
done:
  ret void
}

; HAS: ld.global.v2
; HAS: st.global.v2
define void @neighbours(ptr addrspace(1) %p) {
  %second = getelementptr float, ptr addrspace(1) %p, i64 1
  %b = load float, ptr addrspace(1) %second, align 4
  %a = load i32, ptr addrspace(1) %p, align 8
  %sum = add i32 %a, 1
  store float %b, ptr addrspace(1) %p, align 8
  store i32 %sum, ptr addrspace(1) %second, align 4
  ret void
}

; HAS: ld.global.v4
define i32 @three_of_four(ptr addrspace(1) %p) {
  %p1 = getelementptr i32, ptr addrspace(1) %p, i64 1
  %p2 = getelementptr i32, ptr addrspace(1) %p, i64 2
  %a = load i32, ptr addrspace(1) %p, align 16
  %b = load i32, ptr addrspace(1) %p1
  %c = load i32, ptr addrspace(1) %p2
  %ab = sub i32 %a, %b
  %result = xor i32 %ab, %c
  ret i32 %result
}

; A load and a store of the same address must not pass each other.
define i32 @crossing_accesses(ptr addrspace(1) %p, i32 %x, i32 %i) {
  %index = and i32 %i, 2
  %q = getelementptr i32, ptr addrspace(1) %p, i32 %index
  %p1 = getelementptr i32, ptr addrspace(1) %p, i64 1
  %q1 = getelementptr i32, ptr addrspace(1) %q, i64 1
  %a = load i32, ptr addrspace(1) %q, align 8
  store i32 %x, ptr addrspace(1) %p1, align 4
  %b = load i32, ptr addrspace(1) %q1, align 4
  store i32 %i, ptr addrspace(1) %p, align 8
  %c = load i32, ptr addrspace(1) %q, align 8
  %ab = sub i32 %a, %b
  %result = xor i32 %ab, %c
  ret i32 %result
}

; HAS: +20]
define i32 @constant_in_index(ptr addrspace(1) %p, i32 %i) {
  %small = and i32 %i, 15
  %index = add nsw i32 %small, 5
  %a = getelementptr i32, ptr addrspace(1) %p, i32 %index
  %result = load i32, ptr addrspace(1) %a
  ret i32 %result
}

; The index wraps, so its constant cannot become an offset.
define i8 @wrapping_index(ptr addrspace(1) %p, i8 %i) {
  %high = or i8 %i, -16
  %index = add i8 %high, 20
  %wide = zext i8 %index to i64
  %a = getelementptr i8, ptr addrspace(1) %p, i64 %wide
  %result = load i8, ptr addrspace(1) %a
  ret i8 %result
}

define i32 @strided_sum(ptr addrspace(1) %p, i64 %n) {
entry:
  %stride = and i64 %n, 3
  br label %loop
loop:
  %i = phi i32 [ 5, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
  %wide = sext i32 %i to i64
  %scaled = mul i64 %stride, %wide
  %index = sub i64 20, %scaled
  %a = getelementptr { i16, i32 }, ptr addrspace(1) %p, i64 %index, i32 1
  %value = load i32, ptr addrspace(1) %a
  %total = add i32 %sum, %value
  %next = add nsw i32 %i, -1
  %more = icmp sgt i32 %next, 0
  br i1 %more, label %loop, label %done
done:
  ret i32 %total
}

define i32 @many_cases(i8 %x, i32 %y) {
entry:
  %small = ashr i8 %x, 4
  switch i8 %small, label %other [ i8 -8, label %done  i8 -1, label %double  i8 0, label %double
                                   i8 1, label %done  i8 2, label %other  i8 3, label %double
                                   i8 4, label %done  i8 7, label %done ]
double:
  %twice = shl i32 %y, 1
  br label %done
other:
  br label %done
done:
  %result = phi i32 [ %y, %entry ], [ %y, %entry ], [ %y, %entry ], [ %y, %entry ], [ %twice, %double ], [ 9, %other ]
  ret i32 %result
}

define i128 @wide_division(i128 %x, i128 %y) {
  %quotient = sdiv i128 %x, %y
  %remainder = urem i128 %x, %y
  %result = xor i128 %quotient, %remainder
  ret i128 %result
}

; HAS: div.u32
define i64 @bypassed_division(i64 %x, i64 %y) {
  %quotient = sdiv i64 %x, %y
  %remainder = srem i64 %x, %y
  %result = xor i64 %quotient, %remainder
  ret i64 %result
}

; HAS: .cas.b32
define i8 @narrow_atomics(ptr addrspace(1) %p, i8 %x) {
  %byte = getelementptr i8, ptr addrspace(1) %p, i64 3
  %a = atomicrmw umax ptr addrspace(1) %byte, i8 %x monotonic
  %b = atomicrmw and ptr addrspace(1) %byte, i8 -3 monotonic
  %pair = cmpxchg ptr addrspace(1) %byte, i8 %x, i8 %a monotonic monotonic
  %c = extractvalue { i8, i1 } %pair, 0
  %swapped = extractvalue { i8, i1 } %pair, 1
  %result = select i1 %swapped, i8 %b, i8 %c
  ret i8 %result
}

define void @long_copies(ptr addrspace(1) %p, i8 %n) {
  %length = and i8 %n, 31
  %wide = zext i8 %length to i32
  %near = getelementptr i8, ptr addrspace(1) %p, i64 8
  %far = getelementptr i8, ptr addrspace(1) %p, i64 64
  call void @llvm.memmove.p1.p1.i32(ptr addrspace(1) %near, ptr addrspace(1) %p, i32 %wide, i1 false)
  call void @llvm.memcpy.p1.p1.i32(ptr addrspace(1) align 4 %far, ptr addrspace(1) align 4 %p, i32 %wide, i1 false)
  call void @llvm.memmove.p1.p1.i32(ptr addrspace(1) %p, ptr addrspace(1) %near, i32 %wide, i1 false)
  call void @llvm.memset.p1.i8(ptr addrspace(1) align 8 %near, i8 %n, i8 %length, i1 false)
  call void @llvm.memmove.p1.p1.i32(ptr addrspace(1) align 8 %near, ptr addrspace(1) align 8 %p, i32 23, i1 false)
  ret void
}

define { i16, <3 x i8> } @values_across_blocks(i16 %x, <3 x i8> %v, i96 %wide) {
entry:
  %pair = call { i16, i1 } @llvm.smul.with.overflow.i16(i16 %x, i16 300)
  %overflows = extractvalue { i16, i1 } %pair, 1
  %first = insertvalue { i16, <3 x i8> } { i16 7, <3 x i8> zeroinitializer }, <3 x i8> %v, 1
  br i1 %overflows, label %join, label %exact
exact:
  %high = lshr i96 %wide, 85
  %bits = trunc i96 %high to i16
  %product = extractvalue { i16, i1 } %pair, 0
  %sum = add i16 %product, %bits
  %second = insertvalue { i16, <3 x i8> } { i16 0, <3 x i8> <i8 1, i8 2, i8 3> }, i16 %sum, 0
  br label %join
join:
  %result = phi { i16, <3 x i8> } [ %first, %entry ], [ %second, %exact ]
  ret { i16, <3 x i8> } %result
}

define float @reductions(<8 x i16> %v, <3 x float> %f) {
  %largest = call i16 @llvm.vector.reduce.smax.v8i16(<8 x i16> %v)
  %start = sitofp i16 %largest to float
  %sum = call float @llvm.vector.reduce.fadd.v3f32(float %start, <3 x float> %f)
  ret float %sum
}
