// Branches, and the instructions that only the passes after selection use.
//
// A wave has one program counter. It follows a uniform branch with a jump. At a divergent one it
// runs the guarded code with the other lanes switched off in EXEC, and switches them on again
// where the paths join.

def Label : Operand<OtherVT>;

let isTerminator = true, isBranch = true in {
  let isBarrier = true in
  def S_BRANCH : SOPP<"s_branch", (ins Label:$target), "$target">;

  foreach bit_ = ["0", "1"] in
    def "S_CBRANCH_SCC"#bit_
        : SOPP<"s_cbranch_scc"#bit_, (ins SCC_CLASS:$scc, Label:$target), "$target">;
  foreach test = ["vccz", "vccnz", "execz", "execnz"] in
    def "S_CBRANCH_"#!toupper(test)
        : SOPP<"s_cbranch_"#test, (ins SReg_1:$mask, Label:$target), "$target">;

  let hasSideEffects = true in {
    def SI_BRCOND : PseudoInst<(outs), (ins unknown:$condition, Label:$target),
      "A conditional branch. A later pass makes it a jump or a change of EXEC.">;
    // $last_use says that nothing else reads the mask.
    def SI_IF : PseudoInst<(outs), (ins SReg_1:$mask, i1imm:$last_use, Label:$target),
      "Switches off the lanes outside the mask, and skips the guarded code if none is left.">;
    def SI_LOOP : PseudoInst<(outs), (ins SReg_1:$finished, Label:$target),
      "Switches off the lanes that have left the loop, and repeats it while any is left.">;
  }
}

let hasSideEffects = true, Defs = [SCC] in
def SI_END_CF : PseudoInst<(outs), (ins SReg_1:$waiting),
                           "Switches the lanes that were waiting here on again.">;

def : Pat<(br bb:$target), (S_BRANCH bb:$target)>;
def : Pat<(brcond i1:$condition, bb:$target), (SI_BRCOND $condition, bb:$target)>;

let WaveSuffix = true in {
  let hasSideEffects = true, Defs = [SCC, EXEC] in
    foreach op = ["and", "or", "xor"] in
      def "S_"#!toupper(op)#"_SAVEEXEC"
          : GCNInst<"SOP1", (outs SReg_1:$sdst), (ins SSrc_mask:$src0), "s_"#op#"_saveexec_b",
                    "$sdst, $src0">;
  let hasSideEffects = true, Defs = [SCC, EXEC] in
    def S_ANDN2_SAVEEXEC : GCNInst<"SOP1", (outs SReg_1:$sdst), (ins SSrc_mask:$src0),
                                   "s_andn2_saveexec_b", "$sdst, $src0">,
                           GFX11Name<"s_and_not1_saveexec_b">;

  // With EXEC as src1, SCC tells whether the mask holds in the running lanes.
  def S_TEST_MASK : GCNInst<"SOP2", (outs SReg_1:$sdst, SCC_CLASS:$scc),
                            (ins SSrc_mask:$src0, SSrc_mask:$src1), "s_and_b", "$sdst, $src0, $src1">;
}

foreach bit_ = ["0", "1"] in
  def "S_BITCMP"#bit_#"_B32" : SOPC<"s_bitcmp"#bit_#"_b32", i32>;
foreach bit_ = ["0", "1"] in
  def "S_BITSET"#bit_#"_B32"
      : GCNInst<"SOP1", (outs SReg_32:$sdst), (ins SSrc_b32:$src0, SReg_32:$sdst_in),
                "s_bitset"#bit_#"_b32", "$sdst, $src0">;

//--- Moves

def S_MOVK_I32 : GCNInst<"SOPK", (outs SReg_32:$sdst), (ins HexImm:$value), "s_movk_i32",
                         "$sdst, $value">;
def V_MOV_B64 : GCNInst<"VOP1", (outs VReg_64:$vdst), (ins VSrc_b64:$src0), "v_mov_b64",
                        "$vdst, $src0">;
def V_ACCVGPR_READ_B32 : GCNInst<"Move", (outs VGPR_32:$vdst), (ins AGPR_32:$src0),
                                 "v_accvgpr_read_b32", "$vdst, $src0">;
def V_ACCVGPR_WRITE_B32 : GCNInst<"Move", (outs AGPR_32:$vdst), (ins VSrc_b32:$src0),
                                  "v_accvgpr_write_b32", "$vdst, $src0">;
def V_ACCVGPR_MOV_B32 : GCNInst<"Move", (outs AGPR_32:$vdst), (ins AGPR_32:$src0),
                                "v_accvgpr_mov_b32", "$vdst, $src0">;

//--- Calls

def FLAT_SCR_LO : Register<"flat_scratch_lo">;
def FLAT_SCR_HI : Register<"flat_scratch_hi">;

let hasSideEffects = true in {
  def S_GETPC_B64 : GCNInst<"SOP1", (outs SReg_64:$sdst), (ins), "s_getpc_b64", "$sdst"> {
    let NameGFX1250 = "s_get_pc_i64";
  }
  let isTerminator = true, isReturn = true, isBarrier = true in
  def S_SETPC_B64 : GCNInst<"SOP1", (outs), (ins SReg_64:$src0), "s_setpc_b64", "$src0"> {
    let NameGFX1250 = "s_set_pc_i64";
  }
  let isCall = true in
  def S_SWAPPC_B64 : GCNInst<"SOP1", (outs SReg_64:$sdst), (ins SReg_64:$src0), "s_swappc_b64",
                             "$sdst, $src0"> {
    let NameGFX1250 = "s_swap_pc_i64";
  }
}

//--- Waiting. Memory instructions finish later; a counter for each kind says how many are under way.

// Each operand is the count to wait for, or -1.
let hasSideEffects = true in
def SI_WAIT : PseudoInst<(outs), (ins i32imm:$load, i32imm:$store, i32imm:$lds, i32imm:$scalar),
                         "A wait that memory ordering asks for. It is dropped if nothing is under way.">;

def WaitCounts : Operand<i32> { let PrintMethod = "printWaitCounts"; }

def S_WAITCNT : SOPP<"s_waitcnt", (ins WaitCounts:$counts), "$counts">;
// A wait that the program asks for itself, with the counters as this level encodes them.
def S_WAITCNT_ENCODED : SOPP<"s_waitcnt", (ins HexImm:$counts), "$counts">;
def : Pat<(int_amdgcn_s_waitcnt timm:$counts), (S_WAITCNT_ENCODED $counts)>, Requires<[isNotGFX1250]>;
def S_WAITCNT_VSCNT : SOPP<"s_waitcnt_vscnt", (ins HexImm:$count), "null, $count">;
foreach counter = ["loadcnt", "storecnt", "dscnt", "kmcnt", "xcnt", "expcnt", "samplecnt", "bvhcnt"] in
  def "S_WAIT_"#!toupper(counter) : SOPP<"s_wait_"#counter, (ins HexImm:$count), "$count">;

// For results that the hardware does not track, the program has to let time pass.
def S_NOP : SOPP<"s_nop", (ins i32imm:$more), "$more">;
def : Pat<(int_amdgcn_s_nop timm:$more), (S_NOP (AsWord $more))>;
def V_NOP : SOPP<"v_nop">;
def S_WAITCNT_DEPCTR : SOPP<"s_waitcnt_depctr", (ins HexImm:$counts), "$counts">,
                       GFX12Name<"s_wait_alu">;

//--- Writing back and invalidating caches

let hasSideEffects = true in
  foreach name = ["buffer_wbinvl1", "buffer_wbinvl1_vol", "buffer_wbl2", "buffer_invl2",
                  "buffer_inv", "buffer_gl0_inv", "buffer_gl1_inv", "global_wb", "global_inv"] in
    def !toupper(name) : GCNInst<"Cache", (outs), (ins CPol:$cpol), name, "$cpol">;
