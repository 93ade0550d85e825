// Dot products of the lanes packed in two registers, added to a third.

class DotIntrinsic<LLVMType result, LLVMType packed>
    : PureIntrinsic<result, [packed, packed, result, I1], [ImmArg<ArgIndex<3>>]>;
def int_amdgcn_fdot2 : DotIntrinsic<F32, llvm_v2f16_ty>;
def int_amdgcn_fdot2_f32_bf16 : DotIntrinsic<F32, llvm_v2bf16_ty>;
foreach sign = ["s", "u"] in {
  def "int_amdgcn_"#sign#"dot2" : DotIntrinsic<I32, llvm_v2i16_ty>;
  def "int_amdgcn_"#sign#"dot4" : DotIntrinsic<I32, I32>;
  def "int_amdgcn_"#sign#"dot8" : DotIntrinsic<I32, I32>;
}
// Before each packed argument, an i1 says whether its lanes are signed.
foreach lanes = [4, 8] in
  def "int_amdgcn_sudot"#lanes : PureIntrinsic<I32, [I1, I32, I1, I32, I32, I1],
    [ImmArg<ArgIndex<0>>, ImmArg<ArgIndex<2>>, ImmArg<ArgIndex<5>>]>;

class DotInst<string mnemonic, ValueType result, ValueType packed>
    : VOPInst<"VOP3P", mnemonic, Packed<[result, packed, packed, result]>>, Special<"Dot">;

multiclass Dot<string mnemonic, ValueType result, ValueType packed, Intrinsic intrinsic> {
  def NAME : DotInst<mnemonic, result, packed>;
  def : Pat<(intrinsic packed:$a, packed:$b, result:$c, timm:$clamp),
            (!cast<Instruction>(NAME) (i32 NoPackedMods), $a, (i32 NoPackedMods), $b,
                                      (i32 NoPackedMods), $c, $clamp)>;
}

// The short forms add to their destination, and cannot clamp.
multiclass AccumulatingDot<string mnemonic, ValueType result, ValueType packed,
                           Intrinsic intrinsic> {
  def NAME : GCNInst<"VOP2", (outs VGPR_32:$vdst),
                     (ins VSrcFor<packed>.ret:$src0, VGPR_32:$src1, VGPR_32:$src2), mnemonic,
                     "$vdst, $src0, $src1">, Special<"Dot"> {
    let Constraints = "$vdst = $src2";
  }
  let AddedComplexity = 1 in
  def : Pat<(intrinsic packed:$a, packed:$b, result:$c, (i1 0)),
            (!cast<Instruction>(NAME) $a, $b, $c)>;
}

defm V_DOT2_F32_F16 : Dot<"v_dot2_f32_f16", f32, v2f16, int_amdgcn_fdot2>, Requires<[HasDot10Insts]>;
defm V_DOT2C_F32_F16 : AccumulatingDot<"v_dot2c_f32_f16", f32, v2f16, int_amdgcn_fdot2>,
                       GFX11Name<"v_dot2acc_f32_f16">, Requires<[HasDot5Insts]>;
defm V_DOT4C_I32_I8 : AccumulatingDot<"v_dot4c_i32_i8", i32, i32, int_amdgcn_sdot4>,
                      Requires<[HasDot6Insts]>;
defm V_DOT2C_I32_I16 : AccumulatingDot<"v_dot2c_i32_i16", i32, v2i16, int_amdgcn_sdot2>,
                       Requires<[HasDot4Insts]>;
defm V_DOT8C_I32_I4 : AccumulatingDot<"v_dot8c_i32_i4", i32, i32, int_amdgcn_sdot8>,
                      Requires<[HasDot3Insts]>;
defm V_DOT2_F32_BF16 : Dot<"v_dot2_f32_bf16", f32, v2bf16, int_amdgcn_fdot2_f32_bf16>,
                       Requires<[HasDot12Insts]>;
let Predicates = [HasDot2Insts] in {
  defm V_DOT2_I32_I16 : Dot<"v_dot2_i32_i16", i32, v2i16, int_amdgcn_sdot2>;
  defm V_DOT2_U32_U16 : Dot<"v_dot2_u32_u16", i32, v2i16, int_amdgcn_udot2>;
}
let Predicates = [HasDot1Insts] in {
  defm V_DOT4_I32_I8 : Dot<"v_dot4_i32_i8", i32, i32, int_amdgcn_sdot4>;
  defm V_DOT8_I32_I4 : Dot<"v_dot8_i32_i4", i32, i32, int_amdgcn_sdot8>;
}
let Predicates = [HasDot7Insts] in {
  defm V_DOT4_U32_U8 : Dot<"v_dot4_u32_u8", i32, i32, int_amdgcn_udot4>;
  defm V_DOT8_U32_U4 : Dot<"v_dot8_u32_u4", i32, i32, int_amdgcn_udot8>;
}

// These have no clamp: two with a 16-bit sum, and those on four floats of one byte.
class PlainDot<string mnemonic, string format, ValueType result, ValueType packed, Intrinsic intrinsic>
    : GCNInst<format, (outs VGPR_32:$vdst), (ins VGPR_32:$src0, VGPR_32:$src1, VGPR_32:$src2),
              mnemonic, "$vdst, $src0, $src1, $src2">, Special<"Dot"> {
  let Pattern = [(set result:$vdst, (intrinsic packed:$src0, packed:$src1, result:$src2))];
}
foreach vt = [f16, bf16] in {
  defvar name = vt#"_"#vt;
  defvar pair = !cast<ValueType>("v2"#vt);
  def "int_amdgcn_fdot2_"#name : PureIntrinsic<LLVMType<vt>, [LLVMType<pair>, LLVMType<pair>, LLVMType<vt>]>;
  def !toupper("v_dot2_"#name)
      : PlainDot<"v_dot2_"#name, "VOP3", vt, pair, !cast<Intrinsic>("int_amdgcn_fdot2_"#name)>,
        Requires<[HasDot9Insts]>;
}
foreach kinds = ["fp8_fp8", "fp8_bf8", "bf8_fp8", "bf8_bf8"] in {
  def "int_amdgcn_dot4_f32_"#kinds : PureIntrinsic<F32, [I32, I32, F32]>;
  def !toupper("v_dot4_f32_"#kinds)
      : PlainDot<"v_dot4_f32_"#kinds, "VOP3P", f32, i32, !cast<Intrinsic>("int_amdgcn_dot4_f32_"#kinds)>,
        Requires<[HasDot11Insts]>;
}

// From gfx11 one instruction serves every mix of signs, and replaces the signed one.
multiclass MixedSignDot<string mnemonic, Intrinsic mixed, Intrinsic signed> {
  def NAME : DotInst<mnemonic, i32, i32>;
  defvar inst = !cast<Instruction>(NAME);
  defvar a = NegArgument<"a_signed">;
  defvar b = NegArgument<"b_signed">;
  def _Mixed : Pat<(mixed a.In, i32:$a, b.In, i32:$b, i32:$c, timm:$clamp),
                   (inst a.Out, $a, b.Out, $b, (i32 NoPackedMods), $c, $clamp)>;

  defvar isSigned = (i32 !or(NoPackedMods, NegMod));
  let LintWaiver = "No chip has both this and the instruction that it replaces." in
  def _Signed : Pat<(signed i32:$a, i32:$b, i32:$c, timm:$clamp),
                    (inst isSigned, $a, isSigned, $b, (i32 NoPackedMods), $c, $clamp)>;
}
let Predicates = [HasDot8Insts] in {
  defm V_DOT4_I32_IU8 : MixedSignDot<"v_dot4_i32_iu8", int_amdgcn_sudot4, int_amdgcn_sdot4>;
  defm V_DOT8_I32_IU4 : MixedSignDot<"v_dot8_i32_iu4", int_amdgcn_sudot8, int_amdgcn_sdot8>;
}

//--- The same spelled out: the products of the high and of the low halves, and a third term.

class SpelledDot2<Instruction inst, SDPatternOperator mul24, PatFrag high, PatFrag low>
    : Pat<(add (OneUseBinFrag<add> (OneUseBinFrag<mul24> (high i32:$a), (high i32:$b)), i32:$c),
               (OneUseBinFrag<mul24> (low i32:$a), (low i32:$b))),
          (inst (i32 NoPackedMods), $a, (i32 NoPackedMods), $b, (i32 NoPackedMods), $c)>;

def unsigned_high : PatFrag<(ops node:$x), (srl $x, (i32 16))>;
def unsigned_low : PatFrag<(ops node:$x), (and $x, 0xffff)>;
def signed_high : PatFrag<(ops node:$x), (sra $x, (i32 16))>;
def signed_low : PatFrag<(ops node:$x), (sext_inreg $x, i16)>;

let Predicates = [HasDot2Insts] in {
  def : SpelledDot2<V_DOT2_U32_U16, AMDGPUmul_u24, unsigned_high, unsigned_low>;
  def : SpelledDot2<V_DOT2_I32_I16, AMDGPUmul_i24, signed_high, signed_low>;
}
