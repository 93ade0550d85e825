//! Operators on strings. Positions and sizes count bytes.

use regex_lite::Regex;

use super::fold::{Folded, known};
use super::{Evaluator, Fallible, fail, posix};
use crate::tablegen::limits::MAX_STRING_BYTES;
use crate::tablegen::operator::Operator;
use crate::tablegen::store::RecordId;
use crate::tablegen::term::{Node, Term};
use crate::tablegen::types::Type;

/// Bytes that can be copied and hashed in the time of one step.
const BYTES_PER_STEP: usize = 16;

impl Evaluator<'_> {
    pub(super) fn fold_string(&mut self, operator: Operator, operands: &[Term]) -> Folded {
        let terms = &self.store.terms;
        let first = operands[0];
        let is_code = |&term: &Term| matches!(terms.node(term), Node::Str { code: true, .. });
        let text = |index: usize| terms.as_str(operands[index]);
        let (result, code) = match operator {
            Operator::StrConcat => return self.concatenate(operands),
            Operator::ToLower => (known!(text(0)).to_ascii_lowercase(), false),
            Operator::ToUpper => (known!(text(0)).to_ascii_uppercase(), false),
            Operator::Interleave => {
                let (items, separator) = (known!(terms.as_list(first)), known!(text(1)));
                let mut joined = String::new();
                for (index, &item) in items.iter().enumerate() {
                    joined += if index == 0 { "" } else { separator };
                    match terms.as_str(item) {
                        Some(item) => joined += item,
                        None => joined += &known!(terms.as_int(item)).to_string(),
                    }
                    check_length(joined.len())?;
                }
                (joined, items.iter().skip(1).any(is_code))
            }
            Operator::Subst => {
                let is_record = |&term: &Term| matches!(terms.node(term), Node::Def(_));
                if operands.iter().all(is_record) {
                    return Ok(Some(operands[if operands[2] == first { 1 } else { 2 }]));
                }
                let (old, new, within) = (known!(text(0)), known!(text(1)), known!(text(2)));
                if old.is_empty() {
                    return fail(None, "!subst cannot replace the empty string");
                }
                check_length(within.matches(old).count().saturating_mul(new.len()))?;
                (within.replace(old, new), false)
            }
            Operator::Substr => {
                let (start, length) = (terms.as_int(operands[1]), terms.as_int(operands[2]));
                let (whole, start, length) = (known!(text(0)), known!(start), known!(length));
                let rest = rest_from(operator, whole, start)?;
                let Ok(length) = usize::try_from(length) else {
                    return fail(None, format!("!substr cannot take {length} characters"));
                };
                (String::from_utf8_lossy(&rest[..length.min(rest.len())]).into(), is_code(&first))
            }
            Operator::Find => {
                let (whole, wanted) = (known!(text(0)), known!(text(1)));
                let skipped = rest_from(operator, whole, known!(terms.as_int(operands[2])))?;
                let start = whole.ceil_char_boundary(whole.len() - skipped.len());
                let found = whole[start..].find(wanted).map_or(-1, |at| (start + at) as i64);
                self.spend(whole.len() / BYTES_PER_STEP)?;
                return Ok(Some(self.store.terms.int(found)));
            }
            Operator::Match => {
                let subject = known!(text(0)).to_owned();
                let regex = known!(self.regex(operands[1])?);
                self.spend(subject.len() * regex.as_str().len())?;
                return Ok(Some(Term::bit(regex.is_match(&subject))));
            }
            _ => match terms.node(first) {
                Node::Def(id) => (self.store.show_def(id), false),
                _ => (self.store.show(known!(terms.is_value(first).then_some(first))), false),
            },
        };
        check_length(result.len())?;
        self.spend(result.len() / BYTES_PER_STEP)?;
        Ok(Some(self.store.terms.string(&result, code)))
    }

    pub(super) fn concatenate(&mut self, pieces: &[Term]) -> Folded {
        let (terms, joined, mut is_code) = (&mut self.store.terms, &mut self.joined, false);
        joined.clear();
        for &piece in pieces {
            let Node::Str { text, code } = terms.node(piece) else { return Ok(None) };
            *joined += terms.text(text);
            is_code |= code;
            check_length(joined.len())?;
        }
        let (result, steps) = (terms.string(joined, is_code), joined.len() / BYTES_PER_STEP);
        self.spend(steps)?;
        Ok(Some(result))
    }

    fn regex(&mut self, pattern: Term) -> Fallible<Option<Regex>> {
        if !self.regexes.contains_key(&pattern) {
            let text = known!(self.store.terms.as_str(pattern));
            match posix::compile(text) {
                Ok(regex) => self.regexes.insert(pattern, regex),
                Err(why) => return fail(None, format!("bad regular expression `{text}`: {why}")),
            };
            self.bytes += 4096 + text.len() * 64;
        }
        Ok(self.regexes.get(&pattern).cloned())
    }

    /// The finished records of type `wanted` whose names match `pattern`, in order of name.
    pub(super) fn instances_of(&mut self, wanted: Type, pattern: Term) -> Folded {
        let regex = known!(self.regex(pattern)?);
        self.spend(self.store.defs.len() * 4)?;
        self.store.has_been_searched = true;
        let store = &self.store;
        let is_wanted = |&id: &RecordId| {
            let def = &store.defs[id.index()];
            !self.unfinished.contains(&id)
                && store.is_subtype(def.layout.ty, wanted)
                && regex.is_match(store.def_name(id))
        };
        let mut ids: Vec<RecordId> = store.def_names.values().copied().filter(is_wanted).collect();
        ids.sort_by_cached_key(|&id| (natural_key(store.def_name(id)), id));
        let items: Vec<Term> = ids.into_iter().map(|id| self.def_term(id)).collect();
        Ok(Some(self.store.terms.list(wanted, &items)))
    }
}

/// Orders runs of digits as numbers, so that `R9` comes before `R10`.
fn natural_key(name: &str) -> Vec<(u8, usize, &[u8])> {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { b'0' } else { run[0] }, run.len(), run)).collect()
}

fn check_length(bytes: usize) -> Fallible<()> {
    if bytes > MAX_STRING_BYTES {
        return fail(None, format!("a string passes the limit of {} MB", MAX_STRING_BYTES >> 20));
    }
    Ok(())
}

fn rest_from(operator: Operator, text: &str, start: i64) -> Fallible<&[u8]> {
    match usize::try_from(start).ok().and_then(|start| text.as_bytes().get(start..)) {
        Some(rest) => Ok(rest),
        None => {
            let (name, size) = (operator.name(), text.len());
            fail(None, format!("!{name} cannot start at {start} in a string of size {size}"))
        }
    }
}
