//! The calling conventions of device functions and shaders.

use super::buffer::SWIZZLED;
use super::dispatch::Dispatch;
use super::syntax::{EXEC, Registers, Source, scalar_name, vector_name};
use super::waits::units;
use super::wave::{RETURN_ADDRESS, State, Wave, junk};
use crate::sim::bits::{bytes_of, mask, ones};
use crate::sim::domain::{Bus, Domain, Target};
use crate::sim::launch::{Convention, Kind, Parameter, Part};
use crate::sim::memory::Space;
use crate::sim::stop::{Step, Stop};
use isel_solver::float::Format;

/// The stack starts above the buffers that private pointer arguments point to.
const STACK_START: u64 = 1 << 16;
/// Where a result goes that is too large for registers, and how large it may be.
const RESULT_AREA: (u64, u64) = (60 << 10, 4 << 10);
const STACK_POINTER: usize = 32;
const THREAD_IDS: usize = 31;
/// The configuration register that says which inputs of a pixel shader get registers.
const SPI_PS_INPUT_ADDR: &str = "165584";
const PIXEL_INPUTS: u32 = 16;

fn is_packed(part: &Part) -> bool {
    part.is_vector && part.kind.bits() == 16
}

fn word_count(part: &Part) -> usize {
    (if is_packed(part) {
        part.count.div_ceil(2)
    } else {
        part.count * part.kind.bits().div_ceil(32)
    }) as usize
}

fn to_words<W: Domain>(parameter: &Parameter, part: &Part, values: &[W]) -> Vec<W> {
    let (bits, filler) = (part.kind.bits(), junk::<W>(0));
    if is_packed(part) {
        return values
            .chunks(2)
            .map(|pair| W::join([pair[0], *pair.get(1).unwrap_or(&filler)], 16))
            .collect();
    }
    let words = |&value: &W| {
        (0..bits).step_by(32).map(move |at| parameter.widen(value, bits, filler).field(at, 32))
    };
    values.iter().flat_map(words).collect()
}

fn from_words<W: Domain>(result: &Parameter, part: &Part, words: &[W]) -> Step<Vec<W>> {
    if is_packed(part) {
        return Ok(words
            .iter()
            .flat_map(|&word| [word.low(16), word >> 16])
            .take(part.count as usize)
            .collect());
    }
    let scalars = words.chunks(part.kind.bits().div_ceil(32) as usize);
    scalars
        .map(|words| result.narrow(W::join(words.iter().copied(), 32), part.kind.bits()))
        .collect()
}

/// A shader returns floats in vector registers, and all that travels as an integer in scalar ones.
pub(crate) fn is_returned_in_scalars(convention: Convention, part: &Part) -> bool {
    let is_float = matches!(part.kind, Kind::Float(Format::F16 | Format::F32))
        || part.kind == Kind::Float(Format::BF16) && !part.is_vector;
    matches!(convention, Convention::Shader { .. }) && !is_float
}

impl<W: Domain> Dispatch<'_, W> {
    /// Offsets into buffer scratch count the bytes of all lanes.
    fn stack_pointer(&self, wave: &Wave<W>) -> u32 {
        STACK_START as u32
            * if self.gcn.has_flat_scratch(self.signature) { 1 } else { wave.size as u32 }
    }

    /// Whether the caller passes a pointer to memory for the result, before the other arguments.
    fn returns_through_memory(&self) -> Step<bool> {
        let (shape, is_function) =
            (&self.signature.result.shape, self.signature.convention == Convention::Function);
        let is_large =
            shape.parts.iter().map(word_count).sum::<usize>() > if is_function { 32 } else { 44 };
        if is_large && (!is_function || shape.size > RESULT_AREA.1) {
            return Err(Stop::not_modelled("so large a result"));
        }
        Ok(is_large)
    }

    pub fn start_call(&self, wave: &mut Wave<W>, memory: &mut dyn Bus<W>) -> Step {
        let convention = self.signature.convention;
        let (mut scalars, vector_limit): (Vec<usize>, usize) = match convention {
            Convention::Function if self.gcn.has_flat_scratch(self.signature) => {
                ((0..4).chain(16..30).collect(), THREAD_IDS)
            }
            Convention::Function => ((16..30).collect(), THREAD_IDS),
            Convention::Graphics => ((4..30).collect(), 32),
            _ => ((0..44).collect(), 136),
        };
        scalars.reverse();
        if convention == Convention::Function {
            [(4, self.packet), (6, self.queue), (8, self.implicit), (10, 0), (12, 0), (14, 0)]
                .into_iter()
                .for_each(|(first, value)| wave.set_pair(first, value));
            self.pack_thread_ids(wave, THREAD_IDS, 3);
        }
        if !matches!(convention, Convention::Shader { .. }) {
            wave.set_pair(30, RETURN_ADDRESS);
            wave.set_scalar(STACK_POINTER, W::of(self.stack_pointer(wave)));
            if !self.gcn.has_flat_scratch(self.signature) {
                wave.set_pair(0, u64::from(SWIZZLED) << 32);
            }
        }
        let mut enabled = match convention {
            Convention::Shader { is_pixel: true } => self
                .field(SPI_PS_INPUT_ADDR)
                .map_or(u64::MAX, |inputs| u64::from(inputs) | !0 << PIXEL_INPUTS),
            _ => u64::MAX,
        };
        let (mut next_vector, mut stack) = (0, STACK_START);
        let lanes: Vec<_> = ones(wave.active()).map(|lane| (lane, wave.thread(lane))).collect();
        if self.returns_through_memory()? {
            lanes.iter().for_each(|&(lane, _)| wave.set_vector(0, lane, W::of(RESULT_AREA.0)));
            next_vector += 1;
        }
        // Takes the bytes of each active lane.
        let mut push = |align: u64, bytes: Vec<Vec<W>>| {
            let start = stack.next_multiple_of(align.max(4));
            stack = start + bytes[0].len() as u64;
            let mut each = lanes.iter().zip(bytes);
            each.try_for_each(|(&(_, thread), bytes)| {
                memory.store_bytes(Target::new(Space::Private, W::of(start), thread), &bytes)
            })
        };
        for (index, parameter) in self.signature.parameters.iter().enumerate() {
            let values = lanes
                .iter()
                .map(|&(_, thread)| self.launch.argument(self.signature, thread, index));
            let values: Vec<Vec<W>> = values.collect();
            if parameter.is_indirect {
                push(
                    parameter.shape.align,
                    values.iter().map(|own| parameter.shape.to_bytes(own)).collect(),
                )?;
                continue;
            }
            let mut first = 0;
            for part in &parameter.shape.parts {
                let own = first..first + part.count as usize;
                first = own.end;
                if !parameter.is_uniform {
                    let is_skipped = enabled & 1 == 0;
                    enabled = enabled >> 1 | 1 << 63;
                    if is_skipped {
                        continue;
                    }
                }
                let words: Vec<_> =
                    values.iter().map(|all| to_words(parameter, part, &all[own.clone()])).collect();
                let is_flag = part.kind.bits() == 1 && !part.is_vector;
                if is_flag && matches!(convention, Convention::Graphics) {
                    push(4, words.iter().map(|own| bytes_of(own[0], 4)).collect())?;
                    continue;
                }
                for (word, &in_first_lane) in words[0].iter().enumerate() {
                    if let Some(register) = scalars.pop_if(|_| parameter.is_uniform) {
                        wave.set_scalar(register, in_first_lane);
                    } else if parameter.is_uniform {
                        return Err(Stop::not_modelled(
                            "a function with more `inreg` arguments than registers",
                        ));
                    } else if next_vector < vector_limit {
                        lanes.iter().zip(&words).for_each(|(&(lane, _), own)| {
                            wave.set_vector(next_vector, lane, own[word])
                        });
                        next_vector += 1;
                    } else {
                        push(4, words.iter().map(|own| bytes_of(own[word], 4)).collect())?;
                    }
                }
            }
        }
        Ok(())
    }

    /// The result in each active lane.
    pub fn finish_call(&self, wave: &Wave<W>, memory: &mut dyn Bus<W>) -> Step<Vec<Vec<W>>> {
        let (result, convention) = (&self.signature.result, self.signature.convention);
        let active = self.launch.active & mask(wave.size as u32) as u64;
        if !matches!(convention, Convention::Shader { .. }) {
            self.check_return(wave, active)?;
        }
        if self.returns_through_memory()? {
            let area = |lane| Target::new(Space::Private, W::of(RESULT_AREA.0), wave.thread(lane));
            return ones(active)
                .map(|lane| {
                    Ok(result
                        .shape
                        .read(&memory.load_bytes(area(lane), result.shape.size as usize)?))
                })
                .collect();
        }
        let (mut next, mut returned) = ([0, 0], vec![Vec::new(); active.count_ones() as usize]);
        for part in &result.shape.parts {
            let is_scalar = is_returned_in_scalars(convention, part);
            let registers =
                Registers { first: next[usize::from(is_scalar)], count: word_count(part) };
            next[usize::from(is_scalar)] += registers.count;
            wave.pending.check(
                &units(
                    if is_scalar { Source::Scalar(registers) } else { Source::Vector(registers) },
                    None,
                ),
                None,
            )?;
            for (lane, values) in ones(active).zip(&mut returned) {
                let indices = registers.first..registers.first + registers.count;
                let words: Vec<_> = indices
                    .map(|i| if is_scalar { wave.scalar(i) } else { wave.vector(i, lane) })
                    .collect();
                values.extend(from_words(result, part, &words)?);
            }
        }
        Ok(returned)
    }

    /// A callee must give back the lanes, the stack and the callee-saved registers as it got them.
    fn check_return(&self, wave: &Wave<W>, active: u64) -> Step {
        if wave.state != State::Returned {
            return Err(Stop::fault("ends the wave instead of returning"));
        }
        // From the fortieth on, registers are saved in alternate blocks of eight.
        let is_function = self.signature.convention == Convention::Function;
        let scalars = (33..106).filter(|index| is_function && (index / 8 % 2 == 0 || *index >= 96));
        let mut vectors = (40..256).filter(|index| is_function && index / 8 % 2 == 1);
        let changed = [
            (EXEC, wave.active() != active),
            (
                STACK_POINTER,
                wave.scalar(STACK_POINTER).differs(W::of(self.stack_pointer(wave))).decide(),
            ),
        ]
        .into_iter()
        .chain(scalars.map(|index| (index, wave.scalar(index).differs(junk::<W>(index)).decide())))
        .find_map(|(index, differs)| differs.then(|| scalar_name(index)))
        .or_else(|| vectors.find(|&index| wave.has_changed_vector(index)).map(vector_name));
        changed.map_or(Ok(()), |name| Err(Stop::fault(format!("returns without restoring {name}"))))
    }
}
