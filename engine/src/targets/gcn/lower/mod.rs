//! What becomes of the operations that `legality.ron` calls `Custom`, and of intrinsics that no
//! pattern takes as they are.

mod addresses;
mod apertures;
mod buffers;
mod convert;
mod division;
mod float;
mod float_division;
mod integer;
mod intrinsics;
mod memory;
mod transcendental;
mod vector;

pub use addresses::load_constant;
pub use integer::{fits_24_bits, multiply_add};
pub use memory::{allows_misaligned, require_uniform_load};

use crate::codegen::RuleGroups;

pub const RULES: RuleGroups = &[
    addresses::RULES,
    apertures::RULES,
    memory::RULES,
    buffers::RULES,
    vector::RULES,
    integer::RULES,
    division::RULES,
    convert::RULES,
    float::RULES,
    float_division::RULES,
    transcendental::RULES,
    intrinsics::RULES,
];
