//! A pixel shader's first sixteen vector arguments are values that the hardware can provide, such as
//! barycentric coordinates. Only those that the shader asks for get registers.

use super::{Runtime, numbers};
use crate::codegen::Environment;
use crate::ir::{self, Uses};

const PROVIDED_INPUTS: u32 = 16;
const PERSPECTIVE_MODES: u32 = 0xf;
const INTERPOLATION_MODES: u32 = 0x7f;
const POSITION_W: u32 = 1 << 11;

/// Each mask has a bit for each of those inputs.
#[derive(Clone, Copy, Debug)]
pub struct PixelInputs {
    /// Those that have registers: `SPI_PS_INPUT_ADDR`.
    pub placed: u32,
    /// Those whose registers are filled: `SPI_PS_INPUT_ENA`.
    pub enabled: u32,
    /// Whether the first input is there only for the hardware's sake, in v0 and v1.
    pub has_filler: bool,
}

impl PixelInputs {
    pub fn new(env: &Environment, function: &ir::Function) -> Self {
        let uses = Uses::new(function);
        let is_used_by_leaf = function.params.iter().enumerate().flat_map(|(index, parameter)| {
            let leaves = env.module.layout.leaves(&parameter.ty).len();
            let count = if parameter.attributes.has("inreg") { 0 } else { leaves };
            std::iter::repeat_n(!uses.of(&ir::Value::Param(index)).is_empty(), count)
        });
        let bits = (0..PROVIDED_INPUTS).zip(is_used_by_leaf);
        let mut enabled = bits.map(|(bit, is_used)| u32::from(is_used) << bit).sum();
        let by_driver = numbers(&function.attributes, "InitialPSInputAddr");
        let mut placed = by_driver.first().map_or(enabled, |by_driver| by_driver | enabled);

        let has_filler = would_hang(placed);
        if has_filler {
            placed |= 1;
            enabled |= 1;
        }
        // Other drivers enable more inputs when they draw, but PAL takes the mask as it is.
        if Runtime::of(env) == Runtime::Pal && would_hang(enabled) {
            enabled |= 1 << placed.trailing_zeros();
        }
        Self { placed, enabled, has_filler }
    }

    /// Whether the vector argument at this position gets no register.
    pub fn skips(self, position: u32) -> bool {
        position < PROVIDED_INPUTS
            && (self.placed >> position & 1 == 0 || (position == 0 && self.has_filler))
    }
}

/// The hardware needs one way to interpolate, and for the position's w one with perspective.
fn would_hang(inputs: u32) -> bool {
    inputs & INTERPOLATION_MODES == 0
        || (inputs & POSITION_W != 0 && inputs & PERSPECTIVE_MODES == 0)
}
