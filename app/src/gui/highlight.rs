//! Syntax colours in the window's theme.

use egui::text::LayoutJob;
use egui::{Color32, TextFormat};
use isel_engine::report::scene::Ink;

pub use crate::syntax::Language;

use super::theme::{self, Theme};

/// The pieces of one line, without its line break, each with its colour.
pub fn pieces<'a>(theme: &Theme, language: Language, line: &'a str) -> Vec<(&'a str, Color32)> {
    let colour = |ink| match ink {
        Ink::Comment => theme.comment,
        Ink::Keyword => theme.keyword,
        Ink::TypeName => theme.type_name,
        Ink::Variable => theme.variable,
        Ink::Symbol => theme.symbol,
        Ink::Number => theme.number,
        Ink::String => theme.string,
        Ink::Operation => theme.operation,
        _ => theme.text,
    };
    let pieces = crate::syntax::pieces(language, line).into_iter();
    pieces.map(|(piece, ink)| (piece, colour(ink))).collect()
}

/// `text` in the code font and in colour.
pub fn job(theme: &Theme, language: Language, text: &str) -> LayoutJob {
    let mut job = LayoutJob::default();
    for (number, line) in text.split('\n').enumerate() {
        let line_break = (number > 0).then_some(("\n", theme.text));
        for (piece, colour) in line_break.into_iter().chain(pieces(theme, language, line)) {
            job.append(piece, 0.0, TextFormat::simple(theme::code_font(), colour));
        }
    }
    job
}
