// The instructions that the back end's Rust makes or recognizes. It knows them only by these roles,
// so a record may have any name. A function that needs a role that is not here fails.

// Moves.
def : InstructionRole<"s-mov-b32", S_MOV_B32>;
def : InstructionRole<"s-mov-b64", S_MOV_B64>;
def : InstructionRole<"s-mov-mask", S_MOV_MASK>;
def : InstructionRole<"s-movk-i32", S_MOVK_I32>;
def : InstructionRole<"v-mov-b32", V_MOV_B32>;
def : InstructionRole<"v-mov-b64", V_MOV_B64>;
def : InstructionRole<"v-pk-mov-b32", V_PK_MOV_B32>;
def : InstructionRole<"v-mov-b16-to-high", V_MOV_B16_TO_HIGH>;
def : InstructionRole<"v-mov-b16-from-high", V_MOV_B16_FROM_HIGH>;
def : InstructionRole<"v-mov-b32-dpp", V_MOV_B32_DPP>;
def : InstructionRole<"v-accvgpr-mov-b32", V_ACCVGPR_MOV_B32>;
def : InstructionRole<"v-accvgpr-read-b32", V_ACCVGPR_READ_B32>;
def : InstructionRole<"v-accvgpr-write-b32", V_ACCVGPR_WRITE_B32>;
def : InstructionRole<"v-readfirstlane-b32", V_READFIRSTLANE_B32>;
def : InstructionRole<"v-readlane-b32", V_READLANE_B32>;
def : InstructionRole<"v-writelane-b32", V_WRITELANE_B32>;

// Scalar arithmetic.
def : InstructionRole<"s-add-i32", S_ADD_I32>;
def : InstructionRole<"s-add-u32", S_ADD_U32>;
def : InstructionRole<"s-addc-u32", S_ADDC_U32>;
def : InstructionRole<"s-subb-u32", S_SUBB_U32>;
def : InstructionRole<"s-add-u64", S_ADD_U64>;
def : InstructionRole<"s-sub-u64", S_SUB_U64>;
def : InstructionRole<"s-abs-i32", S_ABS_I32>;
def : InstructionRole<"s-lshl1-add-u32", S_LSHL1_ADD_U32>;
def : InstructionRole<"s-lshl2-add-u32", S_LSHL2_ADD_U32>;
def : InstructionRole<"s-lshl3-add-u32", S_LSHL3_ADD_U32>;
def : InstructionRole<"s-lshl4-add-u32", S_LSHL4_ADD_U32>;

// Scalar logic and bits.
def : InstructionRole<"s-and-b32", S_AND_B32>;
def : InstructionRole<"s-or-b32", S_OR_B32>;
def : InstructionRole<"s-not-b32", S_NOT_B32>;
def : InstructionRole<"s-nand-b32", S_NAND_B32>;
def : InstructionRole<"s-nor-b32", S_NOR_B32>;
def : InstructionRole<"s-xnor-b32", S_XNOR_B32>;
def : InstructionRole<"s-andn2-b32", S_ANDN2_B32>;
def : InstructionRole<"s-orn2-b32", S_ORN2_B32>;
def : InstructionRole<"s-lshr-b32", S_LSHR_B32>;
def : InstructionRole<"s-bfe-u32", S_BFE_U32>;
def : InstructionRole<"s-bfe-i32", S_BFE_I32>;
def : InstructionRole<"s-bfe-i64", S_BFE_I64>;
def : InstructionRole<"s-sext-i32-i8", S_SEXT_I32_I8>;
def : InstructionRole<"s-sext-i32-i16", S_SEXT_I32_I16>;
def : InstructionRole<"s-brev-b32", S_BREV_B32>;
def : InstructionRole<"s-bcnt1-i32-b32", S_BCNT1_I32_B32>;
def : InstructionRole<"s-bcnt1-i32-b64", S_BCNT1_I32_B64>;
def : InstructionRole<"s-ff1-i32-b64", S_FF1_I32_B64>;
def : InstructionRole<"s-flbit-i32-b64", S_FLBIT_I32_B64>;
def : InstructionRole<"s-bitset0-b32", S_BITSET0_B32>;
def : InstructionRole<"s-bitset1-b32", S_BITSET1_B32>;
def : InstructionRole<"s-pack-ll-b32-b16", S_PACK_LL_B32_B16>;
def : InstructionRole<"s-pack-lh-b32-b16", S_PACK_LH_B32_B16>;
def : InstructionRole<"s-pack-hl-b32-b16", S_PACK_HL_B32_B16>;
def : InstructionRole<"s-pack-hh-b32-b16", S_PACK_HH_B32_B16>;

// Vector arithmetic.
def : InstructionRole<"v-add-u32", V_ADD_U32>;
def : InstructionRole<"v-add-co-u32", V_ADD_CO_U32>;
def : InstructionRole<"v-addc-u32", V_ADDC_U32>;
def : InstructionRole<"v-sub-u32", V_SUB_U32>;
def : InstructionRole<"v-sub-co-u32", V_SUB_CO_U32>;
def : InstructionRole<"v-subb-u32", V_SUBB_U32>;
def : InstructionRole<"v-max-i32", V_MAX_I32>;
def : InstructionRole<"v-min-u32", V_MIN_U32>;
def : InstructionRole<"v-lshl-add-u32", V_LSHL_ADD_U32>;
def : InstructionRole<"v-mul-f32-strict", V_MUL_F32_STRICT>;
def : InstructionRole<"v-fma-f32-strict", V_FMA_F32_STRICT>;
def : InstructionRole<"v-div-fmas-f32", V_DIV_FMAS_F32>;

// Vector logic and bits.
def : InstructionRole<"v-and-b32", V_AND_B32>;
def : InstructionRole<"v-or-b32", V_OR_B32>;
def : InstructionRole<"v-xor-b32", V_XOR_B32>;
def : InstructionRole<"v-not-b32", V_NOT_B32>;
def : InstructionRole<"v-lshl-or-b32", V_LSHL_OR_B32>;
def : InstructionRole<"v-lshlrev-b32", V_LSHLREV_B32>;
def : InstructionRole<"v-lshrrev-b32", V_LSHRREV_B32>;
def : InstructionRole<"v-ashrrev-i32", V_ASHRREV_I32>;
def : InstructionRole<"v-lshlrev-b16", V_LSHLREV_B16>;
def : InstructionRole<"v-lshrrev-b16", V_LSHRREV_B16>;
def : InstructionRole<"v-ashrrev-i16", V_ASHRREV_I16>;
def : InstructionRole<"v-bfe-u32", V_BFE_U32>;
def : InstructionRole<"v-bfe-i32", V_BFE_I32>;
def : InstructionRole<"v-bfi-b32", V_BFI_B32>;
def : InstructionRole<"v-alignbit-b32", V_ALIGNBIT_B32>;
def : InstructionRole<"v-bfrev-b32", V_BFREV_B32>;
def : InstructionRole<"v-bcnt-u32-b32", V_BCNT_U32_B32>;
def : InstructionRole<"v-ffbl-b32", V_FFBL_B32>;
def : InstructionRole<"v-ffbh-u32", V_FFBH_U32>;

// Conditions and lane masks.
def : InstructionRole<"s-cmp-eq-u32", S_CMP_EQ_U32>;
def : InstructionRole<"s-cmp-lg-u32", S_CMP_LG_U32>;
def : InstructionRole<"s-bitcmp0-b32", S_BITCMP0_B32>;
def : InstructionRole<"s-bitcmp1-b32", S_BITCMP1_B32>;
def : InstructionRole<"v-cmp-eq-u32", V_CMP_EQ_U32>;
def : InstructionRole<"v-cmp-eq-u64", V_CMP_EQ_U64>;
def : InstructionRole<"s-and-mask", S_AND_MASK>;
def : InstructionRole<"s-or-mask", S_OR_MASK>;
def : InstructionRole<"s-xor-mask", S_XOR_MASK>;
def : InstructionRole<"s-andn2-mask", S_ANDN2_MASK>;
def : InstructionRole<"s-orn2-mask", S_ORN2_MASK>;
def : InstructionRole<"s-cselect-mask", S_CSELECT_MASK>;
def : InstructionRole<"s-test-mask", S_TEST_MASK>;
def : InstructionRole<"s-and-saveexec", S_AND_SAVEEXEC>;
def : InstructionRole<"s-or-saveexec", S_OR_SAVEEXEC>;
def : InstructionRole<"s-xor-saveexec", S_XOR_SAVEEXEC>;
def : InstructionRole<"s-andn2-saveexec", S_ANDN2_SAVEEXEC>;

// Branches.
def : InstructionRole<"si-brcond", SI_BRCOND>;
def : InstructionRole<"si-if", SI_IF>;
def : InstructionRole<"si-loop", SI_LOOP>;
def : InstructionRole<"si-end-cf", SI_END_CF>;
def : InstructionRole<"s-branch", S_BRANCH>;
def : InstructionRole<"s-cbranch-scc0", S_CBRANCH_SCC0>;
def : InstructionRole<"s-cbranch-scc1", S_CBRANCH_SCC1>;
def : InstructionRole<"s-cbranch-vccz", S_CBRANCH_VCCZ>;
def : InstructionRole<"s-cbranch-vccnz", S_CBRANCH_VCCNZ>;
def : InstructionRole<"s-cbranch-execz", S_CBRANCH_EXECZ>;
def : InstructionRole<"s-cbranch-execnz", S_CBRANCH_EXECNZ>;

// Calls, returns and the stack.
def : InstructionRole<"si-call", SI_CALL>;
def : InstructionRole<"si-return", SI_RETURN>;
def : InstructionRole<"si-return-to-epilog", SI_RETURN_TO_EPILOG>;
def : InstructionRole<"s-endpgm", S_ENDPGM>;
def : InstructionRole<"si-pc-add-rel-offset", SI_PC_ADD_REL_OFFSET>;
def : InstructionRole<"s-getpc-b64", S_GETPC_B64>;
def : InstructionRole<"s-setpc-b64", S_SETPC_B64>;
def : InstructionRole<"s-swappc-b64", S_SWAPPC_B64>;
def : InstructionRole<"buffer-load-dword-offset", BUFFER_LOAD_DWORD_OFFSET>;
def : InstructionRole<"buffer-store-dword-offset", BUFFER_STORE_DWORD_OFFSET>;
def : InstructionRole<"scratch-load-dword-saddr", SCRATCH_LOAD_DWORD_SADDR>;
def : InstructionRole<"scratch-store-dword-saddr", SCRATCH_STORE_DWORD_SADDR>;
def : InstructionRole<"si-tcreturn", SI_TCRETURN>;
def : InstructionRole<"s-load-dwordx2", S_LOAD_DWORDX2>;
def : InstructionRole<"s-load-dwordx4", S_LOAD_DWORDX4>;

// Modes and traps.
def : InstructionRole<"s-getreg-b32", S_GETREG_B32>;
def : InstructionRole<"s-trap", S_TRAP>;
def : InstructionRole<"s-halt", S_HALT>;
def : InstructionRole<"s-repeat-last", S_REPEAT_LAST>;
def : InstructionRole<"s-setreg-b32", S_SETREG_B32>;
def : InstructionRole<"s-setreg-imm32-b32", S_SETREG_IMM32_B32>;
def : InstructionRole<"s-denorm-mode", S_DENORM_MODE>;

// Which lanes run.
def : InstructionRole<"si-kill", SI_KILL>;
def : InstructionRole<"si-demote", SI_DEMOTE>;
def : InstructionRole<"si-live-mask", SI_LIVE_MASK>;
def : InstructionRole<"wqm", WQM>;
def : InstructionRole<"strict-wqm", STRICT_WQM>;
def : InstructionRole<"strict-wwm", STRICT_WWM>;
def : InstructionRole<"v-set-inactive", V_SET_INACTIVE>;
def : InstructionRole<"s-wqm-mask", S_WQM_MASK>;
def : InstructionRole<"v-cndmask-b32", V_CNDMASK_B32>;
def : InstructionRole<"exp", EXP>;

// Ordering memory.
def : InstructionRole<"atomic-fence", ATOMIC_FENCE>;
def : InstructionRole<"buffer-wbinvl1", BUFFER_WBINVL1>;
def : InstructionRole<"buffer-wbinvl1-vol", BUFFER_WBINVL1_VOL>;
def : InstructionRole<"buffer-wbl2", BUFFER_WBL2>;
def : InstructionRole<"buffer-invl2", BUFFER_INVL2>;
def : InstructionRole<"buffer-inv", BUFFER_INV>;
def : InstructionRole<"buffer-gl0-inv", BUFFER_GL0_INV>;
def : InstructionRole<"buffer-gl1-inv", BUFFER_GL1_INV>;
def : InstructionRole<"global-wb", GLOBAL_WB>;
def : InstructionRole<"global-inv", GLOBAL_INV>;

// Waiting.
def : InstructionRole<"si-wait", SI_WAIT>;
def : InstructionRole<"s-waitcnt", S_WAITCNT>;
def : InstructionRole<"s-waitcnt-vscnt", S_WAITCNT_VSCNT>;
def : InstructionRole<"s-wait-loadcnt", S_WAIT_LOADCNT>;
def : InstructionRole<"s-wait-storecnt", S_WAIT_STORECNT>;
def : InstructionRole<"s-wait-dscnt", S_WAIT_DSCNT>;
def : InstructionRole<"s-wait-kmcnt", S_WAIT_KMCNT>;
def : InstructionRole<"s-wait-xcnt", S_WAIT_XCNT>;
def : InstructionRole<"s-wait-expcnt", S_WAIT_EXPCNT>;
def : InstructionRole<"s-wait-samplecnt", S_WAIT_SAMPLECNT>;
def : InstructionRole<"s-wait-bvhcnt", S_WAIT_BVHCNT>;
def : InstructionRole<"s-waitcnt-depctr", S_WAITCNT_DEPCTR>;
def : InstructionRole<"s-nop", S_NOP>;
def : InstructionRole<"v-nop", V_NOP>;
