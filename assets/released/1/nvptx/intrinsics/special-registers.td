// Special registers tell a thread who and where it is.

multiclass SpecialRegister<string register, list<IntrinsicProperty> properties = Pure,
                           list<Predicate> needs = [], Slot type = R32, string name = ""> {
  let Summary = "Reads " # register # "." in
  defm read_ptx_sreg_#NAME : Builtin<"mov.u" # type.Type.VT.Size # " \t$d0, " # register # ";", [type], [],
                                     properties, needs, !if(!empty(name), "", "read.ptx.sreg." # name)>;
}

// Knowing the range lets the combiner drop masks and extensions.
class Within<int lower, int upper> {
  list<IntrinsicProperty> Properties = [IntrNoMem, Range<RetIndex, lower, upper>];
}

foreach axis = ["x", "y", "z", "w"] in {
  defvar threads = !if(!eq(axis, "z"), 64, 1024);
  defvar blocks = !if(!eq(axis, "x"), 0x7fffffff, 0xffff);
  defvar least = !if(!eq(axis, "w"), 0, 1);

  // The thread in its block, and the block in the grid; `n` gives how many there are.
  defm tid_#axis : SpecialRegister<"%tid." # axis, Within<0, threads>.Properties>;
  defm ntid_#axis : SpecialRegister<"%ntid." # axis, Within<least, !add(threads, 1)>.Properties>;
  defm ctaid_#axis : SpecialRegister<"%ctaid." # axis, Within<0, blocks>.Properties>;
  defm nctaid_#axis : SpecialRegister<"%nctaid." # axis, Within<least, !add(blocks, 1)>.Properties>;

  // From sm_90, blocks come in clusters that can reach each other's shared memory.
  foreach register = ["clusterid", "nclusterid", "cluster_ctaid", "cluster_nctaid"] in
    defm register#_#axis : SpecialRegister<"%" # register # "." # axis, Pure, [hasSM<90>]>;
}

foreach register = ["cluster_ctarank", "cluster_nctarank"] in
  defm register : SpecialRegister<"%" # register, Pure, [hasSM<90>]>;
defm is_explicit_cluster : Builtin<"mov.pred \t$d0, %is_explicit_cluster;", [Pred], [], Pure,
                                   [hasSM<90>], "is_explicit_cluster">;

defm laneid : SpecialRegister<"%laneid", Within<0, 32>.Properties>;
defm warpsize : SpecialRegister<"WARP_SZ", Within<32, 33>.Properties>;
foreach register = ["warpid", "nwarpid", "smid", "nsmid", "gridid", "lanemask_eq", "lanemask_le",
                    "lanemask_lt", "lanemask_ge", "lanemask_gt"] in
  defm register : SpecialRegister<"%" # register>;

foreach n = 0...31 in
  defm envreg#n : SpecialRegister<"%envreg" # n>;

foreach register = ["total_smem_size", "dynamic_smem_size"] in
  defm register : SpecialRegister<"%" # register, Pure, [hasPTX<41>], name = register>;
defm aggr_smem_size : SpecialRegister<"%aggr_smem_size", Pure, [hasSM<90>, hasPTX<81>],
                                      name = "aggr_smem_size">;

// These change by themselves, so two reads must stay two.
foreach register = ["clock", "pm0", "pm1", "pm2", "pm3", "globaltimer_lo"] in
  defm register : SpecialRegister<"%" # register, Effects>;
foreach register = ["clock64", "globaltimer"] in
  defm register : SpecialRegister<"%" # register, Effects, type = R64>;
