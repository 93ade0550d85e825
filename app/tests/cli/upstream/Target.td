// Stands for LLVM's header: the bundled vocabulary, and the classes that only LLVM has.
include "common/common.td"

class Target;
class RegisterBank;
class SubtargetFeature<string name, string member, string value,
                       list<SubtargetFeature> implies = []> {
  string Name = name;
  string FieldName = member;
  string Value = value;
  list<SubtargetFeature> Implies = implies;
}
class Processor<string name, list<SubtargetFeature> features> {
  string Name = name;
  list<SubtargetFeature> Features = features;
}
class ProcessorAlias<string name, string alias> {
  string Name = name;
  string Alias = alias;
}
class CalleeSavedRegs<dag registers> {
  dag SaveList = registers;
}
class InstrMapping {
  string FilterClass;
  list<string> RowFields;
  list<string> ColFields;
  list<string> KeyCol;
  list<list<string>> ValueCols;
}
class HwMode<list<Predicate> predicates> {
  list<Predicate> Predicates = predicates;
}
def DefaultMode : HwMode<[]>;
class HwModeSelect<list<HwMode> modes> {
  list<HwMode> Modes = modes;
}
class RegClassByHwMode<list<HwMode> modes, list<RegisterClass> classes>
    : HwModeSelect<modes>, DAGOperand {
  list<RegisterClass> Objects = classes;
}
class FullInstruction : Instruction {
  bit mayRaiseFPException = false;
  // No LLVM has this one yet.
  int Novelty = 0;
}
