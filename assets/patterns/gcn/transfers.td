// Loads that do more than fill a lane's own registers: those that write the LDS, and those that
// transpose a matrix across the lanes.

defvar GlobalPointer = LLVMQualPointerType<1>;
defvar LocalPointer = LLVMQualPointerType<3>;

//--- Straight into the LDS. M0 says where the wave's block starts, and each lane's part follows that
// of the lane before. The instruction's offset is added to both addresses.

def HasVMemToLDSLoad : Predicate<"Subtarget->hasVMemToLDSLoad()">;

class ToLDSIntrinsic<list<LLVMType> source, list<LLVMType> address = []>
    : Intrinsic<[], source#[LocalPointer, I32]#address#[I32, I32],
                !foreach(index, [2, !add(!size(address), 3), !add(!size(address), 4)],
                         ImmArg<ArgIndex<index>>)>;
foreach timing = ["", "_async"] in {
  def "int_amdgcn_load"#timing#"_to_lds" : ToLDSIntrinsic<[llvm_anyptr_ty]>;
  def "int_amdgcn_global_load"#timing#"_lds" : ToLDSIntrinsic<[GlobalPointer]>;
  def "int_amdgcn_raw_buffer_load"#timing#"_lds" : ToLDSIntrinsic<[V4I32], [I32, I32]>;
  def "int_amdgcn_raw_ptr_buffer_load"#timing#"_lds" : ToLDSIntrinsic<[BufferPointer], [I32, I32]>;
  def "int_amdgcn_struct_buffer_load"#timing#"_lds" : ToLDSIntrinsic<[V4I32], [I32, I32, I32]>;
  def "int_amdgcn_struct_ptr_buffer_load"#timing#"_lds" : ToLDSIntrinsic<[BufferPointer], [I32, I32, I32]>;
}

// A wait for the loads before some mark may as well be one for all.
def int_amdgcn_asyncmark : EffectIntrinsic<[], []>;
def int_amdgcn_wait_asyncmark : EffectIntrinsic<[], [llvm_i16_ty], [0]>;
def : Pat<(int_amdgcn_wait_asyncmark timm), (SI_WAIT (i32 0), (i32 -1), (i32 -1), (i32 -1))>,
      Requires<[HasVMemToLDSLoad]>;

// The last two operands are the bytes for each lane, and the place in the LDS.
def AMDGPUbuffer_load_lds : GCNNode<"BUFFER_LOAD_LDS", SDTypeProfile<0, 8, []>,
                                    "Copies from a buffer to the LDS.", UpdatesMemory>;
def AMDGPUglobal_load_lds : GCNNode<"GLOBAL_LOAD_LDS", SDTypeProfile<0, 5, []>,
                                    "Copies from global memory to the LDS.", UpdatesMemory>;

multiclass LoadToLDS<string name, int bytes, Predicate available> {
  defvar last = (ins (i32 bytes), i32:$m0);
  let Predicates = [available], mayLoad = true, mayStore = true, SpecialKind = "LoadToLds" in {
    foreach Address = BufferAddresses in
      def NAME#!toupper("buffer_load_"#name#"_lds")#Address.Suffix
          : GCNInst<"MUBUF", (outs), !con(Address.Operands, (ins CPolGiven:$cpol, SReg_32:$m0)),
                    "buffer_load_"#name, Address.Registers#Address.Modifiers#" lds">;

    // gfx942 moved the word `lds` into the mnemonic.
    defvar inputs = (ins VReg_64:$vaddr, NamedInt:$offset, CPolGiven:$cpol, SReg_32:$m0);
    def NAME#!toupper("global_load_"#name#"_lds")
        : GCNInst<"GLOBAL", (outs), inputs, "global_load_"#name, "$vaddr, off$offset$cpol lds">;
    def NAME#!toupper("global_load_lds_"#name)
        : GCNInst<"GLOBAL", (outs), inputs, "global_load_lds_"#name, "$vaddr, off$offset$cpol">;
  }
  foreach Address = BufferAddresses in
    def : Pat<!setdagop(!con(Address.Match, last), AMDGPUbuffer_load_lds),
              !setdagop(!con(Address.Emit, (ins $m0)),
                        !cast<Instruction>(!toupper("buffer_load_"#name#"_lds")#Address.Suffix))>,
          Requires<[available]>;
  defvar copy = (AMDGPUglobal_load_lds i64:$p, (i32 timm:$offset), (i32 timm:$cpol), (i32 bytes), i32:$m0);
  def : Pat<copy, (!cast<Instruction>(!toupper("global_load_"#name#"_lds")) $p, $offset, $cpol, $m0)>,
        Requires<[available, HasFlatGlobalInsts, isBeforeGFX940]>;
  def : Pat<copy, (!cast<Instruction>(!toupper("global_load_lds_"#name)) $p, $offset, $cpol, $m0)>,
        Requires<[available, isGFX940Plus]>;
}
defm "" : LoadToLDS<"ubyte", 1, HasVMemToLDSLoad>;
defm "" : LoadToLDS<"ushort", 2, HasVMemToLDSLoad>;
defm "" : LoadToLDS<"dword", 4, HasVMemToLDSLoad>;
defm "" : LoadToLDS<"dwordx3", 12, isGFX950>;
defm "" : LoadToLDS<"dwordx4", 16, isGFX950>;

//--- On gfx1250 each lane has its own address in the LDS, and the program itself waits.

let Predicates = [isGFX1250] in {
  foreach size = ["b8", "b32", "b64", "b128"] in
    foreach isLoad = [true, false] in {
      defvar name = !if(isLoad, "global_load_async_to_lds_", "global_store_async_from_lds_")#size;
      let mayLoad = isLoad, mayStore = true in
      def ""#!toupper(name) : GCNInst<"Async", (outs),
        (ins VReg_64:$vaddr, VGPR_32:$addr, NamedInt:$offset, CPol:$cpol), name,
        !if(isLoad, "$addr, $vaddr", "$vaddr, $addr")#", off$offset$cpol">;
    }
  foreach name = ["tensor_load_to_lds", "tensor_store_from_lds"] in
    let mayLoad = !eq(name, "tensor_load_to_lds"), mayStore = true in {
      def ""#!toupper(name) : GCNInst<"Async", (outs),
        (ins SReg_128:$src0, SReg_256:$src1, SReg_128:$src2, SReg_128:$src3, CPol:$cpol), name,
        "$src0, $src1, $src2, $src3$cpol">;
      def !toupper(name)#"_D2" : GCNInst<"Async", (outs),
        (ins SReg_128:$src0, SReg_256:$src1, CPol:$cpol), name, "$src0, $src1$cpol">;
    }
}
foreach size = ["b8", "b32", "b64", "b128"] in
  foreach name = ["global_load_async_to_lds_"#size, "global_store_async_from_lds_"#size] in {
    def "int_amdgcn_"#name : Intrinsic<[], [GlobalPointer, LocalPointer, I32, I32],
                                       [ImmArg<ArgIndex<2>>, ImmArg<ArgIndex<3>>]>;
    def : Pat<(!cast<Intrinsic>("int_amdgcn_"#name) i64:$p, i32:$lds, timm:$offset, timm:$cpol),
              (!cast<Instruction>(!toupper(name)) $p, $lds, $offset, $cpol)>, Requires<[isGFX1250]>;
  }
foreach name = ["tensor_load_to_lds", "tensor_store_from_lds"] in {
  def "int_amdgcn_"#name : EffectIntrinsic<[], [V4I32, LLVMType<v8i32>, V4I32, V4I32, I32], [4]>;
  def "int_amdgcn_"#name#"_d2" : EffectIntrinsic<[], [V4I32, LLVMType<v8i32>, I32], [2]>;
  let Predicates = [isGFX1250] in {
    def : Pat<(!cast<Intrinsic>("int_amdgcn_"#name) v4i32:$a, v8i32:$b, v4i32:$c, v4i32:$d, timm:$cpol),
              (!cast<Instruction>(!toupper(name)) $a, $b, $c, $d, $cpol)>;
    def : Pat<(!cast<Intrinsic>("int_amdgcn_"#name#"_d2") v4i32:$a, v8i32:$b, timm:$cpol),
              (!cast<Instruction>(!toupper(name)#"_D2") $a, $b, $cpol)>;
  }
}

//--- Transposed loads. Lowering has made the result a tuple of words.

multiclass DeclareTransposed<string name, LLVMType pointer> {
  def NAME#"int_amdgcn_"#name : Intrinsic<[llvm_any_ty], [pointer], [IntrReadMem, IntrConvergent]>;
  def : SourceOfDivergence<!cast<Intrinsic>("int_amdgcn_"#name)>;
}

multiclass TransposedFromLDS<string name, string mnemonic, ValueType vt, Predicate available>
    : DeclareTransposed<name, LocalPointer> {
  let Predicates = [available] in {
    let mayLoad = true, isConvergent = true in
    def NAME#!toupper(mnemonic) : GCNInst<"DS", (outs VRegFor<vt>.ret:$vdst),
      (ins VGPR_32:$addr, NamedInt:$offset), mnemonic, "$vdst, $addr$offset">;
    def : Pat<(vt (!cast<Intrinsic>("int_amdgcn_"#name) LocalAddress)),
              (!cast<Instruction>(!toupper(mnemonic)) $addr, $offset)>;
  }
}
foreach bits_ = [4, 8, 16] in
  defm "" : TransposedFromLDS<"ds_read_tr"#bits_#"_b64", "ds_read_b64_tr_b"#bits_, v2i32, isGFX950>;
defm "" : TransposedFromLDS<"ds_read_tr6_b96", "ds_read_b96_tr_b6", v3i32, isGFX950>;
defm "" : TransposedFromLDS<"ds_load_tr4_b64", "ds_load_tr4_b64", v2i32, isGFX1250>;
defm "" : TransposedFromLDS<"ds_load_tr6_b96", "ds_load_tr6_b96", v3i32, isGFX1250>;
defm "" : TransposedFromLDS<"ds_load_tr8_b64", "ds_load_tr8_b64", v2i32, isGFX1250>;
defm "" : TransposedFromLDS<"ds_load_tr16_b128", "ds_load_tr16_b128", v4i32, isGFX1250>;

multiclass TransposedFromGlobal<string size, string gfx1250, ValueType vt, list<Predicate> predicates> {
  foreach Mode = GlobalModes in {
    defvar inst = !toupper("global_load_"#size)#"_"#vt.Size#Mode.Suffix;
    let Predicates = predicates in {
      let mayLoad = true, isConvergent = true, NameGFX1250 = "global_load_"#gfx1250 in
      def NAME#inst : GCNInst<"GLOBAL", (outs VRegFor<vt>.ret:$vdst), !con(Mode.Operands, (ins CPol:$cpol)),
                              "global_load_"#size, "$vdst, "#Mode.Before#Mode.After#"$cpol">;
      def : Pat<(vt (!cast<Intrinsic>("int_amdgcn_global_load_"#size) Mode.Address)),
                !setdagop(Mode.Address, !cast<Instruction>(inst))>;
    }
  }
}
foreach size = ["tr_b64", "tr_b128", "tr4_b64", "tr6_b96"] in
  defm "" : DeclareTransposed<"global_load_"#size, GlobalPointer>;
// A wave of 64 spreads the same matrix over twice the lanes.
defm "" : TransposedFromGlobal<"tr_b64", "tr8_b64", v2i32, [isGFX12Plus, isWave32]>;
defm "" : TransposedFromGlobal<"tr_b128", "tr16_b128", v4i32, [isGFX12Plus, isWave32]>;
defm "" : TransposedFromGlobal<"tr_b64", "tr8_b64", i32, [isGFX12Plus, isNotGFX1250, isWave64]>;
defm "" : TransposedFromGlobal<"tr_b128", "tr16_b128", v2i32, [isGFX12Plus, isNotGFX1250, isWave64]>;
defm "" : TransposedFromGlobal<"tr4_b64", "tr4_b64", v2i32, [isGFX1250]>;
defm "" : TransposedFromGlobal<"tr6_b96", "tr6_b96", v3i32, [isGFX1250]>;
