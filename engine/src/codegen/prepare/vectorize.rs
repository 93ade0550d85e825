//! LLVM's LoadStoreVectorizer.
//!
//! Loads move up to the first of their group and stores down to the last, each only past accesses
//! that it cannot overlap. Loads are finished before stores are looked at: if both moved at once,
//! two could pass each other unchecked.

use rustc_hash::FxHashMap;

use super::address::{Base, Location, align_at};
use super::effects::{Effect, effect};
use super::{Pass, space};
use crate::codegen::Environment;
use crate::codegen::build::value_type;
use crate::dag::{MemoryAccess, Rule};
use crate::ir::{
    Access, Attachments, BlockId, Builder, Constant, DataLayout, Function, InstId, Op, Type, Value,
};

pub const VECTORIZE_MEMORY: Pass = Pass {
    rule: Rule::new(
        "vectorize-memory",
        "Loads or stores of neighbouring addresses become one wider access.",
    ),
    run: |function, env| Ok(vectorize(function, env, false) | vectorize(function, env, true)),
};

/// How many other accesses one may move past, which keeps the pass linear.
const MAX_PASSED: usize = 128;
const MAX_BYTES: u64 = 64;

#[derive(Clone)]
struct Member {
    id: InstId,
    ty: Type,
    offset: i64,
    size: u64,
    align: u64,
    /// Its place in the group, whose first member is the one that the others move to.
    arrival: usize,
}

struct Group {
    members: Vec<Member>,
    space: u32,
    /// How many obstacles had been met when the group began.
    obstacles: usize,
}

struct Chain {
    /// By address.
    members: Vec<Member>,
    ty: Type,
    align: u64,
}

fn vectorize(function: &mut Function, env: &Environment, stores: bool) -> bool {
    let groups = function.layout.iter().flat_map(|&block| groups(function, env, block, stores));
    let chains: Vec<Chain> = groups.flat_map(|group| chains(env, group, stores)).collect();
    let chain_of: FxHashMap<InstId, &Chain> = chains
        .iter()
        .flat_map(|chain| chain.members.iter().map(move |member| (member.id, chain)))
        .collect();
    let layout = &env.module.layout;
    let mut loaded: FxHashMap<InstId, Value> = FxHashMap::default();
    !chains.is_empty()
        && function.rewrite(|builder, id| {
            let chain = chain_of.get(&id)?;
            let anchor = chain.members.iter().min_by_key(|member| member.arrival)?;
            if anchor.id != id {
                return Some(loaded.remove(&id).unwrap_or_else(|| Value::int(Type::I1, 0)));
            }
            let pointer = builder.function[id].pointer()?.clone();
            let address = builder.offset_by(&pointer, chain.members[0].offset - anchor.offset);
            let access = Access::aligned(chain.align);
            let wide = if stores {
                let vector = gather(builder, layout, chain);
                builder.store(&vector, &address, access)
            } else {
                builder.load(chain.ty.clone(), &address, access)
            };
            builder.function[wide.as_inst()?].metadata = shared_metadata(builder.function, chain);
            if !stores {
                loaded.extend(scatter(builder, layout, chain, &wide));
            }
            Some(loaded.remove(&id).unwrap_or(wide))
        })
}

/// The accesses of a block that share a base and can all move to one place.
fn groups(function: &Function, env: &Environment, block: BlockId, stores: bool) -> Vec<Group> {
    let (layout, mut order) = (&env.module.layout, function[block].insts.clone());
    if stores {
        order.reverse();
    }
    let mut groups: Vec<Group> = Vec::new();
    let mut open: FxHashMap<(Base, u64), usize> = FxHashMap::default();
    // `None` is an access to anywhere.
    let mut obstacles: Vec<Option<Location>> = Vec::new();
    for id in order {
        let (inst, effect) = (&function[id], effect(&function[id], env));
        if effect < Effect::Reads {
            continue;
        }
        let is_ordered = inst.op.access().is_none_or(|access| access.ordering.is_some());
        let location = if is_ordered { None } else { Location::of(function, env.module, inst) };
        let ty = function.access_type(inst);
        let lane_bits = layout.bits(ty.scalar());
        let is_candidate = inst.op.access().is_some_and(Access::is_simple)
            && matches!(inst.op, Op::Store(_)) == stores
            && !ty.is_aggregate()
            && matches!(lane_bits, 8 | 16 | 32 | 64);
        if let Some(location) = location.as_ref().filter(|_| is_candidate) {
            let can_join = |&index: &usize| {
                let passed = &obstacles[groups[index].obstacles..];
                passed.len() <= MAX_PASSED
                    && passed.iter().all(|other| {
                        other.as_ref().is_some_and(|other| !other.may_overlap(location))
                    })
            };
            let key = (location.base.clone(), lane_bits);
            let index = open.get(&key).copied().filter(can_join).unwrap_or(groups.len());
            if index == groups.len() {
                groups.push(Group {
                    members: Vec::new(),
                    space: location.region.space,
                    obstacles: obstacles.len(),
                });
                open.insert(key, index);
            }
            let (members, align) =
                (&mut groups[index].members, function.access_align(inst, layout));
            members.push(Member {
                id,
                ty: ty.clone(),
                offset: location.offset,
                size: location.size,
                align,
                arrival: members.len(),
            });
        }
        if stores || effect == Effect::Writes {
            obstacles.push(location);
        }
    }
    groups.retain(|group| group.members.len() > 1);
    groups
}

/// From the lowest address up, the longest runs that the target accesses at once.
fn chains(env: &Environment, mut group: Group, stores: bool) -> Vec<Chain> {
    group.members.sort_by_key(|member| member.offset);
    group.members.dedup_by_key(|member| member.offset);
    let mut chains = Vec::new();
    for mut run in
        group.members.chunk_by(|a, b| a.offset.checked_add(a.size as i64) == Some(b.offset))
    {
        let best = run.iter().max_by_key(|member| member.align).unwrap_or(&run[0]);
        while let [first, rest @ ..] = run {
            let align = first.align.max(align_at(best.align, first.offset - best.offset));
            let in_reach = run
                .iter()
                .take_while(|last| (last.offset - first.offset) as u64 + last.size <= MAX_BYTES)
                .count();
            let is_accepted = |ty: &Type| {
                let access = |ty| MemoryAccess::new(ty, group.space, align.min(MAX_BYTES) as u32);
                value_type(env, ty).is_some_and(|ty| env.target.merges_into(env, &access(ty)))
            };
            let chain = (2..=in_reach).rev().find_map(|count| {
                let exact = vector_type(&env.module.layout, &run[..count]);
                // Reading one lane too many is safe within an aligned piece of global memory.
                let padded = Type::vector(exact.lanes()? + 1, exact.scalar().clone());
                let size = env.module.layout.store_size(&padded);
                let may_pad = !stores
                    && group.space == space::GLOBAL
                    && size.is_power_of_two()
                    && size <= align;
                let ty = [Some(exact), may_pad.then_some(padded)]
                    .into_iter()
                    .flatten()
                    .find(is_accepted)?;
                Some(Chain { members: run[..count].to_vec(), ty, align })
            });
            run = chain.as_ref().map_or(rest, |chain| &run[chain.members.len()..]);
            chains.extend(chain);
        }
    }
    chains
}

fn vector_type(layout: &DataLayout, members: &[Member]) -> Type {
    let first = members[0].ty.scalar();
    let all_floats = members.iter().all(|member| member.ty.is_float());
    let lanes = members.iter().map(|member| member.ty.lanes().unwrap_or(1)).sum();
    Type::vector(
        lanes,
        if all_floats { first.clone() } else { Type::Int(layout.bits(first) as u32) },
    )
}

fn shared_metadata(function: &Function, chain: &Chain) -> Attachments {
    let mut shared = function[chain.members[0].id].metadata.clone();
    shared.0.retain(|(name, _)| {
        &**name != "range"
            && chain.members.iter().all(|member| function[member.id].metadata.has(name))
    });
    shared
}

fn lane(index: u32) -> Value {
    Value::int(Type::I32, index.into())
}

/// The stored values as one vector.
fn gather(builder: &mut Builder, layout: &DataLayout, chain: &Chain) -> Value {
    let (element, mut next) = (chain.ty.scalar(), 0);
    let mut vector = Value::from(Constant::poison(chain.ty.clone()));
    let span = builder.span;
    for member in &chain.members {
        builder.span = builder.function[member.id].span;
        let stored = builder.function[member.id].operands[0].clone();
        let stored = builder.reinterpret(layout, &stored, &member.ty.with_scalar(element.clone()));
        for index in 0..member.ty.lanes().unwrap_or(1) {
            let part = match member.ty.is_vector() {
                true => {
                    builder.emit(Op::ExtractElement, element.clone(), [stored.clone(), lane(index)])
                }
                false => stored.clone(),
            };
            vector = builder.emit(Op::InsertElement, chain.ty.clone(), [vector, part, lane(next)]);
            next += 1;
        }
    }
    builder.span = span;
    vector
}

/// The value of each of the original loads.
fn scatter(
    builder: &mut Builder,
    layout: &DataLayout,
    chain: &Chain,
    vector: &Value,
) -> Vec<(InstId, Value)> {
    let (element, mut next) = (chain.ty.scalar(), 0);
    let extract = |member: &Member| {
        builder.span = builder.function[member.id].span;
        let ty = member.ty.with_scalar(element.clone());
        let part = match member.ty.lanes() {
            Some(lanes) => builder.emit(
                Op::ShuffleVector((next..next + lanes).map(Some).collect()),
                ty,
                [vector.clone(), vector.clone()],
            ),
            None => builder.emit(Op::ExtractElement, ty, [vector.clone(), lane(next)]),
        };
        next += member.ty.lanes().unwrap_or(1);
        (member.id, builder.reinterpret(layout, &part, &member.ty))
    };
    chain.members.iter().map(extract).collect()
}
