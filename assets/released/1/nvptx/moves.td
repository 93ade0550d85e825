// Moves, constants and bitcasts.

// Selection makes no copies, but a phi that cannot share one register with its values needs them.
let isMoveReg = true, hasSideEffects = false, Summary = "Copies a register." in
foreach rc = [B1, B16, B32, B64, B128] in
  def MOV_#rc#_r : BasicNVPTXInst<(outs rc:$dst), (ins rc:$src), "mov" # rc.PtxType> {
    let Roles = ["copy" # rc.PtxType];
  }

// A constant is selected on its own only if its user had no immediate form.
let isMoveImm = true, isAsCheapAsAMove = true, Summary = "Puts a constant in a register." in {
  def MOV_i1_i : BasicNVPTXInst<(outs B1:$dst), (ins i1imm:$src), "mov.pred",
                                [(set i1:$dst, imm:$src)]>;
  foreach t = [I16RT, I32RT, I64RT, F16RT, BF16RT, F32RT, F64RT] in
    def MOV_#t.Ty#_i : BasicNVPTXInst<(outs t.RC:$dst), (ins t.Imm:$src), "mov.b" # t.Size,
                                      [(set t.Ty:$dst, t.ImmNode:$src)]>;
}

// Registers have no types, so a bitcast is the same register under another name.
foreach rc = [B16, B32, B64] in
  foreach to = rc.RegTypes in
    foreach from = rc.RegTypes in
      if !ne(to, from) then
        def : Pat<(to (bitconvert from:$a)), (to (COPY_TO_REGCLASS $a, rc))>;

//--- Halves of a register. In braces, `mov` joins and splits.

multiclass Halves<NVPTXRegClass whole, NVPTXRegClass half> {
  defvar mov = "mov" # whole.PtxType # " \t";
  defvar scratch = "{{ .reg " # half.PtxType # " tmp; ";

  let hasSideEffects = false in {
    let Summary = "Joins two registers into one, the low half first.", Roles = ["join" # whole.PtxType] in
    def _JOIN : NVPTXInst<(outs whole:$dst), (ins half:$lo, half:$hi), mov # "$dst, {{$lo, $hi}};">;

    let Summary = "Splits a register into its halves.", Roles = ["split" # whole.PtxType] in
    def _SPLIT : NVPTXInst<(outs half:$lo, half:$hi), (ins whole:$src), mov # "{{$lo, $hi}}, $src;">;

    // PTX 7.1 brought `_` for a result that nobody wants. Before it, that takes a scratch register.
    let Summary = "Takes one half of a register." in {
      def _LO : NVPTXInst<(outs half:$lo), (ins whole:$src), mov # "{{$lo, _}}, $src;">;
      def _HI : NVPTXInst<(outs half:$hi), (ins whole:$src), mov # "{{_, $hi}}, $src;">;
      def _LO_tmp : NVPTXInst<(outs half:$lo), (ins whole:$src), scratch # mov # "{$lo, tmp}, $src; }}">;
      def _HI_tmp : NVPTXInst<(outs half:$hi), (ins whole:$src), scratch # mov # "{tmp, $hi}, $src; }}">;
    }
  }
}

defm B32 : Halves<B32, B16>;
defm B64 : Halves<B64, B32>;
let Predicates = [hasSM<70>, hasPTX<83>] in
defm B128 : Halves<B128, B64>;

multiclass TakeHalf<dag source, string instruction> {
  def : Pat<source, (!cast<Instruction>(instruction) $a)>, Requires<[hasPTX<71>]>;
  def : Pat<source, (!cast<Instruction>(instruction # "_tmp") $a)>, Requires<[beforePTX<71>]>;
}

// Shifting the high half down and dropping the rest needs no shift.
foreach shift = [srl, sra] in {
  defm : TakeHalf<(i16 (trunc (shift i32:$a, (i32 16)))), "B32_HI">;
  defm : TakeHalf<(i32 (trunc (shift i64:$a, (i32 32)))), "B64_HI">;
}

// Rules use these to work on the two words of a 64-bit value.
def : Pat<(i64 (build_pair i32:$lo, i32:$hi)), (B64_JOIN $lo, $hi)>;
def : Pat<(unpack i64:$a), (B64_SPLIT $a)>;

//--- Vectors of two lanes

let Summary = "The bits of a vector whose lanes are all constants, as one number." in
def PackedImm : ComplexPattern<untyped, 1, "SelectPackedImm", [build_vector], [], 6>;

multiclass TwoLanes<ValueType vector> {
  defvar lane = vector.ElementType;
  defvar whole = "B" # vector.Size;
  def : Pat<(vector (build_vector lane:$lo, lane:$hi)), (!cast<Instruction>(whole # "_JOIN") $lo, $hi)>;
  defm : TakeHalf<(lane (extractelt vector:$a, (i32 0))), whole # "_LO">;
  defm : TakeHalf<(lane (extractelt vector:$a, (i32 1))), whole # "_HI">;
}

let isMoveImm = true, isAsCheapAsAMove = true, hasSideEffects = false,
    Summary = "Puts a constant vector in a register." in {
  def MOV_packed32_i : BasicNVPTXInst<(outs B32:$dst), (ins unknown:$src), "mov.b32">;
  def MOV_packed64_i : BasicNVPTXInst<(outs B64:$dst), (ins unknown:$src), "mov.b64">;
}

class PackedConstant<ValueType vector>
    : Pat<(vector PackedImm:$value), (!cast<Instruction>("MOV_packed" # vector.Size # "_i") $value)>;
