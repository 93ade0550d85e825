use std::fmt::Write;

use isel_engine::patterns::Family;

use super::{Outcome, Output, Status};
use crate::sets;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    output: Output,
}

const WIDTH: usize = 100;
const INDENT: usize = 12;

pub fn run(args: Args) -> Outcome {
    let mut text = String::new();
    for family in Family::ALL {
        let set = sets::load(family.name())?;
        let cpus = set.cpu_names().map(|cpu| match set.cpu_aliases(cpu) {
            [] => cpu.to_owned(),
            aliases => format!("{cpu} ({})", aliases.join(", ")),
        });
        let features = set.optional_features().into_iter().map(|name| format!("+{name}"));
        _ = writeln!(text, "{family}");
        add_row(&mut text, "default", [family.default_triple().into(), set.default_cpu().into()]);
        add_row(&mut text, "CPUs", cpus);
        add_row(&mut text, "features", features);
        text.push('\n');
    }
    text.push_str("Pattern sets\n");
    let names = sets::bundled_names();
    let width = names.iter().map(|name| name.len()).max().unwrap_or(0);
    for name in names {
        _ = writeln!(
            text,
            "{}",
            format!("  {name:width$}  {}", sets::description(name)).trim_end()
        );
    }
    args.output.write(text)?;
    Ok(Status::Yes)
}

/// Wraps `items` beside `title`. A row without items is left out.
fn add_row(text: &mut String, title: &str, items: impl IntoIterator<Item = String>) {
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        match lines.last_mut() {
            Some(line) if INDENT + line.len() + item.len() < WIDTH => *line += &format!(" {item}"),
            _ => lines.push(item),
        }
    }
    for (index, line) in lines.iter().enumerate() {
        let title = if index == 0 { title } else { "" };
        _ = writeln!(text, "  {title:width$}{line}", width = INDENT - 2);
    }
}
