//! From a run on merged colours to a run on real ones.
//!
//! Each firing names the representatives of its tokens' blocks. The run is played again with the real tokens
//! of the merged places, and each firing takes whichever of the right block is there. A loop may then come
//! back with other colours than it left with, so it is unrolled until the real tokens repeat too.

use std::collections::BTreeMap;

use petrace_model::{
    ColouredNet, Firing, FiringError, HashMap, Multiset, PlaceId, Rejection, Step, Tokens, Trace, Value,
    Witness,
};
use serde::{Deserialize, Serialize};

/// A run that would take more steps than this to write out does not carry back.
const MOST_STEPS: usize = 1 << 20;

/// A division of a class into blocks of colours that cannot be told apart. Colours are given by position.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Blocks {
    Whole,
    /// For each colour, the first of its block.
    Listed(Vec<u32>),
    /// Each colour on its own.
    Discrete,
}

impl Blocks {
    #[inline]
    pub fn representative(&self, colour: u64) -> u64 {
        match self {
            Self::Whole => 0,
            Self::Listed(firsts) => firsts.get(colour as usize).map_or(colour, |&first| first.into()),
            Self::Discrete => colour,
        }
    }
}

/// A place, and the representative of each component.
type Block = (PlaceId, Vec<u64>);

#[derive(Clone, Default)]
struct Pool {
    tokens: BTreeMap<Value, Tokens>,
    /// A colour that a pumped loop supplies at will.
    endless: Option<Value>,
}

/// How many tokens of each colour a stretch of the run took and put.
type Turnover = HashMap<(Block, Value), [u128; 2]>;

#[derive(Clone)]
struct Game<'a> {
    net: &'a ColouredNet,
    merged: &'a [(PlaceId, Vec<Blocks>)],
    pools: HashMap<Block, Pool>,
    steps: usize,
}

pub(super) fn realise(
    net: &ColouredNet,
    merged: &[(PlaceId, Vec<Blocks>)],
    mut witness: Witness,
) -> Result<Option<Witness>, Rejection> {
    let mut game = Game { net, merged, pools: HashMap::default(), steps: 0 };
    for &(place, _) in merged {
        game.put(place, &net.places[place].initial, &[], &mut Turnover::default())
            .ok_or(Rejection::Repetition)?;
    }
    let outcome = match &mut witness {
        Witness::Path(trace) => game.rewrite(trace),
        Witness::Tour(traces) => traces.iter_mut().try_for_each(|trace| game.clone().rewrite(trace)),
        Witness::Lasso { stem, cycle } => game.rewrite_loop(stem, cycle),
        Witness::Pump(segments) => {
            segments.iter_mut().try_for_each(|each| game.rewrite_loop(&mut each.lead_in, &mut each.pumped))
        }
    };
    match outcome {
        Err(Rejection::TooLong) => Ok(None),
        outcome => outcome.map(|()| Some(witness)),
    }
}

impl Game<'_> {
    fn rewrite(&mut self, trace: &mut Trace) -> Result<(), Rejection> {
        self.play(&std::mem::take(trace), trace, &mut Turnover::default())
    }

    /// Looks for some rounds in a row that lose no token, in windows of doubling length (Brent's method).
    fn rewrite_loop(&mut self, lead_in: &mut Trace, looped: &mut Trace) -> Result<(), Rejection> {
        self.rewrite(lead_in)?;
        let round = std::mem::take(looped);
        for window in (0..usize::BITS).map(|doublings| 1_usize << doublings) {
            let mut turnover = Turnover::default();
            for _ in 0..window {
                self.play(&round, looped, &mut turnover)?;
                if turnover.values().all(|[taken, put]| taken <= put) {
                    for ((block, colour), _) in turnover.into_iter().filter(|(_, [taken, put])| taken < put) {
                        self.pools.entry(block).or_default().endless = Some(colour);
                    }
                    return Ok(());
                }
            }
            lead_in.steps.append(&mut looped.steps);
        }
        Err(Rejection::TooLong)
    }

    fn play(&mut self, trace: &Trace, real: &mut Trace, turnover: &mut Turnover) -> Result<(), Rejection> {
        for step in &trace.steps {
            self.steps += 1;
            match step {
                _ if self.steps > MOST_STEPS => return Err(Rejection::TooLong),
                Step::Fire(firing) => {
                    real.push(self.fire(firing, turnover).ok_or(FiringError::Disabled(firing.transition))?);
                }
                Step::Repeat(round, times) => self.play_repeatedly(round, *times, real, turnover)?,
            }
        }
        Ok(())
    }

    /// Plays one round, and repeats it with the same colours for as long as those surely last.
    fn play_repeatedly(
        &mut self,
        round: &Trace,
        mut times: u64,
        real: &mut Trace,
        turnover: &mut Turnover,
    ) -> Result<(), Rejection> {
        while times > 0 {
            let (mut real_round, mut each) = (Trace::default(), Turnover::default());
            self.play(round, &mut real_round, &mut each)?;
            let lasts =
                each.iter().filter(|(_, [taken, put])| taken > put).map(|((block, colour), [taken, put])| {
                    let left =
                        self.pools.get(block).and_then(|pool| pool.tokens.get(colour)).copied().unwrap_or(0);
                    u128::from(left).checked_sub(*taken).map_or(0, |spare| (spare / (taken - put)) as u64 + 1)
                });
            let again = lasts.fold(times - 1, u64::min);
            for ((block, colour), amounts) in each {
                let further = amounts.map(|amount| amount.saturating_mul(again.into()));
                self.change(&block, &colour, further, turnover).ok_or(Rejection::Repetition)?;
                record(turnover, (block, colour), amounts);
            }
            real.repeat(real_round, again + 1);
            times -= again + 1;
        }
        Ok(())
    }

    fn fire(&mut self, firing: &Firing, turnover: &mut Turnover) -> Option<Firing> {
        let (net, transition) = (self.net, self.net.transitions.get(firing.transition)?);
        let mut chosen = vec![None; firing.binding.len()];
        let flows =
            transition.flows().iter().filter(|flow| self.merged.iter().any(|each| each.0 == flow.place));
        for flow in flows.clone() {
            for (count, summand) in flow.take.summands() {
                let Multiset::One(pattern) = summand else { return None };
                let block = self.block(flow.place, &net.evaluate(pattern, &*firing.binding).ok()?)?;
                let pool = self.pools.get(&block)?;
                let colour = pool.endless.as_ref().or_else(|| pool.tokens.keys().next())?.clone();
                net.unify(transition, pattern, &colour, &mut chosen).then_some(())?;
                self.change(&block, &colour, [count.into(), 0], turnover)?;
            }
        }
        let values = chosen.into_iter().zip(&firing.binding);
        let binding: Box<[Value]> =
            values.map(|(chosen, given)| chosen.unwrap_or_else(|| given.clone())).collect();
        for flow in flows {
            self.put(flow.place, &flow.put, &binding, turnover)?;
        }
        Some(Firing { transition: firing.transition, binding })
    }

    fn put(
        &mut self,
        place: PlaceId,
        tokens: &Multiset,
        binding: &[Value],
        turnover: &mut Turnover,
    ) -> Option<()> {
        let bag = self.net.bag(tokens, binding).ok()?;
        bag.iter().try_for_each(|(colour, count)| {
            self.change(&self.block(place, colour)?, colour, [0, count.into()], turnover)
        })
    }

    fn change(
        &mut self,
        block: &Block,
        colour: &Value,
        [taken, put]: [u128; 2],
        turnover: &mut Turnover,
    ) -> Option<()> {
        let pool = self.pools.entry(block.clone()).or_default();
        if pool.endless.is_none() {
            let before = u128::from(pool.tokens.remove(colour).unwrap_or(0));
            let after = before.checked_add(put)?.checked_sub(taken)?.try_into().ok()?;
            pool.tokens.extend((after > 0).then(|| (colour.clone(), after)));
            record(turnover, (block.clone(), colour.clone()), [taken, put]);
        }
        Some(())
    }

    fn block(&self, place: PlaceId, colour: &Value) -> Option<Block> {
        let (_, components) = self.merged.iter().find(|each| each.0 == place)?;
        let positions = self.net.positions(&self.net.places[place].sort, colour);
        Some((
            place,
            components.iter().zip(positions).map(|(blocks, at)| blocks.representative(at)).collect(),
        ))
    }
}

fn record(turnover: &mut Turnover, colour: (Block, Value), [taken, put]: [u128; 2]) {
    let amounts = turnover.entry(colour).or_default();
    *amounts = [amounts[0].saturating_add(taken), amounts[1].saturating_add(put)];
}
