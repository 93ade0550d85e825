//! A pattern's result, given its meaning by spelling each instruction and simulating the text.

mod gcn;
mod ptx;
mod r600;

use super::case::Attempt;
use super::graph::{Use, Values};
use super::source::{Source, unwrap, wrap};
use super::value::{Datum, Lane, gather};
use crate::dag::{InstructionId, Opcode, ValueType};
use crate::patterns::fragment::{self, Subject};
use crate::patterns::{
    Family, MachineOperand, OperandKind, PatternType, Pseudo, ResultKind, ResultNode, TransformId,
};
use crate::sim::Machine;
use crate::sim::alone::Snippet;
use crate::sim::domain::Domain;

#[derive(Clone, Debug)]
pub(super) enum Operand<W> {
    /// Its words of 32 bits, the lowest first.
    Register(Vec<W>),
    /// With its sign extended.
    Number(W),
    /// A register of the set, by its name.
    Named(&'static str),
    /// The first word and the number of words of a part of a register.
    Part(usize, usize),
    Class,
}

pub(super) struct Runner<'r, 'a, W> {
    pub source: &'r Source<'a, W>,
    pub values: &'r Values<W>,
    /// The nodes whose registers hold zeros above them.
    pub clean: &'r [usize],
    /// A value is in one register, however often it is read.
    pub registers: Vec<(Use, Operand<W>)>,
    pub assembly: Vec<String>,
}

impl<W: Domain> Runner<'_, '_, W> {
    /// The results of a tree's root.
    pub fn run(&mut self, node: &ResultNode) -> Attempt<Vec<Operand<W>>> {
        let set = self.source.set;
        Ok(vec![match node.kind {
            ResultKind::Instruction(id) => {
                let first = |results: Vec<Operand<W>>| {
                    results.into_iter().next().ok_or("an operand gives no value".to_owned())
                };
                let operands = node
                    .children
                    .iter()
                    .map(|child| first(self.run(child)?))
                    .collect::<Attempt<Vec<_>>>()?;
                return self.instruction(id, operands);
            }
            ResultKind::Binding { .. } | ResultKind::Transform(_) => match self.constant(node)? {
                fragment::Value::Node(handle) => self.register(unwrap(handle)),
                fragment::Value::Constant(constant) => {
                    Operand::Number(W::of_bits(constant.bits).signed(constant.ty.element_bits()))
                }
                fragment::Value::Open(open) if let Some(ty) = open.ty() => {
                    Operand::Number(W::of_term(open.term).signed(ty.bits()))
                }
                _ => return Err("a transform gives no node".to_owned()),
            },
            ResultKind::Int(value) => Operand::Number(W::of(value)),
            ResultKind::Register(id) => Operand::Named(set[id].name.as_str()),
            ResultKind::NoRegister | ResultKind::Undefined => Operand::Register(Vec::new()),
            ResultKind::SubRegIndex(id)
                if set[id].bits.is_multiple_of(32)
                    && set[id].offset.is_multiple_of(32)
                    && set[id].bits <= 1024 =>
            {
                Operand::Part(set[id].offset as usize / 32, set[id].bits as usize / 32)
            }
            ResultKind::SubRegIndex(id) => {
                return Err(format!("the part `{}` is not whole words", set[id].name));
            }
            ResultKind::RegisterClass(_) => Operand::Class,
        }])
    }

    /// An operand as a transform takes and gives it.
    fn constant(&self, node: &ResultNode) -> Attempt<fragment::Value> {
        match (&node.kind, &node.children[..]) {
            (ResultKind::Binding { binding, .. }, _) => Ok(wrap(
                self.source.bindings[binding.index()]
                    .ok_or("the result uses a name that is not bound")?,
            )),
            (&ResultKind::Int(value), _) => {
                let ty = node.types.first().map_or(ValueType::I32, |ty| ty.or(ValueType::I32));
                Ok(fragment::Constant::new(value as u128, ty, true).into())
            }
            (&ResultKind::Transform(id), [argument]) => {
                self.transform(id, self.constant(argument)?)
            }
            _ => Err("a transform is given an instruction".to_owned()),
        }
    }

    fn transform(&self, id: TransformId, argument: fragment::Value) -> Attempt<fragment::Value> {
        let transform = &self.source.set[id];
        let result =
            transform.code.evaluate(&self.source.host(self.values), &Subject::of(argument));
        result.map_err(|why| format!("the transform `{}` cannot be run, as {why}", transform.name))
    }

    /// A value as the target keeps it.
    fn register(&mut self, value: Use) -> Operand<W> {
        use Opcode::*;
        if let Some((_, register)) = self.registers.iter().find(|(own, _)| *own == value) {
            return register.clone();
        }
        let (datum, case, family) =
            (&self.values[value], self.source.case, self.source.graph.family);
        let (bits, first) = (datum.ty.bits(), datum.lane(0).bits);
        let register = match self.source.graph.nodes[value.0].opcode {
            Constant | ConstantFp | TargetConstant | TargetConstantFp | CondCode
                if !datum.ty.is_vector() =>
            {
                Operand::Number(first.signed(bits))
            }
            _ if bits == 1 && family == Family::R600 => Operand::Number(-first),
            _ => {
                let size = datum.ty.element_bits();
                let lanes: Vec<_> = datum
                    .lanes
                    .iter()
                    .map(|lane| match lane.open.known() {
                        Some(0) => lane.bits,
                        _ => lane.bits & !lane.open | case.junk(size) & lane.open,
                    })
                    .collect();
                let word = |index: u32| {
                    let used = (bits - 32 * index).min(32);
                    let word = gather(|at| lanes[at], size, 32 * index, used);
                    if used == 32 || self.clean.contains(&value.0) {
                        word
                    } else {
                        word | case.junk(32 - used) << used
                    }
                };
                Operand::Register((0..bits.div_ceil(32)).map(word).collect())
            }
        };
        self.registers.push((value, register.clone()));
        register
    }

    fn words(&self, operand: &Operand<W>, count: usize) -> Attempt<Vec<W>> {
        let word = |index: usize| match operand {
            Operand::Register(words) => {
                Ok(words.get(index).copied().unwrap_or_else(|| self.source.case.junk(32)))
            }
            Operand::Number(value) => Ok(value.field((32 * index as u32).min(96), 32)),
            Operand::Named(name) if let Some(bits) = r600::constant(name) => Ok(W::of(bits)),
            Operand::Named(name) => Err(format!("the register `{name}` is not modelled")),
            Operand::Part(..) | Operand::Class => Err("an operand is not a value".to_owned()),
        };
        (0..count).map(word).collect()
    }

    /// What a register holds as a value of this type. On R600 a flag that is neither all ones nor
    /// all zeros counts as poison.
    pub fn read(&self, operand: &Operand<W>, ty: ValueType) -> Attempt<Datum<W>> {
        let (words, size) =
            (self.words(operand, ty.bits().div_ceil(32) as usize)?, ty.element_bits());
        let is_malformed = W::of(ty == ValueType::I1 && self.source.graph.family == Family::R600)
            & words[0].signed(32).differs(words[0].signed(1));
        Ok(Datum::of(ty, |at| {
            Lane::exact(gather(|index| words[index], 32, at * size, size)).poison_if(is_malformed)
        }))
    }

    /// The number in an operand that changes how its instruction is spelled.
    fn setting(&self, described: &MachineOperand, operand: &Operand<W>) -> Attempt<u32> {
        let Operand::Number(value) = *operand else {
            return self
                .words(operand, 1)
                .and_then(|words| self.setting(described, &Operand::Number(words[0])));
        };
        if described.kind == OperandKind::Immediate(Some(PatternType::Value(ValueType::I1))) {
            return Ok(value.settle(1) as u32);
        }
        if let Some(value) = value.known() {
            return Ok(value as u32);
        }
        self.source.case.require((value.low(32) >> 8).is_zero());
        Ok(value.settle(8) as u32)
    }

    fn flag(&self) -> Option<W> {
        self.source.flag.map(|value| self.values[value].lane(0).bits)
    }

    fn instruction(
        &mut self,
        id: InstructionId,
        operands: Vec<Operand<W>>,
    ) -> Attempt<Vec<Operand<W>>> {
        let instruction = &self.source.set[id];
        let Some(pseudo) = instruction.pseudo else {
            if operands.len() != instruction.ins().len() {
                return Err(format!(
                    "`{}` has operands that it does not declare",
                    instruction.name
                ));
            }
            let outputs = instruction.outs().iter().map(|_| Operand::Register(Vec::new()));
            let operands: Vec<_> = outputs.chain(operands).collect();
            return match self.source.graph.family {
                Family::Nvptx => self.ptx(instruction, &operands),
                Family::Gcn => self.gcn(id, &operands),
                Family::R600 => self.r600(instruction, &operands),
            };
        };
        let insert = |whole: &Operand<W>, part: &Operand<W>, place: &Operand<W>| {
            let (&Operand::Part(first, count), Operand::Register(old)) = (place, whole) else {
                return Err("a part is put into no register".to_owned());
            };
            let mut words = self.words(whole, old.len().max(first + count))?;
            words[first..first + count].copy_from_slice(&self.words(part, count)?);
            Ok(Operand::Register(words))
        };
        Ok(vec![match (pseudo, &operands[..]) {
            (Pseudo::Copy | Pseudo::CopyToRegClass, [value, ..]) => value.clone(),
            (Pseudo::ImplicitDef, _) => Operand::Register(Vec::new()),
            (Pseudo::ExtractSubreg, [whole, Operand::Part(first, count)]) => {
                Operand::Register(self.words(whole, first + count)?.split_off(*first))
            }
            (Pseudo::InsertSubreg, [whole, part, place]) => insert(whole, part, place)?,
            (Pseudo::RegSequence, [_, parts @ ..]) => {
                parts.chunks_exact(2).try_fold(Operand::Register(Vec::new()), |whole, pair| {
                    insert(&whole, &pair[0], &pair[1])
                })?
            }
            _ => return Err(format!("`{}` is not modelled", instruction.name)),
        }])
    }

    /// The values of the registers after `text`.
    fn simulate(
        &mut self,
        text: String,
        registers: Vec<(String, u32, Option<W>)>,
    ) -> Attempt<Vec<W>> {
        let Source { subtarget, graph, .. } = self.source;
        self.assembly.push(text.split_whitespace().collect::<Vec<_>>().join(" "));
        let ending = match graph.family {
            Family::Nvptx => " ret;",
            Family::Gcn => "\ns_endpgm\n",
            Family::R600 => "\n",
        };
        let snippet = Snippet { text: text + ending, registers, flushes: graph.flushes };
        snippet.run(&Machine::new(&subtarget.triple, &subtarget.cpu, &subtarget.flags.join(",")))
    }
}
