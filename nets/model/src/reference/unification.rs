//! Terms with unknowns, which are unified and undone again, as in Warren's abstract machine.
//!
//! An operator's result is an unknown of its own. It is unified with the value as soon as all operands are known.

use std::ops::Range;

use index_vec::IndexVec;

use super::token::DEEPEST;
use super::{Expression, Fault, InstanceId, Operator, Shape, Token};

index_vec::define_index_type! {
    pub(super) struct CellId = u32;
}

#[derive(Clone)]
enum Cell {
    Unknown,
    Same(CellId),
    Token(Token),
    /// With the positions of its parts.
    Compound(Shape, u32, u32),
}

struct Calculation {
    operator: Operator,
    operands: Range<usize>,
    result: CellId,
    is_done: bool,
}

/// What the expressions of one occurrence of a transition refer to.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub this: InstanceId,
    pub first_variable: CellId,
}

/// A moment to go back to.
#[derive(Clone, Copy, Default)]
pub(super) struct Mark {
    cells: u32,
    parts: u32,
    calculations: u32,
    bound: u32,
    done: u32,
}

#[derive(Default)]
pub(super) struct Terms {
    cells: IndexVec<CellId, Cell>,
    parts: Vec<CellId>,
    calculations: Vec<Calculation>,
    /// The unknowns that have been bound, and the calculations done, in that order of time.
    bound: Vec<CellId>,
    done: Vec<usize>,
    pub work: u64,
    pub most_work: u64,
}

impl Terms {
    #[inline]
    pub fn mark(&self) -> Mark {
        Mark {
            cells: self.cells.len() as u32,
            parts: self.parts.len() as u32,
            calculations: self.calculations.len() as u32,
            bound: self.bound.len() as u32,
            done: self.done.len() as u32,
        }
    }

    #[inline]
    pub fn go_back(&mut self, mark: Mark) {
        for &cell in &self.bound[mark.bound as usize..] {
            self.cells[cell] = Cell::Unknown;
        }
        for &position in &self.done[mark.done as usize..] {
            self.calculations[position].is_done = false;
        }
        self.bound.truncate(mark.bound as usize);
        self.done.truncate(mark.done as usize);
        self.cells.truncate(mark.cells as usize);
        self.parts.truncate(mark.parts as usize);
        self.calculations.truncate(mark.calculations as usize);
    }

    #[inline]
    pub fn spend(&mut self, work: usize) -> Result<(), Fault> {
        self.work += work as u64;
        if self.work > self.most_work { Err(Fault::TooMuchWork) } else { Ok(()) }
    }

    #[inline]
    pub fn frame(&mut self, this: InstanceId, variables: usize) -> Frame {
        let first_variable = self.cells.next_idx();
        (0..variables).for_each(|_| _ = self.cells.push(Cell::Unknown));
        Frame { this, first_variable }
    }

    #[inline]
    pub fn build(&mut self, expression: &Expression, frame: Frame) -> CellId {
        let cell = match expression {
            Expression::Variable(variable) => return frame.first_variable + variable.index(),
            Expression::Constant(token) => Cell::Token(token.clone()),
            Expression::This => Cell::Token(Token::Instance(frame.this)),
            Expression::Compound(shape, parts) => {
                let parts = self.build_all(parts, frame);
                Cell::Compound(*shape, parts.start as u32, parts.end as u32)
            }
            Expression::Apply(operator, operands) => {
                let operands = self.build_all(operands, frame);
                let result = self.cells.next_idx();
                self.calculations.push(Calculation { operator: *operator, operands, result, is_done: false });
                Cell::Unknown
            }
        };
        self.cells.push(cell)
    }

    /// Returns the positions of their cells, for [`Self::part`].
    pub fn build_all(&mut self, expressions: &[Expression], frame: Frame) -> Range<usize> {
        let positions = self.parts.len()..self.parts.len() + expressions.len();
        self.parts.resize(positions.end, frame.first_variable);
        self.work += expressions.len() as u64;
        for (position, expression) in positions.clone().zip(expressions) {
            self.parts[position] = self.build(expression, frame);
        }
        positions
    }

    #[inline]
    pub fn part(&self, position: usize) -> CellId {
        self.parts[position]
    }

    #[inline]
    fn resolve(&self, mut cell: CellId) -> CellId {
        while let Cell::Same(next) = self.cells[cell] {
            cell = next;
        }
        cell
    }

    #[inline]
    fn bind(&mut self, unknown: CellId, value: Cell) {
        self.cells[unknown] = value;
        self.bound.push(unknown);
    }

    #[inline]
    pub fn instance(&self, cell: CellId) -> Option<InstanceId> {
        if let Cell::Token(Token::Instance(id)) = self.cells[self.resolve(cell)] { Some(id) } else { None }
    }

    pub fn match_token(&mut self, cell: CellId, token: &Token) -> bool {
        let cell = self.resolve(cell);
        match (&self.cells[cell], token) {
            (Cell::Token(own), _) => own == token,
            (&Cell::Compound(shape, start, end), Token::Compound(other)) => {
                shape == other.shape
                    && (end - start) as usize == other.parts.len()
                    && (start as usize..)
                        .zip(&other.parts)
                        .all(|(at, part)| self.match_token(self.parts[at], part))
            }
            (Cell::Compound(..), _) => false,
            _ => {
                self.bind(cell, Cell::Token(token.clone()));
                true
            }
        }
    }

    pub fn unify(&mut self, one: CellId, other: CellId, depth: usize) -> Result<bool, Fault> {
        let (one, other) = (self.resolve(one), self.resolve(other));
        match (self.cells[one].clone(), self.cells[other].clone()) {
            _ if one == other => Ok(true),
            (Cell::Token(token), _) => Ok(self.match_token(other, &token)),
            (_, Cell::Token(token)) => Ok(self.match_token(one, &token)),
            (Cell::Compound(shape, start, end), Cell::Compound(other_shape, other_start, other_end)) => {
                self.descend(depth)?;
                let mut agrees = shape == other_shape && end - start == other_end - other_start;
                for (left, right) in (start as usize..end as usize).zip(other_start as usize..) {
                    agrees = agrees && self.unify(self.parts[left], self.parts[right], depth + 1)?;
                }
                Ok(agrees)
            }
            (Cell::Compound(..), _) => self.unify(other, one, depth),
            _ if self.occurs(one, other, depth)? => Ok(false),
            _ => {
                self.bind(one, Cell::Same(other));
                Ok(true)
            }
        }
    }

    fn descend(&mut self, depth: usize) -> Result<(), Fault> {
        if depth > DEEPEST { Err(Fault::TooLarge) } else { self.spend(1) }
    }

    fn occurs(&mut self, unknown: CellId, within: CellId, depth: usize) -> Result<bool, Fault> {
        let within = self.resolve(within);
        let Cell::Compound(_, start, end) = self.cells[within] else { return Ok(within == unknown) };
        self.descend(depth)?;
        for position in start as usize..end as usize {
            if self.occurs(unknown, self.parts[position], depth + 1)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// `None` while it has an unknown.
    #[inline]
    pub fn value(&mut self, cell: CellId, depth: usize) -> Result<Option<Token>, Fault> {
        match self.cells[self.resolve(cell)] {
            Cell::Token(ref token) => Ok(Some(token.clone())),
            Cell::Compound(shape, start, end) => self.compound(shape, start as usize..end as usize, depth),
            _ => Ok(None),
        }
    }

    fn compound(&mut self, shape: Shape, parts: Range<usize>, depth: usize) -> Result<Option<Token>, Fault> {
        self.descend(depth)?;
        let parts: Result<Option<_>, _> = parts.map(|at| self.value(self.parts[at], depth + 1)).collect();
        parts?.map(|parts| Token::compound(shape, parts)).transpose()
    }

    /// Does every calculation whose operands are known. False if one is undefined, or contradicts what is known.
    #[inline]
    pub fn calculate(&mut self) -> Result<bool, Fault> {
        while !self.is_all_calculated() {
            let before = self.done.len();
            self.spend(self.calculations.len())?;
            for position in 0..self.calculations.len() {
                if !self.calculations[position].is_done && !self.attempt(position)? {
                    return Ok(false);
                }
            }
            if self.done.len() == before {
                break;
            }
        }
        Ok(true)
    }

    fn attempt(&mut self, position: usize) -> Result<bool, Fault> {
        let Calculation { operator, ref operands, result, .. } = self.calculations[position];
        let (mut values, operands) = ([Token::Null, Token::Null], operands.clone());
        for (value, at) in values.iter_mut().zip(operands.clone()) {
            let Some(known) = self.value(self.parts[at], 0)? else { return Ok(true) };
            *value = known;
        }
        self.calculations[position].is_done = true;
        self.done.push(position);
        let token = operator.apply(values.get(..operands.len()).unwrap_or_default())?;
        Ok(token.is_some_and(|token| self.match_token(result, &token)))
    }

    #[inline]
    pub fn is_all_calculated(&self) -> bool {
        self.done.len() == self.calculations.len()
    }
}
