// tcgen05.mma: one thread starts a product whose sum lies in tensor memory. `b` is described by a
// 64-bit word, and `a` is either described so or lies in tensor memory too. Every form takes the
// sum's address, a, b, a word that gives shapes and types, and whether to add to the old sum.

class Choice<list<string> spellings> : Immediate<llvm_i32_ty, Modifier<spellings>>;

defvar TensorKinds = [".kind::f16", ".kind::tf32", ".kind::f8f6f4", ".kind::i8"];
// A collector keeps a matrix for the next product.
defvar CollectorUses = ["::discard", "::lastuse", "::fill", "::use"];
def MultiplyGroup : Choice<[".cta_group::1", ".cta_group::1", ".cta_group::2"]>;

// `extras` follow the common parameters, and `choices`, the constants of the mnemonic, follow them.
// `before` and `after` are the operands around the flag. A sparse form has one more address.
multiclass TensorMultiply<string name, string mnemonic, bit isSparse, Slot a, list<Slot> extras,
                          list<Slot> choices, string before, string after, list<Predicate> needs> {
  let Summary = "Starts a product of matrices whose sum lies in tensor memory." in
  defm NAME # Id<name>.Text
      : Builtin<"tcgen05.mma" # mnemonic # " \t$a0, $a1, $a2" # !if(isSparse, ", $a5", "") # ", $a3"
                  # before # ", $a4" # after # ";",
                [], [TensorAddr, a, R64, R32, Pred] # !if(isSparse, [TensorAddr], []<Slot>) # extras # choices,
                Collective, [hasTcgen05Instructions] # needs, "tcgen05.mma" # name>;
}

foreach sp = ["", ".sp"] in
  foreach source = [".shared", ".tensor"] in {
    defvar isSparse = !not(!empty(sp));
    defvar a = !if(!eq(source, ".shared"), R64, TensorAddr);
    defvar first = !add(5, isSparse);

    // `scale_d` first halves the old sum so many times, and `ashift` moves the rows of `a` down.
    foreach scale = ["", ".scale_d"] in
      foreach shift = !if(!eq(source, ".tensor"), ["", ".ashift"], [""]) in {
        defvar halvings = !if(!empty(scale), []<Slot>, [Imm64]);
        defvar after = !if(!empty(scale), "", ", $a" # first);
        defvar next = !add(first, !size(halvings));
        defvar kind = Choice<!if(!empty(scale), TensorKinds, TensorKinds[0...1])>;
        defvar use = Choice<!if(!empty(shift), CollectorUses, CollectorUses[0...1])>;

        defm tcgen05_mma : TensorMultiply<
          sp # source # scale # shift,
          sp # Nth<!add(next, 1)>.Text # Nth<next>.Text # ".collector::a" # Nth<!add(next, 2)>.Text # shift,
          isSparse, a, halvings, [kind, MultiplyGroup, use], "", after, []>;

        // A mask names the rows of the sum that stay as they are.
        foreach group = [1, 2] in {
          defvar words = !mul(group, 4);
          defm tcgen05_mma : TensorMultiply<
            sp # source # scale # ".disable_output_lane.cg" # group # shift,
            sp # ".cta_group::" # group # Nth<!add(next, words)>.Text # shift # ".collector::a"
              # Nth<!add(next, words, 1)>.Text,
            isSparse, a, halvings # !listsplat(R32, words), [kind, use],
            ", " # Numbered<"a", words, next>.Braced, after, []>;
        }
      }

    // The scales of a and b lie in tensor memory.
    foreach form = [["mxf8f6f4", ""], ["mxf8f6f4", ".block32"], ["mxf4", ""], ["mxf4", ".block32"],
                    ["mxf4nvf4", ".block16"], ["mxf4nvf4", ".block32"]] in {
      defvar scaling = form[0] # ".block_scale" # form[1];
      defm tcgen05_mma : TensorMultiply<
        sp # source # "." # scaling,
        sp # Nth<!add(first, 2)>.Text # ".kind::" # scaling # ".collector::a" # Nth<!add(first, 3)>.Text,
        isSparse, a, [TensorAddr, TensorAddr], [MultiplyGroup, Choice<CollectorUses>],
        ", " # Numbered<"a", 2, first>.List, "",
        // A size of block needs PTX 8.8, and so does the one that ptxas assumes if none is named.
        [hasPTX<88>]
          # !if(!and(isSparse, !ne(form[0], "mxf8f6f4")), [hasArchAccelFeatures], []<Predicate>)>;
    }

    // In a weight-stationary product it is `b` that stays, in one of four collectors.
    foreach mask = ["", ".zero_col_mask"] in {
      defvar zeros = !if(!empty(mask), []<Slot>, [R64]);
      defvar next = !add(first, !size(zeros));
      defm tcgen05_mma : TensorMultiply<
        ".ws" # sp # source # mask,
        ".ws" # sp # ".cta_group::1" # Nth<next>.Text # ".collector::" # Nth<!add(next, 1)>.Text
          # Nth<!add(next, 2)>.Text,
        isSparse, a, zeros, [Choice<TensorKinds>, Choice<["b0", "b1", "b2", "b3"]>, Choice<CollectorUses>],
        "", !if(!empty(mask), "", ", $a" # first), []>;
    }
  }
