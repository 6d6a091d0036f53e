//! Runs of reference nets in the user's words, and back.
//!
//! A step names its instances, and which one a name means depends on the run so far. So a saved run is found again
//! by firing it.

use itertools::Itertools;
use petrace_formats::Model;
use petrace_model::reference::{Participant, ReferenceMarking};
use petrace_model::{self as model, Firing, ReferenceNet, TokenGame, Witness};

use super::{Step, Trace};

const MOST_STEPS: usize = 1 << 16;
const MOST_FIRINGS_SEARCHED: usize = 100_000;

/// The step that starts the firing, with the others that take part. `None` if it has no names.
pub(crate) fn step(model: &Model, firing: &Firing) -> Option<Step> {
    let step = |Participant { instance, transition, binding }, together| {
        let label = &model.names.transitions[transition];
        let (id, name, changes, resets) =
            (label.id.clone(), label.shown().to_owned(), Vec::new(), Vec::new());
        let (description, instance) = (None, Some(instance));
        Step::Fire { id, name, description, binding, times: 1, changes, resets, instance, together }
    };
    let mut all = model.net.as_reference()?.participants(firing).into_iter();
    Some(step(all.next()?, all.map(|partner| step(partner, Vec::new())).collect()))
}

pub(crate) fn witness(trace: &Trace, model: &Model, net: &ReferenceNet) -> Result<Witness, String> {
    let mut player = Player { model, net, marking: net.initial_marking(), fired: Vec::new() };
    let (stem, cycle) = trace.steps.split_at(trace.loop_start.unwrap_or(usize::MAX).min(trace.steps.len()));
    player.play(stem)?;
    let stem: model::Trace = player.fired.drain(..).collect();
    player.play(cycle)?;
    Ok(match player.fired.is_empty() {
        true => Witness::Path(stem),
        false => Witness::Lasso { stem, cycle: player.fired.into_iter().collect() },
    })
}

struct Player<'a> {
    model: &'a Model,
    net: &'a ReferenceNet,
    marking: ReferenceMarking,
    fired: Vec<Firing>,
}

impl Player<'_> {
    fn play(&mut self, steps: &[Step]) -> Result<(), String> {
        for saved in steps {
            let times = match saved {
                Step::Fire { times, .. } => *times,
                Step::Block { times, .. } => times.unwrap_or(1),
            };
            for _ in 0..times {
                let before = self.fired.len();
                match saved {
                    _ if before == MOST_STEPS => {
                        return Err(format!("the trace has over {MOST_STEPS} steps"));
                    }
                    Step::Fire { id, .. } => self.fire(id, saved)?,
                    Step::Block { steps, .. } => self.play(steps)?,
                }
                if self.fired.len() == before {
                    break;
                }
            }
        }
        Ok(())
    }

    fn fire(&mut self, id: &str, saved: &Step) -> Result<(), String> {
        let transition = self.model.names.transitions.position(|label| label.id == id);
        let enabled = transition
            .into_iter()
            .flat_map(|each| self.net.firings(&self.marking, each, MOST_FIRINGS_SEARCHED));
        let firing =
            { enabled }.find(|firing| step(self.model, firing).is_some_and(|found| fits(saved, &found)));
        let firing = firing.filter(|firing| self.net.fire(&mut self.marking, firing).is_ok());
        self.fired.push(
            firing.ok_or_else(|| format!("`{}` cannot fire at its point in the trace", saved.heading()))?,
        );
        Ok(())
    }
}

/// Whether all that is said of the saved step is true of the one found.
fn fits(saved: &Step, found: &Step) -> bool {
    let (
        Step::Fire { id, instance, binding, together, .. },
        Step::Fire {
            id: its_id, instance: its_instance, binding: its_binding, together: its_partners, ..
        },
    ) = (saved, found)
    else {
        return false;
    };
    let mut partners = together.iter().zip_longest(its_partners);
    id == its_id
        && (instance.is_none() || instance == its_instance)
        && binding.iter().all(|value| its_binding.contains(value))
        && (together.is_empty()
            || partners.all(|pair| pair.both().is_some_and(|(one, other)| fits(one, other))))
}
