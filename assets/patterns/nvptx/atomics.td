// Atomic updates and fences. What has no instruction here becomes a loop around `atom.cas` before
// the DAG is built.

multiclass Atom<string operation, SDNode update, ValueType vt, DAGOperand value, list<Predicate> needs = []> {
  let mayLoad = true, mayStore = true, hasSideEffects = false,
      Summary = "Updates memory in one indivisible step, and returns what was there." in
  def NAME : NVPTXInst<(outs !cast<RegisterClass>("B" # vt.Size):$dst), !con((ins value:$v), AccessOperands),
                       "atom${order}${scope}${space}." # operation # " \t$dst, [$base$offset], $v;">;

  defvar operand = !if(!isa<RegisterOperand>(value), (vt RegOrImm:$v), (vt node:$v));
  def : Pat<(vt (update access, operand)), !con((!cast<Instruction>(NAME) $v), passedOn)>,
        Requires<needs>;
}

// The first levels had only add and exch in 64 bits.
multiclass IntegerAtom<string stem, SDNode update, list<Predicate> wideNeeds = [hasSM<32>]> {
  defm NAME # 32 : Atom<stem # 32, update, i32, RI32>;
  defm NAME # 64 : Atom<stem # 64, update, i64, RI64, wideNeeds>;
}

defm ATOM_ADD : IntegerAtom<"add.u", atomic_load_add, []>;
defm ATOM_EXCH : IntegerAtom<"exch.b", atomic_swap, []>;
defm ATOM_AND : IntegerAtom<"and.b", atomic_load_and>;
defm ATOM_OR : IntegerAtom<"or.b", atomic_load_or>;
defm ATOM_XOR : IntegerAtom<"xor.b", atomic_load_xor>;
defm ATOM_SMIN : IntegerAtom<"min.s", atomic_load_min>;
defm ATOM_SMAX : IntegerAtom<"max.s", atomic_load_max>;
defm ATOM_UMIN : IntegerAtom<"min.u", atomic_load_umin>;
defm ATOM_UMAX : IntegerAtom<"max.u", atomic_load_umax>;
defm ATOM_INC32 : Atom<"inc.u32", atomic_load_uinc_wrap, i32, RI32>;
defm ATOM_DEC32 : Atom<"dec.u32", atomic_load_udec_wrap, i32, RI32>;

defm ATOM_ADD_f32 : Atom<"add.f32", atomic_load_fadd, f32, RI32>;
defm ATOM_ADD_f64 : Atom<"add.f64", atomic_load_fadd, f64, RI64, [hasSM<60>]>;
defm ATOM_ADD_f16 : Atom<"add.noftz.f16", atomic_load_fadd, f16, B16, [hasSM<70>, hasPTX<63>]>;
defm ATOM_ADD_bf16 : Atom<"add.noftz.bf16", atomic_load_fadd, bf16, B16, [hasSM<90>]>;

foreach t = [I32RT, I64RT] in {
  defvar value = !cast<RegisterOperand>("RI" # t.Size);
  let mayLoad = true, mayStore = true, hasSideEffects = false,
      Summary = "Writes memory only if it holds the expected value, and returns what it held." in
  def ATOM_CAS # t.Size
      : NVPTXInst<(outs t.RC:$dst), !con((ins value:$expected, value:$v), AccessOperands),
                  "atom${order}${scope}${space}.cas.b" # t.Size # " \t$dst, [$base$offset], $expected, $v;">;
  def : Pat<(t.Ty (atomic_cmp_swap access, RegOrImm:$expected, RegOrImm:$v)),
            !con((!cast<Instruction>("ATOM_CAS" # t.Size) $expected, $v), passedOn)>;
}

// 128 bits are joined from their halves, and split again, in registers that only these lines see.
let mayLoad = true, mayStore = true, hasSideEffects = false, Predicates = [hasSM<90>, hasPTX<83>] in {
  defvar atom = "atom${order}${scope}${space}";
  defvar split = "\n\tmov.b128 \t{$lo, $hi}, %old;\n\t}}";
  defvar join = "{{\n\t.reg .b128 %old, %new;\n\tmov.b128 \t%new, {$v0, $v1};\n\t";

  let Summary = "Replaces 128 bits in one indivisible step, and returns what was there." in
  def ATOM_EXCH128 : NVPTXInst<(outs B64:$lo, B64:$hi), !con((ins B64:$v0, B64:$v1), AccessOperands),
                               join # atom # ".exch.b128 \t%old, [$base$offset], %new;" # split>;
  let Summary = "Writes 128 bits only if memory holds the expected ones, and returns what it held." in
  def ATOM_CAS128 : NVPTXInst<(outs B64:$lo, B64:$hi),
                              !con((ins B64:$e0, B64:$e1, B64:$v0, B64:$v1), AccessOperands),
                              join # "mov.b128 \t%old, {$e0, $e1};\n\t"
                                # atom # ".cas.b128 \t%old, [$base$offset], %old, %new;" # split>;
}

def : Pat<(i64 (swap_128 access, i64:$v0, i64:$v1)), !con((ATOM_EXCH128 $v0, $v1), passedOn)>;
def : Pat<(i64 (cmp_swap_128 access, i64:$e0, i64:$e1, i64:$v0, i64:$v1)),
          !con((ATOM_CAS128 $e0, $e1, $v0, $v1), passedOn)>;

//--- Fences. The node's operands are LLVM's numbers for an ordering and for a scope.

def acquire : TImmLeaf<iPTR, [{ return Imm == 4; }]>;
def release : TImmLeaf<iPTR, [{ return Imm == 5; }]>;
def seq_cst : TImmLeaf<iPTR, [{ return Imm == 7; }]>;
def weaker_than_seq_cst : TImmLeaf<iPTR, [{ return Imm < 7; }]>;

// In LLVM's order: one thread, the system, a block, a cluster, a device.
def FenceScope : Modifier<["cta", "sys", "cta", "cluster", "gpu"], iPTR>;
def MembarScope : Modifier<["cta", "sys", "cta", "cta", "gl"], iPTR>;

class Fence<string stem, Operand scopes, dag ordering>
    : NVPTXInst<(outs), (ins scopes:$scope), stem # ".${scope};", [(atomic_fence ordering, timm:$scope)]> {
  let Summary = "Orders this thread's accesses as the threads of a scope see them.";
}

// Before sm_70, PTX had no memory model and one fence for every purpose.
def MEMBAR : Fence<"membar", MembarScope, (iPTR timm)>, Requires<[beforeSM<70>]>;
def FENCE_SC : Fence<"fence.sc", FenceScope, (iPTR seq_cst)>, Requires<[hasSM<70>]>;
def FENCE_ACQ_REL : Fence<"fence.acq_rel", FenceScope, (iPTR weaker_than_seq_cst)>, Requires<[hasSM<70>]>;

// One direction is cheaper than both.
let Predicates = [hasSM<90>, hasPTX<86>], AddedComplexity = 1 in {
  def FENCE_ACQUIRE : Fence<"fence.acquire", FenceScope, (iPTR acquire)>;
  def FENCE_RELEASE : Fence<"fence.release", FenceScope, (iPTR release)>;
}
