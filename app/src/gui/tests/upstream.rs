//! LLVM's own patterns as the set in use.

#[path = "../../../tests/cli/upstream/tree.rs"]
mod tree;

use std::fs;
use std::path::{Path, PathBuf};

use super::Window;
use crate::gui::command::Command;

const IR: &str = "; RUN: llc -mtriple=nvptx64 -mcpu=sm_80
define i32 @f(i32 %a, i32 %b) {\n  %r = add i32 %a, %b\n  ret i32 %r\n}\n";

/// With `add` respelled in the editor, in a root file that has Windows's line ends.
fn edited(folder: &Path) -> (Window, PathBuf) {
    tree::write_tree(folder, &[]);
    let root = folder.join(tree::TARGET).join("NVPTX.td");
    let text = fs::read_to_string(&root).unwrap();
    fs::write(&root, text.replace('\n', "\r\n")).unwrap();
    let mut window = Window::with_ir(IR);
    window.execute(Command::ChooseUpstream);
    window.choose_path(&root);
    window.assert_shows("a change to LLVM's C++ does not show");
    window.click("Patterns view");
    window.click("lib/Target/NVPTX/NVPTX.td");
    window.fill("Pattern editor", &text.replace("\"add $d", "\"plus $d"));
    window.assert_shows("+ plus");
    (window, root)
}

#[test]
fn edits_are_saved_as_a_patch_and_to_the_checkout() {
    let folder = tempfile::tempdir().unwrap();
    let (mut window, root) = edited(folder.path());
    let original = fs::read_to_string(&root).unwrap();
    window.click("Save as a patch…");
    window.choose_path(&folder.path().join("plus.patch"));
    let patch = fs::read_to_string(folder.path().join("plus.patch")).unwrap();
    assert!(patch.starts_with("--- a/lib/Target/NVPTX/NVPTX.td\n"), "{patch}");
    assert_eq!(patch.lines().filter(|line| line.starts_with("+def")).count(), 1, "{patch}");

    window.click("Save to the checkout");
    assert_eq!(fs::read_to_string(&root).unwrap(), original.replace("\"add $d", "\"plus $d"));
    assert!(window.session().exploration.edits.is_empty());
    window.click("Explore view");
    window.assert_shows("plus");
}

#[test]
fn a_file_that_has_changed_meanwhile_is_not_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let (mut window, root) = edited(folder.path());
    let theirs = fs::read_to_string(&root).unwrap() + "// Theirs.\r\n";
    fs::write(&root, &theirs).unwrap();
    window.click("Save to the checkout");
    window.assert_shows("has changed on the disk");
    assert_eq!(fs::read_to_string(&root).unwrap(), theirs);
}
