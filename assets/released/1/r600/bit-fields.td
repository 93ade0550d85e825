// Taking a field out of a word, and making the mask of one. A width counts modulo 32.

def BFE_UINT : ALU3<"BFE_UINT", "The field of src0 at bit src1 that is src2 bits wide.">;
def BFE_INT : ALU3<"BFE_INT", "The same field as BFE_UINT, sign-extended.">;

let Slots = "vector" in
def BFM_INT : ALU2<"BFM_INT", "A mask of src0 ones that starts at bit src1.">;

def MaskWidth : SDNodeXForm<imm, [{
  return CurDAG->getTargetConstant(N->getAPIntValue().popcount(), SDLoc(N), MVT::i32);
}]>;
def LowMask : ImmLeaf<i32, [{ return Imm > 0 && isMask_32(Imm); }], MaskWidth>;

def : Pat<(and (srl i32:$x, i32:$offset), LowMask:$mask),
          (BFE_UINT $x, $offset, (i32 (MOV_IMM (i32 LowMask:$mask))))>;

// Two ways to write a mask of `width` ones. A third, -1 >> (32 - width), allows a width of 32,
// which BFE_UINT would take for 0.
def OnesOfWidth : PatFrags<(ops node:$width), [(add (shl 1, (i32 node:$width)), -1),
                                               (xor (shl -1, (i32 node:$width)), -1)]>;

def : Pat<(and i32:$x, (OnesOfWidth i32:$width)), (BFE_UINT $x, (Zero), $width)>;
def : Pat<(shl (i32 (OnesOfWidth i32:$width)), i32:$offset), (BFM_INT $width, $offset)>;

foreach narrow = [i1, i8, i16] in
  def : Pat<(sext_inreg i32:$x, narrow), (BFE_INT $x, (Zero), (Imm (i32 narrow.Size)))>;
