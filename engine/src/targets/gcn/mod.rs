//! AMD GCN, CDNA and RDNA, from gfx8 to gfx1250.
//!
//! # What selection leaves behind
//!
//! - **Operands** are found by name in the instruction's record: `src0`, `src0_modifiers`, `clamp`,
//!   `offset`, `cpol`. The operand's record says what it takes: a bare class only a register,
//!   `SSrc_*` an SGPR or a constant, `VSrc_*` either of those or a VGPR. Every instruction has its
//!   own name as a role.
//! - **Banks are not final.** Uniform nodes became scalar instructions, but some of their inputs
//!   (floats, vector loads) exist only in VGPRs. The class of a copy, phi or `REG_SEQUENCE` is a
//!   guess from divergence, and no copy stands between a value and a user that wants another bank.
//! - **Constants** are `S_MOV_B32`, `S_MOV_B64` (of any 64 bits) or `V_MOV_B32` of an integer, a
//!   float or a stack object; a few patterns put an inline constant straight into a source.
//! - **An `i1`** is a lane mask (`SReg_1`), in which the bits of idle lanes mean nothing, or the
//!   `SCC_CLASS` result of a scalar comparison or carry. Either may feed a user of the other. SCC is
//!   still in SSA form: instructions with `Defs = [SCC]` may stand between a definition and its use.
//! - **16-bit values** take a whole register, whose high half is undefined.
//! - **Branches** are selected by `control-flow.td` from `brcond` and `br`.
//! - **Calls and returns** are copies to and from numbered registers around `SI_CALL`, `SI_RETURN`
//!   or `SI_RETURN_TO_EPILOG`, which list the registers that they read. The return address, the
//!   stack pointer and the stack's buffer are left to the frame pass.
//! - **The stack.** The `vaddr` of a `MUBUF` access or the `saddr` of a `SCRATCH` one may be a stack
//!   object. `srsrc` is then `PRIVATE_RSRC_REG`, and `soffset` is 0.
//! - **Memory** instructions carry their access, with its ordering; `cpol` is 0, or 1 on an atomic
//!   that returns. Nothing sets `m0` for the LDS.
//! - **`SI_PC_ADD_REL_OFFSET`** has a symbol whose relocation is `rel32` or `gotpcrel32`.

mod inputs;
mod state;

/// The numbers in `addrspace(N)`.
mod space {
    pub const FLAT: u32 = 0;
    pub const GLOBAL: u32 = 1;
    pub const LOCAL: u32 = 3;
    pub const CONSTANT: u32 = 4;
    pub const PRIVATE: u32 = 5;
    /// Constant memory through a 32-bit pointer.
    pub const CONSTANT_32BIT: u32 = 6;
}
