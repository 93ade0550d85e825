//! Division and square root. The hardware only approximates both; Newton-Raphson steps, each a
//! pair of fused multiply-adds, bring them to the correctly rounded result.

use crate::codegen::{Context, Rewrite, require};
use crate::dag::{CondCode, Flags, Node, Opcode::*, Rule, Value, ValueType};
use crate::patterns::contract::gcn::{Query, Role};
use crate::targets::gcn::nodes::{
    DIV_FIXUP, DIV_FMAS, DIV_SCALE, FMAD_FTZ, RCP, RSQ, SQRT, amdgcn,
};
use crate::targets::gcn::state::FloatMode;
use crate::targets::gcn::values::{
    F16, F32, F64, I1, I32, generation, hardware_field, immediate, mode, word,
};

/// The classes -0, +0 and +infinity, each its own square root.
const OWN_ROOTS: i64 = 0x260;
/// For `s_setreg`: the two bits of the MODE register that keep f32 denormals.
const F32_DENORMAL_FIELD: i64 = hardware_field(1, 4, 2);
const KEEP_DENORMALS: u32 = 3;

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "divide-by-approximate-reciprocal",
            "The flags allow the hardware's reciprocal as it is, or it is exact enough for an f16.",
        )
        .formula("(fdiv x, y) -> (fmul x, (RCP y))")
        .llvm("SITargetLowering::lowerFastUnsafeFDIV"),
        on: &[FDiv],
        apply: approximate_division,
    },
    Rewrite {
        rule: Rule::new(
            "divide-f16-in-f32",
            "An f32 has digits to spare, so two corrections there give the exact f16 quotient.",
        )
        .formula("(fdiv f16 x, y) -> (DIV_FIXUP (fp_round a corrected f32 quotient), y, x)")
        .llvm("SITargetLowering::LowerFDIV16"),
        on: &[FDiv],
        apply: divide_f16,
    },
    Rewrite {
        rule: Rule::new(
            "divide-precisely",
            "The operands are scaled away from the denormals, a reciprocal and then the quotient \
             are refined, and the special cases are patched.",
        )
        .formula("(fdiv x, y) -> (DIV_FIXUP (DIV_FMAS refined from (DIV_SCALE x, y)), y, x)")
        .llvm("SITargetLowering::LowerFDIV32"),
        on: &[FDiv],
        apply: divide_precisely,
    },
    Rewrite {
        rule: Rule::new(
            "approximate-square-root",
            "The flags allow the hardware's square root as it is, or it is exact enough for an \
             f16.",
        )
        .formula("(fsqrt x) -> (SQRT x)")
        .llvm("SITargetLowering::lowerFSQRTF32"),
        on: &[FSqrt],
        apply: |cx, node| {
            require!(
                [F16, F32].contains(&node.ty()),
                "the instruction [is|is not] close enough for {}",
                node.ty()
            )?;
            if node.ty() == F32 {
                node.require_flags(Flags::AFN)?;
            }
            Some(cx.unary(SQRT, node[0]))
        },
    },
    Rewrite {
        rule: Rule::new(
            "precise-square-root",
            "A tiny number is scaled up first, and the hardware's estimate is corrected by what \
             its square misses.",
        )
        .formula("(fsqrt x) -> an estimate for scaled x, corrected and scaled back")
        .llvm("SITargetLowering::lowerFSQRTF32"),
        on: &[FSqrt],
        apply: precise_square_root,
    },
];

fn fma(cx: &mut Context, x: Value, y: Value, addend: Value) -> Value {
    cx.node(Fma, x.ty, &[x, y, addend])
}

/// `minuend - x * y`, rounded once.
fn residual(cx: &mut Context, x: Value, y: Value, minuend: Value) -> Value {
    let negated = cx.unary(FNeg, x);
    fma(cx, negated, y, minuend)
}

fn approximate_division(cx: &mut Context, node: &Node) -> Option<Value> {
    let (x, y, ty) = (node[0], node[1], node.ty());
    if ty == F64 {
        node.require_flags(Flags::AFN)?;
        let (mut reciprocal, one) = (cx.unary(RCP, y), cx.float(1.0, ty));
        for _ in 0..2 {
            let error = residual(cx, y, reciprocal, one);
            reciprocal = fma(cx, error, reciprocal, reciprocal);
        }
        let quotient = cx.binary(FMul, x, reciprocal);
        let error = residual(cx, y, quotient, x);
        return Some(fma(cx, error, reciprocal, quotient));
    }
    let unit = cx.as_float(x).filter(|number| number.abs() == 1.0);
    // The reciprocal of an f16 is exact enough as it is, and so needs leave only to be a factor.
    if ty != F16 || (unit.is_none() && !node.flags.contains(Flags::ARCP)) {
        node.require_flags(Flags::AFN)?;
    }
    if let Some(sign) = unit {
        let y = if sign < 0.0 { cx.unary(FNeg, y) } else { y };
        return Some(cx.unary(RCP, y));
    }
    let reciprocal = cx.unary(RCP, y);
    Some(cx.binary(FMul, x, reciprocal))
}

fn divide_f16(cx: &mut Context, node: &Node) -> Option<Value> {
    cx.require_type(node.value(), F16)?;
    let [x, y] = [node[0], node[1]].map(|operand| cx.node(FpExtend, F32, &[operand]));
    let fused = if cx.env.has(Query::hasMadMacF32Insts) { FMAD_FTZ } else { Fma };
    let (reciprocal, negated) = (cx.unary(RCP, y), cx.unary(FNeg, y));
    let quotient = cx.node_with(FMul, F32, &[x, reciprocal], Flags::empty());
    let error = cx.node(fused, F32, &[negated, quotient, x]);
    let quotient = cx.node(fused, F32, &[error, reciprocal, quotient]);
    let error = cx.node(fused, F32, &[negated, quotient, x]);
    // Only the last correction's sign and size matter: it breaks what would look like a tie.
    let nudge = cx.binary(FMul, error, reciprocal);
    let nudge = cx.as_bits(nudge);
    let nudge = cx.mask(nudge, 0xff80_0000);
    let nudge = cx.bitcast(nudge, F32);
    let quotient = cx.binary(FAdd, nudge, quotient);
    let rounded = cx.node(FpRound, F16, &[quotient]);
    Some(cx.node(DIV_FIXUP, F16, &[rounded, node[1], node[0]]))
}

/// The steps of a division. Their small residuals may be denormal, so in a function that may flush
/// those, they are selected on the spot and glued between two changes of the mode.
#[derive(Default)]
struct Steps {
    /// The mode as it was, where that is not known beforehand.
    saved_mode: Option<Value>,
    glue: Option<Value>,
}

impl Steps {
    fn switch_denormals(&mut self, cx: &mut Context, keeps: bool) {
        let FloatMode { f32, f64_f16, .. } = mode(cx);
        let (entry, field) = (cx.entry(), immediate(cx, F32_DENORMAL_FIELD));
        if keeps && f32.is_dynamic() {
            let types = [I32, ValueType::CHAIN, ValueType::GLUE];
            let saved = cx.instruction(Role::S_GETREG_B32, &types, &[entry, field]);
            (self.saved_mode, self.glue) = (Some(saved), Some(cx.result(saved, 2)));
        }
        let bits = if keeps { KEEP_DENORMALS } else { f32.bits() };
        let (role, mut operands) = match self.saved_mode.filter(|_| !keeps) {
            Some(saved) => (Role::S_SETREG_B32, vec![entry, saved, field]),
            // This instruction is faster, but sets the mode of the other sizes too.
            None if generation(cx) >= 10 && !f64_f16.is_dynamic() => (
                Role::S_DENORM_MODE,
                vec![entry, immediate(cx, (f64_f16.bits() << 2 | bits).into())],
            ),
            None => (Role::S_SETREG_B32, vec![entry, word(cx, bits.into()), field]),
        };
        operands.extend(self.glue);
        let switch = cx.instruction(role, &[ValueType::CHAIN, ValueType::GLUE], &operands);
        self.glue = Some(cx.result(switch, 1));
    }

    /// `x * y + addend`, with `x` negated if asked.
    fn multiply_add(
        &mut self,
        cx: &mut Context,
        negates: bool,
        x: Value,
        y: Value,
        addend: Option<Value>,
    ) -> Value {
        let Some(glue) = self.glue else {
            return match addend {
                Some(addend) if negates => residual(cx, x, y, addend),
                Some(addend) => fma(cx, x, y, addend),
                None => cx.node_with(FMul, x.ty, &[x, y], Flags::empty()),
            };
        };
        let (none, sign) = (immediate(cx, 0), immediate(cx, negates.into()));
        let mut operands = vec![sign, x, none, y];
        operands
            .extend(addend.into_iter().flat_map(|addend| [none, addend]).chain([none, none, glue]));
        let role = if addend.is_some() { Role::V_FMA_F32_STRICT } else { Role::V_MUL_F32_STRICT };
        let result = cx.instruction(role, &[F32, ValueType::GLUE], &operands);
        self.glue = Some(cx.result(result, 1));
        result
    }
}

fn divide_precisely(cx: &mut Context, node: &Node) -> Option<Value> {
    let (x, y, ty) = (node[0], node[1], node.ty());
    let [divisor, dividend] =
        [y, x].map(|operand| cx.multi(DIV_SCALE, &[ty, I1], &[operand, y, x]));
    let (mut reciprocal, one) = (cx.unary(RCP, divisor), cx.float(1.0, ty));
    let mut steps = Steps::default();
    if ty == F32 && !mode(cx).f32.keeps_all() {
        steps.switch_denormals(cx, true);
    }
    for _ in 0..ty.bits() / 32 {
        let error = steps.multiply_add(cx, true, divisor, reciprocal, Some(one));
        reciprocal = steps.multiply_add(cx, false, error, reciprocal, Some(reciprocal));
    }
    let mut quotient = steps.multiply_add(cx, false, dividend, reciprocal, None);
    let mut error = steps.multiply_add(cx, true, divisor, quotient, Some(dividend));
    if ty == F32 {
        quotient = steps.multiply_add(cx, false, error, reciprocal, Some(quotient));
        error = steps.multiply_add(cx, true, divisor, quotient, Some(dividend));
    }
    let was_scaled = cx.result(dividend, 1);
    let unscaled = if steps.glue.is_some() {
        steps.switch_denormals(cx, false);
        let none = immediate(cx, 0);
        let operands = [none, error, none, reciprocal, none, quotient, was_scaled, steps.glue?];
        cx.instruction(Role::V_DIV_FMAS_F32, &[F32], &operands)
    } else {
        cx.node(DIV_FMAS, ty, &[error, reciprocal, quotient, was_scaled])
    };
    Some(cx.node(DIV_FIXUP, ty, &[unscaled, y, x]))
}

fn precise_square_root(cx: &mut Context, node: &Node) -> Option<Value> {
    let (x, ty) = (node[0], node.ty());
    let f32 = mode(cx).f32;
    let (tiny, exponent) = match ty {
        F64 => (-767, 256),
        _ if f32.keeps_all() || f32.flushes_inputs() => (-96, 32),
        // A denormal may come in, but what its root's square misses must not be one.
        _ => (-64, 96),
    };
    let tiny = cx.float(2f64.powi(tiny), ty);
    let is_tiny = cx.setcc(x, tiny, CondCode::Olt);
    let scale = |cx: &mut Context, x: Value, exponent: i32| {
        if ty == F32 {
            let factor = cx.float(2f64.powi(exponent), ty);
            let scaled = cx.binary(FMul, x, factor);
            return cx.select(is_tiny, scaled, x);
        }
        let [some, none] = [exponent, 0].map(|exponent| word(cx, exponent.into()));
        let exponent = cx.select(is_tiny, some, none);
        cx.binary(FLdexp, x, exponent)
    };
    let x = scale(cx, x, exponent);
    let root =
        if ty == F32 && !f32.flushes_inputs() { best_neighbour(cx, x) } else { refine_root(cx, x) };
    let (root, classes) = (scale(cx, root, -exponent / 2), word(cx, OWN_ROOTS));
    let is_own_root = cx.node(amdgcn!("class"), I1, &[x, classes]);
    Some(cx.select(is_own_root, x, root))
}

/// The estimate is at most one unit off, so the root is it or one of its two neighbours.
fn best_neighbour(cx: &mut Context, x: Value) -> Value {
    let (estimate, zero) = (cx.unary(SQRT, x), cx.float(0.0, F32));
    let bits = cx.bitcast(estimate, I32);
    [(-1, CondCode::Ole), (1, CondCode::Ogt)].into_iter().fold(
        estimate,
        |best, (step, is_better)| {
            let neighbour = cx.binary_imm(Add, bits, step);
            let neighbour = cx.bitcast(neighbour, F32);
            let missed = residual(cx, neighbour, estimate, x);
            let is_better = cx.setcc(missed, zero, is_better);
            cx.select(is_better, neighbour, best)
        },
    )
}

/// Goldschmidt's iteration refines the root and half its reciprocal together.
fn refine_root(cx: &mut Context, x: Value) -> Value {
    let (inverse, half) = (cx.unary(RSQ, x), cx.float(0.5, x.ty));
    let (root, half_inverse) = (cx.binary(FMul, x, inverse), cx.binary(FMul, inverse, half));
    let error = residual(cx, half_inverse, root, half);
    let [mut root, half_inverse] =
        [root, half_inverse].map(|estimate| fma(cx, estimate, error, estimate));
    for _ in 0..x.ty.bits() / 32 {
        let missed = residual(cx, root, root, x);
        root = fma(cx, missed, half_inverse, root);
    }
    root
}
