// Moving bits: constants, arguments, signs, casts and vectors.

let Roles = ["move"], TakesModifiers = true, isMoveReg = true in
def MOV : ALU1<"MOV", "Copies a channel.">;

//--- Each of these becomes an operand of its users, or else a MOV.

let isMoveImm = true in
def MOV_IMM : Pseudo<"literal", (outs R600_Reg32:$dst), (ins unknown:$value),
  "A constant. Unless it is 0, 1, 0.5 or 1.0, it follows its user's group as a literal.">;
def : Pat<(i32 imm:$value), (MOV_IMM imm:$value)>;
def : Pat<(f32 fpimm:$value), (MOV_IMM fpimm:$value)>;

def CONST_COPY : Pseudo<"constant", (outs R600_Reg32:$dst), (ins i32imm:$word),
  "A word of the constant cache, which ALU instructions read as KC0[n].">;
def : Pat<(AMDGPUconst_address timm:$word), (CONST_COPY timm:$word)>;

def FNEG_R600 : Pseudo<"negate", (outs R600_Reg32:$dst), (ins R600_Reg32:$src),
  "Flips the sign, as the modifier -x.">;
def FABS_R600 : Pseudo<"magnitude", (outs R600_Reg32:$dst), (ins R600_Reg32:$src),
  "Clears the sign, as the modifier |x|.">;
def : Pat<(fneg f32:$x), (FNEG_R600 $x)>;
def : Pat<(fabs f32:$x), (FABS_R600 $x)>;

def Imm : OutPatFrag<(ops node:$value), (i32 (MOV_IMM $value))>;
def Zero : OutPatFrag<(ops), (i32 (MOV_IMM (i32 0)))>;

//--- Registers have no type, so a bitcast is no instruction.

multiclass SameBits<ValueType integer, ValueType float, RegisterClass rc> {
  def : Pat<(float (bitconvert integer:$x)), (float rc:$x)>;
  def : Pat<(integer (bitconvert float:$x)), (integer rc:$x)>;
}
defm : SameBits<i32, f32, R600_Reg32>;
defm : SameBits<v2i32, v2f32, R600_Reg64>;
defm : SameBits<v4i32, v4f32, R600_Reg128>;

//--- A vector's lanes are the channels of one register.

multiclass Lanes<ValueType lane, ValueType two, ValueType four> {
  def : Pat<(two (build_vector lane:$x, lane:$y)), (REG_SEQUENCE R600_Reg64, $x, sub0, $y, sub1)>;
  def : Pat<(four (build_vector lane:$x, lane:$y, lane:$z, lane:$w)),
            (REG_SEQUENCE R600_Reg128, $x, sub0, $y, sub1, $z, sub2, $w, sub3)>;

  foreach vector = [two, four] in
    foreach n = !range(!if(!eq(vector, two), 2, 4)) in
      def : Pat<(lane (extractelt vector:$v, (i32 n))),
                (EXTRACT_SUBREG $v, !cast<SubRegIndex>("sub"#n))>;
}
defm : Lanes<i32, v2i32, v4i32>;
defm : Lanes<f32, v2f32, v4f32>;
