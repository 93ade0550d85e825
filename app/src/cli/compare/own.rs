//! Two outputs of our own: of two files, or for two CPUs.

use std::fmt::Write;
use std::path::Path;

use isel_engine::report::view::{Difference, FunctionView, Summary};

use super::MAX_COLUMN;
use crate::cli::input::IrArgs;
use crate::cli::summary::{Summarized, summarize};
use crate::cli::{Failure, Status};
use crate::files;

type Function = (FunctionView, Summary);

pub fn compare(
    input: &IrArgs,
    other: Option<&Path>,
    cpus: &[String],
) -> Result<(String, Status), Failure> {
    if !matches!(cpus.len(), 0 | 2) {
        return Err(Failure::new("--cpus takes two CPUs, such as gfx90a,gfx1100"));
    }
    let side = |index: usize, file: &Path| -> Result<(String, Summarized), Failure> {
        let mut flags = input.target.flags();
        flags.cpu = cpus.get(index).map(|cpu| cpu.trim().to_owned()).or(flags.cpu);
        let job = input.read_other(file, flags)?.job()?;
        Ok((format!("{} on {}", files::display_path(file), job.cpu()), summarize(&job)?))
    };
    let (old_title, old) = side(0, &input.file)?;
    let (new_title, new) = side(1, other.unwrap_or(&input.file))?;
    let mut text = String::new();
    let mut differs = false;
    for pair in pairs(&old.functions, &new.functions) {
        differs |= match pair {
            [Some(old), Some(new)] => write_pair(&mut text, [old, new], [&old_title, &new_title]),
            [old, new] => {
                let title = if old.is_some() { &old_title } else { &new_title };
                let name = old.or(new).map_or("", |(view, _)| &view.name);
                _ = writeln!(text, "@{name} has output only in {title}\n");
                true
            }
        };
    }
    let failure = [old.status, new.status].into_iter().find(|&status| status != Status::Yes);
    Ok((text, failure.unwrap_or(if differs { Status::No } else { Status::Yes })))
}

/// By name. If that leaves just one function on each side, it has been renamed.
fn pairs<'a>(old: &'a [Function], new: &'a [Function]) -> Vec<[Option<&'a Function>; 2]> {
    let twin = |(view, _): &Function, among: &'a [Function]| {
        among.iter().find(|it| it.0.name == view.name)
    };
    let mut pairs: Vec<_> =
        old.iter().map(|function| [Some(function), twin(function, new)]).collect();
    let mut added: Vec<_> = new.iter().filter(|function| twin(function, old).is_none()).collect();
    let mut lone: Vec<_> = pairs.iter_mut().filter(|pair| pair[1].is_none()).collect();
    if let ([pair], 1) = (&mut lone[..], added.len()) {
        pair[1] = added.pop();
    }
    pairs.extend(added.into_iter().map(|function| [None, Some(function)]));
    pairs
}

/// Returns whether the two differ.
fn write_pair(text: &mut String, [old, new]: [&Function; 2], titles: [&str; 2]) -> bool {
    let line = |(view, _): &Function, index: Option<usize>| {
        let words = index.into_iter().flat_map(|index| view.output[index].text.split_whitespace());
        words.collect::<Vec<_>>().join(" ")
    };
    let rows = old.0.compare_with(&new.0);
    let mut differs = rows.iter().any(|row| row.difference != Difference::None);
    let renamed =
        if old.0.name == new.0.name { String::new() } else { format!(" and @{}", new.0.name) };
    _ = writeln!(text, "@{}{renamed}", old.0.name);
    for (name, values) in old.1.beside(&new.1).into_iter().filter(|(_, [old, new])| old != new) {
        let [old, new] = values.map(|value| value.map_or("none".into(), |value| value.to_string()));
        _ = writeln!(text, "  {name}: {old} -> {new}");
    }
    differs |= old.1.resources.lds != new.1.resources.lds;
    let lengths = rows.iter().map(|row| line(old, row.old).len());
    let width = lengths.fold(titles[0].len(), usize::max).min(MAX_COLUMN);
    _ = writeln!(text, "{:width$}   {}", titles[0], titles[1]);
    for row in &rows {
        let mark = match row.difference {
            Difference::None => ' ',
            Difference::Registers => '~',
            Difference::Removed => '<',
            Difference::Added => '>',
            _ => '|',
        };
        let both = format!("{:width$} {mark} {}", line(old, row.old), line(new, row.new));
        _ = writeln!(text, "{}", both.trim_end());
    }
    text.push('\n');
    differs
}
