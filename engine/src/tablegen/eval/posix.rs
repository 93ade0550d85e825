//! POSIX extended regular expressions, which `!match` and `!instances` take, in the syntax of the
//! `regex-lite` crate.

use regex_lite::{Regex, escape};

pub fn compile(pattern: &str) -> Result<Regex, String> {
    // `.` also matches a line end.
    let mut translated = String::from("(?s)");
    let mut rest = pattern;
    let mut can_repeat = false;
    while let Some(first) = take(&mut rest) {
        let is_bound = first == '{' && rest.starts_with(|c: char| c.is_ascii_digit());
        let repeats = is_bound || "*+?".contains(first);
        if repeats && !can_repeat {
            return Err(format!("`{first}` has nothing to repeat"));
        }
        can_repeat = !repeats && !"(|^".contains(first);
        match first {
            '\\' => match take(&mut rest).ok_or("it ends in a backslash")? {
                '1'..='9' => return Err("back-references are not supported".to_owned()),
                // There is no `\d` or `\n`: a backslash only quotes.
                quoted => translated += &literal(quoted),
            },
            '[' => translated += &bracket(&mut rest)?,
            '{' if is_bound => {
                let (bound, after) = rest.split_once('}').ok_or("a `{` is not closed")?;
                translated += &format!("{{{bound}}}");
                rest = after;
            }
            '{' | '}' | ']' => translated += &literal(first),
            _ => translated.push(first),
        }
    }
    Regex::new(&translated).map_err(|why| why.to_string())
}

/// A bracket expression, from after its `[`. A backslash in it stands for itself.
fn bracket(rest: &mut &str) -> Result<String, String> {
    for (written, boundary) in [("[:<:]]", r"\b{start}"), ("[:>:]]", r"\b{end}")] {
        if let Some(after) = rest.strip_prefix(written) {
            *rest = after;
            return Ok(boundary.to_owned());
        }
    }
    let mut class = String::from("[");
    if let Some(after) = rest.strip_prefix('^') {
        class.push('^');
        *rest = after;
    }
    let opening = class.len();
    loop {
        let is_first = class.len() == opening;
        match take(rest).ok_or("a `[` is not closed")? {
            ']' if !is_first => return Ok(class + "]"),
            '[' if rest.starts_with(':') => {
                let (name, after) = rest.split_once(":]").ok_or("a `[:` is not closed")?;
                class += &format!("[{name}:]");
                *rest = after;
            }
            '[' if rest.starts_with(['.', '=']) => {
                return Err("collating elements are not supported".to_owned());
            }
            '-' if !is_first && !rest.starts_with(']') => class.push('-'),
            member => class += &literal(member),
        }
    }
}

fn take(rest: &mut &str) -> Option<char> {
    let mut chars = rest.chars();
    let first = chars.next();
    *rest = chars.as_str();
    first
}

fn literal(character: char) -> String {
    escape(&character.to_string())
}
