//! The open questions, as things to look out for in each state.

use index_vec::IndexVec;
use petrace_contract::{Session, Stop, Task};
use petrace_model::{Condition, HashMap, Measure, PlaceId, Query, QuestionId, Sum, TransitionId};

use crate::{ConditionId, CounterId, Semantics};

index_vec::define_index_type! {
    pub struct TargetId = u32;
}

/// A question has one target, or one for each of its groups.
pub struct Target {
    pub question: QuestionId,
    pub kind: Kind,
    /// Present while the target is watched.
    pub aim: Option<Aim>,
    /// Reached, or not to be looked for any longer.
    pub done: bool,
}

pub enum Kind {
    /// A state that satisfies the condition gives the question this verdict. So does the lack of one give the
    /// opposite verdict, if the goal is `decisive`.
    Goal { condition: Condition, verdict: bool, decisive: bool },
    /// The group at this position is *touched* where the condition holds: its tokens have changed, or one of
    /// its transitions is enabled. Touching every group gives the question this verdict.
    Group { condition: Condition, verdict: bool, position: usize },
    /// The largest value of a sum.
    Maximum(Sum),
    /// The most tokens in any one place.
    FullestPlace,
}

#[derive(Clone, Copy)]
pub enum Aim {
    Reach(ConditionId),
    Raise(CounterId),
}

impl Aim {
    /// The lower the better.
    #[inline]
    pub fn distance(self, semantics: &mut impl Semantics) -> Result<i128, Stop> {
        Ok(match self {
            Self::Reach(condition) => semantics.distance(condition)?.into(),
            Self::Raise(sum) => semantics.value(sum).saturating_neg(),
        })
    }
}

impl Target {
    pub fn condition(&self) -> Option<&Condition> {
        match &self.kind {
            Kind::Goal { condition, .. } | Kind::Group { condition, .. } => Some(condition),
            Kind::Maximum(_) | Kind::FullestPlace => None,
        }
    }

    /// About how many steps it takes to measure the distance to it.
    pub fn size(&self) -> u64 {
        let size = |atom: &Condition| match atom {
            Condition::Fireable(transitions) => 1 + 2 * transitions.len().min(64) as u64,
            _ => 1,
        };
        self.condition().map_or(0, |condition| condition.atoms().map(size).sum())
    }

    /// The transitions of which a tour must fire one, to show that it has touched this group.
    pub fn transitions_to_fire(&self) -> &[TransitionId] {
        match &self.kind {
            Kind::Group { condition: Condition::Fireable(transitions), .. } => transitions,
            _ => &[],
        }
    }

    /// The present value of a maximum.
    #[inline]
    pub fn value(&self, semantics: &mut impl Semantics) -> i128 {
        match self.aim {
            Some(Aim::Raise(sum)) => semantics.value(sum),
            _ => semantics.most_tokens_seen().into(),
        }
    }
}

pub struct Agenda {
    pub targets: IndexVec<TargetId, Target>,
    /// The targets watched. Some may be done.
    pub pursued: Vec<TargetId>,
    /// Those of them that are maxima.
    pub maxima: Vec<TargetId>,
    /// Changes whenever the ids of the watched conditions and sums do.
    pub edition: u64,
    by_condition: IndexVec<ConditionId, TargetId>,
    /// How many groups of each question are untouched.
    untouched: HashMap<QuestionId, usize>,
    finished_since_watched: usize,
    open_questions: Vec<QuestionId>,
}

impl Agenda {
    /// Watches every target. The semantics stands at the initial state.
    pub fn new(semantics: &mut impl Semantics, task: &Task) -> Result<Self, Stop> {
        let mut targets = IndexVec::new();
        let mut untouched = HashMap::default();
        for question in &task.questions {
            let kinds = kinds(semantics, task, &question.query)?;
            if matches!(question.query, Query::QuasiLive(_) | Query::StableMarking(_)) {
                untouched.insert(question.id, kinds.len());
            }
            targets.extend(kinds.into_iter().map(|kind| Target {
                question: question.id,
                kind,
                aim: None,
                done: false,
            }));
        }
        let mut agenda = Self {
            targets,
            pursued: Vec::new(),
            maxima: Vec::new(),
            edition: 0,
            by_condition: IndexVec::new(),
            untouched,
            finished_since_watched: 0,
            open_questions: task.questions.iter().map(|question| question.id).collect(),
        };
        agenda.pursue(semantics, agenda.targets.indices().collect());
        Ok(agenda)
    }

    /// Watches those of the targets that are not done, and nothing else.
    pub fn pursue(&mut self, semantics: &mut impl Semantics, mut targets: Vec<TargetId>) {
        semantics.unwatch_all();
        self.pursued.iter().for_each(|&id| self.targets[id].aim = None);
        self.by_condition.clear();
        self.maxima.clear();
        targets.retain(|&id| !self.targets[id].done);
        for &id in &targets {
            let target = &mut self.targets[id];
            if let Some(condition) = target.condition() {
                target.aim = Some(Aim::Reach(semantics.watch(condition)));
                self.by_condition.push(id);
            } else {
                if let Kind::Maximum(sum) = &target.kind {
                    target.aim = Some(Aim::Raise(semantics.watch_sum(sum)));
                }
                self.maxima.push(id);
            }
        }
        self.pursued = targets;
        self.finished_since_watched = 0;
        self.edition += 1;
    }

    /// Drops the targets of closed questions, and stops paying for those that are done once they are many.
    pub fn tidy(&mut self, semantics: &mut impl Semantics, session: &Session) {
        if !self.open_questions.iter().all(|&question| session.is_open(question)) {
            self.open_questions.retain(|&question| session.is_open(question));
            for id in self.targets.indices() {
                if !session.is_open(self.targets[id].question) {
                    self.finish(id);
                }
            }
        }
        if self.finished_since_watched * 8 > self.pursued.len() {
            self.pursue(semantics, self.pursued.clone());
        }
    }

    pub fn finish(&mut self, id: TargetId) {
        let target = &mut self.targets[id];
        self.finished_since_watched += usize::from(!std::mem::replace(&mut target.done, true));
    }

    /// A goal or a group that the current state is the first to reach. It counts as done from now on.
    #[inline]
    pub fn next_reached(&mut self, semantics: &mut impl Semantics) -> Result<Option<TargetId>, Stop> {
        while let Some(condition) = semantics.next_reached()? {
            let id = self.by_condition[condition];
            if !self.targets[id].done {
                self.finish(id);
                self.untouched.entry(self.targets[id].question).and_modify(|count| *count -= 1);
                return Ok(Some(id));
            }
        }
        Ok(None)
    }

    /// Whether the question has groups to touch, and all have been.
    pub fn is_all_touched(&self, question: QuestionId) -> bool {
        self.untouched.get(&question) == Some(&0)
    }

    pub fn random_remaining(&self, random: &mut fastrand::Rng) -> Option<TargetId> {
        let (before, after) = self.pursued.split_at(random.usize(..self.pursued.len().max(1)));
        after.iter().chain(before).copied().find(|&id| !self.targets[id].done)
    }

    /// The watched targets that are not done.
    pub fn remaining(&self) -> impl Iterator<Item = TargetId> {
        self.pursued.iter().copied().filter(|&id| !self.targets[id].done)
    }
}

fn kinds(semantics: &mut impl Semantics, task: &Task, query: &Query) -> Result<Vec<Kind>, Stop> {
    if let Some((condition, verdict)) = query.goal() {
        return Ok(vec![Kind::Goal { condition, verdict, decisive: true }]);
    }
    let refuting_deadlock = Kind::Goal { condition: Condition::Deadlock, verdict: false, decisive: false };
    let groups = |conditions: Vec<Condition>, verdict| {
        let group = |(position, condition)| Kind::Group { condition, verdict, position };
        conditions.into_iter().enumerate().map(group).collect()
    };
    Ok(match query {
        Query::Bound(sum) => vec![Kind::Maximum(sum.clone())],
        Query::Count(Measure::MaxTokensInPlace) => vec![Kind::FullestPlace],
        Query::Count(Measure::MaxTokensPerMarking) => {
            vec![Kind::Maximum(Sum::of((0..task.net.place_count()).map(PlaceId::new)))]
        }
        Query::QuasiLive(all) => {
            groups(all.iter().map(|group| Condition::fireable(group.iter().copied())).collect(), true)
        }
        Query::StableMarking(all) => {
            let changed = |group: &Vec<PlaceId>| {
                let sum = Sum::of(group.iter().copied());
                let counter = semantics.watch_sum(&sum);
                match semantics.value(counter) {
                    0 => Condition::at_least(sum, 1),
                    at_first => !Condition::equals(sum, at_first),
                }
            };
            groups(all.iter().map(changed).collect(), false)
        }
        Query::Live(groups) if !groups.is_empty() => vec![refuting_deadlock],
        Query::Reversible if semantics.random_enabled(&mut fastrand::Rng::with_seed(0))?.is_some() => {
            vec![refuting_deadlock]
        }
        _ => Vec::new(),
    })
}

/// An enabled label of any of the transitions.
pub fn label_of_any<S: Semantics>(
    semantics: &mut S,
    transitions: &[TransitionId],
    random: &mut fastrand::Rng,
) -> Result<Option<S::Label>, Stop> {
    transitions.iter().find_map(|&each| semantics.enabled_label(each, random).transpose()).transpose()
}
