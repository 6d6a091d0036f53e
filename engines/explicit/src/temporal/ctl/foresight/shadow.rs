//! The P/T net whose structure is argued about: the net itself, or a coloured net's skeleton.
//!
//! Either way each run of the net is a run of its shadow, with the same tokens in each place. Conditions are
//! carried over by their necessary side.

use index_vec::IndexVec;
use petrace_contract::{Session, Stop};
use petrace_model::{Condition, Marking, Net, PtNet, TokenGame, TransitionId};
use petrace_toolbox::constant_folding;
use petrace_toolbox::firing::CompiledNet;
use petrace_toolbox::skeleton::{Fullness, Side, Skeleton};

use crate::temporal::propositions::PropositionId;

/// What must hold in the shadow where a condition is false, and where it is true.
pub type Sides = [Condition; 2];

pub struct Shadow {
    /// Its initial marking is the one under study.
    pub net: PtNet,
    pub compiled: CompiledNet,
    pub is_skeleton: bool,
    /// The net's transition that each of the shadow's stands for.
    pub origins: IndexVec<TransitionId, TransitionId>,
    pub anywhere: IndexVec<PropositionId, Sides>,
    pub at_deadlock: IndexVec<PropositionId, Sides>,
    pub deadlock: Sides,
}

impl Shadow {
    /// `None` for a coloured net without a skeleton, as one with data is.
    pub fn of(net: &Net, propositions: &[Condition], session: &mut Session) -> Result<Option<Self>, Stop> {
        let coloured = match net {
            Net::Coloured(coloured) if coloured.data.is_some() => return Ok(None),
            Net::Reference(_) => return Ok(None),
            Net::Coloured(coloured) => coloured,
            Net::Pt(net) => return Self::new(net, propositions, |condition| Ok(condition.clone())).map(Some),
        };
        let shadow = Skeleton::of(coloured, session).and_then(|skeleton| {
            let mut fullness = Fullness::new(coloured, &skeleton);
            let necessary = |condition: &Condition| fullness.approximate(condition, Side::Necessary, session);
            let mut shadow = Self::new(&skeleton.net, propositions, necessary)?;
            for origin in coloured.transition_ids() {
                skeleton.variants(&[origin]).into_iter().for_each(|variant| shadow.origins[variant] = origin);
            }
            Ok(Self { is_skeleton: true, ..shadow })
        });
        match shadow {
            Err(Stop::Declined(_) | Stop::Overflow) => Ok(None),
            shadow => shadow.map(Some),
        }
    }

    fn new(
        net: &PtNet,
        propositions: &[Condition],
        mut necessary: impl FnMut(&Condition) -> Result<Condition, Stop>,
    ) -> Result<Self, Stop> {
        let mut sides = |condition: &Condition| -> Result<Sides, Stop> {
            Ok([necessary(&!condition.clone())?, necessary(condition)?])
        };
        Ok(Self {
            net: net.clone(),
            compiled: CompiledNet::new(net),
            is_skeleton: false,
            origins: net.transitions.indices().collect(),
            anywhere: propositions.iter().map(&mut sides).collect::<Result<_, _>>()?,
            at_deadlock: propositions
                .iter()
                .map(|each| sides(&constant_folding::at_deadlock(each)))
                .collect::<Result<_, _>>()?,
            deadlock: sides(&Condition::Deadlock)?,
        })
    }

    pub fn start_from(&mut self, marking: &Marking) {
        self.net.places.iter_mut().zip(marking).for_each(|(place, &tokens)| place.initial = tokens);
    }

    /// About the work of one pass over it.
    pub fn size(&self) -> u64 {
        let compiled = &self.compiled;
        (compiled.place_count() + compiled.guards.items().len() + compiled.effects.items().len()) as u64 / 8
            + 8
    }
}
