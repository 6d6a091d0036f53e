//! Couvreur's tableau.
//!
//! A state is a set of obligations. Each unfolds into what must hold now and what must hold next: `a U b`
//! is `b`, or else `a` and `X (a U b)` with a *promise* to reach `b` later. There is a mark for each until,
//! carried by the edges that do not make its promise, so no accepted run puts a goal off for ever.

use std::rc::Rc;

use index_vec::IndexVec;
use itertools::Itertools;
use petrace_model::HashMap;
use smallvec::SmallVec;

use super::formula::{Formula, Formulas, Node};
use super::{AutomatonState, Cube, Draft, Edge, Guard, Marks, TooLarge};

/// What an edge costs, in steps, so that the limit on steps bounds memory too.
const STEPS_PER_EDGE: usize = 64;

/// Sorted.
type Obligations = SmallVec<[Formula; 4]>;

/// One way to meet some obligations.
#[derive(Clone, Default)]
struct Term {
    now: Cube,
    next: Obligations,
    promises: Marks,
}

impl Term {
    fn and(&self, other: &Self) -> Option<Self> {
        Some(Self {
            now: self.now.and(other.now)?,
            next: self.next.iter().merge(&other.next).dedup().copied().collect(),
            promises: self.promises | other.promises,
        })
    }

    fn asks_no_more_than(&self, other: &Self) -> bool {
        other.now.implies(self.now)
            && self.promises & !other.promises == 0
            && self.next.iter().all(|obligation| other.next.contains(obligation))
    }
}

struct Tableau<'a> {
    formulas: &'a mut Formulas,
    unfolded: HashMap<Formula, Rc<[Term]>>,
    untils: u32,
}

pub(super) fn expand(formulas: &mut Formulas, root: Formula) -> Result<Draft, TooLarge> {
    let mut tableau = Tableau { formulas, unfolded: HashMap::default(), untils: 0 };
    let mut states = IndexVec::<AutomatonState, _>::new();
    let mut ids = HashMap::default();
    let initial = tableau.essential(&tableau.formulas.conjuncts(root));
    ids.insert(initial.clone(), states.push(initial));

    let mut edges = IndexVec::<AutomatonState, Vec<Edge>>::new();
    while let Some(obligations) = states.get(edges.next_idx()) {
        let terms = tableau.unfold_all(obligations)?;
        tableau.formulas.budget.spend(terms.len() * STEPS_PER_EDGE)?;
        let edge = |term: Term| Edge {
            guard: Guard::from_iter([term.now]),
            target: *ids
                .entry(tableau.essential(&term.next))
                .or_insert_with_key(|new| states.push(new.clone())),
            marks: !term.promises,
        };
        edges.push(terms.into_iter().map(edge).collect());
    }
    let all_marks = Marks::MAX >> (Marks::BITS - tableau.untils.max(1));
    edges.iter_mut().flatten().for_each(|edge| edge.marks &= all_marks);
    Ok(Draft { edges, all_marks })
}

impl Tableau<'_> {
    /// Drops the obligations that a release among them unfolds anyway. Dropping any that is merely implied
    /// would lose promises: `G X F a` implies `F a`.
    fn essential(&self, obligations: &[Formula]) -> Obligations {
        let releases = obligations.iter().filter_map(|&each| self.formulas.as_until(!each));
        let unfolded: Vec<_> = releases.flat_map(|(_, goal)| self.formulas.conjuncts(!goal)).collect();
        obligations.iter().copied().filter(|each| !unfolded.contains(each)).collect()
    }

    fn unfold_all(&mut self, obligations: &[Formula]) -> Result<Vec<Term>, TooLarge> {
        obligations.iter().try_fold(vec![Term::default()], |terms, &obligation| {
            let factor = self.unfold(obligation)?;
            self.product(&terms, &factor)
        })
    }

    fn unfold(&mut self, formula: Formula) -> Result<Rc<[Term]>, TooLarge> {
        if let Some(terms) = self.unfolded.get(&formula) {
            return Ok(terms.clone());
        }
        let again = |promises| Term { next: [formula].into_iter().collect(), promises, ..Term::default() };
        let now = |positive, negative| vec![Term { now: Cube { positive, negative }, ..Term::default() }];
        let terms: Rc<[Term]> = match (self.formulas.node(formula).clone(), formula.negated) {
            (Node::Proposition(bit), false) => now(bit, 0),
            (Node::Proposition(bit), true) => now(0, bit),
            (Node::And(operands), false) => self.unfold_all(&operands)?,
            (Node::And(operands), true) => operands.into_iter().try_fold(Vec::new(), |terms, operand| {
                let more = self.unfold(!operand)?;
                self.union(terms, more.iter().cloned())
            })?,
            (Node::Next(inner), negated) => {
                vec![Term {
                    next: self.formulas.conjuncts(inner.negated_if(negated)).into(),
                    ..Term::default()
                }]
            }
            (Node::Until(before, goal), false) => {
                let promise = Marks::checked_shl(1, self.untils).ok_or(TooLarge)?;
                self.untils += 1;
                let (before, goal) = (self.unfold(before)?, self.unfold(goal)?);
                let waiting = self.product(&before, &[again(promise)])?;
                self.union(goal.to_vec(), waiting)?
            }
            (Node::Until(before, goal), true) => {
                let (released, kept) = (self.unfold(!before)?, self.unfold(!goal)?);
                let released_or_again = self.union(released.to_vec(), [again(0)])?;
                self.product(&kept, &released_or_again)?
            }
        }
        .into();
        self.unfolded.insert(formula, terms.clone());
        Ok(terms)
    }

    fn product(&mut self, left: &[Term], right: &[Term]) -> Result<Vec<Term>, TooLarge> {
        self.formulas.budget.spend(left.len().saturating_mul(right.len()).saturating_mul(8))?;
        self.union(Vec::new(), left.iter().cartesian_product(right).filter_map(|(one, other)| one.and(other)))
    }

    /// Keeps only the terms that ask least.
    fn union(
        &mut self,
        mut terms: Vec<Term>,
        more: impl IntoIterator<Item = Term>,
    ) -> Result<Vec<Term>, TooLarge> {
        for term in more {
            self.formulas.budget.spend(terms.len())?;
            if !terms.iter().any(|other| other.asks_no_more_than(&term)) {
                terms.retain(|other| !term.asks_no_more_than(other));
                terms.push(term);
            }
        }
        Ok(terms)
    }
}
