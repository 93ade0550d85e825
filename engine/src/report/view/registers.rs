//! The virtual registers, each with its class and the reason for it.

use rustc_hash::FxHashMap;

use super::{FunctionView, MachineInstId, NodeId, NodeRef, VReg};
use crate::codegen::machine::{
    MachineFunction, MachineInst, MachineOp, Operand, Stage, VRegInfo, expand_inline_asm,
    register_name,
};
use crate::dag::{Payload, Register, ValueType};
use crate::ir;
use crate::source::Cancel;

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RegisterView {
    pub id: VReg,
    /// As the assembly names it, if it does: `%r3` or `v[2:3]`.
    pub printed: Option<String>,
    /// The IR value that it was made for, as `%sum`.
    pub value: Option<String>,
    /// The variable of the source that that value is.
    pub variable: Option<String>,
    pub ty: String,
    pub class: &'static str,
    /// What the class is for.
    pub class_meaning: String,
    /// `None` on a target without a scalar unit.
    pub divergent: Option<bool>,
    pub why: String,
    /// The first instruction to write it.
    pub definition: MachineInstId,
    pub ir_line: Option<usize>,
}

impl RegisterView {
    /// As the assembly names it, or else as the machine IR does.
    pub fn name(&self) -> String {
        self.printed.clone().unwrap_or_else(|| format!("%vreg{}", self.id.index()))
    }
}

impl FunctionView {
    /// The last machine code in which instructions still write virtual registers.
    pub(super) fn virtual_code(&self) -> Option<&MachineFunction> {
        let is_virtual = |stage: &&Stage| {
            stage.instructions().flat_map(MachineInst::defs).any(|def| def.vreg().is_some())
        };
        self.trace().stages.iter().rev().find(is_virtual).map(Stage::code)
    }

    /// In the order of their first definitions.
    pub(super) fn list_registers(&self) -> Vec<RegisterView> {
        let (set, trace) = (self.set(), self.trace());
        let (Some(code), Some(last)) = (self.virtual_code(), trace.stages.last()) else {
            return Vec::new();
        };
        let tracks_divergence = self
            .compilation
            .job
            .environment(&Cancel::default())
            .target
            .semantics()
            .tracks_divergence();
        let mut printed: FxHashMap<MachineInstId, String> = FxHashMap::default();
        for (id, line) in self.output.iter().filter_map(|line| Some((line.instruction?, line))) {
            *printed.entry(id).or_default() += &format!("{}\n", line.text);
        }
        let mut listed = vec![false; code.register_limit()];
        let mut registers = Vec::new();
        for (inst, definition) in code.instructions().filter_map(|inst| Some((inst, inst.id?))) {
            for (place, id) in
                inst.defs().iter().enumerate().filter_map(|(place, def)| Some((place, def.vreg()?)))
            {
                if std::mem::replace(&mut listed[id.index()], true) {
                    continue;
                }
                let (info, class) = (code[id], &set[code[id].class]);
                let assigned = (id.index() < last.outline.register_limit())
                    .then(|| last.outline[id].assigned)
                    .flatten();
                let assigned = assigned.map(|register| {
                    register_name(set, register).trim_start_matches('$').to_owned()
                });
                let facts = &self.instructions[definition.index()];
                let value = inst
                    .origin
                    .ir
                    .map(ir::Value::Inst)
                    .or_else(|| self.parameter_in(id, facts.node));
                let lanes = tracks_divergence.then(|| self.lanes_reason(info, value.as_ref()));
                let value = value.and_then(|value| self.name_of(&value));
                let variable = value
                    .as_ref()
                    .and_then(|name| self.debug_info().variable(*self.lines.start(), &name[1..]));
                registers.push(RegisterView {
                    id,
                    printed: assigned
                        .or_else(|| virtual_name(inst, printed.get(&definition)?, place)),
                    variable: variable.map(str::to_owned),
                    value,
                    ty: info.ty.to_string(),
                    class: class.name.as_str(),
                    class_meaning: class
                        .summary
                        .clone()
                        .unwrap_or_else(|| format!("Registers of {} bits.", class.bits)),
                    divergent: tracks_divergence.then_some(info.divergent),
                    why: lanes
                        .into_iter()
                        .chain([self.class_reason(code, inst, id)])
                        .collect::<Vec<_>>()
                        .join("; "),
                    definition,
                    ir_line: facts.ir_line,
                });
            }
        }
        registers
    }

    fn class_reason(&self, code: &MachineFunction, inst: &MachineInst, id: VReg) -> String {
        let set = self.set();
        let (class, ty) = (set[code[id].class].name, code[id].ty);
        let selected = self
            .trace()
            .stages
            .first()
            .map(|stage| &stage.outline)
            .filter(|first| id.index() < first.register_limit());
        if let Some(first) =
            selected.map(|first| first[id].class).filter(|&first| first != code[id].class)
        {
            let mover = self.trace().stages.iter().find(|stage| stage.outline[id].class != first);
            return format!(
                "selected as {}, then moved by {}",
                set[first].name,
                mover.map_or("a pass", |stage| stage.pass.name)
            );
        }
        match (&inst.op, inst.inputs().first().and_then(|input| input.register())) {
            (MachineOp::Instruction(record), _) => format!("{} writes {class}", set[*record].name),
            (MachineOp::RegSequence | MachineOp::InsertSubreg, _) => {
                format!("{ty} is gathered in a tuple of {class}")
            }
            (MachineOp::Copy, Some(from)) if !matches!(from, Register::Virtual(_)) => {
                format!("it arrives in {}", register_name(set, from).trim_start_matches('$'))
            }
            (MachineOp::InlineAsm(_), _) => format!("the constraint asks for {class}"),
            _ => format!("{class} holds {ty}"),
        }
    }

    fn lanes_reason(&self, info: VRegInfo, value: Option<&ir::Value>) -> String {
        if !info.divergent {
            return "uniform".into();
        }
        let origin = value.and_then(|value| self.divergence_source(value)).unwrap_or_default();
        let mask = if info.ty == ValueType::I1 {
            ", so it is a mask with a bit for each lane"
        } else {
            ""
        };
        format!("divergent{origin}{mask}")
    }

    /// A register made for a store or the like is divergent through one of its operands.
    fn divergence_source(&self, value: &ir::Value) -> Option<String> {
        let trace = self.trace();
        let operands = value.as_inst().into_iter().flat_map(|id| &trace.function[id].operands);
        let (source, why) = [value]
            .into_iter()
            .chain(operands)
            .find_map(|it| trace.uniformity.as_ref()?.source(it))?;
        Some(match self.name_of(source).filter(|_| source != value) {
            Some(name) => format!(" through {name}, as {why}"),
            None => format!(", as {why}"),
        })
    }

    fn name_of(&self, value: &ir::Value) -> Option<String> {
        let function = &self.trace().function;
        let name = match *value {
            ir::Value::Param(index) => &function.params[index].name,
            _ => function[value.as_inst()?].name.as_ref()?,
        };
        Some(format!("%{name}"))
    }

    /// The parameter that arrives in `register`, or that `node` loads into it.
    fn parameter_in(&self, register: VReg, node: Option<NodeRef>) -> Option<ir::Value> {
        let entry = self.trace().blocks.first()?;
        let journal = &entry.journal;
        let built =
            node.filter(|it| it.block == entry.block).and_then(|it| journal.follow(it.node, 1));
        let reads_register = |id: NodeId| {
            let mut operands =
                journal.node(id).operands.iter().map(|it| &journal.node(it.node).payload);
            operands.any(|payload| *payload == Payload::Register(Register::Virtual(register)))
        };
        let found =
            entry.parameters.iter().find(|&&(id, _)| Some(id) == built || reads_register(id));
        found.map(|&(_, index)| ir::Value::Param(index))
    }
}

/// The name of an instruction's result in assembly that keeps virtual registers, as PTX does. It
/// spells them with `%` and writes the destinations first, but inline assembly has its own order.
fn virtual_name(inst: &MachineInst, text: &str, result: usize) -> Option<String> {
    let place = match &inst.op {
        MachineOp::InlineAsm(asm) => {
            let stand_in = |operand: &Operand| match operand.register() {
                _ if *operand == inst.defs()[result] => "%_wanted".to_owned(),
                Some(_) => "%_other".to_owned(),
                None => String::new(),
            };
            let template = expand_inline_asm(asm, inst, stand_in).ok()?;
            register_words(&template).position(|word| word == "%_wanted")?
        }
        _ => result,
    };
    register_words(text).nth(place).map(str::to_owned)
}

fn register_words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"%@!_".contains(c));
    words.filter(|word| word.starts_with('%'))
}
