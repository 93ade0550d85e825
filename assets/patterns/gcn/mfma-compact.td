// Matrix products whose factors take less room than they stand for: sparse ones, and those of small
// floats with a scale.

//--- Half of A's elements are zeros and left out. An index says where the others belong.

multiclass SMFMAC<string name, ValueType d, ValueType a, ValueType b, int passes, Predicate available> {
  defvar intrinsic = "int_amdgcn_smfmac_"#name;
  def NAME#intrinsic
      : CrossLaneIntrinsic<LLVMType<d>, [LLVMType<a>, LLVMType<b>, LLVMType<d>, I32, I32, I32], [4, 5]>;
  def : SourceOfDivergence<!cast<Intrinsic>(intrinsic)>;

  let Predicates = [available] in {
    defvar inst = !toupper("v_smfmac_"#name);
    let Passes = passes, isConvergent = true, Constraints = "$vdst = $src2" in
    def NAME#inst : GCNInst<"MAI", (outs VRegFor<d>.ret:$vdst),
      (ins VRegFor<a>.ret:$src0, VRegFor<b>.ret:$src1, VRegFor<d>.ret:$src2, VGPR_32:$src3,
           NamedInt:$cbsz, NamedInt:$abid),
      "v_smfmac_"#name, "$vdst, $src0, $src1, $src3$cbsz$abid">;
    def : Pat<(!cast<Intrinsic>(intrinsic) a:$a, b:$b, d:$c, i32:$index, timm:$cbsz, timm:$abid),
              (!cast<Instruction>(inst) $a, $b, $c, $index, $cbsz, $abid)>;
  }
}

// In both shapes. `depth` is that of the 16x16 one.
multiclass SparseShapes<string kind, int depth, ValueType a, ValueType b, Predicate available> {
  defvar sum = !if(!eq(kind, "i8"), i32, f32);
  defm "" : SMFMAC<""#sum#"_16x16x"#depth#"_"#kind, VectorOf<4, sum>.ret, a, b, 4, available>;
  defm "" : SMFMAC<""#sum#"_32x32x"#!div(depth, 2)#"_"#kind, VectorOf<16, sum>.ret, a, b, 8, available>;
}
defm "" : SparseShapes<"f16", 32, v4f16, v8f16, isGFX940Plus>;
defm "" : SparseShapes<"bf16", 32, v4i16, v8i16, isGFX940Plus>;
defm "" : SparseShapes<"i8", 64, v2i32, v4i32, isGFX940Plus>;
defm "" : SparseShapes<"f16", 64, v8f16, v16f16, isGFX950>;
defm "" : SparseShapes<"bf16", 64, v8bf16, v16bf16, isGFX950>;
defm "" : SparseShapes<"i8", 128, v4i32, v8i32, isGFX950>;
foreach kind = Float8s in {
  defm "" : SparseShapes<kind, 64, v2i32, v4i32, HasFP8Insts>;
  defm "" : SparseShapes<kind, 128, v4i32, v8i32, isGFX950>;
}

//--- cbsz and blgp give the formats of A and B. One byte of a register is the scale of each.

def format_of_8_bits : TImmLeaf<i32, [{ return Imm == 0 || Imm == 1; }]>;
def format_of_6_bits : TImmLeaf<i32, [{ return Imm == 2 || Imm == 3; }]>;
def format_of_4_bits : TImmLeaf<i32, [{ return Imm == 4; }]>;

multiclass ScaledMFMA<string shape, ValueType d, int passes> {
  defvar name = "f32_"#shape#"_f8f6f4";
  def NAME#"int_amdgcn_mfma_scale_"#name : CrossLaneIntrinsic<LLVMType<d>,
    [llvm_any_ty, llvm_any_ty, LLVMType<d>, I32, I32, I32, I32, I32, I32], [3, 4, 5, 7]>;
  defvar intrinsic = !cast<Intrinsic>("int_amdgcn_mfma_scale_"#name);
  def : SourceOfDivergence<intrinsic>;

  foreach aBits = [8, 6, 4] in
    foreach bBits = [8, 6, 4] in {
      defvar a = VectorOf<aBits, i32>.ret;
      defvar b = VectorOf<bBits, i32>.ret;
      defvar aFormat = !cast<PatFrag>("format_of_"#aBits#"_bits");
      defvar bFormat = !cast<PatFrag>("format_of_"#bBits#"_bits");
      defvar suffix = !toupper(name)#"_F"#aBits#"_F"#bBits;
      defvar factors = (ins VRegFor<a>.ret:$src0, VRegFor<b>.ret:$src1, VRegFor<d>.ret:$src2,
                            NamedInt:$cbsz, NamedInt:$blgp);
      let Predicates = [isGFX950] in {
        let Passes = passes, isConvergent = true, Constraints = "$vdst = $src2" in {
          def NAME#"V_MFMA_"#suffix : GCNInst<"MAI", (outs VRegFor<d>.ret:$vdst), factors,
            "v_mfma_"#name, "$vdst, $src0, $src1, $src2$cbsz$blgp">;
          def NAME#"V_MFMA_SCALE_"#suffix : GCNInst<"MAI", (outs VRegFor<d>.ret:$vdst),
            !con(factors, (ins VGPR_32:$a_scale, VGPR_32:$b_scale, i32imm:$a_low, i32imm:$b_low,
                               i32imm:$a_high, i32imm:$b_high)),
            "v_mfma_scale_"#name, "$vdst, $src0, $src1, $src2, $a_scale, $b_scale "#
                                  "op_sel:[$a_low,$b_low,0] op_sel_hi:[$a_high,$b_high,0]$cbsz$blgp">;
        }
        def : Pat<(intrinsic a:$a, b:$b, d:$c, aFormat:$cbsz, bFormat:$blgp, timm:$a_byte, i32:$a_scale,
                             timm:$b_byte, i32:$b_scale),
                  (!cast<Instruction>("V_MFMA_SCALE_"#suffix) $a, $b, $c, $cbsz, $blgp, $a_scale, $b_scale,
                     (LowBit $a_byte), (LowBit $b_byte), (HighBit $a_byte), (HighBit $b_byte))>;
        // Two scales of 0 ask for no scaling.
        def : Pat<(intrinsic a:$a, b:$b, d:$c, aFormat:$cbsz, bFormat:$blgp, timm, (i32 0), timm, (i32 0)),
                  (!cast<Instruction>("V_MFMA_"#suffix) $a, $b, $c, $cbsz, $blgp)>;
      }
    }
}
defm "" : ScaledMFMA<"16x16x128", v4f32, 8>;
defm "" : ScaledMFMA<"32x32x64", v16f32, 16>;
