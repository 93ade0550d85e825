// Conditions. A scalar comparison sets SCC. A vector one gives a lane mask, and logic on lane masks
// is scalar work however divergent they are, since all lanes' bits sit in SGPRs.

//--- Comparisons

class VOPC<string relation, string swapped, ValueType vt, string suffix>
    : VOPInst<"VOPC", "v_cmp_"#relation#"_"#suffix, VOPProfile<[i1, vt, vt]>>,
      CommutesTo<!toupper("v_cmp_"#swapped#"_"#suffix)> {
  let isCompare = true;
}

// `codes` are the condition codes that the hardware's `relation` serves.
multiclass VectorCompare<string relation, string swapped, ValueType vt, string suffix,
                         list<CondCode> codes> {
  defvar name = !toupper("v_cmp_"#relation#"_"#suffix);
  defvar P = VOPProfile<[i1, vt, vt]>;
  def NAME#name : VOPC<relation, swapped, vt, suffix>;
  foreach condition = codes in
    def : Pat<(i1 !con(!setdagop(P.Match, setcc), (setcc condition))),
              !setdagop(P.Emit, !cast<Instruction>(name))>;
}

multiclass ScalarCompare<string relation, string swapped, ValueType vt, string suffix,
                         list<CondCode> codes, string vectorRelation = relation> {
  defvar name = !toupper("s_cmp_"#relation#"_"#suffix);
  def NAME#name : SOPC<"s_cmp_"#relation#"_"#suffix, vt>,
                  CommutesTo<!toupper("s_cmp_"#swapped#"_"#suffix)>,
                  Twin<!toupper("v_cmp_"#vectorRelation#"_"#suffix)>;
  foreach condition = codes in
    def : Pat<(i1 (UniformTernaryFrag<setcc> vt:$a, vt:$b, condition)),
              (!cast<Instruction>(name) $a, $b)>;
}

// A relation, the one that holds with the operands exchanged, and the codes that it serves.
class Relation<string name, string swapped, list<CondCode> codes> {
  string Name = name;
  string Swapped = swapped;
  list<CondCode> Codes = codes;
}

defvar SignedRelations = [Relation<"lt", "gt", [SETLT]>, Relation<"le", "ge", [SETLE]>,
                          Relation<"gt", "lt", [SETGT]>, Relation<"ge", "le", [SETGE]>];
defvar UnsignedRelations = [Relation<"lt", "gt", [SETULT]>, Relation<"le", "ge", [SETULE]>,
                            Relation<"gt", "lt", [SETUGT]>, Relation<"ge", "le", [SETUGE]>];

// A NaN fails every test, so "unordered or less" is "not greater or equal": nge.
defvar FloatRelations = [
  Relation<"eq", "eq", [SETOEQ, SETEQ]>, Relation<"neq", "neq", [SETUNE, SETNE]>,
  Relation<"lt", "gt", [SETOLT, SETLT]>, Relation<"nlt", "ngt", [SETUGE]>,
  Relation<"le", "ge", [SETOLE, SETLE]>, Relation<"nle", "nge", [SETUGT]>,
  Relation<"gt", "lt", [SETOGT, SETGT]>, Relation<"ngt", "nlt", [SETULE]>,
  Relation<"ge", "le", [SETOGE, SETGE]>, Relation<"nge", "nle", [SETULT]>,
  Relation<"lg", "lg", [SETONE]>, Relation<"nlg", "nlg", [SETUEQ]>,
  Relation<"o", "o", [SETO]>, Relation<"u", "u", [SETUO]>];

// The vector patterns do not ask for divergence. Where the scalar unit has the comparison, its
// pattern is tried first, because its predicate makes it the more complex one.
foreach vt = [i16, i32, i64] in {
  defm "" : VectorCompare<"eq", "eq", vt, "u"#vt.Size, [SETEQ]>;
  defm "" : VectorCompare<"ne", "ne", vt, "u"#vt.Size, [SETNE]>;
  foreach R = SignedRelations in
    defm "" : VectorCompare<R.Name, R.Swapped, vt, "i"#vt.Size, R.Codes>;
  foreach R = UnsignedRelations in
    defm "" : VectorCompare<R.Name, R.Swapped, vt, "u"#vt.Size, R.Codes>;
}
foreach vt = [f16, f32, f64] in
  foreach R = FloatRelations in
    defm "" : VectorCompare<R.Name, R.Swapped, vt, "f"#vt.Size, R.Codes>;

// The scalar unit orders only 32-bit integers, and floats only from gfx12.
foreach vt = [i32, i64] in {
  defm "" : ScalarCompare<"eq", "eq", vt, "u"#vt.Size, [SETEQ]>;
  defm "" : ScalarCompare<"lg", "lg", vt, "u"#vt.Size, [SETNE], "ne">;
}
foreach R = SignedRelations in
  defm "" : ScalarCompare<R.Name, R.Swapped, i32, "i32", R.Codes>;
foreach R = UnsignedRelations in
  defm "" : ScalarCompare<R.Name, R.Swapped, i32, "u32", R.Codes>;
let Predicates = [HasSALUFloatInsts], AddedComplexity = 12 in
  foreach vt = [f16, f32] in
    foreach R = FloatRelations in
      defm "" : ScalarCompare<R.Name, R.Swapped, vt, "f"#vt.Size, R.Codes>;

// Tests a float against ten classes at once: NaNs, infinities, normals, denormals and zeros.
foreach vt = [f16, f32, f64] in
  def "V_CMP_CLASS_F"#vt.Size
      : VOP<"VOPC", "v_cmp_class_f"#vt.Size, VOPProfile<[i1, vt, i32]>, int_amdgcn_class>;

//--- Selects. v_cndmask takes the value for false first.

class SCSelect<int size, ValueType vt>
    : GCNInst<"SOP2", (outs SRegFor<vt>.ret:$sdst),
              (ins SSrcFor<vt>.ret:$src0, SSrcFor<vt>.ret:$src1, SCC_CLASS:$src2),
              "s_cselect_b"#size, "$sdst, $src0, $src1">;
def S_CSELECT_B32 : SCSelect<32, i32>, Twin<"V_CNDMASK_B32", true>;
def S_CSELECT_B64 : SCSelect<64, i64> { let HalfTwin = "S_CSELECT_B32"; }

class VCndMask<string format, string mnemonic, DAGOperand source>
    : GCNInst<format, (outs VGPR_32:$vdst),
              (ins SrcMods:$src0_modifiers, source:$src0, SrcMods:$src1_modifiers, source:$src1,
                   SReg_1:$src2), mnemonic, "$vdst, $src0, $src1, $src2">;
def V_CNDMASK_B32 : VCndMask<"VOP2", "v_cndmask_b32", VSrc_b32>;
def V_CNDMASK_B16 : VCndMask<"VOP3", "v_cndmask_b16", VSrc_b16>, Requires<[UseRealTrue16Insts]>;

def Choose : OutPatFrag<(ops node:$c, node:$t, node:$f),
                        (V_CNDMASK_B32 (i32 NoMods), $f, (i32 NoMods), $t, $c)>;

def : Pat<(UniformTernaryFrag<select> i1:$c, i32:$t, i32:$f), (S_CSELECT_B32 $t, $f, $c)>;
def : Pat<(select i1:$c, i32:$t, i32:$f), (Choose $c, $t, $f)>;
def : Pat<(select i1:$c, (f32 (VOP3Mods f32:$t, i32:$t_mods)), (f32 (VOP3Mods f32:$f, i32:$f_mods))),
          (V_CNDMASK_B32 $f_mods, $f, $t_mods, $t, $c)>;

// The modifiers touch only the top bit, so they serve for integers too: neg is 1, and abs is 2.
def TopBitFlipped : PatFrag<(ops node:$x), (xor $x, (i32 -2147483648))>;
def TopBitCleared : PatFrag<(ops node:$x), (and $x, (i32 0x7fffffff))>;
def TopBitSet : PatFrag<(ops node:$x), (or $x, (i32 -2147483648))>;
defvar TopBitForms = [TopBitFlipped, TopBitCleared, TopBitSet];
defvar VectorSelect = DivergentTernaryFrag<select>;
foreach i = 0...2 in {
  defvar form = TopBitForms[i];
  defvar mods = (i32 !add(i, 1));
  let LintWaiver = "Where both arms have a modifier, a longer pattern takes them." in {
    def : Pat<(VectorSelect i1:$c, (form i32:$t), i32:$f), (V_CNDMASK_B32 (i32 NoMods), $f, mods, $t, $c)>;
    def : Pat<(VectorSelect i1:$c, i32:$t, (form i32:$f)), (V_CNDMASK_B32 mods, $f, (i32 NoMods), $t, $c)>;
  }
  foreach j = 0...2 in {
    defvar other = TopBitForms[j];
    def : Pat<(VectorSelect i1:$c, (form i32:$t), (other i32:$f)),
              (V_CNDMASK_B32 (i32 !add(j, 1)), $f, mods, $t, $c)>;
  }
}
let AddedComplexity = 12 in
def : Pat<(UniformTernaryFrag<select> i1:$c, f32:$t, f32:$f), (S_CSELECT_B32 $t, $f, $c)>,
      Requires<[HasSALUFloatInsts]>;

foreach vt = [i16, f16] in {
  def : Pat<(select i1:$c, vt:$t, vt:$f), (V_CNDMASK_B16 (i32 NoMods), $f, (i32 NoMods), $t, $c)>,
        Requires<[UseRealTrue16Insts]>;
  def : Pat<(select i1:$c, vt:$t, vt:$f), (Choose $c, $t, $f)>;
}

//--- Lane masks

let WaveSuffix = true in {
  def S_MOV_MASK : GCNInst<"SOP1", (outs SReg_1:$sdst), (ins unknown:$src0), "s_mov_b",
                           "$sdst, $src0"> {
    let isMoveImm = true;
    let isReMaterializable = true;
  }
  def S_CSELECT_MASK : GCNInst<"SOP2", (outs SReg_1:$sdst),
                               (ins SSrc_mask:$src0, SSrc_mask:$src1, SCC_CLASS:$src2),
                               "s_cselect_b", "$sdst, $src0, $src1">;
}

def : Pat<(i1 0), (S_MOV_MASK (i32 0))>;
def : Pat<(i1 -1), (S_MOV_MASK (i32 -1))>;
def : Pat<(and i1:$a, i1:$b), (S_AND_MASK $a, $b)>;
def : Pat<(or i1:$a, i1:$b), (S_OR_MASK $a, $b)>;
foreach op = [xor, add, sub] in
  def : Pat<(op i1:$a, i1:$b), (S_XOR_MASK $a, $b)>;
