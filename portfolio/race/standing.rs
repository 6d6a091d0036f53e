//! What has been accepted about one of the user's questions.

use petrace_model::{Claim, Verdict};

use super::referee::Backing;

#[derive(Default)]
pub(super) struct Standing {
    /// Whether its outcome has gone out, decided or not.
    pub closed: bool,
    decided: Option<(Verdict, Backing)>,
    at_least: Option<(i128, Backing)>,
    at_most: Option<(i128, Backing)>,
    /// Why engines gave up on it, and which.
    pub excuses: Vec<String>,
}

pub(super) enum Change {
    None,
    /// A half of the number improved.
    Narrowed,
    Decided(Verdict, Backing),
    /// The two answers, in words.
    Contradiction(String),
}

impl Standing {
    pub fn excuse(&mut self, excuse: String) {
        if !self.excuses.contains(&excuse) {
            self.excuses.push(excuse);
        }
    }

    /// The accepted claims, each with its engine.
    pub fn claims(&self) -> impl Iterator<Item = (Claim, &'static str)> {
        let decided = self.decided.iter().map(|(verdict, by)| (Claim::Decided(verdict.clone()), by.engine));
        let at_least = self.at_least.iter().map(|(least, by)| (Claim::AtLeast(*least), by.engine));
        let at_most = self.at_most.iter().map(|(most, by)| (Claim::AtMost(*most), by.engine));
        decided.chain(at_least).chain(at_most)
    }

    /// Whether accepting the claim would change anything, if only by contradicting.
    pub fn is_news(&self, claim: &Claim) -> bool {
        let improves = match *claim {
            Claim::Decided(_) => true,
            Claim::AtLeast(new) => self.at_least.as_ref().is_none_or(|old| new > old.0),
            Claim::AtMost(new) => self.at_most.as_ref().is_none_or(|old| new < old.0),
        };
        improves && !self.closed || self.claims().any(|(old, _)| !old.agrees_with(claim))
    }

    pub fn accept(&mut self, claim: Claim, backing: Backing) -> Change {
        if let Some((old, engine)) = self.claims().find(|(old, _)| !old.agrees_with(&claim)) {
            return Change::Contradiction(format!(
                "{engine} says {old}, and {} says {claim}",
                backing.engine
            ));
        } else if !self.is_news(&claim) {
            return Change::None;
        }
        let engine = backing.engine;
        match claim {
            Claim::Decided(verdict) => return self.decide(verdict, backing),
            Claim::AtLeast(least) => self.at_least = Some((least, backing)),
            Claim::AtMost(most) => self.at_most = Some((most, backing)),
        }
        match (&self.at_least, &self.at_most) {
            (Some((least, witness)), Some((most, proof))) if least == most => {
                let techniques = [&proof.techniques[..], &witness.techniques].concat();
                let reason = "a replayed witness meets a proved upper bound";
                self.decide(
                    Verdict::number(*least),
                    Backing { engine, techniques, reason, run: witness.run.clone() },
                )
            }
            _ => Change::Narrowed,
        }
    }

    fn decide(&mut self, verdict: Verdict, mut backing: Backing) -> Change {
        if let Some((_, witness)) =
            self.at_least.as_ref().filter(|(least, _)| Verdict::number(*least) == verdict)
        {
            backing.run = backing.run.or_else(|| witness.run.clone());
        }
        self.decided = Some((verdict.clone(), backing.clone()));
        Change::Decided(verdict, backing)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn accept(standing: &mut Standing, claim: Claim) -> Change {
        standing.accept(claim, Backing { engine: "engine", techniques: vec![], reason: "", run: None })
    }

    #[test]
    fn a_bound_closes_when_its_halves_meet() {
        let standing = &mut Standing::default();
        assert!(matches!(accept(standing, Claim::AtMost(5)), Change::Narrowed));
        assert!(matches!(accept(standing, Claim::AtMost(6)), Change::None));
        assert!(matches!(accept(standing, Claim::AtLeast(4)), Change::Narrowed));
        assert!(
            matches!(accept(standing, Claim::AtLeast(5)), Change::Decided(five, _) if five == Verdict::number(5))
        );
    }

    #[test]
    fn answers_that_disagree_are_a_contradiction_even_after_the_close() {
        let pairs = [
            (Claim::truth(true), Claim::truth(false)),
            (Claim::AtMost(3), Claim::AtLeast(4)),
            (Claim::AtMost(3), Claim::UNBOUNDED),
            (Claim::number(3), Claim::AtLeast(4)),
        ];
        for (first, second) in pairs {
            let standing = &mut Standing::default();
            accept(standing, first);
            standing.closed = true;
            assert!(standing.is_news(&second));
            assert!(matches!(accept(standing, second), Change::Contradiction(_)));
        }
    }
}
