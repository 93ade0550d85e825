//! Which records a change reaches: those that refer to a changed one, however indirectly.

use super::Records;
use super::store::{RecordId, Store};
use super::term::{Node, Term};

struct Search<'a> {
    store: &'a Store,
    /// By term and by record. `None` until it has been looked into.
    terms: Vec<Option<bool>>,
    records: Vec<Option<bool>>,
}

impl Records {
    /// `changed` and all that it reaches, in source order.
    pub(super) fn reached_by(&self, changed: &[RecordId]) -> Vec<RecordId> {
        let store = &self.store;
        if !changed.iter().any(|&id| store.terms.find(Node::Def(id)).is_some()) {
            return changed.to_vec();
        }
        let (terms, records) = (vec![None; store.terms.count()], vec![None; store.defs.len()]);
        let mut search = Search { store, terms, records };
        changed.iter().for_each(|id| search.records[id.index()] = Some(true));
        (0..store.defs.len()).map(RecordId::new).filter(|&id| search.record(id)).collect()
    }
}

impl Search<'_> {
    fn record(&mut self, id: RecordId) -> bool {
        if let Some(known) = self.records[id.index()] {
            return known;
        }
        // A record may refer to itself.
        self.records[id.index()] = Some(false);
        let is_reached = self.store.defs[id.index()].slots.iter().any(|slot| self.term(slot.value));
        self.records[id.index()] = Some(is_reached);
        is_reached
    }

    fn term(&mut self, term: Term) -> bool {
        if let Some(known) = self.terms[term.index()] {
            return known;
        }
        let terms = &self.store.terms;
        let is_reached = match terms.node(term) {
            // The answer for a record that is being looked into is not final, so it is not kept here.
            Node::Def(id) => return self.record(id),
            Node::Bits(_) => false,
            node => terms.children(&node).into_iter().flatten().any(|&part| self.term(part)),
        };
        self.terms[term.index()] = Some(is_reached);
        is_reached
    }
}
