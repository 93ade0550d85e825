use std::process::Command;

use crate::support::{ADD, assert_has, finish, run};

const NOTE: &str = "--note=2:</td><b>x</b> | `a` \"q\" */ é\nsecond";

fn export(format: &str) -> String {
    let text = ADD.replace("%sum", "%\"<b>s|`um\"");
    run(&["export", "-", "--cpu=sm_80", "--format", format, NOTE, "--note=99:far away"], text)
        .output()
}

#[test]
fn text_is_the_assembly_with_comments() {
    let code = |text: &str| -> Vec<String> {
        let lines = text.lines().map(|line| line.split("//").next().unwrap().trim().to_owned());
        lines.filter(|line| !line.is_empty()).collect()
    };
    let listing = export("text");
    assert_eq!(code(&listing), code(&run(&["compile", "-", "--cpu=sm_80"], ADD).output()));
    assert!(listing.is_ascii());
    assert_has(&listing, &["// line 2: %", "// note: </td>", ".td:", "B32 <- B32, B32"]);
}

#[test]
fn every_format_keeps_its_command_and_all_notes() {
    for format in ["text", "markdown", "html", "json", "svg", "dot"] {
        assert_has(
            &export(format),
            &["isel-explorer export - --format=", "-mcpu=sm_80", "Note on line 99", "second"],
        );
    }
}

#[test]
fn the_users_text_stays_text() {
    for format in ["html", "svg", "dot"] {
        let text = export(format);
        let markup: String = text.lines().filter(|line| !line.starts_with("//")).collect();
        assert!(!markup.contains("<b>") && markup.contains("&lt;b&gt;x"), "{text}");
    }
    let markdown = export("markdown");
    let row = markdown.lines().find(|line| line.contains("add.s32")).unwrap();
    assert_eq!(row.replace("\\|", "").matches('|').count(), 6, "{row}");
    assert_has(row, &["\\<b\\>x"]);
}

#[test]
fn json_describes_each_instruction() {
    let json: serde_json::Value = serde_json::from_str(&export("json")).unwrap();
    let lines = json["lines"].as_array().unwrap();
    let add = lines.iter().find(|line| line["text"].as_str().unwrap().contains("add.s32")).unwrap();
    assert_eq!(
        (&json["version"], &add["ir"][0]["line"], &add["defines"][0]),
        (&1.into(), &2.into(), &"B32".into())
    );
    assert_eq!(add["notes"][0], NOTE["--note=2:".len()..]);
    assert_has(add["pattern"]["source"].as_str().unwrap(), &["(add"]);
}

#[test]
#[ignore = "needs graphviz"]
fn graphviz_draws_the_dot_file() {
    let drawn = finish(Command::new("dot").arg("-Tsvg"), export("dot"));
    assert_eq!(drawn.stderr, "");
    assert_has(&drawn.output(), &["ADD32rr", "&lt;b&gt;x"]);
}

#[test]
#[ignore = "needs chromium"]
fn hovering_over_the_ir_lights_its_node_and_its_instruction() {
    let probe = r##"<script>
        document.querySelector('#ir [data-lines="2"] td').dispatchEvent(new MouseEvent("mouseover", {bubbles: true}));
        const lit = (pane) => [...document.querySelectorAll(`${pane} .lit`)].map((part) => part.textContent);
        const facts = [lit("#dags").length, lit("#output").length, lit("#output")[0].includes("add.s32")];
        document.title = `lit ${facts}, bold ${document.querySelectorAll("b").length}`;
    </script>"##;
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("page.html");
    std::fs::write(&page, export("html") + probe).unwrap();
    let mut chromium = Command::new("chromium");
    chromium.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--dump-dom",
    ]);
    chromium.args([
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ]);
    chromium.arg(format!("--user-data-dir={}", folder.path().join("profile").display()));
    // Chromium cannot use its sandbox as root.
    if finish(Command::new("id").arg("-u"), "").output().trim() == "0" {
        chromium.arg("--no-sandbox");
    }
    assert_has(&finish(chromium.arg(page), "").output(), &["<title>lit 1,1,true, bold 0</title>"]);
}
