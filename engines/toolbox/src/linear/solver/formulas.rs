//! Building sums and formulas. Equal ones are shared, and what the known ranges settle is folded.

use num_integer::Integer;

use super::bounds::Domain;
use super::{Atom, Literal, Range, Solver, Variable};

/// What it means for a proposition to be true. A junction that is false means nothing.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Meaning {
    AtLeast(Variable, i128),
    All(Vec<Literal>),
    Any(Vec<Literal>),
    /// Only what its clauses say.
    Auxiliary,
}

impl Solver {
    /// The variable that equals a sum of distinct variables. No factor is zero or `i64::MIN`.
    pub fn sum(&mut self, mut terms: Vec<(Variable, i64)>) -> Variable {
        self.trail.work += 16 * terms.len() as u64;
        terms.sort_unstable();
        if let [(variable, 1)] = terms[..] {
            return variable;
        }
        if let Some(&sum) = self.sums.get(&terms) {
            return sum;
        }
        let sum = self.define(&terms);
        self.sums.insert(terms, sum);
        sum
    }

    /// As [`Self::sum`], but always a new variable.
    pub fn define(&mut self, terms: &[(Variable, i64)]) -> Variable {
        let least = |sign: i128| {
            let mut products =
                terms.iter().map(|&(each, factor)| self.range(each).least_times(sign * i128::from(factor)));
            products.try_fold(0_i128, |sum, product| sum.checked_add(product?))?.checked_mul(sign)
        };
        let range = Range { least: least(1), most: least(-1) };
        let sum = self.simplex.add_sum(terms);
        self.domains.push(Domain { is_sum: true, ..Domain::default() });
        self.restrict(sum, range);
        sum
    }

    /// That a sum, given as for [`Self::sum`], is at least `least`.
    pub fn sum_at_least(&mut self, mut terms: Vec<(Variable, i64)>, least: i128) -> Atom {
        let Some(&(_, leading)) = terms.iter().min() else {
            return Atom(if least <= 0 { Literal::TRUE } else { Literal::FALSE });
        };
        let divisor = terms.iter().fold(0, |divisor, term| term.1.gcd(&divisor));
        terms.iter_mut().for_each(|term| term.1 /= divisor * leading.signum());
        let least = Integer::div_ceil(&least.max(-i128::MAX), &i128::from(divisor));
        let sum = self.sum(terms);
        if leading > 0 { self.at_least(sum, least) } else { self.at_most(sum, -least) }
    }

    pub fn at_most(&mut self, variable: Variable, most: i128) -> Atom {
        most.checked_add(1).map_or(Atom(Literal::TRUE), |beyond| !self.at_least(variable, beyond))
    }

    pub fn at_least(&mut self, variable: Variable, least: i128) -> Atom {
        let Domain { known, atoms, .. } = &self.domains[variable];
        if least <= known.least.unwrap_or(i128::MIN) {
            return Atom(Literal::TRUE);
        } else if known.most.is_some_and(|most| least > most) {
            return Atom(Literal::FALSE);
        }
        let position = match atoms.binary_search_by_key(&least, |atom| atom.0) {
            Ok(position) => return Atom(atoms[position].1),
            Err(position) => position,
        };
        let weaker = position.checked_sub(1).map(|position| atoms[position].1);
        let stronger = atoms.get(position).map(|atom| atom.1);
        let literal = self.proposition(Meaning::AtLeast(variable, least));
        self.domains[variable].atoms.insert(position, (least, literal));
        weaker.into_iter().for_each(|weaker| self.trail.add_clause(vec![literal.negated(), weaker]));
        stronger.into_iter().for_each(|stronger| self.trail.add_clause(vec![stronger.negated(), literal]));
        Atom(literal)
    }

    pub fn all(&mut self, operands: Vec<Literal>) -> Literal {
        self.join(operands, true)
    }

    pub fn any(&mut self, operands: Vec<Literal>) -> Literal {
        self.join(operands, false)
    }

    /// The conjunction, or else the disjunction.
    pub fn join(&mut self, mut operands: Vec<Literal>, is_conjunction: bool) -> Literal {
        let neutral = if is_conjunction { Literal::TRUE } else { Literal::FALSE };
        self.trail.work += 16 * operands.len() as u64;
        operands.retain(|&operand| operand != neutral);
        operands.sort_unstable();
        operands.dedup();
        match operands[..] {
            [] => return neutral,
            [only] => return only,
            [first, ..] if first == neutral.negated() => return first,
            _ => {}
        }
        let meaning = if is_conjunction { Meaning::All } else { Meaning::Any }(operands.clone());
        if let Some(&junction) = self.junctions.get(&meaning) {
            return junction;
        }
        let junction = self.proposition(meaning.clone());
        self.junctions.insert(meaning, junction);
        if is_conjunction {
            operands.into_iter().for_each(|operand| self.trail.add_clause(vec![junction.negated(), operand]));
        } else {
            operands.push(junction.negated());
            self.trail.add_clause(operands);
        }
        junction
    }

    pub(super) fn proposition(&mut self, meaning: Meaning) -> Literal {
        self.trail.work += 64;
        self.meanings.push(meaning);
        self.trail.add_proposition()
    }

    /// The variable that a literal bounds, and how; `None` for a junction.
    #[inline]
    pub(super) fn bound_of(&self, literal: Literal) -> Option<(Variable, Range)> {
        let Meaning::AtLeast(variable, least) = self.meanings[literal.proposition()] else { return None };
        Some((
            variable,
            if literal.is_positive() { Range::at_least(least) } else { Range::at_most(least - 1) },
        ))
    }
}
