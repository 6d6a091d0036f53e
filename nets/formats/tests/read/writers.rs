//! What is written reads back to the same net, apart from the losses reported.

use itertools::Itertools;
use petrace_formats::write::{Format, Written, write};
use petrace_formats::{Model, Point, Source, read_net};
use petrace_kit::Reference;
use petrace_kit::coloured::{self, NaiveUnfolding};
use petrace_kit::random::{self, Rng};
use petrace_model::{
    ClassId, ColouredNet, Fairness, FairnessKind, Label, Names, Net, NetFeature, PtNet, Term,
};

const HOSTILE: &[&str] = &[
    "<script>",
    "\"];",
    "\u{1b}[31m",
    "a b",
    "a_b",
    "{x}",
    "back\\",
    "7",
    "tr",
    "PLACE",
    "/* c */",
    "é☃",
    "p;q",
    "&amp;",
    "two\nlines",
    " outer ",
    "]]>",
    "\0",
    "#",
    "->",
    "net",
    "arc",
    "",
];

fn hostile(net: Net, rng: &mut Rng) -> Model {
    let mut words = HOSTILE.iter().map(|word| word.to_string()).collect_vec();
    rng.shuffle(&mut words);
    let mut label = |index| {
        let id = words.pop().filter(|_| rng.bool()).unwrap_or_else(|| format!("n{index}"));
        let name = rng.choice(HOSTILE).filter(|name| !name.is_empty() && rng.bool());
        Label { id, name: name.map(|name| name.to_string()), ..Label::default() }
    };
    let places = (0..net.place_count()).map(&mut label).collect();
    let names = Names { places, transitions: (0..net.transition_count()).map(&mut label).collect() };
    Model::new(net, names)
}

#[track_caller]
fn round_trip(model: &Model, format: Format) -> (Model, Written) {
    let written = write(model, format).unwrap();
    assert!(!written.text.contains(|each: char| each.is_control() && each != '\n'), "{}", written.text);
    let read = read_net(&Source::from_text("written", &written.text));
    (read.unwrap_or_else(|error| panic!("{error}\n{}", written.text)), written)
}

fn reports(written: &Written, words: &str) -> bool {
    written.losses.iter().any(|loss| loss.message.contains(words))
}

#[test]
fn random_nets_read_back_with_their_behaviour_and_names() {
    let (mut encoded, mut warned) = (0, 0);
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let features = NetFeature::EVERY_ARC.iter().copied().filter(|_| rng.bool()).collect_vec();
        let (net, graph) = random::bounded_net(rng, &features, 200);
        let model = hostile(Net::Pt(net.clone()), rng);
        for format in [Format::Pnml, Format::Tina, Format::Lola] {
            let (back, written) = round_trip(&model, format);
            let context = format!("seed {seed}\n{}\n{:?}", written.text, written.losses);
            let words =
                |model: &Model| model.nodes().map(|node| model.label(node).shown().to_owned()).collect_vec();
            let excuses = ["renamed", "out of names", "only its name", "_free"];
            assert!(
                words(&back) == words(&model) || excuses.iter().any(|each| reports(&written, each)),
                "{context}"
            );

            let lacks = |feature| net.has(feature) && format == Format::Lola;
            let may_differ =
                net.has(NetFeature::ResetArcs) && format != Format::Pnml || lacks(NetFeature::InhibitorArcs);
            if written.losses.iter().any(|loss| loss.changes_behaviour) {
                assert!(may_differ && written.text.contains("does not behave like"), "{context}");
                warned += 1;
                continue;
            }
            let back = back.net.as_pt().unwrap();
            let same = Reference::explore(back, 200).expect(&context);
            assert_eq!(same.edges, graph.edges, "{context}");
            assert!(
                same.markings.iter().zip(&graph.markings).all(|(new, old)| new.raw.starts_with(&old.raw))
            );
            if (&back.places, &back.transitions) != (&net.places, &net.transitions) {
                let never_fires = net.connections().any(|(_, each)| each.inhibit == Some(0));
                assert!(reports(&written, "become") || never_fires, "{context}");
                encoded += 1;
            }
        }
    }
    assert!(encoded > 30 && warned > 30, "{encoded} {warned}");
}

/// The generator also takes the successor of a dot or of a part, which no file can.
fn is_symmetric(net: &ColouredNet) -> bool {
    let mut is_legal = true;
    let mut check = |term: &Term| {
        if let Term::Successor(class, _) | Term::Predecessor(class, _) = *term {
            is_legal &= class != ClassId::DOT && net.partitions.iter().all(|each| each.parts != class);
        }
    };
    net.transitions.iter().for_each(|transition| transition.guard.visit(&mut check));
    let arcs = net.flows().flat_map(|(_, flow)| [&flow.take, &flow.put]);
    arcs.chain(net.places.iter().map(|place| &place.initial)).for_each(|tokens| tokens.visit(&mut check));
    is_legal
}

#[test]
fn coloured_nets_read_back_from_pnml() {
    // Sorts keep their order of colours, so places match; variables may come in another order.
    let unfolded = |model: &Model| {
        let NaiveUnfolding { net: PtNet { places, transitions, .. }, firings, .. } =
            NaiveUnfolding::of(model.net.as_coloured().unwrap());
        let bindings =
            firings.iter().map(|firing| model.net.show_binding(firing).into_iter().sorted().collect_vec());
        let arcs = transitions.iter().map(|each| each.connections().to_vec());
        (
            places,
            firings.iter().map(|firing| firing.transition).zip(bindings).zip(arcs).sorted().collect_vec(),
        )
    };
    let nets = (0..).map(|seed| (seed, coloured::bounded_net(&mut Rng::with_seed(seed), 100).0));
    for (seed, net) in nets.filter(|(_, net)| is_symmetric(net)).take(100) {
        let model = hostile(Net::Coloured(net), &mut Rng::with_seed(seed));
        let (back, written) = round_trip(&model, Format::Pnml);
        assert!(unfolded(&back) == unfolded(&model), "seed {seed}\n{}", written.text);
        assert_eq!(write(&model, Format::Lola), None);
    }
}

#[test]
fn what_a_format_has_no_room_for_is_reported() {
    let mut model = read_net(&Source::from_text("net", "net shop\ntr t : take p -> q")).unwrap();
    model.fairness.push(Fairness { kind: FairnessKind::Strong, transitions: vec![0.into()] });
    model.final_markings.push(vec![(1.into(), 2)]);
    let nodes = model.nodes().collect_vec();
    model
        .drawing
        .centres
        .extend(nodes.iter().zip(1..).map(|(&node, at)| (node, Point { x: f64::from(at), y: 2.5 })));
    model.drawing.bends.insert((nodes[0], nodes[2]), vec![Point { x: 7.0, y: 8.0 }]);
    for format in [Format::Pnml, Format::Tina, Format::Lola] {
        let (back, written) = round_trip(&model, format);
        assert_ne!(back.fairness == model.fairness, reports(&written, "fairness"));
        assert_ne!(back.final_markings == model.final_markings, reports(&written, "final markings"));
        assert_ne!(back.drawing == model.drawing, reports(&written, "positions"));
        assert_ne!(back.title == model.title, reports(&written, "own name"));
        assert_ne!(back.names.transitions[0].id == "t", reports(&written, "only its name"));
        assert_eq!(back.names.transitions[0].shown(), "take");
    }
}

#[test]
fn a_name_stays_text_in_dot() {
    let model = read_net(&Source::from_text("net", "tr {\"]; x [a=\"\\\\} {&lt;\u{1b}}?-2 ->")).unwrap();
    let text = write(&model, Format::Dot).unwrap().text;
    assert!(text.contains(r#"t0 [shape=box, label="\"]; x [a=\"\\"];"#), "{text}");
    assert!(
        text.contains("xlabel=\"&amp;lt;\u{fffd}\"")
            && text.contains("p0 -> t0 [label=\"2\", arrowhead=odot];")
    );
}

#[test]
fn leaving_out_time_changes_behaviour() {
    let reader =
        petrace_formats::Reader { ignore: vec![petrace_formats::Extension::Time], ..Default::default() };
    let model =
        reader.read(&Source::from_text("net", "pl p (1)\ntr a [0,1] p -> q\ntr b [2,3] p -> r")).unwrap();
    let written = write(&model, Format::Lola).unwrap();
    assert!(written.losses.iter().any(|loss| loss.changes_behaviour && loss.message.contains("time")));
}
