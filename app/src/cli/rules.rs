use isel_engine::patterns::Family;
use isel_engine::report::{RuleSummary, rules};

use super::{Failure, Outcome, Output, Status};

#[derive(clap::Args)]
pub struct Args {
    /// nvptx, gcn or r600 for one target's rules, or a part of a name to see those rules in full
    #[arg(value_name = "TARGET|RULE")]
    words: Vec<String>,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Outcome {
    let family = |word: &str| {
        Family::ALL.into_iter().find(|it| it.name() == word).or_else(|| Family::from_triple(word))
    };
    let named: Vec<Family> = args.words.iter().filter_map(|word| family(word)).collect();
    let parts: Vec<&String> = args.words.iter().filter(|word| family(word).is_none()).collect();
    let mut listed: Vec<(RuleSummary, Vec<&str>)> = Vec::new();
    for family in if named.is_empty() { Family::ALL.to_vec() } else { named } {
        for rule in rules(family) {
            match listed.iter_mut().find(|(known, _)| *known == rule) {
                Some((_, families)) => families.push(family.name()),
                None => listed.push((rule, vec![family.name()])),
            }
        }
    }
    let has = |rule: &RuleSummary, part: &&String| rule.name.contains(part.as_str());
    if let Some(part) = parts.iter().find(|part| !listed.iter().any(|(rule, _)| has(rule, part))) {
        return Err(Failure::new(format!("`{part}` is no target, and no rule has it in its name")));
    }
    listed.retain(|(rule, _)| parts.is_empty() || parts.iter().any(|part| has(rule, part)));
    let width = listed.iter().map(|(rule, _)| rule.name.len()).max().unwrap_or(0);
    let entry = |(rule, families): &(RuleSummary, Vec<&str>)| {
        let RuleSummary { name, kind, why, formula, llvm, source, .. } = rule;
        let need = if rule.is_optional { "optional" } else { "required" };
        let start = format!("{name:width$}  {kind:12}  {need}  {:14}", families.join(","));
        match parts.is_empty() {
            true => format!("{start}  {formula}  [LLVM: {llvm}]\n"),
            false => format!(
                "{}\n  {why}\n  formula  {formula}\n  in LLVM  {llvm}\n  source   {source}\n\n",
                start.trim_end()
            ),
        }
    };
    args.output.write(listed.iter().map(entry).collect::<String>())?;
    Ok(Status::Yes)
}
