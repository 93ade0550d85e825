#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Operator {}
