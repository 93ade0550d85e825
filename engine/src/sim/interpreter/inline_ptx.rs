//! Inline assembly: none at all, or straight-line PTX of the kind that Triton and XLA write.

use isel_solver::{Known, Word};

use super::code::{Action, Pointer, Slots, lanewise};
use super::decode::Decoder;
use super::scalar::{Scalar, regroup};
use crate::ir::{InlineAsm, Inst};
use crate::sim::Family;
use crate::sim::bits::mask;
use crate::sim::launch::{Kind, Part, Shape};
use crate::sim::memory::Space;
use crate::sim::ptx::{Computation, Flag, Opcode, SpecialRegister, literal};
use crate::sim::stop::{Step, Stop};

/// `$0`, `$1` and so on: one slot each, and its width.
type Registers = [(Slots, u32)];

fn not_modelled(statement: &str) -> Stop {
    Stop::not_modelled(format_args!(
        "`{}` in inline assembly",
        statement.split_whitespace().next().unwrap_or_default()
    ))
}

fn register(registers: &Registers, word: &str) -> Option<(Slots, u32)> {
    registers.get(word.strip_prefix('$')?.parse::<usize>().ok()?).copied()
}

impl Decoder<'_> {
    pub fn inline_assembly(&mut self, asm: &InlineAsm, inst: &Inst, output: Slots) -> Step {
        let comment = if self.interpreter.family == Family::Ptx { "//" } else { ";" };
        let code: Vec<_> = asm.text.lines().filter_map(|line| line.split(comment).next()).collect();
        let results = self.interpreter.shape(&inst.ty)?.parts;
        let mut registers = Vec::new();
        for part in &results {
            registers.push((self.allocate(vec![Scalar::UNDEF])?, part.kind.bits() * part.count));
        }
        let constraints = asm.constraints.split(',').skip(results.len());
        for (argument, constraint) in inst.args().iter().zip(constraints) {
            let (value, bits) = (self.slots_of(argument)?, self.kind_of(argument)?.bits());
            // A number ties the argument to that result.
            let tied = constraint.parse().ok().and_then(|index: usize| registers.get(index));
            let packed = match tied {
                Some(&(slots, _)) => slots,
                None => self.allocate(vec![Scalar::UNDEF])?,
            };
            let width = (bits * value.count as u32).clamp(1, 128);
            self.emit(
                Action::Whole(Box::new(move |x| regroup(x, bits, width))),
                vec![value],
                packed,
            );
            registers.push((packed, width));
        }
        if registers.iter().any(|&(_, bits)| bits > 64) {
            return Err(Stop::not_modelled("inline assembly on 128 bits"));
        }
        for statement in code.join(" ").split(';').map(str::trim).filter(|text| !text.is_empty()) {
            self.guarded_statement(statement, &registers)?;
        }
        let mut first = 0;
        for (part, &(slots, bits)) in results.iter().zip(&registers) {
            let (count, element) = (part.count as usize, part.kind.bits());
            self.emit(
                Action::Whole(Box::new(move |x| regroup(x, bits, element))),
                vec![slots],
                output.part(first, count),
            );
            first += count;
        }
        Ok(())
    }

    fn guarded_statement(&mut self, statement: &str, registers: &Registers) -> Step {
        let Some((guard, rest)) =
            statement.strip_prefix('@').and_then(|rest| rest.split_once(char::is_whitespace))
        else {
            return self.statement(statement, registers).ok_or_else(|| not_modelled(statement));
        };
        let (predicate, _) =
            register(registers, guard.trim_start_matches('!')).ok_or_else(|| not_modelled(rest))?;
        self.skipped_if(predicate, guard.starts_with('!'), |decoder| {
            decoder.statement(rest, registers)
        })
        .ok_or_else(|| not_modelled(rest))
    }

    fn source(&mut self, word: &str, registers: &Registers) -> Option<Slots> {
        if let Some((slots, _)) = register(registers, word) {
            return Some(slots);
        }
        let Some(special) = word.strip_prefix('%') else {
            let magnitude = literal(word.trim_start_matches('-'))?;
            let value = if word.starts_with('-') { magnitude.wrapping_neg() } else { magnitude };
            return self.allocate(vec![Scalar::exact(value.into())]).ok();
        };
        let (special, slots) =
            (SpecialRegister::named(special)?, self.allocate(vec![Scalar::UNDEF]).ok()?);
        self.emit(super::nvvm::query(special), Vec::new(), slots);
        Some(slots)
    }

    fn statement(&mut self, statement: &str, registers: &Registers) -> Option<()> {
        let (text, rest) = statement.trim().split_once(char::is_whitespace)?;
        let opcode = Opcode::parse(text).filter(|opcode| !opcode.has(Flag::CC))?;
        if matches!(&*opcode.name, "ld" | "st") {
            return self.transfer(&opcode, rest, registers);
        }
        let words: Vec<_> = rest.split(',').map(str::trim).collect();
        let (destination, bits) = register(registers, words[0])?;
        let sources = words[1..]
            .iter()
            .map(|word| self.source(word, registers))
            .collect::<Option<Vec<_>>>()?;
        let computation = match &*opcode.name {
            _ if !(1..=4).contains(&sources.len()) => return None,
            "addc" | "subc" | "madc" => return None,
            "mov" => None,
            _ => Some(Computation::<Known>::new(&opcode, sources.len())?),
        };
        let compute = lanewise(move |x| {
            let sources = std::array::from_fn(|index| {
                Known::of_bits(x.get(index).map_or(0, |source| source.bits))
            });
            let result = computation
                .as_ref()
                .map_or(sources[0], |computation| computation.evaluate(sources));
            Scalar::derived(Some(result.low(bits).bits()), x)
        });
        self.emit(Action::Lanewise(compute), sources, destination);
        Some(())
    }

    /// `ld` or `st`, of one value or a list in braces.
    fn transfer(&mut self, opcode: &Opcode, operands: &str, registers: &Registers) -> Option<()> {
        let (before, rest) = operands.split_once('[')?;
        let (address, after) = rest.split_once(']')?;
        let (base, offset) = address.split_once('+').unwrap_or((address, "0"));
        let (base, offset) =
            (self.source(base.trim(), registers)?, u128::from(literal(offset.trim())?));
        let pointer = self.allocate(vec![Scalar::UNDEF]).ok()?;
        let sum = lanewise(move |x| Scalar::displaced(Some(x[0].bits + offset), x));
        self.emit(Action::Lanewise(sum), vec![base], pointer);

        let is_load = opcode.name == "ld";
        let list = if is_load { before } else { after };
        let words: Vec<_> =
            list.split([',', '{', '}']).map(str::trim).filter(|word| !word.is_empty()).collect();
        let bits = opcode.types.first().filter(|ty| !ty.is_signed() && ty.bits() >= 8)?.bits();
        let (count, size) = (words.len() as u32, u64::from(bits / 8) * words.len() as u64);
        let parts = vec![Part { offset: 0, kind: Kind::Int(bits), count, is_vector: true }];
        let address_space = opcode.space.map_or(0, |space| match space {
            Space::Global => 1,
            Space::Shared => 3,
            Space::Private => 5,
        });
        let (shape, usage) =
            (Shape { parts, size, align: size }, Pointer::new(address_space, size.max(1)));
        let values = self.allocate(vec![Scalar::UNDEF; words.len()]).ok()?;
        let copy =
            || Action::Lanewise(lanewise(move |x| Scalar { bits: x[0].bits & mask(bits), ..x[0] }));
        if is_load {
            self.emit(Action::Load(shape, usage), vec![pointer], values);
            for (index, word) in words.into_iter().enumerate() {
                self.emit(copy(), vec![values.part(index, 1)], register(registers, word)?.0);
            }
        } else {
            for (index, word) in words.into_iter().enumerate() {
                let source = self.source(word, registers)?;
                self.emit(copy(), vec![source], values.part(index, 1));
            }
            self.emit(Action::Store(shape, usage), vec![pointer, values], Slots::default());
        }
        Some(())
    }
}
