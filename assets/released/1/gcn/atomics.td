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

class VectorAtomicInst<AddressMode Mode, string name, string gfx11, dag outputs, dag data, dag policy>
    : GCNInst<Mode.Format, outputs, !con(data, Mode.Operands, policy), Mode.Prefix#"_atomic_"#name,
              !if(!empty(outputs), "", "$vdst, ")#Mode.Before#", $vdata"#Mode.After#"$cpol">,
      GFX11Name<Mode.Prefix#"_atomic_"#gfx11> {
  let mayLoad = true;
  let mayStore = true;
}

multiclass VectorAtomic<string name, string gfx11, ValueType vt, SDPatternOperator op,
                        list<Predicate> predicates = [], ValueType dataVT = vt> {
  foreach Mode = [FlatMode, GlobalMode, GlobalSAddrMode] in {
    defvar inst = !toupper(Mode.Prefix#"_atomic_"#name)#Mode.Suffix;
    defvar data = (ins VRegFor<dataVT>.ret:$vdata);
    defvar operands = !con((ins dataVT:$vdata), !setdagop(Mode.Address, ins));
    let Predicates = Mode.Requires#predicates, AddedComplexity = Mode.Priority in {
      def NAME#inst : VectorAtomicInst<Mode, name, gfx11, (outs), data, (ins CPol:$cpol)>;
      def NAME#inst#"_RTN" : VectorAtomicInst<Mode, name, gfx11, (outs VRegFor<vt>.ret:$vdst), data,
                                              (ins CPolReturns:$cpol)>;
      let AddedComplexity = !add(Mode.Priority, 1) in
      def : Pat<(vt (UnusedAtomicIn<op, Mode.Spaces> Mode.Address, dataVT:$vdata)),
                !setdagop(operands, !cast<Instruction>(inst))>;
      def : Pat<(vt (AtomicIn<op, Mode.Spaces> Mode.Address, dataVT:$vdata)),
                !setdagop(operands, !cast<Instruction>(inst#"_RTN"))>;
    }
  }
}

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
defm "" : VectorAtomic<"add_f32", "add_f32", f32, atomic_load_fadd, [HasAtomicFaddRtnInsts]>;
defm "" : VectorAtomic<"add_f64", "add_f64", f64, atomic_load_fadd, [isGFX90APlus]>;

//--- The LDS

class DSAtomicInst<string name, string gfx11, dag outputs, dag data, string text>
    : DSInst<name, gfx11, outputs, !con((ins VGPR_32:$addr), data, (ins NamedInt:$offset)),
             !if(!empty(outputs), "", "$vdst, ")#"$addr, "#text#"$offset"> {
  let mayLoad = true;
  let mayStore = true;
}

defvar LocalAddress = (DS1Addr1Offset i32:$addr, i32:$offset);

multiclass DSAtomicRtn<string name, ValueType vt, SDPatternOperator op, string gfx11 = name> {
  defvar registers = VRegFor<vt>.ret;
  def NAME#!toupper("ds_"#name)
      : DSAtomicInst<name, gfx11, (outs registers:$vdst), (ins registers:$data0), "$data0">;
  def : Pat<(vt (AtomicIn<op, LocalSpaces> LocalAddress, vt:$v)),
            (!cast<Instruction>(!toupper("ds_"#name)) $addr, $v, $offset)>;
}

multiclass DSAtomic<string verb, string type, ValueType vt, SDPatternOperator op>
    : DSAtomicRtn<verb#"_rtn_"#type, vt, op> {
  defvar name = verb#"_"#type;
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
defm "" : DSAtomic<"add", "f64", f64, atomic_load_fadd>, Requires<[isGFX90APlus]>;
