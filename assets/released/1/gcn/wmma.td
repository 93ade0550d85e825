// Wave matrix multiply-accumulate: D = A * B + C, on matrices spread over the lanes of a wave. In
// SWMMAC, A is sparse and an index register says which of its elements are there.
//
// The same intrinsic has other vector types on each generation and wave size, so each combination
// is an instruction of its own here.

//--- Intrinsics

class MatrixIntrinsic<list<LLVMType> parameters, list<int> immediates>
    : CrossLaneIntrinsic<llvm_any_ty, parameters, immediates>;

multiclass DeclareMatrix<list<string> names, list<LLVMType> parameters, list<int> immediates = []> {
  foreach name = names in {
    def NAME#"int_amdgcn_"#name : MatrixIntrinsic<parameters, immediates>;
    def : SourceOfDivergence<!cast<Intrinsic>("int_amdgcn_"#name)>;
  }
}

defvar Float8s = ["fp8_fp8", "fp8_bf8", "bf8_fp8", "bf8_bf8"];
class Each8<string shape> { list<string> ret = !foreach(kind, Float8s, shape#"_"#kind); }

defvar Mat = llvm_any_ty;
defvar I16 = llvm_i16_ty;
defm "" : DeclareMatrix<["wmma_f32_16x16x16_f16", "wmma_f32_16x16x16_bf16"]
                        #Each8<"wmma_f32_16x16x16">.ret, [Mat, Mat, Same]>;
defm "" : DeclareMatrix<["wmma_f16_16x16x16_f16", "wmma_f16_16x16x16_f16_tied",
                         "wmma_bf16_16x16x16_bf16", "wmma_bf16_16x16x16_bf16_tied"],
                        [Mat, Mat, Same, I1], [3]>;
defm "" : DeclareMatrix<["wmma_i32_16x16x16_iu8", "wmma_i32_16x16x16_iu4", "wmma_i32_16x16x32_iu4"],
                        [I1, Mat, I1, Mat, Same, I1], [0, 2, 5]>;
defm "" : DeclareMatrix<["swmmac_f32_16x16x32_f16", "swmmac_f32_16x16x32_bf16",
                         "swmmac_f16_16x16x32_f16", "swmmac_bf16_16x16x32_bf16"]
                        #Each8<"swmmac_f32_16x16x32">.ret, [Mat, Mat, Same, Mat]>;
defm "" : DeclareMatrix<["swmmac_i32_16x16x32_iu8", "swmmac_i32_16x16x32_iu4",
                         "swmmac_i32_16x16x64_iu4"], [I1, Mat, I1, Mat, Same, Mat, I1], [0, 2, 6]>;

// gfx1250's carry their modifiers as arguments, and two hints that A or B will be used again.
defm "" : DeclareMatrix<["wmma_f32_16x16x4_f32", "wmma_f32_16x16x32_f16", "wmma_f32_16x16x32_bf16",
                         "wmma_f16_16x16x32_f16", "wmma_bf16_16x16x32_bf16"],
                        [I1, Mat, I1, Mat, I16, Same, I1, I1], [0, 2, 4, 6, 7]>;
defm "" : DeclareMatrix<Each8<"wmma_f32_16x16x64">.ret#Each8<"wmma_f16_16x16x64">.ret
                        #Each8<"wmma_f32_16x16x128">.ret#Each8<"wmma_f16_16x16x128">.ret,
                        [Mat, Mat, I16, Same, I1, I1], [2, 4, 5]>;
defm "" : DeclareMatrix<["wmma_i32_16x16x64_iu8"], [I1, Mat, I1, Mat, Same, I1, I1, I1],
                        [0, 2, 5, 6, 7]>;
defm "" : DeclareMatrix<["swmmac_f32_16x16x64_f16", "swmmac_f32_16x16x64_bf16",
                         "swmmac_f16_16x16x64_f16", "swmmac_bf16_16x16x64_bf16"],
                        [I1, Mat, I1, Mat, Same, Mat, I1, I1], [0, 2, 6, 7]>;
defm "" : DeclareMatrix<Each8<"swmmac_f32_16x16x128">.ret#Each8<"swmmac_f16_16x16x128">.ret,
                        [Mat, Mat, Same, Mat, I1, I1], [4, 5]>;
defm "" : DeclareMatrix<["swmmac_i32_16x16x128_iu8"], [I1, Mat, I1, Mat, Same, Mat, I1, I1, I1],
                        [0, 2, 6, 7, 8]>;

//--- An instruction is a list of pieces. Each has its operands, their text, what it matches in the
// intrinsic's arguments, and what it gives the instruction.

class Piece<dag operands, string text, dag match, dag emit> {
  dag Ins = operands;
  string Text = text;
  dag Match = match;
  dag Emit = emit;
}

class Source<int index, ValueType vt, dag match, dag modifiers, DAGOperand operand = VRegFor<vt>.ret>
    : Piece<!dag(ins, [PackedMods, operand], ["src"#index#"_modifiers", "src"#index]),
            ", $src"#index, match, !con(modifiers, !dag(ins, [vt], ["src"#index]))>;

class Plain<int index, ValueType vt>
    : Source<index, vt, !dag(ins, [vt], ["src"#index]), (ins (i32 NoPackedMods))>;

// A selector finds the modifiers on the matrix itself.
class Peeled<int index, ValueType vt, ComplexPattern selector>
    : Source<index, vt, (ins (vt !dag(selector, [vt, i32], ["src"#index, "mods"#index]))),
             !dag(ins, [i32], ["mods"#index])>;

// The argument before the matrix gives them.
class Flagged<int index, ValueType vt, ModifierArgument flag>
    : Source<index, vt, !con((ins flag.In), !dag(ins, [vt], ["src"#index])), (ins flag.Out)>;

def WMMAModsNeg : ComplexPattern<untyped, 2, "SelectWMMAModsNeg", [], [], 0>;
def WMMAModsNegAbs : ComplexPattern<untyped, 2, "SelectWMMAModsNegAbs", [], [], 0>;
// A matrix whose elements are all the same inline constant.
def SplatConstant : ComplexPattern<untyped, 1, "SelectSplatConstant">;
// An index that is one part of a register; the key says which.
def SWMMACIndex8 : ComplexPattern<untyped, 2, "SelectSWMMACIndex8">;
def SWMMACIndex16 : ComplexPattern<untyped, 2, "SelectSWMMACIndex16">;

class Factor<int index, ValueType vt> {
  Piece ret = !if(vt.isFP, Peeled<index, vt, WMMAModsNeg>, Plain<index, vt>);
}
class Addend<ValueType vt> {
  Piece ret = !if(vt.isFP, Peeled<2, vt, WMMAModsNegAbs>, Plain<2, vt>);
}
class Signed<int index, ValueType vt> : Flagged<index, vt, NegArgument<"signed"#index>>;
class ConstantAddend<ValueType vt>
    : Source<2, vt, (ins (vt (SplatConstant vt:$src2))), (ins (i32 NoPackedMods)),
             !cast<DAGOperand>("VISrc_"#vt.Size#"_"#ConstantKind<vt.ElementType>.ret)>;

// SWMMAC adds to its destination, and its third source is the index.
class InPlace<ValueType vt>
    : Piece<(ins VRegFor<vt>.ret:$vdst_in), "", (ins vt:$vdst_in), (ins vt:$vdst_in)>;
class Index<ComplexPattern selector>
    : Piece<(ins VGPR_32:$src2, NamedInt:$index_key), ", $src2$index_key",
            (ins (i32 (selector i32:$src2, i32:$key))), (ins i32:$src2, i32:$key)>;
class WholeIndex<ValueType vt>
    : Piece<(ins VRegFor<vt>.ret:$src2), ", $src2", (ins vt:$src2), (ins vt:$src2)>;

def Saturate : Piece<(ins i1imm:$clamp), "", (ins (i1 timm:$clamp)), (ins i1:$clamp)>;
def Reuse : Piece<(ins NamedBit:$matrix_a_reuse, NamedBit:$matrix_b_reuse),
                  "$matrix_a_reuse$matrix_b_reuse", (ins (i1 timm:$a), (i1 timm:$b)),
                  (ins i1:$a, i1:$b)>;
def LowHalves : Piece<(ins), "", (ins (i1 0)), (ins)>;

// D must not overlap A or B. Unless C is a constant, D takes its place.
multiclass Matrix<string name, ValueType vt, list<Piece> pieces, string tied = "$src2",
                  string intrinsic = name> {
  def NAME : GCNInst<"WMMA", (outs VRegFor<vt>.ret:$vdst),
                     !foldl((ins), pieces, all, piece, !con(all, piece.Ins)), "v_"#name,
                     "$vdst"#!interleave(!foreach(piece, pieces, piece.Text), "")> {
    let Constraints = "@earlyclobber $vdst"#!if(!empty(tied), "", ", $vdst = "#tied);
    let isConvergent = true;
  }
  def : Pat<(vt !setdagop(!foldl((ins), pieces, all, piece, !con(all, piece.Match)),
                          !cast<Intrinsic>("int_amdgcn_"#intrinsic))),
            !setdagop(!foldl((ins), pieces, all, piece, !con(all, piece.Emit)),
                      !cast<Instruction>(NAME))>;
}

// The vector of `bits` bits with such elements; 32 bits of i32 are a plain i32.
class Fill<int size, ValueType element> {
  defvar lanes = !div(size, element.Size);
  ValueType ret = !cast<ValueType>(!if(!eq(lanes, 1), "", "v"#lanes)#!cast<string>(element));
}

//--- gfx11. Every lane holds a whole row of A and of B, whatever the wave size.

// A 16-bit result takes one half of each register; the argument says which.
def VOP3PModsOpSel : SDNodeXForm<timm, [{
  unsigned High = N->isZero() ? 0 : SISrcMods::OP_SEL_0;
  return CurDAG->getTargetConstant(SISrcMods::OP_SEL_1 | High, SDLoc(N), MVT::i32);
}]>;
class EitherHalf<ValueType vt>
    : Source<2, vt, (ins vt:$src2, (i1 timm:$high)), (ins (VOP3PModsOpSel $high))>;

multiclass WMMA11<int size> {
  foreach ab = [v16f16, v16i16] in {
    defvar kind = !if(ab.isFP, "f16", "bf16");
    defvar factors = [Plain<0, ab>, Plain<1, ab>]<Piece>;
    defvar wide = Fill<size, f32>.ret;
    defm !toupper("v_wmma_f32_16x16x16_"#kind)#NAME
        : Matrix<"wmma_f32_16x16x16_"#kind, wide, factors#[Plain<2, wide>]<Piece>>;

    defvar name = "wmma_"#kind#"_16x16x16_"#kind;
    defvar narrow = Fill<size, ab.ElementType>.ret;
    foreach tied = ["", "_tied"] in
      defm !toupper("v_"#name#tied)#NAME
          : Matrix<name, narrow, factors#[EitherHalf<narrow>]<Piece>, "$src2", name#tied>;
  }
  foreach ab = [v4i32, v2i32] in {
    defvar name = "wmma_i32_16x16x16_iu"#!div(ab.Size, 16);
    defvar d = Fill<size, i32>.ret;
    defm !toupper("v_"#name)#NAME
        : Matrix<name, d, [Signed<0, ab>, Signed<1, ab>, Plain<2, d>, Saturate]>;
  }
}

defm _GFX11_W32 : WMMA11<256>, Requires<[isGFX11Only, isWave32]>;
defm _GFX11_W64 : WMMA11<128>, Requires<[isGFX11Only, isWave64]>;

//--- gfx12. No element is held twice, so wave64 needs half the registers of wave32.

multiclass Dense12<string name, ValueType d, list<Piece> factors, list<Piece> rest = []> {
  defm !toupper("v_"#name)#NAME : Matrix<name, d, factors#[Addend<d>.ret]#rest>;
  if !ne(d.ElementType, i16) then
    defm !toupper("v_"#name)#NAME#"_IMM"
        : Matrix<name, d, factors#[ConstantAddend<d>]<Piece>#rest, "">;
}

multiclass Sparse<string name, ValueType d, list<Piece> factors, list<Piece> rest> {
  defm !toupper("v_"#name)#NAME : Matrix<name, d, factors#[InPlace<d>]<Piece>#rest, "$vdst_in">;
}

// `count` is how many elements of a 16 by 16 matrix each lane holds.
multiclass WMMA12<int count, ComplexPattern index> {
  defvar floats = Fill<!mul(count, 32), f32>.ret;
  defvar integers = Fill<!mul(count, 32), i32>.ret;
  defvar bytes = Fill<!mul(count, 8), i32>.ret;
  defvar twiceTheBytes = Fill<!mul(count, 16), i32>.ret;

  foreach element = [f16, i16] in {
    defvar kind = !if(element.isFP, "f16", "bf16");
    defvar halves = Fill<!mul(count, 16), element>.ret;
    defvar dense = [Factor<0, halves>.ret, Factor<1, halves>.ret];
    defvar sparse = [Factor<0, halves>.ret, Factor<1, Fill<!mul(count, 32), element>.ret>.ret];
    defm NAME : Dense12<"wmma_f32_16x16x16_"#kind, floats, dense>;
    defm NAME : Dense12<"wmma_"#kind#"_16x16x16_"#kind, halves, dense, [LowHalves]>;
    defm NAME : Sparse<"swmmac_f32_16x16x32_"#kind, floats, sparse, [Index<index>]>;
    defm NAME : Sparse<"swmmac_"#kind#"_16x16x32_"#kind, halves, sparse, [Index<index>]>;
  }
  foreach kind = Float8s in {
    defm NAME : Dense12<"wmma_f32_16x16x16_"#kind, floats, [Plain<0, bytes>, Plain<1, bytes>]>;
    defm NAME : Sparse<"swmmac_f32_16x16x32_"#kind, floats,
                       [Plain<0, bytes>, Plain<1, twiceTheBytes>], [Index<index>]>;
  }

  defvar dense = [Signed<0, bytes>, Signed<1, bytes>]<Piece>;
  defvar sparse = [Signed<0, bytes>, Signed<1, twiceTheBytes>]<Piece>;
  defm NAME : Dense12<"wmma_i32_16x16x16_iu8", integers, dense, [Saturate]>;
  defm NAME : Dense12<"wmma_i32_16x16x32_iu4", integers, dense, [Saturate]>;
  defm NAME : Dense12<"wmma_i32_16x16x16_iu4", integers, [Signed<0, i32>, Signed<1, i32>], [Saturate]>;
  defm NAME : Sparse<"swmmac_i32_16x16x32_iu8", integers, sparse, [Index<index>, Saturate]>;
  defm NAME : Sparse<"swmmac_i32_16x16x32_iu4", integers, [Signed<0, i32>, Signed<1, bytes>],
                     [Index<SWMMACIndex16>, Saturate]>;
  defm NAME : Sparse<"swmmac_i32_16x16x64_iu4", integers, sparse,
                     [!if(!eq(count, 8), !cast<Piece>(WholeIndex<i32>), Index<SWMMACIndex16>), Saturate]>;
}

defm _GFX12_W32 : WMMA12<8, SWMMACIndex16>, Requires<[isGFX12Plus, isNotGFX1250, isWave32]>;
defm _GFX12_W64 : WMMA12<4, SWMMACIndex8>, Requires<[isGFX12Plus, isNotGFX1250, isWave64]>;

//--- gfx1250: longer rows, in wave32 only.

class Negated<int index, ValueType vt> : Flagged<index, vt, NegArgument<"negate"#index>>;
class BothNegated<int index, ValueType vt> : Flagged<index, vt, NegsArgument<"negate"#index>>;
class FlaggedAddend<ValueType vt> : Flagged<2, vt, NegAbsArgument<"choice">>;

let Predicates = [isGFX1250] in {
  defm V_WMMA_F32_16X16X4_F32 : Matrix<"wmma_f32_16x16x4_f32", v8f32,
    [Negated<0, v2f32>, Negated<1, v2f32>, FlaggedAddend<v8f32>, Reuse]>;
  defm V_WMMA_I32_16X16X64_IU8 : Matrix<"wmma_i32_16x16x64_iu8", v8i32,
    [Signed<0, v8i32>, Signed<1, v8i32>, Plain<2, v8i32>, Reuse, Saturate]>;
  defm "" : Sparse<"swmmac_i32_16x16x128_iu8", v8i32, [Signed<0, v8i32>, Signed<1, v16i32>],
                   [WholeIndex<i64>, Reuse, Saturate]>;

  foreach element = [f16, bf16] in
    foreach result = [f32, element] in {
      defvar d = Fill<!mul(8, result.Size), result>.ret;
      defvar a = Fill<256, element>.ret;
      defvar name = "wmma_"#!cast<string>(result)#"_16x16x32_"#!cast<string>(element);
      defm !toupper("v_"#name)
          : Matrix<name, d, [BothNegated<0, a>, BothNegated<1, a>, FlaggedAddend<d>, Reuse]>;
      defm "" : Sparse<"swmmac_"#!cast<string>(result)#"_16x16x64_"#!cast<string>(element), d,
                       [BothNegated<0, a>, BothNegated<1, Fill<512, element>.ret>],
                       [Index<SWMMACIndex16>, Reuse]>;
    }

  foreach kind = Float8s in
    foreach d = [v8f32, v8f16] in {
      defvar result = !cast<string>(d.ElementType);
      foreach ab = [v8i32, v16i32] in {
        defvar name = "wmma_"#result#"_16x16x"#!div(ab.Size, 4)#"_"#kind;
        defm !toupper("v_"#name) : Matrix<name, d, [Plain<0, ab>, Plain<1, ab>, FlaggedAddend<d>, Reuse]>;
      }
      defm "" : Sparse<"swmmac_"#result#"_16x16x128_"#kind, d, [Plain<0, v8i32>, Plain<1, v16i32>],
                       [WholeIndex<i64>, Reuse]>;
    }
}
