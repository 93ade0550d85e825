//! One card for each pattern, rule and pass that the listing mentions. The Why pane shows those of
//! the selection, and paper all of them.

use indexmap::IndexSet;
use maud::{Markup, html};

use super::prose;
use crate::dag::{Cause, NodeId, Phase, Rule};
use crate::report::PatternSummary;
use crate::report::export::picture::Subject;
use crate::report::export::{Export, Syntax, short_path};
use crate::report::view::NodeRef;

/// How far back a node's rewrites are told.
const MAX_STEPS: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Card {
    Selection(Cause),
    Rewrite(Rule),
    Pass(Rule),
}

#[derive(Default)]
pub struct Cards(IndexSet<Card>);

impl Cards {
    /// What selects the node or selected it, and then the rewrites that made it, the latest first.
    pub fn of_node(&mut self, subject: &Subject, node: NodeRef) -> Vec<usize> {
        let Some(journal) = subject.journal(node.block) else { return Vec::new() };
        let maker = |node: NodeId| &journal.steps()[journal.born(node)];
        let makers = std::iter::successors(Some(maker(node.node)), |step| step.subject.map(maker));
        let selection = subject.match_of(node).map(|matched| &journal.steps()[matched.position]);
        let steps = selection.into_iter().chain(makers.take(MAX_STEPS));
        let cards = steps.filter_map(|step| match (step.phase, step.cause) {
            (Phase::Build, _) => None,
            (Phase::Select, cause) => Some(Card::Selection(cause)),
            (_, cause) => cause.rule().map(Card::Rewrite),
        });
        cards.map(|card| self.0.insert_full(card).0).collect()
    }

    pub fn of_pass(&mut self, subject: &Subject, name: &str) -> Option<usize> {
        let stage = subject.trace().stages.iter().find(|stage| stage.pass.name == name)?;
        Some(self.0.insert_full(Card::Pass(stage.pass)).0)
    }

    pub fn markup(&self, export: &Export) -> Markup {
        html! {
            section #cards {
                h2 { "Patterns, rules and passes" }
                @for (index, card) in self.0.iter().enumerate() {
                    article.card id={ "why" (index) } {
                        @match *card {
                            Card::Selection(Cause::Pattern(id)) => {
                                (pattern(export, &PatternSummary::new(&export.compilation.job.set, id)))
                            }
                            Card::Selection(Cause::Rule(it)) => (rule("selected by a built-in rule", *it)),
                            Card::Rewrite(it) => (rule("an earlier rewrite", it)),
                            Card::Pass(it) => (rule("a pass over the machine code", it)),
                        }
                    }
                }
            }
        }
    }
}

fn rule(role: &str, rule: Rule) -> Markup {
    html! {
        h3 { (rule.name) " " small { (role) } }
        p { (prose(rule.why)) }
    }
}

fn pattern(export: &Export, pattern: &PatternSummary) -> Markup {
    let place = &pattern.location;
    html! {
        h3 { (pattern.name) " " small { "pattern at " (short_path(&place.path)) ":" (place.line) } }
        dl {
            dt { "Matches" } dd { code { (export.coloured(Syntax::TableGen, &pattern.source)) } }
            dt { "Emits" } dd { code { (export.coloured(Syntax::TableGen, &pattern.result)) } }
            @for predicate in &pattern.predicates { dt { "Requires" } dd { code { (predicate) } } }
            dt { "Reason" }
            dd { "No pattern that matches here comes before it. The most complex go first, and it scores " (pattern.complexity) "." }
        }
    }
}
