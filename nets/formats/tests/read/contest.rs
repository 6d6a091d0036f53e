use petrace_formats::{Logic, Model, Source, read_contest_properties};
use petrace_model::Query;

use crate::assert_refused;
use crate::text::{net, query};

const T: &str = "<is-fireable><transition>t</transition><transition>u</transition></is-fireable>";
const PLACES: &str = "<place>p</place><place>q</place>";

/// `inner` within these elements, outermost first.
fn within(tags: &str, inner: &str) -> String {
    tags.split(' ').rev().fold(inner.to_owned(), |inner, tag| format!("<{tag}>{inner}</{tag}>"))
}

fn file(formulas: &[&str]) -> String {
    let property = |formula| {
        format!("<property><id> one </id><description>?</description><formula>{formula}</formula></property>")
    };
    format!(
        "<property-set xmlns='http://mcc.lip6.fr/'>{}</property-set>",
        formulas.iter().map(property).collect::<String>()
    )
}

fn read(model: &Model, formulas: &[&str], logic: Option<Logic>) -> (Query, Logic) {
    let source = Source::from_text("file", file(formulas));
    let first = read_contest_properties(&source, model, logic).unwrap().remove(0);
    assert_eq!(first.name, "one");
    (first.query, first.logic)
}

#[test]
fn formulas_mean_what_their_text_does() {
    let (three, tokens) = (within("integer-constant", "3"), within("tokens-count", PLACES));
    let at_least = within("integer-le", &format!("{three}{tokens}"));
    let at_most = within("integer-le", &format!("{tokens}{three}"));
    let until = within("reach", T) + &within("before", &at_most);
    for (formula, text, logic) in [
        (within("exists-path finally", &at_least), "EF p + q >= 3", Logic::Ctl),
        (
            within(
                "exists-path finally integer-le",
                &(within("integer-product", &format!("{three}{tokens}")) + &three),
            ),
            "EF 3*p + 3*q <= 3",
            Logic::Ctl,
        ),
        (within("all-paths globally negation", T), "AG !fireable(t, u)", Logic::Ctl),
        (
            within("all-paths globally disjunction", &format!("{T}<deadlock/><false/>")),
            "AG (fireable(t, u) or deadlock)",
            Logic::Ctl,
        ),
        (within("negation exists-path until", &until), "!E (p + q <= 3 U fireable(t, u))", Logic::Ctl),
        (
            within("all-paths next conjunction", &(within("finally", T) + &at_most)),
            "X (F fireable(t, u) and p + q <= 3)",
            Logic::Ltl,
        ),
        (within("place-bound", PLACES), "bound(p + q)", Logic::Bound),
    ] {
        assert_eq!(read(&net(), &[&formula], None), (query(text), logic));
    }
}

#[test]
fn the_logic_is_the_whole_files() {
    let (next, only_ltl) = (within("all-paths next", T), within("all-paths next next", T));
    let (ctl, ltl) = ((query("AX fireable(t, u)"), Logic::Ctl), (query("X fireable(t, u)"), Logic::Ltl));
    assert_eq!(read(&net(), &[&next], None), ctl);
    assert_eq!(read(&net(), &[&next], Some(Logic::Ltl)), ltl);
    assert_eq!(read(&net(), &[&next, &only_ltl], None), ltl);
}

#[test]
fn bad_formulas_are_refused() {
    for (formula, words) in [
        (within("tokens-count", PLACES), "<tokens-count> is not understood in <formula>"),
        (within("place-bound place", "»ready"), "no place with the id `ready`"),
        (within("is-fireable", "<»place>p</place>"), "not understood"),
        (within("integer-le integer-constant", "»99999999999999999999"), "too large"),
        (within("negation", &T.repeat(2)), "it takes 1, and has 2"),
        (within("all-paths until before", T), "incomplete"),
        (within("exists-path next next", T), "is not LTL"),
        ("<negation>".repeat(100_000), "nest more than 256"),
    ] {
        assert_refused(&file(&[&formula]), words, |source| read_contest_properties(source, &net(), None));
    }
}
