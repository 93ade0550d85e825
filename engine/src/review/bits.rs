//! Says which named bits a transform's result has, and which line of the transform set them.

use std::collections::BTreeMap;

use super::code::{Body, Code};
use crate::patterns::fragment::{Constant, Fragment, Subject, Value};
use crate::patterns::platform::Platform;
use crate::source::{SourceMap, Span};

fn constants(platform: &Platform) -> impl Iterator<Item = (&str, i64)> {
    let of_checkout = platform.checkout.constants.iter().map(|(name, it)| (name, it.value));
    let of_manifest = platform.constants.iter().map(|(name, &value)| (name, value));
    of_checkout.chain(of_manifest.filter(|_| !platform.is_upstream)).map(|(name, it)| (&**name, it))
}

/// Each use of a qualified constant in `text`, with its offset.
fn uses<'p>(text: &str, platform: &'p Platform) -> Vec<(usize, &'p str)> {
    let ends_at = |end: usize| !text[end..].starts_with(|c: char| c.is_alphanumeric() || c == '_');
    let qualified = constants(platform).filter(|(name, _)| name.contains("::"));
    let mut found: Vec<_> = qualified
        .flat_map(|(name, _)| text.match_indices(name).map(move |(at, _)| (at, name)))
        .filter(|(at, name)| ends_at(at + name.len()))
        .collect();
    found.sort_unstable();
    found
}

fn fragment<'a>(code: &Code<'a>) -> Option<&'a Fragment> {
    if let Body::Fragment(fragment, _) = code.body { Some(fragment) } else { None }
}

/// Such as `NEG | OP_SEL_1`, if `codes` use an enumeration that has a name for each bit of `value`.
pub fn spell(value: u128, codes: &[Code]) -> Option<String> {
    let mentioned = codes.iter().filter_map(|it| Some(uses(fragment(it)?.text(), it.platform)));
    let mentioned: Vec<&str> = mentioned.flatten().map(|(_, name)| name).collect();
    let space = &mentioned.first()?[..mentioned[0].rfind("::")? + 2];
    let members: BTreeMap<&str, i64> = codes.iter().flat_map(|it| constants(it.platform)).collect();
    let name_of = |bit: u32| {
        let has_bit =
            members.iter().filter(|&(name, &it)| name.starts_with(space) && it == 1 << bit);
        let mut names: Vec<&str> = has_bit.map(|(&name, _)| name).collect();
        if names.iter().any(|name| mentioned.contains(name)) {
            names.retain(|name| mentioned.contains(name));
        }
        let short: Vec<&str> = names.iter().map(|name| &name[space.len()..]).collect();
        (!short.is_empty()).then(|| short.join("/"))
    };
    let names: Option<Vec<String>> =
        (0..63).filter(|bit| value >> bit & 1 == 1).map(name_of).collect();
    Some(names?.join(" | ")).filter(|text| !text.is_empty() && value >> 63 == 0)
}

/// The use of a constant that accounts for what `code` makes of `input`: the last that matters for
/// this input, and does not for 0.
pub fn deciding_use(code: &Code, input: Constant, sources: &SourceMap) -> Option<Span> {
    let (written, platform) = (fragment(code)?, code.platform);
    let (text, span) = (written.text(), written.span()?);
    let run = |text: &str, bits| {
        let mut fragment = Fragment::parse(text, None);
        platform.checkout.link(&mut fragment);
        fragment.linked().evaluate(platform, &Subject::of(Value::from(Constant { bits, ..input })))
    };
    let matters = |(at, name): (usize, &str), bits| {
        run(&format!("{}0{}", &text[..at], &text[at + name.len()..]), bits) != run(text, bits)
    };
    let candidates = uses(text, platform).into_iter().filter(|&it| matters(it, input.bits));
    let (at, name) = candidates.max_by_key(|&it| (!matters(it, 0), it.0))?;
    let start = span.range().start + sources.text(span).find(text)? + at;
    Some(Span::new(span.file, start..start + name.len()))
}

/// The names of the bits of an instruction's `TSFlags`.
pub fn target_flags(flags: i64, platform: &Platform) -> Vec<String> {
    let is_flag = |name: &str| name.contains("InstrFlags::") || name.contains("InstFlag::");
    let single_bits = constants(platform).filter(|it| it.1.count_ones() == 1 && is_flag(it.0));
    let named: Vec<(&str, i64)> = single_bits.collect();
    let name_of = |bit: u32| {
        let found = named.iter().find(|&&(_, value)| value == 1 << bit);
        let short = found.and_then(|(name, _)| name.rsplit("::").next());
        short.map_or_else(|| format!("bit {bit}"), str::to_owned)
    };
    (0..64).filter(|bit| flags >> bit & 1 == 1).map(name_of).collect()
}
