// The local data share: fast memory that one workgroup has to itself. Addresses are 32 bits wide.

def DS1Addr1Offset : ComplexPattern<i32, 2, "SelectDS1Addr1Offset">;

class DSInst<string name, string gfx11, dag outputs, dag inputs, string operands>
    : GCNInst<"DS", outputs, inputs, "ds_"#name, operands>, GFX11Name<"ds_"#gfx11>;

// A wide access must be aligned to its size; b96 counts as 16 bytes.
class DSAlignment<Access A> {
  int ret = !cond(!le(A.Data.Size, 32) : 1, !eq(A.Data.Size, 64) : 8, true : 16);
}

// Words and double words have the pairs that are defined below.
class DSMerges<string verb, Access A> {
  defvar hasPair = !or(!eq(A.DSName, "b32"), !eq(A.DSName, "b64"));
  string MergesInto = !if(hasPair, !toupper("ds_"#verb#"2_"#A.DSName), "");
  string MergesIntoStride64 = !if(hasPair, !toupper("ds_"#verb#"2st64_"#A.DSName), "");
}

multiclass DSRead<Access A> {
  defvar name = !toupper("ds_read_"#A.DSName);
  let mayLoad = true in
  def NAME#name : DSInst<"read_"#A.DSName, "load_"#A.DSName, (outs A.Data:$vdst),
                         (ins VGPR_32:$addr, NamedInt:$offset), "$vdst, $addr$offset">,
                  DSMerges<"read", A>;
  foreach F = A.Forms in
    def : Pat<(F.VT (LoadIn<F.Op, LocalSpaces, DSAlignment<A>.ret>
                       (DS1Addr1Offset i32:$addr, i32:$offset))),
              (!cast<Instruction>(name) $addr, $offset)>;
}

multiclass DSWrite<Access A> {
  defvar name = !toupper("ds_write_"#A.DSName);
  let mayStore = true in
  def NAME#name : DSInst<"write_"#A.DSName, "store_"#A.DSName, (outs),
                         (ins VGPR_32:$addr, A.Data:$data0, NamedInt:$offset),
                         "$addr, $data0$offset">, DSMerges<"write", A>;
  foreach F = A.Forms in
    def : Pat<(StoreIn<F.Op, LocalSpaces, DSAlignment<A>.ret> F.VT:$data,
                 (DS1Addr1Offset i32:$addr, i32:$offset)),
              (!cast<Instruction>(name) $addr, $data, $offset)>;
}

let Predicates = [UseRealTrue16Insts] in
  foreach A = HalfLoads in
    defm "" : DSRead<A>;
foreach A = Loads in
  defm "" : DSRead<A>;
foreach A = Stores in
  defm "" : DSWrite<A>;
let Predicates = [isGFX9Plus] in
  foreach A = HighStores in
    defm "" : DSWrite<A>;

//--- Two accesses in one instruction. The offsets count elements, or with st64 runs of 64 elements.

multiclass DSPair<string size, RegisterClass one, RegisterClass both> {
  foreach stride = ["", "st64"] in {
    defvar gfx11 = "_2addr_"#!if(!empty(stride), "", "stride64_")#size;
    let mayLoad = true in
    def NAME#!toupper("ds_read2"#stride#"_"#size)
        : DSInst<"read2"#stride#"_"#size, "load"#gfx11, (outs both:$vdst),
                 (ins VGPR_32:$addr, NamedInt:$offset0, NamedInt:$offset1),
                 "$vdst, $addr$offset0$offset1">;
    let mayStore = true in
    def NAME#!toupper("ds_write2"#stride#"_"#size)
        : DSInst<"write2"#stride#"_"#size, "store"#gfx11, (outs),
                 (ins VGPR_32:$addr, one:$data0, one:$data1, NamedInt:$offset0, NamedInt:$offset1),
                 "$addr, $data0, $data1$offset0$offset1">;
  }
}
defm "" : DSPair<"b32", VGPR_32, VReg_64>;
defm "" : DSPair<"b64", VReg_64, VReg_128>;

// They serve a wide access that is aligned to only half its size. The low complexity leaves the
// fully aligned ones to the patterns above.
def DS64Bit4ByteAligned : ComplexPattern<i32, 3, "SelectDS64Bit4ByteAligned", [], [], 1>;
def DS128Bit8ByteAligned : ComplexPattern<i32, 3, "SelectDS128Bit8ByteAligned", [], [], 1>;

def sub0_sub1 : SubRegIndex<64, 0>;
def sub2_sub3 : SubRegIndex<64, 64>;

def : Pat<(v2i32 (LoadIn<load, LocalSpaces, 4> (DS64Bit4ByteAligned i32:$p, i32:$lo, i32:$hi))),
          (DS_READ2_B32 $p, $lo, $hi)>;
def : Pat<(v4i32 (LoadIn<load, LocalSpaces, 8> (DS128Bit8ByteAligned i32:$p, i32:$lo, i32:$hi))),
          (DS_READ2_B64 $p, $lo, $hi)>;
def : Pat<(StoreIn<store, LocalSpaces, 4> v2i32:$v, (DS64Bit4ByteAligned i32:$p, i32:$lo, i32:$hi)),
          (DS_WRITE2_B32 $p, (Lo32 $v), (Hi32 $v), $lo, $hi)>;
def : Pat<(StoreIn<store, LocalSpaces, 8> v4i32:$v,
             (DS128Bit8ByteAligned i32:$p, i32:$lo, i32:$hi)),
          (DS_WRITE2_B64 $p, (i64 (EXTRACT_SUBREG $v, sub0_sub1)),
                             (i64 (EXTRACT_SUBREG $v, sub2_sub3)), $lo, $hi)>;
