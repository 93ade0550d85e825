//! Source modifiers from an intrinsic's immediate argument. The bundled set computes them with
//! transforms; the revision `gcn@vop3p-xform-before` uses these selectors.

use super::modifiers::{ABS, NEG, NEG_HI, OP_SEL_1};
use crate::dag::Constant;

pub fn negate_low(flag: Constant) -> Option<i64> {
    Some(if flag.bits == 1 { OP_SEL_1 ^ NEG } else { OP_SEL_1 })
}

pub fn negate_both(flag: Constant) -> Option<i64> {
    Some(if flag.bits == 1 { OP_SEL_1 ^ NEG ^ NEG_HI } else { OP_SEL_1 })
}

pub fn negate_or_magnitude(choice: Constant) -> Option<i64> {
    let modifiers = match choice.bits {
        1 => NEG,
        2 => ABS,
        3 => NEG | ABS,
        _ => 0,
    };
    Some(OP_SEL_1 | modifiers)
}
