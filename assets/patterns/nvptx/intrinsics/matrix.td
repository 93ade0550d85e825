// Tensor cores. A warp multiplies small matrices together, d = a * b + c, and each thread holds a
// few registers of each. The shape m16n8k16 means that a is 16 by 16 and b is 16 by 8.

// The type of a matrix's elements, the bits that each takes, and the register that they fill.
class MatrixElement<string name, int width, Slot slot = R32> {
  string Name = name;
  int Bits = width;
  Slot Register = slot;
}

def MatF16 : MatrixElement<"f16", 16, F16X2>;
def MatBF16 : MatrixElement<"bf16", 16>;
def MatTF32 : MatrixElement<"tf32", 32>;
def MatF32 : MatrixElement<"f32", 32, RF32>;
def MatF64 : MatrixElement<"f64", 64, RF64>;
def MatS32 : MatrixElement<"s32", 32>;
def MatB1 : MatrixElement<"b1", 1>;
def MatE2M1 : MatrixElement<"e2m1", 4>;
defvar MatBytes = [MatrixElement<"s8", 8>, MatrixElement<"u8", 8>];
defvar MatNibbles = [MatrixElement<"s4", 4>, MatrixElement<"u4", 4>];
defvar MatFloats8 = [MatrixElement<"e4m3", 8>, MatrixElement<"e5m2", 8>];
// Where they may be mixed with those, floats of 6 and 4 bits take a byte each.
defvar MatFloats864 = MatFloats8 # !foreach(name, ["e3m2", "e2m3", "e2m1"], MatrixElement<name, 8>);

// The registers that one of the 32 threads holds of a matrix.
class Fragment<MatrixElement element, int rows, int columns> {
  string Name = element.Name;
  int Count = !div(!mul(rows, columns, element.Bits), !mul(32, element.Register.Type.VT.Size));
  list<Slot> Slots = !listsplat(element.Register, Count);
}

class Shape<int m, int n, int k> {
  int M = m;
  int N = n;
  int K = k;
  string Name = "m" # m # "n" # n # "k" # k;
}

// `extras` follow the matrices, and `tail` prints them.
multiclass MatrixMultiply<string mnemonic, Fragment d, Fragment a, Fragment b, Fragment c,
                          list<Predicate> needs, list<Slot> extras = [], string tail = ""> {
  let Summary = "Multiplies two matrices and adds a third, with the whole warp." in
  defm NAME : Builtin<mnemonic # " \t" # Numbered<"d", d.Count>.Braced # ", " # Numbered<"a", a.Count>.Braced
                        # ", " # Numbered<"a", b.Count, a.Count>.Braced
                        # ", " # Numbered<"a", c.Count, !add(a.Count, b.Count)>.Braced # tail # ";",
                      d.Slots, a.Slots # b.Slots # c.Slots # extras, Collective, needs>;
}

//--- mma. In a sparse form, half of `a` is zeros and is left out. One more register says where the
// rest belongs, and a constant says which threads supply that register.

defvar Dense = "";
defvar Ordered = ".sp::ordered_metadata";

// `suffix` ends the intrinsic's name. `before` and `after` stand around the instruction's types.
multiclass Mma<string form, Shape s, string suffix, MatrixElement x, MatrixElement y, MatrixElement sum,
               list<Predicate> needs, string before = "", string after = "", bit isScaled = false> {
  defvar isSparse = !ne(form, Dense);
  defvar a = Fragment<x, s.M, !if(isSparse, !div(s.K, 2), s.K)>;
  defvar b = Fragment<y, s.K, s.N>;
  defvar c = Fragment<sum, s.M, s.N>;
  defvar next = !add(a.Count, b.Count, c.Count);
  defvar sparsity = !if(isSparse, [R32, Imm32], []<Slot>);
  // For each of a and b: a register of scales, and which byte and thread of it count.
  defvar scale = !add(next, !size(sparsity));
  defvar scales = !if(isScaled, [R32, R16, R16, R32, R16, R16], []<Slot>);
  defvar tail = !if(isSparse, ", " # Numbered<"a", 2, next>.List, "")
                # !if(isScaled, ", $a" # scale # ", " # Numbered<"a", 2, !add(scale, 1)>.Braced
                                  # ", $a" # !add(scale, 3) # ", " # Numbered<"a", 2, !add(scale, 4)>.Braced, "");
  defm NAME # _ # s.Name # _row_col # Id<suffix>.Text
      : MatrixMultiply<"mma" # form # ".sync.aligned." # s.Name # ".row.col" # before # "."
                         # !interleave([sum.Name, x.Name, y.Name, sum.Name], ".") # after,
                       c, a, b, c, needs, sparsity # scales, tail>;
}

multiclass IntegerMma<string form, int m, int width, list<Predicate> needs> {
  foreach types = [MatBytes, MatNibbles] in
    foreach x = types in
      foreach y = types in
        foreach satfinite = ["", ".satfinite"] in
          defm NAME : Mma<form, Shape<m, 8, !div(width, x.Bits)>,
                          satfinite # "." # x.Name # !if(!eq(x.Name, y.Name), "", "." # y.Name),
                          x, y, MatS32, needs, satfinite>;
}

// Every type of 4 to 32 bits, where each row of `a` has `width` bits.
multiclass CommonMma<string form, int width, list<Predicate> needs, list<Predicate> halfNeeds> {
  foreach sum = [MatF16, MatF32] in
    defm NAME : Mma<form, Shape<16, 8, !div(width, 16)>, "." # sum.Name # "." # sum.Name, MatF16, MatF16, sum,
                    halfNeeds>;
  foreach x = [MatBF16, MatTF32] in
    defm NAME : Mma<form, Shape<16, 8, !div(width, x.Bits)>, "." # x.Name, x, x, MatF32, needs>;
  defm NAME : IntegerMma<form, 16, width, needs>;
}

defvar Turing = [hasSM<75>, hasPTX<65>];
defm mma : IntegerMma<Dense, 8, 128, Turing>;
defm mma : CommonMma<Dense, 128, [hasSM<80>], Turing>, CommonMma<Dense, 256, [hasSM<80>], [hasSM<80>]>;
foreach width = [256, 512] in {
  defvar sparse = [hasSM<80>, hasPTX<71>];
  defvar ordered = [hasSM<80>, hasPTX<85>];
  defm mma_sp : CommonMma<".sp", width, sparse, sparse>;
  defm mma_sp_ordered_metadata : CommonMma<Ordered, width, ordered, ordered>;
}

defm mma : Mma<Dense, Shape<8, 8, 4>, ".f64", MatF64, MatF64, MatF64, [hasSM<80>]>;
foreach k = [4, 8, 16] in
  defm mma : Mma<Dense, Shape<16, 8, k>, ".f64", MatF64, MatF64, MatF64, [hasSM<90>]>;

// Single bits are combined by `and` or `xor`, and the ones are counted.
foreach s = [Shape<8, 8, 128>, Shape<16, 8, 128>, Shape<16, 8, 256>] in {
  defm mma_and_popc : Mma<Dense, s, ".b1", MatB1, MatB1, MatS32, [hasSM<80>, hasPTX<71>], after = ".and.popc">;
  defm mma_xor_popc : Mma<Dense, s, ".b1", MatB1, MatB1, MatS32, [hasSM<!if(!eq(s.M, 8), 75, 80)>, hasPTX<70>],
                          after = ".xor.popc">;
}

// The first mma does four products at once, each with eight threads.
foreach layouts = [".row.row", ".row.col", ".col.row", ".col.col"] in
  foreach sums = [[MatF16, MatF16], [MatF32, MatF16], [MatF32, MatF32]] in {
    defvar d = Fragment<sums[0], 32, 8>;
    defvar c = Fragment<sums[1], 32, 8>;
    defvar input = Fragment<MatF16, 32, 4>;
    defm mma_m8n8k4 # Id<layouts # "." # d.Name # "." # c.Name>.Text
        : MatrixMultiply<"mma.sync.aligned.m8n8k4" # layouts # "." # d.Name # ".f16.f16." # c.Name,
                         d, input, input, c, [hasSM<70>, hasPTX<64>]>;
  }

//--- Floats of 8 bits and fewer

class AllTypes<MatrixElement x, MatrixElement y, MatrixElement sum> {
  string Text = "." # !interleave([sum.Name, x.Name, y.Name, sum.Name], ".");
}

foreach x = MatFloats8 in
  foreach y = MatFloats8 in {
    foreach k = [16, 32] in
      foreach sum = [MatF16, MatF32] in
        defm mma : Mma<Dense, Shape<16, 8, k>, AllTypes<x, y, sum>.Text, x, y, sum,
                       [hasSM<89>, hasPTX<!if(!and(!eq(k, 32), !eq(sum, MatF32)), 84, 87)>]>;
    defvar types = AllTypes<x, y, MatF32>.Text;
    defm mma_sp : Mma<".sp", Shape<16, 8, 64>, types, x, y, MatF32, [hasSM<89>, hasPTX<84>]>;
    defm mma_sp_ordered_metadata : Mma<Ordered, Shape<16, 8, 64>, types, x, y, MatF32, [hasSM<89>, hasPTX<85>]>;
  }

// Each block of a row shares a scale. `vector` says how many scales a row has, unless it is 0.
multiclass ScaledMma<string form, int width, string kind, int vector, MatrixElement x, MatrixElement y,
                     string scale, list<Predicate> needs> {
  defm NAME # _block_scale
      : Mma<form, Shape<16, 8, !div(width, x.Bits)>,
            "." # kind # !if(vector, ".scale." # vector # "x", "") # AllTypes<x, y, MatF32>.Text # scale,
            x, y, MatF32, needs,
            ".kind::" # kind # ".block_scale" # !if(vector, ".scale_vec::" # vector # "X", ""), scale, true>;
}

multiclass TinyFloatMma<string form, int width> {
  defvar needs = [hasSM<120>, hasFamilySpecificFeatures];
  foreach x = MatFloats864 in
    foreach y = MatFloats864 in {
      foreach sum = [MatF16, MatF32] in
        defm NAME : Mma<form, Shape<16, 8, !div(width, 8)>, ".kind.f8f6f4" # AllTypes<x, y, sum>.Text, x, y, sum,
                        needs, ".kind::f8f6f4">;
      foreach vector = [0, 1] in
        defm NAME : ScaledMma<form, width, "mxf8f6f4", vector, x, y, ".ue8m0", needs>;
    }

  defvar packedNeeds = !if(!eq(form, Dense), needs, [hasSM<120>, hasArchAccelFeatures]);
  foreach vector = [0, 2] in
    defm NAME : ScaledMma<form, width, "mxf4", vector, MatE2M1, MatE2M1, ".ue8m0", packedNeeds>;
  defm NAME : ScaledMma<form, width, "mxf4nvf4", 2, MatE2M1, MatE2M1, ".ue8m0", packedNeeds>,
              ScaledMma<form, width, "mxf4nvf4", 4, MatE2M1, MatE2M1, ".ue4m3", packedNeeds>;
}

defm mma : TinyFloatMma<Dense, 256>;
defm mma_sp_ordered_metadata : TinyFloatMma<Ordered, 512>;

//--- ldmatrix and stmatrix move small matrices between shared memory and that layout.

multiclass LoadMatrix<string form, string type, int registers, list<Predicate> needs> {
  defm NAME # Id<form # type>.Text
      : Builtin<"ldmatrix.sync.aligned" # form # "${a0:space}" # type # " \t" # Numbered<"d", registers>.Braced # ", $a0;",
                !listsplat(R32, registers), [AnyAddr], Collective, needs, "ldmatrix.sync.aligned" # form # type>;
}

multiclass StoreMatrix<string form, string type, int registers, list<Predicate> needs> {
  defm NAME # _sync_aligned # Id<form # type>.Text
      : Builtin<"stmatrix.sync.aligned" # form # "${a0:space}" # type # " \t$a0, " # Numbered<"a", registers, 1>.Braced # ";",
                [], [AnyAddr] # !listsplat(R32, registers), Collective, needs>;
}

foreach n = [1, 2, 4] in {
  foreach trans = ["", ".trans"] in {
    defm ldmatrix_sync_aligned : LoadMatrix<".m8n8.x" # n # trans, ".b16", n, Turing>;
    defm stmatrix : StoreMatrix<".m8n8.x" # n # trans, ".b16", n, [hasSM<90>]>;
  }
  defm stmatrix : StoreMatrix<".m16n8.x" # n # ".trans", ".b8", n, TinyFloats>;
  // These give each element of 6 or 4 bits a byte of its own.
  defvar unpacking = [".b8x16.b6x16_p32", ".b8x16.b4x16_p64"];
  foreach type = unpacking in
    defm ldmatrix_sync_aligned : LoadMatrix<".m8n16.x" # n, type, n, TinyFloats>;
  if !lt(n, 4) then
    foreach type = [".b8"] # unpacking in
      defm ldmatrix_sync_aligned : LoadMatrix<".m16n16.x" # n # ".trans", type, !mul(n, 2), TinyFloats>;
}

//--- wgmma runs on four warps at once. Compilers write the multiplication itself as inline assembly.

let Predicates = [hasArchAccelFeatures, beforeSM<100>] in {
  defm wgmma_fence_sync_aligned : Plain<"wgmma.fence.sync.aligned">;
  defm wgmma_commit_group : Builtin<"wgmma.commit_group.sync.aligned", [], [], Collective,
                                    name = "wgmma.commit_group.sync.aligned">;
  defm wgmma_wait_group : Builtin<"wgmma.wait_group.sync.aligned", [], [Imm64], Collective,
                                  name = "wgmma.wait_group.sync.aligned">;
}
