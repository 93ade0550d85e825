; Summing across a row of lanes with DPP
; RUN: llc -mtriple=amdgcn -mcpu=gfx90a
; RUN: llc -mtriple=amdgcn -mcpu=gfx1100
;
; Each move reads the register of a lane 1, 2,
; 4 and 8 places below. On gfx90a it must not
; follow the add too closely: step through the
; passes in Output to see `hazards` put s_nop
; between them. gfx1100 checks that itself.

define i32 @row_sum(i32 %x) {
  %a = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %x, i32 273, i32 15, i32 15, i1 true)
  %two = add i32 %x, %a
  %b = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %two, i32 274, i32 15, i32 15, i1 true)
  %four = add i32 %two, %b
  %c = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %four, i32 276, i32 15, i32 15, i1 true)
  %eight = add i32 %four, %c
  %d = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %eight, i32 280, i32 15, i32 15, i1 true)
  %sixteen = add i32 %eight, %d
  ret i32 %sixteen
}

; A double takes one move for each word.
define double @swap_neighbours(double %x) {
  %r = call double @llvm.amdgcn.update.dpp.f64(double %x, double %x, i32 177, i32 15, i32 15, i1 false)
  ret double %r
}
