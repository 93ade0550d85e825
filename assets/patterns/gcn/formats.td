// What every instruction has, and the formats of the scalar and the vector unit.

class GCNInst<string format, dag outputs, dag inputs, string mnemonic, string operands>
    : Instruction {
  let Namespace = "AMDGPU";
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let AsmString = mnemonic#!if(!empty(operands), "", " ")#operands;
  let mayLoad = false;
  let mayStore = false;
  let hasSideEffects = false;

  // Scalar: SOP1, SOP2, SOPC, SOPK, SOPP.
  // Vector: VOP3, VOP3P, VOPLanes, MAI, WMMA; and VOP1, VOP2, VOPC, with a 32-bit encoding besides.
  // Memory: SMEM, DS, FLAT, GLOBAL, SCRATCH, MUBUF, MIMG; Async, which the program waits for itself.
  // Graphics: EXP exports, VINTRP interpolates, LDSDIR loads what is to be interpolated.
  // Move: to, from or between AGPRs. Cache: writes a cache back or invalidates it.
  // Pseudo: a later pass replaces it.
  string Format = format;

  // For an instruction that the hardware has rules of its own for:
  //   PackedMath                          does the same to both lanes of a pair
  //   Dot, DivFmas, Shift64, Permlane     have hazards, or limits on their operands
  //   ReadLane, ReadFirstLane, WriteLane  move a value between one lane and an SGPR
  //   GetReg, SetReg                      access a hardware register
  //   WidenFloat8                         its SDWA form selects a part of the source only
  //   DGEMM                               multiplies matrices of doubles
  //   WritesPart                          keeps the rest of its result's register
  //   LoadToLds                           its data goes to the LDS, not to a register
  //   NeedsQuads                          reads the other pixels of its quad
  //   Barrier                             other waves may go on once this one has reached it
  string SpecialKind = "";

  // The mnemonic from that level on, in place of the first word of AsmString.
  string NameGFX9 = "";
  string NameGFX940 = ""; // Only gfx942 and gfx950.
  string NameGFX10 = "";
  string NameGFX11 = "";
  string NameGFX12 = "";
  string NameGFX1250 = "";
  bit WaveSuffix = false; // The mnemonic ends in the wave size, 32 or 64.

  // If an input of a scalar instruction turns out to be in a VGPR, the first of these that the
  // level has takes its place. Operands correspond in order, modifiers aside.
  list<string> VALUTwins = [];
  bit TwinSwapsSources = false; // The twin takes src0 and src1 the other way round.
  string HalfTwin = "";         // A 64-bit operation that is this one on each half.

  // Gives the same result with src0 and src1 exchanged. Where this is empty, `isCommutable` means
  // that the instruction itself does.
  string Commuted = "";
  string Accumulating = "";   // The VOP2 twin that overwrites src2.
  int LongOnlySince = 0;      // The generation that dropped the 32-bit encoding.
  bit Transcendental = false; // Runs in the slow pipeline, which has hazards of its own.
  int Passes = 0;             // How long a matrix instruction occupies its unit.
  string OffsetForm = "";     // The same access without a register for the address.

  // From gfx11 the 32-bit encoding of such an instruction reaches only 128 VGPRs.
  bit Has16BitOperand = false;

  // What does the work of two such accesses: a scalar load of twice the size, or a pair of LDS
  // accesses, whose offsets count elements or runs of 64 of them.
  string MergesInto = "";
  string MergesIntoStride64 = "";
}

class PseudoInst<dag outputs, dag inputs, string summary>
    : GCNInst<"Pseudo", outputs, inputs, "", ""> {
  let isPseudo = true;
  let Summary = summary;
}

//--- Divergence. Each node knows whether lanes may disagree about its value. If they cannot, the
// scalar unit computes it once for the wave; otherwise the vector unit does, in every lane.

defvar IsUniform = [{ return !N->isDivergent(); }];
defvar IsDivergent = [{ return N->isDivergent(); }];

class UniformUnaryFrag<SDPatternOperator op> : PatFrag<(ops node:$a), (op $a), IsUniform>;
class UniformBinFrag<SDPatternOperator op>
    : PatFrag<(ops node:$a, node:$b), (op $a, $b), IsUniform>;
class UniformTernaryFrag<SDPatternOperator op>
    : PatFrag<(ops node:$a, node:$b, node:$c), (op $a, $b, $c), IsUniform>;

class DivergentUnaryFrag<SDPatternOperator op> : PatFrag<(ops node:$a), (op $a), IsDivergent>;
class DivergentBinFrag<SDPatternOperator op>
    : PatFrag<(ops node:$a, node:$b), (op $a, $b), IsDivergent>;
class DivergentTernaryFrag<SDPatternOperator op>
    : PatFrag<(ops node:$a, node:$b, node:$c), (op $a, $b, $c), IsDivergent>;

// Folding a node that something else needs too would compute it twice.
class OneUseFrag<SDPatternOperator op, list<string> names>
    : PatFrag<!dag(ops, !listsplat(node, !size(names)), names),
              !dag(op, !listsplat(node, !size(names)), names)> {
  let HasOneUse = true;
}
class OneUseUnaryFrag<SDPatternOperator op> : OneUseFrag<op, ["a"]>;
class OneUseBinFrag<SDPatternOperator op> : OneUseFrag<op, ["a", "b"]>;

//--- The scalar unit. An instruction that sets SCC for a reason has an output for it, and one that
// reads it an input; neither is printed. `Defs = [SCC]` marks those that merely overwrite it.

class SOP1<string mnemonic, ValueType dst, ValueType src, SDPatternOperator op = null_frag>
    : GCNInst<"SOP1", (outs SRegFor<dst>.ret:$sdst), (ins SSrcFor<src>.ret:$src0), mnemonic,
              "$sdst, $src0"> {
  let Pattern = [(set dst:$sdst, (UniformUnaryFrag<op> src:$src0))];
}

class SOP2<string mnemonic, ValueType vt, SDPatternOperator op = null_frag, ValueType right = vt>
    : GCNInst<"SOP2", (outs SRegFor<vt>.ret:$sdst),
              (ins SSrcFor<vt>.ret:$src0, SSrcFor<right>.ret:$src1), mnemonic,
              "$sdst, $src0, $src1"> {
  let Pattern = [(set vt:$sdst, (UniformBinFrag<op> vt:$src0, right:$src1))];
}

class SOPC<string mnemonic, ValueType vt, ValueType right = vt>
    : GCNInst<"SOPC", (outs SCC_CLASS:$scc),
              (ins SSrcFor<vt>.ret:$src0, SSrcFor<right>.ret:$src1), mnemonic, "$src0, $src1"> {
  let isCompare = true;
}

class SOPP<string mnemonic, dag inputs = (ins), string operands = "">
    : GCNInst<"SOPP", (outs), inputs, mnemonic, operands> {
  let hasSideEffects = true;
}

//--- The vector unit. A record stands for the 64-bit encoding, which can do everything; a later
// pass picks the 32-bit one where it fits. AsmString leaves out `srcN_modifiers`, `clamp` and
// `omod`: the printer spells those.

// Peel fneg and fabs off a source, since the instruction does them for free. They always match.
def VOP3Mods : ComplexPattern<untyped, 2, "SelectVOP3Mods", [], [], 0>;
// The same for a packed pair, whose halves can also be exchanged or repeated for free.
def VOP3PMods : ComplexPattern<untyped, 2, "SelectVOP3PMods", [], [], 0>;

// One source, in three shapes: in the operand list, in a pattern's source and in its result.
class VOPSource<ValueType vt, int index, bit packed> {
  defvar name = "src"#index;
  defvar mods = name#"_modifiers";
  defvar hasMods = !or(packed, vt.isFP);
  defvar selector = !if(!and(packed, vt.isVector), VOP3PMods, VOP3Mods);
  defvar value = !dag(ins, [vt], [name]);

  dag Ins = !con(!if(hasMods, !dag(ins, [!if(packed, PackedMods, SrcMods)], [mods]), (ins)),
                 !dag(ins, [VSrcFor<vt>.ret], [name]));
  dag Match = !if(hasMods, (ins (vt !dag(selector, [vt, i32], [name, mods]))), value);
  dag Emit = !if(hasMods, !dag(ins, [i32, vt], [mods, name]), value);
}

// The types of an instruction, result first, and all that follows from them.
class VOPProfile<list<ValueType> types, bit packed = false> {
  defvar sources = !foreach(i, !range(1, !size(types)), VOPSource<types[i], !sub(i, 1), packed>);

  ValueType DstVT = types[0];
  bit Has16Bits = !not(!empty(!filter(vt, types, !eq(vt.Size, 16))));
  list<string> Names = !foreach(i, !range(sources), "src"#i);
  dag Outs = (outs VRegFor<DstVT>.ret:$vdst);
  dag Sources = !foldl((ins), sources, all, source, !con(all, source.Ins));
  dag Ins = !con(Sources, !cond(!eq(DstVT, i1) : (ins),
                                !and(DstVT.isFP, !not(packed)) : (ins Clamp:$clamp, OMod:$omod),
                                true : (ins Clamp:$clamp)));
  dag Match = !foldl((ins), sources, all, source, !con(all, source.Match));
  dag Emit = !foldl((ins), sources, all, source, !con(all, source.Emit));
  string SourceText = "$"#!interleave(Names, ", $");
}

class VOPInst<string format, string mnemonic, VOPProfile P>
    : GCNInst<format, P.Outs, P.Ins, mnemonic, "$vdst, "#P.SourceText> {
  let Has16BitOperand = P.Has16Bits;
}

// Selects `op` to `inst`, with the sources in order.
class VOPPat<SDPatternOperator op, Instruction inst, VOPProfile P>
    : Pat<(P.DstVT !setdagop(P.Match, op)), !setdagop(P.Emit, inst)>;

// An instruction that is its own pattern.
class VOP<string format, string mnemonic, VOPProfile P, SDPatternOperator op>
    : VOPInst<format, mnemonic, P> {
  let Pattern = [(set P.DstVT:$vdst, !setdagop(P.Match, op))];
}

// Mixed into a definition to set the fields above.
class Special<string kind> { string SpecialKind = kind; }
class Commutable { bit isCommutable = true; }
class CommutesTo<string twin> { bit isCommutable = true; string Commuted = twin; }
class GFX9Name<string name> { string NameGFX9 = name; }
class GFX10Name<string name> { string NameGFX10 = name; }
class GFX11Name<string name> { string NameGFX11 = name; }
class GFX12Name<string name> { string NameGFX12 = name; }
class Twin<string name, bit swaps = false> {
  list<string> VALUTwins = [name];
  bit TwinSwapsSources = swaps;
}

// VOP_F32_F32_I32 takes an f32 and an i32, and gives an f32.
foreach types = [[i32, i32], [i32, i32, i32], [i32, i32, i32, i32], [i16, i16], [i16, i16, i16],
                 [i16, i16, i16, i16], [i64, i32, i64], [i64, i64, i64], [i64, i64, i32, i64],
                 [f16, f16], [f16, f16, f16], [f16, f16, f16, f16], [f16, f16, i16],
                 [f32, f32], [f32, f32, f32], [f32, f32, f32, f32], [f32, f32, i32],
                 [f64, f64], [f64, f64, f64], [f64, f64, f64, f64], [f64, f64, i32],
                 [f32, i32], [i32, f32], [f64, i32], [i32, f64], [f16, i16], [i16, f16],
                 [f16, f32], [f32, f16], [f32, f64], [f64, f32], [v2f16, f32, f32],
                 [v2bf16, f32, f32], [v2i16, f32, f32], [v2i16, i32, i32], [v2f16, f16, f16]] in
  def "VOP_"#!toupper(!interleave(!foreach(vt, types, !cast<string>(vt)), "_")) : VOPProfile<types>;
