//! Finds patterns that change places and may match the same node.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::equivalence::Context;
use super::overlap::Overlap;
use super::pairing::{place, title};
use super::witness::{Probe, Side};
use super::{Aspect, Both, Change, ChangeKind, Impact, Subject};
use crate::dag::{Opcode, PatternId};
use crate::source::Cancel;

pub fn compare(
    context: &Context,
    pairs: &[Both<PatternId>],
    cancel: &Cancel,
    changes: &mut Vec<Change>,
) {
    let Both { old, new } = context.sets;
    let partners: FxHashMap<PatternId, PatternId> =
        pairs.iter().map(|pair| (pair.old, pair.new)).collect();
    let roots: BTreeSet<Opcode> =
        old.patterns.iter().flat_map(|it| old.root_opcodes(it)).copied().collect();
    let mut reported = FxHashSet::default();
    for root in roots {
        let ranks: FxHashMap<PatternId, usize> =
            new.candidates(root).iter().copied().zip(0..).collect();
        // Those seen so far in the old order, sorted by their rank in the new.
        let mut earlier: Vec<(usize, Both<PatternId>)> = Vec::new();
        for &id in old.candidates(root).iter().take_while(|_| !cancel.is_cancelled()) {
            let Some((&partner, &rank)) = partners.get(&id).and_then(|id| ranks.get_key_value(id))
            else {
                continue;
            };
            let riser = Both { old: id, new: partner };
            let at = earlier.partition_point(|&(other, _)| other < rank);
            for &(_, faller) in &earlier[at..] {
                let records = [riser, faller].map(|it| new[it.new].source_order);
                if !reported.contains(&(records, Impact::Differs))
                    && let Some(impact) = impact(context, riser, faller)
                    && reported.insert((records, impact))
                {
                    changes.push(describe(context, riser, faller, impact));
                }
            }
            earlier.insert(at, (rank, riser));
        }
    }
}

/// `None` if it does not matter that `riser` is now tried before `faller`.
fn impact(context: &Context, riser: Both<PatternId>, faller: Both<PatternId>) -> Option<Impact> {
    let (relations, shapes) = (context.relations(), context.shapes);
    let (first, second) = (&shapes.new[riser.new], &shapes.new[faller.new]);
    let impact = match relations.overlap(first, second) {
        Overlap::No => return None,
        Overlap::Maybe => Impact::Undecided,
        Overlap::Yes => Impact::Differs,
    };
    let never_wins = |it: Both<PatternId>| {
        relations.shadow_of(&shapes.old, it.old).is_some()
            && relations.shadow_of(&shapes.new, it.new).is_some()
    };
    let do_the_same = first.result == second.result
        && first.implicit_results == second.implicit_results
        && first
            .source
            .walk()
            .map(|it| (&it.head, it.children.len()))
            .eq(second.source.walk().map(|it| (&it.head, it.children.len())));
    (!do_the_same && !never_wins(riser) && !never_wins(faller)).then_some(impact)
}

fn describe(
    context: &Context,
    riser: Both<PatternId>,
    faller: Both<PatternId>,
    impact: Impact,
) -> Change {
    let Both { old, new } = context.sets;
    let mut places = Both { old: place(old, faller.old), new: place(new, riser.new) };
    for (place, other) in
        [(&mut places.old, place(old, riser.old)), (&mut places.new, place(new, faller.new))]
    {
        place.influences.insert(0, other.span);
        place.influences.extend(other.influences);
    }
    let (winner, loser) = (title(new, riser.new), title(new, faller.new));
    let text = match impact {
        Impact::Differs => format!("where both match, `{winner}` now wins over `{loser}`"),
        _ => format!(
            "`{winner}` is now tried before `{loser}`, and opaque code decides whether both can match"
        ),
    };
    let details = vec![Aspect::Priority.with(impact, text)];
    let mut change = Change::new(
        Subject::PatternPair,
        format!("{winner} and {loser}"),
        places.map(Some),
        details,
    );
    change.kind = ChangeKind::Reordered;
    change.probes.push(Probe::overlap(Side::New, riser.new, faller.new));
    change
}
