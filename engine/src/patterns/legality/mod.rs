//! Which types and operations a subtarget has, and what becomes of the rest.
//!
//! A set states this as rules with conditions. [`Legality`] is their outcome for one subtarget: the
//! rules whose conditions hold, in order, each overriding those before it.

mod file;
#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::fragment::{Fragment, Subject};
use super::subtarget::Subtarget;
use crate::dag::{CondCode, Opcode, RegClassId, ValueType};
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Action {
    Legal,
    /// Do it in this other type.
    Promote(ValueType),
    /// Do it with other operations.
    Expand,
    /// The target's Rust code lowers it.
    Custom,
}

/// Something that rules decide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum Question {
    Type(ValueType),
    Operation(Opcode, ValueType),
    /// Each operation on the type that no later rule names.
    AllOperations(ValueType),
    Load {
        value: ValueType,
        memory: ValueType,
    },
    Store {
        value: ValueType,
        memory: ValueType,
    },
    CondCode(CondCode, ValueType),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Class {
    pub id: RegClassId,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Answer {
    /// The type is legal, in these registers.
    Classes {
        uniform: Class,
        divergent: Class,
    },
    Illegal,
    Action(Action),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Rule {
    pub questions: Vec<Question>,
    pub answer: Answer,
    /// Empty if the rule always applies.
    pub when: Fragment,
    /// The authors' reason; may be empty.
    pub why: String,
    pub span: Span,
}

impl Rule {
    /// Loading has checked that the condition runs.
    pub fn applies_to(&self, subtarget: &Subtarget) -> bool {
        self.when.test(subtarget, &Subject::default()) == Ok(true)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct LegalityRules(Arc<Vec<Rule>>);

impl LegalityRules {
    pub fn rules(&self) -> &[Rule] {
        &self.0
    }

    pub fn respell_classes(&mut self, respell: &dyn Fn(&str) -> String) {
        for rule in Arc::make_mut(&mut self.0) {
            if let Answer::Classes { uniform, divergent } = &mut rule.answer {
                for class in [uniform, divergent] {
                    class.name = respell(&class.name);
                }
            }
        }
    }

    pub fn resolve(&self, subtarget: &Subtarget) -> Legality {
        let mut deciders = FxHashMap::default();
        deciders.reserve(self.0.iter().map(|rule| rule.questions.len()).sum());
        for (index, rule) in
            self.0.iter().enumerate().filter(|(_, rule)| rule.applies_to(subtarget))
        {
            deciders.extend(rule.questions.iter().map(|&question| (question, index)));
        }
        Legality { rules: self.clone(), deciders }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Legality {
    rules: LegalityRules,
    /// The last rule that names each question.
    deciders: FxHashMap<Question, usize>,
}

impl Legality {
    /// `None` if the type is illegal.
    pub fn register_class(&self, ty: ValueType, is_divergent: bool) -> Option<RegClassId> {
        let Answer::Classes { uniform, divergent } = self.answer(Question::Type(ty)) else {
            return None;
        };
        Some(if is_divergent { divergent.id } else { uniform.id })
    }

    pub fn action(&self, opcode: Opcode, ty: ValueType) -> Action {
        self.action_for(Question::Operation(opcode, ty))
    }

    /// For a load that extends `memory` to `value`.
    pub fn load_action(&self, value: ValueType, memory: ValueType) -> Action {
        self.action_for(Question::Load { value, memory })
    }

    /// For a store that truncates `value` to `memory`.
    pub fn store_action(&self, value: ValueType, memory: ValueType) -> Action {
        self.action_for(Question::Store { value, memory })
    }

    /// For a comparison of two values of type `ty`.
    pub fn cond_code_action(&self, code: CondCode, ty: ValueType) -> Action {
        self.action_for(Question::CondCode(code, ty))
    }

    fn action_for(&self, question: Question) -> Action {
        if let Answer::Action(action) = self.answer(question) { *action } else { Action::Legal }
    }

    /// Without a rule a type is illegal, and anything else is legal.
    pub fn answer(&self, question: Question) -> &Answer {
        match (self.rule(question), question) {
            (Some(rule), _) => &rule.answer,
            (None, Question::Type(_)) => &Answer::Illegal,
            (None, _) => &Answer::Action(Action::Legal),
        }
    }

    /// The rule that gave the answer.
    pub fn rule(&self, question: Question) -> Option<&Rule> {
        let general = match question {
            Question::Operation(opcode, ty) if is_covered_by_all(opcode) => {
                self.deciders.get(&Question::AllOperations(ty))
            }
            _ => None,
        };
        self.deciders.get(&question).max(general).map(|&index| &self.rules.0[index])
    }

    /// The questions that the two answer differently, in order. They may be of different sets.
    pub fn differences(&self, other: &Legality) -> Vec<Question> {
        let mut questions: Vec<_> =
            self.deciders.keys().chain(other.deciders.keys()).copied().collect();
        questions.sort();
        questions.dedup();
        questions.retain(|&question| {
            self.answer(question).to_string() != other.answer(question).to_string()
        });
        questions
    }
}

/// `all` leaves out the nodes that only carry a value or belong to one target, since no general
/// expansion exists for them.
fn is_covered_by_all(opcode: Opcode) -> bool {
    let is_structure = (Opcode::EntryToken..=Opcode::InlineAsm).contains(&opcode);
    !is_structure && opcode.meaning().is_some()
}

impl fmt::Display for Question {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Question::Type(ty) => write!(f, "the type {ty}"),
            Question::Operation(opcode, ty) => write!(f, "{} on {ty}", opcode.name()),
            Question::AllOperations(ty) => write!(f, "any other operation on {ty}"),
            Question::Load { value, memory } => write!(f, "a load of {memory} extended to {value}"),
            Question::Store { value, memory } => write!(f, "a store of {value} as {memory}"),
            Question::CondCode(code, ty) => write!(f, "{} on {ty}", code.name()),
        }
    }
}

/// Completes "… is".
impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Answer::Classes { uniform, divergent } if uniform == divergent => {
                write!(f, "legal in {}", uniform.name)
            }
            Answer::Classes { uniform, divergent } => {
                write!(f, "legal in {}, or {} if divergent", uniform.name, divergent.name)
            }
            Answer::Illegal => f.write_str("illegal"),
            Answer::Action(Action::Legal) => f.write_str("legal"),
            Answer::Action(Action::Promote(ty)) => write!(f, "promoted to {ty}"),
            Answer::Action(Action::Expand) => f.write_str("expanded"),
            Answer::Action(Action::Custom) => f.write_str("custom lowered"),
        }
    }
}
