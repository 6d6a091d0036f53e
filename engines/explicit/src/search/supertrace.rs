//! Holzmann's supertrace: a search that remembers only hashes, and so may miss states.
//!
//! It can find witnesses, which the referee replays, and nothing else. It has no state space to count or to
//! exhaust, and of the session it sees only a [`Lookout`].

use petrace_contract::{OptionKind, OptionSpec, Session, Stop, Task};

use super::backlog::Backlog;
use super::frontier::Order;
use super::lookout::Lookout;
use crate::space::{WORDS_PER_WORK, trace_through};
use crate::store::{Codes, Hashing, LossySet, hash};
use crate::{Semantics, Word};

pub(super) const TABLE: OptionSpec = OptionSpec {
    name: "table",
    summary: "the most bytes for bit-state hashing or hash compaction, if fewer than half the memory",
    kind: OptionKind::Number { default: u64::MAX },
};

const STATES_BETWEEN_REPORTS: u64 = 1 << 18;
/// So many successors are hashed together, so that their cache misses overlap.
const BATCH: usize = 32;
/// A table of hashes cannot grow, so the search starts again with one that is so many times larger. A small net
/// then never touches the gigabytes that a large one may have.
const TABLE_GROWTH: usize = 8;
const SMALLEST_TABLE: usize = 1 << 20;

pub(super) struct Supertrace {
    hashing: Hashing,
    order: Order,
    /// Why a lossless search has stopped, if this one is the last resort.
    after: Option<Stop>,
}

/// One search, with a table of one size.
struct Pass {
    seen: LossySet,
    backlog: Backlog,
    /// Whether a state was left out for lack of room.
    is_cut_short: bool,
}

impl Supertrace {
    /// Goes on when there is no witness to look for, since the user wants its estimate.
    pub fn chosen(hashing: Hashing, order: Order) -> Self {
        Self { hashing, order, after: None }
    }

    pub fn last_resort(after: Stop) -> Self {
        Self { hashing: Hashing::BitState, order: Order::Depth, after: Some(after) }
    }

    /// It never ends well: unless every question has been closed, it gives up and says how far it got.
    pub fn run<S: Semantics>(self, mut semantics: S, task: &Task, session: &mut Session) -> Result<(), Stop> {
        let asked = usize::try_from(session.settings.options.number(&TABLE)).unwrap_or(usize::MAX);
        let largest = asked.min(session.settings.memory.saturating_sub(semantics.bytes()) / 2);
        let smaller = |bytes: &usize| {
            Some(bytes / TABLE_GROWTH).filter(|&bytes| bytes >= SMALLEST_TABLE && self.after.is_none())
        };
        let mut sizes: Vec<usize> = std::iter::successors(Some(largest), smaller).collect();
        let lookout = &mut Lookout::new(&mut semantics, task, session)?;
        loop {
            let seen = LossySet::new(self.hashing, sizes.pop().unwrap_or(largest));
            let pass = &mut Pass { seen, backlog: Backlog::new(self.order), is_cut_short: false };
            if self.explore(pass, !sizes.is_empty(), &mut semantics, lookout)? {
                return Err(Stop::declined(self.hint(pass, semantics.has_orbits(), true)));
            }
        }
    }

    /// Returns whether it came to its end, rather than stop for a larger table.
    fn explore<S: Semantics>(
        &self,
        pass: &mut Pass,
        has_larger_table: bool,
        semantics: &mut S,
        lookout: &mut Lookout,
    ) -> Result<bool, Stop> {
        let (mut code, mut labels, mut codes, mut hashes) = (vec![], vec![], Codes::default(), vec![]);
        semantics.restart();
        codes.push_with(|code| semantics.encode(code))?;
        pass.offer(codes.get(0), hash(codes.get(0)), true);
        let mut next_report = 1 << 10;
        while pass.backlog.take(&mut code) {
            semantics.decode(&code);
            let sightings = lookout.look(semantics)?;
            if !sightings.is_empty() {
                let path = pass.backlog.path();
                lookout.report(sightings, &trace_through(semantics, &path)?, path.len());
                semantics.decode(&code);
            }
            if let Some(stop) = self.after.as_ref().filter(|_| lookout.is_done()) {
                return Err(stop.clone());
            }
            lookout.work(1)?;
            labels.clear();
            semantics.enabled(&mut labels)?;
            lookout.random.shuffle(&mut labels);
            for batch in labels.chunks(BATCH) {
                codes.clear();
                for label in batch {
                    codes.push_with(|code| semantics.encode_successor(label, code))?;
                }
                hashes.clear();
                hashes.extend(codes.iter().map(hash).inspect(|&each| pass.seen.prefetch(each)));
                // The backlog's tables grow by doubling.
                let bytes = pass.seen.bytes() + 2 * pass.backlog.bytes() + semantics.bytes();
                let has_room = bytes < lookout.memory();
                codes.iter().zip(&hashes).for_each(|(code, &each)| pass.offer(code, each, has_room));
                lookout.work((batch.len() + codes.word_count() / WORDS_PER_WORK) as u64)?;
            }
            if has_larger_table && pass.seen.is_crowded() {
                return Ok(false);
            }
            if pass.seen.added() >= next_report {
                next_report += next_report.min(STATES_BETWEEN_REPORTS);
                lookout.progress(self.hint(pass, semantics.has_orbits(), false));
            }
        }
        Ok(true)
    }

    /// What the user sees beside "unknown", be it that the search or the time has come to its end.
    fn hint(&self, pass: &Pass, has_orbits: bool, has_ended: bool) -> String {
        let preamble = self.after.as_ref().map_or(String::new(), |stop| format!("{stop}, and then "));
        let (name, count) = (self.hashing.name(), pass.seen.added());
        let states = if has_orbits { "markings up to symmetry" } else { "markings" };
        // Rounded down, so that it never claims to have seen them all.
        let percent = (pass.seen.coverage() * 1e4).floor().min(9999.0) / 1e2;
        let coverage = match (pass.is_cut_short, has_ended) {
            (true, _) => "an unknown share of all, as it had no room for more".to_owned(),
            (false, true) => format!("an estimated {percent:.2}% of all at best"),
            (false, false) => format!("an estimated {percent:.2}% of those met so far"),
        };
        format!("{preamble}{name}, which proves nothing, saw {count} {states}, {coverage}")
    }
}

impl Pass {
    /// Keeps a successor of the current state, if it seems new.
    fn offer(&mut self, code: &[Word], code_hash: u64, has_room: bool) {
        self.is_cut_short |= !has_room || self.seen.is_full();
        if has_room && self.seen.add(code_hash) {
            self.backlog.push(code);
        }
    }
}
