// A multiply-add in f32, each of whose sources may be an f16 in either half of a register. "lo" and
// "hi" round the result into one half of the destination and keep the other.

// Any f32; it peels off an extension from f16 if there is one.
def MixSource : ComplexPattern<f32, 2, "SelectVOP3PMadMixMods", [], [], 0>;
// Only an extension. Without one among the sources, the plain instruction is as good.
def MixHalfSource : ComplexPattern<f32, 2, "SelectVOP3PMadMixModsExt", [], [], 1>;

class MixInst<string mnemonic, dag kept = (ins)>
    : GCNInst<"VOP3P", (outs VGPR_32:$vdst),
              !con((ins MixMods:$src0_modifiers, VSrc_mix:$src0, MixMods:$src1_modifiers,
                        VSrc_mix:$src1, MixMods:$src2_modifiers, VSrc_mix:$src2, i1imm:$clamp), kept),
              mnemonic, "$vdst, $src0, $src1, $src2"> {
  let Constraints = !if(!empty(kept), "", "$vdst = $vdst_in");
}

multiclass Mix<string name, SDPatternOperator op> {
  def _MIX_F32 : MixInst<name#"_mix_f32">;
  def _MIXLO_F16 : MixInst<name#"_mixlo_f16", (ins VGPR_32:$vdst_in)>;
  def _MIXHI_F16 : MixInst<name#"_mixhi_f16", (ins VGPR_32:$vdst_in)>;
  defvar full = !cast<Instruction>(NAME#"_MIX_F32");
  defvar low = !cast<Instruction>(NAME#"_MIXLO_F16");
  defvar high = !cast<Instruction>(NAME#"_MIXHI_F16");

  defvar a = (MixSource f32:$a, i32:$a_mods);
  defvar b = (MixSource f32:$b, i32:$b_mods);
  defvar c = (MixSource f32:$c, i32:$c_mods);
  // Commuting covers an extension in the second place.
  foreach sum = [(op (MixHalfSource f32:$a, i32:$a_mods), b, c),
                 (op a, b, (MixHalfSource f32:$c, i32:$c_mods))] in {
    def : Pat<(f32 sum), (full $a_mods, $a, $b_mods, $b, $c_mods, $c, (i1 0))>;
    let AddedComplexity = 1 in
    def : Pat<(f32 (AMDGPUclamp sum)), (full $a_mods, $a, $b_mods, $b, $c_mods, $c, (i1 1))>;
  }

  defvar rounded = (f16 (fpround (f32 (op a, b, c))));
  def : Pat<rounded, (low $a_mods, $a, $b_mods, $b, $c_mods, $c, (i1 0), (i32 (IMPLICIT_DEF)))>;
  def : Pat<(AMDGPUclamp rounded),
            (low $a_mods, $a, $b_mods, $b, $c_mods, $c, (i1 1), (i32 (IMPLICIT_DEF)))>;
  def : Pat<(v2f16 (build_vector f16:$lo, (AMDGPUclamp rounded))),
            (high $a_mods, $a, $b_mods, $b, $c_mods, $c, (i1 1), $lo)>;
  def : Pat<(v2f16 (build_vector f16:$lo, rounded)),
            (high $a_mods, $a, $b_mods, $b, $c_mods, $c, (i1 0), $lo)>;
}

defm V_MAD : Mix<"v_mad", fmad>, Requires<[HasMadMixInsts]>;
defm V_FMA : Mix<"v_fma", fma>, Requires<[HasFmaMixInsts]>;
