// The vocabulary that every bundled pattern set starts from. The names and their meaning are
// LLVM's, so that what you learn here holds in llvm/lib/Target. Three fields are ours alone:
//
//   Summary     one sentence that the window shows
//   Roles       the names by which Rust rules find an instruction
//   LintWaiver  why `lint` should accept a pattern
//
// Include this file first.

include "common/types.td"
include "common/machine.td"
include "common/intrinsics.td"
include "common/nodes.td"
include "common/patterns.td"
include "common/fragments.td"
