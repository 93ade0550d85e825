// Matrix fused multiply-add on the data-centre chips. The accumulator lives in AGPRs. Three
// immediates make lanes share parts of A (cbsz, abid) and of B (blgp).

// From gfx942, the doubles read the bits of blgp as negations of A, B and C.
def BlgpOrNeg : Operand<i32> { let PrintMethod = "printBlgpOrNeg"; }

class MFMAInst<string name, string gfx940, ValueType d, ValueType ab, int passes>
    : GCNInst<"MAI", (outs ARegFor<d>.ret:$vdst),
              (ins VRegFor<ab>.ret:$src0, VRegFor<ab>.ret:$src1, ARegFor<d>.ret:$src2,
                   NamedInt:$cbsz, NamedInt:$abid, !if(!eq(ab, f64), BlgpOrNeg, NamedInt):$blgp),
              "v_mfma_"#name, "$vdst, $src0, $src1, $src2$cbsz$abid$blgp"> {
  let NameGFX940 = !if(!empty(gfx940), "", "v_mfma_"#gfx940);
  let Passes = passes;
  let SpecialKind = !if(!eq(ab, f64), "DGEMM", "");
  let isConvergent = true;
  // The result may be exactly the addend, but must not overlap part of it.
  let Constraints = "$vdst = $src2";
}

// gfx942 renamed them, to say how many blocks one instruction multiplies.
multiclass MFMA<string name, string gfx940, ValueType d, ValueType ab, int passes,
                list<Predicate> predicates> {
  defvar intrinsic = "int_amdgcn_mfma_"#name;
  def NAME#intrinsic : CrossLaneIntrinsic<LLVMType<d>,
    [LLVMType<ab>, LLVMType<ab>, LLVMType<d>, I32, I32, I32], [3, 4, 5]>;
  def : SourceOfDivergence<!cast<Intrinsic>(intrinsic)>;

  let Predicates = predicates in {
    defvar inst = !toupper("v_mfma_"#name);
    def NAME#inst : MFMAInst<name, gfx940, d, ab, passes>;
    def : Pat<(!cast<Intrinsic>(intrinsic) ab:$a, ab:$b, d:$c, timm:$cbsz, timm:$abid, timm:$blgp),
              (!cast<Instruction>(inst) $a, $b, $c, $cbsz, $abid, $blgp)>;
  }
}

defvar CDNA1 = [HasMAIInsts];
defvar CDNA1And2 = [HasMAIInsts, isBeforeGFX940];

defm "" : MFMA<"f32_4x4x1f32", "f32_4x4x1_16b_f32", v4f32, f32, 2, CDNA1>;
defm "" : MFMA<"f32_16x16x1f32", "f32_16x16x1_4b_f32", v16f32, f32, 8, CDNA1>;
defm "" : MFMA<"f32_16x16x4f32", "f32_16x16x4_f32", v4f32, f32, 8, CDNA1>;
defm "" : MFMA<"f32_32x32x1f32", "f32_32x32x1_2b_f32", v32f32, f32, 16, CDNA1>;
defm "" : MFMA<"f32_32x32x2f32", "f32_32x32x2_f32", v16f32, f32, 16, CDNA1>;

defm "" : MFMA<"f32_4x4x4f16", "f32_4x4x4_16b_f16", v4f32, v4f16, 2, CDNA1>;
defm "" : MFMA<"f32_16x16x4f16", "f32_16x16x4_4b_f16", v16f32, v4f16, 8, CDNA1>;
defm "" : MFMA<"f32_16x16x16f16", "f32_16x16x16_f16", v4f32, v4f16, 8, CDNA1>;
defm "" : MFMA<"f32_32x32x4f16", "f32_32x32x4_2b_f16", v32f32, v4f16, 16, CDNA1>;
defm "" : MFMA<"f32_32x32x8f16", "f32_32x32x8_f16", v16f32, v4f16, 16, CDNA1>;

defm "" : MFMA<"i32_4x4x4i8", "i32_4x4x4_16b_i8", v4i32, i32, 2, CDNA1>;
defm "" : MFMA<"i32_16x16x4i8", "i32_16x16x4_4b_i8", v16i32, i32, 8, CDNA1>;
defm "" : MFMA<"i32_32x32x4i8", "i32_32x32x4_2b_i8", v32i32, i32, 16, CDNA1>;
defm "" : MFMA<"i32_16x16x16i8", "", v4i32, i32, 8, CDNA1And2>;
defm "" : MFMA<"i32_32x32x8i8", "", v16i32, i32, 16, CDNA1And2>;

defm "" : MFMA<"f32_4x4x2bf16", "", v4f32, v2i16, 2, CDNA1And2>;
defm "" : MFMA<"f32_16x16x2bf16", "", v16f32, v2i16, 8, CDNA1And2>;
defm "" : MFMA<"f32_16x16x8bf16", "", v4f32, v2i16, 8, CDNA1And2>;
defm "" : MFMA<"f32_32x32x2bf16", "", v32f32, v2i16, 16, CDNA1And2>;
defm "" : MFMA<"f32_32x32x4bf16", "", v16f32, v2i16, 16, CDNA1And2>;

defm "" : MFMA<"f32_4x4x4bf16_1k", "f32_4x4x4_16b_bf16", v4f32, v4i16, 2, [isGFX90APlus]>;
defm "" : MFMA<"f32_16x16x4bf16_1k", "f32_16x16x4_4b_bf16", v16f32, v4i16, 8, [isGFX90APlus]>;
defm "" : MFMA<"f32_16x16x16bf16_1k", "f32_16x16x16_bf16", v4f32, v4i16, 8, [isGFX90APlus]>;
defm "" : MFMA<"f32_32x32x4bf16_1k", "f32_32x32x4_2b_bf16", v32f32, v4i16, 16, [isGFX90APlus]>;
defm "" : MFMA<"f32_32x32x8bf16_1k", "f32_32x32x8_bf16", v16f32, v4i16, 16, [isGFX90APlus]>;
defm "" : MFMA<"f64_4x4x4f64", "f64_4x4x4_4b_f64", f64, f64, 4, [isGFX90APlus]>;
defm "" : MFMA<"f64_16x16x4f64", "f64_16x16x4_f64", v4f64, f64, 8, [isGFX90APlus]>;

multiclass NewMFMA<string name, ValueType d, ValueType ab, int passes, Predicate available>
    : MFMA<name, name, d, ab, passes, [available]>;

def HasFP8Insts : Predicate<"Subtarget->hasFP8Insts()">;
def HasXF32Insts : Predicate<"Subtarget->hasXF32Insts()">;

foreach kind = Float8s in {
  defm "" : NewMFMA<"f32_16x16x32_"#kind, v4f32, i64, 4, HasFP8Insts>;
  defm "" : NewMFMA<"f32_32x32x16_"#kind, v16f32, i64, 8, HasFP8Insts>;
}
defm "" : NewMFMA<"i32_16x16x32_i8", v4i32, i64, 4, isGFX940Plus>;
defm "" : NewMFMA<"i32_32x32x16_i8", v16i32, i64, 8, isGFX940Plus>;

// xf32 is a float with a shorter fraction. Only gfx942 has it.
defm "" : MFMA<"f32_16x16x8_xf32", "", v4f32, v2f32, 4, [HasXF32Insts]>;
defm "" : MFMA<"f32_32x32x4_xf32", "", v16f32, v2f32, 8, [HasXF32Insts]>;

defm "" : NewMFMA<"f32_16x16x32_f16", v4f32, v8f16, 4, isGFX950>;
defm "" : NewMFMA<"f32_32x32x16_f16", v16f32, v8f16, 8, isGFX950>;
defm "" : NewMFMA<"f32_16x16x32_bf16", v4f32, v8bf16, 4, isGFX950>;
defm "" : NewMFMA<"f32_32x32x16_bf16", v16f32, v8bf16, 8, isGFX950>;
defm "" : NewMFMA<"i32_16x16x64_i8", v4i32, v4i32, 4, isGFX950>;
defm "" : NewMFMA<"i32_32x32x32_i8", v16i32, v4i32, 8, isGFX950>;
