// Where a thread is in the grid, barriers, and the output of shaders.

class ReadNumber<string summary, list<IntrinsicProperty> more = []>
    : Intrinsic<[llvm_i32_ty], [], !listconcat([IntrNoMem, IntrSpeculatable], more)> {
  let Summary = summary;
}

foreach n = 0...2 in {
  defvar axis = ["x", "y", "z"][n];

  // These arrive in T0 and T1. A Rust rule reads them there.
  foreach name = ["r600_read_tidig_", "amdgcn_workitem_id_"] in
    def "int_"#name#axis
        : ReadNumber<"The thread's index in its work-group.", [Range<RetIndex, 0, 1024>]>;
  foreach name = ["r600_read_tgid_", "amdgcn_workgroup_id_"] in
    def "int_"#name#axis : ReadNumber<"The work-group's index in the grid.">;

  // The driver puts these in the nine words before the kernel's arguments.
  def "int_r600_read_ngroups_"#axis : ReadNumber<"The number of work-groups.">;
  def "int_r600_read_global_size_"#axis : ReadNumber<"The number of threads in the grid.">;
  def "int_r600_read_local_size_"#axis
      : ReadNumber<"The number of threads in a work-group.", [Range<RetIndex, 1, 1025>]>;

  foreach row = 0...2 in
    def : Pat<(!cast<Intrinsic>("int_r600_read_"#["ngroups", "global_size", "local_size"][row]
                                #"_"#axis)),
              (CONST_COPY (i32 !add(!mul(row, 3), n)))>;
}

def int_r600_group_barrier : Intrinsic<[], [], [IntrConvergent, IntrHasSideEffects]>;

let Clause = "ALU", Slots = "alone", isConvergent = true, Pattern = [(int_r600_group_barrier)] in
def GROUP_BARRIER : R600Inst<(outs), (ins Control:$control), "GROUP_BARRIER",
  "Waits for all threads of the work-group.">;

def int_r600_recipsqrt_ieee : Intrinsic<[llvm_anyfloat_ty], [LLVMMatchType<0>], [IntrNoMem]>;
def : Pat<(f32 (int_r600_recipsqrt_ieee f32:$x)), (RECIPSQRT_IEEE $x)>;

def int_r600_store_swizzle
    : Intrinsic<[], [llvm_v4f32_ty, llvm_i32_ty, llvm_i32_ty], [IntrHasSideEffects]>;

// The text does not show where the value goes: $kind is pixel, position or parameter.
let Pattern = [(int_r600_store_swizzle v4f32:$data, (i32 imm:$base), (i32 imm:$kind))] in
def EXPORT : R600Inst<(outs), (ins R600_Reg128:$data, i32imm:$base, i32imm:$kind), "EXPORT $data",
  "Hands a shader's result to the next stage of the pipeline.">;
