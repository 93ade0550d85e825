// Calls, returns and the addresses of symbols. The passes after selection expand these.

let hasSideEffects = true in {
  let isTerminator = true, isReturn = true, isBarrier = true in {
    def S_ENDPGM : SOPP<"s_endpgm">;
    // The operands are the registers that hold the results.
    def SI_RETURN : PseudoInst<(outs), (ins variable_ops), "Returns to the caller.">;
    def SI_RETURN_TO_EPILOG : PseudoInst<(outs), (ins variable_ops),
      "Falls off the end of a shader, into code that the driver appends.">;
  }

  // $callee is the symbol, or 0 for a call through a pointer. The registers that hold the
  // arguments follow.
  def SI_CALL : PseudoInst<(outs), (ins SReg_64:$address, unknown:$callee, variable_ops),
                           "Calls a function."> {
    let isCall = true;
    let mayLoad = true;
    let mayStore = true;
  }

  // A tail call. The callee and the registers that hold the arguments follow the address.
  def SI_TCRETURN : GCNInst<"SOP1", (outs), (ins SReg_64:$address, variable_ops), "s_setpc_b64",
                            "$address"> {
    let NameGFX1250 = "s_set_pc_i64";
    let isCall = true;
    let isTerminator = true;
    let isReturn = true;
    let isBarrier = true;
  }

  // $ordering is numbered as AtomicOrdering.
  def ATOMIC_FENCE : PseudoInst<(outs), (ins i32imm:$ordering, i32imm:$scope),
                                "Becomes the waits and cache operations that order memory.">;
}

let Defs = [SCC], isReMaterializable = true in
def SI_PC_ADD_REL_OFFSET : PseudoInst<(outs SReg_64:$sdst), (ins unknown:$symbol),
                                      "Reads the program counter and adds a symbol's distance.">;

def : Pat<(AMDGPUpc_add_rel_offset tglobaladdr:$symbol), (SI_PC_ADD_REL_OFFSET $symbol)>;

def : Pat<(atomic_fence (i32 timm:$ordering), (i32 timm:$scope)), (ATOMIC_FENCE $ordering, $scope)>;
