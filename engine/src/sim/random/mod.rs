//! Random kernels that are free of undefined behaviour and races, for testing a compiler.
//!
//! Each thread reads its own slice of one buffer, computes, and writes its own slice of another.
//! Shift counts are masked, divisors are positive and cycles have a counter, so nearly every input
//! is usable.

mod c;
mod control;
mod floats;
mod functions;
mod generator;
mod integers;
mod memory;
mod types;
mod values;
mod vectors;

use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::Family;
use generator::Generator;

/// A generated module, which can be made smaller while it keeps showing a fault.
#[derive(Clone, Debug)]
pub struct RandomProgram {
    lines: Vec<Line>,
}

#[derive(Clone, Debug, Default)]
struct Line {
    text: String,
    /// Lines that keep the program valid in its place, the simplest first.
    simpler: Vec<String>,
}

impl Line {
    /// A line that the program's shape depends on.
    fn fixed(text: impl Into<String>) -> Self {
        Self { text: text.into(), simpler: Vec::new() }
    }

    fn optional(text: impl Into<String>) -> Self {
        Self { text: text.into(), simpler: vec![String::new()] }
    }
}

/// The choices that make up one program.
struct Dice(Rng);

impl Dice {
    fn new(seed: u64) -> Self {
        Self(Rng::with_seed(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15)))
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.0.u32(..count) == 0
    }

    fn roll(&mut self, range: impl std::ops::RangeBounds<u32>) -> u32 {
        self.0.u32(range)
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.roll(..choices.len() as u32) as usize].clone()
    }

    /// One of `words`, which are separated by spaces.
    fn word(&mut self, words: &'static str) -> &'static str {
        self.pick(&words.split_whitespace().collect::<Vec<_>>())
    }
}

impl RandomProgram {
    /// The name of the kernel.
    pub const KERNEL: &str = "random";

    /// The same seed gives the same program for the same architecture in `triple`.
    pub fn new(triple: &str, seed: u64) -> Self {
        Self { lines: Generator::new(Family::of(triple), Dice::new(seed)).module() }
    }

    /// A program in clang's C, which suits NVPTX and GCN alike.
    pub fn in_c(seed: u64) -> Self {
        Self { lines: c::program(Dice::new(seed)) }
    }

    pub fn text(&self) -> String {
        let lines = self.lines.iter().filter(|line| !line.text.is_empty());
        lines.flat_map(|line| [&line.text, "\n"]).collect()
    }

    /// Simplifies the program for as long as `still_fails` holds for its text.
    pub fn reduce(&mut self, still_fails: &dyn Fn(&str) -> bool) {
        for index in (0..self.lines.len()).rev() {
            for text in std::mem::take(&mut self.lines[index].simpler) {
                let mut candidate = self.clone();
                candidate.lines[index].text = text;
                candidate.blank_unused();
                if still_fails(&candidate.text()) {
                    *self = candidate;
                    break;
                }
            }
        }
        for start in (0..self.lines.len()).rev() {
            if let Some(candidate) = self.without_function_at(start)
                && still_fails(&candidate.text())
            {
                *self = candidate;
            }
        }
    }

    /// The program without the function that starts on a line, unless something calls it.
    fn without_function_at(&self, start: usize) -> Option<Self> {
        let header = self.lines[start].text.strip_prefix("define ")?;
        let name = names(header).find(|name| name.starts_with('@'))?;
        if self.mentions()[name] > 1 || name[1..] == *Self::KERNEL {
            return None;
        }
        let length = self.lines[start..].iter().position(|line| line.text == "}")?;
        let mut rest = self.clone();
        rest.lines[start..=start + length].fill(Line::default());
        rest.blank_unused();
        Some(rest)
    }

    fn mentions(&self) -> FxHashMap<String, usize> {
        let mut mentions = FxHashMap::default();
        for name in self.lines.iter().flat_map(|line| names(&line.text)) {
            *mentions.entry(name.to_owned()).or_default() += 1;
        }
        mentions
    }

    fn blank_unused(&mut self) {
        let mut mentions = self.mentions();
        for line in self.lines.iter_mut().rev() {
            let defined = line.text.trim_start().split_once(" = ").map(|(name, _)| name);
            if defined.is_some_and(|name| mentions.get(name) == Some(&1)) {
                names(&line.text)
                    .for_each(|name| *mentions.entry(name.to_owned()).or_insert(1) -= 1);
                *line = Line::default();
            }
        }
    }
}

/// The local and global names in a line of IR.
fn names(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !matches!(c, '%' | '@') && !c.is_alphanumeric())
        .filter(|word| word.starts_with(['%', '@']))
}
