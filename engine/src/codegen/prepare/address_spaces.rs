//! LLVM's InferAddressSpaces.
//!
//! A generic pointer that only ever comes from casts out of one space is recomputed in that space.
//! Each pointer moves at most twice, from unknown to one space to generic, so inference ends.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::address::underlying_object;
use super::{
    Pass,
    space::{GENERIC, GLOBAL},
};
use crate::codegen::{fact, guard, refuse, require};
use crate::dag::Rule;
use crate::ir::{
    CastOp, Constant, ConstantKind, Function, FunctionType, Inst, InstId, Op, Replacements, Type,
    Uses, Value,
};

pub const INFER_ADDRESS_SPACES: Pass = Pass {
    rule: Rule::new(
        "infer-address-spaces",
        "A generic pointer that can only point into one address space is used as a pointer \
         into that space, which spares the hardware from finding out.",
    )
    .formula("an access through a generic pointer -> the same in addrspace(n)")
    .llvm("InferAddressSpaces")
    .optional(),
    run: |function, env| Ok(infer_address_spaces(function, env.target.has_volatile_variants())),
};

const CAST: Op = Op::Cast(CastOp::AddrSpaceCast);

/// The operands from which a generic pointer is derived without leaving their space.
fn sources(inst: &Inst) -> std::ops::Range<usize> {
    match inst.op {
        _ if inst.ty != Type::Ptr(GENERIC) => 0..0,
        Op::GetElementPtr(_) | Op::Cast(CastOp::Bitcast) => 0..1,
        Op::Select => 1..3,
        Op::Phi(_) => 0..inst.operands.len(),
        _ => 0..0,
    }
}

/// The same address as a constant pointer into a particular space.
fn specific_constant(constant: &Constant) -> Option<Constant> {
    let ConstantKind::Expr { op, flags, operands } = &constant.kind else { return None };
    match op {
        _ if constant.ty != Type::Ptr(GENERIC) => None,
        Op::Cast(CastOp::AddrSpaceCast) => Some(operands[0].clone()),
        Op::GetElementPtr(_) => {
            let mut operands = operands.clone();
            operands[0] = specific_constant(&operands[0])?;
            Some(Constant {
                ty: operands[0].ty.clone(),
                kind: ConstantKind::Expr { op: op.clone(), flags: *flags, operands },
            })
        }
        _ => None,
    }
}

/// Derived pointers that are missing here may still turn out to be in any space.
struct Spaces(FxHashMap<InstId, u32>);

impl Spaces {
    fn infer(function: &Function) -> Spaces {
        let (mut spaces, uses) = (Spaces(FxHashMap::default()), Uses::new(function));
        let is_derived = |&id: &InstId| !sources(&function[id]).is_empty();
        let mut pending: Vec<InstId> = function.inst_ids().filter(is_derived).collect();
        pending.reverse();
        // What stays unknown is made of undefined pointers only, and counts as generic.
        for unknown in [None, Some(GENERIC)] {
            while let Some(id) = pending.pop() {
                let inst = &function[id];
                let known = inst.operands[sources(inst)]
                    .iter()
                    .filter_map(|source| spaces.of(function, source));
                let joined = known
                    .chain(spaces.0.get(&id).copied())
                    .reduce(|a, b| if a == b { a } else { GENERIC });
                if joined.or(unknown).is_some_and(|space| spaces.0.insert(id, space) != Some(space))
                {
                    pending.extend(uses.of(&Value::Inst(id)).iter().copied().filter(is_derived));
                }
            }
            pending.extend(
                function.inst_ids().filter(|id| is_derived(id) && !spaces.0.contains_key(id)),
            );
        }
        spaces
    }

    fn of(&self, function: &Function, pointer: &Value) -> Option<u32> {
        match pointer {
            Value::Const(constant) if constant.is_undef_or_poison() => None,
            Value::Inst(id) if !sources(&function[*id]).is_empty() => self.0.get(id).copied(),
            _ => Some(
                cast_source(function, pointer)
                    .and_then(|source| function.type_of(&source).address_space())
                    .unwrap_or(GENERIC),
            ),
        }
    }
}

/// The pointer that a generic one is a cast of.
fn cast_source(function: &Function, pointer: &Value) -> Option<Value> {
    match pointer {
        Value::Const(constant) => specific_constant(constant).map(Value::from),
        _ => function
            .definition(pointer)
            .filter(|inst| inst.op == CAST && inst.ty == Type::Ptr(GENERIC))
            .map(|cast| cast.operands[0].clone()),
    }
}

/// For the listener: where the trail of a generic pointer ends.
fn require_one_space(function: &Function, pointer: &Value, space: Option<u32>) -> Option<()> {
    let object = underlying_object(function, pointer);
    let kind = match function.definition(&object).map(|inst| &inst.op) {
        None if object.as_constant().is_some() => "a generic constant",
        None => "a generic parameter",
        Some(Op::Phi(_) | Op::Select) => "a choice among pointers that need not share a space",
        Some(Op::Load(_)) => "a generic pointer that is loaded from memory",
        Some(_) => "a generic pointer of unknown origin",
    };
    match space {
        Some(space) => fact!("{} can only point into address space {}", pointer, space),
        None => refuse!("nothing tells which memory {} points into, as it is {}", object, kind),
    }
}

/// The pointers that are not just handed on, for which they would have to be cast back.
fn worth_moving(function: &Function) -> FxHashSet<InstId> {
    let mut pending: Vec<InstId> = Vec::new();
    for inst in function.inst_ids().map(|id| &function[id]) {
        let used = match inst.op {
            Op::GetElementPtr(_) | Op::ICmp(_) | Op::Cast(CastOp::AddrSpaceCast) => {
                &inst.operands[..]
            }
            Op::Call(_) if function.transfer(inst).is_some() => &inst.operands[..],
            _ => inst.pointer().map_or(&[][..], std::slice::from_ref),
        };
        pending.extend(used.iter().filter_map(Value::as_inst));
    }
    let mut wanted = FxHashSet::default();
    while let Some(id) = pending.pop() {
        if wanted.insert(id) {
            pending.extend(
                function[id].operands[sources(&function[id])].iter().filter_map(Value::as_inst),
            );
        }
    }
    wanted
}

fn infer_address_spaces(function: &mut Function, moves_volatile: bool) -> bool {
    let spaces = Spaces::infer(function);
    let specific = |pointer: &Value| spaces.of(function, pointer).filter(|&space| space != GENERIC);
    // The operands that take the specific pointer, each with that pointer.
    let mut edits: FxHashMap<InstId, Vec<(usize, Value)>> = FxHashMap::default();
    let (mut moved, wanted) = (Vec::new(), worth_moving(function));
    for id in function.inst_ids() {
        let inst = &function[id];
        let own = specific(&Value::Inst(id))
            .filter(|_| !sources(inst).is_empty() && wanted.contains(&id));
        moved.extend(own.map(|space| (id, space)));
        let is_pinned = !moves_volatile && inst.op.access().is_some_and(|access| access.volatile);
        let takers = match &inst.op {
            _ if is_pinned => 0..0,
            _ if own.is_some() => sources(inst),
            Op::ICmp(_) if specific(&inst.operands[0]) == specific(&inst.operands[1]) => 0..2,
            Op::Cast(CastOp::AddrSpaceCast)
                if specific(&inst.operands[0]) == inst.ty.address_space() =>
            {
                0..1
            }
            Op::Call(_) if function.transfer(inst).is_some() => 0..2,
            _ => inst.pointer_index().map_or(0..0, |index| index..index + 1),
        };
        if guard::is_listening()
            && let Some(pointer) = inst.pointer()
            && *function.type_of(pointer) == Type::Ptr(GENERIC)
        {
            guard::consider(function, id, || {
                require!(!is_pinned, "{} [is not|is] volatile", id)?;
                require_one_space(function, pointer, specific(pointer))
            });
        }
        for index in takers {
            let operand = &inst.operands[index];
            let Some(space) = specific(operand).or(own) else { continue };
            // Like LLVM, leave a volatile copy as it is written, where its pointers can be generic.
            if space == GLOBAL && function.transfer(inst).is_some_and(|it| it.volatile) {
                continue;
            }
            let undefined =
                || operand.as_constant().map(|_| Constant::poison(Type::Ptr(space)).into());
            let pointer = cast_source(function, operand)
                .or_else(undefined)
                .unwrap_or_else(|| operand.clone());
            edits.entry(id).or_default().push((index, pointer));
        }
    }
    if edits.is_empty() {
        return false;
    }
    let casts = move_pointers(function, &moved);
    let mut round_trips = Replacements::default();
    for id in function.inst_ids().collect::<Vec<_>>() {
        for operand in &mut function[id].operands {
            if let Some(&cast) =
                operand.as_inst().and_then(|used| casts.get(&used)).filter(|&&cast| cast != id)
            {
                *operand = Value::Inst(cast);
            }
        }
        let Some(edits) = edits.remove(&id) else { continue };
        edits.into_iter().for_each(|(index, pointer)| function[id].operands[index] = pointer);
        let params =
            function[id].args().iter().map(|argument| function.type_of(argument).clone()).collect();
        match &mut function[id].op {
            Op::Call(call) => {
                Arc::make_mut(call).signature =
                    Arc::new(FunctionType { result: Type::Void, params, variadic: false })
            }
            Op::Cast(CastOp::AddrSpaceCast) => {
                round_trips.insert(id, function[id].operands[0].clone())
            }
            _ => {}
        }
    }
    round_trips.apply(function);
    true
}

/// Gives each pointer its space, and a cast back to generic for the users that need one.
fn move_pointers(function: &mut Function, moved: &[(InstId, u32)]) -> FxHashMap<InstId, InstId> {
    let mut casts = FxHashMap::default();
    for &(id, space) in moved {
        let cast = function[id].derive(CAST, Type::Ptr(GENERIC), [Value::Inst(id)]);
        casts.insert(id, function.add_inst(cast));
        function[id].ty = Type::Ptr(space);
    }
    for block in function.layout.clone() {
        let with_casts = function[block].insts.iter().flat_map(|id| [Some(id), casts.get(id)]);
        let mut insts: Vec<InstId> = with_casts.flatten().copied().collect();
        insts.sort_by_key(|&id| !function[id].is_phi());
        function[block].insts = insts;
    }
    casts
}
