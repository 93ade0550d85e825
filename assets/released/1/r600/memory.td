// Global, constant and private memory. For local memory, see lds.td.

class LoadFrom<list<int> spaces, PatFrags kind> : PatFrag<(ops node:$p), (kind node:$p)> {
  let IsLoad = true;
  let AddressSpaces = spaces;
}

// The loads that may fill the rest of the word with zeros.
def az_extloadi8 : PatFrags<(ops node:$p), [(extloadi8 node:$p), (zextloadi8 node:$p)]>;
def az_extloadi16 : PatFrags<(ops node:$p), [(extloadi16 node:$p), (zextloadi16 node:$p)]>;

//--- Loads are vertex fetches, at an address in bytes, from a numbered buffer.

def ADDRVTX_READ : ComplexPattern<i32, 2, "SelectADDRVTX_READ"> {
  let Summary = "A register plus an unsigned 16-bit offset.";
}

class Fetch<int size, RegisterClass rc>
    : R600Inst<(outs rc:$dst), (ins R600_TReg32_X:$base, i32imm:$offset, i32imm:$buffer),
               "VTX_READ_"#size#" $dst, $base, $offset, #$buffer",
               "Fetches "#size#" bits. Buffer 1 is global memory, and 3 the kernel's arguments."> {
  let Clause = "Fetch";
  let mayLoad = true;
}

def VTX_READ_8 : Fetch<8, R600_TReg32_X>;
def VTX_READ_16 : Fetch<16, R600_TReg32_X>;
def VTX_READ_32 : Fetch<32, R600_TReg32_X>;
def VTX_READ_64 : Fetch<64, R600_Reg64>;
def VTX_READ_128 : Fetch<128, R600_Reg128>;

multiclass Fetches<list<int> spaces, int buffer> {
  defvar address = (ADDRVTX_READ i32:$base, i32:$offset);
  defvar operands = (? $base, $offset, (i32 buffer));

  def : Pat<(i32 (LoadFrom<spaces, load> address)), !setdagop(operands, VTX_READ_32)>;
  def : Pat<(v2i32 (LoadFrom<spaces, load> address)), !setdagop(operands, VTX_READ_64)>;
  def : Pat<(v4i32 (LoadFrom<spaces, load> address)), !setdagop(operands, VTX_READ_128)>;

  // A fetch only fills with zeros, so a sign takes one more instruction.
  foreach size = [8, 16] in {
    defvar fetch = !setdagop(operands, !cast<Instruction>("VTX_READ_"#size));
    def : Pat<(i32 (LoadFrom<spaces, !cast<PatFrags>("az_extloadi"#size)> address)), fetch>;
    def : Pat<(i32 (LoadFrom<spaces, !cast<PatFrags>("sextloadi"#size)> address)),
              (BFE_INT (i32 fetch), (Zero), (Imm (i32 size)))>;
  }
}

defm : Fetches<[1, 4], 1>; // Global and constant memory.
defm : Fetches<[7], 3>;    // The arguments that the constant cache cannot give.

//--- Stores go to a random access target (RAT), at an index of words.

class Store<RegisterClass rc, dag more, string asm, string summary>
    : R600Inst<(outs), !con((ins rc:$data, R600_TReg32_X:$index), more), asm, summary> {
  let mayStore = true;
}

// 1 in the last instruction of a program.
def EndOfProgram : OperandWithDefaultOps<i32, (ops (i32 0))>;

multiclass StoreWords<ValueType vt, RegisterClass rc> {
  let Pattern = [(AMDGPUstore_dwords vt:$data, i32:$index)] in {
    def _eg : Store<rc, (ins EndOfProgram:$eop), "MEM_RAT_CACHELESS STORE_RAW $data, $index, $eop",
                    "Stores "#vt.Size#" bits in global memory.">, Requires<[IsEvergreen]>;
    def _cm : Store<rc, (ins), "MEM_RAT_CACHELESS STORE_DWORD $data, $index",
                    "Stores "#vt.Size#" bits in global memory.">, Requires<[IsCayman]>;
  }
}

defm RAT_WRITE_32 : StoreWords<i32, R600_TReg32_X>;
defm RAT_WRITE_64 : StoreWords<v2i32, R600_Reg64>;
defm RAT_WRITE_128 : StoreWords<v4i32, R600_Reg128>;

let Pattern = [(AMDGPUstore_mskor v4i32:$data, i32:$index)] in
def RAT_MSKOR : Store<R600_Reg128, (ins), "MEM_RAT MSKOR ${data:whole}.XW, $index",
  "Stores part of a word: atomically clears the bits of channel W, and sets those of X.">;

//--- Private memory is channel X of a run of registers, indexed by the address register.

let Roles = ["set-index"], Slots = "alone" in
def MOVA_INT : ALU1<"MOVA_INT", "Sets the address register, for the rest of the clause.">;

let Clause = "ALU" in {
  let Pattern = [(set i32:$dst, (AMDGPUregister_load i32:$index))] in
  def REGISTER_LOAD : Pseudo<"load-private", (outs R600_Reg32:$dst),
    (ins R600_Reg32:$index, Control:$control), "MOVA_INT, then a MOV from the register it names.">;

  let Pattern = [(AMDGPUregister_store i32:$value, i32:$index)] in
  def REGISTER_STORE : Pseudo<"store-private", (outs),
    (ins R600_Reg32:$value, R600_Reg32:$index, Control:$control),
    "MOVA_INT, then a MOV to the register that it names.">;

  let Pattern = [(AMDGPUregister_insert i32:$mask, i32:$value, i32:$index)] in
  def REGISTER_INSERT : Pseudo<"insert-private", (outs),
    (ins R600_Reg32:$mask, R600_Reg32:$value, R600_Reg32:$index, Control:$control),
    "MOVA_INT, then a BFI_INT into the register that it names.">;
}
