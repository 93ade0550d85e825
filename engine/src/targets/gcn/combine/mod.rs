//! Combines that pay off on this target, and the target-independent ones that do not.

mod bytes;
mod carries;
mod choices;
mod clamp;
mod conditions;
mod counts;
mod dot;
mod float;
mod half_loads;
mod indexing;
mod integer;
mod lanes;
mod memory;
mod multiply;
mod permute;
mod products;
mod uniform;
mod wide;

pub use float::{fused_multiply_add, is_canonical, sign_of_lane};

use crate::codegen::RuleGroups;
use crate::codegen::combine::Veto;

pub const RULES: RuleGroups = &[
    memory::RULES,
    half_loads::RULES,
    indexing::RULES,
    dot::RULES,
    multiply::RULES,
    products::RULES,
    wide::RULES,
    uniform::RULES,
    integer::RULES,
    carries::RULES,
    counts::RULES,
    bytes::RULES,
    permute::RULES,
    clamp::RULES,
    float::RULES,
    conditions::RULES,
    choices::RULES,
    lanes::RULES,
];

const LOADS_WORDS: &str = "the load would no longer read a whole word";
const HAS_NO_NARROW_FORM: &str = "the scalar unit has no narrow form of the operation";

pub const VETOES: &[Veto] = &[
    Veto::new("narrow-load", LOADS_WORDS, memory::would_load_less_than_a_word),
    Veto::new("load-one-lane", LOADS_WORDS, memory::would_load_less_than_a_word),
    Veto::new(
        "load-one-lane",
        "floats are loaded as integers, and llc keeps such a load whole",
        |_, node| node.ty().is_float(),
    ),
    Veto::new("narrow-operation", HAS_NO_NARROW_FORM, uniform::would_narrow),
    Veto::new("logic-first", HAS_NO_NARROW_FORM, uniform::would_narrow),
    Veto::new("compare-strictly", "a ballot names this very comparison", uniform::is_balloted),
    Veto::new("compare-unextended", HAS_NO_NARROW_FORM, uniform::would_narrow),
    Veto::new(
        "constant-outermost",
        "uniform work would move to the vector unit",
        uniform::would_mix_units,
    ),
    Veto::new(
        "subtract-constant",
        "a packed instruction has no use for a negated constant",
        |_, node| node.ty().is_vector(),
    ),
];
