//! The target-independent intrinsics. Nothing has checked a call's types against its name, so each
//! case here states what it takes, and declines anything else.

use super::block::BlockBuilder;
use super::operations::binary_opcode;
use crate::codegen::{CallResult, CallSite};
use crate::dag::{CondCode, Flags, Opcode, Opcode::*, Value, ValueType};
use crate::ir;

/// The node for an intrinsic whose operands all have the float type of its result, and how many.
fn float_operation(name: &str) -> Option<(Opcode, usize)> {
    Some(match name {
        "fabs" => (FAbs, 1),
        "canonicalize" => (FCanonicalize, 1),
        "sqrt" => (FSqrt, 1),
        "sin" => (FSin, 1),
        "cos" => (FCos, 1),
        "tanh" => (FTanh, 1),
        "exp" => (FExp, 1),
        "exp2" => (FExp2, 1),
        "exp10" => (FExp10, 1),
        "log" => (FLog, 1),
        "log2" => (FLog2, 1),
        "log10" => (FLog10, 1),
        "ceil" => (FCeil, 1),
        "floor" => (FFloor, 1),
        "trunc" => (FTrunc, 1),
        "rint" => (FRint, 1),
        "nearbyint" => (FNearbyInt, 1),
        "round" => (FRound, 1),
        "roundeven" => (FRoundEven, 1),
        "pow" => (FPow, 2),
        "copysign" => (FCopySign, 2),
        "minnum" => (FMinNum, 2),
        "maxnum" => (FMaxNum, 2),
        "minimum" => (FMinimum, 2),
        "maximum" => (FMaximum, 2),
        "minimumnum" => (FMinimumNum, 2),
        "maximumnum" => (FMaximumNum, 2),
        "fma" => (Fma, 3),
        _ => return None,
    })
}

/// As [`float_operation`], for integers.
fn integer_operation(name: &str) -> Option<(Opcode, usize)> {
    Some(match name {
        "ctpop" => (Ctpop, 1),
        "bitreverse" => (BitReverse, 1),
        "smulh" => (MulHs, 2),
        "umulh" => (MulHu, 2),
        "smin" => (SMin, 2),
        "smax" => (SMax, 2),
        "umin" => (UMin, 2),
        "umax" => (UMax, 2),
        "sadd.sat" => (SAddSat, 2),
        "uadd.sat" => (UAddSat, 2),
        "ssub.sat" => (SSubSat, 2),
        "usub.sat" => (USubSat, 2),
        "sshl.sat" => (SShlSat, 2),
        "ushl.sat" => (UShlSat, 2),
        "fshl" => (Fshl, 3),
        "fshr" => (Fshr, 3),
        _ => return None,
    })
}

fn overflow_operation(name: &str) -> Option<Opcode> {
    Some(match name.strip_suffix(".with.overflow")? {
        "sadd" => SAddO,
        "uadd" => UAddO,
        "ssub" => SSubO,
        "usub" => USubO,
        "smul" => SMulO,
        "umul" => UMulO,
        _ => return None,
    })
}

fn same_shape(a: ValueType, b: ValueType) -> bool {
    a.with_element(b.element()) == b
}

impl BlockBuilder<'_, '_> {
    /// `name` is without `llvm.` and type suffixes.
    pub fn generic_intrinsic(&mut self, name: &str, site: &CallSite) -> Option<CallResult> {
        let inputs = site.arguments.concat();
        let types = &site.result_types[..];
        if let Some(node) = self.effect(name, site.chain, types, &inputs) {
            let values = self.cx[node].results().take(types.len()).collect();
            return Some(CallResult { chain: self.cx.chain_of(node), values });
        }
        let values = match (name.strip_prefix("experimental.constrained."), types) {
            (Some(name), &[ty]) => vec![self.constrained(name, site.inst, ty, &inputs)?],
            (None, &[ty]) => vec![self.single_result(name, ty, &inputs)?],
            (None, &[first, second]) => self.two_results(name, [first, second], &inputs)?.to_vec(),
            _ => return None,
        };
        Some(CallResult { chain: site.chain, values })
    }

    fn effect(
        &mut self,
        name: &str,
        chain: Value,
        types: &[ValueType],
        inputs: &[Value],
    ) -> Option<Value> {
        let (opcode, inputs) = match (name, types, inputs) {
            ("trap" | "ubsantrap", [], _) => (Trap, &[][..]),
            ("debugtrap", [], []) => (DebugTrap, inputs),
            ("readcyclecounter", [ValueType::I64], []) => (ReadCycleCounter, inputs),
            ("readsteadycounter", [ValueType::I64], []) => (ReadSteadyCounter, inputs),
            ("stacksave", [pointer], []) if pointer.is_scalar_integer() => (StackSave, inputs),
            ("stackrestore", [], [pointer]) if pointer.ty.is_scalar_integer() => {
                (StackRestore, inputs)
            }
            _ => return None,
        };
        Some(self.cx.multi(
            opcode,
            &[types, &[ValueType::CHAIN]].concat(),
            &[&[chain], inputs].concat(),
        ))
    }

    fn single_result(&mut self, name: &str, ty: ValueType, inputs: &[Value]) -> Option<Value> {
        let is_uniform =
            |count: usize| inputs.len() == count && inputs.iter().all(|input| input.ty == ty);
        let operation = if ty.is_float() { float_operation(name) } else { integer_operation(name) };
        if let Some((opcode, count)) = operation {
            return is_uniform(count).then(|| match (opcode, inputs) {
                // A rotate cuts its amount to 32 bits, which keeps the remainder only for these widths.
                (Fshl | Fshr, &[x, y, amount]) if x == y && ty.element_bits().is_power_of_two() => {
                    self.cx.binary(if opcode == Fshl { Rotl } else { Rotr }, x, amount)
                }
                // Any shift of one bit but by zero is poison.
                (SShlSat | UShlSat, &[x, _]) if ty.element_bits() == 1 => x,
                _ => self.cx.node(opcode, ty, inputs),
            });
        }
        if let Some(operation) = name.trim_start_matches("experimental.").strip_prefix("vector.") {
            return self.vector_operation(operation, ty, inputs);
        }
        let cx = &mut *self.cx;
        Some(match (name, inputs) {
            ("fmuladd", &[x, y, z]) if ty.is_float() && is_uniform(3) => self.multiply_add(x, y, z),
            ("bswap", &[x])
                if x.ty == ty && ty.is_integer() && ty.element_bits().is_multiple_of(16) =>
            {
                cx.unary(Bswap, x)
            }
            ("abs", &[x, _]) if x.ty == ty && ty.is_integer() => cx.unary(Abs, x),
            ("ctlz" | "cttz", &[x, ..]) if x.ty == ty && ty.is_integer() => {
                let zero_is_poison = inputs.get(1).is_some_and(|&flag| cx.as_uint(flag) == Some(1));
                let opcodes =
                    if name == "ctlz" { [Ctlz, CtlzZeroUndef] } else { [Cttz, CttzZeroUndef] };
                cx.unary(opcodes[usize::from(zero_is_poison)], x)
            }
            ("scmp" | "ucmp", &[x, y])
                if x.ty == y.ty && x.ty.is_integer() && ty.is_integer() && same_shape(x.ty, ty) =>
            {
                cx.node(if name == "scmp" { SCmp } else { UCmp }, ty, inputs)
            }
            ("ptrmask", &[pointer, mask]) if ty.is_integer() && is_uniform(2) => {
                cx.binary(And, pointer, mask)
            }
            ("is.constant", &[x]) if ty == ValueType::I1 => {
                let is_constant = cx.is_constant(x);
                cx.boolean(is_constant, ty)
            }
            ("objectsize", &[_, wants_minimum, ..]) if ty.is_integer() => {
                let unknown = if cx.is_zero(wants_minimum) { -1 } else { 0 };
                cx.int(unknown, ty)
            }
            (
                "allow.runtime.check" | "allow.ubsan.check" | "experimental.widenable.condition",
                _,
            ) if ty == ValueType::I1 => cx.boolean(true, ty),
            ("arithmetic.fence", &[x]) if x.ty == ty => fence(cx, x),
            (_, &[x, ..]) if x.ty == ty && ir::Inst::returns_first_argument(name) => x,
            _ => return self.mixed_float_operation(name, ty, inputs),
        })
    }

    /// Operations between floats and integers.
    fn mixed_float_operation(
        &mut self,
        name: &str,
        ty: ValueType,
        inputs: &[Value],
    ) -> Option<Value> {
        let cx = &mut *self.cx;
        let to_integer = |x: Value| x.ty.is_float() && ty.is_integer() && same_shape(x.ty, ty);
        let scales = |x: Value, n: Value| x.ty == ty && ty.is_float() && n.ty.is_integer();
        Some(match (name, inputs) {
            ("ldexp", &[x, n]) if scales(x, n) && same_shape(ty, n.ty) => cx.binary(FLdexp, x, n),
            ("powi", &[x, n]) if scales(x, n) && !n.ty.is_vector() => match cx.as_int(n) {
                Some(exponent) => self.power(x, exponent),
                None => cx.binary(FPowI, x, n),
            },
            ("is.fpclass", &[x, classes]) if to_integer(x) && ty.element() == ValueType::I1 => {
                let classes = cx.as_uint(classes)?;
                let classes = cx.target_constant(classes as i128, ValueType::I32);
                cx.node(IsFpClass, ty, &[x, classes])
            }
            ("fptosi.sat", &[x]) if to_integer(x) => cx.node(FpToSIntSat, ty, inputs),
            ("fptoui.sat", &[x]) if to_integer(x) => cx.node(FpToUIntSat, ty, inputs),
            ("lround" | "llround" | "lrint" | "llrint", &[x]) if to_integer(x) => {
                let whole = cx.unary(if name.ends_with("round") { FRound } else { FRint }, x);
                cx.node(FpToSInt, ty, &[whole])
            }
            ("convert.from.fp16", &[bits])
                if bits.ty == ValueType::I16
                    && ty.is_float()
                    && ty.element().bits() == ty.bits()
                    && ty.bits() > 16 =>
            {
                let half = cx.bitcast(bits, ValueType::F16);
                cx.node(FpExtend, ty, &[half])
            }
            ("convert.to.fp16", &[x])
                if to_integer(x) && ty == ValueType::I16 && x.ty.bits() > 16 =>
            {
                let half = cx.node(FpRound, ValueType::F16, inputs);
                cx.bitcast(half, ty)
            }
            _ => return None,
        })
    }

    fn two_results(
        &mut self,
        name: &str,
        types: [ValueType; 2],
        inputs: &[Value],
    ) -> Option<[Value; 2]> {
        let ([first, second], cx) = (types, &mut *self.cx);
        if !same_shape(first, second) || inputs.iter().any(|input| input.ty != first) {
            return None;
        }
        let opcode = match (name, inputs) {
            ("sincos", &[x]) if first.is_float() && second == first => {
                return Some([cx.unary(FSin, x), cx.unary(FCos, x)]);
            }
            ("frexp", [_]) if first.is_float() && second.is_integer() => FFrexp,
            (_, [_, _]) if first.is_integer() && second.element() == ValueType::I1 => {
                overflow_operation(name)?
            }
            _ => return None,
        };
        let node = cx.multi(opcode, &types, inputs);
        Some([node, cx.result(node, 1)])
    }

    /// `fmuladd` leaves it to the target whether the product is rounded.
    fn multiply_add(&mut self, x: Value, y: Value, z: Value) -> Value {
        let cx = &mut *self.cx;
        let is_strict = cx.function.attributes.text("fp-contract") == Some("off");
        if is_strict && !cx.fast_math().contains(Flags::CONTRACT) {
            let product = cx.binary(FMul, x, y);
            return cx.binary(FAdd, product, z);
        }
        let flags = cx.fast_math() | Flags::CONTRACT;
        let product = cx.node_with(FMul, x.ty, &[x, y], flags);
        let sum = cx.node_with(FAdd, x.ty, &[product, z], flags);
        let fuses =
            cx.opcode(sum) == FAdd && cx.env.target.fused_multiply_add(cx, &cx[sum]) == Some(Fma);
        if fuses { cx.node(Fma, x.ty, &[x, y, z]) } else { sum }
    }

    /// By repeated squaring.
    fn power(&mut self, x: Value, exponent: i128) -> Value {
        let cx = &mut *self.cx;
        let (mut square, mut product, mut rest) = (x, None, exponent.unsigned_abs());
        while rest != 0 {
            if rest & 1 != 0 {
                product = Some(product.map_or(square, |product| cx.binary(FMul, product, square)));
            }
            square = cx.binary(FMul, square, square);
            rest >>= 1;
        }
        let one = cx.float(1.0, x.ty);
        let product = product.unwrap_or(one);
        if exponent < 0 { cx.binary(FDiv, one, product) } else { product }
    }

    /// GPUs raise no floating-point exceptions, so a constrained operation is the plain one.
    fn constrained(
        &mut self,
        name: &str,
        inst: &ir::Inst,
        ty: ValueType,
        inputs: &[Value],
    ) -> Option<Value> {
        let cx = &mut *self.cx;
        let converts = |x: Value, from_float: bool, to_float: bool| {
            same_shape(x.ty, ty) && x.ty.is_float() == from_float && ty.is_float() == to_float
        };
        Some(match (name, inputs) {
            ("fcmp" | "fcmps", &[x, y])
                if x.ty == y.ty && converts(x, true, false) && ty.element() == ValueType::I1 =>
            {
                let ir::ConstantKind::Metadata(spelling) = &inst.args().get(2)?.as_constant()?.kind
                else {
                    return None;
                };
                cx.setcc(
                    x,
                    y,
                    CondCode::ALL[ir::FloatPredicate::from_keyword(spelling.as_str()?)? as usize],
                )
            }
            ("fpext" | "fptrunc", &[x]) if converts(x, true, true) && x.ty.bits() != ty.bits() => {
                cx.fp_extend_or_round(x, ty)
            }
            ("fptosi", &[x]) if converts(x, true, false) => cx.node(FpToSInt, ty, inputs),
            ("fptoui", &[x]) if converts(x, true, false) => cx.node(FpToUInt, ty, inputs),
            ("sitofp", &[x]) if converts(x, false, true) => cx.node(SIntToFp, ty, inputs),
            ("uitofp", &[x]) if converts(x, false, true) => cx.node(UIntToFp, ty, inputs),
            _ => match (ir::BinaryOp::from_keyword(name), inputs) {
                (Some(op), &[x, y])
                    if op.is_float() && ty.is_float() && x.ty == ty && y.ty == ty =>
                {
                    cx.binary(binary_opcode(op), x, y)
                }
                _ => return self.single_result(name, ty, inputs),
            },
        })
    }
}

/// Every rule that regroups floats asks leave of both operations, so it is enough that the inner one
/// refuses. Making its node again without those flags takes them from the one that there is.
fn fence(dag: &mut crate::dag::Dag, x: Value) -> Value {
    let node = dag[x].clone();
    match node.opcode {
        FNeg | FpExtend => _ = fence(dag, node[0]),
        FAdd | FSub | FMul | FDiv | Fma | FMad => {
            let kept = node.flags - (Flags::REASSOC | Flags::CONTRACT | Flags::ARCP);
            dag.node_with(node.opcode, x.ty, &node.operands, kept);
        }
        _ => {}
    }
    x
}
