// Which levels have what. cpus.ron defines the queries.

foreach generation = [9, 10, 11, 12] in {
  def "isGFX"#generation#"Plus" : Predicate<"Subtarget->getGeneration() >= "#generation>;
  def "isBeforeGFX"#generation : Predicate<"Subtarget->getGeneration() < "#generation>;
}
def isGFX11Only : Predicate<"Subtarget->getGeneration() == 11">;
def isGFX90APlus : Predicate<"Subtarget->hasGFX90AInsts()">;
def isGFX940Plus : Predicate<"Subtarget->hasGFX940Insts()">;
def isBeforeGFX940 : Predicate<"!Subtarget->hasGFX940Insts()">;
def isGFX950 : Predicate<"Subtarget->hasGFX950Insts()">;
def isNotGFX950 : Predicate<"!Subtarget->hasGFX950Insts()">;
def isGFX1250 : Predicate<"Subtarget->hasGFX1250Insts()">;
def isNotGFX1250 : Predicate<"!Subtarget->hasGFX1250Insts()">;

def isAmdHsaOS : Predicate<"Subtarget->isAmdHsaOS()">;
def isNotAmdHsaOS : Predicate<"!Subtarget->isAmdHsaOS()">;

def isWave32 : Predicate<"Subtarget->isWave32()">;
def isWave64 : Predicate<"Subtarget->isWave64()">;

foreach feature = ["AddNoCarry", "VOP3PInsts", "MadMacF32Insts", "MadMixInsts", "FmaMixInsts",
                   "DLInsts", "PackedFP32Ops", "SALUFloatInsts", "BitOp3Insts", "LshlAddU64Inst",
                   "BF16ConversionInsts", "Dot1Insts", "Dot2Insts", "Dot3Insts", "Dot4Insts",
                   "Dot5Insts", "Dot6Insts", "Dot7Insts", "Dot8Insts", "Dot9Insts", "Dot10Insts",
                   "Dot11Insts", "Dot12Insts", "MAIInsts", "GFX10_3Insts", "FP8ConversionInsts",
                   "FlatGlobalInsts", "AtomicFaddRtnInsts"] in
  def "Has"#feature : Predicate<"Subtarget->has"#feature#"()">;

def NotHasAddNoCarry : Predicate<"!Subtarget->hasAddNoCarry()">;
def UseRealTrue16Insts : Predicate<"Subtarget->useRealTrue16Insts()">;
def NotUseRealTrue16Insts : Predicate<"!Subtarget->useRealTrue16Insts()">;
def D16PreservesUnusedBits : Predicate<"Subtarget->d16PreservesUnusedBits()">;
def EnableFlatScratch : Predicate<"Subtarget->enableFlatScratch()">;
def DisableFlatScratch : Predicate<"!Subtarget->enableFlatScratch()">;
