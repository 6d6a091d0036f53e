//! A campaign under way: where records go, whoever made them.

use indicatif::ProgressBar;
use itertools::Itertools;

use super::instances::Assignment;
use super::ledger::Ledger;
use super::oracle::Oracle;
use super::record::{Record, Run};
use super::score::Tally;
use crate::InputError;
use crate::cli::console::Console;
use crate::cli::prose::harmless;
use crate::narrator::words::listed;

pub(super) struct Campaign<'a> {
    pub console: &'a mut Console,
    ledger: Ledger,
    oracle: &'a Oracle,
    progress: ProgressBar,
}

impl<'a> Campaign<'a> {
    pub fn new(
        console: &'a mut Console,
        mut ledger: Ledger,
        oracle: &'a Oracle,
        wanted: &[Assignment],
    ) -> Result<Self, InputError> {
        ledger.mend()?;
        let done = wanted.iter().filter(|each| ledger.has(&each.run)).count();
        let releases = ledger.records().iter().map(|record| &record.petrace).unique();
        let others = releases.filter(|&release| release != env!("CARGO_PKG_VERSION")).collect_vec();
        if done < wanted.len() && !others.is_empty() {
            console.warn("warning", &format!("this campaign was begun by petrace {}", listed(others)));
        }
        console.defer_interrupts();
        let progress = console.progress_bar(done, wanted.len());
        Ok(Self { console, ledger, oracle, progress })
    }

    pub fn has(&self, run: &Run) -> bool {
        self.ledger.has(run)
    }

    pub fn records(&self) -> &[Record] {
        self.ledger.records()
    }

    pub fn show_activity(&self, activity: &str) {
        self.progress.set_message(harmless(activity));
    }

    /// Judges, stores and shows a record, unless its run has one.
    pub fn enter(&mut self, mut record: Record) -> Result<(), InputError> {
        if self.has(&record.run) {
            return Ok(());
        }
        // A misfit is reported with the summary.
        _ = self.oracle.judge(&mut record);
        let Tally { asked, answered, wrong, .. } = Tally::of([&record]);
        let mut line = format!("{}: {answered} of {asked} in {:.2} s", record.run, record.seconds);
        line.extend((wrong > 0).then(|| format!(", {wrong} WRONG")));
        line.extend(record.faults.first().map(|fault| format!("; {}", fault.message)));
        self.ledger.append(record)?;
        self.progress.inc(1);
        self.console.say(&line);
        Ok(())
    }
}

impl Drop for Campaign<'_> {
    fn drop(&mut self) {
        self.progress.finish_and_clear();
    }
}
