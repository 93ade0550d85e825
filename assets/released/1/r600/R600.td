// The R600 family, as of Evergreen and Cayman.
//
// A program is a short list of control-flow instructions. Some of them run a *clause*: a run of ALU
// instructions, or of fetches from memory. An ALU clause is made of *groups*, whose instructions
// execute together, one for each of the channels X, Y, Z and W and, before Cayman, one more in the
// transcendental slot. Patterns choose single instructions; later passes form groups and clauses.

def IsCayman : Predicate<"Subtarget->hasCaymanISA()">;
def IsEvergreen : Predicate<"!Subtarget->hasCaymanISA()">;
def HasFMA : Predicate<"Subtarget->hasFMA()">;

include "r600/registers.td"
include "r600/nodes.td"
include "r600/formats.td"
include "r600/moves.td"
include "r600/integer.td"
include "r600/bit-fields.td"
include "r600/bfi.td"
include "r600/float.td"
include "r600/compare.td"
include "r600/memory.td"
include "r600/lds.td"
include "r600/control-flow.td"
include "r600/intrinsics.td"
