//! What LTL's search is helped by: stubborn sets, knowledge of the net, and the test for stuttering.
#![cfg(all(feature = "explicit", feature = "equation"))]

use petrace_contract::{Engine, Fact, Finding, Options, Settings, Task, Technique};
use petrace_kit::random::{self, Queries, Rng, seeds};
use petrace_kit::{Reference, Sketch};
use petrace_model::{
    ArcKind, Condition, Connection, Ltl, Net, NetFeature, PlaceId, PtNet, Query, QueryKind, Transition,
    Verdict,
};
use petrace_toolbox::automaton::{Automaton, FirstMarkings, Oracle, Stuttering, Valuation};

use crate::harness::{Campaign, audit, engine, task};

fn search() -> Engine {
    engine(petrace_explicit::engines(), "ltl")
}

/// A few small nets side by side, which stop or loop on their own, with some stray arcs between them.
fn concurrent(rng: &mut Rng) -> (PtNet, Reference) {
    loop {
        let mut net = PtNet::default();
        for _ in 0..rng.usize(2..=3) {
            let (part, offset) = (random::bounded_net(rng, NetFeature::EVERY_ARC, 6).0, net.places.len());
            let moved = |arc: &Connection| Connection { place: arc.place + offset, ..*arc };
            for transition in &part.transitions {
                net.transitions
                    .push(Transition::new(transition.connections().iter().map(moved).collect()).unwrap());
            }
            net.places.extend(part.places);
        }
        for _ in 0..rng.usize(0..=2).min(net.transitions.len()) {
            let kinds = [ArcKind::Input, ArcKind::Output, ArcKind::Read, ArcKind::Inhibitor, ArcKind::Reset];
            let stray =
                Connection::arc(kinds[rng.usize(..5)], PlaceId::new(rng.usize(..net.places.len())), 1);
            let position = rng.usize(..net.transitions.len());
            let transition = &mut net.transitions.raw[position];
            *transition = Transition::new([transition.connections(), &[stray]].concat()).unwrap();
        }
        if let Some(graph) = Reference::explore(&net, 100).filter(|graph| graph.markings.len() > 8) {
            return (net, graph);
        }
    }
}

#[test]
fn each_method_of_stubborn_sets_keeps_every_verdict() {
    for (method, kind) in
        [("automaton", QueryKind::Ltl), ("automaton", QueryKind::FairLtl), ("classic", QueryKind::Ltl)]
    {
        let campaign = Campaign::new(search()).complete().kinds(&[kind]).option("stubborn", method);
        let tally = campaign.nets(500).run_on(concurrent);
        assert!(tally.techniques[&Technique::StubbornSets] > 50, "{method}, {kind:?}: {tally:?}");
    }
}

fn marked(sketch: &mut Sketch, place: &str) -> Ltl {
    Ltl::State(sketch.holds(place, 1))
}

#[test]
fn stubborn_sets_prove_what_a_billion_interleavings_would_hide() {
    let mut sketch = Sketch::default();
    for each in 0..30 {
        sketch.mark(&format!("ready{each}"), 1);
        sketch.transition(&format!("work{each}"), &format!("ready{each} -> done{each}"));
    }
    let ends = Ltl::Finally(marked(&mut sketch, "done7").into());
    let settles = Ltl::Finally(Ltl::Globally(marked(&mut sketch, "done7").into()).into());
    let returns = Ltl::Globally(Ltl::Finally(marked(&mut sketch, "done9").into()).into());
    let queries = [Ltl::Next(ends.into()), settles, returns].map(|formula| Query::Ltl(formula, Vec::new()));
    let task = task(Net::Pt(sketch.net), queries);
    for (method, least) in [("auto", 3), ("automaton", 1), ("classic", 2)] {
        assert!(decided(&task, method) >= least, "{method}");
    }
    assert_eq!(decided(&task, "none"), 0);
}

fn decided(task: &Task, method: &str) -> usize {
    let options = Options::default().with("stubborn", method);
    let solo =
        search().run_solo(task, Settings { options, work_limit: Some(2_000_000), ..Settings::default() });
    audit(task, &solo.findings, None, &|_| Some(Verdict::Truth(true))).unwrap().decided
}

/// Knows the truth, but only about the kinds of thing that it `tells`, and notes what it has told.
struct Informant<'a> {
    graph: &'a Reference,
    tells: [bool; 3],
    told: Vec<Fact>,
}

impl Informant<'_> {
    fn tell(&mut self, kind: usize, fact: Fact, formula: Ltl) -> bool {
        let is_told =
            self.tells[kind] && self.graph.verdict(&Query::Ltl(formula, Vec::new())) == Verdict::Truth(true);
        self.told.extend(is_told.then_some(fact));
        is_told
    }
}

fn at_last(condition: Condition) -> Ltl {
    Ltl::Finally(Ltl::Globally(Ltl::State(condition).into()).into())
}

impl Oracle for Informant<'_> {
    fn rules_out(&mut self, goal: &Condition) -> bool {
        self.tell(0, Fact::Reachable(goal.clone(), false), Ltl::Globally(Ltl::State(!goal.clone()).into()))
    }

    fn converges(&mut self, condition: &Condition) -> bool {
        let settles = |atom: &Condition| Ltl::Or(vec![at_last(atom.clone()), at_last(!atom.clone())]);
        self.terminates()
            || condition.atoms().all(|atom| self.tell(1, Fact::Converges(atom.clone()), settles(atom)))
    }

    fn terminates(&mut self) -> bool {
        self.tell(2, Fact::Terminates, at_last(Condition::Deadlock))
    }
}

#[test]
fn each_kind_of_knowledge_simplifies_automata_and_keeps_every_verdict() {
    let kinds = [[false; 3], [true, false, false], [false, true, false], [true, true, false], [true; 3]];
    let mut simplified = [0; 5];
    for seed in seeds(400) {
        let rng = &mut Rng::with_seed(seed);
        let (net, graph) = random::bounded_net(rng, NetFeature::EVERY_ARC, 30);
        let mut draw = Queries { rng, places: net.places.len(), transitions: net.transitions.len() };
        let query = draw.query([QueryKind::Ltl, QueryKind::FairLtl][seed as usize % 2]);
        let (Query::Ltl(formula, _), verdict) = (&query, graph.verdict(&query)) else { unreachable!() };
        let plain = Automaton::refuting(formula, Automaton::USUAL_LIMIT).unwrap();
        for (kind, tells) in kinds.into_iter().enumerate() {
            let first = if kind == 0 { FirstMarkings::of(&net) } else { FirstMarkings::default() };
            let mut informant = Informant { graph: &graph, tells, told: Vec::new() };
            let Some(informed) = plain.given(&first, &mut informant) else { continue };
            simplified[kind] += 1;
            assert!(!informed.is_empty() || verdict == Verdict::Truth(true), "seed {seed}, {tells:?}");
            let task = Task { facts: informant.told, ..task(Net::Pt(net.clone()), [query.clone()]) };
            let findings = search().run_solo(&task, Settings::default()).findings;
            let tally = audit(&task, &findings, Some(&graph), &|_| Some(verdict.clone()));
            assert_eq!(tally.map(|tally| tally.decided), Ok(1), "seed {seed}, {tells:?}");
        }
    }
    assert!(simplified.iter().all(|&count| count > 5), "{simplified:?}");
}

#[test]
fn the_linear_proofs_of_convergence_are_true() {
    let convergence = engine(petrace_equation::engines(), "convergence");
    let tally = Campaign::new(convergence).nets(400).run_on(concurrent);
    assert!(tally.facts > 100, "{tally:?}");

    let facts = |transitions: &[(&str, &str)]| {
        let mut sketch = Sketch::of(&[("fuel", 3), ("on", 1)], transitions);
        let formula = Ltl::Until(marked(&mut sketch, "on").into(), marked(&mut sketch, "smoke").into());
        let task = task(Net::Pt(sketch.net), [Query::Ltl(formula, Vec::new())]);
        let findings = convergence.run_solo(&task, Settings::default()).findings.into_iter();
        findings
            .filter_map(|each| if let Finding::Fact(fact) = each { Some(fact) } else { None })
            .collect::<Vec<_>>()
    };
    assert_eq!(facts(&[("stop", "on -> off"), ("start", "off fuel -> on smoke")]), [Fact::Terminates]);
    let blinks =
        [("stop", "on -> off"), ("start", "off -> on"), ("burn", "fuel -> smoke"), ("air", "smoke ->")];
    assert!(matches!(facts(&blinks)[..], [Fact::Converges(_)]));
}

#[test]
fn a_verdict_that_is_said_to_survive_lengthening_does() {
    let mut outcomes = [[0; 2]; 2];
    for seed in seeds(600) {
        let rng = &mut Rng::with_seed(seed);
        let formula = Queries { rng, places: 1, transitions: 1 }.ltl(1 + seed as usize % 4);
        let kept = Stuttering::of(&formula);
        assert!(kept.is_harmless() || format!("{formula:?}").contains("Next"), "{formula:?}");
        outcomes[usize::from(kept.keeps_truth)][usize::from(kept.keeps_violation)] += 1;
        let violating = Automaton::refuting(&formula, Automaton::USUAL_LIMIT).unwrap();
        for _ in 0..40 {
            let word = [rng.usize(0..4), rng.usize(1..4)]
                .map(|length| (0..length).map(|_| rng.u64(..)).collect::<Vec<_>>());
            let longer = word.clone().map(|part| -> Vec<Valuation> {
                part.into_iter().flat_map(|letter| vec![letter; rng.usize(1..=3)]).collect()
            });
            let [before, after] = [word, longer].map(|[stem, cycle]| violating.accepts(&stem, &cycle));
            let must_survive = if before { kept.keeps_violation } else { kept.keeps_truth };
            assert!(!must_survive || before == after, "{formula:?}");
        }
    }
    assert!(outcomes.as_flattened().iter().all(|&count| count > 5), "{outcomes:?}");
}
