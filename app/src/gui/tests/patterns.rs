//! Browsing and editing the pattern set.

use super::{MAD, Window};

#[test]
fn a_pattern_is_switched_off_and_the_edit_saved_as_a_revision() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::with_ir(MAD);
    window.click("Patterns view");
    window.fill("Search patterns", "mad32rri");
    window.click("pattern MAD32rri");
    window.assert_shows("Makes pattern MAD64rrr");
    window.click("Switched on");
    assert!(window.shows("- mad.lo.s32") && window.shows("+ mul.lo.s32"), "{:#?}", window.texts());

    window.click("Save as a revision…");
    window.choose_path(&folder.path().join("no-mad.ron"));
    assert!(window.session().exploration.edits.is_empty());
    window.click("Explore view");
    assert!(window.shows("mul.lo.s32") && !window.shows("mad.lo.s32"));
}

#[test]
fn a_broken_edit_shows_its_error_and_can_be_reverted() {
    let mut window = Window::with_ir(MAD);
    for choice in ["mad.lo.s32", "integer.td:", "MultiplyAdd"] {
        window.click(choice);
    }
    window.assert_shows("Makes pattern MAD32rri");
    window.fill("Pattern editor", "def Broken : NoSuchClass;\n");
    window.assert_shows("NoSuchClass");
    assert!(window.session().is_stale);
    window.click("Revert the file");
    assert!(!window.session().is_stale);
}

#[test]
fn exchanged_operands_show_as_a_change_of_the_output() {
    let mut window = Window::with_ir(
        "define i32 @f(i32 %a, i32 %b) {\n  %r = sub i32 %a, %b\n  ret i32 %r\n}\n",
    );
    let exchanged = "let AddedComplexity = 1 in def : Pat<(sub i32:$a, i32:$b), (SUB32rr $b, $a)>;";
    let text = isel_assets::PATTERNS.get_file("nvptx/integer.td").unwrap().contents_utf8().unwrap();
    let edits = &mut window.session().exploration.edits;
    edits.insert("nvptx/integer.td".into(), format!("{text}{exchanged}"));
    window.click("Patterns view");
    window.assert_shows("- ld.param.b32 %r1, [f_param_0];");
    window.assert_shows("+ ld.param.b32 %r1, [f_param_1];");
}

/// With `add.s` misspelled as `sub.s` in the patterns.
fn with_a_wrong_pattern() -> Window {
    let mut window = Window::with_ir(
        "define i32 @f(i32 %a, i32 %b) {\n  %sum = add i32 %a, %b\n  ret i32 %sum\n}\n",
    );
    let sources = window.session().job.as_ref().unwrap().pattern_set().source_map().clone();
    let (_, file) = sources.files().find(|(_, file)| file.text().contains("\"add.s\"")).unwrap();
    window
        .session()
        .exploration
        .edits
        .insert(file.path().into(), file.text().replace("\"add.s\"", "\"sub.s\""));
    window.settle();
    window
}

#[test]
fn an_edit_is_reviewed_and_its_witness_opened() {
    let mut window = with_a_wrong_pattern();
    window.click("Patterns view");
    window.click("Review the edits");
    window.assert_shows("≠ Differs");
    window.assert_shows("assembly string");
    window.click("Source");
    window.assert_shows("\"sub.s\"");
    window.click("Effect");
    window.assert_shows("@f in test.ll");
    window.click("Side by side");
    window.click("add.s32 %r");
    assert!(window.is_lit("sub.s32 %r"));
    window.click("Meaning");
    window.click("Open the witness");
    assert!(window.shows("Tab witness.ll") && window.shows("with your edits"));
}

#[test]
fn running_shows_the_values_and_catches_a_wrong_pattern() {
    let mut window = with_a_wrong_pattern();
    window.click("Run view");
    window.fill("Value of %a", "10");
    window.assert_shows("%sum = 0xe");
    window.assert_shows("The assembly returns 0x6");
    window.session().exploration.edits.clear();
    window.settle();
    window.click("Verify");
    window.assert_shows("No mismatch: tested on");
}

#[test]
fn testing_a_statement_finds_its_wrong_pattern() {
    let mut window = with_a_wrong_pattern();
    for choice in ["sub.s32", "integer.td:", "Test "] {
        window.click(choice);
    }
    window.assert_shows("is wrong: ");
}

#[test]
fn changes_are_filtered_by_file_verdict_and_kind() {
    let mut window = Window::with_ir(MAD);
    let names = ["before", "after"].map(|side| format!("nvptx@untyped-regs-{side}"));
    window.session().exploration.compare = Some(names);
    window.click("Compare view");
    window.click("Filter by kind");
    window.click("register class");
    window.assert_shows("register class removed");
    window.click("Filter by verdict");
    window.click("Undecided");
    window.assert_shows("No change passes these filters.");
    window.click("Source");
    window.click("File revisions/files/float-classes.td");
    assert!(window.shows("Float32Regs") && !window.shows("Expand"));
}
