// Textures are read through a filter; surfaces are read and written as they are. Both are named by
// a 64-bit handle.

def int_nvvm_texsurf_handle_internal : Intrinsic<[llvm_i64_ty], [llvm_anyptr_ty], Pure>;
let hasSideEffects = false, Summary = "The handle of a texture or surface that the module declares." in
def TEXSURF_HANDLE : BasicNVPTXInst<(outs B64:$dst), (ins unknown:$image), "mov.u64">;
def : Pat<(int_nvvm_texsurf_handle_internal (iPTR Symbol:$image)), (TEXSURF_HANDLE $image)>;

let Summary = "The name of a texture or surface, if it has one; else its handle in a register." in
def NameOrHandle : ComplexPattern<i64, 1, "SelectImage">;
def Image : Slot<llvm_i64_ty, RI64, (i64 NameOrHandle:$x)>;

// An array's coordinates start with the layer. PTX wants three coordinates padded to four.
class Geometry<string name, string ptxName, int dimensions, bit isArray = false> {
  string Name = name;
  string PtxName = ptxName;
  int Dimensions = dimensions;
  list<Slot> Layer = !if(isArray, [R32], []<Slot>);
  int Count = !add(dimensions, isArray);
}

class Coordinates<Geometry g, int first> {
  string Text = "{{" # Numbered<"a", g.Count, first>.List # !if(!eq(g.Count, 3), ", $a" # !add(first, 2), "") # "}}";
}

defvar Geometries = [Geometry<"1d", "1d", 1>, Geometry<"2d", "2d", 2>, Geometry<"3d", "3d", 3>,
                     Geometry<"1d_array", "a1d", 1, true>, Geometry<"2d_array", "a2d", 2, true>];
defvar Cubes = [Geometry<"cube", "cube", 3>, Geometry<"cube_array", "acube", 3, true>];

// CUDA's `unified` textures carry their sampler; OpenCL passes a second handle. `.level` adds the
// level of detail, and `.grad` two gradients from which the hardware works it out.
multiclass Texture<string op, int handles, Geometry g, string texel, string coordinate, string detail = ""> {
  defvar after = !add(handles, g.Count);
  defvar gradient = Geometry<"", "", g.Dimensions>;
  defvar extras = !cond(!empty(detail): 0, !eq(detail, ".level"): 1, true: !mul(g.Dimensions, 2));
  defvar text = !cond(!eq(extras, 0): "", !eq(extras, 1): ", $a" # after,
                      true: ", " # Coordinates<gradient, after>.Text
                            # ", " # Coordinates<gradient, !add(after, g.Dimensions)>.Text);
  defm NAME # _ # g.Name # Id<detail>.Text # _v4 # texel # _ # coordinate : Builtin<
    op # detail # "." # g.PtxName # ".v4." # texel # "." # coordinate # " \t{{$d0, $d1, $d2, $d3}}, ["
      # Numbered<"a", handles>.List # ", " # Coordinates<g, handles>.Text # "]" # text # ";",
    !listsplat(!if(!eq(texel, "f32"), RF32, R32), 4),
    !listsplat(Image, handles) # g.Layer # !listsplat(!if(!eq(coordinate, "f32"), RF32, R32), g.Dimensions)
      # !listsplat(RF32, extras),
    [IntrReadMem]>;
}

// With a separate sampler, ptxas takes neither cubes nor gradients in an array.
multiclass Textures<int handles, string texel> {
  defvar isUnified = !eq(handles, 1);
  foreach g = Geometries in
    defm NAME : Texture<"tex", handles, g, texel, "s32">;
  foreach g = !if(isUnified, Geometries # Cubes, Geometries) in
    foreach detail = !if(!or(isUnified, !empty(g.Layer)), ["", ".level", ".grad"], ["", ".level"]) in
      defm NAME : Texture<"tex", handles, g, texel, "f32", detail>;
}

foreach texel = ["f32", "s32", "u32"] in {
  defm tex : Textures<2, texel>;
  defm tex_unified : Textures<1, texel>;

  // One channel of the four texels that a filter would blend.
  foreach channel = ["r", "g", "b", "a"] in {
    defm tld4_#channel : Texture<"tld4." # channel, 2, Geometries[1], texel, "f32">;
    defm tld4_unified_#channel : Texture<"tld4." # channel, 1, Geometries[1], texel, "f32">;
  }
}

// `mode` says what a coordinate outside the surface does.
multiclass Surface<Geometry g, int lanes, int width, string mode> {
  defvar vector = !if(!eq(lanes, 1), "", "v" # lanes);
  defvar name = g.Name # "_" # vector # "i" # width # "_" # mode;
  defvar form = "." # g.PtxName # !if(!empty(vector), "", "." # vector) # ".b" # width # "." # mode # " \t";
  defvar data = !listsplat(!cond(!le(width, 16): R16, !eq(width, 32): R32, true: R64), lanes);
  defvar place = [Image] # !listsplat(R32, g.Count);
  defvar address = "[$a0, " # Coordinates<g, 1>.Text # "]";
  defm NAME # ld_ # name : Builtin<"suld.b" # form # Numbered<"d", lanes>.Braced # ", " # address # ";",
                                   data, place, [IntrReadMem]>;
  defvar stored = form # address # ", " # Numbered<"a", lanes, !size(place)>.Braced # ";";
  defm NAME # st_b_ # name : Builtin<"sust.b" # stored, [], place # data, Effects>;
  // A formatted store converts each 32-bit lane to the surface's format.
  if !and(!eq(mode, "trap"), !eq(width, 32)) then
    defm NAME # st_p_ # name : Builtin<"sust.p" # stored, [], place # data, Effects>;
}

foreach g = Geometries in
  foreach mode = ["trap", "clamp", "zero"] in
    foreach width = [8, 16, 32, 64] in
      foreach lanes = !if(!eq(width, 64), [1, 2], [1, 2, 4]) in
        defm su : Surface<g, lanes, width, mode>;

foreach property = ["width", "height", "depth", "array_size", "channel_order", "channel_data_type"] in
  foreach query = ["txq", "suq"] in
    defm query#_#property : Builtin<query # "." # property # ".b32 \t$d0, [$a0];", [R32], [Image]>;
foreach property = ["num_samples", "num_mipmap_levels"] in
  defm txq_#property : Builtin<"txq." # property # ".b32 \t$d0, [$a0];", [R32], [Image]>;
foreach kind = [["texture", "tex"], ["surface", "surf"], ["sampler", "sampler"]] in
  defm "istypep_" # kind[0] : Builtin<"istypep." # kind[1] # "ref", [Pred], [R64]>;
