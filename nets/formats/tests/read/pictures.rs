//! Nets as pictures.

use petrace_formats::draw::{Neighbours, arrange, svg, svg_of_part};
use petrace_formats::{Model, Node, Point, Source, read_net};
use petrace_kit::{Sketch, families};
use petrace_model::Net;

fn model_of(sketch: Sketch) -> Model {
    Model::new(Net::Pt(sketch.net), sketch.names)
}

fn least_distance(model: &Model) -> f64 {
    let centres: Vec<_> = arrange(model).centres.into_values().collect();
    assert_eq!(centres.len(), model.nodes().count());
    let pairs = centres.iter().enumerate().flat_map(|(at, a)| centres[..at].iter().map(move |b| (a, b)));
    pairs.map(|(a, b)| (a.x - b.x).hypot(a.y - b.y)).fold(f64::INFINITY, f64::min)
}

#[test]
fn a_layout_keeps_nodes_apart_at_every_size() {
    let lonely = Sketch::of(&[("a", 1), ("b", 0)], &[("t", "->")]);
    for sketch in [Sketch::default(), lonely, families::kanban(2), families::philosophers(300)] {
        let model = model_of(sketch);
        assert!(least_distance(&model) > 40.0);
        assert!(!svg(&model).contains("NaN"));
    }
}

#[test]
fn a_cycle_is_laid_out_from_its_token() {
    let model = model_of(Sketch::of(&[("a", 0), ("b", 1)], &[("ab", "a -> b"), ("ba", "b -> a")]));
    let centres = arrange(&model).centres;
    let marked = Node::Place(1.into());
    assert!(model.nodes().all(|node| node == marked || centres[&node].x > centres[&marked].x));
}

#[test]
fn the_files_own_positions_are_kept_unless_they_are_useless() {
    let mut model = model_of(families::mutex(2));
    let in_a_row = |(at, node)| (node, Point { x: 7.0 * at as f64, y: 3.0 });
    model.drawing.centres = model.nodes().enumerate().skip(1).map(in_a_row).collect();
    let arranged = arrange(&model).centres;
    assert!(model.drawing.centres.iter().all(|(node, centre)| arranged[node] == *centre));
    assert!(arranged[&Node::Place(0.into())].y > 3.0);

    for useless in [0.0, f64::NAN, f64::INFINITY] {
        model.drawing.centres.values_mut().for_each(|centre| centre.x = useless);
        assert!(least_distance(&model) > 40.0);
    }
}

#[test]
fn two_nodes_that_nearly_touch_do_not_blow_up_the_picture() {
    let mut model = model_of(families::counter(2));
    let in_a_row = |(at, node): (usize, _)| (node, Point { x: (100.0 * at as f64).max(99.0), y: 0.0 });
    model.drawing.centres = model.nodes().enumerate().map(in_a_row).collect();
    let picture = svg(&model);
    let width: usize = picture.split_once(" width=\"").unwrap().1.split('"').next().unwrap().parse().unwrap();
    assert!(width < 200 * model.nodes().count(), "{width}");
    assert_eq!(picture.matches(",0.0)\"").count(), model.nodes().count() - 1);
}

#[test]
fn every_kind_of_arc_is_drawn_with_its_weight() {
    let mut sketch = Sketch::of(&[("a", 12)], &[("t", "a*2 b?3 c?-4 d! -> a*5")]);
    sketch.net.places[0].capacity = Some(99);
    let picture = svg(&model_of(sketch));
    for (kind, weight) in
        [("input", ">2<"), ("read", ">3<"), ("inhibitor", ">4<"), ("output", ">5<"), ("reset", "")]
    {
        let class = format!("class=\"arc {kind}\"");
        assert!(picture.lines().any(|line| line.contains(&class) && line.contains(weight)), "{kind}");
    }
    assert!(picture.contains(">12<") && picture.contains(">at most 99<"));
}

#[test]
fn a_coloured_net_shows_its_sorts_and_inscriptions() {
    let source = Source::from_text("net", include_str!("../../../../examples/philosophers.pnml"));
    let picture = svg(&read_net(&source).unwrap());
    assert!(picture.contains(">x++<") && picture.contains(">all(seat)<"), "{picture}");
}

#[test]
fn names_stay_text() {
    let mut model = model_of(Sketch::of(&[], &[("t", "p ->")]));
    model.names.places[0].name = Some("<b>\"&\u{1b}".to_owned());
    let picture = svg(&model);
    assert!(picture.contains("&lt;b&gt;&quot;&amp;\u{fffd}") && !picture.contains("<b>"));
}

#[test]
fn a_part_shows_its_seeds_with_their_neighbours() {
    let model = model_of(families::philosophers(300));
    let (neighbours, seed) = (Neighbours::new(&model.net), Node::Transition(400.into()));
    let part = neighbours.around([seed], 30);
    assert!(part.contains(&seed) && neighbours.of(seed).iter().all(|node| part.contains(node)));
    assert_eq!(svg_of_part(&model, &part).matches("class=\"node ").count(), 30);
}
