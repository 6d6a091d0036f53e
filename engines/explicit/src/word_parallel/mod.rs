//! Counting markings by a breadth-first search on every core that the race grants.
//!
//! Counting needs no witness and no state numbers, so a marking is only its packed words, and the order of visits
//! does not matter. A small net fires by word-parallel arithmetic (`dense`), and any other by fields (`sparse`).
//! The search is complete and lossless.

mod arena_set;
mod dense;
mod layout;
mod shard;
mod sparse;
mod sweep;
mod word_set;

use dense::DenseNet;
use layout::Layout;
use petrace_contract::{Engine, Proof, Role, Session, Stop, Task, Technique};
use petrace_model::{Claim, Measure, NetFeature, PtNet, Query, QueryKind};
use sparse::SparseNet;
use sweep::{Findings, explore};

/// A dense net tests every transition on every marking. Past this many words of tests, a sparse one is faster.
const MOST_WORDS_TESTED: usize = 1024;

pub const ENGINE: Engine = Engine {
    name: "enumerate",
    family: "explicit",
    summary: "counts the markings one by one, on as many cores as it gets",
    role: Role::Solver,
    questions: &[QueryKind::Count, QueryKind::Bounded],
    accepts: NetFeature::EVERY_ARC,
    requires: &[],
    options: &[],
    cores: shard::SHARDS,
    techniques: &[Technique::Explicit, Technique::StateCompression],
    run,
};

fn run(task: &Task, session: &mut Session) -> Result<(), Stop> {
    let net = task.pt_net()?;
    let mut widths = layout::first_widths(net, session.knowledge());
    let found = loop {
        let found = explore_with(net, &widths, session)?;
        if found.outgrown.is_empty() {
            break found;
        }
        layout::widen(&mut widths, &found.outgrown)?;
    };
    for question in &task.questions {
        let claim = match question.query {
            Query::Count(Measure::States) => Claim::number(found.states),
            Query::Count(Measure::Edges) => Claim::number(found.edges),
            Query::Count(Measure::Deadlocks) => Claim::number(found.deadlocks),
            Query::Count(Measure::MaxTokensInPlace) => Claim::number(found.most_in_a_place),
            Query::Count(Measure::MaxTokensPerMarking) => Claim::number(found.most_in_a_marking),
            Query::Bounded => Claim::truth(true),
            _ => continue,
        };
        session.answer(question.id, claim, Proof::Exhaustion);
    }
    Ok(())
}

fn explore_with(net: &PtNet, widths: &layout::Widths, session: &mut Session) -> Result<Findings, Stop> {
    session.work((net.places.len() + net.connections().count()) as u64)?;
    let guarded =
        Layout::guarded(widths).filter(|each| each.words * net.transitions.len() <= MOST_WORDS_TESTED);
    match guarded.map(|layout| (layout.words, layout)) {
        Some((1, layout)) => explore(&DenseNet::<1>::new(net, layout), session),
        Some((2, layout)) => explore(&DenseNet::<2>::new(net, layout), session),
        Some((3..=4, layout)) => explore(&DenseNet::<4>::new(net, layout), session),
        _ => explore(&SparseNet::new(net, Layout::tight(widths)), session),
    }
}
