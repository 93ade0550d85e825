//! LLVM's LoadStoreVectorizer.
//!
//! Loads move up to the first of their group and stores down to the last, each only past accesses
//! that it cannot overlap. Loads are finished before stores are looked at: if both moved at once,
//! two could pass each other unchecked.

use rustc_hash::FxHashMap;

use super::address::{Base, Location, align_at};
use super::effects::{Effect, effect};
use super::{Pass, space};
use crate::codegen::build::value_type;
use crate::codegen::{Environment, clause, fact, first_of, guard, refuse, require};
use crate::dag::{MemoryAccess, Rule};
use crate::ir::{
    Access, Attachments, BlockId, Builder, Constant, DataLayout, Function, InstId, Op, Type, Value,
};

const RULE: Rule = Rule::new(
    "vectorize-memory",
    "Loads or stores of neighbouring addresses become one wider access.",
)
.formula(
    "(load p), (load p + 4) -> one load of two lanes; (store x, p), (store y, p + 4) -> \
         one store of two lanes",
)
.llvm("LoadStoreVectorizer")
.optional();

pub const VECTORIZE_MEMORY: Pass =
    Pass { rule: RULE, run: |function, env| Ok(both_kinds(function, env, Spare::OneGlobalLane)) };

pub const VECTORIZE_MEMORY_OVER_GAPS: Pass =
    Pass { rule: RULE, run: |function, env| Ok(both_kinds(function, env, Spare::Gaps)) };

/// What a joined load may read without being asked to. It stays within one aligned piece, so it
/// cannot reach a page that is not there.
#[derive(Clone, Copy, PartialEq)]
enum Spare {
    Nothing,
    OneGlobalLane,
    /// A lane or two between the members, and the rest of the piece after them.
    Gaps,
}

fn both_kinds(function: &mut Function, env: &Environment, spare: Spare) -> bool {
    vectorize(function, env, false, spare) | vectorize(function, env, true, Spare::Nothing)
}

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

/// An access that others may have to move past.
struct Obstacle {
    id: InstId,
    /// `None` is anywhere.
    location: Option<Location>,
}

struct Chain {
    /// By address.
    members: Vec<Member>,
    ty: Type,
    align: u64,
}

fn vectorize(function: &mut Function, env: &Environment, stores: bool, spare: Spare) -> bool {
    let groups = function.layout.iter().flat_map(|&block| groups(function, env, block, stores));
    let chains: Vec<Chain> = groups.flat_map(|group| chains(function, env, group, spare)).collect();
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
    let mut has_company = Vec::new();
    let mut obstacles: Vec<Obstacle> = Vec::new();
    for id in order {
        let (inst, effect) = (&function[id], effect(&function[id], env));
        if effect < Effect::Reads {
            continue;
        }
        let is_ordered = inst.op.access().is_none_or(|access| access.ordering.is_some());
        let location = if is_ordered { None } else { Location::of(function, env.module, inst) };
        let ty = function.access_type(inst);
        let lane_bits = layout.bits(ty.scalar());
        let is_of_this_kind =
            if stores { matches!(inst.op, Op::Store(_)) } else { matches!(inst.op, Op::Load(_)) };
        let require_candidate = || {
            let is_simple = inst.op.access().is_some_and(Access::is_simple);
            require!(is_simple, "{} is [neither volatile nor|volatile or] atomic", id)?;
            let has_lanes = !ty.is_aggregate() && matches!(lane_bits, 8 | 16 | 32 | 64);
            require!(has_lanes, "{} [can|cannot] be lanes of a vector", ty)
        };
        let is_candidate =
            is_of_this_kind && guard::screen(function, id, require_candidate).is_some();
        if let Some(location) = location.as_ref().filter(|_| is_candidate) {
            let join = |index: usize| {
                let Group { members, obstacles: met, .. } = &groups[index];
                let distance = location.offset.abs_diff(members[0].offset);
                fact!("{} and {} are {} bytes apart", members[0].id, id, distance);
                require_free_way(function, id, location, &obstacles[*met..]).map(|()| index)
            };
            let key = (location.base.clone(), lane_bits);
            let joined = guard::screen(function, id, || join(*open.get(&key)?));
            let index = joined.unwrap_or(groups.len());
            has_company
                .extend(open.contains_key(&key).then_some(index).filter(|_| guard::is_listening()));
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
            obstacles.push(Obstacle { id, location });
        }
    }
    if guard::is_listening() {
        let mut loners: Vec<_> =
            open.iter().filter(|(_, index)| !has_company.contains(*index)).collect();
        loners.sort_by_key(|&(_, index)| index);
        for ((base, _), &index) in loners {
            tell_of_loner(function, block, groups[index].members[0].id, base);
        }
    }
    groups.retain(|group| group.members.len() > 1);
    groups
}

fn require_free_way(
    function: &Function,
    access: InstId,
    location: &Location,
    passed: &[Obstacle],
) -> Option<()> {
    if passed.len() > MAX_PASSED {
        return refuse!("{} would have to pass more than {} other accesses", access, MAX_PASSED);
    }
    let is_store = |id: InstId| matches!(function[id].op, Op::Store(_));
    let verb = |id: InstId| if matches!(function[id].op, Op::Load(_)) { "read" } else { "write" };
    let own_verb = if is_store(access) { "writes" } else { "reads" };
    for Obstacle { id, location: other } in passed {
        let why = match other {
            Some(other) if !other.may_overlap(location) => continue,
            Some(other) => other.region.why_overlap(&location.region),
            None => clause!("no access may move past it"),
        };
        return refuse!(
            "{} may {} what {} {}, and lies between the two {}s: {}",
            id,
            verb(*id),
            access,
            own_verb,
            function[access].op.keyword(),
            why
        );
    }
    fact!("nothing between them touches that memory")
}

/// For the listener: an access that no other one has a known distance from.
fn tell_of_loner(function: &Function, block: BlockId, id: InstId, base: &Base) {
    let kind = function[id].op.keyword();
    guard::consider::<()>(function, id, || {
        let Some((index, flag)) = base.wrapping_index(function) else {
            return refuse!(
                "no other {} in block {} is at a known distance from {}",
                kind,
                block,
                id
            );
        };
        fact!("the address of {} depends on {}", id, index);
        refuse!(
            "{} lacks `{}`, so {} is at no known distance from another {}",
            index,
            flag,
            id,
            kind
        )
    });
}

/// For the listener: where more alignment would do, that is the reason.
fn tell_why_not_merged(
    env: &Environment,
    first: InstId,
    ty: &Type,
    access: MemoryAccess,
) -> Option<Type> {
    guard::is_listening().then_some(())?;
    let suffices =
        |&align: &u32| env.target.merges_into(env, &MemoryAccess { align, ..access.clone() });
    let enough = guard::quietly(|| (0..=MAX_BYTES.ilog2()).map(|log| 1 << log).find(suffices));
    let space = access.address_space;
    let enough = require!(enough, "[one|no] instruction moves {} in address space {}", ty, space)?;
    refuse!(
        "{} is aligned to {} bytes, and one access of {} needs {}",
        first,
        access.align,
        ty,
        enough
    )
}

/// From the lowest address up, the longest runs that the target accesses at once.
fn chains(function: &Function, env: &Environment, mut group: Group, spare: Spare) -> Vec<Chain> {
    group.members.sort_by_key(|member| member.offset);
    group.members.dedup_by_key(|member| member.offset);
    let best_align = group.members.iter().map(|member| member.align).max().unwrap_or(1);
    let adjoin = |a: &Member, b: &Member| {
        let require_adjacent = || {
            let gap = i128::from(b.offset) - i128::from(a.offset) - i128::from(a.size);
            let lane = i128::from(env.module.layout.store_size(a.ty.scalar()));
            let is_bridged = spare == Spare::Gaps
                && best_align >= 4 * lane as u64
                && (gap == lane || gap == 2 * lane);
            require!(
                gap == 0 || is_bridged,
                "[{} follows {} in memory|{} bytes lie between {} and {}]",
                b.id,
                a.id,
                gap,
                a.id,
                b.id
            )
        };
        guard::screen(function, b.id, require_adjacent).is_some()
    };
    let mut chains = Vec::new();
    for mut run in group.members.chunk_by(adjoin) {
        let best = run.iter().max_by_key(|member| member.align).unwrap_or(&run[0]);
        while let [first, rest @ ..] = run {
            let align = first.align.max(align_at(best.align, first.offset - best.offset));
            let in_reach = run
                .iter()
                .take_while(|last| (last.offset - first.offset) as u64 + last.size <= MAX_BYTES)
                .count();
            let require_accepted = |ty: Type| {
                let access = MemoryAccess::new(
                    value_type(env, &ty)?,
                    group.space,
                    align.min(MAX_BYTES) as u32,
                );
                if guard::quietly(|| env.target.merges_into(env, &access)) {
                    fact!("the target can move {} at once with an alignment of {}", ty, align);
                    return Some(ty);
                }
                tell_why_not_merged(env, first.id, &ty, access)
            };
            let try_chain = |count: usize| {
                let exact = vector_type(&env.module.layout, &run[..count]);
                fact!(
                    "{} starts a row of {} accesses that would be one {}",
                    first.id,
                    count,
                    exact
                );
                let lanes = exact.lanes()?;
                let padded = Type::vector(lanes.next_power_of_two(), exact.scalar().clone());
                let size = env.module.layout.store_size(&padded);
                let has_gaps = env.module.layout.store_size(&exact)
                    > run[..count].iter().map(|it| it.size).sum();
                require!(
                    !has_gaps || size <= align,
                    "[no gap in the row lies|a gap in the row may lie] outside one aligned piece"
                )?;
                let may_pad = size <= align
                    && match spare {
                        Spare::Nothing => false,
                        Spare::OneGlobalLane => {
                            group.space == space::GLOBAL && (lanes + 1).is_power_of_two()
                        }
                        Spare::Gaps => true,
                    };
                let ty = first_of(
                    [Some(exact), may_pad.then_some(padded)].into_iter().flatten(),
                    require_accepted,
                )?;
                Some(Chain { members: run[..count].to_vec(), ty, align })
            };
            let chain = (2..=in_reach)
                .rev()
                .find_map(|count| guard::consider(function, first.id, || try_chain(count)));
            run = chain.as_ref().map_or(rest, |chain| &run[chain.members.len()..]);
            chains.extend(chain);
        }
    }
    chains
}

fn vector_type(layout: &DataLayout, members: &[Member]) -> Type {
    let first = members[0].ty.scalar();
    let all_floats = members.iter().all(|member| member.ty.is_float());
    let end = members.iter().map(|it| it.offset.abs_diff(members[0].offset) + it.size).max();
    let lanes = (end.unwrap_or(0) / layout.store_size(first)) as u32;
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
    let element = chain.ty.scalar();
    let extract = |member: &Member| {
        let next =
            (member.offset.abs_diff(chain.members[0].offset) / layout.store_size(element)) as u32;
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

        (member.id, builder.reinterpret(layout, &part, &member.ty))
    };
    chain.members.iter().map(extract).collect()
}
