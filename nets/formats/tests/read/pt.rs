use petrace_formats::{Source, read_net};
use petrace_model::{ArcKind, Connection, Place, PlaceId, UnitId};

use crate::{assert_refused, model, pnml};

const NODES: &str = "<place id='p'/><place id='q'/><transition id='t'/>";

#[test]
fn pages_references_weights_and_units_are_read() {
    let model = read_net(&Source::from_text("cafe", include_str!("../fixtures/cafe.pnml"))).unwrap();
    let net = model.net.as_pt().unwrap();
    let (beans, cups) = (PlaceId::new(0), PlaceId::new(1));
    let names: Vec<_> = model.names.places.iter().map(|label| (&*label.id, label.shown())).collect();
    assert_eq!(names, [("p1", "grains de café & thé"), ("p2", "<cups>")]);
    assert_eq!(net.places[beans], Place { initial: u64::MAX, capacity: None });
    assert_eq!(net.places[cups], Place { initial: 0, capacity: Some(4) });
    let arcs = [Connection::arc(ArcKind::Input, beans, 3), Connection::arc(ArcKind::Output, cups, 1)];
    assert_eq!(net.transitions[0].connections(), arcs);

    let units = net.units.as_ref().unwrap();
    assert_eq!((units.root, units.declared_safe), (UnitId::new(1), false));
    assert_eq!(units.units[units.root].subunits, [UnitId::new(0), UnitId::new(2)]);
    assert_eq!(units.units[2].places, [cups]);
}

#[test]
fn arc_kinds_are_read_in_every_spelling_and_either_direction() {
    let weight = "<inscription><value>2</value></inscription>";
    for (word, kind) in
        [("inhibitor", ArcKind::Inhibitor), ("Read", ArcKind::Read), ("reset", ArcKind::Reset)]
    {
        for ends in ["source='p' target='t'", "source='t' target='p'"] {
            for spelling in [
                format!(" type='{word}'>"),
                format!("><type value='{word}'/>"),
                format!("><type><text>{word}</text></type>"),
                format!("><arctype><text>{word}</text></arctype>"),
            ] {
                let net = model(&format!("{NODES}<arc {ends}{spelling}{weight}</arc>")).net;
                let arcs = net.as_pt().unwrap().transitions[0].connections();
                assert_eq!(arcs, [Connection::arc(kind, PlaceId::new(0), 2)], "{spelling}");
            }
        }
    }
}

#[test]
fn a_capacity_of_zero_is_no_limit() {
    let net = model("<place id='p'><capacity><value>0</value></capacity></place>").net;
    assert_eq!(net.as_pt().unwrap().places[0].capacity, None);
}

fn with_units(units: &[(&str, &str, &str)]) -> String {
    let unit = |(id, places, subunits): &(_, _, _)| {
        format!("<unit id='{id}'><places>{places}</places><subunits>{subunits}</subunits></unit>")
    };
    let units: String = units.iter().map(unit).collect();
    format!(
        "{NODES}<toolspecific tool='nupn'><structure root='u' safe='true'>{units}</structure></toolspecific>"
    )
}

#[test]
fn units_that_miss_a_place_are_dropped() {
    let units = |places| model(&with_units(&[("u", places, "")])).net.as_pt().unwrap().units.clone();
    assert!(units("p q").unwrap().declared_safe);
    assert_eq!(units("p"), None);
}

#[test]
fn units_must_form_a_tree() {
    for (units, words) in [
        (&[("u", "p q", "»u")][..], "two parents"),
        (&[("u", "p q", "»v")], "not declared"),
        (&[("u", "p", "v"), ("v", "q »p", "")], "in two units"),
        (&[("u", "p q »t", "")], "not a place"),
        (&[("u", "p", ""), ("»v", "q", "v")], "not below the root"),
        (&[("u", "p", ""), ("»u", "q", "")], "used twice"),
    ] {
        assert_refused(&pnml(&with_units(units)), words, read_net);
    }
}

#[test]
fn what_is_wrong_or_not_understood_in_a_page_is_refused_where_it_stands() {
    let place = |labels: &str| format!("<place id='r'>{labels}</place>");
    let marking = |text: &str| place(&format!("<initialMarking>{text}</initialMarking>"));
    let arc = |weight: u64| {
        format!("<arc source='p' target='u'><inscription><text>{weight}</text></inscription></arc>")
    };
    let cases: &[(&str, &str)] = &[
        ("<transition id='»p'/>", "used twice"),
        ("<referencePlace id='»q' ref='p'/>", "used twice"),
        ("<»place/>", "has no `id`"),
        ("<»place id='r' id='s'/>", "given twice"),
        ("<place id='ready'/><arc source='»raedy' target='t'/>", "did you mean `ready`?"),
        ("<»arc source='p' target='q'/>", "joins two places"),
        ("<referencePlace id='r' ref='s'/><referencePlace id='s' ref='»r'/>", "cycle"),
        ("<referencePlace id='r' ref='»t'/>", "wrong kind"),
        ("<referencePlace id='r' ref='»nowhere'/>", "no place or transition"),
        ("<referencePlace id='r' ref='p'><»initialMarking/></referencePlace>", "not understood"),
        (&marking("<text>»18446744073709551616</text>"), "too large"),
        (&marking("<text>»-1</text>"), "whole number"),
        (&marking("»3"), "text is not expected"),
        (&marking("<»token/>"), "not understood"),
        (&place("<initialMarking/><»initialMarking/>"), "given twice"),
        ("<place id='»r'><initialMarking value='2'/><capacity value='1'/></place>", "above its capacity"),
        ("<place id='r' »initialMarking='1'/>", "`initialMarking`"),
        ("<transition id='u'><»delay/></transition>", "time"),
        ("<transition id='u'><toolspecific tool='x'><»priority/></toolspecific></transition>", "priorities"),
        ("<place id='r'><toolspecific tool='x'><»capacity/></toolspecific></place>", "not understood"),
        ("<arc source='p' target='t' type='»transport'/>", "`transport`"),
        ("<arc source='p' target='t' »weight='2'/>", "`weight`"),
        (&arc(0).replace("<arc", "<»arc"), "weight 0"),
        (&format!("<transition id='»u'/>{}{}", arc(u64::MAX), arc(1)), "too large"),
        ("<place id='r'>»</transition>", "malformed XML"),
        (&"<page>".repeat(100_000), "nest more than 256"),
    ];
    for (page, words) in cases {
        assert_refused(&pnml(&format!("{NODES}{page}")), words, read_net);
    }
}

#[test]
fn other_documents_are_refused() {
    let entity = pnml("<place id='p'><name><text>»&secret;</text></name></place>");
    for (text, words) in [
        ("»", "is empty"),
        ("»Dear reader", "not a net in PNML"),
        ("<»recipe/>", "<recipe>"),
        ("<»pnml/>", "no net"),
        ("<pnml><net/><»net/></pnml>", "several nets"),
        ("<pnml><net type='»RTNet'/></pnml>", "`RTNet`"),
        ("<pnml><net/></pnml><»pnml/>", "goes on"),
        ("<pnml><net>»\n", "cut short"),
        (&format!("<!DOCTYPE pnml [<!ENTITY secret 'text'>]>{entity}"), "not expanded"),
    ] {
        assert_refused(text, words, read_net);
    }
}
