//! The calls that this target's code fragments may make besides the common ones.

use super::combine::is_canonical;
use super::lower::require_uniform_load;
use super::nodes::{CLAMP, DIV_FIXUP, EXP, LOG, RCP, RSQ, SQRT};
use super::state::FunctionState;
use super::values::{BF16, is_inline};
use crate::codegen::{Context, Environment};
use crate::dag::{Dag, Opcode::*, Value};
use crate::patterns::contract::gcn::{Query, Role};

pub fn function_query(state: &FunctionState, name: &str) -> Option<bool> {
    Some(match name {
        "flushesF32Denormals" => state.mode.f32.flushes_all(),
        "flushesF64F16Denormals" => state.mode.f64_f16.flushes_all(),
        "isIEEEMode" => state.mode.ieee,
        _ => return None,
    })
}

pub fn node_query(cx: &Context, name: &str, value: Value) -> Option<bool> {
    let (env, dag) = (&cx.env, &cx.dag);
    let node = &dag[value];
    Some(match name {
        "isUniformLoad" => require_uniform_load(node).is_some(),
        // Uniform values are taken to be in SGPRs.
        "usesConstantBus" => !node.divergent && !is_inline(dag, value),
        "carryStaysInSCC" => {
            let links = [Role::S_ADDC_U32, Role::S_SUBB_U32].map(|role| Machine(env.role(role)));
            dag.users(node.result(1)).all(|user| links.contains(&user.opcode))
        }
        "hasCanonicalLanes" => {
            node.operands.iter().all(|&lane| !cx.is_constant(lane) && is_canonical(cx, lane))
        }
        "isInlineConstant" => is_inline(dag, value),
        "isCanonical" => is_canonical(cx, value),
        "clearsHighHalf" => clears_high_half(env, dag, value),
        _ => return None,
    })
}

/// Whether the instruction for a 16-bit value is sure to leave zeros in the rest of its register.
fn clears_high_half(env: &Environment, dag: &Dag, value: Value) -> bool {
    let (node, generation) = (&dag[dag.through_bitcasts(value)], env.query(Query::getGeneration));
    // gfx9's three-operand instructions keep the high half, and may yet swallow these nodes.
    let may_be_fused = || {
        node.operands.iter().any(|&operand| {
            dag.opcode(operand).is_float_min_max()
                || matches!(dag.opcode(operand), SMin | SMax | UMin | UMax | Fma | FMad)
        })
    };
    let clears = match node.opcode {
        AssertZext => clears_high_half(env, dag, node[0]),
        Add | Sub | Mul | Shl | Srl | Sra | FAdd | FSub | FMul | FpToSInt | FpToUInt | SIntToFp
        | UIntToFp => true,
        FFloor | FCeil | FTrunc | FRoundEven | FCanonicalize | FLdexp => true,
        SMin | SMax | UMin | UMax | FMinNum | FMaxNum | FMinNumIeee | FMaxNumIeee | FpRound => {
            generation == 8 || !may_be_fused()
        }
        Fma | FMad | CLAMP | DIV_FIXUP => generation == 8,
        opcode => [RCP, RSQ, SQRT, EXP, LOG].contains(&opcode),
    };
    clears && generation < 10 && !node.ty().is_vector() && node.ty() != BF16
}
