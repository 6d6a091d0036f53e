//! What backs an outcome beyond the race's own word: a certificate, and a second family's agreement.

use std::sync::Arc;

use petrace_certificate::{Checker, Document};
use petrace_model::{Net, Query, QuestionId};

use crate::problem::Problem;
use crate::race::{Closure, Demands};
use crate::{Outcome, Verdict};

const SUMS_UP: &str = "the finding sums up several questions; ask each as a property";
const NET_CHANGED: &str = "the health check has added to the net that the file holds";

/// What the user has asked for.
#[derive(Clone, Copy, Default)]
pub(crate) struct Wishes {
    pub certificates: bool,
    pub cross_check: bool,
}

/// Each part is there if it was wished for and there is a verdict. An error says why it could not be had.
#[derive(Clone, Debug, Default)]
pub(crate) struct Assured {
    pub certificate: Option<Result<Certified, String>>,
    /// The engine of another family that gave the same verdict.
    pub confirmation: Option<Result<&'static str, String>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Certified {
    pub kind: String,
    /// That of its file, until that is written.
    pub text: Arc<str>,
    /// Once it is written.
    pub path: String,
}

impl Wishes {
    /// `net` is `None` if what is checked is not the net in the file.
    pub fn demands(
        self,
        net: Option<Arc<Net>>,
        questions: impl Iterator<Item = (QuestionId, Query)>,
    ) -> Demands {
        let checker = net.filter(|_| self.certificates).map(|net| Checker::new(net).into());
        let questions = (checker.is_some() || self.cross_check).then(|| questions.collect());
        Demands { questions: questions.unwrap_or_default(), checker, cross_check: self.cross_check }
    }
}

impl Assured {
    /// `closure` is that of the one question which the outcome answers, if there is such a one.
    pub fn of(problem: &Problem, outcome: &Outcome, closure: Option<&Closure>) -> Self {
        if outcome.verdict == Verdict::Unknown {
            return Self::default();
        }
        let says_the_same =
            |closure: &&Closure| Verdict::of(closure.decided.as_ref().map(|it| &it.0)) == outcome.verdict;
        let assurance = closure.filter(says_the_same).map(|closure| &closure.assurance);
        let certificate = || {
            let checker = problem.demands.checker.as_ref().ok_or(NET_CHANGED)?;
            let certificate = assurance.and_then(|it| it.certificate.clone()).ok_or(SUMS_UP)??;
            let text = Document::write(&outcome.name, &certificate, checker, &problem.model.names);
            let text = text.map_err(|refusal| refusal.to_string())?;
            Ok(Certified { kind: certificate.kind(), text, path: String::new() })
        };
        let confirmation = || assurance.and_then(|it| it.confirmation.clone()).ok_or(SUMS_UP)?;
        Self {
            certificate: problem.wishes.certificates.then(certificate),
            confirmation: problem.wishes.cross_check.then(confirmation),
        }
    }

    /// A sentence for each part.
    pub fn sentences(&self) -> impl Iterator<Item = String> {
        let certificate = self.certificate.iter().map(|certificate| match certificate {
            Ok(Certified { kind, path, .. }) => format!("Certificate: {path} ({kind})"),
            Err(why) => format!("No certificate: {why}."),
        });
        certificate.chain(self.confirmation.iter().map(|confirmation| match confirmation {
            Ok("") => "Confirmed by a second family.".to_owned(),
            Ok(engine) => format!("Confirmed by {engine}."),
            Err(why) => format!("Not confirmed: {why}."),
        }))
    }

    /// Drops whatever depends on which engine was the quicker, but for the kind of the certificate.
    pub fn forget_the_race(&mut self) {
        let shorten = |why: &mut String| why.truncate(why.find(" (").unwrap_or(why.len()));
        self.certificate.iter_mut().filter_map(|it| it.as_mut().err()).for_each(shorten);
        match &mut self.confirmation {
            Some(Ok(engine)) => *engine = "",
            Some(Err(why)) => shorten(why),
            None => {}
        }
    }
}
