//! What an editor gets from XML that is still being written.

use petrace_formats::{Model, Reader, Recovered, Source, Spelling};

use crate::{SAMPLES, outline, pnml};

fn recover(text: &str) -> Recovered<Model> {
    Reader { mentions: true, ..Reader::default() }.recover(&Source::from_text("net", text))
}

#[test]
fn every_fault_is_reported_and_the_rest_is_read() {
    let marked = pnml(
        "<place id='p'><initialMarking><text>»many</text></initialMarking><capacity value='2'/></place>
         <place id='»p'/><»place/><place id='q' »colour='red'><»shape><round/></shape></place>
         <transition id='t'/><»arc source='p'/><»arc source='p' target='q'/><arc source='q' target='t'/>
         <arc source='t' target='»nowhere'/><arc source='t' target='p'/>",
    );
    let Recovered { value, errors } = recover(&marked.replace('»', ""));
    let marks = marked.match_indices('»').enumerate().map(|(earlier, (at, mark))| at - earlier * mark.len());
    assert_eq!(
        errors.iter().map(|error| error.span().unwrap().start).collect::<Vec<_>>(),
        marks.collect::<Vec<_>>()
    );
    assert_eq!(outline(&value), ["p=0 p=0 q=0", "t: q -> p"]);
}

#[test]
fn broken_xml_keeps_what_came_before_and_blames_nothing_after() {
    let Recovered { value, errors } =
        recover(&pnml("<place id='p'/><arc source='p' target='t'/></oops><transition id='t'/>"));
    assert_eq!((outline(&value), errors.len()), (vec!["p=0".to_owned()], 1));
}

#[test]
fn the_errors_are_limited() {
    for fault in ["<place id='p'/>", "<place/>", "<arc source='x' target='y'/>", "<arc a=''/>"] {
        assert!((2..60).contains(&recover(&pnml(&fault.repeat(500))).errors.len()), "{fault}");
    }
}

#[test]
fn mentions_are_the_words_of_their_nodes() {
    let text = pnml(
        "<arc source='p' target='t'/><place id=' p'><name><text> pot </text></name></place><transition id='t'/>
         <referencePlace id='r' ref='p'/><arc source='t' target='r'/>
         <finalmarkings><marking><place idref='p'><text>1</text></place></marking></finalmarkings>",
    );
    let mentions = recover(&text).value.mentions;
    let words: Vec<_> =
        mentions.iter().map(|mention| (&text[mention.span.clone()], mention.declares)).collect();
    let (used, declared) = (|word| (word, false), |word| (word, true));
    let expected = [
        used("p"),
        used("t"),
        declared("p"),
        declared("pot"),
        declared("t"),
        used("p"),
        used("t"),
        used("p"),
    ];
    assert_eq!(words, expected);

    for text in &SAMPLES[1..] {
        let model = recover(text).value;
        assert!(!model.mentions.is_empty());
        for mention in &model.mentions {
            let label = model.label(mention.node);
            let word = if mention.spelling == Spelling::Id { &label.id } else { label.shown() };
            assert_eq!(&text[mention.span.clone()], word);
        }
    }
}

#[test]
fn any_damage_leaves_a_model_whose_names_fit_its_net() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..1500 {
        let mut lines: Vec<_> = random.choice(SAMPLES).unwrap().lines().collect();
        for _ in 0..random.usize(1..4) {
            let (from, to) = (random.usize(..lines.len()), random.usize(..lines.len()));
            let line = lines[from];
            match random.u8(..4) {
                0 => lines.swap(from, to),
                1 => lines.insert(to, line),
                2 => lines[from] = "",
                _ => lines[from] = &line[..line.floor_char_boundary(random.usize(..=line.len()))],
            }
        }
        let model = recover(&lines.join("\n")).value;
        assert_eq!(model.names.places.len(), model.net.place_count());
        assert_eq!(model.names.transitions.len(), model.net.transition_count());
        let drawn = model.drawing.centres.keys().chain(model.mentions.iter().map(|mention| &mention.node));
        assert!(drawn.into_iter().all(|node| model.nodes().any(|each| each == *node)));
    }
}
