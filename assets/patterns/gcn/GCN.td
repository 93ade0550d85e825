// The GCN pattern set. Where two patterns tie, the one that is included first wins.

include "common/common.td"

// The vocabulary.
include "gcn/predicates.td"
include "gcn/registers.td"
include "gcn/operands.td"
include "gcn/formats.td"
include "gcn/nodes.td"
include "gcn/intrinsics.td"
include "gcn/fragments.td"

// Integers and conditions.
include "gcn/salu.td"
include "gcn/valu.td"
include "gcn/compare.td"

// Memory.
include "gcn/memory.td"
include "gcn/smem.td"
include "gcn/lds.td"

// Waves and control.
include "gcn/wave.td"
include "gcn/calls.td"
include "gcn/control-flow.td"
