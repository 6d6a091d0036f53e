use petrace_formats::{Diagnostic, Logic, Model, Properties, Source, read_properties};
use petrace_model::{
    Condition, Ctl, Fairness, FairnessKind, GlobalProperty, Ltl, PlaceId, Quantifier, Query, Sum,
    TransitionId,
};

use crate::{assert_refused, model};

pub fn net() -> Model {
    let nodes = |tag, nodes: &[(&str, &str)]| -> String {
        nodes
            .iter()
            .map(|(id, name)| format!("<{tag} id='{id}'><name><text>{name}</text></name></{tag}>"))
            .collect()
    };
    let places = [
        ("p", "ready"),
        ("q", "waiting room"),
        ("r", "p-1"),
        ("s", "F"),
        ("7", "done.[2|2]"),
        ("left", "twin"),
        ("right", "twin"),
        ("crossed", "left"),
        ("live", "G-1"),
        ("R", "café"),
    ];
    let transitions = [("t", "go"), ("u", "go"), ("v", "A"), ("w", "v"), ("3", "p")];
    model(&(nodes("place", &places) + &nodes("transition", &transitions)))
}

fn read(texts: &[&str]) -> Result<Properties, Diagnostic> {
    read_properties(&texts.iter().map(|&text| Source::from_text("-q", text)).collect::<Vec<_>>(), &net())
}

pub fn query(text: &str) -> Query {
    let mut properties = read(&[text]).unwrap_or_else(|error| panic!("{error}")).properties;
    assert_eq!(properties.len(), 1, "{text}");
    properties.remove(0).query
}

fn transitions(ids: &[usize]) -> Vec<TransitionId> {
    ids.iter().copied().map(TransitionId::new).collect()
}

#[test]
fn each_kind_of_property_becomes_its_query() {
    let (p, q) = (PlaceId::new(0), PlaceId::new(1));
    let marked = Condition::at_least(Sum::of([p]), 1);
    let ctl = |condition: &Condition| Box::new(Ctl::State(condition.clone()));
    let ltl = |condition: &Condition| Box::new(Ltl::State(condition.clone()));
    let dead = Condition::Deadlock;
    let weighted = |factor| Sum::new([(p, 2), (q, factor)]).unwrap();
    let global = |global: GlobalProperty| global.of(&net().net);
    for (text, query, logic) in [
        ("EF p >= 1", Query::Reachable(marked.clone()), Logic::Ctl),
        ("AG 2*p - q <= 3", Query::Invariant(Condition::AtMost(weighted(-1), 3)), Logic::Ctl),
        ("G !deadlock", Query::Invariant(!Condition::Deadlock), Logic::Ltl),
        ("EF fireable(go)", Query::Reachable(Condition::Fireable(transitions(&[0, 1]))), Logic::Ctl),
        ("deadlock", Query::Ctl(*ctl(&dead)), Logic::Ctl),
        ("A X deadlock", Query::Ctl(Ctl::Next(Quantifier::All, ctl(&dead))), Logic::Ctl),
        ("X deadlock", Query::Ltl(Ltl::Next(ltl(&dead)), vec![]), Logic::Ltl),
        (
            "E (p > 0 U deadlock)",
            Query::Ctl(Ctl::Until(Quantifier::Exists, ctl(&marked), ctl(&dead))),
            Logic::Ctl,
        ),
        ("p > 0 U deadlock", Query::Ltl(Ltl::Until(ltl(&marked), ltl(&dead)), vec![]), Logic::Ltl),
        ("A F G deadlock", Query::Ltl(Ltl::Finally(Ltl::Globally(ltl(&dead)).into()), vec![]), Logic::Ltl),
        ("bound(2 * p + q)", Query::Bound(weighted(1)), Logic::Bound),
        ("one_safe", global(GlobalProperty::OneSafe), Logic::Global),
        ("stable_marking", global(GlobalProperty::StableMarking), Logic::Global),
        ("quasi_live", global(GlobalProperty::QuasiLive), Logic::Global),
        ("live", global(GlobalProperty::Live), Logic::Global),
        ("reversible", Query::Reversible, Logic::Global),
        ("bounded;", Query::Bounded, Logic::Global),
        ("ReachabilityDeadlock", Query::Reachable(Condition::Deadlock), Logic::Global),
    ] {
        let property = read(&[text]).unwrap().properties.remove(0);
        assert_eq!((property.query, property.logic), (query, logic), "{text}");
    }
}

/// On each line, formulas that mean the same. `a`, `b` and `c` stand for conditions.
const SYNONYMS: &str = r#"
a or b and c                 ~ a || (b && c)         ~ a | b & c        ~ a ∨ b ∧ c  ~ a OR b AND c
a -> b -> c                  ~ a => (b => c)         ~ !a or !b or c
a -> b <-> c or a            ~ (a -> b) <-> (c or a)
a <-> b                      ~ a and b or !a and !b  ~ !(a xor b)
!p >= 1 and b                ~ (not (p >= 1)) and b
G a U b and c                ~ ((G a) U b) and c
a U b U c                    ~ a UNTIL (b U c)
a R X b                      ~ !(!a U !X b)
A (a RELEASE b)              ~ !E [!a U !b]
AGEF a                       ~ A G E F a             ~ A(G(E(F(a))))    ~ A[] E<> a  ~ INVARIANT REACHABLE a
G F a                        ~ GF a                  ~ []<>a            ~ A G F a    ~ ALLPATH ALWAYS EVENTUALLY a
AG !a                        ~ IMPOSSIBLE a          ~ FORMULA AG NOT a
EX a                         ~ EXPATH NEXTSTATE a
AG a or EF b                 ~ (AG a) or (EF b)
AG (a) or b                  ~ (AG a) or b           ~ b or AG a
EF p > 1                     ~ EF 1 < p              ~ EF p >= 2        ~ EF !(p <= 1) ~ EF -p < -1
EF p = q                     ~ EF (p <= q and p >= q) ~ EF p == q       ~ EF !(p != q) ~ EF !(p <> q)
EF p - q - r < 2 * (q + 1)   ~ EF p - q * 3 - r <= 1
EF p + q > 0                 ~ EF (p) + (q) > 0      ~ EF tokens-count("p", "q") > 0
EF true                      ~ EF p - p = 0          ~ EF TRUE
EF p + q > 0                 ~ EF ready + "waiting room" > 0
EF r > 0                     ~ EF p-1 > 0
EF p > 2                     ~ EF p-2 > 0            ~ EF p - 1 > 1
EF s + live > 0              ~ EF "F" + G-1 > 0
EF "7" + R > 7               ~ EF done.[2|2]+café>7  ~ EF @7 + @"R" > 7
fireable(t, u)               ~ FIREABLE(go)          ~ go               ~ is-fireable("u", "t")
fireable(@v, 3)              ~ fireable(A, p)
bound(p + q)                 ~ bound(q, p)
one_safe                     ~ OneSafe
live                         ~ Liveness
"#;

#[test]
fn spellings_and_precedence() {
    let definitions = "let a = p >= 1; let b = q >= 1; let c = deadlock\n";
    for line in SYNONYMS.trim().lines() {
        let queries: Vec<_> = line.split('~').map(|text| query(&format!("{definitions}{text}"))).collect();
        assert!(queries.len() > 1 && queries.iter().all(|each| *each == queries[0]), "{line}\n{queries:#?}");
    }
}

#[test]
fn a_file_has_labels_comments_and_continued_lines() {
    let file = "# about\nversion 1\nlet total = p +\n  q // both\n\nor: AG total <= 1\n\"no \\\"jam\\\"\" : AG (p = 0\n  \
        or q = 0)\nlive\n<> p > 0 /* soon */; EF p > 0\n  and EF q > 0 # last";
    let names = ["or", "no \"jam\"", "live", "<> p > 0", "EF p > 0 and EF q > 0"];
    let clean = read(&[file]).unwrap();
    assert_eq!(clean.properties.iter().map(|property| &property.name).collect::<Vec<_>>(), names);
    assert_eq!(clean.properties[0].query, query("AG p + q <= 1"));
    let other = read(&[&format!("\u{feff}{}", file.replace('\n', "\r\n"))]).unwrap();
    let meaning =
        |all: Properties| all.properties.into_iter().map(|each| (each.name, each.query, each.logic));
    assert!(meaning(other).eq(meaning(clean)));
}

#[test]
fn sources_share_definitions_and_fairness() {
    let all = read(&["let end = deadlock\nF end\nweak fair go, w", "AF end", "STRONG FAIR t"]).unwrap();
    let fair = |kind, ids| Fairness { kind, transitions: transitions(ids) };
    let fairness =
        [fair(FairnessKind::Weak, &[0, 1]), fair(FairnessKind::Weak, &[3]), fair(FairnessKind::Strong, &[0])];
    assert_eq!(all.fairness, fairness);
    assert!(matches!(&all.properties[0].query, Query::Ltl(_, assumed) if *assumed == fairness));
    assert_eq!(all.properties[1].query, query("AF deadlock"));
}

#[test]
fn long_flat_formulas_are_no_trouble() {
    let Query::Reachable(Condition::Or(operands)) =
        query(&format!("EF ({} q > 0)", "p > 0 or ".repeat(5000)))
    else {
        panic!("expected one disjunction");
    };
    assert_eq!(operands.len(), 5001);
    assert_eq!(query(&format!("EF {} q > 0", "p + ".repeat(5000))), query("EF 5000 * p + q > 0"));
}

#[test]
fn bad_properties_are_refused_where_they_go_wrong() {
    let chain = |body: &str, length| -> String {
        let step = |at: usize| format!("let d{} = {}\n", at + 1, body.replace('_', &format!("d{at}")));
        format!("let d0 = deadlock\n{}", (0..length).map(step).collect::<String>())
    };
    let cases: &[(&str, &str)] = &[
        ("»AG p = 0 or q = 0", "either `AG (p = 0 or q = 0)` or `(AG p = 0) or q = 0`"),
        ("»E F !(p = 0) -> deadlock", "either `E F (!(p = 0) -> deadlock)`"),
        ("(»EF (p + q) > 0 and EF deadlock and deadlock)", "tools disagree"),
        ("»E G F deadlock", "CTL*"),
        ("»AG F EF deadlock", "CTL*"),
        ("EF »raedy > 0", "did you mean `ready`?"),
        ("EF »deadlok", "did you mean `deadlock`?"),
        ("»onesafe", "did you mean `OneSafe`?"),
        ("EF fireable(t, »ready)", "no transition called `ready`"),
        ("EF »\"deadlock\"", "no place called `deadlock`"),
        ("EF »twin > 0", "`left`, `right`"),
        ("EF »left > 0", "`left`, `crossed`"),
        ("EF fireable(»v)", "`v`, `w`"),
        ("EF F »> 0", "write \"F\""),
        ("EF F »- p > 0", "write \"F\""),
        ("EF F[»1] > 0", "write \"F\""),
        ("EF p»[1] > 0", "no colours"),
        ("EF »p", "`p >= 1`"),
        ("EF »1 < p < 3", "expected a number"),
        ("EF »p * q > 0", "linear"),
        ("EF p > »18446744073709551616", "too large"),
        ("EF »2147483648 * p > 0", "too large"),
        ("EF (p > 0»\nnext: EF deadlock", "expected `)`"),
        ("EF p > 0 »q > 0", "expected an operator"),
        ("name:»", "the end of the statement"),
        ("EF »\"p > 0", "never closed"),
        ("»bound(p - q)", "sum of places"),
        ("»bound(p) <= 3", "AG p <= 3"),
        ("weak fair»", "expected a name"),
        ("let »p = 1", "already a place"),
        ("let »AG = 1", "already a keyword"),
        ("let a = 1\nlet »a = 2", "already defined"),
        ("let a = »a", "no place called"),
        ("version »2", "reads version 1"),
        (&"(".repeat(100_000), "nests more than 256"),
        (&format!("{} deadlock", "X".repeat(100_000)), "nests more than 256"),
        (&chain("X _", 300), "nests more than 256"),
        (&chain("X _ or G _", 60), "too large when written out"),
        (&format!("{}deadlock", "deadlock <-> ".repeat(60)), "too large when written out"),
    ];
    for (text, words) in cases {
        assert_refused(text, words, |source| read(&[source.text()]));
    }
}

#[test]
fn no_fragment_of_a_formula_causes_a_panic() {
    let text = "é: A[] (@\"p\" + -2*café[a, \"é\"] ≥ 1 /* é */ → fireable(go) U ¬deadlock); weak fair é";
    let cuts: Vec<_> = text.char_indices().map(|(at, _)| at).collect();
    let model = net();
    let fragments = cuts.iter().flat_map(|&from| cuts.iter().filter_map(move |&to| text.get(from..to)));
    let errors =
        fragments.filter_map(|fragment| read_properties(&[Source::from_text("-q", fragment)], &model).err());
    assert!(errors.inspect(|error| assert!(error.to_string().contains("-q:1:"))).count() > 1000);
}
