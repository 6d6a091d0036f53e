//! Coloured nets: their firing rule, their unfolding and their skeleton, against the naive unfolding.
#![cfg(feature = "simplify")]

use crate::harness::{Tally, audit, engine, task};
use petrace_contract::{Derivation, Fact, Finding, Options, Settings, Stop, Task, Technique};
use petrace_kit::coloured::{self, ColouredReference, Liberties, NaiveUnfolding};
use petrace_kit::random::{Rng, seeds};
use petrace_kit::{KarpMiller, Reference};
use petrace_model::{
    Claim, Class, ColouredNet, ColouredPlace, ColouredTransition, Comparison, Condition, Constants, Firing,
    Holding, Marking, Multiset, Net, PlaceId, PtNet, PumpSegment, Query, QueryKind, Sort, Sum, Term,
    TokenGame, Trace, TransitionId, Variable, VariableId, Verdict, Witness,
};

fn run(name: &str, task: &Task, options: Options) -> (Vec<Finding>, Result<(), Stop>) {
    let solo =
        engine(petrace_simplify::engines(), name).run_solo(task, Settings { options, ..Settings::default() });
    (solo.findings, solo.ending)
}

fn derivations(findings: &[Finding]) -> impl Iterator<Item = (&Derivation, &PtNet)> {
    findings.iter().filter_map(|finding| match finding {
        Finding::Derived(derivation) => Some((&**derivation, derivation.net.as_ref()?.as_pt()?)),
        _ => None,
    })
}

/// Audits an engine on random bounded nets, and shows each run to `inspect`.
fn campaign(
    name: &str,
    options: &Options,
    kinds: &[QueryKind],
    nets: u64,
    mut inspect: impl FnMut(&ColouredReference, &[Finding], &Tally),
) -> Tally {
    let mut total = Tally::default();
    for seed in seeds(nets) {
        let rng = &mut Rng::with_seed(seed);
        let (net, reference) = coloured::bounded_net(rng, 200);
        let queries = coloured::queries(rng, &net, kinds);
        let never = |condition| reference.verdict(&Query::Reachable(condition)) == Verdict::Truth(false);
        let dead = net.transition_ids().filter(|&each| never(Condition::fireable([each]))).collect();
        let mut facts = vec![Fact::DeadTransitions(dead)];
        facts.extend(never(Condition::Deadlock).then_some(Fact::DeadlockFree));
        facts.retain(|_| rng.u8(..4) == 0);

        let task = Task { facts, ..task(Net::Coloured(net), queries) };
        let (findings, ending) = run(name, &task, options.clone());
        assert!(matches!(ending, Ok(()) | Err(Stop::AllClosed)), "seed {seed}: {ending:?}");
        for finding in &findings {
            if let Finding::Fact(Fact::DeadTransitions(dead)) = finding {
                assert!(never(Condition::fireable(dead.clone())), "seed {seed}");
            }
        }
        let tally = audit(&task, &findings, None, &|query| Some(reference.verdict(query)))
            .unwrap_or_else(|failure| panic!("{failure}\nseed {seed}\n{task:?}"));
        inspect(&reference, &findings, &tally);
        total += tally;
    }
    total
}

#[test]
fn the_token_game_is_that_of_the_naive_unfolding() {
    for seed in seeds(400) {
        let rng = &mut Rng::with_seed(seed);
        let (net, reference) = coloured::bounded_net(rng, 200);
        let (unfolding, graph) = (&reference.unfolding, &reference.graph);
        let firing = |transition: TransitionId| -> &Firing { &unfolding.firings[transition.index()] };
        let (mut marking, mut state) = (net.initial_marking(), 0);
        for _ in 0..10 {
            let marked = unfolding.cells.iter().zip(&graph.markings[state]).filter(|each| *each.1 > 0);
            let holdings = marked.map(|((place, colour), &tokens)| Holding {
                place: *place,
                colour: colour.clone(),
                tokens,
            });
            assert_eq!(net.holdings(&marking), holdings.collect::<Vec<_>>(), "seed {seed}");

            let enabled: Vec<_> = graph.edges[state].iter().map(|edge| firing(edge.0)).collect();
            for candidate in &unfolding.firings {
                let fires = net.fire(&mut marking.clone(), candidate).is_ok();
                assert_eq!(fires, enabled.contains(&candidate), "seed {seed}");
            }
            for transition in net.transition_ids() {
                match net.enabled_binding(&marking, transition) {
                    Some(binding) => {
                        assert!(enabled.contains(&&Firing { transition, binding }), "seed {seed}")
                    }
                    None => assert!(enabled.iter().all(|each| each.transition != transition), "seed {seed}"),
                }
            }
            let Some(&(transition, next)) = rng.choice(&graph.edges[state]) else { break };
            net.fire(&mut marking, firing(transition)).unwrap();
            state = next;
        }
    }
}

#[test]
fn the_estimate_covers_all_that_is_reachable() {
    for seed in seeds(400) {
        let (net, reference) = coloured::bounded_net(&mut Rng::with_seed(seed), 200);
        let (unfolded, graph) = (&reference.unfolding.net, &reference.graph);
        let marked =
            unfolded.places.indices().filter(|&place| graph.markings.iter().any(|each| each[place] > 0));
        let fired = unfolded
            .transitions
            .indices()
            .filter(|&id| graph.edges.iter().flatten().any(|edge| edge.0 == id));
        let size = net.unfolded_size();
        assert!(size.places >= marked.count() as f64, "seed {seed}");
        assert!(size.transitions >= fired.count() as f64, "seed {seed}");
    }
}

#[test]
fn a_colour_is_found_by_the_words_that_show_it() {
    for seed in seeds(50) {
        let (net, reference) = coloured::bounded_net(&mut Rng::with_seed(seed), 200);
        let net = Net::Coloured(net);
        for (place, colour) in reference.unfolding.cells {
            let Some(shown) = net.show_colour(place, &colour) else { continue };
            let words: Vec<_> = shown.split(['(', ')', ',', ' ']).filter(|word| !word.is_empty()).collect();
            assert_eq!(net.find_colour(place, &words), Some(colour));
            assert_eq!(net.find_colour(place, &words[1..]), None);
        }
    }
}

#[test]
fn the_unfolding_answers_every_question_with_fewer_nodes_than_the_naive_one() {
    let (mut fewer_places, mut fewer_transitions) = (0, 0);
    let plain = Options::default().with("merge", false);
    let total = campaign("unfold", &plain, &QueryKind::ALL, 600, |reference, findings, tally| {
        assert_eq!(tally.carried + tally.decided, tally.asked);
        for (_, net) in derivations(findings) {
            assert_eq!(net.origins.as_ref().map(|origins| origins.len()), Some(net.places.len()));
            fewer_places += usize::from(net.places.len() < reference.unfolding.net.places.len());
            fewer_transitions +=
                usize::from(net.transitions.len() < reference.unfolding.net.transitions.len());
        }
    });
    assert!(fewer_places > 50 && fewer_transitions > 50 && total.lifted > 100, "{total:?}");
    assert!(!total.techniques.contains_key(&Technique::StructuralReduction));
}

#[test]
fn merging_colours_changes_no_answer() {
    let mut fewer_states = 0;
    let total =
        campaign("unfold", &Options::default(), &QueryKind::ALL, 1200, |reference, findings, tally| {
            assert_eq!(tally.carried + tally.decided, tally.asked);
            for (_, net) in derivations(findings) {
                let states = Reference::explore(net, 200).expect("no more markings").markings.len();
                fewer_states += usize::from(states < reference.graph.markings.len());
            }
        });
    assert!(fewer_states > 100 && total.lifted > 100, "{fewer_states} {total:?}");
}

/// Walks until a marking covers an earlier one. Returns the way to the earlier one, and the loop.
fn walk_to_a_loop(rng: &mut Rng, net: &PtNet, marking: &mut Marking) -> Option<(Trace, Trace)> {
    let (mut markings, mut fired) = (Vec::new(), Vec::new());
    for _ in 0..30 {
        let enabled: Vec<_> = net.transition_ids().filter(|&each| net.is_enabled(marking, each)).collect();
        markings.push(marking.clone());
        fired.push(rng.choice(enabled)?);
        net.fire_transition(marking, *fired.last()?).unwrap();
        let is_covered = |earlier: &Marking| earlier.iter().zip(&*marking).all(|(old, new)| old <= new);
        if let Some(start) = markings.iter().position(is_covered) {
            return Some((
                fired[..start].iter().copied().collect(),
                fired[start..].iter().copied().collect(),
            ));
        }
    }
    None
}

#[test]
fn lassos_pumps_and_repeats_lift_to_real_bindings() {
    let (mut lassos, mut pumps, mut unrolled) = (0, 0, 0);
    for seed in seeds(1500) {
        let rng = &mut Rng::with_seed(seed);
        let liberties = Liberties { growth: rng.bool(), ..Liberties::draw(rng) };
        let net = coloured::net(rng, liberties);
        let query = coloured::queries(rng, &net, &[QueryKind::Bound]).remove(0);
        let task = task(Net::Coloured(net), [query.clone()]);
        let (findings, _) = run("unfold", &task, Options::default());
        let (derivation, unfolded) = derivations(&findings).next().expect("an unfolding");

        let mut marking = unfolded.initial_marking();
        let segments = std::iter::from_fn(|| walk_to_a_loop(rng, unfolded, &mut marking)).take(2);
        let segments: Vec<_> = segments.map(|(lead_in, pumped)| PumpSegment { lead_in, pumped }).collect();
        let Some(PumpSegment { lead_in: stem, pumped: cycle }) = segments.first().cloned() else { continue };
        let mut repeated = stem.clone();
        repeated.repeat(cycle.clone(), 100);
        for witness in [Witness::Pump(segments), Witness::Path(repeated), Witness::Lasso { stem, cycle }] {
            let derived_net = derivation.net.as_ref().unwrap();
            let Ok(there) = derived_net.replay(&derivation.questions[0].question.query, &witness) else {
                continue;
            };
            let lifted = derivation.lift.apply(&task.net, witness.clone()).unwrap().expect("a short run");
            let here = task.net.replay(&query, &lifted).unwrap_or_else(|why| panic!("seed {seed}: {why}"));
            assert_eq!(here.shows, there.shows, "seed {seed}");
            let firings =
                |witness: &Witness| witness.traces().iter().map(|each| each.firing_count()).sum::<u64>();
            unrolled += usize::from(firings(&lifted) > firings(&witness));
            lassos += usize::from(matches!(witness, Witness::Lasso { .. }));
            pumps += usize::from(here.shows == Some(Claim::UNBOUNDED));
        }
    }
    assert!(lassos > 100 && pumps > 30 && unrolled > 30, "{lassos} {pumps} {unrolled}");
}

#[test]
fn unbounded_nets_keep_their_answers() {
    let mut unbounded = 0;
    for seed in seeds(300) {
        let rng = &mut Rng::with_seed(seed);
        let liberties = Liberties { growth: true, ..Liberties::draw(rng) };
        let net = coloured::net(rng, liberties);
        let naive = NaiveUnfolding::of(&net);
        let Some(tree) = KarpMiller::build(&naive.net, 200) else { continue };
        unbounded += usize::from(tree.verdict(&Query::Bounded) == Some(Verdict::Truth(false)));
        let kinds = [QueryKind::Bound, QueryKind::Bounded, QueryKind::QuasiLive, QueryKind::OneSafe];
        let queries = coloured::queries(rng, &net, &kinds);
        let task = task(Net::Coloured(net), queries.clone());
        let findings = ["unfold", "skeleton"].map(|name| run(name, &task, Options::default()).0).concat();
        for (derivation, net) in derivations(&findings) {
            let Some(derived_tree) = KarpMiller::build(net, 200) else { continue };
            for derived in &derivation.questions {
                let found = derived_tree.verdict(&derived.question.query).map(Claim::Decided);
                let expected = tree.verdict(&naive.query(&queries[derived.question.id.index()]));
                if let Some((claim, expected)) =
                    found.and_then(|each| derived.carry.to_parent(each)).zip(expected)
                {
                    assert!(claim.agrees_with(&Claim::Decided(expected)), "seed {seed}");
                }
            }
        }
    }
    assert!(unbounded > 30, "{unbounded}");
}

#[test]
fn the_skeleton_carries_back_only_true_answers() {
    for &kind in engine(petrace_simplify::engines(), "skeleton").questions {
        let nets =
            if matches!(kind, QueryKind::Ctl | QueryKind::Ltl | QueryKind::Reachability) { 300 } else { 50 };
        let total = campaign("skeleton", &Options::default(), &[kind], nets, |_, _, _| {});
        assert!(total.carried > 0 && total.lifted == 0, "{kind:?}: {total:?}");
    }
}

/// Each of `size` colours starts in the first place. For each guard, a transition takes two of them, `x` and
/// `y`, and puts the pair in the second place.
fn pairing(size: i64, guards: impl IntoIterator<Item = Comparison>) -> Net {
    let mut net = ColouredNet::default();
    let class = Sort::Class(
        net.classes.push(Class { name: "C".into(), constants: Constants::Range { first: 1, last: size } }),
    );
    let singles =
        net.places.push(ColouredPlace { sort: class.clone(), initial: Multiset::All(class.clone()) });
    let pairs = net
        .places
        .push(ColouredPlace { sort: Sort::Product(vec![class.clone(); 2]), initial: Multiset::EMPTY });
    let [x, y] = [0, 1].map(|index| Term::Variable(VariableId::new(index)));
    for comparison in guards {
        net.transitions.push(ColouredTransition::new(
            ["x", "y"].into_iter().map(|name| Variable { name: name.into(), sort: class.clone() }).collect(),
            Term::compare(comparison, x.clone(), y.clone()),
            [&x, &y].map(|each| (singles, Multiset::One(each.clone()))),
            [(pairs, Multiset::One(Term::Tuple(vec![x.clone(), y.clone()])))],
        ));
    }
    Net::Coloured(net)
}

#[test]
fn the_skeleton_keeps_deadlocks_where_the_guards_cover_every_case() {
    let asked = |guards: &[Comparison]| {
        let task = task(pairing(4, guards.iter().copied()), [Query::Reachable(Condition::Deadlock)]);
        let (findings, _) = run("skeleton", &task, Options::default());
        derivations(&findings).next().map(|(derivation, _)| derivation.questions[0].question.query.clone())
    };
    assert_eq!(asked(&[Comparison::Less, Comparison::Equal]), Some(Query::Reachable(Condition::Deadlock)));
    assert_eq!(asked(&[Comparison::Less]), None);
}

#[test]
fn a_net_too_large_to_unfold_is_given_up_early_and_still_has_a_skeleton() {
    let task = task(pairing(100_000, [Comparison::NotEqual]), [Query::Bound(Sum::of([PlaceId::new(1)]))]);
    let settings = Settings { memory: 8 << 30, work_limit: Some(2_000_000), ..Settings::default() };
    let solo = engine(petrace_simplify::engines(), "unfold").run_solo(&task, settings);
    assert_eq!(solo.ending, Err(Stop::OutOfMemory));

    let (findings, _) = run("skeleton", &task, Options::default());
    let (derivation, skeleton) = derivations(&findings).next().expect("a skeleton");
    let graph = Reference::explore(skeleton, 100_000).unwrap();
    assert_eq!(graph.verdict(&derivation.questions[0].question.query), Verdict::number(50_000));
}
