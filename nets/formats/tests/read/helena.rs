//! Helena's nets and properties, judged by what the plain firing rule makes of them.

use itertools::Itertools;
use petrace_formats::write::{Format, write};
use petrace_formats::{
    Content, Extension, Model, Reader, Source, describe_cause, read_net, read_properties, recover_properties,
};
use petrace_model::{ColouredNet, Query, TokenGame, Undefined, Value};

use crate::{assert_refused, read_with};

const DEPOT: &str = include_str!("../fixtures/depot.lna");

/// The depot, with further declarations.
fn depot_with(declarations: &str) -> String {
    format!("{}\n{declarations}\n}}", DEPOT.trim_end().strip_suffix('}').unwrap())
}

fn read(text: &str) -> Model {
    read_with(Reader::default(), text)
}

fn defining(parameters: &[(&str, &str)]) -> Reader {
    Reader {
        parameters: parameters.iter().map(|&(name, value)| (name.into(), value.into())).collect(),
        ..Reader::default()
    }
}

fn data(model: &Model) -> &ColouredNet {
    model.net.with_data().unwrap()
}

/// `true`, `false` or the run-time error, in the depot's initial marking.
fn evaluate(claim: &str) -> String {
    let model = read(&depot_with(&format!("proposition claim: {claim};")));
    let (net, marking) = (data(&model), data(&model).initial_marking());
    match net.evaluate_in(&marking, &net.propositions().next().unwrap().1.term, &[] as &[Value]) {
        Ok(value) => (value == Value::TRUE).to_string(),
        Err(Undefined::Fault(fault)) => describe_cause(net, &model.names, fault.cause),
        Err(other) => panic!("{claim}: {other}"),
    }
}

/// All that can fire at the start, and then the run-time error if there is one.
fn first_steps(model: &Model) -> Vec<String> {
    let (net, marking) = (data(model), data(model).initial_marking());
    let firings = net.transition_ids().flat_map(|each| net.firings(&marking, each, 100)).map(|firing| {
        let values =
            model.net.show_binding(&firing).into_iter().map(|(name, value)| format!(" {name}={value}"));
        model.names.transitions[firing.transition].id.clone() + &values.collect::<String>()
    });
    let error = net.run_time_error(&marking).unwrap();
    firings.chain(error.map(|error| describe_cause(net, &model.names, error.fault.cause))).collect()
}

#[test]
fn every_kind_of_expression_has_its_value() {
    let claims = [
        // Numbers and enumerations.
        "1 + 2 * 3 - 4 = 3 and -7 / 2 = -3 and -7 % 2 = -1 and +2 = 2 and 10 - 3 - 2 = 5",
        "last_bay + 1 = 0 and last_bay * 2 = 1 and succ last_bay = 0 and bay'first - 1 = 2 and pred bay'first = 2",
        "succ blue = red and pred red = blue and red < blue and cool'first = green and light'last = green",
        "level'first = -1 and level'card = 5 and colour'card = 3 and bool'last and LOW < BAYS",
        "nat'last = int'last and short'first = -32768 and ushort'last = 65535",
        "heavy.weight + 1 > 3 and int (heavy.weight) = 3 and small (last_bay) = 2",
        "(BAYS > 1 ? red : blue) = red and not (true and false) and (false or true)",
        "(true or 1 / 0 = 0) and not (false and 1 / 0 = 0) and (true ? 1 : 1 / 0) = 1",
        // Structures and vectors.
        "heavy.paint = blue and heavy :: (weight := 0) = {blue, 0} and heavy != {red, 3}",
        "floor[false, green] = 1 and floor[false, blue] = 2 and floor[true, blue] = 3",
        "floor :: ([true, green] := 0) = [1, 2, 0, 3] and floor != [1]",
        // Lists, whose indices start at -1 here.
        "queue[-1] = 5 and queue[1] = 7 and queue'first_index = -1 and queue'last_index = 1",
        "queue'first = 5 and queue'last = 7 and queue'prefix = |5, 6| and queue'suffix = |6, 7|",
        "queue'size = 3 and queue'length = 3 and queue'capacity = 4 and queue'space = 1",
        "nobody'empty and not queue'full and (queue & 8)'full and 1 & nobody & 2 = |1, 2|",
        "queue[0 .. 1] = |6, 7| and queue[1 .. 0] = empty and queue'prefix & queue'suffix = |5, 6, 6, 7|",
        "6 in queue and not (4 in queue) and 2 in |1, 2| and queue :: ([0] := 0) = |5, 0, 7|",
        // Sets.
        "odd'size = 3 and odd = |1, 3, 5| and 3 in odd and (odd or 2) = |1, 2, 3, 5| and (0 or odd)'full",
        "(odd and |3, 4|) = |3| and odd - 3 = |1, 5| and odd - odd = empty",
        "odd > |1| and odd >= odd and not (odd > odd) and not (odd <= |1, 2, 3, 4|) and odd < (odd or 9)",
        // Functions and their statements.
        "is_even (10) and is_odd (7) and digits (12345) = 5 and joined (queue) = 567",
        "price (red) = 11 and price (green) = 10 and price (blue) = 0",
        "sign (-5) = -1 and sign (0) = 0 and sign (5) = 1 and pairs (3) <= 6 and pairs (0) = 0",
        "repainted (heavy, floor) = [1, 2, 9, 3]",
        // The marking.
        "yard'card = 4 and yard'mult = 9 and key'card = 1 and key'mult = 2",
        "exists (t in yard) and exists (t in yard | t->1 = 5) and not exists (t in yard | t->1 = 4)",
        "forall (t in yard | t->2 : t->1 < 4) and not forall (t in yard : t->2)",
        "card (t in yard | t->2) = 2 and mult (t in yard | t->2) = 4",
        "min (t in yard : t->1) = 1 and max (t in yard | t->2 : t->1) = 3",
        "sum (t in yard : t->1) = 11 and product (t in yard | not t->2 : t->1) = 10",
        "sum (x in odd : x) = 9 and card (c in colour, b in bool | b or c = red) = 4",
        "exists (t in shelf | t->2.paint = blue and t->3[0] = queue and t->3'last'empty)",
        "forall (i in small range 1 .. 3 : exists (t in yard | t->1 = i))",
    ];
    for claim in claims {
        assert_eq!([evaluate(claim), evaluate(&format!("not ({claim})"))], ["true", "false"], "{claim}");
    }
}

#[test]
fn each_run_time_error_is_named() {
    for (claim, error) in [
        ("1 / (BAYS - 2) = 0", "a number is divided by zero"),
        ("small (yard'mult + 1) = 0", "10 is out of the range 0 .. 9 of small"),
        ("cool (red) = blue", "a value is out of the range green .. blue of cool"),
        ("is_odd (-1)", "-1 is out of the range 0 .. 2147483647 of nat"),
        ("queue[2] = 0", "there is no element with the index 2"),
        ("queue[0 .. 2] = queue", "there is no element with the index 2"),
        ("nobody'first = 0", "an element is taken from what is empty"),
        ("min (t in yard | t->1 > 8 : t->1) = 0", "an element is taken from what is empty"),
        ("queue & queue = queue", "a value of row exceeds its capacity of 4"),
        ("(odd or |2, 4|) = odd", "a value of stock exceeds its capacity of 4"),
        ("digits (-1) = 1", "an assertion fails"),
        ("sometimes (false) = 1", "a function ends without a return"),
        ("spin (0) = 1", "a function never returns"),
        ("int'last * int'last * int'last = 0", "a number outgrows 64 bits"),
    ] {
        assert_eq!(evaluate(claim), error, "{claim}");
    }
}

#[test]
fn transitions_bind_pick_inhibit_and_outrank() {
    let places = "type n: range 0 .. 3; type ns: set of n with capacity 2;
        place p { dom: n; init: <(1)> + 2 * <(2)>; capacity: 2; } place q { dom: n * n; init: <(1, 3)>; }
        place s { dom: ns; init: <(|0, 3|)>; }";
    for (transitions, expected) in [
        ("t { in { p: <(x)> + <(y)>; } out { } }", &["t x=1 y=2", "t x=2 y=1", "t x=2 y=2"][..]),
        ("t { in { p: 2 * <(x)>; } out { } }", &["t x=2"]),
        ("t { in { p: <(x)>; q: <(x - 1, y)>; } out { } }", &["t x=2 y=3"]),
        ("t { in { p: <(x)>; q: if (x = 2) <(0, 0)>; } out { } }", &["t x=1"]),
        ("t { in { p: for (i in n range 1 .. 2) <(i)>; } out { } }", &["t"]),
        (
            "t { in { s: <(all)>; } out { } pick { x in all; y in n range x .. 1; } }",
            &["t all=|0, 3| x=0 y=0", "t all=|0, 3| x=0 y=1"],
        ),
        ("t { in { p: <(x)>; } out { } inhibit { q: <(x, y)>; } }", &["t x=2"]),
        ("t { in { p: <(x)>; } out { } inhibit { p: 2 * <(x)>; } }", &["t x=1"]),
        ("t { in { p: <(x)>; } out { } inhibit { p: <(1)>; q: <(x, 3)>; } }", &["t x=2"]),
        ("t { in { p: <(x)>; } out { } let { n y := x + 1; } guard: y = 3; }", &["t x=2"]),
        (
            "t { in { p: <(x)>; } out { } priority: int (x); } transition u { in { } out { } priority: 1; }",
            &["t x=2"],
        ),
        ("t { in { } out { } priority: p'mult - 4; } transition u { in { } out { } }", &["u"]),
        ("t { in { p: <(x)>; } out { q: <(2 * x, 0)>; } }", &["t x=1", "4 is out of the range 0 .. 3 of n"]),
        ("t { in { p: <(x)>; } out { p: <(2)>; } }", &["t x=2", "the place p exceeds its capacity of 2"]),
        ("t { in { } out { p: <(2)>; } } transition u { in { } out { } priority: 1; }", &["u"]),
    ] {
        assert_eq!(
            first_steps(&read(&format!("net {{ {places} transition {transitions} }}"))),
            expected,
            "{transitions}"
        );
    }
}

#[test]
fn values_and_descriptions_are_in_the_users_words() {
    let model = read(DEPOT);
    assert_eq!(first_steps(&model), ["turn b=0 c={blue, 3} r=||5, 6, 7|, empty| p=green"]);
    let (net, shelf) = (data(&model), 2.into());
    let firing = net.firings(&net.initial_marking(), 0.into(), 1).remove(0);
    assert_eq!(net.describe(&firing).unwrap(), "bay 0: 100% \"green\"");
    for holding in net.holdings(&net.initial_marking()) {
        let sort = &net.places[holding.place].sort;
        assert_eq!(net.read_value(sort, &net.show(sort, &holding.colour)), Some(holding.colour));
    }
    assert!(model.net.find_colour(shelf, &["0", "{ red,-1 }", "||1||"]).is_some());
    for crate_ in ["{red}", "{red, 4}", "{red, 1, 1}", "{red, 1} x", "[red, 1]", "{}"] {
        assert_eq!(model.net.find_colour(shelf, &["0", crate_, "empty"]), None, "{crate_}");
    }
}

#[test]
fn parameters_and_symbols_are_set_from_outside() {
    let transitions = |parameters: &[_], text: &str| {
        read_with(defining(parameters), text).names.transitions.iter().map(|it| &it.id).join(" ")
    };
    assert_eq!(transitions(&[("NIGHT", "1")], DEPOT), "turn lock");
    assert_eq!(transitions(&[("NIGHT", "0")], DEPOT), "turn");
    let nested = "#define A\nn {\n#ifdef A\n# ifndef B // why\ntransition a { in {} out {} }\n# else\nwhat $ ever\n# endif\n#else\n\
                  #define C\n#endif\n#undefine A\n#ifdef A\n?\n#endif\n#ifndef C\ntransition b { in {} out {} }\n#endif\n}";
    assert_eq!(transitions(&[], nested), "a b");

    let bays = |model: Model| data(&model).classes.iter().find(|class| class.name == "bay").unwrap().size();
    assert_eq!([bays(read(DEPOT)), bays(read_with(defining(&[("BAYS", "6")]), DEPOT))], [3, 7]);
    assert_refused(DEPOT, "did you mean `BAYS`?", |source| defining(&[("BAY", "1")]).read(source));
    assert_refused("n (»N := 1) { }", "whole number", |source| defining(&[("N", "many")]).read(source));

    let plain =
        read_with(Reader { ignore: vec![Extension::Priorities], ..defining(&[("NIGHT", "1")]) }, DEPOT);
    assert!(!data(&plain).has_priorities() && plain.assumptions == ["priorities are ignored"]);
}

#[test]
fn each_mistake_is_refused_where_it_is() {
    for (declarations, words) in [
        ("type t: range »3 .. 1;", "needs a value"),
        ("type t: mod »0;", "1 or more"),
        ("type »bay: mod 2;", "declared twice"),
        ("type t: vector[»crate] of int;", "a range, a modular type or an enumeration"),
        ("subtype t: small range 0 .. »10;", "out of the range"),
        ("constant small c := »10;", "out of the range 0 .. 9"),
        ("constant »smal c := 1;", "did you mean `small`?"),
        ("constant int c := »last_bay;", "convert it: `int(last_bay)`"),
        ("constant bool c := »1;", "expected `bool`"),
        ("constant crate c := »{red};", "must be 2"),
        ("constant int c := heavy.»wieght;", "did you mean `weight`?"),
        ("constant int c := queue'»sise;", "did you mean `size`?"),
        ("constant int c := »digits (1, 2);", "must be 1"),
        ("function »f () -> int;", "has no body"),
        ("function f () -> int { »BAYS := 1; return 0; }", "cannot be assigned"),
        ("function f () -> int { return »yard'card; }", "cannot look at the marking"),
        ("function f (int x) -> int { case (x) { 1: return 1; »1: return 2; } }", "an earlier alternative"),
        ("function f () -> int { return 1 »}", "expected `;`"),
        ("import function »fast (int x) -> int; import function faster () -> int;", "`fast`, `faster`"),
        ("place p { »}", "`dom`"),
        ("place »set { dom: int; }", "reserved word"),
        ("place »p { dom: int; init: 2 * <(1)>; capacity: 1; }", "its capacity is 1"),
        ("transition t { in { yard: »<(x)>; } out { } }", "`<(small, bool)>`"),
        ("transition t { in { »yrad: <(x, y)>; } out { } }", "did you mean `yard`?"),
        ("transition t { in { } out { yard: <(»x, true)>; } }", "stand alone"),
        ("transition t { in { yard: if (true) <(»x, true)>; } out { } }", "stand alone"),
        ("transition t { in { } out { } guard: true; »guard: true; }", "given twice"),
        ("transition t { in { } out { } description: »\"%d\"; }", "conversions"),
        ("proposition p: exists (t in yard | »t->3);", "no component 3"),
        ("proposition p: exists (t in yard : »true);", "after `|`"),
        ("proposition p: 1 »! 2;", "has no meaning"),
        ("»#include \"other.lna\"", "no directive"),
        ("»#define N 3", "declare a `constant`"),
        ("»#ifdef A\n#else", "never closed"),
    ] {
        assert_refused(&depot_with(declarations), words, read_net);
    }
    let deep = format!("n {{ constant int c := {}1{}; }}", "(".repeat(5000), ")".repeat(5000));
    assert_refused(&deep, "nests more than", read_net);
    assert_refused("n { place p { dom: int; init: for (i in int) <(i)>; } }", "too large", read_net);
    let misspelt = read_net(&Source::from_text("a.lna", "n (N = 3) { }")).unwrap_err();
    assert_eq!((misspelt.column(), misspelt.message().contains("`:=`")), (Some(6), true), "{misspelt}");
}

#[test]
fn every_wrong_declaration_gets_one_error_and_its_uses_none() {
    let marked = "n { type t: range 1 .. »;\n place p { dom: t; }\n place q { dom: int; init: <(»true)>; }\n\
                  transition a { in { p: <(x)>; } out { } }\n transition b { in { q: <(x)> »} out { } }\n\
                  place r { dom: int; }\n transition c { in { r: <(x)>; } out { r: <(»y)>; } } }";
    let read = Reader::default().recover(&Source::from_text("net", marked.replace('»', "")));
    let marks = marked.match_indices('»').enumerate().map(|(earlier, (at, mark))| at - earlier * mark.len());
    assert_eq!(
        read.errors.iter().map(|error| error.span().unwrap().start).collect_vec(),
        marks.collect_vec()
    );
}

#[test]
fn no_damage_makes_the_reader_panic() {
    let rng = &mut fastrand::Rng::with_seed(0);
    let words = DEPOT.split_inclusive([' ', ';', '(', ',']).filter(|word| *word != " ").collect_vec();
    let mut refused = 0;
    for _ in 0..400 {
        let (mut damaged, at) = (words.clone(), rng.usize(..words.len()));
        match rng.u8(..3) {
            0 => damaged.truncate(at),
            1 => _ = damaged.remove(at),
            _ => damaged[at] = words[rng.usize(..words.len())],
        }
        refused += usize::from(read_net(&Source::from_text("a.lna", damaged.concat())).is_err());
    }
    assert!(refused > 300, "{refused}");
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let expected = first_steps(&read(DEPOT));
    let utf16 = format!("\u{feff}{DEPOT}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        DEPOT.replace('\n', "\r\n"),
        DEPOT.replace('\n', "\r"),
        DEPOT.replace(' ', "\t"),
        format!("\u{feff}// café\n{DEPOT}"),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(
            first_steps(&read_net(&Source::from_bytes("any name", bytes).unwrap()).unwrap()),
            expected
        );
    }
}

#[test]
fn properties_mean_what_our_own_formulas_do() {
    let model = read_with(
        defining(&[("NIGHT", "1")]),
        &depot_with("proposition p: key'card = 0; proposition q: yard'mult > 1;"),
    );
    let queries = |text: &str| -> Vec<Query> {
        let source = Source::from_text("properties", text);
        assert_eq!(source.content(), Content::Properties);
        let read = read_properties(&[source], &model).unwrap_or_else(|error| panic!("{error}"));
        read.properties.into_iter().map(|property| property.query).collect()
    };
    for (helenas, ours) in [
        ("state property a: reject deadlock;", "AG !deadlock"),
        ("state property a: reject p; accept q; accept deadlock;", "AG (!p or q or deadlock)"),
        ("ltl property a: [] (p => <> q);", "G (!p or F q)"),
        ("ltl property a: not p until q or [] p and true;", "((!p) U q) or ((G p) and true)"),
        ("#ifdef NIGHT\nltl property a: <> [] p;\n#endif\nstate property b: reject q;", "F G p\nAG !q"),
    ] {
        assert_eq!(queries(helenas), queries(ours), "{helenas}");
    }

    let wrong = "state property a: reject pp;\nltl property b: [] p;\nltl property c: p until;";
    let read = recover_properties(&[Source::from_text("properties", wrong)], &model);
    assert_eq!(
        read.errors.iter().map(|error| (error.line(), error.column())).collect_vec(),
        [(Some(1), Some(26)), (Some(3), Some(24))]
    );
    assert_eq!(read.value.properties.len(), 1);
}

#[test]
fn pictures_have_the_authors_inscriptions_and_other_formats_refuse() {
    let model = read(DEPOT);
    let dot = write(&model, Format::Dot).unwrap().text;
    for part in ["bay × crate × rows", "xlabel=\"p != c.paint\"", "label=\"<(w, false)>\", arrowhead=odot"]
    {
        assert!(dot.contains(part), "{part} in {dot}");
    }
    assert!(write(&model, Format::Svg).unwrap().text.contains("&lt;(b, c, r)&gt;"));
    assert!(
        [Format::Pnml, Format::Tina, Format::Lola].into_iter().all(|format| write(&model, format).is_none())
    );
}
