//! What came after LLVM 22, which llvm-tblgen-22 therefore cannot check.

use super::*;

/// The field `V` of each named record.
fn values(text: &str) -> Vec<String> {
    let (records, _) = load_text(text);
    let named = records.iter().filter(|record| !record.is_anonymous());
    named.filter_map(|record| Some(record.get("V")?.to_string())).collect()
}

fn error(text: &str) -> String {
    load_files(&[("main.td", text)], &Options::default()).0.unwrap_err().message
}

#[test]
fn a_field_grows_at_either_end() {
    let lists = "class C<int n> { list<int> V = [n]; }
        class D<int n> : C<n> { let append V = [!add(n, 1)]; let prepend V = [0]; }
        def a : D<1>;
        let append V = [8] in let append V = [9] in def b : C<7>;
        multiclass M<int n> { let prepend V = [n] in def x : C<5>; }
        let append V = [6] in defm c : M<4>;";
    assert_eq!(values(lists), ["[0, 1, 2]", "[7, 8, 9]", "[4, 5, 6]"]);
    let others = r#"def op;
        def a { string V = "b"; let prepend V = "a"; let append V = "c"; }
        def b { dag V = (op 1); let append V = (op 2:$x); }
        def c { list<int> V; let append V = [3]; }
        def d { int append = 1; let append = 2; int V = append; }"#;
    assert_eq!(values(others), ["\"abc\"", "(op 1, 2:$x)", "[3]", "2"]);
    assert!(error("def a { int V = 1; let append V = 2; }").contains("`V` is `int`"));
}

#[test]
fn a_list_of_records_grows_by_any_of_its_class() {
    let text = "class P; class Q : P; def p : P; def q : Q;
        def a { list<P> V = [q]; let append V = [p]; }";
    assert_eq!(values(text), ["[q, p]"]);
}

#[test]
fn sorting_is_stable_and_waits_for_its_keys() {
    let text = r#"class T<string k> { string Key = k; } def x : T<"b">; def y : T<"a">; def z : T<"b">;
        def a { list<T> V = !sort(t, [z, x, y], t.Key); }
        class By<int sign> { list<int> V = !sort(n, [2, -5, 10], !mul(n, sign)); }
        def b : By<1>; def c : By<-1>;"#;
    assert_eq!(values(text), ["[y, z, x]", "[-5, 2, 10]", "[10, 2, -5]"]);
}

#[test]
fn a_switch_takes_the_first_equal_case_or_its_default() {
    let text = r#"class S<int n> { string V = !switch(n, 1: "one", 2: "two", 1: "again", "many"); }
        def a : S<1>; def b : S<2>; def c : S<3>;
        class R; def p : R; def q : R; def d { list<int> V = !switch(q, p: [], q: [1], [2]); }"#;
    assert_eq!(values(text), ["\"one\"", "\"two\"", "\"many\"", "[1]"]);
    assert!(error("def a { int V = !switch(1, 1: 2); }").contains("another operand of !switch"));
    assert!(error(r#"def a { int V = !switch(1, "x": 2, 3); }"#).contains("must have one type"));
}

#[test]
fn only_the_chosen_arm_of_a_cond_is_evaluated() {
    let text = "class F<int n> { int V = !cond(!eq(n, 0) : 1, true : !mul(n, F<!sub(n, 1)>.V)); }
        class G<int n> { int V = !cond(!ne(n, 0) : !div(8, n), true : -1); }
        def a : F<4>; def b : G<0>;";
    assert_eq!(values(text), ["24", "-1"]);
}

#[test]
fn an_arm_of_open_bits_stands_beside_a_number() {
    let text = "class E<bit b> { bits<2> R; bits<2> V = !cond(b : {R{0}, 1}, true : 2); }
        def a : E<1>; def b : E<0>;";
    assert_eq!(values(text), ["{ R{0}, 1 }", "{ 1, 0 }"]);
}

#[test]
fn regular_expressions_are_those_of_posix() {
    let cases = [
        ("x7", r"x\\d", false),
        ("xd", r"x\\d", true),
        (r"x\ny", "^x.y$", true),
        (r"\\", r"^[\\d]$", true),
        ("7", r"^[\\d]$", false),
        ("]", "^[]a]$", true),
        ("&", "^[a&&b]$", true),
        ("x{y}", "x{y}", true),
        ("r12", "^r[[:digit:]]{1,2}$", true),
        ("b", "^[^a-c-]$", false),
    ];
    for (subject, pattern, matches) in cases {
        let text = format!(r#"def a {{ bit V = !match("{subject}", "{pattern}"); }}"#);
        assert_eq!(values(&text), [u8::from(matches).to_string()], "{text}");
    }
    assert!(error(r#"def a { bit V = !match("a", "(?i)A"); }"#).contains("nothing to repeat"));
}
