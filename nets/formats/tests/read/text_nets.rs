//! Tina's `.net` and LoLA's `.lola`.

use itertools::Itertools;
use petrace_formats::{Content, Extension, Model, Reader, Source, Syntax, read_net, recover_properties};
use petrace_model::{Connection, FairnessKind, Label};

use crate::assert_refused;

const TINA: &str = "# a comment\n\ntr take : {a \\{label\\}} [0,w[ idle stock*2K guard?1 {the lock}?-3 -> busy busy\n\
    pl idle : waiting (1) give -> spare\ntr give busy ->\n   stock*4 # wrapped\nlb busy {at work}\n\
    nt n0 1 {a note\\\\non two lines}\ntr alone\npl stock (1M)\nnet {the shop}\n";

const LOLA: &str = "/* { a\n comment */ { and {another} } PLACE a; SAFE: 3, ☃ { first }, x.[1|2] { second };\n\
    SAFE 9: */*; MARKING a: 1, ☃, a: 2, 3 : 0;\nTRANSITION a WEAK FAIR CONSUME 3, 3: 2; PRODUCE */*;\n\
    TRANSITION ^^ STRONG FAIR CONSUME ; PRODUCE ;\nFORMULA EF x.[1|2] > 0";

fn read(text: &str) -> Model {
    read_net(&Source::from_text("net", text)).unwrap_or_else(|error| panic!("{error}"))
}

/// Each place with its tokens, then each transition with what it takes, puts, reads and is inhibited by.
fn described(model: &Model) -> Vec<String> {
    let net = model.net.as_pt().unwrap();
    let words = |label: &Label| [&label.id].into_iter().chain(&label.name).join("/");
    let arc = |each: &Connection| {
        let marks = [("-", each.take), ("+", each.put), ("?", each.read), ("<", each.inhibit.unwrap_or(0))];
        let weights = marks.iter().filter(|mark| mark.1 > 0).map(|(mark, weight)| format!("{mark}{weight}"));
        format!(" {}{}", model.names.places[each.place].id, weights.format(""))
    };
    let places = model.names.places.iter().zip(&net.places);
    let transitions = model.names.transitions.iter().zip(&net.transitions);
    (places.map(|(label, place)| format!("{}={}", words(label), place.initial)))
        .chain(
            transitions.map(|(label, each)| {
                format!("{}:{}", words(label), each.connections().iter().map(arc).join(""))
            }),
        )
        .collect()
}

#[test]
fn a_tina_net_is_the_sum_of_its_declarations() {
    let model = read(TINA);
    let expected = [
        "idle/waiting=1",
        "stock=1000000",
        "guard=0",
        "the lock=0",
        "busy/at work=0",
        "take/a {label}: idle-1 stock-2000 guard?1 the lock<3 busy+2",
        "give: idle+1 stock+4 busy-1",
        "spare: idle-1",
        "alone:",
    ];
    assert_eq!(described(&model), expected);
    assert_eq!((model.title.as_deref(), model.assumptions.len()), (Some("the shop"), 0));
}

#[test]
fn a_lola_net_has_any_names_and_no_capacities() {
    let model = read(LOLA);
    assert_eq!(described(&model), ["a=3", "3=0", "☃=1", "x.[1|2]=0", "*/*=0", "a: 3-3 */*+1", "^^:"]);
    assert!(model.net.as_pt().unwrap().places.iter().all(|place| place.capacity.is_none()));
    let fairness = model.fairness.iter().map(|each| (each.kind, each.transitions[0].index()));
    assert_eq!(fairness.collect_vec(), [(FairnessKind::Weak, 0), (FairnessKind::Strong, 1)]);
    assert!(matches!(&model.embedded[..], [Ok(_)]));
}

#[test]
fn line_ends_and_stray_spaces_change_nothing() {
    for text in [TINA, LOLA] {
        for line_end in ["\r\n", "\r", " \t\n\n", "\n  "] {
            let other = format!("\u{feff}{}", text.replace('\n', line_end));
            assert_eq!(described(&read(&other)), described(&read(text)), "{other}");
        }
    }
}

#[test]
fn time_and_priorities_are_left_out_only_on_request() {
    let text = "tr t ]0,w[ p q!1 -> q\npr t > u\ntr u [2,3[ q!-1 ->";
    let source = Source::from_text("net", text);
    let refusals = Reader::default().recover(&source).errors;
    assert_eq!(
        refusals.iter().map(|each| &text[each.span().unwrap()]).collect_vec(),
        ["]0,w[", "!1", "pr t > u", "[2,3[", "!-1"]
    );
    let reader = Reader { ignore: vec![Extension::Time, Extension::Priorities], ..Reader::default() };
    let model = reader.read(&source).unwrap();
    assert_eq!(described(&model), ["p=0", "q=0", "t: p-1 q+1", "u:"]);
    assert_eq!(model.assumptions, ["time is ignored", "priorities are ignored"]);
}

#[test]
fn nets_and_properties_are_told_apart() {
    let syntax = |text| Syntax::of(&Source::from_text("file", text));
    for text in ["# nothing left\nnet {a-b}", "pl U (1)", "tr or p -> q", "net R", "nt n 1 {a}"] {
        assert_eq!(syntax(text), Some(Syntax::Tina), "{text}");
    }
    for text in ["{ a } PLACE;MARKING;", "/* a */\nPLACE U, p;", "SORT s = [1, 2];", "PLACE SAFE: p;"] {
        assert_eq!(syntax(text), Some(Syntax::Lola), "{text}");
    }
    let formulas = ["# net a", "net >= 1", "tr: AG tr", "tr and pl > 0", "pl U net", "/*\ntr t\n*/ live"];
    for text in
        formulas.into_iter().chain(["PLACE > 0", "PLACE: EF p > 0", "SORT AND t", "{ PLACE } EF p > 0"])
    {
        assert_eq!(Source::from_text("file", text).content(), Content::Properties, "{text}");
    }
}

#[test]
fn bad_nets_are_refused_where_they_go_wrong() {
    let net = "PLACE p; MARKING; TRANSITION t";
    for (text, words) in [
        ("tr t »[1,2] p -> q", "--ignore time"),
        ("tr t p q»\ntr u", "expected `->`"),
        ("tr t p -> q\n»pll q", "expected `tr`"),
        ("tr t p -> q »net n", "`{net}`"),
        ("tr t p -> q»?1", "other side"),
        ("tr t p? »-> q", "a number"),
        ("tr t p*»2X -> q", "a number"),
        ("pl p (»19E)", "too large"),
        ("tr »t p*18E p*1E ->", "too large"),
        ("pl p (1)\npl »p (2)", "twice"),
        ("net n\npl »{p (1)\npl {q}", "never closed"),
        ("tr take\nlb »taek a", "`take`"),
        ("»p 10.0 20.0 p0 1 n\nh net", "ndrio"),
        ("»SORT s = [1, 2];\nPLACE p: s;", "high-level"),
        ("PLACE q, »p: s;", "high-level"),
        (&format!("{net} »VAR x: s; CONSUME p: x; PRODUCE;"), "high-level"),
        ("PLACE p, »p; MARKING;", "already a place"),
        ("PLACE ready; MARKING »raedy;", "`ready`"),
        ("PLACE p »q; MARKING;", "expected `;`"),
        ("PLACE p;»", "`MARKING`"),
        ("PLACE p; MARKING p: 18446744073709551615, »p;", "too large"),
        ("PLACE p; MARKING; »/* TRANSITION", "never closed"),
        (&format!("{net} CONSUME p: »-1; PRODUCE;"), "a number"),
        (&format!("{net} CONSUME p;»"), "`PRODUCE`"),
        (&format!("{net} CONSUME; PRODUCE; TRANSITION »t CONSUME; PRODUCE;"), "already a transition"),
        ("PLACE p; MARKING; »FORMULA EF p > 0 TRANSITION t CONSUME; PRODUCE;", "to the end"),
    ] {
        assert_refused(text, words, read_net);
    }
}

#[test]
fn an_editor_gets_every_error_and_every_mention() {
    let tina = "tr t p -> ?\ntr u p* -> q\npl p (1)";
    let lola =
        "PLACE p, q; MARKING r;\nTRANSITION t CONSUME p q PRODUCE q;\nTRANSITION u CONSUME; PRODUCE p;";
    for (text, mentions) in [(tina, "t! p u! p p!"), (lola, "p! q! t! p q u! p")] {
        let read = Reader { mentions: true, ..Reader::default() }.recover(&Source::from_text("net", text));
        assert_eq!(read.errors.iter().map(|error| error.line().unwrap()).collect_vec(), [1, 2], "{text}");
        let mut found = read.value.mentions.iter().map(|each| {
            assert_eq!(text[each.span.clone()], read.value.label(each.node).id);
            format!("{}{}", &text[each.span.clone()], if each.declares { "!" } else { "" })
        });
        assert_eq!(found.join(" "), mentions);
    }
}

#[test]
fn no_damage_to_a_file_causes_a_panic() {
    let properties = "let x = a + 3\nfinal marking(a = 1, \"☃\")\nallow dead a\nb: AG (x > 0 -> F initial)";
    let task = "{ é } FORMULA A (x.[1|2] # -1 U FIREABLE(^^)) : MAX(a) ANALYSE MARKING ☃ : 1";
    let (model, reader) = (read(LOLA), Reader { mentions: true, ..Reader::default() });
    let marks: Vec<char> = "{}()[];:,*?!-\"\\/#@ \n\ré☃9".chars().collect();
    let mut random = fastrand::Rng::with_seed(1);
    let mut errors = 0;
    for text in [TINA, LOLA, properties, task].repeat(500) {
        let mut text: Vec<char> = text.chars().collect();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..=text.len());
            match random.u8(..6) {
                0 => text.truncate(at),
                1 | 2 => drop(text.drain(at..text.len().min(at + random.usize(1..9)))),
                _ => text.insert(at, marks[random.usize(..marks.len())]),
            }
        }
        let source = Source::from_text("file", String::from_iter(text));
        source.content();
        let as_nets = [Syntax::Tina, Syntax::Lola].map(|syntax| reader.recover_as(&source, syntax).errors);
        let as_properties = recover_properties(&[source], &model).errors;
        errors += as_nets
            .iter()
            .chain([&as_properties])
            .flatten()
            .inspect(|each| assert!(each.line().is_some()))
            .count();
    }
    assert!(errors > 4000);
}

#[test]
fn a_second_declaration_on_a_line_is_not_taken_for_arcs() {
    for marked in ["pl p (1) »tr t p -> q", "tr a »tr b p -> q"] {
        crate::assert_refused(marked, "opens a declaration", petrace_formats::read_net);
    }
}

#[test]
fn a_bare_condition_in_a_lola_net_is_not_guessed_at() {
    let text = "PLACE p, q; MARKING p: 1; TRANSITION t CONSUME p: 1; PRODUCE q: 1; FORMULA q = 1";
    let model = petrace_formats::read_net(&Source::from_text("net", text)).unwrap();
    assert!(
        matches!(&model.embedded[..], [Err(error)] if error.help().contains("EF")),
        "{:?}",
        model.embedded
    );
}
