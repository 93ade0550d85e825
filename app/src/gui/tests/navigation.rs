//! Getting around: maximizing, finding, following a block, restarting, and a small screen.

use std::collections::HashMap;

use egui::{Key, Modifiers};
use egui_kittest::Harness;
use egui_kittest::kittest::NodeT;

use super::{MAD, Window};
use crate::gui::command::Command;
use crate::gui::shell::App;

const CTRL: Modifiers = Modifiers::COMMAND;

/// A function whose second block is far below the first in every pane.
fn two_long_blocks() -> String {
    let steps = |name: &str, operation: &str| -> String {
        let step =
            |n| format!("  %{name}{} = call i32 @llvm.{operation}.i32(i32 %{name}{n})\n", n + 1);
        (0..70).map(step).collect()
    };
    format!(
        "{MAD}define i32 @_Z4walkib(i32 %a0, i32 %b0, i1 %c) {{\nentry:\n{}  br i1 %c, label %far, label %done\n\
         far:\n{}  %both = xor i32 %a70, %b70\n  ret i32 %both\ndone:\n  ret i32 %a70\n}}\n",
        steps("a", "ctpop"),
        steps("b", "ctlz").replace(")\n", ", i1 false)\n")
    )
}

#[test]
fn any_pane_is_maximized_and_restored() {
    let mut window = Window::with_ir(MAD);
    window.click("Maximize Output");
    assert!(window.shows("mad.lo.s32") && !window.shows("DAG canvas"));
    window.press(CTRL, Key::Enter);
    window.click("i32 = add");
    window.press(CTRL, Key::Enter);
    assert!(window.find("DAG canvas").rect().width() > 1500.0 && !window.shows("ld.param"));
}

#[test]
fn the_palette_finds_a_function_a_block_moves_every_pane_and_find_keeps_to_one() {
    let mut window = Window::with_ir(&two_long_blocks());
    window.palette("walk");
    assert!(window.shows("popc.b32") && !window.shows("clz.b32"));
    let top = window.find("IR editor").rect().top();
    for choice in ["Block", "%far"] {
        window.click(choice);
    }
    for words in ["clz.b32", "i32 = ctlz", "ctlz becomes", "CLZ"] {
        window.assert_shows(words);
    }
    assert!(window.find("IR editor").rect().top() < top - 500.0);

    window.click("clz.b32");
    window.press(CTRL, Key::F);
    window.fill("Find", "POPC.B32");
    assert!(window.shows("1 of 70") && window.shows("popc.b32"));
}

#[test]
fn the_list_of_errors_leaves_the_typed_line_in_sight() {
    let mut window = Window::with_ir(MAD);
    let padded = format!("{}{MAD}", "\n".repeat(60));
    window.fill("IR editor", &padded);
    window.harness.event(egui::Event::Text("mistake".into()));
    window.settle();
    let typed = window.find("IR editor").rect().top() + padded.split('\n').count() as f32 * 18.0;
    let list =
        window.harness.root().children_recursive().find(|node| {
            node.accesskit_node().value().is_some_and(|text| text.starts_with("✗ Line"))
        });
    assert!(typed < list.unwrap().rect().top());
}

#[test]
fn on_a_projector_the_panes_fit_and_what_is_cut_off_can_be_read() {
    let mut window = Window::with_ir(MAD);
    window.harness.set_size(egui::vec2(1366.0 / 1.5, 768.0 / 1.5));
    window.settle();
    let screen = window.harness.ctx.content_rect();
    for name in ["Block", "Phase", "Fit the whole DAG", "Next step", "Copy the output", "Why not…"]
    {
        assert!(screen.contains_rect(window.find(name).rect()), "{name}");
    }
    window.palette("show the Registers pane");
    let count =
        |window: &Window| window.texts().iter().filter(|it| **it == "MAD32rri writes B32").count();
    assert_eq!(count(&window), 0);
    window.find("MAD32rri writes B32").hover();
    window.harness.run_steps(8);
    assert!(count(&window) > 0, "{:#?}", window.texts());
}

#[test]
fn the_inspector_keeps_its_width_with_nothing_to_inspect() {
    let mut window = Window::with_ir(MAD);
    window.click("Patterns view");
    let right = window.find("Revert the file").rect().right();
    window.session().exploration.upstream = Some("r600".into());
    window.settle();
    window.click("LLVM's");
    assert!((window.find("Revert the file").rect().right() - right).abs() < 2.0);
}

#[derive(Default)]
struct Storage(HashMap<String, String>);

impl eframe::Storage for Storage {
    fn get_string(&self, key: &str) -> Option<String> {
        self.0.get(key).cloned()
    }

    fn set_string(&mut self, key: &str, value: String) {
        self.0.insert(key.into(), value);
    }

    fn remove_string(&mut self, key: &str) {
        self.0.remove(key);
    }

    fn flush(&mut self) {}
}

#[test]
fn tabs_come_back_after_a_restart() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("kept.ll");
    std::fs::write(&path, MAD).unwrap();
    let mut window = Window::with_ir(MAD);
    window.execute(Command::OpenPath(path.clone()));
    window.execute(Command::ChooseCpu("sm_60".into()));
    let storage: &mut Storage = Box::leak(Box::default());
    eframe::App::save(window.harness.state_mut(), storage);

    std::fs::write(&path, MAD.replace("mul", "xor")).unwrap();
    let storage = &*storage;
    let harness = Harness::builder().with_size([1600.0, 1200.0]).build_eframe(|creation| {
        creation.storage = Some(storage);
        App::new(creation, &[], None)
    });
    let mut window = Window { harness };
    window.settle();
    for words in ["Tab test.ll", "Tab kept.ll", "-mcpu=sm_60", "xor.b32"] {
        window.assert_shows(words);
    }
}
