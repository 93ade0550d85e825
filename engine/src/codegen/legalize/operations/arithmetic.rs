//! Expansions of integer arithmetic.

use crate::codegen::{Context, Rewrite, require};
use crate::dag::{CondCode, Node, Opcode, Opcode::*, Rule, Value, ValueType};
use crate::patterns::legality::Action;

pub(super) const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "min-max-by-select",
            "Without an instruction for it, a minimum or maximum is a compare and a select.",
        )
        .formula("(smin x, y) -> (select (setcc lt x, y), x, y)")
        .llvm("TargetLowering::expandIntMINMAX"),
        on: &[SMin, SMax, UMin, UMax],
        apply: |cx, node| {
            let code = match node.opcode {
                SMin => CondCode::Lt,
                SMax => CondCode::Gt,
                UMin => CondCode::Ult,
                _ => CondCode::Ugt,
            };
            let takes_first = cx.setcc(node[0], node[1], code);
            Some(cx.select(takes_first, node[0], node[1]))
        },
    },
    Rewrite {
        rule: Rule::new("abs-by-max", "The magnitude is the larger of x and -x.")
            .formula("(abs x) -> (smax x, (sub 0, x))")
            .llvm("TargetLowering::expandABS"),
        on: &[Abs],
        apply: |cx, node| {
            cx.require_legal(SMax, node.ty())?;
            let negated = cx.negate(node[0]);
            Some(cx.binary(SMax, node[0], negated))
        },
    },
    Rewrite {
        rule: Rule::new(
            "abs-by-sign",
            "With s all ones for a negative x and zero otherwise, the magnitude is (x ^ s) - s.",
        )
        .formula("(abs x) -> (sub (xor x, s), s) with s = (sra x, bits - 1)")
        .llvm("TargetLowering::expandABS"),
        on: &[Abs],
        apply: |cx, node| {
            let sign = sign_of(cx, node[0]);
            let flipped = cx.binary(Xor, node[0], sign);
            Some(cx.binary(Sub, flipped, sign))
        },
    },
    Rewrite {
        rule: Rule::new("three-way-by-selects", "Two compares choose among -1, 0 and 1.")
            .formula("(scmp x, y) -> (select (setcc lt x, y), -1, (select (setcc gt x, y), 1, 0))")
            .llvm("TargetLowering::expandCMP"),
        on: &[SCmp, UCmp],
        apply: |cx, node| {
            let less = if node.opcode == SCmp { CondCode::Lt } else { CondCode::Ult };
            let [below, above] =
                [less, less.swapped()].map(|code| cx.setcc(node[0], node[1], code));
            let [minus_one, zero, one] = [-1, 0, 1].map(|number| cx.int(number, node.ty()));
            let otherwise = cx.select(above, one, zero);
            Some(cx.select(below, minus_one, otherwise))
        },
    },
    Rewrite {
        rule: Rule::new(
            "remainder-by-division",
            "The remainder is what is left after the quotient is multiplied back.",
        )
        .formula("(urem x, y) -> (sub x, (mul (udiv x, y), y))")
        .llvm("TargetLowering::expandREM"),
        on: &[SRem, URem],
        apply: |cx, node| {
            let (divide, both) =
                if node.opcode == SRem { (SDiv, SDivRem) } else { (UDiv, UDivRem) };
            if is_offered(cx, both, node.ty()) {
                let pair = cx.multi(both, &[node.ty(); 2], &node.operands);
                return Some(cx.result(pair, 1));
            }
            let quotient = cx.binary(divide, node[0], node[1]);
            Some(remainder(cx, node, quotient))
        },
    },
    Rewrite {
        rule: Rule::new(
            "division-with-remainder",
            "The target computes a quotient only together with its remainder.",
        )
        .formula("(udiv x, y) -> (udivrem x, y); (sdiv x, y) -> (sdivrem x, y)")
        .llvm("SelectionDAGLegalize::ExpandNode"),
        on: &[SDiv, UDiv],
        apply: |cx, node| {
            let both = if node.opcode == SDiv { SDivRem } else { UDivRem };
            require!(is_offered(cx, both, node.ty()), "the target [has|has no] {}", both)?;
            Some(cx.multi(both, &[node.ty(); 2], &node.operands))
        },
    },
    Rewrite {
        rule: Rule::new(
            "signed-division-by-magnitudes",
            "The magnitudes are divided, and the quotient is negated if the signs differ.",
        )
        .formula("(sdiv x, y) -> (udiv (abs x), (abs y)), negated if the signs differ")
        .llvm("AMDGPUTargetLowering::LowerSDIVREM"),
        on: &[SDiv],
        apply: |cx, node| {
            let [x, y] = [node[0], node[1]].map(|operand| cx.unary(Abs, operand));
            let (quotient, signs) = (cx.binary(UDiv, x, y), cx.binary(Xor, node[0], node[1]));
            let sign = sign_of(cx, signs);
            let flipped = cx.binary(Xor, quotient, sign);
            Some(cx.binary(Sub, flipped, sign))
        },
    },
    Rewrite {
        rule: Rule::new(
            "separate-product-halves",
            "One instruction gives the low half of a product and another the high half.",
        )
        .formula(
            "(umul_lohi x, y) -> (mul x, y), (mulhu x, y); (smul_lohi x, y) -> (mul x, y), \
             (mulhs x, y)",
        )
        .llvm("SelectionDAGLegalize::ExpandNode"),
        on: &[SMulLoHi, UMulLoHi],
        apply: |cx, node| {
            let high = if node.opcode == SMulLoHi { MulHs } else { MulHu };
            let halves = [Mul, high].map(|opcode| cx.binary(opcode, node[0], node[1]));
            Some(cx.merge(&halves))
        },
    },
    Rewrite {
        rule: Rule::new(
            "high-product",
            "Without an instruction for it, the high half comes from a wider product or from four \
             narrower ones.",
        )
        .formula("(mulhu x, y) -> (truncate (srl (mul (zero_extend x), (zero_extend y)), bits))")
        .llvm("TargetLowering::expandMUL_LOHI"),
        on: &[MulHs, MulHu],
        apply: high_product,
    },
    Rewrite {
        rule: Rule::new(
            "overflow-by-compare",
            "The plain operation gives the value, and a comparison tells whether it wrapped.",
        )
        .formula("(uaddo x, y) -> s = (add x, y), (setcc ult s, x)")
        .llvm("TargetLowering::expandUADDSUBO"),
        on: &[UAddO, USubO, SAddO, SSubO, UMulO, SMulO],
        apply: overflow,
    },
    Rewrite {
        rule: Rule::new(
            "carry-in-two-steps",
            "The carry is added on its own; at most one of the two steps carries out.",
        )
        .formula("(uaddo_carry x, y, c) -> (uaddo (uaddo x, y), c)")
        .llvm("SelectionDAGLegalize::ExpandNode"),
        on: &[UAddOCarry, USubOCarry],
        apply: |cx, node| {
            let step = if node.opcode == UAddOCarry { UAddO } else { USubO };
            let carry_in = cx.node(ZeroExtend, node.ty(), &[node[2]]);
            let first = cx.multi(step, &node.types, &[node[0], node[1]]);
            let second = cx.multi(step, &node.types, &[first, carry_in]);
            let [early, late] = [first, second].map(|step| cx.result(step, 1));
            let carry_out = cx.binary(Or, early, late);
            Some(cx.merge(&[second, carry_out]))
        },
    },
    Rewrite {
        rule: Rule::new(
            "unsigned-saturation-by-min-max",
            "Limiting the first operand beforehand keeps the result from wrapping.",
        )
        .formula(
            "(usubsat x, y) -> (sub (umax x, y), y); (uaddsat x, y) -> (add (umin x, (not y)), y)",
        )
        .llvm("TargetLowering::expandAddSubSat"),
        on: &[UAddSat, USubSat],
        apply: |cx, node| {
            let (x, y) = (node[0], node[1]);
            let (limit, bound, opcode) =
                if node.opcode == UAddSat { (UMin, cx.not(y), Add) } else { (UMax, y, Sub) };
            cx.require_legal(limit, x.ty)?;
            let limited = cx.binary(limit, x, bound);
            Some(cx.binary(opcode, limited, y))
        },
    },
    Rewrite {
        rule: Rule::new(
            "saturation-by-overflow",
            "Where the operation overflows, the limit that it passed is selected instead.",
        )
        .formula("(uaddsat x, y) -> (select overflowed, limit, (uaddo x, y))")
        .llvm("TargetLowering::expandAddSubSat"),
        on: &[UAddSat, USubSat, SAddSat, SSubSat],
        apply: |cx, node| {
            let checked = match node.opcode {
                UAddSat => UAddO,
                USubSat => USubO,
                SAddSat => SAddO,
                _ => SSubO,
            };
            let ty = node.ty();
            let wrapped = cx.multi(checked, &[ty, ty.with_element(ValueType::I1)], &node.operands);
            let limit = match node.opcode {
                UAddSat => cx.int(-1, ty),
                USubSat => cx.int(0, ty),
                // A wrapped result has the wrong sign.
                _ => {
                    let (sign, smallest) = (sign_of(cx, wrapped), smallest(cx, ty));
                    cx.binary(Xor, sign, smallest)
                }
            };
            let overflowed = cx.result(wrapped, 1);
            Some(cx.select(overflowed, limit, wrapped))
        },
    },
    Rewrite {
        rule: Rule::new(
            "saturating-shift",
            "If shifting back does not give the operand again, bits were lost and the limit is \
             selected.",
        )
        .formula("(ushlsat x, n) -> (select (setcc ne x, (srl (shl x, n), n)), limit, (shl x, n))")
        .llvm("TargetLowering::expandShlSat"),
        on: &[UShlSat, SShlSat],
        apply: |cx, node| {
            let (x, is_signed) = (node[0], node.opcode == SShlSat);
            let shifted = cx.binary(Shl, x, node[1]);
            let back = cx.binary(if is_signed { Sra } else { Srl }, shifted, node[1]);
            let mut limit = cx.int(-1, x.ty);
            if is_signed {
                let (sign, largest) = (sign_of(cx, x), cx.srl(limit, 1));
                limit = cx.binary(Xor, sign, largest);
            }
            let lost = cx.setcc(x, back, CondCode::Ne);
            Some(cx.select(lost, limit, shifted))
        },
    },
];

/// A target may lower an operation on a type that it has no registers for.
fn is_offered(cx: &Context, opcode: Opcode, ty: ValueType) -> bool {
    cx.env.is_legal(opcode, ty) || cx.env.legality.action(opcode, ty) == Action::Custom
}

/// All ones if `x` is negative, else zero.
fn sign_of(cx: &mut Context, x: Value) -> Value {
    cx.sra(x, x.ty.element_bits() - 1)
}

fn smallest(cx: &mut Context, ty: ValueType) -> Value {
    let one = cx.constant(1, ty);
    cx.shl(one, ty.element_bits() - 1)
}

fn remainder(cx: &mut Context, node: &Node, quotient: Value) -> Value {
    let product = cx.binary(Mul, quotient, node[1]);
    cx.binary(Sub, node[0], product)
}

fn wide_product(cx: &mut Context, node: &Node, is_signed: bool) -> Value {
    let wide = node.ty().with_element(ValueType::int(2 * node.ty().element_bits()));
    let extension = if is_signed { SignExtend } else { ZeroExtend };
    let [x, y] = [node[0], node[1]].map(|x| cx.node(extension, wide, &[x]));
    cx.binary(Mul, x, y)
}

fn high_product(cx: &mut Context, node: &Node) -> Option<Value> {
    let (ty, bits, is_signed) = (node.ty(), node.ty().element_bits(), node.opcode == MulHs);
    let both = if is_signed { SMulLoHi } else { UMulLoHi };
    if cx.env.is_legal_or_custom(both, ty) {
        let product = cx.multi(both, &[ty; 2], &node.operands);
        return Some(cx.result(product, 1));
    }
    let wide = ty.with_element(ValueType::int(2 * bits));
    if bits < 32 || !bits.is_power_of_two() || cx.env.is_legal(Mul, wide) {
        let product = wide_product(cx, node, is_signed);
        let high = cx.srl(product, bits);
        return Some(cx.node(Truncate, ty, &[high]));
    }
    if is_signed {
        // A negative operand read as unsigned is too large by 2^bits, which adds the other one.
        let unsigned = cx.binary(MulHu, node[0], node[1]);
        return Some([(0, 1), (1, 0)].into_iter().fold(unsigned, |high, (signed, other)| {
            let sign = sign_of(cx, node[signed]);
            let excess = cx.binary(And, sign, node[other]);
            cx.binary(Sub, high, excess)
        }));
    }
    // Long multiplication in digits of half the width; no partial sum overflows.
    let half = bits / 2;
    let digits = |cx: &mut Context, x: Value| (cx.zext_in_reg(x, half), cx.srl(x, half));
    let step = |cx: &mut Context, x: Value, y: Value, carry: Value| {
        let product = cx.binary(Mul, x, y);
        cx.binary(Add, product, carry)
    };
    let ((x_low, x_high), (y_low, y_high)) = (digits(cx, node[0]), digits(cx, node[1]));
    let lowest = cx.binary(Mul, x_low, y_low);
    let carry = cx.srl(lowest, half);
    let first = step(cx, x_high, y_low, carry);
    let (first_low, first_high) = digits(cx, first);
    let second = step(cx, x_low, y_high, first_low);
    let (highest, carry) = (step(cx, x_high, y_high, first_high), cx.srl(second, half));
    Some(cx.binary(Add, highest, carry))
}

fn overflow(cx: &mut Context, node: &Node) -> Option<Value> {
    let (x, y) = (node[0], node[1]);
    let plain = match node.opcode {
        UAddO | SAddO => Add,
        USubO | SSubO => Sub,
        _ => Mul,
    };
    // Where the high half of a product takes a wider one, that gives the low half too.
    let is_widened = plain == Mul && x.ty.element_bits() < 32 && !cx.env.is_legal(MulHu, x.ty);
    let value = if is_widened {
        let product = wide_product(cx, node, node.opcode == SMulO);
        cx.node(Truncate, x.ty, &[product])
    } else {
        cx.binary(plain, x, y)
    };
    let wrapped = match node.opcode {
        UAddO if cx.as_uint(y) == Some(1) => cx.setcc_imm(value, 0, CondCode::Eq),
        UAddO => cx.setcc(value, x, CondCode::Ult),
        USubO => cx.setcc(value, x, CondCode::Ugt),
        // The result should fall below x exactly when y pulls it down.
        SAddO | SSubO => {
            let fell = cx.setcc(value, x, CondCode::Lt);
            let should_fall =
                cx.setcc_imm(y, 0, if plain == Add { CondCode::Lt } else { CondCode::Gt });
            cx.binary(Xor, should_fall, fell)
        }
        UMulO => {
            let high = cx.binary(MulHu, x, y);
            cx.setcc_imm(high, 0, CondCode::Ne)
        }
        _ => {
            let (high, sign) = (cx.binary(MulHs, x, y), sign_of(cx, value));
            cx.setcc(high, sign, CondCode::Ne)
        }
    };
    Some(cx.merge(&[value, wrapped]))
}
