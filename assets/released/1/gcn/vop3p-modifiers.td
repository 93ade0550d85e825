// Some dot and matrix intrinsics say with an immediate argument how to read the next one. These
// transforms turn it into the modifier bits of that source. All start from OP_SEL_1, which is what
// a packed source has when nothing is done to it.

// An i1. On integers the neg_lo bit means "signed".
def VOP3PModsNeg : SDNodeXForm<timm, [{
  unsigned Negate = N->isZero() ? 0 : SISrcMods::NEG;
  return CurDAG->getTargetConstant(SISrcMods::OP_SEL_1 | Negate, SDLoc(N), MVT::i32);
}]>;

// An i1 that negates a matrix of 16-bit floats, so both halves of each register.
def VOP3PModsNegs : SDNodeXForm<timm, [{
  unsigned Negate = N->isZero() ? 0 : SISrcMods::NEG | SISrcMods::NEG_HI;
  return CurDAG->getTargetConstant(SISrcMods::OP_SEL_1 | Negate, SDLoc(N), MVT::i32);
}]>;

// An i16 for the accumulator: 1 negates, 2 takes the magnitude, 3 does both, and any other value
// does nothing.
def VOP3PModsNegAbs : SDNodeXForm<timm, [{
  uint64_t Choice = N->getZExtValue() <= 3 ? N->getZExtValue() : 0;
  unsigned Negate = Choice & 1 ? SISrcMods::NEG : 0;
  unsigned Magnitude = Choice & 2 ? SISrcMods::ABS : 0;
  return CurDAG->getTargetConstant(SISrcMods::OP_SEL_1 | Negate | Magnitude, SDLoc(N), MVT::i32);
}]>;

// How a pattern matches such an argument, and what it then gives the instruction. dot.td and
// wmma.td use only these, so this file alone decides how the bits are made.
class ModifierArgument<ValueType vt, SDNodeXForm transform, string name> {
  dag In = !dag(vt, [timm], [name]);
  dag Out = !dag(transform, [vt], [name]);
}
class NegArgument<string name> : ModifierArgument<i1, VOP3PModsNeg, name>;
class NegsArgument<string name> : ModifierArgument<i1, VOP3PModsNegs, name>;
class NegAbsArgument<string name> : ModifierArgument<i16, VOP3PModsNegAbs, name>;
