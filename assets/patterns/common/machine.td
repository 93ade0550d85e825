// Registers, operands and instructions.

// Anything that may head a list in a pattern: a node, a fragment or an intrinsic.
class SDPatternOperator;

// Anything that may stand in `outs` or `ins`.
class DAGOperand;

def ins;
def outs;
def ops;
def variable_ops; // Ends an operand list that takes any number of further operands.

class unknown_class;
def unknown : unknown_class; // An operand that takes anything.

//--- Subtarget predicates

// The condition is C++, such as "Subtarget->getSmVersion() >= 80".
class Predicate<string condition> {
  string CondString = condition;
}

// Makes an instruction or a pattern available only where all the predicates hold.
class Requires<list<Predicate> predicates> {
  list<Predicate> Predicates = predicates;
}

//--- Registers

class Register<string asmName> {
  string AsmName = asmName;
}

// A part of a wider register, in bits from its low end.
class SubRegIndex<int size, int offset = 0> {
  int Size = size;
  int Offset = offset;
}

// `(sequence "R%u", 0, 3)` lists R0 to R3. `add` joins lists of registers and `sub` subtracts.
def sequence;

// The types say what a pattern means by `Class:$x`. They make no type legal: the manifest does.
class RegisterClass<string namespace, list<ValueType> types, int alignment, dag members>
    : DAGOperand {
  string Namespace = namespace;
  list<ValueType> RegTypes = types;
  int Alignment = alignment;
  dag MemberList = members;
  int Size = 0; // In bits; zero means the size of the first type.
  string Summary = "";
}

def zero_reg;         // In a result: an operand that names no register.
def undef_tied_input; // In a result: an input whose value does not matter.

//--- Operands

// An operand that is not a register. With MIOperandInfo, as in `(ops B64:$base, i32imm:$offset)`,
// it stands for several machine operands.
class Operand<ValueType type> : DAGOperand {
  ValueType Type = type;
  string PrintMethod = "printOperand"; // Names a printer of the target's Rust code.
  dag MIOperandInfo = (ops);
}

// An operand that patterns leave out, as in `OperandWithDefaultOps<i1, (ops (i1 0))>`. Those at
// the end of an operand list may still be given.
class OperandWithDefaultOps<ValueType type, dag defaults> : Operand<type> {
  dag DefaultOps = defaults;
}

// A register operand with its own printer.
class RegisterOperand<RegisterClass registers, string printer = "printOperand"> : DAGOperand {
  RegisterClass RegClass = registers;
  string PrintMethod = printer;
}

foreach type = [i1, i8, i16, i32, i64, f32, f64] in
  def !cast<string>(type)#"imm" : Operand<type>;

//--- Instructions

class Instruction {
  string Namespace = "";
  dag OutOperandList = (outs);
  dag InOperandList = (ins);

  // `$x` and `${x:modifier}` print operands. Braces are written `{{` and `}}`, or `\\{` and `\\}`.
  string AsmString = "";

  // A pattern of the form `[(set Class:$dst, (add ...))]`, short for a Pat with this result.
  list<dag> Pattern = [];
  list<Predicate> Predicates = [];
  int AddedComplexity = 0;
  int CodeSize = 0;
  string LintWaiver = "";

  // Registers that it reads and writes without naming them.
  list<Register> Uses = [];
  list<Register> Defs = [];

  // Such as "$src = $dst, @earlyclobber $tmp".
  string Constraints = "";

  // Left unset, these three follow from the patterns that select only this instruction.
  bit mayLoad = ?;
  bit mayStore = ?;
  bit hasSideEffects = ?;

  bit isTerminator = false;
  bit isBranch = false;
  bit isReturn = false;
  bit isCall = false;
  bit isBarrier = false; // Control never falls through it.
  bit isCommutable = false;
  bit isConvergent = false;
  bit isCompare = false;
  bit isMoveImm = false;
  bit isMoveReg = false;
  bit isReMaterializable = false;
  bit isAsCheapAsAMove = false;
  bit isNotDuplicable = false;
  bit isPseudo = false;
  bit usesCustomInserter = false; // Rust expands it later. It makes a pattern cost 10 more.

  list<string> Roles = [];
  string Summary = "";
}

// Rust never reads an instruction's name: it asks for the one that has a role. This gives a role
// from outside the record, as its `Roles` does from within.
class InstructionRole<string name, Instruction player> {
  string Name = name;
  Instruction Player = player;
}

class StandardPseudoInstruction<dag inputs, string summary> : Instruction {
  let OutOperandList = (outs unknown:$dst);
  let InOperandList = inputs;
  let isPseudo = true;
  let Summary = summary;
}

def PHI : StandardPseudoInstruction<(ins variable_ops),
  "Takes the value that belongs to the block that control came from.">;
def COPY : StandardPseudoInstruction<(ins unknown:$src), "Copies a register.">;
def COPY_TO_REGCLASS : StandardPseudoInstruction<(ins unknown:$src, i32imm:$regclass),
  "Copies a value into a register of the given class.">;
def IMPLICIT_DEF : StandardPseudoInstruction<(ins),
  "Defines a register whose contents do not matter.">;
def REG_SEQUENCE : StandardPseudoInstruction<(ins unknown:$supersrc, variable_ops),
  "Builds a wide register from its parts.">;
def EXTRACT_SUBREG : StandardPseudoInstruction<(ins unknown:$supersrc, i32imm:$subidx),
  "Takes one part of a wide register.">;
def INSERT_SUBREG
    : StandardPseudoInstruction<(ins unknown:$supersrc, unknown:$subsrc, i32imm:$subidx),
  "Replaces one part of a wide register.">;

let OutOperandList = (outs), hasSideEffects = true in
def INLINEASM : StandardPseudoInstruction<(ins variable_ops), "Assembly text from the IR.">;
