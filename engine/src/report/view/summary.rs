//! A function in figures: what it takes of the hardware, and where its work is.

use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::{BlockCost, FunctionView, MachineInstId, Mix, Resources, VReg, demangle, describe_mix};
use crate::patterns::Family;
use crate::report::Compilation;
use crate::source::Cancel;

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Summary {
    pub name: String,
    pub demangled: Option<String>,
    pub cpu: String,
    #[serde(skip)]
    pub family: Family,
    pub instructions: usize,
    #[serde(flatten)]
    pub resources: Resources,
    /// The resources that hold the occupancy below the hardware's own limit.
    pub limited_by: Vec<&'static str>,
    pub mix: Mix,
    pub blocks: Vec<BlockCost>,
    pub peaks: Vec<Peak>,
}

/// The first point at which most registers of one kind are live.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Peak {
    pub kind: String,
    pub registers: u32,
    #[serde(skip)]
    pub instruction: Option<MachineInstId>,
    pub ir_line: Option<usize>,
    pub source_line: Option<usize>,
    /// The largest first.
    pub live: Vec<LiveValue>,
}

/// The live registers that hold one variable, or come from one line.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LiveValue {
    pub name: String,
    pub registers: u32,
    #[serde(skip)]
    pub first: VReg,
}

/// One line of a summary's table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Figure {
    pub name: &'static str,
    pub value: u64,
    pub meaning: &'static str,
}

impl Compilation {
    /// Of each function that compiled, by name. Callees count only if they are compiled too.
    pub fn resources(&self) -> impl Iterator<Item = (&str, Resources)> {
        let cancel = Cancel::default();
        let env = self.job.environment(&cancel);
        let compiled: Vec<_> =
            self.traces.iter().filter_map(|it| it.outcome.as_ref().ok()).collect();
        let resources = match env.set.can_compile() {
            true => env.target.resources(&env, &compiled),
            false => vec![Resources::default(); compiled.len()],
        };
        compiled.into_iter().map(|function| &*function.name).zip(resources)
    }
}

impl FunctionView {
    /// `resources` are the function's own, from [`Compilation::resources`].
    pub fn summary(&self, resources: Resources) -> Summary {
        let mut mix = Mix::new();
        for (&unit, count) in self.costs.iter().flat_map(|cost| &cost.mix) {
            *mix.entry(unit).or_default() += count;
        }
        let most = resources.limits.first().map(|limit| limit.waves);
        let binding = resources
            .limits
            .iter()
            .filter(|limit| Some(limit.waves) == resources.occupancy && resources.occupancy < most);
        Summary {
            name: self.name.clone(),
            demangled: demangle(&self.name),
            cpu: self.compilation.job.cpu().to_owned(),
            family: self.compilation.job.family(),
            instructions: self.instruction_count(),
            limited_by: binding.map(|limit| limit.resource).collect(),
            resources,
            mix,
            blocks: self.costs.clone(),
            peaks: self.peaks(),
        }
    }

    fn peaks(&self) -> Vec<Peak> {
        let ranges = self.live_ranges();
        let peaks = ranges.pressure.iter().filter(|it| it.peak > 0).map(|pressure| {
            let point = pressure.in_use.iter().position(|&it| it == pressure.peak).unwrap_or(0);
            let mut live: Vec<LiveValue> = Vec::new();
            let mut places = FxHashMap::default();
            let mut taken: FxHashSet<usize> = FxHashSet::default();
            for &(index, ref numbers) in &pressure.members {
                if !ranges.spans[index].iter().any(|span| span.contains(&point)) {
                    continue;
                }
                let count = numbers.clone().filter(|&number| taken.insert(number)).count() as u32;
                if count > 0 {
                    let (name, first) = (self.name_at_peak(index), self.registers[index].id);
                    let place = *places.entry(name.clone()).or_insert_with(|| {
                        live.push(LiveValue { name, registers: 0, first });
                        live.len() - 1
                    });
                    live[place].registers += count;
                }
            }
            live.sort_by_key(|value| std::cmp::Reverse(value.registers));
            let instruction = ranges.slots[point / 2..].iter().find_map(|&slot| slot);
            let ir_line = instruction.and_then(|id| self.instructions.get(id.index())?.ir_line);
            let source_line = ir_line.and_then(|line| self.debug_info().source_line(line));
            let (kind, registers) = (pressure.name.clone(), pressure.peak);
            Peak { kind, registers, instruction, ir_line, source_line, live }
        });
        let mut peaks: Vec<Peak> = peaks.collect();
        peaks.sort_by_key(|peak| std::cmp::Reverse(peak.registers));
        peaks
    }

    fn name_at_peak(&self, index: usize) -> String {
        let register = &self.registers[index];
        let line = register.ir_line.and_then(|line| self.debug_info().source_line(line));
        let named = register.variable.clone().or(line.map(|line| format!("from line {line}")));
        named.or(register.value.clone()).unwrap_or_else(|| register.name())
    }
}

impl Summary {
    /// Those that the target has.
    pub fn figures(&self) -> Vec<Figure> {
        let Resources { vgprs, agprs, sgprs, gprs, lds, scratch, occupancy, .. } = self.resources;
        let [lds_name, scratch_name] = match self.family {
            Family::Nvptx => ["Shared bytes", "Local bytes"],
            _ => ["LDS bytes", "Scratch bytes"],
        };
        let wide = |count: Option<u32>| count.map(u64::from);
        let all = [
            ("Instructions", Some(self.instructions as u64), "In the listing; a loop counts once."),
            ("VGPRs", wide(vgprs), "Registers with a value for each lane."),
            ("AGPRs", wide(agprs.filter(|&count| count > 0)), "Accumulation registers."),
            ("SGPRs", wide(sgprs), "Registers with one value for the wave, VCC included."),
            ("Registers", wide(gprs), "Registers of four channels."),
            (lds_name, lds, "The memory that a workgroup shares, without what a launch adds."),
            (scratch_name, scratch, "Each lane's stack, for arrays and spilled registers."),
            (
                "Occupancy",
                wide(occupancy),
                "How many waves a SIMD holds. More waves hide more latency.",
            ),
        ];
        let known = all.into_iter();
        known
            .filter_map(|(name, value, meaning)| Some(Figure { name, value: value?, meaning }))
            .collect()
    }

    /// One sentence on the occupancy, where there is something to say.
    pub fn verdict(&self) -> Option<String> {
        if self.family == Family::Nvptx {
            return Some(
                "ptxas allocates the registers, so PTX does not give the occupancy.".into(),
            );
        }
        let (waves, most) = (self.resources.occupancy?, self.resources.limits.first()?.waves);
        Some(match self.limited_by.join(" and ") {
            nothing if nothing.is_empty() => format!("A SIMD holds all {most} waves that it can."),
            limits => format!("A SIMD holds {waves} of {most} waves, limited by {limits}."),
        })
    }

    /// Each figure and each unit's instructions, as this summary and `new` have them.
    pub fn beside(&self, new: &Summary) -> Vec<(&'static str, [Option<u64>; 2])> {
        let mut rows: Vec<(&'static str, [Option<u64>; 2])> = Vec::new();
        let mut set = |name, side: usize, value, otherwise| {
            if rows.iter().all(|row| row.0 != name) {
                rows.push((name, [otherwise; 2]));
            }
            rows.iter_mut().filter(|row| row.0 == name).for_each(|row| row.1[side] = Some(value));
        };
        for (side, summary) in [self, new].into_iter().enumerate() {
            summary.figures().iter().for_each(|it| set(it.name, side, it.value, None));
        }
        for (side, summary) in [self, new].into_iter().enumerate() {
            for (unit, &count) in &summary.mix {
                set(unit.name(self.family), side, count as u64, Some(0));
            }
        }
        rows
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MOST_VALUES: usize = 8;
        let demangled = self.demangled.as_ref().map(|it| format!(", {it},")).unwrap_or_default();
        writeln!(f, "@{}{demangled} on {}", self.name.escape_debug(), self.cpu)?;
        for Figure { name, value, .. } in self.figures() {
            writeln!(f, "  {name:<14}{value:>7}")?;
        }
        if self.resources.dynamic_stack {
            writeln!(f, "  Recursion or an unknown callee may take more stack.")?;
        }
        self.verdict().map_or(Ok(()), |verdict| writeln!(f, "  {verdict}"))?;
        for limit in
            self.resources.limits.iter().filter(|it| self.limited_by.contains(&it.resource))
        {
            writeln!(f, "  {}", limit.reason)?;
        }
        for peak in &self.peaks {
            let shown = peak.live.iter().take(MOST_VALUES);
            let mut values: Vec<_> =
                shown.map(|it| format!("{} ({})", it.name, it.registers)).collect();
            let rest = peak.live.len().saturating_sub(MOST_VALUES);
            values.extend((rest > 0).then(|| format!("and {rest} more")));
            writeln!(
                f,
                "  {} live at the peak: {}; {}",
                peak.kind,
                peak.registers,
                values.join(", ")
            )?;
        }
        let width = self.blocks.iter().map(|block| block.name.len()).fold(5, usize::max);
        writeln!(f, "\n  {:width$}  Size  Loop depth  Mix", "Block")?;
        for BlockCost { name, instructions, loop_depth, mix, .. } in &self.blocks {
            let mix = describe_mix(mix, self.family);
            writeln!(f, "  {name:width$} {instructions:>5} {loop_depth:>11}  {mix}")?;
        }
        Ok(())
    }
}
