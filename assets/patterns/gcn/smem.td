// Scalar loads: one access for the wave, into SGPRs, through a cache that vector stores bypass. So
// the address must be uniform, and nothing in the kernel may have written there.

class ScalarLoadFrag<SDPatternOperator load>
    : PatFrag<(ops node:$p), (load $p), [{ return isUniformLoad(N); }]>;

def SMRDImm : ComplexPattern<i64, 2, "SelectSMRDImm">;

multiclass ScalarLoad<string name, string gfx11, ValueType vt, SDPatternOperator op = load,
                      string wider = ""> {
  def NAME : GCNInst<"SMEM", (outs SRegFor<vt>.ret:$sdst),
                     (ins SReg_64:$sbase, HexImm:$offset, CPol:$cpol), "s_load_"#name,
                     "$sdst, $sbase, $offset$cpol">, GFX11Name<"s_load_"#gfx11> {
    let mayLoad = true;
    let MergesInto = wider;
  }
  let AddedComplexity = 100 in
  def : Pat<(vt (ScalarLoadFrag<op> (SMRDImm i64:$sbase, i32:$offset))),
            (!cast<Instruction>(NAME) $sbase, $offset)>;
}

// Merging stops at eight registers, beyond which the tuple costs more than the load saves.
defm S_LOAD_DWORD :  ScalarLoad<"dword", "b32", i32, load, "S_LOAD_DWORDX2">;
defm S_LOAD_DWORDX2 : ScalarLoad<"dwordx2", "b64", v2i32, load, "S_LOAD_DWORDX4">;
defm S_LOAD_DWORDX4 : ScalarLoad<"dwordx4", "b128", v4i32, load, "S_LOAD_DWORDX8">;
defm S_LOAD_DWORDX8 : ScalarLoad<"dwordx8", "b256", v8i32>;
defm S_LOAD_DWORDX16 : ScalarLoad<"dwordx16", "b512", v16i32>;

let Predicates = [isGFX12Plus] in {
  defm S_LOAD_DWORDX3 : ScalarLoad<"b96", "b96", v3i32>;
  defm S_LOAD_U8 : ScalarLoad<"u8", "u8", i32, azextloadi8>;
  defm S_LOAD_I8 : ScalarLoad<"i8", "i8", i32, sextloadi8>;
  defm S_LOAD_U16 : ScalarLoad<"u16", "u16", i32, azextloadi16>;
  defm S_LOAD_I16 : ScalarLoad<"i16", "i16", i32, sextloadi16>;

  let AddedComplexity = 100 in {
    
    def : Pat<(i16 (ScalarLoadFrag<azextloadi8> (SMRDImm i64:$p, i32:$offset))),
              (S_LOAD_U8 $p, $offset)>;
  }
}
