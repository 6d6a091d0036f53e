//! An engine's mail, which arrives in any order and at any time.

use petrace_contract::{Finding, Link, News};
use petrace_kit::random::Rng;

pub struct Post {
    pub findings: Vec<Finding>,
    news: Vec<News>,
    /// The chance, in eighths, that a look at the news finds no more.
    delay: u8,
    rng: Rng,
}

impl Post {
    pub fn new(mut news: Vec<News>, mut rng: Rng) -> Self {
        rng.shuffle(&mut news);
        Self { findings: Vec::new(), news, delay: [0, 1, 4][rng.usize(..3)], rng }
    }
}

impl Link for Post {
    fn send(&mut self, finding: Finding) {
        self.findings.push(finding);
    }

    fn receive(&mut self) -> Option<News> {
        self.news.pop_if(|_| self.rng.u8(..8) >= self.delay)
    }
}
