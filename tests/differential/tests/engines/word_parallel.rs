#![cfg(feature = "explicit")]
//! Parallel counting against the reference checker.

use petrace_contract::{Finding, Link, News, Session, Settings, Stop};
use petrace_kit::random::{self, Rng};
use petrace_kit::{Reference, Sketch, families};
use petrace_model::{Claim, Measure, Net, NetFeature, Place, PtNet, Query};

use crate::harness::{Campaign, engine, task};

fn campaign() -> Campaign {
    Campaign::new(engine(petrace_explicit::engines(), "enumerate")).complete()
}

fn with_bystanders(mut net: PtNet, rng: &mut Rng, count: usize) -> PtNet {
    net.places.extend((0..count).map(|_| Place { initial: u64::MAX >> rng.u32(1..30), capacity: None }));
    net
}

#[test]
fn it_counts_every_small_net() {
    let tally = campaign().nets(1_500).run();
    assert!(tally.proofs > 1_500, "{tally:?}");
}

#[test]
fn markings_of_any_length_count_alike() {
    for bystanders in [1, 2, 5] {
        let draw = |rng: &mut Rng| {
            let net =
                with_bystanders(random::bounded_net(rng, NetFeature::EVERY_ARC, 300).0, rng, bystanders);
            let graph = Reference::explore(&net, 300).unwrap();
            (net, graph)
        };
        assert!(campaign().nets(400).run_on(draw).proofs > 400);
    }
}

/// A race that grants another number of cores whenever the engine looks.
#[derive(Default)]
struct FickleRace {
    looks: usize,
    claims: Vec<Claim>,
}

impl Link for FickleRace {
    fn send(&mut self, finding: Finding) {
        if let Finding::Answer(answer) = finding {
            self.claims.push(answer.claim);
        }
    }

    fn receive(&mut self) -> Option<News> {
        self.looks += 1;
        (self.looks % 2 == 1).then_some(News::Cores([4, 3, 1, 8][self.looks / 2 % 4]))
    }
}

#[test]
fn any_number_of_threads_counts_alike() {
    let philosophers = families::philosophers(9).net;
    let long = with_bystanders(families::kanban(3).net, &mut Rng::with_seed(0), 5);
    for net in [philosophers, long] {
        let graph = Reference::explore(&net, 100_000).unwrap();
        let expected = Measure::ALL.map(|measure| Claim::Decided(graph.verdict(&Query::Count(measure))));
        let (engine, task) = (campaign().engine, task(Net::Pt(net), Measure::ALL.map(Query::Count)));
        let mut race = FickleRace::default();
        let ending = (engine.run)(&task, &mut Session::new(&engine, &task, Settings::default(), &mut race));
        assert_eq!((ending, &race.claims[..]), (Ok(()), &expected[..]));
        assert!(race.looks > 8, "the cores changed too seldom");
    }
}

fn ending(net: PtNet, settings: Settings) -> Result<(), Stop> {
    let solo = campaign().engine.run_solo(&task(Net::Pt(net), [Query::Count(Measure::States)]), settings);
    assert!(!solo.findings.iter().any(|finding| matches!(finding, Finding::Answer(_))));
    solo.ending
}

#[test]
fn it_gives_up_when_a_count_outgrows_a_word() {
    let net = Sketch::of(&[], &[("jump", &format!("-> p*{}", u64::MAX / 8))]).net;
    assert_eq!(ending(net, Settings::default()), Err(Stop::Overflow));
}

#[test]
fn it_gives_up_when_the_markings_outgrow_the_memory() {
    for bystanders in [0, 5] {
        let net = with_bystanders(families::kanban(5).net, &mut Rng::with_seed(0), bystanders);
        let settings = Settings { memory: 1 << 20, cores: 2, ..Settings::default() };
        assert_eq!(ending(net, settings), Err(Stop::OutOfMemory));
    }
}
