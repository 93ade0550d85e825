// Loads into one half of a register that keep the other half. With SRAM ECC on, they would not.

class KeepingLoad<string half, string kind>
    : GCNNode<"LOAD_D16_"#!toupper(half#kind),
              SDTypeProfile<1, 2, [SDTCisVT<0, i32>, SDTCisPtrTy<1>, SDTCisVT<2, i32>]>,
              "A word with one half replaced by what is in memory.",
              [SDNPHasChain, SDNPMayLoad, SDNPMemOperand]>;

class KeepingLoadIn<SDPatternOperator load, list<int> spaces>
    : PatFrag<(ops node:$p, node:$old), (load $p, $old)> {
  let IsLoad = true;
  let AddressSpaces = spaces;
}

// The end of its node's name, and the size as each family of mnemonics spells it.
class HalfSize<string kind, string name, string ds, string gfx11> {
  string Kind = kind;
  string Name = name;
  string DSName = ds;
  string GFX11 = gfx11;
}

foreach half = ["lo", "hi"] in
  foreach S = [HalfSize<"", "short", "u16", "b16">, HalfSize<"_u8", "ubyte", "u8", "u8">,
               HalfSize<"_i8", "sbyte", "i8", "i8">] in {
    def "AMDGPUload_d16_"#half#S.Kind : KeepingLoad<half, S.Kind>;
    defvar op = !cast<SDNode>("AMDGPUload_d16_"#half#S.Kind);
    defvar d16 = !if(!eq(half, "hi"), "d16_hi", "d16");
    defvar A = Access<S.Name#"_"#d16, S.DSName#"_"#d16, d16#"_"#S.GFX11, VGPR_32, []>;

    foreach M = [FlatMode, GlobalMode, GlobalSAddrMode, ScratchMode, ScratchSAddrMode,
                 StackBufferMode, BufferOffsetMode] in {
      defvar name = !toupper(M.Prefix#"_load_"#A.Name)#"_KEEP"#M.Suffix;
      let mayLoad = true, Constraints = "$vdst = $vdata", Predicates = [D16PreservesUnusedBits] in
        def ""#name : MemoryInst<M, "load", A, (outs VGPR_32:$vdst), (ins VGPR_32:$vdata),
                                 "$vdst"#!if(!empty(M.Before), "", ", ")#M.Before>;
      defvar inst = !cast<Instruction>(name);
      if !not(!empty(M.Spaces)) then
        let AddedComplexity = M.Priority in
          def : Pat<(KeepingLoadIn<op, M.Spaces> M.Address, i32:$old),
                    !con((inst i32:$old), !setdagop(M.Address, inst))>,
                Requires<M.Requires#[D16PreservesUnusedBits]>;
    }

    defvar name = !toupper("ds_read_"#A.DSName)#"_KEEP";
    let Predicates = [D16PreservesUnusedBits] in {
      let mayLoad = true, Constraints = "$vdst = $data0" in
        def ""#name : DSInst<"read_"#A.DSName, "load_"#A.DSName, (outs VGPR_32:$vdst),
                             (ins VGPR_32:$addr, NamedInt:$offset, VGPR_32:$data0),
                             "$vdst, $addr$offset">;
      def : Pat<(KeepingLoadIn<op, LocalSpaces> (DS1Addr1Offset i32:$addr, i32:$offset), i32:$old),
                (!cast<Instruction>(name) $addr, $offset, $old)>;
    }
  }
