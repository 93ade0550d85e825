//! Products and shifts of very wide integers, which go through words on the stack.
//!
//! Halving the type again and again gives code that grows with the square of the width.

use super::Pass;
use crate::codegen::{guard, require};
use crate::dag::Rule;
use crate::ir::{
    Access, BinaryOp, BinaryOp::*, Builder, CastOp, InstId, IntPredicate, Op, Type, Value,
};

/// Up to this width, the type legalizer's code is short enough.
const WIDEST_IN_REGISTERS: u32 = 1024;

pub const EXPAND_WIDE_ARITHMETIC: Pass = Pass {
rule: Rule::new(
"expand-wide-arithmetic",
"A product or a variable shift of more than 1,024 bits becomes a loop over words on the stack.",
)
.formula("mul i2048 x, y; shl i2048 x, n; fshl i2048 x, y, n -> a loop over the 32-bit words of x")
.llvm("DAGTypeLegalizer::ExpandIntRes_ShiftThroughStack"),
run: |function, env| {
let (mut slots, space) = (Vec::new(), env.module.layout.alloca_address_space);
let changed = function.rewrite(|builder, id| expand(builder, id, space, &mut slots));
function.add_to_entry(&slots);
Ok(changed)
},
};

#[derive(Clone, Copy, PartialEq)]
enum Operation {
    Product,
    Shift(BinaryOp),
    /// With the direction of the shift.
    Funnel(BinaryOp),
}

fn expand(builder: &mut Builder, id: InstId, space: u32, slots: &mut Vec<InstId>) -> Option<Value> {
    let inst = &builder.function[id];
    let operation = match inst.op {
        Op::Binary(Mul) => Operation::Product,
        Op::Binary(op @ (Shl | LShr | AShr)) => Operation::Shift(op),
        _ if inst.ty.lanes().is_some() => return None,
        _ if inst.calls("llvm.fshl") => Operation::Funnel(Shl),
        _ if inst.calls("llvm.fshr") => Operation::Funnel(LShr),
        _ => return None,
    };
    let bits = inst.ty.scalar_bits()?;
    guard::consider(builder.function, id, || {
        require!(bits > WIDEST_IN_REGISTERS, "{} has [more than|at most] 1,024 bits", id)?;
        require!(
            operation == Operation::Product || inst.operands.last()?.as_constant().is_none(),
            "the amount [varies|is a constant]"
        )
    })?;
    let inst = inst.clone();
    let count = i64::from(bits.div_ceil(32));

    // Room for two operands and the result.
    let alloca = Op::Alloca { allocated: Type::I32, align: Some(4) };
    let slot = builder.function.add_inst(inst.derive(
        alloca,
        Type::Ptr(space),
        [Value::int(Type::I32, 3 * count + 2)],
    ));
    slots.push(slot);
    let words = Words { base: Value::Inst(slot), bits, count };
    Some(builder.by_lanes(&inst.operands[0], &inst.operands[1], |builder, x, y| match operation {
        Operation::Product => words.multiply(builder, x, y),
        Operation::Shift(op) => words.shift(builder, op, x, y),
        Operation::Funnel(op) => words.funnel(builder, op, [x, y], &inst.operands[2]),
    }))
}

fn word(value: i64) -> Value {
    Value::int(Type::I32, value)
}

struct Words {
    base: Value,
    bits: u32,
    /// How many make one integer.
    count: i64,
}

impl Words {
    /// The index of the result's first word.
    fn result(&self) -> i64 {
        2 * self.count + 2
    }

    fn address(&self, builder: &mut Builder, index: &Value) -> Value {
        let pointer = builder.type_of(&self.base);
        builder.emit(Op::GetElementPtr(Type::I32), pointer, [self.base.clone(), index.clone()])
    }

    fn load(&self, builder: &mut Builder, ty: Type, index: &Value) -> Value {
        let address = self.address(builder, index);
        builder.load(ty, &address, Access::aligned(4))
    }

    fn store(&self, builder: &mut Builder, value: &Value, index: &Value) {
        let address = self.address(builder, index);
        builder.store(value, &address, Access::aligned(4));
    }

    /// Fills the last word too.
    fn put(&self, builder: &mut Builder, extension: CastOp, value: &Value, index: i64) {
        let whole = builder.resize(extension, value, Type::Int(self.bits.next_multiple_of(32)));
        self.store(builder, &whole, &word(index));
    }

    fn take_result(&self, builder: &mut Builder) -> Value {
        let whole =
            self.load(builder, Type::Int(self.bits.next_multiple_of(32)), &word(self.result()));
        builder.resize(CastOp::ZExt, &whole, Type::Int(self.bits))
    }

    /// Column by column: word `k` of the product is the sum of `x[i] * y[k - i]` and the carry.
    fn multiply(&self, builder: &mut Builder, x: &Value, y: &Value) -> Value {
        self.put(builder, CastOp::ZExt, x, 0);
        self.put(builder, CastOp::ZExt, y, self.count);
        let sum_type = Type::Int(128);
        repeat(
            builder,
            &word(self.count),
            Value::int(sum_type.clone(), 0),
            |builder, column, carry| {
                let terms = builder.binary_with(Add, column, 1);
                let last_of_y = builder.binary_with(Add, column, self.count);
                let sum = repeat(builder, &terms, carry.clone(), |builder, row, sum| {
                    let [a, b] = [row.clone(), builder.binary(Sub, &last_of_y, row)].map(|index| {
                        let factor = self.load(builder, Type::I32, &index);
                        builder.cast(CastOp::ZExt, &factor, Type::I64)
                    });
                    let product = builder.binary(Mul, &a, &b);
                    let product = builder.cast(CastOp::ZExt, &product, sum_type.clone());
                    builder.binary(Add, sum, &product)
                });
                let (low, place) = (
                    builder.cast(CastOp::Trunc, &sum, Type::I32),
                    builder.binary_with(Add, column, self.result()),
                );
                self.store(builder, &low, &place);
                builder.binary_with(LShr, &sum, 32)
            },
        );
        self.take_result(builder)
    }

    /// With what is shifted in lying beside `x`, each word of the result is cut from two neighbours.
    fn shift(&self, builder: &mut Builder, op: BinaryOp, x: &Value, amount: &Value) -> Value {
        let (start, beside) = if op == Shl { (self.count + 1, 0) } else { (0, self.count) };
        self.put(builder, if op == AShr { CastOp::SExt } else { CastOp::ZExt }, x, start);
        let fill = match op {
            AShr => {
                let top = self.load(builder, Type::I32, &word(self.count - 1));
                builder.binary_with(AShr, &top, 31)
            }
            _ => word(0),
        };
        repeat(builder, &word(self.count + 1), fill, |builder, index, fill| {
            let place = builder.binary_with(Add, index, beside);
            self.store(builder, fill, &place);
            fill.clone()
        });

        // Too large an amount gives poison, but must not touch other memory.
        let amount = builder.resize(CastOp::ZExt, amount, Type::I32);
        let whole_words = builder.binary_with(LShr, &amount, 5);
        let is_within = builder.compare(IntPredicate::Ult, &whole_words, &word(self.count));
        let whole_words = builder.select(&is_within, &whole_words, &word(0));
        let (first, funnel) = match op {
            Shl => (builder.binary(Sub, &word(self.count), &whole_words), "llvm.fshl"),
            _ => (whole_words, "llvm.fshr"),
        };
        repeat(builder, &word(self.count), amount, |builder, index, amount| {
            let from = builder.binary(Add, &first, index);
            let [low, high] = [from.clone(), builder.binary_with(Add, &from, 1)]
                .map(|index| self.load(builder, Type::I32, &index));
            let cut = builder.intrinsic(funnel, Type::I32, &[high, low, amount.clone()]);
            let place = builder.binary_with(Add, index, self.result());
            self.store(builder, &cut, &place);
            amount.clone()
        });
        self.take_result(builder)
    }

    /// The half that is shifted in goes the other way, in two steps, so that an amount of 0 works.
    fn funnel(
        &self,
        builder: &mut Builder,
        op: BinaryOp,
        [x, y]: [&Value; 2],
        amount: &Value,
    ) -> Value {
        let (kept, incoming, other_way) = if op == Shl { (x, y, LShr) } else { (y, x, Shl) };
        let amount = self.modulo_width(builder, amount);
        let kept = self.shift(builder, op, kept, &amount);
        let rest = builder.binary(Sub, &word(i64::from(self.bits) - 1), &amount);
        let incoming = builder.binary_with(other_way, incoming, 1);
        let incoming = self.shift(builder, other_way, &incoming, &rest);
        builder.binary(Or, &kept, &incoming)
    }

    /// Long division from the top, by half words, so that each step fits a word.
    fn modulo_width(&self, builder: &mut Builder, amount: &Value) -> Value {
        let width = i64::from(self.bits);
        if self.bits.is_power_of_two() {
            let low = builder.cast(CastOp::Trunc, amount, Type::I32);
            return builder.binary_with(And, &low, width - 1);
        }
        self.put(builder, CastOp::ZExt, amount, 0);
        repeat(builder, &word(self.count), word(0), |builder, round, rest| {
            let index = builder.binary(Sub, &word(self.count - 1), round);
            let digits = self.load(builder, Type::I32, &index);
            let halves =
                [builder.binary_with(LShr, &digits, 16), builder.binary_with(And, &digits, 0xffff)];
            halves.iter().fold(rest.clone(), |rest, half| {
                let raised = builder.binary_with(Shl, &rest, 16);
                let joined = builder.binary(Or, &raised, half);
                builder.binary_with(URem, &joined, width)
            })
        })
    }
}

/// A loop of at least one round. `body` is given the round's number and what the round before gave.
fn repeat(
    builder: &mut Builder,
    rounds: &Value,
    first: Value,
    body: impl FnOnce(&mut Builder, &Value, &Value) -> Value,
) -> Value {
    let (before, again, done) =
        (builder.block(), builder.new_block("words.loop"), builder.new_block("words.end"));
    builder.jump(again);
    builder.continue_in(again);
    let [round, carried] = [Type::I32, builder.type_of(&first)].map(|ty| builder.phi(ty));
    let result = body(builder, &Value::Inst(round), &Value::Inst(carried));
    let next = builder.binary_with(Add, &Value::Inst(round), 1);
    let goes_on = builder.compare(IntPredicate::Ne, &next, rounds);
    let latch = builder.block();
    builder.function.set_incoming(round, [(word(0), before), (next, latch)]);
    builder.function.set_incoming(carried, [(first, before), (result.clone(), latch)]);
    builder.branch(&goes_on, again, done);
    builder.continue_in(done);
    result
}
