//! The formats that can be exported: the engine's, which are text, and PNG.

pub mod raster;

use isel_engine::report::scene::Ink;
use isel_engine::report::{ExportOptions, Format, ListedSource, Syntax};

use crate::exploration::Exploration;
use crate::syntax::{self, Language};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Text(Format),
    /// The same picture as SVG.
    Png,
}

impl Kind {
    pub const ALL: [Kind; 7] = [
        Kind::Text(Format::Text),
        Kind::Text(Format::Markdown),
        Kind::Text(Format::Html),
        Kind::Text(Format::Json),
        Kind::Text(Format::Svg),
        Kind::Png,
        Kind::Text(Format::Dot),
    ];

    /// As `--format` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Kind::Text(format) => format.name(),
            Kind::Png => "png",
        }
    }

    #[cfg(feature = "gui")]
    pub fn extension(self) -> &'static str {
        match self {
            Kind::Text(format) => format.extension(),
            Kind::Png => "png",
        }
    }

    pub fn format(self) -> Format {
        match self {
            Kind::Text(format) => format,
            Kind::Png => Format::Svg,
        }
    }
}

/// With the exploration's notes, set and source, and with syntax colours.
pub fn options(exploration: &Exploration, format: Format) -> ExportOptions {
    let mut options = ExportOptions::default();
    options.format = format;
    options.notes = exploration.notes.clone();
    options.patterns = exploration.patterns.clone();
    if let Some(source) = &exploration.source {
        options.source = Some(ListedSource::new(&exploration.name, &source.text));
        options
            .flags
            .extend((!source.flags.is_empty()).then(|| format!("--clang-flags={}", source.flags)));
    }
    options.highlight = Some(highlight);
    options
}

fn highlight(syntax: Syntax, line: &str) -> Vec<(&str, Ink)> {
    let language = match syntax {
        Syntax::Ir => Language::Ir,
        Syntax::TableGen => Language::TableGen,
        Syntax::Assembly => Language::Assembly,
        Syntax::Source => Language::Source,
        _ => return vec![(line, Ink::Text)],
    };
    syntax::pieces(language, line)
}
