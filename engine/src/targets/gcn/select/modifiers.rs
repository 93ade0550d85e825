//! What a vector instruction does to its sources and its result for free.

use smallvec::smallvec;

use crate::codegen::select::{Selected, Site};
use crate::codegen::{Context, require};
use crate::dag::{Dag, Flags, Opcode::*, Value};
use crate::targets::gcn::values::{F16, I32, denormals, immediate, is_inline, mode};

/// The bits of `SISrcMods`, which `operands.td` explains.
pub const NEG: i64 = 1;
pub const ABS: i64 = 2;
pub const NEG_HI: i64 = 2;
pub const OP_SEL_0: i64 = 4;
pub const OP_SEL_1: i64 = 8;

fn peel(dag: &Dag, value: Value) -> (Value, i64) {
    let (value, negation) = dag.as_op(value, FNeg).map_or((value, 0), |[inner]| (inner, NEG));
    dag.as_op(value, FAbs).map_or((value, negation), |[inner]| (inner, negation | ABS))
}

pub fn source(cx: &mut Context, site: Site) -> Option<Selected> {
    let (value, modifiers) = peel(cx, site.value);
    Some(smallvec![value, immediate(cx, modifiers)])
}

/// For an instruction without modifiers, which must leave such a source to one that has them.
pub fn bare(cx: &mut Context, site: Site) -> Option<Selected> {
    require!(peel(cx, site.value).1 == 0, "{} [needs no|needs a] modifier", site.value)?;
    Some(smallvec![site.value])
}

pub fn output(cx: &mut Context, site: Site) -> Option<Selected> {
    let code =
        [2.0, 4.0, 0.5].iter().position(|&factor| cx.as_float(site.value) == Some(factor))?;
    let is_allowed = !mode(cx).ieee
        && denormals(cx, site.value.ty).flushes_outputs()
        && cx[site.root].flags.contains(Flags::NSZ);
    is_allowed.then(|| smallvec![immediate(cx, code as i64 + 1)])
}

/// The register, or for 32-bit lanes the pair, that holds a lane, and whether in its high half.
fn holder(dag: &Dag, lane: Value) -> (Value, bool) {
    let lane = dag.through_bitcasts(lane);
    if let Some((pair, index)) = dag.as_lane(lane).filter(|(vector, _)| vector.ty.lanes() == 2) {
        return (dag.through_bitcasts(pair), index == 1);
    }
    match dag.as_op(lane, Truncate).filter(|[word]| word.ty == I32) {
        Some([word]) => match dag.as_shift(word, Srl) {
            Some((word, 16)) => (dag.through_bitcasts(word), true),
            _ => (dag.through_bitcasts(word), false),
        },
        None => (lane, false),
    }
}

pub fn packed(cx: &mut Context, site: Site) -> Option<Selected> {
    let is_float = site.value.ty.is_float();
    let negation = |cx: &Context, value: Value, bits: i64| match cx.as_op(value, FNeg) {
        Some([inner]) if is_float => (inner, bits),
        _ => (value, 0),
    };
    let (pair, both) = negation(cx, site.value, NEG | NEG_HI);
    // Both lanes may come from one register, in any order.
    let built = cx.through_bitcasts(pair);
    if let Some([low, high]) = cx.as_op(built, BuildVector).filter(|_| built.ty.lanes() == 2) {
        let ((low, low_sign), (high, high_sign)) =
            (negation(cx, low, NEG), negation(cx, high, NEG_HI));
        let ((first, low_is_high), (second, high_is_high)) = (holder(cx, low), holder(cx, high));
        let is_one_register = (first == second || cx.is_undef(second)) && !cx.is_constant(first);
        let is_one_word = first == second
            && first.ty.bits() == 32
            && (pair.ty.bits() == 64 || is_inline(cx, first));
        if is_one_register || is_one_word {
            let choices =
                (i64::from(low_is_high) * OP_SEL_0) | (i64::from(high_is_high) * OP_SEL_1);
            let source = if first.ty.bits() == 32 && pair.ty.bits() == 64 {
                let unread = cx.undef(first.ty);
                cx.build_vector(first.ty.vector(2), &[first, unread])
            } else {
                first
            };
            return Some(smallvec![source, immediate(cx, both ^ low_sign ^ high_sign | choices)]);
        }
    }
    Some(smallvec![pair, immediate(cx, both | OP_SEL_1)])
}

pub fn mixed<const NEEDS_HALF: bool>(cx: &mut Context, site: Site) -> Option<Selected> {
    let (value, outer) = peel(cx, site.value);
    let Some([half]) = cx.as_op(value, FpExtend).filter(|[half]| half.ty == F16) else {
        return (!NEEDS_HALF).then(|| smallvec![value, immediate(cx, outer)]);
    };
    // A magnitude taken after the extension hides any sign from before it.
    let compose = |outer: i64, inner: i64| if outer & ABS != 0 { outer } else { outer ^ inner };
    let (half, inner) = peel(cx, half);
    let (register, is_high) = holder(cx, half);
    let (register, innermost) =
        if register.ty.element() == F16 { peel(cx, register) } else { (register, 0) };
    let modifiers =
        compose(compose(outer, inner), innermost) | OP_SEL_1 | (i64::from(is_high) * OP_SEL_0);
    Some(smallvec![register, immediate(cx, modifiers)])
}
