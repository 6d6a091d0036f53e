//! The statements besides properties, recovery from errors, and the formulas of other tools.

use petrace_formats::write::{Language, keywords, spell};
use petrace_formats::{
    Allowance, Content, Logic, Model, Node, Properties, Source, Spelling, read_net, read_properties,
    read_tapaal_query, recover_properties,
};
use petrace_model::{Condition, Marking, PlaceId, Query, TransitionId};

use crate::assert_refused;
use crate::text::net;

fn text_net(text: &str) -> Model {
    read_net(&Source::from_text("net", text)).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn read(model: &Model, file: &str, text: &str) -> Properties {
    read_properties(&[Source::from_text(file, text)], model).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn queries(model: &Model, file: &str, text: &str) -> Vec<Query> {
    read(model, file, text).properties.into_iter().map(|property| property.query).collect()
}

#[test]
fn a_marking_atom_holds_in_that_marking_alone() {
    let model = text_net("pl a (2)\npl b\npl marking (1)");
    let all: Vec<Marking> =
        (0..27).map(|code| [code % 3, code / 3 % 3, code / 9].into_iter().collect()).collect();
    for (text, only) in [
        ("marking(a = 2, b)", [2, 1, 0]),
        ("marking()", [0, 0, 0]),
        ("marking(marking = 1, b = 0)", [0, 0, 1]),
        ("initial", [2, 0, 1]),
    ] {
        let condition = read(&model, "-q", &format!("final {text}")).finals.remove(0);
        let holding = all.iter().filter(|marking| condition.holds(model.net.as_pt().unwrap(), marking));
        assert_eq!(holding.map(|marking| marking.raw.clone()).collect::<Vec<_>>(), [only], "{text}");
    }
}

#[test]
fn final_and_allow_are_names_where_a_formula_goes_on() {
    let model = text_net("tr allow final -> final'\npl {final-state}");
    let all = read(&model, "-q", "final final = 1\nfinal = 1\nallow\nfinal-state > 0\nallow dead allow");
    assert_eq!((all.finals.len(), all.properties.len(), all.allowances.len()), (1, 3, 1));
}

#[test]
fn allowances_name_their_nodes() {
    let (place, transition) = (PlaceId::new, TransitionId::new);
    let all =
        read(&net(), "-q", "allow dead go, w\nallow unbounded ready\nallow deadlock q; allow leftover F");
    let dead = [0, 1, 3].map(|each| Allowance::Dead(transition(each)));
    let others =
        [Allowance::Unbounded(place(0)), Allowance::Deadlock(place(1)), Allowance::Leftover(place(3))];
    assert_eq!(all.allowances, [dead, others].concat());
}

#[test]
fn bad_statements_are_refused_where_they_go_wrong() {
    for (text, words) in [
        ("final »EF p = 1", "one marking"),
        ("final marking(p, q, »ready = 2)", "twice"),
        ("final marking(p = »q)", "a number"),
        ("allow »stuck p", "`leftover`"),
        ("allow dead »ready", "no transition"),
        ("AG p < »oo", "bound(p)"),
        ("»AG p = 0 OR q = 0", "tools disagree"),
        ("{ a task }\nEF »raedy > 0", "`ready`"),
        ("ANALYSE »HOME", "`MARKING`"),
    ] {
        assert_refused(text, words, |source| read_properties(std::slice::from_ref(source), &net()));
    }
}

#[test]
fn sites_and_mentions_point_into_the_text() {
    let text = "# first\nsafe: AG \"waiting room\" + @p <= 1 # why\nEF go";
    let all = read(&net(), "a.props", text);
    let sites = all.properties.iter().map(|property| &text[property.site.clone().unwrap().span]);
    assert_eq!(sites.collect::<Vec<_>>(), ["safe: AG \"waiting room\" + @p <= 1", "EF go"]);
    let mentions = all.mentions.iter().map(|(_, each)| (&text[each.span.clone()], each.node, each.spelling));
    let expected = [
        ("\"waiting room\"", Node::Place(1.into()), Spelling::Name),
        ("p", Node::Place(0.into()), Spelling::Id),
        ("go", Node::Transition(0.into()), Spelling::Name),
        ("go", Node::Transition(1.into()), Spelling::Name),
    ];
    assert_eq!(mentions.collect::<Vec<_>>(), expected);
}

#[test]
fn each_bad_statement_has_one_error_and_the_others_are_read() {
    let text = "a: EF nobody > 0\n  and q > 0\nb: EF p > 0\nlet x = p >\nlet y = nobody\nEF y\nEF (p > 0\n\
        EF q > 0\nEF \"p > 0\nEF 1 +; c: live\nd:\n  EF ?";
    let read = recover_properties(&[Source::from_text("a.props", text)], &net());
    assert_eq!(
        read.errors.iter().map(|error| error.line().unwrap()).collect::<Vec<_>>(),
        [1, 5, 5, 8, 9, 10, 12]
    );
    assert_eq!(
        read.value.properties.iter().map(|each| &each.name).collect::<Vec<_>>(),
        ["b", "EF q > 0", "c"]
    );
}

#[test]
fn a_spelt_name_reads_back() {
    let odd = ["a b", "7", "AGEF", "p-1", "\"];", "a\\", "<script>", "é", "FORMULA", "x#y", "{a}"];
    for word in keywords(Language::Properties).iter().chain(&odd) {
        let model =
            text_net(&format!("pl {}", spell(word, Language::Net(petrace_formats::Syntax::Tina)).unwrap()));
        let spelt = spell(word, Language::Properties).unwrap();
        assert_eq!(read(&model, "-q", &format!("{spelt} > 0")).mentions.len(), 1, "{word}");
    }
}

const LOLA_NET: &str =
    "PLACE p, q, r, A, on.<a|TRUE>, x.[1|2]; MARKING p; TRANSITION t.[y=3] CONSUME p; PRODUCE q;";

/// LoLA's text, and the same in ours.
const LOLA: &[(&str, &str)] = &[
    ("AG p = 0 OR q = 0", "(AG p = 0) or q = 0"),
    ("REACHABLE NOT p = 0 AND q = 0", "EF (p != 0 and q = 0)"),
    ("FORMULA\n  ALLPATH EVENTUALLY x.[1|2] = 1;", "AF x.[1|2] = 1"),
    ("p = 0 -> q = 0 -> r = 0", "(p = 0 -> q = 0) -> r = 0"),
    ("p = 0 OR q = 0 XOR r = 0", "(p = 0 or q = 0) xor r = 0"),
    ("E (p = 0 AND q = 0 U r = 0)", "E ((p = 0 and q = 0) U r = 0)"),
    ("ALLPATH [p = 0 OR q = 0 UNTIL r = 0]", "A ((p = 0 or q = 0) U r = 0)"),
    ("A (p = 0 R q = 0)", "A (p = 0 R q = 0)"),
    ("{ a } EF /* b */ on.<a|TRUE> # -1 { c }", "EF \"on.<a|TRUE>\" != -1"),
    ("A G A +\n 2 * p <= A", "AG p * 2 <= 0"),
    (
        "AGEF FIREABLE(t.[y=3]) : AGEF INITIAL : MAX(p + q)",
        "AG EF \"t.[y=3]\"; AG EF marking(p); bound(p + q)",
    ),
    ("ANALYSE PLACE A", "bound(\"A\")"),
    ("ANALYSE TRANSITION t.[y=3]", "AG !\"t.[y=3]\""),
    ("ANALYSE MARKING q : 2, r : 1", "EF marking(q = 2, r)"),
    ("ours: EF p>0", "EF p > 0"),
];

#[test]
fn a_task_is_read_as_lola_reads_it() {
    let model = text_net(LOLA_NET);
    for (task, ours) in LOLA {
        assert_eq!(queries(&model, "a.formula", task), queries(&model, "-q", ours), "{task}");
        assert_eq!(Source::from_text("a", *task).content(), Content::Properties);
    }
    // By content alone.
    assert_eq!(queries(&model, "a", "FORMULA AG p = 0 OR q = 0"), queries(&model, "-q", LOLA[0].1));
    assert_eq!(queries(&model, "a", "EF on.<a|TRUE> # 0"), queries(&model, "-q", "EF \"on.<a|TRUE>\" != 0"));
}

#[test]
fn the_fairness_of_a_net_applies_to_ltl() {
    let model = text_net("PLACE p; MARKING p; TRANSITION t STRONG FAIR CONSUME p; PRODUCE; FORMULA AF p = 0");
    let fair = |query: &Query| matches!(query, Query::Ltl(_, fairness) if *fairness == model.fairness);
    assert_eq!(
        queries(&model, "-q", "F p = 0; AF p = 0; strong fair t").iter().map(fair).collect::<Vec<_>>(),
        [true, false]
    );
    assert!(fair(&model.embedded[0].as_ref().unwrap().query));
}

#[test]
fn a_quantifier_of_tapaal_covers_all_that_follows() {
    let model = text_net("tr t : p {N.p} -> p\npl {N.p} : p");
    let source = Source::from_text("net", "<query text='..'/>");
    let tapaal = |text, logic| read_tapaal_query("q", text, logic, (&source, 13..15), &model);
    for (text, logic, ours) in [
        ("AG !(deadlock) or N.p>=1 and p=0", Logic::Ctl, "AG (!deadlock or (N.p >= 1 and @p = 0))"),
        ("AG p = 0 or EF p = 1 and deadlock", Logic::Ctl, "AG (@p = 0 or EF (@p = 1 and deadlock))"),
        ("E (p = 0 or p = 1 U deadlock)", Logic::Ctl, "E ((@p = 0 or @p = 1) U deadlock)"),
        ("A X deadlock", Logic::Ltl, "X deadlock"),
    ] {
        assert_eq!([tapaal(text, logic).unwrap().query], *queries(&model, "-q", ours), "{text}");
    }
    assert_eq!(tapaal("EF deadlock", Logic::Ctl).unwrap().query, Query::Reachable(Condition::Deadlock));
    assert_eq!(tapaal("EF N.q > 0", Logic::Ctl).unwrap_err().span(), Some(13..15));
}
