//! Which states of an interface can be merged.
//!
//! A state's histories are the sequences of ports that lead to it. A marking of the whole net is reachable
//! exactly if its halves inside and outside a part have a history in common. So states with the same histories
//! are reachable beside the same markings, and merging them gives no state a new history. The subset
//! construction finds them: they lie in the same subsets. States that enable different ports stay apart,
//! so that edges and deadlocks can still be counted.

use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, index_vec};
use itertools::Itertools;
use petrace_contract::{Session, Stop};
use petrace_model::{HashMap, HashSet};

use super::interface::{Interface, MOST_PORTS, Port, State};

/// The subset construction may take this much work, for each state. If that is too little, nothing is merged.
const WORK_FOR_A_STATE: u64 = 1 << 13;

/// The class of each state. Classes are numbered by their histories and not by their members, so that parts
/// which behave alike tend to get equal interfaces.
pub fn classes(interface: &Interface, session: &mut Session) -> Result<IndexVec<State, State>, Stop> {
    let count = interface.state_count();
    let deadline = session.work_done().saturating_add(WORK_FOR_A_STATE * count as u64);
    let mut subsets = vec![closure(interface, vec![State::INITIAL])];
    let mut seen: HashSet<FixedBitSet> = subsets.iter().cloned().collect();
    let mut partition = Partition { blocks: index_vec![0; count], block_count: 1 };
    let mut next = 0;
    while let Some(subset) = subsets.get_mut(next).map(std::mem::take) {
        next += 1;
        partition.split(&subset);
        let mut targets = vec![Vec::new(); MOST_PORTS];
        for state in subset.ones().map(State::new) {
            let arcs = interface.arcs(state);
            session.work(arcs.len() as u64 / 2)?;
            for &(port, target) in arcs.iter().take_while(|arc| arc.0 != Port::INNER) {
                targets[port.index()].push(target);
            }
        }
        let reached = targets.into_iter().filter(|targets| !targets.is_empty());
        subsets.extend(
            reached.map(|targets| closure(interface, targets)).filter(|new| seen.insert(new.clone())),
        );
        session.work(16 + count as u64 / 16)?;
        if session.work_done() > deadline || subsets.len() * (count / 4 + 64) > session.settings.memory / 4 {
            return Ok(partition.blocks.indices().collect());
        }
    }

    let key = |state: State| (state != State::OVER_LIMIT, partition.blocks[state], interface.enabled(state));
    let keys: IndexVec<State, _> = partition.blocks.indices().map(key).collect();
    let in_order = keys.iter().take(2).chain(keys.iter().sorted_unstable()).unique();
    let numbers: HashMap<_, State> = in_order.zip((0..).map(State::new)).collect();
    Ok(keys.iter().map(|key| numbers[key]).collect())
}

/// The states to which inner transitions lead from these.
fn closure(interface: &Interface, mut pending: Vec<State>) -> FixedBitSet {
    let mut reached = FixedBitSet::with_capacity(interface.state_count());
    while let Some(state) = pending.pop() {
        if !reached.put(state.index()) {
            let inner = interface.arcs(state).iter().rev().take_while(|arc| arc.0 == Port::INNER);
            pending.extend(inner.map(|arc| arc.1).filter(|target| !reached.contains(target.index())));
        }
    }
    reached
}

struct Partition {
    blocks: IndexVec<State, usize>,
    block_count: usize,
}

impl Partition {
    /// Parts the members of each block from the others, and keeps the blocks in their order.
    fn split(&mut self, members: &FixedBitSet) {
        let mut numbers = vec![0; 2 * self.block_count];
        for (state, block) in self.blocks.iter_mut_enumerated() {
            *block = 2 * *block + usize::from(members.contains(state.index()));
            numbers[*block] = 1;
        }
        self.block_count = 0;
        for number in &mut numbers {
            self.block_count += std::mem::replace(number, self.block_count);
        }
        self.blocks.iter_mut().for_each(|block| *block = numbers[*block]);
    }
}
