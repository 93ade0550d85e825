// The fifth generation of tensor cores has a memory of its own, address space 6. One block or a
// pair of blocks (`cta_group`) works on it.

def TensorPointer : Slot<LLVMQualPointerType<6>, B32, (i32 node:$x)>;

multiclass TensorCopy<string shape, string ptxShape, int group> {
  foreach format = ["", "b6x16_p32", "b4x16_p64"] in
    defm NAME # _ # format
        : Builtin<"tcgen05.cp.cta_group::" # group # "." # ptxShape # !if(!empty(format), "", ".b8x16." # format),
                  [], [TensorAddr, R64], Collective,
                  name = "tcgen05.cp." # shape # !if(!empty(format), "", "." # format) # ".cg" # group>;
}

// Moves a slice between tensor memory and the registers of a warp. In the IR they are one vector.
multiclass TensorTransfer<string shape, int repeats, int registers> {
  defvar form = ".sync.aligned." # shape # ".x" # repeats;
  defvar data = !listsplat(R32, registers);
  // This shape has two halves, and a constant says how far apart they lie.
  defvar distance = !if(!eq(shape, "16x32bx2"), [Imm64], []<Slot>);
  defvar place = !if(!empty(distance), "$a0", "$a0, $a1");
  defvar next = !add(!size(distance), 1);

  defm tcgen05_ld_#NAME
      : Builtin<"tcgen05.ld" # form # Nth<next>.Text # ".b32 \t" # Numbered<"d", registers>.Braced # ", " # place # ";",
                data, [TensorAddr] # distance # [Flag<".pack::16b">], Collective>;
  defm tcgen05_st_#NAME
      : Builtin<"tcgen05.st" # form # Nth<!add(next, registers)>.Text # ".b32 \t" # place # ", "
                  # Numbered<"a", registers, next>.Braced # ";",
                [], [TensorAddr] # distance # data # [Flag<".unpack::16b">], Collective>;
}

let Predicates = [hasTcgen05Instructions] in {
  foreach group = [1, 2] in {
    defvar cta = ".cta_group::" # group;
    defvar commit = "tcgen05.commit" # cta # ".mbarrier::arrive::one.shared::cluster";

    foreach shared = ["", "_shared"] in {
      defvar address = !if(!empty(shared), GenericAddr, SharedAddr);
      defm tcgen05_alloc#shared#_cg#group
          : Builtin<"tcgen05.alloc" # cta # ".sync.aligned" # !if(!empty(shared), "", ".shared::cta") # ".b32",
                    [], [address, I32], Collective>;
      defm tcgen05_commit#shared#_cg#group : Builtin<commit # ".b64", [], [address], Collective>;
      defm tcgen05_commit_mc#shared#_cg#group
          : Builtin<commit # ".multicast::cluster.b64", [], [address, R16], Collective>;
    }
    defm tcgen05_dealloc_cg#group
        : Builtin<"tcgen05.dealloc" # cta # ".sync.aligned.b32", [], [TensorPointer, I32], Collective>;
    defm tcgen05_relinq_alloc_permit_cg#group : Plain<"tcgen05.relinquish_alloc_permit" # cta # ".sync.aligned">;
    let Predicates = [hasTcgen05Instructions, hasArchAccelFeatures] in
    defm tcgen05_shift_down_cg#group : Builtin<"tcgen05.shift" # cta # ".down", [], [TensorAddr], Collective>;

    foreach shape = ["128x256b", "128x128b", "4x256b"] in
      defm tcgen05_cp_#shape#_cg#group : TensorCopy<shape, shape, group>;
    defm tcgen05_cp_warpx4_cg#group : TensorCopy<"32x128b_warpx4", "32x128b.warpx4", group>;
    foreach pairs = ["02_13", "01_23"] in
      defm tcgen05_cp_#pairs#_cg#group : TensorCopy<"64x128b_warpx2_" # pairs, "64x128b.warpx2::" # pairs, group>;
  }

  foreach when = ["before", "after"] in
    defm tcgen05_fence_#when#_thread_sync : Plain<"tcgen05.fence::" # when # "_thread_sync">;
  foreach transfer = ["ld", "st"] in
    defm tcgen05_wait_#transfer : Plain<"tcgen05.wait::" # transfer # ".sync.aligned">;

  foreach shape = ["16x64b", "32x32b", "16x32bx2", "16x128b", "16x256b"] in {
    defvar each = !cond(!eq(shape, "16x128b"): 2, !eq(shape, "16x256b"): 4, true: 1);
    foreach repeats = [1, 2, 4, 8, 16, 32, 64, 128] in
      if !le(!mul(repeats, each), 128) then
        defm shape#_x#repeats : TensorTransfer<shape, repeats, !mul(repeats, each)>;
  }
}
