use itertools::Itertools;
use petrace_formats::{Source, read_net, read_properties};
use petrace_model::{Condition, PlaceId, Query, Sum, TokenGame, TransitionId, Value};

use crate::{assert_refused, model, pnml};

const DECLARATIONS: &str = include_str!("../fixtures/declarations.xml");

/// PNML for a term in shorthand, such as `numberof(#2 tuple(a $x 1 all:Size))`.
fn term(shorthand: &str) -> String {
    let spaced = shorthand.replace('(', "( ").replace(')', " ) ");
    let mut closers = Vec::new();
    let mut xml = String::new();
    for word in spaced.split_whitespace() {
        let element = match (word.strip_suffix('('), word.split_once(':'), word.split_at(1)) {
            (Some(operator), ..) => {
                let (tag, attributes) = match operator {
                    "twice" => ("useroperator", "declaration='twice'"),
                    "kind" => ("partitionelementof", "refpartition='Kind'"),
                    _ => (operator, ""),
                };
                xml += &format!("<subterm><{tag} {attributes}>");
                closers.push(format!("</{tag}></subterm>"));
                continue;
            }
            (_, Some((tag, sort)), _) => format!("<{tag}><usersort declaration='{sort}'/></{tag}>"),
            (.., (")", _)) => {
                xml += &closers.pop().unwrap();
                continue;
            }
            (.., ("#", value)) => format!("<numberconstant value='{value}'><positive/></numberconstant>"),
            (.., ("$", id)) => format!("<variable refvariable='{id}'/>"),
            _ if word == "dot" => "<dotconstant/>".to_owned(),
            _ if word.parse::<bool>().is_ok() => format!("<booleanconstant value='{word}'/>"),
            _ if word.parse::<u8>().is_ok() => {
                format!(
                    "<finiteintrangeconstant value='{word}'><finiteintrange start='1' end='2'/></finiteintrangeconstant>"
                )
            }
            _ => format!("<useroperator declaration='{word}'/>"),
        };
        xml += &format!("<subterm>{element}</subterm>");
    }
    format!("<text>only a comment</text><structure>{xml}</structure>")
}

fn place(id: &str, sort: &str, marking: &str) -> String {
    let sort = format!("<type><structure><usersort declaration='{sort}'/></structure></type>");
    format!("<place id='{id}'>{sort}<hlinitialMarking>{}</hlinitialMarking></place>", term(marking))
}

fn guarded(guard: &str) -> String {
    format!("<transition id='t'><condition>{}</condition></transition>", term(guard))
}

fn arc(source: &str, target: &str, inscription: &str) -> String {
    format!(
        "<arc source='{source}' target='{target}'><hlinscription>{}</hlinscription></arc>",
        term(inscription)
    )
}

#[test]
fn multisets_have_their_standard_meaning() {
    let long_sum = format!("{}a{}", "add(".repeat(999), " a)".repeat(999));
    for (sort, marking, expected) in [
        ("Dot", "numberof(#3 dot)", "3'dot"),
        ("Letter", "all:Letter", "1'a 1'b 1'c"),
        ("Letter", "empty:Letter", ""),
        ("Letter", "add(numberof(#2 c) a add(c))", "1'a 3'c"),
        ("Letter", "scalarproduct(#2 add(a b))", "2'a 2'b"),
        ("Letter", "subtract(numberof(#2 all:Letter) a b b b)", "1'a 2'c"),
        ("Letter", "add(successor(c) predecessor(predecessor(a)))", "1'a 1'b"),
        ("Letter", "consonant", "1'b 1'c"),
        ("Letter", "twice(twice(b))", "4'b"),
        ("Letter", &long_sum, "1000'a"),
        ("Single", "tuple(numberof(b))", "1'b"),
        ("Kind", "add(kind(c) consonant vowel)", "1'vowel 2'consonant"),
        ("Size", "l", "1'large"),
        ("Digit", "successor(2)", "1'1"),
        ("Flag", "not(false)", "1'true"),
        ("Pair", "tuple(b 2)", "1'b2"),
        ("Pair", "numberof(#2 tuple(add(vowel c) all:Digit))", "2'a1 2'a2 2'c1 2'c2"),
    ] {
        let net = model(&(place("p", sort, marking) + DECLARATIONS)).net;
        let game = net.as_coloured().unwrap();
        let tokens = game.holdings(&game.initial_marking()).into_iter().map(|holding| {
            let colour = net.show_colour(holding.place, &holding.colour).unwrap_or("dot".into());
            format!("{}'{}", holding.tokens, colour.replace(|each: char| !each.is_alphanumeric(), ""))
        });
        assert_eq!(tokens.format(" ").to_string(), expected, "{marking}");
    }
}

#[test]
fn guards_have_their_standard_meaning() {
    for (guard, expected) in [
        ("and(true or(false true) not(false))", true),
        ("imply(true false)", false),
        ("imply(false false)", true),
        ("and(lessthan(a b) lessthanorequal(b b) greaterthan(l s) greaterthanorequal(2 2))", true),
        ("or(lessthan(b b) lessthanorequal(c b) greaterthan(s s) greaterthanorequal(1 2))", false),
        ("lessthan(2 $n)", false),
        ("lessthan(1 $n)", true),
        ("equality(tuple($x $n) tuple(c 2))", true),
        ("inequality($x $x)", false),
        ("and(ltp(kind(a) consonant) gtp(kind(b) vowel))", true),
        ("contains(all:Letter add(a b))", true),
        ("contains(a add(a b))", false),
        ("equality(all:Letter add(a b c))", true),
        ("inequality(all:Letter add(a b))", true),
        ("equality(cardinality(all:Pair) #6)", true),
        ("gt(cardinalityof(twice(a) a) #2)", false),
    ] {
        let net = model(&(guarded(guard) + DECLARATIONS)).net;
        let game = net.as_coloured().unwrap();
        assert_eq!(game.is_enabled(&game.initial_marking(), TransitionId::new(0)), expected, "{guard}");
    }
}

#[test]
fn a_transition_has_just_the_variables_that_occur_in_it() {
    let page =
        [place("p", "Letter", "a"), guarded("equality($n 1)"), arc("p", "t", "$x"), arc("t", "p", "$x")];
    let net = model(&(page.concat() + DECLARATIONS)).net;
    let transition = &net.as_coloured().unwrap().transitions[0];
    assert_eq!(transition.variables.iter().map(|variable| &variable.name).collect_vec(), ["letter", "n"]);
    assert!(transition.flows()[0].only_reads());
}

#[test]
fn ranges_with_equal_bounds_are_one_class_only_where_the_net_mixes_them() {
    let share_a_class = |variable| {
        let page =
            [place("p", "Digit", "1"), place("q", "Twin", "2"), guarded("true"), arc("p", "t", variable)];
        let net = model(&(page.concat() + DECLARATIONS)).net;
        net.as_coloured().unwrap().places.iter().map(|place| &place.sort).all_equal()
    };
    assert!(!share_a_class("$n"));
    assert!(share_a_class("$m"));
}

#[test]
fn text_properties_count_single_colours() {
    let model = model(&(place("p", "Pair", "all:Pair") + &place("fork", "Size", "s") + DECLARATIONS));
    let read = |source: &Source| read_properties(std::slice::from_ref(source), &model);
    let read_back = read(&Source::from_text("-q", "EF fork + 2 * fork[large] - p[b, \"2\"] <= 1")).unwrap();
    let (p, fork) = (PlaceId::new(0), PlaceId::new(1));
    let pair = Value::Tuple([Value::Scalar(1), Value::Scalar(2)].into());
    let negated = Sum {
        places: vec![(fork, -1)],
        colours: vec![(p, pair, 1), (fork, Value::Scalar(1), -2)],
        ..Sum::default()
    };
    assert_eq!(read_back.properties[0].query, Query::Reachable(Condition::at_least(negated, -1)));
    assert_refused("EF p»[b] > 0", "no colour `b`", read);
    assert_refused("EF p»[b, 3] > 0", "no colour `b, 3`", read);
}

#[test]
fn ill_formed_and_ill_typed_nets_are_refused() {
    let declare = |declaration: &str| {
        format!(
            "<declaration><structure><declarations>{declaration}</declarations></structure></declaration>{}",
            guarded("true")
        )
    };
    let sort = |definition: &str| declare(&format!("<namedsort id='S'>{definition}</namedsort>"));
    let letters = place("p", "Letter", "a") + &guarded("true");
    let nest = |opener: &str, depth| format!("{}a{}", opener.repeat(depth), ")".repeat(depth));
    for (page, words) in [
        (
            place("p", "Letter", "s").replace("<useroperator", "<»useroperator"),
            "the sort `Letter`, found `Size`",
        ),
        (place("p", "Pair", "tuple(a 1 1)"), "found `(Letter x Digit x Digit)`"),
        (place("p", "»Leter", "a"), "did you mean `Letter`?"),
        (place("»p", "Letter", "$x"), "variable `letter` in its initial marking"),
        (place("p", "Digit", "3"), "outside its range"),
        (place("p", "Size", "successor(s)"), "has no successor"),
        (place("p", "Letter", "successor(a b)"), "it takes 1, and has 2"),
        (place("p", "Letter", "numberof(a a)"), "must be a constant"),
        (place("»p", "Letter", "numberof(#18446744073709551615 all:Letter)"), "too many tokens"),
        (place("p", "Letter", "loop"), "defined by itself"),
        (place("p", "Letter", &nest("twice(", 60)), "grows too large"),
        (place("p", "Letter", &nest("successor(", 10_000)), "nest more than 256"),
        (guarded("a"), "the sort `bool`, found `Letter`"),
        (guarded("equality(a s)"), "found `Size`"),
        (guarded("equality($y a)"), "no variable"),
        (guarded("lessthan(tuple(a a) tuple(a b))"), "no order"),
        (guarded("mult(#1 #1)"), "found <mult>"),
        (letters.clone() + "<»arc source='p' target='t'/>", "which colours"),
        (letters + &arc("p", "t", "a").replace("<arc", "<»arc type='inhibitor'"), "ordinary arcs only"),
        ("<place id='p'><»type><text>INT</text></type></place>".into(), "no <structure>"),
        (sort("<»integer/>"), "found <integer>"),
        (sort("<usersort declaration='S'/>"), "defined by itself"),
        (sort("<»cyclicenumeration/>"), "no colour"),
        (sort("<»finiteintrange start='2' end='1'/>"), "empty"),
        (sort("<finiteenumeration><feconstant id='a'/></finiteenumeration>"), "used twice"),
        (
            declare("<»partition id='P'><usersort declaration='Size'/></partition>"),
            "not a partition of `Size`",
        ),
    ] {
        assert_refused(&pnml(&(page + DECLARATIONS)), words, read_net);
    }
}
