// Fragments that every target uses.

def not : PatFrag<(ops node:$x), (xor node:$x, -1)>;
def vnot : PatFrag<(ops node:$x), (xor node:$x, immAllOnesV)>;
def ineg : PatFrag<(ops node:$x), (sub 0, node:$x)>;

// An extension whose new bits may be zeros.
def zanyext : PatFrags<(ops node:$x), [(zext node:$x), (anyext node:$x)]>;

// seteq, setult, setoge and the rest.
foreach relation = ["eq", "ne", "gt", "ge", "lt", "le", "oeq", "one", "ogt", "oge", "olt", "ole",
                    "ueq", "une", "ugt", "uge", "ult", "ule", "o", "uo"] in
  def "set"#relation : PatFrag<(ops node:$a, node:$b),
                               (setcc node:$a, node:$b, !cast<CondCode>("SET"#!toupper(relation)))>;

//--- Loads and stores. To narrow one further, wrap it:
//
//   def load_shared : PatFrag<(ops node:$p), (load node:$p)> {
//     let IsLoad = true;
//     let AddressSpaces = [3];
//   }

let IsLoad = true in {
  def load : PatFrag<(ops node:$p), (ld node:$p)> { let IsNonExtLoad = true; }
  def extload : PatFrag<(ops node:$p), (ld node:$p)> { let IsAnyExtLoad = true; }
  def sextload : PatFrag<(ops node:$p), (ld node:$p)> { let IsSignExtLoad = true; }
  def zextload : PatFrag<(ops node:$p), (ld node:$p)> { let IsZeroExtLoad = true; }

  // extloadi8, sextloadi16 and so on name the type in memory.
  foreach kind = [extload, sextload, zextload] in
    foreach type = [i1, i8, i16, i32] in
      def !cast<string>(kind)#type : PatFrag<(ops node:$p), (kind node:$p)> {
        let MemoryVT = type;
      }
}

let IsStore = true in {
  def store : PatFrag<(ops node:$v, node:$p), (st node:$v, node:$p)> { let IsTruncStore = false; }
  def truncstore : PatFrag<(ops node:$v, node:$p), (st node:$v, node:$p)> {
    let IsTruncStore = true;
  }

  foreach type = [i1, i8, i16, i32] in
    def "truncstore"#type : PatFrag<(ops node:$v, node:$p), (truncstore node:$v, node:$p)> {
      let MemoryVT = type;
    }
}

//--- Atomics, by the type in memory: atomic_load_32, atomic_store_8, atomic_load_add_i64.

let IsAtomic = true in {
  foreach type = [i8, i16, i32, i64] in
    let MemoryVT = type in {
      def "atomic_load_"#type.Size : PatFrag<(ops node:$p), (atomic_load node:$p)>;
      def "atomic_store_"#type.Size
          : PatFrag<(ops node:$v, node:$p), (atomic_store node:$v, node:$p)>;
    }

  foreach type = [i32, i64] in
    let MemoryVT = type in {
      def "atomic_cmp_swap_"#type : PatFrag<(ops node:$p, node:$expected, node:$v),
                                            (atomic_cmp_swap node:$p, node:$expected, node:$v)>;
      foreach update = [atomic_swap, atomic_load_add, atomic_load_sub, atomic_load_and,
                        atomic_load_or, atomic_load_xor, atomic_load_min, atomic_load_max,
                        atomic_load_umin, atomic_load_umax] in
        def !cast<string>(update)#"_"#type
            : PatFrag<(ops node:$p, node:$v), (update node:$p, node:$v)>;
    }
}
