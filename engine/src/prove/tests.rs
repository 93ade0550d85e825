use std::hash::BuildHasher;

use fastrand::Rng;
use rustc_hash::FxBuildHasher;

use super::*;
use crate::dag::{CondCode, InstructionId};
use crate::patterns::{LoadOptions, ResultKind, ResultNode, SourceKind, SourceNode, load, testing};

fn is_proved(outcome: &Outcome) -> bool {
    matches!(outcome, Outcome::Proved)
}

fn some_node<'a, T>(
    node: &'a mut T,
    children: fn(&mut T) -> &mut Vec<T>,
    random: &mut Rng,
) -> &'a mut T {
    let count = children(node).len();
    if count == 0 || random.bool() {
        node
    } else {
        some_node(&mut children(node)[random.usize(..count)], children, random)
    }
}

/// Makes one of the slips that people make in a pattern, if it suits the node that is drawn.
fn slip(set: &PatternSet, pattern: &mut Pattern, random: &mut Rng) -> Option<()> {
    if random.u8(..4) == 0 {
        let node: &mut SourceNode =
            some_node(&mut pattern.source, |node| &mut node.children, random);
        match &mut node.kind {
            SourceKind::Int(value) => *value += 1,
            SourceKind::CondCode(code) => *code = CondCode::swapped(*code),
            _ => _ = node.predicates.pop()?,
        }
        return Some(());
    }
    let node: &mut ResultNode = some_node(&mut pattern.result, |node| &mut node.children, random);
    match &mut node.kind {
        ResultKind::Int(value) => *value ^= 1 << random.u32(..3),
        ResultKind::Instruction(_) if random.bool() => {
            let [a, b] =
                [random.choice(0..node.children.len())?, random.choice(0..node.children.len())?];
            (node.children[a].types == node.children[b].types).then(|| node.children.swap(a, b))?;
        }
        ResultKind::Instruction(id) => {
            let other = (id.index() + random.usize(..24))
                .checked_sub(12)
                .filter(|&other| other < set.instructions.len());
            let other = InstructionId::new(other?);
            *id = (set[other].operands == set[*id].operands && set[other].pseudo.is_none())
                .then_some(other)?;
        }
        _ => return None,
    }
    Some(())
}

/// Whether running the two sides on some of 40 random inputs tells them apart. No solver takes part.
fn is_seen_to_differ(prover: &Prover, pattern: &Pattern) -> bool {
    let Some(&subtarget) = prover.subtargets_for(pattern).first() else { return false };
    let claim = PatternClaim { set: prover.set, pattern, subtarget, tries_modifiers: true };
    (0..40).any(|seed| {
        let given = |name: &str| {
            let mut random = Rng::with_seed(FxBuildHasher.hash_one((seed, name)));
            if random.bool() { random.i128(..) } else { random.i128(-2..34) }
        };
        claim
            .trial::<Known>(&Case::new(Some(&given)))
            .is_ok_and(|trial| trial.is_some_and(|trial| trial.is_wrong().decide()))
    })
}

#[test]
fn harmful_edits_are_refuted_and_never_proved() {
    let (options, mut outcomes) = (ProveOptions::default(), Vec::new());
    for (name, wanted) in [("nvptx", 200), ("gcn", 230), ("r600", 90)] {
        let (set, mut random) = (
            load(&testing::bundled_file, &format!("{name}.ron"), &LoadOptions::default()).unwrap(),
            Rng::with_seed(1),
        );
        let (prover, mut seen) = (Prover::new(&set), Vec::new());
        while seen.len() < wanted {
            let id = PatternId::new(random.usize(..set.patterns.len()));
            let mut edited = set[id].clone();
            if Scope::of(&set, &edited).obstacle().is_none()
                && slip(&set, &mut edited, &mut random).is_some()
                && !seen.contains(&(edited.source.clone(), edited.result.clone()))
                && is_seen_to_differ(&prover, &edited)
                && is_proved(&prover.prove(id, &options))
            {
                outcomes.push((set.show(&edited), prover.prove_pattern(&edited, &options)));
                seen.push((edited.source, edited.result));
            }
        }
    }
    let missed: Vec<_> =
        outcomes.iter().filter(|(_, outcome)| !matches!(outcome, Outcome::Refuted(_))).collect();
    println!("{} of {} were not refuted: {missed:#?}", missed.len(), outcomes.len());
    assert!(!missed.iter().any(|(_, outcome)| is_proved(outcome)));
    assert!(missed.len() * 20 <= outcomes.len());
}
