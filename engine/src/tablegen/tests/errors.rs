use super::*;

fn failure(text: &str) -> (Diagnostic, SourceMap) {
    let (records, sources) = load_files(&[("main.td", text)], &Options::default());
    (records.expect_err(text), sources)
}

#[test]
fn each_mistake_is_named_where_it_is_made() {
    let mistakes = [
        "def X { string s = \"open; }",
        "def X { code c = [{ open; }",
        "/* open",
        "def X { string s = \"\\q\"; }",
        "def X { int n = 99999999999999999999; }",
        "def X { int n = !ad(1, 2); }",
        "def X { int n = 1 }",
        "def X { int n = 1; };",
        "define void @f()",
        "#ifdef A",
        "#endif",
        "include \"absent.td\"",
        "class Inst; def X : Isnt;",
        "multiclass M { def a; } def X : M;",
        "class C; defm X : C;",
        "def add; def X { dag d = (addd 1); }",
        "def X; def X;",
        "class C { int n; } class C { int m; }",
        "class C : C;",
        "class C<int n>; def X : C;",
        "class C<int n>; def X : C<1, 2>;",
        "class C<int n>; def X : C<\"one\">;",
        "class C<int size>; def X : C<sise = 1>;",
        "class C { int Size; } def X : C { let Sise = 1; }",
        "class C { int Size; } def X : C { Size = 1; }",
        "class C { int Size; } let Size = \"big\" in def X : C;",
        "def X { bits<2> b = 4; }",
        "def X { bits<2> b; let b{2} = 1; }",
        "def X { int a; int b = !add(a, 1); }",
        "def X { int a; int b = a; let a = b; }",
        "def X { int n = [1, 2][2]; }",
        "def X { list<int> l = [1, \"a\"]; }",
        "defvar l = [];",
        "def X { int n = !if(1, 2, \"a\"); }",
        "def X { int n = !add(1); }",
        "def X { int n = !size(1); }",
        "def X { int n = !div(1, 0); }",
        "def X { int n = !shl(1, 64); }",
        "def X { int n = !cond(false: 1); }",
        "def X { int n = !head([]<int>); }",
        "def X { string s = !subst(\"\", \"a\", \"b\"); }",
        "def X { bit b = !match(\"a\", \"(\"); }",
        "def a; def b; def X { dag d = !con((a), (b)); }",
        "class C; def ADD : C; def X { C c = !cast<C>(\"ADDD\"); }",
        "class C { int Size; } def a : C; defvar n = a.Sise;",
        "class C; defset list<C> S = { def X; }",
        "foreach i = [1] in class C;",
        "foreach i = \"a\" in def;",
        "assert !lt(2, 1), \"out of \" # \"order\";",
    ];
    let report = mistakes.map(|text| {
        let (error, sources) = failure(text);
        format!("{text}\n    at `{}`: {}\n", sources.text(error.span.unwrap()), error.message)
    });
    insta::assert_snapshot!(report.concat());
}

#[test]
fn an_error_in_a_template_shows_each_use_that_led_to_it() {
    let (error, sources) = failure(
        "class Even<int n> { assert !eq(!and(n, 1), 0), n # \" is odd\"; }\n\
         multiclass M<int n> { def _x : Even<n>; }\n\
         foreach i = [2, 3] in\n\
         defm A#i : M<i>;",
    );
    insta::assert_snapshot!(error.render(&sources));
}

#[test]
fn input_past_a_limit_is_refused() {
    let nested = |open: &str, close: &str| open.repeat(2000) + &close.repeat(2000);
    let doubled = |start: &str, step: &str| {
        format!("def op; defvar x = !foldl({start}, !range(99), a, i, {step});")
    };
    let cases = [
        ("include \"main.td\"".into(), "includes pass the limit"),
        (format!("defvar x = {};", nested("[", "]")), "nesting passes the limit"),
        (nested("if 1 then {", "}"), "nesting passes the limit"),
        (format!("deftype T = {};", nested("list<", ">")), "nesting passes the limit"),
        ("class C<int n> { int v = C<!add(n, 1)>.v; } def : C<0>;".into(), "without end"),
        ("def { bits<99999999> b; }".into(), "a width must be"),
        ("foreach i = 0...99999999999 in def;".into(), "elements pass the limit"),
        ("defvar x = !listsplat(1, 99999999999);".into(), "elements pass the limit"),
        (doubled("(op)", "(op a, a)"), "a value passes the limit"),
        (
            "def op; defvar x = !foldl((op), !range(999), a, i, (op a));".into(),
            "a value passes the limit",
        ),
        (doubled("\"x\"", "a # a"), "a string passes the limit"),
    ];
    for (text, expected) in cases {
        let (error, _) = failure(&text);
        assert!(error.message.contains(expected) && error.span.is_some(), "{text}: {error:?}");
    }
}
