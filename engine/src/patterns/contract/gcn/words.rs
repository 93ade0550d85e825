//! The roles, names and field values of GCN's contract.

use super::terms::{roles, terms};

roles! {
    // Moves.
    S_MOV_B32(1, 1), S_MOV_B64(1, 1), S_MOV_MASK(1, 1), S_MOVK_I32(1, 1), V_MOV_B32(1, 1),
    V_MOV_B64(1, 1), V_PK_MOV_B32(1, 4), V_ACCVGPR_MOV_B32(1, 1), V_ACCVGPR_READ_B32(1, 1), V_ACCVGPR_WRITE_B32(1, 1),
    V_READFIRSTLANE_B32(1, 1), V_READLANE_B32(1, 2), V_WRITELANE_B32(1, 3),

    // Scalar arithmetic.
    S_ADD_I32(1, 2), S_ADD_U32(2, 2), S_ADDC_U32(2, 3), S_SUBB_U32(2, 3), S_ADD_U64(1, 2),
    S_SUB_U64(1, 2), S_ABS_I32(1, 1), S_LSHL1_ADD_U32(1, 2), S_LSHL2_ADD_U32(1, 2),
    S_LSHL3_ADD_U32(1, 2), S_LSHL4_ADD_U32(1, 2),

    // Scalar logic and bits.
    S_AND_B32(1, 2), S_OR_B32(1, 2), S_NOT_B32(1, 1), S_NAND_B32(1, 2), S_NOR_B32(1, 2),
    S_XNOR_B32(1, 2), S_ANDN2_B32(1, 2), S_ORN2_B32(1, 2), S_LSHR_B32(1, 2), S_BFE_U32(1, 2),
    S_BFE_I32(1, 2), S_SEXT_I32_I8(1, 1), S_SEXT_I32_I16(1, 1), S_BREV_B32(1, 1),
    S_BCNT1_I32_B32(1, 1), S_BCNT1_I32_B64(1, 1), S_BITSET0_B32(1, 2), S_BITSET1_B32(1, 2),
    S_PACK_LL_B32_B16(1, 2), S_PACK_LH_B32_B16(1, 2), S_PACK_HL_B32_B16(1, 2),
    S_PACK_HH_B32_B16(1, 2), S_BFE_I64(1, 2), S_FF1_I32_B64(1, 1), S_FLBIT_I32_B64(1, 1),

    // Vector arithmetic.
    V_ADD_U32(1, 2),
    V_ADD_CO_U32(2, 2), V_ADDC_U32(2, 3), V_SUB_U32(1, 2), V_SUB_CO_U32(2, 2), V_SUBB_U32(2, 3),
    V_MAX_I32(1, 2), V_LSHL_ADD_U32(1, 3), V_MUL_F32_STRICT(1, 4), V_FMA_F32_STRICT(1, 6),
    V_DIV_FMAS_F32(1, 7),

    // Vector logic and bits.
    V_AND_B32(1, 2), V_OR_B32(1, 2), V_XOR_B32(1, 2), V_NOT_B32(1, 1), V_LSHL_OR_B32(1, 3),
    V_LSHLREV_B32(1, 2), V_LSHRREV_B32(1, 2), V_ASHRREV_I32(1, 2), V_LSHLREV_B16(1, 2),
    V_LSHRREV_B16(1, 2), V_ASHRREV_I16(1, 2), V_BFE_U32(1, 3), V_BFE_I32(1, 3), V_BFI_B32(1, 3),
    V_ALIGNBIT_B32(1, 3), V_BFREV_B32(1, 1), V_BCNT_U32_B32(1, 2), V_FFBL_B32(1, 1),
    V_FFBH_U32(1, 1), V_MIN_U32(1, 2), V_MOV_B16_TO_HIGH(1, 2), V_MOV_B16_FROM_HIGH(1, 1),
    V_MOV_B32_DPP(1, 6),

    // Conditions and lane masks.
    V_CMP_EQ_U32(1, 2), V_CMP_EQ_U64(1, 2),
    S_CMP_EQ_U32(1, 2), S_CMP_LG_U32(1, 2), S_BITCMP0_B32(1, 2), S_BITCMP1_B32(1, 2),
    S_AND_MASK(1, 2), S_OR_MASK(1, 2), S_XOR_MASK(1, 2), S_ANDN2_MASK(1, 2), S_ORN2_MASK(1, 2),
    S_CSELECT_MASK(1, 3), S_TEST_MASK(2, 2), S_AND_SAVEEXEC(1, 1), S_OR_SAVEEXEC(1, 1), S_XOR_SAVEEXEC(1, 1),
    S_ANDN2_SAVEEXEC(1, 1),

    // Branches.
    SI_BRCOND(0, 2), SI_IF(0, 3), SI_LOOP(0, 2), SI_END_CF(0, 1), S_BRANCH(0, 1),
    S_CBRANCH_SCC0(0, 2), S_CBRANCH_SCC1(0, 2), S_CBRANCH_VCCZ(0, 2), S_CBRANCH_VCCNZ(0, 2),
    S_CBRANCH_EXECZ(0, 2), S_CBRANCH_EXECNZ(0, 2),

    // Calls, returns and the stack.
    SI_CALL(0, 2), SI_RETURN(0, 0), SI_RETURN_TO_EPILOG(0, 0), S_ENDPGM(0, 0),
    SI_PC_ADD_REL_OFFSET(1, 1), S_GETPC_B64(1, 0), S_SETPC_B64(0, 1), S_SWAPPC_B64(1, 1),
    BUFFER_LOAD_DWORD_OFFSET(1, 3), BUFFER_STORE_DWORD_OFFSET(0, 4),
    SCRATCH_LOAD_DWORD_SADDR(1, 2), SCRATCH_STORE_DWORD_SADDR(0, 3),
    SI_TCRETURN(0, 1), S_LOAD_DWORDX2(1, 2), S_LOAD_DWORDX4(1, 2),

    // Modes and traps.
    S_GETREG_B32(1, 1), S_TRAP(0, 1), S_HALT(0, 0), S_REPEAT_LAST(0, 0),
    S_SETREG_B32(0, 2), S_SETREG_IMM32_B32(0, 2), S_DENORM_MODE(0, 1),

    // Which lanes run.
    SI_KILL(0, 1), SI_DEMOTE(0, 1), SI_LIVE_MASK(1, 0), WQM(1, 1), STRICT_WQM(1, 1), STRICT_WWM(1, 1),
    V_SET_INACTIVE(1, 2), S_WQM_MASK(1, 1), V_CNDMASK_B32(1, 5), EXP(0, 9),

    // Ordering memory.
    ATOMIC_FENCE(0, 2), BUFFER_WBINVL1(0, 0), BUFFER_WBINVL1_VOL(0, 0),
    BUFFER_WBL2(0, 0), BUFFER_INVL2(0, 0),
    BUFFER_INV(0, 0), BUFFER_GL0_INV(0, 0), BUFFER_GL1_INV(0, 0), GLOBAL_WB(0, 0), GLOBAL_INV(0, 0),

    // Waiting.
    SI_WAIT(0, 4), S_WAITCNT(0, 1), S_WAITCNT_VSCNT(0, 1), S_WAIT_LOADCNT(0, 1),
    S_WAIT_STORECNT(0, 1), S_WAIT_DSCNT(0, 1), S_WAIT_KMCNT(0, 1), S_WAIT_XCNT(0, 1),
    S_WAIT_EXPCNT(0, 1), S_WAIT_SAMPLECNT(0, 1), S_WAIT_BVHCNT(0, 1),
    S_WAITCNT_DEPCTR(0, 1), S_NOP(0, 1), V_NOP(0, 0),
}

terms! {
    pub enum Reg: RegisterTerm {
        SCC, VCC, EXEC, M0, SGPR_NULL, TTMP6, TTMP7, TTMP8, TTMP9, FLAT_SCR_LO, FLAT_SCR_HI,
        SRC_SHARED_BASE, SRC_PRIVATE_BASE, SRC_FLAT_SCRATCH_BASE, PRIVATE_RSRC_REG,
    }
}

terms! {
    pub enum Query: QueryTerm {
        getGeneration, getWavefrontSize, isWave32, isAmdHsaOS,
        hasGFX90AInsts, hasGFX940Insts, hasGFX950Insts, hasGFX10_3Insts, hasGFX1250Insts,

        getConstantBusLimit, hasAddNoCarry, hasDLInsts, hasFastFMAF32, hasMAIInsts,
        d16PreservesUnusedBits,
        hasMadMacF32Insts, hasSALUFloatInsts, hasSDWA, needsAlignedVGPRs, useRealTrue16Insts,

        enableFlatScratch, hasArchitectedSGPRs, hasAtomicFaddRtnInsts, hasPackedTID,
        hasUserSGPRInit16Bug,

        // The runtime, and what a wave may have.
        isAmdPalOS, isMesa3DOS, requiresCodeObjectV6, isCuModeEnabled, isPreciseMemoryEnabled,
         hasClusters, supportsXNACK,
        getAddressableLocalMemorySize, getAddressableNumSGPRs, getTotalNumVGPRs, getVGPRAllocGranule,
        getVGPREncodingGranule, getMaxWavesPerEU, getEUsPerCU, hasSGPRInitBug,
        hasPrivEnabledTrap2NopBug, hasShaderCyclesHiLoRegisters,

        hasDot1Insts, hasDot2Insts, hasDot7Insts, hasDot8Insts,

        // Errata that the table of hazards knows.
        hasVMEMtoScalarWriteHazard, hasSMEMtoVectorWriteHazard,
        hasLdsBranchVmemWARHazard, hasVcmpxPermlaneHazard, hasVALUTransUseHazard,

        // Memory and atomics.
        hasScalarBufferLoads, hasUnpackedD16VMem, hasImageD16Bug,
        getCachePolicyBits, hasGloballyAddressableScratch, hasFlatSegmentOffsetBug, hasLDSMisalignedBug,
        hasAgentScopeFineGrainedRemoteMemoryAtomics, hasEmulatedSystemScopeAtomics,
        hasMemoryAtomicFaddF32DenormalSupport, hasAtomicFaddNoRtnInsts, hasFlatAtomicFaddF32Inst,
        hasFlatBufferGlobalAtomicFaddF64Inst, hasLDSFPAtomicAddF64, hasAtomicFMinFMaxF32GlobalInsts,
        hasAtomicFMinFMaxF64GlobalInsts, hasLDSFPAtomicMinMax, hasAtomicBufferGlobalPkAddF16Insts,
        hasAtomicGlobalPkAddBF16Inst, hasAtomicFlatPkAdd16Insts, hasAtomicDsPkAdd16Insts,
    }
}

terms! {
    /// The operands that the back end finds by name, as LLVM's does, or whose name it prints.
    pub enum OpName {
        src0, src1, src2, src3, clamp, omod,
        vdata, vaddr, saddr, srsrc, soffset, sbase, addr, data0, data1, offset, offset0, offset1,
        cpol, m0, message, format,
        ssamp, dmask, dim, unorm, a16, tfe, lwe, da, d16, en, done, compr, vm, fi,
        bitop3, bound_ctrl, cbsz, abid, blgp, index_key, matrix_a_reuse, matrix_b_reuse,
    }
}

terms! {
    /// The register file that holds a class.
    pub enum Bank {
        Scalar as "SGPR", Vector as "VGPR", Accumulator as "AGPR", Mask as "LaneMask", Scc as "SCC",
    }
}

terms! {
    pub enum Format {
        SOP1, SOP2, SOPC, SOPK, SOPP,
        VOP1, VOP2, VOPC, VOP3, VOP3P, VOPLanes, MAI, WMMA, Move,
        SMEM, DS, FLAT, GLOBAL, SCRATCH, MUBUF, MIMG, Async, Cache,
        EXP, VINTRP, LDSDIR,
        Pseudo,
    }
}

impl Format {
    pub fn is_salu(self) -> bool {
        matches!(self, Self::SOP1 | Self::SOP2 | Self::SOPC | Self::SOPK)
    }

    pub fn is_valu(self) -> bool {
        use Format::*;
        matches!(self, VOP1 | VOP2 | VOPC | VOP3 | VOP3P | VOPLanes | MAI | WMMA | Move | VINTRP)
    }

    /// Whether it has a 32-bit encoding beside the 64-bit one.
    pub fn has_short_encoding(self) -> bool {
        matches!(self, Self::VOP1 | Self::VOP2 | Self::VOPC)
    }

    pub fn is_vector_memory(self) -> bool {
        matches!(self, Self::FLAT | Self::GLOBAL | Self::SCRATCH | Self::MUBUF | Self::MIMG)
    }
}

terms! {
    /// Instructions for which the hardware has rules of their own.
    pub enum Kind {
        PackedMath, Dot, DivFmas, Shift64, ReadLane, ReadFirstLane, WriteLane, Permlane, GetReg,
        SetReg, Barrier, DGEMM, WidenFloat8, WritesPart, LoadToLds, NeedsQuads,
    }
}

terms! {
    /// The levels that renamed instructions, the latest first, each spelled as its field.
    pub enum Level {
        Gfx1250 as "NameGFX1250", Gfx12 as "NameGFX12", Gfx11 as "NameGFX11", Gfx10 as "NameGFX10",
        Gfx940 as "NameGFX940", Gfx9 as "NameGFX9",
    }
}

terms! {
    /// What an operand takes besides a register of its class.
    pub enum Accepts {
        /// Nothing else.
        Register,
        Constant,
        /// A constant or an SGPR, as far as the constant bus allows.
        Any,
        /// One inline constant that stands for all elements of a matrix.
        Splat,
    }
}

terms! {
    /// How the hardware reads a constant in an operand.
    pub enum ConstantType {
        b16, f16, bf16, b32, f32, b64, f64, v2b16, v2f16, v2bf16, v2b32, v2f32, mask, mix,
    }
}

terms! {
    /// What the bits of a source's modifiers mean.
    pub enum Modifiers { Plain, Packed, Mix }
}

terms! {
    pub enum Printer {
        NamedInt as "printNamedInt", NamedBit as "printNamedBit", BlgpOrNeg as "printBlgpOrNeg",
        Hex as "printHex", Hwreg as "printHwreg", DppControl as "printDppControl",
        ImageDimension as "printDim", ExportTarget as "printExpTgt",
        CachePolicy as "printCPol", WaitCounts as "printWaitCounts",
    }
}
