//! The type rules of instructions and constant expressions.

use rustc_hash::FxHashSet;

use super::limits::MAX_VALUE_LEAVES;
use super::{AtomicOp, Call, CastOp, Constant, ConstantKind, Op, Type};

/// The type of an operand, and its value if it is a constant.
pub type Operand<'a> = (&'a Type, Option<&'a Constant>);

type Result<T> = std::result::Result<T, String>;

/// The type that `op` gives these operands, or what is wrong with them. `stated` is the type that
/// the text names for a result that the operands do not decide.
pub fn result_type(op: &Op, operands: &[Operand<'_>], stated: Option<&Type>) -> Result<Type> {
    let keyword = op.keyword();
    let need = |holds: bool, what: &str, ty: &Type| {
        if holds { Ok(()) } else { Err(format!("`{keyword}` needs {what}, not `{ty}`")) }
    };
    let same = |a: &Type, b: &Type| {
        if a == b { Ok(()) } else { Err(format!("`{keyword}` needs `{a}` here, not `{b}`")) }
    };
    let pointer = |ty: &Type| need(matches!(ty, Type::Ptr(_)), "a pointer", ty);
    let index = |ty: &Type| need(matches!(ty, Type::Int(_)), "an integer", ty);
    let sized = |ty: &Type| need(ty.is_sized(), "a type with a size", ty);
    let result = match (op, operands, stated) {
        (Op::Binary(binary), [(left, _), (right, _)], _) => {
            match binary.is_float() {
                true => need(left.is_float(), "floats", left)?,
                false => need(left.is_integer(), "integers", left)?,
            }
            same(left, right).map(|()| (*left).clone())?
        }
        (Op::FNeg, [(ty, _)], _) => need(ty.is_float(), "floats", ty).map(|()| (*ty).clone())?,
        (Op::Freeze, [(ty, _)], _) => (*ty).clone(),
        (Op::Cast(cast), [(from, _)], Some(to)) if can_cast(*cast, from, to) => to.clone(),
        (Op::Cast(_), [(from, _)], Some(to)) => {
            return Err(format!("`{keyword}` cannot turn `{from}` into `{to}`"));
        }
        (Op::ICmp(_) | Op::FCmp(_), [(left, _), (right, _)], _) => {
            match op {
                Op::ICmp(_) => {
                    need(left.is_integer() || left.is_pointer(), "integers or pointers", left)?
                }
                _ => need(left.is_float(), "floats", left)?,
            }
            same(left, right).map(|()| left.with_scalar(Type::I1))?
        }
        (Op::Select, [(condition, _), (yes, _), (no, _)], _) => {
            let fits = **condition == Type::I1 || **condition == yes.with_scalar(Type::I1);
            need(fits, "a condition of `i1`, or one for each lane", condition)?;
            same(yes, no).map(|()| (*yes).clone())?
        }
        (Op::GetElementPtr(source), [(base, _), indices @ ..], _) => {
            need(base.is_pointer(), "a pointer", base)?;
            sized(source)?;
            address_type(source, base, indices)?
        }
        (Op::ExtractElement, [(vector, _), (position, _)], _) => {
            need(vector.is_vector(), "a vector", vector)?;
            index(position).map(|()| vector.scalar().clone())?
        }
        (Op::InsertElement, [(vector, _), (element, _), (position, _)], _) => {
            need(vector.is_vector(), "a vector", vector)?;
            same(vector.scalar(), element)?;
            index(position).map(|()| (*vector).clone())?
        }
        (Op::ShuffleVector(mask), [(left, _), (right, _)], _) if !mask.is_empty() => {
            need(left.is_vector(), "vectors", left)?;
            same(left, right)?;
            if let Some(lane) =
                mask.iter().flatten().find(|&&lane| u64::from(lane) >= 2 * left.member_count())
            {
                return Err(format!(
                    "the mask asks for lane {lane}, but two `{left}` have only {}",
                    2 * left.member_count()
                ));
            }
            Type::vector(mask.len() as u32, left.scalar().clone())
        }
        (Op::ExtractValue(path), [(aggregate, _)], _) => member_type(aggregate, path)?.clone(),
        (Op::InsertValue(path), [(aggregate, _), (member, _)], _) => {
            same(member_type(aggregate, path)?, member).map(|()| (*aggregate).clone())?
        }
        (Op::Alloca { allocated, .. }, [(count, _)], Some(ty)) => {
            sized(allocated).and(index(count)).map(|()| ty.clone())?
        }
        (Op::Load(_) | Op::VaArg, [(address, _)], Some(ty)) => {
            pointer(address).and(sized(ty)).map(|()| ty.clone())?
        }
        (Op::Store(_), [(value, _), (address, _)], _) => {
            pointer(address).and(sized(value)).map(|()| Type::Void)?
        }
        (Op::AtomicRmw(operation, _), [(address, _), (value, _)], _) => {
            match operation {
                AtomicOp::Xchg => {
                    need(value.is_sized() && !value.is_aggregate(), "a scalar", value)?
                }
                _ if operation.is_float() => need(value.is_float(), "floats", value)?,
                _ => index(value)?,
            }
            pointer(address).map(|()| (*value).clone())?
        }
        (Op::CmpXchg { .. }, [(address, _), (expected, _), (new, _)], _) => {
            need(
                matches!(expected, Type::Int(_) | Type::Ptr(_)),
                "integers or pointers",
                expected,
            )?;
            pointer(address).and(same(expected, new))?;
            Type::structure(vec![(*expected).clone(), Type::I1])
        }
        (Op::Call(call), _, _) => {
            check_arguments(call, operands).map(|()| call.signature.result.clone())?
        }
        (Op::Phi(_), _, Some(ty)) => {
            need(!ty.is_void(), "a value", ty)?;
            operands.iter().try_for_each(|(incoming, _)| same(ty, incoming)).map(|()| ty.clone())?
        }
        (Op::CondBr(_), [(condition, _)], _) => same(&Type::I1, condition).map(|()| Type::Void)?,
        (Op::Switch(_), [(condition, _), cases @ ..], _) => {
            index(condition)?;
            cases.iter().try_for_each(|(case, _)| same(condition, case))?;
            check_cases(cases).map(|()| Type::Void)?
        }
        (Op::Ret | Op::Br(_) | Op::Unreachable | Op::Fence { .. }, _, _) => Type::Void,
        (Op::Unsupported { .. }, _, Some(ty)) => ty.clone(),
        _ => return Err(format!("these are not the operands of `{keyword}`")),
    };
    operands.iter().try_for_each(|(ty, _)| check_value_type(ty))?;
    check_value_type(&result).map(|()| result)
}

pub fn check_value_type(ty: &Type) -> Result<()> {
    match ty {
        Type::Function(_) => Err(format!("no value can have the function type `{ty}`")),
        _ if ty.is_aggregate() && ty.leaf_count() > MAX_VALUE_LEAVES => Err(format!(
            "a value of type `{ty}` has more than the limit of {MAX_VALUE_LEAVES} members"
        )),
        _ => Ok(()),
    }
}

fn can_cast(cast: CastOp, from: &Type, to: &Type) -> bool {
    let order = from.scalar_bits().cmp(&to.scalar_bits());
    let (integers, floats) =
        (from.is_integer() && to.is_integer(), from.is_float() && to.is_float());
    let lanewise = match cast {
        CastOp::Trunc => integers && order.is_gt(),
        CastOp::ZExt | CastOp::SExt => integers && order.is_lt(),
        CastOp::FpTrunc => floats && order.is_gt(),
        CastOp::FpExt => floats && order.is_lt(),
        CastOp::FpToUi | CastOp::FpToSi => from.is_float() && to.is_integer(),
        CastOp::UiToFp | CastOp::SiToFp => from.is_integer() && to.is_float(),
        CastOp::PtrToInt | CastOp::PtrToAddr => from.is_pointer() && to.is_integer(),
        CastOp::IntToPtr => from.is_integer() && to.is_pointer(),
        CastOp::AddrSpaceCast => {
            from.is_pointer() && to.is_pointer() && from.scalar() != to.scalar()
        }
        CastOp::Bitcast => {
            let lanes = |ty: &Type| ty.lanes().unwrap_or(1);
            let bits = |ty: &Type| ty.scalar_bits().map(|bits| bits * lanes(ty));
            return match from.is_pointer() {
                true => from.scalar() == to.scalar() && lanes(from) == lanes(to),
                false => bits(from).is_some() && bits(from) == bits(to),
            };
        }
    };
    lanewise && from.lanes() == to.lanes()
}

fn address_type(source: &Type, base: &Type, indices: &[Operand<'_>]) -> Result<Type> {
    let (mut current, mut lanes) = (source, base.lanes());
    for (position, (ty, constant)) in indices.iter().enumerate() {
        if !ty.is_integer() {
            return Err(format!("an index is an integer, not `{ty}`"));
        }
        if ty.lanes().zip(lanes).is_some_and(|(these, earlier)| these != earlier) {
            return Err("the vectors of a `getelementptr` must have the same length".to_owned());
        }
        lanes = lanes.or(ty.lanes());
        if position > 0 {
            let field = constant.and_then(Constant::splat_value).and_then(|index| index.as_u64());
            if field.is_none() && matches!(current, Type::Struct(_)) {
                return Err(format!("a field of `{current}` is chosen by a constant"));
            }
            let member = current.member(field.unwrap_or(0));
            current = member.ok_or_else(|| {
                format!("`{current}` has no member for index number {}", position + 1)
            })?;
        }
    }
    Ok(lanes.map_or_else(|| base.clone(), |lanes| Type::vector(lanes, base.scalar().clone())))
}

fn member_type<'a>(aggregate: &'a Type, path: &[u32]) -> Result<&'a Type> {
    path.iter().map(|&index| u64::from(index)).try_fold(aggregate, |ty, index| {
        let member = ty.member(index).filter(|_| ty.is_aggregate() && index < ty.member_count());
        member.ok_or_else(|| format!("`{ty}` has no field or array element {index}"))
    })
}

fn check_arguments(call: &Call, operands: &[Operand<'_>]) -> Result<()> {
    let (params, given) = (&call.signature.params, call.arg_attributes.len());
    if given < params.len() || given > params.len() && !call.signature.variadic {
        return Err(format!(
            "the call's type has {} parameters, but {given} arguments are given",
            params.len()
        ));
    }
    match params.iter().zip(operands).find(|(param, (argument, _))| param != argument) {
        Some((param, (argument, _))) => {
            Err(format!("an argument has type `{argument}`, but `{param}` is expected"))
        }
        None => Ok(()),
    }
}

fn check_cases(cases: &[Operand<'_>]) -> Result<()> {
    let mut seen = FxHashSet::default();
    cases.iter().try_for_each(|(_, case)| match case.map(|case| &case.kind) {
        Some(ConstantKind::Int(value)) if seen.insert(value) => Ok(()),
        Some(ConstantKind::Int(value)) => Err(format!("the `switch` has two cases for {value}")),
        _ => Err("each case of a `switch` is a plain integer".to_owned()),
    })
}
