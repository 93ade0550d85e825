// How a shader gets its inputs, hands on its results, and drops pixels.

def HasExportInsts : Predicate<"Subtarget->hasExportInsts()">;

//--- Exports. The target is a colour buffer, a position or a parameter, and `en` has a bit for each
// of the four sources that counts. `done` marks the last export, and with `vm` EXEC says which
// pixels are left.

defvar ExportEffects = [IntrWriteMem, ImmArg<ArgIndex<0>>, ImmArg<ArgIndex<1>>];
def int_amdgcn_exp : Intrinsic<[], [I32, I32, llvm_any_ty, Same, Same, Same, I1, I1],
                               ExportEffects#[ImmArg<ArgIndex<6>>, ImmArg<ArgIndex<7>>]>;
def int_amdgcn_exp_row : Intrinsic<[], [I32, I32, llvm_any_ty, Same, Same, Same, I1, I32],
                                   ExportEffects#[ImmArg<ArgIndex<6>>]>;
def int_amdgcn_exp_compr : Intrinsic<[], [I32, I32, llvm_any_ty, Same, I1, I1],
                                     ExportEffects#[ImmArg<ArgIndex<4>>, ImmArg<ArgIndex<5>>]>;

def ExportTarget : Operand<i32> { let PrintMethod = "printExpTgt"; }

class Export<dag last, string text>
    : GCNInst<"EXP", (outs), !con((ins ExportTarget:$target, i32imm:$en, VGPR_32:$src0, VGPR_32:$src1,
                                       VGPR_32:$src2, VGPR_32:$src3, NamedBit:$done), last),
              "exp", "$target $src0, $src1, $src2, $src3$done"#text>,
      GFX12Name<"export"> {
  let mayStore = true;
  let hasSideEffects = true;
}
def EXP : Export<(ins NamedBit:$compr, NamedBit:$vm), "$compr$vm">, Requires<[HasExportInsts]>;
def EXP_ROW : Export<(ins SReg_32:$m0), " row_en">, Requires<[HasExportInsts, isGFX11Plus]>;

foreach vt = [f32, i32] in {
  defvar export = (int_amdgcn_exp timm:$target, timm:$en, vt:$x, vt:$y, vt:$z, vt:$w, timm:$done, timm:$vm);
  def : Pat<export, (EXP $target, $en, $x, $y, $z, $w, $done, (i1 0), $vm)>,
        Requires<[HasExportInsts, isBeforeGFX11]>;
  // From gfx11 EXEC always says which pixels are left.
  def : Pat<export, (EXP $target, $en, $x, $y, $z, $w, $done, (i1 0), (i1 0))>,
        Requires<[HasExportInsts, isGFX11Plus]>;
  def : Pat<(int_amdgcn_exp_row timm:$target, timm:$en, vt:$x, vt:$y, vt:$z, vt:$w, timm:$done, i32:$row),
            (EXP_ROW $target, $en, $x, $y, $z, $w, $done, $row)>, Requires<[HasExportInsts, isGFX11Plus]>;
}
foreach vt = [v2f16, v2i16] in
  def : Pat<(int_amdgcn_exp_compr timm:$target, timm:$en, vt:$xy, vt:$zw, timm:$done, timm:$vm),
            (EXP $target, $en, $xy, $xy, $zw, $zw, $done, (i1 1), $vm)>,
        Requires<[HasExportInsts, isBeforeGFX11]>;

//--- Interpolation. An attribute of a triangle is P0 + i * P10 + j * P20, which takes two steps. M0
// says where the three lie in the LDS.

class InterpolationIntrinsic<LLVMType result, list<LLVMType> parameters, list<int> immediates>
    : PureIntrinsic<result, parameters, !foreach(index, immediates, ImmArg<ArgIndex<index>>)>;
def int_amdgcn_interp_mov : InterpolationIntrinsic<F32, [I32, I32, I32, I32], [0, 1, 2]>;
def int_amdgcn_interp_p1 : InterpolationIntrinsic<F32, [F32, I32, I32, I32], [1, 2]>;
def int_amdgcn_interp_p2 : InterpolationIntrinsic<F32, [F32, F32, I32, I32, I32], [2, 3]>;
def int_amdgcn_lds_param_load : InterpolationIntrinsic<F32, [I32, I32, I32], [0, 1]>;
foreach intrinsic = [int_amdgcn_interp_mov, int_amdgcn_interp_p1, int_amdgcn_interp_p2,
                     int_amdgcn_lds_param_load] in
  def : SourceOfDivergence<intrinsic>;

class Interpolation<string format, string mnemonic, dag inputs, string operands, string channel>
    : GCNInst<format, (outs VGPR_32:$vdst), !con(inputs, (ins i32imm:$attribute, SReg_32:$m0)), mnemonic,
              "$vdst, "#operands#"attr${attribute}."#channel>;

foreach index = 0...3 in {
  defvar channel = !substr("xyzw", index, 1);
  defvar C = !toupper(channel);
  let Predicates = [HasExportInsts, isBeforeGFX11] in {
    // With sixteen banks of LDS the hardware writes the result before it has read i.
    let Constraints = "@earlyclobber $vdst" in
    def "V_INTERP_P1_F32_"#C
        : Interpolation<"VINTRP", "v_interp_p1_f32", (ins VGPR_32:$src0), "$src0, ", channel>;
    def : Pat<(int_amdgcn_interp_p1 f32:$i, index, timm:$attribute, i32:$m0),
              (!cast<Instruction>("V_INTERP_P1_F32_"#C) $i, $attribute, $m0)>;

    let Constraints = "$vdst = $src1" in
    def "V_INTERP_P2_F32_"#C
        : Interpolation<"VINTRP", "v_interp_p2_f32", (ins VGPR_32:$src1, VGPR_32:$src0), "$src0, ", channel>;
    def : Pat<(int_amdgcn_interp_p2 f32:$first, f32:$j, index, timm:$attribute, i32:$m0),
              (!cast<Instruction>("V_INTERP_P2_F32_"#C) $first, $j, $attribute, $m0)>;

    foreach which = 0...2 in {
      defvar term = ["p10", "p20", "p0"][which];
      def "V_INTERP_MOV_"#!toupper(term)#"_"#C
          : Interpolation<"VINTRP", "v_interp_mov_f32", (ins), term#", ", channel>;
      def : Pat<(int_amdgcn_interp_mov which, index, timm:$attribute, i32:$m0),
                (!cast<Instruction>("V_INTERP_MOV_"#!toupper(term)#"_"#C) $attribute, $m0)>;
    }
  }

  // From gfx11 the three are loaded into the first lanes of each quad, and the steps read them there.
  let Predicates = [HasExportInsts, isGFX11Plus] in {
    def "LDS_PARAM_LOAD_"#C : Interpolation<"LDSDIR", "lds_param_load", (ins), "", channel>,
                              GFX12Name<"ds_param_load">;
    def : Pat<(int_amdgcn_lds_param_load index, timm:$attribute, i32:$m0),
              (!cast<Instruction>("LDS_PARAM_LOAD_"#C) $attribute, $m0)>;
  }
}

multiclass QuadInterpolation<string name, string mnemonic, ValueType vt = f32, string op_sel = ""> {
  defvar picksHalf = !not(!empty(op_sel));
  defvar intrinsic = "int_amdgcn_interp_"#name;
  def NAME#intrinsic : InterpolationIntrinsic<LLVMType<vt>, [F32, F32, F32]#!listsplat(I1, picksHalf),
                                              !listsplat(3, picksHalf)>;
  def : SourceOfDivergence<!cast<Intrinsic>(intrinsic)>;
  let Predicates = [HasExportInsts, isGFX11Plus] in {
    let isConvergent = true in
    def NAME#!toupper(mnemonic) : GCNInst<"VOPLanes", (outs VGPR_32:$vdst),
      !con((ins VGPR_32:$src0, VGPR_32:$src1, VGPR_32:$src2), !if(picksHalf, (ins i1imm:$high), (ins))),
      mnemonic, "$vdst, $src0, $src1, $src2"#op_sel>;
    def : Pat<!setdagop(!con((ins f32:$a, f32:$b, f32:$c), !if(picksHalf, (ins timm:$high), (ins))),
                        !cast<Intrinsic>(intrinsic)),
              !setdagop(!con((ins $a, $b, $c), !if(picksHalf, (ins $high), (ins))),
                        !cast<Instruction>(!toupper(mnemonic)))>;
  }
}
defvar BothHalves = " op_sel:[$high,0,$high,0]";
defvar FirstHalf = " op_sel:[$high,0,0,0]";
defm "" : QuadInterpolation<"inreg_p10", "v_interp_p10_f32">;
defm "" : QuadInterpolation<"inreg_p2", "v_interp_p2_f32">;
defm "" : QuadInterpolation<"inreg_p10_f16", "v_interp_p10_f16_f32", f32, BothHalves>;
defm "" : QuadInterpolation<"inreg_p2_f16", "v_interp_p2_f16_f32", f16, FirstHalf>;
defm "" : QuadInterpolation<"p10_rtz_f16", "v_interp_p10_rtz_f16_f32", f32, BothHalves>;
defm "" : QuadInterpolation<"p2_rtz_f16", "v_interp_p2_rtz_f16_f32", f16, FirstHalf>;

//--- Which lanes run. A pass after selection expands these.

def int_amdgcn_kill : Intrinsic<[], [I1], []>;
def int_amdgcn_wqm_demote : Intrinsic<[], [I1], []>;
def int_amdgcn_ps_live : Intrinsic<[I1], [], [IntrNoMem]>;
def int_amdgcn_live_mask : Intrinsic<[I1], [], [IntrReadMem]>;
def int_amdgcn_wqm_vote : CrossLaneIntrinsic<I1, [I1]>;
foreach name = ["wqm", "softwqm", "wwm", "strict_wwm", "strict_wqm"] in
  def "int_amdgcn_"#name : CrossLaneIntrinsic<llvm_any_ty, [Same]>;
def int_amdgcn_set_inactive : CrossLaneIntrinsic<llvm_any_ty, [Same, Same]>;
foreach intrinsic = [int_amdgcn_ps_live, int_amdgcn_live_mask, int_amdgcn_wqm_vote,
                     int_amdgcn_set_inactive] in
  def : SourceOfDivergence<intrinsic>;

let hasSideEffects = true, Defs = [SCC] in {
  def SI_KILL : PseudoInst<(outs), (ins SReg_1:$stays), "Ends the lanes outside the mask.">;
  def SI_DEMOTE : PseudoInst<(outs), (ins SReg_1:$stays),
    "The lanes outside the mask go on only to help the others of their quad.">;
}
let hasSideEffects = true in
def SI_LIVE_MASK : PseudoInst<(outs SReg_1:$sdst), (ins), "The lanes that are no helpers.">;

class ModeMarker<string summary> : PseudoInst<(outs VGPR_32:$vdst), (ins VGPR_32:$src0), summary> {
  let isConvergent = true;
}
def WQM : ModeMarker<"Its operand is computed for the helpers of each quad too.">;
def STRICT_WQM : ModeMarker<"Its operand is computed in all lanes of each quad that has a running one.">;
def STRICT_WWM : ModeMarker<"Its operand is computed in all lanes of the wave.">;
let isConvergent = true in
def V_SET_INACTIVE : PseudoInst<(outs VGPR_32:$vdst), (ins VGPR_32:$src0, VGPR_32:$src1),
                                "The first value in the running lanes, and the second in the others.">;
let WaveSuffix = true, Defs = [SCC] in
def S_WQM_MASK : GCNInst<"SOP1", (outs SReg_1:$sdst), (ins SSrc_mask:$src0), "s_wqm_b", "$sdst, $src0">;

def : Pat<(int_amdgcn_kill i1:$stays), (SI_KILL $stays)>;
def : Pat<(int_amdgcn_wqm_demote i1:$stays), (SI_DEMOTE $stays)>;
def : Pat<(int_amdgcn_ps_live), (SI_LIVE_MASK)>;
def : Pat<(int_amdgcn_live_mask), (SI_LIVE_MASK)>;
def : Pat<(i32 (int_amdgcn_wqm i32:$x)), (WQM $x)>;
// Where any code needs helpers, all code has them.
def : Pat<(i32 (int_amdgcn_softwqm i32:$x)), (COPY_TO_REGCLASS $x, VGPR_32)>;
def : Pat<(i32 (int_amdgcn_strict_wqm i32:$x)), (STRICT_WQM $x)>;
def : Pat<(i32 (int_amdgcn_strict_wwm i32:$x)), (STRICT_WWM $x)>;
def : Pat<(i32 (int_amdgcn_wwm i32:$x)), (STRICT_WWM $x)>;
def : Pat<(i32 (int_amdgcn_set_inactive i32:$x, i32:$idle)), (V_SET_INACTIVE $x, $idle)>;
