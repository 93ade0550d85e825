// Value types. A type is known by its record's name, so a target may define further ones, such
// as `def v5i32 : VTVec<5, i32>;`.

class ValueType<int size> {
  int Size = size;
  bit isInteger = false;
  bit isFP = false;
  bit isVector = false;
  int nElem = 1;
  ValueType ElementType = ?;
}

class VTInt<int size> : ValueType<size> { let isInteger = true; }
class VTFP<int size> : ValueType<size> { let isFP = true; }

class VTVec<int lanes, ValueType element> : ValueType<!mul(lanes, element.Size)> {
  let isInteger = element.isInteger;
  let isFP = element.isFP;
  let isVector = true;
  let nElem = lanes;
  let ElementType = element;
}

foreach width = [1, 8, 16, 32, 64, 128] in
  def "i"#width : VTInt<width>;
foreach width = [16, 32, 64] in
  def "f"#width : VTFP<width>;
def bf16 : VTFP<16>;

foreach lanes = [2, 4, 8, 16] in
  foreach element = [i8, i16, i32, i64, f16, bf16, f32, f64] in
    def "v"#lanes#element : VTVec<lanes, element>;
foreach lanes = [3, 32] in
  foreach element = [i32, f32] in
    def "v"#lanes#element : VTVec<lanes, element>;

// The type of operands that are not data: blocks, condition codes and types.
def OtherVT : ValueType<0>;
def untyped : ValueType<0>;

// A pointer. In the DAG it is an i32 or an i64, and a pattern that says iPTR takes both.
def iPTR : ValueType<0>;

// Families of types, for overloaded intrinsics and for operands that take any number.
def iAny : ValueType<0>;
def fAny : ValueType<0>;
def vAny : ValueType<0>;
def pAny : ValueType<0>;
def Any : ValueType<0>;
