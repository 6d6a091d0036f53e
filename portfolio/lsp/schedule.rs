//! Which project is raced when.
//!
//! Only one race runs, however many nets are open, so that together they keep to the profile's cores and
//! memory. A first pass takes the place of any longer one, which starts afresh later.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crossbeam_channel::Sender;
use petrace_formats::Site;

use super::Signal;
use super::check::{Pass, PassKind};
use super::client::Client;
use super::workspace::Workspace;
use crate::Request;
use crate::recheck::{News, Racer, Report};

const FIRST_PASS: Duration = Duration::from_secs(1);
/// After this long without an edit in any document, the user counts as idle.
const IDLE: Duration = Duration::from_secs(1);

pub(super) struct Schedule {
    pub terms: Request,
    pub longer_pass: Duration,
    racer: Racer<Signal>,
    running: Option<Running>,
}

struct Running {
    net: PathBuf,
    kind: PassKind,
    /// Of the revision that is raced.
    sites: Vec<Site>,
    started: Instant,
    asked: usize,
    answered: usize,
}

impl Schedule {
    pub fn new(terms: Request, longer_pass: Duration, inbox: Sender<Signal>) -> Self {
        Self { terms, longer_pass, racer: Racer::new(inbox), running: None }
    }

    /// Cancels the race if it is on this net.
    pub fn cancel(&mut self, net: &Path, client: &mut Client) {
        if self.running.take_if(|running| running.net == net).is_some() {
            self.racer.cancel();
            client.end_progress();
        }
    }

    /// Starts the most urgent pass that is due, and tells when the next one will be.
    pub fn advance(&mut self, workspace: &Workspace, client: &mut Client) -> Option<Instant> {
        let now = Instant::now();
        let idle_from = workspace.projects().map(|(_, project)| project.edited).max()? + IDLE;
        let waiting = workspace.projects().filter_map(|(net, project)| {
            let Pass { kind, due } = project.current_check()?.pass?;
            let may_start = self.running.as_ref().is_none_or(|running| kind.displaces(running.kind));
            may_start.then_some((
                if kind == PassKind::Longer { due.max(idle_from) } else { due },
                kind,
                net,
                project,
            ))
        });
        let (due, later): (Vec<_>, Vec<_>) = waiting.partition(|&(due, ..)| due <= now);

        let most_urgent =
            due.into_iter().min_by_key(|&(_, kind, _, project)| (kind, Reverse(project.edited)));
        if let Some((_, kind, net, project)) = most_urgent {
            let revision = &project.texts.revision;
            let mut request = revision.request(&self.terms).time(self.time_for(kind));
            request.suspects = project.suspects.traces();
            client.begin_progress(&format!("Checking {}", request.net.name()));
            self.racer.start(request);
            let sites = revision.sites().map(|(_, site)| site.clone()).collect();
            self.running =
                Some(Running { net: net.clone(), kind, sites, started: now, asked: 0, answered: 0 });
        }
        later.into_iter().map(|(due, ..)| due).min()
    }

    pub fn hear(&mut self, report: Report, workspace: &mut Workspace, client: &mut Client) {
        let (Some(news), Some(running)) = (self.racer.receive(report), &mut self.running) else { return };
        let (net, kind) = (running.net.clone(), running.kind);
        let Some(project) = workspace.project_mut(&net) else { return };
        let check = &mut project.check;
        match news {
            News::Asked(_, count) => running.asked = count,
            News::Outcome(outcome) => {
                running.answered += 1;
                client.report_progress(running.answered, running.asked);
                project.suspects.note(&outcome);
                check.record(*outcome, &running.sites);
            }
            News::Warning(message) => client.log(&message),
            News::Refused(error) => {
                check.refuse(error);
                self.cancel(&net, client);
            }
            News::Over(timeline) => {
                // A race ends a little before its deadline. One that ended much sooner did not lack time.
                let lacked_time = check.has_unknowns() && running.started.elapsed() > FIRST_PASS / 2;
                let goes_on = kind == PassKind::First && lacked_time && self.longer_pass > FIRST_PASS;
                (check.timeline, check.time_given) = (timeline, self.time_for(kind));
                // The user may have asked for another pass meanwhile.
                if check.pass.is_some_and(|pass| pass.kind == kind) {
                    check.pass = goes_on.then(|| Pass { kind: PassKind::Longer, due: Instant::now() });
                }
                self.cancel(&net, client);
            }
        }
    }

    fn time_for(&self, kind: PassKind) -> Duration {
        match kind {
            PassKind::First => FIRST_PASS.min(self.longer_pass),
            PassKind::Requested(time) => time,
            PassKind::Longer => self.longer_pass,
        }
    }
}

impl PassKind {
    fn displaces(self, running: Self) -> bool {
        matches!(
            (self, running),
            (Self::First, Self::Requested(_)) | (Self::First | Self::Requested(_), Self::Longer)
        )
    }
}
