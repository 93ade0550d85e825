// Reading another lane's register without a trip through the LDS. Lowering has cut wider values
// into 32-bit pieces. A lane that has nothing to read keeps `old`.

class LaneInst<dag outputs, dag inputs, string mnemonic, string operands, string ties>
    : GCNInst<"VOPLanes", outputs, inputs, mnemonic, operands> {
  let isConvergent = true;
  let Constraints = ties;
}

//--- DPP moves data within rows of 16 lanes. The control says how: up to 0xff, any order within
// each four lanes; then shifts, rotations and mirrors of a row.

def int_amdgcn_update_dpp : CrossLaneIntrinsic<llvm_any_ty, [Same, Same, I32, I32, I32, I1], [2, 3, 4, 5]>;
def int_amdgcn_mov_dpp : CrossLaneIntrinsic<llvm_anyint_ty, [Same, I32, I32, I32, I1], [1, 2, 3, 4]>;

def DppControl : Operand<i32> { let PrintMethod = "printDppControl"; }
def V_MOV_B32_DPP : LaneInst<(outs VGPR_32:$vdst),
  (ins VGPR_32:$old, VGPR_32:$src0, DppControl:$control, HexImm:$rows, HexImm:$banks,
       NamedInt:$bound_ctrl),
  "v_mov_b32_dpp", "$vdst, $src0 $control row_mask:$rows bank_mask:$banks$bound_ctrl", "$vdst = $old">;

// Moves across rows went with gfx10, which shares one lane or exchanges lanes instead.
def dpp_control : TImmLeaf<i32, [{
  if (Imm >= 0 && Imm <= 0xff) return true;
  if (Imm > 0x100 && Imm < 0x130) return (Imm & 15) != 0;
  if (Imm == 0x140 || Imm == 0x141) return true;
  if (Subtarget->getGeneration() >= 10) return Imm >= 0x150 && Imm < 0x170;
  if (Imm >= 0x150 && Imm < 0x160) return Subtarget->hasGFX90AInsts();
  return Imm == 0x142 || Imm == 0x143 || (Imm >= 0x130 && Imm < 0x140 && (Imm & 3) == 0);
}]>;

def : Pat<(i32 (int_amdgcn_update_dpp i32:$old, i32:$x, dpp_control:$control, timm:$rows,
                                      timm:$banks, timm:$zero)),
          (V_MOV_B32_DPP $old, $x, $control, $rows, $banks, (AsWord $zero))>;
def : Pat<(i32 (int_amdgcn_mov_dpp i32:$x, dpp_control:$control, timm:$rows, timm:$banks, timm:$zero)),
          (V_MOV_B32_DPP $x, $x, $control, $rows, $banks, (AsWord $zero))>;

//--- Any order within a row, or from the other row of a pair. Two SGPRs hold a digit for each lane.

foreach name = ["permlane16", "permlanex16"] in {
  def "int_amdgcn_"#name : CrossLaneIntrinsic<llvm_any_ty, [Same, Same, I32, I32, I1, I1], [4, 5]>;
  defvar inst = !toupper("v_"#name#"_b32");
  let Predicates = [isGFX10Plus] in {
    def "V_"#!toupper(name)#"_B32" : LaneInst<(outs VGPR_32:$vdst),
      (ins VGPR_32:$old, VGPR_32:$src0, SReg_32:$low, SReg_32:$high, i1imm:$idle, i1imm:$zero),
      "v_"#name#"_b32", "$vdst, $src0, $low, $high op_sel:[$idle,$zero]", "$vdst = $old">,
      Special<"Permlane">;
    def : Pat<(i32 (!cast<Intrinsic>("int_amdgcn_"#name) i32:$old, i32:$x, i32:$low, i32:$high,
                                                         timm:$idle, timm:$zero)),
              (!cast<Instruction>(inst) $old, $x, $low, $high, $idle, $zero)>;
  }
}

// Exchanges the halves of a wave of 64.
def int_amdgcn_permlane64 : CrossLaneIntrinsic<llvm_any_ty, [Same]>;
let Predicates = [isGFX11Plus] in {
  def V_PERMLANE64_B32 : LaneInst<(outs VGPR_32:$vdst), (ins VGPR_32:$src0), "v_permlane64_b32",
                                  "$vdst, $src0", "">, Special<"Permlane">;
  def : Pat<(i32 (int_amdgcn_permlane64 i32:$x)), (V_PERMLANE64_B32 $x)>;
}

foreach intrinsic = [int_amdgcn_update_dpp, int_amdgcn_mov_dpp, int_amdgcn_permlane16,
                     int_amdgcn_permlanex16, int_amdgcn_permlane64] in
  def : SourceOfDivergence<intrinsic>;

// From gfx12 each lane may say for itself which one it reads.
foreach name = ["permlane16_var", "permlanex16_var"] in {
  def "int_amdgcn_"#name : CrossLaneIntrinsic<I32, [I32, I32, I32, I1, I1], [3, 4]>;
  def : SourceOfDivergence<!cast<Intrinsic>("int_amdgcn_"#name)>;
  let Predicates = [isGFX12Plus] in {
    def "V_"#!toupper(name)#"_B32" : LaneInst<(outs VGPR_32:$vdst),
      (ins VGPR_32:$old, VGPR_32:$src0, VGPR_32:$src1, i1imm:$idle, i1imm:$zero),
      "v_"#name#"_b32", "$vdst, $src0, $src1 op_sel:[$idle,$zero]", "$vdst = $old">, Special<"Permlane">;
    def : Pat<(!cast<Intrinsic>("int_amdgcn_"#name) i32:$old, i32:$x, i32:$lane, timm:$idle, timm:$zero),
              (!cast<Instruction>("V_"#!toupper(name)#"_B32") $old, $x, $lane, $idle, $zero)>;
  }
}

// Exchanges the odd rows of one register with the even rows of another, or the halves of the wave.
def HasPermlane16Swap : Predicate<"Subtarget->hasGFX950Insts() || Subtarget->hasGFX1250Insts()">;
foreach lanes = [16, 32] in {
  defvar name = "permlane"#lanes#"_swap";
  def "int_amdgcn_"#name : Intrinsic<[I32, I32], [I32, I32, I1, I1],
                                     [IntrNoMem, IntrConvergent, ImmArg<ArgIndex<2>>, ImmArg<ArgIndex<3>>]>;
  def : SourceOfDivergence<!cast<Intrinsic>("int_amdgcn_"#name)>;
  let Predicates = [!if(!eq(lanes, 16), HasPermlane16Swap, isGFX950)] in {
    def "V_"#!toupper(name)#"_B32" : LaneInst<(outs VGPR_32:$vdst, VGPR_32:$other),
      (ins VGPR_32:$old, VGPR_32:$src0, NamedInt:$bound_ctrl, NamedInt:$fi),
      "v_"#name#"_b32", "$vdst, $src0$bound_ctrl$fi", "$vdst = $old, $other = $src0">, Special<"Permlane">;
    def : Pat<(!cast<Intrinsic>("int_amdgcn_"#name) i32:$x, i32:$y, timm:$idle, timm:$zero),
              (!cast<Instruction>("V_"#!toupper(name)#"_B32") $x, $y, (AsWord $zero), (AsWord $idle))>;
  }
}
