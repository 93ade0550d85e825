//! Runs the threads of a block, and lets them meet at barriers and cross-lane operations.

use super::code::{Action, Operation};
use super::scalar::Scalar;
use super::thread::{State, Thread, World};
use crate::sim::bits::mask;
use crate::sim::gcn::Pick;
use crate::sim::ptx::reduce_votes;
use crate::sim::stop::{Cause, Place, Step, Stop};

/// With `tolerates_stops`, a thread whose own input is unusable leaves the others running.
pub(super) fn run_block<'a>(
    world: &mut World<'a>,
    threads: &mut [Thread<'a>],
    tolerates_stops: bool,
) -> Step {
    let mut overruns = 0;
    loop {
        for thread in threads.iter_mut().filter(|thread| matches!(thread.state, State::Running)) {
            // Where lane after lane loops for ever, the later ones get less patience.
            let limit = world.step_limit;
            world.step_limit >>= (2 * overruns).min(6);
            thread.run(world);
            world.step_limit = limit;
            if let State::Stopped(stop) = &thread.state {
                overruns += u32::from(stop.cause == Cause::Unfinished);
                if !tolerates_stops || matches!(stop.cause, Cause::NotModelled | Cause::Race) {
                    return Err(stop.clone());
                }
            }
        }
        let wave_size = world.launch.wave_size as u16;
        let mut progressed = false;
        for wave in threads.chunk_by_mut(|a, b| a.id.index / wave_size == b.id.index / wave_size) {
            progressed |= exchange(world, wave)?;
        }
        if !progressed && !pass_barrier(world, threads)? {
            return Ok(());
        }
    }
}

fn waiting_at<'a>(thread: &Thread<'a>) -> Option<&'a Operation> {
    if let State::Waiting(operation) = thread.state { Some(operation) } else { None }
}

/// Completes the cross-lane operation at which the lanes that are furthest behind wait.
fn exchange(world: &mut World, wave: &mut [Thread]) -> Step<bool> {
    let Some(last) =
        wave.iter().filter(|thread| waiting_at(thread).is_some()).min_by_key(|t| t.position())
    else {
        return Ok(false);
    };
    let (operation, members) = match waiting_at(last) {
        Some(operation @ Operation { action: Action::Exchange { members, .. }, .. }) => {
            (operation, *members)
        }
        Some(operation @ Operation { action: Action::Permute { .. }, .. }) => (operation, None),
        _ => return Ok(false),
    };
    let (position, back_edges, is_in_loop) = (last.position(), last.back_edges, last.is_in_loop());
    let wave_size = world.launch.wave_size as usize;
    let lane_of = |thread: &Thread| usize::from(thread.id.index) % wave_size;
    let (mut present, mut operands, mut sources) = (0u64, Vec::new(), vec![[0; 4]; wave_size]);
    for thread in
        wave.iter().filter(|thread| waiting_at(thread).is_some() && thread.position() == position)
    {
        if is_in_loop && members.is_none() && thread.back_edges != back_edges {
            return Err(Stop::indeterminate("depends on where lanes reconverge")
                .at(Place::Ir(operation.span)));
        }
        present |= 1 << lane_of(thread);
        for (source, &input) in sources[lane_of(thread)].iter_mut().zip(&operation.inputs) {
            *source = thread.first(input).bits as u64;
            operands.push(thread.first(input));
        }
    }
    let mut moved = vec![None; wave_size];
    if let Action::Permute { source, .. } = operation.action {
        for thread in wave.iter().filter(|thread| present >> lane_of(thread) & 1 != 0) {
            moved[lane_of(thread)] = Some(thread.values(operation.inputs[source]).to_vec());
        }
    }
    for thread in wave.iter_mut().filter(|thread| present >> lane_of(thread) & 1 != 0) {
        let lane = lane_of(thread);
        if let Some(named) = members.and_then(|operand| sources[lane].get(operand))
            && (named & !present != 0 || named >> lane & 1 == 0)
        {
            return Err(Stop::undefined("has a member mask that differs from the lanes present")
                .at(Place::Ir(operation.span)));
        }
        let count = operation.output.count;
        let result = match &operation.action {
            Action::Exchange { exchange, result_bits, .. } => exchange(lane, present, &sources)
                .map(|[value, flag]| {
                    let bits = [u128::from(value) & mask(*result_bits), flag.into()];
                    bits.map(|bits| Scalar::derived(Some(bits), &operands)).to_vec()
                }),
            Action::Permute { pick, source } => {
                let is_certain = operation.inputs[source + 1..]
                    .iter()
                    .all(|&input| thread.first(input).is_exact());
                pick(lane, present, &sources).filter(|_| is_certain).and_then(|pick| match pick {
                    Pick::From(other) => moved.get(other)?.clone(),
                    Pick::Zero => Some(vec![Scalar::exact(0); count]),
                    Pick::Nothing => Some(thread.values(operation.inputs[0]).to_vec()),
                })
            }
            _ => None,
        };
        let result = result.unwrap_or_else(|| vec![Scalar::UNDEF; count]);
        thread.put(world, operation.output, &result);
        (thread.state, thread.back_edges) = (State::Running, 0);
    }
    Ok(true)
}

/// Returns whether any thread was waiting.
fn pass_barrier(world: &mut World, threads: &mut [Thread]) -> Step<bool> {
    let Some(operation) = threads.iter().find_map(waiting_at) else { return Ok(false) };
    let mut predicates = Vec::new();
    for thread in threads.iter().filter(|thread| !matches!(thread.state, State::Stopped(_))) {
        if !waiting_at(thread).is_some_and(|own| std::ptr::eq(own, operation)) {
            return Err(Stop::undefined("has a barrier that only some threads reach")
                .at(Place::Ir(operation.span)));
        }
        predicates.extend(operation.inputs.last().map(|&input| thread.first(input)));
    }
    let votes = predicates.iter().filter(|predicate| predicate.bits != 0).count();
    for thread in threads.iter_mut().filter(|thread| waiting_at(thread).is_some()) {
        if let Action::Barrier(Some(reduction)) = operation.action {
            let outcome = reduce_votes(reduction, votes as u32, predicates.len() as u32);
            thread.put(
                world,
                operation.output,
                &[Scalar::derived(Some(outcome.into()), &predicates)],
            );
        }
        (thread.state, thread.back_edges) = (State::Running, 0);
    }
    world.epoch += 1;
    Ok(true)
}
