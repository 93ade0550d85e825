// Atomic read-modify-write. Each comes in two forms: one returns the old value, and the other is
// cheaper, since the wave need not wait for it.

class AtomicIn<SDPatternOperator op, list<int> spaces, list<string> names = ["p", "v"]>
    : PatFrag<!dag(ops, !listsplat(node, !size(names)), names),
              !dag(op, !listsplat(node, !size(names)), names)> {
  let IsAtomic = true;
  let AddressSpaces = spaces;
}
class UnusedAtomicIn<SDPatternOperator op, list<int> spaces, list<string> names = ["p", "v"]>
    : AtomicIn<op, spaces, names> {
  let HasNoUse = true;
}

// An operation's name in memory, and in the LDS; and its kind of operand: b, u, i or f.
class Update<SDPatternOperator op, string name, string ds, string kind> {
  SDPatternOperator Op = op;
  string Name = name;
  string DSName = ds;
  string Kind = kind;
}

defvar IntegerUpdates = [
  Update<atomic_load_add, "add", "add", "u">, Update<atomic_load_sub, "sub", "sub", "u">,
  Update<atomic_load_min, "smin", "min", "i">, Update<atomic_load_umin, "umin", "min", "u">,
  Update<atomic_load_max, "smax", "max", "i">, Update<atomic_load_umax, "umax", "max", "u">,
  Update<atomic_load_and, "and", "and", "b">, Update<atomic_load_or, "or", "or", "b">,
  Update<atomic_load_xor, "xor", "xor", "b">, Update<atomic_load_uinc_wrap, "inc", "inc", "u">,
  Update<atomic_load_udec_wrap, "dec", "dec", "u">];

//--- Flat and global memory

// The names are those of gfx8, gfx10, gfx11 and gfx12.
class VectorAtomicInst<AddressMode Mode, list<string> names, dag outputs, dag data, dag policy>
    : GCNInst<Mode.Format, outputs, !con(data, Mode.Operands, policy), Mode.Prefix#"_atomic_"#names[0],
              !if(!empty(outputs), "", "$vdst, ")#Mode.Before#", $vdata"#Mode.After#"$cpol">,
      GFX10Name<Mode.Prefix#"_atomic_"#names[1]>, GFX11Name<Mode.Prefix#"_atomic_"#names[2]>,
      GFX12Name<Mode.Prefix#"_atomic_"#names[3]> {
  let mayLoad = true;
  let mayStore = true;
}

multiclass VectorAtomicIn<list<AddressMode> modes, string name, string gfx11, ValueType vt,
                          SDPatternOperator op, list<Predicate> predicates,
                          list<Predicate> returning = predicates, ValueType dataVT = vt,
                          string gfx10 = name, string gfx12 = gfx11> {
  foreach Mode = modes in {
    defvar names = [name, gfx10, gfx11, gfx12];
    defvar inst = !toupper(Mode.Prefix#"_atomic_"#name)#Mode.Suffix;
    defvar data = (ins VRegFor<dataVT>.ret:$vdata);
    defvar operands = !con((ins dataVT:$vdata), !setdagop(Mode.Address, ins));
    let Predicates = Mode.Requires#predicates, AddedComplexity = !add(Mode.Priority, 1) in {
      def NAME#inst : VectorAtomicInst<Mode, names, (outs), data, (ins CPol:$cpol)>;
      def : Pat<(vt (UnusedAtomicIn<op, Mode.Spaces> Mode.Address, dataVT:$vdata)),
                !setdagop(operands, !cast<Instruction>(inst))>;
    }
    let Predicates = Mode.Requires#returning, AddedComplexity = Mode.Priority in {
      def NAME#inst#"_RTN" : VectorAtomicInst<Mode, names, (outs VRegFor<vt>.ret:$vdst), data,
                                              (ins CPolReturns:$cpol)>;
      def : Pat<(vt (AtomicIn<op, Mode.Spaces> Mode.Address, dataVT:$vdata)),
                !setdagop(operands, !cast<Instruction>(inst#"_RTN"))>;
    }
  }
}

defvar GlobalModes = [GlobalMode, GlobalSAddrMode];

multiclass VectorAtomic<string name, string gfx11, ValueType vt, SDPatternOperator op,
                        list<Predicate> predicates = [], ValueType dataVT = vt>
    : VectorAtomicIn<[FlatMode]#GlobalModes, name, gfx11, vt, op, predicates, predicates, dataVT>;

def AMDGPUatomic_cmp_swap : GCNNode<"ATOMIC_CMP_SWAP", SDTypeProfile<1, 2, [SDTCisPtrTy<1>]>,
  "Compare and swap, with the new and the expected value side by side in one tuple.", UpdatesMemory>;

foreach vt = [i32, i64] in {
  defvar x2 = !if(!eq(vt, i64), "_x2", "");
  foreach U = IntegerUpdates in
    defm "" : VectorAtomic<U.Name#x2, U.DSName#"_"#U.Kind#vt.Size, vt, U.Op>;
  defm "" : VectorAtomic<"swap"#x2, "swap_b"#vt.Size, vt, atomic_swap>;
  defm "" : VectorAtomic<"cmpswap"#x2, "cmpswap_b"#vt.Size, vt, AMDGPUatomic_cmp_swap, [],
                         !if(!eq(vt, i64), v2i64, v2i32)>;
}

// An IR pass has made compare-and-swap loops of the float updates that a level lacks.
foreach feature = ["AtomicFaddNoRtnInsts", "FlatAtomicFaddF32Inst",
                   "FlatBufferGlobalAtomicFaddF64Inst", "AtomicFMinFMaxF32GlobalInsts",
                   "AtomicFMinFMaxF64GlobalInsts", "AtomicBufferGlobalPkAddF16Insts",
                   "AtomicGlobalPkAddBF16Inst", "AtomicFlatPkAdd16Insts", "AtomicDsPkAdd16Insts",
                   "LDSFPAtomicAddF64"] in
  def "Has"#feature : Predicate<"Subtarget->has"#feature#"()">;

defm "" : VectorAtomicIn<GlobalModes, "add_f32", "add_f32", f32, atomic_load_fadd,
                         [HasAtomicFaddNoRtnInsts], [HasAtomicFaddRtnInsts]>;
defm "" : VectorAtomicIn<[FlatMode], "add_f32", "add_f32", f32, atomic_load_fadd,
                         [HasFlatAtomicFaddF32Inst]>;
defm "" : VectorAtomic<"add_f64", "add_f64", f64, atomic_load_fadd,
                       [HasFlatBufferGlobalAtomicFaddF64Inst]>;

defm "" : VectorAtomicIn<GlobalModes, "pk_add_f16", "pk_add_f16", v2f16, atomic_load_fadd,
                         [HasAtomicBufferGlobalPkAddF16Insts]>;
defm "" : VectorAtomicIn<GlobalModes, "pk_add_bf16", "pk_add_bf16", v2bf16, atomic_load_fadd,
                         [HasAtomicGlobalPkAddBF16Inst]>;
foreach vt = [v2f16, v2bf16] in {
  defvar name = "pk_add_"#vt.ElementType;
  defm "" : VectorAtomicIn<[FlatMode], name, name, vt, atomic_load_fadd, [HasAtomicFlatPkAdd16Insts]>;
}

foreach bound = ["min", "max"] in {
  defvar op = !cast<SDNode>("atomic_load_f"#bound);
  defm "" : VectorAtomicIn<[FlatMode]#GlobalModes, "f"#bound, bound#"_f32", f32, op,
                           [HasAtomicFMinFMaxF32GlobalInsts], gfx12 = bound#"_num_f32">;
  defm "" : VectorAtomicIn<[FlatMode]#GlobalModes, bound#"_f64", bound#"_num_f64", f64, op,
                           [HasAtomicFMinFMaxF64GlobalInsts], gfx10 = "f"#bound#"_x2">;
}

//--- The LDS

class DSAtomicInst<string name, string gfx11, dag outputs, dag data, string text>
    : DSInst<name, gfx11, outputs, !con((ins VGPR_32:$addr), data, (ins NamedInt:$offset)),
             !if(!empty(outputs), "", "$vdst, ")#"$addr, "#text#"$offset"> {
  let mayLoad = true;
  let mayStore = true;
}

defvar LocalAddress = (DS1Addr1Offset i32:$addr, i32:$offset);

multiclass DSAtomicRtn<string name, ValueType vt, SDPatternOperator op, string gfx11 = name,
                       string gfx12 = gfx11> {
  defvar registers = VRegFor<vt>.ret;
  let NameGFX12 = "ds_"#gfx12 in
  def NAME#!toupper("ds_"#name)
      : DSAtomicInst<name, gfx11, (outs registers:$vdst), (ins registers:$data0), "$data0">;
  def : Pat<(vt (AtomicIn<op, LocalSpaces> LocalAddress, vt:$v)),
            (!cast<Instruction>(!toupper("ds_"#name)) $addr, $v, $offset)>;
}

multiclass DSAtomic<string verb, string type, ValueType vt, SDPatternOperator op,
                    string gfx12 = verb>
    : DSAtomicRtn<verb#"_rtn_"#type, vt, op, gfx12 = gfx12#"_rtn_"#type> {
  defvar name = verb#"_"#type;
  let NameGFX12 = "ds_"#gfx12#"_"#type in
  def NAME#!toupper("ds_"#name)
      : DSAtomicInst<name, name, (outs), (ins VRegFor<vt>.ret:$data0), "$data0">;
  let AddedComplexity = 1 in
  def : Pat<(vt (UnusedAtomicIn<op, LocalSpaces> LocalAddress, vt:$v)),
            (!cast<Instruction>(!toupper("ds_"#name)) $addr, $v, $offset)>;
}

foreach vt = [i32, i64] in {
  defvar b = "_b"#vt.Size;
  foreach U = IntegerUpdates in
    defm "" : DSAtomic<U.DSName, U.Kind#vt.Size, vt, U.Op>;
  defm "" : DSAtomicRtn<"wrxchg_rtn"#b, vt, atomic_swap, "storexchg_rtn"#b>;

  // gfx11 changed the order of the two values along with the name.
  defvar registers = VRegFor<vt>.ret;
  def DS_CMPST_RTN#!toupper(b)
      : DSAtomicInst<"cmpst_rtn"#b, "cmpstore_rtn"#b, (outs registers:$vdst),
                     (ins registers:$data0, registers:$data1), "$data0, $data1">;
  defvar inst = !cast<Instruction>("DS_CMPST_RTN"#!toupper(b));
  defvar swap = (vt (AtomicIn<atomic_cmp_swap, LocalSpaces, ["p", "old", "new"]>
                       LocalAddress, vt:$expected, vt:$v));
  def : Pat<swap, (inst $addr, $expected, $v, $offset)>, Requires<[isBeforeGFX11]>;
  def : Pat<swap, (inst $addr, $v, $expected, $offset)>, Requires<[isGFX11Plus]>;
}

defm "" : DSAtomic<"add", "f32", f32, atomic_load_fadd>;
defm "" : DSAtomic<"add", "f64", f64, atomic_load_fadd>, Requires<[HasLDSFPAtomicAddF64]>;
foreach vt = [v2f16, v2bf16] in
  defm "" : DSAtomic<"pk_add", !cast<string>(vt.ElementType), vt, atomic_load_fadd>,
            Requires<[HasAtomicDsPkAdd16Insts]>;
foreach bound = ["min", "max"] in
  foreach vt = [f32, f64] in
    defm "" : DSAtomic<bound, !cast<string>(vt), vt, !cast<SDNode>("atomic_load_f"#bound),
                       bound#"_num">;

//--- Intrinsics that name one instruction, whatever memory it may reach

multiclass NamedAtomic<string name, AddressMode Mode, string inst, ValueType vt, Predicate available> {
  def NAME#"int_amdgcn_"#name : Intrinsic<[llvm_any_ty], [llvm_anyptr_ty, Same], []>;
  def : SourceOfDivergence<!cast<Intrinsic>("int_amdgcn_"#name)>;
  def : Pat<(vt (!cast<Intrinsic>("int_amdgcn_"#name) Mode.Address, vt:$vdata)),
            (!cast<Instruction>(inst) $vdata, $vaddr, $offset)>, Requires<[available]>;
}
foreach Mode = [FlatMode, GlobalMode] in
  foreach name = ["fmin", "fmax"] in
    defm "" : NamedAtomic<Mode.Prefix#"_atomic_"#name#"_num", Mode,
                          !toupper(Mode.Prefix#"_atomic_"#name#"_rtn"), f32, isGFX12Plus>;

def GLOBAL_ATOMIC_ORDERED_ADD_B64 : VectorAtomicInst<GlobalMode, !listsplat("ordered_add_b64", 4),
  (outs VReg_64:$vdst), (ins VReg_64:$vdata), (ins CPolReturns:$cpol)>, Requires<[isGFX12Plus]>;
defm "" : NamedAtomic<"global_atomic_ordered_add_b64", GlobalMode, "GLOBAL_ATOMIC_ORDERED_ADD_B64", i64,
                      isGFX12Plus>;
