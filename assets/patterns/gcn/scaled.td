// Conversions between ordinary floats and those of 4, 6 and 8 bits, which mostly come with a scale.
// `sr` rounds by a random number. Each intrinsic is one instruction of the same name.

def LowBit : SDNodeXForm<timm, [{
  return CurDAG->getTargetConstant(N->getZExtValue() & 1, SDLoc(N), MVT::i32);
}]>;
def HighBit : SDNodeXForm<timm, [{
  return CurDAG->getTargetConstant((N->getZExtValue() >> 1) & 1, SDLoc(N), MVT::i32);
}]>;

// The last arguments, which pick a part of a register, and how the instruction spells them.
class Choice<list<LLVMType> types, dag match, dag operands, dag emit, string text> {
  list<LLVMType> Types = types;
  dag Match = match;
  dag Operands = operands;
  dag Emit = emit;
  string Text = text;
}
def NoChoice : Choice<[], (ins), (ins), (ins), "">;
class ByteChoice<string text> : Choice<[I32], (ins timm:$byte), (ins i32imm:$low, i32imm:$high),
                                       (ins (LowBit $byte), (HighBit $byte)), " op_sel:["#text#"]">;
class HalfChoice<string text>
    : Choice<[I1], (ins timm:$half), (ins i1imm:$half), (ins $half), " op_sel:["#text#"]">;
class NumberChoice<string name>
    : Choice<[I32], (ins timm:$number), (ins i32imm:$number), (ins $number), " "#name#":$number">;
def FromByte : ByteChoice<"$low,$high,0">;
def IntoByte : ByteChoice<"0,0,$low,$high">;
def FromByteIntoHalf : Choice<[I32, I1], (ins timm:$byte, timm:$half),
                              (ins i32imm:$low, i32imm:$high, i1imm:$half),
                              (ins (LowBit $byte), (HighBit $byte), $half), " op_sel:[$low,$high,$half]">;

// With `keeps`, the first argument is the register of which the instruction writes a part. For
// example, Direct<"cvt_sr_f16_f32", v2f16, [f32, i32], …, HalfChoice<"0,0,$half">, true> gives
//   (int_amdgcn_cvt_sr_f16_f32 v2f16:$old, f32:$src0, i32:$src1, timm:$half)
//     -> v_cvt_sr_f16_f32 $vdst, $src0, $src1 op_sel:[0,0,$half]
multiclass Direct<string name, ValueType result, list<ValueType> sources, Predicate available,
                  Choice choice = NoChoice, bit keeps = false> {
  defvar names = !foreach(i, !range(sources), "src"#i);
  defvar allNames = !listsplat("old", keeps)#names;
  defvar types = !listsplat(result, keeps)#sources;
  defvar isWide = !not(!empty(!filter(vt, [result]#sources, !gt(vt.Size, 32))));
  def NAME#"int_amdgcn_"#name : Intrinsic<[LLVMType<result>],
    !listconcat(!foreach(vt, types, LLVMType<vt>), choice.Types),
    !listconcat([IntrNoMem], !foreach(i, !range(choice.Types), ImmArg<ArgIndex<!add(!size(types), i)>>))>;

  let Predicates = [available] in {
    def NAME#!toupper("v_"#name) : GCNInst<"VOP3", (outs VRegFor<result>.ret:$vdst),
      !con(!dag(ins, !foreach(vt, types, VRegFor<vt>.ret), allNames), choice.Operands), "v_"#name,
      "$vdst, $"#!interleave(names, ", $")#choice.Text> {
      let Constraints = !cond(keeps : "$vdst = $old", isWide : "@earlyclobber $vdst", true : "");
      let SpecialKind = !if(keeps, "WritesPart", "");
    }
    defvar values = !dag(ins, types, allNames);
    def : Pat<!setdagop(!con(values, choice.Match), !cast<Intrinsic>("int_amdgcn_"#name)),
              !setdagop(!con(values, choice.Emit), !cast<Instruction>(!toupper("v_"#name)))>;
  }
}

class VectorOf<int lanes, ValueType element> {
  ValueType ret = !cast<ValueType>("v"#lanes#element);
}

//--- gfx950

foreach small = ["fp8", "bf8"] in {
  defm "" : Direct<"cvt_scalef32_f32_"#small, f32, [i32, f32], isGFX950, FromByte>;
  defm "" : Direct<"cvt_scalef32_f16_"#small, v2f16, [i32, f32], isGFX950, FromByteIntoHalf, true>;
  defm "" : Direct<"cvt_scalef32_pk_"#small#"_f32", v2i16, [f32, f32, f32], isGFX950,
                   HalfChoice<"0,0,0,$half">, true>;
  foreach vt = [f32, f16, bf16] in {
    defm "" : Direct<"cvt_scalef32_pk_"#vt#"_"#small, VectorOf<2, vt>.ret, [i32, f32], isGFX950,
                     HalfChoice<"$half,0,0">>;
    defm "" : Direct<"cvt_scalef32_sr_"#small#"_"#vt, i32, [vt, i32, f32], isGFX950, IntoByte, true>;
  }
  foreach vt = [f16, bf16] in
    defm "" : Direct<"cvt_scalef32_pk_"#small#"_"#vt, v2i16, [VectorOf<2, vt>.ret, f32], isGFX950,
                     HalfChoice<"0,0,$half">, true>;
}

defm "" : Direct<"cvt_scalef32_pk_fp4_f32", i32, [f32, f32, f32], isGFX950, IntoByte, true>;
foreach vt = [f32, f16, bf16] in {
  defvar pair = VectorOf<2, vt>.ret;
  defm "" : Direct<"cvt_scalef32_pk_"#vt#"_fp4", pair, [i32, f32], isGFX950, FromByte>;
  defm "" : Direct<"cvt_scalef32_sr_pk_fp4_"#vt, i32, [pair, i32, f32], isGFX950, IntoByte, true>;
}
foreach vt = [f16, bf16] in {
  defvar pair = VectorOf<2, vt>.ret;
  defm "" : Direct<"cvt_scalef32_pk_fp4_"#vt, i32, [pair, f32], isGFX950, IntoByte, true>;
  defm "" : Direct<"cvt_sr_"#vt#"_f32", pair, [f32, i32], isGFX950, HalfChoice<"0,0,$half">, true>;
  defm "" : Direct<"cvt_sr_pk_"#vt#"_f32", pair, [f32, f32, i32], isGFX1250>;
}

foreach small = ["fp6", "bf6"] in {
  defm "" : Direct<"cvt_scalef32_2xpk16_"#small#"_f32", v6i32, [v16f32, v16f32, f32], isGFX950>;
  foreach vt = [f32, f16, bf16] in {
    defvar many = VectorOf<32, vt>.ret;
    defm "" : Direct<"cvt_scalef32_pk32_"#vt#"_"#small, many, [v6i32, f32], isGFX950>;
    defm "" : Direct<"cvt_scalef32_sr_pk32_"#small#"_"#vt, v6i32, [many, i32, f32], isGFX950>;
  }
  foreach vt = [f16, bf16] in
    defm "" : Direct<"cvt_scalef32_pk32_"#small#"_"#vt, v6i32, [VectorOf<32, vt>.ret, f32], isGFX950>;
}

//--- gfx1250

multiclass ScaledRun<int lanes, string small, ValueType packed> {
  foreach vt = [f32, f16, bf16] in {
    defvar many = VectorOf<lanes, vt>.ret;
    defm "" : Direct<"cvt_scale_pk"#lanes#"_"#vt#"_"#small, many, [packed, i32], isGFX1250,
                     NumberChoice<"scale_sel">>;
    defm "" : Direct<"cvt_scalef32_pk"#lanes#"_"#small#"_"#vt, packed, [many, f32], isGFX1250>;
    defm "" : Direct<"cvt_scalef32_sr_pk"#lanes#"_"#small#"_"#vt, packed, [many, i32, f32], isGFX1250>;
  }
}
defm "" : ScaledRun<8, "fp4", i32>;
defm "" : ScaledRun<8, "fp8", v2i32>;
defm "" : ScaledRun<8, "bf8", v2i32>;
defm "" : ScaledRun<16, "fp6", v3i32>;
defm "" : ScaledRun<16, "bf6", v3i32>;

//--- Others that need no more than that

def HasGFX950Or1250Insts : Predicate<"Subtarget->hasGFX950Insts() || Subtarget->hasGFX1250Insts()">;
defm "" : Direct<"prng_b32", i32, [i32], HasGFX950Or1250Insts>;
foreach kind = ["i8", "u8"] in
  defm "" : Direct<"ashr_pk_"#kind#"_i32", i16, [i32, i32, i32], HasGFX950Or1250Insts>;
defm "" : Direct<"qsad_pk_u16_u8", i64, [i64, i32, i64], isNotGFX1250>;
defm "" : Direct<"mqsad_pk_u16_u8", i64, [i64, i32, i64], isNotGFX1250>;
defm "" : Direct<"mqsad_u32_u8", v4i32, [i64, i32, v4i32], isNotGFX1250>;

def int_amdgcn_tanh : PureIntrinsic<llvm_anyfloat_ty, [Same]>;
let Predicates = [isGFX1250], Transcendental = true in {
  def V_TANH_F32 : VOP<"VOP1", "v_tanh_f32", VOP_F32_F32, int_amdgcn_tanh>;
  def V_TANH_F16 : VOP<"VOP1", "v_tanh_f16", VOP_F16_F16, int_amdgcn_tanh>;
  def V_TANH_BF16 : VOP<"VOP1", "v_tanh_bf16", VOPProfile<[bf16, bf16]>, int_amdgcn_tanh>;
}

// These two take the old register last but one, and gfx12 spells the byte in another way.
foreach small = ["fp8", "bf8"] in {
  defvar name = "cvt_sr_"#small#"_f32";
  def "int_amdgcn_"#name : PureIntrinsic<I32, [F32, I32, I32, I32], [ImmArg<ArgIndex<3>>]>;
  foreach isGFX12 = [false, true] in {
    defvar choice = !if(isGFX12, NumberChoice<"byte_sel">, IntoByte);
    defvar inst = !toupper("v_"#name)#!if(isGFX12, "_GFX12", "");
    let Predicates = [HasFP8ConversionInsts, !if(isGFX12, isGFX12Plus, isBeforeGFX12)] in {
      let Constraints = "$vdst = $old" in
      def ""#inst : GCNInst<"VOP3", (outs VGPR_32:$vdst),
                            !con((ins VSrc_f32:$src0, VSrc_b32:$src1, VGPR_32:$old), choice.Operands),
                            "v_"#name, "$vdst, $src0, $src1"#choice.Text>, Special<"WritesPart">;
      defvar values = (ins f32:$x, i32:$seed, i32:$old);
      def : Pat<!setdagop(!con(values, choice.Match), !cast<Intrinsic>("int_amdgcn_"#name)),
                !setdagop(!con(values, choice.Emit), !cast<Instruction>(inst))>;
    }
  }
}
