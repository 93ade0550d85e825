// Questions about addresses, hints to the caches, and atomics with a scope.

// An intrinsic on a pointer as a value. It has one instruction for each width of pointer.
multiclass OnPointer<string mnemonic, LLVMType result, int space, list<Predicate> needs = [],
                     bit namesWidth = true> {
  def int_nvvm_#NAME : Intrinsic<[result], [LLVMQualPointerType<space>], Pure>;
  foreach t = [I32RT, I64RT] in
    def !toupper(NAME) # t.Size
        : BasicNVPTXInst<(outs !cast<RegisterClass>("B" # result.VT.Size):$dst), (ins t.RC:$p),
                         mnemonic # !if(namesWidth, ".u" # t.Size, ""),
                         [(set result.VT:$dst, (!cast<Intrinsic>("int_nvvm_" # NAME) t.Ty:$p))]>,
          Requires<needs>;
}

let Summary = "Tests whether a generic address points into one kind of memory." in {
  foreach space = ["global", "shared", "const", "local"] in
    defm isspacep_#space : OnPointer<"isspacep." # space, llvm_i1_ty, 0, namesWidth = false>;
  defm isspacep_shared_cluster : OnPointer<"isspacep.shared::cluster", llvm_i1_ty, 0, [hasSM<90>], false>;
}

let Summary = "Finds the block of the cluster whose shared memory an address points into." in {
  defm getctarank : OnPointer<"getctarank", llvm_i32_ty, 0, [hasSM<90>]>;
  defm getctarank_shared_cluster : OnPointer<"getctarank.shared::cluster", llvm_i32_ty, 3, [hasSM<90>]>;
}

multiclass MapAddress<string mnemonic, int from, int to> {
  def int_nvvm_#NAME : Intrinsic<[LLVMQualPointerType<to>], [LLVMQualPointerType<from>, llvm_i32_ty], Pure>;
  let Summary = "The same variable in the shared memory of another block of the cluster." in
  foreach t = [I32RT, I64RT] in
    def !toupper(NAME) # t.Size
        : BasicNVPTXInst<(outs t.RC:$dst), (ins t.RC:$p, RI32:$block), mnemonic # ".u" # t.Size,
                         [(set t.Ty:$dst, (!cast<Intrinsic>("int_nvvm_" # NAME) t.Ty:$p, RegOrImm:$block))]>,
          Requires<[hasSM<90>]>;
}

defm mapa : MapAddress<"mapa", 0, 0>;
defm mapa_shared_cluster : MapAddress<"mapa.shared::cluster", 3, 7>;

//--- ldu loads what is the same for the whole warp. A rule turns llvm.nvvm.ldu.global.* into these.

foreach n = [1, 2, 4] in {
  defvar lanes = Lanes<n>;
  def "ldu_v" # n : NVPTXNode<"LDUV" # n,
    SDTypeProfile<n, 1, !foreach(i, !range(1, n), SDTCisSameAs<0, i>) # [SDTCisPtrTy<n>]>,
    "Reads global memory at an address that is the same for the whole warp.", ReadsMemory>;

  foreach t = IntegerTypes in {
    let mayLoad = true, mayStore = false, hasSideEffects = false in
    def LDU_V # n # _ # t.RC
        : NVPTXInst<!dag(outs, !listsplat(t.RC, n), lanes.Names), AccessOperands,
                    "ldu${space}" # lanes.Modifier # "${type} \t" # lanes.Asm # ", [$base$offset];">;
    def : Pat<(t.Ty (!cast<SDNode>("ldu_v" # n) access)),
              !con((!cast<Instruction>("LDU_V" # n # "_" # t.RC)), passedOn)>;
  }
}

//--- Hints

foreach level = ["L1", "L2"] in {
  defm prefetch_#level : Builtin<"prefetch." # level, [], [GenericAddr], Effects>;
  defm prefetch_global_#level : Builtin<"prefetch.global." # level, [], [GlobalAddr], Effects>;
  defm prefetch_local_#level : Builtin<"prefetch.local." # level, [], [LocalAddr], Effects>;
}
defm prefetchu_L1 : Builtin<"prefetchu.L1", [], [GenericAddr], Effects>;
defm prefetch_tensormap : Builtin<"prefetch${a0:space}.tensormap \t$a0;", [], [AnyAddr], Effects,
                                  [hasSM<90>, hasPTX<80>]>;

let Predicates = [hasSM<80>, hasPTX<74>] in {
  foreach priority = ["last", "normal"] in
    defm prefetch_global_L2_evict_#priority
        : Builtin<"prefetch.global.L2::evict_" # priority, [], [GlobalAddr], Effects>;

  foreach space = ["", ".global"] in {
    defvar parameters = [!if(!empty(space), GenericAddr, GlobalAddr), LineBytes64];
    defm applypriority # Id<space>.Text # _L2_evict_normal
        : Builtin<"applypriority" # space # ".L2::evict_normal", [], parameters, Effects>;
    defm discard # Id<space>.Text # _L2 : Builtin<"discard" # space # ".L2", [], parameters, Effects>;
  }
}

// Fills shared memory with zeros.
defm st_bulk : Builtin<"st.bulk", [], [GenericAddr, I64, Imm64], Effects, [hasSM<100>]>;
defm st_bulk_shared_cta : Builtin<"st.bulk.shared::cta", [], [SharedAddr, I64, Imm64], Effects, [hasSM<100>]>;

//--- Atomics that name their scope: atomicAdd_block() and atomicAdd_system() in CUDA.

multiclass ScopedAtom<string operation, list<Slot> types, list<string> ptxTypes, int values = 1> {
  defvar overload = !if(types[0].Type.VT.isFP, llvm_anyfloat_ty, llvm_anyint_ty);
  foreach scope = ["cta", "sys"] in {
    defvar name = "atomic_" # NAME # "_" # scope;
    def int_nvvm_atomic_#NAME#_#scope
        : Intrinsic<[overload], [llvm_anyptr_ty] # !listsplat(LLVMMatchType<0>, values), Effects>;
    foreach index = !range(types) in
      def ATOMIC_ # !toupper(NAME # "_" # scope # "_" # ptxTypes[index])
          : IntrinsicInst<!cast<Intrinsic>("int_nvvm_" # name),
                          "atom." # scope # "${a0:space}." # operation # "." # ptxTypes[index],
                          [types[index]], [AnyAddr] # !listsplat(types[index], values)>,
            Requires<[hasSM<60>]>;
  }
}

defm add_gen_i : ScopedAtom<"add", [I32, I64], ["s32", "u64"]>;
defm add_gen_f : ScopedAtom<"add", [F32, F64], ["f32", "f64"]>;
defm cas_gen_i : ScopedAtom<"cas", [I32, I64], ["b32", "b64"], values = 2>;
foreach operation = ["and", "or", "xor", "exch"] in
  defm operation#_gen_i : ScopedAtom<operation, [I32, I64], ["b32", "b64"]>;
foreach operation = ["min", "max"] in
  defm operation#_gen_i : ScopedAtom<operation, [I32, I64], ["s32", "s64"]>;
foreach operation = ["inc", "dec"] in
  defm operation#_gen_i : ScopedAtom<operation, [I32], ["u32"]>;
