//! The limits of docs/limits.md: within each, every command works, and past it the refusal is clear.

use std::fs::File;

use crate::support::{Folder, column};

const SMALL_NET: &str = "pl p (1)\ntr t p -> q\ntr u q -> p\n";

#[track_caller]
fn assert_refused(folder: &Folder, arguments: &[&str], words: &str) {
    let run = folder.run(arguments);
    assert!(run.status == 2 && run.stderr.contains(words) && run.stderr.contains("help"), "{}", run.stderr);
}

fn pnml(page: &str) -> String {
    format!("<pnml><net id='n'><page id='g'>{page}</page></net></pnml>")
}

fn nested(opening: &str, inner: &str, closing: &str, times: usize) -> String {
    [&opening.repeat(times), inner, &closing.repeat(times)].concat()
}

/// A place with colours from 1 to `last`, and a transition that takes from it.
fn coloured(last: u64, initial: &str, taken: &str) -> String {
    let sort = "<usersort declaration='R'/>";
    pnml(&format!(
        "<declaration><structure><declarations>
           <namedsort id='R' name='R'><finiteintrange start='1' end='{last}'/></namedsort>
           <variabledecl id='x' name='x'>{sort}</variabledecl>
         </declarations></structure></declaration>
         <place id='p'><type><structure>{sort}</structure></type>
           <hlinitialMarking><structure>{initial}</structure></hlinitialMarking></place>
         <transition id='t'/>
         <arc id='a' source='p' target='t'><hlinscription><structure>{taken}</structure></hlinscription></arc>"
    ))
}

const ALL: &str = "<all><usersort declaration='R'/></all>";
const NONE: &str = "<empty><usersort declaration='R'/></empty>";
const X: &str = "<variable refvariable='x'/>";

#[test]
fn a_huge_file_is_refused_unread() {
    let folder = Folder::new();
    File::create(folder.path("huge.pnml")).unwrap().set_len((4 << 30) + 1).unwrap();
    assert_refused(&folder, &["info", "huge.pnml"], "larger than 4 GiB");
}

#[test]
fn whatever_nests_too_deep_is_refused() {
    let deep = |opening, inner, closing| nested(opening, inner, closing, 20_000);
    let formula = format!("<formula>{}</formula>", deep("<negation>", "<true/>", "</negation>"));
    let definitions: String = (0..2000).map(|each| format!("let a{} = EX a{each}\n", each + 1)).collect();
    let files = [
        pnml(&(0..20_000).map(|page| format!("<page id='g{page}'>")).collect::<String>()),
        coloured(2, ALL, &deep("<successor><subterm>", X, "</subterm></successor>")),
        format!("<property-set><property><id>a</id>{formula}</property></property-set>"),
        deep("(", "p > 0", ")"),
        deep("!", "p > 0", ""),
        deep("-", "p > 0", ""),
        deep("p > 0 U ", "q > 0", ""),
        format!("let a0 = p > 0\n{definitions}"),
    ];
    for file in files {
        let folder = Folder::new().with("small.net", SMALL_NET).with("deep", file);
        assert_refused(&folder, &["check", "deep", "small.net"], "more than 256 deep");
    }
    let folder =
        Folder::new().with("deep", deep("[", "", "")).with("deep.toml", format!("a = {}", deep("[", "", "")));
    assert_refused(&folder, &["simulate", "mutex.pnml", "--trace", "deep"], "recursion");
    assert_refused(&folder, &["check", "mutex.pnml", "--profile", "deep.toml"], "recursion");
}

#[test]
fn the_deepest_formulas_and_terms_go_through_every_stage() {
    let formulas =
        [nested("EX ", "p = 1", "", 126), nested("X ", "p = 1", "", 250), nested("!", "p = 1", "", 250)];
    let term = nested("<successor><subterm>", X, "</subterm></successor>", 120);
    let folder = Folder::new().with("small.net", SMALL_NET).with("small.props", formulas.join("\n"));
    let folder = folder.with("deep.pnml", coloured(2, ALL, &term));
    let (_, output) = folder.json(&["check", "small.net", "--report", "small.html"]);
    assert_eq!(column(&output, "verdict"), ["true"; 3]);
    assert_eq!(folder.json(&["states", "deep.pnml"]).1["states"], "4");
    assert_eq!(folder.run(&["check", "deep.pnml", "--report", "deep.html"]).status, 1);
    assert_eq!(folder.run(&["convert", "deep.pnml", "-o", "again.pnml"]).status, 0);
    assert_eq!(folder.run(&["simulate", "again.pnml", "--random", "2"]).status, 0);
}

#[test]
fn numbers_past_their_width_are_refused_or_given_up_on() {
    let folder = Folder::new().with("over.net", "pl p (18446744073709551616)\n").with("small.net", SMALL_NET);
    let folder = folder.with("over.lola", "PLACE p; MARKING p: 18446744073709551616;");
    let marking = "<initialMarking><text>18446744073709551616</text></initialMarking>";
    let folder = folder.with("over.pnml", pnml(&format!("<place id='p'>{marking}</place>")));
    for net in ["over.net", "over.lola", "over.pnml"] {
        assert_refused(&folder, &["info", net], "too large");
    }
    assert_refused(&folder, &["check", "small.net", "-q", "EF 2147483648 * p > q"], "too large");
    assert_refused(&folder, &["check", "small.net", "-q", "EF p > 18446744073709551616"], "too large");

    let folder = folder.with("full.net", "pl p (1)\npl q (18446744073709551615)\ntr t p -> q\n");
    let (status, output) = folder.json(&["check", "full.net", "-q", "AG q > 0", "--engine", "search"]);
    assert!(status == 3 && column(&output, "reason")[0].contains("too large"), "{output:#}");
}

#[test]
fn a_sort_may_be_huge_but_not_be_listed() {
    let huge = 1 << 50;
    for net in [coloured(huge, ALL, X), coloured(huge, NONE, ALL)] {
        assert_refused(&Folder::new().with("huge.pnml", net), &["simulate", "huge.pnml"], "colours at once");
    }
    let folder = Folder::new().with("huge.pnml", coloured(huge, NONE, X));
    assert_eq!(folder.json(&["states", "huge.pnml"]).1["states"], "1");
    assert_refused(
        &folder.with("wide.pnml", coloured(1 << 63, NONE, X)),
        &["info", "wide.pnml"],
        "too large",
    );
}

#[test]
fn a_net_with_data_is_refused_past_each_limit() {
    let deep = |opening, inner, closing| nested(opening, inner, closing, 20_000);
    let each = |count: usize, write: fn(usize) -> String| (1..=count).map(write).collect::<String>();
    let transition = |clauses: String| format!("transition t {{ in {{}} out {{}} {clauses} }}");
    let cases = [
        (format!("constant int c := {};", deep("(", "1", ")")), "nests more than 128 deep"),
        (format!("constant int c := {};", deep("1 + ", "1", "")), "nests more than 128 deep"),
        (format!("function f () -> int {}", deep("{", "return 1;", "}")), "nests more than 128 deep"),
        ("constant int c := 9223372036854775808;".to_owned(), "63 bits"),
        ("type v: vector [ushort, bool] of bool;".to_owned(), "65536 parts"),
        (
            format!("type s0: mod 2; {}", each(17, |n| format!("type s{n}: struct {{ s{} f; }};", n - 1))),
            "16 deep",
        ),
        ("place p { dom: int; init: for (i in int) <(i)>; }".to_owned(), "too large when written out"),
        (transition(format!("pick {{ {} }}", each(201, |n| format!("x{n} in bool;")))), "200 variables"),
        (
            "function f (int n) -> int { return n = 0 ? 0 : f(n - 1) + f(n - 1); } constant int c := f(60);"
                .to_owned(),
            "too many steps",
        ),
    ];
    for (declarations, words) in cases {
        let folder = Folder::new().with("net.lna", format!("net {{ {declarations} }}"));
        assert_refused(&folder, &["info", "net.lna"], words);
    }
    for (formula, words) in
        [(deep("not ", "true", ""), "too deep"), (nested("true <=> ", "true", "", 13), "too many")]
    {
        let folder = Folder::new().with("net.lna", "net { place p { dom: epsilon; } }");
        let folder = folder.with("net.prop.lna", format!("ltl property a: {formula};"));
        assert_refused(&folder, &["check", "net.lna", "net.prop.lna"], words);
    }
}

#[test]
fn an_automaton_that_grows_too_large_is_given_up() {
    let operands: Vec<String> = (1..=70).map(|each| format!("G F {each} * p + q = {each}")).collect();
    let folder = Folder::new().with("small.net", SMALL_NET).with("small.props", operands.join(" and "));
    let (status, output) = folder.json(&["check", "small.net", "--engine", "ltl"]);
    assert!(status == 3 && column(&output, "reason")[0].contains("automaton is too large"), "{output:#}");
}

#[test]
fn entities_are_neither_expanded_nor_fetched() {
    let folder = Folder::new().with("secret.txt", "unseen").with("secret.dtd", "<!ENTITY e 'unseen'>");
    let doubling: String =
        (0..60).map(|each| format!("<!ENTITY e{each} '&e{0};&e{0};'>", each + 1)).collect();
    let doctypes = [
        "[<!ENTITY e SYSTEM 'secret.txt'>]".to_owned(),
        "SYSTEM 'secret.dtd'".to_owned(),
        "[<!ENTITY % outer SYSTEM 'secret.dtd'> %outer;]".to_owned(),
        format!("[<!ENTITY e '&e0;'>{doubling}<!ENTITY e60 'x'>]"),
    ];
    for doctype in doctypes {
        for place in ["<place id='p'><name><text>&e;</text></name></place>", "<place id='&e;'/>"] {
            std::fs::write(folder.path("net.pnml"), format!("<!DOCTYPE pnml {doctype}>{}", pnml(place)))
                .unwrap();
            let run = folder.run(&["convert", "net.pnml"]);
            assert!(run.status == 2 && run.stderr.contains("entity"), "{}", run.stderr);
            assert!(!run.stdout.contains("unseen") && !run.stderr.contains("unseen"));
        }
    }
}

#[test]
fn an_overflow_in_a_repeated_block_is_no_engines_fault() {
    let folder = Folder::new().with("n.net", "pl p (1000)\ntr t p -> q*1E r\n");
    let (status, output) = folder.json(&["check", "n.net", "-q", "EF r >= 1000", "--time", "2s"]);
    assert!(matches!(status, 0 | 3), "{output:#}");
}

#[test]
fn a_transition_with_data_may_take_very_many_tokens() {
    let net = "wide { type id: range 1..20000; place p { dom: id; init: for (i in id) <(i)>; }
        transition t { in { p: for (i in id) <(i)>; } out {} } }";
    let (_, output) = Folder::new().with("n.lna", net).json(&["states", "n.lna", "--engine", "search"]);
    assert_eq!(output["states"], "2");
}
