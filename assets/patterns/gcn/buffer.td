// Buffers. Four SGPRs describe a range of memory, and the hardware checks each access against it.
// The address is the base, plus an index times the stride ("struct" only), plus three offsets: one
// for each lane, one for the wave, and a constant.

defvar V4I32 = llvm_v4i32_ty;
defvar BufferPointer = LLVMQualPointerType<8>;

// The cache policy follows the `parameters`.
class BufferIntrinsic<list<LLVMType> results, list<LLVMType> parameters, list<IntrinsicProperty> effects>
    : Intrinsic<results, parameters#[I32], effects#[ImmArg<ArgIndex<!size(parameters)>>]>;

multiclass DeclareBuffer<LLVMType descriptor, list<LLVMType> address> {
  def _buffer_load : BufferIntrinsic<[llvm_any_ty], [descriptor]#address, [IntrReadMem]>;
  def _atomic_buffer_load : BufferIntrinsic<[llvm_any_ty], [descriptor]#address, []>;
  def _buffer_store : BufferIntrinsic<[], [llvm_any_ty, descriptor]#address, [IntrWriteMem]>;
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
class BufferAddress<AddressMode Mode, string flags, dag match, dag vaddr> {
  string Suffix = Mode.Suffix;
  dag Operands = Mode.Operands;
  string Registers = !if(!empty(flags), "off", "$vaddr")#", $srsrc, $soffset";
  string Modifiers = flags#"$offset$cpol";
  dag Match = !con((ins v4i32:$rsrc), match,
                   (ins (BUFSOffset i32:$soffset), (i32 timm:$offset), (i32 timm:$cpol)));
  dag Place = !con(vaddr, (ins $rsrc, $soffset, $offset));
  dag Emit = !con(Place, (ins $cpol));
}
defvar BufferAddresses = [
  BufferAddress<BufferOffsetMode, "", (ins (i32 undef), (i32 0)), (ins)>,
  BufferAddress<StackBufferMode, " offen", (ins (i32 undef), i32:$voffset), (ins $voffset)>,
  BufferAddress<BufferIndexMode, " idxen", (ins i32:$index, (i32 0)), (ins $index)>,
  BufferAddress<BufferBothMode, " idxen offen", (ins i32:$index, i32:$voffset),
                (ins (i64 (VectorPair $index, $voffset)))>];

class NodeFrag<SDNode op, int count, code predicate = "">
    : PatFrag<!dag(ops, !listsplat(node, count), !foreach(i, !range(count), "x"#i)),
              !dag(op, !listsplat(node, count), !foreach(i, !range(count), "x"#i)), predicate>;
class BufferFrag<SDNode op, ValueType memory, int count>
    : NodeFrag<op, count, "return N->getMemoryVT().getSizeInBits() == "#memory.Size#";">;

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

def AMDGPUbuffer_load_signed : GCNNode<"BUFFER_LOAD_SIGNED", SDTypeProfile<1, 6, []>,
                                       "Reads a byte or a half from a buffer, and extends its sign.",
                                       ReadsMemory>;
foreach memory = [i8, i16] in
  foreach Address = BufferAddresses in {
    defvar name = "BUFFER_LOAD_"#!if(!eq(memory, i8), "SBYTE", "SSHORT")#Address.Suffix;
    def : Pat<(i32 !setdagop(Address.Match, BufferFrag<AMDGPUbuffer_load_signed, memory, 6>)),
              !setdagop(Address.Emit, !cast<Instruction>(name))>;
  }

//--- Scalar loads, where the offset is uniform and the buffer never changes

def AMDGPUsbuffer_load : GCNNode<"SBUFFER_LOAD", SDTypeProfile<1, 3, []>,
                                 "Reads from a constant buffer, once for the wave.">;
def scalar_offset : ImmLeaf<i32, [{ return Imm >= 0 && Imm < (1 << 20); }]>;

foreach vt = [i32, v2i32, v4i32, v8i32, v16i32] in {
  defvar name = "s_buffer_load_dword"#!if(!eq(vt, i32), "", "x"#!div(vt.Size, 32));
  foreach isConstant = [true, false] in {
    defvar inst = !toupper(name)#!if(isConstant, "", "_SGPR");
    let mayLoad = true in
    def ""#inst : GCNInst<"SMEM", (outs SRegFor<vt>.ret:$sdst),
                          (ins SReg_128:$sbase, !if(isConstant, HexImm, SReg_32):$offset, CPol:$cpol), name,
                          "$sdst, $sbase, $offset$cpol">, GFX11Name<"s_buffer_load_b"#vt.Size>;
  }
  def : Pat<(vt (AMDGPUsbuffer_load v4i32:$rsrc, scalar_offset:$offset, (i32 timm:$cpol))),
            (!cast<Instruction>(!toupper(name)) $rsrc, (AsWord $offset), $cpol)>;
  def : Pat<(vt (AMDGPUsbuffer_load v4i32:$rsrc, i32:$offset, (i32 timm:$cpol))),
            (!cast<Instruction>(!toupper(name)#"_SGPR") $rsrc, $offset, $cpol)>;
}

//--- Atomic updates. One that returns the old value puts it where its operand was.

multiclass DeclareBufferUpdate<string name, LLVMType descriptor, list<LLVMType> address> {
  defvar values = !listsplat(Same, !if(!eq(name, "cmpswap"), 2, 1));
  def _buffer_atomic_#name : BufferIntrinsic<[llvm_any_ty], !listconcat(values, [descriptor], address), []>;
  def : SourceOfDivergence<!cast<Intrinsic>(NAME#"_buffer_atomic_"#name)>;
}
foreach name = !foreach(U, IntegerUpdates, U.Name)#["swap", "cmpswap", "fadd", "fmin", "fmax"] in {
  defm int_amdgcn_raw : DeclareBufferUpdate<name, V4I32, [I32, I32]>;
  defm int_amdgcn_raw_ptr : DeclareBufferUpdate<name, BufferPointer, [I32, I32]>;
  defm int_amdgcn_struct : DeclareBufferUpdate<name, V4I32, [I32, I32, I32]>;
  defm int_amdgcn_struct_ptr : DeclareBufferUpdate<name, BufferPointer, [I32, I32, I32]>;
  def "AMDGPUbuffer_atomic_"#name : GCNNode<"BUFFER_ATOMIC_"#name,
    SDTypeProfile<1, 7, [SDTCisSameAs<0, 1>]>, "Updates a word of a buffer.", UpdatesMemory>;
  let HasNoUse = true in
  def "unused_buffer_atomic_"#name : NodeFrag<!cast<SDNode>("AMDGPUbuffer_atomic_"#name), 7>;
}

def WithReturnBit : SDNodeXForm<timm, [{
  return CurDAG->getTargetConstant(N->getZExtValue() | 1, SDLoc(N), MVT::i32);
}]>;

// The names are those of gfx8, gfx10, gfx11 and gfx12.
class BufferUpdateInst<BufferAddress Address, list<string> names, dag outputs, RegisterClass data>
    : GCNInst<"MUBUF", outputs, !con((ins data:$vdata), Address.Operands, (ins CPol:$cpol)),
              "buffer_atomic_"#names[0], "$vdata, "#Address.Registers#Address.Modifiers>,
      GFX10Name<"buffer_atomic_"#names[1]>, GFX11Name<"buffer_atomic_"#names[2]>,
      GFX12Name<"buffer_atomic_"#names[3]> {
  let mayLoad = true;
  let mayStore = true;
}

multiclass BufferUpdate<string op, string name, string gfx11, ValueType vt, list<Predicate> predicates = [],
                        list<Predicate> returning = predicates, string gfx10 = name, string gfx12 = gfx11> {
  defvar names = [name, gfx10, gfx11, gfx12];
  defvar registers = VRegFor<vt>.ret;
  foreach Address = BufferAddresses in {
    defvar inst = !toupper("buffer_atomic_"#name)#Address.Suffix;
    defvar operands = !con((ins vt:$data), Address.Match);
    let Predicates = predicates, AddedComplexity = 1 in {
      def NAME#inst : BufferUpdateInst<Address, names, (outs), registers>;
      def : Pat<(vt !setdagop(operands, !cast<PatFrag>("unused_buffer_atomic_"#op))),
                !setdagop(!con((ins $data), Address.Emit), !cast<Instruction>(inst))>;
    }
    let Predicates = returning in {
      let Constraints = "$vdst = $vdata" in
      def NAME#inst#"_RTN" : BufferUpdateInst<Address, names, (outs registers:$vdst), registers>;
      def : Pat<(vt !setdagop(operands, !cast<SDNode>("AMDGPUbuffer_atomic_"#op))),
                !setdagop(!con((ins $data), Address.Place, (ins (WithReturnBit $cpol))),
                          !cast<Instruction>(inst#"_RTN"))>;
    }
  }
}
foreach vt = [i32, i64] in {
  defvar x2 = !if(!eq(vt, i64), "_x2", "");
  foreach U = IntegerUpdates in
    defm "" : BufferUpdate<U.Name, U.Name#x2, U.DSName#"_"#U.Kind#vt.Size, vt>;
  defm "" : BufferUpdate<"swap", "swap"#x2, "swap_b"#vt.Size, vt>;
  defm "" : BufferUpdate<"cmpswap", "cmpswap"#x2, "cmpswap_b"#vt.Size, !if(!eq(vt, i64), v2i64, v2i32)>;
}

def HasAtomicBufferPkAddBF16Inst
    : Predicate<"Subtarget->hasGFX950Insts() || Subtarget->getGeneration() >= 12">;
def HasAtomicBufferPkAddF16NoRtnInsts
    : Predicate<"Subtarget->hasMAIInsts() || Subtarget->hasAtomicBufferGlobalPkAddF16Insts()">;

defm "" : BufferUpdate<"fadd", "add_f32", "add_f32", f32, [HasAtomicFaddNoRtnInsts], [HasAtomicFaddRtnInsts]>;
defm "" : BufferUpdate<"fadd", "add_f64", "add_f64", f64, [HasFlatBufferGlobalAtomicFaddF64Inst]>;
defm "" : BufferUpdate<"fadd", "pk_add_f16", "pk_add_f16", v2f16, [HasAtomicBufferPkAddF16NoRtnInsts],
                       [HasAtomicBufferGlobalPkAddF16Insts]>;
defm "" : BufferUpdate<"fadd", "pk_add_bf16", "pk_add_bf16", v2bf16, [HasAtomicBufferPkAddBF16Inst]>;
foreach bound = ["min", "max"] in {
  defm "" : BufferUpdate<"f"#bound, "f"#bound, bound#"_f32", f32, [HasAtomicFMinFMaxF32GlobalInsts],
                         gfx12 = bound#"_num_f32">;
  defm "" : BufferUpdate<"f"#bound, bound#"_f64", bound#"_num_f64", f64, [HasAtomicFMinFMaxF64GlobalInsts],
                         gfx10 = "f"#bound#"_x2">;
}
