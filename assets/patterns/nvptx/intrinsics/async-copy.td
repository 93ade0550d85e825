// Copies that run beside the thread that starts them, and pass through no register.

//--- sm_80: a few bytes from global to shared memory

multiclass AsyncCopy<string cache, int bytes> {
  defvar asm = "cp.async." # cache # ".shared.global \t$a0, $a1, " # bytes;
  defm NAME : Builtin<asm # ";", [], [SharedAddr, GlobalAddr], Effects>;
  // Reads only $a2 bytes, and fills the rest with zeros.
  defm NAME#_s : Builtin<asm # ", $a2;", [], [SharedAddr, GlobalAddr, I32], Effects>;
}

let Predicates = [hasSM<80>] in {
  foreach bytes = [4, 8, 16] in
    defm cp_async_ca_shared_global_#bytes : AsyncCopy<"ca", bytes>;
  defm cp_async_cg_shared_global_16 : AsyncCopy<"cg", 16>;

  defm cp_async_commit_group : Plain<"cp.async.commit_group">;
  defm cp_async_wait_all : Plain<"cp.async.wait_all">;
  defm cp_async_wait_group : Builtin<"cp.async.wait_group", [], [Imm32], Effects>;

  foreach modifiers = ["", ".noinc"] in {
    defvar stem = "cp.async.mbarrier.arrive" # modifiers;
    defm Id<stem>.Text : Builtin<stem # ".b64", [], [GenericAddr], Effects>;
    defm Id<stem>.Text # _shared : Builtin<stem # ".shared.b64", [], [SharedAddr], Effects>;
  }
}

//--- sm_90: whole ranges. A flag adds a modifier, and with it an operand: `${a4:if_a5}` prints a
// comma and $a4 only if $a5 is set.

def CacheHint : Flag<".L2::cache_hint">;
def Multicast : Flag<".multicast::cluster">;
def CtaGroup : Immediate<llvm_i32_ty, Modifier<["", ".cta_group::1", ".cta_group::2"]>>;

let Predicates = [hasSM<90>, hasPTX<80>] in {
  defm cp_async_bulk_commit_group : Plain<"cp.async.bulk.commit_group">;
  defm cp_async_bulk_wait_group : Builtin<"cp.async.bulk.wait_group", [], [Imm32], Effects>;
  defm cp_async_bulk_wait_group_read : Builtin<"cp.async.bulk.wait_group.read", [], [Imm32], Effects>;

  defm cp_async_bulk_global_to_shared_cluster : Builtin<
    "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes$a6$a7 \t$a0, $a2, $a3, $a1${a4:if_a6}${a5:if_a7};",
    [], [ClusterAddr, SharedAddr, GlobalAddr, I32, I16, I64, Multicast, CacheHint], Effects>;
  defm cp_async_bulk_shared_cta_to_cluster : Builtin<
    "cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes \t$a0, $a2, $a3, $a1;",
    [], [ClusterAddr, SharedAddr, SharedAddr, I32], Effects>;
  defm cp_async_bulk_shared_cta_to_global : Builtin<
    "cp.async.bulk.global.shared::cta.bulk_group$a4 \t$a0, $a1, $a2${a3:if_a4};",
    [], [GlobalAddr, SharedAddr, I32, I64, CacheHint], Effects>;
  defm cp_async_bulk_prefetch_L2 : Builtin<
    "cp.async.bulk.prefetch.L2.global$a3 \t$a0, $a1${a2:if_a3};",
    [], [GlobalAddr, I32, I64, CacheHint], Effects>;
}

defm cp_async_bulk_global_to_shared_cta : Builtin<
  "cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes$a5 \t$a0, $a2, $a3, $a1${a4:if_a5};",
  [], [SharedAddr, SharedAddr, GlobalAddr, I32, I64, CacheHint], Effects, [hasSM<90>, hasPTX<86>]>;
defm cp_async_bulk_shared_cta_to_global_bytemask : Builtin<
  "cp.async.bulk.global.shared::cta.bulk_group${a4}.cp_mask \t$a0, $a1, $a2${a3:if_a4}, $a5;",
  [], [GlobalAddr, SharedAddr, I32, I64, CacheHint, I16], Effects, [hasSM<100>]>;

//--- sm_90: tiles of a tensor. A descriptor gives its shape, and coordinates pick the tile.

class Nth<int n> {
  string Name = "a" # n;
  string Text = "${" # Name # "}";
}
class Optional<int operand, int flag> {
  string Text = "${a" # operand # ":if_a" # flag # "}";
}
class Tile<int descriptor, int coordinates> {
  string Text = "[${a" # descriptor # ":bare}, " # Numbered<"a", coordinates, !add(descriptor, 1)>.Braced # "]";
}

// `offsets` counts the 16-bit operands that the im2col modes take after the coordinates.
multiclass TensorLoads<int dims, string mode, int coordinates, int offsets, string name> {
  defvar position = !listsplat(R32, coordinates) # !listsplat(R16, offsets);
  defvar n = !size(position);
  defvar shape = "." # dims # "d";

  defm g2s_#NAME : Builtin<
    "cp.async.bulk.tensor" # shape # ".shared::cluster.global." # mode # ".mbarrier::complete_tx::bytes"
      # Nth<!add(n, 5)>.Text # Nth<!add(n, 6)>.Text # Nth<!add(n, 7)>.Text
      # " \t$a0, " # Tile<2, coordinates>.Text # ", $a1"
      # !if(offsets, ", " # Numbered<"a", offsets, !add(coordinates, 3)>.Braced, "")
      # Optional<!add(n, 3), !add(n, 5)>.Text # Optional<!add(n, 4), !add(n, 6)>.Text # ";",
    [], [ClusterAddr, SharedAddr, GenericAddr] # position # [I16, I64, Multicast, CacheHint, CtaGroup],
    Effects, name = "cp.async.bulk.tensor.g2s." # name # shape>;

  defm prefetch_#NAME : Builtin<
    "cp.async.bulk.prefetch.tensor" # shape # ".L2.global." # mode # Nth<!add(n, 2)>.Text
      # " \t" # Tile<0, coordinates>.Text
      # !if(offsets, ", " # Numbered<"a", offsets, !add(coordinates, 1)>.Braced, "")
      # Optional<!add(n, 1), !add(n, 2)>.Text # ";",
    [], [GenericAddr] # position # [I64, CacheHint], Effects,
    name = "cp.async.bulk.tensor.prefetch." # name # shape>;
}

// The same load, for the block's own memory alone.
multiclass BlockTensorLoad<int dims, string mode, int coordinates, int offsets, string name> {
  defvar n = !add(coordinates, offsets);
  defm g2s_cta_#NAME : Builtin<
    "cp.async.bulk.tensor." # dims # "d.shared::cta.global." # mode # ".mbarrier::complete_tx::bytes"
      # Nth<!add(n, 4)>.Text # " \t$a0, " # Tile<2, coordinates>.Text # ", $a1"
      # !if(offsets, ", " # Numbered<"a", offsets, !add(coordinates, 3)>.Braced, "")
      # Optional<!add(n, 3), !add(n, 4)>.Text # ";",
    [], [SharedAddr, SharedAddr, GenericAddr] # !listsplat(R32, coordinates) # !listsplat(R16, offsets)
      # [I64, CacheHint],
    Effects, name = "cp.async.bulk.tensor.g2s.cta." # name # "." # dims # "d">;
}

multiclass TensorStores<int dims, string mode, string name> {
  defvar shape = "." # dims # "d";
  defvar parameters = [SharedAddr, GenericAddr] # !listsplat(R32, dims) # [I64, CacheHint];
  defvar rest = mode # ".bulk_group" # Nth<!add(dims, 3)>.Text # " \t" # Tile<1, dims>.Text # ", $a0"
                # Optional<!add(dims, 2), !add(dims, 3)>.Text # ";";

  defm s2g_#NAME : Builtin<"cp.async.bulk.tensor" # shape # ".global.shared::cta." # rest, [], parameters,
                           Effects, name = "cp.async.bulk.tensor.s2g." # name # shape>;
  foreach op = ["add", "min", "max", "inc", "dec", "and", "or", "xor"] in
    defm reduce_#op#_#NAME
        : Builtin<"cp.reduce.async.bulk.tensor" # shape # ".global.shared::cta." # op # "." # rest, [],
                  parameters, Effects, name = "cp.async.bulk.tensor.reduce." # op # "." # name # shape>;
}

let Predicates = [hasSM<90>, hasPTX<80>] in
foreach dims = 1...5 in {
  defm tile_#dims#d : TensorLoads<dims, "tile", dims, 0, "tile">, TensorStores<dims, "tile", "tile">;
  if !ge(dims, 3) then
    defm im2col_#dims#d : TensorLoads<dims, "im2col", dims, !sub(dims, 2), "im2col">,
                          TensorStores<dims, "im2col_no_offs", "im2col">;
}

let Predicates = [hasSM<90>, hasPTX<86>] in
foreach dims = 1...5 in {
  defm tile_#dims#d : BlockTensorLoad<dims, "tile", dims, 0, "tile">;
  if !ge(dims, 3) then
    defm im2col_#dims#d : BlockTensorLoad<dims, "im2col", dims, !sub(dims, 2), "im2col">;
}

let Predicates = [hasTcgen05Instructions] in {
  defm gather4_2d : TensorLoads<2, "tile::gather4", 5, 0, "tile.gather4">,
                    BlockTensorLoad<2, "tile::gather4", 5, 0, "tile.gather4">;
  defm cp_async_bulk_tensor_s2g_tile_scatter4_2d : Builtin<
    "cp.async.bulk.tensor.2d.global.shared::cta.tile::scatter4.bulk_group$a8 \t" # Tile<1, 5>.Text # ", $a0${a7:if_a8};",
    [], [SharedAddr, GenericAddr] # !listsplat(R32, 5) # [I64, CacheHint], Effects>;
  foreach dims = 3...5 in
    foreach mode = ["im2col::w", "im2col::w::128"] in {
      defvar name = !subst("::", ".", mode);
      defm Id<name>.Text # _ # dims # d
          : TensorLoads<dims, mode, dims, 2, name>, BlockTensorLoad<dims, mode, dims, 2, name>;
    }
}

//--- A kernel may edit a descriptor. A field that exists for each dimension takes its number first.

multiclass ReplaceField<string part, list<Slot> parameters, list<Predicate> needs = [hasSM<90>, hasPTX<83>]> {
  defm NAME # _ # part
      : Builtin<"tensormap.replace.tile." # part # "${a0:full_space}.b1024.b" # parameters[!sub(!size(parameters), 1)].Type.VT.Size,
                [], [AnyAddr] # parameters, Effects, [hasFamilySpecificFeatures] # needs>;
}

defm tensormap_replace : ReplaceField<"global_address", [R64]>, ReplaceField<"rank", [R32]>,
                         ReplaceField<"global_stride", [Imm32, R64]>,
                         ReplaceField<"swizzle_atomicity", [Imm32], [hasSM<100>]>;
foreach part = ["box_dim", "global_dim", "element_stride"] in
  defm tensormap_replace : ReplaceField<part, [Imm32, R32]>;
foreach part = ["elemtype", "interleave_layout", "swizzle_mode", "fill_mode"] in
  defm tensormap_replace : ReplaceField<part, [Imm32]>;
