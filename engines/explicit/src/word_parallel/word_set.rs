//! A set of short markings with the markings themselves in its slots, so that a look-up touches one cache line.

use petrace_contract::Stop;

use super::shard::{Batch, Budget, LOOK_AHEAD, Shard, hash, home, next};
use crate::Word;
use crate::store::fetch_line;

/// The top bit of a word is a guard or unused, so no marking has this word.
const VACANT: Word = Word::MAX;

#[derive(Default)]
pub struct WordSet<const WORDS: usize> {
    slots: Vec<[Word; WORDS]>,
    len: usize,
}

impl<const WORDS: usize> Shard for WordSet<WORDS> {
    fn insert_all(&mut self, batch: &Batch, new: &mut Vec<Word>, budget: &Budget) -> Result<(), Stop> {
        let Batch { hashes, words } = batch;
        budget.reserve(&mut self.slots, self.len + hashes.len(), [VACANT; WORDS], |slot| hash(slot))?;
        let (start, slots) = (self.slots.as_ptr(), self.slots.len());
        let prefetch = |&hash: &u64| fetch_line(start.wrapping_add(home(hash, slots)).addr());
        hashes.iter().take(LOOK_AHEAD).for_each(prefetch);
        for (position, marking) in words.as_chunks::<WORDS>().0.iter().enumerate() {
            hashes.get(position + LOOK_AHEAD).inspect(|later| prefetch(later));
            let mut at = home(hashes[position], slots);
            while self.slots[at] != *marking {
                if self.slots[at][0] == VACANT {
                    self.slots[at] = *marking;
                    self.len += 1;
                    new.extend_from_slice(marking);
                    break;
                }
                at = next(at, slots);
            }
        }
        Ok(())
    }
}
