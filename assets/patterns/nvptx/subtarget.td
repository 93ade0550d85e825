// Predicates. An instruction needs both a chip that has it (the SM level) and a version of the
// PTX language that can spell it. cpus.ron defines the queries.

class hasSM<int level> : Predicate<"Subtarget->getSmVersion() >= " # level>;
class hasPTX<int version> : Predicate<"Subtarget->getPTXVersion() >= " # version>;
class beforeSM<int level> : Predicate<"Subtarget->getSmVersion() < " # level>;
class beforePTX<int version> : Predicate<"Subtarget->getPTXVersion() < " # version>;

def hasArchAccelFeatures : Predicate<"Subtarget->hasArchAccelFeatures()">;
def hasFamilySpecificFeatures : Predicate<"Subtarget->hasFamilySpecificFeatures()">;
def hasTcgen05Instructions : Predicate<"Subtarget->hasTcgen05Instructions()">;

// These two depend on the function: "denormal-fp-math-f32"="preserve-sign" turns flushing on.
def doF32FTZ : Predicate<"doF32FTZ()">;
def doNoF32FTZ : Predicate<"!doF32FTZ()">;

// Halves follow "denormal-fp-math", which is for all types. llc flushes them along with floats.
def doF16FTZ : Predicate<"doF16FTZ()">;
def doNoF16FTZ : Predicate<"!doF16FTZ()">;

// llc's -nvptx-prec-divf32.
class DivisionLevel<int level> : Predicate<"getDivF32Level() == " # level>;

// False in a function with `optnone`, as clang makes them at -O0.
def hasOptEnabled : Predicate<"isOptimized()">;

// With `.ftz`, an instruction treats numbers too small to be normal as zero.
class DenormalMode<string modifier, list<Predicate> predicates> {
  string Modifier = modifier;
  string Suffix = !subst(".", "_", modifier);
  list<Predicate> Predicates = predicates;
}
def FlushDenormals : DenormalMode<".ftz", [doF32FTZ]>;
def KeepDenormals : DenormalMode<"", [doNoF32FTZ]>;
def FlushHalves : DenormalMode<".ftz", [doF16FTZ]>;
def KeepHalves : DenormalMode<"", [doNoF16FTZ]>;
def NeverFlushes : DenormalMode<"", []>;

// Conversions of 8-bit floats came with sm_90, and to sm_89 only with PTX 8.1.
def hasByteFloats : Predicate<"Subtarget->getSmVersion() >= 90 || "
                              "(Subtarget->getSmVersion() == 89 && Subtarget->getPTXVersion() >= 81)">;
