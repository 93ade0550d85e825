// Patterns, and the pieces that they are made of.

def set;      // (set $dst, value) in an instruction's Pattern.
def implicit; // (implicit REG) beside it: the next result of the value is left in REG.
def node;     // node:$x is any value.
def srcvalue; // Any value, left unnamed.

// A pattern that mentions null_frag is dropped, which lets a multiclass go without one.
def null_frag : SDPatternOperator;

def immAllOnesV : SDPatternOperator;
def immAllZerosV : SDPatternOperator;

// Computes an operand from a matched node, N.
class SDNodeXForm<SDNode opcode, code function> {
  SDNode Opcode = opcode;
  code XFormFunction = function;
}
def NOOP_SDNodeXForm : SDNodeXForm<imm, [{}]>;

// A named piece of a pattern, with one tree for each alternative. The code and the fields below
// test its root node, N. The transform applies where a result uses the fragment by name.
class PatFrags<dag operands, list<dag> alternatives, code predicate = [{}],
               SDNodeXForm transform = NOOP_SDNodeXForm> : SDPatternOperator {
  dag Operands = operands;
  list<dag> Fragments = alternatives;
  code PredicateCode = predicate;
  code ImmediateCode = [{}];
  SDNodeXForm OperandTransform = transform;

  // Lets the code read the fragment's own operands as Operands[0], Operands[1] and so on.
  bit PredicateCodeUsesOperands = false;

  bit HasOneUse = ?;
  bit HasNoUse = ?;

  // The tests of a memory access need one of these three.
  bit IsLoad = ?;
  bit IsStore = ?;
  bit IsAtomic = ?;

  bit IsNonExtLoad = ?;
  bit IsAnyExtLoad = ?;
  bit IsSignExtLoad = ?;
  bit IsZeroExtLoad = ?;
  bit IsTruncStore = ?; // False asks for a store that does not truncate.
  ValueType MemoryVT = ?;
  ValueType ScalarMemoryVT = ?;
  list<int> AddressSpaces = ?;
  int MinAlignment = ?; // In bytes.

  bit IsAtomicOrderingMonotonic = ?;
  bit IsAtomicOrderingAcquire = ?;
  bit IsAtomicOrderingRelease = ?;
  bit IsAtomicOrderingAcquireRelease = ?;
  bit IsAtomicOrderingSequentiallyConsistent = ?;
  bit IsAtomicOrderingAcquireOrStronger = ?; // False asks for the weaker ones.
  bit IsAtomicOrderingReleaseOrStronger = ?;
}

class PatFrag<dag operands, dag tree, code predicate = [{}],
              SDNodeXForm transform = NOOP_SDNodeXForm>
    : PatFrags<operands, [tree], predicate, transform>;

// A named piece of a result.
class OutPatFrag<dag operands, dag tree> : PatFrag<operands, tree>;

class PatLeaf<dag tree, code predicate = [{}], SDNodeXForm transform = NOOP_SDNodeXForm>
    : PatFrag<(ops), tree, predicate, transform>;

// A constant. The code sees its sign-extended value as the int64_t Imm.
class ImmLeaf<ValueType type, code predicate, SDNodeXForm transform = NOOP_SDNodeXForm,
              SDNode constant = imm> : PatFrag<(ops), (type constant), [{}], transform> {
  let ImmediateCode = predicate;
  bit IsAPInt = false;
  bit IsAPFloat = false;
}

// The same for an immediate argument of an intrinsic.
class TImmLeaf<ValueType type, code predicate, SDNodeXForm transform = NOOP_SDNodeXForm>
    : ImmLeaf<type, predicate, transform, timm>;

// Imm is an APInt.
class IntImmLeaf<ValueType type, code predicate, SDNodeXForm transform = NOOP_SDNodeXForm>
    : ImmLeaf<type, predicate, transform> { let IsAPInt = true; }

// Imm is an APFloat.
class FPImmLeaf<ValueType type, code predicate, SDNodeXForm transform = NOOP_SDNodeXForm>
    : ImmLeaf<type, predicate, transform, fpimm> { let IsAPFloat = true; }

// A Rust selector that takes one value apart into several operands, such as a base and an offset.
// The type `untyped` fits any value. `roots` matters only where it is the root of a pattern. A
// complexity of -1 means 3 for each operand.
class ComplexPattern<ValueType type, int operands, string selector, list<SDNode> roots = [],
                     list<SDNodeProperty> properties = [], int complexity = -1> {
  ValueType Ty = type;
  int NumOperands = operands;
  string SelectFunc = selector;
  list<SDNode> RootNodes = roots;
  list<SDNodeProperty> Properties = properties;
  int Complexity = complexity;
  string Summary = "";
}

class Pattern<dag source, list<dag> results> {
  dag PatternToMatch = source;
  list<dag> ResultInstrs = results;
  list<Predicate> Predicates = [];
  int AddedComplexity = 0;
  string LintWaiver = "";
}

class Pat<dag source, dag result> : Pattern<source, [result]>;
