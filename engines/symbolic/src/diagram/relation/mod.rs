//! Sets of transitions, as a diagram of their own.
//!
//! A transition is a word: what it does at each level that it touches, from the top down. A relation is the
//! minimal automaton of such words. Transitions that begin alike are therefore fired together, and those
//! that end alike share cache entries. What a relation does to a value is worked out when first needed.

mod carries;

use std::cmp::Reverse;
use std::ops::Range;

use index_vec::IndexVec;
use itertools::Itertools;
use petrace_model::{Connection, HashMap, PlaceId, Tokens, Window};

use self::carries::Effects;
use super::cache::MOST_RELATIONS;
use super::domain::{Counts, Local, Variables};
use crate::clock::{Halt, Outcome};

index_vec::define_index_type! {
    pub struct Relation = u32;
}

impl Relation {
    pub const NOTHING: Self = Self::from_raw_unchecked(0);
    /// One transition that is always enabled, and changes nothing.
    pub const IDENTITY: Self = Self::from_raw_unchecked(1);
}

index_vec::define_index_type! {
    /// What a transition asks of, and does to, one variable.
    struct Action = u32;
}

/// What a transition asks of, and does to, one place.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Effect {
    pub window: Window,
    pub change: Connection,
}

impl Effect {
    /// It asks nothing and does nothing, so its place does not matter.
    pub const NONE: Self = Self {
        window: Window { least: 0, most: Tokens::MAX },
        change: Connection {
            place: PlaceId::from_raw_unchecked(0),
            take: 0,
            put: 0,
            read: 0,
            inhibit: None,
            reset: false,
        },
    };
}

/// The transitions that touch `level`, by their action there, and then the `rest`, which begin lower.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Shape {
    level: usize,
    branches: Box<[(Action, Relation)]>,
    rest: Relation,
    /// How many of the transitions have nothing left to do.
    finished: usize,
}

/// A way on from a value: the value at its other end, and what remains to be done below.
#[derive(Clone, Copy)]
pub struct Move {
    pub value: Local,
    pub then: Relation,
}

/// What the inner loops read of a relation.
struct Table {
    level: usize,
    /// For each value, where its moves lie.
    rows: Vec<Range<u32>>,
}

const UNEXPLORED: Range<u32> = u32::MAX..u32::MAX;

type Word = Vec<(usize, Action)>;

pub struct Relations {
    actions: IndexVec<Action, Box<[Effect]>>,
    action_ids: HashMap<Box<[Effect]>, Action>,
    shapes: IndexVec<Relation, Shape>,
    ids: HashMap<Shape, Relation>,
    /// A relation with one more letter in each word.
    lengthened: HashMap<(Relation, usize, Action), Relation>,
    tables: IndexVec<Relation, Table>,
    moves: Vec<Move>,
    /// Of the tables, and of the values that exploring them has added.
    bytes: usize,
}

impl Relations {
    pub fn new() -> Self {
        let mut relations = Self {
            actions: IndexVec::new(),
            action_ids: HashMap::default(),
            shapes: IndexVec::new(),
            ids: HashMap::default(),
            lengthened: HashMap::default(),
            tables: IndexVec::new(),
            moves: Vec::new(),
            bytes: 0,
        };
        relations.ending(0);
        relations.ending(1);
        relations
    }

    /// The relation of these transitions. Equal ones are counted in [`Self::finished`], and fired once.
    pub fn build<T: IntoIterator<Item = Effect>>(
        &mut self,
        variables: &Variables,
        transitions: impl IntoIterator<Item = T>,
    ) -> Outcome<Relation> {
        let mut words = transitions.into_iter().map(|effects| self.spell(variables, effects)).collect_vec();
        words.sort_unstable();
        let relation = self.merge(&words, 0);
        // Splitting by level may add a relation for each level.
        let fits = self.shapes.len() + variables.top() < MOST_RELATIONS;
        if fits { Ok(relation) } else { Err(Halt::OutOfMemory) }
    }

    fn spell(&mut self, variables: &Variables, effects: impl IntoIterator<Item = Effect>) -> Word {
        let level = |effect: &Effect| variables.seats[effect.change.place].level;
        let mut effects = effects.into_iter().collect_vec();
        effects.sort_by_key(level);
        let by_level = effects.chunk_by(|one, other| level(one) == level(other));
        let mut word =
            by_level.map(|effects| self.letter(variables, level(&effects[0]), effects)).collect_vec();
        word.sort_unstable_by_key(|letter| Reverse(letter.0));
        word
    }

    /// `words` are sorted, and agree in their first `depth` letters.
    fn merge(&mut self, words: &[Word], depth: usize) -> Relation {
        let finished = words.partition_point(|word| word.len() == depth);
        let mut rest = self.ending(finished);
        for at_level in words[finished..].chunk_by(|one, other| one[depth].0 == other[depth].0) {
            let alike = at_level.chunk_by(|one, other| one[depth] == other[depth]);
            let branches = alike.map(|words| (words[0][depth].1, self.merge(words, depth + 1))).collect();
            rest = self.intern(Shape { level: at_level[0][depth].0, branches, rest, finished });
        }
        rest
    }

    fn ending(&mut self, finished: usize) -> Relation {
        self.intern(Shape { level: 0, branches: Box::default(), rest: Relation::NOTHING, finished })
    }

    fn intern(&mut self, shape: Shape) -> Relation {
        *self.ids.entry(shape).or_insert_with_key(|shape| {
            self.bytes += 2 * (size_of::<Shape>() + size_of_val(&*shape.branches)) + size_of::<Table>();
            self.tables.push(Table { level: shape.level, rows: Vec::new() });
            self.shapes.push(shape.clone())
        })
    }

    /// For each level up to `top`, the transitions of `relation` that begin there.
    pub fn split_by_level(&mut self, mut relation: Relation, top: usize) -> Vec<Relation> {
        let mut by_level = vec![Relation::NOTHING; top + 1];
        while self.level(relation) > 0 {
            let Shape { level, branches, rest, .. } = self.shapes[relation].clone();
            by_level[level] = self.intern(Shape { level, branches, rest: Relation::NOTHING, finished: 0 });
            relation = rest;
        }
        by_level
    }

    /// The highest level that the relation touches.
    #[inline]
    pub fn level(&self, relation: Relation) -> usize {
        self.tables[relation].level
    }

    /// How many of its transitions touch no level at all.
    pub fn finished(&self, relation: Relation) -> usize {
        self.shapes[relation].finished
    }

    /// The moves from `value` at `level`, which is not below the relation's own.
    #[inline]
    pub fn moves(
        &mut self,
        variables: &mut Variables,
        relation: Relation,
        level: usize,
        value: Local,
    ) -> Moves {
        let table = &self.tables[relation];
        if table.level < level {
            return Moves { passing: Some(Move { value, then: relation }), listed: 0..0 };
        }
        let listed = match table.rows.get(value.index()) {
            Some(row) if row.start != UNEXPLORED.start => row.clone(),
            _ => self.explore(variables, relation, value),
        };
        Moves { passing: None, listed }
    }

    #[cold]
    fn explore(&mut self, variables: &mut Variables, relation: Relation, value: Local) -> Range<u32> {
        let Shape { level, rest, .. } = self.shapes[relation];
        let size = |relations: &Self, variables: &Variables| {
            variables.domains[level].bytes() + size_of_val(&relations.tables[relation].rows[..])
        };
        let (start, old_size) = (self.moves.len() as u32, size(self, variables));
        if rest != Relation::NOTHING {
            self.moves.push(Move { value, then: rest });
        }
        for branch in 0..self.shapes[relation].branches.len() {
            let (action, then) = self.shapes[relation].branches[branch];
            let step = self.follow(variables, level, action, Move { value, then });
            self.moves.extend(step);
        }
        let (row, rows) = (start..self.moves.len() as u32, &mut self.tables[relation].rows);
        rows.resize(rows.len().max(value.index() + 1), UNEXPLORED);
        rows[value.index()] = row.clone();
        self.bytes += size(self, variables) - old_size;
        row
    }

    /// The move `from`, with the action applied, if that is enabled.
    fn follow(
        &mut self,
        variables: &mut Variables,
        level: usize,
        action: Action,
        from: Move,
    ) -> Option<Move> {
        let Variables { domains, seats } = variables;
        let (domain, effects) = (&mut domains[level], &self.actions[action]);
        let slot = |effect: &Effect| seats[effect.change.place].slot;
        let before = domain.counts(from.value);
        if let Some(higher) = domain.higher {
            let (mut digits, mut carries) = (Counts::from_slice(before), Effects::new());
            for effect in effects {
                let (digit, carry) = effect.on_digit(digits[slot(effect)])?;
                digits[slot(effect)] = digit;
                carries.push(carry);
            }
            let value = domain.intern(&digits);
            return Some(Move { value, then: self.with_carries(variables, from.then, higher, carries) });
        }
        if !effects.iter().all(|effect| effect.window.contains(before[slot(effect)])) {
            return None;
        }
        let (mut after, most) = (Counts::from_slice(before), Tokens::MAX >> domain.shift);
        let fits = effects.iter().try_for_each(|effect| {
            let tokens = effect.change.after(after[slot(effect)]).filter(|&tokens| tokens <= most);
            tokens.map(|tokens| after[slot(effect)] = tokens)
        });
        Some(Move { value: fits.map_or(Local::OVERFLOW, |()| domain.intern(&after)), ..from })
    }

    /// `usize::MAX` well before the moves or the relations outgrow their 32-bit positions.
    pub fn bytes(&self) -> usize {
        if self.moves.len() > i32::MAX as usize || self.shapes.len() > MOST_RELATIONS / 2 {
            usize::MAX
        } else {
            self.bytes + size_of_val(&self.moves[..]) + self.lengthened.allocation_size()
        }
    }
}

/// A cursor that borrows nothing, since following one move may explore others.
pub struct Moves {
    passing: Option<Move>,
    listed: Range<u32>,
}

impl Moves {
    #[inline]
    pub fn next(&mut self, relations: &Relations) -> Option<Move> {
        self.passing.take().or_else(|| self.listed.next().map(|at| relations.moves[at as usize]))
    }
}
