// A register of a tuple, by a uniform index. `${vec:first}` prints the tuple's first register.

def AMDGPUindirect_read : GCNNode<"INDIRECT_READ",
  SDTypeProfile<1, 2, [SDTCisVT<0, i32>, SDTCisVec<1>, SDTCisVT<2, i32>]>,
  "The word of a tuple at a uniform index.">;
def AMDGPUindirect_write : GCNNode<"INDIRECT_WRITE",
  SDTypeProfile<1, 3, [SDTCisVec<0>, SDTCisSameAs<0, 1>, SDTCisVT<2, i32>, SDTCisVT<3, i32>]>,
  "A tuple with the word at a uniform index replaced.">;

def HasMovrel : Predicate<"Subtarget->getGeneration() != 9">;
def UseVGPRIndexMode : Predicate<"Subtarget->getGeneration() == 9">;

// Nothing may come between switching the mode on and off, so the three are one record.
class IndexedMove<dag outputs, dag inputs, string indexed, string operands>
    : GCNInst<"VOP3", outputs, !con(inputs, (ins SReg_32:$index)), "s_set_gpr_idx_on",
              "$index, gpr_idx("#indexed#")\n\tv_mov_b32 "#operands#"\n\ts_set_gpr_idx_off"> {
  let Defs = [M0];
}

foreach vt = [v8i32, v16i32, v32i32] in {
  defvar tuple = VRegFor<vt>.ret;
  defvar size = "_V"#!srl(vt.Size, 5);

  let Predicates = [HasMovrel] in {
    def V_MOVRELS_B32#size : GCNInst<"VOP3", (outs VGPR_32:$vdst), (ins tuple:$vec, SReg_32:$m0),
                                     "v_movrels_b32", "$vdst, ${vec:first}"> {
      let Pattern = [(set i32:$vdst, (AMDGPUindirect_read vt:$vec, i32:$m0))];
    }
    def V_MOVRELD_B32#size : GCNInst<"VOP3", (outs tuple:$vdst),
                                     (ins tuple:$vec, VGPR_32:$word, SReg_32:$m0),
                                     "v_movreld_b32", "${vdst:first}, $word"> {
      let Pattern = [(set vt:$vdst, (AMDGPUindirect_write vt:$vec, i32:$word, i32:$m0))];
      let Constraints = "$vdst = $vec";
    }
  }

  let Predicates = [UseVGPRIndexMode] in {
    def V_INDIRECT_READ#size
        : IndexedMove<(outs VGPR_32:$vdst), (ins tuple:$vec), "SRC0", "$vdst, ${vec:first}"> {
      let Pattern = [(set i32:$vdst, (AMDGPUindirect_read vt:$vec, i32:$index))];
    }
    def V_INDIRECT_WRITE#size : IndexedMove<(outs tuple:$vdst), (ins tuple:$vec, VGPR_32:$word), "DST",
                                            "${vdst:first}, $word"> {
      let Pattern = [(set vt:$vdst, (AMDGPUindirect_write vt:$vec, i32:$word, i32:$index))];
      let Constraints = "$vdst = $vec";
    }
  }
}
