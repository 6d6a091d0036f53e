//! Reference nets in their three forms, judged by what the firing rule makes of them.

use itertools::Itertools;
use petrace_formats::{Model, Reader, Source, read_net, read_properties};
use petrace_model::{NetMarking, TokenGame};

use crate::{assert_refused, outline, read_with};

const SQUARES: &str = include_str!("../fixtures/squares.rnw");

fn text_form(nets: &str) -> Model {
    read_with(Reader::default(), &format!("refnet 1\n{nets}"))
}

fn markings(Model { net, .. }: &Model) -> Vec<NetMarking> {
    let (mut known, mut pending) = (Vec::new(), vec![net.initial_marking()]);
    while let Some(marking) = pending.pop() {
        if known.contains(&marking) {
            continue;
        }
        for firing in net.transition_ids().flat_map(|each| net.firings(&marking, each, 100)) {
            let mut next = marking.clone();
            net.fire(&mut next, &firing).unwrap();
            pending.push(next);
        }
        known.push(marking);
    }
    known
}

#[track_caller]
fn assert_all_hold(model: &Model, formulas: &[&str]) {
    let read = read_properties(&[Source::from_text("properties", formulas.join("\n"))], model);
    let (properties, markings) = (read.unwrap_or_else(|error| panic!("{error}")).properties, markings(model));
    for (property, formula) in properties.iter().zip_eq(formulas) {
        let (goal, holds_if_reached) = property.query.goal().unwrap();
        assert_eq!(markings.iter().any(|each| goal.holds(&*model.net, each)), holds_if_reached, "{formula}");
    }
}

#[test]
fn expressions_have_the_values_that_java_gives_them() {
    let values = [
        ("1 + 2 * 3", "7"),
        ("-7 / 2", "-3"),
        ("-7 % 2", "-1"),
        ("2147483647 + 1", "-2147483648"),
        ("2147483647 + 1L", "2147483648L"),
        ("1 << 33", "2"),
        ("-1 >>> 28", "15"),
        ("0x10 | 010", "24"),
        ("1 < 2 == !false", "true"),
        ("\"a\" + 1 + 2", "\"a12\""),
        ("{1 : {2}}", "{1, 2}"),
        ("[1, \"b\"].equals([1, \"b\"])", "true"),
    ];
    for (expression, value) in values {
        let model = text_form(&format!("net N {{ place p = {expression} }}"));
        assert_all_hold(&model, &[&format!("AG p[{value}] = 1")]);
    }
}

#[test]
fn channels_unify_in_both_directions_and_chain() {
    let model = text_form(
        "net Root {
           place start = []; place result
           transition go { take start; x:new Doubler; x:double(this, 4, y); put result: y }
           transition offset { :offset(1) }
         }
         net Doubler { transition answer { :double(caller, n, 2 * n + k); caller:offset(k) } }",
    );
    assert_all_hold(&model, &["EF result[9] = 1", "AG instances(Doubler) = 0"]);
}

#[test]
fn each_kind_of_arc_has_its_meaning() {
    let model = text_form(
        "net N {
           place p = 1, 2; place seen; place once = []
           transition look { test p: x; inhibit seen: x; put seen: x }
           transition twice { take p: 1; test p: 1 }
           transition wipe { take once; reserve seen: 2; clear p }
         }",
    );
    assert_all_hold(
        &model,
        &["AG seen <= 2", "AG !fireable(twice)", "AG (once = 0 -> p = 0 and seen[2] = 1)", "EF seen = 2"],
    );
}

#[test]
fn an_instance_that_nothing_refers_to_still_fires() {
    let model = text_form(
        "net Root { place start = []; transition go { take start; x:new Fuse } }
         net Fuse { place left = 2 of []; transition burn { take left } }",
    );
    assert_eq!(markings(&model).len(), 4);
    assert_all_hold(&model, &["EF ?(Fuse, m(left) = 1)", "EF (start = 0 and !(Fuse, false))"]);
}

#[test]
fn a_drawing_is_read_with_its_virtual_places_and_without_its_comments() {
    for text in [SQUARES.to_owned(), SQUARES.replace('\n', "\r\n")] {
        let model = read_with(Reader::default(), &text);
        assert_eq!(markings(&model).len(), 4);
        assert_all_hold(&model, &["EF done[2, 4] = 1", "AG waiting[3] = 1"]);
    }
}

#[test]
fn a_drawing_with_nothing_but_counts_is_a_pt_net() {
    let plain = SQUARES.replace("1;2;3", "3").replace("[x, x * x]", "2").replace("guard x < 3", "");
    let model = read_with(Reader::default(), &plain.replace("\"x\"", "\"\""));
    assert_eq!(outline(&model), ["P1=3 P2=0", "T3: P1 -> P2*2"]);
    assert!(model.assumptions[0].contains("numbers count black tokens"));
}

#[test]
fn what_needs_java_or_time_is_refused_where_it_stands() {
    let inscriptions = [
        ("guard »x.isPrime()", "the method `x.isPrime` needs Java"),
        ("y = »new Object()", "the constructor"),
        ("y = »(long) x", "the cast"),
        ("guard x < »2.5", "floating-point"),
    ];
    for (inscription, words) in inscriptions {
        assert_refused(&SQUARES.replace("guard x < 3", inscription), words, read_net);
    }
    assert_refused(&SQUARES.replace("[x, x * x]", "x»@5"), "--ignore time", read_net);
    let foreign = SQUARES.replace("de.renew.gui.DeclarationFigure", "»org.example.Gadget");
    assert_refused(&foreign, "org.example.Gadget", read_net);
    assert_refused(&SQUARES.replacen("11", "»12", 1), "versions up to 11", read_net);
}

#[test]
fn a_mistake_in_the_text_form_is_pointed_at() {
    let mistakes = [
        ("place p; transition t { take »q }", "no place `q`"),
        ("place p; place »p", "already a place"),
        ("place p; transition t { put p: »x }", "nothing gives `x` a value"),
        ("transition t { »this:lost() }", "no transition has an uplink"),
        ("transition t { x:new »Other }", "no net `Other`"),
        ("transition t { :a(); »:b() }", "second uplink"),
        ("place p = »1..1000000", "at most 10000"),
    ];
    for (body, words) in mistakes {
        assert_refused(&format!("refnet 1\nnet N {{ {body} }}"), words, read_net);
    }
    let endless =
        "refnet 1\nnet N { transition t { this:again() }; transition u { :again(); this:again() } }";
    assert_refused(endless, "end the chain", read_net);
    assert_refused("refnet »2", "upgrade", read_net);
}

#[test]
fn a_quantifier_speaks_of_its_own_template_in_one_marking() {
    let model = text_form("net A { place a = []; transition t { take a; x:new B } }; net B { place b }");
    let mistakes = [
        ("EF some(»C, b = 1)", "no net `C`"),
        ("EF some(B, »a = 1)", "no part of B"),
        ("all(B, »EF b = 1)", "temporal operators around"),
    ];
    for (formula, words) in mistakes {
        assert_refused(formula, words, |source| read_properties(std::slice::from_ref(source), &model));
    }
}
