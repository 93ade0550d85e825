// Tensor cores. A warp multiplies small matrices together, d = a * b + c, and each thread holds a
// few registers of each. The shape m16n8k16 means that a is 16 by 16 and b is 16 by 8.

// The registers that one thread holds of a matrix.
class Fragment<string ptxType, Slot slot, int count> {
  string PtxType = ptxType;
  int Count = count;
  list<Slot> Slots = !listsplat(slot, count);
}

multiclass MatrixMultiply<string mnemonic, Fragment a, Fragment b, Fragment c, list<Predicate> needs> {
  let Summary = "Multiplies two matrices and adds a third, with the whole warp." in
  defm NAME : Builtin<mnemonic # " \t" # Numbered<"d", c.Count>.Braced # ", " # Numbered<"a", a.Count>.Braced
                        # ", " # Numbered<"a", b.Count, a.Count>.Braced
                        # ", " # Numbered<"a", c.Count, !add(a.Count, b.Count)>.Braced # ";",
                      c.Slots, a.Slots # b.Slots # c.Slots, Collective, needs>;
}

multiclass Mma<string shape, string suffix, Fragment a, Fragment b, Fragment c, list<Predicate> needs,
               string satfinite = ""> {
  defvar types = !interleave([c.PtxType, a.PtxType, b.PtxType, c.PtxType], ".");
  defm NAME # _ # shape # _row_col # Id<satfinite>.Text # _ # suffix
      : MatrixMultiply<"mma.sync.aligned." # shape # ".row.col" # satfinite # "." # types, a, b, c, needs>;
}

defvar FloatSums = Fragment<"f32", RF32, 4>;

foreach k = [8, 16] in {
  defvar shape = "m16n8k" # k;
  defvar needs = !if(!eq(k, 8), [hasSM<75>, hasPTX<65>], [hasSM<80>]);
  defvar a = Fragment<"f16", F16X2, !div(k, 4)>;
  defvar b = Fragment<"f16", F16X2, !div(k, 8)>;
  defm mma : Mma<shape, "f16_f16", a, b, Fragment<"f16", F16X2, 2>, needs>;
  defm mma : Mma<shape, "f32_f32", a, b, FloatSums, needs>;
  defm mma : Mma<shape, "bf16", Fragment<"bf16", R32, a.Count>, Fragment<"bf16", R32, b.Count>,
                 FloatSums, [hasSM<80>]>;
  defm mma : Mma<"m16n8k" # !div(k, 2), "tf32", Fragment<"tf32", R32, a.Count>,
                 Fragment<"tf32", R32, b.Count>, FloatSums, [hasSM<80>]>;
}

defm mma : Mma<"m8n8k4", "f64", Fragment<"f64", RF64, 1>, Fragment<"f64", RF64, 1>,
               Fragment<"f64", RF64, 2>, [hasSM<80>]>;

foreach k = [4, 8, 16] in
  defm mma : Mma<"m16n8k" # k, "f64", Fragment<"f64", RF64, !div(k, 2)>, Fragment<"f64", RF64, !div(k, 4)>,
                 Fragment<"f64", RF64, 4>, [hasSM<90>]>;

foreach a = ["e4m3", "e5m2"] in
  foreach b = ["e4m3", "e5m2"] in
    defm mma : Mma<"m16n8k32", "f32_" # a # "_" # b # "_f32", Fragment<a, R32, 4>, Fragment<b, R32, 2>,
                   FloatSums, [hasSM<89>, hasPTX<84>]>;

multiclass ByteMma<int m, int k, list<Predicate> needs> {
  foreach a = ["s8", "u8"] in
    foreach b = ["s8", "u8"] in
      foreach satfinite = ["", ".satfinite"] in
        defm NAME : Mma<"m" # m # "n8k" # k, !if(!eq(a, b), a, a # "_" # b),
                        Fragment<a, R32, !div(!mul(m, k), 128)>, Fragment<b, R32, !div(k, 16)>,
                        Fragment<"s32", R32, !div(m, 4)>, needs, satfinite>;
}

defm mma : ByteMma<8, 16, [hasSM<75>, hasPTX<65>]>;
defm mma : ByteMma<16, 16, [hasSM<80>]>;
defm mma : ByteMma<16, 32, [hasSM<80>]>;

//--- ldmatrix and stmatrix move 8 by 8 matrices between shared memory and that layout.

foreach n = [1, 2, 4] in
  foreach trans = ["", ".trans"] in {
    defvar form = ".sync.aligned.m8n8.x" # n # trans;
    defm ldmatrix # Id<form>.Text # _b16
        : Builtin<"ldmatrix" # form # "${a0:space}.b16 \t" # Numbered<"d", n>.Braced # ", $a0;",
                  !listsplat(R32, n), [AnyAddr], Collective, [hasSM<75>, hasPTX<65>]>;
    defm stmatrix # Id<form>.Text # _b16
        : Builtin<"stmatrix" # form # "${a0:space}.b16 \t$a0, " # Numbered<"a", n, 1>.Braced # ";",
                  [], [AnyAddr] # !listsplat(R32, n), Collective, [hasSM<90>]>;
  }

//--- wmma, the older interface behind nvcuda::wmma, keeps the layout secret and so has its own loads.

defvar Wmma = [hasSM<70>, hasPTX<63>];
defvar WmmaInput = Fragment<"f16", F16X2, 8>;
defvar WmmaSums = [Fragment<"f16", F16X2, 4>, Fragment<"f32", RF32, 8>];

multiclass WmmaLoad<string matrix, string layout, Fragment f> {
  defm NAME # _load_ # matrix # _ # layout # _stride_ # f.PtxType
      : Builtin<"wmma.load." # matrix # ".sync.aligned." # layout # ".m16n16k16${a0:space}." # f.PtxType
                  # " \t" # Numbered<"d", f.Count>.Braced # ", $a0, $a1;",
                f.Slots, [AnyAddr, I32], Collective, Wmma>;
}

foreach layout = ["row", "col"] in {
  defm wmma_m16n16k16 : WmmaLoad<"a", layout, WmmaInput>, WmmaLoad<"b", layout, WmmaInput>;
  foreach c = WmmaSums in {
    defm wmma_m16n16k16 : WmmaLoad<"c", layout, c>;
    defm wmma_m16n16k16_store_d_ # layout # _stride_ # c.PtxType
        : Builtin<"wmma.store.d.sync.aligned." # layout # ".m16n16k16${a0:space}." # c.PtxType # " \t$a0, "
                    # Numbered<"a", c.Count, 1>.Braced # ", $a" # !add(c.Count, 1) # ";",
                  [], [AnyAddr] # c.Slots # [I32], Collective, Wmma>;
    foreach other = ["row", "col"] in {
      defvar types = "." # c.PtxType # "." # c.PtxType;
      defm wmma_m16n16k16_mma_ # layout # _ # other # Id<types>.Text
          : MatrixMultiply<"wmma.mma.sync.aligned." # layout # "." # other # ".m16n16k16" # types,
                           WmmaInput, WmmaInput, c, Wmma>;
    }
  }
}

//--- wgmma runs on four warps at once. Compilers write the multiplication itself as inline assembly.

let Predicates = [hasArchAccelFeatures, beforeSM<100>] in {
  defm wgmma_fence_sync_aligned : Plain<"wgmma.fence.sync.aligned">;
  defm wgmma_commit_group : Builtin<"wgmma.commit_group.sync.aligned", [], [], Collective,
                                    name = "wgmma.commit_group.sync.aligned">;
  defm wgmma_wait_group : Builtin<"wgmma.wait_group.sync.aligned", [], [Imm64], Collective,
                                  name = "wgmma.wait_group.sync.aligned">;
}
