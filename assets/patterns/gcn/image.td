// Images. Eight SGPRs describe one, and four more say how to sample it. An instruction takes its
// coordinates and options in one tuple of VGPRs, whose length follows from its name and modifiers.
//
// LLVM has an intrinsic for each operation and dimension, and a record for each length. Here an IR
// pass packs any of those calls into one of the three below, and finds the record by its
// ImageOperation. Its vector operands are then only as long as the values in them.

class PackedImageIntrinsic<list<LLVMType> results, list<IntrinsicProperty> effects>
    : Intrinsic<results,
                // The record, data, address and its length, image, sampler, dmask, dimension, flags, policy.
                [I32, llvm_any_ty, llvm_any_ty, I32, LLVMType<v8i32>, V4I32, I32, I32, I32, I32],
                effects#!foreach(index, [0, 3, 6, 7, 8, 9], ImmArg<ArgIndex<index>>)>;
def int_amdgcn_packed_image_read : PackedImageIntrinsic<[llvm_any_ty], [IntrReadMem]>;
def int_amdgcn_packed_image_write : PackedImageIntrinsic<[], [IntrWriteMem]>;
def int_amdgcn_packed_image_update : PackedImageIntrinsic<[llvm_any_ty], []>;
def : SourceOfDivergence<int_amdgcn_packed_image_read>;
def : SourceOfDivergence<int_amdgcn_packed_image_update>;

def HasImageInsts : Predicate<"Subtarget->hasImageInsts()">;
def HasExtendedImageInsts : Predicate<"Subtarget->hasExtendedImageInsts()">;

def ImageDimension : Operand<i32> { let PrintMethod = "printDim"; }

class ImageInst<string operation, string mnemonic, dag outputs, dag data, string dataText, bit samples>
    : GCNInst<"MIMG", outputs,
              !con(data, (ins VReg_1024:$vaddr, SReg_256:$srsrc),
                   !if(samples, (ins SReg_128:$ssamp), (ins)),
                   (ins NamedInt:$dmask, ImageDimension:$dim, NamedBit:$unorm, CPolGiven:$cpol, NamedBit:$a16,
                        NamedBit:$tfe, NamedBit:$lwe, NamedBit:$da, NamedBit:$d16)),
              "image_"#!subst(".", "_", mnemonic),
              dataText#", $vaddr, $srsrc"#!if(samples, ", $ssamp", "")#
              "$dmask$dim$unorm$cpol$a16$tfe$lwe$da$d16"> {
  // The intrinsic's name between `image.` and the dimension, with `.g16` if its gradients are
  // halves and `.nortn` if it has no result.
  string ImageOperation = operation;
}

class ImageRead<string operation, bit samples = false, string mnemonic = operation>
    : ImageInst<operation, mnemonic, (outs unknown:$vdst), (ins), "$vdst", samples> {
  let mayLoad = true;
}

class ImageRecordName<string operation> {
  string ret = !toupper("image_"#!subst(".", "_", operation));
}

//--- Without a sampler

let Predicates = [HasImageInsts] in {
  foreach level = ["", ".mip"] in {
    def ImageRecordName<"load"#level>.ret : ImageRead<"load"#level>;
    let mayStore = true in
    def ImageRecordName<"store"#level>.ret
        : ImageInst<"store"#level, "store"#level, (outs), (ins VReg_1024:$vdata), "$vdata", false>;
  }
  def IMAGE_GET_RESINFO : ImageRead<"getresinfo", false, "get_resinfo">;
}
def IMAGE_MSAA_LOAD_X : ImageRead<"msaa.load.x", false, "msaa_load">,
                        Requires<[HasGFX10_3Insts, isBeforeGFX11]>;
def IMAGE_MSAA_LOAD : ImageRead<"msaa.load">, Requires<[HasImageInsts, isGFX11Plus]>;

multiclass ImageUpdate<string name, string gfx12, list<Predicate> predicates = []> {
  defvar operation = "atomic."#name;
  let Predicates = [HasImageInsts]#predicates, Constraints = "$vdst = $vdata", mayLoad = true,
      mayStore = true in
  def NAME#ImageRecordName<operation>.ret
      : ImageInst<operation, operation, (outs unknown:$vdst), (ins VReg_1024:$vdata), "$vdata", false>,
        GFX12Name<"image_atomic_"#gfx12>;
}
foreach name = ["swap", "cmpswap", "and", "or", "xor"] in
  defm "" : ImageUpdate<name, name>;
foreach name = ["add", "sub", "inc", "dec"] in
  defm "" : ImageUpdate<name, name#"_uint">;
foreach bound = ["min", "max"] in {
  defm "" : ImageUpdate<"s"#bound, bound#"_int">;
  defm "" : ImageUpdate<"u"#bound, bound#"_uint">;
  defm "" : ImageUpdate<"f"#bound, "", [isGFX10Plus, isBeforeGFX11]>;
}
foreach name = ["add.flt", "min.flt", "max.flt", "pk.add.f16", "pk.add.bf16"] in
  defm "" : ImageUpdate<name, !subst(".", "_", name), [isGFX12Plus]>;

//--- With a sampler. The letters say what the address holds: c a depth to compare with, b a bias, l
// a level, d or cd gradients, cl a clamp, and o offsets. lz means level 0. Without a level or
// gradients, the hardware takes the gradients from the four pixels of a quad.

multiclass Sample<string operation, bit needsQuads, list<Predicate> predicates> {
  let SpecialKind = !if(needsQuads, "NeedsQuads", "") in {
    let Predicates = predicates in
    def NAME#ImageRecordName<operation>.ret : ImageRead<operation, true>;
    // It only brings the texels into the cache.
    let Predicates = predicates#[isGFX10Plus], mayLoad = true, hasSideEffects = true in
    def NAME#ImageRecordName<operation#".nortn">.ret
        : ImageInst<operation#".nortn", operation, (outs), (ins), "off", true>;
  }
}

foreach compare = ["", ".c"] in
  foreach offset = ["", ".o"] in {
    foreach level = ["", ".cl", ".b", ".b.cl", ".l", ".lz"] in {
      defvar letters = compare#level#offset;
      defvar needsQuads = !and(!ne(level, ".l"), !ne(level, ".lz"));
      defm "" : Sample<"sample"#letters, needsQuads,
                       [!if(!empty(letters), HasImageInsts, HasExtendedImageInsts)]>;
      let Predicates = [HasExtendedImageInsts], SpecialKind = !if(needsQuads, "NeedsQuads", "") in
      def ImageRecordName<"gather4"#letters>.ret : ImageRead<"gather4"#letters, true>;
    }
    foreach gradients = [".d", ".cd"] in
      foreach clamp = ["", ".cl"] in {
        defvar operation = "sample"#compare#gradients#clamp#offset;
        defvar predicates = [HasExtendedImageInsts]#!listsplat(isBeforeGFX11, !eq(gradients, ".cd"));
        defm "" : Sample<operation, false, predicates>;
        defm "" : Sample<operation#".g16", false, predicates#[isGFX10Plus]>;
      }
  }

def IMAGE_GET_LOD : ImageRead<"getlod", true, "get_lod">, Special<"NeedsQuads">,
                    Requires<[HasExtendedImageInsts]>;
