//! Plain text and Markdown.

use super::Block;
use crate::review::Hunk;

pub fn plain(blocks: &[Block]) -> String {
    let indented = |text: &str| text.lines().map(|line| format!("    {line}\n")).collect();
    join(blocks, |block| match block {
        Block::Heading(1, text) => format!("Verdict: {}\n", text.to_lowercase()),
        Block::Heading(2, text) => format!("{text}\n{}\n", "=".repeat(text.len())),
        Block::Heading(_, text) => format!("{}\n", text.replace('`', "")),
        Block::Paragraph(text) => format!("{text}\n"),
        Block::Item(title, lines) => lines
            .iter()
            .fold(format!("  - {title}\n"), |text, line| format!("{text}      {line}\n")),
        Block::Ir(text) => indented(text),
        Block::Diff(hunks) => indented(&unified(hunks)),
    })
}

pub fn markdown(blocks: &[Block]) -> String {
    join(blocks, |block| match block {
        Block::Heading(level, text) => {
            format!("{} {}\n", "#".repeat(usize::from(*level) + 1), inline(text))
        }
        Block::Paragraph(text) => format!("{}\n", inline(text)),
        Block::Item(title, lines) => {
            let first = format!("- {}\n", inline(title));
            lines.iter().fold(first, |text, line| format!("{text}  - {}\n", inline(line)))
        }
        Block::Ir(text) => fenced("llvm", text),
        Block::Diff(hunks) => fenced("diff", &unified(hunks)),
    })
}

/// An empty line stands between blocks, but not within a list.
fn join(blocks: &[Block], spell: impl Fn(&Block) -> String) -> String {
    let is_list = |a: &Block, b: &Block| matches!((a, b), (Block::Item(..), Block::Item(..)));
    let parts: Vec<String> =
        blocks.chunk_by(is_list).map(|run| run.iter().map(&spell).collect()).collect();
    parts.join("\n")
}

/// Keeps the code spans, and makes all else plain text.
fn inline(text: &str) -> String {
    let text = text.replace(['\n', '\r'], " ");
    let parts: Vec<&str> = text.split('`').collect();
    let spell = |(index, part): (usize, &&str)| match index % 2 == 1 && index + 1 < parts.len() {
        // Two spans must not touch, or their quotes would run together.
        _ if part.is_empty() => " ".to_owned(),
        true => format!("`{part}`"),
        false => {
            let escape = |c| "\\*[]<>&#|~$@_".contains(c).then_some('\\').into_iter().chain([c]);
            part.chars().flat_map(escape).collect()
        }
    };
    parts.iter().enumerate().map(spell).collect::<String>().trim().to_owned()
}

fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{text}{fence}\n")
}

fn unified(hunks: &[Hunk]) -> String {
    let spell = |hunk: &Hunk| {
        let mut text = String::new();
        for run in hunk.rows.chunk_by(|a, b| a.changed == b.changed) {
            let removed = run
                .iter()
                .filter(|row| row.changed)
                .filter_map(|row| Some(('-', row.old.as_ref()?)));
            let sign = if run[0].changed { '+' } else { ' ' };
            for (sign, line) in
                removed.chain(run.iter().filter_map(|row| Some((sign, row.new.as_ref()?))))
            {
                text += format!("{sign} {}", line.text.replace('\t', "  ")).trim_end();
                text.push('\n');
            }
        }
        text
    };
    hunks.iter().map(spell).collect::<Vec<_>>().join("  ...\n")
}
