//! Turns and budgets: how a deep recursion counts its work, and learns that it should stop.

use std::cell::{Cell, RefCell, RefMut};

use petrace_contract::{Session, Stop};
use petrace_model::QuestionId;
use petrace_toolbox::automaton::TooLarge;

/// Why an operation was abandoned. Unlike a [`Stop`], it fits in a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    /// The turn is over. The operation may be tried again, and will find its earlier results cached.
    TurnOver,
    OutOfMemory,
    Overflow,
    LargeAutomaton,
    AllClosed,
    OutOfWork,
}

pub type Outcome<T> = Result<T, Halt>;

impl From<Halt> for Stop {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::OutOfMemory => Self::OutOfMemory,
            Halt::Overflow => Self::Overflow,
            Halt::LargeAutomaton => TooLarge.into(),
            Halt::AllClosed => Self::AllClosed,
            Halt::TurnOver | Halt::OutOfWork => Self::OutOfWork,
        }
    }
}

pub trait Meter {
    fn charge(&self, units: u64) -> Outcome<()>;
}

/// The session, shared between the diagrams that charge work to it and the code that answers through it.
pub struct Clock<'a, 'link> {
    session: RefCell<&'a mut Session<'link>>,
    turn_ends: Cell<u64>,
    question: Cell<Option<QuestionId>>,
}

impl<'a, 'link> Clock<'a, 'link> {
    pub fn new(session: &'a mut Session<'link>) -> Self {
        Self { session: RefCell::new(session), turn_ends: Cell::new(u64::MAX), question: Cell::new(None) }
    }

    /// Not to be held while a diagram works.
    pub fn session(&self) -> RefMut<'_, &'a mut Session<'link>> {
        self.session.borrow_mut()
    }

    pub fn now(&self) -> u64 {
        self.session().work_done()
    }

    /// The turn lasts for `budget` units of work, or until another engine closes `question`.
    pub fn start_turn(&self, budget: u64, question: Option<QuestionId>) {
        self.turn_ends.set(self.now().saturating_add(budget));
        self.question.set(question);
    }
}

impl Meter for Clock<'_, '_> {
    fn charge(&self, units: u64) -> Outcome<()> {
        let mut session = self.session();
        session.work(units).map_err(|stop| match stop {
            Stop::AllClosed => Halt::AllClosed,
            _ => Halt::OutOfWork,
        })?;
        let closed = self.question.get().is_some_and(|question| !session.is_open(question));
        if closed || session.work_done() > self.turn_ends.get() { Err(Halt::TurnOver) } else { Ok(()) }
    }
}
