// The 32 threads of a warp can read each other's registers. From sm_70 they need not run in step, so
// the `.sync` forms take a mask of the threads to wait for. The IR gives the mask first; PTX last.

defvar WarpSync = [hasSM<30>, hasPTX<60>];

// PTX 6.4 withdrew the forms without a mask from sm_70 on.
def hasUnsyncedWarpOps
    : Predicate<"Subtarget->getSmVersion() < 70 || Subtarget->getPTXVersion() < 64">;

let Summary = "Reads a value from another thread of the warp." in
foreach direction = ["up", "down", "bfly", "idx"] in
  foreach type = [R32, RF32] in
    // With a `p`, a second result says whether that thread exists.
    foreach p = ["", "p"] in {
      defvar results = !if(!empty(p), [type], [type, Pred]);
      defvar rest = direction # ".b32 \t" # !if(!empty(p), "$d0", "$d0|$d1");
      defvar name = direction # "_" # !cast<string>(type.Type.VT) # p;
      defm shfl_sync_#name : Builtin<"shfl.sync." # rest # ", $a1, $a2, $a3, $a0;", results,
                                     [I32, type, I32, I32], Collective, WarpSync>;
      defm shfl_#name : Builtin<"shfl." # rest # ", $a0, $a1, $a2;", results, [type, I32, I32],
                                Collective, [hasSM<30>, hasUnsyncedWarpOps]>;
    }

let Summary = "Combines a predicate from each thread of the warp." in
foreach question = ["all", "any", "uni", "ballot"] in {
  defvar isBallot = !eq(question, "ballot");
  defvar rest = question # !if(isBallot, ".b32", ".pred");
  defvar result = [!if(isBallot, R32, Pred)];
  defm vote_#question : Builtin<"vote." # rest, result, [Pred], Collective, [hasUnsyncedWarpOps]>;
  defm vote_#question#_sync : Builtin<"vote.sync." # rest # " \t$d0, $a1, $a0;", result, [I32, Pred],
                                      Collective, WarpSync>;
}

let Predicates = [hasSM<70>], Summary = "Finds the threads that hold the same value." in
foreach type = [I32, I64] in {
  defvar width = type.Type.VT.Size;
  defm match_any_sync_i#width : Builtin<"match.any.sync.b" # width # " \t$d0, $a1, $a0;",
                                       [R32], [I32, type], Collective>;
  defm match_all_sync_i#width#p : Builtin<"match.all.sync.b" # width # " \t$d0|$d1, $a1, $a0;",
                                         [R32, Pred], [I32, type], Collective>;
}

multiclass Redux<string operation, Slot type = R32, list<Predicate> needs = [hasSM<80>]> {
  let Summary = "Reduces one value from each thread of the warp." in
  defm redux_sync_#NAME : Builtin<"redux.sync." # operation, [type], [type, I32], Collective, needs>;
}

defm add : Redux<"add.s32">;
foreach operation = ["and", "or", "xor"] in
  defm operation : Redux<operation # ".b32">;
foreach extreme = ["min", "max"] in {
  defm extreme : Redux<extreme # ".s32">;
  defm u#extreme : Redux<extreme # ".u32">;
  foreach modifiers = ["", ".abs", ".NaN", ".abs.NaN"] in
    defm f # extreme # Id<modifiers>.Text
        : Redux<extreme # modifiers # ".f32", RF32, [hasTcgen05Instructions, beforeSM<110>]>;
}

defm activemask : Builtin<"activemask.b32", [R32], [], Collective, [hasSM<30>, hasPTX<62>]>;
let Summary = "Picks one thread of the warp." in
defm elect_sync : Builtin<"elect.sync \t$d0|$d1, $a0;", [R32, Pred], [I32], Collective,
                          [hasSM<90>, hasPTX<80>]>;
