//! Random kernels that are free of undefined behaviour and races, for testing a compiler.
//!
//! Each thread reads its own slice of one buffer, computes, and writes its own slice of another.
//! Shift counts are masked, divisors are positive and loops have a counter, so nearly every input
//! is usable.

mod control;
mod values;

use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::Family;
use values::{Type, Variable};

/// A generated module, which can be made smaller while it keeps showing a fault.
#[derive(Clone, Debug)]
pub struct RandomProgram {
    lines: Vec<Line>,
}

#[derive(Clone, Debug)]
struct Line {
    text: String,
    /// Lines that keep the program valid in its place, the simplest first.
    simpler: Vec<String>,
}

struct Generator {
    random: Rng,
    family: Family,
    lines: Vec<Line>,
    /// The values whose definitions dominate the current block.
    scope: Vec<Variable>,
    /// The element types that this program uses.
    palette: Vec<Type>,
    /// Whether the statement being built takes only values that all lanes share.
    wants_uniform: bool,
    block: String,
    next_name: usize,
    /// The bytes of the thread's output that are taken.
    stored: u32,
}

impl RandomProgram {
    /// The name of the kernel.
    pub const KERNEL: &str = "random";

    /// The same seed gives the same program for the same architecture in `triple`.
    pub fn new(triple: &str, seed: u64) -> Self {
        let mut generator = Generator {
            random: Rng::with_seed(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15)),
            family: Family::of(triple),
            lines: Vec::new(),
            scope: Vec::new(),
            palette: Vec::new(),
            wants_uniform: false,
            block: "entry".to_owned(),
            next_name: 0,
            stored: 0,
        };
        generator.module();
        Self { lines: generator.lines }
    }

    pub fn text(&self) -> String {
        self.lines.iter().map(|line| format!("{}\n", line.text)).collect()
    }

    /// Simplifies the program for as long as `still_fails` holds for its text.
    pub fn reduce(&mut self, still_fails: &dyn Fn(&str) -> bool) {
        let mut index = self.lines.len();
        while index > 0 {
            index -= 1;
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
        self.lines.retain(|line| !line.text.is_empty());
    }

    fn blank_unused(&mut self) {
        fn names(text: &str) -> impl Iterator<Item = &str> {
            text.split(|c: char| c != '%' && !c.is_alphanumeric())
                .filter(|word| word.starts_with('%'))
        }
        let mut mentions = FxHashMap::<String, usize>::default();
        for name in self.lines.iter().flat_map(|line| names(&line.text)) {
            *mentions.entry(name.to_owned()).or_default() += 1;
        }
        for line in self.lines.iter_mut().rev() {
            let defined = line.text.trim_start().split_once(" = ").map(|(name, _)| name);
            if defined.is_some_and(|name| mentions.get(name) == Some(&1)) {
                names(&line.text)
                    .for_each(|name| *mentions.entry(name.to_owned()).or_insert(1) -= 1);
                *line = Line { text: String::new(), simpler: Vec::new() };
            }
        }
    }
}

impl Generator {
    fn one_in(&mut self, count: u32) -> bool {
        self.random.u32(..count) == 0
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn name(&mut self, prefix: &str) -> String {
        self.next_name += 1;
        format!("{prefix}{}", self.next_name)
    }

    /// A line that the program's shape depends on.
    fn fixed(&mut self, text: impl Into<String>) {
        self.lines.push(Line { text: text.into(), simpler: Vec::new() });
    }

    /// An instruction without a result, which can be left out.
    fn effect(&mut self, text: String) {
        self.lines.push(Line { text: format!("  {text}"), simpler: vec![String::new()] });
    }

    /// An instruction that keeps its user well defined, so that it stays as it is.
    fn helper(&mut self, text: String) -> String {
        let name = self.name("%t");
        self.fixed(format!("  {name} = {text}"));
        name
    }
}
