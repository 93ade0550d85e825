// The shapes of R600's instructions.

class R600Inst<dag outputs, dag inputs, string asm, string summary> : Instruction {
  let Namespace = "R600";
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let AsmString = asm;
  let Summary = summary;

  // "ALU" or "Fetch". An instruction without one stands in the control-flow program itself.
  string Clause = "";

  // Where in a group it may run:
  //   "any"     the slot of its result's channel or, if that is taken, the transcendental one;
  //   "vector"  only the slot of its result's channel;
  //   "trans"   only the transcendental slot, on a CPU that has one;
  //   "alone"   in a group of its own.
  string Slots = "any";

  // Cayman has no transcendental slot. All four slots work together, and three write nothing.
  bit FillsGroupOnCayman = false;

  // Whether a source can be negated, and unless there are three also made absolute, for free.
  bit TakesModifiers = false;
}

// The last operand of an ALU instruction: its source modifiers, whether it writes its result, and
// whether it ends its group, which prints as `*`. Passes after selection fill it in.
def Control : OperandWithDefaultOps<i32, (ops (i32 0))>;

// Patterns give ALU instructions registers only. `fold-operands` then puts in literals, words of
// the constant cache and modifiers, as far as each instruction has room for them.
class ALU<string name, dag outputs, dag sources, string operands, string summary>
    : R600Inst<outputs, !con(sources, (ins Control:$control)), name#" $control "#operands,
               summary> {
  let Clause = "ALU";
}

class ALU1<string name, string summary>
    : ALU<name, (outs R600_Reg32:$dst), (ins R600_Reg32:$src0), "$dst, $src0,", summary>;

class ALU2<string name, string summary>
    : ALU<name, (outs R600_Reg32:$dst), (ins R600_Reg32:$src0, R600_Reg32:$src1),
          "$dst, $src0, $src1,", summary>;

class ALU3<string name, string summary>
    : ALU<name, (outs R600_Reg32:$dst), (ins R600_Reg32:$src0, R600_Reg32:$src1, R600_Reg32:$src2),
          "$dst, $src0, $src1, $src2,", summary> {
  let Slots = "vector";
}

// The same with the pattern of one node on one type.
class Unary<string name, SDPatternOperator op, ValueType vt, string summary>
    : ALU1<name, summary> {
  let Pattern = [(set vt:$dst, (op vt:$src0))];
}

class Binary<string name, SDPatternOperator op, ValueType vt, string summary>
    : ALU2<name, summary> {
  let Pattern = [(set vt:$dst, (op vt:$src0, vt:$src1))];
}

class Ternary<string name, SDPatternOperator op, ValueType vt, string summary>
    : ALU3<name, summary> {
  let Pattern = [(set vt:$dst, (op vt:$src0, vt:$src1, vt:$src2))];
}

// It stands for other instructions until the pass that knows its role replaces it.
class Pseudo<string role, dag outputs, dag inputs, string summary>
    : R600Inst<outputs, inputs, "", summary> {
  let isPseudo = true;
  let Roles = [role];
}
