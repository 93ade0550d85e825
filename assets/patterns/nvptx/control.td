// Branches and calls.

def BranchTarget : Operand<OtherVT>;

let isTerminator = true, isBranch = true in {
  // Any instruction can be guarded by a predicate, but LLVM guards only branches.
  let Summary = "Jumps in the threads whose predicate is true." in
  def CBranch : NVPTXInst<(outs), (ins B1:$p, BranchTarget:$target), "@$p bra \t$target;",
                          [(brcond i1:$p, bb:$target)]>;

  let isBarrier = true, Summary = "Jumps. `.uni` promises that all threads of the warp agree." in
  def GOTO : BasicNVPTXInst<(outs), (ins BranchTarget:$target), "bra.uni", [(br bb:$target)]>;
}

// A jump table is one statement that lists the targets, and the jump.
let isTerminator = true, isBranch = true, Summary = "Jumps to the target that an index picks from a list." in {
  def BRX_START : NVPTXInst<(outs), (ins i32imm:$table), "$$L_brx_$table: .branchtargets",
                            [(table_start timm:$table)]>;
  def BRX_ITEM : NVPTXInst<(outs), (ins BranchTarget:$target), "\t$target,", [(table_entry bb:$target)]>;
  def BRX_END : NVPTXInst<(outs), (ins BranchTarget:$target, B32:$index, i32imm:$table),
                          "\t$target;\n\tbrx.idx \t$index, $$L_brx_$table;",
                          [(table_end bb:$target, i32:$index, timm:$table)]>;
}

let isTerminator = true, isReturn = true, isBarrier = true, Summary = "Leaves the function." in
def Return : BasicNVPTXInst<(outs), (ins), "ret", [(ret)]>;

// Older versions of ptxas think that a thread goes on after a trap.
let Summary = "Aborts the kernel." in {
  def TRAP : BasicNVPTXInst<(outs), (ins), "trap", [(trap)]>, Requires<[hasPTX<83>]>;
  def TRAP_EXIT : NVPTXInst<(outs), (ins), "trap; exit;", [(trap)]>, Requires<[beforePTX<83>]>;
}
def BRKPT : BasicNVPTXInst<(outs), (ins), "brkpt", [(debugtrap)]>;

//--- Calls. PTX hides the real calling convention. The caller opens a scope, declares a variable
// for each parameter and for the result, stores the arguments, calls, and loads the result.

let Summary = "Braces keep the names of one call's parameters apart from the next one's." in {
  def CALLSEQ_START : NVPTXInst<(outs), (ins), "\\{ // callseq", [(callseq_start)]>;
  def CALLSEQ_END : NVPTXInst<(outs), (ins), "\\} // callseq", [(callseq_end)]>;
}

let Summary = "Declares a parameter or the result of a call." in {
  def DECLARE_PARAM_scalar
      : NVPTXInst<(outs), (ins i32imm:$name, i32imm:$width), ".param .b$width \t$name;",
                  [(declare_scalar_param texternalsym:$name, timm:$width)]>;
  def DECLARE_PARAM_array
      : NVPTXInst<(outs), (ins i32imm:$name, i32imm:$align, i32imm:$size),
                  ".param .align $align .b8 \t$name[$size];",
                  [(declare_array_param texternalsym:$name, timm:$align, timm:$size)]>;
}

let Summary = "Declares the signature of an indirect call." in
def CALL_PROTOTYPE : NVPTXInst<(outs), (ins i32imm:$signature), "prototype : .callprototype $signature;",
                               [(call_prototype texternalsym:$signature)]>;

def CallResult : Modifier<["", "(retval0), "]>;
def CallParameters : Operand<i32> { let PrintMethod = "printParameterList"; }

let isCall = true, isConvergent = true in
foreach t = [I32RT, I64RT] in {
  let Summary = "Calls a function by name." in
  def CALL_UNI # t.Size
      : NVPTXInst<(outs), (ins t.Imm:$callee, CallResult:$result, CallParameters:$parameters),
                  "call.uni $result$callee, ($parameters);",
                  [(call (t.Ty tglobaladdr:$callee), timm:$result, timm:$parameters)]>;
  let Summary = "Calls through a pointer, which may differ from thread to thread." in
  def CALL # t.Size
      : NVPTXInst<(outs), (ins t.RC:$callee, CallResult:$result, CallParameters:$parameters),
                  "call $result$callee, ($parameters), prototype;",
                  [(call t.Ty:$callee, timm:$result, timm:$parameters)]>;
}

//--- Clocks

def READ_CYCLE_COUNTER : NVPTXInst<(outs B64:$dst), (ins), "mov.u64 \t$dst, %clock64;",
                                   [(set i64:$dst, (readcyclecounter))]>;
def READ_STEADY_COUNTER : NVPTXInst<(outs B64:$dst), (ins), "mov.u64 \t$dst, %globaltimer;",
                                    [(set i64:$dst, (readsteadycounter))]>;
