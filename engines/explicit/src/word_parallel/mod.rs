//! Counting by word-parallel arithmetic (Lamport's full-word instructions), for nets of few nodes.
//!
//! A marking is a few machine words, on which a transition is tested by one subtraction and fired by one
//! addition, without unpacking. Counting needs no witness and no state numbers, so a look-up touches one cache
//! line where the general store touches three. The search is complete and lossless.

mod layout;
mod word_set;

use itertools::Itertools;
use layout::{Layout, Packed, PackedNet};
use petrace_contract::{Engine, Proof, Role, Session, Stop, Task, Technique};
use petrace_model::{Claim, Measure, NetFeature, PlaceId, PtNet, Query, QueryKind};
use word_set::WordSet;

/// Every transition is tested on every marking. Past this many words of tests, `search` is faster.
const MOST_WORDS_TESTED: usize = 2048;
/// The markings whose successors are looked up together, so that their cache misses overlap.
const BATCH: usize = 32;

pub const ENGINE: Engine = Engine {
    name: "enumerate",
    family: "explicit",
    summary: "counts the markings of a small net, each held in a few machine words",
    role: Role::Solver,
    questions: &[QueryKind::Count, QueryKind::Bounded],
    accepts: NetFeature::EVERY_ARC,
    requires: &[],
    options: &[],
    cores: 1,
    techniques: &[Technique::Explicit, Technique::StateCompression],
    run,
};

#[derive(Default)]
struct Counts {
    states: u64,
    edges: u64,
    deadlocks: u64,
    most_in_a_place: u64,
    most_in_a_marking: u128,
}

enum Ending {
    Counted(Counts),
    /// These places need wider fields.
    Outgrown(Vec<PlaceId>),
}

fn run(task: &Task, session: &mut Session) -> Result<(), Stop> {
    let net = task.pt_net()?;
    let mut layout = Layout::new(net, session.knowledge());
    let counts = loop {
        let ending = match layout.words().filter(|words| words * net.transitions.len() <= MOST_WORDS_TESTED) {
            Some(1) => explore::<1>(net, &layout, session)?,
            Some(2) => explore::<2>(net, &layout, session)?,
            Some(3..=4) => explore::<4>(net, &layout, session)?,
            _ => return Err(Stop::declined("the net is too large for a few words")),
        };
        match ending {
            Ending::Counted(counts) => break counts,
            Ending::Outgrown(places) => layout.widen(&places),
        }
    };
    for question in &task.questions {
        let claim = match question.query {
            Query::Count(Measure::States) => Claim::number(counts.states),
            Query::Count(Measure::Edges) => Claim::number(counts.edges),
            Query::Count(Measure::Deadlocks) => Claim::number(counts.deadlocks),
            Query::Count(Measure::MaxTokensInPlace) => Claim::number(counts.most_in_a_place),
            Query::Count(Measure::MaxTokensPerMarking) => Claim::number(counts.most_in_a_marking),
            Query::Bounded => Claim::truth(true),
            _ => continue,
        };
        session.answer(question.id, claim, Proof::Exhaustion);
    }
    Ok(())
}

/// Breadth first, so that only two levels of markings wait at a time.
fn explore<const WORDS: usize>(net: &PtNet, layout: &Layout, session: &mut Session) -> Result<Ending, Stop> {
    let packed = PackedNet::<WORDS>::new(net, layout);
    let can_gain_tokens = net
        .transitions
        .iter()
        .any(|each| each.connections().iter().map(|arc| arc.effect()).sum::<i128>() > 0);
    let (mut seen, mut level) = (WordSet::new(), Vec::new());
    seen.insert_all(&[packed.initial], &mut level, usize::MAX)?;
    let mut counts = Counts { most_in_a_marking: layout.total(&packed.initial), ..Counts::default() };
    let mut ceiling = packed.everywhere(layout, 0);
    let mut successors: Vec<Packed<WORDS>> = vec![[0; WORDS]; BATCH * net.transitions.len() + 1];

    while !level.is_empty() {
        let mut next = Vec::new();
        for batch in level.chunks(BATCH) {
            let mut found = 0;
            for marking in batch {
                let enabled = packed.successors(marking, &mut successors[found..]);
                found += enabled;
                counts.deadlocks += u64::from(enabled == 0);
                if !packed.is_at_most(marking, &ceiling) {
                    counts.most_in_a_place = layout.counts(marking).max().unwrap_or(0);
                    ceiling = packed.everywhere(layout, counts.most_in_a_place);
                }
                if can_gain_tokens {
                    counts.most_in_a_marking = counts.most_in_a_marking.max(layout.total(marking));
                }
            }
            if let Some(overfull) = successors[..found].iter().find(|marking| packed.overflows(marking)) {
                return Ok(Ending::Outgrown(layout.overflowing(overfull).collect_vec()));
            }
            counts.states += batch.len() as u64;
            counts.edges += found as u64;
            let waiting = size_of_val(&level[..]) + size_of_val(&next[..]);
            seen.insert_all(
                &successors[..found],
                &mut next,
                session.settings.memory.saturating_sub(waiting),
            )?;
            session.work((batch.len() + found / 4) as u64)?;
        }
        level = next;
    }
    Ok(Ending::Counted(counts))
}
