//! From LLVM's CodeGenPrepare: cheap instructions are repeated in the blocks that use them, because
//! a pattern cannot look beyond its block.

use rustc_hash::FxHashMap;

use super::Pass;
use crate::dag::Rule;
use crate::ir::{BlockId, Builder, Function, Inst, InstId, Op, Value};

pub const SINK_ADDRESSES: Pass = Pass {
    rule: Rule::new(
        "sink-addresses",
        "A constant offset is added in the block that accesses memory, where it can become \
         part of the instruction.",
    ),
    run: |function, _| {
        let adds_constant = |inst: &Inst| {
            matches!(inst.op, Op::GetElementPtr(_))
                && inst.operands[1..].iter().all(|index| index.as_i64().is_some())
        };
        Ok(sink(function, |user, index| user.pointer_index() == Some(index), adds_constant))
    },
};

pub const SINK_COMPARES: Pass = Pass {
    rule: Rule::new(
        "sink-compares",
        "A comparison is made in the block that needs it, so its result need not be kept.",
    ),
    run: |function, _| {
        Ok(sink(
            function,
            |user, _| !user.is_phi(),
            |inst| matches!(inst.op, Op::ICmp(_) | Op::FCmp(_)),
        ))
    },
};

/// How long a chain of instructions is repeated for one use.
const MAX_CHAIN: u32 = 4;

struct Sinker<F> {
    is_cheap: F,
    copies: FxHashMap<(InstId, BlockId), Value>,
}

fn sink(
    function: &mut Function,
    wants: impl Fn(&Inst, usize) -> bool,
    is_cheap: impl Fn(&Inst) -> bool,
) -> bool {
    let mut sinker = Sinker { is_cheap, copies: FxHashMap::default() };
    if function.layout.len() > 1 {
        function.rewrite(|builder, id| {
            for index in 0..builder.function[id].operands.len() {
                if wants(&builder.function[id], index) {
                    let operand = builder.function[id].operands[index].clone();
                    builder.function[id].operands[index] =
                        sinker.local(builder, operand, MAX_CHAIN);
                }
            }
            None
        });
    }
    !sinker.copies.is_empty()
}

impl<F: Fn(&Inst) -> bool> Sinker<F> {
    /// `value` as computed in the builder's block, if that is cheap.
    fn local(&mut self, builder: &mut Builder, value: Value, budget: u32) -> Value {
        let Some(id) =
            value.as_inst().filter(|&id| budget > 0 && (self.is_cheap)(&builder.function[id]))
        else {
            return value;
        };
        if let Some(copy) = self.copies.get(&(id, builder.block())) {
            return copy.clone();
        }
        let mut inst = builder.function[id].clone();
        inst.operands[0] = self.local(builder, inst.operands[0].clone(), budget - 1);
        if inst.block == builder.block() && inst.operands[0] == builder.function[id].operands[0] {
            return value;
        }
        let copy = builder.function.add_inst(inst);
        builder.place(copy);
        self.copies.insert((id, builder.block()), Value::Inst(copy));
        Value::Inst(copy)
    }
}
