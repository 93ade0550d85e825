// gfx11 can name half a register, as v0.l or v0.h. Moving a half then needs no shift and no mask.

class HalfMove<dag inputs, string operands>
    : GCNInst<"VOP3", (outs VGPR_32:$vdst), inputs, "v_mov_b16", operands>;
// These write the high half and keep the low one.
class MoveToHigh<dag source, string text>
    : HalfMove<!con(source, (ins VGPR_32:$vdst_in)), "${vdst}.h, "#text> {
  let Constraints = "$vdst = $vdst_in";
}

let Predicates = [UseRealTrue16Insts] in {
  def V_MOV_B16_FROM_HIGH : HalfMove<(ins VGPR_32:$half), "${vdst}.l, ${half}.h">;
  def V_MOV_B16_TO_HIGH : MoveToHigh<(ins VGPR_32:$half), "${half}.l">;
  def V_MOV_B16_CLEAR_HIGH : MoveToHigh<(ins), "0">;

  // Ahead of the patterns that do the same with whole registers.
  let AddedComplexity = 30 in {
    def : Pat<(DivergentUnaryFrag<HighHalf> i32:$x), (V_MOV_B16_FROM_HIGH $x)>;
    def : Pat<(i32 (DivergentUnaryFrag<zext> i16:$x)), (V_MOV_B16_CLEAR_HIGH $x)>;
    def : Pat<(i1 (DivergentUnaryFrag<trunc> i16:$x)),
              (V_CMP_EQ_U16 (i16 (V_AND_B16 (i16 1), $x)), (i16 1))>;
    def : Pat<(v2i16 (VectorBuild i16:$lo, (i16 undef))), (COPY $lo)>;
    def : Pat<(v2i16 (VectorBuild i16:$lo, i16:$hi)), (V_MOV_B16_TO_HIGH $hi, $lo)>;

    def : Pat<(fcopysign f32:$x, f16:$s),
              (CopySign32 $x, (i32 (V_MOV_B16_TO_HIGH $s, (i32 (IMPLICIT_DEF)))))>;
    def : Pat<(fcopysign f64:$x, f16:$s),
              (VectorPair (Lo32 $x),
                          (CopySign32 (Hi32 $x), (i32 (V_MOV_B16_TO_HIGH $s, (i32 (IMPLICIT_DEF))))))>;
    def : Pat<(fcopysign f16:$x, f32:$s), (CopySign16 $x, (i32 (V_MOV_B16_FROM_HIGH $s)))>;
    def : Pat<(fcopysign f16:$x, f64:$s), (CopySign16 $x, (i32 (V_MOV_B16_FROM_HIGH (Hi32 $s))))>;
  }
}
