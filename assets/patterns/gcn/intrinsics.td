// The llvm.amdgcn intrinsics. Those of the dot and matrix instructions stand beside their patterns.

class PureIntrinsic<LLVMType result, list<LLVMType> parameters,
                    list<IntrinsicProperty> properties = [], string name = "">
    : Intrinsic<[result], parameters, !listconcat([IntrNoMem, IntrSpeculatable], properties), name>;

defvar Same = LLVMMatchType<0>;
defvar I1 = llvm_i1_ty;
defvar I32 = llvm_i32_ty;
defvar F32 = llvm_float_ty;

//--- What the hardware or the caller leaves in registers

foreach axis = ["x", "y", "z"] in {
  def "int_amdgcn_workitem_id_"#axis : PureIntrinsic<I32, [], [Range<RetIndex, 0, 1024>]>;
  def : SourceOfDivergence<!cast<Intrinsic>("int_amdgcn_workitem_id_"#axis)>;
  foreach id = ["workgroup_id", "cluster_id", "cluster_workgroup_id", "cluster_workgroup_max_id"] in
    def "int_amdgcn_"#id#"_"#axis : PureIntrinsic<I32, []>;
}
foreach pointer = ["dispatch", "queue", "kernarg_segment", "implicitarg"] in
  def "int_amdgcn_"#pointer#"_ptr" : PureIntrinsic<LLVMQualPointerType<4>, []>;
def int_amdgcn_dispatch_id : PureIntrinsic<llvm_i64_ty, []>;
def int_amdgcn_wave_id : PureIntrinsic<I32, []>;
def int_amdgcn_implicit_buffer_ptr : PureIntrinsic<LLVMQualPointerType<4>, []>;
def int_amdgcn_addrspacecast_nonnull : PureIntrinsic<llvm_anyptr_ty, [llvm_anyptr_ty]>;
def int_amdgcn_groupstaticsize : PureIntrinsic<I32, []>;
def int_amdgcn_wavefrontsize : PureIntrinsic<I32, []>;
def int_amdgcn_is_shared : PureIntrinsic<I1, [llvm_ptr_ty]>;
def int_amdgcn_is_private : PureIntrinsic<I1, [llvm_ptr_ty]>;

//--- Floats

foreach name = ["rcp", "rsq", "rsq_clamp", "sqrt", "exp2", "log", "sin", "cos", "fract",
                "frexp_mant"] in
  def "int_amdgcn_"#name : PureIntrinsic<llvm_anyfloat_ty, [Same]>;
def int_amdgcn_frexp_exp : PureIntrinsic<llvm_anyint_ty, [llvm_anyfloat_ty]>;
def int_amdgcn_trig_preop : PureIntrinsic<llvm_anyfloat_ty, [Same, I32]>;
def int_amdgcn_class : PureIntrinsic<I1, [llvm_anyfloat_ty, I32]>;
foreach name = ["fmed3", "div_fixup", "fmad_ftz"] in
  def "int_amdgcn_"#name : PureIntrinsic<llvm_anyfloat_ty, [Same, Same, Same]>;
def int_amdgcn_div_fmas : PureIntrinsic<llvm_anyfloat_ty, [Same, Same, Same, I1]>;
def int_amdgcn_div_scale
    : Intrinsic<[llvm_anyfloat_ty, I1], [Same, Same, I1], [IntrNoMem, ImmArg<ArgIndex<2>>]>;
def int_amdgcn_fmul_legacy : PureIntrinsic<F32, [F32, F32]>;
def int_amdgcn_fma_legacy : PureIntrinsic<F32, [F32, F32, F32]>;
foreach name = ["cubeid", "cubema", "cubesc", "cubetc"] in
  def "int_amdgcn_"#name : PureIntrinsic<F32, [F32, F32, F32]>;

def int_amdgcn_cvt_pk_u8_f32 : PureIntrinsic<I32, [F32, I32, I32]>;
def int_amdgcn_cvt_off_f32_i4 : PureIntrinsic<F32, [I32]>;
def int_amdgcn_cvt_pkrtz : PureIntrinsic<llvm_v2f16_ty, [F32, F32]>;
foreach kind = ["i16", "u16"] in {
  def "int_amdgcn_cvt_pknorm_"#kind : PureIntrinsic<llvm_v2i16_ty, [F32, F32]>;
  def "int_amdgcn_cvt_pk_"#kind : PureIntrinsic<llvm_v2i16_ty, [I32, I32]>;
}

//--- Integers

def int_amdgcn_ubfe : PureIntrinsic<llvm_anyint_ty, [Same, I32, I32]>;
def int_amdgcn_sbfe : PureIntrinsic<llvm_anyint_ty, [Same, I32, I32]>;
def int_amdgcn_sffbh : PureIntrinsic<llvm_anyint_ty, [Same]>;
foreach kind = ["i24", "u24"] in {
  def "int_amdgcn_mul_"#kind : PureIntrinsic<llvm_anyint_ty, [I32, I32]>;
  def "int_amdgcn_mulhi_"#kind : PureIntrinsic<I32, [I32, I32]>;
}
foreach name = ["alignbyte", "perm", "lerp", "sad_u8", "sad_hi_u8", "sad_u16", "msad_u8"] in
  def "int_amdgcn_"#name : PureIntrinsic<I32, [I32, I32, I32]>;
def int_amdgcn_bitop3
    : PureIntrinsic<llvm_anyint_ty, [Same, Same, Same, I32], [ImmArg<ArgIndex<3>>]>;

//--- Across lanes

class CrossLaneIntrinsic<LLVMType result, list<LLVMType> parameters, list<int> immediates = []>
    : Intrinsic<[result], parameters,
                !listconcat([IntrNoMem, IntrConvergent],
                            !foreach(index, immediates, ImmArg<ArgIndex<index>>))>;

def int_amdgcn_readfirstlane : CrossLaneIntrinsic<llvm_any_ty, [Same]>;
def int_amdgcn_readlane : CrossLaneIntrinsic<llvm_any_ty, [Same, I32]>;
def int_amdgcn_writelane : CrossLaneIntrinsic<llvm_any_ty, [Same, I32, Same]>;
def int_amdgcn_ballot : CrossLaneIntrinsic<llvm_anyint_ty, [I1]>;
def int_amdgcn_icmp : CrossLaneIntrinsic<llvm_anyint_ty, [llvm_anyint_ty, LLVMMatchType<1>, I32], [2]>;
def int_amdgcn_fcmp
    : CrossLaneIntrinsic<llvm_anyint_ty, [llvm_anyfloat_ty, LLVMMatchType<1>, I32], [2]>;
def int_amdgcn_ds_permute : CrossLaneIntrinsic<I32, [I32, I32]>;
def int_amdgcn_ds_bpermute : CrossLaneIntrinsic<I32, [I32, I32]>;
def int_amdgcn_ds_swizzle : CrossLaneIntrinsic<I32, [I32, I32], [1]>;
def int_amdgcn_mbcnt_lo : PureIntrinsic<I32, [I32, I32]>;
def int_amdgcn_mbcnt_hi : PureIntrinsic<I32, [I32, I32]>;

foreach intrinsic = [int_amdgcn_readfirstlane, int_amdgcn_readlane, int_amdgcn_ballot,
                     int_amdgcn_icmp, int_amdgcn_fcmp] in
  def : AlwaysUniform<intrinsic>;
foreach intrinsic = [int_amdgcn_writelane, int_amdgcn_ds_permute, int_amdgcn_ds_bpermute,
                     int_amdgcn_ds_swizzle, int_amdgcn_mbcnt_lo, int_amdgcn_mbcnt_hi] in
  def : SourceOfDivergence<intrinsic>;

//--- The wave itself

class EffectIntrinsic<list<LLVMType> results, list<LLVMType> parameters, list<int> immediates = []>
    : Intrinsic<results, parameters,
                !listconcat([IntrNoMem, IntrHasSideEffects, IntrConvergent],
                            !foreach(index, immediates, ImmArg<ArgIndex<index>>))>;

def int_amdgcn_s_barrier : EffectIntrinsic<[], []>;
def int_amdgcn_s_barrier_signal : EffectIntrinsic<[], [I32], [0]>;
def int_amdgcn_s_barrier_wait : EffectIntrinsic<[], [llvm_i16_ty], [0]>;
def int_amdgcn_wave_barrier : EffectIntrinsic<[], []>;
def int_amdgcn_sched_barrier : EffectIntrinsic<[], [I32], [0]>;
def int_amdgcn_sched_group_barrier : EffectIntrinsic<[], [I32, I32, I32], [0, 1, 2]>;
def int_amdgcn_iglp_opt : EffectIntrinsic<[], [I32], [0]>;
def int_amdgcn_unreachable : EffectIntrinsic<[], []>;
def int_amdgcn_s_nop : EffectIntrinsic<[], [llvm_i16_ty], [0]>;
def int_amdgcn_s_waitcnt : EffectIntrinsic<[], [I32], [0]>;
def int_amdgcn_s_sleep : EffectIntrinsic<[], [I32], [0]>;
def int_amdgcn_s_setprio : EffectIntrinsic<[], [llvm_i16_ty], [0]>;
def int_amdgcn_s_getreg : EffectIntrinsic<[I32], [I32], [0]>;
def int_amdgcn_s_setreg : EffectIntrinsic<[], [I32, I32], [0]>;
def int_amdgcn_s_memtime : EffectIntrinsic<[llvm_i64_ty], []>;
def int_amdgcn_s_memrealtime : EffectIntrinsic<[llvm_i64_ty], []>;
