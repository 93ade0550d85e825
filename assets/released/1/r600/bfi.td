// Bit-field insert: BFI_INT mask, a, b is (a & mask) | (b & ~mask).
//
// There are no patterns on i64 or f64 here. Neither type is legal, so the type legalizer has cut
// such an expression into two of 32 bits before any pattern is tried.

let Roles = ["insert-bits"] in
def BFI_INT : ALU3<"BFI_INT", "The bits of src1 where src0 is set, and of src2 elsewhere.">;

// The definition.
def BFI_Plain : Pat<(or (and i32:$a, i32:$mask), (and i32:$b, (not i32:$mask))),
                    (BFI_INT $mask, $a, $b)>;

// SHA-256's Ch, "choose": where the mask is set, b ^ (a ^ b) leaves a.
def BFI_Ch : Pat<(xor i32:$b, (and i32:$mask, (xor i32:$a, i32:$b))), (BFI_INT $mask, $a, $b)>;

// SHA-256's Ma, "majority": where x and y differ z decides, and elsewhere either of them does.
def BFI_Ma : Pat<(or (and i32:$x, i32:$z), (and i32:$y, (or i32:$x, i32:$z))),
                 (BFI_INT (i32 (XOR_INT $x, $y)), $z, $y)>;

// copysign takes all bits but the top one from its first operand.
def CopySign_F32_F32 : Pat<(fcopysign f32:$x, f32:$sign),
                           (BFI_INT (Imm (i32 0x7fffffff)), $x, $sign)>;
