; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
; RUN: llc -mtriple=nvptx64 -mcpu=sm_50
; brx.idx came with PTX 6.0.

; HAS sm_80: brx.idx
; LACKS sm_50: brx.idx
define i32 @dense(i8 %x, i32 %y) {
entry:
  %k = ashr i8 %x, 4
  switch i8 %k, label %done [ i8 -2, label %a  i8 -1, label %b  i8 1, label %c  i8 2, label %done  i8 3, label %a ]
a:
  %p = mul i32 %y, 3
  br label %done
b:
  %q = xor i32 %y, 5
  br label %done
c:
  br label %done
done:
  %r = phi i32 [ 0, %entry ], [ 0, %entry ], [ %p, %a ], [ %q, %b ], [ 7, %c ]
  ret i32 %r
}
