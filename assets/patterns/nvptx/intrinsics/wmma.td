// wmma, the older interface to the tensor cores behind nvcuda::wmma, keeps the layout of a matrix
// in its registers secret, and so has its own loads and stores.

defvar Layouts = ["row", "col"];

// Without a stride, the rows or columns follow one another.
multiclass WmmaLoad<Shape s, string matrix, list<string> layouts, Fragment f, list<Predicate> needs> {
  foreach layout = layouts in {
    defvar asm = "wmma.load." # matrix # ".sync.aligned." # layout # "." # s.Name # "${a0:space}." # f.Name
                 # " \t" # Numbered<"d", f.Count>.Braced # ", $a0";
    defvar name = "_" # s.Name # "_load_" # matrix # "_" # layout;
    defm NAME # name # _ # f.Name : Builtin<asm # ";", f.Slots, [AnyAddr], Collective, needs>;
    defm NAME # name # _stride_ # f.Name : Builtin<asm # ", $a1;", f.Slots, [AnyAddr, I32], Collective, needs>;
  }
}

multiclass WmmaSums<Shape s, MatrixElement sum, list<Predicate> needs> {
  defvar f = Fragment<sum, s.M, s.N>;
  defm NAME : WmmaLoad<s, "c", Layouts, f, needs>;
  foreach layout = Layouts in {
    defvar asm = "wmma.store.d.sync.aligned." # layout # "." # s.Name # "${a0:space}." # f.Name # " \t$a0, "
                 # Numbered<"a", f.Count, 1>.Braced;
    defvar name = "_" # s.Name # "_store_d_" # layout;
    defm NAME # name # _ # f.Name : Builtin<asm # ";", [], [AnyAddr] # f.Slots, Collective, needs>;
    defm NAME # name # _stride_ # f.Name
        : Builtin<asm # ", $a" # !add(f.Count, 1) # ";", [], [AnyAddr] # f.Slots # [I32], Collective, needs>;
  }
}

// The loads of a and b, and their products. Elements narrower than a byte have only one layout.
multiclass Wmma<Shape s, MatrixElement x, MatrixElement sum, list<Predicate> needs, list<string> roundings = [""]> {
  defvar a = Fragment<x, s.M, s.K>;
  defvar b = Fragment<x, s.K, s.N>;
  defvar c = Fragment<sum, s.M, s.N>;
  defvar aLayouts = !if(!lt(x.Bits, 8), ["row"], Layouts);
  defvar bLayouts = !if(!lt(x.Bits, 8), ["col"], Layouts);
  defm NAME : WmmaLoad<s, "a", aLayouts, a, needs>, WmmaLoad<s, "b", bLayouts, b, needs>;

  defvar isBits = !eq(x, MatB1);
  foreach first = aLayouts in
    foreach second = bLayouts in
      foreach op = !if(isBits, [".xor.popc", ".and.popc"], [""]) in
        foreach rounding = roundings in
          foreach satfinite = !if(!and(!eq(sum, MatS32), !not(isBits)), ["", ".satfinite"], [""]) in {
            defvar layouts = "." # first # "." # second;
            defm NAME # _ # s.Name # _mma # Id<op # layouts # rounding # "." # x.Name # satfinite>.Text
                : MatrixMultiply<"wmma.mma" # op # ".sync.aligned" # layouts # "." # s.Name # rounding
                                   # AllTypes<x, x, sum>.Text # satfinite,
                                 c, a, b, c, !if(!eq(op, ".and.popc"), [hasSM<80>, hasPTX<71>], needs)>;
          }
}

foreach s = [Shape<16, 16, 16>, Shape<32, 8, 16>, Shape<8, 32, 16>] in {
  defvar halves = [hasSM<70>, hasPTX<63>];
  defvar bytes = [hasSM<72>, hasPTX<63>];
  defm wmma : WmmaSums<s, MatF16, halves>, WmmaSums<s, MatF32, halves>, WmmaSums<s, MatS32, bytes>;
  defm wmma : Wmma<s, MatBF16, MatF32, [hasSM<80>]>;
  foreach x = MatBytes in
    defm wmma : Wmma<s, x, MatS32, bytes>;

  // Halves take eight registers in every shape, and their sum may change its type.
  defvar input = Fragment<MatF16, 32, 16>;
  defm wmma : WmmaLoad<s, "a", Layouts, input, halves>, WmmaLoad<s, "b", Layouts, input, halves>;
  foreach layouts = [".row.row", ".row.col", ".col.row", ".col.col"] in
    foreach d = [MatF16, MatF32] in
      foreach c = [MatF16, MatF32] in
        foreach satfinite = ["", ".satfinite"] in {
          defvar types = "." # d.Name # "." # c.Name # satfinite;
          defm wmma_ # s.Name # _mma # Id<layouts # types>.Text
              : MatrixMultiply<"wmma.mma.sync.aligned" # layouts # "." # s.Name # types,
                               Fragment<d, s.M, s.N>, input, input, Fragment<c, s.M, s.N>,
                               !if(!empty(satfinite), halves, halves # [beforePTX<65>])>;
        }
}

defm wmma : WmmaSums<Shape<16, 16, 8>, MatF32, [hasSM<80>]>, Wmma<Shape<16, 16, 8>, MatTF32, MatF32, [hasSM<80>]>;
defm wmma : WmmaSums<Shape<8, 8, 4>, MatF64, [hasSM<80>]>,
            Wmma<Shape<8, 8, 4>, MatF64, MatF64, [hasSM<80>], [""] # Roundings>;

foreach types = [MatNibbles, [MatB1]] in {
  defvar s = Shape<8, 8, !div(128, types[0].Bits)>;
  defm wmma : WmmaSums<s, MatS32, [hasSM<75>]>;
  foreach x = types in
    defm wmma : Wmma<s, x, MatS32, [hasSM<75>]>;
}
