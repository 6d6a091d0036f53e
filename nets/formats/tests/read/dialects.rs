//! What editors add to PNML.

use petrace_formats::{Extension, Model, Node, Point, Reader, Source, read_net};
use petrace_model::{Net, PlaceId, TokenGame};

use crate::{assert_refused, model, outline, pnml, read_with};

fn ignoring(extension: Extension, text: &str) -> Model {
    read_with(Reader { ignore: vec![extension], ..Reader::default() }, &text.replace('»', ""))
}

fn centre(model: &Model, id: &str) -> Point {
    model.drawing.centres[&model.nodes().find(|&node| model.label(node).id == id).unwrap()]
}

const SUBPROCESSES: &str = include_str!("../fixtures/woped.pnml");

#[test]
fn a_subprocess_takes_the_place_of_its_transition() {
    let model = read_with(Reader::default(), SUBPROCESSES);
    let expected = [
        "order=1 done=0 pack_boxed=0",
        "choose_op_1: order -> done",
        "choose_op_2: order ->",
        "pack_fill: order -> pack_boxed",
        "pack_seal_tape: pack_boxed -> done",
    ];
    assert_eq!(outline(&model), expected);
    assert_eq!(model.assumptions, ["triggers and resources are ignored"]);
    let rows = ["order", "choose_op_1", "choose_op_2", "pack_fill", "pack_seal_tape"];
    assert_eq!(rows.map(|id| centre(&model, id).y), [70.0, 70.0, 130.0, 250.0, 370.0]);
}

#[test]
fn a_subprocess_must_fit_its_transition() {
    let net = |arcs: &str, inside: &str| {
        pnml(&format!("<place id='p'/><transition id='t'/>{arcs}<page id='»t'><net>{inside}</net></page>"))
    };
    let (arc, step) = ("<arc source='p' target='t'/>", "<transition id='u'/>");
    let inhibitor = "<arc source='p' target='t' type='inhibitor'/>";
    assert_refused(&net(arc, step), "does not fit", read_net);
    assert_refused(&net(inhibitor, &format!("<place id='p'/>{step}")), "does not fit", read_net);
    assert_refused(&net("", &format!("<place id='p'/>{step}")), "does not fit", read_net);
    assert_refused(&pnml("<page id='»t'><net/></page>"), "not a transition", read_net);

    let empty = read_with(Reader::default(), &net(arc, "<place id='p'/>").replace('»', ""));
    assert_eq!(outline(&empty)[1..], ["t: p ->"]);
    assert_eq!(empty.assumptions, ["an empty subprocess is one step"]);
}

fn pipe(marking: &str, weight: &str, more: &str) -> String {
    format!(
        "<pnml><net type='P/T net'><token id='Default'/><token id='Red'/><token id='Off' enabled='false'/>
         <place id='a b'><initialMarking><value>{marking}</value></initialMarking></place><transition id='t'/>
         <arc source='a b' target='t'><inscription><value>{weight}</value></inscription></arc>{more}</net></pnml>"
    )
}

#[test]
fn pipe_spells_one_colour_in_three_ways() {
    for (marking, weight) in [("3", "2"), ("Default,3", "2"), ("Red,3,Default,0", "Off,0, Red, 2")] {
        let model = read_with(Reader::default(), &pipe(marking, weight, ""));
        assert_eq!(outline(&model), ["a b=3", "t: a b*2 ->"]);
    }
}

#[test]
fn pipe_keeps_its_colours_apart() {
    for (weight, enabled) in [("Red,2", true), ("Default,1,Red,1", true), ("2", false), ("Red,3", false)] {
        let model = read_with(Reader::default(), &pipe("Default,1,Red,2", weight, ""));
        let Net::Coloured(net) = &*model.net else { panic!("{weight} is not coloured") };
        assert_eq!(net.is_enabled(&net.initial_marking(), 0.into()), enabled, "{weight}");
    }
    assert!(read_with(Reader::default(), &pipe("Red,1", "", "")).net.as_pt().is_none());
    for (text, words) in [
        (pipe("»1,000", "1", ""), "neither a number"),
        (pipe("»Rde,1", "1", ""), "did you mean `Red`?"),
        (pipe("»Off,1", "1", ""), "switched off"),
        (pipe("1", "»Default,#(p)", ""), "depends on the marking"),
        (pipe("Red,1", "1", "<place id='»c'><capacity value='1'/></place>"), "capacity"),
        (pipe("Red,1", "1", "<»arc source='a b' target='t' type='inhibitor'/>"), "ordinary arcs only"),
    ] {
        assert_refused(&text, words, read_net);
    }
}

#[test]
fn stochastic_annotations_are_assumptions_and_priorities_are_refused() {
    let transition = |id: &str, timed: bool, priority: &str| {
        format!(
            "<transition id='{id}'><rate><value>1.0</value></rate><timed><value>{timed}</value></timed>
             <priority><value>{priority}</value></priority></transition>"
        )
    };
    let immediate = transition("a", false, "1");
    let assumptions = |other: String| model(&format!("{immediate}{other}")).assumptions;
    assert_eq!(assumptions(transition("b", false, "1")), [""; 0]);
    let mixed = ["firing rates are ignored", "immediate transitions have no priority over timed ones"];
    assert_eq!(assumptions(transition("b", true, "7")), mixed);
    let prom = "<transition id='b'><toolspecific tool='StochasticPetriNet'>
        <property key='distributionType'>UNIFORM</property></toolspecific></transition>";
    assert_eq!(assumptions(prom.into()), mixed);

    for other in [immediate.as_str(), "<transition id='plain'/>"] {
        let ranked = pnml(&format!("{other}{}", transition("b", false, "»2")));
        assert_refused(&ranked, "--ignore priorities", read_net);
        assert_eq!(ignoring(Extension::Priorities, &ranked).assumptions, ["priorities are ignored"]);
    }
}

#[test]
fn final_markings_are_read_and_their_places_are_not_places() {
    let marking = |counts: [u8; 2]| {
        let place = |(id, count)| format!("<place idref='{id}'><text>{count}</text></place>");
        format!("<marking>{}</marking>", ["1", "2"].into_iter().zip(counts).map(place).collect::<String>())
    };
    let markings = [[0, 1], [0, 0], [2, 1]].map(marking).concat();
    let read = model(&format!("<place id='1'/><place id='2'/><finalmarkings>{markings}</finalmarkings>"));
    let (first, second) = (PlaceId::new(0), PlaceId::new(1));
    assert_eq!(read.names.places.len(), 2);
    assert_eq!(read.final_markings, [vec![(second, 1)], vec![(first, 2), (second, 1)]]);
    let on_place = model("<place id='p'><finalMarking><text>1</text></finalMarking></place>");
    assert_eq!(on_place.final_markings, [[(first, 1)]]);
    let unknown = format!("<finalmarkings>{}</finalmarkings>", marking([0, 1]).replace("'1'", "'»1'"));
    assert_refused(&pnml(&unknown), "no place or transition", read_net);
}

#[test]
fn guards_and_intervals_are_refused_unless_they_constrain_nothing() {
    let guarded = pnml("<transition id='t' guard='»x &gt; 1'><readVariable>x</readVariable></transition>");
    assert_refused(&guarded, "--ignore data", read_net);
    assert_eq!(ignoring(Extension::Data, &guarded).assumptions, ["data and guards are ignored"]);
    let delay = |closure: &str, bounds: &str| {
        format!(
            "<transition id='t'><»delay><interval closure='{closure}'>{bounds}</interval></delay></transition>"
        )
    };
    let for_ever = "<cn>0</cn><ci>infty</ci>";
    for page in ["<transition id='t' guard='true'/><variables/>".into(), delay("closed-open", for_ever)] {
        assert_eq!(model(&page.replace('»', "")).assumptions, [""; 0]);
    }
    let stopwatch = "<place id='p'/><transition id='t'/><arc source='p' target='t' type='»stopwatch'/>";
    for page in [delay("closed", "<cn>0</cn><cn>2</cn>"), delay("open", for_ever), stopwatch.into()] {
        assert_refused(&pnml(&page), "--ignore time", read_net);
        let plain = ignoring(Extension::Time, &pnml(&page));
        assert_eq!((&outline(&plain)[1][..], &plain.assumptions[0][..]), ("t: ->", "time is ignored"));
    }
}

const YASPER: &str = include_str!("../fixtures/yasper.pnml");

#[test]
fn yasper_has_cases_and_xor_transitions() {
    let model = read_with(Reader::default(), YASPER);
    let expected = [
        "in=0 yes=0 no=0 clerk=1",
        "decide_in_yes: in -> yes",
        "decide_in_no: in -> no",
        "start: -> in",
        "end: yes*2 no:reset clerk<1 ->",
    ];
    assert_eq!(outline(&model), expected);
    assert_eq!([0, 1].map(|index| model.names.transitions[index].shown()), ["decide"; 2]);
    let cases = model.cases.unwrap();
    assert_eq!(
        (cases.emitors, cases.collectors, cases.places),
        (vec![2.into()], vec![3.into()], vec![0.into()])
    );
    assert_eq!(model.assumptions.len(), 2);
    assert_refused(&YASPER.replace("channel", "»store"), "data store", read_net);
    let twice = YASPER.replace("</net>", "<arc source='in' target='decide'/></net>");
    assert_refused(&twice, "parallel arcs", read_net);
}

#[test]
fn one_of_several_nets_can_be_chosen() {
    let text = "<pnml><net id='a' type='RTNet'/><»net id='b'><name><text>B</text></name></net></pnml>";
    assert_refused(text, "choose one of `a`, `b` with `-D net=...`", read_net);
    let choosing = |id: &str| Reader { parameters: vec![("net".into(), id.into())], ..Reader::default() };
    let source = Source::from_text("nets", text.replace('»', ""));
    assert_eq!(choosing("b").read(&source).unwrap().title.unwrap(), "B");
    assert_eq!(choosing("c").read(&source).unwrap_err().message(), "the file holds no net `c`");
}

#[test]
fn pages_are_drawn_one_below_the_other() {
    let at = |y: &str| format!("<graphics><position x='10' y='{y}'/></graphics>");
    let page = |suffix: &str, kind: &str| {
        format!(
            "<page><place id='p{suffix}'>{}</place><transition id='t{suffix}'>{}</transition>
             <arc source='t{suffix}' target='p{suffix}' type='{kind}'>
             <graphics><position x='1' y='30'/><position x='2' y='90'/></graphics></arc></page>",
            at("20"),
            at("50")
        )
    };
    let model =
        model(&format!("{}{}<place id='q'>{}</place>", page("1", "normal"), page("2", "read"), at("NaN")));
    assert_eq!(["p1", "t1", "p2", "t2"].map(|id| centre(&model, id).y), [20.0, 50.0, 210.0, 240.0]);
    assert_eq!(model.drawing.centres.len(), 4);
    let (place, transition) = (|id: usize| Node::Place(id.into()), |id: usize| Node::Transition(id.into()));
    let heights = |ends| model.drawing.bends[&ends].iter().map(|bend| bend.y).collect::<Vec<_>>();
    assert_eq!(heights((transition(0), place(0))), [30.0, 90.0]);
    assert_eq!(heights((place(1), transition(1))), [280.0, 220.0]);
}
