// Some dot and matrix intrinsics say with an immediate argument how to read the next one. These
// Rust selectors turn it into the modifier bits of that source.

def VOP3PModsNeg : ComplexPattern<untyped, 1, "SelectVOP3PModsNeg">;
def VOP3PModsNegs : ComplexPattern<untyped, 1, "SelectVOP3PModsNegs">;
def VOP3PModsNegAbs : ComplexPattern<untyped, 1, "SelectVOP3PModsNegAbs">;

// How a pattern matches such an argument, and what it then gives the instruction. dot.td and
// wmma.td use only these, so this file alone decides how the bits are made.
class ModifierArgument<ValueType vt, ComplexPattern selector, string name> {
  dag In = (vt !dag(selector, [i32], [name]));
  dag Out = !dag(i32, [i32], [name]);
}
class NegArgument<string name> : ModifierArgument<i1, VOP3PModsNeg, name>;
class NegsArgument<string name> : ModifierArgument<i1, VOP3PModsNegs, name>;
class NegAbsArgument<string name> : ModifierArgument<i16, VOP3PModsNegAbs, name>;
