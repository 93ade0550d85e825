// Fragments that several files share.

// A shift reads only the low bits of its amount, so a mask that keeps those bits is free.
// cshl_32 is a 32-bit shl with or without such a mask.
foreach width = [16, 32, 64] in {
  defvar amountBits = !logtwo(width);
  def "ShiftMask"#width : PatFrag<(ops node:$amount), (and $amount, imm),
    "return countr_one(N->getConstantOperandVal(1)) >= "#amountBits#";">;
  defvar masked = !cast<PatFrag>("ShiftMask"#width);
  foreach shift = [shl, srl, sra] in
    def "c"#!cast<string>(shift)#"_"#width : PatFrags<(ops node:$x, node:$amount),
      [(shift $x, $amount), (shift $x, (masked $amount))]>;
}

// The halves of a 64-bit register.
def Lo32 : OutPatFrag<(ops node:$x), (i32 (EXTRACT_SUBREG $x, sub0))>;
def Hi32 : OutPatFrag<(ops node:$x), (i32 (EXTRACT_SUBREG $x, sub1))>;

// The high half of a 32-bit register, as a 16-bit value.
def HighHalf : PatFrag<(ops node:$x), (i16 (trunc (srl (i32 $x), (i32 16))))>;
