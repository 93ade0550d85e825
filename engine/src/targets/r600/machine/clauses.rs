//! Cuts the code into clauses, puts before each the instruction that runs it, and works out the
//! addresses. In memory the control-flow program comes first, then the fetch clauses, then the ALU
//! clauses.

use super::alu::{self, Control};
use super::{Clause, clause_of, control_flow, facts, groups, has_role};
use crate::codegen::machine::{MachineInst, MachinePass, Operand, Origin};
use crate::codegen::{Environment, FunctionContext};
use crate::dag::Rule;
use crate::patterns::InstructionFlags;
use crate::patterns::contract::r600::{OpName, Role};
use crate::targets::r600::registers::{RegisterFile, cached_word};
use crate::targets::r600::state::State;

pub const FORM_CLAUSES: MachinePass = MachinePass {
    rule: Rule::new(
        "form-clauses",
        "The control-flow program runs ALU groups and fetches as clauses. Within one, a \
         group reads the previous group's results as PV and PS.",
    )
    .formula("runs of ALU work and of fetches -> clauses under control-flow instructions")
    .llvm("R600ControlFlowFinalizer"),
    run: |fx| {
        form_clauses(fx);
        Ok(())
    },
};

const MOST_FETCHES: usize = 16;

/// A clause holds 128 words. This leaves room for a last group and for one that must follow it.
const FULL_ALU_CLAUSE: usize = 116;

/// A loop takes a whole entry of the stack, and an `if` a quarter.
const IFS_PER_ENTRY: usize = 4;

/// An instruction of the control-flow program, with the clause that it runs.
struct Step {
    head: MachineInst,
    clause: Vec<MachineInst>,
}

fn form_clauses(fx: &mut FunctionContext) {
    let (env, entry, state) = (fx.env, fx.machine.layout[0], fx.state.get_mut::<State>());
    let code = std::mem::take(&mut fx.machine[entry].insts);
    let mut steps = Vec::new();
    for run in code.chunk_by(|a, b| clause_of(env.set, a) == clause_of(env.set, b)) {
        match clause_of(env.set, &run[0]) {
            Clause::Alu => add_alu_clauses(&env, &state.registers, run, &mut steps),
            Clause::Fetch => add_fetch_clauses(&env, &state.registers, run, &mut steps),
            Clause::None => steps.extend(run.iter().cloned().map(Step::alone)),
        }
    }
    let (mut steps, stack_entries) = push_masks(&env, steps);
    state.stack_entries = stack_entries;
    mark_last_store(&env, &mut steps);
    if steps.len() % 2 == 1 {
        steps.push(Step::alone(control_flow(&env, Role::PAD, Origin::default())));
    }
    link_control_flow(&env, &mut steps);
    place_clauses(&env, &mut steps);
    let insts = steps.into_iter().flat_map(|step| [step.head].into_iter().chain(step.clause));
    fx.machine[entry].insts = insts.collect();
}

impl Step {
    fn alone(head: MachineInst) -> Self {
        Self { head, clause: Vec::new() }
    }
}

/// Gives the last clause, after starting a new one unless the last may go on.
fn clause<'s>(
    env: &Environment,
    steps: &'s mut Vec<Step>,
    role: Role,
    goes_on: bool,
) -> &'s mut Vec<MachineInst> {
    if !goes_on {
        steps.push(Step::alone(control_flow(env, role, Origin::default())));
    }
    let last = steps.len() - 1;
    &mut steps[last].clause
}

fn add_alu_clauses(
    env: &Environment,
    registers: &RegisterFile,
    run: &[MachineInst],
    steps: &mut Vec<Step>,
) {
    let (mut length, mut previous) = (0, None);
    for group in alu::groups(run) {
        // The queue and the address register do not outlive a clause.
        let is_tied = group[0].operands.contains(&registers.indexed.into())
            || group[0].inputs().contains(&registers.queue.into());
        let is_barrier =
            |group: &[MachineInst]| group[0].has(env.set, InstructionFlags::CONVERGENT);
        let before =
            previous.filter(|&last| !is_barrier(last) && (length < FULL_ALU_CLAUSE || is_tied));
        let mut forwarded = group.to_vec();
        match before {
            Some(before) => forward_results(env, registers, before, &mut forwarded),
            None => length = 0,
        }
        clause(env, steps, Role::ALU_CLAUSE, before.is_some()).extend(forwarded);
        length += alu::length(group);
        previous = Some(group);
    }
}

fn forward_results(
    env: &Environment,
    registers: &RegisterFile,
    before: &[MachineInst],
    group: &mut [MachineInst],
) {
    for (writer, slot) in before.iter().zip(groups::slots(env, registers, before)) {
        let is_written = |result: &&Operand| {
            registers.place(result).is_some() && !Control::of(writer).contains(Control::MASKED)
        };
        let Some(result) = writer.defs().iter().find(is_written) else { continue };
        let sources = group.iter_mut().flat_map(MachineInst::inputs_mut);
        for source in sources.filter(|source| *source == result) {
            *source = registers.previous[slot].into();
        }
    }
}

fn add_fetch_clauses(
    env: &Environment,
    registers: &RegisterFile,
    run: &[MachineInst],
    steps: &mut Vec<Step>,
) {
    let numbers = |operands: &[Operand]| -> Vec<usize> {
        operands.iter().filter_map(|operand| Some(registers.place(operand)?.number)).collect()
    };
    let mut written = Vec::new();
    for fetch in run {
        // A clause's results arrive only when it ends, so none can be an address within it.
        let waits = numbers(fetch.inputs()).iter().any(|number| written.contains(number));
        if waits || written.len() == MOST_FETCHES {
            written.clear();
        }
        clause(env, steps, Role::FETCH_CLAUSE, !written.is_empty()).push(fetch.clone());
        written.extend(numbers(fetch.defs()));
    }
}

/// Saves the mask before the clause that narrows it for an `if`. Also gives the stack's size.
fn push_masks(env: &Environment, steps: Vec<Step>) -> (Vec<Step>, usize) {
    let (mut pushed, mut ifs, mut loops, mut entries) = (Vec::<Step>::new(), 0, 0, 0);
    for step in steps {
        let is = |role| has_role(env, &step.head, role);
        ifs = ifs + usize::from(is(Role::IF)) - usize::from(is(Role::END_IF));
        loops = loops + usize::from(is(Role::LOOP)) - usize::from(is(Role::END_LOOP));
        // The first push takes up to two quarters more.
        let for_ifs = if ifs == 0 { 0 } else { (ifs + 2).div_ceil(IFS_PER_ENTRY) };
        entries = entries.max(loops + for_ifs);
        if let Some(mut narrowing) = pushed.pop_if(|_| is(Role::IF)) {
            // ALU_PUSH_BEFORE is unreliable on a deep stack.
            if ifs > 2 || loops > 1 {
                pushed.push(Step::alone(control_flow(env, Role::PUSH, step.head.origin)));
            } else {
                narrowing.head = control_flow(env, Role::PUSH_ALU_CLAUSE, step.head.origin);
            }
            pushed.push(narrowing);
        }
        pushed.push(step);
    }
    (pushed, entries)
}

fn mark_last_store(env: &Environment, steps: &mut [Step]) {
    if let [.., last, _end] = steps
        && let Some(index) = facts(env.set, &last.head).and_then(|facts| facts.operand(OpName::eop))
    {
        last.head.operands[index] = Operand::Int(1);
    }
}

/// Gives each instruction of an `if` or a loop the address that it may go to.
fn link_control_flow(env: &Environment, steps: &mut [Step]) {
    let mut open = Vec::new();
    let mut links = Vec::new();
    for (at, step) in steps.iter().enumerate() {
        let is = |role| has_role(env, &step.head, role);
        if is(Role::IF) || is(Role::LOOP) {
            open.push(at);
        } else if is(Role::PUSH) {
            links.push((at, at + 1));
        } else if is(Role::BREAK) {
            // Only the POP of its `if` stands between it and END_LOOP.
            links.push((at, at + 2));
        } else if let Some(start) = open.pop_if(|_| is(Role::END_IF) || is(Role::END_LOOP)) {
            links.extend([(start, at + 1), (at, if is(Role::END_IF) { at } else { start } + 1)]);
        }
    }
    links.into_iter().for_each(|(from, to)| fill(env, &mut steps[from].head, OpName::address, to));
}

fn place_clauses(env: &Environment, steps: &mut [Step]) {
    let mut address = steps.len();
    for kind in [Clause::Fetch, Clause::Alu] {
        for Step { head, clause } in steps.iter_mut() {
            if clause.first().is_none_or(|first| clause_of(env.set, first) != kind) {
                continue;
            }
            let (count, words_each) = match kind {
                Clause::Alu => (alu::groups(clause).map(alu::length).sum(), 1),
                _ => (clause.len(), 2),
            };
            let mut inputs = clause.iter().flat_map(MachineInst::inputs);
            fill(env, head, OpName::cache, inputs.any(|input| cached_word(input).is_some()).into());
            fill(env, head, OpName::count, count - 1);
            fill(env, head, OpName::address, address);
            address += count * words_each;
        }
    }
}

/// Sets the operand with this name, if the instruction has one.
fn fill(env: &Environment, inst: &mut MachineInst, name: OpName, value: usize) {
    if let Some(index) = facts(env.set, inst).and_then(|facts| facts.operand(name)) {
        inst.operands[index] = Operand::Int(value as i64);
    }
}
