use std::collections::HashSet;
use std::fs;
use std::io::Cursor;
use std::process::Command;

use crate::support::{ADD, PatternCopy, assert_has, finish, run};

const NOTE: &str = "--note=2:</td><b>x</b> | `a` \"q\" */ é\nsecond";

pub const LOOP: &str = "define i32 @powers(i32 %x, i32 %count) {
entry:
  br label %body
body:
  %index = phi i32 [ 0, %entry ], [ %next_index, %body ]
  %running_total_of_all_the_rounds = phi i32 [ 1, %entry ], [ %sum, %body ]
  %product = mul i32 %running_total_of_all_the_rounds, %x
  %sum = add i32 %product, 7
  %next_index = add i32 %index, 1
  %goes_on = icmp ult i32 %next_index, %count
  br i1 %goes_on, label %body, label %done
done:
  %half = udiv i32 %sum, 2
  ret i32 %half
}
";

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
fn a_picture_has_tiles_a_key_and_a_legend_and_can_be_of_one_block() {
    let svg = run(&["export", "-", "--cpu=sm_80", "--format=svg", "--block=body"], LOOP).output();
    assert_has(
        &svg,
        &["viewBox=", ">MAD32rri<", "→ MAD32rri (nvptx/", "a tile: one match", "(%body)"],
    );
    assert!(!svg.contains("(%done)"));
    let absent = run(&["export", "-", "--cpu=sm_80", "--format=svg", "--block=bdy"], LOOP);
    absent.assert_fails(2, &["body"]);
}

#[test]
fn a_png_is_the_svg_at_twice_the_size() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("add.png");
    run(&["export", "-", "--cpu=sm_80", "--format=png", "-o", file.to_str().unwrap()], ADD)
        .output();
    let mut reader = png::Decoder::new(Cursor::new(fs::read(file).unwrap())).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut pixels).unwrap();
    let svg = run(&["export", "-", "--cpu=sm_80", "--format=svg"], ADD).output();
    assert_has(&svg, &[&format!("viewBox=\"0 0 {} {}\"", frame.width / 2, frame.height / 2)]);
    // Every colour that fills a box there is found here.
    let boxes = svg.split("<rect ").filter_map(|it| it.split('>').next()?.split_once("fill=\"#"));
    let fills: HashSet<_> =
        boxes.map(|(_, fill)| u32::from_str_radix(&fill[..6], 16).unwrap()).collect();
    let painted: HashSet<_> =
        pixels.chunks(4).map(|it| u32::from_be_bytes([0, it[0], it[1], it[2]])).collect();
    assert!(fills.len() > 3 && fills.is_subset(&painted), "{:x?}", fills.difference(&painted));
}

#[test]
fn what_is_handed_out_names_no_folder() {
    let patterns = PatternCopy::new();
    let (file, set) = (patterns.path("sum.ll"), patterns.path("nvptx.ron"));
    fs::write(&file, ADD).unwrap();
    let folder =
        patterns.folder().file_name().unwrap().to_str().unwrap().rsplit(' ').next().unwrap();
    for format in ["html", "svg", "markdown"] {
        let text =
            run(&["export", &file, "--cpu=sm_80", "--patterns", &set, "--format", format], "")
                .output();
        assert!(text.contains("sum.ll on sm") && !text.contains(folder), "{text}");
    }
    let review = run(&["diff", "nvptx", &set, "--cpus=sm_80", "--format=html"], "").output();
    assert!(review.contains("<title>nvptx → nvptx.ron</title>") && !review.contains(folder));
}

#[test]
fn a_listing_shows_the_source_that_the_ir_names() {
    let folder = tempfile::tempdir().unwrap();
    let ir = r#"define i32 @f(i32 %a) !dbg !1 {
          %b = add i32 %a, 1, !dbg !2
          ret i32 %b, !dbg !2
        }
        !0 = !DIFile(filename: "k.cu", directory: "/private/place")
        !1 = distinct !DISubprogram(name: "f", file: !0, line: 1)
        !2 = !DILocation(line: 2, column: 3, scope: !1)"#;
    let file = folder.path().join("k.ll");
    fs::write(&file, ir).unwrap();
    fs::write(folder.path().join("k.cu"), "int f(int a) {\n  return a + 1; // <b>\n}\n").unwrap();
    let export =
        |format| run(&["export", file.to_str().unwrap(), "--cpu=sm_80", "--format", format], "");
    for format in ["text", "markdown", "svg"] {
        assert_has(&export(format).output(), &["k.cu:2: return a + 1;", "%b = add i32 %a, 1"]);
    }
    assert!(!export("text").output().contains("!dbg"));
    let run = export("html");
    assert_has(&run.stderr, &["the export quotes", "k.cu"]);
    let page = run.output();
    let row = page.lines().find(|line| line.contains("id=\"S2\"")).unwrap();
    assert_has(row, &["data-lines=\"2 3\"", "<span class=\"keyword\">return</span>", "&lt;b&gt;"]);
    assert!(!page.contains("/private"));
}
