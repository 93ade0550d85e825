//! What the front end has said of two accesses: LLVM's type-based and scoped alias analyses.

use crate::ir::{Inst, Metadata};

/// Types nest no deeper than metadata may.
const MAX_TYPE_DEPTH: usize = 64;

/// `!tbaa`, `!alias.scope` and `!noalias`.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Tags {
    ty: Option<Metadata>,
    scopes: Option<Metadata>,
    excluded: Option<Metadata>,
}

impl Tags {
    pub fn of(inst: &Inst) -> Tags {
        let [ty, scopes, excluded] =
            ["tbaa", "alias.scope", "noalias"].map(|name| inst.metadata.get(name).cloned());
        Tags { ty, scopes, excluded }
    }

    pub fn are_apart(&self, other: &Tags) -> bool {
        let by_type =
            self.ty.as_ref().zip(other.ty.as_ref()).is_some_and(|(x, y)| types_are_apart(x, y));
        by_type || self.lies_outside(other) || other.lies_outside(self)
    }

    /// Whether, in some domain, `other` excludes every scope that this is in. A scope is
    /// `!{itself or a name, domain}`.
    fn lies_outside(&self, other: &Tags) -> bool {
        let Some((scopes, excluded)) = self.scopes.as_ref().zip(other.excluded.as_ref()) else {
            return false;
        };
        let domain = |scope: &Metadata| {
            scope.operands().get(1).filter(|it| matches!(it, Metadata::Node(_))).cloned()
        };
        scopes.operands().iter().filter_map(domain).any(|own| {
            let mut alike =
                scopes.operands().iter().filter(|scope| domain(scope).as_ref() == Some(&own));
            alike.all(|scope| excluded.operands().contains(scope))
        })
    }
}

/// For an access that comes to stand where its scopes were not promised.
pub fn forget_scopes(inst: &mut Inst) {
    inst.metadata.0.retain(|(name, _)| !matches!(&**name, "alias.scope" | "noalias"));
}

/// A tag is `!{outer type, accessed type, offset}`, and a type `!{name, member, offset, …}`. A scalar's
/// only member is its parent, which leads through `char` to the root. So an access may touch what lies
/// on its way down from its outer type, and nothing else of the same root.
fn types_are_apart(x: &Metadata, y: &Metadata) -> bool {
    let Some((x, y)) = path(x).zip(path(y)) else { return false };
    let meets = |outer: &[(&Metadata, u64)], (ty, offset): (&Metadata, u64)| {
        outer.iter().find(|(step, _)| *step == ty).map(|&(_, within)| within == offset)
    };
    let has_one_root = x.last().map(|it| it.0) == y.last().map(|it| it.0);
    has_one_root && meets(&x, y[0]).or(meets(&y, x[0])) != Some(true)
}

/// The types from a tag's outer one to the root, each with the offset of the access in it.
fn path(tag: &Metadata) -> Option<Vec<(&Metadata, u64)>> {
    let [outer @ Metadata::Node(_), _, offset, ..] = tag.operands() else { return None };
    let mut path = vec![(outer, offset.as_u64()?)];
    while path.len() <= MAX_TYPE_DEPTH {
        let &(ty, offset) = path.last()?;
        let (name, members) = ty.operands().split_first()?;
        // The newer format starts with the parent, and is not read.
        name.as_str()?;
        let start = |member: &[Metadata]| member.get(1).map_or(Some(0), Metadata::as_u64);
        match members.chunks(2).rfind(|member| start(member).is_some_and(|start| start <= offset)) {
            Some(member) => path.push((&member[0], offset - start(member)?)),
            None => return members.is_empty().then_some(path),
        }
    }
    None
}
