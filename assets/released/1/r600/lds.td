// The local data share: the memory of a work-group, at address space 3. ALU instructions reach it,
// a word at most at a time. What they read goes into a queue, from which a MOV takes it.

let Slots = "alone" in {
  class LDSRead<string name, string summary>
      : ALU<name, (outs R600_Reg32:$dst), (ins R600_Reg32:$p), "$dst, $p", summary>;
  class LDSWrite<string name, string summary>
      : ALU<name, (outs), (ins R600_Reg32:$p, R600_Reg32:$v), "$p, $v,", summary>;
  class LDSUpdate<string name, string summary>
      : ALU<name, (outs R600_Reg32:$dst), (ins R600_Reg32:$p, R600_Reg32:$v), "$dst, $p, $v,",
            summary>;
}

class LocalLoad<string name, PatFrags kind, string summary> : LDSRead<name, summary> {
  let Pattern = [(set i32:$dst, (LoadFrom<[3], kind> i32:$p))];
}

def LDS_READ_RET : LocalLoad<"LDS_READ_RET", load, "Reads a word of local memory.">;
def LDS_UBYTE_READ_RET : LocalLoad<"LDS_UBYTE_READ_RET", az_extloadi8, "Reads a local byte.">;
def LDS_USHORT_READ_RET : LocalLoad<"LDS_USHORT_READ_RET", az_extloadi16, "Reads 16 local bits.">;

def : Pat<(i32 (LoadFrom<[3], sextloadi8> i32:$p)),
          (BFE_INT (i32 (LDS_UBYTE_READ_RET $p)), (Zero), (Imm (i32 8)))>;
def : Pat<(i32 (LoadFrom<[3], sextloadi16> i32:$p)),
          (BFE_INT (i32 (LDS_USHORT_READ_RET $p)), (Zero), (Imm (i32 16)))>;

class StoreToLocal<PatFrags kind> : PatFrag<(ops node:$v, node:$p), (kind node:$v, node:$p)> {
  let IsStore = true;
  let AddressSpaces = [3];
}

class LocalStore<string name, PatFrags kind, string summary> : LDSWrite<name, summary> {
  let Pattern = [(StoreToLocal<kind> i32:$v, i32:$p)];
}

def LDS_WRITE : LocalStore<"LDS_WRITE", store, "Writes a word of local memory.">;
def LDS_BYTE_WRITE : LocalStore<"LDS_BYTE_WRITE", truncstorei8, "Writes a local byte.">;
def LDS_SHORT_WRITE : LocalStore<"LDS_SHORT_WRITE", truncstorei16, "Writes 16 local bits.">;

//--- Atomics. Where nothing reads the old value, it need not go through the queue.

let IsAtomic = true, AddressSpaces = [3], MemoryVT = i32 in {
  class LocalAtomic<SDNode op> : PatFrag<(ops node:$p, node:$v), (op node:$p, node:$v)>;
  def local_cmp_swap : PatFrag<(ops node:$p, node:$old, node:$v),
                               (atomic_cmp_swap node:$p, node:$old, node:$v)>;
}

class UnusedLocalAtomic<SDNode op> : LocalAtomic<op> { let HasNoUse = true; }

multiclass Update<SDNode op, string does> {
  let Pattern = [(set i32:$dst, (LocalAtomic<op> i32:$p, i32:$v))] in
  def _RET : LDSUpdate<NAME#"_RET", "Atomically "#does#" local memory, and gives the old word.">;

  let mayLoad = true, mayStore = true in
  def "" : LDSWrite<NAME, "Atomically "#does#" local memory.">;
  let AddedComplexity = 1 in
  def : Pat<(i32 (UnusedLocalAtomic<op> i32:$p, i32:$v)), (!cast<Instruction>(NAME) $p, $v)>;
}

defm LDS_ADD : Update<atomic_load_add, "adds to">;
defm LDS_SUB : Update<atomic_load_sub, "subtracts from">;
defm LDS_AND : Update<atomic_load_and, "ands into">;
defm LDS_OR : Update<atomic_load_or, "ors into">;
defm LDS_XOR : Update<atomic_load_xor, "xors into">;
defm LDS_MIN_INT : Update<atomic_load_min, "keeps the signed minimum in">;
defm LDS_MAX_INT : Update<atomic_load_max, "keeps the signed maximum in">;
defm LDS_MIN_UINT : Update<atomic_load_umin, "keeps the unsigned minimum in">;
defm LDS_MAX_UINT : Update<atomic_load_umax, "keeps the unsigned maximum in">;
defm LDS_WRXCHG : Update<atomic_swap, "writes to">;

let Slots = "alone", Pattern = [(set i32:$dst, (local_cmp_swap i32:$p, i32:$old, i32:$v))] in
def LDS_CMPST_RET : ALU<"LDS_CMPST_RET", (outs R600_Reg32:$dst),
  (ins R600_Reg32:$p, R600_Reg32:$old, R600_Reg32:$v), "$dst, $p, $old, $v,",
  "Writes a local word if it holds the expected one, and gives what it held.">;
