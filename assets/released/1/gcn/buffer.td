// Buffers. Four SGPRs describe a range of memory, and the hardware checks each access against it.
// The address is the base, plus an index times the stride ("struct" only), plus three offsets: one
// for each lane, one for the wave, and a constant.

defvar V4I32 = llvm_v4i32_ty;
defvar BufferPointer = LLVMQualPointerType<8>;

multiclass DeclareBuffer<LLVMType descriptor, list<LLVMType> address> {
  defvar count = !size(address);
  def _buffer_load : Intrinsic<[llvm_any_ty], [descriptor]#address#[I32],
                               [IntrReadMem, ImmArg<ArgIndex<!add(count, 1)>>]>;
  def _buffer_store : Intrinsic<[], [llvm_any_ty, descriptor]#address#[I32],
                                [IntrWriteMem, ImmArg<ArgIndex<!add(count, 2)>>]>;
}
defm int_amdgcn_raw : DeclareBuffer<V4I32, [I32, I32]>;
defm int_amdgcn_raw_ptr : DeclareBuffer<BufferPointer, [I32, I32]>;
defm int_amdgcn_struct : DeclareBuffer<V4I32, [I32, I32, I32]>;
defm int_amdgcn_struct_ptr : DeclareBuffer<BufferPointer, [I32, I32, I32]>;
def int_amdgcn_make_buffer_rsrc
    : PureIntrinsic<llvm_anyptr_ty, [llvm_anyptr_ty, llvm_i16_ty, llvm_anyint_ty, I32]>;
def int_amdgcn_s_buffer_load : PureIntrinsic<llvm_any_ty, [V4I32, I32, I32], [ImmArg<ArgIndex<2>>]>;

// Lowering brings all four spellings to these. The operands are the descriptor, the index or
// undef, the three offsets, and the cache policy.
def AMDGPUbuffer_load : GCNNode<"BUFFER_LOAD", SDTypeProfile<1, 6, []>, "Reads from a buffer.",
                                ReadsMemory>;
def AMDGPUbuffer_store : GCNNode<"BUFFER_STORE", SDTypeProfile<0, 7, []>, "Writes to a buffer.",
                                 WritesMemory>;

// gfx12 has no constants for the wave's offset, but the null register reads as zero.
def BUFSOffset : ComplexPattern<i32, 1, "SelectBUFSOffset">;

class BufferMode<string suffix, string flags, dag vaddr>
    : AddressMode<"MUBUF", suffix, [], !con(vaddr, (ins SReg_128:$srsrc, SSrc_b32:$soffset,
                                                        NamedInt:$offset)),
                  (ins), "", ", $vaddr, $srsrc, $soffset "#flags#"$offset", []>;
def BufferIndexMode : BufferMode<"_IDXEN", "idxen", (ins VGPR_32:$vaddr)>;
def BufferBothMode : BufferMode<"_BOTHEN", "idxen offen", (ins VReg_64:$vaddr)>;

foreach Mode = [BufferIndexMode, BufferBothMode] in {
  foreach A = Loads in
    defm "" : VectorLoad<Mode, A>;
  foreach A = Stores in
    defm "" : VectorStore<Mode, A>;
}

// Which of the index and the lane's offset are there, and the register that holds them.
class BufferAddress<string suffix, dag match, dag vaddr> {
  string Suffix = suffix;
  dag Match = !con((ins v4i32:$rsrc), match,
                   (ins (BUFSOffset i32:$soffset), (i32 timm:$offset), (i32 timm:$cpol)));
  dag Place = !con(vaddr, (ins $rsrc, $soffset, $offset));
  dag Emit = !con(Place, (ins $cpol));
}
defvar BufferAddresses = [
  BufferAddress<"_OFFSET", (ins (i32 undef), (i32 0)), (ins)>,
  BufferAddress<"_OFFEN", (ins (i32 undef), i32:$voffset), (ins $voffset)>,
  BufferAddress<"_IDXEN", (ins i32:$index, (i32 0)), (ins $index)>,
  BufferAddress<"_BOTHEN", (ins i32:$index, i32:$voffset),
                (ins (i64 (VectorPair $index, $voffset)))>];

class BufferFrag<SDNode op, ValueType memory, int count>
    : PatFrag<!dag(ops, !listsplat(node, count), !foreach(i, !range(count), "x"#i)),
              !dag(op, !listsplat(node, count), !foreach(i, !range(count), "x"#i)),
              "return N->getMemoryVT().getSizeInBits() == "#memory.Size#";">;

multiclass BufferAccess<string load, string store, ValueType vt, ValueType memory = vt> {
  foreach Address = BufferAddresses in {
    def : Pat<(vt !setdagop(Address.Match, BufferFrag<AMDGPUbuffer_load, memory, 6>)),
              !setdagop(Address.Emit, !cast<Instruction>("BUFFER_LOAD_"#load#Address.Suffix))>;
    def : Pat<!setdagop(!con((ins vt:$data), Address.Match), BufferFrag<AMDGPUbuffer_store, memory, 7>),
              !setdagop(!con((ins $data), Address.Emit),
                        !cast<Instruction>("BUFFER_STORE_"#store#Address.Suffix))>;
  }
}
defm : BufferAccess<"UBYTE", "BYTE", i32, i8>;
defm : BufferAccess<"USHORT", "SHORT", i32, i16>;
defm : BufferAccess<"DWORD", "DWORD", i32>;
defm : BufferAccess<"DWORDX2", "DWORDX2", v2i32>;
defm : BufferAccess<"DWORDX3", "DWORDX3", v3i32>;
defm : BufferAccess<"DWORDX4", "DWORDX4", v4i32>;

//--- Atomic updates. One that returns the old value puts it where its operand was.

multiclass DeclareBufferUpdate<string name, LLVMType descriptor, list<LLVMType> address> {
  def _buffer_atomic_#name : Intrinsic<[llvm_any_ty], [Same, descriptor]#address#[I32],
                                       [ImmArg<ArgIndex<!add(!size(address), 2)>>]>;
  def : SourceOfDivergence<!cast<Intrinsic>(NAME#"_buffer_atomic_"#name)>;
}
foreach name = !foreach(U, IntegerUpdates, U.Name)#["swap", "fadd"] in {
  defm int_amdgcn_raw : DeclareBufferUpdate<name, V4I32, [I32, I32]>;
  defm int_amdgcn_raw_ptr : DeclareBufferUpdate<name, BufferPointer, [I32, I32]>;
  defm int_amdgcn_struct : DeclareBufferUpdate<name, V4I32, [I32, I32, I32]>;
  defm int_amdgcn_struct_ptr : DeclareBufferUpdate<name, BufferPointer, [I32, I32, I32]>;
  def "AMDGPUbuffer_atomic_"#name : GCNNode<"BUFFER_ATOMIC_"#name,
    SDTypeProfile<1, 7, [SDTCisSameAs<0, 1>]>, "Updates a word of a buffer.", UpdatesMemory>;
}

def WithReturnBit : SDNodeXForm<timm, [{
  return CurDAG->getTargetConstant(N->getZExtValue() | 1, SDLoc(N), MVT::i32);
}]>;

multiclass BufferUpdate<string op, string name, string gfx11, ValueType vt> {
  foreach i = !range(BufferAddresses) in {
    defvar Mode = [BufferOffsetMode, StackBufferMode, BufferIndexMode, BufferBothMode][i];
    defvar Address = BufferAddresses[i];
    defvar inst = !toupper("buffer_atomic_"#name)#Address.Suffix#"_RTN";
    def NAME#inst : GCNInst<"MUBUF", (outs VRegFor<vt>.ret:$vdst),
                            !con((ins VRegFor<vt>.ret:$vdata), Mode.Operands, (ins CPolReturns:$cpol)),
                            "buffer_atomic_"#name, "$vdata"#Mode.After#"$cpol">,
                    GFX11Name<"buffer_atomic_"#gfx11> {
      let Constraints = "$vdst = $vdata";
      let mayLoad = true;
      let mayStore = true;
    }
    def : Pat<(vt !setdagop(!con((ins vt:$data), Address.Match), !cast<SDNode>("AMDGPUbuffer_atomic_"#op))),
              !setdagop(!con((ins $data), Address.Place, (ins (WithReturnBit $cpol))),
                        !cast<Instruction>(inst))>;
  }
}
foreach vt = [i32, i64] in {
  defvar x2 = !if(!eq(vt, i64), "_x2", "");
  foreach U = IntegerUpdates in
    defm "" : BufferUpdate<U.Name, U.Name#x2, U.DSName#"_"#U.Kind#vt.Size, vt>;
  defm "" : BufferUpdate<"swap", "swap"#x2, "swap_b"#vt.Size, vt>;
}
defm "" : BufferUpdate<"fadd", "add_f32", "add_f32", f32>, Requires<[HasAtomicFaddRtnInsts]>;
