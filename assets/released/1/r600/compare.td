// Comparisons and selects. There is no flag register: true is a channel of all ones.

//--- Flags

def : Pat<(i1 0), (MOV_IMM (i32 0))>;
def : Pat<(i1 -1), (MOV_IMM (i32 -1))>;
def : Pat<(and i1:$a, i1:$b), (AND_INT $a, $b)>;
def : Pat<(or i1:$a, i1:$b), (OR_INT $a, $b)>;
def : Pat<(xor i1:$a, i1:$b), (XOR_INT $a, $b)>;
def : Pat<(not i1:$a), (NOT_INT $a)>;

def : Pat<(i32 (sext i1:$flag)), (i32 R600_Reg32:$flag)>;
def : Pat<(i32 (anyext i1:$flag)), (i32 R600_Reg32:$flag)>;
def : Pat<(i32 (zext i1:$flag)), (AND_INT $flag, (Imm (i32 1)))>;
def : Pat<(i1 (trunc i32:$x)), (BFE_INT $x, (Zero), (Imm (i32 1)))>;

//--- Integers. There is no "less": it is "greater" with the operands exchanged.

multiclass CompareInt<string relation, CondCode cc, list<CondCode> mirrored = []> {
  def "" : ALU2<NAME, "All ones if src0 "#relation#" src1, else zero.">;
  def : Pat<(i1 (setcc i32:$a, i32:$b, cc)), (!cast<Instruction>(NAME) $a, $b)>;
  foreach other = mirrored in
    def : Pat<(i1 (setcc i32:$a, i32:$b, other)), (!cast<Instruction>(NAME) $b, $a)>;
}

defm SETE_INT : CompareInt<"==", SETEQ>;
defm SETNE_INT : CompareInt<"!=", SETNE>;
defm SETGT_INT : CompareInt<">", SETGT, [SETLT]>;
defm SETGE_INT : CompareInt<">=", SETGE, [SETLE]>;
defm SETGT_UINT : CompareInt<">", SETUGT, [SETULT]>;
defm SETGE_UINT : CompareInt<">=", SETUGE, [SETULE]>;

//--- A select compares its first source with zero, so it may need no SET before it.

def CNDE_INT : ALU3<"CNDE_INT", "src0 == 0 ? src1 : src2, on integers.">;
def CNDGT_INT : ALU3<"CNDGT_INT", "src0 > 0 ? src1 : src2, on signed integers.">;

let TakesModifiers = true in {
  def CNDE : ALU3<"CNDE", "src0 == 0.0 ? src1 : src2.">;
  def CNDGT : ALU3<"CNDGT", "src0 > 0.0 ? src1 : src2.">;
  def CNDGE : ALU3<"CNDGE", "src0 >= 0.0 ? src1 : src2.">;
}

foreach vt = [i1, i32, f32] in {
  def : Pat<(select i1:$flag, vt:$t, vt:$f), (CNDE_INT $flag, $f, $t)>;
  def : Pat<(select (i1 (trunc i32:$x)), vt:$t, vt:$f),
            (CNDE_INT (i32 (AND_INT $x, (Imm (i32 1)))), $f, $t)>;
  def : Pat<(select (i1 (seteq i32:$x, 0)), vt:$t, vt:$f), (CNDE_INT $x, $t, $f)>;
  def : Pat<(select (i1 (setne i32:$x, 0)), vt:$t, vt:$f), (CNDE_INT $x, $f, $t)>;
  def : Pat<(select (i1 (setgt i32:$x, 0)), vt:$t, vt:$f), (CNDGT_INT $x, $t, $f)>;
}

foreach vt = [i32, f32] in {
  def : Pat<(select (i1 (setoeq f32:$x, FPZero)), vt:$t, vt:$f), (CNDE $x, $t, $f)>;
  def : Pat<(select (i1 (setune f32:$x, FPZero)), vt:$t, vt:$f), (CNDE $x, $f, $t)>;
  def : Pat<(select (i1 (setogt f32:$x, FPZero)), vt:$t, vt:$f), (CNDGT $x, $t, $f)>;
  def : Pat<(select (i1 (setoge f32:$x, FPZero)), vt:$t, vt:$f), (CNDGE $x, $t, $f)>;
}

//--- Floats. Each relation has two instructions: SETGT gives 1.0 or 0.0, SETGT_DX10 a flag.

// Matches a comparison by any of `codes`. Those without O or U leave the answer for a NaN open.
class Relation<list<CondCode> codes>
    : PatFrags<(ops node:$a, node:$b), !foreach(cc, codes, (i1 (setcc node:$a, node:$b, cc)))>;

// The same with the operands the other way round.
class Mirrored<list<CondCode> codes>
    : PatFrags<(ops node:$a, node:$b), !foreach(cc, codes, (i1 (setcc node:$b, node:$a, cc)))>;

multiclass FloatSet<string relation> {
  let TakesModifiers = true in {
    def _F32 : ALU2<NAME, "1.0 if src0 "#relation#" src1, else 0.0.">;
    def _DX10 : ALU2<NAME#"_DX10", "All ones if the floats are so that src0 "#relation#" src1.">;
  }
}

defm SETE : FloatSet<"==">;
defm SETNE : FloatSet<"!=">;
defm SETGT : FloatSet<">">;
defm SETGE : FloatSet<">=">;

multiclass Holds<PatFrags test, Instruction asFloat, Instruction asFlag> {
  def : Pat<(test f32:$a, f32:$b), (asFlag $a, $b)>;
  def : Pat<(select (test f32:$a, f32:$b), FPOne, FPZero), (asFloat $a, $b)>;
  foreach vt = [i32, f32] in
    def : Pat<(select (test f32:$a, f32:$b), vt:$t, vt:$f), (CNDE (f32 (asFloat $a, $b)), $f, $t)>;
}

defm : Holds<Relation<[SETOEQ, SETEQ]>, SETE_F32, SETE_DX10>;
defm : Holds<Relation<[SETUNE, SETNE]>, SETNE_F32, SETNE_DX10>;
defm : Holds<Relation<[SETOGT, SETGT]>, SETGT_F32, SETGT_DX10>;
defm : Holds<Relation<[SETOGE, SETGE]>, SETGE_F32, SETGE_DX10>;
defm : Holds<Mirrored<[SETOLT, SETLT]>, SETGT_F32, SETGT_DX10>;
defm : Holds<Mirrored<[SETOLE, SETLE]>, SETGE_F32, SETGE_DX10>;

// "Unordered, or less or equal" is "not greater".
multiclass Fails<PatFrags test, Instruction asFloat> {
  def : Pat<(test f32:$a, f32:$b), (SETE_DX10 (f32 (asFloat $a, $b)), (Zero))>;
  foreach vt = [i32, f32] in
    def : Pat<(select (test f32:$a, f32:$b), vt:$t, vt:$f), (CNDE (f32 (asFloat $a, $b)), $t, $f)>;
}

defm : Fails<Relation<[SETULE]>, SETGT_F32>;
defm : Fails<Relation<[SETULT]>, SETGE_F32>;
defm : Fails<Mirrored<[SETUGE]>, SETGT_F32>;
defm : Fails<Mirrored<[SETUGT]>, SETGE_F32>;

// Two floats are ordered and unequal if either is the greater.
def EitherGreater : OutPatFrag<(ops node:$a, node:$b),
  (OR_INT (i32 (SETGT_DX10 $a, $b)), (i32 (SETGT_DX10 $b, $a)))>;
def : Pat<(i1 (setone f32:$a, f32:$b)), (EitherGreater $a, $b)>;
def : Pat<(i1 (setueq f32:$a, f32:$b)), (SETE_INT (i32 (EitherGreater $a, $b)), (Zero))>;

// MIN and MAX are a comparison and a select in one, down to what they do with a NaN.
let AddedComplexity = 1 in {
  def : Pat<(select (i1 (setolt f32:$a, f32:$b)), f32:$a, f32:$b), (MIN $a, $b)>;
  def : Pat<(select (i1 (setuge f32:$a, f32:$b)), f32:$b, f32:$a), (MIN $a, $b)>;
  def : Pat<(select (i1 (setogt f32:$b, f32:$a)), f32:$a, f32:$b), (MIN $a, $b)>;
  def : Pat<(select (i1 (setule f32:$b, f32:$a)), f32:$b, f32:$a), (MIN $a, $b)>;
  def : Pat<(select (i1 (setoge f32:$a, f32:$b)), f32:$a, f32:$b), (MAX $a, $b)>;
  def : Pat<(select (i1 (setult f32:$a, f32:$b)), f32:$b, f32:$a), (MAX $a, $b)>;
  def : Pat<(select (i1 (setole f32:$b, f32:$a)), f32:$a, f32:$b), (MAX $a, $b)>;
  def : Pat<(select (i1 (setugt f32:$b, f32:$a)), f32:$b, f32:$a), (MAX $a, $b)>;
}
