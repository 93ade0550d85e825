// Two operations in one instruction.

// outer(inner(a, b), c). An instruction reads only one SGPR or literal before gfx10, and two from
// then on. With more, the copies into VGPRs would cost what the fusion saves.
class ThreeOpFrag<SDPatternOperator inner, SDPatternOperator outer>
    : PatFrag<(ops node:$a, node:$b, node:$c), (outer (OneUseBinFrag<inner> $a, $b), $c), [{
  if (!N->isDivergent())
    return false;
  int Reads = usesConstantBus(Operands[0]) + usesConstantBus(Operands[1]) +
              usesConstantBus(Operands[2]);
  return Reads <= Subtarget->getConstantBusLimit();
}]> {
  let PredicateCodeUsesOperands = true;
}

def shl32 : PatFrag<(ops node:$x, node:$n), (cshl_32 $x, (i32 $n))>;

class Fusion<string mnemonic, SDPatternOperator inner, SDPatternOperator outer>
    : VOP<"VOP3", mnemonic, VOP_I32_I32_I32_I32, ThreeOpFrag<inner, outer>> {
  let LintWaiver = "Where both operands could be folded, either choice saves one instruction.";
}

let Predicates = [isGFX9Plus] in {
  def V_LSHL_ADD_U32 : Fusion<"v_lshl_add_u32", shl32, add>;
  def V_ADD_LSHL_U32 : Fusion<"v_add_lshl_u32", add, shl32>;
  def V_ADD3_U32 : Fusion<"v_add3_u32", add, add>;
  def V_LSHL_OR_B32 : Fusion<"v_lshl_or_b32", shl32, or>;
  def V_AND_OR_B32 : Fusion<"v_and_or_b32", and, or>;
  def V_OR3_B32 : Fusion<"v_or3_b32", or, or>;
  def V_XAD_U32 : Fusion<"v_xad_u32", xor, add>;

  def : Pat<(ThreeOpFrag<or, or> i64:$a, i64:$b, i64:$c),
            (VectorPair (V_OR3_B32 (Lo32 $a), (Lo32 $b), (Lo32 $c)),
                        (V_OR3_B32 (Hi32 $a), (Hi32 $b), (Hi32 $c)))>;
}

// x * (2^n + 1) is (x << n) + x.
def PowerOfTwoPlusOne : ImmLeaf<i32, [{ return Imm > 2 && popcount(Imm - 1) == 1; }]>;
def ExponentOf : SDNodeXForm<imm, [{
  return CurDAG->getTargetConstant(countr_zero(N->getZExtValue() - 1), SDLoc(N), MVT::i32);
}]>;
def : Pat<(DivergentBinFrag<mul> i32:$x, PowerOfTwoPlusOne:$k),
          (V_LSHL_ADD_U32 $x, (ExponentOf $k), $x)>, Requires<[isGFX9Plus]>;

// There is no 32-bit multiply-add, but the low half of the 64-bit one will do.
foreach mad = [V_MAD_U64_U32, V_MAD_U64_U32_gfx11] in
  def : Pat<(ThreeOpFrag<mul, add> i32:$a, i32:$b, i32:$c),
            (EXTRACT_SUBREG (i64 (mad $a, $b, (i64 (ScalarPair $c, (IMPLICIT_DEF))))), sub0)>,
        Requires<[isGFX9Plus]#mad.Predicates>;

def V_XOR3_B32 : Fusion<"v_xor3_b32", xor, xor>, Requires<[isGFX10Plus]>;

// It is as fast as an addition, so a product with other users may as well be computed again.
class Mad24Frag<SDPatternOperator mul24>
    : PatFrag<(ops node:$a, node:$b, node:$c), (add (mul24 $a, $b), $c)>;
let LintWaiver = "Of two terms that are added, either may be folded." in {
  def V_MAD_U32_U24 : VOP<"VOP3", "v_mad_u32_u24", VOP_I32_I32_I32_I32, Mad24Frag<AMDGPUmul_u24>>;
  def V_MAD_I32_I24 : VOP<"VOP3", "v_mad_i32_i24", VOP_I32_I32_I32_I32, Mad24Frag<AMDGPUmul_i24>>;
}

// (a << n) + b on 64 bits, for n up to 4: an array element's address in one instruction.
def UpTo4 : ImmLeaf<i32, [{ return Imm >= 0 && Imm <= 4; }]>;
let Predicates = [HasLshlAddU64Inst] in {
  def V_LSHL_ADD_U64 : VOPInst<"VOP3", "v_lshl_add_u64", VOP_I64_I64_I32_I64>;
  def : Pat<(ThreeOpFrag<shl, add> i64:$a, UpTo4:$n, i64:$b), (V_LSHL_ADD_U64 $a, $n, $b)>;
  let LintWaiver = "A chip that has a plain 64-bit add defines it earlier, and so uses that." in
  def : Pat<(DivergentBinFrag<add> i64:$a, i64:$b), (V_LSHL_ADD_U64 $a, (i32 0), $b)>;
}
