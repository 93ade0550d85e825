//! The virtual registers, each with its class and the reason for it.

use rustc_hash::FxHashMap;

use super::{FunctionView, MachineInstId, NodeId, NodeRef, VReg};
use crate::codegen::machine::{MachineFunction, MachineInst, MachineOp, register_name};
use crate::codegen::node_title;
use crate::dag::{Register, ValueType};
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

impl FunctionView {
    /// The last machine code in which instructions still write virtual registers.
    pub(super) fn virtual_code(&self) -> Option<&MachineFunction> {
        let is_virtual = |code: &&MachineFunction| {
            code.instructions().flat_map(MachineInst::defs).any(|def| def.vreg().is_some())
        };
        self.trace().stages.iter().rev().map(|stage| &stage.code).find(is_virtual)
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
        let printed: FxHashMap<MachineInstId, &str> = self
            .output
            .iter()
            .filter_map(|line| Some((line.instruction?, line.text.as_str())))
            .collect();
        let mut sources = FxHashMap::default();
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
                let assigned = (id.index() < last.code.register_limit())
                    .then(|| last.code[id].assigned)
                    .flatten();
                let assigned = assigned.map(|register| {
                    register_name(set, register).trim_start_matches('$').to_owned()
                });
                let facts = &self.instructions[definition.index()];
                let lanes = tracks_divergence
                    .then(|| self.lanes_reason(code, id, facts.node, &mut sources));
                let name = inst.origin.ir.and_then(|ir| trace.function[ir].name.as_ref());
                registers.push(RegisterView {
                    id,
                    printed: assigned
                        .or_else(|| nth_virtual_name(printed.get(&definition)?, place)),
                    value: name.map(|name| format!("%{name}")),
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
            .map(|stage| &stage.code)
            .filter(|first| id.index() < first.register_limit());
        if let Some(first) =
            selected.map(|first| first[id].class).filter(|&first| first != code[id].class)
        {
            let mover = self.trace().stages.iter().find(|stage| stage.code[id].class != first);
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

    fn lanes_reason(
        &self,
        code: &MachineFunction,
        id: VReg,
        node: Option<NodeRef>,
        sources: &mut FxHashMap<NodeRef, NodeId>,
    ) -> String {
        if !code[id].divergent {
            return "uniform".into();
        }
        let origin =
            node.and_then(|node| self.divergence_source(node, sources)).unwrap_or_default();
        let mask = if code[id].ty == ValueType::I1 {
            ", so it is a mask with a bit for each lane"
        } else {
            ""
        };
        format!("divergent{origin}{mask}")
    }

    /// Follows divergent operands up to a node that has none. `known` remembers the ways gone.
    fn divergence_source(
        &self,
        start: NodeRef,
        known: &mut FxHashMap<NodeRef, NodeId>,
    ) -> Option<String> {
        let journal = self.journal(start.block)?;
        let (mut path, mut at) = (Vec::new(), start.node);
        let source = loop {
            if let Some(&source) = known.get(&NodeRef { node: at, ..start }) {
                break source;
            }
            path.push(NodeRef { node: at, ..start });
            match journal
                .node(at)
                .data_operands()
                .iter()
                .find(|operand| journal.node(operand.node).divergent)
            {
                Some(operand) => at = operand.node,
                None => break at,
            }
        };
        known.extend(path.into_iter().map(|node| (node, source)));
        let trace = self.trace();
        let named = journal.origins(source).iter().find_map(|&inst| {
            let name = trace.function[inst].name.as_ref()?;
            let reason = trace.uniformity.as_ref()?.reason(&ir::Value::Inst(inst));
            Some(reason.map_or_else(|| format!("%{name}"), |why| format!("%{name}, as {why}")))
        });
        let title =
            || format!("t{} {}", source.index(), node_title(self.set(), journal.node(source)));
        Some(format!(" through {}", named.unwrap_or_else(title)))
    }
}

/// Assembly that keeps virtual registers, as PTX does, spells them with `%` and writes the
/// destinations first.
fn nth_virtual_name(line: &str, place: usize) -> Option<String> {
    let words = line.split(|c: char| !c.is_ascii_alphanumeric() && !"%@!_".contains(c));
    words.filter(|word| word.starts_with('%')).nth(place).map(str::to_owned)
}
