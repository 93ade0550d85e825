// Loads and stores. The address space picks the kind of instruction:
//
//   0 flat      FLAT, which finds out at run time which memory it is
//   1 global    GLOBAL from gfx9, else FLAT; SMEM if the address is uniform and nothing writes there
//   3 local     DS, the workgroup's LDS
//   4 constant  as global
//   5 private   SCRATCH where the hardware sets it up, else MUBUF on the stack's buffer
//
// Legalization has retyped every access to one of a few integer types, so a size needs one pattern.

defvar FlatSpaces = [0, 1, 4];
defvar GlobalSpaces = [1, 4];
defvar LocalSpaces = [3];
defvar PrivateSpaces = [5];

class LoadIn<SDPatternOperator load, list<int> spaces, int align = 1>
    : PatFrag<(ops node:$p), (load $p)> {
  let IsLoad = true;
  let AddressSpaces = spaces;
  let MinAlignment = align;
}
class StoreIn<SDPatternOperator store, list<int> spaces, int align = 1>
    : PatFrag<(ops node:$v, node:$p), (store $v, $p)> {
  let IsStore = true;
  let AddressSpaces = spaces;
  let MinAlignment = align;
}

//--- Sizes

// An atomic load or store is the same instruction; the memory model adds the rest later.
def azextloadi8 : PatFrags<(ops node:$p), [(extloadi8 $p), (zextloadi8 $p)]>;
def azextloadi16 : PatFrags<(ops node:$p), [(extloadi16 $p), (zextloadi16 $p)]>;

// One value type with the fragment that accesses it.
class Typed<ValueType vt, SDPatternOperator op> {
  ValueType VT = vt;
  SDPatternOperator Op = op;
}

// A size of access, as the mnemonics spell it before gfx11, in LDS before gfx11, and from gfx11.
class Access<string name, string ds, string gfx11, RegisterClass data, list<Typed> forms> {
  string Name = name;
  string DSName = ds;
  string GFX11 = gfx11;
  RegisterClass Data = data;
  list<Typed> Forms = forms;
}

defvar Loads = [
  Access<"ubyte", "u8", "u8", VGPR_32, [Typed<i32, azextloadi8>, Typed<i16, azextloadi8>]>,
  Access<"sbyte", "i8", "i8", VGPR_32, [Typed<i32, sextloadi8>, Typed<i16, sextloadi8>]>,
  Access<"ushort", "u16", "u16", VGPR_32, [Typed<i32, azextloadi16>, Typed<i16, load>]>,
  Access<"sshort", "i16", "i16", VGPR_32, [Typed<i32, sextloadi16>]>,
  Access<"dword", "b32", "b32", VGPR_32, [Typed<i32, load>]>,
  Access<"dwordx2", "b64", "b64", VReg_64, [Typed<v2i32, load>]>,
  Access<"dwordx3", "b96", "b96", VReg_96, [Typed<v3i32, load>]>,
  Access<"dwordx4", "b128", "b128", VReg_128, [Typed<v4i32, load>]>];

defvar Stores = [
  Access<"byte", "b8", "b8", VGPR_32, [Typed<i32, truncstorei8>, Typed<i16, truncstorei8>]>,
  Access<"short", "b16", "b16", VGPR_32, [Typed<i32, truncstorei16>, Typed<i16, store>]>,
  Access<"dword", "b32", "b32", VGPR_32, [Typed<i32, store>]>,
  Access<"dwordx2", "b64", "b64", VReg_64, [Typed<v2i32, store>]>,
  Access<"dwordx3", "b96", "b96", VReg_96, [Typed<v3i32, store>]>,
  Access<"dwordx4", "b128", "b128", VReg_128, [Typed<v4i32, store>]>];

// From gfx9 a store can take the high half of a register, which saves a shift.
class StoreHigh<SDPatternOperator store>
    : PatFrag<(ops node:$v, node:$p), (store (srl $v, (i32 16)), $p)>;
defvar HighStores = [
  Access<"byte_d16_hi", "b8_d16_hi", "d16_hi_b8", VGPR_32, [Typed<i32, StoreHigh<truncstorei8>>]>,
  Access<"short_d16_hi", "b16_d16_hi", "d16_hi_b16", VGPR_32,
         [Typed<i32, StoreHigh<truncstorei16>>]>];

// gfx11 treats half a register as a register, and loads only that half.
defvar HalfLoads = [
  Access<"ubyte_d16", "u8_d16", "d16_u8", VGPR_32, [Typed<i16, azextloadi8>]>,
  Access<"sbyte_d16", "i8_d16", "d16_i8", VGPR_32, [Typed<i16, sextloadi8>]>,
  Access<"short_d16", "u16_d16", "d16_b16", VGPR_32, [Typed<i16, load>]>];

//--- Ways to form an address. A selector splits an address into what the instruction adds by itself.

class AddressMode<string format, string suffix, list<int> spaces, dag operands, dag address,
                  string before, string after, list<Predicate> predicates, int priority = 0> {
  string Format = format;
  string Prefix = !if(!eq(format, "MUBUF"), "buffer", !tolower(format));
  string Suffix = suffix;
  list<int> Spaces = spaces;
  dag Operands = operands;
  dag Address = address;
  // The assembly text on either side of the data register.
  string Before = before;
  string After = after;
  list<Predicate> Requires = predicates;
  int Priority = priority;
}

def FlatOffset : ComplexPattern<i64, 2, "SelectFlatOffset">;
def GlobalOffset : ComplexPattern<i64, 2, "SelectGlobalOffset">;
def GlobalSAddr : ComplexPattern<i64, 3, "SelectGlobalSAddr">;
def ScratchOffset : ComplexPattern<i32, 2, "SelectScratchOffset">;
def ScratchSAddr : ComplexPattern<i32, 2, "SelectScratchSAddr">;
def MUBUFScratchOffen : ComplexPattern<i32, 4, "SelectMUBUFScratchOffen">;

def FlatMode : AddressMode<"FLAT", "", FlatSpaces, (ins VReg_64:$vaddr, NamedInt:$offset),
  (FlatOffset i64:$vaddr, i32:$offset), "$vaddr", "$offset", []>;

def GlobalMode : AddressMode<"GLOBAL", "", GlobalSpaces, (ins VReg_64:$vaddr, NamedInt:$offset),
  (GlobalOffset i64:$vaddr, i32:$offset), "$vaddr", ", off$offset", [HasFlatGlobalInsts], 10>;

// A uniform 64-bit base plus a 32-bit offset for each lane: no 64-bit addition is needed.
def GlobalSAddrMode : AddressMode<"GLOBAL", "_SADDR", GlobalSpaces,
  (ins SReg_64:$saddr, VGPR_32:$vaddr, NamedInt:$offset),
  (GlobalSAddr i64:$saddr, i32:$vaddr, i32:$offset), "$vaddr", ", $saddr$offset",
  [HasFlatGlobalInsts], 10>;

def ScratchMode : AddressMode<"SCRATCH", "", PrivateSpaces, (ins VGPR_32:$vaddr, NamedInt:$offset),
  (ScratchOffset i32:$vaddr, i32:$offset), "$vaddr", ", off$offset", [EnableFlatScratch]>;

def ScratchSAddrMode : AddressMode<"SCRATCH", "_SADDR", PrivateSpaces,
  (ins SReg_32:$saddr, NamedInt:$offset), (ScratchSAddr i32:$saddr, i32:$offset), "off",
  ", $saddr$offset", [EnableFlatScratch], 1>;

def StackBufferMode : AddressMode<"MUBUF", "_OFFEN", PrivateSpaces,
  (ins VGPR_32:$vaddr, SReg_128:$srsrc, SSrc_b32:$soffset, NamedInt:$offset),
  (MUBUFScratchOffen i32:$vaddr, v4i32:$srsrc, i32:$soffset, i32:$offset), "",
  ", $vaddr, $srsrc, $soffset offen$offset", [DisableFlatScratch]>;

// No pattern selects this one: the frame pass turns accesses at a fixed place into it.
def BufferOffsetMode : AddressMode<"MUBUF", "_OFFSET", [],
  (ins SReg_128:$srsrc, SSrc_b32:$soffset, NamedInt:$offset), (ins), "",
  ", off, $srsrc, $soffset$offset", []>;

//--- Every size in every mode: GLOBAL_LOAD_DWORD_SADDR, FLAT_STORE_BYTE and so on.

class MemoryInst<AddressMode M, string verb, Access A, dag outputs, dag data, string operands>
    : GCNInst<M.Format, outputs, !con(data, M.Operands, (ins CPol:$cpol)),
              M.Prefix#"_"#verb#"_"#A.Name, operands#M.After#"$cpol">,
      GFX11Name<M.Prefix#"_"#verb#"_"#A.GFX11> {
  let OffsetForm = !if(!eq(M.Suffix, "_OFFEN"), !subst("_OFFEN", "_OFFSET", NAME), "");
}

multiclass VectorLoad<AddressMode M, Access A, list<Predicate> predicates = [], int priority = 0> {
  defvar name = !toupper(M.Prefix#"_load_"#A.Name)#M.Suffix;
  let Predicates = !listconcat(M.Requires, predicates) in {
    let mayLoad = true, Predicates = predicates in
    def NAME#name : MemoryInst<M, "load", A, (outs A.Data:$vdst), (ins),
                               "$vdst"#!if(!empty(M.Before), "", ", ")#M.Before>;
    if !not(!empty(M.Spaces)) then
      foreach F = A.Forms in
        let AddedComplexity = !add(M.Priority, priority) in
        def : Pat<(F.VT (LoadIn<F.Op, M.Spaces> M.Address)),
                  !setdagop(M.Address, !cast<Instruction>(name))>;
  }
}

multiclass VectorStore<AddressMode M, Access A, list<Predicate> predicates = []> {
  defvar name = !toupper(M.Prefix#"_store_"#A.Name)#M.Suffix;
  let Predicates = !listconcat(M.Requires, predicates) in {
    let mayStore = true, Predicates = predicates in
    def NAME#name : MemoryInst<M, "store", A, (outs), (ins A.Data:$vdata),
                               M.Before#!if(!empty(M.Before), "", ", ")#"$vdata">;
    if !not(!empty(M.Spaces)) then
      foreach F = A.Forms in {
        defvar inst = !cast<Instruction>(name);
        let AddedComplexity = M.Priority in
        def : Pat<(StoreIn<F.Op, M.Spaces> F.VT:$vdata, M.Address),
                  !con((inst F.VT:$vdata), !setdagop(M.Address, inst))>;
      }
  }
}

foreach M = [FlatMode, GlobalMode, GlobalSAddrMode, ScratchMode, ScratchSAddrMode, StackBufferMode,
             BufferOffsetMode] in {
  foreach A = Loads in
    defm "" : VectorLoad<M, A>;
  foreach A = Stores in
    defm "" : VectorStore<M, A>;
  foreach A = HighStores in
    defm "" : VectorStore<M, A, [isGFX9Plus]>;
}
foreach M = [FlatMode, GlobalMode, GlobalSAddrMode] in
  foreach A = HalfLoads in
    defm "" : VectorLoad<M, A, [UseRealTrue16Insts], 1>;
