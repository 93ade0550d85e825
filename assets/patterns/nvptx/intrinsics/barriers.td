// Barriers, fences, and other ways to wait.

//--- The threads of a block. `bar` is short for `barrier.aligned`: all threads of a warp must run
// the same instruction. __syncthreads() is `bar.sync 0`.

multiclass BlockBarriers<string stem, string aligned, list<Predicate> needs> {
  let Summary = "Waits until the threads of the block have all arrived." in {
    defm NAME#_sync#aligned#_all : Builtin<stem # ".sync", [], [I32], Collective, needs>;
    defm NAME#_sync#aligned#_count : Builtin<stem # ".sync", [], [I32, I32], Collective, needs>;
  }
  defm NAME#_arrive#aligned#_count : Builtin<stem # ".arrive", [], [I32, I32], Collective, needs>;

  // These also combine a predicate from every thread.
  foreach op = ["popc", "and", "or"] in {
    defvar counts = !eq(op, "popc");
    defvar mnemonic = stem # ".red." # op # !if(counts, ".u32", ".pred");
    defvar result = [!if(counts, R32, Pred)];
    defm NAME#_red_#op#aligned#_all : Builtin<mnemonic, result, [I32, Pred], Collective, needs>;
    defm NAME#_red_#op#aligned#_count : Builtin<mnemonic, result, [I32, I32, Pred], Collective, needs>;
  }
}

defm barrier_cta : BlockBarriers<"bar", "_aligned", []>;
defm barrier_cta : BlockBarriers<"barrier", "", [hasSM<30>, hasPTX<60>]>;
defm bar_warp_sync : Builtin<"bar.warp.sync", [], [I32], Collective, [hasSM<30>, hasPTX<60>]>;

// An instruction without operands, whose intrinsic has the same name.
multiclass Plain<string mnemonic, list<Predicate> needs = []> {
  defm NAME : Builtin<mnemonic, [], [], Collective, needs>;
}

foreach aligned = ["", ".aligned"] in {
  foreach step = [".arrive", ".wait"] in
    defm barrier_cluster # Id<step # aligned>.Text : Plain<"barrier.cluster" # step # aligned, [hasSM<90>]>;
  defm barrier_cluster_arrive_relaxed # Id<aligned>.Text
      : Plain<"barrier.cluster.arrive.relaxed" # aligned, [hasSM<90>, hasPTX<80>]>;
}

//--- Fences. A proxy is a path to memory, such as the copy engine's, that ordinary fences miss.

foreach scope = ["cta", "gl", "sys"] in
  defm membar_#scope : Plain<"membar." # scope>;
defm fence_sc_cluster : Plain<"fence.sc.cluster", [hasSM<90>]>;
defm fence_proxy_alias : Plain<"fence.proxy.alias", [hasSM<70>, hasPTX<75>]>;

let Predicates = [hasSM<90>, hasPTX<80>] in {
  defm fence_proxy_async : Plain<"fence.proxy.async">;
  defm fence_proxy_async_global : Plain<"fence.proxy.async.global">;
  foreach level = ["cta", "cluster"] in
    defm fence_proxy_async_shared_#level : Builtin<"fence.proxy.async.shared::" # level, [], [], Effects,
                                                   name = "fence.proxy.async.shared_" # level>;
  defm fence_mbarrier_init : Builtin<"fence.mbarrier_init.release.cluster", [], [], Effects,
                                     name = "fence.mbarrier_init.release.cluster">;
}

foreach scope = ["cta", "cluster", "gpu", "sys"] in {
  defvar needs = [hasSM<90>, hasPTX<83>];
  defm fence_tensormap_release_#scope
      : Builtin<"fence.proxy.tensormap::generic.release." # scope, [], [], Effects, needs,
                "fence.proxy.tensormap_generic.release." # scope>;
  defm fence_tensormap_acquire_#scope
      : Builtin<"fence.proxy.tensormap::generic.acquire." # scope, [], [GenericAddr, LineBytes32], Effects,
                needs, "fence.proxy.tensormap_generic.acquire." # scope>;
}

// These order only shared memory, which is cheaper.
foreach side = [["acquire", "cluster"], ["release", "cta"]] in
  foreach proxy = [["", ""], [".proxy.async::generic", ".proxy.async_generic"]] in {
    defvar name = proxy[1] # "." # side[0] # ".sync_restrict.space." # side[1] # ".scope.cluster";
    defm fence # Id<name>.Text
        : Builtin<"fence" # proxy[0] # "." # side[0] # ".sync_restrict::shared::" # side[1] # ".cluster", [], [],
                  Effects, [hasSM<90>, hasPTX<86>], "fence" # name>;
  }

//--- An mbarrier is a barrier kept in shared memory. Arriving and waiting are separate steps.

multiclass MBarrier<string operation, list<Slot> results, list<Slot> parameters = []> {
  let Predicates = [hasSM<80>] in {
    defm NAME : Builtin<"mbarrier." # operation # ".b64", results, [GenericAddr] # parameters, Collective>;
    defm NAME#_shared
        : Builtin<"mbarrier." # operation # ".shared.b64", results, [SharedAddr] # parameters, Collective>;
  }
}

defm mbarrier_init : MBarrier<"init", [], [I32]>;
defm mbarrier_inval : MBarrier<"inval", []>;
defm mbarrier_arrive : MBarrier<"arrive", [R64]>;
defm mbarrier_arrive_noComplete : MBarrier<"arrive.noComplete", [R64], [I32]>;
defm mbarrier_arrive_drop : MBarrier<"arrive_drop", [R64]>;
defm mbarrier_arrive_drop_noComplete : MBarrier<"arrive_drop.noComplete", [R64], [I32]>;
defm mbarrier_test_wait : MBarrier<"test_wait", [Pred], [R64]>;
defm mbarrier_pending_count : Builtin<"mbarrier.pending_count.b64", [R32], [R64], Pure, [hasSM<80>]>;

// From sm_90 it also counts the bytes that a bulk copy is to deliver, and a wait may put the thread
// to sleep for a while.
multiclass ScopedMBarrier<string scope, string relaxed> {
  defvar needs = [hasSM<90>, hasPTX<!if(!empty(relaxed), 80, 86)>];
  defvar name = Id<relaxed>.Text # "_scope_" # scope # "_space_";
  // Left out, the ordering is release or acquire, and the scope the block.
  defvar isDefault = !and(!empty(relaxed), !eq(scope, "cta"));
  defvar release = !if(isDefault, "", !if(!empty(relaxed), ".release", relaxed) # "." # scope);
  defvar acquire = !subst(".release", ".acquire", release);

  // A barrier in another block's memory does not say what state it was in.
  foreach step = [".arrive", ".arrive_drop", ".arrive.expect_tx", ".arrive_drop.expect_tx"] in {
    defvar stem = "mbarrier" # step # release;
    defm NAME # Id<step>.Text # name # cta : Builtin<stem # ".shared.b64", [R64], [SharedAddr, I32], Collective, needs>;
    defm NAME # Id<step>.Text # name # cluster
        : Builtin<stem # ".shared::cluster.b64 \t_, $a0, $a1;", [], [ClusterAddr, I32], Collective, needs>;
  }

  foreach parity = ["", ".parity"] in {
    defvar phase = [SharedAddr, !if(!empty(parity), R64, I32)];
    defvar rest = parity # acquire # ".shared.b64";
    defvar p = Id<parity>.Text;
    defm NAME # _test_wait # p # name # cta : Builtin<"mbarrier.test_wait" # rest, [Pred], phase, Collective, needs>;
    defm NAME # _try_wait # p # name # cta : Builtin<"mbarrier.try_wait" # rest, [Pred], phase, Collective, needs>;
    // With a time limit.
    defm NAME # _try_wait # p # _tl # name # cta
        : Builtin<"mbarrier.try_wait" # rest, [Pred], phase # [I32], Collective, needs>;
  }

  if !empty(relaxed) then
    foreach count = ["expect_tx", "complete_tx"] in {
      defvar stem = "mbarrier." # count # ".relaxed." # scope;
      defm NAME # _ # count # name # cta : Builtin<stem # ".shared.b64", [], [SharedAddr, I32], Collective, needs>;
      defm NAME # _ # count # name # cluster
          : Builtin<stem # ".shared::cluster.b64", [], [ClusterAddr, I32], Collective, needs>;
    }
}

foreach scope = ["cta", "cluster"] in
  defm mbarrier : ScopedMBarrier<scope, "">, ScopedMBarrier<scope, ".relaxed">;

//--- Control of the thread and the grid

defm exit : Builtin<"exit", [], [], Collective # [IntrNoReturn]>;
defm nanosleep : Builtin<"nanosleep.u32", [], [I32], Effects, [hasSM<70>, hasPTX<63>]>;
defm pm_event_mask : Builtin<"pmevent.mask \t${a0:unsigned};", [], [Imm16], Effects>;
defm griddepcontrol_launch_dependents : Plain<"griddepcontrol.launch_dependents", [hasSM<90>]>;
defm griddepcontrol_wait : Plain<"griddepcontrol.wait", [hasSM<90>]>;

foreach change = ["inc", "dec"] in
  defm setmaxnreg_#change#_sync_aligned_u32
      : Builtin<"setmaxnreg." # change # ".sync.aligned.u32", [], [RegisterCount], Collective,
                [hasFamilySpecificFeatures]>;

// A cluster may cancel one that has not started, and do its work instead.
defvar TryCancel = "clusterlaunchcontrol.try_cancel.async.shared::cta.mbarrier::complete_tx::bytes";
defm try_cancel : Builtin<TryCancel # ".b128", [], [SharedAddr, SharedAddr], Effects, [hasSM<100>],
                          "clusterlaunchcontrol.try_cancel.async.shared">;
defm try_cancel_multicast
    : Builtin<TryCancel # ".multicast::cluster::all.b128", [], [SharedAddr, SharedAddr], Effects,
              [hasSM<100>, hasFamilySpecificFeatures], "clusterlaunchcontrol.try_cancel.async.multicast.shared">;

// The answer is an i128, which arrives here as two halves.
multiclass QueryCancel<string question, string mnemonic, Slot result> {
  defm query_cancel_#NAME : Builtin<"{{ .reg .b128 %answer; mov.b128 %answer, {$a0, $a1};\n\t"
                                    "clusterlaunchcontrol.query_cancel." # mnemonic # ".b128 $d0, %answer; }}",
                                    [result], [R64, R64], Pure, [hasSM<100>],
                                    "clusterlaunchcontrol.query_cancel." # question>;
}

defm is_canceled : QueryCancel<"is_canceled", "is_canceled.pred", Pred>;
foreach axis = ["x", "y", "z"] in
  defm first_#axis : QueryCancel<"get_first_ctaid." # axis, "get_first_ctaid::" # axis # ".b32", R32>;
