//! Chains and markers.

use crate::codegen::{Rewrite, require};
use crate::dag::{MOST_JOINED_CHAINS, Opcode::*, Rule, Value};

pub(super) const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "flatten-token-factor",
            "A join of chains inside another join adds nothing.",
        )
        .formula("(TokenFactor (TokenFactor a, b), c) -> (TokenFactor a, b, c)")
        .llvm("DAGCombiner::visitTokenFactor"),
        on: &[TokenFactor],
        apply: |cx, node| {
            let is_inner =
                |&chain: &Value| cx.opcode(chain) == TokenFactor && cx.has_one_use(chain);
            require!(node.operands.iter().any(is_inner), "[a|no] chain is a join with one use")?;
            let mut waiting = node.operands.to_vec();
            waiting.reverse();
            let mut chains = Vec::new();
            while let Some(chain) = waiting.pop() {
                if is_inner(&chain) {
                    waiting.extend(cx[chain].operands.iter().rev())
                } else {
                    chains.push(chain)
                }
            }
            require!(chains.len() <= MOST_JOINED_CHAINS, "it would join {} chains", chains.len())?;
            Some(cx.token_factor(&chains))
        },
    },
    Rewrite {
        rule: Rule::new("drop-freeze", "A value that cannot be poison has nothing to freeze.")
            .formula("(freeze x) -> x")
            .llvm("DAGCombiner::visitFREEZE"),
        on: &[Freeze],
        apply: |cx, node| {
            require!(!cx.is_undef(node[0]), "the operand [is not|is] undefined")?;
            require!(!cx.may_be_poison(node[0]), "{} [cannot|may] be poison", node[0])?;
            Some(node[0])
        },
    },
];
