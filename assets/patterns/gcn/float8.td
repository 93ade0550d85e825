// Floats of one byte: fp8 has four bits of exponent, and bf8 five. A register holds four, and the
// last argument of each intrinsic picks the byte or the pair.

def ByteToBits : SDNodeXForm<timm, [{
  return CurDAG->getTargetConstant((N->getZExtValue() & 3) * 8, SDLoc(N), MVT::i32);
}]>;

foreach kind = ["fp8", "bf8"] in {
  def "int_amdgcn_cvt_f32_"#kind : PureIntrinsic<F32, [I32, I32], [ImmArg<ArgIndex<1>>]>;
  def "int_amdgcn_cvt_pk_f32_"#kind : PureIntrinsic<llvm_v2f32_ty, [I32, I1], [ImmArg<ArgIndex<1>>]>;
  def "int_amdgcn_cvt_pk_"#kind#"_f32" : PureIntrinsic<I32, [F32, F32, I32, I1], [ImmArg<ArgIndex<3>>]>;
  defvar K = !toupper(kind);

  let Predicates = [HasFP8ConversionInsts] in {
    def "V_CVT_F32_"#K : GCNInst<"VOP1", (outs VGPR_32:$vdst), (ins VGPR_32:$src0),
                                 "v_cvt_f32_"#kind, "$vdst, $src0">, Special<"WidenFloat8">;
    defvar one = !cast<Intrinsic>("int_amdgcn_cvt_f32_"#kind);
    defvar widenOne = !cast<Instruction>("V_CVT_F32_"#K);
    def : Pat<(one i32:$x, 0), (widenOne $x)>;
    def : Pat<(one i32:$x, timm:$byte), (widenOne (i32 (V_LSHRREV_B32 (ByteToBits $byte), $x)))>;

    def "V_CVT_PK_F32_"#K : GCNInst<"VOP1", (outs VReg_64:$vdst), (ins VGPR_32:$src0),
                                    "v_cvt_pk_f32_"#kind, "$vdst, $src0">;
    defvar two = !cast<Intrinsic>("int_amdgcn_cvt_pk_f32_"#kind);
    defvar widenTwo = !cast<Instruction>("V_CVT_PK_F32_"#K);
    def : Pat<(two i32:$x, 0), (widenTwo $x)>;
    def : Pat<(two i32:$x, -1), (widenTwo (i32 (V_LSHRREV_B32 (i32 16), $x)))>;

    // It writes one half of the register and keeps the other.
    def "V_CVT_PK_"#K#"_F32" : GCNInst<"VOP3", (outs VGPR_32:$vdst),
      (ins VSrc_f32:$src0, VSrc_f32:$src1, VGPR_32:$vdst_in, i1imm:$high), "v_cvt_pk_"#kind#"_f32",
      "$vdst, $src0, $src1 op_sel:[0,0,$high]"> {
      let Constraints = "$vdst = $vdst_in";
    }
    def : Pat<(!cast<Intrinsic>("int_amdgcn_cvt_pk_"#kind#"_f32") f32:$a, f32:$b, i32:$old, timm:$high),
              (!cast<Instruction>("V_CVT_PK_"#K#"_F32") $a, $b, $old, $high)>;
  }
}
