//! A marking in the order encoding, and conditions on it.

use index_vec::{IndexVec, index_vec};
use petrace_model::{Condition, HashMap, Marking, PlaceId, PtNet, Tokens, TransitionId};

use super::{Literal, Solver, sums};

/// The largest diagram that a comparison in a question may become.
const MOST_NODES_IN_A_SUM: usize = 200_000;

#[derive(Clone)]
pub struct UnaryMarking {
    /// A place's `n`-th digit says that it holds more than `n` tokens. It holds no more than it has digits.
    pub digits: IndexVec<PlaceId, Vec<Literal>>,
    enabled: IndexVec<TransitionId, Option<Literal>>,
    atoms: HashMap<Condition, Option<Literal>>,
}

impl UnaryMarking {
    /// The caller's clauses must make each digit imply the one before it.
    pub fn new(net: &PtNet, digits: IndexVec<PlaceId, Vec<Literal>>) -> Self {
        Self { digits, enabled: index_vec![None; net.transitions.len()], atoms: HashMap::default() }
    }

    pub fn at_least(&self, place: PlaceId, tokens: impl Into<i128>) -> Literal {
        match usize::try_from((tokens.into() - 1).min(usize::MAX as i128)) {
            Ok(digit) => self.digits[place].get(digit).copied().unwrap_or(Literal::FALSE),
            Err(_) => Literal::TRUE,
        }
    }

    pub fn enables(&mut self, solver: &mut Solver, net: &PtNet, transition: TransitionId) -> Literal {
        if let Some(known) = self.enabled[transition] {
            return known;
        }
        let limits = net.transitions[transition].connections().iter().flat_map(|connection| {
            let (place, window) = (connection.place, net.window(connection));
            [self.at_least(place, window.least), !self.at_least(place, i128::from(window.most) + 1)]
        });
        let enabled = solver.all(limits);
        *self.enabled[transition].insert(enabled)
    }

    /// A literal that is true exactly when the condition holds; `None` if a sum in it is too large to encode.
    pub fn satisfies(&mut self, solver: &mut Solver, net: &PtNet, condition: &Condition) -> Option<Literal> {
        Some(match condition {
            Condition::Not(inner) => !self.satisfies(solver, net, inner)?,
            Condition::And(operands) | Condition::Or(operands) => {
                let each: Vec<Literal> =
                    operands.iter().map(|each| self.satisfies(solver, net, each)).collect::<Option<_>>()?;
                if matches!(condition, Condition::And(_)) { solver.all(each) } else { solver.any(each) }
            }
            Condition::Constant(value) => Literal::constant(*value),
            Condition::AtMost(sum, limit) => self.remembered(condition, |marking| {
                let terms = sum.places.iter().map(|&(place, factor)| (place, factor.into()));
                marking.sum_at_most(solver, terms, *limit, MOST_NODES_IN_A_SUM)
            })?,
            Condition::Fireable(transitions) => self.remembered(condition, |marking| {
                Some(marking.enables_any(solver, net, transitions.iter().copied()))
            })?,
            Condition::Deadlock => !self.remembered(condition, |marking| {
                Some(marking.enables_any(solver, net, net.transitions.indices()))
            })?,
        })
    }

    /// A literal for the comparison, unless that takes more than `most_nodes` gates.
    pub fn sum_at_most(
        &self,
        solver: &mut Solver,
        terms: impl IntoIterator<Item = (PlaceId, i64)>,
        limit: i128,
        most_nodes: usize,
    ) -> Option<Literal> {
        let terms = terms.into_iter().map(|(place, factor)| (&self.digits[place][..], factor));
        sums::at_most(solver, terms, limit, most_nodes)
    }

    /// The marking in the solver's model.
    pub fn read(&self, solver: &mut Solver) -> Marking {
        let count =
            |digits: &Vec<Literal>| digits.iter().take_while(|&&digit| solver.value(digit)).count() as Tokens;
        self.digits.iter().map(count).collect()
    }

    fn enables_any(
        &mut self,
        solver: &mut Solver,
        net: &PtNet,
        transitions: impl Iterator<Item = TransitionId>,
    ) -> Literal {
        let each: Vec<Literal> =
            transitions.map(|transition| self.enables(solver, net, transition)).collect();
        solver.any(each)
    }

    fn remembered(
        &mut self,
        atom: &Condition,
        encode: impl FnOnce(&mut Self) -> Option<Literal>,
    ) -> Option<Literal> {
        if let Some(&known) = self.atoms.get(atom) {
            return known;
        }
        let literal = encode(self);
        self.atoms.insert(atom.clone(), literal);
        literal
    }
}
