//! The parallel search. The markings seen are divided into shards by their hashes, each with a lock. A thread
//! takes a chunk of the waiting markings, sorts their successors into a batch for each shard, and looks a batch up
//! when it is full.
//!
//! The threads work in short rounds. Between two, the engine reads the news, and with it how many cores it has.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use petrace_contract::{Session, Stop};
use petrace_model::{HashSet, PlaceId, Tokens};

use super::shard::{Batch, Budget, SHARDS, Shard, hash, shard_of};
use crate::Word;

const WORDS_IN_A_CHUNK: usize = 1 << 11;
const MARKINGS_IN_A_BATCH: usize = 1 << 9;
const MOST_WORDS_IN_A_BATCH: usize = 1 << 12;
/// The words of markings and successors that a thread handles in a round: some milliseconds at most.
const FIRST_ROUND: u64 = 1 << 12;
const LONGEST_ROUND: u64 = 1 << 20;
const WORDS_IN_A_UNIT_OF_WORK: u64 = 4;
const ROUNDS_BETWEEN_REPORTS: u32 = 64;

/// A net whose markings are equally many words.
pub trait PackedNet: Sync {
    type Set: Shard;

    fn initial(&self) -> &[Word];

    /// Takes stock of these markings, which lie end to end, and emits their successors.
    fn expand(&self, markings: &[Word], found: &mut Findings, emit: impl FnMut(&[Word]));
}

#[derive(Default)]
pub struct Findings {
    pub states: u64,
    pub edges: u64,
    pub deadlocks: u64,
    pub most_in_a_place: Tokens,
    pub most_in_a_marking: u128,
    /// The places that need wider fields. Unless there are none, the search is incomplete.
    pub outgrown: HashSet<PlaceId>,
}

impl Findings {
    #[inline]
    pub fn count_marking(&mut self, enabled: usize) {
        self.states += 1;
        self.edges += enabled as u64;
        self.deadlocks += u64::from(enabled == 0);
    }

    fn include(&mut self, other: Self) {
        self.states += other.states;
        self.edges += other.edges;
        self.deadlocks += other.deadlocks;
        self.most_in_a_place = self.most_in_a_place.max(other.most_in_a_place);
        self.most_in_a_marking = self.most_in_a_marking.max(other.most_in_a_marking);
        self.outgrown.extend(other.outgrown);
    }
}

/// On a cache line of its own, so that threads do not contend for their neighbours' locks.
#[derive(Default)]
#[repr(align(128))]
struct Locked<T>(Mutex<T>);

impl<T> Locked<T> {
    /// A thread's panic ends the worker with the round, so what it left behind is never reported.
    fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct Search<'a, Net: PackedNet> {
    net: &'a Net,
    shards: [Locked<Net::Set>; SHARDS],
    waiting: Locked<VecDeque<Vec<Word>>>,
    budget: Budget,
}

/// What one thread holds. It is empty between rounds, and only saves allocations.
#[derive(Default)]
#[repr(align(128))]
struct Tray {
    batches: [Batch; SHARDS],
    new: Vec<Word>,
}

pub fn explore<Net: PackedNet>(net: &Net, session: &mut Session) -> Result<Findings, Stop> {
    let budget = Budget::new(session.settings.memory);
    let search = Search { net, shards: Default::default(), waiting: Locked::default(), budget };
    let mut trays = vec![Tray::default()];
    trays[0].add(net.initial());
    search.look_up(&mut trays[0], true)?;

    let (mut total, mut length) = (Findings::default(), FIRST_ROUND);
    for round in 1.. {
        let chunks = search.waiting.lock().len();
        if chunks == 0 || !total.outgrown.is_empty() {
            break;
        }
        let threads = session.settings.cores.min(chunks).max(1);
        trays.resize_with(threads.max(trays.len()), Tray::default);
        let found = search.play_round(&mut trays[..threads], length)?;
        let work = search.words_handled(&found) / WORDS_IN_A_UNIT_OF_WORK;
        total.include(found);
        session.work(work)?;
        length = LONGEST_ROUND.min(2 * length);
        if round % ROUNDS_BETWEEN_REPORTS == 0 {
            session.progress(format!("{} markings", total.states));
        }
    }
    Ok(total)
}

impl Tray {
    #[inline]
    fn add(&mut self, marking: &[Word]) {
        let hash = hash(marking);
        let batch = &mut self.batches[shard_of(hash)];
        batch.hashes.push(hash);
        batch.words.extend_from_slice(marking);
    }
}

impl<Net: PackedNet> Search<'_, Net> {
    fn words_handled(&self, found: &Findings) -> u64 {
        (found.states + found.edges) * self.net.initial().len() as u64
    }

    fn play_round(&self, trays: &mut [Tray], length: u64) -> Result<Findings, Stop> {
        let Some((own, others)) = trays.split_first_mut() else { return Ok(Findings::default()) };
        std::thread::scope(|scope| {
            // A thread that cannot be started leaves its chunks to the others.
            let start =
                |tray| std::thread::Builder::new().spawn_scoped(scope, move || self.work(tray, length)).ok();
            let helpers: Vec<_> = others.iter_mut().filter_map(start).collect();
            let mut found = self.work(own, length)?;
            for helper in helpers {
                found.include(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
            }
            Ok(found)
        })
    }

    fn work(&self, tray: &mut Tray, length: u64) -> Result<Findings, Stop> {
        let width = self.net.initial().len();
        // Few at a time, so that a tray stays in the cache.
        let portion = width * (MOST_WORDS_IN_A_BATCH / 8 / width).max(1);
        let mut found = Findings::default();
        while self.words_handled(&found) < length {
            let Some(chunk) = self.take_chunk(tray)? else { break };
            for markings in chunk.chunks(portion) {
                self.net.expand(markings, &mut found, |successor| tray.add(successor));
                self.look_up(tray, false)?;
            }
            self.budget.give_back(size_of_val(&chunk[..]));
        }
        self.look_up(tray, true)?;
        Ok(found)
    }

    fn take_chunk(&self, tray: &mut Tray) -> Result<Option<Vec<Word>>, Stop> {
        if let Some(chunk) = self.waiting.lock().pop_front() {
            return Ok(Some(chunk));
        }
        self.look_up(tray, true)?;
        Ok(self.waiting.lock().pop_front())
    }

    /// Looks up the full batches whose shards are free, or with `everything` empties the tray.
    fn look_up(&self, Tray { batches, new }: &mut Tray, everything: bool) -> Result<(), Stop> {
        for (batch, shard) in batches.iter_mut().zip(&self.shards).filter(|each| !each.0.hashes.is_empty()) {
            let fullness =
                (batch.hashes.len() / MARKINGS_IN_A_BATCH).max(batch.words.len() / MOST_WORDS_IN_A_BATCH);
            let set = match fullness {
                0 if !everything => None,
                1..16 if !everything => shard.0.try_lock().ok(),
                _ => Some(shard.lock()),
            };
            if let Some(mut set) = set {
                set.insert_all(batch, new, &self.budget)?;
                batch.hashes.clear();
                batch.words.clear();
            }
            if new.len() >= WORDS_IN_A_CHUNK {
                self.enqueue(new)?;
            }
        }
        if everything && !new.is_empty() { self.enqueue(new) } else { Ok(()) }
    }

    fn enqueue(&self, new: &mut Vec<Word>) -> Result<(), Stop> {
        self.budget.take(size_of_val(&new[..]))?;
        let chunk = new.clone();
        self.waiting.lock().push_back(chunk);
        new.clear();
        Ok(())
    }
}
