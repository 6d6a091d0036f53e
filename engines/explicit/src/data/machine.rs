//! What compiled terms run on.

use index_vec::{IndexVec, index_vec};
use petrace_contract::Stop;
use petrace_model::{FunctionId, LocalId, MOST_STEPS, Undefined, Value, VariableId};

use super::bags::Bags;
use super::compile::{Code, Program};
use super::heap::{Datum, Heap, NOTHING, is_scratch};
use super::interner::Interner;

/// A call that needs more steps or more depth than this is left to the model's interpreter, which can tell
/// some calls that never return.
const STEPS_FOR_A_CALL: u64 = 1 << 21;
const DEEPEST_CALL: usize = 256;
const MOST_REMEMBERED_CALLS: usize = 1 << 14;

/// Why there is no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// A run-time error of the net. Which one is for the model to say, when a witness is replayed.
    Fault,
    /// A variable has no value, since the domain that it is picked from errs.
    Unbound,
    TooLong,
    Overflow,
    OutOfMemory,
    IllTyped,
}

pub type Outcome = Result<Datum, Failure>;

impl From<Undefined> for Failure {
    fn from(reason: Undefined) -> Self {
        match reason {
            Undefined::Fault(_) => Self::Fault,
            Undefined::Unbound => Self::Unbound,
            Undefined::TooLong => Self::TooLong,
            Undefined::Overflow(_) => Self::Overflow,
            Undefined::IllTyped => Self::IllTyped,
        }
    }
}

impl From<Failure> for Stop {
    #[cold]
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Overflow => Self::Overflow,
            Failure::OutOfMemory => Self::OutOfMemory,
            Failure::TooLong => Self::declined(Undefined::TooLong.to_string()),
            Failure::Fault | Failure::Unbound | Failure::IllTyped => Self::declined("a term has no value"),
        }
    }
}

/// `None` for an error of the net. Any other failure is one of ours.
#[inline]
pub fn unless_erring<T>(result: Result<T, Failure>) -> Result<Option<T>, Failure> {
    match result {
        Err(Failure::Fault | Failure::Unbound) => Ok(None),
        other => other.map(Some),
    }
}

pub struct Machine<'a> {
    pub program: &'a Program<'a>,
    pub heap: Heap,
    pub bags: Bags,
    /// Of the transition at hand. None is a scratch tuple.
    pub variables: IndexVec<VariableId, Datum>,
    /// Locals and operands.
    pub stack: Vec<Datum>,
    /// Where the locals of the innermost call start.
    frame: usize,
    depth: usize,
    steps: u64,
    /// Outermost calls, each as its arguments and then its function, and what came of them.
    calls: Interner,
    results: Vec<Outcome>,
}

impl<'a> Machine<'a> {
    pub fn new(program: &'a Program<'a>, heap: Heap) -> Self {
        let variables = program.net.transitions.iter().map(|transition| transition.variables.len()).max();
        Self {
            program,
            heap,
            bags: Bags::new(program.net.places.len()),
            variables: index_vec![NOTHING; variables.unwrap_or(0)],
            stack: Vec::new(),
            frame: 0,
            depth: 0,
            steps: 0,
            calls: Interner::default(),
            results: Vec::new(),
        }
    }

    /// Forgets the last evaluation.
    #[inline]
    pub fn reset(&mut self) {
        self.heap.truncate_scratch(0);
        self.stack.clear();
        self.stack.resize(self.program.most_locals, 0);
        self.steps = MOST_STEPS;
    }

    /// The interned value of a whole term; `None` if it errs.
    #[inline]
    pub fn evaluate(&mut self, code: &Code) -> Result<Option<Datum>, Failure> {
        if matches!(code, Code::Closure(_)) {
            self.reset();
        }
        unless_erring(code.run(self).and_then(|datum| self.heap.intern(datum)))
    }

    #[inline]
    pub fn spend(&mut self, steps: u64) -> Result<(), Failure> {
        self.steps = self.steps.checked_sub(steps).ok_or(Failure::TooLong)?;
        Ok(())
    }

    #[inline]
    pub fn local(&mut self, local: LocalId) -> &mut Datum {
        &mut self.stack[self.frame + local.index()]
    }

    /// Evaluates the operands onto the stack, tells `then` where they start, and takes them off again.
    #[inline]
    pub fn with_operands(
        &mut self,
        operands: &[Code],
        then: impl FnOnce(&mut Self, usize) -> Outcome,
    ) -> Outcome {
        let start = self.stack.len();
        let pushed = operands.iter().try_for_each(|operand| operand.run(self).map(|it| self.stack.push(it)));
        let outcome = pushed.and_then(|()| then(self, start));
        self.stack.truncate(start);
        outcome
    }

    /// The arguments are on the stack from `start`. Functions are pure, so an outermost call is remembered.
    pub fn call(&mut self, function: FunctionId, start: usize) -> Outcome {
        if self.depth > 0 {
            return self.enter(function, start);
        }
        if self.stack[start..].iter().copied().any(is_scratch) {
            return self.call_afresh(function, start);
        }
        if self.results.len() == MOST_REMEMBERED_CALLS {
            self.calls.clear();
            self.results.clear();
        }
        self.stack.push(function.raw().into());
        let position = self.calls.intern(&self.stack[start..])? as usize - 1;
        self.stack.pop();
        if position == self.results.len() {
            let result = self.call_afresh(function, start).and_then(|result| self.heap.intern(result));
            self.results.push(result);
        }
        self.results[position]
    }

    fn call_afresh(&mut self, function: FunctionId, start: usize) -> Outcome {
        let (end, scratch) = (self.stack.len(), self.heap.scratch_length());
        let steps = std::mem::replace(&mut self.steps, STEPS_FOR_A_CALL);
        self.stack.extend_from_within(start..);
        let outcome = self.enter(function, end);
        self.steps = steps;
        if outcome != Err(Failure::TooLong) {
            return outcome;
        }
        let arguments: Vec<_> = self.stack[start..end].iter().map(|&each| self.heap.export(each)).collect();
        self.heap.truncate_scratch(scratch);
        self.heap.import(&self.program.net.call(function, &arguments, &mut { MOST_STEPS })?)
    }

    fn enter(&mut self, function: FunctionId, start: usize) -> Outcome {
        self.spend(1)?;
        if self.depth == DEEPEST_CALL {
            return Err(Failure::TooLong);
        }
        let function = self.program.functions.get(function).ok_or(Failure::IllTyped)?;
        self.stack.resize(self.stack.len().max(start + function.locals), 0);
        let callers_frame = std::mem::replace(&mut self.frame, start);
        self.depth += 1;
        let outcome = function.body.run(self);
        (self.frame, self.depth) = (callers_frame, self.depth - 1);
        if outcome == Ok(NOTHING) { Err(Failure::Fault) } else { outcome }
    }

    /// The variables, as the model's interpreter takes them.
    pub fn binding(&self) -> Vec<Option<Value>> {
        self.variables.iter().map(|&datum| (datum != NOTHING).then(|| self.heap.export(datum))).collect()
    }

    /// Likewise the locals of the innermost call.
    pub fn locals(&self) -> Vec<Value> {
        self.stack[self.frame..].iter().map(|&datum| self.heap.export(datum)).collect()
    }
}
