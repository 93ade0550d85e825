//! Tests that click through the window, finding things by their accessible names.

mod desktop;
mod explore;
mod export;
mod files;
mod kernels;
mod lessons;
mod long_text;
mod navigation;
mod patterns;
mod pictures;
mod source;
mod upstream;
mod why;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use egui::{Key, Modifiers, Role};
use egui_kittest::kittest::{NodeT, Queryable, by};
use egui_kittest::{Harness, Node};

use super::command::Command;
use super::session::{Exploration, Session};
use super::shell::App;
use super::task::Activity;

const MAD: &str = "\
; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
define i32 @fused(i32 %a, i32 %b) {
  %product = mul i32 %a, %b
  %sum = add i32 %product, 7
  %half = udiv i32 %sum, 2
  ret i32 %half
}
";

pub struct Window {
    pub harness: Harness<'static, App>,
}

impl Window {
    pub fn start(files: &[PathBuf], data_folder: Option<&Path>) -> Window {
        let builder = Harness::builder().with_size([1600.0, 1200.0]);
        let mut window = Window {
            harness: builder.build_eframe(|creation| App::new(creation, files, data_folder)),
        };
        window.settle();
        window
    }

    /// With `ir` in a tab named `test.ll`.
    pub fn with_ir(ir: &str) -> Window {
        let mut window = Window::start(&[], None);
        window.execute(Command::OpenExploration(Exploration::new("test.ll", ir).into()));
        window
    }

    /// Runs frames until the engine has nothing left to do and nothing asks for a repaint.
    pub fn settle(&mut self) {
        let deadline = Instant::now() + Duration::from_secs(300);
        while self.harness.try_run().is_err() || self.harness.state().activity != Activity::Idle {
            assert!(Instant::now() < deadline, "the window never comes to rest");
            std::thread::sleep(Duration::from_millis(25));
        }
    }

    pub fn session(&mut self) -> &mut Session {
        self.harness.state_mut().session()
    }

    pub fn execute(&mut self, command: Command) {
        self.session().send(command);
        self.settle();
    }

    /// The names and values of all that is on the screen, but for the text of editors.
    pub fn texts(&self) -> Vec<String> {
        let nodes = self.harness.root().children_recursive().map(|node| node.accesskit_node());
        let shown =
            nodes.filter(|node| !matches!(node.role(), Role::MultilineTextInput | Role::TextRun));
        shown.flat_map(|node| [node.label(), node.value()]).flatten().collect()
    }

    pub fn shows(&self, words: &str) -> bool {
        self.texts().iter().any(|text| text.contains(words))
    }

    #[track_caller]
    pub fn assert_shows(&self, words: &str) {
        assert!(self.shows(words), "`{words}` is not among {:#?}", self.texts());
    }

    /// The last widget with exactly this name, or else the first whose name contains it. Menus and
    /// dialogs come last.
    #[track_caller]
    pub fn find<'a>(&'a self, name: &'a str) -> Node<'a> {
        let exact = self.harness.query_all(by().label(name)).last();
        let found = exact.or_else(|| self.harness.query_all(by().label_contains(name)).next());
        found.unwrap_or_else(|| panic!("`{name}` is not among {:#?}", self.texts()))
    }

    #[track_caller]
    pub fn click(&mut self, name: &str) {
        let node = self.find(name);
        // A link may be scrolled out of the pointer's reach.
        if node.accesskit_node().role() == Role::Link {
            node.click_accesskit()
        } else {
            node.click()
        }
        self.settle();
    }

    /// Whether a row or a node is selected, or linked to the selection.
    #[track_caller]
    pub fn is_lit(&self, name: &str) -> bool {
        self.find(name).accesskit_node().toggled() == Some(egui::accesskit::Toggled::True)
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.settle();
    }

    /// Types over all the text of a field or an editor.
    #[track_caller]
    pub fn fill(&mut self, name: &str, text: &str) {
        self.find(name).focus();
        self.settle();
        self.harness.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.harness.event(egui::Event::Paste(text.to_owned()));
        self.settle();
    }

    /// Clicks into an editor that is not scrolled.
    pub fn click_line(&mut self, editor: &str, line: usize) {
        let place = self.find(editor).rect().min + egui::vec2(200.0, line as f32 * 18.0 - 5.0);
        self.harness.hover_at(place);
        self.harness.drag_at(place);
        self.harness.drop_at(place);
        self.settle();
    }

    /// Runs the palette's first command with these words.
    pub fn palette(&mut self, words: &str) {
        self.press(Modifiers::COMMAND, Key::P);
        self.fill("Type a command", words);
        self.press(Modifiers::NONE, Key::Enter);
    }

    /// Answers the prompt for a path.
    pub fn choose_path(&mut self, path: &Path) {
        self.fill("Path", &path.display().to_string());
        self.press(Modifiers::NONE, Key::Enter);
    }
}
