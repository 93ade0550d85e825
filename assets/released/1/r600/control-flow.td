// Control flow. The hardware has no general branch: it has a stack of masks that say which threads
// are active, and instructions for nested ifs and loops. Patterns select branches as pseudos, and
// the `structured-control-flow` pass replaces them.

def BranchTarget : Operand<OtherVT>;

let isTerminator = true in {
  let isBranch = true, isBarrier = true, Pattern = [(br bb:$target)] in
  def BRANCH : Pseudo<"branch", (outs), (ins BranchTarget:$target), "Goes to a block.">;

  let isBranch = true, Pattern = [(brcond i1:$flag, bb:$target)] in
  def BRANCH_COND : Pseudo<"branch-if", (outs), (ins R600_Reg32:$flag, BranchTarget:$target),
    "Goes to a block if a flag is set.">;

  let isReturn = true, isBarrier = true, Pattern = [(AMDGPUendpgm)], Roles = ["end"] in
  def CF_END : R600Inst<(outs), (ins), "CF_END", "Ends the program.">;
}

let hasSideEffects = true in {
  class SetMask<string name, string role, string summary>
      : ALU<name, (outs), (ins R600_Reg32:$src0, R600_Reg32:$src1),
            "ExecMask,PredicateBit (MASKED), $src0, $src1,", summary> {
    let Roles = [role];
    let Slots = "alone";
  }

  // An address counts 64-bit words from the start of the program.
  class ControlFlow<string role, string asm, string summary, dag more = (ins)>
      : R600Inst<(outs), !con((ins i32imm:$address), more), asm, summary> {
    let Roles = [role];
  }
}

def PRED_SETNE_INT : SetMask<"PRED_SETNE_INT", "keep-if-set",
  "Turns off the threads in which the sources are equal.">;
def PRED_SETE_INT : SetMask<"PRED_SETE_INT", "keep-if-clear",
  "Turns off the threads in which the sources differ.">;

def CF_PUSH : ControlFlow<"push", "PUSH @$address POP:1", "Saves the mask of active threads.">;
def CF_JUMP : ControlFlow<"if", "JUMP @$address POP:1",
  "If no thread is active, restores the saved mask and skips the body of the if.">;
def CF_POP : ControlFlow<"end-if", "POP @$address POP:1", "Restores the saved mask.">;
def LOOP_START : ControlFlow<"loop", "LOOP_START_DX10 @$address", "Starts a loop.">;
def LOOP_BREAK : ControlFlow<"break", "LOOP_BREAK @$address",
  "Takes the active threads out of the loop.">;
def END_LOOP : ControlFlow<"end-loop", "END_LOOP @$address",
  "Goes round again while any thread is still in the loop.">;

//--- Running clauses. $count is one less than the clause's length.

// 1 if the clause reads the constant cache, whose first 32 lines it then locks as KC0.
def CacheWindow : Operand<i32>;

class RunALU<string role, string name, string summary>
    : ControlFlow<role, name#" $count, @$address, KC0[${cache:window}], KC1[]", summary,
                  (ins i32imm:$count, CacheWindow:$cache)>;

def CF_ALU : RunALU<"alu-clause", "ALU", "Runs a clause of ALU instructions.">;
def CF_ALU_PUSH_BEFORE : RunALU<"push-alu-clause", "ALU_PUSH_BEFORE",
  "Saves the mask of active threads, then runs an ALU clause that changes it.">;
def CF_TC : ControlFlow<"fetch-clause", "TEX $count @$address", "Runs a clause of fetches.",
                        (ins i32imm:$count)>;

let Roles = ["pad"] in
def PAD : R600Inst<(outs), (ins), "PAD", "Fills a word, as fetch clauses start at even addresses.">;
