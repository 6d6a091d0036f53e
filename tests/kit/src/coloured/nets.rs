//! Small coloured nets that between them use every construct.

use fastrand::Rng;
use index_vec::IndexVec;
use petrace_model::{
    Class, ColouredNet, ColouredPlace, ColouredTransition, Constants, Multiset, Partition, PlaceId, Sort,
    Term,
};

use super::terms::Terms;
use super::{ColouredReference, Liberties};

/// A net with at most `most_states` markings, and its graph. Few of them are trivial.
pub fn bounded_net(rng: &mut Rng, most_states: usize) -> (ColouredNet, ColouredReference) {
    let liberties = Liberties::draw(rng);
    loop {
        let net = net(rng, liberties);
        match ColouredReference::explore(&net, most_states) {
            Some(reference) if reference.graph.markings.len() > 5 || rng.u8(..32) == 0 => {
                return (net, reference);
            }
            _ => {}
        }
    }
}

/// A net that may be unbounded only if `liberties.growth` allows.
pub fn net(rng: &mut Rng, liberties: Liberties) -> ColouredNet {
    let mut net = ColouredNet::default();
    let sorts = declare_sorts(rng, &mut net, liberties);
    for _ in 0..rng.usize(2..=4) {
        let sort = sorts[rng.usize(..sorts.len())].clone();
        let mut terms = Terms { rng, net: &net, liberties, variables: IndexVec::new(), reuse: 0 };
        let initial = initial_marking(&mut terms, &sort);
        net.places.push(ColouredPlace { sort, initial });
    }
    // The first place is sometimes a table, which transitions only read.
    let table = (rng.u8(..4) == 0).then(|| PlaceId::new(0));
    for _ in 0..rng.usize(1..=5) {
        let reuse = [0, 3, 7][rng.usize(..3)];
        let transition =
            transition(Terms { rng, net: &net, liberties, variables: IndexVec::new(), reuse }, table);
        net.transitions.push(transition);
    }
    net
}

/// The sorts that places may have; the likelier ones several times.
fn declare_sorts(rng: &mut Rng, net: &mut ColouredNet, liberties: Liberties) -> Vec<Sort> {
    let size = rng.i64(2..=4);
    let names = (0..size).map(|colour| format!("c{colour}"));
    let first = rng.i64(-1..=2);
    let range = Constants::Range { first, last: first + rng.i64(0..=3) };
    let mut classes = [Class::named("Named", names), Class { name: "Range".into(), constants: range }];
    rng.shuffle(&mut classes);
    let [whole, other] = classes.map(|class| net.classes.push(class));
    let (main, other) = (Sort::Class(whole), Sort::Class(other));
    let pair = |left: &Sort, right: &Sort| Sort::Product(vec![left.clone(), right.clone()]);

    let mut sorts = vec![main.clone(); 4];
    sorts.extend([Sort::DOT, pair(&main, if rng.bool() { &main } else { &other })]);
    match rng.u8(..6) {
        0 => sorts.extend([Sort::BOOLEAN, pair(&main, &Sort::BOOLEAN)]),
        1 => sorts.push(pair(&pair(&other, &Sort::DOT), &main)),
        2 | 3 => sorts.push(other),
        _ => {}
    }
    if liberties.partitions {
        let parts = net.classes.push(Class::named("Parts", ["low", "high"]));
        let part_of = net.classes[whole].colours().map(|_| rng.i64(0..=1)).collect();
        net.partitions.push(Partition { whole, parts, part_of });
        sorts.push(Sort::Class(parts));
    }
    sorts
}

fn initial_marking(terms: &mut Terms, sort: &Sort) -> Multiset {
    let all = Multiset::All(sort.clone());
    let is_small = terms.net.sort_size(sort) <= 6;
    match terms.rng.u8(..if terms.liberties.uneven_start { 16 } else { 8 }) {
        0..=3 if is_small => all,
        4 if is_small => all.times(2),
        8 if is_small => all.minus(Multiset::One(terms.constant(sort))),
        8.. => Multiset::sum((0..terms.rng.u8(1..=3)).map(|_| Multiset::One(terms.constant(sort)))),
        _ => Multiset::EMPTY,
    }
}

fn transition(mut terms: Terms, table: Option<PlaceId>) -> ColouredTransition {
    let net = terms.net;
    let any_place = |terms: &mut Terms| PlaceId::new(terms.rng.usize(..net.places.len()));
    let grows = terms.liberties.growth && terms.rng.u8(..3) == 0;
    let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
    let mut spare = if grows { 2 } else { 0 };
    for _ in 0..if grows { terms.rng.u8(0..=2) } else { [1, 1, 2, 2, 3][terms.rng.usize(..5)] } {
        let place = any_place(&mut terms);
        let taken = terms.multiset(&net.places[place].sort);
        if Some(place) == table || terms.rng.u8(..8) == 0 {
            outputs.push((place, taken.clone()));
        } else {
            spare += net.token_range(&taken).0;
        }
        inputs.push((place, taken));
    }
    terms.reuse = 8;
    for _ in 0..[1, 2, 4, 4][terms.rng.usize(..4)] {
        let place = any_place(&mut terms);
        let declared = terms.variables.len();
        let put = terms.multiset(&net.places[place].sort);
        match spare.checked_sub(net.token_range(&put).1) {
            Some(left) if Some(place) != table => {
                spare = left;
                outputs.push((place, put));
            }
            _ => terms.variables.truncate(declared),
        }
    }
    terms.reuse = 6;
    let guard = if terms.rng.bool() { terms.guard(2) } else { Term::TRUE };
    ColouredTransition::new(terms.variables, guard, inputs, outputs)
}
