//! Coloured nets: their firing rule, their unfolding and their skeleton, against the naive unfolding.
#![cfg(feature = "simplify")]

use petrace_differential::seeds;
use petrace_kit::coloured;
use petrace_kit::random::Rng;
use petrace_model::{Firing, Holding, Net, TokenGame, TransitionId};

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
