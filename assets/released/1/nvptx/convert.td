// Conversions. One mnemonic does them all: `cvt`, a mode, the type to make and the type to read.

// A mode that ends in `i` rounds to a whole number: to nearest, toward zero, down or up.
def CvtMode : Modifier<["", ".rn", ".rni", ".rzi", ".rmi", ".rpi"]>;
def CvtNONE : PatLeaf<(i32 0)>;
def CvtRN : PatLeaf<(i32 1)>;
def CvtRNI : PatLeaf<(i32 2)>;
def CvtRZI : PatLeaf<(i32 3)>;
def CvtRMI : PatLeaf<(i32 4)>;
def CvtRPI : PatLeaf<(i32 5)>;
def FtzFlag : Modifier<["", ".ftz"]>;

class Cvt<string to, NVPTXRegClass toClass, string from, NVPTXRegClass fromClass>
    : NVPTXInst<(outs toClass:$dst), (ins fromClass:$a, CvtMode:$mode, FtzFlag:$ftz),
                "cvt${mode}${ftz}." # to # "." # from # " \t$dst, $a;"> {
  let hasSideEffects = false;
  let Summary = "Converts from " # from # " to " # to # ".";
}

// Selects `source` as a cvt. Only one that reads or makes an f32 can flush denormals.
multiclass SelectCvt<dag source, string name, PatLeaf mode, bit flushes = false,
                     list<Predicate> needs = []> {
  defvar cvt = !cast<Instruction>("CVT_" # name);
  if flushes then {
    def : Pat<source, (cvt $a, mode, 1)>, Requires<needs # [doF32FTZ]>;
    def : Pat<source, (cvt $a, mode, 0)>, Requires<needs # [doNoF32FTZ]>;
  } else {
    def : Pat<source, (cvt $a, mode, 0)>, Requires<needs>;
  }
}

//--- Between integers. Even a truncation is an instruction, as it changes the register class.

foreach wide = [I32RT, I64RT] in
  foreach narrow = !filter(t, IntegerTypes, !lt(t.Size, wide.Size)) in {
    defvar w = !cast<string>(wide.Size);
    defvar n = !cast<string>(narrow.Size);
    def CVT_u#w#_u#n : Cvt<"u" # w, wide.RC, "u" # n, narrow.RC>;
    def CVT_s#w#_s#n : Cvt<"s" # w, wide.RC, "s" # n, narrow.RC>;
    def CVT_u#n#_u#w : Cvt<"u" # n, narrow.RC, "u" # w, wide.RC>;
    defm : SelectCvt<(wide.Ty (zanyext narrow.Ty:$a)), "u" # w # "_u" # n, CvtNONE>;
    defm : SelectCvt<(wide.Ty (sext narrow.Ty:$a)), "s" # w # "_s" # n, CvtNONE>;
    defm : SelectCvt<(narrow.Ty (trunc wide.Ty:$a)), "u" # n # "_u" # w, CvtNONE>;
  }

// A register may be wider than the type that cvt reads from it or makes in it.
let Summary = "Sign-extends the low bits of a register." in {
  foreach t = IntegerTypes in
    foreach low = !filter(type, [i8, i16, i32], !lt(type.Size, t.Size)) in
      def CVT_INREG_s # t.Size # _s # low.Size
          : BasicNVPTXInst<(outs t.RC:$dst), (ins t.RC:$a), "cvt.s" # t.Size # ".s" # low.Size,
                           [(set t.Ty:$dst, (sext_inreg t.Ty:$a, low))]>;
  def CVT_s8_s32 : BasicNVPTXInst<(outs B16:$dst), (ins B32:$a), "cvt.s8.s32",
                                  [(set i16:$dst, (sext_inreg (trunc i32:$a), i8))]>;
}

def : Pat<(i64 (ctpop i64:$a)), (CVT_u64_u32 (POPC64 $a), CvtNONE, 0)>;
def : Pat<(i64 (ctlz i64:$a)), (CVT_u64_u32 (CLZ64 $a), CvtNONE, 0)>;

//--- Between one float type and the integers, and from a float to a whole float

multiclass FloatConversions<RegTyInfo f, list<Predicate> needs = []> {
  defvar flushes = !eq(f.Ty, f32);

  foreach t = IntegerTypes in
    foreach sign = ["s", "u"] in {
      defvar i = sign # t.Size;
      defvar toFloat = !if(!eq(sign, "s"), sint_to_fp, uint_to_fp);
      defvar toInteger = !if(!eq(sign, "s"), fp_to_sint, fp_to_uint);
      def CVT_#NAME#_#i : Cvt<NAME, f.RC, i, t.RC>;
      def CVT_#i#_#NAME : Cvt<i, t.RC, NAME, f.RC>;
      defm : SelectCvt<(f.Ty (toFloat t.Ty:$a)), NAME # "_" # i, CvtRN, false, needs>;
      defm : SelectCvt<(t.Ty (toInteger f.Ty:$a)), i # "_" # NAME, CvtRZI, flushes, needs>;
    }

  // As a signed number, a true i1 is -1.
  let Predicates = needs in {
    def : Pat<(f.Ty (sint_to_fp i1:$p)),
              (!cast<Instruction>("CVT_" # NAME # "_s32") (SELP_b32ii -1, 0, $p), CvtRN, 0)>;
    def : Pat<(f.Ty (uint_to_fp i1:$p)),
              (!cast<Instruction>("CVT_" # NAME # "_u32") (SELP_b32ii 1, 0, $p), CvtRN, 0)>;
    foreach toInteger = [fp_to_sint, fp_to_uint] in
      def : Pat<(i1 (toInteger f.Ty:$a)),
                (SETP_NONZERO32 (!cast<Instruction>("CVT_s32_" # NAME) $a, CvtRZI, 0))>;
  }

  def CVT_#NAME#_#NAME : Cvt<NAME, f.RC, NAME, f.RC>;
  defvar same = NAME # "_" # NAME;
  defm : SelectCvt<(fceil f.Ty:$a), same, CvtRPI, flushes, needs>;
  defm : SelectCvt<(ffloor f.Ty:$a), same, CvtRMI, flushes, needs>;
  defm : SelectCvt<(ftrunc f.Ty:$a), same, CvtRZI, flushes, needs>;
  // A GPU has no rounding mode to change and raises no exception, so these three are one.
  foreach nearest = [frint, fnearbyint, froundeven] in
    defm : SelectCvt<(nearest f.Ty:$a), same, CvtRNI, flushes, needs>;
}

defm f32 : FloatConversions<F32RT>;
defm f64 : FloatConversions<F64RT>;

//--- Between floats. Widening is exact, so it has no mode.

multiclass Widen<RegTyInfo narrow, RegTyInfo wide, bit flushes = false, list<Predicate> needs = []> {
  def CVT_#NAME : Cvt<wide.PtxType, wide.RC, narrow.PtxType, narrow.RC>;
  defm : SelectCvt<(wide.Ty (fpextend narrow.Ty:$a)), NAME, CvtNONE, flushes, needs>;
}

multiclass Narrow<RegTyInfo wide, RegTyInfo narrow, bit flushes = false, list<Predicate> needs = []> {
  def CVT_#NAME : Cvt<narrow.PtxType, narrow.RC, wide.PtxType, wide.RC>;
  defm : SelectCvt<(narrow.Ty (fpround wide.Ty:$a)), NAME, CvtRN, flushes, needs>;
}

defm f64_f32 : Widen<F32RT, F64RT, flushes = true>;
defm f32_f64 : Narrow<F64RT, F32RT, flushes = true>;
