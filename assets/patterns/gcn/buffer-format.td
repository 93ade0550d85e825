// Buffer accesses that convert one to four components. A `buffer` instruction takes their format
// from the descriptor, and a `tbuffer` one from an immediate. With d16 each component is a half,
// two to a register, or one on the first chips.

def HasUnpackedD16VMem : Predicate<"Subtarget->hasUnpackedD16VMem()">;
def HasPackedD16VMem : Predicate<"!Subtarget->hasUnpackedD16VMem()">;
def HasFormattedBufferInsts : Predicate<"Subtarget->hasFormattedBufferInsts()">;

multiclass DeclareFormatted<LLVMType descriptor, list<LLVMType> address> {
  defvar count = !size(address);
  def _buffer_load_format : BufferIntrinsic<[llvm_any_ty], [descriptor]#address, [IntrReadMem]>;
  def _buffer_store_format : BufferIntrinsic<[], [llvm_any_ty, descriptor]#address, [IntrWriteMem]>;
  def _tbuffer_load : BufferIntrinsic<[llvm_any_ty], [descriptor]#address#[I32],
                                      [IntrReadMem, ImmArg<ArgIndex<!add(count, 1)>>]>;
  def _tbuffer_store : BufferIntrinsic<[], [llvm_any_ty, descriptor]#address#[I32],
                                       [IntrWriteMem, ImmArg<ArgIndex<!add(count, 2)>>]>;
}
defm int_amdgcn_raw : DeclareFormatted<V4I32, [I32, I32]>;
defm int_amdgcn_raw_ptr : DeclareFormatted<BufferPointer, [I32, I32]>;
defm int_amdgcn_struct : DeclareFormatted<V4I32, [I32, I32, I32]>;
defm int_amdgcn_struct_ptr : DeclareFormatted<BufferPointer, [I32, I32, I32]>;

// After the usual operands come the number of components, and for a `tbuffer` the format.
foreach unit = ["buffer", "tbuffer"] in
  foreach d16 = ["", "_d16"] in {
    defvar count = !if(!eq(unit, "tbuffer"), 8, 7);
    def "AMDGPU"#unit#"_load_format"#d16 : GCNNode<!toupper(unit#"_load_format"#d16),
      SDTypeProfile<1, count, []>, "Reads components from a buffer, and converts them.", ReadsMemory>;
    def "AMDGPU"#unit#"_store_format"#d16 : GCNNode<!toupper(unit#"_store_format"#d16),
      SDTypeProfile<0, !add(count, 1), []>, "Converts components, and writes them to a buffer.",
      WritesMemory>;
  }

multiclass Formatted<string unit, string d16, int components, int words, string variant,
                     list<Predicate> predicates> {
  defvar isTyped = !eq(unit, "tbuffer");
  defvar letters = !substr("xyzw", 0, components);
  defvar vt = WordTypes[words];
  defvar format = !if(isTyped, (ins $format), (ins));
  defvar last = !con((ins (i32 components)), !if(isTyped, (ins (i32 timm:$format)), (ins)));
  foreach Address = BufferAddresses in {
    defvar inputs = !con(Address.Operands, (ins CPolGiven:$cpol), !if(isTyped, (ins i32imm:$format), (ins)));
    defvar text = Address.Registers#!if(isTyped, " format:$format", "")#Address.Modifiers;
    defvar load = unit#"_load_format"#d16;
    defvar store = unit#"_store_format"#d16;
    defvar suffix = !toupper("_"#letters#variant)#Address.Suffix;
    let Predicates = [HasFormattedBufferInsts]#predicates in {
      let mayLoad = true in
      def NAME#!toupper(load)#suffix
          : GCNInst<"MUBUF", (outs VRegFor<vt>.ret:$vdst), inputs, load#"_"#letters, "$vdst, "#text>,
            GFX11Name<unit#"_load"#d16#"_format_"#letters>;
      def : Pat<(vt !setdagop(!con(Address.Match, last), !cast<SDNode>("AMDGPU"#load))),
                !setdagop(!con(Address.Emit, format), !cast<Instruction>(!toupper(load)#suffix))>;

      let mayStore = true in
      def NAME#!toupper(store)#suffix
          : GCNInst<"MUBUF", (outs), !con((ins VRegFor<vt>.ret:$vdata), inputs), store#"_"#letters,
                    "$vdata, "#text>,
            GFX11Name<unit#"_store"#d16#"_format_"#letters>;
      def : Pat<!setdagop(!con((ins vt:$data), Address.Match, last), !cast<SDNode>("AMDGPU"#store)),
                !setdagop(!con((ins $data), Address.Emit, format),
                          !cast<Instruction>(!toupper(store)#suffix))>;
    }
  }
}

foreach unit = ["buffer", "tbuffer"] in
  foreach count = 1...4 in {
    defm "" : Formatted<unit, "", count, count, "", []>;
    defm "" : Formatted<unit, "_d16", count, !div(!add(count, 1), 2), "", [HasPackedD16VMem]>;
    defm "" : Formatted<unit, "_d16", count, count, "_gfx80", [HasUnpackedD16VMem]>;
  }

//--- With `tfe` a load has one more register, which says whether its memory was resident.

def HasLoadStatus : Predicate<"!Subtarget->hasGFX90AInsts()">;

def AMDGPUbuffer_load_tfe : GCNNode<"BUFFER_LOAD_TFE", SDTypeProfile<1, 6, []>,
  "Reads from a buffer, and says whether that worked.", ReadsMemory>;
def AMDGPUbuffer_load_format_tfe : GCNNode<"BUFFER_LOAD_FORMAT_TFE", SDTypeProfile<1, 6, []>,
  "Reads and converts components, and says whether that worked.", ReadsMemory>;

multiclass LoadWithStatus<string name, string gfx11, SDNode op, ValueType memory> {
  defvar vt = WordTypes[!add(!div(!add(memory.Size, 31), 32), 1)];
  foreach Address = BufferAddresses in {
    defvar inst = !toupper("buffer_load_"#name#"_tfe")#Address.Suffix;
    let Predicates = [HasLoadStatus] in {
      let mayLoad = true in
      def NAME#inst : GCNInst<"MUBUF", (outs VRegFor<vt>.ret:$vdst),
                              !con(Address.Operands, (ins CPolGiven:$cpol, NamedBit:$tfe)), "buffer_load_"#name,
                              "$vdst, "#Address.Registers#Address.Modifiers#"$tfe">,
                      GFX11Name<"buffer_load_"#gfx11>;
      def : Pat<(vt !setdagop(Address.Match, BufferFrag<op, memory, 6>)),
                !setdagop(!con(Address.Emit, (ins (i1 1))), !cast<Instruction>(inst))>;
    }
  }
}
defm "" : LoadWithStatus<"ubyte", "u8", AMDGPUbuffer_load_tfe, i8>;
defm "" : LoadWithStatus<"ushort", "u16", AMDGPUbuffer_load_tfe, i16>;
foreach count = 1...4 in {
  defvar format = "format_"#!substr("xyzw", 0, count);
  defm "" : LoadWithStatus<"dword"#!if(!eq(count, 1), "", "x"#count), "b"#!mul(count, 32),
                           AMDGPUbuffer_load_tfe, WordTypes[count]>;
  defm "" : LoadWithStatus<format, format, AMDGPUbuffer_load_format_tfe, WordTypes[count]>;
}
