//! Everything that menus, shortcuts, the palette and panes can ask for, declared once.

use std::path::PathBuf;

use egui::{Context, Key, KeyboardShortcut, Modifiers, ThemePreference};
use isel_engine::report::Format;
use isel_engine::report::view::{Milestone, demangle};
use isel_engine::source::Location;
use isel_samples::Sample;

use super::panes::Pane;
use super::session::Exploration;
use super::views::{Counterpart, Level, ViewKind};
use crate::clang::Dialect;
use crate::export::Kind;
use crate::lesson::{LESSONS, Lesson};

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    New,
    NewSource(Dialect),
    Open,
    OpenPath(PathBuf),
    OpenSample(Sample),
    /// In a new tab.
    OpenExploration(Box<Exploration>),
    Save,
    SaveIrAs,
    SaveExplorationAs,
    Export(Kind),
    /// Of the DAG pane, as pixels or as the text of an SVG.
    CopyPicture(Kind),
    ChoosePatterns,
    ChooseUpstream,
    ChooseCpu(String),
    ChooseFunction(String),
    CompareWith(Counterpart),
    CompareWithFile,
    CloseTab,
    NextTab,
    Quit,
    Undo,
    Redo,
    Find,
    CopyOutput,
    AddNote,
    ClearSelection,
    Palette,
    ShowView(ViewKind),
    ShowPane(Pane),
    /// A place in the pattern set's files.
    ShowDefinition(Location),
    /// Compares the edited set with the original.
    ReviewEdits,
    ShowLevel(Level),
    /// Shows what has been done, or why it could not be.
    Tell(Result<String, String>),
    /// The pane that has the focus; or back again.
    Maximize,
    ResetPanes,
    SetTheme(ThemePreference),
    ZoomIn,
    ZoomOut,
    ZoomReset,
    GoTo(Milestone),
    PreviousPhase,
    NextPhase,
    PreviousStep,
    NextStep,
    PreviousBlock,
    NextBlock,
    HottestBlock,
    Fit,
    Tidy,
    ToggleNeighbourhood,
    FindNode,
    AskWhyNot,
    /// Why not this instruction; an empty name withdraws the question.
    AskAbout(String),
    StartLesson(&'static Lesson),
    RecordLesson,
    StopRecording,
    SaveLesson,
    ExportLesson,
    Help,
}

/// A menu's commands, in groups.
pub type Groups = Vec<Vec<Command>>;

impl Command {
    pub fn file_menu() -> Groups {
        use Command::*;
        vec![
            vec![Save, SaveIrAs, SaveExplorationAs],
            vec![ChoosePatterns, ChooseUpstream],
            vec![NextTab, CloseTab, Quit],
        ]
    }

    pub fn edit_menu() -> Groups {
        use Command::*;
        vec![
            vec![Undo, Redo],
            vec![Find, FindNode, AskWhyNot],
            vec![CopyOutput, CopyPicture(Kind::Png), CopyPicture(Kind::Text(Format::Svg))],
            vec![AddNote, ClearSelection],
        ]
    }

    pub fn view_menu() -> Groups {
        use Command::*;
        let themes = [ThemePreference::Light, ThemePreference::Dark, ThemePreference::System];
        let views = ViewKind::ALL.iter().copied().map(ShowView).collect();
        vec![
            vec![Palette, Help],
            views,
            themes.map(SetTheme).into(),
            vec![CompareWith(Counterpart::Before), CompareWithFile],
            vec![ZoomIn, ZoomOut, ZoomReset, Maximize, ResetPanes],
        ]
    }

    pub fn dag_menu() -> Groups {
        use Command::*;
        vec![
            Milestone::ALL.map(GoTo).into(),
            vec![PreviousPhase, NextPhase, PreviousStep, NextStep],
            vec![PreviousBlock, NextBlock, HottestBlock],
            vec![Fit, Tidy, ToggleNeighbourhood],
        ]
    }

    pub fn lesson_menu() -> Groups {
        vec![vec![Command::RecordLesson, Command::SaveLesson, Command::ExportLesson]]
    }

    /// All that need no argument from the user.
    pub fn all() -> impl Iterator<Item = Command> {
        let menus = [Self::file_menu(), Self::edit_menu(), Self::view_menu(), Self::dag_menu()];
        let commands =
            [Command::New, Command::Open].into_iter().chain(menus.into_iter().flatten().flatten());
        let commands = commands
            .chain(Kind::ALL.map(Command::Export))
            .chain(Self::lesson_menu().into_iter().flatten())
            .chain(Dialect::ALL.map(Command::NewSource))
            .chain(Pane::ALL.map(Command::ShowPane));
        commands
            .chain(LESSONS.iter().map(|(_, lesson)| Command::StartLesson(lesson)))
            .chain(isel_samples::all().map(Command::OpenSample))
    }

    pub fn title(&self) -> String {
        use Command::*;
        let fixed = match self {
            OpenPath(path) => return path.display().to_string(),
            OpenSample(sample) => return format!("Open sample {}/{}", sample.family, sample.name),
            OpenExploration(exploration) => return format!("Open {}", exploration.name),
            Export(format) => return format!("Export as {}…", format_title(*format)),
            ChooseCpu(cpu) => return format!("Compile for {cpu}"),
            NewSource(dialect) => return format!("New {} source", dialect.name()),
            ChooseFunction(name) => {
                return format!(
                    "Function {}",
                    demangle(name).unwrap_or_else(|| format!("@{name}"))
                );
            }
            CompareWith(Counterpart::Cpu(cpu)) => return format!("Compare with {cpu}"),
            CompareWith(Counterpart::Before) => "Compare before and after the edits",
            CompareWith(Counterpart::Tab(_)) => "Compare with another tab",
            CompareWithFile => "Compare with a file…",
            Maximize => "Maximize or restore the pane",
            HottestBlock => "Go to the hot loop",
            ShowView(view) => return format!("{} view", view.title()),
            ShowPane(pane) => return format!("Show the {} pane", pane.title()),
            ShowDefinition(location) => return format!("Go to {location}"),
            GoTo(milestone) => return format!("Phase: {}", milestone.name()),
            AskAbout(instruction) => return format!("Why not {instruction}?"),
            StartLesson(lesson) => return format!("Lesson: {}", lesson.title),
            CopyPicture(Kind::Png) => "Copy the DAG as a picture",
            CopyPicture(_) => "Copy the DAG as SVG",
            RecordLesson => "Record or change a lesson",
            StopRecording => "Stop recording",
            SaveLesson => "Save the lesson…",
            ExportLesson => "Export the lesson as a web page…",
            New => "New tab",
            Open => "Open…",
            Save => "Save",
            SaveIrAs => "Save IR as…",
            SaveExplorationAs => "Save exploration as…",
            ChoosePatterns => "Use a pattern set from disk…",
            ChooseUpstream => "Use LLVM's own patterns…",
            CloseTab => "Close tab",
            NextTab => "Next tab",
            Quit => "Quit",
            Undo => "Undo",
            Redo => "Redo",
            Find => "Find in the pane",
            CopyOutput => "Copy the output",
            AddNote => "Write a note on the selected line",
            ClearSelection => "Clear the selection",
            Palette => "Command palette",
            ReviewEdits => "Review the pattern edits",
            Tell(_) => "Show a message",
            ShowLevel(_) => "Compare the revisions",
            ResetPanes => "Reset the panes",
            SetTheme(ThemePreference::Light) => "Light theme",
            SetTheme(ThemePreference::Dark) => "Dark theme",
            SetTheme(ThemePreference::System) => "Follow the system's theme",
            ZoomIn => "Zoom in",
            ZoomOut => "Zoom out",
            ZoomReset => "Actual size",
            PreviousPhase => "Previous phase",
            NextPhase => "Next phase",
            PreviousStep => "Previous step",
            NextStep => "Next step",
            PreviousBlock => "Previous block",
            NextBlock => "Next block",
            Fit => "Fit the whole DAG",
            Tidy => "Lay out afresh",
            ToggleNeighbourhood => "Focus on the selected value",
            FindNode => "Find a node",
            AskWhyNot => "Ask why not an instruction",
            Help => "Keys and marks",
        };
        fixed.to_owned()
    }

    /// Whether it has to wait for the keys that were typed before it in the same frame.
    pub fn needs_final_text(&self) -> bool {
        use Command::*;
        matches!(
            self,
            Save | SaveExplorationAs | Export(_) | Open | New | NextTab | CloseTab | Quit
        )
    }

    pub fn shortcut(&self) -> Option<KeyboardShortcut> {
        use Command::*;
        const DIGITS: [Key; 7] =
            [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6, Key::Num7];
        let (plain, command) = (Modifiers::NONE, Modifiers::COMMAND);
        let shifted = command | Modifiers::SHIFT;
        let (modifiers, key) = match self {
            New => (command, Key::N),
            Open => (command, Key::O),
            Save => (command, Key::S),
            SaveExplorationAs => (shifted, Key::S),
            Export(Kind::Text(Format::Html)) => (command, Key::E),
            CloseTab => (command, Key::W),
            NextTab => (command, Key::PageDown),
            Quit => (command, Key::Q),
            Undo => (command, Key::Z),
            Redo => (shifted, Key::Z),
            Find => (command, Key::F),
            AddNote => (command, Key::M),
            ClearSelection => (plain, Key::Escape),
            Palette => (command, Key::P),
            ShowView(view) => (command, *DIGITS.get(*view as usize)?),
            ZoomIn => (command, Key::Equals),
            ZoomOut => (command, Key::Minus),
            ZoomReset => (command, Key::Num0),
            GoTo(milestone) => (plain, DIGITS[*milestone as usize]),
            PreviousPhase => (plain, Key::OpenBracket),
            NextPhase => (plain, Key::CloseBracket),
            PreviousStep => (plain, Key::Comma),
            NextStep => (plain, Key::Period),
            PreviousBlock => (plain, Key::PageUp),
            NextBlock => (plain, Key::PageDown),
            Fit => (plain, Key::F),
            HottestBlock => (plain, Key::H),
            Maximize => (command, Key::Enter),
            Tidy => (plain, Key::L),
            ToggleNeighbourhood => (plain, Key::N),
            FindNode => (plain, Key::Slash),
            AskWhyNot => (plain, Key::W),
            Help => (plain, Key::F1),
            _ => return None,
        };
        Some(KeyboardShortcut::new(modifiers, key))
    }

    pub fn shortcut_text(&self, ctx: &Context) -> String {
        let symbolic = |shortcut: KeyboardShortcut| {
            let key = shortcut.logical_key;
            let symbol =
                Some(key.symbol_or_name()).filter(|symbol| symbol.is_ascii() || key == Key::Minus);
            ctx.format_shortcut(&shortcut).replace(key.name(), symbol.unwrap_or(key.name()))
        };
        self.shortcut().map(symbolic).unwrap_or_default()
    }

    /// The title with the shortcut, for a button's tooltip.
    pub fn hint(&self, ctx: &Context) -> String {
        format!("{}   {}", self.title(), self.shortcut_text(ctx)).trim_end().to_owned()
    }

    /// The commands whose keys were pressed in this frame. While the user types, plain keys and
    /// undo belong to the text.
    pub fn pressed(ctx: &Context, is_typing: bool) -> Vec<Command> {
        if !ctx.input(|input| {
            input.events.iter().any(|event| matches!(event, egui::Event::Key { .. }))
        }) {
            return Vec::new();
        }
        let mut keyed: Vec<_> =
            Self::all().filter_map(|command| Some((command.shortcut()?, command))).collect();
        keyed.push((KeyboardShortcut::new(Modifiers::COMMAND, Key::Plus), Command::ZoomIn));
        // egui overlooks an extra Shift, so those that need it go first.
        keyed.sort_by_key(|(shortcut, _)| !shortcut.modifiers.shift);
        let pressed =
            keyed.into_iter().flat_map(|(KeyboardShortcut { modifiers, logical_key }, command)| {
                let is_for_text = matches!(command, Command::Undo | Command::Redo)
                    || (modifiers.is_none() && command != Command::Help);
                let count = if is_typing && is_for_text {
                    0
                } else {
                    ctx.input_mut(|input| input.count_and_consume_key(modifiers, logical_key))
                };
                std::iter::repeat_n(command, count)
            });
        pressed.collect()
    }
}

fn format_title(kind: Kind) -> String {
    match kind {
        Kind::Text(Format::Text) => "annotated assembly".into(),
        Kind::Text(Format::Markdown) => "Markdown".into(),
        kind => kind.name().to_uppercase(),
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn no_two_commands_share_a_key_or_a_title() {
        let (mut shortcuts, mut titles) = (HashSet::new(), HashSet::new());
        for command in Command::all() {
            assert!(
                command.shortcut().is_none_or(|shortcut| shortcuts.insert(shortcut)),
                "{command:?}"
            );
            assert!(titles.insert(command.title()), "{command:?}");
        }
    }
}
