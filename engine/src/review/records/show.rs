//! Values of the ledger as text.

use super::Records;
use crate::patterns::ledger::{CLASSES, EntryId, Ledger, Term, TermId};
use crate::review::witness::Side;
use crate::review::{Both, some_of};

/// Anonymous records within anonymous records.
const MAX_DEPTH: usize = 3;
/// The characters that are kept on each side of a difference between long values.
const CONTEXT: usize = 60;
const MAX_LENGTH: usize = 300;

impl Records<'_, '_> {
    /// Of two sets, only what each alone has. Of long values, only the part that differs.
    pub(super) fn show_difference(&self, values: Both<Option<TermId>>) -> Both<String> {
        let sides = Side::BOTH.zip(self.ledgers).zip(values);
        let terms = sides.map(|((_, ledger), value)| value.map(|it| &ledger[it]));
        let is_either = |test: fn(&Term) -> bool| terms.old.into_iter().chain(terms.new).any(test);
        if is_either(|it| matches!(it, Term::Set(_))) {
            let items = sides.map(|((side, ledger), value)| {
                let items = value.into_iter().flat_map(|it| ledger.parts(it));
                Vec::from_iter(items.map(|it| (self.digest(side, it), show(ledger, it, MAX_DEPTH))))
            });
            let only = |own: &[(u64, String)], other: &[(u64, String)]| {
                let kept = own.iter().filter(|it| other.iter().all(|other| other.0 != it.0));
                some_of(&Vec::from_iter(kept.map(|it| &it.1)))
            };
            return Both { old: only(&items.old, &items.new), new: only(&items.new, &items.old) };
        }
        let blank = if is_either(|it| matches!(it, Term::Number(_))) { "0" } else { "" };
        around_difference(sides.map(|((_, ledger), value)| {
            value.map_or(blank.to_owned(), |it| show(ledger, it, MAX_DEPTH))
        }))
    }
}

fn around_difference(texts: Both<String>) -> Both<String> {
    let chars = texts.as_ref().map(|text| text.chars().collect::<Vec<_>>());
    let start = chars.old.iter().zip(&chars.new).take_while(|(old, new)| old == new).count();
    let ends = chars.old[start..].iter().rev().zip(chars.new[start..].iter().rev());
    let end = ends.take_while(|(old, new)| old == new).count();
    chars.map(|chars| {
        let from = start.saturating_sub(CONTEXT);
        let to = (chars.len() - end.saturating_sub(CONTEXT)).min(from + MAX_LENGTH);
        let dots = |is_cut| if is_cut { "…" } else { "" };
        format!(
            "{}{}{}",
            dots(from > 0),
            String::from_iter(&chars[from..to]),
            dots(to < chars.len())
        )
    })
}

fn show(ledger: &Ledger, term: TermId, depth: usize) -> String {
    let of = |&part: &TermId| show(ledger, part, depth);
    match &ledger[term] {
        Term::Number(number) => number.to_string(),
        Term::Printed(text) => text.clone(),
        Term::Text(text) => format!("\"{text}\""),
        &Term::Record(id) if !ledger[id].name.is_empty() => ledger[id].name.clone(),
        &Term::Record(id) => anonymous(ledger, id, depth),
        Term::List(items) | Term::Set(items) => {
            format!("[{}]", Vec::from_iter(items.iter().map(of)).join(", "))
        }
        Term::Dag(items) => {
            let named = items.iter().map(|(item, name)| {
                name.map_or_else(|| of(item), |name| format!("{}:${name}", of(item)))
            });
            let named = Vec::from_iter(named);
            format!("({} {})", named[0], named[1..].join(", "))
        }
    }
}

fn anonymous(ledger: &Ledger, id: EntryId, depth: usize) -> String {
    let fields = ledger[id].fields.iter().filter(|_| depth > 0).filter_map(|&field| {
        let name = ledger.name_of(field);
        let is_shown = name != CLASSES && !name.ends_with(".row");
        is_shown.then(|| format!("{name} = {}", show(ledger, field.value, depth - 1)))
    });
    format!("{}<{}>", ledger[id].kind, Vec::from_iter(fields).join(", "))
}

/// A record's name, or else its class and its first fields.
pub fn label(ledger: &Ledger, id: EntryId) -> String {
    if !ledger[id].name.is_empty() {
        return ledger[id].name.clone();
    }
    let text = anonymous(ledger, id, 1).split_whitespace().collect::<Vec<_>>().join(" ");
    text.char_indices()
        .nth(2 * CONTEXT)
        .map_or(text.clone(), |(at, _)| format!("{}…>", &text[..at]))
}
