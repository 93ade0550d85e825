//! The calling conventions of device functions and shaders.

use super::dispatch::Dispatch;
use super::syntax::{EXEC, Registers, SCALAR_COUNT, Source, scalar_name, vector_name};
use super::waits::units;
use super::wave::{RETURN_ADDRESS, State, Wave, junk};
use crate::sim::bits::{mask, ones};
use crate::sim::float::Format;
use crate::sim::launch::{Convention, Kind, Parameter, Part};
use crate::sim::memory::{Address, Location, Memory, Space};
use crate::sim::stop::{Step, Stop};

/// The stack starts above the buffers that private pointer arguments point to.
const STACK_START: u64 = 1 << 16;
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

fn to_words(parameter: &Parameter, part: &Part, values: &[u128]) -> Vec<u32> {
    let (bits, filler) = (part.kind.bits(), u128::from(junk(0)));
    if is_packed(part) {
        return values
            .chunks(2)
            .map(|pair| (pair.get(1).unwrap_or(&filler) << 16 | pair[0]) as u32)
            .collect();
    }
    let words = |&value| {
        (0..bits).step_by(32).map(move |at| (parameter.widen(value, bits, filler) >> at) as u32)
    };
    values.iter().flat_map(words).collect()
}

fn from_words(result: &Parameter, part: &Part, words: &[u32]) -> Step<Vec<u128>> {
    if is_packed(part) {
        return Ok(words
            .iter()
            .flat_map(|&word| [word & 0xffff, word >> 16])
            .take(part.count as usize)
            .map(u128::from)
            .collect());
    }
    let whole =
        |words: &[u32]| words.iter().rev().fold(0, |value, &word| value << 32 | u128::from(word));
    words
        .chunks(part.kind.bits().div_ceil(32) as usize)
        .map(|words| result.narrow(whole(words), part.kind.bits()))
        .collect()
}

/// A shader returns floats in vector registers, and all that travels as an integer in scalar ones.
pub(crate) fn is_returned_in_scalars(convention: Convention, part: &Part) -> bool {
    let is_float = matches!(part.kind, Kind::Float(Format::F16 | Format::F32))
        || part.kind == Kind::Float(Format::BF16) && !part.is_vector;
    matches!(convention, Convention::Shader { .. }) && !is_float
}

impl Dispatch<'_> {
    /// Offsets into buffer scratch count the bytes of all lanes.
    fn stack_pointer(&self, wave: &Wave) -> u32 {
        STACK_START as u32
            * if self.gcn.has_flat_scratch(self.signature) { 1 } else { wave.size as u32 }
    }

    pub fn start_call(&self, wave: &mut Wave, memory: &mut Memory) -> Step {
        let convention = self.signature.convention;
        let limit = if convention == Convention::Function { 32 } else { 44 };
        if self.signature.result.shape.parts.iter().map(word_count).sum::<usize>() > limit {
            return Err(Stop::not_modelled("a result too large for registers"));
        }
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
            wave.scalars[STACK_POINTER] = self.stack_pointer(wave);
        }
        let mut enabled = match convention {
            Convention::Shader { is_pixel: true } => self
                .field(SPI_PS_INPUT_ADDR)
                .map_or(u64::MAX, |inputs| u64::from(inputs) | !0 << PIXEL_INPUTS),
            _ => u64::MAX,
        };
        let (mut next_vector, mut stack) = (0, STACK_START);
        let lanes: Vec<_> =
            ones(wave.mask_at(EXEC)).map(|lane| (lane, wave.thread(lane))).collect();
        let mut push = |size: u64, align: u64, bytes: &dyn Fn(usize) -> Vec<u8>| {
            let start = Address::new(Space::Private, stack.next_multiple_of(align.max(4)));
            lanes.iter().for_each(|&(lane, thread)| {
                memory.write_bytes(Location::new(start, thread), &bytes(lane))
            });
            stack = start.offset + size;
        };
        for (index, parameter) in self.signature.parameters.iter().enumerate() {
            let values = |lane: usize| &self.launch.arguments[lane][index];
            if parameter.is_indirect {
                push(parameter.shape.size, parameter.shape.align, &|lane| {
                    parameter.shape.to_bytes(values(lane))
                });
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
                let words: Vec<_> = (0..wave.size)
                    .map(|lane| to_words(parameter, part, &values(lane)[own.clone()]))
                    .collect();
                for (word, &in_first_lane) in words[0].iter().enumerate() {
                    if let Some(register) = scalars.pop_if(|_| parameter.is_uniform) {
                        wave.scalars[register] = in_first_lane;
                    } else if parameter.is_uniform {
                        return Err(Stop::not_modelled(
                            "a function with more `inreg` arguments than registers",
                        ));
                    } else if next_vector < vector_limit {
                        lanes.iter().for_each(|&(lane, _)| {
                            wave.vectors[next_vector][lane] = words[lane][word]
                        });
                        next_vector += 1;
                    } else {
                        push(4, 4, &|lane| words[lane][word].to_le_bytes().to_vec());
                    }
                }
            }
        }
        Ok(())
    }

    /// The result in each active lane.
    pub fn finish_call(&self, wave: &Wave) -> Step<Vec<Vec<u128>>> {
        let (result, convention) = (&self.signature.result, self.signature.convention);
        let active = self.launch.active & mask(wave.size as u32) as u64;
        if !matches!(convention, Convention::Shader { .. }) {
            self.check_return(wave, active)?;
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
                    .map(|i| if is_scalar { wave.scalars[i] } else { wave.vectors[i][lane] })
                    .collect();
                values.extend(from_words(result, part, &words)?);
            }
        }
        Ok(returned)
    }

    /// A callee must give back the lanes, the stack and the callee-saved registers as it got them.
    fn check_return(&self, wave: &Wave, active: u64) -> Step {
        if wave.state != State::Returned {
            return Err(Stop::fault("ends the wave instead of returning"));
        }
        // From the fortieth on, registers are saved in alternate blocks of eight.
        let is_function = self.signature.convention == Convention::Function;
        let scalars = (33..106).filter(|index| is_function && (index / 8 % 2 == 0 || *index >= 96));
        let mut vectors = (40..256).filter(|index| is_function && index / 8 % 2 == 1);
        let changed = [
            (EXEC, wave.mask_at(EXEC) != active),
            (STACK_POINTER, wave.scalars[STACK_POINTER] != self.stack_pointer(wave)),
        ]
        .into_iter()
        .chain(scalars.map(|index| (index, wave.scalars[index] != junk(index))))
        .find_map(|(index, differs)| differs.then(|| scalar_name(index)))
        .or_else(|| {
            vectors
                .find(|&index| wave.vectors[index] != [junk(SCALAR_COUNT + index); 64])
                .map(vector_name)
        });
        changed.map_or(Ok(()), |name| Err(Stop::fault(format!("returns without restoring {name}"))))
    }
}
