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
include "gcn/integer16.td"
include "gcn/extend.td"
include "gcn/bfi.td"
include "gcn/bit-fields.td"
include "gcn/fusions.td"
include "gcn/bitop3.td"

// Floats.
include "gcn/float.td"
include "gcn/float-scalar.td"
include "gcn/float-sign.td"
include "gcn/convert.td"
include "gcn/float8.td"
include "gcn/min-max.td"

// Vectors and matrices.
include "gcn/pack.td"
include "gcn/true16.td"
include "gcn/packed.td"
include "gcn/mixed-precision.td"
include "gcn/vop3p-modifiers.td"
include "gcn/dot.td"
include "gcn/wmma.td"
include "gcn/mfma.td"

// Memory.
include "gcn/memory.td"
include "gcn/smem.td"
include "gcn/lds.td"
include "gcn/half-loads.td"
include "gcn/atomics.td"
include "gcn/buffer.td"
include "gcn/buffer-format.td"
include "gcn/image.td"

// Waves and control.
include "gcn/wave.td"
include "gcn/indexing.td"
include "gcn/lanes.td"
include "gcn/calls.td"
include "gcn/control-flow.td"
include "gcn/system.td"

// Special units.
include "gcn/transfers.td"
include "gcn/graphics.td"
include "gcn/scaled.td"
include "gcn/mfma-compact.td"

// What Rust knows them by.
include "gcn/roles.td"
