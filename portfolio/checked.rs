//! A race that is over, for the faces that show it as a whole.

use std::sync::Arc;
use std::time::Duration;

use crate::Outcome;
use crate::problem::Problem;

#[derive(Clone)]
pub(crate) struct Checked {
    pub problem: Arc<Problem>,
    /// In the order asked.
    pub outcomes: Vec<Outcome>,
    pub timeline: Vec<Turn>,
}

/// A stretch of time in which one worker had its cores. Both ends count from the start of the request.
#[derive(Clone, Debug)]
pub(crate) struct Turn {
    /// Tells the workers of one engine apart.
    pub worker: usize,
    pub engine: &'static str,
    pub from: Duration,
    pub to: Duration,
}
