//! Two outputs of ours, line beside line.

use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffTag};

use super::{FunctionView, OutputLine};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Difference {
    /// The same, but for the mnemonic's spelling and a consistent renumbering of virtual registers
    /// and labels.
    None,
    /// The same operation on other registers.
    Registers,
    Changed,
    /// Only the old side has the line.
    Removed,
    Added,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ComparedLine {
    /// Indices into each side's [`FunctionView::output`].
    pub old: Option<usize>,
    pub new: Option<usize>,
    pub difference: Difference,
}

/// A label or an instruction, taken apart.
struct Parsed<'a> {
    index: usize,
    /// The same for an instruction that another CPU only spells differently.
    operation: &'a str,
    /// `_e32` or `_e64`; empty where the CPU has only one.
    encoding: &'a str,
    /// The other words, with only the kind of each register and label.
    shape: Vec<String>,
    /// The registers and labels.
    names: Vec<&'a str>,
}

impl FunctionView {
    /// The labels and instructions of both functions, aligned by operation.
    pub fn compare_with(&self, new: &FunctionView) -> Vec<ComparedLine> {
        let (old, new) = (self.parsed_output(), new.parsed_output());
        let operations = |lines: &[Parsed]| -> Vec<String> {
            lines.iter().map(|line| line.operation.to_owned()).collect()
        };
        let (mut rows, mut renaming) = (Vec::new(), Renaming::default());
        for run in
            similar::capture_diff_slices(Algorithm::Myers, &operations(&old), &operations(&new))
        {
            let (tag, left, right) = run.as_tag_tuple();
            let (left, right) = (&old[left], &new[right]);
            for at in 0..left.len().max(right.len()) {
                let (old, new) = (left.get(at), right.get(at));
                let difference = match (old, new) {
                    (_, None) => Difference::Removed,
                    (None, _) => Difference::Added,
                    (Some(old), Some(new)) if tag != DiffTag::Equal || !old.has_form_of(new) => {
                        Difference::Changed
                    }
                    (Some(old), Some(new)) if renaming.fits(old, new) => Difference::None,
                    _ => Difference::Registers,
                };
                let [old, new] = [old, new].map(|line| line.map(|line| line.index));
                rows.push(ComparedLine { old, new, difference });
            }
        }
        rows
    }

    fn parsed_output(&self) -> Vec<Parsed<'_>> {
        let lines = self.output.iter().enumerate();
        lines.filter_map(|(index, line)| self.parse(index, line)).collect()
    }

    fn parse<'a>(&'a self, index: usize, line: &'a OutputLine) -> Option<Parsed<'a>> {
        let text = line.text.trim();
        let is_block_label = text.starts_with(".LBB") || text.starts_with("$L__BB");
        if !is_block_label && (line.instruction.is_none() || text.starts_with("//")) {
            return None;
        }
        let mnemonic = line.mnemonic().unwrap_or_default();
        let mut parsed = Parsed {
            index,
            operation: without_encoding(self.operation(line).unwrap_or(mnemonic)),
            encoding: &mnemonic[without_encoding(mnemonic).len()..],
            shape: Vec::new(),
            names: Vec::new(),
        };
        let words = text.split([' ', '\t', ',', ';', '(', ')', '{', '}', '+', '|', '@']);
        for word in words.filter(|word| !word.is_empty() && *word != mnemonic) {
            // A wave of 32 spells its masks as the low halves of these.
            let word =
                word.strip_suffix("_lo").filter(|it| ["vcc", "exec"].contains(it)).unwrap_or(word);
            let name = word.trim_start_matches(['[', '-', '!']).trim_end_matches(':');
            let name = if name.contains('[') { name } else { name.trim_end_matches(']') };
            if is_name(name) {
                parsed.shape.push(word.replace(name, kind_of(name)));
                parsed.names.push(name);
            } else {
                // A PTX parameter is named after its function.
                parsed.shape.push(word.replace(&format!("{}_param", self.name), "param"));
            }
        }
        Some(parsed)
    }

    /// The mnemonic in the instruction's record, which the printer respells for each generation.
    /// `None` where the record's operands complete it, as PTX's `ld` gets its memory and type.
    fn operation(&self, line: &OutputLine) -> Option<&str> {
        let record = &self.set()[self.instructions.get(line.instruction?.index())?.record?];
        let is_whole = |word: &&str| word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let is_first_line = line.mnemonic().is_some() && !record.asm.contains('\n');
        record.asm.split_whitespace().next().filter(is_whole).filter(|_| is_first_line)
    }
}

impl Parsed<'_> {
    fn has_form_of(&self, other: &Parsed) -> bool {
        let has_no_choice = self.encoding.is_empty() || other.encoding.is_empty();
        self.shape == other.shape && (self.encoding == other.encoding || has_no_choice)
    }
}

fn without_encoding(mnemonic: &str) -> &str {
    mnemonic.trim_end_matches("_e32").trim_end_matches("_e64")
}

/// `v` for `v[2:3]`, and `%rd` for `%rd7`.
fn kind_of(name: &str) -> &str {
    name.split(|c: char| c.is_ascii_digit() || c == '[').next().unwrap_or(name)
}

fn is_name(word: &str) -> bool {
    let is_numbered = |rest: &str| rest.starts_with(|c: char| c.is_ascii_digit() || c == '[');
    is_renamable(word) || word.strip_prefix(['v', 's', 'a', 'T']).is_some_and(is_numbered)
}

/// Labels and PTX's registers. A real register is not, as callers and the hardware fill some.
fn is_renamable(word: &str) -> bool {
    let is_virtual = word.starts_with('%') && word.ends_with(|c: char| c.is_ascii_digit());
    (is_virtual
        && !word.starts_with("%envreg")
        && !word.starts_with("%pm")
        && !word.starts_with("%clock"))
        || word.starts_with(".LBB")
        || word.starts_with("$L__BB")
}

/// Which name of the new side stands for each of the old, and the other way round.
#[derive(Default)]
struct Renaming<'a> {
    forward: FxHashMap<&'a str, &'a str>,
    backward: FxHashMap<&'a str, &'a str>,
}

impl<'a> Renaming<'a> {
    fn fits(&mut self, old: &Parsed<'a>, new: &Parsed<'a>) -> bool {
        let mut fits = true;
        for (&old, &new) in old.names.iter().zip(&new.names) {
            fits &= if is_renamable(old) {
                (*self.forward.entry(old).or_insert(new) == new)
                    & (*self.backward.entry(new).or_insert(old) == old)
            } else {
                old == new
            };
        }
        fits
    }
}
