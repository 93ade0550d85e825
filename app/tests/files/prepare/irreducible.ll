; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900
; Cycles with several entries, which lanes enter at different places.

; FIRES: structurize
define i32 @duff(i32 %count) {
entry:
  %rounds = lshr i32 %count, 30
  %start = and i32 %count, 3
  switch i32 %start, label %first [ i32 1, label %third
                                    i32 2, label %second ]
first:
  %a = phi i32 [ 1, %entry ], [ %z, %third ]
  %left.a = phi i32 [ %rounds, %entry ], [ %left, %third ]
  %x = mul i32 %a, 3
  br label %second
second:
  %b = phi i32 [ 2, %entry ], [ %x, %first ]
  %left.b = phi i32 [ %rounds, %entry ], [ %left.a, %first ]
  %y = add i32 %b, 5
  br label %third
third:
  %c = phi i32 [ 4, %entry ], [ %y, %second ]
  %left.c = phi i32 [ %rounds, %entry ], [ %left.b, %second ]
  %z = xor i32 %c, 9
  %left = add i32 %left.c, -1
  %more = icmp sge i32 %left, 0
  br i1 %more, label %first, label %done
done:
  ret i32 %z
}

; Only the way in tells the constants apart.
define i32 @constants_by_entry(i1 %side, i32 inreg %n) {
entry:
  br i1 %side, label %right, label %left
left:
  %i = phi i32 [ 0, %entry ], [ %next, %right ]
  br label %right
right:
  %j = phi i32 [ 1, %entry ], [ %i, %left ]
  %tag = phi i32 [ 7, %entry ], [ 9, %left ]
  %next = add i32 %j, 2
  %limit = and i32 %n, 7
  %more = icmp ult i32 %next, %limit
  br i1 %more, label %left, label %done
done:
  %r = mul i32 %tag, %next
  ret i32 %r
}
