//! Traps and the cycle counter, which take more than one instruction on some chips.

use crate::codegen::{Context, Rewrite, require};
use crate::dag::{CondCode, Node, Opcode::*, Rule, Value, ValueType};
use crate::patterns::contract::gcn::{Query, Role};
use crate::targets::gcn::convention::{Runtime, copy_to_registers, read_input};
use crate::targets::gcn::inputs::{Input, sgprs};
use crate::targets::gcn::lower::load_constant;
use crate::targets::gcn::nodes::amdgcn;
use crate::targets::gcn::values::{I32, generation, hardware_field, immediate, join, word};

const CHAIN: ValueType = ValueType::CHAIN;

/// The number by which the HSA trap handler knows `llvm.trap`.
const ABORT: i64 = 2;
/// Where the queue's address is among the hidden arguments.
const QUEUE_OFFSET: u32 = 200;

const GET_DOORBELL: i64 = 128;
const INTERRUPT: i64 = 1;
const DOORBELL_BITS: u32 = 10;

const CYCLES_LOW: i64 = hardware_field(29, 0, 32);
const CYCLES_HIGH: i64 = hardware_field(30, 0, 32);

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "trap-with-queue",
            "On gfx8 the trap handler cannot ask the hardware for the queue, and wants it in \
             s[0:1].",
        )
        .formula("(trap) -> s_trap")
        .llvm("SITargetLowering::lowerTrapHsaQueuePtr"),
        on: &[Trap],
        apply: trap_with_queue,
    },
    Rewrite {
        rule: Rule::new(
            "trap-by-message",
            "These chips ignore s_trap in a privileged wave, so the wave also reports to its \
             queue and halts.",
        )
        .formula("(trap) -> s_trap, s_sendmsg, s_sethalt")
        .llvm("SIInstrInfo::insertSimulatedTrap"),
        on: &[Trap],
        apply: trap_by_message,
    },
    Rewrite {
        rule: Rule::new(
            "cycle-counter-in-halves",
            "The counter is two registers. If the high one changes while they are read, the low \
             one has just passed 0.",
        )
        .formula("(readcyclecounter) -> s_getreg_b32")
        .llvm("GET_SHADERCYCLESHILO"),
        on: &[ReadCycleCounter],
        apply: cycle_counter_in_halves,
    },
];

fn trap_with_queue(cx: &mut Context, node: &Node) -> Option<Value> {
    let runtime = Runtime::of(&cx.env);
    require!(runtime.is_hsa(), "the runtime [has|has no] trap handler")?;
    require!(generation(cx) < 9, "the CPU [is|is later than] gfx8")?;
    let queue = match runtime.hides_queue_in_arguments() {
        true => read_input(cx, Input::ImplicitArgumentPointer).map(|arguments| {
            let address = cx.offset(arguments, QUEUE_OFFSET);
            load_constant(cx, address, I32.vector(2))
        }),
        false => read_input(cx, Input::QueuePointer),
    };
    let Some(queue) = queue else {
        return cx.fail("on gfx8 a trap needs the queue, which the function does not get");
    };
    let reason = immediate(cx, ABORT);
    let operands = copy_to_registers(cx, node[0], &[reason], &[(sgprs(0, 2), queue)]);
    Some(cx.instruction(Role::S_TRAP, &[CHAIN], &operands))
}

fn trap_by_message(cx: &mut Context, node: &Node) -> Option<Value> {
    require!(Runtime::of(&cx.env).is_hsa(), "the runtime [has|has no] trap handler")?;
    require!(cx.env.has(Query::hasPrivEnabledTrap2NopBug), "the CPU [may ignore|obeys] s_trap")?;
    let [reason, question, message] = [ABORT, GET_DOORBELL, INTERRUPT].map(|it| immediate(cx, it));
    let trap = cx.instruction(Role::S_TRAP, &[CHAIN], &[node[0], reason]);
    let answer = cx.multi(amdgcn!("s.sendmsg.rtn"), &[I32, CHAIN], &[trap, question]);
    let doorbell = cx.mask(answer, (1 << DOORBELL_BITS) - 1);
    // The bit above the doorbell's number says that a wave has aborted.
    let report = cx.binary_imm(Or, doorbell, 1 << DOORBELL_BITS);
    let asked = cx.chain_of(answer);
    let sent = cx.multi(amdgcn!("s.sendmsg"), &[CHAIN], &[asked, message, report]);
    let halted = cx.instruction(Role::S_HALT, &[CHAIN], &[sent]);
    Some(cx.instruction(Role::S_REPEAT_LAST, &[CHAIN], &[halted]))
}

fn cycle_counter_in_halves(cx: &mut Context, node: &Node) -> Option<Value> {
    let has_halves = cx.env.has(Query::hasShaderCyclesHiLoRegisters);
    require!(has_halves, "the CPU [keeps|does not keep] the counter in two registers")?;
    let mut chain = node[0];
    let [high_before, low, high] = [CYCLES_HIGH, CYCLES_LOW, CYCLES_HIGH].map(|field| {
        let operands = [chain, immediate(cx, field)];
        let read = cx.instruction(Role::S_GETREG_B32, &[I32, CHAIN], &operands);
        chain = cx.chain_of(read);
        read
    });
    let (is_steady, zero) = (cx.setcc(high_before, high, CondCode::Eq), word(cx, 0));
    let low = cx.select(is_steady, low, zero);
    let results = [join(cx, low, high), chain];
    Some(cx.merge(&results))
}
