// Conversions with a chosen rounding, and the small float formats of the tensor cores.

// An integer type under its letters in the intrinsics' names: f2ull is float to unsigned long long.
class NamedInteger<string letters, string ptxType, Slot slot> {
  string Letters = letters;
  string PtxType = ptxType;
  Slot Type = slot;
}

foreach rounding = Roundings in {
  defvar r = Id<rounding>.Text;
  foreach ftz = Flushings in
    defm d2f # r # Id<ftz>.Text : Builtin<"cvt" # rounding # ftz # ".f32.f64", [RF32], [RF64]>;

  foreach whole = [NamedInteger<"i", ".s32", R32>, NamedInteger<"ui", ".u32", R32>,
                   NamedInteger<"ll", ".s64", R64>, NamedInteger<"ull", ".u64", R64>] in {
    defm whole.Letters # "2f" # r : Builtin<"cvt" # rounding # ".f32" # whole.PtxType, [RF32], [whole.Type]>;
    defm whole.Letters # "2d" # r : Builtin<"cvt" # rounding # ".f64" # whole.PtxType, [RF64], [whole.Type]>;
    defm d2 # whole.Letters # r : Builtin<"cvt" # rounding # "i" # whole.PtxType # ".f64", [whole.Type], [RF64]>;
    foreach ftz = Flushings in
      defm f2 # whole.Letters # r # Id<ftz>.Text
          : Builtin<"cvt" # rounding # "i" # ftz # whole.PtxType # ".f32", [whole.Type], [RF32]>;
  }
}

foreach ftz = Flushings in
  defm f2h_rn # Id<ftz>.Text : Builtin<"cvt.rn" # ftz # ".f16.f32", [R16], [RF32]>;

// The two words of a double.
defm lohi_i2d : Builtin<"mov.b64 \t$d0, {{$a0, $a1}};", [RF64], [R32, R32]>;
defm d2i_lo : Builtin<"{{ .reg .b32 tmp; mov.b64 \t{$d0, tmp}, $a0; }}", [R32], [RF64]>;
defm d2i_hi : Builtin<"{{ .reg .b32 tmp; mov.b64 \t{tmp, $d0}, $a0; }}", [R32], [RF64]>;

//--- To 16 bits and to tf32. `.relu` clamps negative numbers to zero, and `.satfinite` gives the
// largest number in place of an infinity.

foreach rounding = [".rn", ".rz"] in
  foreach relu = ["", ".relu"] in
    foreach satfinite = ["", ".satfinite"] in {
      defvar modifiers = rounding # relu # satfinite;
      defvar m = Id<modifiers>.Text;
      defvar needs = !if(!empty(satfinite), [hasSM<80>], [hasSM<80>, hasPTX<81>]);
      defm f2f16#m : Builtin<"cvt" # modifiers # ".f16.f32", [F16], [RF32], Pure, needs>;
      defm f2bf16#m : Builtin<"cvt" # modifiers # ".bf16.f32", [BF16], [RF32], Pure, needs>;
      defm ff2f16x2#m : Builtin<"cvt" # modifiers # ".f16x2.f32", [F16X2], [RF32, RF32], Pure, needs>;
      defm ff2bf16x2#m : Builtin<"cvt" # modifiers # ".bf16x2.f32", [BF16X2], [RF32, RF32], Pure, needs>;
      defm f2tf32#m : Builtin<"cvt" # modifiers # ".tf32.f32", [R32], [RF32], Pure,
                              [!if(!empty(satfinite), hasSM<90>, hasSM<100>)]>;
    }

defm f2tf32_rna : Builtin<"cvt.rna.tf32.f32", [R32], [RF32], Pure, [hasSM<80>]>;
defm f2tf32_rna_satfinite : Builtin<"cvt.rna.satfinite.tf32.f32", [R32], [RF32], Pure, [hasSM<80>, hasPTX<81>]>;

//--- Pairs of 8, 6 and 4 bits. e4m3 has four bits of exponent and three of mantissa.

defvar TinyFloats = [hasSM<100>, hasFamilySpecificFeatures];

foreach relu = ["", ".relu"] in {
  defvar r = "_rn" # Id<relu>.Text;
  defvar narrow = "cvt.rn.satfinite" # relu # ".";
  defvar widen = "cvt.rn" # relu # ".f16x2.";

  foreach format = ["e4m3x2", "e5m2x2"] in {
    defm ff_to_#format#r : Builtin<narrow # format # ".f32", [R16], [RF32, RF32], Pure, [hasByteFloats]>;
    defm f16x2_to_#format#r : Builtin<narrow # format # ".f16x2", [R16], [F16X2], Pure, [hasByteFloats]>;
    defm format#_to_f16x2#r : Builtin<widen # format, [F16X2], [R16], Pure, [hasByteFloats]>;
  }

  foreach format = ["e2m3x2", "e3m2x2"] in {
    defm ff_to_#format#r#_satfinite : Builtin<narrow # format # ".f32", [R16], [RF32, RF32], Pure, TinyFloats>;
    defm format#_to_f16x2#r : Builtin<widen # format, [F16X2], [R16], Pure, TinyFloats>;
  }

  // Two of these fill only a byte, and no register class has bytes.
  defm ff_to_e2m1x2#r#_satfinite
      : Builtin<"{{ .reg .b8 %pair; " # narrow # "e2m1x2.f32 \t%pair, $a0, $a1; cvt.u16.u8 \t$d0, %pair; }}",
                [R16], [RF32, RF32], Pure, TinyFloats>;
  defm e2m1x2_to_f16x2#r
      : Builtin<"{{ .reg .b8 %pair; cvt.u8.u16 \t%pair, $a0; " # widen # "e2m1x2 \t$d0, %pair; }}",
                [F16X2], [R16], Pure, TinyFloats>;
}

// A bare exponent, by which a block of tiny floats is scaled.
foreach modifiers = [".rz", ".rp", ".rz.satfinite", ".rp.satfinite"] in {
  defvar m = Id<modifiers>.Text;
  defm ff_to_ue8m0x2#m : Builtin<"cvt" # modifiers # ".ue8m0x2.f32", [R16], [RF32, RF32], Pure, TinyFloats>;
  defm bf16x2_to_ue8m0x2#m : Builtin<"cvt" # modifiers # ".ue8m0x2.bf16x2", [R16], [BF16X2], Pure, TinyFloats>;
}
defm ue8m0x2_to_bf16x2 : Builtin<"cvt.rn.bf16x2.ue8m0x2", [BF16X2], [R16], Pure, TinyFloats>;

//--- Stochastic rounding: the last operand holds random bits, which decide the direction.

foreach relu = ["", ".relu"] in {
  defvar needs = [hasSM<100>, beforeSM<110>, hasArchAccelFeatures, hasPTX<87>];
  foreach satfinite = ["", ".satfinite"] in {
    defvar modifiers = ".rs" # relu # satfinite;
    defvar m = Id<modifiers>.Text;
    defm ff2f16x2#m : Builtin<"cvt" # modifiers # ".f16x2.f32", [F16X2], [RF32, RF32, R32], Pure, needs>;
    defm ff2bf16x2#m : Builtin<"cvt" # modifiers # ".bf16x2.f32", [BF16X2], [RF32, RF32, R32], Pure, needs>;
  }
  foreach format = ["e4m3x4", "e5m2x4", "e2m3x4", "e3m2x4", "e2m1x4"] in
    defm f32x4_to_#format#_rs # Id<relu>.Text # _satfinite
        : Builtin<"cvt.rs" # relu # ".satfinite." # format # ".f32 \t$d0, {{$a0, $a1, $a2, $a3}}, $a4;",
                  [!if(!eq(format, "e2m1x4"), R16, R32)], !listsplat(RF32, 4) # [R32], Pure, needs>;
}
