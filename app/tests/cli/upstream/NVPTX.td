include "llvm/Target/Target.td"

def FeatureHalf : SubtargetFeature<"half", "HasHalf", "true">;
def FeatureDot : SubtargetFeature<"dot", "HasDot", "true", [FeatureHalf]>;
def FeatureSecond : SubtargetFeature<"second", "Gen", "SECOND">;
def FeatureThird : SubtargetFeature<"third", "Gen", "THIRD">;
def : Processor<"first", []>;
def : Processor<"mid", [FeatureSecond, FeatureHalf]>;
def : Processor<"last", [FeatureThird, FeatureDot]>;
def : ProcessorAlias<"final", "last">;

def IsModern : Predicate<"Subtarget->isModern()">;
def InFamily : Predicate<"Subtarget->isOneOf({1, 2})">;
def UsesHalf : Predicate<"Subtarget->hasHalf()">;

def R0 : Register<"r0">;
def R1 : Register<"r1">;
def Word : RegisterClass<"T", [i32], 32, (add R0, R1)>;
def Other : RegisterClass<"T", [i32], 32, (add R1)>;
def Bit : RegisterClass<"T", [i1], 8, (add)>;
def Saved : CalleeSavedRegs<(add R1)>;
def WordByMode : RegClassByHwMode<[DefaultMode], [Word]>;
def Modifiers : Operand<i32> {
  let PrintMethod = "print" # NAME;
}

class I<dag inputs, string asm, list<dag> pattern = []> : FullInstruction {
  let OutOperandList = (outs Word:$d);
  let InOperandList = inputs;
  let AsmString = asm;
  let Pattern = pattern;
  string Twin = NAME;
  bit IsSwapped = false;
  int Scratch = 1;
}

def ADD : I<(ins Word:$a, Word:$b), "add $d, $a, $b", [(set i32:$d, (add i32:$a, i32:$b))]>;
def SUB : I<(ins Word:$a, Word:$b), "sub $d, $a, $b">;
def SUBREV : I<(ins Word:$a, Word:$b), "subrev $d, $a, $b"> {
  let Twin = "SUB";
  let IsSwapped = true;
}
def POP : I<(ins WordByMode:$a), "pop $d, $a", [(set i32:$d, (ctpop i32:$a))]>;
def DOT : I<(ins Modifiers:$m, Word:$a), "dot $d, $a$m">;
def FENCE_STRONG : I<(ins), "fence.sc">;
def FENCE_WEAK : I<(ins), "fence.acq_rel">;
def SPARE : I<(ins), "spare">;
def : I<(ins Word:$a), "reverse $d, $a", [(set i32:$d, (bitreverse i32:$a))]>;

def getSwapped : InstrMapping {
  let FilterClass = "I";
  let RowFields = ["Twin"];
  let ColFields = ["IsSwapped"];
  let KeyCol = ["0"];
  let ValueCols = [["1"]];
}

def lone_abs : PatFrag<(ops node:$x), (abs node:$x), [{ return N->hasOneUse(); }]>;
def forgotten : PatFrag<(ops node:$x), (bswap node:$x)>;
def : Pat<(sub i32:$a, i32:$b), (SUB $a, $b)>, Requires<[IsModern]>;
def : Pat<(shl i32:$a, i32:$b), (SUB $a, $b)>, Requires<[InFamily]>;
def : Pat<(lone_abs i32:$a), (ADD $a, $a)>, Requires<[UsesHalf]>;

def int_nvvm_dot : Intrinsic<[llvm_i32_ty], [llvm_i1_ty, llvm_i32_ty],
                             [IntrNoMem, ImmArg<ArgIndex<0>>]>;
def Negation : ComplexPattern<untyped, 1, "SelectNegation">;
def : Pat<(int_nvvm_dot (Negation i32:$m), i32:$a), (DOT $m, $a)>;

def Address : ComplexPattern<i32, 1, "SelectAddress">;
def : Pat<(i32 (load Address:$p)), (POP $p)>;

def Toy : Target;
