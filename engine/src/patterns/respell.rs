//! A set under other names, so that a review can compare it with a revision that renames things.

use super::Lookup;
use super::fragment::Fragment;
use super::{Name, PatternSet};

impl PatternSet {
    /// Passes the names of classes, registers and selectors through `name`, and all code through
    /// `code`. Spans still refer to the text as it was.
    pub(crate) fn respelled(
        &self,
        name: &dyn Fn(&str) -> String,
        code: &dyn Fn(&str) -> String,
    ) -> PatternSet {
        let mut set = self.clone();
        let classes = set.register_classes.iter_mut().map(|it| &mut it.name);
        let registers = set.registers.iter_mut().map(|it| &mut it.name);
        let indices = set.sub_reg_indices.iter_mut().map(|it| &mut it.name);
        let selectors = set.complex_patterns.iter_mut().map(|it| &mut it.selector);
        for it in classes.chain(registers).chain(indices).chain(selectors) {
            *it = Name::new(&name(it));
        }
        for fragment in set.fragments_mut() {
            let respelled = code(fragment.linked().tokens());
            if respelled != fragment.linked().tokens() {
                fragment.link(&respelled, fragment.uses().to_vec());
            }
        }
        for index in 0..set.patterns.len() {
            for remark in &mut set.patterns[index].remarks {
                *remark = Name::new(&name(remark));
            }
        }
        set.platform.legality.respell_classes(name);
        set.lookup = Lookup::of(&set);
        set
    }

    /// The code of predicates, transforms and selectors.
    pub(crate) fn fragments(&self) -> impl Iterator<Item = &Fragment> {
        let tests = self.node_predicates.iter().filter_map(|it| Some(&it.code.as_ref()?.fragment));
        let conditions = self.predicates.iter().map(|it| &it.condition);
        let selectors = self.complex_patterns.iter().filter_map(|it| it.on_immediate.as_ref());
        tests.chain(conditions).chain(self.transforms.iter().map(|it| &it.code)).chain(selectors)
    }

    fn fragments_mut(&mut self) -> impl Iterator<Item = &mut Fragment> {
        let tests = self.node_predicates.iter_mut().filter_map(|it| it.code.as_mut());
        let conditions = self.predicates.iter_mut().map(|it| &mut it.condition);
        let transforms = self.transforms.iter_mut().map(|it| &mut it.code);
        let selectors = self.complex_patterns.iter_mut().filter_map(|it| it.on_immediate.as_mut());
        tests.map(|it| &mut it.fragment).chain(conditions).chain(transforms).chain(selectors)
    }
}
