//! A small memory of results, in which a new one pushes out whichever had its slot.

const FEWEST_SLOTS: usize = 1 << 6;
/// A larger table would miss the processor's own caches, and cost more than it saves.
const MOST_BYTES: usize = 1 << 19;

#[derive(Clone, Copy)]
struct Slot<T> {
    key: u64,
    owner: u32,
    value: T,
}

/// A result is known by its *owner*, a place or a transition, and a key of that owner's own.
pub struct Cache<T> {
    slots: Vec<Slot<T>>,
    /// Since it last grew.
    insertions: usize,
}

impl<T: Copy + Default> Default for Cache<T> {
    fn default() -> Self {
        Self::with_slots(FEWEST_SLOTS)
    }
}

impl<T: Copy + Default> Cache<T> {
    fn with_slots(count: usize) -> Self {
        Self { slots: vec![Slot { key: 0, owner: u32::MAX, value: T::default() }; count], insertions: 0 }
    }

    #[inline]
    fn position(&self, owner: u32, key: u64) -> usize {
        let product =
            u128::from(key ^ u64::from(owner).wrapping_mul(0xf135_7aea_2e62_a9c5)) * 0x9e37_79b9_7f4a_7c15;
        ((product >> 64) ^ (product >> 32)) as usize & (self.slots.len() - 1)
    }

    #[inline]
    pub fn get(&self, owner: u32, key: u64) -> Option<T> {
        let slot = &self.slots[self.position(owner, key)];
        (slot.key == key && slot.owner == owner).then_some(slot.value)
    }

    pub fn insert(&mut self, owner: u32, key: u64, value: T) {
        self.insertions += 1;
        if self.insertions > self.slots.len() && self.bytes() < MOST_BYTES {
            *self = Self::with_slots(2 * self.slots.len());
        }
        let position = self.position(owner, key);
        self.slots[position] = Slot { key, owner, value };
    }

    pub fn clear(&mut self) {
        self.slots.iter_mut().for_each(|slot| slot.owner = u32::MAX);
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        size_of_val(&self.slots[..])
    }
}
