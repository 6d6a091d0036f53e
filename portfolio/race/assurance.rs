//! What a verdict may have to wait for: its certificate, and a second family's agreement.
//!
//! The closure is held back in a dossier, and [sequels](super::sequels) are asked for what that lacks. Whatever
//! becomes of those, the verdict goes out when the last has closed, unless one contradicts it.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use petrace_certificate::{Aim, Argument, Certificate, Checker, Refusal};
use petrace_contract::Technique;
use petrace_model::{Claim, Condition, Query, QuestionId, Verdict, Witness};

use super::entrant::EntrantId;
use super::referee::Backing;
use super::sequels::Purpose;
use super::{Bulletin, Closure, Message, Race};

/// What is wanted beyond the verdicts.
#[derive(Clone, Default)]
pub(crate) struct Demands {
    /// Those that it is wanted for.
    pub questions: BTreeMap<QuestionId, Query>,
    /// Present if certificates are wanted.
    pub checker: Option<Arc<Checker>>,
    pub cross_check: bool,
}

/// Each part is there if it was demanded of a verdict, and an error says why it could not be had.
#[derive(Clone, Debug, Default)]
pub(crate) struct Assurance {
    pub certificate: Option<Result<Arc<Certificate>, String>>,
    /// The engine that agreed.
    pub confirmation: Option<Result<&'static str, String>>,
}

pub(super) struct Dossier {
    closure: Closure,
    /// With the evidence so far.
    draft: Certificate,
    /// The sequels that have not closed.
    awaited: BTreeMap<Purpose, QuestionId>,
    /// Why sequels brought no evidence.
    excuses: BTreeSet<String>,
}

/// What the checker made of an argument, for each sequel that it was meant for.
pub(super) type Appraisals = Vec<(QuestionId, Result<(Argument, Claim), Refusal>)>;

impl Dossier {
    fn is_certified(&self) -> bool {
        let is_bound = matches!(self.draft.verdict, Verdict::Number(_));
        match (&self.draft.run, &self.draft.argument) {
            (_, Some(Argument::ClosedSet(_))) | (Some(_), Some(_)) => true,
            (run, argument) => !is_bound && (run.is_some() || argument.is_some()),
        }
    }
}

/// The backing's run, if on the user's net it shows the verdict, or attains the bound.
pub(super) fn telling_run<'a>(backing: &'a Backing, verdict: &Verdict) -> Option<&'a Witness> {
    let (witness, replayed) = backing.run.as_deref()?;
    let tells = match replayed.shows.as_ref()? {
        Claim::Decided(shown) => shown == verdict,
        Claim::AtLeast(least) => Verdict::number(*least) == *verdict,
        Claim::AtMost(_) => false,
    };
    tells.then_some(witness)
}

/// Whether there is a run that shows the verdict, or half of it, whatever the net.
fn needs_a_run(query: &Query, verdict: &Verdict) -> bool {
    match (query, verdict) {
        (Query::Bound(_), _) => true,
        (Query::QuasiLive(_), Verdict::Truth(holds)) => *holds,
        (Query::Ltl(..) | Query::Bounded | Query::StableMarking(_), Verdict::Truth(holds)) => !holds,
        _ => query.goal().is_some_and(|(_, if_reached)| *verdict == Verdict::Truth(if_reached)),
    }
}

/// What the provers are asked, if one of them may be of use.
fn to_be_argued(Certificate { query, verdict, .. }: &Certificate, checker: &Checker) -> Option<Query> {
    match (query, verdict) {
        (Query::Bound(sum), Verdict::Number(most)) => {
            Some(Query::Invariant(Condition::at_most(sum.clone(), most.try_into().ok()?)))
        }
        (Query::Ltl(..), Verdict::Truth(true)) => {
            Aim::Goal.forbidden(checker.net(), query).map(|_| query.clone())
        }
        (Query::QuasiLive(_) | Query::StableMarking(_), _) => Some(query.clone()),
        _ => (!needs_a_run(query, verdict)).then(|| query.clone()),
    }
}

impl Race<'_> {
    /// Announces the closure, or holds it back until it has what is demanded.
    pub(super) fn assure(&mut self, closure: Closure) {
        let (question, demands) = (closure.question, &self.sequels.demands);
        let Some((query, (verdict, backing))) = demands.questions.get(&question).zip(closure.decided.clone())
        else {
            return (self.announce)(Bulletin::Closed(closure.into()));
        };
        let run = telling_run(&backing, &verdict).cloned();
        let draft = Certificate { query: query.clone(), verdict, run, argument: None };
        let mut dossier = Dossier { closure, draft, awaited: BTreeMap::new(), excuses: BTreeSet::new() };

        let (draft, mut wanted) = (&dossier.draft, Vec::new());
        if demands.cross_check {
            let simplifying =
                [Technique::StructuralReduction, Technique::QueryReduction, Technique::Skeleton];
            let is_replayed = draft.run.is_some() && dossier.is_certified();
            let simplified = !is_replayed && backing.techniques.iter().any(|it| simplifying.contains(it));
            let engine = self.voucher(question, &draft.verdict, &backing);
            let family = self.terms.planner.catalogue.iter().find(|it| it.name == engine).map(|it| it.family);
            wanted.push((Purpose::Confirm { family, simplified }, query.clone()));
        }
        if let Some(checker) = demands.checker.as_ref().filter(|_| !dossier.is_certified()) {
            let lacks_a_run = draft.run.is_none() && needs_a_run(query, &draft.verdict);
            wanted.extend(lacks_a_run.then(|| (Purpose::Run, query.clone())));
            wanted.extend(to_be_argued(draft, checker).map(|query| (Purpose::Argue, query)));
        }
        for (purpose, query) in wanted {
            let sequel = self.ask_sequel(question, purpose, query);
            if let (Purpose::Run, Verdict::Number(bound)) = (purpose, &draft.verdict)
                && let Ok(most) = bound.try_into()
            {
                self.standings[sequel].accept(Claim::AtMost(most), backing.clone());
            }
            dossier.awaited.insert(purpose, sequel);
        }
        self.file(dossier);
    }

    /// The engine whose word the verdict rests on. Of a bound's two halves, the lower one was replayed.
    fn voucher(&self, question: QuestionId, verdict: &Verdict, backing: &Backing) -> &'static str {
        let tight = self.standings[question].claims().filter(|(claim, _)| match *claim {
            Claim::AtLeast(half) | Claim::AtMost(half) => Verdict::number(half) == *verdict,
            Claim::Decided(_) => false,
        });
        tight.collect::<Vec<_>>().get(1).map_or(backing.engine, |upper| upper.1)
    }

    /// Takes in what a sequel to the question brought.
    pub(super) fn hear_sequel(&mut self, question: QuestionId, purpose: Purpose, sequel: Closure) {
        let Some(mut dossier) = self.sequels.dossiers.remove(&question) else { return };
        dossier.awaited.remove(&purpose);
        let confirmation = &mut dossier.closure.assurance.confirmation;
        match (purpose, sequel.decided) {
            (_, Some((verdict, backing))) if verdict != dossier.draft.verdict => {
                return self.retract(dossier, backing.engine, &Claim::Decided(verdict));
            }
            (Purpose::Confirm { .. }, Some((verdict, backing))) => {
                *confirmation = Some(Ok(self.voucher(sequel.question, &verdict, &backing)))
            }
            (Purpose::Confirm { .. }, None) => *confirmation = Some(Err(sequel.reason)),
            (_, Some((verdict, backing))) => dossier.draft.run = telling_run(&backing, &verdict).cloned(),
            (_, None) => _ = dossier.excuses.insert(sequel.reason),
        }
        self.file(dossier);
    }

    /// Has the argument checked, off this thread.
    pub(super) fn receive_argument(&mut self, id: EntrantId, sequels: Vec<QuestionId>, encoded: String) {
        let (Some(checker), Some(entrant)) = (self.sequels.demands.checker.clone(), self.entrants.get(&id))
        else {
            return;
        };
        let claim = |sequel| {
            let draft = &self.sequels.dossiers.get(&self.sequels.origin(sequel))?.draft;
            Some((sequel, draft.query.clone(), draft.verdict.clone()))
        };
        let asked = sequels.into_iter().filter(|sequel| entrant.questions.contains(sequel));
        let (claims, engine): (Vec<_>, _) = (asked.filter_map(claim).collect(), entrant.entry.engine.name);
        self.run_errand(move || {
            let argument = Argument::decode(&encoded).ok_or(Refusal::Malformed("it cannot be decoded"));
            let appraise = |query: Query, verdict: Verdict| {
                let mut argument = argument.clone()?;
                if let (Argument::Multipliers(aim, _) | Argument::Invariant(aim, _), Verdict::Number(most)) =
                    (&mut argument, verdict)
                {
                    *aim = most.try_into().map_or(*aim, Aim::Limit);
                }
                checker.proved_by(&argument, &query).map(|claim| (argument, claim))
            };
            let appraisals = claims.into_iter().map(|(id, query, verdict)| (id, appraise(query, verdict)));
            Message::Appraised(id, engine, appraisals.collect())
        });
    }

    pub(super) fn hear_appraisals(&mut self, id: EntrantId, engine: &'static str, appraisals: Appraisals) {
        for (sequel, appraisal) in appraisals {
            let question = self.sequels.origin(sequel);
            match appraisal {
                _ if self.standings[sequel].closed => {}
                Ok((argument, claim)) => {
                    let Some(mut dossier) = self.sequels.dossiers.remove(&question) else { continue };
                    if !claim.agrees_with(&Claim::Decided(dossier.draft.verdict.clone())) {
                        self.retract(dossier, engine, &claim);
                        continue;
                    }
                    dossier.awaited.remove(&Purpose::Argue);
                    dossier.draft.argument = Some(argument);
                    self.close(sequel, String::new(), None);
                    self.file(dossier);
                }
                Err(refusal @ (Refusal::Beyond(_) | Refusal::ShowsNothing)) => {
                    self.standings[sequel].excuses.push(format!("{engine}: {refusal}"))
                }
                Err(refusal) => self.disqualify(
                    id,
                    engine,
                    &format!("sent an argument that the checker rejected: {refusal}"),
                ),
            }
        }
    }

    /// Withdraws the verdict that the sequel repeats, if the claim refutes it. Half a bound is enough for that.
    pub(super) fn retracts(&mut self, sequel: QuestionId, engine: &str, claim: &Claim) -> bool {
        let question = self.sequels.origin(sequel);
        let Entry::Occupied(dossier) = self.sequels.dossiers.entry(question) else {
            return false;
        };
        let Dossier { awaited, draft, .. } = dossier.get();
        let repeats = awaited.iter().any(|(&purpose, &id)| id == sequel && purpose != Purpose::Argue);
        let refutes = repeats && !claim.agrees_with(&Claim::Decided(draft.verdict.clone()));
        if refutes {
            let dossier = dossier.remove();
            self.retract(dossier, engine, claim);
        }
        refutes
    }

    /// Neither answer can be trusted.
    fn retract(&mut self, Dossier { closure, draft, awaited, .. }: Dossier, engine: &str, claim: &Claim) {
        awaited.into_values().for_each(|sequel| self.close(sequel, String::new(), None));
        let first = closure.decided.as_ref().map_or("", |decided| decided.1.engine);
        let answers = format!("{first} says {}, and {engine} says {claim}", draft.verdict);
        (self.announce)(Bulletin::Contradiction(closure.question, answers.clone()));
        let (reason, assurance) = (format!("engines disagree ({answers})"), Assurance::default());
        (self.announce)(Bulletin::Closed(Closure { reason, decided: None, assurance, ..closure }.into()));
    }

    /// Keeps the dossier while it awaits anything that it needs, and otherwise announces its closure. A sequel
    /// that closes while its dossier is out changes nothing.
    fn file(&mut self, mut dossier: Dossier) {
        let is_certified = dossier.is_certified();
        for purpose in [Purpose::Run, Purpose::Argue].into_iter().filter(|_| is_certified) {
            dossier.awaited.remove(&purpose).into_iter().for_each(|it| self.close(it, String::new(), None));
        }
        if !dossier.awaited.is_empty() {
            self.sequels.dossiers.insert(dossier.closure.question, dossier);
            return;
        }
        let Dossier { mut closure, mut draft, excuses, .. } = dossier;
        if matches!(draft.argument, Some(Argument::ClosedSet(_))) {
            draft.run = None;
        }
        closure.assurance.certificate =
            self.sequels.demands.checker.as_ref().map(|_| match excuses.first() {
                _ if is_certified => Ok(draft.into()),
                Some(excuse) => Err(excuse.clone()),
                None => Err("no kind of certificate proves such a verdict".to_owned()),
            });
        (self.announce)(Bulletin::Closed(closure.into()));
    }
}
