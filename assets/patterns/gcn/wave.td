// Instructions that look across the lanes of a wave, or act on the wave as a whole.

//--- Between a lane and an SGPR. Lowering has cut wider values into 32-bit pieces.

let isConvergent = true in {
  def V_READFIRSTLANE_B32 : GCNInst<"VOP1", (outs SReg_32:$sdst), (ins VGPR_32:$src0),
                                    "v_readfirstlane_b32", "$sdst, $src0">,
                            Special<"ReadFirstLane">;
  def V_READLANE_B32 : GCNInst<"VOP3", (outs SReg_32:$sdst), (ins VGPR_32:$src0, SSrc_b32:$src1),
                               "v_readlane_b32", "$sdst, $src0, $src1">, Special<"ReadLane">;
  def V_WRITELANE_B32 : GCNInst<"VOP3", (outs VGPR_32:$vdst),
                                (ins SSrc_b32:$src0, SSrc_b32:$src1, VGPR_32:$vdst_in),
                                "v_writelane_b32", "$vdst, $src0, $src1">, Special<"WriteLane"> {
    let Constraints = "$vdst = $vdst_in";
  }
}

def : Pat<(i32 (int_amdgcn_readfirstlane i32:$x)), (V_READFIRSTLANE_B32 $x)>;
def : Pat<(i32 (int_amdgcn_readlane i32:$x, i32:$lane)), (V_READLANE_B32 $x, $lane)>;
def : Pat<(i32 (int_amdgcn_writelane i32:$x, i32:$lane, i32:$old)),
          (V_WRITELANE_B32 $x, $lane, $old)>;

// Adds the number of mask bits below this lane. With a mask of all ones, that is the lane's number.
def V_MBCNT_LO_U32_B32 : VOP<"VOP3", "v_mbcnt_lo_u32_b32", VOP_I32_I32_I32, int_amdgcn_mbcnt_lo>;
def V_MBCNT_HI_U32_B32 : VOP<"VOP3", "v_mbcnt_hi_u32_b32", VOP_I32_I32_I32, int_amdgcn_mbcnt_hi>;

//--- Between lanes, through the crossbar of the LDS. No memory is touched.

class DSPermute<string name> : DSInst<name, name, (outs VGPR_32:$vdst),
                                      (ins VGPR_32:$addr, VGPR_32:$data0, NamedInt:$offset),
                                      "$vdst, $addr, $data0$offset">;
let isConvergent = true in {
  def DS_PERMUTE_B32 : DSPermute<"permute_b32">;
  def DS_BPERMUTE_B32 : DSPermute<"bpermute_b32">;
  def DS_SWIZZLE_B32 : DSInst<"swizzle_b32", "swizzle_b32", (outs VGPR_32:$vdst),
                              (ins VGPR_32:$addr, NamedInt:$offset), "$vdst, $addr$offset">;
}

def : Pat<(int_amdgcn_ds_permute (DS1Addr1Offset i32:$addr, i32:$offset), i32:$x),
          (DS_PERMUTE_B32 $addr, $x, $offset)>;
def : Pat<(int_amdgcn_ds_bpermute (DS1Addr1Offset i32:$addr, i32:$offset), i32:$x),
          (DS_BPERMUTE_B32 $addr, $x, $offset)>;
def : Pat<(int_amdgcn_ds_swizzle i32:$x, timm:$pattern), (DS_SWIZZLE_B32 $x, $pattern)>;

//--- Ballots. A vector comparison clears the bits of idle lanes, so its mask is the answer.
// Such a comparison goes to the vector unit even if it is uniform.

multiclass BallotOfCompare<ValueType vt, RegisterClass integer, ValueType compared, string suffix,
                           list<Relation> relations> {
  defvar P = VOPProfile<[i1, compared, compared]>;
  foreach R = relations in
    foreach condition = R.Codes in {
      defvar compare = !cast<Instruction>(!toupper("v_cmp_"#R.Name#"_"#suffix#compared.Size));
      def : Pat<(vt (AMDGPUballot (i1 !con(!setdagop(P.Match, setcc), (setcc condition))))),
                (COPY_TO_REGCLASS (i1 !setdagop(P.Emit, compare)), integer)>;
    }
}

defvar Equalities = [Relation<"eq", "eq", [SETEQ]>, Relation<"ne", "ne", [SETNE]>];

multiclass Ballot<ValueType vt, RegisterClass integer, string exec> {
  let isConvergent = true in
    def NAME#"S_READ_EXEC_B"#vt.Size
        : GCNInst<"SOP1", (outs integer:$sdst), (ins), "s_mov_b"#vt.Size, "$sdst, "#exec>;
  def : Pat<(vt (AMDGPUballot (i1 -1))), (!cast<Instruction>("S_READ_EXEC_B"#vt.Size))>;
  foreach compared = [i16, i32, i64] in {
    defm : BallotOfCompare<vt, integer, compared, "u", !listconcat(Equalities, UnsignedRelations)>;
    defm : BallotOfCompare<vt, integer, compared, "i", SignedRelations>;
  }
  foreach compared = [f16, f32, f64] in
    defm : BallotOfCompare<vt, integer, compared, "f", FloatRelations>;
  def : Pat<(vt (AMDGPUballot i1:$c)),
            (COPY_TO_REGCLASS (i1 (V_CMP_NE_U32 (i32 0), (i32 (Choose $c, (i32 1), (i32 0))))), integer)>;
}

defm "" : Ballot<i32, SReg_32, "exec_lo">, Requires<[isWave32]>;
defm "" : Ballot<i64, SReg_64, "exec">, Requires<[isWave64]>;

//--- Barriers. gfx12 splits one into arriving and waiting; -1 names the workgroup's own.

let isConvergent = true in {
  def S_BARRIER : SOPP<"s_barrier">, Special<"Barrier">;
  def S_BARRIER_SIGNAL : SOPP<"s_barrier_signal", (ins i32imm:$id), "$id">, Special<"Barrier">;
  def S_BARRIER_WAIT : SOPP<"s_barrier_wait", (ins i16imm:$id), "$id">;
}

def : Pat<(int_amdgcn_s_barrier), (S_BARRIER)>, Requires<[isBeforeGFX12]>;
let Predicates = [isGFX12Plus] in {
  def : Pat<(int_amdgcn_s_barrier_signal timm:$id), (S_BARRIER_SIGNAL $id)>;
  def : Pat<(int_amdgcn_s_barrier_wait timm:$id), (S_BARRIER_WAIT $id)>;
}

//--- Hardware registers, clocks and traps

def S_SLEEP : SOPP<"s_sleep", (ins i32imm:$time), "$time">;
def S_SETPRIO : SOPP<"s_setprio", (ins i16imm:$priority), "$priority">;
def S_TRAP : SOPP<"s_trap", (ins i32imm:$id), "$id">;
def S_DENORM_MODE : SOPP<"s_denorm_mode", (ins i32imm:$mode), "$mode">, Requires<[isGFX10Plus]>;

let hasSideEffects = true in {
  def S_GETREG_B32 : GCNInst<"SOPK", (outs SReg_32:$sdst), (ins HwReg:$field), "s_getreg_b32",
                             "$sdst, $field">, Special<"GetReg">;
  def S_SETREG_B32 : GCNInst<"SOPK", (outs), (ins SReg_32:$src0, HwReg:$field), "s_setreg_b32",
                             "$field, $src0">, Special<"SetReg">;
  def S_SETREG_IMM32_B32 : GCNInst<"SOPK", (outs), (ins i32imm:$src0, HwReg:$field),
                                   "s_setreg_imm32_b32", "$field, $src0">, Special<"SetReg">;
  def S_MEMTIME : GCNInst<"SMEM", (outs SReg_64:$sdst), (ins), "s_memtime", "$sdst">;
  def S_MEMREALTIME : GCNInst<"SMEM", (outs SReg_64:$sdst), (ins), "s_memrealtime", "$sdst">;
}

def : Pat<(int_amdgcn_s_sleep timm:$time), (S_SLEEP $time)>;
def : Pat<(int_amdgcn_s_setprio timm:$priority), (S_SETPRIO $priority)>;
def : Pat<(int_amdgcn_s_getreg timm:$field), (S_GETREG_B32 $field)>;
def : Pat<(int_amdgcn_s_setreg timm:$field, i32:$x), (S_SETREG_B32 $x, $field)>;

// Only the HSA runtime installs a trap handler. Without one the wave just ends.
def S_ENDPGM_TRAP : SOPP<"s_endpgm">;
def : Pat<(trap), (S_TRAP (i32 2))>, Requires<[isAmdHsaOS]>;
def : Pat<(trap), (S_ENDPGM_TRAP)>, Requires<[isNotAmdHsaOS]>;
def : Pat<(debugtrap), (S_TRAP (i32 3))>;

// Together they stop a wave for good, even if a debugger lets it go on.
def S_HALT : SOPP<"s_sethalt", (ins), "5">;
def S_REPEAT_LAST : SOPP<"s_branch", (ins), "-2">;

// gfx11 has twenty bits of cycle counter in hardware register 29.
def : Pat<(i64 (readcyclecounter)),
          (ScalarPair (S_GETREG_B32 (i32 !or(29, !shl(19, 11)))), (Constant32 (i32 0)))>,
      Requires<[isGFX11Only]>;

let Predicates = [isBeforeGFX11] in {
  def : Pat<(int_amdgcn_s_memtime), (S_MEMTIME)>;
  def : Pat<(i64 (readcyclecounter)), (S_MEMTIME)>;
  def : Pat<(int_amdgcn_s_memrealtime), (S_MEMREALTIME)>;
  def : Pat<(i64 (readsteadycounter)), (S_MEMREALTIME)>;
}

//--- Messages to other parts of the chip. M0 goes with some, and from gfx11 some are answered.

foreach name = ["sendmsg", "sendmsghalt"] in {
  def "int_amdgcn_s_"#name : EffectIntrinsic<[], [I32, I32], [0]>;
  def "S_"#!toupper(name) : SOPP<"s_"#name, (ins i32imm:$message, SReg_32:$m0), "$message">;
  def : Pat<(!cast<Intrinsic>("int_amdgcn_s_"#name) timm:$message, i32:$m0),
            (!cast<Instruction>("S_"#!toupper(name)) $message, $m0)>;
}

def int_amdgcn_s_sendmsg_rtn : EffectIntrinsic<[llvm_anyint_ty], [I32], [0]>;
let Predicates = [isGFX11Plus] in {
  // The answer comes late, as that of a scalar load does.
  foreach vt = [i32, i64] in {
    def "S_SENDMSG_RTN_B"#vt.Size : GCNInst<"SMEM", (outs SRegFor<vt>.ret:$sdst), (ins i32imm:$message),
                                            "s_sendmsg_rtn_b"#vt.Size, "$sdst, $message"> {
      let hasSideEffects = true;
    }
    def : Pat<(vt (int_amdgcn_s_sendmsg_rtn timm:$message)),
              (!cast<Instruction>("S_SENDMSG_RTN_B"#vt.Size) $message)>;
  }
  defvar GetRealTime = 131;
  def : Pat<(i64 (readsteadycounter)), (S_SENDMSG_RTN_B64 (i32 GetRealTime))>;
}

//--- One value from those of all running lanes. An IR pass makes a loop of these.

foreach name = ["umin", "umax", "min", "max", "and", "or", "xor", "add", "sub", "fmin", "fmax", "fadd", "fsub"] in {
  def "int_amdgcn_wave_reduce_"#name : CrossLaneIntrinsic<llvm_any_ty, [Same, I32], [1]>;
  def : AlwaysUniform<!cast<Intrinsic>("int_amdgcn_wave_reduce_"#name)>;
}
