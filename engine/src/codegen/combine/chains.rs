//! Chains and markers.

use crate::codegen::Rewrite;
use crate::dag::{MOST_JOINED_CHAINS, Opcode::*, Value};

pub(super) const RULES: &[Rewrite] = &[
    Rewrite::new(
        "flatten-token-factor",
        &[TokenFactor],
        "A join of chains inside another join adds nothing.",
        |cx, node| {
            let is_inner =
                |&chain: &Value| cx.opcode(chain) == TokenFactor && cx.has_one_use(chain);
            let mut waiting: Vec<Value> =
                node.operands.iter().any(is_inner).then(|| node.operands.to_vec())?;
            waiting.reverse();
            let mut chains = Vec::new();
            while let Some(chain) = waiting.pop() {
                if is_inner(&chain) {
                    waiting.extend(cx[chain].operands.iter().rev())
                } else {
                    chains.push(chain)
                }
            }
            (chains.len() <= MOST_JOINED_CHAINS).then(|| cx.token_factor(&chains))
        },
    ),
    Rewrite::new(
        "drop-freeze",
        &[Freeze],
        "Selection never makes a value more undefined than a register is, so there is nothing \
         to freeze.",
        |cx, node| (!cx.is_undef(node[0])).then_some(node[0]),
    ),
];
