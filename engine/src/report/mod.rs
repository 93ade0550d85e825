//! Views of a compilation: listings, graph layout and exports.
//!
//! A [`Document`] and a target make a [`Job`], which gives a [`Compilation`]. All else is read
//! from that.

mod annotation;
mod choice;
mod compilation;
mod document;
mod explain;
mod export;
mod flags;
mod job;
pub mod layout;
mod pipeline;
mod reuse;
mod rules;
pub mod scene;
mod sweep;
mod trace;
pub mod view;

pub use annotation::{IrLine, UserNote};
pub use compilation::Compilation;
pub use document::Document;
pub use explain::{
    Absence, Answer, Blame, Candidate, Cure, Decision, Divergence, Fix, Guard, Obstacle,
    PatternSummary, Promise, Question, Remedy, Rewrite, Ruling, UpstreamMatch, Verdict, Why,
};
pub use export::{ExportOptions, Figure, Format, Highlight, Layer, ListedSource, Slide, Syntax};
pub use flags::TargetFlags;
pub use job::Job;
pub use pipeline::{Form, PipelineStep};
pub use rules::{CodePlace, RuleSummary, rules};
pub use sweep::{Band, Boundary, Sweep};
pub use trace::Action;

pub use crate::dag::{MachineBlockId, NodeId, PatternId, Phase};
