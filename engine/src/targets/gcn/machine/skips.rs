//! The branch over guarded code that no lane wants: LLVM's `SIPreEmitPeephole`. Vector instructions do
//! nothing while EXEC is empty, so the branch only saves time, and over a short body not even that.

use super::isa::Isa;
use super::latency::Latencies;
use crate::codegen::machine::MachineInst;
use crate::codegen::{FunctionContext, guard, refuse, require};
use crate::patterns::InstructionFlags;
use crate::patterns::contract::gcn::{Format, Role};
use crate::source::Diagnostic;

pub fn run(fx: &mut FunctionContext) -> Result<(), Diagnostic> {
    let (isa, layout) = (Isa::new(fx.env), fx.machine.layout.clone());
    let positions = fx.machine.positions();
    let costs = Latencies::of(&isa);
    // As in llc, outer branches go first, so one around another stays.
    for (position, &block) in layout.iter().enumerate() {
        let last = fx.machine[block].insts.last();
        let skip = last.filter(|last| isa.role(last) == Some(Role::S_CBRANCH_EXECZ));
        let Some(skip) = skip else { continue };
        let Some(join) = skip.inputs().last().and_then(|to| to.block()) else { continue };
        if positions[join.index()] <= position {
            continue;
        }
        let body = layout[position + 1..].iter().take_while(|&&it| it != join);
        // Half the waves are taken to skip. They would run the body, where all run the branch.
        let limit = 2 * costs.branch;
        let is_short = guard::consider_machine(skip.origin, || {
            let mut total: u32 = 0;
            for inst in body.flat_map(|&it| &fx.machine[it].insts) {
                let Some(cost) = cost_without_lanes(&isa, &costs, inst) else {
                    return refuse!(
                        "{} is slow, or has an effect even when no lane is active",
                        inst
                    );
                };
                total += cost;
                if total > limit {
                    break;
                }
            }
            require!(
                total <= limit,
                "the guarded code costs [at most|more than] two branches, or {} cycles",
                limit
            )
        });
        if is_short.is_some() {
            fx.machine[block].insts.pop();
        }
    }
    Ok(())
}

/// `None` for an instruction that is slow, or that has an effect even then.
fn cost_without_lanes(isa: &Isa, costs: &Latencies, inst: &MachineInst) -> Option<u32> {
    use InstructionFlags as Is;
    use Role::*;
    let facts = isa.facts(inst);
    if matches!(facts.role, Some(S_AND_SAVEEXEC | S_OR_SAVEEXEC | S_ANDN2_SAVEEXEC)) {
        return Some(costs.scalar);
    }
    if isa.has(inst, Is::SIDE_EFFECTS | Is::CONVERGENT | Is::CALL | Is::TERMINATOR) {
        return None;
    }
    let is_cheap = |format: Format| format == Format::DS || format.is_salu() || format.is_valu();
    is_cheap(facts.format?).then(|| costs.of_instruction(isa, inst))
}
