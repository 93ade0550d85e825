//! Reads a legality file.

use std::collections::BTreeMap;
use std::sync::Arc;

use ron::value::RawValue;
use serde::Deserialize;

use super::{Action, Answer, Class, LegalityRules, Question, Rule};
use crate::dag::{CondCode, Opcode, RegClassId, ValueType};
use crate::patterns::cpus::unknown;
use crate::patterns::fragment::{Fragment, Subject};
use crate::patterns::ron_file::RonFile;
use crate::patterns::subtarget::Subtarget;
use crate::source::{Diagnostic, Span};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LegalityFile<'a> {
    #[serde(rename = "version")]
    _version: u32,
    #[serde(default)]
    lists: BTreeMap<String, String>,
    #[serde(borrow)]
    rules: Vec<&'a RawValue>,
}

/// Which of `ops`, `loads`, `stores` and `codes` is there says what the rule is about. With none of
/// them it is about the types themselves.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct RuleEntry {
    types: String,
    class: Option<String>,
    divergent: Option<String>,
    ops: String,
    loads: String,
    stores: String,
    codes: String,
    action: Option<Action>,
    when: String,
    why: String,
}

struct Reader<'a> {
    lists: &'a BTreeMap<String, String>,
    classes: &'a [(&'a str, RegClassId)],
}

impl LegalityRules {
    /// Each condition is tried on each of `levels`, so that a misspelt query is an error here.
    pub(in crate::patterns) fn parse(
        file: &RonFile,
        classes: &[(&str, RegClassId)],
        levels: &[Subtarget],
    ) -> Result<LegalityRules, Diagnostic> {
        let parsed: LegalityFile = file.parse()?;
        let reader = Reader { lists: &parsed.lists, classes };
        let rules = parsed.rules.iter().map(|raw| {
            let (entry, span) = file.entry(raw)?;
            let rule = reader.rule(entry, span).map_err(|text| Diagnostic::error(span, text))?;
            match levels.iter().find_map(|level| rule.when.test(level, &Subject::default()).err()) {
                Some(why) => Err(Diagnostic::error(span, format!("`when` cannot run: {why}"))),
                None => Ok(rule),
            }
        });
        Ok(LegalityRules(Arc::new(rules.collect::<Result<_, _>>()?)))
    }
}

impl Reader<'_> {
    fn rule(&self, entry: RuleEntry, span: Span) -> Result<Rule, String> {
        let types: Vec<ValueType> = self.list(&entry.types, str::parse)?;
        if types.is_empty() {
            return Err("a rule needs `types`".into());
        }
        let mut questions = self.action_questions(&entry, &types)?;
        let answer = match (questions.is_empty(), entry.action, &entry.class) {
            (false, Some(action), None) => Answer::Action(action),
            (true, None, Some(class)) => Answer::Classes {
                uniform: self.class(class)?,
                divergent: self.class(entry.divergent.as_ref().unwrap_or(class))?,
            },
            (true, Some(Action::Expand), None) => Answer::Illegal,
            _ => {
                return Err("a rule needs a `class`, or else an `action` with `ops`, `loads`, \
                            `stores` or `codes`"
                    .into());
            }
        };
        if questions.is_empty() {
            questions.extend(types.into_iter().map(Question::Type));
        }
        let when = Fragment::parse(&entry.when, Some(span));
        Ok(Rule { questions, answer, when, why: entry.why, span })
    }

    fn action_questions(
        &self,
        entry: &RuleEntry,
        types: &[ValueType],
    ) -> Result<Vec<Question>, String> {
        let opcodes = self.list(&entry.ops, opcode)?;
        let loads: Vec<ValueType> = self.list(&entry.loads, str::parse)?;
        let stores: Vec<ValueType> = self.list(&entry.stores, str::parse)?;
        let codes = self.list(&entry.codes, |name| {
            CondCode::from_name(name).ok_or_else(|| format!("unknown condition code `{name}`"))
        })?;
        let mut questions = Vec::new();
        for &value in types {
            questions.extend(opcodes.iter().map(|opcode| match *opcode {
                Some(opcode) => Question::Operation(opcode, value),
                None => Question::AllOperations(value),
            }));
            questions.extend(loads.iter().map(|&memory| Question::Load { value, memory }));
            questions.extend(stores.iter().map(|&memory| Question::Store { value, memory }));
            questions.extend(codes.iter().map(|&code| Question::CondCode(code, value)));
        }
        Ok(questions)
    }

    /// The words of `text`, with each `$name` replaced by the words of that list.
    fn list<T>(
        &self,
        text: &str,
        parse: impl Fn(&str) -> Result<T, String>,
    ) -> Result<Vec<T>, String> {
        let mut items = Vec::new();
        for word in text.split_whitespace() {
            let words =
                match word.strip_prefix('$') {
                    Some(name) => self.lists.get(name).map(String::as_str).ok_or_else(|| {
                        unknown("list", name, self.lists.keys().map(String::as_str))
                    })?,
                    None => word,
                };
            for word in words.split_whitespace() {
                items.push(parse(word)?);
            }
        }
        Ok(items)
    }

    fn class(&self, name: &str) -> Result<Class, String> {
        match self.classes.iter().find(|(known, _)| *known == name) {
            Some(&(_, id)) => Ok(Class { id, name: name.to_owned() }),
            None => Err(unknown("register class", name, self.classes.iter().map(|class| class.0))),
        }
    }
}

/// `None` for `all`.
fn opcode(name: &str) -> Result<Option<Opcode>, String> {
    let bare = name.strip_prefix("ISD::").unwrap_or(name);
    if name == "all" {
        return Ok(None);
    } else if bare.contains("::") || name.starts_with("llvm.") {
        return Ok(Some(Opcode::from_qualified_name(name)));
    }
    let generic = Opcode::GENERIC.iter().copied();
    let found = generic.clone().find(|opcode| {
        let isd_name = opcode.qualified_name().trim_start_matches("ISD::");
        bare.eq_ignore_ascii_case(opcode.name()) || bare.eq_ignore_ascii_case(isd_name)
    });
    found.map(Some).ok_or_else(|| unknown("operation", name, generic.map(Opcode::name)))
}
