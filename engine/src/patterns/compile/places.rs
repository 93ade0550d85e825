//! The node predicates, transforms and hardware modes that patterns refer to.
//!
//! Each joins the set when it is first used. Patterns are lowered in parallel, so a pattern lists what
//! it needs and refers to it by position in that list. It is linked afterwards, in its turn.

use rustc_hash::FxHashMap;

use super::catalog::{Catalog, code, text};
use super::types::Mode;
use super::{Result, node_checks};
use crate::patterns::fragment::Fragment;
use crate::patterns::{
    Name, NodePredicateId, Pattern, PatternSet, Predicate, PredicateId, ResultKind, ResultNode,
    SourceNode, Transform, TransformId,
};
use crate::tablegen::{Record, RecordId};

#[derive(Default)]
pub struct Needs<'a> {
    pub node_predicates: Vec<Record<'a>>,
    pub transforms: Vec<Record<'a>>,
    /// The mode that the pattern is for, and the pattern's record.
    pub mode: Option<(Mode<'a>, Record<'a>)>,
}

/// Where each stands in the set.
#[derive(Default)]
pub struct Places {
    pub node_predicates: FxHashMap<RecordId, NodePredicateId>,
    pub transforms: FxHashMap<RecordId, TransformId>,
    modes: FxHashMap<Option<RecordId>, PredicateId>,
}

pub fn read_transform(record: Record<'_>) -> Transform {
    Transform {
        name: Name::new(record.name()),
        code: code(record, "XFormFunction"),
        span: record.span(),
    }
}

fn link_source(node: &mut SourceNode, ids: &[NodePredicateId]) {
    node.predicates.iter_mut().for_each(|call| call.predicate = ids[call.predicate.index()]);
    node.children.iter_mut().for_each(|child| link_source(child, ids));
}

fn link_result(node: &mut ResultNode, ids: &[TransformId]) {
    if let ResultKind::Transform(id) = &mut node.kind {
        *id = ids[id.index()];
    }
    node.children.iter_mut().for_each(|child| link_result(child, ids));
}

impl Places {
    pub fn link<'a>(
        &mut self,
        catalog: &Catalog<'a>,
        set: &mut PatternSet,
        pattern: &mut Pattern,
        needs: &Needs<'a>,
    ) -> Result<()> {
        if !needs.node_predicates.is_empty() {
            let ids = needs.node_predicates.iter().map(|&it| self.node_predicate(catalog, set, it));
            link_source(&mut pattern.source, &ids.collect::<Result<Vec<_>>>()?);
        }
        if !needs.transforms.is_empty() {
            let ids: Vec<_> = needs.transforms.iter().map(|&it| self.transform(set, it)).collect();
            link_result(&mut pattern.result, &ids);
        }
        if let Some((mode, user)) = needs.mode {
            pattern.predicates.push(self.mode_predicate(catalog, set, mode, user)?);
        }
        Ok(())
    }

    fn node_predicate(
        &mut self,
        catalog: &Catalog<'_>,
        set: &mut PatternSet,
        fragment: Record<'_>,
    ) -> Result<NodePredicateId> {
        let next = NodePredicateId::new(set.node_predicates.len());
        if !self.node_predicates.contains_key(&fragment.id()) {
            set.node_predicates.push(node_checks::read(catalog, fragment)?);
        }
        Ok(*self.node_predicates.entry(fragment.id()).or_insert(next))
    }

    fn transform(&mut self, set: &mut PatternSet, record: Record<'_>) -> TransformId {
        *self.transforms.entry(record.id()).or_insert_with(|| {
            set.transforms.push(read_transform(record));
            TransformId::new(set.transforms.len() - 1)
        })
    }

    /// The test for a hardware mode. The default mode is the one where no other's test holds.
    fn mode_predicate<'a>(
        &mut self,
        catalog: &Catalog<'a>,
        set: &mut PatternSet,
        mode: Mode<'a>,
        user: Record<'a>,
    ) -> Result<PredicateId> {
        if let Some(&id) = self.modes.get(&mode.map(Record::id)) {
            return Ok(id);
        }
        let test = |mode: Record| -> Result<String> {
            let predicates = catalog.predicates(mode)?.into_iter();
            let mut tests: Vec<String> =
                predicates.map(|id| format!("({})", set[id].condition.text())).collect();
            if tests.is_empty() {
                tests.push(format!("Subtarget->checkFeatures(\"{}\")", text(mode, "Features")));
            }
            Ok(tests.join(" && "))
        };
        let condition = match mode {
            Some(mode) => test(mode)?,
            None => {
                let others = catalog.modes.iter().flatten().map(|&other| test(other));
                format!("!({})", others.collect::<Result<Vec<_>>>()?.join(" || "))
            }
        };
        let id = PredicateId::new(set.predicates.len());
        set.predicates.push(Predicate {
            name: Name::new(mode.map_or("DefaultMode", Record::name)),
            condition: Fragment::parse(&condition, None),
            span: mode.unwrap_or(user).span(),
        });
        self.modes.insert(mode.map(Record::id), id);
        Ok(id)
    }
}
