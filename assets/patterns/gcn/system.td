// Intrinsics that are one instruction for the whole wave: caches, counters, and masks as integers.

multiclass Command<string name, list<Predicate> predicates = [], string format = "SOPP"> {
  def NAME#"int_amdgcn_"#name : EffectIntrinsic<[], []>;
  let Predicates = predicates in {
    let hasSideEffects = true in
    def NAME#!toupper(name) : GCNInst<format, (outs), (ins), name, "">;
    def : Pat<(!cast<Intrinsic>("int_amdgcn_"#name)), (!cast<Instruction>(!toupper(name)))>;
  }
}

multiclass CommandWithNumber<string name, ValueType vt, list<Predicate> predicates = []> {
  def NAME#"int_amdgcn_"#name : EffectIntrinsic<[], [LLVMType<vt>], [0]>;
  let Predicates = predicates in {
    def NAME#!toupper(name)#"_ASKED" : SOPP<name, (ins HexImm:$number), "$number">;
    def : Pat<(!cast<Intrinsic>("int_amdgcn_"#name) timm:$number),
              (!cast<Instruction>(!toupper(name)#"_ASKED") (AsWord $number))>;
  }
}

//--- Caches

def HasBufferWbinvl1 : Predicate<"Subtarget->getGeneration() < 10 && !Subtarget->hasGFX940Insts()">;

foreach name = ["buffer_wbinvl1", "buffer_wbinvl1_vol"] in {
  def "int_amdgcn_"#name : EffectIntrinsic<[], []>;
  def : Pat<(!cast<Intrinsic>("int_amdgcn_"#name)), (!cast<Instruction>(!toupper(name)))>,
        Requires<[HasBufferWbinvl1]>;
}
defm "" : Command<"s_dcache_inv", [], "SMEM">;
defm "" : Command<"s_dcache_wb", [isBeforeGFX11], "SMEM">;
defm "" : Command<"s_dcache_inv_vol", [isBeforeGFX10], "SMEM">;
defm "" : Command<"s_dcache_wb_vol", [isBeforeGFX10], "SMEM">;

//--- Waiting, halting and tracing

foreach counter = ["load", "store", "ds", "km"] in
  defm "" : CommandWithNumber<"s_wait_"#counter#"cnt", i16, [isGFX12Plus]>;
foreach counter = ["exp", "sample", "bvh"] in
  defm "" : CommandWithNumber<"s_wait_"#counter#"cnt", i16, [isGFX12Plus, isNotGFX1250]>;
foreach name = ["s_wait_asynccnt", "s_wait_tensorcnt", "s_monitor_sleep", "s_setprio_inc_wg"] in
  defm "" : CommandWithNumber<name, i16, [isGFX1250]>;
foreach name = ["s_sethalt", "s_incperflevel", "s_decperflevel"] in
  defm "" : CommandWithNumber<name, i32>;
defm "" : CommandWithNumber<"s_ttracedata_imm", i16, [isGFX10Plus]>;

def int_amdgcn_s_ttracedata : EffectIntrinsic<[], [I32]>;
def S_TTRACEDATA : SOPP<"s_ttracedata", (ins SReg_32:$m0)>;
def : Pat<(int_amdgcn_s_ttracedata i32:$data), (S_TTRACEDATA $data)>;

def int_amdgcn_s_sleep_var : EffectIntrinsic<[], [I32]>;
def S_SLEEP_VAR : SOPP<"s_sleep_var", (ins SReg_32:$src0), "$src0">;
def : Pat<(int_amdgcn_s_sleep_var i32:$time), (S_SLEEP_VAR $time)>, Requires<[isGFX12Plus]>;

def int_amdgcn_s_wait_event_export_ready : EffectIntrinsic<[], []>;
def S_WAIT_EVENT : SOPP<"s_wait_event", (ins HexImm:$events), "$events">;
def : Pat<(int_amdgcn_s_wait_event_export_ready), (S_WAIT_EVENT (i32 0))>, Requires<[isGFX11Only]>;
def : Pat<(int_amdgcn_s_wait_event_export_ready), (S_WAIT_EVENT (i32 2))>, Requires<[isGFX12Plus]>;

def int_amdgcn_endpgm : EffectIntrinsic<[], []>;
def : Pat<(int_amdgcn_endpgm), (S_ENDPGM_TRAP)>;

//--- Lane masks as integers. A divergent argument is read from the first lane.

def int_amdgcn_inverse_ballot : CrossLaneIntrinsic<I1, [llvm_anyint_ty]>;
def : SourceOfDivergence<int_amdgcn_inverse_ballot>;
foreach name = ["s_wqm", "s_quadmask"] in {
  def "int_amdgcn_"#name : CrossLaneIntrinsic<llvm_anyint_ty, [Same]>;
  def : AlwaysUniform<!cast<Intrinsic>("int_amdgcn_"#name)>;
}

class ScalarUnary<string mnemonic, RegisterClass to, RegisterClass from>
    : GCNInst<"SOP1", (outs to:$sdst), (ins from:$src0), mnemonic, "$sdst, $src0">;

foreach vt = [i32, i64] in {
  defvar registers = SRegFor<vt>.ret;
  def "S_MASK_FROM_B"#vt.Size : ScalarUnary<"s_mov_b"#vt.Size, SReg_1, registers>;
  def : Pat<(int_amdgcn_inverse_ballot vt:$bits), (!cast<Instruction>("S_MASK_FROM_B"#vt.Size) $bits)>,
        Requires<[!cast<Predicate>("isWave"#vt.Size)]>;
  foreach name = ["s_wqm", "s_quadmask"] in {
    let Defs = [SCC] in
    def !toupper(name)#"_B"#vt.Size : ScalarUnary<name#"_b"#vt.Size, registers, registers>;
    def : Pat<(vt (!cast<Intrinsic>("int_amdgcn_"#name) vt:$bits)),
              (!cast<Instruction>(!toupper(name)#"_B"#vt.Size) $bits)>;
  }
}

def int_amdgcn_s_bitreplicate : CrossLaneIntrinsic<llvm_i64_ty, [I32]>;
def : AlwaysUniform<int_amdgcn_s_bitreplicate>;
def S_BITREPLICATE_B64_B32 : ScalarUnary<"s_bitreplicate_b64_b32", SReg_64, SReg_32>;
def : Pat<(int_amdgcn_s_bitreplicate i32:$bits), (S_BITREPLICATE_B64_B32 $bits)>, Requires<[isGFX9Plus]>;

//--- Counters in the LDS, which each running lane moves by one

foreach name = ["ds_append", "ds_consume"] in {
  def "int_amdgcn_"#name : Intrinsic<[I32], [llvm_anyptr_ty, I1], [IntrConvergent, ImmArg<ArgIndex<1>>]>;
  def : SourceOfDivergence<!cast<Intrinsic>("int_amdgcn_"#name)>;
  let mayLoad = true, mayStore = true, isConvergent = true in
  def ""#!toupper(name) : GCNInst<"DS", (outs VGPR_32:$vdst), (ins SReg_32:$m0), name, "$vdst">;
  def : Pat<(PatFrag<(ops node:$p), (!cast<Intrinsic>("int_amdgcn_"#name) $p, timm),
                     [{ return N->getAddressSpace() == 3; }]> i32:$p),
            (!cast<Instruction>(!toupper(name)) $p)>;
}
