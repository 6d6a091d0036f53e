//! From TOML to a profile, with every mistake reported at its position.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::ops::Range;
use std::time::Duration;

use petrace_contract::{Engine, OptionKind, OptionValue, Options};
use petrace_formats::{Diagnostic, Source};
use petrace_model::QueryKind;
use serde::Deserialize;
use toml::{Spanned, Value};

use crate::launcher::WrittenLauncher;
use crate::outside::WrittenOutsideEngine;
use crate::{BUILT_IN, Entry, OutsideEngine, Profile, Reinforcement, Rule, When, built_in};

const FORMAT_VERSION: u32 = 1;

/// Read on its own first, so that a later format is refused for its version and not for its new keys.
#[derive(Deserialize)]
struct Header {
    version: Option<Spanned<u32>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct WrittenProfile {
    #[serde(rename = "version")]
    _version: Option<u32>,
    extends: Option<Spanned<String>>,
    trust_declared_safety: Option<bool>,
    first_turn: Option<Spanned<String>>,
    longest_turn: Option<Spanned<String>>,
    turns_per_limit: Option<NonZeroU32>,
    patience: Option<Spanned<String>>,
    low_priority: Option<bool>,
    free_cores: Option<usize>,
    memory: Option<Spanned<String>>,
    favourite: Option<Spanned<String>>,
    spares: Option<Vec<Spanned<String>>>,
    #[serde(default)]
    launcher: Vec<WrittenLauncher>,
    #[serde(default)]
    outside: Vec<WrittenOutsideEngine>,
    #[serde(default)]
    rule: Vec<WrittenRule>,
    #[serde(default)]
    reinforcement: Vec<WrittenRule>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenRule {
    name: String,
    #[serde(default)]
    why: String,
    questions: Option<Vec<QueryKind>>,
    #[serde(default)]
    when: When,
    /// Of a reinforcement only.
    after: Option<Spanned<String>>,
    engines: Vec<WrittenEntry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenEntry {
    engine: Spanned<String>,
    share: Option<Spanned<f64>>,
    #[serde(default)]
    options: BTreeMap<Spanned<String>, Spanned<Value>>,
}

pub fn read_profile(source: &Source, catalogue: &[Engine]) -> Result<Profile, Diagnostic> {
    let mut written = Reader { source, catalogue }.written()?;
    let (mut catalogue, mut outside_engines) = (catalogue.to_vec(), Vec::new());
    for each in std::mem::take(&mut written.outside) {
        let outside = Reader { source, catalogue: &catalogue }.outside_engine(each)?;
        catalogue.push(outside.engine);
        outside_engines.push(outside);
    }
    Reader { source, catalogue: &catalogue }.profile(written, outside_engines)
}

pub(crate) struct Reader<'a> {
    pub source: &'a Source,
    pub catalogue: &'a [Engine],
}

impl Reader<'_> {
    fn parse<T: serde::de::DeserializeOwned>(&self) -> Result<T, Diagnostic> {
        toml::from_str(self.source.text()).map_err(|error| {
            let help = "correct it; docs/profiles.md lists the keys of a profile";
            self.source.error(error.span().unwrap_or_default(), error.message(), help)
        })
    }

    fn written(&self) -> Result<WrittenProfile, Diagnostic> {
        if let Some(version) =
            self.parse::<Header>()?.version.filter(|each| *each.get_ref() != FORMAT_VERSION)
        {
            let message = format!("this profile has format version {}", version.get_ref());
            let help =
                format!("this petrace reads version {FORMAT_VERSION}; a later one needs a newer petrace");
            return Err(self.source.error(version.span(), message, help));
        }
        self.parse()
    }

    fn profile(
        &self,
        written: WrittenProfile,
        outside_engines: Vec<OutsideEngine>,
    ) -> Result<Profile, Diagnostic> {
        let base = self.base(written.extends.as_ref())?;
        let rules =
            written.rule.into_iter().map(|rule| self.rule(rule)).chain(base.rules.into_iter().map(Ok));
        let mut rules: Vec<Rule> = rules.collect::<Result<_, _>>()?;
        if let Some(name) = &written.favourite {
            let favourite = self.engine(name)?;
            rules.iter_mut().for_each(|rule| rule.favour(&favourite));
        }
        let reinforcements = written.reinforcement.into_iter().map(|each| self.reinforcement(each));
        let reinforcements = reinforcements.chain(base.reinforcements.into_iter().map(Ok));
        let spares = |names: Vec<_>| names.iter().map(|name| Ok(self.engine(name)?.name)).collect();
        let mut profile = Profile {
            trust_declared_safety: written.trust_declared_safety.unwrap_or(base.trust_declared_safety),
            first_turn: written.first_turn.map_or(Ok(base.first_turn), |text| self.turn(&text))?,
            longest_turn: written.longest_turn.map_or(Ok(base.longest_turn), |text| self.turn(&text))?,
            turns_per_limit: written.turns_per_limit.or(base.turns_per_limit),
            patience: written.patience.map_or(Ok(base.patience), |text| self.turn(&text))?,
            low_priority: written.low_priority.unwrap_or(base.low_priority),
            free_cores: written.free_cores.unwrap_or(base.free_cores),
            memory: written.memory.map(|text| self.memory(&text)).transpose()?.or(base.memory),
            spares: written.spares.map_or(Ok::<_, Diagnostic>(base.spares), spares)?,
            launchers: written
                .launcher
                .into_iter()
                .map(|each| self.launcher(each))
                .collect::<Result<_, _>>()?,
            outside_engines,
            rules,
            reinforcements: reinforcements.collect::<Result<_, _>>()?,
        };
        profile.enter_outside_engines();
        if profile.entries().next().is_none() {
            let help = "add `extends = \"default\"` at the top, or a [[rule]] with engines; \
                        docs/profiles.md has an example";
            return Err(self.source.error(0..0, "this profile enters no engine", help));
        }
        Ok(profile)
    }

    fn base(&self, extends: Option<&Spanned<String>>) -> Result<Profile, Diagnostic> {
        let Some(name) = extends else { return Ok(Profile::default()) };
        let text = built_in(name.get_ref())
            .ok_or_else(|| self.unknown("profile", name, BUILT_IN.map(|each| each.0)))?;
        read_profile(&Source::from_text(name.get_ref(), text), self.catalogue)
    }

    fn turn(&self, text: &Spanned<String>) -> Result<Duration, Diagnostic> {
        let sensible = Duration::from_millis(1)..=Duration::from_secs(3600);
        let turn = humantime::parse_duration(text.get_ref()).ok().filter(|turn| sensible.contains(turn));
        turn.ok_or_else(|| self.expected(text.span(), "a time from \"1ms\" to \"1h\""))
    }

    pub fn memory(&self, text: &Spanned<String>) -> Result<u64, Diagnostic> {
        let bytes = crate::parse_memory(text.get_ref());
        bytes.ok_or_else(|| self.expected(text.span(), "a size with its unit, such as \"500M\" or \"4G\""))
    }

    fn reinforcement(&self, mut written: WrittenRule) -> Result<Reinforcement, Diagnostic> {
        let after = written.after.take().map_or(Ok(Duration::ZERO), |text| self.turn(&text))?;
        Ok(Reinforcement { rule: self.rule(written)?, after })
    }

    fn rule(&self, rule: WrittenRule) -> Result<Rule, Diagnostic> {
        if let Some(after) = rule.after {
            let help = "remove it, or make this a [[reinforcement]]";
            return Err(self.source.error(after.span(), "a rule applies from the start", help));
        }
        Ok(Rule {
            name: rule.name,
            why: rule.why,
            questions: rule.questions.unwrap_or_else(|| QueryKind::ALL.to_vec()),
            when: rule.when,
            entries: rule.engines.iter().map(|entry| self.entry(entry)).collect::<Result<_, _>>()?,
        })
    }

    fn engine(&self, name: &Spanned<String>) -> Result<Engine, Diagnostic> {
        let known = self.catalogue.iter().find(|engine| engine.name == name.get_ref());
        known
            .copied()
            .ok_or_else(|| self.unknown("engine", name, self.catalogue.iter().map(|engine| engine.name)))
    }

    fn entry(&self, entry: &WrittenEntry) -> Result<Entry, Diagnostic> {
        let engine = self.engine(&entry.engine)?;
        let mut options = Options::default();
        for (name, value) in &entry.options {
            let known = engine.options.iter().find(|option| option.name == name.get_ref());
            let names = || engine.options.iter().map(|option| option.name);
            let option = known.ok_or_else(|| self.unknown("option", name, names()))?;
            options = options.with(option.name, self.option_value(option.kind, value)?);
        }

        let share = entry.share.as_ref().map_or(Ok(1.0), |share| self.share(share))?;
        Ok(Entry { engine, options, share })
    }

    pub fn share(&self, share: &Spanned<f64>) -> Result<f64, Diagnostic> {
        let sensible = Some(*share.get_ref()).filter(|share| (0.001..=1000.0).contains(share));
        sensible.ok_or_else(|| self.expected(share.span(), "a share from 0.001 to 1000"))
    }

    fn option_value(&self, kind: OptionKind, value: &Spanned<Value>) -> Result<OptionValue, Diagnostic> {
        let written = value.get_ref();
        let (read, wanted) = match kind {
            OptionKind::Flag { .. } => (written.as_bool().map(OptionValue::Flag), "true or false".to_owned()),
            OptionKind::Number { .. } => {
                let number = written.as_integer().and_then(|number| u64::try_from(number).ok());
                (number.map(OptionValue::Number), "a whole number, not negative".to_owned())
            }
            OptionKind::Choice(words) => {
                let word = written.as_str().filter(|word| words.contains(word));
                (word.map(OptionValue::from), format!("one of \"{}\"", words.join("\", \"")))
            }
        };
        read.ok_or_else(|| self.expected(value.span(), &wanted))
    }

    pub fn expected(&self, span: Range<usize>, wanted: &str) -> Diagnostic {
        self.source.error(span, "this value is not allowed here", format!("write {wanted}"))
    }

    pub fn unknown<'n>(
        &self,
        what: &str,
        name: &Spanned<String>,
        known: impl IntoIterator<Item = &'n str>,
    ) -> Diagnostic {
        let known: Vec<&str> = known.into_iter().collect();
        let help = if known.is_empty() {
            "remove it".to_owned()
        } else {
            format!("choose from {}", known.join(", "))
        };
        self.source.error(name.span(), format!("there is no {what} `{}`", name.get_ref()), help)
    }
}
