//! Views of a compilation: listings, graph layout and exports.

pub mod layout;
