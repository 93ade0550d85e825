// Loads and stores. Their mnemonics are made of parts, as in ld.acquire.gpu.global.v4.b32, and each
// part is an operand. A selector fills them in from what the node knows about its access.

def Order : Modifier<["", ".volatile", ".relaxed", ".acquire", ".release", ".acq_rel", ".mmio.relaxed"]>;
def Scope : Modifier<["", ".cta", ".cluster", ".gpu", ".sys"]>;
def Space : Modifier<["", ".global", ".shared", ".const", ".local", ".shared::cluster", ".param"]>;
// What lies in memory. A load extends it to fill its register, and a store drops the rest.
def Element : Modifier<[".b8", ".b16", ".b32", ".b64", ".s8", ".s16", ".s32"]>;
def Offset : Operand<i32> { let PrintMethod = "printOffset"; }

let Summary = "The ordering, scope, memory and element type of an access, and its address." in
def Access : ComplexPattern<iPTR, 6, "SelectAccess", [], [SDNPWantParent]>;

defvar access = (Access i32:$order, i32:$scope, i32:$space, i32:$type, iPTR:$base, i32:$offset);
defvar AccessOperands = (ins Order:$order, Scope:$scope, Space:$space, Element:$type,
                             unknown:$base, Offset:$offset);

// The same six, for a pattern's result to pass on.
defvar passedOn = (? $order, $scope, $space, $type, $base, $offset);

// The registers of an access to n neighbouring values.
class Lanes<int n> {
  list<string> Names = !foreach(i, !range(n), "v" # i);
  string Modifier = !if(!eq(n, 1), "", ".v" # n);
  defvar registers = !interleave(!foreach(name, Names, "$" # name), ", ");
  string Asm = !if(!eq(n, 1), registers, "{{" # registers # "}}");
}

//--- Loads

// Memory that nothing writes while the kernel runs may go through the texture cache, which is not
// kept coherent: `.nc`.
class ReadOnly<SDPatternOperator load> : PatFrag<(ops node:$p), (load node:$p),
  [{ return N->getAddressSpace() == 1 && N->isInvariant() && N->isSimple(); }]>;

multiclass Load<NVPTXRegClass rc, int n, SDPatternOperator load, SDNode plain> {
  defvar lanes = Lanes<n>;
  defvar results = !dag(outs, !listsplat(rc, n), lanes.Names);
  defvar tail = lanes.Modifier # "${type} \t" # lanes.Asm # ", [$base$offset];";

  let mayLoad = true, mayStore = false, hasSideEffects = false in {
    let Summary = "Reads memory." in
    def LD_#NAME : NVPTXInst<results, AccessOperands, "ld${order}${scope}${space}" # tail>;
    let Summary = "Reads global memory that does not change, through the texture cache." in
    def LD_NC_#NAME : NVPTXInst<results, AccessOperands, "ld${space}.nc" # tail>;
  }

  foreach vt = rc.RegTypes in {
    def : Pat<(vt (load access)), !con((!cast<Instruction>("LD_" # NAME)), passedOn)>;
    def : Pat<(vt (ReadOnly<plain> access)), !con((!cast<Instruction>("LD_NC_" # NAME)), passedOn)>,
          Requires<[hasSM<32>]>;
  }
}

def any_load : PatFrags<(ops node:$p), [(ld node:$p), (atomic_load node:$p)]>;

foreach rc = [B16, B32, B64] in {
  defm !cast<string>(rc) : Load<rc, 1, any_load, ld>;
  defm V2_ # rc : Load<rc, 2, load_v2, load_v2>;
  defm V4_ # rc : Load<rc, 4, load_v4, load_v4>;
  if !eq(rc, B32) then
    defm V8_ # rc : Load<rc, 8, load_v8, load_v8>;
}

//--- Stores

multiclass Store<RegisterOperand operand, int n, SDPatternOperator store> {
  defvar lanes = Lanes<n>;
  let mayLoad = false, mayStore = true, hasSideEffects = false, Summary = "Writes memory." in
  def ST_#NAME : NVPTXInst<(outs), !con(!dag(ins, !listsplat(operand, n), lanes.Names), AccessOperands),
    "st${order}${scope}${space}" # lanes.Modifier # "${type} \t[$base$offset], " # lanes.Asm # ";">;

  defvar st = !cast<Instruction>("ST_" # NAME);
  foreach vt = operand.RegClass.RegTypes in {
    defvar values = !foreach(name, lanes.Names, !dag(vt, [RegOrImm], [name]));
    def : Pat<!dag(store, values # [access], ?), !con(!dag(st, ?, lanes.Names), passedOn)>;
  }
}

def any_store : PatFrags<(ops node:$v, node:$p), [(st node:$v, node:$p), (atomic_store node:$v, node:$p)]>;

foreach operand = [RI16, RI32, RI64] in {
  defm !cast<string>(operand.RegClass) : Store<operand, 1, any_store>;
  defm V2_ # operand.RegClass : Store<operand, 2, store_v2>;
  defm V4_ # operand.RegClass : Store<operand, 4, store_v4>;
  if !eq(operand, RI32) then
    defm V8_ # operand.RegClass : Store<operand, 8, store_v8>;
}
