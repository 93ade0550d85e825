// GCN has three register files. An SGPR holds one value for the whole wave, a VGPR one for each
// lane, and an AGPR is a VGPR that matrix instructions accumulate in. All are 32 bits wide; a wider
// value takes a tuple of neighbours, and a 16-bit value takes the low half of one, leaving the
// high half undefined.

// The allocator numbers s0, v0 and a0 upward by itself. Only special registers have records.
def SCC : Register<"scc">;   // One bit that most scalar instructions overwrite.
def VCC : Register<"vcc">;   // The lane mask that short encodings imply: vcc_lo in wave32.
def EXEC : Register<"exec">; // The lanes that are running: exec_lo in wave32.
def M0 : Register<"m0">;
def SGPR_NULL : Register<"null">;
def TTMP6 : Register<"ttmp6">; // On gfx1250: the workgroup's place in its cluster.
def TTMP7 : Register<"ttmp7">; // From gfx12: the workgroup's y and z.
def TTMP8 : Register<"ttmp8">; // From gfx12: the wave's number in its workgroup.
def TTMP9 : Register<"ttmp9">; // From gfx12: the workgroup's x.
def SRC_SHARED_BASE : Register<"src_shared_base">;
def SRC_PRIVATE_BASE : Register<"src_private_base">;
def SRC_FLAT_SCRATCH_BASE : Register<"src_flat_scratch_base_lo">;

// Stands for the four SGPRs that describe the stack's buffer, until the frame is laid out.
def PRIVATE_RSRC_REG : Register<"private_rsrc">;

foreach index = 0...3 in
  def "sub"#index : SubRegIndex<32, !mul(index, 32)>;

foreach lanes = [5, 6, 7] in
  foreach element = [i32, f32] in
    def "v"#lanes#element : VTVec<lanes, element>;
foreach lanes = 9...12 in
  def "v"#lanes#"i32" : VTVec<lanes, i32>;
foreach element = [i16, f16, bf16] in
  def "v32"#element : VTVec<32, element>;

class GCNRegisterClass<string bank, int size, list<ValueType> types, string summary>
    : RegisterClass<"AMDGPU", types, 32, (add)> {
  string Bank = bank;
  let Size = size;
  let Summary = summary;
}

class ScalarClass<int size, list<ValueType> types> : GCNRegisterClass<"SGPR", size, types,
  "The value is uniform, the same in every lane, so the wave keeps one copy in SGPRs.">;
class VectorClass<int size, list<ValueType> types> : GCNRegisterClass<"VGPR", size, types,
  "VGPRs hold a value for each lane: it is divergent, or only the vector unit can compute it.">;
class AccumulatorClass<int size, list<ValueType> types> : GCNRegisterClass<"AGPR", size, types,
  "Matrix instructions accumulate in AGPRs, a second file of vector registers.">;

defvar Types32 = [i32, f32, i16, f16, bf16, v2i16, v2f16, v2bf16];
def SReg_32 : ScalarClass<32, Types32>;
def VGPR_32 : VectorClass<32, Types32>;
def AGPR_32 : AccumulatorClass<32, Types32>;

multiclass Tuples<int size, list<ValueType> types> {
  def SReg_#NAME : ScalarClass<size, types>;
  def VReg_#NAME : VectorClass<size, types>;
  def AReg_#NAME : AccumulatorClass<size, types>;
}

defm "64" : Tuples<64, [i64, f64, v2i32, v2f32, v4i16, v4f16, v4bf16]>;
defm "96" : Tuples<96, [v3i32, v3f32]>;
defm "128" : Tuples<128, [v4i32, v4f32, v2i64, v2f64, v8i16, v8f16, v8bf16]>;
defm "160" : Tuples<160, [v5i32, v5f32]>;
defm "192" : Tuples<192, [v6i32, v6f32]>;
defm "224" : Tuples<224, [v7i32, v7f32]>;
defm "256" : Tuples<256, [v8i32, v8f32, v4i64, v4f64, v16i16, v16f16, v16bf16]>;
defm "512" : Tuples<512, [v16i32, v16f32, v8i64, v8f64, v32i16, v32f16, v32bf16]>;
defm "1024" : Tuples<1024, [v32i32, v32f32, v16i64, v16f64]>;

// Only the address of an image has such a length.
foreach words = 9...12 in
  def "VReg_"#!mul(words, 32) : VectorClass<!mul(words, 32), [!cast<ValueType>("v"#words#"i32")]>;

// By the number of words.
defvar WordTypes = [untyped, i32, v2i32, v3i32, v4i32, v5i32];

// The two homes of an i1.
def SReg_1 : GCNRegisterClass<"LaneMask", 1, [i1],
  "A lane mask has one bit for each lane, in one SGPR for wave32 and in two for wave64.">;
def SCC_CLASS : GCNRegisterClass<"SCC", 1, [i1],
  "A uniform condition lives in SCC, the scalar unit's one flag, until something overwrites it.">;

// The class of VGPRs for a type, and the same for SGPRs and AGPRs.
class VRegFor<ValueType vt> {
  RegisterClass ret = !cond(!eq(vt.Size, 1) : SReg_1, !le(vt.Size, 32) : VGPR_32,
                            true : !cast<RegisterClass>("VReg_"#vt.Size));
}
class SRegFor<ValueType vt> {
  RegisterClass ret = !if(!le(vt.Size, 32), SReg_32, !cast<RegisterClass>("SReg_"#vt.Size));
}
class ARegFor<ValueType vt> {
  RegisterClass ret = !cast<RegisterClass>("AReg_"#vt.Size);
}
