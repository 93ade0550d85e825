// Where floats are held.
defvar Float32Regs = B32;
defvar Float64Regs = B64;

// The types that an access to n values of a class takes. A single f32 or f64 has a twin of it.
class WithoutTwins<RegisterClass registers, int n> {
  list<ValueType> Types =
      !filter(type, registers.RegTypes, !or(!gt(n, 1), !and(!ne(type, f32), !ne(type, f64))));
}
