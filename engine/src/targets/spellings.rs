//! The ways in which an instruction's mnemonic may come out, for finding it by what a user types.

use crate::dag::InstructionId;
use crate::patterns::contract::nvptx::Printer;
use crate::patterns::{AsmPiece, Family, PatternSet};

/// What PTX's `${address:space}` may print.
const SPACES: [&str; 7] =
    [".global", ".shared", "", ".shared::cluster", ".local", ".const", ".param"];
/// GCN's printer adds these once registers are allocated.
const ENCODINGS: [&str; 5] = ["_e64_dpp", "_e32", "_e64", "_sdwa", "_dpp"];

pub struct Spellings {
    /// In lower case.
    pub all: Vec<String>,
    /// Whether operands choose among them. Otherwise only the CPU does.
    pub depend_on_operands: bool,
}

pub fn spellings(set: &PatternSet, id: InstructionId) -> Spellings {
    let mut texts = vec![String::new()];
    for piece in &set[id].syntax {
        let choices: Vec<&str> = match piece {
            AsmPiece::Text(text) => vec![text],
            AsmPiece::Operand { modifier: Some(name), .. } if *name == "space" => SPACES.to_vec(),
            AsmPiece::Operand { .. } if set.family() != Family::Nvptx => vec![""],
            AsmPiece::Operand { index, .. } => match set.contract.nvptx.printer(id, *index) {
                Some(Printer::Modifier(words)) => words.iter().map(|word| word.as_str()).collect(),
                _ => vec![""],
            },
        };
        match choices[..] {
            [only] => texts.iter_mut().for_each(|text| text.push_str(only)),
            _ => {
                let longer = |text: &String| {
                    choices.iter().map(|choice| format!("{text}{choice}")).collect::<Vec<_>>()
                };
                texts = texts.iter().flat_map(longer).collect();
            }
        }
    }
    let mut all: Vec<String> = texts.iter().flat_map(|text| mnemonics(text)).collect();
    let depend_on_operands = all.len() > 1;
    if set.family() == Family::Gcn {
        let facts = set.contract.gcn.instruction(id);
        all.extend(facts.later_names.iter().map(|(_, name)| name.to_string()));
        if facts.has_wave_suffix {
            all = all.iter().flat_map(|name| [format!("{name}32"), format!("{name}64")]).collect();
        }
    }
    Spellings { all, depend_on_operands }
}

/// The first word of each statement in a piece of assembly, in lower case.
pub fn mnemonics(assembly: &str) -> impl Iterator<Item = String> {
    assembly.split([';', '\n']).filter_map(|statement| {
        let mut words = statement.split([' ', '\t', ',', '{', '}', '*']);
        // `@%p1` is the predicate that guards a PTX instruction.
        let first = words.find(|word| !word.is_empty() && !word.starts_with('@'))?;
        first.starts_with(|letter: char| letter.is_ascii_alphabetic()).then(|| first.to_lowercase())
    })
}

/// A mnemonic without what only the finished instruction decides.
pub fn without_encoding(mnemonic: &str) -> String {
    let bare = ENCODINGS.iter().find_map(|suffix| mnemonic.strip_suffix(suffix));
    bare.unwrap_or(mnemonic).replacen("v_cmpx_", "v_cmp_", 1)
}
