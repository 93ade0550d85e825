//! Which register, or which place on the stack, each word of the arguments gets.

use std::ops::Range;

use super::Runtime;
use crate::codegen::Environment;
use crate::dag::{Register, ValueType};
use crate::ir::{Attributes, CallingConv};
use crate::patterns::contract::gcn::Query;
use crate::targets::gcn::inputs::{Inputs, sgprs, vgpr};

/// s30 and s31 hold the return address.
const ARGUMENT_SGPRS: u16 = 30;
const SHADER_SGPRS: u16 = 44;
pub const SHADER_VGPRS: u16 = 136;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Convention {
    Kernel,
    /// An entry point of the graphics pipeline.
    Shader,
    /// That of device functions, which get the inputs of their kernel besides their arguments.
    C,
    /// `amdgpu_gfx`, for functions that shaders call.
    Graphics,
}

impl Convention {
    /// `None` for one that is not supported.
    pub fn of(convention: CallingConv) -> Option<Self> {
        use CallingConv::{AmdgpuGfx, C, Cold, Fast, PtxDevice, SpirFunc};
        match convention {
            _ if convention.is_kernel() => Some(Self::Kernel),
            _ if convention.is_shader() => Some(Self::Shader),
            C | Fast | Cold | PtxDevice | SpirFunc => Some(Self::C),
            AmdgpuGfx => Some(Self::Graphics),
            _ => None,
        }
    }

    pub fn is_callable(self) -> bool {
        matches!(self, Self::C | Self::Graphics)
    }

    /// Whether a function of this kind leaves the register as it found it.
    pub fn preserves(self, env: &Environment, file: char, number: u16) -> bool {
        match (self, file) {
            (Self::Kernel | Self::Shader, _) => false,
            (Self::C, 's') => matches!(number, 30..40 | 48..56 | 64..72 | 80..88 | 96..106),
            (Self::Graphics, 's') => matches!(number, 4..34 | 64..106),
            // From v40 on, every other run of eight.
            (_, 'v') => number >= 40 && number / 8 % 2 == 1,
            _ => number >= 32 && env.has(Query::hasGFX90AInsts),
        }
    }
}

#[derive(Clone, Copy)]
pub enum Place {
    Register(Register),
    /// So many bytes into the stack's argument area.
    Stack(u32),
}

/// Hands out the places, one word at a time.
pub struct Places {
    /// The last is given out first.
    free_sgprs: Vec<u16>,
    free_vgprs: Range<u16>,
    /// Whether a VGPR will do for an `inreg` word when the SGPRs have run out.
    mixes_files: bool,
    /// Whether an `i1` goes on the stack, however many registers are free.
    stacks_flags: bool,
    stack_size: u32,
    /// All that have been given out.
    pub given: Vec<Place>,
    /// One past the last SGPR and VGPR that have been given out.
    pub ends: (u16, u16),
}

impl Places {
    /// For the arguments of a function with these attributes.
    pub fn new(env: &Environment, convention: Convention, attributes: &Attributes) -> Self {
        match convention {
            Convention::C => {
                // s0 to s3 describe the stack's buffer, where there is one.
                let first = if env.has(Query::enableFlatScratch) { 0 } else { 4 };
                let taken = Inputs::sgprs_of_callable(attributes);
                let free = (first..ARGUMENT_SGPRS).filter(|number| !taken.contains(number));
                // v31 holds the work-item ids.
                Self { mixes_files: true, ..Self::among(free, 0..31) }
            }
            Convention::Graphics => {
                Self { stacks_flags: true, ..Self::among(4..ARGUMENT_SGPRS, 0..32) }
            }
            // Mesa passes a pointer to its own buffers first.
            _ if Runtime::of(env) == Runtime::Mesa => {
                Self { ends: (2, 0), ..Self::among(2..SHADER_SGPRS, 0..SHADER_VGPRS) }
            }
            _ => Self::of_shader(),
        }
    }

    pub fn of_shader() -> Self {
        Self::among(0..SHADER_SGPRS, 0..SHADER_VGPRS)
    }

    fn among(free_sgprs: impl DoubleEndedIterator<Item = u16>, free_vgprs: Range<u16>) -> Self {
        let free_sgprs = free_sgprs.rev().collect();
        Self {
            free_sgprs,
            free_vgprs,
            mixes_files: false,
            stacks_flags: false,
            stack_size: 0,
            given: Vec::new(),
            ends: (0, 0),
        }
    }

    /// For the next word of an argument of type `whole`.
    pub fn next_part(&mut self, whole: ValueType, attributes: &Attributes) -> Place {
        if self.stacks_flags && whole == ValueType::I1 {
            return Place::Stack(self.on_stack(4, 4));
        }
        self.next(attributes.has("inreg"))
    }

    pub fn next(&mut self, is_scalar: bool) -> Place {
        if is_scalar && let Some(number) = self.free_sgprs.pop() {
            self.ends.0 = number + 1;
            return *self.given.push_mut(Place::Register(sgprs(number, 1)));
        }
        if (!is_scalar || self.mixes_files)
            && let Some(number) = self.free_vgprs.next()
        {
            self.ends.1 = number + 1;
            return *self.given.push_mut(Place::Register(vgpr(number)));
        }
        Place::Stack(self.on_stack(4, 4))
    }

    pub fn on_stack(&mut self, size: u32, align: u32) -> u32 {
        let offset = self.stack_size.next_multiple_of(align.max(4));
        self.stack_size = offset.saturating_add(size);
        self.given.push(Place::Stack(offset));
        offset
    }
}
