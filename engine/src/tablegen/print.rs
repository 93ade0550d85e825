use super::store::Store;
use super::term::Term;

impl Store {
    pub fn show(&self, term: Term) -> String {
        format!("{:?}", self.terms.node(term))
    }
}
