// v_bitop3 computes any logic function of three inputs. Its immediate is the truth table: bit
// 4a + 2b + c is the result for the input bits a, b and c.

// Takes in as much of a tree of and, or and xor as has three leaves, and works out the table.
def BitOp3 : ComplexPattern<untyped, 4, "SelectBITOP3", [and, or, xor], [], 40>;

let Predicates = [HasBitOp3Insts] in
  foreach vt = [i16, i32] in {
    defvar source = VSrcFor<vt>.ret;
    defvar name = "V_BITOP3_B"#vt.Size;
    def !cast<string>(name) : GCNInst<"VOP3", (outs VGPR_32:$vdst),
        (ins source:$src0, source:$src1, source:$src2, NamedInt:$bitop3), !tolower(name),
        "$vdst, $src0, $src1, $src2$bitop3">;

    defvar inst = !cast<Instruction>(name);
    def : Pat<(vt (BitOp3 vt:$a, vt:$b, vt:$c, i32:$table)), (inst $a, $b, $c, $table)>;
    def : Pat<(vt (int_amdgcn_bitop3 vt:$a, vt:$b, vt:$c, timm:$table)), (inst $a, $b, $c, $table)>;
  }
