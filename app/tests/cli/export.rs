use crate::support::{ADD, assert_has, run};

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
