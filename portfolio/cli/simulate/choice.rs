//! Finding the firing that the user means.

use itertools::Itertools;
use petrace_formats::suggest;
use petrace_model::{Firing, Label, TokenGame, TransitionId};

use super::Mistake;
use super::session::{MOST_BINDINGS, Session};
use crate::explain::Standstill;

/// `text` is a transition's name or id, and then perhaps values for its variables: `take(x = 1, y = red)`.
pub(super) fn by_name(session: &Session, text: &str) -> Result<Firing, Mistake> {
    let model = session.words.model;
    if let Some(firing) = as_listed(session, text) {
        return Ok(firing);
    }
    let (name, values) = split_name(&model.names.transitions.raw, text)?;
    let is_meant = |label: &Label| label.id == name || label.shown() == name;
    let transitions = model.names.transitions.iter().positions(is_meant).map(TransitionId::new).collect_vec();
    if let Some(net) = model.net.as_reference()
        && transitions.iter().all(|&each| net.transitions[each].uplink.is_some())
    {
        let help = "fire the transition that calls it: `show` lists each with its partners";
        return Err(Mistake::new(
            format!("`{name}` has an uplink, so it fires only when it is called"),
            help,
        ));
    }
    let enabled =
        transitions.iter().flat_map(|&each| model.net.firings(session.marking(), each, MOST_BINDINGS));
    let enabled = enabled.collect_vec();
    let Some(example) = enabled.first().map(|firing| session.words.one_firing(firing)) else {
        let standstill = Standstill::new(&session.words, &model.net.holdings(session.marking()));
        let help = transitions.iter().map(|&each| standstill.obstacle(each)).join(" ");
        return Err(Mistake::new(format!("`{name}` cannot fire now"), help));
    };

    let wanted = assignments(values);
    let has_values = |firing: &Firing| {
        let binding = model.net.show_binding(firing);
        wanted
            .iter()
            .all(|(name, value)| binding.iter().any(|each| each.0 == *name && squeezed(&each.1) == *value))
    };
    match enabled.into_iter().filter(has_values).at_most_one() {
        Ok(Some(firing)) => Ok(firing),
        Ok(None) => {
            let help = format!("`show` lists the bindings that are enabled, such as `{example}`");
            Err(Mistake::new(format!("`{name}` cannot fire with these values"), help))
        }
        Err(several) => {
            let several = several.collect_vec();
            let help = match several.iter().map(|firing| firing.transition).all_equal() {
                true => format!("give its variables, as in `{}`", session.words.one_firing(&several[0])),
                false => {
                    let ids =
                        several.iter().map(|firing| &model.names.transitions[firing.transition].id).dedup();
                    format!("give one of the ids {}", ids.format(", "))
                }
            };
            Err(Mistake::new(
                format!("`{text}` can fire in {} ways", several.len()),
                help + ", or its number in the list",
            ))
        }
    }
}

/// In a reference net, the one firing whose line in the list starts so: `Sender#2.select(m = 1)`.
fn as_listed(session: &Session, text: &str) -> Option<Firing> {
    let text = session.words.model.net.as_reference().map(|_| squeezed(text))?;
    let is_meant = |firing: &Firing| {
        let line = squeezed(&session.words.one_firing(firing));
        let ends_a_word = |rest: &str| rest.is_empty() || rest.starts_with('(') || rest.starts_with("with");
        line.strip_prefix(&text).is_some_and(ends_a_word)
    };
    session.enabled().filter(is_meant).exactly_one().ok()
}

/// The longest name that the text starts with, and the values after it.
fn split_name<'a>(labels: &'a [Label], text: &'a str) -> Result<(&'a str, &'a str), Mistake> {
    let names = || labels.iter().flat_map(|label| [label.id.as_str(), label.shown()]);
    let are_values = |rest: &str| rest.is_empty() || rest.starts_with([' ', '(']) && rest.contains('=');
    let splits =
        names().filter_map(|name| Some((name, text.strip_prefix(name).filter(|rest| are_values(rest))?)));
    splits.max_by_key(|(name, _)| name.len()).ok_or_else(|| {
        let name = if text.contains('=') { text.split([' ', '(']).next().unwrap_or(text) } else { text };
        let help = suggest(
            name,
            names().chain(super::commands::WORDS),
            "`show` lists what can fire, and `help` the commands",
        );
        Mistake::new(format!("there is no transition or command `{name}`"), help)
    })
}

/// Reads `x = 1, y = (a, b)`, with or without the commas, and brackets around it all.
fn assignments(text: &str) -> Vec<(&str, String)> {
    let text = text.trim();
    let mut rest = text.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')).unwrap_or(text);
    let mut assignments = Vec::new();
    while let Some((before, value)) = rest.rsplit_once('=') {
        let (earlier, variable) =
            before.trim_end().rsplit_once([' ', ',']).unwrap_or(("", before.trim_end()));
        assignments.push((variable, squeezed(value).trim_end_matches(',').to_owned()));
        rest = earlier;
    }
    assignments
}

fn squeezed(value: &str) -> String {
    value.split_whitespace().collect()
}
