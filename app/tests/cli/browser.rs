//! The web pages in Chromium: clicks, keys, a phone's screen, and paper.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::export::LOOP;
use crate::support::{assert_has, finish, run};

const DESKTOP: (u32, u32) = (1366, 768);
const PHONE: (u32, u32) = (390, 844);

/// For the scripts below. A click goes to whatever is on top at the middle of its target.
const HELPERS: &str = r#"
    const $ = (selector) => document.querySelector(selector);
    const $$ = (selector) => [...document.querySelectorAll(selector)];
    const having = (selector, words) => $$(selector).find((it) => it.textContent.includes(words));
    const check = (holds, what) => { if (!holds) throw new Error(what); };
    const onTop = (target) => {
        const box = target.getBoundingClientRect();
        return document.elementFromPoint(box.left + Math.min(box.width / 2, 60), box.top + box.height / 2);
    };
    const inSight = (target) => target.contains(onTop(target));
    const click = (target) => {
        target.scrollIntoView({ block: "center" });
        check(inSight(target), `${target.textContent} is covered`);
        onTop(target).dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }));
    };
    const press = (key, target = document.body) => target.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
"#;

fn chromium(folder: &Path, arguments: &[&str], page: &str) -> String {
    let mut chromium = Command::new("chromium");
    chromium.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run"]);
    chromium.args([
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ]);
    chromium.arg(format!("--user-data-dir={}", folder.join("profile").display()));
    // Chromium cannot use its sandbox as root.
    if finish(Command::new("id").arg("-u"), "").output().trim() == "0" {
        chromium.arg("--no-sandbox");
    }
    chromium.args(arguments).arg(format!("file://{}", folder.join(page).display()));
    finish(&mut chromium, "").output()
}

/// Runs `script` in the page, which must not throw. A frame gives the page its size, as
/// Chromium's window cannot be as narrow as a phone.
#[track_caller]
fn drive(page: &str, (width, height): (u32, u32), anchor: &str, script: &str) {
    let folder = tempfile::tempdir().unwrap();
    let probe = format!(
        "<script>try {{ {HELPERS} {script}; parent.postMessage('all held', '*'); }}
         catch (error) {{ parent.postMessage(error.stack, '*'); }}</script>"
    );
    let frame = format!(
        "<script>onmessage = (event) => document.body.append(event.data);</script>
         <iframe src='page.html#{anchor}' width={width} height={height}></iframe>"
    );
    fs::write(folder.path().join("page.html"), format!("{page}{probe}")).unwrap();
    fs::write(folder.path().join("frame.html"), frame).unwrap();
    let arguments = ["--window-size=1500,1100", "--virtual-time-budget=2000", "--dump-dom"];
    assert_has(&chromium(folder.path(), &arguments, "frame.html"), &["all held"]);
}

/// [`LOOP`] after enough other functions that it is out of sight.
fn listing() -> String {
    let filler =
        |at| format!("define i32 @f{at}(i32 %a) {{\n  %b = xor i32 %a, {at}\n  ret i32 %b\n}}\n");
    let ir = (1..=20).map(filler).collect::<String>() + LOOP;
    let note = "--note=88:Fused <b>here</b>\nsecond line";
    run(&["export", "-", "--cpu=sm_80", "--format=html", note], ir).output()
}

#[test]
#[ignore = "needs chromium"]
fn a_click_holds_the_selection_scrolls_to_it_and_tells_why() {
    let script = r##"
        check($$("b").length === 0 && $("#L88 + .note").innerText.includes("</b>\nsecond"), "the note is text at its line");
        check(!inSight($("#L88")), "the line starts out of sight");
        click(having("#output tr", "mad.lo"));
        $("#L2 td").dispatchEvent(new MouseEvent("mouseover", { bubbles: true }));
        check($("#L2.lit") && $("#L87.held") && inSight($("#L88.held")), "its lines are held");
        check(inSight(having("svg.shown .node.held", " add")) && $(".tile.glow"), "its node and tile are shown");
        check(/MAD32rri[^]*mul_oneuse[^]*Reason/.test($("#why").innerText), "the pattern and the reason");
        check($("#L88 span.operation"), "syntax colours");

        press("5");
        check(inSight(having("svg.shown .node.held", "MAD32rri")), "the selection lasts through the phases");
        const width = () => $("figure.shown svg.shown").getBoundingClientRect().width;
        const before = width();
        press("+");
        check(width() > 1.2 * before, "zoom");
        press("ArrowDown", $("#ir .scroll"));
        check($$("#ir .held").length > 0 && location.hash !== "", "the keys select");
        const left = $("#ir").offsetWidth;
        press("ArrowRight", $('.divider[aria-orientation="vertical"]'));
        check($("#ir").offsetWidth > left + 10, "the panes resize");

        click(having("nav a", "@f3"));
        click(having("nav a", "loop %body"));
        check($("figure.shown").dataset.title.includes("%body") && inSight($("#L84")), "the index leads to the loop");
        click(having("figure.shown svg.shown .node", "SETP"));
        check($("#L90.held") && inSight(having("#output .held", "setp")), "a node leads to its line and instruction");
    "##;
    drive(&listing(), DESKTOP, "", script);
    drive(
        &listing(),
        DESKTOP,
        "L93",
        r##"check(inSight(having("#output .held", "shr.u32")), "an anchor selects")"##,
    );
}

#[test]
#[ignore = "needs chromium"]
fn a_phone_stacks_the_panes_and_keeps_the_text_readable() {
    let script = r##"
        check(innerWidth === 390 && document.documentElement.scrollWidth <= 390, "nothing sticks out");
        const boxes = ["#ir", "#dags", "#output"].map((it) => $(it).getBoundingClientRect());
        check(boxes.every((it, at) => it.width > 360 && (at === 0 || it.top >= boxes[at - 1].bottom)), "stacked");
        check($$(".scroll:has(table)").every((it) => it.scrollWidth <= it.clientWidth), "lines wrap");
        click(having("#output tr", "mad.lo"));
        const texts = [...$$("figure.shown svg.shown text"), $("#L88 td")];
        check(texts.every((it) => it.getBoundingClientRect().height >= 9), "no tiny text");
        check(inSight($("#why .summary code")), "the reason is in sight");
    "##;
    drive(&listing(), PHONE, "", script);
}

#[test]
#[ignore = "needs chromium and poppler-utils"]
fn paper_has_every_line_whole() {
    let folder = tempfile::tempdir().unwrap();
    let page =
        run(&["export", "-", "--cpu=sm_80", "--format=html", "--note=8:A note."], LOOP).output();
    fs::write(folder.path().join("page.html"), page).unwrap();
    let pdf = folder.path().join("page.pdf");
    chromium(folder.path(), &[&format!("--print-to-pdf={}", pdf.display())], "page.html");
    assert_has(&finish(Command::new("pdfinfo").arg(&pdf), "").output(), &["(A4)"]);
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let printed =
        squeezed(&finish(Command::new("pdftotext").arg("-raw").arg(&pdf).arg("-"), "").output());
    let assembly = run(&["compile", "-", "--cpu=sm_80"], LOOP).output();
    for line in LOOP.lines().chain(assembly.lines()).chain(["A note.", "(%done)", "mul_oneuse"]) {
        assert_has(&printed, &[&squeezed(line)]);
    }
}

#[test]
#[ignore = "needs chromium"]
fn a_class_steps_through_a_lesson() {
    let script = r##"
        const shown = () => $$("#steps > li").filter((it) => it.checkVisibility()).map((it) => it.id).join();
        check(shown() === "step1" && $("#ir .held").textContent.includes("%product ="), "the first step");
        for (let step = 2; step <= 5; step++) click($("#next"));
        check(shown() === "step5" && having("#output .held", "mad.lo") && $(".tile.glow"), "the fifth step");
        press("ArrowRight");
        check($("#next").disabled && having("#output .held", "v_max_i32"), "the last step has another target");
        check(document.documentElement.scrollWidth <= innerWidth, "nothing sticks out");
    "##;
    drive(&run(&["lesson", "from-c"], "").output(), PHONE, "", script);
}

#[test]
#[ignore = "needs chromium"]
fn a_review_unfolds_and_is_searched() {
    let review = run(
        &[
            "diff",
            "nvptx@untyped-regs-before",
            "nvptx@untyped-regs-after",
            "--cpus=sm_80",
            "--format=html",
        ],
        "",
    );
    let script = r##"
        const findings = () => $$("details .findings > li").filter((it) => it.checkVisibility());
        check(!/^and \d+ more$|leaves out/m.test($$("li, p").map((it) => it.textContent).join("\n")), "nothing is left out");
        click($("#fold"));
        check(findings().length === 0, "folded");
        click($("summary"));
        check(findings().length > 0, "a group unfolds");
        $("input").value = "FMA";
        $("input").dispatchEvent(new Event("input"));
        check(findings().length > 0 && findings().every((it) => /fma/i.test(it.textContent)), "only what is sought");
        check(/[1-9]\d* found/.test($("nav").innerText) && location.hash === "#search=FMA", "the contents count it");
        check(document.documentElement.scrollWidth <= innerWidth, "nothing sticks out");
    "##;
    drive(&review.stdout, PHONE, "", script);
}
