// The NVPTX back end. PTX is the assembly of a virtual machine: it has as many registers as a
// function wants, and NVIDIA's ptxas turns it into the code of a real chip. So nearly all that
// LLVM decides for NVPTX, it decides here, in instruction selection.

include "nvptx/subtarget.td"
include "nvptx/registers.td"
include "nvptx/formats.td"
include "nvptx/nodes.td"

include "nvptx/moves.td"
include "nvptx/integer.td"
include "nvptx/bits.td"
include "nvptx/compare.td"
include "nvptx/float.td"
include "nvptx/convert.td"
include "nvptx/half.td"
include "nvptx/packed.td"
include "nvptx/packed-half.td"
include "nvptx/addresses.td"
include "nvptx/memory.td"
include "nvptx/atomics.td"
include "nvptx/control.td"

include "nvptx/intrinsics/builtin.td"
include "nvptx/intrinsics/special-registers.td"
include "nvptx/intrinsics/barriers.td"
include "nvptx/intrinsics/warp.td"
include "nvptx/intrinsics/math.td"
include "nvptx/intrinsics/conversions.td"
include "nvptx/intrinsics/memory.td"
include "nvptx/intrinsics/async-copy.td"
include "nvptx/intrinsics/matrix.td"
include "nvptx/intrinsics/tensor-memory.td"
include "nvptx/intrinsics/images.td"
