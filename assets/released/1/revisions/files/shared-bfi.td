// Bit-field insert for both AMD families. Each passes its own instruction.

multiclass SharedBFIPatterns<ValueType vt, SDPatternOperator insert> {
  // (y & x) | (z & ~x)
  def : Pat<(or (and vt:$y, vt:$x), (and vt:$z, (not vt:$x))), (insert $x, $y, $z)>;

  // z ^ (x & (y ^ z))
  def : Pat<(xor vt:$z, (and vt:$x, (xor vt:$y, vt:$z))), (insert $x, $y, $z)>;
}
